/* Descriptors for the data cache of Gen9 to Gen12LP (HDC), and for the sampler. `iga64 -Xdsd`
 * decodes them field by field. */
#include "emit_gen/isa/descriptors.h"

enum dc0_type {
    DC0_BLOCK_READ = 0,
    DC0_DWORD_ALIGNED_BLOCK_READ = 1,
    DC0_BYTE_READ = 4,
    DC0_BLOCK_WRITE = 8,
    DC0_BYTE_WRITE = 12
};

enum dc1_type {
    DC1_UNTYPED_READ = 0x01,
    DC1_ATOMIC = 0x02,
    DC1_WORD_ATOMIC = 0x03,
    DC1_MEDIA_READ = 0x04,
    DC1_TYPED_READ = 0x05,
    DC1_UNTYPED_WRITE = 0x09,
    DC1_MEDIA_WRITE = 0x0a,
    DC1_TYPED_WRITE = 0x0d,
    DC1_A64_READ = 0x10,
    DC1_A64_UNTYPED_READ = 0x11,
    DC1_A64_ATOMIC = 0x12,
    DC1_A64_WORD_ATOMIC = 0x13,
    DC1_A64_BLOCK_READ = 0x14,
    DC1_A64_BLOCK_WRITE = 0x15,
    DC1_A64_UNTYPED_WRITE = 0x19,
    DC1_A64_WRITE = 0x1a,
    DC1_FLOAT_ATOMIC = 0x1b,
    DC1_A64_FLOAT_ATOMIC = 0x1d,
};

static const uint8_t sampler_types[] = {
    [GEN_IMAGE_SAMPLE_LEVEL] = 0x02,  [GEN_IMAGE_SAMPLE_GRADIENTS] = 0x04,
    [GEN_IMAGE_FETCH_LEVEL] = 0x07,   [GEN_IMAGE_SAMPLE] = 0x18,
    [GEN_IMAGE_FETCH] = 0x1a,         [GEN_IMAGE_FETCH_SAMPLE] = 0x1c,
    [GEN_IMAGE_FETCH_CONTROL] = 0x1d,
};

static uint32_t surface_index(const struct gen_message *message)
{
    switch (message->space) {
    case GEN_SPACE_TABLE: return message->surface;
    case GEN_SPACE_BINDLESS: return SURFACE_BINDLESS;
    case GEN_SPACE_SLM: return SURFACE_SLM;
    default: return SURFACE_STATELESS;
    }
}

static void set(struct gen_message_layout *layout, enum gen_shared_function function, uint32_t type,
                uint32_t controls)
{
    layout->function = function;
    layout->send.descriptor |= type << 14 | controls << 8;
}

static void describe_atomic(const struct gen_message *message, struct gen_message_layout *layout)
{
    static const uint8_t operations[] = {
        [GEN_ATOMIC_AND] = 1,
        [GEN_ATOMIC_OR] = 2,
        [GEN_ATOMIC_XOR] = 3,
        [GEN_ATOMIC_EXCHANGE] = 4,
        [GEN_ATOMIC_INCREMENT] = 5,
        [GEN_ATOMIC_DECREMENT] = 6,
        [GEN_ATOMIC_ADD] = 7,
        [GEN_ATOMIC_SUBTRACT] = 8,
        [GEN_ATOMIC_SMAX] = 10,
        [GEN_ATOMIC_SMIN] = 11,
        [GEN_ATOMIC_UMAX] = 12,
        [GEN_ATOMIC_UMIN] = 13,
        [GEN_ATOMIC_COMPARE_EXCHANGE] = 14,
        [GEN_ATOMIC_FMAX] = 1,
        [GEN_ATOMIC_FMIN] = 2,
    };
    const uint32_t controls = operations[message->atomic] | (uint32_t)message->wants_result << 5;
    const bool is_float = gen_is_float_atomic(message), is_word = message->element_bytes == 2;

    if (message->space == GEN_SPACE_A64)
        set(layout, GEN_SFID_DC1,
            is_float  ? DC1_A64_FLOAT_ATOMIC
            : is_word ? DC1_A64_WORD_ATOMIC
                      : DC1_A64_ATOMIC,
            controls | (uint32_t)(message->element_bytes == 8) << 4);
    else
        set(layout, GEN_SFID_DC1,
            is_float  ? DC1_FLOAT_ATOMIC
            : is_word ? DC1_WORD_ATOMIC
                      : DC1_ATOMIC,
            controls | (uint32_t)(message->lanes <= 8) << 4);
}

