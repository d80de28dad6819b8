/* Whole handlers for the commonest instructions with packed 64-bit results: address arithmetic and
 * doubles. A narrower integer source is extended as it is loaded. */
#include "sim/execute/vector/vector.h"

#if SIM_HAS_VECTORS

VECTOR_INLINE u64x4 operate(enum wide_kernel kernel, u64x4 a, u64x4 b, u64x4 c)
{
    switch (kernel) {
    case WIDE_ADD: return a + b;
    case WIDE_MUL: return a * b;
    case WIDE_SHL: return a << (b & 63);
    case WIDE_DOUBLE_ADD: return (u64x4)with_one_wide_nan((f64x4)a + (f64x4)b);
    case WIDE_DOUBLE_MUL: return (u64x4)with_one_wide_nan((f64x4)a * (f64x4)b);
    case WIDE_DOUBLE_MAD:
        return (u64x4)with_one_wide_nan(_mm256_fmadd_pd((f64x4)b, (f64x4)c, (f64x4)a));
    default: return a;
    }
}

/* Lanes 4 * i and up. `file` is the registers, or their unwritten bits. */
VECTOR_INLINE u64x4 load_four(const uint8_t *file, const struct place *place, size_t i)
{
    const uint8_t *at = file + place->base;

    if (place->stride == 8)
        return (u64x4)load_vector(at + VECTOR_BYTES * i);
    if (place->stride == 0)
        return (u64x4){0} + load_element(at, 8);
    return (u64x4)_mm256_cvtepu32_epi64(_mm_loadu_si128((const __m128i_u *)(at + 16 * i)));
}

VECTOR_INLINE u64x4 load_value(const struct thread *thread, const struct op *op, uint32_t index,
                               size_t i)
{
    const struct vector_source *source = &op->plan.sources[index];

    if (source->form == FORM_IMMEDIATE)
        return (u64x4){0} + source->added;
    return ((load_four(thread->registers, &op->places[index], i) & source->kept) ^
            source->flipped) +
           source->added;
}

VECTOR_INLINE void run_fused(struct thread *thread, const struct op *op, uint32_t lanes,
                             enum wide_kernel kernel, uint32_t source_count)
{
    const size_t count = divide_rounding_up(op->inst.exec_size, 4);
    const uint32_t modes =
        load_u32(thread->registers + AT_CR) & (CR_ROUNDING | CR_KEEP_DF_DENORMALS);
    const size_t base = op->places[SIM_DST].base;
    u64x4 doubt = {0};
    union lanes results;

    for (size_t i = 0; i < count; i++) {
        u64x4 values[3], doubts = {0};

#pragma GCC unroll 3
        for (uint32_t index = 0; index < source_count; index++) {
            values[index] = load_value(thread, op, index, i);
            if (op->is_checked && op->plan.sources[index].form != FORM_IMMEDIATE)
                doubts |= load_four(thread->unwritten, &op->places[index], i) &
                          (uint64_t)_bzhi_u64(UINT64_MAX, op->places[index].bytes * 8U);
        }
        doubt |= doubts & (u64x4)qword_mask(lanes >> 4 * i);
        results.uq[i] =
            operate(kernel, values[0], values[1 % source_count], values[2 % source_count]);
    }
    if ((kernel >= WIDE_DOUBLE_ADD && modes != CR_KEEP_DF_DENORMALS) || !is_zero((u32x8)doubt) ||
        has_unwritten_predicate(thread, op)) {
        sim_run_staged(thread, op, lanes);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const u32x8 mask = qword_mask(lanes >> 4 * i);

        merge_vector(thread->registers + base + VECTOR_BYTES * i, mask, results.ud[i]);
        if (op->is_checked)
            merge_vector(thread->unwritten + base + VECTOR_BYTES * i, mask, (u32x8){0});
    }
}

#define X(name, sources)                                                                           \
    static VECTOR_CODE void run_##name(struct thread *thread, const struct op *op, uint32_t lanes) \
    {                                                                                              \
        run_fused(thread, op, lanes, WIDE_##name, sources);                                        \
    }
WIDE_KERNELS(X)
#undef X

static bool is_usual_source(const struct op *op, uint32_t index)
{
    const struct sim_operand *operand = &op->inst.src[index];
    const struct place *place = &op->places[index];

    if (place->bytes < 8 &&
        (operand->negate || operand->absolute || sim_type_is_float(operand->type)))
        return false;
    return op->plan.sources[index].form == FORM_IMMEDIATE ||
           (place->shape == SHAPE_LINEAR && place->stride % 4 == 0 && place->stride <= 8);
}

op_handler *sim_choose_fused_wide(const struct op *op)
{
    static op_handler *const handlers[] = {
#define X(name, sources) [WIDE_##name] = run_##name,
        WIDE_KERNELS(X)
#undef X
    };
    const struct sim_inst *inst = &op->inst;
    const struct place *dst = &op->places[SIM_DST];

    if (dst->shape != SHAPE_LINEAR || dst->bytes != 8 || dst->stride > 8 || inst->saturate ||
        inst->condition || inst->predicate > SIM_PRED_LANE)
        return NULL;
    for (uint32_t i = 0; i < op->plan.source_count; i++) {
        if (!is_usual_source(op, i))
            return NULL;
    }
    return handlers[op->plan.wide_kernel];
}

#endif
