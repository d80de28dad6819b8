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

static void advance_cursor(struct zone_state *zone, uint32_t end)
{
    zone->cursor = end < zone->slot_count ? end : 0;
}

uint32_t find_open_slot(struct zone_state *zone)
{
    uint32_t slot = first_open_from_cursor(zone, true);

    if (slot == MIR_NO_SLOT && zone->conflicting) {
        zone->conflicting = 0;
        slot = first_open_from_cursor(zone, true);
    }
    if (slot == MIR_NO_SLOT)
        slot = first_open_from_cursor(zone, false);
    if (slot != MIR_NO_SLOT)
        advance_cursor(zone, slot + 1);
    return slot;
}

static uint32_t first_open_run(const struct zone_state *zone, uint32_t from, uint32_t count)
{
    uint32_t length = 0;

    for (uint32_t slot = from; slot < zone->slot_count; slot++) {
        length = slot_is_open(zone, slot) && !slot_set_has(&zone->wanted, slot) ? length + 1 : 0;
        if (length == count)
            return slot + 1 - count;
    }
    return MIR_NO_SLOT;
}

uint32_t find_open_run(struct zone_state *zone, uint32_t count)
{
    uint32_t first = first_open_run(zone, zone->cursor, count);

    if (first == MIR_NO_SLOT)
        first = first_open_run(zone, 0, count);
    if (first != MIR_NO_SLOT)
        advance_cursor(zone, first + count);
    return first;
}

static struct mir_operand in_slot(mir_value value, uint32_t slot)
{
    return (struct mir_operand){.kind = MIR_VALUE, .value = value, .slot = slot};
}

static struct mir_operand in_memory(mir_value value)
{
    return (struct mir_operand){.kind = MIR_VALUE, .value = value, .flags = MIR_IN_MEMORY};
}

static void append(struct allocator *allocator, mir_inst_id inst)
{
    vector_push(allocator->func->arena, allocator->output, inst);
}

void copy_to_slot(struct allocator *allocator, mir_value value, uint32_t slot)
{
    struct mir_func *func = allocator->func;
    struct zone_state *zone = zone_of(allocator, value);
    const struct mir_place from = allocator->values[value].place;

    zone->slots_used = max_u32(zone->slots_used, slot + 1);
    if (!allocator->output)
        return;
    if (from.slot != MIR_NO_SLOT)
        append(allocator, mir_add_move(func, in_slot(value, slot), in_slot(value, from.slot)));
    else if (from.in_memory)
        append(allocator, mir_add_move(func, in_slot(value, slot), in_memory(value)));
    else
        append(allocator, mir_add_repeat(func, func->definitions[value], slot));
}

void move_to_slot(struct allocator *allocator, mir_value value, uint32_t slot)
{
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

    if (!state->place.in_memory && !state->is_repeatable) {
        mark_in_memory(allocator, value);
        if (allocator->output)
            append(allocator, mir_add_move(allocator->func, in_memory(value),
                                           in_slot(value, state->place.slot)));
    }
    release_slot(allocator, value);
}

/* What needs no store is worth evicting a little sooner, and what needs no fill much sooner. */
static uint64_t eviction_merit(struct allocator *allocator, mir_value value)
{
    const struct value_state *state = &allocator->values[value];
    const uint64_t distance = distance_to_next_use(allocator, value);

    return distance * (state->is_repeatable ? 8 : state->place.in_memory ? 3 : 2) + 1;
}

/* Returns 0 if every value is locked. */
static mir_value best_to_evict(struct allocator *allocator, const struct zone_state *zone)
{
    mir_value best = 0;
    uint64_t best_merit = 0;

    for (uint32_t slot = 0; slot < zone->slot_count; slot++) {
        if (slot_set_has(&zone->locked, slot) || slot_set_has(&zone->free, slot))
            continue;
        const uint64_t merit = eviction_merit(allocator, zone->holders[slot]);
        if (merit > best_merit) {
            best = zone->holders[slot];
            best_merit = merit;
        }
    }
    return best;
}

