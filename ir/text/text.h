/* The IR as text, which prints and parses. docs/passes.md describes it. */
#ifndef IR_TEXT_H
#define IR_TEXT_H

#include "ir/ir.h"

/* `func` is the module's function `id`, or a copy of it. */
void ir_print_func(struct text *out, const struct ir_module *module, ir_func_id id,
                   const struct ir_func *func);
void ir_print_variables(struct text *out, const struct ir_module *module);
void ir_print_module(struct text *out, const struct ir_module *module);

/* Returns a module of tidy functions in ctx->module, not folded. Fails on text that is malformed
 * or that the verifier refuses. */
struct ir_module *ir_parse(struct context *ctx, const char *text, size_t length);

#endif
