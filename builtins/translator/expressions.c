/* Parses names, types and expressions, computing their values on the way. */
#include <ctype.h>
#include <stdlib.h>

#include "builtins/translator/translator.h"

enum { MAX_CALL_ARGS = 6 };

struct symbol *find_symbol(struct translator *t, const char *name)
{
    for (uint32_t i = t->symbol_count; i-- > 0;) {
        const bool is_visible = i >= t->frame || i < t->file_symbol_count;

        if (is_visible && strcmp(t->symbols[i].name, name) == 0)
            return &t->symbols[i];
    }
    return NULL;
}

struct symbol *add_symbol(struct translator *t, const char *name, enum symbol_kind kind)
{
    if (t->symbol_count == MAX_SYMBOLS)
        reject(t, "too many names, or recursion");
    t->symbols[t->symbol_count] = (struct symbol){.name = name, .kind = kind};
    return &t->symbols[t->symbol_count++];
}

/* A struct's tag has its own name space, as in C. */
static const struct symbol *find_tag(const struct translator *t, const char *name)
{
    for (uint32_t i = 0; i < t->record_count; i++) {
        if (strcmp(t->tags[i].name, name) == 0)
            return &t->tags[i];
    }
    reject(t, "unknown struct");
}

bool parse_type(struct translator *t, struct type *type)
{
    const struct symbol *symbol =
        accept(t, "struct") ? find_tag(t, peek(t, 0)) : find_symbol(t, peek(t, 0));

    if (!symbol || symbol->kind != TYPE)
        return false;
    *type = symbol->type;
    t->position++;
    return true;
}

struct type expect_type(struct translator *t)
{
    struct type type;

    if (!parse_type(t, &type))
        reject(t, "expected a type");
    return type;
}

uint32_t parse_field(struct translator *t, const struct record *record)
{
    for (uint32_t i = 0; record && i < record->count; i++) {
        if (accept(t, record->names[i]))
            return i;
    }
    reject(t, "no such field");
}

static struct value value_of(struct scalar x)
{
    return (struct value){.fields = {x}};
}

static struct scalar scalar_of(const struct translator *t, struct value value)
{
    if (value.record)
        reject(t, "expected a scalar");
    return value.fields[0];
}

struct scalar parse_scalar(struct translator *t)
{
    return scalar_of(t, parse_expression(t));
}

struct value convert_value(struct translator *t, struct value value, struct type type)
{
    if (value.record != type.record)
        reject(t, "the types differ");
    return type.record ? value : value_of(convert(t, value.fields[0], type.scalar));
}

struct value parse_initialiser(struct translator *t, struct type type)
{
    struct value value = {.record = type.record};

    if (!type.record || !accept(t, "{"))
        return convert_value(t, parse_expression(t), type);
    for (uint32_t i = 0; i < type.record->count; i++) {
        value.fields[i] = convert(t, parse_scalar(t), type.record->types[i]);
        expect(t, i + 1 < type.record->count ? "," : "}");
    }
    return value;
}

static struct scalar parse_number(struct translator *t)
{
    const char *text = peek(t, 0);
    const bool is_hexadecimal = text[1] == 'x';
    char *suffix = NULL;
    struct scalar result;

    if (strpbrk(text, is_hexadecimal ? "p" : ".")) {
        const double number = strtod(text, &suffix);

        result = *suffix == 'F' ? float_constant(FLOAT, strtof(text, NULL))
                                : float_constant(DOUBLE, number);
    } else {
        const uint64_t bits = strtoull(text, &suffix, 0);
        const bool is_wide = bits > (is_hexadecimal || *suffix == 'U' ? UINT32_MAX : INT32_MAX);
        const bool is_unsigned = *suffix == 'U' || bits > (is_wide ? INT64_MAX : INT32_MAX);

        result = constant((is_wide ? INT64 : INT32) + is_unsigned, bits);
    }
    if (*suffix && strcmp(suffix, is_float(result.type) ? "F" : "U") != 0)
        reject(t, "unknown suffix");
    t->position++;
    return result;
}

/* A variable index becomes a chain of selects, so that no routine needs memory. */
static struct scalar parse_element(struct translator *t, const struct symbol *array)
{
    const struct scalar *elements = &t->elements[array->first];
    struct scalar result = elements[0];

    expect(t, "[");
    const struct scalar index = parse_scalar(t);

    if (index.node == 0 && index.bits >= array->count)
        reject(t, "the index is out of range");
    expect(t, "]");
    for (uint32_t i = 1; i < array->count; i++)
        result = choose(t, apply_binary(t, "==", index, constant(INT32, i)), elements[i], result);
    return result;
}

static struct scalar parse_polynomial(struct translator *t)
{
    const struct scalar x = parse_scalar(t);

