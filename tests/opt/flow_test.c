/* Unrolling, flattening, the shape of control flow, and code motion. */
#include "tests/support/passes.h"

#define HALVING_LOOP(hint, start)                               \
    "function @f(%p: i64, %n: i32) {\n"                         \
    "entry: jump loop\n"                                        \
    "loop: " hint " %s = phi i32 entry " start ", loop %half\n" \
    "      store i32 global %p, %s; %half = lshr i32 %s, 1\n"   \
    "      %more = ne bool %half, 0; br %more, loop, done\n"    \
    "done: ret }"

static void any_constant_counter_is_unrolled(void **state)
{
    expect_passes(state, "unroll", HALVING_LOOP("", "4"),
                  "function @f(%p: i64, %n: i32) {\n"
                  "store i32 global %p, 4; store i32 global %p, 2; store i32 global %p, 1; ret }");
}

static void unknown_count_or_a_hint_keeps_the_loop(void **state)
{
    expect_unchanged(state, "unroll", HALVING_LOOP("", "%n"));
    expect_unchanged(state, "unroll", HALVING_LOOP("never_unroll", "4"));
}

static void early_exits_of_an_unrolled_loop_meet_in_a_phi(void **state)
{
    expect_passes(
        state, "unroll",
        "function @f(%x: i32) i32 {\n"
        "entry: jump loop\n"
        "loop: %i = phi i32 entry 0, step %next; %hit = eq bool %x, %i; br %hit, done, step\n"
        "step: %next = add i32 %i, 1; %more = ult bool %next, 2; br %more, loop, done\n"
        "done: %r = phi i32 loop %i, step 9; ret %r }",
        "function @f(%x: i32) i32 {\n"
        "first: %a = eq bool %x, 0; br %a, done, second\n"
        "second: %b = eq bool %x, 1; br %b, done, none\n"
        "none: jump done\n"
        "done: %r = phi i32 first 0, second 1, none 9; ret %r }");
}

static void diamond_becomes_a_selection(void **state)
{
    expect_passes(state, "flatten simplify",
                  "function @f(%c: bool, %x: i32) i32 {\n"
                  "entry: br %c, yes, no\n"
                  "yes: %a = add i32 %x, 1; jump done\n"
                  "no: %b = mul i32 %x, 3; jump done\n"
                  "done: %r = phi i32 yes %a, no %b; ret %r }",
                  "function @f(%c: bool, %x: i32) i32 {\n"
                  "%a = add i32 %x, 1; %b = mul i32 %x, 3; %r = select i32 %c, %a, %b; ret %r }");
}

static void selected_pointer_keeps_its_surface(void **state)
{
    const char *result = run_passes(state, "flatten addressing",
                                    "kernel @k(%p: global align=4, %x: value size=4) {\n"
                                    "entry: %c = eq bool %x, 0; br %c, yes, done\n"
                                    "yes: %q = offset i64 %p, 16:i64; jump done\n"
                                    "done: %r = phi i64 entry %p, yes %q\n"
                                    "store i32 global %r, %x; ret }");

    assert_int_equal(count_matches(result, "store i32 surface"), 1);
}

static void chain_of_tests_becomes_one(void **state)
{
    expect_passes(state, "flatten simplify",
                  "function @f(%c: bool, %x: i32) {\n"
                  "entry: br %c, second, done\n"
                  "second: %d = eq bool %x, 5; br %d, done, body\n"
                  "body: fence device; jump done\n"
                  "done: ret }",
                  "function @f(%c: bool, %x: i32) {\n"
                  "entry: %d = ne bool %x, 5; %both = and bool %c, %d; br %both, body, done\n"
                  "body: fence device; jump done\n"
                  "done: ret }");
}

static void chain_of_tests_is_found_past_an_empty_block(void **state)
{
    const char *result = run_passes(state, "flatten",
                                    "function @f(%c: bool, %x: i32) i32 {\n"
                                    "entry: br %c, second, empty\nempty: jump done\n"
                                    "second: %d = eq bool %x, 5; br %d, done, body\n"
                                    "body: fence device; jump done\n"
                                    "done: %r = phi i32 empty 1, second 2, body 3; ret %r }");

    assert_int_equal(count_matches(result, "br "), 1);
    assert_int_equal(count_matches(result, "select i32 %a0, 2, 1"), 1);
}

