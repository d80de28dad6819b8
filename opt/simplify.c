/* Re-emits a function through the builder, and turns calls through a known address into plain ones.
 */
#include "ir/rewrite.h"
#include "opt/passes.h"

/* A further round is only needed when a loop's phi turns out trivial. */
enum { MAX_ROUNDS = 3 };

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

void opt_simplify(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    const struct ir_rules rules = {.lower = ir_func_has_op(func, IR_CALL_INDIRECT) ? resolve_call
                                                                                   : NULL};
    bool has_more = true;

    for (uint32_t round = 0; has_more && round < MAX_ROUNDS; round++) {
        const struct arena_mark mark = arena_save(&ctx->scratch);

        has_more = ir_rewrite(ctx, module, func, &rules);
        arena_restore(&ctx->scratch, mark);
    }
}
