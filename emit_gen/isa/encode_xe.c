/* The 16-byte instructions of Gen12LP and later. Families with 64-byte registers ("wide") move some
 * control fields and count subregisters in words. The tests hold every field against iga64. */
#include "emit_gen/isa/encoding.h"

enum { LANE_INDIRECT_STRIDE = 15, WIDE_LANE_INDIRECT_STRIDE = 7, SURFACE_ADDRESS_DWORD = 2 };

static uint32_t narrow_scoreboard_bits(struct gen_scoreboard wait)
{
    static const uint8_t pipes[] = {[GEN_PIPE_ALL] = 0x08,
                                    [GEN_PIPE_FLOAT] = 0x10,
                                    [GEN_PIPE_INT] = 0x18,
                                    [GEN_PIPE_LONG] = 0x50,
                                    [GEN_PIPE_IMPLIED] = 0};
    static const uint8_t uses[] = {
        [GEN_TOKEN_WAIT_RESULT] = 0x20, [GEN_TOKEN_WAIT_SOURCE] = 0x30, [GEN_TOKEN_SET] = 0x40};

    if (wait.token_use == GEN_NO_TOKEN)
        return pipes[wait.pipe] | wait.distance;
    if (wait.distance == 0)
        return uses[wait.token_use] | wait.token;
    return 0x80U | (uint32_t)wait.distance << 4 | wait.token;
}

static uint32_t wide_scoreboard_bits(struct gen_scoreboard wait)
{
    static const uint8_t pipes[] = {
        [GEN_PIPE_ALL] = 0x08,  [GEN_PIPE_FLOAT] = 0x10, [GEN_PIPE_INT] = 0x18,
        [GEN_PIPE_LONG] = 0x20, [GEN_PIPE_MATH] = 0x28,  [GEN_PIPE_IMPLIED] = 0};
    static const uint8_t uses[] = {
        [GEN_TOKEN_WAIT_RESULT] = 0x80, [GEN_TOKEN_WAIT_SOURCE] = 0xa0, [GEN_TOKEN_SET] = 0xc0};
    uint32_t pair;

    if (wait.token_use == GEN_NO_TOKEN)
        return pipes[wait.pipe] | wait.distance;
    if (wait.distance == 0)
        return uses[wait.token_use] | wait.token;
    if (wait.token_use == GEN_TOKEN_SET)
        pair = wait.pipe == GEN_PIPE_ALL ? 1 : wait.pipe == GEN_PIPE_FLOAT ? 2 : 3;
    else
        pair = wait.pipe == GEN_PIPE_ALL ? 3 : wait.token_use == GEN_TOKEN_WAIT_SOURCE ? 2 : 1;
    return pair << 8 | (uint32_t)wait.distance << 5 | wait.token;
}

static void put_controls(struct gen_bits *bits, const struct target_family *family,
                         const struct gen_inst *inst)
{
    const uint32_t flag = inst->predicate || inst->condition ? inst->flag : 0;

    if (gen_has_wide_grfs(family)) {
        gen_put(bits, 17, 8, wide_scoreboard_bits(inst->scoreboard));
        gen_put(bits, 20, 18, lowest_bit(inst->exec_size));
        gen_put(bits, 23, 21, flag);
        gen_put(bits, 25, 24, inst->channel_offset / 8);
        gen_put(bits, 27, 26,
                inst->predicate <= GEN_PER_LANE ? inst->predicate
                                                : 2U + gen_is_all_predicate(inst));
    } else {
        gen_put(bits, 15, 8, narrow_scoreboard_bits(inst->scoreboard));
        gen_put(bits, 18, 16, lowest_bit(inst->exec_size));
        gen_put(bits, 21, 19, inst->channel_offset / 4);
        gen_put(bits, 23, 22, flag);
        gen_put(bits, 27, 24, inst->predicate);
        gen_put(bits, 33, 33, inst->write_accumulator);
    }
    gen_put(bits, 28, 28, inst->predicate && inst->invert_predicate);
    gen_put(bits, 31, 31, inst->no_mask);
}

