/* Replaces division by constants with multiplication (Granlund and Montgomery, 1994), and does in
 * 32 bits what the device cannot do in fewer.
 *
 *     %q = udiv i32 %a, 3    %high = umul_high i32 %a, 0xaaaaaaab
 *                            %q = lshr i32 %high, 1
 */
#include "ir/build/fold.h"
#include "ir/build/rewrite.h"
#include "opt/passes.h"
#include "target/target.h"

__extension__ typedef unsigned __int128 wide_unsigned;

static bool is_division(enum ir_op op)
{
    return ir_op_is(op, IR_CLASS_DIVISION);
}

/* A remainder comes cheaply from the quotient, and programs tend to ask for both at once. */
static bool has_quotient_nearby(const struct ir_func *func, ir_value remainder)
{
    enum { REACH = 64 };
    const struct ir_inst *inst = ir_inst(func, remainder);
    const ir_value end = min_u32(remainder + REACH, func->insts.count);

    if (inst->op != IR_SREM && inst->op != IR_UREM)
        return false;

    for (ir_value value = max_u32(remainder, REACH) - REACH; value < end; value++) {
        const struct ir_inst *other = ir_inst(func, value);

        if (other->op == (inst->op == IR_SREM ? IR_SDIV : IR_UDIV) &&
            other->args[0] == inst->args[0] && other->args[1] == inst->args[1])
            return true;
    }
    return false;
}

static bool needs_work(const struct context *ctx, const struct ir_func *func,
                       const struct ir_inst *inst)
{
    const bool is_narrow = inst->type < IR_I32;

    if (ir_op_is(inst->op, IR_CLASS_COMPOUND))
        return opt_must_expand_compound(ctx, func, inst);
    if (!ir_op_has(inst->op, IR_ONLY_32) || !ir_type_is_integer(inst->type))
        return false;

    if (is_division(inst->op))
        return is_narrow ||
               (ir_is_const(func, inst->args[1]) && ir_inst(func, inst->args[1])->imm.bits);
    if (inst->op == IR_ROTL)
        return is_narrow || (inst->type == IR_I32 && !ctx->target->family->has_rotate);
    return is_narrow;
}

/* Floor(2^exponent / divisor) + 1. */
static wide_unsigned reciprocal(uint32_t exponent, uint64_t divisor)
{
    return (((wide_unsigned)1 << (exponent - 1)) * 2 - 1) / divisor + 1;
}

static ir_value divide_unsigned(struct ir_builder *builder, ir_value a, uint64_t divisor)
{
    const enum ir_type type = ir_type_of(builder->func, a);
    const uint32_t width = ir_type_bits(type), log2 = highest_bit(divisor);
    const uint64_t most = ir_possible_bits(builder, a);

    if (is_power_of_two(divisor))
        return ir_binary_const(builder, IR_LSHR, a, log2);
    /* A reciprocal serves if its excess, times any dividend, stays below one. */
    for (uint32_t exponent = log2 + 1; exponent <= width + log2; exponent++) {
        const wide_unsigned factor = reciprocal(exponent, divisor);
        const wide_unsigned excess = factor * divisor - ((wide_unsigned)1 << exponent);

        if (excess * most >> exponent != 0)
            continue;
        if (exponent < width && factor * most <= ir_type_mask(type))
            return ir_binary_const(builder, IR_LSHR,
                                   ir_binary_const(builder, IR_MUL, a, (uint64_t)factor), exponent);
        if (exponent >= width)
            return ir_binary_const(builder, IR_LSHR,
                                   ir_binary_const(builder, IR_UMUL_HIGH, a, (uint64_t)factor),
                                   exponent - width);
    }

    /* The factor has one bit too many; adding the dividend makes up for it. */
    const ir_value high =
        ir_binary_const(builder, IR_UMUL_HIGH, a, (uint64_t)reciprocal(width + log2 + 1, divisor));
    const ir_value half = ir_binary_const(builder, IR_LSHR, ir_binary(builder, IR_SUB, a, high), 1);

    return ir_binary_const(builder, IR_LSHR, ir_binary(builder, IR_ADD, half, high), log2);
}

static ir_value divide_by_positive(struct ir_builder *builder, ir_value a, uint64_t divisor)
{
    const enum ir_type type = ir_type_of(builder->func, a);
    const uint32_t width = ir_type_bits(type);
    const ir_value sign = ir_binary_const(builder, IR_ASHR, a, width - 1);
    uint32_t shift = 0;

    if (is_power_of_two(divisor)) {
        /* As a product, the bias joins its sum in one multiply-add. */
        const ir_value bias = type == IR_I32 && divisor <= INT16_MAX
                                  ? ir_binary_const(builder, IR_MUL, sign, 1 - divisor)
                                  : ir_binary_const(builder, IR_AND, sign, divisor - 1);

        return ir_binary_const(builder, IR_ASHR, ir_binary(builder, IR_ADD, a, bias),
                               lowest_bit(divisor));
    }
    while (reciprocal(width + shift, divisor) * divisor - ((wide_unsigned)1 << (width + shift)) >
           (wide_unsigned)2 << shift)
        shift++;

    const uint64_t factor = (uint64_t)reciprocal(width + shift, divisor);
    ir_value high = ir_binary_const(builder, IR_SMUL_HIGH, a, factor);

    if (factor & ir_sign_bit(type))
        high = ir_binary(builder, IR_ADD, high, a);
    return ir_binary(builder, IR_SUB, ir_binary_const(builder, IR_ASHR, high, shift), sign);
}

