/* The full instruction layouts of Gen9 and Gen11, which differ in their types and in the form with
 * three sources. Of Gen9's Align16, only the forms that have an Align1 equivalent are accepted:
 * compute kernels use no others. */
#include "sim/decode/encoding.h"

static const char bad_operand[] = "an operand has a reserved type, register or region";
static const char bad_align16[] = "the Align16 swizzle or write mask is not supported";

enum file { FILE_ARF, FILE_GRF, FILE_IMM = 3 };
enum { SWIZZLE_XYZW = 0xE4, SWIZZLE_XYXY = 0x44, SWIZZLE_ZWZW = 0xEE, ALL_CHANNELS = 0xF };

static enum sim_type type_of(enum sim_family family, uint32_t code, bool immediate)
{
    static const uint8_t types[2][16] = {
        {SIM_UD, SIM_D, SIM_UW, SIM_W, SIM_UB, SIM_B, SIM_DF, SIM_F, SIM_UQ, SIM_Q, SIM_HF},
        {SIM_UD, SIM_D, SIM_UW, SIM_W, SIM_UV, SIM_VF, SIM_V, SIM_F, SIM_UQ, SIM_Q, SIM_DF, SIM_HF},
    };
    static const uint8_t gen11_types[2][16] = {
        {SIM_UD, SIM_D, SIM_UW, SIM_W, SIM_UB, SIM_B, SIM_UQ, SIM_Q, SIM_HF, SIM_F, SIM_DF},
        {SIM_UD, SIM_D, SIM_UW, SIM_W, SIM_UV, SIM_V, SIM_UQ, SIM_Q, SIM_HF, SIM_F, SIM_DF, SIM_VF},
    };

    return (family == SIM_GEN11 ? gen11_types : types)[immediate][code];
}

/* The 13 bits from `base` on, with the sign of an indirect offset in a place of its own. */
static bool read_address(struct sim_bits bits, struct sim_operand *operand, uint32_t file,
                         uint32_t base, uint32_t sign)
{
    if (file > FILE_GRF || operand->type == SIM_TYPE_NONE)
        return false;
    operand->indirect = sim_bit(bits, base + 15);
    if (!operand->indirect) {
        operand->offset_bytes = (uint8_t)sim_field(bits, base + 4, base);
        return sim_set_register(operand, file == FILE_GRF, sim_field(bits, base + 12, base + 5));
    }
    operand->file = SIM_FILE_GRF;
    operand->address_subreg = (uint8_t)sim_field(bits, base + 12, base + 9);
    operand->address_offset = (int16_t)sign_extend(
        sim_field(bits, sign, sign) << 9 | sim_field(bits, base + 8, base), 10);
    return true;
}

/* Macro instructions keep the extended accumulator where the channels would be. */
static bool take_mme(struct sim_operand *operand)
{
    operand->mme = operand->offset_bytes & ALL_CHANNELS;
    operand->offset_bytes -= operand->mme;
    sim_set_stride(operand, 1);
    return operand->mme <= SIM_NO_MME;
}

static bool read_destination(enum sim_family family, struct sim_bits bits, struct sim_inst *inst)
{
    inst->dst.type = type_of(family, sim_field(bits, 40, 37), false);
    sim_set_stride(&inst->dst, sim_stride(sim_field(bits, 62, 61)));
    return read_address(bits, &inst->dst, sim_field(bits, 36, 35), 48, 47) &&
           (!inst->align16 || take_mme(&inst->dst));
}

static bool read_source(enum sim_family family, struct sim_bits bits, struct sim_inst *inst,
                        uint32_t index)
{
    struct sim_operand *src = &inst->src[index];
    const uint32_t base = index ? 96 : 64;
    const uint32_t kind = index ? sim_field(bits, 94, 89) : sim_field(bits, 46, 41);
    const uint32_t file = kind & 3;

    src->type = type_of(family, kind >> 2, file == FILE_IMM);
    if (file == FILE_IMM) {
        sim_set_immediate(src, sim_type_bytes(src->type) == 8 ? bits.high : bits.high >> 32);
        return src->type != SIM_TYPE_NONE && index + 1 == inst->src_count;
    }
    src->absolute = sim_bit(bits, base + 13);
    src->negate = sim_bit(bits, base + 14);
    if (!read_address(bits, src, file, base, index ? 121 : 95))
        return false;
    if (inst->align16)
        return take_mme(src);
    return sim_set_region(src, sim_field(bits, base + 24, base + 21),
                          sim_field(bits, base + 20, base + 18),
                          sim_field(bits, base + 17, base + 16));
}

