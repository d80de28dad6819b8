#ifndef OPT_CLOSE_H
#define OPT_CLOSE_H

#include "ir/analysis/loops.h"

/* Afterwards only the phis of a chosen loop's exits use its values. Promotion must follow. */
void opt_close_loops(struct context *ctx, struct ir_func *func, const struct ir_loop_info *nest,
                     const bool *is_chosen);

#endif
