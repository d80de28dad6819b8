/* Source positions, from OpLine, DebugLine and DebugScope, for messages and line tables. */
#include "frontend_spirv/debug/debug.h"

void spirv_forget_line(struct spirv_reader *reader)
{
    reader->builder.line = 0;
    reader->ctx->where.file = NULL;
    reader->ctx->where.line = 0;
}

const char *spirv_share_string(struct spirv_program *program, const char *text)
{
    void **kept = spirv_name_slot(&program->shared_strings, text);

    if (!*kept)
        *kept = arena_string(&program->ctx->module, text, strlen(text));
    return *kept;
}

static const char *file_name(struct spirv_reader *reader, uint32_t string_id)
{
    if (string_id != reader->file_id) {
        const char *name = spirv_string_of(reader->module, string_id);

        if (!name)
            return NULL;
        spirv_charge(reader->module, (uint32_t)(strlen(name) / SPIRV_TEXT_BYTES_PER_STEP));
        reader->file_id = string_id;
        reader->file_name = spirv_share_string(reader->module->program, name);
    }
    return reader->file_name;
}

static uint32_t add_line(const struct spirv_reader *reader, struct ir_source_line line)
{
    struct ir_module *module = reader->builder.module;

    line.depth = line.inlined_at ? module->lines.items[line.inlined_at].depth + 1 : 0;
    vector_push(&reader->ctx->module, &module->lines, line);
    return module->lines.count - 1;
}

static void enter_line(struct spirv_reader *reader, struct ir_source_line line)
{
    line.scope = reader->scope.entry;
    line.inlined_at = reader->scope.inlined_at;
    reader->builder.line = add_line(reader, line);
}

static void set_line(struct spirv_reader *reader, uint32_t file_id, uint32_t line, uint32_t column)
{
    struct context *ctx = reader->ctx;
    const char *file = file_name(reader, file_id);

    spirv_forget_line(reader);
    if (!file || line == 0)
        return;
    ctx->where.file = file;
    ctx->where.line = line;
    if (ctx->options.debug_lines)
        enter_line(reader, (struct ir_source_line){.file = file, .line = line, .column = column});
}

void spirv_read_line(struct spirv_reader *reader, struct spirv_inst inst)
{
    if (inst.opcode == SpvOpLine)
        set_line(reader, inst.words[1], inst.words[2], inst.words[3]);
    else
        spirv_forget_line(reader);
}

static void read_debug_line(struct spirv_reader *reader, struct debug_inst inst)
{
    enum { SOURCE, FIRST_LINE, LAST_LINE, FIRST_COLUMN };
    const uint32_t file_id = debug_file_id(inst, SOURCE);

    spirv_forget_line(reader);
    if (file_id != 0 && file_id < inst.module->id_bound)
        set_line(reader, file_id, debug_literal(inst, FIRST_LINE),
                 debug_literal(inst, FIRST_COLUMN));
}

/* One version has a column between the line and the scope. */
static uint32_t scope_operand(struct debug_inst site)
{
    return debug_constant(site.module, debug_word(site, 1)) ? 2 : 1;
}

/* A call names no file but through its scope. */
static const char *file_of_scope(struct debug_inst inst, uint32_t index)
{
    const struct debug_inst scope = debug_definition(inst.module, debug_word(inst, index));

    if (scope.op == DEBUG_OP(LexicalBlock) || scope.op == DEBUG_OP(LexicalBlockDiscriminator))
        return debug_file(scope, 0);
    return ir_entry(inst.module->program->ir->source, debug_entry(inst, index))->file;
}

/* Returns the line of the call that a DebugInlinedAt stands for, or 0. Of a chain that is too long,
 * or a cycle, the inner calls are kept. */
static uint32_t read_site(struct spirv_reader *reader, uint32_t id)
{
    const struct spirv_module *module = reader->module;
    uint32_t chain[IR_MAX_NESTING], length = 0, outer = 0;

    for (struct debug_inst site;
         length < IR_MAX_NESTING && (site = debug_definition(module, id)).op == DEBUG_OP(InlinedAt);
         id = debug_word(site, scope_operand(site) + 1)) {
        if ((outer = module->debug_ids[id].line) != 0)
            break;
        chain[length++] = id;
    }
    while (length > 0) {
        const struct debug_inst site = debug_definition(module, chain[--length]);
        const struct ir_source_line line = {.file = file_of_scope(site, scope_operand(site)),
                                            .line = debug_literal(site, 0),
                                            .scope = debug_entry(site, scope_operand(site)),
                                            .inlined_at = outer};

        if (outer == 0 || reader->builder.module->lines.items[outer].depth + 1 < IR_MAX_NESTING)
            outer = add_line(reader, line);
        module->debug_ids[chain[length]].line = outer;
    }
    return outer;
}

/* DebugNoScope is ignored, so what has no scope stays in the last one. */
static void read_scope(struct spirv_reader *reader, struct debug_inst inst)
{
    reader->scope.entry = debug_entry(inst, 0);
    reader->scope.inlined_at = read_site(reader, debug_word(inst, 1));
    if (reader->builder.line != 0)
        enter_line(reader, reader->builder.module->lines.items[reader->builder.line]);
}

void spirv_read_debug_info(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct debug_inst decoded = debug_decode(reader->module, inst);
    const bool has_source = reader->module->debug_ids != NULL;

    if (decoded.has_constants && decoded.op == DEBUG_OP(Line))
        read_debug_line(reader, decoded);
    else if (decoded.has_constants && decoded.op == DEBUG_OP(NoLine))
        spirv_forget_line(reader);
    else if (has_source && decoded.op == DEBUG_OP(Scope))
        read_scope(reader, decoded);
    else if (has_source && reader->ctx->options.debug_variables &&
             (decoded.op == DEBUG_OP(Declare) || decoded.op == DEBUG_OP(Value)))
        debug_read_location(reader, decoded);
}
