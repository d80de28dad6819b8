/* Reads SPIR-V's own instructions in ESIMD code. The ordinary handlers do the work: once for each
 * row where elements are independent, and else on scalars that all lanes agree on. */
#include "frontend_spirv/assembly/assembly.h"
#include "frontend_spirv/esimd/messages.h"

typedef void handler(struct spirv_reader *reader, struct spirv_inst inst);

enum treatment { REFUSED, ON_SCALARS, ON_ROWS, ON_REFERENCES, ONCE };

static handler *handler_of(uint32_t opcode)
{
    /* clang-format off */
#define HANDLED(name, words, read) case SpvOp##name: return spirv_read_##read;
    /* clang-format on */
#define NAMED(name)
    switch (opcode) {
        SPIRV_OPCODES(HANDLED, HANDLED, NAMED) /* NOLINT(bugprone-branch-clone) */
    default: return NULL;
    }
#undef HANDLED
#undef NAMED
}

/* What is not here would happen once for each lane, or depends on the lanes. */
static enum treatment treatment_of(uint32_t opcode)
{
    /* clang-format off */
    static const struct {
        handler *read;
        enum treatment treatment;
    } treatments[] = {
#define ROWS(name) {spirv_read_##name, ON_ROWS},
#define REFERENCES(name) {spirv_read_##name, ON_REFERENCES},
#define SCALARS(name) {spirv_read_##name, ON_SCALARS},
        ROWS(integer_binary) ROWS(float_binary) ROWS(shift) ROWS(conversion) ROWS(select)
        ROWS(access_chain) ROWS(integer_comparison) ROWS(float_comparison) ROWS(logical)
        ROWS(space_cast) ROWS(pointer_conversion) ROWS(extended) ROWS(integer_unary)
        ROWS(float_negate) ROWS(fma) ROWS(float_class) ROWS(untyped_conversion) ROWS(bit_field)
        ROWS(bitwise_function) ROWS(intel_integer) ROWS(arithmetic_fence) ROWS(pointer_comparison)
        REFERENCES(shuffle) REFERENCES(insert) REFERENCES(extract) REFERENCES(construct)
        SCALARS(call) SCALARS(bitcast) SCALARS(load) SCALARS(store) SCALARS(branch) SCALARS(phi)
        SCALARS(ignored) SCALARS(line) SCALARS(loop_control) SCALARS(switch) SCALARS(return)
        SCALARS(assumption) SCALARS(undefined) SCALARS(copy) SCALARS(variable) SCALARS(copy_memory)
        SCALARS(extract_dynamic) SCALARS(insert_dynamic) SCALARS(any_or_all) SCALARS(dot)
        SCALARS(wide_arithmetic) SCALARS(integer_dot) SCALARS(pointer_difference) SCALARS(barrier)
        SCALARS(gather) SCALARS(scatter) SCALARS(indirect_call) SCALARS(clock)
        SCALARS(variable_array) SCALARS(save_memory) SCALARS(restore_memory) SCALARS(copy_logical)
        SCALARS(assembly) {spirv_read_atomic, ONCE}, {spirv_read_atomic_store, ONCE},
#undef ROWS
#undef REFERENCES
#undef SCALARS
    };
    /* clang-format on */
    handler *const read = handler_of(opcode);

    for (uint32_t i = 0; i < COUNT_OF(treatments); i++) {
        if (treatments[i].read == read)
            return treatments[i].treatment;
    }
    return read ? REFUSED : ON_SCALARS; /* which refuses it by name */
}

static const struct spirv_type *type_of(struct esimd *esimd, struct spirv_inst inst, uint32_t at)
{
    struct spirv_reader *reader = esimd->reader;

    return spirv_definition(reader, spirv_word(reader->module, inst, at))->value.type;
}

/* Maths, common and integer functions, but for those with a result in memory. */
static bool is_element_wise_function(struct esimd *esimd, struct spirv_inst inst)
{
    const uint32_t number = inst.words[EXTENDED_NUMBER];

    return type_of(esimd, inst, inst.word_count - 1)->kind != TYPE_POINTER &&
           (number <= OpenCLstd_Sign || (number >= OpenCLstd_SAbs && number <= OpenCLstd_UMul24) ||
            (number >= OpenCLstd_UAbs && number <= OpenCLstd_UMad_hi));
}

