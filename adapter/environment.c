/* Reads the environment once. The driver keeps the revision for its cache keys, so a setting that
 * changed later would put one build's code under another's key. */
#define _GNU_SOURCE
#include "adapter/adapter.h"
#include "adapter/igc/igc.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static struct environment the_environment;

static const char *copy_variable(const char *name)
{
    const char *value = secure_getenv(name);
    const char *copy = value != NULL ? strdup(value) : NULL;

    return copy != NULL ? copy : "";
}

static bool is_on(const char *name, bool by_default)
{
    const char *value = getenv(name);

    return value != NULL && value[0] != '\0' ? strcmp(value, "0") != 0 : by_default;
}

static uint64_t add_text(uint64_t digest, const char *text)
{
    return XXH64(text, strlen(text) + 1, digest);
}

/* By size and time, as the driver knows its compiler. */
static uint64_t add_file(uint64_t digest, const char *path)
{
    struct stat file;

    if (path == NULL || stat(path, &file) != 0)
        return digest;
    const int64_t facts[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};

    return XXH64(facts, sizeof facts, digest);
}

static uint64_t digest_igc(const char *path)
{
    uint64_t digest = add_file(0, path);

    for (char **entry = environ; entry != NULL && *entry != NULL; entry++) {
        if (strncmp(*entry, "IGC_", strlen("IGC_")) == 0)
            digest += add_text(0, *entry); /* in any order */
    }
    return digest;
}

static uint64_t digest_builds(const struct environment *given, const char *own_path)
{
    struct timespec now = {0};

    /* A build that the cache answered would not be dumped, so such a run shares no entry. */
    if (given->dump_folder[0] != '\0')
        clock_gettime(CLOCK_REALTIME, &now);
    const uint64_t facts[] = {
        given->falls_back,    given->falls_back ? given->igc_digest : 0,
        given->is_debugged,   is_on("ZET_ENABLE_PROGRAM_INSTRUMENTATION", false), /* loads GTPin */
        (uint64_t)now.tv_sec, (uint64_t)now.tv_nsec,
    };
    const uint64_t digest = add_file(XXH64(facts, sizeof facts, 0), own_path);

    return add_text(add_text(digest, spvgen_build_id()), given->options);
}

static void read_environment(void)
{
    struct environment *read = &the_environment;
    Dl_info self = {.dli_fname = ""};

    dladdr(read, &self);
    read->options = copy_variable("SPVGEN_OPTIONS");
    read->dump_folder = copy_variable("SPVGEN_DUMP_DIR");
    read->falls_back = is_on("SPVGEN_FALLBACK", true);
    read->is_debugged = is_on("ZET_ENABLE_PROGRAM_DEBUGGING", false);
    read->igc_path = igc_find(basename(self.dli_fname));
    read->igc_digest = digest_igc(read->igc_path);
    snprintf(read->revision, sizeof read->revision, "spvgen-%016" PRIx64,
             digest_builds(read, self.dli_fname));
}

const struct environment *environment(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_environment);
    return &the_environment;
}

const char *spvgen_igc_path(void)
{
    return environment()->igc_path;
}
