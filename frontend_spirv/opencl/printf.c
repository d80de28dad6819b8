/* printf. The kernel appends a record to the driver's buffer and the host formats it: the address
 * of the format, then a tag and the bytes of each value. */
#include "frontend_spirv/body/function.h"

enum { BUFFER_BYTES = 4 << 20, WORD_BYTES = 4, END_MARK_WORDS = 2 };

/* The vector tags of integers and of floats are each in order of width. */
enum tag {
    TAG_INT = 3,
    TAG_FLOAT,
    TAG_STRING,
    TAG_LONG,
    TAG_POINTER,
    TAG_DOUBLE,
    TAG_BYTE_VECTOR,
    TAG_FLOAT_VECTOR = TAG_BYTE_VECTOR + 4,
    TAG_DOUBLE_VECTOR,
};

struct record {
    struct spirv_reader *reader;
    index_vector words; /* i32 values */
};

/* What is left of a format. */
struct format {
    bool is_known;
    const struct spirv_module *module; /* that holds it */
    const uint32_t *characters;        /* ids of constants */
    uint32_t count;
};

static struct format find_format(const struct spirv_reader *reader, ir_value pointer)
{
    struct ir_relocation address = {0};

    if (!spirv_find_address(reader->func, pointer, &address) || address.is_function)
        return (struct format){0};
    const struct spirv_symbol *variable =
        reader->module->program->origins.items[address.target].variable;
    const uint32_t initialiser = variable ? spirv_variable_of(variable).initialiser : 0;

    if (!initialiser || variable->module->ids[initialiser].kind != ID_CONSTANT)
        return (struct format){0};
    const struct spirv_module *module = variable->module;
    const struct spirv_constant *array = &module->constants.items[module->ids[initialiser].index];

    if (array->kind != CONSTANT_COMPOSITE || array->type->kind != TYPE_ARRAY ||
        array->type->element->kind != TYPE_INT || array->type->element->bits != 8 ||
        (uint64_t)address.addend >= array->type->count)
        return (struct format){.is_known = array->kind == CONSTANT_NULL};
    return (struct format){true, module, array->parts + address.addend,
                           array->type->count - (uint32_t)address.addend};
}

/* Returns the letter that ends the next conversion, or 0. */
static char next_conversion(struct format *format)
{
    const struct spirv_module *module = format->module;
    bool is_inside = false;

    while (format->count > 0) {
        const struct spirv_constant *character =
            &module->constants.items[module->ids[*format->characters].index];
        const char letter = (char)(character->kind == CONSTANT_SCALAR ? character->bits : 0);

        if (!letter)
            break;
        spirv_charge(module, 1);
        format->characters++;
        format->count--;
        if (letter == '%')
            is_inside = !is_inside;
        else if (is_inside && strchr("diouxXaAeEfFgGscp", letter))
            return letter;
    }
    return 0;
}

/* The values fill whole words. */
static void put(struct record *record, const ir_value *values, uint32_t count)
{
    struct spirv_reader *reader = record->reader;
    const uint32_t word_count =
        count * ir_type_bytes(ir_type_of(reader->func, values[0])) / WORD_BYTES;

    vector_reserve(&reader->ctx->scratch, &record->words, (size_t)record->words.count + word_count);
    spirv_repack(&reader->builder, values, count, IR_I32,
                 record->words.items + record->words.count);
    record->words.count += word_count;
}

static void put_number(struct record *record, uint32_t number)
{
    put(record, &(ir_value){spirv_i32(&record->reader->builder, number)}, 1);
}

static void put_tagged(struct record *record, enum tag tag, ir_value value)
{
    put_number(record, tag);
    put(record, &value, 1);
}

/* The host widens floats itself, which spares devices without doubles. */
static ir_value printed_float(struct ir_builder *builder, ir_value value)
{
    if (ir_inst(builder->func, value)->op == IR_FCONVERT && spirv_ir_type(builder, value) == IR_F64)
        value = ir_inst(builder->func, value)->args[0];
    return spirv_ir_type(builder, value) == IR_F16 ? ir_convert(builder, IR_FCONVERT, IR_F32, value)
                                                   : value;
}

/* Narrow components lie side by side, and are then padded to a word each. */
static void put_vector(struct record *record, struct spirv_value vector)
{
    struct ir_builder *builder = &record->reader->builder;
    const enum ir_type type = vector.type->scalar == IR_F16 ? IR_F32 : vector.type->scalar;
    const uint32_t count = vector.type->count;
    const uint32_t padded_count = count * max_u32(1, WORD_BYTES / ir_type_bytes(type));
    ir_value components[WORD_BYTES * SPIRV_MAX_COMPONENTS] = {0};

    for (uint32_t i = 0; i < padded_count; i++)
        components[i] = i < count ? ir_convert(builder, IR_FCONVERT, type, vector.scalars[i])
                                  : ir_const(builder, type, 0);
    put_number(record, type == IR_F32   ? TAG_FLOAT_VECTOR
                       : type == IR_F64 ? TAG_DOUBLE_VECTOR
                                        : TAG_BYTE_VECTOR + type - IR_I8);
    put_number(record, count);
    put(record, components, padded_count);
}

