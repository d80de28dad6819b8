#include <ctype.h>

#include "cli/front_end/front_end.h"

/* The value is joined, or is the next word. */
static const char *const valued[] = {"-D", "-U", "-I", "-s"};
static const char *const prefixes[] = {"-D", "-U", "-I", "-W", "-cl-std=", "-cl-ext="};
static const char *const switches[] = {
    "-w",
    "-g",
    "-gline-tables-only",
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-opt-disable",
    "-cl-single-precision-constant",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-cl-unsafe-math-optimizations",
};

bool next_option(const char **cursor, struct buffer *word)
{
    const char *at = *cursor;
    bool is_quoted = false;

    while (isspace((unsigned char)*at))
        at++;
    if (*at == '\0')
        return false;
    buffer_free(word);
    buffer_reserve(word, 1);
    for (; *at && (is_quoted || !isspace((unsigned char)*at)); at++) {
        if (*at == '"')
            is_quoted = !is_quoted;
        else
            buffer_append(word, at, 1);
    }
    *cursor = at;
    return true;
}

static bool matches_any(const char *word, bool (*matches)(const char *, const char *),
                        const char *const *table, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (matches(word, table[i]))
            return true;
    }
    return false;
}

void keep_front_end_options(const char *options, struct buffer *kept)
{
    struct buffer word = {0};
    bool is_value = false;

    for (const char *start = options; next_option(&options, &word); start = options) {
        const bool takes_value =
            !is_value && matches_any(word.bytes, is_same, valued, COUNT_OF(valued));

        if (is_value || takes_value ||
            matches_any(word.bytes, starts_with, prefixes, COUNT_OF(prefixes)) ||
            matches_any(word.bytes, is_same, switches, COUNT_OF(switches))) {
            while (isspace((unsigned char)*start))
                start++;
            buffer_put(kept, " ");
            buffer_append(kept, start, (size_t)(options - start));
        }
        is_value = takes_value;
    }
    buffer_free(&word);
}
