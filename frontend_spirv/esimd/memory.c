/* Moves vectors to and from memory, as blocks or with an address for each element.
 *
 * Every lane keeps a whole copy of the thread's private variables. So lanes may load different
 * parts of one, but all must make every store to it. */
#include "frontend_spirv/assembly/assembly.h"
#include "frontend_spirv/esimd/messages.h"

enum { MOST_BLOCK_ROWS = 16, OWORD_BYTES = 16, MOST_TRACED_STEPS = 32 };

/* Blocks are read in reverse post-order, so only a loop can take the address to an earlier use. */
static bool may_be_in_loop(const struct esimd *esimd)
{
    const struct spirv_cfg *cfg = &esimd->reader->cfg;

    spirv_charge(esimd->reader->module, cfg->reachable_count);
    for (uint32_t i = 0; i <= cfg->blocks.items[esimd->reader->block].position; i++) {
        const struct spirv_block *block = &cfg->blocks.items[cfg->order[i]];

        if (block->source_count < block->predecessor_count)
            return true;
    }
    return false;
}

void esimd_note_private_address(struct esimd *esimd)
{
    if (!esimd->has_private_address && esimd->has_assumed_none && may_be_in_loop(esimd))
        spirv_unsupported(esimd->reader->module,
                          "ESIMD code that first passes on a variable's address inside a loop, "
                          "after a vector access, is not supported");
    esimd->has_private_address = true;
}

static bool may_be_private(struct esimd *esimd)
{
    esimd->has_assumed_none = true;
    return esimd->has_private_address;
}

enum ir_space esimd_flat_space(struct esimd *esimd)
{
    return may_be_private(esimd) ? IR_SPACE_GENERIC : IR_SPACE_GLOBAL;
}

/* DPC++ makes every pointer generic, and block messages need to know better. */
struct spirv_place esimd_resolve(struct ir_builder *builder, struct spirv_place place)
{
    const struct ir_inst *step = ir_inst(builder->func, place.address);

    for (uint32_t i = 0; i < MOST_TRACED_STEPS && step->op == IR_OFFSET; i++)
        step = ir_inst(builder->func, step->args[0]);
    if (place.space == IR_SPACE_GENERIC && step->op == IR_TO_GENERIC) {
        place.space = (enum ir_space)step->imm.bits;
        place.address = ir_cast_pointer(builder, IR_FROM_GENERIC, place.space, place.address);
    }
    return place;
}

/* How many of the rows can move as blocks. Devices without dpas may have the older data port. */
static uint32_t count_block_rows(const struct esimd *esimd, struct spirv_place place,
                                 uint32_t count, bool is_store)
{
    const bool needs_owords = is_store && !esimd->reader->module->program->device.dpas_lanes;

    if (place.space == IR_SPACE_PRIVATE || place.space == IR_SPACE_GENERIC ||
        place.alignment < (needs_owords ? OWORD_BYTES : ESIMD_DWORD_BYTES))
        return 0;
    return count / esimd->lanes;
}

static void move_rows(struct esimd *esimd, enum ir_op op, struct spirv_place place,
                      enum ir_type type, ir_value *rows, uint32_t count)
{
    for (uint32_t i = 0; i < count; i += MOST_BLOCK_ROWS) {
        const struct spirv_place at = spirv_place_plus(
            esimd->builder, place, (uint64_t)i * esimd->lanes * ir_type_bytes(type));

        ir_access_block(esimd->builder, op,
                        spirv_access(at, type, min_u32(count - i, MOST_BLOCK_ROWS)), at.address,
                        rows + i);
    }
}

static struct spirv_place place_of_lane(struct esimd *esimd, struct spirv_place place,
                                        enum ir_type type, uint32_t first, ir_value lane)
{
    place = spirv_place_at(esimd->builder, place, lane, ir_type_bytes(type));
    return spirv_place_plus(esimd->builder, place, (uint64_t)first * ir_type_bytes(type));
}

