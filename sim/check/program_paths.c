/* Carries facts along every path that the hardware can take (S12) until nothing changes, and then
 * judges each reachable instruction against the facts that reach it. */
#include <stdlib.h>

#include "sim/check/program_graph.h"

#define KIND(name) (1U << SIM_FACT_##name)

enum {
    TOKEN_FACTS = KIND(READING) | KIND(WRITING),
    ALL_FACTS = TOKEN_FACTS | KIND(IN_ORDER) | KIND(PARKED),
    NO_LANES = 1U << SIM_FACT_KINDS, /* marks an edge that no lane takes */
    PASSES_NONE = NO_LANES << 1, /* and one that is not taken while lanes wait before its target */
};

struct flow {
    const struct sim_program *program;
    struct sim_state *at_label; /* by step */
    bool *changed;              /* by step */
    uint32_t *position;         /* by fact: its place, while merging into a state that has it */
    struct sim_state current;
    uint32_t first_changed;
    bool failed;
};

static bool reserve(struct flow *flow, struct sim_state *state, uint32_t count)
{
    if (count <= state->capacity)
        return true;

    struct sim_fact *facts = realloc(state->facts, 2 * sizeof *facts * count);

    flow->failed |= !facts;
    if (facts) {
        state->facts = facts;
        state->capacity = 2 * count;
    }
    return facts != NULL;
}

static uint32_t *position_of(const struct flow *flow, const struct sim_fact *fact)
{
    return &flow->position[(size_t)fact->step * SIM_FACT_KINDS + fact->kind];
}

/* Keeps the worse of the two: the younger, and the less waited for. */
static bool merge_fact(struct flow *flow, struct sim_state *into, struct sim_fact fact)
{
    uint32_t *position = position_of(flow, &fact);

    if (flow->program->steps[fact.step].inst.no_mask)
        fact.waited_lanes = 0;
    if (*position >= into->count || into->facts[*position].step != fact.step ||
        into->facts[*position].kind != fact.kind) {
        if (!reserve(flow, into, into->count + 1))
            return false;
        *position = into->count;
        into->facts[into->count++] = fact;
        return true;
    }

    struct sim_fact *old = &into->facts[*position];
    const bool worse = fact.age < old->age || (old->waited_lanes & ~fact.waited_lanes) ||
                       (old->followers & ~fact.followers) ||
                       (old->is_bypassed && !fact.is_bypassed);

    old->age = (uint8_t)min_u32(old->age, fact.age);
    old->waited_lanes &= fact.waited_lanes;
    old->followers &= fact.followers;
    old->is_bypassed &= fact.is_bypassed;
    return worse;
}

static void flow_to(struct flow *flow, uint32_t target, uint32_t kinds)
{
    if (target >= flow->program->count)
        return;

    struct sim_state *into = &flow->at_label[target];
    const uint32_t debts = kinds & TOKEN_FACTS ? flow->current.debts : 0;
    bool changed = !into->reached || (debts & ~into->debts);

    into->reached = true;
    into->debts |= debts;
    for (uint32_t i = 0; i < into->count; i++)
        *position_of(flow, &into->facts[i]) = i;
    for (uint32_t i = 0; i < flow->current.count; i++) {
        struct sim_fact fact = flow->current.facts[i];

        fact.is_bypassed |= (kinds & NO_LANES) != 0;
        if (kinds & PASSES_NONE && fact.kind == SIM_FACT_PARKED && fact.step < target)
            continue;
        if (kinds >> fact.kind & 1)
            changed |= merge_fact(flow, into, fact);
    }
    if (changed) {
        flow->changed[target] = true;
        flow->first_changed = min_u32(flow->first_changed, target);
    }
}

static void park_lanes(struct sim_state *state, uint32_t step)
{
    for (uint32_t i = 0; i < state->count; i++) {
        if (state->facts[i].kind == SIM_FACT_PARKED && state->facts[i].step == step)
            return;
    }
    state->facts[state->count++] = (struct sim_fact){.step = step, .kind = SIM_FACT_PARKED};
}

/* Returns whether lanes may still be parked elsewhere. */
static bool wake_lanes(struct sim_state *state, uint32_t step)
{
    uint32_t kept = 0;
    bool others = false;

    for (uint32_t i = 0; i < state->count; i++) {
        const struct sim_fact fact = state->facts[i];

        if (fact.kind != SIM_FACT_PARKED || fact.step != step) {
            others |= fact.kind == SIM_FACT_PARKED;
            state->facts[kept++] = fact;
        }
    }
    state->count = kept;
    return others;
}

/* A jump to a register, after a call of the next instruction, goes to a callee (W25). */
static bool completes_call(const struct sim_program *program, uint32_t index)
{
    const struct sim_step *step = &program->steps[index];

    if (!step->inst.src_count)
        return false;
    while (step > program->steps && !step->is_label)
        step--;
    return step > program->steps && step[-1].inst.opcode == SIM_OP_CALL &&
           !step[-1].inst.src_count && step[-1].inst.jip == step[-1].inst.size_bytes;
}

