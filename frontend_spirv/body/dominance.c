/* Orders a function's blocks and finds their dominators, with the Semi-NCA algorithm (Georgiadis,
 * "Linear-Time Algorithms for Dominators and Related Problems"), which takes irreducible flow.
 * Nodes are the reachable blocks, numbered in depth-first pre-order. */
#include "frontend_spirv/body/cfg.h"

struct node {
    uint32_t block;
    uint32_t parent;
    uint32_t successors_left;
    uint32_t first_edge; /* 1 + an index into `edges`, or 0 */
    uint32_t semi, lowest_semi, ancestor, dominator;
    uint32_t depth, shortcut; /* in the dominator tree; the shortcut is to some ancestor */
    uint32_t next_free;       /* the dominator-tree number for its next child */
};

struct edge {
    uint32_t from, next;
};

struct search {
    struct spirv_cfg *cfg;
    struct node *nodes;
    struct edge *edges;
    uint32_t *path;
    uint32_t node_count, edge_count;
};

static uint32_t add_node(struct search *search, uint32_t block, uint32_t parent)
{
    const uint32_t node = search->node_count++;

    search->cfg->blocks.items[block].stamp = node;
    search->cfg->blocks.items[block].position = 0;
    search->nodes[node] = (struct node){
        .block = block,
        .parent = parent,
        .successors_left = search->cfg->blocks.items[block].successor_count,
        .semi = node,
        .lowest_semi = node,
        .ancestor = parent,
    };
    return node;
}

/* Leaves the post-order in cfg->order. The parent links serve as the stack. */
static void search_depth_first(struct search *search)
{
    struct spirv_cfg *cfg = search->cfg;
    uint32_t node = add_node(search, 0, IR_NO_INDEX);

    while (node != IR_NO_INDEX) {
        struct node *at = &search->nodes[node];
        const uint32_t from = node;

        if (at->successors_left == 0) {
            cfg->order[cfg->reachable_count++] = at->block;
            node = at->parent;
            continue;
        }
        const uint32_t to =
            cfg->successors
                .items[cfg->blocks.items[at->block].first_successor + --at->successors_left];
        struct spirv_block *target = &cfg->blocks.items[to];

        if (target->position == IR_NO_INDEX)
            node = add_node(search, to, from);
        target->predecessor_count++;
        search->edges[search->edge_count++] =
            (struct edge){from, search->nodes[target->stamp].first_edge};
        search->nodes[target->stamp].first_edge = search->edge_count;
    }
}

/* The least semidominator between the node and the part of the tree at or below `limit`. */
static uint32_t evaluate(struct search *search, uint32_t node, uint32_t limit)
{
    struct node *nodes = search->nodes;
    uint32_t length = 0;

    if (node <= limit)
        return node;
    for (uint32_t at = node; nodes[at].ancestor > limit; at = nodes[at].ancestor)
        search->path[length++] = at;
    while (length > 0) {
        struct node *at = &nodes[search->path[--length]];

        at->lowest_semi = min_u32(at->lowest_semi, nodes[at->ancestor].lowest_semi);
        at->ancestor = nodes[at->ancestor].ancestor;
    }
    return nodes[node].lowest_semi;
}

/* Shortcuts of skew-binary lengths make a climb take logarithmic time. */
static void attach(struct node *nodes, uint32_t node, uint32_t dominator)
{
    const struct node *above = &nodes[dominator], *far = &nodes[above->shortcut];
    const bool are_equally_long =
        above->depth - far->depth == far->depth - nodes[far->shortcut].depth;

    nodes[node].dominator = dominator;
    nodes[node].depth = above->depth + 1;
    nodes[node].shortcut = are_equally_long ? far->shortcut : dominator;
}

static void find_dominators(struct search *search)
{
    struct node *nodes = search->nodes;

    for (uint32_t node = search->node_count - 1; node > 0; node--) {
        for (uint32_t edge = nodes[node].first_edge; edge; edge = search->edges[edge - 1].next)
            nodes[node].semi =
                min_u32(nodes[node].semi, evaluate(search, search->edges[edge - 1].from, node));
        nodes[node].lowest_semi = nodes[node].semi;
    }
    for (uint32_t node = 1; node < search->node_count; node++) {
        uint32_t dominator = nodes[node].parent;

        while (dominator > nodes[node].semi)
            dominator = nodes[dominator].shortcut > nodes[node].semi ? nodes[dominator].shortcut
                                                                     : nodes[dominator].dominator;
        attach(nodes, node, dominator);
    }
}

static void number_dominator_tree(struct search *search)
{
    struct spirv_block *blocks = search->cfg->blocks.items;
    struct node *nodes = search->nodes;

    for (uint32_t node = search->node_count; node-- > 0;) {
        blocks[nodes[node].block].dominated_count++;
        if (node > 0)
            blocks[nodes[nodes[node].dominator].block].dominated_count +=
                blocks[nodes[node].block].dominated_count;
    }
    nodes[0].next_free = 1;
    for (uint32_t node = 1; node < search->node_count; node++) {
        struct spirv_block *block = &blocks[nodes[node].block];

        block->first_dominated = nodes[nodes[node].dominator].next_free;
        nodes[nodes[node].dominator].next_free += block->dominated_count;
        nodes[node].next_free = block->first_dominated + 1;
    }
}

static bool has_only_natural_loops(const struct spirv_cfg *cfg)
{
    for (uint32_t position = 0; position < cfg->reachable_count; position++) {
        const struct spirv_block *block = &cfg->blocks.items[cfg->order[position]];

        for (uint32_t i = 0; i < block->successor_count; i++) {
            const uint32_t to = cfg->successors.items[block->first_successor + i];

            if (cfg->blocks.items[to].position <= position &&
                !spirv_dominates(cfg, to, cfg->order[position]))
                return false;
        }
    }
    return true;
}

void spirv_order_blocks(struct spirv_cfg *cfg, struct arena *arena)
{
    cfg->order = arena_raw_array(arena, uint32_t, cfg->blocks.count);
    const struct arena_mark mark = arena_save(arena);
    struct search search = {
        .cfg = cfg,
        .nodes = arena_raw_array(arena, struct node, cfg->blocks.count),
        .edges = arena_raw_array(arena, struct edge, cfg->successors.count),
        .path = arena_raw_array(arena, uint32_t, cfg->blocks.count),
    };

    search_depth_first(&search);
    for (uint32_t low = 0, high = cfg->reachable_count - 1; low < high; low++, high--) {
        const uint32_t block = cfg->order[low];

        cfg->order[low] = cfg->order[high];
        cfg->order[high] = block;
    }
    for (uint32_t position = 0; position < cfg->reachable_count; position++)
        cfg->blocks.items[cfg->order[position]].position = position;
    find_dominators(&search);
    number_dominator_tree(&search);
    cfg->is_reducible = has_only_natural_loops(cfg);
    arena_restore(arena, mark);
}
