#include "ir/build/rewrite.h"

#include "ir/analysis/loops.h"
#include "ir/build/fold.h"
#include "ir/build/tidy.h"
#include "ir/debug/notes.h"

/* Marks a placeholder for a tuple; the other bits index rewrite->components. */
#define TUPLE_PLACEHOLDER (UINT32_C(1) << 31)

/* The edges made so far into the copy of one old block. */
struct arrivals {
    ir_block_id block; /* the copy; IR_ENTRY_BLOCK until an edge needs it */
    uint32_t edge_count;
    index_vector values; /* edge by edge, what it brings for each phi (two for a split one) */
    uint32_t iterations_peeled;
    bool is_open_loop; /* its phis wait for back edges */
};

struct copier {
    struct ir_rewrite rewrite;
    struct ir_rules rules;
    struct arena *scratch;
    struct arrivals *arrivals; /* per old block, then one for the returns of an inlined body */
    ir_edge_indices *pred_indices;
    const struct ir_loop_info *loops;
    /* Where the current block is about to jump, or IR_NO_INDEX. The jump waits, because the target
     * may turn out to have no other predecessor. */
    ir_block_id heading_for;
    const ir_value *call_args;
    const uint32_t *call_slots;
    bool is_inlining;
    struct ir_follower follower;
};

static bool splits(const struct copier *copier, ir_value phi)
{
    return copier->rules.split_phis && copier->rules.split_phis[phi];
}

static ir_block_id copy_of(struct copier *copier, ir_block_id target)
{
    struct arrivals *arrivals = &copier->arrivals[target];

    if (arrivals->block == IR_ENTRY_BLOCK)
        arrivals->block = ir_add_block(copier->rewrite.builder->func);
    return arrivals->block;
}

static void finish_jump(struct copier *copier)
{
    if (copier->heading_for != IR_NO_INDEX)
        ir_jump(copier->rewrite.builder, copy_of(copier, copier->heading_for));
    copier->heading_for = IR_NO_INDEX;
}

/* Returns the edge's target. */
static ir_block_id record_edge(struct copier *copier, ir_block_id from, uint32_t succ_index)
{
    const struct ir_func *old = copier->rewrite.old;
    const ir_block_id target = ir_block(old, from)->succs[succ_index];
    struct arrivals *arrivals = &copier->arrivals[target];

    for (ir_value phi = ir_block(old, target)->insts.items[0]; ir_inst(old, phi)->op == IR_PHI;
         phi++) {
        const ir_value operand = ir_args(old, phi).items[copier->pred_indices[from][succ_index]];
        ir_value value = copier->rewrite.map[operand];

        if (splits(copier, phi)) {
            const ir_value low = ir_unary(copier->rewrite.builder, IR_LOW, value);

            vector_push(copier->scratch, &arrivals->values, low);
            value = ir_unary(copier->rewrite.builder, IR_HIGH, value);
        }
        vector_push(copier->scratch, &arrivals->values, value);
    }
    arrivals->edge_count++;
    return target;
}

static void arrive(struct copier *copier, ir_block_id id, bool is_loop)
{
    if (copier->heading_for == id && copier->arrivals[id].edge_count == 1 && !is_loop) {
        copier->heading_for = IR_NO_INDEX;
        return;
    }
    finish_jump(copier);
    ir_enter_block(copier->rewrite.builder, copier->arrivals[id].block);
    if (copier->arrivals[id].edge_count == 1 && !is_loop)
        ir_assume_edge(copier->rewrite.builder);
}

static ir_value join_plainly(struct ir_builder *builder, const struct arrivals *arrivals,
                             uint32_t position)
{
    const uint32_t stride = arrivals->values.count / arrivals->edge_count;
    const ir_value *values = arrivals->values.items + position;
    ir_value only = values[0];
    bool differ = false;
    uint64_t possible_bits = 0;

    for (uint32_t edge = 0; edge < arrivals->edge_count; edge++) {
        const ir_value value = values[edge * stride];

        if (ir_inst(builder->func, only)->op == IR_UNDEF)
            only = value;
        differ |= value != only && ir_inst(builder->func, value)->op != IR_UNDEF;
        possible_bits |= ir_possible_bits(builder, value);
    }
    if (!differ && (arrivals->edge_count == 1 || ir_is_available(builder, only)))
        return only;

    const ir_value phi = ir_phi(builder, ir_type_of(builder->func, only), arrivals->edge_count);

    for (uint32_t edge = 0; edge < arrivals->edge_count; edge++)
        ir_args(builder->func, phi).items[edge] = values[edge * stride];
    ir_facts(builder, phi)->possible_bits = possible_bits;
    return phi;
}

