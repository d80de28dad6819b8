/* Drops unreachable blocks, trivial phis and dead code, and renumbers what is left. */
#include "ir/tidy.h"

/* Each round settles chains of phis in one direction. What is left waits for the next call. */
enum { PHI_ROUNDS = 4 };

struct tidier {
    struct arena *scratch;
    struct ir_func *draft, *func;
    struct ir_order order;
    ir_value *forward;
    ir_value *number; /* per draft value: first whether it is live, then its new number */
    uint32_t live_count, operand_count, edge_count;
};

static ir_value resolve(ir_value *forward, ir_value value)
{
    while (forward[value] != IR_NONE) {
        if (forward[forward[value]] != IR_NONE)
            forward[value] = forward[forward[value]];
        value = forward[value];
    }
    return value;
}

static uint32_t keep_reachable(const struct tidier *tidier, const index_vector *preds,
                               uint32_t *per_pred)
{
    uint32_t kept = 0;

    for (uint32_t i = 0; i < preds->count; i++) {
        if (tidier->order.position[preds->items[i]] != IR_NO_INDEX)
            per_pred[kept++] = per_pred[i];
    }
    return kept;
}

/* Returns the phis, without the operands that come from unreachable blocks. */
static index_vector list_phis(struct tidier *tidier)
{
    struct ir_func *draft = tidier->draft;
    const bool all_are_reachable = tidier->order.count == draft->blocks.count;
    index_vector phis = {0};

    for (uint32_t at = 0; at < tidier->order.count; at++) {
        struct ir_block *block = ir_block(draft, tidier->order.blocks[at]);
        const uint32_t phi_count = ir_phi_count(draft, tidier->order.blocks[at]);

        for (uint32_t i = 0; i < phi_count; i++) {
            const ir_value phi = block->insts.items[i];

            ir_inst(draft, phi)->pooled.count =
                all_are_reachable
                    ? block->preds.count
                    : keep_reachable(tidier, &block->preds, ir_args(draft, phi).items);
            vector_push(tidier->scratch, &phis, phi);
        }
        if (!all_are_reachable)
            block->preds.count = keep_reachable(tidier, &block->preds, block->preds.items);
        tidier->edge_count += block->preds.count;
    }
    return phis;
}

static bool forward_if_trivial(struct tidier *tidier, ir_value phi)
{
    const struct ir_args args = ir_args(tidier->draft, phi);
    ir_value only = IR_NONE;

    if (tidier->forward[phi] != IR_NONE)
        return false;
    for (uint32_t i = 0; i < args.count; i++) {
        const ir_value arg = resolve(tidier->forward, args.items[i]);

        if (arg == phi || arg == only)
            continue;
        if (only != IR_NONE)
            return false;
        only = arg;
    }
    tidier->forward[phi] = only;
    return only != IR_NONE;
}

static bool forward_trivial_phis(struct tidier *tidier)
{
    const index_vector phis = list_phis(tidier);

    for (uint32_t round = 0; round < PHI_ROUNDS; round++) {
        bool found = false;

        for (uint32_t i = 0; i < phis.count; i++)
            found |= forward_if_trivial(tidier, phis.items[round % 2 ? phis.count - 1 - i : i]);
        if (!found)
            return round > 0;
    }
    return true;
}

static bool must_stay(const struct ir_inst *inst)
{
    return ir_op_has(inst->op, IR_EFFECT) || (inst->op == IR_LOAD && (inst->flags & IR_VOLATILE));
}

