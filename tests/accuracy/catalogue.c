/* What is checked, and the limits of OpenCL's full profile. */
#include <math.h>

#include "tests/accuracy/checks.h"
#include "tests/accuracy/references.h"

enum { MAX_CHECKS = 1024, HALF_FUNCTION_LIMIT = 8192, NATIVE_LIMIT = 1 << 15 };

#define ABSENT (-1)
#define ABSOLUTE (FLOOR_OF_ONE | LOOSE_SPECIALS | ANY_ZERO)

struct row {
    const char *name;
    enum math_function function;
    double limits[3]; /* for half, float and double */
    int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    reference_function *reference;
    const char *expression; /* unless it is a plain call; x and n take second results */
    double greatest;        /* unless 0, the domain is from 0 to this */
    uint32_t flags;
    bool has_half_version;
};

/* clang-format off */
static const struct row rows[] = {
    {"acos", MATH_ACOS, {2, 4, 4}, .unary = mpfr_acos},
    {"acosh", MATH_ACOSH, {2, 4, 4}, .unary = mpfr_acosh},
    {"acospi", MATH_ACOSPI, {2, 5, 5}, .unary = mpfr_acospi},
    {"asin", MATH_ASIN, {2, 4, 4}, .unary = mpfr_asin},
    {"asinh", MATH_ASINH, {2, 4, 4}, .unary = mpfr_asinh},
    {"asinpi", MATH_ASINPI, {2, 5, 5}, .unary = mpfr_asinpi},
    {"atan", MATH_ATAN, {2, 5, 5}, .unary = mpfr_atan},
    {"atan2", MATH_ATAN2, {2, 6, 6}, .binary = mpfr_atan2},
    {"atan2pi", MATH_ATAN2PI, {2, 6, 6}, .binary = mpfr_atan2pi},
    {"atanh", MATH_ATANH, {2, 5, 5}, .unary = mpfr_atanh},
    {"atanpi", MATH_ATANPI, {2, 5, 5}, .unary = mpfr_atanpi},
    {"cbrt", MATH_CBRT, {2, 2, 2}, .unary = mpfr_cbrt},
    {"cos", MATH_COS, {2, 4, 4}, .unary = mpfr_cos, .has_half_version = true},
    {"cosh", MATH_COSH, {2, 4, 4}, .unary = mpfr_cosh},
    {"cospi", MATH_COSPI, {2, 4, 4}, .unary = mpfr_cospi},
    {"degrees", MATH_DEGREES, {2, 2, 2}, .reference = true_degrees},
    {"divide", MATH_DIVIDE, {0, 2.5, 0}, .binary = mpfr_div, .expression = "a / b", .has_half_version = true},
    {"erf", MATH_ERF, {4, 16, 16}, .unary = mpfr_erf},
    {"erfc", MATH_ERFC, {4, 16, 16}, .unary = mpfr_erfc},
    {"exp", MATH_EXP, {2, 3, 3}, .unary = mpfr_exp, .has_half_version = true},
    {"exp10", MATH_EXP10, {2, 3, 3}, .unary = mpfr_exp10, .has_half_version = true},
    {"exp2", MATH_EXP2, {2, 3, 3}, .unary = mpfr_exp2, .has_half_version = true},
    {"expm1", MATH_EXPM1, {2, 3, 3}, .unary = mpfr_expm1},
    {"hypot", MATH_HYPOT, {2, 4, 4}, .binary = mpfr_hypot, .flags = LOOSE_SPECIALS},
    /* OpenCL sets no limit. Around the zeros below -8, terms of up to 2^5 cancel. */
    {"lgamma", MATH_LGAMMA, {128, 128, 128}, .reference = true_lgamma, .flags = FLOOR_OF_ONE},
    {"log", MATH_LOG, {2, 3, 3}, .unary = mpfr_log, .has_half_version = true},
    {"log10", MATH_LOG10, {2, 3, 3}, .unary = mpfr_log10, .has_half_version = true},
    {"log1p", MATH_LOG1P, {2, 2, 2}, .unary = mpfr_log1p},
    {"log2", MATH_LOG2, {2, 3, 3}, .unary = mpfr_log2, .has_half_version = true},
    {"pow", MATH_POW, {4, 16, 16}, .binary = mpfr_pow},
    {"pown", MATH_POWN, {4, 16, 16}, .reference = true_pown},
    {"powr", MATH_POWR, {4, 16, 16}, .reference = true_powr, .has_half_version = true},
    {"radians", MATH_RADIANS, {2, 2, 2}, .reference = true_radians},
    {"recip", MATH_RECIP, {0, 2.5, 0}, .reference = true_recip, .expression = "1 / a", .has_half_version = true},
    {"rootn", MATH_ROOTN, {4, 16, 16}, .reference = true_rootn},
    {"rsqrt", MATH_RSQRT, {1, 2, 2}, .reference = true_rsqrt, .has_half_version = true},
    {"sin", MATH_SIN, {2, 4, 4}, .unary = mpfr_sin, .has_half_version = true},
    {"sinh", MATH_SINH, {2, 4, 4}, .unary = mpfr_sinh},
    {"sinpi", MATH_SINPI, {2, 4, 4}, .unary = mpfr_sinpi},
    {"sqrt", MATH_SQRT, {1, 3, 0}, .unary = mpfr_sqrt, .has_half_version = true},
    {"tan", MATH_TAN, {2, 5, 5}, .unary = mpfr_tan, .has_half_version = true},
    {"tanh", MATH_TANH, {2, 5, 5}, .unary = mpfr_tanh},
    {"tanpi", MATH_TANPI, {2, 6, 6}, .unary = mpfr_tanpi},
    {"tgamma", MATH_TGAMMA, {4, 16, 16}, .unary = mpfr_gamma},

    /* OpenCL's limits for these are absolute errors of 0.001 and 0.00001. */
    {"mix", MATH_MIX, {1, 2, 2}, .reference = true_mix, .greatest = 1, .flags = ABSOLUTE},
    {"smoothstep", MATH_SMOOTHSTEP, {1, 64, 64}, .reference = true_smoothstep, .greatest = 1, .flags = ABSOLUTE},

    {"exact_divide", MATH_DIVIDE, {ABSENT, 0, ABSENT}, .binary = mpfr_div, .expression = "a / b", .flags = EXACT_OPTION},
    {"exact_sqrt", MATH_SQRT, {ABSENT, 0, ABSENT}, .unary = mpfr_sqrt, .expression = "sqrt(a)", .flags = EXACT_OPTION},
    {"ceil", MATH_CEIL, .unary = mpfr_rint_ceil},
    {"clamp", MATH_CLAMP, .reference = true_clamp, .flags = ANY_ZERO},
    {"copysign", MATH_COPYSIGN, .reference = true_copysign},
    {"fabs", MATH_FABS, .unary = mpfr_abs},
    {"fdim", MATH_FDIM, .binary = mpfr_dim},
    {"floor", MATH_FLOOR, .unary = mpfr_rint_floor},
    {"floored_mod", MATH_FLOORED_MOD, .reference = true_floored_mod, .expression = "", .flags = ANY_ZERO | FROM_REMAINDER},
    {"fma", MATH_FMA, .reference = true_fma},
    {"fmax", MATH_FMAX, .binary = mpfr_max, .flags = ANY_ZERO},
    {"fmin", MATH_FMIN, .binary = mpfr_min, .flags = ANY_ZERO},
    {"fmod", MATH_FMOD, .binary = mpfr_fmod},
    {"fract", MATH_FRACT, .reference = true_fract, .expression = "fract(a, &x)"},
    {"frexp", MATH_FREXP, .reference = true_frexp, .expression = "frexp(a, &n)"},
    {"frexp_exponent", MATH_FREXP_EXPONENT, .reference = true_frexp_exponent, .expression = "frexp(a, &n), n"},
    {"ilogb", MATH_ILOGB, .reference = true_ilogb},
    {"ldexp", MATH_LDEXP, .reference = true_ldexp},
    {"lgamma_sign", MATH_LGAMMA_SIGN, .reference = true_lgamma_sign, .expression = "lgamma_r(a, &n), n"},
    {"logb", MATH_LOGB, .reference = true_logb},
    {"mad", MATH_MAD, {1, 0, 0}, .reference = true_fma},
    {"maxmag", MATH_MAXMAG, .reference = true_maxmag, .flags = ANY_ZERO},
    {"minmag", MATH_MINMAG, .reference = true_minmag, .flags = ANY_ZERO},
    {"modf", MATH_MODF, .reference = true_modf, .expression = "modf(a, &x)"},
    {"nan", MATH_NAN, .reference = true_nan},
    {"nextafter", MATH_NEXTAFTER, .reference = true_nextafter},
    {"remainder", MATH_REMAINDER, .binary = mpfr_remainder},
    {"remquo_quotient", MATH_REMQUO_QUOTIENT, .reference = true_remquo_quotient, .expression = "remquo(a, b, &n), n", .flags = FROM_REMAINDER},
    {"rint", MATH_RINT, .unary = mpfr_rint_roundeven},
    {"round", MATH_ROUND, .unary = mpfr_rint_round},
    {"sign", MATH_SIGN, .reference = true_sign},
    {"step", MATH_STEP, .reference = true_step},
    {"trunc", MATH_TRUNC, .unary = mpfr_rint_trunc},
};
/* clang-format on */

