/* The core integer instructions. */
#include "frontend_spirv/body/function.h"

void spirv_read_integer_unary(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_integer_result(reader, inst, 0);
    const uint32_t id = inst.words[OPERAND_0];
    const struct spirv_value operand =
        inst.opcode == SpvOpBitCount
            ? spirv_integers(reader, id, type->count)
            : (struct spirv_value){type, spirv_typed_operand(reader, id, type)};
    const enum ir_op op = inst.opcode == SpvOpNot        ? IR_NOT
                          : inst.opcode == SpvOpBitCount ? IR_POPCOUNT
                                                         : IR_BIT_REVERSE;
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++) {
        struct spirv_int a = spirv_int_at(operand.type, operand.scalars, i);

        a = inst.opcode == SpvOpSNegate ? spirv_int_negate(builder, a)
                                        : spirv_int_unary(builder, op, a);
        spirv_int_put(results, i, spirv_int_resize(builder, type->bits, a, false));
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

/* The instruction without its operands. Its flags do not hold for an odd integer's container. */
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

static struct spirv_int take_divisor_sign(struct ir_builder *builder, struct spirv_int remainder,
                                          struct spirv_int divisor)
{
    const ir_value signs_differ = spirv_int_compare_const(
        builder, IR_SLT, spirv_int_binary(builder, IR_XOR, remainder, divisor), 0);
    const ir_value needs_divisor = ir_binary(builder, IR_AND, signs_differ,
                                             spirv_int_compare_const(builder, IR_NE, remainder, 0));

    return spirv_int_select(builder, needs_divisor,
                            spirv_int_binary(builder, IR_ADD, remainder, divisor), remainder);
}

void spirv_read_integer_binary(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_integer_result(reader, inst, 0);
    const ir_value *a = spirv_typed_operand(reader, inst.words[OPERAND_0], type);
    const ir_value *b = spirv_typed_operand(reader, inst.words[OPERAND_1], type);
    struct ir_inst head = binary_head(reader, inst, type);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++) {
        if (spirv_is_odd_width(type->bits)) {
            spirv_int_put(results, i,
                          spirv_int_binary(builder, head.op, spirv_int_at(type, a, i),
                                           spirv_int_at(type, b, i)));
        } else {
            head.args[0] = a[i];
            head.args[1] = b[i];
            results[i] = ir_emit(builder, head);
        }
        if (inst.opcode == SpvOpSMod)
            spirv_int_put(results, i,
                          take_divisor_sign(builder, spirv_int_at(type, results, i),
                                            spirv_int_at(type, b, i)));
    }
}

void spirv_read_shift(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_integer_result(reader, inst, 0);
    const ir_value *a = spirv_typed_operand(reader, inst.words[OPERAND_0], type);
    const struct spirv_value counts = spirv_integers(reader, inst.words[OPERAND_1], type->count);
    struct ir_inst head = binary_head(reader, inst, type);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++) {
        const ir_value count =
            spirv_int_word(builder, spirv_int_at(counts.type, counts.scalars, i));

        if (spirv_is_odd_width(type->bits)) {
            spirv_int_put(results, i,
                          spirv_int_shift(builder, head.op, spirv_int_at(type, a, i), count));
        } else {
            head.args[0] = a[i];
            head.args[1] = count;
            results[i] = ir_emit(builder, head);
        }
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
    const struct spirv_type *type = spirv_integer_result(reader, inst, 0);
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
    const struct spirv_int zero = spirv_int_const(builder, type->bits, 0);
    const struct spirv_int ones =
        spirv_int_shift(builder, IR_LSHR, spirv_int_const(builder, type->bits, -1), unused);
    const struct spirv_int mask = spirv_int_select(builder, is_empty, zero, ones);
    const struct spirv_int field = spirv_int_shift(builder, IR_SHL, mask, offset);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++) {
        const struct spirv_int base = spirv_int_at(type, bases, i);
        struct spirv_int part = spirv_int_shift(builder, IR_LSHR, base, offset);

        if (inserted) {
            part = spirv_int_shift(builder, IR_SHL, spirv_int_at(type, inserted, i), offset);
            part = spirv_int_merge(builder, field, part, base);
        } else if (inst.opcode == SpvOpBitFieldUExtract) {
            part = spirv_int_binary(builder, IR_AND, part, mask);
        } else {
            part = spirv_int_shift(builder, IR_SHL, part, unused);
            part = spirv_int_select(builder, is_empty, zero,
                                    spirv_int_shift(builder, IR_ASHR, part, unused));
        }
        spirv_int_put(results, i, part);
    }
}

