/* Prints instructions in iga64's syntax, spelled as its disassembler spells them. */
#include <stdio.h>
#include <stdlib.h>

#include "emit_gen/isa/encoding.h"

enum { MNEMONIC_COLUMN = 12, OPERAND_COLUMN = 44, NUMBER_CAPACITY = 32 };

static const char type_names[][5] = {
    [GEN_UB] = "ub", [GEN_UW] = "uw", [GEN_UD] = "ud",   [GEN_UQ] = "uq", [GEN_B] = "b",
    [GEN_W] = "w",   [GEN_D] = "d",   [GEN_Q] = "q",     [GEN_HF] = "hf", [GEN_F] = "f",
    [GEN_DF] = "df", [GEN_BF] = "bf", [GEN_TF] = "tf32", [GEN_UV] = "uv", [GEN_V] = "v",
};

static void pad(struct text *out, uint32_t line_start, uint32_t column)
{
    do
        text_put(out, " ");
    while (out->length - line_start < column);
}

static void put_label_name(const struct gen_listing *listing, uint32_t label)
{
    if (listing->code->section_index != 0)
        text_format(listing->out, "S%u_", listing->code->section_index);
    text_format(listing->out, "L%u",
                listing->label_offsets ? listing->label_offsets[label] : label);
}

/* Takes the float's bits and the widths of its fields. Returns false for infinities and NaNs. */
static bool float_value(uint64_t bits, uint32_t fraction_bits, uint32_t exponent_bits,
                        double *value)
{
    const uint64_t exponent = bits >> fraction_bits & low_mask(exponent_bits);
    const int64_t bias = (int64_t)low_mask(exponent_bits - 1);

    *value =
        (double)((bits & low_mask(fraction_bits)) | (uint64_t)(exponent != 0) << fraction_bits);
    for (int64_t power = (int64_t)(exponent + (exponent == 0)) - bias - fraction_bits; power != 0;
         power += power < 0 ? 1 : -1)
        *value *= power < 0 ? 0.5 : 2;
    if (bits >> (fraction_bits + exponent_bits) & 1)
        *value = -*value;
    return exponent != low_mask(exponent_bits);
}

