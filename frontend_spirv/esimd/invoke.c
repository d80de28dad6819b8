/* invoke_simd: an ordinary sub-group calls an ESIMD function, which is read at that width. What
 * each work-item passes for a vector is then the vector's one row. */
#include "frontend_spirv/assembly/assembly.h"
#include "frontend_spirv/esimd/thread.h"

enum { TARGET = CALL_ARGUMENTS, PASSED, ANY_WIDTH = 1, WIDTHS = 8 | 16 | 32 };

static bool is_invoke_simd(const struct spirv_symbol *symbol)
{
    return symbol->is_function && !symbol->definition->has_body && symbol->link_name &&
           strstr(symbol->link_name, "__builtin_invoke_simd");
}

/* DPC++ gives the function's own id in place of a pointer. Null if it is neither. */
static struct spirv_symbol *known_function(const struct spirv_module *module, uint32_t id)
{
    const struct spirv_id *record = spirv_id(module, id);

    if (record->kind == ID_CONSTANT) {
        const struct spirv_constant *constant = &module->constants.items[record->index];

        if (constant->kind != CONSTANT_FUNCTION_POINTER || constant->type->refused)
            return NULL;
        record = &module->ids[constant->bits];
    }
    return record->kind == ID_SYMBOL && module->symbols.items[record->index].is_function
               ? &module->symbols.items[record->index]
               : NULL;
}

/* Whether each work-item has one element of the callee's vector. A boolean stands for a number. */
static bool is_spread(const struct spirv_type *own, const struct spirv_type *callees)
{
    return esimd_has_rows(callees) && (spirv_same_type(own, callees->element) ||
                                       (own->kind == TYPE_BOOL && esimd_has_numbers(callees)));
}

/* ---- The sub-group size, for kernels that require none ---- */

static uint8_t width_of(const struct spirv_symbol *builtin, const struct spirv_symbol *target)
{
    const struct spirv_type *own = esimd_any_signature(builtin);
    const struct spirv_type *callees = target ? esimd_any_signature(target) : NULL;
    uint32_t widths = ANY_WIDTH;

    if (!own || !callees || own->count != callees->count + 1)
        return ANY_WIDTH;
    spirv_charge(builtin->module, own->count);
    for (uint32_t i = 0; i < callees->count; i++) {
        if (is_spread(own->members[i + 1].type, callees->members[i].type))
            widths |= callees->members[i].type->count & WIDTHS;
    }
    if (is_spread(own->element, callees->element))
        widths |= callees->element->count & WIDTHS;
    return (uint8_t)widths;
}

struct call_edge {
    struct spirv_symbol *caller, *callee;
};
typedef VECTOR(struct call_edge) call_edges;

static void scan_calls(struct spirv_symbol *function, call_edges *edges)
{
    const struct spirv_module *module = function->module;

    for (uint32_t offset = function->offset; offset < function->end_offset;) {
        const struct spirv_inst inst = spirv_visit(module, offset);
        const bool is_call = inst.opcode == SpvOpFunctionCall && inst.word_count > CALLEE;
        const struct spirv_symbol *callee =
            is_call ? known_function(module, inst.words[CALLEE]) : NULL;

        if (callee && callee->is_invoke_simd && inst.word_count > TARGET)
            function->invoked_widths |=
                width_of(callee, known_function(module, inst.words[TARGET]));
        else if (callee && callee->definition->has_body)
            vector_push(&module->ctx->scratch, edges,
                        ((struct call_edge){function, callee->definition}));
        offset += inst.word_count;
    }
}

static bool mark_builtins(struct spirv_module *module)
{
    bool has_one = false;

    for (uint32_t i = 0; i < module->symbols.count; i++) {
        struct spirv_symbol *symbol = &module->symbols.items[i];

        symbol->is_invoke_simd = is_invoke_simd(symbol);
        has_one |= symbol->is_invoke_simd;
    }
    return has_one;
}

bool esimd_find_invocations(struct spirv_program *program)
{
    call_edges edges = {0};
    bool has_any = false;

    for (uint32_t m = 0; m < program->module_count; m++)
        has_any |= mark_builtins(&program->modules[m]);
    for (uint32_t m = 0; has_any && m < program->module_count; m++) {
        for (uint32_t i = 0; i < program->modules[m].symbols.count; i++) {
            struct spirv_symbol *symbol = &program->modules[m].symbols.items[i];

            if (symbol->is_function && symbol->has_body)
                scan_calls(symbol, &edges);
        }
    }
    for (bool is_changing = has_any; is_changing;) {
        is_changing = false;
        spirv_charge(program->modules, edges.count);
        for (uint32_t i = 0; i < edges.count; i++) {
            const struct call_edge edge = edges.items[i];

            is_changing |= (edge.callee->invoked_widths & ~edge.caller->invoked_widths) != 0;
            edge.caller->invoked_widths |= edge.callee->invoked_widths;
        }
    }
    return has_any;
}

