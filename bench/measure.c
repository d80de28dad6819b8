/* Measures one compiler's CPU time, and prints a line of JSON for each thing measured.
 *
 *     measure process RUNS OUTPUT PROGRAM...        a whole process, with its peak memory
 *     measure spvgen RUNS DEVICE OPTIONS            spvgen_compile, with the time per pass
 *     measure igc RUNS DEVICE OPTIONS               oclocInvoke, after a warm-up
 *
 * The last two read paths from stdin. Each figure is the median of RUNS. This is C, not
 * a script, since a child's peak memory starts at its parent's. */
#define _DEFAULT_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "spvgen.h"

enum { EXEC_FAILED = 127, MAX_RUNS = 101 };

struct samples {
    double seconds[MAX_RUNS];
    long count;
};

typedef int ocloc_invoke(unsigned word_count, const char **words, uint32_t source_count,
                         const uint8_t **sources, const uint64_t *source_sizes,
                         const char **source_names, uint32_t header_count, const uint8_t **headers,
                         const uint64_t *header_sizes, const char **header_names,
                         uint32_t *output_count, uint8_t ***outputs, uint64_t **output_sizes,
                         char ***output_names);
typedef int ocloc_free(uint32_t *output_count, uint8_t ***outputs, uint64_t **output_sizes,
                       char ***output_names);

struct igc {
    ocloc_invoke *invoke;
    ocloc_free *free_output;
};

struct build {
    const char *device, *options;
};

/* Returns whether the module compiled. */
typedef bool compiler(const struct igc *igc, struct build build, const spvgen_module *module);

static _Noreturn void give_up(const char *what, const char *detail)
{
    fprintf(stderr, "measure: %s: %s\n", what, detail);
    exit(EXIT_FAILURE);
}

