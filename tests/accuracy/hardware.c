/* The bounds are those of the `math` instruction in Intel's reference manuals. Results that are
 * powers of two stay exact. */
#include "tests/accuracy/hardware.h"

#include <float.h>

#include "tests/accuracy/numbers.h"

#define RELATIVE_ERROR 0x1p-21 /* of exp2 and log2 */
#define SINE_ERROR 0.0008

enum hardware_error hardware_error;
bool hardware_was_inexact;

static float within(double value, double bound)
{
    const uint64_t bits = bits_for(IR_F64, value);

    if ((bits & low_mask(fraction_bits(IR_F64))) == 0 || !(fabs(value) + bound < FLT_MAX))
        return (float)value;
    hardware_was_inexact = true;
    if (hardware_error == ERROR_NONE)
        return (float)value;

    const bool is_high = hardware_error == ERROR_MIXED ? bits * UINT64_C(0x9e3779b97f4a7c15) >> 63
                                                       : hardware_error == ERROR_HIGH;
    const float furthest = (float)(is_high == (value > 0) ? value + bound : value - bound);

    if (fabs(furthest - value) <= bound)
        return furthest;
    return nextafterf(furthest, (float)value);
}

static float within_ulp(double value)
{
    const double binade = number_of(IR_F64, bits_for(IR_F64, value) & infinity_bits(IR_F64));

    return within(value, binade < FLT_MIN ? FLT_TRUE_MIN : binade * FLT_EPSILON);
}

float hardware_rcp(float x)
{
    return within_ulp(1.0 / x);
}

float hardware_sqrt(float x)
{
    return within_ulp(sqrt(x));
}

float hardware_rsqrt(float x)
{
    return within_ulp(1 / sqrt(x));
}

float hardware_exp2(float x)
{
    const double value = exp2(x);

    return value < FLT_MIN ? (float)value : within(value, RELATIVE_ERROR * value);
}

float hardware_log2(float x)
{
    const double value = log2(x);

    return within(value, RELATIVE_ERROR * (x >= 0.5F && x <= 2 ? 1 : fabs(value)));
}

float hardware_sin(float x)
{
    return within(sin(x), SINE_ERROR);
}

float hardware_cos(float x)
{
    return within(cos(x), SINE_ERROR);
}
