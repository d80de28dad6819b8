/* Vectors and aggregates. They are lists of scalars, so most of this emits nothing. */
#include "frontend_spirv/body/function.h"

static void copy_scalars(ir_value *to, struct spirv_value from)
{
    memcpy(to, from.scalars, from.type->scalar_count * sizeof *to);
}

static ir_value *copy_as_result(struct spirv_reader *reader, const struct spirv_type *type,
                                uint32_t id)
{
    const struct spirv_value original = {type, spirv_typed_operand(reader, id, type)};
    ir_value *scalars = spirv_result(reader, type);

    copy_scalars(scalars, original);
    return scalars;
}

void spirv_read_copy(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_type(reader, inst);
    const struct spirv_definition original = *spirv_definition(reader, inst.words[OPERAND_0]);

    if (!spirv_same_type(type, original.value.type))
        spirv_invalid(reader->module, "the result's type is not the operand's");
    spirv_reuse_as_result(reader, type, original.value.scalars);
    reader->result.builtin = original.builtin;
    reader->result.builtin_offset = original.builtin_offset;
    reader->result.is_unaligned = original.is_unaligned;
    reader->result.is_volatile = original.is_volatile;
}

/* The two types may differ in layout. */
void spirv_read_copy_logical(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_type(reader, inst);
    const struct spirv_value original = spirv_operand(reader, inst.words[OPERAND_0]);
    const struct spirv_leaf *to = spirv_leaves(reader->module, type);
    const struct spirv_leaf *from = spirv_leaves(reader->module, original.type);
    bool matches = type->scalar_count == original.type->scalar_count;

    for (uint32_t i = 0; matches && i < type->scalar_count; i++)
        matches = spirv_same_type(to[i].type, from[i].type);
    if (!matches)
        spirv_invalid(reader->module, "the result's type has other parts than the operand's");
    copy_scalars(spirv_result(reader, type), original);
}

void spirv_read_construct(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_type(reader, inst);
    ir_value *scalars = spirv_result(reader, type);
    uint32_t count, filled = 0;
    const uint32_t *ids = spirv_continued_operands(reader->module, inst, OPERAND_0, &count);

    if (!spirv_is_composite(type) || (type->kind != TYPE_VECTOR && count != type->count))
        spirv_invalid(reader->module, "the result type is not a composite of %u parts", count);
    for (uint32_t i = 0; i < count; i++) {
        const struct spirv_value part = spirv_operand(reader, ids[i]);
        const bool is_subvector = type->kind == TYPE_VECTOR && part.type->kind == TYPE_VECTOR;

        if (part.type->scalar_count > type->scalar_count - filled ||
            !spirv_same_type(is_subvector ? part.type->element : part.type,
                             spirv_part(type, i).type))
            spirv_invalid(reader->module, "constituent %u has the wrong type", i);
        copy_scalars(scalars + filled, part);
        filled += part.type->scalar_count;
    }
    if (filled < type->scalar_count)
        spirv_invalid(reader->module, "the vector has too few constituents");
}

static struct spirv_member find_part(const struct spirv_reader *reader, struct spirv_inst inst,
                                     uint32_t at, const struct spirv_type *type,
                                     const struct spirv_type *expected)
{
    struct spirv_member found = {.type = type};

    for (; at < inst.word_count; at++) {
        if (!spirv_is_composite(found.type) || inst.words[at] >= found.type->count)
            spirv_invalid(reader->module, "the index %u is out of range", inst.words[at]);
        const struct spirv_member part = spirv_part(found.type, inst.words[at]);

        found.type = part.type;
        found.first_scalar += part.first_scalar;
    }
    if (!spirv_same_type(found.type, expected))
        spirv_invalid(reader->module, "the indexed part has another type");
    return found;
}

void spirv_read_extract(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_type(reader, inst);
    const struct spirv_value whole = spirv_operand(reader, inst.words[OPERAND_0]);

    if (inst.word_count == OPERAND_2 && inst.words[OPERAND_1] >= whole.type->count &&
        spirv_extract_builtin(reader, inst.words[OPERAND_0],
                              spirv_i32(&reader->builder, inst.words[OPERAND_1]), type))
        return;
    const struct spirv_member part = find_part(reader, inst, OPERAND_1, whole.type, type);

    spirv_reuse_as_result(reader, type, whole.scalars + part.first_scalar);
}

void spirv_read_insert(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_type(reader, inst);
    const struct spirv_value object = spirv_operand(reader, inst.words[OPERAND_0]);
    ir_value *scalars = copy_as_result(reader, type, inst.words[OPERAND_1]);

    copy_scalars(scalars + find_part(reader, inst, OPERAND_2, type, object.type).first_scalar,
                 object);
}

