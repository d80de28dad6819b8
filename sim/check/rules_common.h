/* What the files of rules share. Private to them. */
#ifndef SIM_RULES_COMMON_H
#define SIM_RULES_COMMON_H

#include <string.h>

#include "base/bits.h"
#include "sim/check/rules.h"
#include "sim/decode/dpas.h"

/* The instruction being checked. */
struct sim_subject {
    const struct sim_rules *rules;
    const struct sim_platform *platform;
    enum sim_family family;
    const struct sim_inst *inst;
    uint32_t address;
};

static inline struct sim_subject sim_subject(const struct sim_rules *rules,
                                             const struct sim_inst *inst, uint32_t address)
{
    return (struct sim_subject){rules, rules->platform, rules->platform->family, inst, address};
}

static inline void sim_forbid(const struct sim_subject *s, bool broken, const char *rule,
                              const char *text)
{
    if (broken)
        s->rules->report(s->rules->user, rule, s->address, s->inst, text);
}

/* Errata of one product rather than of its family. */
static inline bool sim_is_dg2(const struct sim_platform *platform)
{
    return platform->family == SIM_XE_HPG && !platform->fp64_is_unordered;
}

static inline bool sim_is_scalar(const struct sim_inst *inst, const struct sim_operand *src)
{
    return src->file == SIM_FILE_IMM || inst->exec_size == 1 ||
           (!src->per_row && src->hstride * (src->width - 1) == 0 &&
            (src->vstride == 0 || src->width == inst->exec_size));
}

enum { SIM_IRREGULAR = 0xFFFF };

/* Bytes from each lane's element to the next, or SIM_IRREGULAR. */
static inline uint32_t sim_byte_stride(const struct sim_inst *inst,
                                       const struct sim_operand *operand)
{
    const uint32_t size = sim_type_bytes(operand->type);

    if (operand->per_row)
        return SIM_IRREGULAR;
    if (operand->width == 1)
        return operand->vstride * size;
    if (operand->width >= inst->exec_size || operand->vstride == operand->width * operand->hstride)
        return operand->hstride * size;
    return SIM_IRREGULAR;
}

static inline bool sim_is_alu(const struct sim_inst *inst)
{
    const enum sim_format format = sim_opcode_format(inst->opcode);

    return format == SIM_FORMAT_ALU || format == SIM_FORMAT_LOGIC;
}

static inline bool sim_is_send(const struct sim_inst *inst)
{
    return inst->opcode == SIM_OP_SEND || inst->opcode == SIM_OP_SENDC;
}

static inline bool sim_has_indirect_source(const struct sim_inst *inst)
{
    return inst->src[0].indirect || inst->src[1].indirect;
}

/* The widest source, with bytes counted as words. */
static inline uint32_t sim_execution_bytes(const struct sim_inst *inst)
{
    uint32_t bytes = 2;

    for (uint32_t i = 0; i < inst->src_count; i++)
        bytes = max_u32(bytes, sim_type_bytes(inst->src[i].type));
    return bytes;
}

static inline bool sim_has_type(const struct sim_inst *inst, enum sim_type type)
{
    return inst->dst.type == type || inst->src[0].type == type || inst->src[1].type == type ||
           inst->src[2].type == type;
}

static inline bool sim_mixes_floats(const struct sim_inst *inst)
{
    return sim_has_type(inst, SIM_HF) && sim_has_type(inst, SIM_F);
}

static inline bool sim_names_control_register(const struct sim_inst *inst)
{
    const uint32_t control = 1U << SIM_FILE_CR | 1U << SIM_FILE_SR | 1U << SIM_FILE_CE |
                             1U << SIM_FILE_IP | 1U << SIM_FILE_SP | 1U << SIM_FILE_TM |
                             1U << SIM_FILE_DBG;

    return (1U << inst->dst.file | 1U << inst->src[0].file | 1U << inst->src[1].file) & control;
}

/* @1 on Gen12LP, A@1 later. */
static inline bool sim_drains_pipes(const struct sim_subject *s)
{
    return s->inst->swsb.distance == 1 &&
           (s->family == SIM_GEN12LP || s->inst->swsb.pipe == SIM_PIPE_ALL);
}

static inline bool sim_drains_float_pipe(const struct sim_inst *inst)
{
    return inst->swsb.distance == 1 &&
           (inst->swsb.pipe == SIM_PIPE_FLOAT || inst->swsb.pipe == SIM_PIPE_ALL);
}

/* The parts of sim_check_instruction for arithmetic and logic. */
void sim_check_regions(const struct sim_subject *s);
void sim_check_operation(const struct sim_subject *s);
void sim_check_float_accumulators(const struct sim_subject *s);
void sim_check_alu_errata(const struct sim_subject *s);

/* rules_matrices.c. The first takes the place of those above for a type that is only stored. */
void sim_check_storage_types(const struct sim_subject *s);
void sim_check_dpas(const struct sim_subject *s);
/* `next` follows a dpas that is Atomic, and is null at the end of the code. */
void sim_check_dpas_chain(const struct sim_subject *s, const struct sim_inst *next);

void sim_check_send(const struct sim_subject *s);

#endif
