/* The intrinsics that work element by element, and the votes on a mask. */
#include "frontend_spirv/esimd/thread.h"
#include "frontend_spirv/floats/floats.h"

enum { MOST_SOURCES = 4, SIGNED_SOURCE = 1, SIGNED_RESULT = 2, SATURATES = 4 };

/* One row of a call. */
struct step {
    const struct esimd_call *call;
    struct ir_builder *builder;
    ir_value sources[MOST_SOURCES];
    enum ir_type from, to;
    uint32_t detail;
};

static ir_value integer_unary(const struct step *step)
{
    return ir_resize(step->builder, step->to, ir_unary(step->builder, step->detail, *step->sources),
                     false);
}

static ir_value integer_binary(const struct step *step)
{
    const ir_value value =
        ir_binary(step->builder, step->detail, step->sources[0], step->sources[1]);

    return ir_resize(step->builder, step->to, value, ir_op_has(step->detail, IR_SIGNED));
}

static ir_value maths(const struct step *step, enum math_precision precision)
{
    return step->call->esimd->reader->maths->emit(step->builder, step->detail, step->to,
                                                  step->sources, precision);
}

static ir_value exact(const struct step *step)
{
    step->builder->flags = IR_EXACT;
    const ir_value value = maths(step, MATH_FULL);

    step->builder->flags = 0;
    return value;
}

static ir_value native(const struct step *step)
{
    return maths(step, MATH_NATIVE);
}

static ir_value saturate_float(const struct step *step)
{
    struct ir_builder *builder = step->builder;
    const ir_value positive =
        ir_binary(builder, IR_FMAX, *step->sources, ir_const(builder, step->to, 0));

    return ir_binary(builder, IR_FMIN, positive,
                     ir_const(builder, step->to, ir_float_one(step->to)));
}

static ir_value saturate_to_integer(const struct step *step)
{
    return step->call->esimd->reader->maths->emit_conversion(
        step->builder, *step->sources,
        (struct conversion){step->to, step->detail, true, ROUND_TO_ZERO});
}

static struct spirv_int integer_source(const struct step *step, uint32_t index, uint32_t bits)
{
    return spirv_int_resize(step->builder, bits, spirv_int_of(step->builder, step->sources[index]),
                            step->detail & SIGNED_SOURCE);
}

static ir_value saturated(const struct step *step, struct spirv_int number)
{
    return spirv_int_saturate(step->builder, ir_type_bits(step->to), number,
                              step->detail & SIGNED_SOURCE, step->detail & SIGNED_RESULT)
        .low;
}

static ir_value saturate_integer(const struct step *step)
{
    return saturated(step, spirv_int_of(step->builder, *step->sources));
}

/* The hardware shifts at least a dword. */
static ir_value shift_left(const struct step *step)
{
    struct ir_builder *builder = step->builder;
    const uint32_t bits = step->from == IR_I64 || step->to == IR_I64 ? 64 : 32;
    const bool saturates = step->detail & SATURATES;
    const ir_value count = ir_binary_const(
        builder, IR_AND, ir_resize(builder, IR_I32, step->sources[1], false), bits - 1);
    const struct spirv_int shifted =
        spirv_int_shift(builder, IR_SHL, integer_source(step, 0, bits << saturates), count);

    return saturates ? saturated(step, shifted) : ir_resize(builder, step->to, shifted.low, false);
}

/* Takes a width, an offset, what to insert and the base. A field may run past the top bit. */
static ir_value insert_field(const struct step *step)
{
    struct ir_builder *builder = step->builder;
    const ir_value *s = step->sources;
    const ir_value ones =
        ir_unary(builder, IR_NOT, ir_binary(builder, IR_SHL, spirv_i32(builder, UINT32_MAX), s[0]));
    const ir_value mask = ir_binary(builder, IR_SHL, ones, s[1]);
    const ir_value field = ir_binary(builder, IR_SHL, s[2], s[1]);

    return spirv_int_merge(builder, spirv_int_of(builder, mask), spirv_int_of(builder, field),
                           spirv_int_of(builder, s[3]))
        .low;
}

