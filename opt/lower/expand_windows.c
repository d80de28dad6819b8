/* Expands the windows (struct ir_window) of arrays that are no single run of registers. Such an
 * array is cut into runs, and a window is made of the one or two whole rows that it lies in.
 *
 *     %w = pick i32 lanes=16 count=16 %i, %r0 ... %r39
 *         =>   %low = select (%i / 64 < 32), pick(%i / 64, %r0 ...), pick(%i / 64 - 32, %r32 ...)
 *              %w = shuffle (select ..., %high, %low), lane + %i / 4
 */
#include "ir/build/fold.h"
#include "ir/build/region.h"
#include "ir/build/rewrite.h"
#include "opt/passes.h"

/* A PLACE may need room for two runs. */
enum { MOST_RUN_GRFS = 32 };

struct array {
    struct ir_builder *builder;
    ir_value *rows;
    uint32_t count, lanes;
    uint32_t run_rows;
};

static uint32_t most_run_rows(const struct context *ctx, uint32_t lanes)
{
    return min_u32(IR_MAX_COMPONENTS, MOST_RUN_GRFS * ctx->target->family->min_simd / lanes);
}

static bool needs_expansion(const struct context *ctx, const struct ir_inst *inst)
{
    if ((inst->op != IR_PICK && inst->op != IR_PLACE) || inst->imm.window.lanes == 0)
        return false;
    const uint32_t lanes = inst->imm.window.lanes;
    const uint32_t count = inst->pooled.count - (inst->op == IR_PLACE ? 2 : 1);

    return count > most_run_rows(ctx, lanes) || lanes > IR_MOST_WINDOW_LANES;
}

static ir_value choose(struct ir_builder *builder, ir_value condition, ir_value yes, ir_value no)
{
    return ir_ternary(builder, IR_SELECT, condition, yes, no);
}

/* The rows from `first` on that are kept together. */
static struct array run_at(struct array array, uint32_t first)
{
    array.rows += first;
    array.count = min_u32(array.run_rows, array.count - first);
    return array;
}

/* A PLACE if there is a value to store. */
static ir_value access_run(struct array run, struct ir_window window, ir_value index,
                           ir_value stored)
{
    struct ir_inst inst = {.op = stored ? IR_PLACE : IR_PICK};
    ir_value args[2 + IR_MAX_COMPONENTS] = {index};

    inst.type = (uint8_t)(stored ? IR_TUPLE : ir_type_of(run.builder->func, *run.rows));
    inst.imm.window = window;
    memcpy(args + 1, run.rows, run.count * sizeof *args);
    args[1 + run.count] = stored;
    return ir_emit_pooled(run.builder, inst, args, run.count + (stored ? 2 : 1));
}

static ir_value row_of_run(struct array run, ir_value index)
{
    return run.count == 1 ? *run.rows : access_run(run, (struct ir_window){0}, index, IR_NONE);
}

static ir_value row_at(struct array array, ir_value index)
{
    struct ir_builder *builder = array.builder;
    ir_value found = row_of_run(run_at(array, 0), index);

    for (uint32_t first = array.run_rows; first < array.count; first += array.run_rows) {
        const ir_value row =
            row_of_run(run_at(array, first), ir_binary_const(builder, IR_SUB, index, first));

        found = choose(builder, ir_binary_const(builder, IR_ULT, index, first), found, row);
    }
    return found;
}

/* Where the row is in another run, each run gets back what it had. */
static void update_row(struct array array, ir_value index, ir_value is_hit, ir_value value)
{
    struct ir_builder *builder = array.builder;

    for (uint32_t first = 0; first < array.count; first += array.run_rows) {
        const struct array run = run_at(array, first);
        const ir_value own = ir_binary_const(builder, IR_SUB, index, first);
        const ir_value is_here = ir_binary_const(builder, IR_ULT, own, run.count);
        const ir_value safe = ir_binary_const(builder, IR_UMIN, own, run.count - 1);
        const ir_value old = row_of_run(run, safe);
        const ir_value row =
            choose(builder, ir_binary(builder, IR_AND, is_here, is_hit), value, old);
        const ir_value tuple =
            run.count == 1 ? IR_NONE : access_run(run, (struct ir_window){0}, safe, row);

        for (uint32_t i = 0; i < run.count; i++)
            run.rows[i] =
                tuple ? ir_extract(builder, ir_type_of(builder->func, row), tuple, i) : row;
    }
}

