/* The common ALU instructions, on lanes of at most 32 bits, eight lanes at a time.
 * They must give what the general executor gives, and hand over to it for anything unusual. */
#include "sim/execute/alu.h"

#define INLINE static inline __attribute__((always_inline))

enum { CHUNK = 8 };
#define SIGN 0x80000000U
#define INFINITE 0x7F800000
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

/* Chunks are passed by address: by value, their ABI would depend on the instruction set. */
typedef uint32_t chunk __attribute__((vector_size(32), aligned(1), may_alias));
typedef int32_t signed_chunk __attribute__((vector_size(32)));
typedef float float_chunk __attribute__((vector_size(32)));

static const chunk lane_bits = {1, 2, 4, 8, 16, 32, 64, 128};

/* All ones in each lane whose bit is set. */
#define SPREAD(lanes) ((chunk)(((lanes)&lane_bits) != 0))
#define BLEND(mask, yes, no) ((no) ^ (((yes) ^ (no)) & (mask)))

/* Each lane has the element in its low bytes, and whatever follows above. */
INLINE void load_chunk(const uint8_t *registers, const struct place *place, uint32_t first,
                       chunk *out)
{
    const size_t stride = place->stride;
    const uint8_t *at = registers + place->base + first * stride;

    if (stride == 4) {
        *out = *(const chunk *)at;
    } else if (stride == 0) {
        *out = (chunk){0} + load_u32(at);
    } else {
        *out = (chunk){load_u32(at),
                       load_u32(at + stride),
                       load_u32(at + 2 * stride),
                       load_u32(at + 3 * stride),
                       load_u32(at + 4 * stride),
                       load_u32(at + 5 * stride),
                       load_u32(at + 6 * stride),
                       load_u32(at + 7 * stride)};
    }
}

INLINE void load_source(const struct thread *thread, const struct op *op, uint32_t index,
                        uint32_t first, chunk *out)
{
    const struct place *place = &op->places[index];
    const struct sim_operand *operand = &op->inst.src[index];
    const uint32_t unused = 32 - place->bytes * 8U;

    if (place->shape == SHAPE_IMMEDIATE)
        *out = (chunk){0} + (uint32_t)operand->imm;
    else
        load_chunk(thread->registers, place, first, out);
    if (unused)
        *out = sim_type_is_signed(operand->type) ? (chunk)((signed_chunk)(*out << unused) >> unused)
                                                 : *out << unused >> unused;
    if (operand->absolute) /* only floats come here with it */
        *out &= ~SIGN;
    if (!operand->negate)
        return;
    if (operand->type == SIM_F)
        *out ^= SIGN;
    else
        *out = op->fast_kernel >= KERNEL_NOT && op->fast_kernel <= KERNEL_XOR ? ~*out : -*out;
}

/* Plain operands are packed dwords, scalar dwords or immediates, with no modifier but negation. */
INLINE void load_plain_source(const struct thread *thread, const struct op *op, uint32_t index,
                              uint32_t first, chunk *out)
{
    const struct plain_source *plain = &op->plain_sources[index];
    const uint8_t *at = thread->registers + op->places[index].base;
    const chunk packed = *(const chunk *)(at + first * 4);

    *out = (((packed & plain->packed) | (load_u32(at) & plain->scalar)) ^ plain->flipped) +
           plain->added;
}

#define COMPARE(x, y)                                     \
    switch (op->inst.condition) {                         \
    case SIM_COND_EQ: *out = (chunk)((x) == (y)); return; \
    case SIM_COND_NE: *out = (chunk)((x) != (y)); return; \
    case SIM_COND_GT: *out = (chunk)((x) > (y)); return;  \
    case SIM_COND_GE: *out = (chunk)((x) >= (y)); return; \
    case SIM_COND_LT: *out = (chunk)((x) < (y)); return;  \
    default: *out = (chunk)((x) <= (y)); return;          \
    }

