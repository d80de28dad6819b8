#include "tests/support/passes.h"

static void exported_helper_becomes_internal(void **state)
{
    expect_passes(state, "linkage",
                  "function @f() exported always_inline { ret }\n"
                  "kernel @k() exported { call @f; ret }",
                  "function @f() always_inline { ret }\n"
                  "kernel @k() exported { call @f; ret }");
    assert_int_equal(statistic(state, "functions internalised"), 1);
}

static void declarations_and_helpers_are_left_alone(void **state)
{
    options_of(state)->function_control = CALLS_STACK;
    expect_unchanged(state, "linkage",
                     "function @imported() exported declaration\n"
                     "function @helper() exported always_inline builtin { ret }\n"
                     "kernel @k() { call @imported; call @helper; ret }");
}

static void library_exports_stay_and_use_the_stack(void **state)
{
    options_of(state)->library = true;
    expect_passes(state, "linkage",
                  "function @entry() exported { call @inner; ret }\n"
                  "function @inner() { ret }",
                  "function @entry() exported never_inline stack_call { call @inner; ret }\n"
                  "function @inner() { ret }");
}

static void taken_address_makes_a_stack_call(void **state)
{
    expect_passes(state, "linkage",
                  "variable @table constant size=8 at=0 @listed\n"
                  "function @listed() exported { ret }\n"
                  "function @named() always_inline { ret }\n"
                  "function @flagged() address_taken { ret }\n"
                  "kernel @k(%p: global) { store i64 global %p, @named; ret }",
                  "function @listed() address_taken never_inline stack_call { ret }\n"
                  "function @named() address_taken never_inline stack_call { ret }\n"
                  "function @flagged() address_taken never_inline stack_call { ret }\n"
                  "kernel @k(%p: global) { store i64 global %p, @named; ret }");
}

static void only_functions_on_a_cycle_are_stack_calls(void **state)
{
    expect_passes(state, "linkage",
                  "function @above() { call @a; call @self; ret }\n"
                  "function @a() { call @b; ret }\n"
                  "function @b() { call @c; call @below; ret }\n"
                  "function @c() { call @a; ret }\n"
                  "function @self() { call @self; ret }\n"
                  "function @below() { ret }",
                  "function @above() { call @a; call @self; ret }\n"
                  "function @a() never_inline stack_call { call @b; ret }\n"
                  "function @b() never_inline stack_call { call @c; call @below; ret }\n"
                  "function @c() never_inline stack_call { call @a; ret }\n"
                  "function @self() never_inline stack_call { call @self; ret }\n"
                  "function @below() { ret }");
}

static void forced_stack_call_is_never_inlined(void **state)
{
    options_of(state)->function_control = CALLS_STACK;
    expect_passes(state, "linkage inline",
                  "function @f() exported always_inline { ret }\n"
                  "kernel @k() { call @f; ret }",
                  "function @f() never_inline stack_call { ret }\n"
                  "kernel @k() { call @f; ret }");
}

static void option_keeps_only_the_linkage_of_stack_calls(void **state)
{
    options_of(state)->keep_stack_call_linkage = true;
    expect_passes(
        state, "linkage",
        "function @recursive() exported { call @recursive; ret }\n"
        "function @plain() exported { ret }",
        "function @recursive() exported never_inline stack_call { call @recursive; ret }\n"
        "function @plain() { ret }");
}

static void turning_optimisation_off_marks_every_function(void **state)
{
    options_of(state)->no_optimise = true;
    expect_passes(state, "linkage", "function @f() { ret }\nkernel @k() { ret }",
                  "function @f() no_optimise { ret }\nkernel @k() no_optimise { ret }");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(exported_helper_becomes_internal),
        PASS_TEST(declarations_and_helpers_are_left_alone),
        PASS_TEST(library_exports_stay_and_use_the_stack),
        PASS_TEST(taken_address_makes_a_stack_call),
        PASS_TEST(only_functions_on_a_cycle_are_stack_calls),
        PASS_TEST(forced_stack_call_is_never_inlined),
        PASS_TEST(option_keeps_only_the_linkage_of_stack_calls),
        PASS_TEST(turning_optimisation_off_marks_every_function),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
