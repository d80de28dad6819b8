/* Decodes the module's constants and variables, in order with its types. A constant may name only
 * earlier constants, so they form no cycle. */
#include "frontend_spirv/program.h"

static bool continues(uint32_t opcode, uint32_t next)
{
    switch (opcode) {
    case SpvOpTypeStruct: return next == SpvOpTypeStructContinuedINTEL;
    case SpvOpCompositeConstruct: return next == SpvOpCompositeConstructContinuedINTEL;
    default:
        return next == SpvOpConstantCompositeContinuedINTEL ||
               next == SpvOpSpecConstantCompositeContinuedINTEL;
    }
}

const uint32_t *spirv_continued_operands(struct spirv_module *module, struct spirv_inst inst,
                                         uint32_t first, uint32_t *count)
{
    uint32_t offset = (uint32_t)(inst.words - module->words) + inst.word_count;
    index_vector joined = {0};

    *count = inst.word_count - first;
    while (offset < module->word_count &&
           continues(inst.opcode, module->words[offset] & SpvOpCodeMask)) {
        const struct spirv_inst next = spirv_inst_at(module, offset);

        for (uint32_t i = first + joined.count; i < inst.word_count; i++)
            vector_push(module->arena, &joined, inst.words[i]);
        for (uint32_t i = 1; i < next.word_count; i++)
            vector_push(module->arena, &joined, next.words[i]);
        *count = joined.count;
        offset += next.word_count;
    }
    return joined.items ? joined.items : inst.words + first;
}

const struct spirv_type *spirv_global_type(const struct spirv_module *module, uint32_t id)
{
    const struct spirv_id *record = spirv_id(module, id);

    if (record->kind == ID_CONSTANT)
        return module->constants.items[record->index].type;
    if (record->kind != ID_SYMBOL || module->symbols.items[record->index].is_function)
        spirv_invalid(module, "%%%u is not a constant or a program-scope variable", id);
    const struct spirv_type *type = spirv_any_type(
        module, module->words[module->symbols.items[record->index].offset + RESULT_TYPE]);

    if (type->kind != TYPE_POINTER && !type->refused)
        spirv_invalid(module, "the type of the variable %%%u is not a pointer", id);
    return type;
}

/* As `extern struct s x;` declares it. Only its address can be used. */
static bool is_opaque_import(const struct spirv_module *module, struct spirv_inst variable,
                             const struct spirv_type *type)
{
    const struct spirv_id *record = spirv_id(module, variable.words[RESULT_ID]);

    return type->kind == TYPE_OPAQUE && record->kind == ID_SYMBOL &&
           module->symbols.items[record->index].linkage == LINKAGE_IMPORT;
}

struct spirv_variable spirv_decode_variable(const struct spirv_module *module,
                                            struct spirv_inst inst)
{
    const uint32_t storage_class = spirv_word(module, inst, OPERAND_0);
    const bool is_typed = inst.opcode == SpvOpVariable;
    const uint32_t initialiser_index = is_typed ? OPERAND_1 : OPERAND_2;
    struct spirv_variable variable = {.pointer_type = spirv_type(module, inst.words[RESULT_TYPE])};

    /* The translator gives ESIMD's variables of the class Private a pointer of the class Function.
     */
    if (variable.pointer_type->kind != TYPE_POINTER ||
        variable.pointer_type->storage_class !=
            (storage_class == SpvStorageClassPrivate &&
                     spirv_id(module, inst.words[RESULT_ID])->kind == ID_SYMBOL
                 ? SpvStorageClassFunction
                 : storage_class))
        spirv_invalid(module, "the result is not a pointer to the variable's storage class");
    variable.type = spirv_type(module, is_typed ? variable.pointer_type->pointee_id
                                                : spirv_word(module, inst, OPERAND_1));
    if (!variable.type->is_sized && !is_opaque_import(module, inst, variable.type))
        spirv_invalid(module, "the variable's type has no size");
    if (variable.type->has_matrix && spirv_id(module, inst.words[RESULT_ID])->kind == ID_SYMBOL)
        spirv_unsupported(module, "a program-scope variable cannot hold a matrix");
    if (variable.type->size_bytes > SPIRV_MAX_VARIABLE_BYTES)
        spirv_over_limit(module, "the variable is larger than the limit of %u MiB",
                         SPIRV_MAX_VARIABLE_BYTES >> 20);
    if (inst.word_count > initialiser_index) {
        variable.initialiser = inst.words[initialiser_index];
        if (!spirv_same_type(spirv_global_type(module, variable.initialiser), variable.type))
            spirv_invalid(module, "the initialiser's type is not the variable's");
    }
    variable.alignment = max_u32(variable.type->alignment,
                                 1U << spirv_id(module, inst.words[RESULT_ID])->alignment_log2);
    return variable;
}

