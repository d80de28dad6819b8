#include "api/result.h"

#include <stdio.h>

#define DEFAULT_MEMORY_LIMIT_BYTES ((size_t)2 << 30)

spvgen_result *result_new(const spvgen_request *request)
{
    struct context setup;

    context_init(&setup, NULL);
    if (request->allocate && request->release) {
        setup.allocate = request->allocate;
        setup.release = request->release;
    }
    spvgen_result *result = setup.allocate(request->user, sizeof *result);
    if (!result)
        return NULL;
    *result = (spvgen_result){.log = ""};

    struct context *ctx = &result->ctx;
    context_init(ctx, NULL);
    ctx->allocate = setup.allocate;
    ctx->release = setup.release;
    ctx->is_cancelled = request->is_cancelled;
    ctx->user = request->user;
    ctx->memory_limit_bytes =
        request->memory_limit_bytes ? request->memory_limit_bytes : DEFAULT_MEMORY_LIMIT_BYTES;
    return result;
}

void spvgen_result_free(spvgen_result *result)
{
    if (!result)
        return;
    context_release(&result->ctx);
    result->ctx.release(result->ctx.user, result);
}

/* Names come from the module, and must not start a line of their own or steer a terminal. */
static void put_printable(struct text *log, const char *string)
{
    for (; *string; string++) {
        if ((unsigned char)*string < ' ' || *string == '\x7f')
            text_format(log, "\\x%02x", (unsigned)*string);
        else
            text_append(log, string, 1);
    }
}

static void log_diagnostic(struct text *log, const spvgen_result *result,
                           const spvgen_diagnostic *diagnostic)
{
    const char *origin = diagnostic->file ? diagnostic->file : result->module_name;

    if (origin) {
        put_printable(log, origin);
        if (diagnostic->file && diagnostic->line != 0)
            text_format(log, ":%u", diagnostic->line);
        text_put(log, ": ");
    }
    if (diagnostic->severity == SPVGEN_WARNING)
        text_put(log, "warning: ");
    else
        text_put(log, result->status == SPVGEN_INTERNAL_ERROR ? "internal error: " : "error: ");
    put_printable(log, diagnostic->message);
    if (diagnostic->kernel) {
        text_put(log, " (kernel ");
        put_printable(log, diagnostic->kernel);
    }
    if (diagnostic->word_offset != 0)
        text_format(log, "%sword %u", diagnostic->kernel ? ", " : " (", diagnostic->word_offset);
    text_put(log, diagnostic->kernel || diagnostic->word_offset != 0 ? ")\n" : "\n");
}

static void add_diagnostic(spvgen_result *result, struct text *log, spvgen_severity severity,
                           const char *message, struct location where)
{
    struct context *ctx = &result->ctx;
    const spvgen_diagnostic diagnostic = {
        .severity = severity,
        .message = keep_string(ctx, message),
        .kernel = keep_string(ctx, where.kernel),
        .word_offset = where.word_offset,
        .file = keep_string(ctx, where.file),
        .line = where.line,
    };

    vector_push(&ctx->module, &result->diagnostics, diagnostic);
    log_diagnostic(log, result, &diagnostic);
}

static void gather(struct context *ctx, void *data)
{
    spvgen_result *result = data;
    struct outcome *outcome = &result->outcome;
    struct text log = text_new(&ctx->module);

    for (uint32_t i = 0; i < ctx->warnings.count && !result->no_warnings; i++)
        add_diagnostic(result, &log, SPVGEN_WARNING, ctx->warnings.items[i].message,
                       ctx->warnings.items[i].where);
    if (result->status != SPVGEN_OK)
        add_diagnostic(result, &log, SPVGEN_ERROR, ctx->message, ctx->where);
    result->log = text_string(&log);

    for (uint32_t i = 0; i < outcome->dumps.count; i++)
        outcome->dumps.items[i].kernel = keep_string(ctx, outcome->dumps.items[i].kernel);
    for (uint32_t i = 0; i < ctx->statistics.count; i++) {
        const struct statistic *counter = &ctx->statistics.items[i];
        const spvgen_statistic kept = {keep_string(ctx, counter->kernel), counter->name,
                                       counter->value};

        vector_push(&ctx->module, &result->statistics, kept);
    }
}

static void drop_products(spvgen_result *result)
{
    result->outcome.binary = result->outcome.assembly = (struct text){0};
    result->outcome.kernels.count = 0;
    result->constants.count = 0;
}

void result_finish(spvgen_result *result)
{
    struct context *ctx = &result->ctx;

    if (result->status != SPVGEN_OK)
        drop_products(result);
    if (context_try(ctx, gather, result) != FAILURE_NONE) {
        drop_products(result);
        result->outcome.dumps.count = result->statistics.count = 0;
        result->status = SPVGEN_OUT_OF_MEMORY;
        result->last_resort = (spvgen_diagnostic){SPVGEN_ERROR, .message = ctx->message};
        result->diagnostics.items = &result->last_resort;
        result->diagnostics.count = 1;
        snprintf(result->last_resort_log, sizeof result->last_resort_log, "error: %s\n",
                 ctx->message);
        result->log = result->last_resort_log;
    }
    result->module_name = NULL;
    arena_reset(&ctx->scratch);
    arena_reset(&ctx->kernel);
    arena_release_spare_chunks(ctx);
}

const void *spvgen_result_binary(const spvgen_result *result, size_t *size_bytes)
{
    if (size_bytes)
        *size_bytes = result ? result->outcome.binary.length : 0;
    return result ? result->outcome.binary.bytes : NULL;
}

const char *spvgen_result_assembly(const spvgen_result *result)
{
    return result ? text_string(&result->outcome.assembly) : "";
}

const char *spvgen_result_log(const spvgen_result *result)
{
    return result ? result->log : "error: out of memory\n";
}

size_t spvgen_result_peak_memory_bytes(const spvgen_result *result)
{
    return result ? result->ctx.peak_memory_bytes : 0;
}

#define ITEM_AT(result, vector, index) \
    ((result) && (index) < (result)->vector.count ? &(result)->vector.items[index] : NULL)

const spvgen_diagnostic *spvgen_result_diagnostic(const spvgen_result *result, size_t index)
{
    return ITEM_AT(result, diagnostics, index);
}

const spvgen_kernel *spvgen_result_kernel(const spvgen_result *result, size_t index)
{
    return ITEM_AT(result, outcome.kernels, index);
}

const spvgen_dump *spvgen_result_dump(const spvgen_result *result, size_t index)
{
    return ITEM_AT(result, outcome.dumps, index);
}

const spvgen_pass_time *spvgen_result_pass_time(const spvgen_result *result, size_t index)
{
    return ITEM_AT(result, outcome.pass_times, index);
}

const spvgen_statistic *spvgen_result_statistic(const spvgen_result *result, size_t index)
{
    return ITEM_AT(result, statistics, index);
}

const spvgen_constant_info *spvgen_result_constant(const spvgen_result *result, size_t index)
{
    return ITEM_AT(result, constants, index);
}
