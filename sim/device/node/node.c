/* The node's lock, settings and clock, and its line to spvgen-run. */
#define _GNU_SOURCE
#include "sim/device/node/node.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { NANOSECONDS_PER_SECOND = 1000000000, MESSAGE_BYTES = 512 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void node_lock(void)
{
    pthread_mutex_lock(&lock);
}

void node_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static _Noreturn void give_up(const char *reason)
{
    fprintf(stderr, "spvgen-run: %s\n", reason);
    abort();
}

const struct settings *node_settings(void)
{
    static struct settings settings;

    if (settings.model == NULL) {
        const char *text = getenv(SETTINGS_VARIABLE);

        if (text == NULL || !settings_parse(text, &settings))
            give_up(SETTINGS_VARIABLE " is lost: the program must pass its environment on");
    }
    return &settings;
}

uint64_t node_timestamp(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * TIMESTAMP_HZ +
           (uint64_t)now.tv_nsec / (NANOSECONDS_PER_SECOND / TIMESTAMP_HZ);
}

void *node_resize(void *memory, size_t count, size_t element_bytes)
{
    void *resized = reallocarray(memory, count > 0 ? count : 1, element_bytes);

    if (resized == NULL)
        give_up("the virtual device is out of memory");
    return resized;
}

void *node_allocate(size_t count, size_t element_bytes)
{
    return memset(node_resize(NULL, count, element_bytes), 0, count * element_bytes);
}

void node_record(struct record_header header, const char *text)
{
    static int journal = -1;
    const char *path = getenv(JOURNAL_VARIABLE);

    if (journal < 0 && path != NULL)
        journal = open(path, O_WRONLY | O_CLOEXEC);
    if (record_write(journal, header, text) || header.kind != RECORD_PROBLEM)
        return;
    /* Nobody else would make the run fail. */
    give_up(text);
}

void node_report(const char *text, struct sim_source_line source)
{
    char located[PIPE_BUF];

    if (source.file != NULL)
        snprintf(located, sizeof located, "%s    at %s:%u\n", text, source.file, source.line);
    node_record((struct record_header){.kind = RECORD_PROBLEM}, source.file ? located : text);
}

void node_problem(const char *format, ...)
{
    char message[MESSAGE_BYTES] = "virtual device: ";
    size_t length = strlen(message);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - length, format, arguments);
    va_end(arguments);
    node_record((struct record_header){.kind = RECORD_PROBLEM}, message);
}
