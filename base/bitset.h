/* Dense sets of small indices. */
#ifndef BASE_BITSET_H
#define BASE_BITSET_H

#include "base/arena.h"
#include "base/bits.h"

struct bitset {
    uint64_t *words;
    uint32_t word_count;
};

static inline struct bitset bitset_new(struct arena *arena, uint32_t index_count)
{
    const uint32_t word_count = index_count / 64 + 1;

    return (struct bitset){arena_array(arena, uint64_t, word_count), word_count};
}

static inline bool bitset_has(const struct bitset *set, uint32_t index)
{
    return set->words[index / 64] >> index % 64 & 1;
}

/* Returns whether the index is new to the set. */
static inline bool bitset_add(struct bitset *set, uint32_t index)
{
    const bool is_new = !bitset_has(set, index);

    set->words[index / 64] |= UINT64_C(1) << index % 64;
    return is_new;
}

#endif
