/* Steps for integer sources. Lanes have 32 bits where the result's low bits depend on no others,
 * and 64 where an operand has them or the exact value counts. */
#include "sim/execute/vector/vector.h"

#if SIM_HAS_VECTORS

/* Which lanes hold a value exactly. One that none holds is right only modulo their size. */
enum { FITS_D = 1, FITS_UD = 2, FITS_Q = 4, FITS_UQ = 8, FITS_ALL = 15 };

/* clang-format off */
NARROW_STEP(take_magnitude, x->ud[i] = (u32x8)_mm256_abs_epi32((__m256i)x->ud[i]))
NARROW_STEP(negate, x->ud[i] = -x->ud[i])
WIDENING_STEP(widen_signed, x->uq[i] = (u64x4)_mm256_cvtepi32_epi64(x->fours[i]))
WIDENING_STEP(widen_unsigned, x->uq[i] = (u64x4)_mm256_cvtepu32_epi64(x->fours[i]))
WIDE_STEP(negate_wide, x->uq[i] = -x->uq[i])
WIDE_STEP(invert_wide, x->uq[i] = ~x->uq[i])
NARROW_STEP(narrow, x->ud[i] = low_dwords(x->uq[2 * i], x->uq[2 * i + 1]))

NARROW_STEP(csel_d, x->ud[i] = blend(compare_d(inst->condition, c->d[i], (i32x8){0}), a->ud[i], b->ud[i]))
NARROW_STEP(csel_ud, x->ud[i] = blend(compare_ud(inst->condition, c->ud[i], (u32x8){0}), a->ud[i], b->ud[i]))
NARROW_STEP(rotate_right, x->ud[i] = a->ud[i] >> (b->ud[i] & 31) | a->ud[i] << (-b->ud[i] & 31))
NARROW_STEP(make_field_mask, x->ud[i] = ((splat(1) << (a->ud[i] & 31)) - 1) << (b->ud[i] & 31))
NARROW_STEP(extract_unsigned,
            x->ud[i] = c->ud[i] >> (b->ud[i] & 31) & ((splat(1) << (a->ud[i] & 31)) - 1))
NARROW_STEP(extract_signed,
            const u32x8 top = splat(1) << (a->ud[i] & 31);
            const u32x8 field = (u32x8)(c->d[i] >> (b->d[i] & 31)) & (top - 1);
            x->ud[i] = (field ^ top >> 1) - (top >> 1))
NARROW_STEP(add_with_carry,
            x->ud[i] = a->ud[i] + b->ud[i];
            stage->slots[SLOT_ACC].d[i] = -(x->ud[i] < a->ud[i]))
NARROW_STEP(subtract_with_borrow,
            x->ud[i] = a->ud[i] - b->ud[i];
            stage->slots[SLOT_ACC].d[i] = -(a->ud[i] < b->ud[i]))
LANE_STEP(insert_field,
          const uint32_t mask = a->dwords[i];
          x->dwords[i] = (b->dwords[i] << lowest_bit(mask | 1U << 31) & mask) | (c->dwords[i] & ~mask))
LANE_STEP(count_leading_zeros, x->dwords[i] = a->dwords[i] ? 31 - highest_bit(a->dwords[i]) : 32)
LANE_STEP(find_lowest_bit, x->dwords[i] = a->dwords[i] ? lowest_bit(a->dwords[i]) : UINT32_MAX)
LANE_STEP(count_set_bits, x->dwords[i] = count_bits(a->dwords[i]))
LANE_STEP(dot_product,
          const uint32_t left = sim_type_is_signed(inst->src[1].type) ? 0x80 : 0;
          const uint32_t right = sim_type_is_signed(inst->src[2].type) ? 0x80 : 0;
          x->dwords[i] = a->dwords[i];
          for (uint32_t shift = 0; shift < 32; shift += 8)
              x->dwords[i] += (((b->dwords[i] >> shift & 0xFF) ^ left) - left) *
                              (((c->dwords[i] >> shift & 0xFF) ^ right) - right))

