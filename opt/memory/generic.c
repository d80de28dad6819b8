/* Removes generic pointers. Where the named space is not known at compile time, the high word
 * says which it is, and an access branches on it. A global address stands for itself.
 *
 *     %v = load i32 generic %p            br %has_local_tag, local, global
 *                                 local:  %low = low i32 %p;  %a = load i32 local %low;  jump join
 *                                 global: %b = load i32 global %p;  jump join
 *                                 join:   %v = phi i32 local %a, global %b
 */
#include "ir/build/fold.h"
#include "ir/build/rewrite.h"
#include "opt/memory/roots.h"
#include "opt/passes.h"

/* No canonical address has these in its high word. */
enum { PRIVATE_TAG = 0x20000000, LOCAL_TAG = 0x40000000 };

/* Sets of spaces, with bit s for enum ir_space s. */
enum {
    PRIVATE = 1 << IR_SPACE_PRIVATE,
    GLOBAL = 1 << IR_SPACE_GLOBAL,
    LOCAL = 1 << IR_SPACE_LOCAL,
    ANY_SPACE = PRIVATE | GLOBAL | LOCAL,
    MAX_SWEEPS = 8,
    MAX_ARMS = 3,
};

struct pointers {
    const uint8_t *spaces;
    const ir_value *bases;
};

static uint8_t space_set(uint64_t space)
{
    return space == IR_SPACE_PRIVATE ? PRIVATE : space == IR_SPACE_LOCAL ? LOCAL : GLOBAL;
}

static uint32_t tag_of(uint64_t space)
{
    return space == IR_SPACE_PRIVATE ? PRIVATE_TAG : LOCAL_TAG;
}

static uint8_t spaces_of(const struct ir_func *func, const uint8_t *spaces, ir_value value,
                         uint8_t unknown)
{
    const struct ir_inst *inst = ir_inst(func, value);
    const struct ir_args args = ir_args(func, value);
    uint8_t set = 0;

    switch (inst->op) {
    case IR_UNDEF:
    case IR_SLOT: return 0;
    case IR_CONST: return inst->imm.bits == 0 && inst->type == IR_I64 ? 0 : unknown;
    case IR_TO_GENERIC: return space_set(inst->imm.bits);
    case IR_OFFSET: return ir_is_const(func, args.items[0]) ? unknown : spaces[args.items[0]];
    case IR_SELECT: return spaces[args.items[1]] | spaces[args.items[2]];
    case IR_PHI:
        for (uint32_t i = 0; i < args.count; i++)
            set |= spaces[args.items[i]];
        return set;
    default: return unknown;
    }
}

/* Per i64: the spaces that it may point into. Per i32: 0 if it comes only from private variables,
 * and so is no null pointer. */
static uint8_t *find_spaces(struct arena *arena, const struct ir_func *func, uint8_t unknown)
{
    uint8_t *spaces = arena_array(arena, uint8_t, func->insts.count);

    for (uint32_t sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        bool has_changed = false;

        for (ir_value value = 1; value < func->insts.count; value++) {
            if (ir_type_of(func, value) != IR_I64 && ir_type_of(func, value) != IR_I32)
                continue;

            const uint8_t set = spaces_of(func, spaces, value, unknown);

            has_changed |= set != spaces[value];
            spaces[value] = set;
        }
        if (!has_changed || func->loop_count == 0)
            return spaces;
    }
    return memset(spaces, unknown, func->insts.count);
}

/* Per value: its variable, or else where its chain of OFFSETs starts. */
static ir_value *find_bases(struct arena *arena, const struct ir_func *func)
{
    ir_value *bases = opt_find_roots(arena, func).of;

    for (ir_value value = 0; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (bases[value] == IR_NONE)
            bases[value] = inst->op == IR_OFFSET ? bases[inst->args[0]] : value;
    }
    return bases;
}

/* Folding moves casts past OFFSETs, which may step to or below address 0 and later back. So a
 * pointer is null only if its base is, and a negative address borrows from the tag. A base that is
 * tested stays far from 0 unless it is null. It is IR_NONE where it cannot be null. */
static ir_value to_generic(struct ir_builder *builder, uint64_t space, ir_value pointer,
                           ir_value base)
{
    if (space_set(space) == GLOBAL)
        return pointer;

    const ir_value is_null = base == IR_NONE ? ir_const(builder, IR_BOOL, false)
                                             : ir_binary_const(builder, IR_EQ, base, 0);
    const ir_value zero = ir_const(builder, IR_I32, 0);
    const ir_value tag =
        ir_ternary(builder, IR_SELECT, is_null, zero, ir_const(builder, IR_I32, tag_of(space)));
    const ir_value borrow = ir_binary_const(builder, IR_ASHR, pointer, 31);

    return ir_binary(builder, IR_PACK, pointer, ir_binary(builder, IR_ADD, tag, borrow));
}

static ir_value from_generic(struct ir_builder *builder, uint64_t space, ir_value pointer)
{
    return space_set(space) == GLOBAL ? pointer : ir_unary(builder, IR_LOW, pointer);
}

static ir_value has_tag(struct ir_builder *builder, uint64_t space, ir_value pointer)
{
    return ir_binary_const(builder, IR_EQ, ir_unary(builder, IR_HIGH, pointer), tag_of(space));
}

static ir_value is_space(struct ir_builder *builder, uint64_t space, ir_value pointer)
{
    if (space_set(space) != GLOBAL)
        return has_tag(builder, space, pointer);

    const ir_value is_local = has_tag(builder, IR_SPACE_LOCAL, pointer);
    const ir_value is_private = has_tag(builder, IR_SPACE_PRIVATE, pointer);

    return ir_unary(builder, IR_NOT, ir_binary(builder, IR_OR, is_local, is_private));
}

