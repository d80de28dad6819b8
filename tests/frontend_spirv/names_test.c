/* The map from names to pointers. */
#include "tests/support/passes.h"

#include "frontend_spirv/module/names.h"

enum { NAME_COUNT = 3000, STRIDE = 1237, MAX_LENGTH = 8 };

/* Counts through every string of a few letters, so that many names start with others. */
static const char *name_of(struct arena *arena, uint32_t number)
{
    static const char letters[] = "ab\x01\xe1";
    char name[MAX_LENGTH];
    size_t length = 0;

    for (; number > 0; number = (number - 1) / (sizeof letters - 1))
        name[length++] = letters[(number - 1) % (sizeof letters - 1)];
    return arena_string(arena, name, length);
}

static void each_name_keeps_its_own_value(void **state)
{
    struct arena *arena = &((struct context *)*state)->module;
    struct spirv_names names = {.arena = arena};
    char values[NAME_COUNT];

    for (uint32_t i = 1; i <= NAME_COUNT; i++) {
        const uint32_t number = i * STRIDE % NAME_COUNT;

        assert_null(spirv_find_name(&names, name_of(arena, number)));
        void **slot = spirv_name_slot(&names, name_of(arena, number));

        assert_null(*slot);
        *slot = &values[number];
    }
    for (uint32_t i = 0; i < NAME_COUNT; i++) {
        assert_ptr_equal(spirv_find_name(&names, name_of(arena, i)), &values[i]);
        assert_ptr_equal(*spirv_name_slot(&names, name_of(arena, i)), &values[i]);
        assert_null(spirv_find_name(&names, name_of(arena, NAME_COUNT + i)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {PASS_TEST(each_name_keeps_its_own_value)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
