#include "ir/analysis/dominators.h"

static ir_block_id ancestor_at(const struct ir_dominator_node *nodes, ir_block_id block,
                               uint32_t depth)
{
    while (nodes[block].depth > depth) {
        const ir_block_id jump = nodes[block].jump;

        block = nodes[jump].depth >= depth ? jump : nodes[block].parent;
    }
    return block;
}

bool ir_dominates(const ir_dominators *tree, ir_block_id above, ir_block_id below)
{
    return above == IR_ENTRY_BLOCK ||
           ancestor_at(tree->items, below, tree->items[above].depth) == above;
}

ir_block_id ir_common_dominator(const ir_dominators *tree, ir_block_id a, ir_block_id b)
{
    const struct ir_dominator_node *nodes = tree->items;

    a = ancestor_at(nodes, a, nodes[b].depth);
    b = ancestor_at(nodes, b, nodes[a].depth);
    while (a != b) {
        const bool can_jump = nodes[a].jump != nodes[b].jump;

        a = can_jump ? nodes[a].jump : nodes[a].parent;
        b = can_jump ? nodes[b].jump : nodes[b].parent;
    }
    return a;
}

static struct ir_dominator_node child_of(const struct ir_dominator_node *nodes, ir_block_id parent)
{
    const struct ir_dominator_node *near = &nodes[parent];
    const struct ir_dominator_node *far = &nodes[near->jump];
    const bool are_even = near->depth - far->depth == far->depth - nodes[far->jump].depth;

    return (struct ir_dominator_node){parent, are_even ? far->jump : parent, near->depth + 1};
}

void ir_dominators_add(struct arena *arena, ir_dominators *tree, const struct ir_func *func,
                       ir_block_id block)
{
    const index_vector *preds = &ir_block(func, block)->preds;
    ir_block_id parent = IR_NO_INDEX;

    vector_reserve(arena, tree, func->blocks.count);
    while (tree->count < func->blocks.count)
        tree->items[tree->count++] = (struct ir_dominator_node){0};
    if (block == IR_ENTRY_BLOCK) {
        tree->items[block].depth = 1;
        return;
    }
    for (uint32_t i = 0; i < preds->count; i++) {
        const ir_block_id pred = preds->items[i];

        if (tree->items[pred].depth != 0)
            parent = parent == IR_NO_INDEX ? pred : ir_common_dominator(tree, parent, pred);
    }
    tree->items[block] = child_of(tree->items, parent == IR_NO_INDEX ? IR_ENTRY_BLOCK : parent);
}

ir_dominators ir_find_dominators(struct arena *arena, const struct ir_func *func)
{
    ir_dominators tree = {0};

    for (ir_block_id block = 0; block < func->blocks.count; block++)
        ir_dominators_add(arena, &tree, func, block);
    return tree;
}
