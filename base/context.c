#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void *allocate_from_heap(void *user, size_t size_bytes)
{
    (void)user;
    return malloc(size_bytes);
}

static void release_to_heap(void *user, void *memory)
{
    (void)user;
    free(memory);
}

void context_init(struct context *ctx, const struct target *target)
{
    *ctx = (struct context){
        .module.ctx = ctx,
        .kernel.ctx = ctx,
        .scratch.ctx = ctx,
        .target = target,
        .allocate = allocate_from_heap,
        .release = release_to_heap,
        .memory_limit_bytes = SIZE_MAX,
    };
}

void context_release(struct context *ctx)
{
    arena_reset(&ctx->scratch);
    arena_reset(&ctx->kernel);
    arena_reset(&ctx->module);
    arena_release_spare_chunks(ctx);
}

enum failure context_try(struct context *ctx, void (*work)(struct context *, void *), void *data)
{
    jmp_buf *const outer = ctx->unwind;
    jmp_buf unwind;

    ctx->unwind = &unwind;
    if (setjmp(unwind) == 0) {
        work(ctx, data);
        ctx->failure = FAILURE_NONE;
    }
    ctx->unwind = outer;
    return ctx->failure;
}

_Noreturn void fail(struct context *ctx, enum failure failure, const char *format, ...)
{
    char message[MESSAGE_CAPACITY]; /* the arguments may point into ctx->message */
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(ctx->message, message, strlen(message) + 1);
    ctx->failure = failure;
    longjmp(*ctx->unwind, 1);
}

void warn(struct context *ctx, const char *format, ...)
{
    char message[MESSAGE_CAPACITY];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const struct warning warning = {arena_string(&ctx->module, message, strlen(message)),
                                    ctx->where};
    vector_push(&ctx->module, &ctx->warnings, warning);
}

void check_cancelled(struct context *ctx)
{
    if (ctx->is_cancelled && ctx->is_cancelled(ctx->user))
        fail(ctx, FAILURE_CANCELLED, "the compile was cancelled");
}

void count_statistic(struct context *ctx, const char *name, uint64_t amount)
{
    if (!ctx->want_statistics)
        return;
    /* A kernel's counters are adjacent, so the search ends with them. */
    for (uint32_t i = ctx->statistics.count; i-- > 0;) {
        struct statistic *statistic = &ctx->statistics.items[i];

        if (statistic->kernel != ctx->where.kernel)
            break;
        if (strcmp(statistic->name, name) == 0) {
            statistic->value += amount;
            return;
        }
    }
    vector_push(&ctx->module, &ctx->statistics,
                (struct statistic){ctx->where.kernel, name, amount});
}
