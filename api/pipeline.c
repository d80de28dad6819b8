/* Runs the pass table on a module and then on each of its units. */
#include "api/passes.h"
#include "api/threads.h"
#include "builtins/builtins.h"
#include "frontend_spirv/reader.h"
#include "ir/machine/text.h"
#include "ir/text/text.h"
#include "ir/text/verify.h"
#include "ir/unit.h"
#include "opt/module/call_graph.h"
#include "opt/module/limits.h"
#include "opt/passes.h"
#include "regalloc/regalloc.h"

struct runner {
    const struct request *request;
    struct outcome *outcome;
    struct ir_module *module;
    struct backend *backend;
    uint8_t name_indices[MAX_PASSES]; /* per row; filled in only if the request names passes */
    uint32_t first_unit_row;
    uint64_t last_time;
};

struct unit_job {
    struct runner *runner;
    const ir_func_id *roots;
    uint32_t root_count;
};

static bool is_named(const struct runner *runner, pass_set set, uint32_t row)
{
    return set >> runner->name_indices[row] & 1;
}

static void restart_clock(struct context *ctx, struct runner *runner)
{
    if (runner->request->read_clock)
        runner->last_time = runner->request->read_clock(ctx->user);
}

static void charge_time(struct context *ctx, struct runner *runner, uint32_t row)
{
    const uint64_t start = runner->last_time;

    if (!runner->request->read_clock)
        return;
    restart_clock(ctx, runner);
    runner->outcome->pass_times.items[runner->name_indices[row]].nanoseconds +=
        runner->last_time - start;
}

static void name_passes(struct context *ctx, struct runner *runner)
{
    const struct request *request = runner->request;

    if (!request->dumped && !request->disabled && !request->read_clock)
        return;
    for (uint32_t row = 0; pass_at(row); row++) {
        runner->name_indices[row] = (uint8_t)pass_name_index(row);
        if (request->read_clock && runner->name_indices[row] == runner->outcome->pass_times.count)
            vector_push(&ctx->module, &runner->outcome->pass_times,
                        (spvgen_pass_time){pass_at(row)->name, 0});
    }
}

static void add_dump(struct context *ctx, const struct runner *runner, uint32_t row,
                     const struct text *text)
{
    const spvgen_dump dump = {pass_at(row)->name, ctx->where.kernel, text_string(text)};

    vector_push(&ctx->module, &runner->outcome->dumps, dump);
}

static void verify(struct context *ctx, const struct runner *runner, uint32_t row,
                   const struct ir_func *func)
{
    const char *fault = ctx->options.verify && func ? ir_verify(ctx, runner->module, func) : NULL;

    if (ctx->options.verify && !fault && (pass_at(row)->leaves & FACT_MACHINE_READY))
        fault = ir_verify_machine_ready(ctx, func);
    if (fault)
        fail(ctx, FAILURE_INTERNAL, "after pass %s: %s", pass_at(row)->name, fault);
}

/* Dumps and checks do not count as the next pass's time. */
static void end_pass(struct context *ctx, struct runner *runner)
{
    arena_reset(&ctx->scratch);
    check_cancelled(ctx);
    if (ctx->options.verify || runner->request->dumped)
        restart_clock(ctx, runner);
}

static void end_module_pass(struct context *ctx, struct runner *runner, uint32_t row)
{
    charge_time(ctx, runner, row);
    if (is_named(runner, runner->request->dumped, row)) {
        struct text text = text_new(&ctx->module);

        ir_print_module(&text, runner->module);
        add_dump(ctx, runner, row, &text);
    }
    for (ir_func_id id = 0; ctx->options.verify && id < runner->module->funcs.count; id++)
        verify(ctx, runner, row, runner->module->funcs.items[id]);
    end_pass(ctx, runner);
}

static void run_on_function(struct context *ctx, const struct runner *runner, uint32_t row,
                            struct ir_func *func)
{
    const struct pass *pass = pass_at(row);

    if (is_named(runner, runner->request->disabled, row) ||
        ((pass->flags & PASS_OPTIMISES) && !opt_may_optimise(ctx, func)))
        return;
    pass->on_function(ctx, runner->module, func);
    arena_reset(&ctx->scratch);
}

