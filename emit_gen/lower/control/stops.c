/* Stops a thread that cannot make a call, and reports why (docs/architecture.md). It does not end
 * on the spot, where lanes may be parked: every function returns, up to the kernel. */
#include "emit_gen/lower/lowering.h"
#include "emit_gen/lower/sequences.h"

enum { PRINTF_BUFFER_BYTES = 4 << 20, RECORD_BYTES = 8 };

static struct gen_operand stop_reason(const struct lowering *lowering)
{
    return call_state(lowering, GEN_UW, STATE_STOP_REASON);
}

static struct gen_operand word(uint32_t value)
{
    return gen_immediate(GEN_UW, value);
}

static void guard_scalar(struct gen_inst *inst, struct guard guard)
{
    if (guard.predicate != GEN_NO_PREDICATE)
        apply_guard(inst, guard);
}

void stop_if(struct lowering *lowering, enum gen_condition condition, struct gen_operand a,
             struct gen_operand b, enum gen_stop reason, struct guard guard)
{
    const uint32_t flag = compare_scalars(lowering, condition, a, b);

    /* With no lane, the comparison leaves the guard's flag clear. */
    guard_scalar(&vector_last(&lowering->code->insts), guard);
    const uint32_t answer = guard.predicate != GEN_NO_PREDICATE ? guard.flag : flag;

    only_if(scalar1(lowering, GEN_MOV, stop_reason(lowering), word(reason)), answer);
    forget_flags(lowering);
}

uint32_t flag_if_stopped(struct lowering *lowering)
{
    return compare_lanes(lowering, GEN_NE, broadcast(stop_reason(lowering)), word(GEN_RUNNING));
}

void leave_if_stopped(struct lowering *lowering)
{
    if (!lowering->stop_label)
        lowering->stop_label = gen_new_label(lowering->code);
    emit_goto(lowering, lowering->stop_label, false, flag_if_stopped(lowering), true);
    forget_flags(lowering);
}

void lower_stack_check(struct lowering *lowering, const struct mir_inst *inst)
{
    stop_if(lowering, GEN_NE, locate(lowering, mir_operands(lowering->func, inst)).first, word(0),
            GEN_STACK_OVERFLOW, (struct guard){GEN_NO_PREDICATE, 0});
    leave_if_stopped(lowering);
}

/* Returns the label to give to end_region(). */
static uint32_t begin_region_unless(struct lowering *lowering, enum gen_condition condition,
                                    struct gen_operand a, struct gen_operand b)
{
    const uint32_t label = gen_new_label(lowering->code);

    emit_goto(lowering, label, false, compare_lanes(lowering, condition, broadcast(a), b), true);
    forget_flags(lowering);
    return label;
}

static void end_region(struct lowering *lowering, uint32_t label)
{
    emit_join(lowering, label);
    forget_flags(lowering);
}

/* The result of an atomic is in the register after its operand. */
static void send_once(struct lowering *lowering, struct gen_message message, uint32_t address_byte,
                      uint32_t data_byte, struct guard guard)
{
    const uint32_t data_grf = grf_of(lowering, data_byte);

    message.lanes = 1;
    message.element_bytes = DWORD_BYTES;
    apply_guard(gen_emit_message(lowering->code, &message,
                                 data_grf + (message.access == GEN_ATOMIC),
                                 grf_of(lowering, address_byte), data_grf),
                guard);
}

/* A stopped thread must tell its group, and the program may own all of SLM. So each barrier becomes
 * a meeting, during which the program leaves SLM alone and its first dword serves as a mailbox:
 *
 *     barrier;  all read it;  barrier;  stopped threads invert it;  barrier;  all compare;  barrier
 *
 * It changes only if the group stops, and then nothing needs it. */

static struct gen_operand mailbox_data(const struct lowering *lowering)
{
    return gen_scalar(GEN_UD, lowering->layout->spill_data_byte);
}

static struct gen_operand borrowed_dword(const struct lowering *lowering)
{
    return call_state(lowering, GEN_UD, STATE_BORROWED_DWORD);
}

