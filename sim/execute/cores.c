/* Runs a dispatch's groups on all of the host's cores, with the results that one core would give.
 *
 * Each core has a `struct sim` of its own, takes batches of groups in ascending order, and keeps
 * its accesses in a draft. Whatever depends on order voids the attempt: groups that share written
 * bytes, an atomic on global memory, the clock, or anything to report. Memory is then untouched,
 * and the caller runs the dispatch in order. */
#define _GNU_SOURCE
#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "sim/execute/execute.h"
#include "sim/memory/draft.h"

enum {
    MAX_CORES = 64,
    BATCHES_PER_CORE = 64,
    FEWEST_THREADS = 64,
    /* Other cores must decode the kernel again, which a short dispatch does not repay. */
    INSTRUCTIONS_ALONE = 500000,
    /* About what a written page costs in a draft, and how many show a kernel's habits. */
    INSTRUCTIONS_PER_PAGE = 1000,
    TELLING_PAGES = 64,
};

struct core {
    struct sim *sim;
    pthread_t thread;
    _Alignas(2 * SIM_LINE_BYTES) struct draft draft;
};

/* What the cores of a dispatch share. The first is the caller's. */
struct team {
    struct sim_host host;
    pthread_mutex_t host_lock;
    uint64_t group_count, batch_size;
    _Atomic uint64_t next_group;
    atomic_bool is_void;
    uint32_t core_count, started;
    struct core cores[];
};

static uint32_t count_cores(const struct sim_options *options)
{
    cpu_set_t allowed;

    if (options->cores)
        return min_u32(options->cores, MAX_CORES);
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return min_u32((uint32_t)CPU_COUNT(&allowed), MAX_CORES);
}

static struct team *create_team(struct sim *sim)
{
    const uint32_t count = count_cores(&sim->options);
    const size_t size = sizeof(struct team) + count * sizeof(struct core);
    struct team *team = aligned_alloc(_Alignof(struct team), size);

    if (!team)
        return NULL;
    memset(team, 0, size);
    team->host = sim->host;
    team->core_count = count;
    team->cores[0].sim = sim;
    pthread_mutex_init(&team->host_lock, NULL);
    return team;
}

void sim_free_team(struct sim *sim)
{
    struct team *team = sim->team;

    if (!team || team->cores[0].sim != sim)
        return;
    for (uint32_t i = 1; i < team->core_count; i++)
        sim_destroy(team->cores[i].sim);
    pthread_mutex_destroy(&team->host_lock);
    free(team);
}

static bool find_allocation(void *user, uint64_t address, struct sim_allocation *found)
{
    struct team *team = user;

    pthread_mutex_lock(&team->host_lock);
    const bool is_found = team->host.find_allocation(team->host.user, address, found);

    pthread_mutex_unlock(&team->host_lock);
    return is_found;
}

static void run_batches(struct core *core)
{
    struct sim *sim = core->sim;
    struct team *team = sim->team;

    sim->host = (struct sim_host){.user = team, .find_allocation = find_allocation};
    sim->draft = &core->draft;
    while (!sim->stopped) {
        const uint64_t first = atomic_fetch_add(&team->next_group, team->batch_size);

        if (first >= team->group_count)
            break;
        sim_run_groups(sim, first, min_u64(first + team->batch_size, team->group_count));
    }
    sim_close_draft(&core->draft);
    if (sim->stopped || sim->counts.reports || core->draft.is_void)
        team->is_void = true;
    sim->draft = NULL;
    sim->host = team->host;
}

static void *run_core(void *core)
{
    fesetenv(FE_DFL_ENV);
    run_batches(core);
    return NULL;
}

/* The application's signals must not come to threads that it does not know. */
static void start_other_cores(struct team *team)
{
    const struct sim *first = team->cores[0].sim;
    struct sim_options options = first->options;
    const uint64_t wanted = min_u64(team->core_count, 1 + team->group_count - team->next_group);
    sigset_t all, callers;

    options.has_caches = false;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    while (team->started < wanted) {
        struct core *core = &team->cores[team->started];

        if (!core->sim && !(core->sim = sim_create(first->platform, &first->host, &options)))
            break;
        core->sim->team = team;
        core->sim->host = first->host; /* which takes the lock */
        sim_begin_dispatch(core->sim, &first->dispatch);
        if (pthread_create(&core->thread, NULL, run_core, core) != 0)
            break;
        team->started++;
    }
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
}

/* A kernel that does little but write, as a fill does, is faster in order. */
static bool is_worthwhile(const struct sim *sim)
{
    const uint64_t pages = sim->draft->written_pages;

    return pages < TELLING_PAGES ||
           sim->counts.instructions * (sim->team->core_count - 1) >= pages * INSTRUCTIONS_PER_PAGE;
}

void sim_end_drafted_turn(struct sim *sim)
{
    struct team *team = sim->team;
    const bool is_alone = sim == team->cores[0].sim && team->started == 1;

    if (sim->counts.reports || sim->draft->is_void || (is_alone && !is_worthwhile(sim)) ||
        atomic_load_explicit(&team->is_void, memory_order_relaxed)) {
        sim->stopped = true;
        team->is_void = true;
    } else if (is_alone && sim->counts.instructions >= INSTRUCTIONS_ALONE &&
               team->next_group < team->group_count) {
        start_other_cores(team);
    }
}

static bool are_independent(const struct team *team)
{
    for (uint32_t i = 0; i < team->started; i++) {
        for (uint32_t j = 0; j < team->started; j++) {
            if (i != j && sim_draft_disturbs(&team->cores[i].draft, &team->cores[j].draft))
                return false;
        }
    }
    return true;
}

bool sim_run_on_all_cores(struct sim *sim, uint64_t group_count)
{
    if (sim->options.seed || sim->estimator || sim->watcher || group_count < 2 ||
        group_count * sim->dispatch.threads_per_group < FEWEST_THREADS ||
        (!sim->team && !(sim->team = create_team(sim))) || sim->team->core_count < 2)
        return false;
    struct team *team = sim->team;

    team->group_count = group_count;
    team->batch_size = 1 + group_count / ((uint64_t)team->core_count * BATCHES_PER_CORE);
    team->next_group = 0;
    team->is_void = false;
    team->started = 1;
    run_batches(&team->cores[0]);
    for (uint32_t i = 1; i < team->started; i++)
        pthread_join(team->cores[i].thread, NULL);
    const bool is_valid = !team->is_void && are_independent(team);

    for (uint32_t i = 0; i < team->started; i++) {
        if (is_valid)
            sim_publish_draft(&team->cores[i].draft);
        if (is_valid && i > 0)
            sim_add_counts(&sim->counts, &team->cores[i].sim->counts);
        sim_clear_draft(&team->cores[i].draft);
    }
    if (is_valid)
        sim->cores_used = team->started;
    else
        sim_begin_dispatch(sim, &sim->dispatch);
    return is_valid;
}
