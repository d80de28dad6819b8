/* 64- and 128-bit integers seen as the 32-bit words that the device computes with. */
#include "builtins/routines/subset.h"

struct wide {
    uint64_t high, low;
};

static inline int32_t clamp_int(int32_t x, int32_t least, int32_t most)
{
    return min(max(x, least), most);
}

static inline int32_t clz64(uint64_t x)
{
    return high_word(x) == 0 ? 32 + clz((uint32_t)x) : clz(high_word(x));
}

static inline uint64_t negate_if(uint64_t x, bool negative)
{
    return negative ? 0 - x : x;
}

static inline uint64_t magnitude64(int64_t x)
{
    return negate_if((uint64_t)x, x < 0);
}

static inline uint64_t multiply_words(uint32_t a, uint32_t b)
{
    return join_words(mul_high(a, b), a * b);
}

static inline struct wide multiply_wide(uint64_t a, uint64_t b)
{
    const uint64_t low = multiply_words((uint32_t)a, (uint32_t)b);
    const uint64_t first = multiply_words(high_word(a), (uint32_t)b) + high_word(low);
    const uint64_t second = multiply_words((uint32_t)a, high_word(b)) + (uint32_t)first;
    const uint64_t high = multiply_words(high_word(a), high_word(b));

    return (struct wide){high + high_word(first) + high_word(second),
                         join_words((uint32_t)second, (uint32_t)low)};
}

/* The high half of (high:low) << count, for a count below 64. */
static inline uint64_t funnel_left(uint64_t high, uint64_t low, int32_t count)
{
    return high << count | low >> 1 >> (63 - count);
}

/* Gives a truncated magnitude its sign, saturating. */
static inline int64_t signed_saturated(uint64_t magnitude, bool negative)
{
    const uint64_t limit = negative ? 0x8000000000000000 : 0x7fffffffffffffff;

    return (int64_t)((int64_t)magnitude < 0 ? limit : negate_if(magnitude, negative));
}
