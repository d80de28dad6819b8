/* The back end's passes that take MIR and leave MIR, and need nothing else. */
#ifndef EMIT_GEN_MIR_PASSES_H
#define EMIT_GEN_MIR_PASSES_H

#include "ir/machine/mir.h"

/* pack/: on a selected unit. Returns its functions as they were, or null if they still are. */
struct mir_func *gen_pack_words(struct context *ctx, struct mir_unit *unit);
void gen_fold_broadcasts(struct context *ctx, struct mir_func *func); /* broadcasts.c */

/* On a unit that is analysed and laid out. */

/* schedule/pressure.c: reorders the blocks that need more slots than that. Returns whether any
 * changed. */
bool gen_reduce_pressure(struct context *ctx, const struct mir_unit *unit, struct mir_func *func,
                         uint32_t slot_count);
/* schedule/schedule.c: leaves it analysed and laid out. */
void gen_schedule(struct context *ctx, struct mir_unit *unit);

/* After leaving SSA. */

void gen_stage_results(struct context *ctx, struct mir_unit *unit); /* hazards/staged_results.c */
void gen_predicate_edge_copies(struct context *ctx,
                               struct mir_unit *unit); /* lower/control/edge_copies.c */
void gen_coalesce_empty_blocks(struct context *ctx,
                               struct mir_unit *unit); /* lower/control/empty_blocks.c */
void gen_use_accumulators(struct context *ctx, struct mir_unit *unit); /* accumulators.c */

#endif
