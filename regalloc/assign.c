/* Assigns slots to lane values in one walk along the layout, spilling as it goes.
 *
 * SSA makes this greedy walk enough: a value has one definition, so it may change slots or wait in
 * memory with nothing to rename, and only the edges need mending afterwards. When no slot is free,
 * the value needed last gives up its own. Every move runs under the lane mask, so lanes that are
 * waiting elsewhere keep what they have in the same slots and scratch.
 *
 *     v2 = add v0, 1         v2#1 = add v0#0, 1
 *     v3 = mul v2, v2        v0#memory = move v0#0
 *     v4 = add v3, v2   =>   v3#0 = mul v2#1, v2#1
 *     v5 = add v4, v0        v4#0 = add v3#0!, v2#1!
 *                            v0#1 = move v0#memory
 *                            v5#0 = add v4#0!, v0#1!
 */
#include "regalloc/slots.h"

static void place_uses(struct allocator *allocator, const struct mir_inst *inst)
{
    const uint32_t uses = inst->first_operand + inst->def_count;
    const uint32_t end = inst->first_operand + inst->operand_count;
    bool is_any_absent = false;

    for (int round = 0; round == 0 || (round == 1 && is_any_absent); round++) {
        for (uint32_t index = uses; index < end; index++) {
            const struct mir_operand use = *operand_at(allocator, index);

            if (!mir_is_lane_value(allocator->func, &use))
                continue;
            const struct value_state *state = &allocator->values[use.value];

            /* Those in slots are locked first, so that fetching one cannot evict another. */
            if (state->place.slot == MIR_NO_SLOT) {
                is_any_absent = true;
                if (round == 0)
                    continue;
                move_to_slot(allocator, use.value, obtain_slots(allocator, use.value, state->hint));
            }
            slot_set_add(&zone_of(allocator, use.value)->locked, state->place.slot);
            operand_at(allocator, index)->slot = state->place.slot + use.part;
        }
    }
}

/* Returns whether no operand is a run, and each use has a slot. */
static bool find_uses_in_place(const struct allocator *allocator, const struct mir_inst *inst)
{
    struct mir_operand *operands = mir_operands(allocator->func, inst);

    for (uint32_t k = 0; k < inst->operand_count; k++) {
        if (!mir_is_lane_value(allocator->func, &operands[k]))
            continue;
        if (size_of(allocator, operands[k].value) > 1)
            return false;
        if (k < inst->def_count)
            continue;
        operands[k].slot = allocator->values[operands[k].value].place.slot;
        if (operands[k].slot == MIR_NO_SLOT)
            return false;
    }
    return true;
}

static void define_at(struct allocator *allocator, uint32_t index, uint32_t slot)
{
    struct mir_operand *def = operand_at(allocator, index);

    def->slot = (uint16_t)slot;
    define_value(allocator, def->value, slot);
    lock_value(allocator, def->value);
}

static uint32_t choose_slot(struct allocator *allocator, mir_value value)
{
    struct zone_state *zone = zone_of(allocator, value);
    const uint32_t hint = preferred_slot(allocator, value);

    if (slot_is_open(zone, hint))
        return hint;
    if (zone != &allocator->zones[MIR_ZONE_NARROW])
        zone->conflicting = conflicting_slots(allocator, value);
    const uint32_t slot = obtain_slots(allocator, value, MIR_NO_SLOT);

    zone->conflicting = 0;
    return slot;
}

/* Runs have their slots already. */
static void place_definition(struct allocator *allocator, uint32_t index)
{
    const struct mir_operand *def = operand_at(allocator, index);

    if (mir_is_lane_value(allocator->func, def) && size_of(allocator, def->value) == 1)
        define_at(allocator, index, choose_slot(allocator, def->value));
}

