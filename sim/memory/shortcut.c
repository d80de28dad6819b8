/* The commonest message of all gives each lane the element after its neighbour's. Once a send has
 * done that, a shortcut checks in a few vector operations that it does so again, and copies. */
#include "sim/memory/dataport.h"
#include "sim/memory/runs.h"

#if SIM_HAS_VECTORS

static VECTOR_CODE __attribute__((noinline)) bool move_run_by_lines(const struct transfer *transfer,
                                                                    uint8_t *host, bool is_load)
{
    const struct shortcut *shortcut = &transfer->route->shortcut;
    struct thread *thread = transfer->thread;

    sim_connect_port(thread, transfer->port);
    move_run(transfer->port, host, thread->registers + shortcut->data_at, shortcut->size, is_load);
    for (size_t i = 0; is_load && i < shortcut->size; i += VECTOR_BYTES) {
        store_vector(thread->unwritten + shortcut->data_at + i, (u32x8){0});
        KEEP_LOOP;
    }
    return true;
}

VECTOR_INLINE bool take_shortcut(const struct transfer *transfer, bool is_load, bool is_wide)
{
    const struct shortcut *shortcut = &transfer->route->shortcut;
    struct thread *thread = transfer->thread;
    struct sim *sim = thread->sim;
    const size_t size = shortcut->size, data_at = shortcut->data_at;
    const uint32_t lane_bytes = transfer->message->memory_bytes;
    const uint8_t *addresses = thread->registers + shortcut->addresses_at;
    const uint8_t *unwritten = thread->unwritten + shortcut->addresses_at;
    const uint64_t first = load_element(addresses, is_wide ? 8 : 4);
    u32x8 expected =
        is_wide ? (u32x8)((u64x4){0} + first) + (u32x8){0, 0, 1, 0, 2, 0, 3, 0} * lane_bytes
                : (uint32_t)first + (u32x8){0, 1, 2, 3, 4, 5, 6, 7} * lane_bytes;
    const u32x8 step =
        is_wide ? (u32x8)((u64x4){0} + (uint64_t)4 * lane_bytes) : splat(8 * lane_bytes);
    u32x8 wrong = {0};

    for (size_t i = 0, end = count_bits(shortcut->lanes) * (is_wide ? 8U : 4U); i < end;
         i += VECTOR_BYTES, expected += step)
        wrong |= (load_vector(addresses + i) ^ expected) | load_vector(unwritten + i);
    for (size_t i = 0; !is_load && i < size; i += VECTOR_BYTES)
        wrong |= load_vector(thread->unwritten + data_at + i);
    if (!is_zero(wrong) || first - shortcut->lowest > shortcut->range ||
        (first & shortcut->alignment_mask) != shortcut->remainder ||
        (is_wide && (uint32_t)first + size > UINT32_MAX) || (shortcut->host && sim->saved.count))
        return false;
    uint8_t *host =
        (shortcut->host ? shortcut->host : thread->group->slm) + (first - shortcut->lowest);

    *(!shortcut->host ? &sim->counts.slm_bytes
      : is_load       ? &sim->counts.bytes_read
                      : &sim->counts.bytes_written) += size;
    if (shortcut->host && (sim->draft || sim->caches)) {
        uint8_t *drafted = sim->draft ? sim_revisit_draft(sim->draft, sim->draft->group_writer,
                                                          host, size, is_load)
                                      : NULL;

        if (!drafted)
            return move_run_by_lines(transfer, host, is_load);
        host = drafted;
    }
    for (size_t i = 0; i < size; i += VECTOR_BYTES) {
        if (is_load) {
            store_vector(thread->registers + data_at + i, load_vector(host + i));
            store_vector(thread->unwritten + data_at + i, (u32x8){0});
        } else {
            store_vector(host + i, load_vector(thread->registers + data_at + i));
        }
        KEEP_LOOP;
    }
    return true;
}

#define DEFINE_SHORTCUT(name, is_load, is_wide)                   \
    static VECTOR_CODE bool name(const struct transfer *transfer) \
    {                                                             \
        return take_shortcut(transfer, is_load, is_wide);         \
    }
DEFINE_SHORTCUT(load_narrow, true, false)
DEFINE_SHORTCUT(load_wide, true, true)
DEFINE_SHORTCUT(store_narrow, false, false)
DEFINE_SHORTCUT(store_wide, false, true)

static VECTOR_CODE bool may_have_shortcut(const struct transfer *transfer)
{
    const struct sim_message *message = transfer->message;

    return transfer->route->is_known && transfer->route->region.kind != REGION_SCRATCH &&
           count_bits(transfer->lanes) % CHUNK_LANES == 0 && message->address_scale == 1 &&
           !message->has_header && !transfer->inst->send.end_of_thread;
}

/* Any address will do that keeps the run within its memory. */
VECTOR_CODE void sim_make_shortcut(const struct transfer *transfer, uint64_t start, uint32_t size,
                                   uint8_t *host, uint32_t at)
{
    const struct sim_message *message = transfer->message;
    struct route *route = transfer->route;
    const struct region *region = &route->region;
    const bool is_slm = region->kind == REGION_SLM, is_wide = message->address_bytes == 8;
    const uint32_t addresses_at = sim_payload_at(transfer, transfer->addresses);
    const uint64_t first =
        load_element(transfer->thread->registers + addresses_at, message->address_bytes);
    const uint32_t alignment_mask = max_u32(message->alignment_bytes, 1) - 1;
    uint64_t below = is_slm ? start : (uint64_t)(host - route->window.host);
    uint64_t above = (is_slm ? region->size : route->window.size) - below;

    if (!may_have_shortcut(transfer))
        return;
    if (!is_wide) {
        const uint64_t end =
            min_u64(region->kind == REGION_GLOBAL ? UINT64_MAX : region->size, UINT32_MAX);

        if (start + size > end)
            return;
        below = min_u64(below, start);
        above = min_u64(above, end - start);
    }
    route->shortcut = (struct shortcut){
        .run = message->kind == SIM_MSG_LOAD ? (is_wide ? load_wide : load_narrow)
                                             : (is_wide ? store_wide : store_narrow),
        .lanes = transfer->lanes,
        .addresses_at = addresses_at,
        .data_at = at,
        .size = size,
        .alignment_mask = alignment_mask,
        .remainder = (uint32_t)first & alignment_mask,
        .lowest = first - below,
        .range = below + above - size,
        .host = is_slm ? NULL : host - below,
    };
}

#endif
