/* Operations on 128 bits, as pairs of i64. */
#include "frontend_spirv/body/function.h"

enum { BITS = 128, HALF_BITS = 64 };

static struct spirv_int pair(ir_value low, ir_value high)
{
    return (struct spirv_int){low, high, BITS};
}

static struct spirv_int widen(struct ir_builder *builder, ir_value low)
{
    return pair(low, ir_const(builder, IR_I64, 0));
}

static ir_value is_negative(struct ir_builder *builder, struct spirv_int a)
{
    return ir_binary_const(builder, IR_SLT, a.high, 0);
}

static struct spirv_int negate_if(struct ir_builder *builder, ir_value condition,
                                  struct spirv_int a)
{
    return spirv_int_select(builder, condition, spirv_int_negate(builder, a), a);
}

static struct spirv_int count_zeros(struct ir_builder *builder, enum ir_op op, ir_value first,
                                    ir_value second)
{
    const ir_value within = ir_unary(builder, op, first);
    const ir_value past =
        ir_binary_const(builder, IR_ADD, ir_unary(builder, op, second), HALF_BITS);
    const ir_value is_empty = ir_binary_const(builder, IR_EQ, first, 0);

    return widen(builder, spirv_select(builder, is_empty, past, within));
}

struct spirv_int spirv_int128_unary(struct ir_builder *builder, enum ir_op op, struct spirv_int a)
{
    if (op == IR_ABS)
        return negate_if(builder, is_negative(builder, a), a);
    if (op == IR_CLZ)
        return count_zeros(builder, op, a.high, a.low);
    if (op == IR_CTZ)
        return count_zeros(builder, op, a.low, a.high);
    const ir_value low = ir_unary(builder, op, a.low), high = ir_unary(builder, op, a.high);

    if (op == IR_POPCOUNT)
        return widen(builder, ir_binary(builder, IR_ADD, low, high));
    return op == IR_BIT_REVERSE ? pair(high, low) : pair(low, high);
}

static struct spirv_int add_or_subtract(struct ir_builder *builder, enum ir_op op,
                                        struct spirv_int a, struct spirv_int b)
{
    const ir_value low = ir_binary(builder, op, a.low, b.low);
    const ir_value high = ir_binary(builder, op, a.high, b.high);
    const ir_value carries = ir_binary(builder, IR_ULT, op == IR_ADD ? low : a.low, b.low);

    return pair(low, ir_binary(builder, op, high, ir_convert(builder, IR_ZEXT, IR_I64, carries)));
}

static struct spirv_int full_product(struct ir_builder *builder, ir_value a, ir_value b)
{
    const ir_value low = ir_binary(builder, IR_MUL, a, b);

    return pair(low, ir_binary(builder, IR_UMUL_HIGH, a, b));
}

static struct spirv_int multiply(struct ir_builder *builder, struct spirv_int a, struct spirv_int b)
{
    struct spirv_int total = full_product(builder, a.low, b.low);

    total.high = ir_binary(builder, IR_ADD, total.high, ir_binary(builder, IR_MUL, a.low, b.high));
    total.high = ir_binary(builder, IR_ADD, total.high, ir_binary(builder, IR_MUL, a.high, b.low));
    return total;
}

/* a * b + c, which cannot overflow. */
static struct spirv_int product_plus(struct ir_builder *builder, ir_value a, ir_value b, ir_value c)
{
    const struct spirv_int product = full_product(builder, a, b);

    return add_or_subtract(builder, IR_ADD, product, widen(builder, c));
}

static struct spirv_int multiply_high(struct ir_builder *builder, struct spirv_int a,
                                      struct spirv_int b, bool is_signed)
{
    const ir_value lowest = ir_binary(builder, IR_UMUL_HIGH, a.low, b.low);
    const struct spirv_int first = product_plus(builder, a.low, b.high, lowest);
    const struct spirv_int second = product_plus(builder, a.high, b.low, first.low);
    struct spirv_int total = product_plus(builder, a.high, b.high, first.high);

