#define _GNU_SOURCE
#include "adapter/front_end/macros.h"

#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n\\"

enum { MAX_PARAMETERS = 8, MAX_EXPANSION_BYTES = 8192 };

struct list {
    struct word words[MAX_PARAMETERS];
    size_t count;
    const char *end;
};

void macros_define(struct macros *macros, const char *name, const char *end)
{
    struct word word = word_at(name);
    uint32_t number = words_add(&macros->names, word);

    macros->is_incomplete |= number == NO_WORD || macros->count == MAX_DEFINITIONS;
    if (!macros->is_incomplete)
        macros->definitions[macros->count++] = (struct definition){number, name + word.length, end};
}

/* Single words, in parentheses and between commas. */
static bool read_list(const char *at, struct list *list)
{
    list->count = 0;
    for (char separator = '('; *at == separator && list->count < MAX_PARAMETERS; separator = ',') {
        struct word word = word_at(at + 1 + strspn(at + 1, SPACES));

        list->words[list->count++] = word;
        at = word.start + word.length;
        at += strspn(at, SPACES);
    }
    list->end = at + 1;
    return list->count > 0 && *at == ')';
}

/* Returns the end of what it wrote, or null. */
static char *substitute(const struct definition *definition, const struct list *arguments,
                        char *out, const char *limit)
{
    struct list parameters;

    if (!read_list(definition->after_name, &parameters) || parameters.count != arguments->count)
        return NULL;
    for (const char *at = parameters.end; at < definition->end;) {
        const char *next = at + strspn(at, SPACES);
        struct word piece = word_at(at);

        if (next < definition->end && next[0] == '#' && next[1] == '#') {
            at = next + 2 + strspn(next + 2, SPACES);
            continue;
        }
        if (next > at) {
            piece = memchr(at, '\n', (size_t)(next - at)) != NULL ? WORD("\n") : WORD(" ");
            at = next;
        } else if (piece.length == 0) {
            piece.length = 1;
            if (*at++ == '#')
                return NULL;
        } else {
            size_t i = 0;

            at += piece.length;
            while (i < parameters.count && !is_same_word(piece, parameters.words[i]))
                i++;
            piece = i < parameters.count ? arguments->words[i] : piece;
        }
        if (piece.length >= (size_t)(limit - out))
            return NULL;
        out = mempcpy(out, piece.start, piece.length);
    }
    if (out == limit)
        return NULL;
    *out = '\n';
    return out + 1;
}

char *macros_expand(const struct macros *macros, const char *call)
{
    const struct word word = word_at(call);
    const uint32_t name = words_find(&macros->names, word);
    char text[MAX_EXPANSION_BYTES], *end = text;
    struct list arguments;

    if (macros->is_incomplete || name == NO_WORD || !read_list(call + word.length, &arguments))
        return NULL;
    for (size_t i = 0; i < arguments.count; i++) {
        if (words_find(&macros->names, arguments.words[i]) != NO_WORD)
            return NULL;
    }
    for (size_t i = 0; i < macros->count && end != NULL; i++) {
        if (macros->definitions[i].name == name)
            end = substitute(&macros->definitions[i], &arguments, end, text + sizeof text);
    }
    return end != NULL ? strndup(text, (size_t)(end - text)) : NULL;
}
