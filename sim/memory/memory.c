/* Finds global memory and surface states. */
#include "sim/memory/memory.h"

#include <inttypes.h>

uint8_t *sim_search_global_memory(struct sim *sim, uint64_t address, uint64_t size)
{
    uint32_t index = 0;

    while (index < CACHED_ALLOCATIONS &&
           !sim_allocation_holds(&sim->allocations[index], address, size))
        index++;
    if (index == CACHED_ALLOCATIONS) {
        struct sim_allocation found;

        if (!sim->host.find_allocation(sim->host.user, address, &found) ||
            !sim_allocation_holds(&found, address, size))
            return NULL;
        index = sim->next_allocation++ % CACHED_ALLOCATIONS;
        sim->allocations[index] = found;
    }
    sim->last_allocation = index;
    return sim->allocations[index].host + (address - sim->allocations[index].address);
}

uint8_t *sim_require_memory(struct thread *thread, uint64_t address, uint64_t size,
                            const char *what)
{
    uint8_t *memory = sim_global_memory(thread->sim, address, size);

    if (!memory) {
        sim_fault(thread, "bounds",
                  "%s (%" PRIu64 " bytes at 0x%" PRIx64 ") is outside every allocation", what, size,
                  address);
    }
    return memory;
}

/* The layout of RENDER_SURFACE_STATE. */
static struct surface parse_surface(const uint8_t *state)
{
    uint32_t dwords[SURFACE_STATE_BYTES / 4];

    __builtin_memcpy(dwords, state, sizeof dwords);
    const uint32_t width = bit_field(dwords[2], 13, 0);
    const uint32_t height = bit_field(dwords[2], 29, 16);
    const uint32_t depth = bit_field(dwords[3], 31, 21);
    struct surface surface = {
        .type = bit_field(dwords[0], 31, 29),
        .is_array = bit_field(dwords[0], 28, 28),
        .format = bit_field(dwords[0], 26, 18),
        .tiling = bit_field(dwords[0], 13, 12),
        .layer_rows = bit_field(dwords[1], 14, 0) * 4,
        .size = {width + 1, height + 1, depth + 1},
        .pitch = bit_field(dwords[3], 17, 0) + 1,
        .first_layer = bit_field(dwords[4], 28, 18),
        .first_level = (uint8_t)bit_field(dwords[5], 7, 4),
        .level_count = (uint8_t)(bit_field(dwords[5], 3, 0) + 1),
        .sample_count = (uint8_t)(1U << bit_field(dwords[4], 5, 3)),
        .level_alignments = {(uint8_t)bit_field(dwords[0], 15, 14),
                             (uint8_t)bit_field(dwords[0], 17, 16)},
        .address = (uint64_t)dwords[9] << 32 | dwords[8],
        .cache_state = {(uint8_t)bit_field(dwords[1], 30, 25),
                        (uint8_t)bit_field(dwords[5], 18, 16)},
    };

    for (uint32_t i = 0; i < 4; i++)
        surface.channel_selects[i] = (uint8_t)bit_field(dwords[7], 27 - 3 * i, 25 - 3 * i);
    if (surface.type == SURFACE_BUFFER) {
        surface.size[0] = (uint64_t)(bit_field(width, 6, 0) | height << 7 | depth << 21) + 1;
        surface.size[1] = surface.size[2] = 1;
    }
    return surface;
}

bool sim_find_surface(const struct transfer *transfer, struct surface *surface)
{
    struct thread *thread = transfer->thread;
    const struct sim_dispatch *dispatch = &thread->sim->dispatch;
    const struct sim_message *message = transfer->message;
    uint64_t address =
        message->surface + (message->space == SIM_SPACE_BINDLESS ? dispatch->bindless_surface_base
                                                                 : dispatch->surface_base);

    if (message->space == SIM_SPACE_BINDING_TABLE) {
        const uint8_t *entry =
            sim_require_memory(thread, dispatch->binding_table + message->surface * UINT64_C(4), 4,
                               "the binding table entry");

        if (!entry)
            return false;
        address = dispatch->surface_base + (load_u32(entry) & ~(SURFACE_STATE_BYTES - 1U));
    }
    const uint8_t *state =
        sim_require_memory(thread, address, SURFACE_STATE_BYTES, "the surface state");

    if (state)
        *surface = parse_surface(state);
    return state;
}

uint32_t sim_second_scratch_bytes(struct sim *sim)
{
    const struct sim_dispatch *dispatch = &sim->dispatch;

    if (sim->platform->family < SIM_XE_HPG || !dispatch->scratch_surface)
        return 0;
    const uint8_t *state = sim_global_memory(
        sim, dispatch->surface_base + dispatch->scratch_surface + SURFACE_STATE_BYTES,
        SURFACE_STATE_BYTES);

    if (!state)
        return 0;
    const struct surface surface = parse_surface(state);

    return surface.type == SURFACE_SCRATCH ? surface.pitch : 0;
}
