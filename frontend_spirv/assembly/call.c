/* OpAsmCallINTEL: binds the operands by their constraints, runs the text, and reads the outputs.
 *
 * As in IGC, a register operand is a variable with each component's lanes side by side, or with
 * "rw.u" just the components. An immediate is pasted into the text. In ESIMD code every operand is
 * just its components, and "r" pastes a region after its name. */
#include "frontend_spirv/assembly/assembly.h"
#include "frontend_spirv/esimd/esimd.h"
#include "frontend_spirv/matrix/blocks_2d.h"

enum { ASM_TEXT = 5, LEAST_LANES = 8 };
enum constraint { IN_LANES, UNIFORM, IMMEDIATE, NUMBER, TIED };

struct operand {
    enum constraint constraint;
    const struct spirv_type *type;
    struct visa_variable *variable; /* null for an immediate */
    uint64_t bits;
    bool has_region;
};

struct call {
    struct assembler assembler;
    struct spirv_inst inst;
    const struct spirv_type *result_type;
    VECTOR(struct operand) operands; /* the outputs first */
    uint32_t output_count;
    bool clobbers_memory;
};

static enum visa_type type_of(const struct call *call, const struct spirv_type *type)
{
    const struct spirv_type *scalar = type->kind == TYPE_VECTOR ? type->element : type;

    switch (scalar->kind) {
    case TYPE_BOOL: return VISA_BOOL;
    case TYPE_FLOAT: return scalar->bits == 16 ? VISA_HF : scalar->bits == 32 ? VISA_F : VISA_DF;
    case TYPE_POINTER: return ir_pointer_type(scalar->space) == IR_I64 ? VISA_UQ : VISA_UD;
    case TYPE_INT: return VISA_B + 2 * lowest_bit(ir_type_bytes(scalar->scalar));
    default:
        if (scalar->kind == TYPE_SMALL_FLOAT && scalar->bits >= 8)
            return scalar->bits == 8 ? VISA_B : VISA_BF;
        visa_refuse(&call->assembler.parser,
                    "operand %u is no number or pointer, nor a vector of those",
                    call->operands.count);
    }
}

static struct visa_elements component_of(const struct call *call, const struct operand *operand,
                                         uint32_t index)
{
    const struct assembler *assembler = &call->assembler;
    const uint32_t size = visa_type_bytes(operand->variable->type);

    return operand->constraint == UNIFORM
               ? visa_scalar(assembler, operand->variable, index * size, size)
               : visa_row(assembler, operand->variable, index * size * assembler->lanes, size);
}

static void name_operand(struct call *call, struct operand *operand, struct visa_variable variable)
{
    struct text name = text_new(&call->assembler.reader->ctx->scratch);

    text_format(&name, "$%u", call->operands.count);
    variable.name = (struct visa_word){name.bytes, name.length};
    operand->variable = visa_add_variable(&call->assembler, variable);
}

static void add_variable(struct call *call, struct operand *operand)
{
    const enum visa_type type = type_of(call, operand->type);
    const uint32_t lanes = operand->constraint == UNIFORM ? 1 : call->assembler.lanes;

    name_operand(
        call, operand,
        (struct visa_variable){.type = type,
                               .size_bytes = operand->type->count * lanes * visa_type_bytes(type)});
}

/* Not 0 only for a vector of ESIMD code that moves as its rows. */
static uint32_t count_rows(const struct call *call, const struct spirv_type *type)
{
    return call->assembler.reader->esimd ? esimd_passed_rows(call->assembler.lanes, type) : 0;
}

static struct visa_elements row_of(const struct call *call, const struct operand *operand,
                                   uint32_t index)
{
    const uint32_t lanes = call->assembler.lanes, size = visa_type_bytes(operand->variable->type);
    const struct visa_group group = {index * lanes,
                                     min_u32(lanes, operand->type->count - index * lanes), 0};

    return visa_array(&call->assembler, operand->variable, group, 0, size, size);
}

