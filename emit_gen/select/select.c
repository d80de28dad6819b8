/* Turns a unit's functions into MIR, block by block and backwards: see selector.h.
 *
 *     %1 = mul i32 %0, 4          v2:d = mad argument0:d, v1:d, 4:uw
 *     %2 = add i32 %a0, %1   =>   branch if cmp lt v2:d, 9:w to b1, b2
 *     %3 = slt bool %2, 9
 *     br %3, b1, b2
 */
#include "emit_gen/debug/describe.h"
#include "emit_gen/select/selector.h"

enum { CONSTANTS_PER_INSTRUCTION = 16 };

static void reverse(uint32_t *items, uint32_t count)
{
    for (uint32_t low = 0, high = count; low + 1 < high; low++, high--) {
        const uint32_t item = items[low];

        items[low] = items[high - 1];
        items[high - 1] = item;
    }
}

/* Turns what has been emitted since `start` to face the same way as the rest. */
static void end_run(struct selector *selector, uint32_t start)
{
    reverse(selector->output.items + start, selector->output.count - start);
}

static void select_branch(struct selector *selector, ir_value value)
{
    const struct predicate predicate =
        select_predicate(selector, inst_of(selector, value)->args[0]);

    selector->func->blocks[selector->block].is_uniform_branch = !selector->shape->is_varying[value];
    emit_tested(selector, (struct mir_inst){.op = MIR_BRANCH}, NULL, 0, &predicate);
}

static void select_extract(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);

    const struct mir_operand result =
        uniform_load_result(selector, inst->args[0], (uint32_t)inst->imm.bits);

    emit_unary(selector, GEN_MOV, typed(own(selector, value), GEN_UD), result);
}

static void select_operation(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);

    switch (ir_op_class(inst->op)) {
    case IR_CLASS_ACCESS: select_memory(selector, value); return;
    case IR_CLASS_BLOCK_2D: select_2d_block(selector, value); return;
    case IR_CLASS_SYNC: select_synchronisation(selector, value); return;
    case IR_CLASS_SUB_GROUP: select_sub_group(selector, value); return;
    case IR_CLASS_IMAGE: select_image(selector, value); return;
    case IR_CLASS_CALL: select_call(selector, value); return;
    case IR_CLASS_COMPOUND:
        if (inst->op == IR_TO_BFLOAT || inst->op == IR_TO_TF32)
            select_short_float(selector, value);
        else
            select_compound(selector, value);
        return;
    case IR_CLASS_ADDRESS: select_address_step(selector, value, own(selector, value)); return;
    case IR_CLASS_COMPARISON:
    case IR_CLASS_FLOAT_COMPARISON: select_comparison(selector, value); return;
    case IR_CLASS_CAST:
    case IR_CLASS_FLOAT_CONVERSION:
    case IR_CLASS_HALVES:
        if (inst->op != IR_PACK || !select_double_broadcast(selector, value))
            select_conversion(selector, value);
        return;
    default: break;
    }
    switch (inst->op) {
    case IR_WORKITEM: select_query(selector, value); break;
    case IR_BLOCK_PREFETCH: select_block_prefetch(selector, value); break;
    case IR_DPAS: select_dpas(selector, value); break;
    case IR_REGION: select_region(selector, value); break;
    case IR_SPLICE: select_splice(selector, value); break;
    case IR_NEED_WIDTH: break;
    case IR_CLOCK: select_thread_register(selector, value, MIR_CLOCK); break;
    case IR_STATE: select_thread_register(selector, value, MIR_STATE); break;
    case IR_NAMED_BARRIER: select_named_barrier(selector, value); break;
    case IR_CHECK_STACK: select_stack_check(selector, value); break;
    case IR_EXTRACT: select_extract(selector, value); break;
    case IR_PICK:
    case IR_PLACE: select_array_access(selector, value); break;
    case IR_SELECT:
        if (inst_of(selector, inst->args[1])->op != IR_SHUFFLE ||
            !select_joined_shuffles(selector, value))
            select_choice(selector, value);
        break;
    case IR_JUMP: emit(selector, (struct mir_inst){.op = MIR_JUMP}, NULL, 0); break;
    case IR_BRANCH: select_branch(selector, value); break;
    case IR_RETURN: select_return(selector, value); break;
    default:
        if (ir_type_is_float(inst->type))
            select_float(selector, value);
        else
            select_integer(selector, value);
    }
}

static void copy_for_leaving_lanes(struct selector *selector, ir_value value)
{
    const struct mir_operand operands[] = {mir_value_operand(selector->values[value].lane_copy),
                                           own(selector, value)};

    if (gen_type_bytes(operands[1].type) > DWORD_BYTES) {
        struct mir_operand low = typed(operands[1], GEN_UD), high = low;

        high.offset_bytes = DWORD_BYTES;
        emit_pack(selector, operands[0], low, high);
    } else {
        const enum gen_type type = operands[1].type == GEN_HF ? GEN_UW : GEN_UD;

        emit_unary(selector, GEN_MOV, typed(operands[0], GEN_UD), typed(operands[1], type));
    }
}

