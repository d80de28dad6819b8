/* The host formats what printf writes but cannot read device memory, so each string is replaced by
 * a copy that the driver keeps on the host. */
#include "base/text.h"
#include "frontend_spirv/opencl/printf.h"
#include "ir/build/tidy.h"

const char *spirv_initial_text(const struct spirv_symbol *variable, uint64_t offset)
{
    const struct spirv_module *module = variable->module;
    const struct spirv_variable declared = spirv_variable_of(variable);
    const struct spirv_type *type = declared.type;

    if (!declared.initialiser || module->ids[declared.initialiser].kind != ID_CONSTANT ||
        ir_pointer_type(declared.pointer_type->space) != IR_I64 || type->kind != TYPE_ARRAY ||
        type->element->kind != TYPE_INT || type->element->bits != 8 || offset >= type->count)
        return NULL;
    const struct spirv_constant *array =
        &module->constants.items[module->ids[declared.initialiser].index];
    struct text text = text_new(&module->ctx->scratch);

    for (; array->kind == CONSTANT_COMPOSITE && offset < type->count; offset++) {
        const struct spirv_constant *part =
            &module->constants.items[module->ids[array->parts[offset]].index];
        const char character = (char)(part->kind == CONSTANT_SCALAR ? part->bits : 0);

        if (!character)
            break;
        spirv_charge(module, 1);
        text_append(&text, &character, 1);
    }
    return text_string(&text);
}

static bool is_constant(const struct spirv_symbol *variable)
{
    return spirv_variable_of(variable).pointer_type->space == IR_SPACE_CONSTANT ||
           variable->module->ids[variable->id].decorations & DECORATED_CONSTANT;
}

const char *spirv_known_text(struct spirv_reader *reader, ir_value pointer, bool must_be_constant)
{
    const struct spirv_program *program = reader->module->program;
    struct ir_relocation address = {0};

    if (!spirv_find_address(reader->func, pointer, &address) || address.is_function)
        return NULL;
    const struct spirv_symbol *variable = program->origins.items[address.target].variable;

    if (!variable || (must_be_constant && !is_constant(variable)))
        return NULL;
    return spirv_initial_text(variable, (uint64_t)address.addend);
}

ir_value spirv_host_text(struct spirv_reader *reader, const char *text)
{
    const struct ir_global copy = {.space = IR_SPACE_CONSTANT,
                                   .size_bytes = (uint32_t)strlen(text) + 1,
                                   .alignment = 1,
                                   .initialiser =
                                       (const uint8_t *)spirv_keep_string(reader->ctx, text),
                                   .is_printf_string = true};

    return ir_leaf(&reader->builder, IR_GLOBAL, IR_I64,
                   spirv_add_global(reader->module->program, copy, NULL), 0);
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

ir_value spirv_find_host_text(struct spirv_reader *reader, ir_value pointer)
{
    ir_value found;

    ir_call(&reader->builder, string_mapper(reader->module->program), &pointer, &found);
    return found;
}

static ir_value is_among(struct ir_builder *builder, ir_value character, const char *set)
{
    ir_value found = ir_const(builder, IR_BOOL, false);

    for (; *set; set++)
        found = ir_binary(builder, IR_OR, found,
                          ir_binary_const(builder, IR_EQ, character, (uint8_t)*set));
    return found;
}

static ir_value add_trait(struct ir_builder *builder, ir_value traits, enum printf_trait trait,
                          ir_value condition)
{
    return spirv_select(builder, condition, ir_binary_const(builder, IR_OR, traits, trait), traits);
}

ir_value spirv_scan_format(struct ir_builder *builder, struct spirv_place format)
{
    const ir_value zero = spirv_i32(builder, 0);
    const struct spirv_loop loop = spirv_begin_loop(builder, zero, zero);
    const ir_value is_in_conversion = spirv_loop_phi(builder, ir_const(builder, IR_BOOL, false));
    ir_value character, traits = loop.total;

    spirv_load_components(builder, spirv_place_at(builder, format, loop.counter, 1), IR_I8, 1,
                          &character);
    spirv_loop_while(builder, &loop, ir_binary_const(builder, IR_NE, character, 0));
    const ir_value is_percent = is_among(builder, character, "%");
    const ir_value goes_on = spirv_select(
        builder, is_in_conversion,
        ir_unary(builder, IR_NOT, is_among(builder, character, "%" PRINTF_LETTERS)), is_percent);

    traits = add_trait(builder, traits, HAS_PERCENT, is_percent);
    traits = add_trait(builder, traits, HAS_BACKSLASH, is_among(builder, character, "\\"));
    traits =
        add_trait(builder, traits, HAS_STRING_CONVERSION,
                  ir_binary(builder, IR_AND, is_in_conversion, is_among(builder, character, "s")));
    ir_args(builder->func, is_in_conversion).items[1] = goes_on;
    spirv_end_loop(builder, &loop, ir_binary_const(builder, IR_ADD, loop.counter, 1), traits);
    return loop.total;
}

static bool may_be_string(const struct spirv_program *program, ir_global_id id)
{
    const struct spirv_symbol *variable = program->origins.items[id].variable;
    const struct ir_global *global = &program->ir->globals.items[id];

    if (!variable || global->space == IR_SPACE_LOCAL || global->is_imported)
        return false;
    const struct spirv_type *type = spirv_variable_of(variable).type;

    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type->kind == TYPE_INT && type->bits == 8 &&
           (!global->initialiser || global->initialiser[global->size_bytes - 1] == 0);
}

/* Tries every string of the program. */
static void build_string_mapper(struct spirv_program *program)
{
    struct context *ctx = program->ctx;
    struct ir_func *draft = ir_func_new(&ctx->scratch, "draft");
    const uint32_t count = program->ir->globals.count;
    struct ir_builder builder;

    ir_builder_init(&builder, ctx, program->ir, draft, true);
    const ir_value pointer = ir_leaf(&builder, IR_PARAM, IR_I64, 0, 0);
    ir_value found = ir_const(&builder, IR_I64, 0);

    for (ir_global_id id = 0; id < count; id++) {
        if (!may_be_string(program, id))
            continue;
        const ir_value offset = ir_binary_const(
            &builder, IR_AND,
            ir_binary(&builder, IR_SUB, pointer, ir_leaf(&builder, IR_GLOBAL, IR_I64, id, 0)),
            program->modules->is_32_bit ? UINT32_MAX : UINT64_MAX);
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
