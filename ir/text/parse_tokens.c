#define XXH_INLINE_ALL
#include <xxhash.h>

#include "ir/text/parser.h"

_Noreturn void parser_fail(const struct parser *parser, const char *expected)
{
    uint32_t line = 1;

    for (const char *at = parser->start; at < parser->token.text; at++)
        line += *at == '\n';
    fail(parser->ctx, FAILURE_INVALID, "line %u: expected %s at '%.*s'", line, expected,
         (int)min_u64(parser->token.length, 40), parser->token.text);
}

static bool is_in_word(char c)
{
    return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') ||
           (c && strchr("_.%@-", c));
}

struct token parser_take(struct parser *parser)
{
    const struct token taken = parser->token;
    const char *at = taken.text + taken.length;
    size_t length = 0;

    while (at < parser->end && (*at == ' ' || *at == '\t' || *at == '\r'))
        at++;
    if (parser->end - at > 1 && at[0] == '/' && at[1] == '/') {
        while (at < parser->end && *at != '\n')
            at++;
    }
    while (at + length < parser->end && is_in_word(at[length]))
        length++;
    parser->token = (struct token){at, length == 0 && at < parser->end ? 1 : length};
    return taken;
}

struct parser parser_start(struct context *ctx, const char *text, size_t length)
{
    static const char byte_order_mark[3] = {'\xef', '\xbb', '\xbf'};
    const bool has_mark = length >= sizeof byte_order_mark &&
                          memcmp(text, byte_order_mark, sizeof byte_order_mark) == 0;
    struct parser parser = {.ctx = ctx,
                            .start = text,
                            .end = text + length,
                            .token = {text, has_mark ? sizeof byte_order_mark : 0}};

    parser_take(&parser);
    return parser;
}

bool parser_is_at(const struct parser *parser, const char *text)
{
    return (*text == ';' && parser_is_at_sigil(parser, '\n')) ||
           (parser->token.length == strlen(text) &&
            memcmp(parser->token.text, text, strlen(text)) == 0);
}

bool parser_is_at_sigil(const struct parser *parser, char sigil)
{
    return parser->token.length > 0 && *parser->token.text == sigil;
}

bool parser_accept(struct parser *parser, const char *text)
{
    const bool is_there = parser_is_at(parser, text);

    if (is_there)
        parser_take(parser);
    return is_there;
}

void parser_expect(struct parser *parser, const char *text)
{
    if (!parser_accept(parser, text))
        parser_fail(parser, text);
}

uint32_t parser_accept_word(struct parser *parser, const char *words)
{
    const uint32_t index = ir_find_word(words, parser->token.text, parser->token.length);

    if (index != IR_NO_INDEX)
        parser_take(parser);
    return index;
}

uint32_t parser_expect_word(struct parser *parser, const char *words)
{
    const uint32_t index = parser_accept_word(parser, words);

    if (index == IR_NO_INDEX)
        parser_fail(parser, strlen(words) < 200 ? words : "an operation");
    return index;
}

uint32_t parser_flags(struct parser *parser, const char *words)
{
    uint32_t flags = 0;

    for (uint32_t index; (index = parser_accept_word(parser, words)) != IR_NO_INDEX;)
        flags |= 1U << index;
    return flags;
}

uint32_t parser_digit(char c)
{
    if (c >= '0' && c <= '9')
        return (uint32_t)(c - '0');
    return c >= 'a' && c <= 'f' ? (uint32_t)(c - 'a') + 10 : UINT32_MAX;
}

uint64_t parser_number(struct parser *parser, uint64_t most)
{
    const struct token token = parser->token;
    const bool is_negative = parser_is_at_sigil(parser, '-');
    const bool is_hexadecimal = token.length > 2 && memcmp(token.text, "0x", 2) == 0;
    const size_t first = is_hexadecimal ? 2 : is_negative;
    const uint32_t base = is_hexadecimal ? 16 : 10;
    uint64_t value = 0;

    for (size_t i = first; i < token.length; i++) {
        const uint32_t digit = parser_digit(token.text[i]);

        if (digit >= base || __builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            parser_fail(parser, "a number");
    }
    value = is_negative ? -value : value;
    if (token.length == first || value > most)
        parser_fail(parser, "a number in range");
    parser_take(parser);
    return value;
}

uint32_t parser_setting(struct parser *parser, const char *name, uint32_t usual, uint32_t most)
{
    if (!parser_accept(parser, name))
        return usual;
    parser_expect(parser, "=");
    return (uint32_t)parser_number(parser, most);
}

enum ir_type parser_scalar_type(struct parser *parser)
{
    if (parser_is_at(parser, "void") || parser_is_at(parser, "tuple"))
        parser_fail(parser, "a scalar type");
    return parser_expect_word(parser, IR_TYPE_WORDS);
}

/* Returns the key that the token has in the table, or else would get. */
static uint64_t key_of(const name_table *table, struct token token)
{
    for (uint64_t key = XXH3_64bits(token.text, token.length);; key++) {
        const uint32_t index = id_map_get(&table->by_hash, key);

        if (index == IR_NO_INDEX)
            return key;
        const struct token other = table->names.items[index].token;

        if (other.length == token.length && memcmp(other.text, token.text, token.length) == 0)
            return key;
    }
}

struct name *parser_find(const name_table *table, struct token token)
{
    const uint32_t index = id_map_get(&table->by_hash, key_of(table, token));

    return index == IR_NO_INDEX ? NULL : &table->names.items[index];
}

void parser_add_name(const struct parser *parser, name_table *table, struct name name)
{
    id_map_set(&parser->ctx->scratch, &table->by_hash, key_of(table, name.token),
               table->names.count);
    vector_push(&parser->ctx->scratch, &table->names, name);
}

struct name parser_symbol(struct parser *parser)
{
    const struct name *symbol = parser_find(&parser->symbols, parser->token);

    if (!symbol)
        parser_fail(parser, "the name of a function or variable");
    parser_take(parser);
    return *symbol;
}
