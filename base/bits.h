/* Small integer helpers. */
#ifndef BASE_BITS_H
#define BASE_BITS_H

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline bool is_power_of_two(uint64_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

/* The alignment is a power of two. */
static inline uint32_t align_u32(uint32_t value, uint32_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline uint64_t align_u64(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline uint32_t divide_rounding_up(uint32_t value, uint32_t divisor)
{
    return (value + divisor - 1) / divisor;
}

/* The value is not 0. */
static inline uint32_t lowest_bit(uint64_t value)
{
    return (uint32_t)__builtin_ctzll(value);
}

/* The value is not 0. */
static inline uint32_t highest_bit(uint64_t value)
{
    return 63 - (uint32_t)__builtin_clzll(value);
}

static inline uint32_t count_bits(uint64_t value)
{
    return (uint32_t)__builtin_popcountll(value);
}

static inline uint32_t next_power_of_two(uint32_t value)
{
    return value <= 1 ? 1 : 2U << highest_bit(value - 1);
}

static inline uint64_t low_mask(uint32_t bit_count)
{
    return bit_count >= 64 ? UINT64_MAX : (UINT64_C(1) << bit_count) - 1;
}

/* Takes 1 to 64 bits. */
static inline int64_t sign_extend(uint64_t value, uint32_t bit_count)
{
    const uint64_t sign = UINT64_C(1) << (bit_count - 1);

    return (int64_t)(((value & low_mask(bit_count)) ^ sign) - sign);
}

#endif
