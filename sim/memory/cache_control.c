/* What messages, states and fences ask of a subslice's caches. docs/simulator.md gives the sources.
 */
#include "sim/memory/memory.h"

/* The entries of Gen12LP's table of memory object control states that add the data port's L1. */
enum { FIRST_L1_MOCS = 48, LAST_L1_MOCS = 51 };

enum l1_control {
    CONTROL_WRITE_BYPASS,
    CONTROL_UNCACHED,
    CONTROL_WRITE_BACK,
    CONTROL_WRITE_THROUGH,
    CONTROL_WRITE_STREAMING,
};

static enum sim_l1_policy policy_of_state(enum sim_family family, struct sim_cache_state state)
{
    if (family == SIM_GEN9)
        return SIM_L1_UNCACHED;
    if (family == SIM_GEN11)
        return SIM_L1_CACHED;
    if (family == SIM_GEN12LP)
        return state.mocs >= FIRST_L1_MOCS && state.mocs <= LAST_L1_MOCS ? SIM_L1_CACHED
                                                                         : SIM_L1_UNCACHED;
    switch ((enum l1_control)state.l1_control) {
    case CONTROL_UNCACHED: return SIM_L1_UNCACHED;
    case CONTROL_WRITE_BYPASS:
    case CONTROL_WRITE_THROUGH: return SIM_L1_CACHED;
    default: return SIM_L1_WRITE_BACK;
    }
}

static enum cache_kind cache_for(const struct transfer *transfer)
{
    const enum sim_layout layout = transfer->message->layout;

    if (transfer->inst->send.sfid == SIM_SFID_SAMPLER)
        return CACHE_SAMPLER;
    return transfer->inst->send.sfid == SIM_SFID_TGM || layout == SIM_LAYOUT_TYPED ||
                   layout == SIM_LAYOUT_MEDIA_BLOCK
               ? CACHE_TYPED
               : CACHE_UNTYPED;
}

static enum sim_l1_policy policy_for(const struct transfer *transfer, enum cache_kind kind,
                                     struct sim_cache_state state)
{
    const struct sim_message *message = transfer->message;
    const enum sim_family family = transfer->thread->sim->platform->family;

    if (kind == CACHE_SAMPLER)
        return SIM_L1_CACHED;
    if (message->l1_policy != SIM_L1_FROM_STATE)
        return message->l1_policy;
    /* Whatever the surface's policy, IGC's image fence writes a cache back on all but Gen12LP. */
    if (kind == CACHE_TYPED && message->kind == SIM_MSG_STORE && family != SIM_GEN12LP)
        return SIM_L1_WRITE_BACK;
    return policy_of_state(family, state);
}

static struct cache *own_cache(const struct thread *thread, enum cache_kind kind)
{
    return sim_cache_of(thread->sim->caches, thread->group->subslice, kind);
}

void sim_route_through_cache(const struct transfer *transfer, struct sim_cache_state state)
{
    struct cache_port *port = transfer->port;

    port->kind = cache_for(transfer);
    port->policy = policy_for(transfer, port->kind, state);
    sim_connect_port(transfer->thread, port);
}

static void fence_lsc(const struct transfer *transfer)
{
    const struct thread *thread = transfer->thread;
    const enum sim_flush flush = transfer->message->fence.flush;
    const bool leaves_subslice = transfer->message->fence.scope >= SIM_SCOPE_TILE;
    struct cache *cache = own_cache(thread, cache_for(transfer));

    /* Before Xe2, a fence within the subslice flushes nothing. */
    if (!leaves_subslice && thread->sim->platform->family < SIM_XE2)
        return;
    if (flush == SIM_FLUSH_EVICT || flush == SIM_FLUSH_CLEAN)
        sim_write_back_cache(cache);
    if (flush == SIM_FLUSH_EVICT || flush == SIM_FLUSH_INVALIDATE)
        sim_invalidate_cache(cache);
    if (flush == SIM_FLUSH_DISCARD)
        sim_discard_dirty_bytes(cache);
    if (leaves_subslice)
        sim_drain_cache(cache);
}

/* It has no scope, and serves typed and untyped messages alike. */
static void fence_hdc(const struct transfer *transfer)
{
    for (enum cache_kind kind = CACHE_UNTYPED; kind <= CACHE_TYPED; kind++) {
        struct cache *cache = own_cache(transfer->thread, kind);

        if (transfer->message->fence.flushes_l3_data)
            sim_write_back_cache(cache);
        if (transfer->message->fence.flush == SIM_FLUSH_INVALIDATE)
            sim_invalidate_cache(cache);
        sim_drain_cache(cache);
    }
}

void sim_fence(const struct transfer *transfer)
{
    const struct sim_message *message = transfer->message;
    const struct sim *sim = transfer->thread->sim;

    /* No other fence changes what a group that shares nothing sees. */
    if (sim->draft)
        sim->draft->is_void |= message->fence.flush == SIM_FLUSH_DISCARD;
    if (sim->draft || !sim->caches)
        return;
    if (cache_for(transfer) == CACHE_SAMPLER)
        sim_invalidate_cache(own_cache(transfer->thread, CACHE_SAMPLER));
    else if (message->fence.covers_global && message->is_lsc)
        fence_lsc(transfer);
    else if (message->fence.covers_global)
        fence_hdc(transfer);
}
