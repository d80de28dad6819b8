/* Data port messages that address images: typed reads, writes and atomics, and media blocks. Pixels
 * outside the image read as zero and are not written. */
#include "sim/memory/image.h"

/* Those that the message leaves out are 0. */
static int32_t coordinate(const struct transfer *transfer, uint32_t index, uint32_t lane)
{
    const uint32_t block_bytes = align_u32(transfer->message->lanes * 4U, transfer->grf_bytes);
    const uint32_t at = transfer->addresses + index * block_bytes + lane * 4;

    return at < transfer->data ? (int32_t)sim_read_payload(transfer, at, 4, "a coordinate") : 0;
}

static uint8_t *find_lane_pixel(const struct transfer *transfer, const struct image *image,
                                uint32_t lane)
{
    enum { LEVEL = 3 };
    const struct image level =
        sim_image_level(transfer->thread, image, (uint32_t)coordinate(transfer, LEVEL, lane));
    int64_t position[LEVEL] = {0};

    for (uint32_t i = 0; i < min_u32(image->dimensions + image->surface.is_array, LEVEL); i++)
        position[i] = coordinate(transfer, i, lane);
    return sim_find_pixel(transfer->thread, &level, position);
}

static void read_pixel(const struct transfer *transfer, const struct image *image, uint32_t lane,
                       uint8_t *pixel)
{
    const union color stored = sim_unpack_pixel(image, pixel);
    const union color color = sim_select_channels(image, &stored);
    uint32_t at = lane * 4;

    for_each_bit (channel, transfer->message->channel_mask) {
        sim_write_result(transfer, at, 4, color.bits[channel], 0);
        at += transfer->message->component_grfs * transfer->grf_bytes;
    }
}

static void write_pixel(const struct transfer *transfer, const struct image *image, uint32_t lane,
                        uint8_t *pixel)
{
    union color color = {{0}};
    uint32_t at = transfer->data + lane * 4;

    for_each_bit (channel, transfer->message->channel_mask) {
        /* Programs may leave undefined the channels that the image lacks. */
        if (image->format->fields[channel] != '-')
            sim_read_payload(transfer, at, 4, "the color");
        color.bits[channel] = load_u32(transfer->thread->registers + sim_payload_at(transfer, at));
        at += transfer->message->component_grfs * transfer->grf_bytes;
    }
    sim_pack_pixel(image, &color, transfer->message->channel_mask, pixel);
}

static bool has_atomics(const struct pixel_format *format, enum sim_family family)
{
    const bool is_integer = format->kind == SINT || format->kind == UINT;

    if (format->bits[1] || format->typed != TYPED_ALWAYS || format->bits[0] < 16)
        return false;
    return family >= SIM_GEN12LP || (is_integer && format->bits[0] == 32);
}

static bool is_supported(const struct pixel_format *format, enum sim_message_kind kind,
                         enum sim_family family)
{
    if (kind == SIM_MSG_ATOMIC)
        return has_atomics(format, family);
    if (kind == SIM_MSG_STORE)
        return format->typed != TYPED_NEVER;
    return format->typed == TYPED_ALWAYS ||
           (format->typed == READ_FROM_GEN11 && family >= SIM_GEN11) ||
           (format->typed == READ_FROM_XE_HPG && family >= SIM_XE_HPG);
}

static void check_format(const struct transfer *transfer, const struct pixel_format *format)
{
    static const char *const names[] = {
        [SIM_MSG_LOAD] = "reads", [SIM_MSG_STORE] = "writes", [SIM_MSG_ATOMIC] = "atomics"};
    const struct sim_platform *platform = transfer->thread->sim->platform;

    if (!is_supported(format, transfer->message->kind, platform->family))
        sim_report(transfer->thread, "format", "%s has no typed %s of surface format 0x%x",
                   platform->name, names[transfer->message->kind], format->code);
}

