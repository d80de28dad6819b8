/* Selects conversions between integers and floats of every size. */
#include "emit_gen/select/selector.h"

/* Beside 64 bits, dwords must be spaced and aligned as those are (R5, R10), so they pass
 * through a wide value. That holds for the result of a single lane too. */
static void emit_conversion(struct selector *selector, struct mir_operand dst,
                            struct mir_operand source, uint8_t rounding)
{
    const bool widens =
        gen_type_bytes(dst.type) > max_u32(gen_type_bytes(source.type), DWORD_BYTES);
    const bool narrows =
        gen_type_bytes(source.type) > max_u32(gen_type_bytes(dst.type), DWORD_BYTES);

    if (is_immediate(source))
        source = in_register(selector, source);
    if (!narrows &&
        !(widens && varies(selector, source) && !selector->family->has_free_wide_regions)) {
        emit_unary(selector, GEN_MOV, dst, source)->function = rounding;
        return;
    }
    const struct mir_operand spaced = new_temporary(selector, GEN_DF, dst);

    if (narrows) {
        emit_unary(selector, GEN_MOV, typed(spaced, dst.type), source)->function = rounding;
        emit_unary(selector, GEN_MOV, typed(dst, GEN_UD), typed(spaced, GEN_UD));
    } else {
        struct mir_operand converted = typed(spaced, source.type);

        converted.modifiers = source.modifiers;
        source.modifiers = 0;
        emit_unary(selector, GEN_MOV, typed(spaced, GEN_UD), typed(source, GEN_UD));
        emit_unary(selector, GEN_MOV, dst, converted);
    }
}

static struct mir_operand use_for_float(struct selector *selector, const struct ir_inst *inst)
{
    const bool is_signed = ir_op_has(inst->op, IR_SIGNED);

    if (inst_of(selector, inst->args[0])->type == IR_I64)
        return typed(use(selector, inst->args[0]), is_signed ? GEN_Q : GEN_UQ);
    if (inst->type == IR_F64)
        return typed(use(selector, inst->args[0]), is_signed ? GEN_D : GEN_UD);
    if (selector->family->has_free_float_regions)
        return use_extended(selector, inst->args[0], is_signed, FOLD_BYTES);
    /* R7: later families convert no scalar byte. */
    return use_extended(selector, inst->args[0], is_signed,
                        FOLD_ALIGNED |
                            (selector->shape->is_varying[inst->args[0]] ? FOLD_BYTES : 0));
}

/* IR takes an integer to half by way of float, which is exact wherever the half is finite. */
static struct mir_operand use_for_conversion(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value),
                         *inner = inst_of(selector, inst->args[0]);

    if (inst->op == IR_FCONVERT && inst->type == IR_F16 && selector->shape->is_varying[value] &&
        (inner->op == IR_STOF || inner->op == IR_UTOF) && inner->type == IR_F32 &&
        inst_of(selector, inner->args[0])->type != IR_I64 &&
        can_absorb(selector, value, inst->args[0], inner->op))
        return use_for_float(selector, inner);
    return use_float(selector, inst->args[0]);
}

static struct mir_operand converted(const struct ir_inst *inst, struct mir_operand dst)
{
    if (inst->type == IR_I64)
        return typed(dst, inst->op == IR_FTOS ? GEN_Q : GEN_UQ);
    return inst->op == IR_FTOU ? typed(dst, GEN_UD) : dst;
}

static void select_extension(struct selector *selector, const struct ir_inst *inst,
                             struct mir_operand dst)
{
    struct mir_operand source =
        use_extended(selector, inst->args[0], inst->op == IR_SEXT, FOLD_BYTES);

    if (inst_of(selector, inst->args[0])->type == IR_BOOL) {
        source = in_register(selector, typed(source, GEN_D));
        source.modifiers = GEN_NEGATE;
    }
    emit_unary(selector, GEN_MOV, typed(dst, GEN_D), source);
}

/* These conversions take no immediate and no modifier. */
static struct mir_operand use_unrounded(struct selector *selector, ir_value conversion)
{
    return in_register(selector, use(selector, inst_of(selector, conversion)->args[0]));
}

void select_short_float(struct selector *selector, ir_value value)
{
    const struct selected_value *state = &selector->values[value];
    const enum gen_type type = inst_of(selector, value)->op == IR_TO_BFLOAT ? GEN_BF : GEN_TF;
    const struct mir_operand source = use_unrounded(selector, value);

    if (state->raw)
        emit_unary(selector, GEN_MOV, typed(mir_value_operand(state->raw), type), source);
    if (state->own)
        emit_unary(selector, GEN_MOV, typed(own(selector, value), type), source);
}

/* The TO_BFLOAT that the value extends, if `user` is all that needs either. */
static ir_value find_new_bfloat(const struct selector *selector, ir_value user, ir_value value)
{
    const ir_value narrow = inst_of(selector, value)->args[0];

    return can_absorb(selector, user, value, IR_ZEXT) &&
                   can_absorb(selector, user, narrow, IR_TO_BFLOAT)
               ? narrow
               : IR_NONE;
}

/* Each conversion writes its own word, the second being tied to the first. */
bool select_bfloat_pair(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);

    if (inst->op != IR_OR || !selector->shape->is_varying[value])
        return false;
    const bool is_high_first = inst_of(selector, inst->args[0])->op == IR_SHL;
    const ir_value shift = inst->args[!is_high_first];
    const ir_value low = find_new_bfloat(selector, value, inst->args[is_high_first]);

    if (low == IR_NONE || !can_absorb(selector, value, shift, IR_SHL) ||
        !is_constant(selector, inst_of(selector, shift)->args[1], 16))
        return false;
    const ir_value high = find_new_bfloat(selector, value, inst_of(selector, shift)->args[0]);

    if (high == IR_NONE)
        return false;
    struct mir_operand operands[3] = {typed(own(selector, value), GEN_BF),
                                      new_value(selector, GEN_UD, true)};

    emit_unary(selector, GEN_MOV, typed(operands[1], GEN_BF), use_unrounded(selector, low));
    operands[0].offset_bytes = gen_type_bytes(GEN_BF);
    operands[2] = use_unrounded(selector, high);
    emit(selector,
         (struct mir_inst){.op = MIR_ALU, .opcode = GEN_MOV, .def_count = 1, .flags = MIR_TIED},
         operands, COUNT_OF(operands));
    return true;
}

void select_conversion(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const struct mir_operand dst = own(selector, value);

    switch (inst->op) {
    case IR_ZEXT:
    case IR_SEXT: select_extension(selector, inst, dst); break;
    case IR_PACK: {
        const struct mir_operand low = use_half(selector, value, 0);

        emit_pack(selector, dst, low, use_half(selector, value, 1));
        break;
    }
    case IR_LOW:
    case IR_HIGH:
        emit_unary(selector, GEN_MOV, typed(dst, GEN_UD),
                   use_half(selector, inst->args[0], inst->op == IR_HIGH));
        break;
    case IR_STOF:
    case IR_UTOF:
    case IR_STOF_DIRECTED:
    case IR_UTOF_DIRECTED:
        emit_conversion(selector, dst, use_for_float(selector, inst), rounding_of(inst));
        break;
    default:
        emit_conversion(selector, converted(inst, dst), use_for_conversion(selector, value),
                        rounding_of(inst));
    }
}
