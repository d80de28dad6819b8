/* Finds the lane values that are cheaper to compute again than to spill: those that one instruction
 * makes of constants, inputs and uniform values. These then have to last as long as the result.
 *
 *     v1 = xor local_id_x<1>, 5   =>   v1 = xor rematerialisable local_id_x<1>, 5
 */
#include "regalloc/internal.h"

/* One that a loop defines may have changed by the time that it is read again. */
static void mark_invariants(const struct mir_func *func, const struct mir_block *block,
                            bool *is_invariant)
{
    for (uint32_t i = 0; i < block->insts.count; i++) {
        const struct mir_inst *inst = mir_inst(func, block->insts.items[i]);
        const struct mir_operand *def = mir_operands(func, inst);

        if (inst->def_count > 0 && mir_is_uniform_value(func, def))
            is_invariant[def->value] =
                inst->op != MIR_COPY && mir_class_of(func, def->value).size <= 2 * DWORD_BYTES;
    }
}

static bool can_rematerialise(const struct mir_func *func, const struct mir_inst *inst,
                              const bool *is_invariant)
{
    const struct mir_operand *operands = mir_operands(func, inst);

    if (inst->op != MIR_ALU || inst->test_count != 0 || inst->flags & MIR_TIED ||
        !mir_is_lane_value(func, operands) || mir_is_run(func, operands))
        return false;
    for (uint32_t k = 1; k < inst->operand_count; k++) {
        if (operands[k].kind == MIR_VALUE && !is_invariant[operands[k].value])
            return false;
    }
    return true;
}

/* Returns whether any is marked. */
static bool mark_function(struct context *ctx, struct mir_func *func, bool is_allowed)
{
    bool *is_invariant = arena_array(&ctx->scratch, bool, func->values.count);

    func->rematerialises = false;
    for (ir_block_id id = 0; id < func->block_count; id++) {
        const struct mir_block *block = &func->blocks[id];

        if (func->shape->blocks[id].loop == IR_NO_INDEX)
            mark_invariants(func, block, is_invariant);
        for (uint32_t i = 0; i < block->insts.count; i++) {
            struct mir_inst *inst = mir_inst(func, block->insts.items[i]);

            inst->flags &= (uint16_t)~MIR_REMATERIALISABLE;
            if (is_allowed && can_rematerialise(func, inst, is_invariant)) {
                inst->flags |= MIR_REMATERIALISABLE;
                func->rematerialises = true;
            }
        }
    }
    return func->rematerialises;
}

/* It keeps more uniform values alive, which there may not be room for. */
void regalloc_prefer_rematerialising(struct context *ctx, struct mir_unit *unit)
{
    const uint32_t width = unit->layout.width, grf_count = unit->layout.grf_count;
    bool has_any = false;

    for (struct mir_func *func = unit->funcs; func < unit->funcs + unit->func_count; func++) {
        if (mark_function(ctx, func, true)) {
            keep_rematerialised_sources(func);
            has_any = true;
        }
    }
    if (!has_any || regalloc_lay_out(ctx, unit, width, grf_count) != REGALLOC_CROWDED)
        return;
    for (uint32_t i = 0; i < unit->func_count; i++)
        mark_function(ctx, &unit->funcs[i], false);
    regalloc_follow_order(ctx, unit);
    regalloc_lay_out(ctx, unit, width, grf_count);
}

void keep_rematerialised_sources(struct mir_func *func)
{
    for (const struct mir_inst *inst = func->insts.items;
         inst < func->insts.items + func->insts.count; inst++) {
        const struct mir_operand *operands = mir_operands(func, inst);

        for (uint32_t k = 1; inst->flags & MIR_REMATERIALISABLE && k < inst->operand_count; k++) {
            const uint32_t source = operands[k].value, last = func->ranges[operands->value].last;

            if (operands[k].kind == MIR_VALUE)
                func->ranges[source].last = max_u32(func->ranges[source].last, last);
            else if (operands[k].kind == MIR_FIXED)
                func->fixed_last_use[source] = max_u32(func->fixed_last_use[source], last);
        }
    }
}
