#include "regalloc/slots.h"

uint64_t distance_to_next_use(struct allocator *allocator, mir_value value)
{
    if (!allocator->next_uses.func)
        allocator->next_uses = next_uses_find(&allocator->ctx->scratch, allocator->func);
    return next_use_distance(&allocator->next_uses, value, allocator->block, allocator->position);
}

static uint32_t first_open_from_cursor(const struct zone_state *zone, bool avoids_wanted)
{
    const uint32_t word_count = divide_rounding_up(zone->slot_count, 64);
    uint32_t word = zone->cursor / 64;
    uint64_t allowed = ~low_mask(zone->cursor % 64);

    /* The cursor's word is visited twice: above the cursor first, and below it last. */
    for (uint32_t step = 0; word_count && step <= word_count; step++) {
        uint64_t open = zone->free.words[word] & ~zone->locked.words[word] & allowed;

        if (avoids_wanted)
            open &= ~(zone->wanted.words[word] | zone->conflicting);
        if (open)
            return word * 64 + lowest_bit(open);
        word = word + 1 == word_count ? 0 : word + 1;
        allowed = UINT64_MAX;
    }
    return MIR_NO_SLOT;
}

void advance_cursor(struct zone_state *zone, uint32_t end)
{
    zone->cursor = end < zone->slot_count ? end : 0;
}

bool has_open_slot(const struct zone_state *zone)
{
    return first_open_from_cursor(zone, false) != MIR_NO_SLOT;
}

/* Half of the slots to spare go to the single values, and half to the runs. */
void reset_floors(struct allocator *allocator)
{
    enum { LEAST_ABOVE = 4 };

    for (uint32_t id = 0; id < MIR_LANE_ZONES; id++) {
        struct zone_state *zone = &allocator->zones[id];
        const uint32_t spare =
            zone->slot_count - min_u32(zone->slot_count, allocator->func->demand[id]);

        zone->floor = zone->slot_count - min_u32(zone->slot_count, LEAST_ABOVE + spare / 2);
    }
}

/* Takes the slots above the floor in turn. If there is none, the floor sinks to the highest. */
static uint32_t first_open_above_floor(struct zone_state *zone)
{
    for (int round = 0; round < 2; round++) {
        zone->cursor = round == 0 ? max_u32(zone->cursor, zone->floor) : zone->floor;
        const uint32_t slot = first_open_from_cursor(zone, true);

        if (slot != MIR_NO_SLOT && slot >= zone->floor)
            return slot;
    }
    for (uint32_t slot = zone->floor; !zone->conflicting && slot-- > 0;) {
        if (slot_is_open(zone, slot) && !slot_set_has(&zone->wanted, slot))
            return zone->floor = slot;
    }
    return MIR_NO_SLOT;
}

static uint32_t first_unwanted(struct zone_state *zone)
{
    return zone->floor ? first_open_above_floor(zone) : first_open_from_cursor(zone, true);
}

uint32_t find_open_slot(struct zone_state *zone)
{
    uint32_t slot = first_unwanted(zone);

    if (slot == MIR_NO_SLOT && zone->conflicting) {
        zone->conflicting = 0;
        slot = first_unwanted(zone);
    }
    if (slot == MIR_NO_SLOT)
        slot = first_open_from_cursor(zone, false);
    if (slot != MIR_NO_SLOT)
        advance_cursor(zone, slot + 1);
    return slot;
}

static uint32_t first_open_run(const struct zone_state *zone, uint32_t from, struct mir_class class,
                               uint64_t bad_starts)
{
    uint32_t length = 0;

    for (uint32_t slot = from; slot < zone->slot_count; slot++) {
        const bool is_open = slot_is_open(zone, slot) && !slot_set_has(&zone->wanted, slot);
        const bool may_start =
            (slot & (class.alignment - 1U)) == 0 && !(bad_starts >> slot % 64 & 1);

        length = slot == zone->seam ? 0 : length;
        length = is_open && (length || may_start) ? length + 1 : 0;
        if (length == class.size)
            return slot + 1 - length;
    }
    return MIR_NO_SLOT;
}

uint32_t find_open_slots(struct allocator *allocator, mir_value value)
{
    const struct mir_class class = mir_class_of(allocator->func, value);
    struct zone_state *zone = &allocator->zones[class.zone];

    if (class.size == 1)
        return find_open_slot(zone);
    const bool takes_lowest = allocator->func->keeps_runs;
    uint32_t first = takes_lowest
                         ? first_open_run(zone, 0, class, conflicting_starts(allocator, value))
                         : first_open_run(zone, zone->cursor, class, 0);

    if (first == MIR_NO_SLOT)
        first = first_open_run(zone, 0, class, 0);
    if (first != MIR_NO_SLOT && !takes_lowest)
        advance_cursor(zone, first + class.size);
    return first;
}

void add_to_output(struct allocator *allocator, mir_inst_id inst)
{
    vector_push(allocator->func->arena, allocator->output, inst);
}

