/* Between gen_encode() and the code that knows each family's bits and syntax. */
#ifndef EMIT_GEN_ENCODING_H
#define EMIT_GEN_ENCODING_H

#include "emit_gen/isa/operands.h"

struct gen_bits {
    uint64_t words[2];
};

/* Gen11 keeps Gen9's layout, but for its types and its three sources. */
static inline bool gen_has_gen9_layout(const struct target_family *family)
{
    return family->encoding < ENCODING_XE_LP;
}

static inline bool gen_has_wide_grfs(const struct target_family *family)
{
    return family->encoding >= ENCODING_XE_HPC;
}

/* Bytes from a branch to its targets. */
struct gen_jumps {
    int32_t jip, uip;
};

struct gen_bits gen_encode_xe(const struct gen_code *code, const struct gen_inst *inst,
                              struct gen_jumps jumps);
struct gen_bits gen_encode_gen9(const struct gen_code *code, const struct gen_inst *inst,
                                struct gen_jumps jumps);

/* Returns the 8-byte form of the instruction's bits, or 0 if it has none. */
uint64_t gen_compact(const struct target_family *family, const struct gen_inst *inst,
                     struct gen_bits bits);

struct gen_listing {
    const struct gen_code *code;
    struct text *out;
    const uint32_t *label_offsets; /* null before encoding */
};

void gen_list_label(const struct gen_listing *listing, uint32_t label);
void gen_list_inst(const struct gen_listing *listing, const struct gen_inst *inst, bool is_backward,
                   bool is_compacted);
void gen_list_source_line(const struct gen_listing *listing, uint32_t line);

/* The field must not straddle the words. */
static inline void gen_put(struct gen_bits *bits, uint32_t high, uint32_t low, uint64_t value)
{
    bits->words[low / 64] |= (value & low_mask(high - low + 1)) << low % 64;
}

/* Strides of 0, 1, 2, 4 and so on are numbered from 0. */
static inline uint32_t gen_stride_bits(uint32_t stride)
{
    return highest_bit(2 * stride + (stride == 0));
}

static inline uint32_t gen_register_bits(const struct gen_operand *operand,
                                         struct gen_register_name name)
{
    static const uint8_t first_numbers[] = {
        [GEN_FILE_ADDRESS] = 0x10,      [GEN_FILE_ACCUMULATOR] = 0x20,
        [GEN_FILE_FLAG] = 0x30,         [GEN_FILE_CHANNEL_ENABLE] = 0x40,
        [GEN_FILE_STATE] = 0x70,        [GEN_FILE_CONTROL] = 0x80,
        [GEN_FILE_NOTIFICATION] = 0x90, [GEN_FILE_IP] = 0xa0,
        [GEN_FILE_TIMESTAMP] = 0xc0,    [GEN_FILE_MESSAGE] = 0x50,
    };

    return first_numbers[operand->file] + name.number;
}

static inline bool gen_is_vector_immediate(const struct gen_operand *operand)
{
    return operand->type == GEN_UV || operand->type == GEN_V;
}

/* A 16-bit immediate fills both halves. */
static inline uint32_t gen_immediate_bits(const struct gen_operand *operand)
{
    if (gen_type_bytes(operand->type) == 2 && !gen_is_vector_immediate(operand))
        return (operand->immediate & UINT16_MAX) * 0x10001;
    return operand->immediate;
}

static inline bool gen_is_all_predicate(const struct gen_inst *inst)
{
    return (inst->predicate - GEN_ANY8) % 2 == 1;
}

/* ExBSO, which Xe2 implies for untyped memory. */
static inline bool gen_marks_surface_offset(const struct target_family *family,
                                            const struct gen_inst *send)
{
    return send->send.extended_in_a0 &&
           !(family->encoding == ENCODING_XE2 && send->function == GEN_SFID_UGM);
}

static inline bool gen_is_call(const struct gen_inst *inst)
{
    return inst->opcode == GEN_CALL || inst->opcode == GEN_CALL_BY || inst->opcode == GEN_CALLA;
}

/* Gen9 and Gen11 hand the thread over around any use of the control register (P6), and for W22. */
static inline bool gen_switches_thread(const struct gen_inst *inst)
{
    return inst->switches_thread || inst->dst.file == GEN_FILE_CONTROL ||
           inst->src[0].file == GEN_FILE_CONTROL || inst->dst.file == GEN_FILE_NOTIFICATION;
}

/* W32. */
static inline bool gen_holds_off_preemption(const struct target_family *family,
                                            const struct gen_inst *inst)
{
    return family->workarounds & WA_HOLD_SENDS_FROM_R2 && inst->opcode == GEN_SEND &&
           gen_register_name(family, &inst->src[0]).number == 2;
}

#endif
