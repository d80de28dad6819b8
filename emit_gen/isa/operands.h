/* Facts about an instruction's operands that the last passes share. */
#ifndef EMIT_GEN_OPERANDS_H
#define EMIT_GEN_OPERANDS_H

#include "emit_gen/isa/gen.h"

enum { GEN_INST_BYTES = 16, GEN_COMPACT_BYTES = 8, GEN_ENTRY_ALIGNMENT = 64 };

struct gen_opcode_facts {
    char mnemonic[8];
    uint8_t class; /* enum gen_class */
    uint8_t source_count;
    uint8_t gen9_bits, xe_bits;
};

struct gen_region {
    uint32_t row_stride, width, stride;
};

static inline const struct gen_opcode_facts *gen_facts(const struct gen_inst *inst)
{
    static const struct gen_opcode_facts facts[] = {
#define X(name, mnemonic, class, sources, gen9, xe) \
    {mnemonic, GEN_CLASS_##class, sources, gen9, xe},
        GEN_OPCODES(X)
#undef X
    };

    return &facts[inst->opcode];
}

static inline bool gen_is_matrix(const struct gen_inst *inst)
{
    return inst->opcode == GEN_DPAS || inst->opcode == GEN_DPASW;
}

static inline uint32_t gen_source_count(const struct gen_inst *inst)
{
    if (inst->opcode == GEN_MATH &&
        (inst->function < GEN_MATH_FDIV || inst->function == GEN_MATH_RSQRTM))
        return 1;
    return gen_facts(inst)->source_count;
}

/* `invm` and `rsqtm` also set their flag, in the lanes that need no more steps. */
static inline bool gen_is_macro(const struct gen_inst *inst)
{
    return inst->opcode == GEN_MADM ||
           (inst->opcode == GEN_MATH && inst->function >= GEN_MATH_INVM);
}

static inline bool gen_is_indirect(const struct gen_operand *operand)
{
    return operand->file == GEN_FILE_INDIRECT || operand->file == GEN_FILE_LANE_INDIRECT;
}

static inline uint32_t gen_grf_shift(const struct target_family *family)
{
    return lowest_bit(family->grf_bytes);
}

static inline uint32_t gen_destination_stride(const struct gen_inst *inst)
{
    return max_u32(inst->dst.stride, 1);
}

static inline uint32_t gen_src0_grfs(const struct gen_inst *send)
{
    return send->send.descriptor >> 25 & 15;
}

static inline uint32_t gen_result_grfs(const struct gen_inst *send)
{
    return (send->send.descriptor >> 20 & 31) + send->send.understates_result;
}

static inline bool gen_has_double_operand(const struct gen_inst *inst)
{
    bool found = inst->dst.type == GEN_DF;

    for (uint32_t i = 0; i < gen_source_count(inst); i++)
        found |= inst->src[i].type == GEN_DF;
    return found;
}

/* Each row of eight must stay inside a register (R3). */
static inline bool gen_prefers_rows(const struct target_family *family, const struct gen_inst *inst,
                                    const struct gen_operand *source)
{
    const uint32_t row_bytes = 8 * gen_type_bytes(source->type);

    return family->prefers_rows && source->stride == 1 && inst->exec_size >= 8 &&
           row_bytes <= family->grf_bytes && !gen_is_indirect(source) &&
           ((uint32_t)source->byte & (row_bytes - 1)) == 0;
}

static inline struct gen_region gen_source_region(const struct target_family *family,
                                                  const struct gen_inst *inst,
                                                  const struct gen_operand *source)
{
    if (source->file == GEN_FILE_LANE_INDIRECT || inst->exec_size == 1)
        return (struct gen_region){0, 1, 0};
    if (source->width != 0)
        return (struct gen_region){source->row_stride, source->width, source->stride};
    if (family->has_plain_wide_regions && source->stride != 0 && gen_has_double_operand(inst)) {
        const uint32_t width = min_u32(
            inst->exec_size, family->grf_bytes / (source->stride * gen_type_bytes(source->type)));

        return (struct gen_region){width * source->stride, width, source->stride};
    }
    if (gen_prefers_rows(family, inst, source))
        return (struct gen_region){8, 8, 1};
    return (struct gen_region){source->stride, 1, 0};
}

/* Three-source instructions have no width: it is the row stride over the stride, or over 1 if that
 * is 0. src2 has no row stride, and Gen11 has none of 1. */
static inline struct gen_region gen_ternary_region(const struct target_family *family,
                                                   const struct gen_inst *inst, uint32_t index)
{
    const struct gen_operand *source = &inst->src[index];

    if (index == 2)
        return (struct gen_region){0, 1, inst->exec_size == 1 ? 0 : source->stride};
    const struct gen_region region = gen_source_region(family, inst, source);

    if (region.width > 1 || region.row_stride <= (family->encoding != ENCODING_GEN11))
        return region;
    return (struct gen_region){2 * region.row_stride, 2, region.row_stride};
}

/* The registers from an ALU operand's first byte to its last. */
struct gen_span {
    uint32_t first_grf, last_grf;
};

static inline struct gen_span gen_span_of(const struct target_family *family,
                                          const struct gen_operand *operand, uint32_t last_element)
{
    const uint32_t byte = (uint32_t)operand->byte, shift = gen_grf_shift(family);

    return (struct gen_span){byte >> shift,
                             (byte + last_element * gen_type_bytes(operand->type)) >> shift};
}

static inline struct gen_span gen_destination_span(const struct target_family *family,
                                                   const struct gen_inst *inst)
{
    return gen_span_of(family, &inst->dst, (inst->exec_size - 1U) * gen_destination_stride(inst));
}

static inline struct gen_span gen_source_span(const struct target_family *family,
                                              const struct gen_inst *inst, uint32_t index)
{
    const struct gen_operand *source = &inst->src[index];
    const uint32_t last_lane = inst->exec_size - 1U;

    if (source->width == 0)
        return gen_span_of(family, source, last_lane * source->stride);
    return gen_span_of(family, source,
                       last_lane / source->width * source->row_stride +
                           last_lane % source->width * source->stride);
}

/* The in-order pipe that runs the instruction, if one does (S1). A single pipe counts as INT. */
static inline enum gen_pipe gen_pipe_of(const struct target_family *family,
                                        const struct gen_inst *inst)
{
    const enum gen_class class = gen_facts(inst)->class;

    if (class != GEN_CLASS_ALU)
        return class == GEN_CLASS_BRANCH ? GEN_PIPE_INT : GEN_PIPE_NONE;
    if (inst->opcode == GEN_MATH)
        return family->scoreboard == SCOREBOARD_FOUR_PIPES ? GEN_PIPE_MATH : GEN_PIPE_NONE;
    if (family->scoreboard == SCOREBOARD_ONE_PIPE)
        return GEN_PIPE_INT;
    if (family->has_unordered_fp64 && gen_has_double_operand(inst))
        return GEN_PIPE_NONE;
    return inst->dst.type == GEN_DF            ? GEN_PIPE_LONG
           : gen_type_is_float(inst->dst.type) ? GEN_PIPE_FLOAT
                                               : GEN_PIPE_INT;
}

/* A register as the hardware and the listing name it. */
struct gen_register_name {
    uint32_t number; /* for files other than the GRF, within the file */
    uint32_t byte;
};

static inline struct gen_register_name gen_register_name(const struct target_family *family,
                                                         const struct gen_operand *operand)
{
    const uint32_t shift = operand->file == GEN_FILE_FLAG ? 2 : gen_grf_shift(family);
    const uint32_t byte = (uint32_t)operand->byte;

    return (struct gen_register_name){byte >> shift, byte & ((1U << shift) - 1)};
}

/* Instructions to put into code, collected in order and then merged in one sweep. */
struct gen_insertion {
    uint32_t before; /* an index into the code, or its length */
    struct gen_inst inst;
};

typedef VECTOR(struct gen_insertion) gen_insertions;

/* Returns a NoMask instruction to fill in. */
struct gen_inst *gen_insert(struct gen_code *code, gen_insertions *insertions, uint32_t before,
                            enum gen_opcode opcode);
void gen_merge_insertions(struct gen_code *code, const gen_insertions *insertions);

/* Makes a csel copy four elements onto themselves, which empties the operand cache (W7, W10). */
void gen_make_cache_flush(struct gen_inst *inst, struct gen_operand operand);

#endif
