/* Fully unrolls loops whose trip count is a constant.
 *
 *     loop: %i = phi i32 entry 0, loop %j              store i32 global %p, 0
 *           store i32 global %p, %i                    store i32 global %p, 1
 *           %j = add i32 %i, 1
 *           %c = ult bool %j, 2;  br %c, loop, done
 */
#include "ir/analysis/counters.h"
#include "ir/analysis/dominators.h"
#include "ir/analysis/loops.h"
#include "ir/build/rewrite.h"
#include "opt/cost.h"
#include "opt/loop/close.h"
#include "opt/memory/roots.h"
#include "opt/passes.h"

/* Sizes are costs, after unrolling. */
enum {
    MAX_SIZE = 256,
    MAX_SIZE_FOR_ARRAYS = 4096, /* unrolling may make the indices of an array or vector constant */
    MAX_SIZE_WANTED = 32768,
    MAX_ITERATIONS = 1024,
    MAX_PLAIN_ITERATIONS = 64,
    MAX_HINTED_ITERATIONS = 4, /* where the hint asks only for some copies */
    MAX_HEADER_EDGES = 16,
    MAX_NEST_SWEEPS = 3, /* an inner loop's bounds may come from an outer one */
};

struct loop {
    uint64_t size, inst_count;
    uint32_t exit_count;
    bool indexes_array;
    bool is_used_outside; /* other than by the phis of its exits */
    bool must_stay_open;  /* it leaves a bool, which no variable holds, or a private address */
};

struct unroller {
    const struct ir_func *func;
    const struct ir_loop_info *nest;
    ir_dominators dominators;
    struct loop *loops; /* per header */
    struct ir_unrolling *unrollings;
};

/* How often the block is reached before it leaves the loop, or 0 if that is unknown or too often.
 */
static uint32_t trip_count_at(const struct context *ctx, const struct unroller *unroller,
                              ir_block_id header, ir_block_id id, uint32_t most)
{
    const struct ir_func *func = unroller->func;
    const index_vector *preds = &ir_block(func, header)->preds;
    const bool leaves_if_true =
        !ir_loop_contains(unroller->nest, header, ir_block(func, id)->succs[0]);
    const ir_value test = ir_inst(func, ir_terminator(func, id))->args[0];

    if (preds->count > MAX_HEADER_EDGES)
        return 0;
    for (uint32_t i = 0; i < preds->count; i++) {
        if (preds->items[i] >= header && !ir_dominates(&unroller->dominators, id, preds->items[i]))
            return 0;
    }
    return ir_find_trip_count(ctx, func, header, test, leaves_if_true, most);
}

static void note_uses(const struct unroller *unroller, const ir_value *roots, ir_value value)
{
    const struct ir_func *func = unroller->func;
    const struct ir_inst *inst = ir_inst(func, value);
    const struct ir_args args = ir_args(func, value);

    for (uint32_t i = 0; i < args.count; i++) {
        const ir_block_id user =
            inst->op == IR_PHI ? ir_block(func, inst->block)->preds.items[i] : inst->block;

        for (ir_block_id loop = unroller->nest[ir_inst(func, args.items[i])->block].loop;
             loop != IR_NO_INDEX && user > unroller->nest[loop].last;
             loop = unroller->nest[loop].outer_loop) {
            unroller->loops[loop].is_used_outside = true;
            unroller->loops[loop].must_stay_open |=
                ir_type_of(func, args.items[i]) == IR_BOOL ||
                (roots && ir_inst(func, roots[args.items[i]])->op == IR_SLOT);
        }
    }
}

static bool leaves(const struct unroller *unroller, ir_block_id loop, ir_block_id target)
{
    return loop != IR_NO_INDEX && !ir_loop_contains(unroller->nest, loop, target);
}

/* The reader spells a vector's variable index as a selection for each component. */
static void note_vector_index(const struct unroller *unroller, const struct ir_inst *selection)
{
    enum { THIRD_COMPONENT = 2 };
    const struct ir_inst *test = ir_inst(unroller->func, selection->args[0]);

    if (test->op != IR_EQ)
        return;

    const struct ir_inst *index = ir_inst(unroller->func, test->args[0]);
    const struct ir_inst *place = ir_inst(unroller->func, test->args[1]);

    if (index->op == IR_PHI && place->op == IR_CONST && place->imm.bits == THIRD_COMPONENT)
        unroller->loops[index->block].indexes_array = true;
}

