/* Unrolls an innermost loop up to four times if its accesses can then overlap or merge. If it has
 * branches, the loads at the top of all those iterations come first. The loop itself stays for the
 * remaining iterations.
 *
 *     entry: jump loop                             entry: br %four_left, four, loop
 *     loop:  %a = load ...;  %j = add i32 %i, 1    four:  %a0 = load ...;  ...;  %a3 = load ...
 *            %c = slt bool %j, %n                         br %four_more, four, rest
 *            br %c, loop, done                     rest:  br %any_left, loop, done
 *                                                  loop:  as before
 */
#include "ir/analysis/counters.h"
#include "ir/analysis/uniformity.h"
#include "opt/cost.h"
#include "opt/loop/copy_iterations.h"
#include "opt/memory/effects.h"
#include "opt/passes.h"

/* A costlier iteration has more work to hide its loads behind, and is worth copying only if the
 * loop itself can go, or the loads merge. */
enum {
    MOST_COPIES = 4,
    MAX_SHORT_COST = 24,
    MAX_BRANCHING_COST = 40,
    MAX_MERGING_COST = 64,
    MAX_COPIED_COST = 256
};
enum { MAX_EARLY_DWORDS = 8, MAX_LOOPS = 8, MAX_STEP = 1 << 28 };

/* A loop that goes on while `counter` compares to `bound` by `test`. */
struct counted_loop {
    struct simple_loop shape;
    enum ir_op test;
    ir_value phi, start, counter, bound;
    ir_value lead; /* of the counter over the phi; optional */
    ir_value step;
    bool descends, stores;
    uint32_t cost, copy_count;
    uint32_t early_dwords; /* that an iteration with branches loads ahead of its turn */
    bool is_convergent;
};

/* An address register takes about as long to get ready as a load from a cache. */
static bool indexes_registers(const struct ir_func *func, const struct ir_inst *inst)
{
    return inst->op == IR_PICK || inst->op == IR_PLACE ||
           (inst->op == IR_SHUFFLE && !ir_is_const(func, inst->args[1]));
}

/* Adds each load that can go before all of the earlier iterations to what is foreseen. */
static void choose_early_loads(struct arena *arena, const struct ir_func *func,
                               struct counted_loop *loop, uint32_t written_kinds)
{
    struct simple_loop *shape = &loop->shape;

    opt_foresee(arena, func, shape);
    for (ir_value value = shape->first; value < ir_terminator(func, shape->header); value++) {
        const struct ir_inst *inst = ir_inst(func, value);
        bool *is_early = &shape->is_foreseen[value - shape->first];

        if (inst->op == IR_EXTRACT) {
            *is_early = opt_is_foreseen(shape, inst->args[0]);
        } else if (opt_is_foreseen_load(func, shape, value) &&
                   (inst->flags & IR_INVARIANT ||
                    !(written_kinds >> opt_memory_kind(inst->imm.access.space) & 1))) {
            *is_early = true;
            loop->early_dwords += opt_loaded_dwords(inst);
        }
    }
}

static bool gains_from_copies(struct arena *arena, const struct ir_func *func,
                              struct counted_loop *loop)
{
    uint32_t read_kinds = 0, written_kinds = 0;
    bool reads_invariant = false;

    for (ir_value value = loop->shape.first; value + 1 < loop->shape.end; value++) {
        const struct ir_inst *inst = ir_inst(func, value);
        const bool writes = inst->op == IR_STORE || inst->op == IR_ATOMIC;
        const uint32_t kind =
            1U << (ir_is_access(inst) ? opt_memory_kind(inst->imm.access.space) : MEMORY_GLOBAL);

        if (indexes_registers(func, inst) || inst->op == IR_BALLOT)
            loop->is_convergent = true;
        else if ((!writes && !ir_op_has(inst->op, IR_TERMINATOR) &&
                  ir_op_has(inst->op, IR_EFFECT | IR_CONVERGENT)) ||
                 (inst->flags & IR_VOLATILE))
            return false;
        if (writes)
            written_kinds |= kind;
        else if (ir_op_has(inst->op, IR_READS))
            read_kinds |= kind;
        reads_invariant |= inst->flags & IR_INVARIANT || indexes_registers(func, inst);
        loop->cost += opt_cost(func, inst);
    }
    loop->stores = written_kinds != 0;
    if (loop->shape.latch != loop->shape.header) {
        choose_early_loads(arena, func, loop, written_kinds);
        return loop->early_dwords > 0;
    }
    /* With nothing to read, the stores may merge. */
    return reads_invariant || read_kinds & ~written_kinds ||
           (!read_kinds && opt_walks_memory(arena, func, &loop->shape, IR_STORE));
}

