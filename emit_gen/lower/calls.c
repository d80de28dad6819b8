/* Lowers the starts and ends of functions, and calls (docs/architecture.md). */
#include "emit_gen/lower/lowering.h"
#include "emit_gen/lower/sequences.h"

enum { SCRATCH_BASE_BYTE = 20, SCRATCH_BASE_MASK = ~0x3ff, SEED_LANES = 8 };

static bool is_stack_call(const struct lowering *lowering)
{
    return lowering->unit->mir.uses_stack && !mir_is_kernel(&lowering->unit->mir, lowering->func);
}

static void set_lane_offsets(const struct lowering *lowering)
{
    const struct mir_layout *layout = lowering->layout;
    const struct gen_operand offsets = gen_grf(GEN_UD, layout->lane_offsets_byte, 1);

    count_lanes(lowering, layout->temp_byte, SEED_LANES);
    gen_emit2(lowering->code, GEN_SHL, SEED_LANES, offsets, gen_grf(GEN_UW, layout->temp_byte, 1),
              gen_immediate(GEN_UW, 2))
        ->no_mask = true;
    if (lowering->family->messages == MESSAGES_HDC) {
        const struct gen_operand base = temp_register(lowering, GEN_UD, SEED_LANES - 1);

        scalar2(lowering, GEN_AND, base, gen_scalar(GEN_UD, SCRATCH_BASE_BYTE),
                gen_immediate(GEN_UD, (uint32_t)SCRATCH_BASE_MASK));
        gen_emit2(lowering->code, GEN_ADD, SEED_LANES, offsets, offsets, base)->no_mask = true;
    }
    for (uint32_t done = SEED_LANES; done < layout->width; done *= 2)
        gen_emit2(lowering->code, GEN_ADD, done, shifted(offsets, done * DWORD_BYTES), offsets,
                  gen_immediate(GEN_UW, done * DWORD_BYTES))
            ->no_mask = true;
}

