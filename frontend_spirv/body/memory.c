/* Variables, loads, stores and copies. */
#include "frontend_spirv/matrix/cooperative.h"

const struct spirv_type *spirv_pointee(const struct spirv_reader *reader,
                                       const struct spirv_type *pointer)
{
    if (!pointer->pointee_id)
        spirv_invalid(reader->module, "the pointer must be a typed one");
    return spirv_type(reader->module, pointer->pointee_id);
}

struct spirv_place spirv_new_slot(struct spirv_reader *reader, const struct spirv_type *type,
                                  uint32_t alignment)
{
    if (!type->is_sized)
        spirv_invalid(reader->module, "the type %%%u has no size", type->id);
    reader->private_bytes += align_u64(type->size_bytes, alignment);
    if (reader->private_bytes > SPIRV_MAX_VARIABLE_BYTES)
        spirv_over_limit(reader->module,
                         "a function's variables are larger than the limit of %u MiB",
                         SPIRV_MAX_VARIABLE_BYTES >> 20);
    const uint32_t slot =
        ir_add_slot(reader->func, max_u32(1, (uint32_t)type->size_bytes), alignment);
    const struct spirv_place place = {ir_leaf(&reader->builder, IR_SLOT, IR_I32, slot, 0),
                                      IR_SPACE_PRIVATE, alignment, 0, 0};

    if (type->has_matrix)
        spirv_allocate_matrices(reader, place, type);
    return place;
}

struct spirv_place spirv_place_of(struct spirv_reader *reader, uint32_t id, uint32_t alignment)
{
    return spirv_pointed_place(reader, spirv_operand_of_kind(reader, id, TYPE_POINTER), alignment);
}

static uint32_t alignment_after(uint32_t alignment, uint64_t offset_bytes)
{
    return 1U << lowest_bit(alignment | offset_bytes);
}

struct spirv_place spirv_place_plus(struct ir_builder *builder, struct spirv_place place,
                                    uint64_t offset_bytes)
{
    if (offset_bytes != 0)
        place.address = ir_binary_const(builder, IR_OFFSET, place.address, offset_bytes);
    place.alignment = alignment_after(place.alignment, offset_bytes);
    return place;
}

struct spirv_place spirv_place_at(struct ir_builder *builder, struct spirv_place place,
                                  ir_value index, uint32_t stride_bytes)
{
    const ir_value resized = ir_resize(builder, ir_pointer_type(place.space), index, false);

    place.address = ir_binary(builder, IR_OFFSET, place.address,
                              ir_binary_const(builder, IR_MUL, resized, stride_bytes));
    place.alignment = alignment_after(place.alignment, stride_bytes);
    return place;
}

struct ir_access spirv_access(struct spirv_place place, enum ir_type element, uint32_t count)
{
    return (struct ir_access){.space = (uint8_t)place.space,
                              .element = (uint8_t)element,
                              .count = (uint8_t)count,
                              .caching = (uint8_t)place.caching,
                              .alignment_log2 = (uint8_t)lowest_bit(place.alignment)};
}

void spirv_load_components(struct ir_builder *builder, struct spirv_place place,
                           enum ir_type element, uint32_t count, ir_value *components)
{
    for (uint32_t i = 0; i < count; i += SPIRV_USUAL_COMPONENTS) {
        const struct spirv_place at = spirv_place_plus(builder, place, i * ir_type_bytes(element));

        ir_load(builder, spirv_access(at, element, min_u32(count - i, SPIRV_USUAL_COMPONENTS)),
                at.flags, at.address, components + i);
    }
}

void spirv_check_writable(const struct spirv_reader *reader, struct spirv_place place)
{
    if (place.space == IR_SPACE_CONSTANT)
        spirv_invalid(reader->module, "constant memory cannot be written");
}

