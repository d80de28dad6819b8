/* Parses MIR, and derives what its text leaves out. */
#include "ir/machine/live_sets.h"
#include "ir/machine/spelling.h"
#include "ir/machine/text.h"
#include "ir/text/parser.h"
#include "target/target.h"

enum { MOST_ARGUMENTS = 1 << 17, MOST_OFFSET_BYTES = 1 << 14 };

struct reader {
    struct parser parser;
    struct arena *arena;
    struct mir_unit *unit;
    VECTOR(struct mir_func) funcs;
    VECTOR(struct mir_input) inputs;

    struct mir_func *func;
    name_table values;
    VECTOR(struct mir_block) blocks;
    VECTOR(bool) divergent_exits;        /* per block */
    VECTOR(struct mir_operand) operands; /* of the instruction in hand */
};

static void skip_line_ends(struct parser *parser)
{
    while (parser_accept(parser, ";"))
        continue;
}

static void parse_settings(struct parser *parser, const struct mir_setting *settings, void *object)
{
    for (const struct mir_setting *setting = settings; *setting->name;) {
        if (!parser_is_at(parser, setting->name)) {
            setting++;
            continue;
        }
        mir_put_setting(object, setting,
                        setting->most == 1
                            ? parser_accept(parser, setting->name)
                            : parser_setting(parser, setting->name, 0, setting->most));
        setting = settings;
    }
}

/* Whether the token is the prefix and then a digit. */
static bool is_at_numbered(const struct parser *parser, const char *prefix)
{
    const size_t length = strlen(prefix);

    return parser->token.length > length && memcmp(parser->token.text, prefix, length) == 0 &&
           parser_digit(parser->token.text[length]) < 10;
}

static void skip_characters(struct parser *parser, size_t count)
{
    parser->token.text += count;
    parser->token.length -= count;
}

static uint32_t parse_numbered(struct parser *parser, const char *prefix, uint32_t most)
{
    if (!is_at_numbered(parser, prefix))
        parser_fail(parser, prefix);
    skip_characters(parser, strlen(prefix));
    return (uint32_t)parser_number(parser, most);
}

/* Returns IR_NO_INDEX if no value's name comes next. */
static uint32_t zone_at(const struct parser *parser)
{
    for (uint32_t zone = 0; zone < MIR_ZONES; zone++) {
        if (is_at_numbered(parser, (const char[]){MIR_ZONE_LETTERS[zone], '\0'}))
            return zone;
    }
    return IR_NO_INDEX;
}

static mir_value parse_value(struct reader *reader)
{
    struct parser *parser = &reader->parser;
    const uint32_t zone = zone_at(parser);

    if (zone == IR_NO_INDEX)
        parser_fail(parser, "an operand");
    const struct token token = parser_take(parser);
    const struct name *known = parser_find(&reader->values, token);
    struct mir_value_info info =
        known ? reader->func->values.items[known->index] : mir_usual_value(zone);

    if (parser_accept(parser, "(")) {
        parse_settings(parser, mir_value_settings, &info);
        parser_expect(parser, ")");
    }
    if (known) {
        reader->func->values.items[known->index] = info;
        return known->index;
    }
    const mir_value value = mir_add_value(reader->func, info.class);

    reader->func->values.items[value].home = info.home;
    parser_add_name(parser, &reader->values, (struct name){.token = token, .index = value});
    return value;
}

/* Returns IR_NO_INDEX if none comes next. */
static uint32_t accept_fixed(struct reader *reader)
{
    struct parser *parser = &reader->parser;
    const uint32_t fixed =
        is_at_numbered(parser, "argument")
            ? MIR_FIXED_ARGUMENT + parse_numbered(parser, "argument", MOST_ARGUMENTS)
            : parser_accept_word(parser, MIR_FIXED_WORDS);

    while (fixed != IR_NO_INDEX && reader->inputs.count <= fixed)
        vector_push(reader->arena, &reader->inputs, (struct mir_input){0});
    return fixed;
}

static struct mir_place parse_place(struct parser *parser)
{
    struct mir_place place = {.slot = MIR_NO_SLOT};

