/* The subject on the first OpenCL GPU: each check is a kernel in OpenCL C. */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdlib.h>

#include "tests/accuracy/checks.h"

enum { GROUP_SIZE = 64, LOG_BYTES = 4096 };

static const char *const option_sets[] = {"-w", "-w -cl-fp32-correctly-rounded-divide-sqrt",
                                          "-w -cl-fast-relaxed-math"};

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program programs[COUNT_OF(option_sets)];
static const struct check *const *prepared;

static void require(cl_int status, const char *what)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with %d\n", what, status);
        exit(EXIT_FAILURE);
    }
}

static uint32_t option_set(const struct check *check)
{
    return check->precision == MATH_RELAXED ? 2 : (check->flags & EXACT_OPTION) != 0;
}

static void write_kernel(FILE *source, const struct check *check, uint32_t index)
{
    const char *result = opencl_type_name(check->result, check->is_signed);

    fprintf(source, "kernel void check%u(global const ulong *in, global ulong *out) {\n", index);
    fprintf(source, "    size_t i = get_global_id(0); int n; %s x;\n", result);
    for (uint32_t i = 0; i < check->param_count; i++) {
        const char *type = opencl_type_name(check->params[i], check->is_signed);

        if (i == 1 && check->flags & FIXED_SECOND)
            fprintf(source, "    %s b = %af;\n", type, check->second);
        else
            fprintf(source, "    %s %c = *(global const %s *)(in + %d * i + %u);\n", type, "abc"[i],
                    type, MAX_PARAMS, i);
    }
    fprintf(source, "    *(global %s *)(out + i) = (%s);\n}\n", result, check->expression);
}

static cl_program build(uint32_t count, uint32_t options)
{
    char *text;
    size_t length;
    cl_int status;
    FILE *source = open_memstream(&text, &length);

    fputs("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n", source);
    for (uint32_t i = 0; i < count; i++) {
        if (prepared[i]->expression[0] && option_set(prepared[i]) == options)
            write_kernel(source, prepared[i], i);
    }
    fclose(source);

    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&text, NULL, &status);

    require(status, "clCreateProgramWithSource");
    free(text);
    status = clBuildProgram(program, 1, &device, option_sets[options], NULL, NULL);
    if (status != CL_SUCCESS) {
        char log[LOG_BYTES] = "";

        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fputs(log, stderr);
    }
    require(status, "clBuildProgram");
    return program;
}

void subject_prepare(const struct check *const *checks, uint32_t count)
{
    cl_platform_id platform;
    cl_int status;

    require(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL), "clGetDeviceIDs");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    require(status, "clCreateContext");
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    require(status, "clCreateCommandQueueWithProperties");
    prepared = checks;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t options = option_set(checks[i]);

        if (!programs[options])
            programs[options] = build(count, options);
    }
}

bool subject_flushes(const struct check *check, uint32_t variant)
{
    (void)check;
    (void)variant;
    return false;
}

static cl_mem pass_buffer(cl_kernel kernel, cl_uint index, const void *bytes, size_t size_bytes)
{
    cl_int status;
    cl_mem buffer =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size_bytes, (void *)bytes, &status);

    require(status, "clCreateBuffer");
    require(clSetKernelArg(kernel, index, sizeof buffer, &buffer), "clSetKernelArg");
    return buffer;
}

uint32_t subject_evaluate(uint32_t check_index, uint32_t variant, const struct sample *samples,
                          uint32_t count, uint64_t *results)
{
    const struct check *check = prepared[check_index];
    const size_t items = count / GROUP_SIZE * (size_t)GROUP_SIZE, group_size = GROUP_SIZE;
    char name[sizeof check->name];
    cl_int status;

    if (variant > 0 || !check->expression[0])
        return 0;
    snprintf(name, sizeof name, "check%u", check_index);

    cl_kernel kernel = clCreateKernel(programs[option_set(check)], name, &status);

    require(status, "clCreateKernel");
    memset(results, 0, count * sizeof *results);

    cl_mem in = pass_buffer(kernel, 0, samples, count * sizeof *samples);
    cl_mem out = pass_buffer(kernel, 1, results, count * sizeof *results);

    require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group_size, 0, NULL, NULL),
            "clEnqueueNDRangeKernel");
    require(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, items * sizeof *results, results, 0, NULL,
                                NULL),
            "clEnqueueReadBuffer");
    clReleaseMemObject(in);
    clReleaseMemObject(out);
    clReleaseKernel(kernel);
    return (uint32_t)items;
}
