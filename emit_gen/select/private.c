/* Selects the addresses of private memory: in scratch, or in global memory if it is too much for
 * that. The lanes are interleaved alike in both (unit.h). */
#include "emit_gen/select/selector.h"

enum { MAX_PRIVATE_BYTES = 1 << 24, USUAL_WIDTH = 16 };

uint32_t place_slots(struct selector *selector, uint32_t address)
{
    const struct ir_func *source = selector->source;

    selector->slot_addresses =
        arena_raw_array(&selector->ctx->scratch, uint32_t, source->slots.count);
    memset(selector->slot_addresses, 0xff, source->slots.count * sizeof(uint32_t));
    for (ir_value value = 1; source->slots.count && value < source->insts.count; value++) {
        const struct ir_inst *inst = inst_of(selector, value);

        if (inst->op != IR_SLOT || !selector->values[value].use_count ||
            selector->slot_addresses[inst->imm.ref.index] != IR_NO_INDEX)
            continue;
        struct ir_extent slot = source->slots.items[inst->imm.ref.index];

        /* A frame cannot promise more, so such a slot is aligned as the function runs. */
        if (selector->has_frame && slot.alignment > GEN_FRAME_ALIGNMENT)
            slot = (struct ir_extent){min_u32(slot.size_bytes, MAX_PRIVATE_BYTES) + slot.alignment,
                                      GEN_FRAME_ALIGNMENT};
        const uint64_t start = align_u64(address, max_u32(slot.alignment, DWORD_BYTES));

        if (start + slot.size_bytes > MAX_PRIVATE_BYTES)
            fail(selector->ctx, FAILURE_LIMIT, "private variables take more than %d bytes",
                 MAX_PRIVATE_BYTES);
        selector->slot_addresses[inst->imm.ref.index] = (uint32_t)start;
        address = align_u32((uint32_t)start + max_u32(slot.size_bytes, 1), DWORD_BYTES);
    }
    return address;
}

/* A quarter of scratch is left for spills. A stack needs the same addresses for both, so it stays.
 */
void choose_private_memory(struct gen_unit *unit)
{
    const struct target_family *family = unit->ctx->target->family;
    const uint32_t width = max_u32(
        USUAL_WIDTH, max_u32(unit->kernel.required_sub_group_size, unit->ctx->options.simd_width));
    uint64_t most_bytes = GEN_OVERFLOW_ADDRESS + unit->overflow_bytes;

    for (uint32_t i = 0; i < unit->ir->func_count; i++) {
        const struct ir_func *func = unit->ir->funcs[i];

        for (uint32_t slot = 0; slot < func->slots.count; slot++)
            most_bytes += align_u64(func->slots.items[slot].size_bytes + UINT64_C(1), DWORD_BYTES) +
                          func->slots.items[slot].alignment;
    }
    if (family->thread_id[0].scale != 0 && !unit->mir.uses_stack &&
        most_bytes * width > family->scratch_bytes / 4 * 3)
        unit->global_lane_bytes =
            align_u32((uint32_t)(most_bytes < MAX_PRIVATE_BYTES ? most_bytes : MAX_PRIVATE_BYTES),
                      DWORD_BYTES);
}

/* The driver's buffer has a slice for each of the device's threads. */
void select_private_base(struct selector *selector)
{
    const uint32_t buffer = gen_implicit_argument(selector->unit, ZEBIN_PRIVATE_BASE, 0);
    const struct mir_operand id = new_value(selector, GEN_UD, false);
    const struct mir_operand slice_bytes =
        times_width(GEN_UD, selector->unit->global_lane_bytes, 0);
    struct mir_operand offset[2];

    emit(selector, (struct mir_inst){.op = MIR_THREAD_ID, .def_count = 1}, &id, 1);
    for (uint32_t half = 0; half < 2; half++) {
        offset[half] = new_value(selector, GEN_UD, false);
        emit_multiply(selector, offset[half], id, slice_bytes, half);
    }
    const struct mir_operand high = new_value(selector, GEN_D, false);
    emit_binary(selector, GEN_ADD, high, typed(offset[1], GEN_D),
                fixed_register(GEN_D, buffer, DWORD_BYTES));
    emit_carry(selector, true,
               (const struct mir_operand[]){selector->private_base[0], selector->private_base[1],
                                            offset[0], fixed_register(GEN_UD, buffer, 0), high});
}