void sim_access_image(const struct transfer *transfer)
{
    const enum sim_message_kind kind = transfer->message->kind;
    struct sim_counts *counts = &transfer->thread->sim->counts;
    struct image image;

    if (!sim_open_image(transfer, &image))
        return;
    if (kind == SIM_MSG_ATOMIC && transfer->message->memory_bytes != image.pixel_bytes) {
        sim_fault(transfer->thread, "unknown", "the atomic's size is not that of a pixel");
        return;
    }
    check_format(transfer, image.format);
    for_each_bit (lane, transfer->lanes) {
        uint8_t *pixel = find_lane_pixel(transfer, &image, lane);

        if (kind == SIM_MSG_LOAD)
            read_pixel(transfer, &image, lane, pixel);
        else if (kind == SIM_MSG_ATOMIC)
            sim_apply_atomic(transfer, lane, pixel);
        else if (pixel)
            write_pixel(transfer, &image, lane, pixel);
        *(kind == SIM_MSG_LOAD ? &counts->bytes_read : &counts->bytes_written) += image.pixel_bytes;
    }
}

static int64_t clamp(int64_t value, uint64_t count)
{
    return value < 0 ? 0 : value < (int64_t)count ? value : (int64_t)count - 1;
}

/* Reads past an edge repeat the pixels on it. `at` is the byte's offset in the data. */
static void move_byte(const struct transfer *transfer, const struct image *image, int64_t x,
                      int64_t y, uint32_t at)
{
    const bool is_read = transfer->message->kind == SIM_MSG_LOAD;
    const int64_t within = x & (image->pixel_bytes - 1);
    const int64_t column = (x - within) / image->pixel_bytes;
    const int64_t position[3] = {is_read ? clamp(column, image->surface.size[0]) : column,
                                 is_read ? clamp(y, image->surface.size[1]) : y};
    uint8_t *pixel = sim_find_pixel(transfer->thread, image, position);
    uint8_t byte;

    if (pixel && is_read) {
        sim_port_load(image->port, pixel + within, 1, &byte);
        sim_write_result(transfer, at, 1, byte, 0);
    } else if (pixel) {
        byte = (uint8_t)sim_read_payload(transfer, transfer->grf_bytes + at, 1, "the data");
        sim_port_store(image->port, pixel + within, 1, &byte);
    }
}

/* The header has the corner, in bytes and rows, and then both sizes less one. */
void sim_access_rectangle(const struct transfer *transfer)
{
    struct sim_counts *counts = &transfer->thread->sim->counts;
    const bool is_lsc = transfer->message->is_lsc;
    const uint32_t at = is_lsc ? 20 : 0, height_bit = is_lsc ? 8 : 16;
    const int64_t left = (int32_t)sim_read_payload(transfer, at, 4, "the header");
    const int64_t top = (int32_t)sim_read_payload(transfer, at + 4, 4, "the header");
    const uint32_t sizes =
        (uint32_t)sim_read_payload(transfer, at + 8, is_lsc ? 2 : 4, "the header");
    const uint32_t width = bit_field(sizes, 5, 0) + 1;
    const uint32_t height = bit_field(sizes, height_bit + 5, height_bit) + 1;
    const uint32_t row_bytes = max_u32(next_power_of_two(width), 4);
    struct image image;

    if (!sim_open_image(transfer, &image))
        return;
    image = sim_image_level(transfer->thread, &image, 0);
    /* HDC takes the surface's width for dwords, and the driver sets it so for media blocks. */
    if (!is_lsc && image.pixel_bytes < 4)
        image.surface.size[0] =
            min_u32((uint32_t)image.surface.size[0] * 4, image.surface.pitch) / image.pixel_bytes;
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++)
            move_byte(transfer, &image, left + x, top + y, y * row_bytes + x);
    }
    *(transfer->message->kind == SIM_MSG_LOAD ? &counts->bytes_read : &counts->bytes_written) +=
        (uint64_t)width * height;
}
