/* Works out true results, and how far others are from them. */
#include "tests/accuracy/checks.h"
#include "tests/accuracy/numbers.h"

static void set_from_bits(mpfr_ptr x, enum ir_type type, bool is_signed, uint64_t bits)
{
    if (ir_type_is_float(type)) {
        mpfr_set_d(x, number_of(type, bits), MPFR_RNDN);
        mpfr_setsign(x, x, (bits & sign_bit(type)) != 0, MPFR_RNDN); /* for a NaN */
    } else if (is_signed && type != IR_BOOL) {
        mpfr_set_si(x, sign_extend(bits, ir_type_bits(type)), MPFR_RNDN);
    } else {
        mpfr_set_ui(x, bits & low_mask(ir_type_bits(type)), MPFR_RNDN);
    }
}

/* An inexact truth gets a last bit of 1, so that rounding it again is right in every mode. */
void compute_reference(mpfr_ptr truth, const struct check *check, const struct sample *sample,
                       bool *must_be_exact)
{
    static mpfr_t args[MAX_PARAMS];
    bool is_special = false;

    for (uint32_t i = 0; i < check->param_count; i++) {
        if (mpfr_get_prec(args[i]) == 0)
            mpfr_init2(args[i], 64);
        set_from_bits(args[i], check->params[i], check->is_signed, sample->args[i]);
        is_special |= !mpfr_regular_p(args[i]);
    }
    mpfr_set_prec(truth, TRUTH_BITS - 1);

    const int ternary = check->unary    ? check->unary(truth, args[0], MPFR_RNDZ)
                        : check->binary ? check->binary(truth, args[0], args[1], MPFR_RNDZ)
                                        : check->reference(truth, args, check);

    mpfr_prec_round(truth, TRUTH_BITS, MPFR_RNDZ);
    if (ternary != 0 && mpfr_regular_p(truth))
        (mpfr_signbit(truth) ? mpfr_nextbelow : mpfr_nextabove)(truth);
    *must_be_exact =
        check->limit == 0 || (is_special && ternary == 0 && !(check->flags & LOOSE_SPECIALS));
}

static long ulp_exponent(enum ir_type type, mpfr_srcptr x, bool has_floor_of_one)
{
    const long least = has_floor_of_one ? 0 : 1 - greatest_exponent(type);
    const long exponent = mpfr_regular_p(x) ? mpfr_get_exp(x) - 1 : least;

    return (exponent < least ? least : exponent) - fraction_bits(type);
}

static double round_to_type(enum ir_type type, mpfr_srcptr x, enum math_rounding rounding)
{
    MPFR_DECL_INIT(rounded, TRUTH_BITS);
    const long unit = ulp_exponent(type, x, false);
    const bool is_outwards =
        rounding == ROUND_TO_EVEN || rounding == (mpfr_signbit(x) ? ROUND_DOWN : ROUND_UP);

    mpfr_div_2si(rounded, x, unit, MPFR_RNDN);
    mpfr_rint(rounded, rounded, mpfr_rounding(rounding));
    mpfr_mul_2si(rounded, rounded, unit, MPFR_RNDN);

    const double value = mpfr_get_d(rounded, MPFR_RNDN);
    const double greatest = number_of(type, infinity_bits(type) - 1);

    if (mpfr_regular_p(x) && fabs(value) > greatest)
        return copysign(is_outwards ? INFINITY : greatest, value);
    return value;
}

/* An infinity stands for the power of two after the greatest number, as in Khronos's tests. */
static double distance_in_ulps(const struct check *check, mpfr_srcptr truth, double result)
{
    MPFR_DECL_INIT(difference, TRUTH_BITS);

    if (isinf(result))
        mpfr_set_si_2exp(difference, result < 0 ? -1 : 1, greatest_exponent(check->result) + 1,
                         MPFR_RNDN);
    else
        mpfr_set_d(difference, result, MPFR_RNDN);
    mpfr_sub(difference, difference, truth, MPFR_RNDN);
    mpfr_div_2si(difference, difference,
                 ulp_exponent(check->result, truth, check->flags & FLOOR_OF_ONE), MPFR_RNDN);
    return fabs(mpfr_get_d(difference, MPFR_RNDN));
}

double measure_error(const struct check *check, mpfr_srcptr truth, bool must_be_exact,
                     uint64_t bits)
{
    if (!ir_type_is_float(check->result)) {
        MPFR_DECL_INIT(whole, 64);

        set_from_bits(whole, check->result, check->is_signed, bits);
        return mpfr_nan_p(truth) || mpfr_equal_p(whole, truth) ? 0 : INFINITY;
    }

    const double result = number_of(check->result, bits);

    if (mpfr_nan_p(truth) || isnan(result))
        return mpfr_nan_p(truth) && isnan(result) ? 0 : INFINITY;

    const double best = round_to_type(check->result, truth, check->conversion.rounding);

    if (result == 0 && best == 0 && !signbit(result) != !signbit(best) &&
        !(check->flags & ANY_ZERO))
        return INFINITY;
    if (must_be_exact || mpfr_inf_p(truth) || (mpfr_zero_p(truth) && !(check->flags & ANY_ZERO)))
        return result == best ? 0 : INFINITY;
    return isinf(best) && result == best ? 0 : distance_in_ulps(check, truth, result);
}
