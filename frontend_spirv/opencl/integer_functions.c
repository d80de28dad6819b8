/* The integer functions of OpenCL.std, and Intel's instructions for the same. */
#include "frontend_spirv/body/function.h"

enum function {
    NO_FUNCTION,
    ABSOLUTE,
    LEADING_ZEROS,
    TRAILING_ZEROS,
    SET_BITS,
    FIRST_BINARY,
    DIFFERENCE = FIRST_BINARY,
    SATURATED_SUM,
    SATURATED_DIFFERENCE,
    AVERAGE,
    ROUNDED_AVERAGE,
    MAXIMUM,
    MINIMUM,
    PRODUCT,
    PRODUCT_BY_HALF,
    HIGH_PRODUCT,
    ROTATION,
    JOINED_HALVES,
    FIRST_TERNARY,
    CLAMPED = FIRST_TERNARY,
    PRODUCT_PLUS,
    HIGH_PRODUCT_PLUS,
    SATURATED_PRODUCT_PLUS,
};

struct meaning {
    uint8_t function; /* an enum function */
    bool is_signed;
};

/* clang-format off */
#define BOTH(name, function) \
    [OpenCLstd_S##name] = {function, true}, [OpenCLstd_U##name] = {function, false}
static const struct meaning opencl_meanings[] = {
    BOTH(Abs, ABSOLUTE),
    BOTH(Abs_diff, DIFFERENCE),
    BOTH(Add_sat, SATURATED_SUM),
    BOTH(Sub_sat, SATURATED_DIFFERENCE),
    BOTH(Hadd, AVERAGE),
    BOTH(Rhadd, ROUNDED_AVERAGE),
    BOTH(Max, MAXIMUM),
    BOTH(Min, MINIMUM),
    BOTH(Clamp, CLAMPED),
    BOTH(Mul24, PRODUCT),
    BOTH(Mad24, PRODUCT_PLUS),
    BOTH(Mul_hi, HIGH_PRODUCT),
    BOTH(Mad_hi, HIGH_PRODUCT_PLUS),
    BOTH(Mad_sat, SATURATED_PRODUCT_PLUS),
    BOTH(_Upsample, JOINED_HALVES),
    [OpenCLstd_Clz] = {LEADING_ZEROS, false},
    [OpenCLstd_Ctz] = {TRAILING_ZEROS, false},
    [OpenCLstd_Popcount] = {SET_BITS, false},
    [OpenCLstd_Rotate] = {ROTATION, false},
};
#undef BOTH

#define INTEL(name) [SpvOp##name##INTEL - SpvOpUCountLeadingZerosINTEL]
static const struct meaning intel_meanings[] = {
    INTEL(UCountLeadingZeros) = {LEADING_ZEROS, false},
    INTEL(UCountTrailingZeros) = {TRAILING_ZEROS, false},
    INTEL(AbsISub) = {DIFFERENCE, true},
    INTEL(AbsUSub) = {DIFFERENCE, false},
    INTEL(IAddSat) = {SATURATED_SUM, true},
    INTEL(UAddSat) = {SATURATED_SUM, false},
    INTEL(IAverage) = {AVERAGE, true},
    INTEL(UAverage) = {AVERAGE, false},
    INTEL(IAverageRounded) = {ROUNDED_AVERAGE, true},
    INTEL(UAverageRounded) = {ROUNDED_AVERAGE, false},
    INTEL(ISubSat) = {SATURATED_DIFFERENCE, true},
    INTEL(USubSat) = {SATURATED_DIFFERENCE, false},
    INTEL(IMul32x16) = {PRODUCT_BY_HALF, true},
    INTEL(UMul32x16) = {PRODUCT_BY_HALF, false},
};
#undef INTEL
/* clang-format on */

static ir_value clamp(struct ir_builder *builder, ir_value value, ir_value low, ir_value high,
                      bool is_signed)
{
    return ir_binary(builder, is_signed ? IR_SMIN : IR_UMIN,
                     ir_binary(builder, is_signed ? IR_SMAX : IR_UMAX, value, low), high);
}

static ir_value signed_maximum(struct ir_builder *builder, enum ir_type type)
{
    return ir_const(builder, type, low_mask(ir_type_bits(type) - 1));
}

/* Both clamp the second operand to what cannot overflow. */
ir_value spirv_add_saturating(struct ir_builder *builder, ir_value a, ir_value b, bool is_signed)
{
    if (!is_signed)
        return ir_binary(builder, IR_ADD, a,
                         ir_binary(builder, IR_UMIN, b, ir_unary(builder, IR_NOT, a)));
    const ir_value maximum = signed_maximum(builder, spirv_ir_type(builder, a));
    const ir_value minimum = ir_unary(builder, IR_NOT, maximum);
    const ir_value low =
        ir_binary(builder, IR_SUB, minimum, ir_binary_const(builder, IR_SMIN, a, 0));
    const ir_value high =
        ir_binary(builder, IR_SUB, maximum, ir_binary_const(builder, IR_SMAX, a, 0));

    return ir_binary(builder, IR_ADD, a, clamp(builder, b, low, high, true));
}

static ir_value subtract_saturating(struct ir_builder *builder, ir_value a, ir_value b,
                                    bool is_signed)
{
    if (!is_signed)
        return ir_binary(builder, IR_SUB, a, ir_binary(builder, IR_UMIN, a, b));
    const ir_value maximum = signed_maximum(builder, spirv_ir_type(builder, a));
    const ir_value minimum = ir_unary(builder, IR_NOT, maximum);
    const ir_value low =
        ir_binary(builder, IR_SUB, ir_binary_const(builder, IR_SMAX, a, UINT64_MAX), maximum);
    const ir_value high =
        ir_binary(builder, IR_SUB, ir_binary_const(builder, IR_SMIN, a, UINT64_MAX), minimum);

    return ir_binary(builder, IR_SUB, a, clamp(builder, b, low, high, true));
}

static ir_value high_product(struct ir_builder *builder, ir_value a, ir_value b, bool is_signed)
{
    return ir_binary(builder, is_signed ? IR_SMUL_HIGH : IR_UMUL_HIGH, a, b);
}

/* Works out the double-width result as two halves. */
static ir_value multiply_add_saturating(struct ir_builder *builder, const ir_value *x,
                                        bool is_signed)
{
    const enum ir_type type = spirv_ir_type(builder, x[0]);
    const uint32_t sign_bit = ir_type_bits(type) - 1;
    const ir_value low = ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, x[0], x[1]), x[2]);
    const ir_value carry =
        ir_convert(builder, IR_ZEXT, type, ir_binary(builder, IR_ULT, low, x[2]));
    ir_value high = ir_binary(builder, IR_ADD, high_product(builder, x[0], x[1], is_signed), carry);

    if (!is_signed)
        return ir_binary(
            builder, IR_OR, low,
            ir_convert(builder, IR_SEXT, type, ir_binary_const(builder, IR_NE, high, 0)));
    high = ir_binary(builder, IR_ADD, high, ir_binary_const(builder, IR_ASHR, x[2], sign_bit));
    const ir_value fits =
        ir_binary(builder, IR_EQ, high, ir_binary_const(builder, IR_ASHR, low, sign_bit));
    const ir_value sign = ir_binary_const(builder, IR_ASHR, high, sign_bit);

    return spirv_select(builder, fits, low,
                        ir_binary(builder, IR_XOR, sign, signed_maximum(builder, type)));
}

