/* Takes values apart and puts them together, as they would lie in memory. */
#ifndef OPT_BYTES_H
#define OPT_BYTES_H

#include "ir/build/builder.h"

ir_value opt_as_integer(struct ir_builder *builder, ir_value value);
/* The value of `type` that starts at that byte of `whole`. */
ir_value opt_take_bytes(struct ir_builder *builder, enum ir_type type, ir_value whole,
                        uint32_t first_byte);
/* The value of `type` that consists of the parts, lowest first. */
ir_value opt_join_bytes(struct ir_builder *builder, enum ir_type type, const ir_value *parts,
                        uint32_t count);
/* Cuts the bytes of `from` anew into `to_count` values of `type`. All of `from` have one size. */
void opt_repack(struct ir_builder *builder, const ir_value *from, enum ir_type type, ir_value *to,
                uint32_t to_count);

/* An address that many bytes further on, once 32-bit addresses are plain sums. */
ir_value opt_advance(struct ir_builder *builder, ir_value address, uint64_t bytes);

static inline uint8_t opt_alignment_after(uint32_t alignment_log2, uint64_t bytes)
{
    return (uint8_t)lowest_bit(bytes | UINT64_C(1) << alignment_log2);
}

#endif
