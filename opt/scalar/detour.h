/* Leads edges around blocks, through new blocks that compute the same values.
 *
 * A value that gains a second definition lives in a private variable for a moment, and promotion
 * then places the phis that it needs. */
#ifndef OPT_DETOUR_H
#define OPT_DETOUR_H

#include "ir/ir.h"

/* Finding an edge among a block's predecessors takes linear time. */
enum { MAX_DETOUR_PREDECESSORS = 64 };

struct stand_in {
    ir_block_id detour;
    ir_value value;
};

struct detours {
    struct context *ctx;
    struct ir_func *func; /* unchanged until the end; the draft keeps its ids */
    struct ir_func *draft;
    ir_block_id first, current; /* blocks of the current detour; a pass may move on to others */
    bool *leaves_block;         /* per old value, like the next two */
    ir_value *variables;        /* a SLOT, or IR_NONE */
    struct stand_in *stand_ins; /* the latest */
};

struct detours opt_begin_detours(struct context *ctx, struct ir_func *func);
/* Turns the edge to a new, empty block, which becomes the current detour. */
void opt_open_detour(struct detours *detours, ir_block_id from, ir_block_id skipped);
/* What an old value is at this point of the current detour. */
ir_value opt_detour_value(const struct detours *detours, ir_value value);
/* Every value of a skipped block needs this. Work out all of its phis before defining any. */
void opt_define_in_detour(struct detours *detours, ir_value value, ir_value stand_in);
/* Defines a value, other than a phi, by repeating its instruction. */
void opt_copy_to_detour(struct detours *detours, ir_value value);
/* Adds an edge from the current detour, in place of the old one between the two blocks. */
void opt_leave_detour(struct detours *detours, ir_block_id skipped, ir_block_id target);
/* Makes the draft the function's body. */
void opt_finish_detours(struct detours *detours, struct ir_module *module);

#endif
