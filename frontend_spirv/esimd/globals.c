/* Program-scope variables of the class Private (ESIMD_PRIVATE), of which each thread has its own.
 * They are variables of the kernel, which passes their addresses to every function. Those are all
 * inlined, so the variables can become registers.
 *
 * Of a vector that is only ever loaded and stored whole, a lane keeps just its element of each row.
 */
#include "frontend_spirv/esimd/messages.h"

enum { MOST_GLOBALS = 256 };

static bool is_private_variable(const struct spirv_symbol *symbol)
{
    return !symbol->is_function &&
           symbol->module->words[symbol->offset + OPERAND_0] == SpvStorageClassPrivate;
}

/* Null unless the id is such a variable's. It may be any number. */
static struct spirv_thread_variable *find(const struct spirv_module *module, uint32_t id)
{
    const struct spirv_program *program = module->program;

    if (id >= module->id_bound || module->ids[id].kind != ID_SYMBOL)
        return NULL;
    const struct spirv_symbol *symbol = module->symbols.items[module->ids[id].index].definition;

    for (uint32_t i = 0; !symbol->is_function && i < program->thread_variables.count; i++) {
        if (program->thread_variables.items[i].symbol == symbol)
            return &program->thread_variables.items[i];
    }
    return NULL;
}

static bool moves_vector(const struct spirv_module *module, struct spirv_inst call)
{
    const char *name =
        spirv_symbol_name(spirv_function_symbol(module, spirv_word(module, call, CALLEE)));

    return spirv_skip_prefix(&name, "llvm.genx.vload.") ||
           spirv_skip_prefix(&name, "llvm.genx.vstore.");
}

/* A literal that looks like an id does no harm but to speed. A use that this misses is refused. */
static void note_uses(const struct spirv_module *module, struct spirv_inst inst)
{
    uint32_t first = OPERAND_0, end = inst.word_count;

    switch (inst.opcode) {
    case SpvOpFunctionCall: end = moves_vector(module, inst) ? 0 : end; break;
    case SpvOpStore: first = 2, end = min_u32(end, 3); break;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized: first = 1, end = min_u32(end, 3); break;
    case SpvOpExtInst: first = EXTENDED_0; break;
    case SpvOpCompositeInsert: end = min_u32(end, OPERAND_1); break;
    case SpvOpLoad:
    case SpvOpVectorShuffle:
    case SpvOpCompositeExtract: return;
    default: break;
    }
    for (uint32_t at = first; at < end; at++) {
        struct spirv_thread_variable *variable = find(module, inst.words[at]);

        if (variable)
            variable->is_in_rows = false;
    }
}

static bool starts_as_zeros(const struct spirv_module *module, uint32_t initialiser)
{
    const struct spirv_id *record = &module->ids[initialiser];

    return !initialiser || (record->kind == ID_CONSTANT &&
                            module->constants.items[record->index].kind == CONSTANT_NULL);
}

static void add_variable(struct spirv_symbol *symbol)
{
    struct spirv_program *program = symbol->module->program;

    if (!is_private_variable(symbol) || symbol->definition != symbol || !spirv_resolve(symbol))
        return;
    const struct spirv_variable variable = spirv_variable_of(symbol);
    const struct spirv_thread_variable added = {
        symbol, esimd_has_rows(variable.type) && esimd_has_numbers(variable.type) &&
                    starts_as_zeros(symbol->module, variable.initialiser)};

    if (program->thread_variables.count == MOST_GLOBALS)
        spirv_over_limit(symbol->module,
                         "ESIMD code has more than %d private program-scope variables",
                         MOST_GLOBALS);
    vector_push(&program->ctx->kernel, &program->thread_variables, added);
}

static void scan_function(struct spirv_symbol *symbol)
{
    for (uint32_t offset = symbol->offset; symbol->has_body && offset < symbol->end_offset;) {
        const struct spirv_inst inst = spirv_inst_at(symbol->module, offset);

        note_uses(symbol->module, inst);
        offset += inst.word_count;
    }
}

static void visit_symbols(struct spirv_program *program, void (*visit)(struct spirv_symbol *symbol))
{
    for (uint32_t m = 0; m < program->module_count; m++) {
        for (uint32_t i = 0; i < program->modules[m].symbols.count; i++)
            visit(&program->modules[m].symbols.items[i]);
    }
}

static void find_variables(struct spirv_program *program)
{
    if (program->knows_thread_variables)
        return;
    program->thread_variables.count = program->simt_functions.count = 0;
    visit_symbols(program, esimd_find_simt_functions);
    visit_symbols(program, add_variable);
    if (program->thread_variables.count > 0)
        visit_symbols(program, scan_function);
    program->knows_thread_variables = true;
}

static struct spirv_place place_of_rows(const struct spirv_type *type, ir_value address)
{
    return (struct spirv_place){address, IR_SPACE_PRIVATE, ir_type_bytes(type->scalar), 0, 0};
}

static ir_value make_rows(struct esimd *esimd, enum ir_type type, uint32_t count)
{
    const uint32_t size = ir_type_bytes(type);
    const struct spirv_type array = {.is_sized = true, .size_bytes = (uint64_t)count * size};
    const struct spirv_place place = spirv_new_slot(esimd->reader, &array, size);
    ir_value *zeros = esimd_room(esimd, count);

    for (uint32_t i = 0; i < count; i++)
        zeros[i] = ir_const(esimd->builder, type, 0);
    spirv_store_components(esimd->reader, place, count, zeros);
    return place.address;
}

