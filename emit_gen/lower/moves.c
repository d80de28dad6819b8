/* Lowers the allocator's copies, spills and fills. All that touches lane values keeps to the mask.
 */
#include "emit_gen/lower/lowering.h"

static struct spread scratch_addresses(struct lowering *lowering, uint32_t address, bool no_mask)
{
    const struct mir_layout *layout = lowering->layout;
    struct spread operands[] = {row(lowering, GEN_UD, layout->spill_address_byte),
                                row(lowering, GEN_UD, layout->lane_offsets_byte),
                                broadcast(gen_immediate(GEN_UD, address * layout->width))};

    if (lowering->unit->mir.uses_stack && !mir_is_kernel(&lowering->unit->mir, lowering->func)) {
        const struct gen_operand offset = temp_register(lowering, GEN_UD, 0);

        scalar2(lowering, GEN_ADD, offset, gen_scalar(GEN_UD, layout->frame_byte),
                gen_immediate(GEN_UD, address));
        scalar2(lowering, GEN_SHL, offset, offset,
                gen_immediate(GEN_UW, lowest_bit(layout->width)));
        operands[2] = broadcast(offset);
    }
    emit_across(lowering, &(struct gen_inst){.opcode = GEN_ADD, .no_mask = no_mask}, operands,
                COUNT_OF(operands));
    return operands[0];
}

void transfer_private(struct lowering *lowering, enum gen_access access, uint32_t address,
                      struct spread data, const struct guard *guard)
{
    const struct gen_message message = {.access = access,
                                        .space = GEN_SPACE_SCRATCH,
                                        .lanes = (uint8_t)lowering->layout->bank_lanes,
                                        .element_bytes = DWORD_BYTES,
                                        .components = 1};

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

    return class.zone == MIR_ZONE_UNIFORM ? class.size / DWORD_BYTES : mir_spill_dwords(class.zone);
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

void lower_move(struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const uint32_t dwords = dword_count(lowering, &operands[0]);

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
