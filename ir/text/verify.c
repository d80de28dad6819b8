#include "ir/text/verify.h"

#include "ir/analysis/dominators.h"
#include "ir/block_2d.h"
#include "ir/build/region.h"
#include "ir/splice.h"

struct verifier {
    const struct ir_module *module;
    const struct ir_func *func;
    ir_dominators dominators;
};

const char *ir_complain(struct context *ctx, const struct ir_func *func, ir_value value,
                        const char *fault)
{
    const struct ir_inst *inst = ir_inst(func, value);
    struct text text = text_new(&ctx->scratch);

    text_format(&text, "%s %s, in block %u of %s", ir_op_infos[inst->op].name, fault, inst->block,
                func->name);
    if (value >= func->leaf_end)
        text_format(&text, ", at %%%u", value - func->leaf_end);
    return text_string(&text);
}

static bool all_have_type(const struct ir_func *func, struct ir_args args, uint32_t first,
                          enum ir_type type)
{
    for (uint32_t i = first; i < args.count; i++) {
        if (ir_type_of(func, args.items[i]) != type)
            return false;
    }
    return true;
}

static bool follows_rule(enum ir_type type, uint8_t rule, enum ir_type result, enum ir_type first)
{
    switch (rule) {
    case IR_RULE_INT: return ir_type_is_integer(type);
    case IR_RULE_BITS: return type == IR_BOOL || ir_type_is_integer(type);
    case IR_RULE_FLOAT: return ir_type_is_float(type);
    case IR_RULE_WIDE: return ir_type_bits(type) == 64;
    case IR_RULE_SCALAR: return type != IR_VOID && type != IR_TUPLE;
    case IR_RULE_SAME: return type == result;
    case IR_RULE_FIRST: return type == first;
    case IR_RULE_SPECIAL: return true;
    default: return type == rule;
    }
}

static bool follows_table(const struct ir_func *func, const struct ir_inst *inst)
{
    const struct ir_op_info *info = &ir_op_infos[inst->op];

    for (uint32_t i = 0; info->arg_count != IR_POOLED && i < info->arg_count; i++) {
        if (!follows_rule(ir_type_of(func, inst->args[i]), info->args[i], inst->type,
                          ir_type_of(func, inst->args[0])))
            return false;
    }
    return follows_rule(inst->type, info->result, IR_VOID, IR_VOID);
}

static bool access_is_typed(const struct ir_func *func, const struct ir_inst *inst,
                            struct ir_args args)
{
    const struct ir_access access = inst->imm.access;

    if (args.count == 0 || ir_type_of(func, args.items[0]) != ir_pointer_type(access.space) ||
        access.element < IR_I8 || access.element > IR_F64 || access.count < 1 ||
        access.count > IR_MAX_COMPONENTS || access.alignment_log2 > 31)
        return false;
    if (access.space == IR_SPACE_SURFACE &&
        (!func->kernel || access.surface >= func->kernel->arg_count))
        return false;
    if (inst->op != IR_ATOMIC && access.caching >= IR_CACHING_COUNT)
        return false;
    if (inst->op == IR_PREFETCH)
        return access.space == IR_SPACE_GLOBAL || access.space == IR_SPACE_SURFACE;
    if (ir_is_load(inst->op))
        return inst->type == (access.count > 1 ? IR_TUPLE : access.element);
    if (inst->op == IR_ATOMIC)
        args.count = access.atomic == IR_ATOMIC_COMPARE_EXCHANGE ? 3 : 2;
    else if (args.count != 1U + access.count)
        return false;
    return inst->type == (ir_is_store(inst->op) ? IR_VOID : access.element) &&
           all_have_type(func, args, 1, access.element);
}

static bool block_2d_is_typed(const struct ir_func *func, const struct ir_inst *inst,
                              struct ir_args args)
{
    const struct ir_block_2d block = inst->imm.block_2d;

