/* Where a byte of a surface lies. Level Zero's images are tiled whatever the driver is told. */
#include <string.h>

#include "sim/memory/image.h"

enum { AXES = 3, PIXEL_SIZES = 5 };

/* The axis that gives each bit of an offset in a tile, from the lowest; x counts bytes. Tile64 has
 * one for each size of pixel, from 1 byte to 16. */
static const char tile_y[] = "xxxxyyyyyxxx", tile_4[] = "xxxxyyxxyxyy";
static const char *const flat_64[PIXEL_SIZES] = {"xxxxyyxxyxyyxyyy", "xxxxyyxxyxyyxxyy",
                                                 "xxxxyyxxyxyyxxyy", "xxxxyyxxyxyyxxxy",
                                                 "xxxxyyxxyxyyxxxy"};
static const char *const deep_64[PIXEL_SIZES] = {"xxxxyyxzyzyyxzzz", "xxxxyyxzyzxyyzzz",
                                                 "xxxxyyxzyzxyxyzz", "xxxxyyxzyzxxxyzz",
                                                 "xxxxyyxzyzxxxyzz"};
static const char *const deep_64_xe2[PIXEL_SIZES] = {"xxxxyyxxzzyyyzzz", "xxxxyyxxzzyyyzzz",
                                                     "xxxxyyxxzzyyxyzz", "xxxxyyxxzzyxxyzz",
                                                     "xxxxyyxxzzyxxyzz"};

static const char *swizzle_of(enum sim_family family, const struct image *image)
{
    const uint32_t size = lowest_bit(image->pixel_bytes);

    if (image->surface.tiling == TILE_Y)
        return family >= SIM_XE_HPG ? tile_4 : tile_y;
    if (image->dimensions < 3)
        return flat_64[size];
    return family >= SIM_XE2 ? deep_64_xe2[size] : deep_64[size];
}

/* Tile64 packs the small levels into one tile, which is not simulated. */
bool sim_knows_tiling(enum sim_family family, const struct surface *surface)
{
    if (surface->tiling == TILE_64)
        return family >= SIM_XE_HPG && surface->first_level + surface->level_count == 1;
    return surface->tiling != TILE_X;
}

uint64_t sim_byte_offset(enum sim_family family, const struct image *image, uint64_t x_bytes,
                         uint64_t y, uint64_t z)
{
    const struct surface *surface = &image->surface;

    if (surface->tiling == UNTILED)
        return (z * surface->layer_rows + y) * surface->pitch + x_bytes;
    const char *swizzle = swizzle_of(family, image);
    const uint32_t tile_bits = (uint32_t)strlen(swizzle);
    uint32_t bits[AXES] = {0};
    uint64_t within = 0;

    for (uint32_t i = 0; i < tile_bits; i++)
        bits[swizzle[i] - 'x']++;
    uint64_t rest[AXES] = {x_bytes, (z >> bits[2]) * surface->layer_rows + y, z};

    for (uint32_t i = 0; i < tile_bits; i++) {
        within |= (rest[swizzle[i] - 'x'] & 1) << i;
        rest[swizzle[i] - 'x'] >>= 1;
    }
    return (rest[1] * (surface->pitch >> bits[0]) + rest[0]) << tile_bits | within;
}
