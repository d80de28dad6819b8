/* Follows the demand for slots along a function, for reports and warnings. */
#include "regalloc/internal.h"

static uint32_t lane_bytes(const struct mir_func *func, mir_value value)
{
    return mir_class_of(func, value).size * mir_zone_lane_bytes(mir_zone_of(func, value));
}

static uint32_t live_after(const struct mir_func *func, const struct mir_inst *inst,
                           uint32_t live_bytes)
{
    const struct mir_operand *operands = mir_operands(func, inst);

    for (uint32_t k = 0; k < (inst->op == MIR_PHI ? 1 : inst->operand_count); k++) {
        if (!mir_is_lane_value(func, &operands[k]))
            continue;
        if (k < inst->def_count)
            live_bytes += lane_bytes(func, operands[k].value);
        if (operands[k].flags & MIR_LAST_USE)
            live_bytes -= lane_bytes(func, operands[k].value);
    }
    return live_bytes;
}

uint32_t regalloc_trace_pressure(struct arena *arena, const struct mir_func *func,
                                 index_vector *trace)
{
    uint32_t line = 0, peak_line = 0, peak_bytes = 0;

    for (ir_block_id id = 0; id < func->block_count; id++) {
        const struct mir_block *block = &func->blocks[id];
        uint32_t live_bytes = block->live_in ? mir_lane_bytes(block->live_in->slots) : 0;

        for (uint32_t i = 0; i < block->insts.count; i++) {
            const struct mir_inst *inst = mir_inst(func, block->insts.items[i]);

            live_bytes = live_after(func, inst, live_bytes);
            line = inst->line ? inst->line : line;
            if (live_bytes > peak_bytes) {
                peak_bytes = live_bytes;
                peak_line = line;
            }
            vector_push(arena, trace, live_bytes);
        }
    }
    return peak_line;
}
