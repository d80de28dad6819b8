/* Finds the current driver in the cache, or has it unpacked there. */
#define _GNU_SOURCE
#include "sim/device/run/run.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value != NULL && value[0] != '\0' ? value : NULL;
}

static const char *cache_folder(void)
{
    if (variable("SPVGEN_CACHE") != NULL)
        return variable("SPVGEN_CACHE");
    if (variable("XDG_CACHE_HOME") != NULL)
        return format_text("%s/spvgen", variable("XDG_CACHE_HOME"));
    if (variable("HOME") != NULL)
        return format_text("%s/.cache/spvgen", variable("HOME"));
    stop(EXIT_SET_UP, "set SPVGEN_CACHE to a folder for the current driver");
}

/* The script writes this file last. */
static bool is_unpacked(const char *folder)
{
    return access(format_text("%s/bin/iga64", folder), X_OK) == 0;
}

/* Several runs may get here at once: one unpacks and the others wait. */
static void unpack(const char *runtime_folder, char *folder)
{
    char *make_folder[] = {"mkdir", "-p", folder, NULL};
    char *script[] = {format_text("%s/current-intel-tools", runtime_folder), folder, NULL};
    int lock = run_program(make_folder, true) == 0 ? open(folder, O_RDONLY | O_CLOEXEC) : -1;

    if (lock < 0 || flock(lock, LOCK_EX) != 0)
        stop(EXIT_SET_UP, "cannot use the folder %s", folder);
    if (!is_unpacked(folder)) {
        fprintf(stderr, "spvgen-run: downloading the current Intel driver into %s\n", folder);
        if (run_program(script, true) != 0)
            stop(EXIT_SET_UP, "could not set up the current driver; if the installed one knows the "
                              "device, pass --driver system");
    }
    close(lock);
}

char *current_driver_libraries(const char *runtime_folder)
{
    char *folder = format_text("%s/intel-current", cache_folder());

    if (!is_unpacked(folder))
        unpack(runtime_folder, folder);
    char *libraries = realpath(format_text("%s/root/usr/lib/x86_64-linux-gnu", folder), NULL);

    if (libraries == NULL)
        stop(EXIT_SET_UP, "%s is damaged: delete it and try again", folder);
    return libraries;
}
