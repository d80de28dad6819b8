/* Plans a thread's private memory once its spills are known. Variables and spills each have a
 * static part, then a stack. Spills are in scratch, after the variables if those fit there too. */
#include "emit_gen/unit.h"

/* What calls to an unknown depth get. IGC gives variables 4 KiB a lane and spills 128 KiB a thread.
 * We give twice that, as our frames may be larger, less some room for variables in scratch. */
enum { VARIABLE_STACK_BYTES = 8 << 10, SPILL_STACK_THREAD_BYTES = 240 << 10 };

/* Bytes of a lane. */
struct extents {
    uint64_t variables, spills;
};

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Callees come first, but on a cycle; the allowance covers those. */
static struct extents deepest_callees(const struct mir_func *func, const struct extents *chains)
{
    struct extents deepest = {0};

    for (uint32_t i = 0; i < func->callees.count; i++) {
        deepest.variables = larger(deepest.variables, chains[func->callees.items[i]].variables);
        deepest.spills = larger(deepest.spills, chains[func->callees.items[i]].spills);
    }
    return deepest;
}

/* Returns the deepest chains of frames under the unit's last function. */
static struct extents lay_out_stack_frames(struct gen_unit *unit)
{
    struct mir_unit *mir = &unit->mir;
    struct extents *chains = arena_array(&unit->ctx->scratch, struct extents, mir->func_count);

    for (uint32_t i = 0; i < mir->func_count - mir->has_kernel; i++) {
        struct mir_func *func = &mir->funcs[i];
        const struct extents below = deepest_callees(func, chains);

        func->frame_bytes = align_u32(func->private_end, GEN_FRAME_ALIGNMENT);
        chains[i] = (struct extents){func->frame_bytes + below.variables,
                                     gen_spill_frame_bytes(mir, func) + below.spills};
    }
    return deepest_callees(&mir->funcs[mir->func_count - 1], chains);
}

/* A pointer may lead to any of the module's functions, so the largest must fit. */
static uint64_t largest_variables(const struct ir_module *module)
{
    uint64_t largest = 0;

    for (ir_func_id id = 0; id < module->funcs.count; id++) {
        const struct ir_func *func = module->funcs.items[id];
        uint64_t bytes = 0;

        for (uint32_t i = 0; func && !func->kernel && i < func->slots.count; i++)
            bytes += (uint64_t)func->slots.items[i].size_bytes + func->slots.items[i].alignment;
        if (bytes <= GEN_MAX_VARIABLE_BYTES)
            largest = larger(largest, bytes);
    }
    return largest;
}

static struct extents allowance(const struct gen_unit *unit, struct extents chains)
{
    const uint32_t asked = align_u32(unit->ctx->options.stack_bytes, DWORD_BYTES);
    struct extents extra = {0};

    if (!gen_checks_stack(unit))
        return extra;
    extra.spills = asked ? asked : SPILL_STACK_THREAD_BYTES / unit->mir.layout.width;
    if (chains.variables || unit->calls_unknown_code)
        extra.variables = asked ? asked : VARIABLE_STACK_BYTES;
    if (unit->calls_unknown_code)
        extra.variables += align_u64(largest_variables(unit->ir->module), DWORD_BYTES);
    return extra;
}

/* Those of the kernel and its subroutines. Returns the address after them. */
static uint64_t place_static_spills(struct mir_unit *mir, uint64_t address)
{
    for (uint32_t i = mir->uses_stack ? mir->func_count - 1 : 0; i < mir->func_count; i++) {
        mir->funcs[i].spill_base = (uint32_t)address;
        address += (uint64_t)DWORD_BYTES * mir->funcs[i].spill_dwords;
    }
    return address;
}

/* Returns the bytes of a lane that they take in scratch. Code that is compiled apart cannot know
 * whether they would fit, so for it they never do. */
static uint32_t place_variables(struct gen_unit *unit, uint64_t bytes, bool fit_in_scratch)
{
    if (bytes > 2 * GEN_MAX_VARIABLE_BYTES)
        fail(unit->ctx, FAILURE_LIMIT,
             "private variables and their stack take %llu bytes, and the limit is %d",
             (unsigned long long)bytes, 2 * GEN_MAX_VARIABLE_BYTES);
    unit->variable_stack.end = (uint32_t)bytes;
    unit->has_global_variables =
        unit->mir.shares_abi || (!fit_in_scratch && bytes > GEN_FEW_VARIABLE_BYTES);
    if (!unit->has_global_variables)
        return (uint32_t)bytes;
    unit->kernel.global_private_bytes = (uint32_t)bytes * unit->mir.layout.width;
    unit->kernel.has_stateless_writes = true;
    return 0;
}

static void plan_kernel(struct gen_unit *unit, struct extents chains)
{
    struct mir_unit *mir = &unit->mir;
    const uint32_t width = mir->layout.width,
                   room = unit->ctx->target->family->scratch_bytes / width;
    const struct extents extra = allowance(unit, chains);
    const uint64_t spills = place_static_spills(mir, 0) + chains.spills;

    unit->variable_stack.start =
        align_u32(mir->private_bytes, mir->uses_stack ? GEN_FRAME_ALIGNMENT : 1);
    const uint64_t variables = unit->variable_stack.start + chains.variables + extra.variables;
    const uint32_t first =
        place_variables(unit, variables, variables + spills + extra.spills <= room);

    if (first + spills > room)
        fail(unit->ctx, FAILURE_LIMIT,
             "spills take %llu bytes for each work-item, and at SIMD%u %s has room for %u",
             (unsigned long long)spills, width, unit->ctx->target->name, room - first);
    uint64_t end = first + spills + extra.spills;

    /* The driver rounds scratch up so anyway. */
    if (extra.spills)
        end = end < room ? next_power_of_two((uint32_t)end) : room;
    unit->spill_stack =
        (struct gen_stack){(uint32_t)place_static_spills(mir, first), (uint32_t)end};
    unit->kernel.spill_bytes = (uint32_t)(spills * width);
    unit->kernel.scratch_private_bytes = (uint32_t)((end - spills) * width);
    unit->kernel.has_stack_calls = mir->uses_stack;
}

void gen_lay_out_frames(struct gen_unit *unit)
{
    const struct extents chains =
        unit->mir.uses_stack ? lay_out_stack_frames(unit) : (struct extents){0};

    if (unit->mir.has_kernel)
        plan_kernel(unit, chains);
    else
        unit->has_global_variables = true;
}
