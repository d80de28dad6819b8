/* A dominator tree that grows one block at a time, in reverse post-order. Skew-binary jump
 * pointers make each question logarithmic however deep the tree is. */
#ifndef IR_DOMINATORS_H
#define IR_DOMINATORS_H

#include "ir/ir.h"

struct ir_dominator_node {
    ir_block_id parent, jump;
    uint32_t depth; /* the entry's is 1; 0: not added yet */
};

typedef VECTOR(struct ir_dominator_node) ir_dominators;

/* Only predecessors that were added count, which is right for reducible flow. */
void ir_dominators_add(struct arena *arena, ir_dominators *tree, const struct ir_func *func,
                       ir_block_id block);
/* The whole tree of a tidy function. */
ir_dominators ir_find_dominators(struct arena *arena, const struct ir_func *func);
bool ir_dominates(const ir_dominators *tree, ir_block_id above, ir_block_id below);
ir_block_id ir_common_dominator(const ir_dominators *tree, ir_block_id a, ir_block_id b);

#endif
