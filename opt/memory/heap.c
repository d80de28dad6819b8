/* A 32-bit driver keeps buffers in a heap of 4 GiB, but on some devices puts a zebin's constants
 * outside, where only 64-bit messages reach. So each load must be known to read one or the other.
 * Afterwards the space `constant` is the module's data alone, with whole addresses, and `global` is
 * the heap.
 *
 *     %p = zext i64 %kept            %d = sub i32 %kept, %low_half_of_table
 *     %v = load i32 constant %p      %w = sext i64 %d
 *                                    %p = add i64 @table, %w
 *                                    %v = load i32 constant %p
 */
#include "ir/build/rewrite.h"
#include "ir/unit.h"
#include "opt/passes.h"

/* What an address may come from, as a set. */
enum origin {
    FROM_HEAP = 1,
    FROM_DATA = 2,
    FROM_ELSEWHERE = 4, /* memory, or another function */
    LOST_HIGH_HALF = 8,
};

struct sorter {
    ir_global_id anchor;  /* any of the module's constants, or IR_NO_INDEX */
    uint8_t in_constants; /* what a `constant` pointer from elsewhere may be */
    uint8_t *origins;     /* per value */
};

static bool is_data(const struct ir_global *global)
{
    return global->space == IR_SPACE_CONSTANT && !global->is_printf_string;
}

static uint8_t origins_of(const struct ir_module *module, const struct ir_func *func,
                          const uint8_t *origins, ir_value value)
{
    const struct ir_inst *inst = ir_inst(func, value);
    const struct ir_args args = ir_args(func, value);
    uint8_t found = inst->op == IR_TRUNC ? LOST_HIGH_HALF : 0;

    if (inst->op == IR_GLOBAL)
        return is_data(&module->globals.items[inst->imm.ref.index]) ? FROM_DATA : 0;
    if (inst->op == IR_PARAM && func->kernel)
        return func->kernel->args[inst->imm.ref.index].kind == IR_ARG_VALUE ? 0 : FROM_HEAP;
    if (inst->op == IR_OFFSET)
        return origins[args.items[0]];
    if (inst->op == IR_PARAM || inst->op == IR_LOAD ||
        (inst->op != IR_PHI && !ir_op_has(inst->op, IR_PURE)))
        return FROM_ELSEWHERE | LOST_HIGH_HALF;
    for (uint32_t i = 0; i < args.count && inst->type != IR_BOOL; i++)
        found |= origins[args.items[i]];
    return found;
}

static uint8_t *find_origins(struct context *ctx, const struct ir_module *module,
                             const struct ir_func *func)
{
    enum { MOST_SWEEPS = 16 };
    uint8_t *origins = arena_array(&ctx->scratch, uint8_t, func->insts.count);
    bool has_changed = true;

    for (uint32_t sweep = 0; has_changed && sweep < MOST_SWEEPS; sweep++) {
        has_changed = false;
        for (ir_value value = 1; value < func->insts.count; value++) {
            const uint8_t found = origins_of(module, func, origins, value);

            has_changed |= found != origins[value];
            origins[value] = found;
        }
    }
    for (ir_value value = 1; has_changed && value < func->insts.count; value++)
        origins[value] |= FROM_ELSEWHERE | LOST_HIGH_HALF;
    return origins;
}

/* All constants lie in one section, and so within 2 GiB of the anchor. */
static ir_value restore_high_half(struct ir_builder *builder, ir_global_id id, ir_value address)
{
    const ir_value anchor = ir_leaf(builder, IR_GLOBAL, IR_I64, id, 0);
    const ir_value low = ir_convert(builder, IR_TRUNC, IR_I32, address);
    const ir_value distance =
        ir_binary(builder, IR_SUB, low, ir_convert(builder, IR_TRUNC, IR_I32, anchor));

    return ir_binary(builder, IR_ADD, anchor, ir_convert(builder, IR_SEXT, IR_I64, distance));
}

