/* Addresses a kernel's buffers as surfaces, with 32-bit offsets, wherever an access is known to
 * stay in one argument. Also finds whether all do, which spares the driver from keeping every
 * allocation resident, and which loads read memory that never changes.
 *
 *     %wide = zext i64 %bytes       %v = load i32 surface argument=1 %bytes
 *     %p = offset i64 %a1, %wide
 *     %v = load i32 global %p
 */
#include "ir/block_2d.h"
#include "ir/build/rewrite.h"
#include "ir/debug/notes.h"
#include "opt/memory/effects.h"
#include "opt/memory/roots.h"
#include "opt/passes.h"

/* The binding table also holds images, and its last entries have fixed meanings. */
enum { MAX_SURFACE_ARGUMENTS = 240 };

enum { SURFACE_ALIGNMENT = 4 };

struct buffer {
    bool is_surface;
    bool keeps_address; /* something needs the real one */
    bool may_go_back;   /* an access may lie before the argument's address */
    bool is_unaligned;  /* an access doubts the alignment that the argument's type promises */
};

struct chooser {
    struct roots roots;
    struct buffer *buffers; /* per leaf */
    ir_value *offsets; /* per old pointer: the new offset into its surface, where it is at hand */
};

/* Messages with a surface have no 64-bit atomics. */
static bool suits_surface(const struct context *ctx, const struct ir_inst *inst)
{
    const struct ir_access access = inst->imm.access;
    const struct ir_inst in_surface = {.op = inst->op, .imm.access.space = IR_SPACE_SURFACE};

    if (ir_is_block_access(inst->op) && !ir_has_block_messages(ctx->target->family, &in_surface))
        return false;

    return (access.space == IR_SPACE_GLOBAL || access.space == IR_SPACE_CONSTANT) &&
           (inst->op != IR_ATOMIC || ir_type_bytes(access.element) < 8);
}

static bool is_unaligned(struct ir_access access)
{
    return 1U << access.alignment_log2 < min_u32(ir_type_bytes(access.element), SURFACE_ALIGNMENT);
}

/* Sums and products of 64 bits do not overflow in an address that is valid. */
static bool is_forward(const struct ir_func *func, const bool *forward, const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_CONST: return inst->imm.bits <= UINT32_MAX;
    case IR_WORKITEM:
    case IR_ZEXT: return true;
    case IR_SHL:
        return forward[inst->args[0]] && ir_is_const(func, inst->args[1]) &&
               ir_inst(func, inst->args[1])->imm.bits < 16;
    case IR_ADD:
    case IR_MUL: return forward[inst->args[0]] && forward[inst->args[1]];
    default: return false;
    }
}

static bool choose_buffers(struct context *ctx, const struct ir_func *func, struct chooser *chooser)
{
    bool *forward = arena_array(&ctx->scratch, bool, func->insts.count);
    bool found = false;

    for (ir_value value = 1; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        forward[value] = inst->type == IR_I64 && is_forward(func, forward, inst);
        if (inst->op == IR_OFFSET && !forward[inst->args[1]])
            chooser->buffers[chooser->roots.of[value]].may_go_back = true;
        if (!ir_is_access(inst))
            continue;

        const ir_value root = chooser->roots.of[ir_args(func, value).items[0]];
        struct buffer *buffer = &chooser->buffers[root];

        if (ir_inst(func, root)->op != IR_PARAM ||
            ir_inst(func, root)->imm.ref.index >= MAX_SURFACE_ARGUMENTS)
            continue;
        buffer->is_surface |= suits_surface(ctx, inst);
        buffer->keeps_address |=
            !suits_surface(ctx, inst) || (chooser->roots.uses[root] & ROOT_ESCAPES);
        buffer->is_unaligned |= is_unaligned(inst->imm.access);
        found |= buffer->is_surface;
    }
    return found;
}

/* Without the buffer offset, the driver starts the surface at the argument, rounded down to 4. */
static ir_value start_of(struct ir_rewrite *rewrite, ir_value root)
{
    const struct chooser *chooser = rewrite->data;
    const uint32_t index = ir_inst(rewrite->old, root)->imm.ref.index;
    const struct buffer *buffer = &chooser->buffers[root];

    if (rewrite->old->kernel->args[index].alignment >= SURFACE_ALIGNMENT && !buffer->may_go_back &&
        !buffer->is_unaligned && !rewrite->builder->ctx->options.needs_buffer_offsets)
        return ir_const(rewrite->builder, IR_I32, 0);
    return ir_workitem(rewrite->builder, IR_I32, IR_QUERY_BUFFER_OFFSET,
                       ir_const(rewrite->builder, IR_I32, index));
}

static ir_value low_word(struct ir_rewrite *rewrite, ir_value old)
{
    return ir_convert(rewrite->builder, IR_TRUNC, IR_I32, rewrite->map[old]);
}

