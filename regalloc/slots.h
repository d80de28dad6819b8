/* Which value is in which slot at the allocator's current point, and the moves that change that. */
#ifndef REGALLOC_SLOTS_H
#define REGALLOC_SLOTS_H

#include "regalloc/internal.h"
#include "regalloc/next_use.h"

enum { MAX_SLOTS = MIR_MAX_SLOTS, SLOT_WORDS = MAX_SLOTS / 64 };

struct slot_set {
    uint64_t words[SLOT_WORDS];
};

struct zone_state {
    uint32_t slot_count, slots_used;
    uint32_t seam;        /* as in its layout */
    uint64_t conflicting; /* for the value in hand, in each word of a set */
    uint32_t cursor;      /* taking slots in turn keeps neighbours from waiting for each other */
    uint32_t floor;       /* single values keep above it while they can, to leave runs the rest */
    struct slot_set all, free;
    struct slot_set locked;       /* by the current instruction */
    struct slot_set wanted;       /* by a value that has yet to be defined */
    mir_value holders[MAX_SLOTS]; /* of the slots that are not free; 0 for a passing copy */
};

/* What a dpas reads a run as. Any other run counts as sums. */
enum matrix_role { ROLE_SUMS, ROLE_A, ROLE_B };

struct value_state {
    struct mir_place place; /* without a slot it is in memory, unless it is rematerialisable */
    uint16_t hint;          /* a slot that would save a copy, or MIR_NO_SLOT */
    bool is_defined, is_rematerialisable;
    /* 1 for a phi or what else starts a chain, and one more for each value that is computed from
     * the one before at its last use. 0 outside chains. */
    uint8_t chain_depth;
    uint8_t role;        /* enum matrix_role */
    mir_value phi;       /* one that takes it as an operand */
    mir_value chain_end; /* a phi's operand or a run's part, which the chain leads to */
    uint32_t rivals[2]; /* the index of the first source of a user with two, and with three; or 0 */
    uint32_t collect;   /* 1 + an instruction that makes it a part of a run */
    mir_value first_part; /* of a run that is split */
};

/* A value that outlives a run it is collected into keeps no slot of its own, if the run is only
 * read and at once: it takes its part back afterwards. */
struct loan {
    mir_value value, run;
    uint32_t part; /* becomes its slot when the loan ends */
};

/* Sets of a zone's slots, taken to repeat with this period. A bundle's low bit is its bank. */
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
    struct banks banks[MIR_ZONE_NARROW];
    bool has_triples[MIR_LANE_ZONES]; /* three lane values that one instruction reads */
    struct value_state *values;
    bool *is_spilled;
    bool has_spills;
    VECTOR(struct loan) loans;
    struct next_uses next_uses;  /* found when first needed, from the blocks as they came */
    struct mir_set **loop_reads; /* likewise */

    /* For edges.c alone. */
    const struct mir_places *last_record;
    struct mir_places *residents;
    uint64_t *rank_marks; /* a bit for each; all clear between uses */
    index_vector marked_words, invariants;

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

static inline uint32_t size_of(const struct allocator *allocator, mir_value value)
{
    return mir_class_of(allocator->func, value).size;
}

/* Whether the value could go there as things are. */
static inline bool fits_at(struct allocator *allocator, mir_value value, uint32_t slot)
{
    const struct mir_class class = mir_class_of(allocator->func, value);

    for (uint32_t part = 0; part < class.size; part++) {
        if (!slot_is_open(&allocator->zones[class.zone], slot + part))
            return false;
    }
    return (slot & (class.alignment - 1U)) == 0 &&
           !mir_spans_seam(allocator->zones[class.zone].seam, slot, class.size);
}

static inline void occupy_slot(struct allocator *allocator, mir_value value, uint32_t slot)
{
    struct zone_state *zone = zone_of(allocator, value);
    const uint32_t end = slot + size_of(allocator, value);

    allocator->values[value].place.slot = (uint16_t)slot;
    zone->slots_used = max_u32(zone->slots_used, end);
    for (; slot < end; slot++) {
        zone->holders[slot] = value;
        slot_set_remove(&zone->free, slot);
    }
}

static inline void release_slot(struct allocator *allocator, mir_value value)
{
    struct mir_place *place = &allocator->values[value].place;

    for (uint32_t part = 0; place->slot != MIR_NO_SLOT && part < size_of(allocator, value); part++)
        slot_set_add(&zone_of(allocator, value)->free, place->slot + part);
    place->slot = MIR_NO_SLOT;
}

/* Keeps a value that has its slots from being evicted, and them from being given out. */
static inline void lock_value(struct allocator *allocator, mir_value value)
{
    for (uint32_t part = 0; part < size_of(allocator, value); part++)
        slot_set_add(&zone_of(allocator, value)->locked,
                     allocator->values[value].place.slot + part);
}

static inline void unlock_all(struct allocator *allocator)
{
    for (uint32_t zone = 0; zone < MIR_LANE_ZONES; zone++)
        allocator->zones[zone].locked = (struct slot_set){0};
}

