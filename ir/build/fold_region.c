/* Rules for regions and windows. Once loops are unrolled, they do for the offsets that have become
 * constants what the reader does for the others. */
#include "ir/build/fold.h"
#include "ir/build/region.h"

enum { MOST_DEPTH = 4 };

/* A region's cell, given its operands. */
static struct ir_cell cell_of(const struct ir_func *func, struct ir_region region,
                              const ir_value *args, uint32_t index)
{
    const ir_value pair = args[region.source_count + index / 2];
    const uint32_t entry = ir_region_entry((uint32_t)ir_inst(func, pair)->imm.bits, index);

    return entry == IR_ANY_CELL
               ? (struct ir_cell){0}
               : (struct ir_cell){args[entry / IR_ROW_BYTES], (uint8_t)(entry % IR_ROW_BYTES)};
}

/* Returns the region that made the value, if cells of that size can be traced through it. In
 * another block, other lanes may have been active. */
static ir_value region_behind(const struct ir_builder *builder, ir_value value, uint32_t cell_bytes)
{
    if (ir_inst(builder->func, value)->op == IR_BITCAST)
        value = ir_inst(builder->func, value)->args[0];
    const struct ir_inst *inst = ir_inst(builder->func, value);

    return inst->op == IR_REGION && inst->block == builder->block &&
                   inst->imm.region.cell_bytes >= cell_bytes
               ? value
               : IR_NONE;
}

static struct ir_cell trace(const struct ir_func *func, ir_value region, struct ir_cell cell)
{
    const struct ir_inst *inst = ir_inst(func, region);
    const struct ir_args args = ir_args(func, region);
    const uint32_t cell_bytes = inst->imm.region.cell_bytes, size = ir_type_bytes(inst->type);
    const uint32_t byte = cell.byte % IR_LANE_BYTES;
    const uint32_t index = (cell.byte / IR_LANE_BYTES * size + byte) / cell_bytes;

    if (byte >= size || inst->imm.region.source_count + index / 2 >= args.count)
        return (struct ir_cell){0};
    cell = cell_of(func, inst->imm.region, args.items, index);
    cell.byte += (uint8_t)(byte % cell_bytes);
    return cell;
}

static bool fit_one_region(const struct ir_cell *cells, uint32_t count)
{
    ir_value seen[IR_MOST_REGION_SOURCES] = {IR_NONE};
    uint32_t seen_count = 1;

    for (uint32_t i = 0; i < count; i++) {
        uint32_t k = 0;

        while (k < seen_count && seen[k] != cells[i].value)
            k++;
        if (k == COUNT_OF(seen))
            return false;
        seen[k] = cells[i].value;
        seen_count = max_u32(seen_count, k + 1);
    }
    return true;
}

static ir_value skip_inner_regions(struct ir_builder *builder, struct ir_inst inst,
                                   const ir_value *args, uint32_t arg_count)
{
    const struct ir_region region = inst.imm.region;
    const uint32_t count = 2 * (arg_count - region.source_count);
    const uint32_t per_lane = ir_type_bytes(inst.type) / region.cell_bytes;
    struct ir_cell cells[IR_ROW_BYTES];
    bool can_trace = false;

    for (uint32_t i = 0; i < region.source_count; i++)
        can_trace |= region_behind(builder, args[i], region.cell_bytes) != IR_NONE;
    if (!can_trace || builder->numbering->fold_depth >= MOST_DEPTH)
        return IR_NONE;
    for (uint32_t i = 0; i < count; i++) {
        cells[i] = cell_of(builder->func, region, args, i);
        const ir_value inner = region_behind(builder, cells[i].value, region.cell_bytes);

        if (inner)
            cells[i] = trace(builder->func, inner, cells[i]);
    }
    if (!fit_one_region(cells, count))
        return IR_NONE;
    builder->numbering->fold_depth++;
    const ir_value folded =
        ir_region(builder, inst.type, count / per_lane, region.cell_bytes, cells);

    builder->numbering->fold_depth--;
    return folded;
}