WIDE_STEP(move_wide, x->uq[i] = a->uq[i])
WIDE_STEP(not_wide, x->uq[i] = ~a->uq[i])
WIDE_STEP(and_wide, x->uq[i] = a->uq[i] & b->uq[i])
WIDE_STEP(or_wide, x->uq[i] = a->uq[i] | b->uq[i])
WIDE_STEP(xor_wide, x->uq[i] = a->uq[i] ^ b->uq[i])
WIDE_STEP(add_wide, x->uq[i] = a->uq[i] + b->uq[i])
WIDE_STEP(add3_wide, x->uq[i] = a->uq[i] + b->uq[i] + c->uq[i])
WIDE_STEP(average_wide, x->q[i] = (a->q[i] + b->q[i] + 1) >> 1)
WIDE_STEP(multiply_wide, x->uq[i] = a->uq[i] * b->uq[i])
WIDE_STEP(mad_wide, x->uq[i] = a->uq[i] + b->uq[i] * c->uq[i])
WIDE_STEP(keep_low_dword, x->uq[i] &= UINT32_MAX)
WIDE_STEP(keep_short_count, x->uq[i] &= 31)
WIDE_STEP(shl_wide, x->uq[i] = a->uq[i] << (b->uq[i] & 63))
WIDE_STEP(shr_wide, x->uq[i] = a->uq[i] >> (b->uq[i] & 63))
WIDE_STEP(asr_wide,
          const u64x4 sign = (u64x4)(a->q[i] < 0);
          x->uq[i] = (a->uq[i] ^ sign) >> (b->uq[i] & 63) ^ sign)
WIDE_STEP(select_wide,
          x->ud[i] = blend(qword_mask(chosen_lanes(stage->thread, stage->op) >> 4 * i), a->ud[i], b->ud[i]))
WIDE_STEP(order_q, x->ud[i] = blend(compare_q(inst->condition, a->q[i], b->q[i]), a->ud[i], b->ud[i]))
WIDE_STEP(order_uq, x->ud[i] = blend(compare_uq(inst->condition, a->uq[i], b->uq[i]), a->ud[i], b->ud[i]))
WIDE_STEP(cmp_q, note_wide_conditions(stage, i, x->ud[i] = compare_q(inst->condition, a->q[i], b->q[i])))
WIDE_STEP(cmp_uq, note_wide_conditions(stage, i, x->ud[i] = compare_uq(inst->condition, a->uq[i], b->uq[i])))
LANE_STEP(divide_wide,
          const int64_t dividend = (int64_t)a->qwords[i], divisor = (int64_t)b->qwords[i];
          x->qwords[i] = (uint64_t)(!divisor ? sim_quotient_by_zero(inst->src[0].type, dividend < 0)
                                    : inst->function == SIM_MATH_IREM ? dividend % divisor
                                                                      : dividend / divisor))
WIDE_STEP(saturate_wide,
          const int64_t highest = (int64_t)sim_highest_integer(inst->dst.type);
          const i64x4 low = (i64x4){0} + (sim_type_is_signed(inst->dst.type) ? -highest - 1 : 0);
          const i64x4 high = (i64x4){0} + highest;
          x->ud[i] = blend((u32x8)(x->q[i] < low), (u32x8)low,
                           blend((u32x8)(x->q[i] > high), (u32x8)high, x->ud[i])))

/* These look at the value as the destination holds it. */
NARROW_STEP(test_narrow,
            const u32x8 held = x->ud[i] << (32 - 8 * sim_type_bytes(inst->dst.type));
            note_conditions(stage, i, sim_type_is_signed(inst->dst.type)
                                          ? compare_d(inst->condition, (i32x8)held, (i32x8){0})
                                          : compare_ud(inst->condition, held, (u32x8){0})))
WIDE_STEP(test_wide,
          note_wide_conditions(stage, i, sim_type_is_signed(inst->dst.type)
                                             ? compare_q(inst->condition, x->q[i], (i64x4){0})
                                             : compare_uq(inst->condition, x->uq[i], (u64x4){0})))
