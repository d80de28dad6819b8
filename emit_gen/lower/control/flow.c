/* Turns branches into goto and join (C1 to C3), or into jmpi where all lanes go the same way.
 *
 * The thread walks the layout. A goto parks its lanes at a later join. */
#include "emit_gen/isa/operands.h"
#include "emit_gen/lower/lowering.h"

static uint32_t join_label(const struct lowering *lowering, ir_block_id block)
{
    return lowering->first_block_label + 2 * block;
}

static uint32_t body_label(const struct lowering *lowering, ir_block_id block)
{
    return join_label(lowering, block) + 1;
}

static void set_predicate(struct gen_inst *inst, uint32_t flag, bool when)
{
    if (flag != NO_FLAG) {
        inst->predicate = GEN_PER_LANE;
        inst->flag = (uint8_t)flag;
        inst->invert_predicate = !when;
    }
}

void emit_goto(struct lowering *lowering, uint32_t label, bool is_backward, uint32_t flag,
               bool when)
{
    if (lowering->family->goto_jumps_on_false && !is_backward) {
        if (flag == NO_FLAG) {
            flag = take_flag(lowering, false);
            clear_flag(lowering, flag, false);
        } else {
            when = !when;
        }
    }
    set_predicate(gen_emit_branch(lowering->code, GEN_GOTO, label, label), flag, when);
}

/* Until link_joins() knows better, its JIP is the next instruction. */
static void emit_join_between(const struct lowering *lowering, uint32_t before, uint32_t after)
{
    gen_emit_label(lowering->code, before);
    gen_emit_branch(lowering->code, GEN_JOIN, after, after);
    gen_emit_label(lowering->code, after);
}

void emit_join(const struct lowering *lowering, uint32_t label)
{
    emit_join_between(lowering, label, gen_new_label(lowering->code));
}

static bool is_plain_operand(const struct gen_operand *operand)
{
    return operand->file == GEN_FILE_GRF || operand->file == GEN_FILE_IMMEDIATE ||
           operand->file == GEN_FILE_NULL || operand->file == GEN_FILE_ACCUMULATOR;
}

/* Arithmetic that ignores the mask is harmless with no lanes (C6). A message is not. */
static bool can_predicate(const struct gen_inst *inst)
{
    bool is_plain = is_plain_operand(&inst->dst) && !inst->predicate && !inst->condition;

    if (inst->opcode == GEN_SEND)
        return is_plain && !inst->no_mask;
    for (uint32_t i = 0; i < gen_source_count(inst); i++)
        is_plain &= is_plain_operand(&inst->src[i]);
    return is_plain && gen_facts(inst)->class == GEN_CLASS_ALU;
}

/* Whether just one branch has been passed since the block's dominator began. */
static bool ends_simple_choice(const struct lowering *lowering)
{
    const ir_block_id dominator = lowering->func->shape->blocks[lowering->block].dominator;

    for (ir_block_id id = lowering->block - 1; id > dominator; id--) {
        if (lowering->func->blocks[id].succ_count != 1)
            return false;
    }
    return true;
}

/* ESIMD code branches by lane only round a message with a mask. A predicate does that for less. */
static void predicate_skipped_code(struct lowering *lowering)
{
    enum { MOST_PREDICATED = 16 };
    struct gen_inst *const end = lowering->code->insts.items + lowering->code->insts.count;
    struct gen_inst *jump = end - 1;

    while (end - jump <= MOST_PREDICATED && jump > lowering->code->insts.items &&
           can_predicate(jump))
        jump--;
    if (jump->opcode != GEN_GOTO || !jump->predicate ||
        jump->branch.uip != join_label(lowering, lowering->block))
        return;
    const uint32_t flag = jump->flag;
    const bool when = jump->invert_predicate != lowering->family->goto_jumps_on_false;

    for (struct gen_inst *inst = jump; inst + 1 < end; inst++) {
        *inst = inst[1];
        set_predicate(inst, inst->no_mask ? NO_FLAG : flag, when);
    }
    lowering->code->insts.count--;
    lowering->has_join[lowering->block] = !ends_simple_choice(lowering);
}

static void request_join(struct lowering *lowering, ir_block_id block)
{
    if (!lowering->has_join[block])
        heap_push(&lowering->ctx->scratch, &lowering->joins_ahead, ~(uint64_t)block);
    lowering->has_join[block] = true;
}

/* IR_NO_INDEX if there is none yet. */
static ir_block_id nearest_join(const struct lowering *lowering)
{
    return lowering->joins_ahead.count ? (ir_block_id)~lowering->joins_ahead.items[0] : IR_NO_INDEX;
}