#define GUARDED(inst)                                 \
    "function @f(%c: bool, %p: i64, %x: i32) i32 {\n" \
    "entry: br %c, yes, done\n"                       \
    "yes: %a = " inst "; jump done\n"                 \
    "done: %r = phi i32 entry 0, yes %a; ret %r }"

static void loads_sub_group_work_and_dear_arms_keep_their_branch(void **state)
{
    expect_unchanged(state, "flatten", GUARDED("load i32 global %p"));
    expect_unchanged(state, "flatten", GUARDED("reduce i32 add all %x"));
    expect_unchanged(state, "flatten", GUARDED("udiv i32 1000, %x"));
}

static void endless_loop_gets_an_exit_and_one_latch(void **state)
{
    expect_passes(state, "flow",
                  "kernel @k(%x: value) {\n"
                  "entry: %c = eq bool %x, 0; jump loop\n"
                  "loop: fence device; br %c, loop, other\n"
                  "other: fence system; jump loop }",
                  "kernel @k(%x: value) {\n"
                  "entry: %c = eq bool %x, 0; jump loop\n"
                  "loop: fence device; br %c, edge, other\n"
                  "edge: jump latch\n"
                  "other: fence system; jump latch\n"
                  "latch: br 1:bool, back, out\n"
                  "back: jump loop\n"
                  "out: jump exit\n"
                  "exit: ret }");
}

#define LOOP(before, body)                                                              \
    "kernel @k(%p: global, %x: value) {\n"                                              \
    "entry: " before "; jump loop\n"                                                    \
    "loop: %i = phi i32 entry 0, latch %next; " body "\n"                               \
    "      %next = add i32 %i, %v; %more = ult bool %next, 99; br %more, latch, done\n" \
    "latch: jump loop\n"                                                                \
    "done: ret }"

static void invariant_work_leaves_the_loop(void **state)
{
    expect_passes(state, "motion",
                  LOOP("", "%a = load i32 global invariant %p; %v = mul i32 %a, %x"),
                  LOOP("%a = load i32 global invariant %p; %v = mul i32 %a, %x", ""));
}

static void load_leaves_a_loop_that_writes_only_other_memory(void **state)
{
    expect_passes(state, "motion", LOOP("", "%v = load i32 global %p; store i32 local 0, %i"),
                  LOOP("%v = load i32 global %p", "store i32 local 0, %i"));
}

static void changing_memory_and_sub_group_work_stay_in_it(void **state)
{
    expect_unchanged(state, "motion", LOOP("", "%v = load i32 global %p; store i32 global %p, %i"));
    expect_unchanged(state, "motion", LOOP("", "%v = reduce i32 add all %x"));
}

#define ARM(before, inside)                                   \
    "kernel @k(%p: global, %x: value) {\n"                    \
    "entry: %c = eq bool %x, 0; " before "; br %c, yes, no\n" \
    "yes: " inside "; store i32 global %p, %v; jump done\n"   \
    "no: jump done\n"                                         \
    "done: ret }"
#define SCALED_ID "%id = workitem i32 local_id 0; %v = mul i32 %id, %x"

#define ARMS_IN_LOOP(before, yes, no)                                                  \
    "kernel @k(%p: global, %x: value) {\n"                                             \
    "entry: " before "; jump loop\n"                                                   \
    "loop: %i = phi i32 entry 0, latch %next; %c = ult bool %i, %x; br %c, yes, no\n"  \
    "yes: " yes "; jump meet\n"                                                        \
    "no: " no "; jump meet\n"                                                          \
    "meet: %next = add i32 %i, 1; %more = ult bool %next, 99; br %more, latch, done\n" \
    "latch: jump loop\n"                                                               \
    "done: ret }"

static void same_work_from_two_arms_is_hoisted_once(void **state)
{
    expect_passes(state, "motion",
                  ARMS_IN_LOOP("",
                               "%a = mul i32 %x, %x; %b = xor i32 %a, 5; store i32 global %p, %b",
                               "%d = mul i32 %x, %x; %e = xor i32 %d, 5; store i32 local %i, %e"),
                  ARMS_IN_LOOP("%a = mul i32 %x, %x; %b = xor i32 %a, 5", "store i32 global %p, %b",
                               "store i32 local %i, %b"));
}

static void value_sinks_to_the_arm_that_uses_it(void **state)
{
    expect_passes(state, "motion", ARM(SCALED_ID, ""), ARM("", SCALED_ID));
}