static const char *read_two_sources(enum sim_family family, struct sim_bits bits,
                                    struct sim_inst *inst)
{
    if (inst->align16 != sim_is_macro(inst))
        return bad_align16;
    if (!read_destination(family, bits, inst))
        return bad_operand;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        if (!read_source(family, bits, inst, i))
            return bad_operand;
    }
    return NULL;
}

static bool read_third_form_source(struct sim_bits bits, struct sim_inst *inst, uint32_t index)
{
    struct sim_operand *src = &inst->src[index];
    const uint32_t base = 64 + 21 * index;
    const uint32_t swizzle = sim_field(bits, base + 8, base + 1);

    src->absolute = sim_bit(bits, 37 + 2 * index);
    src->negate = sim_bit(bits, 38 + 2 * index);
    sim_set_register(src, true, sim_field(bits, base + 19, base + 12));
    src->offset_bytes = (uint8_t)(4 * sim_field(bits, base + 11, base + 9) +
                                  2 * sim_field(bits, base + 20, base + 20));
    if (sim_is_macro(inst)) {
        src->mme = swizzle & ALL_CHANNELS;
        sim_set_stride(src, 1);
        return src->mme <= SIM_NO_MME;
    }
    if (sim_bit(bits, base))
        return true;
    /* A double cannot be replicated, so a swizzle repeats it within a pair of lanes. */
    if (src->type == SIM_DF && (swizzle == SWIZZLE_XYXY || swizzle == SWIZZLE_ZWZW)) {
        src->offset_bytes = (uint8_t)(src->offset_bytes + (swizzle == SWIZZLE_ZWZW ? 8 : 0));
        src->vstride = src->width = 2;
        return true;
    }
    sim_set_stride(src, 1);
    return swizzle == SWIZZLE_XYZW;
}

/* A scalar operation is written as one on a single vector, with one channel enabled. */
static bool narrow_to_channel(struct sim_inst *inst, uint32_t mask)
{
    const bool is_double = inst->dst.type == SIM_DF;
    const uint32_t first = mask ? lowest_bit(mask) : 0;
    const uint32_t lane = is_double ? first / 2 : first;

    if (mask >> first != (is_double ? 3 : 1) || inst->exec_size > (is_double ? 2 : 4))
        return false;
    inst->exec_size = 1;
    inst->dst.offset_bytes = (uint8_t)sim_lane_offset(&inst->dst, lane);
    for (uint32_t i = 0; i < 3; i++) {
        inst->src[i].offset_bytes = (uint8_t)sim_lane_offset(&inst->src[i], lane);
        sim_set_stride(&inst->src[i], 0);
    }
    return true;
}

static const char *read_align16_sources(struct sim_bits bits, struct sim_inst *inst)
{
    static const uint8_t types[8] = {SIM_F, SIM_D, SIM_UD, SIM_DF, SIM_HF};
    const enum sim_type type = types[sim_field(bits, 45, 43)];
    const bool may_mix = type == SIM_F || type == SIM_HF;
    const uint32_t mask = sim_field(bits, 52, 49);

    inst->dst.type = types[sim_field(bits, 48, 46)];
    if (type == SIM_TYPE_NONE || inst->dst.type == SIM_TYPE_NONE || !inst->align16)
        return bad_operand;
    sim_set_register(&inst->dst, true, sim_field(bits, 63, 56));
    inst->dst.offset_bytes = (uint8_t)(4 * sim_field(bits, 55, 53));
    sim_set_stride(&inst->dst, 1);
    for (uint32_t i = 0; i < 3; i++) {
        inst->src[i].type = type;
        if (i > 0 && may_mix)
            inst->src[i].type = sim_bit(bits, 37 - i) ? SIM_HF : SIM_F;
        if (!read_third_form_source(bits, inst, i))
            return bad_align16;
    }
    if (sim_is_macro(inst)) {
        inst->dst.mme = (uint8_t)mask;
        return mask <= SIM_NO_MME ? NULL : bad_operand;
    }
    return mask == ALL_CHANNELS || narrow_to_channel(inst, mask) ? NULL : bad_align16;
}

static enum sim_type align1_type(struct sim_bits bits, uint32_t lowest)
{
    static const uint8_t types[2][8] = {{SIM_UD, SIM_D, SIM_UW, SIM_W, SIM_UB, SIM_B},
                                        {SIM_HF, SIM_F, SIM_DF}};

