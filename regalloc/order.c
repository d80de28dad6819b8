/* The half of liveness that depends on the order within blocks. One walk backwards gives each value
 * its range on the physical graph, marks last uses and counts the demand for slots. */
#include "regalloc/internal.h"

struct slot_counts {
    uint32_t of[MIR_ZONES]; /* only the lane zones' mean anything */
};

struct walk {
    const struct mir_unit *unit;
    struct mir_func *func;
    /* Per value that the block names: 1 + the block, if it is live at the current point. */
    uint32_t *live_stamps;
    struct mir_block *block;
    uint32_t stamp;
    uint32_t loops_end; /* of the outermost loop around the block, or 0 */
    struct slot_counts live;
};

static void note_fixed_read(const struct walk *walk, uint32_t fixed, uint32_t position)
{
    uint32_t *last = &walk->func->fixed_last_use[fixed];

    *last = max_u32(*last, max_u32(position, walk->loops_end));
}

static void set_last_use(struct mir_operand *operand, bool is_last)
{
    operand->flags = (uint8_t)((operand->flags & ~MIR_LAST_USE) | is_last * MIR_LAST_USE);
}

/* 0 for one slot of the lane zone. */
static uint32_t oddness(struct mir_class class)
{
    return class.zone | (class.size ^ 1U);
}

/* Marks the last uses, unless they are a phi's. Returns the oddness of the lane values. */
static inline uint32_t pass_uses(struct walk *walk, struct mir_operand *uses,
                                 struct mir_operand *end, uint32_t position, bool marks)
{
    const struct mir_value_info *const values = walk->func->values.items;
    struct mir_range *const ranges = walk->func->ranges;
    uint32_t *const stamps = walk->live_stamps, odd = 0;

    for (struct mir_operand *use = end; use != uses;) {
        const mir_value value = (--use)->value;

        if (use->kind != MIR_VALUE) {
            if (use->kind == MIR_FIXED)
                note_fixed_read(walk, value, position);
            continue;
        }
        const struct mir_class *class = &values[value].class;

        ranges[value].last = max_u32(ranges[value].last, position);
        if (marks)
            use->flags &= (uint8_t)~MIR_LAST_USE;
        if (class->zone >= MIR_ZONE_UNIFORM)
            continue;
        odd |= oddness(*class);
        if (stamps[value] == walk->stamp)
            continue;
        stamps[value] = walk->stamp;
        walk->live.of[class->zone] += class->size;
        use->flags |= marks ? MIR_LAST_USE : 0;
    }
    return odd;
}

static void start_at_exit(struct walk *walk, ir_block_id id)
{
    const struct mir_func *func = walk->func;
    const ir_block_id loop = func->shape->blocks[id].loop;

    walk->block = &func->blocks[id];
    walk->stamp = id + 1;
    /* Going backwards, a nest is entered at its outermost latch. */
    if (loop == IR_NO_INDEX || func->shape->blocks[loop].outer_loop == IR_NO_INDEX)
        walk->loops_end = end_of_loops(func, IR_ENTRY_BLOCK, id);
    for (enum mir_zone zone = 0; zone < MIR_ZONE_UNIFORM; zone++)
        walk->live.of[zone] = mir_set_slots(walk->block->live_out, zone);
    for (uint32_t i = walk->block->first_crossing; i; i = func->crossings.items[i].next) {
        if (mir_set_has(func, walk->block->live_out, func->crossings.items[i].value))
            walk->live_stamps[func->crossings.items[i].value] = walk->stamp;
    }
    for (uint32_t s = 0; s < walk->block->succ_count; s++) {
        const struct mir_block *succ = &func->blocks[walk->block->succs[s]];
        const uint32_t index = succ->phi_count ? mir_pred_index(succ, id) : 0;

        for (uint32_t i = 0; i < succ->phi_count; i++) {
            struct mir_operand *use =
                mir_operands(func, mir_inst(func, succ->insts.items[i])) + 1 + index;

            pass_uses(walk, use, use + 1, walk->block->last_position, false);
        }
    }
}

static void raise_demand(uint32_t demand[MIR_LANE_ZONES], const uint32_t *slots,
                         const struct slot_counts *extra)
{
    for (uint32_t zone = 0; zone < MIR_LANE_ZONES; zone++)
        demand[zone] = max_u32(demand[zone], slots[zone] + (extra ? extra->of[zone] : 0));
}

static uint32_t padded_size(struct mir_class class)
{
    return class.size + class.alignment - 1U;
}

static bool is_read_again(const struct mir_inst *inst, const struct mir_operand *operands,
                          uint32_t k)
{
    for (uint32_t later = k + 1; later < inst->operand_count; later++) {
        if (operands[later].kind == MIR_VALUE && operands[later].value == operands[k].value)
            return true;
    }
    return false;
}

