/* What can be told without loading a driver: the system, its GPUs and the settings. */
#define _GNU_SOURCE
#include "cli/setup/doctor.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <gnu/libc-version.h>
#include <libdrm/drm.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#define INTEL_DRIVER "libigdrcl"

enum { FIRST_RENDER_NODE = 128, RENDER_NODE_COUNT = 64, LINE_BYTES = 512 };

/* The rest of the file's first line that starts with the key, or nothing. */
static const char *find_line(const char *path, const char *key, char line[LINE_BYTES])
{
    FILE *file = fopen(path, "r");
    bool is_found = false;

    if (file == NULL)
        return "";
    while (!is_found && fgets(line, LINE_BYTES, file) != NULL)
        is_found = starts_with(line, key);
    fclose(file);
    if (!is_found)
        return "";
    line[strcspn(line, "\n")] = '\0';
    return line + strlen(key);
}

/* Only those that bear on the driver, since the report gets published. */
static void print_settings(void)
{
    static const char *const prefixes[] = {"SPVGEN_",
                                           "LD_LIBRARY_PATH=",
                                           "LD_PRELOAD=",
                                           "OCL_ICD_",
                                           "OPENCL_",
                                           "NEO",
                                           "IGC_",
                                           "ZE_",
                                           "ZET_",
                                           "OverrideDefaultFP64Settings=",
                                           "ForcePreemptionMode=",
                                           "cl_cache_dir="};

    for (char **setting = environ; *setting != NULL; setting++) {
        for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
            if (starts_with(*setting, prefixes[i]))
                print_fact("setting", "%s", *setting);
        }
    }
}

/* Returns HEALTHY for an Intel GPU that we may use. */
static enum finding describe_node(int number)
{
    char path[PATH_MAX], facts[PATH_MAX], line[LINE_BYTES], module[LINE_BYTES] = "";
    struct drm_version version = {.name = module, .name_len = sizeof module - 1};

    snprintf(path, sizeof path, "/dev/dri/renderD%d", number);
    snprintf(facts, sizeof facts, "/sys/class/drm/renderD%d/device/uevent", number);
    const int node = open(path, O_RDWR | O_CLOEXEC), error = errno;

    if (node < 0) {
        if (error != ENOENT)
            print_fact("device file", "%s: %s", path, strerror(error));
        return error == EACCES || error == EPERM ? NO_ACCESS : NO_GPU;
    }
    ioctl(node, DRM_IOCTL_VERSION, &version);
    close(node);
    const char *id = find_line(facts, "PCI_ID=", line);

    print_fact("device file", "%s: %s%s%s", path, module, *id != '\0' ? ", " : "", id);
    return is_same(module, "i915") || is_same(module, "xe") ? HEALTHY : NO_GPU;
}

/* Looks where the OpenCL loader does. */
static bool has_intel_driver(void)
{
    const char *chosen = getenv("OCL_ICD_VENDORS");
    const char *place = chosen != NULL && *chosen != '\0' ? chosen : "/etc/OpenCL/vendors";
    char pattern[PATH_MAX], line[LINE_BYTES];
    bool is_found = strstr(place, INTEL_DRIVER) != NULL;
    glob_t files;

    snprintf(pattern, sizeof pattern, "%s%s", place, ends_with(place, ".icd") ? "" : "/*.icd");
    if (glob(pattern, 0, NULL, &files) != 0)
        return is_found;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *library = find_line(files.gl_pathv[i], "", line);

        print_fact("ICD", "%s: %s", files.gl_pathv[i], library);
        is_found |= strstr(library, INTEL_DRIVER) != NULL;
    }
    globfree(&files);
    return is_found;
}

enum finding describe_machine(void)
{
    struct utsname kernel;
    char line[LINE_BYTES];
    enum finding gpu = NO_GPU;

    uname(&kernel);
    print_fact("system", "%s, Linux %s %s, glibc %s",
               find_line("/etc/os-release", "PRETTY_NAME=", line), kernel.release, kernel.machine,
               gnu_get_libc_version());
    print_settings();
    for (int i = 0; i < RENDER_NODE_COUNT; i++) {
        enum finding node = describe_node(FIRST_RENDER_NODE + i);

        if (gpu != HEALTHY && node != NO_GPU)
            gpu = node;
    }
    const bool has_driver = has_intel_driver();

    if (gpu != HEALTHY)
        return gpu;
    return has_driver ? GPU_NOT_OFFERED : NO_DRIVER;
}
