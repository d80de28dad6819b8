/* Decoding: opcodes, the expansion of compact instructions, and fields that all layouts share. */
#include "sim/decode/decode.h"

#include <string.h>

#include "sim/decode/encoding.h"

static const struct {
    const char *mnemonic;
    enum sim_format format;
    uint8_t src_count;
} opcodes[SIM_OP_COUNT] = {
#define X(name, mnemonic, format, sources) {mnemonic, SIM_FORMAT_##format, sources},
    SIM_OPCODES(X)
#undef X
};

enum { OPCODE_CODES = 128, XE_MOVED_BY = 96, GEN9_NOP = 126, GEN9_SENDS = 51, GEN9_SENDSC = 52 };

/* By code on Xe. Gen9 and Gen11 have those above XE_MOVED_BY that much lower. */
static const uint8_t opcode_by_code[OPCODE_CODES] = {
    [1] = SIM_OP_SYNC,   [32] = SIM_OP_JMPI,  [34] = SIM_OP_IF,     [36] = SIM_OP_ELSE,
    [37] = SIM_OP_ENDIF, [39] = SIM_OP_WHILE, [40] = SIM_OP_BREAK,  [41] = SIM_OP_CONT,
    [42] = SIM_OP_HALT,  [43] = SIM_OP_CALLA, [44] = SIM_OP_CALL,   [45] = SIM_OP_RET,
    [46] = SIM_OP_GOTO,  [47] = SIM_OP_JOIN,  [48] = SIM_OP_WAIT,   [49] = SIM_OP_SEND,
    [50] = SIM_OP_SENDC, [56] = SIM_OP_MATH,  [64] = SIM_OP_ADD,    [65] = SIM_OP_MUL,
    [66] = SIM_OP_AVG,   [67] = SIM_OP_FRC,   [68] = SIM_OP_RNDU,   [69] = SIM_OP_RNDD,
    [70] = SIM_OP_RNDE,  [71] = SIM_OP_RNDZ,  [72] = SIM_OP_MAC,    [73] = SIM_OP_MACH,
    [74] = SIM_OP_LZD,   [75] = SIM_OP_FBH,   [76] = SIM_OP_FBL,    [77] = SIM_OP_CBIT,
    [78] = SIM_OP_ADDC,  [79] = SIM_OP_SUBB,  [82] = SIM_OP_ADD3,   [83] = SIM_OP_MACL,
    [88] = SIM_OP_DP4A,  [91] = SIM_OP_MAD,   [92] = SIM_OP_LRP,    [93] = SIM_OP_MADM,
    [96] = SIM_OP_NOP,   [97] = SIM_OP_MOV,   [98] = SIM_OP_SEL,    [99] = SIM_OP_MOVI,
    [100] = SIM_OP_NOT,  [101] = SIM_OP_AND,  [102] = SIM_OP_OR,    [103] = SIM_OP_XOR,
    [104] = SIM_OP_SHR,  [105] = SIM_OP_SHL,  [106] = SIM_OP_SMOV,  [107] = SIM_OP_BFN,
    [108] = SIM_OP_ASR,  [110] = SIM_OP_ROR,  [111] = SIM_OP_ROL,   [112] = SIM_OP_CMP,
    [113] = SIM_OP_CMPN, [114] = SIM_OP_CSEL, [119] = SIM_OP_BFREV, [120] = SIM_OP_BFE,
    [121] = SIM_OP_BFI1, [122] = SIM_OP_BFI2, [84] = SIM_OP_SRND,   [89] = SIM_OP_DPAS,
    [90] = SIM_OP_DPASW,
};

enum sim_format sim_opcode_format(enum sim_opcode opcode)
{
    return opcodes[opcode].format;
}

const char *sim_opcode_mnemonic(enum sim_opcode opcode)
{
    return opcodes[opcode].mnemonic;
}

static bool family_has(enum sim_family family, enum sim_opcode opcode)
{
    switch (opcode) {
    case SIM_OP_WAIT:
    case SIM_OP_SMOV: return !sim_is_xe(family);
    case SIM_OP_LRP: return family == SIM_GEN9;
    case SIM_OP_ROR:
    case SIM_OP_ROL: return family >= SIM_GEN11;
    case SIM_OP_DP4A: return family >= SIM_GEN12LP;
    case SIM_OP_ADD3:
    case SIM_OP_DPAS:
    case SIM_OP_BFN: return family >= SIM_XE_HPG;
    case SIM_OP_DPASW: return family == SIM_XE_HPG;
    case SIM_OP_SRND:
    case SIM_OP_MACL: return family >= SIM_XE_HPC;
    case SIM_OP_MADM: return family != SIM_GEN11 && family != SIM_GEN12LP;
    default: return opcode != SIM_OP_ILLEGAL;
    }
}

static bool has_uip(enum sim_opcode opcode)
{
    return opcode == SIM_OP_IF || opcode == SIM_OP_ELSE || opcode == SIM_OP_BREAK ||
           opcode == SIM_OP_CONT || opcode == SIM_OP_HALT || opcode == SIM_OP_GOTO;
}

