/* Orders the copies that happen at once on an edge, before a call and before a return.
 *
 * No edge is critical, so an edge's copies go at the end of a block with no other successor, and
 * only the lanes that take the edge make them.
 *
 *     b1: v3#0 = phi v1#0, v5#2        b2: v4#1 = move v3#0
 *         v4#1 = phi v2#1, v3#0   =>       v3#0 = move v5#2
 *         ...                              jump to b1
 *     b2: jump to b1
 */
#include "regalloc/internal.h"

enum { NOWHERE = 0 }; /* the location of constants and fixed registers */

struct move {
    struct mir_operand to, from;
    uint32_t to_location, from_location;
    bool is_done;
};

struct holder {
    uint32_t readers; /* among the moves that are not done */
    uint32_t writer;  /* 1 + a move's index */
};

struct sequencer {
    struct context *ctx;
    struct mir_func *func;
    struct holder *locations;
    uint32_t first_spilled_location, first_spill_location; /* of uniform and of lane values */
    mir_value parking[MIR_LANE_ZONES];
    VECTOR(struct move) moves;
    index_vector clones; /* read no slot, so they can come last */
    index_vector output;
};

enum { FIRST_UNIFORM_LOCATION = 1 + MIR_LANE_ZONES * MIR_MAX_SLOTS };

/* Homes that overlap in part never meet in one parallel copy, as their ranges would overlap too.
 * Reading any part of a value must hold back a write to it, so a part has the whole's location. */
static uint32_t location_of(const struct sequencer *sequencer, const struct mir_operand *operand)
{
    if (operand->kind != MIR_VALUE)
        return NOWHERE;
    const struct mir_value_info *info = &sequencer->func->values.items[operand->value];

    if (info->class.zone == MIR_ZONE_UNIFORM)
        return FIRST_UNIFORM_LOCATION + info->home / DWORD_BYTES;
    if (info->class.zone == MIR_ZONE_SPILLED)
        return sequencer->first_spilled_location + info->home / DWORD_BYTES;
    if (operand->flags & MIR_IN_MEMORY)
        return sequencer->first_spill_location + info->home +
               operand->part * mir_spill_dwords(info->class.zone);
    return 1 + info->class.zone * (uint32_t)MIR_MAX_SLOTS + operand->slot;
}

static void add_move(struct sequencer *sequencer, struct mir_operand to, struct mir_operand from)
{
    const struct move move = {to, from, location_of(sequencer, &to), location_of(sequencer, &from),
                              false};

    if (from.kind == MIR_UNDEFINED || move.to_location == move.from_location)
        return;
    ensure(sequencer->ctx, !sequencer->locations[move.to_location].writer);
    vector_push(&sequencer->ctx->scratch, &sequencer->moves, move);
    sequencer->locations[move.from_location].readers++;
    sequencer->locations[move.to_location].writer = sequencer->moves.count;
}

static void append(struct sequencer *sequencer, mir_inst_id inst)
{
    vector_push(&sequencer->ctx->scratch, &sequencer->output, inst);
}

/* Returns the move that was waiting to overwrite this one's source, if there is one. */
static struct move *retire(struct sequencer *sequencer, struct move *move)
{
    struct holder *source = &sequencer->locations[move->from_location];

    move->is_done = true;
    sequencer->locations[move->to_location].writer = 0;
    if (--source->readers > 0 || !source->writer)
        return NULL;
    return &sequencer->moves.items[source->writer - 1];
}

static void emit_chain(struct sequencer *sequencer, struct move *move)
{
    struct mir_func *func = sequencer->func;

    for (; move; move = retire(sequencer, move)) {
        const mir_inst_id copy = mir_add_move(func, move->to, move->from);

        if (mir_is_uniform_value(func, &move->to))
            mir_inst(func, copy)->flags =
                mir_inst(func, func->definitions[move->to.value])->flags & MIR_ENDS_WITH_LOOP;
        append(sequencer, copy);
    }
}