static struct check checks[MAX_CHECKS];
static uint32_t check_count;

const char *opencl_type_name(enum ir_type type, bool is_signed)
{
    static const char *const names[] = {"",      "uchar", "uchar", "ushort", "uint",
                                        "ulong", "half",  "float", "double"};

    return names[type] + (is_signed && type <= IR_I64);
}

static struct check *add(enum check_kind kind, const char *name, enum ir_type type, uint32_t count)
{
    struct check *check = &checks[check_count++];

    *check = (struct check){.kind = kind,
                            .result = type,
                            .params = {type, type, type},
                            .param_count = count,
                            .is_signed = true};
    snprintf(check->name, sizeof check->name, "%s", name);
    return check;
}

static struct check *add_math(const struct row *row, enum ir_type type,
                              enum math_precision precision)
{
    const char *signature = builtin_math_signature(row->function);
    const uint32_t count = (uint32_t)strlen(signature) - 1;
    struct check *check = add(CHECK_MATH, row->name, type, count);

    if (signature[0] == 'i')
        check->result = IR_I32;
    if (signature[1] == 'w') {
        check->params[0] = ir_integer_type(ir_type_bytes(type));
        check->is_signed = false;
    }
    if (signature[2] == 'i')
        check->params[1] = IR_I32;
    check->function = row->function;
    check->precision = precision;
    check->flags = row->flags;
    check->limit = row->limits[type - IR_F16];
    check->unary = row->unary;
    check->binary = row->binary;
    check->reference = row->reference;
    check->greatest = row->greatest;
    if (precision == MATH_HALF) {
        snprintf(check->name, sizeof check->name, "half_%s", row->name);
        check->limit = HALF_FUNCTION_LIMIT;
    } else if (precision != MATH_FULL) {
        /* These are as good as the hardware, so this only sees that each is the right function. */
        snprintf(check->name, sizeof check->name, "%s_%s",
                 precision == MATH_NATIVE ? "native" : "relaxed", row->name);
        check->limit = NATIVE_LIMIT;
        check->flags |= ABSOLUTE;
        check->least = 0.125;
        check->greatest = 0.3;
    }

