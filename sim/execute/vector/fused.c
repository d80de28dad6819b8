/* The commonest operations on 32-bit lanes: each as a step, and as a whole handler for each width,
 * which serves sources that are scalars or lie a word or a dword apart. With checks on, another
 * handler comes first, and sees to the unwritten bits. */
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
    case KERNEL_ROL: return a << (b & 31) | a >> (-b & 31);
    case KERNEL_ORDER_SIGNED: return blend(compare_d(inst->condition, (i32x8)a, (i32x8)b), a, b);
    case KERNEL_ORDER_UNSIGNED: return blend(compare_ud(inst->condition, a, b), a, b);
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

static inline bool is_float(enum kernel kernel)
{
    return kernel >= KERNEL_FLOAT_CMP && kernel <= KERNEL_SIGNED_TO_FLOAT;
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

#ifdef SANITIZED /* the count is then no constant */
#define EACH_CHUNK(i) for (size_t i = 0; i < chunks; i++)
#else
#define EACH_CHUNK(i) _Pragma("GCC unroll 4") for (size_t i = 0; i < chunks; i++)
#endif

#define LIKELY(condition) __builtin_expect(condition, 1)

/* `file` is the registers, or their unwritten bits. */
VECTOR_INLINE void load_elements(const uint8_t *file, const struct vector_source *source,
                                 size_t chunks, bool is_scalar, u32x8 *out)
{
    const uint8_t *at = file + source->base;

    if (is_scalar || source->form == FORM_SCALAR) {
        EACH_CHUNK(i)
        out[i] = splat(load_u32(at));
    } else if (source->form == FORM_PACKED_WORDS) {
        EACH_CHUNK(i)
        out[i] = (u32x8)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i_u *)(at + 16 * i)));
    } else {
        EACH_CHUNK(i)
        out[i] = load_vector(at + VECTOR_BYTES * i);
    }
}

VECTOR_INLINE void load_source(const struct thread *thread, const struct vector_source *source,
                               size_t chunks, bool is_scalar, u32x8 *values)
{
    if (!is_scalar && LIKELY(source->form == FORM_DIRECT)) {
        EACH_CHUNK(i)
        values[i] = load_vector(thread->registers + source->base + VECTOR_BYTES * i);
    } else if (source->form == FORM_IMMEDIATE) {
        EACH_CHUNK(i)
        values[i] = splat((uint32_t)source->added);
    } else {
        load_elements(thread->registers, source, chunks, is_scalar, values);
        EACH_CHUNK(i)
        values[i] = apply_modifiers(source, values[i]);
    }
}

VECTOR_INLINE void store_dwords(uint8_t *at, uint32_t lanes, size_t chunks, bool is_scalar,
                                const u32x8 *values)
{
    if (is_scalar) {
        if (lanes)
            store_u32(at, values[0][0]);
    } else if (LIKELY(lanes == low_mask((uint32_t)chunks * CHUNK_LANES))) {
        EACH_CHUNK(i)
        store_vector(at + VECTOR_BYTES * i, values[i]);
    } else {
        EACH_CHUNK(i)
        merge_vector(at + VECTOR_BYTES * i, dword_mask(lanes >> 8 * i), values[i]);
    }
}

/* The upper half of the product. The masks are all ones for a signed factor. */
VECTOR_INLINE u32x8 multiply_high(u32x8 a, uint32_t a_is_signed, u32x8 b, uint32_t b_is_signed)
{
    const u64x4 even = (u64x4)_mm256_mul_epu32((__m256i)a, (__m256i)b);
    const __m256i odd = _mm256_mul_epu32((__m256i)((u64x4)a >> 32), (__m256i)((u64x4)b >> 32));

    return (u32x8)_mm256_blend_epi32((__m256i)(even >> 32), odd, 0xAA) -
           (b & (u32x8)((i32x8)a >> 31) & a_is_signed) -
           (a & (u32x8)((i32x8)b >> 31) & b_is_signed);
}

VECTOR_INLINE void run_with_acc(struct thread *thread, const struct op *op, uint32_t lanes,
                                enum kernel kernel, u32x8 (*values)[MAX_CHUNKS], uint32_t width)
{
    const size_t chunks = divide_rounding_up(width, CHUNK_LANES);
    const uint32_t signs = op->plan.signed_sources;
    const size_t acc = (kernel == KERNEL_MUL_TO_ACC ? &op->places[SIM_DST] : &op->acc)->base;
    uint8_t *acc_high = (uint8_t *)thread->acc_high + (acc - AT_ACC);
    u32x8 results[MAX_CHUNKS], low[MAX_CHUNKS], high[MAX_CHUNKS], zeros[MAX_CHUNKS];