static void access_in(struct ir_rewrite *rewrite, struct ir_inst inst, enum ir_space space,
                      ir_value pointer, ir_value *results)
{
    struct ir_builder *builder = rewrite->builder;

    inst.imm.access.space = (uint8_t)space;
    inst.args[0] = from_generic(builder, space, pointer);
    if (inst.op == IR_LOAD)
        ir_load(builder, inst.imm.access, inst.flags, inst.args[0], results);
    else if (inst.op == IR_STORE)
        ir_store(builder, inst.imm.access, inst.flags, inst.args[0], rewrite->args.items + 1);
    else
        results[0] = ir_emit(builder, inst);
}

static ir_value lower_access(struct ir_rewrite *rewrite, const struct ir_inst *inst, uint8_t spaces)
{
    struct ir_builder *builder = rewrite->builder;
    const ir_value pointer = inst->op == IR_STORE ? rewrite->args.items[0] : inst->args[0];
    const uint32_t result_count = inst->op == IR_STORE ? 0 : inst->imm.access.count;
    ir_value results[MAX_ARMS][IR_MAX_COMPONENTS];
    uint32_t arm_count = 0;

    if (count_bits(spaces) <= 1) {
        access_in(rewrite, *inst, spaces ? lowest_bit(spaces) : IR_SPACE_GLOBAL, pointer,
                  results[0]);
        return ir_replace_tuple(rewrite, results[0], result_count);
    }

    const ir_block_id after = ir_add_block(builder->func);

    while (spaces != 0) {
        const enum ir_space space =
            lowest_bit(spaces == GLOBAL ? spaces : spaces & ~(uint32_t)GLOBAL);
        ir_block_id otherwise = after;

        spaces &= (uint8_t)~space_set(space);
        if (spaces != 0) {
            const ir_block_id arm = ir_add_block(builder->func);

            otherwise = ir_add_block(builder->func);
            ir_branch(builder, has_tag(builder, space, pointer), arm, otherwise);
            ir_enter_block(builder, arm);
        }
        access_in(rewrite, *inst, space, pointer, results[arm_count++]);
        ir_jump(builder, after);
        ir_enter_block(builder, otherwise);
    }
    for (uint32_t i = 0; i < result_count; i++) {
        const ir_value phi = ir_phi(builder, inst->imm.access.element, arm_count);

        for (uint32_t arm = 0; arm < arm_count; arm++)
            ir_args(builder->func, phi).items[arm] = results[arm][i];
        results[0][i] = phi;
    }
    return ir_replace_tuple(rewrite, results[0], result_count);
}

static bool is_generic_access(const struct ir_inst *inst)
{
    return ir_is_access(inst) && inst->imm.access.space == IR_SPACE_GENERIC;
}

static ir_value lower(struct ir_rewrite *rewrite, struct ir_inst *inst)
{
    const struct pointers *pointers = rewrite->data;
    const struct ir_args old_args = ir_args(rewrite->old, rewrite->value);

    if (is_generic_access(inst))
        return lower_access(rewrite, inst, pointers->spaces[old_args.items[0]]);
    switch (inst->op) {
    case IR_TO_GENERIC:
        return to_generic(rewrite->builder, inst->imm.bits, inst->args[0],
                          pointers->spaces[old_args.items[0]]
                              ? rewrite->map[pointers->bases[old_args.items[0]]]
                              : IR_NONE);
    case IR_FROM_GENERIC: return from_generic(rewrite->builder, inst->imm.bits, inst->args[0]);
    case IR_IS_SPACE: return is_space(rewrite->builder, inst->imm.bits, inst->args[0]);
    default: return IR_UNCHANGED;
    }
}

/* Adds the spaces that the function casts from. Returns whether it has work for this pass. */
static bool survey(const struct ir_func *func, uint8_t *cast_spaces)
{
    bool has_work = false;

    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (inst->op == IR_TO_GENERIC)
            *cast_spaces |= space_set(inst->imm.bits);
        has_work |= is_generic_access(inst) || ir_op_infos[inst->op].immediate == IR_IMM_SPACE;
    }
    return has_work;
}

static bool calls_outside(const struct ir_module *module, const struct ir_func *func)
{
    for (ir_value value = 1; ir_func_has_op(func, IR_CALL) && value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (inst->op == IR_CALL &&
            (module->funcs.items[inst->imm.ref.index]->flags & IR_FUNC_DECLARATION))
            return true;
    }
    return ir_func_has_op(func, IR_CALL_INDIRECT);
}

void opt_resolve_generic_pointers(struct context *ctx, struct ir_unit *unit)
{
    bool *has_work = arena_array(&ctx->scratch, bool, unit->func_count);
    /* Local and private pointers do not outlive a kernel, so its own casts are their only source.
     */
    uint8_t unknown = unit->kernel ? GLOBAL : ANY_SPACE;

    for (uint32_t i = 0; i < unit->func_count; i++) {
        has_work[i] = survey(unit->funcs[i], &unknown);
        if (calls_outside(unit->module, unit->funcs[i]))
            unknown = ANY_SPACE;
    }
    for (uint32_t i = 0; i < unit->func_count; i++) {
        if (!has_work[i])
            continue;

        const struct arena_mark mark = arena_save(&ctx->scratch);
        struct pointers pointers = {find_spaces(&ctx->scratch, unit->funcs[i], unknown),
                                    find_bases(&ctx->scratch, unit->funcs[i])};
        const struct ir_rules rules = {.lower = lower, .data = &pointers};

        ir_rewrite(ctx, unit->module, unit->funcs[i], &rules);
        arena_restore(&ctx->scratch, mark);
    }
}
