/* The loops and divergence of a function in machine-ready form (ir/unit.h), where block ids are
 * the layout and a loop is a range of them. */
#ifndef IR_SHAPE_H
#define IR_SHAPE_H

#include "ir/ir.h"

struct ir_block_shape {
    ir_block_id loop;       /* the header of the innermost one, or IR_NO_INDEX */
    ir_block_id outer_loop; /* this and the next three are a header's */
    ir_block_id far_loop;   /* one further out, for searching in a few steps */
    ir_block_id latch;
    bool has_divergent_exit; /* lanes may leave the loop in different iterations */
    bool is_conditional;     /* some lanes of the function's may skip it, or run it more often */
    bool is_divergent;       /* other lanes may be waiting while some run it */
    ir_block_id dominator;
    uint32_t frequency; /* a guess at how often it runs in one call: each loop counts eightfold */
};

struct ir_shape {
    struct ir_block_shape *blocks;
    bool *is_varying; /* per value: its lanes may differ */
};

/* Gathers what loops.h and dominators.h find. uniformity.h adds the divergence. */
struct ir_shape *ir_find_shape(struct arena *arena, const struct ir_func *func);

static inline bool ir_is_loop_header(const struct ir_shape *shape, ir_block_id block)
{
    return shape->blocks[block].loop == block;
}

/* The header of the outermost loop that holds `block` but not `other`, or IR_NO_INDEX. */
ir_block_id ir_outermost_loop_without(const struct ir_shape *shape, ir_block_id block,
                                      ir_block_id other);

/* Whether lanes reach `user` holding what `definer` computed in different iterations of a loop. */
static inline bool ir_leaves_divergent_loop(const struct ir_shape *shape, ir_block_id definer,
                                            ir_block_id user)
{
    for (ir_block_id loop = shape->blocks[definer].loop;
         loop != IR_NO_INDEX && user > shape->blocks[loop].latch;
         loop = shape->blocks[loop].outer_loop) {
        if (shape->blocks[loop].has_divergent_exit)
            return true;
    }
    return false;
}

#endif
