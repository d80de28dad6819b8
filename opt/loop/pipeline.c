/* Software pipelining: a loop starts the next iteration's loads before it works on this one's. They
 * run only if that iteration will, so the program makes the same accesses as before.
 *
 *     loop: %i = phi entry 0, loop %j      entry: %first = load (0)
 *           %x = load (%i)                 loop:  %i = phi entry 0, rest %j
 *           ...                                   %x = phi entry %first, rest %coming
 *           %j = add %i, 1                        %j = add %i, 1;  %more = slt %j, %n
 *           %more = slt %j, %n                    br %more, ahead, rest
 *           br %more, loop, done           ahead: %y = load (%j);  jump rest
 *                                          rest:  %coming = phi loop undef, ahead %y
 *                                                 ...;  br %more, loop, done
 */
#include "ir/analysis/counters.h"
#include "ir/analysis/uniformity.h"
#include "ir/build/tidy.h"
#include "ir/debug/notes.h"
#include "opt/cost.h"
#include "opt/loop/foresight.h"
#include "opt/memory/effects.h"
#include "opt/passes.h"
#include "opt/scalar/duplicate.h"

enum { MAX_LOOPS = 8, MAX_LOOP_INSTS = 1024, MAX_WAITING_COST = 32 };

/* Each dword that is on its way holds a register throughout the loop, and is copied at its end. */
enum { MAX_DWORDS = 8, MAX_LIVE_VALUES = 40 };

struct loop {
    struct simple_loop shape;
    ir_value test;
    ir_value loads[MAX_DWORDS];
    uint32_t load_count, dword_count;
};

struct pipeliner {
    struct context *ctx;
    const struct ir_module *module;
    const struct ir_func *func;
    struct ir_func *draft;
    const struct ir_loop_info *nest;
    const bool *is_varying;
    const uint32_t *live_counts; /* per value: of those that vary, just after it */
    index_vector replaced;
};

/* Returns false if an iteration may not reach its end, as when a call stops the thread. */
static bool find_global_writes(const struct pipeliner *pipeliner, const struct loop *loop,
                               bool *writes)
{
    *writes = false;
    for (ir_value value = loop->shape.first; value < loop->shape.end; value++) {
        const struct ir_inst *inst = ir_inst(pipeliner->func, value);

        if (ir_op_is(inst->op, IR_CLASS_CALL) || inst->op == IR_SPLICE)
            return false;
        if (inst->op == IR_BARRIER)
            *writes |= (inst->imm.barrier.sync.memories & ~IR_MEMORY_LOCAL) != 0;
        else if (inst->op == IR_ATOMIC && inst->imm.access.space == IR_SPACE_LOCAL)
            continue;
        else
            *writes |= opt_memories_changed(pipeliner->module, inst) >> MEMORY_GLOBAL & 1;
    }
    return true;
}

/* All that are foreseen, or none: one that stayed would keep the wait. The first iteration's move
 * only past what has no effect, unless nothing writes their memory. */
static bool find_loads(const struct pipeliner *pipeliner, struct loop *loop, bool may_change)
{
    const struct ir_func *func = pipeliner->func;

    for (ir_value value = loop->shape.first; value < ir_terminator(func, loop->shape.header);
         value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        may_change |= ir_op_has(inst->op, IR_EFFECT) && inst->op != IR_STORE;
        if (!opt_is_foreseen_load(func, &loop->shape, value) ||
            opt_memory_kind(inst->imm.access.space) != MEMORY_GLOBAL)
            continue;
        if (may_change && !(inst->flags & IR_INVARIANT))
            return false;
        loop->dword_count += opt_loaded_dwords(inst);
        if (loop->dword_count > MAX_DWORDS)
            return false;
        loop->loads[loop->load_count++] = value;
    }
    return loop->load_count > 0;
}