static ir_value look_up(struct array array, ir_value index)
{
    struct ir_builder *builder = array.builder;
    ir_value found = IR_NONE;

    array.run_rows = array.lanes > IR_MOST_WINDOW_LANES ? 1 : array.run_rows;
    for (uint32_t first = 0; first < array.count; first += array.run_rows) {
        const struct array run = run_at(array, first);
        const uint32_t start = first * array.lanes * IR_LANE_BYTES;
        const ir_value element =
            run.count == 1 ? ir_binary(builder, IR_SHUFFLE, *run.rows,
                                       ir_binary_const(builder, IR_UDIV, index, IR_LANE_BYTES))
                           : access_run(run, (struct ir_window){(uint8_t)array.lanes, 0},
                                        ir_binary_const(builder, IR_SUB, index, start), IR_NONE);

        found =
            found ? choose(builder, ir_binary_const(builder, IR_ULT, index, start), found, element)
                  : element;
    }
    return found;
}

/* Where a window starts. */
struct position {
    ir_value row, lane;
    bool stays_in_row;
};

static struct position locate(struct array array, ir_value index, uint32_t count)
{
    struct ir_builder *builder = array.builder;
    const struct ir_inst clamp = ir_def(builder, index); /* would hide that it starts a row */
    const bool is_clamped = clamp.op == IR_UMIN && ir_is_const(builder->func, clamp.args[1]) &&
                            ir_def(builder, clamp.args[1]).imm.bits / IR_LANE_BYTES + count >=
                                array.count * array.lanes;
    const ir_value at =
        ir_binary_const(builder, IR_UDIV, is_clamped ? clamp.args[0] : index, IR_LANE_BYTES);
    struct position start = {.row = ir_binary_const(builder, IR_UDIV, at, array.lanes)};

    start.lane = ir_binary_const(builder, IR_AND, at, array.lanes - 1);
    start.stays_in_row = ir_possible_bits(builder, start.lane) + count <= array.lanes;
    return start;
}

static ir_value read_window(struct array array, ir_value index, uint32_t count)
{
    struct ir_builder *builder = array.builder;
    const struct position start = locate(array, index, count);
    const ir_value lane = ir_workitem(builder, IR_I32, IR_QUERY_SUB_GROUP_LOCAL_ID, IR_NONE);
    ir_value row = row_at(array, start.row);

    if (ir_equals_const(builder, start.lane, 0))
        return row;
    if (!start.stays_in_row) {
        const ir_value next = row_at(array, ir_binary_const(builder, IR_ADD, start.row, 1));

        row = choose(builder, ir_binary(builder, IR_ULT, lane, start.lane), next, row);
    }
    return ir_binary(builder, IR_SHUFFLE, row,
                     count == 1 ? start.lane : ir_binary(builder, IR_ADD, lane, start.lane));
}

static void write_window(struct array array, ir_value index, uint32_t count, ir_value value)
{
    struct ir_builder *builder = array.builder;
    const struct position start = locate(array, index, count);
    const ir_value lane = ir_workitem(builder, IR_I32, IR_QUERY_SUB_GROUP_LOCAL_ID, IR_NONE);
    const ir_value own = ir_binary(builder, IR_SUB, lane, start.lane);

    if (!ir_equals_const(builder, start.lane, 0))
        value =
            ir_binary(builder, IR_SHUFFLE, value, count == 1 ? ir_const(builder, IR_I32, 0) : own);
    update_row(array, start.row, ir_binary_const(builder, IR_ULT, own, count), value);
    if (start.stays_in_row)
        return;
    const ir_value further = ir_binary_const(builder, IR_ADD, own, array.lanes);
    const ir_value is_hit = ir_binary_const(builder, IR_ULT, further, count);

    update_row(array, ir_binary_const(builder, IR_ADD, start.row, 1), is_hit, value);
}

static ir_value lower(struct ir_rewrite *rewrite, struct ir_inst *inst)
{
    struct context *ctx = rewrite->builder->ctx;

    if (!needs_expansion(ctx, inst) ||
        (inst->imm.window.count > 0 && ir_is_const(rewrite->builder->func, *rewrite->args.items)))
        return IR_UNCHANGED;
    const struct ir_window window = inst->imm.window;
    ir_value *args = rewrite->args.items;
    const struct array array = {rewrite->builder, args + 1,
                                rewrite->args.count - (inst->op == IR_PLACE ? 2 : 1), window.lanes,
                                most_run_rows(ctx, window.lanes)};

    if (inst->op == IR_PICK)
        return window.count ? read_window(array, *args, window.count) : look_up(array, *args);
    write_window(array, *args, window.count, args[1 + array.count]);
    return ir_replace_tuple(rewrite, array.rows, array.count);
}

void opt_expand_windows(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    if (!ir_func_has_op(func, IR_PICK) && !ir_func_has_op(func, IR_PLACE))
        return;
    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        if (needs_expansion(ctx, ir_inst(func, value))) {
            ir_rewrite(ctx, module, func, &(struct ir_rules){.lower = lower});
            return;
        }
    }
}
