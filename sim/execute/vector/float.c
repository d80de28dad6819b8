/* Steps for floating-point sources. Halves are computed as floats, which have bits enough that
 * rounding twice changes no sum or product. */
#include <math.h>

#include "sim/execute/vector/vector.h"

#if SIM_HAS_VECTORS

#define FLOAT_EXPONENT 0x7F800000U
#define FLOAT_QUIET_BIT 0x00400000U
#define DOUBLE_SIGN UINT64_C(0x8000000000000000)

VECTOR_INLINE u32x8 flushed(u32x8 bits, uint32_t exponent, uint32_t sign)
{
    return bits & (~(u32x8)((bits & exponent) == 0) | sign);
}

VECTOR_INLINE u32x8 is_nan(f32x8 value)
{
    return (u32x8)_mm256_cmp_ps(value, value, _CMP_UNORD_Q);
}

/* A minimum or maximum prefers a number to a NaN, and orders -0 below +0. */
VECTOR_INLINE u32x8 order_floats(enum sim_condition condition, f32x8 a, f32x8 b)
{
    const u32x8 zeros = (u32x8)((a == 0) & (b == 0)) & 0x3F800000U;
    const u32x8 holds = compare_f(condition, (f32x8)((u32x8)a | zeros), (f32x8)((u32x8)b | zeros));
    const u32x8 chosen = blend((holds | is_nan(b)) & ~is_nan(a), (u32x8)a, (u32x8)b);

    return chosen | (is_nan((f32x8)chosen) & FLOAT_QUIET_BIT);
}

VECTOR_INLINE u32x8 order_doubles(enum sim_condition condition, f64x4 a, f64x4 b)
{
    const u64x4 zeros = (u64x4)((a == 0) & (b == 0)) & UINT64_C(0x3FF0000000000000);
    const u32x8 holds = compare_df(condition, (f64x4)((u64x4)a | zeros), (f64x4)((u64x4)b | zeros));
    const u32x8 chosen = blend((holds | is_wide_nan(b)) & ~is_wide_nan(a), (u32x8)a, (u32x8)b);

    return chosen | (u32x8)((u64x4)is_wide_nan((f64x4)chosen) & DOUBLE_QUIET_BIT);
}

/* The product of two halves is exact in a float. Before rounding to nearest, the sum is rounded to
 * odd; a directed rounding can simply be done twice. */
VECTOR_INLINE u32x8 half_multiply_add(const struct stage *stage, f32x8 addend, f32x8 product)
{
    const f32x8 sum = product + addend;
    const f32x8 from_addend = sum - product;
    const f32x8 error = (product - (sum - from_addend)) + (addend - from_addend);
    const u32x8 is_inexact = (u32x8)((error < 0) | (error > 0));
    const u32x8 is_too_large = (u32x8)(((i32x8)error ^ (i32x8)sum) < 0) & is_inexact;

    if (stage->cr0 & CR_ROUNDING)
        return with_one_nan(sum);
    return with_one_nan((f32x8)(((u32x8)sum + is_too_large) | (is_inexact & 1)));
}

/* Four doubles as integers of at most 32 bits: out of range values saturate, and NaN gives 0. */
VECTOR_INLINE __m128i to_integers(const struct stage *stage, f64x4 value)
{
    const enum sim_type type = stage->op->inst.dst.type;
    const double highest = (double)sim_highest_integer(type);
    const f64x4 lowest = (f64x4){0} + (sim_type_is_signed(type) ? -highest - 1 : 0);
    const f64x4 number = (f64x4)((u32x8)value & ~is_wide_nan(value));
    const f64x4 whole = stage->cr0 & CR_ROUND_TO_INTEGER
                            ? _mm256_round_pd(number, _MM_FROUND_CUR_DIRECTION)
                            : _mm256_round_pd(number, _MM_FROUND_TO_ZERO);
    /* Adding this leaves the integer in the fraction's low bits. */
    const u64x4 bits =
        (u64x4)(_mm256_min_pd(_mm256_max_pd(whole, lowest), (f64x4){0} + highest) + 0x1.8p52);

    return _mm256_castsi256_si128((__m256i)low_dwords(bits, bits));
}

