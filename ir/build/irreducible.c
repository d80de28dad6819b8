/* Makes control flow reducible. A strongly connected region with several entries gets a new header
 * that all edges to those entries go through; a phi there says which one was meant. Every
 * definition still dominates its uses, so only the entries' own phis have to move. */
#include "ir/build/tidy.h"

/* Each level of nesting looks at its blocks again. */
enum { MAX_VISITS_PER_BLOCK = 256, MAX_DISPATCH_OPERANDS = 1 << 24 };

struct node {
    uint32_t region; /* edges between different regions are ignored */
    uint32_t visited_in;
    uint32_t succs_left;
};

struct reducer {
    struct context *ctx;
    struct ir_func *func;
    VECTOR(struct node) nodes;
    VECTOR(index_vector) pending; /* regions to look into, without their headers */
    uint32_t region_count;
    uint64_t operand_count;
};

enum { UNREACHED = 0, NO_REGION = 1 };

static ir_block_id add_block(struct reducer *reducer)
{
    vector_push(&reducer->ctx->scratch, &reducer->nodes, (struct node){.region = NO_REGION});
    return ir_add_block(reducer->func);
}

/* Its operands start out undefined. */
static ir_value add_header_phi(struct reducer *reducer, ir_block_id header, uint8_t type)
{
    struct ir_func *func = reducer->func;
    const uint32_t edge_count = ir_block(func, header)->preds.count;
    const ir_value undefined = ir_add_leaf(func, IR_UNDEF, type, 0);

    reducer->operand_count += edge_count;
    if (reducer->operand_count > MAX_DISPATCH_OPERANDS)
        fail(reducer->ctx, FAILURE_LIMIT, "the irreducible control flow of %s is too tangled",
             func->name);

    const ir_value phi = ir_append(
        func, (struct ir_inst){.op = IR_PHI, .type = type, .block = header}, NULL, edge_count);

    for (uint32_t i = 0; i < edge_count; i++)
        ir_args(func, phi).items[i] = undefined;
    return phi;
}

/* Each edge gets a block of its own, since one branch may lead to two entries. */
static void divert_edges(struct reducer *reducer, ir_block_id entry, ir_block_id header)
{
    struct ir_func *func = reducer->func;

    for (uint32_t i = 0; i < ir_block(func, entry)->preds.count; i++) {
        const ir_block_id pred = ir_block(func, entry)->preds.items[i];
        const ir_block_id edge = add_block(reducer);

        ir_block(func, pred)->succs[ir_block(func, pred)->succs[0] != entry] = edge;
        vector_push(func->arena, &ir_block(func, edge)->preds, pred);
        ir_append(func, (struct ir_inst){.op = IR_JUMP, .block = edge}, NULL, 0);
        ir_add_edge(func, edge, header);
    }
}

/* Leaves the entry's phis with one operand each. */
static void move_phis(struct reducer *reducer, ir_block_id entry, ir_block_id header,
                      uint32_t first_edge)
{
    struct ir_func *func = reducer->func;
    const uint32_t phi_count = ir_phi_count(func, entry);

    for (uint32_t i = 0; i < phi_count; i++) {
        const ir_value old = ir_block(func, entry)->insts.items[i];
        const ir_value phi = add_header_phi(reducer, header, ir_inst(func, old)->type);

        memcpy(ir_args(func, phi).items + first_edge, ir_args(func, old).items,
               ir_block(func, entry)->preds.count * sizeof(ir_value));
        ir_args(func, old).items[0] = phi;
        ir_inst(func, old)->pooled.count = 1;
    }
    ir_block(func, entry)->preds.count = 0;
}

static void add_dispatch_header(struct reducer *reducer, const index_vector *entries)
{
    struct ir_func *func = reducer->func;
    ir_block_id block = add_block(reducer);

    for (uint32_t i = 0; i < entries->count; i++)
        divert_edges(reducer, entries->items[i], block);

    const ir_value choice = add_header_phi(reducer, block, IR_I32);

    for (uint32_t i = 0, edge = 0; i < entries->count; i++) {
        const ir_value number = ir_add_leaf(func, IR_CONST, IR_I32, i);
        const uint32_t edge_count = ir_block(func, entries->items[i])->preds.count;

        move_phis(reducer, entries->items[i], block, edge);
        for (uint32_t j = 0; j < edge_count; j++)
            ir_args(func, choice).items[edge++] = number;
    }
    for (uint32_t i = 0; i + 1 < entries->count; i++) {
        const ir_block_id next =
            i + 2 == entries->count ? entries->items[i + 1] : add_block(reducer);
        const struct ir_inst test = {.op = IR_EQ,
                                     .type = IR_BOOL,
                                     .block = block,
                                     .args = {choice, ir_add_leaf(func, IR_CONST, IR_I32, i)}};
        const ir_value is_meant = ir_append(func, test, NULL, 0);

        ir_append(func, (struct ir_inst){.op = IR_BRANCH, .block = block, .args = {is_meant}}, NULL,
                  0);
        ir_add_edge(func, block, entries->items[i]);
        ir_add_edge(func, block, next);
        block = next;
    }
}