struct esimd_vector esimd_load_block(struct esimd *esimd, struct spirv_place place,
                                     enum ir_type type, uint32_t count)
{
    struct ir_builder *builder = esimd->builder;
    const uint32_t size_bytes = count * ir_type_bytes(type);
    /* Narrow elements stay packed, as dpas and casts want them. Unpacking is a move either way. */
    const bool is_packed = ir_type_bytes(type) < ESIMD_DWORD_BYTES &&
                           (size_bytes | place.alignment) % ESIMD_DWORD_BYTES == 0;
    const enum ir_type item = is_packed ? IR_I32 : type;
    const uint32_t item_count = size_bytes / ir_type_bytes(item);
    ir_value *rows = esimd_room(esimd, esimd_row_count(esimd, item_count));

    place = esimd_resolve(esimd->builder, place);
    const uint32_t block_rows = count_block_rows(esimd, place, item_count, false);

    move_rows(esimd, IR_BLOCK_LOAD, place, item, rows, block_rows);
    for (uint32_t first = block_rows * esimd->lanes; first < item_count; first += esimd->lanes) {
        ir_value lane = esimd_lane(esimd);

        if (item_count - first < esimd->lanes)
            lane = ir_binary_const(builder, IR_UMIN, lane, item_count - first - 1);
        spirv_load_components(builder, place_of_lane(esimd, place, item, first, lane), item, 1,
                              rows + first / esimd->lanes);
    }
    return esimd_refer_to(esimd, rows, type, count);
}

void esimd_move_own_elements(struct esimd *esimd, enum ir_op op, struct spirv_place place,
                             const struct spirv_type *type, ir_value *rows)
{
    place = esimd_resolve(esimd->builder, place);
    for (uint32_t first = 0; first < type->count; first += esimd->lanes, rows++) {
        const struct spirv_place at =
            spirv_place_plus(esimd->builder, place, (uint64_t)first * ir_type_bytes(type->scalar));

        if (op == IR_LOAD)
            spirv_load_components(esimd->builder, at, type->scalar, 1, rows);
        else
            spirv_store_components(esimd->reader, at, 1, rows);
    }
}

ir_block_id esimd_begin_if(struct ir_builder *builder, ir_value condition)
{
    return condition == ir_const(builder, IR_BOOL, true) ? IR_NO_INDEX
                                                         : spirv_begin_if(builder, condition);
}

static void end_if(struct ir_builder *builder, ir_block_id join)
{
    if (join != IR_NO_INDEX)
        spirv_end_if(builder, join);
}

void esimd_end_if_with(struct ir_builder *builder, ir_block_id join, ir_value *rows,
                       const ir_value *skipped, uint32_t count)
{
    end_if(builder, join);
    for (uint32_t i = 0; join != IR_NO_INDEX && i < count; i++) {
        const ir_value phi = ir_phi(builder, spirv_ir_type(builder, rows[i]), 2);

        ir_args(builder->func, phi).items[0] = skipped[i];
        ir_args(builder->func, phi).items[1] = rows[i];
        rows[i] = phi;
    }
}

struct esimd_vector esimd_end_if(struct esimd *esimd, ir_block_id join, struct esimd_vector entered,
                                 const ir_value *skipped_rows)
{
    ir_value *rows = esimd_rows(esimd, entered);

    esimd_end_if_with(esimd->builder, join, rows, skipped_rows,
                      esimd_row_count(esimd, entered.count));
    return esimd_refer_to(esimd, rows, entered.type, entered.count);
}

static void store_if(struct esimd *esimd, ir_value condition, struct spirv_place place,
                     ir_value value)
{
    const ir_block_id join = esimd_begin_if(esimd->builder, condition);

    spirv_store_components(esimd->reader, place, 1, &value);
    end_if(esimd->builder, join);
}

