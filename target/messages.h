/* Memory and image messages, described alike for every family. emit_gen/isa/message.h has their
 * payloads. */
#ifndef TARGET_MESSAGES_H
#define TARGET_MESSAGES_H

#include <stdbool.h>
#include <stdint.h>

enum gen_access {
    GEN_LOAD,
    GEN_STORE,
    GEN_ATOMIC,
    GEN_IMAGE_SAMPLE,           /* float coordinates, level 0 */
    GEN_IMAGE_FETCH,            /* integer coordinates, through the sampler, level 0 */
    GEN_IMAGE_SAMPLE_LEVEL,     /* the level, then the coordinates */
    GEN_IMAGE_SAMPLE_GRADIENTS, /* two gradients after each coordinate, and then any layer */
    GEN_IMAGE_FETCH_LEVEL,      /* u, v, the level, r */
    GEN_IMAGE_FETCH_CONTROL,    /* gives the 64 bits that say where a pixel's samples lie */
    GEN_IMAGE_FETCH_SAMPLE,     /* the sample, those bits, then the coordinates */
    GEN_IMAGE_LOAD, /* typed: for images that are also written (M11). A level follows r */
    GEN_IMAGE_STORE,
};

enum gen_space {
    GEN_SPACE_A64,
    GEN_SPACE_TABLE,    /* binding table entry `surface` */
    GEN_SPACE_BINDLESS, /* the caller puts the surface's offset in a0.2:ud */
    GEN_SPACE_SLM,
    /* The thread's scratch. HDC: offsets include its base, r0.5 & ~0x3ff. LSC: they count from 0,
     * after gen_emit_scratch_setup(). */
    GEN_SPACE_SCRATCH,
    GEN_SPACE_A32, /* global memory, from the general state base; HDC only */
};

enum gen_atomic {
    GEN_ATOMIC_INCREMENT,
    GEN_ATOMIC_DECREMENT,
    GEN_ATOMIC_EXCHANGE,
    GEN_ATOMIC_ADD,
    GEN_ATOMIC_SUBTRACT,
    GEN_ATOMIC_SMIN,
    GEN_ATOMIC_SMAX,
    GEN_ATOMIC_UMIN,
    GEN_ATOMIC_UMAX,
    GEN_ATOMIC_COMPARE_EXCHANGE,
    GEN_ATOMIC_AND,
    GEN_ATOMIC_OR,
    GEN_ATOMIC_XOR,
    GEN_ATOMIC_FADD,
    GEN_ATOMIC_FMIN,
    GEN_ATOMIC_FMAX,
};

struct gen_message {
    enum gen_access access;
    enum gen_space space;
    enum gen_atomic atomic;
    uint8_t lanes;         /* 1 for a uniform address; ignored for a block */
    uint8_t element_bytes; /* 1, 2, 4 or 8. Addresses are aligned to it, unless `is_unaligned` */
    uint8_t components;    /* 1 to 4, and only 1 below 4 bytes; for images, the coordinates */
    uint8_t channels;      /* of an image: how many of r, g, b and a */
    uint8_t surface, sampler;
    uint8_t row_bytes, rows; /* of a media block */
    uint8_t caching;         /* what the program asks for, as enum target_caching numbers it */
    bool is_block;
    bool is_2d;                  /* a block whose data takes `components` registers */
    bool transforms, transposes; /* of a 2D load */
    bool is_prefetch;            /* a load that returns nothing */
    bool is_unaligned;           /* one element of 2 or 4 bytes */
    bool wants_result;           /* of an atomic */
    bool is_awaited;             /* nothing may overtake it, in whatever unit */
    bool is_uncached;            /* volatile: go past L1, which is not coherent */
    bool has_sampler_pointer;    /* in a header, in place of `sampler` */
    bool is_serialised;          /* fused EUs send it one after the other */
    int32_t offset;              /* added to each address; see gen_message_takes_offset */
    int32_t offsets_2d[2];       /* added to x and y; see gen_2d_takes_offset */
};

#endif