INLINE void operate_on_floats(const struct op *op, const chunk *sources, chunk *out)
{
    const float_chunk a = (float_chunk)sources[0];
    const float_chunk b = (float_chunk)sources[1];
    float_chunk result = (float_chunk)sources[2];

    switch (op->fast_kernel) {
    case KERNEL_FLOAT_CMP: COMPARE(a, b)
    case KERNEL_FLOAT_ADD: result = a + b; break;
    case KERNEL_FLOAT_MUL: result = a * b; break;
    case KERNEL_SIGNED_TO_FLOAT:
        result = __builtin_convertvector((signed_chunk)a, float_chunk);
        break;
    default:
        for (uint32_t i = 0; i < CHUNK; i++)
            result[i] = __builtin_fmaf(b[i], result[i], a[i]);
    }
    *out =
        BLEND((chunk)((signed_chunk)((chunk)result & ~SIGN) > INFINITE), QUIET_NAN, (chunk)result);
}

INLINE void operate(const struct op *op, uint32_t chosen, const chunk *sources, chunk *out)
{
    const chunk a = sources[0];
    const chunk b = sources[1];

    switch (op->fast_kernel) {
    case KERNEL_MOV: *out = a; break;
    case KERNEL_SEL: *out = BLEND(SPREAD(chosen), a, b); break;
    case KERNEL_NOT: *out = ~a; break;
    case KERNEL_AND: *out = a & b; break;
    case KERNEL_OR: *out = a | b; break;
    case KERNEL_XOR: *out = a ^ b; break;
    case KERNEL_SHL: *out = a << (b & 31); break;
    case KERNEL_SHR: *out = a >> (b & 31); break;
    case KERNEL_ASR: *out = (chunk)((signed_chunk)a >> (signed_chunk)(b & 31)); break;
    case KERNEL_ADD: *out = a + b; break;
    case KERNEL_ADD3: *out = a + b + sources[2]; break;
    case KERNEL_MUL: *out = a * b; break;
    case KERNEL_MAD: *out = a + b * sources[2]; break;
    case KERNEL_CMP_SIGNED: COMPARE((signed_chunk)a, (signed_chunk)b)
    case KERNEL_CMP_UNSIGNED: COMPARE(a, b)
    default: operate_on_floats(op, sources, out); break;
    }
}

INLINE uint32_t merge_lanes(const chunk *lanes)
{
    uint32_t merged = 0;

    for (uint32_t i = 0; i < CHUNK; i++)
        merged |= (*lanes)[i];
    return merged;
}

INLINE void store_lanes(uint8_t *registers, const struct op *op, uint32_t lanes,
                        const chunk *chunks)
{
    const struct place *dst = &op->places[SIM_DST];
    uint8_t *at = registers + dst->base;

    if (dst->shape == SHAPE_NULL)
        return;
    if (dst->stride == 4 && dst->bytes == 4) {
        for (chunk *held = (chunk *)at; lanes; lanes >>= CHUNK, held++, chunks++)
            *held = BLEND(SPREAD(lanes), *chunks, *held);
        return;
    }
    for_each_bit (lane, lanes)
        store_element(at + (size_t)lane * dst->stride, dst->bytes,
                      chunks[lane / CHUNK][lane % CHUNK]);
}

INLINE bool reads_unwritten(const struct thread *thread, const struct op *op, uint32_t lanes)
{
    chunk doubt = {0};

    for (uint32_t first = 0; first < op->inst.exec_size; first += CHUNK) {
        for (uint32_t index = 0; index < op->src_count; index++) {
            const struct place *place = &op->places[index];
            chunk bits;

            load_chunk(thread->unwritten, place, first, &bits);
            doubt |= bits << (32 - place->bytes * 8) & SPREAD(lanes >> first);
        }
    }
    return merge_lanes(&doubt) || (op->inst.predicate && sim_undefined_predicate(thread, op) &
                                                             sim_unmasked_lanes(thread, op));
}

