/* Computes addresses anew, as sums whose terms are in the best order: what differs between lanes
 * apart from what does not, and what a loop leaves alone before what it changes. Neighbouring
 * addresses then share most of their work, and more of it is scalar or leaves the loop. */
#ifndef OPT_LINEAR_H
#define OPT_LINEAR_H

#include "ir/analysis/loops.h"
#include "ir/build/rewrite.h"

struct address_facts {
    const struct ir_loop_info *loops;
    const uint32_t *use_counts;
    const bool *varies; /* a guess, which decides only the order of terms */
};

struct address_facts opt_study_addresses(struct arena *arena, const struct ir_func *func);
/* Returns the new address that lies `bytes` past an old one. */
ir_value opt_rebuild_address(struct ir_rewrite *rewrite, const struct address_facts *facts,
                             ir_value address, uint64_t bytes);

#endif