static struct mir_operand parking_place(struct sequencer *sequencer, const struct move *move)
{
    struct mir_func *func = sequencer->func;
    struct mir_class class = mir_class_of(func, move->to.value);
    const enum mir_zone zone = class.zone;

    if (zone >= MIR_ZONE_UNIFORM) {
        class.zone = MIR_ZONE_SPILLED;
        return mir_placed(mir_add_value(func, class), 0, MIR_NO_SLOT);
    }

    if (!sequencer->parking[zone]) {
        sequencer->parking[zone] = mir_add_value(func, (struct mir_class){(uint8_t)zone, 1, 1, 0});
        vector_last(&func->values).home = func->spill_dwords;
        func->spill_dwords += PARKING_BYTES / DWORD_BYTES;
    }
    return mir_placed(sequencer->parking[zone], 0, MIR_NO_SLOT);
}

static struct move *writer_of_source(const struct sequencer *sequencer, const struct move *move)
{
    return &sequencer->moves.items[sequencer->locations[move->from_location].writer - 1];
}

static void emit_cycle(struct sequencer *sequencer, struct move *first)
{
    struct mir_func *func = sequencer->func;
    struct move *move = first;

    do {
        if (move->from.flags & MIR_IN_MEMORY) {
            const struct mir_operand parked = parking_place(sequencer, move);

            append(sequencer, mir_add_move(func, parked, move->from));
            emit_chain(sequencer, retire(sequencer, move));
            append(sequencer, mir_add_move(func, move->to, parked));
            return;
        }
        move = writer_of_source(sequencer, move);
    } while (move != first);

    /* Each exchange settles one register and passes the first one's old value along. */
    while (move) {
        const struct mir_operand pair[] = {move->to, move->from};

        move = retire(sequencer, move);
        if (move)
            append(sequencer, mir_add_inst(func, (struct mir_inst){.op = MIR_SWAP}, pair, 2));
    }
}

static void emit_moves(struct sequencer *sequencer)
{
    struct move *moves = sequencer->moves.items;

    for (uint32_t i = 0; i < sequencer->moves.count; i++) {
        if (!moves[i].is_done && sequencer->locations[moves[i].to_location].readers == 0)
            emit_chain(sequencer, &moves[i]);
    }
    for (uint32_t i = 0; i < sequencer->moves.count; i++) {
        if (!moves[i].is_done)
            emit_cycle(sequencer, &moves[i]);
    }
    for (uint32_t i = 0; i < sequencer->clones.count; i++)
        append(sequencer, sequencer->clones.items[i]);
    sequencer->moves.count = sequencer->clones.count = 0;
}

static void add_moves(struct sequencer *sequencer, mir_value to, uint32_t to_slot, mir_value from,
                      uint32_t from_slot)
{
    for (uint32_t part = 0; part < mir_class_of(sequencer->func, to).size; part++)
        add_move(sequencer, mir_placed(to, part, to_slot), mir_placed(from, part, from_slot));
}

static void add_change(struct sequencer *sequencer, mir_value value, struct mir_place from,
                       struct mir_place to)
{
    struct mir_func *func = sequencer->func;

    if (to.in_memory && !from.in_memory)
        add_moves(sequencer, value, MIR_NO_SLOT, value, from.slot);
    if (to.slot == MIR_NO_SLOT || to.slot == from.slot)
        return;
    if (from.slot != MIR_NO_SLOT || from.in_memory) {
        add_moves(sequencer, value, to.slot, value, from.slot);
    } else {
        const mir_inst_id clone = mir_add_clone(func, func->definitions[value], to.slot);

        vector_push(&sequencer->ctx->scratch, &sequencer->clones, clone);
    }
}

