/* Early lowering. A rewrite costs about the same however little it changes, so the first one on a
 * unit's function does what it can of the later lowerings too. Their own passes then mostly find
 * nothing to do. */
#include "builtins/builtins.h"
#include "opt/passes.h"

ir_value opt_lower_early(struct ir_rewrite *rewrite, struct ir_inst *inst)
{
    const struct context *ctx = rewrite->builder->ctx;
    const struct ir_func *old = rewrite->old;

    if (inst->op == IR_WORKITEM)
        return opt_lower_query(rewrite, inst);
    /* From here on, no pass asks which variable a 32-bit address is in. */
    if (inst->op == IR_OFFSET && inst->type == IR_I32)
        inst->op = IR_ADD;
    if ((ir_op_has(inst->op, IR_ONLY_32) && ir_type_is_integer(inst->type)) ||
        ir_op_is(inst->op, IR_CLASS_COMPOUND))
        return opt_lower_integer(rewrite, inst);
    /* Emulated doubles change their type, which takes a rewrite of its own. */
    if (builtin_must_expand(ctx, old, rewrite->value) && !ir_func_has_type(old, IR_F64))
        return builtin_expand(rewrite->builder, *inst,
                              ir_type_of(old, ir_inst(old, rewrite->value)->args[0]));
    return IR_UNCHANGED;
}
