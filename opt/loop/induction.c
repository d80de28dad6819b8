/* Strength reduction: the product of a loop's counter and an invariant becomes a counter of its
 * own, as a 32-bit multiplication costs several times what an addition does. */
#include "ir/analysis/loops.h"
#include "ir/build/tidy.h"
#include "opt/passes.h"

/* Each new counter holds a register throughout its loop. */
enum { MAX_COUNTERS_PER_LOOP = 4 };

/* (phi + lead) * factor, where the phi goes from `start` by `step`. The lead is optional. */
struct product {
    ir_value phi, lead, factor, start, step;
    ir_block_id header;
    uint32_t entry; /* which of the header's two predecessors comes from outside */
};

static bool is_invariant(const struct ir_func *func, ir_value value, ir_block_id header)
{
    return ir_inst(func, value)->block < header;
}

static bool find_step(const struct ir_func *func, struct product *product)
{
    const index_vector *preds = &ir_block(func, product->header)->preds;

    if (ir_inst(func, product->phi)->op != IR_PHI ||
        ir_inst(func, product->phi)->block != product->header || preds->count != 2)
        return false;
    product->entry = preds->items[0] >= product->header;
    product->start = ir_args(func, product->phi).items[product->entry];

    const struct ir_inst *next =
        ir_inst(func, ir_args(func, product->phi).items[1 - product->entry]);

    if (next->op != IR_ADD || (next->args[0] != product->phi && next->args[1] != product->phi))
        return false;
    product->step = next->args[next->args[0] == product->phi];
    return is_invariant(func, product->step, product->header);
}

static bool find_product(const struct ir_func *func, const struct ir_inst *inst,
                         struct product *product)
{
    const uint32_t side = is_invariant(func, inst->args[0], product->header);
    const struct ir_inst *counter = ir_inst(func, inst->args[side]);

    product->phi = inst->args[side];
    product->factor = inst->args[1 - side];
    if (counter->op == IR_ADD) {
        const uint32_t lead_side = !is_invariant(func, counter->args[0], product->header);

        product->phi = counter->args[1 - lead_side];
        product->lead = counter->args[lead_side];
    }
    return !ir_is_const(func, product->factor) &&
           is_invariant(func, product->factor, product->header) &&
           is_invariant(func, product->lead, product->header) && find_step(func, product);
}

/* Adds an operation in front of the block's terminator. */
static ir_value add_last(struct ir_func *draft, ir_block_id id, enum ir_op op, ir_value a,
                         ir_value b)
{
    index_vector *insts = &ir_block(draft, id)->insts;
    const ir_value terminator = vector_pop(insts);
    const struct ir_inst inst = {
        .op = (uint8_t)op, .type = ir_inst(draft, a)->type, .block = id, .args = {a, b}};
    const ir_value value = ir_append(draft, inst, NULL, 0);

    vector_push(draft->arena, insts, terminator);
    return value;
}

static ir_value add_counter(struct ir_func *draft, const struct product *product)
{
    struct ir_block *header = ir_block(draft, product->header);
    const ir_block_id before = header->preds.items[product->entry];
    const ir_block_id latch = header->preds.items[1 - product->entry];
    const struct ir_inst inst = {
        .op = IR_PHI, .type = ir_inst(draft, product->phi)->type, .block = product->header};
    const ir_value phi = ir_append(draft, inst, NULL, 2);
    ir_value operands[2];

    memmove(header->insts.items + 1, header->insts.items, (header->insts.count - 1) * sizeof phi);
    header->insts.items[0] = phi;

    const ir_value start = product->lead != IR_NONE
                               ? add_last(draft, before, IR_ADD, product->start, product->lead)
                               : product->start;
    const ir_value step = add_last(draft, before, IR_MUL, product->step, product->factor);

    operands[product->entry] = add_last(draft, before, IR_MUL, start, product->factor);
    operands[1 - product->entry] = add_last(draft, latch, IR_ADD, phi, step);
    memcpy(ir_args(draft, phi).items, operands, sizeof operands);
    return phi;
}

void opt_reduce_strength(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    if (func->loop_count == 0 || !ir_func_has_op(func, IR_MUL))
        return;

    const struct ir_loop_info *loops = ir_find_loops(&ctx->scratch, func);
    uint8_t *counter_counts = arena_array(&ctx->scratch, uint8_t, func->blocks.count);
    index_vector replaced = {0}; /* pairs of a product and its counter */
    struct ir_func *draft = NULL;

    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);
        struct product product = {.header = loops[inst->block].loop};

        if (inst->op != IR_MUL || inst->type < IR_I32 || product.header == IR_NO_INDEX ||
            counter_counts[product.header] == MAX_COUNTERS_PER_LOOP ||
            !find_product(func, inst, &product))
            continue;
        draft = draft ? draft : ir_clone(&ctx->scratch, func);
        counter_counts[product.header]++;

        const ir_value counter = add_counter(draft, &product);

        vector_push(&ctx->scratch, &replaced, value);
        vector_push(&ctx->scratch, &replaced, counter);
    }
    if (!draft)
        return;

    ir_value *forward = arena_array(&ctx->scratch, ir_value, draft->insts.count);

    for (uint32_t i = 0; i < replaced.count; i += 2)
        forward[replaced.items[i]] = replaced.items[i + 1];
    ir_tidy_into(ctx, func, draft, forward);
    opt_simplify(ctx, module, func);
    count_statistic(ctx, "products made counters", replaced.count / 2);
}
