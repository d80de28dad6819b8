/* The control-flow graph of a SPIR-V function, found before its instructions are read. */
#ifndef FRONTEND_SPIRV_CFG_H
#define FRONTEND_SPIRV_CFG_H

#include "frontend_spirv/module/module.h"

struct spirv_block {
    uint32_t label;
    uint32_t offset, terminator_offset;
    uint32_t first_successor, successor_count; /* in `successors`; each is listed once */
    uint32_t predecessor_count;                /* of reachable blocks */
    uint32_t position;                         /* in `order`; IR_NO_INDEX if unreachable */
    uint32_t first_dominated,
        dominated_count; /* a range of dominator-tree numbers; its own is first */
    uint32_t stamp;      /* for whoever walks the graph */

    ir_block_id ir;
    uint32_t *sources; /* the block that each IR predecessor comes from */
    uint32_t source_count;
};

struct spirv_cfg {
    VECTOR(struct spirv_block) blocks; /* in file order, so the entry is first */
    index_vector successors;
    uint32_t *order; /* the reachable blocks, in reverse post-order */
    uint32_t reachable_count;
    bool is_reducible;
};

/* Defines the function's labels. `offset` is that of its OpFunction. Allocates in the scratch
 * arena. */
void spirv_find_cfg(struct spirv_cfg *cfg, struct spirv_module *module, uint32_t offset,
                    uint32_t end_offset);
uint32_t spirv_block_of(const struct spirv_cfg *cfg, const struct spirv_module *module,
                        uint32_t label);
/* How many words a case of this OpSwitch takes, its label included. */
uint32_t spirv_case_words(const struct spirv_module *module, struct spirv_inst inst);

/* Sets `order`, `is_reducible`, and each block's position, predecessor count and dominance. */
void spirv_order_blocks(struct spirv_cfg *cfg, struct arena *arena);

/* Both blocks are reachable. */
static inline bool spirv_dominates(const struct spirv_cfg *cfg, uint32_t a, uint32_t b)
{
    const struct spirv_block *blocks = cfg->blocks.items;

    return blocks[b].first_dominated - blocks[a].first_dominated < blocks[a].dominated_count;
}

#endif
