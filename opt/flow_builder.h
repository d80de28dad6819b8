/* Emits conditional code, and loops that carry one value and are tested at their end. */
#ifndef OPT_FLOW_BUILDER_H
#define OPT_FLOW_BUILDER_H

#include "ir/build/builder.h"

/* Returns the phi that holds the value. */
static inline ir_value opt_begin_loop(struct ir_builder *builder, ir_value first)
{
    const ir_block_id header = ir_add_block(builder->func);

    ir_jump(builder, header);
    ir_enter_block(builder, header);

    const ir_value phi = ir_phi(builder, ir_type_of(builder->func, first), 2);

    ir_args(builder->func, phi).items[0] = first;
    return phi;
}

static inline void opt_end_loop(struct ir_builder *builder, ir_value phi, ir_value next,
                                ir_value goes_on)
{
    const ir_block_id after = ir_add_block(builder->func);

    ir_args(builder->func, phi).items[1] = next;
    ir_branch(builder, goes_on, ir_inst(builder->func, phi)->block, after);
    ir_enter_block(builder, after);
}

/* Goes on in a block that runs only if the condition holds. Returns the block after it. */
static inline ir_block_id opt_begin_if(struct ir_builder *builder, ir_value condition)
{
    const ir_block_id body = ir_add_block(builder->func), after = ir_add_block(builder->func);

    ir_branch(builder, condition, body, after);
    ir_enter_block(builder, body);
    return after;
}

static inline void opt_end_if(struct ir_builder *builder, ir_block_id after)
{
    ir_jump(builder, after);
    ir_enter_block(builder, after);
}

#endif
