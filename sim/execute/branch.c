/* Control flow. A lane that leaves the instruction stream is parked at an address, and wakes when
 * execution gets there (C1 to C7). */
#include "sim/execute/execute.h"

static void park(struct thread *thread, uint32_t lanes, const struct op *where)
{
    uint32_t i = 0;

    if (!lanes)
        return;
    thread->active &= ~lanes;
    while (i < thread->parked_count && thread->parked[i].address != where->address)
        i++;
    if (i == thread->parked_count)
        thread->parked[thread->parked_count++] = (struct parked){.address = where->address};
    thread->parked[i].lanes |= lanes;
}

/* Lanes of a calling frame stay parked, although recursion may bring execution past them. */
static void wake(struct thread *thread, const struct op *where)
{
    for (uint32_t i = 0; i < thread->parked_count; i++) {
        struct parked *parked = &thread->parked[i];

        if (parked->address != where->address)
            continue;
        thread->active |= parked->lanes & thread->call_mask;
        parked->lanes &= ~thread->call_mask;
        if (!parked->lanes)
            *parked = thread->parked[--thread->parked_count];
        return;
    }
}

static void jump(struct thread *thread, struct op *target)
{
    struct sim *sim = thread->sim;

    if (!target) {
        sim_fault(thread, "unknown", "the simulator is out of memory");
        return;
    }
    if (target == thread->next)
        return;
    thread->next = target;
    thread->cursor.has_jumped = !sim->options.strict; /* S13 */
    if (sim->options.estimate_cycles)
        sim_time_jump(thread);
}

static void jump_within_function(struct thread *thread, struct op *target, const char *rule)
{
    const struct op *op = thread->op;

    for (uint32_t i = 0; target && i < thread->parked_count; i++) {
        const struct parked *parked = &thread->parked[i];

        if (parked->address > op->address && parked->address < target->address &&
            parked->lanes & thread->call_mask) {
            sim_fault(thread, rule, "the jump passes lanes 0x%x, which wait at offset %u",
                      parked->lanes, (uint32_t)(parked->address - thread->sim->dispatch.entry));
        }
    }
    jump(thread, target);
}

static void skip_if_no_lanes(struct thread *thread, const struct op *op)
{
    if (!thread->active && !thread->sim->options.run_skipped_blocks)
        jump_within_function(thread, op->jip, "C1");
}

static void leave_for(struct thread *thread, const struct op *op, uint32_t lanes,
                      const struct op *where)
{
    park(thread, lanes, where);
    wake(thread, op->next);
    skip_if_no_lanes(thread, op);
}

/* A fused partner may need one more turn of the loop, which this thread takes with no lanes. */
static void repeat(struct thread *thread, const struct op *op, uint32_t lanes, struct op *head)
{
    const bool follows_partner = thread->active && thread->sim->options.run_skipped_blocks;

    if (lanes || follows_partner) {
        park(thread, thread->active & ~lanes, op->next);
        jump(thread, head);
    } else {
        wake(thread, op->next);
        if (op->inst.opcode == SIM_OP_GOTO && op->jip->address > op->address)
            skip_if_no_lanes(thread, op);
    }
}

static uint32_t read_link(struct thread *thread, const struct op *op, uint32_t dword)
{
    const uint32_t at = op->places[0].base + dword * 4;

    if (!thread->sim->options.unchecked && load_u32(thread->unwritten + at))
        sim_fault(thread, "unwritten", "the branch's target comes from an unwritten register");
    return load_u32(thread->registers + at);
}

static struct op *target_of(struct thread *thread, const struct op *op)
{
    struct sim *sim = thread->sim;
    const int32_t offset = op->inst.src_count ? (int32_t)read_link(thread, op, 0) : op->inst.jip;
    const bool counts_from_next =
        op->inst.opcode == SIM_OP_JMPI && !sim_is_xe(sim->platform->family);

    if (op->inst.opcode == SIM_OP_CALLA)
        return sim_op_at(sim, sim->dispatch.instruction_base + (uint32_t)offset);
    if (!op->inst.src_count)
        return op->jip;
    return sim_op_at(sim, (counts_from_next ? op->next : op)->address + (uint64_t)(int64_t)offset);
}

