/* Variable-length arrays. They lie on a stack of their own, in one private slot: the kernel's, or
 * that of the outermost function with such arrays where no kernel is the known caller. A call
 * passes the slot and how much of it is taken, so a return frees what the callee took. */
#include "frontend_spirv/body/function.h"

enum { DEFAULT_STACK_BYTES = 8 << 10, STACK_ALIGNMENT = 128 /* of the largest OpenCL C type */ };

static uint32_t stack_bytes(const struct spirv_reader *reader)
{
    const uint32_t asked = reader->ctx->options.stack_bytes;

    return align_u32(asked ? asked : DEFAULT_STACK_BYTES, STACK_ALIGNMENT);
}

static ir_value new_slot(struct spirv_reader *reader, uint32_t size_bytes, uint32_t alignment)
{
    return ir_leaf(&reader->builder, IR_SLOT, IR_I32,
                   ir_add_slot(reader->func, size_bytes, alignment), 0);
}

static bool uses_stack(const struct spirv_symbol *function)
{
    for (uint32_t offset = function->offset; offset < function->end_offset;) {
        const struct spirv_inst inst = spirv_inst_at(function->module, offset);

        if ((inst.opcode >= SpvOpVariableLengthArrayINTEL &&
             inst.opcode <= SpvOpRestoreMemoryINTEL) ||
            inst.opcode == SpvOpUntypedVariableLengthArrayINTEL)
            return true;
        offset += inst.word_count;
    }
    return false;
}

static struct spirv_place taken_place(const struct spirv_reader *reader)
{
    return (struct spirv_place){.address = reader->array_stack.taken_slot,
                                .space = IR_SPACE_PRIVATE,
                                .alignment = sizeof(uint32_t)};
}

static void set_taken(struct spirv_reader *reader, ir_value size_bytes)
{
    spirv_store_components(reader, taken_place(reader), 1, &size_bytes);
}

void spirv_begin_array_stack(struct spirv_reader *reader, const struct spirv_symbol *function,
                             const ir_value *passed)
{
    if (!passed && !(reader->module->program->has_variable_arrays &&
                     (reader->is_kernel || uses_stack(function))))
        return;
    reader->environment.has_array_stack = true;
    reader->array_stack.base =
        passed ? passed[0] : new_slot(reader, stack_bytes(reader), STACK_ALIGNMENT);
    reader->array_stack.taken_slot = new_slot(reader, sizeof(uint32_t), sizeof(uint32_t));
    set_taken(reader, passed ? passed[1] : spirv_i32(&reader->builder, 0));
}

static void require_stack(const struct spirv_reader *reader)
{
    if (!reader->environment.has_array_stack)
        spirv_invalid(reader->module, "the capability VariableLengthArrayINTEL is missing");
}

static ir_value taken_bytes(struct spirv_reader *reader)
{
    ir_value size_bytes;

    require_stack(reader);
    spirv_load_components(&reader->builder, taken_place(reader), IR_I32, 1, &size_bytes);
    return size_bytes;
}

void spirv_pass_array_stack(struct spirv_reader *reader, index_vector *args)
{
    if (!reader->environment.has_array_stack)
        return;
    vector_push(&reader->ctx->scratch, args, reader->array_stack.base);
    vector_push(&reader->ctx->scratch, args, taken_bytes(reader));
}

/* The length is held against the room, since its product with the size could wrap. */
static ir_value take_from_stack(struct spirv_reader *reader, ir_value length,
                                uint32_t element_bytes, uint32_t alignment)
{
    struct ir_builder *builder = &reader->builder;

    if (alignment > STACK_ALIGNMENT)
        spirv_over_limit(reader->module, "the array's alignment is above the limit of %u",
                         STACK_ALIGNMENT);
    const ir_value padded = ir_binary_const(builder, IR_ADD, taken_bytes(reader), alignment - 1);
    const ir_value start = ir_binary_const(builder, IR_AND, padded, -(uint64_t)alignment);
    const ir_value room =
        ir_binary(builder, IR_SUB, spirv_i32(builder, stack_bytes(reader)), start);
    const ir_value most = ir_binary_const(builder, IR_UDIV, room, max_u32(element_bytes, 1));
    const ir_value overflows =
        ir_binary(builder, IR_ULT, ir_resize(builder, IR_I64, most, false), length);

    if (overflows != ir_const(builder, IR_BOOL, false))
        ir_unary(builder, IR_CHECK_STACK, ir_unary(builder, IR_BALLOT, overflows));
    const ir_value size_bytes =
        ir_binary_const(builder, IR_MUL, ir_resize(builder, IR_I32, length, false), element_bytes);

    set_taken(reader, ir_binary(builder, IR_ADD, start, size_bytes));
    return ir_binary(builder, IR_OFFSET, reader->array_stack.base, start);
}

static const struct spirv_type *private_result(const struct spirv_reader *reader,
                                               struct spirv_inst inst)
{
    const struct spirv_type *pointer = spirv_result_type(reader, inst);

    if (pointer->kind != TYPE_POINTER || pointer->space != IR_SPACE_PRIVATE)
        spirv_invalid(reader->module, "the result is not a pointer of the class Function");
    return pointer;
}

void spirv_read_variable_array(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *pointer = private_result(reader, inst);
    const struct spirv_type *element = inst.opcode == SpvOpVariableLengthArrayINTEL
                                           ? spirv_pointee(reader, pointer)
                                           : spirv_type(reader->module, inst.words[OPERAND_0]);
    const uint32_t length_id = inst.words[inst.word_count - 1];
    const struct spirv_id *record = spirv_id(reader->module, inst.words[RESULT_ID]);
    struct spirv_place place = {.space = IR_SPACE_PRIVATE,
                                .alignment =
                                    max_u32(element->alignment, 1U << record->alignment_log2)};
    uint64_t length;

    if (!element->is_sized || element->size_bytes > SPIRV_MAX_VARIABLE_BYTES)
        spirv_invalid(reader->module, "the type %%%u cannot be an array's element", element->id);
    if (element->has_matrix)
        spirv_unsupported(reader->module, "variable-length arrays of matrices are not supported");
    /* A specialization constant gives SYCL's private_alloca its length. */
    if (reader->block == 0 && spirv_is_known(reader, length_id, &length) && length <= UINT32_MAX) {
        const struct spirv_type array = {.is_sized = true,
                                         .size_bytes = length * element->size_bytes};

        place = spirv_new_slot(reader, &array, place.alignment);
    } else {
        place.address =
            take_from_stack(reader, spirv_integer_operand(reader, length_id, IR_I64, false),
                            (uint32_t)element->size_bytes, place.alignment);
    }
    *spirv_result(reader, pointer) = spirv_pointer_to(&reader->builder, place, pointer);
}

/* The pointer serves only to be restored, so it holds just how much was taken. */
void spirv_read_save_memory(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *pointer = private_result(reader, inst);
    const ir_value taken = taken_bytes(reader);

    *spirv_result(reader, pointer) = ir_resize(&reader->builder, pointer->scalar, taken, false);
}

void spirv_read_restore_memory(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const ir_value saved = *spirv_operand_of_kind(reader, inst.words[1], TYPE_POINTER).scalars;

    require_stack(reader);
    set_taken(reader, ir_binary_const(builder, IR_UMIN, ir_resize(builder, IR_I32, saved, false),
                                      stack_bytes(reader)));
}
