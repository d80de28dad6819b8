#include "ir/analysis/shape.h"

#include "ir/analysis/dominators.h"
#include "ir/analysis/loops.h"

/* This is SPIR-V's own limit. */
enum { MAX_LOOP_DEPTH = 1023 };

static uint32_t depth_of(const struct ir_loop_info *loops, ir_block_id header)
{
    return header == IR_NO_INDEX ? 0 : loops[header].depth;
}

/* Skew-binary jumps, as among the dominators: two of one length make a longer one. */
static ir_block_id find_far_loop(const struct ir_shape *shape, const struct ir_loop_info *loops,
                                 ir_block_id header)
{
    const ir_block_id near = loops[header].outer_loop;
    const ir_block_id far = near == IR_NO_INDEX ? near : shape->blocks[near].far_loop;

    if (far == IR_NO_INDEX)
        return near;
    const ir_block_id further = shape->blocks[far].far_loop;

    return loops[near].depth - loops[far].depth == loops[far].depth - depth_of(loops, further)
               ? further
               : near;
}

struct ir_shape *ir_find_shape(struct arena *arena, const struct ir_func *func)
{
    const struct ir_loop_info *loops = ir_find_loops(&arena->ctx->scratch, func);
    const ir_dominators dominators = ir_find_dominators(&arena->ctx->scratch, func);
    struct ir_shape *shape = arena_new(arena, struct ir_shape);
    ir_block_id furthest_target = 0;

    shape->blocks = arena_raw_array(arena, struct ir_block_shape, func->blocks.count);
    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        const struct ir_block *block = ir_block(func, id);

        if (loops[id].depth > MAX_LOOP_DEPTH)
            fail(arena->ctx, FAILURE_LIMIT, "loops are nested deeper than the limit of %d",
                 MAX_LOOP_DEPTH);
        shape->blocks[id] = (struct ir_block_shape){
            .loop = loops[id].loop,
            .outer_loop = loops[id].outer_loop,
            .far_loop = loops[id].loop == id ? find_far_loop(shape, loops, id) : IR_NO_INDEX,
            .latch = loops[id].last,
            .is_conditional = loops[id].depth > 0 || furthest_target > id,
            .dominator = dominators.items[id].parent,
            .frequency = 1U << 3 * min_u32(loops[id].depth, 8),
        };
        for (uint32_t i = 0; i < block->succ_count; i++)
            furthest_target = max_u32(furthest_target, block->succs[i]);
    }
    return shape;
}

static bool is_loop_without(const struct ir_shape *shape, ir_block_id header, ir_block_id block)
{
    return header != IR_NO_INDEX && (block < header || block > shape->blocks[header].latch);
}

ir_block_id ir_outermost_loop_without(const struct ir_shape *shape, ir_block_id block,
                                      ir_block_id other)
{
    ir_block_id outermost = IR_NO_INDEX;

    for (ir_block_id loop = shape->blocks[block].loop; is_loop_without(shape, loop, other);) {
        const struct ir_block_shape *header = &shape->blocks[loop];

        outermost = loop;
        loop =
            is_loop_without(shape, header->far_loop, other) ? header->far_loop : header->outer_loop;
    }
    return outermost;
}
