/* The fast paths of untyped loads and stores: addresses are worked out and checked a vector at a
 * time, and neighbouring elements move as one run of bytes. Caches see the lines in the order in
 * which the general code would show them. */
#include "sim/memory/dataport.h"
#include "sim/memory/runs.h"

#if SIM_HAS_VECTORS

/* The memory that a message's lanes address. */
struct reach {
    union lanes offsets;
    uint32_t lowest;
    uint64_t start, size; /* within the region */
    bool is_dense;        /* the lanes are the first ones, and each element follows the last */
};

/* Returns false unless these bytes of the payload are all there, and in one piece. */
VECTOR_INLINE bool locate_payload(const struct transfer *transfer, uint32_t offset, uint32_t size,
                                  uint32_t *at)
{
    *at = sim_payload_at(transfer, offset);
    return offset + size <=
           transfer->src0_bytes + (offset < transfer->src0_bytes ? 0 : transfer->src1_bytes);
}

VECTOR_INLINE uint32_t least_lane(u32x8 values)
{
    __m128i least = _mm_min_epu32(_mm256_castsi256_si128((__m256i)values),
                                  _mm256_extracti128_si256((__m256i)values, 1));

    least = _mm_min_epu32(least, _mm_shuffle_epi32(least, 0x4E));
    return (uint32_t)_mm_cvtsi128_si32(_mm_min_epu32(least, _mm_shuffle_epi32(least, 0xB1)));
}

VECTOR_INLINE void find_extent(struct reach *reach, uint32_t lanes)
{
    __m256i least = (__m256i)splat(UINT32_MAX), least_inverse = least;

    for (uint32_t i = 0; lanes; i++, lanes >>= CHUNK_LANES) {
        const u32x8 disabled = ~dword_mask(lanes);

        least = _mm256_min_epu32(least, (__m256i)(reach->offsets.ud[i] | disabled));
        least_inverse =
            _mm256_min_epu32(least_inverse, (__m256i)(~reach->offsets.ud[i] | disabled));
    }
    reach->lowest = least_lane((u32x8)least);
    reach->size = ~least_lane((u32x8)least_inverse) - reach->lowest;
}

/* 64-bit addresses must share their upper half. */
VECTOR_INLINE bool find_reach(const struct transfer *transfer, const struct region *region,
                              uint32_t shared_offset, uint32_t lane_bytes, bool is_wide,
                              struct reach *reach)
{
    const struct sim_message *message = transfer->message;
    const uint32_t count = highest_bit(transfer->lanes) + 1;
    const uint32_t address_bytes = is_wide ? 8 : 4;
    const uint32_t shift = lowest_bit(message->address_scale);
    const uint32_t added = (shared_offset << shift) + (uint32_t)message->offset + region->bias;
    const uint32_t kept = region->kind == REGION_SLM ? ~(uint32_t)SLM_POINTER_TAG : UINT32_MAX;
    const uint32_t misaligned = message->alignment_bytes ? message->alignment_bytes - 1U : 0;
    uint32_t at;

    if (!locate_payload(transfer, transfer->addresses, count * address_bytes, &at))
        return false;
    const uint8_t *addresses = transfer->thread->registers + at;
    const uint8_t *unwritten = transfer->thread->unwritten + at;
    const uint64_t first =
        load_element(addresses + lowest_bit(transfer->lanes) * address_bytes, address_bytes);
    const uint32_t first_offset =
        is_wide ? (uint32_t)first : (((uint32_t)first << shift) + added) & kept;
    u32x8 dense = first_offset + (u32x8){0, 1, 2, 3, 4, 5, 6, 7} * lane_bytes;
    u32x8 wrong = {0}, gaps = {0};

