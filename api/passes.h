/* The pass table's rows. */
#ifndef API_PASSES_H
#define API_PASSES_H

#include "api/pipeline.h"
#include "emit_gen/backend.h"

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
    PASS_REQUIRED = 1 << 0,  /* cannot be disabled */
    PASS_OPTIMISES = 1 << 1, /* leaves alone what is marked do-not-optimise */
};

/* What a pass may need of the code, or leave true of it. ir/unit.h defines machine-ready. */
#define PASS_FACTS(X)                                                \
    X(LINKAGE, "roots and stack calls are known")                    \
    X(PURGED, "every function is reachable")                         \
    X(INLINED, "calls are inlined")                                  \
    X(PROMOTED, "private scalars are values")                        \
    X(ROUTINES, "the emulation routines are imported")               \
    X(DERIVED_QUERIES, "work-item queries are as they were read")    \
    X(VARIABLE_ROOTS, "every pointer can be traced to its variable") \
    X(WHOLE_INT64, "64-bit integers are whole")                      \
    X(LINEAR_IDS, "local ids are in linear order")                   \
    X(NO_COPIES, "block copies are loads and stores")                \
    X(LEGAL_BLOCKS, "every block access is one message")             \
    X(NO_GENERIC, "every access names its space")                    \
    X(SLM_LAYOUT, "shared local memory is laid out")                 \
    X(LEGAL_ATOMICS, "the device has every atomic")                  \
    X(PAYLOAD_QUERIES, "every query is in the payload")              \
    X(ROTATED, "loops are tested at their bottom")                   \
    X(LEGAL_ARITHMETIC, "the device has all arithmetic, i64 aside")  \
    X(LEGAL_ACCESSES, "every access fits a message")                 \
    X(SPLIT_INT64, "64-bit integers are pairs of words")             \
    X(MACHINE_READY, "the unit is machine-ready")                    \
    X(UNIFORMITY, "uniform values are known")                        \
    X(BOUND, "arguments have their numbers and slots")               \
    X(MIR_SSA, "the code is MIR in SSA form")                        \
    X(INTERFACE, "the kernel's interface is settled")                \
    X(WIDTH, "the SIMD width is chosen")                             \
    X(ASSIGNED, "registers are assigned")                            \
    X(MIR_COPIES, "the code is MIR with copies for phis")            \
    X(STAGED, "no load overwrites a waiting lane")                   \
    X(INSTRUCTIONS, "the code is machine instructions")              \
    X(ERRATA, "errata are worked around")                            \
    X(WAITS, "every dependency has its wait")

enum {
#define X(name, meaning) FACT_BIT_##name,
    PASS_FACTS(X)
#undef X
        FACT_COUNT
};
_Static_assert(FACT_COUNT < 32, "an int has a bit for each");

enum pass_fact {
#define X(name, meaning) FACT_##name = 1 << FACT_BIT_##name,
    PASS_FACTS(X)
#undef X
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
    void (*on_mir)(struct context *ctx, struct mir_unit *unit);
    /* enum pass_fact bits. What a pass neither leaves nor ends stays as it was. */
    uint32_t needs, leaves, ends;
};

enum { MAX_PASSES = 64 };

/* Runs a row on the module, or on each of its functions, callees first. */
void pass_run_on_module(struct context *ctx, const struct pass *pass, struct ir_module *module);

/* Calls whichever function a row of the back end has. */
static inline void pass_run_in_backend(struct context *ctx, const struct pass *pass,
                                       struct backend *backend)
{
    if (pass->on_mir)
        pass->on_mir(ctx, backend_mir(backend));
    else
        pass->on_backend(ctx, backend);
}

/* Returns null past the last row. */
const struct pass *pass_at(uint32_t row);
/* The row's place among the names, as pipeline_pass_name counts them. */
uint32_t pass_name_index(uint32_t row);

struct order_fault {
    const char *pass, *need; /* null if the order is right */
};

/* Finds the first pass that lacks what it needs. A required one may not count on an optional one.
 */
struct order_fault pass_check_order(const struct pass *table, uint32_t count);
/* Fails unless the table itself passes that check. */
void pass_verify_table(struct context *ctx);

#endif
