/* W12: marks the messages and fills whose result would land in a slot that holds a value for lanes
 * waiting elsewhere. Lowering has those arrive in staging registers, and copies them by lane. The
 * same goes on any device for regions and permutations, whose pieces ignore the lane mask.
 *
 *     b0: branch ... to b1, b2        b0: branch ... to b1, b2
 *     b1: v2#0 = send load ...   =>   b1: v2#0 = send load ... staged
 *     b2: in v1#0                     b2: in v1#0
 */
#include "emit_gen/mir_passes.h"
#include "target/target.h"

struct waits {
    const struct mir_func *func;
    bool stages_messages;
    /* Per slot: the first block from which lanes wait with a value in it for a later block. */
    ir_block_id since[MIR_LANE_ZONES][MIR_MAX_SLOTS];
};

/* Lanes that leave a loop wait through its later rounds. */
static ir_block_id first_block_waited(const struct ir_shape *shape, ir_block_id from,
                                      ir_block_id to)
{
    const ir_block_id loop = ir_outermost_loop_without(shape, from, to);

    return loop == IR_NO_INDEX ? from + 1 : loop;
}

static bool only_copies(const struct mir_func *func, const struct mir_block *block)
{
    for (uint32_t i = block->phi_count; i < block->insts.count; i++) {
        const enum mir_op op = mir_inst(func, block->insts.items[i])->op;

        if (!mir_op_has(op, MIR_INSERTED) && op != MIR_JUMP)
            return false;
    }
    return true;
}

/* The first block during which lanes may wait for this one. */
static ir_block_id find_start(const struct mir_func *func, ir_block_id id)
{
    const index_vector *preds = &func->blocks[id].preds;
    ir_block_id start = id;

    for (uint32_t i = 0; i < preds->count; i++) {
        if (preds->items[i] < id)
            start = min_u32(start, first_block_waited(func->shape, preds->items[i], id));
    }
    return start;
}

static void hold_slot(struct waits *waits, mir_value value, uint32_t slot, ir_block_id start)
{
    const struct mir_class class = mir_class_of(waits->func, value);

    for (uint32_t part = 0; slot != MIR_NO_SLOT && part < class.size; part++)
        waits->since[class.zone][slot + part] =
            min_u32(waits->since[class.zone][slot + part], start);
}

/* The branch before a block of copies may yet take them, so lanes wait with the copies made. */
static void hold_entry(struct waits *waits, const struct mir_block *block, ir_block_id start)
{
    const struct mir_func *func = waits->func;
    const uint32_t made_count =
        only_copies(func, block) ? block->insts.count - 1 : block->phi_count;

    for (uint32_t i = 0; i < block->entry->count; i++)
        hold_slot(waits, block->entry->items[i].value, block->entry->items[i].place.slot, start);
    for (uint32_t i = 0; i < made_count; i++) {
        const struct mir_operand *def = mir_operands(func, mir_inst(func, block->insts.items[i]));

        if (mir_is_lane_value(func, def) && !(def->flags & MIR_IN_MEMORY))
            hold_slot(waits, def->value, def->slot - def->part, start);
    }
}

static bool meets_waiting_value(const struct waits *waits, const struct mir_inst *inst,
                                ir_block_id block)
{
    const struct mir_operand *operands = mir_operands(waits->func, inst);
    const bool is_message =
        inst->op == MIR_SEND || (inst->op == MIR_MOVE && operands[1].flags & MIR_IN_MEMORY);

    if (is_message ? !waits->stages_messages : inst->op != MIR_REGION && inst->op != MIR_PERMUTE)
        return false;
    for (const struct mir_operand *def = operands; def < operands + inst->def_count; def++) {
        if (!mir_is_lane_value(waits->func, def) || def->flags & MIR_IN_MEMORY)
            continue;
        const struct mir_class class = mir_class_of(waits->func, def->value);

        for (uint32_t part = 0; part < (inst->op == MIR_SEND ? class.size : 1U); part++) {
            if (waits->since[class.zone][def->slot + part] <= block)
                return true;
        }
    }
    return false;
}

static uint32_t stage_function(const struct mir_unit *unit, struct mir_func *func,
                               bool stages_messages)
{
    struct waits waits = {.func = func, .stages_messages = stages_messages};
    uint32_t staged_count = 0;

    /* A caller's lanes may wait with a value in any slot. */
    if (mir_is_kernel(unit, func))
        memset(waits.since, 0xff, sizeof waits.since);
    for (ir_block_id id = func->block_count; id-- > 0;) {
        const struct mir_block *block = &func->blocks[id];
        const ir_block_id start = find_start(func, id);

        for (uint32_t i = block->phi_count; i < block->insts.count; i++) {
            struct mir_inst *inst = mir_inst(func, block->insts.items[i]);

            if (meets_waiting_value(&waits, inst, id)) {
                inst->flags |= MIR_STAGED;
                staged_count++;
            }
        }
        if (start < id)
            hold_entry(&waits, block, start);
    }
    return staged_count;
}

void gen_stage_results(struct context *ctx, struct mir_unit *unit)
{
    const bool stages_messages = target_needs(ctx->target, WA_SEND_WRITES_ALL_LANES);

    for (struct mir_func *func = unit->funcs; func < unit->funcs + unit->func_count; func++) {
        if (stages_messages || func->has_regions)
            count_statistic(ctx, "results staged", stage_function(unit, func, stages_messages));
    }
}
