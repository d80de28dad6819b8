/* Loops with unknown bounds, and loops that store. */
#include "tests/support/passes.h"

#define WINDOW(flags, test)                                                                    \
    "function @f(%x: i32) address_taken {\n"                                                   \
    "entry: %first = add i32 " flags " %x, 0xfffffffe; %last = add i32 nsw %x, 2; jump head\n" \
    "head: %i = phi i32 entry %first, body %next; %c = " test "\n"                             \
    "body: store i8 local %i, 0:i8; %next = add i32 nsw %i, 1; jump head\n"                    \
    "done: ret }"

static uint32_t stores_after_unrolling(void **state, const char *input)
{
    return count_matches(run_passes(state, "unroll", input), "store");
}

static void window_unrolls_if_its_bounds_cannot_wrap(void **state)
{
    assert_int_equal(
        stores_after_unrolling(state, WINDOW("nsw", "sle bool %i, %last; br %c, body, done")), 5);
    assert_int_equal(
        stores_after_unrolling(state, WINDOW("nsw", "slt bool %i, %last; br %c, body, done")), 4);
    assert_int_equal(
        stores_after_unrolling(state, WINDOW("nsw", "slt bool %last, %i; br %c, done, body")), 5);
    assert_int_equal(
        stores_after_unrolling(state, WINDOW("nsw", "sle bool %last, %i; br %c, done, body")), 4);
    assert_int_equal(
        stores_after_unrolling(state, WINDOW("", "sle bool %i, %last; br %c, body, done")), 1);
}

static uint32_t copies_on_hint(void **state, const char *hint, int count)
{
    struct text input = text_new(&((struct context *)*state)->module);

    text_format(&input,
                "function @f(%%p: i32) address_taken { entry: jump loop\n"
                "loop: %s\n%%i = phi i32 entry 0, loop %%next\n",
                hint);
    for (int i = 0; i < 200; i++)
        text_put(&input, "store i32 local %p, %i\n");
    text_format(
        &input,
        "%%next = add i32 %%i, 1; %%c = ult bool %%next, %d; br %%c, loop, done\ndone: ret }",
        count);
    return stores_after_unrolling(state, text_string(&input)) / 200;
}

static void hint_for_some_copies_unrolls_only_a_few_iterations(void **state)
{
    assert_int_equal(copies_on_hint(state, "", 4), 1);
    assert_int_equal(copies_on_hint(state, "unroll_partly", 4), 4);
    assert_int_equal(copies_on_hint(state, "unroll_partly", 5), 1);
    assert_int_equal(copies_on_hint(state, "unroll", 5), 5);
}

#define COPY_TO(space)                                                            \
    "function @f(%n: i32) address_taken { entry: jump loop\n"                     \
    "loop: %i = phi i32 entry 0, loop %next; %v = load i8 local %i\n"             \
    "store i8 " space " %i, %v; %next = add i32 %i, 1; %c = ult bool %next, %n\n" \
    "br %c, loop, done\ndone: ret }"

static void loop_overlaps_if_its_load_can_pass_its_store(void **state)
{
    assert_int_equal(count_matches(run_passes(state, "overlap", COPY_TO("private")), "load"), 5);
    assert_int_equal(count_matches(run_passes(state, "overlap", COPY_TO("local")), "load"), 1);
}

#define BROADCASTS(bound)                                                             \
    "kernel @k(%a0: local) { entry: %id = workitem i32 local_id 0\n"                  \
    "%group = workitem i32 group_id 0; jump loop\n"                                   \
    "loop: %i = phi i32 entry 50, loop %next; %v = shuffle i32 %id, %i\n"             \
    "store i32 local %i, %v; %next = sub i32 %i, 1; %c = slt bool " bound ", %next\n" \
    "br %c, loop, done\ndone: ret }"

