/* Divides the register file for one SIMD width: see struct mir_layout. */
#include "regalloc/internal.h"

/* Code that follows the stack-call ABI agrees on these without seeing its callers. */
enum { ABI_UNIFORM_GRFS = 32, ABI_WIDE_SLOTS = 4 };

enum { MOST_SPARE_WIDE_SLOTS = 8 };

struct needs {
    uint32_t uniform_bytes;
    uint32_t demand[MIR_LANE_ZONES];
    uint32_t least_slots[MIR_LANE_ZONES];
    bool has_spills, copies_r0, has_matrices;
};

static uint32_t largest_callee_bytes(const struct mir_unit *unit, const struct mir_func *func)
{
    uint32_t bytes = 0;

    for (uint32_t i = 0; i < func->callees.count; i++)
        bytes = max_u32(bytes, unit->funcs[func->callees.items[i]].uniform_bytes);
    return bytes;
}

/* Subroutines share the registers after the kernel's. Each keeps clear of its callees' what lives
 * across a call, so no call saves any. */
static uint32_t place_subroutines(struct mir_unit *unit)
{
    const struct mir_func *kernel = &unit->funcs[unit->func_count - 1];
    const uint32_t base_byte = kernel->uniform_bytes - kernel->sheltered_bytes;

    for (uint32_t i = 0; i + 1 < unit->func_count; i++)
        unit->funcs[i].uniform_base_byte = base_byte;
    return base_byte + largest_callee_bytes(unit, kernel);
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

static bool has_loop(const struct mir_func *func)
{
    for (ir_block_id id = 0; id < func->block_count; id++) {
        for (uint32_t i = 0; i < func->blocks[id].succ_count; i++) {
            if (func->blocks[id].succs[i] <= id)
                return true;
        }
    }
    return false;
}

uint32_t preemption_bytes(const struct context *ctx, const struct mir_unit *unit)
{
    const struct target_family *family = ctx->target->family;

    /* Spliced code knows nothing of a copy of r0. */
    if (unit->funcs[unit->func_count - 1].has_splices)
        return 0;
    /* Without a loop a thread soon ends by itself. Stack calls look for r0 in r0. */
    for (uint32_t i = 0; !unit->uses_stack && i < unit->func_count; i++) {
        if (has_loop(&unit->funcs[i]))
            return family->preemption.grf_count * family->grf_bytes;
    }
    return 0;
}

static struct needs find_needs(struct context *ctx, struct mir_unit *unit, uint32_t width,
                               bool spreads)
{
    const uint32_t grf_bytes = ctx->target->family->grf_bytes;
    const uint32_t row_bytes = width * DWORD_BYTES;
    struct needs needs = {.least_slots[MIR_ZONE_LANE] = LEAST_LANE_SLOTS,
                          .copies_r0 = preemption_bytes(ctx, unit) != 0};

    for (uint32_t i = 0; i < unit->func_count; i++) {
        struct mir_func *func = &unit->funcs[i];
        const bool is_subroutine = !unit->uses_stack && !mir_is_kernel(unit, func);

        func->uniform_base_byte = 0;
        place_uniform_values(ctx, unit, func, width,
                             is_subroutine ? largest_callee_bytes(unit, func) : 0, spreads);
        needs.has_matrices |= func->has_matrices;
        needs.has_spills |= func->spills_uniforms || func->has_splices;
        for (uint32_t zone = 0; zone < MIR_LANE_ZONES; zone++) {
            needs.demand[zone] = max_u32(needs.demand[zone], func->demand[zone]);
            /* Packing runs of different alignments leaves holes that no demand counts. */
            needs.has_spills |=
                (func->run_alignments[zone] & (func->run_alignments[zone] - 1)) != 0;
            needs.least_slots[zone] = max_u32(needs.least_slots[zone], func->least_slots[zone]);
        }
    }
    needs.uniform_bytes = unit->uses_stack
                              ? overlay_stack_calls(unit, ABI_UNIFORM_GRFS * grf_bytes, row_bytes)
                              : place_subroutines(unit);
    if (unit->uses_stack && !unit->shares_abi && needs.uniform_bytes > ABI_UNIFORM_GRFS * grf_bytes)
        needs.uniform_bytes = overlay_stack_calls(unit, needs.uniform_bytes, row_bytes);
    return needs;
}

/* Returns the first byte after them. */
static uint32_t place_fixed_registers(struct mir_unit *unit, uint32_t byte, uint32_t grf_bytes,
                                      bool may_spill)
{
    struct mir_layout *layout = &unit->layout;
    const uint32_t row_bytes = layout->width * DWORD_BYTES;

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

/* When the zones cannot all have what they ask, each gets its share of a lane's bytes. Returns the
 * slots of one that is not the lane zone, which takes what is left. */
static uint32_t share_for(const struct needs *needs, enum mir_zone zone, uint32_t lane_bytes)
{
    const uint32_t least = needs->least_slots[zone], slot_bytes = mir_zone_lane_bytes(zone);
    const uint32_t wanted = min_u32(max_u32(needs->demand[zone], least), MIR_MAX_SLOTS);
    const uint32_t lane_zone_bytes = needs->least_slots[MIR_ZONE_LANE] * DWORD_BYTES;
    const uint64_t all_bytes = mir_lane_bytes(needs->demand);
    const uint64_t other_bytes = all_bytes - needs->demand[MIR_ZONE_LANE] * DWORD_BYTES;

    if (wanted == 0 || (all_bytes <= lane_bytes && other_bytes + lane_zone_bytes <= lane_bytes))
        return wanted;
    const uint64_t spare_bytes = lane_bytes - min_u32(lane_bytes, lane_zone_bytes);
    const uint64_t share = (uint64_t)wanted * lane_bytes / all_bytes;
    const uint64_t most = wanted * spare_bytes / max_u32((uint32_t)other_bytes, slot_bytes);

    return max_u32(least, min_u32(min_u32((uint32_t)share, (uint32_t)most), wanted));
}

/* Of the ways to divide so many rows between the narrow and the lane zone, returns the narrow slots
 * of the one that spills least. `share` wins a tie. */
static uint32_t best_narrow_share(const struct mir_unit *unit, const struct needs *needs,
                                  uint32_t rows, uint32_t share)
{
    const uint32_t most = min_u32(needs->demand[MIR_ZONE_NARROW] + 1, MIR_MAX_SLOTS);
    uint32_t slots[MIR_LANE_ZONES] = {[MIR_ZONE_WIDE] = MIR_MAX_SLOTS}, best = share;
    uint64_t best_cost = UINT64_MAX;

    for (uint32_t count = align_u32(needs->least_slots[MIR_ZONE_NARROW], 2);
         count <= most && count / 2 + needs->least_slots[MIR_ZONE_LANE] <= rows; count += 2) {
        slots[MIR_ZONE_NARROW] = count;
        slots[MIR_ZONE_LANE] = rows - count / 2;
        const uint64_t cost = regalloc_estimate_spills(unit, slots) * MIR_MAX_SLOTS +
                              max_u32(count, share) - min_u32(count, share);

        if (cost < best_cost) {
            best_cost = cost;
            best = count;
        }
    }
    return best;
}

static uint32_t wanted_slots(const struct mir_unit *unit, const struct needs *needs,
                             enum mir_zone zone, uint32_t rows, uint32_t taken_rows)
{
    if (unit->uses_stack)
        return zone == MIR_ZONE_WIDE ? ABI_WIDE_SLOTS : 0;
    const uint32_t share = share_for(needs, zone, rows * DWORD_BYTES);
    const uint32_t spare_rows = rows - min_u32(rows, mir_lane_bytes(needs->demand) / DWORD_BYTES);

    /* A message holds its addresses for a while, so their slots should not come round at once. */
    if (zone == MIR_ZONE_WIDE && share && unit->func_count == 1 && spare_rows > rows / 3 &&
        !needs->has_matrices)
        return min_u32(share + min_u32(spare_rows / 6, MOST_SPARE_WIDE_SLOTS), MIR_MAX_SLOTS);
    return zone == MIR_ZONE_NARROW && unit->is_surveyed && share < needs->demand[zone]
               ? best_narrow_share(unit, needs, rows - min_u32(rows, taken_rows), share)
               : share;
}

static enum regalloc_fit place_zones(const struct context *ctx, struct mir_unit *unit,
                                     const struct needs *needs, bool may_spill)
{
    struct mir_layout *layout = &unit->layout;
    struct mir_zone_layout *zones = layout->zones, *lane = &zones[MIR_ZONE_LANE];
    const uint32_t grf_bytes = ctx->target->family->grf_bytes;
    const uint32_t row_bytes = layout->width * DWORD_BYTES;
    const uint32_t fixed_end =
        place_fixed_registers(unit, needs->uniform_bytes, grf_bytes, may_spill);
    const uint32_t start = fixed_end + (needs->copies_r0 ? grf_bytes : 0);
    const uint32_t end = layout->grf_count * grf_bytes - layout->shelter_bytes;
    const uint32_t rows = (end - min_u32(start, end)) / row_bytes;
    const uint32_t limit = min_u32(ctx->options.register_limit, layout->grf_count) * grf_bytes;
    const uint32_t usable_rows =
        limit ? min_u32((limit - min_u32(start, limit)) / row_bytes, rows) : rows;
    const uint32_t least_rows = needs->least_slots[MIR_ZONE_LANE];
    uint32_t taken_rows = 0;

    layout->r0_copy_byte = needs->copies_r0 ? fixed_end : 0;
    for (enum mir_zone zone = MIR_ZONE_WIDE; zone < MIR_ZONE_UNIFORM; zone++) {
        const uint32_t slot_bytes = mir_zone_lane_bytes(zone);
        const uint32_t wanted = wanted_slots(unit, needs, zone, usable_rows, taken_rows);
        /* An odd number of rows puts A in the other bank than the sums (conflicting_starts). */
        const bool is_odd = zone == MIR_ZONE_NARROW && wanted && needs->has_matrices &&
                            mir_lane_bytes(needs->demand) / DWORD_BYTES + 2 < usable_rows;
        const uint32_t zone_rows = divide_rounding_up(wanted * slot_bytes, DWORD_BYTES) | is_odd;
        const uint32_t slot_count = min_u32(zone_rows * DWORD_BYTES / slot_bytes, MIR_MAX_SLOTS);

        if (slot_count < needs->least_slots[zone])
            return REGALLOC_CROWDED;
        zones[zone] =
            (struct mir_zone_layout){start + taken_rows * row_bytes, slot_count, slot_count, 0};
        taken_rows += zone_rows;
    }
    if (rows < taken_rows + least_rows)
        return REGALLOC_CROWDED;
    *lane = (struct mir_zone_layout){start + taken_rows * row_bytes, rows - taken_rows,
                                     max_u32(usable_rows, taken_rows + least_rows) - taken_rows, 0};
    for (uint32_t zone = 0; zone < MIR_LANE_ZONES; zone++)
        layout->spills |= needs->demand[zone] > zones[zone].usable_count;
    return layout->spills ? REGALLOC_SPILLS : REGALLOC_FITS;
}

static enum regalloc_fit place_all(const struct context *ctx, struct mir_unit *unit,
                                   struct mir_layout empty, const struct needs *needs,
                                   bool may_spill)
{
    unit->layout = empty;
    const enum regalloc_fit fit = place_zones(ctx, unit, needs, may_spill);
    if (fit != REGALLOC_SPILLS || may_spill)
        return fit;
    return place_zones(ctx, unit, needs, true);
}

static enum regalloc_fit lay_out(struct context *ctx, struct mir_unit *unit, uint32_t width,
                                 uint32_t grf_count, bool spreads)
{
    const struct target_family *family = ctx->target->family;
    struct needs needs = find_needs(ctx, unit, width, spreads);
    /* What lives across a call may have to spill though the demand is met. Variables that are too
     * large for scratch take their addresses from the same rows. */
    const bool may_spill = unit->uses_stack || unit->func_count > 1 || needs.has_spills ||
                           (uint64_t)unit->private_bytes * width > family->scratch_bytes;

    unit->stage = MIR_LAID_OUT;
    unit->layout = (struct mir_layout){
        .width = width,
        .bank_lanes = target_bank_lanes(family, width),
        .grf_count = grf_count,
    };
    if (unit->shares_abi && needs.uniform_bytes > ABI_UNIFORM_GRFS * family->grf_bytes)
        return REGALLOC_CROWDED;
    if (unit->funcs[unit->func_count - 1].has_splices && !place_shelter(ctx, unit))
        return REGALLOC_CROWDED;
    const struct mir_layout empty = unit->layout;
    const enum regalloc_fit fit = place_all(ctx, unit, empty, &needs, may_spill);

    if (fit == REGALLOC_FITS || !needs.copies_r0 || spreads)
        return fit;
    /* Preemption is not worth a first spill or a narrower width. */
    const struct mir_layout preemptible = unit->layout;

    needs.copies_r0 = false;
    const enum regalloc_fit tighter = place_all(ctx, unit, empty, &needs, may_spill);

    if (tighter == fit)
        unit->layout = preemptible;
    return tighter;
}

/* Calls and splices divide the uniform area in their own ways, and among matrices neighbouring
 * scalars are merged. */
static bool may_spread_scalars(const struct context *ctx, const struct mir_unit *unit,
                               uint32_t width, uint32_t grf_count)
{
    enum { LEAST_OTHER_GRFS = 6 };
    const struct mir_func *kernel = unit->funcs;

    return unit->has_kernel && unit->func_count == 1 && !unit->uses_stack && !kernel->has_splices &&
           !kernel->has_matrices && !ctx->options.register_limit && !ctx->options.no_optimise &&
           mir_lane_bytes(kernel->demand) * width <=
               (grf_count - SPREAD_GRFS - LEAST_OTHER_GRFS) * ctx->target->family->grf_bytes;
}

enum regalloc_fit regalloc_lay_out(struct context *ctx, struct mir_unit *unit, uint32_t width,
                                   uint32_t grf_count)
{
    if (may_spread_scalars(ctx, unit, width, grf_count) &&
        lay_out(ctx, unit, width, grf_count, true) == REGALLOC_FITS)
        return REGALLOC_FITS;
    return lay_out(ctx, unit, width, grf_count, false);
}

enum regalloc_fit regalloc_lay_out_again(struct context *ctx, struct mir_unit *unit)
{
    regalloc_analyse(ctx, unit);
    return regalloc_lay_out(ctx, unit, unit->layout.width, unit->layout.grf_count);
}
