/* The rules on the types and modifiers that each operation takes, and the errata that one
 * arithmetic instruction decides. */
#include "sim/check/rules_common.h"

static bool is_dword(enum sim_type type)
{
    return type == SIM_D || type == SIM_UD;
}

static bool is_word(enum sim_type type)
{
    return type == SIM_W || type == SIM_UW;
}

static bool is_byte(enum sim_type type)
{
    return type == SIM_B || type == SIM_UB;
}

static bool has_int64(const struct sim_inst *inst)
{
    return sim_has_type(inst, SIM_Q) || sim_has_type(inst, SIM_UQ);
}

static bool has_float(const struct sim_inst *inst)
{
    return sim_has_type(inst, SIM_F) || sim_has_type(inst, SIM_HF) || sim_has_type(inst, SIM_DF);
}

static bool has_source_modifier(const struct sim_inst *inst)
{
    bool found = false;

    for (uint32_t i = 0; i < inst->src_count; i++)
        found |= inst->src[i].negate || inst->src[i].absolute;
    return found;
}

static bool is_integer_only(enum sim_opcode opcode)
{
    return (opcode >= SIM_OP_NOT && opcode <= SIM_OP_ROL) ||
           (opcode >= SIM_OP_BFREV && opcode <= SIM_OP_BFI2) ||
           (opcode >= SIM_OP_ADD3 && opcode <= SIM_OP_SUBB) ||
           (opcode >= SIM_OP_LZD && opcode <= SIM_OP_DP4A) || opcode == SIM_OP_MACH ||
           opcode == SIM_OP_MACL || opcode == SIM_OP_AVG;
}

static bool all_types_within(const struct sim_inst *inst, uint32_t allowed)
{
    uint32_t used = 1U << inst->dst.type;

    for (uint32_t i = 0; i < inst->src_count; i++)
        used |= 1U << inst->src[i].type;
    return (used & ~allowed) == 0;
}

static bool lacks_conversion(enum sim_type from, enum sim_type to)
{
    return (sim_type_bytes(from) == 8 && (is_byte(to) || to == SIM_HF)) ||
           (sim_type_bytes(to) == 8 && (is_byte(from) || from == SIM_HF));
}

static void check_logic(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;

    for (uint32_t i = 0; i < inst->src_count; i++) {
        const struct sim_operand *src = &inst->src[i];

        sim_forbid(s, src->absolute, "R8", "logic has no abs modifier");
        sim_forbid(s, src->negate && src->file == SIM_FILE_ACC, "R8",
                   "logic cannot invert the accumulator");
    }
    sim_forbid(s, inst->condition >= SIM_COND_OVERFLOW, "R8",
               "logic neither overflows nor is unordered");
}

static void check_types(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const bool float_sources = sim_type_is_float(inst->src[0].type);

    sim_forbid(s,
               (has_int64(inst) && !s->platform->has_int64) ||
                   (sim_has_type(inst, SIM_DF) && !s->platform->has_fp64),
               "R8", "the device lacks this 64-bit type");
    /* The immediate of an smov is a mask of lanes. */
    sim_forbid(s,
               inst->src_count == 2 && inst->opcode != SIM_OP_SMOV &&
                   float_sources != sim_type_is_float(inst->src[1].type),
               "R8", "integer and float sources are mixed");
    sim_forbid(s, is_integer_only(inst->opcode) && has_float(inst), "R8",
               "this operation is for integers");
    sim_forbid(
        s, inst->opcode >= SIM_OP_FRC && inst->opcode <= SIM_OP_RNDZ && inst->src[0].type != SIM_F,
        "R8", "frc and rounding take float");
    for (uint32_t i = 0; i < inst->src_count; i++) {
        sim_forbid(s, lacks_conversion(inst->src[i].type, inst->dst.type), "R7",
                   "there is no direct conversion between 64 bits and a byte or half");
    }
    sim_forbid(s,
               s->family >= SIM_GEN11 && (is_byte(inst->src[1].type) || is_byte(inst->src[2].type)),
               "R6", "src1 and src2 cannot be bytes");
    if (inst->src_count == 2) {
        sim_forbid(s, inst->src[1].file > SIM_FILE_IMM && inst->src[1].file != SIM_FILE_ACC, "R9",
                   "src1 is an architecture register");
        sim_forbid(s, inst->src[1].file == SIM_FILE_IMM && sim_type_bytes(inst->src[1].type) == 8,
                   "R9", "a 64-bit immediate needs one source");
    }
}

