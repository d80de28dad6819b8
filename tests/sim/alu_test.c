/* ALU instructions give the values that the instruction set defines. */
#include "tests/sim/expect.h"

#define CLEAR "mov (8) r10.0<1>:d 0:w\n"
#define SET_MODE(bits) "(W) mov (1) cr0.0<1>:ud " #bits ":uw\n"

TEST(regions_select_elements)
{
    expect_r10("mov (8) r10.0<1>:d r2.1<4;2,2>:d\n", 1, 3, 5, 7);
}

TEST(narrow_sources_extend_by_their_type)
{
    expect_r10("mov (8) r4.0<1>:d 0xFFFF80FF:ud\n"
               "add (8) r10.0<1>:d r4.0<4;1,0>:b r4.0<2;1,0>:uw\n",
               0x80FE, 0x80FE);
}

TEST(negating_the_least_dword_leaves_it_negative)
{
    expect_r10("mov (8) r4.0<1>:d 0x80000000:ud\n"
               "cmp (8) (lt)f0.0 r10.0<1>:d -r4.0<8;8,1>:d 0:w\n",
               -1);
}

TEST(negate_inverts_bits_in_logic_and_sign_elsewhere)
{
    expect_r10("and (8) r4.0<1>:d ~r2.0<8;8,1>:d 7:w\n"
               "add (8) r10.0<1>:d r4.0<8;8,1>:d -r3.0<8;8,1>:d\n",
               7, 2, -3, -8);
}

TEST(saturation_sees_the_exact_sum)
{
    expect_r10("add (8) (sat)r10.0<1>:d r2.0<8;8,1>:d 0x7FFFFFFD:d\n", 0x7FFFFFFD, 0x7FFFFFFE,
               0x7FFFFFFF, 0x7FFFFFFF);
    expect_r10("add (8) (sat)r10.0<1>:ud r2.0<8;8,1>:d -2:w\n", 0, 0, 0, 1);
}

TEST(shift_counts_wrap_at_32)
{
    expect_r10("add (8) r4.0<1>:d r2.0<8;8,1>:d 30:w\n"
               "mov (8) r5.0<1>:d 0x80000001:ud\n"
               "asr (8) r10.0<1>:d r5.0<8;8,1>:d r4.0<8;8,1>:d\n",
               -2, -1, 0x80000001, 0xC0000000);
}

#define MULTIPLY(option)                                     \
    "add (8) r4.0<1>:d r2.0<8;8,1>:d -2:w\n"                 \
    "mov (8) r5.0<1>:d 0x7FFF0001:d\n"                       \
    "(W) mul (8) acc0.0<1>:d r4.0<8;8,1>:d r5.0<2;1,0>:uw\n" \
    "mach (8) r10.0<1>:d r4.0<8;8,1>:d r5.0<8;8,1>:d " option "\n"

TEST(mach_gives_the_half_that_its_option_names)
{
    expect_r10(MULTIPLY("{AccWrEn}"), -1, -1, 0, 0, 0, 1, 1, 2);
    expect_r10(MULTIPLY(""), 0x0001FFFE, 0x8000FFFF, 0, 0x7FFF0001, 0xFFFE0002);
}

TEST(addc_and_subb_leave_the_carry_in_the_accumulator)
{
    expect_r10("addc (8) r4.0<1>:ud r2.0<8;8,1>:ud 0xFFFFFFFE:ud {AccWrEn}\n"
               "mov (8) r10.0<1>:ud acc0.0<8;8,1>:ud\n",
               0, 0, 1, 1);
    expect_r10("subb (8) r4.0<1>:ud r2.0<8;8,1>:ud 2:ud {AccWrEn}\n"
               "mov (8) r10.0<1>:ud acc0.0<8;8,1>:ud\n",
               1, 1, 0, 0);
}

TEST(bit_searches_answer_for_zero)
{
    expect_r10("lzd (8) r10.0<1>:ud r2.0<8;8,1>:ud\n", 32, 31, 30, 30, 29);
    expect_r10("fbl (8) r10.0<1>:ud r2.0<8;8,1>:ud\n", -1, 0, 1, 0, 2);
    expect_r10("add (8) r4.0<1>:d r2.0<8;8,1>:d -2:w\n fbh (8) r10.0<1>:ud r4.0<8;8,1>:d\n", 31, -1,
               -1, 31, 30);
}

TEST(integer_division_truncates)
{
    expect_r10("mov (8) r4.0<1>:d -7:w\n add (8) r5.0<1>:d r2.0<8;8,1>:d 1:w\n"
               "math.iqot (8) r10.0<1>:d r4.0<8;8,1>:d r5.0<8;8,1>:d\n",
               -7, -3, -2, -1);
}

TEST(predicates_and_selection_follow_the_flag)
{
    expect_r10("cmp (8) (lt)f0.1 null<1>:d r2.0<8;8,1>:d 2:w\n"
               "(f0.1) sel (8) r10.0<1>:d r3.0<8;8,1>:d 9:w\n"
               "(~f0.1) add (8) r10.0<1>:d r10.0<8;8,1>:d r2.0<8;8,1>:d\n",
               0, 4, 11, 12);
    expect_r10(CLEAR "cmp (8) (eq)f1.0 null<1>:d r2.0<8;8,1>:d 5:w\n"
                     "(f1.0.any4h) mov (8) r10.0<1>:d 1:w\n",
               0, 0, 0, 0, 1, 1, 1, 1);
}