/* Takes a width, an offset and the base. The detail is the shift to the right. */
static ir_value extract_field(const struct step *step)
{
    const ir_value *s = step->sources;
    const ir_value shifted = ir_binary(step->builder, step->detail, s[2], s[1]);

    return ir_ternary(step->builder, step->detail == IR_ASHR ? IR_SFIELD : IR_UFIELD, shifted,
                      spirv_i32(step->builder, 0), s[0]);
}

/* The detail is whether it goes to the right. */
static ir_value rotate(const struct step *step)
{
    struct ir_builder *builder = step->builder;
    const ir_value count = ir_resize(builder, IR_I32, step->sources[1], false);

    esimd_require(step->call, step->from == step->to, "a result of another width");
    return ir_binary(builder, IR_ROTL, *step->sources,
                     step->detail ? ir_binary(builder, IR_SUB, spirv_i32(builder, 0), count)
                                  : count);
}

/* All ones if there is no such bit. */
static ir_value find_bit(const struct step *step)
{
    struct ir_builder *builder = step->builder;
    ir_value bits = *step->sources;

    if (step->detail == IR_ASHR)
        bits = ir_binary(builder, IR_XOR, bits, ir_binary_const(builder, IR_ASHR, bits, 31));
    const ir_value place = ir_unary(builder, step->detail == IR_CTZ ? IR_CTZ : IR_CLZ, bits);
    const ir_value is_zero = ir_binary_const(builder, IR_EQ, bits, 0);

    return spirv_select(builder, is_zero, spirv_i32(builder, UINT32_MAX), place);
}

static ir_value bitwise(const struct step *step)
{
    const ir_value *s = step->sources;
    struct ir_inst inst = {
        .op = IR_BITWISE, .type = (uint8_t)step->from, .args = {s[0], s[1], s[2]}};

    inst.imm.bits = esimd_constant(step->call, 3) & UINT8_MAX;
    return ir_resize(step->builder, step->to, ir_emit(step->builder, inst), false);
}

/* The IR's saturates only to the sources' own range. */
static ir_value dot_product(const struct step *step)
{
    struct ir_builder *builder = step->builder;
    const ir_value *s = step->sources;
    const bool is_signed = step->detail & SIGNED_SOURCE, saturates = step->detail & SATURATES;
    const bool adds_apart = saturates && is_signed != ((step->detail & SIGNED_RESULT) != 0);
    struct ir_inst inst = {.op = IR_DOT4,
                           .type = IR_I32,
                           .args = {s[1], s[2], adds_apart ? spirv_i32(builder, 0) : s[0]}};

    inst.imm.dot = (struct ir_dot){is_signed, is_signed, saturates && !adds_apart};
    const ir_value sum = ir_emit(builder, inst);

    if (!adds_apart)
        return sum;
    return saturated(
        step, spirv_int_binary(builder, IR_ADD, integer_source(step, 0, 64),
                               spirv_int_of(builder, ir_resize(builder, IR_I64, sum, is_signed))));
}

/* Rounding towards zero keeps it below 1. */
static ir_value fraction(const struct step *step)
{
    struct ir_builder *builder = step->builder;

    esimd_require(step->call, step->from == IR_F32, "these types");
    const struct ir_inst difference = {
        .op = IR_FMA_DIRECTED,
        .type = IR_F32,
        .args = {exact(step), ir_float_const(builder, IR_F32, -1), *step->sources},
        .imm.bits = ROUND_TO_ZERO};

    return ir_emit(builder, difference);
}

static ir_value to_tf32(const struct step *step)
{
    esimd_require(step->call, step->from == IR_F32 && ir_type_bits(step->to) == 32, "these types");
    return ir_convert(step->builder, IR_BITCAST, step->to,
                      ir_unary(step->builder, IR_TO_TF32, *step->sources));
}

/* A bfloat16 travels as any type of 16 bits. */
static ir_value convert_bfloat(const struct step *step)
{
    struct ir_builder *builder = step->builder;

    esimd_require(step->call,
                  (step->from == IR_F32 && ir_type_bits(step->to) == 16) ||
                      (step->to == IR_F32 && ir_type_bits(step->from) == 16),
                  "these types");
    if (step->from == IR_F32)
        return ir_convert(builder, IR_BITCAST, step->to,
                          ir_unary(builder, IR_TO_BFLOAT, *step->sources));
    return spirv_widen_small(builder, FORMAT_BFLOAT16, spirv_to_bits(builder, *step->sources));
}