void spirv_store_components(struct spirv_reader *reader, struct spirv_place place, uint32_t count,
                            const ir_value *components)
{
    struct ir_builder *builder = &reader->builder;

    spirv_check_writable(reader, place);
    for (uint32_t i = 0; i < count; i += SPIRV_USUAL_COMPONENTS) {
        const enum ir_type element = spirv_ir_type(builder, *components);
        const struct spirv_place at = spirv_place_plus(builder, place, i * ir_type_bytes(element));

        ir_store(builder, spirv_access(at, element, min_u32(count - i, SPIRV_USUAL_COMPONENTS)),
                 at.flags, at.address, components + i);
    }
}

enum ir_type spirv_memory_type(const struct spirv_type *scalar)
{
    return scalar->kind == TYPE_BOOL      ? IR_I8
           : scalar->kind == TYPE_POINTER ? ir_integer_type((uint32_t)scalar->size_bytes)
                                          : scalar->scalar;
}

static ir_value resize_pointer(struct ir_builder *builder, const struct spirv_type *pointer,
                               enum ir_type type, ir_value value)
{
    if (pointer->space == IR_SPACE_GENERIC && spirv_memory_type(pointer) != IR_I64)
        fail(builder->ctx, FAILURE_UNSUPPORTED,
             "a generic pointer of 32 bits has no room for its address space, so it cannot be "
             "kept in memory or in an integer");
    return ir_resize(builder, type, value, false);
}

ir_value spirv_to_memory(struct ir_builder *builder, const struct spirv_type *scalar,
                         ir_value value)
{
    if (scalar->kind == TYPE_POINTER)
        return resize_pointer(builder, scalar, spirv_memory_type(scalar), value);
    return ir_convert(builder, IR_ZEXT, spirv_memory_type(scalar), value);
}

ir_value spirv_from_memory(struct ir_builder *builder, const struct spirv_type *scalar,
                           ir_value value)
{
    if (scalar->kind == TYPE_BOOL)
        return ir_binary_const(builder, IR_NE, value, 0);
    if (scalar->kind == TYPE_POINTER)
        return resize_pointer(builder, scalar, scalar->scalar, value);
    return ir_convert(builder, IR_TRUNC, scalar->scalar, value);
}

/* As in LLVM, an access to odd integers touches just the bytes that hold their bits: whole words,
 * and then up to three bytes. */
static void load_odd_integers(struct ir_builder *builder, struct spirv_place place,
                              const struct spirv_type *type, ir_value *scalars)
{
    const uint32_t size_bytes = divide_rounding_up(spirv_packed_bits(type), 8);
    ir_value *words = arena_raw_array(&builder->ctx->scratch, ir_value, size_bytes / 4 + 1);
    ir_value bytes[4];

    spirv_load_components(builder, place, IR_I32, size_bytes / 4, words);
    for (uint32_t i = 0; i < 4; i++)
        bytes[i] = ir_const(builder, IR_I8, 0);
    spirv_load_components(builder, spirv_place_plus(builder, place, size_bytes & ~3U), IR_I8,
                          size_bytes % 4, bytes);
    spirv_repack(builder, bytes, 4, IR_I32, words + size_bytes / 4);
    spirv_unpack_words(builder, words, type, scalars);
}

static void store_odd_integers(struct spirv_reader *reader, struct spirv_place place,
                               struct spirv_value value)
{
    struct ir_builder *builder = &reader->builder;
    const uint32_t size_bytes = divide_rounding_up(spirv_packed_bits(value.type), 8);
    const ir_value *words = spirv_pack_words(builder, value.type, value.scalars);
    ir_value bytes[4];

    spirv_store_components(reader, place, size_bytes / 4, words);
    if (size_bytes % 4 == 0)
        return;
    spirv_repack(builder, words + size_bytes / 4, 1, IR_I8, bytes);
    spirv_store_components(reader, spirv_place_plus(builder, place, size_bytes & ~3U),
                           size_bytes % 4, bytes);
}

