/* Decodes the intrinsics that load, store and prefetch. */
#include "frontend_spirv/esimd/messages.h"

enum { SLM_SURFACE = 254, OWORD_BYTES = 16, ALL_CHANNELS = 15 };

static enum esimd_access access_of(const struct esimd_call *call)
{
    return (enum esimd_access)(call->detail & ESIMD_ACCESS_MASK);
}

enum ir_caching esimd_caching(uint32_t l1, uint32_t l3)
{
    enum { DEFAULT, UNCACHED, CACHED, WRITE_BACK, WRITE_THROUGH, STREAMING, INVALIDATE };
    const uint32_t is_in_l3 = l3 != UNCACHED;

    switch (l3 == DEFAULT ? DEFAULT : l1) {
    case UNCACHED: return IR_UNCACHED_UNCACHED + is_in_l3;
    case CACHED:
    case WRITE_THROUGH: return IR_CACHED_UNCACHED + is_in_l3;
    case STREAMING: return IR_STREAMING_UNCACHED + is_in_l3;
    case WRITE_BACK:
    case INVALIDATE: return IR_WRITTEN_BACK_CACHED;
    default: return IR_CACHING_DEFAULT;
    }
}

void esimd_check_surface(const struct esimd_call *call, uint32_t index)
{
    uint64_t surface = 0;

    spirv_is_known(call->esimd->reader, esimd_argument_id(call, index), &surface);
    esimd_require(call, surface == SLM_SURFACE, "a surface other than local memory");
}

static struct spirv_place origin(const struct esimd_call *call, uint32_t alignment)
{
    const enum ir_space space =
        call->detail & (ESIMD_SLM | ESIMD_SURFACE) ? IR_SPACE_LOCAL : esimd_flat_space(call->esimd);

    return (struct spirv_place){ir_const(call->esimd->builder, ir_pointer_type(space), 0), space,
                                alignment, 0, 0};
}

struct esimd_places esimd_read_places(const struct esimd_call *call, uint32_t mask,
                                      uint32_t addresses, uint32_t element_bytes)
{
    struct esimd_places places = {.base = origin(call, element_bytes),
                                  .element = ir_integer_type(element_bytes),
                                  .channels = 1};

    places.addresses = esimd_integers(call, addresses);
    places.mask = esimd_mask(call, mask, places.addresses.count);
    return places;
}

/* What is stored, or what a load leaves in the elements that are masked off. */
static struct esimd_vector read_data(const struct esimd_call *call, uint32_t index)
{
    const struct esimd_vector data =
        access_of(call) == ESIMD_LOAD ? esimd_blank_result(call) : esimd_argument(call, index);

    esimd_require(call, data.type != IR_BOOL, "booleans");
    return data;
}

static void move_each(const struct esimd_call *call, const struct esimd_places *places,
                      struct esimd_vector data)
{
    struct esimd *esimd = call->esimd;
    const uint32_t count = places->addresses.count * count_bits(places->channels);
    const uint32_t size_bytes = data.count * ir_type_bytes(data.type);
    const uint32_t item_bytes = count ? size_bytes / count : 0;

    esimd_require(call,
                  item_bytes * count == size_bytes && is_power_of_two(item_bytes) &&
                      item_bytes <= sizeof(uint64_t) &&
                      item_bytes >= ir_type_bytes(places->element),
                  "data of this length");
    const struct esimd_vector items =
        data.count == count ? data : esimd_cast(esimd, data, ir_integer_type(item_bytes));

    if (access_of(call) == ESIMD_STORE)
        esimd_store_each(esimd, places, items);
    else
        esimd_give(esimd, call->inst,
                   esimd_cast(esimd, esimd_load_each(esimd, places, items), data.type));
}

static void move_block_if(const struct esimd_call *call, ir_value condition,
                          struct spirv_place place, struct esimd_vector data)
{
    struct esimd *esimd = call->esimd;
    const bool is_certain = condition == ir_const(esimd->builder, IR_BOOL, true);
    const bool is_store = access_of(call) == ESIMD_STORE;
    const ir_value *skipped = is_certain || is_store ? NULL : esimd_rows(esimd, data);
    const ir_block_id join = is_certain ? IR_NO_INDEX : spirv_begin_if(esimd->builder, condition);

    if (is_store) {
        esimd_store_block(esimd, place, data);
        if (!is_certain)
            spirv_end_if(esimd->builder, join);
        return;
    }
    data = esimd_load_block(esimd, place, data.type, data.count);
    esimd_give(esimd, call->inst, is_certain ? data : esimd_end_if(esimd, join, data, skipped));
}

struct esimd_places esimd_read_lsc_places(const struct esimd_call *call)
{
    static const uint8_t sizes[] = {0, 1, 2, 4, 8, 1, 2}, counts[] = {0, 1, 2, 3, 4, 8, 16, 32, 64};
    const uint32_t size = esimd_constant(call, LSC_SIZE), count = esimd_constant(call, LSC_COUNT);

    esimd_require(call, size != 0 && size < COUNT_OF(sizes), "this data size");
    esimd_require(call, count != 0 && count < COUNT_OF(counts), "this vector size");
    esimd_require(call, esimd_constant(call, LSC_SCALE) == 1, "a scale");
    struct esimd_places places = esimd_read_places(call, LSC_MASK, LSC_ADDRESSES, sizes[size]);

    places.channels = low_mask(counts[count]);
    places.base.address =
        ir_resize(call->esimd->builder, ir_pointer_type(places.base.space),
                  spirv_i32(call->esimd->builder, esimd_constant(call, LSC_OFFSET)), true);
    return places;
}

