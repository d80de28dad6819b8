/* Fits the waits that an instruction needs into its own field and sync instructions before it. */
#ifndef EMIT_GEN_WAITS_H
#define EMIT_GEN_WAITS_H

#include "emit_gen/operands.h"

enum { MAX_DISTANCE = 7, MAX_SYNCS = 4 };

struct waits {
    enum gen_pipe pipe; /* none, one or all */
    uint32_t distance;
    bool distance_stays;       /* on the instruction itself */
    bool distance_leads;       /* on whatever comes first */
    uint32_t results, sources; /* tokens */
    uint32_t unmasked;         /* those of them that only a NoMask instruction may wait for */
};

struct sync {
    enum gen_sync function;
    uint32_t tokens;
    struct gen_scoreboard field;
};

struct wait_plan {
    struct gen_scoreboard field;
    struct sync syncs[MAX_SYNCS];
    uint32_t sync_count;
};

/* `own` holds the token that the instruction sets, if any. */
struct wait_plan gen_plan_waits(const struct target_family *family, const struct gen_inst *inst,
                                struct gen_scoreboard own, struct waits waits);

#endif