/* Also resolves the operands of what is live. */
static void mark_live(struct tidier *tidier)
{
    const struct ir_func *draft = tidier->draft;
    ir_value *pending = arena_raw_array(tidier->scratch, ir_value, draft->insts.count);
    ir_value *is_live = tidier->number;
    uint32_t count = 0;

    for (uint32_t at = 0; at < tidier->order.count; at++) {
        const index_vector *insts = &ir_block(draft, tidier->order.blocks[at])->insts;

        for (uint32_t i = 0; i < insts->count; i++) {
            if (must_stay(ir_inst(draft, insts->items[i]))) {
                is_live[insts->items[i]] = true;
                pending[count++] = insts->items[i];
            }
        }
    }
    is_live[IR_NONE] = true;
    for (uint32_t done = 0; done < count; done++) {
        const struct ir_args args = ir_args(draft, pending[done]);

        if (args.items != ir_inst(draft, pending[done])->args)
            tidier->operand_count += args.count;
        for (uint32_t i = 0; i < args.count; i++) {
            const ir_value arg = args.items[i] = resolve(tidier->forward, args.items[i]);

            pending[count] = arg;
            count += !is_live[arg];
            is_live[arg] = true;
        }
    }
    is_live[IR_NONE] = IR_NONE;
    tidier->live_count = count + 1;
}

/* Makes room without copying the old contents. */
#define RENEW(arena, vector, needed)                                                               \
    do {                                                                                           \
        if ((needed) > (vector)->capacity) {                                                       \
            (vector)->capacity = (needed) + ((vector)->capacity ? (needed) / 4 : 0);               \
            (vector)->items = arena_allocate(arena, (vector)->capacity * sizeof *(vector)->items); \
        }                                                                                          \
        (vector)->count = 0;                                                                       \
    } while (0)

static void make_room(struct tidier *tidier)
{
    struct ir_func *func = tidier->func;

    RENEW(func->arena, &func->insts, tidier->live_count);
    RENEW(func->arena, &func->blocks, tidier->order.count);
    RENEW(func->arena, &func->pool, tidier->operand_count);
    RENEW(func->arena, &func->lists, tidier->live_count + tidier->edge_count);
    RENEW(func->arena, &func->slots, tidier->draft->slots.count);
    RENEW(func->arena, &func->lines, tidier->draft->lines.count ? tidier->live_count : 0);
    func->op_set[0] = func->op_set[1] = 0;
    func->type_set = func->loop_count = 0;
}

static inline ir_value move_inst(struct tidier *tidier, ir_value old, ir_block_id block)
{
    struct ir_func *func = tidier->func;
    const index_vector *lines = &tidier->draft->lines;
    const ir_value value = func->insts.count++;
    struct ir_inst *inst = ir_inst(func, value);

    *inst = *ir_inst(tidier->draft, old);
    inst->block = block;
    func->op_set[inst->op / 64] |= UINT64_C(1) << inst->op % 64;
    func->type_set |= 1U << inst->type;
    if (lines->count > 0)
        func->lines.items[func->lines.count++] = old < lines->count ? lines->items[old] : 0;
    return tidier->number[old] = value;
}

static void move_leaves(struct tidier *tidier)
{
    const struct ir_func *draft = tidier->draft;
    struct ir_func *func = tidier->func;

    move_inst(tidier, IR_NONE, IR_ENTRY_BLOCK);
    for (ir_value old = 1; old < draft->insts.count; old++) {
        if (!tidier->number[old] || !ir_op_has(ir_inst(draft, old)->op, IR_LEAF))
            continue;

        struct ir_inst *leaf = ir_inst(func, move_inst(tidier, old, IR_ENTRY_BLOCK));

        if (leaf->op == IR_SLOT) {
            func->slots.items[func->slots.count] = draft->slots.items[leaf->imm.ref.index];
            leaf->imm.ref.index = func->slots.count++;
        }
    }
    func->leaf_end = func->insts.count;
}

static index_vector list_since(const index_vector *lists, uint32_t first)
{
    return (index_vector){lists->items + first, lists->count - first, lists->count - first};
}

