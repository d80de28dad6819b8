/* Selects integer arithmetic. Results are always written as dwords, so that no lane's bytes are
 * left undefined and no narrow destination rule applies. */
#include "emit_gen/select/selector.h"

enum { WORD_BITS = 16, DWORD_BITS = 32, RANGE_DEPTH = 4 };
enum { ADDEND_FOLDS = FOLD_EXTENSIONS | FOLD_NEGATION };

static bool is_signed_type(enum gen_type type)
{
    return type >= GEN_B && type <= GEN_Q;
}

static uint32_t query_bound(const struct ir_inst *query)
{
    switch (query->imm.bits) {
    case IR_QUERY_LOCAL_ID: return IR_MAX_GROUP_SIZE - 1;
    case IR_QUERY_LOCAL_SIZE:
    case IR_QUERY_ENQUEUED_LOCAL_SIZE: return IR_MAX_GROUP_SIZE;
    case IR_QUERY_SUB_GROUP_LOCAL_ID:
    case IR_QUERY_SUB_GROUP_MAX_SIZE: return IR_MAX_SIMD_WIDTH;
    default: return UINT32_MAX;
    }
}

/* An upper bound of an i32 as an unsigned number. The depth bounds the recursion. */
// NOLINTNEXTLINE(misc-no-recursion)
static uint64_t upper_bound(const struct selector *selector, ir_value value, uint32_t depth)
{
    const struct ir_inst *inst = inst_of(selector, value);
    uint64_t bound = UINT32_MAX;

    if (inst->op == IR_CONST)
        return inst->imm.bits;
    if (inst->op == IR_WORKITEM)
        return query_bound(inst);
    if (inst->op == IR_ZEXT)
        return low_mask(ir_type_bits(inst_of(selector, inst->args[0])->type));
    if (depth > 0 && inst->op == IR_SHUFFLE)
        return upper_bound(selector, inst->args[0], depth - 1);
    if (depth == 0 || ir_op_infos[inst->op].arg_count != 2 || !ir_is_integer_arithmetic(inst->op))
        return bound;
    const uint64_t a = upper_bound(selector, inst->args[0], depth - 1);
    const uint64_t b = upper_bound(selector, inst->args[1], depth - 1);
    const bool has_constant_count = ir_is_const(selector->source, inst->args[1]) && b < DWORD_BITS;

    switch (inst->op) {
    case IR_AND:
    case IR_UMIN: bound = a < b ? a : b; break;
    case IR_ADD:
    case IR_OR:
    case IR_XOR: bound = a + b; break;
    case IR_MUL: bound = a * b; break;
    case IR_SHL: bound = has_constant_count ? a << b : bound; break;
    case IR_LSHR: bound = has_constant_count ? a >> b : a; break;
    default: break;
    }
    return bound < UINT32_MAX ? bound : UINT32_MAX;
}

bool is_below(const struct selector *selector, ir_value value, uint32_t limit)
{
    return inst_of(selector, value)->type == IR_I32 &&
           upper_bound(selector, value, RANGE_DEPTH) < limit;
}

/* Whether the low word, extended one way or the other, is all of the value that matters. */
static bool fits_word(const struct selector *selector, ir_value value, enum gen_type *type)
{
    const struct ir_inst *inst = inst_of(selector, value);

    *type = GEN_UW;
    if (inst->type != IR_I32 || upper_bound(selector, value, RANGE_DEPTH) <= UINT16_MAX)
        return true;
    *type = GEN_W;
    if (inst->op == IR_CONST)
        return sign_extend(inst->imm.bits, WORD_BITS) == sign_extend(inst->imm.bits, DWORD_BITS);
    return inst->op == IR_SEXT ||
           (inst->op == IR_ASHR && ir_is_const(selector->source, inst->args[1]) &&
            inst_of(selector, inst->args[1])->imm.bits % DWORD_BITS >= WORD_BITS);
}

struct product {
    ir_value wide, word; /* `factor` stands for one that is missing */
    enum gen_type word_type;
    uint32_t factor;
};

static bool find_word_product(const struct selector *selector, const struct ir_inst *inst,
                              struct product *product)
{
    if (inst->op == IR_SHL) {
        const struct ir_inst *count = inst_of(selector, inst->args[1]);

        if (count->op != IR_CONST || count->imm.bits >= DWORD_BITS)
            return false;
        /* A long shift keeps no more than the low word. */
        *product = count->imm.bits < WORD_BITS
                       ? (struct product){inst->args[0], IR_NONE, GEN_UW, 1U << count->imm.bits}
                       : (struct product){IR_NONE, inst->args[0], GEN_UW, 1U << count->imm.bits};
        return true;
    }
    for (uint32_t i = 2; i-- > 0;) {
        *product = (struct product){.wide = inst->args[1 - i], .word = inst->args[i]};
        if (fits_word(selector, product->word, &product->word_type))
            return true;
    }
    return false;
}