    const bool is_plain = precision == MATH_FULL || precision == MATH_RELAXED;

    if (row->expression && is_plain)
        snprintf(check->expression, sizeof check->expression, "%s", row->expression);
    else
        snprintf(check->expression, sizeof check->expression, "%s(%.*s)",
                 is_plain ? row->name : check->name, 3 * (int)count - 2, "a, b, c");
    return check;
}

/* Constants that the compiler has short cuts for, and their neighbours that it must leave alone. */
static void add_with_constants(const struct row *row, enum ir_type type)
{
    static const struct {
        enum math_function function;
        float values[8];
    } lists[] = {
        {MATH_POW, {1, 2, 3, 7, 8, 9, -1, 0.5F}},
        {MATH_POWN, {0, 1, 2, 5, 6, 8, 9, -2}},
        {MATH_LDEXP, {0, 3, 127, 128, -126, -127, 1024, -1023}},
        {MATH_DIVIDE, {3, 41, 255, -0.25F, 0, 0x1.8p-127F, 0x1.fp125F, 0x1.8p127F}},
    };

    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; lists[list].function == row->function && i < COUNT_OF(lists->values);
             i++) {
            struct check *check = add_math(row, type, MATH_FULL);

            check->flags |= FIXED_SECOND;
            check->second = lists[list].values[i];
            snprintf(check->name, sizeof check->name, "%s(a,%g)", row->name, check->second);
        }
    }
}

static struct check *add_operation(enum ir_op op, const char *spelling, enum ir_type type)
{
    struct check *check = add(CHECK_OPERATION, ir_op_infos[op].name, type, 2);

    check->op = op;
    snprintf(check->expression, sizeof check->expression, "a %s b", spelling);
    return check;
}

static void add_float_operations(enum ir_type type)
{
    static const char *const comparisons[] = {
        [IR_FEQ] = "==", [IR_FNE] = "!=", [IR_FLT] = "<", [IR_FLE] = "<="};

    add_operation(IR_FADD, "+", type)->binary = mpfr_add;
    add_operation(IR_FMUL, "*", type)->binary = mpfr_mul;
    for (enum ir_op op = IR_NOP; op < IR_OP_COUNT; op++) {
        if (!ir_op_is(op, IR_CLASS_FLOAT_COMPARISON))
            continue;

        struct check *check = add_operation(op, comparisons[op], type);

        check->result = IR_BOOL;
        check->reference = true_comparison;
    }
}

static void add_divisions(enum ir_type type)
{
    for (enum ir_op op = IR_NOP; op < IR_OP_COUNT; op++) {
        if (!ir_op_is(op, IR_CLASS_DIVISION))
            continue;

        struct check *check = add_operation(op, op == IR_SDIV || op == IR_UDIV ? "/" : "%", type);

        check->is_signed = op == IR_SDIV || op == IR_SREM;
        check->reference = true_integer_division;
    }
}

