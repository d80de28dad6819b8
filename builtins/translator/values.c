/* C's operators and conversions on scalars: folded for constants, and nodes otherwise. */
#include "builtins/translator/translator.h"

enum operator_kind { ARITHMETIC, SHIFT, COMPARISON, SWAPPED_COMPARISON };

static const struct binary_operator {
    const char *text;
    enum operator_kind kind;
    enum ir_op on_signed, on_unsigned, on_float;
} operators[] = {
    {"+", ARITHMETIC, IR_ADD, IR_ADD, IR_FADD},
    {"-", ARITHMETIC, IR_SUB, IR_SUB, IR_NOP},
    {"*", ARITHMETIC, IR_MUL, IR_MUL, IR_FMUL},
    {"/", ARITHMETIC, IR_NOP, IR_NOP, IR_FDIV},
    {"&", ARITHMETIC, IR_AND, IR_AND, IR_NOP},
    {"|", ARITHMETIC, IR_OR, IR_OR, IR_NOP},
    {"^", ARITHMETIC, IR_XOR, IR_XOR, IR_NOP},
    {"<<", SHIFT, IR_SHL, IR_SHL, IR_NOP},
    {">>", SHIFT, IR_ASHR, IR_LSHR, IR_NOP},
    {"==", COMPARISON, IR_EQ, IR_EQ, IR_FEQ},
    {"!=", COMPARISON, IR_NE, IR_NE, IR_FNE},
    {"<", COMPARISON, IR_SLT, IR_ULT, IR_FLT},
    {"<=", COMPARISON, IR_SLE, IR_ULE, IR_FLE},
    {">", SWAPPED_COMPARISON, IR_SLT, IR_ULT, IR_FLT},
    {">=", SWAPPED_COMPARISON, IR_SLE, IR_ULE, IR_FLE},
};

enum ir_type ir_type_for(enum scalar_type type)
{
    static const enum ir_type types[] = {IR_BOOL, IR_I32, IR_I32, IR_I64, IR_I64, IR_F32, IR_F64};

    return types[type];
}

bool is_float(enum scalar_type type)
{
    return type >= FLOAT;
}

static bool is_signed(enum scalar_type type)
{
    return type == INT32 || type == INT64;
}

static uint32_t width(enum scalar_type type)
{
    return ir_type_bits(ir_type_for(type));
}

struct scalar constant(enum scalar_type type, uint64_t bits)
{
    return (struct scalar){.type = type, .bits = bits & low_mask(width(type))};
}

union pun {
    float narrow;
    uint32_t narrow_bits;
    double wide;
    uint64_t wide_bits;
};

struct scalar float_constant(enum scalar_type type, double number)
{
    return constant(type, type == FLOAT ? (union pun){.narrow = (float)number}.narrow_bits
                                        : (union pun){.wide = number}.wide_bits);
}

static int64_t integer_of(struct scalar x)
{
    return is_signed(x.type) ? sign_extend(x.bits, width(x.type)) : (int64_t)x.bits;
}

static double number_of(struct scalar x)
{
    if (x.type == FLOAT)
        return (union pun){.narrow_bits = (uint32_t)x.bits}.narrow;
    if (x.type == DOUBLE)
        return (union pun){.wide_bits = x.bits}.wide;
    return is_signed(x.type) ? (double)integer_of(x) : (double)x.bits;
}

bool same_scalar(struct scalar a, struct scalar b)
{
    return a.node == b.node && a.bits == b.bits;
}

uint32_t node_of(struct translator *t, struct scalar x)
{
    for (uint32_t i = 1; i < t->node_count && x.node == 0; i++) {
        const struct node *node = &t->nodes[i];

        if (node->op == IR_CONST && node->immediate == x.bits &&
            ir_type_for(node->type) == ir_type_for(x.type))
            return i;
    }
    return x.node != 0 ? x.node : add_node(t, IR_CONST, x.type, NULL, 0, x.bits).node;
}

struct scalar add_node(struct translator *t, uint32_t op, enum scalar_type type,
                       const struct scalar *args, uint32_t count, uint64_t immediate)
{
    struct node node = {.op = op, .type = type, .immediate = immediate};

    for (uint32_t i = 0; i < count; i++)
        node.args[i] = node_of(t, args[i]);
    if (t->node_count == MAX_NODES)
        reject(t, "the routine is too long");
    t->nodes[t->node_count] = node;
    return (struct scalar){.type = type, .node = t->node_count++};
}

enum scalar_type common_type(enum scalar_type a, enum scalar_type b)
{
    return a > b ? a : b;
}

static enum ir_op conversion_op(enum scalar_type from, enum scalar_type to)
{
    if (is_float(to))
        return is_float(from) ? IR_FCONVERT : is_signed(from) ? IR_STOF : IR_UTOF;
    if (width(to) < width(from))
        return IR_TRUNC;
    return is_signed(from) ? IR_SEXT : IR_ZEXT;
}

struct scalar convert(struct translator *t, struct scalar x, enum scalar_type type)
{
    if (ir_type_for(x.type) == ir_type_for(type))
        return (struct scalar){type, x.node, x.bits};
    if (type == BOOL || (is_float(x.type) && !is_float(type)))
        reject(t, "use a comparison, to_int32 or to_uint32 for this conversion");
    if (x.node == 0)
        return is_float(type) ? float_constant(type, number_of(x))
                              : constant(type, (uint64_t)integer_of(x));
    if (is_float(type) && !is_float(x.type) && width(x.type) != 32)
        reject(t, "only 32-bit integers convert to floats");
    return add_node(t, conversion_op(x.type, type), type, &x, 1, 0);
}