/* An operand whose definition stands for one row at a time. */
struct row_operand {
    uint32_t definition;
    struct spirv_value whole;
    const ir_value *rows;
};
typedef VECTOR(struct row_operand) row_operands;

/* Returns false unless each is a scalar or has the result's length, and some are not constant. */
static bool find_row_operands(struct esimd *esimd, struct spirv_inst inst, uint32_t count,
                              row_operands *found)
{
    struct spirv_reader *reader = esimd->reader;
    const uint32_t first = inst.opcode == SpvOpExtInst ? EXTENDED_0 : OPERAND_0;
    bool is_constant = true;

    for (uint32_t at = first; at < inst.word_count; at++) {
        const struct spirv_value value = spirv_definition(reader, inst.words[at])->value;

        if (spirv_is_composite(value.type) &&
            (!esimd_has_rows(value.type) || value.type->count != count))
            return false;
        for (uint32_t i = 0; is_constant && i < value.type->scalar_count; i++)
            is_constant = esimd_is_constant(esimd, value.scalars[i]);
    }
    for (uint32_t at = first; !is_constant && at < inst.word_count; at++) {
        if (!esimd_has_rows(type_of(esimd, inst, at)))
            continue;
        const ir_value *rows = esimd_operand_rows(esimd, inst.words[at]);
        const struct spirv_definition *definition = spirv_definition(reader, inst.words[at]);
        const struct row_operand operand = {(uint32_t)(definition - reader->definitions.items),
                                            definition->value, rows};

        vector_push(&reader->ctx->scratch, found, operand);
    }
    return found->count > 0;
}

static bool read_on_rows(struct esimd *esimd, struct spirv_inst inst)
{
    struct spirv_reader *reader = esimd->reader;
    const struct spirv_type *type = spirv_result_type(reader, inst);
    row_operands operands = {0};

    if (!esimd_has_rows(type) || inst.opcode == SpvOpVectorTimesScalar ||
        inst.opcode == SpvOpGenericCastToPtrExplicit ||
        (inst.opcode == SpvOpExtInst &&
         (inst.word_count <= EXTENDED_0 || !is_element_wise_function(esimd, inst))) ||
        !find_row_operands(esimd, inst, type->count, &operands))
        return false;
    uint32_t *words =
        arena_copy(&reader->ctx->scratch, inst.words, inst.word_count * sizeof *words);
    ir_value *rows = esimd_room(esimd, esimd_row_count(esimd, type->count));

    words[RESULT_TYPE] = type->element->id;
    for (uint32_t i = 0; i < esimd_row_count(esimd, type->count); i++) {
        spirv_charge(reader->module, 1 + operands.count);
        for (const struct row_operand *it = operands.items; it < operands.items + operands.count;
             it++)
            reader->definitions.items[it->definition].value =
                (struct spirv_value){it->whole.type->element, it->rows + i};
        spirv_dispatch(reader, (struct spirv_inst){words, inst.word_count, inst.opcode});
        if (reader->result.builtin)
            spirv_let_builtin_escape(reader, &reader->result);
        rows[i] = *reader->result.value.scalars;
    }
    for (uint32_t k = 0; k < operands.count; k++)
        reader->definitions.items[operands.items[k].definition].value = operands.items[k].whole;
    esimd_give(esimd, inst, esimd_refer_to(esimd, rows, type->scalar, type->count));
    return true;
}

static bool read_on_references(struct esimd *esimd, struct spirv_inst inst)
{
    struct spirv_reader *reader = esimd->reader;
    const struct spirv_type *whole = inst.opcode == SpvOpCompositeExtract
                                         ? type_of(esimd, inst, OPERAND_0)
                                         : spirv_result_type(reader, inst);

    if (!esimd_has_rows(whole))
        return false;
    esimd->keeps_references = true;
    spirv_dispatch(reader, inst);
    esimd->keeps_references = false;
    const struct spirv_value value = reader->result.value;

    esimd_give(esimd, inst, (struct esimd_vector){value.scalars, value.type->count, whole->scalar});
    return true;
}

static void access_own_elements(struct esimd *esimd, struct spirv_inst inst,
                                struct spirv_place place, const struct spirv_type *type)
{
    const bool is_store = inst.opcode == SpvOpStore;
    ir_value *rows = is_store ? esimd_rows(esimd, esimd_operand(esimd, inst.words[2]))
                              : esimd_room(esimd, esimd_row_count(esimd, type->count));

