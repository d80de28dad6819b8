/* The front end's headers, and where they declare each built-in function. */
#ifndef ADAPTER_FRONT_END_HEADERS_H
#define ADAPTER_FRONT_END_HEADERS_H

#include "adapter/front_end/words.h"

/* In the order in which clang reads them: opencl-c-base.h, opencl-c.h and Intel's CTHeader.h. */
enum header_kind { HEADER_BASE, HEADER_STANDARD, HEADER_INTEL, HEADER_COUNT };

/* A macro call has one for each function that it declares, all with the same text. */
struct declaration {
    const char *start, *end;
    uint32_t function;
};

struct header {
    const char *text;
    struct declaration *declarations;
    size_t declaration_count, capacity;
};

struct headers {
    struct header files[HEADER_COUNT];
    struct word_set functions;
    /* What the rest of the text names. Poison does not reach a macro that was defined before it. */
    struct word_set needed;
    /* A macro from the command line can change these: a word of plain declarations only those
     * declarations, and a word of a condition, a type or an expansion anything. */
    struct word_set declared, exposed;
    bool is_out_of_memory;
};

/* The texts must outlive the result. Returns false if memory ran out. */
bool headers_index(struct headers *headers, const char *const texts[HEADER_COUNT]);

/* Keeps each function that has the word in a declaration. */
void headers_keep_mentions(const struct headers *headers, struct word word, bool *is_kept);

/* Returns a copy to free, or null. Lines keep their numbers, and the last header ends by poisoning
 * the functions that were left out. */
char *headers_shorten(const struct headers *headers, enum header_kind kind, const bool *is_kept);

#endif
