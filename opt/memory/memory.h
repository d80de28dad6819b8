/* The plan that the memory pass draws up and then carries out in one rewrite. */
#ifndef OPT_MEMORY_H
#define OPT_MEMORY_H

#include "opt/memory/effects.h"
#include "opt/memory/places.h"

enum { MAX_RUN_BYTES = 16 };

/* Accesses of one block that become one of whole dwords, or of one word. */
struct run {
    ir_value anchor; /* where the joint access stands: the first load, or the last store */
    int64_t offset;
    struct ir_access access;
    /* New values, during the rewrite: a load's components, or what a store puts at each byte. */
    ir_value values[MAX_RUN_BYTES];
};

struct memory_step {
    ir_value source;     /* of a load: an earlier load or store of the same bytes */
    bool is_overwritten; /* of a store: before anything can read it */
    struct run *run;
};

struct range {
    int64_t start, end;
};

struct memory_plan {
    struct context *ctx;
    const struct ir_module *module;
    const struct ir_func *func;
    const struct place *places;
    struct memory_step *steps; /* per value */
    uint32_t reused_count, merged_count, overwritten_count;
};

void opt_plan_reuse(struct memory_plan *plan);
void opt_plan_merges(struct memory_plan *plan);

/* Whether the two accesses' offsets count from the same address. */
static inline bool opt_have_same_base(const struct memory_plan *plan, ir_value a, ir_value b)
{
    const struct ir_access *first = &ir_inst(plan->func, a)->imm.access,
                           *second = &ir_inst(plan->func, b)->imm.access;

    return plan->places[a].base == plan->places[b].base && first->space == second->space &&
           first->surface == second->surface;
}

static inline bool opt_are_in_distinct_buffers(const struct ir_func *func, struct ir_access a,
                                               struct ir_access b)
{
    return a.space == IR_SPACE_SURFACE && b.space == IR_SPACE_SURFACE && a.surface != b.surface &&
           (func->kernel->args[a.surface].is_restrict || func->kernel->args[b.surface].is_restrict);
}

static inline uint8_t opt_alignment_of(const struct memory_plan *plan, ir_value access)
{
    return (uint8_t)max_u32(plan->places[access].alignment_log2,
                            ir_inst(plan->func, access)->imm.access.alignment_log2);
}

/* Offsets near the ends of their range could wrap round onto each other. */
static inline bool opt_has_range(const struct memory_plan *plan, ir_value access)
{
    return plan->places[access].offset < INT32_MAX / 2 &&
           plan->places[access].offset > INT32_MIN / 2;
}

static inline struct range opt_range_of(const struct memory_plan *plan, ir_value access)
{
    const int64_t start = plan->places[access].offset;

    return (struct range){start, start + ir_access_bytes(ir_inst(plan->func, access)->imm.access)};
}

static inline bool opt_ranges_overlap(struct range a, struct range b)
{
    return a.start < b.end && b.start < a.end;
}

static inline bool opt_is_plain_access(const struct ir_inst *inst)
{
    return (inst->op == IR_LOAD || inst->op == IR_STORE) && !(inst->flags & IR_VOLATILE);
}

#endif
