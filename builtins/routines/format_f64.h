/* What library.h needs to know about doubles. format_f32.h explains the names. */
#include "builtins/routines/words.h"

typedef double real;
typedef uint64_t word;

enum {
    WORD_BITS = 64,
    WORD_BITS_LOG2 = 6,
    FRACTION_BITS = 52,
    TOP_FRACTION_BITS = 20,
    BIAS = 1023,
    QUOTIENT_BITS = 29,
};

#include "builtins/routines/constants_f64.h"

static const real infinity = 0x1p1023 * 2;
static const real least_normal = 0x1p-1022;
static const real epsilon = 0x1p-52;
static const real rounder = 0x1.8p52;
static const real large_angle = 0x1p32;
static const real erfc_limit = 27.5;
static const real least_moderate = 0x1p-120;

static inline real from_bits(word bits)
{
    return as_double(bits);
}

static inline uint32_t top_word(real x)
{
    return high_word(bits_of(x));
}

static inline real with_top_word(real x, uint32_t top)
{
    return as_double(join_words(top, (uint32_t)bits_of(x)));
}

static inline word product_high(word a, word b)
{
    return multiply_wide(a, b).high;
}

/* One third-order step from a float's estimate, here and in the two roots. */
static inline real reciprocal(real x)
{
    const real rough = hardware_rcp((float)x);
    const real error = fma(-x, rough, 1);

    return fma(fma(error, error, error), rough, rough);
}

static inline real inverse_root(real x)
{
    const real rough = hardware_rsqrt((float)x);
    const real error = fma(-x, rough * rough, 1);

    return fma(fma(error, 0.375, 0.5), error * rough, rough);
}

static inline real root(real x)
{
    const real inverse = hardware_rsqrt(x == 0 ? 1 : (float)x);
    const real rough = x * inverse;
    const real error = fma(-rough, inverse, 1);

    return fma(fma(error, 0.375, 0.5), error * rough, rough);
}

static inline real quotient(real a, real b)
{
    return a / b;
}

static inline real nearest(real x)
{
    return x + rounder - rounder;
}

static inline real exponent_part(real x)
{
    return nearest(x);
}

static inline real scale_by(real x, real whole)
{
    const int32_t exponent = clamp_int(to_int32(whole), 2 - 2 * BIAS, 2 * BIAS);
    const int32_t half = exponent >> 1;
    const real first = with_top_word(0, (uint32_t)(half + BIAS) << TOP_FRACTION_BITS);
    const real second = with_top_word(0, (uint32_t)(exponent - half + BIAS) << TOP_FRACTION_BITS);

    return whole == whole ? x * first * second : whole;
}

static inline real log_of_extreme(real x)
{
    return x == 0 ? -infinity : (x < 0 ? with_top_word(0, 0x7ff80000) : x);
}
