/* Selects conditions: as comparisons that set a flag for their user, or as masks in registers. */
#include "emit_gen/select/selector.h"

struct comparison {
    struct mir_test test;
    struct mir_operand a, b;
    bool is_inverted; /* only an ordering of floats cannot be turned round instead */
};

static bool is_comparison(const struct ir_inst *inst)
{
    return ir_is_comparison(inst->op);
}

static uint8_t mirrored(enum gen_condition condition)
{
    static const uint8_t conditions[] = {[GEN_EQ] = GEN_EQ, [GEN_NE] = GEN_NE, [GEN_GT] = GEN_LT,
                                         [GEN_GE] = GEN_LE, [GEN_LT] = GEN_GT, [GEN_LE] = GEN_GE};

    return conditions[condition];
}

static void invert(struct comparison *comparison)
{
    static const uint8_t opposites[] = {[GEN_EQ] = GEN_NE, [GEN_NE] = GEN_EQ, [GEN_GT] = GEN_LE,
                                        [GEN_GE] = GEN_LT, [GEN_LT] = GEN_GE, [GEN_LE] = GEN_GT};

    if (gen_type_is_float(comparison->a.type) && comparison->test.condition > GEN_NE)
        comparison->is_inverted = !comparison->is_inverted;
    else
        comparison->test.condition = opposites[comparison->test.condition];
}

static struct comparison compare(struct selector *selector, const struct ir_inst *inst)
{
    static const uint8_t conditions[] = {
        [IR_EQ] = GEN_EQ,  [IR_NE] = GEN_NE,  [IR_SLT] = GEN_LT, [IR_SLE] = GEN_LE,
        [IR_ULT] = GEN_LT, [IR_ULE] = GEN_LE, [IR_FEQ] = GEN_EQ, [IR_FNE] = GEN_NE,
        [IR_FLT] = GEN_LT, [IR_FLE] = GEN_LE};
    const bool swaps = ir_is_const(selector->source, inst->args[0]);
    /* Equality may read both sides either way, so it takes the one that folds. */
    const bool is_signed = inst->op == IR_SLT || inst->op == IR_SLE ||
                           ((inst->op == IR_EQ || inst->op == IR_NE) &&
                            inst_of(selector, inst->args[swaps])->op == IR_SEXT);
    const uint8_t condition = conditions[inst->op];
    struct comparison result = {.test = {GEN_CMP, swaps ? mirrored(condition) : condition, false}};

    if (ir_op_is(inst->op, IR_CLASS_FLOAT_COMPARISON)) {
        result.a = use_float(selector, inst->args[swaps]);
        result.b = use_float(selector, inst->args[!swaps]);
    } else {
        result.a = use_extended(selector, inst->args[swaps], is_signed, FOLD_BYTES);
        result.b = use_extended(selector, inst->args[!swaps], is_signed, 0);
    }
    result.a = in_register(selector, result.a);
    return result;
}

/* (x & y) == 0 and != 0 need only the AND. */
static bool tests_bits(const struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);

    return (inst->op == IR_EQ || inst->op == IR_NE) && is_constant(selector, inst->args[1], 0) &&
           inst_of(selector, inst->args[0])->type == IR_I32 &&
           can_absorb(selector, value, inst->args[0], IR_AND);
}

/* Comparing again costs no more than testing a mask, but may keep two values alive for one. */
static bool compares_in_place(const struct selector *selector, const struct ir_inst *inst)
{
    return is_comparison(inst) && (inst->block == selector->block ||
                                   ir_op_has(inst_of(selector, inst->args[0])->op, IR_LEAF) ||
                                   ir_op_has(inst_of(selector, inst->args[1])->op, IR_LEAF));
}

static struct comparison test_mask(struct selector *selector, ir_value value)
{
    return (struct comparison){.test = {GEN_CMP, GEN_NE, false},
                               .a = in_register(selector, use(selector, value)),
                               .b = immediate(GEN_D, 0)};
}

static ir_value skip_nots(const struct selector *selector, ir_value value, bool *is_inverted)
{
    for (; inst_of(selector, value)->op == IR_NOT; value = inst_of(selector, value)->args[0])
        *is_inverted = !*is_inverted;
    return value;
}