/* The usual case: with its uses in place nothing moves, so nothing has to be locked. */
static void assign_arithmetic(struct allocator *allocator, const struct mir_inst *inst)
{
    const struct mir_operand def = *operand_at(allocator, inst->first_operand);

    release_last_uses(allocator, inst->first_operand + 1,
                      inst->first_operand + inst->operand_count);
    if (!mir_is_lane_value(allocator->func, &def))
        return;
    const uint32_t slot = choose_slot(allocator, def.value);

    operand_at(allocator, inst->first_operand)->slot = (uint16_t)slot;
    define_value(allocator, def.value, slot);
    if (def.flags & MIR_LAST_USE)
        release_slot(allocator, def.value);
}

static void place_tied_definition(struct allocator *allocator, const struct mir_inst *inst)
{
    const uint32_t def = inst->first_operand, use = def + inst->def_count;
    const mir_value old = operand_at(allocator, use)->value;

    if (updates_in_place(allocator->func, inst)) {
        release_slot(allocator, old);
        define_at(allocator, def, operand_at(allocator, use)->slot);
        return;
    }
    place_definition(allocator, def);
    if (inst->op == MIR_DPAS)
        return;
    copy_to_slot(allocator, old, operand_at(allocator, def)->slot);
    operand_at(allocator, use)->slot = operand_at(allocator, def)->slot;
}

static void assign_plain(struct allocator *allocator, const struct mir_inst *inst)
{
    const uint32_t defs = inst->first_operand, uses = defs + inst->def_count;
    const uint32_t end = defs + inst->operand_count;
    const bool is_tied = inst->flags & MIR_TIED,
               keeps_uses = inst->flags & MIR_EARLY_DEFS || is_tied;

    if (keeps_uses || !find_uses_in_place(allocator, inst)) {
        if (allocator->func->has_runs && inst->operand_count > 0)
            place_runs(allocator, inst);
        place_uses(allocator, inst);
    } else if (inst->op == MIR_ALU) {
        assign_arithmetic(allocator, inst);
        return;
    }
    if (is_tied) {
        place_tied_definition(allocator, inst);
    } else if (!keeps_uses) {
        release_last_uses(allocator, uses, end);
        unlock_all(allocator);
    }
    for (uint32_t index = defs + is_tied; index < uses; index++)
        place_definition(allocator, index);
    if (allocator->loans.count > 0)
        end_loans(allocator);
    release_last_uses(allocator, defs, keeps_uses ? end : uses);
    unlock_all(allocator);
}

/* Moves what outlives the call above the callee's slots, or to memory. */
static void clear_for_call(struct allocator *allocator, const struct mir_inst *inst,
                           enum mir_zone zone_id)
{
    struct zone_state *zone = &allocator->zones[zone_id];
    uint32_t clobbered = zone->slot_count;

    if (!allocator->unit->uses_stack)
        clobbered = allocator->unit->funcs[inst->detail].slots_used[zone_id];
    zone->slots_used = max_u32(zone->slots_used, clobbered);
    for (uint32_t slot = 0; slot < clobbered; slot++)
        slot_set_add(&zone->locked, slot);
    for (uint32_t slot = 0; slot < min_u32(clobbered, zone->slot_count); slot++)
        vacate_slot(allocator, inst, zone, slot);
}

/* Entries, calls and returns. Uses stay where they are: leaving SSA copies them into place. */
static void assign_transfer(struct allocator *allocator, const struct mir_inst *inst)
{
    const uint32_t defs = inst->first_operand, uses = defs + inst->def_count;
    const uint32_t end = defs + inst->operand_count;
    struct zone_state *lane_zone = &allocator->zones[MIR_ZONE_LANE];

    if (inst->op == MIR_CALL) {
        for (enum mir_zone zone = 0; zone < MIR_ZONE_UNIFORM; zone++)
            clear_for_call(allocator, inst, zone);
        unlock_all(allocator);
    }
    for (uint32_t index = uses; index < end; index++)
        describe_place(allocator, operand_at(allocator, index));
    release_last_uses(allocator, uses, end);
    lane_zone->slots_used = max_u32(lane_zone->slots_used, max_u32(uses - defs, end - uses));
    for (uint32_t index = defs; index < uses; index++) {
        operand_at(allocator, index)->slot = (uint16_t)(index - defs);
        define_value(allocator, operand_at(allocator, index)->value, index - defs);
    }
    release_last_uses(allocator, defs, uses);
}

