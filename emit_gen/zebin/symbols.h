/* The module's variables and functions as the loader sees them. */
#ifndef EMIT_GEN_SYMBOLS_H
#define EMIT_GEN_SYMBOLS_H

#include "emit_gen/zebin/zebin.h"
#include "ir/unit.h"

/* Why a thread makes no more calls. */
enum gen_stop {
    GEN_RUNNING,
    GEN_STOPPED_BY_GROUP,
    GEN_STACK_OVERFLOW,
    GEN_FOREIGN_POINTER,
    GEN_STOP_COUNT,
    GEN_FIRST_REPORTED = GEN_STACK_OVERFLOW,
};

/* Indices into the zebin's symbols, or IR_NO_INDEX for what has no address. */
struct gen_symbols {
    uint32_t *of_globals, *of_funcs;
    uint32_t func_count;                 /* helpers that units import later have higher ids */
    uint32_t of_reports[GEN_STOP_COUNT]; /* strings, in a module with stack calls */
    uint32_t pointer_tag;                /* as in the zebin */
};

/* Lays out the data sections. Functions start undefined, until their code is recorded. */
struct gen_symbols gen_define_symbols(struct context *ctx, const struct ir_module *module,
                                      struct zebin_module *zebin);

/* Says how code that is compiled apart must call the module's functions, and be called by it. */
void gen_state_convention(struct context *ctx, struct gen_symbols *symbols,
                          struct zebin_module *zebin, uint32_t width, const char *build_id);

/* Returns a symbol for each function of the external unit, adding those that are missing. */
const uint32_t *gen_name_functions(struct context *ctx, const struct ir_unit *unit,
                                   const struct gen_symbols *symbols, struct zebin_module *zebin);

/* Adds their code to the module, under those symbols. */
void gen_define_functions(struct context *ctx, struct zebin_module *zebin,
                          struct zebin_function *functions, const uint32_t *symbols,
                          uint32_t count);

#endif