/* A chained test is never inverted, and takes no doubles: an instruction has few wide slots. */
static struct comparison select_test(struct selector *selector, ir_value value, bool is_inverted,
                                     bool is_chained)
{
    value = skip_nots(selector, value, &is_inverted);
    const struct ir_inst *inst = inst_of(selector, value);
    struct comparison comparison;

    if (can_absorb(selector, value, value, IR_XOR)) {
        comparison = test_mask(selector, inst->args[0]);
        comparison.b = use(selector, inst->args[1]);
    } else if (!compares_in_place(selector, inst) ||
               (is_chained && ((is_inverted && (inst->op == IR_FLT || inst->op == IR_FLE)) ||
                               inst_of(selector, inst->args[0])->type == IR_F64))) {
        comparison = test_mask(selector, value);
    } else if (tests_bits(selector, value)) {
        const struct ir_inst *bits = inst_of(selector, inst->args[0]);

        comparison =
            (struct comparison){.test = {GEN_AND, inst->op == IR_EQ ? GEN_EQ : GEN_NE, false}};
        comparison.a = in_register(selector, use(selector, bits->args[0]));
        comparison.b = use(selector, bits->args[1]);
    } else {
        comparison = compare(selector, inst);
    }
    if (is_inverted)
        invert(&comparison);
    return comparison;
}

static void add_test(struct predicate *predicate, struct comparison comparison)
{
    predicate->operands[2 * predicate->count] = comparison.a;
    predicate->operands[2 * predicate->count + 1] = comparison.b;
    predicate->tests[predicate->count++] = comparison.test;
}

static bool continues_chain(const struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);

    return (inst->op == IR_AND || inst->op == IR_OR) && inst->block == selector->block &&
           selector->values[value].use_count <= 2;
}

/* A chain of ANDs and ORs becomes comparisons that each run only where the outcome is still open.
 */
struct predicate select_predicate(struct selector *selector, ir_value condition)
{
    struct link {
        ir_value operand;
        bool is_alternative, is_inverted;
    } links[MIR_MAX_TESTS - 1];
    uint32_t link_count = 0;
    bool is_inverted = false;

    condition = skip_nots(selector, condition, &is_inverted);
    while (link_count < COUNT_OF(links) && continues_chain(selector, condition)) {
        const struct ir_inst *inst = inst_of(selector, condition);
        const bool goes_right = continues_chain(selector, inst->args[1]);

        links[link_count++] =
            (struct link){inst->args[!goes_right], (inst->op == IR_OR) != is_inverted, is_inverted};
        condition = skip_nots(selector, inst->args[goes_right], &is_inverted);
    }

    const struct comparison first = select_test(selector, condition, is_inverted, false);
    struct predicate predicate = {.is_inverted = first.is_inverted};

    add_test(&predicate, first);
    while (link_count-- > 0) {
        const struct link link = links[link_count];
        struct comparison next =
            select_test(selector, link.operand, link.is_inverted != predicate.is_inverted, true);

        next.test.is_alternative = link.is_alternative != predicate.is_inverted;
        add_test(&predicate, next);
    }
    return predicate;
}

static void emit_choice(struct selector *selector, struct mir_operand dst,
                        struct predicate predicate, struct mir_operand if_true,
                        struct mir_operand if_false)
{
    const bool swaps = is_immediate(if_true) && !is_immediate(if_false);
    const struct mir_operand operands[] = {dst, in_register(selector, swaps ? if_false : if_true),
                                           swaps ? if_true : if_false};

    predicate.is_inverted ^= swaps;
    emit_tested(selector, (struct mir_inst){.op = MIR_ALU, .opcode = GEN_SEL, .def_count = 1},
                operands, COUNT_OF(operands), &predicate);
}

void select_comparison(struct selector *selector, ir_value value)
{
    const struct mir_operand dst = own(selector, value);
    struct comparison comparison = compare(selector, inst_of(selector, value));
    struct predicate predicate = {0};

    if (comparison.b.kind == MIR_IMMEDIATE && comparison.b.type == GEN_W)
        comparison.b = immediate(GEN_D, (uint32_t)sign_extend(comparison.b.value, 16));
    else if (comparison.b.kind == MIR_IMMEDIATE && comparison.b.type == GEN_UW)
        comparison.b.type = GEN_D;
    /* A comparison writes a mask as wide as its execution type. */
    if (max_u32(gen_type_bytes(comparison.a.type), gen_type_bytes(comparison.b.type)) ==
        DWORD_BYTES) {
        emit_binary(selector, GEN_CMP, typed(dst, comparison.a.type == GEN_F ? GEN_F : GEN_D),
                    comparison.a, comparison.b)
            ->condition = comparison.test.condition;
        return;
    }
    add_test(&predicate, comparison);
    emit_choice(selector, dst, predicate, immediate(GEN_D, UINT32_MAX), immediate(GEN_D, 0));
}

