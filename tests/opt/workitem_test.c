#include "tests/support/passes.h"

#define ASKS_TWICE(flags)                                                   \
    "function @f(%out: i64, %c: bool) " flags " {\n"                        \
    "entry: br %c, yes, no\n"                                               \
    "yes:   %a = workitem i32 local_id 0; store i32 global %out, %a; ret\n" \
    "no:    %b = workitem i32 local_id 0; store i32 global %out, %b; ret\n" \
    "}"

static void repeated_query_moves_to_entry(void **state)
{
    expect_passes(state, "workitem", ASKS_TWICE(""),
                  "function @f(%out: i64, %c: bool) {\n"
                  "entry: %id = workitem i32 local_id 0; br %c, yes, no\n"
                  "yes:   store i32 global %out, %id; ret\n"
                  "no:    store i32 global %out, %id; ret\n"
                  "}");
    assert_int_equal(statistic(state, "queries merged"), 1);
}

static void queries_and_dimensions_stay_apart_and_go_first(void **state)
{
    expect_passes(state, "workitem",
                  "function @f() i32 i32 i32 i32 i32 {\n"
                  "fence device; %a = workitem i32 local_id 0; %b = workitem i32 local_id 1\n"
                  "%c = workitem i32 group_id 0; %d = workitem i32 work_dim\n"
                  "%e = workitem i32 work_dim; ret %a, %b, %c, %d, %e }",
                  "function @f() i32 i32 i32 i32 i32 {\n"
                  "%a = workitem i32 local_id 0; %b = workitem i32 local_id 1\n"
                  "%c = workitem i32 group_id 0; %d = workitem i32 work_dim\n"
                  "fence device; ret %a, %b, %c, %d, %d }");
}

static void variable_dimension_stays_where_it_is(void **state)
{
    expect_unchanged(state, "workitem",
                     "function @f(%d: i32) i32 i32 {\n"
                     "fence device; %a = workitem i32 local_id %d; %b = workitem i32 local_id %d\n"
                     "ret %a, %b }");
}

static void some_functions_are_skipped(void **state)
{
    expect_unchanged(state, "workitem", ASKS_TWICE("no_optimise"));
    expect_unchanged(state, "workitem", ASKS_TWICE("builtin"));
    expect_unchanged(state, "workitem", ASKS_TWICE("printf_helper"));
}

static void printf_helper_stays_out_of_line(void **state)
{
    expect_unchanged(
        state, "inline workitem",
        "function @put() i64 printf_helper { %b = workitem i64 printf_buffer; ret %b }\n"
        "function @f() i64 { %b = call i64 @put; ret %b }");
}

#define BEYOND_THE_DIMENSIONS                                                   \
    "function @f() i32 i32 i32 i32 i32 i32 i32 i64 address_taken {\n"           \
    "%a = workitem i32 local_size 3; %b = workitem i32 enqueued_local_size 3\n" \
    "%c = workitem i32 global_size 4; %d = workitem i32 group_count -1\n"       \
    "%e = workitem i32 local_id 3; %f = workitem i32 group_id 3\n"              \
    "%g = workitem i32 global_offset 3; %h = workitem i64 global_id 3\n"        \
    "ret %a, %b, %c, %d, %e, %f, %g, %h }"

static void dimension_above_two_folds(void **state)
{
    expect_passes(state, "workitem", BEYOND_THE_DIMENSIONS,
                  "function @f() i32 i32 i32 i32 i32 i32 i32 i64 address_taken {\n"
                  "ret 1, 1, 1, 1, 0, 0, 0, 0:i64 }");
}

static void expansion_folds_it_too_when_merging_is_off(void **state)
{
    expect_passes(state, "queries", BEYOND_THE_DIMENSIONS,
                  "function @f() i32 i32 i32 i32 i32 i32 i32 i64 address_taken stack_call {\n"
                  "ret 1, 1, 1, 1, 0, 0, 0, 0:i64 }");
}

static void required_size_removes_queries(void **state)
{
    expect_passes(state, "simplify",
                  "kernel @k(%p: global) group_x=64 group_y=1 group_z=1 {\n"
                  "%n = workitem i32 enqueued_local_size 0; %y = workitem i32 local_id 1\n"
                  "%last = workitem i32 local_size 0\n"
                  "store i32 global count=3 %p, %n, %y, %last; ret }",
                  "kernel @k(%p: global) group_x=64 group_y=1 group_z=1 {\n"
                  "%last = workitem i32 local_size 0\n"
                  "store i32 global count=3 %p, 64, 0, %last; ret }");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(repeated_query_moves_to_entry),
        PASS_TEST(queries_and_dimensions_stay_apart_and_go_first),
        PASS_TEST(variable_dimension_stays_where_it_is),
        PASS_TEST(some_functions_are_skipped),
        PASS_TEST(printf_helper_stays_out_of_line),
        PASS_TEST(dimension_above_two_folds),
        PASS_TEST(expansion_folds_it_too_when_merging_is_off),
        PASS_TEST(required_size_removes_queries),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