static void put_argument(struct record *record, struct spirv_value value, char conversion)
{
    struct spirv_reader *reader = record->reader;
    struct ir_builder *builder = &reader->builder;
    const struct spirv_type *type = value.type;

    if (type->kind == TYPE_VECTOR && type->scalar != IR_BOOL) {
        put_vector(record, value);
    } else if (type->kind == TYPE_FLOAT) {
        const ir_value number = printed_float(builder, *value.scalars);

        put_tagged(record, spirv_ir_type(builder, number) == IR_F32 ? TAG_FLOAT : TAG_DOUBLE,
                   number);
    } else if (type->kind == TYPE_POINTER) {
        if (conversion == 's' || (!conversion && type->space == IR_SPACE_CONSTANT))
            put_tagged(record, TAG_STRING, spirv_host_string(reader, value));
        else
            put_tagged(record, TAG_POINTER, ir_resize(builder, IR_I64, *value.scalars, false));
    } else if (type->kind == TYPE_INT || type->kind == TYPE_BOOL) {
        const bool is_signed = type->kind == TYPE_INT && (conversion == 'd' || conversion == 'i');

        put_tagged(
            record, type->bits == 64 ? TAG_LONG : TAG_INT,
            ir_resize(builder, type->bits == 64 ? IR_I64 : IR_I32, *value.scalars, is_signed));
    } else {
        spirv_invalid(reader->module, "printf cannot print a value of type %%%u", type->id);
    }
}

static ir_value store_if_it_fits(struct spirv_reader *reader, struct spirv_place buffer,
                                 ir_value start, ir_value is_wanted, const ir_value *words,
                                 uint32_t count)
{
    struct ir_builder *builder = &reader->builder;
    const ir_value fits = ir_binary_const(builder, IR_ULE, start,
                                          BUFFER_BYTES - min_u32(count * WORD_BYTES, BUFFER_BYTES));
    const ir_block_id join = spirv_begin_if(builder, ir_binary(builder, IR_AND, fits, is_wanted));
    struct spirv_place place = spirv_place_at(builder, buffer, start, 1);

    place.alignment = WORD_BYTES;
    for (uint32_t i = 0; i < count; i += SPIRV_MAX_COMPONENTS)
        spirv_store_components(reader, spirv_place_plus(builder, place, i * WORD_BYTES),
                               min_u32(SPIRV_MAX_COMPONENTS, count - i), words + i);
    spirv_end_if(builder, join);
    return fits;
}

/* The buffer's first word is where the next record goes. Returns whether there was room. */
static ir_value append(const struct record *record)
{
    struct ir_builder *builder = &record->reader->builder;
    const struct spirv_place buffer = {
        ir_workitem(builder, IR_I64, IR_QUERY_PRINTF_BUFFER, IR_NONE), IR_SPACE_GLOBAL, WORD_BYTES,
        0};
    struct ir_inst claim = {
        .op = IR_ATOMIC,
        .type = IR_I32,
        .args = {buffer.address, spirv_i32(builder, record->words.count * WORD_BYTES)},
        .imm.access = spirv_access(buffer, IR_I32, 1)};

    claim.imm.access.atomic = IR_ATOMIC_ADD;
    const ir_value start = ir_emit(builder, claim);
    const ir_value fits =
        store_if_it_fits(record->reader, buffer, start, ir_const(builder, IR_BOOL, true),
                         record->words.items, record->words.count);
    ir_value end_mark[END_MARK_WORDS] = {spirv_i32(builder, UINT32_MAX)};

    end_mark[1] = spirv_i32(builder, 0);
    store_if_it_fits(record->reader, buffer, start, ir_unary(builder, IR_NOT, fits), end_mark,
                     END_MARK_WORDS);
    return fits;
}

void spirv_read_printf(struct spirv_reader *reader, struct spirv_inst inst, uint32_t format_word)
{
    const struct spirv_type *type = spirv_result_of(reader, inst, TYPE_INT, 1);
    const struct spirv_value pointer =
        spirv_operand_of_kind(reader, spirv_word(reader->module, inst, format_word), TYPE_POINTER);
    struct format format = find_format(reader, *pointer.scalars);
    struct record record = {.reader = reader};

    put(&record, &(ir_value){spirv_host_string(reader, pointer)}, 1);
    for (uint32_t at = format_word + 1; at < inst.word_count; at++) {
        const char conversion = next_conversion(&format);

        /* The host would take an argument that the format does not use for the next record. */
        if (conversion || !format.is_known)
            put_argument(&record, spirv_operand(reader, inst.words[at]), conversion);
    }
    const ir_value failed = ir_unary(&reader->builder, IR_NOT, append(&record));

    *spirv_result(reader, type) = ir_convert(&reader->builder, IR_SEXT, type->scalar, failed);
}