/* Returns the first row after the stage. */
static uint32_t run_function_stage(struct context *ctx, struct runner *runner, uint32_t first)
{
    struct ir_module *module = runner->module;
    const index_vector order =
        opt_order_calls(&ctx->kernel, module->funcs.items, module->funcs.count, NULL).positions;
    uint32_t end = first;

    while (pass_at(end)->stage == STAGE_FUNCTION)
        end++;

    struct text *dumps = arena_array(&ctx->kernel, struct text, end);

    for (uint32_t i = 0; i < order.count; i++) {
        struct ir_func *func = module->funcs.items[order.items[i]];

        ctx->where.word_offset = func->word_offset;
        for (uint32_t row = first; row < end && !(func->flags & IR_FUNC_DECLARATION); row++) {
            run_on_function(ctx, runner, row, func);
            charge_time(ctx, runner, row);
            dumps[row].arena = &ctx->module;
            if (is_named(runner, runner->request->dumped, row))
                ir_print_func(&dumps[row], module, order.items[i], func);
            verify(ctx, runner, row, func);
            end_pass(ctx, runner);
        }
    }
    ctx->where = (struct location){0};
    for (uint32_t row = first; row < end; row++) {
        if (dumps[row].length > 0)
            add_dump(ctx, runner, row, &dumps[row]);
    }
    return end;
}

static struct spirv_device device_for_reader(const struct context *ctx)
{
    const struct target *target = ctx->target;
    const struct target_family *family = target->family;
    const struct target_part_masks parts = family->part_masks;

    return (struct spirv_device){target->name,
                                 family->has_dpas ? family->min_simd : 0,
                                 family->has_2d_blocks,
                                 family->grf_bytes,
                                 family->has_fp64,
                                 ir_has_32_bit_addresses(ctx),
                                 {parts.slice, parts.dual_subslice, parts.subslice}};
}

static void read_modules(struct context *ctx, struct runner *runner)
{
    const struct request *request = runner->request;

    runner->module = spirv_read(ctx, builtin_maths(), device_for_reader(ctx), request->modules,
                                request->module_count);
    ctx->where = (struct location){0};
    arena_reset(&ctx->kernel);
}

static void run_module_passes(struct context *ctx, struct runner *runner)
{
    uint32_t row = 0;

    while (pass_at(row)->stage < STAGE_UNIT) {
        if (pass_at(row)->stage == STAGE_FUNCTION) {
            row = run_function_stage(ctx, runner, row);
            continue;
        }
        if (pass_at(row)->stage == STAGE_READ)
            read_modules(ctx, runner);
        else if (!is_named(runner, runner->request->disabled, row))
            pass_at(row)->on_module(ctx, runner->module);
        end_module_pass(ctx, runner, row++);
    }
    runner->first_unit_row = row;
}

static void run_unit_pass(struct context *ctx, struct runner *runner, uint32_t row,
                          struct ir_unit *unit)
{
    const struct pass *pass = pass_at(row);
    struct text text = text_new(&ctx->module);

    for (uint32_t i = 0; pass->on_function && i < unit->func_count; i++)
        run_on_function(ctx, runner, row, unit->funcs[i]);
    if (pass->on_unit && !is_named(runner, runner->request->disabled, row))
        pass->on_unit(ctx, unit);
    charge_time(ctx, runner, row);
    if (is_named(runner, runner->request->dumped, row)) {
        for (uint32_t i = 0; i < unit->func_count; i++)
            ir_print_func(&text, runner->module, unit->ids[i], unit->funcs[i]);
        add_dump(ctx, runner, row, &text);
    }
    for (uint32_t i = 0; i < unit->func_count; i++)
        verify(ctx, runner, row, unit->funcs[i]);
    end_pass(ctx, runner);
}

static void run_backend_pass(struct context *ctx, struct runner *runner, uint32_t row)
{
    const struct pass *pass = pass_at(row);
    struct text text = text_new(&ctx->module);

    if (!is_named(runner, runner->request->disabled, row) &&
        !((pass->flags & PASS_OPTIMISES) && ctx->options.no_optimise))
        pass_run_in_backend(ctx, pass, runner->backend);
    charge_time(ctx, runner, row);
    if (is_named(runner, runner->request->dumped, row)) {
        backend_print(runner->backend, &text);
        add_dump(ctx, runner, row, &text);
    }
    const struct mir_unit *mir = ctx->options.verify ? backend_mir(runner->backend) : NULL;
    const char *fault = mir ? mir_verify(ctx, mir) : NULL;

    if (fault)
        fail(ctx, FAILURE_INTERNAL, "after pass %s: %s", pass->name, fault);
    if (mir && mir->stage == MIR_SEQUENCED)
        regalloc_check(ctx, mir);
    end_pass(ctx, runner);
}

static void compile_unit(struct context *ctx, void *data)
{
    const struct unit_job *job = data;
    struct runner *runner = job->runner;
    struct ir_unit *unit = arena_new(&ctx->kernel, struct ir_unit);
    uint32_t row = runner->first_unit_row;

    opt_gather_unit(ctx, runner->module, job->roots, job->root_count, unit);
    for (; pass_at(row)->stage == STAGE_UNIT; row++)
        run_unit_pass(ctx, runner, row, unit);
    backend_begin_unit(ctx, runner->backend, unit);
    for (; pass_at(row); row++)
        run_backend_pass(ctx, runner, row);
}

