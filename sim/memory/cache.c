/* Each cache is fully associative and replaces its oldest line, so what it keeps does not depend on
 * where the host happened to put a buffer. */
#include "sim/memory/cache.h"

#include <stdlib.h>

enum {
    LINE_COUNT = 256 * 1024 / SIM_LINE_BYTES,
    BUCKET_BITS = 13,
    /* A line that so many messages read may be a flag or a lock, and is brought up to date. The
     * data that it guards is not, so waiting for long does not make up for a missing fence. */
    READS_OF_A_POLLED_LINE = 256,
};

struct line {
    uint8_t *home;             /* in the host's memory */
    uint64_t held[HOLD_COUNT]; /* a bit for each byte */
    uint64_t valid_before;     /* the generation in which its other bytes become invalid */
    struct line *same_bucket;
    uint32_t reads;
    bool is_listed[HOLD_COUNT];
    uint8_t bytes[SIM_LINE_BYTES];
};

/* The lines that may hold bytes back, so that a fence costs no more than the stores before it. */
struct line_list {
    uint32_t count;
    struct line *lines[LINE_COUNT];
};

struct cache {
    uint64_t generation;  /* counts invalidations */
    uint64_t allocations; /* of lines, since the cache was empty */
    struct line_list holders[HOLD_COUNT];
    struct line *buckets[1 << BUCKET_BITS];
    struct line lines[LINE_COUNT];
};

struct caches {
    struct cache of[USED_SUBSLICES][CACHE_KIND_COUNT];
};

struct caches *sim_create_caches(void)
{
    return calloc(1, sizeof(struct caches));
}

struct cache *sim_cache_of(struct caches *caches, uint32_t subslice, enum cache_kind kind)
{
    return &caches->of[subslice][kind];
}

void sim_copy_line_bytes(uint8_t *to, const uint8_t *from, uint64_t mask)
{
    if (mask == UINT64_MAX) {
        memcpy(to, from, SIM_LINE_BYTES);
        return;
    }
    while (mask) {
        const uint32_t first = lowest_bit(mask);
        const uint32_t length = lowest_bit(~(mask >> first));

        memcpy(to + first, from + first, length);
        mask &= ~(low_mask(length) << first);
    }
}

static uint64_t held_bytes(const struct line *line)
{
    return line->held[HOLD_POSTED] | line->held[HOLD_DIRTY];
}

static void publish(struct line *line, uint64_t mask)
{
    sim_copy_line_bytes(line->home, line->bytes, mask);
    line->held[HOLD_POSTED] &= ~mask;
    line->held[HOLD_DIRTY] &= ~mask;
}

static void evict(struct line *line)
{
    publish(line, held_bytes(line));
    line->valid_before = 0;
}

static struct line **bucket_of(struct cache *cache, const uint8_t *home)
{
    const uintptr_t number = (uintptr_t)home / SIM_LINE_BYTES;

    return &cache->buckets[(number ^ number >> BUCKET_BITS ^ number >> 2 * BUCKET_BITS) &
                           low_mask(BUCKET_BITS)];
}

/* Returns the link to a line, which is null if the cache lacks it. */
static struct line **link_to(struct cache *cache, const uint8_t *home)
{
    struct line **link = bucket_of(cache, home);

    while (*link && (*link)->home != home)
        link = &(*link)->same_bucket;
    return link;
}

static struct line *allocate_line(struct cache *cache, uint8_t *home)
{
    struct line *line = &cache->lines[cache->allocations % LINE_COUNT];
    struct line **bucket = bucket_of(cache, home);

    if (cache->allocations++ >= LINE_COUNT) {
        evict(line);
        *link_to(cache, line->home) = line->same_bucket;
    }
    line->home = home;
    line->reads = 0;
    line->same_bucket = *bucket;
    *bucket = line;
    return line;
}

static struct line *open_line(struct cache_port *port, uint8_t *host)
{
    uint8_t *home = host - (uintptr_t)host % SIM_LINE_BYTES;
    struct line *line = *link_to(port->cache, home);

    port->home = (uintptr_t)home;
    return line ? line : allocate_line(port->cache, home);
}

static void count_read(const struct cache_port *port, struct line *line)
{
    if (++line->reads % READS_OF_A_POLLED_LINE != 0)
        return;
    for (uint32_t subslice = 0; subslice < USED_SUBSLICES; subslice++) {
        struct line *copy = *link_to(sim_cache_of(port->caches, subslice, port->kind), line->home);

        if (copy)
            publish(copy, held_bytes(copy));
    }
    line->valid_before = 0;
}