/* That of a phi is whichever came last. */
static bool has_line(const struct ir_func *source, ir_value value)
{
    return value < source->lines.count && source->lines.items[value] != 0 &&
           ir_inst(source, value)->op != IR_PHI;
}

static void select_instruction(struct selector *selector, ir_value value)
{
    const struct selected_value *state = &selector->values[value];
    const struct ir_inst *inst = inst_of(selector, value);
    const bool is_asked = state->own || state->raw || state->first_result;

    selector->instruction_start = selector->output.count;
    selector->line = has_line(selector->source, value) ? value : 0;
    if (inst->op != IR_PHI && !state->is_emitted &&
        (is_asked || ir_op_has(inst->op, IR_EFFECT) || inst->flags & IR_VOLATILE))
        select_operation(selector, value);
    if (state->lane_copy && !state->is_emitted)
        copy_for_leaving_lanes(selector, value);
    if (selector->values[selector->previous].is_emitted &&
        selector->values[selector->previous].lane_copy)
        copy_for_leaving_lanes(selector, selector->previous);
    end_run(selector, selector->instruction_start);
}

static void place_constants(struct selector *selector, struct constant_pool *pool)
{
    const uint32_t start = selector->output.count;

    flush_constants(selector, pool);
    end_run(selector, start);
}

static void place_payloads(struct selector *selector)
{
    const uint32_t start = selector->output.count;

    build_loop_payloads(selector);
    end_run(selector, start);
}

static void place_first_lane(struct selector *selector)
{
    const uint32_t start = selector->output.count;

    find_first_lane(selector);
    end_run(selector, start);
}

/* The operands are filled in as each predecessor is selected. */
static void create_phis(struct selector *selector, ir_block_id id)
{
    const struct ir_block *source = ir_block(selector->source, id);
    struct mir_func *func = selector->func;
    struct mir_block *block = &func->blocks[id];

    block->phi_count = ir_phi_count(selector->source, id);
    for (uint32_t i = 0; i < block->phi_count; i++) {
        const struct mir_operand def = own(selector, source->insts.items[i]);
        const uint32_t count = 1 + source->preds.count;
        const mir_inst_id phi =
            mir_add_inst(func, (struct mir_inst){.op = MIR_PHI, .def_count = 1}, &def, 1);

        vector_reserve(func->arena, &func->operands, (size_t)func->operands.count + count);
        func->operands.count += count - 1;
        mir_inst(func, phi)->operand_count = count;
        vector_push(func->arena, &block->insts, phi);
    }
}

static void select_phi_operands(struct selector *selector, uint32_t source_index)
{
    struct mir_func *func = selector->func;
    const ir_block_id succ_id = func->blocks[selector->block].succs[0];
    const struct mir_block *succ = &func->blocks[succ_id];
    const uint32_t index = mir_pred_index(succ, selector->block), start = selector->output.count;

    for (uint32_t i = 0; i < succ->phi_count; i++) {
        const ir_value phi = ir_block(selector->source, succ_id)->insts.items[i];
        const ir_value incoming = ir_args(selector->source, phi).items[source_index];
        const struct mir_operand operand = inst_of(selector, incoming)->op == IR_UNDEF
                                               ? (struct mir_operand){.kind = MIR_UNDEFINED}
                                               : use(selector, incoming);

        mir_operands(func, mir_inst(func, succ->insts.items[i]))[1 + index] = operand;
    }
    end_run(selector, start);
}

static void select_leaves(struct selector *selector)
{
    const uint32_t start = selector->output.count;

    selector->line = 0;
    select_entry(selector);
    for (ir_value value = 1; value < selector->source->insts.count; value++) {
        if (selector->values[value].own && ir_op_has(inst_of(selector, value)->op, IR_LEAF))
            select_leaf(selector, value);
    }
    end_run(selector, start);
}

/* A loop's constants are loaded once, before the outermost loop starts. */
static void hand_over_loop_constants(struct selector *selector, ir_block_id header)
{
    const ir_block_id entering = selector->func->blocks[header].preds.items[0];

    if (selector->loop_constants.count == 0)
        return;
    selector->entering_constants[entering] = arena_copy(
        &selector->ctx->scratch, &selector->loop_constants, sizeof selector->loop_constants);
    selector->loop_constants.count = 0;
}

