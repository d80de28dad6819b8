/* Builds and runs a small kernel through the installed OpenCL loader. The process ends afterwards,
 * so nothing is released. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include "cli/setup/doctor.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The first line of the metadata that spvgen writes. */
#define SPVGEN_MARK "# spvgen\n"

enum { DEVICE_ID_INTEL = 0x4251, MAX_HANDLES = 16, TEXT_BYTES = 256 };
enum { GROUP_SIZE = 64, ITEM_COUNT = 4 * GROUP_SIZE };

/* Local memory, a barrier, a divergent loop, a division and floats. */
static const char *source = "kernel void doctor(global uint *values)\n"
                            "{\n"
                            "    local uint shared[64];\n"
                            "    uint i = get_global_id(0), lane = get_local_id(0);\n"
                            "    shared[lane] = values[i];\n"
                            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "    uint x = shared[63 - lane];\n"
                            "    for (uint round = 0; round < i % 7; round++)\n"
                            "        x = x * 31 + round;\n"
                            "    values[i] = x / (lane + 1) + (uint)fma((float)i, 1.5f, 2.0f);\n"
                            "}\n";

static cl_uint input_of(cl_uint i)
{
    return i * 2654435761U;
}

static cl_uint result_of(cl_uint i)
{
    const cl_uint lane = i % GROUP_SIZE;
    cl_uint x = input_of(i - lane + GROUP_SIZE - 1 - lane);

    for (cl_uint round = 0; round < i % 7; round++)
        x = x * 31 + round;
    return x / (lane + 1) + i * 3 / 2 + 2;
}

static void *loader;
#define CL(name) ((__typeof__(cl##name) *)dlsym(loader, "cl" #name))

static bool has_failed(const char *call, cl_int error)
{
    if (error != CL_SUCCESS)
        print_fact("error", "%s returned %d", call, error);
    return error != CL_SUCCESS;
}

