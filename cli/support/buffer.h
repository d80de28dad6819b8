/* Growing arrays and strings. Running out of memory ends the program. */
#ifndef CLI_SUPPORT_BUFFER_H
#define CLI_SUPPORT_BUFFER_H

#include "cli/support/messages.h"

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

void *resize(void *memory, size_t size_bytes);

/* Growing text or bytes, always followed by a NUL. A zeroed one is empty. */
struct buffer {
    char *bytes;
    size_t length, capacity;
};

void buffer_reserve(struct buffer *buffer, size_t more_bytes);
void buffer_append(struct buffer *buffer, const void *bytes, size_t length);
void buffer_put(struct buffer *buffer, const char *string);
/* Puts a space first, unless the buffer is empty. */
void buffer_put_word(struct buffer *buffer, const char *word);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
const char *buffer_string(const struct buffer *buffer);
void buffer_free(struct buffer *buffer);

bool is_same(const char *a, const char *b);
bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);

/* Cuts the text at the next separator and returns the part before it; null after the last. */
char *next_part(char **cursor, char separator);

#endif
