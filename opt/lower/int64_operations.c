#include "ir/build/fold.h"
#include "opt/lower/int64.h"

static ir_value word(struct ir_builder *builder, uint32_t bits)
{
    return ir_const(builder, IR_I32, bits);
}

static struct pair widen(struct ir_builder *builder, ir_value low)
{
    return (struct pair){low, word(builder, 0)};
}

static ir_value sign_of(struct ir_builder *builder, ir_value high)
{
    return ir_binary_const(builder, IR_ASHR, high, 31);
}

static bool is_sign_extended(struct ir_builder *builder, struct pair a)
{
    const struct ir_inst *high = ir_inst(builder->func, a.high);

    if (high->op == IR_CONST)
        return high->imm.bits == 0 && ir_is_never_negative(builder, a.low);
    return high->op == IR_ASHR && high->args[0] == a.low &&
           ir_equals_const(builder, high->args[1], 31);
}

static struct pair each(struct ir_builder *builder, enum ir_op op, struct pair a, struct pair b)
{
    const ir_value low = ir_binary(builder, op, a.low, b.low);

    return (struct pair){low, ir_binary(builder, op, a.high, b.high)};
}

static struct pair choose(struct ir_builder *builder, ir_value condition, struct pair a,
                          struct pair b)
{
    const ir_value low = ir_ternary(builder, IR_SELECT, condition, a.low, b.low);

    return (struct pair){low, ir_ternary(builder, IR_SELECT, condition, a.high, b.high)};
}

/* ADD or SUB. */
static struct pair carry(struct ir_builder *builder, enum ir_op op, struct pair a, struct pair b)
{
    const ir_value low = ir_binary(builder, op, a.low, b.low);
    struct ir_inst high = {.op = op == IR_ADD ? IR_ADD_HIGH : IR_SUB_HIGH,
                           .type = IR_I32,
                           .args = {a.low, b.low, a.high, b.high}};

    /* The two share an instruction only if their operands are in the same order. */
    if (op == IR_ADD && ir_inst(builder->func, low)->args[0] == b.low) {
        high.args[0] = b.low;
        high.args[1] = a.low;
    }
    return (struct pair){low, ir_emit(builder, high)};
}

static struct pair product_of_words(struct ir_builder *builder, enum ir_op high_op, ir_value a,
                                    ir_value b)
{
    const ir_value low = ir_binary(builder, IR_MUL, a, b);

    return (struct pair){low, ir_binary(builder, high_op, a, b)};
}

static struct pair multiply(struct ir_builder *builder, struct pair a, struct pair b)
{
    if (is_sign_extended(builder, a) && is_sign_extended(builder, b) &&
        !(ir_is_const(builder->func, a.high) && ir_is_const(builder->func, b.high)))
        return product_of_words(builder, IR_SMUL_HIGH, a.low, b.low);

    struct pair product = product_of_words(builder, IR_UMUL_HIGH, a.low, b.low);

    product.high =
        ir_binary(builder, IR_ADD, product.high, ir_binary(builder, IR_MUL, a.low, b.high));
    product.high =
        ir_binary(builder, IR_ADD, product.high, ir_binary(builder, IR_MUL, a.high, b.low));
    return product;
}

static struct pair multiply_high(struct ir_builder *builder, struct pair a, struct pair b,
                                 bool is_signed)
{
    const struct pair lowest = widen(builder, ir_binary(builder, IR_UMUL_HIGH, a.low, b.low));
    struct pair first = product_of_words(builder, IR_UMUL_HIGH, a.high, b.low);
    struct pair second = product_of_words(builder, IR_UMUL_HIGH, a.low, b.high);
    struct pair top = product_of_words(builder, IR_UMUL_HIGH, a.high, b.high);

    first = carry(builder, IR_ADD, first, lowest);
    second = carry(builder, IR_ADD, second, widen(builder, first.low));
    top = carry(builder, IR_ADD, top, widen(builder, first.high));
    top = carry(builder, IR_ADD, top, widen(builder, second.high));
    for (uint32_t i = 0; is_signed && i < 2; i++) {
        const ir_value sign = sign_of(builder, i ? b.high : a.high);

        top = carry(builder, IR_SUB, top,
                    each(builder, IR_AND, i ? a : b, (struct pair){sign, sign}));
    }
    return top;
}

/* `kept` moves by the count modulo 32, and bits of its neighbour fill the gap. */
static ir_value funnel(struct ir_builder *builder, enum ir_op op, ir_value kept, ir_value neighbour,
                       ir_value count)
{
    const enum ir_op back = op == IR_SHL ? IR_LSHR : IR_SHL;
    /* In two steps, since a count of 32 would be taken for 0. */
    const ir_value started = ir_binary_const(builder, back, neighbour, 1);
    const ir_value fill = ir_binary(builder, back, started, ir_unary(builder, IR_NOT, count));

    return ir_binary(builder, IR_OR, ir_binary(builder, op, kept, count), fill);
}

static ir_value crosses_words(struct ir_builder *builder, ir_value count)
{
    return ir_binary_const(builder, IR_NE, ir_binary_const(builder, IR_AND, count, 32), 0);
}

static struct pair shift(struct ir_builder *builder, enum ir_op op, struct pair a, ir_value count)
{
    const ir_value outer = ir_binary(builder, op, op == IR_SHL ? a.low : a.high, count);
    const ir_value fill = op == IR_ASHR ? sign_of(builder, a.high) : word(builder, 0);
    uint64_t known;
    ir_value inner;

