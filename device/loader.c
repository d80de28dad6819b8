/* The current driver needs a newer C library than the host may have, and that comes with its own
 * dynamic loader. Preloaded, this library restarts each program under that loader before any of
 * the program's code has run, so scripts and child processes need no special care. */
#define _GNU_SOURCE
#include "device/protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define THIS_PROGRAM "/proc/self/exe"

/* This runs before the C library has set up getenv. */
static char *find_variable(char **environment, const char *name)
{
    size_t length = strlen(name);

    for (char **entry = environment; *entry != NULL; entry++) {
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    }
    return NULL;
}

/* A program that a loader was asked to run has that loader as its executable. */
static bool runs_under_loader(const char *program)
{
    const char *name = strrchr(program, '/');

    return name != NULL && strncmp(name, "/ld-linux", strlen("/ld-linux")) == 0;
}

__attribute__((constructor)) static void restart(int argc, char **argv, char **environment)
{
    char *loader = find_variable(environment, LOADER_VARIABLE);
    const char *libraries = find_variable(environment, LIBRARIES_VARIABLE);
    const char *earlier = find_variable(environment, "LD_LIBRARY_PATH");
    char program[PATH_MAX] = "";
    char *path;

    if (loader == NULL || libraries == NULL || argc < 1 ||
        readlink(THIS_PROGRAM, program, sizeof program - 1) < 0 || runs_under_loader(program))
        return;
    bool has_earlier = earlier != NULL && earlier[0] != '\0';

    if (asprintf(&path, "%s%s%s", has_earlier ? earlier : "", has_earlier ? ":" : "", libraries) <
        0)
        abort();
    char *prefix[] = {loader, "--library-path", path, "--argv0", argv[0], program};
    char **arguments = malloc(sizeof prefix + (size_t)argc * sizeof *argv);

    if (arguments == NULL)
        abort();
    memcpy(arguments, prefix, sizeof prefix);
    memcpy(arguments + sizeof prefix / sizeof *prefix, argv + 1, (size_t)argc * sizeof *argv);
    execve(loader, arguments, environment);
    perror(loader);
    abort();
}
