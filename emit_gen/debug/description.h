/* What a debugger needs to know of one section of code. It lives in ctx->module, until dwarf.h
 * writes it out.
 *
 * Places in the code are *steps*, which machine instructions carry as their line. An instruction of
 * MIR has two: one for the first that it becomes, and one for the rest, by when its results may be
 * half written. Steps rise with the address. */
#ifndef EMIT_GEN_DEBUG_DESCRIPTION_H
#define EMIT_GEN_DEBUG_DESCRIPTION_H

#include "ir/debug/source.h"
#include "ir/id_map.h"

struct debug_steps {
    uint32_t first, end;
};

/* A DWARF expression, and where it holds. */
struct debug_span {
    struct debug_steps steps;
    const char *bytes;
    uint32_t size_bytes;
};

struct debug_location {
    VECTOR(struct debug_span) spans;
    bool is_fixed; /* its one span holds wherever the frame base does */
};

/* A function, a block, or one inlined copy of either. Scope 0 is the function that has the code. */
struct debug_scope {
    uint32_t entry, inlined_at;
    uint32_t parent, first_child, next_sibling, depth;
    VECTOR(struct debug_steps) ranges;
};

struct debug_function {
    const char *name;
    struct debug_steps steps;
    VECTOR(struct debug_scope) scopes;
    VECTOR(struct debug_location) locations;
    struct id_map variables; /* from debug_key() to an index into the locations */
    struct debug_location frame_base;
    uint32_t return_byte; /* where a subroutine keeps its return address, or 0 */
};

struct debug_code {
    VECTOR(struct debug_function) functions;
    uint32_t step_count, simd_width, grf_count;
    struct id_map slm_offsets; /* of a kernel's local variables, by their globals */
    index_vector slm_globals;
};

static inline uint64_t debug_key(uint32_t entry, uint32_t inlined_at)
{
    return (uint64_t)entry << 32 | inlined_at;
}

#endif
