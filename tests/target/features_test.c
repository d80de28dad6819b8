/* What sets a device apart from the rest of its family. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "target/target.h"

#include <cmocka.h>

static void rocket_lake_does_not_use_its_divider(void **state)
{
    (void)state;
    assert_true(target_find("tgllp")->family->has_integer_divide);
    assert_false(target_find("rkl")->family->has_integer_divide);
    assert_string_equal(target_find("rkl")->family->name, target_find("tgllp")->family->name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(rocket_lake_does_not_use_its_divider)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
