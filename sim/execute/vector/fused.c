/* The commonest operations on 32-bit lanes: each as a step, and as a whole handler for each width,
 * which serves operands that are scalars or lie a dword apart. */
#include "sim/execute/vector/vector.h"

#if SIM_HAS_VECTORS

VECTOR_INLINE u32x8 boolean_function(uint32_t table, u32x8 a, u32x8 b, u32x8 c)
{
    u32x8 by_a[4];

#pragma GCC unroll 4
    for (uint32_t i = 0; i < 4; i++)
        by_a[i] = (a & -(table >> (2 * i + 1) & 1)) | (~a & -(table >> 2 * i & 1));
    return (c & ((b & by_a[3]) | (~b & by_a[2]))) | (~c & ((b & by_a[1]) | (~b & by_a[0])));
}

/* `chosen` has the lanes of this vector in which a `sel` takes `a`. */
VECTOR_INLINE u32x8 operate(enum kernel kernel, const struct sim_inst *inst, uint32_t chosen,
                            u32x8 a, u32x8 b, u32x8 c)
{
    switch (kernel) {
    case KERNEL_SEL: return blend(dword_mask(chosen), a, b);
    case KERNEL_NOT: return ~a;
    case KERNEL_AND: return a & b;
    case KERNEL_OR: return a | b;
    case KERNEL_XOR: return a ^ b;
    case KERNEL_BFN: return boolean_function(inst->function, a, b, c);
    case KERNEL_SHL: return a << (b & 31);
    case KERNEL_SHR: return a >> (b & 31);
    case KERNEL_ASR: return (u32x8)((i32x8)a >> (i32x8)(b & 31));
    case KERNEL_ADD: return a + b;
    case KERNEL_ADD3: return a + b + c;
    case KERNEL_MUL: return a * b;
    case KERNEL_MAD: return a + b * c;
    case KERNEL_CMP_SIGNED: return compare_d(inst->condition, (i32x8)a, (i32x8)b);
    case KERNEL_CMP_UNSIGNED: return compare_ud(inst->condition, a, b);
    case KERNEL_FLOAT_CMP: return compare_f(inst->condition, (f32x8)a, (f32x8)b);
    case KERNEL_FLOAT_ADD: return with_one_nan((f32x8)a + (f32x8)b);
    case KERNEL_FLOAT_MUL: return with_one_nan((f32x8)a * (f32x8)b);
    case KERNEL_FLOAT_MAD: return with_one_nan(_mm256_fmadd_ps((f32x8)b, (f32x8)c, (f32x8)a));
    case KERNEL_SIGNED_TO_FLOAT: return (u32x8)_mm256_cvtepi32_ps((__m256i)a);
    default: return a;
    }
}

static inline bool is_compare(enum kernel kernel)
{
    return kernel >= KERNEL_CMP_SIGNED && kernel <= KERNEL_FLOAT_CMP;
}

VECTOR_INLINE void run_step(struct stage *stage, union lanes *out, enum kernel kernel,
                            uint32_t source_count)
{
    const union lanes *slots = stage->slots;
    const uint32_t chosen = kernel == KERNEL_SEL ? chosen_lanes(stage->thread, stage->op) : 0;

    for (uint32_t i = 0; i < stage->chunks; i++) {
        out->ud[i] = operate(kernel, &stage->op->inst, chosen >> 8 * i, slots[0].ud[i],
                             slots[1 % source_count].ud[i], slots[2 % source_count].ud[i]);
        if (is_compare(kernel))
            note_conditions(stage, i, out->ud[i]);
    }
}

#define EACH_CHUNK(i) _Pragma("GCC unroll 4") for (size_t i = 0; i < chunks; i++)

VECTOR_INLINE void load_source(const struct thread *thread, const struct op *op,
                               const struct vector_source *source, size_t chunks, bool is_scalar,
                               u32x8 *values, u32x8 *doubts)
{
    const uint8_t *at = thread->registers + source->base;
    const uint8_t *unwritten = thread->unwritten + source->base;

    if (!is_scalar && source->form == FORM_DIRECT) {
        EACH_CHUNK(i)
        values[i] = load_vector(at + VECTOR_BYTES * i);
        if (op->is_checked) {
            EACH_CHUNK(i)
            doubts[i] |= load_vector(unwritten + VECTOR_BYTES * i);
        }
    } else if (source->form == FORM_IMMEDIATE) {
        EACH_CHUNK(i)
        values[i] = splat((uint32_t)source->added);
    } else if (is_scalar || source->form == FORM_SCALAR) {
        EACH_CHUNK(i)
        {
            values[i] = apply_modifiers(source, splat(load_u32(at)));
            doubts[i] |= splat(load_u32(unwritten)) & source->element_mask;
        }
    } else {
        EACH_CHUNK(i)
        {
            values[i] = apply_modifiers(source, load_vector(at + VECTOR_BYTES * i));
            doubts[i] |= load_vector(unwritten + VECTOR_BYTES * i) & source->element_mask;
        }
    }
}

VECTOR_INLINE void store_result(struct thread *thread, const struct op *op, uint32_t lanes,
                                size_t chunks, bool is_scalar, const u32x8 *results)
{
    const struct place *dst = &op->places[SIM_DST];
    uint8_t *at = thread->registers + dst->base;
    uint8_t *unwritten = thread->unwritten + dst->base;

    if (is_scalar) {
        if (lanes) {
            store_element(at, dst->bytes, results[0][0]);
            store_element(unwritten, dst->bytes, 0);
        }
    } else if (lanes == low_mask((uint32_t)chunks * CHUNK_LANES)) {
        EACH_CHUNK(i)
        store_vector(at + VECTOR_BYTES * i, results[i]);
        if (op->is_checked) {
            EACH_CHUNK(i)
            store_vector(unwritten + VECTOR_BYTES * i, (u32x8){0});
        }
    } else {
        EACH_CHUNK(i)
        {
            const u32x8 mask = dword_mask(lanes >> 8 * i);
            const size_t offset = VECTOR_BYTES * i;

            store_vector(at + offset, blend(mask, results[i], load_vector(at + offset)));
            store_vector(unwritten + offset, load_vector(unwritten + offset) & ~mask);
        }
    }
}

