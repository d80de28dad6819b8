/* The full instruction layouts from Gen12LP on. Xe-HPC rearranged the first dword and, for its
 * 64-byte registers, counts subregisters in words: `wide` below. */
#include "sim/decode/encoding.h"

static const char bad_operand[] = "an operand has a reserved type, register or region";

struct decoder {
    const struct sim_platform *platform;
    struct sim_bits bits;
    struct sim_inst *inst;
    bool wide;
};

/* The lowest bit of each operand's register fields. */
enum { DST_BASE = 50, SRC0_BASE = 66, SRC1_BASE = 98, SRC2_BASE = 114 };

static uint32_t field(const struct decoder *d, uint32_t top, uint32_t bottom)
{
    return sim_field(d->bits, top, bottom);
}

static bool bit(const struct decoder *d, uint32_t position)
{
    return sim_bit(d->bits, position);
}

enum sim_type sim_xe_type(uint32_t code, bool immediate)
{
    static const uint8_t types[16] = {SIM_UB, SIM_UW, SIM_UD,  SIM_UQ,  SIM_B,
                                      SIM_W,  SIM_D,  SIM_Q,   SIM_BF8, SIM_HF,
                                      SIM_F,  SIM_DF, SIM_HF8, SIM_BF,  SIM_TF32};
    static const uint8_t vectors[4] = {SIM_UV, SIM_V, SIM_VF};

    return immediate && code % 4 == 0 ? vectors[code / 4] : types[code];
}

static bool read_register(const struct decoder *d, struct sim_operand *operand, uint32_t base)
{
    if (!sim_set_register(operand, bit(d, base), field(d, base + 13, base + 6)))
        return false;
    if (operand->file == SIM_FILE_SP && d->platform->family >= SIM_XE3)
        operand->file = SIM_FILE_SCALAR;
    return true;
}

static bool read_direct(const struct decoder *d, struct sim_operand *operand, uint32_t base)
{
    if (sim_is_macro(d->inst)) {
        operand->mme = (uint8_t)field(d, base + 4, base + 1);
        sim_set_stride(operand, 1);
    } else {
        operand->offset_bytes = (uint8_t)(field(d, base + 5, base + 1) << d->wide);
    }
    return read_register(d, operand, base) && operand->type != SIM_TYPE_NONE &&
           operand->mme <= SIM_NO_MME;
}

/* `odd` is the lowest bit of a byte offset, which wide layouts keep elsewhere. */
static bool read_address(const struct decoder *d, struct sim_operand *operand, uint32_t base,
                         bool odd)
{
    if (!operand->indirect) {
        const bool valid = read_direct(d, operand, base);

        operand->offset_bytes |= odd;
        return valid;
    }
    operand->file = SIM_FILE_GRF;
    operand->address_subreg = (uint8_t)field(d, base + 13, base + 10);
    operand->address_offset =
        (int16_t)(sign_extend(field(d, base + 9, base), 10) * (d->wide ? 2 : 1) + odd);
    return operand->type != SIM_TYPE_NONE;
}

static bool read_source(const struct decoder *d, uint32_t index)
{
    enum { WIDE_PER_ROW = 7, PER_ROW = 15 };
    struct sim_operand *src = &d->inst->src[index];
    const uint32_t base = index ? SRC1_BASE : SRC0_BASE;
    const uint32_t modifiers = index ? 120 : 44;
    const bool immediate = bit(d, 46 + index);
    uint32_t vstride = field(d, base + (d->wide ? 20 : 21), base + 18);

    src->type = sim_xe_type(index ? field(d, 91, 88) : field(d, 43, 40), immediate);
    if (immediate) {
        sim_set_immediate(src, (uint64_t)field(d, 95, 64) << 32 | field(d, 127, 96));
        return src->type != SIM_TYPE_NONE;
    }
    src->absolute = bit(d, modifiers);
    src->negate = bit(d, modifiers + 1);
    src->indirect = bit(d, base + 14);
    if (d->wide && vstride == WIDE_PER_ROW)
        vstride = PER_ROW;
    if (!sim_is_macro(d->inst) &&
        !sim_set_region(src, vstride, field(d, base + 17, base + 15), field(d, base - 1, base - 2)))
        return false;
    return read_address(d, src, base, d->wide && index == 0 && bit(d, 87));
}

