/* Steers values towards the slots where phis and message payloads will want them. A hinted slot is
 * marked as wanted, which other values respect while they have a choice. */
#include "regalloc/slots.h"

/* A chain of phis is followed only so far, since each of them starts the walk again. */
enum { WEB_STEPS = 12 };

static void note_affinities(struct allocator *allocator, mir_inst_id id)
{
    const struct mir_func *func = allocator->func;
    const struct mir_inst *inst = mir_inst(func, id);
    const struct mir_operand *operands = mir_operands(func, inst);

    for (uint32_t k = inst->def_count; k < inst->operand_count; k++) {
        if (!mir_is_lane_value(func, &operands[k]))
            continue;
        struct value_state *state = &allocator->values[operands[k].value];

        if (inst->op == MIR_SPLIT) {
            state->first_part = operands[0].value;
        } else if (inst->op == MIR_COLLECT) {
            state->collect = state->collect ? state->collect : 1 + id;
        } else {
            /* A parallel copy can read a slot or memory, but cannot run an instruction again. */
            if (state->is_rematerialisable)
                mir_inst(func, func->definitions[operands[k].value])->flags &=
                    (uint16_t)~MIR_REMATERIALISABLE;
            state->is_rematerialisable = false;
            if (inst->op == MIR_PHI && !state->phi)
                state->phi = operands[0].value;
        }
    }
}

/* The lane value that dies in a plain instruction and is in a chain, or 0. Among matrices it is the
 * one nearest its start, which tells an accumulator from the factor that rescales it. */
static mir_value predecessor(const struct allocator *allocator, const struct mir_inst *inst)
{
    const struct mir_func *func = allocator->func;
    const struct mir_operand *operands = mir_operands(func, inst);
    const struct value_state *values = allocator->values;
    mir_value best = 0;

    if (inst->def_count != 1 || inst->op == MIR_PHI ||
        (inst->flags & MIR_EARLY_DEFS && !(inst->flags & MIR_TIED)) ||
        !mir_is_lane_value(func, operands))
        return 0;
    for (uint32_t k = 1; k < (inst->op == MIR_DPAS ? 2 : inst->operand_count); k++) {
        const mir_value value = operands[k].value;

        if (operands[k].flags & MIR_LAST_USE && values[value].chain_depth &&
            mir_zone_of(func, value) == mir_zone_of(func, operands->value) &&
            size_of(allocator, value) == size_of(allocator, operands->value) &&
            (!best || (func->keeps_runs && values[value].chain_depth < values[best].chain_depth)))
            best = value;
    }
    return best;
}

static bool starts_chains(const struct mir_func *func, const struct mir_inst *inst)
{
    return inst->op == MIR_PHI ||
           (func->keeps_runs &&
            (inst->op == MIR_SPLIT || inst->op == MIR_COLLECT || inst->op == MIR_DPAS));
}

/* `links` gets pairs of a value and its predecessor. */
static void link_definitions(struct allocator *allocator, const struct mir_inst *inst,
                             index_vector *links)
{
    const struct mir_operand *defs = mir_operands(allocator->func, inst);
    struct value_state *values = allocator->values;
    const mir_value from = predecessor(allocator, inst);

    if (from) {
        values[defs->value].chain_depth =
            (uint8_t)min_u32(values[from].chain_depth + 1U, UINT8_MAX);
        vector_push(&allocator->ctx->scratch, links, defs->value);
        vector_push(&allocator->ctx->scratch, links, from);
    } else if (starts_chains(allocator->func, inst)) {
        for (uint32_t k = 0; k < inst->def_count; k++)
            values[defs[k].value].chain_depth = defs[k].kind == MIR_VALUE;
    }
}

/* An accumulator that is updated several times in a round should stay in its phi's slot throughout,
 * and an element of a matrix in its run's. */
