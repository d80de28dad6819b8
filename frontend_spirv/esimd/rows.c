/* Goes between vectors of references and rows. */
#include "frontend_spirv/esimd/thread.h"

/* A reference is the flag, an index into esimd->rows, and a byte of that row. */
enum { BYTE_BITS = 8, MOST_ROWS = 1 << (31 - BYTE_BITS) };
#define REFERENCE_FLAG (UINT32_C(1) << 31)
_Static_assert(ESIMD_MOST_LANES * sizeof(uint64_t) == 1 << BYTE_BITS, "the bytes of any row");

static bool is_reference(ir_value element)
{
    return element & REFERENCE_FLAG;
}

static uint8_t byte_of(ir_value reference)
{
    return (uint8_t)(reference & low_mask(BYTE_BITS));
}

ir_value esimd_row_of(const struct esimd *esimd, ir_value reference)
{
    return esimd->rows.items[(reference & ~REFERENCE_FLAG) >> BYTE_BITS];
}

bool esimd_is_constant(const struct esimd *esimd, ir_value element)
{
    return !is_reference(element) && ir_is_const(esimd->builder->func, element);
}

bool esimd_is_undefined(const struct esimd *esimd, ir_value element)
{
    return !is_reference(element) && ir_inst(esimd->builder->func, element)->op == IR_UNDEF;
}

/* Copying a row's references is a step. */
ir_value *esimd_room(struct esimd *esimd, uint32_t count)
{
    spirv_charge(esimd->reader->module, 1 + count / ESIMD_USUAL_LANES);
    return arena_raw_array(&esimd->reader->ctx->scratch, ir_value, count);
}

static bool has_plain_elements(const struct spirv_type *type)
{
    return !spirv_has_odd_width(type) &&
           (spirv_has_integers(type) || spirv_has_floats(type) ||
            spirv_is_made_of(type, TYPE_BOOL) || spirv_is_made_of(type, TYPE_POINTER));
}

bool esimd_has_rows(const struct spirv_type *type)
{
    return type->kind == TYPE_VECTOR && type->count > 1 && has_plain_elements(type);
}

bool esimd_has_numbers(const struct spirv_type *type)
{
    return !spirv_has_odd_width(type) && (spirv_has_integers(type) || spirv_has_floats(type));
}

struct esimd_vector esimd_operand(struct esimd *esimd, uint32_t id)
{
    esimd->keeps_references = true;
    const struct spirv_value value = spirv_operand(esimd->reader, id);

    esimd->keeps_references = false;
    if (!has_plain_elements(value.type))
        spirv_invalid(esimd->reader->module, "the operand %%%u has the wrong type", id);
    return (struct esimd_vector){value.scalars, value.type->count, value.type->scalar};
}

static struct esimd_source source_of(const struct esimd *esimd, ir_value element)
{
    if (is_reference(element))
        return (struct esimd_source){esimd_row_of(esimd, element), true, byte_of(element)};
    return (struct esimd_source){.value = esimd_is_undefined(esimd, element) ? IR_NONE : element};
}

ir_value esimd_scalar(struct esimd *esimd, struct esimd_vector vector, uint32_t index)
{
    struct esimd_source sources[ESIMD_MOST_LANES];

    if (!is_reference(vector.elements[index]))
        return vector.elements[index];
    for (uint32_t lane = 0; lane < esimd->lanes; lane++)
        sources[lane] = source_of(esimd, vector.elements[index]);
    return esimd_gather(esimd, sources, vector.type);
}

struct spirv_value esimd_spell_out(struct esimd *esimd, struct spirv_value value)
{
    if (esimd->keeps_references || !esimd_has_rows(value.type))
        return value;
    const struct esimd_vector vector = {value.scalars, value.type->count, value.type->scalar};
    ir_value *scalars = spirv_scalars(esimd->reader, vector.count);

