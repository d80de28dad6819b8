/* Refuses, before the work is done, the modules whose call graph would make it boundless. */
#include "opt/module/limits.h"

enum { MAX_CALL_DEPTH = 16384, MAX_KERNELS = 65000, MAX_REPEATED_INSTRUCTIONS = 1 << 23 };

void opt_limit_call_depth(struct context *ctx, const struct ir_module *module,
                          index_vector callees_first)
{
    uint32_t *depths = arena_array(&ctx->scratch, uint32_t, module->funcs.count);

    for (uint32_t i = 0; i < callees_first.count; i++) {
        const ir_func_id id = callees_first.items[i];
        const struct ir_func *func = module->funcs.items[id];

        for (ir_value value = 1; ir_func_has_op(func, IR_CALL) && value < func->insts.count;
             value++) {
            const struct ir_inst *inst = ir_inst(func, value);

            if (inst->op == IR_CALL && inst->imm.ref.index != id)
                depths[id] = max_u32(depths[id], depths[inst->imm.ref.index] + 1);
        }
        if (depths[id] > MAX_CALL_DEPTH)
            fail(ctx, FAILURE_LIMIT, "calls are nested deeper than the limit of %d",
                 MAX_CALL_DEPTH);
    }
}

/* Returns the size of what the kernel calls and an earlier kernel called too. `last_callers` has,
 * per function, the last kernel that reached it, counted from 1. */
static uint64_t repeated_size(struct arena *arena, const struct ir_module *module,
                              ir_func_id kernel, uint32_t *last_callers, index_vector *pending)
{
    uint64_t size = 0;

    vector_push(arena, pending, kernel);
    while (pending->count > 0) {
        const ir_func_id id = vector_pop(pending);
        const struct ir_func *func = module->funcs.items[id];

        if (last_callers[id] == kernel + 1)
            continue;
        size += last_callers[id] ? func->insts.count : 0;
        last_callers[id] = kernel + 1;
        for (ir_value value = 1; ir_func_has_op(func, IR_CALL) && value < func->insts.count;
             value++) {
            if (ir_inst(func, value)->op == IR_CALL)
                vector_push(arena, pending, ir_inst(func, value)->imm.ref.index);
        }
    }
    return size;
}

void opt_limit_kernels(struct context *ctx, const struct ir_module *module, index_vector kernels)
{
    uint32_t *last_callers = arena_array(&ctx->scratch, uint32_t, module->funcs.count);
    index_vector pending = {0};
    uint64_t size = 0;

    if (kernels.count > MAX_KERNELS)
        fail(ctx, FAILURE_LIMIT, "there are %u kernels, and the limit is %d", kernels.count,
             MAX_KERNELS);
    for (uint32_t i = 0; i < kernels.count; i++) {
        size += repeated_size(&ctx->scratch, module, kernels.items[i], last_callers, &pending);
        if (size > MAX_REPEATED_INSTRUCTIONS)
            fail(ctx, FAILURE_LIMIT,
                 "each kernel gets its own copy of the functions that it calls, and these copies "
                 "pass the limit of %d instructions",
                 MAX_REPEATED_INSTRUCTIONS);
    }
}