    while (parser_accept(parser, "#")) {
        if (parser_accept(parser, "memory"))
            place.in_memory = true;
        else
            place.slot = (uint16_t)parser_number(parser, MIR_MAX_SLOTS - 1);
    }
    return place;
}

static void parse_source(struct reader *reader, struct mir_operand *operand)
{
    struct parser *parser = &reader->parser;

    if (is_at_numbered(parser, "")) {
        operand->kind = MIR_IMMEDIATE;
        operand->value = (uint32_t)parser_number(parser, UINT32_MAX);
    } else if (parser_accept(parser, "width")) {
        parser_expect(parser, "*");
        operand->kind = MIR_TIMES_WIDTH;
        operand->value = (uint32_t)parser_number(parser, UINT32_MAX);
    } else if ((operand->value = accept_fixed(reader)) != IR_NO_INDEX) {
        operand->kind = MIR_FIXED;
    } else {
        operand->kind = MIR_VALUE;
        operand->value = parse_value(reader);
    }
}

static void parse_assignment(struct reader *reader, struct mir_operand *operand)
{
    struct parser *parser = &reader->parser;

    if (mir_is_lane_value(reader->func, operand) && reader->unit->stage >= MIR_ASSIGNED) {
        const struct mir_place place = parse_place(parser);

        if (place.in_memory == (place.slot != MIR_NO_SLOT))
            parser_fail(parser, "a slot, or memory, before this");
        operand->slot = place.slot;
        operand->flags |=
            (place.in_memory ? MIR_IN_MEMORY : 0) | (parser_accept(parser, "!") ? MIR_LAST_USE : 0);
        if (parser_accept(parser, "acc"))
            mir_set_accumulator(operand, (uint32_t)parser_number(parser, MAX_ACCUMULATORS - 1));
    } else if (operand->kind == MIR_VALUE &&
               mir_zone_of(reader->func, operand->value) == MIR_ZONE_SPILLED) {
        operand->flags |= MIR_IN_MEMORY;
    }
}

static struct mir_operand parse_operand(struct reader *reader)
{
    struct parser *parser = &reader->parser;
    struct mir_operand operand = {.type = GEN_UD};

    if (parser_is_at_sigil(parser, '-')) {
        operand.modifiers = GEN_NEGATE;
        skip_characters(parser, 1);
    }
    operand.modifiers |= parser_accept(parser, "abs") ? GEN_ABSOLUTE : 0;
    if (parser_accept(parser, "undef"))
        return (struct mir_operand){.kind = MIR_UNDEFINED};
    parse_source(reader, &operand);
    if (parser_accept(parser, "[")) {
        operand.part = (uint8_t)parser_number(parser, MIR_MAX_RUN - 1);
        parser_expect(parser, "]");
    }
    if (parser_accept(parser, "+"))
        operand.offset_bytes = (uint32_t)parser_number(
            parser, operand.kind == MIR_TIMES_WIDTH ? UINT32_MAX : MOST_OFFSET_BYTES);
    if (parser_accept(parser, "<")) {
        operand.flags = parser_expect_word(parser, "1 2") ? MIR_PACKED | MIR_PAIRED : MIR_PACKED;
        parser_expect(parser, ">");
    }
    if (parser_accept(parser, "lane"))
        operand.one_lane = (uint8_t)(1 + parser_number(parser, IR_MAX_SIMD_WIDTH - 1));
    parse_assignment(reader, &operand);
    if (parser_accept(parser, ":"))
        operand.type = (uint8_t)parser_expect_word(parser, MIR_TYPE_WORDS);
    return operand;
}

/* Returns how many. */
static uint32_t parse_operands(struct reader *reader)
{
    const uint32_t first = reader->operands.count;

    do {
        const struct mir_operand operand = parse_operand(reader);

        vector_push(reader->arena, &reader->operands, operand);
    } while (parser_accept(&reader->parser, ","));
    return reader->operands.count - first;
}

static uint32_t parse_message(struct reader *reader)
{
    struct parser *parser = &reader->parser;
    const enum gen_access access = parser_expect_word(parser, MIR_ACCESS_WORDS);
    struct mir_message message =
        mir_usual_message(access, parser_expect_word(parser, MIR_SPACE_WORDS));

    if (access == GEN_ATOMIC)
        message.message.atomic = parser_expect_word(parser, MIR_ATOMIC_WORDS);
    parse_settings(parser, mir_message_settings, &message);
    vector_push(reader->arena, &reader->unit->messages, message);
    return reader->unit->messages.count - 1;
}

