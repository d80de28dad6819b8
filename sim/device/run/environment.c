/* Everything is chosen through the environment, so the program and the driver run unmodified. */
#define _GNU_SOURCE
#include "sim/device/run/run.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SYSTEM_ICD "/etc/OpenCL/vendors/intel.icd"
#define NODE_LIBRARY "libspvgen-node.so"

static void set(const char *name, const char *value)
{
    if (setenv(name, value, 1) != 0)
        stop(EXIT_SET_UP, "cannot set %s", name);
}

static void set_unless_given(const char *name, const char *value)
{
    if (getenv(name) == NULL)
        set(name, value);
}

static void prepend(const char *name, const char *value)
{
    const char *rest = getenv(name);

    set(name, rest != NULL && rest[0] != '\0' ? format_text("%s:%s", value, rest) : value);
}

/* Beside the program in a build folder, or under lib/ once installed. */
static char *find_runtime_folder(void)
{
    static const char *const places[] = {"runtime", "../lib/spvgen"};
    char *program = realpath("/proc/self/exe", NULL);
    const char *home = program != NULL ? dirname(program) : ".";

    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        char *folder = realpath(format_text("%s/%s", home, places[i]), NULL);

        if (folder != NULL)
            return folder;
    }
    stop(EXIT_SET_UP, "found neither %s/%s nor %s/%s", home, places[0], home, places[1]);
}

/* The dynamic loader ignores a library that is missing, and splits paths at spaces and colons. */
static const char *library_path(const char *folder, const char *name)
{
    char *path = format_text("%s/%s", folder, name);

    if (access(path, R_OK) != 0)
        stop(EXIT_SET_UP, "%s is missing: run 'make runtime'", path);
    if (strpbrk(path, " :;") == NULL)
        return path;
    return format_text("/proc/%d/fd/%d/%s", getpid(), open(folder, O_PATH | O_CLOEXEC), name);
}

static void choose_icd(const char *library)
{
    set("OCL_ICD_VENDORS", library);
    unsetenv("OCL_ICD_FILENAMES");
}

static void use_current_driver(const char *runtime)
{
    const char *libraries = current_driver_libraries(runtime);

    choose_icd(format_text("%s/intel-opencl/libigdrcl.so", libraries));
    set(LOADER_VARIABLE, format_text("%s/ld-linux-x86-64.so.2", libraries));
    set(LIBRARIES_VARIABLE, libraries);
    prepend("LD_PRELOAD", library_path(runtime, "libspvgen-loader.so"));
}

static void use_system_driver(void)
{
    if (access(SYSTEM_ICD, R_OK) != 0)
        stop(EXIT_SET_UP, "Intel's OpenCL driver is not installed (no " SYSTEM_ICD
                          "): install intel-opencl-icd, or pass --driver current");
    choose_icd(SYSTEM_ICD);
}

static void use_virtual_device(const struct settings *settings, const char *runtime, int journal)
{
    const char *node = library_path(runtime, NODE_LIBRARY);
    char text[SETTINGS_TEXT_BYTES];

    settings_format(settings, text);
    set(SETTINGS_VARIABLE, text);
    set(JOURNAL_VARIABLE, format_text("/proc/%d/fd/%d", getpid(), journal));
    prepend("LD_PRELOAD", node);
    prepend("OPENCL_LAYERS", node);

    set("NEOReadDebugKeys", "1");
    /* The simulator's surfaces are uncompressed. Only OpenCL heeds the wish for linear ones. */
    set("ForceLinearImages", "1");
    set("RenderCompressedBuffersEnabled", "0");
    set("RenderCompressedImagesEnabled", "0");
    set("EnableDirectSubmission", "0");
    /* Moving shared memory between two copies takes a copy engine, and the node has none. */
    set("AllocateSharedAllocationsWithCpuAndGpuStorage", "0");
    /* The host copies far faster than a simulated kernel. */
    set_unless_given("DoCpuCopyOnReadBuffer", "1");
    set_unless_given("DoCpuCopyOnWriteBuffer", "1");
}

/* The adapter knows where to look, under whichever name the installed driver uses. It cannot see
 * the current driver's folder from this process, but that one comes with IGC. */
static bool has_igc(const struct run_options *options, const char *runtime)
{
    static const char *const names[] = {"adapter/libigc.so.1", "adapter/libigc.so.2"};
    const char *given = getenv("SPVGEN_IGC");

    if (options->driver == DRIVER_CURRENT && (given == NULL || given[0] == '\0'))
        return true;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        void *adapter = dlopen(library_path(runtime, names[i]), RTLD_LAZY);
        const char *(*igc_path)(void) = adapter != NULL ? dlsym(adapter, "spvgen_igc_path") : NULL;

        if (igc_path == NULL)
            stop(EXIT_SET_UP, "cannot use the adapter: %s", dlerror());
        if (igc_path() != NULL)
            return true;
    }
    return false;
}

static void use_adapter(const struct run_options *options, const char *runtime)
{
    library_path(runtime, "adapter/libigc.so.1");
    prepend("LD_LIBRARY_PATH", library_path(runtime, "adapter"));
    if (options->build_options[0] != '\0')
        set("SPVGEN_OPTIONS", options->build_options);

    /* A test on a virtual device must not pass on IGC's code unawares. */
    if (options->falls_back || options->settings.model != NULL)
        set("SPVGEN_FALLBACK", options->falls_back ? "1" : "0");
    /* Between work-groups: preempting a running thread takes a routine that only IGC has. */
    if (!has_igc(options, runtime)) {
        set("NEOReadDebugKeys", "1");
        set_unless_given("ForcePreemptionMode", "3");
    }
}

/* The current driver turns its cache off if any of IGC's variables is set. */
static void offer_doubles(const struct run_options *options)
{
    set("OverrideDefaultFP64Settings", "1");
    if (!options->uses_spvgen || options->falls_back)
        set("IGC_EnableDPEmulation", "1");
}

/* Libraries built with AddressSanitizer need its run-time loaded first, in any program. */
static void pass_sanitizer_on(void)
{
    void *symbol = dlsym(RTLD_DEFAULT, "__asan_init");
    Dl_info library;

    if (symbol == NULL || dladdr(symbol, &library) == 0 || strstr(library.dli_fname, ".so") == NULL)
        return;
    prepend("LD_PRELOAD", library.dli_fname);
    set("ASAN_OPTIONS", "detect_leaks=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0");
    set("DisableDeepBind", "1");
}

void set_up_environment(const struct run_options *options, int journal)
{
    const char *runtime = find_runtime_folder();

    if (options->driver == DRIVER_CURRENT)
        use_current_driver(runtime);
    else
        use_system_driver();
    if (options->emulates_doubles)
        offer_doubles(options);
    if (options->settings.model != NULL)
        use_virtual_device(&options->settings, runtime, journal);
    if (options->uses_spvgen)
        use_adapter(options, runtime);
    pass_sanitizer_on();
}

/* The texts of format_text are never freed. */
__attribute__((visibility("default"))) const char *
leak_options(void) __asm__("__lsan_default_options");
const char *leak_options(void)
{
    return "detect_leaks=0";
}
