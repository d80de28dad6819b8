/* Numeric conversions and bit casts. */
#include "frontend_spirv/body/function.h"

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
                                        struct spirv_int value, struct conversion how)
{
    if (opcode == SpvOpSatConvertSToU || opcode == SpvOpSatConvertUToS)
        return spirv_int_saturate(builder, bits, value, opcode == SpvOpSatConvertSToU,
                                  opcode == SpvOpSatConvertUToS);
    if (how.saturates)
        return spirv_int_saturate(builder, bits, value, how.is_signed, how.is_signed);
    return spirv_int_resize(builder, bits, value, how.is_signed);
}

void spirv_convert(struct spirv_reader *reader, uint32_t opcode, struct spirv_inst inst,
                   const struct spirv_id *decorated)
{
    const bool is_from_float =
        opcode == SpvOpConvertFToU || opcode == SpvOpConvertFToS || opcode == SpvOpFConvert;
    const bool is_to_float =
        opcode == SpvOpConvertUToF || opcode == SpvOpConvertSToF || opcode == SpvOpFConvert;
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = is_to_float ? spirv_result_of(reader, inst, TYPE_FLOAT, 0)
                                                : spirv_integer_result(reader, inst, 0);
    const uint32_t id = inst.words[inst.word_count - 1];
    const struct spirv_value from = is_from_float
                                        ? spirv_components(reader, id, TYPE_FLOAT, type->count)
                                        : spirv_integers(reader, id, type->count);
    struct conversion how = {
        .to = type->scalar,
        .is_signed =
            opcode == SpvOpConvertFToS || opcode == SpvOpConvertSToF || opcode == SpvOpSConvert,
        .saturates = !is_to_float && decorated->decorations & DECORATED_SATURATED,
        .rounding = is_to_float ? ROUND_TO_EVEN : ROUND_TO_ZERO,
    };
    ir_value *results = spirv_result(reader, type);

    if (decorated->decorations & DECORATED_ROUNDING)
        how.rounding = spirv_rounding(reader->module, decorated->rounding);
    for (uint32_t i = 0; i < type->count; i++) {
        if (!is_from_float && !is_to_float)
            spirv_int_put(results, i,
                          convert_integer(builder, opcode, type->bits,
                                          spirv_int_at(from.type, from.scalars, i), how));
        else if (!is_from_float)
            results[i] = spirv_int_to_float(builder, reader->maths,
                                            spirv_int_at(from.type, from.scalars, i), how);
        else if (!is_to_float)
            spirv_int_put(
                results, i,
                spirv_int_of_float(builder, reader->maths, type->bits, from.scalars[i], how));
        else if (from.type->scalar == type->scalar)
            results[i] = from.scalars[i];
        else
            results[i] = reader->maths->emit_conversion(builder, from.scalars[i], how);
    }
}

void spirv_read_conversion(struct spirv_reader *reader, struct spirv_inst inst)
{
    spirv_convert(reader, inst.opcode, inst, spirv_id(reader->module, inst.words[RESULT_ID]));
}

static ir_value round_to_bfloat(struct ir_builder *builder, ir_value value)
{
    enum { DROPPED_BITS = 16, QUIET_BIT = 1 << 6 };
    const ir_value bits = spirv_to_bits(builder, value);
    const ir_value truncated = ir_binary_const(builder, IR_LSHR, bits, DROPPED_BITS);
    const ir_value is_odd = ir_binary_const(builder, IR_AND, truncated, 1);
    const ir_value bias = ir_binary_const(builder, IR_ADD, is_odd, low_mask(DROPPED_BITS - 1));
    const ir_value rounded =
        ir_binary_const(builder, IR_LSHR, ir_binary(builder, IR_ADD, bits, bias), DROPPED_BITS);
    const ir_value quiet = ir_binary_const(builder, IR_OR, truncated, QUIET_BIT);
    const ir_value is_nan = ir_binary(builder, IR_FNE, value, value);

    return ir_convert(builder, IR_TRUNC, IR_I16, spirv_select(builder, is_nan, quiet, rounded));
}

void spirv_read_bfloat_conversion(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const bool is_narrowing = inst.opcode == SpvOpConvertFToBF16INTEL;
    const struct spirv_type *type =
        spirv_result_of(reader, inst, is_narrowing ? TYPE_INT : TYPE_FLOAT, 0);
    ir_value *from = spirv_scalars(reader, type->count);

    if (type->scalar != (is_narrowing ? IR_I16 : IR_F32))
        spirv_invalid(reader->module, "the result has the wrong width");
    spirv_spread_operand(reader, inst.words[OPERAND_0], is_narrowing ? IR_F32 : IR_I16, type->count,
                         from);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++) {
        if (is_narrowing)
            results[i] = round_to_bfloat(builder, from[i]);
        else
            spirv_repack(builder, (const ir_value[]){ir_const(builder, IR_I16, 0), from[i]}, 2,
                         IR_F32, &results[i]);
    }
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
    return spirv_is_made_of(type, TYPE_ODD_INT) || spirv_is_made_of(type, TYPE_BOOL);
}

static bool can_be_cast(const struct spirv_type *type)
{
    return is_bit_packed(type) || spirv_is_made_of(type, TYPE_INT) ||
           spirv_is_made_of(type, TYPE_FLOAT) || type->kind == TYPE_POINTER ||
           type->kind == TYPE_IMAGE || type->kind == TYPE_SAMPLER || type->kind == TYPE_EVENT;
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
        is_from_pointer ? ir_resize(builder, IR_I64, *from.scalars, false) : IR_NONE;
    ir_value *results = spirv_result(reader, type);

    spirv_repack(builder, is_from_pointer ? &widened : from.scalars, from.type->count,
                 spirv_memory_type(type->element), results);
    if (type->kind == TYPE_POINTER)
        *results = spirv_from_memory(builder, type, *results);
}
