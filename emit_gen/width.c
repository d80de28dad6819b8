/* Takes the widest SIMD width that needs no spills, then a larger register file if that costs no
 * launch, and spills last. One analysis prices every width, so nothing is compiled twice. */
#include "emit_gen/width.h"

#include "emit_gen/mir_passes.h"

enum { USUAL_WIDTH = 16, SPILL_COST = 32 /* passes, for a store and a fill */ };

struct range {
    uint32_t narrowest, widest;
};

static void check_width(struct context *ctx, uint32_t width, const char *what)
{
    const struct target_family *family = ctx->target->family;

    if (!is_power_of_two(width) || width < family->min_simd || width > family->max_simd)
        fail(ctx, FAILURE_UNSUPPORTED, "%s of %u: %s has only %u to %u", what, width,
             ctx->target->name, family->min_simd, family->max_simd);
}

uint32_t width_of_stack_calls(struct context *ctx, const struct ir_module *module)
{
    if (ctx->options.simd_width)
        check_width(ctx, ctx->options.simd_width, "a SIMD width");
    for (ir_func_id id = 0; id < module->funcs.count; id++) {
        const struct ir_func *func = module->funcs.items[id];

        if (func && func->kernel &&
            func->kernel->required_simd_width >= ctx->target->family->min_simd &&
            (ir_func_has_op(func, IR_CALL) || ir_func_has_op(func, IR_CALL_INDIRECT)))
            return func->kernel->required_simd_width;
    }
    return ctx->options.simd_width ? ctx->options.simd_width : USUAL_WIDTH;
}

/* 0 if the kernel does not say. */
static uint32_t group_size(const struct gen_unit *unit)
{
    uint64_t size = 1;

    for (uint32_t i = 0; i < 3; i++)
        size = min_u32(unit->kernel.required_group_size[i], UINT16_MAX) * size;
    return size < UINT16_MAX ? (uint32_t)size : UINT16_MAX;
}

/* Where SLM limits the groups that run at once, narrower threads are more, and hide more latency.
 * Below the usual width that seldom makes up for the messages. */
static bool starves_eus(const struct gen_unit *unit, uint32_t width)
{
    enum { USUAL_GROUP_SIZE = 256, ENOUGH_THREADS = 3 };
    const struct target_family *family = unit->ctx->target->family;
    const uint32_t size = group_size(unit) ? group_size(unit) : USUAL_GROUP_SIZE;

    return unit->kernel.slm_bytes != 0 && family->slm_bytes /
                                                  next_power_of_two(unit->kernel.slm_bytes) *
                                                  divide_rounding_up(size, width) <
                                              ENOUGH_THREADS * family->subslice_eus;
}

/* Kernels written for IGC, such as OpenCV's GEMM, take a sub-group to be a row of their group. */
static bool splits_sub_group_across_rows(const struct gen_unit *unit, uint32_t width)
{
    const uint32_t row = unit->kernel.required_group_size[0];

    return unit->uses_sub_groups && is_power_of_two(row) &&
           row >= unit->ctx->target->family->min_simd && width > row;
}

static uint32_t required_width(const struct gen_unit *unit, uint32_t stack_call_width)
{
    const uint32_t required = unit->ir->matrix_simd || !unit->ir->kernel
                                  ? unit->ir->matrix_simd
                                  : unit->ir->kernel->required_simd_width;

    if (required)
        check_width(unit->ctx, required, "a required sub-group size");
    if (unit->mir.shares_abi) {
        if (required && required != stack_call_width)
            fail(unit->ctx, FAILURE_UNSUPPORTED,
                 "indirect or external calls from kernels with different sub-group sizes (%u and "
                 "%u)",
                 required, stack_call_width);
        check_width(unit->ctx, stack_call_width, "a required sub-group size");
        return stack_call_width;
    }
    return required ? required : unit->ctx->options.simd_width;
}

/* How much of the device's largest work-group is left to a kernel. The driver halves it for 256
 * registers below SIMD32, even where there would be threads enough. */
static uint32_t largest_group(const struct target *target, uint32_t device_size, uint32_t width,
                              uint32_t grf_count)
{
    const struct target_family *family = target->family;
    const uint32_t threads = family->max_group_threads *
                             target_grf_mode(target, grf_count)->threads_per_eu /
                             target_grf_mode(target, family->grf_count)->threads_per_eu;
    const bool is_halved = grf_count == MAX_GRF_COUNT && width < family->max_simd;

    return min_u32(threads * width, is_halved ? device_size / 2 : device_size);
}

static bool holds_required_group(const struct gen_unit *unit, uint32_t width, uint32_t grf_count)
{
    return group_size(unit) <=
           largest_group(unit->ctx->target, IR_MAX_GROUP_SIZE, width, grf_count);
}

