#define _GNU_SOURCE
#include "cli/delegate.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool is_delegated_command(const char *word)
{
    return word != NULL &&
           (is_same(word, "doctor") || is_same(word, "enable") || is_same(word, "disable"));
}

enum verdict delegate(char **argv)
{
    /* In a build folder, and once installed. */
    static const char *const places[] = {"runtime", "../lib/spvgen"};
    char *program = realpath("/proc/self/exe", NULL);
    const char *home = program != NULL ? dirname(program) : NULL;
    int error = ENOENT;

    for (size_t i = 0; i < COUNT_OF(places) && home != NULL && error == ENOENT; i++) {
        struct buffer path = {0};

        buffer_format(&path, "%s/%s/spvgen-setup", home, places[i]);
        execv(buffer_string(&path), argv);
        error = errno;
        buffer_free(&path);
    }
    free(program);
    return complain(UNREADABLE_FILE,
                    "'%s' needs spvgen-setup, from 'make runtime' or 'make install-runtime': %s",
                    argv[1], strerror(error));
}