static int64_t signed_constant(const struct ir_func *func, ir_value value)
{
    return sign_extend(ir_inst(func, value)->imm.bits, ir_type_bits(ir_type_of(func, value)));
}

/* A step that is no constant is checked when the loop is entered. It is mostly the size of the
 * grid, and then only a reduction is likely to go round often. */
static bool find_step(const struct ir_func *func, struct counted_loop *loop)
{
    const struct ir_inst *tested = ir_inst(func, loop->counter);
    struct ir_counter counter;

    loop->phi = loop->counter;
    if (tested->op == IR_ADD) {
        const uint32_t side = ir_is_invariant(func, tested->args[0], loop->shape.header);

        loop->phi = tested->args[side];
        loop->lead = tested->args[1 - side];
    }
    if (ir_inst(func, loop->phi)->block != loop->shape.header || tested->type < IR_I32 ||
        !ir_is_invariant(func, loop->lead, loop->shape.header) ||
        !ir_find_counter(func, loop->phi, &counter) || counter.op != IR_ADD ||
        !counter.has_invariant_step)
        return false;
    loop->start = counter.start;
    loop->step = counter.step;
    if (!ir_is_const(func, counter.step))
        return loop->test != IR_NE;

    const int64_t step = signed_constant(func, counter.step);

    loop->descends = step <= 0;
    return step <= MAX_STEP && step > -MAX_STEP;
}

/* The comparison that holds, with its operands swapped, where this one does not. */
static enum ir_op opposite(enum ir_op op)
{
    switch (op) {
    case IR_EQ: return IR_NE;
    case IR_SLT: return IR_SLE;
    case IR_SLE: return IR_SLT;
    case IR_ULT: return IR_ULE;
    case IR_ULE: return IR_ULT;
    default: return IR_NOP;
    }
}

static bool find_exit_test(const struct ir_func *func, struct counted_loop *loop)
{
    const struct ir_inst *test = ir_inst(func, ir_inst(func, loop->shape.end - 1)->args[0]);
    const bool is_inverted = ir_block(func, loop->shape.latch)->succs[1] == loop->shape.header;

    loop->test = is_inverted ? opposite(test->op) : test->op;
    if (!ir_op_is(loop->test, IR_CLASS_COMPARISON) || loop->test == IR_EQ)
        return false;

    const uint32_t side = !ir_is_invariant(func, test->args[1], loop->shape.header);

    loop->counter = test->args[side];
    loop->bound = test->args[1 - side];
    /* An ordered test must have the counter on the side that it moves away from. */
    return ir_is_invariant(func, loop->bound, loop->shape.header) && find_step(func, loop) &&
           (loop->test == IR_NE || loop->descends == (side != is_inverted));
}

/* Whether the copy is known to leave the loop no iterations. */
static bool divides_evenly(const struct ir_func *func, const struct counted_loop *loop)
{
    if (!ir_is_const(func, loop->start) || !ir_is_const(func, loop->bound) ||
        !ir_is_const(func, loop->step) || loop->descends ||
        (loop->lead != IR_NONE && !ir_is_const(func, loop->lead)))
        return false;

    const uint64_t start = ir_inst(func, loop->start)->imm.bits,
                   step = ir_inst(func, loop->step)->imm.bits;
    const uint64_t lead = loop->lead != IR_NONE ? ir_inst(func, loop->lead)->imm.bits : 0;
    const uint64_t bound = ir_inst(func, loop->bound)->imm.bits;
    const uint64_t distance = bound - start - lead + (loop->test == IR_SLE || loop->test == IR_ULE);

    return bound <= MAX_STEP && start <= bound && lead <= bound - start &&
           (loop->test != IR_NE || distance % step == 0) &&
           ((distance + step - 1) / step + 1) % loop->copy_count == 0;
}