/* Whether every launch that the default register file allows also works with this one. */
static bool keeps_launches(const struct gen_unit *unit, uint32_t width, uint32_t grf_count)
{
    enum { SURE_THREADS = 64 }; /* on Xe-HPG some drivers allow a group twice as many */
    const struct target *target = unit->ctx->target;
    const uint32_t device_size =
        min_u32(target->family->max_group_threads, SURE_THREADS) * target->family->min_simd;

    return largest_group(target, device_size, width, grf_count) >=
           (group_size(unit) ? min_u32(group_size(unit), device_size) : device_size);
}

static struct range allowed_widths(const struct gen_unit *unit, uint32_t required,
                                   uint32_t grf_count)
{
    const struct target_family *family = unit->ctx->target->family;
    const uint32_t size = group_size(unit);
    struct range range = {family->min_simd, unit->mir.uses_stack ? USUAL_WIDTH : family->max_simd};

    if (required)
        return (struct range){required, required};
    if (unit->ir->widest_simd)
        range.widest = min_u32(range.widest, unit->ir->widest_simd);
    while (range.narrowest < family->max_simd &&
           !holds_required_group(unit, range.narrowest, grf_count))
        range.narrowest *= 2;
    /* The stack is a thread's, so the fewer lanes share it, the deeper they can go. */
    range.widest = unit->is_recursive ? range.narrowest : max_u32(range.widest, range.narrowest);
    /* Lanes that a small group leaves idle are wasted, and scratch must leave room for spills. */
    while (range.widest > range.narrowest &&
           ((size && size <= range.widest / 2) ||
            splits_sub_group_across_rows(unit, range.widest) ||
            (range.widest > USUAL_WIDTH && starves_eus(unit, range.widest) &&
             keeps_launches(unit, range.widest / 2, grf_count)) ||
            (uint64_t)unit->mir.private_bytes * range.widest > family->scratch_bytes / 2))
        range.widest /= 2;
    return range;
}

static enum grf_mode grf_mode_of(const struct gen_unit *unit)
{
    const struct options *options = &unit->ctx->options;
    enum grf_mode mode = options->grf_mode;

    /* Code on both sides of a symbol must agree, and tests that limit registers want spills. */
    if (unit->mir.shares_abi || options->register_limit)
        return mode == GRF_LARGE ? GRF_LARGE : GRF_REGULAR;
    /* Where the file has many sizes, IGC picks one unasked, and matrix kernels count on that. */
    if (mode == GRF_DEFAULT && unit->kernel.has_dpas &&
        unit->ctx->target->family->grf_modes[2].grf_count != 0)
        mode = GRF_AUTOMATIC;
    if (unit->ir->kernel->grf_mode != GRF_DEFAULT)
        mode = unit->ir->kernel->grf_mode;
    for (uint32_t i = 0; i < options->kernel_grf_mode_count; i++) {
        if (strstr(unit->kernel.name, options->kernel_grf_modes[i].name_part))
            mode = options->kernel_grf_modes[i].mode;
    }
    return mode;
}

/* Returns whether any instruction moved. */
static bool reduce_pressure(struct gen_unit *unit)
{
    enum { SPARE_SLOTS = 4 };
    const struct mir_zone_layout *zones = unit->mir.layout.zones;
    const uint32_t slot_count = zones[MIR_ZONE_LANE].usable_count +
                                2 * zones[MIR_ZONE_WIDE].usable_count +
                                zones[MIR_ZONE_NARROW].usable_count / 2;
    bool has_changed = false;

    for (uint32_t i = 0; i < unit->mir.func_count; i++)
        has_changed |= gen_reduce_pressure(unit->ctx, &unit->mir, &unit->mir.funcs[i],
                                           slot_count - min_u32(slot_count, SPARE_SLOTS));
    if (has_changed)
        regalloc_follow_order(unit->ctx, &unit->mir);
    return has_changed;
}

static uint32_t file_bytes(const struct gen_unit *unit)
{
    return unit->mir.layout.grf_count * unit->ctx->target->family->grf_bytes;
}

/* Past this it is worth computing constants and addresses again where they are used. */
static bool has_large_uniform_area(const struct gen_unit *unit)
{
    return unit->mir.layout.temp_byte > file_bytes(unit) / 4;
}

static uint64_t estimate_spills(const struct mir_unit *mir, uint32_t spare_slots)
{
    uint32_t slots[MIR_LANE_ZONES];

    for (uint32_t zone = 0; zone < MIR_LANE_ZONES; zone++)
        slots[zone] = mir->layout.zones[zone].usable_count;
    slots[MIR_ZONE_LANE] -= min_u32(slots[MIR_ZONE_LANE], spare_slots);
    return regalloc_estimate_spills(mir, slots);
}

