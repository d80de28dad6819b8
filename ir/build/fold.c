/* Where folding starts: constants, the order of operands, and the rules for pointers. */
#include "ir/build/fold.h"
#include "ir/build/region.h"

/* Rules emit, and so fold, in their turn. */
enum { MAX_FOLD_DEPTH = 12 };

static ir_value fold_constants(struct ir_builder *builder, const struct ir_inst *inst)
{
    uint64_t operands[IR_INLINE_ARGS] = {0}, result;

    for (uint32_t i = 0; i < ir_op_infos[inst->op].arg_count; i++) {
        if (!ir_match_const(builder, inst->args[i], &operands[i]))
            return IR_NONE;
    }

    const enum ir_type operand_type = ir_type_of(builder->func, inst->args[0]);

    if (!ir_evaluate(inst, operand_type, operands, builder->ctx->options.flush_denormals, &result))
        return IR_NONE;
    return ir_const(builder, inst->type, result);
}

/* Constants go second, and otherwise the older value goes first. */
static void order_operands(const struct ir_builder *builder, struct ir_inst *inst)
{
    const ir_value a = inst->args[0], b = inst->args[1];

    if (!ir_is_const(builder->func, b) && (ir_is_const(builder->func, a) || a > b)) {
        inst->args[0] = b;
        inst->args[1] = a;
    }
}

uint32_t ir_required_size(const struct ir_builder *builder, const struct ir_inst *query)
{
    const struct ir_kernel *kernel = builder->func->kernel;
    uint64_t dimension;

    if (!kernel || !ir_match_const(builder, query->args[0], &dimension) || dimension > 2)
        return 0;
    return kernel->required_group_size[dimension];
}

static ir_value fold_query(struct ir_builder *builder, const struct ir_inst *inst)
{
    const enum ir_query query = (enum ir_query)inst->imm.bits;
    const uint32_t size = ir_required_size(builder, inst);
    const bool is_full = size == 1 || builder->ctx->options.uniform_work_groups;

    if (size != 0 &&
        (query == IR_QUERY_ENQUEUED_LOCAL_SIZE || (query == IR_QUERY_LOCAL_SIZE && is_full)))
        return ir_const(builder, inst->type, size);
    if (query == IR_QUERY_SUB_GROUP_MAX_SIZE && builder->func->kernel &&
        builder->func->kernel->required_simd_width != 0)
        return ir_const(builder, inst->type, builder->func->kernel->required_simd_width);
    if (size == 1 && query == IR_QUERY_LOCAL_ID)
        return ir_const(builder, inst->type, 0);

    if (inst->type != IR_I64 || query == IR_QUERY_PRINTF_BUFFER ||
        query == IR_QUERY_ASSERT_BUFFER || query == IR_QUERY_SYNC_BUFFER || ir_query_is_wide(query))
        return IR_NONE;
    /* The driver passes 32 bits, and knowing so narrows index arithmetic. */
    return ir_convert(builder, IR_ZEXT, IR_I64, ir_workitem(builder, IR_I32, query, inst->args[0]));
}

static ir_value fold_constant_load(struct ir_builder *builder, const struct ir_inst *load,
                                   uint64_t component)
{
    if (load->op != IR_LOAD || (load->flags & IR_VOLATILE))
        return IR_NONE;

    const struct ir_inst *address = ir_inst(builder->func, load->args[0]);
    const enum ir_type type = load->imm.access.element;
    uint64_t offset = 0, bits = 0;

    if (address->op == IR_OFFSET && ir_match_const(builder, address->args[1], &offset))
        address = ir_inst(builder->func, address->args[0]);
    if (address->op != IR_GLOBAL || offset > UINT32_MAX)
        return IR_NONE;

    const struct ir_global *global = &builder->module->globals.items[address->imm.ref.index];

    offset += component * ir_type_bytes(type);
    if (global->space != IR_SPACE_CONSTANT || global->is_imported || global->is_unread ||
        global->relocations.count || offset + ir_type_bytes(type) > global->size_bytes)
        return IR_NONE;
    for (uint32_t i = 0; global->initialiser && i < ir_type_bytes(type); i++)
        bits |= (uint64_t)global->initialiser[offset + i] << 8 * i;
    return ir_const(builder, type, bits);
}

static ir_value fold_advance(struct ir_builder *builder, struct ir_inst *inst)
{
    const struct ir_inst left = ir_def(builder, inst->args[0]);
    uint64_t outer, inner;

    if (!ir_match_const(builder, inst->args[1], &outer))
        return IR_NONE;
    if (ir_match_with_const(builder, &left, IR_ADVANCE, &inner))
        return ir_binary_const(builder, IR_ADVANCE, left.args[0], inner + outer);
    return outer == 0 ? inst->args[0] : IR_NONE;
}