VECTOR_INLINE bool has_doubt(const u32x8 *doubts, uint32_t lanes, size_t chunks)
{
    u32x8 any = {0};

    EACH_CHUNK(i)
    any |= doubts[i];
    if (is_zero(any))
        return false;
    any = (u32x8){0};
    EACH_CHUNK(i)
    any |= doubts[i] & dword_mask(lanes >> 8 * i);
    return !is_zero(any);
}

/* It calls nothing that returns to it, and so needs no frame. */
VECTOR_INLINE void run_fused(struct thread *thread, const struct op *op, uint32_t lanes,
                             enum kernel kernel, uint32_t source_count, uint32_t width)
{
    const size_t chunks = divide_rounding_up(width, CHUNK_LANES);
    const uint32_t modes =
        load_u32(thread->registers + AT_CR) & (CR_ROUNDING | CR_KEEP_F_DENORMALS);
    u32x8 values[3][MAX_CHUNKS], results[MAX_CHUNKS], doubts[MAX_CHUNKS];
    uint32_t conditions = 0;

    EACH_CHUNK(i)
    doubts[i] = (u32x8){0};
#pragma GCC unroll 3
    for (uint32_t i = 0; i < source_count; i++)
        load_source(thread, op, &op->plan.sources[i], chunks, width == 1, values[i], doubts);
    if ((kernel >= KERNEL_FLOAT_CMP && modes != CR_KEEP_F_DENORMALS) ||
        (op->is_checked && (has_doubt(doubts, lanes, chunks) ||
                            (op->inst.predicate && sim_flag_lanes(thread->unwritten, op) &
                                                       sim_unmasked_lanes(thread, op))))) {
        sim_run_staged(thread, op, lanes);
        return;
    }
    const uint32_t chosen = sim_flag_lanes(thread->registers, op) ^ op->inverted_lanes;

    EACH_CHUNK(i)
    {
        results[i] = operate(kernel, &op->inst, chosen >> 8 * i, values[0][i],
                             values[1 % source_count][i], values[2 % source_count][i]);
        conditions |= dword_signs(results[i]) << 8 * i;
    }
    if (!is_compare(kernel) || op->places[SIM_DST].shape != SHAPE_NULL)
        store_result(thread, op, lanes, chunks, width == 1, results);
    if (is_compare(kernel)) {
        sim_write_flag(thread->registers, op, lanes, conditions);
        sim_write_flag(thread->unwritten, op, lanes, 0);
    }
}

#define DEFINE_HANDLER(name, sources, width)                                                 \
    static VECTOR_CODE void run_##name##_##width(struct thread *thread, const struct op *op, \
                                                 uint32_t lanes)                             \
    {                                                                                        \
        run_fused(thread, op, lanes, KERNEL_##name, sources, width);                         \
    }
#define X(name, sources)                                                       \
    static VECTOR_CODE void step_##name(struct stage *stage, union lanes *out) \
    {                                                                          \
        run_step(stage, out, KERNEL_##name, sources);                          \
    }                                                                          \
    DEFINE_HANDLER(name, sources, 1)                                           \
    DEFINE_HANDLER(name, sources, 8)                                           \
    DEFINE_HANDLER(name, sources, 16)                                          \
    DEFINE_HANDLER(name, sources, 32)
VECTOR_KERNELS(X)
#undef X

static const struct {
    vector_step *step;
    op_handler *handlers[4];
} kernels[] = {
#define X(name, sources) \
    [KERNEL_##           \
        name] = {step_##name, {run_##name##_1, run_##name##_8, run_##name##_16, run_##name##_32}},
    VECTOR_KERNELS(X)
#undef X
};

void sim_add_kernel(struct vector_plan *plan, enum kernel kernel)
{
    plan->kernel = (uint8_t)kernel;
    add_step(plan, SIM_DST, kernels[kernel].step);
}

static bool has_other_steps(const struct vector_plan *plan)
{
    for (uint32_t i = 0; i < plan->step_count; i++) {
        const bool is_flush =
            plan->kernel >= KERNEL_FLOAT_CMP && plan->steps[i].needless_in == CR_KEEP_F_DENORMALS;

        if (plan->steps[i].run != kernels[plan->kernel].step && !is_flush)
            return true;
    }
    return false;
}

op_handler *sim_choose_fused(const struct op *op)
{
    const struct vector_plan *plan = &op->plan;
    const struct place *dst = &op->places[SIM_DST];
    const uint32_t width = op->inst.exec_size;
    const bool has_usual_result = dst->shape == SHAPE_NULL ? is_compare(plan->kernel)
                                  : width == 1             ? dst->bytes <= 4
                                                           : dst->bytes == 4 && dst->stride == 4;

    if (plan->kernel == KERNEL_NONE || has_other_steps(plan) || !has_usual_result ||
        written_acc(op) || op->inst.predicate > SIM_PRED_LANE ||
        (plan->kernel == KERNEL_SEL && !op->inst.predicate))
        return NULL;
    for (uint32_t i = 0; i < plan->source_count; i++) {
        if (plan->sources[i].form == FORM_OTHER || op->places[i].bytes > 4)
            return NULL;
    }
    return kernels[plan->kernel].handlers[(width > 1) + (width > 8) + (width > 16)];
}

#endif
