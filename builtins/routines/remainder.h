/* Exact remainders, by long division on the significands. */

struct division {
    real remainder;
    uint32_t quotient; /* its low bits */
};

/* Truncating, of magnitudes. Each round leaves less than the divisor, of either sign. */
static inline struct division divide_fully(real a, real b)
{
    const bool is_divisible = a >= b && a < infinity && b > 0;
    const struct split x = split(a, 1);
    const struct split y = split(b, 1);
    const real inverse = reciprocal(y.significand);
    int32_t bits_left = is_divisible ? x.exponent - y.exponent + 1 : 0;
    real rest = x.significand * 0.5F;
    uint32_t whole = 0;

    while (bits_left > 0) {
        const int32_t bits = min(bits_left, QUOTIENT_BITS);
        const real shifted = rest * power_of_two(bits);
        const real digit = nearest(shifted * inverse);

        rest = fma(-digit, y.significand, shifted);
        whole = (whole << bits) + (uint32_t)to_int32(digit);
        bits_left -= bits;
    }

    const real remainder = scale(rest < 0 ? rest + y.significand : rest, y.exponent);

    return (struct division){is_divisible ? remainder : (a < b ? a : not_a_number()),
                             rest < 0 ? whole - 1 : whole};
}

static inline struct division divide_to_nearest(real a, real b)
{
    const struct division below = divide_fully(a, b);
    const real above = b - below.remainder;
    const bool goes_up =
        above < below.remainder || (above == below.remainder && (below.quotient & 1) != 0);

    return goes_up ? (struct division){-above, below.quotient + 1} : below;
}

INLINED real math_fmod(real x, real y)
{
    return flip_sign(divide_fully(fabs(x), fabs(y)).remainder, top_word(x));
}

INLINED real math_floored_mod(real x, real y)
{
    const real rest = math_fmod(x, y);

    return copy_sign(rest != 0 && has_sign_bit(x) != has_sign_bit(y) ? rest + y : rest, y);
}

INLINED real math_remainder(real x, real y)
{
    return flip_sign(divide_to_nearest(fabs(x), fabs(y)).remainder, top_word(x));
}

/* OpenCL asks for the low seven bits. */
INLINED int32_t math_remquo_quotient(real x, real y)
{
    const int32_t low_bits = (int32_t)(divide_to_nearest(fabs(x), fabs(y)).quotient & 127);

    return has_sign_bit(x) != has_sign_bit(y) ? -low_bits : low_bits;
}
