#include "tests/accuracy/references.h"

#include "tests/accuracy/numbers.h"

#define REFERENCE(name)                            \
    int true_##name(mpfr_ptr result, mpfr_t *args, \
                    __attribute__((unused)) const struct check *check)

static int set(mpfr_ptr result, double number)
{
    return mpfr_set_d(result, number, MPFR_RNDZ);
}

static double get(mpfr_srcptr x)
{
    return mpfr_get_d(x, MPFR_RNDZ);
}

REFERENCE(recip)
{
    return mpfr_ui_div(result, 1, args[0], MPFR_RNDZ);
}

REFERENCE(rsqrt)
{
    return mpfr_zero_p(args[0]) ? true_recip(result, args, check)
                                : mpfr_rec_sqrt(result, args[0], MPFR_RNDZ);
}

REFERENCE(fma)
{
    return mpfr_fma(result, args[0], args[1], args[2], MPFR_RNDZ);
}

REFERENCE(pown)
{
    return mpfr_pow(result, args[0], args[1], MPFR_RNDZ);
}

REFERENCE(rootn)
{
    return mpfr_rootn_si(result, args[0], (long)get(args[1]), MPFR_RNDZ);
}

REFERENCE(ldexp)
{
    return mpfr_mul_2si(result, args[0], (long)fmin(fmax(get(args[1]), -9999), 9999), MPFR_RNDZ);
}

/* Unlike IEEE 754's, OpenCL's is NaN for 1 and NaN. */
REFERENCE(powr)
{
    return mpfr_nan_p(args[1]) ? set(result, NAN) : mpfr_powr(result, args[0], args[1], MPFR_RNDZ);
}

REFERENCE(lgamma)
{
    int sign;

    return mpfr_lgamma(result, &sign, args[0], MPFR_RNDZ);
}

REFERENCE(lgamma_sign)
{
    const double x = get(args[0]);
    int sign;

    mpfr_lgamma(result, &sign, args[0], MPFR_RNDZ);
    return set(result, !isfinite(x) ? NAN : x <= 0 && x == floor(x) ? 0.0 : sign);
}

REFERENCE(remquo_quotient)
{
    long quotient;

    mpfr_remquo(result, &quotient, args[0], args[1], MPFR_RNDZ);
    return set(result, mpfr_nan_p(result) ? 0 : (double)(quotient % 128));
}

REFERENCE(floored_mod)
{
    int ternary = mpfr_fmod(result, args[0], args[1], MPFR_RNDZ);

    if (mpfr_regular_p(result) && mpfr_signbit(result) != mpfr_signbit(args[1]))
        ternary = mpfr_add(result, result, args[1], MPFR_RNDZ);
    return ternary;
}

REFERENCE(frexp)
{
    int exponent;

    return set(result, frexp(get(args[0]), &exponent));
}

REFERENCE(frexp_exponent)
{
    return set(result, mpfr_regular_p(args[0]) ? (double)mpfr_get_exp(args[0]) : 0);
}

REFERENCE(logb)
{
    return set(result, logb(get(args[0])));
}

REFERENCE(ilogb)
{
    return set(result, fmax(fmin(logb(get(args[0])), INT32_MAX), INT32_MIN));
}

REFERENCE(modf)
{
    double whole;

    return set(result, modf(get(args[0]), &whole));
}

REFERENCE(fract)
{
    const double below_one = number_of(check->result, bits_for(check->result, 1) - 1);

    if (!mpfr_regular_p(args[0]))
        return true_modf(result, args, check);

    const int ternary = mpfr_sub_d(result, args[0], floor(get(args[0])), MPFR_RNDZ);

    return mpfr_cmp_d(result, below_one) > 0 ? set(result, below_one) : ternary;
}

REFERENCE(maxmag)
{
    const double a = get(args[0]), b = get(args[1]);

    return set(result, fabs(a) > fabs(b) ? a : fabs(b) > fabs(a) ? b : fmax(a, b));
}

REFERENCE(minmag)
{
    const double a = get(args[0]), b = get(args[1]);

    return set(result, fabs(a) < fabs(b) ? a : fabs(b) < fabs(a) ? b : fmin(a, b));
}

REFERENCE(degrees)
{
    mpfr_const_pi(result, MPFR_RNDZ);
    mpfr_div(result, args[0], result, MPFR_RNDZ);
    return mpfr_mul_ui(result, result, 180, MPFR_RNDZ);
}

