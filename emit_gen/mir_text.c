/* Prints MIR, for dumps. A lane value shows its slot once it has one, and a uniform one its home.
 */
#include "emit_gen/isa/operands.h"
#include "emit_gen/unit.h"

struct printer {
    const struct gen_unit *unit;
    const struct mir_func *func;
    struct text *out;
    bool is_assigned;
};

static const char *type_name(enum gen_type type)
{
    static const char names[][3] = {"ub", "uw", "ud", "uq", "b", "w",
                                    "d",  "q",  "",   "hf", "f", "df"};

    return names[type];
}

static const char *condition_name(enum gen_condition condition)
{
    static const char names[][4] = {"", ".eq", ".ne", ".gt", ".ge", ".lt", ".le"};

    return names[condition];
}

static const char *mnemonic(uint8_t opcode)
{
    return gen_facts(&(struct gen_inst){.opcode = opcode})->mnemonic;
}

static void print_value(const struct printer *printer, const struct mir_operand *operand)
{
    const struct mir_value_info *info = &printer->func->values.items[operand->value];

    text_format(printer->out, "%c%u", "vwnus"[info->class.zone], operand -> value);
    if (!printer->is_assigned)
        return;
    if (operand->flags & MIR_IN_MEMORY)
        text_format(printer->out, "@spill%u", info->home);
    else
        text_format(printer->out, "@%u",
                    info->class.zone == MIR_ZONE_UNIFORM ? info->home : operand->slot);
}

static void print_fixed(const struct printer *printer, uint32_t fixed)
{
    static const char names[][13] = {"r0",         "lane_offsets", "frame",
                                     "local_id_x", "local_id_y",   "local_id_z"};

    if (fixed < MIR_FIXED_ARGUMENT)
        text_put(printer->out, names[fixed]);
    else
        text_format(printer->out, "argument%u", fixed - MIR_FIXED_ARGUMENT);
}

static void print_operand(const struct printer *printer, const struct mir_operand *operand,
                          bool has_type)
{
    text_put(printer->out, operand->modifiers & GEN_NEGATE ? " -" : " ");
    text_put(printer->out, operand->modifiers & GEN_ABSOLUTE ? "(abs)" : "");
    switch ((enum mir_operand_kind)operand->kind) {
    case MIR_UNDEFINED: text_put(printer->out, "undef"); return;
    case MIR_VALUE: print_value(printer, operand); break;
    case MIR_IMMEDIATE: text_format(printer->out, "%#x", operand->value); break;
    case MIR_TIMES_WIDTH: text_format(printer->out, "width*%u", operand->value); break;
    case MIR_FIXED: print_fixed(printer, operand->value); break;
    }
    if (operand->offset_bytes)
        text_format(printer->out, "%+d", (int32_t)operand->offset_bytes);
    if (has_type)
        text_format(printer->out, ":%s", type_name(operand->type));
}

static void print_name(const struct printer *printer, const struct mir_inst *inst)
{
    static const char names[][10] = {
#define X(name, text) text,
        MIR_OPS(X)
#undef X
    };
    static const char accesses[][12] = {"load",  "store",      "atomic",     "sample",
                                        "fetch", "image_load", "image_store"};
    static const char spaces[][9] = {"a64", "table", "bindless", "slm", "scratch"};

    if (inst->op == MIR_SEND) {
        const struct gen_message *message = &printer->unit->messages.items[inst->detail].message;

        text_format(printer->out, " %s.%s", accesses[message->access], spaces[message->space]);
        return;
    }
    text_format(printer->out, " %s%s%s",
                inst->op == MIR_ALU ? mnemonic(inst->opcode) : names[inst->op],
                condition_name(inst->condition), inst->flags & MIR_SATURATE ? ".sat" : "");
    if (inst->function)
        text_format(printer->out, ".%u", inst->function);
    if (inst->op == MIR_CALL && inst->detail != MIR_INDIRECT)
        text_format(printer->out, " @%s", printer->unit->mir.funcs[inst->detail].name);
}

static void print_inst(const struct printer *printer, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(printer->func, inst);
    const uint32_t plain_count = inst->operand_count - 2U * inst->test_count;
    const bool has_types = inst->op >= MIR_ALU && inst->op < MIR_SEND;

    text_put(printer->out, "   ");
    for (uint32_t i = 0; i < inst->def_count; i++)
        print_operand(printer, &operands[i], has_types);
    text_put(printer->out, inst->def_count ? " =" : "");
    print_name(printer, inst);
    for (uint32_t i = inst->def_count; i < plain_count; i++)
        print_operand(printer, &operands[i], has_types);
    for (uint32_t i = 0; i < inst->test_count; i++) {
        const char *first = inst->flags & MIR_INVERTED ? "unless" : "if";

        text_format(printer->out, " %s %s%s",
                    i == 0                          ? first
                    : inst->tests[i].is_alternative ? "or"
                                                    : "and",
                    mnemonic(inst->tests[i].opcode), condition_name(inst->tests[i].condition));
        print_operand(printer, &operands[plain_count + 2 * i], true);
        print_operand(printer, &operands[plain_count + 2 * i + 1], true);
    }
}

static void print_block(const struct printer *printer, ir_block_id id)
{
    const struct mir_block *block = &printer->func->blocks[id];

    text_format(printer->out, "b%u:", id);
    for (uint32_t i = 0; i < block->insts.count; i++) {
        text_put(printer->out, "\n");
        print_inst(printer, mir_inst(printer->func, block->insts.items[i]));
    }
    for (uint32_t i = 0; i < block->succ_count; i++)
        text_format(printer->out, "%sb%u", i ? ", " : " -> ", block->succs[i]);
    text_put(printer->out, "\n");
}

void gen_print_mir(const struct gen_unit *unit, bool is_assigned, struct text *out)
{
    for (uint32_t i = 0; i < unit->mir.func_count; i++) {
        const struct printer printer = {unit, &unit->mir.funcs[i], out, is_assigned};

        text_format(out, "mir @%s", printer.func->name);
        if (unit->mir.layout.width)
            text_format(out, " simd%u", unit->mir.layout.width);
        text_put(out, " {\n");
        for (ir_block_id id = 0; id < printer.func->block_count; id++) {
            if (!printer.func->blocks[id].is_removed)
                print_block(&printer, id);
        }
        text_put(out, "}\n");
    }
}