static ir_value fold_offset(struct ir_builder *builder, const struct ir_inst *inst)
{
    const struct ir_inst base = ir_def(builder, inst->args[0]);
    uint64_t outer, inner;

    if (ir_equals_const(builder, inst->args[1], 0))
        return inst->args[0];
    if (ir_match_const(builder, inst->args[1], &outer) &&
        ir_match_with_const(builder, &base, IR_OFFSET, &inner))
        return ir_binary_const(builder, IR_OFFSET, base.args[0], inner + outer);
    if (base.op != IR_TO_GENERIC)
        return IR_NONE;

    /* Casts move outwards, to meet the accesses that undo them. */
    const enum ir_space space = (enum ir_space)base.imm.bits;
    const ir_value bytes = ir_resize(builder, ir_pointer_type(space), inst->args[1], true);

    return ir_cast_pointer(builder, IR_TO_GENERIC, space,
                           ir_binary(builder, IR_OFFSET, base.args[0], bytes));
}

static ir_value fold_pointer(struct ir_builder *builder, struct ir_inst *inst)
{
    if (inst->op == IR_OFFSET)
        return fold_offset(builder, inst);

    const struct ir_inst pointer = ir_def(builder, inst->args[0]);

    if (inst->op != IR_IS_SPACE && ir_equals_const(builder, inst->args[0], 0))
        return ir_const(builder, inst->type, 0);
    if (inst->op == IR_TO_GENERIC || pointer.op != IR_TO_GENERIC)
        return IR_NONE;
    if (inst->op == IR_IS_SPACE)
        return ir_const(builder, IR_BOOL, pointer.imm.bits == inst->imm.bits);
    return pointer.imm.bits == inst->imm.bits ? pointer.args[0] : IR_NONE;
}

/* Later passes count on these rules, which therefore apply at any depth. */
static bool must_fold(const struct ir_inst *inst)
{
    return inst->op == IR_LOW || inst->op == IR_HIGH ||
           (inst->op == IR_TRUNC && inst->type == IR_BOOL);
}

ir_value ir_fold(struct ir_builder *builder, struct ir_inst *inst)
{
    const enum ir_op op = inst->op;

    if (ir_is_const(builder->func, inst->args[0])) {
        const ir_value constant = fold_constants(builder, inst);

        if (constant != IR_NONE)
            return constant;
    }
    if (ir_op_has(op, IR_COMMUTES))
        order_operands(builder, inst);
    if (builder->numbering->fold_depth > MAX_FOLD_DEPTH && !must_fold(inst))
        return IR_NONE;
    switch (ir_op_class(op)) {
    case IR_CLASS_ARITHMETIC:
    case IR_CLASS_DIVISION:
    case IR_CLASS_CARRY: return ir_fold_arithmetic(builder, inst);
    case IR_CLASS_LOGIC:
    case IR_CLASS_SHIFT: return ir_fold_bits(builder, inst);
    case IR_CLASS_FLOAT:
    case IR_CLASS_SIGN:
    case IR_CLASS_ROUNDING: return ir_fold_float(builder, inst);
    case IR_CLASS_COMPARISON: return ir_fold_comparison(builder, inst);
    case IR_CLASS_CAST:
    case IR_CLASS_FLOAT_CONVERSION:
    case IR_CLASS_HALVES: return ir_fold_conversion(builder, inst);
    case IR_CLASS_POINTER: return fold_pointer(builder, inst);
    default: break;
    }
    switch (op) {
    case IR_WORKITEM: return fold_query(builder, inst);
    case IR_LOAD: return fold_constant_load(builder, inst, 0);
    case IR_EXTRACT:
        if (ir_inst(builder->func, inst->args[0])->op == IR_PLACE)
            return ir_fold_placed_window(builder, inst);
        return fold_constant_load(builder, ir_inst(builder->func, inst->args[0]), inst->imm.bits);
    case IR_ADVANCE: return fold_advance(builder, inst);
    case IR_SELECT: return ir_fold_select(builder, inst);
    default: return IR_NONE;
    }
}

static void name_space(const struct ir_builder *builder, uint8_t *space, ir_value *address)
{
    const struct ir_inst *pointer = ir_inst(builder->func, *address);

    if (*space == IR_SPACE_GENERIC && pointer->op == IR_TO_GENERIC) {
        *space = (uint8_t)pointer->imm.bits;
        *address = pointer->args[0];
    }
}

void ir_fold_access(struct ir_builder *builder, struct ir_inst *inst, ir_value *address)
{
    if (inst->op == IR_COPY_MEMORY) {
        name_space(builder, &inst->imm.copy.to_space, &address[0]);
        name_space(builder, &inst->imm.copy.from_space, &address[1]);
    } else {
        name_space(builder, &inst->imm.access.space, address);
        if (inst->op == IR_LOAD && inst->imm.access.space == IR_SPACE_CONSTANT)
            inst->flags |= IR_INVARIANT;
    }
}
