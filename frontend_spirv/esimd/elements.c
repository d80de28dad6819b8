/* Reads and writes one element of a vector at an index that may vary. DPC++ converts each mask that
 * invoke_simd passes in a loop of these. */
#include "frontend_spirv/esimd/thread.h"

/* Null where the ordinary handler does as well, or has an error to give. */
static const struct spirv_type *vector_with_rows(struct spirv_reader *reader,
                                                 struct spirv_inst inst, uint32_t index_word)
{
    uint64_t known;

    if (inst.word_count != index_word + 1 || spirv_is_known(reader, inst.words[index_word], &known))
        return NULL;
    const struct spirv_definition *vector = spirv_definition(reader, inst.words[OPERAND_0]);

    return esimd_has_rows(vector->value.type) && !vector->loaded_builtin ? vector->value.type
                                                                         : NULL;
}

bool esimd_extract_element(struct esimd *esimd, struct spirv_inst inst)
{
    struct spirv_reader *reader = esimd->reader;
    struct ir_builder *builder = esimd->builder;
    const struct spirv_type *type = vector_with_rows(reader, inst, OPERAND_1);

    if (!type)
        return false;
    const ir_value index = spirv_integer_operand(reader, inst.words[OPERAND_1], IR_I32, false);
    const ir_value number = ir_binary_const(builder, IR_LSHR, index, lowest_bit(esimd->lanes));
    const ir_value lane = ir_binary_const(builder, IR_AND, index, esimd->lanes - 1);
    const ir_value *rows = esimd_operand_rows(esimd, inst.words[OPERAND_0]);
    ir_value *element = esimd_room(esimd, 1);

    spirv_pick(reader, type->element, rows, esimd_row_count(esimd, type->count), number, element);
    *element = spirv_shuffle(builder, *element, lane);
    esimd_give(esimd, inst, (struct esimd_vector){element, 1, type->scalar});
    return true;
}

bool esimd_insert_element(struct esimd *esimd, struct spirv_inst inst)
{
    struct spirv_reader *reader = esimd->reader;
    struct ir_builder *builder = esimd->builder;
    const struct spirv_type *type = vector_with_rows(reader, inst, OPERAND_2);

    if (!type)
        return false;
    const ir_value element = *spirv_typed_operand(reader, inst.words[OPERAND_1], type->element);
    const ir_value index = spirv_integer_operand(reader, inst.words[OPERAND_2], IR_I32, false);
    const ir_value first = ir_binary(builder, IR_SUB, index, esimd_lane(esimd));
    ir_value *rows = esimd_rows(esimd, esimd_operand(esimd, inst.words[OPERAND_0]));

    for (uint32_t i = 0; i < esimd_row_count(esimd, type->count); i++) {
        const ir_value is_it = ir_binary_const(builder, IR_EQ, first, i * esimd->lanes);

        rows[i] = spirv_select(builder, is_it, element, rows[i]);
    }
    esimd_give(esimd, inst, esimd_refer_to(esimd, rows, type->scalar, type->count));
    return true;
}
