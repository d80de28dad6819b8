/* Follows one thread's time, as if it had the EU to itself. */
#include <string.h>

#include "sim/timing/estimator.h"

void sim_time_start(struct thread *thread)
{
    struct timeline *line = &thread->timeline;
    const bool is_interlocked = !sim_is_xe(thread->sim->platform->family);

    memset(line, 0, is_interlocked ? sizeof *line : offsetof(struct timeline, grf_ready));
    for (uint32_t slot = 0; slot < SOURCE_SLOTS; slot++)
        line->kept_grfs[slot] = NO_GRF;
}

static uint64_t grfs_ready(const struct timeline *line, const struct access *access)
{
    uint64_t time = 0;

    for (uint32_t slot = 0; slot <= SIM_DST; slot++) {
        const struct sim_footprint *footprint = &access->slots[slot];

        for (uint32_t i = 0; i < footprint->count; i++)
            time = max_u64(time, line->grf_ready[(footprint->first + i) % SIM_MAX_GRFS]);
    }
    return time;
}

void sim_hold_grfs(struct timeline *line, const struct sim_footprint *footprint, uint64_t time)
{
    for (uint32_t i = 0; i < footprint->count; i++)
        line->grf_ready[(footprint->first + i) % SIM_MAX_GRFS] = time;
}

static uint64_t other_waits_end(const struct thread *thread, const struct op *op, uint64_t time)
{
    const struct timeline *line = &thread->timeline;
    const struct sim_swsb *swsb = &op->inst.swsb;

    for_each_bit (interlock, op->timing.awaited)
        time = max_u64(time, line->interlock_ready[interlock]);
    if (!sim_is_xe(thread->sim->platform->family))
        return max_u64(time, grfs_ready(line, &op->access));
    for_each_bit (token, swsb->wait_src)
        time = max_u64(time, line->token_read[token]);
    for_each_bit (token, swsb->wait_dst)
        time = max_u64(time, line->token_done[token]);
    return swsb->set_token == SIM_NO_TOKEN ? time
                                           : max_u64(time, line->token_done[swsb->set_token]);
}

static void hold_results(struct thread *thread, const struct op *op, uint64_t done)
{
    struct timeline *line = &thread->timeline;
    const uint32_t token = op->inst.swsb.set_token;

    for_each_bit (interlock, op->timing.held)
        line->interlock_ready[interlock] = done;
    if (op->writes_acc)
        line->interlock_ready[INTERLOCK_ACC] = done - ACC_SAVING;
    if (op->inst.pipe >= SIM_PIPE_COUNT && token != SIM_NO_TOKEN) {
        line->token_read[token] = line->now + op->timing.issue_cycles;
        line->token_done[token] = done;
    }
    if (!sim_is_xe(thread->sim->platform->family))
        sim_hold_grfs(line, &op->access.slots[SIM_DST], done);
}

/* Code that fits in the instruction cache is fetched once for all threads, and not charged here. */
static void fetch_code(struct thread *thread, uint64_t code_line)
{
    struct estimator *estimator = thread->sim->estimator;

    thread->timeline.code_line = code_line;
    if (!sim_touch_line(&estimator->code, code_line, 1) && sim_has_overflowed(&estimator->code)) {
        thread->timeline.now += sim_code_miss_cycles(estimator->figures);
        thread->sim->counts.code_misses++;
    }
}

/* Returns when the instruction's sources have been read. */
static uint64_t occupy_unit(struct thread *thread, const struct op *op, uint64_t ready)
{
    uint64_t *unit_free = &thread->timeline.unit_free[op->timing.unit];
    const uint32_t conflicts = sim_read_registers(&thread->timeline, op);
    const uint64_t start = max_u64(ready, *unit_free) + conflicts;

    *unit_free = start + op->timing.issue_cycles;
    thread->sim->estimator->work.unit_cycles[op->timing.unit] +=
        op->timing.issue_cycles + conflicts;
    thread->sim->counts.bank_conflicts += conflicts;
    return start;
}

void sim_time_op(struct thread *thread, const struct op *op)
{
    struct timeline *line = &thread->timeline;
    const struct op_timing *timing = &op->timing;

    if (op->address / SIM_LINE_BYTES != line->code_line)
        fetch_code(thread, op->address / SIM_LINE_BYTES);
    uint64_t start = line->now;

    for_each_bit (pipe, timing->awaited_pipes)
        start = max_u64(
            start,
            line->done[pipe][(line->issued[pipe] - op->inst.swsb.distance) % DISTANCE_WINDOW]);
    if (timing->awaits_more)
        start = other_waits_end(thread, op, start);
    if (timing->unit != NO_UNIT)
        start = occupy_unit(thread, op, start);
    const uint64_t done = start + timing->latency_cycles;

    line->now = start + 1;
    if (op->inst.pipe < SIM_PIPE_COUNT) {
        uint64_t *window = line->done[op->inst.pipe];
        const uint32_t number = line->issued[op->inst.pipe]++;

        window[number % DISTANCE_WINDOW] = max_u64(done, window[(number - 1) % DISTANCE_WINDOW]);
    }
    if (timing->holds_more)
        hold_results(thread, op, done);
}

void sim_time_jump(struct thread *thread)
{
    thread->timeline.now += thread->sim->estimator->figures->latency.branch;
}

void sim_time_end(struct thread *thread)
{
    struct work *work = &thread->sim->estimator->work;

    work->thread_cycles += thread->timeline.now;
    work->longest_thread = max_u64(work->longest_thread, thread->timeline.now);
}
