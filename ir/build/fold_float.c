/* Rules for floats. Without IR_FAST or IR_CONTRACT they keep every bit of a number's result. */
#include "ir/build/fold.h"

static ir_value emit_like(struct ir_builder *builder, const struct ir_inst *inst, enum ir_op op,
                          ir_value a, ir_value b, ir_value c)
{
    return ir_emit(builder, (struct ir_inst){.op = (uint8_t)op,
                                             .type = inst->type,
                                             .flags = inst->flags,
                                             .args = {a, b, c}});
}

/* An operation that changes no number may still be there to flush a denormal. */
static bool may_drop(const struct ir_builder *builder, const struct ir_inst *inst)
{
    return !builder->ctx->options.flush_denormals || (inst->flags & IR_FAST);
}

static bool adds_nothing(const struct ir_builder *builder, const struct ir_inst *inst,
                         ir_value term)
{
    return ir_equals_const(builder, term, ir_sign_bit(inst->type)) ||
           ((inst->flags & IR_FAST) && ir_equals_const(builder, term, 0));
}

static ir_value fuse(struct ir_builder *builder, const struct ir_inst *inst, uint32_t side)
{
    struct ir_inst product = ir_def(builder, inst->args[side]);
    const bool is_negated = product.op == IR_FNEG;

    if (is_negated)
        product = ir_def(builder, product.args[0]);
    if (product.op != IR_FMUL || !(product.flags & inst->flags & IR_CONTRACT) ||
        product.block != builder->block)
        return IR_NONE;
    if (is_negated)
        product.args[1] = ir_unary(builder, IR_FNEG, product.args[1]);
    return emit_like(builder, inst, IR_FMA, product.args[0], product.args[1], inst->args[1 - side]);
}

static ir_value fold_add(struct ir_builder *builder, const struct ir_inst *inst)
{
    if (adds_nothing(builder, inst, inst->args[1]) && may_drop(builder, inst))
        return inst->args[0];

    const ir_value fused = fuse(builder, inst, 1);

    return fused != IR_NONE ? fused : fuse(builder, inst, 0);
}

static ir_value fold_multiply(struct ir_builder *builder, const struct ir_inst *inst)
{
    const ir_value a = inst->args[0], b = inst->args[1];
    const struct ir_inst left = ir_def(builder, a);
    uint64_t factor;

    if (!ir_match_const(builder, b, &factor))
        return IR_NONE;
    if ((factor & ~ir_sign_bit(inst->type)) == ir_float_one(inst->type) && may_drop(builder, inst))
        return factor == ir_float_one(inst->type) ? a : ir_unary(builder, IR_FNEG, a);
    if (factor == 0 && (inst->flags & IR_FAST))
        return b;
    if (ir_match_with_const(builder, &left, IR_FMUL, &factor) &&
        (left.flags & inst->flags & IR_FAST))
        return emit_like(builder, inst, IR_FMUL, left.args[0],
                         emit_like(builder, inst, IR_FMUL, left.args[1], b, IR_NONE), IR_NONE);
    return IR_NONE;
}

static ir_value fold_fused(struct ir_builder *builder, const struct ir_inst *inst)
{
    const ir_value a = inst->args[0], b = inst->args[1], c = inst->args[2];

    if (ir_equals_const(builder, b, ir_float_one(inst->type)))
        return emit_like(builder, inst, IR_FADD, a, c, IR_NONE);
    if (ir_equals_const(builder, b, ir_float_one(inst->type) | ir_sign_bit(inst->type)))
        return emit_like(builder, inst, IR_FADD, ir_unary(builder, IR_FNEG, a), c, IR_NONE);
    if (ir_equals_const(builder, b, 0) && (inst->flags & IR_FAST))
        return c;
    return adds_nothing(builder, inst, c) ? emit_like(builder, inst, IR_FMUL, a, b, IR_NONE)
                                          : IR_NONE;
}

/* A power of two whose reciprocal is a normal number too. */
static ir_value fold_divide(struct ir_builder *builder, const struct ir_inst *inst)
{
    const uint64_t unit = ir_float_one(inst->type), least = unit & -unit,
                   sign = ir_sign_bit(inst->type);
    uint64_t divisor;

    if (!ir_match_const(builder, inst->args[1], &divisor) || (divisor & (least - 1)) ||
        (divisor & ~sign) == 0 || (divisor & ~sign) >= 2 * unit)
        return IR_NONE;

    const ir_value reciprocal =
        ir_const(builder, inst->type, (divisor & sign) | (2 * unit - (divisor & ~sign)));

    return ir_emit(builder, (struct ir_inst){.op = IR_FMUL,
                                             .type = inst->type,
                                             .flags = inst->flags & (uint16_t)~IR_EXACT,
                                             .args = {inst->args[0], reciprocal}});
}

ir_value ir_fold_float(struct ir_builder *builder, struct ir_inst *inst)
{
    const struct ir_inst first = ir_def(builder, inst->args[0]);

    switch (inst->op) {
    case IR_FADD: return fold_add(builder, inst);
    case IR_FMUL: return fold_multiply(builder, inst);
    case IR_FMA: return fold_fused(builder, inst);
    case IR_FDIV: return fold_divide(builder, inst);
    case IR_FNEG: inst->flags = 0; return first.op == IR_FNEG ? first.args[0] : IR_NONE;
    case IR_FABS:
        inst->flags = 0;
        return first.op == IR_FNEG || first.op == IR_FABS
                   ? ir_unary(builder, IR_FABS, first.args[0])
                   : IR_NONE;
    case IR_FLOOR:
    case IR_CEIL:
    case IR_FTRUNC:
    case IR_RINT: return ir_op_is(first.op, IR_CLASS_ROUNDING) ? inst->args[0] : IR_NONE;
    default: return IR_NONE;
    }
}
