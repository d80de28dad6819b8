/* Reads and writes up to a row of elements at a position that is not a constant.
 *
 * A vector of a few rows is an array for PICK and PLACE, which keep it in a run of registers and
 * take one move. Any other takes a selection for each row. DPC++ leaves loops for us to unroll, so
 * a position may yet become a constant, and then either form folds to the rows themselves. */
#include "frontend_spirv/esimd/thread.h"
#include "ir/build/region.h"

enum { MOST_RUN_GRFS = 32 };

static uint32_t rows_in(const struct esimd *esimd, struct esimd_array array)
{
    return esimd_row_count(esimd, array.count);
}

static bool fits_run(const struct esimd *esimd, struct esimd_array array)
{
    /* Only devices whose dpas takes 16 lanes have that many dwords in a register. */
    const uint32_t grf_lanes = max_u32(esimd->reader->module->program->device.dpas_lanes, 8);
    const uint32_t count = rows_in(esimd, array);

    return esimd->lanes <= IR_MOST_WINDOW_LANES && count >= 2 && count <= IR_MAX_COMPONENTS &&
           count * esimd->lanes <= MOST_RUN_GRFS * grf_lanes;
}

/* For the access's index. Selection would clamp it too, but could not do so for a whole row. */
static ir_value index_for(struct esimd *esimd, struct ir_inst access, uint32_t row_count,
                          ir_value at)
{
    return ir_binary_const(esimd->builder, IR_UMIN,
                           ir_binary_const(esimd->builder, IR_MUL, at, IR_LANE_BYTES),
                           ir_last_window_index(access.op, access.imm.window, row_count));
}

static struct ir_inst access_of(const struct esimd *esimd, enum ir_op op, uint32_t count)
{
    struct ir_inst inst = {.op = (uint8_t)op, .type = IR_TUPLE};

    inst.imm.window = (struct ir_window){(uint8_t)esimd->lanes, (uint8_t)count};
    return inst;
}

/* A run holds dwords, so values of 64 bits take one for each half. */
static ir_value half_of(struct ir_builder *builder, ir_value value, uint32_t half)
{
    return ir_type_bits(spirv_ir_type(builder, value)) < 64
               ? value
               : ir_unary(builder, half ? IR_HIGH : IR_LOW, spirv_to_bits(builder, value));
}

static ir_value from_halves(struct ir_builder *builder, enum ir_type type, ir_value low,
                            ir_value high)
{
    return ir_type_bits(type) < 64
               ? low
               : ir_convert(builder, IR_BITCAST, type, ir_binary(builder, IR_PACK, low, high));
}

/* With a count of 0, each lane has its own position. */
static ir_value pick(struct esimd *esimd, struct esimd_array array, ir_value at, uint32_t count)
{
    const enum ir_type type = spirv_ir_type(esimd->builder, *array.rows);
    const uint32_t row_count = rows_in(esimd, array);
    struct ir_inst inst = access_of(esimd, IR_PICK, count);
    ir_value args[1 + IR_MAX_COMPONENTS] = {index_for(esimd, inst, row_count, at)}, halves[2] = {0};

    for (uint32_t half = 0; half <= (ir_type_bits(type) == 64); half++) {
        for (uint32_t i = 0; i < row_count; i++)
            args[1 + i] = half_of(esimd->builder, array.rows[i], half);
        inst.type = (uint8_t)spirv_ir_type(esimd->builder, args[1]);
        halves[half] = ir_emit_pooled(esimd->builder, inst, args, 1 + row_count);
    }
    return from_halves(esimd->builder, type, halves[0], halves[1]);
}

static void place(struct esimd *esimd, struct esimd_array array, ir_value at, uint32_t count,
                  ir_value row)
{
    struct ir_builder *builder = esimd->builder;
    const enum ir_type type = spirv_ir_type(builder, row);
    const uint32_t row_count = rows_in(esimd, array);
    const struct ir_inst inst = access_of(esimd, IR_PLACE, count);
    ir_value args[2 + IR_MAX_COMPONENTS] = {index_for(esimd, inst, row_count, at)};
    ir_value halves[2][IR_MAX_COMPONENTS] = {0};

    for (uint32_t half = 0; half <= (ir_type_bits(type) == 64); half++) {
        for (uint32_t i = 0; i <= row_count; i++)
            args[1 + i] = half_of(builder, i < row_count ? array.rows[i] : row, half);
        const ir_value tuple = ir_emit_pooled(builder, inst, args, 2 + row_count);

        for (uint32_t i = 0; i < row_count; i++)
            halves[half][i] = ir_extract(builder, spirv_ir_type(builder, args[1]), tuple, i);
    }
    for (uint32_t i = 0; i < row_count; i++)
        array.rows[i] = from_halves(builder, type, halves[0][i], halves[1][i]);
}