/* Of three components. */
static void add_geometric(enum check_kind kind, enum ir_type type, enum math_precision precision)
{
    static const double length_limits[] = {1.75, 4.25, 8.5}, normalize_limits[] = {4, 5, 7.5};
    const bool is_length = kind == CHECK_LENGTH;
    struct check *check = add(kind, is_length ? "length" : "normalize", type, 3);

    check->flags = LOOSE_SPECIALS;
    check->limit = (is_length ? length_limits : normalize_limits)[type - IR_F16];
    check->precision = precision;
    if (precision == MATH_HALF) {
        strcpy(check->name, is_length ? "fast_length" : "fast_normalize");
        check->limit = HALF_FUNCTION_LIMIT;
        check->least = 0x1p-32;
        check->greatest = 0x1p16;
    }
    check->reference = is_length ? true_length : true_normalize;
    snprintf(check->expression, sizeof check->expression, "%s((%s3)(a, b, c))%s", check->name,
             opencl_type_name(type, true), is_length ? "" : ".x");
}

static void add_conversions(enum ir_type from, enum ir_type to, bool is_signed, bool saturates)
{
    static const char *const suffixes[] = {"rte", "rtz", "rtp", "rtn"};

    for (enum math_rounding rounding = ROUND_TO_EVEN; rounding <= ROUND_DOWN; rounding++) {
        struct check *check = add(CHECK_CONVERSION, "", from, 1);

        check->result = to;
        check->is_signed = is_signed;
        check->conversion = (struct conversion){to, is_signed, saturates, rounding};
        check->reference = true_conversion;
        snprintf(check->name, sizeof check->name, "convert_%s%s_%s",
                 opencl_type_name(to, is_signed), saturates ? "_sat" : "", suffixes[rounding]);
        snprintf(check->expression, sizeof check->expression, "%.40s(a)", check->name);
    }
}

static void add_all_conversions(enum ir_type real)
{
    for (enum ir_type other = IR_F16; other <= IR_F64; other++) {
        if (other != real)
            add_conversions(real, other, true, false);
    }
    for (enum ir_type whole = IR_I8; whole <= IR_I64; whole++) {
        for (int is_signed = 0; is_signed <= 1; is_signed++) {
            add_conversions(whole, real, is_signed, false);
            add_conversions(real, whole, is_signed, false);
            add_conversions(real, whole, is_signed, true);
        }
    }
}

static bool has_relaxed_version(const struct row *row)
{
    return row->has_half_version || (row->function >= MATH_COS && row->function <= MATH_TANPI) ||
           (row->function >= MATH_POW && row->function <= MATH_ROOTN);
}

/* Relaxed maths must keep a relative limit near some zeros, where the hardware's error would show.
 */
static void add_relaxed_near_zero(const struct row *row, enum ir_type type, double zero,
                                  double limit)
{
    struct check *check = add_math(row, type, MATH_RELAXED);

    snprintf(check->name, sizeof check->name, "relaxed_%s_near_%g", row->name, zero);
    check->flags = row->flags;
    check->limit = limit;
    check->least = zero - 0x1p-4;
    check->greatest = zero + 0x1p-4;
}

const struct check *all_checks(uint32_t *count)
{
    check_count = 0;
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        for (enum ir_type type = IR_F16; type <= IR_F64; type++) {
            if (row->limits[type - IR_F16] == ABSENT)
                continue;
            add_math(row, type, MATH_FULL);
            add_with_constants(row, type);
        }
        if (has_relaxed_version(row))
            add_math(row, IR_F32, MATH_RELAXED);
        if (row->function == MATH_SINH)
            add_relaxed_near_zero(row, IR_F32, 0, HALF_FUNCTION_LIMIT);
        if (row->function == MATH_SIN)
            add_relaxed_near_zero(row, IR_F16, 3.14, row->limits[0]);
        if (row->has_half_version) {
            add_math(row, IR_F32, MATH_HALF);
            add_math(row, IR_F32, MATH_NATIVE);
        }
    }
    for (enum ir_type type = IR_F16; type <= IR_F64; type++) {
        add_geometric(CHECK_LENGTH, type, MATH_FULL);
        add_geometric(CHECK_NORMALIZE, type, MATH_FULL);
        add_float_operations(type);
        add_all_conversions(type);
    }
    add_geometric(CHECK_LENGTH, IR_F32, MATH_HALF);
    add_geometric(CHECK_NORMALIZE, IR_F32, MATH_HALF);
    for (enum ir_type type = IR_I8; type <= IR_I64; type++)
        add_divisions(type);
    *count = check_count;
    return checks;
}
