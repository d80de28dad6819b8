/* Gives control flow the shape that the back end takes (ir/unit.h): one way into each loop and one
 * way back, one exit that every block can reach, and no critical edge.
 *
 *     entry: br %c, yes, no    entry: br %c, yes, no
 *     yes:   ret 1             yes:   jump exit
 *     no:    ret 2             no:    jump exit
 *                              exit:  %r = phi i32 yes 1, no 2;  ret %r
 */
#include "ir/analysis/loops.h"
#include "ir/build/tidy.h"
#include "opt/passes.h"

static void add_jump(struct ir_func *func, ir_block_id from, ir_block_id to)
{
    ir_append(func, (struct ir_inst){.op = IR_JUMP, .block = from}, NULL, 0);
    ir_block(func, from)->succs[0] = to;
    ir_block(func, from)->succ_count = 1;
}

static void redirect(struct ir_func *func, ir_block_id from, ir_block_id old, ir_block_id to)
{
    struct ir_block *block = ir_block(func, from);

    block->succs[block->succs[0] != old] = to;
    vector_push(func->arena, &ir_block(func, to)->preds, from);
}

static ir_value add_phi(struct ir_func *func, ir_block_id block, uint8_t type, uint32_t count)
{
    return ir_append(func, (struct ir_inst){.op = IR_PHI, .type = type, .block = block}, NULL,
                     count);
}

/* Leads a header's forward or backward edges through one new block, which is returned, and notes
 * what each phi gets from there. `edges` are positions among the predecessors. */
static ir_block_id gather_edges(struct ir_func *func, ir_block_id header, index_vector edges,
                                ir_value *operands)
{
    const uint32_t phi_count = ir_phi_count(func, header);
    const ir_block_id first = ir_block(func, header)->preds.items[edges.items[0]];
    const bool is_done = edges.count == 1 && ir_block(func, first)->succ_count == 1;
    const ir_block_id block = is_done ? first : ir_add_block(func);

    for (uint32_t i = 0; i < phi_count; i++) {
        const ir_value old = ir_block(func, header)->insts.items[i];

        if (edges.count == 1) {
            operands[i] = ir_args(func, old).items[edges.items[0]];
            continue;
        }
        operands[i] = add_phi(func, block, ir_inst(func, old)->type, edges.count);
        for (uint32_t e = 0; e < edges.count; e++)
            ir_args(func, operands[i]).items[e] = ir_args(func, old).items[edges.items[e]];
    }
    if (is_done)
        return block;
    for (uint32_t e = 0; e < edges.count; e++)
        redirect(func, ir_block(func, header)->preds.items[edges.items[e]], header, block);
    add_jump(func, block, header);
    return block;
}

static void shape_loop(struct ir_func *func, ir_block_id header)
{
    const uint32_t phi_count = ir_phi_count(func, header);
    ir_value *operands = arena_raw_array(func->arena, ir_value, 2 * phi_count);
    index_vector edges[2] = {0};
    ir_block_id preds[2];

    for (uint32_t i = 0; i < ir_block(func, header)->preds.count; i++)
        vector_push(func->arena, &edges[ir_block(func, header)->preds.items[i] >= header], i);
    for (uint32_t side = 0; side < 2; side++)
        preds[side] = gather_edges(func, header, edges[side], operands + side * phi_count);
    ir_block(func, header)->preds.count = 2;
    for (uint32_t side = 0; side < 2; side++) {
        ir_block(func, header)->preds.items[side] = preds[side];
        for (uint32_t i = 0; i < phi_count; i++)
            ir_args(func, ir_block(func, header)->insts.items[i]).items[side] =
                operands[side * phi_count + i];
    }
}

/* Per block: the highest block that a branch in the loop it heads leads to. */
static ir_block_id *find_furthest_targets(struct arena *arena, const struct ir_func *func,
                                          const struct ir_loop_info *loops)
{
    ir_block_id *furthest = arena_array(arena, ir_block_id, func->blocks.count);

    for (ir_block_id id = func->blocks.count; id-- > 0;) {
        const struct ir_block *block = ir_block(func, id);
        const ir_block_id loop = loops[id].loop;

        for (uint32_t i = 0; loop != IR_NO_INDEX && i < block->succ_count; i++)
            furthest[loop] = max_u32(furthest[loop], block->succs[i]);
        if (loop == id && loops[id].outer_loop != IR_NO_INDEX)
            furthest[loops[id].outer_loop] = max_u32(furthest[loops[id].outer_loop], furthest[id]);
    }
    return furthest;
}

static void add_false_exit(struct ir_func *func, ir_block_id header)
{
    const ir_block_id latch = ir_block(func, header)->preds.items[1];
    const ir_block_id exit = ir_add_block(func);
    const ir_value always = ir_add_leaf(func, IR_CONST, IR_BOOL, 1);

    *ir_inst(func, ir_terminator(func, latch)) =
        (struct ir_inst){.op = IR_BRANCH, .block = latch, .args = {always}};
    ir_add_edge(func, latch, exit);
    ir_append(func, (struct ir_inst){.op = IR_UNREACHABLE, .block = exit}, NULL, 0);
}

static void merge_exits(struct ir_func *func)
{
    index_vector exits = {0}, results = {0};

    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        if (ir_block(func, id)->succ_count == 0)
            vector_push(func->arena, &exits, id);
    }
    if (exits.count == 1 && ir_inst(func, ir_terminator(func, exits.items[0]))->op == IR_RETURN)
        return;

    const ir_block_id last = ir_add_block(func);

    for (uint32_t i = 0; i < func->result_count; i++) {
        const ir_value undefined = ir_add_leaf(func, IR_UNDEF, func->result_types[i], 0);
        const ir_value phi = add_phi(func, last, func->result_types[i], exits.count);

        for (uint32_t e = 0; e < exits.count; e++) {
            const struct ir_args args = ir_args(func, ir_terminator(func, exits.items[e]));

            ir_args(func, phi).items[e] = args.count > 0 ? args.items[i] : undefined;
        }
        vector_push(func->arena, &results, phi);
    }
    for (uint32_t e = 0; e < exits.count; e++) {
        *ir_inst(func, ir_terminator(func, exits.items[e])) =
            (struct ir_inst){.op = IR_JUMP, .block = exits.items[e]};
        ir_add_edge(func, exits.items[e], last);
    }
    ir_append(func, (struct ir_inst){.op = IR_RETURN, .block = last}, results.items, results.count);
}

static void split_critical_edges(struct ir_func *func)
{
    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        const index_vector preds = ir_block(func, id)->preds;

        for (uint32_t i = 0; preds.count > 1 && i < preds.count; i++) {
            if (ir_block(func, preds.items[i])->succ_count == 1)
                continue;

            const ir_block_id edge = ir_add_block(func);

            redirect(func, preds.items[i], id, edge);
            add_jump(func, edge, id);
            preds.items[i] = edge;
        }
    }
}

void opt_shape_flow(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    (void)module;
    if (func->blocks.count == 1 && ir_func_has_op(func, IR_RETURN))
        return;

    const struct ir_loop_info *loops = ir_find_loops(&ctx->scratch, func);
    const ir_block_id *furthest = find_furthest_targets(&ctx->scratch, func, loops);
    struct ir_func *draft = ir_clone(&ctx->scratch, func);

    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        if (loops[id].loop != id)
            continue;
        shape_loop(draft, id);
        if (loops[id].depth == 1 && furthest[id] <= loops[id].last)
            add_false_exit(draft, id);
    }
    merge_exits(draft);
    split_critical_edges(draft);
    ir_tidy_into(ctx, func, draft, NULL);
}
