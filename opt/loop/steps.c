/* Computes a counter's step before its loop, so that the passes on loops know it for invariant long
 * before `motion` runs.
 *
 *     loop: %step = mul i32 %groups, 64     entry: %step = mul i32 %groups, 64
 *           %j = add i32 %i, %step          loop:  %j = add i32 %i, %step
 */
#include "ir/analysis/counters.h"
#include "ir/build/tidy.h"
#include "opt/loop/foresight.h"

enum { MAX_STEP_VALUES = 6 };

/* Lists what the loop computes of the step, users first. Returns 0 if that is much, or may change.
 */
static uint32_t find_slice(const struct ir_func *func, ir_block_id header, ir_value step,
                           ir_value *slice)
{
    uint32_t count = 0;

    slice[count++] = step;
    for (uint32_t i = 0; i < count; i++) {
        const struct ir_inst *inst = ir_inst(func, slice[i]);
        const struct ir_args args = ir_args(func, slice[i]);

        if (!ir_op_has(inst->op, IR_PURE) || !ir_type_is_integer(inst->type) ||
            inst->op == IR_EXTRACT)
            return 0;
        for (uint32_t k = 0; k < args.count; k++) {
            if (ir_is_invariant(func, args.items[k], header))
                continue;
            if (count == MAX_STEP_VALUES)
                return 0;
            slice[count++] = args.items[k];
        }
    }
    return count;
}

/* Adds the value and its copy to `replaced`, which also serves the copies' operands. */
static void copy_before_terminator(struct ir_func *draft, ir_block_id id, ir_value value,
                                   index_vector *replaced)
{
    for (uint32_t i = 0; i < replaced->count; i += 2) {
        if (replaced->items[i] == value)
            return;
    }
    const ir_value terminator = vector_pop(&ir_block(draft, id)->insts);
    struct ir_inst inst = *ir_inst(draft, value);

    inst.block = id;
    const ir_value copy = ir_append(draft, inst, NULL, 0);

    vector_push(draft->arena, replaced, value);
    vector_push(draft->arena, replaced, copy);
    vector_push(draft->arena, &ir_block(draft, id)->insts, terminator);
}

void opt_hoist_steps(struct context *ctx, struct ir_func *func)
{
    enum { MAX_REPLACED = 64 };
    index_vector replaced = {0};
    struct ir_func *draft = NULL;

    for (ir_block_id id = 1; id < func->blocks.count; id++) {
        const index_vector *preds = &ir_block(func, id)->preds;

        if (preds->count != 2 || (preds->items[0] >= id) == (preds->items[1] >= id))
            continue;
        for (ir_value phi = ir_block(func, id)->insts.items[0]; ir_inst(func, phi)->op == IR_PHI;
             phi++) {
            ir_value slice[MAX_STEP_VALUES];
            struct ir_counter counter;

            if (replaced.count >= 2 * MAX_REPLACED || !ir_find_counter(func, phi, &counter) ||
                counter.has_invariant_step)
                continue;
            for (uint32_t i = find_slice(func, id, counter.step, slice); i-- > 0;) {
                draft = draft ? draft : ir_clone(&ctx->scratch, func);
                copy_before_terminator(draft, preds->items[preds->items[0] >= id], slice[i],
                                       &replaced);
            }
        }
    }
    if (draft)
        ir_tidy_replacing(ctx, func, draft, &replaced);
}
