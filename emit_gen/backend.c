/* Carries each unit through the back end, and gathers the results into the zebin. */
#include "emit_gen/backend.h"

#include "emit_gen/debug/describe.h"
#include "emit_gen/facts.h"
#include "emit_gen/mir_passes.h"
#include "ir/analysis/uniformity.h"
#include "ir/machine/text.h"

/* All that one unit adds to the module. */
struct compiled_unit {
    struct zebin_kernel kernel;
    spvgen_kernel facts;
    struct gen_binary *functions; /* of the external unit */
    struct text assembly;
};

struct backend {
    struct ir_module *module;
    struct outcome *outcome;
    struct zebin_module zebin;
    struct gen_symbols symbols;
    uint32_t stack_call_width;

    struct gen_unit unit;
    struct gen_code *sections; /* the kernel's, or one for each external function */
    uint32_t section_count;
    struct compiled_unit compiled;
};

struct backend *backend_begin_module(struct context *ctx, struct ir_module *module,
                                     const char *build_id, struct outcome *outcome)
{
    struct backend *backend = arena_new(&ctx->module, struct backend);

    backend->module = module;
    backend->outcome = outcome;
    backend->symbols = gen_define_symbols(ctx, module, &backend->zebin);
    backend->stack_call_width = width_of_stack_calls(ctx, module);
    gen_state_convention(ctx, &backend->symbols, &backend->zebin, backend->stack_call_width,
                         build_id);
    outcome->assembly = text_new(&ctx->module);
    return backend;
}

void backend_begin_unit(struct context *ctx, struct backend *backend, const struct ir_unit *unit)
{
    backend->unit = (struct gen_unit){.ctx = ctx, .ir = unit, .symbols = &backend->symbols};
    backend->compiled = (struct compiled_unit){.assembly = text_new(&ctx->module)};

    backend->section_count = 0;
}

struct mir_unit *backend_mir(struct backend *backend)
{
    return backend->unit.mir.funcs && backend->section_count == 0 ? &backend->unit.mir : NULL;
}

void backend_analyse_uniformity(struct context *ctx, struct backend *backend)
{
    struct gen_unit *unit = &backend->unit;

    unit->shapes = arena_raw_array(&ctx->kernel, struct ir_shape *, unit->ir->func_count);
    for (uint32_t i = 0; i < unit->ir->func_count; i++)
        unit->shapes[i] = ir_analyse_uniformity(ctx, unit->ir->funcs[i]);
}

void backend_bind(struct context *ctx, struct backend *backend)
{
    (void)ctx;
    gen_bind(&backend->unit);
}

void backend_select(struct context *ctx, struct backend *backend)
{
    (void)ctx;
    gen_select(&backend->unit);
}

void backend_settle_interface(struct context *ctx, struct backend *backend)
{
    (void)ctx;
    gen_settle_interface(&backend->unit);
}

void backend_pack_words(struct context *ctx, struct backend *backend)
{
    (void)ctx;
    pack_words_for_width(&backend->unit, backend->stack_call_width);
}

void backend_fold_broadcasts(struct context *ctx, struct backend *backend)
{
    const struct gen_unit *unit = &backend->unit;

    for (uint32_t i = 0; i < unit->mir.func_count; i++) {
        gen_fold_broadcasts(ctx, &unit->mir.funcs[i]);
        if (unit->unpacked_funcs)
            gen_fold_broadcasts(ctx, &unit->unpacked_funcs[i]);
    }
}

void backend_choose_width(struct context *ctx, struct backend *backend)
{
    struct gen_unit *unit = &backend->unit;

    regalloc_analyse(ctx, &unit->mir);
    const struct width_choice choice = choose_width(unit, backend->stack_call_width);
    if (choice.fit == REGALLOC_CROWDED)
        fail(ctx, FAILURE_LIMIT, "%s leave too few registers at SIMD%u",
             unit->kernel.has_splices ? "the variables that inline assembly pins"
                                      : "the kernel's arguments",
             unit->mir.layout.width);
    warn_of_pressure(unit, choice);
}

void backend_lower(struct context *ctx, struct backend *backend)
{
    struct gen_unit *unit = &backend->unit;
    const struct mir_layout *layout = &unit->mir.layout;

    gen_lay_out_frames(unit);
    if (!unit->mir.has_kernel)
        unit->func_symbols = gen_name_functions(ctx, unit->ir, &backend->symbols, &backend->zebin);
    backend->section_count = unit->mir.has_kernel ? 1 : unit->mir.func_count;
    backend->sections = arena_raw_array(&ctx->kernel, struct gen_code, backend->section_count);
    for (uint32_t i = 0; i < backend->section_count; i++) {
        struct gen_code *code = &backend->sections[i];

        *code = gen_code_new(ctx, layout->width);
        code->grf_count = layout->grf_count;
        code->section_index = unit->ir->ids[unit->mir.has_kernel ? unit->mir.func_count - 1 : i];
        if (unit->kernel.is_esimd)
            code->branch_width = IR_MAX_SIMD_WIDTH;
        if (unit->notes)
            debug_describe_section(unit, i, code);
        if (unit->mir.has_kernel)
            gen_lower_kernel(unit, code);
        else
            gen_lower_function(unit, i, code);
        if (code->branch_width > code->simd_width)
            gen_lead_spare_lanes(unit, code);
        if (code->debug)
            debug_split_steps(code);
    }
}

void backend_balance_pipes(struct context *ctx, struct backend *backend)
{
    (void)ctx;
    for (uint32_t i = 0; i < backend->section_count; i++) {
        if (backend->sections[i].has_matrices)
            gen_merge_scalars(&backend->sections[i]);
        if (backend->unit.kernel.is_esimd)
            gen_merge_rows(&backend->sections[i]);
        gen_balance_pipes(&backend->sections[i]);
    }
}