void begin_block(struct lowering *lowering)
{
    const ir_block_id block = lowering->block;

    if (lowering->has_join[block] && lowering->unit->kernel.is_esimd)
        predicate_skipped_code(lowering);
    while (nearest_join(lowering) <= block)
        heap_pop(&lowering->joins_ahead);
    if (lowering->has_join[block]) {
        emit_join_between(lowering, join_label(lowering, block), body_label(lowering, block));
    } else {
        if (lowering->is_jumped_to[block])
            gen_emit_label(lowering->code, join_label(lowering, block));
        if (ir_is_loop_header(lowering->func->shape, block))
            gen_emit_label(lowering->code, body_label(lowering, block));
    }
    forget_flags(lowering);
    lowering->has_scratch_surface = false;
}

static ir_block_id next_block(const struct lowering *lowering)
{
    ir_block_id next = lowering->block + 1;

    while (next < lowering->func->block_count && lowering->func->blocks[next].is_removed)
        next++;
    return next;
}

static bool has_scalar_tests(const struct mir_func *func, const struct mir_inst *branch)
{
    const struct mir_operand *operands = mir_operands(func, branch);

    for (uint32_t i = 0; i < branch->operand_count; i++) {
        if (operands[i].flags & MIR_PACKED || mir_is_lane_value(func, &operands[i]))
            return false;
    }
    return true;
}

/* Those that the block's branch makes for the lanes that go one way. */
static index_vector edge_copies(const struct mir_func *func, const struct mir_block *block,
                                uint32_t way)
{
    const struct mir_block *edge = &func->blocks[block->succs[way]];

    return (index_vector){
        .items = edge->insts.items,
        .count = block->succ_count == 2 && edge->is_predicated ? edge->insts.count - 1 : 0};
}

static bool copies_lanes(const struct mir_func *func, const struct mir_block *block)
{
    for (uint32_t way = 0; way < 2; way++) {
        const index_vector copies = edge_copies(func, block, way);

        for (uint32_t i = 0; i < copies.count; i++) {
            if (mir_is_lane_value(func, mir_operands(func, mir_inst(func, copies.items[i]))))
                return true;
        }
    }
    return false;
}

/* A uniform branch does too, if its tests or its copies use the flag of every lane. */
static bool needs_goto(const struct mir_func *func, ir_block_id id)
{
    const struct mir_block *block = &func->blocks[id];

    return block->succ_count == 2 &&
           (!has_scalar_tests(func, mir_inst(func, vector_last(&block->insts))) ||
            copies_lanes(func, block));
}

void begin_flow(struct lowering *lowering)
{
    const struct mir_func *func = lowering->func;
    struct arena *arena = &lowering->ctx->scratch;

    lowering->has_join = arena_array(arena, bool, func->block_count + 1);
    lowering->joins_ahead = (key_heap){0};
    lowering->is_jumped_to = arena_array(arena, bool, func->block_count);
    lowering->gotos_before = arena_array(arena, uint32_t, func->block_count + 1);
    for (ir_block_id id = 0; id < func->block_count; id++)
        lowering->gotos_before[id + 1] = lowering->gotos_before[id] + needs_goto(func, id);
    lowering->first_block_label = lowering->code->label_count;
    lowering->code->label_count += 2 * func->block_count;
}

/* An earlier round of such a loop may have parked lanes anywhere ahead. */
static bool leaves_loop_with_goto(const struct lowering *lowering, ir_block_id target)
{
    const struct ir_shape *shape = lowering->func->shape;
    const ir_block_id loop = ir_outermost_loop_without(shape, lowering->block, target);

    return loop != IR_NO_INDEX &&
           lowering->gotos_before[shape->blocks[loop].latch + 1] != lowering->gotos_before[loop];
}

/* Whether a jmpi can take all live lanes there: it must pass no waiting ones (C5, C6). */
static bool can_jump(const struct lowering *lowering, ir_block_id target)
{
    const ir_block_id block = lowering->block;

    return !lowering->family->has_fused_eus &&
           (target <= block ||
            (!leaves_loop_with_goto(lowering, target) && nearest_join(lowering) >= target));
}

/* They follow the tests, whose operands they may overwrite. */
static void emit_edge_copies(struct lowering *lowering, const struct mir_inst *branch,
                             uint32_t flag)
{
    struct gen_code *code = lowering->code;

    for (uint32_t way = 0; way < 2; way++) {
        const index_vector copies =
            edge_copies(lowering->func, &lowering->func->blocks[lowering->block], way);
        const uint32_t first = code->insts.count;

        for (uint32_t i = 0; i < copies.count; i++) {
            const struct mir_inst *copy = mir_inst(lowering->func, copies.items[i]);

            if (copy->op == MIR_SWAP)
                lower_swap(lowering, copy);
            else
                lower_move(lowering, copy);
        }
        for (uint32_t i = first; i < code->insts.count; i++) {
            if (!code->insts.items[i].no_mask)
                set_predicate(&code->insts.items[i], flag,
                              (way == 0) != ((branch->flags & MIR_INVERTED) != 0));
        }
    }
}

