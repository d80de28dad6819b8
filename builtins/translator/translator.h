/* The build-time translator from the C subset of builtins/routines/subset.h to tables of steps.
 *
 * It works in one pass over the tokens. A helper function is expanded by parsing its body again
 * with the arguments bound, so constants fold through it. Its input is our own source: it has fixed
 * limits, and stops at the first error. */
#ifndef BUILTINS_TRANSLATOR_TRANSLATOR_H
#define BUILTINS_TRANSLATOR_TRANSLATOR_H

#include "builtins/step.h"

enum {
    MAX_NAME = 48,
    MAX_TOKENS = 1 << 16,
    MAX_SYMBOLS = 1 << 10,
    MAX_NODES = 1 << 12,
    MAX_RECORDS = 32,
    MAX_FIELDS = 4,
    MAX_ELEMENTS = 1 << 10,
};

struct token {
    char text[MAX_NAME];
    const char *file;
    int line;
};

/* In the order of C's conversion ranks. */
enum scalar_type { BOOL, INT32, UINT32, INT64, UINT64, FLOAT, DOUBLE };

struct record {
    uint32_t count;
    const char *names[MAX_FIELDS];
    enum scalar_type types[MAX_FIELDS];
};

struct type {
    enum scalar_type scalar;
    const struct record *record; /* null for a scalar */
};

/* A constant, or the result of a node. */
struct scalar {
    enum scalar_type type;
    uint32_t node; /* 0 for a constant */
    uint64_t bits; /* zero-extended */
};

struct value {
    const struct record *record; /* null for a scalar, which is field 0 */
    struct scalar fields[MAX_FIELDS];
};

/* A step before dead ones are dropped and the rest numbered. */
struct node {
    uint32_t op; /* enum ir_op or enum step_op */
    enum scalar_type type;
    uint32_t args[STEP_ARGS];
    uint64_t immediate;
};

enum symbol_kind { VARIABLE, CONSTANT, TYPE, ARRAY, HELPER, ROUTINE };

struct symbol {
    const char *name;
    enum symbol_kind kind;
    struct type type;
    struct value value;
    uint32_t first, count; /* an array's elements; a function's `(` token and routine number */
};

struct translator {
    struct token tokens[MAX_TOKENS];
    uint32_t token_count, position;

    /* Those of the file, then a frame for each function being expanded. */
    struct symbol symbols[MAX_SYMBOLS];
    uint32_t symbol_count, file_symbol_count, frame;
    struct scalar elements[MAX_ELEMENTS];
    uint32_t element_count;
    struct record records[MAX_RECORDS];
    struct symbol tags[MAX_RECORDS];
    uint32_t record_count;

    struct node nodes[MAX_NODES]; /* of the current routine */
    uint32_t node_count;
    const char *unit;
};

static inline uint32_t field_count(const struct record *record)
{
    return record ? record->count : 1;
}

/* tokens.c */
void read_tokens(struct translator *t, const char *path);
_Noreturn void reject(const struct translator *t, const char *reason);
const char *peek(const struct translator *t, uint32_t ahead);
bool next_is(const struct translator *t, const char *text);
bool accept(struct translator *t, const char *text);
void expect(struct translator *t, const char *text);
const char *take_name(struct translator *t);
void skip_braces(struct translator *t);

/* values.c */
enum ir_type ir_type_for(enum scalar_type type);
bool is_float(enum scalar_type type);
struct scalar constant(enum scalar_type type, uint64_t bits);
struct scalar float_constant(enum scalar_type type, double number);
struct scalar add_node(struct translator *t, uint32_t op, enum scalar_type type,
                       const struct scalar *args, uint32_t count, uint64_t immediate);
uint32_t node_of(struct translator *t, struct scalar x);
bool same_scalar(struct scalar a, struct scalar b);
enum scalar_type common_type(enum scalar_type a, enum scalar_type b);
struct scalar convert(struct translator *t, struct scalar x, enum scalar_type type);
struct scalar apply_unary(struct translator *t, char spelling, struct scalar x);
struct scalar apply_binary(struct translator *t, const char *spelling, struct scalar a,
                           struct scalar b);
struct scalar choose(struct translator *t, struct scalar condition, struct scalar a,
                     struct scalar b);

/* intrinsics.c */
bool apply_intrinsic(struct translator *t, const char *name, struct scalar *args, uint32_t count,
                     struct scalar *result);

/* expressions.c */
struct symbol *find_symbol(struct translator *t, const char *name);
struct symbol *add_symbol(struct translator *t, const char *name, enum symbol_kind kind);
bool parse_type(struct translator *t, struct type *type);
struct type expect_type(struct translator *t);
uint32_t parse_field(struct translator *t, const struct record *record);
struct value parse_expression(struct translator *t);
struct scalar parse_scalar(struct translator *t);
struct value parse_initialiser(struct translator *t, struct type type);
struct value convert_value(struct translator *t, struct value value, struct type type);

/* statements.c */
struct value expand_function(struct translator *t, const struct symbol *function,
                             const struct value *args, uint32_t count);
uint32_t parameter_types(struct translator *t, const struct symbol *function,
                         enum scalar_type *types);

/* output.c */
struct output;
struct output *open_output(const char *ids_path, const char *tables_path);
/* Writes the nodes that the result needs, and returns the routine's number. */
uint32_t write_routine(struct output *out, struct translator *t, const char *name, bool is_shared,
                       struct scalar result);
bool close_output(struct output *out);

#endif
