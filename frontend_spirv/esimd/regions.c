/* rdregion and wrregion. At a constant offset they only rearrange references. At any other they
 * do so in a copy of the elements that they span, which moves in and out by windows. */
#include "frontend_spirv/esimd/thread.h"

/* Lines of `width` elements. Each starts at its own offset, or `line_stride` after the last. */
struct region {
    int32_t line_stride, stride;
    uint32_t width, count;
    struct esimd_vector offsets; /* in bytes */
    uint32_t size_log2;          /* of an element */
};

/* The strides, the width and the offsets are the arguments from `first` on. */
static struct region read_shape(const struct esimd_call *call, uint32_t first,
                                struct esimd_vector part)
{
    struct region region = {.count = part.count, .size_log2 = lowest_bit(ir_type_bytes(part.type))};

    region.line_stride = (int32_t)esimd_constant(call, first);
    region.width = esimd_constant(call, first + 1);
    region.stride = (int32_t)esimd_constant(call, first + 2);
    region.offsets = esimd_integers(call, first + 3);
    if (part.count == 1)
        region.width = 1;
    esimd_require(
        call,
        region.width != 0 && part.count % region.width == 0 && part.type != IR_BOOL &&
            (region.offsets.count == 1 || region.offsets.count == part.count / region.width),
        "a region of this shape");
    if (region.width == 1 && region.offsets.count == 1) {
        region.width = part.count;
        region.stride = region.line_stride;
    }
    return region;
}

static int64_t distance(const struct region *region, uint32_t index)
{
    const int64_t line = region->offsets.count == 1 ? index / region->width : 0;

    return line * region->line_stride + (int64_t)(index % region->width) * region->stride;
}

static ir_value offset_of(const struct region *region, uint32_t index)
{
    return region->offsets.elements[region->offsets.count == 1 ? 0 : index / region->width];
}

static bool is_constant(const struct esimd_call *call, const struct region *region)
{
    for (uint32_t i = 0; i < region->offsets.count; i++) {
        const ir_value offset = region->offsets.elements[i];

        if (!esimd_is_constant(call->esimd, offset))
            return false;
        esimd_require(
            call,
            !(ir_inst(call->esimd->builder->func, offset)->imm.bits & low_mask(region->size_log2)),
            "an offset inside an element");
    }
    return true;
}

/* Which element of the whole it is. That may be none, and then the program must not use it. */
static uint64_t position(const struct esimd *esimd, const struct region *region, uint32_t index)
{
    const uint64_t offset = ir_inst(esimd->builder->func, offset_of(region, index))->imm.bits;

    return (offset >> region->size_log2) + (uint64_t)distance(region, index);
}

static ir_value in_elements(struct esimd *esimd, const struct region *region, ir_value offset)
{
    return ir_binary_const(esimd->builder, IR_ASHR, ir_resize(esimd->builder, IR_I32, offset, true),
                           region->size_log2);
}

/* The positions of a row of the region's elements. Lanes past the last need one too. */
static ir_value positions(struct esimd *esimd, const struct region *region, uint32_t first)
{
    const uint32_t count = min_u32(esimd->lanes, region->count - first);
    ir_value offsets[ESIMD_MOST_LANES], distances[ESIMD_MOST_LANES];

    for (uint32_t i = 0; i < count; i++) {
        offsets[i] = offset_of(region, first + i);
        distances[i] = spirv_i32(esimd->builder, (uint32_t)distance(region, first + i));
    }
    const ir_value start = in_elements(
        esimd, region,
        esimd_row(esimd, (struct esimd_vector){offsets, count, region->offsets.type}, 0));
    const ir_value sum =
        ir_binary(esimd->builder, IR_ADD, start,
                  esimd_row(esimd, (struct esimd_vector){distances, count, IR_I32}, 0));
    const ir_value is_used = esimd_lanes_in_use(esimd, region->count, first);

    return spirv_select(esimd->builder, is_used, sum, spirv_i32(esimd->builder, 0));
}

static struct esimd_vector read_constant(struct esimd *esimd, const struct region *region,
                                         struct esimd_vector whole)
{
    ir_value *elements = esimd_room(esimd, region->count);

    for (uint32_t i = 0; i < region->count; i++) {
        const uint64_t at = position(esimd, region, i);

        elements[i] = at < whole.count ? whole.elements[at] : ir_undef(esimd->builder, whole.type);
    }
    return (struct esimd_vector){elements, region->count, whole.type};
}

/* The part of an array from a region's lowest element to its highest. */
struct span {
    struct esimd_array array;
    ir_value start;
    struct esimd_vector copy; /* IR_NONE where the region has no element */
    struct region region;     /* in the copy */
};