static ir_value average(struct ir_builder *builder, ir_value a, ir_value b, struct meaning meaning)
{
    const ir_value half_difference = ir_binary_const(builder, meaning.is_signed ? IR_ASHR : IR_LSHR,
                                                     ir_binary(builder, IR_XOR, a, b), 1);

    if (meaning.function == AVERAGE)
        return ir_binary(builder, IR_ADD, ir_binary(builder, IR_AND, a, b), half_difference);
    return ir_binary(builder, IR_SUB, ir_binary(builder, IR_OR, a, b), half_difference);
}

static ir_value apply(struct ir_builder *builder, struct meaning meaning, enum ir_type type,
                      const ir_value *x)
{
    const bool is_signed = meaning.is_signed;
    const enum ir_op maximum = is_signed ? IR_SMAX : IR_UMAX,
                     minimum = is_signed ? IR_SMIN : IR_UMIN;
    ir_value first;

    switch (meaning.function) {
    case ABSOLUTE: return is_signed ? ir_unary(builder, IR_ABS, x[0]) : x[0];
    case LEADING_ZEROS: return ir_unary(builder, IR_CLZ, x[0]);
    case TRAILING_ZEROS: return ir_unary(builder, IR_CTZ, x[0]);
    case SET_BITS: return ir_unary(builder, IR_POPCOUNT, x[0]);
    case DIFFERENCE:
        first = ir_binary(builder, maximum, x[0], x[1]);
        return ir_binary(builder, IR_SUB, first, ir_binary(builder, minimum, x[0], x[1]));
    case SATURATED_SUM: return spirv_add_saturating(builder, x[0], x[1], is_signed);
    case SATURATED_DIFFERENCE: return subtract_saturating(builder, x[0], x[1], is_signed);
    case AVERAGE:
    case ROUNDED_AVERAGE: return average(builder, x[0], x[1], meaning);
    case MAXIMUM: return ir_binary(builder, maximum, x[0], x[1]);
    case MINIMUM: return ir_binary(builder, minimum, x[0], x[1]);
    case PRODUCT: return ir_binary(builder, IR_MUL, x[0], x[1]);
    case PRODUCT_BY_HALF:
        first = ir_resize(builder, IR_I16, x[1], is_signed);
        return ir_binary(builder, IR_MUL, x[0], ir_resize(builder, type, first, is_signed));
    case HIGH_PRODUCT: return high_product(builder, x[0], x[1], is_signed);
    case ROTATION:
        return ir_binary(builder, IR_ROTL, x[0], ir_resize(builder, IR_I32, x[1], false));
    case JOINED_HALVES:
        spirv_repack(builder, (const ir_value[]){x[1], x[0]}, 2, type, &first);
        return first;
    case CLAMPED: return clamp(builder, x[0], x[1], x[2], is_signed);
    case PRODUCT_PLUS:
        return ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, x[0], x[1]), x[2]);
    case HIGH_PRODUCT_PLUS:
        return ir_binary(builder, IR_ADD, high_product(builder, x[0], x[1], is_signed), x[2]);
    default: return multiply_add_saturating(builder, x, is_signed);
    }
}