static ir_value offset_of(struct ir_rewrite *rewrite, ir_value pointer)
{
    const struct chooser *chooser = rewrite->data;
    const ir_value root = chooser->roots.of[pointer];

    if (chooser->offsets[pointer] != IR_NONE)
        return chooser->offsets[pointer];
    if (!chooser->buffers[root].keeps_address)
        return low_word(rewrite, pointer);

    const ir_value shift =
        ir_binary(rewrite->builder, IR_SUB, chooser->offsets[root], low_word(rewrite, root));

    return ir_binary(rewrite->builder, IR_ADD, low_word(rewrite, pointer), shift);
}

static ir_value lower(struct ir_rewrite *rewrite, struct ir_inst *inst)
{
    const struct chooser *chooser = rewrite->data;
    const ir_value value = rewrite->value;

    if (inst->op != IR_PARAM && !ir_is_access(inst) &&
        (inst->op != IR_OFFSET || inst->type == IR_I32))
        return opt_lower_early(rewrite, inst);

    const ir_value pointer = inst->op == IR_PARAM ? value : ir_args(rewrite->old, value).items[0];
    const ir_value root = chooser->roots.of[pointer];

    if (!chooser->buffers[root].is_surface)
        return IR_UNCHANGED;
    if (inst->op == IR_PARAM) {
        chooser->offsets[value] = start_of(rewrite, root);
        /* Its phis then carry offsets, and their high halves are dead. */
        if (!chooser->buffers[root].keeps_address)
            return ir_convert(rewrite->builder, IR_ZEXT, IR_I64, chooser->offsets[value]);
    } else if (inst->op == IR_OFFSET) {
        const ir_value base = offset_of(rewrite, pointer);

        chooser->offsets[value] =
            ir_binary(rewrite->builder, IR_ADD, base,
                      ir_convert(rewrite->builder, IR_TRUNC, IR_I32, inst->args[1]));
    } else if (suits_surface(rewrite->builder->ctx, inst)) {
        *(ir_is_store(inst->op) ? rewrite->args.items : inst->args) = offset_of(rewrite, pointer);
        inst->imm.access.space = IR_SPACE_SURFACE;
        inst->imm.access.surface = (uint16_t)ir_inst(rewrite->old, root)->imm.ref.index;
    }
    return IR_UNCHANGED;
}

static bool has_base_in_argument(const struct ir_func *func, const ir_value *roots, ir_value block)
{
    const struct ir_inst *low = ir_inst(func, ir_args(func, block).items[IR_2D_BASE_LOW]);

    return low->op == IR_LOW && ir_inst(func, roots[low->args[0]])->op == IR_PARAM;
}

static bool stays_in_arguments(const struct ir_module *module, const struct ir_func *func,
                               const ir_value *roots)
{
    for (ir_value value = func->leaf_end; value < func->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);

        if (ir_op_has(inst->op, IR_PURE))
            continue;
        if (inst->op == IR_CALL_INDIRECT || inst->op == IR_SPLICE ||
            (inst->op == IR_CALL &&
             !(module->funcs.items[inst->imm.ref.index]->flags & IR_FUNC_NO_MEMORY)))
            return false;
        if (ir_op_is(inst->op, IR_CLASS_BLOCK_2D) && !has_base_in_argument(func, roots, value))
            return false;
        if (ir_is_access(inst) && inst->imm.access.space != IR_SPACE_PRIVATE &&
            inst->imm.access.space != IR_SPACE_LOCAL &&
            ir_inst(func, roots[ir_args(func, value).items[0]])->op != IR_PARAM)
            return false;
    }
    return true;
}

/* A pointer that becomes an offset is no longer what the source's variables hold. */
static void forget_pointers(const struct ir_func *func, const struct chooser *chooser)
{
    for (uint32_t i = 0; i < func->notes->assignments.count; i++) {
        struct ir_note *note = &func->notes->assignments.items[i];

        if (note->kind != IR_NOTE_VALUE)
            continue;
        const ir_value root = chooser->roots.of[note->value];

        if (root >= func->leaf_end || !chooser->buffers[root].is_surface ||
            chooser->buffers[root].keeps_address)
            continue;
        note->kind = note->value == root ? IR_NOTE_ARGUMENT : IR_NOTE_UNKNOWN;
        note->value = ir_inst(func, root)->imm.ref.index;
    }
}

void opt_choose_addressing(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    if (!func->kernel)
        return;

    const struct roots roots = opt_find_roots(&ctx->scratch, func);

    func->kernel->stays_in_arguments = stays_in_arguments(module, func, roots.of);
    opt_mark_invariant_loads(&ctx->scratch, module, func, roots.of);
    if (ctx->options.buffers_over_4gib || ctx->options.bindless)
        return;

    struct chooser chooser = {
        .roots = roots,
        .buffers = arena_array(&ctx->scratch, struct buffer, func->leaf_end),
        .offsets = arena_array(&ctx->scratch, ir_value, func->insts.count),
    };

    if (!choose_buffers(ctx, func, &chooser))
        return;
    if (func->notes)
        forget_pointers(func, &chooser);
    ir_rewrite(ctx, module, func, &(struct ir_rules){.lower = lower, .data = &chooser});
}