static void find_chains(struct allocator *allocator)
{
    const struct mir_func *func = allocator->func;
    struct value_state *values = allocator->values;
    index_vector links = {0};

    for (ir_block_id id = 0; id < func->block_count; id++) {
        const index_vector *insts = &func->blocks[id].insts;
        const bool may_have_chains = func->keeps_runs || func->shape->blocks[id].is_conditional;

        for (uint32_t i = 0; may_have_chains && i < insts->count; i++)
            link_definitions(allocator, mir_inst(func, insts->items[i]), &links);
    }
    while (links.count > 0) {
        const mir_value from = vector_pop(&links), value = vector_pop(&links);
        const bool is_end = values[value].phi || (func->keeps_runs && values[value].collect);

        if (!values[from].chain_end)
            values[from].chain_end = is_end ? value : values[value].chain_end;
    }
}

void find_affinities(struct allocator *allocator)
{
    const struct mir_func *func = allocator->func;

    for (mir_value value = 0; value < func->values.count; value++)
        allocator->values[value] = (struct value_state){.hint = MIR_NO_SLOT};
    for (mir_inst_id id = 0; func->rematerialises && id < func->insts.count; id++) {
        if (mir_inst(func, id)->flags & MIR_REMATERIALISABLE)
            allocator->values[mir_operands(func, mir_inst(func, id))->value].is_rematerialisable =
                true;
    }
    for (mir_inst_id id = 0; id < func->insts.count; id++) {
        const struct mir_inst *inst = mir_inst(func, id);

        if (inst->op == MIR_PHI || inst->op == MIR_COLLECT || inst->op == MIR_SPLIT ||
            mir_op_has(inst->op, MIR_TRANSFER))
            note_affinities(allocator, id);
        if (inst->op == MIR_DPAS) {
            const struct mir_operand *b = mir_operands(func, inst) + inst->operand_count - 1;

            allocator->values[b[-1].kind == MIR_VALUE ? b[-1].value : 0].role = ROLE_A;
            allocator->values[b->kind == MIR_VALUE ? b->value : 0].role = ROLE_B;
        }
        if (inst->op == MIR_ALU)
            note_rivals(allocator, inst);
    }
    find_chains(allocator);
}

static void mark_hint(struct allocator *allocator, mir_value value, bool is_wanted)
{
    const uint32_t hint = allocator->values[value].hint;

    for (uint32_t part = 0; hint != MIR_NO_SLOT && part < size_of(allocator, value); part++)
        (is_wanted ? slot_set_add : slot_set_remove)(&zone_of(allocator, value)->wanted,
                                                     hint + part);
}

/* Returns whether that is news. */
static bool set_hint(struct allocator *allocator, mir_value value, uint32_t slot)
{
    struct value_state *state = &allocator->values[value];
    if (state->is_defined || state->hint == slot)
        return false;
    mark_hint(allocator, value, false);
    state->hint = (uint16_t)slot;
    mark_hint(allocator, value, true);
    return true;
}

static void hint_web(struct allocator *allocator, mir_value start, uint32_t slot)
{
    const struct mir_func *func = allocator->func;
    mir_value web[WEB_STEPS] = {start};
    uint32_t count = 1;

    for (uint32_t i = 0; i < count; i++) {
        const struct mir_inst *def = mir_inst(func, func->definitions[web[i]]);
        const mir_value phi = allocator->values[web[i]].phi;

        /* An operand keeps a phi's first hint, and a phi's own slot overrides its operands'. */
        if (phi && count < WEB_STEPS &&
            (allocator->values[phi].hint == MIR_NO_SLOT || web[i] != start) &&
            set_hint(allocator, phi, slot))
            web[count++] = phi;
        for (uint32_t k = 1; def->op == MIR_PHI && k < def->operand_count && k < WEB_STEPS; k++) {
            const struct mir_operand *operand = &mir_operands(func, def)[k];

            if (mir_is_lane_value(func, operand) && set_hint(allocator, operand->value, slot) &&
                count < WEB_STEPS)
                web[count++] = operand->value;
        }
    }
}

