/* What an API entry hands back. It owns the context, and through it all of the compile's memory. */
#ifndef API_RESULT_H
#define API_RESULT_H

#include "api/pipeline.h"

struct spvgen_result {
    struct context ctx;
    struct outcome outcome;
    VECTOR(spvgen_constant_info) constants;
    VECTOR(spvgen_statistic) statistics;
    VECTOR(spvgen_diagnostic) diagnostics;
    const char *log;

    spvgen_status status;
    const char *module_name; /* the caller's, so only good until result_finish */
    bool no_warnings;
    /* Stands in for the diagnostics when there is no memory left to list them. */
    spvgen_diagnostic last_resort;
    char last_resort_log[sizeof "error: \n" + MESSAGE_CAPACITY];
};

/* Returns null if the allocator fails. */
spvgen_result *result_new(const spvgen_request *request);

/* Turns the context's warnings and failure into diagnostics, drops all that refers to the request
 * and gives back the memory that only the passes needed. */
void result_finish(spvgen_result *result);

#endif
