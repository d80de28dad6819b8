/* Block duplication, for jump threading, loop rotation and partial unrolling: an edge is redirected
 * to a new block that computes the same values as the one it skips.
 *
 * A value that gains a second definition lives in a private variable for a moment, and promotion
 * then places the phis that it needs. */
#ifndef OPT_DUPLICATE_H
#define OPT_DUPLICATE_H

#include "ir/ir.h"

/* Finding an edge among a block's predecessors takes linear time. */
enum { MAX_DUPLICATED_PREDECESSORS = 64 };

struct replacement {
    ir_block_id duplicate;
    ir_value value;
};

struct duplicator {
    struct context *ctx;
    struct ir_func *func; /* unchanged until the end; the draft keeps its ids */
    struct ir_func *draft;
    ir_block_id first, current; /* blocks of the current duplicate; a pass may move on to others */
    bool *leaves_block;         /* per old value, like the next two */
    ir_value *variables;        /* a SLOT, or IR_NONE */
    struct replacement *replacements; /* the latest */
};

struct duplicator opt_begin_duplication(struct context *ctx, struct ir_func *func);
/* Turns the edge to a new, empty block, which becomes the current duplicate. */
void opt_start_duplicate(struct duplicator *duplicator, ir_block_id from, ir_block_id skipped);
/* What an old value is at this point of the current duplicate. */
ir_value opt_value_in_duplicate(const struct duplicator *duplicator, ir_value value);
/* Every value of a skipped block needs this. Work out all of its phis before defining any. */
void opt_define_in_duplicate(struct duplicator *duplicator, ir_value value, ir_value replacement);
/* Defines a value, other than a phi, by repeating its instruction. */
void opt_copy_to_duplicate(struct duplicator *duplicator, ir_value value);
/* Repeats the assignments (ir/debug/notes.h) that precede an instruction. Every instruction of a
 * skipped block needs this, at the point that stands for it. */
void opt_note_in_duplicate(struct duplicator *duplicator, ir_value value);
/* Says that the latest copy of an instruction runs ahead of that point. */
void opt_displace_in_duplicate(const struct duplicator *duplicator, ir_value value);
/* Adds an edge from the current duplicate, in place of the old one between the two blocks. */
void opt_add_duplicate_edge(struct duplicator *duplicator, ir_block_id skipped, ir_block_id target);
/* Makes the draft the function's body, unfolded. */
void opt_finish_duplication(struct duplicator *duplicator);

/* A load or store of a whole private variable, still without operands. */
struct ir_inst opt_variable_access(enum ir_op op, uint8_t type, ir_block_id block);
/* Gives a new instruction of a draft the source line of an old one, and perhaps IR_DISPLACED. */
void opt_copy_line(struct ir_func *draft, ir_value value, ir_value copy, uint32_t flags);

#endif
