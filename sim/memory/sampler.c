/* The sampler, for images of one level. It filters exactly; hardware keeps 8 bits of weight. */
#include <math.h>

#include "sim/execute/rounding.h"
#include "sim/memory/image.h"

enum operation { SAMPLE = 0, SAMPLE_L = 2, LD = 7, RESINFO = 10, SAMPLE_LZ = 24, LD_LZ = 26 };
enum address_mode { WRAP, MIRROR, CLAMP, CLAMP_TO_BORDER = 4 };
enum { SAMPLER_STATE_BYTES = 16, HEADER_CONTROL_AT = 8, HEADER_STATE_AT = 12, ALL_CHANNELS = 0xF };

struct sampler {
    bool is_linear, is_normalized;
    enum address_mode modes[3];
};

/* The two pixels along one axis that a sample lies between, and the weight of the second. */
struct neighbours {
    int64_t index[2];
    double weight;
};

static bool read_sampler(const struct transfer *transfer, struct sampler *sampler)
{
    struct thread *thread = transfer->thread;
    const struct sim_dispatch *dispatch = &thread->sim->dispatch;
    uint64_t table = dispatch->sampler_table;

    if (transfer->message->has_header) {
        const uint32_t pointer =
            (uint32_t)sim_read_payload(transfer, HEADER_STATE_AT, 4, "the header");

        table = (pointer & 1 ? dispatch->bindless_sampler_base : dispatch->dynamic_base) +
                (pointer & ~(SAMPLER_STATE_BYTES - 1U));
    }
    const uint8_t *state = sim_require_memory(
        thread, table + (uint64_t)transfer->message->sampler.index * SAMPLER_STATE_BYTES,
        SAMPLER_STATE_BYTES, "the sampler state");

    if (!state)
        return false;
    const uint32_t addressing = load_u32(state + 12);

    sampler->is_linear = bit_field(load_u32(state), 19, 17) != 0;
    sampler->is_normalized = !bit_field(addressing, 10, 10);
    for (uint32_t axis = 0; axis < 3; axis++) {
        sampler->modes[axis] = bit_field(addressing, 8 - 3 * axis, 6 - 3 * axis);
        if (sampler->modes[axis] > CLAMP && sampler->modes[axis] != CLAMP_TO_BORDER) {
            sim_fault(thread, "unknown", "address mode %u is not simulated", sampler->modes[axis]);
            return false;
        }
    }
    return true;
}

/* Parameters that the message leaves out are 0. */
static uint32_t parameter(const struct transfer *transfer, uint32_t index, uint32_t lane)
{
    const uint32_t size = transfer->message->sampler.half_parameters ? 2 : 4;
    const uint32_t block_bytes = align_u32(transfer->message->lanes * size, transfer->grf_bytes);

    return (uint32_t)sim_read_payload(
        transfer, transfer->addresses + index * block_bytes + lane * size, size, "a coordinate");
}

static int64_t wrap(int64_t index, int64_t size, enum address_mode mode)
{
    const int64_t period = mode == MIRROR ? 2 * size : size;
    const int64_t phase = (index % period + period) % period;

    switch (mode) {
    case WRAP: return phase;
    case MIRROR: return phase < size ? phase : period - 1 - phase;
    case CLAMP: return index < 0 ? 0 : index < size ? index : size - 1;
    default: return index;
    }
}

static double bounded(double coordinate)
{
    return isnan(coordinate) ? 0 : fmin(fmax(coordinate, -0x1p40), 0x1p40);
}

static struct neighbours find_neighbours(const struct sampler *sampler, uint32_t axis,
                                         double coordinate, int64_t size)
{
    const double scaled = sampler->is_normalized ? (float)(coordinate * (double)size) : coordinate;
    const double position = bounded(scaled) - (sampler->is_linear ? 0.5 : 0);
    const int64_t first = (int64_t)floor(position);

    return (struct neighbours){
        .index = {wrap(first, size, sampler->modes[axis]),
                  wrap(first + 1, size, sampler->modes[axis])},
        .weight = position - (double)first,
    };
}

/* OpenCL's border is what the format makes of a pixel of zeros. */
static union color fetch(struct thread *thread, const struct image *image, const int64_t *position)
{
    thread->sim->counts.bytes_read += image->pixel_bytes;
    return sim_unpack_pixel(image, sim_find_pixel(thread, image, position));
}

static union color blend(struct thread *thread, const struct image *image,
                         const struct neighbours *axes, int64_t *position)
{
    double sums[CHANNELS] = {0};
    union color color;

    for (uint32_t corner = 0; corner < 1U << image->dimensions; corner++) {
        double weight = 1;

        for (uint32_t axis = 0; axis < image->dimensions; axis++) {
            position[axis] = axes[axis].index[corner >> axis & 1];
            weight *= corner >> axis & 1 ? axes[axis].weight : 1 - axes[axis].weight;
        }
        color = fetch(thread, image, position);
        for (uint32_t channel = 0; weight != 0 && channel < CHANNELS; channel++)
            sums[channel] += weight * color.values[channel];
    }
    for (uint32_t channel = 0; channel < CHANNELS; channel++)
        color.values[channel] = (float)sums[channel];
    return color;
}

