/* Drops unreachable blocks, trivial phis and dead code, and renumbers what is left. */
#include "ir/build/tidy.h"

#include "ir/debug/notes.h"

/* Each round settles chains of phis in one direction. What is left waits for the next call. */
enum { PHI_ROUNDS = 4 };

/* What the backward sweep knows of a value. It never comes to a leaf, so a live one stays USED. */
enum mark { UNSEEN, USED, LIVE, PASSED };

struct tidier {
    struct arena *scratch;
    struct ir_func *draft, *func;
    struct ir_order order;
    ir_value *forward;
    uint8_t *marks;   /* per draft value: enum mark */
    ir_value *number; /* per live draft value: its new one */
    index_vector revived;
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

static bool forward_trivial_phis(struct tidier *tidier, index_vector phis)
{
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

static void resolve_operands(struct tidier *tidier)
{
    for (uint32_t at = 0; at < tidier->order.count; at++) {
        const index_vector *insts = &ir_block(tidier->draft, tidier->order.blocks[at])->insts;

        for (uint32_t i = 0; i < insts->count; i++) {
            if (!ir_may_use(ir_inst(tidier->draft, insts->items[i]), tidier->forward))
                continue;

            const struct ir_args args = ir_args(tidier->draft, insts->items[i]);

            for (uint32_t a = 0; a < args.count; a++)
                args.items[a] = resolve(tidier->forward, args.items[a]);
        }
    }
}

/* Marks an operand that the sweep may have passed: one that only a loop's phi keeps alive. */
static void use_anywhere(struct tidier *tidier, ir_value value)
{
    uint8_t *mark = &tidier->marks[value];

    if (*mark == PASSED)
        vector_push(tidier->scratch, &tidier->revived, value);
    *mark = *mark < LIVE ? USED : LIVE;
}

static void mark_operands(struct tidier *tidier, ir_value value)
{
    const struct ir_args args = ir_args(tidier->draft, value);

    if (args.items != ir_inst(tidier->draft, value)->args)
        tidier->operand_count += args.count;
    for (uint32_t i = 0; i < args.count; i++)
        use_anywhere(tidier, args.items[i]);
}

/* Users come after their operands, but for phis, so one backward sweep finds nearly all. */
static void mark_live(struct tidier *tidier)
{
    const struct ir_inst *insts = tidier->draft->insts.items;
    uint8_t *marks = tidier->marks;
    uint32_t count = 0;

    for (uint32_t at = tidier->order.count; at-- > 0;) {
        const index_vector list = ir_block(tidier->draft, tidier->order.blocks[at])->insts;

        for (uint32_t i = list.count; i-- > 0;) {
            const ir_value value = list.items[i];
            const struct ir_inst *inst = &insts[value];

            if (marks[value] == UNSEEN && !must_stay(inst)) {
                marks[value] = PASSED;
                continue;
            }
            marks[value] = LIVE;
            count++;
            if (ir_op_infos[inst->op].arg_count == IR_POOLED)
                mark_operands(tidier, value);
            else
                marks[inst->args[0]] = marks[inst->args[1]] = marks[inst->args[2]] =
                    marks[inst->args[3]] = USED;
        }
    }
    for (; tidier->revived.count > 0; count++)
        mark_operands(tidier, vector_pop(&tidier->revived));
    tidier->live_count = count;
}

static index_vector list_live_leaves(struct tidier *tidier)
{
    const uint32_t total = tidier->draft->insts.count;
    ir_value *leaves = arena_raw_array(tidier->scratch, ir_value, total);
    uint32_t count = 0;

    for (ir_value value = 1; value < total; value++) {
        leaves[count] = value;
        count += tidier->marks[value] == USED;
    }
    tidier->live_count += 1 + count;
    return (index_vector){leaves, count, count};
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
    memset(func->has_op, 0, sizeof func->has_op);
    memset(func->has_type, 0, sizeof func->has_type);
    func->loop_count = 0;
}

static void move_operands(const struct tidier *tidier, struct ir_inst *inst)
{
    index_vector *pool = &tidier->func->pool;
    const ir_value *from = tidier->draft->pool.items;
    const uint32_t first = inst->pooled.first, count = inst->pooled.count;

    inst->pooled.first = pool->count;
    pool->count += count;
    /* A phi's may have no number yet. */
    for (uint32_t i = 0; i < count; i++)
        pool->items[inst->pooled.first + i] =
            inst->op == IR_PHI ? from[first + i] : tidier->number[from[first + i]];
}

/* Returns how many of them are live. */
static uint32_t move_insts(const struct tidier *tidier, index_vector list, ir_block_id block)
{
    struct ir_func *func = tidier->func;
    const struct ir_inst *from = tidier->draft->insts.items;
    const uint8_t *marks = tidier->marks;
    ir_value *number = tidier->number;
    const ir_value first = func->insts.count;
    struct ir_inst *inst = ir_inst(func, first);
    ir_value value = first;

    for (const ir_value *at = list.items, *end = at + list.count; at < end; at++) {
        const struct ir_inst *old = &from[*at];

        if (marks[*at] == PASSED)
            continue;
        number[*at] = value++;
        *inst = *old;
        inst->block = block;
        func->has_op[old->op] = func->has_type[old->type] = true;
        if (ir_op_infos[old->op].arg_count == IR_POOLED) {
            move_operands(tidier, inst);
        } else {
            inst->args[0] = number[old->args[0]];
            inst->args[1] = number[old->args[1]];
            inst->args[2] = number[old->args[2]];
            inst->args[3] = number[old->args[3]];
        }
        inst++;
    }
    func->insts.count = value;
    return value - first;
}

static void move_leaves(const struct tidier *tidier, index_vector leaves)
{
    struct ir_func *func = tidier->func;

    tidier->number[IR_NONE] = IR_NONE;
    func->insts.items[func->insts.count++] = (struct ir_inst){.op = IR_NOP};
    move_insts(tidier, leaves, IR_ENTRY_BLOCK);
    func->leaf_end = func->insts.count;
    for (ir_value value = 1; ir_func_has_op(func, IR_SLOT) && value < func->leaf_end; value++) {
        struct ir_inst *leaf = ir_inst(func, value);

        if (leaf->op == IR_SLOT) {
            func->slots.items[func->slots.count] = tidier->draft->slots.items[leaf->imm.ref.index];
            leaf->imm.ref.index = func->slots.count++;
        }
    }
}

static index_vector take_list(index_vector *lists, uint32_t count)
{
    lists->count += count;
    return (index_vector){lists->items + lists->count - count, count, count};
}

static void move_block(const struct tidier *tidier, ir_block_id id)
{
    struct ir_func *func = tidier->func;
    const struct ir_block *old = ir_block(tidier->draft, tidier->order.blocks[id]);
    struct ir_block *block = &func->blocks.items[func->blocks.count++];
    const ir_value first = func->insts.count;
    const index_vector insts = take_list(&func->lists, move_insts(tidier, old->insts, id));
    const index_vector preds = take_list(&func->lists, old->preds.count);
    bool is_header = false;

    for (uint32_t i = 0; i < insts.count; i++)
        insts.items[i] = first + i;
    for (uint32_t i = 0; i < preds.count; i++) {
        preds.items[i] = tidier->order.position[old->preds.items[i]];
        is_header |= preds.items[i] >= id;
    }
    *block = (struct ir_block){insts, preds, .succ_count = old->succ_count, .unroll = old->unroll};
    for (uint32_t i = 0; i < old->succ_count; i++)
        block->succs[i] = tidier->order.position[old->succs[i]];
    func->loop_count += is_header;
}

static void renumber_phi_operands(const struct tidier *tidier, index_vector phis)
{
    for (uint32_t i = 0; i < phis.count; i++) {
        if (tidier->marks[phis.items[i]] == PASSED)
            continue;

        const struct ir_args args = ir_args(tidier->func, tidier->number[phis.items[i]]);

        for (uint32_t a = 0; a < args.count; a++)
            args.items[a] = tidier->number[args.items[a]];
    }
}

static void move_lines(const struct tidier *tidier)
{
    const index_vector *lines = &tidier->draft->lines;
    struct ir_func *func = tidier->func;

    func->lines.count = func->insts.count;
    memset(func->lines.items, 0, func->lines.count * sizeof *func->lines.items);
    for (ir_value old = 1; old < lines->count && old < tidier->draft->insts.count; old++) {
        if (tidier->marks[old] == USED || tidier->marks[old] == LIVE)
            func->lines.items[tidier->number[old]] = lines->items[old];
    }
}

static void move_notes(const struct tidier *tidier)
{
    for (ir_value old = 1; old < tidier->draft->insts.count; old++) {
        if (tidier->marks[old] != USED && tidier->marks[old] != LIVE)
            tidier->number[old] = IR_NONE;
    }
    ir_renumber_notes(
        tidier->scratch, tidier->func, tidier->draft,
        &(struct ir_renumbering){tidier->order.blocks, tidier->forward, tidier->number});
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

    const index_vector phis = list_phis(&tidier);

    tidier.forward = forward || phis.count == 0
                         ? forward
                         : arena_array(tidier.scratch, ir_value, draft->insts.count);
    tidier.marks = arena_array(tidier.scratch, uint8_t, draft->insts.count);
    tidier.number = arena_raw_array(tidier.scratch, ir_value, draft->insts.count);

    const bool found_trivial_phis = forward_trivial_phis(&tidier, phis);

    if (forward || found_trivial_phis)
        resolve_operands(&tidier);
    mark_live(&tidier);

    const index_vector leaves = list_live_leaves(&tidier);

    make_room(&tidier);
    move_leaves(&tidier, leaves);
    for (ir_block_id id = 0; id < tidier.order.count; id++)
        move_block(&tidier, id);
    renumber_phi_operands(&tidier, phis);
    if (draft->lines.count > 0)
        move_lines(&tidier);
    if (draft->notes)
        move_notes(&tidier);
    else
        func->notes = NULL;
    func->is_folded = false;
    return found_trivial_phis;
}

void ir_tidy_replacing(struct context *ctx, struct ir_func *func, struct ir_func *draft,
                       const index_vector *pairs)
{
    ir_value *forward = arena_array(&ctx->scratch, ir_value, draft->insts.count);

    for (uint32_t i = 0; i < pairs->count; i += 2)
        forward[pairs->items[i]] = pairs->items[i + 1];
    ir_tidy_into(ctx, func, draft, forward);
}
