/* Holds the encoders, compaction and the listing against iga64, on seeded instructions. */
#include "emit_gen/isa/operands.h"
#include "tests/emit_gen/harness.h"

#define DISASSEMBLE "-d -Xno-print-bfnexprs"

enum { INST_COUNT = 4000 };

static bool is_gen9(const struct gen_code *code)
{
    return code->family->encoding == ENCODING_GEN9;
}

static bool exists(const struct target_family *family, enum gen_opcode opcode)
{
    switch (opcode) {
    case GEN_ROR:
    case GEN_ROL: return family->has_rotate;
    case GEN_DP4A: return family->has_dp4a;
    case GEN_ADD3: return family->has_add3;
    case GEN_BFN: return family->has_bfn;
    case GEN_MACL: return family->multiply == MULTIPLY_MACH_MACL;
    case GEN_MADM: return false; /* see emit_macros */
    case GEN_DPAS:
    case GEN_DPASW: return false; /* no regions and never compacted: see matrices_test.c */
    default: return true;
    }
}

/* Most choices are the common one, so that many instructions can be compacted. */
static bool rarely(void)
{
    return random_below(8) == 0;
}

static enum gen_type random_type(const struct gen_code *code)
{
    if (rarely() && code->family->has_int64)
        return ONE_OF(GEN_UQ, GEN_Q, GEN_DF);
    return rarely() ? ONE_OF(GEN_UB, GEN_B, GEN_UW, GEN_W, GEN_HF) : ONE_OF(GEN_UD, GEN_D, GEN_F);
}

static struct gen_operand random_grf(const struct gen_code *code, enum gen_type type)
{
    enum { WIDEST_OPERAND_GRFS = 33 }; /* 32 doubles, four apart */
    const uint32_t grf_bytes = code->family->grf_bytes;
    const uint32_t offset = random_below(3) ? 0 : random_below(grf_bytes) & -gen_type_bytes(type);

    return gen_grf(type, random_below(code->grf_count - WIDEST_OPERAND_GRFS) * grf_bytes + offset,
                   rarely() ? ONE_OF(2, 4) : ONE_OF(0, 1, 1));
}

static struct gen_operand random_register(const struct gen_code *code, enum gen_type type)
{
    if (!rarely())
        return random_grf(code, type);
    switch (random_below(5)) {
    case 0: return gen_accumulator(type);
    case 1: return gen_flag(GEN_UW, random_below(2 * code->family->flag_count));
    case 2: return gen_register(GEN_FILE_ADDRESS, GEN_UW, 2 * random_below(8), 1);
    case 3: return gen_register(GEN_FILE_CONTROL, GEN_UD, 0, 0);
    default: return gen_register(GEN_FILE_INDIRECT, type, 8 * random_below(64), 1);
    }
}

static struct gen_operand random_immediate(enum gen_type type)
{
    const uint32_t bits = ONE_OF(random_below(64), -random_below(4096), random_below(8192),
                                 random_bits() & 0xfff00000, random_bits() & 0xfff0, random_bits());

    return gen_immediate(gen_type_bytes(type) == 1 ? type + 1 : type, bits);
}

static void randomise_controls(const struct gen_code *code, struct gen_inst *inst)
{
    inst->no_mask |= inst->exec_size == 1 || rarely();
    inst->flag = (uint8_t)(random_below(2) ? 0 : random_below(2 * code->family->flag_count));
    if (inst->exec_size >= 8 && inst->exec_size < 32 && rarely())
        inst->channel_offset = (uint8_t)(random_below(32) & -(uint32_t)inst->exec_size);
    if (rarely()) {
        inst->predicate = (uint8_t)(rarely() ? GEN_ANY8 + random_below(6) : GEN_PER_LANE);
        inst->invert_predicate = random_below(2);
    }
}