static union color sample(const struct transfer *transfer, const struct image *image,
                          const struct sampler *sampler, uint32_t lane)
{
    const uint32_t first = transfer->message->sampler.operation == SAMPLE_L ? 1 : 0;
    const enum sim_type type = transfer->message->sampler.half_parameters ? SIM_HF : SIM_F;
    const bool is_integer = image->format->kind == SINT || image->format->kind == UINT;
    struct neighbours axes[3];
    int64_t position[4] = {0};

    for (uint32_t axis = 0; axis < image->dimensions; axis++) {
        const double coordinate = sim_float_value(parameter(transfer, first + axis, lane), type);

        axes[axis] = find_neighbours(sampler, axis, coordinate, (int64_t)image->surface.size[axis]);
        position[axis] = axes[axis].index[0];
    }
    if (image->surface.is_array) {
        const double layer =
            sim_float_value(parameter(transfer, first + image->dimensions, lane), type);

        position[image->dimensions] =
            wrap((int64_t)nearbyint(bounded(layer)), (int64_t)image->surface.size[2], CLAMP);
    }
    return sampler->is_linear && !is_integer ? blend(transfer->thread, image, axes, position)
                                             : fetch(transfer->thread, image, position);
}

static union color load(const struct transfer *transfer, const struct image *image, uint32_t lane)
{
    const bool has_level =
        transfer->message->sampler.operation == LD; /* after the second coordinate */
    const uint32_t bits = transfer->message->sampler.half_parameters ? 16 : 32;
    int64_t position[3] = {0};

    for (uint32_t axis = 0; axis < min_u32(image->dimensions + image->surface.is_array, 3); axis++)
        position[axis] =
            sign_extend(parameter(transfer, axis + (has_level && axis == 2), lane), bits);
    return fetch(transfer->thread, image, position);
}

static union color describe(const struct image *image)
{
    union color sizes = {.bits = {[3] = 1}}; /* the last is the number of levels */

    for (uint32_t axis = 0; axis < image->dimensions; axis++)
        sizes.bits[axis] = (uint32_t)image->surface.size[axis];
    if (image->surface.is_array)
        sizes.bits[image->dimensions] = (uint32_t)image->surface.size[2];
    return sizes;
}

static void return_color(const struct transfer *transfer, const union color *color,
                         uint32_t channels, uint32_t lane, bool is_float)
{
    const uint32_t size = transfer->message->sampler.half_result ? 2 : 4;
    uint32_t at = lane * size;

    for_each_bit (channel, channels) {
        sim_write_result(transfer, at, size,
                         size == 2 && is_float
                             ? sim_round_float(color->values[channel], SIM_HF, ROUND_EVEN)
                             : color->bits[channel],
                         0);
        at += align_u32(transfer->message->lanes * size, transfer->grf_bytes);
    }
}

void sim_sample(const struct transfer *transfer)
{
    const struct sim_message *message = transfer->message;
    const enum operation operation = message->sampler.operation;
    const bool is_load = operation == LD || operation == LD_LZ;
    const bool is_sample = operation == SAMPLE || operation == SAMPLE_L || operation == SAMPLE_LZ;
    const uint32_t control =
        message->has_header
            ? (uint32_t)sim_read_payload(transfer, HEADER_CONTROL_AT, 4, "the header")
            : 0;
    const uint32_t channels = ALL_CHANNELS & ~bit_field(control, 15, 12);
    struct sampler sampler = {0};
    struct image image;
    union color colors[SIM_MAX_LANES];

    if (!(is_load || is_sample || operation == RESINFO) || bit_field(control, 11, 0)) {
        sim_fault(transfer->thread, "unknown",
                  "sampler operation %u with controls 0x%x is not simulated", operation, control);
        return;
    }
    if (!sim_open_image(transfer, &image) || (is_sample && !read_sampler(transfer, &sampler)))
        return;
    const bool is_float =
        operation != RESINFO && image.format->kind != SINT && image.format->kind != UINT;

    for_each_bit (lane, transfer->lanes) {
        const union color color = is_sample ? sample(transfer, &image, &sampler, lane)
                                  : is_load ? load(transfer, &image, lane)
                                            : describe(&image);

        colors[lane] = operation == RESINFO ? color : sim_select_channels(&image, &color);
    }
    for_each_bit (lane, transfer->lanes)
        return_color(transfer, &colors[lane], channels, lane, is_float);
}
