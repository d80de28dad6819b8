#include "opt/loop/foresight.h"

#include "ir/analysis/counters.h"

static bool ends_only_at_latch(const struct ir_func *func, const struct ir_loop_info *nest,
                               const struct simple_loop *loop)
{
    for (ir_block_id id = loop->header; id <= loop->latch; id++) {
        const struct ir_block *block = ir_block(func, id);
        uint32_t inside_count = 0;

        for (uint32_t i = 0; i < block->succ_count; i++)
            inside_count += ir_loop_contains(nest, loop->header, block->succs[i]);
        if (block->succ_count != inside_count + (id == loop->latch))
            return false;
    }
    return true;
}

bool opt_find_simple_loop(const struct ir_func *func, const struct ir_loop_info *nest,
                          ir_block_id id, uint32_t most_insts, struct simple_loop *loop)
{
    const struct ir_block *header = ir_block(func, id);

    if (nest[id].loop != id || header->preds.count != 2)
        return false;
    *loop = (struct simple_loop){.header = id,
                                 .latch = nest[id].last,
                                 .entry = header->preds.items[0] >= id,
                                 .first = header->insts.items[0],
                                 .end = ir_terminator(func, nest[id].last) + 1};
    return header->preds.items[1 - loop->entry] == loop->latch &&
           loop->end - loop->first <= most_insts && ends_only_at_latch(func, nest, loop);
}

void opt_foresee(struct arena *arena, const struct ir_func *func, struct simple_loop *loop)
{
    loop->is_foreseen = arena_array(arena, bool, loop->end - loop->first);
    for (ir_value value = loop->first; value < loop->end; value++) {
        const struct ir_inst *inst = ir_inst(func, value);
        const struct ir_args args = ir_args(func, value);
        bool is_foreseen = ir_op_has(inst->op, IR_PURE) && inst->type != IR_TUPLE;
        struct ir_counter counter;

        for (uint32_t i = 0; is_foreseen && i < args.count; i++)
            is_foreseen = opt_is_foreseen(loop, args.items[i]);
        if (inst->op == IR_PHI && inst->block == loop->header)
            is_foreseen = ir_find_counter(func, value, &counter) && counter.has_invariant_step;
        loop->is_foreseen[value - loop->first] = is_foreseen;
    }
}

bool opt_is_foreseen_load(const struct ir_func *func, const struct simple_loop *loop,
                          ir_value value)
{
    const struct ir_inst *inst = ir_inst(func, value);

    return inst->op == IR_LOAD && inst->block == loop->header && !(inst->flags & IR_VOLATILE) &&
           inst->args[0] >= loop->first && opt_is_foreseen(loop, inst->args[0]);
}
