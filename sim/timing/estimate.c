/* Turns the work of a dispatch's threads into cycles. */
#include <stdlib.h>

#include "sim/timing/estimator.h"

enum { KIB = 1024 };

struct estimator *sim_create_estimator(const struct sim_platform *platform)
{
    struct estimator *estimator = calloc(1, sizeof *estimator);

    if (estimator)
        estimator->figures = sim_figures(platform);
    return estimator;
}

static void reset_caches(struct estimator *estimator, uint32_t slm_in_use)
{
    const struct figures *figures = estimator->figures;

    for (uint32_t i = 0; i < USED_SUBSLICES; i++)
        sim_reset_residency(&estimator->l1[i],
                            figures->l1_kib * KIB - (figures->slm_is_in_l1 ? slm_in_use : 0));
    sim_reset_residency(&estimator->l3, (uint64_t)figures->l3_kib * KIB);
    sim_reset_residency(&estimator->code, (uint64_t)figures->code_kib * KIB);
}

void sim_destroy_estimator(struct estimator *estimator)
{
    if (estimator)
        reset_caches(estimator, 0);
    free(estimator);
}

/* A group that shares memory or a barrier is on a subslice whole, or not at all. */
void sim_begin_estimate(struct sim *sim)
{
    struct estimator *estimator = sim->estimator;
    const struct sim_dispatch *dispatch = &sim->dispatch;
    const uint32_t slots =
        sim_threads_per_eu(sim->platform, dispatch->grf_count) * dispatch->eus_per_subslice;
    uint32_t groups = max_u32(slots / dispatch->threads_per_group, 1);

    if (dispatch->slm_bytes)
        groups = min_u32(groups, estimator->figures->slm_kib * KIB / dispatch->slm_bytes);
    estimator->resident_threads = dispatch->slm_bytes || dispatch->barrier_count
                                      ? groups * dispatch->threads_per_group
                                      : slots;
    estimator->work = (struct work){0};
    reset_caches(estimator, groups * dispatch->slm_bytes);
}

/* Each bound is the time of one EU that runs every thread, with its share of the subslice. */
static void find_bounds(struct sim *sim)
{
    const struct estimator *estimator = sim->estimator;
    const struct figures *figures = estimator->figures;
    const struct work *work = &estimator->work;
    const uint64_t eus = sim->dispatch.eus_per_subslice;
    struct sim_counts *counts = &sim->counts;

    counts->latency_bound = work->thread_cycles * eus / estimator->resident_threads;
    counts->pipe_bound = counts->instructions;
    for (uint32_t unit = 0; unit < UNIT_COUNT; unit++) {
        /* Gen9 has two ALUs, each as slow as its issue costs say. */
        const bool is_doubled = !sim_is_xe(sim->platform->family) && unit == SIM_PIPE_INT;

        counts->pipe_bound = max_u64(counts->pipe_bound, work->unit_cycles[unit] >> is_doubled);
    }
    counts->port_bound = max_u64(work->sampler_cycles,
                                 max_u64(work->port_bytes * eus / figures->port_bytes_per_cycle,
                                         work->slm_bytes * eus / figures->slm_bytes_per_cycle));
    counts->memory_bound = max_u64(work->l3_lines * SIM_LINE_BYTES * eus / L3_BYTES_PER_CYCLE,
                                   counts->l3_misses * SIM_LINE_BYTES * eus / DRAM_BYTES_PER_CYCLE);
    counts->cycles = max_u64(max_u64(counts->latency_bound, counts->pipe_bound),
                             max_u64(counts->port_bound, counts->memory_bound));
}

/* The launch ends with its busiest subslice or its longest thread, which must also fetch the code.
 */
static uint64_t elapsed_cycles(const struct sim *sim)
{
    const struct estimator *estimator = sim->estimator;
    const struct sim_dispatch *dispatch = &sim->dispatch;
    const uint64_t groups = max_u64(sim->counts.threads / dispatch->threads_per_group, 1);
    const uint64_t busiest_groups = (groups - 1) / max_u32(dispatch->subslices, 1) + 1;
    const uint64_t busy_eus =
        min_u64(dispatch->eus_per_subslice, busiest_groups * dispatch->threads_per_group);
    const uint64_t on_one_subslice =
        max_u64(sim->counts.cycles / dispatch->eus_per_subslice, sim->counts.pipe_bound / busy_eus);
    const uint64_t on_busiest =
        (uint64_t)((double)on_one_subslice * (double)busiest_groups / (double)groups);
    const uint64_t code_lines = min_u64(estimator->code.filled, estimator->code.capacity);

    return max_u64(on_busiest, estimator->work.longest_thread) +
           code_lines * sim_code_miss_cycles(estimator->figures);
}

void sim_end_estimate(struct sim *sim)
{
    const struct estimator *estimator = sim->estimator;
    bool is_out_of_memory = estimator->l3.is_out_of_memory || estimator->code.is_out_of_memory;

    for (uint32_t i = 0; i < USED_SUBSLICES; i++)
        is_out_of_memory |= estimator->l1[i].is_out_of_memory;
    if (is_out_of_memory)
        sim_refuse(sim, "out of memory");
    find_bounds(sim);
    sim->counts.elapsed_cycles = elapsed_cycles(sim);
}
