/* Reads and writes up to a row of elements at a position that is not a constant, as a PICK or a
 * PLACE of all the vector's rows. DPC++ leaves loops for us to unroll, so the position may yet
 * become a constant, and then those fold to the rows themselves. */
#include "frontend_spirv/esimd/thread.h"
#include "ir/build/region.h"

/* The instruction, and room for its operands. */
struct access {
    struct ir_inst inst;
    ir_value *args;
};

/* Selection would clamp the index too, but could not do so for a whole row of them. */
static struct access begin_access(struct esimd *esimd, enum ir_op op, struct esimd_array array,
                                  ir_value at, uint32_t count)
{
    struct access access = {{.op = (uint8_t)op, .type = IR_TUPLE},
                            esimd_room(esimd, 2 + array.count)};
    const ir_value index = ir_binary_const(esimd->builder, IR_MUL, at, IR_LANE_BYTES);

    spirv_charge(esimd->reader->module, array.count);
    access.inst.imm.window = (struct ir_window){(uint8_t)esimd->lanes, (uint8_t)count};
    *access.args = ir_binary_const(esimd->builder, IR_UMIN, index,
                                   ir_last_window_index(op, access.inst.imm.window, array.count));
    return access;
}

/* An array holds dwords, so values of 64 bits take one for each half. */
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

ir_value esimd_read_window(struct esimd *esimd, struct esimd_array array, ir_value at,
                           uint32_t count)
{
    const enum ir_type type = spirv_ir_type(esimd->builder, *array.rows);
    struct access pick = begin_access(esimd, IR_PICK, array, at, count);
    ir_value halves[2] = {0};

    for (uint32_t half = 0; half <= (ir_type_bits(type) == 64); half++) {
        for (uint32_t i = 0; i < array.count; i++)
            pick.args[1 + i] = half_of(esimd->builder, array.rows[i], half);
        pick.inst.type = (uint8_t)spirv_ir_type(esimd->builder, pick.args[1]);
        halves[half] = ir_emit_pooled(esimd->builder, pick.inst, pick.args, 1 + array.count);
    }
    return from_halves(esimd->builder, type, halves[0], halves[1]);
}

void esimd_write_window(struct esimd *esimd, struct esimd_array array, ir_value at, uint32_t count,
                        ir_value row)
{
    struct ir_builder *builder = esimd->builder;
    const enum ir_type type = spirv_ir_type(builder, row);
    const struct access place = begin_access(esimd, IR_PLACE, array, at, count);
    ir_value *halves = esimd_room(esimd, 2 * array.count);
    const uint32_t last_half = ir_type_bits(type) == 64;

    for (uint32_t half = 0; half <= last_half; half++) {
        for (uint32_t i = 0; i <= array.count; i++)
            place.args[1 + i] = half_of(builder, i < array.count ? array.rows[i] : row, half);
        const ir_value tuple = ir_emit_pooled(builder, place.inst, place.args, 2 + array.count);

        for (uint32_t i = 0; i < array.count; i++)
            halves[2 * i + half] =
                ir_extract(builder, spirv_ir_type(builder, place.args[1]), tuple, i);
    }
    for (size_t i = 0; i < array.count; i++)
        array.rows[i] = from_halves(builder, type, halves[2 * i], halves[2 * i + last_half]);
}
