/* Lays out a kernel's shared local memory: its variables in first-use order, then the pool of the
 * work-group built-ins, then what the runtime allocates for `local` arguments.
 *
 *     kernel @k(%p: local) {           kernel @k(%p: local) slm=32 {
 *         %v = load i32 local @word        %v = load i32 local 0
 *         store i32 local %p, %v           %q = offset i32 %p, 32;  store i32 local %q, %v
 */
#include "ir/build/tidy.h"
#include "ir/id_map.h"
#include "opt/memory/roots.h"
#include "opt/passes.h"
#include "target/target.h"

/* The tag keeps offset 0 apart from null. Messages ignore it. */
enum { SLM_TAG = 0x10000000, SLM_GRANULE = 32, LOCK_BYTES = 4 };

struct variable {
    ir_global_id id;
    uint8_t uses; /* enum root_use bits, over the whole unit */
    bool is_dead;
    uint32_t offset;
};

struct layout {
    struct context *ctx;
    const struct ir_unit *unit;
    VECTOR(struct variable) variables;
    struct id_map positions; /* of variables, by their ids */
    struct ir_extent pool;
    bool needs_lock;
    uint64_t size_bytes;
    uint32_t pool_offset;
};

static bool is_local(const struct layout *layout, const struct ir_inst *leaf)
{
    if (leaf->op == IR_GLOBAL)
        return layout->unit->module->globals.items[leaf->imm.ref.index].space == IR_SPACE_LOCAL;
    return false;
}

static bool is_local_argument(const struct ir_kernel_arg *arg)
{
    return arg->kind == IR_ARG_POINTER && arg->space == IR_SPACE_LOCAL;
}

static bool uses_slm(const struct layout *layout, const struct ir_func *func)
{
    for (ir_value leaf = 1; leaf < func->leaf_end; leaf++) {
        const struct ir_inst *inst = ir_inst(func, leaf);

        if (is_local(layout, inst) || (inst->op == IR_PARAM && func->kernel &&
                                       is_local_argument(&func->kernel->args[inst->imm.ref.index])))
            return true;
    }
    return ir_func_has_op(func, IR_SLM_POOL);
}

static struct variable *find_variable(struct layout *layout, ir_global_id id)
{
    if (id_map_get(&layout->positions, id) == IR_NO_INDEX) {
        id_map_set(&layout->ctx->scratch, &layout->positions, id, layout->variables.count);
        vector_push(&layout->ctx->scratch, &layout->variables, (struct variable){.id = id});
    }
    return &layout->variables.items[id_map_get(&layout->positions, id)];
}

static void collect(struct layout *layout, const struct ir_func *func, struct roots roots)
{
    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);
        const struct ir_args args = ir_args(func, value);

        for (uint32_t i = 0; i < args.count; i++) {
            const ir_value arg = args.items[i];

            if (arg < func->leaf_end && is_local(layout, ir_inst(func, arg)))
                find_variable(layout, ir_inst(func, arg)->imm.ref.index)->uses |= roots.uses[arg];
        }
        if (inst->op == IR_SLM_POOL) {
            layout->pool.size_bytes = max_u32(layout->pool.size_bytes, inst->imm.pool.size_bytes);
            layout->pool.alignment = max_u32(layout->pool.alignment, inst->imm.pool.alignment);
        }
    }
}

static bool needs_lock(const struct context *ctx, const struct ir_func *func)
{
    if (!ir_func_has_op(func, IR_ATOMIC) ||
        target_has_atomic(ctx->target->family, ATOMIC_COMPARE_EXCHANGE, true, 8))
        return false;
    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (inst->op == IR_ATOMIC && inst->imm.access.space == IR_SPACE_LOCAL &&
            ir_type_bytes(inst->type) == 8)
            return true;
    }
    return false;
}

static uint32_t place(struct layout *layout, uint32_t size_bytes, uint32_t alignment)
{
    const uint64_t offset = align_u64(layout->size_bytes, max_u32(alignment, 1));

    layout->size_bytes = offset + size_bytes;
    return (uint32_t)offset;
}

static void place_all(struct layout *layout, bool optimises)
{
    struct context *ctx = layout->ctx;
    struct ir_kernel *kernel = layout->unit->kernel;
    uint32_t granule = SLM_GRANULE;

    layout->size_bytes = kernel->slm_bytes;
    for (uint32_t i = 0; i < layout->variables.count; i++) {
        struct variable *variable = &layout->variables.items[i];
        const struct ir_global *global = &layout->unit->module->globals.items[variable->id];

        variable->is_dead = optimises && variable->uses == ROOT_WRITTEN;
        if (variable->is_dead) {
            count_statistic(ctx, "local variables deleted", 1);
            continue;
        }
        variable->offset = place(layout, global->size_bytes, global->alignment);
        vector_push(&ctx->kernel, &kernel->slm_variables,
                    (struct ir_slm_variable){global->name, variable->offset, global->size_bytes,
                                             variable->id});
    }
    layout->pool_offset = place(layout, layout->pool.size_bytes, layout->pool.alignment);
    if (layout->needs_lock)
        kernel->slm_lock = place(layout, LOCK_BYTES, LOCK_BYTES) | SLM_TAG;
    for (uint32_t i = 0; i < kernel->arg_count; i++) {
        if (is_local_argument(&kernel->args[i]))
            granule = max_u32(granule, kernel->args[i].alignment);
    }
    kernel->slm_bytes = place(layout, 0, granule);
    if (layout->size_bytes > ctx->target->family->slm_bytes)
        fail(ctx, FAILURE_LIMIT, "the kernel needs %llu bytes of local memory, and %s has %u",
             (unsigned long long)layout->size_bytes, ctx->target->name,
             ctx->target->family->slm_bytes);
}

