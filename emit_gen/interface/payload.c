/* Lays out a kernel's arguments and local ids in its payload. */
#include "emit_gen/interface/payload.h"

enum { SPARE_GRFS = 8 };

static uint32_t argument_bytes(const struct zebin_argument *argument)
{
    static const uint8_t sizes[] = {
#define X(name, type, size) size,
        ZEBIN_ARGUMENT_KINDS(X)
#undef X
    };

    if (argument->kind == ZEBIN_VALUE)
        return argument->size_bytes;
    return argument->is_bindless ? sizeof(uint32_t) : sizes[argument->kind];
}

static uint32_t argument_alignment(const struct zebin_argument *argument)
{
    if (argument->kind == ZEBIN_VALUE)
        return min_u32(max_u32(argument->alignment, 4), GEN_PAYLOAD_ALIGNMENT);
    return argument->size_bytes == 8 ? 8 : 4;
}

/* Packs the used or the unused arguments from `end` on, and returns the new end. None that fits
 * in a register straddles two. */
static uint64_t place_arguments(struct zebin_kernel *kernel, bool is_unused, uint64_t end)
{
    for (uint32_t i = 0; i < kernel->arguments.count; i++) {
        struct zebin_argument *argument = &kernel->arguments.items[i];

        if (argument->is_unused != is_unused)
            continue;
        argument->size_bytes = argument_bytes(argument);
        argument->offset = 0;
        if (argument->size_bytes == 0)
            continue;
        end = align_u64(end, argument_alignment(argument));
        if (end % GEN_PAYLOAD_ALIGNMENT + argument->size_bytes > GEN_PAYLOAD_ALIGNMENT)
            end = align_u64(end, GEN_PAYLOAD_ALIGNMENT);
        argument->offset = (uint32_t)end;
        end += argument->size_bytes;
    }
    return end;
}

static bool straddles_inline_data(const struct zebin_kernel *kernel, uint32_t inline_bytes)
{
    for (uint32_t i = 0; i < kernel->arguments.count; i++) {
        const struct zebin_argument *argument = &kernel->arguments.items[i];

        if (argument->offset < inline_bytes &&
            argument->offset + argument->size_bytes > inline_bytes)
            return true;
    }
    return false;
}

uint32_t gen_local_id_row_bytes(const struct target_family *family, uint32_t simd_width)
{
    return align_u32(simd_width * (uint32_t)sizeof(uint16_t), family->grf_bytes);
}

struct gen_payload gen_lay_out_payload(struct context *ctx, struct zebin_kernel *kernel,
                                       uint32_t simd_width)
{
    const struct target_family *family = ctx->target->family;
    const uint32_t row_bytes = gen_local_id_row_bytes(family, simd_width);
    struct gen_payload payload = {.local_id_dimensions = kernel->local_id_dimensions,
                                  .inline_bytes = family->inline_data_bytes};
    uint64_t used_bytes = place_arguments(kernel, false, 0);

    if (payload.inline_bytes != 0)
        payload.inline_gap_bytes = family->grf_bytes - payload.inline_bytes;
    if (payload.inline_gap_bytes != 0 && straddles_inline_data(kernel, payload.inline_bytes))
        used_bytes = place_arguments(kernel, false, payload.inline_bytes);
    const uint64_t all_bytes =
        align_u64(place_arguments(kernel, true, used_bytes), GEN_PAYLOAD_ALIGNMENT);

    for (uint32_t i = 0; i < 3; i++)
        payload.local_id_byte[i] = family->grf_bytes + i * row_bytes;
    payload.cross_thread_byte = family->grf_bytes + kernel->local_id_dimensions * row_bytes;
    if (kernel->local_id_dimensions == 0 && !family->loads_own_payload)
        payload.cross_thread_byte += family->grf_bytes; /* the driver sends one register anyway */

    const uint32_t room_bytes = (family->grf_count - SPARE_GRFS) * family->grf_bytes -
                                payload.cross_thread_byte - payload.inline_gap_bytes;

    if (all_bytes > room_bytes)
        fail(ctx, FAILURE_LIMIT, "the kernel's arguments take %llu bytes, and %s has room for %u",
             (unsigned long long)all_bytes, ctx->target->name, room_bytes);
    payload.cross_thread_bytes = (uint32_t)all_bytes;
    payload.used_bytes = (uint32_t)used_bytes;
    payload.grf_count = divide_rounding_up(payload.cross_thread_byte +
                                               max_u32(payload.used_bytes, payload.inline_bytes) +
                                               payload.inline_gap_bytes,
                                           family->grf_bytes);
    return payload;
}