/* The 14 bits that place any operand. On wide families they leave out the lowest address bit. */
static inline uint32_t location_bits(const struct target_family *family,
                                     const struct gen_operand *operand)
{
    const uint32_t dropped_bits = gen_has_wide_grfs(family);

    if (operand->file == GEN_FILE_GRF)
        return (uint32_t)operand->byte << !dropped_bits | 1;
    if (gen_is_indirect(operand))
        return (uint32_t)operand->byte >> dropped_bits & 0x3ff;
    const struct gen_register_name name = gen_register_name(family, operand);

    return gen_register_bits(operand, name) << 6 | name.byte >> dropped_bits << 1;
}

static bool has_odd_byte(const struct target_family *family, const struct gen_operand *operand)
{
    return gen_has_wide_grfs(family) && (operand->byte & 1);
}

static uint32_t type_bits(const struct gen_operand *operand)
{
    return gen_is_vector_immediate(operand) ? operand->type & GEN_B : operand->type;
}

/* The 24 bits of a source that is not an immediate. */
static inline uint32_t source_bits(const struct target_family *family, const struct gen_inst *inst,
                                   const struct gen_operand *source)
{
    const struct gen_region region = gen_source_region(family, inst, source);
    uint32_t rows = gen_stride_bits(region.row_stride);

    if (source->file == GEN_FILE_LANE_INDIRECT)
        rows = gen_has_wide_grfs(family) ? WIDE_LANE_INDIRECT_STRIDE : LANE_INDIRECT_STRIDE;
    return gen_stride_bits(region.stride) | location_bits(family, source) << 2 |
           (uint32_t)gen_is_indirect(source) << 16 | lowest_bit(region.width) << 17 | rows << 20 |
           (uint32_t)has_odd_byte(family, source) << 23;
}

static void put_basic(struct gen_bits *bits, const struct target_family *family,
                      const struct gen_inst *inst)
{
    const struct gen_operand *src0 = &inst->src[0], *src1 = &inst->src[1];

    gen_put(bits, 33, 33, has_odd_byte(family, &inst->dst));
    gen_put(bits, 34, 34, inst->saturate);
    gen_put(bits, 35, 35, gen_is_indirect(&inst->dst));
    gen_put(bits, 39, 36, inst->dst.type);
    gen_put(bits, 49, 48, gen_stride_bits(gen_destination_stride(inst)));
    gen_put(bits, 63, 50, location_bits(family, &inst->dst));
    gen_put(bits, 95, 92, inst->opcode == GEN_MATH ? inst->function : inst->condition);
    gen_put(bits, 43, 40, type_bits(src0));
    if (src0->file == GEN_FILE_IMMEDIATE) {
        gen_put(bits, 46, 46, 1);
        gen_put(bits, 127, 96, gen_immediate_bits(src0));
        gen_put(bits, 95, 64, gen_type_bytes(src0->type) == 8 ? src1->immediate : 0);
        return;
    }
    gen_put(bits, 45, 44, src0->modifiers);
    gen_put(bits, 87, 64, source_bits(family, inst, src0));
    if (gen_source_count(inst) == 1)
        return;
    gen_put(bits, 91, 88, type_bits(src1));
    if (src1->file == GEN_FILE_IMMEDIATE) {
        gen_put(bits, 47, 47, 1);
        gen_put(bits, 127, 96, gen_immediate_bits(src1));
    } else {
        gen_put(bits, 119, 96, source_bits(family, inst, src1));
        gen_put(bits, 121, 120, src1->modifiers);
    }
}

/* Returns 16 bits of a ternary source, and its row stride as two more. */
static inline uint32_t ternary_source_bits(const struct target_family *family,
                                           const struct gen_inst *inst, uint32_t index)
{
    const struct gen_operand *source = &inst->src[index];

    if (source->file == GEN_FILE_IMMEDIATE)
        return source->immediate & UINT16_MAX;
    const struct gen_region region = gen_ternary_region(family, inst, index);
    const uint32_t rows =
        region.row_stride <= 1 ? region.row_stride : lowest_bit(region.row_stride);

    return gen_stride_bits(region.stride) | location_bits(family, source) << 2 | rows << 16;
}

