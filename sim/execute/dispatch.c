/* Runs a dispatch: makes groups resident, starts their threads and takes turns among them. */
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "sim/execute/execute.h"
#include "sim/memory/memory.h"

enum {
    DEFAULT_EUS = 8,
    /* Long enough to finish most threads, and finite so that one may spin on another. */
    ORDERED_TURN = 100000,
    LONGEST_SEEDED_TURN = 96,
    SLM_FILLER = 0xA5,
    /* In instructions. Not every wait looks like polling a line: the host may be the one waiting.
     */
    LONGEST_CACHING = 1 << 22,
};

_Static_assert((int)MAX_RESIDENT_GROUPS <= USED_SUBSLICES, "resident groups share no subslice");

struct schedule {
    uint64_t next_group, end_group;
    uint32_t resident_groups;
    uint32_t slot_count; /* threads beyond it are free */
    uint32_t next_slot;
    uint64_t caches_emptied_at;
};

struct sim *sim_create(const struct sim_platform *platform, const struct sim_host *host,
                       const struct sim_options *options)
{
    struct sim *sim = calloc(1, sizeof *sim);

    if (!sim)
        return NULL;
    if ((options->has_caches && !(sim->caches = sim_create_caches())) ||
        (options->estimate_cycles && !(sim->estimator = sim_create_estimator(platform)))) {
        free(sim->caches);
        free(sim);
        return NULL;
    }
    sim->platform = platform;
    sim->host = *host;
    sim->options = *options;
    sim->random_state = options->seed;
    if (!options->instruction_budget)
        sim->options.instruction_budget = SIM_DEFAULT_BUDGET;
    sim->options.run_skipped_blocks &= platform->has_fused_eus;
    return sim;
}

void sim_destroy(struct sim *sim)
{
    if (!sim)
        return;
    for (uint32_t i = 0; i < MAX_THREADS && sim->threads[i]; i++) {
        free(sim->threads[i]->scratch);
        free(sim->threads[i]->scratch_written);
        free(sim->threads[i]);
    }
    for (uint32_t i = 0; i < MAX_RESIDENT_GROUPS; i++) {
        free(sim->groups[i].slm);
        free(sim->groups[i].slm_unwritten);
    }
    sim_forget_saved_registers(sim);
    sim_free_ops(sim);
    sim_free_proofs(sim);
    sim_free_team(sim);
    sim_destroy_estimator(sim->estimator);
    free(sim->caches);
    free(sim);
}

static uint32_t random_below(struct sim *sim, uint32_t limit)
{
    sim->random_state += UINT64_C(0x9E3779B97F4A7C15);
    return (uint32_t)(mix_bits(sim->random_state) % limit);
}

static uint32_t groups_along(const struct sim_dispatch *dispatch, uint32_t dimension)
{
    const uint32_t start = dispatch->group_start[dimension];

    return max_u32(dispatch->group_end[dimension], start) - start;
}

static void begin_group(struct sim *sim, struct group *group, uint64_t number)
{
    const struct sim_dispatch *dispatch = &sim->dispatch;
    uint8_t *slm = group->slm ? group->slm : malloc(sim->platform->slm_bytes);

    free(group->slm_unwritten);
    *group = (struct group){.unfinished = dispatch->threads_per_group, .slm = slm};
    if (!slm) {
        sim_refuse(sim, "out of memory");
        return;
    }
    group->subslice =
        (uint32_t)(sim->options.seed ? (uint64_t)(group - sim->groups) : number % USED_SUBSLICES);
    if (sim->draft)
        sim->draft->group_writer = ++sim->draft->last_writer;
    memset(slm, SLM_FILLER, dispatch->slm_bytes);
    for (uint32_t i = 0; i < 3; i++) {
        group->id[i] = dispatch->group_start[i] + (uint32_t)(number % groups_along(dispatch, i));
        number /= groups_along(dispatch, i);
    }
}

/* Takes the lowest free slot, so that a kernel without barriers keeps using one thread's memory. */
static struct thread *start_thread(struct sim *sim, struct schedule *schedule, struct group *group)
{
    uint32_t slot = 0;

    while (slot < schedule->slot_count && sim->threads[slot]->state != THREAD_FREE)
        slot++;
    if (!sim->threads[slot]) {
        sim->threads[slot] = aligned_alloc(_Alignof(struct thread), sizeof(struct thread));
        if (!sim->threads[slot]) {
            sim_refuse(sim, "out of memory");
            return NULL;
        }
        memset(sim->threads[slot], 0, offsetof(struct thread, scoreboard));
    }
    struct thread *thread = sim->threads[slot];