/* How many leaves from this one on go together: a vector's all do, an aggregate's one by one. */
static uint32_t run_length(struct spirv_reader *reader, const struct spirv_type *type,
                           struct spirv_leaf leaf)
{
    if (type->kind == TYPE_VECTOR)
        return type->scalar_count;
    spirv_charge(reader->module, leaf.type->scalar_count);
    return leaf.type->scalar_count;
}

static struct spirv_place leaf_place(struct spirv_reader *reader, struct spirv_place place,
                                     struct spirv_leaf leaf)
{
    place = spirv_place_plus(&reader->builder, place, leaf.offset_bytes);
    return leaf.type->kind == TYPE_MATRIX ? spirv_matrix_storage(reader, place) : place;
}

void spirv_load(struct spirv_reader *reader, struct spirv_place place,
                const struct spirv_type *type, ir_value *scalars)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_leaf *leaves = spirv_leaves(reader->module, type);

    for (uint32_t i = 0, count; i < type->scalar_count; i += count) {
        const struct spirv_place at = leaf_place(reader, place, leaves[i]);

        count = run_length(reader, type, leaves[i]);
        if (spirv_has_odd_width(leaves[i].type)) {
            load_odd_integers(builder, at, leaves[i].type, scalars + i);
            continue;
        }
        spirv_load_components(builder, at, spirv_memory_type(leaves[i].type), count, scalars + i);
        for (uint32_t k = i; k < i + count; k++)
            scalars[k] = spirv_from_memory(builder, leaves[k].type, scalars[k]);
    }
}

void spirv_store(struct spirv_reader *reader, struct spirv_place place, struct spirv_value value)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_leaf *leaves = spirv_leaves(reader->module, value.type);
    ir_value *components = spirv_scalars(reader, value.type->scalar_count);

    for (uint32_t i = 0, count; i < value.type->scalar_count; i += count) {
        count = run_length(reader, value.type, leaves[i]);
        for (uint32_t k = 0; k < count; k++)
            components[k] = spirv_to_memory(builder, leaves[i].type, value.scalars[i + k]);
        const struct spirv_place at = leaf_place(reader, place, leaves[i]);

        if (spirv_has_odd_width(leaves[i].type))
            store_odd_integers(reader, at, (struct spirv_value){leaves[i].type, components});
        else
            spirv_store_components(reader, at, count, components);
    }
}

void spirv_copy(struct spirv_reader *reader, struct spirv_place to, struct spirv_place from,
                ir_value size_bytes)
{
    struct ir_inst copy = {.op = IR_COPY_MEMORY,
                           .flags = (to.flags | from.flags) & IR_VOLATILE,
                           .args = {to.address, from.address, size_bytes}};

    spirv_check_writable(reader, to);
    copy.imm.copy =
        (struct ir_copy){(uint8_t)to.space, (uint8_t)from.space, (uint8_t)lowest_bit(to.alignment),
                         (uint8_t)lowest_bit(from.alignment)};
    ir_emit(&reader->builder, copy);
}

void spirv_copy_value(struct spirv_reader *reader, struct spirv_place to, struct spirv_place from,
                      const struct spirv_type *type)
{
    if (!type->has_matrix) {
        spirv_copy(reader, to, from, spirv_i32(&reader->builder, (uint32_t)type->size_bytes));
        return;
    }
    spirv_check_value_type(reader->module, type);
    ir_value *scalars = spirv_scalars(reader, type->scalar_count);

    spirv_load(reader, from, type, scalars);
    spirv_store(reader, to, (struct spirv_value){type, scalars});
}

static const struct spirv_type *operand_type(struct spirv_reader *reader, uint32_t id)
{
    return spirv_id(reader->module, id)->kind == ID_CONSTANT ? spirv_global_type(reader->module, id)
                                                             : spirv_operand(reader, id).type;
}

