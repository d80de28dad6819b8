#include "opt/module/call_graph.h"

#include "ir/build/tidy.h"
#include "opt/passes.h"

/* Tarjan's search for strongly connected components, with its stack on the heap. */
struct node {
    uint32_t number, lowest; /* 0: not seen yet */
    ir_value next;           /* where to look for the next call */
    bool is_open;
};

struct search {
    struct arena *arena;
    struct ir_func *const *funcs;
    const struct id_map *positions;
    struct node *nodes;
    index_vector path, open;
    uint32_t seen_count;
    struct call_order order;
};

static void enter(struct search *search, uint32_t at)
{
    const struct ir_func *func = search->funcs[at];
    const ir_value first = ir_func_has_op(func, IR_CALL) ? func->leaf_end : func->insts.count;

    search->seen_count++;
    search->nodes[at] = (struct node){search->seen_count, search->seen_count, first, true};
    vector_push(search->arena, &search->path, at);
    vector_push(search->arena, &search->open, at);
}

static uint32_t next_callee(struct search *search, uint32_t at)
{
    const struct ir_func *func = search->funcs[at];

    while (search->nodes[at].next < func->insts.count) {
        const struct ir_inst *inst = ir_inst(func, search->nodes[at].next++);

        if (inst->op != IR_CALL)
            continue;

        const ir_func_id id = inst->imm.ref.index;
        const uint32_t callee = search->positions ? id_map_get(search->positions, id) : id;

        if (callee != IR_NO_INDEX)
            return callee;
    }
    return IR_NO_INDEX;
}

static void leave(struct search *search)
{
    const uint32_t at = vector_pop(&search->path);
    struct node *nodes = search->nodes;

    vector_push(search->arena, &search->order.positions, at);
    if (nodes[at].lowest != nodes[at].number) {
        struct node *caller = &nodes[vector_last(&search->path)];

        caller->lowest = min_u32(caller->lowest, nodes[at].lowest);
        return;
    }
    while (nodes[at].is_open) {
        const uint32_t member = vector_pop(&search->open);

        nodes[member].is_open = false;
        if (member != at)
            search->order.is_on_cycle[member] = search->order.is_on_cycle[at] = true;
    }
}

struct call_order opt_order_calls(struct arena *arena, struct ir_func *const *funcs, uint32_t count,
                                  const struct id_map *positions)
{
    struct search search = {
        .arena = arena,
        .funcs = funcs,
        .positions = positions,
        .nodes = arena_array(arena, struct node, count),
        .order.is_on_cycle = arena_array(arena, bool, count),
    };

    for (uint32_t root = 0; root < count; root++) {
        if (funcs[root] && search.nodes[root].number == 0)
            enter(&search, root);
        while (search.path.count > 0) {
            const uint32_t at = vector_last(&search.path);
            const uint32_t callee = next_callee(&search, at);

            if (callee == IR_NO_INDEX)
                leave(&search);
            else if (callee == at)
                search.order.is_on_cycle[at] = true;
            else if (search.nodes[callee].number == 0)
                enter(&search, callee);
            else if (search.nodes[callee].is_open)
                search.nodes[at].lowest =
                    min_u32(search.nodes[at].lowest, search.nodes[callee].number);
        }
    }
    return search.order;
}

struct gathering {
    struct context *ctx;
    const struct ir_unit *unit;
    struct id_map old_positions, positions;
    VECTOR(struct ir_func *) funcs;
    index_vector ids;
};

static void gather(struct gathering *gathering, ir_func_id id)
{
    struct arena *arena = &gathering->ctx->kernel;
    struct ir_func *func = gathering->unit->module->funcs.items[id];
    const uint32_t old = id_map_get(&gathering->old_positions, id);

    if ((func->flags & IR_FUNC_DECLARATION) || id_map_get(&gathering->positions, id) != IR_NO_INDEX)
        return;
    func = old == IR_NO_INDEX ? ir_clone(arena, func) : gathering->unit->funcs[old];
    if (!gathering->unit->kernel)
        func->flags |= IR_FUNC_STACK_CALL;
    id_map_set(arena, &gathering->positions, id, gathering->funcs.count);
    vector_push(arena, &gathering->funcs, func);
    vector_push(arena, &gathering->ids, id);
}

struct id_map opt_regather_unit(struct context *ctx, struct ir_unit *unit,
                                void (*prepare)(struct context *, struct ir_module *,
                                                struct ir_func *))
{
    struct gathering gathering = {.ctx = ctx, .unit = unit};

    for (uint32_t i = 0; i < unit->func_count; i++)
        id_map_set(&ctx->kernel, &gathering.old_positions, unit->ids[i], i);
    for (uint32_t i = 0; i < unit->func_count; i++) {
        if (unit->kernel ? unit->funcs[i]->kernel != NULL : opt_is_external(ctx, unit->funcs[i]))
            gather(&gathering, unit->ids[i]);
    }
    for (uint32_t i = 0; i < gathering.funcs.count; i++) {
        struct ir_func *func = gathering.funcs.items[i];

        if (prepare) {
            const struct arena_mark mark = arena_save(&ctx->scratch);

            prepare(ctx, unit->module, func);
            arena_restore(&ctx->scratch, mark);
        }
        for (ir_value value = 1; ir_func_has_op(func, IR_CALL) && value < func->insts.count;
             value++) {
            if (ir_inst(func, value)->op == IR_CALL)
                gather(&gathering, ir_inst(func, value)->imm.ref.index);
        }
    }

    const uint32_t count = gathering.funcs.count;
    const struct call_order order =
        opt_order_calls(&ctx->scratch, gathering.funcs.items, count, &gathering.positions);

    unit->funcs = arena_array(&ctx->kernel, struct ir_func *, count);
    unit->ids = arena_array(&ctx->kernel, ir_func_id, count);
    unit->func_count = count;
    for (uint32_t i = 0; i < count; i++) {
        unit->funcs[i] = gathering.funcs.items[order.positions.items[i]];
        unit->ids[i] = gathering.ids.items[order.positions.items[i]];
        id_map_set(&ctx->kernel, &gathering.positions, unit->ids[i], i);
    }
    return gathering.positions;
}

void opt_gather_unit(struct context *ctx, struct ir_module *module, const ir_func_id *roots,
                     uint32_t root_count, struct ir_unit *unit)
{
    *unit = (struct ir_unit){
        .module = module,
        .funcs = arena_array(&ctx->kernel, struct ir_func *, root_count),
        .ids = arena_copy(&ctx->kernel, roots, root_count * sizeof *roots),
        .func_count = root_count,
    };
    for (uint32_t i = 0; i < root_count; i++)
        unit->funcs[i] = ir_clone(&ctx->kernel, module->funcs.items[roots[i]]);
    unit->kernel = unit->funcs[0]->kernel;
    opt_regather_unit(ctx, unit, NULL);
}