INLINE void run(struct thread *thread, const struct op *op, uint32_t lanes, bool is_plain)
{
    static const chunk defined[SIM_MAX_LANES / CHUNK];
    const bool is_checked = !thread->sim->options.unchecked;
    const uint32_t modes =
        load_u32(thread->registers + AT_CR) & (CR_ROUNDING | CR_KEEP_F_DENORMALS);
    chunk results[SIM_MAX_LANES / CHUNK];
    chunk conditions = {0};

    if ((op->fast_kernel >= KERNEL_FLOAT_ADD && modes != CR_KEEP_F_DENORMALS) ||
        (is_checked && reads_unwritten(thread, op, lanes))) {
        sim_run_alu(thread, op, lanes);
        return;
    }
    const uint32_t chosen = op->fast_kernel == KERNEL_SEL ? sim_predicate(thread, op) : 0;

    for (uint32_t first = 0; first < op->inst.exec_size; first += CHUNK) {
        chunk sources[3] = {{0}};

#pragma GCC unroll 3
        for (uint32_t index = 0; index < 3; index++) {
            if (is_plain)
                load_plain_source(thread, op, index, first, &sources[index]);
            else if (index < op->src_count)
                load_source(thread, op, index, first, &sources[index]);
        }
        operate(op, chosen >> first, sources, &results[first / CHUNK]);
        conditions |= (results[first / CHUNK] & lane_bits) << first;
    }
    store_lanes(thread->registers, op, lanes, results);
    if (is_checked)
        store_lanes(thread->unwritten, op, lanes, defined);
    if (op->inst.condition) {
        sim_write_flag(thread->registers, op, lanes, merge_lanes(&conditions));
        sim_write_flag(thread->unwritten, op, lanes, 0);
    }
    if (op->inst.dst.file == SIM_FILE_ACC && op->inst.dst.reg == 0)
        thread->has_acc_high = false;
}

static void run_portably(struct thread *thread, const struct op *op, uint32_t lanes)
{
    run(thread, op, lanes, false);
}

#ifdef __x86_64__
__attribute__((target("avx2,fma"))) static void run_with_avx2(struct thread *thread,
                                                              const struct op *op, uint32_t lanes)
{
    run(thread, op, lanes, false);
}

__attribute__((target("avx2,fma"))) static void
run_plain_with_avx2(struct thread *thread, const struct op *op, uint32_t lanes)
{
    run(thread, op, lanes, true);
}

static bool describe_plain_source(struct op *op, uint32_t index)
{
    const struct place *place = &op->places[index];
    const struct sim_operand *operand = &op->inst.src[index];
    const bool is_logic = sim_opcode_format(op->inst.opcode) == SIM_FORMAT_LOGIC;
    const bool is_float = operand->type == SIM_F;
    struct plain_source *plain = &op->plain_sources[index];

    *plain = (struct plain_source){0};
    if (index >= op->src_count)
        return true;
    if (place->shape == SHAPE_IMMEDIATE) {
        plain->added = (uint32_t)(sim_type_is_signed(operand->type)
                                      ? (uint64_t)sign_extend(operand->imm, place->bytes * 8U)
                                      : operand->imm);
        return !operand->negate && !operand->absolute;
    }
    *(place->stride ? &plain->packed : &plain->scalar) = UINT32_MAX;
    if (operand->negate) {
        plain->flipped = is_float ? SIGN : UINT32_MAX;
        plain->added = !is_float && !is_logic;
    }
    return place->bytes == 4 && place->stride <= 4 && !operand->absolute;
}

static bool describe_plain_sources(struct op *op)
{
    return describe_plain_source(op, 0) && describe_plain_source(op, 1) &&
           describe_plain_source(op, 2);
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
        return describe_plain_sources(op) ? run_plain_with_avx2 : run_with_avx2;
#endif
    return run_portably;
}
