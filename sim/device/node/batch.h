/* The command streamer: runs the commands of one batch. */
#ifndef DEVICE_NODE_BATCH_H
#define DEVICE_NODE_BATCH_H

#include "sim/device/node/memory.h"

enum { REGISTER_PAGE_BYTES = 4096, MAX_BATCH_DEPTH = 3 };

/* What a context keeps from one batch to the next. */
struct engine {
    uint64_t general_base;
    uint64_t surface_base;
    uint64_t dynamic_base;
    uint64_t indirect_base;
    uint64_t instruction_base;
    uint64_t bindless_surface_base;
    uint64_t bindless_sampler_base;
    uint64_t binding_table_pool;
    struct sim_cache_state stateless_cache;
    uint32_t descriptors_offset; /* from dynamic_base */
    uint32_t scratch_offset;     /* from general_base, before Xe-HPG */
    uint32_t scratch_bytes;      /* per thread, before Xe-HPG */
    uint32_t scratch_surface;    /* from surface_base, from Xe-HPG on */
    bool has_large_registers;
    uint32_t registers[REGISTER_PAGE_BYTES / sizeof(uint32_t)];
};

struct batch {
    struct engine *engine;
    struct address_space space;
    uint64_t address; /* of the next command */
    uint64_t returns[MAX_BATCH_DEPTH];
    uint32_t depth;
};

enum step { STEP_NEXT, STEP_WAIT, STEP_END };

/* What a command writes to memory once earlier work is done. */
enum post_sync { POST_SYNC_NONE, POST_SYNC_DATA, POST_SYNC_TIMESTAMP = 3 };

/* Returns false if the batch waits on a semaphore, and must be run again. */
bool batch_run(struct batch *batch);

/* These report an address that no object holds; a failed read gives zeros. */
bool batch_read(const struct batch *batch, uint64_t address, void *bytes, size_t size);
void batch_write(const struct batch *batch, uint64_t address, const void *bytes, size_t size);

uint32_t engine_register(const struct engine *engine, uint32_t offset);

/* Each gets the command's dwords, with batch->address already past them. */
enum step run_memory_command(struct batch *batch, const uint32_t *command, uint32_t length);
void run_gpgpu_walker(const struct batch *batch, const uint32_t *command);
void run_compute_walker(const struct batch *batch, const uint32_t *command);

static inline uint32_t field(uint32_t dword, unsigned high, unsigned low)
{
    return dword >> low & UINT32_MAX >> (31 - (high - low));
}

/* A field that is the upper bits of an aligned offset. */
static inline uint32_t offset_field(uint32_t dword, unsigned high, unsigned low)
{
    return field(dword, high, low) << low;
}

static inline uint64_t qword(const uint32_t *dwords)
{
    return dwords[0] | (uint64_t)dwords[1] << 32;
}

static inline uint64_t address_field(const uint32_t *dwords, unsigned low)
{
    return (qword(dwords) & ADDRESS_MASK) >> low << low;
}

#endif
