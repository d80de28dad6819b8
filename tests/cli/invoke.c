/* Calls a libocloc as SYCL's kernel compiler does: with sources, headers and outputs in memory.
 *
 *     invoke LIBRARY CALLS [source|header NAME TEXT]... -- WORD...
 *
 * Writes the last call's outputs as files. After each call it prints the status, and what the
 * process holds: bytes of heap, open files, mappings and children. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <glob.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { MOST_FILES = 8 };

struct files {
    uint32_t count;
    const char *texts[MOST_FILES], *names[MOST_FILES];
    uint64_t lengths[MOST_FILES];
};

typedef int invoke_function(unsigned, char **, uint32_t, const char **, const uint64_t *,
                            const char **, uint32_t, const char **, const uint64_t *, const char **,
                            uint32_t *, uint8_t ***, uint64_t **, char ***);
typedef int free_function(uint32_t *, uint8_t ***, uint64_t **, char ***);

static size_t count_paths(const char *pattern)
{
    glob_t paths;
    const size_t count = glob(pattern, 0, NULL, &paths) == 0 ? paths.gl_pathc : 0;

    globfree(&paths);
    return count;
}

static void save(const char *name, const uint8_t *bytes, uint64_t size_bytes)
{
    FILE *file = fopen(name, "wb");

    if (!file || fwrite(bytes, 1, size_bytes, file) != size_bytes || fclose(file) != 0)
        exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW);
    struct files sources = {0}, headers = {0};
    int first = 3;

    if (!library)
        return EXIT_FAILURE;
    invoke_function *invoke = (invoke_function *)dlsym(library, "oclocInvoke");
    free_function *free_output = (free_function *)dlsym(library, "oclocFreeOutput");

    for (; strcmp(argv[first], "--") != 0; first += 3) {
        struct files *files = strcmp(argv[first], "source") == 0 ? &sources : &headers;

        files->names[files->count] = argv[first + 1];
        files->texts[files->count] = argv[first + 2];
        files->lengths[files->count++] = strlen(argv[first + 2]) + 1;
    }
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        uint32_t count;
        uint8_t **data;
        uint64_t *lengths;
        char **names;
        const int status =
            invoke((unsigned)(argc - first), argv + first, sources.count, sources.texts,
                   sources.lengths, sources.names, headers.count, headers.texts, headers.lengths,
                   headers.names, &count, &data, &lengths, &names);

        for (uint32_t i = 0; i < count && left == 1; i++)
            save(names[i], data[i], lengths[i]);
        free_output(&count, &data, &lengths, &names);

        const size_t file_count = count_paths("/proc/self/fd/*");
        const size_t mapping_count = count_paths("/proc/self/map_files/*");
        printf("%d %zu %zu %zu %d\n", status, mallinfo2().uordblks, file_count, mapping_count,
               waitpid(-1, NULL, WNOHANG));
    }
    return EXIT_SUCCESS;
}