/* iga64 reads past these bits, so a listing would not show them. */
static void check_modifiers(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const enum sim_opcode opcode = inst->opcode;
    const bool moves_bits = (opcode >= SIM_OP_BFREV && opcode <= SIM_OP_BFI2) ||
                            (opcode >= SIM_OP_FBH && opcode <= SIM_OP_CBIT);
    const bool rotates = opcode == SIM_OP_ROR || opcode == SIM_OP_ROL;
    const bool compares = opcode == SIM_OP_CMP || opcode == SIM_OP_CMPN;

    sim_forbid(s,
               inst->saturate && (moves_bits || rotates || compares ||
                                  sim_opcode_format(opcode) == SIM_FORMAT_LOGIC),
               "R22", "this operation cannot saturate");
    sim_forbid(s, inst->condition != SIM_COND_NONE && (moves_bits || sim_is_multiply_high(inst)),
               "R22", "this operation sets no flag");
    sim_forbid(s,
               has_source_modifier(inst) &&
                   (moves_bits || rotates || sim_has_carry(inst) || opcode == SIM_OP_DP4A),
               "R22", "this operation takes no source modifier");
}

static void check_conversion(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const enum sim_type from = inst->src[0].type;
    const enum sim_type to = inst->dst.type;

    sim_forbid(s,
               s->family >= SIM_XE_HPG && is_byte(from) && sim_type_is_float(to) &&
                   inst->exec_size > 1 && sim_is_scalar(inst, &inst->src[0]),
               "R7", "a scalar byte cannot be converted to float");
    sim_forbid(s, s->family == SIM_XE_HPC && from == SIM_HF && (to == SIM_D || to == SIM_W), "R7",
               "half must go through float to a signed integer");
}

static void check_integer_multiply(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const bool has_dword = is_dword(inst->src[0].type) || is_dword(inst->src[1].type);
    const bool widens = sim_type_bytes(inst->dst.type) == 8;

    sim_forbid(s, sim_execution_bytes(inst) == 8, "R14", "there is no 64-bit multiply");
    sim_forbid(s, is_dword(inst->src[1].type) && !is_dword(inst->src[0].type), "R14",
               "the dword operand must be src0");
    sim_forbid(s,
               s->family >= SIM_GEN11 && is_dword(inst->src[0].type) && is_dword(inst->src[1].type),
               "R14", "dword times dword needs mul and mach");
    sim_forbid(s, inst->src[0].file == SIM_FILE_ACC || inst->src[1].file == SIM_FILE_ACC, "R14",
               "an integer mul cannot read the accumulator");
    sim_forbid(s, has_dword && !widens && (inst->saturate || inst->condition != SIM_COND_NONE),
               "R14", "a dword mul cannot saturate or set a flag");
    sim_forbid(s, has_dword && s->family >= SIM_GEN12LP && has_source_modifier(inst), "R14",
               "a dword mul takes no source modifier");
}

static void check_accumulating(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const bool is_multiply = sim_is_multiply_high(inst);

    sim_forbid(s, inst->exec_size > s->platform->native_lanes, is_multiply ? "R15" : "R16",
               "the accumulator holds dwords for the native width only");
    if (is_multiply) {
        sim_forbid(s,
                   !is_dword(inst->src[0].type) || !is_dword(inst->dst.type) ||
                       (!is_dword(inst->src[1].type) &&
                        (inst->src[1].file != SIM_FILE_IMM || s->rules->strict)),
                   "R15", "mach and macl take dwords");
        sim_forbid(s, inst->dst.hstride != 1 && inst->exec_size > 1, "R15",
                   "the destination must be packed");
        /* oneDNN writes anywhere, and gives the mul's accumulator the same offset. */
        sim_forbid(s, inst->dst.offset_bytes != 0 && s->rules->strict, "R15",
                   "the destination must be register-aligned");
        return;
    }
    sim_forbid(
        s,
        inst->dst.type != SIM_UD || inst->src[0].type != SIM_UD ||
            (inst->src[1].type != SIM_UD && inst->src[1].file != SIM_FILE_IMM && s->rules->strict),
        "R16", "addc and subb take ud");
    sim_forbid(s, s->family < SIM_XE_HPC && !inst->acc_write, "R16", "addc and subb need AccWrEn");
}