static void fill(struct call *call, const struct operand *operand, uint32_t id)
{
    struct spirv_reader *reader = call->assembler.reader;
    struct ir_builder *builder = call->assembler.builder;
    const uint32_t row_count = count_rows(call, operand->type);
    const ir_value *scalars =
        row_count ? esimd_pass(reader->esimd, id) : spirv_operand(reader, id).scalars;

    for (uint32_t i = 0; i < (row_count ? row_count : operand->type->count); i++) {
        const struct visa_elements elements =
            row_count ? row_of(call, operand, i) : component_of(call, operand, i);
        const ir_value bits =
            ir_type_is_float(operand->type->scalar)
                ? scalars[i]
                : ir_resize(builder, ir_integer_type(elements.size_bytes), scalars[i], false);

        visa_write(&call->assembler, &elements, bits, operand->constraint == UNIFORM && !row_count);
    }
}

static void add_output(struct call *call, struct operand *operand)
{
    const struct spirv_type *all = call->result_type;
    const uint32_t count = all->kind == TYPE_STRUCT ? all->count : all->kind != TYPE_VOID;

    if (call->output_count != call->operands.count || call->output_count == count ||
        operand->constraint > UNIFORM)
        visa_refuse(&call->assembler.parser, "the outputs do not match the result");
    operand->type = all->kind == TYPE_STRUCT ? all->members[call->output_count].type : all;
    add_variable(call, operand);
    call->output_count++;
}

static void add_input(struct call *call, struct operand *operand, uint32_t tied_to)
{
    struct spirv_reader *reader = call->assembler.reader;
    const struct visa_parser *parser = &call->assembler.parser;
    const uint32_t at = CALL_ARGUMENTS + call->operands.count - call->output_count;

    if (at >= call->inst.word_count)
        visa_refuse(parser, "there are more constraints than operands");
    const uint32_t id = call->inst.words[at];
    const struct spirv_value value = spirv_definition(reader, id)->value;

    operand->type = value.type;
    if (operand->constraint == IMMEDIATE || operand->constraint == NUMBER) {
        type_of(call, value.type);
        if (value.type->count != 1 || !ir_is_const(reader->func, *value.scalars))
            visa_refuse(parser, "operand %u is no constant", call->operands.count);
        operand->bits = ir_inst(reader->func, *value.scalars)->imm.bits;
    } else if (operand->constraint == TIED) {
        if (tied_to >= call->output_count ||
            !spirv_same_type(value.type, call->operands.items[tied_to].type))
            visa_refuse(parser, "operand %u is tied to no output of its type",
                        call->operands.count);
        const struct operand *output = &call->operands.items[tied_to];

        operand->has_region = output->has_region;
        name_operand(
            call, operand,
            (struct visa_variable){.type = output->variable->type, .parent = output->variable});
        fill(call, output, id);
    } else {
        add_variable(call, operand);
        fill(call, operand, id);
        if (value.type->kind == TYPE_POINTER &&
            (value.type->space == IR_SPACE_PRIVATE || value.type->space == IR_SPACE_GENERIC))
            operand->variable->pointer_id = id;
    }
}

static struct operand read_constraint(const struct call *call, struct visa_word word)
{
    static const struct operand of_esimd[] = {
        {UNIFORM, .has_region = true}, {UNIFORM, .has_region = true}, {.constraint = UNIFORM},
        {.constraint = UNIFORM},       {.constraint = IMMEDIATE},     {.constraint = NUMBER}};

    if (!call->assembler.reader->esimd)
        return (struct operand){.constraint = visa_find_word("rw rw.u i p", word)};
    /* IGC takes the first of LLVM's alternatives, so "rw" without a caret is "r". */
    word.length = min_u32(word.length, *word.start == '^' ? 3 : 1);
    const uint32_t index = visa_find_word("r a ^rw ^cr i n", word);

    return index == IR_NO_INDEX ? (struct operand){.constraint = index} : of_esimd[index];
}

