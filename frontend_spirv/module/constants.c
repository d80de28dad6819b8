/* Gives constants and program-scope variables their values in the function being read. An
 * OpSpecConstantOp is read as the instruction that it names, so the builder folds it. */
#include "frontend_spirv/esimd/esimd.h"
#include "frontend_spirv/matrix/cooperative.h"

enum { EXPRESSION_OPCODE = 3, EXPRESSION_OPERANDS = 4 };

void spirv_fill(struct spirv_reader *reader, const struct spirv_type *type, bool is_undefined,
                ir_value *scalars)
{
    const struct spirv_leaf *leaves = spirv_leaves(reader->module, type);

    for (uint32_t i = 0; i < type->scalar_count; i++)
        /* The spare bits of an odd integer are always zeros. */
        scalars[i] = is_undefined && !spirv_has_odd_width(leaves[i].type)
                         ? ir_undef(&reader->builder, leaves[i].type->scalar)
                         : ir_const(&reader->builder, leaves[i].type->scalar, 0);
}

void spirv_read_undefined(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = spirv_result_type(reader, inst);

    spirv_fill(reader, type, true, spirv_result(reader, type));
}

static struct spirv_cached_value *cache_of(const struct spirv_module *module, uint32_t id)
{
    const struct spirv_id *record = &module->ids[id];

    return record->kind == ID_CONSTANT ? &module->constants.items[record->index].cached
                                       : &module->symbols.items[record->index].cached;
}

/* Returns null unless the id has a value that dominates the current block. */
static const struct spirv_definition *find_cached(const struct spirv_reader *reader, uint32_t id)
{
    const struct spirv_cached_value *cached = cache_of(reader->module, id);

    if (cached->epoch != reader->epoch)
        return NULL;
    const struct spirv_definition *definition = &reader->definitions.items[cached->index];

    return definition->block == 0 || spirv_dominates(&reader->cfg, definition->block, reader->block)
               ? definition
               : NULL;
}

/* Translators leave some constant tables in the Function class. Each user gets a copy. */
static ir_value copy_private_constant(struct spirv_reader *reader,
                                      const struct spirv_symbol *symbol)
{
    struct spirv_module *module = reader->module;
    const struct spirv_variable variable = spirv_variable_of(symbol);

    /* Intel's front end does not decorate those that it makes for initialiser lists. */
    if ((symbol->link_name && !(module->ids[symbol->id].decorations & DECORATED_CONSTANT)) ||
        module->ids[variable.initialiser].kind != ID_CONSTANT)
        spirv_unsupported(module, "the program-scope variable %s is private but no constant",
                          spirv_symbol_name(symbol));
    const struct spirv_place slot = spirv_new_slot(reader, variable.type, variable.alignment);

    spirv_copy_constant(reader, slot, variable.initialiser);
    reader->result.block = reader->block;
    return spirv_pointer_to(&reader->builder, slot, variable.pointer_type);
}

static void evaluate_variable(struct spirv_reader *reader, uint32_t id)
{
    struct spirv_module *module = reader->module;
    const struct spirv_type *type = spirv_global_type(module, id);
    struct spirv_symbol *symbol = &module->symbols.items[module->ids[id].index];
    ir_value *address = spirv_result(reader, type);

    reader->result.is_volatile = module->ids[id].decorations & DECORATED_VOLATILE;
    if (spirv_is_builtin_variable(symbol)) {
        spirv_point_into_builtin(reader, type, symbol, ir_const(&reader->builder, IR_I64, 0));
    } else if (type->space == IR_SPACE_PRIVATE) {
        *address = esimd_global_address(reader, symbol);
        if (*address == IR_NONE)
            *address = copy_private_constant(reader, symbol);
    } else {
        const ir_value leaf = ir_leaf(&reader->builder, IR_GLOBAL, ir_pointer_type(type->space),
                                      spirv_reach_variable(symbol), 0);

        *address = ir_resize(&reader->builder, type->scalar, leaf, false);
        if (*address != leaf)
            reader->result.block = reader->block;
    }
}

static void evaluate_composite(struct spirv_reader *reader, const struct spirv_constant *constant)
{
    ir_value *scalars = spirv_result(reader, constant->type);

    for (uint32_t i = 0; i < constant->type->count; i++) {
        const struct spirv_value part = spirv_operand(reader, constant->parts[i]);

        if (constant->type->kind == TYPE_MATRIX)
            spirv_fill_matrix(reader, constant->type, *part.scalars, scalars);
        else
            memcpy(scalars, part.scalars, part.type->scalar_count * sizeof *scalars);
        scalars += part.type->scalar_count;
        if (find_cached(reader, constant->parts[i])->block != 0)
            reader->result.block = reader->block;
    }
}

static void evaluate_expression(struct spirv_reader *reader, const struct spirv_constant *constant)
{
    const uint32_t use_offset = reader->ctx->where.word_offset;
    const struct spirv_inst declared = spirv_visit(reader->module, constant->offset);
    const uint32_t word_count = declared.word_count - 1;
    uint32_t *words =
        arena_copy(&reader->ctx->scratch, declared.words + 1, word_count * sizeof *words);

    words[RESULT_TYPE] = declared.words[RESULT_TYPE];
    words[RESULT_ID] = declared.words[RESULT_ID];
    spirv_dispatch(reader,
                   (struct spirv_inst){words, word_count, declared.words[EXPRESSION_OPCODE]});
    reader->result.block = reader->block;
    reader->ctx->where.word_offset = use_offset;
}