static void check_math_layout(const struct sim_subject *s, const struct sim_operand *src)
{
    const struct sim_inst *inst = s->inst;

    sim_forbid(s, (src->file != SIM_FILE_GRF && src->file != SIM_FILE_IMM) || src->indirect, "R17",
               "math reads direct registers only");
    sim_forbid(s,
               !sim_is_scalar(inst, src) &&
                   sim_type_bytes(src->type) == sim_type_bytes(inst->dst.type) &&
                   (sim_byte_stride(inst, src) != sim_byte_stride(inst, &inst->dst) ||
                    src->offset_bytes != inst->dst.offset_bytes),
               "R17", "a source of math is neither scalar nor laid out like the destination");
    sim_forbid(s, s->family >= SIM_XE_HPG && src->type != inst->dst.type, "R17",
               "math takes one type throughout");
    if (s->family >= SIM_XE_HPC && src->type == SIM_HF && inst->exec_size > 1) {
        sim_forbid(s, sim_is_scalar(inst, src), "W17", "half math takes no scalar source");
        sim_forbid(s, s->family == SIM_XE_HPC && src->offset_bytes != 0, "W17",
                   "half math needs register-aligned operands");
    }
}

static bool splits_unevenly(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    uint32_t in_first = 0;

    for (uint32_t lane = 0; lane < inst->exec_size; lane++)
        in_first += sim_lane_offset(&inst->dst, lane) < s->platform->grf_bytes;
    return in_first != inst->exec_size && 2 * in_first != inst->exec_size;
}

static void check_math(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const enum sim_type type = inst->src[0].type;
    const bool divides = inst->function >= SIM_MATH_IDIV && inst->function <= SIM_MATH_IREM;

    sim_forbid(s, inst->dst.file != SIM_FILE_GRF || inst->dst.indirect, "R17",
               "math writes a direct register only");
    sim_forbid(s, splits_unevenly(s), "R17", "math writes two registers unevenly");
    for (uint32_t i = 0; i < inst->src_count; i++)
        check_math_layout(s, &inst->src[i]);
    if (divides) {
        sim_forbid(s,
                   !is_dword(type) || inst->src[1].type != type || has_source_modifier(inst) ||
                       inst->exec_size > 8,
                   "R17",
                   "integer division takes one dword type, no modifiers and at most 8 lanes");
    } else if (inst->function < SIM_MATH_INVM) {
        sim_forbid(s, type != SIM_F && type != SIM_HF, "R17", "math takes float or half");
        sim_forbid(s,
                   inst->dst.type == SIM_HF && inst->dst.hstride == 1 && inst->exec_size > 1 &&
                       inst->exec_size < s->platform->native_lanes,
                   "R17", "packed half math needs at least the native width");
    }
}

static void check_three_source_types(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const bool first_is_immediate = inst->src[0].file == SIM_FILE_IMM;
    const bool last_is_immediate = inst->src[2].file == SIM_FILE_IMM;

    sim_forbid(s, has_int64(inst), "R12", "three sources cannot be 64-bit integers");
    sim_forbid(s,
               s->family == SIM_GEN11 && inst->opcode != SIM_OP_MAD &&
                   (first_is_immediate || last_is_immediate),
               "R12", "only mad takes an immediate");
    /* Mesa has found so by experiment. */
    sim_forbid(s,
               s->family == SIM_GEN11 && s->rules->strict && last_is_immediate &&
                   inst->src[2].type == SIM_HF,
               "R12", "a half immediate must be src0");
    /* oneDNN has it on words, with immediates. */
    if (inst->opcode == SIM_OP_BFI2 && s->rules->strict) {
        sim_forbid(s, first_is_immediate || last_is_immediate, "R12", "bfi2 takes no immediate");
        sim_forbid(s, !all_types_within(inst, 1U << SIM_D | 1U << SIM_UD), "R12",
                   "bfi2 takes dwords");
    }
    if (inst->opcode == SIM_OP_DP4A || inst->opcode == SIM_OP_BFE)
        sim_forbid(s,
                   !is_dword(inst->dst.type) || !is_dword(inst->src[1].type) ||
                       !(first_is_immediate || is_dword(inst->src[0].type)) ||
                       !(last_is_immediate || is_dword(inst->src[2].type)),
                   "R12", "this operation's registers are dwords");
    if (inst->opcode == SIM_OP_MAD) {
        /* IGC says so, but oneDNN uses two. */
        sim_forbid(s, first_is_immediate && last_is_immediate && s->rules->strict, "R12",
                   "mad takes one immediate");
        sim_forbid(s, s->family >= SIM_GEN11 && is_dword(inst->src[2].type), "R12",
                   "an integer mad needs a word src2");
    }
}

