/* The half of liveness that holds for any order within blocks: where each value is defined, the
 * lane values that enter each block on the logical graph, and the loops that keep a value to their
 * end on the physical one. order.c has the rest.
 *
 * In SSA on reducible flow the sets need no fixed point. One sweep backwards ignores the back
 * edges, and one forwards adds to each block of a loop what is live into its header. */
#include "regalloc/internal.h"

uint32_t end_of_loops(const struct mir_func *func, ir_block_id def_block, ir_block_id block)
{
    const ir_block_id loop = ir_outermost_loop_without(func->shape, block, def_block);

    return loop == IR_NO_INDEX ? 0 : func->blocks[func->shape->blocks[loop].latch].last_position;
}

static void add_crossing(struct mir_func *func, mir_value value, ir_block_id id)
{
    vector_push(func->arena, &func->crossings,
                (struct mir_crossing){value, func->blocks[id].first_crossing});
    func->blocks[id].first_crossing = func->crossings.count - 1;
}

/* Until the ranks are given out, each holds the last block that has read the value. */
static void note_distant_use(struct mir_func *func, mir_value value, ir_block_id block)
{
    struct mir_reach *reach = &func->reaches[value];

    if (reach->kept_until < func->blocks[block].first_position &&
        func->shape->blocks[block].loop != IR_NO_INDEX)
        reach->kept_until = end_of_loops(func, reach->def_block, block);
    if (mir_zone_of(func, value) < MIR_ZONE_UNIFORM && reach->rank != block) {
        add_crossing(func, value, block);
        reach->rank = block;
    }
}

static void note_use(struct mir_func *func, const struct mir_operand *use, ir_block_id block)
{
    if (use->kind == MIR_VALUE && func->reaches[use->value].def_block != block)
        note_distant_use(func, use->value, block);
}

static void note_phi_uses(struct mir_func *func, ir_block_id pred)
{
    const struct mir_block *succ = &func->blocks[func->blocks[pred].succs[0]];
    const uint32_t index = succ->phi_count ? mir_pred_index(succ, pred) : 0;

    for (uint32_t i = 0; i < succ->phi_count; i++)
        note_use(func, mir_operands(func, mir_inst(func, succ->insts.items[i])) + 1 + index, pred);
}

static void scan_block(struct mir_func *func, ir_block_id id)
{
    const struct mir_block *block = &func->blocks[id];

    for (uint32_t i = 0; i < block->insts.count; i++) {
        const struct mir_inst *inst = mir_inst(func, block->insts.items[i]);
        const struct mir_operand *operand = mir_operands(func, inst);
        const struct mir_operand *uses = operand + inst->def_count;
        const struct mir_operand *end = inst->op == MIR_PHI ? uses : operand + inst->operand_count;

        func->has_splices |= inst->op == MIR_SPLICE;
        for (; operand < uses; operand++) {
            if (operand->kind != MIR_VALUE)
                continue;
            func->reaches[operand->value].def_block = id;
            func->definitions[operand->value] = block->insts.items[i];
        }
        for (; operand < end; operand++)
            note_use(func, operand, id);
    }
    if (block->succ_count == 1)
        note_phi_uses(func, id);
}

static void rank_values(struct mir_func *func)
{
    uint32_t rank = 0;

    func->ranked_values =
        arena_raw_array(func->arena, mir_value, min_u32(func->crossings.count, func->values.count));
    for (mir_value value = 1; value < func->values.count; value++) {
        if (!func->reaches[value].rank)
            continue;
        func->reaches[value].rank = ++rank;
        func->ranked_values[rank] = value;
        add_crossing(func, value, func->reaches[value].def_block);
    }
}

/* Takes a set from a block's end to its start. */
static struct mir_set *step_over(struct mir_set_editor *editor, struct mir_set *set, ir_block_id id)
{
    const struct mir_func *func = editor->func;

    for (uint32_t i = func->blocks[id].first_crossing; i; i = func->crossings.items[i].next) {
        const mir_value value = func->crossings.items[i].value;

        if (func->reaches[value].def_block == id)
            set = mir_set_remove(editor, set, value);
        else
            set = mir_set_add(editor, set, value);
    }
    return set;
}

static void find_live_out(struct mir_set_editor *editor, struct mir_block *block)
{
    const struct mir_block *blocks = editor->func->blocks;

    block->live_out = block->succ_count ? blocks[block->succs[0]].live_in : NULL;
    if (block->succ_count == 2)
        block->live_out = mir_set_union(editor, block->live_out, blocks[block->succs[1]].live_in);
}

/* Of the innermost loop that it is in and does not start, or IR_NO_INDEX. */
static ir_block_id header_around(const struct mir_func *func, ir_block_id id)
{
    const struct ir_block_shape *shape = &func->shape->blocks[id];

    return shape->loop == id ? shape->outer_loop : shape->loop;
}