static ir_value take_address(struct spirv_reader *reader, uint32_t function_id)
{
    struct spirv_symbol *function = spirv_function_symbol(reader->module, function_id);
    const ir_value token = esimd_take_address(reader, function);

    if (token)
        return token;
    const ir_func_id id = spirv_reach_function(function);

    reader->builder.module->funcs.items[id]->flags |= IR_FUNC_ADDRESS_TAKEN;
    return ir_leaf(&reader->builder, IR_FUNCTION, IR_I64, id, 0);
}

static void evaluate_constant(struct spirv_reader *reader, const struct spirv_constant *constant)
{
    const struct spirv_type *type = constant->type;

    switch (constant->kind) {
    case CONSTANT_SCALAR:
    case CONSTANT_SAMPLER: {
        ir_value *scalars = spirv_result(reader, type);

        scalars[0] = ir_const(&reader->builder, type->scalar, constant->bits);
        if (type->bits > 64)
            scalars[1] = ir_const(&reader->builder, IR_I64, constant->high_bits);
        break;
    }
    case CONSTANT_NULL:
    case CONSTANT_UNDEFINED:
        spirv_fill(reader, type, constant->kind == CONSTANT_UNDEFINED, spirv_result(reader, type));
        break;
    case CONSTANT_FUNCTION_POINTER:
        *spirv_result(reader, type) = take_address(reader, (uint32_t)constant->bits);
        break;
    case CONSTANT_COMPOSITE: evaluate_composite(reader, constant); break;
    case CONSTANT_EXPRESSION: evaluate_expression(reader, constant); break;
    }
}

/* What it is made of has been evaluated. Leaves count as defined in the entry block. */
static void evaluate(struct spirv_reader *reader, uint32_t id)
{
    const struct spirv_module *module = reader->module;

    reader->result = (struct spirv_definition){0};
    if (module->ids[id].kind == ID_SYMBOL)
        evaluate_variable(reader, id);
    else
        evaluate_constant(reader, &module->constants.items[module->ids[id].index]);
    *cache_of(module, id) = (struct spirv_cached_value){reader->epoch, reader->definitions.count};
    vector_push(&reader->ctx->scratch, &reader->definitions, reader->result);
}

/* Returns whether it found any. */
static bool push_missing_parts(struct spirv_reader *reader, uint32_t id, index_vector *pending)
{
    const struct spirv_module *module = reader->module;
    const uint32_t pending_before = pending->count;
    const uint32_t *parts = NULL;
    uint32_t count = 0;

    if (module->ids[id].kind != ID_CONSTANT)
        return false;
    const struct spirv_constant *constant = &module->constants.items[module->ids[id].index];

    if (constant->kind == CONSTANT_COMPOSITE) {
        spirv_check_value_type(module, constant->type);
        parts = constant->parts;
        count = constant->type->count;
    } else if (constant->kind == CONSTANT_EXPRESSION) {
        parts = module->words + constant->offset + EXPRESSION_OPERANDS;
        count = spirv_expression_id_count(spirv_inst_at(module, constant->offset));
    }
    spirv_charge(module, count);
    for (uint32_t i = 0; i < count; i++) {
        if (module->ids[parts[i]].kind != ID_TYPE && !find_cached(reader, parts[i]))
            vector_push(&reader->ctx->scratch, pending, parts[i]);
    }
    return pending->count > pending_before;
}

const struct spirv_definition *spirv_global_value(struct spirv_reader *reader, uint32_t id)
{
    const struct spirv_definition *cached = find_cached(reader, id);

    if (cached)
        return cached;
    /* This interrupts a handler. The input decides how deep constants nest, hence the work list. */
    const struct spirv_definition interrupted_result = reader->result;
    const uint16_t interrupted_flags = reader->builder.flags;
    const struct spirv_type *interrupted_matrix = reader->element_wise;
    index_vector pending = {0};

    reader->element_wise = NULL;
    push_missing_parts(reader, id, &pending);
    while (pending.count > 0) {
        const uint32_t part = vector_last(&pending);

        if (find_cached(reader, part))
            pending.count--;
        else if (!push_missing_parts(reader, part, &pending))
            evaluate(reader, part);
    }
    evaluate(reader, id);
    reader->result = interrupted_result;
    reader->builder.flags = interrupted_flags;
    reader->element_wise = interrupted_matrix;
    return &vector_last(&reader->definitions);
}

uint64_t spirv_constant_integer(struct spirv_module *module, uint32_t id)
{
    const enum spirv_type_kind kind = spirv_global_type(module, id)->kind;

    if ((kind != TYPE_INT && kind != TYPE_ODD_INT) || module->ids[id].kind != ID_CONSTANT)
        spirv_invalid(module, "%%%u is not an integer constant", id);
    const struct spirv_constant *constant = &module->constants.items[module->ids[id].index];

    if (constant->kind == CONSTANT_SCALAR)
        return constant->high_bits ? UINT64_MAX : constant->bits;

    const struct arena_mark mark = arena_save(&module->ctx->scratch);
    struct spirv_reader reader;
    uint64_t bits;

    spirv_begin_function(&reader, module, NULL);
    if (!spirv_is_known(&reader, id, &bits))
        spirv_unsupported(module, "the value of %%%u is not known at compile time", id);
    arena_restore(&module->ctx->scratch, mark);
    return bits;
}