/* clang-format off */
NARROW_STEP(flush_halves, x->ud[i] = flushed(x->ud[i], 0x7C00, 0x8000))
NARROW_STEP(flush_floats, x->ud[i] = flushed(x->ud[i], FLOAT_EXPONENT, FLOAT_SIGN))
WIDE_STEP(flush_doubles, x->uq[i] &= ~(u64x4)((x->uq[i] & DOUBLE_EXPONENT) == 0) | DOUBLE_SIGN)
NARROW_STEP(halves_to_floats, x->f[i] = _mm256_cvtph_ps(low_words(x->ud[i])))
NARROW_STEP(floats_to_halves,
            x->ud[i] = (u32x8)_mm256_cvtepu16_epi32(_mm256_cvtps_ph(x->f[i], _MM_FROUND_CUR_DIRECTION)))
WIDENING_STEP(floats_to_doubles, x->df[i] = _mm256_cvtps_pd((__m128)x->fours[i]))
WIDE_STEP(doubles_to_floats, x->fours[i] = (__m128i)_mm256_cvtpd_ps(x->df[i]))
WIDE_STEP(doubles_to_integers, x->fours[i] = to_integers(stage, x->df[i]))

NARROW_STEP(order_f, x->ud[i] = order_floats(inst->condition, a->f[i], b->f[i]))
NARROW_STEP(csel_f, x->ud[i] = blend(compare_f(inst->condition, c->f[i], (f32x8){0}), a->ud[i], b->ud[i]))
NARROW_STEP(mac_f, x->ud[i] = with_one_nan(_mm256_fmadd_ps(a->f[i], b->f[i], c->f[i])))
NARROW_STEP(mad_hf, x->ud[i] = half_multiply_add(stage, a->f[i], b->f[i] * c->f[i]))
NARROW_STEP(round_up_f, x->f[i] = _mm256_round_ps(a->f[i], _MM_FROUND_TO_POS_INF))
NARROW_STEP(round_down_f, x->f[i] = _mm256_round_ps(a->f[i], _MM_FROUND_TO_NEG_INF))
NARROW_STEP(round_even_f, x->f[i] = _mm256_round_ps(a->f[i], _MM_FROUND_TO_NEAREST_INT))
NARROW_STEP(round_zero_f, x->f[i] = _mm256_round_ps(a->f[i], _MM_FROUND_TO_ZERO))
NARROW_STEP(fraction_f,
            x->ud[i] = with_one_nan(a->f[i] - _mm256_round_ps(a->f[i], _MM_FROUND_TO_NEG_INF)) & ~FLOAT_SIGN)
NARROW_STEP(invert_f, x->ud[i] = with_one_nan(1 / a->f[i]))
NARROW_STEP(divide_f, x->ud[i] = with_one_nan(a->f[i] / b->f[i]))
NARROW_STEP(root_f, x->ud[i] = with_one_nan(_mm256_sqrt_ps(a->f[i])))
WIDE_STEP(inverse_root_f,
          const f64x4 value = 1 / _mm256_sqrt_pd(_mm256_cvtps_pd((__m128)a->fours[i]));
          x->fours[i] = (__m128i)_mm256_cvtpd_ps((f64x4)with_one_wide_nan(value)))
LANE_STEP(function_f,
          const double given = a->floats[i];
          const double value = inst->function == SIM_MATH_LOG   ? log2(given)
                               : inst->function == SIM_MATH_EXP ? exp2(given)
                               : inst->function == SIM_MATH_SIN ? sin(given) : cos(given);
          x->floats[i] = (float)value;
          if (isnan(value))
              x->dwords[i] = FLOAT_QUIET_NAN)
NARROW_STEP(saturate_f, x->f[i] = _mm256_min_ps((f32x8)(x->d[i] & (x->f[i] > 0)), (f32x8){0} + 1))
NARROW_STEP(test_f,
            const u32x8 held = stage->cr0 & CR_KEEP_F_DENORMALS
                                   ? x->ud[i] : flushed(x->ud[i], FLOAT_EXPONENT, FLOAT_SIGN);
            note_conditions(stage, i, compare_f(inst->condition, (f32x8)held, (f32x8){0})))

WIDE_STEP(move_df, x->uq[i] = a->uq[i])
WIDE_STEP(order_df, x->ud[i] = order_doubles(inst->condition, a->df[i], b->df[i]))
WIDE_STEP(cmp_df, note_wide_conditions(stage, i, x->ud[i] = compare_df(inst->condition, a->df[i], b->df[i])))
WIDE_STEP(add_df, x->ud[i] = with_one_wide_nan(a->df[i] + b->df[i]))
WIDE_STEP(multiply_df, x->ud[i] = with_one_wide_nan(a->df[i] * b->df[i]))
WIDE_STEP(mad_df, x->ud[i] = with_one_wide_nan(_mm256_fmadd_pd(b->df[i], c->df[i], a->df[i])))
WIDE_STEP(saturate_df, x->df[i] = _mm256_min_pd((f64x4)(x->q[i] & (x->df[i] > 0)), (f64x4){0} + 1))
/* clang-format on */