static void test_that_an_earlier_branch_decided_folds(void **state)
{
    expect_passes(state, "simplify",
                  "function @f(%c: bool) { entry: br %c, yes, done\n"
                  "yes: fence device; br %c, done, never\n"
                  "never: fence system; jump done\n"
                  "done: br %c, again, out\n"
                  "again: fence device; jump out\n"
                  "out: ret }",
                  "function @f(%c: bool) { entry: br %c, yes, done\n"
                  "yes: fence device; jump done\n"
                  "done: br %c, again, out\n"
                  "again: fence device; jump out\n"
                  "out: ret }");
}

#define COUNTER(flags)                                                              \
    "function @f(%p: i64) { entry: jump loop\n"                                     \
    "loop: %i = phi i32 entry 0, loop %next; %next = add i32 " flags " %i, 4\n"     \
    "      %more = slt bool %i, 0; store i32 global %p, %i; br %more, loop, done\n" \
    "done: ret }"

static void counter_that_cannot_wrap_is_never_negative(void **state)
{
    expect_passes(state, "simplify", COUNTER("nsw"),
                  "function @f(%p: i64) { store i32 global %p, 0; ret }");
    expect_unchanged(state, "simplify", COUNTER(""));
}

static void critical_section_stays_in_its_loop(void **state)
{
    expect_unchanged(state, "thread",
                     "function @f(%lock: i64) { entry: jump spin\n"
                     "spin: %old = atomic i32 global exchange %lock, 1; %free = eq bool %old, 0\n"
                     "      br %free, held, test\n"
                     "held: %mine = atomic i32 global exchange %lock, 0; jump test\n"
                     "test: %done = phi bool spin 0:bool, held 1:bool; br %done, out, spin\n"
                     "out: ret }");
}

static void loop_whose_step_passes_its_bound_runs_once(void **state)
{
    expect_passes(
        state, "simplify",
        "function @f(%p: i64) { entry: %id = workitem i32 local_id 0; jump loop\n"
        "loop: %i = phi i32 entry %id, loop %next; store i32 global %p, %i\n"
        "      %next = add i32 nsw %i, 256; %more = slt bool %next, 256; br %more, loop, done\n"
        "done: ret }",
        "function @f(%p: i64) { %id = workitem i32 local_id 0; store i32 global %p, %id; ret }");
}

static void a_counter_that_outlives_several_exits_becomes_a_phi(void **state)
{
    const char *result = run_passes(
        state, "unroll promote",
        "function @f(%x: i32) i32 {\n"
        "entry: jump loop\n"
        "loop: %i = phi i32 entry 5, step %next; %more = ult bool %i, 7; br %more, test, done\n"
        "test: %hit = eq bool %x, %i; br %hit, done, step\n"
        "step: %next = add i32 %i, 1; jump loop\n"
        "done: ret %i }");

    assert_int_equal(count_matches(result, "eq bool"), 2);
    assert_int_equal(count_matches(result, "phi"), 1);
    assert_int_equal(count_matches(result, "ult") + count_matches(result, "private"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_counter_that_outlives_several_exits_becomes_a_phi),
        PASS_TEST(any_constant_counter_is_unrolled),
        PASS_TEST(unknown_count_or_a_hint_keeps_the_loop),
        PASS_TEST(early_exits_of_an_unrolled_loop_meet_in_a_phi),
        PASS_TEST(diamond_becomes_a_selection),
        PASS_TEST(selected_pointer_keeps_its_surface),
        PASS_TEST(chain_of_tests_becomes_one),
        PASS_TEST(chain_of_tests_is_found_past_an_empty_block),
        PASS_TEST(loads_sub_group_work_and_dear_arms_keep_their_branch),
        PASS_TEST(endless_loop_gets_an_exit_and_one_latch),
        PASS_TEST(invariant_work_leaves_the_loop),
        PASS_TEST(load_leaves_a_loop_that_writes_only_other_memory),
        PASS_TEST(changing_memory_and_sub_group_work_stay_in_it),
        PASS_TEST(same_work_from_two_arms_is_hoisted_once),
        PASS_TEST(value_sinks_to_the_arm_that_uses_it),
        PASS_TEST(test_that_an_earlier_branch_decided_folds),
        PASS_TEST(counter_that_cannot_wrap_is_never_negative),
        PASS_TEST(critical_section_stays_in_its_loop),
        PASS_TEST(loop_whose_step_passes_its_bound_runs_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
