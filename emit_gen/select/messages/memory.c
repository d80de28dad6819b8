/* Selects loads, stores, fences and barriers. */
#include "emit_gen/lower/sequences.h"
#include "emit_gen/select/selector.h"

enum { MAX_MESSAGE_OPERANDS = 6, MAX_ACCESS_COMPONENTS = 4 };

bool may_stage_results(const struct selector *selector)
{
    return selector->family->workarounds & WA_SEND_WRITES_ALL_LANES &&
           (!selector->source->kernel || selector->shape->blocks[selector->block].is_conditional);
}

/* A result of one row is staged for all lanes at once, so that its messages overlap. */
static bool stages_whole_row(const struct selector *selector, const struct mir_message *selected)
{
    return may_stage_results(selector) && !selected->is_uniform && selected->result_count == 1 &&
           selected->address_count == 1 && selected->data_count == 0 &&
           selected->message.access == GEN_LOAD && selected->message.element_bytes <= DWORD_BYTES;
}

/* Lowering splits a message that takes fewer lanes than a bank has. A part of several rows is then
 * not contiguous in its slots. */
static uint32_t staging_bytes(const struct selector *selector, const struct mir_message *selected)
{
    const struct target_family *family = selector->family;
    struct gen_message message = selected->message;

    message.lanes = (uint8_t)family->min_simd;
    if (gen_is_image_row(&message))
        return (message.rows ? 1 : 1 + divide_rounding_up(message.element_bytes, DWORD_BYTES)) *
               family->grf_bytes;
    if (selected->is_uniform && !message.is_block && selected->message.lanes > 1)
        return (gen_lay_out_message(family, &message).src0_grfs + 1U) * family->grf_bytes;
    if (selected->is_uniform)
        return gen_lay_out_message(family, &message).header ? family->grf_bytes : 0;
    const struct gen_message_layout layout = gen_lay_out_message(family, &message);
    const uint32_t most_rows =
        max_u32(selected->address_count, max_u32(selected->data_count, selected->result_count));

    if (most_rows > 1 && gen_message_max_lanes(family, &message) < 2 * family->min_simd)
        return (uint32_t)(layout.src0_grfs + layout.src1_grfs + layout.result_grfs) *
               family->grf_bytes;
    return (message.has_sampler_pointer +
            (may_stage_results(selector) ? 2U * layout.result_grfs : 0)) *
           family->grf_bytes;
}

/* One value cannot be two payloads of a message (M2). */
static struct mir_operand copy_of(struct selector *selector, struct mir_operand operand)
{
    const bool is_wide = mir_zone_of(selector->func, operand.value) == MIR_ZONE_WIDE;
    const struct mir_operand copy = new_value(selector, is_wide ? GEN_UQ : GEN_UD, true);
    struct mir_operand high = typed(operand, GEN_UD);

    high.offset_bytes = DWORD_BYTES;
    if (is_wide)
        emit_pack(selector, copy, typed(operand, GEN_UD), high);
    else
        emit_unary(selector, GEN_MOV, copy, typed(operand, GEN_UD));
    return copy;
}

/* Makes one operand of the addresses and one of the data, and returns how many that leaves. */
static uint32_t collect_payloads(struct selector *selector, struct mir_message *message,
                                 const struct mir_operand *rows, struct mir_operand *payloads)
{
    const struct mir_operand *data = rows + message->address_count;

    payloads[0] = emit_collect(selector, rows, message->address_count);
    message->address_count = 1;
    if (message->data_count == 0)
        return 1;
    payloads[1] = emit_collect(selector, data, message->data_count);
    message->data_count = 1;
    if (payloads[1].value == payloads[0].value)
        payloads[1] = copy_of(selector, payloads[1]);
    return 2;
}

void emit_message(struct selector *selector, struct mir_message message,
                  const struct mir_operand *operands, uint32_t count, uint32_t flags)
{
    struct mir_operand all[MAX_MESSAGE_OPERANDS];
    const uint32_t staging = staging_bytes(selector, &message), row_count = message.result_count;
    const bool stages_row = stages_whole_row(selector, &message);
    uint32_t used = 0, next = row_count;

    if (row_count > 1)
        all[used++] = new_run(selector, MIR_ZONE_LANE, row_count);
    else if (row_count == 1)
        all[used++] =
            operands->kind == MIR_UNDEFINED ? new_value(selector, GEN_UD, true) : *operands;
    message.result_count = (uint8_t)used;
    if (staging)
        all[used++] =
            stages_row ? new_block(selector, 0, DWORD_BYTES) : new_block(selector, staging, 0);
    const uint32_t def_count = used;

    if (!message.is_uniform) {
        next += (uint32_t)message.address_count + message.data_count;
        used += collect_payloads(selector, &message, operands + row_count, all + used);
    }
    while (next < count)
        all[used++] = operands[next++];
    vector_push(&selector->ctx->kernel, &selector->unit->mir.messages, message);
    emit(selector,
         (struct mir_inst){.op = MIR_SEND,
                           .flags = (uint8_t)(flags | MIR_EARLY_DEFS),
                           .def_count = (uint8_t)def_count,
                           .detail = selector->unit->mir.messages.count - 1},
         all, used);
    if (row_count > 1)
        emit_split(selector, operands, row_count, all[0]);
}

