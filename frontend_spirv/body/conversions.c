/* Numeric conversions and bit casts. */
#include "frontend_spirv/floats/floats.h"

enum math_rounding spirv_rounding(const struct spirv_module *module, uint32_t mode)
{
    switch (mode) {
    case SpvFPRoundingModeRTE: return ROUND_TO_EVEN;
    case SpvFPRoundingModeRTZ: return ROUND_TO_ZERO;
    case SpvFPRoundingModeRTP: return ROUND_UP;
    case SpvFPRoundingModeRTN: return ROUND_DOWN;
    default: spirv_invalid(module, "%u is not a rounding mode", mode);
    }
}

static struct spirv_int convert_integer(struct ir_builder *builder, uint32_t opcode, uint32_t bits,
                                        struct spirv_int value, bool saturates)
{
    const bool is_signed = opcode == SpvOpSConvert;

    if (opcode == SpvOpSatConvertSToU || opcode == SpvOpSatConvertUToS)
        return spirv_int_saturate(builder, bits, value, opcode == SpvOpSatConvertSToU,
                                  opcode == SpvOpSatConvertUToS);
    if (saturates)
        return spirv_int_saturate(builder, bits, value, is_signed, is_signed);
    return spirv_int_resize(builder, bits, value, is_signed);
}

void spirv_convert(struct spirv_reader *reader, uint32_t opcode, struct spirv_inst inst,
                   const struct spirv_id *decorated)
{
    const bool is_from_float =
        opcode == SpvOpConvertFToU || opcode == SpvOpConvertFToS || opcode == SpvOpFConvert;
    const bool is_to_float =
        opcode == SpvOpConvertUToF || opcode == SpvOpConvertSToF || opcode == SpvOpFConvert;
    const bool saturates =
        decorated->decorations & (is_to_float ? DECORATED_SATURATED_FLOAT : DECORATED_SATURATED);
    const struct spirv_type *type =
        is_to_float ? spirv_any_float_result(reader, inst) : spirv_integer_result(reader, inst, 0);
    const uint32_t id = inst.words[inst.word_count - 1];
    const struct spirv_value from = is_from_float ? spirv_any_floats(reader, id, type->count)
                                                  : spirv_integers(reader, id, type->count);
    struct spirv_conversion how = {
        .is_signed = opcode == SpvOpConvertFToS || opcode == SpvOpConvertSToF,
        .rounding = is_to_float ? spirv_default_rounding(reader, type->scalar) : ROUND_TO_ZERO,
        .overflow = saturates ? OVERFLOW_CLAMPS : OVERFLOW_TO_SPECIAL,
    };
    ir_value *results = spirv_result(reader, type);

    if (decorated->decorations & DECORATED_ROUNDING)
        how.rounding = spirv_rounding(reader->module, decorated->rounding);
    if (is_from_float || is_to_float) {
        spirv_convert_floats(reader, from, type, how, results);
        return;
    }
    for (uint32_t i = 0; i < type->count; i++)
        spirv_int_put(results, i,
                      convert_integer(&reader->builder, opcode, type->bits,
                                      spirv_int_at(from.type, from.scalars, i), saturates));
}

void spirv_read_conversion(struct spirv_reader *reader, struct spirv_inst inst)
{
    spirv_convert(reader, inst.opcode, inst, spirv_id(reader->module, inst.words[RESULT_ID]));
}

ir_value spirv_to_bits(struct ir_builder *builder, ir_value value)
{
    return ir_convert(builder, IR_BITCAST,
                      ir_integer_type(ir_type_bytes(spirv_ir_type(builder, value))), value);
}

