/* Finds what the addresses of an untyped message count from. */
#include <inttypes.h>

#include "sim/memory/dataport.h"

enum { STATELESS_INDEX = 255, HEADER_BASE_AT = 20, HEADER_BASE_FLAGS = 0x3FF };

/* Whether the first address lies in the scratch of any thread. */
static bool aims_at_scratch(const struct transfer *transfer, uint32_t header_base)
{
    const struct sim *sim = transfer->thread->sim;
    const struct sim_dispatch *dispatch = &sim->dispatch;
    const struct sim_message *message = transfer->message;
    const uint64_t threads = (uint64_t)dispatch->subslices * dispatch->eus_per_subslice *
                             sim_threads_per_eu(sim->platform, dispatch->grf_count);

    if (message->space == SIM_SPACE_SCRATCH || !transfer->lanes)
        return true;
    const uint32_t at = message->layout == SIM_LAYOUT_SCATTERED
                            ? transfer->addresses + lowest_bit(transfer->lanes) * 4
                            : HEADER_OFFSET_AT;
    const struct region area = {.bias = header_base - dispatch->scratch_offset};

    return sim_offset_in(message, &area, sim_read_payload(transfer, at, 4, "an address")) <
           threads * dispatch->scratch_bytes;
}

/* Before Xe-HPG, 32-bit stateless addresses reach scratch, where r0.5 locates the thread's part.
 * Only under a 32-bit driver is there anything else. */
static struct region stateless_region(const struct transfer *transfer)
{
    const struct thread *thread = transfer->thread;
    const struct sim_dispatch *dispatch = &thread->sim->dispatch;
    const uint32_t header_base =
        sim_header_dword(transfer, HEADER_BASE_AT) & ~(uint32_t)HEADER_BASE_FLAGS;

    if (thread->sim->platform->family >= SIM_XE_HPG ||
        (dispatch->has_general_heap && !aims_at_scratch(transfer, header_base)))
        return (struct region){.base = dispatch->general_base + header_base};
    return (struct region){REGION_SCRATCH, 0, dispatch->scratch_bytes,
                           header_base - dispatch->scratch_offset -
                               thread->slot * dispatch->scratch_bytes};
}

static bool scratch_region(const struct transfer *transfer, uint32_t surface, struct region *region)
{
    const struct sim *sim = transfer->thread->sim;
    const struct sim_dispatch *dispatch = &sim->dispatch;

    if (surface == dispatch->scratch_surface)
        *region = (struct region){REGION_SCRATCH, 0, dispatch->scratch_bytes, 0};
    else if (surface == dispatch->scratch_surface + SURFACE_STATE_BYTES &&
             sim->second_scratch_bytes)
        *region =
            (struct region){REGION_SCRATCH, dispatch->scratch_bytes, sim->second_scratch_bytes, 0};
    else
        return false;
    return true;
}

static bool buffer_region(const struct transfer *transfer, struct region *region)
{
    struct surface surface;

    if (!sim_find_surface(transfer, &surface))
        return false;
    if (surface.type != SURFACE_BUFFER && surface.type != SURFACE_NULL) {
        sim_fault(transfer->thread, "bounds",
                  "the message's surface is not a buffer, but of type %u", surface.type);
        return false;
    }
    *region =
        (struct region){REGION_BUFFER, surface.address,
                        surface.type == SURFACE_NULL ? 0 : surface.size[0] * surface.pitch, 0};
    sim_route_through_cache(transfer, surface.cache_state);
    return true;
}

bool sim_find_region(const struct transfer *transfer, struct region *region)
{
    const struct sim_message *message = transfer->message;
    const struct sim *sim = transfer->thread->sim;

    switch (message->space) {
    case SIM_SPACE_FLAT:
        *region = message->address_bytes == 8 ? (struct region){0} : stateless_region(transfer);
        return true;
    case SIM_SPACE_SLM:
        *region = (struct region){REGION_SLM, 0, sim->dispatch.slm_bytes, 0};
        return true;
    case SIM_SPACE_SCRATCH:
        if (sim->platform->family < SIM_XE_HPG) {
            *region = stateless_region(transfer);
            return true;
        }
        if (scratch_region(transfer, sim_header_dword(transfer, HEADER_BASE_AT) >> 10 << 6, region))
            return true;
        sim_fault(transfer->thread, "M9", "the header does not name the scratch surface");
        return false;
    case SIM_SPACE_BINDING_TABLE:
        if (message->surface != STATELESS_INDEX)
            break;
        *region = stateless_region(transfer);
        return true;
    case SIM_SPACE_SURFACE_STATE:
        if (scratch_region(transfer, message->surface, region))
            return true;
        break;
    case SIM_SPACE_BINDLESS: break;
    }
    return buffer_region(transfer, region);
}
