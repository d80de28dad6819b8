/* The data of a sub-group's block messages: a row of packed elements for each component. Where
 * slots lie like that it is a run, and otherwise a uniform array that the lanes copy from or to. */
#include "emit_gen/select/selector.h"

struct packed_rows packed_rows(const struct selector *selector, enum ir_type element,
                               uint32_t count, bool is_paired)
{
    const bool has_two_banks = selector->unit->ir->widest_simd > 2 * selector->family->min_simd;
    struct packed_rows rows = {MIR_ZONE_UNIFORM, GEN_UB + lowest_bit(ir_type_bytes(element)), count,
                               is_paired};

    if (has_two_banks || is_paired || count > MIR_MAX_RUN)
        return rows;
    if (ir_type_bytes(element) == DWORD_BYTES)
        rows.zone = MIR_ZONE_LANE;
    else if (ir_type_bytes(element) == 2 && !selector->unit->mir.uses_stack)
        rows.zone = MIR_ZONE_NARROW;
    return rows;
}

struct mir_operand new_row_array(struct selector *selector, struct packed_rows rows)
{
    struct mir_operand array =
        typed(new_block(selector, 0, rows.count * gen_type_bytes(rows.type)), rows.type);

    array.flags = rows.is_paired ? MIR_PACKED | MIR_PAIRED : MIR_PACKED;
    return array;
}

static mir_value new_narrow_value(struct selector *selector)
{
    return mir_add_value(selector->func, (struct mir_class){MIR_ZONE_NARROW, 1, 1, 0});
}

static struct mir_operand use_row(struct selector *selector, struct packed_rows rows,
                                  ir_value value)
{
    struct selected_value *state = &selector->values[value];

    if (rows.zone != MIR_ZONE_NARROW)
        return typed(use_lanes(selector, value), rows.type);
    /* The conversion can write packed words itself. */
    if (inst_of(selector, value)->op == IR_TO_BFLOAT && selector->shape->is_varying[value]) {
        if (!state->raw)
            state->raw = new_narrow_value(selector);
        return typed(mir_value_operand(state->raw), GEN_UW);
    }
    const struct mir_operand source = typed(use_lanes(selector, value), rows.type);
    const struct mir_operand word = typed(mir_value_operand(new_narrow_value(selector)), GEN_UW);

    emit_unary(selector, GEN_MOV, word, source);
    return word;
}

void load_rows(struct selector *selector, ir_value load, struct packed_rows rows,
               struct mir_message selected, const struct mir_operand *addresses, uint32_t flags)
{
    enum { MOST_ADDRESSES = 3 };
    struct mir_operand operands[MIR_MAX_RUN + MOST_ADDRESSES];

    selected.result_count = (uint8_t)(rows.zone == MIR_ZONE_LANE ? rows.count : 1);
    for (uint32_t i = 0; rows.zone == MIR_ZONE_LANE && i < rows.count; i++)
        operands[i] = asked_result(selector, load, i);
    if (rows.zone != MIR_ZONE_LANE)
        operands[0] = rows.zone == MIR_ZONE_NARROW
                          ? typed(new_run(selector, rows.zone, rows.count), GEN_UW)
                          : new_row_array(selector, rows);
    memcpy(operands + selected.result_count, addresses, selected.address_count * sizeof *addresses);
    emit_message(selector, selected, operands,
                 (uint32_t)selected.result_count + selected.address_count, flags);
    for (uint32_t i = 0; rows.zone != MIR_ZONE_LANE && i < rows.count; i++) {
        const struct mir_operand component = asked_result(selector, load, i);

        if (component.kind != MIR_UNDEFINED)
            emit_unary(selector, GEN_MOV, component, mir_component(operands[0], i));
    }
}

struct mir_operand use_rows(struct selector *selector, struct packed_rows rows,
                            const ir_value *components)
{
    struct mir_operand operands[1 + IR_MAX_COMPONENTS], *parts = operands + 1;

    ensure(selector->ctx, rows.count <= IR_MAX_COMPONENTS);
    for (uint32_t i = 0; i < rows.count; i++)
        parts[i] = use_row(selector, rows, components[i]);
    if (rows.zone != MIR_ZONE_UNIFORM)
        return emit_collect(selector, parts, rows.count);
    operands[0] = new_row_array(selector, rows);
    emit(selector,
         (struct mir_inst){.op = MIR_CONCATENATE, .flags = MIR_EARLY_DEFS, .def_count = 1},
         operands, 1 + rows.count);
    return operands[0];
}
