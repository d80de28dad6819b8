/* The common ALU instructions, on lanes of at most 32 bits, in loops that compilers vectorise.
 * They must give what the general executor gives, and hand over to it for anything unusual. */
#include <string.h>

#include "sim/alu.h"

#define INLINE static inline __attribute__((always_inline))
#define EACH(statement)                  \
    for (uint32_t i = 0; i < CHUNK; i++) \
        statement;                       \
    break

enum { CHUNK = 8 };
#define SIGN 0x80000000U
#define QUIET_NAN 0x7FC00000U

enum kernel {
    KERNEL_NONE,
    KERNEL_MOV,
    KERNEL_SEL,
    KERNEL_NOT,
    KERNEL_AND,
    KERNEL_OR,
    KERNEL_XOR,
    KERNEL_SHL,
    KERNEL_SHR,
    KERNEL_ASR,
    KERNEL_ADD,
    KERNEL_ADD3,
    KERNEL_MUL,
    KERNEL_MAD,
    KERNEL_CMP_SIGNED,
    KERNEL_CMP_UNSIGNED,
    /* These need cr0 to round to nearest and keep denormals. */
    KERNEL_FLOAT_ADD,
    KERNEL_FLOAT_MUL,
    KERNEL_FLOAT_MAD,
    KERNEL_FLOAT_CMP,
    KERNEL_SIGNED_TO_FLOAT,
};

union chunk {
    uint32_t u[CHUNK];
    int32_t s[CHUNK];
    float f[CHUNK];
};

static const uint32_t lane_bits[CHUNK] = {1, 2, 4, 8, 16, 32, 64, 128};

INLINE void load_chunk(const uint8_t *registers, const struct place *place, uint32_t first,
                       union chunk *out)
{
    const uint8_t *at = registers + place->base + first * place->stride;

    switch (place->stride) {
    case 0: EACH(out->u[i] = load_u32(at));
    case 4: memcpy(out, at, sizeof *out); break;
    default: EACH(out->u[i] = load_u32(at + i * place->stride));
    }
}

INLINE void load_source(const struct thread *thread, const struct op *op, uint32_t index,
                        uint32_t first, union chunk *out)
{
    const struct place *place = &op->places[index];
    const struct sim_operand *operand = &op->inst.src[index];
    const uint32_t unused = 32 - place->bytes * 8U;

    if (place->shape == SHAPE_IMMEDIATE) {
        for (uint32_t i = 0; i < CHUNK; i++)
            out->u[i] = (uint32_t)operand->imm;
    } else {
        load_chunk(thread->registers, place, first, out);
    }
    if (unused && sim_type_is_signed(operand->type)) {
        for (uint32_t i = 0; i < CHUNK; i++)
            out->s[i] = (int32_t)(out->u[i] << unused) >> unused;
    } else if (unused) {
        for (uint32_t i = 0; i < CHUNK; i++)
            out->u[i] = out->u[i] << unused >> unused;
    }
    if (operand->negate || operand->absolute) {
        /* Only floats come here with abs. Integers become ~x for logic, and otherwise ~x + 1. */
        const bool is_float = operand->type == SIM_F;
        const uint32_t kept = operand->absolute ? ~SIGN : ~0U;
        const uint32_t flipped = !operand->negate ? 0 : is_float ? SIGN : ~0U;
        const uint32_t added =
            !is_float && (op->fast_kernel < KERNEL_NOT || op->fast_kernel > KERNEL_XOR);

        for (uint32_t i = 0; i < CHUNK; i++)
            out->u[i] = ((out->u[i] & kept) ^ flipped) + added;
    }
}

#define COMPARE(x, y)                                  \
    switch (op->inst.condition) {                      \
    case SIM_COND_EQ: EACH(out->s[i] = -((x) == (y))); \
    case SIM_COND_NE: EACH(out->s[i] = -((x) != (y))); \
    case SIM_COND_GT: EACH(out->s[i] = -((x) > (y)));  \
    case SIM_COND_GE: EACH(out->s[i] = -((x) >= (y))); \
    case SIM_COND_LT: EACH(out->s[i] = -((x) < (y)));  \
    default: EACH(out->s[i] = -((x) <= (y)));          \
    }                                                  \
    break