struct gen_message describe_access(struct selector *selector, const struct ir_inst *inst)
{
    const struct ir_access access = inst->imm.access;
    struct gen_message message = {.access = ir_is_load(inst->op) || inst->op == IR_PREFETCH
                                                ? GEN_LOAD
                                            : ir_is_store(inst->op) ? GEN_STORE
                                                                    : GEN_ATOMIC,
                                  .element_bytes = (uint8_t)ir_type_bytes(access.element),
                                  .components = (uint8_t)max_u32(access.count, 1),
                                  .is_uncached = inst->flags & IR_VOLATILE};

    message.caching = inst->op == IR_ATOMIC ? IR_CACHING_DEFAULT : access.caching;
    message.is_unaligned =
        inst->op != IR_ATOMIC && access.alignment_log2 < lowest_bit(message.element_bytes);

    ensure(selector->ctx, access.space != IR_SPACE_GENERIC &&
                              (access.count <= MAX_ACCESS_COMPONENTS ||
                               ir_is_block_access(inst->op) || inst->op == IR_PREFETCH));
    if (access.space == IR_SPACE_SURFACE) {
        message.space = GEN_SPACE_TABLE;
        message.surface = (uint8_t)gen_argument_slot(selector->unit, access.surface);
    } else if (access.space == IR_SPACE_CONSTANT && ir_has_data_outside_heap(selector->ctx)) {
        message.space = GEN_SPACE_A64;
    } else {
        message.space = access.space == IR_SPACE_PRIVATE ? GEN_SPACE_SCRATCH
                        : access.space == IR_SPACE_LOCAL ? GEN_SPACE_SLM
                                                         : gen_global_space(selector->ctx);
    }
    return message;
}

ir_value take_offset(const struct selector *selector, struct gen_message *message, ir_value address)
{
    const struct ir_inst *inst = inst_of(selector, address);

    if (!selector->family->has_message_offsets || (inst->op != IR_ADD && inst->op != IR_ADVANCE) ||
        !ir_is_const(selector->source, inst->args[1]))
        return address;
    const int64_t offset =
        sign_extend(inst_of(selector, inst->args[1])->imm.bits, ir_type_bits(inst->type));
    /* The rest of a narrow one must be an address in its own right: it is widened before the sum.
     */
    if ((inst->op == IR_ADD && (offset < 0 || !(inst->flags & IR_NO_UNSIGNED_WRAP))) ||
        !gen_message_takes_offset(selector->family, message, offset))
        return address;
    message->offset = (int32_t)offset;
    return inst->args[0];
}

static bool has_uniform_high_bits(struct selector *selector, ir_value address)
{
    const struct ir_inst *inst = inst_of(selector, address);

    return !varies(selector,
                   inst->op == IR_PACK ? use(selector, inst->args[1]) : use(selector, address));
}

static struct mir_operand low_half_in_lanes(struct selector *selector, ir_value address)
{
    if (inst_of(selector, address)->op == IR_PACK)
        return use_lanes(selector, inst_of(selector, address)->args[0]);
    const struct mir_operand low = new_value(selector, GEN_UD, true);

    emit_unary(selector, GEN_MOV, low, use_half(selector, address, 0));
    return low;
}

struct mir_operand lane_address(struct selector *selector, struct mir_message *selected,
                                ir_value address)
{
    struct gen_message *message = &selected->message;

    selected->address_count = 1;
    if (message->space == GEN_SPACE_SCRATCH)
        return private_address(selector, message, address);
    if (message->space == GEN_SPACE_A32)
        return low_half_in_lanes(selector, address);
    selected->has_scattered_high_bits =
        message->space == GEN_SPACE_A64 &&
        target_needs(selector->ctx->target, WA_A64_SHARED_HIGH_BITS) &&
        message->access != GEN_ATOMIC && !has_uniform_high_bits(selector, address);
    return use_lanes(selector, take_offset(selector, message, address));
}

