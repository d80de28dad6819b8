/* Address arithmetic, and casts between address spaces. */
#include "frontend_spirv/matrix/cooperative.h"

/* A global or constant address is its own generic form. */
static enum ir_space generic_part(enum ir_space space)
{
    return space == IR_SPACE_CONSTANT ? IR_SPACE_GLOBAL : space;
}

ir_value spirv_pointer_to(struct ir_builder *builder, struct spirv_place place,
                          const struct spirv_type *type)
{
    if (type->space == IR_SPACE_GENERIC && place.space != IR_SPACE_GENERIC)
        return ir_cast_pointer(builder, IR_TO_GENERIC, generic_part(place.space), place.address);
    return ir_resize(builder, type->scalar, place.address, false);
}

/* It may point into a built-in variable. */
static struct spirv_definition pointer_operand(struct spirv_reader *reader, uint32_t id)
{
    const struct spirv_definition pointer = *spirv_definition(reader, id);

    if (pointer.value.type->kind != TYPE_POINTER)
        spirv_invalid(reader->module, "%%%u is not a pointer", id);
    return pointer;
}

/* Constant steps are summed and added last, where a memory access can absorb them. */
struct chain {
    const struct spirv_type *pointer;
    ir_value address;
    uint64_t constant_bytes;
    uint16_t flags;
    bool is_unaligned, is_volatile;
};

static void step(struct spirv_reader *reader, struct chain *chain, uint32_t index_id,
                 const struct spirv_type *element)
{
    struct ir_builder *builder = &reader->builder;
    const enum ir_type type = spirv_ir_type(builder, chain->address);
    const ir_value index = spirv_integer_operand(reader, index_id, type, true);

    if (!element->is_sized && index != ir_const(builder, type, 0))
        spirv_invalid(reader->module, "the type %%%u has no size to step by", element->id);
    if (ir_is_const(reader->func, index)) {
        chain->constant_bytes += ir_inst(reader->func, index)->imm.bits * element->size_bytes;
        return;
    }
    const struct ir_inst scale = {.op = IR_MUL,
                                  .type = (uint8_t)type,
                                  .flags = chain->flags,
                                  .args = {index, ir_const(builder, type, element->size_bytes)}};

    chain->address = ir_binary(builder, IR_OFFSET, chain->address, ir_emit(builder, scale));
}

/* A matrix's elements lie apart from its variable. */
static void enter_matrix(struct spirv_reader *reader, struct chain *chain)
{
    struct ir_builder *builder = &reader->builder;
    const enum ir_space space = chain->pointer->space;
    const struct spirv_place variable = {
        ir_resize(builder, ir_pointer_type(space), chain->address, false), space,
        SPIRV_POINTER_BYTES, 0, 0};
    const struct spirv_place storage =
        spirv_matrix_storage(reader, spirv_place_plus(builder, variable, chain->constant_bytes));

    chain->address = ir_resize(builder, spirv_ir_type(builder, chain->address),
                               spirv_pointer_to(builder, storage, chain->pointer), false);
    chain->constant_bytes = 0;
}

static const struct spirv_type *step_into(struct spirv_reader *reader, struct chain *chain,
                                          uint32_t index_id, const struct spirv_type *type)
{
    uint64_t member;

    if (type->kind == TYPE_MATRIX) {
        enter_matrix(reader, chain);
        spirv_note_matrix_index(reader, index_id);
    } else if (!spirv_is_composite(type)) {
        spirv_invalid(reader->module, "there are more indices than the type has levels");
    }
    if (spirv_has_odd_width(type) && type->bits != 8 * type->element->size_bytes)
        spirv_unsupported(reader->module,
                          "pointers into a vector of %s of %u bits are not supported",
                          type->format ? "floats" : "integers", type->bits);
    if (type->kind != TYPE_STRUCT) {
        step(reader, chain, index_id, type->element);
        return type->element;
    }
    if (!spirv_is_known(reader, index_id, &member) || member >= type->count)
        spirv_invalid(reader->module, "%%%u is not the constant index of a member", index_id);
    chain->constant_bytes += type->members[member].offset_bytes;
    chain->is_unaligned |= type->is_packed;
    chain->is_volatile |= (reader->module->ids[type->id].decorations & DECORATED_VOLATILE) != 0;
    return type->members[member].type;
}

static bool may_use_all_bits(const struct spirv_reader *reader, struct spirv_value pointer)
{
    return reader->module->wide_spaces >> pointer.type->space & 1 &&
           ir_inst(reader->func, *pointer.scalars)->op != IR_ZEXT;
}

