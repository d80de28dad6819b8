/* An address is taken apart into a sum of multiples of values, so the order and the grouping of its
 * arithmetic do not matter. */
#include "opt/memory/places.h"

#include "ir/analysis/counters.h"
#include "ir/id_map.h"

enum { MAX_TERMS = 8, MAX_ALIGNMENT_LOG2 = 4 };

/* How an address sees a value. A 32-bit address is exact modulo 2^32, whatever extensions and
 * truncations it went through. A 64-bit one looks into an extension only as far as the arithmetic
 * is known not to wrap. */
enum view { LOW_WORD, WHOLE, BY_SIGN, BY_ZEROS, VIEW_COUNT, OPAQUE = VIEW_COUNT };

struct term {
    uint32_t key;   /* a value and its view, or the number of a long sum */
    uint32_t zeros; /* its lowest bits that are known to be 0 */
    uint64_t coefficient;
};

/* The variable part of a sum, by rising key. Sums that differ by a constant share it. */
struct terms {
    uint32_t count, number;
    struct term items[];
};

struct sum {
    struct terms *terms; /* null for a constant */
    uint64_t constant;
};

struct finder {
    struct arena *arena;
    const struct ir_func *func;
    struct sum *sums[VIEW_COUNT]; /* per value */
    VECTOR(const struct terms *) numbered;
    struct id_map numbers; /* by a hash, so matches are checked */
};

static uint32_t number_of(struct finder *finder, struct terms *terms)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = 0;

    if (!terms || terms->number != 0)
        return terms ? terms->number : 0;
    for (uint32_t i = 0; i < terms->count; i++)
        hash = ((hash + terms->items[i].key) * odd + terms->items[i].coefficient) * odd;

    const uint32_t known = id_map_get(&finder->numbers, hash);
    const struct terms *other = known == IR_NO_INDEX ? NULL : finder->numbered.items[known];

    if (other && other->count == terms->count &&
        memcmp(other->items, terms->items, terms->count * sizeof *terms->items) == 0)
        return terms->number = other->number;
    id_map_set(finder->arena, &finder->numbers, hash, finder->numbered.count);
    vector_push(finder->arena, &finder->numbered, terms);
    return terms->number = finder->numbered.count;
}

static uint32_t zeros_of(const struct terms *terms)
{
    uint64_t bits = 1U << MAX_ALIGNMENT_LOG2;

    for (uint32_t i = 0; terms && i < terms->count; i++)
        bits |= terms->items[i].coefficient << terms->items[i].zeros;
    return lowest_bit(bits);
}

static struct terms *new_terms(const struct finder *finder, uint32_t room)
{
    struct terms *terms = (struct terms *)arena_raw_array(
        finder->arena, uint64_t, (sizeof *terms + room * sizeof *terms->items) / sizeof(uint64_t));

    terms->count = terms->number = 0;
    return terms;
}

static struct terms *one_term(const struct finder *finder, uint32_t key, uint32_t zeros)
{
    struct terms *terms = new_terms(finder, 1);

    terms->items[terms->count++] = (struct term){key, zeros, 1};
    return terms;
}

/* a + b * factor, where b is not constant. */
static struct terms *add_terms(struct finder *finder, const struct terms *a, const struct terms *b,
                               uint64_t factor, uint64_t mask)
{
    const uint32_t a_count = a ? a->count : 0;
    struct terms *terms = new_terms(finder, a_count + b->count);

    for (uint32_t i = 0, j = 0; i < a_count || j < b->count;) {
        const bool takes_b = j < b->count && (i == a_count || b->items[j].key <= a->items[i].key);
        struct term term = takes_b ? b->items[j++] : a->items[i++];

        if (takes_b)
            term.coefficient *= factor;
        if (takes_b && i < a_count && a->items[i].key == term.key)
            term.coefficient += a->items[i++].coefficient;
        if ((term.coefficient &= mask) != 0)
            terms->items[terms->count++] = term;
    }
    if (terms->count > MAX_TERMS)
        return one_term(finder, finder->func->insts.count * VIEW_COUNT + number_of(finder, terms),
                        zeros_of(terms));
    return terms->count > 0 ? terms : NULL;
}

static struct sum add_sums(struct finder *finder, struct sum a, struct sum b, uint64_t factor,
                           enum view view)
{
    a.constant += b.constant * factor;
    if (b.terms && !a.terms && factor == 1)
        a.terms = b.terms;
    else if (b.terms)
        a.terms =
            add_terms(finder, a.terms, b.terms, factor, view == LOW_WORD ? UINT32_MAX : UINT64_MAX);
    return a;
}