static enum mir_op parse_op(struct parser *parser)
{
    for (uint32_t op = 0; op < MIR_OP_COUNT; op++) {
        if (parser_accept(parser, mir_op_infos[op].name))
            return op;
    }
    return MIR_ALU;
}

static struct gen_product parse_product(struct parser *parser)
{
    struct gen_product product = {.a = (uint8_t)parser_expect_word(parser, GEN_PRECISION_WORDS)};

    product.b = (uint8_t)parser_expect_word(parser, GEN_PRECISION_WORDS);
    product.rows = (uint8_t)parser_setting(parser, "rows", GEN_MOST_ROWS, GEN_MOST_ROWS);
    product.is_split = (uint8_t)parser_setting(parser, "split", 0, 1);
    return product;
}

static void parse_operation(struct reader *reader, struct mir_inst *inst)
{
    struct parser *parser = &reader->parser;

    inst->op = (uint8_t)parse_op(parser);
    const struct mir_op_info *info = &mir_op_infos[inst->op];

    if (info->properties & MIR_MACHINE) {
        inst->opcode = (uint8_t)parser_expect_word(parser, mir_opcode_words);
        const uint32_t condition = parser_accept_word(parser, MIR_CONDITION_WORDS);

        inst->condition = condition == IR_NO_INDEX ? 0 : (uint8_t)condition;
    }
    if (inst->op == MIR_SEND)
        inst->detail = parse_message(reader);
    if (inst->op == MIR_DPAS)
        mir_set_product(inst, parse_product(parser));
    if (*info->function_name)
        inst->function = (uint8_t)parser_setting(parser, info->function_name, 0, UINT8_MAX);
    if (*info->detail_name)
        inst->detail = parser_setting(parser, info->detail_name, 0, UINT32_MAX);
    inst->flags = (uint16_t)((parser_flags(parser, MIR_FLAG_WORDS) & ~(uint32_t)MIR_INVERTED) |
                             (inst->op == MIR_SEND ? MIR_EARLY_DEFS : 0));
    inst->line = parser_setting(parser, "line", 0, UINT32_MAX);
}

static void parse_tests(struct reader *reader, struct mir_inst *inst)
{
    struct parser *parser = &reader->parser;
    uint32_t word = parser_accept_word(parser, "if unless");

    inst->flags |= word == 1 ? MIR_INVERTED : 0;
    for (; word != IR_NO_INDEX; word = parser_accept_word(parser, "and or")) {
        if (inst->test_count == MIR_MAX_TESTS)
            parser_fail(parser, "no more tests");
        struct mir_test *test = &inst->tests[inst->test_count];

        test->is_alternative = inst->test_count++ > 0 && word == 1;
        test->opcode = (uint8_t)parser_expect_word(parser, mir_opcode_words);
        test->condition = (uint8_t)parser_expect_word(parser, MIR_CONDITION_WORDS);
        if (parse_operands(reader) != 2)
            parser_fail(parser, "two operands before this");
    }
}

static void parse_successors(struct parser *parser, struct mir_block *block)
{
    block->succ_count = 0;
    do {
        const ir_block_id succ = parse_numbered(parser, "b", UINT32_MAX);

        block->succs[block->succ_count] = succ;
        block->targets[block->succ_count++] =
            parser_accept(parser, ">") ? parse_numbered(parser, "b", UINT32_MAX) : succ;
    } while (block->succ_count < COUNT_OF(block->succs) && parser_accept(parser, ","));
}

