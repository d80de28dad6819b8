/* length and normalize. At full precision, a vector whose squares overflow or vanish takes a branch
 * that first scales it by a power of two. */
#include "builtins/builtins.h"
#include "builtins/floats.h"
#include "builtins/import.h"

struct vector {
    ir_value components[MAX_IMPORT_VALUES];
    uint32_t count;
};

static struct vector widened(struct ir_builder *builder, const ir_value *components, uint32_t count)
{
    struct vector vector = {.count = count};

    ensure(builder->ctx, count >= 1 && count <= MAX_IMPORT_VALUES);
    for (uint32_t i = 0; i < count; i++)
        vector.components[i] = widen_half(builder, components[i]);
    return vector;
}

static ir_value sum_squares(struct ir_builder *builder, const struct vector *vector)
{
    const ir_value *components = vector->components;
    ir_value sum = ir_binary(builder, IR_FMUL, components[0], components[0]);

    for (uint32_t i = 1; i < vector->count; i++)
        sum = ir_ternary(builder, IR_FMA, components[i], components[i], sum);
    return sum;
}

static void multiply(struct ir_builder *builder, struct vector *vector, ir_value factor)
{
    for (uint32_t i = 0; i < vector->count; i++)
        vector->components[i] = ir_binary(builder, IR_FMUL, vector->components[i], factor);
}

static ir_value is_infinite(struct ir_builder *builder, ir_value x)
{
    return ir_binary_const(builder, IR_FEQ, ir_unary(builder, IR_FABS, x),
                           infinity_bits(type_of(builder, x)));
}

/* Goes on in a block that runs unless the sum is finite and far from subnormal. Returns the block
 * after it. */
static ir_block_id begin_if_extreme(struct ir_builder *builder, ir_value sum)
{
    const enum ir_type type = type_of(builder, sum);
    const ir_value least = ir_float_const(builder, type, type == IR_F32 ? 0x1p-100 : 0x1p-968);
    const ir_value is_large = ir_binary(builder, IR_FLE, least, sum);
    const ir_value is_finite = ir_binary_const(builder, IR_FLT, sum, infinity_bits(type));
    const ir_value is_moderate = ir_binary(builder, IR_AND, is_large, is_finite);
    const ir_block_id extreme = ir_add_block(builder->func), after = ir_add_block(builder->func);

    ir_branch(builder, is_moderate, after, extreme);
    ir_enter_block(builder, extreme);
    return after;
}

static void end_if(struct ir_builder *builder, ir_block_id after)
{
    ir_jump(builder, after);
    ir_enter_block(builder, after);
}

/* For an extreme sum: what brings the vector into range, or the inverse of that. */
static ir_value scaling(struct ir_builder *builder, ir_value sum, bool is_inverse)
{
    const enum ir_type type = type_of(builder, sum);
    const double up = type == IR_F32 ? 0x1p100 : 0x1p600,
                 down = type == IR_F32 ? 0x1p-65 : 0x1p-513;
    const ir_value if_small = ir_float_const(builder, type, is_inverse ? 1 / up : up);
    const ir_value if_large = ir_float_const(builder, type, is_inverse ? 1 / down : down);

    return choose(builder, with_number(builder, IR_FLT, sum, 1), if_small, if_large);
}

static void emit_guarded_length(struct ir_builder *builder, const struct import *import,
                                ir_value *values)
{
    struct vector vector = widened(builder, values, import->param_count);
    const ir_value sum = sum_squares(builder, &vector);
    const ir_value plain = ir_unary(builder, IR_FSQRT, sum);
    const ir_block_id after = begin_if_extreme(builder, sum);

    multiply(builder, &vector, scaling(builder, sum, false));

    const ir_value root = ir_unary(builder, IR_FSQRT, sum_squares(builder, &vector));
    const ir_value scaled = ir_binary(builder, IR_FMUL, root, scaling(builder, sum, true));

    end_if(builder, after);
    values[0] = builtin_phi(builder, plain, scaled);
}

