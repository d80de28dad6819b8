/* Lowers the allocator's copies, spills and fills. All that touches lane values keeps to the mask.
 */
#include "emit_gen/lower/lowering.h"

/* What to add to a lane's first address in scratch. In a stack call it counts from the frame. */
static struct gen_operand spill_offset(struct lowering *lowering, uint32_t thread_bytes)
{
    const struct gen_operand offset = temp_register(lowering, GEN_UD, 0);

    if (!lowering->unit->mir.uses_stack || mir_is_kernel(&lowering->unit->mir, lowering->func))
        return gen_immediate(GEN_UD, thread_bytes);
    scalar2(lowering, GEN_ADD, offset, call_state(lowering, GEN_UD, STATE_SPILL_FRAME),
            gen_immediate(GEN_UD, thread_bytes));
    return offset;
}

static struct spread scratch_addresses(struct lowering *lowering, uint32_t address, bool no_mask)
{
    const struct mir_layout *layout = lowering->layout;
    const struct spread operands[] = {row(lowering, GEN_UD, layout->spill_address_byte),
                                      row(lowering, GEN_UD, layout->lane_offsets_byte),
                                      broadcast(spill_offset(lowering, address * layout->width))};

    emit_across(lowering, &(struct gen_inst){.opcode = GEN_ADD, .no_mask = no_mask}, operands,
                COUNT_OF(operands));
    return operands[0];
}

static struct gen_message scratch_message(enum gen_access access, uint32_t lanes)
{
    return (struct gen_message){.access = access,
                                .space = GEN_SPACE_SCRATCH,
                                .lanes = (uint8_t)lanes,
                                .element_bytes = DWORD_BYTES,
                                .components = 1};
}

void transfer_private(struct lowering *lowering, enum gen_access access, uint32_t address,
                      struct spread data, const struct guard *guard)
{
    const struct gen_message message = scratch_message(access, lowering->layout->bank_lanes);

    prepare_scratch(lowering);
    const struct spread addresses = scratch_addresses(lowering, address, guard != NULL);
    for (uint32_t lane = 0; lane < lowering->layout->width; lane += message.lanes) {
        const uint32_t data_grf = grf_of(lowering, (uint32_t)at_lane(lowering, data, lane).byte);
        struct gen_inst *send = gen_emit_message(
            lowering->code, &message, data_grf,
            grf_of(lowering, (uint32_t)at_lane(lowering, addresses, lane).byte), data_grf);

        send->channel_offset = (uint8_t)lane;
        if (guard)
            apply_guard(send, *guard);
    }
}

static uint32_t dword_count(const struct lowering *lowering, const struct mir_operand *operand)
{
    const struct mir_class class = mir_class_of(lowering->func, operand->value);

    return class.zone >= MIR_ZONE_UNIFORM
               ? (class.size + class.lane_bytes * lowering->layout->width) / DWORD_BYTES
               : mir_spill_dwords(class.zone);
}

static uint32_t spill_address(const struct lowering *lowering, const struct mir_operand *operand,
                              uint32_t dword)
{
    return lowering->func->spill_base +
           DWORD_BYTES * (lowering->func->values.items[operand->value].home +
                          operand->part * dword_count(lowering, operand) + dword);
}

/* A dword of what a copy moves, or in the narrow zone its word. */
static struct spread locate_piece(const struct lowering *lowering, const struct mir_inst *copy,
                                  uint32_t index, uint32_t dword)
{
    const struct mir_operand *operands = mir_operands(lowering->func, copy);
    struct mir_operand word = operands[index];

    if (mir_zone_of(lowering->func, operands->value) != MIR_ZONE_NARROW)
        return locate_dword(lowering, operands[index], dword);
    word.type = GEN_UW;
    return locate(lowering, &word);
}

static bool is_message_row(const struct lowering *lowering, const struct mir_operand *operand)
{
    return operand->kind == MIR_VALUE && !(operand->flags & MIR_IN_MEMORY) &&
           mir_zone_of(lowering->func, operand->value) == MIR_ZONE_LANE;
}

static void move_through_memory(struct lowering *lowering, const struct mir_inst *inst,
                                uint32_t dword)
{
    const struct mir_operand *to = mir_operands(lowering->func, inst), *from = to + 1;
    const struct mir_operand *in_registers = to->flags & MIR_IN_MEMORY ? from : to;
    const bool is_direct = is_message_row(lowering, in_registers) && !(inst->flags & MIR_STAGED);
    const struct spread data = is_direct ? locate_dword(lowering, *in_registers, 0)
                                         : row(lowering, GEN_UD, lowering->layout->spill_data_byte);

    struct spread pieces = data;

    if (mir_zone_of(lowering->func, to->value) == MIR_ZONE_NARROW)
        pieces.first = gen_grf(GEN_UW, (uint32_t)data.first.byte, 2);
    if (from->flags & MIR_IN_MEMORY)
        transfer_private(lowering, GEN_LOAD, spill_address(lowering, from, dword), data, NULL);
    else if (!is_direct)
        copy_lanes(lowering, data, locate_piece(lowering, inst, 1, dword));
    if (to->flags & MIR_IN_MEMORY)
        transfer_private(lowering, GEN_STORE, spill_address(lowering, to, dword), data, NULL);
    else if (!is_direct)
        copy_lanes(lowering, locate_piece(lowering, inst, 0, dword), pieces);
}

