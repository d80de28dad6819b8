/* Selects loads whose address is the same in all lanes: one lane reads for all, into uniform
 * registers. Neighbours in memory become one block read, wider than any load of the IR. Where
 * there is no block message for them, a lane reads each dword. */
#include "emit_gen/select/selector.h"

enum { OPEN_RUNS = 4, MAX_RUN_DWORDS = 16, GATHERED_DWORDS = 8 };

struct run {
    ir_value members[MAX_RUN_DWORDS];
    uint32_t member_count, dword_count;
    ir_value base;
    uint64_t offset_bytes;
};

static struct run start_run(const struct selector *selector, ir_value load)
{
    const ir_value address = inst_of(selector, load)->args[0];
    const struct ir_inst *inst = inst_of(selector, address);
    struct run run = {{load}, 1, inst_of(selector, load)->imm.access.count, address, 0};

    if (inst->op == IR_CONST) {
        run.base = IR_NONE;
        run.offset_bytes = inst->imm.bits;
    } else if ((inst->op == IR_ADD || inst->op == IR_ADVANCE) &&
               ir_is_const(selector->source, inst->args[1])) {
        run.base = inst->args[0];
        run.offset_bytes = inst_of(selector, inst->args[1])->imm.bits;
    }
    return run;
}

static bool continues_run(const struct selector *selector, const struct run *run,
                          const struct run *next)
{
    const struct ir_inst *first = inst_of(selector, run->members[0]),
                         *load = inst_of(selector, next->members[0]);

    return run->member_count > 0 && run->base == next->base &&
           run->offset_bytes + (uint64_t)DWORD_BYTES * run->dword_count == next->offset_bytes &&
           run->dword_count + next->dword_count <= MAX_RUN_DWORDS && first->flags == load->flags &&
           first->imm.access.caching == load->imm.access.caching &&
           first->imm.access.space == load->imm.access.space &&
           first->imm.access.surface == load->imm.access.surface;
}

static bool is_block(const struct selector *selector, ir_value load,
                     const struct gen_message *message, uint32_t dwords)
{
    if (selector->family->messages != MESSAGES_LSC && gen_block_counts_owords(message) &&
        inst_of(selector, load)->imm.access.alignment_log2 < lowest_bit(GEN_OWORD_BYTES))
        return false;
    return message->element_bytes == DWORD_BYTES && !message->is_unaligned &&
           gen_block_dwords(selector->family, message, dwords) == dwords;
}

static bool may_gather(const struct selector *selector, const struct gen_message *message,
                       uint32_t dwords)
{
    return (dwords == GATHERED_DWORDS ||
            (dwords == GATHERED_DWORDS / 2 && message->is_unaligned)) &&
           message->space != GEN_SPACE_SCRATCH &&
           (message->space != GEN_SPACE_A64 ||
            (selector->family->has_int64 &&
             !target_needs(selector->ctx->target, WA_A64_SHARED_HIGH_BITS)));
}

/* Joins the loads into the longest pieces that are a message exactly: no byte is read that was not
 * asked for. */
static void close_run(struct selector *selector, struct run *run)
{
    for (uint32_t first = 0, end; first + 1 < run->member_count; first = end) {
        const ir_value leader = run->members[first];
        const struct gen_message message = describe_access(selector, inst_of(selector, leader));
        uint32_t length = 0;

        end = first + 1;
        for (uint32_t i = first, dwords = 0; i < run->member_count; i++) {
            dwords += inst_of(selector, run->members[i])->imm.access.count;
            if (is_block(selector, leader, &message, dwords) ||
                may_gather(selector, &message, dwords)) {
                end = i + 1;
                length = dwords;
            }
        }
        for (uint32_t i = first, dword = 0; end > first + 1 && i < end; i++) {
            selector->values[run->members[i]].block =
                (struct block_part){leader, (uint8_t)dword, (uint8_t)length};
            dword += inst_of(selector, run->members[i])->imm.access.count;
        }
    }
    run->member_count = 0;
}

static void add_to_runs(struct selector *selector, struct run *runs, uint32_t *oldest,
                        ir_value load)
{
    const struct run next = start_run(selector, load);

    for (struct run *run = runs; run < runs + OPEN_RUNS; run++) {
        if (continues_run(selector, run, &next)) {
            run->members[run->member_count++] = load;
            run->dword_count += next.dword_count;
            return;
        }
    }
    close_run(selector, &runs[*oldest]);
    runs[*oldest] = next;
    *oldest = (*oldest + 1) % OPEN_RUNS;
}

void find_block_loads(struct selector *selector, const index_vector *insts)
{
    struct run runs[OPEN_RUNS];
    uint32_t oldest = 0;

    for (uint32_t i = 0; i < OPEN_RUNS; i++)
        runs[i].members[0] = runs[i].member_count = 0;
    for (uint32_t i = 0; i < insts->count; i++) {
        const struct ir_inst *inst = inst_of(selector, insts->items[i]);

        if (ir_op_has(inst->op, IR_EFFECT) || inst->flags & IR_VOLATILE) { /* the terminator, too */
            for (uint32_t k = 0; k < OPEN_RUNS; k++)
                close_run(selector, &runs[k]);
        } else if (inst->op == IR_LOAD && !selector->shape->is_varying[insts->items[i]] &&
                   ir_type_bytes(inst->imm.access.element) == DWORD_BYTES) {
            add_to_runs(selector, runs, &oldest, insts->items[i]);
        }
    }
}

static struct gen_message describe_uniform_load(struct selector *selector, ir_value load)
{
    struct gen_message message = describe_access(selector, inst_of(selector, load));
    const uint8_t joined_dwords = selector->values[load].block.dword_count;