/* Counts the slots that an instruction needs at once, given those that are live before it. */
static void weigh(struct walk *walk, const struct mir_inst *inst)
{
    struct mir_func *func = walk->func;
    const struct mir_operand *operands = mir_operands(func, inst);
    struct slot_counts defs = {0}, uses = {0};
    uint32_t last_use_count = 0;

    for (uint32_t k = 0; k < inst->operand_count; k++) {
        if (!mir_is_lane_value(func, &operands[k]))
            continue;
        const struct mir_class class = mir_class_of(func, operands[k].value);
        const bool is_last = operands[k].flags & MIR_LAST_USE;

        if (k < inst->def_count)
            defs.of[class.zone] += padded_size(class);
        else if (is_last || class.size == 1 || !is_read_again(inst, operands, k))
            uses.of[class.zone] += padded_size(class);
        last_use_count += is_last && k >= inst->def_count;
    }
    /* The slots that it needs beside those of its uses. */
    if (inst->op == MIR_COLLECT) {
        /* Parts that die move into place, if need be through a spare slot. */
        const enum mir_zone zone = mir_zone_of(func, operands->value);

        defs.of[zone] += 1 - last_use_count;
        uses.of[zone] = last_use_count;
    } else if (inst->flags & MIR_TIED && updates_in_place(func, inst)) {
        defs.of[mir_zone_of(func, operands->value)] -= mir_class_of(func, operands->value).size;
    } else if (inst->op == MIR_SPLIT ? last_use_count
                                     : !(inst->flags & (MIR_EARLY_DEFS | MIR_TIED))) {
        raise_demand(func->least_slots, uses.of, NULL);
        raise_demand(func->least_slots, defs.of, NULL);
        return;
    }
    raise_demand(func->least_slots, uses.of, &defs);
    raise_demand(walk->block->demand, walk->live.of, &defs);
}

/* Demand peaks where values are defined. `taken` has the slots of the instruction's earlier
 * definitions. Returns the oddness of a lane value. */
static inline uint32_t end_definition(struct walk *walk, struct mir_operand *def,
                                      struct mir_range range, uint32_t *taken)
{
    if (def->kind != MIR_VALUE)
        return 0;
    const mir_value value = def->value;
    const struct mir_class class = mir_class_of(walk->func, value);

    range.last = max_u32(range.last, walk->func->ranges[value].last);
    walk->func->ranges[value] = range;
    if (class.zone >= MIR_ZONE_UNIFORM)
        return 0;
    const bool is_live = walk->live_stamps[value] == walk->stamp;
    uint32_t *demand = &walk->block->demand[class.zone];

    walk->live.of[class.zone] -= is_live ? class.size : 0;
    *demand = max_u32(*demand, walk->live.of[class.zone] + padded_size(class) +
                                   (taken ? taken[class.zone] : 0));
    if (taken)
        taken[class.zone] += padded_size(class);
    set_last_use(def, !is_live);
    return oddness(class);
}

static void make_room_for_callee(struct walk *walk, const struct mir_func *callee)
{
    struct slot_counts slots = {0};

    for (enum mir_zone zone = 0; zone < MIR_ZONE_UNIFORM; zone++)
        slots.of[zone] = subroutine_slots(callee, zone);
    raise_demand(walk->block->demand, walk->live.of, &slots);
}

/* These two take `live` from after an instruction to before it. It reads at its position and writes
 * at the next one, unless it writes early. */

/* Arithmetic that writes over what it reads. Any lane zone has room for its single slots. */
static void pass_arithmetic(struct walk *walk, const struct mir_inst *inst, uint32_t position)
{
    struct mir_operand *def = mir_operands(walk->func, inst), *end = def + inst->operand_count;
    const uint32_t odd =
        end_definition(walk, def, (struct mir_range){position + 1, position + 1}, NULL);

    if (odd | pass_uses(walk, def + 1, end, position, true))
        weigh(walk, inst);
}

static void pass_instruction(struct walk *walk, const struct mir_inst *inst, uint32_t position)
{
    struct mir_operand *operands = mir_operands(walk->func, inst);
    const struct mir_range range = {position + !(inst->flags & MIR_EARLY_DEFS), position + 1};
    uint32_t taken[MIR_LANE_ZONES] = {0};

    for (uint32_t k = 0; k < inst->def_count; k++)
        end_definition(walk, &operands[k], range, taken);
    if (inst->op == MIR_CALL && !walk->unit->uses_stack)
        make_room_for_callee(walk, &walk->unit->funcs[inst->detail]);
    pass_uses(walk, operands + inst->def_count, operands + inst->operand_count, position, true);
    if (inst->operand_count > 0)
        weigh(walk, inst);
}

