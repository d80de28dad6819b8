/* The core integer instructions. */
#include "frontend_spirv/body/function.h"

void spirv_read_integer_unary(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_INT, 0);
    const uint32_t id = inst.words[OPERAND_0];
    const ir_value *a = inst.opcode == SpvOpBitCount
                            ? spirv_components(reader, id, TYPE_INT, type->count).scalars
                            : spirv_typed_operand(reader, id, type);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++) {
        if (inst.opcode == SpvOpSNegate)
            results[i] = ir_binary(builder, IR_SUB, ir_const(builder, type->scalar, 0), a[i]);
        else if (inst.opcode == SpvOpBitCount)
            results[i] =
                ir_resize(builder, type->scalar, ir_unary(builder, IR_POPCOUNT, a[i]), false);
        else
            results[i] = ir_unary(builder, inst.opcode == SpvOpNot ? IR_NOT : IR_BIT_REVERSE, a[i]);
    }
}

static enum ir_op binary_op(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpIAdd: return IR_ADD;
    case SpvOpISub: return IR_SUB;
    case SpvOpIMul: return IR_MUL;
    case SpvOpUDiv: return IR_UDIV;
    case SpvOpSDiv: return IR_SDIV;
    case SpvOpUMod: return IR_UREM;
    case SpvOpSRem:
    case SpvOpSMod: return IR_SREM;
    case SpvOpBitwiseOr: return IR_OR;
    case SpvOpBitwiseXor: return IR_XOR;
    case SpvOpBitwiseAnd: return IR_AND;
    case SpvOpShiftRightLogical: return IR_LSHR;
    case SpvOpShiftRightArithmetic: return IR_ASHR;
    default: return IR_SHL;
    }
}

/* The instruction without its operands. */
static struct ir_inst binary_head(const struct spirv_reader *reader, struct spirv_inst inst,
                                  const struct spirv_type *type)
{
    const uint32_t decorations = spirv_id(reader->module, inst.words[RESULT_ID])->decorations;
    const enum ir_op op = binary_op(inst.opcode);
    struct ir_inst head = {.op = (uint8_t)op, .type = (uint8_t)type->scalar};

    if (op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_SHL)
        head.flags = (decorations & DECORATED_NO_SIGNED_WRAP ? IR_NO_SIGNED_WRAP : 0) |
                     (decorations & DECORATED_NO_UNSIGNED_WRAP ? IR_NO_UNSIGNED_WRAP : 0);
    return head;
}

static ir_value take_divisor_sign(struct ir_builder *builder, ir_value remainder, ir_value divisor)
{
    const ir_value signs_differ =
        ir_binary_const(builder, IR_SLT, ir_binary(builder, IR_XOR, remainder, divisor), 0);
    const ir_value needs_divisor =
        ir_binary(builder, IR_AND, signs_differ, ir_binary_const(builder, IR_NE, remainder, 0));

    return spirv_select(builder, needs_divisor, ir_binary(builder, IR_ADD, remainder, divisor),
                        remainder);
}

void spirv_read_integer_binary(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_INT, 0);
    const ir_value *a = spirv_typed_operand(reader, inst.words[OPERAND_0], type);
    const ir_value *b = spirv_typed_operand(reader, inst.words[OPERAND_1], type);
    struct ir_inst head = binary_head(reader, inst, type);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++) {
        head.args[0] = a[i];
        head.args[1] = b[i];
        results[i] = ir_emit(&reader->builder, head);
        if (inst.opcode == SpvOpSMod)
            results[i] = take_divisor_sign(&reader->builder, results[i], b[i]);
    }
}

void spirv_read_shift(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_INT, 0);
    const ir_value *a = spirv_typed_operand(reader, inst.words[OPERAND_0], type);
    const ir_value *counts =
        spirv_components(reader, inst.words[OPERAND_1], TYPE_INT, type->count).scalars;
    struct ir_inst head = binary_head(reader, inst, type);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++) {
        head.args[0] = a[i];
        head.args[1] = ir_resize(&reader->builder, IR_I32, counts[i], false);
        results[i] = ir_emit(&reader->builder, head);
    }
}

ir_value spirv_merge_bits(struct ir_builder *builder, ir_value mask, ir_value if_set,
                          ir_value if_clear)
{
    const ir_value differences = ir_binary(builder, IR_XOR, if_set, if_clear);

    return ir_binary(builder, IR_XOR, if_clear, ir_binary(builder, IR_AND, differences, mask));
}

ir_value spirv_combine(struct ir_builder *builder, enum ir_op op, const ir_value *scalars,
                       uint32_t count)
{
    ir_value total = scalars[0];

    for (uint32_t i = 1; i < count; i++)
        total = ir_binary(builder, op, total, scalars[i]);
    return total;
}

