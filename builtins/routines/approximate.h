/* Floats on the hardware's approximate instructions: native_ and relaxed maths as they come, and
 * coarse_ versions that keep 11 bits for halves and the half_ functions. */

INLINED float native_divide(float a, float b)
{
    return a * hardware_rcp(b);
}

INLINED float native_exp2(float x)
{
    return hardware_exp2(x);
}

INLINED float native_exp(float x)
{
    return hardware_exp2(x * log2_e);
}

INLINED float native_exp10(float x)
{
    return hardware_exp2(x * log2_10);
}

INLINED float native_log2(float x)
{
    return hardware_log2(x);
}

INLINED float native_log(float x)
{
    return hardware_log2(x) * ln2;
}

INLINED float native_log10(float x)
{
    return hardware_log2(x) * log10_2;
}

INLINED float native_powr(float x, float y)
{
    return hardware_exp2(y * hardware_log2(x));
}

INLINED float native_pow(float x, float y)
{
    const float magnitude = native_powr(fabs(x), y);

    return x < 0 && is_odd(y) ? -magnitude : magnitude;
}

INLINED float native_sin(float x)
{
    return hardware_sin(x);
}

INLINED float native_cos(float x)
{
    return hardware_cos(x);
}

INLINED float native_tan(float x)
{
    return native_divide(hardware_sin(x), hardware_cos(x));
}

INLINED float native_sinpi(float x)
{
    return hardware_sin(x * pi);
}

INLINED float native_cospi(float x)
{
    return hardware_cos(x * pi);
}

INLINED float native_tanpi(float x)
{
    return native_tan(x * pi);
}

/* Near 0 the difference would cancel. */
INLINED float native_sinh(float x)
{
    const float difference = hardware_exp2(fma(x, log2_e, -1)) - hardware_exp2(fma(x, -log2_e, -1));

    return fabs(x) < 0x1p-5F ? x : difference;
}

INLINED float native_cosh(float x)
{
    return hardware_exp2(fma(x, log2_e, -1)) + hardware_exp2(fma(x, -log2_e, -1));
}

INLINED float native_pown(float x, int32_t n)
{
    return n == 0 ? 1 : flip_sign(native_powr(fabs(x), (float)n), bits_of(x) & (uint32_t)n << 31);
}

INLINED float native_rootn(float x, int32_t n)
{
    return flip_sign(native_powr(fabs(x), hardware_rcp((float)n)), bits_of(x) & (uint32_t)n << 31);
}

/* Near 1 the hardware's error is absolute, so two terms of the series take over. */
static inline float coarse_logarithm(float x, float of_two, float of_e)
{
    const float f = x - 1;

    return fabs(f) < 0x1p-7F ? f * fma(f, of_e * -0.5F, of_e) : hardware_log2(x) * of_two;
}

INLINED float coarse_log2(float x)
{
    return coarse_logarithm(x, 1, log2_e);
}

INLINED float coarse_log(float x)
{
    return coarse_logarithm(x, ln2, 1);
}

INLINED float coarse_log10(float x)
{
    return coarse_logarithm(x, log10_2, log10_e);
}

/* No half reaches past large_angle. */
INLINED float coarse_sin(float x)
{
    return sine(reduce_moderate(x));
}

INLINED float coarse_cos(float x)
{
    return cosine(reduce_moderate(x));
}

INLINED float coarse_tan(float x)
{
    return tangent(reduce_moderate(x));
}