static bool find_loop(const struct pipeliner *pipeliner, ir_block_id id, struct loop *loop)
{
    const struct ir_func *func = pipeliner->func;
    bool may_change;

    *loop = (struct loop){0};
    if (ir_block(func, id)->unroll == IR_UNROLL_NEVER ||
        !opt_find_simple_loop(func, pipeliner->nest, id, MAX_LOOP_INSTS, &loop->shape) ||
        !find_global_writes(pipeliner, loop, &may_change))
        return false;
    loop->test = ir_inst(func, loop->shape.end - 1)->args[0];
    opt_foresee(&pipeliner->ctx->scratch, func, &loop->shape);
    return opt_is_foreseen(&loop->shape, loop->test) && find_loads(pipeliner, loop, may_change);
}

/* Takes each value to live from its definition to its last use, or to the end of the loop that
 * this use is in and the definition is not. */
static const uint32_t *count_live_values(const struct pipeliner *pipeliner)
{
    const struct ir_func *func = pipeliner->func;
    ir_value *ends = arena_array(&pipeliner->ctx->scratch, ir_value, func->insts.count);
    uint32_t *counts = arena_array(&pipeliner->ctx->scratch, uint32_t, func->insts.count);

    for (ir_value user = func->leaf_end; user < func->insts.count; user++) {
        const struct ir_args args = ir_args(func, user);
        const ir_block_id loop = pipeliner->nest[ir_inst(func, user)->block].loop;

        for (uint32_t i = 0; i < args.count; i++) {
            const ir_value value = args.items[i];
            const bool is_kept =
                loop != IR_NO_INDEX && (value >= user || ir_is_invariant(func, value, loop));

            ends[value] = max_u32(ends[value],
                                  is_kept ? ir_terminator(func, pipeliner->nest[loop].last) : user);
        }
    }
    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const uint32_t dwords = ir_type_bits(ir_type_of(func, value)) == 64 ? 2 : 1;

        if (pipeliner->is_varying[value] && ends[value] > value) {
            counts[value] += dwords;
            counts[ends[value]] -= dwords;
        }
        counts[value] += counts[value - 1];
    }
    return counts;
}

/* It costs a few instructions, so it pays only where threads mostly wait: at a barrier, or for a
 * second message with little else to do. */
static bool waits_twice(const struct ir_func *func, const struct loop *loop)
{
    uint32_t cost = 0, message_count = 0;

    for (ir_value value = loop->shape.first; value < loop->shape.end; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (inst->op == IR_BARRIER)
            return true;
        cost += opt_cost(func, inst);
        message_count += ir_op_has(inst->op, IR_READS);
    }
    return message_count > loop->load_count && cost <= MAX_WAITING_COST;
}

static bool has_room(struct pipeliner *pipeliner, const struct loop *loop)
{
    uint32_t peak = 0;

    if (!pipeliner->is_varying) {
        pipeliner->is_varying =
            ir_analyse_unfused_uniformity(pipeliner->ctx, pipeliner->func)->is_varying;
        pipeliner->live_counts = count_live_values(pipeliner);
    }
    /* A uniform load mostly hits the cache, and would come to vary if lanes left the loop apart. */
    for (uint32_t i = 0; i < loop->load_count; i++) {
        if (!pipeliner->is_varying[loop->loads[i]])
            return false;
    }
    for (ir_value value = loop->shape.first; value < loop->shape.end; value++)
        peak = max_u32(peak, pipeliner->live_counts[value]);
    return peak + loop->dword_count <= MAX_LIVE_VALUES;
}

/* Stands for the loop's values in one iteration. IR_NONE marks those not computed yet. */
struct iteration {
    ir_value *values;
    ir_block_id block; /* of the draft, where they are computed */
};

static ir_value value_in(const struct loop *loop, struct iteration iteration, ir_value value)
{
    return value < loop->shape.first ? value : iteration.values[value - loop->shape.first];
}

static struct iteration new_iteration(const struct pipeliner *pipeliner, const struct loop *loop,
                                      ir_block_id block)
{
    return (struct iteration){
        arena_array(&pipeliner->ctx->scratch, ir_value, loop->shape.end - loop->shape.first),
        block};
}

static ir_value repeat(const struct pipeliner *pipeliner, const struct loop *loop,
                       struct iteration iteration, ir_value value)
{
    const struct ir_args args = ir_args(pipeliner->func, value);
    struct ir_inst inst = *ir_inst(pipeliner->func, value);