void copy_part_to_slot(struct allocator *allocator, mir_value value, uint32_t part, uint32_t slot)
{
    struct mir_func *func = allocator->func;
    struct zone_state *zone = zone_of(allocator, value);
    const struct mir_place from = allocator->values[value].place;
    struct mir_operand to = mir_placed(value, part, 0);

    to.slot = (uint16_t)slot;
    zone->slots_used = max_u32(zone->slots_used, slot + 1);
    if (!allocator->output)
        return;
    if (from.slot != MIR_NO_SLOT || !allocator->values[value].is_rematerialisable)
        add_to_output(allocator, mir_add_move(func, to, mir_placed(value, part, from.slot)));
    else
        add_to_output(allocator, mir_add_clone(func, func->definitions[value], slot));
}

void copy_to_slot(struct allocator *allocator, mir_value value, uint32_t slot)
{
    for (uint32_t part = 0; part < size_of(allocator, value); part++)
        copy_part_to_slot(allocator, value, part, slot + part);
}

void move_to_slot(struct allocator *allocator, mir_value value, uint32_t slot)
{
    struct value_state *state = &allocator->values[value];

    if (state->place.slot == MIR_NO_SLOT)
        state->place.in_memory = !state->is_rematerialisable;
    copy_to_slot(allocator, value, slot);
    release_slot(allocator, value);
    occupy_slot(allocator, value, slot);
}

void mark_in_memory(struct allocator *allocator, mir_value value)
{
    ensure(allocator->ctx, allocator->unit->layout.spill_address_byte != 0);
    allocator->values[value].place.in_memory = true;
    allocator->is_spilled[value] = true;
    allocator->has_spills = true;
}

void evict(struct allocator *allocator, mir_value value)
{
    const struct value_state *state = &allocator->values[value];

    if (!state->place.in_memory && !state->is_rematerialisable) {
        mark_in_memory(allocator, value);
        for (uint32_t part = 0; allocator->output && part < size_of(allocator, value); part++)
            add_to_output(allocator,
                          mir_add_move(allocator->func, mir_placed(value, part, MIR_NO_SLOT),
                                       mir_placed(value, part, state->place.slot)));
    }
    release_slot(allocator, value);
}

void vacate_slot(struct allocator *allocator, const struct mir_inst *inst,
                 const struct zone_state *zone, uint32_t slot)
{
    const mir_value value = zone->holders[slot];

    if (slot_set_has(&zone->free, slot) || dies_in(allocator->func, inst, value))
        return;
    const uint32_t refuge = find_open_slots(allocator, value);

    if (refuge == MIR_NO_SLOT)
        evict(allocator, value);
    else
        move_to_slot(allocator, value, refuge);
}

/* What needs no store is worth evicting a little sooner, and what needs no fill much sooner. */
static uint64_t eviction_merit(struct allocator *allocator, mir_value value)
{
    const struct value_state *state = &allocator->values[value];
    const uint64_t distance = distance_to_next_use(allocator, value);

    return distance * (state->is_rematerialisable ? 8 : state->place.in_memory ? 3 : 2) + 1;
}

uint32_t best_to_evict(struct allocator *allocator, const struct zone_state *zone, bool wants_run)
{
    uint32_t best = MIR_NO_SLOT;
    uint64_t best_merit = 0;

    for (uint32_t slot = 0; slot < zone->slot_count; slot++) {
        if (slot_set_has(&zone->locked, slot) || slot_set_has(&zone->free, slot) ||
            (wants_run && size_of(allocator, zone->holders[slot]) == 1))
            continue;
        const uint64_t merit = eviction_merit(allocator, zone->holders[slot]);
        if (merit > best_merit) {
            best = slot;
            best_merit = merit;
        }
    }
    return best;
}

uint32_t obtain_slots(struct allocator *allocator, mir_value value, uint32_t hint)
{
    struct zone_state *zone = zone_of(allocator, value);

    if (fits_at(allocator, value, hint))
        return hint;
    if (size_of(allocator, value) > 1) {
        hint = allocator->func->keeps_runs ? find_open_slots(allocator, value) : MIR_NO_SLOT;
        return hint != MIR_NO_SLOT ? hint : obtain_window(allocator, value, NULL);
    }
    uint32_t slot = find_open_slot(zone);

    if (slot == MIR_NO_SLOT) {
        slot = best_to_evict(allocator, zone, false);
        ensure(allocator->ctx, slot != MIR_NO_SLOT);
        evict(allocator, zone->holders[slot]);
    }
    return slot;
}

void displace(struct allocator *allocator, mir_value value)
{
    struct zone_state *zone = zone_of(allocator, value);
    uint32_t slot = find_open_slot(zone);

    if (slot == MIR_NO_SLOT) {
        slot = best_to_evict(allocator, zone, false);
        if (slot == MIR_NO_SLOT ||
            eviction_merit(allocator, value) >= eviction_merit(allocator, zone->holders[slot])) {
            evict(allocator, value);
            return;
        }
        evict(allocator, zone->holders[slot]);
    }
    move_to_slot(allocator, value, slot);
}
