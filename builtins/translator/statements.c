/* Parses function bodies. A variable is just its current value, so branches and loops end by
 * merging the values that differ. */
#include "builtins/translator/translator.h"

enum { MAX_LOCAL_FIELDS = 128 };

/* Every scalar of the current function's variables. */
struct locals {
    struct scalar *places[MAX_LOCAL_FIELDS];
    struct scalar values[MAX_LOCAL_FIELDS];
    uint32_t count;
};

static void parse_statement(struct translator *t);

static struct locals save_locals(struct translator *t)
{
    struct locals locals = {.count = 0};

    for (uint32_t i = t->frame; i < t->symbol_count; i++) {
        struct symbol *symbol = &t->symbols[i];

        for (uint32_t j = 0; symbol->kind == VARIABLE && j < field_count(symbol->value.record);
             j++) {
            if (locals.count == MAX_LOCAL_FIELDS)
                reject(t, "too many variables");
            locals.places[locals.count] = &symbol->value.fields[j];
            locals.values[locals.count++] = symbol->value.fields[j];
        }
    }
    return locals;
}

static void restore_locals(const struct locals *locals)
{
    for (uint32_t i = 0; i < locals->count; i++)
        *locals->places[i] = locals->values[i];
}

static void add_marker(struct translator *t, enum step_op op)
{
    add_node(t, op, BOOL, NULL, 0, 0);
}

static struct scalar parse_condition(struct translator *t)
{
    expect(t, "(");
    const struct scalar condition = convert(t, parse_scalar(t), BOOL);

    expect(t, ")");
    return condition;
}

/* Parses a statement and takes back what it did. */
static void skip_statement(struct translator *t)
{
    const struct locals before = save_locals(t);
    const uint32_t node_count = t->node_count;

    parse_statement(t);
    restore_locals(&before);
    t->node_count = node_count;
}

static void parse_decided_if(struct translator *t, bool is_taken)
{
    (is_taken ? parse_statement : skip_statement)(t);
    if (accept(t, "else"))
        (is_taken ? skip_statement : parse_statement)(t);
}

static void parse_if(struct translator *t)
{
    const struct scalar condition = parse_condition(t);
    const struct locals before = save_locals(t);

    if (condition.node == 0) {
        parse_decided_if(t, condition.bits != 0);
        return;
    }
    add_node(t, STEP_IF, BOOL, &condition, 1, 0);
    parse_statement(t);
    const struct locals taken = save_locals(t);

    restore_locals(&before);
    add_marker(t, STEP_ELSE);
    if (accept(t, "else"))
        parse_statement(t);
    add_marker(t, STEP_END_IF);
    for (uint32_t i = 0; i < taken.count; i++) {
        const struct scalar arms[] = {taken.values[i], *taken.places[i]};

        if (!same_scalar(arms[0], arms[1]))
            *taken.places[i] = add_node(t, STEP_MERGE, arms[0].type, arms, 2, 0);
    }
}

static void parse_while(struct translator *t)
{
    struct locals carried = save_locals(t);

    add_marker(t, STEP_LOOP);
    for (uint32_t i = 0; i < carried.count; i++)
        carried.values[i] =
            add_node(t, STEP_CARRY, carried.values[i].type, &carried.values[i], 1, 0);
    restore_locals(&carried);
    const struct scalar condition = parse_condition(t);

    add_node(t, STEP_WHILE, BOOL, &condition, 1, 0);
    parse_statement(t);
    for (uint32_t i = 0; i < carried.count; i++) {
        const uint32_t next = node_of(t, *carried.places[i]);

        t->nodes[carried.values[i].node].args[1] = next;
    }
    add_marker(t, STEP_END_LOOP);
    restore_locals(&carried);
}

static void bind(struct translator *t, const char *name, enum symbol_kind kind, struct type type,
                 struct value value)
{
    struct symbol *symbol = add_symbol(t, name, kind);

    symbol->type = type;
    symbol->value = value;
}

static void parse_assignment(struct translator *t)
{
    struct symbol *variable = find_symbol(t, peek(t, 0));

    if (!variable || variable->kind != VARIABLE)
        reject(t, "this statement is not in the subset");
    t->position++;
    if (accept(t, "=")) {
        variable->value = convert_value(t, parse_expression(t), variable->type);
        return;
    }
    struct scalar *place =
        &variable->value.fields[accept(t, ".") ? parse_field(t, variable->value.record) : 0];
    const size_t length = strlen(peek(t, 0)) - 1;
    char spelling[MAX_NAME] = "";

    if (peek(t, 0)[length] != '=')
        reject(t, "expected an assignment");
    strncat(spelling, peek(t, 0), length);
    t->position++;
    const struct scalar right = parse_scalar(t);

    *place =
        convert(t, length == 0 ? right : apply_binary(t, spelling, *place, right), place->type);
}

static void parse_simple_statement(struct translator *t)
{
    const bool is_const = accept(t, "const");
    struct type type;

    if (parse_type(t, &type)) {
        const char *name = take_name(t);

        expect(t, "=");
        bind(t, name, is_const ? CONSTANT : VARIABLE, type, parse_initialiser(t, type));
    } else if (accept(t, "(")) {
        expect(t, "void");
        expect(t, ")");
        take_name(t);
    } else {
        parse_assignment(t);
    }
    expect(t, ";");
}

static void parse_statement(struct translator *t)
{
    const uint32_t symbol_count = t->symbol_count;

    if (accept(t, "{")) {
        while (!accept(t, "}"))
            parse_statement(t);
        t->symbol_count = symbol_count;
    } else if (accept(t, "if")) {
        parse_if(t);
    } else if (accept(t, "while")) {
        parse_while(t);
    } else {
        parse_simple_statement(t);
    }
}

uint32_t parameter_types(struct translator *t, const struct symbol *function,
                         enum scalar_type *types)
{
    const uint32_t position = t->position;
    uint32_t count = 0;

    t->position = function->first + 1;
    do {
        const struct type type = expect_type(t);

        if (type.record || function->type.record || count == MAX_ROUTINE_PARAMS)
            reject(t, "a routine takes at most three scalars and gives one");
        types[count++] = type.scalar;
        take_name(t);
    } while (accept(t, ","));
    t->position = position;
    return count;
}

struct value expand_function(struct translator *t, const struct symbol *function,
                             const struct value *args, uint32_t count)
{
    const uint32_t position = t->position;
    const uint32_t frame = t->frame;

    t->frame = t->symbol_count;
    t->position = function->first + 1;
    if (count == 0) {
        expect(t, "void");
        expect(t, ")");
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct type type = expect_type(t);

        bind(t, take_name(t), VARIABLE, type, convert_value(t, args[i], type));
        expect(t, i + 1 < count ? "," : ")");
    }
    expect(t, "{");
    while (!accept(t, "return"))
        parse_statement(t);
    const struct value result = convert_value(t, parse_expression(t), function->type);

    expect(t, ";");
    expect(t, "}");
    t->symbol_count = t->frame;
    t->frame = frame;
    t->position = position;
    return result;
}