    esimd_move_own_elements(esimd, is_store ? IR_STORE : IR_LOAD, place, type, rows);
    if (!is_store)
        esimd_give(esimd, inst, esimd_refer_to(esimd, rows, type->scalar, type->count));
}

/* Returns false for one that has to go element by element. */
static bool read_access(struct esimd *esimd, struct spirv_inst inst)
{
    struct spirv_reader *reader = esimd->reader;
    const bool is_store = inst.opcode == SpvOpStore;
    const struct spirv_type *type =
        is_store ? type_of(esimd, inst, 2) : spirv_result_type(reader, inst);
    const uint32_t pointer_id = inst.words[is_store ? 1 : OPERAND_0];
    const struct spirv_type *pointee = esimd_points_to_rows(esimd, pointer_id);

    if (esimd_access_global(esimd, inst, pointer_id, is_store ? inst.words[2] : 0))
        return true;
    if (pointee && !spirv_same_type(pointee, type))
        spirv_invalid(reader->module, "the pointer is to another type");
    if (!esimd_has_rows(type) || !esimd_has_numbers(type) ||
        spirv_definition(reader, pointer_id)->builtin)
        return false;
    const struct spirv_place place = spirv_accessed_place(reader, inst, type);

    if (pointee)
        access_own_elements(esimd, inst, place, type);
    else if (place.flags & IR_VOLATILE)
        return false;
    else if (is_store)
        esimd_store_block(esimd, place, esimd_operand(esimd, inst.words[2]));
    else
        esimd_give(esimd, inst, esimd_load_block(esimd, place, type->scalar, type->count));
    return true;
}

static bool read_masked_access(struct esimd *esimd, struct spirv_inst inst)
{
    struct spirv_reader *reader = esimd->reader;
    const bool is_store = inst.opcode == SpvOpMaskedScatterINTEL;
    const uint32_t first = is_store ? 2 : OPERAND_0, data_word = is_store ? 1 : OPERAND_3;
    const struct spirv_type *data = type_of(esimd, inst, data_word);
    const struct spirv_type *pointers = type_of(esimd, inst, first);
    const struct spirv_type *mask = type_of(esimd, inst, first + 2);

    if (!esimd_has_rows(data) || !esimd_has_numbers(data) ||
        !spirv_is_made_of(pointers, TYPE_POINTER) || !spirv_is_made_of(mask, TYPE_BOOL) ||
        pointers->count != data->count || mask->count != data->count ||
        !is_power_of_two(inst.words[first + 1]))
        return false;
    const enum ir_space space = pointers->element->space;
    struct esimd_places places = {
        .base = {ir_const(esimd->builder, ir_pointer_type(space), 0), space,
                 min_u32(inst.words[first + 1], SPIRV_MAX_ALIGNMENT), 0, 0},
        .element = data->scalar,
        .channels = 1};

    places.addresses = esimd_operand(esimd, inst.words[first]);
    places.mask = esimd_operand(esimd, inst.words[first + 2]);
    const struct esimd_vector values = esimd_operand(esimd, inst.words[data_word]);

    reader->result = (struct spirv_definition){0};
    if (is_store)
        esimd_store_each(esimd, &places, values);
    else
        esimd_give(esimd, inst, esimd_load_each(esimd, &places, values));
    return true;
}

static void watch_pointer(struct esimd *esimd, struct spirv_inst inst, uint32_t at)
{
    const struct spirv_type *type = type_of(esimd, inst, at);

    if (esimd_points_to_rows(esimd, inst.words[at]))
        return;
    if (type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY) {
        const struct spirv_leaf *leaves = spirv_leaves(esimd->reader->module, type);

        for (uint32_t i = 0; i < type->scalar_count; i++) {
            if (leaves[i].type->kind == TYPE_POINTER && leaves[i].type->space == IR_SPACE_PRIVATE)
                esimd_note_private_address(esimd);
        }
    } else if (spirv_is_made_of(type, TYPE_POINTER) && type->element->space == IR_SPACE_PRIVATE) {
        esimd_note_private_address(esimd);
    }
}

static void watch_arguments(struct esimd *esimd, struct spirv_inst call)
{
    for (uint32_t at = CALL_ARGUMENTS; at < call.word_count; at++)
        watch_pointer(esimd, call, at);
}

