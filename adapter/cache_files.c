/* Before 23.35 a driver names a cached binary after its source, options and GPU alone, and has
 * chosen the folder before it loads the compiler. Nothing in the interface reaches either, so it
 * would answer each compiler with the other's code. Here its import of fopen is bound to a function
 * that adds our revision to the names of those files. No other library's calls change. */
#define _GNU_SOURCE
#include "adapter/adapter.h"
#include "adapter/imports.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>

static FILE *open_own_file(const char *path, const char *mode)
{
    char own[PATH_MAX];

    if (fnmatch("*.cl_cache", path, 0) != 0 && fnmatch("*.l0_*cache", path, 0) != 0)
        return fopen(path, mode);
    if (snprintf(own, sizeof own, "%s.%s", path, environment()->revision) < (int)sizeof own)
        return fopen(own, mode);
    errno = ENAMETOOLONG;
    return NULL;
}

void separate_cache_files(const void *driver_address)
{
    if (!redirect_import(driver_address, "fopen", (void (*)(void))open_own_file))
        fputs("spvgen: cannot keep the driver's cache apart from IGC's: set cl_cache_dir=/dev/null "
              "l0_cache_dir=/dev/null\n",
              stderr);
}
