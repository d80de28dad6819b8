/* Lowers the starts and ends of functions, and calls (docs/architecture.md). */
#include "emit_gen/lower/lowering.h"
#include "emit_gen/lower/sequences.h"

static bool is_stack_call(const struct lowering *lowering)
{
    return lowering->unit->mir.uses_stack && !mir_is_kernel(&lowering->unit->mir, lowering->func);
}

static void set_state(const struct lowering *lowering, enum call_state part, uint32_t value)
{
    scalar1(lowering, GEN_MOV, call_state(lowering, GEN_UD, part), gen_immediate(GEN_UD, value));
}

static void start_stacks(struct lowering *lowering)
{
    const struct gen_unit *unit = lowering->unit;

    set_state(lowering, STATE_FRAME, unit->variable_stack.start);
    set_state(lowering, STATE_SPILL_FRAME, unit->spill_stack.start * lowering->layout->width);
    if (!gen_checks_stack(unit))
        return;
    set_state(lowering, STATE_FRAME_LIMIT, unit->variable_stack.end);
    set_state(lowering, STATE_SPILL_LIMIT, unit->spill_stack.end * lowering->layout->width);
    start_running(lowering);
}

static uint32_t kept_denormals(const struct lowering *lowering)
{
    const struct ir_unit *ir = lowering->unit->ir;
    const bool flushes = lowering->ctx->options.flush_denormals &&
                         !(ir->funcs[ir->func_count - 1]->flags & IR_FUNC_KEEPS_DENORMALS);
    const uint32_t flushed = flushes ? GEN_CR0_FLOAT_DENORMALS : 0;

    return (GEN_CR0_DENORMALS & ~flushed) |
           (lowering->family->has_bfloat_mode ? GEN_CR0_BFLOAT_DENORMALS : 0);
}

static void start_kernel(struct lowering *lowering)
{
    const struct gen_unit *unit = lowering->unit;

    gen_emit_thread_start(lowering->code, &unit->payload,
                          unit->uses_floats ? kept_denormals(lowering) : 0);
    if (has_private_memory(unit))
        set_lane_offsets(lowering);
    if (unit->has_global_variables)
        find_private_slice(lowering);
    if (unit->mir.uses_stack)
        start_stacks(lowering);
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

static uint32_t spill_frame_bytes(const struct lowering *lowering)
{
    return gen_spill_frame_bytes(&lowering->unit->mir, lowering->func) * lowering->layout->width;
}

static void check_room(struct lowering *lowering, enum call_state frame, enum call_state limit,
                       uint32_t bytes)
{
    const struct gen_operand end = temp_register(lowering, GEN_UD, 0);

    if (bytes == 0)
        return;
    scalar2(lowering, GEN_ADD, end, call_state(lowering, GEN_UD, frame),
            gen_immediate(GEN_UD, bytes));
    stop_if(lowering, GEN_GT, end, call_state(lowering, GEN_UD, limit), GEN_STACK_OVERFLOW,
            (struct guard){GEN_NO_PREDICATE, 0});
}

/* Before anything is written to either frame. */
static void return_unless_frames_fit(struct lowering *lowering)
{
    check_room(lowering, STATE_FRAME, STATE_FRAME_LIMIT, lowering->func->frame_bytes);
    check_room(lowering, STATE_SPILL_FRAME, STATE_SPILL_LIMIT, spill_frame_bytes(lowering));
    const uint32_t flag = flag_if_stopped(lowering);

    emit_transfer(lowering, GEN_RET, 0, gen_scalar(GEN_UD, lowering->layout->return_byte), 0);
    only_if(&vector_last(&lowering->code->insts), flag);
}

void lower_prologue(struct lowering *lowering)
{
    if (mir_is_kernel(&lowering->unit->mir, lowering->func)) {
        start_kernel(lowering);
        return;
    }
    switch_thread(lowering);
    if (gen_checks_stack(lowering->unit))
        return_unless_frames_fit(lowering);
    if (is_stack_call(lowering)) {
        transfer_uniforms(lowering, GEN_STORE);
        copy_return_address(lowering, lowering->func->uniform_base_byte,
                            lowering->layout->return_byte);
    }
}

void lower_return(struct lowering *lowering)
{
    const struct gen_unit *unit = lowering->unit;
    uint32_t return_byte = mir_return_byte(lowering->func);

    gather_stopped_lanes(lowering);
    if (mir_is_kernel(&unit->mir, lowering->func)) {
        if (gen_checks_stack(unit))
            finish_running(lowering);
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

static void move_frame(const struct lowering *lowering, enum call_state part, uint32_t bytes)
{
    const struct gen_operand frame = call_state(lowering, GEN_UD, part);

    if (bytes != 0)
        scalar2(lowering, GEN_ADD, frame, frame, gen_immediate(GEN_UD, bytes));
}

static void move_frames(const struct lowering *lowering, int32_t direction)
{
    if (!is_stack_call(lowering))
        return;
    move_frame(lowering, STATE_FRAME, lowering->func->frame_bytes * (uint32_t)direction);
    move_frame(lowering, STATE_SPILL_FRAME, spill_frame_bytes(lowering) * (uint32_t)direction);
}

/* A symbol's value is not yet the function's entry (zebin.h). */
static void call_pointer(const struct lowering *lowering, struct gen_operand pointer)
{
    const uint32_t tag = lowering->unit->symbols->pointer_tag;

    scalar2(lowering, GEN_ADD, pointer, pointer, gen_immediate(GEN_UW, ZEBIN_TRAP_BYTES - tag));
    emit_transfer(lowering, GEN_CALLA, lowering->layout->return_byte, pointer, 0);
}

static void check_pointer(struct lowering *lowering, struct gen_operand pointer)
{
    const struct gen_operand tag = temp_register(lowering, GEN_UD, 1);

    scalar2(lowering, GEN_AND, tag, pointer, gen_immediate(GEN_UW, ZEBIN_TRAP_BYTES - 1));
    stop_if(lowering, GEN_NE, tag, gen_immediate(GEN_UW, lowering->unit->symbols->pointer_tag),
            GEN_FOREIGN_POINTER, find_guard(lowering));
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
    forget_flags(lowering);
    check_pointer(lowering, chosen);
    emit_goto(lowering, done, false, flag_if_stopped(lowering), true);
    call_pointer(lowering, chosen);
    emit_goto(lowering, done, false, NO_FLAG, true);
    emit_join(lowering, later);
    emit_goto(lowering, again, true, NO_FLAG, true);
    emit_join(lowering, done);
}

void lower_call(struct lowering *lowering, const struct mir_inst *inst)
{
    const struct gen_unit *unit = lowering->unit;

    move_frames(lowering, 1);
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
        call_pointer(lowering, address);
    }
    move_frames(lowering, -1);
    forget_flags(lowering);
    if (gen_checks_stack(unit))
        leave_if_stopped(lowering);
    lowering->has_scratch_surface = false;
}