static enum sim_opcode gen9_opcode(uint32_t code)
{
    if (code == GEN9_NOP)
        return SIM_OP_NOP;
    if (code == GEN9_SENDS || code == GEN9_SENDSC)
        return code == GEN9_SENDS ? SIM_OP_SEND : SIM_OP_SENDC;
    if (code == 0 || code >= XE_MOVED_BY)
        return SIM_OP_ILLEGAL;
    return opcode_by_code[code + XE_MOVED_BY < OPCODE_CODES ? code + XE_MOVED_BY : code];
}

static uint32_t gather_bits(uint64_t value, uint64_t mask)
{
    uint32_t gathered = 0;

    for (uint32_t count = 0; mask != 0; mask &= mask - 1, count++)
        gathered |= (uint32_t)(value >> lowest_bit(mask) & 1) << count;
    return gathered;
}

static struct sim_bits expand_fields(const struct sim_compact_form *form, uint64_t compact)
{
    struct sim_bits bits = {0, 0};

    for (size_t i = 0; i < COUNT_OF(form->copies) && form->copies[i].width != 0; i++) {
        const uint64_t value = compact >> form->copies[i].from & low_mask(form->copies[i].width);

        *(form->copies[i].to < 64 ? &bits.low : &bits.high) |= value << form->copies[i].to % 64;
    }
    for (size_t i = 0; i < COUNT_OF(form->tables) && form->tables[i].entries; i++) {
        const struct sim_bits entry =
            form->tables[i].entries[gather_bits(compact, form->tables[i].index_mask)];

        bits.low |= entry.low;
        bits.high |= entry.high;
    }
    return bits;
}

/* Twelve bits: the low ones of an integer, or the high ones of a float. */
static uint32_t xe_compact_immediate(enum sim_type type, uint64_t compact)
{
    const uint32_t value = (uint32_t)(compact >> 52);
    const uint32_t extended = (uint32_t)sign_extend(value, 12);

    switch (type) {
    case SIM_F: return value << 20;
    case SIM_HF: return value << 4;
    case SIM_D:
    case SIM_W: return extended;
    default: return value;
    }
}

/* An immediate takes the place of src1's register number and region. */
static struct sim_bits with_immediate(enum sim_family family, struct sim_bits bits,
                                      uint64_t compact)
{
    enum { GEN9_FILE_IMM = 3 };
    uint32_t value = 0;

    if (!sim_is_xe(family)) {
        if (sim_field(bits, 42, 41) != GEN9_FILE_IMM && sim_field(bits, 90, 89) != GEN9_FILE_IMM)
            return bits;
        value = (uint32_t)sign_extend((compact >> 35 & low_mask(5)) << 8 | compact >> 56, 13);
    } else if (sim_bit(bits, 46)) {
        value = xe_compact_immediate(sim_xe_type(sim_field(bits, 43, 40), true), compact);
    } else if (sim_bit(bits, 47)) {
        value = xe_compact_immediate(sim_xe_type(sim_field(bits, 91, 88), true), compact);
    } else {
        return bits;
    }
    bits.high = (uint64_t)value << 32 | (uint32_t)bits.high;
    return bits;
}

static struct sim_bits expand(enum sim_family family, const struct sim_inst *inst, uint64_t compact)
{
    const struct sim_compaction *compaction = &sim_compactions[family];

    if (sim_is_dpas(inst))
        return expand_fields(&compaction->matrices, compact);
    if (inst->src_count == 3)
        return expand_fields(&compaction->three_sources, compact);
    return with_immediate(family, expand_fields(&compaction->two_sources, compact), compact);
}

const char *sim_decode(const struct sim_platform *platform, const uint8_t *code, size_t size,
                       struct sim_inst *inst)
{
    const struct sim_operand none = {.width = 1, .mme = SIM_NO_MME};
    const char *const truncated = "the code ends inside an instruction";
    struct sim_bits bits = {0, 0};

    *inst = (struct sim_inst){.size_bytes = SIM_FULL_BYTES,
                              .exec_size = 1,
                              .pipe = SIM_PIPE_NONE,
                              .dst = none,
                              .src = {none, none, none},
                              .swsb = {.set_token = SIM_NO_TOKEN, .pipe = SIM_PIPE_NONE}};
    if (size < SIM_COMPACT_BYTES)
        return truncated;
    memcpy(&bits.low, code, sizeof bits.low);
    if (sim_bit(bits, SIM_COMPACT_BIT))
        inst->size_bytes = SIM_COMPACT_BYTES;
    if (size < inst->size_bytes)
        return truncated;

    const uint32_t number = sim_field(bits, 6, 0);
    const enum sim_opcode opcode =
        sim_is_xe(platform->family) ? opcode_by_code[number] : gen9_opcode(number);