static ir_value join_pieces(struct ir_builder *builder, const ir_value *pieces, uint32_t count)
{
    const uint32_t piece_bits = ir_type_bits(spirv_ir_type(builder, pieces[0]));
    const enum ir_type type = ir_integer_type(piece_bits * count / 8);

    if (type == IR_I64) {
        const ir_value low = join_pieces(builder, pieces, count / 2);

        return ir_binary(builder, IR_PACK, low,
                         join_pieces(builder, pieces + count / 2, count / 2));
    }
    ir_value whole = ir_const(builder, type, 0);

    for (uint32_t i = 0; i < count; i++) {
        const ir_value piece =
            ir_convert(builder, IR_ZEXT, type, spirv_to_bits(builder, pieces[i]));

        whole = ir_binary(builder, IR_OR, whole,
                          ir_binary_const(builder, IR_SHL, piece, i * piece_bits));
    }
    return whole;
}

static ir_value take_piece(struct ir_builder *builder, ir_value whole, uint32_t first_bit,
                           enum ir_type type)
{
    if (ir_type_bits(spirv_ir_type(builder, whole)) == 64)
        whole = ir_unary(builder, first_bit < 32 ? IR_LOW : IR_HIGH, whole);
    return ir_convert(
        builder, IR_TRUNC, type,
        ir_binary_const(builder, IR_LSHR, spirv_to_bits(builder, whole), first_bit % 32));
}

void spirv_repack(struct ir_builder *builder, const ir_value *from, uint32_t from_count,
                  enum ir_type to, ir_value *results)
{
    const uint32_t from_bits = ir_type_bits(spirv_ir_type(builder, from[0])),
                   to_bits = ir_type_bits(to);

    for (uint32_t i = 0; i < from_count * from_bits / to_bits; i++) {
        const ir_value *source = from + i * to_bits / from_bits;

        if (to_bits > from_bits)
            results[i] = join_pieces(builder, source, to_bits / from_bits);
        else if (to_bits < from_bits)
            results[i] =
                take_piece(builder, *source, i * to_bits % from_bits, ir_integer_type(to_bits / 8));
        else
            results[i] = *source;
        results[i] = ir_convert(builder, IR_BITCAST, to, results[i]);
    }
}

/* LLVM casts vectors of booleans to integers, and translators pass that on. */
static bool is_bit_packed(const struct spirv_type *type)
{
    return spirv_has_odd_width(type) || spirv_is_made_of(type, TYPE_BOOL);
}

static bool can_be_cast(const struct spirv_type *type)
{
    return is_bit_packed(type) || spirv_is_made_of(type, TYPE_INT) || spirv_has_floats(type) ||
           type->kind == TYPE_POINTER || type->kind == TYPE_IMAGE || type->kind == TYPE_SAMPLER ||
           type->kind == TYPE_EVENT;
}

void spirv_read_bitcast(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_result_type(reader, inst);

    if (type->kind == TYPE_POINTER &&
        spirv_definition(reader, inst.words[OPERAND_0])->value.type->kind == TYPE_POINTER) {
        spirv_read_space_cast(reader, inst);
        return;
    }
    const struct spirv_value from = spirv_operand(reader, inst.words[OPERAND_0]);

    if (spirv_same_type(type, from.type)) {
        spirv_reuse_as_result(reader, type, from.scalars);
        return;
    }
    if (!can_be_cast(type) || !can_be_cast(from.type) ||
        spirv_packed_bits(type) != spirv_packed_bits(from.type))
        spirv_invalid(reader->module, "the types cannot be cast, or differ in size");
    if (is_bit_packed(type) || is_bit_packed(from.type)) {
        const ir_value *words = spirv_pack_words(builder, from.type, from.scalars);

        spirv_charge(reader->module, from.type->count);
        spirv_unpack_words(builder, words, type, spirv_result(reader, type));
        return;
    }
    const bool is_from_pointer = from.type->kind == TYPE_POINTER;
    const ir_value widened =
        is_from_pointer ? spirv_to_memory(builder, from.type, *from.scalars) : IR_NONE;
    ir_value *results = spirv_result(reader, type);

    spirv_repack(builder, is_from_pointer ? &widened : from.scalars, from.type->count,
                 spirv_memory_type(type->element), results);
    if (type->kind == TYPE_POINTER)
        *results = spirv_from_memory(builder, type, *results);
}