    for (uint32_t i = 0; i < vector.count; i++)
        scalars[i] = esimd_scalar(esimd, vector, i);
    return (struct spirv_value){value.type, scalars};
}

/* A row, and the elements that it was made of. */
struct esimd_gathered {
    struct esimd_vector part;
    ir_value row;
};

static uint64_t key_of(struct esimd_vector part)
{
    return (uint64_t)part.elements[part.count - 1] << 32 | *part.elements;
}

static ir_value find_gathered(const struct esimd *esimd, struct esimd_vector part)
{
    const uint32_t index = id_map_get(&esimd->gathered_from, key_of(part));

    if (index == IR_NO_INDEX)
        return IR_NONE;
    const struct esimd_gathered *old = &esimd->gathered.items[index];

    return old->part.type == part.type && old->part.count == part.count &&
                   memcmp(old->part.elements, part.elements, part.count * sizeof *part.elements) ==
                       0 &&
                   ir_is_available(esimd->builder, old->row)
               ? old->row
               : IR_NONE;
}

ir_value esimd_row(struct esimd *esimd, struct esimd_vector vector, uint32_t first)
{
    struct arena *arena = &esimd->reader->ctx->scratch;
    struct esimd_gathered made = {
        {vector.elements + first, min_u32(esimd->lanes, vector.count - first), vector.type}, 0};
    struct esimd_source sources[ESIMD_MOST_LANES] = {0};

    if ((made.row = find_gathered(esimd, made.part)))
        return made.row;
    for (uint32_t lane = 0; lane < made.part.count; lane++)
        sources[lane] = source_of(esimd, made.part.elements[lane]);
    made.row = esimd_gather(esimd, sources, vector.type);
    made.part.elements = arena_copy(arena, made.part.elements, made.part.count * sizeof made.row);
    id_map_set(arena, &esimd->gathered_from, key_of(made.part), esimd->gathered.count);
    vector_push(arena, &esimd->gathered, made);
    return made.row;
}

ir_value *esimd_rows(struct esimd *esimd, struct esimd_vector vector)
{
    const uint32_t count = esimd_row_count(esimd, vector.count);
    ir_value *rows = esimd_room(esimd, count);

    for (uint32_t i = 0; i < count; i++)
        rows[i] = esimd_row(esimd, vector, i * esimd->lanes);
    return rows;
}

const ir_value *esimd_operand_rows(struct esimd *esimd, uint32_t id)
{
    return esimd_rows(esimd, esimd_operand(esimd, id));
}

struct esimd_vector esimd_refer_to(struct esimd *esimd, const ir_value *rows, enum ir_type type,
                                   uint32_t count)
{
    const uint32_t size_bytes = ir_type_bytes(type);
    const uint32_t per_row =
        esimd->lanes * ir_type_bytes(spirv_ir_type(esimd->builder, *rows)) / size_bytes;
    ir_value *elements = esimd_room(esimd, count);

    for (uint32_t first = 0; first < count; first += per_row) {
        const ir_value start = REFERENCE_FLAG | esimd->rows.count << BYTE_BITS;

        if (esimd->rows.count == MOST_ROWS)
            spirv_over_limit(esimd->reader->module, "the function has more than %d rows of vectors",
                             MOST_ROWS);
        vector_push(&esimd->reader->ctx->scratch, &esimd->rows, *rows++);
        for (uint32_t i = 0; i < min_u32(per_row, count - first); i++)
            elements[first + i] = start + i * size_bytes;
    }
    return (struct esimd_vector){elements, count, type};
}

/* Whether each group of `group_bytes` lies together in a row, and aligned. */
static bool lies_in_groups(struct esimd_vector vector, uint32_t group_bytes)
{
    const uint32_t size_bytes = ir_type_bytes(vector.type);
    const uint32_t per_group = max_u32(1, group_bytes / size_bytes);

    for (uint32_t i = 0; i < vector.count; i++) {
        const ir_value first = vector.elements[i - i % per_group];

        if (!is_reference(first) || byte_of(first) % group_bytes != 0 ||
            vector.elements[i] != first + i % per_group * size_bytes)
            return false;
    }
    return true;
}

