/* MIR as text, which prints and parses, and its verifier. docs/mir.md describes the text. */
#ifndef IR_MACHINE_TEXT_H
#define IR_MACHINE_TEXT_H

#include "ir/machine/mir.h"

void mir_print(struct text *out, const struct mir_unit *unit);

/* Whether it starts as MIR does, rather than as IR. */
bool mir_is_text(struct context *ctx, const char *text, size_t length);
/* Returns a unit in ctx->module. Fails on text that is malformed or that the verifier refuses.
 * Before MIR_ASSIGNED the unit has yet to be analysed and laid out. */
struct mir_unit *mir_parse(struct context *ctx, const char *text, size_t length);

/* These return null, or what is wrong. The first needs no shape. Where values are is for the
 * allocator's checker to prove. */
const char *mir_verify_edges(struct context *ctx, const struct mir_func *func);
const char *mir_verify(struct context *ctx, const struct mir_unit *unit);

#endif
