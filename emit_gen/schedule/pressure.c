/* Reorders crowded blocks to need fewer registers, so that a kernel need not narrow or spill.
 *
 * Nothing is computed before something needs it, the deepest operand first. But what frees as many
 * registers as it takes runs as soon as it can, which lets chains that share inputs keep pace.
 *
 *     v1 = xor v0, 1         v1 = xor v0, 1
 *     v2 = xor v0, 2         v2 = xor v0, 2
 *     v3 = xor v0, 3    =>   v4 = add v1, v2
 *     v4 = add v1, v2        v3 = xor v0, 3
 *     v5 = add v4, v3        v5 = add v4, v3
 */
#include "emit_gen/schedule/dependences.h"

struct step {
    uint32_t first_source; /* in `sources`, the deepest first */
    uint32_t depth;
    bool is_placed;
};

struct value_uses {
    uint32_t remaining;
    uint32_t users; /* their nodes XORed, which names the last one left */
    bool dies;
};

struct reducer {
    struct context *ctx;
    const struct mir_unit *unit;
    struct mir_func *func;
    struct dependence_graph graph;
    struct value_uses *uses; /* per value */

    const mir_inst_id *run;
    struct step *steps; /* per node */
    struct dependence *sources;
    index_vector order, may_be_free, path;
    int32_t live, peak; /* bytes for each lane, from the start of the run */
};

static const struct mir_inst *inst_at(const struct reducer *reducer, uint32_t node)
{
    return mir_inst(reducer->func, reducer->run[node]);
}

static int32_t size_of(const struct mir_func *func, const struct mir_operand *operand)
{
    return mir_is_lane_value(func, operand)
               ? (int32_t)(mir_zone_lane_bytes(mir_zone_of(func, operand->value)) *
                           mir_class_of(func, operand->value).size)
               : 0;
}

static bool is_duplicate_use(const struct mir_inst *inst, const struct mir_operand *operands,
                             uint32_t k)
{
    for (uint32_t other = inst->def_count; other < k; other++) {
        if (operands[other].kind == MIR_VALUE && operands[other].value == operands[k].value)
            return true;
    }
    return false;
}

static int32_t growth_of(const struct reducer *reducer, uint32_t node)
{
    const struct mir_inst *inst = inst_at(reducer, node);
    const struct mir_operand *operands = mir_operands(reducer->func, inst);
    int32_t growth = 0;

    for (uint32_t k = 0; k < inst->operand_count; k++) {
        const int32_t size = size_of(reducer->func, &operands[k]);

        if (k < inst->def_count)
            growth += operands[k].flags & MIR_LAST_USE ? 0 : size;
        else if (size && reducer->uses[operands[k].value].dies &&
                 reducer->uses[operands[k].value].remaining == 1 &&
                 !is_duplicate_use(inst, operands, k))
            growth -= size;
    }
    return growth;
}

/* Returns the peak of the old order. */
static int32_t count_uses(struct reducer *reducer, uint32_t count)
{
    int32_t live = 0, peak = 0;

    for (uint32_t node = 0; node < count; node++) {
        const struct mir_inst *inst = inst_at(reducer, node);
        const struct mir_operand *operands = mir_operands(reducer->func, inst);

        for (uint32_t k = 0; k < inst->operand_count; k++) {
            const int32_t size = size_of(reducer->func, &operands[k]);
            const bool is_last = operands[k].flags & MIR_LAST_USE;

            live += size * ((k < inst->def_count) - is_last);
            if (!size || k < inst->def_count)
                continue;
            struct value_uses *uses = &reducer->uses[operands[k].value];

            uses->dies = (uses->remaining > 0 && uses->dies) || is_last;
            if (!is_duplicate_use(inst, operands, k)) {
                uses->remaining++;
                uses->users ^= node;
            }
        }
        peak = live > peak ? live : peak;
    }
    return peak;
}

static void link_sources(struct reducer *reducer, uint32_t count)
{
    const struct dependence_graph *graph = &reducer->graph;
    struct step *steps = reducer->steps;

    reducer->sources =
        arena_raw_array(&reducer->ctx->scratch, struct dependence, graph->edges.count);
    memset(steps, 0, count * sizeof *steps);
    for (uint32_t node = 0; node < count; node++) {
        for (uint32_t edge = graph->nodes[node].first_dependent; edge;
             edge = graph->edges.items[edge].next) {
            struct step *user = &steps[graph->edges.items[edge].node];
            uint32_t *link = &user->first_source;

            /* Only the head is kept in order, as a store may follow thousands of loads. */
            if (*link && steps[reducer->sources[*link].node].depth >= steps[node].depth)
                link = &reducer->sources[*link].next;
            reducer->sources[edge] = (struct dependence){.node = node, .next = *link};
            *link = edge;
            user->depth = max_u32(user->depth, steps[node].depth + 1);
        }
    }
}

