/* Sets of the lane values that outlive their blocks. They share what they have in common, so a set
 * costs as much as it differs from the one that it was made of, however many values pass through.
 *
 * A set is a Patricia tree over the values' ranks, with 64 to a leaf. Null is the empty one. */
#ifndef IR_LIVE_SETS_H
#define IR_LIVE_SETS_H

#include "ir/machine/mir.h"

enum { MIR_LEAF_RANKS = 64 };

struct mir_set {
    uint32_t first, span;           /* the ranks that it covers: an aligned power of two */
    uint32_t slots[MIR_LANE_ZONES]; /* that its members take */
    uint32_t edition;               /* in which it may change in place */
    const struct mir_set *superset; /* the last that a union found, which saves the next one */
    union {
        uint64_t bits;
        struct mir_set *halves[2]; /* neither is empty */
    };
};

/* Adding and removing use up the old set, unless it has been kept or been part of a union. */
struct mir_set_editor {
    struct arena *arena;
    const struct mir_func *func;
    uint32_t edition;
};

struct mir_set *mir_set_add(struct mir_set_editor *editor, struct mir_set *set, mir_value value);
struct mir_set *mir_set_remove(struct mir_set_editor *editor, struct mir_set *set, mir_value value);
struct mir_set *mir_set_union(struct mir_set_editor *editor, struct mir_set *a, struct mir_set *b);

static inline struct mir_set *mir_set_keep(struct mir_set_editor *editor, struct mir_set *set)
{
    editor->edition++;
    return set;
}

/* The members among the ranks that share a leaf with this one. */
static inline uint64_t mir_set_leaf(const struct mir_set *set, uint32_t rank)
{
    if (!set)
        return 0;
    while (set->span > MIR_LEAF_RANKS)
        set = set->halves[(rank & set->span / 2) != 0];
    return rank - set->first < MIR_LEAF_RANKS ? set->bits : 0;
}

static inline bool mir_set_has(const struct mir_func *func, const struct mir_set *set,
                               mir_value value)
{
    const uint32_t rank = func->reaches[value].rank;

    return rank && mir_set_leaf(set, rank) >> rank % MIR_LEAF_RANKS & 1;
}

static inline uint32_t mir_set_slots(const struct mir_set *set, enum mir_zone zone)
{
    return set ? set->slots[zone] : 0;
}

/* Appends the members in ascending order. `zones` has a bit for each zone that is wanted. */
enum { MIR_ALL_LANE_ZONES = (1 << MIR_LANE_ZONES) - 1 };
void mir_set_list(struct arena *arena, const struct mir_func *func, const struct mir_set *set,
                  uint32_t zones, index_vector *members);

/* Where a live value is that has no slot. */
static inline struct mir_place mir_place_without_slot(const struct mir_func *func, mir_value value)
{
    const struct mir_inst *definition = mir_inst(func, func->definitions[value]);

    return (struct mir_place){MIR_NO_SLOT, !(definition->flags & MIR_REMATERIALISABLE)};
}

struct mir_places *mir_new_places(struct arena *arena, uint32_t capacity);
/* Returns the places with those that they imply for the rest of `live`. That is a long list for
 * each block, so it is only for dumps and checks. */
const struct mir_places *mir_all_places(struct arena *arena, const struct mir_func *func,
                                        const struct mir_set *live,
                                        const struct mir_places *places);

#endif
