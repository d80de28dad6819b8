/* Breaks what $FAULT names: the GPU's device file when preloaded, or a kernel's launch as an OpenCL
 * layer. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static bool is_fault(const char *name)
{
    const char *fault = getenv("FAULT");

    return fault != NULL && strcmp(fault, name) == 0;
}

EXPORT int hook_open(const char *path, int flags, unsigned mode) __asm__("open");
int hook_open(const char *path, int flags, unsigned mode)
{
    int (*next)(const char *, int, unsigned) = dlsym(RTLD_NEXT, "open");

    if (strstr(path, "/dev/dri/") != path || !(is_fault("absent") || is_fault("forbidden")))
        return next(path, flags, mode);
    errno = is_fault("forbidden") && strstr(path, "renderD128") != NULL ? EACCES : ENOENT;
    return -1;
}

/* Takes none of its arguments, so the kernel never runs. */
static cl_int launch(void)
{
    if (is_fault("crash"))
        abort();
    while (is_fault("hang"))
        pause();
    return is_fault("refusal") ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION || param_value_size < sizeof(cl_layer_api_version))
        return CL_INVALID_VALUE;
    *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret != NULL)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                          cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch dispatch;

    (void)num_entries;
    (void)target_dispatch;
    dispatch.clEnqueueNDRangeKernel = (cl_api_clEnqueueNDRangeKernel)(void (*)(void))launch;
    *num_entries_ret = sizeof dispatch / sizeof(void *);
    *layer_dispatch_ret = &dispatch;
    return CL_SUCCESS;
}
