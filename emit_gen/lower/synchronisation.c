/* Lowers fences and barriers. */
#include "emit_gen/lower/lowering.h"
#include "emit_gen/lower/sequences.h"

/* sync.bar takes the id as an immediate or in a flag. */
static void lower_named_barrier(struct lowering *lowering, const struct mir_inst *inst)
{
    struct gen_operand source = locate(lowering, mir_operands(lowering->func, inst)).first;

    if (inst->function == IR_BARRIER_SIGNAL) {
        gen_emit_named_signal(lowering->code, source,
                              grf_of(lowering, lowering->layout->temp_byte));
        return;
    }
    if (source.file != GEN_FILE_IMMEDIATE) {
        const struct gen_operand flag = gen_flag(GEN_UW, take_flag(lowering, true));

        source.type = GEN_UW;
        scalar1(lowering, GEN_MOV, flag, source);
        source = flag;
    }
    gen_emit_barrier_wait(lowering->code)->src[0] = source;
}

/* W2: a thread that only follows its fused partner must not arrive at the barrier. It may wait,
 * which ends at once when it has signalled nothing. */
void lower_synchronisation(struct lowering *lowering, const struct mir_inst *inst)
{
    struct gen_code *code = lowering->code;
    const uint32_t temp_grf = grf_of(lowering, lowering->layout->temp_byte);
    const struct guard guard = target_needs(lowering->ctx->target, WA_GUARD_SYNCHRONISATION)
                                   ? find_guard(lowering)
                                   : (struct guard){GEN_NO_PREDICATE, 0};
    const uint32_t first = code->insts.count;

    if (inst->op == MIR_NAMED_BARRIER)
        lower_named_barrier(lowering, inst);
    if (inst->op == MIR_FENCE)
        gen_emit_fence(code, inst->detail, inst->function, temp_grf);
    if (inst->op == MIR_BARRIER && inst->function != IR_BARRIER_WAIT)
        gen_emit_barrier_signal(code, temp_grf);
    if (inst->op == MIR_BARRIER && inst->function != IR_BARRIER_SIGNAL)
        gen_emit_barrier_wait(code);
    for (uint32_t i = first; i < code->insts.count; i++) {
        if (code->insts.items[i].opcode == GEN_SEND)
            apply_guard(&code->insts.items[i], guard);
    }
}
