#include "ir/analysis/loops.h"

struct ir_loop_info *ir_find_loops(struct arena *arena, const struct ir_func *func)
{
    struct ir_loop_info *loops = arena_raw_array(arena, struct ir_loop_info, func->blocks.count);
    ir_block_id open = IR_NO_INDEX;

    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        const index_vector *preds = &ir_block(func, id)->preds;
        struct ir_loop_info info = {open, open == IR_NO_INDEX ? 0 : loops[open].depth, open, id};

        for (uint32_t i = 0; i < preds->count; i++) {
            if (preds->items[i] >= id) {
                info.loop = id;
                info.last = max_u32(info.last, preds->items[i]);
            }
        }
        info.depth += info.loop == id;
        loops[id] = info;
        /* An inner loop may go on past the last latch of the one around it. */
        for (open = info.loop; open != IR_NO_INDEX && loops[open].last <= id;
             open = loops[open].outer_loop)
            loops[open].last = id;
    }
    return loops;
}

bool ir_is_nested_too_deeply(const struct ir_func *func, const struct ir_loop_info *loops)
{
    enum { MAX_DEPTH = 64 };

    for (ir_block_id id = 0; func->loop_count > MAX_DEPTH && id < func->blocks.count; id++) {
        if (loops[id].depth > MAX_DEPTH)
            return true;
    }
    return false;
}

ir_edge_indices *ir_find_pred_indices(struct arena *arena, const struct ir_func *func)
{
    ir_edge_indices *indices = arena_raw_array(arena, ir_edge_indices, func->blocks.count);

    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        const index_vector *preds = &ir_block(func, id)->preds;

        for (uint32_t i = 0; i < preds->count; i++)
            indices[preds->items[i]][ir_block(func, preds->items[i])->succs[0] != id] = i;
    }
    return indices;
}

uint32_t *ir_count_uses(struct arena *arena, const struct ir_func *func)
{
    uint32_t *counts = arena_array(arena, uint32_t, func->insts.count);

    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const struct ir_args args = ir_args(func, value);

        for (uint32_t i = 0; i < args.count; i++)
            counts[args.items[i]]++;
    }
    return counts;
}