static void access_mailbox(struct lowering *lowering, enum gen_access access)
{
    const struct mir_layout *layout = lowering->layout;

    scalar1(lowering, GEN_MOV, gen_scalar(GEN_UD, layout->spill_address_byte),
            gen_immediate(GEN_UD, 0));
    send_once(lowering,
              (struct gen_message){.access = access, .space = GEN_SPACE_SLM, .components = 1},
              layout->spill_address_byte, layout->spill_data_byte, find_guard(lowering));
}

static void fence_slm(struct lowering *lowering)
{
    lower_synchronisation(lowering, &(struct mir_inst){.op = MIR_FENCE, .detail = GEN_MEMORY_SLM});
}

static void wait_for_group(struct lowering *lowering)
{
    lower_synchronisation(lowering, &(struct mir_inst){.op = MIR_BARRIER});
}

static void begin_meeting(struct lowering *lowering)
{
    fence_slm(lowering);
    wait_for_group(lowering);
    access_mailbox(lowering, GEN_LOAD);
    scalar1(lowering, GEN_MOV, borrowed_dword(lowering), mailbox_data(lowering));
    wait_for_group(lowering);
}

void start_running(struct lowering *lowering)
{
    scalar1(lowering, GEN_MOV, stop_reason(lowering), word(GEN_RUNNING));
}

void lower_barrier(struct lowering *lowering, const struct mir_inst *inst)
{
    if (!gen_checks_stack(lowering->unit)) {
        lower_synchronisation(lowering, inst);
        return;
    }
    if (inst->function == IR_BARRIER_SIGNAL) /* a meeting cannot be split */
        return;
    leave_if_stopped(lowering);
    begin_meeting(lowering);
    wait_for_group(lowering);
    access_mailbox(lowering, GEN_LOAD);
    stop_if(lowering, GEN_NE, mailbox_data(lowering), borrowed_dword(lowering),
            GEN_STOPPED_BY_GROUP, find_guard(lowering));
    wait_for_group(lowering);
    leave_if_stopped(lowering);
}

void gather_stopped_lanes(struct lowering *lowering)
{
    if (lowering->stop_label)
        end_region(lowering, lowering->stop_label);
}

static void load_report_address(struct lowering *lowering, uint32_t byte)
{
    for (enum gen_stop reason = GEN_FIRST_REPORTED; reason < GEN_STOP_COUNT; reason++) {
        const uint32_t flag =
            compare_scalars(lowering, GEN_EQ, stop_reason(lowering), word(reason));

        for (uint32_t half = 0; half < 2; half++) {
            struct gen_inst *move = scalar1(
                lowering, GEN_MOV, gen_scalar(GEN_UD, byte + half * lowering->family->grf_bytes),
                gen_immediate(GEN_UD, 0));

            move->relocation = half ? GEN_RELOCATE_HIGH : GEN_RELOCATE_LOW;
            move->symbol = lowering->unit->symbols->of_reports[reason];
            if (reason != GEN_FIRST_REPORTED)
                only_if(move, flag);
        }
    }
}

static void copy_address(const struct lowering *lowering, uint32_t to_byte, uint32_t fixed)
{
    for (uint32_t half = 0; half < 2; half++)
        scalar1(lowering, GEN_MOV, gen_scalar(GEN_UD, to_byte + half * DWORD_BYTES),
                gen_scalar(GEN_UD, lowering->unit->mir.inputs[fixed].byte + half * DWORD_BYTES));
}

/* Appends a record without arguments to the printf buffer, whose first dword is where the next one
 * goes. */
