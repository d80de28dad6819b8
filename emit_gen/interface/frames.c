/* Lays out each lane's scratch once the spills are known: the static private variables, the spills
 * of the kernel and its subroutines, then the stack. */
#include "emit_gen/unit.h"

enum { DEFAULT_STACK_BYTES = 8192 };

static uint32_t lay_out_frame(struct mir_func *func, uint32_t width)
{
    func->spill_base = func->private_end;
    func->frame_bytes =
        align_u32(func->spill_base + DWORD_BYTES * func->spill_dwords + func->uniform_bytes / width,
                  GEN_FRAME_ALIGNMENT);
    return func->frame_bytes;
}

/* Calls to a depth that cannot be known get what the user asks for, or what there is room for. */
static uint64_t allowance(const struct gen_unit *unit, uint64_t used_bytes)
{
    const uint64_t room_bytes = unit->ctx->target->family->scratch_bytes / unit->mir.layout.width;

    if (!unit->is_recursive && !unit->calls_unknown_code)
        return 0;
    if (unit->ctx->options.stack_bytes)
        return align_u64(unit->ctx->options.stack_bytes, DWORD_BYTES);
    return used_bytes + DEFAULT_STACK_BYTES > room_bytes && used_bytes < room_bytes
               ? room_bytes - used_bytes
               : DEFAULT_STACK_BYTES;
}

/* Callees come first, but on a cycle; the allowance covers those. */
static uint64_t deepest_callee(const struct mir_func *func, const uint64_t *stack_bytes)
{
    uint64_t deepest = 0;

    for (uint32_t i = 0; i < func->callees.count; i++) {
        if (stack_bytes[func->callees.items[i]] > deepest)
            deepest = stack_bytes[func->callees.items[i]];
    }
    return deepest;
}

void gen_lay_out_frames(struct gen_unit *unit)
{
    struct mir_unit *mir = &unit->mir;
    const uint32_t width = mir->layout.width,
                   limit_bytes = unit->ctx->target->family->scratch_bytes;
    uint64_t *stack_bytes = arena_array(&unit->ctx->scratch, uint64_t, mir->func_count);
    uint64_t end = unit->global_lane_bytes ? 0 : mir->private_bytes, spill_bytes = 0;

    for (uint32_t i = 0; i < mir->func_count; i++) {
        struct mir_func *func = &mir->funcs[i];

        spill_bytes += (uint64_t)DWORD_BYTES * func->spill_dwords;
        if (mir->uses_stack && !mir_is_kernel(mir, func)) {
            stack_bytes[i] = lay_out_frame(func, width) + deepest_callee(func, stack_bytes);
        } else {
            func->spill_base = (uint32_t)end;
            end += (uint64_t)DWORD_BYTES * func->spill_dwords;
        }
    }
    if (!mir->has_kernel)
        return;
    if (mir->uses_stack) {
        end = align_u64(end, GEN_FRAME_ALIGNMENT);
        mir->funcs[mir->func_count - 1].frame_bytes = (uint32_t)end;
        end += deepest_callee(&mir->funcs[mir->func_count - 1], stack_bytes);
        end += allowance(unit, end);
    }
    if (end * width > limit_bytes)
        fail(unit->ctx, FAILURE_LIMIT,
             "private memory, spills and stack take %llu bytes for each work-item, and at SIMD%u "
             "%s has room for %u",
             (unsigned long long)end, width, unit->ctx->target->name, limit_bytes / width);
    spill_bytes = spill_bytes < end ? spill_bytes : end; /* frames may share the stack */
    unit->kernel.spill_bytes = (uint32_t)(spill_bytes * width);
    unit->kernel.scratch_private_bytes = (uint32_t)((end - spill_bytes) * width);
    unit->kernel.global_private_bytes = unit->global_lane_bytes * width;
    unit->kernel.has_stack_calls = mir->uses_stack;
}