static struct mir_operand use_word(struct selector *selector, struct product product,
                                   uint32_t folds)
{
    if (!product.word)
        return immediate(GEN_UW, product.factor);
    const struct mir_operand word = use_integer(selector, product.word, FOLD_EXTENSIONS | folds);

    return gen_type_bytes(word.type) == DWORD_BYTES ? typed(word, product.word_type) : word;
}

void emit_multiply_add(struct selector *selector, struct mir_operand dst, struct mir_operand addend,
                       struct mir_operand a, struct mir_operand b)
{
    if (selector->family->has_ternary_immediates) {
        /* All of a mad's dword operands are signed or none is, which the low half cannot tell. */
        emit_ternary(selector, GEN_MAD, typed(dst, GEN_D),
                     addend.type == GEN_UD ? typed(addend, GEN_D) : addend,
                     a.type == GEN_UD ? typed(a, GEN_D) : a, b);
    } else {
        const struct mir_operand product = new_temporary(selector, GEN_D, dst);

        emit_binary(selector, GEN_MUL, product, a, b);
        emit_binary(selector, GEN_ADD, dst, product, addend);
    }
}

void emit_multiply(struct selector *selector, struct mir_operand dst, struct mir_operand a,
                   struct mir_operand b, bool wants_high)
{
    const bool swaps = is_immediate(a);
    const struct mir_operand operands[] = {dst, in_register(selector, swaps ? b : a),
                                           swaps ? a : b};

    emit(selector, (struct mir_inst){.op = MIR_MULTIPLY, .function = wants_high, .def_count = 1},
         operands, COUNT_OF(operands));
}

static void select_multiply(struct selector *selector, const struct ir_inst *inst,
                            struct mir_operand dst)
{
    struct product product;

    if (find_word_product(selector, inst, &product)) {
        const struct mir_operand wide = use_integer(selector, product.wide, FOLD_EXTENSIONS);

        emit_binary(selector, GEN_MUL, dst, wide, use_word(selector, product, 0));
    } else {
        const struct mir_operand a = use(selector, inst->args[0]);

        emit_multiply(selector, dst, a, use(selector, inst->args[1]), false);
    }
}

/* Whether the sum's instruction can compute this term too. A DOT4 leaves `product` as it is. */
static bool absorbs_product(const struct selector *selector, ir_value sum, ir_value term,
                            struct product *product)
{
    const struct ir_inst *inst = inst_of(selector, term);

    if (inst->op == IR_DOT4)
        return can_absorb(selector, sum, term, IR_DOT4) && !inst->imm.dot.saturates &&
               is_constant(selector, inst->args[2], 0);
    return selector->family->has_ternary_immediates &&
           (can_absorb(selector, sum, term, IR_MUL) || can_absorb(selector, sum, term, IR_SHL)) &&
           find_word_product(selector, inst, product) &&
           (product->wide || selector->shape->is_varying[sum]);
}

/* These two return whether one three-source instruction has done an addition and its term. */
static bool select_product_sum(struct selector *selector, ir_value sum, uint32_t side,
                               struct mir_operand dst)
{
    const ir_value *terms = inst_of(selector, sum)->args;
    struct product product = {0};

    if (!absorbs_product(selector, sum, terms[side], &product))
        return false;
    if (inst_of(selector, terms[side])->op == IR_DOT4) {
        emit_dot_product(selector, inst_of(selector, terms[side]), terms[!side], dst);
        return true;
    }
    const struct mir_operand addend = use_integer(selector, terms[!side], FOLD_EXTENSIONS);
    const struct mir_operand wide = product.wide
                                        ? use_integer(selector, product.wide, FOLD_EXTENSIONS)
                                        : immediate(GEN_D, product.factor);

    emit_multiply_add(selector, dst, addend, wide, use_word(selector, product, FOLD_ALIGNED));
    return true;
}

struct mir_operand negated(struct selector *selector, struct mir_operand operand)
{
    if (operand.kind == MIR_IMMEDIATE)
        return immediate(GEN_D, operand.type == GEN_W
                                    ? (uint32_t)-sign_extend(operand.value, WORD_BITS)
                                    : -operand.value);
    operand = in_register(selector, operand);
    operand.modifiers ^= GEN_NEGATE;
    return operand;
}

static struct mir_operand use_term(struct selector *selector, const struct ir_inst *sum,
                                   uint32_t side, uint32_t folds)
{
    const struct mir_operand term = use_integer(selector, sum->args[side], folds);

    return sum->op == IR_SUB && side == 1 ? negated(selector, term) : term;
}

/* Either sum may be a difference, if the inner one is not subtracted. */
static bool select_triple_sum(struct selector *selector, ir_value sum, uint32_t side,
                              struct mir_operand dst)
{
    const struct ir_inst *outer = inst_of(selector, sum);
    const struct ir_inst *inner = inst_of(selector, outer->args[side]);

