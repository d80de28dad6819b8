/* Reads the roots, and then whatever they reach, from a work list. */
#include "frontend_spirv/esimd/esimd.h"

struct spirv_program *spirv_open_program(struct context *ctx, struct ir_maths maths,
                                         const struct spirv_input *inputs, uint32_t input_count)
{
    struct spirv_program *program = arena_new(&ctx->kernel, struct spirv_program);
    uint8_t wide_spaces = 0;
    int64_t ids_left = SPIRV_MAX_ID_BOUND;

    *program = (struct spirv_program){
        .ctx = ctx,
        .ir = arena_new(&ctx->module, struct ir_module),
        .modules = arena_array(&ctx->kernel, struct spirv_module, input_count),
        .module_count = input_count,
        .maths = maths,
        .current_task = IR_NO_INDEX,
        .steps_left = SPIRV_BASE_STEPS,
        .may_contract = true,
        .shared_strings.arena = &ctx->kernel,
    };
    vector_push(&ctx->module, &program->ir->lines, (struct ir_source_line){0});
    for (uint32_t i = 0; i < input_count; i++) {
        struct spirv_module *module = &program->modules[i];

        check_cancelled(ctx);
        module->program = program;
        spirv_index_module(module, ctx, &inputs[i], input_count > 1);
        program->steps_left += (int64_t)SPIRV_STEPS_PER_WORD * module->word_count;
        wide_spaces |= module->wide_spaces;
        program->has_variable_arrays |= module->has_variable_arrays;
        /* Each id takes memory, whether it is defined or not. */
        ids_left += (int64_t)module->word_count - module->id_bound;
        if (ids_left < 0)
            spirv_over_limit(module,
                             "the id bounds are together above the limit of %u plus one per word",
                             SPIRV_MAX_ID_BOUND);
    }
    spirv_link(ctx, program->modules, input_count);
    for (uint32_t i = 0; i < input_count; i++)
        program->modules[i].wide_spaces = wide_spaces;
    ctx->where.word_offset = 0;
    return program;
}

static void add_kernel(struct spirv_module *module, const struct spirv_entry_point *entry,
                       struct spirv_names *kernels)
{
    struct spirv_program *program = module->program;
    struct context *ctx = module->ctx;
    struct spirv_symbol *function = spirv_function_symbol(module, entry->function_id);
    struct spirv_symbol *body = spirv_kernel_body(module, entry);
    void **earlier = spirv_name_slot(kernels, entry->name);

    spirv_visit(module, entry->offset);
    function->is_kernel_body = body->is_kernel_body = true;
    if (*earlier && body->linkage == LINKAGE_ONCE)
        return;
    if (*earlier)
        spirv_invalid(module, "the kernel %s is defined more than once", entry->name);
    *earlier = function;
    program->may_contract &= spirv_may_contract(function);

    struct ir_func *func = ir_func_new(&ctx->module, spirv_keep_string(ctx, entry->name));

    spirv_add_task(program, (struct spirv_task){
                                .kind = TASK_KERNEL,
                                .module = module,
                                .ir_index = ir_module_add_func(ctx, program->ir, func),
                                .kernel = func->name,
                                .entry = entry,
                                .is_root = true,
                            });
}

static bool is_wanted_unused(struct spirv_symbol *symbol)
{
    const struct spirv_module *module = symbol->module;
    const struct options *options = &module->ctx->options;

    if (!symbol->has_body || symbol->linkage == LINKAGE_IMPORT || symbol->is_builtin)
        return false;
    if (!symbol->is_function)
        return spirv_is_exported(symbol) &&
               module->words[symbol->offset + 3] != SpvStorageClassWorkgroup &&
               module->words[symbol->offset + 3] != SpvStorageClassFunction;
    if (!symbol->link_name || symbol->is_kernel_body)
        return false;
    return (options->library && !spirv_is_intrinsic(symbol)) ||
           (options->keep_stack_call_linkage &&
            module->ids[symbol->id].decorations & DECORATED_REFERENCED_INDIRECTLY);
}

static void add_roots(struct spirv_program *program)
{
    struct spirv_names kernels = {.arena = &program->ctx->kernel};

    for (uint32_t m = 0; m < program->module_count; m++) {
        struct spirv_module *module = &program->modules[m];

        for (uint32_t i = 0; i < module->entry_points.count; i++)
            add_kernel(module, &module->entry_points.items[i], &kernels);
    }
    for (uint32_t m = 0; m < program->module_count; m++) {
        struct spirv_module *module = &program->modules[m];

        for (uint32_t i = 0; i < module->symbols.count; i++) {
            struct spirv_symbol *symbol = &module->symbols.items[i];

            if (!is_wanted_unused(symbol))
                continue;
            spirv_visit(module, symbol->offset);
            if (symbol->is_function)
                spirv_reach_function(symbol);
            else
                spirv_reach_variable(symbol);
        }
    }
}

static void run_task(struct context *ctx, void *data)
{
    struct spirv_program *program = data;
    const struct spirv_task task = program->tasks.items[program->current_task];

    ctx->where = (struct location){.kernel = task.kernel};
    switch (task.kind) {
    case TASK_KERNEL:
        spirv_read_kernel(task.module, task.entry, program->ir->funcs.items[task.ir_index],
                          (index_vector){0});
        break;
    case TASK_FUNCTION:
        if (spirv_task_symbol(&task)->has_body)
            spirv_read_function(spirv_task_symbol(&task), task.environment,
                                program->ir->funcs.items[task.ir_index]);
        break;
    case TASK_VARIABLE: {
        const struct spirv_inst inst = spirv_visit(task.module, spirv_task_symbol(&task)->offset);
        const uint32_t initialiser = spirv_decode_variable(task.module, inst).initialiser;

        if (initialiser)
            spirv_read_initialiser(task.module, task.ir_index, initialiser);
        break;
    }
    case TASK_CONSTANT: spirv_read_initialiser(task.module, task.ir_index, task.id); break;
    }
}

