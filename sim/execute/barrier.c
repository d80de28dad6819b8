/* Where the threads of a group wait for each other, and where each leaves it by ending. */
#include "sim/execute/execute.h"
#include "sim/memory/memory.h"

enum { BARRIER_DWORD_AT = 8, XE2_BARRIER_TYPE = 0x100 };

uint32_t sim_barrier_byte(const struct thread *thread)
{
    const struct sim *sim = thread->sim;

    if (sim->platform->family >= SIM_XE_HPG)
        return sim->dispatch.threads_per_group;
    return 1 + (uint32_t)(thread->group - sim->groups);
}

/* The thread has no lanes here, and came along with its fused partner (C6). */
static bool is_only_following(const struct thread *thread)
{
    return !thread->active && thread->sim->options.run_skipped_blocks;
}

/* A thread that is one work-item has arrived if any of its lanes has. */
static void check_no_lane_is_parked(struct thread *thread)
{
    const struct sim *sim = thread->sim;

    if (sim->dispatch.has_width_of_one && thread->active && !sim->options.strict)
        return;
    if (thread->parked_count && !sim->options.unchecked) {
        sim_report(thread, "C7", "lanes 0x%x still wait at offset %u", thread->parked[0].lanes,
                   (uint32_t)(thread->parked[0].address - sim->dispatch.entry));
    }
}

static uint32_t describe_group_barrier(const struct thread *thread)
{
    const enum sim_family family = thread->sim->platform->family;
    const uint32_t byte = sim_barrier_byte(thread);

    return byte << 24 | (family >= SIM_XE_HPG ? byte << 16 : 0) |
           (family >= SIM_XE2 ? XE2_BARRIER_TYPE : 0);
}

static void check_barrier_payload(struct thread *thread, uint32_t given)
{
    const enum sim_family family = thread->sim->platform->family;
    const uint32_t expected = describe_group_barrier(thread);

    /* oneDNN leaves out the type. */
    if (family >= SIM_XE2 && !thread->sim->options.strict)
        given |= XE2_BARRIER_TYPE;
    if (given != expected)
        sim_report(thread, "M7", "the barrier is named as 0x%08x, and r0 implies 0x%08x", given,
                   expected);
    if (!thread->sim->dispatch.barrier_count)
        sim_report(thread, "M7", "the kernel does not declare a barrier");
}

/* n0 has a bit for each named barrier that the thread has signalled, until that is complete. */
static uint32_t pending_barriers(const struct thread *thread)
{
    return load_u32(thread->registers + AT_NOTIFY);
}

static void set_pending_barriers(struct thread *thread, uint32_t bits)
{
    __builtin_memcpy(thread->registers + AT_NOTIFY, &bits, sizeof bits);
}

static void release_consumers(const struct thread *last, uint32_t bit)
{
    const struct sim *sim = last->sim;

    for (uint32_t slot = 0; slot < MAX_THREADS && sim->threads[slot]; slot++) {
        struct thread *thread = sim->threads[slot];

        if (thread->state == THREAD_FREE || thread->group != last->group)
            continue;
        set_pending_barriers(thread, pending_barriers(thread) & ~bit);
        if (thread->state == THREAD_WAITING && thread->named_wait == bit) {
            thread->named_wait = 0;
            thread->state = THREAD_RUNNING;
        }
    }
}

/* From Xe-HPC on, a barrier takes as many producers and consumers as the message says. The fields
 * are those of generateNamedBarrier() in IGC, and the rules those of vISA's NBARRIER. */
static void signal_named_barrier(struct thread *thread, uint32_t description)
{
    enum { BOTH, PRODUCER, CONSUMER };
    const uint32_t id = bit_field(description, 4, 0), role = bit_field(description, 15, 14);
    const uint32_t producers = bit_field(description, 23, 16), consumers = description >> 24;
    struct named_barrier *barrier = &thread->group->named_barriers[id];
    const bool disagrees = barrier->wanted && barrier->wanted != description >> 16;

    barrier->wanted = description >> 16;
    barrier->producers += role != CONSUMER;
    barrier->consumers += role != PRODUCER;
    if (bit_field(description, 13, 5) != 0 || role > CONSUMER)
        sim_fault(thread, "unknown", "this use of named barrier 0x%08x is not simulated",
                  description);
    else if (id >= thread->sim->dispatch.barrier_count)
        sim_fault(thread, "M7", "the kernel does not declare named barrier %u", id);
    else if (pending_barriers(thread) >> id & 1)
        sim_fault(thread, "M7", "the thread arrives twice at named barrier %u", id);
    else if (disagrees || barrier->producers > producers || barrier->consumers > consumers)
        sim_fault(thread, "M7", "the threads at named barrier %u do not fit its numbers", id);
    thread->named_signals |= 1U << id;
    if (role != PRODUCER)
        set_pending_barriers(thread, pending_barriers(thread) | 1U << id);
    if (barrier->producers == producers && barrier->consumers == consumers) {
        *barrier = (struct named_barrier){0};
        release_consumers(thread, 1U << id);
    }
}

