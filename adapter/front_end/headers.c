/* Finds the plain declarations of overloaded functions, without preprocessing:
 *
 *     float __ovld __cnfn sqrt(float);
 *
 * It also finds the macro calls that expand to nothing else. Whatever looks different stays in
 * every copy: directives, types, bodies, and functions that are not overloaded. */
#define _GNU_SOURCE
#include "adapter/front_end/headers.h"

#include "adapter/front_end/macros.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r"

enum { FIRST_CAPACITY = 1024, MAX_MACRO_DEPTH = 16 };

struct reader {
    struct headers *headers;
    struct header *file;
    struct macros macros;
};

/* What stands between two declarations' starts. */
struct item {
    enum { ITEM_OTHER, ITEM_OVERLOAD, ITEM_MACRO_CALL } kind;
    const char *start, *end;
    struct word name;
};

static const char *end_of_line(const char *at)
{
    for (;; at++) {
        at = strchrnul(at, '\n');
        if (*at == '\0' || at[at[-1] == '\r' ? -2 : -1] != '\\')
            return at;
    }
}

static bool ends_line(const char *at)
{
    at += strspn(at, BLANKS);
    return at[0] == '\n' || (at[0] == '/' && at[1] == '/');
}

static const char *skip_space(const char *at)
{
    for (;;) {
        if (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r') {
            at++;
        } else if (at[0] == '/' && at[1] == '/') {
            at = end_of_line(at);
        } else if (at[0] == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");

            at = close != NULL ? close + 2 : strchr(at, '\0');
        } else {
            return at;
        }
    }
}

static const char *skip_token(const char *at)
{
    if (is_word_character(*at))
        return at + word_at(at).length;
    if (*at != '"' && *at != '\'')
        return at + 1;
    const char quote = *at++;

    for (; *at != '\0' && *at != '\n'; at++) {
        if (*at == quote)
            return at + 1;
        at += at[0] == '\\' && at[1] != '\0';
    }
    return at;
}

/* Leaves out comments. */
static void add_words(struct word_set *set, const char *at, const char *end)
{
    for (; (at = skip_space(at)) < end; at = skip_token(at)) {
        if (is_word_character(*at))
            words_add(set, word_at(at));
    }
}

static const char *end_of_directive(const char *at)
{
    while (*at != '\0' && *at != '\n') {
        const char *close = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;

        if (close != NULL)
            at = close + 2;
        else if (at[0] == '/' && at[1] == '/')
            at = end_of_line(at);
        else if (at[0] == '\\' && at[1 + strspn(at + 1, BLANKS)] == '\n')
            at = strchr(at, '\n') + 1;
        else
            at = skip_token(at);
    }
    return at;
}

static const char *read_directive(struct reader *reader, const char *start)
{
    const char *end = end_of_directive(start);
    const struct word keyword = word_at(skip_space(start + 1));

    if (is_same_word(keyword, WORD("define"))) {
        macros_define(&reader->macros, skip_space(keyword.start + keyword.length), end);
        add_words(&reader->headers->needed, start, end);
    } else {
        add_words(&reader->headers->exposed, start, end);
    }
    return end;
}

/* Reads up to a semicolon, a body's end, or the end of a macro call that has its lines to itself.
 */
static struct item read_item(struct reader *reader, const char *start, struct word_set *words)
{
    struct word previous = {0}, name = {0};
    bool is_plain = true, is_overloaded = false, follows_parameters = false, is_done = false;
    int depth = 0;
    const char *at = start;

    while (!is_done && *(at = skip_space(at)) != '\0') {
        const struct word word = word_at(at);
        const char first = *at;

        if (word.length > 0) {
            at += word.length;
            words_add(words, word);
            is_overloaded = is_overloaded || is_same_word(word, WORD("__ovld")) ||
                            is_same_word(word, WORD("overloadable"));
            is_plain &= !follows_parameters && !is_same_word(word, WORD("typedef"));
            previous = word;
            continue;
        }
        at = first == '#' ? read_directive(reader, at) : skip_token(at);
        if (first == '(') {
            if (depth++ == 0 && !is_same_word(previous, WORD("__attribute__"))) {
                is_plain &= name.length == 0;
                name = previous;
            }
        } else if (first == ')') {
            follows_parameters = --depth == 0 && name.length > 0;
            is_done = follows_parameters && name.start == start && ends_line(at);
        } else if (first == '{' || first == '}') {
            depth += first == '{' ? 1 : -1;
            is_plain = false;
            is_done = depth == 0 && name.length > 0;
        } else if (first == ';') {
            is_done = depth == 0;
        } else {
            is_plain &= first != '#' && (depth > 0 || first == '*');
        }
    }
    struct item item = {ITEM_OTHER, start, at, name};

    if (is_done && is_plain && follows_parameters && ends_line(at))
        item.kind = name.start == start ? ITEM_MACRO_CALL
                    : is_overloaded     ? ITEM_OVERLOAD
                                        : ITEM_OTHER;
    return item;
}