    schedule->slot_count = max_u32(schedule->slot_count, slot + 1);
    thread->sim = sim;
    thread->group = group;
    thread->index = group->started++;
    thread->named_signals = thread->named_wait = 0;
    /* Private memory is found by hardware thread, so no two subslices may have the same ones. */
    thread->slot = group->subslice * sim->dispatch.threads_per_group +
                   (sim->options.seed ? thread->index : slot);
    return sim_start_thread(thread) ? thread : NULL;
}

/* Returns a resident group with a thread to start, if there is one. */
static struct group *group_to_start(struct sim *sim, struct schedule *schedule)
{
    for (uint32_t i = 0; i < schedule->resident_groups; i++) {
        struct group *group = &sim->groups[i];

        if (!group->unfinished && schedule->next_group < schedule->end_group) {
            begin_group(sim, group, schedule->next_group++);
            /* The order of a group's threads must not depend on the groups before it. */
            if (!sim->options.seed)
                schedule->slot_count = schedule->next_slot = 0;
        }
        if (group->unfinished && group->started < sim->dispatch.threads_per_group)
            return sim->stopped ? NULL : group;
    }
    return NULL;
}

static struct thread *next_runnable(struct sim *sim, struct schedule *schedule)
{
    if (sim->options.seed && schedule->slot_count)
        schedule->next_slot = random_below(sim, schedule->slot_count);
    for (uint32_t i = 0; i < schedule->slot_count; i++) {
        struct thread *thread = sim->threads[schedule->next_slot++ % schedule->slot_count];

        if (thread->state == THREAD_WAITING && !thread->named_wait &&
            thread->group->barriers_passed > thread->barriers_awaited)
            sim_pass_barrier(thread);
        if (thread->state == THREAD_RUNNING)
            return thread;
    }
    return NULL;
}

static void report_deadlock(struct sim *sim, const struct schedule *schedule)
{
    for (uint32_t slot = 0; slot < schedule->slot_count; slot++) {
        struct thread *thread = sim->threads[slot];

        if (thread->state == THREAD_WAITING && thread->named_wait) {
            sim_fault(thread, "deadlock", "too few threads reach named barrier %u",
                      lowest_bit(thread->named_wait));
        } else if (thread->state == THREAD_WAITING) {
            sim_fault(thread, "deadlock", "only %u of the group's %u threads reach this barrier",
                      thread->group->arrived, sim->dispatch.threads_per_group);
        } else if (thread->state == THREAD_PAIRING) {
            sim_fault(thread, "deadlock", "thread %u does not reach this dpasw", thread->index ^ 1);
        }
    }
}

static void empty_caches(struct sim *sim, struct schedule *schedule)
{
    if (sim->caches)
        sim_empty_caches(sim->caches);
    schedule->caches_emptied_at = sim->counts.instructions;
}

static void run_watched(struct thread *thread, struct schedule *schedule)
{
    struct sim *sim = thread->sim;
    const struct sim_dispatch *dispatch = &sim->dispatch;
    struct sim_stop stop = {.kernel = dispatch->kernel,
                            .thread = thread->index,
                            .simd = dispatch->simd,
                            .grf_bytes = sim->platform->grf_bytes,
                            .grf_count = sim->grf_limit / sim->platform->grf_bytes,
                            .scratch_bytes = dispatch->scratch_bytes + sim->second_scratch_bytes,
                            .slm_bytes = dispatch->slm_bytes,
                            .registers = thread->registers,
                            .scratch = thread->scratch,
                            .slm = thread->group->slm};

    memcpy(stop.group, thread->group->id, sizeof stop.group);
    for (uint32_t i = 0; i < ORDERED_TURN && thread->state == THREAD_RUNNING; i++) {
        stop.ip = thread->next->address - dispatch->instruction_base;
        stop.offset = (uint32_t)(thread->next->address - dispatch->entry);
        stop.active_lanes = thread->active;
        empty_caches(sim, schedule);
        sim->watcher(&stop);
        sim_run_thread(thread, 1);
    }
}

void sim_watch(struct sim *sim, sim_watcher *watcher)
{
    sim->watcher = watcher;
}

void sim_run_groups(struct sim *sim, uint64_t first, uint64_t end)
{
    const bool is_seeded = sim->options.seed != 0;
    struct schedule *schedule = &(struct schedule){
        .next_group = first,
        .end_group = end,
        .resident_groups = is_seeded ? MAX_RESIDENT_GROUPS : 1,
    };

    while (!sim->stopped) {
        struct group *group = group_to_start(sim, schedule);
        struct thread *thread =
            group ? start_thread(sim, schedule, group) : next_runnable(sim, schedule);

        if (!thread)
            break;
        if (sim->watcher)
            run_watched(thread, schedule);
        else if (!is_seeded)
            sim_run_thread(thread, ORDERED_TURN);
        else if (!group)
            sim_run_thread(thread, 1 + random_below(sim, LONGEST_SEEDED_TURN));
        if (sim->draft)
            sim_end_drafted_turn(sim);
        else if (sim->counts.instructions - schedule->caches_emptied_at >= LONGEST_CACHING)
            empty_caches(sim, schedule);
    }
    empty_caches(sim, schedule);
    report_deadlock(sim, schedule);
}

