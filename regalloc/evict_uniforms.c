/* Makes room in the uniform area. A uniform value keeps one home for its whole range, so it is
 * evicted by cutting that range into short ones: it is computed again before each use, or else
 * spilled after its definition and filled before each use.
 *
 *     u1 = symbol 7                     ...
 *     u2 = mul u8, u9                   u3 = mul u8, u9
 *     ...                      =>       s2 = copy u3
 *     v4 = add u1, u2                   ...
 *                                       u5 = symbol 7
 *                                       u6 = copy s2
 *                                       v4 = add u5, u6
 *
 * Wherever too many are live, the one that lives longest goes (Poletto and Sarkar). */
#include "base/heap.h"
#include "regalloc/internal.h"

enum fate { FATE_STAYS, FATE_REMATERIALISED, FATE_SPILLED };

/* Below this a range would not get shorter. */
enum { LEAST_POSITIONS = 4 };

struct evictor {
    struct context *ctx;
    struct mir_func *func;
    uint32_t width;
    uint8_t *fates; /* enum fate, per value: first what it could be, and then what it is */
    index_vector output;
};

static bool needs_no_value(const struct mir_func *func, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(func, inst);

    if (inst->op != MIR_SYMBOL && inst->op != MIR_IOTA && inst->op != MIR_PACK &&
        inst->op != MIR_ALU)
        return false;
    for (uint32_t k = 1; k < inst->operand_count; k++) {
        if (operands[k].kind != MIR_IMMEDIATE && operands[k].kind != MIR_TIMES_WIDTH)
            return false;
    }
    return true;
}

static void find_candidates(struct evictor *evictor, mir_value end, bool may_spill)
{
    const struct mir_func *func = evictor->func;

    for (mir_value value = 1; value < end; value++) {
        if (mir_zone_of(func, value) != MIR_ZONE_UNIFORM ||
            func->ranges[value].last < func->ranges[value].first + LEAST_POSITIONS)
            continue;
        if (needs_no_value(func, mir_inst(func, func->definitions[value])))
            evictor->fates[value] = FATE_REMATERIALISED;
        else if (may_spill)
            evictor->fates[value] = FATE_SPILLED;
    }
    /* The copies on an edge happen at once, so their sources would all be live again. */
    for (const struct mir_inst *inst = func->insts.items;
         inst < func->insts.items + func->insts.count; inst++) {
        for (uint32_t k = 1; inst->op == MIR_PHI && k < inst->operand_count; k++) {
            const struct mir_operand *use = &mir_operands(func, inst)[k];

            if (use->kind == MIR_VALUE && evictor->fates[use->value] == FATE_REMATERIALISED)
                evictor->fates[use->value] = may_spill ? FATE_SPILLED : FATE_STAYS;
        }
    }
}

/* Returns whether any value has to go. */
static bool choose_victims(struct evictor *evictor, uint32_t most_bytes)
{
    const struct mir_func *func = evictor->func;
    struct arena *arena = &evictor->ctx->scratch;
    const uint32_t end = func->blocks[func->block_count - 1].last_position + 2;
    uint32_t *freed_at = arena_array(arena, uint32_t, end + 1);
    mir_value *starting_at = arena_array(arena, mir_value, end);
    mir_value *next_starting = arena_raw_array(arena, mir_value, func->values.count);
    uint8_t *fates = arena_array(arena, uint8_t, func->values.count);
    key_heap candidates = {0}; /* what costs no memory first, then the latest end; and the value */
    uint32_t live_bytes = 0, victim_count = 0;

    for (mir_value value = 1; value < func->values.count; value++) {
        if (mir_zone_of(func, value) == MIR_ZONE_UNIFORM && func->ranges[value].last) {
            next_starting[value] = starting_at[func->ranges[value].first];
            starting_at[func->ranges[value].first] = value;
        }
    }
    for (uint32_t position = 0; position < end; position++) {
        live_bytes -= freed_at[position];
        for (mir_value value = starting_at[position]; value; value = next_starting[value]) {
            const uint32_t bytes = mir_uniform_bytes(mir_class_of(func, value), evictor->width);
            const uint64_t is_cheap = evictor->fates[value] == FATE_REMATERIALISED;

            live_bytes += bytes;
            freed_at[func->ranges[value].last + 1] += bytes;
            if (evictor->fates[value] != FATE_STAYS)
                heap_push(arena, &candidates,
                          is_cheap << 63 | (uint64_t)func->ranges[value].last << 32 | value);
        }
        while (live_bytes > most_bytes && candidates.count > 0) {
            const mir_value victim = (mir_value)heap_pop(&candidates);
            const uint32_t bytes = mir_uniform_bytes(mir_class_of(func, victim), evictor->width);

            if (func->ranges[victim].last < position)
                continue;
            fates[victim] = evictor->fates[victim];
            live_bytes -= bytes;
            freed_at[func->ranges[victim].last + 1] -= bytes;
            victim_count++;
        }
    }
    evictor->fates = fates;
    return victim_count > 0;
}

