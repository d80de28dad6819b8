/* What the decoders of the instruction layouts share. Private to them. */
#ifndef SIM_ENCODING_H
#define SIM_ENCODING_H

#include "base/bits.h"
#include "sim/decode/decode.h"

/* A full instruction. No field straddles the halves. */
struct sim_bits {
    uint64_t low, high;
};

enum { SIM_COMPACT_BIT = 29 };

static inline uint32_t sim_field(struct sim_bits bits, uint32_t top, uint32_t bottom)
{
    const uint64_t half = bottom < 64 ? bits.low : bits.high;

    return (uint32_t)(half >> bottom % 64 & low_mask(top - bottom + 1));
}

static inline bool sim_bit(struct sim_bits bits, uint32_t position)
{
    return sim_field(bits, position, position) != 0;
}

/* A compact instruction stands for a full one: some fields are copied, and the others index tables
 * of bits. An entry with SIM_COMPACT_BIT set is reserved. */
struct sim_compact_form {
    struct {
        uint8_t from, to, width;
    } copies[16];
    struct {
        uint64_t index_mask;
        const struct sim_bits *entries;
    } tables[5];
};

struct sim_compaction {
    struct sim_compact_form two_sources, three_sources, matrices;
};

extern const struct sim_compaction sim_compactions[SIM_XE3 + 1];

/* Each returns null, or why the bits are no instruction. The opcode is already set. */
const char *sim_decode_xe(const struct sim_platform *platform, struct sim_bits bits,
                          struct sim_inst *inst);
const char *sim_decode_gen9(enum sim_family family, struct sim_bits bits, struct sim_inst *inst);
const char *sim_decode_swsb(const struct sim_platform *platform, uint32_t code,
                            struct sim_inst *inst);

enum sim_type sim_xe_type(uint32_t code, bool immediate);

/* These take fields as encoded, and return false for a reserved value. */
bool sim_set_register(struct sim_operand *operand, bool is_grf, uint32_t number);
bool sim_set_region(struct sim_operand *operand, uint32_t vstride, uint32_t width,
                    uint32_t hstride);
bool sim_set_predicate(struct sim_inst *inst, uint32_t control);
bool sim_set_function(struct sim_inst *inst, uint32_t code);

/* For the first two of three sources. Only the horizontal stride is as encoded. */
void sim_set_implied_region(const struct sim_inst *inst, struct sim_operand *src, uint32_t vstride,
                            uint32_t hstride);
void sim_set_stride(struct sim_operand *operand, uint32_t stride);
void sim_set_immediate(struct sim_operand *operand, uint64_t value);

/* Strides are encoded as 0 for 0, and otherwise as their logarithm plus one. */
static inline uint8_t sim_stride(uint32_t code)
{
    return (uint8_t)(1U << code >> 1);
}

static inline bool sim_is_macro(const struct sim_inst *inst)
{
    return inst->opcode == SIM_OP_MADM ||
           (inst->opcode == SIM_OP_MATH && inst->function >= SIM_MATH_INVM);
}

#endif