void lower_thread_id(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct gen_operand id = locate(lowering, mir_operands(lowering->func, inst)).first;
    const struct gen_operand part = temp_register(lowering, GEN_UD, 0);

    scalar1(lowering, GEN_MOV, id, gen_immediate(GEN_UD, 0));
    for (uint32_t i = 0; i < THREAD_ID_FIELDS && lowering->family->thread_id[i].scale != 0; i++) {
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

static bool has_private_memory(const struct gen_unit *unit)
{
    return unit->kernel.spill_bytes || unit->kernel.scratch_private_bytes ||
           unit->global_lane_bytes;
}

static void start_kernel(const struct lowering *lowering)
{
    const struct gen_unit *unit = lowering->unit;
    const uint32_t flushed = lowering->ctx->options.flush_denormals ? GEN_CR0_FLOAT_DENORMALS : 0;

    gen_emit_thread_start(lowering->code, &unit->payload,
                          unit->uses_floats ? GEN_CR0_DENORMALS & ~flushed : 0);
    if (has_private_memory(unit))
        set_lane_offsets(lowering);
    if (unit->mir.uses_stack)
        scalar1(lowering, GEN_MOV, gen_scalar(GEN_UD, lowering->layout->frame_byte),
                gen_immediate(GEN_UD, lowering->func->frame_bytes));
}

/* A stack call's uniform registers are its caller's too. It keeps them after its spills, spread
 * over the lanes' scratch. */
static void transfer_uniforms(struct lowering *lowering, enum gen_access access)
{
    const struct mir_func *func = lowering->func;
    const uint32_t row_bytes = lowering->layout->width * DWORD_BYTES;
    const struct guard guard = find_guard(lowering);

    for (uint32_t i = 0; i * row_bytes < func->uniform_bytes; i++)
        transfer_private(lowering, access,
                         func->spill_base + DWORD_BYTES * (func->spill_dwords + i),
                         row(lowering, GEN_UD, func->uniform_base_byte + i * row_bytes), &guard);
}

static void copy_return_address(const struct lowering *lowering, uint32_t to_byte,
                                uint32_t from_byte)
{
    gen_emit1(lowering->code, GEN_MOV, MIR_RETURN_BYTES / DWORD_BYTES, gen_grf(GEN_UD, to_byte, 1),
              gen_grf(GEN_UD, from_byte, 1))
        ->no_mask = true;
}

/* W24: before and after a callee. */
static void switch_thread(const struct lowering *lowering)
{
    if (target_needs(lowering->ctx->target, WA_SWITCH_AFTER_CALL))
        scalar1(lowering, GEN_MOV, gen_null(GEN_UD), gen_scalar(GEN_UD, 0))->switches_thread = true;
}

void lower_prologue(struct lowering *lowering)
{
    if (mir_is_kernel(&lowering->unit->mir, lowering->func)) {
        start_kernel(lowering);
        return;
    }
    switch_thread(lowering);
    if (is_stack_call(lowering)) {
        transfer_uniforms(lowering, GEN_STORE);
        copy_return_address(lowering, lowering->func->uniform_base_byte,
                            lowering->layout->return_byte);
    }
}

static void emit_transfer(const struct lowering *lowering, enum gen_opcode opcode,
                          uint32_t return_byte, struct gen_operand source, uint32_t label)
{
    struct gen_inst *inst = gen_emit_branch(lowering->code, opcode, label, label);

    inst->src[0] = source;
    if (opcode != GEN_RET) {
        inst->dst = gen_grf(GEN_UD, return_byte, 1);
        switch_thread(lowering);
    }
}

void lower_return(struct lowering *lowering)
{
    const struct gen_unit *unit = lowering->unit;
    uint32_t return_byte = mir_return_byte(lowering->func);

    if (mir_is_kernel(&unit->mir, lowering->func)) {
        gen_emit_thread_end(lowering->code, unit->written_memories |
                                                (has_private_memory(unit) ? GEN_MEMORY_GLOBAL : 0));
        return;
    }
    if (is_stack_call(lowering)) {
        return_byte = lowering->layout->return_byte;
        copy_return_address(lowering, return_byte, lowering->func->uniform_base_byte);
        transfer_uniforms(lowering, GEN_LOAD);
    }
    emit_transfer(lowering, GEN_RET, 0, gen_scalar(GEN_UD, return_byte), 0);
}

static void call_address(const struct lowering *lowering, struct gen_operand address)
{
    emit_transfer(lowering, GEN_CALLA, lowering->layout->return_byte, address, 0);
}

/* Each round calls the first remaining lane's function, for all lanes that want the same. */
static void call_each_target(struct lowering *lowering, const struct mir_operand *target)
{
    struct gen_code *code = lowering->code;
    const uint32_t again = gen_new_label(code), later = gen_new_label(code),
                   done = gen_new_label(code);
    const uint32_t flag = take_flag(lowering, true);
    const struct spread addresses = row(lowering, GEN_UD, lowering->layout->spill_data_byte);

    gen_emit_label(code, again);
    copy_lanes(lowering, addresses, locate_dword(lowering, *target, 0));
    const struct gen_operand chosen =
        read_first_lane(lowering, addresses.first, flag, 0, lowering->layout->width);
    const struct spread operands[] = {broadcast(gen_null(GEN_UD)), addresses, broadcast(chosen)};

    emit_across(lowering,
                &(struct gen_inst){.opcode = GEN_CMP, .condition = GEN_NE, .flag = (uint8_t)flag},
                operands, COUNT_OF(operands));
    emit_goto(lowering, later, false, flag, true);
    call_address(lowering, chosen);
    emit_goto(lowering, done, false, NO_FLAG, true);
    emit_join(lowering, later);
    emit_goto(lowering, again, true, NO_FLAG, true);
    emit_join(lowering, done);
}

static void move_frame(const struct lowering *lowering, uint32_t bytes)
{
    const struct gen_operand frame = gen_scalar(GEN_UD, lowering->layout->frame_byte);

    if (is_stack_call(lowering))
        scalar2(lowering, GEN_ADD, frame, frame, gen_immediate(GEN_UD, bytes));
}

void lower_call(struct lowering *lowering, const struct mir_inst *inst)
{
    const struct gen_unit *unit = lowering->unit;

    move_frame(lowering, lowering->func->frame_bytes);
    if (inst->detail == MIR_INDIRECT) {
        call_each_target(lowering, mir_operands(lowering->func, inst) + inst->operand_count - 1);
    } else if (unit->mir.has_kernel) {
        emit_transfer(lowering, GEN_CALL,
                      unit->mir.uses_stack ? lowering->layout->return_byte
                                           : mir_return_byte(&unit->mir.funcs[inst->detail]),
                      gen_null(GEN_UD), inst->detail);
    } else {
        const struct gen_operand address = temp_register(lowering, GEN_UD, 0);
        struct gen_inst *move = scalar1(lowering, GEN_MOV, address, gen_immediate(GEN_UD, 0));

        move->relocation = GEN_RELOCATE_LOW;
        move->symbol = unit->func_symbols[inst->detail];
        call_address(lowering, address);
    }
    move_frame(lowering, -lowering->func->frame_bytes);
    forget_flags(lowering);
    lowering->has_scratch_surface = false;
}
