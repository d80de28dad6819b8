/* Calls among ESIMD functions. A vector is passed as its rows.
 *
 * Such a function is read anew for each width and always inlined, so it has no address. A pointer
 * to one is a *token*, and a call through one chooses among the functions that have tokens. */
#include "frontend_spirv/esimd/thread.h"

#define XXH_INLINE_ALL
#define XXH_NO_STDLIB
#include <xxhash.h>

uint32_t esimd_passed_rows(uint32_t lanes, const struct spirv_type *type)
{
    const uint32_t count = esimd_has_rows(type) ? divide_rounding_up(type->count, lanes) : 0;

    return count <= SPIRV_MAX_SCALARS_IN_REGISTERS ? count : 0;
}

const ir_value *esimd_pass(struct esimd *esimd, uint32_t id)
{
    return esimd_operand_rows(esimd, id);
}

void esimd_receive(struct esimd *esimd, const struct spirv_type *type, const ir_value *rows)
{
    spirv_reuse_as_result(esimd->reader, type,
                          esimd_refer_to(esimd, rows, type->scalar, type->count).elements);
}

/* A hash, so that a pointer from another program fits no function here. With its low bits clear, an
 * ordinary call through it stops and reports. */
static uint64_t token_of(const struct spirv_symbol *function)
{
    enum { TAG_BITS = 6 };
    const struct spirv_module *module = function->module;
    const char *name = spirv_symbol_name(function);
    const uint64_t position = (uint64_t)(module - module->program->modules) << 32 | function->id;
    const size_t length = strlen(name);

    spirv_charge(module, (uint32_t)(length / sizeof(uint64_t)));
    return XXH64(name, length, function->link_name ? 0 : position) << TAG_BITS;
}

ir_value esimd_take_address(struct spirv_reader *reader, struct spirv_symbol *function)
{
    if (esimd_is_function(function->definition) && spirv_resolve(function))
        return ir_const(&reader->builder, IR_I64, token_of(function->definition));
    if (reader->esimd)
        spirv_unsupported(reader->module,
                          "ESIMD code takes the address of %s, which no input defines as an ESIMD "
                          "function",
                          spirv_symbol_name(function));
    return IR_NONE;
}

static bool can_be_called(const struct spirv_symbol *function, struct spirv_reader *reader,
                          struct spirv_inst call)
{
    if (!function->has_body || !esimd_is_function(function))
        return false;
    const struct spirv_type *signature = esimd_any_signature(function);
    bool fits = signature && signature->count == call.word_count - CALL_ARGUMENTS &&
                spirv_same_type(signature->element, spirv_result_type(reader, call));

    spirv_charge(reader->module, call.word_count);
    for (uint32_t i = 0; fits && i < signature->count; i++)
        fits =
            spirv_same_type(signature->members[i].type,
                            spirv_definition(reader, call.words[CALL_ARGUMENTS + i])->value.type);
    return fits;
}

typedef VECTOR(struct spirv_symbol *) symbol_list;

/* Translators make one constant for each function, so few come twice, which does no harm. */
static symbol_list find_callees(struct spirv_reader *reader, struct spirv_inst call)
{
    const struct spirv_program *program = reader->module->program;
    symbol_list found = {0};

    for (uint32_t m = 0; m < program->module_count; m++) {
        const struct spirv_module *module = &program->modules[m];

        spirv_charge(module, module->constants.count);
        for (uint32_t i = 0; i < module->constants.count; i++) {
            const struct spirv_constant *constant = &module->constants.items[i];

            if (constant->kind != CONSTANT_FUNCTION_POINTER || constant->type->refused)
                continue;
            struct spirv_symbol *function =
                spirv_function_symbol(module, (uint32_t)constant->bits)->definition;

            if (can_be_called(function, reader, call))
                vector_push(&reader->ctx->scratch, &found, function);
        }
    }
    return found;
}

void esimd_call_if(struct spirv_reader *reader, ir_value condition, ir_func_id callee,
                   const ir_value *args, ir_value *results)
{
    struct ir_builder *builder = &reader->builder;
    const struct ir_func *func = builder->module->funcs.items[callee];
    const uint32_t count = func->result_count;
    ir_value returned[SPIRV_MAX_SCALARS_IN_REGISTERS];

    spirv_charge(reader->module, func->param_count + count);
    for (uint32_t i = 0; i < count; i++) {
        if (results[i] == IR_NONE)
            results[i] = ir_const(builder, func->result_types[i], 0);
    }
    const ir_block_id join = spirv_begin_if(builder, condition);

    ir_call(builder, callee, args, returned);
    spirv_end_if(builder, join);
    for (uint32_t i = 0; i < count; i++) {
        const ir_value phi = ir_phi(builder, spirv_ir_type(builder, returned[i]), 2);

        ir_args(builder->func, phi).items[0] = results[i];
        ir_args(builder->func, phi).items[1] = returned[i];
        results[i] = phi;
    }
}

void esimd_report_unless(struct spirv_reader *reader, ir_value is_sound, const char *message)
{
    struct ir_builder *builder = &reader->builder;
    const ir_value is_first =
        ir_binary_const(builder, IR_EQ, spirv_query(builder, IR_QUERY_SUB_GROUP_LOCAL_ID), 0);
    const ir_block_id join = spirv_begin_if(builder, ir_unary(builder, IR_NOT, is_sound));
    const ir_block_id first_join = spirv_begin_if(builder, is_first);

    spirv_report_failure(reader, message, NULL, 0);
    spirv_end_if(builder, first_join);
    spirv_end_if(builder, join);
}

void esimd_call_through(struct esimd *esimd, struct spirv_inst inst, ir_value token,
                        const ir_value *args, ir_value *results)
{
    struct spirv_reader *reader = esimd->reader;
    struct ir_builder *builder = esimd->builder;
    const symbol_list callees = find_callees(reader, inst);
    ir_value is_known = ir_const(builder, IR_BOOL, false);

    if (callees.count == 0)
        spirv_unsupported(reader->module,
                          "ESIMD code calls through a pointer, and no input defines "
                          "an ESIMD function that it could point to");
    for (uint32_t i = 0; i < callees.count; i++) {
        const ir_value is_it = ir_binary_const(builder, IR_EQ, token, token_of(callees.items[i]));
        const ir_value is_new =
            ir_binary(builder, IR_AND, is_it, ir_unary(builder, IR_NOT, is_known));

        esimd_call_if(reader, is_new, spirv_reach_variant(callees.items[i], reader->environment),
                      args, results);
        is_known = ir_binary(builder, IR_OR, is_known, is_it);
    }
    esimd_report_unless(reader, is_known,
                        "spvgen: ESIMD code called through a pointer to no ESIMD function of its "
                        "program. The call was left out, and the results are wrong.\n");
}