bool esimd_is_packed(const struct esimd *esimd, struct esimd_vector vector, enum ir_type type)
{
    return lies_in_groups(vector, ir_type_bytes(type)) &&
           ir_type_bytes(spirv_ir_type(esimd->builder, esimd_row_of(esimd, *vector.elements))) >=
               ir_type_bytes(type);
}

static bool is_constant_vector(const struct esimd *esimd, struct esimd_vector vector)
{
    for (uint32_t i = 0; i < vector.count; i++) {
        if (!esimd_is_constant(esimd, vector.elements[i]) &&
            !esimd_is_undefined(esimd, vector.elements[i]))
            return false;
    }
    return true;
}

/* Makes rows of a wider type straight from the elements, wherever those lie. */
static struct esimd_vector widen(struct esimd *esimd, struct esimd_vector vector, enum ir_type type,
                                 uint32_t count)
{
    const uint32_t per_lane = ir_type_bytes(type) / ir_type_bytes(vector.type);
    const uint32_t per_row = esimd->lanes * per_lane;
    ir_value *rows = esimd_room(esimd, esimd_row_count(esimd, count));

    for (uint32_t first = 0; first < vector.count; first += per_row) {
        struct esimd_source sources[ESIMD_MOST_LANES * sizeof(uint64_t)] = {0};

        for (uint32_t i = 0; i < min_u32(per_row, vector.count - first); i++)
            sources[i] = source_of(esimd, vector.elements[first + i]);
        rows[first / per_row] = esimd_join(esimd, sources, per_lane, type);
    }
    return esimd_refer_to(esimd, rows, type, count);
}

struct esimd_vector esimd_cast(struct esimd *esimd, struct esimd_vector vector, enum ir_type type)
{
    if (type == vector.type)
        return vector;
    const uint32_t from_bytes = ir_type_bytes(vector.type), to_bytes = ir_type_bytes(type);
    const uint32_t count = divide_rounding_up(vector.count * from_bytes, to_bytes);
    ir_value *elements = esimd_room(esimd, count);

    if (count * to_bytes == vector.count * from_bytes && is_constant_vector(esimd, vector)) {
        spirv_repack(esimd->builder, vector.elements, vector.count, type, elements);
        return (struct esimd_vector){elements, count, type};
    }
    if (!lies_in_groups(vector, to_bytes)) {
        if (to_bytes > from_bytes)
            return widen(esimd, vector, type, count);
        vector = esimd_refer_to(esimd, esimd_rows(esimd, vector), vector.type, vector.count);
    }
    for (uint32_t i = 0; i < count; i++)
        elements[i] = vector.elements[i * to_bytes / from_bytes] + i * to_bytes % from_bytes;
    return (struct esimd_vector){elements, count, type};
}

void esimd_give(struct esimd *esimd, struct spirv_inst inst, struct esimd_vector vector)
{
    struct spirv_reader *reader = esimd->reader;
    const struct spirv_type *type = spirv_result_type(reader, inst);

    if (!has_plain_elements(type) || type->count != vector.count || type->scalar != vector.type)
        spirv_invalid(reader->module, "the result has the wrong type");
    reader->result = (struct spirv_definition){.value = {type, vector.elements}};
    if (vector.count == 1) {
        const ir_value scalar = esimd_scalar(esimd, vector, 0);

        *spirv_result(reader, type) = scalar;
    }
}

ir_value esimd_lanes_in_use(struct esimd *esimd, uint32_t count, uint32_t first)
{
    if (count - first >= esimd->lanes)
        return ir_const(esimd->builder, IR_BOOL, true);
    return ir_binary_const(esimd->builder, IR_ULT, esimd_lane(esimd), count - first);
}
