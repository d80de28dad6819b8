/* The cost of a message: the lines or SLM banks that it touches, and where it finds its data. */
#include "sim/memory/memory.h"
#include "sim/timing/estimator.h"

enum { SOURCE_RELEASE = 8 };

/* Sets lines of scratch apart from those of global memory. */
#define SCRATCH_LINES (UINT64_C(1) << 63)

enum level { LEVEL_L1, LEVEL_L3, LEVEL_DRAM };

struct cost {
    uint32_t latency;
    uint32_t port_cycles;
};

static bool is_noted(const struct pieces *pieces, uint64_t number)
{
    for (uint32_t i = pieces->count; i-- > 0;) {
        if (pieces->numbers[i] == number)
            return true;
    }
    return false;
}

void sim_note_bytes(struct thread *thread, uint64_t address, uint32_t size)
{
    struct pieces *pieces = &thread->sim->estimator->pieces;
    const uint32_t shift = lowest_bit(pieces->piece_bytes);
    const uint64_t first = address & ADDRESS_MASK;

    for (uint64_t number = first >> shift; number <= (first + size - 1) >> shift; number++) {
        if (pieces->count < MOST_PIECES && !(pieces->merges_repeats && is_noted(pieces, number)))
            pieces->numbers[pieces->count++] = number;
    }
}

/* Lanes share what they read, and the line that they write, but take turns at a word of SLM that
 * they write. */
void sim_time_request(const struct transfer *transfer)
{
    struct thread *thread = transfer->thread;
    struct estimator *estimator = thread->sim->estimator;
    const struct sim_message *message = transfer->message;
    const bool is_slm = message->space == SIM_SPACE_SLM;
    const bool is_atomic = message->kind == SIM_MSG_ATOMIC;

    estimator->pieces.count = 0;
    estimator->pieces.piece_bytes = is_slm ? SLM_BANK_BYTES : SIM_LINE_BYTES;
    estimator->pieces.merges_repeats = !is_slm || message->kind == SIM_MSG_LOAD;
    if (message->kind == SIM_MSG_BARRIER)
        thread->group->arrival_time =
            max_u64(thread->group->arrival_time,
                    thread->timeline.now + estimator->figures->latency.barrier);
    else if (message->kind == SIM_MSG_LOAD || message->kind == SIM_MSG_STORE || is_atomic)
        estimator->pieces.atomic_repeats = sim_note_untyped_bytes(transfer);
}

/* Whatever it touches, a message takes its turn at the port. */
static uint32_t least_bytes(const struct sim *sim, uint32_t bytes_per_cycle)
{
    return bytes_per_cycle * EUS_PER_MESSAGE / sim->dispatch.eus_per_subslice;
}

static struct cost access_slm(const struct transfer *transfer)
{
    struct sim *sim = transfer->thread->sim;
    struct estimator *estimator = sim->estimator;
    const struct figures *figures = estimator->figures;
    uint32_t words[SLM_BANKS] = {0}, passes = 0;

    for (uint32_t i = 0; i < estimator->pieces.count; i++)
        passes = max_u32(passes, ++words[estimator->pieces.numbers[i] % SLM_BANKS]);
    const uint32_t bytes = max_u32(passes * SLM_BANKS * SLM_BANK_BYTES,
                                   least_bytes(sim, figures->slm_bytes_per_cycle));

    estimator->work.slm_bytes += bytes;
    return (struct cost){transfer->message->lanes > 16 ? figures->latency.wide_slm
                                                       : figures->latency.slm,
                         bytes / figures->slm_bytes_per_cycle};
}

static bool is_scratch(const struct transfer *transfer)
{
    return transfer->route->region.kind == REGION_SCRATCH;
}

/* Scratch and prefetches reach no surface state, and get the usual policy of their port. */
static enum sim_l1_policy policy_of(const struct transfer *transfer)
{
    const struct sim_message *message = transfer->message;

    if (message->kind == SIM_MSG_ATOMIC)
        return SIM_L1_UNCACHED;
    if (transfer->port->policy != SIM_L1_FROM_STATE)
        return transfer->port->policy;
    if (message->l1_policy != SIM_L1_FROM_STATE)
        return message->l1_policy;
    return transfer->thread->sim->platform->family >= SIM_XE_HPG ? SIM_L1_WRITE_BACK
                                                                 : SIM_L1_UNCACHED;
}

/* Threads run here one after another, but on a subslice all their scratch is in use at once. */
static enum level access_line(const struct transfer *transfer, enum sim_l1_policy policy,
                              uint64_t line)
{
    struct sim *sim = transfer->thread->sim;
    struct estimator *estimator = sim->estimator;
    const bool uses_l1 = transfer->message->kind == SIM_MSG_STORE ? policy == SIM_L1_WRITE_BACK
                                                                  : policy != SIM_L1_UNCACHED;
    const uint32_t copies = is_scratch(transfer) ? estimator->resident_threads : 1;

    if (is_scratch(transfer))
        line |= SCRATCH_LINES;
    if (uses_l1 &&
        sim_touch_line(&estimator->l1[transfer->thread->group->subslice], line, copies)) {
        sim->counts.l1_hits++;
        return LEVEL_L1;
    }
    if (sim_touch_line(&estimator->l3, line, 1) || !sim_has_overflowed(&estimator->l3)) {
        sim->counts.l3_hits++;
        return LEVEL_L3;
    }
    sim->counts.l3_misses++;
    return LEVEL_DRAM;
}

