/* Finds the values that are the same in all active lanes of a thread.
 *
 * Everything starts uniform and sweeps in layout order spread variation. A phi where divergent
 * paths may meet varies, and so does the use of a value outside a loop that lanes leave in
 * different iterations. A fused EU may run any block with no lanes, and so clobber what a uniform
 * phi or a finished loop had left in a scalar register: there every branch counts as divergent. */
#include "ir/analysis/uniformity.h"

#include "ir/analysis/counters.h"
#include "target/target.h"

/* Each sweep carries variation round one more back edge; a chain of phis could need thousands. */
enum { OPTIMISTIC_SWEEPS = 8 };

struct analysis {
    const struct ir_func *func;
    struct ir_shape *shape;
    uint32_t *divergent_before; /* per block: the divergent branches earlier in the layout */
    bool is_fused, distrusts_loops;
};

static bool varies_at(const struct analysis *analysis, ir_value value, ir_block_id user)
{
    const struct ir_inst *inst = ir_inst(analysis->func, value);

    if (analysis->shape->is_varying[value])
        return true;
    return inst->block != user && value != IR_NONE && !ir_op_has(inst->op, IR_LEAF) &&
           ir_leaves_divergent_loop(analysis->shape, inst->block, user);
}

/* Before the flow is shaped, lanes may come round a loop by several edges. */
static bool has_one_latch(const struct analysis *analysis, ir_block_id header)
{
    const index_vector *preds = &ir_block(analysis->func, header)->preds;

    return preds->count == 2 &&
           max_u32(preds->items[0], preds->items[1]) == analysis->shape->blocks[header].latch;
}

static bool phi_varies(const struct analysis *analysis, ir_value phi, ir_block_id block)
{
    const struct ir_shape *shape = analysis->shape;
    const index_vector *preds = &ir_block(analysis->func, block)->preds;
    const struct ir_args args = ir_args(analysis->func, phi);

    if (ir_is_loop_header(shape, block)
            ? analysis->distrusts_loops || !has_one_latch(analysis, block)
            : analysis->divergent_before[block] !=
                  analysis->divergent_before[shape->blocks[block].dominator])
        return true;
    for (uint32_t i = 0; i < args.count; i++) {
        if (varies_at(analysis, args.items[i], preds->items[i]))
            return true;
    }
    return false;
}

/* What an instruction other than a phi makes of its operands. */
enum rule { ALWAYS_UNIFORM, ALWAYS_VARIES, FOLLOWS_OPERANDS, FOLLOWS_LANE_INDEX };

static bool is_derived_id(uint64_t query)
{
    return query == IR_QUERY_GLOBAL_ID || query == IR_QUERY_GLOBAL_LINEAR_ID ||
           query == IR_QUERY_LOCAL_LINEAR_ID;
}

static inline enum rule rule_of(const struct ir_func *func, const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_PARAM: return func->kernel ? ALWAYS_UNIFORM : ALWAYS_VARIES;
    case IR_WORKITEM:
        return ir_query_varies(inst->imm.bits) || is_derived_id(inst->imm.bits) ? ALWAYS_VARIES
                                                                                : ALWAYS_UNIFORM;
    case IR_BALLOT: return ALWAYS_UNIFORM;
    case IR_SHUFFLE: return FOLLOWS_LANE_INDEX;
    case IR_REDUCE:
        return inst->imm.reduction.scan != IR_SCAN_REDUCE || inst->imm.reduction.cluster != 0
                   ? ALWAYS_VARIES
                   : ALWAYS_UNIFORM;
    case IR_LOAD:
        return inst->imm.access.space == IR_SPACE_PRIVATE || inst->flags & IR_VOLATILE
                   ? ALWAYS_VARIES
                   : FOLLOWS_OPERANDS;
    default: return ir_op_has(inst->op, IR_VARIES) ? ALWAYS_VARIES : FOLLOWS_OPERANDS;
    }
}

static bool inst_varies(const struct analysis *analysis, ir_value value, ir_block_id block)
{
    const struct ir_inst *inst = ir_inst(analysis->func, value);

    if (inst->op == IR_PHI)
        return phi_varies(analysis, value, block);

    const enum rule rule = rule_of(analysis->func, inst);
    const struct ir_args args = ir_args(analysis->func, value);

    if (rule == ALWAYS_UNIFORM || rule == ALWAYS_VARIES)
        return rule == ALWAYS_VARIES;
    for (uint32_t i = rule == FOLLOWS_LANE_INDEX; i < args.count; i++) {
        if (varies_at(analysis, args.items[i], block))
            return true;
    }
    return false;
}