/* Returns the same region of this block, or else notes the one that is about to be emitted. */
static ir_value number_region(struct ir_builder *builder, struct ir_inst inst, const ir_value *args,
                              uint32_t arg_count)
{
    const struct ir_func *func = builder->func;
    uint64_t hash = inst.imm.bits + inst.type;

    for (uint32_t i = 0; i < arg_count; i++)
        hash = hash * UINT64_C(0x9e3779b97f4a7c15) + args[i];
    const ir_value old = id_map_get(&builder->numbering->regions, hash);

    if (old != IR_NO_INDEX && ir_inst(func, old)->block == builder->block &&
        ir_type_of(func, old) == inst.type && ir_inst(func, old)->imm.bits == inst.imm.bits &&
        ir_args(func, old).count == arg_count &&
        memcmp(ir_args(func, old).items, args, arg_count * sizeof *args) == 0)
        return old;
    id_map_set(&builder->ctx->scratch, &builder->numbering->regions, hash, func->insts.count);
    return IR_NONE;
}

ir_value ir_fold_region(struct ir_builder *builder, struct ir_inst inst, const ir_value *args,
                        uint32_t arg_count)
{
    const ir_value direct = skip_inner_regions(builder, inst, args, arg_count);

    return direct ? direct : number_region(builder, inst, args, arg_count);
}

ir_value ir_compute_index_by_row(struct ir_builder *builder, ir_value index)
{
    enum { MOST_STEPS = 8 };
    struct ir_inst steps[MOST_STEPS], inst = ir_def(builder, index);
    uint32_t count = 0;

    for (; inst.op != IR_SHUFFLE; inst = ir_def(builder, inst.args[0])) {
        if (count == MOST_STEPS || inst.type > IR_I32 ||
            !(ir_op_is(inst.op, IR_CLASS_CAST) ||
              (ir_is_integer_arithmetic(inst.op) && ir_is_const(builder->func, inst.args[1]))))
            return index;
        steps[count++] = inst;
    }
    if (count == 0 || !ir_is_const(builder->func, inst.args[1]) ||
        ir_inst(builder->func, inst.args[0])->op == IR_PICK)
        return index;
    ir_value row = inst.args[0];

    while (count-- > 0) {
        steps[count].args[0] = row;
        row = ir_emit(builder, steps[count]);
    }
    return ir_binary(builder, IR_SHUFFLE, row, inst.args[1]);
}

ir_value ir_fold_picked_window(struct ir_builder *builder, struct ir_inst pick,
                               const ir_value *args, uint32_t arg_count)
{
    const struct ir_window window = pick.imm.window;
    const uint32_t row_bytes = window.lanes * (uint32_t)IR_LANE_BYTES;
    struct ir_cell cells[IR_MAX_SIMD_WIDTH] = {0};
    uint64_t byte = ir_inst(builder->func, args[0])->imm.bits;

    for (uint32_t lane = 0; lane < window.count && 1 + byte / row_bytes < arg_count; lane++) {
        cells[lane] = (struct ir_cell){args[1 + byte / row_bytes],
                                       (uint8_t)(byte % row_bytes / IR_LANE_BYTES * IR_LANE_BYTES)};
        byte += IR_LANE_BYTES;
    }
    if (window.count == 1 && cells->value)
        return ir_binary_const(builder, IR_SHUFFLE, cells->value, cells->byte / IR_LANE_BYTES);
    return ir_region(builder, pick.type, window.lanes, ir_type_bytes(pick.type), cells);
}

ir_value ir_fold_placed_window(struct ir_builder *builder, const struct ir_inst *extract)
{
    const struct ir_window window = ir_inst(builder->func, extract->args[0])->imm.window;
    const struct ir_args args = ir_args(builder->func, extract->args[0]);
    struct ir_cell cells[IR_MAX_SIMD_WIDTH];
    uint64_t start;

    if (window.count == 0 || !ir_match_const(builder, args.items[0], &start))
        return IR_NONE;
    const ir_value old = args.items[1 + extract->imm.bits], stored = args.items[args.count - 1];
    const uint64_t steps = extract->imm.bits * window.lanes - start / IR_LANE_BYTES;

    if (steps + window.lanes - 1 >= window.count + window.lanes - 1U)
        return old;
    for (uint32_t lane = 0; lane < window.lanes; lane++) {
        const uint64_t own = steps + lane;

        cells[lane] = own < window.count ? (struct ir_cell){stored, (uint8_t)(own * IR_LANE_BYTES)}
                                         : (struct ir_cell){old, (uint8_t)(lane * IR_LANE_BYTES)};
    }
    return ir_region(builder, extract->type, window.lanes, ir_type_bytes(extract->type), cells);
}
