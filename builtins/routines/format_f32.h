/* What library.h needs to know about floats. format_f64.h has the same names. */
#include "builtins/routines/words.h"

typedef float real;
typedef uint32_t word;

enum {
    WORD_BITS = 32,
    WORD_BITS_LOG2 = 5,
    FRACTION_BITS = 23,
    TOP_FRACTION_BITS = 23, /* those in the word that has the exponent */
    BIAS = 127,
    QUOTIENT_BITS = 20, /* that one multiplication by a reciprocal gets right */
};

#include "builtins/routines/constants_f32.h"

static const real infinity = 0x1p127F * 2;
static const real least_normal = 0x1p-126F;
static const real epsilon = 0x1p-23F;
static const real rounder = 0x1.8p23F; /* adding it leaves the nearest integer in the low bits */
static const real large_angle = 0x1p16F;
static const real erfc_limit = 10.25F; /* past it, the result is 0 */
static const real least_moderate = 0x1p-45F;

static inline real from_bits(word bits)
{
    return as_float(bits);
}

static inline uint32_t top_word(real x)
{
    return bits_of(x);
}

static inline real with_top_word(real x, uint32_t top)
{
    (void)x;
    return as_float(top);
}

static inline word product_high(word a, word b)
{
    return mul_high(a, b);
}

/* Within 1 ULP. Doubles need x to be in the normal range of floats, here and in inverse_root. */
static inline real reciprocal(real x)
{
    return hardware_rcp(x);
}

static inline real inverse_root(real x)
{
    return hardware_rsqrt(x);
}

/* Likewise, but it also takes 0. */
static inline real root(real x)
{
    return hardware_sqrt(x);
}

/* Programs count on x / x being exactly 1. */
static inline real exact_if_equal(real a, real b, real ratio)
{
    return a == b ? rint(ratio) : ratio;
}

/* For a divisor whose reciprocal is not subnormal, and infinite only for 0. */
INLINED real moderate_quotient(real a, real b)
{
    return exact_if_equal(a, b, a * hardware_rcp(b));
}

/* Within 2.5 ULP. */
INLINED real quotient(real a, real b)
{
    const real factor = fabs(b) >= 0x1p73F ? 0x1p-32F : (fabs(b) < least_normal ? 0x1p32F : 1);

    return exact_if_equal(a, b, a * hardware_rcp(b * factor) * factor);
}

/* The nearest integer. Doubles need x to be below 2^51. */
static inline real nearest(real x)
{
    return rint(x);
}

/* The integer part that the polynomials for exp, exp2 and exp10 were fitted for. */
static inline real exponent_part(real x)
{
    return floor(x);
}

/* x 2^whole, for x near 1 and any integer, infinity or NaN. The hardware's exp2 of an integer is
 * exact. */
static inline real scale_by(real x, real whole)
{
    return x * hardware_exp2(whole);
}

/* The logarithm of what is not both finite and positive. */
static inline real log_of_extreme(real x)
{
    return hardware_log2(x);
}
