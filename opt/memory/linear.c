#include "opt/memory/linear.h"

#include "ir/analysis/uniformity.h"
#include "ir/build/fold.h"
#include "target/target.h"

/* The depth bounds all recursion here. */
enum { MAX_TERMS = 8, MAX_DEPTH = 8 };

/* How a 32-bit term of a 64-bit sum is widened. Such a term may be taken apart only where it is
 * known not to wrap. */
enum extension { SAME_WIDTH, BY_SIGN, BY_ZEROS };

struct term {
    ir_value value, factor; /* the factor is optional */
    uint64_t coefficient;
    enum extension extension;
    bool varies;
    uint32_t loop_depth, depth;
};

struct sum {
    struct ir_rewrite *rewrite;
    const struct address_facts *facts;
    enum ir_type type;
    uint64_t constant;
    uint32_t count; /* of terms */
    uint32_t room;  /* for more terms than are already due */
    struct term terms[MAX_TERMS];
};

static ir_value rebuild(struct ir_rewrite *rewrite, const struct address_facts *facts,
                        ir_value value, uint64_t constant, uint32_t depth);

static bool is_sum(const struct ir_inst *inst)
{
    return inst->op == IR_ADD || inst->op == IR_OFFSET || inst->op == IR_SUB;
}

struct address_facts opt_study_addresses(struct arena *arena, const struct ir_func *func)
{
    return (struct address_facts){ir_find_loops(arena, func), ir_count_uses(arena, func),
                                  ir_estimate_varying(arena, func)};
}

static uint32_t loop_depth_of(const struct sum *sum, ir_value value)
{
    return sum->facts->loops[ir_inst(sum->rewrite->old, value)->block].depth;
}

static void keep_whole(struct sum *sum, struct term term)
{
    for (uint32_t i = 0; i < sum->count; i++) {
        struct term *other = &sum->terms[i];

        if (other->value == term.value && other->factor == term.factor &&
            other->extension == term.extension) {
            other->coefficient += term.coefficient;
            return;
        }
    }
    term.varies = sum->facts->varies[term.value] || sum->facts->varies[term.factor];
    term.loop_depth = max_u32(loop_depth_of(sum, term.value), loop_depth_of(sum, term.factor));

    uint32_t at = sum->count++;

    /* Earlier values first, so that sums which differ in a late one start alike. */
    for (; at > 0 && sum->terms[at - 1].value > term.value; at--)
        sum->terms[at] = sum->terms[at - 1];
    sum->terms[at] = term;
}

static uint64_t constant_of(const struct ir_inst *inst, enum extension extension)
{
    return extension == BY_SIGN ? (uint64_t)sign_extend(inst->imm.bits, 32) : inst->imm.bits;
}

static bool may_wrap(const struct ir_inst *inst, enum extension extension)
{
    return extension != SAME_WIDTH &&
           !(inst->flags & (extension == BY_SIGN ? IR_NO_SIGNED_WRAP : IR_NO_UNSIGNED_WRAP));
}

/* Taking apart a sum that stays for other users would do its work twice. Widening is costly, so it
 * pays to share it among sums with one varying part, and never to do it for two. */
static bool is_worth_opening(const struct sum *sum, struct term term)
{
    const struct ir_func *func = sum->rewrite->old;
    const ir_value *args = ir_inst(func, term.value)->args;
    const bool *varies = sum->facts->varies;

    if (ir_is_const(func, args[1]))
        return true;
    if (term.extension == SAME_WIDTH)
        return sum->facts->use_counts[term.value] == 1;
    return varies[args[0]] != varies[args[1]] && ir_inst(func, args[0])->op != IR_WORKITEM &&
           ir_inst(func, args[1])->op != IR_WORKITEM;
}

static struct term part_of(struct term whole, ir_value value, uint64_t factor)
{
    whole.value = value;
    whole.coefficient *= factor;
    whole.depth++;
    return whole;
}

static void add_term(struct sum *sum, struct term term);

/* (a + constant) * b, where other products are likely to start from a too. */
static bool distribute(struct sum *sum, struct term term)
{
    const struct ir_func *func = sum->rewrite->old;
    const struct ir_inst *product = ir_inst(func, term.value);

    if (sum->type != IR_I32 || sum->room == 0 || sum->facts->use_counts[term.value] != 1)
        return false;
    for (uint32_t side = 0; side < 2; side++) {
        const struct ir_inst *step = ir_inst(func, product->args[side]);
        struct term shared = part_of(term, step->args[0], 1);

        if (step->op != IR_ADD || !ir_is_const(func, step->args[1]) ||
            sum->facts->use_counts[step->args[0]] == 1)
            continue;
        sum->room--;
        shared.factor = product->args[1 - side];
        keep_whole(sum, shared);
        keep_whole(sum, part_of(term, shared.factor, ir_inst(func, step->args[1])->imm.bits));
        return true;
    }
    return false;
}

