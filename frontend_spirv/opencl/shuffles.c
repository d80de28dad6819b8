/* The instructions that read another lane. */
#include "frontend_spirv/body/function.h"

void spirv_check_lane_type(const struct spirv_reader *reader, const struct spirv_type *type)
{
    if (!spirv_is_made_of(type, TYPE_INT) && !spirv_is_made_of(type, TYPE_FLOAT) &&
        !spirv_is_made_of(type, TYPE_BOOL) && type->kind != TYPE_POINTER)
        spirv_invalid(reader->module, "the value is not a scalar or a vector");
}

static ir_value *shuffle_operand(struct spirv_reader *reader, struct spirv_inst inst, uint32_t at,
                                 ir_value source)
{
    const struct spirv_type *type = spirv_result_type(reader, inst);
    const ir_value *values = spirv_typed_operand(reader, inst.words[at], type);

    spirv_check_lane_type(reader, type);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++)
        results[i] = spirv_shuffle(&reader->builder, values[i], source);
    return results;
}

void spirv_read_group_shuffle(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const ir_value lane = spirv_query(builder, IR_QUERY_SUB_GROUP_LOCAL_ID);
    ir_value source = spirv_integer_operand(reader, inst.words[OPERAND_2], IR_I32, false);
    const uint32_t cluster =
        inst.word_count > OPERAND_3 ? spirv_cluster_size(reader, inst.words[OPERAND_3]) : 0;

    spirv_require_sub_group(reader, inst);
    if (inst.opcode == SpvOpGroupNonUniformShuffleXor)
        source = ir_binary(builder, IR_XOR, lane, source);
    else if (inst.opcode == SpvOpGroupNonUniformShuffleUp)
        source = ir_binary(builder, IR_SUB, lane, source);
    else if (inst.opcode != SpvOpGroupNonUniformShuffle)
        source = ir_binary(builder, IR_ADD, lane, source);
    if (cluster)
        source = spirv_merge_bits(builder, spirv_i32(builder, cluster - 1), source, lane);
    shuffle_operand(reader, inst, OPERAND_1, source);
}

/* Up and down read from two values laid end to end. */
void spirv_read_intel_shuffle(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const ir_value lane = spirv_query(builder, IR_QUERY_SUB_GROUP_LOCAL_ID);
    const ir_value operand =
        spirv_integer_operand(reader, inst.words[inst.word_count - 1], IR_I32, false);

    if (inst.opcode == SpvOpSubgroupShuffleINTEL || inst.opcode == SpvOpSubgroupShuffleXorINTEL) {
        shuffle_operand(reader, inst, OPERAND_0,
                        inst.opcode == SpvOpSubgroupShuffleINTEL
                            ? operand
                            : ir_binary(builder, IR_XOR, lane, operand));
        return;
    }
    const bool is_down = inst.opcode == SpvOpSubgroupShuffleDownINTEL;
    const ir_value source = ir_binary(builder, is_down ? IR_ADD : IR_SUB, lane, operand);
    const ir_value is_in_first =
        is_down
            ? ir_binary(builder, IR_ULT, source, spirv_query(builder, IR_QUERY_SUB_GROUP_MAX_SIZE))
            : ir_binary_const(builder, IR_SLT, source, 0);
    const ir_value *first = shuffle_operand(reader, inst, OPERAND_0, source);
    ir_value *results = shuffle_operand(reader, inst, OPERAND_1, source);

    for (uint32_t i = 0; i < reader->result.value.type->count; i++)
        results[i] = spirv_select(builder, is_in_first, first[i], results[i]);
}
