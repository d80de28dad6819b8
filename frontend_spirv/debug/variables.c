/* Turns DebugDeclare and DebugValue into notes (ir/debug/notes.h). It emits no instruction, not
 * even a constant. */
#include "frontend_spirv/debug/debug.h"
#include "ir/debug/notes.h"

enum { VARIABLE, VALUE, EXPRESSION, FIRST_INDEX };
enum { MAX_OPERATIONS = 16, MAX_ZERO_BYTES = 128 };

/* Takes a fragment's place into the note. Returns whether the rest leaves the value as it is. Clang
 * names the address space with `constu, swap, xderef`, even once the variable has left memory. */
static bool read_expression(struct debug_inst expression, struct ir_note *note)
{
    static const uint8_t address_space[] = {DEBUG_ENUM(Constu), DEBUG_ENUM(Swap),
                                            DEBUG_ENUM(Xderef)};
    bool is_identity = expression.count <= MAX_OPERATIONS;
    uint32_t matched = 0;

    for (uint32_t i = 0; i < min_u32(expression.count, MAX_OPERATIONS); i++) {
        const struct debug_inst operation =
            debug_definition(expression.module, expression.operands[i]);
        const uint32_t code = debug_literal(operation, 0);
        const uint64_t first = debug_literal(operation, 1), count = debug_literal(operation, 2);

        if (code == DEBUG_ENUM(Fragment)) {
            note->offset_bytes = (uint32_t)(first / 8);
            note->size_bytes = (uint32_t)((first + count + 7) / 8 - first / 8);
            is_identity &= (first | count) % 8 == 0;
        } else if (matched < COUNT_OF(address_space) && code == address_space[matched]) {
            matched++;
        } else {
            is_identity &= code == DEBUG_ENUM(StackValue);
        }
    }
    return is_identity && matched % COUNT_OF(address_space) == 0;
}

/* Returns null unless the id is a value that is there to be used. */
static const struct spirv_value *find_value(const struct spirv_reader *reader, uint32_t id)
{
    if (id >= reader->module->id_bound ||
        !spirv_is_local_value(reader, &reader->module->ids[id], id))
        return NULL;
    const struct spirv_definition *definition =
        &reader->definitions.items[reader->module->ids[id].index];

    if (definition->builtin || !spirv_dominates(&reader->cfg, definition->block, reader->block))
        return NULL;
    return &definition->value;
}

static bool is_plain(const struct spirv_type *type)
{
    while (type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR)
        type = type->element;
    if (type->kind == TYPE_POINTER)
        return type->space != IR_SPACE_PRIVATE && type->space != IR_SPACE_GENERIC;
    return type->kind == TYPE_INT || type->kind == TYPE_FLOAT;
}

static void read_declare(struct spirv_reader *reader, uint32_t id, struct ir_note home)
{
    const struct spirv_module *module = reader->module;
    const struct spirv_value *pointer = find_value(reader, id);

    if (!pointer || pointer->type->kind != TYPE_POINTER)
        return;
    const uint32_t type_id = pointer->type->pointee_id;

    if (type_id < module->id_bound && module->ids[type_id].kind == ID_TYPE) {
        const struct spirv_type *type = module->types.items[module->ids[type_id].index];

        if (type->has_matrix)
            return;
        home.is_plain = is_plain(type);
    }
    ir_note_home(reader->func, home, *pointer->scalars);
}

static void add_assignment(const struct spirv_reader *reader, struct ir_note note)
{
    struct ir_notes *notes = ir_notes_of(reader->func);

    vector_push(reader->func->arena, &notes->assignments, note);
}

/* Past the first 64 bits there are zeros. */
static void assign_constant(const struct spirv_reader *reader, struct ir_note note, uint64_t bits)
{
    const uint32_t end = note.offset_bytes + note.size_bytes;

    note.kind = IR_NOTE_CONSTANT;
    for (; note.offset_bytes < end; note.offset_bytes += IR_NOTE_BYTES, bits >>= 32) {
        note.size_bytes = min_u32(end - note.offset_bytes, IR_NOTE_BYTES);
        note.value = (uint32_t)(bits & low_mask(8 * note.size_bytes));
        add_assignment(reader, note);
    }
}

/* Returns false unless the value is a number, a pointer or a vector of the note's size. */
static bool assign_value(const struct spirv_reader *reader, struct ir_note note, uint32_t id)
{
    const struct spirv_constant *constant = debug_constant(reader->module, id);
    const struct spirv_value *value = find_value(reader, id);
    const struct spirv_type *type = constant ? constant->type : value ? value->type : NULL;

    if (!type || type->size_bytes != note.size_bytes || note.size_bytes > MAX_ZERO_BYTES ||
        !(spirv_is_made_of(type, TYPE_INT) || spirv_is_made_of(type, TYPE_FLOAT) ||
          type->kind == TYPE_POINTER || (constant && type->kind == TYPE_BOOL)))
        return false;
    if (constant) {
        assign_constant(reader, note, constant->kind == CONSTANT_SCALAR ? constant->bits : 0);
        return true;
    }
    if (ir_type_bytes(type->scalar) < type->element->size_bytes)
        assign_constant(reader, note, 0); /* the upper half of a local or private pointer */
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        ir_note_value(reader->func, note, value->scalars[i]);
        note.offset_bytes += ir_type_bytes(type->scalar);
    }
    return true;
}

void debug_read_location(struct spirv_reader *reader, struct debug_inst inst)
{
    const struct ir_source *source = reader->builder.module->source;
    struct ir_note note = {.variable = debug_entry(inst, VARIABLE),
                           .inlined_at = reader->scope.inlined_at,
                           .block = reader->builder.block,
                           .before = reader->func->insts.count};
    const struct ir_entry *variable = ir_entry(source, note.variable);

    if (!ir_is_variable(variable->tag) || reader->esimd)
        return;
    note.size_bytes = ir_source_type_bytes(source, variable->type);
    const bool is_identity =
        read_expression(debug_definition(inst.module, debug_word(inst, EXPRESSION)), &note);

    if (note.size_bytes == 0)
        return;
    if (inst.op == DEBUG_OP(Value)) {
        if (!is_identity || inst.count > FIRST_INDEX ||
            !assign_value(reader, note, debug_word(inst, VALUE)))
            add_assignment(reader, note);
    } else if (is_identity) {
        read_declare(reader, debug_word(inst, VALUE), note);
    }
}
