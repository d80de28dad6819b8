/* Turns calls through a known address into plain ones.
 *
 *     call_indirect @f, %x    call @f, %x
 */
#include "opt/passes.h"

/* A call with the wrong signature is undefined, and stays as it is. */
static bool matches(const struct ir_rewrite *rewrite, const struct ir_inst *call,
                    const struct ir_func *callee)
{
    if (callee->param_count + 1 != rewrite->args.count || callee->result_count > 1 ||
        call->type != (callee->result_count ? callee->result_types[0] : IR_VOID))
        return false;
    for (uint32_t i = 0; i < callee->param_count; i++) {
        if (ir_type_of(rewrite->builder->func, rewrite->args.items[i + 1]) !=
            callee->param_types[i])
            return false;
    }
    return true;
}

static ir_value resolve_call(struct ir_rewrite *rewrite, struct ir_inst *inst)
{
    if (inst->op != IR_CALL_INDIRECT)
        return IR_UNCHANGED;

    const struct ir_inst *address = ir_inst(rewrite->builder->func, rewrite->args.items[0]);
    ir_value result = IR_NONE;

    if (address->op != IR_FUNCTION ||
        !matches(rewrite, inst, rewrite->builder->module->funcs.items[address->imm.ref.index]))
        return IR_UNCHANGED;
    ir_call(rewrite->builder, address->imm.ref.index, rewrite->args.items + 1, &result);
    return result;
}

void opt_resolve_indirect_calls(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    if (ir_func_has_op(func, IR_CALL_INDIRECT) && ir_func_has_op(func, IR_FUNCTION))
        ir_rewrite(ctx, module, func, &(struct ir_rules){.lower = resolve_call});
}
