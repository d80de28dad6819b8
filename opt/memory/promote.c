/* Turns private scalars into values, with phis at the iterated dominance frontiers of their stores
 * (Cytron et al., 1991). A promoted pointer may free another variable, so it goes in rounds.
 *
 *     yes:  store i32 private %s, 1;  jump join    yes:  jump join
 *     no:   store i32 private %s, 2;  jump join    no:   jump join
 *     join: %v = load i32 private %s               join: %v = phi i32 yes 1, no 2
 */
#include "ir/analysis/dominators.h"
#include "ir/analysis/loops.h"
#include "ir/build/tidy.h"
#include "ir/debug/notes.h"
#include "opt/memory/variables.h"
#include "opt/passes.h"

enum { MAX_ROUNDS = 8 };

/* Frontiers and phis can grow with the square of a function. Past this, its variables stay put. */
enum { BASE_WORK = 1 << 18, WORK_PER_INSTRUCTION = 32 };

/* So can the blocks that variables span. Past this, more are live in the average block than any
 * device has registers, and those that span many blocks may as well stay in memory. */
enum { BASE_SPAN = 1 << 18, SPAN_PER_BLOCK = 256, SHORT_SPAN = 64 };

struct variable {
    uint8_t type; /* IR_VOID: nothing accesses it */
    bool crosses_blocks;
    ir_block_id first_block, last_block; /* of the accesses seen so far */
    index_vector stores;                 /* the blocks that have one */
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
    uint32_t *first_variables;  /* per slot, or IR_NO_INDEX if it stays in memory */
    struct variable *variables; /* per element of the other slots */
    uint32_t variable_count;
    int64_t work_left, span_left;
    struct block_state *blocks;
    ir_dominators dominators;
    ir_edge_indices *pred_indices;
    ir_value *forward;
    ir_value **loaded; /* per load of several elements: their values */
    VECTOR(struct overwritten) log;
    const struct ir_slot_homes *homes; /* null without notes */
    uint32_t *slots;                   /* with notes, per variable */
};

/* The first of the elements that an instruction loads or stores, or null. */
static struct variable *accessed_by(const struct promoter *promoter, ir_value value)
{
    const struct ir_inst *inst = ir_inst(promoter->func, value);
    uint64_t offset;

    if (inst->op != IR_LOAD && inst->op != IR_STORE)
        return NULL;

    const uint32_t slot =
        opt_fixed_slot(promoter->func, ir_args(promoter->func, value).items[0], &offset);

    if (slot == IR_NO_INDEX || promoter->first_variables[slot] == IR_NO_INDEX)
        return NULL;
    return &promoter->variables[promoter->first_variables[slot] +
                                (offset >> lowest_bit(ir_type_bytes(inst->imm.access.element)))];
}

static void note_access(struct promoter *promoter, struct variable *variable,
                        const struct ir_inst *inst)
{
    if (variable->type != IR_VOID)
        promoter->span_left -= inst->block - variable->last_block;
    else
        variable->first_block = inst->block;
    variable->last_block = inst->block;
    variable->type = inst->imm.access.element;
    if (variable->stores.count > 0 && vector_last(&variable->stores) == inst->block)
        return;
    if (inst->op == IR_STORE)
        vector_push(promoter->arena, &variable->stores, inst->block);
    else
        variable->crosses_blocks = true;
}

static void list_variables(struct promoter *promoter, const struct variable_use *uses)
{
    const struct ir_func *func = promoter->func;

    promoter->first_variables = arena_raw_array(promoter->arena, uint32_t, func->slots.count);
    for (uint32_t slot = 0; slot < func->slots.count; slot++) {
        const bool is_regular = uses[slot].kind == VARIABLE_REGULAR;

        promoter->first_variables[slot] = is_regular ? promoter->variable_count : IR_NO_INDEX;
        if (is_regular)
            promoter->variable_count +=
                func->slots.items[slot].size_bytes / ir_type_bytes(uses[slot].type);
    }
    promoter->variables = arena_array(promoter->arena, struct variable, promoter->variable_count);
    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        struct variable *first = accessed_by(promoter, value);

        for (uint32_t i = 0; first && i < ir_inst(func, value)->imm.access.count; i++)
            note_access(promoter, first + i, ir_inst(func, value));
    }
}

