/* Usage: translate IDS.h TABLES.h NAME UNIT.h [NAME UNIT.h]...
 * Parses the top level of each unit. Its routine `r` becomes ROUTINE_NAME_r. */
#include <stdio.h>
#include <stdlib.h>

#include "builtins/translator/translator.h"

static struct scalar parse_constant(struct translator *t, enum scalar_type type)
{
    const struct scalar value = convert(t, parse_scalar(t), type);

    if (value.node != 0)
        reject(t, "expected a constant");
    return value;
}

static void parse_enum(struct translator *t)
{
    expect(t, "{");
    while (!accept(t, "}")) {
        const char *name = take_name(t);

        expect(t, "=");
        const struct scalar value = parse_constant(t, INT32);

        add_symbol(t, name, CONSTANT)->value.fields[0] = value;
        accept(t, ",");
    }
}

static void parse_struct(struct translator *t)
{
    if (t->record_count == MAX_RECORDS)
        reject(t, "too many structs");
    struct record *record = &t->records[t->record_count];

    t->tags[t->record_count++] =
        (struct symbol){.name = take_name(t), .kind = TYPE, .type.record = record};
    expect(t, "{");
    while (!accept(t, "}")) {
        const struct type type = expect_type(t);

        do {
            if (type.record || record->count == MAX_FIELDS)
                reject(t, "a struct holds at most four scalars");
            record->types[record->count] = type.scalar;
            record->names[record->count++] = take_name(t);
        } while (accept(t, ","));
        expect(t, ";");
    }
}

static void parse_array(struct translator *t, struct symbol *array)
{
    array->kind = ARRAY;
    array->first = t->element_count;
    expect(t, "]");
    expect(t, "=");
    expect(t, "{");
    for (; !accept(t, "}"); array->count++) {
        if (t->element_count == MAX_ELEMENTS)
            reject(t, "too many elements");
        t->elements[t->element_count++] = parse_constant(t, array->type.scalar);
        accept(t, ",");
    }
}

static struct symbol *parse_declarator(struct translator *t, enum symbol_kind kind)
{
    const struct type type = expect_type(t);
    struct symbol *symbol = add_symbol(t, take_name(t), kind);

    symbol->type = type;
    symbol->first = t->position;
    t->file_symbol_count = t->symbol_count;
    return symbol;
}

static void parse_data(struct translator *t)
{
    expect(t, "const");
    struct symbol *symbol = parse_declarator(t, CONSTANT);

    if (accept(t, "[")) {
        parse_array(t, symbol);
    } else {
        expect(t, "=");
        symbol->value = parse_initialiser(t, symbol->type);
    }
}

static void parse_routine(struct translator *t, struct output *out, bool is_shared)
{
    struct symbol *routine = parse_declarator(t, HELPER);
    enum scalar_type types[MAX_ROUTINE_PARAMS];
    struct value params[MAX_ROUTINE_PARAMS];
    const uint32_t count = parameter_types(t, routine, types);

    t->node_count = 1;
    for (uint32_t i = 0; i < count; i++)
        params[i] = (struct value){.fields = {add_node(t, IR_PARAM, types[i], NULL, 0, i)}};
    const struct scalar result = expand_function(t, routine, params, count).fields[0];

    routine->count = write_routine(out, t, routine->name, is_shared, result);
    routine->kind = ROUTINE;
    skip_braces(t);
}

static void parse_declaration(struct translator *t, struct output *out)
{
    const bool is_shared = accept(t, "SHARED");

    if (is_shared || accept(t, "INLINED")) {
        parse_routine(t, out, is_shared);
        return;
    }
    if (accept(t, "enum")) {
        parse_enum(t);
    } else if (accept(t, "struct")) {
        parse_struct(t);
    } else if (accept(t, "typedef")) {
        parse_declarator(t, TYPE);
    } else {
        expect(t, "static");
        if (accept(t, "inline")) {
            parse_declarator(t, HELPER);
            skip_braces(t);
            return;
        }
        parse_data(t);
    }
    expect(t, ";");
}

static void translate_unit(struct output *out, const char *unit, const char *path)
{
    static const char *const type_names[] = {"bool",     "int32_t", "uint32_t", "int64_t",
                                             "uint64_t", "float",   "double"};
    static struct translator translator;
    struct translator *t = memset(&translator, 0, sizeof translator);

    t->unit = unit;
    t->node_count = 1;
    for (enum scalar_type type = BOOL; type <= DOUBLE; type++)
        add_symbol(t, type_names[type], TYPE)->type.scalar = type;
    add_symbol(t, "false", CONSTANT)->value.fields[0] = constant(BOOL, 0);
    add_symbol(t, "true", CONSTANT)->value.fields[0] = constant(BOOL, 1);
    read_tokens(t, path);
    while (t->position < t->token_count)
        parse_declaration(t, out);
}

int main(int argc, char **argv)
{
    struct output *out = argc >= 5 && argc % 2 == 1 ? open_output(argv[1], argv[2]) : NULL;

    if (!out) {
        fputs("usage: translate IDS.h TABLES.h NAME UNIT.h [NAME UNIT.h]...\n", stderr);
        return EXIT_FAILURE;
    }
    for (int i = 3; i < argc; i += 2)
        translate_unit(out, argv[i], argv[i + 1]);
    return close_output(out) ? EXIT_SUCCESS : EXIT_FAILURE;
}
