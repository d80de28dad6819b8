/* One core's record of the global memory that its groups read and write, with the writes held back.
 *
 * Groups that pass nothing to each other give the same results in any order, and whatever their
 * caches keep. Drafts show afterwards whether that was so: only then do their writes reach memory.
 * Bytes are named by their host address, as in the caches. */
#ifndef SIM_DRAFT_H
#define SIM_DRAFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/sim.h"

struct cache_port;

enum {
    DRAFT_PAGE_LINES = 64,
    DRAFT_PAGE_BYTES = DRAFT_PAGE_LINES * SIM_LINE_BYTES,
    DRAFT_RECENT_PAGES = 256,
};

struct draft_line {
    uint64_t writer;
    uint64_t read, written; /* by that writer */
    uint64_t read_earlier, written_earlier;
};

struct draft_page {
    uint8_t *home;
    uint8_t *bytes; /* null until the first write; only lines that were written are filled in */
    struct draft_line lines[DRAFT_PAGE_LINES];
};

/* A zeroed draft is empty. */
struct draft {
    /* A writer may read back its own bytes. It is a group, or a single message where the cache that
     * it takes is not coherent with the group's other messages. */
    uint64_t group_writer, last_writer;
    bool is_void; /* something was done that depends on order, or memory ran out */
    struct draft_page **pages;
    uint32_t capacity, count, written_pages;
    struct draft_page *recent[DRAFT_RECENT_PAGES];
    uint64_t spare_mask; /* these two serve accesses once it is void */
    uint8_t spare_line[SIM_LINE_BYTES];
};

static inline struct draft_page **sim_recent_page(struct draft *draft, const uint8_t *host)
{
    const uintptr_t number = (uintptr_t)host / DRAFT_PAGE_BYTES;

    return &draft->recent[(number + number / DRAFT_RECENT_PAGES) % DRAFT_RECENT_PAGES];
}

/* The quick way to a run of bytes whose lines the writer has been at before. Returns null if it has
 * not, or if they are not in one piece. */
static inline uint8_t *sim_revisit_draft(struct draft *draft, uint64_t writer, uint8_t *host,
                                         size_t size, bool is_load)
{
    struct draft_page *page = *sim_recent_page(draft, host);
    const size_t start = (uintptr_t)host % DRAFT_PAGE_BYTES, last = start + size - 1;

    if (!page || page->home != host - start || last >= DRAFT_PAGE_BYTES)
        return NULL;
    struct draft_line *line = &page->lines[start / SIM_LINE_BYTES];
    const bool has_copy = !is_load || (line->written | line->written_earlier);

    for (uint64_t bytes = UINT64_MAX << start % SIM_LINE_BYTES;; line++, bytes = UINT64_MAX) {
        uint64_t *touched = is_load ? &line->read : &line->written;

        if (line->writer != writer || has_copy != ((line->written | line->written_earlier) != 0))
            return NULL;
        if (line == &page->lines[last / SIM_LINE_BYTES]) {
            *touched |= bytes & UINT64_MAX >> ~last % SIM_LINE_BYTES;
            return has_copy ? page->bytes + start : host;
        }
        *touched |= bytes;
    }
}

void sim_open_draft_line(struct cache_port *port, uint8_t *host, bool is_load);
/* After the last access. May find that the draft is void. */
void sim_close_draft(struct draft *draft);
/* Whether `writer` wrote a byte that `other` read or wrote. */
bool sim_draft_disturbs(const struct draft *writer, const struct draft *other);
void sim_publish_draft(const struct draft *draft);
void sim_clear_draft(struct draft *draft);

#endif
