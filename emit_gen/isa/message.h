/* The payloads and descriptors of messages, for the HDC and LSC families.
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
 * A 2D block's src0 has eight dwords: the base's halves, the matrix's width, height and pitch less
 * one, x, y, and bytes with the block's width, height and count less one.
 *
 * Rows of an image (`is_block`) take one GRF of packed elements. src0 is one GRF, with x in bytes,
 * y and the row's last byte as dwords from `address_byte`. A media block has `rows` rows, each
 * padded to a power of two, and its last row's number in the upper half of that third dword, or
 * for the load/store cache in its second byte.
 *
 * Images. src0 has a row of dwords per coordinate (u, v, r), and the data
 * a row of dwords per channel.
 */
#ifndef EMIT_GEN_MESSAGE_H
#define EMIT_GEN_MESSAGE_H

#include "emit_gen/isa/gen.h"
#include "target/messages.h"

enum { GEN_MAX_SAMPLERS = 16 };

enum gen_header {
    GEN_NO_HEADER,
    GEN_HEADER_ZERO,    /* src0's first GRF is zero but for the address */
    GEN_HEADER_R0,      /* r0 itself: for fences */
    GEN_HEADER_SAMPLER, /* r0, with the channels and the sampler; the coordinates are in src1 */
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

static inline uint32_t gen_media_block_bytes(const struct gen_message *message)
{
    return message->rows * next_power_of_two(message->row_bytes);
}

/* Whether src0's rows hold packed words. From Xe-HPG on this message has no other form. */
static inline bool gen_has_word_parameters(const struct target_family *family,
                                           const struct gen_message *message)
{
    return message->access == GEN_IMAGE_FETCH_SAMPLE && family->messages == MESSAGES_LSC;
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

/* `axis` is 0 for x and 1 for y. */
bool gen_2d_takes_offset(const struct target_family *family, uint32_t element_bytes, uint32_t axis,
                         int32_t offset);

struct gen_message_layout gen_lay_out_message(const struct target_family *family,
                                              const struct gen_message *message);

/* Takes GRF numbers, and ignores those of parts that the message lacks. Blocks get NoMask; the
 * caller sets it on other uniform messages, and any channel offset. */
struct gen_inst *gen_emit_message(struct gen_code *code, const struct gen_message *message,
                                  uint32_t result_grf, uint32_t src0_grf, uint32_t src1_grf);

static inline uint32_t gen_address_bytes(const struct gen_message *message)
{
    return message->space == GEN_SPACE_A64 ? 8 : 4;
}

enum { GEN_OWORD_BYTES = 16 };

/* Before LSC, these blocks are addressed in units of 16 bytes. */
static inline bool gen_block_counts_owords(const struct gen_message *message)
{
    return message->space == GEN_SPACE_SLM ||
           (message->space == GEN_SPACE_A32 && message->access == GEN_STORE);
}

#endif
