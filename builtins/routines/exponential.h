/* Exponentials and hyperbolic functions. The hardware's exp2 is documented to 2^-21, which is more
 * than these may be off by. */

/* x - whole ln 2 */
static inline real reduce_by_ln2(real x, real whole)
{
    return fma(whole, -ln2_rest, fma(whole, -ln2_short, x));
}

/* Far out of range the polynomial gives noise or NaN. Kept finite and positive, it leaves the
 * result to the exponent. */
static inline real scale_polynomial(real value, real whole)
{
    const real in_integer_pipe = with_top_word(value, min(top_word(value), top_word(4)));

    return scale_by(WORD_BITS == 32 ? in_integer_pipe : fmin(fabs(value), 4), whole);
}

static inline real expm1_near_zero(real r)
{
    return fma(r * r, polynomial(r, expm1_terms), r);
}

/* factor exp(x.high + x.low), more closely than math_exp. A NaN gives some number. */
static inline real times_exp(real factor, struct pair x)
{
    const real whole = nearest(x.high * log2_e);
    const real r = clamp(reduce_by_ln2(x.high, whole) + x.low, -0.5F, 0.5F);

    return scale(fma(expm1_near_zero(r), factor, factor), to_int32(whole));
}

/* Works with half of everything, because the power of two may overflow when the result does not. */
INLINED real math_expm1(real x)
{
    const real inside = clamp(x, -40, (BIAS + 1.25F) * ln2);
    const real whole = nearest(inside * log2_e);
    const real half_power = power_of_two(to_int32(whole) - 1);
    const real half =
        fma(expm1_near_zero(reduce_by_ln2(inside, whole)), half_power, half_power - 0.5F);

    return fabs(x) >= epsilon / 4 ? half + half : x;
}

/* (exp(a) + sign exp(-a)) / 2 */
static inline real hyperbolic(real a, real sign)
{
    const real whole = exponent_part(a * log2_e);
    const real half = scale_polynomial(polynomial(reduce_by_ln2(a, whole), exp_terms), whole - 1);

    return fma(reciprocal(fmin(half, 0x1p60F)), sign * 0.25F, half);
}

INLINED real math_cosh(real x)
{
    return hyperbolic(fabs(x), 1);
}

/* Doubles are slow enough for a branch to pay. */
static inline bool needs_far_side(real a, real limit)
{
    return WORD_BITS == 32 || a >= limit;
}

INLINED real math_sinh(real x)
{
    const real a = fabs(x);
    const real square = a * a;
    real result = fma(a * square, polynomial(square, sinh_terms), a);

    if (needs_far_side(a, 1))
        result = a < 1 ? result : hyperbolic(a, -1);
    return flip_sign(result, top_word(x));
}

static inline real tanh_of_large(real x)
{
    const real twice = fmin(fabs(x) * 2, 40);
    const real whole = exponent_part(twice * log2_e);
    const real r = reduce_by_ln2(twice, whole);
    const real far = fma(reciprocal(fma(polynomial(r, exp_terms), scale_by(1, whole), 1)), -2, 1);

    return flip_sign(far, top_word(x));
}

INLINED real math_tanh(real x)
{
    const real square = x * x;
    real result = add_odd_terms(x, square, polynomial(square, tanh_terms));

    if (needs_far_side(fabs(x), 0.6F))
        result = fabs(x) >= 0.6F ? tanh_of_large(x) : result;
    return result;
}