    total = add_or_subtract(builder, IR_ADD, total, widen(builder, second.high));
    /* Read as unsigned, a negative factor is too large by 2^128. */
    for (uint32_t i = 0; is_signed && i < 2; i++) {
        const struct spirv_int corrected = add_or_subtract(builder, IR_SUB, total, i ? a : b);

        total = spirv_int_select(builder, is_negative(builder, i ? b : a), corrected, total);
    }
    return total;
}

/* The dividend leaves `quotient` at the top as the quotient's bits enter at the bottom. */
struct division {
    struct spirv_int quotient, remainder;
};

static struct division divide_one_bit(struct ir_builder *builder, struct division state,
                                      struct spirv_int divisor)
{
    const ir_value next_bit = ir_binary_const(builder, IR_LSHR, state.quotient.high, HALF_BITS - 1);
    struct spirv_int remainder = spirv_int_binary_const(builder, IR_SHL, state.remainder, 1);
    struct spirv_int quotient = spirv_int_binary_const(builder, IR_SHL, state.quotient, 1);

    remainder.low = ir_binary(builder, IR_OR, remainder.low, next_bit);
    const ir_value fits = spirv_int128_compare(builder, IR_ULE, divisor, remainder);
    const struct spirv_int reduced = add_or_subtract(builder, IR_SUB, remainder, divisor);

    quotient.low =
        ir_binary(builder, IR_OR, quotient.low, ir_convert(builder, IR_ZEXT, IR_I64, fits));
    return (struct division){quotient, spirv_int_select(builder, fits, reduced, remainder)};
}

static struct spirv_int carry_round_loop(struct ir_builder *builder, struct spirv_int initial)
{
    const ir_value low = spirv_loop_phi(builder, initial.low);

    return pair(low, spirv_loop_phi(builder, initial.high));
}

static void set_next(struct ir_builder *builder, struct spirv_int phi, struct spirv_int next)
{
    ir_args(builder->func, phi.low).items[1] = next.low;
    ir_args(builder->func, phi.high).items[1] = next.high;
}

static bool is_constant(const struct ir_builder *builder, struct spirv_int a)
{
    return ir_is_const(builder->func, a.low) && ir_is_const(builder->func, a.high);
}

/* Long division, over the dividend's significant bits. */
static struct division divide(struct ir_builder *builder, struct spirv_int a, struct spirv_int b)
{
    const ir_value zeros = spirv_int_word(builder, spirv_int128_unary(builder, IR_CLZ, a));
    struct division state = {.quotient = spirv_int128_shift(builder, IR_SHL, a, zeros)};

    state.remainder = spirv_int_const(builder, BITS, 0);
    /* Constant expressions must fold, which a loop in the IR does not. */
    if (is_constant(builder, a) && is_constant(builder, b) && ir_is_const(builder->func, zeros)) {
        for (uint64_t i = ir_inst(builder->func, zeros)->imm.bits; i < BITS; i++)
            state = divide_one_bit(builder, state, b);
        return state;
    }
    const struct spirv_loop loop = spirv_begin_loop(builder, zeros, IR_NONE);

    state.quotient = carry_round_loop(builder, state.quotient);
    state.remainder = carry_round_loop(builder, state.remainder);
    spirv_loop_while(builder, &loop, ir_binary_const(builder, IR_ULT, loop.counter, BITS));
    const struct division next = divide_one_bit(builder, state, b);

    set_next(builder, state.quotient, next.quotient);
    set_next(builder, state.remainder, next.remainder);
    spirv_end_loop(builder, &loop, ir_binary_const(builder, IR_ADD, loop.counter, 1), IR_NONE);
    return state;
}

static struct spirv_int divide_signed(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                                      struct spirv_int b)
{
    const struct spirv_int dividend = spirv_int128_unary(builder, IR_ABS, a);
    const struct division result =
        divide(builder, dividend, spirv_int128_unary(builder, IR_ABS, b));

