/* Splits the sources into tokens, following includes, and steps through them. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "builtins/translator/translator.h"

enum { MAX_SOURCE_BYTES = 1 << 16 };

_Noreturn void reject(const struct translator *t, const char *reason)
{
    const struct token *token = &t->tokens[min_u32(t->position, t->token_count - 1)];

    fprintf(stderr, "%s:%d: %s, at '%s'\n", token->file, token->line, reason, token->text);
    _Exit(EXIT_FAILURE);
}

static _Noreturn void reject_file(const char *path, const char *reason)
{
    fprintf(stderr, "%s: %s\n", path, reason);
    _Exit(EXIT_FAILURE);
}

static bool is_name_part(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static size_t token_length(const char *text)
{
    static const char *const operators[] = {"<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&",
                                            "||",  "+=",  "-=", "*=", "&=", "|=", "^=", "++", "--"};
    size_t length = 0;

    if (isdigit((unsigned char)*text)) {
        while (is_name_part(text[length]) || text[length] == '.' ||
               ((text[length] == '-' || text[length] == '+') && text[length - 1] == 'p'))
            length++;
    }
    while (is_name_part(text[length]))
        length++;
    for (size_t i = 0; i < COUNT_OF(operators) && length == 0; i++) {
        if (strncmp(text, operators[i], strlen(operators[i])) == 0)
            length = strlen(operators[i]);
    }
    return length == 0 ? 1 : length;
}

static void follow_include(struct translator *t, const char *path, const char *directive)
{
    static char names[MAX_SYMBOLS][2 * MAX_NAME];
    static uint32_t name_count;
    char *name = names[name_count++ % MAX_SYMBOLS];

    if (sscanf(directive, "#include \"%95[^\"]\"", name) != 1)
        reject_file(path, "the only directive in the subset is #include \"...\"");
    if (!strstr(name, "/subset.h"))
        read_tokens(t, name);
}

static void split(struct translator *t, const char *path, const char *text)
{
    for (int line = 1; *text;) {
        size_t length = 1;

        if (strncmp(text, "/*", 2) == 0 && strstr(text, "*/")) {
            length = (size_t)(strstr(text, "*/") + 2 - text);
        } else if (*text == '#') {
            follow_include(t, path, text);
            length = strcspn(text, "\n");
        } else if (!isspace((unsigned char)*text)) {
            length = token_length(text);
            if (length >= MAX_NAME || t->token_count == MAX_TOKENS)
                reject_file(path, "too long a token, or too many");
            t->tokens[t->token_count] = (struct token){.file = path, .line = line};
            memcpy(t->tokens[t->token_count++].text, text, length);
        }
        for (; length > 0; length--)
            line += *text++ == '\n';
    }
}

void read_tokens(struct translator *t, const char *path)
{
    char text[MAX_SOURCE_BYTES];
    FILE *file = fopen(path, "r");

    if (!file)
        reject_file(path, "cannot be read");
    const size_t size_bytes = fread(text, 1, sizeof text, file);

    fclose(file);
    if (size_bytes == sizeof text)
        reject_file(path, "too long");
    text[size_bytes] = '\0';
    split(t, path, text);
}

const char *peek(const struct translator *t, uint32_t ahead)
{
    if (t->position + ahead >= t->token_count)
        reject(t, "unexpected end");
    return t->tokens[t->position + ahead].text;
}

bool next_is(const struct translator *t, const char *text)
{
    return strcmp(peek(t, 0), text) == 0;
}

bool accept(struct translator *t, const char *text)
{
    const bool is_next = next_is(t, text);

    t->position += is_next;
    return is_next;
}

void expect(struct translator *t, const char *text)
{
    char reason[2 * MAX_NAME];

    if (accept(t, text))
        return;
    snprintf(reason, sizeof reason, "expected '%s'", text);
    reject(t, reason);
}

const char *take_name(struct translator *t)
{
    const char *name = peek(t, 0);

    if (!isalpha((unsigned char)*name))
        reject(t, "expected a name");
    t->position++;
    return name;
}

/* Moves past the next `{` and its partner. */
void skip_braces(struct translator *t)
{
    while (!accept(t, "{"))
        t->position++;
    for (int depth = 1; depth > 0; t->position++)
        depth += next_is(t, "{") - next_is(t, "}");
}