    return !ir_2d_fault(inst->op, block) && block.caching < IR_CACHING_COUNT &&
           args.count ==
               IR_2D_OPERANDS + (inst->op == IR_STORE_2D ? ir_2d_component_count(block) : 0) &&
           all_have_type(func, (struct ir_args){args.items, IR_2D_OPERANDS}, 0, IR_I32) &&
           all_have_type(func, args, IR_2D_OPERANDS, ir_2d_component_type(block));
}

static bool match_types(const struct ir_func *func, struct ir_args args, const uint8_t *types,
                        uint32_t count)
{
    for (uint32_t i = 0; i < count && i < args.count; i++) {
        if (ir_type_of(func, args.items[i]) != types[i])
            return false;
    }
    return args.count == count;
}

static bool call_is_typed(const struct verifier *verifier, const struct ir_inst *inst,
                          struct ir_args args)
{
    const struct ir_func *callee = verifier->module->funcs.items[inst->imm.ref.index];

    if (!callee || callee->kernel)
        return false;
    /* A unit's copies change their signatures as wide types are expanded. */
    if (verifier->func->arena != callee->arena)
        return true;
    return match_types(verifier->func, args, callee->param_types, callee->param_count) &&
           inst->type == (callee->result_count > 1 ? IR_TUPLE
                          : callee->result_count   ? callee->result_types[0]
                                                   : IR_VOID);
}

static bool fits_lane(enum ir_type type)
{
    return ir_type_bits(type) >= 8 && ir_type_bits(type) <= 32;
}

static bool matrix_is_typed(const struct ir_func *func, struct ir_args components)
{
    const enum ir_type type = ir_type_of(func, components.items[0]);

    return components.count <= IR_MAX_COMPONENTS && fits_lane(type) &&
           all_have_type(func, components, 1, type);
}

/* The sizes of A and B depend on the device, so they are for ir_verify_ready. */
static bool dpas_is_typed(const struct ir_func *func, struct ir_dpas dpas, struct ir_args args)
{
    ir_value *const a = args.items + dpas.count, *const b = a + dpas.a_count;

    return gen_product_is_valid(dpas.product) && dpas.a_count && dpas.b_count &&
           (dpas.count == dpas.product.rows || 2 * dpas.count == dpas.product.rows) &&
           args.count == (uint32_t)dpas.count + dpas.a_count + dpas.b_count &&
           matrix_is_typed(func, (struct ir_args){args.items, dpas.count}) &&
           matrix_is_typed(func, (struct ir_args){a, dpas.a_count}) &&
           matrix_is_typed(func, (struct ir_args){b, dpas.b_count});
}

static bool region_is_typed(const struct ir_func *func, const struct ir_inst *inst,
                            struct ir_args args)
{
    const struct ir_region region = inst->imm.region;

    if (!fits_lane(inst->type) || !ir_region_has_shape(ir_type_bytes(inst->type), region.cell_bytes,
                                                       region.source_count, args.count))
        return false;
    for (uint32_t i = 0; i < args.count; i++) {
        const struct ir_inst *arg = ir_inst(func, args.items[i]);

        if (i < region.source_count
                ? !fits_lane(arg->type)
                : arg->op != IR_CONST ||
                      !ir_region_names_cells((uint32_t)arg->imm.bits, region.cell_bytes,
                                             region.source_count))
            return false;
    }
    return true;
}

static bool window_is_valid(const struct ir_inst *inst)
{
    const struct ir_window window = inst->imm.window;

    if (window.lanes == 0)
        return window.count == 0;
    return is_power_of_two(window.lanes) && window.lanes >= 8 &&
           window.lanes <= IR_MAX_SIMD_WIDTH && window.count <= window.lanes &&
           (window.count > 0 || inst->op == IR_PICK);
}

static bool array_is_typed(const struct ir_func *func, const struct ir_inst *inst,
                           struct ir_args args)
{
    const uint32_t other_count = inst->op == IR_PLACE ? 2 : 1;

    if (args.count < other_count + 2 ||
        (inst->imm.window.lanes == 0 && args.count > other_count + IR_MAX_COMPONENTS))
        return false;
    const enum ir_type element = ir_type_of(func, args.items[1]);