/* The region has one offset. Its elements start undefined. */
static struct span find_span(struct esimd *esimd, struct esimd_array array, struct region region)
{
    struct ir_builder *builder = esimd->builder;
    const enum ir_type type = spirv_ir_type(builder, *array.rows);
    int64_t lowest = 0, highest = 0;

    for (uint32_t i = 0; i < region.count; i++) {
        lowest = distance(&region, i) < lowest ? distance(&region, i) : lowest;
        highest = distance(&region, i) > highest ? distance(&region, i) : highest;
    }
    const uint32_t count =
        (uint32_t)min_u64((uint64_t)(highest - lowest) + 1, (uint64_t)array.count * esimd->lanes);
    const ir_value offset = in_elements(esimd, &region, esimd_scalar(esimd, region.offsets, 0));
    ir_value *elements = esimd_room(esimd, count), *origin = esimd_room(esimd, 1);

    *origin = ir_const(builder, IR_I64, (uint64_t)-lowest << region.size_log2);
    region.offsets = (struct esimd_vector){origin, 1, IR_I64};
    memset(elements, 0, count * sizeof *elements);
    for (uint32_t i = 0; i < region.count; i++) {
        if (position(esimd, &region, i) < count)
            elements[position(esimd, &region, i)] = ir_undef(builder, type);
    }
    return (struct span){array,
                         ir_binary_const(builder, IR_ADD, offset, (uint32_t)lowest),
                         {elements, count, type},
                         region};
}

/* Moves `first` on to an element of the region, and returns the size of the window from there, or
 * 0 at the end. */
static uint32_t next_window(const struct esimd *esimd, struct esimd_vector copy, uint32_t *first)
{
    while (*first < copy.count && !copy.elements[*first])
        ++*first;
    uint32_t count = min_u32(esimd->lanes, copy.count - *first);

    while (count > 0 && !copy.elements[*first + count - 1])
        count--;
    return count;
}

static struct esimd_vector read_span(struct esimd *esimd, const struct span *span)
{
    ir_value *elements = esimd_room(esimd, span->copy.count);

    for (uint32_t first = 0, count; (count = next_window(esimd, span->copy, &first));
         first += count) {
        const ir_value at = ir_binary_const(esimd->builder, IR_ADD, span->start, first);
        const ir_value row = esimd_read_window(esimd, span->array, at, count);

        memcpy(elements + first, esimd_refer_to(esimd, &row, span->copy.type, count).elements,
               count * sizeof *elements);
    }
    return (struct esimd_vector){elements, span->copy.count, span->copy.type};
}

static void write_span(struct esimd *esimd, const struct span *span, struct esimd_vector copy)
{
    for (uint32_t first = 0, count; (count = next_window(esimd, span->copy, &first));
         first += count) {
        const struct esimd_vector window = {copy.elements + first, count, copy.type};
        const ir_value row =
            count == 1 ? esimd_scalar(esimd, window, 0) : esimd_row(esimd, window, 0);

        esimd_write_window(esimd, span->array,
                           ir_binary_const(esimd->builder, IR_ADD, span->start, first), count, row);
    }
}

/* The rows of the call's vector, with so many undefined ones on either side. */
static struct esimd_array array_of(const struct esimd_call *call, uint32_t margin)
{
    struct esimd *esimd = call->esimd;
    const struct esimd_vector whole = esimd_argument(call, 0);
    const ir_value *own = esimd_operand_rows(esimd, esimd_argument_id(call, 0));
    const uint32_t own_count = esimd_row_count(esimd, whole.count);
    const uint32_t count = max_u32(own_count + 2 * margin, 2);
    ir_value *rows = esimd_room(esimd, count);

    for (uint32_t i = 0; i < count; i++)
        rows[i] = i - margin < own_count ? own[i - margin] : ir_undef(esimd->builder, whole.type);
    return (struct esimd_array){rows, count};
}

static struct esimd_vector read_variable(struct esimd *esimd, const struct region *region,
                                         struct esimd_array array)
{
    if (region->offsets.count == 1) {
        const struct span span = find_span(esimd, array, *region);

        return read_constant(esimd, &span.region, read_span(esimd, &span));
    }
    ir_value *rows = esimd_room(esimd, esimd_row_count(esimd, region->count));

    for (uint32_t i = 0; i < esimd_row_count(esimd, region->count); i++)
        rows[i] = esimd_read_window(esimd, array, positions(esimd, region, i * esimd->lanes), 0);
    return esimd_refer_to(esimd, rows, spirv_ir_type(esimd->builder, *rows), region->count);
}

void esimd_read_region(const struct esimd_call *call)
{
    const struct region region = read_shape(call, 1, esimd_blank_result(call));

    esimd_require(call, esimd_blank_result(call).type == esimd_argument(call, 0).type,
                  "elements of two types");
    esimd_give(call->esimd, call->inst,
               is_constant(call, &region)
                   ? read_constant(call->esimd, &region, esimd_argument(call, 0))
                   : read_variable(call->esimd, &region, array_of(call, 0)));
}

