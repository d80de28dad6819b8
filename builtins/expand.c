/* What stands in for the divisions, roundings, conversions and doubles that a device lacks. */
#include "builtins/builtins.h"
#include "builtins/floats.h"
#include "builtins/replay.h"
#include "ir/unit.h"

static bool is_float_conversion(enum ir_op op)
{
    return ir_op_is(op, IR_CLASS_FLOAT_CONVERSION);
}

static bool is_lacking(const struct context *ctx, enum ir_op op, enum ir_type to, enum ir_type from)
{
    const struct target_family *family = ctx->target->family;
    const bool is_soft = !family->has_fp64 && (to == IR_F64 || from == IR_F64);

    switch (op) {
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:
        return to != IR_I32 || !family->has_integer_divide || ctx->options.avoid_integer_divider;
    case IR_FDIV:
    case IR_FSQRT: return true;
    case IR_FMA: return is_soft;
    case IR_FLOOR:
    case IR_CEIL:
    case IR_FTRUNC:
    case IR_RINT: return to != IR_F32;
    case IR_FCONVERT: return is_soft || (to != IR_F32 && from != IR_F32);
    case IR_STOF:
    case IR_UTOF: return is_soft || !ir_device_converts(family, from) || to == IR_F16;
    case IR_FTOS:
    case IR_FTOU: return is_soft || !ir_device_converts(family, to) || from == IR_F16;
    default:
        return is_soft && (ir_op_is(op, IR_CLASS_FLOAT) || ir_op_is(op, IR_CLASS_SIGN) ||
                           ir_op_is(op, IR_CLASS_FLOAT_COMPARISON));
    }
}

bool builtin_must_expand(const struct context *ctx, const struct ir_func *func, ir_value value)
{
    const struct ir_inst *inst = ir_inst(func, value);

    switch (ir_op_class(inst->op)) {
    case IR_CLASS_DIVISION:
    case IR_CLASS_FLOAT:
    case IR_CLASS_SIGN:
    case IR_CLASS_ROUNDING:
    case IR_CLASS_FLOAT_COMPARISON:
    case IR_CLASS_FLOAT_CONVERSION:
        return is_lacking(ctx, inst->op, inst->type, ir_type_of(func, inst->args[0]));
    default: return false;
    }
}

static bool has_fp64(const struct ir_builder *builder)
{
    return builder->ctx->target->family->has_fp64;
}

/* Emits an operation on up to two operands, or what stands in for it. */
static ir_value emit_legal(struct ir_builder *builder, enum ir_op op, enum ir_type to,
                           enum ir_type from, ir_value a, ir_value b)
{
    const struct ir_inst inst = {.op = (uint8_t)op, .type = (uint8_t)to, .args = {a, b}};

    if (op == IR_FCONVERT && to == from)
        return a;
    return is_lacking(builder->ctx, op, to, from) ? builtin_expand(builder, inst, from)
                                                  : ir_emit(builder, inst);
}

static ir_value convert_float(struct ir_builder *builder, enum ir_type to, enum ir_type from,
                              ir_value x)
{
    return emit_legal(builder, IR_FCONVERT, to, from, x, IR_NONE);
}

static ir_value expand_integer_division(struct ir_builder *builder, const struct ir_inst *inst)
{
    static const uint16_t divisions[][2] = {
        [IR_SDIV] = {ROUTINE_integer_sdiv32, ROUTINE_integer_sdiv64},
        [IR_UDIV] = {ROUTINE_integer_udiv32, ROUTINE_integer_udiv64},
        [IR_SREM] = {ROUTINE_integer_srem32, ROUTINE_integer_srem64},
        [IR_UREM] = {ROUTINE_integer_urem32, ROUTINE_integer_urem64},
    };
    const bool is_signed = ir_op_has(inst->op, IR_SIGNED);

    if (inst->type >= IR_I32)
        return builtin_splice(builder, divisions[inst->op][inst->type == IR_I64], inst->args);

    const ir_value a = ir_resize(builder, IR_I32, inst->args[0], is_signed);
    const ir_value b = ir_resize(builder, IR_I32, inst->args[1], is_signed);

    return ir_convert(builder, IR_TRUNC, inst->type,
                      emit_legal(builder, inst->op, IR_I32, IR_I32, a, b));
}

/* Folds the low word of a double into one sticky bit, so that rounding it twice does no harm. */
static ir_value shorten_double(struct ir_builder *builder, ir_value x)
{
    const ir_value sticky = ir_binary_const(builder, IR_UMIN, ir_unary(builder, IR_LOW, x), 1);
    const ir_value high = ir_binary(builder, IR_OR, ir_unary(builder, IR_HIGH, x), sticky);

    return from_bits(builder, type_of(builder, x),
                     ir_binary(builder, IR_PACK, ir_const(builder, IR_I32, 0), high));
}