NARROW_STEP(split_for_acc,
            stage->slots[SLOT_ACC].ud[i] = low_dwords(x->uq[2 * i], x->uq[2 * i + 1]);
            stage->slots[SLOT_ACC_HIGH].ud[i] = low_dwords(x->uq[2 * i] >> 32, x->uq[2 * i + 1] >> 32))
WIDE_STEP(take_high_dword, x->uq[i] >>= 32)

WIDENING_STEP(signed_to_double, x->df[i] = _mm256_cvtepi32_pd(a->fours[i]))
LANE_STEP(wide_to_float, x->floats[i] = (float)(int64_t)a->qwords[i])
LANE_STEP(wide_to_double, x->doubles[i] = (double)(int64_t)a->qwords[i])
/* clang-format on */

VECTOR_CODE void sim_select_wide(struct stage *stage, union lanes *lanes)
{
    select_wide(stage, lanes);
}

/* Adds the upper word's partial product to what `mul` left in the accumulator (R15). */
static VECTOR_CODE void finish_multiply(struct stage *stage, union lanes *x)
{
    const struct thread *thread = stage->thread;
    const uint32_t *high = thread->acc_high + (stage->op->acc.base - AT_ACC) / 4;
    const union lanes *a = stage->slots, *b = a + 1, *c = a + 2;

    for (size_t i = 0; i < 2 * (size_t)stage->chunks; i++) {
        const u64x4 upper =
            (u64x4)_mm256_cvtepu32_epi64(_mm_loadu_si128((const __m128i_u *)(high + 4 * i)));
        const u64x4 partial =
            thread->has_acc_high ? upper << 32 | (c->uq[i] & UINT32_MAX) : c->uq[i];

        x->uq[i] = partial + a->uq[i] * (b->uq[i] & ~UINT64_C(0xFFFF));
    }
}

static uint32_t range_of(const struct sim_inst *inst, uint32_t index)
{
    const struct sim_operand *source = &inst->src[index];
    const uint32_t bytes = sim_type_bytes(source->type);
    const bool is_signed = sim_type_is_signed(source->type);

    if (source->negate)
        return bytes == 8 ? 0 : source->type == SIM_UD ? FITS_Q : FITS_D | FITS_Q;
    if (source->file == SIM_FILE_IMM && source->type < SIM_UV &&
        !(source->imm & sim_sign_bit(source->type)))
        return source->imm <= INT32_MAX ? FITS_ALL : FITS_Q | FITS_UQ;
    if (is_signed && !source->absolute)
        return bytes == 8 ? FITS_Q : FITS_D | FITS_Q;
    return bytes == 8 ? FITS_UQ : bytes == 4 ? FITS_ALL & ~FITS_D : FITS_ALL;
}

static bool plan_source(struct op *op, uint32_t index, bool is_wide)
{
    const struct sim_operand *operand = &op->inst.src[index];
    struct vector_plan *plan = &op->plan;
    struct vector_source *source = &plan->sources[index];
    const uint32_t bytes = op->places[index].bytes;
    const bool is_logic = sim_opcode_format(op->inst.opcode) == SIM_FORMAT_LOGIC;
    const bool is_signed = sim_type_is_signed(operand->type);
    const bool takes_magnitude = operand->absolute && is_signed;
    const bool negates_wide = operand->negate && is_wide && operand->type == SIM_UD;

    if (takes_magnitude && (bytes == 8 || is_logic))
        return false;
    if (is_signed && bytes < (is_wide ? 8 : 4)) {
        source->flipped = sim_sign_bit(operand->type);
        source->added = -source->flipped;
    }
    if (takes_magnitude) {
        add_step(plan, index, take_magnitude);
        if (operand->negate)
            add_step(plan, index, negate);
    } else if (operand->negate && !negates_wide) {
        source->flipped = ~source->flipped;
        source->added = (is_logic ? 0 : 1) - source->added;
    }
    if (is_wide && bytes < 8)
        add_step(plan, index, range_of(&op->inst, index) & FITS_D ? widen_signed : widen_unsigned);
    if (negates_wide)
        add_step(plan, index, is_logic ? invert_wide : negate_wide);
    return true;
}

