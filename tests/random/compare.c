/* Runs random kernels through OpenCL and on the host, and compares the results.
 *
 *   compare [STEM [NAME...] --]...
 *
 * STEM.spv and STEM.so hold the kernels. Prints "NAME ok", or NAME and what is wrong, for each. */
#define CL_TARGET_OPENCL_VERSION 300
#include "tests/random/launch.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

enum { PATH_BYTES = 4096, MOST_FILE_BYTES = 1 << 26 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static unsigned char file[MOST_FILE_BYTES];

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "compare: cannot %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static uint32_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*state >> 32);
}

/* A kernel is named k, its seed, and perhaps a suffix. The seed decides its inputs. */
static void prepare(const char *name, struct launch *launch, struct results *results)
{
    static const uint32_t edges[] = {0, 1, UINT32_MAX, INT32_MAX, 1U << 31, 0x8000, 0xFF80, 2};
    uint64_t state = strtoull(name + 1, NULL, 10);

    launch->local_size[1] = state % 2 ? 4 : 1;
    launch->local_size[0] = GROUP_ITEMS / launch->local_size[1];
    for (size_t i = 0; i < INPUT_WORDS; i++)
        launch->in[i] = next_random(&state) % 5 ? next_random(&state)
                                                : edges[next_random(&state) % COUNT_OF(edges)];
    launch->a0 = launch->in[0];
    launch->a1 = (int8_t)launch->in[1];
    launch->a2 = (uint64_t)launch->in[2] << 32 | launch->in[3];
    launch->a3 = (int16_t)launch->in[4];
    launch->a4 = (float)(int16_t)launch->in[5] / 64;
    memset(results->out, 0, sizeof results->out);
    for (size_t i = 0; i < OWN_WORDS; i++)
        results->own[i] = next_random(&state);
}

static cl_mem buffer_of(const void *data, size_t size)
{
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, (void *)data, NULL);

    require(buffer, "create a buffer");
    return buffer;
}

/* Mapping needs no copy kernel, which would take longer than the test. */
static void read_and_release(cl_mem buffer, void *data, size_t size)
{
    void *mapped =
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, size, 0, NULL, NULL, NULL);

    require(mapped, "map a buffer");
    memcpy(data, mapped, size);
    clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL);
    clReleaseMemObject(buffer);
}

static bool run_on_device(cl_kernel kernel, const struct launch *launch, struct results *results)
{
    const size_t global_size[] = {GROUPS * launch->local_size[0], launch->local_size[1]};
    cl_mem out = buffer_of(results->out, sizeof results->out);
    cl_mem in = buffer_of(launch->in, sizeof launch->in);
    cl_mem own = buffer_of(results->own, sizeof results->own);
#define ARGUMENT(value)         \
    {                           \
        sizeof(value), &(value) \
    }
    const struct {
        size_t size;
        const void *value;
    } arguments[] = {ARGUMENT(out),
                     ARGUMENT(in),
                     ARGUMENT(own),
                     ARGUMENT(own),
                     {SHARED_WORDS * sizeof(uint32_t), NULL},
                     ARGUMENT(launch->a0),
                     ARGUMENT(launch->a1),
                     ARGUMENT(launch->a2),
                     ARGUMENT(launch->a3),
                     ARGUMENT(launch->a4)};
    cl_int status = CL_SUCCESS;

    for (cl_uint i = 0; i < COUNT_OF(arguments); i++)
        status |= clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value);
    status |= clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global_size, launch->local_size, 0,
                                     NULL, NULL);
    read_and_release(out, results->out, sizeof results->out);
    read_and_release(own, results->own, sizeof results->own);
    clReleaseMemObject(in);
    return status == CL_SUCCESS;
}

static bool differ(const char *name, const char *array, const uint32_t *got, const uint32_t *wanted,
                   size_t count)
{
    size_t wrong = 0;
    size_t first = 0;

    for (size_t i = count; i-- > 0;) {
        if (got[i] != wanted[i]) {
            first = i;
            wrong++;
        }
    }
    if (wrong)
        printf("%s wrong: %s[%zu] is 0x%x, not 0x%x (%zu of %zu differ)\n", name, array, first,
               got[first], wanted[first], wrong, count);
    return wrong;
}

static void compare_kernel(cl_program program, void *library, const char *name)
{
    char symbol[PATH_BYTES];
    struct launch launch;
    struct results wanted;
    host_kernel *on_host;

    snprintf(symbol, sizeof symbol, "host_%s", name);
    *(void **)&on_host = dlsym(library, symbol);
    require(on_host, "find the host's kernel");
    printf("%s starts\n", name);
    prepare(name, &launch, &wanted);

    struct results got = wanted;
    cl_kernel kernel = clCreateKernel(program, name, NULL);

    run_on_host(on_host, &launch, &wanted);
    if (!kernel || !run_on_device(kernel, &launch, &got))
        printf("%s refused: the driver does not launch it\n", name);
    else if (!differ(name, "out", got.out, wanted.out, ITEMS) &&
             !differ(name, "own", got.own, wanted.own, OWN_WORDS))
        printf("%s ok\n", name);
    clReleaseKernel(kernel);
}

/* Returns null after printing the log. */
static cl_program build(const char *stem)
{
    char path[PATH_BYTES];

    snprintf(path, sizeof path, "%s.spv", stem);

    FILE *module = fopen(path, "rb");

    require(module, "open a module");

    cl_program program =
        clCreateProgramWithIL(context, file, fread(file, 1, sizeof file, module), NULL);

    fclose(module);
    if (clBuildProgram(program, 0, NULL, "-cl-std=CL2.0 -w", NULL, NULL) == CL_SUCCESS)
        return program;
    file[0] = '\0';
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof file, file, NULL);
    printf("module refused: %s\n", file);
    clReleaseProgram(program);
    return NULL;
}

static void compare_module(char **names)
{
    const char *stem = *names++;
    char path[PATH_BYTES];

    printf("module %s\n", stem);

    cl_program program = build(stem);

    if (!program)
        return;
    snprintf(path, sizeof path, "%s.so", stem);

    void *library = dlopen(path, RTLD_NOW);

    require(library, library ? "" : dlerror());
    for (; *names && strcmp(*names, "--") != 0; names++)
        compare_kernel(program, library, *names);
    dlclose(library);
    clReleaseProgram(program);
}

int main(int argc, char **argv)
{
    cl_platform_id platform;

    setvbuf(stdout, NULL, _IOLBF, 0);
    require(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
                clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL) == CL_SUCCESS,
            "find a GPU");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    require(queue, "create a queue");
    for (int i = 1; i < argc; i++) {
        if (i == 1 || strcmp(argv[i - 1], "--") == 0)
            compare_module(&argv[i]);
    }
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return EXIT_SUCCESS;
}
