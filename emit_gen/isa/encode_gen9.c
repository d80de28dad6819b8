/* The 16-byte instructions of Gen9 and Gen11. The tests hold every field against iga64. */
#include "emit_gen/isa/encoding.h"

enum { FILE_ARCHITECTURE, FILE_GENERAL, FILE_IMMEDIATE = 3 };
enum {
    LANE_INDIRECT_STRIDE = 15,
    THREAD_SWITCH = 2,
    NO_PREEMPTION = 3,
    ALIGN16_BYTES = 16,
    ALIGN1_BYTES = 8
};
enum { SWIZZLE_XYZW = 0xe4, SWIZZLE_XYXY = 0x44, SWIZZLE_ZWZW = 0xee };

static uint32_t file_bits(const struct gen_operand *operand)
{
    if (operand->file == GEN_FILE_IMMEDIATE)
        return FILE_IMMEDIATE;
    return operand->file == GEN_FILE_GRF || gen_is_indirect(operand) ? FILE_GENERAL
                                                                     : FILE_ARCHITECTURE;
}

static const uint8_t gen11_types[] = {
    [GEN_UD] = 0, [GEN_D] = 1,  [GEN_UW] = 2, [GEN_W] = 3,  [GEN_UB] = 4,
    [GEN_B] = 5,  [GEN_HF] = 8, [GEN_F] = 9,  [GEN_UV] = 4, [GEN_V] = 5};

/* The file and type, as six bits. */
static uint32_t kind_bits(const struct target_family *family, const struct gen_operand *operand)
{
    static const uint8_t types[] = {
        [GEN_UD] = 0,  [GEN_D] = 1,  [GEN_UW] = 2, [GEN_W] = 3,  [GEN_UB] = 4,
        [GEN_B] = 5,   [GEN_DF] = 6, [GEN_F] = 7,  [GEN_UQ] = 8, [GEN_Q] = 9,
        [GEN_HF] = 10, [GEN_UV] = 4, [GEN_V] = 6};
    uint32_t type = types[operand->type];

    if (family->encoding == ENCODING_GEN11)
        type = gen11_types[operand->type];
    else if (operand->file == GEN_FILE_IMMEDIATE)
        type = operand->type == GEN_DF ? 10 : operand->type == GEN_HF ? 11 : type;
    return type << 2 | file_bits(operand);
}

/* Thirteen bits. The sign of an indirect offset lies elsewhere. */
static uint32_t location_bits(const struct target_family *family, const struct gen_operand *operand)
{
    if (gen_is_indirect(operand))
        return (uint32_t)operand->byte & 0x1ff;
    const struct gen_register_name name = gen_register_name(family, operand);

    return gen_register_bits(operand, name) << 5 | name.byte;
}

static void put_destination(struct gen_bits *bits, const struct target_family *family,
                            const struct gen_operand *dst)
{
    gen_put(bits, 40, 35, kind_bits(family, dst));
    gen_put(bits, 47, 47, dst->byte < 0);
    gen_put(bits, 60, 48, location_bits(family, dst));
    gen_put(bits, 62, 61, gen_stride_bits(max_u32(dst->stride, 1)));
    gen_put(bits, 63, 63, gen_is_indirect(dst));
}

static uint32_t source_bits(const struct target_family *family, const struct gen_operand *source,
                            struct gen_region region)
{
    const uint32_t rows = source->file == GEN_FILE_LANE_INDIRECT
                              ? LANE_INDIRECT_STRIDE
                              : gen_stride_bits(region.row_stride);

    return location_bits(family, source) | (uint32_t)source->modifiers << 13 |
           (uint32_t)gen_is_indirect(source) << 15 | gen_stride_bits(region.stride) << 16 |
           lowest_bit(region.width) << 18 | rows << 21;
}

static void put_src0(struct gen_bits *bits, const struct target_family *family,
                     const struct gen_operand *source, struct gen_region region)
{
    gen_put(bits, 46, 41, kind_bits(family, source));
    gen_put(bits, 88, 64, source_bits(family, source, region));
    gen_put(bits, 95, 95, source->byte < 0);
}

static void put_src1_immediate(struct gen_bits *bits, const struct target_family *family,
                               struct gen_operand source)
{
    gen_put(bits, 94, 89, kind_bits(family, &source));
    gen_put(bits, 127, 96, gen_immediate_bits(&source));
}