static bool plan_sources(struct op *op, bool is_wide)
{
    for (uint32_t i = 0; i < op->plan.source_count; i++) {
        if (!plan_source(op, i, is_wide))
            return false;
    }
    return true;
}

static bool is_plain_dword(const struct sim_operand *operand)
{
    return sim_type_bytes(operand->type) == 4 && !operand->negate && !operand->absolute;
}

static enum kernel narrow_kernel(const struct sim_inst *inst)
{
    const uint32_t both = range_of(inst, 0) & range_of(inst, 1);

    switch (inst->opcode) {
    case SIM_OP_MOV: return KERNEL_MOV;
    case SIM_OP_SEL:
        return !inst->condition ? KERNEL_SEL
               : both & FITS_D  ? KERNEL_ORDER_SIGNED
               : both & FITS_UD ? KERNEL_ORDER_UNSIGNED
                                : KERNEL_NONE;
    case SIM_OP_ROL: return is_plain_dword(inst->src) ? KERNEL_ROL : KERNEL_NONE;
    case SIM_OP_CMP:
        return both & FITS_D    ? KERNEL_CMP_SIGNED
               : both & FITS_UD ? KERNEL_CMP_UNSIGNED
                                : KERNEL_NONE;
    case SIM_OP_NOT: return KERNEL_NOT;
    case SIM_OP_AND: return KERNEL_AND;
    case SIM_OP_OR: return KERNEL_OR;
    case SIM_OP_XOR: return KERNEL_XOR;
    case SIM_OP_BFN: return KERNEL_BFN;
    case SIM_OP_SHL: return KERNEL_SHL;
    case SIM_OP_SHR: return KERNEL_SHR;
    case SIM_OP_ASR: return range_of(inst, 0) & FITS_D ? KERNEL_ASR : KERNEL_NONE;
    case SIM_OP_ADD: return KERNEL_ADD;
    case SIM_OP_ADD3: return KERNEL_ADD3;
    case SIM_OP_MUL: return KERNEL_MUL;
    case SIM_OP_MAD: return KERNEL_MAD;
    default: return KERNEL_NONE;
    }
}

static vector_step *narrow_step(const struct sim_inst *inst)
{
    const uint32_t third = range_of(inst, 2);

    switch (inst->opcode) {
    case SIM_OP_CSEL:
        return !inst->condition ? NULL : third & FITS_D ? csel_d : third & FITS_UD ? csel_ud : NULL;
    case SIM_OP_ROR: return is_plain_dword(inst->src) ? rotate_right : NULL;
    case SIM_OP_BFE:
        return !is_plain_dword(&inst->src[2]) ? NULL
               : inst->src[2].type == SIM_D   ? extract_signed
                                              : extract_unsigned;
    case SIM_OP_BFI1: return make_field_mask;
    case SIM_OP_BFI2: return insert_field;
    case SIM_OP_LZD: return count_leading_zeros;
    case SIM_OP_FBL: return find_lowest_bit;
    case SIM_OP_CBIT: return is_plain_dword(inst->src) ? count_set_bits : NULL;
    case SIM_OP_DP4A:
        return is_plain_dword(&inst->src[1]) && is_plain_dword(&inst->src[2]) ? dot_product : NULL;
    case SIM_OP_ADDC: return add_with_carry;
    case SIM_OP_SUBB: return subtract_with_borrow;
    default: return NULL;
    }
}

