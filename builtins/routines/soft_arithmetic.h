/* Correctly rounded double arithmetic on bit patterns. */

SHARED uint64_t add(uint64_t a, uint64_t b)
{
    const bool in_order = (a & ~sign_bit) >= (b & ~sign_bit);
    const uint64_t larger = in_order ? a : b;
    const uint64_t smaller = in_order ? b : a;
    const bool subtracts = is_negative(a ^ b);
    const struct unpacked big = unpack(larger);
    const struct unpacked small = unpack(smaller);
    const uint64_t aligned =
        shift_right_sticky(small.significand << (GUARD_BITS - 1), big.exponent - small.exponent);
    const uint64_t sum = (big.significand << (GUARD_BITS - 1)) + negate_if(aligned, subtracts);
    const int32_t shift = min(clz64(sum) - 1, big.exponent);
    const int32_t exponent = big.exponent + 1 - shift;
    uint64_t result = pack_in_range(larger, exponent, sum << shift);

    result = sum == 0 ? a & b & sign_bit : result;
    if (max(exponent, big.exponent) >= SPECIAL_EXPONENT) {
        const bool is_invalid = is_nan(larger) || (subtracts && !is_finite(smaller));

        result = is_invalid ? quiet_nan : (larger & sign_bit) | infinity;
    }
    return result;
}

static inline bool is_finite_nonzero(uint64_t x)
{
    return is_finite(x) && !is_zero(x);
}

/* The product when a factor is zero, infinite or NaN. */
static inline uint64_t special_product(uint64_t a, uint64_t b)
{
    const bool has_zero = is_zero(a) || is_zero(b);
    const bool are_finite = is_finite(a) && is_finite(b);
    const bool is_invalid = is_nan(a) || is_nan(b) || (has_zero && !are_finite);

    return is_invalid ? quiet_nan : ((a ^ b) & sign_bit) | (has_zero ? 0 : infinity);
}

SHARED uint64_t multiply(uint64_t a, uint64_t b)
{
    const struct unpacked x = unpack_normalised(a);
    const struct unpacked y = unpack_normalised(b);
    const struct wide product =
        multiply_wide(x.significand << GUARD_BITS, y.significand << (GUARD_BITS + 1));
    const uint64_t top = product.high | (uint32_t)(product.low != 0);
    const int32_t carry = (int32_t)(high_word(top) >> 30);
    uint64_t result =
        pack(a ^ b, x.exponent + y.exponent - BIAS + carry, carry != 0 ? top : top << 1);

    if (!is_normal(a) || !is_normal(b))
        result = is_finite_nonzero(a) && is_finite_nonzero(b) ? result : special_product(a, b);
    return result;
}

static inline struct wide shift_wide_right_sticky(struct wide x, int32_t count)
{
    const bool is_far = count >= 64;
    const uint64_t high = is_far ? 0 : x.high;
    const uint64_t low = is_far ? x.high | (uint32_t)(x.low != 0) : x.low;
    const int32_t rest = min(count, 127) & 63;

    return (struct wide){high >> rest, high << 1 << (63 - rest) | shift_right_sticky(low, rest)};
}

static inline struct wide negate_wide_if(struct wide x, bool negative)
{
    return (struct wide){negative ? ~x.high + (uint32_t)(x.low == 0) : x.high,
                         negate_if(x.low, negative)};
}

static inline struct wide add_wide(struct wide a, struct wide b)
{
    const uint64_t low = a.low + b.low;

    return (struct wide){a.high + b.high + (uint32_t)(low < a.low), low};
}

/* Rounds a non-zero 127-bit magnitude; the exponent is that of bit 125. */
static inline uint64_t pack_wide(uint64_t sign, int32_t exponent, struct wide x)
{
    if (x.high == 0) {
        x = (struct wide){x.low >> 1, x.low << 63};
        exponent -= 63;
    }
    const int32_t shift = clz64(x.high) - 1;

    return pack(sign, exponent + 1 - shift,
                funnel_left(x.high, x.low, shift) | (uint32_t)(x.low << shift != 0));
}

static inline uint64_t special_fused(uint64_t a, uint64_t b, uint64_t c)
{
    const uint64_t product =
        is_finite_nonzero(a) && is_finite_nonzero(b) ? one : special_product(a, b);
    const bool cancels = (product ^ c) == sign_bit;
    const uint64_t sum = is_finite(product) ? (cancels ? 0 : c) : (cancels ? quiet_nan : product);

    return is_nan(c) ? quiet_nan : sum;
}

