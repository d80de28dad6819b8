/* Limits on the call graph (docs/limits.md). */
#ifndef OPT_LIMITS_H
#define OPT_LIMITS_H

#include "ir/ir.h"

/* A cycle counts once. */
void opt_limit_call_depth(struct context *ctx, const struct ir_module *module,
                          index_vector callees_first);

/* Bounds the number of kernels, and the code that they share. */
void opt_limit_kernels(struct context *ctx, const struct ir_module *module, index_vector kernels);

#endif