    return ir_type_of(func, args.items[0]) == IR_I32 && all_have_type(func, args, 1, element) &&
           fits_lane(element) && window_is_valid(inst) &&
           (inst->op == IR_PLACE || inst->type == element);
}

static bool splice_is_typed(const struct ir_func *func, struct ir_args args)
{
    for (uint32_t i = 0; i + 1 < args.count; i += 2) {
        const enum splice_role role =
            splice_role_of((uint32_t)ir_inst(func, args.items[i])->imm.bits);

        if (!ir_is_const(func, args.items[i]) || role >= SPLICE_RESULT ||
            (role <= SPLICE_CLOBBER && !ir_is_const(func, args.items[i + 1])))
            return false;
    }
    return args.count % 2 == 0 && all_have_type(func, args, 0, IR_I32);
}

static bool extract_is_typed(const struct ir_func *func, const struct ir_inst *inst)
{
    const struct ir_inst *tuple = ir_inst(func, inst->args[0]);

    if (tuple->op == IR_SPLICE && (inst->type != IR_I32 || inst->imm.bits >= SPLICE_MOST_GRFS))
        return false;
    if (tuple->op == IR_PLACE) {
        const struct ir_args args = ir_args(func, inst->args[0]);

        if (inst->imm.bits + 2 >= args.count || inst->type != ir_type_of(func, args.items[1]))
            return false;
    }
    if (tuple->op == IR_DPAS &&
        (inst->type != tuple->imm.dpas.element || inst->imm.bits >= tuple->imm.dpas.count))
        return false;
    if (tuple->op == IR_LOAD_2D && (inst->type != ir_2d_component_type(tuple->imm.block_2d) ||
                                    inst->imm.bits >= ir_2d_component_count(tuple->imm.block_2d)))
        return false;
    return tuple->block == inst->block &&
           (!ir_is_load(tuple->op) ||
            (inst->type == tuple->imm.access.element && inst->imm.bits < tuple->imm.access.count));
}

static bool is_typed(const struct verifier *verifier, ir_value value)
{
    const struct ir_func *func = verifier->func;
    const struct ir_inst *inst = ir_inst(func, value);
    const struct ir_args args = ir_args(func, value);
    const enum ir_op op = inst->op;
    const enum ir_type type = inst->type;
    const enum ir_type first = args.count > 0 ? ir_type_of(func, args.items[0]) : IR_VOID;

    if (!follows_table(func, inst))
        return false;
    if (ir_is_access(inst))
        return access_is_typed(func, inst, args);
    if (ir_op_is(op, IR_CLASS_BLOCK_2D))
        return block_2d_is_typed(func, inst, args);
    /* What the table cannot say. */
    switch (op) {
    case IR_WORKITEM:
        return (type == IR_I32 || type == IR_I64) &&
               (inst->imm.bits <= IR_QUERY_GLOBAL_ID || inst->imm.bits == IR_QUERY_BUFFER_OFFSET ||
                        inst->imm.bits == IR_QUERY_EVEN_LANE_X ||
                        inst->imm.bits == IR_QUERY_FIRST_LOCAL_ID
                    ? first == IR_I32
                    : inst->args[0] == IR_NONE);
    case IR_PHI: return all_have_type(func, args, 0, type);
    case IR_EXTRACT: return extract_is_typed(func, inst);
    case IR_REGION: return region_is_typed(func, inst, args);
    case IR_PICK:
    case IR_PLACE: return array_is_typed(func, inst, args);
    case IR_SPLICE: return splice_is_typed(func, args);
    case IR_DPAS: return dpas_is_typed(func, inst->imm.dpas, args);
    case IR_ZEXT:
    case IR_SEXT: return ir_type_bits(first) < ir_type_bits(type);
    case IR_TRUNC: return ir_type_bits(first) > ir_type_bits(type);
    case IR_BITCAST: return ir_type_bits(first) == ir_type_bits(type) && type != IR_BOOL;
    case IR_SSCALE:
    case IR_USCALE: return inst->imm.bits < 64 && ir_type_bits(first) >= 32;
    case IR_TO_GENERIC: return first == ir_pointer_type((enum ir_space)inst->imm.bits);
    case IR_FROM_GENERIC: return type == ir_pointer_type((enum ir_space)inst->imm.bits);
    case IR_COPY_MEMORY:
        return first == ir_pointer_type(inst->imm.copy.to_space) &&
               ir_type_of(func, args.items[1]) == ir_pointer_type(inst->imm.copy.from_space);
    case IR_CALL: return call_is_typed(verifier, inst, args);
    case IR_CALL_INDIRECT: return first == IR_I64;
    case IR_RETURN: return match_types(func, args, func->result_types, func->result_count);
    default: return op != IR_NOP && !ir_op_has(op, IR_LEAF);
    }
}