static void walk_block(struct walk *walk, ir_block_id id)
{
    struct mir_func *func = walk->func;
    struct mir_block *block = &func->blocks[id];
    const struct ir_block_shape *shape = &func->shape->blocks[id];
    const ir_block_id loop = shape->loop == id ? shape->outer_loop : shape->loop;

    start_at_exit(walk, id);
    for (uint32_t i = block->insts.count; i-- > block->phi_count;) {
        const struct mir_inst *inst = mir_inst(func, block->insts.items[i]);

        if (inst->op == MIR_ALU && !(inst->flags & (MIR_EARLY_DEFS | MIR_TIED)))
            pass_arithmetic(walk, inst, block->first_position + 2 * i);
        else
            pass_instruction(walk, inst, block->first_position + 2 * i);
    }
    raise_demand(block->demand, walk->live.of, NULL);
    for (uint32_t i = block->phi_count; i-- > 0;) {
        const struct mir_range range = {func->blocks[block->preds.items[0]].last_position,
                                        block->first_position + 2 * i + 1};

        end_definition(walk, mir_operands(func, mir_inst(func, block->insts.items[i])), range,
                       NULL);
    }
    raise_demand(func->demand, block->demand, NULL);
    if (loop != IR_NO_INDEX)
        raise_demand(func->blocks[loop].demand, block->demand, NULL);
}

static bool can_share_home(struct mir_class phi, struct mir_class next)
{
    return next.zone == phi.zone && next.size == phi.size && next.alignment <= 2 * DWORD_BYTES;
}

/* A loop's phi is written at the latch, so its range must reach there. Where it has died before the
 * next round's value is computed, the two share a home and the copy vanishes. */
static void close_loop_phis(struct mir_func *func, ir_block_id header)
{
    const struct mir_block *block = &func->blocks[header];
    const uint32_t loop_end = func->blocks[func->shape->blocks[header].latch].last_position;

    for (uint32_t i = 0; i < block->phi_count; i++) {
        struct mir_inst *inst = mir_inst(func, block->insts.items[i]);
        const struct mir_operand *operands = mir_operands(func, inst);
        const struct mir_operand *next = &operands[2];
        const mir_value phi = operands[0].value;
        struct mir_range *range = &func->ranges[phi];
        struct mir_class *class = &func->values.items[phi].class;

        if (next->kind == MIR_VALUE && !func->home_leaders[next->value] &&
            func->shape->blocks[func->reaches[next->value].def_block].loop == header &&
            range->last < func->ranges[next->value].first &&
            can_share_home(*class, mir_class_of(func, next->value))) {
            func->home_leaders[next->value] = phi;
            class->alignment =
                (uint8_t)max_u32(class->alignment, mir_class_of(func, next->value).alignment);
            range->last = func->ranges[next->value].last;
        }
        range->last = max_u32(range->last, loop_end);
        inst->flags =
            class->zone == MIR_ZONE_UNIFORM && range->last == loop_end ? MIR_ENDS_WITH_LOOP : 0;
    }
}

static void follow_function(struct context *ctx, const struct mir_unit *unit, struct mir_func *func)
{
    const struct arena_mark mark = arena_save(&ctx->scratch);
    struct walk walk = {.unit = unit,
                        .func = func,
                        .live_stamps = arena_array(&ctx->scratch, uint32_t, func->values.count)};

    for (mir_value value = 0; value < func->values.count; value++)
        func->ranges[value] = (struct mir_range){0, func->reaches[value].kept_until};
    for (ir_block_id id = 0; id < func->block_count; id++)
        memset(func->blocks[id].demand, 0, sizeof func->blocks[id].demand);
    memset(func->demand, 0, sizeof func->demand);
    memset(func->home_leaders, 0, func->values.count * sizeof *func->home_leaders);
    memset(func->fixed_last_use, 0, unit->fixed_count * sizeof *func->fixed_last_use);
    for (ir_block_id id = func->block_count; id-- > 0;)
        walk_block(&walk, id);
    for (ir_block_id id = 0; id < func->block_count; id++) {
        if (ir_is_loop_header(func->shape, id))
            close_loop_phis(func, id);
    }
    if (func->rematerialises)
        keep_rematerialised_sources(func);
    arena_restore(&ctx->scratch, mark);
}

void regalloc_follow_order(struct context *ctx, struct mir_unit *unit)
{
    for (uint32_t i = 0; i < unit->func_count; i++)
        follow_function(ctx, unit, &unit->funcs[i]);
}