/* Joins what all the edges bring in one position. Generic pointers to one space are joined before
 * their cast, so that their accesses still see it. */
static ir_value join(struct ir_builder *builder, const struct arrivals *arrivals, uint32_t position)
{
    const uint32_t stride = arrivals->values.count / arrivals->edge_count;
    ir_value *values = arrivals->values.items + position;
    const struct ir_inst first = ir_def(builder, values[0]);

    for (uint32_t edge = 0; edge < arrivals->edge_count; edge++) {
        const struct ir_inst *cast = ir_inst(builder->func, values[edge * stride]);

        if (cast->op != IR_TO_GENERIC || cast->imm.bits != first.imm.bits)
            return join_plainly(builder, arrivals, position);
    }
    for (uint32_t edge = 0; edge < arrivals->edge_count; edge++)
        values[edge * stride] = ir_inst(builder->func, values[edge * stride])->args[0];
    return ir_cast_pointer(builder, IR_TO_GENERIC, (enum ir_space)first.imm.bits,
                           join_plainly(builder, arrivals, position));
}

/* The bits that a counter can gain by its steps on the way to `next`: all but the lowest ones that
 * no step has, and the sign if it only rises. An unrolled loop has a few such steps in a row. */
static uint64_t bits_of_round(const struct ir_func *old, ir_value phi, ir_value next)
{
    enum { MAX_STEPS = 4 };
    const uint64_t sign = ir_sign_bit(ir_type_of(old, phi));
    uint64_t bits = 0;

    for (uint32_t count = 0; next != phi; count++) {
        const struct ir_inst *step = ir_inst(old, next);

        if (count == MAX_STEPS || step->op != IR_ADD || !ir_is_const(old, step->args[1]))
            return UINT64_MAX;

        const uint64_t size = ir_inst(old, step->args[1])->imm.bits;

        bits |= (size | -size) &
                ((step->flags & IR_NO_SIGNED_WRAP) && !(size & sign) ? sign - 1 : UINT64_MAX);
        next = step->args[0];
    }
    return bits;
}

static uint64_t bits_of_steps(const struct ir_func *old, ir_value phi)
{
    const ir_block_id header = ir_inst(old, phi)->block;
    const struct ir_args args = ir_args(old, phi);
    uint64_t bits = 0;

    for (uint32_t i = 0; i < args.count; i++) {
        if (ir_block(old, header)->preds.items[i] < header)
            continue;
        if (ir_is_const(old, args.items[i]) && args.count == 2)
            return ir_inst(old, args.items[i])->imm.bits;
        bits |= bits_of_round(old, phi, args.items[i]);
    }
    return bits;
}

static ir_value copy_phi(struct copier *copier, const struct arrivals *arrivals, ir_value old,
                         uint32_t position)
{
    struct ir_builder *builder = copier->rewrite.builder;

    if (!arrivals->is_open_loop)
        return join(builder, arrivals, position);

    const ir_value first = arrivals->values.items[position];
    const ir_value phi = ir_phi(builder, ir_type_of(builder->func, first), 0);

    if (arrivals->edge_count == 1 &&
        ir_type_of(copier->rewrite.old, old) == ir_type_of(builder->func, phi))
        ir_facts(builder, phi)->possible_bits &=
            ir_possible_bits(builder, first) | bits_of_steps(copier->rewrite.old, old);
    return phi;
}