static void call(struct thread *thread, const struct op *op, uint32_t lanes)
{
    const uint32_t at = op->places[SIM_DST].base;

    if (!lanes)
        return;
    struct op *target = target_of(thread, op);

    store_u32(thread->registers + at,
              (uint32_t)(op->next->address - thread->sim->dispatch.instruction_base));
    store_u32(thread->registers + at + 4, thread->call_mask);
    store_element(thread->unwritten + at, 8, 0);
    park(thread, thread->active & ~lanes, op->next);
    thread->call_mask = lanes;
    jump(thread, target);
}

static void return_lanes(struct thread *thread, const struct op *op, uint32_t lanes)
{
    struct sim *sim = thread->sim;

    if (!lanes)
        return;
    struct op *caller = sim_op_at(sim, sim->dispatch.instruction_base + read_link(thread, op, 0));

    thread->call_mask &= ~lanes;
    if (caller)
        park(thread, lanes, caller);
    if (!thread->call_mask || !caller) {
        thread->call_mask = read_link(thread, op, 1);
        jump(thread, caller);
    }
}

static void run_goto(struct thread *thread, const struct op *op, uint32_t lanes)
{
    const bool jumps_on_false = thread->sim->platform->family == SIM_GEN9; /* C3 */

    if (op->uip->address <= op->address)
        repeat(thread, op, lanes, op->uip);
    else
        leave_for(thread, op, jumps_on_false ? thread->active & ~lanes : lanes, op->uip);
}

static void run_jmpi(struct thread *thread, const struct op *op, bool is_taken)
{
    /* With no lanes, nothing would ever leave the loop. */
    if (!is_taken || (!thread->active && thread->sim->options.run_skipped_blocks))
        return;
    jump_within_function(thread, target_of(thread, op), "C5");
}

/* A branch of one lane moves all of them by that lane's predicate. */
static uint32_t true_lanes(struct thread *thread, const struct op *op)
{
    const struct sim_inst *inst = &op->inst;
    const bool is_scalar = inst->exec_size == 1;
    const uint32_t live = is_scalar ? thread->active != 0 : thread->active >> inst->first_lane;
    const uint32_t lanes = inst->predicate ? sim_predicate(thread, op) : op->all_lanes;

    if (!thread->sim->options.unchecked && sim_undefined_predicate(thread, op) & live)
        sim_report(thread, "unwritten", "the branch depends on an unwritten register");
    if (is_scalar)
        return lanes ? thread->active : 0;
    return thread->active & lanes << inst->first_lane;
}

void sim_run_branch(struct thread *thread, const struct op *op, uint32_t lanes)
{
    const enum sim_opcode opcode = op->inst.opcode;

    wake(thread, op);
    const uint32_t taken = true_lanes(thread, op);

    switch (opcode) {
    case SIM_OP_JOIN:
    case SIM_OP_ENDIF: leave_for(thread, op, 0, op); break;
    case SIM_OP_IF: leave_for(thread, op, thread->active & ~taken, op->jip); break;
    case SIM_OP_ELSE: leave_for(thread, op, thread->active, op->uip); break;
    case SIM_OP_WHILE: repeat(thread, op, taken, op->jip); break;
    case SIM_OP_CONT: leave_for(thread, op, taken, op->uip); break;
    case SIM_OP_BREAK:
        /* Its UIP is the loop's `while`, and the lanes resume after that. */
        if (op->uip->epoch == thread->sim->epoch || sim_refresh_op(thread, op->uip))
            leave_for(thread, op, taken, op->uip->next);
        break;
    case SIM_OP_GOTO: run_goto(thread, op, taken); break;
    case SIM_OP_JMPI: run_jmpi(thread, op, lanes != 0); break;
    case SIM_OP_CALL:
    case SIM_OP_CALLA: call(thread, op, taken); break;
    case SIM_OP_RET: return_lanes(thread, op, taken); break;
    default: sim_fault(thread, "unknown", "this branch is not simulated"); break;
    }
    wake(thread, thread->next);
}