    if (!selector->family->has_add3 ||
        !can_absorb(selector, sum, outer->args[side], inner->op == IR_SUB ? IR_SUB : IR_ADD) ||
        is_constant(selector, inner->args[0], 0))
        return false;
    const bool is_constant_first = ir_is_const(selector->source, inner->args[0]);
    const struct mir_operand a = use_term(selector, inner, !is_constant_first, ADDEND_FOLDS);
    const struct mir_operand b = use_term(selector, inner, is_constant_first, ADDEND_FOLDS);

    emit_ternary(selector, GEN_ADD3, dst, a, b,
                 use_term(selector, outer, !side, ADDEND_FOLDS | FOLD_ALIGNED));
    return true;
}

static bool would_be_byte(const struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);

    if (inst->op == IR_ZEXT || inst->op == IR_SEXT)
        inst = inst_of(selector, inst->args[0]);
    return inst->type == IR_I8 && inst->op != IR_CONST;
}

static void select_commutative(struct selector *selector, const struct ir_inst *inst,
                               enum gen_opcode opcode, struct mir_operand dst, uint32_t folds)
{
    const bool swaps = would_be_byte(selector, inst->args[1]);
    const struct mir_operand a =
        use_integer(selector, inst->args[swaps], folds | FOLD_BYTES | FOLD_HALVES);

    emit_binary(selector, opcode, dst, a, use_integer(selector, inst->args[!swaps], folds));
}

static void select_subtract(struct selector *selector, const struct ir_inst *inst,
                            struct mir_operand dst)
{
    const struct mir_operand b =
        negated(selector, use_integer(selector, inst->args[1], ADDEND_FOLDS));

    if (is_constant(selector, inst->args[0], 0))
        emit_unary(selector, GEN_MOV, dst, b);
    else
        emit_binary(selector, GEN_ADD, dst,
                    use_integer(selector, inst->args[0], ADDEND_FOLDS | FOLD_BYTES), b);
}

static struct mir_operand use_count(struct selector *selector, ir_value count)
{
    const struct mir_operand operand = use_integer(selector, count, FOLD_ZERO_EXTENSION);

    return operand.kind == MIR_IMMEDIATE ? immediate(GEN_UW, operand.value % DWORD_BITS)
           : operand.type == GEN_D       ? typed(operand, GEN_UD)
                                         : operand;
}

static void select_shift(struct selector *selector, const struct ir_inst *inst,
                         struct mir_operand dst)
{
    const bool is_signed = inst->op == IR_ASHR;
    struct mir_operand a = inst->op == IR_SHL
                               ? use_integer(selector, inst->args[0], FOLD_EXTENSIONS | FOLD_BYTES)
                               : use_extended(selector, inst->args[0], is_signed, FOLD_BYTES);
    /* What has been extended with zeros has no sign to copy. */
    const enum gen_opcode opcode = inst->op == IR_SHL                    ? GEN_SHL
                                   : is_signed && is_signed_type(a.type) ? GEN_ASR
                                                                         : GEN_SHR;

    if (is_immediate(a) && gen_type_bytes(a.type) < DWORD_BYTES)
        a = a.type == GEN_W ? immediate(GEN_D, (uint32_t)sign_extend(a.value, WORD_BITS))
                            : typed(a, GEN_UD);
    const struct mir_operand count = use_count(selector, inst->args[1]);
    /* Only five bits of the count matter, so a word's right shift can be all words, and packed. */
    const bool is_of_words = opcode != GEN_SHL && gen_type_bytes(a.type) < DWORD_BYTES;

    emit_binary(selector, opcode, typed(dst, opcode == GEN_SHR ? GEN_UD : GEN_D), a,
                is_of_words ? typed(count, GEN_UW) : count);
}

static void select_extreme(struct selector *selector, const struct ir_inst *inst,
                           struct mir_operand dst)
{
    const bool is_signed = inst->op == IR_SMIN || inst->op == IR_SMAX;
    const struct mir_operand a = use_extended(selector, inst->args[0], is_signed, FOLD_BYTES);
    const struct mir_operand b = use_extended(selector, inst->args[1], is_signed, 0);

    emit_binary(selector, GEN_SEL, typed(dst, is_signed ? GEN_D : GEN_UD), a, b)->condition =
        inst->op == IR_SMIN || inst->op == IR_UMIN ? GEN_LT : GEN_GE;
}

static void select_divide(struct selector *selector, const struct ir_inst *inst,
                          struct mir_operand dst)
{
    const enum gen_type type = inst->op == IR_SDIV || inst->op == IR_SREM ? GEN_D : GEN_UD;
    const struct mir_operand a = typed(use(selector, inst->args[0]), type);
    const struct mir_operand b = in_register(selector, typed(use(selector, inst->args[1]), type));

