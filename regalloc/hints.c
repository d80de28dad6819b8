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
            state->is_rematerialisable = false;
            if (inst->op == MIR_PHI && !state->phi)
                state->phi = operands[0].value;
        }
    }
}

/* The lane value that dies in a plain instruction and has come from a phi, or 0. */
static mir_value predecessor(const struct allocator *allocator, const struct mir_inst *inst)
{
    const struct mir_func *func = allocator->func;
    const struct mir_operand *operands = mir_operands(func, inst);

    if (inst->def_count != 1 || inst->op == MIR_PHI ||
        (inst->flags & MIR_EARLY_DEFS && !(inst->flags & MIR_TIED)) ||
        !mir_is_lane_value(func, operands))
        return 0;
    for (uint32_t k = 1; k < inst->operand_count; k++) {
        if (operands[k].flags & MIR_LAST_USE &&
            allocator->values[operands[k].value].comes_from_phi &&
            mir_zone_of(func, operands[k].value) == mir_zone_of(func, operands->value) &&
            size_of(allocator, operands[k].value) == size_of(allocator, operands->value))
            return operands[k].value;
    }
    return 0;
}

/* An accumulator that is updated several times in a round should stay in its phi's slot throughout.
 */
static void find_chains(struct allocator *allocator)
{
    const struct mir_func *func = allocator->func;
    struct value_state *values = allocator->values;
    index_vector links = {0}; /* pairs of a value and its predecessor */

    for (ir_block_id id = 0; id < func->block_count; id++) {
        const index_vector *insts = &func->blocks[id].insts;

        for (uint32_t i = 0; func->shape->blocks[id].is_conditional && i < insts->count; i++) {
            const struct mir_inst *inst = mir_inst(func, insts->items[i]);
            const mir_value from = predecessor(allocator, inst);

            if (from || inst->op == MIR_PHI)
                values[mir_operands(func, inst)->value].comes_from_phi = true;
            if (from) {
                vector_push(&allocator->ctx->scratch, &links, mir_operands(func, inst)->value);
                vector_push(&allocator->ctx->scratch, &links, from);
            }
        }
    }
    while (links.count > 0) {
        const mir_value from = vector_pop(&links), value = vector_pop(&links);

        if (!values[from].chain_end)
            values[from].chain_end = values[value].phi ? value : values[value].chain_end;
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
        for (uint32_t k = 1; is_ternary(inst) && k <= TERNARY_SOURCES; k++) {
            const struct mir_operand *source = &mir_operands(func, inst)[k];

            if (source->kind == MIR_VALUE)
                allocator->values[source->value].ternary_use = inst->first_operand + 1;
        }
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

    mark_hint(allocator, value, false);
    state->is_defined = true;
    state->place.in_memory = false;
    occupy_slot(allocator, value, slot);
    if (state->phi || mir_inst(func, func->definitions[value])->op == MIR_PHI)
        hint_web(allocator, value, slot);
}

uint32_t preferred_slot(struct allocator *allocator, mir_value value)
{
    const struct value_state *state = &allocator->values[value];
    const struct mir_func *func = allocator->func;

    if (state->hint != MIR_NO_SLOT)
        return state->hint;
    if (state->phi && allocator->values[state->phi].hint != MIR_NO_SLOT)
        return allocator->values[state->phi].hint;
    if (state->chain_end && allocator->values[state->chain_end].hint != MIR_NO_SLOT)
        return allocator->values[state->chain_end].hint;
    if (state->first_part)
        return allocator->values[state->first_part].hint;
    if (!state->collect)
        return MIR_NO_SLOT;
    const struct mir_operand *run = mir_operands(func, mir_inst(func, state->collect - 1)),
                             *parts = run + 1;
    const uint32_t first = find_open_slots(allocator, run->value);

    for (uint32_t i = 0; first != MIR_NO_SLOT && i < size_of(allocator, run->value); i++) {
        if (parts[i].kind == MIR_VALUE && allocator->values[parts[i].value].hint == MIR_NO_SLOT)
            set_hint(allocator, parts[i].value, first + i);
    }
    return state->hint;
}
