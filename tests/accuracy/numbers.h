/* The host's view of floats of each width. */
#ifndef TESTS_ACCURACY_NUMBERS_H
#define TESTS_ACCURACY_NUMBERS_H

#include <math.h>

#include "builtins/floats.h"

static inline int greatest_exponent(enum ir_type type)
{
    return (int)(infinity_bits(type) >> fraction_bits(type)) / 2;
}

static inline double number_of(enum ir_type type, uint64_t bits)
{
    union {
        uint64_t bits;
        double wide;
    } wide = {bits};
    union {
        uint32_t bits;
        float narrow;
    } narrow = {(uint32_t)bits};

    if (type != IR_F16)
        return type == IR_F64 ? wide.wide : narrow.narrow;

    const int field = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    const double magnitude = field == 31  ? (fraction == 0 ? INFINITY : NAN)
                             : field == 0 ? ldexp(fraction, -24)
                                          : ldexp(fraction + 1024, field - 25);

    return bits & sign_bit(type) ? -magnitude : magnitude;
}

/* Rounds to nearest. */
static inline uint64_t bits_for(enum ir_type type, double number)
{
    union {
        double wide;
        uint64_t bits;
    } wide = {number};
    union {
        float narrow;
        uint32_t bits;
    } narrow = {(float)number};

    if (type != IR_F16)
        return type == IR_F64 ? wide.bits : narrow.bits;

    const uint64_t sign = signbit(number) ? sign_bit(type) : 0;

    if (!(fabs(number) < 0x1p16))
        return sign | infinity_bits(type) | (isnan(number) ? 512 : 0);

    const int exponent = ilogb(fmax(fabs(number), 0x1p-14));

    return sign | (uint64_t)((exponent + 14) * 1024 + rint(ldexp(fabs(number), 10 - exponent)));
}

#endif
