#include "emit_gen/zebin/symbols.h"

enum { MAX_SECTION_BYTES = 1 << 30, BLOCK_READ_BYTES = 16, COPY_UNIT_BYTES = 4 };

static enum zebin_data section_of(const struct ir_global *global)
{
    if (global->is_printf_string)
        return ZEBIN_STRINGS;
    return global->space == IR_SPACE_CONSTANT ? ZEBIN_CONSTANTS : ZEBIN_GLOBALS;
}

static bool has_storage(const struct ir_global *global)
{
    return global->space != IR_SPACE_LOCAL && !global->is_imported && global->size_bytes != 0;
}

/* Internal names may be missing, or repeat after linking. */
static const char *internal_name(struct context *ctx, const char *kind, uint32_t id)
{
    struct text name = text_new(&ctx->module);

    text_put(&name, kind);
    text_put_unsigned(&name, id);
    return text_string(&name);
}

static uint32_t add_symbol(struct context *ctx, struct zebin_module *zebin,
                           struct zebin_symbol symbol)
{
    vector_push(&ctx->module, &zebin->symbols, symbol);
    return zebin->symbols.count - 1;
}

static uint32_t define_variable(struct context *ctx, const struct ir_global *global,
                                ir_global_id id, struct zebin_module *zebin)
{
    const bool is_named = global->name && (global->is_exported || global->is_imported);
    struct zebin_symbol symbol = {.name = is_named ? global->name
                                                   : internal_name(ctx, "__spvgen_variable_", id)};

    if (has_storage(global)) {
        struct zebin_data_section *section = &zebin->data[section_of(global)];
        /* LLVM's translator fills memory by copying from an array of bytes, and claims the target's
         * alignment for both. */
        const uint32_t alignment =
            max_u32(global->alignment,
                    global->size_bytes >= BLOCK_READ_BYTES ? BLOCK_READ_BYTES : COPY_UNIT_BYTES);
        uint64_t offset = align_u64(section->size_bytes, alignment);

        if (ir_stays_in_page(global) && offset % IR_PAGE_BYTES + global->size_bytes > IR_PAGE_BYTES)
            offset = align_u64(offset, IR_PAGE_BYTES);
        if (offset + global->size_bytes > MAX_SECTION_BYTES)
            fail(ctx, FAILURE_LIMIT, "program-scope variables take more than %d bytes",
                 MAX_SECTION_BYTES);
        symbol.kind = ZEBIN_SYMBOL_DATA;
        symbol.home = section_of(global);
        symbol.offset = (uint32_t)offset;
        symbol.size_bytes = global->size_bytes;
        if (is_named && ctx->options.export_globals)
            symbol.host_name = global->name;
        if (is_named && global->host_name)
            symbol.host_name = global->host_name;
        section->size_bytes = symbol.offset + symbol.size_bytes;
        section->alignment = max_u32(section->alignment, max_u32(alignment, BLOCK_READ_BYTES));
    }
    return add_symbol(ctx, zebin, symbol);
}

/* OpenCL's driver ignores the table of host names, and looks among the symbols. */
static void add_host_aliases(struct context *ctx, struct zebin_module *zebin)
{
    for (uint32_t i = 0, count = zebin->symbols.count; i < count; i++) {
        struct zebin_symbol alias = zebin->symbols.items[i];

        if (!alias.host_name || strcmp(alias.host_name, alias.name) == 0)
            continue;
        alias.name = alias.host_name;
        alias.host_name = NULL;
        add_symbol(ctx, zebin, alias);
    }
}

static uint32_t declare_function(struct context *ctx, const struct ir_func *func, ir_func_id id,
                                 struct zebin_module *zebin)
{
    const uint32_t named = IR_FUNC_EXPORTED | IR_FUNC_DECLARATION;

    if (!func || func->kernel || !(func->flags & (named | IR_FUNC_ADDRESS_TAKEN)))
        return IR_NO_INDEX;
    const bool is_linked = func->flags & named && func->name;

    return add_symbol(
        ctx, zebin,
        (struct zebin_symbol){.name = is_linked ? func->name
                                                : internal_name(ctx, "__spvgen_function_", id),
                              .is_linked = is_linked});
}

