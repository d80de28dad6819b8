#include "ir/debug/source.h"

#include <stdlib.h>

static bool is_composite(enum ir_entry_tag tag)
{
    return tag == IR_TAG_CLASS || tag == IR_TAG_STRUCTURE || tag == IR_TAG_UNION;
}

/* Such as members: the reader makes them for their parent. */
static bool is_part(const struct ir_entry *entry)
{
    return entry->tag == IR_TAG_MEMBER || entry->tag == IR_TAG_INHERITANCE ||
           entry->tag == IR_TAG_ENUMERATOR || entry->tag == IR_TAG_DIMENSION ||
           (entry->tag == IR_TAG_PARAMETER && entry->number == 0);
}

static bool may_contain(enum ir_entry_tag parent, const struct ir_entry *child)
{
    if (child->tag == IR_TAG_BLOCK || ir_is_variable(child->tag))
        return ir_is_scope(parent) ||
               (parent == IR_TAG_NAMESPACE && child->flags & IR_ENTRY_STATIC);
    return parent == IR_TAG_NAMESPACE || (is_composite(parent) && child->tag != IR_TAG_FUNCTION &&
                                          child->tag != IR_TAG_NAMESPACE);
}

static uint32_t fitting_parent(const struct ir_source *source, const struct ir_entry *entry)
{
    uint32_t parent = 0, steps = 0;

    for (uint32_t at = entry->parent; at != 0; at = ir_entry(source, at)->parent) {
        if (++steps > IR_MAX_NESTING)
            return 0;
        if (parent == 0 && may_contain(ir_entry(source, at)->tag, entry))
            parent = at;
    }
    return parent;
}

void ir_link_entries(struct arena *scratch, struct ir_source *source)
{
    const uint32_t count = source->entries.count;
    uint32_t *keys = arena_array(scratch, uint32_t, count);

    for (uint32_t i = 1; i < count; i++) {
        struct ir_entry *entry = ir_entry(source, i);

        if (!is_part(entry))
            entry->parent = fitting_parent(source, entry);
        keys[i] = entry->tag == IR_TAG_PARAMETER ? (uint32_t)entry->number : UINT32_MAX;
    }
    const uint32_t *order = ir_sort_by_key(scratch, keys, count);

    for (uint32_t i = count; i-- > 1;) {
        struct ir_entry *entry = ir_entry(source, order[i]),
                        *parent = ir_entry(source, entry->parent);
        const bool is_stray =
            ir_is_variable(entry->tag) && !(entry->flags & IR_ENTRY_STATIC) && entry->parent == 0;

        if (entry->tag == IR_TAG_BLOCK || is_stray)
            continue;
        entry->next_sibling = parent->first_child;
        parent->first_child = order[i];
    }
}

/* Types may form cycles, so the walk is bounded. */
uint32_t ir_source_type_bytes(const struct ir_source *source, uint32_t type)
{
    uint64_t bytes = 1;

    for (uint32_t steps = 0; type != 0 && steps < IR_MAX_NESTING && bytes <= UINT32_MAX; steps++) {
        const struct ir_entry *entry = ir_entry(source, type);

        if (entry->size_bits != 0) {
            bytes *= min_u64((entry->size_bits - 1) / 8 + 1, UINT32_MAX);
            return bytes < UINT32_MAX ? (uint32_t)bytes : 0;
        }
        if (entry->tag == IR_TAG_ARRAY) /* a vector of three takes the room of four */
            bytes *= entry->number + (entry->flags & IR_ENTRY_VECTOR && entry->number == 3);
        type = entry->type;
    }
    return 0;
}

static int compare_pairs(const void *a, const void *b)
{
    const uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

    return (first > second) - (first < second);
}

uint32_t *ir_sort_by_key(struct arena *arena, const uint32_t *keys, uint32_t count)
{
    uint64_t *pairs = arena_raw_array(arena, uint64_t, count);
    uint32_t *order = arena_raw_array(arena, uint32_t, count);
    bool is_sorted = true;

    for (uint32_t i = 0; i < count; i++) {
        pairs[i] = (uint64_t)keys[i] << 32 | i;
        is_sorted &= i == 0 || keys[i - 1] <= keys[i];
    }
    if (!is_sorted)
        qsort(pairs, count, sizeof *pairs, compare_pairs);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (uint32_t)pairs[i];
    return order;
}