static void print_report(struct lowering *lowering, uint32_t address_byte, uint32_t data_byte)
{
    const uint32_t grf_bytes = lowering->family->grf_bytes;
    const struct gen_operand data = gen_scalar(GEN_UD, data_byte), start = shifted(data, grf_bytes);

    copy_address(lowering, address_byte, lowering->unit->printf_buffer);
    scalar1(lowering, GEN_MOV, data, gen_immediate(GEN_UD, RECORD_BYTES));
    send_once(lowering,
              (struct gen_message){.access = GEN_ATOMIC,
                                   .space = gen_global_space(lowering->ctx),
                                   .atomic = GEN_ATOMIC_ADD,
                                   .components = 1,
                                   .wants_result = true},
              address_byte, data_byte, find_guard(lowering));
    const uint32_t full = begin_region_unless(
        lowering, GEN_GT, start, gen_immediate(GEN_UD, PRINTF_BUFFER_BYTES - RECORD_BYTES));

    advance_address(lowering, gen_scalar(GEN_UD, address_byte), start);
    load_report_address(lowering, data_byte);
    send_once(lowering,
              (struct gen_message){
                  .access = GEN_STORE, .space = gen_global_space(lowering->ctx), .components = 2},
              address_byte, data_byte, find_guard(lowering));
    end_region(lowering, full);
}

/* Where there is an assert buffer, the driver then aborts the program. */
static void raise_assertion(struct lowering *lowering, uint32_t address_byte, uint32_t data_byte)
{
    const struct gen_operand address = gen_scalar(GEN_UD, address_byte),
                             data = gen_scalar(GEN_UD, data_byte);

    copy_address(lowering, address_byte, lowering->unit->assert_buffer);
    scalar2(lowering, GEN_OR, data, address, shifted(address, DWORD_BYTES));
    const uint32_t absent = begin_region_unless(lowering, GEN_EQ, data, word(0));

    advance_address(lowering, address, word(IR_ASSERT_CAUSE_BYTE));
    scalar1(lowering, GEN_MOV, data, word(IR_ASSERT_FAILED));
    const uint32_t flag =
        compare_scalars(lowering, GEN_EQ, stop_reason(lowering), word(GEN_STACK_OVERFLOW));

    only_if(scalar1(lowering, GEN_MOV, data, word(IR_ASSERT_STACK_OVERFLOW)), flag);
    send_once(lowering,
              (struct gen_message){
                  .access = GEN_STORE, .space = gen_global_space(lowering->ctx), .components = 1},
              address_byte, data_byte, find_guard(lowering));
    end_region(lowering, absent);
}

/* By now no register holds a value. */
static void report(struct lowering *lowering)
{
    enum { FREE_GRFS = 8, ADDRESS_GRFS = 2 };
    const uint32_t grf_bytes = lowering->family->grf_bytes;
    const uint32_t address_byte = (lowering->layout->grf_count - FREE_GRFS) * grf_bytes,
                   data_byte = address_byte + ADDRESS_GRFS * grf_bytes;

    print_report(lowering, address_byte, data_byte);
    if (ir_has_assert_buffer(lowering->ctx))
        raise_assertion(lowering, address_byte, data_byte);
}

static uint32_t begin_region_if_at_fault(struct lowering *lowering)
{
    return begin_region_unless(lowering, GEN_LT, stop_reason(lowering), word(GEN_FIRST_REPORTED));
}

static void attend_last_meeting(struct lowering *lowering)
{
    begin_meeting(lowering);
    const uint32_t label = begin_region_if_at_fault(lowering);

    scalar1(lowering, GEN_NOT, mailbox_data(lowering), borrowed_dword(lowering));
    access_mailbox(lowering, GEN_STORE);
    fence_slm(lowering);
    end_region(lowering, label);
    wait_for_group(lowering);
    wait_for_group(lowering);
}

/* A stopped thread attends one more meeting, after which the others stop too. So that they come to
 * one, every thread ends with a meeting, unless it has just left that very one. */
void finish_running(struct lowering *lowering)
{
    uint32_t label = begin_region_if_at_fault(lowering);

    report(lowering);
    end_region(lowering, label);
    if (!lowering->unit->kernel.has_barrier)
        return;
    label =
        begin_region_unless(lowering, GEN_EQ, stop_reason(lowering), word(GEN_STOPPED_BY_GROUP));
    attend_last_meeting(lowering);
    end_region(lowering, label);
}