static void add_constraint(struct call *call, struct visa_word word)
{
    if (visa_take_prefix(&word, "~")) {
        call->clobbers_memory |= visa_is(word, "{memory}");
        return;
    }
    const bool is_output = visa_take_prefix(&word, "=");

    visa_take_prefix(&word, "&");
    struct operand operand = read_constraint(call, word);
    struct visa_word rest = word;
    const uint32_t tied_to = visa_take_number(&rest);

    if (word.length > 0 && rest.length == 0)
        operand.constraint = TIED;
    if (operand.constraint > TIED)
        visa_refuse(&call->assembler.parser, "the constraint \"%.*s\" is not supported",
                    (int)word.length, word.start);
    if (is_output)
        add_output(call, &operand);
    else
        add_input(call, &operand, tied_to);
    vector_push(&call->assembler.reader->ctx->scratch, &call->operands, operand);
}

static void bind_operands(struct call *call, const char *constraints)
{
    const struct spirv_type *result = call->result_type;

    while (*constraints) {
        const size_t length = strcspn(constraints, ",");

        add_constraint(call, (struct visa_word){constraints, (uint32_t)length});
        constraints += length + (constraints[length] == ',');
    }
    if (call->output_count !=
            (result->kind == TYPE_STRUCT ? result->count : result->kind != TYPE_VOID) ||
        CALL_ARGUMENTS + call->operands.count - call->output_count != call->inst.word_count)
        visa_refuse(&call->assembler.parser, "there are more operands than constraints");
}

static void paste(const struct call *call, struct text *out, const struct operand *operand)
{
    const enum visa_type type = type_of(call, operand->type);
    const char *name = VISA_TYPE_WORDS;

    if (operand->constraint == NUMBER) {
        text_format(out, "%lld", (long long)sign_extend(operand->bits, 8 * visa_type_bytes(type)));
        return;
    }
    for (uint32_t i = 0; i < type; i++)
        name += strcspn(name, " ") + 1;
    text_format(out, "%#llx:%.*s", (unsigned long long)operand->bits, (int)strcspn(name, " "),
                name);
}

/* Pastes in the immediates. Nothing outside the text sees its names, so they need no unique part.
 */
static const char *expand(const struct call *call, const char *text)
{
    struct text out = text_new(&call->assembler.reader->ctx->scratch);
    struct visa_word rest = {text, (uint32_t)strlen(text)};

    while (rest.length > 0) {
        const char *start = rest.start;
        const uint32_t plain = (uint32_t)strcspn(start, "$");

        rest = (struct visa_word){start + plain, rest.length - plain};
        text_append(&out, start, plain);
        if (visa_take_prefix(&rest, "${:uid}") || !visa_take_prefix(&rest, "$"))
            continue;
        const uint32_t index = visa_take_number(&rest);
        const struct operand *operand =
            rest.start > start + plain + 1 && index < call->operands.count
                ? &call->operands.items[index]
                : NULL;

        if (operand && !operand->variable)
            paste(call, &out, operand);
        else
            text_append(&out, start + plain, (size_t)(rest.start - start) - plain);
        if (operand && operand->has_region)
            text_put(&out, index < call->output_count ? "(0,0)<1>"
                           : operand->type->count > 1 ? "(0,0)<1;1,0>"
                                                      : "(0,0)<0;1,0>");
    }
    return text_string(&out);
}

/* Such a thread has all 32 channels on, however many lanes it runs with. */
static void adapt_to_esimd(struct assembler *assembler)
{
    if (assembler->statement.kind == VISA_PIN)
        visa_refuse(&assembler->parser, "pinned registers are not supported in ESIMD code");
    assembler->statement.no_mask = true;
}

/* Returns whether any instruction has channels, and so depends on the sub-group's size. */
static bool run_statements(struct assembler *assembler)
{
    bool has_channels = false;

    do {
        visa_parse(&assembler->parser, &assembler->statement);
        if (assembler->reader->esimd)
            adapt_to_esimd(assembler);
        switch (assembler->statement.kind) {
        case VISA_OPEN: assembler->depth++; break;
        case VISA_CLOSE: visa_close_scope(assembler); break;
        case VISA_DECLARATION: visa_declare(assembler); break;
        case VISA_PIN: visa_pin(assembler); break;
        case VISA_INSTRUCTION: visa_run_instruction(assembler); break;
        case VISA_END: break;
        }
        has_channels |= assembler->statement.channel_count != 0;
    } while (assembler->statement.kind != VISA_END);
    if (assembler->depth > 0)
        visa_refuse(&assembler->parser, "a scope is still open at the end");
    visa_finish_pins(assembler);
    return has_channels;
}

