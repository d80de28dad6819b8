/* Parameters, calls and returns. A value is passed as its scalars or, if it has many, as the
 * address of a slot of the caller; the address for a large result comes first. The callee copies
 * what a ByVal parameter points to. ESIMD code passes a vector as its rows. */
#include "frontend_spirv/esimd/esimd.h"
#include "frontend_spirv/floats/floats.h"

typedef VECTOR(uint8_t) type_list;

static uint32_t count_rows(struct spirv_environment environment, const struct spirv_type *type)
{
    return environment.esimd_lanes ? esimd_passed_rows(environment.esimd_lanes, type) : 0;
}

static bool is_large(struct spirv_environment environment, const struct spirv_type *type)
{
    return type->scalar_count > SPIRV_MAX_SCALARS_IN_REGISTERS && !count_rows(environment, type);
}

/* How many IR values stand for one that is not large. */
static uint32_t count_passed(struct spirv_environment environment, const struct spirv_type *type)
{
    const uint32_t row_count = count_rows(environment, type);

    return row_count ? row_count : type->scalar_count;
}

static void add_types(struct spirv_module *module, struct spirv_environment environment,
                      type_list *list, const struct spirv_type *type)
{
    const struct spirv_leaf *leaves = spirv_leaves(module, type);

    if (is_large(environment, type)) {
        vector_push(&module->ctx->module, list, IR_I32);
        return;
    }
    const uint32_t count = count_passed(environment, type);

    spirv_charge(module, count);
    for (uint32_t i = 0; i < count; i++)
        vector_push(&module->ctx->module, list, (uint8_t)leaves[i].type->scalar);
}

/* The operand must not be large. */
static const ir_value *pass(struct spirv_reader *reader, uint32_t id, const struct spirv_type *type)
{
    if (!count_rows(reader->environment, type))
        return spirv_typed_operand(reader, id, type);
    if (!spirv_same_type(spirv_definition(reader, id)->value.type, type))
        spirv_invalid(reader->module, "the operand %%%u has the wrong type", id);
    return esimd_pass(reader->esimd, id);
}

/* Makes the instruction's result of what was passed for a value that is not large. */
static void receive(struct spirv_reader *reader, const struct spirv_type *type,
                    const ir_value *passed)
{
    if (count_rows(reader->environment, type))
        esimd_receive(reader->esimd, type, passed);
    else if (type->kind != TYPE_VOID)
        memcpy(spirv_result(reader, type), passed, type->scalar_count * sizeof *passed);
}

/* Those after the declared ones: the addresses of ESIMD's variables, then the array stack. */
static uint32_t count_hidden_parameters(const struct spirv_module *module,
                                        struct spirv_environment environment)
{
    return esimd_global_count(module->program, environment) +
           (environment.has_array_stack ? SPIRV_ARRAY_STACK_VALUES : 0);
}

static void add_hidden_arguments(struct spirv_reader *reader, index_vector *args)
{
    if (reader->esimd)
        esimd_pass_globals(reader->esimd, args);
    spirv_pass_array_stack(reader, args);
}

void spirv_declare_function(const struct spirv_symbol *symbol, struct spirv_environment environment,
                            struct ir_func *func)
{
    const struct spirv_type *type = spirv_function_type(symbol);
    type_list parameters = {0}, results = {0};

    if (type->element->kind != TYPE_VOID)
        add_types(symbol->module, environment,
                  is_large(environment, type->element) ? &parameters : &results, type->element);
    for (uint32_t i = 0; i < type->count; i++)
        add_types(symbol->module, environment, &parameters, type->members[i].type);
    for (uint32_t i = 0; i < count_hidden_parameters(symbol->module, environment); i++)
        vector_push(&symbol->module->ctx->module, &parameters, IR_I32);
    func->param_types = parameters.items;
    func->param_count = parameters.count;
    func->result_types = results.items;
    func->result_count = results.count;
}

static struct spirv_place private_place(ir_value address, const struct spirv_type *type)
{
    return (struct spirv_place){address, IR_SPACE_PRIVATE, type->alignment, 0, 0};
}

static ir_value copy_by_value(struct spirv_reader *reader, const struct spirv_id *parameter,
                              const struct spirv_type *pointer, ir_value address)
{
    const struct spirv_type *type = spirv_pointee(reader, pointer);
    const uint32_t alignment = max_u32(type->alignment, 1U << parameter->alignment_log2);
    const struct spirv_place copy = spirv_new_slot(reader, type, alignment);
    const struct spirv_place original = spirv_pointed_place(
        reader, (struct spirv_value){pointer, &address},
        parameter->decorations & DECORATED_ALIGNMENT ? 1U << parameter->alignment_log2
                                                     : type->alignment);

    if (pointer->space != IR_SPACE_PRIVATE && pointer->space != IR_SPACE_GENERIC)
        spirv_unsupported(reader->module, "a ByVal parameter must be private or generic");
    spirv_copy_value(reader, copy, original, type);
    return spirv_pointer_to(&reader->builder, copy, pointer);
}