void spirv_copy_constant(struct spirv_reader *reader, struct spirv_place place, uint32_t id)
{
    struct spirv_module *module = reader->module;
    const struct spirv_type *type = spirv_global_type(module, id);
    const ir_value table =
        ir_leaf(&reader->builder, IR_GLOBAL, IR_I64, spirv_reach_constant(module, id), 0);

    spirv_copy(reader, place, (struct spirv_place){table, IR_SPACE_CONSTANT, type->alignment, 0, 0},
               spirv_i32(&reader->builder, (uint32_t)type->size_bytes));
}

/* Stores the operand, or copies it if it is a large constant. */
static void store_operand(struct spirv_reader *reader, struct spirv_place place, uint32_t id)
{
    struct spirv_module *module = reader->module;
    const struct spirv_type *type = spirv_type(module, operand_type(reader, id)->id);

    if (module->ids[id].kind != ID_CONSTANT || type->has_matrix ||
        type->scalar_count <= SPIRV_MAX_SCALARS_IN_REGISTERS) {
        spirv_store(reader, place, spirv_operand(reader, id));
    } else if (module->constants.items[module->ids[id].index].kind != CONSTANT_UNDEFINED) {
        spirv_copy_constant(reader, place, id);
    }
}

void spirv_read_variable(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_variable variable = spirv_decode_variable(reader->module, inst);

    if (variable.pointer_type->space != IR_SPACE_PRIVATE)
        spirv_invalid(reader->module, "a variable in a function must have the class Function");
    const struct spirv_place slot = spirv_new_slot(reader, variable.type, variable.alignment);

    if (variable.initialiser)
        store_operand(reader, slot, variable.initialiser);
    *spirv_result(reader, variable.pointer_type) =
        spirv_pointer_to(&reader->builder, slot, variable.pointer_type);
}

/* Where an access goes, unless its memory operands give another alignment. */
static struct spirv_place accessed_place(struct spirv_reader *reader, uint32_t id,
                                         uint32_t natural_alignment)
{
    const struct spirv_definition pointer = *spirv_definition(reader, id);
    struct spirv_place place =
        spirv_place_of(reader, id, pointer.is_unaligned ? 1 : natural_alignment);

    place.flags = pointer.is_volatile ? IR_VOLATILE : 0;
    return place;
}

/* Applies the memory operands at word `at`, if there are any, and returns the word after them. */
static uint32_t read_memory_operands(const struct spirv_module *module, struct spirv_inst inst,
                                     uint32_t at, struct spirv_place *place)
{
    const uint32_t with_an_id =
        SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask |
        SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask;
    const uint32_t known = with_an_id | SpvMemoryAccessVolatileMask | SpvMemoryAccessAlignedMask |
                           SpvMemoryAccessNontemporalMask | SpvMemoryAccessNonPrivatePointerMask;

    if (at >= inst.word_count)
        return at;
    const uint32_t mask = inst.words[at++];

    if (mask & ~known)
        spirv_unsupported(module, "the memory operands %#x are not supported", mask & ~known);
    if (mask & SpvMemoryAccessVolatileMask)
        place->flags |= IR_VOLATILE;
    if (mask & SpvMemoryAccessAlignedMask) {
        const uint32_t alignment = spirv_word(module, inst, at++);

        if (alignment != 0)
            place->alignment = alignment_after(SPIRV_MAX_ALIGNMENT, alignment);
    }
    return at + count_bits(mask & with_an_id);
}

struct spirv_place spirv_accessed_place(struct spirv_reader *reader, struct spirv_inst inst,
                                        const struct spirv_type *type)
{
    const bool is_store = inst.opcode == SpvOpStore;
    const uint32_t pointer_id = inst.words[is_store ? 1 : OPERAND_0];
    struct spirv_place place = accessed_place(reader, pointer_id, type->alignment);

    place.caching = spirv_caching(reader->module, pointer_id, is_store);
    read_memory_operands(reader->module, inst, is_store ? 3 : OPERAND_1, &place);
    return place;
}

