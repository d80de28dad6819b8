/* Loads that start before their iteration does. */
#include "tests/support/passes.h"

#define ENTRY                                             \
    "kernel @k(%in: global, %n: value size=4) { entry:\n" \
    "%id = workitem i32 local_id 0; %wide = zext i64 %id; %row = offset i64 %in, %wide\n"
#define HEAD(load)                                               \
    ENTRY "jump loop\nloop: %i = phi i32 entry 0, latch %next\n" \
          "%k = zext i64 %i; %p = offset i64 %row, %k; %x = load i8 global " load " %p\n"
#define LATCH \
    "latch: %next = add i32 %i, 1; %c = ult bool %next, %n; br %c, loop, done\ndone: ret }"
#define BARRIER(memories) "store i8 local %id, %x; barrier work_group memories=" memories "\n"
#define IF_LARGE(work) \
    "%big = ult bool 9:i8, %x; br %big, then, latch\nthen: " work "; jump latch\n"

static uint32_t global_loads(void **state, const char *pass, const char *input)
{
    return count_matches(run_passes(state, pass, input), "load i8 global");
}

static void the_next_load_starts_only_if_its_iteration_will_run(void **state)
{
    expect_passes(state, "pipeline", HEAD("") BARRIER("1") "jump latch\n" LATCH,
                  ENTRY "%first = load i8 global %row; jump loop\n"
                        "loop: %x = phi i8 entry %first, rest %coming\n"
                        "%i = phi i32 entry 0, rest %next\n"
                        "%next = add i32 %i, 1; %c = ult bool %next, %n; br %c, ahead, rest\n"
                        "ahead: %k = zext i64 %next; %p = offset i64 %row, %k\n"
                        "%y = load i8 global %p; jump rest\n"
                        "rest: %coming = phi i8 loop undef:i8, ahead %y\n" BARRIER(
                            "1") "br %c, loop, done\ndone: ret }");
}

static void a_load_stays_behind_what_may_change_its_memory(void **state)
{
    assert_int_equal(global_loads(state, "pipeline", HEAD("") BARRIER("3") "jump latch\n" LATCH),
                     1);
    assert_int_equal(global_loads(state, "pipeline",
                                  HEAD("")
                                      BARRIER("1") "store i8 global %in, %x; jump latch\n" LATCH),
                     1);
    assert_int_equal(
        global_loads(state, "pipeline", HEAD("volatile") BARRIER("1") "jump latch\n" LATCH), 1);
    assert_int_equal(
        global_loads(state, "pipeline", HEAD("invariant") BARRIER("3") "jump latch\n" LATCH), 2);
}

/* The next address may be past the end of the buffer. */
static void a_loop_that_may_end_early_loads_nothing_ahead(void **state)
{
    const char *input =
        HEAD("") "%y = load i8 local %id; %end = eq bool %y, %x; br %end, done, latch\n" LATCH;

    assert_int_equal(global_loads(state, "pipeline", input), 1);
    assert_int_equal(global_loads(state, "overlap", input), 1);
}

static void a_loop_with_branches_unrolls_with_its_loads_first(void **state)
{
    const char *text =
        run_passes(state, "overlap", HEAD("") IF_LARGE("store i8 local %id, %x") LATCH);
    const char *first_store = strstr(text, "store");

    assert_int_equal(count_matches(text, "store"), 5);
    assert_int_equal(count_matches(text, "load") - count_matches(first_store, "load"), 4);
}

static void a_loop_with_branches_stays_if_it_may_write_what_it_loads(void **state)
{
    assert_int_equal(
        global_loads(state, "overlap", HEAD("") IF_LARGE("store i8 global %in, %x") LATCH), 1);
}

static void a_loop_that_only_stores_unrolls(void **state)
{
    const char *input = ENTRY "jump latch\nlatch: %i = phi i32 entry 0, latch %next\n"
                              "store i8 local %i, 0:i8; %next = add i32 %i, 1\n"
                              "%c = ult bool %next, %n; br %c, latch, done\ndone: ret }";

    assert_int_equal(count_matches(run_passes(state, "overlap", input), "store"), 5);
}

static void a_step_that_the_loop_computes_anew_is_known_for_invariant(void **state)
{
#define STEPPING(factor)                                                  \
    ENTRY "jump latch\nlatch: %i = phi i32 entry 0, latch %next\n"        \
          "%sum = phi i32 entry 0, latch %more; %x = load i32 local %i\n" \
          "%more = add i32 %sum, %x; %size = mul i32 %n, " factor "\n"    \
          "%step = shl i32 %size, 2; %next = add i32 %i, %step\n"         \
          "%c = ult bool %next, 999; br %c, latch, done\ndone: store i32 local 0, %more; ret }"
    assert_int_equal(count_matches(run_passes(state, "overlap", STEPPING("%n")), "load"), 5);
    assert_int_equal(count_matches(run_passes(state, "overlap", STEPPING("%x")), "load"), 1);
}

static void a_bound_in_memory_is_read_once_unless_the_loop_may_change_it(void **state)
{
#define BOUNDED(space)                                                                       \
    ENTRY "jump head\nhead: %i = phi i32 entry 0, body %next; %p = offset i64 %row, 4:i64\n" \
          "%end = load i32 global %p; %c = ult bool %i, %end; br %c, body, done\n"           \
          "body: store i8 " space ", 0:i8; %next = add i32 %i, 1; jump head\ndone: ret }"
    assert_int_equal(count_matches(run_passes(state, "rotate", BOUNDED("local %i")), "load"), 1);
    assert_int_equal(count_matches(run_passes(state, "rotate", BOUNDED("global %in")), "load"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(the_next_load_starts_only_if_its_iteration_will_run),
        PASS_TEST(a_load_stays_behind_what_may_change_its_memory),
        PASS_TEST(a_loop_that_may_end_early_loads_nothing_ahead),
        PASS_TEST(a_loop_with_branches_unrolls_with_its_loads_first),
        PASS_TEST(a_loop_with_branches_stays_if_it_may_write_what_it_loads),
        PASS_TEST(a_loop_that_only_stores_unrolls),
        PASS_TEST(a_bound_in_memory_is_read_once_unless_the_loop_may_change_it),
        PASS_TEST(a_step_that_the_loop_computes_anew_is_known_for_invariant),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
