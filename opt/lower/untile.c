/* Gives the lanes their local ids in linear order, where the driver may have laid them out in
 * tiles.
 *
 * The OpenCL driver does that for a kernel that takes images and no buffer, if the group is flat
 * and its sides allow, whatever order the binary asks for. Sub-group ids and work-group scans count
 * on linear order. Level Zero and the hardware's own ids never tile, so the code has to look.
 * At SIMD16 the driver packs tiles into 32-byte rows. Where registers are wider that loses the ids,
 * so they are computed from the index of the thread.
 *
 *     %x = workitem i32 local_id 0    %given = workitem i32 local_id 0
 *                                     %x = select i32 %is_tiled, %linear_x, %given
 */
#include "opt/lower/queries.h"
#include "opt/passes.h"
#include "target/target.h"

/* A thread's tile is 2 by 4 at SIMD8, 4 by 4 at SIMD16 and 4 by 8 at SIMD32. */
enum { LEAST_TILE_HEIGHT = 4, TILED_ROW_BYTES = 32 };

static bool may_be_tiled(const struct ir_kernel *kernel)
{
    bool has_image = false;

    for (uint32_t i = 0; i < kernel->arg_count; i++) {
        if (kernel->args[i].kind == IR_ARG_POINTER && kernel->args[i].space != IR_SPACE_LOCAL)
            return false;
        has_image |= kernel->args[i].kind == IR_ARG_IMAGE;
    }
    return has_image && kernel->required_group_size[1] % LEAST_TILE_HEIGHT == 0 &&
           kernel->required_group_size[2] <= 1;
}

static bool counts_on_order(const struct ir_inst *inst)
{
    return inst->op == IR_WORKITEM &&
           (inst->imm.bits == IR_QUERY_SUB_GROUP_ID || inst->imm.bits == IR_QUERY_SUB_GROUP_SIZE);
}

static ir_value divides(struct ir_builder *builder, ir_value power_of_two, ir_value number)
{
    const ir_value mask = ir_binary_const(builder, IR_SUB, power_of_two, 1);

    return ir_binary_const(builder, IR_EQ, ir_binary(builder, IR_AND, number, mask), 0);
}

/* In tiles, the lane after a tile's first row has the first lane's x again. In a group that is
 * wider than a tile, no other order has that. */
static ir_value is_tiled(struct ir_builder *builder, ir_value tile_width)
{
    const ir_value size_x = ask_query(builder, IR_QUERY_LOCAL_SIZE, 0);
    const ir_value is_narrow = ir_binary_const(builder, IR_EQ, tile_width, 2);
    const ir_value lane_2_x = ask_query(builder, IR_QUERY_EVEN_LANE_X, 1);
    const ir_value lane_4_x = ask_query(builder, IR_QUERY_EVEN_LANE_X, 2);
    const ir_value next_row_x = ir_ternary(builder, IR_SELECT, is_narrow, lane_2_x, lane_4_x);
    ir_value all =
        ir_binary(builder, IR_EQ, next_row_x, ask_query(builder, IR_QUERY_EVEN_LANE_X, 0));
    const ir_value tile_height = ir_const(builder, IR_I32, LEAST_TILE_HEIGHT);
    const ir_value size_y = ask_query(builder, IR_QUERY_LOCAL_SIZE, 1);
    const ir_value size_z = ask_query(builder, IR_QUERY_LOCAL_SIZE, 2);

    all = ir_binary(builder, IR_AND, all, ir_binary(builder, IR_ULT, tile_width, size_x));
    all = ir_binary(builder, IR_AND, all, divides(builder, tile_width, size_x));
    all = ir_binary(builder, IR_AND, all, divides(builder, tile_height, size_y));
    return ir_binary(builder, IR_AND, all, ir_binary_const(builder, IR_EQ, size_z, 1));
}

/* Tiles fill the group band by band. The last band of SIMD32 may be half as high. */
static ir_value linear_id(struct ir_builder *builder, uint32_t dimension)
{
    const ir_value lanes = ir_workitem(builder, IR_I32, IR_QUERY_SUB_GROUP_MAX_SIZE, IR_NONE);
    const ir_value quarter = ir_binary_const(builder, IR_LSHR, lanes, 2);
    const ir_value width = ir_binary_const(builder, IR_UMIN, quarter, 4);
    const ir_value height = ir_binary_const(builder, IR_UMAX, quarter, LEAST_TILE_HEIGHT);
    const ir_value x = ask_query(builder, IR_QUERY_LOCAL_ID, 0);
    const ir_value y = ask_query(builder, IR_QUERY_LOCAL_ID, 1);
    const ir_value column =
        ir_binary(builder, IR_AND, x, ir_binary_const(builder, IR_SUB, width, 1));
    const ir_value row = ir_binary(builder, IR_AND, y, ir_binary_const(builder, IR_SUB, height, 1));
    const ir_value top = ir_binary(builder, IR_SUB, y, row);
    const ir_value rows_left =
        ir_binary(builder, IR_SUB, ask_query(builder, IR_QUERY_LOCAL_SIZE, 1), top);
    const ir_value in_tile = multiply_add(builder, row, width, column);
    const ir_value left = ir_binary(builder, IR_SUB, x, column);
    const ir_value in_band =
        multiply_add(builder, left, ir_binary(builder, IR_UMIN, height, rows_left), in_tile);
    const ir_value part = ir_binary(builder, dimension == 0 ? IR_UREM : IR_UDIV, in_band,
                                    ask_query(builder, IR_QUERY_LOCAL_SIZE, 0));
    const ir_value untiled = dimension == 0 ? part : ir_binary(builder, IR_ADD, top, part);

    return ir_ternary(builder, IR_SELECT, is_tiled(builder, width), untiled,
                      dimension == 0 ? x : y);
}

