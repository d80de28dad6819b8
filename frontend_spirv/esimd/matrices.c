/* dpas and 2D blocks. Their operands are the vectors' bytes, as rows of dwords. */
#include "frontend_spirv/esimd/messages.h"
#include "frontend_spirv/matrix/blocks_2d.h"
#include "frontend_spirv/matrix/dpas.h"

static struct spirv_matrix as_rows(struct esimd *esimd, struct esimd_vector vector)
{
    return (struct spirv_matrix){esimd_rows(esimd, vector), esimd_row_count(esimd, vector.count)};
}

static struct spirv_matrix as_dwords(const struct esimd_call *call, uint32_t index)
{
    const struct esimd_vector vector = esimd_argument(call, index);

    esimd_require(call, vector.type != IR_BOOL, "booleans");
    return as_rows(call->esimd, esimd_cast(call->esimd, vector, IR_I32));
}

static uint8_t read_precision(const struct esimd_call *call, uint32_t number)
{
    enum { U2 = 3, S8 = 8, BFLOAT16, HALF, TF32 = 12 };

    if (number >= U2 && number <= S8)
        return (uint8_t)(GEN_U2 + number - U2);
    esimd_require(call, number == BFLOAT16 || number == HALF || number == TF32, "this precision");
    return number == HALF ? GEN_HALF : number == TF32 ? GEN_TF32 : GEN_BFLOAT16;
}

