/* Moves runs of neighbouring bytes between registers and memory, for the fast paths of messages.
 * Each dword is xored with `inversion`, which is zero or all ones. */
#ifndef SIM_RUNS_H
#define SIM_RUNS_H

#include "sim/host_vectors.h"
#include "sim/memory/cache.h"

#if SIM_HAS_VECTORS

/* Stops the compiler from making a short loop a call of memcpy or memset. */
#define KEEP_LOOP __asm__("")

/* Two pieces, which may overlap, cover a run of up to twice their size. */
VECTOR_INLINE void copy_ends(uint8_t *to, const uint8_t *from, size_t size, size_t piece,
                             uint32_t inversion)
{
    uint32_t __attribute__((vector_size(16))) first = {0}, last = {0};

    memcpy(&first, from, piece);
    memcpy(&last, from + size - piece, piece);
    first ^= inversion;
    last ^= inversion;
    memcpy(to, &first, piece);
    memcpy(to + size - piece, &last, piece);
}

/* From 1 to 64 bytes, for which a call of memcpy would take longer. */
VECTOR_INLINE void copy_short_run(uint8_t *to, const uint8_t *from, size_t size, uint32_t inversion)
{
    if (size >= VECTOR_BYTES) {
        store_vector(to, load_vector(from) ^ inversion);
        store_vector(to + size - VECTOR_BYTES, load_vector(from + size - VECTOR_BYTES) ^ inversion);
    } else if (size >= 16) {
        copy_ends(to, from, size, 16, inversion);
    } else if (size >= 8) {
        copy_ends(to, from, size, 8, inversion);
    } else if (size >= 4) {
        copy_ends(to, from, size, 4, inversion);
    } else if (size >= 2) {
        copy_ends(to, from, size, 2, inversion);
    } else {
        *to = (uint8_t)(*from ^ inversion);
    }
}

VECTOR_INLINE void copy_run(uint8_t *to, const uint8_t *from, size_t size, uint32_t inversion)
{
    for (; size > SIM_LINE_BYTES;
         size -= SIM_LINE_BYTES, to += SIM_LINE_BYTES, from += SIM_LINE_BYTES) {
        copy_short_run(to, from, SIM_LINE_BYTES, inversion);
        KEEP_LOOP;
    }
    copy_short_run(to, from, size, inversion);
}

VECTOR_INLINE void move_run(struct cache_port *port, uint8_t *host, uint8_t *registers,
                            uint32_t size, bool is_load)
{
    if (!sim_port_has_lines(port)) {
        copy_run(is_load ? registers : host, is_load ? host : registers, size, 0);
        return;
    }
    for (uint32_t part, within = (uint32_t)((uintptr_t)host % SIM_LINE_BYTES); size > 0;
         size -= part, host += part, registers += part, within = 0) {
        part = min_u32(size, SIM_LINE_BYTES - within);
        sim_open_line(port, host, is_load);
        *port->touched |= _bzhi_u64(UINT64_MAX, part) << within;
        copy_short_run(is_load ? registers : port->bytes + within,
                       is_load ? port->bytes + within : registers, part, 0);
    }
}

#endif
#endif
