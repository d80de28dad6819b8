/* One sweep over a module that checks each instruction's length and notes where things are.
 * Function bodies are stepped over. */
#include "frontend_spirv/module/module.h"

struct indexer {
    struct spirv_module *module;
    index_vector postponed; /* instructions about symbols, which are declared further on */
    bool has_memory_model;
};

const char *spirv_string(const struct spirv_module *module, struct spirv_inst inst, uint32_t *index)
{
    const char *text = (const char *)(inst.words + min_u32(*index, inst.word_count));
    const char *end =
        memchr(text, 0, (size_t)((const char *)(inst.words + inst.word_count) - text));

    if (!end)
        spirv_invalid(module, "a string is missing or has no end");
    *index += (uint32_t)((size_t)(end - text) / sizeof *inst.words) + 1;
    return text;
}

static const char *string_at(const struct spirv_module *module, struct spirv_inst inst,
                             uint32_t index)
{
    return spirv_string(module, inst, &index);
}

const char *spirv_string_of(const struct spirv_module *module, uint32_t id)
{
    const struct spirv_id *record = spirv_id(module, id);

    if (record->kind != ID_STRING)
        return NULL;
    return string_at(module, spirv_inst_at(module, record->index), 2);
}

const char *spirv_debug_name(const struct spirv_module *module, uint32_t id)
{
    const struct spirv_id *record = spirv_id(module, id);
    const uint32_t offset =
        record->decorations & (DECORATED_SPEC_ID | DECORATED_MAX_ERROR) ? 0 : record->name;

    return offset ? string_at(module, spirv_inst_at(module, offset), 2) : NULL;
}

struct spirv_symbol *spirv_function_symbol(const struct spirv_module *module, uint32_t id)
{
    const struct spirv_id *record = spirv_id(module, id);

    if (record->kind != ID_SYMBOL || !module->symbols.items[record->index].is_function)
        spirv_invalid(module, "%%%u is not a function", id);
    return &module->symbols.items[record->index];
}

struct spirv_inst spirv_checked_inst(const struct spirv_module *module, uint32_t offset)
{
    const struct spirv_inst inst = spirv_visit(module, offset);

    if (inst.word_count == 0)
        spirv_invalid(module, "the instruction's word count is 0");
    if (inst.word_count > module->word_count - offset)
        spirv_invalid(module, "the module is truncated within this instruction");
    return inst;
}

static struct spirv_symbol *add_symbol(struct spirv_module *module, struct spirv_inst inst,
                                       uint32_t offset)
{
    const struct spirv_symbol symbol = {
        .module = module, .id = spirv_word(module, inst, 2), .offset = offset};

    spirv_define(module, symbol.id, ID_SYMBOL, module->symbols.count);
    vector_push(module->arena, &module->symbols, symbol);
    return &vector_last(&module->symbols);
}

static void note_pointer_from_integer(struct spirv_module *module, struct spirv_inst inst)
{
    if (inst.word_count <= RESULT_TYPE || inst.words[RESULT_TYPE] >= module->id_bound)
        return; /* an error only if it is read */
    module->ids[inst.words[RESULT_TYPE]].decorations |= DECORATED_FROM_INTEGER;
    module->has_pointers_from_integers = true;
}

/* Backwards, so that a vector comes before its component. */
static void find_wide_spaces(struct spirv_module *module)
{
    for (uint32_t i = module->declarations.count; i-- > 0;) {
        const struct spirv_inst inst = spirv_visit(module, module->declarations.items[i]);

        if (inst.opcode == SpvOpTypeVector || inst.opcode == SpvOpTypeVectorIdEXT)
            spirv_id(module, spirv_word(module, inst, 2))->decorations |=
                spirv_id(module, spirv_word(module, inst, 1))->decorations & DECORATED_FROM_INTEGER;
        if ((inst.opcode != SpvOpTypePointer && inst.opcode != SpvOpTypeUntypedPointerKHR) ||
            !(spirv_id(module, spirv_word(module, inst, 1))->decorations & DECORATED_FROM_INTEGER))
            continue;
        if (spirv_word(module, inst, 2) == SpvStorageClassFunction)
            module->wide_spaces |= 1 << IR_SPACE_PRIVATE;
        if (inst.words[2] == SpvStorageClassWorkgroup)
            module->wide_spaces |= 1 << IR_SPACE_LOCAL;
    }
}