static void place(struct reducer *reducer, uint32_t node)
{
    struct arena *scratch = &reducer->ctx->scratch;
    struct dependence_graph *graph = &reducer->graph;
    const struct mir_inst *inst = inst_at(reducer, node);
    const struct mir_operand *operands = mir_operands(reducer->func, inst);

    reducer->live += growth_of(reducer, node);
    reducer->peak = reducer->live > reducer->peak ? reducer->live : reducer->peak;
    reducer->steps[node].is_placed = true;
    vector_push(scratch, &reducer->order, reducer->run[node]);
    for (uint32_t k = inst->def_count; k < inst->operand_count; k++) {
        if (!size_of(reducer->func, &operands[k]) || is_duplicate_use(inst, operands, k))
            continue;
        struct value_uses *uses = &reducer->uses[operands[k].value];

        uses->users ^= node;
        if (--uses->remaining == 1 && uses->dies)
            vector_push(scratch, &reducer->may_be_free, uses->users);
    }
    for (uint32_t edge = graph->nodes[node].first_dependent; edge;
         edge = graph->edges.items[edge].next) {
        if (--graph->nodes[graph->edges.items[edge].node].waiting_count == 0)
            vector_push(scratch, &reducer->may_be_free, graph->edges.items[edge].node);
    }
}

static bool defines_uniform(const struct reducer *reducer, uint32_t node)
{
    const struct mir_inst *inst = inst_at(reducer, node);

    return inst->def_count &&
           mir_is_uniform_value(reducer->func, mir_operands(reducer->func, inst));
}

static void place_what_is_free(struct reducer *reducer)
{
    while (reducer->may_be_free.count > 0) {
        const uint32_t node = vector_pop(&reducer->may_be_free);

        if (!reducer->steps[node].is_placed && reducer->graph.nodes[node].waiting_count == 0 &&
            growth_of(reducer, node) <= 0 && !defines_uniform(reducer, node))
            place(reducer, node);
    }
}

static void place_with_sources(struct reducer *reducer, uint32_t root)
{
    vector_push(&reducer->ctx->scratch, &reducer->path, root);
    while (reducer->path.count > 0) {
        const uint32_t node = vector_last(&reducer->path);
        struct step *step = &reducer->steps[node];

        if (step->is_placed) {
            reducer->path.count--;
        } else if (step->first_source) {
            vector_push(&reducer->ctx->scratch, &reducer->path,
                        reducer->sources[step->first_source].node);
            step->first_source = reducer->sources[step->first_source].next;
        } else {
            place(reducer, node);
            place_what_is_free(reducer);
        }
    }
}

static bool reorder_run(struct reducer *reducer, mir_inst_id *run, uint32_t count)
{
    reducer->run = run;
    reducer->order.count = 0;
    reducer->live = reducer->peak = 0;
    gen_find_dependences(reducer->ctx, reducer->unit, reducer->func, run, count, &reducer->graph);
    link_sources(reducer, count);
    const int32_t old_peak = count_uses(reducer, count);

    for (uint32_t node = 0; node < count; node++) {
        if (!reducer->graph.nodes[node].first_dependent ||
            inst_at(reducer, node)->flags & MIR_ORDERED)
            place_with_sources(reducer, node);
    }
    if (reducer->peak >= old_peak)
        return false;
    memcpy(run, reducer->order.items, count * sizeof *run);
    return true;
}

bool gen_reduce_pressure(struct context *ctx, const struct mir_unit *unit, struct mir_func *func,
                         uint32_t slot_count)
{
    struct arena *scratch = &ctx->scratch;
    struct reducer reducer = {.ctx = ctx, .unit = unit, .func = func};
    bool has_changed = false;

    reducer.graph = gen_start_dependences(ctx, func);
    reducer.uses = arena_array(scratch, struct value_uses, func->values.count);
    reducer.steps = arena_raw_array(scratch, struct step, reducer.graph.longest_run);
    for (ir_block_id id = 0; id < func->block_count; id++) {
        const struct mir_block *block = &func->blocks[id];

        if (mir_lane_bytes(block->demand) <= slot_count * DWORD_BYTES)
            continue;
        for (uint32_t first = 0, end = 0; end < block->insts.count; end++) {
            if (!mir_op_has(mir_inst(func, block->insts.items[end])->op, MIR_PINNED))
                continue;
            if (end > first + 2)
                has_changed |= reorder_run(&reducer, block->insts.items + first, end - first);
            first = end + 1;
        }
    }
    return has_changed;
}