/* Whether the value may be a constant in each round: it follows from phis by a few steps. */
static bool follows_counter(const struct ir_func *func, ir_value value)
{
    enum { MOST_STEPS = 16 };
    ir_value pending[MOST_STEPS * IR_INLINE_ARGS] = {value};
    uint32_t count = 1;

    for (uint32_t steps = 0; count > 0; count--) {
        const struct ir_inst *inst = ir_inst(func, pending[count - 1]);

        if (inst->op == IR_PHI || inst->op == IR_CONST)
            continue;
        if (++steps == MOST_STEPS ||
            !(ir_is_integer_arithmetic(inst->op) || ir_op_is(inst->op, IR_CLASS_CAST)))
            return false;
        memcpy(&pending[count - 1], inst->args, sizeof inst->args);
        count += ir_op_infos[inst->op].arg_count;
    }
    return true;
}

static void measure_loops(struct arena *arena, const struct unroller *unroller)
{
    const struct ir_func *func = unroller->func;
    const ir_value *roots = func->slots.count > 0 ? opt_find_roots(arena, func).of : NULL;

    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);
        const struct ir_block *block = ir_block(func, inst->block);
        const ir_block_id header = unroller->nest[inst->block].loop;

        note_uses(unroller, roots, value);
        if (header == IR_NO_INDEX)
            continue;
        unroller->loops[header].size += opt_cost(func, inst);
        unroller->loops[header].inst_count++;
        if (inst->op == IR_OFFSET && roots && ir_inst(func, roots[value])->op == IR_SLOT &&
            !(ir_is_const(func, inst->args[1]) && inst->args[0] < func->leaf_end))
            unroller->loops[header].indexes_array = true;
        if (inst->op == IR_SELECT)
            note_vector_index(unroller, inst);
        if ((inst->op == IR_PICK || inst->op == IR_PLACE) && inst->imm.window.count > 0 &&
            follows_counter(func, ir_args(func, value).items[0]))
            unroller->loops[header].indexes_array = true;
        for (uint32_t i = 0; inst->op == IR_BRANCH && i < 2; i++) {
            for (ir_block_id loop = header; leaves(unroller, loop, block->succs[i]);
                 loop = unroller->nest[loop].outer_loop)
                unroller->loops[loop].exit_count++;
        }
    }
}

static uint32_t most_iterations(const struct loop *loop, enum ir_unroll hint)
{
    /* The counter's step, test and branch fold away. */
    const uint64_t body_size = loop->size > 3 ? loop->size - 3 : 1;

    if (hint == IR_UNROLL_WANTED || loop->indexes_array)
        return (uint32_t)min_u64(
            (hint == IR_UNROLL_WANTED ? MAX_SIZE_WANTED : MAX_SIZE_FOR_ARRAYS) / body_size,
            MAX_ITERATIONS);

    const uint64_t hinted = hint == IR_UNROLL_PARTLY
                                ? min_u64(MAX_SIZE_FOR_ARRAYS / body_size, MAX_HINTED_ITERATIONS)
                                : 0;

    return max_u32((uint32_t)min_u64(MAX_SIZE / body_size, MAX_PLAIN_ITERATIONS), (uint32_t)hinted);
}

static struct ir_unrolling choose_unrolling(const struct context *ctx,
                                            const struct unroller *unroller, ir_block_id header)
{
    const struct ir_func *func = unroller->func;
    const struct loop *loop = &unroller->loops[header];
    const enum ir_unroll hint = ir_block(func, header)->unroll;
    const uint32_t most = most_iterations(loop, hint);

    if (hint == IR_UNROLL_NEVER)
        return (struct ir_unrolling){0};
    for (ir_block_id id = header; id <= unroller->nest[header].last; id++) {
        const struct ir_block *block = ir_block(func, id);

        if (unroller->nest[id].loop != header) {
            id = unroller->nest[id].last;
        } else if (block->succ_count == 2 && leaves(unroller, header, block->succs[0]) !=
                                                 leaves(unroller, header, block->succs[1])) {
            const bool is_tested_first = id == header && unroller->nest[header].last != header;
            const uint32_t iterations =
                trip_count_at(ctx, unroller, header, id, max_u32(most, 1) + is_tested_first);

            if (iterations > 0)
                return (struct ir_unrolling){iterations, id};
        }
    }
    return (struct ir_unrolling){0};
}