uint32_t load_flags(const struct ir_inst *inst)
{
    if (inst->flags & IR_VOLATILE)
        return MIR_ORDERED;
    return inst->flags & IR_INVARIANT || inst->imm.access.space == IR_SPACE_CONSTANT
               ? 0
               : MIR_READS_MEMORY;
}

static void select_load(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const struct selected_value *state = &selector->values[value];
    struct mir_message selected = {.message = describe_access(selector, inst)};
    struct mir_operand operands[MAX_ACCESS_COMPONENTS + 1];
    const uint32_t count = inst->flags & IR_VOLATILE
                               ? selected.message.components
                               : max_u32(asked_result_count(selector, value), 1);

    selected.message.components = selected.result_count = (uint8_t)count;
    for (uint32_t i = 0; i < count; i++)
        operands[i] = asked_result(selector, value, i);
    if (inst->type == IR_I8)
        operands[0] =
            state->raw ? mir_value_operand(state->raw) : new_value(selector, GEN_UD, true);
    operands[count] = lane_address(selector, &selected, inst->args[0]);
    emit_message(selector, selected, operands, count + 1, load_flags(inst));
    if (inst->type == IR_I8 && state->own)
        emit_unary(selector, GEN_MOV, typed(own(selector, value), GEN_UD),
                   typed(operands[0], GEN_UB));
}

static struct mir_operand use_stored(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);

    if (inst->op == IR_LOAD && inst->type == IR_I8 && selector->shape->is_varying[value])
        return use_integer(selector, value, FOLD_BYTES);
    return use_lanes(selector, value);
}

static void select_store(struct selector *selector, ir_value value)
{
    const struct ir_args args = ir_args(selector->source, value);
    struct mir_message selected = {.message = describe_access(selector, inst_of(selector, value))};
    struct mir_operand operands[1 + MAX_ACCESS_COMPONENTS];

    selected.data_count = selected.message.components;
    operands[0] = lane_address(selector, &selected, args.items[0]);
    for (uint32_t i = 1; i < args.count; i++)
        operands[i] = use_stored(selector, args.items[i]);
    emit_message(selector, selected, operands, args.count, MIR_ORDERED);
}

/* Only the load/store cache has a load without a result. */
static void select_prefetch(struct selector *selector, const struct ir_inst *inst)
{
    if (selector->family->messages != MESSAGES_LSC)
        return;
    struct mir_message selected = {.message = describe_access(selector, inst)};

    selected.message.is_prefetch = true;
    const struct mir_operand address = lane_address(selector, &selected, inst->args[0]);

    emit_message(selector, selected, &address, 1, MIR_READS_MEMORY);
}

void select_memory(struct selector *selector, ir_value value)
{
    const enum ir_op op = inst_of(selector, value)->op;

    if (op == IR_ATOMIC)
        select_atomic(selector, value);
    else if (ir_is_block_access(op))
        select_block_access(selector, value);
    else if (op == IR_PREFETCH)
        select_prefetch(selector, inst_of(selector, value));
    else if (op == IR_STORE)
        select_store(selector, value);
    else if (selector->shape->is_varying[value])
        select_load(selector, value);
    else
        select_uniform_load(selector, value);
}

void select_synchronisation(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const struct ir_sync sync = inst->imm.sync;
    const uint32_t memories = (sync.memories & IR_MEMORY_GLOBAL ? GEN_MEMORY_GLOBAL : 0U) |
                              (sync.memories & IR_MEMORY_LOCAL ? GEN_MEMORY_SLM : 0U) |
                              (sync.memories & IR_MEMORY_IMAGE ? GEN_MEMORY_IMAGE : 0U);
    const uint32_t effects = sync.scope < IR_SCOPE_DEVICE
                                 ? 0U
                                 : (sync.order != IR_ORDER_ACQUIRE ? GEN_FENCE_RELEASES : 0U) |
                                       (sync.order != IR_ORDER_RELEASE ? GEN_FENCE_ACQUIRES : 0U);

    emit(selector,
         (struct mir_inst){.op = MIR_FENCE,
                           .function = (uint8_t)effects,
                           .flags = MIR_ORDERED,
                           .detail = sync.order == IR_ORDER_PROGRAM ? 0 : memories},
         NULL, 0);
    if (inst->op == IR_BARRIER)
        emit(selector,
             (struct mir_inst){
                 .op = MIR_BARRIER, .function = inst->imm.barrier.part, .flags = MIR_ORDERED},
             NULL, 0);
}

void select_named_barrier(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const struct mir_operand dword =
        from_first_lane(selector, typed(use(selector, inst->args[0]), GEN_UD));

    emit(selector,
         (struct mir_inst){
             .op = MIR_NAMED_BARRIER, .function = inst->imm.barrier.part, .flags = MIR_ORDERED},
         &dword, 1);
}