static bool has_math_function(const struct sim_platform *platform, uint32_t function)
{
    if (function >= SIM_MATH_INVM)
        return platform->family > SIM_GEN12LP;
    if (function >= SIM_MATH_IDIV)
        return platform->family == SIM_GEN12LP;
    return function < SIM_MATH_FDIV;
}

static const char *read_two_sources(const struct decoder *d)
{
    struct sim_inst *inst = d->inst;
    const bool long_immediate =
        bit(d, 46) && sim_type_bytes(sim_xe_type(field(d, 43, 40), true)) == 8;

    if (!long_immediate && !sim_set_function(inst, field(d, 95, 92)))
        return "reserved condition or function";
    if (inst->opcode == SIM_OP_MATH &&
        (long_immediate || !has_math_function(d->platform, inst->function)))
        return "this family lacks the math function";
    if (inst->src_count == 2 && bit(d, 46))
        return "the first of two sources is immediate";
    inst->dst.type = sim_xe_type(field(d, 39, 36), false);
    inst->dst.indirect = bit(d, 35);
    sim_set_stride(&inst->dst, sim_stride(field(d, 49, 48)));
    if (!read_address(d, &inst->dst, DST_BASE, d->wide && bit(d, 33)))
        return bad_operand;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        if (!read_source(d, i))
            return bad_operand;
    }
    return NULL;
}

static bool read_third_form_source(const struct decoder *d, uint32_t index)
{
    static const struct {
        uint8_t base, type, modifiers, vstride_high, vstride_low;
    } layouts[3] = {
        {SRC0_BASE, 40, 44, 43, 35}, {SRC1_BASE, 88, 86, 91, 83}, {SRC2_BASE, 80, 84, 0, 0}};
    static const uint8_t vstrides[4] = {0, 1, 4, 8};
    struct sim_operand *src = &d->inst->src[index];
    const uint32_t base = layouts[index].base;
    const uint32_t hstride = field(d, base - 1, base - 2);

    src->type = sim_xe_type(
        field(d, 39, 39) << 3 | field(d, layouts[index].type + 2U, layouts[index].type), false);
    if (index != 1 && bit(d, index ? 47 : 46)) {
        sim_set_immediate(src, field(d, base + 13, base - 2));
        return sim_type_bytes(src->type) == 2;
    }
    if (d->inst->opcode != SIM_OP_BFN) {
        src->absolute = bit(d, layouts[index].modifiers);
        src->negate = bit(d, layouts[index].modifiers + 1U);
    }
    if (index == 2)
        sim_set_stride(src, sim_stride(hstride));
    else
        sim_set_implied_region(
            d->inst, src,
            vstrides[2U * bit(d, layouts[index].vstride_high) + bit(d, layouts[index].vstride_low)],
            hstride);
    return read_direct(d, src, base);
}

static const char *read_three_sources(const struct decoder *d)
{
    static const uint8_t bfn_conditions[4] = {SIM_COND_NONE, SIM_COND_EQ, SIM_COND_GT, SIM_COND_LT};
    struct sim_inst *inst = d->inst;

    if (inst->opcode == SIM_OP_BFN) {
        inst->function = (uint8_t)(field(d, 95, 92) << 4 | field(d, 87, 84));
        inst->condition = bfn_conditions[field(d, 45, 44)];
    } else if (!sim_set_function(inst, field(d, 95, 92))) {
        return "reserved condition";
    }
    inst->dst.type = sim_xe_type(field(d, 39, 36), false);
    sim_set_stride(&inst->dst, 1U + bit(d, 48));
    if (!read_direct(d, &inst->dst, DST_BASE))
        return bad_operand;
    for (uint32_t i = 0; i < 3; i++) {
        if (!read_third_form_source(d, i))
            return bad_operand;
    }
    return NULL;
}

