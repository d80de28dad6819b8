/* Moves a loop's test from its top to its bottom, leaving a copy in front. An iteration then takes
 * one branch instead of two, and what the body does is sure to run once the loop is entered.
 *
 *     entry: jump head                         entry: %any = slt bool 0, %n;  br %any, body, done
 *     head:  %i = phi i32 entry 0, body %j     body:  %i = phi i32 entry 0, body %j
 *            %c = slt bool %i, %n                     %j = add i32 %i, 1
 *            br %c, body, done                        %c = slt bool %j, %n
 *     body:  %j = add i32 %i, 1;  jump head           br %c, body, done
 */
#include "ir/analysis/counters.h"
#include "opt/cost.h"
#include "opt/memory/effects.h"
#include "opt/passes.h"
#include "opt/scalar/duplicate.h"

enum { MAX_COPIED_COST = 8, MAX_COPIED_INSTS = 32 };

static bool is_cheap_to_copy(const struct ir_func *func, ir_block_id id)
{
    const uint32_t phi_count = ir_phi_count(func, id);
    const index_vector *insts = &ir_block(func, id)->insts;
    uint32_t cost = 0;

    if (insts->count - phi_count > MAX_COPIED_INSTS)
        return false;
    for (uint32_t i = phi_count; i + 1 < insts->count; i++) {
        const struct ir_inst *inst = ir_inst(func, insts->items[i]);

        if (!ir_op_has(inst->op, IR_PURE) && (inst->op != IR_LOAD || inst->type == IR_TUPLE))
            return false;
        cost += opt_cost(func, inst);
    }
    return cost <= MAX_COPIED_COST;
}

/* Returns the only edge into a loop that is tested at its top and ends in a jump, or IR_NO_INDEX.
 */
static uint32_t find_entry(const struct ir_func *func, const struct ir_loop_info *loops,
                           ir_block_id id)
{
    const struct ir_block *header = ir_block(func, id);

    if (loops[id].loop != id || header->preds.count != 2 || header->succ_count != 2 ||
        ir_loop_contains(loops, id, header->succs[0]) ==
            ir_loop_contains(loops, id, header->succs[1]))
        return IR_NO_INDEX;

    const uint32_t entry = header->preds.items[0] >= id;
    const ir_block_id from = header->preds.items[entry];

    for (uint32_t i = 0; i < 2; i++) {
        if (ir_block(func, header->succs[i])->preds.count > MAX_DUPLICATED_PREDECESSORS)
            return IR_NO_INDEX;
    }
    if (ir_block(func, header->preds.items[1 - entry])->succ_count != 1)
        return IR_NO_INDEX;
    /* Next to another header, one loop would gain a second entry or two would become one. */
    if (loops[id + 1].loop != id || loops[from].loop == from)
        return IR_NO_INDEX;
    return is_cheap_to_copy(func, id) ? entry : IR_NO_INDEX;
}

static void copy_header(struct duplicator *duplicator, ir_block_id id, uint32_t entry)
{
    const struct ir_func *func = duplicator->func;
    const struct ir_block *header = ir_block(func, id);

    opt_start_duplicate(duplicator, header->preds.items[entry], id);
    for (ir_value value = header->insts.items[0]; value <= ir_terminator(func, id); value++) {
        opt_note_in_duplicate(duplicator, value);
        if (ir_inst(func, value)->op == IR_PHI)
            opt_define_in_duplicate(duplicator, value, ir_args(func, value).items[entry]);
        else
            opt_copy_to_duplicate(duplicator, value);
    }
    for (uint32_t i = 0; i < 2; i++)
        opt_add_duplicate_edge(duplicator, id, header->succs[i]);
    ir_block(duplicator->draft, id + 1)->unroll = header->unroll;
}

/* Whether the header's value is an invariant, or arithmetic on them. */
static bool follows_from_invariants(const struct ir_func *func, ir_block_id id, ir_value last)
{
    const ir_value first = ir_block(func, id)->insts.items[0] + ir_phi_count(func, id);
    uint64_t known = 0; /* a bit for each of the MAX_COPIED_INSTS */

    for (ir_value value = first; value <= last; value++) {
        const struct ir_args args = ir_args(func, value);
        bool is_known = ir_op_has(ir_inst(func, value)->op, IR_PURE);

        for (uint32_t i = 0; i < args.count; i++)
            is_known &= ir_is_invariant(func, args.items[i], id) ||
                        (args.items[i] >= first && known >> (args.items[i] - first) & 1);
        known |= (uint64_t)is_known << (value - first);
    }
    return ir_is_invariant(func, last, id) || (last >= first && known >> (last - first) & 1);
}

/* A bound such as `starts[row + 1]` need be read only in front, and the loop is then a counted one.
 * `writes` is found when first needed. */
static void keep_loaded_bounds(struct duplicator *duplicator, const struct ir_module *module,
                               const struct ir_loop_info *loops, ir_block_id id,
                               const uint8_t **writes)
{
    const struct ir_func *func = duplicator->func;

    for (ir_value value = ir_block(func, id)->insts.items[0]; value < ir_terminator(func, id);
         value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (inst->op != IR_LOAD || inst->flags & IR_VOLATILE || !ir_type_is_integer(inst->type) ||
            !follows_from_invariants(func, id, inst->args[0]))
            continue;
        if (!*writes)
            *writes = opt_find_loop_writes(&duplicator->ctx->scratch, module, func, loops);
        if ((*writes)[id] >> opt_memory_kind(inst->imm.access.space) & 1)
            continue;
        const ir_value copy = opt_value_in_duplicate(duplicator, value);

        *ir_inst(duplicator->draft, value) =
            (struct ir_inst){.op = IR_OR, .type = inst->type, .block = id, .args = {copy, copy}};
    }
}

void opt_rotate_loops(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    if (func->loop_count == 0)
        return;

    const struct ir_loop_info *loops = ir_find_loops(&ctx->scratch, func);
    struct duplicator duplicator = {0};
    const uint8_t *writes = NULL;

    for (ir_block_id id = 1; id < func->blocks.count; id++) {
        const uint32_t entry = find_entry(func, loops, id);

        if (entry == IR_NO_INDEX)
            continue;
        if (!duplicator.draft)
            duplicator = opt_begin_duplication(ctx, func);
        copy_header(&duplicator, id, entry);
        keep_loaded_bounds(&duplicator, module, loops, id, &writes);
        count_statistic(ctx, "loops rotated", 1);
    }
    if (duplicator.draft)
        opt_finish_duplication(&duplicator);
}
