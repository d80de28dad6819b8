/* The forms of the instructions that move elements between lanes by a table or a window. */
#ifndef IR_MIR_REGIONS_H
#define IR_MIR_REGIONS_H

#include "ir/machine/mir.h"

/* Like a source of arithmetic, such an operand may name one lane. */
static inline bool mir_is_window_offset(const struct mir_inst *inst, uint32_t index)
{
    return (inst->op == MIR_PICK || inst->op == MIR_PLACE) && inst->function > 0 && index == 2;
}

bool mir_region_is_well_formed(const struct mir_func *func, const struct mir_inst *inst);
/* Takes a PICK or a PLACE. */
bool mir_array_access_is_well_formed(const struct mir_func *func, const struct mir_inst *inst);

#endif
