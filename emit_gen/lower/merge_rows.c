/* Merges instructions that do the same to neighbouring registers, as the rows of a vector do. An
 * ESIMD thread has lanes to spare for that, and they are on whenever their partners are.
 *
 *     mul (16) r20:f r10:f r2.0<0>:f
 *     mul (16) r21:f r11:f r2.0<0>:f   =>   mul (32) r20:f r10:f r2.0<0>:f
 */
#include "emit_gen/isa/operands.h"
#include "emit_gen/unit.h"

enum { DWORD = 4, MOST_PASSED = 12 };

/* Neither reads nor writes a flag or the accumulator, and has a form of any width. */
static bool is_plain_row(const struct gen_code *code, const struct gen_inst *inst)
{
    switch (inst->opcode) {
    case GEN_MOV:
    case GEN_ADD:
    case GEN_ADD3:
    case GEN_MUL:
    case GEN_MAD:
    case GEN_NOT:
    case GEN_AND:
    case GEN_OR:
    case GEN_XOR:
    case GEN_SHL:
    case GEN_SHR:
    case GEN_ASR:
    case GEN_SEL: break;
    default: return false;
    }
    return inst->exec_size == code->family->min_simd && !inst->predicate &&
           (!inst->condition || inst->opcode == GEN_SEL) && !inst->write_accumulator &&
           inst->dst.file == GEN_FILE_GRF && inst->dst.stride == 1 &&
           gen_type_bytes(inst->dst.type) == DWORD &&
           (uint32_t)inst->dst.byte % code->family->grf_bytes == 0;
}

/* Whether one source, with twice the lanes, reads both. */
static bool continues(const struct gen_code *code, struct gen_operand low, struct gen_operand high)
{
    const uint32_t grf_bytes = code->family->grf_bytes;
    const uint32_t step_bytes =
        (low.width ? low.row_stride : low.stride) * gen_type_bytes(low.type);
    const uint32_t row_bytes = step_bytes * code->family->min_simd;

    if (low.file != high.file || low.type != high.type || low.modifiers != high.modifiers ||
        (gen_type_is_float(low.type) && low.type != GEN_F))
        return false;
    if (low.file == GEN_FILE_IMMEDIATE)
        return low.immediate == high.immediate && low.type <= GEN_DF;
    /* Narrow elements must come from one register, and any others from one for each half. */
    return low.file == GEN_FILE_GRF && low.width <= 1 && low.width == high.width &&
           low.stride == high.stride && low.row_stride == high.row_stride &&
           high.byte == low.byte + (int32_t)row_bytes && row_bytes <= grf_bytes &&
           (uint32_t)low.byte % grf_bytes + (row_bytes < grf_bytes ? 2 : 1) * row_bytes <
               grf_bytes + max_u32(step_bytes, 1) &&
           (row_bytes % grf_bytes == 0 || grf_bytes > DWORD * 8);
}

static bool overlap(struct gen_span a, struct gen_span b)
{
    return a.first_grf <= b.last_grf && b.first_grf <= a.last_grf;
}

static bool reads_result(const struct gen_code *code, const struct gen_inst *reader,
                         const struct gen_inst *writer)
{
    for (uint32_t i = 0; i < gen_source_count(reader); i++) {
        if (reader->src[i].file == GEN_FILE_GRF &&
            overlap(gen_source_span(code->family, reader, i),
                    gen_destination_span(code->family, writer)))
            return true;
    }
    return false;
}

static bool are_halves(const struct gen_code *code, const struct gen_inst *low,
                       const struct gen_inst *high)
{
    const uint32_t high_lane = code->family->min_simd % code->simd_width;

    if (high->opcode != low->opcode ||
        high->dst.byte != low->dst.byte + (int)code->family->grf_bytes ||
        !is_plain_row(code, high) || high->dst.type != low->dst.type ||
        high->no_mask != low->no_mask || (!high->no_mask && high->channel_offset != high_lane) ||
        high->saturate != low->saturate || high->condition != low->condition ||
        high->function != low->function || high->line != low->line || reads_result(code, high, low))
        return false;
    for (uint32_t i = 0; i < gen_source_count(low); i++) {
        if (!continues(code, low->src[i], high->src[i]))
            return false;
    }
    return true;
}

/* Whether it names all that it touches. */
static bool may_be_passed(const struct gen_inst *inst)
{
    for (uint32_t i = 0; gen_facts(inst)->class == GEN_CLASS_ALU && i < gen_source_count(inst);
         i++) {
        if (gen_is_indirect(&inst->src[i]))
            return false;
    }
    return gen_facts(inst)->class == GEN_CLASS_ALU &&
           (inst->dst.file == GEN_FILE_GRF || inst->dst.file == GEN_FILE_NULL ||
            inst->dst.file == GEN_FILE_ACCUMULATOR);
}

/* The row touches general registers alone. */
static bool are_independent(const struct gen_code *code, const struct gen_inst *other,
                            const struct gen_inst *row)
{
    return !reads_result(code, other, row) &&
           (other->dst.file != GEN_FILE_GRF ||
            (!reads_result(code, row, other) && !overlap(gen_destination_span(code->family, other),
                                                         gen_destination_span(code->family, row))));
}

/* Returns how far on the instruction's other half is, if that can come up to it, or else 0. */
static uint32_t find_high_half(const struct gen_code *code, uint32_t index)
{
    const struct gen_inst *low = &code->insts.items[index];

    for (uint32_t far = 1; far <= MOST_PASSED && index + far < code->insts.count; far++) {
        if (!may_be_passed(low + far))
            return 0;
        if (!are_halves(code, low, low + far))
            continue;
        for (uint32_t between = 1; between < far; between++) {
            if (!are_independent(code, low + between, low + far))
                return 0;
        }
        return far;
    }
    return 0;
}

void gen_merge_rows(struct gen_code *code)
{
    struct gen_inst *insts = code->insts.items;
    uint32_t kept = code->start_count;

    for (uint32_t i = kept; i < code->insts.count; i++) {
        struct gen_inst inst = insts[i];
        const uint32_t far =
            inst.channel_offset == 0 && is_plain_row(code, &inst) ? find_high_half(code, i) : 0;

        if (far > 0) {
            inst.exec_size *= 2;
            memmove(&insts[i + 2], &insts[i + 1], (far - 1) * sizeof *insts);
            i++;
        }
        insts[kept++] = inst;
    }
    code->insts.count = kept;
}