SHARED uint64_t fused_multiply_add(uint64_t a, uint64_t b, uint64_t c)
{
    const struct unpacked x = unpack_normalised(a);
    const struct unpacked y = unpack_normalised(b);
    const struct unpacked z = unpack_normalised(c);
    const struct wide product =
        multiply_wide(x.significand << (GUARD_BITS - 1), y.significand << (GUARD_BITS + 1));
    const struct wide addend = {z.significand << (GUARD_BITS - 1), 0};
    const int32_t product_exponent = x.exponent + y.exponent - BIAS + 1;
    const bool product_leads = product_exponent >= z.exponent || is_zero(c);
    const int32_t exponent = product_leads ? product_exponent : z.exponent;
    const struct wide aligned = shift_wide_right_sticky(
        product_leads ? addend : product, exponent - min(product_exponent, z.exponent));
    const struct wide sum =
        add_wide(product_leads ? product : addend, negate_wide_if(aligned, is_negative(a ^ b ^ c)));
    const uint64_t sign = (product_leads ? a ^ b : c) ^ sum.high;
    uint64_t result = pack_wide(sign, exponent, negate_wide_if(sum, is_negative(sum.high)));

    result = (sum.high | sum.low) == 0 ? 0 : result;
    if (!is_normal(a) || !is_normal(b) || !is_finite(c)) {
        const bool is_ordinary = is_finite_nonzero(a) && is_finite_nonzero(b) && is_finite(c);

        result = is_ordinary ? result : special_fused(a, b, c);
    }
    return result;
}

enum {
    DIGIT_BITS = 18,   /* of a quotient, from one float estimate */
    DROPPED_BITS = 23, /* so that twice a significand fits a word */
};

struct long_division {
    uint64_t quotient, remainder;
};

/* The digit errs on the low side, by less than 2, so the remainder stays below twice the divisor.
 */
static inline struct long_division next_digit(struct long_division so_far, uint64_t divisor,
                                              float inverse)
{
    const uint32_t digit = to_uint32((float)(uint32_t)(so_far.remainder >> DROPPED_BITS) * inverse);

    return (struct long_division){(so_far.quotient << DIGIT_BITS) + digit,
                                  (so_far.remainder << DIGIT_BITS) - divisor * digit};
}

SHARED uint64_t divide(uint64_t a, uint64_t b)
{
    const struct unpacked x = unpack_normalised(a);
    const struct unpacked y = unpack_normalised(b);
    const bool is_below_one = x.significand < y.significand;
    const float inverse = hardware_rcp((float)(uint32_t)(y.significand >> DROPPED_BITS)) *
                          ((1 << DIGIT_BITS) * (1 - 0x1p-20F));
    struct long_division state = {0, is_below_one ? x.significand << 1 : x.significand};

    state = next_digit(state, y.significand, inverse);
    state = next_digit(state, y.significand, inverse);
    state = next_digit(state, y.significand, inverse);

    const uint64_t quotient = state.quotient + (uint32_t)(state.remainder >= y.significand);
    const bool is_inexact = state.remainder != 0 && state.remainder != y.significand;
    uint64_t result = pack(a ^ b, x.exponent - y.exponent + BIAS - is_below_one,
                           quotient << (62 - 3 * DIGIT_BITS) | (uint32_t)is_inexact);

    if (!is_normal(a) || !is_normal(b)) {
        const bool is_extreme = is_zero(b) || (b & ~sign_bit) == infinity;

        result = is_finite_nonzero(a) && is_finite_nonzero(b)
                     ? result
                     : special_product(a, is_extreme ? b ^ infinity : b);
    }
    return result;
}

struct root {
    uint64_t root, remainder; /* the remainder is signed */
};

/* A Newton step that appends `bits` bits. `slope` is 2^bits / (2 root). */
static inline struct root extend_root(struct root so_far, int32_t bits, float slope)
{
    const float remainder = (float)(int32_t)(so_far.remainder >> 9);
    const uint64_t digit = (uint64_t)(int64_t)to_int32(rint(remainder * (slope * 0x1p9F)));
    const uint64_t shifted = so_far.root << bits;

    return (struct root){shifted + digit,
                         (so_far.remainder << 2 * bits) - digit * ((shifted << 1) + digit)};
}

/* From a 27-bit estimate to 37 bits, then to 55 that are less than one unit off. */
SHARED uint64_t square_root(uint64_t a)
{
    const struct unpacked x = unpack_normalised(a);
    const uint64_t square = (x.exponent & 1) == 0 ? x.significand << 1 : x.significand;
    const float rough = (float)(uint32_t)(square >> DROPPED_BITS) * (1 << DROPPED_BITS);
    const float inverse = hardware_rsqrt(rough);
    const uint32_t estimate = to_uint32(rough * inverse);
    struct root state = {estimate, square - multiply_words(estimate, estimate)};

    state = extend_root(state, 10, inverse * 0x1p9F);
    state = extend_root(state, 18, inverse * 0x1p7F);

    const uint64_t root = state.root - (uint32_t)is_negative(state.remainder);
    const uint64_t result =
        pack_in_range(0, (x.exponent + BIAS) >> 1, root << 8 | (uint32_t)(state.remainder != 0));

    return is_zero(a) || a == infinity ? a : (a > infinity ? quiet_nan : result);
}