struct scalar apply_unary(struct translator *t, char spelling, struct scalar x)
{
    if (spelling == '-' && is_float(x.type))
        return x.node == 0 ? constant(x.type, x.bits ^ UINT64_C(1) << (width(x.type) - 1))
                           : add_node(t, IR_FNEG, x.type, &x, 1, 0);
    if (spelling == '-')
        return apply_binary(t, "-", constant(INT32, 0), x);
    if (is_float(x.type) || (spelling == '!') != (x.type == BOOL))
        reject(t, "! takes a bool and ~ an integer");
    return x.node == 0 ? constant(x.type, ~x.bits) : add_node(t, IR_NOT, x.type, &x, 1, 0);
}

/* Rounding to double and then to float is harmless for these operations. */
static struct scalar fold(enum ir_op op, enum scalar_type type, struct scalar a, struct scalar b)
{
    switch (op) {
    case IR_ADD: return constant(type, a.bits + b.bits);
    case IR_SUB: return constant(type, a.bits - b.bits);
    case IR_MUL: return constant(type, a.bits * b.bits);
    case IR_AND: return constant(type, a.bits & b.bits);
    case IR_OR: return constant(type, a.bits | b.bits);
    case IR_XOR: return constant(type, a.bits ^ b.bits);
    case IR_SHL: return constant(type, a.bits << (b.bits & 63));
    case IR_LSHR: return constant(type, a.bits >> (b.bits & 63));
    case IR_ASHR: return constant(type, (uint64_t)(integer_of(a) >> (b.bits & 63)));
    case IR_EQ: return constant(type, a.bits == b.bits);
    case IR_NE: return constant(type, a.bits != b.bits);
    case IR_SLT: return constant(type, integer_of(a) < integer_of(b));
    case IR_SLE: return constant(type, integer_of(a) <= integer_of(b));
    case IR_ULT: return constant(type, a.bits < b.bits);
    case IR_ULE: return constant(type, a.bits <= b.bits);
    case IR_FADD: return float_constant(type, number_of(a) + number_of(b));
    case IR_FMUL: return float_constant(type, number_of(a) * number_of(b));
    case IR_FDIV: return float_constant(type, number_of(a) / number_of(b));
    case IR_FEQ: return constant(type, number_of(a) == number_of(b));
    case IR_FNE: return constant(type, number_of(a) != number_of(b));
    case IR_FLT: return constant(type, number_of(a) < number_of(b));
    default: return constant(type, number_of(a) <= number_of(b));
    }
}

static struct scalar apply_op(struct translator *t, enum ir_op op, enum scalar_type type,
                              struct scalar a, struct scalar b)
{
    if (op == IR_NOP)
        reject(t, "this operator does not take that type");
    if (a.node == 0 && b.node == 0)
        return fold(op, type, a, b);
    return add_node(t, op, type, (struct scalar[]){a, b}, 2, 0);
}

static struct scalar apply_logical(struct translator *t, enum ir_op op, struct scalar a,
                                   struct scalar b)
{
    a = convert(t, a, BOOL);
    b = convert(t, b, BOOL);
    if (a.node == 0)
        return (a.bits != 0) == (op == IR_AND) ? b : a;
    return apply_op(t, op, BOOL, a, b);
}

static struct scalar apply_operator(struct translator *t, const struct binary_operator *row,
                                    struct scalar a, struct scalar b)
{
    const bool shifts = row->kind == SHIFT;
    const enum scalar_type type = common_type(common_type(a.type, INT32), shifts ? INT32 : b.type);
    const enum ir_op op = is_float(type)    ? row->on_float
                          : is_signed(type) ? row->on_signed
                                            : row->on_unsigned;

    a = convert(t, a, type);
    b = convert(t, b, shifts ? INT32 : type);
    if (is_float(type) && row->on_signed == IR_SUB)
        return apply_op(t, IR_FADD, type, a, apply_unary(t, '-', b));
    if (row->kind == SWAPPED_COMPARISON)
        return apply_op(t, op, BOOL, b, a);
    return apply_op(t, op, row->kind == COMPARISON ? BOOL : type, a, b);
}

struct scalar apply_binary(struct translator *t, const char *spelling, struct scalar a,
                           struct scalar b)
{
    if (strcmp(spelling, "&&") == 0 || strcmp(spelling, "||") == 0)
        return apply_logical(t, *spelling == '&' ? IR_AND : IR_OR, a, b);
    if (strcmp(spelling, "!=") == 0 && a.type == BOOL && b.type == BOOL)
        return apply_op(t, IR_XOR, BOOL, a, b);
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (strcmp(spelling, operators[i].text) == 0)
            return apply_operator(t, &operators[i], a, b);
    }
    reject(t, "this operator is not in the subset");
}

struct scalar choose(struct translator *t, struct scalar condition, struct scalar a,
                     struct scalar b)
{
    const enum scalar_type type = common_type(a.type, b.type);

    condition = convert(t, condition, BOOL);
    a = convert(t, a, type);
    b = convert(t, b, type);
    if (condition.node == 0 || same_scalar(a, b))
        return condition.bits != 0 ? a : b;
    return add_node(t, IR_SELECT, type, (struct scalar[]){condition, a, b}, 3, 0);
}