    if (op != IR_SHL)
        inner = funnel(builder, IR_LSHR, a.low, a.high, count);
    else if (is_sign_extended(builder, a) && ir_match_const(builder, count, &known) &&
             known % 32 != 0)
        inner = ir_binary_const(builder, IR_ASHR, a.low, 32 - known % 32);
    else
        inner = funnel(builder, IR_SHL, a.high, a.low, count);

    const struct pair moved = choose(builder, crosses_words(builder, count),
                                     (struct pair){outer, fill}, (struct pair){inner, outer});

    return op == IR_SHL ? (struct pair){moved.high, moved.low} : moved;
}

static struct pair rotate(struct ir_builder *builder, struct pair a, ir_value count)
{
    a = choose(builder, crosses_words(builder, count), (struct pair){a.high, a.low}, a);

    const ir_value low = funnel(builder, IR_SHL, a.low, a.high, count);

    return (struct pair){low, funnel(builder, IR_SHL, a.high, a.low, count)};
}

static struct pair count_zeros(struct ir_builder *builder, enum ir_op op, ir_value first,
                               ir_value second)
{
    const ir_value is_empty = ir_binary_const(builder, IR_EQ, first, 0);
    const ir_value beyond = ir_binary_const(builder, IR_ADD, ir_unary(builder, op, second), 32);

    return widen(builder,
                 ir_ternary(builder, IR_SELECT, is_empty, beyond, ir_unary(builder, op, first)));
}

ir_value pair_compare(struct ir_builder *builder, enum ir_op op, struct pair a, struct pair b)
{
    if (op == IR_EQ || op == IR_NE) {
        const struct pair halves = each(builder, op, a, b);

        return ir_binary(builder, op == IR_EQ ? IR_AND : IR_OR, halves.low, halves.high);
    }

    const enum ir_op low_op = op == IR_SLT || op == IR_ULT ? IR_ULT : IR_ULE;
    const ir_value low = ir_binary(builder, low_op, a.low, b.low);

    if (ir_is_const(builder->func, low) && ir_inst(builder->func, low)->imm.bits)
        return ir_binary(builder, ir_op_has(op, IR_SIGNED) ? IR_SLE : IR_ULE, a.high, b.high);

    const ir_value by_low =
        ir_binary(builder, IR_AND, low, ir_binary(builder, IR_EQ, a.high, b.high));

    return ir_binary(
        builder, IR_OR, by_low,
        ir_binary(builder, ir_op_has(op, IR_SIGNED) ? IR_SLT : IR_ULT, a.high, b.high));
}

static struct pair compute_unary(struct ir_builder *builder, enum ir_op op, struct pair a)
{
    if (op == IR_CLZ)
        return count_zeros(builder, op, a.high, a.low);
    if (op == IR_CTZ)
        return count_zeros(builder, op, a.low, a.high);
    if (op == IR_ABS) {
        const ir_value sign = sign_of(builder, a.high);
        const struct pair signs = {sign, sign};

        return carry(builder, IR_SUB, each(builder, IR_XOR, a, signs), signs);
    }

    const struct pair halves = each(builder, op, a, (struct pair){0});

    if (op == IR_POPCOUNT)
        return widen(builder, ir_binary(builder, IR_ADD, halves.low, halves.high));
    return op == IR_BIT_REVERSE ? (struct pair){halves.high, halves.low} : halves;
}

static struct pair compute_binary(struct ir_builder *builder, enum ir_op op, struct pair a,
                                  struct pair b)
{
    switch (op) {
    case IR_OFFSET: return carry(builder, IR_ADD, a, b);
    case IR_ADD:
    case IR_SUB: return carry(builder, op, a, b);
    case IR_MUL: return multiply(builder, a, b);
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH: return multiply_high(builder, a, b, op == IR_SMUL_HIGH);
    case IR_SMIN: return choose(builder, pair_compare(builder, IR_SLT, a, b), a, b);
    case IR_SMAX: return choose(builder, pair_compare(builder, IR_SLT, a, b), b, a);
    case IR_UMIN: return choose(builder, pair_compare(builder, IR_ULT, a, b), a, b);
    case IR_UMAX: return choose(builder, pair_compare(builder, IR_ULT, a, b), b, a);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return each(builder, op, a, b);
    default: fail(builder->ctx, FAILURE_INTERNAL, "no 32-bit form of %s", ir_op_infos[op].name);
    }
}

struct pair pair_compute(struct ir_builder *builder, const struct ir_inst *inst)
{
    const enum ir_op op = inst->op;

    if (op == IR_ZEXT || op == IR_SEXT) {
        const ir_value low = ir_resize(builder, IR_I32, inst->args[0], op == IR_SEXT);

        return op == IR_SEXT ? (struct pair){low, sign_of(builder, low)} : widen(builder, low);
    }

    const struct pair a = pair_of(builder, inst->args[op == IR_SELECT]);

    switch (op) {

    case IR_SELECT: return choose(builder, inst->args[0], a, pair_of(builder, inst->args[2]));
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shift(builder, op, a, inst->args[1]);
    case IR_ROTL: return rotate(builder, a, inst->args[1]);
    case IR_SHUFFLE: return each(builder, op, a, (struct pair){inst->args[1], inst->args[1]});
    case IR_ABS:
    case IR_NOT:
    case IR_CLZ:
    case IR_CTZ:
    case IR_POPCOUNT:
    case IR_BIT_REVERSE: return compute_unary(builder, op, a);
    default: return compute_binary(builder, op, a, pair_of(builder, inst->args[1]));
    }
}
