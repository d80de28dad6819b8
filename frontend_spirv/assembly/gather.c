/* Brings each lane the element that some cells hold, in the cheapest way that they allow: as a
 * value that the lane has, as a broadcast, or else through a region. */
#include "frontend_spirv/assembly/assembly.h"
#include "ir/build/region.h"

/* Some bytes of the elements of some lanes. */
struct request {
    const struct visa_elements *elements;
    uint32_t lanes; /* as bits */
    uint32_t first_byte, size_bytes;
};

static const struct visa_cell *cells_of(struct request request, uint32_t lane)
{
    return request.elements->of[lane] + request.first_byte;
}

static uint32_t source_lane(const struct assembler *assembler, struct visa_cell cell, uint32_t lane)
{
    return cell.lane == VISA_ANY_LANE || ir_is_const(assembler->builder->func, cell.value)
               ? lane
               : cell.lane;
}

static uint32_t written_lanes(struct request request)
{
    uint32_t lanes = 0;

    for (uint32_t rest = request.lanes; rest; rest &= rest - 1) {
        for (uint32_t i = 0; i < request.size_bytes; i++)
            lanes |= cells_of(request, lowest_bit(rest))[i].value ? rest & -rest : 0;
    }
    return lanes;
}

/* Whether the bytes are an aligned part of one lane's value, or were all never written. */
static bool lie_together(const struct visa_cell *cells, uint32_t size_bytes)
{
    for (uint32_t i = 0; i < size_bytes; i++) {
        if (cells[i].value != cells->value ||
            (cells->value && (cells[i].lane != cells->lane || cells[i].byte != cells->byte + i ||
                              cells->byte % size_bytes != 0)))
            return false;
    }
    return true;
}

/* The largest size in which all elements lie together. */
static uint32_t find_grain(struct request request)
{
    uint32_t grain = request.size_bytes;

    for (uint32_t rest = request.lanes; rest; rest &= rest - 1) {
        for (uint32_t i = 0; i < request.size_bytes; i += grain) {
            while (!lie_together(cells_of(request, lowest_bit(rest)) + i, grain))
                grain /= 2;
        }
    }
    return grain;
}

/* Whether all take the same part of one value, either each from its own lane or from the same. */
static bool are_alike(const struct assembler *assembler, struct request request, bool is_broadcast)
{
    const struct visa_cell first = *cells_of(request, lowest_bit(request.lanes));

    for (uint32_t rest = request.lanes; rest; rest &= rest - 1) {
        const uint32_t lane = lowest_bit(rest);
        const struct visa_cell *cells = cells_of(request, lane);

        if (!first.value || cells->value != first.value || cells->byte != first.byte ||
            source_lane(assembler, *cells, lane) != (is_broadcast ? first.lane : lane) ||
            !lie_together(cells, request.size_bytes))
            return false;
    }
    return true;
}

static ir_value through_region(struct assembler *assembler, struct request request)
{
    const uint32_t grain = find_grain(request), per_lane = request.size_bytes / grain;
    struct ir_cell cells[IR_ROW_BYTES] = {0};

    for (uint32_t rest = request.lanes; rest; rest &= rest - 1) {
        const uint32_t lane = lowest_bit(rest);

        for (uint32_t i = 0; i < per_lane; i++) {
            const struct visa_cell cell = cells_of(request, lane)[(size_t)i * grain];

            cells[lane * per_lane + i] = (struct ir_cell){
                cell.value,
                (uint8_t)(source_lane(assembler, cell, lane) * IR_LANE_BYTES + cell.byte)};
        }
    }
    return ir_region(assembler->builder, ir_integer_type(request.size_bytes), assembler->lanes,
                     grain, cells);
}

static ir_value part_of(struct ir_builder *builder, ir_value value, uint32_t first_byte,
                        uint32_t size_bytes)
{
    return ir_resize(builder, ir_integer_type(size_bytes),
                     ir_binary_const(builder, IR_LSHR, value, 8 * (uint64_t)first_byte), false);
}

static ir_value join(struct ir_builder *builder, ir_value low, ir_value high, uint32_t size_bytes)
{
    const enum ir_type type = ir_integer_type(size_bytes);

    if (type == IR_I64)
        return ir_binary(builder, IR_PACK, low, high);
    low = ir_resize(builder, type, low, false);
    high = ir_resize(builder, type, high, false);
    return ir_binary(builder, IR_OR, low,
                     ir_binary_const(builder, IR_SHL, high, 4 * (uint64_t)size_bytes));
}

/* NOLINTNEXTLINE(misc-no-recursion): it halves an element, so two deep at most */
static ir_value gather(struct assembler *assembler, struct request request)
{
    struct ir_builder *builder = assembler->builder;

    request.lanes = written_lanes(request);
    if (!request.lanes)
        return ir_const(builder, ir_integer_type(request.size_bytes), 0);
    const struct visa_cell first = *cells_of(request, lowest_bit(request.lanes));
    const uint32_t half_bytes = request.size_bytes / 2;
    const struct request low = {request.elements, request.lanes, request.first_byte, half_bytes};
    const struct request high = {low.elements, low.lanes, low.first_byte + half_bytes, half_bytes};

    if (are_alike(assembler, request, false))
        return part_of(builder, first.value, first.byte, request.size_bytes);
    if (are_alike(assembler, request, true))
        return part_of(builder, spirv_shuffle(builder, first.value, spirv_i32(builder, first.lane)),
                       first.byte, request.size_bytes);
    /* Arithmetic on a lane's own halves may fold away. */
    if (request.size_bytes <= VISA_DWORD_BYTES &&
        !(half_bytes && are_alike(assembler, low, false) && are_alike(assembler, high, false)))
        return through_region(assembler, request);
    const ir_value low_half = gather(assembler, low);

    return join(builder, low_half, gather(assembler, high), request.size_bytes);
}

ir_value visa_read(struct assembler *assembler, const struct visa_elements *elements)
{
    struct request request = {elements, 0, 0, elements->size_bytes};
    const uint32_t old_count = assembler->builder->func->insts.count;

    for (uint32_t lane = 0; lane < assembler->lanes; lane++)
        request.lanes |= elements->of[lane] ? 1U << lane : 0;
    const ir_value value = gather(assembler, request);

    spirv_charge(assembler->reader->module, 1 + assembler->builder->func->insts.count - old_count);
    return value;
}

ir_value visa_in_lanes(struct assembler *assembler, uint32_t mask)
{
    struct ir_builder *builder = assembler->builder;

    if (mask == 0 || mask == low_mask(assembler->lanes))
        return ir_const(builder, IR_BOOL, mask != 0);
    const ir_value lane = spirv_query(builder, IR_QUERY_SUB_GROUP_LOCAL_ID);

    if ((mask & (mask - 1)) == 0)
        return ir_binary_const(builder, IR_EQ, lane, lowest_bit(mask));
    const ir_value bit = ir_binary(builder, IR_SHL, spirv_i32(builder, 1), lane);

    return ir_binary_const(builder, IR_NE, ir_binary_const(builder, IR_AND, bit, mask), 0);
}
