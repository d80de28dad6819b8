/* Selects address arithmetic on devices with 64-bit integers. */
#include "emit_gen/select/selector.h"

static bool is_scaling(const struct ir_inst *inst)
{
    return inst->op == IR_SSCALE || inst->op == IR_USCALE;
}

/* What a scaling shifts. A dword must lie where its lane's result does (R10). */
static struct mir_operand use_scaled(struct selector *selector, const struct ir_inst *scaling)
{
    const bool is_signed = scaling->op == IR_SSCALE;
    const enum gen_type type = is_signed ? GEN_D : GEN_UD;

    if (inst_of(selector, scaling->args[0])->type == IR_I64)
        return typed(use(selector, scaling->args[0]), GEN_Q);
    const struct mir_operand index = use_extended(selector, scaling->args[0], is_signed, 0);
    if (!varies(selector, index) || selector->family->has_free_float_regions)
        return index;
    const struct mir_operand spread = typed(new_value(selector, GEN_UQ, true), type);
    emit_unary(selector, GEN_MOV, spread, index);
    return spread;
}

static struct mir_operand use_term(struct selector *selector, ir_value user, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);

    if (inst->op == IR_CONST && (uint64_t)sign_extend(inst->imm.bits, 32) == inst->imm.bits)
        return immediate(GEN_D, (uint32_t)inst->imm.bits);
    if (is_scaling(inst) && inst->imm.bits == 0 && inst_of(selector, user)->op == IR_ADVANCE &&
        (!selector->shape->is_varying[value] || can_absorb(selector, user, value, inst->op)))
        return use_scaled(selector, inst);
    return typed(use(selector, value), GEN_Q);
}

void select_address_step(struct selector *selector, ir_value value, struct mir_operand dst)
{
    const struct ir_inst *inst = inst_of(selector, value);

    dst = typed(dst, GEN_Q);
    if (is_scaling(inst)) {
        emit_binary(selector, GEN_SHL, dst, use_scaled(selector, inst),
                    immediate(GEN_W, (uint32_t)inst->imm.bits));
        return;
    }
    const struct mir_operand a = typed(use(selector, inst->args[0]), GEN_Q);
    struct mir_operand b = use_term(selector, value, inst->args[1]);

    if (inst->op == IR_RETREAT) {
        b = in_register(selector, b);
        b.modifiers = GEN_NEGATE;
    }
    emit_binary(selector, GEN_ADD, dst, a, b);
}