static void put_basic(struct gen_bits *bits, const struct target_family *family,
                      const struct gen_inst *inst)
{
    const struct gen_operand *src0 = &inst->src[0], *src1 = &inst->src[1];

    put_destination(bits, family, &inst->dst);
    gen_put(bits, 15, 14, gen_switches_thread(inst) ? THREAD_SWITCH : 0);
    if (src0->file == GEN_FILE_IMMEDIATE) {
        gen_put(bits, 46, 41, kind_bits(family, src0));
        if (gen_type_bytes(src0->type) == 8)
            bits->words[1] = (uint64_t)src1->immediate << 32 | src0->immediate;
        else
            gen_put(bits, 127, 96, gen_immediate_bits(src0));
        return;
    }
    put_src0(bits, family, src0, gen_source_region(family, inst, src0));
    if (gen_source_count(inst) == 1)
        return;
    if (src1->file == GEN_FILE_IMMEDIATE) {
        put_src1_immediate(bits, family, *src1);
    } else {
        gen_put(bits, 94, 89, kind_bits(family, src1));
        gen_put(bits, 120, 96, source_bits(family, src1, gen_source_region(family, inst, src1)));
        gen_put(bits, 121, 121, src1->byte < 0);
    }
}

static uint32_t ternary_type_bits(enum gen_type type)
{
    return type == GEN_D ? 1 : type == GEN_UD ? 2 : type == GEN_DF ? 3 : type == GEN_HF ? 4 : 0;
}

/* In Align16 form, with a special accumulator in place of each operand's channels. */
static void put_estimate(struct gen_bits *bits, const struct target_family *family,
                         const struct gen_inst *inst)
{
    const struct gen_region rows = {2, 1, 0};

    gen_put(bits, 8, 8, 1);
    gen_put(bits, 40, 35, kind_bits(family, &inst->dst));
    gen_put(bits, 60, 48, location_bits(family, &inst->dst) | inst->mmes[0]);
    put_src0(bits, family, &inst->src[0], rows);
    gen_put(bits, 67, 64, inst->mmes[1]);
    if (gen_source_count(inst) == 1)
        return;
    gen_put(bits, 94, 89, kind_bits(family, &inst->src[1]));
    gen_put(bits, 120, 96, source_bits(family, &inst->src[1], rows) | inst->mmes[2]);
}

/* 21 bits in Align16 form. A scalar double is a swizzle, which repeats it within 16 bytes only. */
static uint32_t ternary_source_bits(const struct gen_inst *inst, uint32_t index)
{
    const struct gen_operand *source = &inst->src[index];
    const bool is_scalar = inst->exec_size == 1 || source->stride == 0;
    const uint32_t byte = (uint32_t)source->byte;

    if (inst->opcode == GEN_MADM)
        return (uint32_t)inst->mmes[1 + index] << 1 | byte / 4 << 9;
    if (is_scalar && source->type == GEN_DF)
        return (uint32_t)(byte % ALIGN16_BYTES ? SWIZZLE_ZWZW : SWIZZLE_XYXY) << 1 |
               byte / ALIGN16_BYTES << 11;
    return (uint32_t)is_scalar | SWIZZLE_XYZW << 1 | byte / 4 << 9 | (byte / 2 & 1) << 20;
}

/* Align16 has no single lanes: one is a group of four with the others masked. Returns the size. */
static uint32_t put_align16_ternary(struct gen_bits *bits, const struct gen_inst *inst)
{
    const bool is_double = inst->dst.type == GEN_DF;
    const uint32_t group_bytes = inst->dst.type == GEN_HF ? ALIGN16_BYTES / 2 : ALIGN16_BYTES;
    const uint32_t byte = (uint32_t)inst->dst.byte,
                   inner = inst->exec_size == 1 ? byte % group_bytes : 0;
    const uint32_t written =
        inst->exec_size > 1 ? 15 : (is_double ? 3U : 1U) << (inner * 4 / group_bytes);

    gen_put(bits, 8, 8, 1);
    gen_put(bits, 35, 35, inst->src[2].type == GEN_HF);
    gen_put(bits, 36, 36, inst->src[1].type == GEN_HF);
    gen_put(bits, 45, 43, ternary_type_bits(inst->src[0].type));
    gen_put(bits, 48, 46, ternary_type_bits(inst->dst.type));
    gen_put(bits, 52, 49, inst->opcode == GEN_MADM ? inst->mmes[0] : written);
    gen_put(bits, 63, 53, (byte - inner) / 4);
    for (uint32_t i = 0; i < 3; i++) {
        gen_put(bits, 38 + 2 * i, 37 + 2 * i, inst->src[i].modifiers);
        gen_put(bits, 84 + 21 * i, 64 + 21 * i, ternary_source_bits(inst, i));
    }
    return inst->exec_size > 1 ? inst->exec_size : is_double ? 2 : 4;
}