/* If there are infinite components, they count as 1 and the others as 0. The vector is scaled. */
static void replace_infinities(struct ir_builder *builder, struct vector *vector)
{
    const ir_value sum = sum_squares(builder, vector);
    const enum ir_type type = type_of(builder, sum);
    const ir_value one = ir_float_const(builder, type, 1), zero = ir_const(builder, type, 0);
    const ir_value weight = choose(builder, is_infinite(builder, sum), zero, one);

    for (uint32_t i = 0; i < vector->count; i++) {
        const ir_value x = vector->components[i];
        const ir_value sign =
            with_number(builder, IR_FMAX, ir_binary(builder, IR_FMIN, x, one), -1);
        const ir_value weighted = ir_binary(builder, IR_FMUL, x, weight);

        vector->components[i] = choose(builder, is_infinite(builder, x), sign, weighted);
    }
}

/* A vector of zeros stays as it is. */
static ir_value unless_zero(struct ir_builder *builder, ir_value sum)
{
    const ir_value one = ir_float_const(builder, type_of(builder, sum), 1);

    return choose(builder, with_number(builder, IR_FEQ, sum, 0), one, sum);
}

static void divide_by_root(struct ir_builder *builder, struct vector *vector, ir_value sum,
                           enum ir_type type, ir_value *results)
{
    multiply(builder, vector,
             builtin_emit_math(builder, MATH_RSQRT, type_of(builder, sum), &sum, MATH_FULL));
    for (uint32_t i = 0; i < vector->count; i++)
        results[i] = ir_convert(builder, IR_FCONVERT, type, vector->components[i]);
}

static void emit_guarded_normalize(struct ir_builder *builder, const struct import *import,
                                   ir_value *values)
{
    const struct vector plain = widened(builder, values, import->param_count);
    const ir_value sum = sum_squares(builder, &plain);
    const ir_block_id after = begin_if_extreme(builder, sum);
    struct vector vector = plain;

    multiply(builder, &vector, scaling(builder, sum, false));
    replace_infinities(builder, &vector);

    const ir_value scaled_sum = unless_zero(builder, sum_squares(builder, &vector));

    end_if(builder, after);
    for (uint32_t i = 0; i < vector.count; i++)
        vector.components[i] = builtin_phi(builder, plain.components[i], vector.components[i]);
    divide_by_root(builder, &vector, builtin_phi(builder, sum, scaled_sum), import->result_type,
                   values);
}

static void call_guarded(struct ir_builder *builder, bool normalizes, const ir_value *components,
                         uint32_t count, ir_value *results)
{
    const uint8_t type = (uint8_t)type_of(builder, components[0]);
    const uint32_t kind = 2 * (uint32_t)(type - IR_F16) + normalizes;
    const struct import import = {
        .key = FIRST_GEOMETRIC_KEY + kind * MAX_IMPORT_VALUES + count - 1,
        .name = normalizes ? "normalize" : "length",
        .param_count = count,
        .result_count = normalizes ? count : 1,
        .param_types = {type, type, type, type},
        .result_type = type,
        .emit_body = normalizes ? emit_guarded_normalize : emit_guarded_length,
    };

    ensure(builder->ctx, count >= 1 && count <= MAX_IMPORT_VALUES);
    builtin_call(builder, &import, components, results);
}

/* The squares of halves are well inside the range of floats. */
ir_value builtin_emit_length(struct ir_builder *builder, const ir_value *components, uint32_t count,
                             enum math_precision precision)
{
    const enum ir_type type = type_of(builder, components[0]);
    ir_value length;

    if (count == 1)
        return ir_unary(builder, IR_FABS, components[0]);
    if (precision == MATH_FULL && type != IR_F16) {
        call_guarded(builder, false, components, count, &length);
        return length;
    }

    const struct vector vector = widened(builder, components, count);

    length = ir_unary(builder, IR_FSQRT, sum_squares(builder, &vector));
    return ir_convert(builder, IR_FCONVERT, type, length);
}

void builtin_emit_normalize(struct ir_builder *builder, const ir_value *components, uint32_t count,
                            enum math_precision precision, ir_value *results)
{
    if (precision == MATH_FULL) {
        call_guarded(builder, true, components, count, results);
        return;
    }

    struct vector vector = widened(builder, components, count);

    divide_by_root(builder, &vector, unless_zero(builder, sum_squares(builder, &vector)),
                   type_of(builder, components[0]), results);
}