/* Returns the first old value after the phis. */
static ir_value copy_phis(struct copier *copier, ir_block_id id)
{
    const struct ir_func *old = copier->rewrite.old;
    const ir_value first = ir_block(old, id)->insts.items[0];
    index_vector *parts = &copier->rewrite.args;
    ir_value end = first;

    for (parts->count = 0; ir_inst(old, end)->op == IR_PHI; end++) {
        for (uint32_t half = 0; half <= splits(copier, end); half++) {
            const ir_value part = copy_phi(copier, &copier->arrivals[id], end, parts->count);

            vector_push(copier->scratch, parts, part);
        }
    }
    for (ir_value phi = first, at = 0; phi < end; phi++) {
        struct ir_inst pack = {.op = IR_PACK, .type = ir_inst(old, phi)->type};
        ir_value value = parts->items[at++];

        if (splits(copier, phi)) {
            pack.args[0] = value;
            pack.args[1] = parts->items[at++];
            value = ir_emit(copier->rewrite.builder, pack);
        }
        copier->rewrite.map[phi] = value;
    }
    return end;
}

static void close_loop(struct copier *copier, const struct arrivals *arrivals)
{
    struct ir_func *func = copier->rewrite.builder->func;
    const uint32_t stride = arrivals->values.count / arrivals->edge_count;

    finish_jump(copier);
    for (uint32_t i = 0; i < stride; i++) {
        struct ir_inst *phi = ir_inst(func, ir_block(func, arrivals->block)->insts.items[i]);

        phi->pooled.first = func->pool.count;
        phi->pooled.count = arrivals->edge_count;
        for (uint32_t edge = 0; edge < arrivals->edge_count; edge++)
            vector_push(func->arena, &func->pool, arrivals->values.items[edge * stride + i]);
    }
}

static void forget_arrivals(struct arrivals *arrivals)
{
    arrivals->block = IR_ENTRY_BLOCK;
    arrivals->edge_count = arrivals->values.count = 0;
    arrivals->is_open_loop = false;
}

static void map_pooled_args(struct copier *copier, ir_value value, index_vector *into)
{
    const struct ir_args args = ir_args(copier->rewrite.old, value);

    vector_reserve(copier->scratch, into, (size_t)into->count + args.count);
    for (uint32_t i = 0; i < args.count; i++)
        into->items[into->count++] = copier->rewrite.map[args.items[i]];
}

static void follow_source(struct copier *copier, ir_value value)
{
    if (value < copier->rewrite.old->lines.count)
        ir_follow(&copier->follower, value);
}

static ir_value copy_inst(struct copier *copier, ir_value value)
{
    struct ir_rewrite *rewrite = &copier->rewrite;
    const struct ir_inst *old = ir_inst(rewrite->old, value);
    struct ir_inst inst = *old;
    const bool is_pooled = ir_op_infos[inst.op].arg_count == IR_POOLED;

    follow_source(copier, value);
    if (is_pooled) {
        rewrite->args.count = 0;
        map_pooled_args(copier, value, &rewrite->args);
    } else {
        for (uint32_t i = 0; i < IR_INLINE_ARGS; i++)
            inst.args[i] = rewrite->map[old->args[i]];
        if (inst.args[0] & TUPLE_PLACEHOLDER)
            return rewrite->components.items[(inst.args[0] & ~TUPLE_PLACEHOLDER) + inst.imm.bits];
    }
    if (copier->rules.lower) {
        rewrite->value = value;

        const ir_value lowered = copier->rules.lower(rewrite, &inst);

        if (lowered != IR_UNCHANGED)
            return lowered;
    }
    return is_pooled
               ? ir_emit_pooled(rewrite->builder, inst, rewrite->args.items, rewrite->args.count)
               : ir_emit_in_place(rewrite->builder, &inst);
}

static bool follow_trip_count(struct copier *copier, ir_block_id id)
{
    const ir_block_id header = copier->loops[id].loop;

    if (!copier->rules.unrollings || header == IR_NO_INDEX)
        return false;

    const struct ir_unrolling unrolling = copier->rules.unrollings[header];
    const ir_block_id first = ir_block(copier->rewrite.old, id)->succs[0];
    const bool leaves = copier->arrivals[header].iterations_peeled + 1 == unrolling.iterations;

    if (unrolling.iterations == 0 || unrolling.exit != id)
        return false;
    copier->heading_for =
        record_edge(copier, id, leaves == ir_loop_contains(copier->loops, header, first));
    return true;
}

