/* Reads a module's types, scopes and variables into the table of ir/debug/source.h. Each gets its
 * index first, so that they may refer to each other in any order. */
#include "frontend_spirv/debug/debug.h"

enum { BASE_COPY_BUDGET = 1 << 20, COPIES_PER_WORD = 4, MAX_DIMENSIONS = 16 };
enum { POINTER_BITS = 8 * SPIRV_POINTER_BYTES };
enum { DEBUG_SUBRANGE = 201 }; /* of NonSemantic.Shader.DebugInfo.200 */

/* What most declarations start with. */
enum { NAME, TYPE, SOURCE, LINE, COLUMN, PARENT, FIRST_OWN };

static struct ir_source *source_of(struct debug_inst inst)
{
    return inst.module->program->ir->source;
}

static enum ir_entry_tag tag_of(struct debug_inst inst)
{
    static const uint8_t qualifiers[] = {IR_TAG_CONST, IR_TAG_VOLATILE, IR_TAG_RESTRICT,
                                         IR_TAG_ATOMIC},
                         composites[] = {IR_TAG_CLASS, IR_TAG_STRUCTURE, IR_TAG_UNION};

    switch (inst.op) {
    case DEBUG_OP(TypeBasic):
        return debug_literal(inst, 2) ? IR_TAG_BASE_TYPE : IR_TAG_UNSPECIFIED_TYPE;
    case DEBUG_OP(TypePointer):
        return debug_literal(inst, 2) & DEBUG_ENUM(FlagLValueReference)   ? IR_TAG_REFERENCE
               : debug_literal(inst, 2) & DEBUG_ENUM(FlagRValueReference) ? IR_TAG_RVALUE_REFERENCE
                                                                          : IR_TAG_POINTER;
    case DEBUG_OP(TypeQualifier): return qualifiers[debug_literal(inst, 1) % COUNT_OF(qualifiers)];
    case DEBUG_OP(TypeComposite): return composites[debug_literal(inst, 1) % COUNT_OF(composites)];
    case DEBUG_OP(TypeArray):
    case DEBUG_OP(TypeVector): return IR_TAG_ARRAY;
    case DEBUG_OP(Typedef): return IR_TAG_TYPEDEF;
    case DEBUG_OP(TypeFunction): return IR_TAG_SIGNATURE;
    case DEBUG_OP(TypeEnum): return IR_TAG_ENUMERATION;
    case DEBUG_OP(TypePtrToMember): return IR_TAG_UNSPECIFIED_TYPE;
    case DEBUG_OP(Function): return IR_TAG_FUNCTION;
    case DEBUG_OP(LexicalBlock): return inst.count > 4 ? IR_TAG_NAMESPACE : IR_TAG_BLOCK;
    case DEBUG_OP(GlobalVariable): return IR_TAG_VARIABLE;
    case DEBUG_OP(LocalVariable):
        return debug_literal(inst, FIRST_OWN + 1) ? IR_TAG_PARAMETER : IR_TAG_VARIABLE;
    default: return IR_TAG_NONE;
    }
}

static uint32_t add_entry(const struct spirv_module *module, struct ir_entry entry)
{
    struct ir_source *source = module->program->ir->source;

    vector_push(&module->ctx->module, &source->entries, entry);
    return source->entries.count - 1;
}

static uint32_t read_type(struct debug_inst inst, uint32_t index)
{
    const uint32_t type = debug_entry(inst, index);
    const enum ir_entry_tag tag = ir_entry(source_of(inst), type)->tag;

    return tag == IR_TAG_NAMESPACE || ir_is_scope(tag) || ir_is_variable(tag) ? 0 : type;
}

static struct ir_entry read_declaration(struct debug_inst inst)
{
    return (struct ir_entry){.name = debug_text(inst, NAME),
                             .type = read_type(inst, TYPE),
                             .file = debug_file(inst, SOURCE),
                             .line = debug_literal(inst, LINE),
                             .parent = debug_entry(inst, PARENT)};
}

static bool is_constant(struct debug_inst inst, uint32_t index)
{
    return debug_constant(inst.module, debug_word(inst, index)) != NULL;
}

/* Only some sets have an operand for the composite, before the offset or the base class. */
static void read_member(struct debug_inst inst, uint32_t composite)
{
    struct ir_entry member = {.parent = composite};

    if (inst.op == DEBUG_OP(TypeInheritance)) {
        const uint32_t base = !is_constant(inst, 1);

        member.tag = IR_TAG_INHERITANCE;
        member.type = read_type(inst, base);
        member.number = debug_number(inst, base + 1);
    } else if (inst.op == DEBUG_OP(TypeMember)) {
        const uint32_t offset = is_constant(inst, PARENT) ? PARENT : FIRST_OWN;

        if (debug_literal(inst, offset + 2) & DEBUG_ENUM(FlagStaticMember))
            return;
        member.tag = IR_TAG_MEMBER;
        member.name = debug_text(inst, NAME);
        member.type = read_type(inst, TYPE);
        member.number = debug_number(inst, offset);
        member.size_bits = debug_number(inst, offset + 1);
    }
    if (member.tag != IR_TAG_NONE)
        add_entry(inst.module, member);
}