static void move_block(struct tidier *tidier, ir_block_id id)
{
    struct ir_func *func = tidier->func;
    struct ir_block block = *ir_block(tidier->draft, tidier->order.blocks[id]);
    index_vector *lists = &func->lists;
    uint32_t first = lists->count;
    bool is_header = false;

    for (uint32_t i = 0; i < block.insts.count; i++) {
        if (tidier->number[block.insts.items[i]])
            lists->items[lists->count++] = move_inst(tidier, block.insts.items[i], id);
    }
    block.insts = list_since(lists, first);
    first = lists->count;
    for (uint32_t i = 0; i < block.preds.count; i++) {
        const ir_block_id pred = tidier->order.position[block.preds.items[i]];

        lists->items[lists->count++] = pred;
        is_header |= pred >= id;
    }
    block.preds = list_since(lists, first);
    for (uint32_t i = 0; i < block.succ_count; i++)
        block.succs[i] = tidier->order.position[block.succs[i]];
    func->blocks.items[func->blocks.count++] = block;
    func->loop_count += is_header;
}

static void renumber_operands(struct tidier *tidier)
{
    struct ir_func *func = tidier->func;
    const ir_value *number = tidier->number;

    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        struct ir_inst *inst = ir_inst(func, value);

        if (ir_op_infos[inst->op].arg_count != IR_POOLED) {
            for (uint32_t i = 0; i < IR_INLINE_ARGS; i++)
                inst->args[i] = number[inst->args[i]];
            continue;
        }

        const uint32_t first = inst->pooled.first;

        inst->pooled.first = func->pool.count;
        for (uint32_t i = 0; i < inst->pooled.count; i++)
            func->pool.items[func->pool.count++] = number[tidier->draft->pool.items[first + i]];
    }
}

bool ir_tidy_into(struct context *ctx, struct ir_func *func, struct ir_func *draft,
                  ir_value *forward)
{
    struct tidier tidier = {.scratch = &ctx->scratch, .draft = draft, .func = func};

    if (!ir_find_order(tidier.scratch, draft, &tidier.order)) {
        ensure(ctx, forward == NULL);
        ir_make_reducible(ctx, draft);
        ensure(ctx, ir_find_order(tidier.scratch, draft, &tidier.order));
    }
    tidier.forward = forward ? forward : arena_array(tidier.scratch, ir_value, draft->insts.count);
    tidier.number = arena_array(tidier.scratch, ir_value, draft->insts.count);

    const bool found_trivial_phis = forward_trivial_phis(&tidier);

    mark_live(&tidier);
    make_room(&tidier);
    move_leaves(&tidier);
    for (ir_block_id id = 0; id < tidier.order.count; id++)
        move_block(&tidier, id);
    renumber_operands(&tidier);
    return found_trivial_phis;
}

#define DETACH(arena, vector)                                                                     \
    do {                                                                                          \
        (vector)->items = (vector)->count ? arena_copy(arena, (vector)->items,                    \
                                                       (vector)->count * sizeof *(vector)->items) \
                                          : NULL;                                                 \
        (vector)->capacity = (vector)->count;                                                     \
    } while (0)

struct ir_func *ir_clone(struct arena *arena, const struct ir_func *func)
{
    struct ir_func *copy = arena_copy(arena, func, sizeof *func);

    copy->arena = arena;
    copy->lists = (index_vector){0};
    if (func->kernel)
        copy->kernel = arena_copy(arena, func->kernel, sizeof *func->kernel);
    DETACH(arena, &copy->insts);
    DETACH(arena, &copy->blocks);
    DETACH(arena, &copy->pool);
    DETACH(arena, &copy->slots);
    DETACH(arena, &copy->lines);
    for (ir_block_id id = 0; id < copy->blocks.count; id++) {
        DETACH(arena, &ir_block(copy, id)->insts);
        DETACH(arena, &ir_block(copy, id)->preds);
    }
    return copy;
}

bool ir_tidy(struct context *ctx, struct ir_func *func, ir_value *forward)
{
    return ir_tidy_into(ctx, func, ir_clone(&ctx->scratch, func), forward);
}
