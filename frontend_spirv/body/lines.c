/* Source positions, from OpLine and from DebugLine, for messages and line tables. */
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "frontend_spirv/body/function.h"

void spirv_forget_line(struct spirv_reader *reader)
{
    reader->builder.line = 0;
    reader->ctx->where.file = NULL;
    reader->ctx->where.line = 0;
}

static const char *file_name(struct spirv_reader *reader, uint32_t string_id)
{
    if (string_id != reader->file_id) {
        const char *name = spirv_string_of(reader->module, string_id);

        if (!name)
            return NULL;
        spirv_charge(reader->module, (uint32_t)(strlen(name) / SPIRV_TEXT_BYTES_PER_STEP));
        void **kept = spirv_name_slot(&reader->module->program->file_names, name);

        if (!*kept)
            *kept = arena_string(&reader->ctx->module, name, strlen(name));
        reader->file_id = string_id;
        reader->file_name = *kept;
    }
    return reader->file_name;
}

static void set_line(struct spirv_reader *reader, uint32_t file_id, uint32_t line, uint32_t column)
{
    struct context *ctx = reader->ctx;
    struct ir_module *module = reader->builder.module;
    const char *file = file_name(reader, file_id);

    spirv_forget_line(reader);
    if (!file || line == 0)
        return;
    ctx->where.file = file;
    ctx->where.line = line;
    if (ctx->options.debug_lines) {
        reader->builder.line = module->lines.count;
        vector_push(&ctx->module, &module->lines, (struct ir_source_line){file, line, column});
    }
}

void spirv_read_line(struct spirv_reader *reader, struct spirv_inst inst)
{
    if (inst.opcode == SpvOpLine)
        set_line(reader, inst.words[1], inst.words[2], inst.words[3]);
    else
        spirv_forget_line(reader);
}

/* Debug information changes no result, so what is malformed in it counts as unknown. */
static uint32_t number_of(const struct spirv_module *module, uint32_t id)
{
    if (id >= module->id_bound || module->ids[id].kind != ID_CONSTANT)
        return 0;
    const struct spirv_constant *constant = &module->constants.items[module->ids[id].index];

    return constant->kind == CONSTANT_SCALAR ? (uint32_t)constant->bits : 0;
}

static void read_debug_line(struct spirv_reader *reader, struct spirv_inst inst)
{
    enum { SOURCE = EXTENDED_0, FIRST_LINE, LAST_LINE, FIRST_COLUMN };
    const struct spirv_module *module = reader->module;

    spirv_forget_line(reader);
    if (inst.word_count <= FIRST_COLUMN ||
        spirv_id(module, inst.words[SOURCE])->kind != ID_DEBUG_INFO)
        return;
    const struct spirv_inst source = spirv_inst_at(module, module->ids[inst.words[SOURCE]].index);

    if (source.word_count > EXTENDED_0)
        set_line(reader, source.words[EXTENDED_0], number_of(module, inst.words[FIRST_LINE]),
                 number_of(module, inst.words[FIRST_COLUMN]));
}

void spirv_read_debug_info(struct spirv_reader *reader, struct spirv_inst inst)
{
    if (reader->module->ids[inst.words[EXTENDED_SET]].index != SET_SHADER_DEBUG)
        return;
    if (inst.words[EXTENDED_NUMBER] == NonSemanticShaderDebugInfo100DebugLine)
        read_debug_line(reader, inst);
    else if (inst.words[EXTENDED_NUMBER] == NonSemanticShaderDebugInfo100DebugNoLine)
        spirv_forget_line(reader);
}