INLINE void operate(const struct op *op, uint32_t chosen, const union chunk *a,
                    const union chunk *b, const union chunk *c, union chunk *out)
{
    switch ((enum kernel)op->fast_kernel) {
    case KERNEL_NONE:
    case KERNEL_MOV: *out = *a; break;
    case KERNEL_SEL:
        EACH(out->u[i] = b->u[i] ^ ((a->u[i] ^ b->u[i]) & (chosen & lane_bits[i] ? ~0U : 0)));
    case KERNEL_NOT: EACH(out->u[i] = ~a->u[i]);
    case KERNEL_AND: EACH(out->u[i] = a->u[i] & b->u[i]);
    case KERNEL_OR: EACH(out->u[i] = a->u[i] | b->u[i]);
    case KERNEL_XOR: EACH(out->u[i] = a->u[i] ^ b->u[i]);
    case KERNEL_SHL: EACH(out->u[i] = a->u[i] << (b->u[i] & 31));
    case KERNEL_SHR: EACH(out->u[i] = a->u[i] >> (b->u[i] & 31));
    case KERNEL_ASR: EACH(out->s[i] = a->s[i] >> (b->u[i] & 31));
    case KERNEL_ADD: EACH(out->u[i] = a->u[i] + b->u[i]);
    case KERNEL_ADD3: EACH(out->u[i] = a->u[i] + b->u[i] + c->u[i]);
    case KERNEL_MUL: EACH(out->u[i] = a->u[i] * b->u[i]);
    case KERNEL_MAD: EACH(out->u[i] = a->u[i] + b->u[i] * c->u[i]);
    case KERNEL_CMP_SIGNED: COMPARE(a->s[i], b->s[i]);
    case KERNEL_CMP_UNSIGNED: COMPARE(a->u[i], b->u[i]);
    case KERNEL_FLOAT_CMP: COMPARE(a->f[i], b->f[i]);
    case KERNEL_FLOAT_ADD: EACH(out->f[i] = a->f[i] + b->f[i]);
    case KERNEL_FLOAT_MUL: EACH(out->f[i] = a->f[i] * b->f[i]);
    case KERNEL_FLOAT_MAD: EACH(out->f[i] = __builtin_fmaf(b->f[i], c->f[i], a->f[i]));
    case KERNEL_SIGNED_TO_FLOAT: EACH(out->f[i] = (float)a->s[i]);
    default: __builtin_unreachable();
    }
    if (op->fast_kernel >= KERNEL_FLOAT_ADD && op->fast_kernel <= KERNEL_FLOAT_MAD) {
        for (uint32_t i = 0; i < CHUNK; i++)
            out->u[i] = (int32_t)(out->u[i] & ~SIGN) > 0x7F800000 ? QUIET_NAN : out->u[i];
    }
}

INLINE void store_lanes(uint8_t *registers, const struct op *op, uint32_t lanes,
                        const union chunk *chunks)
{
    const struct place *dst = &op->places[SIM_DST];
    uint8_t *at = registers + dst->base;

    if (dst->shape == SHAPE_NULL)
        return;
    if (dst->stride != 4 || dst->bytes != 4) {
        for_each_bit (lane, lanes)
            store_element(at + lane * dst->stride, dst->bytes,
                          chunks[lane / CHUNK].u[lane % CHUNK]);
        return;
    }
    for (; lanes; lanes >>= CHUNK, at += sizeof *chunks, chunks++) {
        union chunk merged;

        memcpy(&merged, at, sizeof merged);
        for (uint32_t i = 0; i < CHUNK; i++)
            merged.u[i] ^= (merged.u[i] ^ chunks->u[i]) & (lanes & lane_bits[i] ? ~0U : 0);
        memcpy(at, &merged, sizeof merged);
    }
}