static void push_post_order(struct reducer *reducer, ir_block_id root, index_vector *stack,
                            index_vector *order)
{
    struct node *nodes = reducer->nodes.items;
    const uint32_t region = nodes[root].region;

    for (ir_block_id next = root;;) {
        if (nodes[next].region == region && nodes[next].visited_in != region) {
            nodes[next].visited_in = region;
            nodes[next].succs_left = ir_block(reducer->func, next)->succ_count;
            vector_push(&reducer->ctx->scratch, stack, next);
        }
        while (stack->count > 0 && nodes[vector_last(stack)].succs_left == 0) {
            const ir_block_id done = vector_pop(stack);

            vector_push(&reducer->ctx->scratch, order, done);
        }
        if (stack->count == 0)
            return;
        next = vector_last(stack);
        next = ir_block(reducer->func, next)->succs[--nodes[next].succs_left];
    }
}

/* Kosaraju's second sweep: moves all that reaches `root` to a region of its own. */
static index_vector take_component(struct reducer *reducer, ir_block_id root)
{
    struct node *nodes = reducer->nodes.items;
    const uint32_t region = nodes[root].region;
    index_vector members = {0};

    nodes[root].region = ++reducer->region_count;
    vector_push(&reducer->ctx->scratch, &members, root);
    for (uint32_t done = 0; done < members.count; done++) {
        const index_vector *preds = &ir_block(reducer->func, members.items[done])->preds;

        for (uint32_t i = 0; i < preds->count; i++) {
            if (nodes[preds->items[i]].region == region) {
                nodes[preds->items[i]].region = reducer->region_count;
                vector_push(&reducer->ctx->scratch, &members, preds->items[i]);
            }
        }
    }
    return members;
}

static bool is_entry(const struct reducer *reducer, ir_block_id block)
{
    const index_vector *preds = &ir_block(reducer->func, block)->preds;

    for (uint32_t i = 0; i < preds->count; i++) {
        const uint32_t region = reducer->nodes.items[preds->items[i]].region;

        if (region != UNREACHED && region != reducer->nodes.items[block].region)
            return true;
    }
    return false;
}

static void reduce_component(struct reducer *reducer, index_vector members)
{
    index_vector entries = {0};
    uint32_t inner_count = 0;

    for (uint32_t i = 0; i < members.count; i++) {
        if (is_entry(reducer, members.items[i]))
            vector_push(&reducer->ctx->scratch, &entries, members.items[i]);
        else
            members.items[inner_count++] = members.items[i];
    }
    members.count = inner_count;
    for (uint32_t i = 0; i < entries.count; i++)
        reducer->nodes.items[entries.items[i]].region = NO_REGION;
    if (entries.count > 1)
        add_dispatch_header(reducer, &entries);
    if (members.count > 1)
        vector_push(&reducer->ctx->scratch, &reducer->pending, members);
}

static void reduce_region(struct reducer *reducer, index_vector blocks)
{
    const uint32_t region = reducer->nodes.items[blocks.items[0]].region;
    index_vector stack = {0}, order = {0};

    for (uint32_t i = 0; i < blocks.count; i++)
        push_post_order(reducer, blocks.items[i], &stack, &order);
    while (order.count > 0) {
        const ir_block_id root = vector_pop(&order);

        if (reducer->nodes.items[root].region != region)
            continue;

        const index_vector members = take_component(reducer, root);

        if (members.count > 1)
            reduce_component(reducer, members);
    }
}

void ir_make_reducible(struct context *ctx, struct ir_func *func)
{
    struct reducer reducer = {.ctx = ctx, .func = func, .region_count = NO_REGION + 1};
    struct ir_order order;

    ir_find_order(&ctx->scratch, func, &order);
    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        const uint32_t region =
            order.position[id] == IR_NO_INDEX ? UNREACHED : reducer.region_count;

        vector_push(&ctx->scratch, &reducer.nodes, (struct node){.region = region});
    }
    vector_push(&ctx->scratch, &reducer.pending,
                (index_vector){order.blocks, order.count, order.count});
    for (uint64_t visits = 0; reducer.pending.count > 0;) {
        const index_vector blocks = vector_pop(&reducer.pending);

        visits += blocks.count;
        if (visits > (uint64_t)order.count * MAX_VISITS_PER_BLOCK)
            fail(ctx, FAILURE_LIMIT, "the irreducible control flow of %s is nested too deeply",
                 func->name);
        reduce_region(&reducer, blocks);
    }
}
