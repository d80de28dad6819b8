/* If-conversion: runs short, pure arms unconditionally, turning their phis into selections and
 * chains of tests into one. Goes backwards, so that inner branches are gone before outer ones.
 *
 *     entry: br %c, yes, join                  entry: %y = add i32 %x, 1
 *     yes:   %y = add i32 %x, 1;  jump join           %r = select i32 %c, %y, %x
 *     join:  %r = phi i32 entry %x, yes %y
 */
#include "ir/build/tidy.h"
#include "ir/debug/notes.h"
#include "opt/cost.h"
#include "opt/passes.h"

/* A divergent branch and its join cost about this much, and usually run both arms anyway. */
enum { MAX_COST = 12, MAX_ARM_LENGTH = 48, MAX_PREDECESSORS = 32, TOO_COSTLY = MAX_COST + 1 };

/* Of running all but the terminator unconditionally. */
static uint32_t cost_of_arm(const struct ir_func *func, ir_block_id id)
{
    const struct ir_block *block = ir_block(func, id);
    uint32_t cost = 0;

    if (block->preds.count != 1 || block->succ_count == 0 || block->insts.count > MAX_ARM_LENGTH)
        return TOO_COSTLY;
    for (uint32_t i = 0; i + 1 < block->insts.count; i++) {
        const struct ir_inst *inst = ir_inst(func, block->insts.items[i]);

        if (!ir_op_has(inst->op, IR_PURE))
            return TOO_COSTLY;
        cost += opt_cost(func, inst);
    }
    return cost;
}

static uint32_t cost_of_phis(const struct ir_func *func, ir_block_id join, const ir_block_id *from)
{
    if (ir_block(func, join)->preds.count > MAX_PREDECESSORS)
        return TOO_COSTLY;

    const uint32_t first = ir_pred_index(func, join, from[0]),
                   second = ir_pred_index(func, join, from[1]);
    const ir_value *phi = ir_block(func, join)->insts.items;
    uint32_t count = 0;

    for (; ir_inst(func, *phi)->op == IR_PHI; phi++)
        count += ir_args(func, *phi).items[first] != ir_args(func, *phi).items[second];
    /* Each phi would have cost a copy. */
    return count / 2;
}

static ir_value add(struct ir_func *func, ir_block_id id, enum ir_op op, uint8_t type, ir_value a,
                    ir_value b, ir_value c)
{
    return ir_append(
        func, (struct ir_inst){.op = (uint8_t)op, .type = type, .block = id, .args = {a, b, c}},
        NULL, 0);
}

/* It lasts until the end of the pass. */
static struct ir_inst copy_of(uint8_t type, ir_value value)
{
    return type == IR_BOOL ? (struct ir_inst){.op = IR_AND, .type = type, .args = {value, value}}
                           : (struct ir_inst){.op = IR_BITCAST, .type = type, .args = {value}};
}

/* Moves all but the terminator. A phi can only be left with one operand, and becomes a copy. */
static void absorb(struct ir_func *func, ir_block_id into, ir_block_id id, bool is_arm)
{
    const index_vector insts = ir_block(func, id)->insts;

    ir_note_moved_block(func, id, (struct ir_block_fate){into, is_arm});
    for (uint32_t i = 0; i + 1 < insts.count; i++) {
        struct ir_inst *inst = ir_inst(func, insts.items[i]);

        if (inst->op == IR_PHI)
            *inst = copy_of(inst->type, ir_args(func, insts.items[i]).items[0]);
        vector_push(func->arena, &ir_block(func, into)->insts, insts.items[i]);
    }
}

/* Makes one edge from `id` of the two that come `from` the true and the false side. */
static void merge_edges(struct ir_func *func, ir_block_id id, ir_value condition, ir_block_id join,
                        const ir_block_id *from)
{
    index_vector *preds = &ir_block(func, join)->preds;
    const uint32_t kept = ir_pred_index(func, join, from[0]),
                   dropped = ir_pred_index(func, join, from[1]);
    const uint32_t phi_count = ir_phi_count(func, join), last = --preds->count;

    for (uint32_t i = 0; i < phi_count; i++) {
        const ir_value phi = ir_block(func, join)->insts.items[i];
        ir_value *args = ir_args(func, phi).items;

        if (args[kept] != args[dropped])
            args[kept] = add(func, id, IR_SELECT, ir_inst(func, phi)->type, condition, args[kept],
                             args[dropped]);
        args[dropped] = args[last];
        ir_inst(func, phi)->pooled.count = last;
    }
    preds->items[kept] = id;
    preds->items[dropped] = preds->items[last];
}

static void replace_pred(struct ir_func *func, ir_block_id id, ir_block_id old, ir_block_id pred)
{
    ir_block(func, id)->preds.items[ir_pred_index(func, id, old)] = pred;
}

static bool has_crowded_successor(const struct ir_func *func, ir_block_id id)
{
    const struct ir_block *block = ir_block(func, id);

    for (uint32_t i = 0; i < block->succ_count; i++) {
        if (ir_block(func, block->succs[i])->preds.count > MAX_PREDECESSORS)
            return true;
    }
    return false;
}