INLINE bool reads_unwritten(const struct thread *thread, const struct op *op, uint32_t lanes)
{
    uint32_t doubt = 0;

    for (uint32_t index = 0; index < op->src_count; index++) {
        const struct place *place = &op->places[index];
        const uint32_t used = ~0U >> (32 - place->bytes * 8);

        if (!place->stride) {
            doubt |= load_u32(thread->unwritten + place->base) & used;
            continue;
        }
        for (uint32_t first = 0; first < op->inst.exec_size; first += CHUNK) {
            union chunk bits;

            load_chunk(thread->unwritten, place, first, &bits);
            for (uint32_t i = 0; i < CHUNK; i++)
                doubt |= bits.u[i] & (lanes >> first & lane_bits[i] ? used : 0);
        }
    }
    return doubt || (op->inst.predicate &&
                     sim_undefined_predicate(thread, op) & sim_unmasked_lanes(thread, op));
}

INLINE void run(struct thread *thread, const struct op *op, uint32_t lanes)
{
    static const union chunk defined[SIM_MAX_LANES / CHUNK];
    const bool is_checked = !thread->sim->options.unchecked;
    const uint32_t modes =
        load_u32(thread->registers + AT_CR) & (CR_ROUNDING | CR_KEEP_F_DENORMALS);
    union chunk results[SIM_MAX_LANES / CHUNK];
    uint32_t conditions = 0;

    if ((op->fast_kernel >= KERNEL_FLOAT_ADD && modes != CR_KEEP_F_DENORMALS) ||
        (is_checked && reads_unwritten(thread, op, lanes))) {
        sim_run_alu(thread, op, lanes);
        return;
    }
    const uint32_t chosen = op->fast_kernel == KERNEL_SEL ? sim_predicate(thread, op) : 0;

    for (uint32_t first = 0; first < op->inst.exec_size; first += CHUNK) {
        union chunk a;
        union chunk b = {{0}};
        union chunk c = {{0}};
        union chunk result;

        load_source(thread, op, 0, first, &a);
        if (op->src_count > 1)
            load_source(thread, op, 1, first, &b);
        if (op->src_count > 2)
            load_source(thread, op, 2, first, &c);
        operate(op, chosen >> first, &a, &b, &c, &result);
        results[first / CHUNK] = result;
        for (uint32_t i = 0; op->inst.condition && i < CHUNK; i++)
            conditions |= (result.u[i] & lane_bits[i]) << first;
    }
    store_lanes(thread->registers, op, lanes, results);
    if (is_checked)
        store_lanes(thread->unwritten, op, lanes, defined);
    if (op->inst.condition) {
        sim_write_flag(thread->registers, op, lanes, conditions);
        sim_write_flag(thread->unwritten, op, lanes, 0);
    }
    if (op->inst.dst.file == SIM_FILE_ACC && op->inst.dst.reg == 0)
        thread->has_acc_high = false;
}

static void run_portably(struct thread *thread, const struct op *op, uint32_t lanes)
{
    run(thread, op, lanes);
}

#ifdef __x86_64__
__attribute__((target("avx2,fma"))) static void run_with_avx2(struct thread *thread,
                                                              const struct op *op, uint32_t lanes)
{
    run(thread, op, lanes);
}
#endif

static bool is_plain_compare(const struct sim_inst *inst)
{
    return inst->opcode == SIM_OP_CMP && inst->condition >= SIM_COND_EQ &&
           inst->condition <= SIM_COND_LE;
}

static enum kernel float_kernel(const struct sim_inst *inst)
{
    if (is_plain_compare(inst))
        return KERNEL_FLOAT_CMP;
    if (inst->dst.type != SIM_F || inst->condition)
        return KERNEL_NONE;
    switch (inst->opcode) {
    case SIM_OP_MOV: return KERNEL_MOV;
    case SIM_OP_SEL: return inst->predicate ? KERNEL_SEL : KERNEL_NONE;
    case SIM_OP_ADD: return KERNEL_FLOAT_ADD;
    case SIM_OP_MUL: return KERNEL_FLOAT_MUL;
    case SIM_OP_MAD: return KERNEL_FLOAT_MAD;
    default: return KERNEL_NONE;
    }
}