    inst.block = iteration.block;
    const ir_value copy = ir_append(pipeliner->draft, inst, NULL, args.count);

    for (uint32_t i = 0; i < args.count; i++)
        ir_args(pipeliner->draft, copy).items[i] = value_in(loop, iteration, args.items[i]);
    opt_copy_line(pipeliner->draft, value, copy, IR_DISPLACED);
    return iteration.values[value - loop->shape.first] = copy;
}

/* Repeats all that is foreseen before `end`, and leaves it to tidying to drop what is not needed.
 */
static void repeat_arithmetic(const struct pipeliner *pipeliner, const struct loop *loop,
                              struct iteration iteration, ir_value end)
{
    for (ir_value value = loop->shape.first; value < end; value++) {
        if (opt_is_foreseen(&loop->shape, value) && ir_inst(pipeliner->func, value)->op != IR_PHI)
            repeat(pipeliner, loop, iteration, value);
    }
}

/* The loads' scalar results, in order. */
static index_vector list_results(const struct pipeliner *pipeliner, const struct loop *loop)
{
    index_vector results = {0};

    for (uint32_t i = 0; i < loop->load_count; i++) {
        const ir_value load = loop->loads[i];

        for (ir_value value = load; value < ir_terminator(pipeliner->func, loop->shape.header);
             value++) {
            const struct ir_inst *inst = ir_inst(pipeliner->func, value);

            if (value == load ? inst->type != IR_TUPLE
                              : inst->op == IR_EXTRACT && inst->args[0] == load)
                vector_push(&pipeliner->ctx->scratch, &results, value);
        }
    }
    return results;
}

static void start_loads(const struct pipeliner *pipeliner, const struct loop *loop,
                        struct iteration iteration, index_vector results)
{
    repeat_arithmetic(pipeliner, loop, iteration, loop->loads[loop->load_count - 1]);
    for (uint32_t i = 0; i < loop->load_count; i++)
        repeat(pipeliner, loop, iteration, loop->loads[i]);
    for (uint32_t i = 0; i < results.count; i++) {
        if (value_in(loop, iteration, results.items[i]) == IR_NONE)
            repeat(pipeliner, loop, iteration, results.items[i]);
    }
    ir_append(pipeliner->draft, (struct ir_inst){.op = IR_JUMP, .block = iteration.block}, NULL, 0);
}

/* Returns an empty block on the edge into the loop. */
static ir_block_id split_entry(struct ir_func *draft, const struct loop *loop)
{
    const ir_block_id id = ir_add_block(draft);
    ir_block_id *pred = &ir_block(draft, loop->shape.header)->preds.items[loop->shape.entry];
    struct ir_block *from = ir_block(draft, *pred), *block = ir_block(draft, id);

    from->succs[from->succs[0] != loop->shape.header] = id;
    vector_push(draft->arena, &block->preds, *pred);
    block->succs[block->succ_count++] = loop->shape.header;
    return *pred = id;
}

/* Returns a block that takes all but the header's phis, and its successors. */
static ir_block_id split_header(struct ir_func *draft, ir_block_id id)
{
    const ir_block_id rest_id = ir_add_block(draft);
    const uint32_t phi_count = ir_phi_count(draft, id);
    struct ir_block *header = ir_block(draft, id), *rest = ir_block(draft, rest_id);

    for (uint32_t i = phi_count; i < header->insts.count; i++)
        vector_push(draft->arena, &rest->insts, header->insts.items[i]);
    header->insts.count = phi_count;
    ir_note_moved_block(draft, id, (struct ir_block_fate){.host = rest_id});
    for (uint32_t i = 0; i < header->succ_count; i++) {
        const ir_block_id succ = rest->succs[rest->succ_count++] = header->succs[i];

        ir_block(draft, succ)->preds.items[ir_pred_index(draft, succ, id)] = rest_id;
    }
    header->succ_count = 0;
    return rest_id;
}

