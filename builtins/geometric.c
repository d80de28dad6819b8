/* length and normalize. At full precision the vector is first scaled by a power of two, so that its
 * squares neither overflow nor vanish. */
#include "builtins/builtins.h"
#include "builtins/floats.h"

enum { MAX_COMPONENTS = 4 };

struct scaled_vector {
    ir_value components[MAX_COMPONENTS];
    uint32_t count;
    ir_value largest; /* magnitude before scaling; IR_NONE if there was no need to scale */
    ir_value unit;    /* what undoes the scaling */
};

static void scale_down(struct ir_builder *builder, struct scaled_vector *vector)
{
    const enum ir_type type = type_of(builder, vector->components[0]);
    const uint64_t least_normal = UINT64_C(1) << fraction_bits(type);
    const uint64_t twice_one = infinity_bits(type) - least_normal;
    ir_value largest = ir_unary(builder, IR_FABS, vector->components[0]);

    for (uint32_t i = 1; i < vector->count; i++)
        largest =
            ir_binary(builder, IR_FMAX, largest, ir_unary(builder, IR_FABS, vector->components[i]));

    const ir_value inside =
        ir_binary_const(builder, IR_FMIN, ir_binary_const(builder, IR_FMAX, largest, least_normal),
                        twice_one - least_normal);
    const ir_value unit =
        ir_binary_const(builder, IR_AND, bits_of(builder, inside), infinity_bits(type));
    const ir_value inverse =
        ir_binary(builder, IR_SUB, ir_const(builder, type_of(builder, unit), twice_one), unit);

    for (uint32_t i = 0; i < vector->count; i++)
        vector->components[i] =
            ir_binary(builder, IR_FMUL, vector->components[i], from_bits(builder, type, inverse));
    vector->largest = largest;
    vector->unit = from_bits(builder, type, unit);
}

static struct scaled_vector prepare(struct ir_builder *builder, const ir_value *components,
                                    uint32_t count, enum math_precision precision)
{
    struct scaled_vector vector = {.count = count};

    ensure(builder->ctx, count >= 1 && count <= MAX_COMPONENTS);
    for (uint32_t i = 0; i < count; i++)
        vector.components[i] = widen_half(builder, components[i]);
    if (precision == MATH_FULL && type_of(builder, components[0]) != IR_F16)
        scale_down(builder, &vector);
    return vector;
}

static ir_value sum_squares(struct ir_builder *builder, const struct scaled_vector *vector)
{
    const ir_value *components = vector->components;
    ir_value sum = ir_binary(builder, IR_FMUL, components[0], components[0]);

    for (uint32_t i = 1; i < vector->count; i++)
        sum = ir_ternary(builder, IR_FMA, components[i], components[i], sum);
    return sum;
}

ir_value builtin_emit_length(struct ir_builder *builder, const ir_value *components, uint32_t count,
                             enum math_precision precision)
{
    if (count == 1)
        return ir_unary(builder, IR_FABS, components[0]);

    const uint16_t flags = builder->flags;

    builder->flags = 0;

    const struct scaled_vector vector = prepare(builder, components, count, precision);
    ir_value length = ir_unary(builder, IR_FSQRT, sum_squares(builder, &vector));

    if (vector.unit != IR_NONE)
        length = ir_binary(builder, IR_FMUL, length, vector.unit);
    builder->flags = flags;
    return ir_convert(builder, IR_FCONVERT, type_of(builder, components[0]), length);
}

static ir_value is_infinite(struct ir_builder *builder, ir_value x)
{
    return ir_binary_const(builder, IR_FEQ, ir_unary(builder, IR_FABS, x),
                           infinity_bits(type_of(builder, x)));
}

/* If there are infinite components, they count as 1 and the others as 0. */
static void replace_infinities(struct ir_builder *builder, struct scaled_vector *vector)
{
    const enum ir_type type = type_of(builder, vector->components[0]);
    const ir_value one = ir_float_const(builder, type, 1);
    const ir_value minus_one = ir_float_const(builder, type, -1);
    const ir_value zero = ir_const(builder, type, 0);
    const ir_value largest =
        vector->largest != IR_NONE ? vector->largest : sum_squares(builder, vector);
    const ir_value weight = choose(builder, is_infinite(builder, largest), zero, one);

    for (uint32_t i = 0; i < vector->count; i++) {
        const ir_value x = vector->components[i];
        const ir_value sign =
            ir_binary(builder, IR_FMAX, ir_binary(builder, IR_FMIN, x, one), minus_one);
        const ir_value weighted = ir_binary(builder, IR_FMUL, x, weight);

        vector->components[i] = choose(builder, is_infinite(builder, x), sign, weighted);
    }
}

void builtin_emit_normalize(struct ir_builder *builder, const ir_value *components, uint32_t count,
                            enum math_precision precision, ir_value *results)
{
    const enum ir_type type = type_of(builder, components[0]);
    const uint16_t flags = builder->flags;

    builder->flags = 0;

    struct scaled_vector vector = prepare(builder, components, count, precision);

    if (precision == MATH_FULL && !builder->ctx->options.finite_math)
        replace_infinities(builder, &vector);

    const ir_value sum = sum_squares(builder, &vector);
    const enum ir_type wide = type_of(builder, sum);
    const ir_value one = ir_float_const(builder, wide, 1);
    const ir_value divisor = choose(builder, with_number(builder, IR_FEQ, sum, 0), one, sum);
    const ir_value inverse = builtin_emit_math(builder, MATH_RSQRT, wide, &divisor, precision);

    for (uint32_t i = 0; i < count; i++)
        results[i] = ir_convert(builder, IR_FCONVERT, type,
                                ir_binary(builder, IR_FMUL, vector.components[i], inverse));
    builder->flags = flags;
}
