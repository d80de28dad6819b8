/* What the parts of the text parser share. */
#ifndef IR_PARSER_H
#define IR_PARSER_H

#include "ir/id_map.h"
#include "ir/text/spelling.h"

/* A run of letters, digits and "_.%@-", one other character, or nothing at the end of the text.
 * A line break reads as ";", and "//" starts a comment. */
struct token {
    const char *text;
    size_t length;
};

struct name {
    struct token token;
    uint32_t index;
    bool is_function; /* of a symbol */
};

typedef struct {
    VECTOR(struct name) names;
    struct id_map by_hash;
} name_table;

struct parser {
    struct context *ctx;
    struct ir_module *module;
    const char *start, *end;
    struct token token;
    name_table symbols;
};

/* Returns one that stands at the first token. */
struct parser parser_start(struct context *ctx, const char *text, size_t length);
_Noreturn void parser_fail(const struct parser *parser, const char *expected);
struct token parser_take(struct parser *parser);
bool parser_is_at(const struct parser *parser, const char *text);
bool parser_is_at_sigil(const struct parser *parser, char sigil);
bool parser_accept(struct parser *parser, const char *text);
void parser_expect(struct parser *parser, const char *text);
/* Returns the token's index in the list, having taken it, or IR_NO_INDEX. */
uint32_t parser_accept_word(struct parser *parser, const char *words);
uint32_t parser_expect_word(struct parser *parser, const char *words);
/* Takes any number of the words, and returns a bit for each. */
uint32_t parser_flags(struct parser *parser, const char *words);
/* Of a hexadecimal digit; UINT32_MAX for any other character. */
uint32_t parser_digit(char c);
uint64_t parser_number(struct parser *parser, uint64_t most);
/* Takes "name=number" if that comes next, and otherwise returns `usual`. */
uint32_t parser_setting(struct parser *parser, const char *name, uint32_t usual, uint32_t most);
enum ir_type parser_scalar_type(struct parser *parser);
/* Returns null if it is not there. */
struct name *parser_find(const name_table *table, struct token token);
void parser_add_name(const struct parser *parser, name_table *table, struct name name);
struct name parser_symbol(struct parser *parser);

/* From "{" to "}". `parameters` names the function's. */
void parse_body(struct parser *parser, struct ir_func *func, const name_table *parameters);

#endif
