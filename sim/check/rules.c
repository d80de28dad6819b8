/* The rules for any single instruction: its lanes, its scoreboard annotation, and branches. */
#include "sim/check/rules_common.h"

static void check_lanes(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const uint32_t end = (uint32_t)inst->first_lane + inst->exec_size;
    const bool uses_flag = inst->predicate != SIM_PRED_NONE ||
                           (inst->condition != SIM_COND_NONE && inst->opcode != SIM_OP_SEL);

    sim_forbid(s, end > SIM_MAX_LANES, "R1", "the channel offset and size reach past lane 31");
    sim_forbid(s, s->family >= SIM_GEN12LP && inst->first_lane % inst->exec_size != 0, "R1",
               "the channel offset is not a multiple of the execution size");
    sim_forbid(s, uses_flag && inst->flag % 2 && end > SIM_MAX_LANES / 2 && s->rules->strict, "R21",
               "lanes 16 to 31 have no bits in the upper half of a flag register");
}

static void check_annotation(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const struct sim_swsb *swsb = &inst->swsb;
    const uint32_t tokens = sim_token_count(s->platform, s->rules->grf_count);
    const bool sets = swsb->set_token != SIM_NO_TOKEN;
    const bool may_omit = (inst->send.end_of_thread && s->family < SIM_XE_HPC) ||
                          (sim_is_dpas(inst) && (inst->atomic || !s->rules->strict));

    sim_forbid(s, inst->pipe == SIM_PIPE_UNORDERED && !sets && !may_omit, "S6",
               "an unordered instruction sets no token");
    sim_forbid(s, inst->pipe != SIM_PIPE_UNORDERED && sets, "S6",
               "only an unordered instruction can set a token");
    sim_forbid(s,
               (sets && swsb->set_token >= tokens) ||
                   (swsb->annotated_dst | swsb->annotated_src) > low_mask(tokens),
               "S6", "the token does not exist with this register count");
    /* oneDNN restores the dispatch mask without. */
    if (sim_names_control_register(inst) && (s->rules->strict || inst->dst.file != SIM_FILE_SR))
        sim_forbid(s, !sim_drains_pipes(s), "S11",
                   "an access to a control register needs @1 in every pipe");
    if (s->rules->strict && s->family >= SIM_XE_HPG && swsb->pipe_inferred &&
        inst->pipe != SIM_PIPE_UNORDERED) {
        sim_forbid(s,
                   s->family == SIM_XE_HPC || !sim_is_alu(inst) || sim_execution_bytes(inst) == 8,
                   "S4", "the pipe of a bare distance is uncertain here");
    }
}

static void check_branch(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;

    if (inst->opcode == SIM_OP_JMPI) {
        sim_forbid(s, inst->exec_size != 1 || !inst->no_mask, "C5",
                   "jmpi must be NoMask with one lane");
        sim_forbid(
            s, s->rules->strict && s->platform->has_fused_eus && inst->predicate != SIM_PRED_NONE,
            "C5", "fused threads may disagree on a conditional jmpi");
    } else if (inst->opcode < SIM_OP_CALL && s->rules->strict && s->rules->simd_width) {
        sim_forbid(s, inst->exec_size != s->rules->simd_width || inst->first_lane != 0, "C4",
                   "the branch does not span the kernel's SIMD width");
    }
    if (inst->opcode == SIM_OP_GOTO)
        sim_forbid(s, inst->uip <= 0 && !inst->branch_control, "C2",
                   "a backward goto must be goto.b");
}

static void check_register_count(const struct sim_subject *s)
{
    for (enum sim_slot slot = SIM_SRC0; slot <= SIM_DST; slot++) {
        const enum sim_file file = slot == SIM_DST ? s->inst->dst.file : s->inst->src[slot].file;
        const struct sim_footprint footprint = sim_footprint(s->platform, s->inst, slot);

        if (file != SIM_FILE_GRF || footprint.count == 0)
            continue;
        sim_forbid(s, footprint.first + footprint.count > s->rules->grf_count, "R4",
                   "an operand reaches past the last register");
        sim_forbid(s, footprint.count > 2 && sim_is_alu(s->inst), "R4",
                   "an operand touches more than two registers");
    }
}

void sim_check_instruction(const struct sim_rules *rules, const struct sim_inst *inst,
                           uint32_t address)
{
    const struct sim_subject s = sim_subject(rules, inst, address);

    check_lanes(&s);
    check_register_count(&s);
    if (sim_is_xe(s.family))
        check_annotation(&s);
    if (sim_is_dpas(inst)) {
        sim_check_dpas(&s);
    } else if (sim_is_alu(inst) && (sim_has_storage_type(inst) || inst->opcode == SIM_OP_SRND)) {
        sim_check_storage_types(&s);
    } else if (sim_is_alu(inst)) {
        sim_check_regions(&s);
        sim_check_operation(&s);
        sim_check_float_accumulators(&s);
        sim_check_alu_errata(&s);
    } else if (sim_is_send(inst)) {
        sim_check_send(&s);
    } else if (sim_opcode_format(inst->opcode) == SIM_FORMAT_BRANCH) {
        check_branch(&s);
    }
}