static struct ir_entry read_composite(struct debug_inst inst, uint32_t index)
{
    enum { SIZE = FIRST_OWN + 1, FLAGS, FIRST_MEMBER };
    struct ir_entry entry = read_declaration(inst);

    entry.type = 0;
    entry.size_bits = debug_number(inst, SIZE);
    if (debug_literal(inst, FLAGS) & DEBUG_ENUM(FlagFwdDecl))
        entry.flags = IR_ENTRY_INCOMPLETE;
    for (uint32_t i = FIRST_MEMBER; i < inst.count; i++)
        read_member(debug_definition(inst.module, inst.operands[i]), index);
    return entry;
}

static struct ir_entry read_enumeration(struct debug_inst inst, uint32_t index)
{
    enum { SIZE = FIRST_OWN, FLAGS, FIRST_VALUE };
    struct ir_entry entry = read_declaration(inst);

    entry.size_bits = debug_number(inst, SIZE);
    for (uint32_t i = FIRST_VALUE; i + 1 < inst.count; i += 2) {
        const struct spirv_constant *constant = debug_constant(inst.module, inst.operands[i]);

        add_entry(inst.module,
                  (struct ir_entry){.tag = IR_TAG_ENUMERATOR,
                                    .parent = index,
                                    .name = debug_text(inst, i + 1),
                                    .number = constant && constant->type->bits == 32
                                                  ? (uint64_t)(int32_t)debug_number(inst, i)
                                                  : debug_number(inst, i)});
    }
    return entry;
}

static void add_dimension(struct debug_inst inst, uint32_t array, uint64_t length)
{
    add_entry(inst.module,
              (struct ir_entry){.tag = IR_TAG_DIMENSION, .parent = array, .number = length});
}

/* Later translators follow the lengths with as many lower bounds, which are 0 or missing in C. */
static struct ir_entry read_array(struct debug_inst inst, uint32_t index)
{
    const uint32_t count = min_u32(inst.count - (inst.count > 0), 2 * MAX_DIMENSIONS);
    bool has_bounds = count % 2 == 0;
    uint64_t elements = 1;

    for (uint32_t i = 1 + count / 2; i <= count; i++)
        has_bounds &= debug_number(inst, i) == 0 &&
                      debug_definition(inst.module, inst.operands[i]).op != DEBUG_SUBRANGE;
    for (uint32_t i = 1; i <= count >> has_bounds; i++) {
        const struct debug_inst range = debug_definition(inst.module, inst.operands[i]);
        const uint64_t length = range.op == DEBUG_SUBRANGE
                                    ? debug_number(range, is_constant(range, 2) ? 2 : 0)
                                    : debug_number(inst, i);

        add_dimension(inst, index, length);
        elements = min_u64(elements * min_u64(length, UINT32_MAX), UINT32_MAX);
    }
    return (struct ir_entry){.type = read_type(inst, 0), .number = elements};
}

static struct ir_entry read_signature(struct debug_inst inst, uint32_t index)
{
    for (uint32_t i = 2; i < inst.count; i++)
        add_entry(inst.module, (struct ir_entry){.tag = IR_TAG_PARAMETER,
                                                 .parent = index,
                                                 .type = read_type(inst, i)});
    return (struct ir_entry){.type = read_type(inst, 1)};
}

/* Functions and program-scope variables. */
static struct ir_entry read_symbol(struct debug_inst inst, uint32_t flags_index)
{
    struct ir_entry entry = read_declaration(inst);

    entry.link_name = debug_text(inst, FIRST_OWN);
    if (!(debug_literal(inst, flags_index) & DEBUG_ENUM(FlagIsLocal)))
        entry.flags = IR_ENTRY_EXTERNAL;
    if (inst.op == DEBUG_OP(Function))
        entry.type = read_type(debug_definition(inst.module, debug_word(inst, TYPE)), 1);
    else
        entry.flags |= IR_ENTRY_STATIC;
    return entry;
}

static struct ir_entry read_local_variable(struct debug_inst inst)
{
    struct ir_entry entry = read_declaration(inst);

    entry.number = debug_literal(inst, FIRST_OWN + 1);
    if (debug_literal(inst, FIRST_OWN) & DEBUG_ENUM(FlagArtificial))
        entry.flags = IR_ENTRY_ARTIFICIAL;
    return entry;
}

static struct ir_entry read_base_type(struct debug_inst inst)
{
    enum { ADDRESS = 1, BOOLEAN, COMPLEX, FLOAT, SIGNED, SIGNED_CHAR, UNSIGNED, UNSIGNED_CHAR };
    static const uint8_t encodings[] = {0,           ADDRESS,  BOOLEAN,       FLOAT,  SIGNED,
                                        SIGNED_CHAR, UNSIGNED, UNSIGNED_CHAR, COMPLEX};
    const uint32_t encoding = debug_literal(inst, 2);