TEST(each_lane_may_address_its_own_register)
{
    expect_r10("(W) add (8) r4.0<2>:uw -r3.0<2;1,0>:uw 92:uw\n"
               "(W) mov (8) a0.0<1>:uw r4.0<2;1,0>:uw\n"
               "mov (8) r10.0<1>:d r[a0.0]<1,0>:d\n",
               7, 6, 5, 4, 3, 2, 1, 0);
}

TEST(mad_rounds_once)
{
    expect_r10("mov (8) r4.0<1>:ud 0x3F800001:ud\n mov (8) r5.0<1>:ud 0xBF800002:ud\n"
               "mad (8) r10.0<1>:f r5.0<8;1>:f r4.0<8;1>:f r4.0<1>:f\n",
               0x28800000);
}

#define ADD_TINY "mov (8) r4.0<1>:f -1.0:f\n add (8) r10.0<1>:f r4.0<8;8,1>:f 0x0D800000:f\n"

TEST(cr0_sets_the_rounding_mode)
{
    expect_r10(SET_MODE(0x80) ADD_TINY, 0xBF800000);
    expect_r10(SET_MODE(0x90) ADD_TINY, 0xBF7FFFFF);
    expect_r10(SET_MODE(0xA0) ADD_TINY, 0xBF800000);
    expect_r10(SET_MODE(0xB0) ADD_TINY, 0xBF7FFFFF);
}

TEST(denormals_flush_in_arithmetic_and_not_in_copies)
{
    expect_r10("mul (8) r10.0<1>:f r2.0<8;8,1>:f 2.0:f\n", 0, 2, 4);
    expect_r10(SET_MODE(0) "mul (8) r10.0<1>:f r2.0<8;8,1>:f 2.0:f\n", 0, 0, 0);
    expect_r10(SET_MODE(0) "mov (8) r10.0<1>:f r2.0<8;8,1>:f\n", 0, 1, 2);
}

TEST(float_to_integer_truncates_and_saturates)
{
    expect_r10(
        "mov (8) r4.0<1>:f -2.9:f\n mov (1) r4.1<1>:f 1e20:f\n mov (1) r4.2<1>:ud 0x7FC00000:ud\n"
        "mov (8) r10.0<1>:d r4.0<8;8,1>:f\n",
        -2, 0x7FFFFFFF, 0);
}

TEST(minimum_prefers_numbers)
{
    expect_r10("mov (8) r4.0<1>:ud 0x7FC00000:ud\n mov (1) r4.1<1>:ud 0x80000000:ud\n"
               "sel (8) (lt)f0.0 r10.0<1>:f r4.0<8;8,1>:f 0.0:f\n",
               0, 0x80000000);
}

TEST(half_rounds_to_even_and_overflows)
{
    expect_r10(
        CLEAR
        "mov (8) r4.0<1>:f 2049.0:f\n mov (1) r4.1<1>:f 65520.0:f\n mov (1) r4.2<1>:f 6e-8:f\n"
        "mov (8) r10.0<2>:hf r4.0<8;8,1>:f\n",
        0x6800, 0x7C00, 0x0001);
}

TEST(math_error_can_be_injected)
{
    static const uint32_t thirds[] = {
        [SIM_MATH_EXACT] = 0x3EAAAAAB, [SIM_MATH_HIGH] = 0x3EAAAAAB, [SIM_MATH_LOW] = 0x3EAAAAAA};

    for (enum sim_math_error error = SIM_MATH_EXACT; error <= SIM_MATH_LOW; error++) {
        struct rig rig = {.options.math_error = error};

        expect_clean(
            &rig, START
            "mov (8) r4.0<1>:f 3.0:f\n math.inv (8) r10.0<1>:f r4.0<8;8,1>:f\n" STORE_R10 END);
        expect_data(&rig, thirds[error]);
    }
}

TEST(a_dword_takes_every_other_element_of_a_vector_immediate)
{
    expect_r10("mov (8) r10.0<1>:d 0:w\n mov (4) r10.0<1>:ud 0x76543210:uv\n", 0, 2, 4, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_select_elements),
        cmocka_unit_test(narrow_sources_extend_by_their_type),
        cmocka_unit_test(negating_the_least_dword_leaves_it_negative),
        cmocka_unit_test(negate_inverts_bits_in_logic_and_sign_elsewhere),
        cmocka_unit_test(saturation_sees_the_exact_sum),
        cmocka_unit_test(shift_counts_wrap_at_32),
        cmocka_unit_test(mach_gives_the_half_that_its_option_names),
        cmocka_unit_test(addc_and_subb_leave_the_carry_in_the_accumulator),
        cmocka_unit_test(bit_searches_answer_for_zero),
        cmocka_unit_test(integer_division_truncates),
        cmocka_unit_test(predicates_and_selection_follow_the_flag),
        cmocka_unit_test(each_lane_may_address_its_own_register),
        cmocka_unit_test(mad_rounds_once),
        cmocka_unit_test(cr0_sets_the_rounding_mode),
        cmocka_unit_test(denormals_flush_in_arithmetic_and_not_in_copies),
        cmocka_unit_test(float_to_integer_truncates_and_saturates),
        cmocka_unit_test(minimum_prefers_numbers),
        cmocka_unit_test(half_rounds_to_even_and_overflows),
        cmocka_unit_test(math_error_can_be_injected),
        cmocka_unit_test(a_dword_takes_every_other_element_of_a_vector_immediate),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