/* Where they disagree, a call finds the fault. */
uint32_t esimd_invoked_width(const struct spirv_symbol *function)
{
    const uint32_t widths = function->invoked_widths;

    if (widths & WIDTHS)
        return 1U << highest_bit(widths);
    return widths ? ESIMD_USUAL_LANES : 0;
}

/* ---- The call ---- */

struct invocation {
    struct spirv_reader *reader;
    struct spirv_symbol *target;
    uint32_t lanes;
    index_vector args;
};

static bool can_be_uniform(struct spirv_module *module, const struct spirv_type *type)
{
    if (type->kind == TYPE_VECTOR || type->has_matrix ||
        type->scalar_count > SPIRV_MAX_SCALARS_IN_REGISTERS)
        return false;
    const struct spirv_leaf *leaves = spirv_leaves(module, type);

    for (uint32_t i = 0; i < type->scalar_count; i++) {
        const struct spirv_type *leaf = leaves[i].type;

        if (!esimd_has_numbers(leaf) && leaf->kind != TYPE_BOOL && leaf->kind != TYPE_POINTER)
            return false;
    }
    return true;
}

/* Returns whether the value is spread over the work-items, and not the same in all. */
static bool check_passed(const struct invocation *call, const struct spirv_type *own,
                         const struct spirv_type *callees)
{
    const struct spirv_module *module = call->reader->module;

    if (is_spread(own, callees) && callees->count != call->lanes)
        spirv_invalid(module, "invoke_simd passes a vector of %u in sub-groups of %u",
                      callees->count, call->lanes);
    if (is_spread(own, callees))
        return true;
    if (!spirv_same_type(own, callees))
        spirv_invalid(module, "invoke_simd does not match the type of %s",
                      spirv_symbol_name(call->target));
    if (own->kind != TYPE_VOID && !can_be_uniform(call->reader->module, own))
        spirv_unsupported(module,
                          "invoke_simd supports as uniform values only numbers, pointers "
                          "and structures of at most %d of those",
                          SPIRV_MAX_SCALARS_IN_REGISTERS);
    return false;
}

/* As IGC does. A pointer keeps its known space, and each lane its own copy of a private variable. A
 * private pointer of 64 bits may be to a function.
 */
static ir_value from_first_lane(struct ir_builder *builder, const struct spirv_type *type,
                                ir_value value)
{
    const ir_value first = spirv_i32(builder, 0);

    if (type->kind != TYPE_POINTER)
        return spirv_shuffle(builder, value, first);
    const struct spirv_place place =
        esimd_resolve(builder, (struct spirv_place){.address = value, .space = type->space});

    if (place.space == IR_SPACE_PRIVATE && spirv_ir_type(builder, place.address) == IR_I32)
        return value;
    value = spirv_shuffle(builder, place.address, first);
    return place.space == type->space ? value
                                      : ir_cast_pointer(builder, IR_TO_GENERIC, place.space, value);
}

static void add_argument(struct invocation *call, uint32_t id, const struct spirv_type *type)
{
    struct spirv_reader *reader = call->reader;
    struct ir_builder *builder = &reader->builder;
    const struct spirv_value value = spirv_operand(reader, id);

    if (check_passed(call, value.type, type)) {
        const enum ir_type bits = ir_integer_type(ir_type_bytes(type->scalar));
        ir_value row = *value.scalars;

        if (value.type->scalar != type->scalar)
            row = ir_convert(builder, IR_BITCAST, type->scalar,
                             ir_convert(builder, IR_ZEXT, bits, row));
        vector_push(&reader->ctx->scratch, &call->args, row);
        return;
    }
    const struct spirv_leaf *leaves = spirv_leaves(reader->module, type);

    spirv_charge(reader->module, type->scalar_count);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        vector_push(&reader->ctx->scratch, &call->args,
                    from_first_lane(builder, leaves[i].type, value.scalars[i]));
}

