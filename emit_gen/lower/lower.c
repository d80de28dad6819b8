/* Turns allocated MIR into machine instructions, one function after another.
 *
 *     v2#1:d = add v1#0:d, 1:w                              add (16) r9:d r7:d 1:w
 *     branch if cmp lt v2#1:d, 9:w to b1, b2   =>           cmp (16) (lt)f0.0 null r9:d 9:w
 *                                                   (~f0.0) goto (16) L2 L2
 */
#include "emit_gen/debug/describe.h"
#include "emit_gen/lower/lowering.h"
#include "emit_gen/lower/sequences.h"

static void lower_instruction(struct lowering *lowering, const struct mir_inst *inst)
{
    if (inst->line)
        lowering->code->current_line = inst->line;
    switch ((enum mir_op)inst->op) {
    case MIR_PHI:
    case MIR_ENTRY:
    case MIR_COLLECT:
    case MIR_SPLIT: break;
    case MIR_COPY:
    case MIR_MOVE: lower_move(lowering, inst); break;
    case MIR_SWAP: lower_swap(lowering, inst); break;
    case MIR_ALU: lower_alu(lowering, inst); break;
    case MIR_MULTIPLY: lower_multiply(lowering, inst); break;
    case MIR_CARRY: lower_carry(lowering, inst); break;
    case MIR_REFINE: lower_refinement(lowering, inst); break;
    case MIR_PACK: lower_pack(lowering, inst); break;
    case MIR_CONCATENATE: lower_concatenate(lowering, inst); break;
    case MIR_RECORD: lower_record(lowering, inst); break;
    case MIR_SYMBOL: lower_symbol(lowering, inst); break;
    case MIR_IOTA:
        count_lanes(lowering,
                    (uint32_t)locate(lowering, mir_operands(lowering->func, inst)).first.byte,
                    lowering->layout->width);
        break;
    case MIR_BALLOT: lower_ballot(lowering, inst); break;
    case MIR_SHUFFLE: lower_shuffle(lowering, inst); break;
    case MIR_PERMUTE: lower_permute(lowering, inst); break;
    case MIR_PICK:
    case MIR_PLACE: lower_array_access(lowering, inst); break;
    case MIR_REDUCE: lower_reduce(lowering, inst); break;
    case MIR_REDUCE_ROWS: lower_reduce_rows(lowering, inst); break;
    case MIR_DPAS: lower_dpas(lowering, inst); break;
    case MIR_REGION: lower_region(lowering, inst); break;
    case MIR_SPLICE: lower_splice(lowering, inst); break;
    case MIR_SEND: lower_send(lowering, inst); break;
    case MIR_NAMED_BARRIER:
    case MIR_FENCE: lower_synchronisation(lowering, inst); break;
    case MIR_BARRIER: lower_barrier(lowering, inst); break;
    case MIR_STATE: lower_state(lowering, inst); break;
    case MIR_CLOCK: lower_clock(lowering, inst); break;
    case MIR_CHECK_STACK: lower_stack_check(lowering, inst); break;
    case MIR_CALL: lower_call(lowering, inst); break;
    case MIR_JUMP:
    case MIR_BRANCH: lower_terminator(lowering, inst); break;
    case MIR_RETURN: lower_return(lowering); break;
    }
}

static void lower_block(struct lowering *lowering)
{
    const struct mir_block *block = &lowering->func->blocks[lowering->block];

    if (lowering->code->debug)
        lowering->code->current_line = debug_join_step(lowering->func, block);
    begin_block(lowering);
    if (block->is_removed)
        return;
    const uint32_t test_index = find_test_index(lowering);

    for (lowering->index = mir_first_lowered(block); lowering->index < block->insts.count;
         lowering->index++) {
        if (lowering->index == test_index)
            run_branch_tests(lowering);
        lower_instruction(lowering, mir_inst(lowering->func, block->insts.items[lowering->index]));
    }
}

static void lower_function(const struct gen_unit *unit, uint32_t index, struct gen_code *code)
{
    struct context *ctx = unit->ctx;
    const struct arena_mark mark = arena_save(&ctx->scratch);
    const struct mir_func *func = &unit->mir.funcs[index];
    struct lowering lowering = {.ctx = ctx,
                                .family = code->family,
                                .unit = unit,
                                .layout = &unit->mir.layout,
                                .func = func,
                                .code = code};

    if (unit->first_steps)
        code->current_line = unit->first_steps[index];
    lower_prologue(&lowering);
    const uint32_t first_inst = code->insts.count, first_label = code->label_count;
    begin_flow(&lowering);
    for (; lowering.block < func->block_count; lowering.block++)
        lower_block(&lowering);
    link_joins(&lowering, first_inst, first_label);
    arena_restore(&ctx->scratch, mark);
}

/* Growing the code by doubling would touch twice the memory. */
static void reserve_code(const struct gen_unit *unit, uint32_t mir_count, struct gen_code *code)
{
    enum { FIXED_INSTRUCTIONS = 32 };
    const struct mir_layout *layout = &unit->mir.layout;

    vector_reserve(&unit->ctx->kernel, &code->insts,
                   FIXED_INSTRUCTIONS +
                       (size_t)mir_count * (layout->width / layout->bank_lanes * 2 + 1) / 2);
}

void gen_lower_kernel(const struct gen_unit *unit, struct gen_code *code)
{
    const uint32_t kernel = unit->mir.func_count - 1;
    uint32_t mir_count = 0;

    for (uint32_t i = 0; i <= kernel; i++)
        mir_count += unit->mir.funcs[i].insts.count;
    reserve_code(unit, mir_count, code);
    code->label_count = kernel; /* a called function's label is its index */
    lower_function(unit, kernel, code);
    for (uint32_t i = 0; i < kernel; i++) {
        gen_emit_label(code, i);
        lower_function(unit, i, code);
    }
    allow_preemption(unit, code);
}

void gen_lower_function(const struct gen_unit *unit, uint32_t index, struct gen_code *code)
{
    reserve_code(unit, unit->mir.funcs[index].insts.count, code);
    lower_function(unit, index, code);
}
