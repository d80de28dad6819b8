/* Finds the registers that an instruction touches, named or implied. */
#include "emit_gen/footprint.h"

static inline void add_grfs(struct unit_set *set, uint32_t first, uint32_t count)
{
    const uint64_t bits = low_mask(count);

    set->words[first / 64] |= bits << first % 64;
    if (first % 64 + count > 64)
        set->words[first / 64 + 1] |= bits >> (64 - first % 64);
}

static inline void add_operand(struct inst_effects *effects, struct unit_set *set,
                               const struct gen_operand *operand, struct gen_span span)
{
    switch (operand->file) {
    case GEN_FILE_GRF: add_grfs(set, span.first_grf, span.last_grf - span.first_grf + 1); break;
    case GEN_FILE_NULL:
    case GEN_FILE_IMMEDIATE:
    case GEN_FILE_NOTIFICATION: break;
    case GEN_FILE_INDIRECT:
    case GEN_FILE_LANE_INDIRECT:
        memset(set->words, 0xff, GRF_WORDS * sizeof *set->words);
        effects->footprint.reads.words[OTHER_WORD] |= UNIT_ADDRESS;
        effects->reads_indirect |= set == &effects->footprint.reads;
        break;
    case GEN_FILE_ADDRESS: set->words[OTHER_WORD] |= UNIT_ADDRESS; break;
    case GEN_FILE_ACCUMULATOR: set->words[OTHER_WORD] |= UNIT_ACCUMULATOR; break;
    case GEN_FILE_FLAG:
        set->words[OTHER_WORD] |= (uint64_t)UNIT_FIRST_FLAG << operand->byte / 4;
        break;
    default: effects->names_control = true;
    }
}

static void add_payload(const struct target_family *family, struct unit_set *set,
                        const struct gen_operand *operand, uint32_t grf_count)
{
    if (operand->file == GEN_FILE_GRF)
        add_grfs(set, gen_register_name(family, operand).number, grf_count);
}

static void add_accumulator(struct footprint *footprint, const struct gen_inst *inst)
{
    const bool is_high = inst->opcode == GEN_MACH || inst->opcode == GEN_MACL;

    if (is_high || inst->opcode == GEN_MAC)
        footprint->reads.words[OTHER_WORD] |= UNIT_ACCUMULATOR;
    if (is_high || inst->write_accumulator || inst->opcode == GEN_ADDC || inst->opcode == GEN_SUBB)
        footprint->writes.words[OTHER_WORD] |= UNIT_ACCUMULATOR;
}

void gen_find_effects(const struct target_family *family, const struct gen_inst *inst,
                      struct inst_effects *effects)
{
    const uint64_t flag = (uint64_t)UNIT_FIRST_FLAG << inst->flag / 2;
    struct footprint *footprint = &effects->footprint;

    *effects = (struct inst_effects){0};
    if (inst->predicate)
        footprint->reads.words[OTHER_WORD] |= flag;
    if (inst->opcode == GEN_SEND) {
        add_payload(family, &footprint->writes, &inst->dst, gen_result_grfs(inst));
        add_payload(family, &footprint->reads, &inst->src[0], gen_src0_grfs(inst));
        add_payload(family, &footprint->reads, &inst->src[1], inst->send.src1_grfs);
        if (inst->send.extended_in_a0)
            footprint->reads.words[OTHER_WORD] |= UNIT_ADDRESS;
    } else if (gen_facts(inst)->class == GEN_CLASS_BRANCH) {
        add_payload(family, &footprint->writes, &inst->dst, 1);
        add_payload(family, &footprint->reads, &inst->src[0], 1);
    } else if (gen_facts(inst)->class == GEN_CLASS_ALU) {
        if (inst->condition && inst->opcode != GEN_SEL && inst->opcode != GEN_CSEL)
            footprint->writes.words[OTHER_WORD] |= flag;
        add_accumulator(footprint, inst);
        add_operand(effects, &footprint->writes, &inst->dst, gen_destination_span(family, inst));
        for (uint32_t i = 0, count = gen_source_count(inst); i < count; i++)
            add_operand(effects, &footprint->reads, &inst->src[i],
                        gen_source_span(family, inst, i));
    }
}
