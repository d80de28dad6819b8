/* One core's record of the global memory that its groups read and write, with the writes held back.
 *
 * Groups that pass nothing to each other give the same results in any order, and whatever their
 * caches keep. Drafts show afterwards whether that was so: only then do their writes reach memory.
 * Bytes are named by their host address, as in the caches. */
#ifndef SIM_DRAFT_H
#define SIM_DRAFT_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/sim.h"

struct cache_port;
struct draft_page;

enum { DRAFT_RECENT_PAGES = 64 };

/* A zeroed draft is empty. */
struct draft {
    /* A writer may read back its own bytes. It is a group, or a single message where the cache that
     * it takes is not coherent with the group's other messages. */
    uint64_t group_writer, last_writer;
    bool is_void; /* something was done that depends on order, or memory ran out */
    struct draft_page **pages;
    uint32_t capacity, count;
    struct draft_page *recent[DRAFT_RECENT_PAGES];
    uint64_t spare_mask; /* these two serve accesses once it is void */
    uint8_t spare_line[SIM_LINE_BYTES];
};

void sim_open_draft_line(struct cache_port *port, uint8_t *host, bool is_load);
/* After the last access. May find that the draft is void. */
void sim_close_draft(struct draft *draft);
/* Whether `writer` wrote a byte that `other` read or wrote. */
bool sim_draft_disturbs(const struct draft *writer, const struct draft *other);
void sim_publish_draft(const struct draft *draft);
void sim_clear_draft(struct draft *draft);

#endif
