/* Selects the addresses of private variables: offsets in scratch, with the lanes interleaved
 * (unit.h). If the variables turn out not to fit there, lowering redirects the messages. */
#include "emit_gen/select/selector.h"

/* Only where the program can see the address: small ones make shorter instructions. */
static void tag_visible_slots(struct selector *selector)
{
    const struct ir_func *source = selector->source;
    ir_value *roots = arena_array(&selector->ctx->scratch, ir_value, source->insts.count);

    for (ir_value value = 1; value < source->insts.count; value++) {
        const struct ir_inst *inst = inst_of(selector, value);

        if (inst->op == IR_SLOT)
            roots[value] = value;
        else if (inst->op == IR_ADD)
            roots[value] = max_u32(roots[inst->args[0]], roots[inst->args[1]]);
    }
    for (ir_value value = 1; value < source->insts.count; value++) {
        const struct ir_args args = ir_args(source, value);

        for (uint32_t i = ir_is_access(inst_of(selector, value)); i < args.count; i++) {
            const ir_value root = roots[args.items[i]];

            if (root != IR_NONE && root != roots[value])
                selector->slot_addresses[inst_of(selector, root)->imm.ref.index] |= ADDRESS_TAG;
        }
    }
}

uint32_t place_slots(struct selector *selector, uint32_t address)
{
    const struct ir_func *source = selector->source;
    const uint32_t reserved_bytes =
        selector->has_frame ? 0 : GEN_OVERFLOW_ADDRESS + selector->unit->overflow_bytes;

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
            slot = (struct ir_extent){min_u32(slot.size_bytes, GEN_MAX_VARIABLE_BYTES) +
                                          slot.alignment,
                                      GEN_FRAME_ALIGNMENT};
        const uint64_t start = align_u64(address, max_u32(slot.alignment, DWORD_BYTES));

        if (start + slot.size_bytes > GEN_MAX_VARIABLE_BYTES + reserved_bytes)
            fail(selector->ctx, FAILURE_LIMIT, "private variables take more than %d bytes",
                 GEN_MAX_VARIABLE_BYTES);
        selector->slot_addresses[inst->imm.ref.index] = (uint32_t)start;
        address = align_u32((uint32_t)start + max_u32(slot.size_bytes, 1), DWORD_BYTES);
    }
    if (source->slots.count)
        tag_visible_slots(selector);
    return address;
}

static struct mir_operand lane_offsets(void)
{
    struct mir_operand operand = fixed_register(GEN_UD, MIR_FIXED_LANE_OFFSETS, 0);

    operand.flags = MIR_PACKED;
    return operand;
}

static struct mir_operand constant_scratch_address(struct selector *selector, uint32_t address)
{
    const struct mir_operand dst = new_value(selector, GEN_UD, true);

    emit_binary(selector, GEN_ADD, dst, lane_offsets(),
                times_width(GEN_UD, address & ~3U, address & 3));
    return dst;
}

static struct mir_operand scratch_address(struct selector *selector, ir_value address,
                                          bool is_aligned)
{
    struct mir_operand logical = typed(use(selector, address), GEN_UD), base = lane_offsets();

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
    struct mir_message message = {.message = {.access = access,
                                              .space = GEN_SPACE_SCRATCH,
                                              .element_bytes = DWORD_BYTES,
                                              .components = 1},
                                  .address_count = 1,
                                  .data_count = !is_load,
                                  .result_count = is_load};
    const struct mir_operand place = constant_scratch_address(selector, address);
    const struct mir_operand operands[] = {is_load ? data : place, is_load ? place : data};

    emit_message(selector, message, operands, COUNT_OF(operands), MIR_ORDERED);
}

struct mir_operand private_address(struct selector *selector, const struct gen_message *message,
                                   ir_value address)
{
    return scratch_address(selector, address, message->element_bytes == DWORD_BYTES);
}
