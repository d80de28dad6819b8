/* printf. The kernel appends a record to the driver's buffer and the host formats it: the address
 * of the format, then a tag and the bytes of each value. The host cannot read device memory, so
 * each string is replaced by a copy that the driver keeps on the host. */
#include "frontend_spirv/function.h"
#include "ir/tidy.h"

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

struct string {
    ir_global_id global; /* IR_NO_INDEX if it is not known */
    uint64_t offset_bytes;
};

static struct string find_string(const struct spirv_reader *reader, ir_value pointer)
{
    struct ir_relocation address = {0};

    if (spirv_find_address(reader->func, pointer, &address) && !address.is_function)
        return (struct string){address.target, (uint64_t)address.addend};
    return (struct string){IR_NO_INDEX, 0};
}

/* Returns 0 for what is past the end, or not known. */
static char character_at(const struct spirv_program *program, struct string string)
{
    const struct spirv_symbol *variable =
        string.global == IR_NO_INDEX ? NULL : program->origins.items[string.global].variable;

    if (!variable)
        return 0;
    const struct spirv_module *module = variable->module;
    const struct spirv_id *initialiser =
        &module->ids[spirv_decode_variable(module, spirv_inst_at(module, variable->offset))
                         .initialiser];

    if (initialiser->kind != ID_CONSTANT)
        return 0;
    const struct spirv_constant *array = &module->constants.items[initialiser->index];

    if (array->kind != CONSTANT_COMPOSITE || array->type->kind != TYPE_ARRAY ||
        array->type->element->kind != TYPE_INT || string.offset_bytes >= array->type->count)
        return 0;
    const struct spirv_constant *character =
        &module->constants.items[module->ids[array->parts[string.offset_bytes]].index];

    return character->kind == CONSTANT_SCALAR ? (char)character->bits : 0;
}

/* Returns the letter that ends the next conversion, or 0. */
static char next_conversion(const struct spirv_reader *reader, struct string *format)
{
    bool is_inside = false;

    for (char letter; (letter = character_at(reader->module->program, *format)) != 0;) {
        spirv_charge(reader->module, 1);
        format->offset_bytes++;
        if (letter == '%')
            is_inside = !is_inside;
        else if (is_inside && strchr("diouxXaAeEfFgGscp", letter))
            return letter;
    }
    return 0;
}

static ir_value host_copy(struct ir_builder *builder, struct spirv_program *program,
                          ir_global_id original)
{
    if (!program->origins.items[original].printf_copy) {
        const struct ir_global copy = {.space = IR_SPACE_CONSTANT,
                                       .size_bytes =
                                           program->ir->globals.items[original].size_bytes,
                                       .alignment = 1,
                                       .is_printf_string = true};
        const ir_global_id id = spirv_add_global(program, copy, NULL);

        program->origins.items[original].printf_copy = 1 + id;
    }
    return ir_leaf(builder, IR_GLOBAL, IR_I64, program->origins.items[original].printf_copy - 1, 0);
}

static ir_func_id string_mapper(struct spirv_program *program)
{
    if (!program->string_mapper) {
        struct ir_func *func = ir_func_new(&program->ctx->module, "printf.find_string");

        func->flags = IR_FUNC_BUILTIN | IR_FUNC_PRINTF_HELPER | IR_FUNC_NO_MEMORY;
        func->param_types = func->result_types = arena_copy(func->arena, &(uint8_t){IR_I64}, 1);
        func->param_count = func->result_count = 1;
        program->string_mapper = 1 + ir_module_add_func(program->ctx, program->ir, func);
    }
    return program->string_mapper - 1;
}