/* Exact for the numbers in a work-group: half a step is far more than the reciprocal's error. */
static ir_value small_quotient(struct ir_builder *builder, ir_value number, ir_value divisor)
{
    const ir_value step =
        ir_unary(builder, IR_NATIVE_RCP, ir_convert(builder, IR_UTOF, IR_F32, divisor));
    const ir_value half_step =
        ir_binary(builder, IR_FMUL, step, ir_float_const(builder, IR_F32, 0.5));
    const ir_value quotient =
        ir_ternary(builder, IR_FMA, ir_convert(builder, IR_UTOF, IR_F32, number), step, half_step);

    return ir_convert(builder, IR_FTOU, IR_I32, quotient);
}

static ir_value computed_id(struct ir_builder *builder, uint32_t dimension)
{
    const ir_value thread = ir_binary_const(
        builder, IR_AND, ir_workitem(builder, IR_I32, IR_QUERY_THREAD_INDEX, IR_NONE), UINT8_MAX);
    const ir_value lanes = ir_workitem(builder, IR_I32, IR_QUERY_SUB_GROUP_MAX_SIZE, IR_NONE);
    const ir_value lane = ir_workitem(builder, IR_I32, IR_QUERY_SUB_GROUP_LOCAL_ID, IR_NONE);
    ir_value rest = multiply_add(builder, thread, lanes, lane);

    for (uint32_t i = 0; i < QUERY_DIMENSIONS - 1; i++) {
        const ir_value size = ask_query(builder, IR_QUERY_LOCAL_SIZE, i);
        const ir_value next = small_quotient(builder, rest, size);

        if (i == dimension)
            return ir_binary(builder, IR_SUB, rest, ir_binary(builder, IR_MUL, next, size));
        rest = next;
    }
    return rest;
}

/* The hardware makes the ids itself if both sides are powers of two. */
static bool may_lose_ids(const struct context *ctx, const struct ir_kernel *kernel)
{
    const uint32_t *size = kernel->required_group_size;

    return ctx->target->family->grf_bytes > TILED_ROW_BYTES && !kernel->is_esimd &&
           kernel->required_simd_width != ctx->target->family->max_simd &&
           !(size[0] && is_power_of_two(size[0]) && is_power_of_two(size[1]));
}

static ir_value lower(struct ir_rewrite *rewrite, struct ir_inst *inst)
{
    struct ir_builder *builder = rewrite->builder;

    /* The first lane's ids only serve to find the sub-group, which any lane's do. */
    if (inst->op == IR_WORKITEM && inst->imm.bits == IR_QUERY_FIRST_LOCAL_ID)
        inst->imm.bits = IR_QUERY_LOCAL_ID;
    if (inst->op != IR_WORKITEM || inst->imm.bits != IR_QUERY_LOCAL_ID)
        return IR_UNCHANGED;

    const uint32_t dimension = (uint32_t)ir_inst(builder->func, inst->args[0])->imm.bits;

    if (*(const bool *)rewrite->data)
        return computed_id(builder, dimension);
    return dimension < 2 ? linear_id(builder, dimension) : IR_UNCHANGED;
}

void opt_untile_local_ids(struct context *ctx, struct ir_unit *unit)
{
    if (!unit->kernel || !may_be_tiled(unit->kernel))
        return;

    bool are_lost = may_lose_ids(ctx, unit->kernel), is_needed = are_lost, is_open = false;

    for (uint32_t i = 0; i < unit->func_count; i++) {
        for (ir_value value = 1; value < unit->funcs[i]->insts.count; value++) {
            is_needed |= counts_on_order(ir_inst(unit->funcs[i], value));
            is_open |= ir_calls_outside(unit->module, ir_inst(unit->funcs[i], value));
        }
    }
    /* The callee would see the driver's ids, and so disagree with its caller. */
    if (is_needed && is_open)
        fail(ctx, FAILURE_UNSUPPORTED,
             "a kernel that takes images but no buffer, and makes indirect or external calls, %s",
             are_lost ? "needs a required work-group size of powers of two on this GPU"
                      : "cannot use sub-group ids or work-group functions");
    for (uint32_t i = 0; is_needed && i < unit->func_count; i++) {
        ir_rewrite(ctx, unit->module, unit->funcs[i], &(struct ir_rules){.lower = opt_lower_query});
        ir_rewrite(ctx, unit->module, unit->funcs[i],
                   &(struct ir_rules){.lower = lower, .data = &are_lost});
    }
}