/* Two more bits narrow a factor's bytes to four or two bits. */
static enum sim_type factor_type(enum sim_type type, uint32_t narrowing)
{
    static const uint8_t narrowed[2][4] = {{SIM_UB, SIM_U4, SIM_U2}, {SIM_B, SIM_S4, SIM_S2}};

    if (type == SIM_UB || type == SIM_B)
        return narrowed[type == SIM_B][narrowing];
    return narrowing ? SIM_TYPE_NONE : type;
}

static const char *read_dpas(const struct decoder *d)
{
    struct sim_inst *inst = d->inst;
    const uint32_t is_float = field(d, 39, 39) << 3;
    const uint32_t depth = field(d, 49, 48);

    inst->systolic_depth = (uint8_t)(depth ? 1U << depth : 16);
    inst->repeat_count = (uint8_t)(field(d, 45, 43) + 1);
    inst->dst.type = sim_xe_type(field(d, 39, 36), false);
    inst->src[0].type = sim_xe_type(is_float | field(d, 42, 40), false);
    inst->src[1].type =
        factor_type(sim_xe_type(is_float | field(d, 90, 88), false), field(d, 87, 86));
    inst->src[2].type =
        factor_type(sim_xe_type(is_float | field(d, 82, 80), false), field(d, 85, 84));
    if (!sim_set_function(inst, field(d, 95, 92)))
        return "reserved condition";
    return read_direct(d, &inst->dst, DST_BASE) && read_direct(d, &inst->src[0], SRC0_BASE) &&
                   read_direct(d, &inst->src[1], SRC1_BASE) &&
                   read_direct(d, &inst->src[2], SRC2_BASE)
               ? NULL
               : bad_operand;
}

static void read_extended_descriptor(const struct decoder *d, struct sim_send *send)
{
    enum { OFFSET_BITS = 0x7FFC78 }; /* shifted down by 9; the rest say which a0 it is */
    const bool xe2_ugm = d->platform->family >= SIM_XE2 && send->sfid == SIM_SFID_UGM;
    const uint32_t upper = field(d, 127, 124) << 28 | field(d, 97, 96) << 26 |
                           field(d, 65, 64) << 24 | field(d, 47, 35) << 11;

    send->src1_grfs = (uint8_t)field(d, 103, 99);
    if (!send->ex_desc_in_a0) {
        send->ex_desc = upper | (uint32_t)send->src1_grfs << 6;
        return;
    }
    send->ex_desc_subreg = (uint8_t)field(d, 42, 40);
    send->ex_bso = xe2_ugm || (d->platform->family >= SIM_XE_HPG && bit(d, 39));
    send->src1_grfs_in_a0 = !send->ex_bso;
    if (send->src1_grfs_in_a0)
        send->src1_grfs = 0;
    if (d->platform->family >= SIM_XE2)
        send->ex_desc =
            upper & (uint32_t)OFFSET_BITS << 9 & (xe2_ugm ? UINT32_MAX : UINT32_MAX << 16);
}

static const char *read_send(const struct decoder *d)
{
    struct sim_inst *inst = d->inst;
    struct sim_send *send = &inst->send;

    send->sfid = field(d, 95, 92);
    send->end_of_thread = bit(d, 34);
    send->desc_in_a0 = bit(d, 48);
    send->ex_desc_in_a0 = bit(d, 49);
    if (!send->desc_in_a0) {
        send->desc = field(d, 123, 122) << 30 | field(d, 71, 67) << 25 | field(d, 55, 51) << 20 |
                     field(d, 121, 113) << 11 | field(d, 91, 81);
    }
    sim_set_send_lengths(send);
    read_extended_descriptor(d, send);
    inst->dst.type = inst->src[0].type = inst->src[1].type = SIM_UD;
    if (!read_register(d, &inst->dst, DST_BASE) || !read_register(d, &inst->src[0], SRC0_BASE) ||
        !read_register(d, &inst->src[1], SRC1_BASE))
        return bad_operand;
    if (inst->src[0].file == SIM_FILE_SCALAR) {
        inst->src[0].offset_bytes = (uint8_t)(2 * field(d, 103, 99));
        send->src1_grfs = 0;
        send->ex_desc &= ~(uint32_t)low_mask(11);
    }
    return NULL;
}

