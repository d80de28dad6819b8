/* spvgen's own command line. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "cli/cache.h"
#include "cli/constants.h"

enum task {
    TASK_COMPILE,
    TASK_BATCH,
    TASK_RUN_PASS,
    TASK_HELP,
    TASK_VERSION,
    TASK_LIST_DEVICES,
    TASK_LIST_PASSES,
    TASK_LIST_CONSTANTS,
};

struct arguments {
    enum task task;
    const char **inputs;
    size_t input_count;
    const char *device, *output, *report; /* null if not given */
    struct buffer options, dump_after, passes;
    struct constants constants;
    struct cache cache;
    uint64_t thread_count, memory_limit_bytes;
    bool wants_assembly, wants_statistics, wants_pass_times;
};

/* Takes the words after the program's name. Release the arguments even after a failure. */
enum verdict parse_arguments(char **words, struct arguments *arguments);
void release_arguments(struct arguments *arguments);

void print_help(void);

#endif
