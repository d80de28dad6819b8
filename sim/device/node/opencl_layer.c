/* An OpenCL layer that tells the node each kernel's name and changes nothing. Being a layer, it
 * also sees programs that load OpenCL with dlopen. It runs without the lock. */
#define CL_TARGET_OPENCL_VERSION 300
#include "sim/device/node/kernels.h"
#include "sim/device/node/node.h"

#include <CL/cl_layer.h>
#include <stdlib.h>
#include <string.h>

/* A query that both of Intel's drivers answer, though no public header has it. */
#define CL_KERNEL_BINARY_GPU_ADDRESS_INTEL 0x10010

static const cl_icd_dispatch *next;

/* Each device of the virtual node is its platform's only one, so there is one binary. */
static unsigned char *program_binary(cl_kernel kernel, size_t *size)
{
    cl_program program;

    if (next->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL) != 0 ||
        next->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL) != 0)
        return NULL;
    unsigned char *binary = node_allocate(*size, 1);

    next->clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
    return binary;
}

static cl_kernel announce(cl_kernel kernel)
{
    uint64_t address;
    size_t name_bytes;
    size_t binary_bytes = 0;

    if (kernel == NULL ||
        next->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &name_bytes) != 0 ||
        next->clGetKernelInfo(kernel, CL_KERNEL_BINARY_GPU_ADDRESS_INTEL, sizeof address, &address,
                              NULL) != 0)
        return kernel;
    char *name = node_allocate(name_bytes + 1, 1);
    unsigned char *binary = program_binary(kernel, &binary_bytes);

    next->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name_bytes, name, NULL);
    kernels_name(address, name, (struct binary){binary, binary_bytes});
    free(binary);
    free(name);
    return kernel;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *error)
{
    return announce(next->clCreateKernel(program, name, error));
}

static cl_int create_all_kernels(cl_program program, cl_uint capacity, cl_kernel *kernels,
                                 cl_uint *count_out)
{
    cl_uint count = 0;
    cl_int error = next->clCreateKernelsInProgram(program, capacity, kernels, &count);

    for (cl_uint i = 0; error == CL_SUCCESS && kernels != NULL && i < count; i++)
        announce(kernels[i]);
    if (count_out != NULL)
        *count_out = count;
    return error;
}

NODE_EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                  void *param_value, size_t *param_value_size_ret)
{
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;

    if (param_name != CL_LAYER_API_VERSION ||
        (param_value != NULL && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value != NULL)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret != NULL)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

NODE_EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                               cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    /* The loader passes the calls that are left null to the next layer. */
    static const cl_icd_dispatch hooks = {.clCreateKernel = create_kernel,
                                          .clCreateKernelsInProgram = create_all_kernels};
    cl_uint own_entries = sizeof hooks / sizeof hooks.clCreateKernel;

    next = target_dispatch;
    *layer_dispatch_ret = &hooks;
    *num_entries_ret = num_entries < own_entries ? num_entries : own_entries;
    return CL_SUCCESS;
}
