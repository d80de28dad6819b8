/* Names each dispatch, picks the rules that its compiler is held to, and records what it did. */
#include "sim/device/node/kernels.h"

#include "sim/device/node/node.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Kernels that no hook saw: mostly the driver's own, for copies and fills. */
#define UNNAMED_KERNEL "(unnamed)"

enum {
    /* A kernel's second entry, past the code that loads local ids, lies within this. */
    MAX_ENTRY_OFFSET = 512,
    FINGERPRINT_BYTES = 512,
};

struct kernel {
    uint64_t address;
    uint64_t digest; /* of the name and the binary: programs create the same kernel many times */
    char *name;
    enum code_origin origin;
    bool is_strict; /* all its code is spvgen's, and is held to the strict rules */
    bool has_width_of_one;
    void *binary; /* a copy, only if it has source lines */
    size_t binary_bytes;
    /* The code as first run. If it changes, the driver has reused the memory. */
    bool has_fingerprint;
    uint8_t fingerprint[FINGERPRINT_BYTES];
};

static struct kernel *kernels;
static size_t kernel_count;
static const struct address_space *running_space;
static const struct kernel *running_kernel; /* may be null */
static uint64_t running_entry;

/* Returns the last kernel that starts at the address or shortly before it. */
static struct kernel *find_kernel(uint64_t address)
{
    struct kernel *nearest = NULL;

    for (struct kernel *kernel = kernels; kernel != kernels + kernel_count; kernel++) {
        if (address - kernel->address <= MAX_ENTRY_OFFSET &&
            (nearest == NULL || kernel->address > nearest->address))
            nearest = kernel;
    }
    return nearest;
}

/* Returns the entry for a kernel that starts at the address, emptied unless it is this kernel's. */
static struct kernel *entry_for(uint64_t address, uint64_t digest)
{
    struct kernel *kernel = find_kernel(address);

    if (kernel == NULL || kernel->address != address) {
        kernels = node_resize(kernels, ++kernel_count, sizeof *kernels);
        kernel = &kernels[kernel_count - 1];
    } else if (kernel->digest == digest) {
        return kernel;
    } else {
        free(kernel->name);
        free(kernel->binary);
    }
    *kernel = (struct kernel){.address = address, .digest = digest};
    return kernel;
}

static void *copy_of(const void *bytes, size_t size)
{
    return memcpy(node_allocate(size, 1), bytes, size);
}

void kernels_name(uint64_t address, const char *name, struct binary whole)
{
    const struct binary binary = binary_for_device(whole);
    uint64_t digest = XXH64(binary.bytes, binary.size, XXH64(name, strlen(name), 0));

    node_lock();
    struct kernel *kernel = entry_for(address & ADDRESS_MASK, digest);

    kernel->has_fingerprint = false;
    if (kernel->name == NULL) {
        kernel->name = copy_of(name, strlen(name) + 1);
        kernel->origin = binary_origin(binary);
        kernel->is_strict = node_settings()->simulator.strict && kernel->origin == ORIGIN_SPVGEN &&
                            !binary_is_patched(binary, name);
        kernel->has_width_of_one = binary_has_width_of_one(binary, name);
        kernel->binary = binary_has_lines(binary) ? copy_of(binary.bytes, binary.size) : NULL;
        kernel->binary_bytes = binary.size;
        if (!node_settings()->simulator.unchecked)
            binary_check_kernel(binary, name, kernel->is_strict);
    }
    node_unlock();
}

static bool is_still_loaded(const struct address_space *space, struct kernel *kernel)
{
    const uint8_t *code = space_host(space, kernel->address, FINGERPRINT_BYTES);

    if (code != NULL && !kernel->has_fingerprint) {
        memcpy(kernel->fingerprint, code, FINGERPRINT_BYTES);
        kernel->has_fingerprint = true;
    }
    return code != NULL && memcmp(kernel->fingerprint, code, FINGERPRINT_BYTES) == 0;
}

static bool find_allocation(void *user, uint64_t address, struct sim_allocation *found)
{
    (void)user;
    return space_find(running_space, address, found);
}

static void pass_report_on(void *user, const struct sim_report *report)
{
    const struct kernel *kernel = running_kernel;
    struct sim_source_line source = {0};

    (void)user;
    if (kernel != NULL && kernel->binary != NULL)
        source = binary_find_line((struct binary){kernel->binary, kernel->binary_bytes},
                                  kernel->name, running_entry - kernel->address + report->offset);
    node_report(report->text, source);
}

static sim_watcher *watcher;

void spvgen_run_watch(sim_watcher *new_watcher)
{
    node_lock();
    watcher = new_watcher;
    node_unlock();
}

const void *spvgen_run_memory(uint64_t address, uint64_t size)
{
    return space_host(running_space, address & ADDRESS_MASK, size);
}

static void pass_stop_on(const struct sim_stop *stop)
{
    struct sim_stop in_kernel = *stop;

    in_kernel.offset += (uint32_t)(running_entry - running_kernel->address);
    watcher(&in_kernel);
}

static struct sim *simulator_for(bool is_strict)
{
    static const struct sim_host host = {.find_allocation = find_allocation,
                                         .report = pass_report_on};
    static struct sim *simulators[2];
    const struct settings *settings = node_settings();
    const struct sim_platform *platform = sim_platform_by_name(settings->model->platform);
    struct sim_options options = settings->simulator;

    options.strict = is_strict;
    if (simulators[options.strict] == NULL && platform != NULL)
        simulators[options.strict] = sim_create(platform, &host, &options);
    return simulators[options.strict];
}

void kernels_run(const struct address_space *space, struct sim_dispatch *dispatch)
{
    struct record_header header = {.kind = RECORD_DISPATCH, .simd = dispatch->simd};
    struct kernel *kernel = find_kernel(dispatch->entry);

    dispatch->kernel = UNNAMED_KERNEL;
    running_kernel = NULL;
    if (kernel != NULL && is_still_loaded(space, kernel)) {
        dispatch->kernel = kernel->name;
        dispatch->has_width_of_one = kernel->has_width_of_one;
        header.origin = kernel->origin;
        running_kernel = kernel;
    }
    struct sim *simulator = simulator_for(running_kernel != NULL && running_kernel->is_strict);

    if (simulator == NULL) {
        node_problem("cannot create a simulator for %s", node_settings()->model->name);
        return;
    }
    running_space = space;
    running_entry = dispatch->entry;
    sim_watch(simulator, watcher != NULL && running_kernel != NULL ? pass_stop_on : NULL);
    sim_run(simulator, dispatch, &header.counts);
    node_record(header, dispatch->kernel);
}
