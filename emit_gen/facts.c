#include "emit_gen/facts.h"

#include "emit_gen/debug/describe.h"

#include "base/outcome.h"

enum { NOTICEABLE_WIDTH = 16 };

static uint32_t registers_for(const struct gen_unit *unit, uint32_t lane_bytes)
{
    const struct mir_layout *layout = &unit->mir.layout;

    return (layout->zones[MIR_ZONE_WIDE].first_byte + lane_bytes * layout->width) /
           unit->ctx->target->family->grf_bytes;
}

static uint32_t peak_registers(const struct gen_unit *unit)
{
    uint32_t lane_bytes = 0;

    for (uint32_t i = 0; i < unit->mir.func_count; i++)
        lane_bytes = max_u32(lane_bytes, mir_lane_bytes(unit->mir.funcs[i].demand));
    return registers_for(unit, lane_bytes);
}

static void describe_pressure(const struct gen_unit *unit, spvgen_kernel *facts)
{
    const index_vector trace = unit->mir.funcs[unit->mir.func_count - 1].pressure;
    for (uint32_t i = 0; i < trace.count; i++)
        trace.items[i] = registers_for(unit, trace.items[i]);
    facts->pressure = trace.items;
    facts->pressure_count = trace.count;
}

/* Few kernels fit at SIMD32, so only a fall below 16 is worth a word. */
void warn_of_pressure(const struct gen_unit *unit, struct width_choice choice)
{
    struct context *ctx = unit->ctx;
    const struct mir_layout *layout = &unit->mir.layout;
    const struct location where = ctx->where;
    index_vector trace = {0};

    if (choice.fit == REGALLOC_FITS &&
        layout->width >= min_u32(choice.wanted_width, NOTICEABLE_WIDTH))
        return;
    const uint32_t line =
        regalloc_trace_pressure(&ctx->scratch, &unit->mir.funcs[unit->mir.func_count - 1], &trace);
    if (line) {
        const struct ir_source_line source =
            debug_source_line(unit, unit->ir->funcs[unit->mir.func_count - 1], line);

        ctx->where.file = source.file;
        ctx->where.line = source.line;
    }
    if (choice.fit == REGALLOC_FITS)
        warn(ctx,
             "register pressure narrows the kernel to SIMD%u, where it peaks at %u of %u registers",
             layout->width, peak_registers(unit), layout->grf_count);
    else
        warn(ctx, "the kernel spills at SIMD%u: pressure peaks at %u of %u registers",
             layout->width, peak_registers(unit), layout->grf_count);
    ctx->where = where;
}

static const spvgen_argument *describe_argument(struct context *ctx,
                                                const struct ir_kernel_arg *arg)
{
    static const uint8_t kinds[] = {[IR_ARG_VALUE] = SPVGEN_ARGUMENT_VALUE,
                                    [IR_ARG_POINTER] = SPVGEN_ARGUMENT_GLOBAL,
                                    [IR_ARG_IMAGE] = SPVGEN_ARGUMENT_IMAGE,
                                    [IR_ARG_SAMPLER] = SPVGEN_ARGUMENT_SAMPLER};
    spvgen_argument argument = {keep_string(ctx, arg->name), (spvgen_argument_kind)kinds[arg->kind],
                                arg->size_bytes};

    if (arg->kind == IR_ARG_POINTER && arg->space == IR_SPACE_LOCAL)
        argument.kind = SPVGEN_ARGUMENT_LOCAL;
    else if (arg->kind == IR_ARG_POINTER && arg->space == IR_SPACE_CONSTANT)
        argument.kind = SPVGEN_ARGUMENT_CONSTANT;
    return arena_copy(&ctx->module, &argument, sizeof argument);
}

static void count_statistics(const struct gen_unit *unit)
{
    count_statistic(unit->ctx, "compacted instructions", unit->kernel.binary.compacted_count);
    for (uint32_t i = 0; i < unit->mir.func_count; i++) {
        count_statistic(unit->ctx, "spill stores", unit->mir.funcs[i].spill_count);
        count_statistic(unit->ctx, "spill loads", unit->mir.funcs[i].fill_count);
    }
}

static void describe_slm(struct context *ctx, const struct ir_kernel *kernel, spvgen_kernel *facts)
{
    const spvgen_slm_variable **variables =
        arena_raw_array(&ctx->module, const spvgen_slm_variable *, kernel->slm_variables.count);

    for (uint32_t i = 0; i < kernel->slm_variables.count; i++) {
        const struct ir_slm_variable *variable = &kernel->slm_variables.items[i];
        const spvgen_slm_variable described = {keep_string(ctx, variable->name),
                                               variable->offset_bytes, variable->size_bytes};

        variables[i] = arena_copy(&ctx->module, &described, sizeof described);
    }
    facts->slm_variables = variables;
    facts->slm_variable_count = kernel->slm_variables.count;
}

void describe_kernel(const struct gen_unit *unit, spvgen_kernel *facts)
{
    const struct zebin_kernel *kernel = &unit->kernel;
    const struct ir_kernel *source = unit->ir->kernel;
    const spvgen_argument **arguments =
        arena_raw_array(&unit->ctx->module, const spvgen_argument *, source->arg_count);

    for (uint32_t i = 0; i < source->arg_count; i++)
        arguments[i] = describe_argument(unit->ctx, &source->args[i]);
    facts->name = keep_string(unit->ctx, kernel->name);
    facts->simd_width = kernel->simd_width;
    facts->registers_used = min_u32(peak_registers(unit), kernel->grf_count);
    facts->registers_available = kernel->grf_count;
    facts->instruction_count = kernel->binary.inst_count;
    facts->code_bytes = kernel->binary.size_bytes;
    facts->spill_bytes = kernel->spill_bytes;
    facts->private_bytes =
        (kernel->scratch_private_bytes + kernel->global_private_bytes) / kernel->simd_width;
    facts->slm_bytes = kernel->slm_bytes;
    facts->arguments = arguments;
    facts->argument_count = source->arg_count;
    describe_slm(unit->ctx, source, facts);
    describe_pressure(unit, facts);
    count_statistics(unit);
}