/* All lanes make the store of each lane in turn. */
static void store_in_all_copies(struct esimd *esimd, ir_value is_on, struct spirv_place place,
                                ir_value row)
{
    struct ir_builder *builder = esimd->builder;
    const struct spirv_loop loop =
        spirv_begin_loop(builder, ir_unary(builder, IR_BALLOT, is_on), IR_NONE);

    spirv_loop_while(builder, &loop, ir_binary_const(builder, IR_NE, loop.counter, 0));
    const ir_value lane = ir_unary(builder, IR_CTZ, loop.counter);
    const ir_value value = spirv_shuffle(builder, row, lane);

    place.address = spirv_shuffle(builder, place.address, lane);
    spirv_store_components(esimd->reader, place, 1, &value);
    const ir_value lower = ir_binary_const(builder, IR_SUB, loop.counter, 1);

    spirv_end_loop(builder, &loop, ir_binary(builder, IR_AND, loop.counter, lower), IR_NONE);
}

static void store_row(struct esimd *esimd, ir_value is_on, struct spirv_place place, ir_value row)
{
    struct ir_builder *builder = esimd->builder;

    if (place.space == IR_SPACE_PRIVATE) {
        store_in_all_copies(esimd, is_on, place, row);
        return;
    }
    if (place.space == IR_SPACE_GENERIC && may_be_private(esimd)) {
        const ir_value is_private =
            ir_cast_pointer(builder, IR_IS_SPACE, IR_SPACE_PRIVATE, place.address);

        store_in_all_copies(esimd, ir_binary(builder, IR_AND, is_on, is_private), place, row);
        is_on = ir_binary(builder, IR_AND, is_on, ir_unary(builder, IR_NOT, is_private));
    }
    store_if(esimd, is_on, place, row);
}

/* The optimiser takes lanes to be strangers, which do not read each other's stores. So stores
 * stand between points that no access crosses. */
void esimd_store_block(struct esimd *esimd, struct spirv_place place, struct esimd_vector data)
{
    place = esimd_resolve(esimd->builder, place);
    spirv_check_writable(esimd->reader, place);
    if (place.space == IR_SPACE_PRIVATE) {
        ir_value *scalars = spirv_scalars(esimd->reader, data.count);

        for (uint32_t i = 0; i < data.count; i++)
            scalars[i] = esimd_scalar(esimd, data, i);
        spirv_store_components(esimd->reader, place, data.count, scalars);
        return;
    }
    if (ir_type_bytes(data.type) < ESIMD_DWORD_BYTES && esimd_is_packed(esimd, data, IR_I32) &&
        (data.count * ir_type_bytes(data.type) | place.alignment) % ESIMD_DWORD_BYTES == 0)
        data = esimd_cast(esimd, data, IR_I32);
    const uint32_t block_rows = count_block_rows(esimd, place, data.count, true);
    ir_value *rows = esimd_rows(esimd, data);

    visa_keep_order(esimd->builder);
    move_rows(esimd, IR_BLOCK_STORE, place, data.type, rows, block_rows);
    for (uint32_t first = block_rows * esimd->lanes; first < data.count; first += esimd->lanes) {
        const struct spirv_place at =
            place_of_lane(esimd, place, data.type, first, esimd_lane(esimd));

        store_row(esimd, esimd_lanes_in_use(esimd, data.count, first), at,
                  rows[first / esimd->lanes]);
    }
    visa_keep_order(esimd->builder);
}

struct esimd_row_access esimd_access_row(struct esimd *esimd, const struct esimd_places *places,
                                         uint32_t first)
{
    struct ir_builder *builder = esimd->builder;
    const ir_value address = ir_resize(builder, ir_pointer_type(places->base.space),
                                       esimd_row(esimd, places->addresses, first), false);
    const ir_value is_set = esimd_row(esimd, places->mask, first % places->mask.count);
    struct esimd_row_access access = {places->base,
                                      esimd_lanes_in_use(esimd, places->addresses.count, first)};

    access.place.address = ir_binary(builder, IR_OFFSET, address, places->base.address);
    access.is_on = ir_binary(builder, IR_AND, access.is_on, is_set);
    return access;
}

static struct spirv_place channel_place(struct esimd *esimd, const struct esimd_places *places,
                                        struct spirv_place place, uint64_t channels)
{
    return spirv_place_plus(esimd->builder, place,
                            (uint64_t)lowest_bit(channels) * ir_type_bytes(places->element));
}

