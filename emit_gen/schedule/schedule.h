/* List scheduling of one function. */
#ifndef EMIT_GEN_SCHEDULE_H
#define EMIT_GEN_SCHEDULE_H

#include "ir/machine/mir.h"

/* Reorders the blocks' lists in place. `old` is a copy of them, one after another. */
void gen_schedule_function(struct context *ctx, const struct mir_unit *unit, struct mir_func *func,
                           const mir_inst_id *old);

#endif