static bool operands_dominate(const struct verifier *verifier, ir_value value)
{
    const struct ir_func *func = verifier->func;
    const struct ir_inst *inst = ir_inst(func, value);
    const struct ir_args args = ir_args(func, value);

    for (uint32_t i = 0; i < args.count; i++) {
        const ir_value arg = args.items[i];
        const bool is_phi = inst->op == IR_PHI;
        const ir_block_id user = is_phi ? ir_block(func, inst->block)->preds.items[i] : inst->block;

        if (arg >= (is_phi ? func->insts.count : value) ||
            !ir_dominates(&verifier->dominators, ir_inst(func, arg)->block, user))
            return false;
    }
    return true;
}

static const char *check_place(const struct ir_func *func, ir_value value)
{
    const struct ir_inst *inst = ir_inst(func, value);
    const struct ir_block *block = ir_block(func, inst->block);

    if (ir_op_has(inst->op, IR_TERMINATOR) != (value == vector_last(&block->insts)))
        return "is wrongly placed: one terminator ends each block";
    if (inst->op == IR_PHI && value != block->insts.items[0] && inst[-1].op != IR_PHI)
        return "comes after other instructions";
    if (inst->op == IR_PHI && inst->pooled.count != block->preds.count)
        return "has not one operand per predecessor";
    if (ir_op_has(inst->op, IR_TERMINATOR) &&
        (block->succ_count != (inst->op == IR_JUMP) + 2 * (inst->op == IR_BRANCH) ||
         (inst->op == IR_BRANCH && block->succs[0] == block->succs[1])))
        return "has the wrong successors";
    return NULL;
}

static bool edges_agree(const struct verifier *verifier, ir_block_id id)
{
    const index_vector *preds = &ir_block(verifier->func, id)->preds;

    for (uint32_t i = 0; i < preds->count; i++) {
        const struct ir_block *pred = ir_block(verifier->func, preds->items[i]);

        if (pred->succ_count == 0 ||
            (pred->succs[0] != id && pred->succs[pred->succ_count - 1] != id) ||
            (preds->items[i] >= id && !ir_dominates(&verifier->dominators, id, preds->items[i])))
            return false;
    }
    return (preds->count == 0) == (id == IR_ENTRY_BLOCK);
}

const char *ir_verify(struct context *ctx, const struct ir_module *module,
                      const struct ir_func *func)
{
    if (func->flags & IR_FUNC_DECLARATION)
        return NULL;

    const struct verifier verifier = {module, func, ir_find_dominators(&ctx->scratch, func)};

    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        if (ir_block(func, id)->insts.count == 0)
            return ir_complain(ctx, func, IR_NONE, "stands where a terminator is missing");
        if (!edges_agree(&verifier, id))
            return ir_complain(ctx, func, ir_terminator(func, id),
                               "ends a block with wrong predecessors");
    }
    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const char *fault = check_place(func, value);

        if (!fault && !operands_dominate(&verifier, value))
            fault = "has an operand that does not dominate it";
        if (!fault && !is_typed(&verifier, value))
            fault = "has the wrong types";
        if (fault)
            return ir_complain(ctx, func, value, fault);
    }
    return NULL;
}
