/* What a thread must do once, and not once for each lane: printf, and SPIR-V's own atomics. */
#include "frontend_spirv/assembly/assembly.h"
#include "frontend_spirv/esimd/messages.h"

ir_value esimd_is_first_lane(const struct esimd *esimd)
{
    return ir_binary_const(esimd->builder, IR_EQ, esimd_lane(esimd), 0);
}

/* Each lane has its own copy of a private variable to update. */
static ir_value takes_part(struct esimd *esimd, struct spirv_inst inst)
{
    struct ir_builder *builder = esimd->builder;
    const bool has_result = inst.opcode != SpvOpAtomicStore && inst.opcode != SpvOpAtomicFlagClear;
    const uint32_t id = spirv_word(esimd->reader->module, inst, has_result ? OPERAND_0 : 1);
    const struct spirv_place place = spirv_place_of(esimd->reader, id, 1);
    const ir_value is_private =
        place.space == IR_SPACE_GENERIC && esimd_flat_space(esimd) == IR_SPACE_GENERIC
            ? ir_cast_pointer(builder, IR_IS_SPACE, IR_SPACE_PRIVATE, place.address)
            : ir_const(builder, IR_BOOL, place.space == IR_SPACE_PRIVATE);

    return ir_binary(builder, IR_OR, is_private, esimd_is_first_lane(esimd));
}

static void read_if(struct esimd *esimd, struct spirv_inst inst, ir_value condition)
{
    struct spirv_reader *reader = esimd->reader;
    struct ir_builder *builder = esimd->builder;

    visa_keep_order(builder);
    const ir_block_id join = spirv_begin_if(builder, condition);

    spirv_dispatch(reader, inst);
    const struct spirv_value result = reader->result.value;

    if (result.type) {
        const ir_value zero = ir_const(builder, spirv_ir_type(builder, *result.scalars), 0);
        const ir_value own = spirv_end_if_with(builder, join, *result.scalars, zero);

        *spirv_result(reader, result.type) = spirv_shuffle(builder, own, spirv_i32(builder, 0));
    } else {
        spirv_end_if(builder, join);
    }
    visa_keep_order(builder);
}

void esimd_read_atomic(struct esimd *esimd, struct spirv_inst inst)
{
    read_if(esimd, inst, takes_part(esimd, inst));
}

/* One lane alone cannot gather a vector's elements. */
void esimd_read_printf(struct esimd *esimd, struct spirv_inst inst)
{
    for (uint32_t at = EXTENDED_0; at < inst.word_count; at++) {
        if (esimd_has_rows(spirv_definition(esimd->reader, inst.words[at])->value.type))
            spirv_unsupported(esimd->reader->module,
                              "printf of a vector is not supported in ESIMD code");
    }
    read_if(esimd, inst, esimd_is_first_lane(esimd));
}