static struct mir_operand in_private_memory(struct selector *selector, struct gen_message *message,
                                            struct mir_operand offset)
{
    const struct mir_operand *base = selector->private_base;

    if (!selector->unit->global_lane_bytes)
        return offset;
    const struct mir_operand low = new_value(selector, GEN_UD, true),
                             high = new_value(selector, GEN_D, true);
    const struct mir_operand address = new_value(selector, GEN_UQ, true);

    emit_carry(selector, true, (const struct mir_operand[]){low, high, offset, base[0], base[1]});
    emit_pack(selector, address, low, typed(high, GEN_UD));
    message->space = GEN_SPACE_A64;
    return address;
}

static struct mir_operand lane_offsets(struct selector *selector)
{
    struct mir_operand operand = fixed_register(GEN_UD, MIR_FIXED_LANE_OFFSETS, 0);

    selector->unit->addresses_scratch = true;
    operand.flags = MIR_PACKED;
    return operand;
}

static struct mir_operand constant_scratch_address(struct selector *selector, uint32_t address)
{
    const struct mir_operand dst = new_value(selector, GEN_UD, true);

    emit_binary(selector, GEN_ADD, dst, lane_offsets(selector),
                times_width(GEN_UD, address & ~3U, address & 3));
    return dst;
}

static struct mir_operand scratch_address(struct selector *selector, ir_value address,
                                          bool is_aligned)
{
    struct mir_operand logical = typed(use(selector, address), GEN_UD),
                       base = lane_offsets(selector);

    if (logical.kind == MIR_IMMEDIATE)
        return constant_scratch_address(selector, logical.value);
    if (!is_aligned) {
        const struct mir_operand byte = new_temporary(selector, GEN_UD, logical);
        const struct mir_operand dword = new_temporary(selector, GEN_UD, logical);
        const struct mir_operand lane_byte = new_value(selector, GEN_UD, true);

        emit_binary(selector, GEN_AND, byte, logical, immediate(GEN_UD, 3));
        emit_binary(selector, GEN_AND, dword, logical, immediate(GEN_UD, ~3U));
        emit_binary(selector, GEN_ADD, lane_byte, base, byte);
        logical = dword;
        base = lane_byte;
    }
    const struct mir_operand dst = new_value(selector, GEN_UD, true);
    emit_multiply_add(selector, dst, base, logical, times_width(GEN_UW, 1, 0));
    return dst;
}

void emit_private_access(struct selector *selector, enum gen_access access, uint32_t address,
                         struct mir_operand data)
{
    const bool is_load = access == GEN_LOAD;
    struct gen_selected_message message = {.message = {.access = access,
                                                       .space = GEN_SPACE_SCRATCH,
                                                       .element_bytes = DWORD_BYTES,
                                                       .components = 1},
                                           .address_count = 1,
                                           .data_count = !is_load,
                                           .result_count = is_load};
    const struct mir_operand offset = constant_scratch_address(selector, address);
    const struct mir_operand place = in_private_memory(selector, &message.message, offset);
    const struct mir_operand operands[] = {is_load ? data : place, is_load ? place : data};

    emit_message(selector, message, operands, COUNT_OF(operands), MIR_ORDERED);
}

struct mir_operand private_address(struct selector *selector, struct gen_message *message,
                                   ir_value address)
{
    return in_private_memory(
        selector, message,
        scratch_address(selector, address, message->element_bytes == DWORD_BYTES));
}
