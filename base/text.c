#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/vector.h"

static char *make_room(struct text *text, size_t length)
{
    enum { LEAST_CAPACITY = 128 };
    const size_t needed = text->length + length + 1;

    if (needed > text->capacity)
        text->bytes = vector_grow(text->arena, text->bytes, &text->capacity,
                                  needed < LEAST_CAPACITY ? LEAST_CAPACITY : needed, 1);
    return text->bytes + text->length;
}

void text_append(struct text *text, const void *bytes, size_t length)
{
    char *end = make_room(text, length);

    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += (uint32_t)length;
}

void text_put(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_put_unsigned(struct text *text, uint64_t value)
{
    char digits[20];
    size_t first = sizeof digits;

    do {
        digits[--first] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    text_append(text, digits + first, sizeof digits - first);
}

void text_format(struct text *text, const char *format, ...)
{
    size_t length = 0;

    do {
        va_list arguments;
        char *end = make_room(text, length);

        va_start(arguments, format);
        const int written = vsnprintf(end, text->capacity - text->length, format, arguments);
        va_end(arguments);
        length = written < 0 ? 0 : (size_t)written;
    } while (length >= text->capacity - text->length);
    text->length += (uint32_t)length;
}