/* A value that neither side lists stays in memory. */
static void add_changes(struct sequencer *sequencer, const struct mir_places *exit,
                        const struct mir_places *entry)
{
    const struct mir_func *func = sequencer->func;

    for (uint32_t i = 0, k = 0; exit != entry && (i < exit->count || k < entry->count);) {
        const mir_value leaving = i < exit->count ? exit->items[i].value : UINT32_MAX;
        const mir_value entering = k < entry->count ? entry->items[k].value : UINT32_MAX;
        const mir_value value = min_u32(leaving, entering);

        add_change(sequencer, value,
                   value == leaving ? exit->items[i++].place : mir_place_without_slot(func, value),
                   value == entering ? entry->items[k++].place
                                     : mir_place_without_slot(func, value));
    }
}

static void add_edge_moves(struct sequencer *sequencer, ir_block_id pred)
{
    const struct mir_func *func = sequencer->func;
    const struct mir_block *succ = &func->blocks[func->blocks[pred].succs[0]];
    const uint32_t index = mir_pred_index(succ, pred);

    add_changes(sequencer, func->blocks[pred].exit, succ->entry);
    for (uint32_t i = 0; i < succ->phi_count; i++) {
        const struct mir_operand *phi = mir_operands(func, mir_inst(func, succ->insts.items[i]));

        if (mir_is_run(func, &phi[1 + index]))
            add_moves(sequencer, phi->value, phi->slot, phi[1 + index].value, phi[1 + index].slot);
        else
            add_move(sequencer, phi[0], phi[1 + index]);
    }
}

/* Afterwards the uses say where the copies have put them. */
static void add_argument_moves(struct sequencer *sequencer, const struct mir_inst *inst)
{
    struct mir_operand *uses = mir_operands(sequencer->func, inst) + inst->def_count;

    for (uint32_t i = 0; i < inst->operand_count - inst->def_count; i++) {
        const struct mir_operand to = mir_placed(uses[i].value, 0, i);

        add_move(sequencer, to, uses[i]);
        uses[i] = to;
    }
}

static void sequence_block(struct sequencer *sequencer, ir_block_id id)
{
    struct mir_func *func = sequencer->func;
    struct mir_block *block = &func->blocks[id];

    sequencer->output.count = 0;
    for (uint32_t i = 0; i < block->insts.count; i++) {
        const struct mir_inst *inst = mir_inst(func, block->insts.items[i]);

        if (inst->op == MIR_CALL || inst->op == MIR_RETURN) {
            add_argument_moves(sequencer, inst);
            emit_moves(sequencer);
        } else if (inst->op == MIR_JUMP && block->exit) {
            add_edge_moves(sequencer, id);
            emit_moves(sequencer);
        }
        append(sequencer, block->insts.items[i]);
    }
    if (sequencer->output.count == block->insts.count)
        return;
    block->insts = sequencer->output;
    block->insts.capacity = block->insts.count;
    block->insts.items =
        arena_copy(func->arena, block->insts.items, block->insts.count * sizeof(mir_inst_id));
}

void regalloc_leave_ssa(struct context *ctx, struct mir_unit *unit)
{
    for (uint32_t i = 0; i < unit->func_count; i++) {
        const struct arena_mark mark = arena_save(&ctx->scratch);
        struct mir_func *func = &unit->funcs[i];
        struct sequencer sequencer = {
            .ctx = ctx,
            .func = func,
            .first_spilled_location = FIRST_UNIFORM_LOCATION + func->uniform_bytes / DWORD_BYTES,
        };

        sequencer.first_spill_location =
            sequencer.first_spilled_location + func->spilled_bytes / DWORD_BYTES;

        sequencer.locations = arena_array(&ctx->scratch, struct holder,
                                          sequencer.first_spill_location + func->spill_dwords);
        for (ir_block_id id = 0; id < func->block_count; id++)
            sequence_block(&sequencer, id);
        arena_restore(&ctx->scratch, mark);
    }
    unit->stage = MIR_SEQUENCED;
}
