/* The rules on regions (docs/hardware-rules.md), as they bear on packed words. */
#include "emit_gen/pack/forms.h"

enum { WORD_BITS = 16, CROSSBAR_BYTES = 32 /* in larger registers, R11 applies */ };

static bool is_word_or_less(const struct mir_operand *operand)
{
    return gen_type_bytes(operand->type) <= WORD_BYTES;
}

/* Whether its low word can be named by a change of type. */
static bool has_low_word(const struct mir_func *func, const struct mir_operand *source)
{
    if (source->kind == MIR_TIMES_WIDTH || source->flags & MIR_PAIRED || source->type > GEN_DF ||
        (source->kind == MIR_VALUE && mir_zone_of(func, source->value) == MIR_ZONE_WIDE))
        return false;
    return is_word_or_less(source) ||
           (!(source->flags & MIR_PACKED) && gen_type_bytes(source->type) == DWORD_BYTES);
}

static bool takes_high_word(const struct mir_func *func, const struct mir_inst *inst)
{
    const struct mir_operand *source = mir_operands(func, inst) + 1, *count = source + 1;

    return (inst->opcode == GEN_SHR || inst->opcode == GEN_ASR) && count->kind == MIR_IMMEDIATE &&
           count->value == WORD_BITS && mir_is_lane_value(func, source) &&
           !is_word_or_less(source) && !source->modifiers;
}

static enum word_form half_form(const struct target_family *family, const struct mir_inst *inst,
                                enum gen_type source_type)
{
    if (inst->opcode == GEN_MOV && source_type == GEN_F)
        return family->lacks_mixed_floats ? FORM_NONE : FORM_ROUNDING;
    /* R7: an integer converts into dwords. W17: half `math` wants whole registers. */
    return source_type == GEN_HF && inst->opcode != GEN_MATH ? FORM_WORDS : FORM_NONE;
}

static enum word_form integer_form(const struct mir_func *func, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(func, inst);
    bool has_only_words = true, needs_sign = false;

    for (uint32_t k = 1; k < first_test_operand(inst); k++) {
        if (gen_type_is_float(operands[k].type))
            return FORM_NONE;
        has_only_words &= is_word_or_less(&operands[k]);
        needs_sign |= operands[k].modifiers & GEN_ABSOLUTE;
    }
    const enum word_form exact = has_only_words ? FORM_WORDS : FORM_NONE;

    /* What saturates does so to its result's type. */
    if (inst->flags & MIR_SATURATE)
        return is_word_or_less(operands) ? exact : FORM_NONE;
    if (takes_high_word(func, inst))
        return FORM_HIGH_WORD;
    switch (inst->opcode) {
    case GEN_MOV: return needs_sign ? exact : FORM_COPY;
    case GEN_SEL:
    case GEN_ADD:
    case GEN_ADD3:
    case GEN_MUL:
    case GEN_MAD:
    case GEN_NOT:
    case GEN_AND:
    case GEN_OR:
    case GEN_XOR:
    case GEN_BFN:
    case GEN_SHL: return needs_sign || inst->condition ? exact : FORM_LOW_WORDS;
    case GEN_SHR:
    case GEN_ASR:
    case GEN_AVG: return exact;
    default: return FORM_NONE;
    }
}

/* R11: a byte reaches a packed word only as the first source, and from a dword's low word. */
static bool crosses_badly(const struct mir_operand *source, uint32_t index)
{
    return gen_type_bytes(source->type) == 1 && source->kind != MIR_IMMEDIATE &&
           (index > 1 || source->offset_bytes % DWORD_BYTES >= WORD_BYTES);
}

enum word_form word_form_of(const struct target_family *family, const struct mir_func *func,
                            const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(func, inst);

    if ((inst->op != MIR_ALU && inst->op != MIR_PHI) || inst->flags & MIR_TIED ||
        !starts_in_low_word(func, operands))
        return FORM_NONE;
    for (uint32_t k = 1; k < first_test_operand(inst); k++) {
        if (!has_low_word(func, &operands[k]) ||
            (family->grf_bytes > CROSSBAR_BYTES && crosses_badly(&operands[k], k)))
            return FORM_NONE;
    }
    if (inst->op == MIR_PHI)
        return FORM_LOW_WORDS;
    if (operands->type == GEN_HF)
        return half_form(family, inst, operands[1].type);
    return gen_type_is_float(operands->type) || gen_type_bytes(operands->type) < WORD_BYTES
               ? FORM_NONE
               : integer_form(func, inst);
}

static enum word_need need_in_arithmetic(const struct mir_func *func, const struct mir_inst *inst,
                                         uint32_t index)
{
    enum { THIRD_SOURCE = 3 };
    const struct mir_operand *dst = mir_operands(func, inst);
    const bool is_half = dst[index].type == GEN_HF;

    if (index >= first_test_operand(inst))
        return is_half ? NEED_PAIRED_WORD : NEED_ANY_WORD;
    if (is_half && inst->opcode == GEN_MOV && dst->type == GEN_F)
        return NEED_ANY_WORD;
    /* R10 and R12: these sources lie as the destination does. */
    return is_half || gen_type_is_float(dst->type) || gen_type_bytes(dst->type) > DWORD_BYTES ||
                   index - (inst->flags & MIR_TIED ? 1 : 0) == THIRD_SOURCE
               ? NEED_SPACED_WORD
               : NEED_ANY_WORD;
}

static bool is_stored_word(const struct mir_unit *unit, const struct mir_inst *send, uint32_t index)
{
    const struct mir_message *selected = &unit->messages.items[send->detail];

    return selected->message.access == GEN_STORE && !selected->is_uniform &&
           selected->message.element_bytes <= WORD_BYTES && index == send->def_count + 1U;
}

enum word_need word_need_of(const struct mir_unit *unit, const struct mir_func *func,
                            const struct mir_inst *inst, uint32_t index)
{
    const struct mir_operand *use = mir_operands(func, inst) + index;

    if (inst->op == MIR_SEND)
        return is_stored_word(unit, inst, index) ? NEED_SPACED_WORD : NEED_DWORD;
    if (use->offset_bytes + gen_type_bytes(use->type) > WORD_BYTES ||
        (inst->flags & MIR_TIED && index == inst->def_count))
        return NEED_DWORD;
    switch (inst->op) {
    case MIR_ALU:
    case MIR_BALLOT:
    case MIR_BRANCH: return need_in_arithmetic(func, inst, index);
    case MIR_REDUCE:
    case MIR_REGION:
    case MIR_CONCATENATE: return NEED_ANY_WORD;
    case MIR_PERMUTE: return NEED_SPACED_WORD;
    case MIR_PLACE: return use->type == GEN_UW && !inst->function ? NEED_ANY_WORD : NEED_DWORD;
    case MIR_SHUFFLE: /* Each lane's own offset counts in dwords. */
        return index == inst->def_count && !mir_is_lane_value(func, use + 1) ? NEED_ANY_WORD
                                                                             : NEED_SPACED_WORD;
    default: return NEED_DWORD;
    }
}
