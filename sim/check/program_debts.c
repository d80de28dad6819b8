/* The rules on what a thread still owes at some point: mostly fences and flushes before it ends. */
#include "sim/check/program_graph.h"

static uint32_t flag_debts(uint32_t arfs)
{
    return (arfs & 0x0F ? SIM_OWES_FLAG_READ : 0U) | (arfs & 0xF0 ? 2U * SIM_OWES_FLAG_READ : 0U);
}

static uint32_t debts_after_message(const struct sim_program *program, const struct sim_step *step,
                                    uint32_t debts)
{
    const enum sim_address_space space = step->message.space;
    const bool writes = step->message.kind == SIM_MSG_STORE || step->message.kind == SIM_MSG_ATOMIC;

    if (step->message.covers_global)
        debts &= ~(uint32_t)SIM_OWES_GLOBAL_FENCE;
    if (step->message.covers_slm)
        debts &= ~(uint32_t)SIM_OWES_SLM_FENCE;
    if (!writes || space == SIM_SPACE_SCRATCH || space == SIM_SPACE_SURFACE_STATE)
        return debts;
    if (space == SIM_SPACE_SLM)
        return debts | SIM_OWES_SLM_FENCE;
    if (program->rules.platform->family == SIM_GEN11 ||
        program->rules.platform->family == SIM_GEN12LP ||
        (step->inst.send.sfid == SIM_SFID_UGM &&
         (program->rules.strict || step->message.needs_flush)))
        return debts | SIM_OWES_GLOBAL_FENCE;
    return debts;
}

static bool fence_in_flight(const struct sim_program *program, const struct sim_state *state)
{
    for (uint32_t i = 0; i < state->count; i++) {
        const struct sim_step *step = &program->steps[state->facts[i].step];

        if (state->facts[i].kind == SIM_FACT_WRITING && step->message.known &&
            step->message.kind == SIM_MSG_FENCE)
            return true;
    }
    return false;
}

static void judge_end_of_thread(const struct sim_program *program, uint32_t index,
                                const struct sim_state *state)
{
    const struct sim_subject s = sim_step_subject(program, index);
    const uint32_t debts = state->debts;
    const bool unfenced = (debts & SIM_OWES_GLOBAL_FENCE) || fence_in_flight(program, state);

    if (s.family == SIM_GEN12LP) {
        sim_forbid(&s, unfenced || (debts & SIM_OWES_SLM_FENCE), "W3",
                   "the thread ends without awaiting a fence after its writes");
        sim_forbid(&s, debts & SIM_OWES_ACC_CLEAR, "W4",
                   "the thread ends without clearing the accumulator");
    }
    /* Debian 12's IGC is older than this workaround. */
    sim_forbid(&s, program->rules.strict && s.family == SIM_GEN11 && unfenced, "W3",
               "the thread ends without a fence after its writes");
    sim_forbid(&s,
               program->rules.strict && s.family >= SIM_XE_HPG && !sim_is_dg2(s.platform) &&
                   ((debts & SIM_OWES_SLM_FENCE) || fence_in_flight(program, state)),
               "W27", "the thread ends without awaiting a fence after its writes to local memory");
    sim_forbid(&s, sim_is_dg2(s.platform) && unfenced, "W8",
               "the thread ends without awaiting a fence after its writes");
    sim_forbid(&s,
               s.family == SIM_XE_HPG && program->rules.grf_count > SIM_NORMAL_GRFS &&
                   (debts & SIM_OWES_CACHE_FLUSH),
               "W10", "the thread ends without flushing the operand cache");
    sim_forbid(&s, s.family == SIM_GEN9 && (debts & flag_debts(SIM_ARF_FLAGS)), "W21",
               "the thread ends with a flag written but not read");
}

/* The sampler and the data port are separate queues, so the write could come first. */
static void judge_store(const struct sim_program *program, uint32_t index,
                        const struct sim_state *state)
{
    enum { SURFACE_MASK = 0xFF };
    const struct sim_subject s = sim_step_subject(program, index);

    for (uint32_t i = 0; i < state->count; i++) {
        const struct sim_step *read = &program->steps[state->facts[i].step];

        sim_forbid(&s,
                   state->facts[i].kind == SIM_FACT_WRITING && read->message.known &&
                       read->message.kind == SIM_MSG_SAMPLER &&
                       ((read->inst.send.desc ^ s.inst->send.desc) & SURFACE_MASK) == 0,
                   "M11", "the image is written while the sampler may have yet to read it");
    }
}

static bool clears_accumulator(const struct sim_inst *inst)
{
    return inst->opcode == SIM_OP_MOV && inst->no_mask && inst->predicate == SIM_PRED_NONE &&
           inst->exec_size == 16 && inst->dst.file == SIM_FILE_ACC && inst->dst.type == SIM_F &&
           inst->src[0].file == SIM_FILE_IMM && inst->src[0].imm == 0;
}

void sim_step_debts(const struct sim_program *program, uint32_t index, struct sim_state *state,
                    bool judging)
{
    const struct sim_step *step = &program->steps[index];
    const struct sim_inst *inst = &step->inst;

    if (judging && inst->send.end_of_thread)
        judge_end_of_thread(program, index, state);
    if (judging && step->message.known && step->message.kind == SIM_MSG_STORE &&
        step->message.space == SIM_SPACE_BINDING_TABLE &&
        program->rules.platform->family == SIM_GEN12LP)
        judge_store(program, index, state);
    if (step->arf_writes & SIM_ARF_ADDRESS) {
        const struct sim_subject s = sim_step_subject(program, index);

        sim_forbid(&s,
                   judging && program->rules.strict && s.family >= SIM_XE2 &&
                       (state->debts & SIM_OWES_ADDRESS_WAIT) && !sim_drains_float_pipe(inst),
                   "S10", "the first write to a0 needs F@1 or A@1");
        state->debts &= ~(uint32_t)SIM_OWES_ADDRESS_WAIT;
    }
    if (step->message.known)
        state->debts = debts_after_message(program, step, state->debts);
    if (step->arf_writes & SIM_ARF_ACCS)
        state->debts |= SIM_OWES_ACC_CLEAR;
    if (clears_accumulator(inst))
        state->debts &= ~(uint32_t)SIM_OWES_ACC_CLEAR;
    if (sim_flushes_cache(inst) && inst->dst.type == SIM_F)
        state->debts &= ~(uint32_t)SIM_OWES_CACHE_FLUSH;
    state->debts = (state->debts & ~flag_debts(step->arf_reads)) | flag_debts(step->arf_writes);
}
