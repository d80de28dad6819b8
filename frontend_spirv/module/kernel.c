/* Entry points and their execution modes. */
#include "frontend_spirv/esimd/esimd.h"
#include "frontend_spirv/floats/floats.h"

enum { MODE = 2, MODE_OPERAND = 3, MAX_GROUP_EXTENT = 1 << 16 };

/* Returns the next instruction that does something, and moves the offset past it. */
static struct spirv_inst next_inst(const struct spirv_symbol *function, uint32_t *offset)
{
    for (;;) {
        const struct spirv_inst inst = spirv_visit(function->module, *offset);

        if (*offset == function->end_offset)
            return inst;
        *offset += inst.word_count;
        spirv_charge(function->module, 1);
        if (!spirv_is_annotation(function->module, inst))
            return inst;
    }
}

struct spirv_symbol *spirv_kernel_body(const struct spirv_module *module,
                                       const struct spirv_entry_point *entry)
{
    struct spirv_symbol *wrapper = spirv_function_symbol(module, entry->function_id);
    uint32_t offset = wrapper->offset, parameter_count = 0;
    const struct spirv_inst head = next_inst(wrapper, &offset);
    uint32_t parameter_offset = offset;

    while (next_inst(wrapper, &offset).opcode == SpvOpFunctionParameter)
        parameter_count++;
    const struct spirv_inst call = next_inst(wrapper, &offset);

    if (call.opcode != SpvOpFunctionCall || call.word_count != CALL_ARGUMENTS + parameter_count ||
        next_inst(wrapper, &offset).opcode != SpvOpReturn ||
        next_inst(wrapper, &offset).opcode != SpvOpFunctionEnd)
        return wrapper;
    for (uint32_t i = 0; i < parameter_count; i++) {
        if (spirv_word(module, next_inst(wrapper, &parameter_offset), RESULT_ID) !=
            call.words[CALL_ARGUMENTS + i])
            return wrapper;
    }
    struct spirv_symbol *body = spirv_function_symbol(module, call.words[OPERAND_0]);
    const bool has_same_name = strcmp(spirv_symbol_name(body), entry->name) == 0;
    const bool has_same_type = module->words[body->offset + OPERAND_1] == head.words[OPERAND_1];

    return body->has_body && body->link_name && has_same_name && has_same_type ? body : wrapper;
}

/* A module that sets FPFastMathDefault allows contraction instruction by instruction. */
bool spirv_may_contract(const struct spirv_symbol *function)
{
    const struct spirv_module *module = function->module;

    for (uint32_t at = function->first_mode; at; at = module->modes.items[at - 1].next) {
        const uint32_t mode = module->words[module->modes.items[at - 1].offset + MODE];

        spirv_charge(module, 1);
        if (mode == SpvExecutionModeContractionOff || mode == SpvExecutionModeFPFastMathDefault)
            return false;
    }
    return true;
}

static void read_group_size(struct spirv_module *module, struct spirv_inst inst, uint32_t size[3])
{
    const bool has_ids = inst.words[MODE] == SpvExecutionModeLocalSizeId ||
                         inst.words[MODE] == SpvExecutionModeLocalSizeHintId;

    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t operand = spirv_word(module, inst, MODE_OPERAND + i);
        const uint64_t extent = has_ids ? spirv_constant_integer(module, operand) : operand;

        if (extent == 0 || extent > MAX_GROUP_EXTENT)
            spirv_invalid(module, "a work-group cannot have the size %llu",
                          (unsigned long long)extent);
        size[i] = (uint32_t)extent;
    }
}

static const char *name_vector_type(const struct spirv_module *module, uint32_t hint)
{
    static const char names[][8] = {"char", "short", "int", "long", "half", "float", "double"};
    struct text name = text_new(&module->ctx->module);

    if ((hint & UINT16_MAX) >= COUNT_OF(names))
        return NULL;
    text_put(&name, names[hint & UINT16_MAX]);
    if (hint >> 16 > 1)
        text_put_unsigned(&name, hint >> 16);
    return text_string(&name);
}

