/* Appending, value numbering and control flow. The shorthands are in shorthands.c. */
#include "ir/build/fold.h"
#include "ir/build/region.h"

enum { FIRST_TABLE_SIZE = 64 };

/* Flags that only promise something: two instructions that differ in them can share the weaker. */
enum { PROMISES = IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP | IR_CONTRACT | IR_FAST };

static void resize_table(struct ir_builder *builder, uint32_t size)
{
    struct ir_numbering *numbering = builder->numbering;
    struct ir_numbered *table = arena_array(&builder->ctx->scratch, struct ir_numbered, size);

    for (uint32_t i = 0; numbering->table && i <= numbering->table_mask; i++) {
        uint32_t at = numbering->table[i].hash & (size - 1);

        if (numbering->table[i].value == IR_NONE)
            continue;
        while (table[at].value != IR_NONE)
            at = (at + 1) & (size - 1);
        table[at] = numbering->table[i];
    }
    numbering->table = table;
    numbering->table_mask = size - 1;
}

void ir_builder_init(struct ir_builder *builder, struct context *ctx, struct ir_module *module,
                     struct ir_func *func, bool is_reducible)
{
    struct ir_numbering *numbering = arena_new(&ctx->scratch, struct ir_numbering);
    /* A caller that knows the size to expect has reserved it. */
    const uint32_t expected = func->insts.capacity;

    *builder =
        (struct ir_builder){.ctx = ctx, .module = module, .func = func, .numbering = numbering};
    numbering->is_reducible = is_reducible;
    resize_table(builder, max_u32(FIRST_TABLE_SIZE, next_power_of_two(expected / 2)));
    vector_reserve(&ctx->scratch, &numbering->facts, expected);
    vector_push(&ctx->scratch, &numbering->facts,
                (struct ir_value_facts){.possible_bits = UINT64_MAX});
    vector_reserve(func->arena, &ir_block(func, IR_ENTRY_BLOCK)->insts, expected);
    ir_dominators_add(&ctx->scratch, &numbering->dominators, func, IR_ENTRY_BLOCK);
}

void ir_enter_block(struct ir_builder *builder, ir_block_id block)
{
    index_vector *last = &ir_block(builder->func, builder->block)->insts;

    /* Blocks are filled one after the other, so each list takes the room that the last has left. */
    ir_block(builder->func, block)->insts =
        (index_vector){last->items + last->count, 0, last->capacity - last->count};
    last->capacity = last->count;
    builder->block = block;
    ir_dominators_add(&builder->ctx->scratch, &builder->numbering->dominators, builder->func,
                      block);
}

bool ir_has_run(const struct ir_builder *builder, ir_block_id block)
{
    const struct ir_numbering *numbering = builder->numbering;

    return block == builder->block || block == IR_ENTRY_BLOCK ||
           (numbering->is_reducible && ir_dominates(&numbering->dominators, block, builder->block));
}

bool ir_is_available(const struct ir_builder *builder, ir_value value)
{
    return ir_has_run(builder, ir_inst(builder->func, value)->block);
}

static void assume(struct ir_builder *builder, ir_value condition, bool holds)
{
    ir_facts(builder, condition)->decided_in = 2 * builder->block + holds;
}

void ir_assume_edge(struct ir_builder *builder)
{
    const struct ir_func *func = builder->func;
    const ir_block_id pred = ir_block(func, builder->block)->preds.items[0];

    if (ir_block(func, pred)->succ_count != 2)
        return;

    const ir_value condition = ir_inst(func, ir_terminator(func, pred))->args[0];
    const struct ir_inst *test = ir_inst(func, condition);
    const bool holds = ir_block(func, pred)->succs[0] == builder->block;

    assume(builder, condition, holds);
    for (uint32_t i = 0; i < 2 && test->op == (holds ? IR_AND : IR_OR); i++)
        assume(builder, test->args[i], holds);
}

ir_value ir_decide(struct ir_builder *builder, ir_value condition)
{
    const struct ir_numbering *numbering = builder->numbering;
    const uint32_t decided = ir_facts(builder, condition)->decided_in;

    if (decided == 0 || !ir_dominates(&numbering->dominators, decided / 2, builder->block))
        return condition;
    return ir_const(builder, IR_BOOL, decided % 2);
}