static ir_value add_address(struct ir_func *draft, uint32_t offset)
{
    return ir_add_leaf(draft, IR_CONST, IR_I32, offset);
}

/* What stands for a leaf from now on, or IR_NONE. New instructions go on `head`. */
static ir_value relocate(struct layout *layout, struct ir_func *draft, ir_value value, uint8_t uses,
                         index_vector *head)
{
    const struct ir_inst leaf = *ir_inst(draft, value);
    const struct ir_kernel *kernel = draft->kernel;
    const uint32_t tag = uses & (ROOT_COMPARED | ROOT_ESCAPES) ? SLM_TAG : 0;

    if (is_local(layout, &leaf))
        return add_address(draft, find_variable(layout, leaf.imm.ref.index)->offset | tag);
    if (leaf.op != IR_PARAM || !kernel || !is_local_argument(&kernel->args[leaf.imm.ref.index]))
        return IR_NONE;

    struct ir_inst sum = {.op = IR_OFFSET, .type = IR_I32};

    sum.args[0] = ir_add_inst(draft, leaf, NULL, 0);
    sum.args[1] = add_address(draft, kernel->slm_bytes | tag);
    vector_push(draft->arena, head, ir_add_inst(draft, sum, NULL, 0));
    return vector_last(head);
}

static bool is_dead(struct layout *layout, const struct ir_inst *root)
{
    return is_local(layout, root) && find_variable(layout, root->imm.ref.index)->is_dead;
}

static void apply(struct layout *layout, struct ir_func *func, struct roots roots)
{
    struct arena *arena = &layout->ctx->scratch;
    struct ir_func *draft = ir_clone(arena, func);
    const ir_value pool = add_address(draft, layout->pool_offset | SLM_TAG);
    ir_value *forward = arena_array(arena, ir_value, draft->insts.count + 3 * func->leaf_end);
    index_vector head = {0};

    for (ir_value leaf = 1; leaf < func->leaf_end; leaf++)
        forward[leaf] = relocate(layout, draft, leaf, roots.uses[leaf], &head);
    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const enum ir_op op = ir_inst(func, value)->op;

        if (op == IR_SLM_POOL)
            forward[value] = pool;
        if (ir_is_store(op) &&
            is_dead(layout, ir_inst(func, roots.of[ir_args(func, value).items[0]])))
            *ir_inst(draft, value) = (struct ir_inst){.op = IR_NOP};
    }
    ir_prepend(draft, IR_ENTRY_BLOCK, head);
    ir_tidy_into(layout->ctx, func, draft, forward);
}

/* Such a function may run under any kernel, so no offset would be right. */
static void refuse_external_use(const struct layout *layout)
{
    for (uint32_t i = 0; i < layout->unit->func_count; i++) {
        const struct ir_func *func = layout->unit->funcs[i];

        layout->ctx->where.word_offset = func->word_offset;
        if (uses_slm(layout, func) || needs_lock(layout->ctx, func))
            fail(layout->ctx, FAILURE_UNSUPPORTED,
                 "%s needs local memory of its own, but can be reached from a function that is "
                 "exported or has its address taken",
                 func->name);
    }
}

void opt_lay_out_slm(struct context *ctx, struct ir_unit *unit)
{
    struct layout layout = {.ctx = ctx, .unit = unit};
    struct roots *roots = arena_array(&ctx->scratch, struct roots, unit->func_count);
    bool optimises = true;

    if (!unit->kernel) {
        refuse_external_use(&layout);
        return;
    }
    for (uint32_t i = unit->func_count; i-- > 0;) {
        layout.needs_lock |= needs_lock(ctx, unit->funcs[i]);
        if (!uses_slm(&layout, unit->funcs[i]))
            continue;
        optimises &= opt_may_optimise(ctx, unit->funcs[i]);
        roots[i] = opt_find_roots(&ctx->scratch, unit->funcs[i]);
        collect(&layout, unit->funcs[i], roots[i]);
    }
    place_all(&layout, optimises);
    for (uint32_t i = 0; i < unit->func_count; i++) {
        const struct arena_mark mark = arena_save(&ctx->scratch);

        if (roots[i].of)
            apply(&layout, unit->funcs[i], roots[i]);
        arena_restore(&ctx->scratch, mark);
    }
}
