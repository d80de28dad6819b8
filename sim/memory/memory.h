/* What messages reach: global memory, shared local memory, scratch and surfaces. */
#ifndef SIM_MEMORY_H
#define SIM_MEMORY_H

#include "sim/machine.h"
#include "sim/memory/cache.h"

enum { SURFACE_STATE_BYTES = 64 };

enum surface_type {
    SURFACE_1D,
    SURFACE_2D,
    SURFACE_3D,
    SURFACE_BUFFER = 4,
    SURFACE_SCRATCH = 6,
    SURFACE_NULL,
};

/* From Xe-HPG on, Tile4 has the number of TileY. */
enum tiling { UNTILED, TILE_64, TILE_X, TILE_Y };

struct surface {
    enum surface_type type;
    uint64_t address;
    uint32_t format;
    bool is_array;
    enum tiling tiling;
    uint64_t size[3]; /* in pixels and layers; a buffer has only the first */
    uint32_t first_layer;
    uint8_t first_level, level_count, sample_count;
    uint8_t level_alignments[2]; /* across and down, as encoded */
    uint32_t pitch, layer_rows;
    uint8_t channel_selects[4];
    struct sim_cache_state cache_state;
};

enum region_kind { REGION_GLOBAL, REGION_BUFFER, REGION_SLM, REGION_SCRATCH };

/* What an untyped message's addresses count from. */
struct region {
    enum region_kind kind;
    uint64_t base; /* a GPU address, or a place in the thread's scratch */
    uint64_t size; /* of all but global memory */
    uint32_t bias; /* added to 32-bit addresses, modulo 2^32 */
};

struct transfer;

/* Serves a message whose lanes take one element each, side by side, as they did last time. */
struct shortcut {
    bool (*run)(const struct transfer *transfer); /* false, with nothing done, if they do not */
    uint32_t lanes;                               /* 0 if there is no shortcut */
    uint32_t addresses_at, data_at, size;
    uint32_t alignment_mask, remainder;
    uint64_t lowest, range; /* of the first lane's address, as the payload has it */
    uint8_t *host;          /* for the lowest; null for SLM */
};

/* What an untyped message finds out once, for the next time that it is sent. */
struct route {
    bool has_fast_paths;
    bool is_known; /* the region, and the port's policy */
    struct region region;
    struct sim_allocation window; /* of the last access */
    struct shortcut shortcut;
};

/* A message on its way. Offsets into the payload count from the start of src0, on through src1. */
struct transfer {
    struct thread *thread;
    const struct sim_inst *inst;
    const struct sim_message *message;
    struct cache_port *port;
    struct route *route;
    uint32_t lanes;
    uint32_t grf_bytes;
    uint32_t addresses, data; /* offsets into the payload */
    uint32_t src0_at, src0_bytes, src1_at, src1_bytes, result_at, result_bytes;
};

static inline bool sim_allocation_holds(const struct sim_allocation *allocation, uint64_t address,
                                        uint64_t size)
{
    const uint64_t offset = address - allocation->address;

    return offset < allocation->size && size <= allocation->size - offset;
}

/* Returns the host's copy of a range that lies within one allocation, or null. */
uint8_t *sim_search_global_memory(struct sim *sim, uint64_t address, uint64_t size);

static inline uint8_t *sim_global_memory(struct sim *sim, uint64_t address, uint64_t size)
{
    const struct sim_allocation *last = &sim->allocations[sim->last_allocation];

    if (sim_allocation_holds(last, address & ADDRESS_MASK, size))
        return last->host + ((address & ADDRESS_MASK) - last->address);
    return sim_search_global_memory(sim, address & ADDRESS_MASK, size);
}

/* The same, with a fault that names what was wanted. */
uint8_t *sim_require_memory(struct thread *thread, uint64_t address, uint64_t size,
                            const char *what);
/* Reads the state that the message names; faults if it cannot. */
bool sim_find_surface(const struct transfer *transfer, struct surface *surface);
uint32_t sim_second_scratch_bytes(struct sim *sim);

/* Functions save registers, written or not, on a stack in global memory. These keep the unwritten
 * bits of such bytes until the dispatch ends. */