/* What the sources, which have one type, and the result must be. */
enum typing { INTEGERS, DWORDS, FLOATS, FROM_FLOATS, ITS_OWN };

static const struct operation {
    char name[12];
    ir_value (*compute)(const struct step *step);
    uint8_t typing, source_count, detail;
} operations[] = {
    {"absi", integer_unary, INTEGERS, 1, IR_ABS},
    {"cbit", integer_unary, INTEGERS, 1, IR_POPCOUNT},
    {"bfrev", integer_unary, DWORDS, 1, IR_BIT_REVERSE},
    {"bfi", insert_field, DWORDS, 4, 0},
    {"sbfe", extract_field, DWORDS, 3, IR_ASHR},
    {"ubfe", extract_field, DWORDS, 3, IR_LSHR},
    {"lzd", integer_unary, DWORDS, 1, IR_CLZ},
    {"smin", integer_binary, INTEGERS, 2, IR_SMIN},
    {"smax", integer_binary, INTEGERS, 2, IR_SMAX},
    {"umin", integer_binary, INTEGERS, 2, IR_UMIN},
    {"umax", integer_binary, INTEGERS, 2, IR_UMAX},
    {"smulh", integer_binary, DWORDS, 2, IR_SMUL_HIGH},
    {"umulh", integer_binary, DWORDS, 2, IR_UMUL_HIGH},
    {"sstrunc.sat", saturate_integer, INTEGERS, 1, SIGNED_RESULT | SIGNED_SOURCE},
    {"sutrunc.sat", saturate_integer, INTEGERS, 1, SIGNED_RESULT},
    {"ustrunc.sat", saturate_integer, INTEGERS, 1, SIGNED_SOURCE},
    {"uutrunc.sat", saturate_integer, INTEGERS, 1, 0},
    {"ssshl", shift_left, INTEGERS, 2, SIGNED_SOURCE},
    {"sushl", shift_left, INTEGERS, 2, 0},
    {"usshl", shift_left, INTEGERS, 2, SIGNED_SOURCE},
    {"uushl", shift_left, INTEGERS, 2, 0},
    {"ssshl.sat", shift_left, INTEGERS, 2, SATURATES | SIGNED_RESULT | SIGNED_SOURCE},
    {"sushl.sat", shift_left, INTEGERS, 2, SATURATES | SIGNED_RESULT},
    {"usshl.sat", shift_left, INTEGERS, 2, SATURATES | SIGNED_SOURCE},
    {"uushl.sat", shift_left, INTEGERS, 2, SATURATES},
    {"rol", rotate, INTEGERS, 2, false},
    {"ror", rotate, INTEGERS, 2, true},
    {"fbl", find_bit, DWORDS, 1, IR_CTZ},
    {"ufbh", find_bit, DWORDS, 1, IR_CLZ},
    {"sfbh", find_bit, DWORDS, 1, IR_ASHR},
    {"bfn", bitwise, INTEGERS, 3, 0},
    {"ssdp4a", dot_product, DWORDS, 3, SIGNED_SOURCE},
    {"sudp4a", dot_product, DWORDS, 3, 0},
    {"usdp4a", dot_product, DWORDS, 3, SIGNED_SOURCE},
    {"uudp4a", dot_product, DWORDS, 3, 0},
    {"ssdp4a.sat", dot_product, DWORDS, 3, SATURATES | SIGNED_RESULT | SIGNED_SOURCE},
    {"sudp4a.sat", dot_product, DWORDS, 3, SATURATES | SIGNED_RESULT},
    {"usdp4a.sat", dot_product, DWORDS, 3, SATURATES | SIGNED_SOURCE},
    {"uudp4a.sat", dot_product, DWORDS, 3, SATURATES},
    {"absf", exact, FLOATS, 1, MATH_FABS},
    {"fmin", exact, FLOATS, 2, MATH_FMIN},
    {"fmax", exact, FLOATS, 2, MATH_FMAX},
    {"rndd", exact, FLOATS, 1, MATH_FLOOR},
    {"rndu", exact, FLOATS, 1, MATH_CEIL},
    {"rnde", exact, FLOATS, 1, MATH_RINT},
    {"rndz", exact, FLOATS, 1, MATH_TRUNC},
    {"frc", fraction, FLOATS, 1, MATH_FLOOR},
    {"ieee.div", exact, FLOATS, 2, MATH_DIVIDE},
    {"ieee.sqrt", exact, FLOATS, 1, MATH_SQRT},
    {"inv", native, FLOATS, 1, MATH_RECIP},
    {"sqrt", native, FLOATS, 1, MATH_SQRT},
    {"rsqrt", native, FLOATS, 1, MATH_RSQRT},
    {"exp", native, FLOATS, 1, MATH_EXP2},
    {"log", native, FLOATS, 1, MATH_LOG2},
    {"pow", native, FLOATS, 2, MATH_POWR},
    {"sin", native, FLOATS, 1, MATH_SIN},
    {"cos", native, FLOATS, 1, MATH_COS},
    {"sat", saturate_float, FLOATS, 1, 0},
    {"fptosi.sat", saturate_to_integer, FROM_FLOATS, 1, true},
    {"fptoui.sat", saturate_to_integer, FROM_FLOATS, 1, false},
    {"bf.cvt", convert_bfloat, ITS_OWN, 1, 0},
    {"tf32.cvt", to_tf32, FROM_FLOATS, 1, 0},
};