/* Takes the lanes for which the tests of `branch` give `when`, or without one all. */
static void go_to(struct lowering *lowering, ir_block_id target, const struct mir_inst *branch,
                  bool when)
{
    const bool is_backward = target <= lowering->block;
    const bool jumps =
        (!branch || !needs_goto(lowering->func, lowering->block)) && can_jump(lowering, target);
    const uint32_t flag = branch ? flag_for_tests(lowering, branch, jumps) : NO_FLAG;
    /* Loops keep their own labels, even where a removed header makes two start together. */
    const uint32_t label =
        is_backward ? body_label(lowering, lowering->func->shape->blocks[lowering->block].loop)
                    : join_label(lowering, target);

    if (branch)
        emit_edge_copies(lowering, branch, flag);
    if (jumps) {
        lowering->is_jumped_to[target] = true;
        set_predicate(gen_emit_branch(lowering->code, GEN_JMPI, label, label), flag, when);
    } else {
        request_join(lowering, is_backward ? next_block(lowering) : target);
        emit_goto(lowering, label, is_backward, flag, when);
    }
}

/* The conditional goto goes where the other way cannot fall, and a backward one comes last. A
 * backward jmpi comes first, so that the loop's other rounds pass no second branch. */
static uint32_t tested_way(const struct lowering *lowering, const struct mir_block *block,
                           ir_block_id next)
{
    const uint32_t later = block->targets[1] > block->targets[0];

    if (block->targets[0] == next || block->targets[1] == next)
        return block->targets[0] == next;
    if (block->targets[!later] <= lowering->block && !needs_goto(lowering->func, lowering->block) &&
        can_jump(lowering, block->targets[!later]))
        return !later;
    return later;
}

/* Whether a branch's comparisons give the same answer before the instruction, which also leaves the
 * flags alone. */
static bool can_test_before(const struct mir_func *func, const struct mir_inst *branch,
                            const struct mir_inst *inst)
{
    if (!mir_op_has(inst->op, MIR_TYPED) || mir_op_has(inst->op, MIR_PINNED) || inst->test_count ||
        inst->op == MIR_DPAS || (inst->op == MIR_ALU && inst->opcode == GEN_CMP))
        return false;
    for (uint32_t k = 0; k < branch->operand_count; k++) {
        const struct mir_operand *tested = &mir_operands(func, branch)[k];

        for (uint32_t d = 0; tested->kind == MIR_VALUE && d < inst->def_count; d++) {
            if (mir_operands(func, inst)[d].value == tested->value)
                return false;
        }
    }
    return true;
}

/* Half way from its operands, so that neither it nor the branch waits for long. */
uint32_t find_test_index(const struct lowering *lowering)
{
    enum { MOST_PASSED = 8 };
    const struct mir_func *func = lowering->func;
    const struct mir_block *block = &func->blocks[lowering->block];
    const uint32_t last = block->insts.count - 1;
    uint32_t passed = 0;

    if (block->succ_count != 2 || block->targets[0] == block->targets[1] || func->keeps_lines ||
        func->shape->blocks[lowering->block].loop == IR_NO_INDEX)
        return IR_NO_INDEX;
    while (passed < min_u32(MOST_PASSED, last - mir_first_lowered(block)) &&
           can_test_before(func, mir_inst(func, block->insts.items[last]),
                           mir_inst(func, block->insts.items[last - 1 - passed])))
        passed++;
    return last - (passed + 1) / 2;
}

void run_branch_tests(struct lowering *lowering)
{
    const struct mir_func *func = lowering->func;
    const struct mir_block *block = &func->blocks[lowering->block];
    const ir_block_id target = block->targets[tested_way(lowering, block, next_block(lowering))];

    flag_for_tests(lowering, mir_inst(func, vector_last(&block->insts)),
                   !needs_goto(func, lowering->block) && can_jump(lowering, target));
}

void lower_terminator(struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_block *block = &lowering->func->blocks[lowering->block];
    const ir_block_id next = next_block(lowering);

    if (block->succ_count == 1 || block->targets[0] == block->targets[1]) {
        if (edge_copies(lowering->func, block, 0).count +
                edge_copies(lowering->func, block, 1).count >
            0)
            emit_edge_copies(lowering, inst, flag_for_tests(lowering, inst, false));
        if (block->targets[0] != next)
            go_to(lowering, block->targets[0], NULL, true);
        return;
    }
    const uint32_t first = tested_way(lowering, block, next);

    go_to(lowering, block->targets[first], inst,
          (first == 0) != ((inst->flags & MIR_INVERTED) != 0));
    if (block->targets[!first] != next)
        go_to(lowering, block->targets[!first], NULL, true);
}
