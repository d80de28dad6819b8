/* Shared between the allocator's steps. */
#ifndef REGALLOC_INTERNAL_H
#define REGALLOC_INTERNAL_H

#include "ir/machine/live_sets.h"
#include "regalloc/regalloc.h"
#include "target/target.h"

/* Room for a call's arguments and target, and for most messages without a shuffle. */
enum { LEAST_LANE_SLOTS = 12 };

/* The slots that a subroutine keeps to, so that its callers have the rest. */
static inline uint32_t subroutine_slots(const struct mir_func *func, enum mir_zone zone)
{
    const uint32_t demand = func->demand[zone];

    return zone == MIR_ZONE_LANE ? max_u32(demand + 1, LEAST_LANE_SLOTS) : demand;
}

/* Whether a tied instruction may overwrite its first use, rather than a copy of it. */
static inline bool updates_in_place(const struct mir_func *func, const struct mir_inst *inst)
{
    const struct mir_operand *tied = mir_operands(func, inst) + inst->def_count;
    bool dies = tied->flags & MIR_LAST_USE;

    for (uint32_t k = 1; k < inst->operand_count - inst->def_count; k++) {
        if (tied[k].kind != MIR_VALUE || tied[k].value != tied->value)
            continue;
        if (inst->flags & MIR_EARLY_DEFS)
            return false;
        dies |= tied[k].flags & MIR_LAST_USE;
    }
    return dies;
}

/* A spare home, for breaking a cycle of copies that goes through memory. MIR_ZONE_SPILLED starts
 * with one. */
enum { PARKING_BYTES = 8 };

/* A read waits for the last write to any part of its register (S15). So where there is room, the
 * scalars that live briefly are spread over so many registers of their own, in turn. */
enum { SPREAD_GRFS = 4 };

/* Gives uniform values their homes, around the unit's inputs in a kernel, and sizes their zones. A
 * call overwrites the first `callee_bytes`. */
void place_uniform_values(struct context *ctx, const struct mir_unit *unit, struct mir_func *func,
                          uint32_t width, uint32_t callee_bytes, bool spreads);

/* Gives homes to the values that `is_spilled` marks, and returns the dwords. */
uint32_t place_spilled_values(struct context *ctx, struct mir_func *func, const bool *is_spilled);

/* Extends the ranges of what rematerialisable instructions read. */
void keep_rematerialised_sources(struct mir_func *func);

/* What all of a kernel's splices cover, in the register file and in its code. */
struct splice_extent {
    uint32_t first_byte, end_byte, scalars_end_byte;
    uint32_t first_position;
};

struct splice_extent find_splice_extent(const struct mir_func *func, uint32_t width);
/* Once the uniform values are placed. Returns whether the shelter lies above the splices. */
bool place_shelter(const struct context *ctx, struct mir_unit *unit);

/* A use inside a loop that the definition is outside of recurs until the loop ends. Returns the
 * last position of the outermost such loop, or 0. */
uint32_t end_of_loops(const struct mir_func *func, ir_block_id def_block, ir_block_id block);

typedef bool value_filter(const struct mir_func *func, mir_value value);

/* Returns, in ctx->scratch and for each header, the values from before the loop that it reads. Any
 * for which `is_ignored` holds are left out; it may be null. */
struct mir_set **find_loop_reads(struct context *ctx, const struct mir_func *func,
                                 value_filter *is_ignored);

/* The last position at which anything in the unit reads a fixed register. */
uint32_t fixed_last_use(const struct mir_unit *unit, uint32_t fixed);

/* From r0 on, what the unit leaves to the system routine so that it can be preempted (P7). */
uint32_t preemption_bytes(const struct context *ctx, const struct mir_unit *unit);

#endif
