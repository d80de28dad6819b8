/* What the scoreboard's sweep shares with its work on single instructions. */
#ifndef EMIT_GEN_SCOREBOARD_H
#define EMIT_GEN_SCOREBOARD_H

#include "emit_gen/hazards/pending.h"

/* In choosing a token: what a sync and a stall cost, in tokens set since. */
enum { SYNC_PENALTY = 6, STALL_PENALTY = 64 };

/* Finds the tokens whose owners' digests share a bit with another. */
struct token_index {
    uint32_t tokens[64]; /* per bit */
    uint64_t digests[MAX_TOKENS];
};

struct scoreboard {
    struct gen_code *code;
    const struct target_family *family;
    struct pending now, assumed;
    struct label_state *labels;
    struct arrival_pool pool;
    gen_insertions syncs;
    uint32_t token_count;
    uint32_t token_clock, token_set_at[MAX_TOKENS];
    uint32_t twins[MAX_TOKENS]; /* the token of the message's next half, as a bit */
    struct token_index writers, readers;
    uint32_t rehearsal_end; /* 0 in the real sweep */
    bool must_drain;        /* the previous instruction asks it of the next */
};

static inline bool leaves_function(const struct gen_inst *inst)
{
    return inst->opcode == GEN_CALL || inst->opcode == GEN_CALLA || inst->opcode == GEN_RET;
}

void scoreboard_annotate(struct scoreboard *board, uint32_t position);
/* Before a branch back, awaits whatever is pending beyond what the loop's head assumed. */
void scoreboard_await_excess(struct scoreboard *board, uint32_t position,
                             const struct arrival *assumed);
/* Call whenever their owners may have come to touch more. */
void scoreboard_index_tokens(struct scoreboard *board, uint32_t tokens);

#endif
