/* The current driver needs a newer C library than the host may have, and that comes with its own
 * dynamic loader. Preloaded, this library restarts each program under that loader before any of
 * the program's code has run, so scripts and child processes need no special care. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include "sim/device/protocol.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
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
static bool is_loader(const char *program)
{
    const char *name = strrchr(program, '/');

    return name != NULL && strncmp(name, "/ld-linux", strlen("/ld-linux")) == 0;
}

static bool read_executable(char program[PATH_MAX])
{
    ssize_t length = readlinkat(AT_FDCWD, THIS_PROGRAM, program, PATH_MAX - 1);

    if (length >= 0)
        program[length] = '\0';
    return length >= 0;
}

__attribute__((constructor)) static void restart(int argc, char **argv, char **environment)
{
    char *loader = find_variable(environment, LOADER_VARIABLE);
    const char *libraries = find_variable(environment, LIBRARIES_VARIABLE);
    const char *earlier = find_variable(environment, "LD_LIBRARY_PATH");
    char program[PATH_MAX];
    char *path;

    if (loader == NULL || libraries == NULL || argc < 1 || !read_executable(program) ||
        is_loader(program))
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

/* Many programs find their own files through the link to their executable, so the two usual ways
 * of reading it still give the program. Returns null for any other path. */
static const char *restarted_program(const char *path)
{
    char program[PATH_MAX];

    if (path == NULL || strcmp(path, THIS_PROGRAM) != 0 || !read_executable(program) ||
        !is_loader(program))
        return NULL;
    return (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
}

ssize_t hook_readlink(const char *path, char *target, size_t capacity) __asm__("readlink");
char *hook_realpath(const char *path, char *resolved) __asm__("realpath");
/* The forms that _FORTIFY_SOURCE calls have one more argument, which need not be read. */
ssize_t hook_checked_readlink(const char *path, char *target,
                              size_t capacity) __asm__("__readlink_chk")
    __attribute__((alias("readlink")));
char *hook_checked_realpath(const char *path, char *resolved) __asm__("__realpath_chk")
    __attribute__((alias("realpath")));

ssize_t hook_readlink(const char *path, char *target, size_t capacity)
{
    const char *program = restarted_program(path);

    if (program == NULL)
        return readlinkat(AT_FDCWD, path, target, capacity);
    size_t length = strnlen(program, capacity);

    memcpy(target, program, length);
    return (ssize_t)length;
}

char *hook_realpath(const char *path, char *resolved)
{
    char *(*next)(const char *, char *) = dlsym(RTLD_NEXT, "realpath");
    const char *program = restarted_program(path);

    return next(program != NULL ? program : path, resolved);
}