VECTOR_CODE void sim_floats_to_halves(struct stage *stage, union lanes *lanes)
{
    floats_to_halves(stage, lanes);
}

static enum sim_type type_of(const struct op *op, uint32_t index)
{
    return op->inst.src[index].type == SIM_VF ? SIM_F : op->inst.src[index].type;
}

static void add_flush(struct vector_plan *plan, uint32_t slot, enum sim_type type)
{
    add_step(plan, slot,
             type == SIM_HF  ? flush_halves
             : type == SIM_F ? flush_floats
                             : flush_doubles);
    plan->steps[plan->step_count - 1].needless_in = type == SIM_HF  ? CR_KEEP_HF_DENORMALS
                                                    : type == SIM_F ? CR_KEEP_F_DENORMALS
                                                                    : CR_KEEP_DF_DENORMALS;
}

static void plan_source(struct op *op, uint32_t index, enum sim_type working, bool is_copied)
{
    const struct sim_operand *operand = &op->inst.src[index];
    const enum sim_type type = type_of(op, index);
    struct vector_plan *plan = &op->plan;

    if (operand->absolute)
        plan->sources[index].kept &= ~sim_sign_bit(type);
    if (operand->negate)
        plan->sources[index].flipped = sim_sign_bit(type);
    if (is_copied)
        return;
    add_flush(plan, index, type);
    if (type == SIM_HF)
        add_step(plan, index, halves_to_floats);
    if (type != SIM_DF && working == SIM_DF)
        add_step(plan, index, floats_to_doubles);
}

static vector_step *math_step(enum sim_math function)
{
    switch (function) {
    case SIM_MATH_INV: return invert_f;
    case SIM_MATH_FDIV: return divide_f;
    case SIM_MATH_SQRT: return root_f;
    case SIM_MATH_RSQRT: return inverse_root_f;
    case SIM_MATH_LOG:
    case SIM_MATH_EXP:
    case SIM_MATH_SIN:
    case SIM_MATH_COS: return function_f;
    default: return NULL;
    }
}

static enum kernel float_kernel(const struct sim_inst *inst, enum sim_type working)
{
    switch (inst->opcode) {
    case SIM_OP_MOV: return KERNEL_MOV;
    case SIM_OP_SEL: return inst->condition ? KERNEL_NONE : KERNEL_SEL;
    case SIM_OP_CMP: return KERNEL_FLOAT_CMP;
    case SIM_OP_ADD: return KERNEL_FLOAT_ADD;
    case SIM_OP_MUL: return KERNEL_FLOAT_MUL;
    case SIM_OP_MAD: return working == SIM_F ? KERNEL_FLOAT_MAD : KERNEL_NONE;
    default: return KERNEL_NONE;
    }
}

static vector_step *float_step(const struct sim *sim, const struct sim_inst *inst,
                               enum sim_type working)
{
    /* Two operations have a rounding of their own, which must not reach a conversion. */
    const bool is_all_float = working == SIM_F && inst->dst.type == SIM_F;

    switch (inst->opcode) {
    case SIM_OP_SEL: return order_f;
    case SIM_OP_CSEL: return inst->condition ? csel_f : NULL;
    case SIM_OP_MAD: return mad_hf;
    case SIM_OP_MAC: return working == SIM_F ? mac_f : NULL;
    case SIM_OP_RNDU: return round_up_f;
    case SIM_OP_RNDD: return round_down_f;
    case SIM_OP_RNDE: return round_even_f;
    case SIM_OP_RNDZ: return round_zero_f;
    case SIM_OP_FRC: return is_all_float ? fraction_f : NULL;
    case SIM_OP_MATH:
        return is_all_float && sim->options.math_error == SIM_MATH_EXACT ? math_step(inst->function)
                                                                         : NULL;
    default: return NULL;
    }
}