    if (op == IR_SREM)
        return negate_if(builder, is_negative(builder, a), result.remainder);
    return negate_if(builder, is_negative(builder, spirv_int128_binary(builder, IR_XOR, a, b)),
                     result.quotient);
}

static struct spirv_int choose(struct ir_builder *builder, enum ir_op less, struct spirv_int a,
                               struct spirv_int b, bool takes_less)
{
    return spirv_int_select(builder, spirv_int128_compare(builder, less, a, b), takes_less ? a : b,
                            takes_less ? b : a);
}

struct spirv_int spirv_int128_binary(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                                     struct spirv_int b)
{
    switch (op) {
    case IR_ADD:
    case IR_SUB: return add_or_subtract(builder, op, a, b);
    case IR_MUL: return multiply(builder, a, b);
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH: return multiply_high(builder, a, b, op == IR_SMUL_HIGH);
    case IR_UDIV: return divide(builder, a, b).quotient;
    case IR_UREM: return divide(builder, a, b).remainder;
    case IR_SDIV:
    case IR_SREM: return divide_signed(builder, op, a, b);
    case IR_SMIN:
    case IR_SMAX: return choose(builder, IR_SLT, a, b, op == IR_SMIN);
    case IR_UMIN:
    case IR_UMAX: return choose(builder, IR_ULT, a, b, op == IR_UMIN);
    default:
        ensure(builder->ctx, op == IR_AND || op == IR_OR || op == IR_XOR);
        a.low = ir_binary(builder, op, a.low, b.low);
        return pair(a.low, ir_binary(builder, op, a.high, b.high));
    }
}

/* Bits move out of one half and into the other. The IR takes each count modulo 64. */
struct spirv_int spirv_int128_shift(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                                    ir_value count)
{
    const bool is_left = op == IR_SHL;
    const enum ir_op forwards = is_left ? IR_SHL : IR_LSHR, backwards = is_left ? IR_LSHR : IR_SHL;
    const ir_value from = is_left ? a.low : a.high, to = is_left ? a.high : a.low;
    const ir_value rest =
        ir_binary_const(builder, IR_AND, ir_unary(builder, IR_NOT, count), HALF_BITS - 1);
    const ir_value crossing =
        ir_binary(builder, backwards, ir_binary_const(builder, backwards, from, 1), rest);
    const ir_value near = ir_binary_const(builder, IR_AND, count, HALF_BITS - 1);
    const ir_value moved = ir_binary(builder, op, from, near);
    const ir_value joined =
        ir_binary(builder, IR_OR, ir_binary(builder, forwards, to, near), crossing);
    const ir_value fill = op == IR_ASHR ? ir_binary_const(builder, IR_ASHR, from, HALF_BITS - 1)
                                        : ir_const(builder, IR_I64, 0);
    const ir_value is_far =
        ir_binary_const(builder, IR_NE, ir_binary_const(builder, IR_AND, count, HALF_BITS), 0);
    const ir_value new_from = spirv_select(builder, is_far, fill, moved);
    const ir_value new_to = spirv_select(builder, is_far, moved, joined);

    return is_left ? pair(new_from, new_to) : pair(new_to, new_from);
}

ir_value spirv_int128_compare(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                              struct spirv_int b)
{
    const enum ir_op low_op = op == IR_SLT ? IR_ULT : op == IR_SLE ? IR_ULE : op;
    const ir_value by_low = ir_binary(builder, low_op, a.low, b.low);
    const ir_value by_high = ir_binary(builder, op, a.high, b.high);

    if (op == IR_EQ || op == IR_NE)
        return ir_binary(builder, op == IR_EQ ? IR_AND : IR_OR, by_low, by_high);
    return spirv_select(builder, ir_binary(builder, IR_EQ, a.high, b.high), by_low, by_high);
}