void backend_apply_workarounds(struct context *ctx, struct backend *backend)
{
    (void)ctx;
    for (uint32_t i = 0; i < backend->section_count; i++)
        gen_apply_workarounds(&backend->sections[i]);
}

void backend_set_scoreboard(struct context *ctx, struct backend *backend)
{
    (void)ctx;
    for (uint32_t i = 0; i < backend->section_count; i++) {
        gen_set_scoreboard(&backend->sections[i]);
        gen_make_calls_relative(&backend->sections[i]);
    }
}

/* A name from the module must not end the comment that it stands in. */
static void put_heading(struct text *listing, const char *kind, const char *name)
{
    text_format(listing, "//.%s ", kind);
    for (; *name; name++)
        text_append(listing, (unsigned char)*name < ' ' || *name == '\\' ? "?" : name, 1);
    text_put(listing, "\n");
}

static struct gen_binary encode_section(struct context *ctx, struct backend *backend,
                                        uint32_t index, const char *kind, const char *name)
{
    struct text *listing = ctx->options.want_assembly ? &backend->compiled.assembly : NULL;

    if (listing)
        put_heading(listing, kind, name);
    return gen_encode(&backend->sections[index], listing);
}

static void record_functions(struct context *ctx, struct backend *backend)
{
    const struct gen_unit *unit = &backend->unit;
    struct zebin_function *functions =
        arena_raw_array(&ctx->scratch, struct zebin_function, unit->mir.func_count);

    for (uint32_t i = 0; i < unit->mir.func_count; i++)
        functions[i] = (struct zebin_function){
            .name = backend->zebin.symbols.items[unit->func_symbols[i]].name,
            .binary = backend->compiled.functions[i],
            .simd_width = unit->mir.layout.width,
            .grf_count = unit->mir.layout.grf_count,
            .has_barrier = ir_func_has_op(unit->ir->funcs[i], IR_BARRIER)};
    gen_define_functions(ctx, &backend->zebin, functions, unit->func_symbols, unit->mir.func_count);
}

static void record_unit(struct context *ctx, struct backend *backend)
{
    const struct compiled_unit *compiled = &backend->compiled;

    if (compiled->functions) {
        record_functions(ctx, backend);
    } else {
        vector_push(&ctx->module, &backend->zebin.kernels, compiled->kernel);
        vector_push(&ctx->module, &backend->outcome->kernels, compiled->facts);
    }
    if (ctx->options.want_assembly)
        text_append(&backend->outcome->assembly, compiled->assembly.bytes,
                    compiled->assembly.length);
}

void backend_encode(struct context *ctx, struct backend *backend)
{
    struct gen_unit *unit = &backend->unit;
    struct compiled_unit *compiled = &backend->compiled;

    if (unit->mir.has_kernel) {
        unit->kernel.simd_width = unit->mir.layout.width;
        unit->kernel.grf_count = unit->mir.layout.grf_count;

        unit->kernel.binary = encode_section(ctx, backend, 0, "kernel", unit->kernel.name);
        compiled->kernel = unit->kernel;
        compiled->facts.assembly = text_string(&compiled->assembly);
        describe_kernel(unit, &compiled->facts);
    } else {
        compiled->functions =
            arena_raw_array(&ctx->kernel, struct gen_binary, backend->section_count);
        for (uint32_t i = 0; i < backend->section_count; i++)
            compiled->functions[i] =
                encode_section(ctx, backend, i, "function",
                               backend->zebin.symbols.items[unit->func_symbols[i]].name);
    }
    record_unit(ctx, backend);
}

struct backend *backend_fork(struct context *ctx, const struct backend *backend,
                             struct ir_module *module)
{
    struct backend *fork = arena_copy(&ctx->module, backend, sizeof *backend);

    fork->module = module;
    fork->zebin = (struct zebin_module){0};
    fork->outcome = arena_new(&ctx->module, struct outcome);
    fork->outcome->assembly = text_new(&ctx->module);
    return fork;
}

const struct compiled_unit *backend_last_kernel(struct context *ctx, const struct backend *backend)
{
    return arena_copy(&ctx->module, &backend->compiled, sizeof backend->compiled);
}

void backend_record_kernel(struct context *ctx, struct backend *backend,
                           const struct compiled_unit *kernel)
{
    backend->compiled = *kernel;
    record_unit(ctx, backend);
}

static void print_divergence(const struct gen_unit *unit, struct text *out)
{
    for (uint32_t i = 0; unit->shapes && i < unit->ir->func_count; i++) {
        const struct ir_func *func = unit->ir->funcs[i];

        text_format(out, "varying in @%s:", func->name ? func->name : "");
        for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
            if (unit->shapes[i]->is_varying[value])
                text_format(out, " %%%u", value - func->leaf_end);
        }
        text_put(out, "\n");
    }
}

void backend_print(const struct backend *backend, struct text *out)
{
    for (uint32_t i = 0; i < backend->section_count; i++)
        gen_print(&backend->sections[i], out);
    if (backend->section_count == 0 && backend->unit.mir.funcs)
        mir_print(out, &backend->unit.mir);
    else if (backend->section_count == 0)
        print_divergence(&backend->unit, out);
}

void backend_finish_module(struct context *ctx, struct backend *backend, const void *spirv,
                           size_t spirv_bytes)
{
    backend->zebin.ir = backend->module;
    backend->zebin.global_symbols = backend->symbols.of_globals;
    backend->zebin.spirv = spirv;
    backend->zebin.spirv_bytes = (uint32_t)spirv_bytes;
    backend->zebin.build_options = ctx->options.recorded_options;
    backend->outcome->binary = zebin_write(ctx, &backend->zebin);
}
