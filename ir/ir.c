#include "ir/ir.h"

const struct ir_op_info ir_op_infos[IR_OP_COUNT] = {
#define X(name, text, operands, properties) {text, operands, properties},
    IR_OPS(X)
#undef X
};

struct ir_func *ir_func_new(struct arena *arena, const char *name)
{
    struct ir_func *func = arena_new(arena, struct ir_func);

    func->name = name;
    func->arena = arena;
    vector_push(arena, &func->insts, (struct ir_inst){.op = IR_NOP});
    ir_add_block(func);
    return func;
}

ir_func_id ir_module_add_func(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    vector_push(&ctx->module, &module->funcs, func);
    return module->funcs.count - 1;
}

ir_block_id ir_add_block(struct ir_func *func)
{
    vector_push(func->arena, &func->blocks, (struct ir_block){0});
    return func->blocks.count - 1;
}

uint32_t ir_add_slot(struct ir_func *func, uint32_t size_bytes, uint32_t alignment)
{
    vector_push(func->arena, &func->slots, (struct ir_extent){size_bytes, alignment});
    return func->slots.count - 1;
}

uint32_t ir_pred_index(const struct ir_func *func, ir_block_id block, ir_block_id pred)
{
    const index_vector *preds = &ir_block(func, block)->preds;
    uint32_t index = 0;

    while (index < preds->count && preds->items[index] != pred)
        index++;
    ensure(func->arena->ctx, index < preds->count);
    return index;
}
