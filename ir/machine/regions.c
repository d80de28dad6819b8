#include "ir/machine/regions.h"

#include "ir/build/region.h"

bool mir_region_is_well_formed(const struct mir_func *func, const struct mir_inst *inst)
{
    const struct mir_operand *result = mir_operands(func, inst), *uses = result + 1;

    if (mir_zone_of(func, result->value) != MIR_ZONE_LANE || mir_is_run(func, result) ||
        !(inst->flags & MIR_EARLY_DEFS) ||
        !ir_region_has_shape(gen_type_bytes(result->type), inst->function, inst->detail,
                             inst->operand_count - 1))
        return false;
    for (uint32_t i = 0; i + 1 < inst->operand_count; i++) {
        if (i < inst->detail
                ? uses[i].kind != MIR_VALUE && uses[i].kind != MIR_FIXED
                : uses[i].kind != MIR_IMMEDIATE ||
                      !ir_region_names_cells(uses[i].value, inst->function, inst->detail))
            return false;
    }
    return true;
}

bool mir_array_access_is_well_formed(const struct mir_func *func, const struct mir_inst *inst)
{
    const struct mir_operand *array = mir_operands(func, inst) + 1, *offset = array + 1;
    const bool is_store = inst->op == MIR_PLACE;
    const bool has_many_offsets = mir_is_lane_value(func, offset) && !offset->one_lane;

    return mir_is_run(func, array) && array->part == 0 && inst->function <= IR_MOST_WINDOW_LANES &&
           !(has_many_offsets && (is_store || inst->function > 0)) &&
           is_store == ((inst->flags & MIR_TIED) != 0);
}
