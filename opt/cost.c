#include "opt/cost.h"

enum { CONSTANT_DIVISION = 5, DOUBLE_OPERATION = 12 };

uint32_t opt_cost(const struct ir_func *func, const struct ir_inst *inst)
{
    const uint32_t cost = ir_op_infos[inst->op].cost;

    if (cost == 0 || !ir_op_has(inst->op, IR_PURE))
        return cost;
    if (ir_op_is(inst->op, IR_CLASS_DIVISION))
        return (ir_is_const(func, inst->args[1]) ? CONSTANT_DIVISION : cost)
               << 2 * (inst->type == IR_I64);
    switch (inst->op) {
    case IR_FDIV:
    case IR_FSQRT:
        return inst->type == IR_F64 || (inst->flags & IR_EXACT) ? ir_op_infos[IR_CALL].cost : cost;
    case IR_ADVANCE: return ir_is_const(func, inst->args[1]) ? 0 : cost;
    case IR_SELECT: return cost << (ir_type_bits(inst->type) == 64);
    default:
        return inst->type == IR_F64 || ir_type_of(func, inst->args[0]) == IR_F64 ? DOUBLE_OPERATION
                                                                                 : cost;
    }
}
