/* A growing buffer of text or bytes. Text in it always ends with a NUL that `length` omits. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/arena.h"

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

struct text {
    struct arena *arena;
    char *bytes; /* null while empty */
    uint32_t length, capacity;
};

static inline struct text text_new(struct arena *arena)
{
    return (struct text){.arena = arena};
}

static inline const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

void text_append(struct text *text, const void *bytes, size_t length);
void text_put(struct text *text, const char *string);
void text_put_unsigned(struct text *text, uint64_t value);
void text_format(struct text *text, const char *format, ...) PRINTF_LIKE(2);

#endif