static void parse_inst(struct reader *reader, struct mir_block *block)
{
    struct parser *parser = &reader->parser;
    struct mir_inst inst = {0};

    reader->operands.count = 0;
    if (zone_at(parser) != IR_NO_INDEX || parser_is_at(parser, "undef")) {
        if (parse_operands(reader) > MIR_MAX_RUN)
            parser_fail(parser, "fewer definitions");
        inst.def_count = (uint8_t)reader->operands.count;
        parser_expect(parser, "=");
    }
    parse_operation(reader, &inst);
    if (ir_find_word("if unless to ; }", parser->token.text, parser->token.length) == IR_NO_INDEX &&
        !parser_is_at(parser, ";"))
        parse_operands(reader);
    parse_tests(reader, &inst);
    if (parser_accept(parser, "to"))
        parse_successors(parser, block);
    const mir_inst_id id =
        mir_add_inst(reader->func, inst, reader->operands.items, reader->operands.count);

    vector_push(reader->arena, &block->insts, id);
    block->phi_count += inst.op == MIR_PHI;
    reader->func->rematerialises |= (inst.flags & MIR_REMATERIALISABLE) != 0;
}

/* The text lists every live value, so the blocks need no sets. */
static const struct mir_places *parse_places(struct reader *reader, const struct mir_places *old)
{
    VECTOR(struct mir_placement) list = {0};

    if (reader->unit->stage < MIR_ASSIGNED || old->count > 0)
        parser_fail(&reader->parser, "an instruction: places come once, and after assignment");
    do {
        const mir_value value = parse_value(reader);
        const struct mir_placement placement = {value, parse_place(&reader->parser)};

        vector_push(reader->arena, &list, placement);
    } while (parser_accept(&reader->parser, ","));
    struct mir_places *places = mir_new_places(reader->arena, list.count);

    memcpy(places->items, list.items, list.count * sizeof *list.items);
    places->count = list.count;
    return places;
}

static void parse_block(struct reader *reader)
{
    struct parser *parser = &reader->parser;
    const struct mir_places *none = mir_new_places(reader->arena, 0);
    struct mir_block block = {.entry = none, .exit = none};

    if (parse_numbered(parser, "b", UINT32_MAX) != reader->blocks.count)
        parser_fail(parser, "blocks numbered in order from b0, before this");
    parser_expect(parser, ":");
    parse_settings(parser, mir_block_settings, &block);
    const bool has_divergent_exit = parser_accept(parser, "divergent_exit");

    for (skip_line_ends(parser); !is_at_numbered(parser, "b") && !parser_is_at(parser, "}");
         skip_line_ends(parser)) {
        if (parser_accept(parser, "in"))
            block.entry = parse_places(reader, block.entry);
        else if (parser_accept(parser, "out"))
            block.exit = parse_places(reader, block.exit);
        else
            parse_inst(reader, &block);
    }
    vector_push(reader->arena, &reader->blocks, block);
    vector_push(reader->arena, &reader->divergent_exits, has_divergent_exit);
}

static void require(const struct reader *reader, const char *fault)
{
    if (fault)
        fail(reader->parser.ctx, FAILURE_INVALID, "%s", fault);
}

static bool have_same_values(const struct mir_places *a, const struct mir_places *b)
{
    for (uint32_t i = 0; i < min_u32(a->count, b->count); i++) {
        if (a->items[i].value != b->items[i].value)
            return false;
    }
    return a->count == b->count;
}

static void link_blocks(struct reader *reader)
{
    struct mir_func *func = reader->func;

    for (ir_block_id id = 0; id < func->block_count; id++) {
        for (uint32_t i = 0; i < func->blocks[id].succ_count; i++) {
            if (max_u32(func->blocks[id].succs[i], func->blocks[id].targets[i]) >=
                func->block_count)
                parser_fail(&reader->parser, "every block that a branch names, before this");
            vector_push(reader->arena, &func->blocks[func->blocks[id].succs[i]].preds, id);
        }
    }
    require(reader, mir_verify_edges(reader->parser.ctx, func));
    struct ir_shape *shape = ir_find_shape(reader->arena, mir_graph_of(reader->arena, func));

    func->shape = shape;
    for (ir_block_id id = 0; id < func->block_count; id++) {
        struct mir_block *block = &func->blocks[id];
        const struct mir_block *succ = &func->blocks[block->succs[0]];

        shape->blocks[id].has_divergent_exit = reader->divergent_exits.items[id];
        if (reader->unit->stage != MIR_ASSIGNED || block->succ_count != 1 ||
            succ->preds.count < 2) {
            block->exit = NULL;
            continue;
        }
        if (!have_same_values(block->exit, succ->entry))
            parser_fail(&reader->parser,
                        "each 'out' to list the values of the next 'in', before this");
    }
}