static uint32_t bfn_condition_bits(enum gen_condition condition)
{
    return condition == GEN_EQ ? 1 : condition == GEN_GT ? 2 : condition == GEN_LT ? 3 : 0;
}

static void put_ternary(struct gen_bits *bits, const struct target_family *family,
                        const struct gen_inst *inst)
{
    const uint32_t src0 = ternary_source_bits(family, inst, 0);
    const uint32_t src1 = ternary_source_bits(family, inst, 1);

    gen_put(bits, 34, 34, inst->saturate);
    gen_put(bits, 38, 36, inst->dst.type);
    gen_put(bits, 39, 39, gen_type_is_float(inst->dst.type));
    gen_put(bits, 48, 48, inst->dst.stride == 2);
    gen_put(bits, 63, 50, location_bits(family, &inst->dst));

    gen_put(bits, 35, 35, src0 >> 16);
    gen_put(bits, 43, 43, src0 >> 17);
    gen_put(bits, 42, 40, inst->src[0].type);
    gen_put(bits, 46, 46, inst->src[0].file == GEN_FILE_IMMEDIATE);
    gen_put(bits, 79, 64, src0);

    gen_put(bits, 83, 83, src1 >> 16);
    gen_put(bits, 91, 91, src1 >> 17);
    gen_put(bits, 90, 88, inst->src[1].type);
    gen_put(bits, 111, 96, src1);

    gen_put(bits, 82, 80, inst->src[2].type);
    gen_put(bits, 47, 47, inst->src[2].file == GEN_FILE_IMMEDIATE);
    gen_put(bits, 127, 112, ternary_source_bits(family, inst, 2));

    if (inst->opcode == GEN_BFN) {
        gen_put(bits, 45, 44, bfn_condition_bits(inst->condition));
        gen_put(bits, 87, 84, inst->function);
        gen_put(bits, 95, 92, inst->function >> 4);
        return;
    }
    gen_put(bits, 45, 44, inst->src[0].modifiers);
    gen_put(bits, 87, 86, inst->src[1].modifiers);
    gen_put(bits, 85, 84, inst->src[2].modifiers);
    gen_put(bits, 95, 92, inst->condition);
}

/* The type, of which the lowest three bits count, then two bits that narrow bytes. */
static uint32_t precision_bits(enum gen_precision precision)
{
    static const uint8_t bits[GEN_PRECISION_COUNT] = {
        [GEN_U2] = 0x10, [GEN_S2] = 0x14, [GEN_U4] = 0x08,    [GEN_S4] = 0x0c, [GEN_U8] = 0,
        [GEN_S8] = 4,    [GEN_HALF] = 1,  [GEN_BFLOAT16] = 5, [GEN_TF32] = 6};

    return bits[precision];
}

static uint32_t sum_type_bits(const struct gen_inst *inst, const struct gen_operand *sums)
{
    return sums->type == GEN_UW ? precision_bits(inst->product.a) : sums->type;
}

static void put_matrix(struct gen_bits *bits, const struct target_family *family,
                       const struct gen_inst *inst)
{
    const struct gen_product product = inst->product;

    gen_put(bits, 32, 32, inst->is_atomic);
    gen_put(bits, 38, 36, sum_type_bits(inst, &inst->dst));
    gen_put(bits, 39, 39, gen_precision_is_float(product.a));
    gen_put(bits, 42, 40, sum_type_bits(inst, &inst->src[0]));
    gen_put(bits, 45, 43, product.rows - 1U);
    gen_put(bits, 49, 48, lowest_bit(GEN_SYSTOLIC_DEPTH));
    gen_put(bits, 63, 50, location_bits(family, &inst->dst));
    gen_put(bits, 79, 66, location_bits(family, &inst->src[0]));
    gen_put(bits, 82, 80, precision_bits(product.a));
    gen_put(bits, 85, 84, precision_bits(product.a) >> 3);
    gen_put(bits, 87, 86, precision_bits(product.b) >> 3);
    gen_put(bits, 90, 88, precision_bits(product.b));
    gen_put(bits, 111, 98, location_bits(family, &inst->src[1]));
    gen_put(bits, 127, 114, location_bits(family, &inst->src[2]));
}

