/* The memory, states and assembler behind the simulator's tests and benchmark. */
#define _POSIX_C_SOURCE 200809L
#include "tests/sim/rig.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/platform.h"

extern char **environ;

enum { CODE_ADDRESS = 0x100000, STATE_ADDRESS = 0x200000, SURFACE_BUFFER = 4 };

static struct states {
    uint32_t buffer[16], image[16], sampler[16], binding_table[16];
} states;

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "cannot %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static const struct sim_platform *platform_of(const struct rig *rig)
{
    return sim_platform_by_name(rig->device ? rig->device : "tgllp");
}

static bool succeeds(char *const *arguments)
{
    pid_t child;
    int status;

    return arguments[0] && posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

void rig_assemble(struct rig *rig, const char *assembly)
{
    char source[] = "/tmp/spvgen-sim-XXXXXX";
    char binary[] = "/tmp/spvgen-sim-XXXXXX";
    char platform[32];
    const int source_file = mkstemp(source);
    const int binary_file = mkstemp(binary);
    char *const arguments[] = {getenv("IGA64"),
                               "-a",
                               platform,
                               "-Wnone",
                               source,
                               "-o",
                               binary,
                               rig->writes_own_waits ? NULL : "-Xauto-deps",
                               NULL};

    snprintf(platform, sizeof platform, "-p=%s", platform_of(rig)->iga_name);
    const bool is_assembled =
        write(source_file, assembly, strlen(assembly)) > 0 && succeeds(arguments);
    const ssize_t size = read(binary_file, rig->code, sizeof rig->code);

    close(source_file);
    close(binary_file);
    unlink(source);
    unlink(binary);
    require(is_assembled && size > 0, "assemble with the program that IGA64 names");
    rig->code_bytes = (size_t)size;
}

static uint32_t data_bytes(const struct rig *rig)
{
    return rig->large ? rig->large_bytes : sizeof rig->data;
}

static bool find_allocation(void *user, uint64_t address, struct sim_allocation *found)
{
    struct rig *rig = user;
    uint8_t *data = (uint8_t *)(rig->large ? rig->large : rig->data);
    const struct sim_allocation allocations[] = {
        {CODE_ADDRESS, rig->code_bytes, rig->code},
        {STATE_ADDRESS, sizeof states, (uint8_t *)&states},
        {DATA_ADDRESS, data_bytes(rig), data},
        {FAR_ADDRESS, data_bytes(rig), data},
    };

    for (size_t i = 0; i < COUNT_OF(allocations); i++) {
        *found = allocations[i];
        if (address - found->address < found->size)
            return true;
    }
    return false;
}

static void keep_first_report(void *user, const struct sim_report *report)
{
    struct rig *rig = user;

    if (rig->first_rule[0])
        return;
    snprintf(rig->first_rule, sizeof rig->first_rule, "%s", report->rule);
    snprintf(rig->first_report, sizeof rig->first_report, "%s", report->text);
}

struct sim *rig_simulator(struct rig *rig)
{
    const struct sim_host host = {rig, find_allocation, keep_first_report};
    struct sim *sim = sim_create(platform_of(rig), &host, &rig->options);

    require(sim, "create a simulator");
    return sim;
}

static void write_states(const struct rig *rig)
{
    const uint32_t last_byte = data_bytes(rig) - 1;

    states = (struct states){
        .buffer =
            {[0] = (uint32_t)SURFACE_BUFFER << 29, [2] = (last_byte & 0x7F) | last_byte >> 7 << 16},
        .binding_table = {offsetof(struct states, buffer), offsetof(struct states, image)},
    };
    memcpy(states.image, rig->image, sizeof rig->image);
    memcpy(states.sampler, rig->sampler, sizeof rig->sampler);
    states.buffer[9] = states.image[9] = DATA_ADDRESS >> 32;
}

bool rig_dispatch(struct rig *rig, struct sim *sim)
{
    struct sim_dispatch dispatch = rig->dispatch;

    write_states(rig);
    dispatch.kernel = "example";
    dispatch.entry = CODE_ADDRESS;
    dispatch.surface_base = dispatch.dynamic_base = STATE_ADDRESS;
    dispatch.binding_table = STATE_ADDRESS + offsetof(struct states, binding_table);
    dispatch.sampler_table = STATE_ADDRESS + offsetof(struct states, sampler);
    dispatch.simd = max_u32(dispatch.simd, LANES);
    dispatch.threads_per_group = max_u32(dispatch.threads_per_group, 1);
    for (uint32_t i = 0; i < 3; i++)
        dispatch.group_end[i] = max_u32(dispatch.group_end[i], 1);
    rig->counts = (struct sim_counts){0};
    rig->first_rule[0] = rig->first_report[0] = '\0';
    return sim_run(sim, &dispatch, &rig->counts);
}

bool rig_run(struct rig *rig, const char *assembly)
{
    struct sim *sim = rig_simulator(rig);

    rig_assemble(rig, assembly);
    const bool is_clean = rig_dispatch(rig, sim);

    sim_destroy(sim);
    return is_clean;
}
