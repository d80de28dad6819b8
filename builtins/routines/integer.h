/* Unit: integer division. A zero divisor gives some value, and never a hang. */
#include "builtins/routines/words.h"

/* Makes a quotient of floats err on the low side, whatever the roundings and rcp do. */
static const float underestimate = 1 - 0x1p-20F;

struct division32 {
    uint32_t quotient, remainder;
};

struct division64 {
    uint64_t quotient, remainder;
};

/* A second estimate brings 2^32 / b to within 1 + 2^-5, from below, which leaves the quotient at
 * most 2 short. That depends on b alone, so it is hoisted or scalar when b is. */
static inline struct division32 divide32(uint32_t a, uint32_t b)
{
    const float estimate = hardware_rcp((float)b);
    const uint32_t rough = to_uint32(estimate * (0x1p32F * underestimate));
    const uint32_t inverse =
        rough + to_uint32((float)((0 - b) * rough) * (estimate * underestimate));
    uint32_t quotient = mul_high(a, inverse);
    uint32_t remainder = a - quotient * b;

    quotient = remainder >= b ? quotient + 1 : quotient;
    remainder = min(remainder, remainder - b);
    return (struct division32){remainder >= b ? quotient + 1 : quotient,
                               min(remainder, remainder - b)};
}

static inline float roughly(uint64_t x)
{
    return fma((float)high_word(x), 0x1p32F, (float)(uint32_t)x);
}

/* Each round takes 19 more bits of the quotient from a float estimate. */
static inline struct division64 divide_long(uint64_t a, uint64_t b)
{
    const float inverse = hardware_rcp(roughly(b)) * underestimate;
    uint64_t quotient = 0;
    uint64_t remainder = b == 0 ? 0 : a;

    while (remainder >= b && remainder != 0) {
        const float estimate = fmax(roughly(remainder) * inverse, 1.0F);
        const uint32_t high = to_uint32(estimate * 0x1p-32F);
        const uint64_t step = join_words(high, to_uint32(fma((float)high, -0x1p32F, estimate)));

        quotient += step;
        remainder -= step * b;
    }
    return (struct division64){quotient, remainder};
}

/* Divides remainder 2^16 + digit, for b up to 2^31. The estimate is at most 1 short, so what it
 * leaves fits in 32 bits. */
static inline struct division32 divide_digit(uint32_t remainder, uint32_t digit, uint32_t b)
{
    const float inverse = hardware_rcp((float)b) * underestimate;
    const uint32_t quotient = to_uint32(fma((float)remainder, 0x1p16F, (float)digit) * inverse);
    const uint32_t rest = (remainder << 16) + digit - (quotient & 0xffff) * b;

    return (struct division32){rest >= b ? quotient + 1 : quotient, min(rest, rest - b)};
}

static inline struct division64 divide_by_word(uint64_t a, uint32_t b)
{
    const struct division32 high = divide32(high_word(a), b);
    const struct division32 middle = divide_digit(high.remainder, (uint32_t)a >> 16, b);
    const struct division32 low = divide_digit(middle.remainder, (uint32_t)a & 0xffff, b);

    return (struct division64){join_words(high.quotient, (middle.quotient << 16) + low.quotient),
                               low.remainder};
}

/* Most 64-bit divisions are of small indices and sizes, and most others have a small divisor. */
static inline struct division64 divide64(uint64_t a, uint64_t b)
{
    const struct division32 small = divide32((uint32_t)a, (uint32_t)b);
    struct division64 result = {small.quotient, small.remainder};

    if ((high_word(a) | high_word(b)) != 0) {
        if (b >> 31 == 0)
            result = divide_by_word(a, (uint32_t)b);
        else
            result = divide_long(a, b);
    }
    return result;
}

static inline uint32_t with_sign_of(uint32_t x, int32_t sign)
{
    return sign < 0 ? 0 - x : x;
}

static inline struct division32 divide_magnitudes(int32_t a, int32_t b)
{
    return divide32(with_sign_of((uint32_t)a, a), with_sign_of((uint32_t)b, b));
}

INLINED uint32_t udiv32(uint32_t a, uint32_t b)
{
    return divide32(a, b).quotient;
}

INLINED uint32_t urem32(uint32_t a, uint32_t b)
{
    return divide32(a, b).remainder;
}

INLINED uint32_t sdiv32(int32_t a, int32_t b)
{
    return with_sign_of(divide_magnitudes(a, b).quotient, a ^ b);
}

INLINED uint32_t srem32(int32_t a, int32_t b)
{
    return with_sign_of(divide_magnitudes(a, b).remainder, a);
}

INLINED uint64_t udiv64(uint64_t a, uint64_t b)
{
    return divide64(a, b).quotient;
}

INLINED uint64_t urem64(uint64_t a, uint64_t b)
{
    return divide64(a, b).remainder;
}

INLINED uint64_t sdiv64(int64_t a, int64_t b)
{
    return negate_if(udiv64(magnitude64(a), magnitude64(b)), (a ^ b) < 0);
}

INLINED uint64_t srem64(int64_t a, int64_t b)
{
    return negate_if(urem64(magnitude64(a), magnitude64(b)), a < 0);
}