static void record_line(struct ir_builder *builder, ir_value value)
{
    struct ir_func *func = builder->func;

    while (func->lines.count < value)
        vector_push(func->arena, &func->lines, 0);
    vector_push(func->arena, &func->lines, builder->line);
}

static inline ir_value append(struct ir_builder *builder, const struct ir_inst *inst)
{
    struct ir_func *func = builder->func;
    const ir_value value = func->insts.count;
    const struct ir_value_facts facts = {.possible_bits = ir_type_is_integer(inst->type) &&
                                                                  ir_op_has(inst->op, IR_PURE)
                                                              ? ir_find_possible_bits(builder, inst)
                                                              : ir_type_mask(inst->type)};

    vector_push(&builder->ctx->scratch, &builder->numbering->facts, facts);
    vector_push(func->arena, &func->insts, *inst);
    if (ir_op_has(inst->op, IR_LEAF)) {
        ir_inst(func, value)->block = IR_ENTRY_BLOCK;
    } else {
        ir_inst(func, value)->block = builder->block;
        vector_push(func->arena, &ir_block(func, builder->block)->insts, value);
    }
    if (builder->ctx->options.debug_lines)
        record_line(builder, value);
    return value;
}

static inline uint32_t hash_inst(const struct ir_inst *inst)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t first = inst->args[0] | (uint64_t)inst->args[1] << 32;
    const uint64_t rest = inst->args[2] | (uint64_t)inst->op << 24 | (uint64_t)inst->type << 32;
    const uint64_t mixed = (first * odd + inst->imm.bits) * odd + rest;

    return (uint32_t)((mixed ^ mixed >> 32) * odd >> 32);
}

static inline bool computes_the_same(const struct ir_inst *a, const struct ir_inst *b)
{
    return a->op == b->op && a->type == b->type && a->imm.bits == b->imm.bits &&
           memcmp(a->args, b->args, sizeof a->args) == 0 && !((a->flags ^ b->flags) & ~PROMISES);
}

static ir_value *find_in_table(struct ir_builder *builder, const struct ir_inst *inst)
{
    struct ir_numbering *numbering = builder->numbering;
    const uint32_t hash = hash_inst(inst);

    if (numbering->table_count > numbering->table_mask / 4 * 3)
        resize_table(builder, (numbering->table_mask + 1) * 2);
    for (uint32_t at = hash;; at++) {
        struct ir_numbered *entry = &numbering->table[at & numbering->table_mask];

        if (entry->value == IR_NONE) {
            entry->hash = hash;
            numbering->table_count++;
            return &entry->value;
        }
        if (entry->hash == hash && computes_the_same(ir_inst(builder->func, entry->value), inst))
            return &entry->value;
    }
}

/* Where the value that computes the same is noted, or is to be. Most instructions are the first to
 * use their newest operand, and need no hashing. */
static inline ir_value *find_entry(struct ir_builder *builder, const struct ir_inst *inst)
{
    const ir_value newest = max_u32(max_u32(inst->args[0], inst->args[1]), inst->args[2]);
    ir_value *first = &ir_facts(builder, newest)->first_user;

    if (*first == IR_NONE || computes_the_same(ir_inst(builder->func, *first), inst))
        return first;
    return find_in_table(builder, inst);
}

static inline ir_value number(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value *entry = find_entry(builder, inst);

    if (*entry != IR_NONE && ir_is_available(builder, *entry)) {
        ir_inst(builder->func, *entry)->flags &= inst->flags;
        return *entry;
    }
    *entry = builder->func->insts.count; /* first, since appending may move the entry */
    return append(builder, inst);
}

static bool is_same_in_all_lanes(const struct ir_builder *builder, ir_value value)
{
    const struct ir_inst *inst = ir_inst(builder->func, value);

    return inst->op == IR_CONST || (inst->op == IR_SHUFFLE && inst->block == builder->block &&
                                    ir_is_const(builder->func, inst->args[1]));
}

