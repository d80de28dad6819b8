/* Reads a zebin, from any bytes at all. The result points into those bytes. */
#ifndef SIM_ZEBIN_H
#define SIM_ZEBIN_H

#include "sim/platform.h"
#include "sim/zebin/zeinfo.h"

struct sim_section {
    const char *name;
    const uint8_t *bytes; /* null if it is all zeros */
    uint64_t size;
};

struct sim_symbol {
    const char *name;
    uint32_t section; /* 0 if the runtime or another module defines it */
    uint64_t offset, size;
    bool is_function;
};

enum sim_relocation_type {
    SIM_RELOCATE_64 = 1,
    SIM_RELOCATE_LOW,
    SIM_RELOCATE_HIGH,
    SIM_RELOCATE_PAYLOAD
};

/* The bytes that it patches lie inside the section. */
struct sim_relocation {
    enum sim_relocation_type type;
    uint32_t section, symbol;
    uint64_t offset;
    int64_t addend;
};

/* A kernel, or the code of a module's stack-call functions. */
struct sim_zebin_kernel {
    const char *name;
    uint32_t section;
    const uint8_t *code;
    uint32_t code_bytes;
    uint32_t simd_width, grf_count, barrier_count;
    uint32_t second_entry;       /* offset_to_skip_per_thread_data_load */
    bool holds_functions;        /* no thread starts here */
    const struct sim_node *info; /* its whole entry in .ze_info */
};

struct sim_zebin {
    const struct sim_platform *platform;
    struct sim_section *sections;
    struct sim_symbol *symbols;
    struct sim_relocation *relocations;
    struct sim_zebin_kernel *kernels;
    uint32_t section_count, symbol_count, relocation_count, kernel_count;
    struct sim_zeinfo info;
};

/* Returns null, or what is wrong with the file. Free the result either way. */
const char *sim_zebin_load(const uint8_t *bytes, size_t size, struct sim_zebin *zebin);
void sim_zebin_free(struct sim_zebin *zebin);

/* Patches a copy of the relocation's section, given the address of its symbol. */
void sim_relocate(const struct sim_relocation *relocation, uint64_t address, uint8_t *section);

#endif