static void add_declaration(struct reader *reader, struct declaration added)
{
    struct header *file = reader->file;

    if (file->declaration_count > 0) {
        const struct declaration *last = &file->declarations[file->declaration_count - 1];

        if (last->start == added.start && last->function == added.function)
            return;
    }
    if (file->declaration_count == file->capacity) {
        size_t capacity = file->capacity > 0 ? file->capacity * 2 : FIRST_CAPACITY;
        struct declaration *grown = reallocarray(file->declarations, capacity, sizeof *grown);

        if (grown == NULL) {
            reader->headers->is_out_of_memory = true;
            return;
        }
        file->declarations = grown;
        file->capacity = capacity;
    }
    file->declarations[file->declaration_count++] = added;
}

/* `written` is the header's text, and `item` that or a part of its expansion. Returns whether it
 * declares overloads and nothing else. NOLINTNEXTLINE(misc-no-recursion) */
static bool add_overloads(struct reader *reader, struct item written, struct item item, int depth)
{
    if (item.kind == ITEM_OVERLOAD) {
        uint32_t function = words_add(&reader->headers->functions, item.name);

        add_declaration(reader, (struct declaration){written.start, written.end, function});
        return true;
    }
    char *text = item.kind == ITEM_MACRO_CALL && depth < MAX_MACRO_DEPTH
                     ? macros_expand(&reader->macros, item.start)
                     : NULL;
    bool is_understood = text != NULL;

    for (const char *at = text; is_understood && *(at = skip_space(at)) != '\0'; at = item.end) {
        item = read_item(reader, at, &reader->headers->exposed);
        is_understood = add_overloads(reader, written, item, depth + 1);
    }
    free(text);
    return is_understood;
}

static void read_header(struct reader *reader)
{
    for (const char *at = reader->file->text; *(at = skip_space(at)) != '\0';) {
        if (*at == '#') {
            at = read_directive(reader, at);
            continue;
        }
        const size_t earlier_count = reader->file->declaration_count;
        const struct item item = read_item(reader, at, &reader->headers->declared);

        if (!add_overloads(reader, item, item, 0)) {
            reader->file->declaration_count = earlier_count;
            add_words(&reader->headers->needed, item.start, item.end);
            add_words(&reader->headers->exposed, item.start, item.end);
        }
        at = item.end;
    }
}

bool headers_index(struct headers *headers, const char *const texts[HEADER_COUNT])
{
    struct reader *reader = calloc(1, sizeof *reader);

    if (reader == NULL)
        return false;
    reader->headers = headers;
    for (enum header_kind kind = 0; kind < HEADER_COUNT; kind++) {
        reader->file = &headers->files[kind];
        reader->file->text = texts[kind];
        read_header(reader);
    }
    words_free(&reader->macros.names);
    free(reader);
    return !headers->is_out_of_memory && !headers->functions.is_out_of_memory &&
           !headers->needed.is_out_of_memory && !headers->declared.is_out_of_memory &&
           !headers->exposed.is_out_of_memory;
}

static bool mentions(const struct declaration *declaration, struct word word)
{
    const char *at = declaration->start;

    for (; (at = memmem(at, (size_t)(declaration->end - at), word.start, word.length)) != NULL;
         at++) {
        if ((at == declaration->start || !is_word_character(at[-1])) &&
            !is_word_character(at[word.length]))
            return true;
    }
    return false;
}

void headers_keep_mentions(const struct headers *headers, struct word word, bool *is_kept)
{
    if (words_find(&headers->declared, word) == NO_WORD)
        return;
    for (const struct header *file = headers->files; file < headers->files + HEADER_COUNT; file++) {
        for (size_t i = 0; i < file->declaration_count; i++)
            is_kept[file->declarations[i].function] |= mentions(&file->declarations[i], word);
    }
}

char *headers_shorten(const struct headers *headers, enum header_kind kind, const bool *is_kept)
{
    static const char poison[] = "\n#pragma GCC poison";
    const struct header *file = &headers->files[kind];
    const struct word_set *functions = &headers->functions;
    const char *at = file->text;
    size_t capacity = strlen(at) + sizeof poison + sizeof "\n";

    for (uint32_t i = 0; i < functions->count; i++)
        capacity += functions->words[i].length + 1;
    char *copy = malloc(capacity), *end = copy;

    if (copy == NULL)
        return NULL;
    for (size_t i = 0; i < file->declaration_count;) {
        const struct declaration *declaration = &file->declarations[i];
        bool is_used = false;

        for (; i < file->declaration_count && file->declarations[i].start == declaration->start;
             i++)
            is_used |= is_kept[file->declarations[i].function];
        if (is_used)
            continue;
        end = mempcpy(end, at, (size_t)(declaration->start - at));
        for (at = declaration->start; (at = strchr(at, '\n')) < declaration->end; at++)
            *end++ = '\n';
        at = declaration->end;
    }
    end = stpcpy(end, at);
    if (kind != HEADER_COUNT - 1)
        return copy;
    end = stpcpy(end, poison);
    for (uint32_t i = 0; i < functions->count; i++) {
        if (!is_kept[i])
            end = mempcpy(stpcpy(end, " "), functions->words[i].start, functions->words[i].length);
    }
    stpcpy(end, "\n");
    return copy;
}