static void check_selection(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const bool predicated = inst->predicate != SIM_PRED_NONE;
    const bool conditional = inst->condition != SIM_COND_NONE;

    if (inst->opcode == SIM_OP_SEL) {
        sim_forbid(s, predicated == conditional, "R18",
                   "sel needs either a predicate or a condition");
        return;
    }
    /* oneDNN flushes the operand cache with a csel that has none, and copies a register to itself.
     */
    sim_forbid(s, !conditional && (inst->opcode != SIM_OP_CSEL || s->rules->strict), "R18",
               "a comparison needs a condition");
    if (inst->opcode != SIM_OP_CSEL)
        return;
    sim_forbid(s, predicated || (s->family == SIM_GEN9 && inst->dst.type != SIM_F), "R18",
               "csel takes no predicate, and on Gen9 only float");
    sim_forbid(s,
               !all_types_within(inst, 1U << SIM_W | 1U << SIM_UW) &&
                   !all_types_within(inst, 1U << SIM_D | 1U << SIM_UD) &&
                   !all_types_within(inst, 1U << SIM_HF) && !all_types_within(inst, 1U << SIM_F),
               "R18", "csel takes words, dwords, halves or floats, and does not mix them");
}

void sim_check_operation(const struct sim_subject *s)
{
    const uint32_t unsigned_types = 1U << SIM_UW | 1U << SIM_UD;
    const uint32_t signed_types = 1U << SIM_W | 1U << SIM_D;
    const struct sim_inst *inst = s->inst;

    check_types(s);
    check_modifiers(s);
    if (sim_opcode_format(inst->opcode) == SIM_FORMAT_LOGIC)
        check_logic(s);
    if (inst->src_count == 3)
        check_three_source_types(s);
    switch (inst->opcode) {
    case SIM_OP_MOV: check_conversion(s); break;
    case SIM_OP_MUL:
        if (!sim_type_is_float(inst->src[0].type))
            check_integer_multiply(s);
        break;
    case SIM_OP_MACH:
    case SIM_OP_MACL:
    case SIM_OP_ADDC:
    case SIM_OP_SUBB: check_accumulating(s); break;
    case SIM_OP_MATH: check_math(s); break;
    case SIM_OP_SEL:
    case SIM_OP_CSEL:
    case SIM_OP_CMP:
    case SIM_OP_CMPN: check_selection(s); break;
    case SIM_OP_ROL:
    case SIM_OP_ROR:
        sim_forbid(s,
                   sim_type_is_signed(inst->src[0].type) ||
                       sim_type_bytes(inst->src[0].type) != sim_type_bytes(inst->dst.type),
                   "R18", "a rotate is unsigned, with equal source and destination sizes");
        break;
    case SIM_OP_ADD3:
        sim_forbid(s, !all_types_within(inst, unsigned_types | signed_types), "R18",
                   "add3 takes words and dwords");
        break;
    case SIM_OP_BFN:
        sim_forbid(s,
                   !all_types_within(inst, unsigned_types | (s->rules->strict ? 0 : signed_types)),
                   "R18", "bfn takes uw or ud");
        break;
    default: break;
    }
}

static void check_wide_register_errata(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;
    const struct sim_operand *src1 = &inst->src[1];

    sim_forbid(s,
               inst->opcode == SIM_OP_SEL && sim_execution_bytes(inst) == 4 &&
                   is_word(inst->dst.type) && inst->dst.offset_bytes % 8 != 0,
               "W15", "a sel from dwords to words must write 8-byte aligned");
    if (is_byte(inst->dst.type) && is_word(src1->type) && src1->file == SIM_FILE_GRF &&
        !sim_is_scalar(inst, src1)) {
        sim_forbid(s,
                   inst->dst.hstride == 4 ? src1->offset_bytes % 4 != 0
                                          : sim_byte_stride(inst, src1) == 4,
                   "W16", "this word src1 cannot feed a byte destination");
    }
}

void sim_check_alu_errata(const struct sim_subject *s)
{
    const struct sim_inst *inst = s->inst;

    if (s->family == SIM_XE_HPC || s->family == SIM_XE2)
        check_wide_register_errata(s);
    if (!sim_is_xe(s->family) &&
        (inst->dst.file == SIM_FILE_CR || inst->src[0].file == SIM_FILE_CR))
        sim_forbid(s, !inst->thread_switch, "P6", "an access to cr0 needs Switch");
    /* IGC always waits so, and oneDNN does not. */
    if ((s->family == SIM_XE_HPG || s->family == SIM_XE_HPC) && s->rules->strict &&
        inst->dst.file == SIM_FILE_ADDRESS) {
        sim_forbid(s, !sim_drains_float_pipe(inst), "S10", "a write to a0 needs F@1 or A@1");
    }
}