/* Whether the source's exact value fits in 32 bits of this signedness. */
static bool fits(const struct sim_operand *operand, bool is_signed)
{
    const bool is_small_immediate =
        operand->file == SIM_FILE_IMM && !(operand->imm & sim_sign_bit(operand->type));

    if (operand->negate)
        return false;
    return is_small_immediate ||
           (is_signed ? operand->type != SIM_UD : !sim_type_is_signed(operand->type));
}

static enum kernel integer_kernel(const struct sim_inst *inst)
{
    const struct sim_operand *src = inst->src;

    if (is_plain_compare(inst)) {
        return fits(&src[0], true) && fits(&src[1], true)     ? KERNEL_CMP_SIGNED
               : fits(&src[0], false) && fits(&src[1], false) ? KERNEL_CMP_UNSIGNED
                                                              : KERNEL_NONE;
    }
    if (inst->condition)
        return KERNEL_NONE;
    if (sim_type_is_float(inst->dst.type)) {
        const bool converts =
            inst->opcode == SIM_OP_MOV && inst->dst.type == SIM_F && fits(src, true);

        return converts ? KERNEL_SIGNED_TO_FLOAT : KERNEL_NONE;
    }
    switch (inst->opcode) {
    case SIM_OP_MOV: return KERNEL_MOV;
    case SIM_OP_SEL: return inst->predicate ? KERNEL_SEL : KERNEL_NONE;
    case SIM_OP_NOT: return KERNEL_NOT;
    case SIM_OP_AND: return KERNEL_AND;
    case SIM_OP_OR: return KERNEL_OR;
    case SIM_OP_XOR: return KERNEL_XOR;
    case SIM_OP_SHL: return KERNEL_SHL;
    case SIM_OP_SHR: return KERNEL_SHR;
    case SIM_OP_ASR: return fits(src, true) ? KERNEL_ASR : KERNEL_NONE;
    case SIM_OP_ADD: return KERNEL_ADD;
    case SIM_OP_ADD3: return KERNEL_ADD3;
    case SIM_OP_MUL: return inst->dst.file == SIM_FILE_ACC ? KERNEL_NONE : KERNEL_MUL;
    case SIM_OP_MAD: return KERNEL_MAD;
    default: return KERNEL_NONE;
    }
}

/* Chunks read beyond an operand's last lane, which must stay within the register array. */
static bool is_simple(const struct place *place)
{
    return place->bytes <= 4 && place->shape <= SHAPE_LINEAR &&
           place->base + CHUNK * place->stride + place->span + 4 <= REGISTER_BYTES;
}

static enum kernel choose_kernel(const struct op *op)
{
    const struct sim_inst *inst = &op->inst;
    const bool is_float = inst->src[0].type == SIM_F;

    if (inst->saturate || op->writes_acc || op->names_state || !is_simple(&op->places[SIM_DST]))
        return KERNEL_NONE;
    for (uint32_t i = 0; i < op->src_count; i++) {
        const struct sim_operand *src = &inst->src[i];

        if (!is_simple(&op->places[i]) ||
            (is_float ? src->type != SIM_F : src->type > SIM_D || src->absolute))
            return KERNEL_NONE;
    }
    return is_float ? float_kernel(inst) : integer_kernel(inst);
}

op_handler *sim_choose_fast_alu(const struct sim *sim, struct op *op)
{
    op->fast_kernel = (uint8_t)choose_kernel(op);
    if (op->fast_kernel == KERNEL_NONE || sim->options.no_fast_paths)
        return sim_run_alu;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return run_with_avx2;
#endif
    return run_portably;
}
