/* The error and gamma functions. */

static inline real erfc_of_positive(real x)
{
    const real a = fmin(x, erfc_limit);
    const real inverse = reciprocal(a + 2);
    const real u = fma(a, inverse, -0.5F);
    const struct pair exponent = exact_product(a, -a);
    const real whole = exponent_part(exponent.high * log2_e);
    const real r = reduce_by_ln2(exponent.high, whole) + exponent.low;

    return scale_by(polynomial(r, exp_terms) * (polynomial(u, erfc_terms) * inverse), whole);
}

INLINED real math_erfc(real x)
{
    const real tail = erfc_of_positive(fabs(x));

    return x > 0 ? tail : (x < 0 ? 2 - tail : x + 1);
}

/* `tail` is erfc |x|, if that is past 1. */
static inline real erf_from_tail(real x, real tail)
{
    const real square = x * x;

    return fabs(x) > 1 ? flip_sign(1 - tail, top_word(x)) : x * polynomial(square, erf_terms);
}

/* Stirling's series takes over from the recurrence here. */
static const real gamma_is_smooth = 8;

/* For x = n + f, gamma(x) is gamma(1 + f) times the product if n > 0, and over it otherwise. */
struct recurrence {
    real product;
    real excess; /* 1 / gamma(1 + f) - 1 */
    bool multiplies;
};

static inline struct recurrence recur(real x)
{
    const real whole = nearest(x);
    const real f = x - whole;
    real offset = whole > 0 ? 1 : whole;
    real product = 1;

    while (offset < fmax(whole, 1)) {
        product *= f + offset;
        offset += 1;
    }
    return (struct recurrence){product, f * polynomial(f, gamma_terms), whole > 0};
}

static inline real stirling_correction(real a)
{
    const real inverse = reciprocal(fmin(a, 0x1p60F));
    const real square = inverse * inverse;

    return inverse * polynomial(square, stirling_terms);
}

static inline bool is_pole(real x)
{
    return x <= 0 && rint(x) == x;
}

/* A negative x goes through the reflection formula, which makes a - 1/2 into a + 1/2. */
static inline real gamma_of_large(real x)
{
    const real a = fmin(fabs(x), 200);
    const real half = x > 0 ? -0.5F : 0.5F;
    const struct pair logarithm = precise_log(a);
    const struct pair product = exact_product(a, logarithm.high - 1);
    const struct pair sum = exact_sum(product.high, half * logarithm.high);
    const real small = fma(a + half, logarithm.low, product.low + sum.low) + stirling_correction(a);
    const struct pair exponent = exact_sum(sum.high, small);

    return times_exp(x > 0 ? sqrt_two_pi : reciprocal(math_sinpi(x)) * (sqrt_two_pi / 2),
                     x > 0 ? exponent : (struct pair){-exponent.high, -exponent.low});
}

SHARED real math_tgamma(real x)
{
    real result = x;

    if (fabs(x) < gamma_is_smooth) {
        const struct recurrence steps = recur(x);

        result = quotient(steps.multiplies ? steps.product : 1,
                          steps.multiplies ? steps.excess + 1
                                           : fma(steps.product, steps.excess, steps.product));
    } else {
        result = gamma_of_large(x);
    }
    return x == 0 ? copy_sign(infinity, x) : (is_pole(x) || is_nan(x) ? not_a_number() : result);
}

/* OpenCL sets no limit, and near the zeros on the negative side only the absolute error is small.
 */
SHARED real math_lgamma(real x)
{
    const real a = fabs(x);
    real result = x;

    if (a < gamma_is_smooth) {
        const struct recurrence steps = recur(x);
        const real logarithm = log_of_positive(fabs(steps.product));

        result = (steps.multiplies ? logarithm : -logarithm) - log1p_scaled(steps.excess, 0);
    } else {
        result =
            fma(a - 0.5F, log_of_positive(a) - 1, stirling_correction(a) + (ln_sqrt_two_pi - 0.5F));
        if (x < 0)
            result = -log_of_positive(fabs(math_sinpi(a)) * a * inverse_pi) - result;
    }
    return is_pole(x) ? infinity : (is_finite(x) ? result : a);
}

INLINED int32_t math_lgamma_sign(real x)
{
    return is_pole(x) ? 0 : (x < 0 && is_odd(floor(x)) ? -1 : 1);
}