/* Returns whether the back edge brings news for the loop. */
static bool close_loop(struct analysis *analysis, ir_block_id header)
{
    struct ir_block_shape *loop = &analysis->shape->blocks[header];
    const index_vector *insts = &ir_block(analysis->func, header)->insts;
    bool is_stale = false;

    /* Only blocks after the loop ask this, and the sweep has yet to reach them. */
    loop->has_divergent_exit =
        !has_one_latch(analysis, header) ||
        analysis->divergent_before[loop->latch + 1] != analysis->divergent_before[header];
    for (uint32_t i = 0; ir_inst(analysis->func, insts->items[i])->op == IR_PHI; i++) {
        const ir_value phi = insts->items[i];

        is_stale |= !analysis->shape->is_varying[phi] && phi_varies(analysis, phi, header);
    }
    return is_stale;
}

/* Returns whether another sweep is needed. */
static bool sweep(struct analysis *analysis)
{
    const struct ir_func *func = analysis->func;
    bool *is_varying = analysis->shape->is_varying;
    bool is_stale = false;

    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        const struct ir_block *block = ir_block(func, id);

        for (uint32_t i = 0; i < block->insts.count; i++) {
            const ir_value value = block->insts.items[i];

            if (!is_varying[value])
                is_varying[value] = inst_varies(analysis, value, id);
        }
        const bool diverges = block->succ_count == 2 &&
                              (analysis->is_fused || is_varying[vector_last(&block->insts)]);
        analysis->divergent_before[id + 1] = analysis->divergent_before[id] + diverges;
        for (uint32_t i = 0; i < block->succ_count; i++) {
            if (block->succs[i] <= id)
                is_stale |= close_loop(analysis, block->succs[i]);
        }
    }
    return is_stale;
}

/* Lanes wait from a varying branch until the furthest place that any lane has gone to since. Those
 * that wait beyond a loop do so through all of it. */
static void find_divergent_blocks(const struct ir_func *func, struct ir_shape *shape)
{
    struct ir_block_shape *blocks = shape->blocks;
    ir_block_id furthest = 0, awaited = 0;

    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        const struct ir_block *block = ir_block(func, id);

        blocks[id].is_divergent = id < awaited || !func->kernel;
        for (uint32_t i = 0; i < block->succ_count; i++) {
            furthest = max_u32(furthest, block->succs[i]);
            if (blocks[id].is_divergent || shape->is_varying[vector_last(&block->insts)])
                awaited = max_u32(awaited, block->succs[i]);
            if (block->succs[i] <= id && awaited > id) {
                blocks[block->succs[i]].is_divergent = true;
                awaited = furthest;
            }
        }
    }
    for (ir_block_id id = 0; func->loop_count > 0 && id < func->blocks.count; id++) {
        const ir_block_id loop = blocks[id].loop == id ? blocks[id].outer_loop : blocks[id].loop;

        blocks[id].is_divergent |= loop != IR_NO_INDEX && blocks[loop].is_divergent;
    }
}

static struct ir_shape *analyse(struct context *ctx, const struct ir_func *func, bool is_fused)
{
    struct analysis analysis = {
        .func = func,
        .shape = ir_find_shape(&ctx->kernel, func),
        .divergent_before = arena_array(&ctx->scratch, uint32_t, func->blocks.count + 1),
        .is_fused = is_fused,
    };

    analysis.shape->is_varying = arena_array(&ctx->kernel, bool, func->insts.count);
    for (ir_value value = 1; !func->kernel && value < func->insts.count; value++)
        analysis.shape->is_varying[value] = ir_inst(func, value)->op == IR_PARAM;
    for (uint32_t sweeps = 1; sweep(&analysis); sweeps++)
        analysis.distrusts_loops = sweeps >= OPTIMISTIC_SWEEPS;
    find_divergent_blocks(func, analysis.shape);
    return analysis.shape;
}

struct ir_shape *ir_analyse_uniformity(struct context *ctx, const struct ir_func *func)
{
    return analyse(ctx, func, ctx->target->family->has_fused_eus);
}

struct ir_shape *ir_analyse_unfused_uniformity(struct context *ctx, const struct ir_func *func)
{
    return analyse(ctx, func, false);
}

const bool *ir_estimate_varying(struct arena *arena, const struct ir_func *func)
{
    bool *varies = arena_array(arena, bool, func->insts.count);

    for (ir_value value = 1; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);
        const ir_value *args = inst->args;
        const enum rule rule = rule_of(func, inst);
        struct ir_counter counter;

        if (ir_op_infos[inst->op].arg_count == IR_POOLED)
            varies[value] = inst->op != IR_PHI || !ir_find_counter(func, value, &counter) ||
                            !counter.has_invariant_step || varies[counter.start] ||
                            varies[counter.step];
        else if (rule == FOLLOWS_OPERANDS)
            varies[value] = varies[args[0]] | varies[args[1]] | varies[args[2]] | varies[args[3]];
        else
            varies[value] = rule == FOLLOWS_LANE_INDEX ? varies[args[1]] : rule == ALWAYS_VARIES;
    }
    return varies;
}