static void copy_branch(struct copier *copier, ir_block_id id, ir_value condition)
{
    struct ir_builder *builder = copier->rewrite.builder;
    const struct ir_inst test = ir_def(builder, ir_decide(builder, condition));

    if (follow_trip_count(copier, id))
        return;
    if (test.op == IR_CONST || test.op == IR_UNDEF) {
        copier->heading_for = record_edge(copier, id, test.imm.bits == 0);
        return;
    }

    const ir_block_id if_true = copy_of(copier, record_edge(copier, id, 0));
    const ir_block_id if_false = copy_of(copier, record_edge(copier, id, 1));

    if (test.op == IR_NOT)
        ir_branch(builder, test.args[0], if_false, if_true);
    else
        ir_branch(builder, condition, if_true, if_false);
}

static void copy_terminator(struct copier *copier, ir_block_id id, ir_value value)
{
    const struct ir_func *old = copier->rewrite.old;
    const struct ir_inst *inst = ir_inst(old, value);

    if (inst->op == IR_RETURN && !copier->is_inlining) {
        copy_inst(copier, value);
        return;
    }
    follow_source(copier, value);
    if (inst->op == IR_JUMP) {
        copier->heading_for = record_edge(copier, id, 0);
    } else if (inst->op == IR_BRANCH) {
        copy_branch(copier, id, copier->rewrite.map[inst->args[0]]);
    } else if (inst->op == IR_UNREACHABLE) {
        ir_unreachable(copier->rewrite.builder);
    } else {
        copier->heading_for = old->blocks.count;
        copier->arrivals[old->blocks.count].edge_count++;
        map_pooled_args(copier, value, &copier->arrivals[old->blocks.count].values);
    }
}

static void copy_block(struct copier *copier, ir_block_id id)
{
    const struct ir_func *old = copier->rewrite.old;
    struct arrivals *arrivals = &copier->arrivals[id];
    const ir_value last = ir_terminator(old, id);

    if (id != IR_ENTRY_BLOCK)
        arrive(copier, id, arrivals->is_open_loop);
    if (arrivals->is_open_loop)
        ir_block(copier->rewrite.builder->func, arrivals->block)->unroll =
            ir_block(old, id)->unroll;

    ir_value value = copy_phis(copier, id);

    if (!arrivals->is_open_loop)
        forget_arrivals(arrivals);
    for (; value < last; value++)
        copier->rewrite.map[value] = copy_inst(copier, value);
    copy_terminator(copier, id, last);
}

/* Closes the loops that end with the block. Returns the block to go on with. */
static ir_block_id leave_block(struct copier *copier, const struct ir_loop_info *loops,
                               ir_block_id id)
{
    for (ir_block_id header = loops[id].loop; header != IR_NO_INDEX && loops[header].last == id;
         header = loops[header].outer_loop) {
        struct arrivals *arrivals = &copier->arrivals[header];

        if (arrivals->is_open_loop) {
            close_loop(copier, arrivals);
            forget_arrivals(arrivals);
        } else if (arrivals->edge_count > 0) {
            arrivals->iterations_peeled++;
            return header;
        }
        arrivals->iterations_peeled = 0;
    }
    return id + 1;
}

static void copy_leaves(struct copier *copier)
{
    struct ir_rewrite *rewrite = &copier->rewrite;
    struct ir_func *func = rewrite->builder->func;

    for (uint32_t i = 0; !copier->is_inlining && i < rewrite->old->slots.count; i++)
        vector_push(func->arena, &func->slots, rewrite->old->slots.items[i]);
    for (ir_value value = 1; value < rewrite->old->leaf_end; value++) {
        const struct ir_inst *leaf = ir_inst(rewrite->old, value);

        if (copier->is_inlining && leaf->op == IR_PARAM)
            rewrite->map[value] = copier->call_args[leaf->imm.ref.index];
        else if (copier->is_inlining && leaf->op == IR_SLOT)
            rewrite->map[value] = ir_leaf(rewrite->builder, IR_SLOT, IR_I32,
                                          copier->call_slots[leaf->imm.ref.index], 0);
        else
            rewrite->map[value] = copy_inst(copier, value);
    }
}

