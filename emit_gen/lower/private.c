/* Reaches private variables that did not fit in scratch. They are in the thread's slice of the
 * driver's buffer, at the offsets that they would have there, so selection need not know. */
#include "emit_gen/lower/lowering.h"

enum { SCRATCH_BASE_BYTE = 20, SCRATCH_BASE_MASK = ~0x3ff, SEED_LANES = 8 };

/* M9: with HDC, offsets include this. */
static struct gen_operand find_scratch_base(const struct lowering *lowering)
{
    const struct gen_operand base = temp_register(lowering, GEN_UD, SEED_LANES - 1);

    scalar2(lowering, GEN_AND, base, gen_scalar(GEN_UD, SCRATCH_BASE_BYTE),
            gen_immediate(GEN_UD, (uint32_t)SCRATCH_BASE_MASK));
    return base;
}

void set_lane_offsets(const struct lowering *lowering)
{
    const struct mir_layout *layout = lowering->layout;
    const struct gen_operand offsets = gen_grf(GEN_UD, layout->lane_offsets_byte, 1);

    count_lanes(lowering, layout->temp_byte, SEED_LANES);
    gen_emit2(lowering->code, GEN_SHL, SEED_LANES, offsets, gen_grf(GEN_UW, layout->temp_byte, 1),
              gen_immediate(GEN_UW, 2))
        ->no_mask = true;
    if (lowering->family->messages == MESSAGES_HDC) {
        const struct gen_operand base = find_scratch_base(lowering);

        gen_emit2(lowering->code, GEN_ADD, SEED_LANES, offsets, offsets, base)->no_mask = true;
    }
    for (uint32_t done = SEED_LANES; done < layout->width; done *= 2)
        gen_emit2(lowering->code, GEN_ADD, done, shifted(offsets, done * DWORD_BYTES), offsets,
                  gen_immediate(GEN_UW, done * DWORD_BYTES))
            ->no_mask = true;
}

/* Among all of the device. */
static void find_thread_id(const struct lowering *lowering, struct gen_operand id)
{
    const struct gen_operand part = temp_register(lowering, GEN_UD, 0);

    if (lowering->family->thread_id_mask != 0) {
        scalar2(lowering, GEN_AND, id, gen_scalar(GEN_UD, SCRATCH_BASE_BYTE),
                gen_immediate(GEN_UD, lowering->family->thread_id_mask));
        return;
    }
    scalar1(lowering, GEN_MOV, id, gen_immediate(GEN_UD, 0));
    for (uint32_t i = 0; i < THREAD_ID_FIELDS; i++) {
        const struct target_id_field field = lowering->family->thread_id[i];

        scalar1(lowering, GEN_MOV, part,
                gen_register(field.is_in_msg0 ? GEN_FILE_MESSAGE : GEN_FILE_STATE, GEN_UD, 0, 0));
        scalar2(lowering, GEN_SHR, part, part, gen_immediate(GEN_UW, field.first_bit));
        scalar2(lowering, GEN_AND, part, part,
                gen_immediate(GEN_UD, (uint32_t)low_mask(field.bit_count)));
        scalar2(lowering, GEN_MUL, part, part, gen_immediate(GEN_UW, field.scale));
        scalar2(lowering, GEN_ADD, id, id, part);
    }
}

void advance_address(struct lowering *lowering, struct gen_operand address,
                     struct gen_operand offset)
{
    const struct gen_operand high = shifted(address, DWORD_BYTES);

    scalar2(lowering, GEN_ADD, address, address, offset);
    const uint32_t carry = compare_scalars(lowering, GEN_LT, address, offset);

    only_if(scalar2(lowering, GEN_ADD, high, high, gen_immediate(GEN_UW, 1)), carry);
}

static struct gen_operand private_base(const struct lowering *lowering)
{
    return gen_scalar(GEN_UD, lowering->unit->mir.inputs[lowering->unit->private_base].byte);
}

/* The id and each half of the size have 16 bits, so their products need no accumulator. */
void find_private_slice(struct lowering *lowering)
{
    const uint32_t bytes = lowering->unit->kernel.global_private_bytes;
    const struct gen_operand base = private_base(lowering), high = shifted(base, DWORD_BYTES);
    const struct gen_operand id = temp_register(lowering, GEN_UD, 1),
                             part = temp_register(lowering, GEN_UD, 0);

    find_thread_id(lowering, id);
    scalar2(lowering, GEN_MUL, part, id, gen_immediate(GEN_UW, bytes & UINT16_MAX));
    advance_address(lowering, base, part);
    scalar2(lowering, GEN_MUL, id, id, gen_immediate(GEN_UW, bytes >> 16));
    scalar2(lowering, GEN_SHL, part, id, gen_immediate(GEN_UW, 16));
    advance_address(lowering, base, part);
    scalar2(lowering, GEN_SHR, part, id, gen_immediate(GEN_UW, 16));
    scalar2(lowering, GEN_ADD, high, high, part);
}

uint32_t widen_private_offsets(struct lowering *lowering, struct spread offsets)
{
    const struct mir_layout *layout = lowering->layout;
    const uint32_t bank_bytes = layout->bank_lanes * (uint32_t)sizeof(uint64_t);
    const struct spread low = {gen_grf(GEN_UD, layout->spill_address_byte, 2), bank_bytes},
                        high = {shifted(low.first, DWORD_BYTES), bank_bytes};
    const struct gen_operand base = private_base(lowering);
    struct gen_operand addend = base;

    ensure(lowering->ctx, layout->spill_address_byte != 0);
    if (lowering->family->messages == MESSAGES_HDC) {
        addend = find_scratch_base(lowering);
        scalar2(lowering, GEN_ADD, addend, base, negated(addend));
    }
    const bool is_short = ir_has_32_bit_addresses(lowering->ctx);

    emit_across(
        lowering, &(struct gen_inst){.opcode = GEN_ADD},
        (const struct spread[]){is_short ? row(lowering, GEN_UD, layout->spill_address_byte) : low,
                                offsets, broadcast(addend)},
        3);
    if (is_short)
        return NO_FLAG;
    copy_lanes(lowering, high, broadcast(shifted(base, DWORD_BYTES)));
    const uint32_t carry = compare_lanes(lowering, GEN_LT, low, base);

    emit_across(
        lowering,
        &(struct gen_inst){.opcode = GEN_ADD, .predicate = GEN_PER_LANE, .flag = (uint8_t)carry},
        (const struct spread[]){high, high, broadcast(gen_immediate(GEN_UW, 1))}, 3);
    return carry;
}
