/* The surface formats that OpenCL's image formats map to.
 */
#include "sim/memory/image.h"

#include <math.h>

#include "sim/execute/rounding.h"
#include "sim/timing/timing.h"

enum { SELECT_ONE = 1, SELECT_RED = 4, ALPHA = 3, FLOAT_ONE = 0x3F800000 };

/* Formats whose codes follow each other in the order of enum channel_kind. */
#define FOUR_KINDS(code, fields, ...)                                \
    {(code), UNORM, {__VA_ARGS__}, fields, READ_FROM_GEN11},         \
        {(code) + 1, SNORM, {__VA_ARGS__}, fields, READ_FROM_GEN11}, \
        {(code) + 2, SINT, {__VA_ARGS__}, fields, TYPED_ALWAYS},     \
    {                                                                \
        (code) + 3, UINT, {__VA_ARGS__}, fields, TYPED_ALWAYS        \
    }

/* The last column is from the table in Mesa's isl_format.c. */
static const struct pixel_format formats[] = {
    {0x000, FLOAT, {32, 32, 32, 32}, "0123", TYPED_ALWAYS},
    {0x001, SINT, {32, 32, 32, 32}, "0123", TYPED_ALWAYS},
    {0x002, UINT, {32, 32, 32, 32}, "0123", TYPED_ALWAYS},
    FOUR_KINDS(0x080, "0123", 16, 16, 16, 16),
    {0x084, FLOAT, {16, 16, 16, 16}, "0123", TYPED_ALWAYS},
    {0x085, FLOAT, {32, 32}, "01--", TYPED_ALWAYS},
    {0x086, SINT, {32, 32}, "01--", TYPED_ALWAYS},
    {0x087, UINT, {32, 32}, "01--", TYPED_ALWAYS},
    {0x0C0, UNORM, {8, 8, 8, 8}, "2103", READ_FROM_XE_HPG},
    {0x0C1, SRGB, {8, 8, 8, 8}, "2103", TYPED_NEVER},
    {0x0C2, UNORM, {10, 10, 10, 2}, "0123", READ_FROM_XE_HPG},
    {0x0C7, UNORM, {8, 8, 8, 8}, "0123", READ_FROM_GEN11},
    {0x0C8, SRGB, {8, 8, 8, 8}, "0123", TYPED_NEVER},
    {0x0C9, SNORM, {8, 8, 8, 8}, "0123", READ_FROM_GEN11},
    {0x0CA, SINT, {8, 8, 8, 8}, "0123", TYPED_ALWAYS},
    {0x0CB, UINT, {8, 8, 8, 8}, "0123", TYPED_ALWAYS},
    FOUR_KINDS(0x0CC, "01--", 16, 16),
    {0x0D0, FLOAT, {16, 16}, "01--", TYPED_ALWAYS},
    {0x0D6, SINT, {32}, "0---", TYPED_ALWAYS},
    {0x0D7, UINT, {32}, "0---", TYPED_ALWAYS},
    {0x0D8, FLOAT, {32}, "0---", TYPED_ALWAYS},
    {0x0E3, FLOAT, {32}, "0000", TYPED_NEVER},
    {0x0E4, FLOAT, {32}, "000-", TYPED_NEVER},
    {0x0E5, FLOAT, {32}, "---0", TYPED_NEVER},
    {0x100, UNORM, {5, 6, 5}, "210-", READ_NEVER},
    FOUR_KINDS(0x106, "01--", 8, 8),
    FOUR_KINDS(0x10A, "0---", 16),
    {0x10E, FLOAT, {16}, "0---", TYPED_ALWAYS},
    {0x111, UNORM, {16}, "0000", TYPED_NEVER},
    {0x112, UNORM, {16}, "000-", TYPED_NEVER},
    {0x113, UNORM, {16}, "---0", TYPED_NEVER},
    {0x115, FLOAT, {16}, "0000", TYPED_NEVER},
    {0x116, FLOAT, {16}, "000-", TYPED_NEVER},
    {0x117, FLOAT, {16}, "---0", TYPED_NEVER},
    FOUR_KINDS(0x140, "0---", 8),
    {0x144, UNORM, {8}, "---0", READ_FROM_GEN11},
    {0x145, UNORM, {8}, "0000", TYPED_NEVER},
    {0x146, UNORM, {8}, "000-", TYPED_NEVER},
};