static ir_value make_variable(struct esimd *esimd, struct spirv_thread_variable global)
{
    struct spirv_reader *reader = esimd->reader;
    const struct spirv_variable variable = spirv_variable_of(global.symbol);

    if (global.is_in_rows)
        return make_rows(esimd, variable.type->scalar,
                         esimd_row_count(esimd, variable.type->count));
    const struct spirv_place place =
        spirv_new_slot(reader, variable.type, variable.type->alignment);

    if (variable.initialiser && global.symbol->module != reader->module)
        spirv_unsupported(
            reader->module,
            "the private variable %s is initialised in another module than the kernel",
            spirv_symbol_name(global.symbol));
    if (variable.initialiser)
        spirv_copy_constant(reader, place, variable.initialiser);
    return place.address;
}

uint32_t esimd_global_count(const struct spirv_program *program,
                            struct spirv_environment environment)
{
    return environment.esimd_lanes && !environment.is_invoked
               ? program->thread_variables.count + (program->simt_functions.count > 0)
               : 0;
}

void esimd_make_globals(struct esimd *esimd)
{
    struct spirv_reader *reader = esimd->reader;
    struct spirv_program *program = reader->module->program;

    find_variables(program);
    ir_value *addresses = esimd_room(esimd, program->thread_variables.count + 1);

    for (uint32_t i = 0; i < program->thread_variables.count; i++)
        addresses[i] = make_variable(esimd, program->thread_variables.items[i]);
    if (program->simt_functions.count > 0) /* one more, for the number of their element */
        addresses[program->thread_variables.count] = make_rows(esimd, IR_I32, 1);
    esimd->globals = addresses;
}

void esimd_receive_globals(struct esimd *esimd, uint32_t first_parameter)
{
    const uint32_t count =
        esimd_global_count(esimd->reader->module->program, esimd->reader->environment);
    ir_value *addresses = esimd_room(esimd, count);

    for (uint32_t i = 0; i < count; i++)
        addresses[i] = ir_leaf(esimd->builder, IR_PARAM, IR_I32, first_parameter + i, 0);
    esimd->globals = addresses;
}

void esimd_pass_globals(const struct esimd *esimd, index_vector *args)
{
    const struct spirv_reader *reader = esimd->reader;
    const uint32_t count = esimd_global_count(reader->module->program, reader->environment);

    spirv_charge(reader->module, count);
    for (uint32_t i = 0; i < count; i++)
        vector_push(&reader->ctx->scratch, args, esimd->globals[i]);
}

static ir_value address_of(const struct spirv_reader *reader,
                           const struct spirv_thread_variable *variable)
{
    return reader->esimd->globals[variable - reader->module->program->thread_variables.items];
}

ir_value esimd_global_address(struct spirv_reader *reader, const struct spirv_symbol *symbol)
{
    const struct spirv_thread_variable *variable = find(reader->module, symbol->id);

    if (!is_private_variable(symbol))
        return IR_NONE;
    if (!reader->esimd || reader->environment.is_invoked)
        spirv_unsupported(
            reader->module,
            "the private program-scope variable %s is supported only in ESIMD kernels",
            spirv_symbol_name(symbol));
    if (!variable || variable->is_in_rows)
        spirv_unsupported(reader->module,
                          "this use of the private program-scope variable %s is not supported",
                          spirv_symbol_name(symbol));
    const struct spirv_place place = {.address = address_of(reader, variable),
                                      .space = IR_SPACE_PRIVATE};

    return spirv_pointer_to(&reader->builder, place, spirv_variable_of(symbol).pointer_type);
}

bool esimd_access_global(struct esimd *esimd, struct spirv_inst inst, uint32_t pointer_id,
                         uint32_t value_id)
{
    struct spirv_reader *reader = esimd->reader;
    const struct spirv_thread_variable *variable =
        reader->environment.is_invoked ? NULL : find(reader->module, pointer_id);

    if (!variable || !variable->is_in_rows)
        return false;
    const struct spirv_type *type = spirv_variable_of(variable->symbol).type;
    const struct spirv_place place = place_of_rows(type, address_of(reader, variable));
    const uint32_t count = esimd_row_count(esimd, type->count);

    if (value_id) {
        const struct esimd_vector value = esimd_operand(esimd, value_id);

        if (value.count != type->count || value.type != type->scalar)
            spirv_invalid(reader->module, "the pointer is to another type");
        spirv_store_components(reader, place, count, esimd_rows(esimd, value));
        return true;
    }
    ir_value *rows = esimd_room(esimd, count);

    spirv_load_components(esimd->builder, place, type->scalar, count, rows);
    esimd_give(esimd, inst, esimd_refer_to(esimd, rows, type->scalar, type->count));
    return true;
}

/* vload and vstore are plain accesses that LLVM's passes leave alone. */
void esimd_call_vector_access(const struct esimd_call *call)
{
    struct esimd *esimd = call->esimd;
    const bool is_store = call->detail == ESIMD_STORE;
    const uint32_t pointer_id = esimd_argument_id(call, is_store);

    if (esimd_access_global(esimd, call->inst, pointer_id,
                            is_store ? esimd_argument_id(call, 0) : 0))
        return;
    const struct esimd_vector data = is_store ? esimd_argument(call, 0) : esimd_blank_result(call);

    esimd_require(call, data.type != IR_BOOL, "booleans");
    const struct spirv_place place =
        spirv_place_of(esimd->reader, pointer_id, ir_type_bytes(data.type));

    if (is_store)
        esimd_store_block(esimd, place, data);
    else
        esimd_give(esimd, call->inst, esimd_load_block(esimd, place, data.type, data.count));
}