static void prefetch(const struct esimd_call *call, struct esimd_places *places, bool is_block)
{
    struct esimd *esimd = call->esimd;
    const uint32_t size_bytes = count_bits(places->channels) * ir_type_bytes(places->element);

    if (places->base.space != IR_SPACE_GLOBAL)
        return;
    if (!is_block || size_bytes < esimd->lanes * ESIMD_DWORD_BYTES) {
        esimd_prefetch_each(esimd, places);
        return;
    }
    const ir_block_id join = spirv_begin_if(esimd->builder, *places->mask.elements);

    places->base.address =
        ir_binary(esimd->builder, IR_OFFSET, esimd_integer(call, LSC_ADDRESSES, IR_I64),
                  places->base.address);
    spirv_prefetch_block(esimd->builder, places->base, size_bytes / esimd->lanes);
    spirv_end_if(esimd->builder, join);
}

void esimd_call_lsc(const struct esimd_call *call)
{
    enum { TRANSPOSED = 2 };
    const bool is_store = access_of(call) == ESIMD_STORE;
    const bool is_block = esimd_constant(call, LSC_ORDER) == TRANSPOSED;
    struct esimd_places places = esimd_read_lsc_places(call);

    if (places.base.space == IR_SPACE_GLOBAL)
        places.base.caching =
            esimd_caching(esimd_constant(call, LSC_L1), esimd_constant(call, LSC_L3));
    esimd_require(call, !is_block || places.addresses.count == 1, "several blocks");
    if (access_of(call) == ESIMD_PREFETCH) {
        prefetch(call, &places, is_block);
        return;
    }
    const struct esimd_vector data = read_data(call, LSC_FURTHER + !is_store);

    if (!is_block) {
        move_each(call, &places, data);
        return;
    }
    esimd_require(call,
                  data.count * ir_type_bytes(data.type) ==
                      count_bits(places.channels) * ir_type_bytes(places.element),
                  "data of this length");
    const ir_value address = esimd_integer(call, LSC_ADDRESSES, ir_pointer_type(places.base.space));

    places.base.address = ir_binary(call->esimd->builder, IR_OFFSET, address, places.base.address);
    move_block_if(call, *places.mask.elements, places.base, data);
}

/* Bytes and words travel in a dword each. Their count is in bytes, and they need no alignment. */
void esimd_call_svm(const struct esimd_call *call)
{
    enum { MASK, COUNT_LOG2, ADDRESSES, DATA };
    const struct esimd_vector data = read_data(call, DATA);
    const uint32_t count_log2 = esimd_constant(call, COUNT_LOG2);
    const bool is_narrow = ir_type_bytes(data.type) < ESIMD_DWORD_BYTES;

    esimd_require(call, count_log2 <= (is_narrow ? 2U : 0), "several blocks for an address");
    struct esimd_places places = esimd_read_places(
        call, MASK, ADDRESSES, is_narrow ? 1U << count_log2 : ir_type_bytes(data.type));

    if (is_narrow)
        places.base.alignment = 1;
    move_each(call, &places, data);
}

void esimd_call_svm_channels(const struct esimd_call *call)
{
    enum { MASK, CHANNELS, SCALE, BASE, OFFSETS, DATA };
    struct esimd_places places = esimd_read_places(call, MASK, OFFSETS, ESIMD_DWORD_BYTES);

    esimd_require(call, esimd_constant(call, SCALE) == 0, "a scale");
    places.channels = esimd_constant(call, CHANNELS) & ALL_CHANNELS;
    places.base.address = esimd_integer(call, BASE, IR_I64);
    move_each(call, &places, read_data(call, DATA));
}

/* A store has its mask first, and a load last. The detail's high bits are set if it starts with a
 * mask of channels, and not with the logarithm of a size. */
void esimd_call_scaled(const struct esimd_call *call)
{
    enum { SHAPE, SCALE, SURFACE, BASE, OFFSETS, LAST };
    const uint32_t first = access_of(call) == ESIMD_STORE;
    const bool has_channels = call->detail >> ESIMD_LAYOUT_SHIFT;
    const uint32_t shape = esimd_constant(call, first + SHAPE);

    esimd_check_surface(call, first + SURFACE);
    esimd_require(call, (has_channels || shape <= 2) && esimd_constant(call, first + SCALE) == 0,
                  "this size or scale");
    struct esimd_places places = esimd_read_places(call, first ? 0 : LAST, first + OFFSETS,
                                                   has_channels ? ESIMD_DWORD_BYTES : 1U << shape);

    if (has_channels)
        places.channels = shape & ALL_CHANNELS;
    else
        places.base.alignment = 1;
    places.base.address = esimd_integer(call, first + BASE, IR_I32);
    move_each(call, &places, read_data(call, first + LAST));
}

/* The detail's high bits are the logarithm of the offset's unit. */
void esimd_call_owords(const struct esimd_call *call)
{
    struct ir_builder *builder = call->esimd->builder;
    const uint32_t surface = access_of(call) != ESIMD_STORE,
                   unit_log2 = call->detail >> ESIMD_LAYOUT_SHIFT;
    struct spirv_place place = origin(call, unit_log2 ? OWORD_BYTES : ESIMD_DWORD_BYTES);

    esimd_check_surface(call, surface);
    place.address =
        ir_binary_const(builder, IR_SHL, esimd_integer(call, surface + 1, IR_I32), unit_log2);
    move_block_if(call, ir_const(builder, IR_BOOL, true), place, read_data(call, 2));
}
