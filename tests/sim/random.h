/* Seeded choices for the tests that compare a fast path with the general code. */
#ifndef TESTS_SIM_RANDOM_H
#define TESTS_SIM_RANDOM_H

#include <stdlib.h>

#include "sim/machine.h"

static uint64_t random_state;

/* A test's argument is another seed. */
static inline void take_seed(int argc, char **argv)
{
    random_state = argc > 1 ? mix_bits(strtoull(argv[1], NULL, 10)) : 0;
}

static inline uint64_t random_bits(void)
{
    return mix_bits(random_state += UINT64_C(0x9E3779B97F4A7C15));
}

static inline uint32_t below(uint32_t limit)
{
    return (uint32_t)(random_bits() % limit);
}

static inline bool one_in(uint32_t count)
{
    return below(count) == 0;
}

#define ONE_OF(...) \
    ((const uint64_t[]){__VA_ARGS__})[below(COUNT_OF(((const uint64_t[]){__VA_ARGS__})))]

#endif