/* It has no strides or group predicates, and would give a single lane the wrong flag bit. */
static bool suits_align16(const struct gen_inst *inst)
{
    if (inst->exec_size == 1)
        return !inst->predicate;
    return inst->predicate <= GEN_PER_LANE && (inst->dst.stride | inst->src[0].stride |
                                               inst->src[1].stride | inst->src[2].stride) <= 1;
}

/* The 18 bits after the type. */
static uint32_t align1_source_bits(const struct target_family *family, const struct gen_inst *inst,
                                   uint32_t index)
{
    const struct gen_operand *source = &inst->src[index];

    if (source->file == GEN_FILE_IMMEDIATE)
        return source->immediate & UINT16_MAX;
    const struct gen_region region = gen_ternary_region(family, inst, index);

    return gen_stride_bits(region.row_stride / 2) | gen_stride_bits(region.stride) << 2 |
           location_bits(family, source) << 4;
}

/* One bit says that all types are floats. The destination and src1 may be the accumulator. */
static void put_align1_ternary(struct gen_bits *bits, const struct target_family *family,
                               const struct gen_inst *inst)
{
    gen_put(bits, 35, 35, gen_type_is_float(inst->dst.type));
    gen_put(bits, 36, 36, inst->dst.file != GEN_FILE_GRF);
    gen_put(bits, 48, 46, gen11_types[inst->dst.type]);
    gen_put(bits, 49, 49, inst->dst.stride == 2);
    gen_put(bits, 63, 54, location_bits(family, &inst->dst) / ALIGN1_BYTES);
    for (uint32_t i = 0; i < 3; i++) {
        gen_put(bits, 38 + 2 * i, 37 + 2 * i, inst->src[i].modifiers);
        gen_put(bits, 43 + i, 43 + i, inst->src[i].file != GEN_FILE_GRF);
        gen_put(bits, 66 + 21 * i, 64 + 21 * i, gen11_types[inst->src[i].type]);
        gen_put(bits, 84 + 21 * i, 67 + 21 * i, align1_source_bits(family, inst, i));
    }
}

static bool suits_align1(const struct gen_inst *inst)
{
    return inst->dst.byte % ALIGN1_BYTES == 0 && inst->src[0].file != GEN_FILE_ACCUMULATOR &&
           inst->src[2].file != GEN_FILE_ACCUMULATOR;
}

/* Always the split form, whose second payload may be null. */
static void put_send(struct gen_bits *bits, const struct target_family *family,
                     const struct gen_inst *inst)
{
    gen_put(bits, 15, 14, gen_holds_off_preemption(family, inst) ? NO_PREEMPTION : 0);
    gen_put(bits, 35, 35, inst->dst.file == GEN_FILE_GRF);
    gen_put(bits, 36, 36, inst->src[1].file == GEN_FILE_GRF);
    gen_put(bits, 51, 44, gen_register_name(family, &inst->src[1]).number);
    gen_put(bits, 60, 53, gen_register_name(family, &inst->dst).number);
    gen_put(bits, 67, 64, inst->send.src1_grfs);
    gen_put(bits, 76, 69, gen_register_name(family, &inst->src[0]).number);
    gen_put(bits, 95, 80, inst->send.extended >> 16);
    gen_put(bits, 126, 96, inst->send.descriptor);
    gen_put(bits, 127, 127, inst->send.ends_thread);
}

