/* Memory and image messages, described alike for the HDC and LSC families.
 *
 * Every payload starts on a GRF. A "row" holds one item per lane, for no fewer lanes than the
 * native width.
 *
 * Per-lane access. src0 is a row of addresses: qwords for A64, else dword byte offsets. The data
 * (src1 of a store, or the result) is a row per component, of qwords for 8-byte elements and of
 * dwords otherwise: bytes and words sit in the low bits, and the rest of a result is undefined.
 * An atomic's src1 has a row per operand (compare-exchange: the expected value, then the new one).
 *
 * Block access (`is_block`) moves `components` consecutive dwords, packed, at one address, whatever
 * the lane mask. src0 is one GRF with the address at `address_byte`.
 *
 * Rows of an image (`is_block`) take one GRF of packed elements. src0 is one GRF, with x in bytes,
 * y and the row's last byte as dwords from `address_byte`.
 *
 * Images. src0 has a row of dwords per coordinate (u, v, r), and the data
 * a row of dwords per channel.
 */
#ifndef EMIT_GEN_MESSAGE_H
#define EMIT_GEN_MESSAGE_H

#include "emit_gen/isa/gen.h"

enum { GEN_MAX_SAMPLERS = 16 };

enum gen_access {
    GEN_LOAD,
    GEN_STORE,
    GEN_ATOMIC,
    GEN_IMAGE_SAMPLE, /* float coordinates, level 0 */
    GEN_IMAGE_FETCH,  /* integer coordinates, through the sampler, level 0 */
    GEN_IMAGE_LOAD,   /* typed: for images that are also written (M11) */
    GEN_IMAGE_STORE,
};

enum gen_space {
    GEN_SPACE_A64,
    GEN_SPACE_TABLE,    /* binding table entry `surface` */
    GEN_SPACE_BINDLESS, /* the caller puts the surface's offset in a0.2:ud */
    GEN_SPACE_SLM,
    /* The thread's scratch. HDC: offsets include its base, r0.5 & ~0x3ff. LSC: they count from 0,
     * after gen_emit_scratch_setup(). */
    GEN_SPACE_SCRATCH,
};

enum gen_atomic {
    GEN_ATOMIC_INCREMENT,
    GEN_ATOMIC_DECREMENT,
    GEN_ATOMIC_EXCHANGE,
    GEN_ATOMIC_ADD,
    GEN_ATOMIC_SUBTRACT,
    GEN_ATOMIC_SMIN,
    GEN_ATOMIC_SMAX,
    GEN_ATOMIC_UMIN,
    GEN_ATOMIC_UMAX,
    GEN_ATOMIC_COMPARE_EXCHANGE,
    GEN_ATOMIC_AND,
    GEN_ATOMIC_OR,
    GEN_ATOMIC_XOR,
    GEN_ATOMIC_FADD,
    GEN_ATOMIC_FMIN,
    GEN_ATOMIC_FMAX,
};

struct gen_message {
    enum gen_access access;
    enum gen_space space;
    enum gen_atomic atomic;
    uint8_t lanes;         /* 1 for a uniform address; ignored for a block */
    uint8_t element_bytes; /* 1, 2, 4 or 8. Addresses are aligned to it, unless `is_unaligned` */
    uint8_t components;    /* 1 to 4, and only 1 below 4 bytes; for images, the coordinates */
    uint8_t channels;      /* of an image: how many of r, g, b and a */
    uint8_t surface, sampler;
    bool is_block;
    bool is_unaligned; /* one element of 2 or 4 bytes */
    bool wants_result; /* of an atomic */
    bool is_awaited;   /* nothing may overtake it, in whatever unit */
    bool is_uncached;  /* volatile: go past L1, which is not coherent */
    int32_t offset;    /* added to each address; see gen_message_takes_offset */
};

enum gen_header {
    GEN_NO_HEADER,
    GEN_HEADER_ZERO, /* src0's first GRF is zero but for the address */
    GEN_HEADER_R0,   /* r0 itself: for fences */
};

struct gen_message_layout {
    enum gen_shared_function function;
    struct gen_send send;
    enum gen_header header;
    uint8_t exec_size;
    uint8_t address_byte;
    uint8_t row_grfs; /* of the data */
    uint8_t src0_grfs, src1_grfs, result_grfs;
};

static inline bool gen_is_image_row(const struct gen_message *message)
{
    return message->is_block && message->access >= GEN_IMAGE_LOAD;
}

/* The most lanes that one such message takes, whatever its `lanes`; 0 if the device has none like
 * it. HDC has 8-byte elements only in atomics: ask for twice the dwords. */
uint32_t gen_message_max_lanes(const struct target_family *family,
                               const struct gen_message *message);

/* The most dwords, up to `wanted`, that one block message moves; 0 if there is no such. */
uint32_t gen_block_dwords(const struct target_family *family, const struct gen_message *message,
                          uint32_t wanted);

bool gen_message_takes_offset(const struct target_family *family, const struct gen_message *message,
                              int64_t offset);

struct gen_message_layout gen_lay_out_message(const struct target_family *family,
                                              const struct gen_message *message);

/* Takes GRF numbers, and ignores those of parts that the message lacks. Blocks get NoMask; the
 * caller sets it on other uniform messages, and any channel offset. */
struct gen_inst *gen_emit_message(struct gen_code *code, const struct gen_message *message,
                                  uint32_t result_grf, uint32_t src0_grf, uint32_t src1_grf);

#endif
