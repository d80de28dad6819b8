/* Random integer expressions keep their values, and their possible bits hold, when folded. */
#include "ir/build/fold.h"
#include "tests/support/passes.h"

enum { CASES = 4000, TERMS = 24, INPUTS = 12, MAX_VALUES = 2048 };

/* What the builder gave for an expression, and what it is as written on each input. */
struct term {
    ir_value value;
    enum ir_type type;
    uint64_t expected[INPUTS];
};

struct sample {
    uint64_t seed;
    struct ir_builder builder;
    struct term terms[4 * TERMS];
    uint32_t count;
};

static uint32_t below(struct sample *sample, uint32_t limit)
{
    sample->seed = sample->seed * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(sample->seed >> 33) % limit;
}

static uint64_t edge(struct sample *sample, enum ir_type type)
{
    static const uint8_t powers[] = {0, 0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 24, 31, 32, 63};
    const uint64_t power = UINT64_C(1) << powers[below(sample, sizeof powers)];
    const uint64_t near = power + below(sample, 3) - 1;

    return (below(sample, 4) ? near : -near) & ir_type_mask(type);
}

/* Mostly a recent term, so that rules meet chains and shared operands. */
static const struct term *operand(struct sample *sample, enum ir_type type, bool is_constant)
{
    for (uint32_t i = sample->count; !is_constant && i-- > 0;) {
        if (sample->terms[i].type == type && below(sample, 2))
            return &sample->terms[i];
    }

    struct term *leaf = &sample->terms[sample->count++];
    const uint64_t bits = edge(sample, type);

    leaf->type = type;
    leaf->value = is_constant ? ir_const(&sample->builder, type, bits)
                              : ir_leaf(&sample->builder, IR_PARAM, type, sample->count - 1, 0);
    for (uint32_t i = 0; i < INPUTS; i++)
        leaf->expected[i] = is_constant ? bits : edge(sample, type);
    return leaf;
}

static uint64_t compute(enum ir_op op, uint32_t width, uint64_t a, uint64_t b)
{
    const int64_t x = sign_extend(a, width), y = sign_extend(b, width);
    const uint64_t count = b % (width == 64 ? 64 : 32);

    switch (op) {
    case IR_ADD: return a + b;
    case IR_SUB: return a - b;
    case IR_MUL: return a * b;
    case IR_SDIV: return y == -1 ? -a : (uint64_t)(x / y);
    case IR_SREM: return y == -1 ? 0 : (uint64_t)(x % y);
    case IR_UDIV: return a / b;
    case IR_UREM: return a % b;
    case IR_SMIN: return x < y ? a : b;
    case IR_SMAX: return x > y ? a : b;
    case IR_UMIN: return a < b ? a : b;
    case IR_UMAX: return a > b ? a : b;
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_SHL: return a << count;
    case IR_LSHR: return a >> count;
    case IR_ASHR: return (uint64_t)(x >> count);
    case IR_EQ: return a == b;
    case IR_NE: return a != b;
    case IR_SLT: return x < y;
    case IR_SLE: return x <= y;
    case IR_ULT: return a < b;
    case IR_ULE: return a <= b;
    case IR_SEXT: return (uint64_t)x;
    default: return a;
    }
}

static void add_term(struct sample *sample, enum ir_type type)
{
    static const enum ir_op ops[] = {
        IR_ADD,  IR_SUB, IR_MUL, IR_SDIV, IR_SREM, IR_UDIV, IR_UREM, IR_SMIN, IR_SMAX,  IR_UMIN,
        IR_UMAX, IR_AND, IR_AND, IR_OR,   IR_XOR,  IR_SHL,  IR_LSHR, IR_ASHR, IR_EQ,    IR_NE,
        IR_SLT,  IR_SLE, IR_ULT, IR_ULE,  IR_SEXT, IR_ZEXT, IR_SEXT, IR_ZEXT, IR_SELECT};
    const enum ir_op op = ops[below(sample, sizeof ops / sizeof *ops)];
    const bool resizes = op == IR_SEXT || op == IR_ZEXT;
    const enum ir_type other = (enum ir_type)(IR_BOOL + below(sample, 5));
    const struct term *a = operand(sample, resizes ? other : type, below(sample, 8) == 0);
    const struct term *b =
        operand(sample, ir_op_is(op, IR_CLASS_SHIFT) ? IR_I32 : type, below(sample, 2));
    const struct term *test = op == IR_SELECT ? operand(sample, IR_BOOL, false) : NULL;
    struct term term = {.type = ir_is_comparison(op) ? IR_BOOL : type};

    for (uint32_t i = 0; i < INPUTS; i++) {
        if (ir_op_is(op, IR_CLASS_DIVISION) && b->expected[i] == 0)
            return;
        term.expected[i] = test && !test->expected[i]
                               ? b->expected[i]
                               : compute(op, ir_type_bits(a->type), a->expected[i], b->expected[i]);
        term.expected[i] &= ir_type_mask(term.type);
    }
    if (test)
        term.value = ir_ternary(&sample->builder, op, test->value, a->value, b->value);
    else if (resizes)
        term.value = ir_resize(&sample->builder, type, a->value, op == IR_SEXT);
    else
        term.value = ir_binary(&sample->builder, op, a->value, b->value);
    sample->terms[sample->count++] = term;
}

static void check(const struct sample *sample, uint32_t input)
{
    const struct ir_func *func = sample->builder.func;
    uint64_t values[MAX_VALUES] = {0};

    assert_true(func->insts.count <= MAX_VALUES);
    for (ir_value value = 1; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);
        const uint64_t operands[IR_INLINE_ARGS] = {values[inst->args[0]], values[inst->args[1]],
                                                   values[inst->args[2]]};

        if (inst->op == IR_CONST)
            values[value] = inst->imm.bits;
        else if (inst->op == IR_PARAM)
            values[value] = sample->terms[inst->imm.ref.index].expected[input];
        else
            assert_true(ir_evaluate(inst, ir_type_of(func, inst->args[0]), operands, false,
                                    &values[value]));
        assert_int_equal(values[value] & ~ir_possible_bits(&sample->builder, value), 0);
    }
    for (uint32_t i = 0; i < sample->count; i++) {
        assert_int_equal(ir_type_of(func, sample->terms[i].value), sample->terms[i].type);
        assert_int_equal(values[sample->terms[i].value], sample->terms[i].expected[input]);
    }
}

static void folding_keeps_values(void **state)
{
    struct context *ctx = *state;
    struct sample sample = {.seed = 1};

    for (uint32_t i = 0; i < CASES; i++) {
        const enum ir_type usual = (enum ir_type)(IR_I8 + i % 4);

        sample.count = 0;
        ir_builder_init(&sample.builder, ctx, NULL, ir_func_new(&ctx->scratch, "f"), true);
        for (uint32_t j = 0; j < TERMS; j++)
            add_term(&sample,
                     below(&sample, 4) ? usual : (enum ir_type)(IR_I8 + below(&sample, 4)));
        for (uint32_t input = 0; input < INPUTS; input++)
            check(&sample, input);
        arena_reset(&ctx->scratch);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {PASS_TEST(folding_keeps_values)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
