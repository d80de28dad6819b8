/* ALU instructions on AVX2. They give what the general executor gives, bit for bit, and hand over
 * to it for anything unusual, such as a source that is not written.
 *
 * An instruction runs in stages (staged.c): its sources are spread into lanes of 32 or 64 bits
 * (operands.c), a list of steps works on those (integer.c, float.c), and the result is stored. The
 * commonest instructions have one handler that does it all in the host's registers (fused.c). */
#ifndef SIM_VECTOR_H
#define SIM_VECTOR_H

#include "sim/execute/alu.h"
#include "sim/host_vectors.h"

#if SIM_HAS_VECTORS

#define FLOAT_SIGN 0x80000000U
#define FLOAT_QUIET_NAN 0x7FC00000U
#define DOUBLE_EXPONENT UINT64_C(0x7FF0000000000000)
#define DOUBLE_QUIET_BIT UINT64_C(0x0008000000000000)

/* Beside the operands' slots: what the accumulator gets, in two halves. */
enum { SLOT_ACC = SIM_DST + 1, SLOT_ACC_HIGH, SLOT_COUNT };

struct stage {
    struct thread *thread;
    const struct op *op;
    uint32_t lanes;
    uint32_t chunks; /* of eight lanes */
    uint32_t cr0;
    uint32_t conditions;
    union lanes slots[SLOT_COUNT];
};

/* Operations on 32-bit lanes that have fused handlers: X(NAME, sources). */
/* clang-format off */
#define VECTOR_KERNELS(X)                                                               \
    X(MOV, 1) X(SEL, 2) X(NOT, 1) X(AND, 2) X(OR, 2) X(XOR, 2) X(BFN, 3)                \
    X(SHL, 2) X(SHR, 2) X(ASR, 2) X(ROL, 2) X(ADD, 2) X(ADD3, 3) X(MUL, 2) X(MAD, 3)    \
    X(ORDER_SIGNED, 2) X(ORDER_UNSIGNED, 2) X(CMP_SIGNED, 2) X(CMP_UNSIGNED, 2)         \
    X(FLOAT_CMP, 2) X(FLOAT_ADD, 2) X(FLOAT_MUL, 2) X(FLOAT_MAD, 3) X(SIGNED_TO_FLOAT, 1)
/* Those that write the accumulator. Their steps are others. */
#define ACC_KERNELS(X) X(ADDC, 2) X(MUL_TO_ACC, 2) X(MACH, 3)
#define WIDE_KERNELS(X) \
    X(MOV, 1) X(ADD, 2) X(MUL, 2) X(SHL, 2) X(DOUBLE_ADD, 2) X(DOUBLE_MUL, 2) X(DOUBLE_MAD, 3)
/* clang-format on */

enum kernel {
    KERNEL_NONE,
#define X(name, sources) KERNEL_##name,
    VECTOR_KERNELS(X) ACC_KERNELS(X)
#undef X
};

enum wide_kernel {
    WIDE_NONE,
#define X(name, sources) WIDE_##name,
    WIDE_KERNELS(X)
#undef X
};

/* All ones in the lanes for which the condition holds. Only floats can be unordered. */
#define DEFINE_COMPARE(name, type)                                         \
    VECTOR_INLINE u32x8 name(enum sim_condition condition, type a, type b) \
    {                                                                      \
        switch (condition) {                                               \
        case SIM_COND_EQ: return (u32x8)(a == b);                          \
        case SIM_COND_NE: return (u32x8)(a != b);                          \
        case SIM_COND_GT: return (u32x8)(a > b);                           \
        case SIM_COND_GE: return (u32x8)(a >= b);                          \
        case SIM_COND_LT: return (u32x8)(a < b);                           \
        case SIM_COND_LE: return (u32x8)(a <= b);                          \
        default: return ~(u32x8)((a < b) | (a >= b));                      \
        }                                                                  \
    }
DEFINE_COMPARE(compare_d, i32x8)
DEFINE_COMPARE(compare_ud, u32x8)
DEFINE_COMPARE(compare_f, f32x8)
DEFINE_COMPARE(compare_q, i64x4)
DEFINE_COMPARE(compare_uq, u64x4)
DEFINE_COMPARE(compare_df, f64x4)

VECTOR_INLINE u32x8 with_one_nan(f32x8 value)
{
    return blend((u32x8)_mm256_cmp_ps(value, value, _CMP_UNORD_Q), splat(FLOAT_QUIET_NAN),
                 (u32x8)value);
}

VECTOR_INLINE u32x8 is_wide_nan(f64x4 value)
{
    return (u32x8)_mm256_cmp_pd(value, value, _CMP_UNORD_Q);
}

