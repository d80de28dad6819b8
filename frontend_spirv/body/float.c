/* The core floating-point arithmetic, and what options and decorations allow of it. */
#include "frontend_spirv/floats/floats.h"

/* In ESIMD code IGC goes by an option, not by the kernel's mode, and DPC++'s fmod counts on it. */
static bool may_contract(const struct spirv_reader *reader)
{
    return reader->esimd ? !reader->ctx->options.no_esimd_contraction : reader->may_contract;
}

static uint32_t fast_math_of(const struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct options *options = &reader->ctx->options;
    const struct spirv_id *record = spirv_id(reader->module, inst.words[RESULT_ID]);
    uint32_t allowed = record->fast_math;

    if (record->decorations & DECORATED_FAST_MATH && reader->module->has_float_controls2)
        return allowed;
    if (may_contract(reader) || options->mad_enable)
        allowed |= FAST_CONTRACT;
    if (options->no_signed_zeros)
        allowed |= FAST_NO_SIGNED_ZEROS;
    if (options->finite_math || options->relaxed_math)
        allowed |= FAST_NO_NANS | FAST_NO_INFINITIES;
    if (options->unsafe_math || options->relaxed_math)
        allowed |= FAST_CONTRACT | FAST_NO_SIGNED_ZEROS | FAST_RECIPROCAL | FAST_REASSOCIATE;
    if (record->decorations & DECORATED_NO_CONTRACTION)
        allowed &= ~(uint32_t)(FAST_CONTRACT | FAST_REASSOCIATE);
    return allowed;
}

static bool divides_or_takes_root(struct spirv_inst inst)
{
    return inst.opcode == SpvOpFDiv ||
           (inst.opcode == SpvOpExtInst && inst.words[EXTENDED_NUMBER] == OpenCLstd_Sqrt);
}

enum math_precision spirv_set_float_flags(struct spirv_reader *reader, struct spirv_inst inst)
{
    const uint32_t all_of_fast =
        FAST_NO_NANS | FAST_NO_INFINITIES | FAST_NO_SIGNED_ZEROS | FAST_REASSOCIATE;
    const struct options *options = &reader->ctx->options;
    const struct spirv_id *record = spirv_id(reader->module, inst.words[RESULT_ID]);
    const uint32_t allowed = fast_math_of(reader, inst);

    if (record->decorations & DECORATED_MAX_ERROR) {
        reader->builder.flags = 0;
        return MATH_FULL;
    }
    if (record->decorations & DECORATED_ROUNDING) {
        reader->builder.flags = divides_or_takes_root(inst) ? IR_EXACT : 0;
        return MATH_FULL;
    }
    reader->builder.flags = (allowed & FAST_CONTRACT ? IR_CONTRACT : 0) |
                            ((allowed & all_of_fast) == all_of_fast ? IR_FAST : 0);
    return options->unsafe_math || options->relaxed_math ? MATH_RELAXED : MATH_FULL;
}

struct spirv_arithmetic spirv_begin_arithmetic(struct spirv_reader *reader, struct spirv_inst inst,
                                               const struct spirv_type *type)
{
    const struct spirv_id *record = spirv_id(reader->module, inst.words[RESULT_ID]);
    struct spirv_arithmetic how = {.type = type,
                                   .precision = spirv_set_float_flags(reader, inst),
                                   .rounding = spirv_default_rounding(reader, type->scalar)};

    if (record->decorations & DECORATED_ROUNDING) {
        how.rounding = spirv_rounding(reader->module, record->rounding);
        how.insists_on_rounding = how.rounding != ROUND_TO_EVEN;
    }
    if (record->decorations & DECORATED_MAX_ERROR) {
        memcpy(&how.max_error, &record->name, sizeof how.max_error);
        if (!(how.max_error >= 0.5F))
            spirv_refuse_max_error(reader, how.max_error);
    }
    return how;
}

void spirv_read_float_negate(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_float_result(reader, inst, 0);
    const ir_value *a = spirv_typed_operand(reader, inst.words[OPERAND_0], type);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++)
        results[i] = type->format
                         ? ir_binary_const(&reader->builder, IR_XOR, a[i], 1U << (type->bits - 1))
                         : ir_unary(&reader->builder, IR_FNEG, a[i]);
}