static enum view view_of_operands(const struct ir_func *func, const struct ir_inst *inst,
                                  enum view view)
{
    if ((view == BY_SIGN && !(inst->flags & IR_NO_SIGNED_WRAP)) ||
        (view == BY_ZEROS && !(inst->flags & IR_NO_UNSIGNED_WRAP)))
        return OPAQUE;
    switch (inst->op) {
    case IR_ADD:
    case IR_OFFSET:
    case IR_SUB: return view;
    case IR_MUL: return ir_is_const(func, inst->args[1]) ? view : OPAQUE;
    case IR_SHL:
        return ir_is_const(func, inst->args[1]) && ir_inst(func, inst->args[1])->imm.bits < 32
                   ? view
                   : OPAQUE;
    case IR_ZEXT:
    case IR_SEXT:
        if (ir_type_of(func, inst->args[0]) != IR_I32)
            return OPAQUE;
        if (view == LOW_WORD)
            return view;
        /* The flag marks what was a SEXT, as the neighbours' extensions may still be. */
        return inst->op == IR_SEXT || inst->flags & IR_NO_SIGNED_WRAP ? BY_SIGN : BY_ZEROS;
    case IR_TRUNC: return view == LOW_WORD ? view : OPAQUE;
    default: return OPAQUE;
    }
}

static uint32_t zeros_of_counter(const struct ir_func *func, ir_value value)
{
    struct ir_counter counter;

    if (!ir_find_counter(func, value, &counter) || !ir_is_const(func, counter.start) ||
        !ir_is_const(func, counter.step))
        return 0;
    return lowest_bit(ir_inst(func, counter.start)->imm.bits |
                      ir_inst(func, counter.step)->imm.bits | 1U << MAX_ALIGNMENT_LOG2);
}

static struct sum sum_of(struct finder *finder, ir_value value, enum view view)
{
    const struct ir_inst *inst = ir_inst(finder->func, value);

    if (inst->op == IR_CONST)
        return (struct sum){.constant = view == BY_SIGN ? (uint64_t)sign_extend(inst->imm.bits, 32)
                                                        : inst->imm.bits};

    const enum view inner = view_of_operands(finder->func, inst, view);

    if (inner == OPAQUE)
        return (struct sum){.terms = one_term(finder, value * VIEW_COUNT + view,
                                              zeros_of_counter(finder->func, value))};

    const struct sum a = finder->sums[inner][inst->args[0]];

    if (inst->args[1] == IR_NONE)
        return a;

    const struct sum b = finder->sums[inner][inst->args[1]];

    if (inst->op == IR_MUL || inst->op == IR_SHL)
        return add_sums(finder, (struct sum){0}, a,
                        inst->op == IR_MUL ? b.constant : UINT64_C(1) << b.constant, view);
    return add_sums(finder, a, b, inst->op == IR_SUB ? UINT64_MAX : 1, view);
}

static enum view view_of_address(const struct ir_inst *access)
{
    return ir_pointer_type(access->imm.access.space) == IR_I64 ? WHOLE : LOW_WORD;
}

static struct place place_of(struct finder *finder, ir_value access)
{
    const enum view view = view_of_address(ir_inst(finder->func, access));
    const struct sum sum = finder->sums[view][ir_args(finder->func, access).items[0]];
    /* Only local addresses count from a base that is aligned beyond a dword. */
    const uint32_t base_alignment =
        ir_inst(finder->func, access)->imm.access.space == IR_SPACE_LOCAL ? 0 : 4;

    return (struct place){number_of(finder, sum.terms),
                          lowest_bit(sum.constant | base_alignment | 1U << zeros_of(sum.terms)),
                          sign_extend(sum.constant, view == WHOLE ? 64 : 32)};
}

/* Per value, a bit for each view that an address has of it. */
static const uint8_t *find_views(struct arena *arena, const struct ir_func *func)
{
    uint8_t *views = arena_array(arena, uint8_t, func->insts.count);

    for (ir_value value = func->insts.count; value-- > func->leaf_end;) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (ir_is_load(inst->op) || ir_is_store(inst->op))
            views[ir_args(func, value).items[0]] |= (uint8_t)(1U << view_of_address(inst));
        for (uint32_t left = views[value]; left != 0; left &= left - 1) {
            const enum view inner = view_of_operands(func, inst, lowest_bit(left));

            for (uint32_t i = 0; inner != OPAQUE && i < 2; i++)
                views[inst->args[i]] |= (uint8_t)(1U << inner);
        }
    }
    return views;
}

struct place *opt_find_places(struct arena *arena, const struct ir_func *func)
{
    struct place *places = arena_raw_array(arena, struct place, func->insts.count);
    const uint8_t *views = find_views(arena, func);
    struct finder finder = {.arena = arena, .func = func};

    if (func->insts.count > UINT32_MAX / (4 * VIEW_COUNT))
        fail(arena->ctx, FAILURE_LIMIT, "%s has too many instructions", func->name);
    for (ir_value value = 1; value < func->insts.count; value++) {
        const enum ir_op op = ir_inst(func, value)->op;

        for (uint32_t left = views[value]; left != 0; left &= left - 1) {
            const enum view view = lowest_bit(left);

            if (!finder.sums[view])
                finder.sums[view] = arena_raw_array(arena, struct sum, func->insts.count);
            finder.sums[view][value] = sum_of(&finder, value, view);
        }
        if (ir_is_load(op) || ir_is_store(op))
            places[value] = place_of(&finder, value);
    }
    return places;
}