static ir_value next_parameter(struct spirv_reader *reader, const struct ir_func *func,
                               uint32_t *index)
{
    ++*index;
    return ir_leaf(&reader->builder, IR_PARAM, func->param_types[*index - 1], *index - 1, 0);
}

static void enter_environment(struct spirv_reader *reader, const struct spirv_symbol *symbol,
                              const struct ir_func *func, struct spirv_environment environment)
{
    ir_value passed[SPIRV_ARRAY_STACK_VALUES];
    uint32_t index = func->param_count - SPIRV_ARRAY_STACK_VALUES;

    reader->environment = environment;
    esimd_begin_function(reader, symbol);
    if (reader->esimd)
        esimd_receive_globals(reader->esimd, func->param_count - count_hidden_parameters(
                                                                     symbol->module, environment));
    spirv_apply_float_modes(reader, symbol);
    for (uint32_t i = 0; environment.has_array_stack && i < COUNT_OF(passed); i++)
        passed[i] = next_parameter(reader, func, &index);
    spirv_begin_array_stack(reader, symbol, environment.has_array_stack ? passed : NULL);
}

void spirv_read_function(struct spirv_symbol *symbol, struct spirv_environment environment,
                         struct ir_func *func)
{
    const uint32_t *offsets = spirv_parameter_offsets(symbol);
    const struct spirv_type *signature = spirv_function_type(symbol);
    struct spirv_reader reader;
    uint32_t index = 0;

    spirv_begin_function(&reader, symbol->module, symbol);
    enter_environment(&reader, symbol, func, environment);
    if (is_large(environment, signature->element))
        reader.return_pointer = next_parameter(&reader, func, &index);
    for (uint32_t i = 0; i < signature->count; i++) {
        const struct spirv_inst inst = spirv_visit(reader.module, offsets[i]);
        const struct spirv_id *record = &reader.module->ids[inst.words[RESULT_ID]];
        const struct spirv_type *type = spirv_result_type(&reader, inst);
        ir_value passed[SPIRV_MAX_SCALARS_IN_REGISTERS];

        if (is_large(environment, type)) {
            const ir_value address = next_parameter(&reader, func, &index);

            spirv_load(&reader, private_place(address, type), type, spirv_result(&reader, type));
        } else {
            for (uint32_t s = 0; s < count_passed(environment, type); s++)
                passed[s] = next_parameter(&reader, func, &index);
            if (type->kind == TYPE_POINTER && record->decorations & DECORATED_BY_VALUE)
                *passed = copy_by_value(&reader, record, type, *passed);
            receive(&reader, type, passed);
        }
        spirv_define_result(&reader, inst.words[RESULT_ID]);
    }
    spirv_finish_function(&reader, func);
    if (reader.lends_variables)
        func->flags |= IR_FUNC_MUST_INLINE;
}

void spirv_read_return(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_type *type = reader->return_type;

    if (inst.opcode == SpvOpUnreachable) {
        ir_unreachable(&reader->builder);
        return;
    }
    if ((inst.opcode == SpvOpReturn) != (type->kind == TYPE_VOID))
        spirv_invalid(reader->module, "this does not match the function's return type");
    if (is_large(reader->environment, type))
        spirv_store(reader, private_place(reader->return_pointer, type),
                    (struct spirv_value){type, spirv_typed_operand(reader, inst.words[1], type)});
    if (type->kind == TYPE_VOID || is_large(reader->environment, type))
        ir_return(&reader->builder, NULL, 0);
    else
        ir_return(&reader->builder, pass(reader, inst.words[1], type),
                  count_passed(reader->environment, type));
}

struct call {
    const struct spirv_type *result_type;
    struct spirv_place result_slot; /* of a large result */
    index_vector args;
    ir_value results[SPIRV_MAX_SCALARS_IN_REGISTERS];
};

