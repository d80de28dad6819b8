#include "tests/support/passes.h"

static void export_alone_keeps_nothing_in_a_kernel_build(void **state)
{
    expect_passes(state, "linkage purge",
                  "function @unused() exported { call @below; ret }\n"
                  "function @below() { ret }\n"
                  "function @used() exported { ret }\n"
                  "kernel @k() { call @used; ret }",
                  "function @used() { ret }\n"
                  "kernel @k() { call @used; ret }");
    assert_int_equal(statistic(state, "functions purged"), 2);
}

static void roots_stay_without_a_use(void **state)
{
    expect_unchanged(state, "purge",
                     "function @kept() keep { ret }\n"
                     "function @indirect() exported address_taken { ret }\n"
                     "kernel @k() { ret }");
    assert_int_equal(statistic(state, "functions purged"), 0);
}

static void library_exports_are_roots(void **state)
{
    options_of(state)->library = true;
    expect_passes(state, "purge", "function @entry() exported { ret }\nfunction @inner() { ret }",
                  "function @entry() exported { ret }");
}

static void internal_function_is_no_root_for_its_address(void **state)
{
    expect_passes(state, "purge", "function @f() address_taken { ret }\nkernel @k() { ret }",
                  "kernel @k() { ret }");
}

static void dead_cycle_goes(void **state)
{
    expect_passes(state, "linkage purge",
                  "function @a() { call @b; ret }\n"
                  "function @b() { call @a; ret }\n"
                  "kernel @k() { ret }",
                  "kernel @k() { ret }");
}

static void initialisers_are_followed_from_live_variables_only(void **state)
{
    const char *result = run_passes(state, "linkage purge",
                                    "variable @outer constant size=8 at=0 @inner\n"
                                    "variable @inner constant size=8 at=0 @live\n"
                                    "variable @unused constant size=8 at=0 @dead\n"
                                    "function @live() { ret }\n"
                                    "function @dead() { ret }\n"
                                    "kernel @k(%p: global) { store i64 global %p, @outer; ret }");

    assert_int_equal(count_matches(result, "function @live"), 1);
    assert_int_equal(count_matches(result, "@dead"), 0);
    assert_int_equal(count_matches(result, "size=8"), 2);
}

static void function_goes_once_its_indirect_calls_are_gone(void **state)
{
    expect_passes(state, "linkage indirect purge",
                  "function @chosen() { ret }\n"
                  "function @other() { ret }\n"
                  "kernel @k() { %f = select i64 1:bool, @chosen, @other; call_indirect %f; ret }",
                  "function @chosen() never_inline stack_call { ret }\n"
                  "kernel @k() { call @chosen; ret }");
}

static void fully_inlined_function_goes(void **state)
{
    expect_passes(state, "linkage inline purge",
                  "function @f(%p: i64) { store i32 global %p, 1; ret }\n"
                  "kernel @k(%p: global) { call @f, %p; ret }",
                  "kernel @k(%p: global) { store i32 global %p, 1; ret }");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(export_alone_keeps_nothing_in_a_kernel_build),
        PASS_TEST(roots_stay_without_a_use),
        PASS_TEST(library_exports_are_roots),
        PASS_TEST(internal_function_is_no_root_for_its_address),
        PASS_TEST(dead_cycle_goes),
        PASS_TEST(initialisers_are_followed_from_live_variables_only),
        PASS_TEST(function_goes_once_its_indirect_calls_are_gone),
        PASS_TEST(fully_inlined_function_goes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
