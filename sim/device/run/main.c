/* spvgen-run: runs a program on Intel's driver with the chosen compiler and device, and collects
 * what the simulator says in it and in its child processes. */
#define _GNU_SOURCE
#include "sim/device/run/run.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A kernel that is launched in a loop repeats its problems. */
enum { MAX_PRINTED_PROBLEMS = 50 };

struct journal {
    int pipe[2];
    struct totals totals;
};

static void print_problem(const char *text)
{
    size_t length = strlen(text);

    fprintf(stderr, "spvgen-run: %s%s", text, length > 0 && text[length - 1] == '\n' ? "" : "\n");
}

static void *read_journal(void *argument)
{
    struct journal *journal = argument;
    struct record record;

    while (record_read(journal->pipe[0], &record) && record.header.kind != RECORD_END) {
        if (record.header.kind == RECORD_DISPATCH)
            totals_add(&journal->totals, &record);
        else if (journal->totals.problems++ < MAX_PRINTED_PROBLEMS)
            print_problem(record.text);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static struct journal journal;
    struct run_options options = parse_options(argc, argv);
    pthread_t reader;

    if (pipe2(journal.pipe, O_CLOEXEC) != 0)
        stop(EXIT_SET_UP, "cannot create a pipe: %s", strerror(errno));
    set_up_environment(&options, journal.pipe[1]);
    if (pthread_create(&reader, NULL, read_journal, &journal) != 0)
        stop(EXIT_SET_UP, "cannot start a thread");

    int status = run_program(options.program, false);

    record_write(journal.pipe[1], (struct record_header){.kind = RECORD_END}, "");
    pthread_join(reader, NULL);
    if (options.report_path != NULL)
        write_report(&options, &journal.totals);
    if (journal.totals.problems == 0)
        return status;
    fprintf(stderr, "spvgen-run: the simulator reported %" PRIu64 " problem%s\n",
            journal.totals.problems, journal.totals.problems == 1 ? "" : "s");
    return status != 0 ? status : EXIT_PROBLEMS;
}
