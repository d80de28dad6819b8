/* Cuts loads and stores into the shapes that messages have (ir/unit.h). */
#include "ir/rewrite.h"
#include "opt/bytes.h"
#include "opt/passes.h"

enum { MAX_WORDS = 4, MAX_ACCESS_BYTES = IR_MAX_COMPONENTS * 8 };

static bool is_legal(const struct context *ctx, const struct ir_inst *inst)
{
    const struct ir_access access = inst->imm.access;

    if (inst->op != IR_LOAD && inst->op != IR_STORE)
        return true;

    const uint32_t size = ir_type_bytes(access.element);

    if (lowest_bit(size) > access.alignment_log2)
        return size <= 4 && access.count == 1 && ir_may_be_unaligned(ctx->target->family, access);
    return size <= 4 &&
           access.count <= (size == 4 && access.space != IR_SPACE_PRIVATE ? MAX_WORDS : 1);
}

/* The widest element that the alignment allows and the length is a multiple of. */
static enum ir_type unit_type(const struct context *ctx, struct ir_access access)
{
    const uint32_t widest_log2 =
        ir_may_be_unaligned(ctx->target->family, access) ? 2 : min_u32(access.alignment_log2, 2);
    const uint32_t size = 1U << opt_alignment_after(widest_log2, ir_access_bytes(access));

    return size == ir_type_bytes(access.element) ? access.element : ir_integer_type(size);
}

static void access_units(struct ir_builder *builder, const struct ir_inst *inst, ir_value address,
                         enum ir_type type, ir_value *units)
{
    const struct ir_access whole = inst->imm.access;
    const uint32_t size = ir_type_bytes(type), count = ir_access_bytes(whole) / size;
    const uint32_t step =
        size == 4 && whole.alignment_log2 >= 2 && whole.space != IR_SPACE_PRIVATE ? MAX_WORDS : 1;

    for (uint32_t at = 0; at < count; at += step) {
        const ir_value part_address = opt_advance(builder, whole.space, address, at * size);
        struct ir_access part = whole;

        part.element = (uint8_t)type;
        part.count = (uint8_t)min_u32(step, count - at);
        part.alignment_log2 = opt_alignment_after(whole.alignment_log2, at * size);
        if (inst->op == IR_LOAD)
            ir_load(builder, part, inst->flags, part_address, units + at);
        else
            ir_store(builder, part, inst->flags, part_address, units + at);
    }
}

static ir_value lower(struct ir_rewrite *rewrite, struct ir_inst *inst)
{
    if (is_legal(rewrite->builder->ctx, inst))
        return IR_UNCHANGED;

    const struct ir_access access = inst->imm.access;
    const enum ir_type type = unit_type(rewrite->builder->ctx, access);
    ir_value units[MAX_ACCESS_BYTES], components[IR_MAX_COMPONENTS];

    if (inst->op == IR_STORE) {
        opt_recut(rewrite->builder, rewrite->args.items + 1, type, units,
                  ir_access_bytes(access) / ir_type_bytes(type));
        access_units(rewrite->builder, inst, rewrite->args.items[0], type, units);
        return IR_NONE;
    }
    access_units(rewrite->builder, inst, inst->args[0], type, units);
    opt_recut(rewrite->builder, units, access.element, components, access.count);
    return ir_replace_tuple(rewrite, components, access.count);
}

void opt_legalise_accesses(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        if (!is_legal(ctx, ir_inst(func, value))) {
            ir_rewrite(ctx, module, func, &(struct ir_rules){.lower = lower});
            return;
        }
    }
}
