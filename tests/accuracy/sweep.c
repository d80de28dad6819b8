/* Usage: sweep STRIDE [NAME...]
 * Compiles the float routines for the host, and compares those of one argument with the host's
 * double functions on every STRIDE-th float, under each error of the approximate instructions. */
#define _GNU_SOURCE
#include <float.h>
#include <stdlib.h>

#include "tests/accuracy/checks.h"
#include "tests/accuracy/hardware.h"
#include "tests/accuracy/numbers.h"
#include "tests/accuracy/sweep.h"

static double true_sinpi(double x)
{
    const double rest = remainder(x, 2);

    return sin(M_PI * (fabs(rest) > 0.5 ? copysign(1, rest) - rest : rest));
}

static double true_cospi(double x)
{
    return sin(M_PI * (0.5 - fabs(remainder(x, 2))));
}

static double true_tanpi(double x)
{
    return true_sinpi(x) / true_cospi(x);
}

static double true_acospi(double x)
{
    return acos(x) / M_PI;
}

static double true_asinpi(double x)
{
    return asin(x) / M_PI;
}

static double true_atanpi(double x)
{
    return atan(x) / M_PI;
}

static double true_rsqrt(double x)
{
    return 1 / sqrt(x);
}

static double true_exact_sqrt(double x)
{
    return sqrtf((float)x);
}

static const struct swept {
    const char *name;
    float (*subject)(float);
    double (*reference)(double);
} functions[] = {
#define X(name, routine, reference) {#name, swept_##name, reference},
    SWEPT_FUNCTIONS(X)
#undef X
};

static double error_in_ulps(float result, double truth, double least_unit)
{
    if (result == truth || (isnan(result) && isnan(truth)))
        return 0;
    if (isnan(result) || !isfinite(truth))
        return INFINITY;
    if (isinf(result) && result == (float)truth)
        return 0;

    const double binade = number_of(IR_F64, bits_for(IR_F64, truth) & infinity_bits(IR_F64));

    return fabs((isinf(result) ? copysign(0x1p128, result) : result) - truth) /
           (binade * FLT_EPSILON > least_unit ? binade * FLT_EPSILON : least_unit);
}

static const struct check *find_check(const char *name)
{
    uint32_t count;
    const struct check *check = all_checks(&count);

    while (strcmp(check->name, name) != 0 || check->result != IR_F32)
        check++;
    return check;
}

static bool sweep(const struct swept *function, uint64_t stride)
{
    const struct check *check = find_check(function->name);
    const double least_unit = check->flags & FLOOR_OF_ONE ? FLT_EPSILON : FLT_TRUE_MIN;
    double worst = 0;
    float worst_argument = 0;

    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += stride) {
        const float x = (float)number_of(IR_F32, bits);
        const double truth = function->reference(x);

        hardware_was_inexact = false;
        for (hardware_error = ERROR_NONE; hardware_error < HARDWARE_ERROR_COUNT; hardware_error++) {
            const double error = error_in_ulps(function->subject(x), truth, least_unit);

            if (!(error <= worst)) {
                worst = error;
                worst_argument = x;
            }
            if (!hardware_was_inexact)
                break;
        }
    }
    printf("%s\tfloat\t%.2f\t%g\t%a\n", check->name, worst, check->limit, worst_argument);
    fflush(stdout);
    if (!(worst <= check->limit))
        fprintf(stderr, "FAILED: %s(%a) is off by %.3f ULP\n", check->name, worst_argument, worst);
    return worst <= check->limit;
}

int main(int argc, char **argv)
{
    const uint64_t stride = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    uint32_t count = 0, failures = 0;

    for (uint32_t i = 0; stride > 0 && i < COUNT_OF(functions); i++) {
        bool is_wanted = argc == 2;

        for (int arg = 2; arg < argc; arg++)
            is_wanted |= strcmp(argv[arg], functions[i].name) == 0;
        count += is_wanted;
        failures += is_wanted && !sweep(&functions[i], stride);
    }
    if (count == 0)
        fputs("usage: sweep STRIDE [NAME...], as in: sweep 1 exp log\n", stderr);
    return count > 0 && failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