uint32_t obtain_slot(struct allocator *allocator, struct zone_state *zone, uint32_t hint)
{
    uint32_t slot = slot_is_open(zone, hint) ? hint : find_open_slot(zone);

    if (slot == MIR_NO_SLOT) {
        const mir_value victim = best_to_evict(allocator, zone);

        ensure(allocator->ctx, victim != 0);
        slot = allocator->values[victim].place.slot;
        evict(allocator, victim);
    }
    return slot;
}

static bool holds_member(const struct zone_state *zone, uint32_t slot,
                         const struct mir_operand *members, uint32_t index)
{
    return members && !slot_set_has(&zone->free, slot) &&
           zone->holders[slot] == members[index].value;
}

/* In moves; UINT32_MAX if the window is not to be had. */
static uint32_t window_cost(const struct zone_state *zone, uint32_t first, uint32_t count,
                            const struct mir_operand *members)
{
    enum { MOVE = 2, SPOILT_HINT = 1 };
    uint32_t cost = 0;

    for (uint32_t i = 0; i < count; i++) {
        const uint32_t slot = first + i;

        if (slot_set_has(&zone->locked, slot))
            return UINT32_MAX;
        if (holds_member(zone, slot, members, i))
            continue;
        cost += members ? MOVE : 0;
        cost += slot_set_has(&zone->free, slot) ? 0 : MOVE + SPOILT_HINT;
        cost += slot_set_has(&zone->wanted, slot) ? SPOILT_HINT : 0;
    }
    return cost;
}

static uint32_t cheapest_window(struct allocator *allocator, const struct zone_state *zone,
                                uint32_t count, const struct mir_operand *members)
{
    uint32_t best = MIR_NO_SLOT, best_cost = UINT32_MAX;

    ensure(allocator->ctx, count <= zone->slot_count);
    const uint32_t choices = zone->slot_count - count + 1;
    for (uint32_t step = 0, first = zone->cursor; step < choices && best_cost; step++, first++) {
        first = first < choices ? first : 0;
        const uint32_t cost = window_cost(zone, first, count, members);

        if (cost < best_cost) {
            best = first;
            best_cost = cost;
        }
    }
    ensure(allocator->ctx, best != MIR_NO_SLOT);
    return best;
}

/* Moves a value out of its locked slot; if there is no room, it or another is evicted. */
static void displace(struct allocator *allocator, struct zone_state *zone, mir_value value)
{
    uint32_t slot = find_open_slot(zone);

    if (slot == MIR_NO_SLOT) {
        const mir_value victim = best_to_evict(allocator, zone);

        if (!victim || eviction_merit(allocator, value) >= eviction_merit(allocator, victim)) {
            evict(allocator, value);
            return;
        }
        slot = allocator->values[victim].place.slot;
        evict(allocator, victim);
    }
    move_to_slot(allocator, value, slot);
}

/* In a full zone, a member that moves into its place leaves room for the next value in the way. */
static void advance_members(struct allocator *allocator, const struct zone_state *zone,
                            uint32_t first, uint32_t count, const struct mir_operand *members)
{
    for (uint32_t round = 0; round < count; round++) {
        for (uint32_t i = 0; i < count; i++) {
            if (members[i].flags & MIR_LAST_USE && slot_set_has(&zone->free, first + i) &&
                allocator->values[members[i].value].place.slot != MIR_NO_SLOT)
                move_to_slot(allocator, members[i].value, first + i);
        }
    }
}

uint32_t obtain_window(struct allocator *allocator, struct zone_state *zone, uint32_t count,
                       const struct mir_operand *members)
{
    uint32_t first = members ? allocator->values[members->value].place.slot : MIR_NO_SLOT;

    if (first + count > zone->slot_count || window_cost(zone, first, count, members) != 0) {
        first = cheapest_window(allocator, zone, count, members);
        advance_cursor(zone, first + count);
    }
    for (uint32_t i = 0; i < count; i++)
        slot_set_add(&zone->locked, first + i);
    for (uint32_t i = 0; i < count; i++) {
        if (members && first_open_from_cursor(zone, false) == MIR_NO_SLOT)
            advance_members(allocator, zone, first, count, members);
        if (!slot_set_has(&zone->free, first + i) && !holds_member(zone, first + i, members, i))
            displace(allocator, zone, zone->holders[first + i]);
    }
    return first;
}