    EACH_CHUNK(i)
    {
        const u32x8 a = values[0][i];
        const u32x8 b = kernel == KERNEL_MACH ? values[1][i] & ~0xFFFFU : values[1][i];

        zeros[i] = (u32x8){0};
        results[i] = a + b;
        low[i] = kernel == KERNEL_ADDC ? -(u32x8)(results[i] < a) : a * b;
        high[i] =
            kernel == KERNEL_ADDC ? zeros[i] : multiply_high(a, -(signs & 1), b, -(signs >> 1 & 1));
        if (kernel == KERNEL_MACH) {
            const u32x8 held = values[2][i];

            low[i] += held;
            high[i] += (thread->has_acc_high ? load_vector(acc_high + VECTOR_BYTES * i)
                                             : (u32x8)((i32x8)held >> 31) & -(signs >> 2)) -
                       (u32x8)(low[i] < held);
            results[i] = op->plan.gives_high_product ? high[i] : low[i];
        }
    }
    if (kernel != KERNEL_MACH || op->writes_acc) {
        store_dwords(thread->registers + acc, lanes, chunks, width == 1, low);
        store_dwords(thread->unwritten + acc, lanes, chunks, width == 1, zeros);
        store_dwords(acc_high, lanes, chunks, width == 1, high);
        thread->has_acc_high |= acc < AT_ACC + thread->sim->platform->grf_bytes;
    }
    if (kernel != KERNEL_MUL_TO_ACC)
        store_dwords(thread->registers + op->places[SIM_DST].base, lanes, chunks, width == 1,
                     results);
}

/* It calls nothing that returns to it, and so needs no frame. */
VECTOR_INLINE void run_fused(struct thread *thread, const struct op *op, uint32_t lanes,
                             enum kernel kernel, uint32_t source_count, uint32_t width)
{
    const size_t chunks = divide_rounding_up(width, CHUNK_LANES);
    const uint32_t modes =
        load_u32(thread->registers + AT_CR) & (CR_ROUNDING | CR_KEEP_F_DENORMALS);
    u32x8 values[3][MAX_CHUNKS], results[MAX_CHUNKS];
    uint32_t conditions = 0;

    if (is_float(kernel) && !LIKELY(modes == CR_KEEP_F_DENORMALS)) {
        sim_run_staged(thread, op, lanes);
        return;
    }
#pragma GCC unroll 3
    for (uint32_t i = 0; i < source_count; i++)
        load_source(thread, &op->plan.sources[i], chunks, width == 1, values[i]);
    if (kernel >= KERNEL_ADDC) {
        run_with_acc(thread, op, lanes, kernel, values, width);
        return;
    }
    const uint32_t chosen = sim_flag_lanes(thread->registers, op) ^ op->inverted_lanes;

    EACH_CHUNK(i)
    {
        results[i] = operate(kernel, &op->inst, chosen >> 8 * i, values[0][i],
                             values[1 % source_count][i], values[2 % source_count][i]);
        conditions |= dword_signs(results[i]) << 8 * i;
    }
    if (LIKELY(op->plan.has_usual_result))
        store_dwords(thread->registers + op->places[SIM_DST].base, lanes, chunks, width == 1,
                     results);
    else if (!is_compare(kernel))
        sim_deliver_staged(thread, op, lanes, results[0], results[1 % chunks], results[2 % chunks],
                           results[3 % chunks]);
    if (is_compare(kernel))
        sim_write_flag(thread->registers, op, lanes, conditions);
}

VECTOR_INLINE bool has_doubt(const u32x8 *doubts, uint32_t lanes, size_t chunks)
{
    u32x8 any = {0};

    EACH_CHUNK(i)
    any |= doubts[i];
    if (LIKELY(is_zero(any)))
        return false;
    any = (u32x8){0};
    EACH_CHUNK(i)
    any |= doubts[i] & dword_mask(lanes >> 8 * i);
    return !is_zero(any);
}

/* If all that the instruction reads is written, so is its result. */
VECTOR_INLINE void run_checked(struct thread *thread, const struct op *op, uint32_t lanes,
                               uint32_t source_count, uint32_t width)
{
    const size_t chunks = divide_rounding_up(width, CHUNK_LANES);
    u32x8 doubts[MAX_CHUNKS], loaded[MAX_CHUNKS], zeros[MAX_CHUNKS];

    EACH_CHUNK(i)
    doubts[i] = zeros[i] = (u32x8){0};
#pragma GCC unroll 3
    for (uint32_t index = 0; index < source_count; index++) {
        const struct vector_source *source = &op->plan.sources[index];

        if (width > 1 && LIKELY(source->form == FORM_DIRECT)) {
            EACH_CHUNK(i)
            doubts[i] |= load_vector(thread->unwritten + source->base + VECTOR_BYTES * i);
        } else if (source->form != FORM_IMMEDIATE) {
            load_elements(thread->unwritten, source, chunks, width == 1, loaded);
            EACH_CHUNK(i)
            doubts[i] |= loaded[i] & source->element_mask;
        }
    }
    if (has_doubt(doubts, lanes, chunks) || has_unwritten_predicate(thread, op)) {
        sim_run_staged(thread, op, lanes);
        return;
    }
    if (op->plan.has_usual_result)
        store_dwords(thread->unwritten + op->places[SIM_DST].base, lanes, chunks, width == 1,
                     zeros);
    if (op->plan.sets_flag)
        sim_write_flag(thread->unwritten, op, lanes, 0);
    op->run_unchecked(thread, op, lanes);
}