    expect(t, ",");
    const struct symbol *array = find_symbol(t, take_name(t));

    if (!array || array->kind != ARRAY || array->type.scalar != x.type)
        reject(t, "expected an array of the variable's type");
    expect(t, ")");

    const struct scalar *terms = &t->elements[array->first];
    struct scalar sum = terms[array->count - 1];

    for (uint32_t i = array->count - 1; i-- > 0;)
        sum = add_node(t, IR_FMA, x.type, (struct scalar[]){sum, x, terms[i]}, 3, 0);
    return sum;
}

static struct scalar call_routine(struct translator *t, const struct symbol *routine,
                                  struct scalar *args, uint32_t count)
{
    enum scalar_type types[MAX_ROUTINE_PARAMS];

    if (parameter_types(t, routine, types) != count)
        reject(t, "wrong number of arguments");
    for (uint32_t i = 0; i < count; i++)
        args[i] = convert(t, args[i], types[i]);
    return add_node(t, STEP_CALL, routine->type.scalar, args, count, routine->count);
}

static struct value parse_call(struct translator *t, const char *name)
{
    const struct symbol *function = find_symbol(t, name);
    struct value args[MAX_CALL_ARGS];
    struct scalar scalars[MAX_CALL_ARGS];
    struct scalar result;
    uint32_t count = 0;

    if (strcmp(name, "polynomial") == 0)
        return value_of(parse_polynomial(t));
    while (count < MAX_CALL_ARGS && (count == 0 ? !next_is(t, ")") : accept(t, ",")))
        args[count++] = parse_expression(t);
    expect(t, ")");
    if (function && function->kind == HELPER)
        return expand_function(t, function, args, count);
    for (uint32_t i = 0; i < count; i++)
        scalars[i] = scalar_of(t, args[i]);
    if (function && function->kind == ROUTINE)
        return value_of(call_routine(t, function, scalars, count));
    if (!apply_intrinsic(t, name, scalars, count, &result))
        reject(t, "no function takes these arguments");
    return value_of(result);
}

static struct value parse_name(struct translator *t)
{
    const char *name = take_name(t);
    const struct symbol *symbol = find_symbol(t, name);

    if (accept(t, "("))
        return parse_call(t, name);
    if (symbol && symbol->kind == ARRAY)
        return value_of(parse_element(t, symbol));
    if (!symbol || symbol->kind > CONSTANT)
        reject(t, "the name before this is no value");
    return symbol->value;
}

static struct value parse_operand(struct translator *t)
{
    const char *first = peek(t, 0);
    struct value value;
    struct type type;

    if (accept(t, "-") || accept(t, "~") || accept(t, "!"))
        return value_of(apply_unary(t, *first, scalar_of(t, parse_operand(t))));
    if (isdigit((unsigned char)*first))
        return value_of(parse_number(t));
    if (!accept(t, "(")) {
        value = parse_name(t);
    } else if (parse_type(t, &type)) {
        expect(t, ")");
        return type.record ? parse_initialiser(t, type) : convert_value(t, parse_operand(t), type);
    } else {
        value = parse_expression(t);
        expect(t, ")");
    }
    return accept(t, ".") ? value_of(value.fields[parse_field(t, value.record)]) : value;
}

/* Returns 0 for what is no binary operator. */
static int precedence(const char *text)
{
    static const char *const levels[][4] = {
        {"||"},       {"&&"},     {"|"},      {"^"}, {"&"}, {"==", "!="}, {"<", "<=", ">", ">="},
        {"<<", ">>"}, {"+", "-"}, {"*", "/"},
    };

    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        for (size_t i = 0; i < COUNT_OF(levels[level]) && levels[level][i]; i++) {
            if (strcmp(text, levels[level][i]) == 0)
                return (int)level + 1;
        }
    }
    return 0;
}

static struct value parse_binary(struct translator *t, int above)
{
    struct value left = parse_operand(t);

    while (precedence(peek(t, 0)) > above) {
        const char *spelling = peek(t, 0);

        t->position++;
        const struct value right = parse_binary(t, precedence(spelling));

        left = value_of(apply_binary(t, spelling, scalar_of(t, left), scalar_of(t, right)));
    }
    return left;
}

struct value parse_expression(struct translator *t)
{
    const struct value condition = parse_binary(t, 0);

    if (!accept(t, "?"))
        return condition;
    struct value result = parse_expression(t);

    expect(t, ":");
    const struct value otherwise = parse_expression(t);

    if (result.record != otherwise.record)
        reject(t, "the types differ");
    for (uint32_t i = 0; i < field_count(result.record); i++)
        result.fields[i] =
            choose(t, scalar_of(t, condition), result.fields[i], otherwise.fields[i]);
    return result;
}
