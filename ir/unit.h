/* What the middle end hands to the back end: one kernel, or the module's external functions,
 * with everything that they call directly.
 *
 * Every function in a unit is in machine-ready form.
 *
 * Control flow: it is reducible; no block is unreachable; ids are a reverse post-order in which
 * each loop is contiguous, from its header to its only latch; a header's predecessors are the one
 * block that enters the loop, then the latch; no edge is critical; a block with one predecessor has
 * no phi; the last block, and no other, returns (a branch on a constant gives an endless loop its
 * exit); there is no UNREACHABLE and no dead instruction.
 *
 * Arithmetic: OFFSET, FDIV, FSQRT, the generic pointer operations, COPY_MEMORY, SLM_POOL and local
 * GLOBALs are gone. Division, ROTL and high multiplication are on i32, and only where the device
 * has them; so are CLZ, CTZ, POPCOUNT and BIT_REVERSE. FLOOR, CEIL, FTRUNC and RINT are on f32.
 * Conversions between integers and floats are those that ir_device_converts allows, and FCONVERT
 * has f32 on one side. f64 is there only if the device has it.
 * Compound operations are those that ir_device_has_compound allows.
 *
 * i64: it comes only from PACK, CONST, UNDEF, GLOBAL, FUNCTION, a kernel's PARAM, ATOMIC, CLOCK and
 * the buffer queries; it goes only to LOW, HIGH, addresses, ATOMIC operands, images and samplers.
 * Where the device has i64, ADVANCE, RETREAT, the scalings and phis also take it and give
 * addresses, and floats convert to and from it. Other functions' parameters and results are at most
 * 32 bits wide, f64 being split too.
 * The low ADD or SUB, if it is needed, comes right before its ADD_HIGH or SUB_HIGH.
 *
 * Memory: an access is one naturally aligned element of 1 or 2 bytes, or 1 to 4 elements of 4 bytes
 * aligned to 4. A private access has one element. Where ir_may_be_unaligned says so, one element of
 * 2 or 4 bytes may have any alignment. A block access is one message at the unit's widest SIMD
 * width. Atomics are those that the device has, and none is private. Only a kernel itself has
 * SURFACE accesses and BUFFER_OFFSET queries.
 *
 * Images and samplers: each is a PARAM of the kernel, a constant sampler, or the i32 of a handle,
 * on which the active lanes agree. IMAGE_DESCRIBE takes handles, and IMAGE_QUERY the rest.
 *
 * Queries: none is derived, each is i32 but for the buffers, and dimensions are 0, 1 or 2. */
#ifndef IR_UNIT_H
#define IR_UNIT_H

#include "ir/ir.h"
#include "target/target.h"

struct ir_unit {
    struct ir_module *module;
    /* Private copies in ctx->kernel. Callees come before their callers, cycles aside, so a kernel
     * is last. A CALL's index is still the module's id: find the callee through `ids`. A callee
     * that is a declaration is not listed. */
    struct ir_func **funcs;
    ir_func_id *ids;
    uint32_t func_count;
    /* Null for the external functions: those that are exported entries or have their address
     * taken. They are stack calls, and so is all that they call. */
    struct ir_kernel *kernel;
    uint32_t widest_simd; /* that its block accesses are cut for; 0 if it has none */
    uint32_t matrix_simd; /* that its DPAS operations and 2D blocks need; likewise */
};

/* Level Zero's assert buffer starts with these dwords, and goes on with records like printf's. The
 * host prints them, and aborts if the cause is not 0. */
enum { IR_ASSERT_SIZE_BYTE = 0, IR_ASSERT_CAUSE_BYTE = 4, IR_ASSERT_CURSOR_BYTE = 8 };
enum ir_assert_cause { IR_ASSERT_FAILED = 1, IR_ASSERT_STACK_OVERFLOW };

/* Debian 12's driver refuses a binary that asks for the buffer, and OpenCL leaves it null. */
static inline bool ir_has_assert_buffer(const struct context *ctx)
{
    if (ctx->options.assert_route == ASSERTS_DEFAULT)
        return ctx->target->family->has_assert_buffer;
    return ctx->options.assert_route == ASSERTS_TO_BUFFER;
}

/* Global pointers keep their 64 bits in the IR, but then only the low half reaches a message. */
static inline bool ir_has_32_bit_addresses(const struct context *ctx)
{
    return ctx->target->family->has_32_bit_driver && !ctx->options.has_64_bit_driver;
}

/* After the pass `heap`, just the accesses to `constant` memory then take all 64 bits. */
static inline bool ir_has_data_outside_heap(const struct context *ctx)
{
    return ir_has_32_bit_addresses(ctx) && ctx->target->family->has_data_outside_heap;
}

/* The driver starts a module's initialised constants on a page (compute-runtime's
 * allocateGlobalsSurface), and they are laid out so that no small one crosses into the next. */
enum { IR_PAGE_BYTES = 4096 };

static inline bool ir_stays_in_page(const struct ir_global *global)
{
    return global->space == IR_SPACE_CONSTANT && global->initialiser && !global->is_imported &&
           !global->is_printf_string && global->size_bytes <= IR_PAGE_BYTES;
}

/* Of IR_CLASS_COMPOUND. */
static inline bool ir_device_has_compound(const struct target_family *family,
                                          const struct ir_inst *inst)
{
    if (inst->op == IR_BITWISE)
        return family->has_bfn && inst->type != IR_I64;
    if (inst->op == IR_TO_BFLOAT || inst->op == IR_TO_TF32)
        return inst->op == IR_TO_BFLOAT ? family->has_bfloat : family->has_tf32;
    return inst->type == IR_I32 && (inst->op != IR_DOT4 || family->has_dp4a);
}

/* Whether it converts between this type of integers and f32 or f64. */
static inline bool ir_device_converts(const struct target_family *family, enum ir_type type)
{
    return type == IR_I32 || (type == IR_I64 && family->has_int64);
}

/* A surface starts on any dword, and the older data port stores blocks only on 16 bytes. */
static inline bool ir_has_block_messages(const struct target_family *family,
                                         const struct ir_inst *inst)
{
    switch (inst->imm.access.space) {
    case IR_SPACE_GLOBAL:
    case IR_SPACE_CONSTANT: return true;
    case IR_SPACE_SURFACE: return family->messages == MESSAGES_LSC || inst->op == IR_BLOCK_LOAD;
    case IR_SPACE_LOCAL: return family->messages == MESSAGES_LSC;
    default: return false;
    }
}

/* Both data ports take one element for each lane at any byte. Scratch interleaves the lanes'
 * dwords. */
static inline bool ir_may_be_unaligned(struct ir_access access)
{
    return access.space != IR_SPACE_PRIVATE;
}

#endif
