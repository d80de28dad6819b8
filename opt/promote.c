/* Turns private scalars into values, with phis at the iterated dominance frontiers of their stores
 * (Cytron et al., 1991). A promoted pointer may free another variable, so it goes in rounds. */
#include "ir/dominators.h"
#include "ir/loops.h"
#include "ir/tidy.h"
#include "opt/passes.h"

enum { MAX_ROUNDS = 8, MAX_EXPANDED_COPY_BYTES = 512 };

struct variable {
    uint8_t type; /* IR_VOID: it stays in memory */
    bool is_pinned;
    bool crosses_blocks;
    index_vector stores; /* the blocks that have one */
    ir_value current;
};

struct block_state {
    index_vector frontier;
    index_vector phis;
    uint32_t phi_for, queued_for; /* the last variable, counted from 1, that came by */
    ir_block_id first_child, next_sibling;
    uint32_t log_count; /* on entry */
};

struct overwritten {
    struct variable *variable;
    ir_value value;
};

struct promoter {
    struct arena *arena;
    struct ir_func *func;
    struct variable *variables; /* per slot */
    struct block_state *blocks;
    ir_dominators dominators;
    ir_edge_indices *pred_indices;
    ir_value *forward;
    VECTOR(struct overwritten) log;
};

static struct variable *variable_at(const struct promoter *promoter, ir_value address)
{
    const struct ir_inst *inst = ir_inst(promoter->func, address);

    return inst->op == IR_SLOT ? &promoter->variables[inst->imm.ref.index] : NULL;
}

static void note_use(const struct promoter *promoter, struct variable *variable,
                     const struct ir_inst *inst, uint32_t operand)
{
    if (operand != 0 || (inst->op != IR_LOAD && inst->op != IR_STORE) ||
        (inst->flags & IR_VOLATILE) || inst->imm.access.count != 1 ||
        (variable->type != IR_VOID && variable->type != inst->imm.access.element)) {
        variable->is_pinned = true;
        return;
    }
    variable->type = inst->imm.access.element;
    if (variable->stores.count > 0 && vector_last(&variable->stores) == inst->block)
        return;
    if (inst->op == IR_STORE)
        vector_push(promoter->arena, &variable->stores, inst->block);
    else
        variable->crosses_blocks = true;
}

static uint32_t choose_variables(const struct promoter *promoter)
{
    const struct ir_func *func = promoter->func;
    uint32_t count = 0;

    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const struct ir_args args = ir_args(func, value);

        for (uint32_t i = 0; i < args.count; i++) {
            if (args.items[i] < func->leaf_end && variable_at(promoter, args.items[i]))
                note_use(promoter, variable_at(promoter, args.items[i]), ir_inst(func, value), i);
        }
    }
    for (uint32_t slot = 0; slot < func->slots.count; slot++) {
        if (promoter->variables[slot].is_pinned)
            promoter->variables[slot].type = IR_VOID;
        count += promoter->variables[slot].type != IR_VOID;
    }
    return count;
}

static void find_frontiers(const struct promoter *promoter)
{
    const struct ir_dominator_node *nodes = promoter->dominators.items;

    for (ir_block_id id = 1; id < promoter->func->blocks.count; id++) {
        const index_vector *preds = &ir_block(promoter->func, id)->preds;

        promoter->blocks[id].next_sibling = promoter->blocks[nodes[id].parent].first_child;
        promoter->blocks[nodes[id].parent].first_child = id;
        for (uint32_t i = 0; i < preds->count; i++) {
            for (ir_block_id at = preds->items[i]; at != nodes[id].parent; at = nodes[at].parent) {
                index_vector *frontier = &promoter->blocks[at].frontier;

                if (frontier->count > 0 && vector_last(frontier) == id)
                    break;
                vector_push(promoter->arena, frontier, id);
            }
        }
    }
}

/* Until renaming is done, a new phi's immediate says which slot it stands for. */
static void place_phis(const struct promoter *promoter, uint32_t slot)
{
    struct variable *variable = &promoter->variables[slot];
    index_vector *pending = &variable->stores;

    for (uint32_t i = 0; i < pending->count; i++)
        promoter->blocks[pending->items[i]].queued_for = slot + 1;
    while (pending->count > 0) {
        const index_vector *frontier = &promoter->blocks[vector_pop(pending)].frontier;

        for (uint32_t i = 0; i < frontier->count; i++) {
            const ir_block_id id = frontier->items[i];
            struct block_state *block = &promoter->blocks[id];
            const struct ir_inst phi = {
                .op = IR_PHI, .type = variable->type, .block = id, .imm.bits = slot};

            if (block->phi_for == slot + 1)
                continue;
            block->phi_for = slot + 1;
            vector_push(
                promoter->arena, &block->phis,
                ir_add_inst(promoter->func, phi, NULL, ir_block(promoter->func, id)->preds.count));
            if (block->queued_for != slot + 1)
                vector_push(promoter->arena, pending, id);
        }
    }
}

static void assign(struct promoter *promoter, struct variable *variable, ir_value value)
{
    vector_push(promoter->arena, &promoter->log, (struct overwritten){variable, variable->current});
    variable->current = value;
}