static void append(struct evictor *evictor, mir_inst_id inst)
{
    vector_push(evictor->func->arena, &evictor->output, inst);
}

static void append_copy(struct evictor *evictor, struct mir_operand to, struct mir_operand from)
{
    append(evictor, mir_add_move(evictor->func, to, from));
    vector_last(&evictor->func->insts).op = MIR_COPY;
}

static enum fate fate_of(const struct evictor *evictor, const struct mir_operand *operand)
{
    return operand->kind == MIR_VALUE ? (enum fate)evictor->fates[operand->value] : FATE_STAYS;
}

static mir_value new_temporary(struct mir_func *func, struct mir_class class)
{
    class.zone = MIR_ZONE_UNIFORM;
    return mir_add_value(func, class);
}

/* Only a message reads a block whole. */
static void fetch(struct evictor *evictor, bool is_message, uint32_t index)
{
    struct mir_func *func = evictor->func;
    const struct mir_operand use = func->operands.items[index];
    struct mir_class class = mir_class_of(func, use.value);
    struct mir_operand from = mir_placed(use.value, 0, MIR_NO_SLOT);

    if (fate_of(evictor, &use) == FATE_SPILLED && class.size > 2 * DWORD_BYTES && !is_message) {
        from.offset_bytes = use.offset_bytes & ~(2U * DWORD_BYTES - 1);
        class.size = (uint16_t)min_u32(2 * DWORD_BYTES, class.size - from.offset_bytes);
        class.alignment = 2 * DWORD_BYTES;
    }
    const mir_value temporary = new_temporary(func, class);

    if (fate_of(evictor, &use) == FATE_SPILLED) {
        append_copy(evictor, mir_value_operand(temporary), from);
    } else {
        append(evictor, mir_add_clone(func, func->definitions[use.value], 0));
        mir_operands(func, &vector_last(&func->insts))->value = temporary;
    }
    func->operands.items[index].value = temporary;
    func->operands.items[index].offset_bytes -= from.offset_bytes;
}

static void rewrite_instruction(struct evictor *evictor, mir_inst_id id)
{
    struct mir_func *func = evictor->func;
    const struct mir_inst inst = *mir_inst(func, id);
    const uint32_t uses = inst.first_operand + inst.def_count,
                   end = inst.first_operand + inst.operand_count;

    if (inst.def_count > 0 && fate_of(evictor, mir_operands(func, &inst)) == FATE_REMATERIALISED)
        return;
    for (uint32_t index = inst.op == MIR_PHI ? inst.first_operand : uses; index < end; index++) {
        if (fate_of(evictor, &func->operands.items[index]) == FATE_STAYS)
            continue;
        if (inst.op == MIR_PHI)
            func->operands.items[index].flags |= MIR_IN_MEMORY;
        else
            fetch(evictor, inst.op == MIR_SEND, index);
    }
    append(evictor, id);
    for (uint32_t index = inst.first_operand; inst.op != MIR_PHI && index < uses; index++) {
        const mir_value value = func->operands.items[index].value;

        if (fate_of(evictor, &func->operands.items[index]) == FATE_STAYS)
            continue;
        const mir_value temporary = new_temporary(func, mir_class_of(func, value));

        func->operands.items[index].value = temporary;
        append_copy(evictor, mir_placed(value, 0, MIR_NO_SLOT), mir_value_operand(temporary));
    }
}

