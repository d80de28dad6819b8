#include "tests/emit_gen/harness.h"

/* Returns how many instructions are put between the two. The second's src1 is packed, in r4. */
static uint32_t added_between(struct context *ctx, enum gen_opcode first, struct gen_operand src1,
                              enum gen_opcode second)
{
    const uint32_t grf_bytes = ctx->target->family->grf_bytes;
    const struct gen_operand dst = gen_grf(GEN_UD, 8 * grf_bytes, 1);
    const struct gen_operand src0 = gen_grf(GEN_UD, 2 * grf_bytes, 1);
    struct gen_code code = gen_code_new(ctx, 16);

    gen_emit2(&code, first, 16, dst, src0, src1);
    gen_emit2(&code, second, 16, dst, src0, gen_grf(GEN_UD, 4 * grf_bytes, 1));
    gen_apply_workarounds(&code);
    return code.insts.count - 2;
}

/* W14. */
DEVICE_TEST(multiplies_do_not_reuse_a_source_in_another_layout, "bmg")
{
    const uint32_t r4 = 4 * ctx->target->family->grf_bytes;
    const struct gen_operand packed = gen_grf(GEN_UD, r4, 1), scalar = gen_scalar(GEN_UD, r4);

    assert_int_equal(added_between(ctx, GEN_MACL, scalar, GEN_MACL), 1);
    assert_int_equal(added_between(ctx, GEN_ADD, packed, GEN_MACL), 1);
    assert_int_equal(added_between(ctx, GEN_MACL, packed, GEN_MACL), 0);
    assert_int_equal(added_between(ctx, GEN_ADD, gen_grf(GEN_UD, 2 * r4, 1), GEN_MACL), 0);
    assert_int_equal(added_between(ctx, GEN_MACL, scalar, GEN_ADD), 0);
}

DEVICE_TEST(the_low_word_does_not_follow_the_high_one, "bmg")
{
    const uint32_t grf_bytes = ctx->target->family->grf_bytes;
    const struct gen_operand dst = gen_grf(GEN_UD, 8 * grf_bytes, 1);
    struct gen_code code = gen_code_new(ctx, 16);

    gen_emit2(&code, GEN_MUL, 16, dst, dst, gen_grf(GEN_UW, 4 * grf_bytes + 2, 2));
    gen_emit2(&code, GEN_MUL, 16, dst, dst, gen_grf(GEN_UW, 4 * grf_bytes, 2));
    gen_emit2(&code, GEN_MUL, 16, dst, dst, gen_grf(GEN_UW, 4 * grf_bytes + 2, 2));
    gen_apply_workarounds(&code);
    assert_int_equal(code.insts.count, 4);
    assert_int_equal(code.insts.items[1].opcode, GEN_ADD);
}

/* W26. */
DEVICE_TEST(float_paths_share_no_source, "pvc")
{
    const uint32_t grf_bytes = ctx->target->family->grf_bytes;
    const struct gen_operand shared = gen_grf(GEN_DF, 4 * grf_bytes, 1);
    const struct gen_operand sum = gen_grf(GEN_DF, 8 * grf_bytes, 1);
    struct gen_code code = gen_code_new(ctx, 16);

    gen_emit2(&code, GEN_ADD, 16, sum, shared, sum);
    gen_emit2(&code, GEN_ADD, 16, sum, shared, sum);
    gen_emit1(&code, GEN_MOV, 16, gen_grf(GEN_F, 12 * grf_bytes, 2), shared);
    gen_emit2(&code, GEN_ADD, 16, sum, sum, shared);
    gen_apply_workarounds(&code);
    assert_int_equal(code.insts.count, 5);
    assert_int_equal(code.insts.items[2].opcode, GEN_CSEL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(multiplies_do_not_reuse_a_source_in_another_layout),
        cmocka_unit_test(the_low_word_does_not_follow_the_high_one),
        cmocka_unit_test(float_paths_share_no_source)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
