/* Float constants fold to what IEEE 754 asks for, and rules leave strict arithmetic alone. */
#include <math.h>

#include "ir/build/fold.h"
#include "tests/support/passes.h"

enum { SAMPLES = 200000 };

static float next_float(uint64_t *seed, uint64_t *bits)
{
    float value;
    uint32_t word;

    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    word = (uint32_t)(*seed >> 32);
    /* Close exponents cancel, and small ones give denormals. */
    word &= *seed >> 20 & 1 ? 0xc0ffffff : *seed >> 21 & 1 ? 0xff7ffc00 : 0xff7fffff;
    memcpy(&value, &word, sizeof value);
    *bits = word;
    return value;
}

static void expect_folded(enum ir_op op, const uint64_t *operands, float expected)
{
    const struct ir_inst inst = {.op = (uint8_t)op, .type = IR_F32};
    uint64_t result;
    uint32_t bits;

    memcpy(&bits, &expected, sizeof bits);
    assert_true(ir_evaluate(&inst, IR_F32, operands, false, &result));
    assert_int_equal(result, bits);
}

static void constants_match_the_host(void **state)
{
    uint64_t seed = 1, operands[IR_INLINE_ARGS] = {0};

    (void)state;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        const float a = next_float(&seed, &operands[0]);
        const float b = next_float(&seed, &operands[1]);
        const float c = next_float(&seed, &operands[2]);

        expect_folded(IR_FADD, operands, a + b);
        expect_folded(IR_FMUL, operands, a * b);
        expect_folded(IR_FMA, operands, fmaf(a, b, c));
        expect_folded(IR_RINT, operands, rintf(a));
        expect_folded(IR_FLOOR, operands, floorf(a));
        if (b != 0)
            expect_folded(IR_FDIV, operands, a / b);
    }
}

#define PRODUCT_AND_SUM(first, second)                                                          \
    "function @f(%a: f32, %b: f32) f32 { %p = fmul f32 " first " %a, %b; %s = fadd f32 " second \
    " %a, %p; ret %s }"

static void product_fuses_only_if_both_sides_allow_it(void **state)
{
    expect_passes(state, "simplify", PRODUCT_AND_SUM("contract", "contract"),
                  "function @f(%a: f32, %b: f32) f32 { %s = fma f32 contract %a, %b, %a; ret %s }");
    expect_unchanged(state, "simplify", PRODUCT_AND_SUM("contract", ""));
    expect_unchanged(state, "simplify", PRODUCT_AND_SUM("", "contract"));
}

static void signed_zeros_and_nans_are_respected(void **state)
{
    expect_unchanged(state, "simplify",
                     "function @f(%a: f32) f32 { %s = fadd f32 %a, 0:f32; ret %s }");
    expect_unchanged(state, "simplify",
                     "function @f(%a: f32) f32 { %s = fmul f32 %a, 0:f32; ret %s }");
    expect_unchanged(state, "simplify",
                     "function @f(%a: f32) bool { %s = feq bool %a, %a; ret %s }");
}

static void denormals_are_left_to_a_device_that_flushes(void **state)
{
    options_of(state)->flush_denormals = true;
    expect_unchanged(state, "simplify", "function @f() f32 { %s = fadd f32 1:f32, 2:f32; ret %s }");
    expect_unchanged(state, "simplify",
                     "function @f(%a: f32) f32 { %s = fmul f32 %a, 0x3f800000:f32; ret %s }");
}

static void division_by_a_power_of_two_multiplies(void **state)
{
    expect_passes(state, "simplify",
                  "function @f(%a: f32) f32 { %q = fdiv f32 exact %a, 0xc0800000:f32; ret %q }",
                  "function @f(%a: f32) f32 { %q = fmul f32 %a, 0xbe800000:f32; ret %q }");
    expect_unchanged(state, "simplify",
                     "function @f(%a: f32) f32 { %q = fdiv f32 %a, 0x7f000000:f32; ret %q }");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(constants_match_the_host),
        PASS_TEST(product_fuses_only_if_both_sides_allow_it),
        PASS_TEST(signed_zeros_and_nans_are_respected),
        PASS_TEST(denormals_are_left_to_a_device_that_flushes),
        PASS_TEST(division_by_a_power_of_two_multiplies),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
