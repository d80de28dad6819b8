/* Prints MIR. Values are numbered as they come, so equal units give equal text. */
#include "ir/machine/live_sets.h"
#include "ir/machine/spelling.h"
#include "ir/machine/text.h"

struct printer {
    struct text *out;
    const struct mir_unit *unit;
    const struct mir_func *func;
    uint32_t *numbers; /* per value; 0 until it is mentioned */
    uint32_t number_count;
};

static void put_word(const struct printer *printer, const char *words, uint32_t index)
{
    text_put(printer->out, " ");
    ir_put_word(printer->out, words, index);
}

/* Returns whether there was any. The first follows `opening`. */
static bool put_settings(const struct printer *printer, const struct mir_setting *setting,
                         const void *object, const void *usual, const char *opening)
{
    bool has_any = false;

    for (; *setting->name; setting++) {
        const uint32_t value = mir_get_setting(object, setting);

        if (value == (usual ? mir_get_setting(usual, setting) : 0))
            continue;
        text_format(printer->out, "%s%s", has_any ? " " : opening, setting->name);
        if (setting->most > 1)
            text_format(printer->out, "=%u", value);
        has_any = true;
    }
    return has_any;
}

/* Its first mention gives its class. */
static void put_value(struct printer *printer, mir_value value)
{
    struct mir_value_info info = printer->func->values.items[value];
    const struct mir_value_info usual = mir_usual_value(info.class.zone);
    const bool is_new = printer->numbers[value] == 0;

    if (is_new)
        printer->numbers[value] = ++printer->number_count;
    text_format(printer->out, "%c%u", MIR_ZONE_LETTERS[info.class.zone], printer->numbers[value]);
    info.home = printer->unit->stage >= MIR_ASSIGNED ? info.home : 0;
    if (is_new && put_settings(printer, mir_value_settings, &info, &usual, "("))
        text_put(printer->out, ")");
}

static void put_fixed(const struct printer *printer, uint32_t fixed)
{
    if (fixed < MIR_FIXED_ARGUMENT)
        ir_put_word(printer->out, MIR_FIXED_WORDS, fixed);
    else
        text_format(printer->out, "argument%u", fixed - MIR_FIXED_ARGUMENT);
}

static void put_operand(struct printer *printer, const struct mir_operand *operand, bool is_typed)
{
    struct text *out = printer->out;

    text_put(out, operand->modifiers & GEN_NEGATE ? " -" : " ");
    text_put(out, operand->modifiers & GEN_ABSOLUTE ? "abs " : "");
    switch ((enum mir_operand_kind)operand->kind) {
    case MIR_UNDEFINED: text_put(out, "undef"); return;
    case MIR_VALUE: put_value(printer, operand->value); break;
    case MIR_IMMEDIATE:
        text_format(out, operand->value < 1024 ? "%u" : "%#x", operand->value);
        break;
    case MIR_TIMES_WIDTH: text_format(out, "width*%u", operand->value); break;
    case MIR_FIXED: put_fixed(printer, operand->value); break;
    }
    if (operand->part)
        text_format(out, "[%u]", operand->part);
    if (operand->offset_bytes)
        text_format(out, "+%u", operand->offset_bytes);
    if (operand->flags & MIR_PACKED)
        text_put(out, operand->flags & MIR_PAIRED ? "<2>" : "<1>");
    if (operand->one_lane)
        text_format(out, " lane %u", operand->one_lane - 1U);
    if (mir_is_lane_value(printer->func, operand) && printer->unit->stage >= MIR_ASSIGNED) {
        if (operand->flags & MIR_IN_MEMORY)
            text_put(out, "#memory");
        else
            text_format(out, "#%u", operand->slot);
        text_put(out, operand->flags & MIR_LAST_USE ? "!" : "");
        if (operand->flags & MIR_ACCUMULATOR)
            text_format(out, " acc %u", mir_accumulator_of(operand));
    }
    if (is_typed) {
        text_put(out, ":");
        ir_put_word(out, MIR_TYPE_WORDS, operand->type);
    }
}

static void put_operands(struct printer *printer, const struct mir_operand *operands,
                         uint32_t count, bool is_typed)
{
    for (uint32_t i = 0; i < count; i++) {
        text_put(printer->out, i ? "," : "");
        put_operand(printer, &operands[i], is_typed);
    }
}

static void put_message(const struct printer *printer, const struct mir_message *message)
{
    const struct mir_message usual =
        mir_usual_message(message->message.access, message->message.space);

    put_word(printer, MIR_ACCESS_WORDS, message->message.access);
    put_word(printer, MIR_SPACE_WORDS, message->message.space);
    if (message->message.access == GEN_ATOMIC)
        put_word(printer, MIR_ATOMIC_WORDS, message->message.atomic);
    put_settings(printer, mir_message_settings, message, &usual, " ");
}

static void put_product(const struct printer *printer, struct gen_product product)
{
    put_word(printer, GEN_PRECISION_WORDS, product.a);
    put_word(printer, GEN_PRECISION_WORDS, product.b);
    text_format(printer->out, " rows=%u%s", product.rows, product.is_split ? " split=1" : "");
}

