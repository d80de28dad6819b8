/* The pass table's rows. */
#ifndef API_PASSES_H
#define API_PASSES_H

#include "api/backend.h"

/* Rows of one stage are adjacent, and the stages come in this order, but for the module's rows on
 * either side of the functions'. */
enum pass_stage {
    STAGE_READ,
    STAGE_MODULE,
    STAGE_FUNCTION, /* all of its rows run on one function before the next, callees first */
    STAGE_UNIT,
    STAGE_BACKEND,
};

enum pass_flag {
    PASS_REQUIRED = 1 << 0,    /* cannot be disabled */
    PASS_OPTIMISES = 1 << 1,   /* leaves alone what is marked do-not-optimise */
    PASS_LEAVES_READY = 1 << 2 /* the unit is machine-ready after it */
};

/* One of the functions is set, or in the read stage none. */
struct pass {
    const char *name;
    enum pass_stage stage;
    uint32_t flags; /* enum pass_flag bits */
    void (*on_module)(struct context *ctx, struct ir_module *module);
    void (*on_function)(struct context *ctx, struct ir_module *module, struct ir_func *func);
    void (*on_unit)(struct context *ctx, struct ir_unit *unit);
    void (*on_backend)(struct context *ctx, struct backend *backend);
};

enum { MAX_PASSES = 64 };

/* Returns null past the last row. */
const struct pass *pass_at(uint32_t row);
/* The row's place among the names, as pipeline_pass_name counts them. */
uint32_t pass_name_index(uint32_t row);

#endif
