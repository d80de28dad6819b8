/* A plain Level Zero program. It runs examples/saxpy.cl from each file that it is given, SPIR-V or
 * native, through a recorded and an immediate command list, and checks every result. */
#include <level_zero/ze_api.h>
#include <string.h>

#include "examples/read_file.h"

enum { COUNT = 1024, GROUP_SIZE = 64, FACTOR = 3 };

#define CHECK(call) check(call, #call)

struct gpu {
    ze_device_handle_t device;
    ze_context_handle_t context;
};

static const ze_command_queue_desc_t queue_description = {
    .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};

static void check(ze_result_t result, const char *call)
{
    if (result != ZE_RESULT_SUCCESS) {
        fprintf(stderr, "error 0x%x from %s\n", result, call);
        exit(EXIT_FAILURE);
    }
}

static struct gpu open_gpu(void)
{
    const ze_context_desc_t description = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    ze_driver_handle_t driver;
    uint32_t count = 1;
    struct gpu gpu;

    CHECK(zeInit(ZE_INIT_FLAG_GPU_ONLY));
    CHECK(zeDriverGet(&count, &driver));
    CHECK(zeDeviceGet(driver, &count, &gpu.device));
    CHECK(zeContextCreate(driver, &description, &gpu.context));
    return gpu;
}

static ze_kernel_handle_t load_kernel(struct gpu gpu, const char *path)
{
    const ze_kernel_desc_t saxpy = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "saxpy"};
    ze_module_desc_t description = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC, .pBuildFlags = ""};
    unsigned char *bytes = read_file(path, &description.inputSize);
    ze_module_handle_t module;
    ze_kernel_handle_t kernel;

    description.pInputModule = bytes;
    description.format = strstr(path, ".spv") ? ZE_MODULE_FORMAT_IL_SPIRV : ZE_MODULE_FORMAT_NATIVE;
    CHECK(zeModuleCreate(gpu.context, gpu.device, &description, &module, NULL));
    CHECK(zeKernelCreate(module, &saxpy, &kernel));
    free(bytes);
    return kernel;
}

static float *pass_array(struct gpu gpu, ze_kernel_handle_t kernel, uint32_t index)
{
    const ze_device_mem_alloc_desc_t description = {.stype =
                                                        ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void *array;

    CHECK(zeMemAllocDevice(gpu.context, &description, COUNT * sizeof(float), sizeof(float),
                           gpu.device, &array));
    CHECK(zeKernelSetArgumentValue(kernel, index, sizeof array, &array));
    return array;
}

static void copy(ze_command_list_handle_t list, float *to, const float *from)
{
    CHECK(zeCommandListAppendMemoryCopy(list, to, from, COUNT * sizeof *to, NULL, 0, NULL));
    CHECK(zeCommandListAppendBarrier(list, NULL, 0, NULL));
}

static void launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel)
{
    const ze_group_count_t groups = {COUNT / GROUP_SIZE, 1, 1};

    CHECK(zeCommandListAppendLaunchKernel(list, kernel, &groups, NULL, 0, NULL));
    CHECK(zeCommandListAppendBarrier(list, NULL, 0, NULL));
}

static void launch_recorded(struct gpu gpu, ze_kernel_handle_t kernel)
{
    const ze_command_list_desc_t description = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
    ze_command_queue_handle_t queue;
    ze_command_list_handle_t list;

    CHECK(zeCommandQueueCreate(gpu.context, gpu.device, &queue_description, &queue));
    CHECK(zeCommandListCreate(gpu.context, gpu.device, &description, &list));
    launch(list, kernel);
    CHECK(zeCommandListClose(list));
    CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
}

static int count_right_results(struct gpu gpu, const char *path)
{
    static float values[COUNT];
    const float factor = FACTOR;
    ze_kernel_handle_t kernel = load_kernel(gpu, path);
    float *x = pass_array(gpu, kernel, 1);
    float *y = pass_array(gpu, kernel, 2);
    ze_command_list_handle_t immediate;
    int right_count = 0;

    CHECK(zeKernelSetArgumentValue(kernel, 0, sizeof factor, &factor));
    CHECK(zeKernelSetGroupSize(kernel, GROUP_SIZE, 1, 1));
    CHECK(zeCommandListCreateImmediate(gpu.context, gpu.device, &queue_description, &immediate));
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)i;
    copy(immediate, x, values);
    copy(immediate, y, values);
    launch(immediate, kernel);
    launch_recorded(gpu, kernel);
    copy(immediate, values, y);
    for (int i = 0; i < COUNT; i++)
        right_count += values[i] == (float)((2 * FACTOR + 1) * i);
    return right_count;
}

int main(int argc, char **argv)
{
    const struct gpu gpu = open_gpu();
    int status = argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;

    for (int i = 1; i < argc; i++) {
        const int right_count = count_right_results(gpu, argv[i]);

        printf("%s: %d of %d results are right\n", argv[i], right_count, COUNT);
        if (right_count != COUNT)
            status = EXIT_FAILURE;
    }
    return status;
}