void sim_open_for_load(struct cache_port *port, uint8_t *host)
{
    struct line *line = open_line(port, host);
    const uint64_t generation = port->cache->generation;
    const bool keeps_line = port->policy == SIM_L1_CACHED || port->policy == SIM_L1_WRITE_BACK;

    count_read(port, line);
    port->touched = &port->unheeded;
    port->bytes = line->bytes;
    if (port->policy == SIM_L1_UNCACHED && !held_bytes(line))
        port->bytes = line->home;
    else if (port->policy == SIM_L1_UNCACHED || line->valid_before <= generation)
        sim_copy_line_bytes(line->bytes, line->home, ~held_bytes(line));
    line->valid_before = keeps_line ? generation + 1 : 0;
}

static void list_holder(struct cache *cache, struct line *line, enum hold hold)
{
    if (!line->is_listed[hold])
        cache->holders[hold].lines[cache->holders[hold].count++] = line;
    line->is_listed[hold] = true;
}

/* Returns null once the list is empty. */
static struct line *take_holder(struct cache *cache, enum hold hold)
{
    struct line_list *list = &cache->holders[hold];

    if (list->count == 0)
        return NULL;
    struct line *line = list->lines[--list->count];

    line->is_listed[hold] = false;
    return line;
}

void sim_open_for_store(struct cache_port *port, uint8_t *host)
{
    struct line *line = open_line(port, host);
    const enum hold hold = port->policy == SIM_L1_WRITE_BACK ? HOLD_DIRTY : HOLD_POSTED;

    list_holder(port->cache, line, hold);
    port->bytes = line->bytes;
    port->touched = &line->held[hold];
}

static uint32_t bytes_in_first_line(const uint8_t *host, uint32_t size)
{
    return min_u32(size, SIM_LINE_BYTES - (uint32_t)((uintptr_t)host % SIM_LINE_BYTES));
}

void sim_load_lines(struct cache_port *port, uint8_t *host, uint32_t size, uint8_t *to)
{
    for (uint32_t done = 0, part; done < size; done += part) {
        part = bytes_in_first_line(host + done, size - done);
        if (!sim_port_is_at(port, host + done, part))
            sim_open_line(port, host + done, true);
        sim_port_load(port, host + done, part, to + done);
    }
}

void sim_store_lines(struct cache_port *port, uint8_t *host, uint32_t size, const uint8_t *from)
{
    for (uint32_t done = 0, part; done < size; done += part) {
        part = bytes_in_first_line(host + done, size - done);
        if (!sim_port_is_at(port, host + done, part))
            sim_open_line(port, host + done, false);
        sim_port_store(port, host + done, part, from + done);
    }
}

void sim_load_for_merging(struct cache_port *port, uint8_t *host, uint32_t size, uint8_t *to)
{
    struct cache_port reader = {.caches = port->caches,
                                .cache = port->cache,
                                .draft = port->draft,
                                .writer = port->writer,
                                .kind = port->kind,
                                .policy = SIM_L1_UNCACHED};

    sim_port_load(&reader, host, size, to);
    port->home = 0; /* its line may have been replaced */
}

void sim_prepare_atomic(struct cache_port *port, uint8_t *host)
{
    if (!port->cache || sim_port_is_at(port, host, 1))
        return;
    struct line *line = open_line(port, host);

    evict(line);
    count_read(port, line);
}

void sim_invalidate_cache(struct cache *cache)
{
    cache->generation++;
}

void sim_write_back_cache(struct cache *cache)
{
    for (struct line *line; (line = take_holder(cache, HOLD_DIRTY));) {
        list_holder(cache, line, HOLD_POSTED);
        line->held[HOLD_POSTED] |= line->held[HOLD_DIRTY];
        line->held[HOLD_DIRTY] = 0;
    }
}

void sim_discard_dirty_bytes(struct cache *cache)
{
    for (struct line *line; (line = take_holder(cache, HOLD_DIRTY));) {
        if (line->held[HOLD_DIRTY])
            line->valid_before = 0;
        line->held[HOLD_DIRTY] = 0;
    }
}

void sim_drain_cache(struct cache *cache)
{
    for (struct line *line; (line = take_holder(cache, HOLD_POSTED));)
        publish(line, line->held[HOLD_POSTED]);
}

static void empty(struct cache *cache)
{
    for (uint64_t i = 0; i < min_u64(cache->allocations, LINE_COUNT); i++) {
        evict(&cache->lines[i]);
        *bucket_of(cache, cache->lines[i].home) = NULL;
    }
    cache->allocations = 0;
}

void sim_empty_caches(struct caches *caches)
{
    for (uint32_t subslice = 0; subslice < USED_SUBSLICES; subslice++) {
        for (enum cache_kind kind = 0; kind < CACHE_KIND_COUNT; kind++)
            empty(sim_cache_of(caches, subslice, kind));
    }
}