    ensure(selector->ctx, selector->family->has_integer_divide && inst->type == IR_I32);
    emit_binary(selector, GEN_MATH, typed(dst, type), a, b)->function =
        inst->op == IR_SDIV || inst->op == IR_UDIV ? GEN_MATH_QUOTIENT : GEN_MATH_REMAINDER;
}

static struct mir_operand use_unsigned(struct selector *selector, ir_value value)
{
    return typed(use(selector, value), GEN_UD);
}

static void select_bit_count(struct selector *selector, const struct ir_inst *inst,
                             struct mir_operand dst)
{
    const struct mir_operand a = use_unsigned(selector, inst->args[0]);

    ensure(selector->ctx, inst->type == IR_I32);
    dst.type = GEN_UD;
    if (inst->op == IR_CTZ) {
        const struct mir_operand lowest = new_temporary(selector, GEN_UD, dst);

        emit_unary(selector, GEN_FBL, lowest, a);
        emit_binary(selector, GEN_SEL, dst, lowest, immediate(GEN_UD, DWORD_BITS))->condition =
            GEN_LT;
    } else {
        emit_unary(selector,
                   inst->op == IR_CLZ        ? GEN_LZD
                   : inst->op == IR_POPCOUNT ? GEN_CBIT
                                             : GEN_BFREV,
                   dst, a);
    }
}

static void select_high_product(struct selector *selector, const struct ir_inst *inst,
                                struct mir_operand dst)
{
    const enum gen_type type = inst->op == IR_SMUL_HIGH ? GEN_D : GEN_UD;
    const struct mir_operand a = typed(use(selector, inst->args[0]), type);

    ensure(selector->ctx, inst->type == IR_I32);
    emit_multiply(selector, typed(dst, type), a, typed(use(selector, inst->args[1]), type), true);
}

static void select_absolute(struct selector *selector, const struct ir_inst *inst,
                            struct mir_operand dst)
{
    struct mir_operand a =
        in_register(selector, use_extended(selector, inst->args[0], true, FOLD_BYTES));

    a.modifiers = is_signed_type(a.type) ? GEN_ABSOLUTE : 0;
    emit_unary(selector, GEN_MOV, dst, a);
}

void select_integer(struct selector *selector, ir_value value)
{
    enum { LOGIC_FOLDS = FOLD_EXTENSIONS | FOLD_COMPLEMENT };
    const struct ir_inst *inst = inst_of(selector, value);
    const struct mir_operand dst = typed(own(selector, value), GEN_D);

    ensure(selector->ctx, inst->type != IR_I64);
    switch (inst->op) {
    case IR_ADD:
        /* Products first: each then saves an instruction, where two would share one add3. */
        if (!select_product_sum(selector, value, 0, dst) &&
            !select_product_sum(selector, value, 1, dst) &&
            !select_triple_sum(selector, value, 0, dst) &&
            !select_triple_sum(selector, value, 1, dst))
            select_commutative(selector, inst, GEN_ADD, dst, ADDEND_FOLDS);
        break;
    case IR_SUB:
        if (!select_triple_sum(selector, value, 0, dst))
            select_subtract(selector, inst, dst);
        break;
    case IR_MUL: select_multiply(selector, inst, dst); break;
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH: select_high_product(selector, inst, dst); break;
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM: select_divide(selector, inst, dst); break;
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX: select_extreme(selector, inst, dst); break;
    case IR_ABS: select_absolute(selector, inst, dst); break;
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        if (!select_bfloat_pair(selector, value) && !select_logic_tree(selector, value, dst))
            select_commutative(selector, inst,
                               inst->op == IR_AND  ? GEN_AND
                               : inst->op == IR_OR ? GEN_OR
                                                   : GEN_XOR,
                               dst, LOGIC_FOLDS);
        break;
    case IR_NOT: emit_unary(selector, GEN_NOT, dst, use(selector, inst->args[0])); break;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: select_shift(selector, inst, dst); break;
    case IR_ROTL: {
        const struct mir_operand a = use_unsigned(selector, inst->args[0]);

        ensure(selector->ctx, selector->family->has_rotate && inst->type == IR_I32);
        emit_binary(selector, GEN_ROL, typed(dst, GEN_UD), a, use_count(selector, inst->args[1]));
        break;
    }
    case IR_CLZ:
    case IR_CTZ:
    case IR_POPCOUNT:
    case IR_BIT_REVERSE: select_bit_count(selector, inst, dst); break;
    case IR_ADD_HIGH:
    case IR_SUB_HIGH: select_high_half(selector, value, dst); break;
    default:
        fail(selector->ctx, FAILURE_INTERNAL, "%s reached selection", ir_op_infos[inst->op].name);
    }
}