static void read_mode(struct spirv_module *module, struct spirv_inst inst, struct ir_kernel *kernel)
{
    switch (inst.words[MODE]) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId:
        read_group_size(module, inst, kernel->required_group_size);
        break;
    case SpvExecutionModeLocalSizeHint:
    case SpvExecutionModeLocalSizeHintId:
        read_group_size(module, inst, kernel->group_size_hint);
        break;
    case SpvExecutionModeVecTypeHint:
        kernel->vector_type_hint = name_vector_type(module, spirv_word(module, inst, MODE_OPERAND));
        break;
    case SpvExecutionModeSubgroupSize: {
        const uint32_t size = spirv_word(module, inst, MODE_OPERAND);

        if (size != 8 && size != 16 && size != 32)
            spirv_unsupported(
                module, "the required sub-group size %u is not 8, 16 or 32%s", size,
                size == 1 ? "; only ESIMD kernels (VectorComputeFunctionINTEL) may ask for 1" : "");
        kernel->required_simd_width = size;
        break;
    }
    case SpvExecutionModeSubgroupsPerWorkgroup:
    case SpvExecutionModeSubgroupsPerWorkgroupId:
        spirv_unsupported(module, "SubgroupsPerWorkgroup is not supported; SubgroupSize is");
    case SpvExecutionModeInitializer:
    case SpvExecutionModeFinalizer:
        spirv_unsupported(module, "Initializer and Finalizer kernels are not supported");
    case SpvDecorationUserSemantic:
    case SpvExecutionModeContractionOff:
    case SpvExecutionModeSignedZeroInfNanPreserve:
    case SpvExecutionModeFPFastMathDefault:
    case SpvExecutionModeMaxWorkgroupSizeINTEL:
    case SpvExecutionModeMaxWorkDimINTEL:
    case SpvExecutionModeNoGlobalOffsetINTEL:
    case SpvExecutionModeNumSIMDWorkitemsINTEL:
    case SpvExecutionModeSchedulerTargetFmaxMhzINTEL:
    case SpvExecutionModeMaximumRegistersINTEL:
    case SpvExecutionModeMaximumRegistersIdINTEL:
    case SpvExecutionModeNamedMaximumRegistersINTEL: break;
    default:
        spirv_unsupported(module, "the execution mode %u is not supported%s", inst.words[MODE],
                          module->lacking ? module->lacking : "");
    }
}

void spirv_read_kernel(struct spirv_module *module, const struct spirv_entry_point *entry,
                       struct ir_func *func, index_vector zeroed)
{
    struct spirv_symbol *wrapper = spirv_function_symbol(module, entry->function_id);
    const struct spirv_symbol *body = spirv_kernel_body(module, entry);
    struct spirv_reader reader;

    spirv_visit(module, body->offset);
    if (spirv_function_type(wrapper)->element->kind != TYPE_VOID)
        spirv_invalid(module, "a kernel cannot return a value");
    func->kernel = arena_new(&module->ctx->module, struct ir_kernel);
    func->word_offset = body->offset;
    func->flags = IR_FUNC_EXPORTED | ((spirv_control_flags(wrapper) | spirv_control_flags(body)) &
                                      IR_FUNC_NO_OPTIMISE);
    for (uint32_t at = wrapper->first_mode; at; at = module->modes.items[at - 1].next) {
        const struct spirv_inst mode = spirv_visit(module, module->modes.items[at - 1].offset);

        spirv_charge(module, 1);
        if (!spirv_read_float_mode(wrapper, mode) && !esimd_read_mode(wrapper, mode, func->kernel))
            read_mode(module, mode, func->kernel);
    }
    if (!func->kernel->required_simd_width)
        func->kernel->required_simd_width = esimd_invoked_width(body);
    module->program->tasks.items[module->program->current_task].sub_group_size =
        func->kernel->required_simd_width;
    spirv_read_register_request(body, func->kernel);
    spirv_read_register_request(wrapper, func->kernel);

    spirv_begin_function(&reader, module, body);
    reader.is_kernel = true;
    esimd_begin_kernel(&reader, wrapper, body, func->kernel);
    reader.may_contract = spirv_may_contract(wrapper);
    spirv_apply_float_modes(&reader, wrapper);
    spirv_apply_float_modes(&reader, body);
    if (reader.environment.overrides_flushing)
        func->flags |= IR_FUNC_KEEPS_DENORMALS;
    spirv_begin_array_stack(&reader, body, NULL);
    spirv_read_arguments(&reader, func, wrapper, body);
    spirv_emit_zeroing(&reader.builder, zeroed);
    spirv_finish_function(&reader, func);
}
