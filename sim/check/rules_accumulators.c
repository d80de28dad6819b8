/* R26: where floats may be kept in the accumulators. */
#include "sim/check/rules_common.h"

static bool is_float_accumulator(const struct sim_operand *operand)
{
    return operand->file == SIM_FILE_ACC && operand->type == SIM_F;
}

static void check_first_xe_accumulators(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;

    for (uint32_t i = 0; i < inst->src_count; i++) {
        const struct sim_operand *src = &inst->src[i];

        if (!is_float_accumulator(src))
            continue;
        sim_forbid(s, i == 1 && (inst->src_count == 2 || inst->src[0].file == SIM_FILE_ACC), "R26",
                   "src1 cannot be the accumulator here");
        sim_forbid(s, inst->src_count == 3 && (src->negate || src->absolute), "R26",
                   "the accumulator takes no modifier among three sources");
        sim_forbid(s, inst->dst.file == SIM_FILE_ACC && inst->dst.reg != src->reg, "R26",
                   "an instruction names two accumulators");
    }
}

void sim_check_float_accumulators(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const uint32_t count = s->family == SIM_GEN12LP ? 2 : 4;
    const uint32_t size = divide_rounding_up(inst->exec_size, s->platform->native_lanes);

    if (!s->rules->strict || s->family < SIM_GEN12LP)
        return;
    for (uint32_t i = 0; i <= inst->src_count; i++) {
        const struct sim_operand *operand = i < inst->src_count ? &inst->src[i] : &inst->dst;

        if (!is_float_accumulator(operand))
            continue;
        sim_forbid(s, operand->reg + size > count || operand->reg % size != 0, "R26",
                   "there is no such accumulator, or pair of them");
        sim_forbid(s, operand == &inst->src[2] && s->family < SIM_XE2, "R26",
                   "src2 cannot be the accumulator");
    }
    sim_forbid(s,
               inst->opcode == SIM_OP_MUL && s->family < SIM_XE2 &&
                   is_float_accumulator(&inst->src[0]) && is_float_accumulator(&inst->src[1]),
               "R26", "only one factor can be the accumulator");
    if (s->family == SIM_GEN12LP)
        check_first_xe_accumulators(s);
}