static bool choose_copy_count(struct arena *arena, const struct ir_func *func,
                              struct counted_loop *loop)
{
    const bool is_short =
        loop->cost <= (loop->early_dwords ? MAX_BRANCHING_COST : MAX_SHORT_COST) ||
        (loop->cost <= MAX_MERGING_COST && opt_walks_memory(arena, func, &loop->shape, IR_LOAD));

    for (loop->copy_count = MOST_COPIES; loop->copy_count > 1; loop->copy_count /= 2) {
        if (loop->early_dwords * loop->copy_count > MAX_EARLY_DWORDS)
            continue;
        if (is_short ||
            (loop->cost * loop->copy_count <= MAX_COPIED_COST && divides_evenly(func, loop)))
            return true;
    }
    return false;
}

static ir_block_id exit_of(const struct ir_func *func, const struct simple_loop *shape)
{
    const struct ir_block *latch = ir_block(func, shape->latch);

    return latch->succs[latch->succs[0] == shape->header];
}

static bool find_loop(struct arena *arena, const struct ir_func *func,
                      const struct ir_loop_info *nest, ir_block_id id, struct counted_loop *loop)
{
    *loop = (struct counted_loop){0};
    if (ir_block(func, id)->unroll == IR_UNROLL_NEVER ||
        !opt_find_simple_loop(func, nest, id, MAX_ITERATION_INSTS, &loop->shape) ||
        ir_block(func, exit_of(func, &loop->shape))->preds.count > MAX_DUPLICATED_PREDECESSORS)
        return false;
    for (ir_block_id inner = id; inner <= loop->shape.latch; inner++) {
        if (nest[inner].loop != id)
            return false;
    }
    return find_exit_test(func, loop) && gains_from_copies(arena, func, loop) &&
           (ir_is_const(func, loop->step) || !loop->stores) && choose_copy_count(arena, func, loop);
}

static ir_value emit(const struct duplicator *duplicator, enum ir_op op, ir_value a, ir_value b)
{
    const uint8_t type = ir_is_comparison(op) ? IR_BOOL : ir_inst(duplicator->draft, a)->type;
    const struct ir_inst inst = {.op = (uint8_t)op,
                                 .type = op == IR_BRANCH ? IR_VOID : type,
                                 .block = duplicator->current,
                                 .args = {a, b}};

    return ir_append(duplicator->draft, inst, NULL, 0);
}

static ir_value constant(const struct duplicator *duplicator, const struct counted_loop *loop,
                         uint64_t bits)
{
    const uint8_t type = ir_inst(duplicator->func, loop->phi)->type;
    const struct ir_inst inst = {
        .op = IR_CONST, .type = type, .imm.bits = bits & low_mask(ir_type_bits(type))};

    return ir_add_inst(duplicator->draft, inst, NULL, 0);
}

static ir_value distance(const struct duplicator *duplicator, const struct counted_loop *loop,
                         ir_value counter)
{
    return loop->descends ? emit(duplicator, IR_SUB, counter, loop->bound)
                          : emit(duplicator, IR_SUB, loop->bound, counter);
}

/* How far the counter moves while the copy skips its tests. */
static ir_value reach(const struct duplicator *duplicator, const struct counted_loop *loop)
{
    const uint64_t skipped = loop->copy_count - 1;

    return emit(duplicator, IR_MUL, loop->step,
                constant(duplicator, loop, loop->descends ? -skipped : skipped));
}

static ir_value goes_on(const struct duplicator *duplicator, const struct counted_loop *loop,
                        ir_value counter, ir_value bound)
{
    return loop->descends ? emit(duplicator, loop->test, bound, counter)
                          : emit(duplicator, loop->test, counter, bound);
}

/* Whether the unrolled copy has a whole iteration to do. If so, the bound less the reach does not
 * wrap. */