static void read_function(struct spirv_reader *reader, struct spirv_inst inst, uint32_t first_word,
                          struct meaning meaning)
{
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_INT, 0);
    const uint32_t count =
        1U + (meaning.function >= FIRST_BINARY) + (meaning.function >= FIRST_TERNARY);
    const enum ir_type operand_type =
        meaning.function == JOINED_HALVES ? type->scalar - 1 : type->scalar;
    ir_value operands[3][SPIRV_MAX_COMPONENTS] = {{0}};

    if (!ir_type_is_integer(operand_type))
        spirv_invalid(reader->module, "the result has the wrong type");
    spirv_check_word_count(reader, inst, first_word + count);
    for (uint32_t k = 0; k < count; k++)
        spirv_spread_operand(reader, inst.words[first_word + k], operand_type, type->count,
                             operands[k]);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++)
        results[i] = apply(&reader->builder, meaning, type->scalar,
                           (const ir_value[]){operands[0][i], operands[1][i], operands[2][i]});
}

bool spirv_read_integer_function(struct spirv_reader *reader, struct spirv_inst inst)
{
    const uint32_t number = inst.words[EXTENDED_NUMBER];

    if (number >= COUNT_OF(opencl_meanings) || opencl_meanings[number].function == NO_FUNCTION)
        return false;
    read_function(reader, inst, EXTENDED_0, opencl_meanings[number]);
    return true;
}

void spirv_read_intel_integer(struct spirv_reader *reader, struct spirv_inst inst)
{
    read_function(reader, inst, OPERAND_0,
                  intel_meanings[inst.opcode - SpvOpUCountLeadingZerosINTEL]);
}