static void keep_long_lived(struct promoter *promoter)
{
    uint32_t end = promoter->variable_count;

    for (uint32_t slot = promoter->func->slots.count; slot-- > 0;) {
        const uint32_t first = promoter->first_variables[slot];
        struct variable *variables = promoter->variables;

        if (first == IR_NO_INDEX)
            continue;
        for (uint32_t i = first; i < end; i++) {
            if (variables[i].last_block - variables[i].first_block > SHORT_SPAN) {
                memset(&variables[first], 0, (end - first) * sizeof *variables);
                promoter->first_variables[slot] = IR_NO_INDEX;
            }
        }
        end = first;
    }
}

static void find_frontiers(struct promoter *promoter)
{
    const struct ir_dominator_node *nodes = promoter->dominators.items;

    for (ir_block_id id = 1; id < promoter->func->blocks.count && promoter->work_left > 0; id++) {
        const index_vector *preds = &ir_block(promoter->func, id)->preds;

        promoter->blocks[id].next_sibling = promoter->blocks[nodes[id].parent].first_child;
        promoter->blocks[nodes[id].parent].first_child = id;
        for (uint32_t i = 0; i < preds->count; i++) {
            for (ir_block_id at = preds->items[i]; at != nodes[id].parent; at = nodes[at].parent) {
                index_vector *frontier = &promoter->blocks[at].frontier;

                if (frontier->count > 0 && vector_last(frontier) == id)
                    break;
                vector_push(promoter->arena, frontier, id);
                promoter->work_left--;
            }
        }
    }
}

/* Until renaming is done, a new phi's immediate says which variable it stands for. */
static void place_phis(struct promoter *promoter, uint32_t index)
{
    struct variable *variable = &promoter->variables[index];
    index_vector *pending = &variable->stores;

    for (uint32_t i = 0; i < pending->count; i++)
        promoter->blocks[pending->items[i]].queued_for = index + 1;
    while (pending->count > 0) {
        const index_vector *frontier = &promoter->blocks[vector_pop(pending)].frontier;

        for (uint32_t i = 0; i < frontier->count; i++) {
            const ir_block_id id = frontier->items[i];
            struct block_state *block = &promoter->blocks[id];
            const struct ir_inst phi = {
                .op = IR_PHI, .type = variable->type, .block = id, .imm.bits = index};

            promoter->work_left--;
            if (block->phi_for == index + 1)
                continue;
            promoter->work_left -= ir_block(promoter->func, id)->preds.count;
            block->phi_for = index + 1;
            vector_push(
                promoter->arena, &block->phis,
                ir_add_inst(promoter->func, phi, NULL, ir_block(promoter->func, id)->preds.count));
            if (block->queued_for != index + 1)
                vector_push(promoter->arena, pending, id);
        }
    }
}

static void find_slots(struct promoter *promoter)
{
    uint32_t index = promoter->variable_count;

    promoter->slots = arena_raw_array(promoter->arena, uint32_t, index);
    for (uint32_t slot = promoter->func->slots.count; slot-- > 0;) {
        while (index > promoter->first_variables[slot])
            promoter->slots[--index] = slot;
    }
}

/* `cause` is a store, or a new phi, which comes before all of its block. */
static void note_assignment(const struct promoter *promoter, const struct variable *variable,
                            ir_value value, ir_value cause)
{
    const uint32_t index = (uint32_t)(variable - promoter->variables),
                   slot = promoter->slots[index];

    ir_note_store(promoter->func, &promoter->homes[slot],
                  (index - promoter->first_variables[slot]) * ir_type_bytes(variable->type), value,
                  ir_inst(promoter->func, cause)->block, value == cause ? IR_NONE : cause);
}

static void assign(struct promoter *promoter, struct variable *variable, ir_value value,
                   ir_value cause)
{
    if (promoter->homes)
        note_assignment(promoter, variable, value, cause);
    vector_push(promoter->arena, &promoter->log, (struct overwritten){variable, variable->current});
    variable->current = value;
}

static struct variable *variable_of_phi(const struct promoter *promoter, ir_value phi)
{
    return &promoter->variables[ir_inst(promoter->func, phi)->imm.bits];
}

static void rename_inst(struct promoter *promoter, ir_value value)
{
    struct ir_inst *inst = ir_inst(promoter->func, value);
    struct variable *first = accessed_by(promoter, value);
    const uint32_t count = inst->imm.access.count;

    if (inst->op == IR_EXTRACT && ir_inst(promoter->func, inst->args[0])->op == IR_NOP)
        promoter->forward[value] = promoter->loaded[inst->args[0]][inst->imm.bits];
    if (!first)
        return;
    if (inst->op == IR_STORE) {
        for (uint32_t i = 0; i < count; i++)
            assign(promoter, first + i, ir_args(promoter->func, value).items[1 + i], value);
    } else if (count == 1) {
        promoter->forward[value] = first->current;
    } else {
        promoter->loaded[value] = arena_raw_array(promoter->arena, ir_value, count);
        for (uint32_t i = 0; i < count; i++)
            promoter->loaded[value][i] = first[i].current;
    }
    *inst = (struct ir_inst){.op = IR_NOP};
}

