/* Inverse trigonometric functions, in radians and in half turns. */

struct unit {
    real per_radian, half_turn;
};

static inline struct unit radians(void)
{
    return (struct unit){1, pi};
}

static inline struct unit half_turns(void)
{
    return (struct unit){inverse_pi, 1};
}

static inline bool is_steep(real x)
{
    return fabs(x) > 0.5625F;
}

/* asin |x|, or where that is steep, half of acos |x|. */
static inline real small_arcsine(real x)
{
    const real square = is_steep(x) ? fma(fabs(x), -0.5F, 0.5F) : x * x;
    const real s = is_steep(x) ? root(square) : fabs(x);

    return fma(s * square, polynomial(square, asin_terms), s);
}

static inline real arcsine(real x, struct unit unit)
{
    const real small = small_arcsine(x);
    const real steep = fma(small, -2 * unit.per_radian, unit.half_turn / 2);

    return flip_sign(is_steep(x) ? steep : small * unit.per_radian, top_word(x));
}

static inline real arccosine(real x, struct unit unit)
{
    const real small = flip_sign(small_arcsine(x), top_word(x));
    const real steep = fma(small, 2 * unit.per_radian, x < 0 ? unit.half_turn : 0);

    return is_steep(x) ? steep : fma(small, -unit.per_radian, unit.half_turn / 2);
}

/* The arctangent of t, which is from 0 to 1, or of its reciprocal. */
static inline real small_arctangent(real t, bool is_inverted, struct unit unit)
{
    const real square = t * t;
    const real angle = fma(t * square, polynomial(square, atan_terms), t);

    return is_inverted ? fma(angle, -unit.per_radian, unit.half_turn / 2) : angle * unit.per_radian;
}

static inline real arctangent(real x, struct unit unit)
{
    const real a = fabs(x);

    return flip_sign(small_arctangent(a > 1 ? reciprocal(fmin(a, 0x1p60F)) : a, a > 1, unit),
                     top_word(x));
}

/* The comparisons let a NaN through to the quotient. */
static inline real direction(real y, real x, struct unit unit)
{
    const bool is_inverted = fabs(y) > fabs(x);
    const real smaller = is_inverted ? fabs(x) : fabs(y);
    const real larger = is_inverted ? fabs(y) : fabs(x);
    const real on_diagonal = larger == 0 ? (real)0 : 1;
    const real angle = small_arctangent(smaller == larger ? on_diagonal : quotient(smaller, larger),
                                        is_inverted, unit);

    return flip_sign(has_sign_bit(x) ? unit.half_turn - angle : angle, top_word(y));
}

INLINED real math_asin(real x)
{
    return arcsine(x, radians());
}

INLINED real math_asinpi(real x)
{
    return arcsine(x, half_turns());
}

INLINED real math_acos(real x)
{
    return arccosine(x, radians());
}

INLINED real math_acospi(real x)
{
    return arccosine(x, half_turns());
}

INLINED real math_atan(real x)
{
    return arctangent(x, radians());
}

INLINED real math_atanpi(real x)
{
    return arctangent(x, half_turns());
}

INLINED real math_atan2(real y, real x)
{
    return direction(y, x, radians());
}

INLINED real math_atan2pi(real y, real x)
{
    return direction(y, x, half_turns());
}
