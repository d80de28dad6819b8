/* One instruction as a line of iga64's syntax. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "sim/decode/encoding.h"

struct line {
    const struct sim_platform *platform;
    const struct sim_inst *inst;
    char *text;
    size_t length;
};

__attribute__((format(printf, 2, 3))) static void put(struct line *line, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const int added =
        vsnprintf(line->text + line->length, SIM_TEXT_BYTES - line->length, format, arguments);
    va_end(arguments);
    line->length = min_u32((uint32_t)line->length + (uint32_t)added, SIM_TEXT_BYTES - 1);
}

static void put_predicate(struct line *line)
{
    static const char *const suffixes[] = {"", "", ".any", ".all", ".anyv", ".allv"};
    const struct sim_inst *inst = line->inst;

    if (inst->predicate == SIM_PRED_NONE) {
        put(line, "%s", inst->no_mask ? "(W) " : "");
        return;
    }
    put(line, "(%s%sf%d.%d%s", inst->no_mask ? "W&" : "", inst->predicate_inverted ? "~" : "",
        inst->flag / 2, inst->flag % 2, suffixes[inst->predicate]);
    if (inst->predicate_group && line->platform->family < SIM_XE_HPC)
        put(line, "%dh", inst->predicate_group);
    put(line, ") ");
}

static const char *shared_function_name(const struct line *line)
{
    static const char *const names[] = {"null", "ugml", "smpl", "gtwy", "dc2", "rc",  "urb", "ts",
                                        "vme",  "dcro", "dc0",  "pixi", "dc1", "tgm", "slm", "ugm"};

    return names[line->inst->send.sfid];
}

static void put_mnemonic(struct line *line)
{
    static const char *const math[] = {"", "inv",  "log", "exp",  "sqt",  "rsqt", "sin",  "cos",
                                       "", "fdiv", "pow", "idiv", "iqot", "irem", "invm", "rsqtm"};
    static const char *const sync[] = {
        [SIM_SYNC_NOP] = "nop",     [SIM_SYNC_ALLRD] = "allrd", [SIM_SYNC_ALLWR] = "allwr",
        [SIM_SYNC_FLUSH] = "flush", [SIM_SYNC_FENCE] = "fence", [SIM_SYNC_BAR] = "bar",
        [SIM_SYNC_HOST] = "host"};
    const struct sim_inst *inst = line->inst;

    put(line, "%s", sim_opcode_mnemonic(inst->opcode));
    if (inst->opcode == SIM_OP_MATH)
        put(line, ".%s", math[inst->function]);
    else if (inst->opcode == SIM_OP_SYNC)
        put(line, ".%s", sync[inst->function]);
    else if (sim_is_dpas(inst))
        put(line, ".%dx%d", inst->systolic_depth, inst->repeat_count);
    else if (inst->opcode == SIM_OP_BFN)
        put(line, ".0x%02X", inst->function);
    else if (sim_opcode_format(inst->opcode) == SIM_FORMAT_SEND)
        put(line, sim_is_xe(line->platform->family) ? ".%s" : "s", shared_function_name(line));
    else if (inst->branch_control)
        put(line, ".b");
}

static void put_register(struct line *line, const struct sim_operand *operand)
{
    static const char *const names[] = {"null", "r",  "",  "a",  "acc", "f",  "ce", "msg", "sp",
                                        "sr",   "cr", "n", "ip", "tdr", "tm", "fc", "dbg", "s"};
    const enum sim_file file = operand->file;
    const uint32_t first_mme = line->platform->family >= SIM_XE_HPG ? 8 : 2;

    if (file == SIM_FILE_ACC && operand->reg >= first_mme)
        put(line, "mme%u", operand->reg - first_mme);
    else if (file == SIM_FILE_NULL || file == SIM_FILE_IP || file == SIM_FILE_CE ||
             file == SIM_FILE_SP)
        put(line, "%s", names[file]);
    else
        put(line, "%s%d", names[file], operand->reg);
}

static void put_place(struct line *line, const struct sim_operand *operand)
{
    if (operand->indirect) {
        put(line, operand->address_offset ? "r[a0.%d,%d]" : "r[a0.%d]", operand->address_subreg,
            operand->address_offset);
        return;
    }
    put_register(line, operand);
    if (sim_is_macro(line->inst))
        put(line, operand->mme == SIM_NO_MME ? ".nomme" : ".mme%d", operand->mme);
    else if (operand->file != SIM_FILE_NULL || operand->offset_bytes)
        put(line, ".%u", operand->offset_bytes / sim_type_bytes(operand->type));
}

static void put_type(struct line *line, enum sim_type type)
{
    static const char *const names[] = {"?",  "ub", "b",  "uw", "w",  "ud",   "d",   "uq",
                                        "q",  "hf", "f",  "df", "bf", "tf32", "bf8", "hf8",
                                        "u4", "s4", "u2", "s2", "uv", "v",    "vf"};

    put(line, ":%s", names[type]);
}

static void put_region(struct line *line, uint32_t index)
{
    const struct sim_operand *src = &line->inst->src[index];

    if (sim_is_macro(line->inst))
        return;
    if (index == 2)
        put(line, "<%d>", src->hstride);
    else if (line->inst->align16 && src->hstride)
        put(line, "<2;1>");
    else if (line->inst->src_count == 3)
        put(line, "<%d;%d>", src->vstride, src->hstride);
    else if (src->per_row)
        put(line, "<%d,%d>", src->width, src->hstride);
    else
        put(line, "<%d;%d,%d>", src->vstride, src->width, src->hstride);
}

static void put_source(struct line *line, uint32_t index)
{
    const struct sim_operand *src = &line->inst->src[index];
    const bool is_logic = sim_opcode_format(line->inst->opcode) == SIM_FORMAT_LOGIC;

    if (src->file != SIM_FILE_IMM) {
        put(line, " %s%s", src->negate ? (is_logic ? "~" : "-") : "", src->absolute ? "(abs)" : "");
        put_place(line, src);
        put_region(line, index);
    } else if (sim_type_is_signed(src->type) && src->type != SIM_V) {
        put(line, " %" PRId64, sign_extend(src->imm, 8 * sim_type_bytes(src->type)));
    } else {
        put(line, " 0x%" PRIX64, src->imm);
    }
    put_type(line, src->type);
}

static void put_alu_operands(struct line *line)
{
    static const char *const conditions[] = {"",   "eq", "ne", "gt", "ge", "lt",
                                             "le", "",   "ov", "un", "eo"};
    const struct sim_inst *inst = line->inst;

    if (inst->condition != SIM_COND_NONE)
        put(line, " (%s)f%d.%d", conditions[inst->condition], inst->flag / 2, inst->flag % 2);
    put(line, " %s", inst->saturate ? "(sat)" : "");
    put_place(line, &inst->dst);
    if (!sim_is_macro(inst))
        put(line, "<%d>", inst->dst.hstride);
    put_type(line, inst->dst.type);
    for (uint32_t i = 0; i < inst->src_count; i++)
        put_source(line, i);
}

static void put_dpas_operands(struct line *line)
{
    const struct sim_inst *inst = line->inst;
    const struct sim_operand *operands[] = {&inst->dst, &inst->src[0], &inst->src[1],
                                            &inst->src[2]};

    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        put(line, " ");
        put_register(line, operands[i]);
        if (operands[i]->offset_bytes || operands[i] == &inst->src[2])
            put(line, ".%u", operands[i]->offset_bytes * 8U / sim_type_bits(operands[i]->type));
        put_type(line, operands[i]->type);
    }
}

static void put_send_operands(struct line *line)
{
    enum { GEN9_END_OF_THREAD = 0x20, LENGTH_FIELD = 0x7C0 };
    const struct sim_inst *inst = line->inst;
    const struct sim_send *send = &inst->send;
    const struct sim_operand *operands[] = {&inst->dst, &inst->src[0], &inst->src[1]};
    const bool is_gathered = inst->src[0].file == SIM_FILE_SCALAR;
    uint32_t ex_desc = send->ex_desc;

    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        put(line, " ");
        if (i == 1 && is_gathered) {
            put(line, "r[s0.%d]", operands[i]->offset_bytes);
            break;
        }
        put_register(line, operands[i]);
    }
    if (!sim_is_xe(line->platform->family)) {
        ex_desc |= send->sfid | (send->end_of_thread ? GEN9_END_OF_THREAD : 0);
    } else if (line->platform->family >= SIM_XE_HPG && !send->src1_grfs_in_a0 && !is_gathered) {
        put(line, ":%d", send->src1_grfs);
        ex_desc &= ~(uint32_t)LENGTH_FIELD;
    }
    if (!send->ex_desc_in_a0)
        put(line, " 0x%X", ex_desc);
    else if (send->ex_desc)
        put(line, " 0x%X:a0.%d", ex_desc, send->ex_desc_subreg);
    else
        put(line, " a0.%d", send->ex_desc_subreg);
    put(line, send->desc_in_a0 ? " a0.0" : " 0x%08X", send->desc);
}

static void put_branch_operands(struct line *line, uint32_t address)
{
    const struct sim_inst *inst = line->inst;

    if (sim_is_call(inst)) {
        put(line, " ");
        put_place(line, &inst->dst);
    }
    if (inst->src_count) {
        put(line, " ");
        put_place(line, &inst->src[0]);
        return;
    }
    put(line, " L%u", (inst->opcode == SIM_OP_CALLA ? 0 : address) + (uint32_t)inst->jip);
    if (inst->has_uip)
        put(line, " L%u", address + (uint32_t)inst->uip);
}

static void put_sync_operand(struct line *line)
{
    const struct sim_operand *src = &line->inst->src[0];

    put(line, " ");
    if (src->file == SIM_FILE_IMM)
        put(line, "0x%" PRIX64, src->imm);
    else
        put_place(line, src);
}

static void put_options(struct line *line)
{
    const struct sim_inst *inst = line->inst;
    const struct sim_swsb *swsb = &inst->swsb;
    const bool bso_is_implied =
        line->platform->family >= SIM_XE2 && inst->send.sfid == SIM_SFID_UGM;
    const struct {
        bool present;
        const char *name;
    } options[] = {
        {inst->acc_write, "AccWrEn"},      {inst->atomic, "Atomic"},
        {inst->breakpoint, "Breakpoint"},  {inst->size_bytes == SIM_COMPACT_BYTES, "Compacted"},
        {inst->send.end_of_thread, "EOT"}, {inst->send.ex_bso && !bso_is_implied, "ExBSO"},
        {inst->no_preempt, "NoPreempt"},   {inst->thread_switch, "Switch"},
    };
    const size_t start = line->length;

    put(line, " {");
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (options[i].present)
            put(line, "%s,", options[i].name);
    }
    if (swsb->distance && swsb->pipe_inferred)
        put(line, "@%d,", swsb->distance);
    else if (swsb->distance)
        put(line, "%c@%d,", "IFLMS??A"[swsb->pipe], swsb -> distance);
    if (swsb->set_token != SIM_NO_TOKEN)
        put(line, "$%d,", swsb->set_token);
    if (swsb->annotated_dst)
        put(line, "$%u.dst,", lowest_bit(swsb->annotated_dst));
    if (swsb->annotated_src)
        put(line, "$%u.src,", lowest_bit(swsb->annotated_src));
    if (line->text[line->length - 1] == ',')
        line->text[line->length - 1] = '}';
    else
        line->text[start] = '\0';
}

void sim_disassemble(const struct sim_platform *platform, const struct sim_inst *inst,
                     uint32_t address, char text[SIM_TEXT_BYTES])
{
    const enum sim_format format = sim_opcode_format(inst->opcode);
    struct line line = {platform, inst, text, 0};

    text[0] = '\0';
    put_predicate(&line);
    put_mnemonic(&line);
    if (format != SIM_FORMAT_NONE && format != SIM_FORMAT_SYNC && inst->opcode != SIM_OP_JMPI)
        put(&line, " (%d|M%d)", inst->exec_size, inst->first_lane);
    if (format == SIM_FORMAT_SEND)
        put_send_operands(&line);
    else if (format == SIM_FORMAT_BRANCH)
        put_branch_operands(&line, address);
    else if (format == SIM_FORMAT_MATRIX)
        put_dpas_operands(&line);
    else if (format == SIM_FORMAT_SYNC)
        put_sync_operand(&line);
    else if (format != SIM_FORMAT_NONE)
        put_alu_operands(&line);
    put_options(&line);
}