void spirv_read_bitwise_function(struct spirv_reader *reader, struct spirv_inst inst)
{
    enum { INPUTS = 3, ROWS = 1 << INPUTS };
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_integer_result(reader, inst, 0);
    const ir_value *inputs[INPUTS];
    uint64_t truth_table;

    for (uint32_t input = 0; input < INPUTS; input++)
        inputs[input] = spirv_typed_operand(reader, inst.words[OPERAND_0 + input], type);
    if (!spirv_is_known(reader, inst.words[OPERAND_3], &truth_table))
        spirv_invalid(reader->module, "the truth table is not a constant");
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++) {
        struct spirv_int rows[ROWS];

        for (uint32_t row = 0; row < ROWS; row++)
            rows[row] = spirv_int_const(builder, type->bits, truth_table >> row & 1 ? -1 : 0);
        for (uint32_t input = 0; input < INPUTS; input++) {
            for (uint32_t row = 0; row < (uint32_t)ROWS >> input; row += 2)
                rows[row / 2] = spirv_int_merge(builder, spirv_int_at(type, inputs[input], i),
                                                rows[row + 1], rows[row]);
        }
        spirv_int_put(results, i, rows[0]);
    }
}

void spirv_read_wide_arithmetic(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *pair = spirv_result_type(reader, inst);
    const struct spirv_value a = spirv_integers(reader, inst.words[OPERAND_0], 0);
    const ir_value *b = spirv_typed_operand(reader, inst.words[OPERAND_1], a.type);

    if (pair->kind != TYPE_STRUCT || pair->count != 2 ||
        !spirv_same_type(pair->members[0].type, a.type) ||
        !spirv_same_type(pair->members[1].type, a.type))
        spirv_invalid(reader->module, "the result is not a pair of the operands' type");
    ir_value *results = spirv_result(reader, pair);

    for (uint32_t i = 0; i < a.type->count; i++) {
        const struct spirv_int x = spirv_int_at(a.type, a.scalars, i),
                               y = spirv_int_at(a.type, b, i);
        struct spirv_int low, high;

        if (inst.opcode == SpvOpIAddCarry) {
            low = spirv_int_binary(builder, IR_ADD, x, y);
            high = spirv_int_of_bool(builder, x.bits, spirv_int_compare(builder, IR_ULT, low, x));
        } else if (inst.opcode == SpvOpISubBorrow) {
            low = spirv_int_binary(builder, IR_SUB, x, y);
            high = spirv_int_of_bool(builder, x.bits, spirv_int_compare(builder, IR_ULT, x, y));
        } else {
            low = spirv_int_binary(builder, IR_MUL, x, y);
            high = spirv_int_binary(
                builder, inst.opcode == SpvOpUMulExtended ? IR_UMUL_HIGH : IR_SMUL_HIGH, x, y);
        }
        spirv_int_put(results, i, low);
        spirv_int_put(results, a.type->count + i, high);
    }
}

struct factors {
    struct spirv_int *items;
    uint32_t count;
};

/* A scalar operand holds four bytes. */
static struct factors widen_factors(struct spirv_reader *reader, uint32_t id, uint32_t bits,
                                    bool is_signed)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_value value = spirv_integers(reader, id, 0);
    const bool is_packed = value.type->kind != TYPE_VECTOR;
    struct factors factors = {.count = is_packed ? 4 : value.type->count};
    ir_value bytes[4] = {0};

    if (is_packed && value.type->bits != 32)
        spirv_invalid(reader->module, "a packed vector must have 32 bits");
    if (is_packed)
        spirv_repack(builder, value.scalars, 1, IR_I8, bytes);
    spirv_charge(reader->module, factors.count);
    factors.items = arena_raw_array(&reader->ctx->scratch, struct spirv_int, factors.count);
    for (uint32_t i = 0; i < factors.count; i++)
        factors.items[i] = spirv_int_resize(builder, bits,
                                            is_packed ? spirv_int_of(builder, bytes[i])
                                                      : spirv_int_at(value.type, value.scalars, i),
                                            is_signed);
    return factors;
}

void spirv_read_integer_dot(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_integer_result(reader, inst, 1);
    const bool is_signed = inst.opcode != SpvOpUDot && inst.opcode != SpvOpUDotAccSat;
    const bool are_both_signed = inst.opcode == SpvOpSDot || inst.opcode == SpvOpSDotAccSat;
    const struct factors a = widen_factors(reader, inst.words[OPERAND_0], type->bits, is_signed);
    const struct factors b =
        widen_factors(reader, inst.words[OPERAND_1], type->bits, are_both_signed);

    if (a.count != b.count)
        spirv_invalid(reader->module, "the vectors differ in length");
    for (uint32_t i = 0; i < a.count; i++)
        a.items[i] = spirv_int_binary(builder, IR_MUL, a.items[i], b.items[i]);
    struct spirv_int total = a.items[0];

    for (uint32_t i = 1; i < a.count; i++)
        total = spirv_int_binary(builder, IR_ADD, total, a.items[i]);
    if (inst.opcode >= SpvOpSDotAccSat) {
        const ir_value *accumulator = spirv_typed_operand(reader, inst.words[OPERAND_2], type);

        total = spirv_add_saturating(builder, total, spirv_int_at(type, accumulator, 0), is_signed);
    }
    spirv_int_put(spirv_result(reader, type), 0, total);
}
