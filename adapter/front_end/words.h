/* Sets of the words of C text: its identifiers and numbers. */
#ifndef ADAPTER_FRONT_END_WORDS_H
#define ADAPTER_FRONT_END_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct word {
    const char *start;
    size_t length;
};

#define WORD(literal) ((struct word){literal, sizeof(literal) - 1})
#define NO_WORD UINT32_MAX

/* Keeps copies of its words, numbered in the order of their first addition. Starts zeroed. */
struct word_set {
    struct word *words;
    uint32_t count;
    uint32_t *slots; /* a word's number plus one, or 0 */
    uint32_t slot_count;
    bool is_out_of_memory;
};

static inline bool is_word_character(char c)
{
    return (unsigned)((c | ' ') - 'a') <= 'z' - 'a' || (unsigned)(c - '0') <= 9 || c == '_';
}

/* Empty if no word starts there. */
static inline struct word word_at(const char *text)
{
    struct word word = {text, 0};

    while (is_word_character(text[word.length]))
        word.length++;
    return word;
}

static inline bool is_same_word(struct word a, struct word b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* These two return the word's number, or NO_WORD. */
uint32_t words_find(const struct word_set *set, struct word word);
uint32_t words_add(struct word_set *set, struct word word);
void words_free(struct word_set *set);

#endif
