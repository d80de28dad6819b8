/* Taking doubles apart and putting them together with integer operations. */
#include "builtins/routines/words.h"

enum {
    FRACTION_BITS = 52,
    BIAS = 1023,
    SPECIAL_EXPONENT = 2047,
    GUARD_BITS = 10, /* below the result's last place, when its leading one is bit 62 */
};

static const uint64_t sign_bit = 0x8000000000000000;
static const uint64_t fraction_mask = 0x000fffffffffffff;
static const uint64_t infinity = 0x7ff0000000000000;
static const uint64_t quiet_nan = 0x7ff8000000000000;
static const uint64_t one = 0x3ff0000000000000;

struct unpacked {
    uint64_t significand;
    int32_t exponent; /* biased */
};

static inline int32_t exponent_of(uint64_t x)
{
    return (int32_t)(high_word(x) >> (FRACTION_BITS - 32)) & SPECIAL_EXPONENT;
}

static inline uint64_t exponent_field(int32_t exponent)
{
    return join_words((uint32_t)exponent << (FRACTION_BITS - 32), 0);
}

static inline bool is_negative(uint64_t x)
{
    return (int32_t)high_word(x) < 0;
}

static inline bool is_zero(uint64_t x)
{
    return (high_word(x) << 1 | (uint32_t)x) == 0;
}

static inline bool is_nan(uint64_t x)
{
    return (high_word(x) << 1 | min((uint32_t)x, 1U)) > high_word(infinity) << 1;
}

static inline bool is_finite(uint64_t x)
{
    return exponent_of(x) != SPECIAL_EXPONENT;
}

static inline bool is_normal_exponent(int32_t exponent)
{
    return (uint32_t)(exponent - 1) < SPECIAL_EXPONENT - 1;
}

static inline bool is_normal(uint64_t x)
{
    return is_normal_exponent(exponent_of(x));
}

/* Whatever is shifted out sets bit 0. */
static inline uint64_t shift_right_sticky(uint64_t x, int32_t count)
{
    const int32_t limited = min(count, 63);
    const uint64_t kept = x >> limited;

    return kept | (uint32_t)(kept << limited != x);
}

/* A subnormal keeps its leading zeros. */
static inline struct unpacked unpack(uint64_t x)
{
    const int32_t exponent = max(exponent_of(x), 1);

    return (struct unpacked){(x & ~sign_bit) - exponent_field(exponent - 1), exponent};
}

/* The leading one is bit 52, unless x is zero. */
static inline struct unpacked unpack_normalised(uint64_t x)
{
    struct unpacked parts = {(x & fraction_mask) | (fraction_mask + 1), exponent_of(x)};

    if (parts.exponent == 0) {
        const int32_t shift = clz64(x & fraction_mask) - (63 - FRACTION_BITS);

        parts = (struct unpacked){(x & fraction_mask) << shift, 1 - shift};
    }
    return parts;
}

/* Rounds to nearest even. The leading one is bit 62, or lower when the exponent is 1. It is added
 * to the exponent field, as is a carry from rounding. */
static inline uint64_t pack_in_range(uint64_t sign, int32_t exponent, uint64_t significand)
{
    const uint32_t is_odd = (uint32_t)significand >> GUARD_BITS & 1;
    const uint64_t rounded = (significand + ((1U << (GUARD_BITS - 1)) - 1 + is_odd)) >> GUARD_BITS;

    return ((sign & sign_bit) | exponent_field(exponent - 1)) + rounded;
}

static inline uint64_t pack(uint64_t sign, int32_t exponent, uint64_t significand)
{
    if (!is_normal_exponent(exponent)) {
        significand = exponent > 0 ? sign_bit >> 1 : shift_right_sticky(significand, 1 - exponent);
        exponent = exponent > 0 ? SPECIAL_EXPONENT : 1;
    }
    return pack_in_range(sign, exponent, significand);
}
