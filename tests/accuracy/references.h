/* What OpenCL defines and MPFR has no single function for. */
#ifndef TESTS_ACCURACY_REFERENCES_H
#define TESTS_ACCURACY_REFERENCES_H

#include "tests/accuracy/checks.h"

reference_function true_rsqrt, true_recip, true_fma, true_pown, true_rootn, true_ldexp, true_powr,
    true_lgamma, true_lgamma_sign, true_remquo_quotient, true_floored_mod, true_frexp,
    true_frexp_exponent, true_ilogb, true_logb, true_fract, true_modf, true_maxmag, true_minmag,
    true_degrees, true_radians, true_copysign, true_sign, true_step, true_clamp, true_nan,
    true_smoothstep, true_mix, true_nextafter, true_length, true_normalize, true_comparison,
    true_integer_division, true_conversion;

#endif