/* After several exits, it is unknown which iteration's values are meant. */
static bool is_open(const struct loop *loop)
{
    return loop->exit_count > 1 && loop->is_used_outside;
}

/* Returns whether it changed the function. */
static bool close_loops(struct context *ctx, struct ir_func *func, const struct unroller *unroller)
{
    bool *is_chosen = NULL;

    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        if (!is_open(&unroller->loops[id]) || unroller->loops[id].must_stay_open ||
            choose_unrolling(ctx, unroller, id).iterations == 0)
            continue;
        is_chosen = is_chosen ? is_chosen : arena_array(&ctx->scratch, bool, func->blocks.count);
        is_chosen[id] = true;
        count_statistic(ctx, "loops closed", 1);
    }
    if (is_chosen)
        opt_close_loops(ctx, func, unroller->nest, is_chosen);
    return is_chosen != NULL;
}

/* Inner loops first. Returns how many instructions the function will gain, or 0 for no change. */
static uint64_t choose_loops(struct context *ctx, struct ir_module *module,
                             const struct unroller *unroller)
{
    uint64_t growth = 0;

    for (ir_block_id header = unroller->func->blocks.count; header-- > 0;) {
        struct loop *loop = &unroller->loops[header];
        const ir_block_id outer = unroller->nest[header].outer_loop;

        if (unroller->nest[header].loop != header)
            continue;

        const struct ir_unrolling unrolling = choose_unrolling(ctx, unroller, header);
        const uint32_t iterations = is_open(loop) ? 0 : unrolling.iterations;

        if (iterations > 0 && loop->inst_count * iterations <= module->copy_budget) {
            module->copy_budget -= loop->inst_count * (iterations - 1);
            growth += loop->inst_count * (iterations - 1) + 1;
            unroller->unrollings[header] = unrolling;
            loop->size *= max_u32(iterations - (unroller->nest[header].last != header), 1);
            loop->inst_count *= iterations;
            count_statistic(ctx, "loops unrolled", 1);
        }
        if (outer != IR_NO_INDEX) {
            unroller->loops[outer].size += loop->size;
            unroller->loops[outer].inst_count += loop->inst_count;
            unroller->loops[outer].indexes_array |= loop->indexes_array;
        }
    }
    return growth;
}

/* Returns false if the loops are nested too deeply. */
static bool survey(struct arena *arena, const struct ir_func *func, struct unroller *unroller)
{
    *unroller = (struct unroller){
        .func = func,
        .nest = ir_find_loops(arena, func),
        .dominators = ir_find_dominators(arena, func),
        .loops = arena_array(arena, struct loop, func->blocks.count),
        .unrollings = arena_array(arena, struct ir_unrolling, func->blocks.count),
    };
    if (ir_is_nested_too_deeply(func, unroller->nest))
        return false;
    measure_loops(arena, unroller);
    return true;
}

void opt_unroll_loops(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    for (uint32_t sweep = 0; sweep < MAX_NEST_SWEEPS && func->loop_count > 0; sweep++) {
        struct unroller unroller;

        if (!survey(&ctx->scratch, func, &unroller) ||
            (close_loops(ctx, func, &unroller) && !survey(&ctx->scratch, func, &unroller)))
            return;

        const uint64_t growth = choose_loops(ctx, module, &unroller);
        const struct ir_rules rules = {.unrollings = unroller.unrollings,
                                       .expected_size = func->insts.count + (uint32_t)(growth / 4)};

        if (growth == 0)
            return;
        if (ir_rewrite(ctx, module, func, &rules))
            opt_simplify(ctx, module, func);
    }
}
