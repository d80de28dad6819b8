/* Finds an instruction's flag, and evaluates the predicates that combine several of its bits. */
#include "sim/execute/execute.h"

enum { HALF_FLAG_BYTES = 2, SECOND_FLAG_BYTES = 4 };

static uint32_t flag_at(const struct sim_inst *inst)
{
    /* Lanes from 16 on use the upper half of the register whichever half is named. */
    const uint32_t half = inst->first_lane + inst->exec_size > 16 ? inst->flag & ~1U : inst->flag;

    return AT_FLAG + half * HALF_FLAG_BYTES;
}

static uint32_t combine_groups(const struct op *op, uint32_t bits)
{
    const struct sim_inst *inst = &op->inst;
    const uint32_t width = inst->predicate_group ? inst->predicate_group : inst->exec_size;
    uint32_t result = 0;

    for (uint32_t first = 0; first < SIM_MAX_LANES; first += width) {
        const uint32_t group = (uint32_t)low_mask(width) << first;

        if (inst->predicate == SIM_PRED_ANY ? (bits & group) != 0 : (bits & group) == group)
            result |= group;
    }
    return result;
}

/* `other` is the bits of the other flag register. */
static uint32_t evaluate(const struct op *op, uint32_t bits, uint32_t other)
{
    switch (op->inst.predicate) {
    case SIM_PRED_ANY:
    case SIM_PRED_ALL: bits = combine_groups(op, bits); break;
    case SIM_PRED_ANYV: bits |= other; break;
    case SIM_PRED_ALLV: bits &= other; break;
    default: break;
    }
    return bits >> op->inst.first_lane & op->all_lanes;
}

void sim_prepare_flags(struct op *op)
{
    const struct sim_inst *inst = &op->inst;

    op->flag_at = (uint16_t)flag_at(inst);
    op->first_lane = inst->first_lane;
    op->forced_lanes = inst->no_mask ? UINT32_MAX : 0;
    op->inverted_lanes = inst->predicate_inverted ? op->all_lanes : 0;
    op->is_gated = inst->predicate != SIM_PRED_NONE && inst->opcode != SIM_OP_SEL;
}

uint32_t sim_combined_predicate(const struct thread *thread, const struct op *op)
{
    return evaluate(op, load_u32(thread->registers + op->flag_at),
                    load_u32(thread->registers + (op->flag_at ^ SECOND_FLAG_BYTES)));
}

uint32_t sim_undefined_combination(const struct thread *thread, const struct op *op)
{
    const uint32_t at = op->flag_at;
    const uint32_t bits = load_u32(thread->registers + at);
    const uint32_t doubt = load_u32(thread->unwritten + at);
    const uint32_t other = load_u32(thread->registers + (at ^ SECOND_FLAG_BYTES));
    const uint32_t other_doubt = load_u32(thread->unwritten + (at ^ SECOND_FLAG_BYTES));

    return evaluate(op, bits | doubt, other | other_doubt) ^
           evaluate(op, bits & ~doubt, other & ~other_doubt);
}