static void randomise_basic(const struct gen_code *code, struct gen_inst *inst)
{
    const enum gen_type type = random_type(code);
    const uint32_t last = gen_source_count(inst) - 1;

    inst->dst = random_register(code, rarely() ? random_type(code) : type);
    inst->src[0] = random_register(code, type);
    inst->src[last] = last ? random_grf(code, rarely() ? random_type(code) : type) : inst->src[0];
    if (inst->opcode == GEN_MATH) {
        inst->dst = random_grf(code, type);
        inst->src[0] = random_grf(code, type);
    }
    if (last == 1 && gen_type_bytes(inst->src[1].type) == 1)
        inst->src[1].byte &= ~1; /* R6 */
    if (inst->opcode == GEN_CMP && random_below(2))
        inst->dst = gen_null(type);
    if (rarely() && inst->exec_size >= 8 && inst->src[0].file == GEN_FILE_GRF)
        inst->src[0] = gen_region(inst->src[0], ONE_OF(0, 4, 8, 16), ONE_OF(2, 4), ONE_OF(0, 1, 2));
    else if (rarely() && inst->src[0].file == GEN_FILE_INDIRECT)
        inst->src[0].file = GEN_FILE_LANE_INDIRECT;
    if (random_below(3) == 0 && gen_type_bytes(inst->src[last].type) < 8) {
        inst->src[last] = random_immediate(rarely() ? ONE_OF(GEN_UV, GEN_V) : inst->src[last].type);
    } else if (inst->opcode == GEN_MOV && gen_type_bytes(type) == 8 && random_below(2)) {
        inst->src[0] = random_immediate(type);
        inst->src[1] = random_immediate(type);
    }
}

static void randomise_ternary(const struct gen_code *code, struct gen_inst *inst)
{
    const bool is_float = inst->opcode == GEN_MAD || inst->opcode == GEN_CSEL;
    const enum gen_type type = !is_float  ? ONE_OF(GEN_D, GEN_UD)
                               : rarely() ? (code->family->has_int64 ? GEN_DF : GEN_HF)
                                          : GEN_F;
    struct gen_operand *const operands[] = {&inst->dst, inst->src, inst->src + 1, inst->src + 2};

    inst->exec_size = (uint8_t)ONE_OF(1, 8, 16);
    for (uint32_t i = 0; i < COUNT_OF(operands); i++) {
        *operands[i] = random_grf(code, type);
        operands[i]->stride = (uint8_t)min_u32(operands[i]->stride, is_gen9(code) ? 1
                                                                    : i == 0      ? 2
                                                                                  : 4);
        if (is_gen9(code) && type == GEN_DF)
            operands[i]->stride = 1;
        if (inst->exec_size > 1 && (i == 0 || (is_gen9(code) && operands[i]->stride != 0)))
            operands[i]->byte &= ~15;
    }
    if (inst->opcode == GEN_DP4A)
        inst->src[2].type = (uint8_t)ONE_OF(GEN_D, GEN_UD);
    if (code->family->encoding == ENCODING_GEN11 || code->family->encoding == ENCODING_XE_LP)
        inst->dst.byte &= ~7; /* R12 */
    if (code->family->has_ternary_immediates && !is_float && rarely())
        inst->src[ONE_OF(0, 2)] = random_immediate(ONE_OF(GEN_W, GEN_UW));
}

