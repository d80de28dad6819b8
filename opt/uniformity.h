#ifndef OPT_UNIFORMITY_H
#define OPT_UNIFORMITY_H

#include "ir/analysis/shape.h"

/* Takes a function in machine-ready form and returns its shape, in ctx->kernel. With
 * `computes_per_lane`, only what arrives uniform stays so: the way out when uniform values, which
 * cannot spill, would crowd the register file. */
struct ir_shape *opt_analyse_uniformity(struct context *ctx, const struct ir_func *func,
                                        bool computes_per_lane);

#endif