    for (uint32_t lanes = transfer->lanes, i = 0; lanes; lanes >>= CHUNK_LANES, i++) {
        u32x8 offsets = load_vector(addresses), faults = load_vector(unwritten);

        if (is_wide) {
            const u64x4 second = (u64x4)load_vector(addresses + VECTOR_BYTES);
            const u64x4 doubts[2] = {(u64x4)faults, (u64x4)load_vector(unwritten + VECTOR_BYTES)};

            faults = low_dwords(doubts[0] | (doubts[0] | ((u64x4)offsets ^ first)) >> 32,
                                doubts[1] | (doubts[1] | (second ^ first)) >> 32);
            offsets = low_dwords((u64x4)offsets, second);
            faults |= (offsets + added) & misaligned;
        } else {
            if (message->offset > 0) /* M4 */
                faults |= (u32x8)(offsets > UINT32_MAX - (uint32_t)message->offset);
            offsets = ((offsets << shift) + added) & kept;
            faults |= offsets & misaligned;
        }
        reach->offsets.ud[i] = offsets;
        wrong |= faults & dword_mask(lanes);
        gaps |= (offsets ^ dense) & dword_mask(lanes);
        dense += CHUNK_LANES * lane_bytes;
        addresses += CHUNK_LANES * address_bytes;
        unwritten += CHUNK_LANES * address_bytes;
    }
    reach->lowest = first_offset;
    reach->size = (count - 1) * lane_bytes;
    reach->is_dense = is_zero(gaps) && !(transfer->lanes & (transfer->lanes + 1)) &&
                      first_offset + reach->size <= UINT32_MAX;
    if (!reach->is_dense)
        find_extent(reach, transfer->lanes);
    reach->size += lane_bytes;
    reach->start = reach->lowest;
    if (is_wide)
        reach->start += (first >> 32 << 32) + (uint64_t)(int64_t)message->offset;
    return is_zero(wrong);
}

/* The host's copy of some bytes of a region, if plain copies may serve them. */
VECTOR_INLINE uint8_t *plain_memory(const struct transfer *transfer, const struct region *region,
                                    uint64_t start, uint64_t size)
{
    struct thread *thread = transfer->thread;
    struct sim *sim = thread->sim;
    struct sim_allocation *window = &transfer->route->window;
    const uint64_t address = region->base + start;

    if (region->kind != REGION_GLOBAL && (start > region->size || size > region->size - start))
        return NULL;
    if (region->kind == REGION_SLM)
        return thread->group->slm + start;
    if (region->kind == REGION_SCRATCH) {
        thread->scratch_used = max_u32(thread->scratch_used, (uint32_t)(address + size));
        return thread->scratch + address;
    }
    if (sim_may_be_saved(sim, address, size))
        return NULL;
    if (!sim_allocation_holds(window, address & ADDRESS_MASK, size)) {
        if (!sim_global_memory(sim, address, size))
            return NULL;
        *window = sim->allocations[sim->last_allocation];
    }
    return window->host + ((address & ADDRESS_MASK) - window->address);
}

/* `at` is the place of the elements in the register array. */
VECTOR_INLINE void copy_run_and_doubts(const struct transfer *transfer, const struct region *region,
                                       uint8_t *host, uint32_t at, uint32_t size, bool is_load)
{
    static const uint8_t all_written[UINT8_MAX * sizeof(uint64_t)];
    struct thread *thread = transfer->thread;
    uint8_t *unwritten = thread->unwritten + at;

    move_run(transfer->port, host, thread->registers + at, size, is_load);
    if (thread->sim->options.unchecked)
        return;
    if (region->kind == REGION_SCRATCH) {
        uint8_t *written = thread->scratch_written + (host - thread->scratch);

        copy_run(is_load ? unwritten : written, is_load ? written : unwritten, size, UINT32_MAX);
    } else if (is_load) {
        copy_run(unwritten, all_written, size, 0);
    }
}

/* How a message's elements lie. In the handlers for the usual ones, these are constants. */
struct layout {
    bool is_load;
    uint32_t size; /* in memory */
    uint32_t components, component_bytes;
};

VECTOR_INLINE void move_lane(struct layout layout, uint8_t *memory, uint8_t *registers,
                             uint64_t inversion)
{
    for (uint32_t i = 0; i < layout.components;
         i++, memory += layout.size, registers += layout.component_bytes) {
        if (layout.is_load)
            store_element(registers, max_u32(layout.size, 4),
                          load_element(memory, layout.size) ^ inversion);
        else
            store_element(memory, layout.size, load_element(registers, layout.size) ^ inversion);
    }
}

VECTOR_INLINE void move_directly(struct layout layout, const struct reach *reach, uint32_t lanes,
                                 uint8_t *memory, uint8_t *registers, uint64_t inversion)
{
    const uint32_t lowest = reach->lowest;

    for_each_bit (lane, lanes)
        move_lane(layout, memory + (reach->offsets.dwords[lane] - lowest),
                  registers + (size_t)lane * max_u32(layout.size, 4), inversion);
}

static VECTOR_CODE __attribute__((noinline)) void
move_across_lines(struct layout layout, struct cache_port *port, uint8_t *host, uint8_t *registers)
{
    uint8_t bytes[UINT8_MAX * sizeof(uint64_t)];

    if (layout.is_load)
        sim_load_lines(port, host, layout.size * layout.components, bytes);
    move_lane(layout, bytes, registers, 0);
    if (!layout.is_load)
        sim_store_lines(port, host, layout.size * layout.components, bytes);
}

