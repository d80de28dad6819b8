/* The back end's steps, which the pass table runs on each unit in the order given here. */
#ifndef API_BACKEND_H
#define API_BACKEND_H

#include "api/pipeline.h"
#include "ir/unit.h"

struct backend;
struct compiled_unit;

/* Call once the module passes are done. Lives in ctx->module. */
struct backend *backend_begin_module(struct context *ctx, struct ir_module *module,
                                     struct outcome *outcome);
/* A unit that fails leaves no trace in the binary. */
void backend_begin_unit(struct context *ctx, struct backend *backend, const struct ir_unit *unit);

void backend_analyse_uniformity(struct context *ctx, struct backend *backend);
void backend_select(struct context *ctx, struct backend *backend);
void backend_choose_width(struct context *ctx, struct backend *backend);
void backend_schedule(struct context *ctx, struct backend *backend); /* optional */
void backend_assign(struct context *ctx, struct backend *backend);
void backend_leave_ssa(struct context *ctx, struct backend *backend); /* checks, under verify */
void backend_stage_results(struct context *ctx, struct backend *backend);
void backend_predicate_edge_copies(struct context *ctx, struct backend *backend); /* optional */
void backend_coalesce_empty_blocks(struct context *ctx, struct backend *backend); /* optional */
void backend_lower(struct context *ctx, struct backend *backend);
void backend_balance_pipes(struct context *ctx, struct backend *backend);
void backend_apply_workarounds(struct context *ctx, struct backend *backend);
void backend_set_scoreboard(struct context *ctx, struct backend *backend);
/* Also records the unit in the outcome. */
void backend_encode(struct context *ctx, struct backend *backend);

/* For another thread: a back end that only reads this one, and whose outcome is thrown away. */
struct backend *backend_fork(struct context *ctx, const struct backend *backend,
                             struct ir_module *module);
/* The kernel that was encoded last, in ctx->module, for another back end to record. */
const struct compiled_unit *backend_last_kernel(struct context *ctx, const struct backend *backend);
void backend_record_kernel(struct context *ctx, struct backend *backend,
                           const struct compiled_unit *kernel);

/* Prints the unit as it stands after any step. */
void backend_print(const struct backend *backend, struct text *out);

/* Writes the binary. */
void backend_finish_module(struct context *ctx, struct backend *backend,
                           const struct request *request);

#endif
