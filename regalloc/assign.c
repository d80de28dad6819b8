/* Assigns slots to lane values in one walk along the layout, spilling as it goes.
 *
 * SSA makes this greedy walk enough: a value has one definition, so it may change slots or wait in
 * memory with nothing to rename, and only the edges need mending afterwards. When no slot is free,
 * the value needed last gives up its own. Every move runs under the lane mask, so lanes that are
 * waiting elsewhere keep what they have in the same slots and scratch. */
#include "regalloc/slots.h"

/* Adding instructions moves the operands, so they are named by index. */
static struct mir_operand *operand_at(const struct allocator *allocator, uint32_t index)
{
    return &allocator->func->operands.items[index];
}

static uint32_t group_size_at(const struct allocator *allocator, uint32_t index, uint32_t end)
{
    return mir_group_size(operand_at(allocator, index), operand_at(allocator, end));
}

static void gather_group(struct allocator *allocator, uint32_t index, uint32_t count)
{
    enum { MOST_MEMBERS = 8 };
    struct mir_operand members[MOST_MEMBERS];

    ensure(allocator->ctx, count <= MOST_MEMBERS);
    memcpy(members, operand_at(allocator, index), count * sizeof *members);
    struct zone_state *zone = zone_of(allocator, members->value);
    const uint32_t first = obtain_window(allocator, zone, count, members);

    for (uint32_t i = 0; i < count; i++) {
        const mir_value value = members[i].value;
        const uint32_t from = allocator->values[value].place.slot;

        operand_at(allocator, index + i)->slot = first + i;
        if (from == first + i)
            continue;
        if (from == MIR_NO_SLOT ||
            (members[i].flags & MIR_LAST_USE && !slot_set_has(&zone->locked, from)))
            move_to_slot(allocator, value, first + i);
        else
            copy_to_slot(allocator, value, first + i);
    }
}

/* Groups choose first, while the zone is least cut up by locks. */
static void place_groups(struct allocator *allocator, const struct mir_inst *inst)
{
    const uint32_t uses = inst->first_operand + inst->def_count;
    const uint32_t end = inst->first_operand + inst->operand_count;

    for (uint32_t index = uses, count; index < end; index += count) {
        count = group_size_at(allocator, index, end);
        if (count > 1)
            gather_group(allocator, index, count);
    }
}

static void place_result_group(struct allocator *allocator, const struct mir_inst *inst,
                               uint32_t count)
{
    const mir_value leader = operand_at(allocator, inst->first_operand)->value;
    struct zone_state *zone = zone_of(allocator, leader);
    uint32_t first = allocator->values[leader].hint;

    for (uint32_t i = 0; i < count; i++)
        first = slot_is_open(zone, first + i) ? first : MIR_NO_SLOT;
    if (first == MIR_NO_SLOT)
        first = obtain_window(allocator, zone, count, NULL);
    for (uint32_t i = 0; i < count; i++) {
        struct mir_operand *def = operand_at(allocator, inst->first_operand + i);

        def->slot = first + i;
        slot_set_add(&zone->locked, def->slot);
        define_value(allocator, def->value, def->slot);
    }
}

static void place_single_uses(struct allocator *allocator, const struct mir_inst *inst)
{
    const uint32_t uses = inst->first_operand + inst->def_count;
    const uint32_t end = inst->first_operand + inst->operand_count;
    bool is_any_absent = false;

    for (int round = 0; round == 0 || (round == 1 && is_any_absent); round++) {
        for (uint32_t index = uses; index < end; index++) {
            const struct mir_operand *use = operand_at(allocator, index);
            const mir_value value = use->value;

            if (!mir_is_lane_value(allocator->func, use) || use->flags & MIR_FOLLOWS ||
                (index + 1 < end && use[1].flags & MIR_FOLLOWS))
                continue;
            const struct value_state *state = &allocator->values[value];
            struct zone_state *zone = zone_of(allocator, value);

            /* Those in slots are locked first, so that fetching one cannot evict another. */
            if (state->place.slot == MIR_NO_SLOT) {
                is_any_absent = true;
                if (round == 0)
                    continue;
                move_to_slot(allocator, value, obtain_slot(allocator, zone, state->hint));
            }
            slot_set_add(&zone->locked, state->place.slot);
            operand_at(allocator, index)->slot = state->place.slot;
        }
    }
}

static void release_last_uses(struct allocator *allocator, uint32_t first, uint32_t end)
{
    for (uint32_t index = first; index < end; index++) {
        const struct mir_operand *operand = operand_at(allocator, index);

        if (operand->flags & MIR_LAST_USE)
            release_slot(allocator, operand->value);
    }
}

static void unlock_all(struct allocator *allocator)
{
    for (uint32_t zone = 0; zone < MIR_LANE_ZONES; zone++)
        allocator->zones[zone].locked = (struct slot_set){0};
}

