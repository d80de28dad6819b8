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

enum { MAX_MERGED_STRIDE = 8, NO_STRIDE = 1 << 15 };

static int32_t small_constant(const struct ir_func *func, ir_value value)
{
    const struct ir_inst *inst = ir_inst(func, value);
    const int64_t number = sign_extend(inst->imm.bits, 32);

    return inst->op == IR_CONST && number > -NO_STRIDE && number < NO_STRIDE ? (int32_t)number
                                                                             : NO_STRIDE;
}

/* By how much the value grows in an iteration, given the same for its operands. It may be wrong
 * where a sum wraps. */
static int32_t stride_of(const struct ir_func *func, const struct simple_loop *loop,
                         const int32_t *strides, ir_value value)
{
    const struct ir_inst *inst = ir_inst(func, value);
    struct ir_counter counter;

    if (inst->op == IR_PHI)
        return inst->block == loop->header && ir_find_counter(func, value, &counter)
                   ? small_constant(func, counter.step)
                   : NO_STRIDE;
    if (!ir_op_has(inst->op, IR_PURE) || ir_op_infos[inst->op].arg_count > 2)
        return NO_STRIDE;
    const int32_t a = inst->args[0] < loop->first ? 0 : strides[inst->args[0] - loop->first];
    const int32_t b = inst->args[1] < loop->first ? 0 : strides[inst->args[1] - loop->first];
    const int32_t factor = small_constant(func, inst->args[1]);

    if (a == NO_STRIDE || b == NO_STRIDE)
        return NO_STRIDE;
    switch (inst->op) {
    case IR_ADD:
    case IR_OFFSET: return a + b;
    case IR_SUB: return a - b;
    case IR_SEXT:
    case IR_ZEXT:
    case IR_TRUNC: return a;
    case IR_MUL: return b == 0 ? a * factor : NO_STRIDE;
    case IR_SHL:
        return a == 0 && b == 0 ? 0 : factor >= 0 && factor < 15 ? a * (1 << factor) : NO_STRIDE;
    default: return a == 0 && b == 0 ? 0 : NO_STRIDE;
    }
}

bool opt_walks_memory(struct arena *arena, const struct ir_func *func,
                      const struct simple_loop *loop, enum ir_op op)
{
    int32_t *strides = arena_raw_array(arena, int32_t, loop->end - loop->first);

    for (ir_value value = loop->first; value < loop->end; value++) {
        const struct ir_inst *inst = ir_inst(func, value);
        const int32_t stride = stride_of(func, loop, strides, value);

        strides[value - loop->first] =
            stride > -NO_STRIDE && stride < NO_STRIDE ? stride : NO_STRIDE;
        if (inst->op != op || inst->imm.access.space == IR_SPACE_PRIVATE ||
            ir_args(func, value).items[0] < loop->first)
            continue;
        const int32_t bytes = strides[ir_args(func, value).items[0] - loop->first];

        if (bytes != 0 && bytes >= -MAX_MERGED_STRIDE && bytes <= MAX_MERGED_STRIDE)
            return true;
    }
    return false;
}