void spirv_set_bits(struct spirv_constant *constant, uint64_t low, uint64_t high)
{
    const uint32_t bits = constant->type->bits;

    constant->bits = low & low_mask(min_u32(bits, 64));
    constant->high_bits = bits > 64 ? high & low_mask(bits - 64) : 0;
}

static void decode_scalar(const struct spirv_module *module, struct spirv_inst inst,
                          struct spirv_constant *constant)
{
    const struct spirv_type *type = constant->type;
    uint32_t words[SPIRV_MAX_INTEGER_BITS / 32] = {0};

    if (inst.opcode != SpvOpConstant && inst.opcode != SpvOpSpecConstant) {
        if (type->kind != TYPE_BOOL)
            spirv_invalid(module, "the result type is not a boolean");
        constant->bits = inst.opcode == SpvOpConstantTrue || inst.opcode == SpvOpSpecConstantTrue;
        return;
    }
    if (type->kind == TYPE_VECTOR || (!spirv_has_integers(type) && !spirv_has_floats(type)))
        spirv_invalid(module, "the result type is not an integer or a float");
    if (inst.word_count != OPERAND_0 + divide_rounding_up(type->bits, 32))
        spirv_invalid(module, "the literal does not have the type's width");
    memcpy(words, inst.words + OPERAND_0, (inst.word_count - OPERAND_0) * sizeof *words);
    spirv_set_bits(constant, (uint64_t)words[1] << 32 | words[0],
                   (uint64_t)words[3] << 32 | words[2]);
}

static void decode_composite(struct spirv_module *module, struct spirv_inst inst,
                             struct spirv_constant *constant)
{
    const struct spirv_type *type = constant->type;
    uint32_t count;

    constant->parts = spirv_continued_operands(module, inst, OPERAND_0, &count);
    if ((!spirv_is_composite(type) && type->kind != TYPE_MATRIX) || count != type->count)
        spirv_invalid(module, "the result type is not a composite of %u parts", count);
    for (uint32_t i = 0; i < count; i++) {
        const struct spirv_type *part = spirv_global_type(module, constant->parts[i]);

        if (!spirv_same_type(part, spirv_part(type, i).type))
            spirv_invalid(module, "constituent %u has the wrong type", i);
    }
}

static uint64_t decode_sampler(const struct spirv_module *module, struct spirv_inst inst,
                               const struct spirv_type *type)
{
    const uint32_t filter = spirv_word(module, inst, OPERAND_2);
    const uint32_t addressing = inst.words[OPERAND_0];

    if (type->kind != TYPE_SAMPLER || addressing > SpvSamplerAddressingModeRepeatMirrored ||
        filter > SpvSamplerFilterModeLinear)
        spirv_invalid(module, "the sampler's type, addressing mode or filter is wrong");
    return addressing | (inst.words[OPERAND_1] ? IR_SAMPLER_NORMALISED : 0) |
           (filter == SpvSamplerFilterModeLinear ? IR_SAMPLER_LINEAR : 0);
}

static bool is_constant_operation(uint32_t opcode)
{
    static const uint16_t ranges[][2] = {
        {SpvOpAccessChain, SpvOpPtrAccessChain},
        {SpvOpInBoundsPtrAccessChain, SpvOpInBoundsPtrAccessChain},
        {SpvOpVectorShuffle, SpvOpVectorShuffle},
        {SpvOpCompositeExtract, SpvOpCompositeInsert},
        {SpvOpConvertFToU, SpvOpGenericCastToPtr},
        {SpvOpBitcast, SpvOpFMod},
        {SpvOpLogicalEqual, SpvOpNot},
        {SpvOpPtrEqual, SpvOpPtrDiff},
        {SpvOpUntypedAccessChainKHR, SpvOpUntypedInBoundsPtrAccessChainKHR},
        {SpvOpPtrCastToCrossWorkgroupINTEL, SpvOpCrossWorkgroupCastToPtrINTEL},
    };

    for (uint32_t i = 0; i < COUNT_OF(ranges); i++) {
        if (opcode >= ranges[i][0] && opcode <= ranges[i][1])
            return true;
    }
    return false;
}