/* The new elements where the mask is set, and the old ones elsewhere. */
static struct esimd_vector blend(struct esimd *esimd, struct esimd_vector mask,
                                 struct esimd_vector part, struct esimd_vector old)
{
    ir_value *elements = esimd_room(esimd, part.count), *rows = esimd_room(esimd, part.count);
    uint32_t known = 0;

    for (; known < part.count && esimd_is_constant(esimd, mask.elements[known % mask.count]);
         known++) {
        const bool is_set =
            ir_inst(esimd->builder->func, mask.elements[known % mask.count])->imm.bits;

        elements[known] = (is_set ? part : old).elements[known];
    }
    if (known == part.count)
        return (struct esimd_vector){elements, part.count, part.type};
    for (uint32_t first = 0; first < part.count; first += esimd->lanes) {
        const ir_value condition = esimd_row(esimd, mask, first % mask.count);
        const ir_value row = esimd_row(esimd, part, first);

        rows[first / esimd->lanes] =
            spirv_select(esimd->builder, condition, row, esimd_row(esimd, old, first));
    }
    return esimd_refer_to(esimd, rows, part.type, part.count);
}

static struct esimd_vector write_constant(struct esimd *esimd, const struct region *region,
                                          struct esimd_vector whole, struct esimd_vector part)
{
    ir_value *elements = esimd_room(esimd, whole.count);

    memcpy(elements, whole.elements, whole.count * sizeof *elements);
    for (uint32_t i = 0; i < part.count; i++) {
        if (position(esimd, region, i) < whole.count)
            elements[position(esimd, region, i)] = part.elements[i];
    }
    return (struct esimd_vector){elements, whole.count, whole.type};
}

static bool is_all_set(const struct esimd *esimd, struct esimd_vector mask)
{
    for (uint32_t i = 0; i < mask.count; i++) {
        if (mask.elements[i] != ir_const(esimd->builder, IR_BOOL, true))
            return false;
    }
    return true;
}

static void write_through_span(struct esimd *esimd, struct span span, struct esimd_vector part,
                               struct esimd_vector mask)
{
    const struct region *region = &span.region;
    const bool is_masked = !is_all_set(esimd, mask);
    const bool is_dense =
        region->count == 1 || (region->width == region->count && region->stride == 1);
    const struct esimd_vector old = is_masked || !is_dense ? read_span(esimd, &span) : span.copy;

    if (is_masked)
        part = blend(esimd, mask, part, read_constant(esimd, &span.region, old));
    write_span(esimd, &span, write_constant(esimd, &span.region, old, part));
}

static struct esimd_vector slice(struct esimd_vector vector, uint32_t first, uint32_t count)
{
    return vector.count == 1 ? vector
                             : (struct esimd_vector){vector.elements + first, count, vector.type};
}

static struct esimd_vector write_variable(const struct esimd_call *call, struct region region,
                                          struct esimd_vector part, struct esimd_vector mask)
{
    struct esimd *esimd = call->esimd;
    const struct esimd_vector offsets = region.offsets;

    region.count /= offsets.count;
    /* What a mask leaves out may lie outside the vector, and must not push the rest aside. */
    const uint32_t margin = region.count > 1 && !is_all_set(esimd, mask);
    const struct esimd_array array = array_of(call, margin);

    for (uint32_t i = 0; i < offsets.count; i++) {
        region.offsets = slice(offsets, i, 1);
        struct span span = find_span(esimd, array, region);

        span.start =
            ir_binary_const(esimd->builder, IR_ADD, span.start, (uint64_t)margin * esimd->lanes);
        write_through_span(esimd, span, slice(part, i * region.count, region.count),
                           slice(mask, i * region.count, region.count));
    }
    return esimd_refer_to(esimd, array.rows + margin, part.type, esimd_argument(call, 0).count);
}

void esimd_write_region(const struct esimd_call *call)
{
    enum { SHAPE = 2, MASK = 7 };
    struct esimd *esimd = call->esimd;
    const struct esimd_vector whole = esimd_argument(call, 0);
    struct esimd_vector part = esimd_argument(call, 1);
    const struct esimd_vector mask = esimd_mask(call, MASK, part.count);
    const struct region region = read_shape(call, SHAPE, part);

    esimd_require(call, part.type == whole.type, "elements of two types");
    if (is_constant(call, &region)) {
        part = blend(esimd, mask, part, read_constant(esimd, &region, whole));
        esimd_give(esimd, call->inst, write_constant(esimd, &region, whole, part));
        return;
    }
    esimd_give(esimd, call->inst, write_variable(call, region, part, mask));
}