/* Returns the offset after the function. Most of a large module passes through this loop. */
static uint32_t index_function(struct spirv_module *module, struct spirv_inst first,
                               uint32_t offset)
{
    struct spirv_symbol *symbol = add_symbol(module, first, offset);
    const uint32_t *const words = module->words;
    const uint32_t word_count = module->word_count;
    bool has_body = false;

    spirv_word(module, first, 4);
    symbol->is_function = true;
    for (offset += first.word_count; offset < word_count;) {
        const uint32_t length = words[offset] >> SpvWordCountShift;
        const uint32_t opcode = words[offset] & SpvOpCodeMask;

        if (length - 1 >= word_count - offset)
            spirv_checked_inst(module, offset);
        if (opcode == SpvOpFunctionEnd) {
            symbol->has_body = has_body;
            symbol->end_offset = offset;
            return offset + length;
        }
        if (opcode == SpvOpConvertUToPtr)
            note_pointer_from_integer(module, spirv_inst_at(module, offset));
        has_body |= opcode == SpvOpLabel;
        offset += length;
    }
    spirv_invalid(module, "the module is truncated within this function");
}

static void check_memory_model(struct spirv_module *module, struct spirv_inst inst)
{
    const uint32_t addressing = spirv_word(module, inst, 1);

    module->is_32_bit = addressing == SpvAddressingModelPhysical32;
    if ((addressing != SpvAddressingModelPhysical64 && !module->is_32_bit) ||
        spirv_word(module, inst, 2) != SpvMemoryModelOpenCL)
        spirv_unsupported(module,
                          "the module is a Vulkan or OpenGL shader; only Kernel modules with "
                          "Physical64 addressing and the OpenCL memory model are supported");
}

static enum spirv_instruction_set find_instruction_set(const char *name)
{
    if (strcmp(name, "OpenCL.std") == 0)
        return SET_OPENCL;
    if (strcmp(name, "OpenCL.DebugInfo.100") == 0 || strcmp(name, "SPIRV.debug") == 0 ||
        strcmp(name, "DebugInfo") == 0)
        return SET_OPENCL_DEBUG;
    if (spirv_skip_prefix(&name, "NonSemantic.Shader.DebugInfo."))
        return SET_SHADER_DEBUG;
    return spirv_skip_prefix(&name, "NonSemantic.") ? SET_IGNORED : SET_REFUSED;
}

static void add_entry_point(struct spirv_module *module, struct spirv_inst inst, uint32_t offset)
{
    if (spirv_word(module, inst, 1) != SpvExecutionModelKernel)
        spirv_unsupported(module, "the entry point is a shader, not a Kernel");
    const struct spirv_entry_point entry = {string_at(module, inst, 3), inst.words[2], offset};

    if (!*entry.name)
        spirv_invalid(module, "the kernel has no name");
    vector_push(module->arena, &module->entry_points, entry);
}

static bool is_annotation(struct spirv_inst inst)
{
    return inst.opcode != SpvOpExecutionMode && inst.opcode != SpvOpExecutionModeId &&
           inst.word_count > 2 && inst.words[2] == SpvDecorationUserSemantic;
}

static void index_inst(struct indexer *indexer, struct spirv_inst inst, uint32_t offset)
{
    struct spirv_module *module = indexer->module;

    switch (inst.opcode) {
    case SpvOpName: spirv_id(module, spirv_word(module, inst, 1))->name = offset; break;
    case SpvOpDecorateString:
    case SpvOpDecorate:
    case SpvOpDecorateId:
        if (is_annotation(inst) ||
            (inst.opcode != SpvOpDecorateString && !spirv_decorate(module, inst)))
            vector_push(module->arena, &indexer->postponed, offset);
        break;
    case SpvOpMemberDecorate: spirv_decorate_member(module, inst); break;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate: spirv_decorate_from_group(module, inst); break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: vector_push(module->arena, &indexer->postponed, offset); break;
    case SpvOpCapability: spirv_note_capability(module, spirv_word(module, inst, 1)); break;
    case SpvOpExtension: spirv_note_extension(module, string_at(module, inst, 1)); break;
    case SpvOpExtInstImport:
        spirv_define(module, spirv_word(module, inst, 1), ID_INSTRUCTION_SET,
                     find_instruction_set(string_at(module, inst, 2)));
        module->ids[inst.words[1]].name = offset;
        break;
    case SpvOpMemoryModel:
        check_memory_model(module, inst);
        indexer->has_memory_model = true;
        break;
    case SpvOpEntryPoint: add_entry_point(module, inst, offset); break;
    case SpvOpString:
        string_at(module, inst, 2);
        spirv_define(module, inst.words[1], ID_STRING, offset);
        vector_push(module->arena, &module->strings, offset);
        break;
    case SpvOpAsmINTEL:
        spirv_define(module, spirv_word(module, inst, RESULT_ID), ID_OTHER, offset);
        break;
    case SpvOpAsmTargetINTEL: break;
    case SpvOpDecorationGroup:
    case SpvOpAliasDomainDeclINTEL:
    case SpvOpAliasScopeDeclINTEL:
    case SpvOpAliasScopeListDeclINTEL:
        spirv_define(module, spirv_word(module, inst, 1), ID_OTHER, offset);
        break;
    case SpvOpExtInst:
    case SpvOpExtInstWithForwardRefsKHR:
        spirv_word(module, inst, 4);
        if (!spirv_is_debug_info(module, inst))
            spirv_refuse_opcode(module, inst.opcode);
        spirv_define(module, inst.words[2], ID_DEBUG_INFO, offset);
        break;
    case SpvOpVariable:
    case SpvOpUntypedVariableKHR:
        module->has_emitted_constants |= spirv_word(module, inst, 3) == SpvStorageClassFunction;
        add_symbol(module, inst, offset)->has_body = true;
        break;
    case SpvOpNop:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpModuleProcessed:
    case SpvOpMemberName:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpMemberDecorateString:
    case SpvOpTypeStructContinuedINTEL:
    case SpvOpConstantCompositeContinuedINTEL:
    case SpvOpSpecConstantCompositeContinuedINTEL: break;
    default:
        if (inst.opcode == SpvOpSpecConstantOp &&
            spirv_word(module, inst, OPERAND_0) == SpvOpConvertUToPtr)
            note_pointer_from_integer(module, inst);
        vector_push(module->arena, &module->declarations, offset);
    }
}

