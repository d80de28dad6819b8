/* Runs expanded IR that only computes, with the host's arithmetic and hardware.h. */
#ifndef TESTS_ACCURACY_INTERPRET_H
#define TESTS_ACCURACY_INTERPRET_H

#include "ir/ir.h"

/* Returns the first result. */
uint64_t interpret(struct context *ctx, const struct ir_module *module, const struct ir_func *func,
                   const uint64_t *args);

#endif
