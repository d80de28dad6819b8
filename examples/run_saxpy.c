/* A plain OpenCL program: loads a binary of saxpy.cl, runs it and checks every result. */
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include "read_file.h"

enum { COUNT = 1024, MAX_PLATFORMS = 8 };

static void check(cl_int status, const char *step)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "run_saxpy: OpenCL error %d in %s\n", status, step);
        exit(EXIT_FAILURE);
    }
}

static cl_device_id find_gpu(void)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count;
    cl_device_id device = NULL;
    cl_int status = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);

    check(status, "listing the platforms");
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS && !device; i++)
        status = clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL);
    check(status, "finding a GPU");
    return device;
}

static cl_kernel load_kernel(cl_context context, cl_device_id device, const char *path)
{
    size_t size_bytes;
    unsigned char *bytes = read_file(path, &size_bytes);
    const unsigned char *binaries[] = {bytes};
    cl_int status;

    cl_program program =
        clCreateProgramWithBinary(context, 1, &device, &size_bytes, binaries, NULL, &status);
    free(bytes);
    check(status, "loading the binary");
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "building the program");
    cl_kernel kernel = clCreateKernel(program, "saxpy", &status);
    check(status, "creating the kernel");
    clReleaseProgram(program);
    return kernel;
}

static cl_mem pass_buffer(cl_context context, cl_kernel kernel, cl_uint index, float *values)
{
    cl_int status;
    cl_mem buffer =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, COUNT * sizeof *values, values, &status);

    check(status, "creating a buffer");
    check(clSetKernelArg(kernel, index, sizeof buffer, &buffer), "passing a buffer");
    return buffer;
}

static void run(cl_device_id device, const char *path, float a, float *x, float *y)
{
    const size_t work_items = COUNT;
    cl_int status;

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "creating a context");
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    check(status, "creating a queue");
    cl_kernel kernel = load_kernel(context, device, path);
    check(clSetKernelArg(kernel, 0, sizeof a, &a), "passing a");
    cl_mem x_buffer = pass_buffer(context, kernel, 1, x);
    cl_mem y_buffer = pass_buffer(context, kernel, 2, y);

    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &work_items, NULL, 0, NULL, NULL),
          "starting the kernel");
    check(clEnqueueReadBuffer(queue, y_buffer, CL_TRUE, 0, COUNT * sizeof *y, y, 0, NULL, NULL),
          "reading the result");

    clReleaseMemObject(x_buffer);
    clReleaseMemObject(y_buffer);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

int main(int argc, char **argv)
{
    static float x[COUNT], y[COUNT];
    char name[256];
    int right_count = 0;

    if (argc != 2) {
        fprintf(stderr, "usage: run_saxpy SAXPY.bin\n");
        return EXIT_FAILURE;
    }
    cl_device_id device = find_gpu();
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "naming the GPU");

    /* Small integers, so that the results are exact with or without a fused multiply-add. */
    for (int i = 0; i < COUNT; i++) {
        x[i] = (float)i;
        y[i] = (float)(COUNT - i);
    }
    run(device, argv[1], 3, x, y);
    for (int i = 0; i < COUNT; i++)
        right_count += y[i] == (float)(3 * i + COUNT - i);

    printf("saxpy on %s: %d of %d results are right\n", name, right_count, COUNT);
    return right_count == COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}
