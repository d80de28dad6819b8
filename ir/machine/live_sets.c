/* Recursion follows the bits of a rank, so it is at most 26 deep. */
#include "ir/machine/live_sets.h"

static bool covers(const struct mir_set *set, uint32_t rank)
{
    return rank - set->first < set->span;
}

static bool is_in_upper_half(const struct mir_set *set, uint32_t rank)
{
    return rank & set->span / 2;
}

static struct mir_set *new_node(const struct mir_set_editor *editor, uint32_t rank, uint32_t span)
{
    struct mir_set *node = arena_new(editor->arena, struct mir_set);

    node->first = rank & ~(span - 1);
    node->span = span;
    node->edition = editor->edition;
    return node;
}

/* Of two sets that cover different ranks. */
static struct mir_set *join(const struct mir_set_editor *editor, struct mir_set *a,
                            struct mir_set *b)
{
    struct mir_set *node = new_node(editor, a->first, 2U << highest_bit(a->first ^ b->first));

    node->halves[a->first > b->first] = a;
    node->halves[a->first < b->first] = b;
    for (uint32_t zone = 0; zone < MIR_LANE_ZONES; zone++)
        node->slots[zone] = a->slots[zone] + b->slots[zone];
    return node;
}

static struct mir_set *changeable(const struct mir_set_editor *editor, struct mir_set *set)
{
    if (set->edition == editor->edition)
        return set;
    struct mir_set *copy = arena_raw_array(editor->arena, struct mir_set, 1);

    *copy = *set;
    copy->edition = editor->edition;
    copy->superset = NULL;
    return copy;
}

/* Adds a value that is missing, or removes one that is there. */
static struct mir_set *toggle(const struct mir_set_editor *editor, struct mir_set *set,
                              mir_value value, bool adds)
{
    const uint32_t rank = editor->func->reaches[value].rank;
    const struct mir_class class = mir_class_of(editor->func, value);

    if (set && !covers(set, rank))
        return join(editor, set, toggle(editor, NULL, value, adds));
    set = set ? changeable(editor, set) : new_node(editor, rank, MIR_LEAF_RANKS);
    set->slots[class.zone] += adds ? class.size : 0U - class.size;
    if (set->span == MIR_LEAF_RANKS) {
        set->bits ^= UINT64_C(1) << rank % MIR_LEAF_RANKS;
        return set->bits ? set : NULL;
    }
    const bool side = is_in_upper_half(set, rank);

    set->halves[side] = toggle(editor, set->halves[side], value, adds);
    return set->halves[side] ? set : set->halves[!side];
}

struct mir_set *mir_set_add(struct mir_set_editor *editor, struct mir_set *set, mir_value value)
{
    return mir_set_has(editor->func, set, value) ? set : toggle(editor, set, value, true);
}

struct mir_set *mir_set_remove(struct mir_set_editor *editor, struct mir_set *set, mir_value value)
{
    return mir_set_has(editor->func, set, value) ? toggle(editor, set, value, false) : set;
}

static struct mir_set *unite_leaves(const struct mir_set_editor *editor, struct mir_set *a,
                                    struct mir_set *b)
{
    if (!(b->bits & ~a->bits))
        return a;
    if (!(a->bits & ~b->bits))
        return b;
    for (uint64_t bits = b->bits & ~a->bits; bits; bits &= bits - 1)
        a = toggle(editor, a, editor->func->ranked_values[b->first + lowest_bit(bits)], true);
    return a;
}

static struct mir_set *unite(const struct mir_set_editor *editor, struct mir_set *a,
                             struct mir_set *b);

/* `inner` covers the same ranks as `outer`, or some of one half. */
static struct mir_set *unite_halves(const struct mir_set_editor *editor, struct mir_set *outer,
                                    struct mir_set *inner)
{
    struct mir_set *parts[2] = {NULL, NULL};

    if (inner->span == outer->span)
        memcpy(parts, inner->halves, sizeof parts);
    else
        parts[is_in_upper_half(outer, inner->first)] = inner;
    struct mir_set *low = unite(editor, outer->halves[0], parts[0]);
    struct mir_set *high = unite(editor, outer->halves[1], parts[1]);

    if (low == outer->halves[0] && high == outer->halves[1])
        return outer;
    return low == parts[0] && high == parts[1] ? inner : join(editor, low, high);
}

static struct mir_set *unite(const struct mir_set_editor *editor, struct mir_set *a,
                             struct mir_set *b)
{
    if (!b || a == b || (a && b->superset == a))
        return a;
    if (!a || a->superset == b)
        return b;
    struct mir_set *outer = a->span < b->span ? b : a, *inner = outer == a ? b : a;
    struct mir_set *both = !covers(outer, inner->first)    ? join(editor, a, b)
                           : outer->span == MIR_LEAF_RANKS ? unite_leaves(editor, a, b)
                                                           : unite_halves(editor, outer, inner);

    a->superset = b->superset = both;
    return both;
}

struct mir_set *mir_set_union(struct mir_set_editor *editor, struct mir_set *a, struct mir_set *b)
{
    return mir_set_keep(editor, unite(editor, mir_set_keep(editor, a), b));
}

void mir_set_list(struct arena *arena, const struct mir_func *func, const struct mir_set *set,
                  uint32_t zones, index_vector *members)
{
    uint32_t present = 0;

    for (enum mir_zone zone = 0; zone < MIR_ZONE_UNIFORM; zone++)
        present |= (uint32_t)(mir_set_slots(set, zone) > 0) << zone;
    if (!(present & zones))
        return;
    if (set->span > MIR_LEAF_RANKS) {
        mir_set_list(arena, func, set->halves[0], zones, members);
        mir_set_list(arena, func, set->halves[1], zones, members);
        return;
    }
    vector_reserve(arena, members, (size_t)members->count + MIR_LEAF_RANKS);
    const mir_value *values = func->ranked_values + set->first;
    mir_value *end = members->items + members->count;

    for (uint64_t bits = set->bits; bits; bits &= bits - 1) {
        const mir_value value = values[lowest_bit(bits)];

        if (!(present & ~zones) || zones >> mir_zone_of(func, value) & 1)
            *end++ = value;
    }
    members->count = (uint32_t)(end - members->items);
}

struct mir_places *mir_new_places(struct arena *arena, uint32_t capacity)
{
    struct mir_places *places =
        arena_allocate(arena, sizeof *places + capacity * sizeof *places->items);

    places->count = 0;
    return places;
}

const struct mir_places *mir_all_places(struct arena *arena, const struct mir_func *func,
                                        const struct mir_set *live, const struct mir_places *places)
{
    index_vector values = {0};
    uint32_t next = 0;

    mir_set_list(arena, func, live, MIR_ALL_LANE_ZONES, &values);
    struct mir_places *all = mir_new_places(arena, values.count + places->count);

    for (uint32_t i = 0; i < values.count; i++) {
        const mir_value value = values.items[i];

        all->items[all->count++] =
            next < places->count && places->items[next].value == value
                ? places->items[next++]
                : (struct mir_placement){value, mir_place_without_slot(func, value)};
    }
    while (next < places->count)
        all->items[all->count++] = places->items[next++];
    return all;
}
