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

static ir_value saturate(struct ir_builder *builder, ir_value value, bool is_signed,
                         enum ir_type to, bool is_to_signed)
{
    const uint32_t magnitude_bits = ir_type_bits(spirv_ir_type(builder, value)) - is_signed;
    const uint32_t kept_bits = ir_type_bits(to) - is_to_signed;

    if (is_signed && (!is_to_signed || kept_bits < magnitude_bits))
        value = ir_binary_const(builder, IR_SMAX, value, is_to_signed ? ~low_mask(kept_bits) : 0);
    if (kept_bits < magnitude_bits)
        value = ir_binary_const(builder, is_signed ? IR_SMIN : IR_UMIN, value, low_mask(kept_bits));
    return ir_resize(builder, to, value, is_signed);
}

static ir_value convert_integer(struct ir_builder *builder, uint32_t opcode, ir_value value,
                                struct conversion how)
{
    if (opcode == SpvOpSatConvertSToU || opcode == SpvOpSatConvertUToS)
        return saturate(builder, value, opcode == SpvOpSatConvertSToU, how.to,
                        opcode == SpvOpSatConvertUToS);
    if (how.saturates)
        return saturate(builder, value, how.is_signed, how.to, how.is_signed);
    return ir_resize(builder, how.to, value, how.is_signed);
}

void spirv_convert(struct spirv_reader *reader, uint32_t opcode, struct spirv_inst inst,
                   const struct spirv_id *decorated)
{
    const bool is_from_float =
        opcode == SpvOpConvertFToU || opcode == SpvOpConvertFToS || opcode == SpvOpFConvert;
    const bool is_to_float =
        opcode == SpvOpConvertUToF || opcode == SpvOpConvertSToF || opcode == SpvOpFConvert;
    const struct spirv_type *type =
        spirv_result_of(reader, inst, is_to_float ? TYPE_FLOAT : TYPE_INT, 0);
    const struct spirv_value from =
        spirv_components(reader, inst.words[inst.word_count - 1],
                         is_from_float ? TYPE_FLOAT : TYPE_INT, type->count);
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
            results[i] = convert_integer(&reader->builder, opcode, from.scalars[i], how);
        else if (from.type->scalar == type->scalar)
            results[i] = from.scalars[i];
        else
            results[i] = reader->maths->emit_conversion(&reader->builder, from.scalars[i], how);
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
    ir_value from[SPIRV_MAX_COMPONENTS];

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

/* Pointers and handles count as 64 bits. Returns 0 for a type that cannot be cast. */
static uint32_t cast_bits(const struct spirv_type *type)
{
    if (spirv_is_made_of(type, TYPE_INT) || spirv_is_made_of(type, TYPE_FLOAT))
        return type->bits * type->count;
    return type->kind == TYPE_POINTER || type->kind == TYPE_IMAGE || type->kind == TYPE_SAMPLER ||
                   type->kind == TYPE_EVENT
               ? 64
               : 0;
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
    if (cast_bits(type) == 0 || cast_bits(type) != cast_bits(from.type))
        spirv_invalid(reader->module, "the types cannot be cast, or differ in size");
    const bool is_from_pointer = from.type->kind == TYPE_POINTER;
    const ir_value widened =
        is_from_pointer ? ir_resize(builder, IR_I64, *from.scalars, false) : IR_NONE;
    ir_value *results = spirv_result(reader, type);

    spirv_repack(builder, is_from_pointer ? &widened : from.scalars, from.type->count,
                 spirv_memory_type(type->element), results);
    if (type->kind == TYPE_POINTER)
        *results = spirv_from_memory(builder, type, *results);
}