static void find_definitions(struct reader *reader)
{
    struct mir_func *func = reader->func;

    func->definitions = arena_array(reader->arena, mir_inst_id, func->values.count);
    for (mir_inst_id id = func->insts.count; id-- > 0;) {
        const struct mir_inst *inst = mir_inst(func, id);

        for (uint32_t k = 0; inst->op != MIR_MOVE && k < inst->def_count; k++) {
            if (mir_operands(func, inst)[k].kind == MIR_VALUE)
                func->definitions[mir_operands(func, inst)[k].value] = id;
        }
        func->keeps_runs |= mir_keeps_runs(inst);
        func->has_matrices |= inst->op == MIR_DPAS;
        func->has_regions |= inst->op == MIR_REGION || inst->op == MIR_PERMUTE;
        func->has_broadcasts |= inst->op == MIR_SHUFFLE;
        if (inst->op == MIR_CALL && inst->detail != MIR_INDIRECT)
            vector_push(reader->arena, &func->callees, inst->detail);
    }
}

static void parse_function(struct reader *reader)
{
    struct parser *parser = &reader->parser;

    if (parser_number(parser, UINT32_MAX) != reader->funcs.count)
        parser_fail(parser, "functions numbered in order from 0, before this");
    vector_push(reader->arena, &reader->funcs,
                (struct mir_func){.name = "", .arena = reader->arena});
    struct mir_func *func = reader->func = &vector_last(&reader->funcs);

    reader->values = (name_table){0};
    reader->divergent_exits.count = 0;
    memset(&reader->blocks, 0, sizeof reader->blocks);
    mir_add_value(func, (struct mir_class){0});
    parse_settings(parser, mir_func_settings, func);
    parser_expect(parser, "{");
    skip_line_ends(parser);
    do
        parse_block(reader);
    while (!parser_accept(parser, "}"));
    func->blocks = reader->blocks.items;
    func->block_count = reader->blocks.count;
    link_blocks(reader);
    find_definitions(reader);
}

static void parse_definition(struct reader *reader)
{
    struct parser *parser = &reader->parser;
    const uint32_t kind = parser_expect_word(parser, "function zone input");

    if (kind == 0) {
        parse_function(reader);
    } else if (kind == 1) {
        struct mir_zone_layout *zone =
            &reader->unit->layout.zones[parser_expect_word(parser, MIR_ZONE_WORDS)];

        parse_settings(parser, mir_zone_settings, zone);
    } else {
        const uint32_t fixed = accept_fixed(reader);

        if (fixed == IR_NO_INDEX)
            parser_fail(parser, "r0, a local id or an argument");
        parse_settings(parser, mir_input_settings, &reader->inputs.items[fixed]);
    }
}

bool mir_is_text(struct context *ctx, const char *text, size_t length)
{
    struct parser parser = parser_start(ctx, text, length);

    skip_line_ends(&parser);
    return parser_is_at(&parser, "mir");
}

struct mir_unit *mir_parse(struct context *ctx, const char *text, size_t length)
{
    struct mir_unit *unit = arena_new(&ctx->module, struct mir_unit);
    struct reader reader = {
        .parser = parser_start(ctx, text, length), .arena = &ctx->module, .unit = unit};
    struct parser *parser = &reader.parser;

    skip_line_ends(parser);
    parser_expect(parser, "mir");
    unit->stage = parser_expect_word(parser, MIR_STAGE_WORDS);
    parse_settings(parser, mir_unit_settings, unit);
    unit->layout.bank_lanes = target_bank_lanes(ctx->target->family, unit->layout.width);
    for (skip_line_ends(parser); parser->token.length > 0; skip_line_ends(parser))
        parse_definition(&reader);
    unit->funcs = reader.funcs.items;
    unit->func_count = reader.funcs.count;
    unit->inputs = reader.inputs.items;
    unit->fixed_count = reader.inputs.count;
    require(&reader, mir_verify(ctx, unit));
    return unit;
}