static void put_operation(const struct printer *printer, const struct mir_inst *inst)
{
    const struct mir_op_info *info = &mir_op_infos[inst->op];
    const uint32_t flags =
        inst->flags & ~(MIR_INVERTED | (inst->op == MIR_SEND ? MIR_EARLY_DEFS : 0U));

    if (inst->op != MIR_ALU)
        text_format(printer->out, " %s", info->name);
    if (info->properties & MIR_MACHINE)
        put_word(printer, mir_opcode_words, inst->opcode);
    if (inst->condition)
        put_word(printer, MIR_CONDITION_WORDS, inst->condition);
    if (inst->op == MIR_SEND)
        put_message(printer, &printer->unit->messages.items[inst->detail]);
    if (inst->op == MIR_DPAS)
        put_product(printer, mir_product(inst));
    if (*info->function_name && inst->function)
        text_format(printer->out, " %s=%u", info->function_name, inst->function);
    if (*info->detail_name && (inst->detail || inst->op == MIR_CALL))
        text_format(printer->out, " %s=%u", info->detail_name, inst->detail);
    for (uint32_t rest = flags; rest; rest &= rest - 1)
        put_word(printer, MIR_FLAG_WORDS, lowest_bit(rest));
    if (inst->line)
        text_format(printer->out, " line=%u", inst->line);
}

static void put_inst(struct printer *printer, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(printer->func, inst);
    const uint32_t plain_count = inst->operand_count - 2U * inst->test_count;
    const bool is_typed = mir_op_has(inst->op, MIR_TYPED);

    text_put(printer->out, "\n   ");
    put_operands(printer, operands, inst->def_count, is_typed);
    text_put(printer->out, inst->def_count ? " =" : "");
    put_operation(printer, inst);
    put_operands(printer, operands + inst->def_count, plain_count - inst->def_count, is_typed);
    for (uint32_t i = 0; i < inst->test_count; i++) {
        const char *first = inst->flags & MIR_INVERTED ? " unless" : " if";

        text_put(printer->out, i == 0 ? first : inst->tests[i].is_alternative ? " or" : " and");
        put_word(printer, mir_opcode_words, inst->tests[i].opcode);
        put_word(printer, MIR_CONDITION_WORDS, inst->tests[i].condition);
        put_operands(printer, &operands[plain_count + 2 * i], 2, true);
    }
}

static void put_places(struct printer *printer, const char *word, const struct mir_set *live,
                       const struct mir_places *listed)
{
    const struct mir_places *places =
        mir_all_places(&printer->func->arena->ctx->scratch, printer->func, live, listed);

    for (uint32_t i = 0; i < places->count; i++) {
        const struct mir_place place = places->items[i].place;

        text_format(printer->out, i ? ", " : "\n    %s ", word);
        put_value(printer, places->items[i].value);
        if (place.slot != MIR_NO_SLOT)
            text_format(printer->out, "#%u", place.slot);
        text_put(printer->out, place.in_memory ? "#memory" : "");
    }
}

static void put_block(struct printer *printer, ir_block_id id)
{
    const struct mir_block *block = &printer->func->blocks[id];

    text_format(printer->out, "\nb%u:", id);
    put_settings(printer, mir_block_settings, block, NULL, " ");
    text_put(printer->out,
             printer->func->shape->blocks[id].has_divergent_exit ? " divergent_exit" : "");
    if (printer->unit->stage >= MIR_ASSIGNED)
        put_places(printer, "in", block->live_in, block->entry);
    for (uint32_t i = 0; i < block->insts.count; i++) {
        if (i + 1 == block->insts.count && printer->unit->stage == MIR_ASSIGNED && block->exit)
            put_places(printer, "out", block->live_out, block->exit);
        put_inst(printer, mir_inst(printer->func, block->insts.items[i]));
    }
    for (uint32_t i = 0; i < block->succ_count; i++) {
        text_format(printer->out, "%sb%u", i ? ", " : " to ", block->succs[i]);
        if (block->targets[i] != block->succs[i])
            text_format(printer->out, ">b%u", block->targets[i]);
    }
}

/* A name is only a comment, and comes from the module. */
static void put_function(struct printer *printer, uint32_t index)
{
    const struct mir_func *func = printer->func = &printer->unit->funcs[index];
    const struct mir_func unassigned = {.keeps_lines = func->keeps_lines};

    printer->numbers =
        arena_array(&printer->out->arena->ctx->scratch, uint32_t, func->values.count);
    printer->number_count = 0;
    text_format(printer->out, "\nfunction %u", index);
    put_settings(printer, mir_func_settings,
                 printer->unit->stage >= MIR_ASSIGNED ? func : &unassigned, NULL, " ");
    text_put(printer->out, *func->name ? " { // " : " {");
    for (const char *at = func->name; *at; at++)
        text_append(printer->out, (unsigned char)*at < ' ' ? "?" : at, 1);
    for (ir_block_id id = 0; id < func->block_count; id++)
        put_block(printer, id);
    text_put(printer->out, "\n}");
}

void mir_print(struct text *out, const struct mir_unit *unit)
{
    struct printer printer = {.out = out, .unit = unit};

    text_put(out, "mir");
    put_word(&printer, MIR_STAGE_WORDS, unit->stage);
    put_settings(&printer, mir_unit_settings, unit, NULL, " ");
    for (uint32_t zone = 0; unit->stage >= MIR_ASSIGNED && zone < MIR_LANE_ZONES; zone++) {
        if (unit->layout.zones[zone].usable_count == 0)
            continue;
        text_put(out, "\nzone");
        put_word(&printer, MIR_ZONE_WORDS, zone);
        put_settings(&printer, mir_zone_settings, &unit->layout.zones[zone], NULL, " ");
    }
    for (uint32_t fixed = 0; fixed < unit->fixed_count; fixed++) {
        if (unit->inputs[fixed].size_bytes == 0)
            continue;
        text_put(out, "\ninput ");
        put_fixed(&printer, fixed);
        put_settings(&printer, mir_input_settings, &unit->inputs[fixed], NULL, " ");
    }
    for (uint32_t i = 0; i < unit->func_count; i++)
        put_function(&printer, i);
    text_put(out, "\n");
}
