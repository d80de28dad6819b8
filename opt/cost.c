#include "opt/cost.h"

enum { CONSTANT_DIVISION = 5, DIVISION = 16, DOUBLE_OPERATION = 12, CALL = 20 };

uint32_t opt_cost(const struct ir_func *func, const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_PHI:
    case IR_EXTRACT:
    case IR_JUMP:
    case IR_WORKITEM:
    case IR_FNEG:
    case IR_FABS:
    case IR_PACK:
    case IR_LOW:
    case IR_HIGH:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_TRUNC:
    case IR_BITCAST: return 0;
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:
        return (uint32_t)(ir_is_const(func, inst->args[1]) ? CONSTANT_DIVISION : DIVISION)
               << 2 * (inst->type == IR_I64);
    case IR_CALL:
    case IR_CALL_INDIRECT: return CALL;
    case IR_FDIV:
    case IR_FSQRT: return inst->type == IR_F64 || (inst->flags & IR_EXACT) ? CALL : 4;
    case IR_ADVANCE: return ir_is_const(func, inst->args[1]) ? 0 : 1;
    case IR_OFFSET: return 1;
    case IR_SELECT: return 1 + (ir_type_bits(inst->type) == 64);
    default: break;
    }
    if (!ir_op_has(inst->op, IR_PURE))
        return 1;
    if (inst->type == IR_F64 || ir_type_of(func, inst->args[0]) == IR_F64)
        return DOUBLE_OPERATION;
    return inst->op >= IR_NATIVE_RCP && inst->op <= IR_NATIVE_COS ? 3 : 1;
}