static uint32_t latency_from(const struct transfer *transfer, enum level level)
{
    const struct latencies *latency = &transfer->thread->sim->estimator->figures->latency;
    const uint32_t beyond = level == LEVEL_DRAM ? DRAM_EXTRA_LATENCY : 0;

    if (transfer->message->kind == SIM_MSG_SAMPLER)
        return latency->sampler + beyond;
    if (level == LEVEL_L1)
        return transfer->port->kind == CACHE_TYPED ? latency->typed_l1 : latency->l1;
    return latency->l3 + beyond;
}

static struct cost access_lines(const struct transfer *transfer)
{
    struct sim *sim = transfer->thread->sim;
    struct estimator *estimator = sim->estimator;
    const struct pieces *lines = &estimator->pieces;
    const enum sim_l1_policy policy = policy_of(transfer);
    const uint32_t rate = estimator->figures->port_bytes_per_cycle;
    const uint32_t bytes = max_u32(max_u32(lines->count * SIM_LINE_BYTES, least_bytes(sim, rate)),
                                   max_u32(transfer->result_bytes, transfer->src1_bytes));
    uint32_t l3_lines = transfer->message->kind == SIM_MSG_ATOMIC ? lines->atomic_repeats : 0;
    enum level farthest = LEVEL_L1;

    for (uint32_t i = 0; i < lines->count; i++) {
        const enum level level = access_line(transfer, policy, lines->numbers[i]);

        l3_lines += level != LEVEL_L1;
        farthest = level > farthest ? level : farthest;
    }
    estimator->work.l3_lines += l3_lines;
    if (transfer->message->kind == SIM_MSG_SAMPLER)
        estimator->work.sampler_cycles +=
            (uint64_t)transfer->inst->exec_size * SAMPLER_CYCLES_PER_LANE;
    else
        estimator->work.port_bytes += bytes;
    return (struct cost){latency_from(transfer, farthest),
                         max_u32(bytes / rate, l3_lines * SIM_LINE_BYTES / L3_BYTES_PER_CYCLE)};
}

static struct cost fence(const struct transfer *transfer)
{
    const struct thread *thread = transfer->thread;
    struct estimator *estimator = thread->sim->estimator;
    const struct latencies *latency = &estimator->figures->latency;
    const enum sim_flush flush = transfer->message->fence.flush;

    if (flush == SIM_FLUSH_EVICT || flush == SIM_FLUSH_INVALIDATE)
        sim_evict_all_lines(&estimator->l1[thread->group->subslice]);
    return (struct cost){.latency = transfer->message->fence.covers_global ? latency->global_fence
                                                                           : latency->slm_fence};
}

static struct cost serve(const struct transfer *transfer)
{
    const struct latencies *latency = &transfer->thread->sim->estimator->figures->latency;

    switch (transfer->message->kind) {
    case SIM_MSG_FENCE: return fence(transfer);
    case SIM_MSG_BARRIER: return (struct cost){.latency = latency->barrier};
    case SIM_MSG_END_OF_THREAD: return (struct cost){.latency = latency->other};
    default: break;
    }
    return transfer->message->space == SIM_SPACE_SLM ? access_slm(transfer)
                                                     : access_lines(transfer);
}

/* An EU moves one register a cycle to or from the port. */
void sim_time_reply(const struct transfer *transfer)
{
    struct thread *thread = transfer->thread;
    struct timeline *line = &thread->timeline;
    const struct sim_inst *inst = transfer->inst;
    const uint32_t payload_grfs = (uint32_t)inst->send.src0_grfs + inst->send.src1_grfs;
    const uint32_t moved_grfs = payload_grfs + inst->send.dst_grfs;
    const struct cost cost = serve(transfer);
    const uint64_t start = max_u64(line->now, line->unit_free[UNIT_SEND]);
    const uint64_t done = start + cost.latency + cost.port_cycles;

    line->unit_free[UNIT_SEND] = start + max_u32(moved_grfs, cost.port_cycles);
    thread->sim->estimator->work.unit_cycles[UNIT_SEND] += moved_grfs;
    if (!sim_is_xe(thread->sim->platform->family)) {
        sim_hold_grfs(line, &thread->op->access.slots[SIM_DST], done);
    } else if (inst->swsb.set_token != SIM_NO_TOKEN) {
        line->token_read[inst->swsb.set_token] = start + SOURCE_RELEASE + payload_grfs;
        line->token_done[inst->swsb.set_token] = done;
    }
}
