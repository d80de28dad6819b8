/* Selects 64-bit sums: whole on devices with such integers, as for addresses, or else in halves. */
#include "emit_gen/select/selector.h"

static bool is_scaling(const struct ir_inst *inst)
{
    return inst->op == IR_SSCALE || inst->op == IR_USCALE;
}

/* A sum or shift that only the scaling needs writes a wide slot itself. Returns that, or nothing.
 */
static mir_value compute_spread(struct selector *selector, ir_value scaling)
{
    const ir_value index = inst_of(selector, scaling)->args[0];
    const struct ir_inst *inst = inst_of(selector, index);

    if ((inst->op != IR_ADD && inst->op != IR_SUB && inst->op != IR_SHL) || inst->type != IR_I32 ||
        !selector->shape->is_varying[index] || selector->values[index].own ||
        !can_absorb(selector, scaling, index, inst->op))
        return 0;
    const struct mir_operand result = own(selector, index);

    select_integer(selector, index);
    selector->values[index].is_emitted = true;
    const struct mir_inst *last = mir_inst(selector->func, vector_last(&selector->output));
    struct mir_operand *dst = mir_operands(selector->func, last);

    if (last->op != MIR_ALU || (last->opcode != GEN_ADD && last->opcode != GEN_SHL) ||
        last->test_count || dst->value != result.value || gen_type_bytes(dst->type) != DWORD_BYTES)
        return 0;
    selector->func->values.items[result.value].class.zone = MIR_ZONE_WIDE;
    return result.value;
}

/* What a scaling shifts. A dword must lie where its lane's result does (R10). */
static struct mir_operand use_scaled(struct selector *selector, ir_value value)
{
    const struct ir_inst *scaling = inst_of(selector, value);
    const bool is_signed = scaling->op == IR_SSCALE;
    const enum gen_type type = is_signed ? GEN_D : GEN_UD;

    if (inst_of(selector, scaling->args[0])->type == IR_I64)
        return typed(use(selector, scaling->args[0]), GEN_Q);
    const bool is_free = selector->family->has_free_wide_regions;
    const mir_value computed = is_free ? 0 : compute_spread(selector, value);

    if (computed)
        return typed(mir_value_operand(computed), type);
    const struct mir_operand index = use_extended(selector, scaling->args[0], is_signed, 0);
    if (!varies(selector, index) || is_free)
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
        return use_scaled(selector, value);
    return typed(use(selector, value), GEN_Q);
}

void select_address_step(struct selector *selector, ir_value value, struct mir_operand dst)
{
    const struct ir_inst *inst = inst_of(selector, value);

    dst = typed(dst, GEN_Q);
    if (is_scaling(inst)) {
        emit_binary(selector, GEN_SHL, dst, use_scaled(selector, value),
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

/* The ADD or SUB of the same low halves, if it comes just before `high` and is wanted. */
static ir_value find_low_half(const struct selector *selector, ir_value high)
{
    const ir_value previous = selector->previous;
    const struct ir_inst *inst = inst_of(selector, high), *low = inst_of(selector, previous);
    const bool is_sum = inst->op == IR_ADD_HIGH;

    if (low->op != (is_sum ? IR_ADD : IR_SUB) || !selector->values[previous].own ||
        selector->values[previous].is_emitted ||
        selector->shape->is_varying[previous] != selector->shape->is_varying[high])
        return IR_NONE;
    return (low->args[0] == inst->args[0] && low->args[1] == inst->args[1]) ||
                   (is_sum && low->args[0] == inst->args[1] && low->args[1] == inst->args[0])
               ? previous
               : IR_NONE;
}

static struct mir_operand combine_high_halves(struct selector *selector, const struct ir_inst *inst)
{
    const bool is_sum = inst->op == IR_ADD_HIGH;

    if (is_constant(selector, inst->args[3], 0) ||
        (is_sum && is_constant(selector, inst->args[2], 0)))
        return use(selector, inst->args[is_constant(selector, inst->args[3], 0) ? 2 : 3]);
    const struct mir_operand a = use(selector, inst->args[2]), b = use(selector, inst->args[3]);
    const struct mir_operand sum =
        new_value(selector, GEN_D, varies(selector, a) || varies(selector, b));

    emit_binary(selector, GEN_ADD, sum, a, is_sum ? b : negated(selector, b));
    return sum;
}

/* The accumulator would want scalars at equal offsets (R16), so they compare instead. */
static void emit_scalar_carry(struct selector *selector, bool is_sum,
                              const struct mir_operand *operands)
{
    const struct mir_operand low = operands[0], a = operands[2], b = operands[3];
    struct mir_operand carry = new_value(selector, GEN_D, false);

    emit_binary(selector, GEN_ADD, typed(low, GEN_D), typed(a, GEN_D),
                is_sum ? typed(b, GEN_D) : negated(selector, typed(b, GEN_D)));
    emit_binary(selector, GEN_CMP, typed(carry, GEN_UD), is_sum ? low : a, b)->condition = GEN_LT;
    carry.modifiers = is_sum ? GEN_NEGATE : 0;
    emit_binary(selector, GEN_ADD, operands[1], carry, operands[4]);
}

void emit_carry(struct selector *selector, bool is_sum, const struct mir_operand operands[5])
{
    if (!varies(selector, operands[1]))
        emit_scalar_carry(selector, is_sum, operands);
    else
        emit(selector,
             (struct mir_inst){.op = MIR_CARRY,
                               .opcode = is_sum ? GEN_ADDC : GEN_SUBB,
                               .def_count = 2,
                               .flags = MIR_EARLY_DEFS},
             operands, 5);
}

void select_high_half(struct selector *selector, ir_value value, struct mir_operand dst)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const bool is_sum = inst->op == IR_ADD_HIGH;
    const bool swaps = is_sum && ir_is_const(selector->source, inst->args[0]);
    ir_value low = find_low_half(selector, value);
    struct mir_operand operands[5] = {[1] = dst};

    if (low == inst->args[2] || low == inst->args[3])
        low = IR_NONE;
    operands[2] = in_register(selector, typed(use(selector, inst->args[swaps]), GEN_UD));
    operands[3] = typed(use(selector, inst->args[!swaps]), GEN_UD);
    operands[4] = combine_high_halves(selector, inst);
    operands[0] = low ? typed(own(selector, low), GEN_UD) : new_temporary(selector, GEN_UD, dst);
    if (low)
        selector->values[low].is_emitted = true;
    emit_carry(selector, is_sum, operands);
}