/* The greater of a number and itself is that number, but nothing fuses or reassociates through it.
 * Nor does anything through the bits of a bfloat16. */
void spirv_read_arithmetic_fence(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_float_result(reader, inst, 0);
    const ir_value *a = spirv_typed_operand(reader, inst.words[OPERAND_0], type);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++)
        results[i] = type->format ? a[i] : ir_binary(&reader->builder, IR_FMAX, a[i], a[i]);
}

static ir_value apply(struct spirv_reader *reader, uint32_t opcode,
                      const struct spirv_arithmetic *how, ir_value a, ir_value b)
{
    const ir_value x[] = {a, opcode == SpvOpFSub ? ir_unary(&reader->builder, IR_FNEG, b) : b};

    switch (opcode) {
    case SpvOpFAdd:
    case SpvOpFSub: return spirv_emit_arithmetic(reader, IR_FADD, how, x);
    case SpvOpFDiv: return spirv_emit_math(reader, MATH_DIVIDE, how, x);
    case SpvOpFRem: return spirv_emit_math(reader, MATH_FMOD, how, x);
    case SpvOpFMod: return spirv_emit_math(reader, MATH_FLOORED_MOD, how, x);
    default: return spirv_emit_arithmetic(reader, IR_FMUL, how, x);
    }
}

void spirv_read_float_binary(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_float_result(reader, inst, 0);
    const bool is_scaling = inst.opcode == SpvOpVectorTimesScalar;
    const ir_value *a = spirv_typed_floats(reader, inst.words[OPERAND_0], type);
    const ir_value *b =
        spirv_typed_floats(reader, inst.words[OPERAND_1], is_scaling ? type->element : type);
    struct spirv_arithmetic how = spirv_begin_arithmetic(reader, inst, type);
    ir_value *results = spirv_result(reader, type);

    if (inst.opcode == SpvOpFDiv && type->scalar == IR_F32 &&
        !reader->ctx->options.correctly_rounded_divide_sqrt &&
        !(reader->builder.flags & IR_EXACT) && fast_math_of(reader, inst) & FAST_RECIPROCAL)
        how.precision = MATH_RELAXED;
    for (uint32_t i = 0; i < type->count; i++)
        results[i] = apply(reader, inst.opcode, &how, a[i], b[is_scaling ? 0 : i]);
    spirv_round_floats(reader, &how, results);
}

void spirv_read_fma(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_float_result(reader, inst, 0);
    const ir_value *a = spirv_typed_floats(reader, inst.words[OPERAND_0], type);
    const ir_value *b = spirv_typed_floats(reader, inst.words[OPERAND_1], type);
    const ir_value *c = spirv_typed_floats(reader, inst.words[OPERAND_2], type);
    const struct spirv_arithmetic how = spirv_begin_arithmetic(reader, inst, type);
    ir_value *results = spirv_result(reader, type);

    for (uint32_t i = 0; i < type->count; i++)
        results[i] = spirv_emit_math(reader, MATH_FMA, &how, (const ir_value[]){a[i], b[i], c[i]});
    spirv_round_floats(reader, &how, results);
}

void spirv_read_dot(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_float_result(reader, inst, 1);
    const struct spirv_value a = spirv_floats(reader, inst.words[OPERAND_0], 0);
    const ir_value *b = spirv_typed_floats(reader, inst.words[OPERAND_1], a.type);
    const struct spirv_arithmetic how = spirv_begin_arithmetic(reader, inst, type);
    ir_value total = IR_NONE;

    if (a.type->scalar != type->scalar)
        spirv_invalid(reader->module, "the result's type is not the components'");
    spirv_check_undecorated(reader, &how);
    spirv_charge(reader->module, a.type->count);
    for (uint32_t i = 0; i < a.type->count; i++)
        total = spirv_emit_arithmetic(reader, i == 0 ? IR_FMUL : IR_FMA, &how,
                                      (const ir_value[]){a.scalars[i], b[i], total});
    spirv_round_floats(reader, &how, &total);
    *spirv_result(reader, type) = total;
}