static uint32_t bits_before(const struct pixel_format *format, uint32_t field)
{
    uint32_t bits = 0;

    for (uint32_t i = 0; i < field; i++)
        bits += format->bits[i];
    return bits;
}

bool sim_open_image(const struct transfer *transfer, struct image *image)
{
    const struct surface *surface = &image->surface;

    if (!sim_find_surface(transfer, &image->surface))
        return false;
    image->format = NULL;
    for (uint32_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i].code == surface->format)
            image->format = &formats[i];
    }
    if (!image->format || !sim_knows_tiling(transfer->thread->sim->platform->family, surface) ||
        (surface->type > SURFACE_3D && surface->type != SURFACE_BUFFER)) {
        sim_fault(transfer->thread, "unknown",
                  "an image of surface type %u, format 0x%x and tile mode %u is not simulated",
                  surface->type, surface->format, surface->tiling);
        return false;
    }
    if (surface->sample_count > 1) {
        sim_fault(transfer->thread, "unknown", "an image of several samples is not simulated");
        return false;
    }
    sim_route_through_cache(transfer, surface->cache_state);
    image->port = transfer->port;
    image->first_column = image->first_row = 0;
    for (uint32_t field = 0; field < CHANNELS; field++)
        image->first_bits[field] = (uint8_t)bits_before(image->format, field);
    image->pixel_bytes = bits_before(image->format, CHANNELS) / 8;
    image->dimensions = surface->type == SURFACE_BUFFER ? 1 : surface->type + 1;
    return true;
}

static uint32_t level_size(const struct surface *surface, uint32_t axis, uint32_t level)
{
    return max_u32((uint32_t)(surface->size[axis] >> level), 1);
}

/* In pixels. From Xe-HPG on the surface states it in bytes. */
static uint32_t level_width_alignment(const struct thread *thread, const struct image *image)
{
    enum { OF_A_1D_IMAGE = 64 };
    const uint32_t code = image->surface.level_alignments[0];

    if (thread->sim->platform->family >= SIM_XE_HPG)
        return (16U << code) / image->pixel_bytes;
    return image->dimensions == 1 ? OF_A_1D_IMAGE : 2U << code;
}

/* The levels of a 1D image lie in a row. In any other, level 1 is below level 0, and the rest form
 * a column to its right. */
struct image sim_image_level(const struct thread *thread, const struct image *image, uint32_t level)
{
    const struct surface *surface = &image->surface;
    struct image chosen = *image;

    if (level >= surface->level_count) {
        chosen.surface.size[0] = 0;
        return chosen;
    }
    level += surface->first_level;
    for (uint32_t before = 0; before < level; before++) {
        if (image->dimensions == 1 || before == 1)
            chosen.first_column +=
                align_u32(level_size(surface, 0, before), level_width_alignment(thread, image));
        else
            chosen.first_row +=
                align_u32(level_size(surface, 1, before), 2U << surface->level_alignments[1]);
    }
    for (uint32_t axis = 0; level > 0 && axis < image->dimensions; axis++)
        chosen.surface.size[axis] = level_size(surface, axis, level);
    return chosen;
}

uint8_t *sim_find_pixel(struct thread *thread, const struct image *image, const int64_t *position)
{
    const struct surface *surface = &image->surface;
    const bool has_layers = surface->is_array || image->dimensions == 3;
    const uint64_t x = (uint64_t)position[0];
    const uint64_t y = image->dimensions > 1 ? (uint64_t)position[1] : 0;
    const uint64_t z = has_layers ? (uint64_t)position[min_u32(image->dimensions, 2)] : 0;
    /* The layers of a 1D array are a number of pixels apart, and all others a number of rows. */
    const uint64_t layer = z + surface->first_layer;
    const bool is_row = image->dimensions == 1;
    const uint64_t column = image->first_column + x + (is_row ? layer * surface->layer_rows : 0);

    if (x >= surface->size[0] || y >= surface->size[1] || z >= surface->size[2])
        return NULL;
    const uint64_t address =
        surface->address + sim_byte_offset(thread->sim->platform->family, image,
                                           column * image->pixel_bytes, image->first_row + y,
                                           is_row ? 0 : layer);

    if (thread->sim->estimator)
        sim_note_bytes(thread, address, image->pixel_bytes);
    return sim_require_memory(thread, address, image->pixel_bytes, "the pixel");
}

static uint32_t one_of(const struct pixel_format *format)
{
    return format->kind == SINT || format->kind == UINT ? 1 : FLOAT_ONE;
}