    return (struct ir_entry){.name = debug_text(inst, NAME),
                             .size_bits = debug_number(inst, 1),
                             .number =
                                 encoding < COUNT_OF(encodings) ? encodings[encoding] : UNSIGNED};
}

static struct ir_entry read_entry(struct debug_inst inst, uint32_t index)
{
    switch (inst.op) {
    case DEBUG_OP(TypeBasic): return read_base_type(inst);
    case DEBUG_OP(TypePointer):
        return (struct ir_entry){.type = read_type(inst, 0),
                                 .size_bits = POINTER_BITS,
                                 .flags = debug_literal(inst, 1) == SpvStorageClassWorkgroup
                                              ? IR_ENTRY_POINTS_TO_LOCAL
                                              : 0};
    case DEBUG_OP(TypeQualifier): return (struct ir_entry){.type = read_type(inst, 0)};
    case DEBUG_OP(TypeArray): return read_array(inst, index);
    case DEBUG_OP(TypeVector):
        add_dimension(inst, index, debug_literal(inst, 1));
        return (struct ir_entry){
            .type = read_type(inst, 0), .flags = IR_ENTRY_VECTOR, .number = debug_literal(inst, 1)};
    case DEBUG_OP(Typedef): return read_declaration(inst);
    case DEBUG_OP(TypeFunction): return read_signature(inst, index);
    case DEBUG_OP(TypeEnum): return read_enumeration(inst, index);
    case DEBUG_OP(TypeComposite): return read_composite(inst, index);
    case DEBUG_OP(Function): return read_symbol(inst, FIRST_OWN + 1);
    case DEBUG_OP(GlobalVariable): return read_symbol(inst, FIRST_OWN + 2);
    case DEBUG_OP(LocalVariable): return read_local_variable(inst);
    case DEBUG_OP(LexicalBlock):
        return (struct ir_entry){.parent = debug_entry(inst, 3), .name = debug_text(inst, 4)};
    default: return (struct ir_entry){0};
    }
}

static void start_source(struct spirv_module *module)
{
    struct ir_module *ir = module->program->ir;

    if (!ir->source) {
        ir->source = arena_new(&module->ctx->module, struct ir_source);
        ir->source->copy_budget = BASE_COPY_BUDGET;
        add_entry(module, (struct ir_entry){0});
    }
    ir->source->copy_budget += (int64_t)COPIES_PER_WORD * module->word_count;
    module->debug_ids = arena_array(module->arena, union spirv_debug_id, module->id_bound);
}

void spirv_read_source(struct spirv_module *module)
{
    index_vector ids = {0};

    for (uint32_t id = 1; id < module->id_bound; id++) {
        const struct debug_inst inst = debug_definition(module, id);
        const enum ir_entry_tag tag = tag_of(inst);

        if (inst.op != NO_DEBUG_OP && !module->debug_ids)
            start_source(module);
        if (inst.op == DEBUG_OP(CompilationUnit))
            source_of(inst)->is_cxx |= debug_literal(inst, 3) != SpvSourceLanguageOpenCL_C;
        if (tag == IR_TAG_NONE)
            continue;
        module->debug_ids[id].entry = add_entry(module, (struct ir_entry){.tag = (uint8_t)tag});
        vector_push(&module->ctx->scratch, &ids, id);
    }
    for (uint32_t i = 0; i < ids.count; i++) {
        const struct debug_inst inst = debug_definition(module, ids.items[i]);
        const uint32_t index = module->debug_ids[ids.items[i]].entry;
        struct ir_entry entry = read_entry(inst, index);

        entry.tag = (uint8_t)tag_of(inst);
        *ir_entry(source_of(inst), index) = entry;
    }
}

/* Those that nothing reaches have no address. */
static void find_globals(const struct spirv_module *module)
{
    for (uint32_t id = 1; module->debug_ids && id < module->id_bound; id++) {
        const struct debug_inst inst = debug_definition(module, id);
        const uint32_t variable = debug_word(inst, FIRST_OWN + 1);

        if (inst.op != DEBUG_OP(GlobalVariable) || variable >= module->id_bound ||
            module->ids[variable].kind != ID_SYMBOL)
            continue;
        const struct spirv_symbol *symbol =
            module->symbols.items[module->ids[variable].index].definition;

        if (!symbol->is_function && symbol->task)
            ir_entry(source_of(inst), module->debug_ids[id].entry)->number =
                1 + module->program->tasks.items[symbol->task - 1].ir_index;
    }
}

void spirv_finish_source(struct spirv_program *program)
{
    for (uint32_t i = 0; i < program->module_count; i++)
        find_globals(&program->modules[i]);
    ir_link_entries(&program->ctx->scratch, program->ir->source);
}
