#include "cli/support/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *resize(void *memory, size_t size_bytes)
{
    void *resized = realloc(memory, size_bytes ? size_bytes : 1);

    if (!resized) {
        complain(BUILD_FAILED, "out of memory");
        exit(EXIT_FAILURE);
    }
    return resized;
}

void buffer_reserve(struct buffer *buffer, size_t more_bytes)
{
    if (more_bytes < buffer->capacity - buffer->length)
        return;
    buffer->capacity = 2 * buffer->capacity + more_bytes + 1;
    buffer->bytes = resize(buffer->bytes, buffer->capacity);
    buffer->bytes[buffer->length] = '\0';
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t length)
{
    if (length == 0)
        return;
    buffer_reserve(buffer, length);
    memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
}

void buffer_put(struct buffer *buffer, const char *string)
{
    buffer_append(buffer, string, strlen(string));
}

void buffer_put_word(struct buffer *buffer, const char *word)
{
    buffer_put(buffer, buffer->length > 0 ? " " : "");
    buffer_put(buffer, word);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    buffer_reserve(buffer, length);
    va_start(arguments, format);
    vsnprintf(buffer->bytes + buffer->length, length + 1, format, arguments);
    va_end(arguments);
    buffer->length += length;
}

const char *buffer_string(const struct buffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}

bool is_same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string), suffix_length = strlen(suffix);

    return length >= suffix_length && is_same(string + length - suffix_length, suffix);
}

char *next_part(char **cursor, char separator)
{
    char *part = *cursor;

    if (part && (*cursor = strchr(part, separator)))
        *(*cursor)++ = '\0';
    return part;
}
