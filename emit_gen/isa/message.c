/* Which messages a device has, and the sizes of their payloads (M1). */
#include "emit_gen/isa/descriptors.h"

enum {
    MAX_DATA_GRFS = 8,
    MOST_STATED_RESULT_GRFS = 31,
};
enum {
    HDC_BLOCK_ADDRESS_BYTE = 8,
    LSC_ROW_ADDRESS_BYTE = 20,
    FLAT_OFFSET_BITS = 20,
    TABLE_OFFSET_BITS = 12
};

static bool is_image(const struct gen_message *message)
{
    return message->access >= GEN_IMAGE_SAMPLE;
}

static bool uses_sampler(const struct gen_message *message)
{
    return is_image(message) && message->access < GEN_IMAGE_LOAD;
}

/* The sampler takes no more than five parameters at twice the native width. */
static bool is_wide_image_message(const struct gen_message *message)
{
    return uses_sampler(message) && message->access != GEN_IMAGE_SAMPLE_GRADIENTS &&
           message->access != GEN_IMAGE_FETCH_SAMPLE;
}

static bool uses_lsc(const struct target_family *family, const struct gen_message *message)
{
    return is_image(message) ? family->has_lsc_images : family->messages == MESSAGES_LSC;
}

static bool has_atomic(const struct target_family *family, const struct gen_message *message)
{
    const bool is_local = message->space == GEN_SPACE_SLM;
    const enum target_atomic kind = message->atomic == GEN_ATOMIC_FADD ? ATOMIC_FLOAT_ADD
                                    : gen_is_float_atomic(message)     ? ATOMIC_FLOAT_MIN_MAX
                                    : message->atomic == GEN_ATOMIC_COMPARE_EXCHANGE
                                        ? ATOMIC_COMPARE_EXCHANGE
                                        : ATOMIC_INTEGER;

    return target_has_atomic(family, kind, is_local, message->element_bytes) &&
           (message->element_bytes < 8 || is_local || message->space == GEN_SPACE_A64);
}

uint32_t gen_message_max_lanes(const struct target_family *family,
                               const struct gen_message *message)
{
    const uint32_t widest = 2 * family->min_simd;

    if (is_image(message))
        return !family->has_images ? 0 : is_wide_image_message(message) ? widest : family->min_simd;
    if (message->access == GEN_ATOMIC && !has_atomic(family, message))
        return 0;
    if (family->messages == MESSAGES_HDC && message->access == GEN_ATOMIC)
        return message->space == GEN_SPACE_A64 ? family->min_simd : widest;
    if (family->messages == MESSAGES_HDC)
        return message->element_bytes == 8 ? 0 : widest;
    if (message->space == GEN_SPACE_SCRATCH && message->element_bytes == 8 &&
        (family->workarounds & WA_NARROW_SCRATCH))
        return 0;
    return widest * message->element_bytes * message->components <=
                   MAX_DATA_GRFS * family->grf_bytes
               ? widest
               : family->min_simd;
}

uint32_t gen_block_dwords(const struct target_family *family, const struct gen_message *message,
                          uint32_t wanted)
{
    const uint32_t most = 1U << highest_bit(min_u32(wanted | 1, family->most_block_bytes / 4));

    if (family->messages == MESSAGES_LSC)
        return wanted <= 4 ? wanted : most;
    if (wanted < family->least_block_bytes / 4 ||
        !(message->space == GEN_SPACE_A64 || message->space == GEN_SPACE_A32 ||
          (message->access == GEN_LOAD &&
           (message->space == GEN_SPACE_TABLE ||
            (message->space == GEN_SPACE_SLM && family->has_slm_blocks)))))
        return 0;
    return most;
}

bool gen_message_takes_offset(const struct target_family *family, const struct gen_message *message,
                              int64_t offset)
{
    const bool is_flat = message->space == GEN_SPACE_A64 || message->space == GEN_SPACE_SLM;

    if (offset == 0)
        return true;
    if (!family->has_message_offsets || is_image(message) || offset % 4 != 0 ||
        !(is_flat || message->space == GEN_SPACE_TABLE))
        return false;
    return sign_extend((uint64_t)offset, is_flat ? FLAT_OFFSET_BITS : TABLE_OFFSET_BITS) == offset;
}

/* The payload's own x stays on a dword. Xe2 mistakes an x that ends in 0xb (Wa_14020375314). */
bool gen_2d_takes_offset(const struct target_family *family, uint32_t element_bytes, uint32_t axis,
                         int32_t offset)
{
    if (!family->has_message_offsets || sign_extend((uint32_t)offset, OFFSET_2D_BITS) != offset)
        return offset == 0;
    return axis == 1 || ((uint32_t)offset * element_bytes % 4 == 0 && (offset & 0xf) != 0xb);
}

static uint8_t row_grfs(const struct target_family *family, const struct gen_message *message,
                        uint32_t item_bytes)
{
    return (uint8_t)(max_u32(message->lanes, family->min_simd) * max_u32(item_bytes, 4) /
                     family->grf_bytes);
}

static uint32_t atomic_operand_count(enum gen_atomic atomic)
{
    return atomic <= GEN_ATOMIC_DECREMENT ? 0 : atomic == GEN_ATOMIC_COMPARE_EXCHANGE ? 2 : 1;
}

