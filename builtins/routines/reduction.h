/* Reduces an angle to a number of quarter turns and a rest of at most an eighth of a turn. */

enum {
    HALF_WORD_BITS = WORD_BITS >> 1,
    QUADRANT_SHIFT = 29, /* to the top two bits of a rest's exponent, which are always 01 */
};

struct angle {
    real rest;
    uint32_t quadrant; /* only the low two bits count */
};

struct two_words {
    word high, low;
};

static inline word join_shifted(word high, word low, int32_t count)
{
    return high << count | low >> 1 >> (WORD_BITS - 1 - count);
}

/* The fraction of a / (2 pi), after Payne and Hanek: of the constant, only the three words that
 * follow the whole turns are multiplied. The loop finds them without touching memory. */
static inline struct two_words fraction_of_turn(real a)
{
    const word leading_one = (word)1 << FRACTION_BITS;
    const word significand = (bits_of(a) & (leading_one - 1)) | leading_one;
    const int32_t position = split_normal(a, 1).exponent - FRACTION_BITS + WORD_BITS;
    const int32_t shift = position & (WORD_BITS - 1);
    word first = turns_per_radian[0];
    word second = turns_per_radian[1];
    word third = turns_per_radian[2];
    word fourth = turns_per_radian[3];
    int32_t skipped = 0;

    while (skipped < position >> WORD_BITS_LOG2) {
        first = second;
        second = third;
        third = fourth;
        fourth = turns_per_radian[skipped + 4];
        skipped += 1;
    }

    const word middle = join_shifted(second, third, shift);
    const word carried = product_high(significand, join_shifted(third, fourth, shift));
    const word low = significand * middle + carried;
    const word high = significand * join_shifted(first, second, shift) + (uint32_t)(low < carried);

    return (struct two_words){high + product_high(significand, middle), low};
}

static inline real upper_half(word x)
{
    return (real)(uint32_t)(x >> HALF_WORD_BITS) * power_of_two(-HALF_WORD_BITS);
}

static inline real lower_half(word x)
{
    return (real)(uint32_t)(x << HALF_WORD_BITS >> HALF_WORD_BITS) * power_of_two(-WORD_BITS);
}

/* Returns the rest's bits with the quadrant mixed in. */
SHARED word reduce_large(real x)
{
    const struct two_words turn = fraction_of_turn(fabs(x));
    const uint32_t eighths = (uint32_t)(turn.high >> (WORD_BITS - 3));
    const word flip = (word)0 - (eighths & 1);
    const word high = (turn.high ^ flip) & ~(word)0 >> 2;
    const struct pair sum = exact_sum(upper_half(high), lower_half(high));
    const real low = fma(upper_half(turn.low ^ flip) + lower_half(turn.low ^ flip),
                         power_of_two(-WORD_BITS), sum.low);
    const real size = fma(sum.high, 2 * pi, fma(sum.high, 2 * pi_rest, low * (2 * pi)));
    const real rest = flip_sign(size, top_word(x) ^ eighths << 31);
    const uint32_t quadrant = x < 0 ? 0 - ((eighths + 1) >> 1) : (eighths + 1) >> 1;

    return bits_of(with_top_word(rest, top_word(rest) ^ (quadrant & 3) << QUADRANT_SHIFT));
}

/* After Cody and Waite, up to large_angle. Infinity becomes NaN. */
static inline struct angle reduce_moderate(real x)
{
    const real shifted = fma(x, 2 * inverse_pi, rounder);
    const real quarters = shifted - rounder;
    const real rest = fma(quarters, -half_pi_middle, fma(quarters, -half_pi_high, x));

    return (struct angle){fma(quarters, -half_pi_low, rest), (uint32_t)bits_of(shifted)};
}

static inline struct angle reduce(real x)
{
    struct angle angle = reduce_moderate(x);

    if (fabs(x) > large_angle) {
        const real mixed = from_bits(reduce_large(x));

        angle.quadrant = top_word(mixed) >> QUADRANT_SHIFT ^ 1;
        angle.rest = with_top_word(mixed, top_word(mixed) ^ (angle.quadrant & 3) << QUADRANT_SHIFT);
        angle.rest += x - x;
    }
    return angle;
}

/* For an angle of a half turns. The rest is exact until it is multiplied. */
static inline struct angle reduce_half_turns(real a)
{
    const real within_turn = fma(rint(a * 0.5F), -2, a);
    const real shifted = fma(within_turn, 2, rounder);
    const real rest = fma(shifted - rounder, -0.5F, within_turn);

    return (struct angle){fma(rest, pi, rest * pi_rest), (uint32_t)bits_of(shifted)};
}
