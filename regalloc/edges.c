/* The allocator's state at block boundaries. A block starts as its first predecessor ended; where
 * other edges disagree, leaving SSA adds the moves. Loops are entered with what they do not use
 * already out of the way, so that spills and fills stay outside them.
 *
 * Any number of values may wait in memory, so nothing here goes through all that are live. */
#include "regalloc/slots.h"

/* The slots of that word which hold values. */
static uint64_t taken_slots(const struct zone_state *zone, uint32_t word)
{
    return zone->all.words[word] & ~zone->free.words[word];
}

/* Sets a rank's bit, and keeps the words that have any in order. */
static void mark_rank(struct allocator *allocator, uint32_t rank)
{
    index_vector *words = &allocator->marked_words;
    const uint32_t word = rank / MIR_LEAF_RANKS;

    if (!allocator->rank_marks[word]) {
        vector_push(&allocator->ctx->scratch, words, word);
        uint32_t i = words->count - 1;

        for (; i > 0 && words->items[i - 1] > word; i--)
            words->items[i] = words->items[i - 1];
        words->items[i] = word;
    }
    allocator->rank_marks[word] |= UINT64_C(1) << rank % MIR_LEAF_RANKS;
}

/* Returns where those of the set are that have slots. It lasts until the next call. */
static const struct mir_places *find_residents(struct allocator *allocator,
                                               const struct mir_set *live)
{
    const struct mir_func *func = allocator->func;
    struct mir_placement *end = allocator->residents->items;

    allocator->marked_words.count = 0;
    for (const struct zone_state *zone = allocator->zones;
         live && zone < allocator->zones + MIR_LANE_ZONES; zone++) {
        for (uint32_t word = 0; word * 64 < zone->slots_used; word++) {
            for (uint64_t bits = taken_slots(zone, word); bits; bits &= bits - 1)
                mark_rank(allocator,
                          func->reaches[zone->holders[word * 64 + lowest_bit(bits)]].rank);
        }
    }
    for (uint32_t i = 0; i < allocator->marked_words.count; i++) {
        const uint32_t word = allocator->marked_words.items[i], first = word * MIR_LEAF_RANKS;

        for (uint64_t bits = allocator->rank_marks[word] & mir_set_leaf(live, first); bits;
             bits &= bits - 1) {
            const mir_value value = func->ranked_values[first + lowest_bit(bits)];

            *end++ = (struct mir_placement){value, allocator->values[value].place};
        }
        allocator->rank_marks[word] = 0;
    }
    allocator->residents->count = (uint32_t)(end - allocator->residents->items);
    return allocator->residents;
}

/* Blocks that change nothing share one record. */
static const struct mir_places *record_places(struct allocator *allocator,
                                              const struct mir_set *live)
{
    const struct mir_places *now = find_residents(allocator, live), *last = allocator->last_record;
    const size_t size_bytes = sizeof *now + now->count * sizeof *now->items;

    if (!last || last->count != now->count || memcmp(last, now, size_bytes) != 0)
        allocator->last_record = arena_copy(allocator->func->arena, now, size_bytes);
    return allocator->last_record;
}

void start_edges(struct allocator *allocator)
{
    struct arena *scratch = &allocator->ctx->scratch;
    uint32_t slot_count = 0;

    for (uint32_t zone = 0; zone < MIR_LANE_ZONES; zone++) {
        allocator->zones[zone].free = allocator->zones[zone].all;
        slot_count += allocator->zones[zone].slot_count;
    }
    allocator->residents = mir_new_places(scratch, slot_count);
    allocator->rank_marks =
        arena_array(scratch, uint64_t, allocator->func->values.count / MIR_LEAF_RANKS + 1);
    allocator->func->blocks[IR_ENTRY_BLOCK].entry = record_places(allocator, NULL);
}

void describe_place(const struct allocator *allocator, struct mir_operand *operand)
{
    if (!mir_is_lane_value(allocator->func, operand))
        return;
    operand->slot = allocator->values[operand->value].place.slot;
    if (operand->slot == MIR_NO_SLOT)
        operand->flags |= MIR_IN_MEMORY;
}

void leave_block(struct allocator *allocator)
{
    const struct mir_func *func = allocator->func;
    struct mir_block *block = &func->blocks[allocator->block];

    for (uint32_t s = 0; s < block->succ_count; s++) {
        struct mir_block *succ = &func->blocks[block->succs[s]];
        const struct mir_places *places = record_places(allocator, succ->live_in);

        if (succ->preds.count == 1) {
            succ->entry = places;
            continue;
        }
        const uint32_t index = mir_pred_index(succ, allocator->block);
        block->exit = places;
        for (uint32_t i = 0; i < succ->phi_count; i++)
            describe_place(allocator,
                           mir_operands(func, mir_inst(func, succ->insts.items[i])) + 1 + index);
    }
}

static void adopt_places(struct allocator *allocator, const struct mir_places *places)
{
    for (struct zone_state *zone = allocator->zones; zone < allocator->zones + MIR_LANE_ZONES;
         zone++) {
        for (uint32_t word = 0; word * 64 < zone->slots_used; word++) {
            for (uint64_t bits = taken_slots(zone, word); bits; bits &= bits - 1)
                allocator->values[zone->holders[word * 64 + lowest_bit(bits)]].place.slot =
                    MIR_NO_SLOT;
        }
        zone->free = zone->all;
    }
    for (const struct mir_placement *at = places->items; at < places->items + places->count; at++) {
        allocator->values[at->value].place = at->place;
        occupy_slot(allocator, at->value, at->place.slot);
    }
}

