/* Checks the machine-ready form that ir/unit.h describes. */
#include "ir/analysis/loops.h"
#include "ir/build/region.h"
#include "ir/text/verify.h"
#include "ir/unit.h"

static bool flow_is_ready(const struct ir_func *func, const struct ir_loop_info *loops,
                          ir_block_id id)
{
    const struct ir_block *block = ir_block(func, id);

    for (uint32_t i = 0; block->succ_count == 2 && i < 2; i++) {
        if (ir_block(func, block->succs[i])->preds.count != 1)
            return false;
    }
    if (loops[id].loop == id &&
        (block->preds.count != 2 || block->preds.items[1] != loops[id].last))
        return false;
    return (block->preds.count > 1 || ir_phi_count(func, id) == 0) &&
           (block->succ_count == 0) == (id == func->blocks.count - 1);
}

static bool access_is_ready(const struct target_family *family, const struct ir_inst *inst)
{
    const struct ir_access access = inst->imm.access;
    const uint32_t size = ir_type_bytes(access.element);

    if (access.space == IR_SPACE_GENERIC)
        return false;
    if (inst->op == IR_ATOMIC)
        return access.space != IR_SPACE_PRIVATE;
    if (inst->op == IR_PREFETCH)
        return lowest_bit(size) <= access.alignment_log2 &&
               (access.count == 1 ? size <= 4
                                  : size == 4 && (access.count <= 4 || access.count == 8));
    if (ir_is_block_access(inst->op))
        return size <= 4 && ir_has_block_messages(family, inst);
    if (lowest_bit(size) > access.alignment_log2)
        return size <= 4 && access.count == 1 && ir_may_be_unaligned(access);
    return size <= 4 && access.count <= (size == 4 && access.space != IR_SPACE_PRIVATE ? 4 : 1);
}

static bool operation_is_ready(const struct target_family *family, const struct ir_func *func,
                               const struct ir_inst *inst)
{
    if (ir_is_access(inst))
        return access_is_ready(family, inst);
    if (ir_op_has(inst->op, IR_LOWERED) ||
        (ir_op_has(inst->op, IR_ONLY_32) && ir_type_bits(inst->type) != 32))
        return false;
    if (ir_op_is(inst->op, IR_CLASS_DIVISION))
        return family->has_integer_divide;
    if (ir_op_is(inst->op, IR_CLASS_COMPOUND))
        return ir_device_has_compound(family, inst);
    switch (inst->op) {
    case IR_PICK:
    case IR_PLACE:
        return inst->imm.window.lanes <= IR_MOST_WINDOW_LANES &&
               inst->pooled.count <= IR_MAX_COMPONENTS + (inst->op == IR_PLACE ? 2U : 1U);
    case IR_ROTL: return family->has_rotate;
    case IR_WORKITEM:
        return inst->imm.bits != IR_QUERY_GLOBAL_ID && inst->imm.bits < IR_QUERY_GLOBAL_LINEAR_ID;
    case IR_STOF:
    case IR_UTOF:
        return ir_device_converts(family, ir_type_of(func, inst->args[0])) && inst->type != IR_F16;
    case IR_FTOS:
    case IR_FTOU:
        return ir_device_converts(family, inst->type) && ir_type_of(func, inst->args[0]) != IR_F16;
    case IR_FCONVERT: return inst->type == IR_F32 || ir_type_of(func, inst->args[0]) == IR_F32;
    default: return true;
    }
}

static bool widths_are_ready(const struct target_family *family, const struct ir_func *func,
                             ir_value value)
{
    const struct ir_inst *inst = ir_inst(func, value);
    const struct ir_args args = ir_args(func, value);
    const enum ir_op op = inst->op;
    const bool takes_any =
        op == IR_LOW || op == IR_HIGH || op == IR_ATOMIC || ir_op_is(op, IR_CLASS_IMAGE);

    if (ir_is_address_step(op) || (op == IR_PHI && inst->type == IR_I64))
        return family->has_int64;
    if (inst->type == IR_F64 && !family->has_fp64)
        return false;
    if (ir_op_is(op, IR_CLASS_FLOAT_CONVERSION))
        return true;
    for (uint32_t i = ir_is_access(inst) || op == IR_CALL_INDIRECT; !takes_any && i < args.count;
         i++) {
        if (ir_type_of(func, args.items[i]) == IR_I64)
            return false;
    }
    return inst->type != IR_I64 || op == IR_PACK || op == IR_ATOMIC || op == IR_WORKITEM ||
           op == IR_CLOCK;
}

const char *ir_verify_machine_ready(struct context *ctx, const struct ir_func *func)
{
    const struct target_family *family = ctx->target->family;
    const struct ir_loop_info *loops = ir_find_loops(&ctx->scratch, func);

    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        if (!flow_is_ready(func, loops, id))
            return ir_complain(ctx, func, ir_terminator(func, id),
                               "ends a block of the wrong shape");
    }
    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        if (!operation_is_ready(family, func, ir_inst(func, value)) ||
            !widths_are_ready(family, func, value))
            return ir_complain(ctx, func, value, "is not machine-ready");
    }
    return NULL;
}
