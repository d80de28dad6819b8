#include "tests/support/passes.h"

#include "api/passes.h"
#include "ir/text/text.h"
#include "ir/text/verify.h"
#include "opt/module/call_graph.h"
#include "opt/passes.h"
#include "target/target.h"

struct job {
    const char *passes, *input;
    struct ir_module *module;
    struct ir_unit unit;
    struct text output;
};

int open_context(void **state)
{
    struct context *ctx = *state = test_malloc(sizeof *ctx);

    context_init(ctx, target_find("tgllp"));
    ctx->want_statistics = true;
    return 0;
}

int close_context(void **state)
{
    context_release(*state);
    test_free(*state);
    return 0;
}

static const struct pass *find_pass(const char *name, size_t length)
{
    static const struct pass simplify = {"simplify", STAGE_FUNCTION, 0,
                                         .on_function = opt_simplify};

    for (uint32_t row = 0; pass_at(row); row++) {
        if (strlen(pass_at(row)->name) == length && memcmp(pass_at(row)->name, name, length) == 0)
            return pass_at(row);
    }
    assert_memory_equal(name, simplify.name, length);
    return &simplify;
}

static void gather_first_unit(struct context *ctx, struct job *job)
{
    index_vector externals = {0};

    for (ir_func_id id = 0; id < job->module->funcs.count; id++) {
        const struct ir_func *func = job->module->funcs.items[id];

        if (func && func->kernel) {
            opt_gather_unit(ctx, job->module, &id, 1, &job->unit);
            return;
        }
        if (func && opt_is_external(ctx, func))
            vector_push(&ctx->module, &externals, id);
    }
    opt_gather_unit(ctx, job->module, externals.items, externals.count, &job->unit);
}

static void verify(struct context *ctx, const struct job *job, const struct pass *pass,
                   const struct ir_func *func)
{
    const char *fault = func ? ir_verify(ctx, job->module, func) : NULL;

    if (fault)
        fail(ctx, FAILURE_INTERNAL, "after %s: %s", pass->name, fault);
}

static void run_pass(struct context *ctx, struct job *job, const struct pass *pass)
{
    struct ir_module *module = job->module;

    if (pass->stage == STAGE_UNIT && !job->unit.module)
        gather_first_unit(ctx, job);
    if (pass->on_unit) {
        pass->on_unit(ctx, &job->unit);
    } else if (pass->on_function && job->unit.module) {
        for (uint32_t i = 0; i < job->unit.func_count; i++)
            pass->on_function(ctx, module, job->unit.funcs[i]);
    } else {
        pass_run_on_module(ctx, pass, module);
    }
    for (ir_func_id id = 0; id < module->funcs.count; id++)
        verify(ctx, job, pass, module->funcs.items[id]);
    for (uint32_t i = 0; i < job->unit.func_count; i++)
        verify(ctx, job, pass, job->unit.funcs[i]);
}

static void keep_only_unit(struct context *ctx, const struct job *job)
{
    struct ir_module *module = job->module;
    struct ir_func **all = module->funcs.items;

    module->funcs.items = arena_array(&ctx->module, struct ir_func *, module->funcs.count);
    for (ir_func_id id = 0; id < module->funcs.count; id++) {
        if (all[id] && all[id]->flags & IR_FUNC_DECLARATION)
            module->funcs.items[id] = all[id];
    }
    for (uint32_t i = 0; i < job->unit.func_count; i++)
        module->funcs.items[job->unit.ids[i]] = job->unit.funcs[i];
}

static void run_job(struct context *ctx, void *data)
{
    struct job *job = data;

    job->module = ir_parse(ctx, job->input, strlen(job->input));
    job->module->copy_budget = UINT32_MAX;
    for (const char *name = job->passes; *name; name += strspn(name, " ")) {
        const size_t length = strcspn(name, " ");

        run_pass(ctx, job, find_pass(name, length));
        name += length;
    }
    if (job->unit.module)
        keep_only_unit(ctx, job);
    job->output = text_new(&ctx->module);
    ir_print_module(&job->output, job->module);
}

const char *run_passes(void **state, const char *passes, const char *input)
{
    struct context *ctx = *state;
    struct job job = {.passes = passes, .input = input};

    if (context_try(ctx, run_job, &job) != FAILURE_NONE)
        assert_string_equal(ctx->message, "");
    return text_string(&job.output);
}

/* Without the variables, and without the ids after names. */
static const char *comparable(void **state, const char *module)
{
    struct text plain = text_new(&((struct context *)*state)->module);
    const char *at = run_passes(state, "", module);

    while (strncmp(at, "variable", strlen("variable")) == 0)
        at = strchr(at, '\n') + 1;
    while (*at) {
        if (*at == '.')
            at += strspn(at, ".0123456789v");
        else
            text_append(&plain, at++, 1);
    }
    return text_string(&plain);
}

void expect_passes(void **state, const char *passes, const char *input, const char *expected)
{
    const char *result = comparable(state, run_passes(state, passes, input));

    assert_string_equal(result, comparable(state, run_passes(state, "", expected)));
}

void expect_unchanged(void **state, const char *passes, const char *input)
{
    expect_passes(state, passes, input, input);
}

void expect_refusal(void **state, const char *passes, const char *input, enum failure failure,
                    const char *words)
{
    struct context *ctx = *state;

    assert_int_equal(context_try(ctx, run_job, &(struct job){.passes = passes, .input = input}),
                     failure);
    if (!strstr(ctx->message, words))
        assert_string_equal(ctx->message, words);
}

uint32_t count_matches(const char *text, const char *part)
{
    uint32_t count = 0;

    /* Under AddressSanitizer each strstr would measure all the rest of the text. */
    for (const char *at = text; *at; at++)
        count += *at == *part && strncmp(at, part, strlen(part)) == 0;
    return count;
}

uint64_t statistic(void **state, const char *name)
{
    const struct context *ctx = *state;

    for (uint32_t i = 0; i < ctx->statistics.count; i++) {
        if (strcmp(ctx->statistics.items[i].name, name) == 0)
            return ctx->statistics.items[i].value;
    }
    assert_string_equal(name, "a statistic that was counted");
    return 0;
}
