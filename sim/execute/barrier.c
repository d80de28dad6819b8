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

static void check_barrier_payload(struct thread *thread, uint32_t given)
{
    const enum sim_family family = thread->sim->platform->family;
    const uint32_t byte = sim_barrier_byte(thread);
    const uint32_t expected = byte << 24 | (family >= SIM_XE_HPG ? byte << 16 : 0) |
                              (family >= SIM_XE2 ? XE2_BARRIER_TYPE : 0);

    /* oneDNN leaves out the type. */
    if (family >= SIM_XE2 && !thread->sim->options.strict)
        given |= XE2_BARRIER_TYPE;
    if (given != expected)
        sim_report(thread, "M7", "the barrier is named as 0x%08x, and r0 implies 0x%08x", given,
                   expected);
    if (!thread->sim->dispatch.has_barrier)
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

/* From Xe-HPC on, barriers other than 0 take as many threads as the message says. */
static void signal_named_barrier(struct thread *thread, uint32_t description)
{
    struct sim *sim = thread->sim;
    const uint32_t id = bit_field(description, 4, 0), count = description >> 24;
    struct thread *arrivals[MAX_GROUP_THREADS];
    uint32_t arrived = 0;

    if (description != (count << 24 | count << 16 | id) || pending_barriers(thread)) {
        sim_fault(thread, "unknown", "this use of named barrier 0x%08x is not simulated",
                  description);
        return;
    }
    set_pending_barriers(thread, 1U << id);
    for (uint32_t slot = 0; slot < MAX_THREADS && sim->threads[slot]; slot++) {
        struct thread *other = sim->threads[slot];

        if (other->state != THREAD_FREE && other->group == thread->group &&
            pending_barriers(other) == 1U << id)
            arrivals[arrived++] = other;
    }
    for (uint32_t i = 0; arrived == count && i < arrived; i++) {
        set_pending_barriers(arrivals[i], 0);
        arrivals[i]->state = THREAD_RUNNING;
    }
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

    if (thread->sim->platform->family >= SIM_XE_HPC && bit_field(description, 4, 0) != 0) {
        signal_named_barrier(thread, description);
        return;
    }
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

void sim_run_barrier_wait(struct thread *thread, const struct op *op, uint32_t lanes)
{
    const struct group *group = thread->group;

    if (is_only_following(thread) || (op->inst.predicate && !lanes))
        return;
    if (op->inst.src[0].file == SIM_FILE_IMM && op->inst.src[0].imm != 0)
        thread->state = pending_barriers(thread) ? THREAD_WAITING : THREAD_RUNNING;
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
