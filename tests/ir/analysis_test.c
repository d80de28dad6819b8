/* Loop counters, trip counts and the estimate of uniformity. */
#include "ir/analysis/counters.h"
#include "ir/analysis/uniformity.h"
#include "ir/text/text.h"
#include "tests/support/passes.h"

/* The loop is block 1, and its first instruction the phi. */
#define LOOP(start, next)                                                         \
    "kernel @k(%p: global, %n: value size=4) {\n"                                 \
    "entry: %id = workitem i32 local_id 0; store i32 global %p, %id; jump loop\n" \
    "loop:  %i = phi i32 entry " start ", loop %j\n"                              \
    "       %x = load i32 global %p; store i32 global %p, %x; %j = " next "\n"    \
    "       %more = ult bool %j, 10; br %more, loop, done\n"                      \
    "done:  ret }"

static const struct ir_func *parse(void **state, const char *text)
{
    return ir_parse(*state, text, strlen(text))->funcs.items[0];
}

static ir_value phi_of(const struct ir_func *func)
{
    return ir_block(func, 1)->insts.items[0];
}

static void counter_steps_on_either_side_of_a_sum(void **state)
{
    const struct ir_func *func = parse(state, LOOP("3", "add i32 %n, %i"));
    struct ir_counter counter;

    assert_true(ir_find_counter(func, phi_of(func), &counter));
    assert_int_equal(ir_inst(func, counter.start)->imm.bits, 3);
    assert_int_equal(ir_inst(func, counter.step)->op, IR_PARAM);
    assert_true(counter.has_invariant_step);

    func = parse(state, LOOP("3", "sub i32 %i, %x"));
    assert_true(ir_find_counter(func, phi_of(func), &counter));
    assert_false(counter.has_invariant_step);
}

static void other_recurrences_are_no_counters(void **state)
{
    const struct ir_func *flips = parse(state, LOOP("3", "sub i32 %n, %i"));
    const struct ir_func *doubles = parse(state, LOOP("3", "mul i32 %i, 2"));
    struct ir_counter counter;

    assert_false(ir_find_counter(flips, phi_of(flips), &counter));
    assert_false(ir_find_counter(doubles, phi_of(doubles), &counter));
}

static uint32_t trip_count(void **state, const char *text, uint32_t most)
{
    const struct ir_func *func = parse(state, text);

    return ir_find_trip_count(*state, func, 1, ir_inst(func, ir_terminator(func, 1))->args[0],
                              false, most);
}

static void trip_count_needs_constants_and_has_a_limit(void **state)
{
    assert_int_equal(trip_count(state, LOOP("1", "mul i32 %i, 2"), 4), 4);
    assert_int_equal(trip_count(state, LOOP("1", "mul i32 %i, 2"), 3), 0);
    assert_int_equal(trip_count(state, LOOP("%n", "add i32 %i, 1"), 99), 0);
}

static bool phi_seems_to_vary(void **state, const char *text)
{
    const struct ir_func *func = parse(state, text);

    return ir_estimate_varying(&((struct context *)*state)->scratch, func)[phi_of(func)];
}

static void counter_is_as_uniform_as_its_start_and_step(void **state)
{
    assert_false(phi_seems_to_vary(state, LOOP("0", "add i32 %i, %n")));
    assert_true(phi_seems_to_vary(state, LOOP("%id", "add i32 %i, %n")));
    assert_true(phi_seems_to_vary(state, LOOP("0", "add i32 %i, %id")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(counter_steps_on_either_side_of_a_sum),
        PASS_TEST(other_recurrences_are_no_counters),
        PASS_TEST(trip_count_needs_constants_and_has_a_limit),
        PASS_TEST(counter_is_as_uniform_as_its_start_and_step),
    };

    return cmocka_run_group_tests_name("analysis", tests, NULL, NULL);
}
