#include "ir/analysis/shape.h"

/* The back end walks outwards through the loops for each use. This is SPIR-V's own limit. */
enum { MAX_LOOP_DEPTH = 1023 };

static ir_block_id common_dominator(const struct ir_block_shape *blocks, ir_block_id a,
                                    ir_block_id b)
{
    while (a != b) {
        if (a > b)
            a = blocks[a].dominator;
        else
            b = blocks[b].dominator;
    }
    return a;
}

struct ir_shape *ir_find_shape(struct arena *arena, const struct ir_func *func)
{
    struct ir_shape *shape = arena_new(arena, struct ir_shape);
    struct ir_block_shape *blocks = arena_array(arena, struct ir_block_shape, func->blocks.count);
    ir_block_id loop = IR_NO_INDEX, furthest_target = 0;
    uint32_t depth = 0;

    shape->blocks = blocks;
    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        const struct ir_block *block = ir_block(func, id);
        ir_block_id dominator = IR_NO_INDEX;

        for (; loop != IR_NO_INDEX && blocks[loop].latch < id; depth--)
            loop = blocks[loop].outer_loop;
        for (uint32_t i = block->preds.count; i-- > 0;) {
            const ir_block_id pred = block->preds.items[i];

            if (pred >= id) {
                blocks[id].outer_loop = loop;
                blocks[id].latch = pred;
                loop = id;
                if (++depth > MAX_LOOP_DEPTH)
                    fail(arena->ctx, FAILURE_LIMIT, "loops are nested deeper than the limit of %d",
                         MAX_LOOP_DEPTH);
            } else {
                dominator =
                    dominator == IR_NO_INDEX ? pred : common_dominator(blocks, dominator, pred);
            }
        }
        blocks[id].loop = loop;
        blocks[id].dominator = id == IR_ENTRY_BLOCK ? id : dominator;
        blocks[id].is_conditional = loop != IR_NO_INDEX || furthest_target > id;
        for (uint32_t i = 0; i < block->succ_count; i++)
            furthest_target = max_u32(furthest_target, block->succs[i]);
    }
    return shape;
}