/* Moves so many dwords of a spilled uniform value to or from the start of the spill data. */
static void transfer_spilled(struct lowering *lowering, enum gen_access access,
                             const struct mir_operand *spilled, uint32_t first, uint32_t count)
{
    const struct mir_layout *layout = lowering->layout;
    const struct mir_func *func = lowering->func;
    const struct gen_message message = scratch_message(access, count);
    const uint32_t byte = (func->spill_base + DWORD_BYTES * func->spilled_home) * layout->width +
                          func->values.items[spilled->value].home + spilled->offset_bytes +
                          DWORD_BYTES * first;
    const uint32_t data_grf = grf_of(lowering, layout->spill_data_byte);
    const struct guard guard = find_guard(lowering);

    /* With no lanes nothing is loaded, and the value may be an index into the registers (R20). */
    if (access == GEN_LOAD && count == 1 && guard.predicate != GEN_NO_PREDICATE)
        scalar1(lowering, GEN_MOV, gen_scalar(GEN_UD, layout->spill_data_byte),
                gen_immediate(GEN_UD, 0));
    prepare_scratch(lowering);
    const struct gen_operand offset = spill_offset(lowering, byte);

    gen_emit2(lowering->code, GEN_ADD, count, gen_grf(GEN_UD, layout->spill_address_byte, 1),
              gen_grf(GEN_UD, layout->lane_offsets_byte, count > 1), offset)
        ->no_mask = true;
    apply_guard(gen_emit_message(lowering->code, &message, data_grf,
                                 grf_of(lowering, layout->spill_address_byte), data_grf),
                guard);
}

static void copy_dwords(const struct lowering *lowering, struct gen_operand to,
                        struct gen_operand from, uint32_t count)
{
    to.stride = 1;
    from.stride = count > 1;
    gen_emit1(lowering->code, GEN_MOV, count, to, from)->no_mask = true;
}

static bool is_spilled_uniform(const struct lowering *lowering, const struct mir_operand *operand)
{
    return operand->flags & MIR_IN_MEMORY && mir_is_uniform_value(lowering->func, operand);
}

/* A GRF of it at a time, or else a dword. */
static void move_spilled_uniform(struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *to = mir_operands(lowering->func, inst), *from = to + 1;
    const struct gen_operand data = gen_scalar(GEN_UD, lowering->layout->spill_data_byte);
    const uint32_t end = dword_count(lowering, to),
                   grf_dwords = lowering->family->grf_bytes / DWORD_BYTES;

    for (uint32_t dword = 0, count; dword < end; dword += count) {
        count = end - dword >= grf_dwords ? grf_dwords : 1;
        if (from->flags & MIR_IN_MEMORY)
            transfer_spilled(lowering, GEN_LOAD, from, dword, count);
        else
            copy_dwords(lowering, data, locate_dword(lowering, *from, dword).first, count);
        if (is_spilled_uniform(lowering, to)) {
            transfer_spilled(lowering, GEN_STORE, to, dword, count);
        } else if (mir_is_uniform_value(lowering->func, to)) {
            copy_dwords(lowering, locate_dword(lowering, *to, dword).first, data, count);
        } else if (to->flags & MIR_IN_MEMORY) {
            const struct spread lanes = row(lowering, GEN_UD, lowering->layout->spill_data_byte);

            copy_dwords(lowering, temp_register(lowering, GEN_UD, 0), data, 1);
            copy_lanes(lowering, lanes, broadcast(temp_register(lowering, GEN_UD, 0)));
            transfer_private(lowering, GEN_STORE, spill_address(lowering, to, dword), lanes, NULL);
        } else {
            const struct spread piece = locate_piece(lowering, inst, 0, dword);

            copy_lanes(lowering, piece,
                       broadcast(gen_scalar(piece.first.type, (uint32_t)data.byte)));
        }
    }
}

void lower_move(struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const uint32_t dwords = dword_count(lowering, &operands[0]);

    if (is_spilled_uniform(lowering, &operands[0]) || is_spilled_uniform(lowering, &operands[1])) {
        move_spilled_uniform(lowering, inst);
        return;
    }

    if (dwords == 2 && lowering->family->has_int64 &&
        !((operands[0].flags | operands[1].flags) & MIR_IN_MEMORY) &&
        mir_is_lane_value(lowering->func, &operands[0])) {
        struct mir_operand to = operands[0], from = operands[1];

        to.type = from.type = GEN_UQ;
        copy_lanes(lowering, locate(lowering, &to), locate(lowering, &from));
        return;
    }
    for (uint32_t dword = 0; dword < dwords; dword++) {
        if ((operands[0].flags | operands[1].flags) & MIR_IN_MEMORY) {
            move_through_memory(lowering, inst, dword);
            continue;
        }
        const struct spread to = locate_piece(lowering, inst, 0, dword);
        const struct spread from = locate_piece(lowering, inst, 1, dword);

        if (to.bank_bytes == 0)
            scalar1(lowering, GEN_MOV, to.first, from.first);
        else
            copy_lanes(lowering, to, from);
    }
}

void lower_swap(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const bool is_scalar = mir_is_uniform_value(lowering->func, operands);
    const uint32_t lanes = is_scalar ? 1 : lowering->family->min_simd;
    const struct gen_operand parked =
        gen_grf(locate_piece(lowering, inst, 0, 0).first.type, lowering->layout->temp_byte, 1);

    for (uint32_t dword = 0; dword < dword_count(lowering, operands); dword++) {
        for (uint32_t lane = 0; lane < (is_scalar ? 1 : lowering->layout->width); lane += lanes) {
            const struct gen_operand ring[] = {
                parked, at_lane(lowering, locate_piece(lowering, inst, 0, dword), lane),
                at_lane(lowering, locate_piece(lowering, inst, 1, dword), lane), parked};

            for (uint32_t i = 0; i + 1 < COUNT_OF(ring); i++) {
                struct gen_inst *move =
                    gen_emit1(lowering->code, GEN_MOV, lanes, ring[i], ring[i + 1]);

                move->channel_offset = (uint8_t)lane;
                move->no_mask = is_scalar;
            }
        }
    }
}
