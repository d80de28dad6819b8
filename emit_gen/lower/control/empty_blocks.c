/* Coalesces empty blocks, after SSA is left: those that hold nothing but a jump, such as a split
 * edge whose copies all vanished. Branches go straight to where the jumps lead.
 *
 * Lanes reconverge at a loop's latch. If an empty latch with several ways in were removed, each
 * would become a back edge of its own, so such a latch stays.
 *
 *     b0: branch ... to b1, b2   =>   b0: branch ... to b1, b2>b3
 *     b2: jump to b3                  b2: removed
 */
#include "emit_gen/mir_passes.h"

struct coalescer {
    struct mir_func *func;
    ir_block_id *targets; /* per block: the first kept block along its jumps, or a header */
    uint32_t
        *way_counts; /* per block: the edges that reach it from kept blocks, after forwarding */
    ir_block_id *last_way; /* per block: where one of them starts */
};

/* The allocator emits no copy of an undefined value and none to the same place. */
static bool is_empty(const struct coalescer *coalescer, ir_block_id id)
{
    const struct mir_block *block = &coalescer->func->blocks[id];
    const struct mir_inst *last = mir_inst(coalescer->func, vector_last(&block->insts));

    return id != IR_ENTRY_BLOCK &&
           (block->is_predicated || block->insts.count == block->phi_count + 1) &&
           last->op == MIR_JUMP && !(coalescer->func->keeps_lines && last->line);
}

/* The only way into a cycle of empty blocks is from outside its loop, so its latch stays. */
static bool can_remove(const struct coalescer *coalescer, ir_block_id id)
{
    const struct ir_block_shape *shapes = coalescer->func->shape->blocks;

    if (!is_empty(coalescer, id))
        return false;
    return coalescer->func->blocks[id].succs[0] > id ||
           (coalescer->way_counts[id] == 1 &&
            shapes[coalescer->last_way[id]].loop == shapes[id].loop);
}

static void choose_blocks(const struct coalescer *coalescer)
{
    for (ir_block_id id = 0; id < coalescer->func->block_count; id++) {
        struct mir_block *block = &coalescer->func->blocks[id];

        block->is_removed = can_remove(coalescer, id);
        for (uint32_t i = 0; i < block->succ_count; i++) {
            coalescer->way_counts[block->succs[i]] +=
                block->is_removed ? coalescer->way_counts[id] : 1;
            coalescer->last_way[block->succs[i]] = block->is_removed ? coalescer->last_way[id] : id;
        }
    }
}

static void pass_on_line(struct mir_func *func, const struct mir_block *removed,
                         const struct mir_block *next)
{
    struct mir_inst *first = mir_inst(func, next->insts.items[mir_first_lowered(next)]);

    if (!first->line)
        first->line = mir_inst(func, vector_last(&removed->insts))->line;
}

static uint32_t coalesce_function(struct context *ctx, struct mir_func *func)
{
    const struct coalescer coalescer = {func,
                                        arena_array(&ctx->scratch, ir_block_id, func->block_count),
                                        arena_array(&ctx->scratch, uint32_t, func->block_count),
                                        arena_array(&ctx->scratch, ir_block_id, func->block_count)};
    uint32_t removed_count = 0;

    choose_blocks(&coalescer);
    for (ir_block_id id = func->block_count, next = id; id-- > 0;) {
        const struct mir_block *block = &func->blocks[id];
        const ir_block_id succ = block->succs[0];

        coalescer.targets[id] = !block->is_removed ? id
                                : succ > id        ? coalescer.targets[succ]
                                                   : succ;
        if (block->is_removed)
            pass_on_line(func, block, &func->blocks[next]);
        else
            next = id;
        removed_count += block->is_removed;
    }
    /* Twice, since a removed latch leads to a header that may be removed as well. */
    for (ir_block_id id = 0; id < func->block_count; id++) {
        struct mir_block *block = &func->blocks[id];

        for (uint32_t i = 0; i < block->succ_count; i++)
            block->targets[i] = coalescer.targets[coalescer.targets[block->succs[i]]];
    }
    return removed_count;
}

void gen_coalesce_empty_blocks(struct context *ctx, struct mir_unit *unit)
{
    for (uint32_t i = 0; i < unit->func_count; i++)
        count_statistic(ctx, "empty blocks removed", coalesce_function(ctx, &unit->funcs[i]));
}
