/* Schedules a unit, and keeps the new order if the registers still suffice. */
#include "emit_gen/mir_passes.h"
#include "emit_gen/schedule/schedule.h"
#include "regalloc/regalloc.h"
#include "target/target.h"

static const mir_inst_id *save_order(struct arena *arena, const struct mir_func *func)
{
    mir_inst_id *const order = arena_raw_array(arena, mir_inst_id, func->insts.count), *end = order;

    for (const struct mir_block *block = func->blocks; block < func->blocks + func->block_count;
         block++) {
        memcpy(end, block->insts.items, block->insts.count * sizeof *end);
        end += block->insts.count;
    }
    return order;
}

static void restore_order(struct mir_func *func, const mir_inst_id *order)
{
    for (struct mir_block *block = func->blocks; block < func->blocks + func->block_count;
         block++) {
        memcpy(block->insts.items, order, block->insts.count * sizeof *order);
        order += block->insts.count;
    }
}

/* Under W13, writing a payload's register again waits for the message's result. */
static bool can_rest_payloads(const struct context *ctx, const struct mir_unit *unit,
                              const struct mir_func *func)
{
    enum { SPARE_SLOTS = 48 };

    return func->has_matrices && target_needs(ctx->target, WA_DISTRUST_SOURCE_WAITS) &&
           func->demand[MIR_ZONE_LANE] + SPARE_SLOTS <=
               unit->layout.zones[MIR_ZONE_LANE].usable_count;
}

static enum regalloc_fit lay_out_reordered(struct context *ctx, struct mir_unit *unit)
{
    regalloc_follow_order(ctx, unit);
    return regalloc_lay_out(ctx, unit, unit->layout.width, unit->layout.grf_count);
}

/* The scheduler cannot foresee how uniform values will pack. If they no longer do, it is undone. */
void gen_schedule(struct context *ctx, struct mir_unit *unit)
{
    const enum regalloc_fit fit = unit->layout.spills ? REGALLOC_SPILLS : REGALLOC_FITS;
    const mir_inst_id **old_orders =
        arena_raw_array(&ctx->scratch, const mir_inst_id *, unit->func_count);

    for (uint32_t i = 0; i < unit->func_count; i++) {
        old_orders[i] = save_order(&ctx->scratch, &unit->funcs[i]);
        gen_schedule_function(ctx, unit, &unit->funcs[i], old_orders[i]);
        unit->funcs[i].rests_payloads = can_rest_payloads(ctx, unit, &unit->funcs[i]);
    }
    if (lay_out_reordered(ctx, unit) <= fit)
        return;
    count_statistic(ctx, "schedules undone", 1);
    for (uint32_t i = unit->func_count; i-- > 0;) {
        unit->funcs[i].rests_payloads = false;
        restore_order(&unit->funcs[i], old_orders[i]);
    }
    lay_out_reordered(ctx, unit);
}