/* Values from `end` on are the temporaries of an earlier round. */
static bool evict_from(struct context *ctx, struct mir_unit *unit, struct mir_func *func,
                       mir_value end, uint32_t most_bytes, bool may_spill)
{
    struct evictor evictor = {ctx,
                              func,
                              unit->layout.width,
                              arena_array(&ctx->scratch, uint8_t, func->values.count),
                              {0}};

    find_candidates(&evictor, end, may_spill);
    if (!choose_victims(&evictor, most_bytes))
        return false;
    for (mir_value value = 1; value < end; value++) {
        struct mir_class spilled = mir_class_of(func, value);

        spilled.zone = MIR_ZONE_SPILLED;
        if (evictor.fates[value] == FATE_SPILLED)
            mir_set_class(func, value, spilled);
        if (evictor.fates[value] != FATE_STAYS)
            count_statistic(ctx,
                            evictor.fates[value] == FATE_SPILLED ? "uniform values spilled"
                                                                 : "uniform values rematerialised",
                            1);
    }
    for (struct mir_block *block = func->blocks; block < func->blocks + func->block_count;
         block++) {
        evictor.output = (index_vector){0};
        for (uint32_t i = 0; i < block->insts.count; i++)
            rewrite_instruction(&evictor, block->insts.items[i]);
        block->insts = evictor.output;
    }
    return true;
}

static enum regalloc_fit evict_uniforms(struct context *ctx, struct mir_unit *unit,
                                        uint32_t most_bytes, bool may_spill)
{
    enum { LEAST_BUDGET_BYTES = 64 };
    mir_value *ends = arena_raw_array(&ctx->scratch, mir_value, unit->func_count);

    for (uint32_t i = 0; i < unit->func_count; i++)
        ends[i] = unit->funcs[i].values.count;
    /* How the rest will pack cannot be foreseen, so the budget shrinks until they do. */
    for (;; most_bytes = most_bytes > LEAST_BUDGET_BYTES ? most_bytes / 2 : 0) {
        bool has_changed = false;

        for (uint32_t i = 0; i < unit->func_count; i++)
            has_changed |= evict_from(ctx, unit, &unit->funcs[i], ends[i], most_bytes, may_spill);
        if (has_changed)
            regalloc_analyse(ctx, unit);
        const enum regalloc_fit fit =
            regalloc_lay_out(ctx, unit, unit->layout.width, unit->layout.grf_count);

        if (fit != REGALLOC_CROWDED || !may_spill || most_bytes == 0)
            return fit;
    }
}

enum regalloc_fit regalloc_rematerialise_uniforms(struct context *ctx, struct mir_unit *unit,
                                                  uint32_t most_bytes)
{
    return evict_uniforms(ctx, unit, most_bytes, false);
}

/* A message that spills a lane value frees far more than one that spills a uniform value, so those
 * go last. A limit on the registers cuts their area too. */
enum regalloc_fit regalloc_make_room(struct context *ctx, struct mir_unit *unit,
                                     enum regalloc_fit fit)
{
    const uint32_t grf_bytes = ctx->target->family->grf_bytes;

    if (ctx->options.register_limit)
        return evict_uniforms(ctx, unit, ctx->options.register_limit * grf_bytes / 16, true);
    return fit == REGALLOC_CROWDED
               ? evict_uniforms(ctx, unit, unit->layout.grf_count * grf_bytes / 2, true)
               : fit;
}