static const char *dispatch_problem(const struct sim *sim)
{
    const struct sim_dispatch *dispatch = &sim->dispatch;

    if (!is_power_of_two(dispatch->simd) || dispatch->simd > SIM_MAX_LANES)
        return "the SIMD width is not a power of two up to 32";
    if (dispatch->threads_per_group == 0 || dispatch->threads_per_group > MAX_GROUP_THREADS)
        return "the number of threads in a group is not between 1 and 128";
    if (dispatch->grf_count > sim->platform->max_grfs)
        return "the device has fewer registers than the kernel declares";
    if (dispatch->slm_bytes > sim->platform->slm_bytes)
        return "the device has less shared local memory than the kernel declares";
    if (dispatch->inline_bytes > SIM_MAX_INLINE_BYTES)
        return "there is too much inline data";
    if (dispatch->generated_ids &&
        !(dispatch->local_size[0] && dispatch->local_size[1] && dispatch->local_size[2]))
        return "local ids are to be generated for an empty group";
    return NULL;
}

void sim_begin_dispatch(struct sim *sim, const struct sim_dispatch *dispatch)
{
    sim->epoch++;
    sim->dispatch = *dispatch;
    sim->dispatch.entry &= ADDRESS_MASK;
    if (!dispatch->grf_count)
        sim->dispatch.grf_count = SIM_NORMAL_GRFS;
    if (!dispatch->right_mask)
        sim->dispatch.right_mask = UINT32_MAX;
    if (!dispatch->eus_per_subslice)
        sim->dispatch.eus_per_subslice = DEFAULT_EUS;
    sim->grf_limit = sim->dispatch.grf_count * sim->platform->grf_bytes;
    sim->counts = (struct sim_counts){0};
    sim->stopped = false;
    sim->cores_used = 1;
    sim->written_blocks = 0;
    memset(sim->allocations, 0, sizeof sim->allocations);
    sim_forget_saved_registers(sim);
    sim_forget_proofs(sim);
    sim->second_scratch_bytes = sim_second_scratch_bytes(sim);
    for (uint32_t i = 0; i < MAX_RESIDENT_GROUPS; i++)
        sim->groups[i].unfinished = 0;
}

void sim_add_counts(struct sim_counts *sum, const struct sim_counts *counts)
{
    sum->threads += counts->threads;
    sum->instructions += counts->instructions;
    sum->messages += counts->messages;
    sum->bytes_read += counts->bytes_read;
    sum->bytes_written += counts->bytes_written;
    sum->slm_bytes += counts->slm_bytes;
    sum->scratch_bytes_read += counts->scratch_bytes_read;
    sum->scratch_bytes_written += counts->scratch_bytes_written;
    sum->cycles += counts->cycles;
    sum->elapsed_cycles += counts->elapsed_cycles;
    sum->latency_bound += counts->latency_bound;
    sum->pipe_bound += counts->pipe_bound;
    sum->port_bound += counts->port_bound;
    sum->memory_bound += counts->memory_bound;
    sum->l1_hits += counts->l1_hits;
    sum->l3_hits += counts->l3_hits;
    sum->l3_misses += counts->l3_misses;
    sum->code_misses += counts->code_misses;
    sum->bank_conflicts += counts->bank_conflicts;
    sum->reports += counts->reports;
}

bool sim_run(struct sim *sim, const struct sim_dispatch *dispatch, struct sim_counts *counts)
{
    const uint64_t group_count =
        (uint64_t)groups_along(dispatch, 0) * groups_along(dispatch, 1) * groups_along(dispatch, 2);
    fenv_t callers_modes;

    sim_begin_dispatch(sim, dispatch);
    const char *problem = dispatch_problem(sim);

    if (problem)
        sim_refuse(sim, problem);
    else if (sim->estimator)
        sim_begin_estimate(sim);
    /* The application may have changed the rounding mode, or be flushing denormals. */
    fegetenv(&callers_modes);
    fesetenv(FE_DFL_ENV);
    if (!problem && !sim_run_on_all_cores(sim, group_count))
        sim_run_groups(sim, 0, group_count);
    fesetenv(&callers_modes);
    if (sim->estimator && !problem)
        sim_end_estimate(sim);
    if (counts)
        sim_add_counts(counts, &sim->counts);
    return sim->counts.reports == 0;
}

uint32_t sim_cores_used(const struct sim *sim)
{
    return sim->cores_used;
}