static const char *const reports[GEN_STOP_COUNT] = {
    [GEN_STACK_OVERFLOW] = "spvgen: stack overflow: calls nest too deeply. The kernel was stopped, "
                           "and its results are incomplete.\n",
    [GEN_FOREIGN_POINTER] =
        "spvgen: a function pointer is invalid, or its function was compiled for another sub-group "
        "size, for another register file or by another compiler. The kernel was stopped, and its "
        "results are incomplete.\n"};

static bool has_stack_calls(const struct ir_module *module)
{
    for (ir_func_id id = 0; id < module->funcs.count; id++) {
        if (module->funcs.items[id] && ir_func_needs_stack(module->funcs.items[id]))
            return true;
    }
    return false;
}

static uint32_t define_report(struct context *ctx, struct zebin_module *zebin, enum gen_stop reason)
{
    struct zebin_data_section *section = &zebin->data[ZEBIN_STRINGS];
    const struct zebin_symbol symbol = {.name = internal_name(ctx, "__spvgen_report_", reason),
                                        .kind = ZEBIN_SYMBOL_DATA,
                                        .home = ZEBIN_STRINGS,
                                        .offset = section->size_bytes,
                                        .size_bytes = (uint32_t)strlen(reports[reason]) + 1};

    section->size_bytes += symbol.size_bytes;
    return add_symbol(ctx, zebin, symbol);
}

static void initialise(struct context *ctx, const struct ir_global *global,
                       const struct gen_symbols *symbols, const struct zebin_symbol *symbol,
                       struct zebin_data_section *section, uint8_t *bytes)
{
    if (global->initialiser)
        memcpy(bytes + symbol->offset, global->initialiser, global->size_bytes);
    for (uint32_t i = 0; i < global->relocations.count; i++) {
        const struct ir_relocation *relocation = &global->relocations.items[i];
        const uint32_t target = relocation->is_function ? symbols->of_funcs[relocation->target]
                                                        : symbols->of_globals[relocation->target];

        ensure(ctx, target != IR_NO_INDEX);
        vector_push(
            &ctx->module, &section->relocations,
            (struct gen_relocation){symbol->offset + relocation->offset_bytes, target,
                                    relocation->is_short ? GEN_RELOCATE_LOW : GEN_RELOCATE_ADDRESS,
                                    relocation->addend});
    }
}

struct gen_symbols gen_define_symbols(struct context *ctx, const struct ir_module *module,
                                      struct zebin_module *zebin)
{
    struct gen_symbols symbols = {
        .of_globals = arena_raw_array(&ctx->module, uint32_t, module->globals.count),
        .of_funcs = arena_raw_array(&ctx->module, uint32_t, module->funcs.count),
        .func_count = module->funcs.count};
    const enum gen_stop reports_end = has_stack_calls(module) ? GEN_STOP_COUNT : GEN_FIRST_REPORTED;
    uint8_t *bytes[ZEBIN_DATA_COUNT];

    for (ir_global_id id = 0; id < module->globals.count; id++) {
        const struct ir_global *global = &module->globals.items[id];

        symbols.of_globals[id] = has_storage(global) || global->is_imported
                                     ? define_variable(ctx, global, id, zebin)
                                     : IR_NO_INDEX;
    }
    for (ir_func_id id = 0; id < module->funcs.count; id++)
        symbols.of_funcs[id] = declare_function(ctx, module->funcs.items[id], id, zebin);
    add_host_aliases(ctx, zebin);
    for (enum gen_stop reason = GEN_FIRST_REPORTED; reason < reports_end; reason++)
        symbols.of_reports[reason] = define_report(ctx, zebin, reason);
    for (uint32_t i = 0; i < ZEBIN_DATA_COUNT; i++)
        zebin->data[i].bytes = bytes[i] =
            arena_array(&ctx->module, uint8_t, zebin->data[i].size_bytes);
    for (ir_global_id id = 0; id < module->globals.count; id++) {
        const struct ir_global *global = &module->globals.items[id];

        if (has_storage(global))
            initialise(ctx, global, &symbols, &zebin->symbols.items[symbols.of_globals[id]],
                       &zebin->data[section_of(global)], bytes[section_of(global)]);
    }
    for (enum gen_stop reason = GEN_FIRST_REPORTED; reason < reports_end; reason++) {
        const struct zebin_symbol *symbol = &zebin->symbols.items[symbols.of_reports[reason]];

        memcpy(bytes[ZEBIN_STRINGS] + symbol->offset, reports[reason], symbol->size_bytes);
    }
    return symbols;
}