/* Only dpas2 has four arguments for the shape. In the others they are the bytes of one. */
void esimd_call_dpas(const struct esimd_call *call)
{
    enum { B_PRECISION, A_PRECISION, DEPTH, ROWS, FIELD_COUNT };
    struct esimd *esimd = call->esimd;
    const struct esimd_vector result = esimd_blank_result(call);
    const bool has_sums = call->detail & ESIMD_SUMS, is_split = call->detail & ESIMD_SPLIT;
    uint32_t fields[FIELD_COUNT];
    ir_value zeros[GEN_MOST_ROWS], rows[GEN_MOST_ROWS];

    for (uint32_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = has_sums && !is_split
                        ? esimd_constant(call, 3 + i)
                        : esimd_constant(call, 2U + has_sums) >> 8 * i & UINT8_MAX;
    esimd_require(call,
                  fields[DEPTH] == GEN_SYSTOLIC_DEPTH && fields[ROWS] <= GEN_MOST_ROWS &&
                      result.count ==
                          fields[ROWS] * esimd->reader->module->program->device.dpas_lanes &&
                      result.count == fields[ROWS] * esimd->lanes,
                  "a shape that the device lacks");
    struct spirv_dpas dpas = {.product.rows = (uint8_t)fields[ROWS],
                              .c = {zeros, fields[ROWS]},
                              .result_type = result.type};

    dpas.product.is_split = is_split;
    dpas.product.a = read_precision(call, fields[A_PRECISION]);
    dpas.product.b = read_precision(call, fields[B_PRECISION]);
    for (uint32_t i = 0; i < fields[ROWS]; i++)
        zeros[i] = ir_const(esimd->builder, result.type, 0);
    if (has_sums) {
        esimd_require(call, esimd_argument(call, 0).count == result.count,
                      "sums of another length");
        dpas.c = as_rows(esimd, esimd_argument(call, 0));
    }
    dpas.b = as_dwords(call, has_sums);
    dpas.a = as_dwords(call, has_sums + 1U);
    spirv_emit_dpas(esimd->reader, &dpas, rows);
    esimd_give(esimd, call->inst, esimd_refer_to(esimd, rows, result.type, result.count));
}

static uint8_t read_byte(const struct esimd_call *call, uint32_t index)
{
    esimd_require(call, esimd_constant(call, index) <= UINT8_MAX, "a block of this size");
    return (uint8_t)esimd_constant(call, index);
}

/* The count, the width and the height are the arguments from `first` on. */
static struct ir_block_2d read_block(const struct esimd_call *call, uint32_t first)
{
    struct ir_block_2d block = {.item_bytes = ESIMD_DWORD_BYTES,
                                .lanes = (uint8_t)call->esimd->lanes};

    block.count = read_byte(call, first);
    block.width = read_byte(call, first + 1);
    block.height = read_byte(call, first + 2);
    return block;
}

/* The first argument is the predicate. `data` is the index of what is stored or kept. */
static void move_block(const struct esimd_call *call, struct ir_block_2d block,
                       struct spirv_2d_place place, uint32_t data)
{
    struct esimd *esimd = call->esimd;
    const enum esimd_access access = call->detail & ESIMD_ACCESS_MASK;
    const bool is_load = access == ESIMD_LOAD || access == ESIMD_MERGE;
    const ir_value condition = esimd_scalar(esimd, esimd_mask(call, 0, 1), 0);
    const bool is_certain = condition == ir_const(esimd->builder, IR_BOOL, true);

    if (!is_load) {
        const struct spirv_matrix items =
            access == ESIMD_STORE ? as_dwords(call, data) : (struct spirv_matrix){0};
        const ir_block_id join =
            is_certain ? IR_NO_INDEX : spirv_begin_if(esimd->builder, condition);
        ir_value *copy = esimd_room(esimd, items.count + 1);

        for (uint32_t i = 0; i < items.count; i++)
            copy[i] = items.scalars[i];
        spirv_move_2d_block(esimd->reader, access == ESIMD_STORE ? IR_STORE_2D : IR_PREFETCH_2D,
                            block, place, copy, items.count);
        if (!is_certain)
            spirv_end_if(esimd->builder, join);
        return;
    }
    struct esimd_vector result =
        access == ESIMD_MERGE ? esimd_argument(call, data) : esimd_blank_result(call);
    const uint32_t count =
        divide_rounding_up(result.count * ir_type_bytes(result.type), ESIMD_DWORD_BYTES);
    ir_value *rows = esimd_room(esimd, esimd_row_count(esimd, count));

    esimd_require(call, result.type != IR_BOOL, "booleans");
    const ir_value *skipped =
        is_certain ? NULL : esimd_rows(esimd, esimd_cast(esimd, result, IR_I32));
    const ir_block_id join = is_certain ? IR_NO_INDEX : spirv_begin_if(esimd->builder, condition);

    spirv_move_2d_block(esimd->reader, IR_LOAD_2D, block, place, rows,
                        esimd_row_count(esimd, count));
    struct esimd_vector dwords = esimd_refer_to(esimd, rows, IR_I32, count);

    if (!is_certain)
        dwords = esimd_end_if(esimd, join, dwords, skipped);
    result.elements = esimd_cast(esimd, dwords, result.type).elements;
    esimd_give(esimd, call->inst, result);
}

void esimd_call_2d(const struct esimd_call *call)
{
    enum { L1 = 1, L3, SIZE, ORDER, SHAPE, TRANSFORMS = 8, BASE, WIDTH, HEIGHT, PITCH, X, Y, DATA };
    enum { TRANSPOSED = 2, LARGEST_SIZE = 4 };
    struct ir_block_2d block = read_block(call, SHAPE);
    const uint32_t size = esimd_constant(call, SIZE);
    const bool transposes = esimd_constant(call, ORDER) == TRANSPOSED;
    const bool transforms = esimd_constant(call, TRANSFORMS) != 0;
    struct spirv_2d_place place;

    esimd_require(call, size >= 1 && size <= LARGEST_SIZE && !(transposes && transforms),
                  "this layout");
    block.element_bytes = (uint8_t)(1U << (size - 1));
    block.layout = transposes ? IR_2D_TRANSPOSED : transforms ? IR_2D_TRANSFORMED : IR_2D_PLAIN;
    block.caching = (uint8_t)esimd_caching(esimd_constant(call, L1), esimd_constant(call, L3));
    place.base = esimd_integer(call, BASE, IR_I64);
    place.last_byte = esimd_integer(call, WIDTH, IR_I32);
    place.last_row = esimd_integer(call, HEIGHT, IR_I32);
    place.pitch_less_one = esimd_integer(call, PITCH, IR_I32);
    place.x = esimd_integer(call, X, IR_I32);
    place.y = esimd_integer(call, Y, IR_I32);
    move_block(call, block, place, DATA);
}

/* The descriptor is the hardware's payload. The detail's high bits are the layout. */
void esimd_call_2d_descriptor(const struct esimd_call *call)
{
    enum { CACHING = 1, SHAPE, DESCRIPTOR = 5, X, Y, DATA };
    struct esimd *esimd = call->esimd;
    struct ir_builder *builder = esimd->builder;
    struct ir_block_2d block = read_block(call, SHAPE);
    const struct esimd_vector hints = esimd_integers(call, CACHING);
    const struct esimd_vector descriptor = esimd_integers(call, DESCRIPTOR);
    ir_value fields[IR_2D_OPERANDS];

    esimd_require(call, descriptor.type == IR_I32 && descriptor.count >= IR_2D_OPERANDS,
                  "this descriptor");
    for (uint32_t i = 0; i < IR_2D_OPERANDS; i++)
        fields[i] = esimd_scalar(esimd, descriptor, i);
    block.element_bytes = (uint8_t)ir_type_bytes(esimd_argument(call, DATA).type);
    block.layout = (uint8_t)(call->detail >> ESIMD_LAYOUT_SHIFT);
    if (hints.count == 2 && esimd_is_constant(esimd, hints.elements[0]) &&
        esimd_is_constant(esimd, hints.elements[1]))
        block.caching =
            (uint8_t)esimd_caching((uint32_t)ir_inst(builder->func, hints.elements[0])->imm.bits,
                                   (uint32_t)ir_inst(builder->func, hints.elements[1])->imm.bits);
    struct spirv_2d_place place = {.last_byte = fields[IR_2D_WIDTH],
                                   .last_row = fields[IR_2D_HEIGHT],
                                   .pitch_less_one = fields[IR_2D_PITCH]};

    place.base = ir_binary(builder, IR_PACK, fields[IR_2D_BASE_LOW], fields[IR_2D_BASE_HIGH]);
    place.x = ir_binary(builder, IR_ADD, fields[IR_2D_X], esimd_integer(call, X, IR_I32));
    place.y = ir_binary(builder, IR_ADD, fields[IR_2D_Y], esimd_integer(call, Y, IR_I32));
    move_block(call, block, place, DATA);
}
