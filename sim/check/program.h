/* Applies every rule that the code alone decides to a whole kernel, without running it. */
#ifndef SIM_PROGRAM_H
#define SIM_PROGRAM_H

#include "sim/check/rules.h"
#include "sim/zebin/zebin.h"

/* Of `rules`, the caller sets `strict`, `report` and `user`. A breach that concerns no instruction
 * is reported with a null one. Returns false if memory ran out. */
bool sim_check_kernel(const struct sim_zebin *zebin, const struct sim_zebin_kernel *kernel,
                      struct sim_rules rules);

#endif
