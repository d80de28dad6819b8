/* The plan that the memory pass draws up and then carries out in one rewrite. */
#ifndef OPT_MEMORY_H
#define OPT_MEMORY_H

#include "opt/memory/places.h"

enum { MAX_RUN_BYTES = 16 };

/* Accesses of one block, with elements of one size, that together cover adjacent bytes. */
struct run {
    ir_value anchor; /* where the joint access stands: the first load, or the last store */
    int64_t offset;
    struct ir_access access;
    ir_value components[MAX_RUN_BYTES]; /* new values, during the rewrite */
};

struct memory_step {
    ir_value source; /* of a load: an earlier load or store of the same bytes */
    struct run *run;
};

struct memory_plan {
    struct context *ctx;
    const struct ir_module *module;
    const struct ir_func *func;
    const struct place *places;
    struct memory_step *steps; /* per value */
    uint32_t reused_count, merged_count;
};

void opt_plan_reuse(struct memory_plan *plan);
void opt_plan_merges(struct memory_plan *plan);

/* Whether equal places of the two mean equal addresses. */
static inline bool opt_share_space(struct ir_access a, struct ir_access b)
{
    return a.space == b.space && a.surface == b.surface;
}

static inline bool opt_is_plain_access(const struct ir_inst *inst)
{
    return (inst->op == IR_LOAD || inst->op == IR_STORE) && !(inst->flags & IR_VOLATILE);
}

#endif
