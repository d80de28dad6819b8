/* The caches of each subslice, which keep data stale and writes to themselves for as long as
 * hardware may. The host's memory plays the part of L3, which all subslices share.
 *
 * Lines are named by their host address, so two mappings of the same memory share them. This unit
 * knows nothing of messages; cache_control.c says what each asks of it. */
#ifndef SIM_CACHE_H
#define SIM_CACHE_H

#include <string.h>

#include "base/bits.h"
#include "sim/decode/message.h"
#include "sim/memory/draft.h"
#include "sim/sim.h"

/* How many of the device's subslices a dispatch runs on. */
enum { USED_SUBSLICES = 3 };

/* No fence or flush of one kind affects another. */
enum cache_kind { CACHE_UNTYPED, CACHE_TYPED, CACHE_SAMPLER, CACHE_KIND_COUNT };

/* Why other subslices do not see a byte that was written. */
enum hold {
    HOLD_POSTED, /* it is on its way to L3, and nothing has waited for it */
    HOLD_DIRTY,  /* it stays in L1 until its line is written back */
    HOLD_COUNT,
};

struct caches;
struct cache;

/* One message's way to memory. A zeroed port leads straight there. */
struct cache_port {
    struct caches *caches;
    struct cache *cache;
    struct draft *draft; /* instead of the cache */
    uint64_t writer;     /* in the draft */
    enum cache_kind kind;
    enum sim_l1_policy policy;
    /* The line of the last access, which the next lane most likely wants as well. */
    uintptr_t home;
    uint8_t *bytes;
    uint64_t *touched; /* gets a bit for each byte that moves */
    uint64_t unheeded; /* where a cache's loads put those */
};

/* Returns null when memory runs out. free() releases them. */
struct caches *sim_create_caches(void);
struct cache *sim_cache_of(struct caches *caches, uint32_t subslice, enum cache_kind kind);

/* Later loads fetch again all but the bytes that the cache holds back. */
void sim_invalidate_cache(struct cache *cache);
/* Makes dirty bytes posted ones. */
void sim_write_back_cache(struct cache *cache);
void sim_discard_dirty_bytes(struct cache *cache);
/* Lets posted bytes arrive in memory. */
void sim_drain_cache(struct cache *cache);
/* Brings memory up to date, and leaves every cache empty. */
void sim_empty_caches(struct caches *caches);

/* The bytes of a line that have a bit in the mask. */
void sim_copy_line_bytes(uint8_t *to, const uint8_t *from, uint64_t mask);

void sim_open_for_load(struct cache_port *port, uint8_t *host);
void sim_open_for_store(struct cache_port *port, uint8_t *host);

static inline bool sim_port_has_lines(const struct cache_port *port)
{
    return port->cache || port->draft;
}

/* Puts such a port at the line that holds `host`. */
static inline __attribute__((always_inline)) void sim_open_line(struct cache_port *port,
                                                                uint8_t *host, bool is_load)
{
    if (!port->draft)
        (is_load ? sim_open_for_load : sim_open_for_store)(port, host);
    else
        sim_open_draft_line(port, host, is_load);
}

/* A port serves only one of these three. An atomic works on memory, once its line has left L1. */
void sim_load_lines(struct cache_port *port, uint8_t *host, uint32_t size, uint8_t *to);
void sim_store_lines(struct cache_port *port, uint8_t *host, uint32_t size, const uint8_t *from);
void sim_prepare_atomic(struct cache_port *port, uint8_t *host);
/* Reads the newest bytes, for a store through this port that changes only some of their bits. */
void sim_load_for_merging(struct cache_port *port, uint8_t *host, uint32_t size, uint8_t *to);

static inline bool sim_port_is_at(const struct cache_port *port, const uint8_t *host, uint32_t size)
{
    return (uintptr_t)host - port->home <= SIM_LINE_BYTES - size;
}

/* Each moves at most a line's worth of bytes. */
static inline void sim_port_load(struct cache_port *port, uint8_t *host, uint32_t size, uint8_t *to)
{
    if (sim_port_is_at(port, host, size)) {
        const uintptr_t offset = (uintptr_t)host - port->home;

        *port->touched |= low_mask(size) << offset;
        memcpy(to, port->bytes + offset, size);
    } else if (sim_port_has_lines(port)) {
        sim_load_lines(port, host, size, to);
    } else {
        memcpy(to, host, size);
    }
}

static inline void sim_port_store(struct cache_port *port, uint8_t *host, uint32_t size,
                                  const uint8_t *from)
{
    if (sim_port_is_at(port, host, size)) {
        const uintptr_t offset = (uintptr_t)host - port->home;

        *port->touched |= low_mask(size) << offset;
        memcpy(port->bytes + offset, from, size);
    } else if (sim_port_has_lines(port)) {
        sim_store_lines(port, host, size, from);
    } else {
        memcpy(host, from, size);
    }
}

#endif
