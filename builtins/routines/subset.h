/* The subset of C11 that routines are written in, and what it means to a host compiler.
 *
 * Types       bool, int32_t, uint32_t, int64_t, uint64_t, float, double, typedefs of these, and
 *             flat structs of them, which stay inside one routine.
 * Top level   #include "...", enums, static const scalars and arrays, and functions. A `static
 *             inline` function is expanded where it is used. One marked INLINED or SHARED is a
 *             routine, with a table of its own.
 * Statements  declarations, assignments, if, while, and one return, at the end. An `if` is a real
 *             branch, so keep it for rare work; ?:, && and || evaluate both sides on the device.
 * Arithmetic  C's, never contracted, and the intrinsics below.
 *
 * The translator skips this file and rejects anything else. */
#ifndef BUILTINS_ROUTINES_SUBSET_H
#define BUILTINS_ROUTINES_SUBSET_H

#include <stdbool.h>
#include <stdint.h>

#include "builtins/routines/approximations.h"

#define INLINED static inline /* copied into each user */
#define SHARED static inline  /* large or rare: a function that users call */

#define FOR_TYPE(x, name) _Generic(x, float : name##f, double : name)

#define fma(a, b, c) FOR_TYPE(a, __builtin_fma)(a, b, c)
#define fabs(x) FOR_TYPE(x, __builtin_fabs)(x)
#define fmin(a, b) FOR_TYPE(a, host_min)(a, b)
#define fmax(a, b) FOR_TYPE(a, host_max)(a, b)
#define floor(x) FOR_TYPE(x, __builtin_floor)(x)
#define ceil(x) FOR_TYPE(x, __builtin_ceil)(x)
#define trunc(x) FOR_TYPE(x, __builtin_trunc)(x)
#define rint(x) FOR_TYPE(x, __builtin_rint)(x)
#define sqrt(x) FOR_TYPE(x, __builtin_sqrt)(x)
#define bits_of(x) FOR_TYPE(x, host_bits)(x)
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

/* Horner's rule with fused steps; the constant term comes first. */
#define polynomial(x, terms) FOR_TYPE(x, host_polynomial)(x, terms, sizeof(terms) / sizeof *(terms))

#define DEFINE_HOST_FLOAT(real, word, suffix)                                        \
    static inline word host_bits##suffix(real x)                                     \
    {                                                                                \
        word bits;                                                                   \
        __builtin_memcpy(&bits, &x, sizeof bits);                                    \
        return bits;                                                                 \
    }                                                                                \
    static inline real as_##real(word bits)                                          \
    {                                                                                \
        real x;                                                                      \
        __builtin_memcpy(&x, &bits, sizeof x);                                       \
        return x;                                                                    \
    }                                                                                \
    static inline real host_min##suffix(real a, real b)                              \
    {                                                                                \
        return a < b || b != b ? a : b;                                              \
    }                                                                                \
    static inline real host_max##suffix(real a, real b)                              \
    {                                                                                \
        return a > b || b != b ? a : b;                                              \
    }                                                                                \
    static inline real host_polynomial##suffix(real x, const real *terms, int count) \
    {                                                                                \
        real sum = terms[count - 1];                                                 \
        for (int i = count - 2; i >= 0; i--)                                         \
            sum = fma(sum, x, terms[i]);                                             \
        return sum;                                                                  \
    }

DEFINE_HOST_FLOAT(float, uint32_t, f)
DEFINE_HOST_FLOAT(double, uint64_t, )

/* These two truncate and saturate, and turn NaN into 0. */
static inline int32_t to_int32(double x)
{
    return x != x ? 0 : (int32_t)host_min(host_max(x, INT32_MIN), INT32_MAX);
}

static inline uint32_t to_uint32(double x)
{
    return (uint32_t)host_min(host_max(x, 0), UINT32_MAX);
}

static inline uint32_t high_word(uint64_t x)
{
    return (uint32_t)(x >> 32);
}

static inline uint64_t join_words(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline int32_t clz(uint32_t x)
{
    return x == 0 ? 32 : __builtin_clz(x);
}

static inline uint32_t mul_high(uint32_t a, uint32_t b)
{
    return (uint32_t)((uint64_t)a * b >> 32);
}

#endif
