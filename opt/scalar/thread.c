/* Jump threading: an edge that brings constants skips the branches that they decide. Front ends
 * make such branches for && and ||, and to resume a break, continue or return after a scope's
 * clean-up.
 *
 *     first:  br %a, second, test                      first:  br %a, second, no
 *     second: ...;  jump test                          second: ...;  br %b, yes, no
 *     test:   %c = phi bool first 0:bool, second %b
 *             br %c, yes, no
 */
#include "ir/analysis/loops.h"
#include "ir/build/fold.h"
#include "opt/passes.h"
#include "opt/scalar/duplicate.h"

enum { MAX_PATH_BLOCKS = 16, MAX_PATH_VALUES = 256 };

/* What a value of a skipped block comes to on one path. */
struct outcome {
    ir_value value;
    ir_value same_as; /* a value from before the path, or IR_NONE for the constant `bits` */
    uint64_t bits;
};

struct threader {
    const struct ir_func *func;
    const struct ir_loop_info *loops;
    ir_edge_indices *pred_indices;
    bool flushes_denormals;
    uint16_t *positions; /* per value: where it may be in `outcomes` */
    struct outcome *outcomes;
    uint32_t outcome_count;
    ir_block_id path[MAX_PATH_BLOCKS];
};

/* The last edge of a path, and how many outcomes and blocks come before it. */
struct path_end {
    ir_block_id last, target;
    uint32_t outcome_count, block_count;
};

static struct outcome look_up(const struct threader *threader, ir_value value)
{
    const uint32_t at = threader->positions[value];

    if (at < threader->outcome_count && threader->outcomes[at].value == value)
        return threader->outcomes[at];
    if (ir_is_const(threader->func, value))
        return (struct outcome){.bits = ir_inst(threader->func, value)->imm.bits};
    return (struct outcome){.same_as = value};
}

static bool evaluate(const struct threader *threader, const struct ir_inst *inst, uint64_t *bits)
{
    uint64_t operands[IR_INLINE_ARGS] = {0};

    if (!ir_op_has(inst->op, IR_PURE) || inst->args[0] == IR_NONE)
        return false;
    for (uint32_t i = 0; i < ir_op_infos[inst->op].arg_count; i++) {
        const struct outcome operand = look_up(threader, inst->args[i]);

        if (operand.same_as != IR_NONE)
            return false;
        operands[i] = operand.bits;
    }
    return ir_evaluate(inst, ir_type_of(threader->func, inst->args[0]), operands,
                       threader->flushes_denormals, bits);
}

/* Whether everything in the block is a phi or comes to a constant. It is no loop's header, so its
 * phis do not read each other. */
static bool pass_through(struct threader *threader, ir_block_id id, uint32_t edge)
{
    const struct ir_func *func = threader->func;
    const struct ir_block *block = ir_block(func, id);

    if (threader->loops[id].loop == id || block->succ_count == 0 ||
        block->insts.count > MAX_PATH_VALUES - threader->outcome_count)
        return false;
    for (ir_value value = block->insts.items[0]; value < ir_terminator(func, id); value++) {
        struct outcome outcome = {0};

        if (ir_inst(func, value)->op == IR_PHI)
            outcome = look_up(threader, ir_args(func, value).items[edge]);
        else if (!evaluate(threader, ir_inst(func, value), &outcome.bits))
            return false;
        outcome.value = value;
        threader->positions[value] = (uint16_t)threader->outcome_count;
        threader->outcomes[threader->outcome_count++] = outcome;
    }
    return true;
}

/* Follows the edge as far as its last decided branch. The target is the entry block if none is. */
static struct path_end follow(struct threader *threader, ir_block_id id, uint32_t edge)
{
    const struct ir_func *func = threader->func;
    struct path_end end = {.target = IR_ENTRY_BLOCK};

    threader->outcome_count = 0;
    for (uint32_t length = 0; length < MAX_PATH_BLOCKS && pass_through(threader, id, edge);
         length++) {
        const struct ir_block *block = ir_block(func, id);
        uint32_t side = 0;

        threader->path[length] = id;
        if (block->succ_count == 2) {
            const struct outcome test =
                look_up(threader, ir_inst(func, ir_terminator(func, id))->args[0]);

            side = test.bits == 0;
            if (test.same_as != IR_NONE ||
                ir_block(func, block->succs[side])->preds.count > MAX_DUPLICATED_PREDECESSORS)
                break;
            end = (struct path_end){id, block->succs[side], threader->outcome_count, length + 1};
        }
        edge = threader->pred_indices[id][side];
        id = block->succs[side];
    }
    return end;
}

static void take_shortcut(const struct threader *threader, struct duplicator *duplicator,
                          struct path_end end)
{
    for (uint32_t i = 0; i < end.outcome_count; i++) {
        const struct outcome outcome = threader->outcomes[i];
        const struct ir_inst constant = {.op = IR_CONST,
                                         .type = ir_inst(threader->func, outcome.value)->type,
                                         .imm.bits = outcome.bits};

        opt_define_in_duplicate(duplicator, outcome.value,
                                outcome.same_as != IR_NONE
                                    ? outcome.same_as
                                    : ir_add_inst(duplicator->draft, constant, NULL, 0));
    }
    for (uint32_t i = 0; i < end.block_count; i++) {
        const index_vector *insts = &ir_block(threader->func, threader->path[i])->insts;

        for (uint32_t k = 0; k < insts->count; k++)
            opt_note_in_duplicate(duplicator, insts->items[k]);
    }
    ir_append(duplicator->draft, (struct ir_inst){.op = IR_JUMP, .block = duplicator->current},
              NULL, 0);
    opt_add_duplicate_edge(duplicator, end.last, end.target);
}

void opt_thread_jumps(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    if (!ir_func_has_op(func, IR_PHI))
        return;
    /* A lock is released inside its loop on purpose: lanes outside wait for those that spin. */
    if (func->loop_count > 0 && ir_func_has_op(func, IR_ATOMIC))
        return;

    struct threader threader = {
        .func = func,
        .loops = ir_find_loops(&ctx->scratch, func),
        .pred_indices = ir_find_pred_indices(&ctx->scratch, func),
        .flushes_denormals = ctx->options.flush_denormals,
        .positions = arena_array(&ctx->scratch, uint16_t, func->insts.count),
        .outcomes = arena_raw_array(&ctx->scratch, struct outcome, MAX_PATH_VALUES),
    };
    struct duplicator duplicator = {0};

    for (ir_block_id id = 1; id < func->blocks.count; id++) {
        const index_vector preds = ir_block(func, id)->preds;

        if (preds.count == 1 || preds.count > MAX_DUPLICATED_PREDECESSORS)
            continue;
        for (uint32_t edge = 0; edge < preds.count; edge++) {
            const struct path_end end = follow(&threader, id, edge);

            if (end.target == IR_ENTRY_BLOCK)
                continue;
            if (!duplicator.draft)
                duplicator = opt_begin_duplication(ctx, func);
            opt_start_duplicate(&duplicator, preds.items[edge], id);
            take_shortcut(&threader, &duplicator, end);
            count_statistic(ctx, "jumps threaded", 1);
        }
    }
    if (!duplicator.draft)
        return;
    opt_finish_duplication(&duplicator);
    opt_simplify(ctx, module, func);
}
