/* Internalises linkage, and decides which functions are stack calls. Also takes the measures of
 * the call graph that inlining goes by.
 *
 *     function @helper() exported                     function @helper()
 *     function @walk() exported { call @walk ... }    function @walk() never_inline stack_call
 */
#include "ir/images.h"
#include "opt/module/call_graph.h"
#include "opt/module/limits.h"
#include "opt/passes.h"

/* What inlining and unrolling may add to a module by choice, in instructions. */
enum { BASE_COPY_BUDGET = 250000, COPIES_PER_INSTRUCTION = 3 };

static void note_references(struct ir_module *module, const struct ir_func *func)
{
    if (!ir_func_has_op(func, IR_FUNCTION) && !ir_func_has_op(func, IR_CALL))
        return;
    for (ir_value value = 1; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (inst->op == IR_FUNCTION)
            module->funcs.items[inst->imm.ref.index]->flags |= IR_FUNC_ADDRESS_TAKEN;
        else if (inst->op == IR_CALL)
            module->funcs.items[inst->imm.ref.index]->call_sites++;
    }
}

static void note_initialiser(struct ir_module *module, const struct ir_global *global)
{
    for (uint32_t i = 0; i < global->relocations.count; i++) {
        if (global->relocations.items[i].is_function)
            module->funcs.items[global->relocations.items[i].target]->flags |=
                IR_FUNC_ADDRESS_TAKEN;
    }
}

static void make_stack_call(struct ir_func *func)
{
    func->flags &= ~(uint32_t)IR_FUNC_ALWAYS_INLINE;
    func->flags |= IR_FUNC_STACK_CALL | IR_FUNC_NEVER_INLINE;
}

static void internalise(struct context *ctx, struct ir_func *func, bool is_on_cycle)
{
    if (func->kernel || (func->flags & (IR_FUNC_DECLARATION | IR_FUNC_BUILTIN)))
        return;
    if (ctx->options.library && (func->flags & IR_FUNC_EXPORTED)) {
        make_stack_call(func);
        return;
    }
    /* A real call cannot use image arguments, so the option does not reach their functions. */
    if ((func->flags & IR_FUNC_ADDRESS_TAKEN) || is_on_cycle ||
        (ctx->options.function_control == CALLS_STACK && !(func->flags & IR_FUNC_MUST_INLINE)))
        make_stack_call(func);
    if ((func->flags & IR_FUNC_STACK_CALL) && ctx->options.keep_stack_call_linkage)
        return;
    count_statistic(ctx, "functions internalised", (func->flags & IR_FUNC_EXPORTED) != 0);
    func->flags &= ~(uint32_t)IR_FUNC_EXPORTED;
}

static bool has_image_arguments(const struct ir_module *module)
{
    for (ir_func_id id = 0; id < module->funcs.count; id++) {
        const struct ir_func *func = module->funcs.items[id];

        if (func && func->kernel && ir_takes_images(func->kernel))
            return true;
    }
    return false;
}

/* Where no kernel takes an image, all are bindless, and any function can use those. */
static bool must_inline(const struct ir_module *module, const struct ir_func *func, bool has_images)
{
    if ((has_images && ir_func_has_class(func, IR_CLASS_IMAGE)) || ir_func_has_op(func, IR_SPLICE))
        return true;
    for (ir_value value = 1; ir_func_has_op(func, IR_CALL) && value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (inst->op == IR_CALL &&
            (module->funcs.items[inst->imm.ref.index]->flags & IR_FUNC_MUST_INLINE))
            return true;
    }
    return false;
}

void opt_internalise_linkage(struct context *ctx, struct ir_module *module)
{
    const struct call_order order =
        opt_order_calls(&ctx->scratch, module->funcs.items, module->funcs.count, NULL);
    const bool has_images = has_image_arguments(module);

    opt_limit_call_depth(ctx, module, order.positions);
    count_statistic(ctx, "functions internalised", 0);
    module->copy_budget = BASE_COPY_BUDGET;
    for (uint32_t i = 0; i < order.positions.count; i++) {
        struct ir_func *func = module->funcs.items[order.positions.items[i]];

        note_references(module, func);
        if (must_inline(module, func, has_images))
            func->flags |= IR_FUNC_MUST_INLINE;
        if (ctx->options.no_optimise && !(func->flags & IR_FUNC_BUILTIN))
            func->flags |= IR_FUNC_NO_OPTIMISE;
        module->copy_budget += (uint64_t)func->insts.count * COPIES_PER_INSTRUCTION;
    }
    for (ir_global_id id = 0; id < module->globals.count; id++)
        note_initialiser(module, &module->globals.items[id]);
    for (ir_func_id id = 0; id < module->funcs.count; id++) {
        if (module->funcs.items[id])
            internalise(ctx, module->funcs.items[id], order.is_on_cycle[id]);
    }
}