REFERENCE(radians)
{
    mpfr_const_pi(result, MPFR_RNDZ);
    mpfr_mul(result, args[0], result, MPFR_RNDZ);
    return mpfr_div_ui(result, result, 180, MPFR_RNDZ);
}

REFERENCE(sign)
{
    const double x = get(args[0]);

    return set(result, x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0);
}

REFERENCE(copysign)
{
    return mpfr_copysign(result, args[0], args[1], MPFR_RNDZ);
}

REFERENCE(step)
{
    return set(result, !mpfr_less_p(args[1], args[0]));
}

REFERENCE(clamp)
{
    return set(result, fmin(fmax(get(args[0]), get(args[1])), get(args[2])));
}

REFERENCE(nan)
{
    (void)args;
    return set(result, NAN);
}

REFERENCE(smoothstep)
{
    const long double start = get(args[0]);
    const long double t = fminl(fmaxl((get(args[2]) - start) / (get(args[1]) - start), 0), 1);

    return mpfr_set_ld(result, t * t * (3 - 2 * t), MPFR_RNDZ);
}

REFERENCE(mix)
{
    mpfr_sub(result, args[1], args[0], MPFR_RNDZ);
    return mpfr_fma(result, result, args[2], args[0], MPFR_RNDZ);
}

/* Searches the two neighbours instead of reasoning about signs, as the subject does. */
REFERENCE(nextafter)
{
    const enum ir_type type = check->result;
    const double x = get(args[0]), toward = get(args[1]);

    if (isunordered(x, toward) || x == toward)
        return set(result, isnan(x) ? x : toward);
    if (x == 0)
        return set(result, copysign(number_of(type, 1), toward));

    const double inner = number_of(type, bits_for(type, x) - 1);

    return set(result,
               (inner < x) == (toward < x) ? inner : number_of(type, bits_for(type, x) + 1));
}

REFERENCE(length)
{
    set(result, 0);
    for (uint32_t i = 0; i < check->param_count; i++)
        mpfr_fma(result, args[i], args[i], result, MPFR_RNDZ);
    return mpfr_sqrt(result, result, MPFR_RNDZ);
}

/* The first component. */
REFERENCE(normalize)
{
    true_length(result, args, check);
    if (mpfr_inf_p(result)) {
        for (uint32_t i = 0; i < check->param_count; i++)
            set(args[i], copysign(mpfr_inf_p(args[i]), get(args[i])));
        true_length(result, args, check);
    }
    return mpfr_zero_p(result) ? set(result, get(args[0]))
                               : mpfr_div(result, args[0], result, MPFR_RNDZ);
}

REFERENCE(comparison)
{
    const double a = get(args[0]), b = get(args[1]);

    switch (check->op) {
    case IR_FEQ: return set(result, a == b);
    case IR_FNE: return set(result, a != b);
    case IR_FLT: return set(result, a < b);
    default: return set(result, a <= b);
    }
}

static int unless_out_of_range(mpfr_ptr result, const struct check *check, bool saturates)
{
    const uint32_t width = ir_type_bits(check->result);
    const double least = check->is_signed ? -ldexp(1, (int)width - 1) : 0;
    const uint64_t greatest = low_mask(width - check->is_signed);

    if (mpfr_nan_p(result))
        return set(result, saturates ? 0 : NAN);
    if (mpfr_cmp_d(result, least) < 0)
        return set(result, saturates ? least : NAN);
    if (mpfr_cmp_ui(result, greatest) > 0)
        return saturates ? mpfr_set_ui(result, greatest, MPFR_RNDZ) : set(result, NAN);
    return 0;
}

REFERENCE(integer_division)
{
    mpfr_div(result, args[0], args[1], MPFR_RNDZ);
    mpfr_trunc(result, result);
    unless_out_of_range(result, check, false);
    if (mpfr_number_p(result) && (check->op == IR_SREM || check->op == IR_UREM))
        mpfr_fmod(result, args[0], args[1], MPFR_RNDZ);
    return 0;
}

/* A float result is rounded by the judge. */
REFERENCE(conversion)
{
    if (ir_type_is_float(check->result))
        return mpfr_set(result, args[0], MPFR_RNDZ);
    mpfr_rint(result, args[0], mpfr_rounding(check->conversion.rounding));
    return unless_out_of_range(result, check, check->conversion.saturates);
}