static bool has_typing(enum typing typing, enum ir_type from, enum ir_type to)
{
    switch (typing) {
    case INTEGERS: return ir_type_is_integer(from) && ir_type_is_integer(to);
    case DWORDS: return from == IR_I32 && to == IR_I32;
    case FLOATS: return ir_type_is_float(from) && to == from;
    case ITS_OWN: return true;
    default: return ir_type_is_float(from) && ir_type_is_integer(to);
    }
}

static void compute(const struct esimd_call *call, const struct operation *operation)
{
    struct esimd *esimd = call->esimd;
    const struct esimd_vector result = esimd_blank_result(call);
    struct step step = {call,        esimd->builder,   {0}, esimd_argument(call, 0).type,
                        result.type, operation->detail};
    const ir_value *sources[MOST_SOURCES] = {0};
    ir_value *rows = esimd_room(esimd, esimd_row_count(esimd, result.count));

    for (uint32_t k = 0; k < operation->source_count; k++) {
        const struct esimd_vector source = esimd_argument(call, k);

        esimd_require(call,
                      source.count == result.count && source.type == step.from &&
                          has_typing(operation->typing, step.from, step.to),
                      "these types");
        sources[k] = esimd_operand_rows(esimd, esimd_argument_id(call, k));
    }
    for (uint32_t i = 0; i < esimd_row_count(esimd, result.count); i++) {
        for (uint32_t k = 0; k < operation->source_count; k++)
            step.sources[k] = sources[k][i];
        spirv_charge(esimd->reader->module, 1);
        rows[i] = operation->compute(&step);
    }
    esimd_give(esimd, call->inst,
               result.count == 1 ? (struct esimd_vector){rows, 1, result.type}
                                 : esimd_refer_to(esimd, rows, result.type, result.count));
}

bool esimd_call_arithmetic(struct esimd_call *call)
{
    for (uint32_t i = 0; i < COUNT_OF(operations); i++) {
        if (strcmp(call->name, operations[i].name) == 0) {
            compute(call, &operations[i]);
            return true;
        }
    }
    return false;
}

/* The detail is whether all must hold. */
void esimd_call_vote(const struct esimd_call *call)
{
    struct esimd *esimd = call->esimd;
    struct ir_builder *builder = esimd->builder;
    const struct esimd_vector mask = esimd_mask(call, 0, esimd_argument(call, 0).count);
    ir_value is_found = ir_const(builder, IR_BOOL, false), *answer = esimd_room(esimd, 1);

    for (uint32_t first = 0; first < mask.count; first += esimd->lanes) {
        const ir_value row =
            ir_binary_const(builder, IR_XOR, esimd_row(esimd, mask, first), call->detail);

        is_found = ir_binary(
            builder, IR_OR, is_found,
            ir_binary(builder, IR_AND, row, esimd_lanes_in_use(esimd, mask.count, first)));
    }
    *answer = ir_binary_const(builder, call->detail ? IR_EQ : IR_NE,
                              ir_unary(builder, IR_BALLOT, is_found), 0);
    esimd_give(esimd, call->inst, (struct esimd_vector){answer, 1, IR_BOOL});
}