static void emit_random_alu(struct gen_code *code)
{
    const enum gen_opcode opcode = random_below(2) ? ONE_OF(GEN_MOV, GEN_ADD, GEN_MAD, GEN_CMP)
                                                   : GEN_MOV + random_below(GEN_SEND - GEN_MOV);

    if (!exists(code->family, opcode))
        return;
    struct gen_inst *inst = gen_emit(code, opcode, rarely() ? ONE_OF(2, 4) : ONE_OF(1, 8, 16, 32));
    const bool is_arithmetic = opcode == GEN_ADD || opcode == GEN_MAD || opcode == GEN_MOV ||
                               opcode == GEN_MUL || opcode == GEN_SEL;

    if (opcode == GEN_MATH)
        inst->function = (uint8_t)(rarely() && code->family->has_integer_divide
                                       ? ONE_OF(GEN_MATH_QUOTIENT, GEN_MATH_REMAINDER)
                                       : GEN_MATH_INV + random_below(GEN_MATH_COS));
    else if (opcode == GEN_BFN)
        inst->function = (uint8_t)random_bits();
    if (gen_source_count(inst) == 3)
        randomise_ternary(code, inst);
    else
        randomise_basic(code, inst);
    if (opcode == GEN_MACL) {
        inst->dst = random_grf(code, GEN_D);
        inst->src[0] = random_grf(code, GEN_D);
        inst->src[1] = random_grf(code, GEN_UD);
    }
    randomise_controls(code, inst);
    if (opcode == GEN_CSEL || (is_gen9(code) && gen_source_count(inst) == 3 &&
                               (inst->predicate > GEN_PER_LANE || inst->exec_size == 1)))
        inst->predicate = GEN_NO_PREDICATE;
    if (opcode == GEN_CMP || opcode == GEN_CSEL ||
        (is_arithmetic && opcode != GEN_MOV && !inst->predicate && rarely()))
        inst->condition = (uint8_t)(GEN_EQ + random_below(GEN_LE));
    inst->saturate = (is_arithmetic && rarely()) || (opcode == GEN_DP4A && random_below(2));
    inst->write_accumulator =
        code->family->has_acc_write_control && (opcode == GEN_MACH || opcode == GEN_ADDC);
    for (uint32_t i = 0; i < gen_source_count(inst); i++) {
        if (inst->src[i].file == GEN_FILE_GRF && (is_arithmetic || opcode == GEN_AND) && rarely())
            inst->src[i].modifiers = (uint8_t)(is_arithmetic ? random_below(4) : GEN_NEGATE);
    }
}

static void emit_random_send(struct gen_code *code)
{
    struct gen_message message = {.access = ONE_OF(GEN_LOAD, GEN_STORE, GEN_ATOMIC),
                                  .space = ONE_OF(GEN_SPACE_A64, GEN_SPACE_TABLE, GEN_SPACE_SLM),
                                  .lanes = (uint8_t)code->family->min_simd,
                                  .element_bytes = 4,
                                  .components = (uint8_t)ONE_OF(1, 2, 4),
                                  .surface = (uint8_t)random_below(240),
                                  .wants_result = random_below(2),
                                  .offset = 4 * (int32_t)random_below(100) - 200};

    if (code->family->messages == MESSAGES_LSC && rarely())
        message.space = ONE_OF(GEN_SPACE_SCRATCH, GEN_SPACE_BINDLESS);
    if (!gen_message_takes_offset(code->family, &message, message.offset))
        message.offset = 0;
    randomise_controls(code, gen_emit_message(code, &message, random_below(100), random_below(100),
                                              random_below(100)));
}

static void emit_branches(struct gen_code *code)
{
    const uint32_t head = gen_new_label(code), end = gen_new_label(code);
    const uint32_t callee = gen_new_label(code);
    const struct gen_operand link = gen_scalar(GEN_UD, code->family->grf_bytes * random_below(99));

    gen_emit_label(code, head);
    gen_emit_branch(code, GEN_GOTO, end, end)->predicate = GEN_PER_LANE;
    gen_emit_branch(code, GEN_JMPI, end, 0)->predicate = (uint8_t)random_below(2);
    gen_emit_branch(code, GEN_CALL, callee, 0)->dst = link;
    if (code->family->calls_by_jump) {
        gen_emit_branch(code, GEN_JMPI_BY, 0, 0)->src[0] = link;
    } else {
        gen_emit1(code, GEN_CALLA, code->simd_width, link, link);
        gen_emit1(code, GEN_CALL_BY, code->simd_width, link, link);
    }
    emit_random_alu(code);
    gen_emit_branch(code, GEN_GOTO, end, head)->predicate = GEN_PER_LANE;
    gen_emit_label(code, end);
    gen_emit_branch(code, GEN_JOIN, callee, 0);
    gen_emit_label(code, callee);
    gen_emit(code, GEN_RET, code->simd_width)->src[0] = link;
}