static void assign_plain(struct allocator *allocator, const struct mir_inst *inst)
{
    const uint32_t defs = inst->first_operand, uses = defs + inst->def_count;
    const uint32_t end = defs + inst->operand_count;
    uint32_t grouped_defs = 0;

    if (inst->op == MIR_SEND) {
        place_groups(allocator, inst);
        if (inst->def_count > 1 && operand_at(allocator, defs + 1)->flags & MIR_FOLLOWS) {
            grouped_defs = group_size_at(allocator, defs, uses);
            place_result_group(allocator, inst, grouped_defs);
        }
    }
    place_single_uses(allocator, inst);
    if (!(inst->flags & MIR_EARLY_DEFS)) {
        release_last_uses(allocator, uses, end);
        unlock_all(allocator);
    }
    for (uint32_t index = defs + grouped_defs; index < uses; index++) {
        const mir_value value = operand_at(allocator, index)->value;

        if (!mir_is_lane_value(allocator->func, operand_at(allocator, index)))
            continue;
        struct zone_state *zone = zone_of(allocator, value);
        const uint32_t hint = preferred_slot(allocator, value);

        if (zone == &allocator->zones[MIR_ZONE_LANE])
            zone->conflicting = conflicting_slots(allocator, value);
        const uint32_t slot = obtain_slot(allocator, zone, hint);

        zone->conflicting = 0;

        operand_at(allocator, index)->slot = slot;
        slot_set_add(&zone->locked, slot);
        define_value(allocator, value, slot);
    }
    release_last_uses(allocator, defs, inst->flags & MIR_EARLY_DEFS ? end : uses);
    unlock_all(allocator);
}

static bool dies_in(const struct allocator *allocator, const struct mir_inst *inst, mir_value value)
{
    const struct mir_operand *operands = mir_operands(allocator->func, inst);

    for (uint32_t k = inst->def_count; k < inst->operand_count; k++) {
        if (operands[k].flags & MIR_LAST_USE && operands[k].value == value)
            return true;
    }
    return false;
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
    for (uint32_t slot = 0; slot < min_u32(clobbered, zone->slot_count); slot++) {
        const mir_value value = zone->holders[slot];

        if (slot_set_has(&zone->free, slot) || dies_in(allocator, inst, value))
            continue;
        const uint32_t refuge = find_open_slot(zone);
        if (refuge == MIR_NO_SLOT)
            evict(allocator, value);
        else
            move_to_slot(allocator, value, refuge);
    }
}

/* Entries, calls and returns. Uses stay where they are: leaving SSA copies them into place. */
static void assign_transfer(struct allocator *allocator, const struct mir_inst *inst)
{
    const uint32_t defs = inst->first_operand, uses = defs + inst->def_count;
    const uint32_t end = defs + inst->operand_count;
    struct zone_state *lane_zone = &allocator->zones[MIR_ZONE_LANE];

    if (inst->op == MIR_CALL) {
        clear_for_call(allocator, inst, MIR_ZONE_LANE);
        clear_for_call(allocator, inst, MIR_ZONE_WIDE);
        unlock_all(allocator);
    }
    for (uint32_t index = uses; index < end; index++)
        describe_place(allocator, operand_at(allocator, index));
    release_last_uses(allocator, uses, end);
    lane_zone->slots_used = max_u32(lane_zone->slots_used, max_u32(uses - defs, end - uses));
    for (uint32_t index = defs; index < uses; index++) {
        operand_at(allocator, index)->slot = index - defs;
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
    enter_block(allocator);
    allocator->output = &output;
    vector_reserve(func->arena, &output, block->insts.count + 2);
    for (uint32_t i = 0; i < block->insts.count; i++) {
        const struct mir_inst inst = *mir_inst(func, block->insts.items[i]);

        allocator->position = block->first_position + 2 * i;
        if (inst.op == MIR_ENTRY || inst.op == MIR_CALL || inst.op == MIR_RETURN)
            assign_transfer(allocator, &inst);
        else if (inst.op != MIR_PHI)
            assign_plain(allocator, &inst);
        vector_push(func->arena, &output, block->insts.items[i]);
    }
    leave_block(allocator);
    allocator->output = NULL;
    return output;
}

static void assign_function(struct context *ctx, const struct mir_unit *unit, struct mir_func *func)
{
    struct allocator *allocator = arena_new(&ctx->scratch, struct allocator);
    index_vector *outputs = arena_raw_array(&ctx->scratch, index_vector, func->block_count);

    allocator->ctx = ctx;
    allocator->unit = unit;
    allocator->func = func;
    allocator->values = arena_raw_array(&ctx->scratch, struct value_state, func->values.count);
    allocator->is_spilled = arena_array(&ctx->scratch, bool, func->values.count);
    for (enum mir_zone id = 0; id < (enum mir_zone)MIR_LANE_ZONES; id++) {
        struct zone_state *zone = &allocator->zones[id];

        zone->slot_count = unit->layout.zones[id].usable_count;
        if (!unit->uses_stack && !mir_is_kernel(unit, func))
            zone->slot_count = min_u32(zone->slot_count, subroutine_slots(func, id));
        for (uint32_t slot = 0; slot < zone->slot_count; slot++)
            slot_set_add(&zone->all, slot);
    }
    find_banks(allocator);
    find_affinities(allocator);
    for (ir_block_id id = 0; id < func->block_count; id++)
        outputs[id] = assign_block(allocator, id);
    for (ir_block_id id = 0; id < func->block_count; id++)
        func->blocks[id].insts = outputs[id];
    for (uint32_t zone = 0; zone < MIR_LANE_ZONES; zone++)
        func->slots_used[zone] = allocator->zones[zone].slots_used;
    if (ctx->want_statistics && ctx->target->family->bundle_count)
        count_statistic(ctx, "bank conflicts", count_bank_conflicts(allocator));
    if (allocator->has_spills)
        func->spill_dwords = place_spilled_values(ctx, func, allocator->is_spilled);
}

void regalloc_assign(struct context *ctx, struct mir_unit *unit)
{
    for (uint32_t i = 0; i < unit->func_count; i++) {
        const struct arena_mark mark = arena_save(&ctx->scratch);

        assign_function(ctx, unit, &unit->funcs[i]);
        arena_restore(&ctx->scratch, mark);
    }
}
