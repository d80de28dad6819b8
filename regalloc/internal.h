/* Shared between the allocator's steps. */
#ifndef REGALLOC_INTERNAL_H
#define REGALLOC_INTERNAL_H

#include "regalloc/regalloc.h"
#include "target/target.h"

/* A group of four that is already in place may split the zone, and another must fit on one side. */
enum { LEAST_LANE_SLOTS = 12 };

/* The slots that a subroutine keeps to, so that its callers have the rest. */
static inline uint32_t subroutine_slots(const struct mir_func *func, enum mir_zone zone)
{
    const uint32_t demand = func->demand[zone];

    return zone == MIR_ZONE_LANE ? max_u32(demand + 1, LEAST_LANE_SLOTS) : demand;
}

/* Gives uniform values their homes, around the unit's inputs in a kernel, and returns the bytes. */
uint32_t place_uniform_values(struct context *ctx, const struct mir_unit *unit,
                              struct mir_func *func, uint32_t width);

/* Gives homes to the values that `is_spilled` marks, and returns the dwords. */
uint32_t place_spilled_values(struct context *ctx, struct mir_func *func, const bool *is_spilled);

/* Extends the ranges of what repeatable instructions read. */
void keep_sources_for_repeats(struct mir_func *func);

/* The last position at which anything in the unit reads a fixed register. */
uint32_t fixed_last_use(const struct mir_unit *unit, uint32_t fixed);

#endif
