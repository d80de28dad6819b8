/* The simulator's rounding agrees with the host's in every mode. */
#include <fenv.h>
#include <math.h>
#include <string.h>

#include "sim/execute/rounding.h"
#include "sim/machine.h"
#include "tests/sim/expect.h"

enum { SAMPLES = 50000 };

static const int host_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

static uint64_t bits_of(float value)
{
    return isnan(value) ? sim_quiet_nan(SIM_F) : load_u32((const uint8_t *)&value);
}

/* Few set bits make ties and exact cancellation common. */
static float random_float(uint64_t number)
{
    const uint64_t bits = mix_bits(number);

    return (float)sim_float_value(bits & (bits >> 63 ? UINT32_MAX : 0xC1800003), SIM_F);
}

TEST(multiply_add_rounds_like_the_host)
{
    for (uint64_t i = 0; i < SAMPLES; i++) {
        const enum rounding rounding = i % 4;
        const float a = random_float(3 * i);
        const float b = random_float(3 * i + 1);
        const float c = random_float(3 * i + 2);
        volatile float result = a;
        long double unbounded;

        fesetround(host_modes[rounding]);
        result = fmaf(result, b, c);
        fesetround(FE_TONEAREST);
        assert_int_equal(sim_fused_multiply_add(a, b, c, SIM_F, rounding), bits_of(result));
        if (result != 0 && !isnan(result))
            assert_int_equal(sim_extended_multiply_add(a, b, c, SIM_F, rounding, &unbounded),
                             bits_of(result));
    }
}

TEST(integers_round_like_the_host)
{
    for (uint64_t i = 0; i < SAMPLES; i++) {
        const enum rounding rounding = i % 4;
        const int64_t magnitude = (int64_t)(mix_bits(i) >> (1 + i % 63));
        volatile int64_t value = -magnitude - 1;

        fesetround(host_modes[rounding]);
        const volatile float result = (float)value;

        fesetround(FE_TONEAREST);
        assert_int_equal(sim_round_integer(true, (uint64_t)magnitude + 1, SIM_F, rounding),
                         bits_of(result));
    }
}

TEST(every_half_survives_a_round_trip_and_ties_go_to_even)
{
    for (uint64_t bits = 0; bits < 0x7BFF; bits++) {
        const double value = sim_float_value(bits, SIM_HF);
        const double tie = (value + sim_float_value(bits + 1, SIM_HF)) / 2;

        assert_int_equal(sim_round_float(value, SIM_HF, ROUND_UP), bits);
        assert_int_equal(sim_round_float(tie, SIM_HF, ROUND_EVEN), bits + (bits & 1));
        assert_int_equal(sim_round_float(-tie, SIM_HF, ROUND_DOWN), 0x8000 | (bits + 1));
    }
    assert_true(sim_float_value(0x3555, SIM_HF) == 0x1.554p-2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(multiply_add_rounds_like_the_host),
        cmocka_unit_test(integers_round_like_the_host),
        cmocka_unit_test(every_half_survives_a_round_trip_and_ties_go_to_even),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
