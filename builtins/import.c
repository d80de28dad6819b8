#include "builtins/import.h"

#include "builtins/builtins.h"
#include "ir/build/tidy.h"

enum { EXPECTED_INSTRUCTIONS = 192 };

static struct ir_func *declare(struct context *ctx, const struct import *import)
{
    struct ir_func *func = ir_func_new(&ctx->module, import->name);

    func->flags = IR_FUNC_BUILTIN | IR_FUNC_NO_MEMORY;
    if (!import->is_shared)
        func->flags |= IR_FUNC_ALWAYS_INLINE;
    func->param_count = import->param_count;
    func->param_types = arena_copy(&ctx->module, import->param_types, func->param_count);
    func->result_count = import->result_count;
    func->result_types = arena_array(&ctx->module, uint8_t, func->result_count);
    memset(func->result_types, import->result_type, func->result_count);
    return func;
}

static struct ir_func *define(struct context *ctx, struct ir_module *module,
                              const struct import *import)
{
    const struct arena_mark mark = arena_save(&ctx->scratch);
    struct ir_func *func = declare(ctx, import);
    struct ir_func *draft = ir_func_new(&ctx->scratch, import->name);
    ir_value values[MAX_IMPORT_VALUES];
    struct ir_builder builder;

    vector_reserve(&ctx->scratch, &draft->insts, EXPECTED_INSTRUCTIONS);
    ir_builder_init(&builder, ctx, module, draft, true);
    for (uint32_t i = 0; i < func->param_count; i++)
        values[i] = ir_leaf(&builder, IR_PARAM, func->param_types[i], i, 0);
    import->emit_body(&builder, import, values);
    ir_return(&builder, values, func->result_count);
    ir_tidy_into(ctx, func, draft, NULL);
    arena_restore(&ctx->scratch, mark);
    return func;
}

/* module->builtin_ids holds each function's id plus one. The function may have been purged. */
ir_func_id builtin_import(struct context *ctx, struct ir_module *module,
                          const struct import *import)
{
    if (!module->builtin_ids)
        module->builtin_ids = arena_array(&ctx->module, uint32_t, IMPORT_KEY_COUNT);

    uint32_t *known = &module->builtin_ids[import->key];

    if (*known == 0 || !module->funcs.items[*known - 1])
        *known = ir_module_add_func(ctx, module, define(ctx, module, import)) + 1;
    return *known - 1;
}

void builtin_call(struct ir_builder *builder, const struct import *import, const ir_value *args,
                  ir_value *results)
{
    ir_call(builder, builtin_import(builder->ctx, builder->module, import), args, results);
}

ir_value builtin_phi(struct ir_builder *builder, ir_value first, ir_value second)
{
    const ir_value phi = ir_phi(builder, ir_type_of(builder->func, first), 2);
    ir_value *operands = ir_args(builder->func, phi).items;

    operands[0] = first;
    operands[1] = second;
    return phi;
}

struct ir_module *builtin_fork_module(struct context *ctx, const struct ir_module *module)
{
    struct ir_module *fork = arena_copy(&ctx->module, module, sizeof *module);

    fork->funcs.items = arena_copy(&ctx->module, module->funcs.items,
                                   module->funcs.count * sizeof *module->funcs.items);
    fork->funcs.capacity = fork->funcs.count;
    if (module->builtin_ids)
        fork->builtin_ids =
            arena_copy(&ctx->module, module->builtin_ids, IMPORT_KEY_COUNT * sizeof(uint32_t));
    return fork;
}
