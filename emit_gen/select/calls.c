/* Selects calls, and the entries and returns of called functions (docs/architecture.md). */
#include "emit_gen/lower/sequences.h"
#include "emit_gen/select/selector.h"

enum { MAX_SUBROUTINE_DEPTH = 12 };

static uint32_t overflow_bytes(uint32_t word_count)
{
    return DWORD_BYTES * (max_u32(word_count, MIR_CALL_SLOTS) - MIR_CALL_SLOTS);
}

/* One stack call makes all of the unit's calls follow that ABI. So does a long chain of
 * subroutines, each of which would hold uniform registers. */
void survey_calls(struct gen_unit *unit, const uint32_t *unit_indices)
{
    const struct ir_unit *ir = unit->ir;

    uint32_t *depths = arena_array(&unit->ctx->scratch, uint32_t, ir->func_count);

    unit->mir.uses_stack = !ir->kernel;
    for (uint32_t i = 0; i < ir->func_count; i++) {
        const struct ir_func *func = ir->funcs[i];

        unit->mir.uses_stack |= !func->kernel && func->flags & IR_FUNC_STACK_CALL;
        unit->overflow_bytes = max_u32(
            unit->overflow_bytes, overflow_bytes(max_u32(func->param_count, func->result_count)));
        for (ir_block_id id = 0; id < func->blocks.count; id++) {
            const index_vector *insts = &ir_block(func, id)->insts;

            for (uint32_t k = 0; k < insts->count; k++) {
                const struct ir_inst *inst = ir_inst(func, insts->items[k]);
                const bool is_direct = inst->op == IR_CALL;

                if (inst->op == IR_CALL_INDIRECT ||
                    (is_direct && unit_indices[inst->imm.ref.index] == IR_NO_INDEX))
                    unit->calls_unknown_code = true;
                else if (is_direct && unit_indices[inst->imm.ref.index] >= i)
                    unit->is_recursive = true;
                else if (is_direct)
                    depths[i] = max_u32(depths[i], depths[unit_indices[inst->imm.ref.index]] + 1);
            }
        }
    }
    unit->mir.uses_stack |= unit->calls_unknown_code || unit->is_recursive ||
                            depths[ir->func_count - 1] > MAX_SUBROUTINE_DEPTH;
    unit->mir.shares_abi = !ir->kernel || unit->calls_unknown_code;
    if (unit->mir.shares_abi)
        unit->overflow_bytes = GEN_ABI_OVERFLOW_BYTES;
}

/* A thread that is stopped says why, and tells its group (stops.c). */
void prepare_for_reports(struct gen_unit *unit)
{
    unit->printf_buffer = gen_implicit_argument(unit, ZEBIN_PRINTF_BUFFER, 0);
    unit->assert_buffer = gen_implicit_argument(unit, ZEBIN_ASSERT_BUFFER, 0);
    unit->written_memories |=
        GEN_MEMORY_GLOBAL | (unit->ir->kernel->slm_mailbox ? GEN_MEMORY_SLM : 0);
    unit->kernel.has_stateless_writes = true;
}

/* It may come from another module, so it may do anything: wait at a barrier, too. */
void allow_for_unknown_code(struct gen_unit *unit)
{
    bool has_slm = unit->kernel.slm_bytes != 0;

    for (uint32_t i = 0; i < unit->kernel.arguments.count; i++)
        has_slm |= unit->kernel.arguments.items[i].kind == ZEBIN_LOCAL_POINTER;
    unit->written_memories |= GEN_MEMORY_GLOBAL | (has_slm ? GEN_MEMORY_SLM : 0);
    unit->uses_floats = true;
    unit->kernel.has_stateless_writes = unit->kernel.has_indirect_access = true;
    unit->kernel.has_barrier = true;
}

static uint32_t overflow_address(struct selector *selector, uint32_t index)
{
    const uint32_t offset_bytes = DWORD_BYTES * (index - MIR_CALL_SLOTS);

    if (offset_bytes >= selector->unit->overflow_bytes)
        fail(selector->ctx, FAILURE_LIMIT,
             "an indirect or external call passes or returns more than %d bytes",
             DWORD_BYTES * MIR_CALL_SLOTS + GEN_ABI_OVERFLOW_BYTES);
    return GEN_OVERFLOW_ADDRESS + offset_bytes;
}