static ir_value read_output(struct call *call, struct visa_elements elements, enum ir_type type)
{
    struct ir_builder *builder = call->assembler.builder;
    const ir_value bits = visa_read(&call->assembler, &elements);

    return type == IR_BOOL          ? ir_binary_const(builder, IR_NE, bits, 0)
           : ir_type_is_float(type) ? ir_convert(builder, IR_BITCAST, type, bits)
                                    : ir_resize(builder, type, bits, false);
}

static void read_outputs(struct call *call)
{
    struct spirv_reader *reader = call->assembler.reader;
    const struct operand *output = call->operands.items;
    const uint32_t row_count = count_rows(call, call->result_type);
    ir_value *results = spirv_result(reader, call->result_type);

    if (row_count) {
        for (uint32_t i = 0; i < row_count; i++)
            results[i] = read_output(call, row_of(call, output, i), output->type->scalar);
        esimd_receive(reader->esimd, call->result_type, results);
        return;
    }
    for (; output < call->operands.items + call->output_count; output++) {
        for (uint32_t i = 0; i < output->type->count; i++)
            *results++ = read_output(call, component_of(call, output, i), output->type->scalar);
    }
}

static struct spirv_inst callee_of(const struct spirv_module *module, struct spirv_inst call)
{
    const struct spirv_id *callee = spirv_id(module, spirv_word(module, call, CALLEE));

    if (callee->kind != ID_OTHER || spirv_inst_at(module, callee->index).opcode != SpvOpAsmINTEL)
        spirv_invalid(module, "the callee is no OpAsmINTEL");
    return spirv_inst_at(module, callee->index);
}

const char *visa_text(const struct spirv_module *module, struct spirv_inst call)
{
    uint32_t at = ASM_TEXT;

    return spirv_string(module, callee_of(module, call), &at);
}

void spirv_read_assembly(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_module *module = reader->module;
    const struct spirv_inst callee = callee_of(module, inst);
    const uint32_t esimd_lanes = reader->environment.esimd_lanes;
    /* The lanes of ESIMD code read each other's stores. */
    struct call call = {.inst = inst,
                        .result_type = spirv_result_type(reader, inst),
                        .clobbers_memory = esimd_lanes != 0};
    struct assembler *assembler = &call.assembler;
    uint32_t at = ASM_TEXT;
    const char *text = spirv_string(module, callee, &at);
    const char *constraints = spirv_string(module, callee, &at);

    spirv_charge(module, at);
    *assembler = (struct assembler){.reader = reader,
                                    .builder = &reader->builder,
                                    .parser = {module, text, text + strspn(text, "{ \t\r\n")},
                                    .lanes = esimd_lanes ? esimd_lanes : spirv_matrix_lanes(reader),
                                    .grf_bytes = module->program->device.grf_bytes};
    if (!is_power_of_two(assembler->lanes) || assembler->lanes < LEAST_LANES ||
        assembler->lanes > IR_MAX_SIMD_WIDTH)
        visa_refuse(&assembler->parser, "the sub-group size is %u", assembler->lanes);
    bind_operands(&call, constraints);
    assembler->parser.at = expand(&call, text);
    assembler->has_effects = call.output_count > 0;
    if (call.clobbers_memory)
        visa_keep_order(&reader->builder);
    if (run_statements(assembler))
        ir_emit(&reader->builder,
                (struct ir_inst){.op = IR_NEED_WIDTH, .imm.bits = assembler->lanes});
    if (call.clobbers_memory)
        visa_keep_order(&reader->builder);
    if (call.result_type->kind != TYPE_VOID)
        read_outputs(&call);
}