ir_value ir_emit_in_place(struct ir_builder *builder, struct ir_inst *inst)
{
    struct ir_numbering *numbering = builder->numbering;

    if (!ir_op_has(inst->op, IR_PURE)) {
        /* A broadcast's lane is itself shuffled, and often a constant once its loop is unrolled. */
        if (inst->op == IR_SHUFFLE && is_same_in_all_lanes(builder, inst->args[0]))
            return inst->args[0];
        if (inst->op == IR_LOAD || inst->op == IR_ATOMIC || inst->op == IR_COPY_MEMORY)
            ir_fold_access(builder, inst, inst->args);
        /* Tuples are not shared, so that their EXTRACTs stay right behind them. */
        if (inst->op != IR_LOAD || inst->type == IR_TUPLE ||
            (inst->flags & (IR_INVARIANT | IR_VOLATILE)) != IR_INVARIANT)
            return append(builder, inst);
    }
    if (!ir_op_has(inst->op, IR_LEAF)) {
        numbering->fold_depth++;
        const ir_value folded = ir_fold(builder, inst);
        numbering->fold_depth--;
        if (folded != IR_NONE)
            return folded;
    }
    return number(builder, inst);
}

ir_value ir_const(struct ir_builder *builder, enum ir_type type, uint64_t bits)
{
    const struct ir_inst inst = {
        .op = IR_CONST, .type = (uint8_t)type, .imm.bits = bits & ir_type_mask(type)};

    return number(builder, &inst);
}

ir_value ir_emit_pooled(struct ir_builder *builder, struct ir_inst inst, const ir_value *args,
                        uint32_t arg_count)
{
    struct ir_func *func = builder->func;
    ir_value first = IR_NONE; /* the first operand, if that changes */

    if (inst.op == IR_STORE) {
        first = args[0];
        ir_fold_access(builder, &inst, &first);
    } else if (inst.op == IR_REGION) {
        const ir_value folded = ir_fold_region(builder, inst, args, arg_count);

        if (folded != IR_NONE)
            return folded;
    } else if ((inst.op == IR_PICK || inst.op == IR_PLACE) && inst.imm.window.count > 0) {
        if (inst.op == IR_PICK && ir_is_const(func, args[0]))
            return ir_fold_picked_window(builder, inst, args, arg_count);
        first = ir_compute_index_by_row(builder, args[0]);
    }
    memset(inst.args, 0, sizeof inst.args);
    inst.pooled.first = func->pool.count;
    inst.pooled.count = arg_count;
    vector_reserve(func->arena, &func->pool, (size_t)func->pool.count + arg_count);
    for (uint32_t i = 0; i < arg_count; i++)
        func->pool.items[func->pool.count++] = args ? args[i] : IR_NONE;
    if (first != IR_NONE)
        func->pool.items[inst.pooled.first] = first;
    return append(builder, &inst);
}

ir_value ir_phi(struct ir_builder *builder, enum ir_type type, uint32_t operand_count)
{
    const struct ir_inst inst = {.op = IR_PHI, .type = (uint8_t)type};
    const ir_value phi = ir_emit_pooled(builder, inst, NULL, operand_count);
    index_vector *insts = &ir_block(builder->func, builder->block)->insts;
    uint32_t at = insts->count - 1;

    for (; at > 0 && ir_inst(builder->func, insts->items[at - 1])->op != IR_PHI; at--)
        insts->items[at] = insts->items[at - 1];
    insts->items[at] = phi;
    return phi;
}

void ir_jump(struct ir_builder *builder, ir_block_id target)
{
    append(builder, &(struct ir_inst){.op = IR_JUMP});
    ir_add_edge(builder->func, builder->block, target);
}

void ir_branch(struct ir_builder *builder, ir_value condition, ir_block_id if_true,
               ir_block_id if_false)
{
    append(builder, &(struct ir_inst){.op = IR_BRANCH, .args = {condition}});
    ir_add_edge(builder->func, builder->block, if_true);
    ir_add_edge(builder->func, builder->block, if_false);
}

void ir_return(struct ir_builder *builder, const ir_value *results, uint32_t count)
{
    ir_emit_pooled(builder, (struct ir_inst){.op = IR_RETURN}, results, count);
}

void ir_unreachable(struct ir_builder *builder)
{
    append(builder, &(struct ir_inst){.op = IR_UNREACHABLE});
}
