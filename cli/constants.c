#include "cli/constants.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/files.h"

#define BLANKS " \t"
#define EXPECTED "expected ID: VALUE, both integers (a float is given by its bits)"

/* Takes the blanks on both sides too. A leading 0 does not mean octal. */
static bool take_integer(const char **cursor, uint64_t *value)
{
    const char *at = *cursor + strspn(*cursor, BLANKS);
    const bool is_negative = *at == '-';
    char *end;

    at += is_negative;
    if (!isdigit((unsigned char)*at))
        return false;
    errno = 0;
    const uint64_t magnitude = strtoull(at, &end, tolower((unsigned char)at[1]) == 'x' ? 16 : 10);
    *value = is_negative ? 0 - magnitude : magnitude;
    *cursor = end + strspn(end, BLANKS);
    return errno == 0 && (!is_negative || magnitude <= (uint64_t)INT64_MAX + 1);
}

static bool parse_constant(struct constants *constants, const char *text)
{
    uint64_t id, bits;

    if (!take_integer(&text, &id) || id > UINT32_MAX || (*text != ':' && *text != '='))
        return false;
    text++;
    if (!take_integer(&text, &bits) || *text != '\0')
        return false;

    size_t index = 0;
    while (index < constants->count && constants->items[index].id != id)
        index++;
    if (index == constants->count)
        constants->items = resize(constants->items, ++constants->count * sizeof *constants->items);
    constants->items[index] = (spvgen_constant){(uint32_t)id, bits};
    return true;
}

enum verdict add_constant(struct constants *constants, const char *text)
{
    if (parse_constant(constants, text))
        return DONE;
    return complain(BAD_USAGE, "bad constant '%s': " EXPECTED, text);
}

enum verdict add_constants_from_file(struct constants *constants, const char *path)
{
    struct buffer text = {0};
    enum verdict verdict = read_text_file(path, &text);
    char *cursor = text.bytes, *line;

    for (size_t number = 1; verdict == DONE && (line = next_part(&cursor, '\n')); number++) {
        if (line[strspn(line, BLANKS)] != '\0' && !parse_constant(constants, line))
            verdict = complain(BAD_USAGE, "%s:%zu: " EXPECTED, path, number);
    }
    buffer_free(&text);
    return verdict;
}