/* Ends the block with a jump to `join`, or with `join` itself if that is short and its own. */
static void go_on_to(struct ir_func *func, ir_block_id id, ir_block_id join)
{
    struct ir_block *block = ir_block(func, id), *next = ir_block(func, join);

    if (next->preds.count != 1 || next->insts.count > MAX_ARM_LENGTH ||
        has_crowded_successor(func, join)) {
        add(func, id, IR_JUMP, IR_VOID, IR_NONE, IR_NONE, IR_NONE);
        block->succs[0] = join;
        block->succ_count = 1;
        return;
    }
    absorb(func, id, join, false);
    vector_push(func->arena, &block->insts, vector_last(&next->insts));
    block->succ_count = next->succ_count;
    for (uint32_t i = 0; i < next->succ_count; i++) {
        block->succs[i] = next->succs[i];
        replace_pred(func, next->succs[i], join, id);
    }
}

static ir_value take_branch(struct ir_func *func, ir_block_id id)
{
    return ir_inst(func, vector_pop(&ir_block(func, id)->insts))->args[0];
}

/* Triangles and diamonds: `arms` has a bit for each side that goes through a block of its own. */
static bool flatten_arms(struct ir_func *func, ir_block_id id, uint32_t arms, const uint32_t *costs)
{
    ir_block_id from[2], to[2];
    uint32_t cost = 0;

    for (uint32_t side = 0; side < 2; side++) {
        from[side] = id;
        to[side] = ir_block(func, id)->succs[side];
        if (!(arms >> side & 1))
            continue;
        if (ir_block(func, to[side])->succ_count != 1)
            return false;
        cost += costs[side];
        from[side] = to[side];
        to[side] = ir_block(func, from[side])->succs[0];
    }
    if (to[0] != to[1] || cost > MAX_COST || cost + cost_of_phis(func, to[0], from) > MAX_COST)
        return false;

    const ir_value condition = take_branch(func, id);

    for (uint32_t side = 0; side < 2; side++) {
        if (from[side] != id)
            absorb(func, id, from[side], true);
    }
    merge_edges(func, id, condition, to[0], from);
    go_on_to(func, id, to[0]);
    return true;
}

static bool only_passes_on(const struct ir_block *block)
{
    return block->preds.count == 1 && block->succ_count == 1 && block->insts.count == 1;
}

/* A second test on one side, which may lead to where the other side does. */
static bool merge_tests(struct ir_func *func, ir_block_id id, uint32_t side, uint32_t cost)
{
    struct ir_block *block = ir_block(func, id);
    const ir_block_id arm = block->succs[side], other = block->succs[1 - side];
    const bool passes_on = only_passes_on(ir_block(func, other));
    const ir_block_id shared = passes_on ? ir_block(func, other)->succs[0] : other;
    const ir_block_id direct = passes_on ? other : id;
    const struct ir_block *second = ir_block(func, arm);
    const ir_block_id from[2] = {side ? direct : arm, side ? arm : direct};

    if (cost > MAX_COST || second->succ_count != 2 ||
        (second->succs[0] != shared && second->succs[1] != shared) ||
        has_crowded_successor(func, arm) ||
        cost + 2 * cost_of_phis(func, shared, from) > MAX_COST / 2)
        return false;

    const ir_value first_test = take_branch(func, id);
    ir_value test = ir_inst(func, ir_terminator(func, arm))->args[0];

    absorb(func, id, arm, true);
    merge_edges(func, id, first_test, shared, from);
    if (second->succs[side] == shared)
        test = add(func, id, IR_NOT, IR_BOOL, test, IR_NONE, IR_NONE);
    test = add(func, id, side ? IR_OR : IR_AND, IR_BOOL, first_test, test, IR_NONE);
    add(func, id, IR_BRANCH, IR_VOID, test, IR_NONE, IR_NONE);
    block->succs[side] = second->succs[second->succs[0] == shared];
    block->succs[1 - side] = shared;
    replace_pred(func, block->succs[side], arm, id);
    return true;
}

static bool flatten_branch(struct ir_func *func, ir_block_id id)
{
    const struct ir_block *block = ir_block(func, id);

    if (block->succ_count != 2)
        return false;

    const uint32_t costs[2] = {cost_of_arm(func, block->succs[0]),
                               cost_of_arm(func, block->succs[1])};

    return flatten_arms(func, id, 1, costs) || flatten_arms(func, id, 2, costs) ||
           flatten_arms(func, id, 3, costs) || merge_tests(func, id, 0, costs[0]) ||
           merge_tests(func, id, 1, costs[1]);
}

static bool has_cheap_arm(const struct ir_func *func)
{
    for (ir_block_id id = 1; id < func->blocks.count; id++) {
        if (cost_of_arm(func, id) <= MAX_COST)
            return true;
    }
    return false;
}

/* A copy that stayed would hide a pointer's root. */
static ir_value *forward_copies(const struct ir_func *func, const struct ir_func *draft)
{
    ir_value *forward = arena_array(draft->arena, ir_value, draft->insts.count);

    for (ir_block_id id = 1; id < func->blocks.count; id++) {
        for (ir_value phi = ir_block(func, id)->insts.items[0]; ir_inst(func, phi)->op == IR_PHI;
             phi++) {
            if (ir_inst(draft, phi)->op != IR_PHI)
                forward[phi] = ir_inst(draft, phi)->args[0];
        }
    }
    return forward;
}

void opt_flatten_branches(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    (void)module;
    if (!has_cheap_arm(func))
        return;

    struct ir_func *draft = ir_clone(&ctx->scratch, func);
    uint32_t count = 0;

    for (ir_block_id id = func->blocks.count; id-- > 0;) {
        while (flatten_branch(draft, id))
            count++;
    }
    if (count == 0)
        return;
    ir_tidy_into(ctx, func, draft, forward_copies(func, draft));
    count_statistic(ctx, "branches flattened", count);
}
