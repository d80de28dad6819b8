/* Runs a kernel on the host, with each work-item of a group as a coroutine. builtins.cl calls the
 * exported functions. */
#include "tests/random/launch.h"

#include <ucontext.h>

#define EXPORTED __attribute__((visibility("default")))

enum { STACK_BYTES = 1 << 17 };

static struct {
    host_kernel *kernel;
    const struct launch *launch;
    struct results *results;
    size_t group, item;
    uint32_t shared[SHARED_WORDS], offers[GROUP_ITEMS];
    bool finished[GROUP_ITEMS];
    ucontext_t scheduler, items[GROUP_ITEMS];
    char stacks[GROUP_ITEMS][STACK_BYTES];
} host;

EXPORTED size_t host_local_size(uint32_t dimension)
{
    return host.launch->local_size[dimension];
}

EXPORTED size_t host_group(void)
{
    return host.group;
}

EXPORTED size_t host_item(void)
{
    return host.item;
}

EXPORTED void host_barrier(void)
{
    swapcontext(&host.items[host.item], &host.scheduler);
}

/* Returns the value that each work-item of the group offered, good until the next barrier. */
EXPORTED const uint32_t *host_offer(uint32_t value)
{
    host.offers[host.item] = value;
    host_barrier();
    return host.offers;
}

static void run_item(void)
{
    const struct launch *launch = host.launch;

    host.kernel(host.results->out, launch->in, host.results->own, host.results->own, host.shared,
                launch->a0, launch->a1, launch->a2, launch->a3, launch->a4);
    host.finished[host.item] = true;
}

static void prepare_item(size_t item)
{
    ucontext_t *context = &host.items[item];

    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = host.stacks[item], .ss_size = STACK_BYTES};
    context->uc_link = &host.scheduler;
    makecontext(context, run_item, 0);
    host.finished[item] = false;
}

void run_on_host(host_kernel *kernel, const struct launch *launch, struct results *results)
{
    host.kernel = kernel;
    host.launch = launch;
    host.results = results;
    for (host.group = 0; host.group < GROUPS; host.group++) {
        for (size_t item = 0; item < GROUP_ITEMS; item++)
            prepare_item(item);
        /* All meet the same barriers, so all finish in the same round. */
        while (!host.finished[0]) {
            for (host.item = 0; host.item < GROUP_ITEMS; host.item++)
                swapcontext(&host.scheduler, &host.items[host.item]);
        }
    }
}
