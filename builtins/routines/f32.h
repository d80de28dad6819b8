/* Unit: the maths library for floats. */
#include "builtins/routines/format_f32.h"

#include "builtins/routines/library.h"

#include "builtins/routines/approximate.h"

INLINED float math_rsqrt(float x)
{
    return hardware_rsqrt(x);
}

/* Past 1, erfc is small enough for the hardware's error not to show. */
INLINED float math_erf(float x)
{
    const float a = fmin(fabs(x), 4);

    return erf_from_tail(x, hardware_exp2(polynomial(a, erf_tail_terms)));
}

/* The float quotient of two halves, near enough to round to the right half. */
INLINED float divide_halves(float a, float b)
{
    const float inverse = hardware_rcp(b);
    const float rough = a * inverse;
    const float refined = fma(fma(-rough, b, a), inverse, rough);

    return fabs(refined) > 0 ? refined : rough;
}

INLINED float fract_of_half(float x)
{
    return fraction_up_to(x, 1 - 0x1p-11F);
}

/* What is below 24 bits under the leading one matters only in being there. */
INLINED float from_uint64(uint64_t x)
{
    const int32_t shift = 32 - clz(high_word(x));
    const uint64_t kept = x >> shift;

    return (float)((uint32_t)kept | (uint32_t)((uint32_t)(kept << shift) != (uint32_t)x)) *
           power_of_two(shift);
}

INLINED float from_int64(int64_t x)
{
    return as_float(bits_of(from_uint64(magnitude64(x))) | (high_word((uint64_t)x) & top_sign_bit));
}