/* Follows the edges that leave a branch. Returns whether the next step can follow too. */
static bool take_branch(struct flow *flow, uint32_t index)
{
    const struct sim_program *program = flow->program;
    const struct sim_step *step = &program->steps[index];
    const bool conditional = step->inst.predicate != SIM_PRED_NONE;
    /* S13: for IGC, a taken branch drains the pipes. */
    const uint32_t taken = program->rules.strict ? ALL_FACTS : ALL_FACTS & ~KIND(IN_ORDER);

    switch (step->inst.opcode) {
    case SIM_OP_CALL:
    case SIM_OP_CALLA:
        flow_to(flow, step->jip, taken & ~KIND(PARKED));
        flow_to(flow, index + 1, conditional || step->jip == SIM_NOWHERE ? taken : KIND(PARKED));
        return false;
    case SIM_OP_RET:
        for (uint32_t call = program->steps[step->function].first_caller; call != SIM_NOWHERE;
             call = program->steps[call].next_caller)
            flow_to(flow, call + 1, taken & ~KIND(PARKED));
        return conditional || wake_lanes(&flow->current, index);
    case SIM_OP_GOTO:
        if (step->uip == SIM_NOWHERE)
            return true;
        if (step->uip > index || conditional)
            park_lanes(&flow->current, step->uip > index ? step->uip : index + 1);
        if (step->uip <= index) {
            flow_to(flow, step->uip, taken);
            if (conditional || program->rules.strict)
                return true;
            /* S12: only a thread with no lanes falls through, and IGC follows the lanes. */
            flow_to(flow, index + 1, KIND(PARKED));
            return false;
        }
        flow_to(flow, step->jip, taken | (step->jip == step->uip ? 0 : NO_LANES));
        if (!conditional && program->rules.platform->has_fused_eus)
            flow_to(flow, index + 1, ALL_FACTS | NO_LANES);
        return conditional;
    case SIM_OP_ELSE:
        flow_to(flow, step->jip, taken);
        flow_to(flow, index + 1, ALL_FACTS | NO_LANES);
        return false;
    case SIM_OP_BREAK:
        /* S12: IGC follows only the lanes, which leave past the while at UIP. */
        flow_to(flow, step->uip + 1, taken);
        flow_to(flow, step->jip, program->rules.strict ? taken : KIND(PARKED));
        return conditional || program->rules.strict;
    case SIM_OP_JOIN:
        /* C1 refuses a JIP that passes parked lanes, unless they are inside a loop that the join
         * heads. Then the thread came by the back edge, with lanes, and does not jump. */
        if (wake_lanes(&flow->current, index))
            flow_to(flow, step->jip, taken | NO_LANES | (program->rules.strict ? 0 : PASSES_NONE));
        return true;
    default:
        flow_to(flow, step->jip, taken);
        return conditional || step->inst.opcode != SIM_OP_JMPI || completes_call(program, index);
    }
}

static void judge_alone(const struct sim_program *program, uint32_t index,
                        const struct sim_state *state)
{
    const struct sim_step *step = &program->steps[index];

    sim_check_instruction(&program->rules, &step->inst, step->address);
    sim_judge_lanes(program, index, state);
}

/* Moves the current state past a step. Returns whether the next one can follow. */
static bool take_step(struct flow *flow, uint32_t index, bool judging)
{
    const struct sim_program *program = flow->program;
    const struct sim_step *step = &program->steps[index];

    if (step->error && judging)
        program->rules.report(program->rules.user, "E1", step->address, NULL, step->error);
    if (step->error || !reserve(flow, &flow->current, flow->current.count + SIM_FACTS_PER_STEP))
        return false;
    if (judging)
        judge_alone(program, index, &flow->current);
    sim_step_waits(program, index, &flow->current, judging);
    sim_step_debts(program, index, &flow->current, judging);
    if (sim_opcode_format(step->inst.opcode) == SIM_FORMAT_BRANCH)
        return take_branch(flow, index);
    return !step->inst.send.end_of_thread;
}

static void walk_from_label(struct flow *flow, uint32_t index, bool judging)
{
    const struct sim_program *program = flow->program;
    const struct sim_state *start = &flow->at_label[index];

    if (!reserve(flow, &flow->current, start->count))
        return;
    flow->current.count = start->count;
    flow->current.debts = start->debts;
    for (uint32_t i = 0; i < start->count; i++)
        flow->current.facts[i] = start->facts[i];
    while (take_step(flow, index, judging)) {
        if (index + 1 == program->count) {
            const struct sim_subject s = sim_step_subject(program, index);

            sim_forbid(&s, judging, "E1", "execution runs past the end of the code");
            return;
        }
        if (program->steps[++index].is_label) {
            flow_to(flow, index, ALL_FACTS);
            return;
        }
    }
}

static void settle(struct flow *flow)
{
    const struct sim_program *program = flow->program;

    for (uint32_t i = 0; i < program->count; i++) {
        const uint32_t at_start = SIM_OWES_ACC_CLEAR | SIM_OWES_CACHE_FLUSH | SIM_OWES_ADDRESS_WAIT;

        flow->current.debts = program->steps[i].is_function ? 0 : at_start;
        if (program->steps[i].is_entry)
            flow_to(flow, i, ALL_FACTS);
    }
    /* Always the earliest: a loop settles before what follows it is walked. */
    while (flow->first_changed < program->count && !flow->failed) {
        const uint32_t index = flow->first_changed++;

        if (flow->changed[index]) {
            flow->changed[index] = false;
            walk_from_label(flow, index, false);
        }
    }
}

bool sim_check_paths(const struct sim_program *program)
{
    const size_t count = program->count + 1ULL;
    struct flow flow = {
        .program = program,
        .at_label = calloc(count, sizeof *flow.at_label),
        .changed = calloc(count, sizeof *flow.changed),
        .position = calloc(count * SIM_FACT_KINDS, sizeof *flow.position),
    };

    flow.failed = !flow.at_label || !flow.changed || !flow.position;
    if (!flow.failed)
        settle(&flow);
    for (uint32_t i = 0; i < program->count && !flow.failed; i++) {
        if (flow.at_label[i].reached)
            walk_from_label(&flow, i, true);
    }
    for (uint32_t i = 0; i < program->count && flow.at_label; i++)
        free(flow.at_label[i].facts);
    free(flow.current.facts);
    free(flow.position);
    free(flow.changed);
    free(flow.at_label);
    return !flow.failed;
}