static ir_value test_entry(const struct duplicator *duplicator, const struct counted_loop *loop)
{
    const ir_value counter =
        loop->lead != IR_NONE ? emit(duplicator, IR_ADD, loop->start, loop->lead) : loop->start;
    const ir_value is_far =
        emit(duplicator, IR_ULE, reach(duplicator, loop), distance(duplicator, loop, counter));

    if (loop->test == IR_NE)
        return is_far;

    const ir_value is_before = goes_on(duplicator, loop, counter, loop->bound);
    const ir_value has_room = emit(duplicator, IR_AND, is_far, is_before);

    if (ir_is_const(duplicator->func, loop->step))
        return has_room;
    return emit(duplicator, IR_AND, has_room,
                emit(duplicator, IR_ULE, loop->step, constant(duplicator, loop, MAX_STEP)));
}

static ir_value test_back_edge(const struct duplicator *duplicator, const struct counted_loop *loop)
{
    const ir_value counter = opt_value_in_duplicate(duplicator, loop->counter);

    if (loop->test == IR_NE)
        return emit(duplicator, IR_ULT, reach(duplicator, loop),
                    distance(duplicator, loop, counter));
    return goes_on(
        duplicator, loop, counter,
        emit(duplicator, loop->descends ? IR_ADD : IR_SUB, loop->bound, reach(duplicator, loop)));
}

static void unroll(struct duplicator *duplicator, const struct counted_loop *loop)
{
    const struct ir_func *func = duplicator->func;
    const ir_block_id header = loop->shape.header, latch = loop->shape.latch;
    const ir_block_id from = ir_block(func, header)->preds.items[loop->shape.entry];
    const ir_block_id copy = ir_add_block(duplicator->draft),
                      after = ir_add_block(duplicator->draft);

    /* Neither is pipelined later: one has its loads early, and the other few iterations. */
    ir_block(duplicator->draft, copy)->unroll = IR_UNROLL_NEVER;
    ir_block(duplicator->draft, header)->unroll = IR_UNROLL_NEVER;
    opt_start_duplicate(duplicator, from, header);
    emit(duplicator, IR_BRANCH, test_entry(duplicator, loop), IR_NONE);
    ir_add_edge(duplicator->draft, duplicator->current, copy);
    opt_add_duplicate_edge(duplicator, from, header);

    duplicator->current = copy;
    opt_copy_iterations(duplicator, &loop->shape, loop->copy_count);
    emit(duplicator, IR_BRANCH, test_back_edge(duplicator, loop), IR_NONE);
    ir_add_edge(duplicator->draft, duplicator->current, copy);
    ir_add_edge(duplicator->draft, duplicator->current, after);

    duplicator->current = after;
    if (divides_evenly(func, loop)) {
        ir_append(duplicator->draft, (struct ir_inst){.op = IR_JUMP, .block = after}, NULL, 0);
        opt_add_duplicate_edge(duplicator, latch, exit_of(func, &loop->shape));
        return;
    }
    const ir_value branch = ir_terminator(func, latch);

    /* The loop's own test is repeated here, so that the copy need not make it in every round. */
    opt_copy_to_duplicate(duplicator, ir_inst(func, branch)->args[0]);
    opt_copy_to_duplicate(duplicator, branch);
    for (uint32_t i = 0; i < 2; i++)
        opt_add_duplicate_edge(duplicator, latch, ir_block(func, latch)->succs[i]);
}

void opt_unroll_partly(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    struct duplicator duplicator = {0};
    const bool *is_varying = NULL;
    uint32_t count = 0;

    if (func->loop_count == 0)
        return;
    opt_hoist_steps(ctx, func);
    opt_simplify(ctx, module, func);

    const struct ir_loop_info *nest = ir_find_loops(&ctx->scratch, func);

    for (ir_block_id id = 1; id < func->blocks.count && count < MAX_LOOPS; id++) {
        struct counted_loop loop;

        if (!find_loop(&ctx->scratch, func, nest, id, &loop))
            continue;
        if (loop.is_convergent && !is_varying)
            is_varying = ir_analyse_unfused_uniformity(ctx, func)->is_varying;
        /* Lanes with different counts would part, and meet again in different iterations. */
        if (loop.is_convergent && is_varying[loop.shape.end - 1])
            continue;
        if (!duplicator.draft)
            duplicator = opt_begin_duplication(ctx, func);
        unroll(&duplicator, &loop);
        count++;
    }
    count_statistic(ctx, "loops partly unrolled", count);
    if (!duplicator.draft)
        return;
    opt_finish_duplication(&duplicator);
    opt_simplify(ctx, module, func);
}