    return types[sim_bit(bits, 35)][sim_field(bits, lowest + 2, lowest)];
}

/* Instead of a general register, src1 may be an accumulator, and the others an immediate. */
static bool read_align1_source(struct sim_bits bits, struct sim_inst *inst, uint32_t index)
{
    static const uint8_t vstrides[4] = {0, 2, 4, 8};
    struct sim_operand *src = &inst->src[index];
    const uint32_t base = 64 + 21 * index, hstride = sim_field(bits, base + 6, base + 5);
    const bool is_grf = !sim_bit(bits, 43 + index);

    src->type = align1_type(bits, base);
    if (!is_grf && index != 1) {
        sim_set_immediate(src, sim_field(bits, base + 18, base + 3));
        return sim_type_bytes(src->type) == 2;
    }
    src->absolute = sim_bit(bits, 37 + 2 * index);
    src->negate = sim_bit(bits, 38 + 2 * index);
    src->offset_bytes = (uint8_t)sim_field(bits, base + 11, base + 7);
    if (index == 2)
        sim_set_stride(src, sim_stride(hstride));
    else
        sim_set_implied_region(inst, src, vstrides[sim_field(bits, base + 4, base + 3)], hstride);
    return src->type != SIM_TYPE_NONE &&
           sim_set_register(src, is_grf, sim_field(bits, base + 19, base + 12));
}

static const char *read_align1_sources(struct sim_bits bits, struct sim_inst *inst)
{
    inst->dst.type = align1_type(bits, 46);
    inst->dst.offset_bytes = (uint8_t)(8 * sim_field(bits, 55, 54));
    sim_set_stride(&inst->dst, 1U + sim_bit(bits, 49));
    if (inst->dst.type == SIM_TYPE_NONE ||
        !sim_set_register(&inst->dst, !sim_bit(bits, 36), sim_field(bits, 63, 56)))
        return bad_operand;
    for (uint32_t i = 0; i < 3; i++) {
        if (!read_align1_source(bits, inst, i))
            return bad_operand;
    }
    return NULL;
}

static const char *read_arithmetic(enum sim_family family, struct sim_bits bits,
                                   struct sim_inst *inst)
{
    inst->saturate = sim_bit(bits, 31);
    inst->acc_write = sim_bit(bits, 28);
    if (!sim_set_function(inst, sim_field(bits, 27, 24)))
        return "reserved condition or function";
    if (family == SIM_GEN11 && (inst->align16 || sim_is_macro(inst)))
        return "this family has neither Align16 nor macros";
    if (inst->src_count < 3)
        return read_two_sources(family, bits, inst);
    return family == SIM_GEN11 ? read_align1_sources(bits, inst) : read_align16_sources(bits, inst);
}

static bool read_split_send(struct sim_bits bits, struct sim_inst *inst)
{
    struct sim_send *send = &inst->send;

    send->desc_in_a0 = sim_bit(bits, 77);
    send->ex_desc_in_a0 = send->src1_grfs_in_a0 = sim_bit(bits, 61);
    if (send->ex_desc_in_a0) {
        send->ex_desc_subreg = (uint8_t)sim_field(bits, 82, 80);
    } else {
        send->src1_grfs = (uint8_t)sim_field(bits, 67, 64);
        send->ex_desc = sim_field(bits, 95, 80) << 16 | (uint32_t)send->src1_grfs << 6;
    }
    return !sim_bit(bits, 63) && !sim_bit(bits, 79) &&
           sim_set_register(&inst->dst, sim_bit(bits, 35), sim_field(bits, 60, 53)) &&
           sim_set_register(&inst->src[0], true, sim_field(bits, 76, 69)) &&
           sim_set_register(&inst->src[1], sim_bit(bits, 36), sim_field(bits, 51, 44));
}

static bool read_plain_send(struct sim_bits bits, struct sim_inst *inst)
{
    inst->send.desc_in_a0 = sim_field(bits, 90, 89) != FILE_IMM;
    if (inst->size_bytes == SIM_FULL_BYTES) {
        inst->send.ex_desc = sim_field(bits, 94, 91) << 28 | sim_field(bits, 88, 85) << 24 |
                             sim_field(bits, 83, 80) << 20 | sim_field(bits, 67, 64) << 16;
    }
    return !sim_bit(bits, 63) && !sim_bit(bits, 79) &&
           sim_set_register(&inst->dst, sim_bit(bits, 35), sim_field(bits, 60, 53)) &&
           sim_set_register(&inst->src[0], sim_bit(bits, 41), sim_field(bits, 76, 69));
}