ir_value esimd_look_up(struct esimd *esimd, struct esimd_array array, ir_value at)
{
    struct ir_builder *builder = esimd->builder;

    spirv_charge(esimd->reader->module, rows_in(esimd, array));
    if (fits_run(esimd, array))
        return pick(esimd, array, at, 0);
    ir_value found = spirv_shuffle(builder, *array.rows, at);

    for (uint32_t i = 1; i < rows_in(esimd, array); i++) {
        const ir_value own = spirv_shuffle(builder, array.rows[i], at);

        found = spirv_select(builder, ir_binary_const(builder, IR_ULT, at, i * esimd->lanes), found,
                             own);
    }
    return found;
}

static ir_value choose_row(struct esimd *esimd, struct esimd_array array, ir_value index)
{
    ir_value row = *array.rows;

    for (uint32_t i = 1; i < rows_in(esimd, array); i++)
        row = spirv_select(esimd->builder, ir_binary_const(esimd->builder, IR_EQ, index, i),
                           array.rows[i], row);
    return row;
}

static ir_value starts_row(struct esimd *esimd, ir_value at)
{
    return ir_binary_const(esimd->builder, IR_EQ,
                           ir_binary_const(esimd->builder, IR_AND, at, esimd->lanes - 1), 0);
}

ir_value esimd_read_window(struct esimd *esimd, struct esimd_array array, ir_value at,
                           uint32_t count)
{
    struct ir_builder *builder = esimd->builder;

    spirv_charge(esimd->reader->module, rows_in(esimd, array));
    if (fits_run(esimd, array) && !array.may_be_left)
        return pick(esimd, array, at, count);
    const ir_value index = ir_binary_const(builder, IR_ASHR, at, lowest_bit(esimd->lanes));
    const ir_value low = choose_row(esimd, array, index), is_whole = starts_row(esimd, at);

    if (count == 1)
        return spirv_shuffle(builder, low, at);
    if (is_whole == ir_const(builder, IR_BOOL, true))
        return low;
    const ir_value high = choose_row(esimd, array, ir_binary_const(builder, IR_ADD, index, 1));
    const ir_value lane = esimd_lane(esimd);
    const ir_value first = ir_binary_const(builder, IR_AND, at, esimd->lanes - 1);
    const ir_value both = spirv_select(builder, ir_binary(builder, IR_ULT, lane, first), high, low);
    const ir_value turned = spirv_shuffle(builder, both, ir_binary(builder, IR_ADD, lane, first));

    return spirv_select(builder, is_whole, low, turned);
}

/* Whether a lane of one row is in the window. `steps` lead from the window's start to the row's. */
static ir_value is_in_window(struct esimd *esimd, ir_value steps, uint32_t count)
{
    struct ir_builder *builder = esimd->builder;
    const ir_value last = ir_binary_const(builder, IR_ADD, steps, esimd->lanes - 1);
    const ir_value is_near = ir_binary_const(builder, IR_ULT, last, count + esimd->lanes - 1);
    const ir_value own = ir_binary(builder, IR_ADD, esimd_lane(esimd), steps);
    ir_value is_inside = ir_binary_const(builder, IR_ULT, own, count);

    if (count == esimd->lanes)
        is_inside = ir_binary(builder, IR_OR, starts_row(esimd, steps), is_inside);
    return ir_binary(builder, IR_AND, is_near, is_inside);
}

void esimd_write_window(struct esimd *esimd, struct esimd_array array, ir_value at, uint32_t count,
                        ir_value row)
{
    struct ir_builder *builder = esimd->builder;

    spirv_charge(esimd->reader->module, rows_in(esimd, array));
    if (fits_run(esimd, array) && !array.may_be_left) {
        place(esimd, array, at, count, row);
        return;
    }
    if (count > 1) {
        const ir_value lane = ir_binary(builder, IR_SUB, esimd_lane(esimd), at);
        const ir_value turned = spirv_shuffle(builder, row, lane);

        row = spirv_select(builder, starts_row(esimd, at), row, turned);
    }
    for (uint32_t i = 0; i < rows_in(esimd, array); i++) {
        const ir_value steps = ir_binary(builder, IR_SUB, spirv_i32(builder, i * esimd->lanes), at);

        array.rows[i] =
            spirv_select(builder, is_in_window(esimd, steps, count), row, array.rows[i]);
    }
}