static bool open_product(struct sum *sum, struct term term)
{
    const struct ir_inst *inst = ir_inst(sum->rewrite->old, term.value);
    const struct ir_inst *by = ir_inst(sum->rewrite->old, inst->args[1]);

    if (by->op != IR_CONST)
        return inst->op == IR_MUL && distribute(sum, term);
    if (inst->op == IR_SHL ? by->imm.bits >= 31 : sum->type == IR_I64)
        return false;
    add_term(sum, part_of(term, inst->args[0],
                          inst->op == IR_SHL ? UINT64_C(1) << by->imm.bits : by->imm.bits));
    return true;
}

static bool open_term(struct sum *sum, struct term term)
{
    const struct ir_inst *inst = ir_inst(sum->rewrite->old, term.value);

    if (term.depth >= MAX_DEPTH || may_wrap(inst, term.extension))
        return false;
    if (inst->op == IR_MUL || inst->op == IR_SHL)
        return open_product(sum, term);
    if (inst->type == IR_I64 && (inst->op == IR_SEXT || inst->op == IR_ZEXT) &&
        ir_type_of(sum->rewrite->old, inst->args[0]) == IR_I32) {
        term.extension = inst->op == IR_SEXT ? BY_SIGN : BY_ZEROS;
        add_term(sum, part_of(term, inst->args[0], 1));
        return true;
    }
    if (!is_sum(inst) || sum->room == 0 || !is_worth_opening(sum, term))
        return false;
    sum->room--;
    add_term(sum, part_of(term, inst->args[1], inst->op == IR_SUB ? UINT64_MAX : 1));
    add_term(sum, part_of(term, inst->args[0], 1));
    return true;
}

static void add_term(struct sum *sum, struct term term)
{
    const struct ir_inst *inst = ir_inst(sum->rewrite->old, term.value);

    if (inst->op == IR_CONST) {
        sum->constant += term.coefficient * constant_of(inst, term.extension);
        sum->room++;
    } else if (!open_term(sum, term)) {
        keep_whole(sum, term);
    }
}

/* An index like row * pitch + column, whose users are likely to be neighbouring addresses. */
static bool adds_to_product(const struct ir_func *func, ir_value value)
{
    const struct ir_inst *inst = ir_inst(func, value);

    for (uint32_t side = 0; inst->op == IR_ADD && side < 2; side++) {
        const struct ir_inst *term = ir_inst(func, inst->args[side]);

        if (term->op == IR_MUL && !ir_is_const(func, term->args[1]))
            return true;
    }
    return false;
}

static ir_value value_of(const struct sum *sum, struct term term)
{
    struct ir_rewrite *rewrite = sum->rewrite;
    const ir_value value = rewrite->map[term.value];
    const bool is_shared_pointer =
        ir_inst(rewrite->old, term.value)->op == IR_OFFSET && sum->type == IR_I64;

    if (term.factor != IR_NONE)
        return ir_binary(rewrite->builder, IR_MUL, value, rewrite->map[term.factor]);
    if (term.depth + 1 < MAX_DEPTH && term.depth > 0 &&
        (is_shared_pointer ||
         (term.extension != SAME_WIDTH &&
          (sum->facts->use_counts[term.value] == 1 || adds_to_product(rewrite->old, term.value)))))
        return rebuild(rewrite, sum->facts, term.value, 0, term.depth);
    return value;
}

static ir_value plus(const struct sum *sum, ir_value a, ir_value b, bool subtracts)
{
    struct ir_builder *builder = sum->rewrite->builder;

    if (b == IR_NONE || (a == IR_NONE && !subtracts))
        return b == IR_NONE ? a : b;
    if (a == IR_NONE)
        a = ir_const(builder, sum->type, 0);
    if (sum->type == IR_I32)
        return ir_binary(builder, subtracts ? IR_SUB : IR_ADD, a, b);
    return ir_emit(builder, (struct ir_inst){.op = subtracts ? IR_RETREAT : IR_ADVANCE,
                                             .type = IR_I64,
                                             .args = {a, b}});
}