void define_value(struct allocator *allocator, mir_value value, uint32_t slot)
{
    struct value_state *state = &allocator->values[value];
    const struct mir_func *func = allocator->func;

    if (state->hint != MIR_NO_SLOT)
        mark_hint(allocator, value, false);
    state->is_defined = true;
    state->place.in_memory = false;
    occupy_slot(allocator, value, slot);
    if (state->phi || mir_inst(func, func->definitions[value])->op == MIR_PHI)
        hint_web(allocator, value, slot);
}

static uint32_t known_wish(const struct allocator *allocator, mir_value value)
{
    const struct value_state *state = &allocator->values[value];

    if (state->hint != MIR_NO_SLOT)
        return state->hint;
    if (state->phi && allocator->values[state->phi].hint != MIR_NO_SLOT)
        return allocator->values[state->phi].hint;
    return state->chain_end ? allocator->values[state->chain_end].hint : MIR_NO_SLOT;
}

/* The operands of the COLLECT that takes the value: the run, then its parts. */
static const struct mir_operand *collected_with(const struct allocator *allocator, mir_value value)
{
    return mir_operands(allocator->func,
                        mir_inst(allocator->func, allocator->values[value].collect - 1));
}

static void plan_run(struct allocator *allocator, const struct mir_operand *run, uint32_t first)
{
    const struct mir_operand *parts = run + 1;

    for (uint32_t i = 0; first != MIR_NO_SLOT && i < size_of(allocator, run->value); i++) {
        if (parts[i].kind == MIR_VALUE && allocator->values[parts[i].value].hint == MIR_NO_SLOT)
            set_hint(allocator, parts[i].value, first + i);
    }
}

/* Whether the run could start there, once the slots from `first` to `end` are given up. */
static bool can_succeed(struct allocator *allocator, mir_value run, uint32_t start, uint32_t first,
                        uint32_t end)
{
    const struct zone_state *zone = zone_of(allocator, run);

    for (uint32_t slot = start; slot < start + size_of(allocator, run); slot++) {
        if ((slot < first || slot >= end) &&
            (!slot_is_open(zone, slot) || slot_set_has(&zone->wanted, slot)))
            return false;
    }
    return start % mir_class_of(allocator->func, run).alignment == 0;
}

void plan_successors(struct allocator *allocator, const struct mir_inst *split)
{
    const struct mir_operand *parts = mir_operands(allocator->func, split);
    const uint32_t first = parts[split->def_count].slot, end = first + split->def_count;

    for (uint32_t i = 0; i < split->def_count; i++) {
        const mir_value heir =
            parts[i].kind == MIR_VALUE ? allocator->values[parts[i].value].chain_end : 0;

        if (!heir || !allocator->values[heir].collect ||
            allocator->values[heir].hint != MIR_NO_SLOT)
            continue;
        const struct mir_operand *run = collected_with(allocator, heir);
        uint32_t part = 0;

        while (run[1 + part].kind != MIR_VALUE || run[1 + part].value != heir)
            part++;
        if (first + i >= part && can_succeed(allocator, run->value, first + i - part, first, end))
            plan_run(allocator, run, first + i - part);
    }
}

uint32_t preferred_slot(struct allocator *allocator, mir_value value)
{
    const uint32_t wish = known_wish(allocator, value);
    const mir_value first_part = allocator->values[value].first_part;
    const struct value_state *state = &allocator->values[first_part ? first_part : value];

    if (wish != MIR_NO_SLOT)
        return wish;
    if (!state->collect || state->hint != MIR_NO_SLOT ||
        (first_part && !allocator->func->keeps_runs))
        return state->hint;
    const struct mir_operand *run = collected_with(allocator, first_part ? first_part : value);
    const uint32_t run_wish = known_wish(allocator, run->value);

    plan_run(allocator, run,
             fits_at(allocator, run->value, run_wish) ? run_wish
                                                      : find_open_slots(allocator, run->value));
    return state->hint;
}
