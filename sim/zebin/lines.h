/* Source lines from a zebin's DWARF, versions 2 to 4. */
#ifndef SIM_LINES_H
#define SIM_LINES_H

#include "sim/zebin/zebin.h"

struct sim_source_line {
    const char *file; /* null if not known; it points into the zebin */
    uint32_t line;
};

/* Reads the tables anew each time, which suits reports. */
struct sim_source_line sim_find_line(const struct sim_zebin *zebin, uint32_t section,
                                     uint64_t offset);

#endif