uint32_t spirv_expression_id_count(struct spirv_inst inst)
{
    const uint32_t count = inst.word_count - OPERAND_1;

    switch (inst.words[OPERAND_0]) {
    case SpvOpCompositeExtract: return min_u32(count, 1);
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle: return min_u32(count, 2);
    default: return count;
    }
}

static void check_expression(struct spirv_module *module, struct spirv_inst inst)
{
    if (!is_constant_operation(spirv_word(module, inst, OPERAND_0)))
        spirv_invalid(module, "opcode %u cannot make a constant", inst.words[OPERAND_0]);
    for (uint32_t i = 0; i < spirv_expression_id_count(inst); i++) {
        const uint32_t id = inst.words[OPERAND_1 + i];

        if (spirv_id(module, id)->kind != ID_TYPE)
            spirv_global_type(module, id);
    }
}

static bool find_constant_kind(uint32_t opcode, enum spirv_constant_kind *kind)
{
    switch (opcode) {
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant: *kind = CONSTANT_SCALAR; return true;
    case SpvOpConstantNull: *kind = CONSTANT_NULL; return true;
    case SpvOpUndef: *kind = CONSTANT_UNDEFINED; return true;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: *kind = CONSTANT_COMPOSITE; return true;
    case SpvOpConstantSampler: *kind = CONSTANT_SAMPLER; return true;
    case SpvOpConstantFunctionPointerINTEL: *kind = CONSTANT_FUNCTION_POINTER; return true;
    case SpvOpSpecConstantOp: *kind = CONSTANT_EXPRESSION; return true;
    default: return false;
    }
}

static void declare_constant(struct spirv_module *module, struct spirv_inst inst,
                             struct spirv_constant constant)
{
    const uint32_t id = spirv_word(module, inst, RESULT_ID);

    constant.type = spirv_any_type(module, inst.words[RESULT_TYPE]);
    if (constant.type->refused)
        constant.kind = CONSTANT_UNDEFINED;
    switch (constant.kind) {
    case CONSTANT_SCALAR:
        decode_scalar(module, inst, &constant);
        if (inst.opcode >= SpvOpSpecConstantTrue)
            spirv_specialise(module, id, &constant);
        break;
    case CONSTANT_COMPOSITE: decode_composite(module, inst, &constant); break;
    case CONSTANT_SAMPLER:
        constant.bits = decode_sampler(module, inst, constant.type);
        module->program->ir->constant_samplers |= 1U << constant.bits;
        break;
    case CONSTANT_FUNCTION_POINTER:
        constant.bits = spirv_function_symbol(module, spirv_word(module, inst, OPERAND_0))->id;
        if (constant.type->kind != TYPE_POINTER || constant.type->scalar != IR_I64)
            spirv_invalid(module,
                          "the result is no function pointer, or the capability is missing");
        break;
    case CONSTANT_EXPRESSION:
        check_expression(module, inst);
        module->has_emitted_constants = true;
        break;
    default: break;
    }
    spirv_define(module, id, ID_CONSTANT, module->constants.count);
    vector_push(module->arena, &module->constants, constant);
}

void spirv_read_declarations(struct spirv_module *module)
{
    for (uint32_t i = 0; i < module->declarations.count; i++) {
        struct spirv_constant constant = {.offset = module->declarations.items[i]};
        const struct spirv_inst inst = spirv_visit(module, constant.offset);

        if (find_constant_kind(inst.opcode, &constant.kind))
            declare_constant(module, inst, constant);
        else if (!spirv_declare_type(module, inst) && !spirv_refused_feature(inst.opcode))
            spirv_refuse_opcode(module, inst.opcode);
    }
    spirv_check_layouts(module);
    spirv_apply_alignments_by_id(module);
}