static void find_live_sets(struct context *ctx, struct mir_func *func)
{
    struct mir_set_editor editor = {.arena = func->arena, .func = func};

    for (ir_block_id id = func->block_count; id-- > 0;) {
        struct mir_block *block = &func->blocks[id];

        find_live_out(&editor, block);
        block->live_in = mir_set_keep(&editor, step_over(&editor, block->live_out, id));
    }
    ensure(ctx, !func->blocks[IR_ENTRY_BLOCK].live_in);
    for (ir_block_id id = 0; id < func->block_count; id++) {
        const ir_block_id header = header_around(func, id);
        struct mir_block *block = &func->blocks[id];

        if (header != IR_NO_INDEX)
            block->live_in = mir_set_union(&editor, func->blocks[header].live_in, block->live_in);
    }
    for (ir_block_id id = 0; id < func->block_count; id++) {
        if (func->shape->blocks[id].loop != IR_NO_INDEX)
            find_live_out(&editor, &func->blocks[id]);
    }
}

/* A read counts for the loops around it, up to the last that lacks the definition. There the value
 * is listed, and goes no further out. */
struct mir_set **find_loop_reads(struct context *ctx, const struct mir_func *func,
                                 value_filter *is_ignored)
{
    struct mir_set **reads = arena_array(&ctx->scratch, struct mir_set *, func->block_count);
    uint32_t *first_stop = arena_array(&ctx->scratch, uint32_t, func->block_count);
    uint32_t *next_stop = arena_raw_array(&ctx->scratch, uint32_t, func->crossings.count);
    struct mir_set_editor editor = {.arena = &ctx->scratch, .func = func};
    const struct mir_crossing *crossings = func->crossings.items;

    for (ir_block_id id = func->block_count; id-- > 0;) {
        const ir_block_id loop = func->shape->blocks[id].loop, outer = header_around(func, id);

        for (uint32_t i = func->blocks[id].first_crossing; i; i = crossings[i].next) {
            const mir_value value = crossings[i].value;
            const ir_block_id last =
                ir_outermost_loop_without(func->shape, id, func->reaches[value].def_block);

            if (last == IR_NO_INDEX || (is_ignored && is_ignored(func, value)))
                continue;
            reads[loop] = mir_set_add(&editor, reads[loop], value);
            next_stop[i] = first_stop[last];
            first_stop[last] = i;
        }
        if (loop != id || outer == IR_NO_INDEX)
            continue;
        reads[outer] = mir_set_union(&editor, reads[outer], reads[id]);
        for (uint32_t i = first_stop[id]; i; i = next_stop[i])
            reads[outer] = mir_set_remove(&editor, reads[outer], crossings[i].value);
    }
    return reads;
}

static void number_instructions(struct mir_func *func)
{
    uint32_t position = 2; /* 0 stands for never */

    for (ir_block_id id = 0; id < func->block_count; id++) {
        struct mir_block *block = &func->blocks[id];

        block->first_position = position;
        position += 2 * block->insts.count;
        block->last_position = position - 2;
        block->first_crossing = 0;
        block->live_in = NULL;
    }
}

static void analyse_function(struct context *ctx, const struct mir_unit *unit,
                             struct mir_func *func)
{
    const uint32_t value_count = func->values.count;

    func->reaches = arena_array(func->arena, struct mir_reach, value_count);
    func->ranges = arena_raw_array(func->arena, struct mir_range, value_count);
    func->home_leaders = arena_raw_array(func->arena, mir_value, value_count);
    func->definitions = arena_raw_array(func->arena, mir_inst_id, value_count);
    func->fixed_last_use = arena_raw_array(func->arena, uint32_t, unit->fixed_count);
    func->crossings.count = 0;
    vector_push(func->arena, &func->crossings, (struct mir_crossing){0});
    number_instructions(func);
    for (ir_block_id id = 0; id < func->block_count; id++)
        scan_block(func, id);
    rank_values(func);
    find_live_sets(ctx, func);
}

void regalloc_analyse(struct context *ctx, struct mir_unit *unit)
{
    for (uint32_t i = 0; i < unit->func_count; i++)
        analyse_function(ctx, unit, &unit->funcs[i]);
    regalloc_follow_order(ctx, unit);
}

uint32_t fixed_last_use(const struct mir_unit *unit, uint32_t fixed)
{
    for (uint32_t i = 0; i + 1 < unit->func_count; i++) {
        if (unit->funcs[i].fixed_last_use[fixed])
            return UINT32_MAX;
    }
    return unit->funcs[unit->func_count - 1].fixed_last_use[fixed];
}