void spirv_read_access_chain(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const bool is_untyped = inst.opcode >= SpvOpUntypedAccessChainKHR;
    const bool has_element = inst.opcode == SpvOpPtrAccessChain ||
                             inst.opcode == SpvOpInBoundsPtrAccessChain ||
                             inst.opcode >= SpvOpUntypedPtrAccessChainKHR;
    const bool is_in_bounds = inst.opcode == SpvOpInBoundsAccessChain ||
                              inst.opcode == SpvOpInBoundsPtrAccessChain ||
                              inst.opcode == SpvOpUntypedInBoundsAccessChainKHR ||
                              inst.opcode == SpvOpUntypedInBoundsPtrAccessChainKHR;
    uint32_t at = is_untyped ? OPERAND_1 : OPERAND_0;
    const struct spirv_definition base = pointer_operand(reader, inst.words[at++]);
    const struct spirv_type *result = spirv_result_of(reader, inst, TYPE_POINTER, 1);
    const struct spirv_type *type = is_untyped ? spirv_type(reader->module, inst.words[OPERAND_0])
                                               : spirv_pointee(reader, base.value.type);
    const enum ir_type address_type = base.builtin || may_use_all_bits(reader, base.value)
                                          ? IR_I64
                                          : ir_pointer_type(result->space);
    struct chain chain = {
        .pointer = result,
        .address = base.builtin ? base.builtin_offset
                                : ir_resize(builder, address_type, *base.value.scalars, false),
        .flags = is_in_bounds && address_type == IR_I64 ? IR_NO_SIGNED_WRAP : 0,
        .is_unaligned = base.is_unaligned,
        .is_volatile = base.is_volatile,
    };

    if (result->space != base.value.type->space && !base.builtin)
        spirv_invalid(reader->module, "the result's storage class is not the base's");
    if (has_element)
        step(reader, &chain, inst.words[at++], type);
    for (; at < inst.word_count; at++)
        type = step_into(reader, &chain, inst.words[at], type);
    if (chain.constant_bytes != 0)
        chain.address = ir_binary_const(builder, IR_OFFSET, chain.address, chain.constant_bytes);
    if (base.builtin)
        spirv_point_into_builtin(reader, result, base.builtin, chain.address);
    else
        *spirv_result(reader, result) = ir_resize(builder, result->scalar, chain.address, false);
    reader->result.is_volatile = chain.is_volatile;
    reader->result.is_unaligned = chain.is_unaligned;
}

static bool points_to_code(const struct spirv_reader *reader, const struct spirv_type *pointer)
{
    return pointer->scalar == IR_I64 && pointer->pointee_id &&
           spirv_any_type(reader->module, pointer->pointee_id)->kind == TYPE_FUNCTION;
}

static ir_value cast_from_generic(struct ir_builder *builder, ir_value pointer, enum ir_space space,
                                  bool is_checked)
{
    const ir_value cast = ir_cast_pointer(builder, IR_FROM_GENERIC, generic_part(space), pointer);

    if (!is_checked)
        return cast;
    const ir_value is_there = ir_cast_pointer(builder, IR_IS_SPACE, generic_part(space), pointer);

    return spirv_select(builder, is_there, cast, ir_const(builder, ir_pointer_type(space), 0));
}

static ir_value cast_space(struct spirv_reader *reader, struct spirv_value from,
                           const struct spirv_type *to, bool is_checked)
{
    struct ir_builder *builder = &reader->builder;
    const enum ir_space space = from.type->space;
    const bool is_code = ir_inst(reader->func, *from.scalars)->op == IR_FUNCTION ||
                         points_to_code(reader, from.type) || points_to_code(reader, to);

    if (is_code || generic_part(space) == generic_part(to->space))
        return ir_resize(builder, to->scalar, *from.scalars, false);
    if (space == IR_SPACE_GENERIC)
        return ir_resize(builder, to->scalar,
                         cast_from_generic(builder, *from.scalars, to->space, is_checked), false);
    if (to->space != IR_SPACE_GENERIC)
        spirv_invalid(reader->module, "a pointer cannot be cast between two named address spaces");
    const ir_value address = ir_resize(builder, ir_pointer_type(space), *from.scalars, false);

    return spirv_pointer_to(builder, (struct spirv_place){address, space, 1, 0, 0}, to);
}