static enum channel_kind kind_of(const struct pixel_format *format, uint32_t channel)
{
    return format->kind == SRGB && channel == ALPHA ? UNORM : format->kind;
}

static uint32_t float_bits(double value)
{
    const union color color = {.values = {(float)value}};

    return color.bits[0];
}

static double fraction_of(uint32_t field, uint32_t bits)
{
    return (double)field / (double)low_mask(bits);
}

static double from_srgb(double value)
{
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static uint32_t expand(uint32_t field, uint32_t bits, enum channel_kind kind)
{
    switch (kind) {
    case UNORM: return float_bits(fraction_of(field, bits));
    case SRGB: return float_bits(from_srgb(fraction_of(field, bits)));
    case SNORM:
        return float_bits(fmax((double)sign_extend(field, bits) / (double)low_mask(bits - 1), -1));
    case SINT: return (uint32_t)sign_extend(field, bits);
    case FLOAT: return bits == 16 ? float_bits(sim_float_value(field, SIM_HF)) : field;
    default: return field;
    }
}

static uint32_t scale(double value, double lowest, double highest, double factor)
{
    return isnan(value) ? 0
                        : (uint32_t)(int64_t)nearbyint(fmin(fmax(value, lowest), highest) * factor);
}

static uint32_t narrow(uint32_t channel, uint32_t bits, enum channel_kind kind)
{
    const double value = sim_float_value(channel, SIM_F);
    const double unsigned_max = (double)low_mask(bits);
    const double signed_max = (double)low_mask(bits - 1);

    switch (kind) {
    case UNORM: return scale(value, 0, 1, unsigned_max);
    case SRGB:
        return scale(value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055, 0, 1,
                     unsigned_max);
    case SNORM: return scale(value, -1, 1, signed_max);
    case SINT: return scale((int32_t)channel, -signed_max - 1, signed_max, 1);
    case UINT: return scale(channel, 0, unsigned_max, 1);
    default: return bits == 16 ? (uint32_t)sim_round_float(value, SIM_HF, ROUND_EVEN) : channel;
    }
}

union color sim_unpack_pixel(const struct image *image, uint8_t *pixel)
{
    const struct pixel_format *format = image->format;
    uint32_t dwords[CHANNELS] = {0};
    union color color = {.bits = {[ALPHA] = one_of(format)}};

    if (pixel)
        sim_port_load(image->port, pixel, image->pixel_bytes, (uint8_t *)dwords);
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        if (format->fields[channel] == '-')
            continue;
        const uint32_t field = (uint32_t)(format->fields[channel] - '0');
        const uint32_t first = image->first_bits[field];
        const uint32_t bits = format->bits[field];

        color.bits[channel] =
            expand(bit_field(dwords[first / 32], first % 32 + bits - 1, first % 32), bits,
                   kind_of(format, channel));
    }
    return color;
}

void sim_pack_pixel(const struct image *image, const union color *color, uint32_t channel_mask,
                    uint8_t *pixel)
{
    const struct pixel_format *format = image->format;
    uint32_t dwords[CHANNELS] = {0};

    if (channel_mask != low_mask(CHANNELS))
        sim_load_for_merging(image->port, pixel, image->pixel_bytes, (uint8_t *)dwords);
    /* Red comes last, so it wins where channels share a field. */
    for (uint32_t channel = CHANNELS; channel-- > 0;) {
        const uint32_t select = image->surface.channel_selects[channel];

        if (!(channel_mask >> channel & 1) || select < SELECT_RED ||
            format->fields[select - SELECT_RED] == '-')
            continue;
        const uint32_t field = (uint32_t)(format->fields[select - SELECT_RED] - '0');
        const uint32_t first = image->first_bits[field];
        const uint32_t mask = (uint32_t)low_mask(format->bits[field]) << first % 32;
        const uint32_t value =
            narrow(color->bits[channel], format->bits[field], kind_of(format, channel));

        dwords[first / 32] = (dwords[first / 32] & ~mask) | (value << first % 32 & mask);
    }
    sim_port_store(image->port, pixel, image->pixel_bytes, (uint8_t *)dwords);
}

union color sim_select_channels(const struct image *image, const union color *color)
{
    union color selected;

    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        const uint32_t select = image->surface.channel_selects[channel];

        selected.bits[channel] = select >= SELECT_RED   ? color->bits[select - SELECT_RED]
                                 : select == SELECT_ONE ? one_of(image->format)
                                                        : 0;
    }
    return selected;
}
