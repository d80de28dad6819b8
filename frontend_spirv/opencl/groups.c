/* The group instructions that vote, broadcast and reduce. Word 3 of each is its scope. */
#include "frontend_spirv/body/function.h"

enum { SCOPE = OPERAND_0, MAX_LANES = 32, BALLOT_WORDS = 4 };

void spirv_require_sub_group(struct spirv_reader *reader, struct spirv_inst inst)
{
    if (spirv_is_work_group_scope(reader, inst.words[SCOPE]))
        spirv_unsupported(reader->module, "only the Subgroup scope is supported");
}

/* OpenCL has no non-uniform instructions for work-groups: their barriers need every work-item. */
static bool spans_work_group(struct spirv_reader *reader, struct spirv_inst inst)
{
    if (inst.opcode >= SpvOpGroupNonUniformElect && inst.opcode <= SpvOpGroupNonUniformQuadSwap)
        spirv_require_sub_group(reader, inst);
    return spirv_is_work_group_scope(reader, inst.words[SCOPE]);
}

static ir_value differs_from_first_lane(struct spirv_reader *reader, uint32_t id)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_value value = spirv_operand(reader, id);
    const ir_value first = spirv_first_active_lane(builder);
    ir_value differs = ir_const(builder, IR_BOOL, false);

    spirv_check_lane_type(reader, value.type);
    const enum ir_op test = value.type->scalar == IR_BOOL          ? IR_XOR
                            : ir_type_is_float(value.type->scalar) ? IR_FNE
                                                                   : IR_NE;

    for (uint32_t i = 0; i < value.type->count; i++)
        differs = ir_binary(builder, IR_OR, differs,
                            ir_binary(builder, test, value.scalars[i],
                                      spirv_shuffle(builder, value.scalars[i], first)));
    return differs;
}

/* "All" is "none fails". */
void spirv_read_group_vote(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_BOOL, 1);
    const bool is_any = inst.opcode == SpvOpGroupAny || inst.opcode == SpvOpGroupNonUniformAny;
    ir_value sought;

    if (inst.opcode == SpvOpGroupNonUniformAllEqual) {
        sought = differs_from_first_lane(reader, inst.words[OPERAND_1]);
    } else {
        sought = *spirv_typed_operand(reader, inst.words[OPERAND_1], type);
        if (!is_any)
            sought = ir_unary(builder, IR_NOT, sought);
    }
    const ir_value found =
        spans_work_group(reader, inst)
            ? spirv_reduce_work_group(builder, sought, (struct ir_reduction){.op = IR_OR})
            : ir_binary_const(builder, IR_NE, ir_unary(builder, IR_BALLOT, sought), 0);

    *spirv_result(reader, type) = is_any ? found : ir_unary(builder, IR_NOT, found);
}

/* A scalar id is a linear one. */
static ir_value has_local_id(struct spirv_reader *reader, uint32_t id)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_value local_id = spirv_components(reader, id, TYPE_INT, 0);
    ir_value matches = ir_const(builder, IR_BOOL, true);

    for (uint32_t i = 0; i < local_id.type->count; i++) {
        const ir_value own =
            local_id.type->count == 1
                ? spirv_query(builder, IR_QUERY_LOCAL_LINEAR_ID)
                : ir_workitem(builder, IR_I32, IR_QUERY_LOCAL_ID, spirv_i32(builder, i));

        matches = ir_binary(
            builder, IR_AND, matches,
            ir_binary(builder, IR_EQ, own, ir_resize(builder, IR_I32, local_id.scalars[i], false)));
    }
    return matches;
}

void spirv_read_group_broadcast(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_result_type(reader, inst);
    const ir_value *values = spirv_typed_operand(reader, inst.words[OPERAND_1], type);
    const bool is_work_group = spans_work_group(reader, inst);
    ir_value source;

    spirv_check_lane_type(reader, type);
    if (inst.opcode == SpvOpGroupNonUniformBroadcastFirst)
        source = spirv_first_active_lane(builder);
    else if (is_work_group)
        source = has_local_id(reader, inst.words[OPERAND_2]);
    else
        source = spirv_integer_operand(reader, inst.words[OPERAND_2], IR_I32, false);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++)
        results[i] = is_work_group ? spirv_broadcast_in_work_group(builder, values[i], source)
                                   : spirv_shuffle(builder, values[i], source);
}

static enum ir_op reduction_op(uint32_t opcode, enum spirv_type_kind *kind)
{
#define BOTH(name, suffix, op, type_kind) \
    case SpvOpGroup##name##suffix:        \
    case SpvOpGroupNonUniform##name: *kind = type_kind; return op
    switch (opcode) {
        BOTH(IAdd, , IR_ADD, TYPE_INT);
        BOTH(IMul, KHR, IR_MUL, TYPE_INT);
        BOTH(SMin, , IR_SMIN, TYPE_INT);
        BOTH(UMin, , IR_UMIN, TYPE_INT);
        BOTH(SMax, , IR_SMAX, TYPE_INT);
        BOTH(UMax, , IR_UMAX, TYPE_INT);
        BOTH(BitwiseAnd, KHR, IR_AND, TYPE_INT);
        BOTH(BitwiseOr, KHR, IR_OR, TYPE_INT);
        BOTH(BitwiseXor, KHR, IR_XOR, TYPE_INT);
        BOTH(FAdd, , IR_FADD, TYPE_FLOAT);
        BOTH(FMul, KHR, IR_FMUL, TYPE_FLOAT);
        BOTH(FMin, , IR_FMIN, TYPE_FLOAT);
        BOTH(FMax, , IR_FMAX, TYPE_FLOAT);
        BOTH(LogicalAnd, KHR, IR_AND, TYPE_BOOL);
        BOTH(LogicalOr, KHR, IR_OR, TYPE_BOOL);
    default: *kind = TYPE_BOOL; return IR_XOR;
    }
#undef BOTH
}