static vector_step *wide_step(const struct op *op, bool has_wide_source)
{
    const struct sim_inst *inst = &op->inst;
    const uint32_t both = range_of(inst, 0) & range_of(inst, 1);

    switch (inst->opcode) {
    case SIM_OP_MOV: return move_wide;
    case SIM_OP_SEL:
        return !inst->condition ? select_wide
               : both & FITS_Q  ? order_q
               : both & FITS_UQ ? order_uq
                                : NULL;
    case SIM_OP_CMP: return both & FITS_Q ? cmp_q : both & FITS_UQ ? cmp_uq : NULL;
    case SIM_OP_NOT: return not_wide;
    case SIM_OP_AND: return and_wide;
    case SIM_OP_OR: return or_wide;
    case SIM_OP_XOR: return xor_wide;
    case SIM_OP_SHL: return shl_wide;
    case SIM_OP_SHR: return shr_wide;
    case SIM_OP_ASR: return range_of(inst, 0) & FITS_Q ? asr_wide : NULL;
    case SIM_OP_ADD: return add_wide;
    case SIM_OP_ADD3: return add3_wide;
    case SIM_OP_MUL: return multiply_wide;
    case SIM_OP_MAD: return mad_wide;
    case SIM_OP_AVG: return has_wide_source ? NULL : average_wide;
    case SIM_OP_MACH:
    case SIM_OP_MACL:
        return !has_wide_source && !inst->saturate && op->acc.shape == SHAPE_LINEAR &&
                       op->acc.bytes == 4 && (op->acc.stride == 4 || inst->exec_size == 1) &&
                       op->acc.base + op->acc.span <= AT_ACC + 4 * SIM_MAX_LANES
                   ? finish_multiply
                   : NULL;
    case SIM_OP_MATH:
        return !has_wide_source && !written_acc(op) &&
                       (inst->function == SIM_MATH_IQUOT || inst->function == SIM_MATH_IREM)
                   ? divide_wide
                   : NULL;
    default: return NULL;
    }
}

/* Whether 64 signed bits hold the result exactly. */
static bool can_saturate(const struct op *op, bool has_wide_source)
{
    const enum sim_opcode opcode = op->inst.opcode;

    if (op->places[SIM_DST].bytes == 8)
        return false;
    if (opcode == SIM_OP_MOV)
        return range_of(&op->inst, 0) & FITS_Q;
    return !has_wide_source &&
           (opcode == SIM_OP_ADD || opcode == SIM_OP_ADD3 || opcode == SIM_OP_SEL ||
            (opcode == SIM_OP_MUL && op->places[SIM_SRC1].bytes < 4));
}

/* Names the kernel that does the same as the steps, if there is one. */
static void offer_kernel(const struct sim *sim, struct op *op, vector_step *step)
{
    const struct sim_inst *inst = &op->inst;
    struct vector_plan *plan = &op->plan;

    if (op->places[SIM_DST].bytes == 8) {
        plan->wide_kernel = step == move_wide       ? WIDE_MOV
                            : step == add_wide      ? WIDE_ADD
                            : step == multiply_wide ? WIDE_MUL
                            : step == shl_wide      ? WIDE_SHL
                                                    : WIDE_NONE;
        return;
    }
    for (uint32_t i = 0; i < plan->source_count; i++) {
        if (op->places[i].bytes == 8 || inst->src[i].negate || inst->src[i].absolute ||
            inst->saturate)
            return;
        plan->signed_sources |= (uint8_t)(sim_type_is_signed(inst->src[i].type) << i);
    }
    if (step == finish_multiply && inst->dst.file != SIM_FILE_ACC) {
        plan->kernel = KERNEL_MACH;
        plan->gives_high_product = !sim_gives_low_product(sim->platform, inst);
    } else if (step == multiply_wide && !op->writes_acc && written_acc(op)) {
        plan->kernel = KERNEL_MUL_TO_ACC;
    }
}