void spirv_read_load(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_type(reader, inst);
    const struct spirv_definition pointer = *spirv_definition(reader, inst.words[OPERAND_0]);

    if (pointer.builtin) {
        spirv_load_builtin(reader, pointer.builtin, pointer.builtin_offset, type);
        return;
    }
    const struct spirv_place place = spirv_accessed_place(reader, inst, type);

    spirv_load(reader, place, type, spirv_result(reader, type));
}

void spirv_read_store(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_place place =
        spirv_accessed_place(reader, inst, operand_type(reader, inst.words[2]));

    store_operand(reader, place, inst.words[2]);
}

static const struct spirv_type *copied_type(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *target =
        spirv_operand_of_kind(reader, inst.words[1], TYPE_POINTER).type;
    const struct spirv_type *source =
        spirv_operand_of_kind(reader, inst.words[2], TYPE_POINTER).type;
    const struct spirv_type *type = spirv_pointee(reader, target->pointee_id ? target : source);

    if (!type->is_sized)
        spirv_invalid(reader->module, "the type %%%u has no size", type->id);
    return type;
}

/* COPY_MEMORY counts in 32 bits. The last chunk is the size's low bits, whose alignment is known.
 */
static void copy_in_chunks(struct spirv_reader *reader, struct spirv_place to,
                           struct spirv_place from, ir_value size_bytes)
{
    enum { CHUNK_LOG2 = 31 };
    struct ir_builder *builder = &reader->builder;
    const uint32_t chunk_bytes = 1U << CHUNK_LOG2;
    const ir_value last = ir_resize(
        builder, IR_I32, ir_binary_const(builder, IR_LSHR, size_bytes, CHUNK_LOG2), false);
    const ir_value rest = ir_binary_const(
        builder, IR_AND, ir_resize(builder, IR_I32, size_bytes, false), chunk_bytes - 1);
    const struct spirv_loop loop = spirv_begin_loop(builder, spirv_i32(builder, 0), IR_NONE);

    spirv_loop_while(builder, &loop, ir_binary(builder, IR_ULE, loop.counter, last));
    to = spirv_place_at(builder, to, loop.counter, chunk_bytes);
    from = spirv_place_at(builder, from, loop.counter, chunk_bytes);
    const ir_value is_last = ir_binary(builder, IR_EQ, loop.counter, last);

    spirv_copy(reader, to, from,
               spirv_select(builder, is_last, rest, spirv_i32(builder, chunk_bytes)));
    spirv_end_loop(builder, &loop, ir_binary_const(builder, IR_ADD, loop.counter, 1), IR_NONE);
}

void spirv_read_copy_memory(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type =
        inst.opcode == SpvOpCopyMemory ? copied_type(reader, inst) : NULL;
    const uint32_t alignment = type ? type->alignment : 1;
    struct spirv_place to = accessed_place(reader, inst.words[1], alignment);
    struct spirv_place from = accessed_place(reader, inst.words[2], alignment);
    const uint32_t first = type ? 3 : 4;
    const uint32_t second = read_memory_operands(reader->module, inst, first, &to);
    const ir_value size_bytes = type ? ir_const(builder, IR_I64, type->size_bytes)
                                     : spirv_integer_operand(reader, inst.words[3], IR_I64, false);

    read_memory_operands(reader->module, inst, second < inst.word_count ? second : first, &from);
    if (type && type->has_matrix)
        spirv_copy_value(reader, to, from, type);
    else if (ir_pointer_type(to.space) == IR_I32 || ir_pointer_type(from.space) == IR_I32 ||
             ir_binary_const(builder, IR_ULE, size_bytes, UINT32_MAX) ==
                 ir_const(builder, IR_BOOL, true))
        spirv_copy(reader, to, from, ir_resize(builder, IR_I32, size_bytes, false));
    else
        copy_in_chunks(reader, to, from, size_bytes);
}