/* The part of the data for the nth channel that takes part. */
static struct esimd_vector channel_of(const struct esimd_places *places, struct esimd_vector data,
                                      uint32_t n)
{
    const uint32_t count = places->addresses.count;

    return (struct esimd_vector){data.elements + (size_t)n * count, count, data.type};
}

ir_value esimd_resize(struct ir_builder *builder, enum ir_type type, ir_value value)
{
    if (type == spirv_ir_type(builder, value))
        return value;
    const enum ir_type bits = ir_integer_type(ir_type_bytes(type));

    return ir_convert(builder, IR_BITCAST, type,
                      ir_resize(builder, bits, spirv_to_bits(builder, value), false));
}

ir_value esimd_skipped_row(struct esimd *esimd, const struct esimd_places *places,
                           struct esimd_vector old, uint32_t first)
{
    const bool is_all_on = places->mask.count == 1 &&
                           *places->mask.elements == ir_const(esimd->builder, IR_BOOL, true);
    const ir_value row = esimd_row(esimd, old, first);

    return !is_all_on && esimd_is_undefined(esimd, row) ? ir_const(esimd->builder, old.type, 0)
                                                        : row;
}

struct esimd_vector esimd_load_each(struct esimd *esimd, const struct esimd_places *places,
                                    struct esimd_vector old)
{
    enum { MOST_CHANNELS = 64 };
    struct ir_builder *builder = esimd->builder;
    const uint32_t count = places->addresses.count, channel_count = old.count / count;
    ir_value *elements = esimd_room(esimd, old.count);

    for (uint32_t first = 0; first < count; first += esimd->lanes) {
        const struct esimd_row_access access = esimd_access_row(esimd, places, first);
        const uint32_t used = min_u32(esimd->lanes, count - first);
        ir_value rows[MOST_CHANNELS], skipped[MOST_CHANNELS];
        uint64_t channels = places->channels;

        for (uint32_t n = 0; n < channel_count; n++)
            skipped[n] = esimd_skipped_row(esimd, places, channel_of(places, old, n), first);
        const ir_block_id join = esimd_begin_if(builder, access.is_on);

        for (uint32_t n = 0; n < channel_count; n++, channels &= channels - 1) {
            spirv_load_components(builder, channel_place(esimd, places, access.place, channels),
                                  places->element, 1, rows + n);
            rows[n] = esimd_resize(builder, old.type, rows[n]);
        }
        esimd_end_if_with(builder, join, rows, skipped, channel_count);
        for (uint32_t n = 0; n < channel_count; n++)
            memcpy(elements + (size_t)n * count + first,
                   esimd_refer_to(esimd, rows + n, old.type, used).elements,
                   used * sizeof *elements);
    }
    return (struct esimd_vector){elements, old.count, old.type};
}

void esimd_store_each(struct esimd *esimd, const struct esimd_places *places,
                      struct esimd_vector data)
{
    for (uint32_t first = 0; first < places->addresses.count; first += esimd->lanes) {
        const struct esimd_row_access access = esimd_access_row(esimd, places, first);
        uint32_t n = 0;

        visa_keep_order(esimd->builder);
        for (uint64_t channels = places->channels; channels; channels &= channels - 1) {
            const ir_value row =
                esimd_resize(esimd->builder, places->element,
                             esimd_row(esimd, channel_of(places, data, n++), first));

            store_row(esimd, access.is_on, channel_place(esimd, places, access.place, channels),
                      row);
        }
    }
    visa_keep_order(esimd->builder);
}

void esimd_prefetch_each(struct esimd *esimd, const struct esimd_places *places)
{
    for (uint32_t first = 0; first < places->addresses.count; first += esimd->lanes) {
        const struct esimd_row_access access = esimd_access_row(esimd, places, first);
        const ir_block_id join = esimd_begin_if(esimd->builder, access.is_on);

        spirv_prefetch(esimd->builder, access.place,
                       (uint64_t)count_bits(places->channels) * ir_type_bytes(places->element));
        end_if(esimd->builder, join);
    }
}