/* Adding instructions moves the operands, so they are named by index. */
static inline struct mir_operand *operand_at(const struct allocator *allocator, uint32_t index)
{
    return &allocator->func->operands.items[index];
}

static inline void release_last_uses(struct allocator *allocator, uint32_t first, uint32_t end)
{
    for (uint32_t index = first; index < end; index++) {
        if (operand_at(allocator, index)->flags & MIR_LAST_USE)
            release_slot(allocator, operand_at(allocator, index)->value);
    }
}

static inline bool dies_in(const struct mir_func *func, const struct mir_inst *inst,
                           mir_value value)
{
    const struct mir_operand *operands = mir_operands(func, inst);

    for (uint32_t k = inst->def_count; k < inst->operand_count; k++) {
        if (operands[k].flags & MIR_LAST_USE && operands[k].value == value)
            return true;
    }
    return false;
}

/* slots.c */

uint64_t distance_to_next_use(struct allocator *allocator, mir_value value);
/* These return MIR_NO_SLOT if there is none that is free and unlocked. */
uint32_t find_open_slot(struct zone_state *zone);
uint32_t find_open_slots(struct allocator *allocator, mir_value value);
bool has_open_slot(const struct zone_state *zone);
/* Call at the start of each block. */
void reset_floors(struct allocator *allocator);
void advance_cursor(struct zone_state *zone, uint32_t end);
/* Returns open slots for the value, the hinted ones if it can, evicting what is needed last if it
 * must. Runs choose first: when one does, only other runs may be locked. */
uint32_t obtain_slots(struct allocator *allocator, mir_value value, uint32_t hint);
/* Moves a value out of its locked slot; if there is no room, it or another is evicted. */
void displace(struct allocator *allocator, mir_value value);
/* The slot of the value that is best evicted, or of the best run; MIR_NO_SLOT if all are locked. */
uint32_t best_to_evict(struct allocator *allocator, const struct zone_state *zone, bool wants_run);
void add_to_output(struct allocator *allocator, mir_inst_id inst);
void copy_part_to_slot(struct allocator *allocator, mir_value value, uint32_t part, uint32_t slot);
/* Puts a copy of the value in a slot, from wherever it is, and leaves its place as it was. */
void copy_to_slot(struct allocator *allocator, mir_value value, uint32_t slot);
void move_to_slot(struct allocator *allocator, mir_value value, uint32_t slot);
void mark_in_memory(struct allocator *allocator, mir_value value);
void evict(struct allocator *allocator, mir_value value);
/* Moves what is in a locked slot elsewhere, or to memory, if it outlives the instruction. */
void vacate_slot(struct allocator *allocator, const struct mir_inst *inst,
                 const struct zone_state *zone, uint32_t slot);

/* splices.c */

/* Starts a loop with its phis and invariants clear of its splices. Returns whether it has any. */
bool clear_for_loop(struct allocator *allocator, const struct mir_block *header);
void assign_splice(struct allocator *allocator, const struct mir_inst *inst);

/* runs.c */

/* Locks adjacent slots for a run, and clears them of all but the `parts` (may be null) that are in
 * their place already. Returns the first. */
uint32_t obtain_window(struct allocator *allocator, mir_value run, const struct mir_operand *parts);
/* Fetches and locks the runs that an instruction reads, and defines those that it makes. */
void place_runs(struct allocator *allocator, const struct mir_inst *inst);
/* `index` is its place in the block. */
void assign_collect(struct allocator *allocator, const struct mir_inst *inst, uint32_t index);
void assign_split(struct allocator *allocator, const struct mir_inst *inst);
/* Call when the runs' user is done with them. */
void end_loans(struct allocator *allocator);

/* hints.c */

/* Records a definition, and asks the values that it meets in phis for the same slot. */
void define_value(struct allocator *allocator, mir_value value, uint32_t slot);
/* The hint, after choosing slots for the run that the value will be a part of. */
uint32_t preferred_slot(struct allocator *allocator, mir_value value);
/* Asks that what the parts of a run that has just ended lead to form the next run in its place. */
void plan_successors(struct allocator *allocator, const struct mir_inst *split);
void find_affinities(struct allocator *allocator);

/* banks.c */

void note_rivals(struct allocator *allocator, const struct mir_inst *inst);
/* Call after that, and before the zones are set up. */
void place_seams(const struct allocator *allocator, struct mir_layout *layout);
void find_banks(struct allocator *allocator);
/* Those that would put the value in conflict with the other sources of its user. */
uint64_t conflicting_slots(const struct allocator *allocator, mir_value value);
/* The slots where a run among matrices would best not start. */
uint64_t conflicting_starts(const struct allocator *allocator, mir_value run);
uint32_t count_bank_conflicts(const struct allocator *allocator);

/* edges.c */

/* Call once the zones have their slots. */
void start_edges(struct allocator *allocator);
/* Sets up the state at the current block's entry, and records it there. */
void enter_block(struct allocator *allocator);
/* Records the state on the edges that leave the current block. */
void leave_block(struct allocator *allocator);
/* Makes an operand say where its value is, for a parallel copy. */
void describe_place(const struct allocator *allocator, struct mir_operand *operand);

#endif
