/* Where a kernel's arguments and local ids are when its code starts (P1 to P4). */
#ifndef EMIT_GEN_PAYLOAD_H
#define EMIT_GEN_PAYLOAD_H

#include "emit_gen/zebin/zebin.h"

enum { GEN_PAYLOAD_ALIGNMENT = 32 };

/* Bytes of r0. */
enum {
    GEN_GROUP_ID_X_BYTE = 4,
    GEN_THREAD_INDEX_BYTE = 8,
    GEN_GROUP_ID_Y_BYTE = 24,
    GEN_GROUP_ID_Z_BYTE = 28
};

/* Bytes count from the start of r0. */
struct gen_payload {
    uint32_t local_id_dimensions;
    uint32_t local_id_byte[3];               /* packed 16-bit ids, starting on a GRF */
    uint32_t cross_thread_byte;              /* see gen_argument_byte */
    uint32_t cross_thread_bytes;             /* of all arguments, as the driver pads them */
    uint32_t used_bytes;                     /* up to the last argument that is used */
    uint32_t inline_bytes, inline_gap_bytes; /* what arrives by itself, and the rest of its GRF */
    uint32_t grf_count;                      /* r0 to the last used argument */
};

/* Sets the size and offset of each of the kernel's arguments, which keep their order in the
 * vector. Offsets do not depend on the width, so this may be called for several. Fails if the
 * arguments cannot fit in the registers. */
struct gen_payload gen_lay_out_payload(struct context *ctx, struct zebin_kernel *kernel,
                                       uint32_t simd_width);

uint32_t gen_local_id_row_bytes(const struct target_family *family, uint32_t simd_width);

/* The argument is contiguous from there, and aligned as it asked, up to 32 bytes. */
static inline uint32_t gen_argument_byte(const struct gen_payload *payload,
                                         const struct zebin_argument *argument)
{
    const uint32_t gap = argument->offset >= payload->inline_bytes ? payload->inline_gap_bytes : 0;

    return payload->cross_thread_byte + argument->offset + gap;
}

#endif
