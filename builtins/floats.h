/* Shorthands for building operations on floats of any width. */
#ifndef BUILTINS_FLOATS_H
#define BUILTINS_FLOATS_H

#include "ir/build/builder.h"

static inline enum ir_type type_of(const struct ir_builder *builder, ir_value value)
{
    return ir_type_of(builder->func, value);
}

static inline uint32_t fraction_bits(enum ir_type type)
{
    return type == IR_F16 ? 10 : type == IR_F32 ? 23 : 52;
}

static inline uint64_t sign_bit(enum ir_type type)
{
    return UINT64_C(1) << (ir_type_bits(type) - 1);
}

/* Also the mask of the exponent field. */
static inline uint64_t infinity_bits(enum ir_type type)
{
    return sign_bit(type) - (UINT64_C(1) << fraction_bits(type));
}

static inline ir_value bits_of(struct ir_builder *builder, ir_value x)
{
    return ir_convert(builder, IR_BITCAST, ir_integer_type(ir_type_bytes(type_of(builder, x))), x);
}

static inline ir_value from_bits(struct ir_builder *builder, enum ir_type type, ir_value bits)
{
    return ir_convert(builder, IR_BITCAST, type, bits);
}

static inline ir_value with_number(struct ir_builder *builder, enum ir_op op, ir_value x,
                                   double number)
{
    return ir_binary(builder, op, x, ir_float_const(builder, type_of(builder, x), number));
}

static inline ir_value choose(struct ir_builder *builder, ir_value condition, ir_value if_true,
                              ir_value if_false)
{
    return ir_ternary(builder, IR_SELECT, condition, if_true, if_false);
}

/* Halves are computed as floats. */
static inline ir_value widen_half(struct ir_builder *builder, ir_value x)
{
    return type_of(builder, x) == IR_F16 ? ir_convert(builder, IR_FCONVERT, IR_F32, x) : x;
}

/* The next float away from zero or towards it, if the condition holds. */
static inline ir_value step_if(struct ir_builder *builder, ir_value condition, ir_value x,
                               ir_value goes_outwards)
{
    const ir_value bits = bits_of(builder, x);
    const enum ir_type word = type_of(builder, bits);
    const ir_value one = ir_const(builder, word, 1);
    const ir_value step = choose(builder, goes_outwards, one, ir_const(builder, word, UINT64_MAX));

    return from_bits(builder, type_of(builder, x),
                     choose(builder, condition, ir_binary(builder, IR_ADD, bits, step), bits));
}

static inline ir_value has_sign_bit(struct ir_builder *builder, ir_value x)
{
    return ir_binary_const(builder, IR_SLT, bits_of(builder, x), 0);
}

#endif