static void put_send(struct gen_bits *bits, const struct target_family *family,
                     const struct gen_inst *inst)
{
    const struct gen_send *send = &inst->send;

    gen_put(bits, 33, 33, send->is_serialised);
    gen_put(bits, 34, 34, send->ends_thread);
    gen_put(bits, 95, 92, inst->function);
    gen_put(bits, 63, 50, location_bits(family, &inst->dst));
    gen_put(bits, 79, 66, location_bits(family, &inst->src[0]));
    gen_put(bits, 111, 98, location_bits(family, &inst->src[1]));
    gen_put(bits, 103, 99, send->src1_grfs);

    gen_put(bits, 91, 81, send->descriptor);
    gen_put(bits, 121, 113, send->descriptor >> 11);
    gen_put(bits, 55, 51, send->descriptor >> 20);
    gen_put(bits, 71, 67, send->descriptor >> 25);
    gen_put(bits, 123, 122, send->descriptor >> 30);
    if (send->extended_in_a0) {
        gen_put(bits, 49, 49, 1);
        gen_put(bits, 42, 40, SURFACE_ADDRESS_DWORD);
        gen_put(bits, 39, 39, gen_marks_surface_offset(family, inst));
        return;
    }
    gen_put(bits, 47, 35, send->extended >> 11);
    gen_put(bits, 65, 64, send->extended >> 24);
    gen_put(bits, 97, 96, send->extended >> 26);
    gen_put(bits, 127, 124, send->extended >> 28);
}

static void put_branch(struct gen_bits *bits, const struct target_family *family,
                       const struct gen_inst *inst, struct gen_jumps jumps)
{
    if (gen_is_call(inst))
        gen_put(bits, 63, 50, location_bits(family, &inst->dst));
    if (gen_source_count(inst) == 1) {
        gen_put(bits, 79, 66, location_bits(family, &inst->src[0]));
        return;
    }
    gen_put(bits, 46, 46, 1);
    gen_put(bits, 127, 96, (uint32_t)jumps.jip);
    if (inst->opcode == GEN_GOTO) {
        gen_put(bits, 33, 33, jumps.uip <= 0);
        gen_put(bits, 47, 47, 1);
        gen_put(bits, 95, 64, (uint32_t)jumps.uip);
    }
}

static void put_sync(struct gen_bits *bits, const struct target_family *family,
                     const struct gen_inst *inst)
{
    gen_put(bits, 48, 48, 1);
    gen_put(bits, 95, 92, inst->function);
    if (inst->src[0].file == GEN_FILE_IMMEDIATE) {
        gen_put(bits, 43, 40, GEN_UD);
        gen_put(bits, 46, 46, 1);
        gen_put(bits, 127, 96, inst->src[0].immediate);
    } else if (inst->src[0].file == GEN_FILE_FLAG) {
        gen_put(bits, 43, 40, type_bits(&inst->src[0]));
        gen_put(bits, 79, 66, location_bits(family, &inst->src[0]));
    }
}

struct gen_bits gen_encode_xe(const struct gen_code *code, const struct gen_inst *inst,
                              struct gen_jumps jumps)
{
    const struct gen_opcode_facts *facts = gen_facts(inst);
    struct gen_bits bits = {{facts->xe_bits, 0}};

    ensure(code->ctx, facts->xe_bits != 0);
    ensure(code->ctx, facts->source_count < 3 || code->family->encoding != ENCODING_XE_LP ||
                          inst->dst.byte % 8 == 0); /* R12 */
    if (inst->opcode == GEN_NOP)
        return bits;
    put_controls(&bits, code->family, inst);
    if (facts->class == GEN_CLASS_ALU && facts->source_count == 3)
        put_ternary(&bits, code->family, inst);
    else if (facts->class == GEN_CLASS_ALU)
        put_basic(&bits, code->family, inst);
    else if (facts->class == GEN_CLASS_MATRIX)
        put_matrix(&bits, code->family, inst);
    else if (facts->class == GEN_CLASS_SEND)
        put_send(&bits, code->family, inst);
    else if (facts->class == GEN_CLASS_BRANCH)
        put_branch(&bits, code->family, inst, jumps);
    else
        put_sync(&bits, code->family, inst);
    return bits;
}
