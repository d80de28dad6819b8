/* Signs, exponents and significands, and numbers of twice the precision. */

static const uint32_t top_sign_bit = 0x80000000;

/* An unevaluated sum. */
struct pair {
    real high, low;
};

/* significand 2^exponent */
struct split {
    real significand;
    int32_t exponent;
};

static inline real not_a_number(void)
{
    return with_top_word(0, ~0U << (TOP_FRACTION_BITS - 1) & ~top_sign_bit);
}

static inline bool is_nan(real x)
{
    return x != x;
}

static inline bool is_finite(real x)
{
    return fabs(x) < infinity;
}

static inline bool is_finite_nonzero(real x)
{
    return is_finite(x) && x != 0;
}

static inline bool has_sign_bit(real x)
{
    return (int32_t)top_word(x) < 0;
}

/* Negates x if bit 31 of `top` is set. */
static inline real flip_sign(real x, uint32_t top)
{
    return with_top_word(x, top_word(x) ^ (top & top_sign_bit));
}

static inline real copy_sign(real x, real sign)
{
    return with_top_word(x, (top_word(x) & ~top_sign_bit) | (top_word(sign) & top_sign_bit));
}

static inline real clamp(real x, real least, real most)
{
    return fmax(fmin(x, most), least);
}

/* For the exponents of normal numbers. */
static inline real power_of_two(int32_t exponent)
{
    return with_top_word(0, (uint32_t)(exponent + BIAS) << TOP_FRACTION_BITS);
}

/* x 2^exponent, rounded once if x is anywhere near 1. */
static inline real scale(real x, int32_t exponent)
{
    const int32_t limited = clamp_int(exponent, 2 - 2 * BIAS, 2 * BIAS);

    return x * power_of_two(limited >> 1) * power_of_two(limited - (limited >> 1));
}

/* The significand lies from `least` to twice that. x is positive and normal. */
static inline struct split split_normal(real x, real least)
{
    const int32_t exponent = (int32_t)(top_word(x) - top_word(least)) >> TOP_FRACTION_BITS;

    return (struct split){with_top_word(x, top_word(x) - ((uint32_t)exponent << TOP_FRACTION_BITS)),
                          exponent};
}

/* Takes subnormals too. */
static inline struct split split(real x, real least)
{
    const bool is_subnormal = x < least_normal;
    const struct split parts = split_normal(is_subnormal ? x * (1 / epsilon) : x, least);

    return (struct split){parts.significand,
                          is_subnormal ? parts.exponent - FRACTION_BITS : parts.exponent};
}

static inline struct pair exact_product(real a, real b)
{
    return (struct pair){a * b, fma(a, b, -(a * b))};
}

/* The first is zero or the larger. */
static inline struct pair exact_sum(real larger, real smaller)
{
    return (struct pair){larger + smaller, larger - (larger + smaller) + smaller};
}

/* x + x^3 series. Adding 0 to the cube keeps the sign of a zero when the series is negative. */
static inline real add_odd_terms(real x, real square, real series)
{
    return fma(fma(x, square, 0), series, x);
}
