/* Merges neighbouring scalar instructions that work on neighbouring dwords. A softmax keeps a
 * scalar for each row, and since waits are by the register, each would wait for the one before it.
 *
 *     (W) math.exp (1) r9.0 r9.0
 *     (W) math.exp (1) r9.1 r9.1   =>   (W) math.exp (2) r9.0 r9.0<1>
 */
#include "emit_gen/isa/operands.h"

enum { DWORD = 4, MAX_PAIR_DISTANCE = 8 };

static bool is_candidate(const struct gen_inst *inst)
{
    return (inst->opcode == GEN_MOV || inst->opcode == GEN_MATH || inst->opcode == GEN_ADD ||
            inst->opcode == GEN_MUL) &&
           inst->exec_size == 1 && inst->no_mask && !inst->predicate && !inst->condition &&
           !inst->relocation && !inst->write_accumulator && inst->dst.file == GEN_FILE_GRF &&
           (inst->dst.type == GEN_F || (inst->dst.type == GEN_UD && inst->opcode == GEN_MOV));
}

/* Whether it is the same operand, so many dwords on in the same register. */
static bool follows(const struct gen_code *code, struct gen_operand first, struct gen_operand later,
                    uint32_t dwords)
{
    return later.file == GEN_FILE_GRF && first.file == GEN_FILE_GRF && later.type == first.type &&
           later.modifiers == first.modifiers && later.byte == first.byte + (int)(dwords * DWORD) &&
           (uint32_t)(later.byte ^ first.byte) < code->family->grf_bytes;
}

/* A float stays at its place in the register (R10), and none reads what an earlier one writes. */
static bool can_follow(const struct gen_code *code, const struct gen_inst *first, uint32_t index)
{
    const struct gen_inst *later = first + index;

    if (!is_candidate(later) || later->opcode != first->opcode ||
        later->function != first->function || later->saturate != first->saturate ||
        !follows(code, first->dst, later->dst, index))
        return false;
    for (uint32_t i = 0; i < gen_source_count(first); i++) {
        const struct gen_operand source = later->src[i];
        const uint32_t shift_bytes = (uint32_t)(source.byte - later->dst.byte);

        if (!follows(code, first->src[i], source, index) || source.type != later->dst.type ||
            (source.type == GEN_F && shift_bytes % code->family->grf_bytes != 0) ||
            (source.byte >= first->dst.byte && source.byte < later->dst.byte))
            return false;
    }
    return true;
}

void gen_merge_scalars(struct gen_code *code)
{
    struct gen_inst *insts = code->insts.items;
    uint32_t kept = code->start_count;

    for (uint32_t i = kept, count; i < code->insts.count; i += count) {
        struct gen_inst merged = insts[i];

        for (count = 1; is_candidate(&merged) && i + count < code->insts.count &&
                        can_follow(code, &insts[i], count);)
            count++;
        count = 1U << highest_bit(count);
        if (count > 1) {
            merged.exec_size = (uint8_t)count;
            merged.dst.stride = 1;
            for (uint32_t k = 0; k < gen_source_count(&merged); k++)
                merged.src[k] = gen_region(merged.src[k], 0, 0, 1);
        }
        insts[kept++] = merged;
    }
    code->insts.count = kept;
}

static bool loads_constant(const struct gen_inst *inst)
{
    return is_candidate(inst) && inst->opcode == GEN_MOV && !inst->saturate &&
           inst->src[0].file == GEN_FILE_IMMEDIATE && inst->src[0].type == inst->dst.type;
}

static bool may_touch(const struct gen_code *code, const struct gen_inst *inst,
                      struct gen_operand operand, int32_t dword_byte)
{
    const int32_t size_bytes = inst->exec_size == 1 || (operand.stride == 0 && operand.width == 0)
                                   ? (int32_t)gen_type_bytes(operand.type)
                                   : 2 * (int32_t)code->family->grf_bytes; /* R4 */

    return gen_is_indirect(&operand) ||
           (operand.file == GEN_FILE_GRF && operand.byte < dword_byte + DWORD &&
            dword_byte < operand.byte + size_bytes);
}

static bool leaves_alone(const struct gen_code *code, const struct gen_inst *inst,
                         int32_t dword_byte)
{
    struct gen_operand dst = inst->dst;

    dst.stride = 1;
    bool is_clear =
        gen_facts(inst)->class == GEN_CLASS_ALU && !may_touch(code, inst, dst, dword_byte);

    for (uint32_t i = 0; is_clear && i < gen_source_count(inst); i++)
        is_clear = !may_touch(code, inst, inst->src[i], dword_byte);
    return is_clear;
}

void gen_pair_constant(struct gen_code *code)
{
    const uint32_t last = code->insts.count - 1;
    const struct gen_inst later = code->insts.items[last];

    if (!code->family->has_int64 || !loads_constant(&later))
        return;
    for (uint32_t i = last; i-- > code->start_count && last - i <= MAX_PAIR_DISTANCE;) {
        struct gen_inst *inst = &code->insts.items[i];

        if (loads_constant(inst) && inst->dst.byte == (later.dst.byte ^ DWORD)) {
            const bool is_low = inst->dst.byte < later.dst.byte;
            const uint32_t low = (is_low ? inst : &later)->src[0].immediate;
            const uint32_t high = (is_low ? &later : inst)->src[0].immediate;

            inst->dst = gen_scalar(GEN_UQ, (uint32_t)(later.dst.byte & ~DWORD));
            inst->src[0] = gen_immediate(GEN_UQ, low);
            inst->src[1].immediate = high;
            code->insts.count--;
            return;
        }
        if (!leaves_alone(code, inst, later.dst.byte))
            return;
    }
}