static ir_value host_string(struct spirv_reader *reader, struct spirv_value pointer)
{
    struct ir_builder *builder = &reader->builder;
    struct spirv_program *program = reader->module->program;
    const struct string string = find_string(reader, *pointer.scalars);
    ir_value found;

    if (pointer.type->space == IR_SPACE_PRIVATE || pointer.type->space == IR_SPACE_LOCAL)
        spirv_unsupported(reader->module, "printf takes only strings that are constants");
    if (string.global == IR_NO_INDEX) {
        ir_call(builder, string_mapper(program), pointer.scalars, &found);
        return found;
    }
    if (string.offset_bytes >= program->ir->globals.items[string.global].size_bytes)
        spirv_invalid(reader->module, "printf is given a string that lies outside its variable");
    return ir_binary_const(builder, IR_OFFSET, host_copy(builder, program, string.global),
                           string.offset_bytes);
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
            put_tagged(record, TAG_STRING, host_string(reader, value));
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
    struct string format = find_string(reader, *pointer.scalars);
    struct record record = {.reader = reader};

    put(&record, &(ir_value){host_string(reader, pointer)}, 1);
    const bool is_format_known = character_at(reader->module->program, format) != 0;

    for (uint32_t at = format_word + 1; at < inst.word_count; at++) {
        const char conversion = next_conversion(reader, &format);

        /* The host would take an argument that the format does not use for the next record. */
        if (conversion || !is_format_known)
            put_argument(&record, spirv_operand(reader, inst.words[at]), conversion);
    }
    const ir_value failed = ir_unary(&reader->builder, IR_NOT, append(&record));

    *spirv_result(reader, type) = ir_convert(&reader->builder, IR_SEXT, type->scalar, failed);
}

static bool may_be_string(const struct spirv_program *program, ir_global_id id)
{
    const struct spirv_symbol *variable = program->origins.items[id].variable;
    const struct ir_global *global = &program->ir->globals.items[id];

    if (!variable || global->space == IR_SPACE_LOCAL || global->is_imported)
        return false;
    const struct spirv_type *type =
        spirv_decode_variable(variable->module, spirv_inst_at(variable->module, variable->offset))
            .type;

    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type->kind == TYPE_INT && type->bits == 8 &&
           (!global->initialiser || global->initialiser[global->size_bytes - 1] == 0);
}

/* Tries every string of the program. An address in none of them gives an empty string. */
static void build_string_mapper(struct spirv_program *program)
{
    struct context *ctx = program->ctx;
    struct ir_func *draft = ir_func_new(&ctx->scratch, "draft");
    const uint32_t count = program->ir->globals.count;
    const struct ir_global empty = {
        .space = IR_SPACE_CONSTANT, .size_bytes = 1, .alignment = 1, .is_printf_string = true};
    struct ir_builder builder;

    ir_builder_init(&builder, ctx, program->ir, draft, true);
    const ir_value pointer = ir_leaf(&builder, IR_PARAM, IR_I64, 0, 0);
    ir_value found =
        ir_leaf(&builder, IR_GLOBAL, IR_I64, spirv_add_global(program, empty, NULL), 0);

    for (ir_global_id id = 0; id < count; id++) {
        if (!may_be_string(program, id))
            continue;
        const ir_value offset =
            ir_binary(&builder, IR_SUB, pointer, ir_leaf(&builder, IR_GLOBAL, IR_I64, id, 0));
        const ir_value is_inside =
            ir_binary_const(&builder, IR_ULT, offset, program->ir->globals.items[id].size_bytes);

        found = spirv_select(
            &builder, is_inside,
            ir_binary(&builder, IR_OFFSET, host_copy(&builder, program, id), offset), found);
    }
    ir_return(&builder, &found, 1);
    ir_tidy_into(ctx, program->ir->funcs.items[program->string_mapper - 1], draft, NULL);
}

void spirv_finish_printf(struct spirv_program *program)
{
    if (program->string_mapper)
        build_string_mapper(program);
    for (ir_global_id id = 0; id < program->origins.count; id++) {
        const uint32_t copy_number = program->origins.items[id].printf_copy;
        const struct ir_global *original = &program->ir->globals.items[id];

        if (!copy_number)
            continue;
        /* The extra byte ends a string that lacks its own end. */
        struct ir_global *copy = &program->ir->globals.items[copy_number - 1];
        uint8_t *bytes = arena_array(&program->ctx->module, uint8_t, ++copy->size_bytes);

        if (original->initialiser)
            memcpy(bytes, original->initialiser, original->size_bytes);
        copy->initialiser = bytes;
    }
}