static void copy_body(struct copier *copier)
{
    const struct ir_func *old = copier->rewrite.old;
    const struct ir_loop_info *loops = ir_find_loops(copier->scratch, old);
    const struct ir_unrolling *unrollings = copier->rules.unrollings;

    ensure(copier->scratch->ctx, old->leaf_end != 0);
    copier->rewrite.map = arena_raw_array(copier->scratch, ir_value, old->insts.count);
    copier->rewrite.map[IR_NONE] = IR_NONE;
    copier->arrivals = arena_array(copier->scratch, struct arrivals, old->blocks.count + 1);
    copier->pred_indices = ir_find_pred_indices(copier->scratch, old);
    copier->loops = loops;
    copier->heading_for = IR_NO_INDEX;
    copier->follower = (struct ir_follower){.builder = copier->rewrite.builder,
                                            .old = old,
                                            .map = copier->rewrite.map,
                                            .is_inlining = copier->is_inlining,
                                            .call_line = copier->rewrite.builder->line};
    if (old->notes) /* they may name values that are never copied */
        memset(copier->rewrite.map, 0, old->insts.count * sizeof(ir_value));
    if (copier->rules.begin)
        copier->rules.begin(&copier->rewrite);
    copy_leaves(copier);
    if (old->notes)
        ir_follow_homes(&copier->follower);
    for (ir_block_id id = 0; id < old->blocks.count; id = leave_block(copier, loops, id)) {
        struct arrivals *arrivals = &copier->arrivals[id];

        if (id != IR_ENTRY_BLOCK && arrivals->edge_count == 0)
            continue;
        arrivals->is_open_loop =
            loops[id].loop == id && (!unrollings || unrollings[id].iterations == 0);
        copy_block(copier, id);
    }
}

bool ir_rewrite(struct context *ctx, struct ir_module *module, struct ir_func *func,
                const struct ir_rules *rules)
{
    struct ir_func *draft = ir_func_new(&ctx->scratch, func->name);
    struct ir_builder builder;
    struct copier copier = {.rewrite = {.builder = &builder, .old = func},
                            .scratch = &ctx->scratch};

    if (rules) {
        copier.rules = *rules;
        copier.rewrite.data = rules->data;
    }
    draft->kernel = func->kernel;
    draft->flags = func->flags;
    vector_reserve(draft->arena, &draft->insts,
                   (size_t)max_u32(func->insts.count, copier.rules.expected_size) * 3 / 2);
    vector_reserve(draft->arena, &draft->blocks, func->blocks.count);
    vector_reserve(draft->arena, &draft->pool, func->pool.count);
    ir_builder_init(&builder, ctx, module, draft, true);
    copy_body(&copier);
    func->is_folded = !ir_tidy_into(ctx, func, draft, NULL);
    return !func->is_folded;
}

ir_value ir_replace_tuple(struct ir_rewrite *rewrite, const ir_value *components, uint32_t count)
{
    const uint32_t first = rewrite->components.count;

    if (count <= 1)
        return count == 1 ? components[0] : IR_NONE;
    for (uint32_t i = 0; i < count; i++)
        vector_push(&rewrite->builder->ctx->scratch, &rewrite->components, components[i]);
    return first | TUPLE_PLACEHOLDER;
}

void ir_inline(struct ir_builder *builder, const struct ir_func *callee, const ir_value *args,
               const uint32_t *slots, ir_value *results)
{
    struct copier copier = {
        .rewrite = {.builder = builder, .old = callee},
        .scratch = &builder->ctx->scratch,
        .call_args = args,
        .call_slots = slots,
        .is_inlining = true,
    };

    copy_body(&copier);

    const struct arrivals *returns = &copier.arrivals[callee->blocks.count];

    if (returns->edge_count == 0)
        ir_enter_block(builder, ir_add_block(builder->func));
    else
        arrive(&copier, callee->blocks.count, false);
    for (uint32_t i = 0; i < callee->result_count; i++)
        results[i] = returns->edge_count == 0 ? ir_undef(builder, callee->result_types[i])
                                              : join(builder, returns, i);
}