/* `signature` is null for a call through a pointer, which takes whatever it is given. */
static void add_arguments(struct spirv_reader *reader, struct spirv_inst inst,
                          const struct spirv_type *signature, struct call *call)
{
    struct arena *scratch = &reader->ctx->scratch;

    if (is_large(reader->environment, call->result_type)) {
        call->result_slot = spirv_new_slot(reader, call->result_type, call->result_type->alignment);
        vector_push(scratch, &call->args, call->result_slot.address);
    }
    for (uint32_t at = CALL_ARGUMENTS; at < inst.word_count; at++) {
        const struct spirv_type *type = spirv_definition(reader, inst.words[at])->value.type;

        if (signature && !spirv_same_type(type, signature->members[at - CALL_ARGUMENTS].type))
            spirv_invalid(reader->module, "argument %u has the wrong type", at - CALL_ARGUMENTS);
        if (is_large(reader->environment, type)) {
            const struct spirv_place slot = spirv_new_slot(reader, type, type->alignment);

            spirv_store(reader, slot, spirv_operand(reader, inst.words[at]));
            vector_push(scratch, &call->args, slot.address);
            continue;
        }
        const ir_value *passed = pass(reader, inst.words[at], type);
        const uint32_t count = count_passed(reader->environment, type);

        spirv_charge(reader->module, count);
        for (uint32_t i = 0; i < count; i++)
            vector_push(scratch, &call->args, passed[i]);
    }
}

static void take_result(struct spirv_reader *reader, const struct call *call)
{
    const struct spirv_type *type = call->result_type;

    if (is_large(reader->environment, type))
        spirv_load(reader, call->result_slot, type, spirv_result(reader, type));
    else
        receive(reader, type, call->results);
}

void spirv_read_call(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct spirv_symbol *callee = spirv_function_symbol(reader->module, inst.words[CALLEE]);
    const struct spirv_type *signature = spirv_function_type(callee);
    struct call call = {.result_type = spirv_result_type(reader, inst)};

    if (inst.word_count - CALL_ARGUMENTS != signature->count ||
        !spirv_same_type(call.result_type, signature->element))
        spirv_invalid(reader->module, "the call does not match the type of %s",
                      spirv_symbol_name(callee));
    if (callee->is_invoke_simd) {
        esimd_invoke(reader, inst);
        return;
    }
    if (spirv_call_intrinsic(reader, inst, callee) || spirv_report_assertion(reader, inst, callee))
        return;
    if (!callee->definition->has_body &&
        spirv_call_provided(reader, inst, spirv_symbol_name(callee)))
        return;
    const bool is_defined = callee->definition->has_body;
    const ir_func_id id = is_defined ? spirv_reach_variant(callee, reader->environment)
                                     : spirv_reach_function(callee);

    add_arguments(reader, inst, signature, &call);
    if (is_defined)
        add_hidden_arguments(reader, &call.args);
    else
        spirv_check_default_modes(reader);
    ir_call(&reader->builder, id, call.args.items, call.results);
    take_result(reader, &call);
}

/* The address is the first argument. */
static void call_address(struct spirv_reader *reader, struct call *call)
{
    const struct spirv_type *type = call->result_type;
    const uint32_t count = is_large(reader->environment, type) ? 0 : type->scalar_count;
    const struct spirv_leaf *leaves =
        type->kind == TYPE_VOID ? NULL : spirv_leaves(reader->module, type);
    struct ir_inst head = {.op = IR_CALL_INDIRECT};

    for (uint32_t i = 0; leaves && i < count; i++) {
        head.type = (uint8_t)(count > 1 ? IR_TUPLE : leaves[i].type->scalar);
        head.imm.bits += divide_rounding_up(ir_type_bits(leaves[i].type->scalar), 32);
    }
    const ir_value value =
        ir_emit_pooled(&reader->builder, head, call->args.items, call->args.count);

    for (uint32_t i = 0, word = 0; leaves && i < count; i++) {
        call->results[i] =
            count > 1 ? ir_extract(&reader->builder, leaves[i].type->scalar, value, word) : value;
        word += divide_rounding_up(ir_type_bits(leaves[i].type->scalar), 32);
    }
}

void spirv_read_indirect_call(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_value target =
        spirv_operand_of_kind(reader, inst.words[CALLEE], TYPE_POINTER);
    struct call call = {.result_type = spirv_result_type(reader, inst)};

    if (target.type->scalar != IR_I64)
        spirv_invalid(reader->module,
                      "the callee is no function pointer, or the capability is missing");
    if (reader->esimd) {
        add_arguments(reader, inst, NULL, &call);
        add_hidden_arguments(reader, &call.args);
        esimd_call_through(reader->esimd, inst, *target.scalars, call.args.items, call.results);
    } else {
        spirv_check_default_modes(reader);
        vector_push(&reader->ctx->scratch, &call.args, *target.scalars);
        add_arguments(reader, inst, NULL, &call);
        call_address(reader, &call);
    }
    take_result(reader, &call);
}
