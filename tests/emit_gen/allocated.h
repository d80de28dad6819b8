/* Takes IR text through the back end as far as the allocator, for tests to look at the MIR. */
#ifndef TESTS_EMIT_GEN_ALLOCATED_H
#define TESTS_EMIT_GEN_ALLOCATED_H

#include "emit_gen/mir_passes.h"
#include "emit_gen/width.h"
#include "tests/emit_gen/harness.h"

/* The module's last function is the kernel. Only its control flow and variables need not be
 * machine-ready. */
struct gen_unit *selected_unit(struct context *ctx, const char *text);
/* Also out of SSA, and checked. */
struct gen_unit *allocated_unit(struct context *ctx, const char *text);

struct gen_code lowered_code(struct gen_unit *unit);

static inline struct mir_func *kernel_of(const struct gen_unit *unit)
{
    return &unit->mir.funcs[unit->mir.func_count - 1];
}

/* How often `part` occurs in the dump of the MIR, printed without registers. */
uint32_t count_in_mir(const struct gen_unit *unit, const char *part);
/* Likewise in the machine code, after lowering. */
uint32_t count_in_code(struct gen_unit *unit, const char *part);

#endif