static bool read_call(struct esimd *esimd, struct spirv_inst inst)
{
    struct spirv_reader *reader = esimd->reader;
    const struct spirv_symbol *callee =
        spirv_function_symbol(reader->module, spirv_word(reader->module, inst, CALLEE));
    const char *name = spirv_symbol_name(callee);

    if (!callee->definition->has_body && esimd_call_intrinsic(esimd, inst, name))
        return true;
    if (!callee->definition->has_body && !strstr(name, "__spirv_BuiltIn") &&
        strcmp(name, "__devicelib_assert_fail") != 0)
        spirv_unsupported(reader->module, "a call of %s is not supported in ESIMD code", name);
    if (!spirv_is_intrinsic(callee))
        watch_arguments(esimd, inst);
    return esimd_call_simt_function(esimd, inst, callee);
}

/* Its messages take every address to be global. */
static void check_assembly(struct esimd *esimd, struct spirv_inst inst)
{
    watch_arguments(esimd, inst);
    if (strstr(visa_text(esimd->reader->module, inst), ".ugm") &&
        esimd_flat_space(esimd) != IR_SPACE_GLOBAL)
        spirv_unsupported(esimd->reader->module,
                          "inline assembly with messages is not supported in ESIMD code that has "
                          "passed on a variable's address, or is not inlined");
}

/* Returns false to leave it to the ordinary handler. */
static bool read_specially(struct esimd *esimd, struct spirv_inst inst)
{
    struct spirv_reader *reader = esimd->reader;

    switch (inst.opcode) {
    case SpvOpFunctionCall: return read_call(esimd, inst);
    case SpvOpFunctionPointerCallINTEL: watch_arguments(esimd, inst); return false;
    case SpvOpStore: watch_pointer(esimd, inst, 2); return read_access(esimd, inst);
    case SpvOpLoad: return inst.word_count > OPERAND_0 && read_access(esimd, inst);
    case SpvOpVectorExtractDynamic: return esimd_extract_element(esimd, inst);
    case SpvOpVectorInsertDynamic: return esimd_insert_element(esimd, inst);
    case SpvOpMaskedGatherINTEL:
    case SpvOpMaskedScatterINTEL: return read_masked_access(esimd, inst);
    case SpvOpPtrCastToGeneric:
    case SpvOpConvertPtrToU:
        watch_pointer(esimd, inst, OPERAND_0);
        if (inst.opcode != SpvOpConvertPtrToU ||
            type_of(esimd, inst, OPERAND_0)->kind != TYPE_IMAGE)
            return false;
        esimd_read_surface_index(esimd, inst);
        return true;
    case SpvOpBitcast:
        if (type_of(esimd, inst, OPERAND_0)->kind == TYPE_POINTER &&
            spirv_result_type(reader, inst)->kind != TYPE_POINTER)
            watch_pointer(esimd, inst, OPERAND_0);
        return esimd_read_bitcast(esimd, inst);
    case SpvOpPhi:
        if (inst.word_count < OPERAND_0 || !esimd_has_rows(spirv_result_type(reader, inst)))
            return false;
        esimd_read_phi(esimd, inst);
        return true;
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSwitch: esimd_leave_block(esimd); return false;
    case SpvOpExtInst:
        if (spirv_word(reader->module, inst, EXTENDED_NUMBER) != OpenCLstd_Printf)
            return false;
        esimd_read_printf(esimd, inst);
        return true;
    case SpvOpAsmCallINTEL: check_assembly(esimd, inst); return false;
    default: return false;
    }
}

static bool read_vectors(struct esimd *esimd, struct spirv_inst inst)
{
    const enum treatment treatment = treatment_of(inst.opcode);

    if (treatment == REFUSED)
        spirv_unsupported(esimd->reader->module, "the instruction is not supported in ESIMD code");
    if (treatment == ONCE)
        esimd_read_atomic(esimd, inst);
    if (treatment == ONCE || read_specially(esimd, inst))
        return true;
    if (treatment == ON_SCALARS || inst.word_count <= OPERAND_0)
        return false;
    return treatment == ON_ROWS ? read_on_rows(esimd, inst) : read_on_references(esimd, inst);
}

void esimd_read(struct esimd *esimd, struct spirv_inst inst)
{
    struct spirv_reader *reader = esimd->reader;

    reader->result = (struct spirv_definition){0};
    reader->builder.flags = 0;
    if (spirv_is_annotation(reader->module, inst) || !read_vectors(esimd, inst))
        spirv_dispatch(reader, inst);
}