static struct invocation begin_invocation(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_module *module = reader->module;
    struct spirv_symbol *target = known_function(module, spirv_word(module, inst, TARGET));
    const uint32_t lanes = spirv_required_lanes(module->program);

    if (!target)
        spirv_unsupported(module, "invoke_simd of a helper that is chosen at run time is not "
                                  "supported");
    if (!spirv_resolve(target))
        spirv_unsupported(
            module,
            "invoke_simd of %s, which no input defines, is not supported. DPC++ needs "
            "-fno-sycl-device-code-split-esimd and no per-kernel split",
            spirv_symbol_name(target));
    if (!esimd_is_function(target->definition) ||
        spirv_function_type(target)->count != inst.word_count - PASSED)
        spirv_invalid(module,
                      "invoke_simd calls %s, which is no ESIMD function of those parameters",
                      spirv_symbol_name(target));
    if (lanes == 0)
        spirv_unsupported(module, "invoke_simd is not supported where no kernel gives the "
                                  "sub-group size: in an export, or behind a pointer");
    return (struct invocation){reader, target, lanes, {0}};
}

/* Or reads the first, which is always on. */
static bool stays_in_its_lane(const struct ir_func *func, const struct ir_inst *inst)
{
    if (inst->op == IR_SHUFFLE)
        return ir_is_const(func, inst->args[1]) && ir_inst(func, inst->args[1])->imm.bits == 0;
    if (inst->op == IR_STORE)
        return inst->imm.access.space == IR_SPACE_PRIVATE;
    if (inst->op == IR_COPY_MEMORY)
        return inst->imm.copy.to_space == IR_SPACE_PRIVATE;
    return ir_op_has(inst->op, IR_TERMINATOR) || !ir_op_has(inst->op, IR_CONVERGENT | IR_EFFECT);
}

/* Whether a lane that is off could change what the others get, or what memory holds. A function
 * that is still to be read may do anything, and so may those beyond the first few. */
/* NOLINTNEXTLINE(misc-no-recursion): `visits_left` bounds it */
static bool needs_all_lanes(const struct spirv_module *module, ir_func_id id, uint32_t *visits_left)
{
    const struct ir_func *func = module->program->ir->funcs.items[id];

    if (*visits_left == 0 || !ir_func_has_op(func, IR_RETURN))
        return true;
    --*visits_left;
    spirv_charge(module, func->insts.count);
    for (ir_value value = 1; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (inst->op == IR_CALL ? needs_all_lanes(module, inst->imm.ref.index, visits_left)
                                : !stays_in_its_lane(func, inst))
            return true;
    }
    return false;
}

/* The hardware cannot turn on a lane that has no work-item. Gives whether the call can be made. */
static ir_value check_lanes(const struct invocation *call, ir_func_id callee)
{
    enum { MOST_VISITS = 16 };
    struct ir_builder *builder = &call->reader->builder;
    uint32_t visits_left = MOST_VISITS;

    if (!needs_all_lanes(call->reader->module, callee, &visits_left))
        return ir_const(builder, IR_BOOL, true);
    const ir_value is_full =
        ir_binary_const(builder, IR_EQ, spirv_query(builder, IR_QUERY_SUB_GROUP_SIZE), call->lanes);

    esimd_report_unless(
        call->reader, is_full,
        "spvgen: invoke_simd of a function that mixes lanes or writes memory is not supported in a "
        "sub-group that is not full. The call was left out, and the results are wrong.\n");
    return is_full;
}

void esimd_invoke(struct spirv_reader *reader, struct spirv_inst inst)
{
    struct ir_builder *builder = &reader->builder;
    struct invocation call = begin_invocation(reader, inst);
    const struct spirv_type *signature = spirv_function_type(call.target);
    const struct spirv_type *type = spirv_result_type(reader, inst);
    const bool is_result_spread = check_passed(&call, type, signature->element);
    struct spirv_environment environment = reader->environment;
    ir_value results[SPIRV_MAX_SCALARS_IN_REGISTERS] = {IR_NONE};

    environment.esimd_lanes = (uint8_t)call.lanes;
    environment.is_invoked = true;
    for (uint32_t i = 0; i < signature->count; i++)
        add_argument(&call, inst.words[PASSED + i], signature->members[i].type);
    spirv_pass_array_stack(reader, &call.args);
    const ir_func_id callee = spirv_reach_variant(call.target, environment);
    const ir_value can_call = check_lanes(&call, callee);

    visa_keep_order(builder);
    esimd_call_if(reader, can_call, callee, call.args.items, results);
    visa_keep_order(builder);
    if (is_result_spread && type->scalar != signature->element->scalar)
        *results = ir_binary_const(builder, IR_NE, spirv_to_bits(builder, *results), 0);
    if (type->kind != TYPE_VOID)
        memcpy(spirv_result(reader, type), results, type->scalar_count * sizeof *results);
}
