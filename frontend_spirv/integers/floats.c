/* Conversions between floats and integers of any width. */
#include "frontend_spirv/body/function.h"

static uint32_t fraction_bits(enum ir_type type)
{
    return type == IR_F32 ? 23 : 52;
}

/* Converts the top 64 significant bits, and scales. Their last bit stands for all that were
 * dropped, and lies far enough below the float's for every mode to round as it would have. */
static ir_value pair_to_float(struct ir_builder *builder, const struct ir_maths *maths,
                              struct spirv_int a, struct conversion how)
{
    a = spirv_int_resize(builder, 128, a, how.is_signed);
    struct spirv_int significant = a;

    if (how.is_signed) {
        const struct spirv_int sign = spirv_int_binary_const(builder, IR_ASHR, a, 127);

        significant =
            spirv_int_binary_const(builder, IR_SHL, spirv_int_binary(builder, IR_XOR, a, sign), 1);
    }
    const ir_value zeros =
        ir_resize(builder, IR_I32, ir_unary(builder, IR_CLZ, significant.high), false);
    const ir_value dropped = ir_binary(builder, IR_SUB, spirv_i32(builder, 64), zeros);
    const struct spirv_int top =
        spirv_int_shift(builder, how.is_signed ? IR_ASHR : IR_LSHR, a, dropped);
    const ir_value is_inexact =
        spirv_int_compare(builder, IR_NE, spirv_int_shift(builder, IR_SHL, top, dropped), a);
    const ir_value sticky = ir_convert(builder, IR_ZEXT, IR_I64, is_inexact);
    const ir_value rounded =
        maths->emit_conversion(builder, ir_binary(builder, IR_OR, top.low, sticky), how);

    /* Where anything was dropped, a half has overflowed already. */
    if (how.to == IR_F16)
        return rounded;
    const ir_value bits = spirv_to_bits(builder, rounded);
    const ir_value exponent = ir_resize(builder, spirv_ir_type(builder, bits), dropped, false);
    const ir_value scale = ir_binary_const(builder, IR_SHL, exponent, fraction_bits(how.to));

    return ir_convert(builder, IR_BITCAST, how.to, ir_binary(builder, IR_ADD, bits, scale));
}

ir_value spirv_int_to_float(struct ir_builder *builder, const struct ir_maths *maths,
                            struct spirv_int a, struct conversion how)
{
    if (a.bits > 64)
        return pair_to_float(builder, maths, a, how);
    a = spirv_int_resize(builder, ir_type_bits(spirv_container(a.bits)), a, how.is_signed);
    return maths->emit_conversion(builder, a.low, how);
}

static ir_value round_to_whole(struct ir_builder *builder, ir_value a, enum math_rounding rounding)
{
    static const uint8_t ops[] = {
        [ROUND_TO_EVEN] = IR_RINT, [ROUND_UP] = IR_CEIL, [ROUND_DOWN] = IR_FLOOR};

    return rounding == ROUND_TO_ZERO ? a : ir_unary(builder, ops[rounding], a);
}

/* Puts the significand at the top, and shifts it down to where the exponent says. */
static struct spirv_int pair_of_float(struct ir_builder *builder, ir_value a, struct conversion how)
{
    const enum ir_type type = spirv_ir_type(builder, a) == IR_F64 ? IR_F64 : IR_F32;
    const uint32_t exponent_bits = ir_type_bits(type) - 1 - fraction_bits(type);

    a = round_to_whole(builder, ir_convert(builder, IR_FCONVERT, type, a), how.rounding);
    const ir_value bits = ir_binary_const(
        builder, IR_SHL, ir_resize(builder, IR_I64, spirv_to_bits(builder, a), false),
        64 - ir_type_bits(type));
    const ir_value is_negative = ir_binary_const(builder, IR_SLT, bits, 0);
    const ir_value field =
        ir_binary_const(builder, IR_LSHR, ir_unary(builder, IR_HIGH, bits), 31 - exponent_bits);
    const ir_value exponent = ir_binary_const(
        builder, IR_SUB, ir_binary_const(builder, IR_AND, field, low_mask(exponent_bits)),
        low_mask(exponent_bits - 1));
    const struct spirv_int zero = spirv_int_const(builder, 128, 0);
    struct spirv_int whole = zero;

    whole.high = ir_binary_const(
        builder, IR_OR, ir_binary_const(builder, IR_SHL, bits, exponent_bits), UINT64_C(1) << 63);
    whole =
        spirv_int_shift(builder, IR_LSHR, whole, ir_binary_const(builder, IR_XOR, exponent, 127));
    whole = spirv_int_select(builder, ir_binary_const(builder, IR_SLT, exponent, 0), zero, whole);
    const struct spirv_int negated = how.is_signed ? spirv_int_negate(builder, whole) : zero;

    whole = spirv_int_select(builder, is_negative, negated, whole);
    if (!how.saturates)
        return whole;
    const struct spirv_int greatest = spirv_int_ones(builder, 128, 128U - how.is_signed);
    const struct spirv_int least = spirv_int_unary(builder, IR_NOT, greatest);
    const struct spirv_int limit = spirv_int_select(builder, is_negative, least, greatest);
    const ir_value fits = ir_binary_const(builder, IR_SLT, exponent, 128U - how.is_signed);

    whole = spirv_int_select(builder, fits, whole, limit);
    return spirv_int_select(builder, ir_binary(builder, IR_FEQ, a, a), whole, zero);
}

struct spirv_int spirv_int_of_float(struct ir_builder *builder, const struct ir_maths *maths,
                                    uint32_t bits, ir_value a, struct conversion how)
{
    how.to = spirv_container(bits);
    const struct spirv_int whole =
        bits > 64 ? pair_of_float(builder, a, how)
                  : spirv_int_of(builder, maths->emit_conversion(builder, a, how));

    return how.saturates ? spirv_int_saturate(builder, bits, whole, how.is_signed, how.is_signed)
                         : spirv_int_resize(builder, bits, whole, false);
}