static vector_step *double_step(const struct sim_inst *inst)
{
    switch (inst->opcode) {
    case SIM_OP_MOV: return move_df;
    case SIM_OP_SEL: return inst->condition ? order_df : sim_select_wide;
    case SIM_OP_CMP: return cmp_df;
    case SIM_OP_ADD: return add_df;
    case SIM_OP_MUL: return multiply_df;
    case SIM_OP_MAD: return mad_df;
    default: return NULL;
    }
}

static bool plan_operation(const struct sim *sim, struct op *op, enum sim_type working)
{
    const struct sim_inst *inst = &op->inst;
    const enum kernel kernel = working == SIM_DF ? KERNEL_NONE : float_kernel(inst, working);
    vector_step *step = working == SIM_DF ? double_step(inst) : float_step(sim, inst, working);

    op->plan.rounding = inst->opcode == SIM_OP_MATH  ? ROUND_EVEN
                        : inst->opcode == SIM_OP_FRC ? ROUND_ZERO
                                                     : ROUNDING_OF_CR0;
    if (working == SIM_DF && inst->dst.type == SIM_DF)
        op->plan.wide_kernel = step == add_df        ? WIDE_DOUBLE_ADD
                               : step == multiply_df ? WIDE_DOUBLE_MUL
                               : step == mad_df      ? WIDE_DOUBLE_MAD
                                                     : WIDE_NONE;
    if (kernel != KERNEL_NONE)
        sim_add_kernel(&op->plan, kernel);
    else if (step)
        add_step(&op->plan, SIM_DST, step);
    return kernel != KERNEL_NONE || step;
}

/* Saturating before a conversion gives what saturating after it would. */
static bool plan_delivery(struct op *op, enum sim_type working)
{
    const struct sim_inst *inst = &op->inst;
    const enum sim_type type = inst->dst.type;
    struct vector_plan *plan = &op->plan;

    if (working != SIM_HF)
        add_flush(plan, SIM_DST, working);
    if (!sim_type_is_float(type)) {
        if (working != SIM_DF)
            add_step(plan, SIM_DST, floats_to_doubles);
        add_step(plan, SIM_DST, doubles_to_integers);
        return sim_type_bytes(type) <= 4 && !written_acc(op) &&
               (working != SIM_HF || inst->opcode == SIM_OP_MOV);
    }
    if (inst->saturate)
        add_step(plan, SIM_DST, working == SIM_DF ? saturate_df : saturate_f);
    if (type == SIM_HF || type != working) {
        add_step(plan, SIM_DST, type == SIM_HF ? floats_to_halves : doubles_to_floats);
        add_flush(plan, SIM_DST, type);
    }
    return type != SIM_HF || working != SIM_DF;
}

bool sim_plan_floats(const struct sim *sim, struct op *op)
{
    const struct sim_inst *inst = &op->inst;
    const bool is_compare = inst->opcode == SIM_OP_CMP;
    const bool selects = inst->opcode == SIM_OP_SEL || inst->opcode == SIM_OP_CSEL;
    const bool keeps_bits = (inst->opcode == SIM_OP_MOV || inst->opcode == SIM_OP_CSEL ||
                             (inst->opcode == SIM_OP_SEL && !inst->condition)) &&
                            type_of(op, 0) == inst->dst.type && !inst->saturate;
    enum sim_type working = sim_type_is_float(inst->dst.type) ? inst->dst.type : SIM_HF;

    for (uint32_t i = 0; i < op->plan.source_count; i++) {
        if (!sim_type_is_float(type_of(op, i)) || (selects && type_of(op, i) != type_of(op, 0)))
            return false;
        working = type_of(op, i) > working ? type_of(op, i) : working;
    }
    if ((inst->condition || is_compare) && !is_ordering(inst->condition) &&
        !(is_compare && inst->condition == SIM_COND_UNORDERED))
        return false;
    for (uint32_t i = 0; i < op->plan.source_count; i++)
        plan_source(op, i, working, keeps_bits && i < SIM_SRC2);
    if (!plan_operation(sim, op, working))
        return false;
    /* The result has lanes of the working size. */
    if (is_compare)
        return !written_acc(op) && (op->places[SIM_DST].shape == SHAPE_NULL ||
                                    (working == SIM_DF) == (op->places[SIM_DST].bytes == 8));
    if (!keeps_bits && !plan_delivery(op, working))
        return false;
    if (op->plan.sets_flag)
        add_step(&op->plan, SIM_DST, test_f);
    return !op->plan.sets_flag || inst->dst.type == SIM_F;
}

#endif