/* The header's edges are to `ahead` and to `rest`, in the order of the latch's. */
static void branch_ahead(const struct pipeliner *pipeliner, const struct loop *loop,
                         struct iteration now, ir_block_id ahead, ir_block_id rest)
{
    struct ir_func *draft = pipeliner->draft;
    const struct ir_inst branch = {
        .op = IR_BRANCH, .block = loop->shape.header, .args = {value_in(loop, now, loop->test)}};

    ir_append(draft, branch, NULL, 0);
    for (uint32_t i = 0; i < 2; i++) {
        const bool goes_on =
            ir_block(pipeliner->func, loop->shape.latch)->succs[i] == loop->shape.header;

        ir_add_edge(draft, loop->shape.header, goes_on ? ahead : rest);
    }
    ir_add_edge(draft, ahead, rest);
}

static ir_value add_phi(struct ir_func *draft, ir_block_id id, ir_value first, ir_value second)
{
    const ir_value args[] = {first, second};
    const struct ir_inst phi = {.op = IR_PHI, .type = ir_inst(draft, first)->type, .block = id};
    index_vector head = {0};

    vector_push(draft->arena, &head, ir_add_inst(draft, phi, args, COUNT_OF(args)));
    ir_prepend(draft, id, head);
    return ir_block(draft, id)->insts.items[0];
}

static void pipeline(struct pipeliner *pipeliner, const struct loop *loop)
{
    const struct ir_func *func = pipeliner->func;
    struct ir_func *draft = pipeliner->draft;
    const index_vector results = list_results(pipeliner, loop);
    const struct iteration first = new_iteration(pipeliner, loop, split_entry(draft, loop));
    const struct iteration now = new_iteration(pipeliner, loop, loop->shape.header);
    const struct iteration next = new_iteration(pipeliner, loop, ir_add_block(draft));
    const ir_block_id rest = split_header(draft, loop->shape.header);
    const uint32_t phi_count = ir_phi_count(func, loop->shape.header);

    for (uint32_t i = 0; i < phi_count; i++) {
        first.values[i] = ir_args(func, loop->shape.first + i).items[loop->shape.entry];
        now.values[i] = loop->shape.first + i;
    }
    repeat_arithmetic(pipeliner, loop, now, loop->shape.end);
    branch_ahead(pipeliner, loop, now, next.block, rest);
    for (uint32_t i = 0; i < phi_count; i++)
        next.values[i] =
            value_in(loop, now, opt_carried_by(func, &loop->shape, loop->shape.first + i));
    start_loads(pipeliner, loop, first, results);
    start_loads(pipeliner, loop, next, results);
    for (uint32_t i = 0; i < results.count; i++) {
        const ir_value result = results.items[i];
        const ir_value nothing = ir_add_leaf(draft, IR_UNDEF, ir_inst(func, result)->type, 0);
        ir_value args[2];

        args[loop->shape.entry] = value_in(loop, first, result);
        args[1 - loop->shape.entry] = add_phi(draft, rest, nothing, value_in(loop, next, result));
        vector_push(draft->arena, &pipeliner->replaced, result);
        vector_push(draft->arena, &pipeliner->replaced,
                    add_phi(draft, loop->shape.header, args[0], args[1]));
    }
}

void opt_pipeline_loads(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    struct pipeliner pipeliner = {.ctx = ctx, .module = module, .func = func};
    uint32_t count = 0;

    if (func->loop_count == 0)
        return;
    pipeliner.nest = ir_find_loops(&ctx->scratch, func);
    for (ir_block_id id = 1; id < func->blocks.count && count < MAX_LOOPS; id++) {
        struct loop loop;

        if (!find_loop(&pipeliner, id, &loop) || !waits_twice(func, &loop) ||
            !has_room(&pipeliner, &loop))
            continue;
        if (!pipeliner.draft)
            pipeliner.draft = ir_clone(&ctx->scratch, func);
        pipeline(&pipeliner, &loop);
        count++;
    }
    count_statistic(ctx, "loops pipelined", count);
    if (!pipeliner.draft)
        return;
    ir_tidy_replacing(ctx, func, pipeliner.draft, &pipeliner.replaced);
    opt_simplify(ctx, module, func);
}
