/* Reads programs' binaries with the simulator's loader. */
#define _GNU_SOURCE
#include "sim/device/node/binary.h"

#include "sim/check/program.h"
#include "sim/device/node/node.h"

#include <ar.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first line of the metadata that spvgen writes. */
#define SPVGEN_MARK "# spvgen\n"
#define LINES_SECTION ".debug_line"

struct loaded_kernel {
    struct sim_zebin zebin;
    const struct sim_zebin_kernel *kernel;
};

static bool contains(struct binary binary, const char *text)
{
    return binary.size > 0 && memmem(binary.bytes, binary.size, text, strlen(text)) != NULL;
}

static const struct sim_platform *platform_of(struct binary binary)
{
    struct sim_zebin zebin;
    const struct sim_platform *platform =
        sim_zebin_load(binary.bytes, binary.size, &zebin) ? NULL : zebin.platform;

    sim_zebin_free(&zebin);
    return platform;
}

struct binary binary_for_device(struct binary binary)
{
    const struct sim_platform *device = sim_platform_by_name(node_settings()->model->platform);
    const char *bytes = binary.bytes;
    struct binary nearest = binary;

    if (device == NULL || binary.size < SARMAG || memcmp(bytes, ARMAG, SARMAG) != 0)
        return binary;
    for (size_t offset = SARMAG; offset + sizeof(struct ar_hdr) <= binary.size;) {
        const struct ar_hdr *header = (const struct ar_hdr *)(bytes + offset);
        char digits[sizeof header->ar_size + 1] = "";

        memcpy(digits, header->ar_size, sizeof header->ar_size);
        offset += sizeof *header;
        const struct binary member = {bytes + offset, strtoul(digits, NULL, 10)};

        if (member.size > binary.size - offset)
            break;
        const struct sim_platform *platform = platform_of(member);

        if (platform == device)
            return member;
        if (platform && platform->family == device->family)
            nearest = member;
        offset += member.size + member.size % 2;
    }
    return nearest;
}

enum code_origin binary_origin(struct binary binary)
{
    return contains(binary, SPVGEN_MARK) ? ORIGIN_SPVGEN : ORIGIN_OTHER_COMPILER;
}

bool binary_has_lines(struct binary binary)
{
    return contains(binary, LINES_SECTION);
}

/* The caller frees the zebin in any case. */
static bool load_kernel(struct binary binary, const char *name, struct loaded_kernel *loaded)
{
    const char *error = sim_zebin_load(binary.bytes, binary.size, &loaded->zebin);

    for (uint32_t i = 0; error == NULL && i < loaded->zebin.kernel_count; i++) {
        loaded->kernel = &loaded->zebin.kernels[i];
        if (strcmp(loaded->kernel->name, name) == 0)
            return true;
    }
    return false;
}

bool binary_is_patched(struct binary binary, const char *kernel)
{
    struct loaded_kernel loaded;
    const bool is_loaded = load_kernel(binary, kernel, &loaded);
    bool is_patched = false;

    for (uint32_t i = 0; is_loaded && i < loaded.zebin.symbol_count; i++) {
        const struct sim_symbol *symbol = &loaded.zebin.symbols[i];

        is_patched |= symbol->section == loaded.kernel->section &&
                      strcmp(symbol->name, kernel) == 0 &&
                      symbol->size != loaded.kernel->code_bytes;
    }
    sim_zebin_free(&loaded.zebin);
    return is_patched;
}

bool binary_has_width_of_one(struct binary binary, const char *kernel)
{
    struct loaded_kernel loaded;
    const bool is_one = load_kernel(binary, kernel, &loaded) && loaded.kernel->simd_width == 1;

    sim_zebin_free(&loaded.zebin);
    return is_one;
}

struct sim_source_line binary_find_line(struct binary binary, const char *kernel, uint64_t offset)
{
    struct sim_source_line source = {0};
    struct loaded_kernel loaded;

    if (load_kernel(binary, kernel, &loaded))
        source = sim_find_line(&loaded.zebin, loaded.kernel->section, offset);
    sim_zebin_free(&loaded.zebin);
    return source;
}

static void report_breach(void *user, const char *rule, uint32_t offset,
                          const struct sim_inst *inst, const char *message)
{
    const struct loaded_kernel *loaded = user;
    char disassembly[SIM_TEXT_BYTES] = "(no single instruction)";
    char text[PIPE_BUF];

    if (inst != NULL)
        sim_disassemble(loaded->zebin.platform, inst, offset, disassembly);
    snprintf(text, sizeof text, "kernel %s, offset %" PRIu32 ", before it runs: %s: %s\n    %s\n",
             loaded->kernel->name, offset, rule, message, disassembly);
    node_report(text, sim_find_line(&loaded->zebin, loaded->kernel->section, offset));
}

void binary_check_kernel(struct binary binary, const char *kernel, bool is_strict)
{
    struct loaded_kernel loaded;
    const struct sim_rules rules = {.strict = is_strict, .report = report_breach, .user = &loaded};
    const struct sim_zebin_kernel *named =
        load_kernel(binary, kernel, &loaded) ? loaded.kernel : NULL;

    /* Another compiler's binary may be in a format that only the driver reads. */
    if (!named && binary_origin(binary) == ORIGIN_SPVGEN)
        node_problem("cannot check the kernel %s: the loader refuses its binary", kernel);
    for (uint32_t i = 0; named && i < loaded.zebin.kernel_count; i++) {
        loaded.kernel = &loaded.zebin.kernels[i];
        if ((loaded.kernel == named || loaded.kernel->holds_functions) &&
            !sim_check_kernel(&loaded.zebin, loaded.kernel, rules))
            node_problem("out of memory while checking the kernel %s", kernel);
    }
    sim_zebin_free(&loaded.zebin);
}