static ir_value divide(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    const enum ir_type type = ir_type_of(builder->func, a);
    uint64_t divisor;
    ir_value quotient;

    if (!ir_match_const(builder, b, &divisor) || divisor == 0)
        return ir_binary(builder, op, a, b);
    if (op == IR_UDIV || op == IR_UREM) {
        quotient = divide_unsigned(builder, a, divisor);
    } else if (divisor & ir_sign_bit(type)) {
        quotient = divide_by_positive(builder, a, -divisor & ir_type_mask(type));
        quotient = ir_binary(builder, IR_SUB, ir_const(builder, type, 0), quotient);
    } else {
        quotient = ir_is_never_negative(builder, a) ? divide_unsigned(builder, a, divisor)
                                                    : divide_by_positive(builder, a, divisor);
    }
    if (op == IR_UDIV || op == IR_SDIV)
        return quotient;
    /* A small factor, negated, makes one multiply-add of it. */
    if (divisor <= INT16_MAX && ir_type_of(builder->func, a) == IR_I32)
        return ir_binary(builder, IR_ADD, a,
                         ir_binary_const(builder, IR_MUL, quotient, (uint32_t)-divisor));
    return ir_binary(builder, IR_SUB, a, ir_binary(builder, IR_MUL, quotient, b));
}

/* A narrow value fits twice in 32 bits, where one shift rotates it. */
static ir_value rotate(struct ir_builder *builder, ir_value a, ir_value count, uint32_t width)
{
    if (width < 32) {
        const ir_value twice =
            ir_binary(builder, IR_ADD, a, ir_binary_const(builder, IR_SHL, a, width));

        if (2 * width == 32 && builder->ctx->target->family->has_rotate)
            return ir_binary(builder, IR_ROTL, twice, count);
        const ir_value moved =
            ir_binary(builder, IR_SHL, twice, ir_binary_const(builder, IR_AND, count, width - 1));

        return ir_binary_const(builder, IR_LSHR, moved, width);
    }
    const ir_value up = ir_binary(builder, IR_SHL, a, count);
    const ir_value back = ir_binary(builder, IR_SUB, ir_const(builder, IR_I32, 0), count);

    return ir_binary(builder, IR_OR, up, ir_binary(builder, IR_LSHR, a, back));
}

/* The operands are extended to at least 32 bits, from `width`. */
static ir_value expand(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b,
                       uint32_t width)
{
    switch (op) {
    case IR_ROTL: return rotate(builder, a, b, width);
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH:
        return ir_binary_const(builder, IR_LSHR, ir_binary(builder, IR_MUL, a, b), width);
    case IR_CLZ: return ir_binary_const(builder, IR_SUB, ir_unary(builder, op, a), 32 - width);
    case IR_CTZ: return ir_unary(builder, op, ir_binary_const(builder, IR_OR, a, 1U << width));
    case IR_POPCOUNT: return ir_unary(builder, op, a);
    case IR_BIT_REVERSE:
        return ir_binary_const(builder, IR_LSHR, ir_unary(builder, op, a), 32 - width);
    default: return divide(builder, op, a, b);
    }
}

ir_value opt_lower_integer(struct ir_rewrite *rewrite, struct ir_inst *inst)
{
    struct ir_builder *builder = rewrite->builder;

    if (is_division(inst->op) && inst->type >= IR_I32 &&
        !ir_is_const(builder->func, inst->args[1]) &&
        has_quotient_nearby(rewrite->old, rewrite->value)) {
        const ir_value quotient = ir_binary(builder, inst->op == IR_SREM ? IR_SDIV : IR_UDIV,
                                            inst->args[0], inst->args[1]);

        return ir_binary(builder, IR_SUB, inst->args[0],
                         ir_binary(builder, IR_MUL, quotient, inst->args[1]));
    }
    if (!needs_work(builder->ctx, builder->func, inst))
        return IR_UNCHANGED;
    if (ir_op_is(inst->op, IR_CLASS_COMPOUND))
        return opt_expand_compound(builder, inst);

    const bool is_signed = ir_op_has(inst->op, IR_SIGNED);

    for (uint32_t i = 0; inst->type < IR_I32 && i < ir_op_infos[inst->op].arg_count; i++)
        inst->args[i] = ir_resize(builder, IR_I32, inst->args[i], is_signed);
    return ir_convert(
        builder, IR_TRUNC, inst->type,
        expand(builder, inst->op, inst->args[0], inst->args[1], ir_type_bits(inst->type)));
}

void opt_expand_integers(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (needs_work(ctx, func, inst) || has_quotient_nearby(func, value)) {
            ir_rewrite(ctx, module, func, &(struct ir_rules){.lower = opt_lower_integer});
            return;
        }
    }
}
