#define _POSIX_C_SOURCE 200809L
#include "adapter/front_end/words.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_SLOT_COUNT = 256, SLOTS_PER_WORD = 2 };

static uint32_t *find_slot(const struct word_set *set, struct word word)
{
    for (uint64_t i = XXH3_64bits(word.start, word.length);; i++) {
        uint32_t *slot = &set->slots[i & (set->slot_count - 1)];

        if (*slot == 0 || is_same_word(set->words[*slot - 1], word))
            return slot;
    }
}

static bool grow(struct word_set *set)
{
    uint32_t slot_count = set->slot_count > 0 ? set->slot_count * 2 : FIRST_SLOT_COUNT;
    uint32_t *slots = slot_count > 0 ? calloc(slot_count, sizeof *slots) : NULL;
    struct word *words =
        slots != NULL ? realloc(set->words, slot_count / SLOTS_PER_WORD * sizeof *words) : NULL;

    if (words == NULL) {
        free(slots);
        set->is_out_of_memory = true;
        return false;
    }
    free(set->slots);
    set->words = words;
    set->slots = slots;
    set->slot_count = slot_count;
    for (uint32_t i = 0; i < set->count; i++)
        *find_slot(set, words[i]) = i + 1;
    return true;
}

uint32_t words_find(const struct word_set *set, struct word word)
{
    return set->count > 0 ? *find_slot(set, word) - 1 : NO_WORD;
}

uint32_t words_add(struct word_set *set, struct word word)
{
    if (set->count == set->slot_count / SLOTS_PER_WORD && !grow(set))
        return NO_WORD;
    uint32_t *slot = find_slot(set, word);

    if (*slot == 0) {
        word.start = strndup(word.start, word.length);
        set->is_out_of_memory |= word.start == NULL;
        if (word.start == NULL)
            return NO_WORD;
        set->words[set->count++] = word;
        *slot = set->count;
    }
    return *slot - 1;
}

void words_free(struct word_set *set)
{
    for (uint32_t i = 0; i < set->count; i++)
        free((char *)set->words[i].start);
    free(set->words);
    free(set->slots);
    *set = (struct word_set){0};
}