/* In a kernel with several barriers, even the first may be for a part of the group. */
static bool is_named(const struct thread *thread, uint32_t description)
{
    const uint32_t type = thread->sim->options.strict ? 0 : XE2_BARRIER_TYPE;

    return thread->sim->platform->family >= SIM_XE_HPC &&
           (bit_field(description, 4, 0) != 0 ||
            (thread->sim->dispatch.barrier_count > 1 &&
             (description | type) != (describe_group_barrier(thread) | type)));
}

void sim_signal_barrier(const struct transfer *transfer)
{
    struct thread *thread = transfer->thread;
    struct group *group = thread->group;

    /* Only Gen12LP sends the signal of such a thread: IGC guards it nowhere else. */
    if (is_only_following(thread)) {
        if (thread->sim->platform->family == SIM_GEN12LP)
            sim_fault(thread, "W2", "the thread signals a barrier in a block that it skips");
        return;
    }
    const uint32_t description =
        (uint32_t)sim_read_payload(transfer, BARRIER_DWORD_AT, 4, "the barrier");

    if (is_named(thread, description)) {
        signal_named_barrier(thread, description);
        return;
    }
    thread->named_signals &= ~1U;
    check_no_lane_is_parked(thread);
    if (!thread->sim->options.unchecked)
        check_barrier_payload(thread, description);
    if (thread->barriers_signalled++ != group->barriers_passed) {
        sim_fault(thread, "M7", "the thread arrives twice at one barrier");
    } else if (++group->arrived == thread->sim->dispatch.threads_per_group) {
        group->arrived = 0;
        group->barriers_passed++;
        group->release_time = group->arrival_time;
    }
}

/* sync.bar names it with an immediate or a flag. */
static uint32_t awaited_barrier(const struct thread *thread, const struct op *op)
{
    const struct sim_operand *name = &op->inst.src[0];

    if (name->file == SIM_FILE_FLAG)
        return thread->registers[AT_FLAG + name->reg * sizeof(uint32_t) + name->offset_bytes] %
               MAX_NAMED_BARRIERS;
    return name->file == SIM_FILE_IMM ? name->imm % MAX_NAMED_BARRIERS : 0;
}

static void await_named_barrier(struct thread *thread, uint32_t bit)
{
    if (!(thread->named_signals & bit)) {
        sim_fault(thread, "deadlock", "the thread waits at a barrier that it has not signalled");
        return;
    }
    thread->named_signals &= ~bit;
    thread->named_wait = pending_barriers(thread) & bit;
    if (thread->named_wait)
        thread->state = THREAD_WAITING;
}

void sim_run_barrier_wait(struct thread *thread, const struct op *op, uint32_t lanes)
{
    const struct group *group = thread->group;

    if (is_only_following(thread) || (op->inst.predicate && !lanes))
        return;
    const uint32_t id = awaited_barrier(thread, op);

    if (id != 0 || thread->named_signals & 1)
        await_named_barrier(thread, 1U << id);
    else if (thread->barriers_awaited == thread->barriers_signalled)
        sim_fault(thread, "deadlock", "the thread waits at a barrier that it has not signalled");
    else if (group->barriers_passed > thread->barriers_awaited)
        sim_pass_barrier(thread);
    else
        thread->state = THREAD_WAITING;
}

void sim_pass_barrier(struct thread *thread)
{
    thread->state = THREAD_RUNNING;
    thread->barriers_awaited++;
    if (thread->timeline.now < thread->group->release_time)
        thread->timeline.now = thread->group->release_time;
}

void sim_end_thread(struct thread *thread)
{
    if (is_only_following(thread))
        return;
    check_no_lane_is_parked(thread);
    thread->state = THREAD_FREE;
    thread->group->unfinished--;
    if (thread->sim->estimator)
        sim_time_end(thread);
}
