/* The instructions that may still be running at a point of the code, and how that knowledge travels
 * along branches.
 *
 * A masked instruction with no live lane may be dropped along with its wait (S14). So such a wait
 * retires nothing. It is noted by channel, and spares only later masked instructions within them.
 */
#ifndef EMIT_GEN_PENDING_H
#define EMIT_GEN_PENDING_H

#include "emit_gen/hazards/footprint.h"

enum { PIPE_COUNT = GEN_PIPE_MATH + 1, WINDOW_SLOTS = 32, MAX_TOKENS = 32 };

/* A bit per lane. No wait of a masked instruction covers the last. */
typedef uint64_t channel_set;
#define NO_MASK_CHANNELS UINT64_MAX

struct pending_inst {
    struct footprint footprint;
    channel_set channels;
    channel_set awaited, sources_awaited;
};

/* The latest instructions of an in-order pipe; age 1 is the newest. */
struct pipe_window {
    struct pending_inst slots[WINDOW_SLOTS];
    uint32_t next, depth;
};

struct pending {
    struct pipe_window pipes[PIPE_COUNT];
    struct pending_inst tokens[MAX_TOKENS];
    uint32_t busy_tokens;
};

/* One instruction of the state in which a branch reaches a label. */
struct arrival {
    struct arrival *next;
    enum gen_pipe pipe; /* none for a token */
    uint32_t age_or_token;
    struct pending_inst inst;
};

struct arrival_pool {
    struct arena *arena;
    struct arrival *spare;
};

/* What has to be retired for a state to be no worse than another. */
struct excess {
    bool has_pipes;
    uint32_t results, sources; /* tokens */
};

static inline struct pending_inst *window_slot(struct pipe_window *window, uint32_t age)
{
    return &window->slots[(window->next - age) % WINDOW_SLOTS];
}

void pending_clear(struct pending *pending);
void pending_record(struct pending *pending, struct arrival_pool *pool, struct arrival **list);
void pending_merge(struct pending *pending, const struct arrival *list);
void pending_release(struct arrival_pool *pool, struct arrival **list);

/* Other lanes may run from here on. */
void pending_change_mask(struct pending *pending);

struct excess pending_excess(struct pending *pending, struct pending *assumed);

#endif
