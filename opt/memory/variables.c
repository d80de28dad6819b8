#include "opt/memory/variables.h"

#include "ir/debug/notes.h"

/* Far more than the registers hold; anything larger is better off in memory. */
enum { MAX_VARIABLE_BYTES = 2048 };

static enum variable_kind kind_of_use(const struct ir_func *func, ir_value user, uint32_t operand,
                                      ir_value address, struct variable_use *use)
{
    const struct ir_inst *inst = ir_inst(func, user);
    const struct ir_access access = inst->imm.access;
    uint64_t offset;

    if (operand == 0 && inst->op == IR_OFFSET && opt_fixed_slot(func, user, &offset) != IR_NO_INDEX)
        return VARIABLE_REGULAR;
    if (operand != 0 || (inst->op != IR_LOAD && inst->op != IR_STORE) ||
        (inst->flags & IR_VOLATILE))
        return VARIABLE_PINNED;

    const uint32_t size_bytes =
        func->slots.items[opt_fixed_slot(func, address, &offset)].size_bytes;

    if (use->type == IR_VOID)
        use->type = access.element;
    if (use->type != access.element || (offset & (ir_type_bytes(access.element) - 1)) ||
        offset + ir_access_bytes(access) > size_bytes)
        return VARIABLE_IRREGULAR;
    return VARIABLE_REGULAR;
}

/* Images and samplers have no value to store, and some operands must be seen to be constant. */
static bool needs_promotion(const struct ir_func *func)
{
    for (uint32_t i = 0; func->kernel && i < func->kernel->arg_count; i++) {
        if (func->kernel->args[i].kind == IR_ARG_IMAGE ||
            func->kernel->args[i].kind == IR_ARG_SAMPLER)
            return true;
    }
    return func->flags & IR_FUNC_MUST_INLINE || ir_func_has_class(func, IR_CLASS_IMAGE) ||
           ir_func_has_class(func, IR_CLASS_BLOCK_2D) || ir_func_has_op(func, IR_SPLICE);
}

/* In memory, a debugger finds them at every line. */
static void pin_source_variables(const struct ir_func *func, struct variable_use *uses)
{
    const bool pins_all = !needs_promotion(func);

    for (uint32_t i = 0; i < func->notes->homes.count; i++) {
        const struct ir_note *home = &func->notes->homes.items[i];
        const struct ir_inst *address = ir_inst(func, home->value);

        if (address->op == IR_SLOT && (pins_all || home->is_plain))
            uses[address->imm.ref.index].kind = VARIABLE_PINNED;
    }
}

struct variable_uses opt_survey_variables(struct arena *arena, const struct ir_func *func)
{
    struct variable_uses uses = {.slots =
                                     arena_array(arena, struct variable_use, func->slots.count)};
    /* Per value: one more than the slot that it is a fixed address in, or 0. */
    uint32_t *slot_of = arena_array(arena, uint32_t, func->insts.count);
    uint64_t offset;

    for (ir_value value = 1; value < func->insts.count; value++) {
        const enum ir_op op = ir_inst(func, value)->op;

        if (op == IR_SLOT || op == IR_OFFSET)
            slot_of[value] = opt_fixed_slot(func, value, &offset) + 1;
    }
    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        if (!ir_may_use(ir_inst(func, value), slot_of))
            continue;

        const struct ir_args args = ir_args(func, value);

        for (uint32_t i = 0; i < args.count; i++) {
            if (slot_of[args.items[i]] == 0)
                continue;

            struct variable_use *use = &uses.slots[slot_of[args.items[i]] - 1];

            if (use->kind != VARIABLE_PINNED)
                use->kind =
                    (uint8_t)max_u32(use->kind, kind_of_use(func, value, i, args.items[i], use));
        }
    }
    if (func->notes && arena->ctx->options.no_optimise)
        pin_source_variables(func, uses.slots);
    for (uint32_t slot = 0; slot < func->slots.count; slot++) {
        if (func->slots.items[slot].size_bytes > MAX_VARIABLE_BYTES ||
            uses.slots[slot].type == IR_VOID)
            uses.slots[slot].kind = VARIABLE_PINNED;
        uses.has_regular |= uses.slots[slot].kind == VARIABLE_REGULAR;
        uses.has_irregular |= uses.slots[slot].kind == VARIABLE_IRREGULAR;
    }
    return uses;
}