    if (!family_has(platform->family, opcode))
        return "unknown opcode";
    inst->opcode = opcode;
    inst->src_count = opcodes[opcode].src_count;
    inst->has_uip = has_uip(opcode);
    if (inst->size_bytes == SIM_FULL_BYTES) {
        memcpy(&bits.high, code + sizeof bits.low, sizeof bits.high);
    } else {
        if (opcodes[opcode].format == SIM_FORMAT_SEND && sim_is_xe(platform->family))
            return "a send has no compact form";
        if (inst->src_count == 3 && platform->family == SIM_GEN11)
            return "three sources have no compact form";
        bits = expand(platform->family, inst, bits.low);
        if (sim_bit(bits, SIM_COMPACT_BIT))
            return "reserved compaction index";
    }
    if (!sim_is_xe(platform->family))
        return sim_decode_gen9(platform->family, bits, inst);
    return sim_decode_xe(platform, bits, inst);
}

bool sim_set_register(struct sim_operand *operand, bool is_grf, uint32_t number)
{
    static const uint8_t files[16] = {
        SIM_FILE_NULL, SIM_FILE_ADDRESS, SIM_FILE_ACC, SIM_FILE_FLAG,   SIM_FILE_CE, SIM_FILE_MSG,
        SIM_FILE_SP,   SIM_FILE_SR,      SIM_FILE_CR,  SIM_FILE_NOTIFY, SIM_FILE_IP, SIM_FILE_TDR,
        SIM_FILE_TM,   SIM_FILE_FC,      SIM_FILE_GRF, SIM_FILE_DBG,
    };

    operand->file = is_grf ? SIM_FILE_GRF : files[number >> 4];
    operand->reg = (uint16_t)(is_grf ? number : number & 0xF);
    return is_grf || operand->file != SIM_FILE_GRF;
}

bool sim_set_region(struct sim_operand *operand, uint32_t vstride, uint32_t width, uint32_t hstride)
{
    enum { WIDEST_VSTRIDE = 6, PER_ROW = 15, WIDEST = 4 };

    operand->per_row = vstride == PER_ROW;
    if (width > WIDEST || (operand->per_row ? !operand->indirect : vstride > WIDEST_VSTRIDE))
        return false;
    operand->vstride = operand->per_row ? 0 : sim_stride(vstride);
    operand->width = (uint8_t)(1U << width);
    operand->hstride = sim_stride(hstride);
    return true;
}

/* Rows follow each other, or there is only one. An element is repeated as often as the next is far.
 */
void sim_set_implied_region(const struct sim_inst *inst, struct sim_operand *src, uint32_t vstride,
                            uint32_t hstride)
{
    src->vstride = (uint8_t)vstride;
    src->hstride = sim_stride(hstride);
    src->width =
        (uint8_t)(vstride == 0 && hstride != 0 ? inst->exec_size
                                               : max_u32(1, vstride / max_u32(src->hstride, 1)));
}

void sim_set_stride(struct sim_operand *operand, uint32_t stride)
{
    operand->vstride = operand->hstride = (uint8_t)stride;
    operand->width = 1;
}

void sim_set_immediate(struct sim_operand *operand, uint64_t value)
{
    const bool is_vector = operand->type >= SIM_UV;

    operand->file = SIM_FILE_IMM;
    operand->imm = value & low_mask(is_vector ? 32 : 8 * sim_type_bytes(operand->type));
}

bool sim_set_predicate(struct sim_inst *inst, uint32_t control)
{
    enum { ANYV = 2, ALLV = 3, ALL32H = 13 };

    if (control > ALL32H)
        return false;
    if (control < ANYV) {
        inst->predicate = control ? SIM_PRED_LANE : SIM_PRED_NONE;
    } else if (control <= ALLV) {
        inst->predicate = control == ANYV ? SIM_PRED_ANYV : SIM_PRED_ALLV;
    } else {
        inst->predicate = control & 1 ? SIM_PRED_ALL : SIM_PRED_ANY;
        inst->predicate_group = (uint8_t)(1U << (control / 2 - 1));
    }
    return true;
}

/* The field that holds the condition, or the function of math. */
bool sim_set_function(struct sim_inst *inst, uint32_t code)
{
    if (inst->opcode != SIM_OP_MATH) {
        inst->condition = code;
        return code <= SIM_COND_UNORDERED && code != SIM_COND_LE + 1;
    }
    inst->function = (uint8_t)code;
    inst->src_count = code < SIM_MATH_FDIV || code == SIM_MATH_RSQTM ? 1 : 2;
    if (code >= SIM_MATH_INVM)
        inst->condition = SIM_COND_EARLY_OUT;
    return code != 0 && code != SIM_MATH_COS + 1;
}

void sim_set_send_lengths(struct sim_send *send)
{
    enum { LONGEST = 0x1F, OPERATION = 0x3F, LOAD_2D = 3 };

    send->src0_grfs = send->desc >> 25 & 0xF;
    send->dst_grfs = send->desc >> 20 & LONGEST;
    /* The field has no room for the 32 registers of the largest 2D blocks. */
    if (send->dst_grfs == LONGEST && send->sfid == SIM_SFID_UGM &&
        (send->desc & OPERATION) == LOAD_2D)
        send->dst_grfs++;
}
