/* The accuracy tests: every maths function, conversion and division, measured against MPFR. */
#ifndef TESTS_ACCURACY_CHECKS_H
#define TESTS_ACCURACY_CHECKS_H

#include <stdio.h>

#include <mpfr.h>

#include "builtins/builtins.h"

enum { MAX_PARAMS = 3, TRUTH_BITS = 128 };

/* The bits of each argument. */
struct sample {
    uint64_t args[MAX_PARAMS];
};

enum check_kind { CHECK_MATH, CHECK_OPERATION, CHECK_CONVERSION, CHECK_LENGTH, CHECK_NORMALIZE };

enum check_flag {
    ANY_ZERO = 1 << 0,       /* the sign of a zero result is open */
    EXACT_OPTION = 1 << 1,   /* built with -cl-fp32-correctly-rounded-divide-sqrt */
    FIXED_SECOND = 1 << 2,   /* the second argument is the constant `second` */
    FLOOR_OF_ONE = 1 << 3,   /* errors count in ULPs of 1 where the result is smaller */
    LOOSE_SPECIALS = 1 << 4, /* an exact result at zero or infinity is not promised */
    FROM_REMAINDER = 1 << 5, /* it depends on one, which may be subnormal where nothing else is */
};

struct check;

/* Rounds toward zero and returns 0 if that was exact, as MPFR does. For integer results, NaN means
 * that any result will do. */
typedef int reference_function(mpfr_ptr result, mpfr_t *args, const struct check *check);

struct check {
    char name[48];
    char expression[96]; /* OpenCL C, in terms of a, b and c */
    enum check_kind kind;
    enum ir_type result, params[MAX_PARAMS];
    uint32_t param_count;
    bool is_signed; /* its integers */
    uint32_t flags; /* enum check_flag bits */
    double second;
    double least, greatest; /* the domain, unless both are 0 */
    double limit;           /* in ULPs; 0 means correctly rounded */

    enum math_function function;
    enum math_precision precision;
    enum ir_op op;
    struct conversion conversion;

    reference_function *reference;
    int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
};

static inline mpfr_rnd_t mpfr_rounding(enum math_rounding rounding)
{
    static const mpfr_rnd_t modes[] = {MPFR_RNDN, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};

    return modes[rounding];
}

/* catalogue.c */
const struct check *all_checks(uint32_t *count);
const char *opencl_type_name(enum ir_type type, bool is_signed);

/* samples.c: the special values in all combinations, then `count` more. Asking for at least as many
 * as there are 16-bit arguments gives every one of them. The caller frees the result. */
struct sample *make_samples(const struct check *check, uint32_t *count);

/* judge.c */
void compute_reference(mpfr_ptr truth, const struct check *check, const struct sample *sample,
                       bool *must_be_exact);
/* In ULPs, or infinite for a result that is plainly wrong. */
double measure_error(const struct check *check, mpfr_srcptr truth, bool must_be_exact,
                     uint64_t bits);

/* The subject is on_host.c or on_device.c. It may have several variants of each check. */
void subject_prepare(const struct check *const *checks, uint32_t count);
/* Whether the variant flushes subnormal floats to zero. */
bool subject_flushes(const struct check *check, uint32_t variant);
/* Returns how many results it gave, from the first sample on; 0 past the last variant. */
uint32_t subject_evaluate(uint32_t check_index, uint32_t variant, const struct sample *samples,
                          uint32_t count, uint64_t *results);

#endif
