/* The state of one compile: its memory, options and the way out on failure. */
#ifndef BASE_CONTEXT_H
#define BASE_CONTEXT_H

#include <setjmp.h>
#include <stdbool.h>

#include "base/arena.h"
#include "base/options.h"
#include "base/text.h"
#include "base/vector.h"

struct target;

enum failure {
    FAILURE_NONE,
    FAILURE_INVALID,     /* the input breaks the specification */
    FAILURE_UNSUPPORTED, /* valid, but needs something that spvgen or the device lacks */
    FAILURE_LIMIT,       /* past a documented limit */
    FAILURE_USAGE,       /* a bad option */
    FAILURE_MEMORY,
    FAILURE_CANCELLED,
    FAILURE_INTERNAL, /* our own broken invariant, never the input's fault */
};

/* What the compiler is working on, for messages. Null and 0 mean not known. */
struct location {
    const char *kernel;
    uint32_t word_offset;
    const char *file;
    uint32_t line;
};

struct warning {
    const char *message;
    struct location where;
};

struct statistic {
    const char *kernel; /* null for the module */
    const char *name;
    uint64_t value;
};

enum { MESSAGE_CAPACITY = 512 };

struct context {
    struct arena module;  /* lives as long as the compile */
    struct arena kernel;  /* reset after each kernel */
    struct arena scratch; /* reset after each pass */

    const struct target *target;
    struct options options;
    struct location where;

    void *(*allocate)(void *user, size_t size_bytes);
    void (*release)(void *user, void *memory);
    bool (*is_cancelled)(void *user); /* may be null */
    void *user;
    struct arena_chunk *spare_chunks;
    size_t memory_bytes, peak_memory_bytes, memory_limit_bytes;

    VECTOR(struct warning) warnings;
    bool want_statistics;
    VECTOR(struct statistic) statistics;

    jmp_buf *unwind;
    enum failure failure;
    char message[MESSAGE_CAPACITY];
};

/* Sets up an empty context on malloc and free. It must not move afterwards. */
void context_init(struct context *ctx, const struct target *target);
void context_release(struct context *ctx);

/* Runs `work` and returns how it failed, if it did. May be nested. */
enum failure context_try(struct context *ctx, void (*work)(struct context *, void *), void *data);

/* Records the message and unwinds to the innermost context_try. `where` is left as it is. */
_Noreturn void fail(struct context *ctx, enum failure failure, const char *format, ...)
    PRINTF_LIKE(3);
void warn(struct context *ctx, const char *format, ...) PRINTF_LIKE(2);
void check_cancelled(struct context *ctx);

/* Adds to a counter of the current kernel, or of the module. The name must outlive the compile. */
void count_statistic(struct context *ctx, const char *name, uint64_t amount);

#define ensure(ctx, invariant) \
    ((invariant) ? (void)0     \
                 : fail(ctx, FAILURE_INTERNAL, "%s does not hold in %s", #invariant, __func__))

#endif
