/* Small analyses of a tidy function, each in one sweep. */
#ifndef IR_LOOPS_H
#define IR_LOOPS_H

#include "ir/ir.h"

/* Per block. A loop is the range from its header to `last`. */
struct ir_loop_info {
    ir_block_id loop; /* the header of the innermost one, or IR_NO_INDEX */
    uint32_t depth;
    ir_block_id outer_loop; /* this and the next are a header's */
    ir_block_id last;
};

struct ir_loop_info *ir_find_loops(struct arena *arena, const struct ir_func *func);

static inline bool ir_loop_contains(const struct ir_loop_info *loops, ir_block_id header,
                                    ir_block_id block)
{
    return block >= header && block <= loops[header].last;
}

/* Passes that walk outwards through the loops for each value leave such a function alone. */
bool ir_is_nested_too_deeply(const struct ir_func *func, const struct ir_loop_info *loops);

typedef uint32_t ir_edge_indices[2];

/* Per block and successor: where the block stands among that successor's predecessors. */
ir_edge_indices *ir_find_pred_indices(struct arena *arena, const struct ir_func *func);
uint32_t *ir_count_uses(struct arena *arena, const struct ir_func *func);

#endif