/* The port's line is kept in variables, which the bytes that move cannot alias. */
VECTOR_INLINE void move_through_lines(struct layout layout, const struct reach *reach,
                                      uint32_t lanes, struct cache_port *port, uint8_t *host,
                                      uint8_t *registers)
{
    const uint32_t lane_bytes = layout.size * layout.components;
    const uint32_t lowest = reach->lowest;

    while (lanes) {
        uint8_t *first = host + (reach->offsets.dwords[lowest_bit(lanes)] - lowest);

        if ((uintptr_t)first % SIM_LINE_BYTES + lane_bytes > SIM_LINE_BYTES) {
            move_across_lines(layout, port, first,
                              registers + (size_t)lowest_bit(lanes) * max_u32(layout.size, 4));
            lanes &= lanes - 1;
            continue;
        }
        if (!sim_port_is_at(port, first, 1))
            sim_open_line(port, first, layout.is_load);
        const uintptr_t origin = port->home - (uintptr_t)host + lowest;
        uint8_t *line = port->bytes;
        uint64_t touched = 0;

        for (; lanes; lanes &= lanes - 1) {
            const size_t lane = lowest_bit(lanes);
            const uintptr_t within = reach->offsets.dwords[lane] - origin;

            if (within > SIM_LINE_BYTES - lane_bytes)
                break;
            touched |= low_mask(lane_bytes) << within;
            move_lane(layout, line + within, registers + lane * max_u32(layout.size, 4), 0);
        }
        *port->touched |= touched;
    }
}

/* LSC clears the rest of a wider element; HDC promises nothing. */
VECTOR_INLINE void mark_loaded(struct layout layout, const struct transfer *transfer,
                               uint8_t *unwritten, bool keeps_elements)
{
    const uint32_t element = (uint32_t)low_mask(layout.size * 8);
    const uint32_t padding = transfer->message->is_lsc ? 0 : ~element;

    for (uint32_t i = 0; i < layout.components; i++, unwritten += layout.component_bytes) {
        uint8_t *at = unwritten;

        for (uint32_t lanes = transfer->lanes; lanes;
             lanes >>= layout.size == 8 ? 4 : 8, at += VECTOR_BYTES)
            merge_vector(at, layout.size == 8 ? qword_mask(lanes) : dword_mask(lanes),
                         (load_vector(at) & (keeps_elements ? element : 0)) | padding);
    }
}

VECTOR_INLINE void copy_lanes(struct layout layout, const struct transfer *transfer,
                              const struct region *region, const struct reach *reach, uint8_t *host,
                              uint32_t at)
{
    struct thread *thread = transfer->thread;
    const bool is_scratch = region->kind == REGION_SCRATCH;

    if (sim_port_has_lines(transfer->port))
        move_through_lines(layout, reach, transfer->lanes, transfer->port, host,
                           thread->registers + at);
    else
        move_directly(layout, reach, transfer->lanes, host, thread->registers + at, 0);
    if (thread->sim->options.unchecked)
        return;
    if (is_scratch)
        move_directly(layout, reach, transfer->lanes,
                      thread->scratch_written + (host - thread->scratch), thread->unwritten + at,
                      UINT64_MAX);
    if (layout.is_load)
        mark_loaded(layout, transfer, thread->unwritten + at, is_scratch);
}

VECTOR_INLINE void copy_lanes_of(bool is_load, const struct transfer *transfer,
                                 const struct region *region, const struct reach *reach,
                                 uint8_t *host, uint32_t at)
{
    const struct sim_message *message = transfer->message;
    const uint32_t size = message->memory_bytes, count = message->components;
    const uint32_t apart = message->component_grfs * transfer->grf_bytes;

    if (size == 4 && count == 1)
        copy_lanes((struct layout){is_load, 4, 1, apart}, transfer, region, reach, host, at);
    else if (size == 4 && count == 4)
        copy_lanes((struct layout){is_load, 4, 4, apart}, transfer, region, reach, host, at);
    else if (size == 4)
        copy_lanes((struct layout){is_load, 4, count, apart}, transfer, region, reach, host, at);
    else if (size == 1 && count == 1)
        copy_lanes((struct layout){is_load, 1, 1, apart}, transfer, region, reach, host, at);
    else if (size == 2 && count == 1)
        copy_lanes((struct layout){is_load, 2, 1, apart}, transfer, region, reach, host, at);
    else
        copy_lanes((struct layout){is_load, size, count, apart}, transfer, region, reach, host, at);
}

