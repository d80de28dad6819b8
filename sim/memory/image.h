/* Images: where their pixels are, and how formats convert to and from four dwords. */
#ifndef SIM_IMAGE_H
#define SIM_IMAGE_H

#include "sim/memory/memory.h"

enum { CHANNELS = 4 };

enum channel_kind { UNORM, SNORM, SINT, UINT, FLOAT, SRGB };

/* What the data port's typed messages can do with a format. The sampler reads them all. */
enum typed_support {
    TYPED_ALWAYS,
    READ_FROM_GEN11, /* these three are always written */
    READ_FROM_XE_HPG,
    READ_NEVER,
    TYPED_NEVER,
};

struct pixel_format {
    uint16_t code;
    enum channel_kind kind;
    uint8_t bits[CHANNELS]; /* of each field in memory, lowest first */
    /* For red, green, blue and alpha: the digit of its field, or '-' if it has none. */
    char fields[CHANNELS + 1];
    enum typed_support typed;
};

struct image {
    struct surface surface;
    uint32_t first_column, first_row; /* of the level, in pixels */
    struct cache_port *port;
    const struct pixel_format *format;
    uint8_t first_bits[CHANNELS]; /* of each field */
    uint32_t pixel_bytes;
    uint32_t dimensions; /* without the array's */
};

/* Floats, or integers for an integer format. */
union color {
    uint32_t bits[CHANNELS];
    float values[CHANNELS];
};

bool sim_knows_tiling(enum sim_family family, const struct surface *surface);
uint64_t sim_byte_offset(enum sim_family family, const struct image *image, uint64_t x_bytes,
                         uint64_t y, uint64_t z);

/* Faults for a surface that cannot be simulated. */
bool sim_open_image(const struct transfer *transfer, struct image *image);
/* One mipmap level, counted from the surface's first. A level that it lacks has no pixels. */
struct image sim_image_level(const struct thread *thread, const struct image *image,
                             uint32_t level);
/* The layer of an array follows the other coordinates. Returns null outside the image. */
uint8_t *sim_find_pixel(struct thread *thread, const struct image *image, const int64_t *position);

/* A null pixel gives zeros, with 1 for an alpha that the format lacks. */
union color sim_unpack_pixel(const struct image *image, uint8_t *pixel);
void sim_pack_pixel(const struct image *image, const union color *color, uint32_t channel_mask,
                    uint8_t *pixel);
/* Applies the surface's channel selects to a color that was read. */
union color sim_select_channels(const struct image *image, const union color *color);

#endif