static void emit_macros(struct gen_code *code)
{
    for (uint32_t i = 0; code->family->prefers_macros && i < 48; i++) {
        struct gen_inst *inst = gen_emit(code, i % 3 ? GEN_MATH : GEN_MADM, 4);
        struct gen_operand *operands[] = {&inst->dst, inst->src, inst->src + 1, inst->src + 2};

        inst->channel_offset = (uint8_t)(4 * random_below(8));
        inst->flag = (uint8_t)random_below(4);
        inst->keeps_full_size = true;
        if (inst->opcode == GEN_MATH)
            inst->function = i % 3 == 1 ? GEN_MATH_INVM : GEN_MATH_RSQRTM;
        for (uint32_t k = 0; k <= gen_source_count(inst); k++) {
            *operands[k] = gen_grf(GEN_DF, random_below(128) * code->family->grf_bytes, 1);
            inst->mmes[k] = (uint8_t)random_below(GEN_NO_MME + 1);
        }
        if (inst->opcode == GEN_MADM) {
            inst->predicate = GEN_PER_LANE;
            inst->invert_predicate = true;
            inst->src[1].modifiers = random_below(2) ? GEN_NEGATE : 0;
        }
    }
}

static struct gen_code random_code(struct context *ctx)
{
    struct gen_code code = gen_code_new(ctx, 16);

    if (target_grf_mode(ctx->target, MAX_GRF_COUNT))
        code.grf_count = MAX_GRF_COUNT;
    emit_branches(&code);
    while (code.insts.count < INST_COUNT) {
        if (rarely())
            emit_random_send(&code);
        else
            emit_random_alu(&code);
    }
    emit_macros(&code);
    emit_branches(&code);
    gen_emit_fence(&code, GEN_MEMORY_GLOBAL | GEN_MEMORY_SLM,
                   GEN_FENCE_RELEASES | GEN_FENCE_ACQUIRES, 10);
    gen_emit_barrier_signal(&code, 10);
    gen_emit_barrier_wait(&code);
    if (code.family->barrier.is_named) {
        gen_emit_named_signal(&code, gen_immediate(GEN_UD, 0x2020003), 10);
        gen_emit_barrier_wait(&code)->src[0] = gen_immediate(GEN_UD, 3);
        gen_emit_barrier_wait(&code)->src[0] = gen_flag(GEN_UW, 2);
    }
    gen_emit_thread_end(&code, GEN_MEMORY_GLOBAL);
    return code;
}

FAMILY_TEST(iga_disassembles_our_bytes_to_our_listing)
{
    struct gen_code code = random_code(ctx);
    struct text listing = text_new(&ctx->module);
    const struct gen_binary binary = gen_assemble(&code, &listing);

    expect_same_assembly(ctx, listing.bytes,
                         run_iga(ctx, DISASSEMBLE, binary.bytes, binary.size_bytes).bytes);
}

FAMILY_TEST(iga_assembles_our_listing_to_our_bytes)
{
    struct gen_code code = random_code(ctx);
    struct text listing = text_new(&ctx->module);
    const struct gen_binary binary = gen_assemble(&code, &listing);
    const struct text theirs = run_iga(ctx, "-a", listing.bytes, listing.length);

    if (theirs.length < binary.size_bytes ||
        memcmp(theirs.bytes, binary.bytes, binary.size_bytes) != 0) {
        expect_same_assembly(ctx,
                             run_iga(ctx, "-d -Xprint-bits", binary.bytes, binary.size_bytes).bytes,
                             run_iga(ctx, "-d -Xprint-bits", theirs.bytes, theirs.length).bytes);
        fail_msg("%s: the bytes differ", ctx->target->name);
    }
}

FAMILY_TEST(compaction_finds_nearly_all_that_iga_does)
{
    struct gen_code code = random_code(ctx);
    struct text listing = text_new(&ctx->module);
    const struct gen_binary binary = gen_assemble(&code, &listing);
    const struct text theirs = run_iga(ctx, "-a -Xautocompact", listing.bytes, listing.length);

    assert_true(binary.compacted_count > INST_COUNT / 50);
    /* Gen9's three-source instructions are left whole. */
    if (binary.size_bytes > theirs.length + theirs.length / (is_gen9(&code) ? 40 : 200))
        expect_same_assembly(ctx, listing.bytes,
                             run_iga(ctx, DISASSEMBLE, theirs.bytes, theirs.length).bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(iga_disassembles_our_bytes_to_our_listing),
        cmocka_unit_test(iga_assembles_our_listing_to_our_bytes),
        cmocka_unit_test(compaction_finds_nearly_all_that_iga_does),
    };

    return cmocka_run_group_tests_name("encode", tests, NULL, NULL);
}