static ir_value expand_float_to_float(struct ir_builder *builder, ir_value x, enum ir_type to,
                                      enum ir_type from)
{
    if (to == IR_F32 || from == IR_F32)
        return builtin_splice(builder,
                              to == IR_F32 ? ROUTINE_soft_to_float : ROUTINE_soft_from_float, &x);
    if (from == IR_F64)
        x = shorten_double(builder, x);
    return convert_float(builder, to, IR_F32, convert_float(builder, IR_F32, from, x));
}

/* An integer that a float cannot hold is infinite as a half, so that rounds only once. */
static ir_value expand_integer_to_float(struct ir_builder *builder, ir_value x, enum ir_op op,
                                        enum ir_type to, enum ir_type from)
{
    const bool is_signed = op == IR_STOF;
    enum routine_id routine;

    if (to == IR_F16)
        return convert_float(builder, to, IR_F32,
                             emit_legal(builder, op, IR_F32, from, x, IR_NONE));
    if (from < IR_I32)
        return emit_legal(builder, op, to, IR_I32, ir_resize(builder, IR_I32, x, is_signed),
                          IR_NONE);
    if (to == IR_F32 || has_fp64(builder))
        routine = is_signed ? ROUTINE_FOR(to, from_int64) : ROUTINE_FOR(to, from_uint64);
    else if (from == IR_I64)
        routine = is_signed ? ROUTINE_soft_from_int64 : ROUTINE_soft_from_uint64;
    else
        routine = is_signed ? ROUTINE_soft_from_int32 : ROUTINE_soft_from_uint32;
    return builtin_splice(builder, routine, &x);
}

static ir_value expand_float_to_integer(struct ir_builder *builder, ir_value x, enum ir_op op,
                                        enum ir_type to, enum ir_type from)
{
    const bool is_signed = op == IR_FTOS;
    enum routine_id routine;

    if (from == IR_F16) /* Every finite half fits in 32 bits. */
        return ir_resize(
            builder, to,
            ir_convert(builder, to < IR_I32 ? IR_FTOS : op, IR_I32, widen_half(builder, x)),
            is_signed);
    if (to < IR_I32)
        return ir_convert(builder, IR_TRUNC, to,
                          emit_legal(builder, IR_FTOS, IR_I32, from, x, IR_NONE));
    if (from == IR_F32 || has_fp64(builder))
        routine = is_signed ? ROUTINE_FOR(from, as_int64) : ROUTINE_FOR(from, as_uint64);
    else if (to == IR_I64)
        routine = is_signed ? ROUTINE_soft_as_int64 : ROUTINE_soft_as_uint64;
    else
        routine = is_signed ? ROUTINE_soft_as_int32 : ROUTINE_soft_as_uint32;
    return builtin_splice(builder, routine, &x);
}

static ir_value expand_conversion(struct ir_builder *builder, const struct ir_inst *inst,
                                  enum ir_type from)
{
    if (inst->op == IR_FCONVERT)
        return expand_float_to_float(builder, inst->args[0], inst->type, from);
    if (inst->op == IR_STOF || inst->op == IR_UTOF)
        return expand_integer_to_float(builder, inst->args[0], inst->op, inst->type, from);
    return expand_float_to_integer(builder, inst->args[0], inst->op, inst->type, from);
}

/* Whether the product with the reciprocal, as floats, rounds to the right half. It errs by 2^-23,
 * and a quotient is further than that from a tie, or twice as far if it is a reciprocal. Only an
 * even divisor can give a tie itself, among the subnormals. */
static bool is_product_close(struct ir_builder *builder, ir_value a, ir_value b)
{
    if (!ir_is_const(builder->func, b))
        return a == ir_float_const(builder, IR_F32, 1);
    const ir_value halved = with_number(builder, IR_FMUL, b, 0.5);
    const ir_value whole = ir_unary(builder, IR_FTRUNC, halved);

    return ir_is_const(builder->func, whole) && whole != halved;
}

static ir_value expand_half(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value result = widen_half(builder, inst->args[0]);

    if (inst->op == IR_FDIV) {
        const ir_value args[] = {result, widen_half(builder, inst->args[1])};
        const bool is_product =
            inst->flags & IR_FAST || is_product_close(builder, args[0], args[1]);

        result = builtin_splice(
            builder, is_product ? ROUTINE_f32_native_divide : ROUTINE_f32_divide_halves, args);
    } else {
        result = emit_legal(builder, inst->op, IR_F32, IR_F32, result, IR_NONE);
    }
    return ir_convert(builder, IR_FCONVERT, IR_F16, result);
}

/* Whether the divisor needs no scaling, by where it comes from. */
static bool is_moderate(const struct ir_builder *builder, const struct ir_inst *divisor)
{
    const uint64_t least = UINT64_C(1) << fraction_bits(IR_F32),
                   magnitude = divisor->imm.bits & ~sign_bit(IR_F32);

    switch (divisor->op) {
    case IR_CONST: return magnitude >= least && magnitude <= infinity_bits(IR_F32) - 3 * least;
    case IR_FCONVERT: return type_of(builder, divisor->args[0]) == IR_F16;
    case IR_STOF:
    case IR_UTOF:
    case IR_NATIVE_SQRT:
    case IR_NATIVE_RSQRT: return true;
    default: return false;
    }
}