/* Prints the file of a library that is loaded, since its name holds its version. */
static bool print_library(const char *subject, void *library)
{
    struct link_map *map;

    if (library == NULL || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
        return false;
    char *path = realpath(map->l_name, NULL);

    print_fact(subject, "%s", path != NULL ? path : map->l_name);
    free(path);
    return true;
}

static void *find_loaded(const char *newer_name, const char *older_name)
{
    void *library = dlopen(newer_name, RTLD_LAZY | RTLD_NOLOAD);

    return library != NULL ? library : dlopen(older_name, RTLD_LAZY | RTLD_NOLOAD);
}

static void print_log(cl_program program, cl_device_id device)
{
    size_t size = 0;

    CL(GetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = memset(resize(NULL, size + 1), 0, size + 1), *cursor = log;

    CL(GetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    for (const char *line; (line = next_part(&cursor, '\n')) != NULL;) {
        if (*line != '\0')
            print_fact("build log", "%s", line);
    }
    free(log);
}

static bool is_from_spvgen(cl_program program)
{
    size_t size = 0;

    CL(GetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    char *binary = resize(NULL, size + 1);
    const bool is_marked =
        CL(GetProgramInfo)(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == 0 &&
        memmem(binary, size, SPVGEN_MARK, strlen(SPVGEN_MARK)) != NULL;

    free(binary);
    return is_marked;
}

static bool run_kernel(cl_context context, cl_device_id device, cl_program program,
                       cl_uint values[ITEM_COUNT])
{
    const size_t item_count = ITEM_COUNT, group_size = GROUP_SIZE,
                 bytes = ITEM_COUNT * sizeof *values;
    cl_int error;
    cl_command_queue queue = CL(CreateCommandQueue)(context, device, 0, &error);

    if (has_failed("clCreateCommandQueue", error))
        return false;
    cl_mem buffer = CL(CreateBuffer)(context, CL_MEM_COPY_HOST_PTR, bytes, values, &error);

    if (has_failed("clCreateBuffer", error))
        return false;
    cl_kernel kernel = CL(CreateKernel)(program, "doctor", &error);

    return !has_failed("clCreateKernel", error) &&
           !has_failed("clSetKernelArg", CL(SetKernelArg)(kernel, 0, sizeof(cl_mem), &buffer)) &&
           !has_failed("clEnqueueNDRangeKernel",
                       CL(EnqueueNDRangeKernel)(queue, kernel, 1, NULL, &item_count, &group_size, 0,
                                                NULL, NULL)) &&
           !has_failed("clEnqueueReadBuffer", CL(EnqueueReadBuffer)(queue, buffer, CL_TRUE, 0,
                                                                    bytes, values, 0, NULL, NULL));
}

static enum finding check_values(cl_context context, cl_device_id device, cl_program program)
{
    cl_uint values[ITEM_COUNT], right_count = 0;

    for (cl_uint i = 0; i < ITEM_COUNT; i++)
        values[i] = input_of(i);
    if (!run_kernel(context, device, program, values))
        return KERNEL_NOT_RUN;
    for (cl_uint i = 0; i < ITEM_COUNT; i++) {
        if (values[i] == result_of(i))
            right_count++;
        else if (right_count == i)
            print_fact("first wrong", "value %u is 0x%08x, not 0x%08x", i, values[i], result_of(i));
    }
    print_fact("results", "%u of %d are right", right_count, ITEM_COUNT);
    return right_count == ITEM_COUNT ? HEALTHY : WRONG_VALUES;
}

static enum finding try_device(cl_device_id device)
{
    char name[TEXT_BYTES] = "", version[TEXT_BYTES] = "";
    cl_uint id = 0;
    cl_int error;

    CL(GetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    CL(GetDeviceInfo)(device, CL_DRIVER_VERSION, sizeof version, version, NULL);
    CL(GetDeviceInfo)(device, DEVICE_ID_INTEL, sizeof id, &id, NULL);
    print_fact("GPU", "%s, PCI id 0x%04x", name, id);
    print_fact("driver", "%s", version);
    void *compiler = find_loaded("libigc.so.2", "libigc.so.1");

    print_library("compiler", compiler);
    if (!print_library("front end", find_loaded("libigdfcl.so.2", "libigdfcl.so.1")))
        return NO_FRONT_END;
    cl_context context = CL(CreateContext)(NULL, 1, &device, NULL, NULL, &error);

    if (has_failed("clCreateContext", error))
        return KERNEL_NOT_RUN;
    cl_program program = CL(CreateProgramWithSource)(context, 1, &source, NULL, NULL);
    const clock_t start = clock();

    error = CL(BuildProgram)(program, 1, &device, "", NULL, NULL);
    const long milliseconds = (clock() - start) / (CLOCKS_PER_SEC / 1000);

    print_log(program, device);
    if (has_failed("clBuildProgram", error))
        return KERNEL_NOT_BUILT;
    const bool is_ours = is_from_spvgen(program);

    print_fact("kernel", "compiled by %s, in %ld ms of CPU time", is_ours ? "spvgen" : "IGC",
               milliseconds);
    const enum finding finding = check_values(context, device, program);

    if (finding != HEALTHY || is_ours)
        return finding;
    return compiler != NULL && dlsym(compiler, "spvgen_igc_path") != NULL ? LEFT_TO_IGC
                                                                          : SWITCHED_OFF;
}

enum finding try_opencl(void)
{
    cl_platform_id platforms[MAX_HANDLES];
    cl_uint platform_count = 0;
    enum finding finding = NO_GPU;

    /* An answer from the driver's cache would test nothing. */
    setenv("NEO_CACHE_PERSISTENT", "0", 1);
    setenv("cl_cache_dir", "/dev/null", 1);
    setenv("SPVGEN_FRONT_END", "trace", 0);
    loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
    if (!print_library("loader", loader)) {
        print_fact("loader", "%s", dlerror());
        return NO_LOADER;
    }
    CL(GetPlatformIDs)(MAX_HANDLES, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MAX_HANDLES; i++) {
        cl_device_id devices[MAX_HANDLES];
        cl_uint count = 0;
        char name[TEXT_BYTES] = "";

        CL(GetPlatformInfo)(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        print_fact("platform", "%s", name);
        /* Mesa's platforms offer the same GPUs, with a compiler of their own. */
        if (starts_with(name, "Intel"))
            CL(GetDeviceIDs)(platforms[i], CL_DEVICE_TYPE_GPU, MAX_HANDLES, devices, &count);
        for (cl_uint j = 0; j < count && j < MAX_HANDLES; j++) {
            const enum finding found = try_device(devices[j]);

            if (finding == NO_GPU || finding == HEALTHY)
                finding = found;
        }
    }
    if (!print_library("Level Zero", dlopen("libze_intel_gpu.so.1", RTLD_LAZY | RTLD_LOCAL)))
        print_fact("Level Zero", "no driver");
    return finding;
}