static void add_mode(struct spirv_module *module, struct spirv_inst inst, uint32_t offset)
{
    spirv_word(module, inst, 2);
    struct spirv_symbol *function = spirv_function_symbol(module, inst.words[1]);

    vector_push(module->arena, &module->modes, (struct spirv_mode){offset, function->first_mode});
    function->first_mode = module->modes.count;
}

/* A function's is kept among its modes, whose form it has. */
static void add_annotation(struct spirv_module *module, struct spirv_inst inst, uint32_t offset)
{
    const struct spirv_id *target = spirv_id(module, inst.words[1]);

    if (target->kind == ID_SYMBOL && module->symbols.items[target->index].is_function)
        add_mode(module, inst, offset);
}

static void check_entry_points(struct spirv_module *module)
{
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const struct spirv_entry_point *entry = &module->entry_points.items[i];

        spirv_visit(module, entry->offset);
        if (spirv_id(module, entry->function_id)->kind == ID_UNDEFINED)
            spirv_invalid(module, "kernel %s is not defined; the module may be truncated",
                          entry->name);
        if (!spirv_function_symbol(module, entry->function_id)->has_body)
            spirv_invalid(module, "kernel %s has no body", entry->name);
    }
}

void spirv_index_module(struct spirv_module *module, struct context *ctx,
                        const struct spirv_input *input, bool is_one_of_several)
{
    struct indexer indexer = {.module = module};

    module->ctx = ctx;
    module->arena = &ctx->kernel;
    module->name = is_one_of_several ? input->name : NULL;
    module->argument_strings.arena = module->arena;
    spirv_read_header(module, input);

    for (uint32_t offset = SPIRV_HEADER_WORDS; !spirv_ends_at(module, offset);) {
        const struct spirv_inst inst = spirv_checked_inst(module, offset);

        if (inst.opcode == SpvOpFunction) {
            offset = index_function(module, inst, offset);
        } else {
            index_inst(&indexer, inst, offset);
            offset += inst.word_count;
        }
    }
    ctx->where.word_offset = 0;
    if (!indexer.has_memory_model)
        spirv_invalid(module, "the module has no OpMemoryModel; it may be truncated");
    check_entry_points(module);
    /* Code that is compiled apart must pass pointers alike, and any part may make one of an
     * integer. A function's address takes 64 bits too, and translators pass it as any private
     * pointer. */
    if (ctx->options.library || ctx->options.keep_stack_call_linkage ||
        module->has_function_pointers)
        module->wide_spaces = 1 << IR_SPACE_PRIVATE | 1 << IR_SPACE_LOCAL;
    else if (module->has_pointers_from_integers)
        find_wide_spaces(module);

    for (uint32_t i = 0; i < indexer.postponed.count; i++) {
        const uint32_t offset = indexer.postponed.items[i];
        const struct spirv_inst inst = spirv_visit(module, offset);

        if (is_annotation(inst))
            add_annotation(module, inst, offset);
        else if (inst.opcode == SpvOpDecorate || inst.opcode == SpvOpDecorateId)
            spirv_decorate_symbol(module, inst);
        else
            add_mode(module, inst, offset);
    }
}
