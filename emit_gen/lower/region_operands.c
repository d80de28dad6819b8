/* Lets integer arithmetic read a region where it lies, so that it needs no move. That depends on
 * the registers, so it is decided here: the users get packed operands in the source's slot.
 *
 *     v2#5:ub = region v1#0:ud, (bytes 16 to 31)
 *     v3#6:d = and v2#5!:ub, 15                    =>   and (16) r16:d r10.16<1>:ub 15
 */
#include "emit_gen/lower/region_operands.h"

enum { MOST_SCANNED = 96, MOST_USES = 4 };

/* Bytes of the register file. */
struct extent {
    uint32_t first, end;
};

static bool is_in_lane_zone(const struct mir_func *func, const struct mir_operand *operand)
{
    return operand->kind == MIR_VALUE && mir_zone_of(func, operand->value) == MIR_ZONE_LANE &&
           !(operand->flags & (MIR_IN_MEMORY | MIR_ACCUMULATOR));
}

static bool may_overwrite(const struct lowering *lowering, const struct mir_inst *inst,
                          struct extent extent)
{
    const struct mir_operand *defs = mir_operands(lowering->func, inst);

    for (uint32_t k = 0; k < inst->def_count; k++) {
        if (!is_in_lane_zone(lowering->func, &defs[k]))
            continue;
        const uint32_t first = (uint32_t)locate(lowering, &defs[k]).first.byte;
        const uint32_t parts = mir_class_of(lowering->func, defs[k].value).size;

        if (first < extent.end &&
            extent.first < first + parts * lowering->layout->width * DWORD_BYTES)
            return true;
    }
    return inst->op == MIR_SWAP || mir_op_has(inst->op, MIR_PINNED);
}

/* R6 and R10: it writes integer dwords, and only its first source can be a byte. */
static bool takes_region(const struct mir_func *func, const struct mir_inst *inst, uint32_t index,
                         enum gen_type type)
{
    const struct mir_operand *operands = mir_operands(func, inst), *use = &operands[index];

    if (inst->op != MIR_ALU || inst->flags & MIR_TIED || inst->test_count ||
        !is_in_lane_zone(func, operands) || (operands->type != GEN_D && operands->type != GEN_UD) ||
        gen_type_is_float(use->type) || gen_type_bytes(use->type) < gen_type_bytes(type) ||
        use->offset_bytes || use->one_lane || (type == GEN_UB && index > 1))
        return false;
    switch (inst->opcode) {
    case GEN_MOV:
    case GEN_ADD:
    case GEN_SEL:
    case GEN_AND:
    case GEN_OR:
    case GEN_XOR:
    case GEN_SHL:
    case GEN_SHR: return true;
    default: return false;
    }
}

/* Returns how many there are, or 0 unless all can read the extent, and do so before it changes. */
static uint32_t find_uses(const struct lowering *lowering, mir_value value, enum gen_type type,
                          struct extent extent, struct mir_operand **uses)
{
    const struct mir_func *func = lowering->func;
    const index_vector *insts = &func->blocks[lowering->block].insts;
    uint32_t count = 0;
    bool is_dead = false;

    for (uint32_t i = lowering->index + 1; !is_dead; i++) {
        const struct mir_inst *inst = mir_inst(func, insts->items[i]);
        struct mir_operand *operands = mir_operands(func, inst);

        if (i - lowering->index > MOST_SCANNED || may_overwrite(lowering, inst, extent))
            return 0;
        for (uint32_t k = inst->def_count; k < inst->operand_count; k++) {
            if (operands[k].kind != MIR_VALUE || operands[k].value != value)
                continue;
            if (count == MOST_USES || !takes_region(func, inst, k, type))
                return 0;
            uses[count++] = &operands[k];
            is_dead |= operands[k].flags & MIR_LAST_USE;
        }
    }
    return count;
}

bool fold_region_into_users(const struct lowering *lowering, const struct mir_inst *inst,
                            struct gen_operand line)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const uint32_t first = (uint32_t)line.byte, size = gen_type_bytes(line.type);
    struct mir_operand *uses[MOST_USES], view = operands[1];

    for (uint32_t k = 1; k <= inst->detail; k++) {
        if (!is_in_lane_zone(lowering->func, &operands[k]))
            return false;
        view = operands[k].slot < view.slot ? operands[k] : view;
    }
    const struct extent extent = {first, first + lowering->layout->width * size};
    const uint32_t count = find_uses(lowering, operands->value, line.type, extent, uses);
    const uint32_t view_byte = (uint32_t)locate(lowering, &view).first.byte;

    view.offset_bytes += first - view_byte;
    view.flags = MIR_PACKED;
    for (uint32_t i = 0; i < count; i++) {
        view.type = gen_type_bytes(uses[i]->type) == size ? uses[i]->type : line.type;
        view.modifiers = uses[i]->modifiers;
        *uses[i] = view;
    }
    return count > 0;
}
