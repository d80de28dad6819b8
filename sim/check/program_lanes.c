/* The rules that depend on where lanes may be parked. */
#include "sim/check/program_graph.h"

static uint32_t nearest_parked(const struct sim_state *state, uint32_t after)
{
    uint32_t nearest = SIM_NOWHERE;

    for (uint32_t i = 0; i < state->count; i++) {
        if (state->facts[i].kind == SIM_FACT_PARKED && state->facts[i].step > after)
            nearest = min_u32(nearest, state->facts[i].step);
    }
    return nearest;
}

static bool wakes_lanes(const struct sim_program *program, uint32_t index)
{
    return index < program->count && program->steps[index].inst.opcode == SIM_OP_JOIN;
}

/* IGC nests goto and join within its structured branches. */
static bool can_be_jip(const struct sim_program *program, uint32_t index)
{
    const enum sim_opcode opcode = program->steps[index].inst.opcode;

    return opcode == SIM_OP_JOIN || (opcode >= SIM_OP_ELSE && opcode <= SIM_OP_WHILE);
}

static void judge_goto(const struct sim_program *program, uint32_t index, uint32_t parked)
{
    const struct sim_step *step = &program->steps[index];
    const struct sim_subject s = sim_step_subject(program, index);

    if (step->uip <= index) {
        sim_forbid(&s, step->jip != index + 1 || !wakes_lanes(program, index + 1), "C2",
                   "the JIP of a backward goto must be a join right after it");
        return;
    }
    sim_forbid(&s, !wakes_lanes(program, step->uip) || !can_be_jip(program, step->jip), "C1",
               "JIP and UIP must be joins");
    sim_forbid(&s, step->jip <= index || step->jip > min_u32(parked, step->uip), "C1",
               "JIP passes a join where lanes may be parked");
}

/* Reading scratch, or writing back whole registers, does no harm when no lane is live. */
static bool is_observable_send(const struct sim_step *step)
{
    return step->message.known && step->message.kind <= SIM_MSG_ATOMIC &&
           step->message.space != SIM_SPACE_SCRATCH &&
           step->message.space != SIM_SPACE_SURFACE_STATE;
}

static bool synchronises(const struct sim_step *step)
{
    return step->message.known &&
           (step->message.kind == SIM_MSG_FENCE || step->message.kind == SIM_MSG_BARRIER);
}

/* A back edge arrives with lanes, so IGC lets such a join's JIP pass the end of its loop. */
static bool heads_loop(const struct sim_program *program, uint32_t index)
{
    for (uint32_t later = index + 1; later < program->count; later++) {
        const struct sim_step *step = &program->steps[later];

        if ((step->inst.opcode == SIM_OP_GOTO && step->uip == index) ||
            (step->inst.opcode == SIM_OP_JMPI && step->jip == index))
            return true;
    }
    return false;
}

void sim_judge_lanes(const struct sim_program *program, uint32_t index,
                     const struct sim_state *state)
{
    const struct sim_step *step = &program->steps[index];
    const struct sim_inst *inst = &step->inst;
    const struct sim_subject s = sim_step_subject(program, index);
    const uint32_t parked = nearest_parked(state, index);

    if (step->jip != SIM_NOWHERE) {
        if (inst->opcode == SIM_OP_GOTO && step->uip != SIM_NOWHERE)
            judge_goto(program, index, parked);
        sim_forbid(
            &s,
            inst->opcode == SIM_OP_JOIN && parked != SIM_NOWHERE &&
                (program->rules.strict || step->jip != index + 1) &&
                ((step->jip > parked && (program->rules.strict || !heads_loop(program, index))) ||
                 !can_be_jip(program, step->jip)),
            "C1", "JIP is not a join, or passes one where lanes may be parked");
        sim_forbid(&s, inst->opcode == SIM_OP_JMPI && step->jip > parked, "C5",
                   "jmpi passes a join where lanes may be parked");
    }
    if (!program->rules.strict || parked == SIM_NOWHERE)
        return;
    sim_forbid(&s, inst->send.end_of_thread, "C7", "the thread ends while lanes may be parked");
    sim_forbid(&s,
               s.platform->has_fused_eus && inst->no_mask && inst->predicate == SIM_PRED_NONE &&
                   is_observable_send(step),
               "W2", "a NoMask access to memory may run with no live lane");
    sim_forbid(&s,
               s.family == SIM_GEN12LP && inst->no_mask && inst->predicate == SIM_PRED_NONE &&
                   synchronises(step),
               "W2", "a fence or barrier may be sent with no live lane");
}