static void rename_block(struct promoter *promoter, ir_block_id id)
{
    const struct ir_func *func = promoter->func;
    const struct ir_block *block = ir_block(func, id);
    const index_vector *phis = &promoter->blocks[id].phis;

    promoter->blocks[id].log_count = promoter->log.count;
    for (uint32_t i = 0; i < phis->count; i++)
        assign(promoter, variable_of_phi(promoter, phis->items[i]), phis->items[i], phis->items[i]);
    for (uint32_t i = 0; i < block->insts.count; i++)
        rename_inst(promoter, block->insts.items[i]);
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
    const index_vector phis = promoter->blocks[id].phis;

    for (uint32_t i = 0; i < phis.count; i++)
        ir_inst(promoter->func, phis.items[i])->imm.bits = 0;
    ir_prepend(promoter->func, id, phis);
}

static uint32_t place_all_phis(struct promoter *promoter)
{
    ir_value undefined[IR_TUPLE] = {0};
    uint32_t count = 0;

    for (uint32_t index = 0; index < promoter->variable_count && promoter->work_left > 0; index++) {
        struct variable *variable = &promoter->variables[index];
        const struct ir_inst undef = {.op = IR_UNDEF, .type = variable->type};

        if (variable->type == IR_VOID)
            continue;
        if (undefined[variable->type] == IR_NONE)
            undefined[variable->type] = ir_add_inst(promoter->func, undef, NULL, 0);
        variable->current = undefined[variable->type];
        if (variable->crosses_blocks)
            place_phis(promoter, index);
        count++;
    }
    return count;
}

/* Returns whether none had to stay. */
static bool promote_regular(struct context *ctx, struct ir_func *func,
                            const struct variable_use *uses)
{
    struct arena *arena = &ctx->scratch;
    struct promoter promoter = {
        .arena = arena,
        .work_left = BASE_WORK + (int64_t)func->insts.count * WORK_PER_INSTRUCTION,
        .span_left = BASE_SPAN + (int64_t)func->blocks.count * SPAN_PER_BLOCK,
        .func = ir_clone(arena, func),
        .blocks = arena_array(arena, struct block_state, func->blocks.count),
        .dominators = ir_find_dominators(arena, func),
        .pred_indices = ir_find_pred_indices(arena, func),
        .loaded = arena_raw_array(arena, ir_value *, func->insts.count),
        .homes = ir_find_homes(arena, func),
    };

    list_variables(&promoter, uses);
    if (promoter.span_left <= 0)
        keep_long_lived(&promoter);
    find_frontiers(&promoter);
    const uint32_t count = place_all_phis(&promoter);

    if (promoter.work_left <= 0 || count == 0)
        return false;
    count_statistic(ctx, "private scalars promoted", count);
    promoter.forward = arena_array(arena, ir_value, promoter.func->insts.count);
    if (promoter.homes)
        find_slots(&promoter);
    rename_all(&promoter);
    for (ir_block_id id = 0; id < func->blocks.count; id++)
        list_phis(&promoter, id);
    ir_tidy_into(ctx, func, promoter.func, promoter.forward);
    return promoter.span_left > 0;
}

bool opt_promote_scalars(struct context *ctx, struct ir_func *func)
{
    const struct variable_uses uses = opt_survey_variables(&ctx->scratch, func);

    return !uses.has_regular || promote_regular(ctx, func, uses.slots);
}

void opt_promote_variables(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    bool goes_on = true;

    for (uint32_t round = 0; goes_on && func->slots.count > 0 && round < MAX_ROUNDS; round++) {
        const struct arena_mark mark = arena_save(&ctx->scratch);

        opt_expand_private_copies(ctx, module, func);

        const struct variable_uses uses = opt_survey_variables(&ctx->scratch, func);

        if (uses.has_irregular) {
            opt_split_variables(ctx, module, func, uses.slots);
            arena_restore(&ctx->scratch, mark);
            goes_on = opt_promote_scalars(ctx, func);
        } else if (uses.has_regular) {
            goes_on = promote_regular(ctx, func, uses.slots);
        } else {
            return;
        }
        arena_restore(&ctx->scratch, mark);
        opt_simplify(ctx, module, func);
    }
}