/* A value in a slot counts as stored only if every way in has stored it. */
static void merge_places(struct allocator *allocator, const struct mir_block *block)
{
    for (uint32_t p = 1; allocator->has_spills && p < block->preds.count; p++) {
        const struct mir_places *other = allocator->func->blocks[block->preds.items[p]].exit;

        for (uint32_t i = 0; i < other->count; i++)
            allocator->values[other->items[i].value].place.in_memory &=
                other->items[i].place.in_memory;
    }
}

static const struct mir_set *loop_reads(struct allocator *allocator)
{
    if (!allocator->loop_reads)
        allocator->loop_reads = find_loop_reads(allocator->ctx, allocator->func, NULL);
    return allocator->loop_reads[allocator->block];
}

/* Returns whether the loop's demand is still too much. */
static bool evict_bystanders(struct allocator *allocator, const struct mir_block *header,
                             enum mir_zone zone)
{
    const uint32_t slot_count = allocator->zones[zone].slot_count;

    if (header->demand[zone] <= slot_count)
        return false;
    const struct mir_set *reads = loop_reads(allocator);
    const struct mir_places *residents = find_residents(allocator, header->live_in);
    const uint32_t least =
        header->demand[zone] - mir_set_slots(header->live_in, zone) + mir_set_slots(reads, zone);
    uint32_t demand = least;

    /* The youngest stay, as long as they fit. */
    for (uint32_t i = residents->count; i-- > 0;) {
        const mir_value value = residents->items[i].value;

        if (mir_zone_of(allocator->func, value) != zone ||
            mir_set_has(allocator->func, reads, value))
            continue;
        demand += size_of(allocator, value);
        if (demand > slot_count)
            evict(allocator, value);
    }
    return least > slot_count;
}

static void store_invariants(struct allocator *allocator, const struct mir_block *header,
                             enum mir_zone zone)
{
    const struct mir_places *residents = find_residents(allocator, header->live_in);

    for (uint32_t i = 0; i < residents->count; i++) {
        const mir_value value = residents->items[i].value;

        if (mir_zone_of(allocator->func, value) == zone &&
            !allocator->values[value].is_rematerialisable)
            mark_in_memory(allocator, value);
    }
}

/* Only for a loop whose demand fits, so they are few. */
static void fetch_invariants(struct allocator *allocator, enum mir_zone zone)
{
    index_vector *values = &allocator->invariants;

    values->count = 0;
    mir_set_list(&allocator->ctx->scratch, allocator->func, loop_reads(allocator), 1U << zone,
                 values);
    for (uint32_t i = 0; i < values->count; i++) {
        if (allocator->values[values->items[i]].place.slot != MIR_NO_SLOT)
            continue;
        const uint32_t slot = find_open_slots(allocator, values->items[i]);

        if (slot != MIR_NO_SLOT)
            move_to_slot(allocator, values->items[i], slot);
    }
}

/* Phis first take the slots that their operands leave, before any other can be given those. */
static void define_phis(struct allocator *allocator, const struct mir_block *block)
{
    const struct mir_func *func = allocator->func;

    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < block->phi_count; i++) {
            const struct mir_inst *inst = mir_inst(func, block->insts.items[i]);
            const struct mir_operand *operands = mir_operands(func, inst);
            const mir_value phi = operands[0].value;

            if (!mir_is_lane_value(func, operands) || allocator->values[phi].is_defined)
                continue;
            const uint32_t known =
                ir_is_loop_header(func->shape, allocator->block) ? 1 : inst->operand_count - 1;
            uint32_t slot = allocator->values[phi].hint;

            for (uint32_t k = known; k > 0; k--) {
                if (mir_is_lane_value(func, &operands[k]) &&
                    fits_at(allocator, phi, operands[k].slot))
                    slot = operands[k].slot;
            }
            if (round == 1) {
                slot = obtain_slots(allocator, phi, preferred_slot(allocator, phi));
                unlock_all(allocator);
            }
            if (fits_at(allocator, phi, slot))
                define_value(allocator, phi, slot);
        }
    }
    for (uint32_t i = 0; i < block->phi_count; i++) {
        struct mir_operand *def = mir_operands(func, mir_inst(func, block->insts.items[i]));

        describe_place(allocator, def);
        if (mir_is_lane_value(func, def) && def->flags & MIR_LAST_USE)
            release_slot(allocator, def->value);
    }
}

/* A loop that is sure to evict stores its invariants once, before it starts. One that is not
 * fetches them. */
static void enter_loop(struct allocator *allocator, const struct mir_block *header)
{
    bool will_evict[MIR_LANE_ZONES];

    for (enum mir_zone zone = 0; zone < MIR_ZONE_UNIFORM; zone++)
        will_evict[zone] = evict_bystanders(allocator, header, zone);
    const bool has_splice = clear_for_loop(allocator, header);

    define_phis(allocator, header);
    for (enum mir_zone zone = 0; !has_splice && zone < MIR_ZONE_UNIFORM; zone++) {
        if (will_evict[zone])
            store_invariants(allocator, header, zone);
        else if (allocator->has_spills || allocator->func->rematerialises)
            fetch_invariants(allocator, zone);
    }
}

void enter_block(struct allocator *allocator)
{
    struct mir_block *block = &allocator->func->blocks[allocator->block];

    allocator->output = NULL;
    allocator->position = block->first_position;
    if (block->preds.count < 2) {
        adopt_places(allocator, block->entry);
        return;
    }
    adopt_places(allocator, allocator->func->blocks[block->preds.items[0]].exit);
    if (ir_is_loop_header(allocator->func->shape, allocator->block)) {
        enter_loop(allocator, block);
    } else {
        merge_places(allocator, block);
        define_phis(allocator, block);
    }
    block->entry = record_places(allocator, block->live_in);
}