VECTOR_INLINE u32x8 with_one_wide_nan(f64x4 value)
{
    return blend(is_wide_nan(value), (u32x8)((u64x4){0} + (DOUBLE_EXPONENT | DOUBLE_QUIET_BIT)),
                 (u32x8)value);
}

VECTOR_INLINE u32x8 apply_modifiers(const struct vector_source *source, u32x8 bits)
{
    return ((bits & (uint32_t)source->kept) ^ (uint32_t)source->flipped) + (uint32_t)source->added;
}

/* The body of a step is a statement on vector `i` of `x`, and of the sources `a`, `b` and `c`. */
#define DEFINE_STEP(name, count, ...)                                                        \
    static VECTOR_CODE void name(struct stage *stage, union lanes *x)                        \
    {                                                                                        \
        __attribute__((unused)) const struct sim_inst *inst = &stage->op->inst;              \
        __attribute__((unused)) const union lanes *a = stage->slots, *b = a + 1, *c = a + 2; \
                                                                                             \
        (void)x;                                                                             \
        count                                                                                \
        {                                                                                    \
            __VA_ARGS__;                                                                     \
        }                                                                                    \
    }
#define NARROW_STEP(name, ...) \
    DEFINE_STEP(name, for (uint32_t i = 0, n = stage->chunks; i < n; i++), __VA_ARGS__)
#define WIDE_STEP(name, ...) \
    DEFINE_STEP(name, for (uint32_t i = 0, n = 2 * stage->chunks; i < n; i++), __VA_ARGS__)
/* From the last vector down, so that lanes can grow in place. */
#define WIDENING_STEP(name, ...) \
    DEFINE_STEP(name, for (uint32_t i = 2 * stage->chunks; i-- > 0;), __VA_ARGS__)
/* Here `i` is an enabled lane. */
#define LANE_STEP(name, ...) DEFINE_STEP(name, for_each_bit (i, stage->lanes), __VA_ARGS__)

VECTOR_INLINE void note_conditions(struct stage *stage, uint32_t i, u32x8 holds)
{
    stage->conditions |= dword_signs(holds) << 8 * i;
}

VECTOR_INLINE void note_wide_conditions(struct stage *stage, uint32_t i, u32x8 holds)
{
    stage->conditions |= qword_signs((u64x4)holds) << 4 * i;
}

/* The lanes in which a `sel` with no condition takes its first source. */
static inline uint32_t chosen_lanes(const struct thread *thread, const struct op *op)
{
    return op->inst.predicate ? sim_predicate(thread, op) : UINT32_MAX;
}

/* Of a predicate with a bit for each lane, or none. */
static inline bool has_unwritten_predicate(const struct thread *thread, const struct op *op)
{
    return op->inst.predicate &&
           sim_flag_lanes(thread->unwritten, op) & sim_unmasked_lanes(thread, op);
}

static inline bool is_ordering(enum sim_condition condition)
{
    return condition >= SIM_COND_EQ && condition <= SIM_COND_LE;
}

static inline void add_step(struct vector_plan *plan, uint32_t slot, vector_step *run)
{
    plan->steps[plan->step_count++] = (struct planned_step){.run = run, .slot = (uint8_t)slot};
}

/* Null unless the instruction writes the accumulator, named or not. */
static inline const struct place *written_acc(const struct op *op)
{
    return op->writes_acc                      ? &op->acc
           : op->inst.dst.file == SIM_FILE_ACC ? &op->places[SIM_DST]
                                               : NULL;
}

/* operands.c. `file` is the registers, or their unwritten bits. A loaded element has whatever
 * follows it in the rest of its lane. */
bool sim_load_vector_source(const struct stage *stage, uint32_t index, union lanes *values,
                            union lanes *doubts);
void sim_store_vector(uint8_t *file, const struct place *place, uint32_t lanes,
                      const union lanes *values);

/* integer.c and float.c. The first two return false for what they leave to the general executor. */
bool sim_plan_integers(const struct sim *sim, struct op *op);
bool sim_plan_floats(const struct sim *sim, struct op *op);
vector_step sim_select_wide, sim_floats_to_halves;

/* fused.c and fused_wide.c. They choose null for an instruction that they have no handler for. */
void sim_add_kernel(struct vector_plan *plan, enum kernel kernel);
op_handler *sim_choose_fused(struct op *op);
op_handler *sim_choose_fused_wide(const struct op *op);

/* staged.c. The second takes over from a fused handler that has computed the result's lanes. */
op_handler sim_run_staged;
VECTOR_CODE void sim_deliver_staged(struct thread *thread, const struct op *op, uint32_t lanes,
                                    u32x8 first, u32x8 second, u32x8 third, u32x8 fourth);

#endif
#endif
