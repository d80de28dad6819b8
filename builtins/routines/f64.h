/* Unit: the maths library for doubles, and what devices with doubles lack. */
#include "builtins/routines/format_f64.h"

#include "builtins/routines/library.h"

INLINED double math_rsqrt(double x)
{
    const struct split parts = split_square(x);

    return x > 0 && x < infinity ? inverse_root(parts.significand) * power_of_two(-parts.exponent)
                                 : hardware_rsqrt(x < 0 ? -1 : (float)x);
}

INLINED double math_erf(double x)
{
    double tail = 0;

    if (fabs(x) > 1)
        tail = erfc_of_positive(fabs(x));
    return erf_from_tail(x, tail);
}

INLINED double round_to_even(double x)
{
    return fabs(x) < 0x1p52 ? copy_sign(fabs(x) + 0x1p52 - 0x1p52, x) : x;
}

INLINED double round_down(double x)
{
    const double whole = round_to_even(x);

    return whole > x ? whole - 1 : whole;
}

INLINED double round_up(double x)
{
    return -round_down(-x);
}

INLINED double round_toward_zero(double x)
{
    return copy_sign(round_down(fabs(x)), x);
}

INLINED double from_uint64(uint64_t x)
{
    return fma((double)high_word(x), 0x1p32, (double)(uint32_t)x);
}

INLINED double from_int64(int64_t x)
{
    return fma((double)(int32_t)high_word((uint64_t)x), 0x1p32, (double)(uint32_t)x);
}