static bool plan_wide(const struct sim *sim, struct op *op, bool has_wide_source)
{
    const struct sim_inst *inst = &op->inst;
    struct vector_plan *plan = &op->plan;
    vector_step *step = wide_step(op, has_wide_source);
    const bool has_wide_result = op->places[SIM_DST].bytes == 8;
    const bool has_wide_first = op->places[SIM_SRC0].bytes == 8;

    if (!step || (inst->saturate && !can_saturate(op, has_wide_source)) || !plan_sources(op, true))
        return false;
    if (step == shr_wide && !has_wide_first)
        add_step(plan, SIM_SRC0, keep_low_dword);
    if ((step == shl_wide || step == shr_wide || step == asr_wide) && !has_wide_first &&
        !has_wide_result)
        add_step(plan, SIM_SRC1, keep_short_count);
    add_step(plan, SIM_DST, step);
    if (inst->saturate)
        add_step(plan, SIM_DST, saturate_wide);
    if (written_acc(op)) {
        plan->has_own_acc = plan->has_acc_high = true;
        add_step(plan, SIM_DST, split_for_acc);
    }
    if (step == finish_multiply && !sim_gives_low_product(sim->platform, inst))
        add_step(plan, SIM_DST, take_high_dword);
    if (!has_wide_result)
        add_step(plan, SIM_DST, narrow);
    offer_kernel(sim, op, step);
    return true;
}

static bool plan_narrow(struct op *op)
{
    const enum kernel kernel = narrow_kernel(&op->inst);
    vector_step *step = narrow_step(&op->inst);

    if ((kernel == KERNEL_NONE && !step) || !plan_sources(op, false))
        return false;
    if (kernel != KERNEL_NONE)
        sim_add_kernel(&op->plan, kernel);
    else
        add_step(&op->plan, SIM_DST, step);
    op->plan.has_own_acc = sim_has_carry(&op->inst);
    if (step == add_with_carry && op->plan.step_count == 1 && op->writes_acc &&
        op->inst.dst.file != SIM_FILE_ACC)
        op->plan.kernel = KERNEL_ADDC;
    return true;
}

/* An integer that a float must round is far beyond the halves, so rounding twice does no harm. */
static bool plan_conversion(struct op *op)
{
    const struct sim_inst *inst = &op->inst;
    const uint32_t range = range_of(inst, 0);
    const bool is_wide = !(range & FITS_D) || op->places[SIM_SRC0].bytes == 8;

    if (inst->opcode != SIM_OP_MOV || inst->saturate || inst->condition || !(range & FITS_Q) ||
        !plan_sources(op, is_wide))
        return false;
    op->plan.rounding = ROUNDING_OF_CR0;
    if (inst->dst.type == SIM_DF)
        add_step(&op->plan, SIM_DST, is_wide ? wide_to_double : signed_to_double);
    else if (is_wide)
        add_step(&op->plan, SIM_DST, wide_to_float);
    else
        sim_add_kernel(&op->plan, KERNEL_SIGNED_TO_FLOAT);
    if (inst->dst.type == SIM_HF)
        add_step(&op->plan, SIM_DST, sim_floats_to_halves);
    return true;
}

bool sim_plan_integers(const struct sim *sim, struct op *op)
{
    const struct sim_inst *inst = &op->inst;
    const bool is_compare = inst->opcode == SIM_OP_CMP;
    const bool has_wide_result = op->places[SIM_DST].bytes == 8;
    bool has_wide_source = false;

    for (uint32_t i = 0; i < op->plan.source_count; i++) {
        if (sim_type_is_float(inst->src[i].type))
            return false;
        has_wide_source |= op->places[i].bytes == 8;
    }
    if ((inst->condition || is_compare) && !is_ordering(inst->condition))
        return false;
    if (sim_type_is_float(inst->dst.type) && !is_compare)
        return plan_conversion(op);
    const bool may_be_narrow = !has_wide_source && !has_wide_result && !inst->saturate &&
                               (!written_acc(op) || sim_has_carry(inst));
    const struct vector_plan blank = op->plan;

    if (!(may_be_narrow && plan_narrow(op))) {
        op->plan = blank;
        if (!plan_wide(sim, op, has_wide_source))
            return false;
    }
    if (op->plan.sets_flag && !is_compare)
        add_step(&op->plan, SIM_DST, has_wide_result ? test_wide : test_narrow);
    return true;
}

#endif