static const char *read_branch(const struct decoder *d)
{
    struct sim_inst *inst = d->inst;

    inst->branch_control = bit(d, 33);
    if (sim_is_call(inst)) {
        inst->dst.type = SIM_UD;
        sim_set_stride(&inst->dst, 1);
        if (!read_direct(d, &inst->dst, DST_BASE))
            return bad_operand;
    }
    if (bit(d, 46) && inst->opcode != SIM_OP_RET) {
        inst->jip = (int32_t)field(d, 127, 96);
        inst->uip = inst->has_uip ? (int32_t)field(d, 95, 64) : 0;
        return NULL;
    }
    if (inst->opcode != SIM_OP_JMPI && inst->opcode < SIM_OP_CALL)
        return "the branch needs an immediate target";
    inst->src_count = 1;
    inst->src[0].type = SIM_UD;
    return read_direct(d, &inst->src[0], SRC0_BASE) ? NULL : bad_operand;
}

static const char *read_sync(const struct decoder *d)
{
    struct sim_inst *inst = d->inst;
    const uint32_t function = field(d, 95, 92);

    inst->function = (uint8_t)function;
    if (function == SIM_SYNC_NOP + 1 || (function > SIM_SYNC_ALLWR && function < SIM_SYNC_FLUSH))
        return "reserved sync function";
    if (bit(d, 46))
        return read_source(d, 0) ? NULL : bad_operand;
    inst->src[0].type = SIM_UD;
    return read_direct(d, &inst->src[0], SRC0_BASE) ? NULL : bad_operand;
}

static const char *read_controls(const struct decoder *d)
{
    static const uint8_t wide_predicates[4] = {SIM_PRED_NONE, SIM_PRED_LANE, SIM_PRED_ANY,
                                               SIM_PRED_ALL};
    struct sim_inst *inst = d->inst;
    const uint32_t size = d->wide ? field(d, 20, 18) : field(d, 18, 16);

    if (1U << size > SIM_MAX_LANES)
        return "reserved execution size";
    inst->exec_size = (uint8_t)(1U << size);
    inst->first_lane = (uint8_t)(d->wide ? 8 * field(d, 25, 24) : 4 * field(d, 21, 19));
    inst->flag = (uint8_t)field(d, 23, d->wide ? 21 : 22);
    inst->no_mask = bit(d, 31);
    inst->atomic = bit(d, 32);
    if (d->wide) {
        inst->predicate = wide_predicates[field(d, 27, 26)];
        inst->predicate_group = inst->predicate > SIM_PRED_LANE ? inst->exec_size : 0;
    } else if (!sim_set_predicate(inst, field(d, 27, 24))) {
        return "reserved predicate";
    }
    inst->predicate_inverted = inst->predicate != SIM_PRED_NONE && bit(d, 28);
    return NULL;
}

static const char *read_operands(const struct decoder *d)
{
    switch (sim_opcode_format(d->inst->opcode)) {
    case SIM_FORMAT_SEND: return read_send(d);
    case SIM_FORMAT_BRANCH: return read_branch(d);
    case SIM_FORMAT_SYNC: return read_sync(d);
    default:
        d->inst->saturate = bit(d, 34);
        d->inst->acc_write = !d->wide && bit(d, 33);
        if (sim_is_dpas(d->inst))
            return read_dpas(d);
        return d->inst->src_count == 3 ? read_three_sources(d) : read_two_sources(d);
    }
}

const char *sim_decode_xe(const struct sim_platform *platform, struct sim_bits bits,
                          struct sim_inst *inst)
{
    const struct decoder d = {platform, bits, inst, platform->family >= SIM_XE_HPC};
    const char *error = NULL;

    inst->breakpoint = bit(&d, 30);
    if (inst->opcode != SIM_OP_NOP) {
        error = read_controls(&d);
        if (!error)
            error = read_operands(&d);
    }
    return error ? error : sim_decode_swsb(platform, field(&d, d.wide ? 17 : 15, 8), inst);
}
