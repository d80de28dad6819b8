/* The float routines as the host's compiler builds them. They live in a file of their own because
 * their names clash with math.h. */
#ifndef TESTS_ACCURACY_SWEEP_H
#define TESTS_ACCURACY_SWEEP_H

/* X(check, routine, reference) */
/* clang-format off */
#define SWEPT_FUNCTIONS(X) \
    X(acos, math_acos, acos) X(acosh, math_acosh, acosh) \
    X(acospi, math_acospi, true_acospi) X(asin, math_asin, asin) \
    X(asinh, math_asinh, asinh) X(asinpi, math_asinpi, true_asinpi) \
    X(atan, math_atan, atan) X(atanh, math_atanh, atanh) \
    X(atanpi, math_atanpi, true_atanpi) X(cbrt, math_cbrt, cbrt) \
    X(cos, math_cos, cos) X(cosh, math_cosh, cosh) \
    X(cospi, math_cospi, true_cospi) X(erf, math_erf, erf) \
    X(erfc, math_erfc, erfc) X(exp, math_exp, exp) \
    X(exp10, math_exp10, exp10) X(exp2, math_exp2, exp2) \
    X(expm1, math_expm1, expm1) X(lgamma, math_lgamma, lgamma) \
    X(log, math_log, log) X(log10, math_log10, log10) \
    X(log1p, math_log1p, log1p) X(log2, math_log2, log2) \
    X(rsqrt, math_rsqrt, true_rsqrt) X(sin, math_sin, sin) \
    X(sinh, math_sinh, sinh) X(sinpi, math_sinpi, true_sinpi) \
    X(tan, math_tan, tan) X(tanh, math_tanh, tanh) \
    X(tanpi, math_tanpi, true_tanpi) X(tgamma, math_tgamma, tgamma) \
    X(exact_sqrt, exact_sqrt, true_exact_sqrt)
/* clang-format on */

#define X(name, routine, reference) float swept_##name(float x);
SWEPT_FUNCTIONS(X)
#undef X

#endif
