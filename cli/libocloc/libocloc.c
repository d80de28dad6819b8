/* libocloc.so: Intel's interface for running ocloc on files in memory.
 *
 * Each call runs the spvgen program, so nothing that a compile does can end the host, leak in it,
 * or clash with an LLVM that it has loaded. cli/ocloc/invocation.c is the other end. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "cli/exchange/process.h"
#include "cli/ocloc/invocation.h"

#define EXPORTED __attribute__((visibility("default")))

enum { OUT_OF_HOST_MEMORY = -6, COMPILATION_CRASH = -5152, INTERFACE_VERSION = 1 << 16 };

struct outputs {
    uint32_t count;
    uint8_t **data;
    uint64_t *lengths;
    char **names;
};

static char own_path[PATH_MAX];

/* The loader's name for the library may be relative to a folder that the host later leaves. */
__attribute__((constructor)) static void find_own_path(void)
{
    Dl_info library;

    if (!dladdr(own_path, &library) || !realpath(library.dli_fname, own_path))
        own_path[0] = '\0';
}

static void write_files(FILE *request, enum record_kind kind, uint32_t count, const uint8_t **data,
                        const uint64_t *lengths, const char **names)
{
    for (uint32_t i = 0; i < count; i++)
        write_record(request, kind, names[i], data[i], lengths[i]);
}

/* Returns zeroed room for its bytes, or null. */
static uint8_t *add_output(struct outputs *outputs, const char *name, size_t size_bytes)
{
    const uint32_t i = outputs->count++;

    outputs->names[i] = strdup(name);
    outputs->data[i] = calloc(size_bytes + 1, 1);
    outputs->lengths[i] = size_bytes;
    return outputs->names[i] ? outputs->data[i] : NULL;
}

/* Callers read the log as a string, so its length includes a NUL. */
static bool add_log(struct outputs *outputs, const struct exchange *exchange)
{
    const size_t printed = exchange->log.size_bytes, failure = strlen(exchange->failure);
    uint8_t *log = add_output(outputs, "stdout.log", printed + failure + 1);

    if (log && printed > 0)
        memcpy(log, exchange->log.bytes, printed);
    if (log)
        memcpy(log + printed, exchange->failure, failure);
    return log != NULL;
}

static bool collect(struct outputs *outputs, const struct exchange *exchange)
{
    size_t count = 1, offset = 0;
    struct record file;

    while (next_record(&exchange->reply, RECORD_OUTPUT, &offset, &file))
        count++;
    outputs->data = calloc(count, sizeof *outputs->data);
    outputs->lengths = calloc(count, sizeof *outputs->lengths);
    outputs->names = calloc(count, sizeof *outputs->names);
    if (!outputs->data || !outputs->lengths || !outputs->names)
        return false;
    for (offset = 0; next_record(&exchange->reply, RECORD_OUTPUT, &offset, &file);) {
        uint8_t *bytes = add_output(outputs, file.name, file.size_bytes);

        if (!bytes)
            return false;
        memcpy(bytes, file.bytes, file.size_bytes);
    }
    return add_log(outputs, exchange);
}

EXPORTED int oclocFreeOutput(uint32_t *count, uint8_t ***data, uint64_t **lengths, char ***names)
{
    for (uint32_t i = 0; i < *count; i++) {
        free((*data)[i]);
        free((*names)[i]);
    }
    free(*data);
    free(*lengths);
    free(*names);
    *count = 0;
    *data = NULL;
    *lengths = NULL;
    *names = NULL;
    return 0;
}

/* NOLINTNEXTLINE(readability-function-size): the parameters are Intel's */
EXPORTED int oclocInvoke(unsigned word_count, const char **words, uint32_t source_count,
                         const uint8_t **sources, const uint64_t *source_lengths,
                         const char **source_names, uint32_t header_count, const uint8_t **headers,
                         const uint64_t *header_lengths, const char **header_names,
                         uint32_t *output_count, uint8_t ***output_data, uint64_t **output_lengths,
                         char ***output_names)
{
    /* In a build folder, and installed. */
    static const char *const places[] = {"../../spvgen", "../../../bin/spvgen", NULL};
    const bool wants_outputs = output_count && output_data && output_lengths && output_names;
    struct outputs outputs = {0};
    struct exchange exchange;
    int status = COMPILATION_CRASH;

    if (exchange_open(&exchange)) {
        for (unsigned i = 1; i < word_count; i++)
            write_record(exchange.request, RECORD_WORD, words[i], NULL, 0);
        write_files(exchange.request, RECORD_SOURCE, source_count, sources, source_lengths,
                    source_names);
        write_files(exchange.request, RECORD_HEADER, header_count, headers, header_lengths,
                    header_names);
        if (wants_outputs)
            write_record(exchange.request, RECORD_WANTS_OUTPUTS, "", NULL, 0);
        if (exchange_run(&exchange, own_path, places, INVOCATION_NAME))
            status = exchange.status;
    }
    if (wants_outputs) {
        if (!collect(&outputs, &exchange)) {
            oclocFreeOutput(&outputs.count, &outputs.data, &outputs.lengths, &outputs.names);
            status = OUT_OF_HOST_MEMORY;
        }
        *output_count = outputs.count;
        *output_data = outputs.data;
        *output_lengths = outputs.lengths;
        *output_names = outputs.names;
    } else {
        if (exchange.log.size_bytes > 0)
            fwrite(exchange.log.bytes, exchange.log.size_bytes, 1, stdout);
        if (*exchange.failure)
            puts(exchange.failure);
    }
    exchange_close(&exchange);
    return status;
}

EXPORTED int oclocVersion(void)
{
    return INTERFACE_VERSION;
}