    message.lanes = 1;
    message.components = joined_dwords ? joined_dwords : message.components;
    message.is_block = is_block(selector, load, &message, message.components);
    if (joined_dwords && !message.is_block) {
        message.lanes = joined_dwords;
        message.components = 1;
    }
    return message;
}

struct mir_operand uniform_load_result(struct selector *selector, ir_value load, uint32_t index)
{
    const struct block_part part = selector->values[load].block;
    const ir_value leader = part.first_load ? part.first_load : load;
    const struct gen_message message = describe_uniform_load(selector, leader);
    const uint32_t grf_bytes = selector->family->grf_bytes;
    struct selected_value *state = &selector->values[leader];

    if (!state->raw)
        state->raw = new_block(selector,
                               message.components * (message.is_block ? DWORD_BYTES : grf_bytes), 0)
                         .value;
    struct mir_operand result = mir_value_operand(state->raw);
    result.offset_bytes = (part.first_dword + index) *
                          (message.is_block || message.lanes > 1 ? DWORD_BYTES : grf_bytes);
    return typed(result, message.element_bytes == 1   ? GEN_UB
                         : message.element_bytes == 2 ? GEN_UW
                                                      : GEN_UD);
}

static void pack_address(struct selector *selector, struct mir_operand payload, ir_value address)
{
    const struct mir_operand low = use_half(selector, address, 0);

    emit_pack(selector, payload, low, use_half(selector, address, 1));
}

static bool is_payload_copy(const struct mir_func *func, const struct mir_inst *inst,
                            uint32_t size_bytes)
{
    const struct mir_operand *to = mir_operands(func, inst);

    return inst->op == MIR_ALU && inst->opcode == GEN_MOV && inst->operand_count == 2 &&
           mir_is_uniform_value(func, to) && to->type == to[1].type &&
           mir_class_of(func, to->value).size == size_bytes;
}

/* Messages that differ only in their offsets share one payload. Selection goes backwards, so the
 * move that a nearby later message has asked for is taken out, and made here instead. */
static struct mir_operand copy_to_payload(struct selector *selector, struct mir_operand address,
                                          uint32_t size_bytes)
{
    enum { NEARBY = 48 };
    const struct mir_func *func = selector->func;
    index_vector *output = &selector->output;

    for (uint32_t i = selector->instruction_start; i-- > 0 && i + NEARBY > output->count;) {
        const mir_inst_id id = output->items[i];
        const struct mir_operand *operands = mir_operands(func, mir_inst(func, id));

        if (is_payload_copy(func, mir_inst(func, id), size_bytes) &&
            memcmp(&operands[1], &address, sizeof address) == 0) {
            memmove(output->items + i, output->items + i + 1, (output->count - i - 1) * sizeof id);
            vector_last(output) = id;
            selector->instruction_start--;
            return *operands;
        }
    }
    const struct mir_operand payload = typed(new_block(selector, size_bytes, 0), address.type);

    emit_unary(selector, GEN_MOV, payload, address);
    return payload;
}

struct mir_operand uniform_address(struct selector *selector, struct gen_message *message,
                                   ir_value address)
{
    const struct gen_message_layout layout = gen_lay_out_message(selector->family, message);
    const uint32_t size_bytes = layout.src0_grfs * selector->family->grf_bytes;

    const ir_value whole = address;

    address = take_offset(selector, message, address);
    const struct ir_inst *inst = inst_of(selector, address);
    const bool is_own_step =
        ir_is_address_step(inst->op) && address == whole && inst->block == selector->block;

    if (message->space == GEN_SPACE_A64 && !layout.header && !is_own_step &&
        selector->family->has_int64 && inst->op != IR_PACK)
        return copy_to_payload(selector, use(selector, address), size_bytes);
    if (message->space == GEN_SPACE_A64) {
        const struct mir_operand payload = typed(layout.header ? new_value(selector, GEN_UQ, false)
                                                               : new_block(selector, size_bytes, 0),
                                                 GEN_UQ);

        if (is_own_step)
            select_address_step(selector, address, payload);
        else if (selector->family->has_int64 && inst->op != IR_PACK)
            emit_unary(selector, GEN_MOV, payload, use(selector, address));
        else
            pack_address(selector, payload, address);
        return payload;
    }
    if (message->space == GEN_SPACE_A32)
        return layout.header
                   ? use_half(selector, address, 0)
                   : copy_to_payload(selector, use_half(selector, address, 0), size_bytes);
    const struct mir_operand source = typed(use(selector, address), GEN_UD);
    if (layout.header)
        return source;
    /* An address that is computed for this alone is computed in place. */
    if (source.kind == MIR_VALUE && source.value == selector->values[address].own &&
        ir_is_integer_arithmetic(inst->op) && inst->block == selector->block &&
        selector->values[address].use_count == 1 && message->offset == 0) {
        selector->func->values.items[source.value].class.size = (uint16_t)size_bytes;
        selector->func->values.items[source.value].class.alignment =
            (uint8_t)selector->family->grf_bytes;
        return source;
    }
    return copy_to_payload(selector, source, size_bytes);
}

void select_uniform_load(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    struct mir_message selected = {.message = describe_uniform_load(selector, value),
                                   .address_count = 1,
                                   .result_count = 1,
                                   .is_uniform = true};
    const struct mir_operand result = uniform_load_result(selector, value, 0);
    if (selector->values[value].block.first_dword == 0) {
        const struct mir_operand operands[] = {
            result, uniform_address(selector, &selected.message, inst->args[0])};

        emit_message(selector, selected, operands, COUNT_OF(operands), load_flags(inst));
    }
    if (selector->values[value].own)
        emit_unary(selector, GEN_MOV, typed(own(selector, value), GEN_UD), result);
}