static uint64_t read_nanoseconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t read_pass_clock(void *user)
{
    (void)user;
    return read_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* A compile that takes long varies little, and is not repeated. */
static bool wants_more(const struct samples *samples, long run_count)
{
    const double long_run_seconds = 0.25;

    return samples->count < run_count && samples->count < MAX_RUNS &&
           samples->seconds[0] < long_run_seconds;
}

static int compare_seconds(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(struct samples *samples)
{
    qsort(samples->seconds, (size_t)samples->count, sizeof *samples->seconds, compare_seconds);
    return samples->seconds[samples->count / 2];
}

/* Each run writes a new file. Replacing one would add the file system's flush to its time. */
static void measure_process(long run_count, const char *output, char **command)
{
    struct samples samples = {0};
    struct rusage usage = {0};
    int status = 0;

    while (status == 0 && wants_more(&samples, run_count)) {
        unlink(output);
        const pid_t child = fork();

        if (child == 0) {
            dup2(STDERR_FILENO, STDOUT_FILENO);
            execv(command[0], command);
            _exit(EXEC_FAILED);
        }
        if (child < 0 || wait4(child, &status, 0, &usage) != child)
            give_up("cannot run", command[0]);
        samples.seconds[samples.count++] = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    }
    printf("{\"ok\": %s, \"seconds\": %.6f, \"peak_bytes\": %ld}\n", status == 0 ? "true" : "false",
           median(&samples), usage.ru_maxrss * 1024);
}

static spvgen_module map_module(const char *path)
{
    const int descriptor = open(path, O_RDONLY);
    struct stat status;

    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        give_up("cannot read", path);
    const size_t size_bytes = (size_t)status.st_size;
    const void *bytes =
        mmap(NULL, size_bytes, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        give_up("cannot map", path);
    close(descriptor);
    return (spvgen_module){bytes, size_bytes, path};
}

static spvgen_request request_for(struct build build, const spvgen_module *module)
{
    spvgen_request request = SPVGEN_REQUEST_INIT;

    request.modules = module;
    request.module_count = 1;
    request.device = build.device;
    request.options = build.options;
    return request;
}

static bool compile_with_spvgen(const struct igc *igc, struct build build,
                                const spvgen_module *module)
{
    const spvgen_request request = request_for(build, module);

    (void)igc;
    return spvgen_compile(&request, NULL) == SPVGEN_OK;
}

static bool compile_with_igc(const struct igc *igc, struct build build, const spvgen_module *module)
{
    const char *name = "module.spv";
    const char *words[] = {"ocloc",   "-q",         "-spirv_input", "-file",      name,
                           "-device", build.device, "-options",     build.options};
    const unsigned word_count = sizeof words / sizeof *words - (*build.options ? 0 : 2);
    const uint8_t *bytes = module->bytes;
    const uint64_t size_bytes = module->size_bytes;
    uint32_t output_count = 0;
    uint8_t **outputs = NULL;
    uint64_t *sizes = NULL;
    char **names = NULL;

    const int status = igc->invoke(word_count, words, 1, &bytes, &size_bytes, &name, 0, NULL, NULL,
                                   NULL, &output_count, &outputs, &sizes, &names);
    igc->free_output(&output_count, &outputs, &sizes, &names);
    return status == 0;
}

/* ocloc unloads IGC after each call unless somebody else holds it, as a driver does. */
static struct igc load_igc(void)
{
    void *ocloc = dlopen("libocloc.so", RTLD_NOW);
    struct igc igc;

    if (!ocloc || (!dlopen("libigc.so.2", RTLD_NOW) && !dlopen("libigc.so.1", RTLD_NOW)))
        give_up("cannot load IGC", dlerror());
    *(void **)&igc.invoke = dlsym(ocloc, "oclocInvoke");
    *(void **)&igc.free_output = dlsym(ocloc, "oclocFreeOutput");
    if (!igc.invoke || !igc.free_output)
        give_up("cannot load IGC", "oclocInvoke is missing");
    return igc;
}

/* A run of its own, since reading the clock costs time. */
static void print_pass_times(struct build build, const spvgen_module *module)
{
    spvgen_request request = request_for(build, module);
    const spvgen_pass_time *time;
    spvgen_result *result;

    request.read_clock = read_pass_clock;
    spvgen_compile(&request, &result);
    printf(", \"passes\": {");
    for (size_t i = 0; (time = spvgen_result_pass_time(result, i)); i++)
        printf("%s\"%s\": %.9f", i > 0 ? ", " : "", time->pass, (double)time->nanoseconds / 1e9);
    printf("}");
    spvgen_result_free(result);
}

static void measure_in_process(bool is_igc, long run_count, struct build build)
{
    const struct igc igc = is_igc ? load_igc() : (struct igc){0};
    compiler *compile = is_igc ? compile_with_igc : compile_with_spvgen;
    char path[PATH_MAX];

    for (bool is_warm = false; fgets(path, sizeof path, stdin); is_warm = true) {
        path[strcspn(path, "\n")] = '\0';
        const spvgen_module module = map_module(path);
        bool is_compiled = is_warm || compile(&igc, build, &module);
        struct samples samples = {0};

        while (is_compiled && wants_more(&samples, run_count)) {
            const uint64_t start = read_nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
            is_compiled = compile(&igc, build, &module);
            samples.seconds[samples.count++] =
                (double)(read_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - start) / 1e9;
        }
        printf("{\"ok\": %s, \"seconds\": %.9f", is_compiled ? "true" : "false", median(&samples));
        if (!is_igc)
            print_pass_times(build, &module);
        printf("}\n");
        fflush(stdout);
        munmap((void *)module.bytes, module.size_bytes);
    }
}

int main(int argc, char **argv)
{
    if (argc < 5)
        give_up("usage", "measure process|spvgen|igc RUNS ...");
    const long run_count = strtol(argv[2], NULL, 10);

    if (strcmp(argv[1], "process") == 0)
        measure_process(run_count, argv[3], argv + 4);
    else
        measure_in_process(strcmp(argv[1], "igc") == 0, run_count,
                           (struct build){argv[3], argv[4]});
    return EXIT_SUCCESS;
}
