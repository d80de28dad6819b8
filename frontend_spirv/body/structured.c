/* Conditions and loops inside the lowering of one instruction. */
#include "frontend_spirv/body/function.h"

ir_block_id spirv_begin_if(struct ir_builder *builder, ir_value condition)
{
    const ir_block_id body = ir_add_block(builder->func), join = ir_add_block(builder->func);

    ir_branch(builder, condition, body, join);
    ir_enter_block(builder, body);
    return join;
}

void spirv_end_if(struct ir_builder *builder, ir_block_id join)
{
    ir_jump(builder, join);
    ir_enter_block(builder, join);
}

ir_value spirv_end_if_with(struct ir_builder *builder, ir_block_id join, ir_value if_entered,
                           ir_value if_skipped)
{
    spirv_end_if(builder, join);
    const ir_value phi = ir_phi(builder, spirv_ir_type(builder, if_entered), 2);

    ir_args(builder->func, phi).items[0] = if_skipped;
    ir_args(builder->func, phi).items[1] = if_entered;
    return phi;
}

ir_value spirv_loop_phi(struct ir_builder *builder, ir_value initial)
{
    if (initial == IR_NONE)
        return IR_NONE;
    const ir_value phi = ir_phi(builder, spirv_ir_type(builder, initial), 2);

    ir_args(builder->func, phi).items[0] = initial;
    return phi;
}

struct spirv_loop spirv_begin_loop(struct ir_builder *builder, ir_value counter, ir_value total)
{
    struct spirv_loop loop = {.header = ir_add_block(builder->func)};

    loop.exit = ir_add_block(builder->func);
    ir_jump(builder, loop.header);
    ir_enter_block(builder, loop.header);
    loop.counter = spirv_loop_phi(builder, counter);
    loop.total = spirv_loop_phi(builder, total);
    return loop;
}

void spirv_loop_while(struct ir_builder *builder, const struct spirv_loop *loop, ir_value condition)
{
    const ir_block_id body = ir_add_block(builder->func);

    ir_branch(builder, condition, body, loop->exit);
    ir_enter_block(builder, body);
}

void spirv_end_loop(struct ir_builder *builder, const struct spirv_loop *loop, ir_value counter,
                    ir_value total)
{
    ir_args(builder->func, loop->counter).items[1] = counter;
    if (loop->total != IR_NONE)
        ir_args(builder->func, loop->total).items[1] = total;
    ir_jump(builder, loop->header);
    ir_enter_block(builder, loop->exit);
}