/* A name has room for the build, and a pointer only for a revision, which goes up with each release
 * that changes the convention. Bit 0 stays clear: C++ marks virtual members with it. */
void gen_state_convention(struct context *ctx, struct gen_symbols *symbols,
                          struct zebin_module *zebin, uint32_t width, const char *build_id)
{
    enum { REVISION = 0 };
    const struct target *target = ctx->target;
    const bool is_large =
        ctx->options.grf_mode == GRF_LARGE && target_grf_mode(target, MAX_GRF_COUNT);
    struct text suffix = text_new(&ctx->module);

    text_format(&suffix, ".simd%u.grf%u.spvgen_%.8s", width,
                is_large ? MAX_GRF_COUNT : target->family->grf_count, build_id);
    zebin->link_suffix = text_string(&suffix);
    zebin->pointer_tag = symbols->pointer_tag =
        REVISION << 4 | (uint32_t)is_large << 3 | (lowest_bit(width / 4) & 3) << 1;
}

const uint32_t *gen_name_functions(struct context *ctx, const struct ir_unit *unit,
                                   const struct gen_symbols *symbols, struct zebin_module *zebin)
{
    uint32_t *found = arena_raw_array(&ctx->kernel, uint32_t, unit->func_count);

    for (uint32_t i = 0; i < unit->func_count; i++) {
        const ir_func_id id = unit->ids[i];

        found[i] = id < symbols->func_count ? symbols->of_funcs[id] : IR_NO_INDEX;
        if (found[i] == IR_NO_INDEX)
            found[i] = add_symbol(
                ctx, zebin,
                (struct zebin_symbol){.name = internal_name(ctx, "__spvgen_function_", id)});
    }
    return found;
}

static void define_function(struct context *ctx, struct zebin_module *zebin, uint32_t symbol,
                            struct zebin_function function)
{
    zebin->symbols.items[symbol].kind = ZEBIN_SYMBOL_FUNCTION;
    zebin->symbols.items[symbol].home = zebin->functions.count;
    function.is_linked = zebin->symbols.items[symbol].is_linked;
    vector_push(&ctx->module, &zebin->functions, function);
}

/* Debian 12's driver refuses functions whose relocations form a cycle. So a reference that is not
 * to an earlier function goes to an alias: an empty function at the same address. */
void gen_define_functions(struct context *ctx, struct zebin_module *zebin,
                          struct zebin_function *functions, const uint32_t *symbols, uint32_t count)
{
    uint32_t *positions = arena_array(&ctx->scratch, uint32_t, zebin->symbols.count); /* from 1 */
    uint32_t *aliases = arena_array(&ctx->scratch, uint32_t, count + 1);
    bool has_barrier = false;

    for (uint32_t i = 0; i < count; i++) {
        positions[symbols[i]] = i + 1;
        has_barrier |= functions[i].has_barrier;
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t r = 0; r < functions[i].binary.relocations.count; r++) {
            uint32_t *symbol = &functions[i].binary.relocations.items[r].symbol;
            const uint32_t position = positions[*symbol];

            if (position <= i)
                continue;
            if (!aliases[position])
                aliases[position] = add_symbol(
                    ctx, zebin,
                    (struct zebin_symbol){.name = internal_name(ctx, "__spvgen_alias_", position)});
            *symbol = aliases[position];
        }
        if (aliases[i + 1])
            define_function(
                ctx, zebin, aliases[i + 1],
                (struct zebin_function){.name = zebin->symbols.items[aliases[i + 1]].name,
                                        .simd_width = functions[i].simd_width,
                                        .grf_count = functions[i].grf_count,
                                        .has_barrier = has_barrier});
        define_function(ctx, zebin, symbols[i], functions[i]);
    }
}
