/* Drops unreachable blocks, trivial phis and dead code, and renumbers what is left. */
#include "ir/build/tidy.h"

/* Each round settles chains of phis in one direction. What is left waits for the next call. */
enum { PHI_ROUNDS = 4 };

/* Marks, which stand where a value's new number will. */
#define LIVE UINT32_MAX
#define PASSED (UINT32_MAX - 1)

struct tidier {
    struct arena *scratch;
    struct ir_func *draft, *func;
    struct ir_order order;
    ir_value *forward;
    ir_value *number; /* per draft value: first a mark, then its new number */
    index_vector pending;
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
            const struct ir_args args = ir_args(tidier->draft, insts->items[i]);

            for (uint32_t a = 0; a < args.count; a++)
                args.items[a] = resolve(tidier->forward, args.items[a]);
        }
    }
}

/* For what only a loop's phi keeps alive, which the sweep has passed by then. */
static void revive(struct tidier *tidier, ir_value first)
{
    index_vector *pending = &tidier->pending;

    vector_push(tidier->scratch, pending, first);
    while (pending->count > 0) {
        const ir_value value = vector_pop(pending);
        const struct ir_args args = ir_args(tidier->draft, value);

        tidier->live_count++;
        if (args.items != ir_inst(tidier->draft, value)->args)
            tidier->operand_count += args.count;
        for (uint32_t i = 0; i < args.count; i++) {
            if (tidier->number[args.items[i]] == PASSED)
                vector_push(tidier->scratch, pending, args.items[i]);
            tidier->number[args.items[i]] = LIVE;
        }
    }
}

static void mark_pooled(struct tidier *tidier, const struct ir_inst *inst)
{
    tidier->operand_count += inst->pooled.count;
    for (uint32_t i = 0; i < inst->pooled.count; i++) {
        const ir_value arg = tidier->draft->pool.items[inst->pooled.first + i];
        const bool was_passed = tidier->number[arg] == PASSED;

        tidier->number[arg] = LIVE;
        if (was_passed)
            revive(tidier, arg);
    }
}

/* Users come after their operands, but for phis, so one backward sweep finds nearly all. */
static void mark_live(struct tidier *tidier)
{
    const struct ir_inst *insts = tidier->draft->insts.items;
    ir_value *marks = tidier->number;
    uint32_t count = 0;

    for (uint32_t at = tidier->order.count; at-- > 0;) {
        const index_vector list = ir_block(tidier->draft, tidier->order.blocks[at])->insts;

        for (uint32_t i = list.count; i-- > 0;) {
            const ir_value value = list.items[i];
            const struct ir_inst *inst = &insts[value];

            if (marks[value] != LIVE && !must_stay(inst)) {
                marks[value] = PASSED;
                continue;
            }
            marks[value] = LIVE;
            count++;
            if (ir_op_infos[inst->op].arg_count == IR_POOLED)
                mark_pooled(tidier, inst);
            else
                marks[inst->args[0]] = marks[inst->args[1]] = marks[inst->args[2]] =
                    marks[inst->args[3]] = LIVE;
        }
    }
    tidier->live_count += count;
}

/* Returns them after IR_NONE. */
static index_vector list_live_leaves(struct tidier *tidier)
{
    const struct ir_inst *insts = tidier->draft->insts.items;
    const uint32_t total = tidier->draft->insts.count;
    ir_value *leaves = arena_raw_array(tidier->scratch, ir_value, total + 1);
    uint32_t count = 1;

    leaves[0] = IR_NONE;
    for (ir_value value = 1; value < total; value++) {
        leaves[count] = value;
        count += ir_op_has(insts[value].op, IR_LEAF) & (tidier->number[value] == LIVE);
    }
    tidier->live_count += count;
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
    memset(func->op_set, 0, sizeof func->op_set);
    func->type_set = func->loop_count = 0;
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
    struct ir_inst *to = func->insts.items;
    ir_value *number = tidier->number;
    const ir_value first = func->insts.count;
    ir_value value = first;
    uint32_t types = 0;

    for (uint32_t i = 0; i < list.count; i++) {
        const struct ir_inst *old = &from[list.items[i]];
        struct ir_inst *inst = &to[value];
        const uint32_t op = old->op;

        if (number[list.items[i]] != LIVE)
            continue;
        *inst = *old;
        inst->block = block;
        func->op_set[op / 64] |= UINT64_C(1) << op % 64;
        types |= 1U << old->type;
        if (ir_op_infos[op].arg_count == IR_POOLED) {
            move_operands(tidier, inst);
        } else {
            for (uint32_t a = 0; a < IR_INLINE_ARGS; a++)
                inst->args[a] = number[old->args[a]];
        }
        number[list.items[i]] = value++;
    }
    func->type_set |= types;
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
        if (tidier->number[phis.items[i]] == PASSED)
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
        if (tidier->number[old] != IR_NONE && tidier->number[old] < PASSED)
            func->lines.items[tidier->number[old]] = lines->items[old];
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

    const index_vector phis = list_phis(&tidier);

    tidier.forward = forward || phis.count == 0
                         ? forward
                         : arena_array(tidier.scratch, ir_value, draft->insts.count);
    tidier.number = arena_array(tidier.scratch, ir_value, draft->insts.count);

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
    func->is_folded = false;
    return found_trivial_phis;
}
