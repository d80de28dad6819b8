#define _GNU_SOURCE
#include "cli/setup/setup.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, DEFAULT_TIMEOUT_SECONDS = 30, MAX_TIMEOUT_SECONDS = 3600 };

static const char help[] =
    "Usage: spvgen doctor [--timeout SECONDS]\n"
    "  or:  spvgen enable|disable [--system]\n"
    "doctor says which GPU, driver and compiler an OpenCL program would get, runs a small kernel,\n"
    "and says what to do if anything is amiss. It waits 30 seconds for the driver.\n"
    "enable makes spvgen the compiler of Intel's GPU drivers, for this user from the next login, "
    "or\n"
    "with --system for everyone at once. disable undoes that.";

/* The adapter is installed beside this program. */
static const char *find_adapter_folder(void)
{
    static struct buffer folder;
    char *program = realpath("/proc/self/exe", NULL);

    buffer_format(&folder, "%s/adapter", program != NULL ? dirname(program) : ".");
    free(program);
    return buffer_string(&folder);
}

static int refuse(const char *command, const char *word)
{
    complain(BAD_USAGE, "%s does not take '%s'; see 'spvgen %s --help'", command, word, command);
    return EXIT_USAGE;
}

static int doctor(char **words)
{
    unsigned long seconds = DEFAULT_TIMEOUT_SECONDS;

    if (words[0] != NULL && words[1] != NULL && is_same(words[0], "--timeout")) {
        char *end;

        seconds = strtoul(words[1], &end, 10);
        if (*end != '\0' || seconds < 1 || seconds > MAX_TIMEOUT_SECONDS) {
            complain(BAD_USAGE, "--timeout takes 1 to %d seconds", MAX_TIMEOUT_SECONDS);
            return EXIT_USAGE;
        }
        words += 2;
    }
    if (words[0] != NULL)
        return refuse("doctor", words[0]);
    return run_doctor(find_adapter_folder(), (unsigned)seconds) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int flip_switch(const char *command, char **words)
{
    const enum scope scope = *words != NULL && is_same(*words, "--system") ? FOR_SYSTEM : FOR_USER;

    words += scope == FOR_SYSTEM;
    if (*words != NULL)
        return refuse(command, *words);
    enum verdict verdict =
        is_same(command, "enable") ? switch_on(scope, find_adapter_folder()) : switch_off(scope);

    return verdict == DONE ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    const char *command = argc > 1 ? argv[1] : "";

    if (argc > 2 && (is_same(argv[2], "--help") || is_same(argv[2], "-h")))
        return puts(help) < 0;
    if (is_same(command, "doctor"))
        return doctor(argv + 2);
    if (is_same(command, "enable") || is_same(command, "disable"))
        return flip_switch(command, argv + 2);
    fprintf(stderr, "%s\n", help);
    return EXIT_USAGE;
}