void sim_save_unwritten(struct thread *thread, uint64_t address, uint32_t size, uint64_t bits);
uint64_t sim_saved_unwritten(const struct sim *sim, uint64_t address, uint32_t size);
void sim_forget_saved_registers(struct sim *sim);

static inline bool sim_may_be_saved(const struct sim *sim, uint64_t address, uint64_t size)
{
    address &= ADDRESS_MASK;
    return address < sim->saved.end && address + size > sim->saved.start;
}

/* oneDNN passes the unwritten parts of its tiles through SLM. Without strict rules they are
 * followed there, and the fast paths, which do not, stay away from a group that has any. */
static inline bool sim_follows_unwritten_slm(const struct transfer *transfer)
{
    return transfer->message->space == SIM_SPACE_SLM && !transfer->thread->sim->options.strict;
}

static inline bool sim_meets_unwritten_slm(const struct transfer *transfer)
{
    return transfer->thread->group->slm_unwritten && transfer->message->space == SIM_SPACE_SLM;
}

/* `host` is in the thread's SLM. */
void sim_set_slm_unwritten(struct thread *thread, const uint8_t *host, uint32_t size,
                           uint64_t bits);
uint64_t sim_slm_unwritten(const struct thread *thread, const uint8_t *host, uint32_t size);

/* Where a payload byte is in the register array. Past the end, that is the null register. */
static inline uint32_t sim_payload_at(const struct transfer *transfer, uint32_t offset)
{
    if (offset < transfer->src0_bytes)
        return transfer->src0_at + offset;
    offset -= transfer->src0_bytes;
    return offset < transfer->src1_bytes ? transfer->src1_at + offset : AT_NULL;
}

/* Reads a value that must have been written. */
static inline uint64_t sim_read_payload(const struct transfer *transfer, uint32_t offset,
                                        uint32_t size, const char *what)
{
    struct thread *thread = transfer->thread;
    const uint32_t at = sim_payload_at(transfer, offset);

    if (load_element(thread->unwritten + at, size)) {
        sim_report(thread, "unwritten", "%s comes from r%u, byte %u, which was not written", what,
                   at / transfer->grf_bytes, at % transfer->grf_bytes);
    }
    return load_element(thread->registers + at, size);
}

static inline void sim_write_result(const struct transfer *transfer, uint32_t offset, uint32_t size,
                                    uint64_t value, uint64_t unwritten)
{
    struct thread *thread = transfer->thread;

    if (offset >= transfer->result_bytes)
        return;
    store_element(thread->registers + transfer->result_at + offset, size, value);
    if (!thread->sim->options.unchecked)
        store_element(thread->unwritten + transfer->result_at + offset, size, unwritten);
}

/* cache_control.c. Without the first, the message's port leads straight to memory. */
void sim_route_through_cache(const struct transfer *transfer, struct sim_cache_state state);
void sim_fence(const struct transfer *transfer);

/* Readies a port that has its kind and policy for the thread's next message. */
static inline void sim_connect_port(const struct thread *thread, struct cache_port *port)
{
    struct sim *sim = thread->sim;

    port->home = 0;
    port->draft = sim->draft;
    port->caches = sim->caches;
    port->cache = NULL;
    if (sim->draft)
        port->writer =
            port->kind == CACHE_UNTYPED ? sim->draft->group_writer : ++sim->draft->last_writer;
    else if (sim->caches)
        port->cache = sim_cache_of(sim->caches, thread->group->subslice, port->kind);
}

/* addresses.c. Returns how many lanes of an atomic have the address of an earlier one. */
uint32_t sim_note_untyped_bytes(const struct transfer *transfer);

/* dataport.c, block_2d.c, atomic.c, typed.c, sampler.c */
void sim_access_memory(const struct transfer *transfer);
void sim_access_block_2d(const struct transfer *transfer);
/* Performs one lane's atomic operation on host memory, or if that is null on a zero. */
void sim_apply_atomic(const struct transfer *transfer, uint32_t lane, uint8_t *memory);
void sim_access_image(const struct transfer *transfer);
void sim_access_rectangle(const struct transfer *transfer);
void sim_sample(const struct transfer *transfer);

#endif