static ir_value times(const struct sum *sum, struct term term, uint64_t factor)
{
    struct ir_builder *builder = sum->rewrite->builder;
    const ir_value value = value_of(sum, term);

    if (sum->type == IR_I32 || !is_power_of_two(factor))
        return ir_binary_const(builder, IR_MUL,
                               ir_resize(builder, sum->type, value, term.extension == BY_SIGN),
                               factor);
    if (factor == 1 && term.extension == SAME_WIDTH)
        return value;
    /* A dword shifts in half the time, and on its way to where a 64-bit sum reads it. */
    if (term.extension != SAME_WIDTH && term.varies && factor <= INT32_MAX &&
        ir_type_of(builder->func, value) == IR_I32 &&
        ir_possible_bits(builder, value) <= INT32_MAX / factor) {
        const ir_value bytes = ir_binary_const(builder, IR_SHL, value, lowest_bit(factor));

        return ir_emit(builder, (struct ir_inst){.op = IR_USCALE, .type = IR_I64, .args = {bytes}});
    }
    return ir_emit(builder,
                   (struct ir_inst){.op = term.extension == BY_SIGN ? IR_SSCALE : IR_USCALE,
                                    .type = IR_I64,
                                    .args = {value},
                                    .imm.bits = lowest_bit(factor)});
}

/* Adds up the chosen terms, outer loops first. A narrow sum scales once what they have in common.
 */
static ir_value add_up(const struct sum *sum, uint32_t chosen)
{
    uint64_t common = UINT64_C(1) << 30;
    ir_value total = IR_NONE;

    for (uint32_t i = 0; i < sum->count; i++)
        common |= chosen >> i & 1 ? sum->terms[i].coefficient : 0;

    const uint32_t shift = sum->type == IR_I32 ? lowest_bit(common) : 0;

    while (chosen) {
        uint32_t next = lowest_bit(chosen);

        for (uint32_t i = next; i < sum->count; i++) {
            if (chosen >> i & 1 && sum->terms[i].loop_depth < sum->terms[next].loop_depth)
                next = i;
        }
        chosen ^= 1U << next;

        const int64_t factor = sign_extend(sum->terms[next].coefficient, ir_type_bits(sum->type));
        const uint64_t size = factor < 0 ? -(uint64_t)factor : (uint64_t)factor;

        if (size != 0)
            total = plus(sum, total, times(sum, sum->terms[next], size >> shift), factor < 0);
    }
    if (total == IR_NONE || shift == 0)
        return total;
    return ir_binary_const(sum->rewrite->builder, IR_SHL, total, shift);
}

static ir_value emit_sum(const struct sum *sum)
{
    struct ir_builder *builder = sum->rewrite->builder;
    const uint64_t bits = sum->constant & low_mask(ir_type_bits(sum->type));
    const ir_value constant = bits ? ir_const(builder, sum->type, bits) : IR_NONE;
    const bool message_adds =
        sum->type == IR_I64 && builder->ctx->target->family->has_message_offsets && bits % 4 == 0;
    uint32_t uniform = 0, outer = 0, inner = 0, uniform_depth = 0;

    for (uint32_t i = 0; i < sum->count; i++) {
        if (!sum->terms[i].varies)
            uniform_depth = max_u32(uniform_depth, sum->terms[i].loop_depth);
    }
    for (uint32_t i = 0; i < sum->count; i++) {
        const struct term *term = &sum->terms[i];

        *(!term->varies                       ? &uniform
          : term->loop_depth <= uniform_depth ? &outer
                                              : &inner) |= 1U << i;
    }

    ir_value total = add_up(sum, uniform);

    total = message_adds ? total : plus(sum, total, constant, false);
    total = plus(sum, total, add_up(sum, outer), false);
    total = plus(sum, total, add_up(sum, inner), false);
    total = message_adds ? plus(sum, total, constant, false) : total;
    return total != IR_NONE ? total : ir_const(builder, sum->type, 0);
}

static ir_value rebuild(struct ir_rewrite *rewrite, const struct address_facts *facts,
                        ir_value value, uint64_t constant, uint32_t depth)
{
    const struct ir_inst *inst = ir_inst(rewrite->old, value);
    struct sum sum = {.rewrite = rewrite,
                      .facts = facts,
                      .type = inst->type,
                      .constant = constant,
                      .room = MAX_TERMS - 1};
    const struct term whole = {.value = value, .coefficient = 1, .depth = depth};

    /* All users of a pointer or such an index rebuild it, so it is opened however many there are.
     */
    if (inst->op == IR_OFFSET || (depth > 0 && adds_to_product(rewrite->old, value))) {
        sum.room--;
        add_term(&sum, part_of(whole, inst->args[1], 1));
        add_term(&sum, part_of(whole, inst->args[0], 1));
    } else {
        add_term(&sum, whole);
    }
    return emit_sum(&sum);
}

ir_value opt_rebuild_address(struct ir_rewrite *rewrite, const struct address_facts *facts,
                             ir_value address, uint64_t bytes)
{
    return rebuild(rewrite, facts, address, bytes, 0);
}