static void try_task(struct spirv_program *program)
{
    struct context *ctx = program->ctx;
    const enum failure failure = context_try(ctx, run_task, program);

    if (failure == FAILURE_NONE)
        return;
    if (failure != FAILURE_INVALID && failure != FAILURE_UNSUPPORTED && failure != FAILURE_LIMIT)
        fail(ctx, failure, "%s", ctx->message);
    struct ir_refusal *refusal = arena_new(&ctx->kernel, struct ir_refusal);

    *refusal = (struct ir_refusal){failure, spirv_keep_string(ctx, ctx->message), ctx->where};
    program->tasks.items[program->current_task].refusal = refusal;
}

static void run_tasks(struct spirv_program *program, bool is_only_code)
{
    struct context *ctx = program->ctx;

    for (uint32_t i = 0; i < program->tasks.count; i++) {
        const struct spirv_task *task = &program->tasks.items[i];

        if (is_only_code && (task->refusal || task->kind > TASK_FUNCTION))
            continue;
        check_cancelled(ctx);
        arena_reset(&ctx->scratch);
        program->current_task = i;
        if (ctx->options.keep_going)
            try_task(program);
        else
            run_task(ctx, program);
    }
}

static void spread_refusals(struct spirv_program *program)
{
    struct spirv_task *tasks = program->tasks.items;
    index_vector pending = {0};

    for (uint32_t i = 0; i < program->tasks.count; i++) {
        if (tasks[i].refusal)
            vector_push(&program->ctx->scratch, &pending, i);
    }
    while (pending.count > 0) {
        const struct spirv_task *refused = &tasks[vector_pop(&pending)];

        for (uint32_t i = 0; i < refused->users.count; i++) {
            if (tasks[refused->users.items[i]].refusal)
                continue;
            tasks[refused->users.items[i]].refusal = refused->refusal;
            vector_push(&program->ctx->scratch, &pending, refused->users.items[i]);
        }
    }
}

static void leave_out(struct spirv_program *program, const struct spirv_task *task)
{
    struct context *ctx = program->ctx;
    struct ir_refusal refusal = *task->refusal;

    if (task->kind == TASK_KERNEL) {
        refusal.where.kernel = task->kernel;
        vector_push(&ctx->module, &program->ir->refusals, refusal);
    } else if (task->is_root) {
        ctx->where = refusal.where;
        fail(ctx, refusal.failure, "%s", refusal.message);
    }
    if (task->kind == TASK_KERNEL || task->kind == TASK_FUNCTION)
        program->ir->funcs.items[task->ir_index] = NULL;
    else
        program->ir->globals.items[task->ir_index].relocations.count = 0;
}

static void count_unreached_functions(const struct spirv_program *program)
{
    uint32_t count = 0;

    for (uint32_t m = 0; m < program->module_count; m++) {
        for (uint32_t i = 0; i < program->modules[m].symbols.count; i++) {
            const struct spirv_symbol *symbol = &program->modules[m].symbols.items[i];

            count += symbol->is_function && symbol->has_body && !symbol->task &&
                     !symbol->first_variant && !symbol->is_kernel_body;
        }
    }
    count_statistic(program->ctx, "unreachable functions not read", count);
}

static void check_pointer_size(const struct spirv_module *module)
{
    const struct spirv_program *program = module->program;

    if (module->is_32_bit && !program->device.has_32_bit_addresses)
        spirv_unsupported(
            module,
            "the module is 32-bit (Physical32), and addresses on %s are not; build it "
            "for spir64 or spirv64",
            program->device.name);
    if (module->is_32_bit != program->modules->is_32_bit)
        spirv_invalid(module, "32-bit and 64-bit modules cannot be linked");
}

struct ir_module *spirv_read(struct context *ctx, struct ir_maths maths, struct spirv_device device,
                             const struct spirv_input *inputs, uint32_t input_count)
{
    struct spirv_program *program = spirv_open_program(ctx, maths, inputs, input_count);

    program->device = device;
    for (uint32_t i = 0; i < input_count; i++) {
        check_pointer_size(&program->modules[i]);
        spirv_read_declarations(&program->modules[i]);
        if (ctx->options.debug_lines)
            spirv_read_source(&program->modules[i]);
    }
    const bool has_invocations = esimd_find_invocations(program);

    ctx->where.word_offset = 0;
    add_roots(program);
    run_tasks(program, false);
    /* Only now is it known which accesses may meet the address of a built-in variable, and which
     * callees of invoke_simd need all lanes. */
    if (program->escaped_classes || has_invocations)
        run_tasks(program, true);
    ctx->where = (struct location){0};
    spread_refusals(program);
    for (uint32_t i = 0; i < program->tasks.count; i++) {
        if (program->tasks.items[i].refusal)
            leave_out(program, &program->tasks.items[i]);
    }
    if (program->has_zeroed_variables)
        spirv_zero_local_variables(program);
    if (program->has_matrices)
        spirv_bind_matrix_widths(program);
    spirv_finish_printf(program);
    if (program->ir->source)
        spirv_finish_source(program);
    count_unreached_functions(program);
    return program->ir;
}
