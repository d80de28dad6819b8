/* A unit on its way from IR to machine code: its MIR, and what MIR leaves to this folder. */
#ifndef EMIT_GEN_UNIT_H
#define EMIT_GEN_UNIT_H

#include "emit_gen/interface/payload.h"
#include "emit_gen/isa/message.h"
#include "emit_gen/zebin/symbols.h"
#include "ir/machine/mir.h"
#include "ir/unit.h"

/* Private addresses. Scratch interleaves the lanes dword by dword, so a lane's byte at address a is
 * at (a & ~3) * width + 4 * lane + (a & 3), and lanes that agree on `a` share cache lines. */
enum {
    GEN_OVERFLOW_ADDRESS = 16, /* of arguments and results past MIR_CALL_SLOTS; 0 is null */
    GEN_ABI_OVERFLOW_BYTES = 1024,
    GEN_FRAME_ALIGNMENT = 16,
    GEN_MAX_VARIABLE_BYTES = 1 << 24,
    GEN_FEW_VARIABLE_BYTES = 256, /* not worth an argument for moving them out of scratch */
};

/* Private addresses. */
struct gen_stack {
    uint32_t start, end;
};

struct gen_unit {
    struct context *ctx;
    const struct ir_unit *ir;
    const struct gen_symbols *symbols;
    struct ir_shape **shapes; /* per function */
    uint32_t *func_indices;   /* per function of the module; null if the unit makes no call */
    struct mir_unit mir;
    struct mir_func *unpacked_funcs; /* for the choice of width to fall back on, or null */

    struct zebin_kernel kernel; /* for external functions, what any caller's payload starts with */
    uint32_t first_explicit_argument;
    uint32_t surface_count, sampler_count;
    uint32_t first_implicit_input; /* an enum mir_fixed */
    struct gen_payload payload;

    uint32_t overflow_bytes;
    uint32_t private_base, printf_buffer,
        assert_buffer; /* the enum mir_fixed of those arguments, or 0 */
    struct gen_stack variable_stack, spill_stack;
    bool has_global_variables; /* the private ones are in global memory, not in scratch */
    uint32_t written_memories; /* enum gen_memory */
    bool uses_floats, uses_sub_groups;
    bool has_words;          /* varying values of 16 bits or fewer */
    bool calls_unknown_code; /* indirectly, or in another module */
    bool is_recursive;
    bool has_stack_checks;                /* CHECK_STACK */
    bool is_reordered, is_rematerialised; /* what has been tried against register pressure */

    const uint32_t *func_symbols; /* of external functions, which call each other through them */

    /* With options.debug_lines, per function: see debug/describe.h. */
    struct gen_notes *notes;
    uint32_t *first_steps;
};

/* Whether its calls nest, or its arrays grow, to an extent that is only known as they run. */
static inline bool gen_checks_stack(const struct gen_unit *unit)
{
    return unit->is_recursive || unit->has_stack_checks || unit->mir.shares_abi;
}

/* For each lane: a stack call's spills, then the uniform registers that it borrows. */
static inline uint32_t gen_spill_frame_bytes(const struct mir_unit *unit,
                                             const struct mir_func *func)
{
    return DWORD_BYTES * func->spill_dwords + func->uniform_bytes / unit->layout.width;
}

/* interface/: what the driver passes. */

enum { GEN_LOCAL_ID_DIMENSIONS = 3 };

/* Whether images arrive as offsets of their states. Samplers always stay in their table, since the
 * OpenCL driver fills in no bindless ones. */
static inline bool gen_is_bindless(const struct gen_unit *unit)
{
    return unit->ctx->options.bindless && unit->ctx->target->family->prefers_bindless;
}

void gen_bind(struct gen_unit *unit);

/* For selection, these return an enum mir_fixed. The `index` of an implicit argument is that of the
 * explicit one that it describes, or 0. */
uint32_t gen_implicit_argument(const struct gen_unit *unit, enum zebin_argument_kind kind,
                               uint32_t index);

static inline uint32_t gen_explicit_argument(const struct gen_unit *unit, uint32_t index)
{
    return MIR_FIXED_ARGUMENT + unit->first_explicit_argument + index;
}

/* The binding table entry of a buffer or an image, or the index of a sampler. */
static inline uint32_t gen_argument_slot(const struct gen_unit *unit, uint32_t index)
{
    return unit->kernel.arguments.items[unit->first_explicit_argument + index].slot;
}

/* One that is not bound yet has the next free slot. */
struct zebin_inline_sampler gen_inline_sampler(const struct gen_unit *unit, uint64_t bits);

void gen_settle_interface(struct gen_unit *unit);
/* Lays out the payload for one width, and fills in mir.inputs. */
void gen_place_inputs(struct gen_unit *unit, uint32_t width);

/* select/: needs the shapes and the bindings. */
void gen_select(struct gen_unit *unit);

/* interface/frames.c: once spills are known, places them and the private variables, with their
 * stacks. */
void gen_lay_out_frames(struct gen_unit *unit);

/* lower/: these fill in an empty section: with the kernel and all that it calls, or with one
 * external function. */
void gen_lower_kernel(const struct gen_unit *unit, struct gen_code *code);
void gen_lower_function(const struct gen_unit *unit, uint32_t index, struct gen_code *code);
/* hazards/: for a lowered section whose branches are wider than the rest. */
void gen_lead_spare_lanes(const struct gen_unit *unit, struct gen_code *code);
/* lower/: likewise. */
void gen_merge_rows(struct gen_code *code);

static inline enum gen_space gen_global_space(const struct context *ctx)
{
    return ir_has_32_bit_addresses(ctx) ? GEN_SPACE_A32 : GEN_SPACE_A64;
}

#endif