static index_vector assign_block(struct allocator *allocator, ir_block_id id)
{
    struct mir_func *func = allocator->func;
    const struct mir_block *block = &func->blocks[id];
    index_vector output = {0};

    allocator->block = id;
    if (func->keeps_runs)
        reset_floors(allocator);
    enter_block(allocator);
    allocator->output = &output;
    vector_reserve(func->arena, &output, block->insts.count + 2);
    for (uint32_t i = 0; i < block->insts.count; i++) {
        const struct mir_inst inst = *mir_inst(func, block->insts.items[i]);

        allocator->position = block->first_position + 2 * i;
        if (mir_op_has(inst.op, MIR_TRANSFER))
            assign_transfer(allocator, &inst);
        else if (inst.op == MIR_COLLECT)
            assign_collect(allocator, &inst, i);
        else if (inst.op == MIR_SPLICE)
            assign_splice(allocator, &inst);
        else if (inst.op == MIR_SPLIT)
            assign_split(allocator, &inst);
        else if (inst.op != MIR_PHI)
            assign_plain(allocator, &inst);
        vector_push(func->arena, &output, block->insts.items[i]);
    }
    leave_block(allocator);
    allocator->output = NULL;
    return output;
}

static void assign_function(struct context *ctx, struct mir_unit *unit, struct mir_func *func)
{
    struct allocator *allocator = arena_new(&ctx->scratch, struct allocator);
    index_vector *outputs = arena_raw_array(&ctx->scratch, index_vector, func->block_count);

    allocator->ctx = ctx;
    allocator->unit = unit;
    allocator->func = func;
    allocator->values = arena_raw_array(&ctx->scratch, struct value_state, func->values.count);
    allocator->is_spilled = arena_array(&ctx->scratch, bool, func->values.count);
    find_affinities(allocator);
    place_seams(allocator, &unit->layout);
    for (enum mir_zone id = 0; id < (enum mir_zone)MIR_LANE_ZONES; id++) {
        struct zone_state *zone = &allocator->zones[id];

        zone->seam = unit->layout.zones[id].seam;
        zone->slot_count = unit->layout.zones[id].usable_count;
        if (!unit->uses_stack && !mir_is_kernel(unit, func))
            zone->slot_count = min_u32(zone->slot_count, subroutine_slots(func, id));
        for (uint32_t slot = 0; slot < zone->slot_count; slot++)
            slot_set_add(&zone->all, slot);
    }
    if (ctx->options.want_pressure)
        regalloc_trace_pressure(&ctx->module, func, &func->pressure);
    find_banks(allocator);
    start_edges(allocator);
    for (ir_block_id id = 0; id < func->block_count; id++)
        outputs[id] = assign_block(allocator, id);
    for (ir_block_id id = 0; id < func->block_count; id++)
        func->blocks[id].insts = outputs[id];
    for (uint32_t zone = 0; zone < MIR_LANE_ZONES; zone++) {
        func->slots_used[zone] = allocator->zones[zone].slots_used;
        unit->layout.zones[zone].seam = allocator->zones[zone].seam;
    }
    if (ctx->want_statistics && ctx->target->family->bundle_count)
        count_statistic(ctx, "bank conflicts", count_bank_conflicts(allocator));
    func->spill_dwords =
        allocator->has_spills ? place_spilled_values(ctx, func, allocator->is_spilled) : 0;
    func->spilled_home = func->spill_dwords;
    func->spill_dwords += divide_rounding_up(func->spilled_bytes, unit->layout.width * DWORD_BYTES);
}

void regalloc_assign(struct context *ctx, struct mir_unit *unit)
{
    for (uint32_t i = 0; i < unit->func_count; i++) {
        const struct arena_mark mark = arena_save(&ctx->scratch);

        assign_function(ctx, unit, &unit->funcs[i]);
        arena_restore(&ctx->scratch, mark);
    }
    unit->stage = MIR_ASSIGNED;
}
