/* The instructions that stand for several: dot products and averages. */
#include "tests/sim/expect.h"

#define FACTORS "mov (8) r4.0<1>:d 0x80FF7F02:ud\n mov (8) r5.0<1>:d 0xFF0280FF:ud\n"
#define DP4A(dst, addend, a, b) "dp4a (8) " dst " " addend " r4.0<8;1>:" a " r5.0<1>:" b "\n"

TEST(dp4a_extends_each_source_by_its_type)
{
    expect_r10(FACTORS DP4A("r10.0<1>:d", "7:w", "d", "d"), 128 - 2 - 127 * 128 - 2 + 7);
    expect_r10(FACTORS DP4A("r10.0<1>:d", "7:w", "d", "ud"),
               -128 * 255 - 2 + 127 * 128 + 2 * 255 + 7);
    expect_r10(FACTORS DP4A("r10.0<1>:ud", "7:uw", "ud", "ud"),
               128 * 255 + 255 * 2 + 127 * 128 + 2 * 255 + 7);
}

TEST(dp4a_saturates_the_whole_sum)
{
    expect_r10(FACTORS
               "mov (8) r6.0<1>:d 0x80000005:ud\n" DP4A("(sat)r10.0<1>:d", "r6.0<8;1>:d", "d", "d"),
               INT32_MIN);
}

TEST(dp4a_takes_dwords)
{
    struct rig rig = {0};

    expect_rule(&rig, FACTORS DP4A("r10.0<1>:d", "7:w", "w", "d") END, "R12");
    expect_clean(&rig, FACTORS DP4A("r10.0<1>:d", "7:w", "d", "d") END);
}

TEST(avg_rounds_up_and_keeps_the_carry)
{
    expect_r10(
        "mov (8) r4.0<1>:d 0xFFFFFFFF:ud\n avg (8) r10.0<1>:ud r4.0<8;8,1>:ud 0xFFFFFFFC:ud\n", -2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dp4a_extends_each_source_by_its_type),
        cmocka_unit_test(dp4a_saturates_the_whole_sum),
        cmocka_unit_test(dp4a_takes_dwords),
        cmocka_unit_test(avg_rounds_up_and_keeps_the_carry),
    };

    return cmocka_run_group_tests_name("compound", tests, NULL, NULL);
}
