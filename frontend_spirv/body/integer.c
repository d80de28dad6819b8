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
    const enum ir_op op = inserted                               ? IR_SET_FIELD
                          : inst.opcode == SpvOpBitFieldSExtract ? IR_SFIELD
                                                                 : IR_UFIELD;
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++) {
        const struct spirv_int base = spirv_int_at(type, bases, i);

        spirv_int_put(results, i,
                      spirv_int_field(builder, op, base,
                                      inserted ? spirv_int_at(type, inserted, i) : base, offset,
                                      count));
    }
}

void spirv_read_bitwise_function(struct spirv_reader *reader, struct spirv_inst inst)
{
    enum { INPUTS = 3 };
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_integer_result(reader, inst, 0);
    const ir_value *inputs[INPUTS];
    uint64_t truth_table;

    for (uint32_t input = 0; input < INPUTS; input++)
        inputs[input] = spirv_typed_operand(reader, inst.words[OPERAND_0 + input], type);
    if (!spirv_is_known(reader, inst.words[OPERAND_3], &truth_table))
        spirv_invalid(reader->module, "the truth table is not a constant");
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++)
        spirv_int_put(
            results, i,
            spirv_int_bitwise(builder, (uint8_t)truth_table, spirv_int_at(type, inputs[0], i),
                              spirv_int_at(type, inputs[1], i), spirv_int_at(type, inputs[2], i)));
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

enum { WORD_BYTES = 4 };

/* A scalar operand holds four bytes. Returns how many components there are, and their width. */
static struct spirv_value read_factors(struct spirv_reader *reader, uint32_t id, uint32_t *count,
                                       uint32_t *bits)
{
    const struct spirv_value value = spirv_integers(reader, id, 0);
    const bool is_packed = value.type->kind != TYPE_VECTOR;

    if (is_packed && value.type->bits != 32)
        spirv_invalid(reader->module, "a packed vector must have 32 bits");
    *count = is_packed ? WORD_BYTES : value.type->count;
    *bits = is_packed ? 8 : value.type->bits;
    return value;
}

static struct spirv_int sum_products(struct ir_builder *builder, struct spirv_value a,
                                     struct spirv_value b, struct ir_dot dot, uint32_t bits)
{
    struct spirv_int sum = spirv_int_const(builder, bits, 0);

    for (uint32_t i = 0; i < a.type->count; i++) {
        const struct spirv_int x =
            spirv_int_resize(builder, bits, spirv_int_at(a.type, a.scalars, i), dot.is_a_signed);
        const struct spirv_int y =
            spirv_int_resize(builder, bits, spirv_int_at(b.type, b.scalars, i), dot.is_b_signed);

        sum = spirv_int_binary(builder, IR_ADD, sum, spirv_int_binary(builder, IR_MUL, x, y));
    }
    return sum;
}

static struct spirv_int sum_byte_products(struct ir_builder *builder, struct spirv_value a,
                                          struct spirv_value b, struct ir_dot dot, ir_value sum)
{
    const ir_value *x = spirv_pack_words(builder, a.type, a.scalars);
    const ir_value *y = spirv_pack_words(builder, b.type, b.scalars);

    for (uint32_t i = 0; 32 * i < spirv_packed_bits(a.type); i++) {
        struct ir_inst inst = {.op = IR_DOT4, .type = IR_I32, .args = {x[i], y[i], sum}};

        inst.imm.dot = dot;
        sum = ir_emit(builder, inst);
    }
    return spirv_int_of(builder, sum);
}

void spirv_read_integer_dot(struct spirv_reader *reader, struct spirv_inst inst)
{
    /* So many products of bytes cannot overflow 32 bits. */
    enum { MAX_BYTES = 1 << 15 };
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_integer_result(reader, inst, 1);
    uint32_t counts[2], bits[2];
    const struct spirv_value a = read_factors(reader, inst.words[OPERAND_0], &counts[0], &bits[0]);
    const struct spirv_value b = read_factors(reader, inst.words[OPERAND_1], &counts[1], &bits[1]);
    const ir_value *addend = inst.opcode >= SpvOpSDotAccSat
                                 ? spirv_typed_operand(reader, inst.words[OPERAND_2], type)
                                 : NULL;
    const bool has_bytes = bits[0] == 8 && counts[0] <= MAX_BYTES;
    /* Only a single DOT4 can saturate: a partial sum must not. */
    const struct ir_dot dot = {
        .is_a_signed = inst.opcode != SpvOpUDot && inst.opcode != SpvOpUDotAccSat,
        .is_b_signed = inst.opcode == SpvOpSDot || inst.opcode == SpvOpSDotAccSat,
        .saturates = addend && has_bytes && counts[0] <= WORD_BYTES && type->bits == 32,
    };

    if (counts[0] != counts[1])
        spirv_invalid(reader->module, "the vectors differ in length");
    if (bits[0] != bits[1])
        spirv_invalid(reader->module, "the vectors' components differ in width");
    spirv_charge(reader->module, 2 * counts[0]);

    struct spirv_int total =
        has_bytes
            ? sum_byte_products(builder, a, b, dot, dot.saturates ? *addend : spirv_i32(builder, 0))
            : sum_products(builder, a, b, dot, type->bits);

    total = spirv_int_resize(builder, type->bits, total, dot.is_a_signed);
    if (addend && !dot.saturates)
        total =
            spirv_add_saturating(builder, total, spirv_int_at(type, addend, 0), dot.is_a_signed);
    spirv_int_put(spirv_result(reader, type), 0, total);
}
