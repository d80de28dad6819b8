/* Deletes the functions that no root reaches, through calls, addresses or initialisers.
 *
 *     function @a() { call @b; ret }
 *     function @b() { call @a; ret }
 *     kernel @k() { ret }               kernel @k() { ret }
 */
#include "base/bitset.h"
#include "opt/passes.h"

/* Nodes are the functions, followed by the variables. */
struct reach {
    struct ir_module *module;
    struct bitset reached, addressed;
    uint32_t *pending;
    uint32_t pending_count;
};

static void reach_node(struct reach *reach, uint32_t node)
{
    if (bitset_add(&reach->reached, node))
        reach->pending[reach->pending_count++] = node;
}

static void reach_address(struct reach *reach, bool is_function, uint32_t id)
{
    if (is_function)
        bitset_add(&reach->addressed, id);
    reach_node(reach, is_function ? id : reach->module->funcs.count + id);
}

static void follow_function(struct reach *reach, const struct ir_func *func)
{
    const ir_value end = ir_func_has_op(func, IR_CALL) ? func->insts.count : func->leaf_end;

    for (ir_value value = 1; value < end; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (inst->op == IR_CALL)
            reach_node(reach, inst->imm.ref.index);
        else if (inst->op == IR_FUNCTION || inst->op == IR_GLOBAL)
            reach_address(reach, inst->op == IR_FUNCTION, inst->imm.ref.index);
    }
}

static void follow_variable(struct reach *reach, const struct ir_global *global)
{
    for (uint32_t i = 0; i < global->relocations.count; i++)
        reach_address(reach, global->relocations.items[i].is_function,
                      global->relocations.items[i].target);
}

static bool is_root(const struct context *ctx, const struct ir_func *func)
{
    return func->kernel || (func->flags & IR_FUNC_KEEP) ||
           ((func->flags & IR_FUNC_EXPORTED) && opt_is_external(ctx, func));
}

static void reach_all(struct context *ctx, struct reach *reach)
{
    const struct ir_module *module = reach->module;

    for (ir_func_id id = 0; id < module->funcs.count; id++) {
        if (module->funcs.items[id] && is_root(ctx, module->funcs.items[id]))
            reach_node(reach, id);
    }
    for (ir_global_id id = 0; id < module->globals.count; id++) {
        if (module->globals.items[id].is_exported)
            reach_address(reach, false, id);
    }
    while (reach->pending_count > 0) {
        const uint32_t node = reach->pending[--reach->pending_count];

        if (node < module->funcs.count)
            follow_function(reach, module->funcs.items[node]);
        else
            follow_variable(reach, &module->globals.items[node - module->funcs.count]);
    }
}

void opt_purge_functions(struct context *ctx, struct ir_module *module)
{
    const uint32_t node_count = module->funcs.count + module->globals.count;
    struct reach reach = {
        .module = module,
        .reached = bitset_new(&ctx->scratch, node_count),
        .addressed = bitset_new(&ctx->scratch, module->funcs.count),
        .pending = arena_raw_array(&ctx->scratch, uint32_t, node_count),
    };
    uint32_t purged_count = 0;

    reach_all(ctx, &reach);
    for (ir_func_id id = 0; id < module->funcs.count; id++) {
        struct ir_func *func = module->funcs.items[id];

        if (func && !bitset_has(&reach.reached, id)) {
            module->funcs.items[id] = NULL;
            purged_count++;
        } else if (func && !bitset_has(&reach.addressed, id) && !(func->flags & IR_FUNC_EXPORTED)) {
            func->flags &= ~(uint32_t)IR_FUNC_ADDRESS_TAKEN;
        }
    }
    /* A dead variable keeps its id, but takes no space and names no deleted function. */
    for (ir_global_id id = 0; id < module->globals.count; id++) {
        struct ir_global *global = &module->globals.items[id];

        if (!bitset_has(&reach.reached, module->funcs.count + id))
            global->size_bytes = global->relocations.count = 0;
    }
    count_statistic(ctx, "functions purged", purged_count);
}