/* clang-format off */
#define DEFINE_HANDLER(name, width, run, ...)                                           \
    static VECTOR_CODE void name##_##width(struct thread *thread, const struct op *op,  \
                                           uint32_t lanes)                              \
    {                                                                                   \
        run(thread, op, lanes, __VA_ARGS__, width);                                     \
    }
#define DEFINE_HANDLERS(name, ...)                                                      \
    DEFINE_HANDLER(name, 1, __VA_ARGS__) DEFINE_HANDLER(name, 8, __VA_ARGS__)           \
    DEFINE_HANDLER(name, 16, __VA_ARGS__) DEFINE_HANDLER(name, 32, __VA_ARGS__)
#define HANDLERS(name) {name##_1, name##_8, name##_16, name##_32}

#define X(name, sources) DEFINE_HANDLERS(run_##name, run_fused, KERNEL_##name, sources)
VECTOR_KERNELS(X)
ACC_KERNELS(X)
#undef X
DEFINE_HANDLERS(check_one, run_checked, 1)
DEFINE_HANDLERS(check_two, run_checked, 2)
DEFINE_HANDLERS(check_three, run_checked, 3)

#define X(name, sources)                                                                \
    static VECTOR_CODE void step_##name(struct stage *stage, union lanes *out)          \
    {                                                                                   \
        run_step(stage, out, KERNEL_##name, sources);                                   \
    }
VECTOR_KERNELS(X)
#undef X

static vector_step *const steps[] = {
#define X(name, sources) [KERNEL_##name] = step_##name,
    VECTOR_KERNELS(X)
#undef X
};
static op_handler *const handlers[][4] = {
#define X(name, sources) [KERNEL_##name] = HANDLERS(run_##name),
    VECTOR_KERNELS(X)
    ACC_KERNELS(X)
#undef X
};
static op_handler *const checkers[][4] = {
    HANDLERS(check_one), HANDLERS(check_two), HANDLERS(check_three),
};
/* clang-format on */

void sim_add_kernel(struct vector_plan *plan, enum kernel kernel)
{
    plan->kernel = (uint8_t)kernel;
    add_step(plan, SIM_DST, steps[kernel]);
}

/* A last step that tests the result is left to sim_deliver_staged. */
static bool has_other_steps(const struct vector_plan *plan)
{
    const bool ends_with_test = plan->sets_flag && !is_compare(plan->kernel);

    for (uint32_t i = 0; i + ends_with_test < plan->step_count; i++) {
        const bool is_flush =
            is_float(plan->kernel) && plan->steps[i].needless_in == CR_KEEP_F_DENORMALS;

        if (plan->steps[i].run != steps[plan->kernel] && !is_flush)
            return true;
    }
    return false;
}

static bool has_packed_dwords(const struct place *place)
{
    return place->shape == SHAPE_LINEAR && place->bytes == 4 && place->stride <= 4;
}

static bool can_fuse_result(struct op *op)
{
    struct vector_plan *plan = &op->plan;
    const struct place *dst = &op->places[SIM_DST];

    plan->has_usual_result = has_packed_dwords(dst);
    if (plan->kernel >= KERNEL_ADDC)
        return plan->has_usual_result && !plan->sets_flag;
    plan->has_usual_result &= !written_acc(op) && plan->sets_flag == is_compare(plan->kernel);
    return !has_other_steps(plan) && (!is_compare(plan->kernel) || plan->has_usual_result ||
                                      (dst->shape == SHAPE_NULL && !written_acc(op)));
}

op_handler *sim_choose_fused(struct op *op)
{
    const struct vector_plan *plan = &op->plan;
    const uint32_t lanes = op->inst.exec_size;
    const uint32_t width = lanes <= CHUNK_LANES ? lanes > 1 : 1 + lanes / 16;

    if (plan->kernel == KERNEL_NONE || !can_fuse_result(op) || op->inst.predicate > SIM_PRED_LANE ||
        (plan->kernel == KERNEL_SEL && !op->inst.predicate))
        return NULL;
    for (uint32_t i = 0; i < plan->source_count; i++) {
        if (plan->sources[i].form == FORM_OTHER || op->places[i].bytes > 4)
            return NULL;
    }
    op->run_unchecked = handlers[plan->kernel][width];
    return op->is_checked ? checkers[plan->source_count - 1][width] : op->run_unchecked;
}

#endif
