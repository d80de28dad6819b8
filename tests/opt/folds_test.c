/* Rules that save instructions apply. Their values are checked in values_test.c, and by
 * tests/device/kernels/arithmetic/arithmetic_tests.py. */
#include "target/target.h"
#include "tests/support/passes.h"

#define KERNEL(body) "kernel @k(%p: global, %a: value, %b: value, %c: value) {\n" body "; ret }"
#define TERM(n, shift, sum)                                                                 \
    "%x" n " = lshr i32 %a, " shift "; %u" n " = and i32 %x" n ", 255\n"                    \
    "%y" n " = lshr i32 %b, " shift "; %t" n " = trunc i8 %y" n "; %v" n " = sext i32 %t" n \
    "\n%m" n " = mul i32 %u" n ", %v" n "; %s" n " = add i32 " sum ", %m" n "\n"
#define THREE_TERMS TERM("0", "16", "%c") TERM("1", "0", "%s0") TERM("2", "24", "%s1")

static void byte_products_become_a_dot_product(void **state)
{
    const char *four = KERNEL(THREE_TERMS TERM("3", "8", "%s2") "store i32 global %p, %s3");
    const char *repeated = KERNEL(THREE_TERMS TERM("3", "0", "%s2") "store i32 global %p, %s3");
    const char *folded = run_passes(state, "simplify", four);

    assert_int_equal(count_matches(folded, "dot4 i32 signed unsigned"), 1);
    assert_int_equal(count_matches(folded, "mul"), 0);
    assert_int_equal(count_matches(run_passes(state, "simplify", repeated), "dot4"), 0);
    ((struct context *)*state)->target = target_find("skl");
    assert_int_equal(count_matches(run_passes(state, "simplify", four), "dot4"), 0);
}

#define CHOSEN_TERM(n, shift, sum)                                                   \
    "%x" n " = lshr i32 %a, " shift "; %u" n " = and i32 %x" n ", 255\n"             \
    "%y" n " = load i8 global volatile %p; %t" n " = select i8 %in, %y" n ", 0:i8\n" \
    "%v" n " = sext i32 %t" n "; %m" n " = mul i32 %u" n ", %v" n "\n"               \
    "%s" n " = add i32 " sum ", %m" n "\n"

static void chosen_bytes_are_joined_for_a_dot_product(void **state)
{
    const char *kernel = KERNEL("%in = ult bool %b, 9\n" CHOSEN_TERM("0", "0", "%c")
                                    CHOSEN_TERM("1", "8", "%s0") CHOSEN_TERM("2", "16", "%s1")
                                        CHOSEN_TERM("3", "24", "%s2") "store i32 global %p, %s3");

    assert_int_equal(count_matches(run_passes(state, "simplify", kernel), "dot4"), 1);
}

static void promoted_bytes_are_computed_narrow(void **state)
{
    expect_passes(state, "simplify",
                  KERNEL("%x = load i8 global %p; %w = sext i32 %x; %m = mul i32 %w, 259\n"
                         "%s = xor i32 %w, %m; %t = trunc i8 %s; store i8 global %p, %t"),
                  KERNEL("%x = load i8 global %p; %m = mul i8 %x, 3:i8\n"
                         "%s = xor i8 %x, %m; store i8 global %p, %s"));
}

static void two_bounds_are_one_comparison(void **state)
{
    expect_passes(state, "simplify",
                  KERNEL("%l = sle bool 0, %a; %h = slt bool %a, 9; %in = and bool %l, %h\n"
                         "%r = select i32 %in, 5, 7; store i32 global %p, %r"),
                  KERNEL("%in = ult bool %a, 9; %r = select i32 %in, 5, 7\n"
                         "store i32 global %p, %r"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(byte_products_become_a_dot_product),
        PASS_TEST(chosen_bytes_are_joined_for_a_dot_product),
        PASS_TEST(promoted_bytes_are_computed_narrow),
        PASS_TEST(two_bounds_are_one_comparison),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