static ir_value expand_float_division(struct ir_builder *builder, const struct ir_inst *inst)
{
    const ir_value one = ir_float_const(builder, IR_F32, 1);
    const ir_value a = inst->args[0], b = inst->args[1];
    const struct ir_inst divisor = *ir_inst(builder->func, b);
    const bool is_product = a == one || (inst->flags & IR_FAST);

    if (is_product && divisor.op == IR_NATIVE_SQRT)
        return ir_binary(builder, IR_FMUL, a, ir_unary(builder, IR_NATIVE_RSQRT, divisor.args[0]));
    if (is_product)
        return builtin_splice(builder, ROUTINE_f32_native_divide, inst->args);
    if (!is_moderate(builder, &divisor))
        return builtin_splice(builder, ROUTINE_f32_quotient, inst->args);

    /* Most constants times their reciprocals are 1 as it is. */
    const bool is_exact =
        divisor.op == IR_CONST &&
        builtin_splice(builder, ROUTINE_f32_native_divide, (ir_value[]){b, b}) == one;

    return builtin_splice(
        builder, is_exact ? ROUTINE_f32_native_divide : ROUTINE_f32_moderate_quotient, inst->args);
}

static ir_value expand_float(struct ir_builder *builder, const struct ir_inst *inst)
{
    if (inst->flags & IR_EXACT)
        return builtin_splice(
            builder, inst->op == IR_FDIV ? ROUTINE_f32_exact_divide : ROUTINE_f32_exact_sqrt,
            inst->args);
    return inst->op == IR_FDIV ? expand_float_division(builder, inst)
                               : ir_unary(builder, IR_NATIVE_SQRT, inst->args[0]);
}

static enum routine_id double_routine(enum ir_op op)
{
    switch (op) {
    case IR_FDIV: return ROUTINE_f64_exact_divide;
    case IR_FSQRT: return ROUTINE_f64_exact_sqrt;
    case IR_FLOOR: return ROUTINE_f64_round_down;
    case IR_CEIL: return ROUTINE_f64_round_up;
    case IR_FTRUNC: return ROUTINE_f64_round_toward_zero;
    default: return ROUTINE_f64_round_to_even;
    }
}

static enum routine_id soft_routine(enum ir_op op)
{
    switch (op) {
    case IR_FADD: return ROUTINE_soft_add;
    case IR_FMUL: return ROUTINE_soft_multiply;
    case IR_FMA: return ROUTINE_soft_fused_multiply_add;
    case IR_FDIV: return ROUTINE_soft_divide;
    case IR_FSQRT: return ROUTINE_soft_square_root;
    case IR_FMIN: return ROUTINE_soft_minimum;
    case IR_FMAX: return ROUTINE_soft_maximum;
    case IR_FNEG: return ROUTINE_soft_negate;
    case IR_FABS: return ROUTINE_soft_absolute;
    case IR_FLOOR: return ROUTINE_soft_round_down;
    case IR_CEIL: return ROUTINE_soft_round_up;
    case IR_FTRUNC: return ROUTINE_soft_round_toward_zero;
    case IR_RINT: return ROUTINE_soft_round_to_even;
    case IR_FEQ: return ROUTINE_soft_equal;
    case IR_FNE: return ROUTINE_soft_unequal;
    case IR_FLT: return ROUTINE_soft_less;
    default: return ROUTINE_soft_less_or_equal;
    }
}

static enum routine_id routine_for_doubles(const struct context *ctx, enum ir_op op)
{
    return ctx->target->family->has_fp64 ? double_routine(op) : soft_routine(op);
}

void builtin_prepare_expansion(struct context *ctx, struct ir_module *module,
                               const struct ir_func *func, ir_value value)
{
    const struct ir_inst *inst = ir_inst(func, value);

    if (builtin_must_expand(ctx, func, value) && !is_float_conversion(inst->op) &&
        ir_type_of(func, inst->args[0]) == IR_F64)
        builtin_keep(ctx, module, routine_for_doubles(ctx, inst->op));
}

static ir_value expand_double(struct ir_builder *builder, struct ir_inst inst)
{
    if (!builder->ctx->target->family->prefers_macros ||
        (inst.op != IR_FDIV && inst.op != IR_FSQRT))
        return builtin_splice(builder, routine_for_doubles(builder->ctx, inst.op), inst.args);
    inst.op = inst.op == IR_FDIV ? IR_MACRO_DIVIDE : IR_MACRO_SQRT;
    inst.flags = 0;
    return ir_emit(builder, inst);
}

ir_value builtin_expand(struct ir_builder *builder, struct ir_inst inst, enum ir_type from)
{
    if (is_float_conversion(inst.op))
        return expand_conversion(builder, &inst, from);
    switch (from) {
    case IR_F16: return expand_half(builder, &inst);
    case IR_F32: return expand_float(builder, &inst);
    case IR_F64: return expand_double(builder, inst);
    default: return expand_integer_division(builder, &inst);
    }
}
