/* The module's variables and functions as the loader sees them. */
#ifndef EMIT_GEN_SYMBOLS_H
#define EMIT_GEN_SYMBOLS_H

#include "emit_gen/zebin.h"
#include "ir/ir.h"

/* Indices into the zebin's symbols, or IR_NO_INDEX for what has no address. */
struct gen_symbols {
    uint32_t *of_globals, *of_funcs;
};

/* Lays out the data sections. Functions start undefined, until their code is recorded. */
struct gen_symbols gen_define_symbols(struct context *ctx, const struct ir_module *module,
                                      struct zebin_module *zebin);

#endif