void spirv_read_space_cast(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_POINTER, 1);
    const struct spirv_definition pointer = pointer_operand(reader, inst.words[OPERAND_0]);

    if (pointer.builtin)
        spirv_point_into_builtin(reader, type, pointer.builtin, pointer.builtin_offset);
    else
        *spirv_result(reader, type) =
            cast_space(reader, pointer.value, type, inst.opcode == SpvOpGenericCastToPtrExplicit);
    reader->result.is_volatile = pointer.is_volatile;
    reader->result.is_unaligned = pointer.is_unaligned;
}

void spirv_call_checked_cast(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_POINTER, 1);
    const struct spirv_value pointer =
        spirv_operand_of_kind(reader, inst.words[inst.word_count - 1], TYPE_POINTER);

    *spirv_result(reader, type) = cast_space(reader, pointer, type, true);
}

static void give_integer(struct spirv_reader *reader, struct spirv_inst inst, ir_value value,
                         bool is_signed)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_integer_result(reader, inst, 1);
    const struct spirv_int resized =
        spirv_int_resize(builder, type->bits, spirv_int_of(builder, value), is_signed);

    spirv_int_put(spirv_result(reader, type), 0, resized);
}

/* In a 32-bit module a pointer's high half depends on whether it has been through memory. */
static ir_value address_bits(struct spirv_reader *reader, const struct spirv_type *type,
                             ir_value pointer)
{
    return reader->module->is_32_bit ? spirv_to_memory(&reader->builder, type, pointer) : pointer;
}

void spirv_read_pointer_conversion(struct spirv_reader *reader, struct spirv_inst inst)
{
    const uint32_t id = inst.words[OPERAND_0];

    if (inst.opcode == SpvOpConvertPtrToU) {
        const struct spirv_value pointer = spirv_operand_of_kind(reader, id, TYPE_POINTER);

        give_integer(reader, inst, address_bits(reader, pointer.type, *pointer.scalars), false);
        return;
    }
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_POINTER, 1);
    const ir_value address =
        spirv_integer_operand(reader, id, reader->module->is_32_bit ? IR_I32 : type->scalar, false);

    *spirv_result(reader, type) = spirv_from_memory(&reader->builder, type, address);
}

void spirv_read_pointer_comparison(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_value a = spirv_operand_of_kind(reader, inst.words[OPERAND_0], TYPE_POINTER);
    const ir_value b = *spirv_typed_operand(reader, inst.words[OPERAND_1], a.type);
    const ir_value first = address_bits(reader, a.type, *a.scalars);

    *spirv_result(reader, spirv_result_of(reader, inst, TYPE_BOOL, 1)) =
        ir_binary(&reader->builder, inst.opcode == SpvOpPtrEqual ? IR_EQ : IR_NE, first,
                  address_bits(reader, a.type, b));
}

void spirv_read_pointer_difference(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_value a = spirv_operand_of_kind(reader, inst.words[OPERAND_0], TYPE_POINTER);
    const ir_value b = *spirv_typed_operand(reader, inst.words[OPERAND_1], a.type);
    const uint64_t stride = a.type->pointee_id ? spirv_pointee(reader, a.type)->size_bytes : 1;
    const ir_value bytes =
        ir_resize(builder, IR_I64,
                  address_bits(reader, a.type, ir_binary(builder, IR_SUB, *a.scalars, b)), true);

    give_integer(reader, inst, ir_binary_const(builder, IR_SDIV, bytes, stride ? stride : 1), true);
}

void spirv_read_size_of(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *pointer = pointer_operand(reader, inst.words[OPERAND_0]).value.type;

    give_integer(reader, inst,
                 ir_const(&reader->builder, IR_I64, spirv_pointee(reader, pointer)->size_bytes),
                 false);
}

void spirv_read_pointer_semantics(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_INT, 1);
    const struct spirv_place place = spirv_place_of(reader, inst.words[inst.word_count - 1], 1);

    if (place.space != IR_SPACE_GENERIC)
        spirv_invalid(reader->module, "the pointer is not generic");
    const ir_value is_local = ir_cast_pointer(builder, IR_IS_SPACE, IR_SPACE_LOCAL, place.address);
    const ir_value local = ir_const(builder, type->scalar, SpvMemorySemanticsWorkgroupMemoryMask);
    const ir_value global =
        ir_const(builder, type->scalar, SpvMemorySemanticsCrossWorkgroupMemoryMask);

    *spirv_result(reader, type) = spirv_select(builder, is_local, local, global);
}
