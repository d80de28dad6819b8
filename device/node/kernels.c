/* Names each dispatch, picks the rules that its compiler is held to, and records what it did. */
#define _GNU_SOURCE
#include "device/node/kernels.h"

#include "device/node/node.h"
#include "sim/lines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first line of the metadata that spvgen writes. */
#define SPVGEN_MARK "# spvgen\n"
#define LINES_SECTION ".debug_line"
/* Kernels that no hook saw: mostly the driver's own, for copies and fills. */
#define UNNAMED_KERNEL "(unnamed)"

enum {
    /* A kernel's second entry, past the code that loads local ids, lies within this. */
    MAX_ENTRY_OFFSET = 512,
    FINGERPRINT_BYTES = 512,
};

struct kernel {
    uint64_t address;
    char *name;
    enum code_origin origin;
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

void kernels_name(uint64_t address, const char *name, const void *binary, size_t binary_bytes)
{
    bool is_ours = binary != NULL && memmem(binary, binary_bytes, SPVGEN_MARK, strlen(SPVGEN_MARK));

    address &= ADDRESS_MASK;
    node_lock();
    struct kernel *kernel = find_kernel(address);

    if (kernel != NULL && kernel->address == address) {
        free(kernel->name);
        free(kernel->binary);
    } else {
        kernels = node_resize(kernels, ++kernel_count, sizeof *kernels);
        kernel = &kernels[kernel_count - 1];
    }
    *kernel = (struct kernel){
        .address = address,
        .name = memcpy(node_allocate(strlen(name) + 1, 1), name, strlen(name)),
        .origin = is_ours ? ORIGIN_SPVGEN : ORIGIN_OTHER_COMPILER,
        .binary_bytes = binary_bytes,
    };
    if (binary != NULL && memmem(binary, binary_bytes, LINES_SECTION, sizeof LINES_SECTION))
        kernel->binary = memcpy(node_allocate(binary_bytes, 1), binary, binary_bytes);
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

/* The file's name points into the kernel's binary. */
static struct sim_source_line find_line(const struct kernel *kernel, uint64_t address)
{
    struct sim_source_line source = {0};
    struct sim_zebin zebin;
    const char *error = sim_zebin_load(kernel->binary, kernel->binary_bytes, &zebin);

    for (uint32_t i = 0; error == NULL && i < zebin.kernel_count; i++) {
        if (strcmp(zebin.kernels[i].name, kernel->name) == 0)
            source = sim_find_line(&zebin, zebin.kernels[i].section, address - kernel->address);
    }
    sim_zebin_free(&zebin);
    return source;
}

static void pass_report_on(void *user, const struct sim_report *report)
{
    struct sim_source_line source = {0};
    char text[PIPE_BUF];

    (void)user;
    if (running_kernel != NULL && running_kernel->binary != NULL)
        source = find_line(running_kernel, running_entry + report->offset);
    if (source.file != NULL)
        snprintf(text, sizeof text, "%s    at %s:%u\n", report->text, source.file, source.line);
    node_record((struct record_header){.kind = RECORD_PROBLEM}, source.file ? text : report->text);
}

static struct sim *simulator_for(enum code_origin origin)
{
    static const struct sim_host host = {.find_allocation = find_allocation,
                                         .report = pass_report_on};
    static struct sim *simulators[2];
    const struct settings *settings = node_settings();
    const struct sim_platform *platform = sim_platform_by_name(settings->model->platform);
    struct sim_options options = settings->simulator;

    options.strict &= origin == ORIGIN_SPVGEN;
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
        header.origin = kernel->origin;
        running_kernel = kernel;
    }
    struct sim *simulator = simulator_for(header.origin);

    if (simulator == NULL) {
        node_problem("cannot create a simulator for %s", node_settings()->model->name);
        return;
    }
    running_space = space;
    running_entry = dispatch->entry;
    sim_run(simulator, dispatch, &header.counts);
    node_record(header, dispatch->kernel);
}
