/* Orders blocks: a reverse post-order in which each loop is contiguous. */
#include "ir/build/tidy.h"

/* Indexed by position in the plain reverse post-order, which the fields are too. */
struct nesting {
    uint32_t header; /* of the innermost loop around the block, not counting its own; 0: none */
    uint32_t leader; /* union-find: the outermost header found so far */
    uint32_t size;   /* in blocks, with the loop that it heads */
    uint32_t next_place;
};

static void find_reverse_post_order(struct arena *arena, const struct ir_func *func,
                                    struct ir_order *order)
{
    const uint32_t total = func->blocks.count;
    ir_block_id *blocks = arena_raw_array(arena, ir_block_id, total);
    uint32_t *position = arena_raw_array(arena, uint32_t, total);
    uint32_t depth = 0, first = total;

    /* The stack grows from the front of `blocks` and the result from its back. Until a block is
     * finished, `position` counts the successors that it has left. */
    memset(position, 0xff, total * sizeof *position);
    blocks[depth++] = IR_ENTRY_BLOCK;
    position[IR_ENTRY_BLOCK] = ir_block(func, IR_ENTRY_BLOCK)->succ_count;
    while (depth > 0) {
        const ir_block_id block = blocks[depth - 1];

        if (position[block] == 0) {
            depth--;
            blocks[--first] = block;
            continue;
        }

        const ir_block_id succ = ir_block(func, block)->succs[--position[block]];

        if (position[succ] == IR_NO_INDEX) {
            position[succ] = ir_block(func, succ)->succ_count;
            blocks[depth++] = succ;
        }
    }
    *order = (struct ir_order){blocks + first, total - first, position};
    for (uint32_t i = 0; i < order->count; i++)
        position[order->blocks[i]] = i;
}

static uint32_t find_leader(struct nesting *nest, uint32_t at)
{
    while (nest[at].leader != at) {
        nest[at].leader = nest[nest[at].leader].leader;
        at = nest[at].leader;
    }
    return at;
}

/* Walks back from the latches. Getting past the header shows a second entry. */
static bool gather_loop(const struct ir_func *func, const struct ir_order *order,
                        struct nesting *nest, uint32_t *pending, uint32_t header)
{
    uint32_t pending_count = 0;

    pending[pending_count++] = header;
    while (pending_count > 0) {
        const uint32_t at = pending[--pending_count];
        const index_vector *preds = &ir_block(func, order->blocks[at])->preds;

        for (uint32_t i = 0; i < preds->count; i++) {
            const uint32_t pred = order->position[preds->items[i]];

            if (pred == IR_NO_INDEX || (at == header && pred < header))
                continue;
            if (pred < header)
                return false;

            const uint32_t member = find_leader(nest, pred);

            if (member == header)
                continue;
            nest[member].leader = nest[member].header = header;
            nest[header].size += nest[member].size;
            pending[pending_count++] = member;
        }
    }
    return true;
}

bool ir_find_order(struct arena *arena, const struct ir_func *func, struct ir_order *order)
{
    find_reverse_post_order(arena, func, order);

    struct nesting *nest = arena_raw_array(arena, struct nesting, order->count);
    uint32_t *spare = arena_raw_array(arena, uint32_t, order->count);

    for (uint32_t at = 0; at < order->count; at++)
        nest[at] = (struct nesting){.leader = at, .size = 1, .next_place = 1};
    for (uint32_t at = order->count - 1; at > 0; at--) {
        if (!gather_loop(func, order, nest, spare, at))
            return false;
    }
    /* Each loop takes a range out of the one around it, and the entry stands for the outermost. */
    spare[0] = IR_ENTRY_BLOCK;
    for (uint32_t at = 1; at < order->count; at++) {
        const uint32_t place = nest[nest[at].header].next_place;

        nest[nest[at].header].next_place += nest[at].size;
        nest[at].next_place = place + 1;
        spare[place] = order->blocks[at];
        order->position[order->blocks[at]] = place;
    }
    order->blocks = spare;
    return true;
}