static ir_value sort_load(struct ir_rewrite *rewrite, struct ir_inst *inst)
{
    const struct sorter *sorter = rewrite->data;
    struct context *ctx = rewrite->builder->ctx;

    if (!ir_is_load(inst->op) ||
        (inst->imm.access.space != IR_SPACE_CONSTANT && inst->imm.access.space != IR_SPACE_GLOBAL))
        return IR_UNCHANGED;
    const bool is_constant = inst->imm.access.space == IR_SPACE_CONSTANT;
    uint8_t origins = sorter->origins[ir_args(rewrite->old, rewrite->value).items[0]];

    if (origins & FROM_ELSEWHERE)
        origins |= is_constant ? sorter->in_constants : FROM_HEAP;
    if (origins & FROM_DATA && origins & FROM_HEAP)
        fail(ctx, FAILURE_UNSUPPORTED,
             "a pointer may lead to a `constant` variable or to a buffer, which the 32-bit driver "
             "of %s keeps apart",
             ctx->target->name);
    inst->imm.access.space = origins & FROM_DATA ? IR_SPACE_CONSTANT : IR_SPACE_GLOBAL;
    if (is_constant && !(inst->flags & IR_VOLATILE))
        inst->flags |= IR_INVARIANT;
    if (origins & FROM_DATA && origins & LOST_HIGH_HALF)
        inst->args[0] = restore_high_half(rewrite->builder, sorter->anchor, inst->args[0]);
    return IR_UNCHANGED;
}

static void note_variables(struct context *ctx, const struct ir_module *module,
                           const struct ir_func *func, struct sorter *sorter)
{
    for (ir_value value = 1; value < func->leaf_end; value++) {
        const struct ir_inst *leaf = ir_inst(func, value);

        if (leaf->op != IR_GLOBAL)
            continue;
        const struct ir_global *global = &module->globals.items[leaf->imm.ref.index];

        if (global->space == IR_SPACE_GLOBAL)
            fail(ctx, FAILURE_UNSUPPORTED, "%s has no program-scope variables in global memory",
                 ctx->target->name);
        if (is_data(global))
            sorter->anchor = leaf->imm.ref.index;
    }
}

static bool takes_constant_pointers(const struct ir_kernel *kernel)
{
    bool found = false;

    for (uint32_t i = 0; i < kernel->arg_count; i++)
        found |= kernel->args[i].space == IR_SPACE_CONSTANT;
    return found;
}

static struct sorter survey(struct context *ctx, const struct ir_unit *unit)
{
    const struct ir_module *module = unit->module;
    struct sorter sorter = {.anchor = IR_NO_INDEX};
    bool meets_other_units = !unit->kernel;

    for (uint32_t i = 0; i < unit->func_count; i++) {
        note_variables(ctx, module, unit->funcs[i], &sorter);
        meets_other_units |= ir_func_has_op(unit->funcs[i], IR_CALL_INDIRECT);
    }
    for (ir_global_id id = 0; meets_other_units && id < module->globals.count; id++) {
        if (is_data(&module->globals.items[id]) && module->globals.items[id].size_bytes != 0)
            sorter.anchor = id;
    }
    sorter.in_constants =
        (uint8_t)((sorter.anchor != IR_NO_INDEX ? FROM_DATA : 0) |
                  (!unit->kernel || takes_constant_pointers(unit->kernel) ? FROM_HEAP : 0));
    return sorter;
}

void opt_part_heap_from_data(struct context *ctx, struct ir_unit *unit)
{
    if (!ir_has_data_outside_heap(ctx))
        return;
    struct sorter sorter = survey(ctx, unit);

    for (uint32_t i = 0; i < unit->func_count; i++) {
        sorter.origins = find_origins(ctx, unit->module, unit->funcs[i]);
        ir_rewrite(ctx, unit->module, unit->funcs[i],
                   &(struct ir_rules){.lower = sort_load, .data = &sorter});
    }
}
