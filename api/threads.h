/* Runs independent tasks on threads, each thread with a context of its own.
 *
 * The threads only work ahead. The caller then takes the tasks in order, and itself does any that
 * no thread finished, so failures and their messages are those of a compile without threads. */
#ifndef API_THREADS_H
#define API_THREADS_H

#include "base/context.h"

/* Returns its product, which is not null and lives in ctx->module. */
typedef const void *task_function(struct context *ctx, const void *shared, void **thread_state,
                                  uint32_t task);

struct finished_task;

/* `*thread_state` starts null on each thread. The threads share what is left of the memory limit
 * equally, and their module arenas become part of the caller's. */
const struct finished_task *run_on_threads(struct context *ctx, uint32_t thread_count,
                                           uint32_t task_count, task_function *work,
                                           const void *shared);

/* Takes over the task's warnings and statistics. Returns its product, or null if there is none. */
const void *adopt_task(struct context *ctx, const struct finished_task *tasks, uint32_t task);

#endif
