/* How every random kernel is launched, on the host and on the device. */
#ifndef TESTS_RANDOM_LAUNCH_H
#define TESTS_RANDOM_LAUNCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A group leaves its last thread partly filled at SIMD16 and SIMD32. */
enum {
    GROUP_ITEMS = 40,
    GROUPS = 2,
    ITEMS = GROUPS * GROUP_ITEMS,
    INPUT_WORDS = 1024,
    SHARED_WORDS = 4 * GROUP_ITEMS,
    OWN_WORDS = (8 + 2) * ITEMS + 2, /* 8 together and 2 strided per work-item, and 2 for atomics */
};

struct results {
    uint32_t out[ITEMS];
    _Alignas(16) uint32_t own[OWN_WORDS]; /* passed twice, as `own` and `alias` */
};

struct launch {
    size_t local_size[2]; /* the groups lie side by side along x */
    _Alignas(16) uint32_t in[INPUT_WORDS];
    uint32_t a0;
    int8_t a1;
    uint64_t a2;
    int16_t a3;
    float a4;
};

typedef void host_kernel(uint32_t *out, const uint32_t *in, uint32_t *own, uint32_t *alias,
                         uint32_t *shared, uint32_t a0, int8_t a1, uint64_t a2, int16_t a3,
                         float a4);

void run_on_host(host_kernel *kernel, const struct launch *launch, struct results *results);

#endif
