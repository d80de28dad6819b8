/* Passes what a loop leaves behind through variables. Once it is unrolled, each exit has a copy of
 * its own, and promotion places the phis that choose among them.
 *
 *     loop: %k = phi ...                 loop: %k = phi ...;  store private %s, %k
 *     done: ret %k                       done: %last = load private %s;  ret %last
 */
#include "opt/loop/close.h"

#include "ir/build/tidy.h"
#include "opt/scalar/duplicate.h"

struct closer {
    const struct ir_func *func;
    struct ir_func *draft;
    ir_value *variables; /* per value: a SLOT, or IR_NONE */
};

static ir_value variable_of(const struct closer *closer, ir_value value)
{
    const struct ir_inst *inst = ir_inst(closer->func, value);
    struct ir_func *draft = closer->draft;

    if (closer->variables[value] != IR_NONE)
        return closer->variables[value];
    struct ir_inst slot = {.op = IR_SLOT, .type = IR_I32};

    slot.imm.ref.index = ir_add_slot(draft, sizeof(uint64_t), sizeof(uint64_t));
    const ir_value args[] = {ir_add_inst(draft, slot, NULL, 0), value};
    const ir_value terminator = vector_pop(&ir_block(draft, inst->block)->insts);

    ir_append(draft, opt_variable_access(IR_STORE, inst->type, inst->block), args, COUNT_OF(args));
    vector_push(draft->arena, &ir_block(draft, inst->block)->insts, terminator);
    return closer->variables[value] = args[0];
}

static bool is_left_behind(const struct ir_func *func, const struct ir_loop_info *nest,
                           const bool *is_chosen, ir_value value, ir_block_id user)
{
    for (ir_block_id loop = nest[ir_inst(func, value)->block].loop;
         loop != IR_NO_INDEX && user > nest[loop].last; loop = nest[loop].outer_loop) {
        if (is_chosen[loop])
            return true;
    }
    return false;
}

/* After the block's phis. */
static void add_loads(struct ir_func *draft, ir_block_id id, index_vector loads)
{
    index_vector *insts = &ir_block(draft, id)->insts, head = {0};
    const uint32_t phi_count = ir_phi_count(draft, id);

    for (uint32_t i = 0; i < phi_count + loads.count; i++)
        vector_push(draft->arena, &head,
                    i < phi_count ? insts->items[i] : loads.items[i - phi_count]);
    insts->count -= phi_count;
    memmove(insts->items, insts->items + phi_count, insts->count * sizeof *insts->items);
    ir_prepend(draft, id, head);
}

void opt_close_loops(struct context *ctx, struct ir_func *func, const struct ir_loop_info *nest,
                     const bool *is_chosen)
{
    struct ir_func *draft = ir_clone(&ctx->scratch, func);
    const struct closer closer = {func, draft,
                                  arena_array(&ctx->scratch, ir_value, func->insts.count)};
    index_vector *loads = arena_array(&ctx->scratch, index_vector, func->blocks.count);

    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);
        const struct ir_args args = ir_args(func, value);

        for (uint32_t i = 0; i < args.count; i++) {
            const ir_block_id user =
                inst->op == IR_PHI ? ir_block(func, inst->block)->preds.items[i] : inst->block;

            if (!is_left_behind(func, nest, is_chosen, args.items[i], user))
                continue;
            struct ir_inst load =
                opt_variable_access(IR_LOAD, ir_inst(func, args.items[i])->type, user);

            load.args[0] = variable_of(&closer, args.items[i]);
            vector_push(draft->arena, &loads[user], ir_add_inst(draft, load, NULL, 0));
            ir_args(draft, value).items[i] = vector_last(&loads[user]);
        }
    }
    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        if (loads[id].count > 0)
            add_loads(draft, id, loads[id]);
    }
    ir_tidy_into(ctx, func, draft, NULL);
}