static struct variable *variable_of_phi(const struct promoter *promoter, ir_value phi)
{
    return &promoter->variables[ir_inst(promoter->func, phi)->imm.bits];
}

static void rename_block(struct promoter *promoter, ir_block_id id)
{
    const struct ir_func *func = promoter->func;
    const struct ir_block *block = ir_block(func, id);
    const index_vector *phis = &promoter->blocks[id].phis;

    promoter->blocks[id].log_count = promoter->log.count;
    for (uint32_t i = 0; i < phis->count; i++)
        assign(promoter, variable_of_phi(promoter, phis->items[i]), phis->items[i]);
    for (uint32_t i = 0; i < block->insts.count; i++) {
        const ir_value value = block->insts.items[i];
        struct ir_inst *inst = ir_inst(func, value);

        if (inst->op != IR_LOAD && inst->op != IR_STORE)
            continue;

        const ir_value *args = ir_args(func, value).items;
        struct variable *variable = variable_at(promoter, args[0]);

        if (!variable || variable->type == IR_VOID)
            continue;
        if (inst->op == IR_LOAD)
            promoter->forward[value] = variable->current;
        else
            assign(promoter, variable, args[1]);
        *inst = (struct ir_inst){.op = IR_NOP};
    }
    for (uint32_t s = 0; s < block->succ_count; s++) {
        phis = &promoter->blocks[block->succs[s]].phis;
        for (uint32_t i = 0; i < phis->count; i++)
            ir_args(func, phis->items[i]).items[promoter->pred_indices[id][s]] =
                variable_of_phi(promoter, phis->items[i])->current;
    }
}

static void rename_all(struct promoter *promoter)
{
    for (ir_block_id id = IR_ENTRY_BLOCK;;) {
        rename_block(promoter, id);

        ir_block_id next = promoter->blocks[id].first_child;

        for (; next == IR_ENTRY_BLOCK; id = promoter->dominators.items[id].parent) {
            if (id == IR_ENTRY_BLOCK)
                return;
            while (promoter->log.count > promoter->blocks[id].log_count) {
                const struct overwritten old = vector_pop(&promoter->log);

                old.variable->current = old.value;
            }
            next = promoter->blocks[id].next_sibling;
        }
        id = next;
    }
}

static void list_phis(const struct promoter *promoter, ir_block_id id)
{
    index_vector *insts = &ir_block(promoter->func, id)->insts;
    index_vector *list = &promoter->blocks[id].phis;

    if (list->count == 0)
        return;
    for (uint32_t i = 0; i < list->count; i++)
        ir_inst(promoter->func, list->items[i])->imm.bits = 0;
    for (uint32_t i = 0; i < insts->count; i++)
        vector_push(promoter->arena, list, insts->items[i]);
    *insts = *list;
}

bool opt_promote_scalars(struct context *ctx, struct ir_func *func)
{
    struct arena *arena = &ctx->scratch;
    struct promoter promoter = {.arena = arena,
                                .func = func,
                                .variables =
                                    arena_array(arena, struct variable, func->slots.count)};
    ir_value undefined[IR_TUPLE] = {0};
    const uint32_t count = choose_variables(&promoter);

    if (count == 0)
        return false;
    promoter.blocks = arena_array(arena, struct block_state, func->blocks.count);
    promoter.dominators = ir_find_dominators(arena, func);
    promoter.pred_indices = ir_find_pred_indices(arena, func);
    promoter.func = ir_clone(arena, func);
    find_frontiers(&promoter);
    for (uint32_t slot = 0; slot < func->slots.count; slot++) {
        struct variable *variable = &promoter.variables[slot];
        const struct ir_inst undef = {.op = IR_UNDEF, .type = variable->type};

        if (variable->type == IR_VOID)
            continue;
        if (undefined[variable->type] == IR_NONE)
            undefined[variable->type] = ir_add_inst(promoter.func, undef, NULL, 0);
        variable->current = undefined[variable->type];
        if (variable->crosses_blocks)
            place_phis(&promoter, slot);
    }
    promoter.forward = arena_array(arena, ir_value, promoter.func->insts.count);
    rename_all(&promoter);
    for (ir_block_id id = 0; id < func->blocks.count; id++)
        list_phis(&promoter, id);
    ir_tidy_into(ctx, func, promoter.func, promoter.forward);
    count_statistic(ctx, "private scalars promoted", count);
    return true;
}

void opt_promote_variables(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    bool has_promoted = true;

    for (uint32_t round = 0; has_promoted && func->slots.count > 0 && round < MAX_ROUNDS; round++) {
        const struct arena_mark mark = arena_save(&ctx->scratch);

        if (round == 0)
            opt_expand_small_copies(ctx, module, func, MAX_EXPANDED_COPY_BYTES);
        opt_split_variables(ctx, module, func);
        has_promoted = opt_promote_scalars(ctx, func);
        arena_restore(&ctx->scratch, mark);
        if (has_promoted)
            opt_simplify(ctx, module, func);
    }
}