static void compile_kernel(struct context *ctx, struct runner *runner, ir_func_id id)
{
    const struct ir_func *func = runner->module->funcs.items[id];
    struct unit_job job = {runner, &id, 1};

    arena_reset(&ctx->kernel);
    ctx->where = (struct location){.kernel = func->name, .word_offset = func->word_offset};
    if (!ctx->options.keep_going) {
        compile_unit(ctx, &job);
        return;
    }

    const enum failure failure = context_try(ctx, compile_unit, &job);

    if (failure == FAILURE_NONE)
        return;
    if (failure > FAILURE_LIMIT)
        fail(ctx, failure, "%s", ctx->message);

    const struct ir_refusal refusal = {
        failure, arena_string(&ctx->module, ctx->message, strlen(ctx->message)), ctx->where};

    vector_push(&ctx->module, &runner->module->refusals, refusal);
}

struct kernel_list {
    struct runner *runner;
    index_vector ids;
};

/* Units import helpers into the module, so each thread has its own list of functions. */
static struct runner *fork_runner(struct context *ctx, const struct runner *runner)
{
    struct runner *fork = arena_copy(&ctx->module, runner, sizeof *runner);

    fork->module = builtin_fork_module(ctx, runner->module);
    fork->backend = backend_fork(ctx, runner->backend, fork->module);
    return fork;
}

static const void *compile_ahead(struct context *ctx, const void *shared, void **thread_state,
                                 uint32_t task)
{
    const struct kernel_list *kernels = shared;

    if (!*thread_state)
        *thread_state = fork_runner(ctx, kernels->runner);
    struct runner *runner = *thread_state;
    ctx->options.keep_going = false;
    compile_kernel(ctx, runner, kernels->ids.items[task]);
    return backend_last_kernel(ctx, runner->backend);
}

static void compile_kernels(struct context *ctx, const struct kernel_list *kernels)
{
    const struct request *request = kernels->runner->request;
    const uint32_t thread_count = min_u32(request->thread_count, kernels->ids.count);
    const struct finished_task *tasks = NULL;

    if (thread_count > 1 && !request->dumped && !request->read_clock)
        tasks = run_on_threads(ctx, thread_count, kernels->ids.count, compile_ahead, kernels);
    for (uint32_t i = 0; i < kernels->ids.count; i++) {
        const struct compiled_unit *compiled = tasks ? adopt_task(ctx, tasks, i) : NULL;

        if (compiled)
            backend_record_kernel(ctx, kernels->runner->backend, compiled);
        else
            compile_kernel(ctx, kernels->runner, kernels->ids.items[i]);
    }
}

static void compile_units(struct context *ctx, struct runner *runner)
{
    struct kernel_list kernels = {.runner = runner};
    index_vector externals = {0};

    for (ir_func_id id = 0; id < runner->module->funcs.count; id++) {
        const struct ir_func *func = runner->module->funcs.items[id];

        if (func && func->kernel)
            vector_push(&ctx->module, &kernels.ids, id);
        else if (func && opt_is_external(ctx, func))
            vector_push(&ctx->module, &externals, id);
    }
    opt_limit_kernels(ctx, runner->module, kernels.ids);
    compile_kernels(ctx, &kernels);
    arena_reset(&ctx->kernel);
    ctx->where = (struct location){0};
    if (externals.count > 0)
        compile_unit(ctx, &(struct unit_job){runner, externals.items, externals.count});
}

void pipeline_run(struct context *ctx, const struct request *request, struct outcome *outcome)
{
    struct runner runner = {.request = request, .outcome = outcome};

    if (ctx->options.verify)
        pass_verify_table(ctx);
    name_passes(ctx, &runner);
    restart_clock(ctx, &runner);
    run_module_passes(ctx, &runner);
    runner.backend = backend_begin_module(ctx, runner.module, spvgen_build_id(), outcome);
    compile_units(ctx, &runner);
    ctx->where = (struct location){0};
    /* A runtime rebuilds from one module and the options: it would lose the rest, or constants. */
    const bool embeds = ctx->options.embed_module && request->module_count == 1 &&
                        ctx->options.spec_constant_count == 0;

    backend_finish_module(ctx, runner.backend, embeds ? request->modules->bytes : NULL,
                          embeds ? request->modules->size_bytes : 0);
    for (uint32_t i = 0; i < runner.module->refusals.count; i++) {
        ctx->where = runner.module->refusals.items[i].where;
        warn(ctx, "left out: %s", runner.module->refusals.items[i].message);
    }
}