static const char *read_send(struct sim_bits bits, struct sim_inst *inst)
{
    enum { FIRST_SPLIT_OPCODE = 51 };
    struct sim_send *send = &inst->send;
    const bool split = sim_field(bits, 6, 0) >= FIRST_SPLIT_OPCODE;

    inst->dst.type = inst->src[0].type = inst->src[1].type = SIM_UD;
    if (!(split ? read_split_send(bits, inst) : read_plain_send(bits, inst)))
        return bad_operand;
    send->sfid = sim_field(bits, 27, 24);
    send->end_of_thread = sim_bit(bits, 127);
    send->desc = send->desc_in_a0 ? 0 : sim_field(bits, 126, 96);
    sim_set_send_lengths(send);
    return NULL;
}

static bool read_target_register(struct sim_bits bits, struct sim_inst *inst, uint32_t index)
{
    inst->src_count = 1;
    inst->src[0].type = SIM_UD;
    return read_address(bits, &inst->src[0],
                        index ? sim_field(bits, 90, 89) : sim_field(bits, 42, 41), index ? 96 : 64,
                        index ? 121 : 95);
}

static const char *read_branch(enum sim_family family, struct sim_bits bits, struct sim_inst *inst)
{
    inst->branch_control = sim_bit(bits, 28);
    if (inst->opcode == SIM_OP_RET)
        return read_target_register(bits, inst, 0) ? NULL : bad_operand;
    if (sim_is_call(inst) && !read_destination(family, bits, inst))
        return bad_operand;
    if ((sim_is_call(inst) || inst->opcode == SIM_OP_JMPI) && sim_field(bits, 90, 89) != FILE_IMM)
        return read_target_register(bits, inst, 1) ? NULL : bad_operand;
    /* C4: only jmpi counts from the next instruction. */
    inst->jip =
        (int32_t)(sim_field(bits, 127, 96) + (inst->opcode == SIM_OP_JMPI ? inst->size_bytes : 0U));
    inst->uip = inst->has_uip ? (int32_t)sim_field(bits, 95, 64) : 0;
    return NULL;
}

static const char *read_controls(struct sim_bits bits, struct sim_inst *inst)
{
    enum { THREAD_ATOMIC = 1, THREAD_SWITCH = 2, THREAD_NO_PREEMPT = 3 };
    const uint32_t size = 1U << sim_field(bits, 23, 21);

    if (size > SIM_MAX_LANES)
        return "reserved execution size";
    inst->exec_size = (uint8_t)size;
    inst->align16 = sim_bit(bits, 8);
    inst->first_lane = (uint8_t)(4 * sim_field(bits, 13, 11));
    inst->atomic = sim_field(bits, 15, 14) == THREAD_ATOMIC;
    inst->thread_switch = sim_field(bits, 15, 14) == THREAD_SWITCH;
    inst->no_preempt = sim_field(bits, 15, 14) == THREAD_NO_PREEMPT;
    inst->flag = (uint8_t)sim_field(bits, 33, 32);
    inst->no_mask = sim_bit(bits, 34);
    if (!sim_set_predicate(inst, sim_field(bits, 19, 16)) ||
        (inst->align16 && inst->predicate > SIM_PRED_LANE))
        return "reserved predicate";
    inst->predicate_inverted = inst->predicate != SIM_PRED_NONE && sim_bit(bits, 20);
    return NULL;
}

const char *sim_decode_gen9(enum sim_family family, struct sim_bits bits, struct sim_inst *inst)
{
    const char *error = inst->opcode == SIM_OP_NOP ? NULL : read_controls(bits, inst);

    inst->breakpoint = sim_bit(bits, 30);
    if (error)
        return error;
    if (inst->opcode == SIM_OP_MOVI && family == SIM_GEN9)
        inst->src_count = 1;
    switch (sim_opcode_format(inst->opcode)) {
    case SIM_FORMAT_NONE: return NULL;
    case SIM_FORMAT_SEND: return read_send(bits, inst);
    case SIM_FORMAT_BRANCH: return read_branch(family, bits, inst);
    case SIM_FORMAT_SYNC: return read_target_register(bits, inst, 0) ? NULL : bad_operand;
    default: return read_arithmetic(family, bits, inst);
    }
}
