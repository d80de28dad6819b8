#include "api/threads.h"

#include <pthread.h>
#include <stdatomic.h>

struct finished_task {
    const void *product;
    VECTOR(struct warning) warnings;
    VECTOR(struct statistic) statistics;
};

struct queue {
    task_function *work;
    const void *shared;
    struct finished_task *tasks;
    uint32_t task_count;
    atomic_uint next;
};

struct worker {
    struct context ctx;
    struct queue *queue;
    pthread_t thread;
    bool has_thread;
};

#define MOVE_VECTOR(to, from)                      \
    do {                                           \
        (to).items = (from).items;                 \
        (to).count = (to).capacity = (from).count; \
        (from).items = NULL;                       \
        (from).count = (from).capacity = 0;        \
    } while (0)

static void take_tasks(struct context *ctx, void *data)
{
    struct queue *queue = data;
    void *state = NULL;

    for (uint32_t index; (index = queue->next++) < queue->task_count;) {
        struct finished_task *task = &queue->tasks[index];

        task->product = queue->work(ctx, queue->shared, &state, index);
        MOVE_VECTOR(task->warnings, ctx->warnings);
        MOVE_VECTOR(task->statistics, ctx->statistics);
    }
}

static void *run_worker(void *data)
{
    struct worker *worker = data;

    if (context_try(&worker->ctx, take_tasks, worker->queue) == FAILURE_CANCELLED)
        worker->queue->next = worker->queue->task_count;
    return NULL;
}

static void fork_context(struct context *child, const struct context *ctx, size_t limit_bytes)
{
    context_init(child, ctx->target);
    child->options = ctx->options;
    child->want_statistics = ctx->want_statistics;
    child->allocate = ctx->allocate;
    child->release = ctx->release;
    child->is_cancelled = ctx->is_cancelled;
    child->user = ctx->user;
    child->memory_limit_bytes = limit_bytes;
}

static void join_context(struct context *ctx, struct context *child)
{
    arena_reset(&child->scratch);
    arena_reset(&child->kernel);
    arena_release_spare_chunks(child);
    arena_absorb(&ctx->module, &child->module);
    ctx->memory_bytes += child->memory_bytes;
}

const struct finished_task *run_on_threads(struct context *ctx, uint32_t thread_count,
                                           uint32_t task_count, task_function *work,
                                           const void *shared)
{
    struct queue queue = {work, shared, arena_array(&ctx->module, struct finished_task, task_count),
                          task_count, 0};
    struct worker *workers = arena_array(&ctx->module, struct worker, thread_count);
    bool is_cancelled = false;

    arena_release_spare_chunks(ctx);
    size_t peak_bytes = ctx->memory_bytes;
    for (uint32_t i = 0; i < thread_count; i++) {
        struct worker *worker = &workers[i];

        fork_context(&worker->ctx, ctx, (ctx->memory_limit_bytes - peak_bytes) / thread_count);
        worker->queue = &queue;
        worker->has_thread =
            i > 0 && pthread_create(&worker->thread, NULL, run_worker, worker) == 0;
    }
    run_worker(&workers[0]);
    for (uint32_t i = 0; i < thread_count; i++) {
        if (workers[i].has_thread)
            pthread_join(workers[i].thread, NULL);
    }
    for (uint32_t i = 0; i < thread_count; i++) {
        peak_bytes += workers[i].ctx.peak_memory_bytes;
        is_cancelled |= workers[i].ctx.failure == FAILURE_CANCELLED;
        join_context(ctx, &workers[i].ctx);
    }
    if (peak_bytes > ctx->peak_memory_bytes)
        ctx->peak_memory_bytes = peak_bytes;
    if (is_cancelled)
        fail(ctx, FAILURE_CANCELLED, "the compile was cancelled");
    return queue.tasks;
}

const void *adopt_task(struct context *ctx, const struct finished_task *tasks, uint32_t task)
{
    const struct finished_task *finished = &tasks[task];

    for (uint32_t i = 0; i < finished->warnings.count; i++)
        vector_push(&ctx->module, &ctx->warnings, finished->warnings.items[i]);
    for (uint32_t i = 0; i < finished->statistics.count; i++)
        vector_push(&ctx->module, &ctx->statistics, finished->statistics.items[i]);
    return finished->product;
}
