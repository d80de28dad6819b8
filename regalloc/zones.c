/* Divides the register file for one SIMD width: see struct mir_layout. */
#include "regalloc/internal.h"

/* Code that follows the stack-call ABI agrees on these without seeing its callers. */
enum { ABI_UNIFORM_GRFS = 32, ABI_WIDE_SLOTS = 4 };

struct needs {
    uint32_t uniform_bytes;
    uint32_t demand[MIR_LANE_ZONES];
    uint32_t least_wide_slots;
};

static uint32_t tallest_callee(const struct mir_func *func, const uint32_t *heights)
{
    uint32_t tallest = 0;

    for (uint32_t i = 0; i < func->callees.count; i++)
        tallest = max_u32(tallest, heights[func->callees.items[i]]);
    return tallest;
}

/* A subroutine's uniform values lie above those of all that it calls, so no call saves any. */
static uint32_t stack_subroutines(struct context *ctx, struct mir_unit *unit)
{
    const struct mir_func *kernel = &unit->funcs[unit->func_count - 1];
    uint32_t *heights = arena_array(&ctx->scratch, uint32_t, unit->func_count);

    for (uint32_t i = 0; i + 1 < unit->func_count; i++) {
        struct mir_func *func = &unit->funcs[i];
        const uint32_t below = tallest_callee(func, heights);

        func->uniform_base_byte = kernel->uniform_bytes + below;
        heights[i] = below + func->uniform_bytes;
    }
    return kernel->uniform_bytes + tallest_callee(kernel, heights);
}

/* A stack call borrows the top of the uniform area and puts it back. Returns the area's size, or
 * more if something does not fit. */
static uint32_t overlay_stack_calls(struct mir_unit *unit, uint32_t area_bytes, uint32_t row_bytes)
{
    uint32_t pinned_end = 0, needed_bytes = area_bytes;

    for (uint32_t fixed = 0; fixed < unit->fixed_count; fixed++) {
        if (unit->inputs[fixed].is_pinned)
            pinned_end =
                max_u32(pinned_end, unit->inputs[fixed].byte + unit->inputs[fixed].size_bytes);
    }
    for (uint32_t i = 0; i < unit->func_count; i++) {
        struct mir_func *func = &unit->funcs[i];

        if (mir_is_kernel(unit, func)) {
            needed_bytes = max_u32(needed_bytes, func->uniform_bytes);
        } else {
            func->uniform_bytes = align_u32(func->uniform_bytes, row_bytes);
            func->uniform_base_byte = area_bytes - func->uniform_bytes;
            needed_bytes =
                max_u32(needed_bytes, align_u32(pinned_end, row_bytes) + func->uniform_bytes);
        }
    }
    return needed_bytes;
}

static struct needs find_needs(struct context *ctx, struct mir_unit *unit, uint32_t width)
{
    const uint32_t grf_bytes = ctx->target->family->grf_bytes;
    const uint32_t row_bytes = width * MIR_SLOT_LANE_BYTES;
    struct needs needs = {0};

    for (uint32_t i = 0; i < unit->func_count; i++) {
        struct mir_func *func = &unit->funcs[i];

        func->uniform_base_byte = 0;
        func->uniform_bytes = align_u32(place_uniform_values(ctx, unit, func, width), grf_bytes);
        needs.least_wide_slots = max_u32(needs.least_wide_slots, func->least_wide_slots);
        for (uint32_t zone = 0; zone < MIR_LANE_ZONES; zone++)
            needs.demand[zone] = max_u32(needs.demand[zone], func->demand[zone]);
    }
    needs.uniform_bytes = unit->uses_stack
                              ? overlay_stack_calls(unit, ABI_UNIFORM_GRFS * grf_bytes, row_bytes)
                              : stack_subroutines(ctx, unit);
    if (unit->uses_stack && !unit->shares_abi && needs.uniform_bytes > ABI_UNIFORM_GRFS * grf_bytes)
        needs.uniform_bytes = overlay_stack_calls(unit, needs.uniform_bytes, row_bytes);
    return needs;
}

