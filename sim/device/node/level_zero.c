/* Tells the node the names of a Level Zero program's kernels. It stands in front of the loader,
 * and runs without the lock. Handles are opaque, so it needs no header. */
#define _GNU_SOURCE
#include "sim/device/node/kernels.h"
#include "sim/device/node/node.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define LOADER "libze_loader.so.1"

enum { RESULT_SUCCESS = 0, RESULT_UNINITIALIZED = 0x78000001, HANDLE_KERNEL = 11 };

struct kernel_description {
    uint32_t structure_type;
    const void *extensions;
    uint32_t flags;
    const char *name;
};

struct loader {
    int (*create_kernel)(void *module, const struct kernel_description *description, void **kernel);
    int (*list_drivers)(uint32_t *count, void **drivers);
    int (*find_extension)(void *driver, const char *name, void *function);
    int (*module_binary)(void *module, size_t *size, uint8_t *binary);
    int (*unwrap)(int handle_type, void *handle, void **drivers_handle);
};

NODE_EXPORT int hook_create_kernel(void *module, const struct kernel_description *description,
                                   void **kernel) __asm__("zeKernelCreate");

typedef void *lookup(void *library, const char *name);

/* A sanitizer calls dlsym before it has set itself up. */
__attribute__((no_sanitize("address", "thread", "undefined"))) static lookup *real_lookup(void)
{
    return dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
}

/* By name, because a plug-in may have loaded it outside the global scope. */
static struct loader find_loader(void)
{
    void *library = dlopen(LOADER, RTLD_LAZY | RTLD_NOLOAD);
    lookup *find = real_lookup();

    if (library == NULL)
        return (struct loader){0};
    return (struct loader){
        .create_kernel = find(library, "zeKernelCreate"),
        .list_drivers = find(library, "zeDriverGet"),
        .find_extension = find(library, "zeDriverGetExtensionFunctionAddress"),
        .module_binary = find(library, "zeModuleGetNativeBinary"),
        .unwrap = find(library, "zelLoaderTranslateHandle"),
    };
}

static bool find_address(const struct loader *loader, void *kernel, uint64_t *address)
{
    int (*base_address)(void *kernel, uint64_t *address) = NULL;
    uint32_t count = 1;
    void *driver;

    if (loader->unwrap != NULL && loader->unwrap(HANDLE_KERNEL, kernel, &kernel) != RESULT_SUCCESS)
        return false;
    return loader->list_drivers(&count, &driver) == RESULT_SUCCESS && count == 1 &&
           loader->find_extension(driver, "zexKernelGetBaseAddress", &base_address) ==
               RESULT_SUCCESS &&
           base_address(kernel, address) == RESULT_SUCCESS;
}

int hook_create_kernel(void *module, const struct kernel_description *description, void **kernel)
{
    const struct loader loader = find_loader();
    uint64_t address;
    size_t size = 0;

    if (loader.create_kernel == NULL)
        return RESULT_UNINITIALIZED;
    int result = loader.create_kernel(module, description, kernel);

    if (result != RESULT_SUCCESS || !find_address(&loader, *kernel, &address))
        return result;
    loader.module_binary(module, &size, NULL);
    uint8_t *binary = node_allocate(size, 1);

    loader.module_binary(module, &size, binary);
    kernels_name(address, description->name, (struct binary){binary, size});
    free(binary);
    return result;
}

static void *find_create_kernel(void *library, const char *name)
{
    const void *loaders = find_loader().create_kernel;
    void *found = real_lookup()(library, name);

    return found != NULL && found == loaders ? (void *)hook_create_kernel : found;
}

__attribute__((used, no_sanitize("address", "thread", "undefined"))) static lookup *
choose_lookup(void *library, const char *name)
{
    const bool is_ours =
        library != RTLD_NEXT && library != RTLD_DEFAULT && strcmp(name, "zeKernelCreate") == 0;

    return is_ours ? find_create_kernel : real_lookup();
}

/* DPC++'s runtime, among others, asks the loader's own handle for the function, which passes over a
 * preloaded one. So this stands in front of dlsym too. It ends in a jump, which C cannot promise,
 * because dlsym searches from where it was called. */
__asm__(".pushsection .text\n"
        ".globl dlsym\n"
        ".type dlsym, @function\n"
        "dlsym:\n"
        "    push %rdi; push %rsi; sub $8, %rsp\n"
        "    call choose_lookup\n"
        "    add $8, %rsp; pop %rsi; pop %rdi\n"
        "    jmp *%rax\n"
        ".popsection");
