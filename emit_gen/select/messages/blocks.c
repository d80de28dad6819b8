/* Selects a sub-group's block loads and stores, each one message that ignores the lane mask. */
#include "emit_gen/select/selector.h"

static struct packed_rows rows_of_block(const struct selector *selector, const struct ir_inst *inst)
{
    const struct ir_access access = inst->imm.access;
    struct packed_rows rows = packed_rows(selector, access.element, access.count, access.is_paired);

    /* A result in slots could hit waiting lanes. */
    if (inst->op == IR_BLOCK_LOAD &&
        (selector->shape->blocks[selector->block].is_divergent || may_stage_results(selector)))
        rows.zone = MIR_ZONE_UNIFORM;
    return rows;
}

/* A loop that lanes left at different times can have put the address in lanes. */
static struct mir_operand block_address(struct selector *selector, struct gen_message *message,
                                        ir_value address)
{
    if (is_uniform_here(selector, address))
        return uniform_address(selector, message, address);
    const struct mir_operand payload = new_block(selector, selector->family->grf_bytes, 0);
    const struct mir_operand low = from_first_lane(selector, use_half(selector, address, 0));

    if (message->space == GEN_SPACE_A64) {
        emit_pack(selector, payload, low,
                  from_first_lane(selector, use_half(selector, address, 1)));
    } else {
        emit_unary(selector, GEN_MOV, payload, low);
    }
    return payload;
}

void select_block_access(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    struct mir_message selected = {.message = describe_access(selector, inst),
                                   .address_count = 1,
                                   .is_uniform = true,
                                   .scales_with_width = true};
    struct gen_message *message = &selected.message;

    message->is_block = true;
    message->is_unaligned = false;
    message->element_bytes = DWORD_BYTES;
    message->components =
        (uint8_t)(ir_access_bytes(inst->imm.access) * selector->family->min_simd / DWORD_BYTES);
    const ir_value *args = ir_args(selector->source, value).items;
    const struct packed_rows rows = rows_of_block(selector, inst);
    struct mir_operand operands[2] = {block_address(selector, message, args[0])};

    if (inst->op == IR_BLOCK_LOAD) {
        load_rows(selector, value, rows, selected, operands, load_flags(inst));
        return;
    }
    operands[1] = use_rows(selector, rows, args + 1);
    selected.data_count = 1;
    emit_message(selector, selected, operands, COUNT_OF(operands), MIR_ORDERED);
}

/* Only the load/store cache has a load without a result. */
void select_block_prefetch(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const uint32_t dwords = inst->imm.access.count * selector->family->min_simd / DWORD_BYTES;
    const struct mir_message selected = {.message = {.access = GEN_LOAD,
                                                     .space = GEN_SPACE_A64,
                                                     .element_bytes = DWORD_BYTES,
                                                     .components = (uint8_t)dwords,
                                                     .caching = inst->imm.access.caching,
                                                     .is_block = true,
                                                     .is_prefetch = true},
                                         .address_count = 1,
                                         .is_uniform = true,
                                         .scales_with_width = true};

    if (selector->family->messages != MESSAGES_LSC)
        return;
    const struct mir_operand address = new_block(selector, selector->family->grf_bytes, 0);
    const struct mir_operand low = from_first_lane(selector, use(selector, inst->args[0]));

    emit_pack(selector, address, low, from_first_lane(selector, use(selector, inst->args[1])));
    emit_message(selector, selected, &address, 1, MIR_ORDERED);
}