static void put_branch(struct gen_bits *bits, const struct target_family *family,
                       const struct gen_inst *inst, struct gen_jumps jumps)
{
    const struct gen_region scalar = {0, 1, 0}, pair = {2, 2, 1};
    const struct gen_operand ip = gen_register(GEN_FILE_IP, GEN_UD, 0, 0), none = gen_null(GEN_UD);
    const struct gen_operand jip = gen_immediate(GEN_D, (uint32_t)jumps.jip);
    const struct gen_operand link = gen_grf(GEN_D, (uint32_t)inst->dst.byte, 1);
    const struct gen_operand address = gen_grf(GEN_D, (uint32_t)inst->src[0].byte, 1);

    switch (inst->opcode) {
    case GEN_JMPI: /* counts from the next instruction (C4) */
        put_destination(bits, family, &ip);
        put_src0(bits, family, &ip, scalar);
        put_src1_immediate(bits, family,
                           gen_immediate(GEN_D, (uint32_t)(jumps.jip - GEN_INST_BYTES)));
        break;
    case GEN_JMPI_BY:
        put_destination(bits, family, &ip);
        put_src0(bits, family, &ip, scalar);
        gen_put(bits, 94, 89, kind_bits(family, &address));
        gen_put(bits, 120, 96, source_bits(family, &address, scalar));
        break;
    case GEN_CALL:
        put_destination(bits, family, &link);
        put_src0(bits, family, &none,
                 family->encoding == ENCODING_GEN11 ? (struct gen_region){2, 4, 1} : pair);
        put_src1_immediate(bits, family, jip);
        break;
    case GEN_RET:
        put_destination(bits, family, &none);
        put_src0(bits, family, &address, pair);
        break;
    case GEN_JOIN:
        put_destination(bits, family, &none);
        put_src1_immediate(bits, family, jip);
        break;
    default:
        put_destination(bits, family, &none);
        gen_put(bits, 28, 28, jumps.uip <= 0);
        gen_put(bits, 46, 41, kind_bits(family, &jip));
        gen_put(bits, 95, 64, (uint32_t)jumps.uip);
        gen_put(bits, 127, 96, jip.immediate);
    }
}

static void put_wait(struct gen_bits *bits, const struct target_family *family,
                     const struct gen_inst *inst)
{
    put_destination(bits, family, &inst->src[0]);
    put_src0(bits, family, &inst->src[0], (struct gen_region){0, 1, 0});
}

struct gen_bits gen_encode_gen9(const struct gen_code *code, const struct gen_inst *inst,
                                struct gen_jumps jumps)
{
    const struct gen_opcode_facts *facts = gen_facts(inst);
    const bool has_function = inst->opcode == GEN_MATH || inst->opcode == GEN_SEND;
    const bool is_align16 = code->family->has_align16_ternaries;
    struct gen_bits bits = {{facts->gen9_bits, 0}};
    uint32_t exec_size = inst->exec_size;

    ensure(code->ctx, facts->gen9_bits != 0);
    ensure(code->ctx,
           facts->source_count < 3 || (is_align16 ? suits_align16(inst) : suits_align1(inst)));
    if (inst->opcode == GEN_NOP)
        return bits;
    if (facts->source_count == 3 && is_align16)
        exec_size = put_align16_ternary(&bits, inst);
    else if (facts->source_count == 3)
        put_align1_ternary(&bits, code->family, inst);
    else if (gen_is_macro(inst))
        put_estimate(&bits, code->family, inst);
    else if (facts->class == GEN_CLASS_ALU)
        put_basic(&bits, code->family, inst);
    else if (facts->class == GEN_CLASS_SEND)
        put_send(&bits, code->family, inst);
    else if (facts->class == GEN_CLASS_BRANCH)
        put_branch(&bits, code->family, inst, jumps);
    else
        put_wait(&bits, code->family, inst);
    gen_put(&bits, 11, 11, inst->channel_offset / 4);
    gen_put(&bits, 13, 12, inst->channel_offset / 8);
    gen_put(&bits, 19, 16, inst->predicate);
    gen_put(&bits, 20, 20, inst->predicate && inst->invert_predicate);
    gen_put(&bits, 23, 21, lowest_bit(exec_size));
    gen_put(&bits, 27, 24, has_function ? inst->function : inst->condition);
    gen_put(&bits, 28, 28, inst->write_accumulator);
    gen_put(&bits, 31, 31, inst->saturate);
    gen_put(&bits, 33, 32,
            inst->predicate || inst->condition || gen_is_macro(inst) ? inst->flag : 0);
    gen_put(&bits, 34, 34, inst->no_mask);
    return bits;
}
