/* Unit: doubles for devices that have none. A double is its 64 bits. */
#include "builtins/routines/soft_format.h"

#include "builtins/routines/soft_arithmetic.h"

enum { FLOAT_FRACTION_BITS = 23, FLOAT_BIAS = 127, FLOAT_SPECIAL_EXPONENT = 255 };

static const uint32_t float_sign_bit = 0x80000000;
static const uint32_t float_infinity = 0x7f800000;
static const uint32_t float_quiet_nan = 0x7fc00000;

INLINED uint64_t negate(uint64_t x)
{
    return x ^ sign_bit;
}

INLINED uint64_t absolute(uint64_t x)
{
    return x & ~sign_bit;
}

/* Orders numbers as integers, with the two zeros equal. */
static inline int64_t rank(uint64_t x)
{
    return (int64_t)negate_if(x & ~sign_bit, is_negative(x));
}

static inline bool unordered(uint64_t a, uint64_t b)
{
    return is_nan(a) || is_nan(b);
}

INLINED bool equal(uint64_t a, uint64_t b)
{
    return (a == b && !is_nan(b)) || is_zero(a | b);
}

INLINED bool unequal(uint64_t a, uint64_t b)
{
    return !equal(a, b);
}

INLINED bool less(uint64_t a, uint64_t b)
{
    return rank(a) < rank(b) && !unordered(a, b);
}

INLINED bool less_or_equal(uint64_t a, uint64_t b)
{
    return rank(a) <= rank(b) && !unordered(a, b);
}

INLINED uint64_t minimum(uint64_t a, uint64_t b)
{
    return is_nan(b) || (rank(a) < rank(b) && !is_nan(a)) ? a : b;
}

INLINED uint64_t maximum(uint64_t a, uint64_t b)
{
    return is_nan(b) || (rank(b) < rank(a) && !is_nan(a)) ? a : b;
}

/* The bits of x that are worth less than 1, given that some are not. */
static inline uint64_t fractional_bits(uint64_t x)
{
    return fraction_mask >> clamp_int(exponent_of(x) - BIAS, 0, 63);
}

/* Adds to the magnitude and truncates. Below 1, `reaches_one` decides instead. */
static inline uint64_t to_integral(uint64_t x, uint64_t increment, bool reaches_one)
{
    return exponent_of(x) < BIAS ? (x & sign_bit) | (reaches_one ? one : 0)
                                 : (x + increment) & ~fractional_bits(x);
}

static inline uint64_t to_integral_directed(uint64_t x, bool away_from_zero)
{
    return to_integral(x, away_from_zero ? fractional_bits(x) : 0, away_from_zero && !is_zero(x));
}

INLINED uint64_t round_toward_zero(uint64_t x)
{
    return to_integral_directed(x, false);
}

INLINED uint64_t round_down(uint64_t x)
{
    return to_integral_directed(x, is_negative(x));
}

INLINED uint64_t round_up(uint64_t x)
{
    return to_integral_directed(x, !is_negative(x));
}

INLINED uint64_t round_to_even(uint64_t x)
{
    const bool is_odd = (x & (fractional_bits(x) + 1)) != 0;

    return to_integral(x, (fractional_bits(x) + (uint32_t)is_odd) >> 1,
                       (x & ~sign_bit) > exponent_field(BIAS - 1));
}

/* Moves the fields of a normal float's magnitude to their places in a double. */
static inline uint64_t widen(uint32_t magnitude, int32_t added_exponent)
{
    return ((uint64_t)magnitude << (FRACTION_BITS - FLOAT_FRACTION_BITS)) +
           exponent_field(added_exponent);
}

INLINED uint64_t from_float(float x)
{
    const uint32_t magnitude = bits_of(x) & ~float_sign_bit;
    const bool is_subnormal = magnitude < 1U << FLOAT_FRACTION_BITS;
    const int32_t subnormal_offset =
        magnitude == 0 ? 0 : BIAS - 2 * FLOAT_BIAS + 1 - FLOAT_FRACTION_BITS;
    const int32_t offset =
        magnitude >= float_infinity ? SPECIAL_EXPONENT - FLOAT_SPECIAL_EXPONENT : BIAS - FLOAT_BIAS;

    return join_words(bits_of(x) & float_sign_bit, 0) |
           widen(is_subnormal ? bits_of((float)magnitude) : magnitude,
                 is_subnormal ? subnormal_offset : offset);
}

INLINED float to_float(uint64_t x)
{
    const int32_t guard_bits = 30 - FLOAT_FRACTION_BITS;
    const int32_t exponent = exponent_of(x) - BIAS + FLOAT_BIAS;
    const uint32_t top = high_word(x << GUARD_BITS) << 2 >> 2 | 1U << 30;
    const int32_t shift = clamp_int(1 - exponent, 0, 31);
    const uint32_t lost = (uint32_t)x << GUARD_BITS | (top ^ top >> shift << shift);
    const uint32_t kept = top >> shift | min(lost, 1U);
    const uint32_t rounded =
        (kept + (1U << (guard_bits - 1)) - 1 + (kept >> guard_bits & 1)) >> guard_bits;
    const uint32_t field = (uint32_t)clamp_int(exponent - 1, 0, FLOAT_SPECIAL_EXPONENT);
    const uint32_t magnitude = min((field << FLOAT_FRACTION_BITS) + rounded, float_infinity);

    return as_float((high_word(x) & float_sign_bit) | (is_nan(x) ? float_quiet_nan : magnitude));
}

INLINED uint64_t from_uint32(uint32_t x)
{
    const int32_t shift = clz(x);

    return x == 0 ? 0
                  : ((uint64_t)(x << shift) << (FRACTION_BITS - 31)) +
                        exponent_field(BIAS + 30 - shift);
}

INLINED uint64_t from_int32(int32_t x)
{
    return from_uint32(x < 0 ? 0 - (uint32_t)x : (uint32_t)x) |
           join_words((uint32_t)x & float_sign_bit, 0);
}

INLINED uint64_t from_uint64(uint64_t x)
{
    const int32_t shift = clz64(x) & 63;

    return x == 0 ? 0 : pack_in_range(0, BIAS + 63 - shift, (x << shift >> 1) | (x << shift & 1));
}

INLINED uint64_t from_int64(int64_t x)
{
    return from_uint64(magnitude64(x)) | ((uint64_t)x & sign_bit);
}

/* The integer part of |x|, saturated to `bits` bits; 0 for NaN. */
static inline uint64_t integer_magnitude(uint64_t x, int32_t bits)
{
    const int32_t exponent = exponent_of(x) - BIAS;
    const uint64_t top = x << (63 - FRACTION_BITS) | sign_bit;
    const int32_t shift = (bits - 1 - exponent) & (bits - 1);
    const uint64_t whole = bits == 32 ? high_word(top) >> shift : top >> shift;

    return exponent < 0 || is_nan(x) ? 0 : (exponent >= bits ? ~(uint64_t)0 : whole);
}

INLINED uint64_t as_uint64(uint64_t x)
{
    return is_negative(x) ? 0 : integer_magnitude(x, 64);
}

INLINED int64_t as_int64(uint64_t x)
{
    return signed_saturated(integer_magnitude(x, 64), is_negative(x));
}

INLINED uint32_t as_uint32(uint64_t x)
{
    return is_negative(x) ? 0 : (uint32_t)integer_magnitude(x, 32);
}

INLINED uint32_t as_int32(uint64_t x)
{
    const uint32_t magnitude = (uint32_t)integer_magnitude(x, 32);

    return is_negative(x) ? 0 - min(magnitude, float_sign_bit) : min(magnitude, float_sign_bit - 1);
}