/* Decimal where six or seven digits give the same value back, else the bits. */
static void put_float(struct text *out, enum gen_type type, uint64_t bits)
{
    const uint32_t fraction_bits = type == GEN_HF ? 10 : type == GEN_F ? 23 : 52;
    const uint32_t sign_bit = 8 * gen_type_bytes(type) - 1;
    const unsigned long long payload = bits & low_mask(fraction_bits - 1);
    const bool is_quiet = bits >> (fraction_bits - 1) & 1;
    char digits[NUMBER_CAPACITY];
    double value;

    if (!float_value(bits, fraction_bits, sign_bit - fraction_bits, &value)) {
        text_put(out, bits >> sign_bit & 1 ? "-" : "");
        if (is_quiet || payload != 0)
            text_format(out, "%cnan(0x%llX)", is_quiet ? 'q' : 's', payload);
        else
            text_put(out, "inf");
        return;
    }
    for (int attempt = 0; attempt < 2; attempt++) {
        (void)snprintf(digits, sizeof digits, attempt == 0 ? "%g" : "%e", value);
        const double parsed = strtod(digits, NULL);
        char *comma = strchr(digits, ','); /* the host's locale */

        if (type == GEN_DF ? parsed != value : (float)parsed != (float)value)
            continue;
        if (comma)
            *comma = '.';
        text_format(out, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
        return;
    }
    text_format(out, "0x%llX", (unsigned long long)bits);
}

static void put_immediate(struct text *out, const struct gen_inst *inst,
                          const struct gen_operand *source)
{
    const uint32_t bit_count =
        gen_is_vector_immediate(source) ? 32 : 8 * gen_type_bytes(source->type);
    const uint64_t bits =
        ((uint64_t)inst->src[1].immediate << 32 | source->immediate) & low_mask(bit_count);

    if (gen_type_is_float(source->type))
        put_float(out, source->type, bits);
    else if ((source->type & GEN_B) && source->type != GEN_V)
        text_format(out, "%lld", (long long)sign_extend(bits, bit_count));
    else
        text_format(out, "0x%llX", (unsigned long long)bits);
}

static void put_register(const struct gen_listing *listing, const struct gen_operand *operand,
                         enum gen_type unit)
{
    static const char prefixes[][4] = {
        [GEN_FILE_GRF] = "r",          [GEN_FILE_ADDRESS] = "a",    [GEN_FILE_ACCUMULATOR] = "acc",
        [GEN_FILE_FLAG] = "f",         [GEN_FILE_STATE] = "sr",     [GEN_FILE_CONTROL] = "cr",
        [GEN_FILE_NOTIFICATION] = "n", [GEN_FILE_TIMESTAMP] = "tm", [GEN_FILE_MESSAGE] = "msg"};
    const struct gen_register_name name = gen_register_name(listing->code->family, operand);

    if (operand->file == GEN_FILE_NULL)
        text_put(listing->out, "null");
    else if (operand->file == GEN_FILE_CHANNEL_ENABLE || operand->file == GEN_FILE_IP)
        text_put(listing->out, operand->file == GEN_FILE_IP ? "ip" : "ce");
    else if (gen_is_indirect(operand) && operand->byte != 0)
        text_format(listing->out, "r[a0.0,%d]", operand->byte);
    else if (gen_is_indirect(operand))
        text_put(listing->out, "r[a0.0]");
    else
        text_format(listing->out, "%s%u.%u", prefixes[operand->file], name.number,
                    name.byte / gen_type_bytes(unit));
}

static void put_region(const struct gen_listing *listing, const struct gen_inst *inst,
                       uint32_t index)
{
    const struct target_family *family = listing->code->family;
    const bool is_ternary = gen_source_count(inst) == 3;
    struct gen_region region = is_ternary ? gen_ternary_region(family, inst, index)
                                          : gen_source_region(family, inst, &inst->src[index]);

    if (is_ternary && family->encoding == ENCODING_GEN9 && region.row_stride != 0)
        region = (struct gen_region){2, 2, 1}; /* how iga64 writes Align16 */
    if (inst->src[index].file == GEN_FILE_LANE_INDIRECT)
        text_put(listing->out, "<1,0>");
    else if (!is_ternary)
        text_format(listing->out, "<%u;%u,%u>", region.row_stride, region.width, region.stride);
    else if (index < 2)
        text_format(listing->out, "<%u;%u>", region.row_stride, region.stride);
    else
        text_format(listing->out, "<%u>", region.stride);
}

static void put_alu_operands(const struct gen_listing *listing, const struct gen_inst *inst)
{
    const bool is_logic = inst->opcode == GEN_NOT || inst->opcode == GEN_AND ||
                          inst->opcode == GEN_OR || inst->opcode == GEN_XOR;
    struct text *out = listing->out;

    text_put(out, inst->saturate ? "(sat)" : "");
    put_register(listing, &inst->dst, inst->dst.type);
    text_format(out, "<%u>:%s", gen_destination_stride(inst), type_names[inst->dst.type]);
    for (uint32_t i = 0; i < gen_source_count(inst); i++) {
        const struct gen_operand *source = &inst->src[i];

        text_put(out, "  ");
        if (source->file == GEN_FILE_IMMEDIATE) {
            put_immediate(out, inst, source);
        } else {
            text_put(out, !(source->modifiers & GEN_NEGATE) ? "" : is_logic ? "~" : "-");
            text_put(out, source->modifiers & GEN_ABSOLUTE ? "(abs)" : "");
            put_register(listing, source, source->type);
            put_region(listing, inst, i);
        }
        text_format(out, ":%s", type_names[source->type]);
    }
}

static void put_macro_operands(const struct gen_listing *listing, const struct gen_inst *inst)
{
    for (uint32_t i = 0; i <= gen_source_count(inst); i++) {
        const struct gen_operand *operand = i == 0 ? &inst->dst : &inst->src[i - 1];

        text_format(listing->out, "%s%sr%u.", i == 0 ? "" : "  ", operand->modifiers ? "-" : "",
                    gen_register_name(listing->code->family, operand).number);
        if (inst->mmes[i] == GEN_NO_MME)
            text_put(listing->out, "nomme:df");
        else
            text_format(listing->out, "mme%u:df", inst->mmes[i]);
    }
}

static void put_payload(const struct gen_listing *listing, const struct gen_operand *operand)
{
    if (operand->file == GEN_FILE_NULL)
        text_put(listing->out, "null");
    else
        text_format(listing->out, "r%u", gen_register_name(listing->code->family, operand).number);
}

static void put_matrix_operands(const struct gen_listing *listing, const struct gen_inst *inst)
{
    static const char precisions[GEN_PRECISION_COUNT][5] = {"u2", "s2", "u4", "s4",  "ub",
                                                            "b",  "hf", "bf", "tf32"};
    const struct gen_operand *operands[] = {&inst->dst, inst->src, inst->src + 1, inst->src + 2};
    const char *const a = precisions[inst->product.a];

    for (uint32_t i = 0; i < COUNT_OF(operands); i++) {
        const char *sums = operands[i]->type == GEN_UW ? a : type_names[operands[i]->type];

        put_payload(listing, operands[i]);
        text_format(listing->out, i == 3 ? ".0:%s" : ":%s  ",
                    i == 3   ? a
                    : i == 2 ? precisions[inst->product.b]
                             : sums);
    }
}

static void put_send_operands(const struct gen_listing *listing, const struct gen_inst *inst)
{
    const struct target_family *family = listing->code->family;
    const struct gen_send *send = &inst->send;
    uint32_t extended = send->extended;
    struct text *out = listing->out;

    put_payload(listing, &inst->dst);
    text_put(out, gen_has_gen9_layout(family) ? ":ud  " : "  ");
    put_payload(listing, &inst->src[0]);
    text_put(out, "  ");
    put_payload(listing, &inst->src[1]);
    if (family->encoding >= ENCODING_XE_HPG)
        text_format(out, ":%u", send->src1_grfs);
    else
        extended |= (uint32_t)send->src1_grfs << 6;
    if (gen_has_gen9_layout(family))
        extended |= inst->function | (uint32_t)send->ends_thread << 5;
    if (send->extended_in_a0)
        text_put(out, "  a0.2");
    else
        text_format(out, "  0x%X", extended);
    text_format(out, "  0x%08X", send->descriptor);
}

static void put_branch_operands(const struct gen_listing *listing, const struct gen_inst *inst)
{
    if (gen_is_call(inst)) {
        put_register(listing, &inst->dst, GEN_D);
        text_put(listing->out, "  ");
    }
    if (gen_source_count(inst) == 1)
        put_register(listing, &inst->src[0], GEN_D);
    else
        put_label_name(listing, inst->branch.jip);
    if (inst->opcode == GEN_GOTO) {
        text_put(listing->out, "  ");
        put_label_name(listing, inst->branch.uip);
    }
}

static void put_wait_operand(struct text *out, const struct gen_inst *inst)
{
    const char *separator = "(";

    if (inst->src[0].file == GEN_FILE_FLAG) {
        text_format(out, "f%d.0:uw", inst->src[0].byte / (int)sizeof(uint32_t));
        return;
    }
    if (inst->src[0].file != GEN_FILE_IMMEDIATE) {
        text_put(out, inst->opcode == GEN_WAIT ? "n0.0<0;1,0>:ud" : "null");
        return;
    }
    if (inst->function == GEN_SYNC_BARRIER) {
        text_format(out, "0x%X", inst->src[0].immediate);
        return;
    }
    for (uint32_t tokens = inst->src[0].immediate; tokens != 0;
         tokens &= tokens - 1, separator = ",")
        text_format(out, "%s$%u", separator, lowest_bit(tokens));
    text_put(out, ")");
}

static void put_predicate(const struct gen_listing *listing, const struct gen_inst *inst)
{
    struct text *out = listing->out;

    if (inst->opcode == GEN_NOP || !(inst->no_mask || inst->predicate))
        return;
    text_put(out, !inst->no_mask ? "(" : inst->predicate ? "(W&" : "(W");
    if (inst->predicate)
        text_format(out, "%sf%u.%u", inst->invert_predicate ? "~" : "", inst->flag / 2U,
                    inst->flag % 2U);
    if (inst->predicate > GEN_PER_LANE)
        text_put(out, gen_is_all_predicate(inst) ? ".all" : ".any");
    if (inst->predicate > GEN_PER_LANE && listing->code->family->has_group_predicates)
        text_format(out, "%uh", 8U << (inst->predicate - GEN_ANY8) / 2);
    text_put(out, ")");
}

static void put_mnemonic(const struct gen_listing *listing, const struct gen_inst *inst,
                         bool is_backward)
{
    static const char maths[][6] = {"", "inv",  "log", "exp", "sqt",  "rsqt", "sin",  "cos",
                                    "", "fdiv", "pow", "",    "iqot", "irem", "invm", "rsqtm"};
    static const char syncs[][6] = {"nop", "", "allrd", "allwr", [GEN_SYNC_BARRIER] = "bar"};
    static const char functions[][5] = {
        [GEN_SFID_SAMPLER] = "smpl",  [GEN_SFID_GATEWAY] = "gtwy", [GEN_SFID_SPAWNER] = "ts",
        [GEN_SFID_CONSTANT] = "dcro", [GEN_SFID_DC0] = "dc0",      [GEN_SFID_DC1] = "dc1",
        [GEN_SFID_TGM] = "tgm",       [GEN_SFID_SLM] = "slm",      [GEN_SFID_UGM] = "ugm"};
    struct text *out = listing->out;

    text_put(out, gen_facts(inst)->mnemonic);
    if (inst->opcode == GEN_SEND && gen_has_gen9_layout(listing->code->family))
        text_put(out, "s");
    else if (inst->opcode == GEN_SEND)
        text_format(out, ".%s", functions[inst->function]);
    else if (inst->opcode == GEN_MATH || inst->opcode == GEN_SYNC)
        text_format(out, ".%s",
                    inst->opcode == GEN_MATH ? maths[inst->function] : syncs[inst->function]);
    else if (gen_is_matrix(inst))
        text_format(out, ".%dx%u", GEN_SYSTOLIC_DEPTH, inst->product.rows);
    else if (inst->opcode == GEN_BFN)
        text_format(out, ".0x%02X", inst->function);
    else if (is_backward)
        text_put(out, ".b");
}

static void put_option(struct text *out, uint32_t start, const char *option)
{
    text_put(out, out->length == start ? "  {" : ",");
    text_put(out, option);
}

static void put_options(const struct gen_listing *listing, const struct gen_inst *inst,
                        bool is_compacted)
{
    static const char pipes[][3] = {"@", "I@", "F@", "L@", "M@", "A@", "@"};
    static const char uses[][5] = {"", "", ".src", ".dst"};
    const struct target_family *family = listing->code->family;
    const struct gen_scoreboard wait = inst->scoreboard;
    struct text *out = listing->out;
    const uint32_t start = out->length;

    if (inst->write_accumulator && family->has_acc_write_control)
        put_option(out, start, "AccWrEn");
    if (inst->is_atomic)
        put_option(out, start, "Atomic");
    if (is_compacted)
        put_option(out, start, "Compacted");
    if (inst->opcode == GEN_SEND && inst->send.ends_thread)
        put_option(out, start, "EOT");
    if (inst->opcode == GEN_SEND && inst->send.is_serialised)
        put_option(out, start, "Serialize");
    if (inst->opcode == GEN_SEND && gen_marks_surface_offset(family, inst))
        put_option(out, start, "ExBSO");
    if (gen_holds_off_preemption(family, inst))
        put_option(out, start, "NoPreempt");
    if (gen_has_gen9_layout(family) && gen_switches_thread(inst))
        put_option(out, start, "Switch");
    if (wait.distance != 0) {
        put_option(out, start, pipes[wait.pipe]);
        text_put_unsigned(out, wait.distance);
    }
    if (wait.token_use != GEN_NO_TOKEN) {
        put_option(out, start, "$");
        text_format(out, "%u%s", wait.token, uses[wait.token_use]);
    }
    text_put(out, out->length == start ? "" : "}");
}

void gen_list_inst(const struct gen_listing *listing, const struct gen_inst *inst, bool is_backward,
                   bool is_compacted)
{
    static const char conditions[][3] = {"", "eq", "ne", "gt", "ge", "lt", "le", "", "ov", "un"};
    const enum gen_class class = gen_facts(inst)->class;
    struct text *out = listing->out;
    const uint32_t line_start = out->length;

    put_predicate(listing, inst);
    pad(out, line_start, MNEMONIC_COLUMN);
    put_mnemonic(listing, inst, is_backward);
    if (class != GEN_CLASS_WAIT && inst->opcode != GEN_JMPI && inst->opcode != GEN_JMPI_BY)
        text_format(out, " (%u|M%u)", inst->exec_size, inst->channel_offset);
    if (inst->condition || (gen_is_macro(inst) && inst->opcode == GEN_MATH))
        text_format(out, " (%s)f%u.%u", inst->condition ? conditions[inst->condition] : "eo",
                    inst->flag / 2U, inst->flag % 2U);
    if (inst->opcode != GEN_NOP)
        pad(out, line_start, OPERAND_COLUMN);
    if (gen_is_macro(inst))
        put_macro_operands(listing, inst);
    else if (class == GEN_CLASS_ALU)
        put_alu_operands(listing, inst);
    else if (class == GEN_CLASS_MATRIX)
        put_matrix_operands(listing, inst);
    else if (class == GEN_CLASS_SEND)
        put_send_operands(listing, inst);
    else if (class == GEN_CLASS_BRANCH)
        put_branch_operands(listing, inst);
    else if (inst->opcode != GEN_NOP)
        put_wait_operand(out, inst);
    put_options(listing, inst, is_compacted);
    text_put(out, inst->relocation ? "  // relocated\n" : "\n");
}

void gen_list_label(const struct gen_listing *listing, uint32_t label)
{
    put_label_name(listing, label);
    text_put(listing->out, ":\n");
}

void gen_list_source_line(const struct gen_listing *listing, uint32_t line)
{
    const struct gen_line source = listing->code->lines.items[line - 1];

    text_put(listing->out, "// ");
    /* A line break in the name would end the comment. */
    for (const char *letter = source.file ? source.file : ""; *letter != '\0'; letter++)
        text_append(listing->out, (unsigned char)*letter < ' ' ? "?" : letter, 1);
    text_format(listing->out, ":%u\n", source.line);
}

void gen_print(const struct gen_code *code, struct text *out)
{
    const struct gen_listing listing = {code, out, NULL};
    bool *is_placed = arena_array(&code->ctx->scratch, bool, code->label_count + 1);

    for (uint32_t i = 0; i < code->insts.count; i++) {
        const struct gen_inst *inst = &code->insts.items[i];

        if (inst->opcode == GEN_LABEL) {
            is_placed[inst->label] = true;
            gen_list_label(&listing, inst->label);
        } else {
            gen_list_inst(&listing, inst, inst->opcode == GEN_GOTO && is_placed[inst->branch.uip],
                          false);
        }
    }
}
