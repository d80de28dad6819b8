/* Selects atomic operations. */
#include "emit_gen/select/selector.h"

static enum gen_atomic atomic_operation(const struct selector *selector, const struct ir_inst *inst)
{
    static const uint8_t operations[] = {
        [IR_ATOMIC_ADD] = GEN_ATOMIC_ADD,
        [IR_ATOMIC_SUB] = GEN_ATOMIC_SUBTRACT,
        [IR_ATOMIC_SMIN] = GEN_ATOMIC_SMIN,
        [IR_ATOMIC_SMAX] = GEN_ATOMIC_SMAX,
        [IR_ATOMIC_UMIN] = GEN_ATOMIC_UMIN,
        [IR_ATOMIC_UMAX] = GEN_ATOMIC_UMAX,
        [IR_ATOMIC_AND] = GEN_ATOMIC_AND,
        [IR_ATOMIC_OR] = GEN_ATOMIC_OR,
        [IR_ATOMIC_XOR] = GEN_ATOMIC_XOR,
        [IR_ATOMIC_EXCHANGE] = GEN_ATOMIC_EXCHANGE,
        [IR_ATOMIC_COMPARE_EXCHANGE] = GEN_ATOMIC_COMPARE_EXCHANGE,
        [IR_ATOMIC_FADD] = GEN_ATOMIC_FADD,
        [IR_ATOMIC_FMIN] = GEN_ATOMIC_FMIN,
        [IR_ATOMIC_FMAX] = GEN_ATOMIC_FMAX,
    };
    const enum ir_atomic atomic = inst->imm.access.atomic;

    if (atomic <= IR_ATOMIC_SUB && is_constant(selector, inst->args[1], 1))
        return atomic == IR_ATOMIC_ADD ? GEN_ATOMIC_INCREMENT : GEN_ATOMIC_DECREMENT;
    return (enum gen_atomic)operations[atomic];
}

static bool is_counter(const struct selector *selector, const struct ir_inst *inst)
{
    const struct ir_inst *step = inst_of(selector, inst->args[1]);

    return inst->imm.access.atomic == IR_ATOMIC_ADD && inst->type == IR_I32 &&
           step->op == IR_CONST && step->imm.bits <= UINT16_MAX &&
           is_uniform_here(selector, inst->args[0]);
}

/* How many of the mask's lanes come before each one. */
static struct mir_operand ranks_in(struct selector *selector, struct mir_operand mask)
{
    const struct mir_operand lanes = lane_numbers(selector);
    struct mir_operand later = new_value(selector, GEN_UD, true);
    const struct mir_operand earlier = new_value(selector, GEN_UD, true),
                             ranks = new_value(selector, GEN_UD, true);

    emit_binary(selector, GEN_SHL, later, immediate(GEN_UD, UINT32_MAX), lanes);
    later.modifiers = GEN_NEGATE;
    emit_binary(selector, GEN_AND, earlier, later, mask);
    emit_unary(selector, GEN_CBIT, ranks, earlier);
    return ranks;
}

/* Returns the old value, if the message has a result. */
static struct mir_operand emit_for_one_lane(struct selector *selector, struct mir_message selected,
                                            ir_value address, struct mir_operand operand)
{
    struct mir_operand operands[3];
    uint32_t used = 0;

    selected.message.lanes = selected.address_count = selected.data_count = 1;
    selected.is_uniform = true;
    if (selected.result_count)
        operands[used++] = new_block(selector, selector->family->grf_bytes, 0);
    operands[used++] = uniform_address(selector, &selected.message, address);
    operands[used++] = operand;
    emit_message(selector, selected, operands, used, MIR_ORDERED);
    return operands[0];
}

/* Memory serves the lanes at one address in turn, so one lane counts for all of them. */
static void select_counter(struct selector *selector, ir_value value, struct mir_message selected)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const uint32_t grf_bytes = selector->family->grf_bytes;
    const struct mir_operand step =
        immediate(GEN_UW, (uint32_t)inst_of(selector, inst->args[1])->imm.bits);
    const struct mir_operand mask = live_lanes(selector), total = new_block(selector, grf_bytes, 0);
    const struct mir_operand count = step.value == 1 ? total : new_value(selector, GEN_UD, false);

    emit_unary(selector, GEN_CBIT, count, mask);
    if (step.value != 1)
        emit_binary(selector, GEN_MUL, total, count, step);
    selected.message.atomic = GEN_ATOMIC_ADD;
    const struct mir_operand old = emit_for_one_lane(selector, selected, inst->args[0], total);

    if (!selected.result_count)
        return;
    const struct mir_operand ranks = ranks_in(selector, mask);
    emit_multiply_add(selector, own(selector, value), old, ranks, step);
}

/* Whether all lanes do the same at one address, and doing it once gives each of them its result. */
static bool is_done_once(const struct selector *selector, const struct ir_inst *inst,
                         bool wants_result)
{
    const enum ir_atomic atomic = inst->imm.access.atomic;
    const bool is_load = atomic == IR_ATOMIC_OR && is_constant(selector, inst->args[1], 0);
    const bool is_store = atomic == IR_ATOMIC_EXCHANGE && !wants_result;

    return (is_load || is_store) && inst->type == IR_I32 &&
           is_uniform_here(selector, inst->args[0]) && is_uniform_here(selector, inst->args[1]);
}

static void select_once(struct selector *selector, ir_value value, struct mir_message selected)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const struct mir_operand operand = new_block(selector, selector->family->grf_bytes, 0);

    emit_unary(selector, GEN_MOV, operand, typed(use(selector, inst->args[1]), GEN_UD));
    const struct mir_operand old = emit_for_one_lane(selector, selected, inst->args[0], operand);

    if (selected.result_count)
        emit_unary(selector, GEN_MOV, typed(own(selector, value), GEN_UD), old);
}

void select_atomic(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    struct mir_message selected = {.message = describe_access(selector, inst)};
    struct gen_message *message = &selected.message;
    struct mir_operand operands[4];
    uint32_t count = 0;

    message->atomic = atomic_operation(selector, inst);
    message->wants_result = selector->values[value].own != 0;
    if (gen_message_max_lanes(selector->family, message) == 0)
        fail(selector->ctx, FAILURE_UNSUPPORTED,
             "%s has no such %u-bit atomic operation on %s memory", selector->ctx->target->name,
             8U * message->element_bytes, message->space == GEN_SPACE_SLM ? "local" : "global");
    selected.result_count = message->wants_result;
    if (is_counter(selector, inst)) {
        select_counter(selector, value, selected);
        return;
    }
    if (is_done_once(selector, inst, message->wants_result)) {
        select_once(selector, value, selected);
        return;
    }
    if (message->wants_result)
        operands[count++] = own(selector, value);
    operands[count++] = lane_address(selector, &selected, inst->args[0]);
    if (message->atomic == GEN_ATOMIC_COMPARE_EXCHANGE)
        operands[count++] = use_lanes(selector, inst->args[2]);
    if (message->atomic > GEN_ATOMIC_DECREMENT)
        operands[count++] = use_lanes(selector, inst->args[1]);
    selected.data_count = (uint8_t)(count - selected.result_count - 1);
    emit_message(selector, selected, operands, count, MIR_ORDERED);
}
