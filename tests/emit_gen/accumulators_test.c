#include "tests/emit_gen/allocated.h"

#define KERNEL(simd, body)                                                        \
    "kernel @k(%a0: local) simd=" simd " {\nb0:\n%id = workitem i32 local_id 0\n" \
    "%x = load f32 local volatile %id\n%y = load f32 local volatile %id\n" body "ret\n}\n"
#define STORE(value) "store f32 local volatile %id, " value "\n"
#define CHAIN "%a = fmul f32 %x, %y\n%b = fma f32 %x, %a, %y\n%c = fadd f32 %x, %b\n" STORE("%c")

/* How many operands name an accumulator. */
static uint32_t accumulated(struct context *ctx, const char *text)
{
    struct gen_unit *unit = allocated_unit(ctx, text);

    gen_use_accumulators(ctx, &unit->mir);
    return count_in_code(unit, " acc") + count_in_code(unit, "-acc");
}

DEVICE_TEST(a_chain_stays_in_the_accumulator_until_its_last_result, "bmg")
{
    assert_int_equal(accumulated(ctx, KERNEL("32", CHAIN)), 4);
}

DEVICE_TEST(each_bank_of_lanes_takes_its_own_pair, "dg2")
{
    assert_int_equal(accumulated(ctx, KERNEL("32", CHAIN)), 8);
}

/* Besides the one that clears it at the end (W4). */
DEVICE_TEST(two_accumulators_hold_sixteen_lanes_at_most, "tgllp")
{
    assert_int_equal(accumulated(ctx, KERNEL("16", CHAIN)), 1 + 4);
    assert_int_equal(accumulated(ctx, KERNEL("32", CHAIN)), 1);
}

DEVICE_TEST(a_value_that_a_message_or_math_reads_stays_in_its_slot, "bmg")
{
    assert_int_equal(
        accumulated(ctx, KERNEL("16", "%a = fmul f32 %x, %y\n" STORE(
                                          "%a") "%b = fadd f32 %a, %y\n"
                                                "%c = native_rcp f32 %b\n" STORE("%c"))),
        0);
}

DEVICE_TEST(no_value_lives_across_an_integer_product, "bmg")
{
    assert_int_equal(accumulated(ctx, KERNEL("16", "%a = fmul f32 %x, %y\n"
                                                   "%n = load i32 local volatile %id\n"
                                                   "%p = mul i32 %n, %n\n"
                                                   "store i32 local volatile %id, %p\n"
                                                   "%b = fadd f32 %a, %y\n" STORE("%b"))),
                     1); /* the product's own */
}

DEVICE_TEST(neighbouring_constants_are_loaded_together, "bmg")
{
    struct gen_unit *unit = allocated_unit(
        ctx, "kernel @k(%a0: local) simd=16 {\nb0:\n%id = workitem i32 local_id 0\n"
             "%x = load f64 local volatile %id\n%y = fadd f64 %x, 0x400921fb54442d18:f64\n"
             "store f64 local volatile %id, %y\nret\n}\n");

    assert_int_equal(count_in_code(unit, "0x400921FB54442D18:uq"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_stays_in_the_accumulator_until_its_last_result),
        cmocka_unit_test(each_bank_of_lanes_takes_its_own_pair),
        cmocka_unit_test(two_accumulators_hold_sixteen_lanes_at_most),
        cmocka_unit_test(a_value_that_a_message_or_math_reads_stays_in_its_slot),
        cmocka_unit_test(no_value_lives_across_an_integer_product),
        cmocka_unit_test(neighbouring_constants_are_loaded_together),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