void spirv_read_bit_field(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_INT, 0);
    const ir_value *bases = spirv_typed_operand(reader, inst.words[OPERAND_0], type);
    const ir_value *inserted = inst.opcode == SpvOpBitFieldInsert
                                   ? spirv_typed_operand(reader, inst.words[OPERAND_1], type)
                                   : NULL;
    const ir_value offset =
        spirv_integer_operand(reader, inst.words[inst.word_count - 2], IR_I32, false);
    const ir_value count =
        spirv_integer_operand(reader, inst.words[inst.word_count - 1], IR_I32, false);
    const ir_value unused = ir_binary(builder, IR_SUB, spirv_i32(builder, type->bits), count);
    const ir_value is_empty = ir_binary_const(builder, IR_EQ, count, 0);
    const ir_value zero = ir_const(builder, type->scalar, 0);
    const ir_value ones = ir_binary(builder, IR_LSHR, ir_unary(builder, IR_NOT, zero), unused);
    const ir_value mask = spirv_select(builder, is_empty, zero, ones);
    const ir_value field = ir_binary(builder, IR_SHL, mask, offset);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++) {
        const ir_value lowered = ir_binary(builder, IR_LSHR, bases[i], offset);

        if (inserted) {
            results[i] = spirv_merge_bits(
                builder, field, ir_binary(builder, IR_SHL, inserted[i], offset), bases[i]);
        } else if (inst.opcode == SpvOpBitFieldUExtract) {
            results[i] = ir_binary(builder, IR_AND, lowered, mask);
        } else {
            const ir_value raised = ir_binary(builder, IR_SHL, lowered, unused);

            results[i] =
                spirv_select(builder, is_empty, zero, ir_binary(builder, IR_ASHR, raised, unused));
        }
    }
}

void spirv_read_bitwise_function(struct spirv_reader *reader, struct spirv_inst inst)
{
    enum { INPUTS = 3, ROWS = 1 << INPUTS };
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_INT, 0);
    const ir_value *inputs[INPUTS];
    uint64_t truth_table;

    for (uint32_t input = 0; input < INPUTS; input++)
        inputs[input] = spirv_typed_operand(reader, inst.words[OPERAND_0 + input], type);
    if (!spirv_is_known(reader, inst.words[OPERAND_3], &truth_table))
        spirv_invalid(reader->module, "the truth table is not a constant");
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++) {
        ir_value rows[ROWS];

        for (uint32_t row = 0; row < ROWS; row++)
            rows[row] = ir_const(builder, type->scalar, truth_table >> row & 1 ? UINT64_MAX : 0);
        for (uint32_t input = 0; input < INPUTS; input++) {
            for (uint32_t row = 0; row < (uint32_t)ROWS >> input; row += 2)
                rows[row / 2] =
                    spirv_merge_bits(builder, inputs[input][i], rows[row + 1], rows[row]);
        }
        results[i] = rows[0];
    }
}

void spirv_read_wide_arithmetic(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *pair = spirv_result_type(reader, inst);
    const struct spirv_value a = spirv_components(reader, inst.words[OPERAND_0], TYPE_INT, 0);
    const ir_value *b = spirv_typed_operand(reader, inst.words[OPERAND_1], a.type);

    if (pair->kind != TYPE_STRUCT || pair->count != 2 ||
        !spirv_same_type(pair->members[0].type, a.type) ||
        !spirv_same_type(pair->members[1].type, a.type))
        spirv_invalid(reader->module, "the result is not a pair of the operands' type");
    ir_value *low = spirv_result(reader, pair), *high = low + a.type->count;

    for (uint32_t i = 0; i < a.type->count; i++) {
        const ir_value x = a.scalars[i], y = b[i];

        if (inst.opcode == SpvOpIAddCarry) {
            low[i] = ir_binary(builder, IR_ADD, x, y);
            high[i] = ir_binary(builder, IR_ULT, low[i], x);
        } else if (inst.opcode == SpvOpISubBorrow) {
            low[i] = ir_binary(builder, IR_SUB, x, y);
            high[i] = ir_binary(builder, IR_ULT, x, y);
        } else {
            low[i] = ir_binary(builder, IR_MUL, x, y);
            high[i] = ir_binary(
                builder, inst.opcode == SpvOpUMulExtended ? IR_UMUL_HIGH : IR_SMUL_HIGH, x, y);
        }
        high[i] = ir_convert(builder, IR_ZEXT, a.type->scalar, high[i]);
    }
}

/* A scalar operand holds four bytes. Returns how many components there are. */
static uint32_t widen_factors(struct spirv_reader *reader, uint32_t id, enum ir_type type,
                              bool is_signed, ir_value *factors)
{
    const struct spirv_value value = spirv_components(reader, id, TYPE_INT, 0);
    const uint32_t count = value.type->kind == TYPE_VECTOR ? value.type->count : 4;

    if (value.type->kind == TYPE_VECTOR)
        memcpy(factors, value.scalars, count * sizeof *factors);
    else if (value.type->scalar == IR_I32)
        spirv_repack(&reader->builder, value.scalars, 1, IR_I8, factors);
    else
        spirv_invalid(reader->module, "a packed vector must have 32 bits");
    for (uint32_t i = 0; i < count; i++)
        factors[i] = ir_resize(&reader->builder, type, factors[i], is_signed);
    return count;
}

void spirv_read_integer_dot(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_INT, 1);
    const bool is_signed = inst.opcode != SpvOpUDot && inst.opcode != SpvOpUDotAccSat;
    const bool are_both_signed = inst.opcode == SpvOpSDot || inst.opcode == SpvOpSDotAccSat;
    ir_value a[SPIRV_MAX_COMPONENTS], b[SPIRV_MAX_COMPONENTS];
    const uint32_t count = widen_factors(reader, inst.words[OPERAND_0], type->scalar, is_signed, a);

    if (count != widen_factors(reader, inst.words[OPERAND_1], type->scalar, are_both_signed, b))
        spirv_invalid(reader->module, "the vectors differ in length");
    for (uint32_t i = 0; i < count; i++)
        a[i] = ir_binary(builder, IR_MUL, a[i], b[i]);
    ir_value total = spirv_combine(builder, IR_ADD, a, count);

    if (inst.opcode >= SpvOpSDotAccSat)
        total = spirv_add_saturating(
            builder, total, *spirv_typed_operand(reader, inst.words[OPERAND_2], type), is_signed);
    *spirv_result(reader, type) = total;
}