static void size_block(const struct target_family *family, const struct gen_message *message,
                       struct gen_message_layout *layout)
{
    layout->exec_size = 1;
    layout->src0_grfs = 1;
    layout->row_grfs =
        message->is_2d ? message->components
                       : (uint8_t)divide_rounding_up(4U * message->components, family->grf_bytes);
    if (family->messages == MESSAGES_HDC) {
        layout->exec_size = (uint8_t)family->min_simd;
        layout->header = GEN_HEADER_ZERO;
        layout->address_byte = message->space == GEN_SPACE_A64 ? 0 : HDC_BLOCK_ADDRESS_BYTE;
    }
}

static void size_payloads(const struct target_family *family, const struct gen_message *message,
                          struct gen_message_layout *layout)
{
    uint32_t rows = message->components;

    if (gen_is_image_row(message)) {
        layout->src0_grfs = 1;
        layout->row_grfs = (uint8_t)max_u32(
            divide_rounding_up(gen_media_block_bytes(message), family->grf_bytes), 1);
        layout->exec_size = uses_lsc(family, message) ? 1 : (uint8_t)family->min_simd;
        layout->header = uses_lsc(family, message) ? GEN_NO_HEADER : GEN_HEADER_ZERO;
        layout->address_byte = uses_lsc(family, message) ? LSC_ROW_ADDRESS_BYTE : 0;
        rows = 1;
    } else if (message->is_block) {
        size_block(family, message, layout);
        rows = 1;
    } else if (is_image(message)) {
        layout->row_grfs = row_grfs(family, message, 4);
        layout->src0_grfs = (uint8_t)(layout->row_grfs * message->components);
        rows = message->channels;
        if (message->has_sampler_pointer) {
            layout->header = GEN_HEADER_SAMPLER;
            layout->src1_grfs = layout->src0_grfs;
            layout->src0_grfs = 1;
        }
    } else {
        layout->row_grfs = row_grfs(family, message, message->element_bytes);
        layout->src0_grfs = row_grfs(family, message, gen_address_bytes(message));
    }
    if (message->access == GEN_ATOMIC) {
        layout->src1_grfs = (uint8_t)(layout->row_grfs * atomic_operand_count(message->atomic));
        layout->result_grfs = message->wants_result ? layout->row_grfs : 0;
    } else if (message->access == GEN_STORE || message->access == GEN_IMAGE_STORE) {
        layout->src1_grfs = (uint8_t)(layout->row_grfs * rows);
    } else if (!message->is_prefetch) {
        layout->result_grfs = (uint8_t)(layout->row_grfs * rows);
    }
}

struct gen_message_layout gen_lay_out_message(const struct target_family *family,
                                              const struct gen_message *message)
{
    struct gen_message_layout layout = {.exec_size = message->lanes,
                                        .send.extended_in_a0 = message->space == GEN_SPACE_BINDLESS,
                                        .send.is_serialised = message->is_serialised};

    size_payloads(family, message, &layout);
    if (uses_sampler(message))
        gen_describe_sampler(family, message, &layout);
    else if (message->is_2d)
        gen_describe_2d(message, &layout);
    else if (uses_lsc(family, message))
        gen_describe_lsc(message, &layout);
    else
        gen_describe_hdc(message, &layout);
    return layout;
}

struct gen_inst *gen_emit_send(struct gen_code *code, const struct gen_message_layout *layout,
                               uint32_t result_grf, uint32_t src0_grf, uint32_t src1_grf)
{
    const uint32_t grf_bytes = code->family->grf_bytes;
    const struct gen_operand none = gen_null(GEN_UD);
    struct gen_inst *inst =
        gen_emit2(code, GEN_SEND, layout->exec_size,
                  layout->result_grfs ? gen_grf(GEN_UD, result_grf * grf_bytes, 1) : none,
                  gen_grf(GEN_UD, src0_grf * grf_bytes, 1),
                  layout->src1_grfs ? gen_grf(GEN_UD, src1_grf * grf_bytes, 1) : none);

    inst->function = (uint8_t)layout->function;
    inst->send = layout->send;
    inst->send.src1_grfs = layout->src1_grfs;
    inst->send.understates_result = layout->result_grfs > MOST_STATED_RESULT_GRFS;
    inst->send.descriptor |= (uint32_t)layout->src0_grfs << DESCRIPTOR_SRC0_SHIFT |
                             min_u32(layout->result_grfs, MOST_STATED_RESULT_GRFS)
                                 << DESCRIPTOR_RESULT_SHIFT |
                             (layout->header ? DESCRIPTOR_HEADER : 0);
    return inst;
}

static bool has_size(const struct target_family *family, const struct gen_message *message)
{
    if (message->is_2d)
        return family->has_2d_blocks;
    if (message->is_block && !is_image(message))
        return gen_block_dwords(family, message, message->components) == message->components;
    return message->lanes <= gen_message_max_lanes(family, message);
}

struct gen_inst *gen_emit_message(struct gen_code *code, const struct gen_message *message,
                                  uint32_t result_grf, uint32_t src0_grf, uint32_t src1_grf)
{
    struct gen_message_layout layout = gen_lay_out_message(code->family, message);

    if (uses_lsc(code->family, message))
        layout.send.descriptor |= gen_lsc_caching(code->ctx, message);
    ensure(code->ctx, has_size(code->family, message));
    ensure(code->ctx, gen_message_takes_offset(code->family, message, message->offset) &&
                          message->sampler < GEN_MAX_SAMPLERS);
    struct gen_inst *inst = gen_emit_send(code, &layout, result_grf, src0_grf, src1_grf);

    inst->no_mask = message->is_block;
    return inst;
}