/* Returns the first byte after them. */
static uint32_t place_fixed_registers(struct mir_unit *unit, uint32_t byte, uint32_t grf_bytes,
                                      bool may_spill)
{
    struct mir_layout *layout = &unit->layout;
    const uint32_t row_bytes = layout->width * MIR_SLOT_LANE_BYTES;

    layout->temp_byte = byte;
    byte += grf_bytes;
    if (unit->uses_stack) {
        layout->return_byte = byte;
        layout->frame_byte = byte + MIR_RETURN_BYTES;
        byte += grf_bytes;
    }
    if (may_spill || unit->private_bytes) {
        layout->lane_offsets_byte = byte;
        byte += row_bytes;
    }
    if (may_spill) {
        layout->spill_address_byte = byte;
        layout->spill_data_byte = byte + row_bytes;
        byte += 2 * row_bytes;
    }
    return byte;
}

/* When both zones cannot have what they ask, each gets its share. A wide slot costs two rows. */
static uint32_t share_for_wide_slots(const struct needs *needs, uint32_t rows)
{
    const uint64_t wide = max_u32(needs->demand[MIR_ZONE_WIDE], needs->least_wide_slots);
    const uint64_t lane = needs->demand[MIR_ZONE_LANE];

    if (wide == 0 || max_u32((uint32_t)lane, LEAST_LANE_SLOTS) + 2 * wide <= rows)
        return (uint32_t)wide;
    const uint32_t share = (uint32_t)(wide * rows / (lane + 2 * wide));
    const uint32_t most = rows > LEAST_LANE_SLOTS ? (rows - LEAST_LANE_SLOTS) / 2 : 0;
    return max_u32(needs->least_wide_slots, min_u32(min_u32(share, most), (uint32_t)wide));
}

static enum regalloc_fit place_zones(const struct context *ctx, struct mir_unit *unit,
                                     const struct needs *needs, bool may_spill)
{
    struct mir_layout *layout = &unit->layout;
    struct mir_zone_layout *lane = &layout->zones[MIR_ZONE_LANE];
    struct mir_zone_layout *wide = &layout->zones[MIR_ZONE_WIDE];
    const uint32_t grf_bytes = ctx->target->family->grf_bytes;
    const uint32_t row_bytes = layout->width * MIR_SLOT_LANE_BYTES;
    const uint32_t start = place_fixed_registers(unit, needs->uniform_bytes, grf_bytes, may_spill);
    const uint32_t end = layout->grf_count * grf_bytes;
    const uint32_t rows = (end - min_u32(start, end)) / row_bytes;
    const uint32_t limit = min_u32(ctx->options.register_limit, layout->grf_count) * grf_bytes;
    const uint32_t usable_rows = limit ? (limit - min_u32(start, limit)) / row_bytes : rows;

    wide->slot_count = unit->uses_stack ? ABI_WIDE_SLOTS : share_for_wide_slots(needs, usable_rows);
    wide->usable_count = wide->slot_count;
    if (rows < 2 * wide->slot_count + LEAST_LANE_SLOTS ||
        wide->slot_count < needs->least_wide_slots)
        return REGALLOC_CROWDED;
    lane->slot_count = rows - 2 * wide->slot_count;
    lane->usable_count =
        max_u32(usable_rows, 2 * wide->slot_count + LEAST_LANE_SLOTS) - 2 * wide->slot_count;
    wide->first_byte = start;
    lane->first_byte = start + 2 * wide->slot_count * row_bytes;
    return needs->demand[MIR_ZONE_LANE] > lane->usable_count ||
                   needs->demand[MIR_ZONE_WIDE] > wide->usable_count
               ? REGALLOC_SPILLS
               : REGALLOC_FITS;
}

enum regalloc_fit regalloc_lay_out(struct context *ctx, struct mir_unit *unit, uint32_t width,
                                   uint32_t grf_count)
{
    const struct target_family *family = ctx->target->family;
    const struct needs needs = find_needs(ctx, unit, width);
    /* What lives across a call may have to spill though the demand is met. */
    const bool has_calls = unit->uses_stack || unit->func_count > 1;

    unit->layout = (struct mir_layout){
        .width = width,
        .bank_lanes = min_u32(width, 2 * family->grf_bytes / MIR_SLOT_LANE_BYTES),
        .grf_count = grf_count,
    };
    if (unit->shares_abi && needs.uniform_bytes > ABI_UNIFORM_GRFS * family->grf_bytes)
        return REGALLOC_CROWDED;
    const enum regalloc_fit fit = place_zones(ctx, unit, &needs, has_calls);
    if (fit != REGALLOC_SPILLS || has_calls)
        return fit;
    return place_zones(ctx, unit, &needs, true);
}
