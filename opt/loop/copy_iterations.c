#include "opt/loop/copy_iterations.h"

struct copier {
    struct duplicator *duplicator;
    const struct simple_loop *loop;
    uint32_t phi_count;
    ir_value carried[MAX_ITERATION_INSTS]; /* what the header's phis are in the coming iteration */
};

static void enter_iteration(const struct copier *copier)
{
    for (uint32_t i = 0; i < copier->phi_count; i++)
        opt_define_in_duplicate(copier->duplicator, copier->loop->first + i, copier->carried[i]);
}

/* With `only_foreseen`, the other phis keep the values that they have. */
static void leave_iteration(struct copier *copier, bool only_foreseen)
{
    const struct simple_loop *loop = copier->loop;

    for (uint32_t i = 0; i < copier->phi_count; i++) {
        if (!only_foreseen || loop->is_foreseen[i])
            copier->carried[i] =
                opt_value_in_duplicate(copier->duplicator, opt_carried_by(copier->duplicator->func,
                                                                          loop, loop->first + i));
    }
}

/* Gives `early` the copies of an iteration's foreseen values. */
static void copy_foreseen(struct copier *copier, ir_value *early)
{
    const struct simple_loop *loop = copier->loop;

    enter_iteration(copier);
    for (ir_value value = loop->first + copier->phi_count; value < loop->end; value++) {
        if (!opt_is_foreseen(loop, value))
            continue;
        opt_copy_to_duplicate(copier->duplicator, value);
        opt_displace_in_duplicate(copier->duplicator, value);
        early[value - loop->first] = opt_value_in_duplicate(copier->duplicator, value);
    }
    leave_iteration(copier, true);
}

/* `copies` has the copy of each of the loop's blocks. Edges are added from their far end, so that
 * predecessors keep their order. */
static void enter_block(struct duplicator *duplicator, const struct simple_loop *loop,
                        const ir_block_id *copies, ir_block_id id)
{
    const struct ir_func *func = duplicator->func;
    const struct ir_block *block = ir_block(func, id);
    const uint32_t phi_count = ir_phi_count(func, id);
    struct ir_func *draft = duplicator->draft;

    duplicator->current = copies[id - loop->header];
    for (uint32_t i = 0; i < block->preds.count; i++)
        vector_push(draft->arena, &ir_block(draft, duplicator->current)->preds,
                    copies[block->preds.items[i] - loop->header]);
    for (uint32_t i = 0; i < phi_count; i++) {
        const struct ir_args args = ir_args(func, block->insts.items[i]);
        const struct ir_inst phi = {.op = IR_PHI,
                                    .type = ir_inst(func, block->insts.items[i])->type,
                                    .block = duplicator->current};
        const ir_value copy = ir_append(draft, phi, NULL, args.count);

        for (uint32_t k = 0; k < args.count; k++)
            ir_args(draft, copy).items[k] = opt_value_in_duplicate(duplicator, args.items[k]);
    }
    for (uint32_t i = 0; i < phi_count; i++)
        opt_define_in_duplicate(duplicator, block->insts.items[i],
                                ir_block(draft, duplicator->current)->insts.items[i]);
}

/* Arithmetic is repeated in its own place, where it ties up no register if no early load needs it.
 */
static void copy_iteration(struct copier *copier, const ir_value *early)
{
    struct duplicator *duplicator = copier->duplicator;
    const struct simple_loop *loop = copier->loop;
    const struct ir_func *func = duplicator->func;
    ir_block_id copies[MAX_ITERATION_INSTS] = {duplicator->current};

    for (ir_block_id id = loop->header + 1; id <= loop->latch; id++)
        copies[id - loop->header] = ir_add_block(duplicator->draft);
    enter_iteration(copier);
    for (ir_block_id id = loop->header; id <= loop->latch; id++) {
        const struct ir_block *block = ir_block(func, id);

        if (id != loop->header)
            enter_block(duplicator, loop, copies, id);
        for (uint32_t i = ir_phi_count(func, id); i < block->insts.count - (id == loop->latch);
             i++) {
            const ir_value value = block->insts.items[i];
            const enum ir_op op = ir_inst(func, value)->op;

            opt_note_in_duplicate(duplicator, value);
            if (early && early[value - loop->first] && (op == IR_LOAD || op == IR_EXTRACT))
                opt_define_in_duplicate(duplicator, value, early[value - loop->first]);
            else
                opt_copy_to_duplicate(duplicator, value);
        }
        struct ir_block *copy = ir_block(duplicator->draft, duplicator->current);

        for (uint32_t i = 0; id != loop->latch && i < block->succ_count; i++)
            copy->succs[copy->succ_count++] = copies[block->succs[i] - loop->header];
    }
    opt_note_in_duplicate(duplicator, ir_terminator(func, loop->latch));
    leave_iteration(copier, false);
}

void opt_copy_iterations(struct duplicator *duplicator, const struct simple_loop *loop,
                         uint32_t count)
{
    const struct ir_func *func = duplicator->func;
    const size_t size = loop->end - loop->first;
    struct copier copier = {duplicator, loop, ir_phi_count(func, loop->header), {0}};
    ir_value phis[MAX_ITERATION_INSTS];
    ir_value *early =
        loop->is_foreseen ? arena_array(&duplicator->ctx->scratch, ir_value, count * size) : NULL;

    for (uint32_t i = 0; i < copier.phi_count; i++) {
        const ir_value args[] = {ir_args(func, loop->first + i).items[loop->entry], IR_NONE};
        const struct ir_inst phi = {.op = IR_PHI,
                                    .type = ir_inst(func, loop->first + i)->type,
                                    .block = duplicator->current};

        copier.carried[i] = phis[i] = ir_append(duplicator->draft, phi, args, COUNT_OF(args));
    }
    for (uint32_t i = 0; early && i < count; i++)
        copy_foreseen(&copier, early + i * size);
    memcpy(copier.carried, phis, copier.phi_count * sizeof *phis);
    for (uint32_t i = 0; i < count; i++)
        copy_iteration(&copier, early ? early + i * size : NULL);
    for (uint32_t i = 0; i < copier.phi_count; i++)
        ir_args(duplicator->draft, phis[i]).items[1] = copier.carried[i];
}