static enum ir_scan read_scan(const struct spirv_reader *reader, uint32_t operation)
{
    switch (operation) {
    case SpvGroupOperationReduce:
    case SpvGroupOperationClusteredReduce: return IR_SCAN_REDUCE;
    case SpvGroupOperationInclusiveScan: return IR_SCAN_INCLUSIVE;
    case SpvGroupOperationExclusiveScan: return IR_SCAN_EXCLUSIVE;
    default:
        spirv_unsupported(reader->module, "the group operation %u is not supported", operation);
    }
}

uint32_t spirv_cluster_size(struct spirv_reader *reader, uint32_t id)
{
    uint64_t size;

    if (!spirv_is_known(reader, id, &size) || !is_power_of_two(size))
        spirv_invalid(reader->module, "the cluster size is not a constant power of two");
    return size < MAX_LANES ? (uint32_t)size : 0;
}

void spirv_read_group_arithmetic(struct spirv_reader *reader, struct spirv_inst inst)
{
    enum spirv_type_kind kind;
    struct ir_reduction how = {.op = (uint8_t)reduction_op(inst.opcode, &kind),
                               .scan = (uint8_t)read_scan(reader, inst.words[OPERAND_1])};
    const struct spirv_type *type = spirv_result_of(reader, inst, kind, 0);
    const ir_value *values = spirv_typed_operand(reader, inst.words[OPERAND_2], type);
    const bool is_work_group = spans_work_group(reader, inst);

    if (inst.words[OPERAND_1] == SpvGroupOperationClusteredReduce) {
        spirv_require_sub_group(reader, inst);
        how.cluster =
            (uint8_t)spirv_cluster_size(reader, spirv_word(reader->module, inst, OPERAND_3));
    }
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++) {
        if (how.cluster == 1)
            results[i] = values[i];
        else if (is_work_group)
            results[i] = spirv_reduce_work_group(&reader->builder, values[i], how);
        else
            results[i] = spirv_reduce_lanes(&reader->builder, values[i], how);
    }
}

void spirv_read_elect(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const ir_value lane = spirv_query(builder, IR_QUERY_SUB_GROUP_LOCAL_ID);

    spirv_require_sub_group(reader, inst);
    *spirv_result(reader, spirv_result_of(reader, inst, TYPE_BOOL, 1)) =
        ir_binary(builder, IR_EQ, lane, spirv_first_active_lane(builder));
}

void spirv_read_ballot(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_INT, BALLOT_WORDS);
    const ir_value vote = *spirv_operand_of_kind(reader, inst.words[OPERAND_1], TYPE_BOOL).scalars;

    spirv_require_sub_group(reader, inst);
    ir_value *results = spirv_result(reader, type);

    spirv_fill(reader, type, false, results);
    results[0] = ir_resize(&reader->builder, type->scalar,
                           ir_unary(&reader->builder, IR_BALLOT, vote), false);
}

/* No sub-group has lanes beyond the first word. */
static ir_value ballot_operand(struct spirv_reader *reader, struct spirv_inst inst, uint32_t at)
{
    ir_value words[BALLOT_WORDS];

    spirv_require_sub_group(reader, inst);
    spirv_spread_operand(reader, inst.words[at], IR_I32, BALLOT_WORDS, words);
    return words[0];
}

void spirv_read_ballot_bit(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const ir_value ballot = ballot_operand(reader, inst, OPERAND_1);
    const ir_value lane = inst.opcode == SpvOpGroupNonUniformInverseBallot
                              ? spirv_query(builder, IR_QUERY_SUB_GROUP_LOCAL_ID)
                              : spirv_integer_operand(reader, inst.words[OPERAND_2], IR_I32, false);
    const ir_value bit =
        ir_binary_const(builder, IR_AND, ir_binary(builder, IR_LSHR, ballot, lane), 1);

    *spirv_result(reader, spirv_result_of(reader, inst, TYPE_BOOL, 1)) =
        ir_binary_const(builder, IR_NE, bit, 0);
}

void spirv_read_ballot_count(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_INT, 1);
    const bool is_count = inst.opcode == SpvOpGroupNonUniformBallotBitCount;
    const enum ir_scan scan = is_count ? read_scan(reader, inst.words[OPERAND_1]) : IR_SCAN_REDUCE;
    const ir_value lanes =
        scan == IR_SCAN_REDUCE
            ? spirv_existing_lanes(builder)
            : spirv_lanes_below(builder, spirv_query(builder, IR_QUERY_SUB_GROUP_LOCAL_ID),
                                scan == IR_SCAN_INCLUSIVE);
    const ir_value bits =
        ir_binary(builder, IR_AND, ballot_operand(reader, inst, inst.word_count - 1), lanes);
    const ir_value answer =
        inst.opcode == SpvOpGroupNonUniformBallotFindMSB
            ? ir_binary_const(builder, IR_XOR, ir_unary(builder, IR_CLZ, bits), MAX_LANES - 1)
            : ir_unary(builder, is_count ? IR_POPCOUNT : IR_CTZ, bits);

    *spirv_result(reader, type) = ir_resize(builder, type->scalar, answer, false);
}
