/* Hands the copies on a branch's edges to the branch itself, which predicates them. That leaves
 * their blocks empty, and saves a goto and a join: more than a few copies cost.
 *
 *     b0: branch ... to b1, b2        b0: branch ... to b1, b2
 *     b2: v3#0 = move 5          =>   b2: predicated
 *         jump to b3                      v3#0 = move 5
 *                                         jump to b3
 */
#include "emit_gen/mir_passes.h"
#include "target/target.h"

enum { MOST_FORWARD_COPIES = 4, MOST_BACKWARD_COPIES = 16 };

/* A uniform copy ignores the predicate, so it must be one that the last round may make as well. */
static bool can_predicate(const struct mir_func *func, const struct mir_inst *inst,
                          bool is_back_edge)
{
    const struct mir_operand *operands = mir_operands(func, inst);

    if (!mir_op_has(inst->op, MIR_INSERTED) ||
        (operands[0].flags | operands[1].flags) & MIR_IN_MEMORY)
        return false;
    return mir_is_lane_value(func, operands) || (is_back_edge && inst->flags & MIR_ENDS_WITH_LOOP);
}

static bool take_copies(const struct target_family *family, struct mir_func *func, ir_block_id id,
                        uint32_t way)
{
    struct mir_block *block = &func->blocks[id], *edge = &func->blocks[block->succs[way]];
    const uint32_t count = edge->insts.count - 1;
    const bool is_back_edge =
        edge->succ_count == 1 && edge->succs[0] <= id && block->succs[way] == id + 1;

    /* Without fused EUs a uniform branch is a cheap jmpi. */
    if (edge->succ_count != 1 || count == 0 ||
        count > (is_back_edge ? MOST_BACKWARD_COPIES : MOST_FORWARD_COPIES) ||
        (!is_back_edge && block->is_uniform_branch && !family->has_fused_eus))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (!can_predicate(func, mir_inst(func, edge->insts.items[i]), is_back_edge))
            return false;
    }
    edge->is_predicated = true;
    return true;
}

void gen_predicate_edge_copies(struct context *ctx, struct mir_unit *unit)
{
    uint32_t edge_count = 0;

    for (struct mir_func *func = unit->funcs; func < unit->funcs + unit->func_count; func++) {
        for (ir_block_id id = 0; id < func->block_count; id++) {
            for (uint32_t way = 0; func->blocks[id].succ_count == 2 && way < 2; way++)
                edge_count += take_copies(ctx->target->family, func, id, way);
        }
    }
    count_statistic(ctx, "edges predicated", edge_count);
}
