/* OpBitcast between vectors, and between a mask and an integer. */
#include "frontend_spirv/esimd/messages.h"

static ir_value pack_mask(struct esimd *esimd, struct esimd_vector mask, enum ir_type type)
{
    struct ir_builder *builder = esimd->builder;
    ir_value bits = ir_const(builder, type, 0);

    for (uint32_t first = 0; first < mask.count; first += esimd->lanes) {
        const ir_value ballot = ir_unary(builder, IR_BALLOT, esimd_row(esimd, mask, first));
        const ir_value part =
            ir_binary_const(builder, IR_SHL, ir_resize(builder, type, ballot, false), first);

        bits = ir_binary(builder, IR_OR, bits, part);
    }
    return bits;
}

static struct esimd_vector unpack_mask(struct esimd *esimd, ir_value bits, uint32_t count)
{
    struct ir_builder *builder = esimd->builder;
    ir_value *rows = esimd_room(esimd, esimd_row_count(esimd, count));

    for (uint32_t i = 0; i < esimd_row_count(esimd, count); i++) {
        const ir_value part = ir_resize(
            builder, IR_I32, ir_binary_const(builder, IR_LSHR, bits, i * esimd->lanes), false);
        const ir_value own = ir_binary(builder, IR_LSHR, part, esimd_lane(esimd));

        rows[i] = ir_binary_const(builder, IR_NE, ir_binary_const(builder, IR_AND, own, 1), 0);
    }
    return esimd_refer_to(esimd, rows, IR_BOOL, count);
}

bool esimd_read_bitcast(struct esimd *esimd, struct spirv_inst inst)
{
    const struct spirv_type *to = spirv_result_type(esimd->reader, inst);
    const struct spirv_type *from =
        spirv_definition(esimd->reader, inst.words[OPERAND_0])->value.type;
    const bool packs = spirv_is_made_of(from, TYPE_BOOL) && to->kind == TYPE_INT;
    const bool unpacks = spirv_is_made_of(to, TYPE_BOOL) && from->kind == TYPE_INT;

    if ((!esimd_has_rows(from) && !esimd_has_rows(to)) ||
        !(packs || unpacks || (esimd_has_numbers(from) && esimd_has_numbers(to))) ||
        from->count * ir_type_bits(from->scalar) != to->count * ir_type_bits(to->scalar))
        return false;
    const struct esimd_vector value = esimd_operand(esimd, inst.words[OPERAND_0]);

    if (packs)
        *spirv_result(esimd->reader, to) = pack_mask(esimd, value, to->scalar);
    else if (unpacks)
        esimd_give(esimd, inst, unpack_mask(esimd, *value.elements, to->count));
    else
        esimd_give(esimd, inst, esimd_cast(esimd, value, to->scalar));
    return true;
}
