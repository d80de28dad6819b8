/* Selects PICK and PLACE. As with dpas, `coalesce` removes what of the collecting and splitting
 * only undoes itself. */
#include "emit_gen/select/selector.h"
#include "ir/build/region.h"

/* The hardware would reach any register, so an index that may be past the last is clamped. */
static struct mir_operand clamped(struct selector *selector, struct mir_operand index,
                                  ir_value value, uint32_t last)
{
    index = typed(in_register(selector, index), GEN_UW);
    if (is_below(selector, value, last + 1))
        return index;
    const struct mir_operand result = new_temporary(selector, GEN_UD, index);

    emit_binary(selector, GEN_SEL, result, index, immediate(GEN_UW, last))->condition = GEN_LT;
    return typed(result, GEN_UW);
}

/* Only an index's low word counts. */
static struct mir_operand use_row_offset(struct selector *selector, ir_value value, uint32_t count)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const bool masks_word = inst->op == IR_AND && ir_is_const(selector->source, inst->args[1]) &&
                            (inst_of(selector, inst->args[1])->imm.bits & UINT16_MAX) == UINT16_MAX;
    const struct mir_operand index =
        from_first_lane(selector, typed(use(selector, masks_word ? inst->args[0] : value), GEN_UD));
    const struct mir_operand offset = new_value(selector, GEN_UD, false);

    emit_binary(selector, GEN_MUL, offset, clamped(selector, index, value, count - 1),
                times_width(GEN_UW, DWORD_BYTES, 0));
    return offset;
}

static struct mir_operand use_window_offset(struct selector *selector, const struct ir_inst *inst,
                                            ir_value value, uint32_t count)
{
    const struct ir_window window = inst->imm.window;
    const struct mir_operand index = typed(use(selector, value), GEN_UD);

    return clamped(selector,
                   window.count ? from_lane(selector, index, 0) : in_lanes(selector, index), value,
                   ir_last_window_index(inst->op, window, count));
}

static bool are_same_index(const struct selector *selector, ir_value a, ir_value b)
{
    const struct ir_inst *x = inst_of(selector, a), *y = inst_of(selector, b);

    return a == b || (x->op == IR_SHUFFLE && y->op == IR_SHUFFLE && x->args[0] == y->args[0] &&
                      x->args[1] == y->args[1]);
}

/* Whether the value is what the PLACE of a window overwrites. */
static bool is_overwritten(const struct selector *selector, ir_value place, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const union ir_immediate imm = inst_of(selector, place)->imm;

    if (imm.window.count == 1 && inst->op == IR_SHUFFLE && is_constant(selector, inst->args[1], 0))
        value = inst->args[0];
    if (inst_of(selector, value)->op != IR_PICK || inst_of(selector, value)->imm.bits != imm.bits)
        return false;
    const struct ir_args read = ir_args(selector->source, value);
    const struct ir_args written = ir_args(selector->source, place);

    return read.count + 1 == written.count &&
           are_same_index(selector, read.items[0], written.items[0]) &&
           memcmp(read.items + 1, written.items + 1, (read.count - 1) * sizeof *read.items) == 0;
}

/* Returns IR_NONE unless all that the PLACE does is add a value to a window. */
static ir_value find_addend(const struct selector *selector, ir_value place, ir_value stored)
{
    const struct ir_inst *sum = inst_of(selector, stored);

    if (inst_of(selector, place)->imm.window.count == 0 || sum->op != IR_ADD ||
        sum->block != selector->block)
        return IR_NONE;
    for (uint32_t i = 0; i < 2; i++) {
        if (is_overwritten(selector, place, sum->args[i]))
            return sum->args[!i];
    }
    return IR_NONE;
}

void select_array_access(struct selector *selector, ir_value value)
{
    const struct ir_inst *source = inst_of(selector, value);
    const struct ir_args args = ir_args(selector->source, value);
    const bool is_store = source->op == IR_PLACE;
    const uint32_t count = args.count - 1 - is_store;
    struct mir_inst inst = {.op = MIR_PICK, .def_count = 1, .function = source->imm.window.count};
    struct mir_operand parts[IR_MAX_COMPONENTS], operands[4];

    selector->func->keeps_runs = true;
    operands[2] = source->imm.window.lanes
                      ? use_window_offset(selector, source, args.items[0], count)
                      : use_row_offset(selector, args.items[0], count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = use_lanes(selector, args.items[1 + i]);
    operands[1] = typed(emit_collect(selector, parts, count), GEN_UD);
    /* A window may take several moves. */
    inst.flags = source->imm.window.lanes ? MIR_EARLY_DEFS : 0;
    if (!is_store) {
        operands[0] = typed(own(selector, value), GEN_UD);
        emit(selector, inst, operands, 3);
        return;
    }
    const ir_value addend = find_addend(selector, value, args.items[1 + count]);
    const struct mir_operand stored = use(selector, addend ? addend : args.items[1 + count]);

    operands[0] = typed(new_run(selector, MIR_ZONE_LANE, count), GEN_UD);
    operands[3] = typed(stored, gen_type_bytes(stored.type) < DWORD_BYTES ? GEN_UW : GEN_UD);
    inst.op = MIR_PLACE;
    inst.flags |= MIR_TIED;
    inst.detail = addend != IR_NONE;
    emit(selector, inst, operands, COUNT_OF(operands));
    for (uint32_t i = 0; i < count; i++)
        parts[i] = asked_result(selector, value, i);
    emit_split(selector, parts, count, operands[0]);
}
