/* Which value is in which slot at the allocator's current point, and the moves that change that. */
#ifndef REGALLOC_SLOTS_H
#define REGALLOC_SLOTS_H

#include "regalloc/internal.h"
#include "regalloc/next_use.h"

enum { MAX_SLOTS = MAX_GRF_COUNT, SLOT_WORDS = MAX_SLOTS / 64 };

struct slot_set {
    uint64_t words[SLOT_WORDS];
};

struct zone_state {
    uint32_t slot_count, slots_used;
    uint64_t conflicting; /* for the value in hand, in each word of a set */
    uint32_t cursor;      /* taking slots in turn keeps neighbours from waiting for each other */
    struct slot_set all, free;
    struct slot_set locked;       /* by the current instruction */
    struct slot_set wanted;       /* by a value that has yet to be defined */
    mir_value holders[MAX_SLOTS]; /* of the slots that are not free; 0 for a passing copy */
};

struct value_state {
    struct mir_place place;
    uint16_t hint; /* a slot that would save a copy, or MIR_NO_SLOT */
    bool is_defined, is_repeatable;
    bool comes_from_phi; /* it is one, or is computed from such a value at its last use */
    mir_value phi;       /* one that takes it as an operand */
    mir_value heir;      /* a phi's operand that ends a chain of values, each dying into the next */
    uint32_t ternary_use; /* the index of the first source of a three-source user, or 0 */
    uint32_t group_use;   /* 1 + the index of the first operand of a group that it is in */
};

/* Sets of the lane zone's slots, which repeat with this period. A bundle's low bit is its bank. */
enum { BANK_PERIOD = 64, MAX_BUNDLES = 32, TERNARY_SOURCES = 3 };
struct banks {
    uint64_t banks[2], bundles[MAX_BUNDLES];
    uint8_t bundle_of[BANK_PERIOD];
};

struct allocator {
    struct context *ctx;
    const struct mir_unit *unit;
    struct mir_func *func;
    struct zone_state zones[MIR_LANE_ZONES];
    struct banks banks;
    struct value_state *values;
    bool *is_spilled;
    bool has_spills;
    struct next_uses next_uses; /* found when first needed, from the blocks as they came */

    ir_block_id block;
    uint32_t position;
    index_vector *output; /* null at a block's entry, where moves belong on the edges */
};

static inline bool slot_set_has(const struct slot_set *set, uint32_t slot)
{
    return set->words[slot / 64] >> slot % 64 & 1;
}

static inline void slot_set_add(struct slot_set *set, uint32_t slot)
{
    set->words[slot / 64] |= UINT64_C(1) << slot % 64;
}

static inline void slot_set_remove(struct slot_set *set, uint32_t slot)
{
    set->words[slot / 64] &= ~(UINT64_C(1) << slot % 64);
}

static inline struct zone_state *zone_of(struct allocator *allocator, mir_value value)
{
    return &allocator->zones[mir_zone_of(allocator->func, value)];
}

static inline bool slot_is_open(const struct zone_state *zone, uint32_t slot)
{
    return slot < zone->slot_count && slot_set_has(&zone->free, slot) &&
           !slot_set_has(&zone->locked, slot);
}

static inline void occupy_slot(struct allocator *allocator, mir_value value, uint32_t slot)
{
    struct zone_state *zone = zone_of(allocator, value);

    zone->holders[slot] = value;
    zone->slots_used = max_u32(zone->slots_used, slot + 1);
    slot_set_remove(&zone->free, slot);
    allocator->values[value].place.slot = (uint16_t)slot;
}

static inline void release_slot(struct allocator *allocator, mir_value value)
{
    struct mir_place *place = &allocator->values[value].place;

    if (place->slot != MIR_NO_SLOT)
        slot_set_add(&zone_of(allocator, value)->free, place->slot);
    place->slot = MIR_NO_SLOT;
}

uint64_t distance_to_next_use(struct allocator *allocator, mir_value value);

/* These return MIR_NO_SLOT if there is none that is free and unlocked. */
uint32_t find_open_slot(struct zone_state *zone);
uint32_t find_open_run(struct zone_state *zone, uint32_t count);

/* Returns an open slot, the hinted one if it can, evicting the value needed last if it must. */
uint32_t obtain_slot(struct allocator *allocator, struct zone_state *zone, uint32_t hint);
/* Locks `count` adjacent slots and clears them of all but the `members` (may be null) that are in
 * their place already. Returns the first. */
uint32_t obtain_window(struct allocator *allocator, struct zone_state *zone, uint32_t count,
                       const struct mir_operand *members);

/* Puts a copy of the value in a slot, from wherever it is, and leaves its place as it was. */
void copy_to_slot(struct allocator *allocator, mir_value value, uint32_t slot);
void move_to_slot(struct allocator *allocator, mir_value value, uint32_t slot);
void mark_in_memory(struct allocator *allocator, mir_value value);
void evict(struct allocator *allocator, mir_value value);

/* Records a definition, and asks the values that it meets in phis for the same slot. */
void define_value(struct allocator *allocator, mir_value value, uint32_t slot);
/* The hint, after choosing a run for the value's group if it is the first of one. */
uint32_t preferred_slot(struct allocator *allocator, mir_value value);
void find_affinities(struct allocator *allocator);

static inline bool is_ternary(const struct mir_inst *inst)
{
    return inst->op == MIR_ALU && inst->test_count == 0 &&
           inst->operand_count == 1 + TERNARY_SOURCES;
}

void find_banks(struct allocator *allocator);
/* Those that would put the value in conflict with the other sources of its user. */
uint64_t conflicting_slots(const struct allocator *allocator, mir_value value);
uint32_t count_bank_conflicts(const struct allocator *allocator);

/* Sets up the state at the current block's entry, and records it there. */
void enter_block(struct allocator *allocator);
/* Records the state on the edges that leave the current block. */
void leave_block(struct allocator *allocator);
/* Makes an operand say where its value is, for a parallel copy. */
void describe_place(const struct allocator *allocator, struct mir_operand *operand);

#endif
