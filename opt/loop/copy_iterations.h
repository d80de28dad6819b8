/* Lays iterations of an innermost loop end to end. */
#ifndef OPT_COPY_ITERATIONS_H
#define OPT_COPY_ITERATIONS_H

#include "opt/loop/foresight.h"
#include "opt/scalar/duplicate.h"

enum { MAX_ITERATION_INSTS = 192 };

/* Starts in the current block, which gets phis for an entry and a back edge, in that order. Ends in
 * a block that has no terminator yet. If the loop has foreseen values, those of all the iterations
 * come first. */
void opt_copy_iterations(struct duplicator *duplicator, const struct simple_loop *loop,
                         uint32_t count);

#endif