/* Stores the values that get no slot, and returns how many are left in `operands`. */
static uint32_t pass_values(struct selector *selector, struct ir_args values,
                            struct mir_operand *operands)
{
    for (uint32_t i = MIR_CALL_SLOTS; i < values.count; i++) {
        const struct mir_operand data = use_lanes(selector, values.items[i]);

        emit_private_access(selector, GEN_STORE, overflow_address(selector, i), data);
    }
    for (uint32_t i = 0; i < min_u32(values.count, MIR_CALL_SLOTS); i++) {
        ensure(selector->ctx,
               ir_type_bytes(inst_of(selector, values.items[i])->type) <= DWORD_BYTES);
        operands[i] = use_lanes(selector, values.items[i]);
    }
    return min_u32(values.count, MIR_CALL_SLOTS);
}

static struct mir_operand or_unused(struct selector *selector, struct mir_operand value)
{
    return value.kind == MIR_UNDEFINED ? new_value(selector, GEN_UD, true) : value;
}

void select_entry(struct selector *selector)
{
    const struct ir_func *source = selector->source;
    struct mir_operand *params =
        arena_array(&selector->ctx->scratch, struct mir_operand, source->param_count);
    const uint32_t count = min_u32(source->param_count, MIR_CALL_SLOTS);

    for (ir_value value = 1; source->param_count && value < source->insts.count; value++) {
        if (inst_of(selector, value)->op == IR_PARAM && selector->values[value].own)
            params[inst_of(selector, value)->imm.ref.index] = own(selector, value);
    }
    for (uint32_t i = 0; i < count; i++)
        params[i] = or_unused(selector, params[i]);
    if (count > 0)
        emit(selector, (struct mir_inst){.op = MIR_ENTRY, .def_count = (uint8_t)count}, params,
             count);
    for (uint32_t i = count; i < source->param_count; i++) {
        if (params[i].kind != MIR_UNDEFINED)
            emit_private_access(selector, GEN_LOAD, overflow_address(selector, i), params[i]);
    }
}

void select_return(struct selector *selector, ir_value value)
{
    struct mir_operand operands[MIR_CALL_SLOTS];
    const uint32_t count = pass_values(selector, ir_args(selector->source, value), operands);

    emit(selector, (struct mir_inst){.op = MIR_RETURN}, operands, count);
}

/* Functions are in the driver's 32-bit instruction heap. */
static struct mir_operand target_address(struct selector *selector, ir_value call)
{
    const struct ir_inst *inst = inst_of(selector, call);

    if (inst->op == IR_CALL_INDIRECT) {
        const struct mir_operand low =
            use_half(selector, ir_args(selector->source, call).items[0], 0);
        const struct mir_operand copy = new_value(selector, GEN_UD, true);

        emit_unary(selector, GEN_MOV, copy, low);
        return copy;
    }
    const struct mir_operand address = new_value(selector, GEN_UQ, false);
    const uint32_t symbol = selector->unit->symbols->of_funcs[inst->imm.ref.index];

    ensure(selector->ctx, symbol != IR_NO_INDEX);
    emit(selector, (struct mir_inst){.op = MIR_SYMBOL, .def_count = 1, .detail = symbol}, &address,
         1);
    return in_lanes(selector, typed(address, GEN_UD));
}

void select_call(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const uint32_t callee =
        inst->op == IR_CALL ? selector->unit_indices[inst->imm.ref.index] : MIR_INDIRECT;
    const uint32_t asked_count = asked_result_count(selector, value);
    const uint32_t def_count = min_u32(asked_count, MIR_CALL_SLOTS);
    struct ir_args args = ir_args(selector->source, value);
    struct mir_operand operands[2 * MIR_CALL_SLOTS + 1];

    if (inst->op == IR_CALL_INDIRECT)
        args = (struct ir_args){args.items + 1, args.count - 1};
    for (uint32_t i = 0; i < def_count; i++)
        operands[i] = or_unused(selector, asked_result(selector, value, i));
    uint32_t count = def_count + pass_values(selector, args, operands + def_count);
    if (callee == MIR_INDIRECT)
        operands[count++] = target_address(selector, value);
    else
        vector_push(selector->func->arena, &selector->func->callees, callee);
    emit(selector,
         (struct mir_inst){.op = MIR_CALL,
                           .flags = MIR_ORDERED,
                           .def_count = (uint8_t)def_count,
                           .detail = callee},
         operands, count);
    for (uint32_t i = def_count; i < asked_count; i++) {
        const struct mir_operand result = asked_result(selector, value, i);

        if (result.kind != MIR_UNDEFINED)
            emit_private_access(selector, GEN_LOAD, overflow_address(selector, i), result);
    }
}
