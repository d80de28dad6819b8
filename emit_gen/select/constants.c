/* Puts constants in registers for the instructions that take no immediate. Each is loaded once for
 * a block, or for a whole loop. */
#include "emit_gen/select/selector.h"

static mir_value find_constant(const struct selector *selector, const struct constant_pool *pool,
                               uint64_t bits, uint32_t size_bytes)
{
    for (uint32_t i = 0; i < pool->count; i++) {
        if (pool->items[i].bits == bits &&
            mir_class_of(selector->func, pool->items[i].value).size == size_bytes)
            return pool->items[i].value;
    }
    return 0;
}

static void load_constant(struct selector *selector, struct pooled_constant constant)
{
    const struct mir_operand dst = typed(mir_value_operand(constant.value), GEN_UD);
    const struct mir_operand low = immediate(GEN_UD, (uint32_t)constant.bits);

    if (mir_class_of(selector->func, constant.value).size > DWORD_BYTES)
        emit_pack(selector, dst, low, immediate(GEN_UD, (uint32_t)(constant.bits >> 32)));
    else
        emit_unary(selector, GEN_MOV, dst, low);
}

void flush_constants(struct selector *selector, struct constant_pool *pool)
{
    while (pool->count > 0)
        load_constant(selector, pool->items[--pool->count]);
}

static struct mir_operand constant_register(struct selector *selector, enum gen_type type,
                                            uint64_t bits)
{
    const uint32_t size_bytes = max_u32(gen_type_bytes(type), DWORD_BYTES);
    const bool is_in_loop = selector->shape->blocks[selector->block].loop != IR_NO_INDEX;
    mir_value value = find_constant(selector, &selector->loop_constants, bits, size_bytes);

    if (!value)
        value = find_constant(selector, &selector->block_constants, bits, size_bytes);
    if (!value) {
        struct constant_pool *pool =
            is_in_loop && selector->loop_constants.count < MAX_POOLED_CONSTANTS
                ? &selector->loop_constants
                : &selector->block_constants;
        const struct pooled_constant constant = {bits, new_value(selector, type, false).value};

        value = constant.value;
        if (pool->count < MAX_POOLED_CONSTANTS)
            pool->items[pool->count++] = constant;
        else
            load_constant(selector, constant);
    }
    return typed(mir_value_operand(value), type);
}

struct mir_operand in_register(struct selector *selector, struct mir_operand operand)
{
    if (operand.kind == MIR_IMMEDIATE)
        return constant_register(selector, operand.type, operand.value);
    if (operand.kind != MIR_TIMES_WIDTH)
        return operand;
    const struct mir_operand copy = new_value(selector, GEN_UD, false);
    emit_unary(selector, GEN_MOV, copy, typed(operand, GEN_UD));
    return typed(copy, operand.type);
}

struct mir_operand use_constant(struct selector *selector, const struct ir_inst *inst)
{
    const uint64_t bits = inst->op == IR_UNDEF ? 0 : inst->imm.bits;

    if (ir_type_bits(inst->type) == 64)
        return constant_register(selector, GEN_DF, bits);
    return immediate(GEN_UD, inst->type == IR_BOOL ? (uint32_t)-bits : (uint32_t)bits);
}