/* In an ALU's passes at twice the native width, by block frequency. */
static uint64_t estimate_work(const struct mir_unit *mir)
{
    uint64_t work = 0;

    for (const struct mir_func *func = mir->funcs; func < mir->funcs + mir->func_count; func++) {
        for (ir_block_id id = 0; id < func->block_count; id++) {
            const struct mir_block *block = &func->blocks[id];

            for (uint32_t i = block->phi_count; i < block->insts.count; i++) {
                const struct mir_inst *inst = mir_inst(func, block->insts.items[i]);
                const bool is_packed =
                    inst->op == MIR_ALU &&
                    mir_zone_of(func, mir_operands(func, inst)->value) == MIR_ZONE_NARROW;

                work += (uint64_t)func->shape->blocks[id].frequency * (is_packed ? 1 : 2);
            }
        }
    }
    return work;
}

/* Half the width means twice the messages and scalar instructions. Spills cost less than that if
 * they are few, and leave the inner loops some room to start their loads early. */
static bool is_worth_spilling(const struct mir_unit *mir)
{
    enum { ROOM_SLOTS = 4, AFFORDABLE_FRACTION = 4 };

    return estimate_spills(mir, ROOM_SLOTS) * SPILL_COST < estimate_work(mir) / AFFORDABLE_FRACTION;
}

/* A thread with few others to hide behind must start its loads early, and that takes registers. */
static bool would_wait_alone(const struct gen_unit *unit)
{
    enum { SPARE_FRACTION = 8 };
    const struct mir_layout *layout = &unit->mir.layout;
    const uint32_t slots = layout->zones[MIR_ZONE_LANE].usable_count;

    return unit->mir.funcs[unit->mir.func_count - 1].demand[MIR_ZONE_LANE] >
               slots - slots / SPARE_FRACTION &&
           starves_eus(unit, layout->width) &&
           keeps_launches(unit, layout->width / 2, layout->grf_count);
}

static enum regalloc_fit try_widths(struct gen_unit *unit, struct range range, uint32_t grf_count)
{
    enum regalloc_fit fit = REGALLOC_CROWDED;

    for (uint32_t width = range.widest; width >= range.narrowest && fit != REGALLOC_FITS;
         width /= 2) {
        gen_place_inputs(unit, width);
        fit = regalloc_lay_out(unit->ctx, &unit->mir, width, grf_count);
        if (fit != REGALLOC_FITS && has_large_uniform_area(unit) && !unit->is_rematerialised) {
            unit->is_rematerialised = true;
            fit = regalloc_rematerialise_uniforms(unit->ctx, &unit->mir, file_bytes(unit) / 8);
        }
        if (width > range.narrowest && fit != REGALLOC_CROWDED && would_wait_alone(unit)) {
            fit = REGALLOC_SPILLS;
            continue;
        }
        /* The widest width gains too little to be worth spills, or an order that hides less
         * latency. */
        if (fit != REGALLOC_SPILLS || (width > USUAL_WIDTH && width != range.narrowest) ||
            unit->ctx->options.no_optimise)
            continue;
        if (!unit->is_reordered) {
            unit->is_reordered = true;
            if (reduce_pressure(unit))
                fit = regalloc_lay_out(unit->ctx, &unit->mir, width, grf_count);
        }
        if (fit == REGALLOC_SPILLS)
            fit = regalloc_survey_crowding(unit->ctx, &unit->mir);
        if (fit == REGALLOC_SPILLS && width > range.narrowest && is_worth_spilling(&unit->mir))
            break;
    }
    return fit;
}

/* Takes the largest register file that lets more threads run, if the code fits in it as it is. */
static void shrink_for_more_threads(struct gen_unit *unit)
{
    const struct target *target = unit->ctx->target;
    const uint32_t width = unit->mir.layout.width, grf_count = unit->mir.layout.grf_count;
    const struct target_grf_mode *mode = target_grf_mode(target, grf_count);

    if (grf_count == target->family->grf_count && mode != target->family->grf_modes &&
        (unit->payload.grf_count > mode[-1].grf_count / 2U ||
         regalloc_lay_out(unit->ctx, &unit->mir, width, mode[-1].grf_count) != REGALLOC_FITS))
        regalloc_lay_out(unit->ctx, &unit->mir, width, grf_count);
}

/* `width` is the narrowest that the default file allows: more registers at a wider one gain
 * nothing.
 */
static bool may_take(const struct gen_unit *unit, enum grf_mode mode, uint32_t width,
                     uint32_t grf_count)
{
    const struct target *target = unit->ctx->target;

    if (mode == GRF_LARGE)
        return !target_grf_mode(target, grf_count + 1);
    if (mode == GRF_REGULAR || grf_count <= target->family->grf_count)
        return grf_count == target->family->grf_count;
    return keeps_launches(unit, width, grf_count) || (mode == GRF_AUTOMATIC && !group_size(unit));
}