static void describe_block(const struct gen_message *message, struct gen_message_layout *layout)
{
    const uint32_t size = message->components == 4 ? 0 : lowest_bit(message->components) - 1;
    const uint32_t dword_aligned = 1 << 3;

    if (message->space == GEN_SPACE_SLM)
        set(layout, GEN_SFID_DC0, DC0_BLOCK_READ, size);
    else if (message->space != GEN_SPACE_A64)
        set(layout, GEN_SFID_DC0,
            message->access == GEN_LOAD ? DC0_DWORD_ALIGNED_BLOCK_READ : DC0_BLOCK_WRITE, size);
    else if (message->access == GEN_LOAD)
        set(layout, GEN_SFID_DC1, DC1_A64_BLOCK_READ, size | dword_aligned);
    else
        set(layout, GEN_SFID_DC1, DC1_A64_BLOCK_WRITE, size);
}

static void describe_scattered(const struct gen_message *message, struct gen_message_layout *layout)
{
    const bool is_load = message->access == GEN_LOAD, is_a64 = message->space == GEN_SPACE_A64;
    const bool has_bytes = message->element_bytes < 4 || message->is_unaligned;
    const uint32_t has_16_lanes = message->lanes > 8;
    const uint32_t count = lowest_bit(has_bytes ? message->element_bytes : message->components);
    const uint32_t untyped = (0xfU << message->components & 0xf) | (2 - has_16_lanes) << 4;

    if (is_a64 && message->components == 3)
        set(layout, GEN_SFID_DC1, is_load ? DC1_A64_UNTYPED_READ : DC1_A64_UNTYPED_WRITE, untyped);
    else if (is_a64)
        set(layout, GEN_SFID_DC1, is_load ? DC1_A64_READ : DC1_A64_WRITE,
            (uint32_t)!has_bytes | count << 2 | has_16_lanes << 4);
    else if (has_bytes)
        set(layout, GEN_SFID_DC0, is_load ? DC0_BYTE_READ : DC0_BYTE_WRITE,
            has_16_lanes | count << 2);
    else
        set(layout, GEN_SFID_DC1, is_load ? DC1_UNTYPED_READ : DC1_UNTYPED_WRITE, untyped);
}

void gen_describe_hdc(const struct gen_message *message, struct gen_message_layout *layout)
{
    const uint32_t first_eight_lanes = 1 << 4;

    layout->send.descriptor = surface_index(message);
    if (gen_is_image_row(message))
        set(layout, GEN_SFID_DC1,
            message->access == GEN_IMAGE_LOAD ? DC1_MEDIA_READ : DC1_MEDIA_WRITE, 0);
    else if (message->access >= GEN_IMAGE_LOAD)
        set(layout, GEN_SFID_DC1,
            message->access == GEN_IMAGE_LOAD ? DC1_TYPED_READ : DC1_TYPED_WRITE,
            first_eight_lanes | (0xfU << message->channels & 0xf));
    else if (message->access == GEN_ATOMIC)
        describe_atomic(message, layout);
    else if (message->is_block)
        describe_block(message, layout);
    else
        describe_scattered(message, layout);
}

void gen_describe_sampler(const struct target_family *family, const struct gen_message *message,
                          struct gen_message_layout *layout)
{
    const uint32_t type = sampler_types[message->access];
    const uint32_t width = message->lanes > family->min_simd ? 2 : 1;

    layout->function = GEN_SFID_SAMPLER;
    layout->send.descriptor = surface_index(message) | (uint32_t)message->sampler << 8 |
                              type << 12 | width << 17 |
                              (uint32_t)gen_has_word_parameters(family, message) << 29;
}

bool gen_is_fetch(const struct gen_inst *sampler_send)
{
    const uint32_t type = sampler_send->send.descriptor >> 12 & 31;

    return type == sampler_types[GEN_IMAGE_FETCH] || type == sampler_types[GEN_IMAGE_FETCH_LEVEL];
}
