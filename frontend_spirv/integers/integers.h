/* Integers of any width up to 128, in terms of the IR's own types.
 *
 * A width that the IR lacks is *odd*. Such a value is kept zero-extended in a container: an i32, an
 * i64, or two i64. An operation extends its operands as it needs, works on the container, and
 * clears the bits above the width again. For the IR's widths each function emits just the
 * operation. */
#ifndef FRONTEND_SPIRV_INTEGERS_H
#define FRONTEND_SPIRV_INTEGERS_H

#include "frontend_spirv/module/types.h"
#include "ir/maths.h"

struct spirv_int {
    ir_value low, high; /* the second is IR_NONE up to 64 bits */
    uint32_t bits;
};

/* Component `index` of the scalars of an integer or a vector of integers. */
static inline struct spirv_int spirv_int_at(const struct spirv_type *type, const ir_value *scalars,
                                            uint32_t index)
{
    if (type->bits > 64)
        return (struct spirv_int){scalars[2 * index], scalars[2 * index + 1], type->bits};
    return (struct spirv_int){scalars[index], IR_NONE, type->bits};
}

static inline bool spirv_int_is_odd(struct spirv_int a)
{
    return spirv_is_odd_width(a.bits);
}

static inline void spirv_int_put(ir_value *scalars, uint32_t index, struct spirv_int value)
{
    if (value.bits > 64) {
        scalars[2 * index] = value.low;
        scalars[2 * index + 1] = value.high;
    } else {
        scalars[index] = value.low;
    }
}

/* ---- integers.c ---- */

/* From a value of one of the IR's integer types. */
struct spirv_int spirv_int_of(const struct ir_builder *builder, ir_value value);
/* 0 or 1. */
struct spirv_int spirv_int_of_bool(struct ir_builder *builder, uint32_t bits, ir_value condition);
struct spirv_int spirv_int_const(struct ir_builder *builder, uint32_t bits, int64_t value);
/* The constant whose lowest `count` bits are set. */
struct spirv_int spirv_int_ones(struct ir_builder *builder, uint32_t bits, uint32_t count);
struct spirv_int spirv_int_resize(struct ir_builder *builder, uint32_t bits, struct spirv_int a,
                                  bool is_signed);
/* The same, but to the nearest value that the result can hold. */
struct spirv_int spirv_int_saturate(struct ir_builder *builder, uint32_t bits, struct spirv_int a,
                                    bool is_signed, bool is_to_signed);
/* The low 32 bits, as an i32. */
ir_value spirv_int_word(struct ir_builder *builder, struct spirv_int a);

/* These take the operations of ir/ops.h on integers. A constant may be a shift's count. */
struct spirv_int spirv_int_unary(struct ir_builder *builder, enum ir_op op, struct spirv_int a);
struct spirv_int spirv_int_binary(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                                  struct spirv_int b);
struct spirv_int spirv_int_binary_const(struct ir_builder *builder, enum ir_op op,
                                        struct spirv_int a, int64_t b);
/* The count is an i32. */
struct spirv_int spirv_int_shift(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                                 ir_value count);
ir_value spirv_int_compare(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                           struct spirv_int b);
ir_value spirv_int_compare_const(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                                 int64_t b);
struct spirv_int spirv_int_select(struct ir_builder *builder, ir_value condition,
                                  struct spirv_int a, struct spirv_int b);
struct spirv_int spirv_int_negate(struct ir_builder *builder, struct spirv_int a);
struct spirv_int spirv_int_merge(struct ir_builder *builder, struct spirv_int mask,
                                 struct spirv_int if_set, struct spirv_int if_clear);
/* SFIELD, UFIELD or SET_FIELD, which alone reads `inserted`. The count may be the whole width. */
struct spirv_int spirv_int_field(struct ir_builder *builder, enum ir_op op, struct spirv_int base,
                                 struct spirv_int inserted, ir_value offset, ir_value count);
struct spirv_int spirv_int_bitwise(struct ir_builder *builder, uint8_t table, struct spirv_int a,
                                   struct spirv_int b, struct spirv_int c);
/* Shifts `high` and `low` as one number, by the count modulo the width. Gives the high half for
 * IR_SHL, and the low one for IR_LSHR. */
struct spirv_int spirv_int_funnel(struct ir_builder *builder, enum ir_op op, struct spirv_int high,
                                  struct spirv_int low, struct spirv_int count);

/* ---- int128.c: the same for exactly 128 bits ---- */

struct spirv_int spirv_int128_unary(struct ir_builder *builder, enum ir_op op, struct spirv_int a);
struct spirv_int spirv_int128_binary(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                                     struct spirv_int b);
struct spirv_int spirv_int128_shift(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                                    ir_value count);
ir_value spirv_int128_compare(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                              struct spirv_int b);

/* ---- floats.c ---- */

ir_value spirv_int_to_float(struct ir_builder *builder, const struct ir_maths *maths,
                            struct spirv_int a, struct conversion how);
/* `bits` takes the place of `how.to`. */
struct spirv_int spirv_int_of_float(struct ir_builder *builder, const struct ir_maths *maths,
                                    uint32_t bits, ir_value a, struct conversion how);

/* ---- words.c: a scalar or vector as its bits, with no gaps, in i32 words, lowest first ---- */

/* Pointers and handles count as 64 bits, and booleans as one. */
uint32_t spirv_packed_bits(const struct spirv_type *type);
/* Returns them in the scratch arena, with zeros to fill the last. */
ir_value *spirv_pack_words(struct ir_builder *builder, const struct spirv_type *type,
                           const ir_value *scalars);
void spirv_unpack_words(struct ir_builder *builder, const ir_value *words,
                        const struct spirv_type *type, ir_value *scalars);

#endif
