/* The order of functions by their direct calls, and the gathering of units. */
#ifndef OPT_CALL_GRAPH_H
#define OPT_CALL_GRAPH_H

#include "ir/id_map.h"
#include "ir/unit.h"

struct call_order {
    index_vector positions; /* callees before their callers, cycles aside */
    bool *is_on_cycle;      /* per position */
};

/* `funcs` may have null entries. `positions` maps ids to places in it; null: they are the same. */
struct call_order opt_order_calls(struct arena *arena, struct ir_func *const *funcs, uint32_t count,
                                  const struct id_map *positions);

/* Copies the roots and all that they call into ctx->kernel. */
void opt_gather_unit(struct context *ctx, struct ir_module *module, const ir_func_id *roots,
                     uint32_t root_count, struct ir_unit *unit);

/* Brings a unit up to date with its calls: copies in new callees, drops functions that are no
 * longer called, and restores the order. `prepare`, unless null, sees each function that stays
 * before its calls are followed. Returns, in ctx->kernel, the map from ids to places. */
struct id_map opt_regather_unit(struct context *ctx, struct ir_unit *unit,
                                void (*prepare)(struct context *, struct ir_module *,
                                                struct ir_func *));

#endif
