/* Checks the invariants of the IR. These return null, or what is wrong, in ctx->scratch. */
#ifndef IR_VERIFY_H
#define IR_VERIFY_H

#include "ir/ir.h"

/* Of a tidy function: its graph, dominance and types. */
const char *ir_verify(struct context *ctx, const struct ir_module *module,
                      const struct ir_func *func);
/* What ir/unit.h adds to that. */
const char *ir_verify_machine_ready(struct context *ctx, const struct ir_func *func);

/* For the two above. */
const char *ir_complain(struct context *ctx, const struct ir_func *func, ir_value value,
                        const char *fault);

#endif
