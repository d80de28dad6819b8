/* Loops that end only at their bottom, and what can be known of an iteration before it runs. */
#ifndef OPT_FORESIGHT_H
#define OPT_FORESIGHT_H

#include "ir/analysis/loops.h"

struct simple_loop {
    ir_block_id header, latch;
    uint32_t entry;      /* which of the header's two predecessors comes from outside */
    ir_value first, end; /* its instructions */
    bool *is_foreseen;   /* per instruction, after opt_foresee() */
};

/* Whether the block heads such a loop, with one way in and at most that many instructions. */
bool opt_find_simple_loop(const struct ir_func *func, const struct ir_loop_info *nest,
                          ir_block_id id, uint32_t most_insts, struct simple_loop *loop);

/* steps.c */
void opt_hoist_steps(struct context *ctx, struct ir_func *func);

/* Finds the values that follow from counters and invariants by arithmetic alone. */
void opt_foresee(struct arena *arena, const struct ir_func *func, struct simple_loop *loop);

static inline bool opt_is_foreseen(const struct simple_loop *loop, ir_value value)
{
    return value < loop->first || loop->is_foreseen[value - loop->first];
}

/* Whether it is an ordinary load that every iteration starts with, from a new, foreseen address. */
bool opt_is_foreseen_load(const struct ir_func *func, const struct simple_loop *loop,
                          ir_value value);

/* Whether one of its accesses of that operation moves on by so few bytes that those of several
 * iterations could merge. */
bool opt_walks_memory(struct arena *arena, const struct ir_func *func,
                      const struct simple_loop *loop, enum ir_op op);

static inline ir_value opt_carried_by(const struct ir_func *func, const struct simple_loop *loop,
                                      ir_value phi)
{
    return ir_args(func, phi).items[1 - loop->entry];
}

static inline uint32_t opt_loaded_dwords(const struct ir_inst *load)
{
    return load->imm.access.count * divide_rounding_up(ir_type_bytes(load->imm.access.element), 4);
}

#endif