static VECTOR_CODE __attribute__((noinline)) void copy_each_lane(const struct transfer *transfer,
                                                                 const struct region *region,
                                                                 const struct reach *reach,
                                                                 uint8_t *host, uint32_t at)
{
    if (transfer->message->kind == SIM_MSG_LOAD)
        copy_lanes_of(true, transfer, region, reach, host, at);
    else
        copy_lanes_of(false, transfer, region, reach, host, at);
}

VECTOR_INLINE bool is_data_written(const struct transfer *transfer, uint32_t at)
{
    const struct sim_message *message = transfer->message;
    const bool is_wide = message->memory_bytes == 8;
    u32x8 doubt = {0};

    for (uint32_t i = 0; i < message->components; i++) {
        const uint8_t *unwritten =
            transfer->thread->unwritten + at + i * message->component_grfs * transfer->grf_bytes;

        for (uint32_t lanes = transfer->lanes; lanes;
             lanes >>= is_wide ? 4 : 8, unwritten += VECTOR_BYTES)
            doubt |= load_vector(unwritten) & (is_wide ? qword_mask(lanes) : dword_mask(lanes));
    }
    return is_zero(doubt & (uint32_t)low_mask(message->memory_bytes * 8U));
}

VECTOR_CODE bool sim_copy_scattered(const struct transfer *transfer, const struct region *region,
                                    uint32_t shared_offset)
{
    const struct sim_message *message = transfer->message;
    const bool is_load = message->kind == SIM_MSG_LOAD;
    const uint32_t lane_bytes = (uint32_t)message->memory_bytes * message->components;
    const uint32_t data_bytes =
        (message->components - 1U) * message->component_grfs * transfer->grf_bytes +
        (highest_bit(transfer->lanes) + 1) * message->register_bytes;
    uint32_t at = transfer->result_at;
    struct reach reach;

    if (message->register_bytes != max_u32(message->memory_bytes, 4) ||
        message->channel_mask & (message->channel_mask + 1) ||
        (is_load ? data_bytes > transfer->result_bytes
                 : !locate_payload(transfer, transfer->data, data_bytes, &at)))
        return false;
    if (message->address_bytes == 8
            ? region->kind != REGION_GLOBAL || message->address_scale != 1 || shared_offset ||
                  !find_reach(transfer, region, 0, lane_bytes, true, &reach)
            : !find_reach(transfer, region, shared_offset, lane_bytes, false, &reach))
        return false;
    if (!is_load && !transfer->thread->sim->options.unchecked && region->kind != REGION_SCRATCH &&
        !is_data_written(transfer, at))
        return false;
    uint8_t *host = plain_memory(transfer, region, reach.start, reach.size);

    if (!host)
        return false;
    sim_count_bytes(transfer->thread->sim, region, message->kind,
                    (uint64_t)count_bits(transfer->lanes) * lane_bytes);
    if (!reach.is_dense || message->components > 1 || lane_bytes < 4) {
        transfer->route->shortcut.lanes = 0;
        copy_each_lane(transfer, region, &reach, host, at);
        return true;
    }
    copy_run_and_doubts(transfer, region, host, at, (uint32_t)reach.size, is_load);
    sim_make_shortcut(transfer, reach.start, (uint32_t)reach.size, host, at);
    return true;
}

static bool is_run_written(const uint8_t *unwritten, uint32_t size)
{
    return !unwritten[0] && memcmp(unwritten, unwritten + 1, size - 1) == 0;
}

VECTOR_CODE bool sim_copy_block(const struct transfer *transfer, const struct region *region,
                                uint64_t offset)
{
    const struct sim_message *message = transfer->message;
    const bool is_load = message->kind == SIM_MSG_LOAD;
    const uint32_t size = (uint32_t)message->components * message->memory_bytes;
    uint32_t at = transfer->result_at;

    if (message->register_bytes != message->memory_bytes || size == 0 ||
        (is_load ? size > transfer->result_bytes
                 : !locate_payload(transfer, transfer->data, size, &at) ||
                       (region->kind != REGION_SCRATCH &&
                        !is_run_written(transfer->thread->unwritten + at, size))))
        return false;
    uint8_t *host = plain_memory(transfer, region, offset, size);

    if (host)
        copy_run_and_doubts(transfer, region, host, at, size, is_load);
    return host;
}

#endif