static struct width_choice choose_for_code(struct gen_unit *unit, uint32_t stack_call_width)
{
    const struct target_family *family = unit->ctx->target->family;
    const uint32_t required = required_width(unit, stack_call_width);
    const enum grf_mode mode = grf_mode_of(unit);
    const struct range usual = allowed_widths(unit, required, family->grf_count);
    struct width_choice choice = {.fit = REGALLOC_CROWDED, .wanted_width = usual.widest};
    bool is_settled = false; /* it fits, or would rather spill than be narrower */

    for (uint32_t i = 0; i < MAX_GRF_MODES && !is_settled; i++) {
        const uint32_t grf_count = family->grf_modes[i].grf_count;

        if (grf_count == 0 || !may_take(unit, mode, usual.narrowest, grf_count))
            continue;
        const struct range range = allowed_widths(unit, required, grf_count);

        if (mode == GRF_LARGE && grf_count > family->grf_count &&
            !holds_required_group(unit, range.widest, grf_count))
            fail(unit->ctx, FAILURE_UNSUPPORTED,
                 "a required work-group size of %u does not fit with %u registers",
                 group_size(unit), grf_count);
        choice.fit = try_widths(unit, range, grf_count);
        is_settled = choice.fit == REGALLOC_FITS || unit->mir.layout.width > range.narrowest;
    }
    choice.fit = regalloc_make_room(unit->ctx, &unit->mir, choice.fit);
    /* Smaller work-groups are better than no kernel. */
    if (choice.fit == REGALLOC_CROWDED && mode != GRF_REGULAR &&
        target_grf_mode(unit->ctx->target, MAX_GRF_COUNT))
        choice.fit = try_widths(unit, allowed_widths(unit, required, MAX_GRF_COUNT), MAX_GRF_COUNT);
    if (choice.fit == REGALLOC_FITS && mode != GRF_REGULAR && mode != GRF_LARGE &&
        !unit->kernel.has_splices)
        shrink_for_more_threads(unit);
    if (choice.fit == REGALLOC_SPILLS)
        regalloc_prefer_rematerialising(unit->ctx, &unit->mir);
    return choice;
}

void pack_words_for_width(struct gen_unit *unit, uint32_t stack_call_width)
{
    const struct target_family *family = unit->ctx->target->family;

    if (unit->has_words && !unit->mir.uses_stack &&
        allowed_widths(unit, required_width(unit, stack_call_width), family->grf_count).widest >
            family->min_simd)
        unit->unpacked_funcs = gen_pack_words(unit->ctx, &unit->mir);
}

static bool is_better(const struct mir_unit *mir, struct width_choice choice,
                      const struct mir_unit *rival_mir, struct width_choice rival)
{
    if (choice.fit == REGALLOC_CROWDED || rival.fit == REGALLOC_CROWDED)
        return choice.fit < rival.fit;
    if (mir->layout.width != rival_mir->layout.width)
        return mir->layout.width > rival_mir->layout.width;
    if (mir->layout.grf_count != rival_mir->layout.grf_count)
        return mir->layout.grf_count < rival_mir->layout.grf_count;
    return estimate_spills(mir, 0) * SPILL_COST + estimate_work(mir) <
           estimate_spills(rival_mir, 0) * SPILL_COST + estimate_work(rival_mir);
}

/* Packed code cannot run at the native width. And since each zone is sized for its own peak, it
 * can need more registers than the code that it came from. */
struct width_choice choose_width(struct gen_unit *unit, uint32_t stack_call_width)
{
    struct context *ctx = unit->ctx;
    const struct width_choice choice = choose_for_code(unit, stack_call_width);
    const bool can_stay = unit->mir.layout.width > ctx->target->family->min_simd;

    if (!unit->unpacked_funcs ||
        (choice.fit == REGALLOC_FITS && unit->mir.layout.width == choice.wanted_width &&
         unit->mir.layout.grf_count <= ctx->target->family->grf_count))
        return choice;
    const struct gen_unit packed = *unit;

    unit->mir.funcs = unit->unpacked_funcs;
    unit->is_reordered = unit->is_rematerialised = unit->mir.is_surveyed = false;
    regalloc_analyse(ctx, &unit->mir);
    const struct width_choice other = choose_for_code(unit, stack_call_width);

    if (!can_stay || is_better(&unit->mir, other, &packed.mir, choice))
        return other;
    *unit = packed;
    gen_place_inputs(unit, packed.mir.layout.width);
    return choice;
}