void spirv_read_shuffle(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_type(reader, inst);
    const struct spirv_value a = spirv_operand_of_kind(reader, inst.words[OPERAND_0], TYPE_VECTOR);
    const struct spirv_value b = spirv_operand_of_kind(reader, inst.words[OPERAND_1], TYPE_VECTOR);

    if (type->kind != TYPE_VECTOR || type->count != inst.word_count - OPERAND_2 ||
        !spirv_same_type(a.type->element, type->element) ||
        !spirv_same_type(b.type->element, type->element))
        spirv_invalid(reader->module, "the result does not match the vectors and components");
    ir_value *scalars = spirv_result(reader, type);
    const uint32_t step = type->element->scalar_count;

    for (uint32_t i = 0; i < type->count; i++, scalars += step) {
        const uint32_t index = inst.words[OPERAND_2 + i];

        if (index < a.type->count)
            copy_scalars(scalars, (struct spirv_value){type->element, a.scalars + index * step});
        else if (index - a.type->count < b.type->count)
            copy_scalars(scalars, (struct spirv_value){type->element,
                                                       b.scalars + (index - a.type->count) * step});
        else if (index == UINT32_MAX)
            spirv_fill(reader, type->element, true, scalars);
        else
            spirv_invalid(reader->module, "the component %u is out of range", index);
    }
}

/* Overwrites the choices. */
static ir_value pick_scalar(struct ir_builder *builder, ir_value *choices, uint32_t count,
                            ir_value index)
{
    for (uint32_t bit = 1; count > 1; bit *= 2, count = (count + 1) / 2) {
        const ir_value is_odd =
            ir_binary_const(builder, IR_NE, ir_binary_const(builder, IR_AND, index, bit), 0);

        for (uint32_t i = 0; i < count; i += 2)
            choices[i / 2] = i + 1 < count
                                 ? spirv_select(builder, is_odd, choices[i + 1], choices[i])
                                 : choices[i];
    }
    return choices[0];
}

void spirv_pick(struct spirv_reader *reader, const struct spirv_type *component,
                const ir_value *scalars, uint32_t count, ir_value index, ir_value *results)
{
    ir_value *choices = arena_raw_array(&reader->ctx->scratch, ir_value, count);

    if (count > 2 * SPIRV_USUAL_COMPONENTS) /* more than shuffle2 has in OpenCL C */
        spirv_charge(reader->module, count);
    for (uint32_t k = 0; k < component->scalar_count; k++) {
        for (uint32_t i = 0; i < count; i++)
            choices[i] = scalars[i * component->scalar_count + k];
        results[k] = pick_scalar(&reader->builder, choices, count, index);
    }
}

void spirv_read_extract_dynamic(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_type(reader, inst);
    const struct spirv_value vector =
        spirv_operand_of_kind(reader, inst.words[OPERAND_0], TYPE_VECTOR);
    const ir_value index = spirv_integer_operand(reader, inst.words[OPERAND_1], IR_I32, false);

    if (!spirv_same_type(type, vector.type->element))
        spirv_invalid(reader->module, "the result's type is not the component's");
    if (!spirv_extract_builtin(reader, inst.words[OPERAND_0], index, type))
        spirv_pick(reader, type, vector.scalars, vector.type->count, index,
                   spirv_result(reader, type));
}

void spirv_read_insert_dynamic(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = spirv_result_type(reader, inst);

    if (type->kind != TYPE_VECTOR)
        spirv_invalid(reader->module, "the result is not a vector");
    const uint32_t step = type->element->scalar_count;
    const ir_value *component = spirv_typed_operand(reader, inst.words[OPERAND_1], type->element);
    const ir_value index = spirv_integer_operand(reader, inst.words[OPERAND_2], IR_I32, false);
    ir_value *scalars = copy_as_result(reader, type, inst.words[OPERAND_0]);

    for (uint32_t i = 0; i < type->scalar_count; i++)
        scalars[i] = spirv_select(builder, ir_binary_const(builder, IR_EQ, index, i / step),
                                  component[i % step], scalars[i]);
}

void spirv_read_select(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_type(reader, inst);
    const struct spirv_value condition =
        spirv_components(reader, inst.words[OPERAND_0], TYPE_BOOL, 0);
    const ir_value *a = spirv_typed_operand(reader, inst.words[OPERAND_1], type);
    const ir_value *b = spirv_typed_operand(reader, inst.words[OPERAND_2], type);
    const bool is_per_component = condition.type->kind == TYPE_VECTOR;
    ir_value *scalars = spirv_result(reader, type);

    if (is_per_component && (type->kind != TYPE_VECTOR || type->count != condition.type->count))
        spirv_invalid(reader->module, "the condition and the result differ in length");
    for (uint32_t i = 0; i < type->scalar_count; i++)
        scalars[i] = spirv_select(
            &reader->builder,
            condition.scalars[is_per_component ? i / type->element->scalar_count : 0], a[i], b[i]);
}
