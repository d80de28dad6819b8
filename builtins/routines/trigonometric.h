/* Sine, cosine and tangent. The hardware's are documented only to 0.0008. */

/* Both polynomials are the same for sine and cosine, so a pair of them shares the work. */
static inline real sine(struct angle angle)
{
    const real square = angle.rest * angle.rest;
    const real even = add_odd_terms(angle.rest, square, polynomial(square, sin_terms));
    const real odd = polynomial(square, cos_terms);

    return flip_sign((angle.quadrant & 1) != 0 ? odd : even, angle.quadrant << 30);
}

static inline real cosine(struct angle angle)
{
    return sine((struct angle){angle.rest, angle.quadrant + 1});
}

/* In odd quadrants a Newton step on the reciprocal also takes back the rounding of the sum. */
static inline real tangent(struct angle angle)
{
    const real r = angle.rest;
    const real square = r * r;
    const real excess = square * polynomial(square, tan_terms);
    const real even = fma(excess, r, r);
    const real lost = fma(excess, r, r - even);
    const real rough = reciprocal(-even);

    return (angle.quadrant & 1) != 0 ? fma(fma(rough, lost, fma(rough, even, 1)), rough, rough)
                                     : even;
}

INLINED real math_sin(real x)
{
    return sine(reduce(x));
}

INLINED real math_cos(real x)
{
    return cosine(reduce(x));
}

INLINED real math_tan(real x)
{
    return tangent(reduce(x));
}

/* Adding 0 makes a zero positive. */
INLINED real math_sinpi(real x)
{
    return flip_sign(sine(reduce_half_turns(fabs(x))) + 0, top_word(x));
}

INLINED real math_cospi(real x)
{
    return cosine(reduce_half_turns(fabs(x))) + 0;
}

INLINED real math_tanpi(real x)
{
    const struct angle angle = reduce_half_turns(fabs(x));
    const real on_axis = flip_sign((angle.quadrant & 1) != 0 ? infinity : 0, angle.quadrant << 30);

    return flip_sign(angle.rest == 0 ? on_axis : tangent(angle), top_word(x));
}