static bool changes_sign(const struct selector *selector, ir_value value)
{
    return inst_of(selector, value)->op == IR_FNEG || inst_of(selector, value)->op == IR_FABS;
}

/* Extensions, signs and ids are folded into their users, and a tie would make them take a slot. */
static bool is_own_register(const struct ir_inst *inst)
{
    return !ir_op_is(inst->op, IR_CLASS_CAST) && !ir_op_is(inst->op, IR_CLASS_SIGN) &&
           inst->op != IR_WORKITEM;
}

/* Whether the choice is between `old` and an operation that is wanted for nothing else. If `old`
 * lives on, its copy costs no more than a selection. */
static bool is_update(const struct selector *selector, ir_value choice, ir_value updated,
                      ir_value old)
{
    const struct ir_inst *inst = inst_of(selector, updated);

    switch (inst->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_FADD:
    case IR_FMUL:
    case IR_FMA: break;
    default: return false;
    }
    return (inst->type == IR_I32 || inst->type == IR_F32) && selector->shape->is_varying[old] &&

           is_own_register(inst_of(selector, old)) && selector->shape->is_varying[updated] &&
           can_absorb(selector, choice, updated, inst->op);
}

/* c ? y + z : x needs no selection: the sum runs under the predicate, tied to x. */
static bool select_update(struct selector *selector, ir_value choice, bool when)
{
    const struct ir_inst *inst = inst_of(selector, choice);
    const ir_value updated = inst->args[2 - when], old = inst->args[1 + when];

    if (!is_update(selector, choice, updated, old) || same_bits(selector, old) != old)
        return false;
    const struct mir_operand dst = own(selector, choice), result = own(selector, updated);
    struct predicate predicate = select_predicate(selector, inst->args[0]);

    predicate.is_inverted ^= !when;
    (inst->type == IR_F32 ? select_float : select_integer)(selector, updated);
    selector->values[updated].is_emitted = true;
    struct mir_inst last = *mir_inst(selector->func, vector_last(&selector->output));
    struct mir_operand operands[MAX_TESTED_OPERANDS], *plain = mir_operands(selector->func, &last);

    if (last.op != MIR_ALU || last.test_count || last.condition || plain->value != result.value) {
        emit_choice(selector, typed(dst, GEN_D), predicate, typed(result, GEN_D),
                    typed(use(selector, old), GEN_D));
        return true;
    }
    operands[0] = typed(dst, plain->type);
    memcpy(operands + 2, plain + 1, (last.operand_count - 1) * sizeof *plain);
    selector->output.count--;
    operands[1] = typed(use_lanes(selector, old), GEN_UD);
    last.flags |= MIR_TIED;
    emit_tested(selector, last, operands, last.operand_count + 1, &predicate);
    return true;
}

void select_choice(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const bool as_floats =
        inst->type == IR_F64 || (inst->type == IR_F32 && (target_has_float_pipe(selector->family) ||
                                                          changes_sign(selector, inst->args[1]) ||
                                                          changes_sign(selector, inst->args[2])));
    struct mir_operand dst = own(selector, value), choices[2];

    ensure(selector->ctx, inst->type != IR_I64);
    if (select_update(selector, value, true) || select_update(selector, value, false))
        return;
    for (uint32_t i = 0; i < 2; i++) {
        if (as_floats)
            choices[i] = use_float(selector, inst->args[1 + i]);
        else if (ir_type_is_float(inst->type))
            choices[i] =
                typed(use(selector, inst->args[1 + i]), inst->type == IR_F16 ? GEN_UW : GEN_D);
        else
            choices[i] = use_integer(selector, inst->args[1 + i], FOLD_EXTENSIONS | FOLD_NEGATION);
    }
    emit_choice(selector, as_floats ? dst : typed(dst, GEN_D),
                select_predicate(selector, inst->args[0]), choices[0], choices[1]);
}