static void loop_that_crosses_lanes_overlaps_only_if_they_stay_together(void **state)
{
    assert_int_equal(count_matches(run_passes(state, "overlap", BROADCASTS("%group")), "shuffle"),
                     5);
    assert_int_equal(count_matches(run_passes(state, "overlap", BROADCASTS("%id")), "shuffle"), 1);
}

static uint32_t copies_of_long_loop(void **state, int step, const char *bound)
{
    struct text input = text_new(&((struct context *)*state)->module);

    text_put(&input, "function @f(%n: i32) i32 address_taken { entry: jump loop\n"
                     "loop: %i = phi i32 entry 0, loop %next; %sum = phi i32 entry 0, loop %v40\n"
                     "%v0 = load i32 local %i\n");
    for (int i = 0; i < 40; i++)
        text_format(&input, "%%v%d = %s i32 %%v%d, %%sum\n", i + 1, i % 2 ? "add" : "xor", i);
    text_format(&input,
                "%%next = add i32 %%i, %d; %%c = ult bool %%next, %s; br %%c, loop, done\n"
                "done: ret %%v40 }",
                step, bound);
    return count_matches(run_passes(state, "overlap", text_string(&input)), "load");
}

static void long_loop_overlaps_only_if_no_iteration_is_left_over(void **state)
{
    assert_int_equal(copies_of_long_loop(state, 16, "1600"), 4);
    assert_int_equal(copies_of_long_loop(state, 16, "1620"), 2);
    assert_int_equal(copies_of_long_loop(state, 16, "1616"), 1);
    assert_int_equal(copies_of_long_loop(state, 16, "%n"), 1);
}

static void long_loop_overlaps_if_its_loads_merge(void **state)
{
    assert_int_equal(copies_of_long_loop(state, 4, "%n"), 5);
}

#define LOOP(before, body, after)                                  \
    "function @f(%p: i32, %q: i32) address_taken stack_call {\n"   \
    "entry: " before "; jump loop\nloop: " body "\n"               \
    "%c = ult bool %b, 99; br %c, latch, done\nlatch: jump loop\n" \
    "done: " after "; ret }"
#define FIRST "%first = load i32 local %p"
#define LOAD "%a = load i32 local %p; "
#define CARRIED "%a = phi i32 entry %first, latch %b; "
#define STORE "store i32 local %p, %b"
#define ADD "%b = add i32 %a, 3; "
#define ADD_Q "%x = load i32 local %q; %b = add i32 %a, %x; "

static void update_stays_in_a_register(void **state)
{
    expect_passes(state, "carry", LOOP("", LOAD ADD STORE, ""), LOOP(FIRST, CARRIED ADD, STORE));
}

static void store_stays_if_another_load_may_see_it(void **state)
{
    expect_passes(state, "carry", LOOP("", LOAD ADD_Q STORE, ""),
                  LOOP(FIRST, CARRIED ADD_Q STORE, ""));
}

static void load_stays_if_another_write_may_reach_it(void **state)
{
    expect_unchanged(state, "carry", LOOP("", "store i32 local %q, 0; " LOAD ADD STORE, ""));
    expect_unchanged(state, "carry", LOOP("", LOAD ADD STORE "; store i32 local %q, 0", ""));
    expect_unchanged(state, "carry",
                     LOOP("", LOAD ADD STORE "; barrier work_group memories=1", ""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(window_unrolls_if_its_bounds_cannot_wrap),
        PASS_TEST(hint_for_some_copies_unrolls_only_a_few_iterations),
        PASS_TEST(loop_overlaps_if_its_load_can_pass_its_store),
        PASS_TEST(loop_that_crosses_lanes_overlaps_only_if_they_stay_together),
        PASS_TEST(long_loop_overlaps_only_if_no_iteration_is_left_over),
        PASS_TEST(long_loop_overlaps_if_its_loads_merge),
        PASS_TEST(update_stays_in_a_register),
        PASS_TEST(store_stays_if_another_load_may_see_it),
        PASS_TEST(load_stays_if_another_write_may_reach_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