static void select_block(struct selector *selector, ir_block_id id, uint32_t phi_source_index)
{
    const index_vector *insts = &ir_block(selector->source, id)->insts;
    struct mir_block *block = &selector->func->blocks[id];

    selector->block = id;
    find_block_loads(selector, insts);
    selector->output.count = 0;
    select_instruction(selector, vector_last(insts));
    if (selector->payloads)
        place_payloads(selector);
    if (selector->entering_constants[id])
        place_constants(selector, selector->entering_constants[id]);
    if (block->succ_count == 1)
        select_phi_operands(selector, phi_source_index);
    for (uint32_t i = insts->count - 1; i-- > 0;) {
        if (selector->block_constants.count > MAX_POOLED_CONSTANTS - CONSTANTS_PER_INSTRUCTION)
            place_constants(selector, &selector->block_constants);
        selector->previous = i > 0 ? insts->items[i - 1] : IR_NONE;
        select_instruction(selector, insts->items[i]);
    }
    place_constants(selector, &selector->block_constants);
    if (selector->first_lane)
        place_first_lane(selector);
    if (id == IR_ENTRY_BLOCK)
        select_leaves(selector);
    if (ir_is_loop_header(selector->shape, id) &&
        selector->shape->blocks[id].outer_loop == IR_NO_INDEX)
        hand_over_loop_constants(selector, id);
    vector_reserve(selector->func->arena, &block->insts,
                   (size_t)block->phi_count + selector->output.count);
    for (uint32_t i = selector->output.count; i-- > 0;)
        block->insts.items[block->insts.count++] = selector->output.items[i];
}

/* Also returns, for each block with one successor, which of that one's predecessors it is in IR. */
static uint32_t *copy_graph(struct selector *selector)
{
    struct mir_func *func = selector->func;
    uint32_t *source_indices = arena_array(&selector->ctx->scratch, uint32_t, func->block_count);

    for (ir_block_id id = 0; id < func->block_count; id++) {
        const struct ir_block *source = ir_block(selector->source, id);

        func->blocks[id].succ_count = source->succ_count;
        for (uint32_t i = 0; i < source->succ_count; i++) {
            func->blocks[id].succs[i] = func->blocks[id].targets[i] = source->succs[i];
            vector_push(func->arena, &func->blocks[source->succs[i]].preds, id);
        }
        for (uint32_t i = 0; i < source->preds.count; i++)
            source_indices[source->preds.items[i]] = i;
        create_phis(selector, id);
    }
    return source_indices;
}

static void count_uses(struct selector *selector)
{
    const struct ir_func *source = selector->source;

    for (ir_block_id id = 0; id < source->blocks.count; id++) {
        const index_vector *insts = &ir_block(source, id)->insts;

        for (uint32_t i = 0; i < insts->count; i++) {
            const struct ir_args args = ir_args(source, insts->items[i]);

            for (uint32_t k = 0; k < args.count; k++)
                selector->values[args.items[k]].use_count++;
        }
    }
}

static void select_function(struct gen_unit *unit, uint32_t index, uint32_t *static_end)
{
    struct context *ctx = unit->ctx;
    const struct ir_func *source = unit->ir->funcs[index];
    struct mir_func *func = &unit->mir.funcs[index];
    struct selector *selector = arena_new(&ctx->scratch, struct selector);

    *func = (struct mir_func){
        .name = source->name ? source->name : "",
        .arena = &ctx->kernel,
        .blocks = arena_array(&ctx->kernel, struct mir_block, source->blocks.count),
        .block_count = source->blocks.count,
        .keeps_lines = ctx->options.no_optimise || source->flags & IR_FUNC_NO_OPTIMISE,
        .shape = unit->shapes[index]};
    vector_reserve(func->arena, &func->insts, source->insts.count);
    vector_reserve(func->arena, &func->values, source->insts.count);
    vector_reserve(func->arena, &func->operands, 3 * (size_t)source->insts.count);
    mir_add_value(func, (struct mir_class){0});
    selector->ctx = ctx;
    selector->family = ctx->target->family;
    selector->unit = unit;
    selector->source = source;
    selector->shape = func->shape;
    selector->func = func;

    selector->values = arena_array(&ctx->scratch, struct selected_value, source->insts.count);
    selector->entering_constants =
        arena_array(&ctx->scratch, struct constant_pool *, func->block_count);
    selector->has_frame = unit->mir.uses_stack && !source->kernel;

    count_uses(selector);
    find_joint_reductions(selector);
    plan_payloads(selector);
    func->private_end = place_slots(selector, selector->has_frame ? 0 : *static_end);
    if (!selector->has_frame)
        *static_end = func->private_end;
    const uint32_t *source_indices = copy_graph(selector);
    for (ir_block_id id = func->block_count; id-- > 0;)
        select_block(selector, id, source_indices[id]);
    if (source->notes)
        select_notes(selector, &unit->notes[index]);
}

void gen_select(struct gen_unit *unit)
{
    struct context *ctx = unit->ctx;
    struct mir_unit *mir = &unit->mir;
    uint32_t static_end = GEN_OVERFLOW_ADDRESS + unit->overflow_bytes;

    mir->func_count = unit->ir->func_count;
    mir->funcs = arena_raw_array(&ctx->kernel, struct mir_func, mir->func_count);
    if (ctx->options.debug_lines)
        unit->notes = arena_array(&ctx->kernel, struct gen_notes, mir->func_count);
    for (uint32_t i = 0; i < mir->func_count; i++) {
        const struct arena_mark mark = arena_save(&ctx->scratch);

        select_function(unit, i, &static_end);
        arena_restore(&ctx->scratch, mark);
    }
    mir->private_bytes = static_end > GEN_OVERFLOW_ADDRESS ? static_end : 0;
}
