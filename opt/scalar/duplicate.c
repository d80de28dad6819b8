#include "opt/scalar/duplicate.h"

#include "ir/build/tidy.h"
#include "ir/debug/notes.h"
#include "opt/passes.h"

enum { MAX_NOTE_GROWTH = 32 };

struct duplicator opt_begin_duplication(struct context *ctx, struct ir_func *func)
{
    const uint32_t count = func->insts.count;
    const struct duplicator duplicator = {
        .ctx = ctx,
        .func = func,
        .draft = ir_clone(&ctx->scratch, func),
        .leaves_block = arena_array(&ctx->scratch, bool, count),
        .variables = arena_array(&ctx->scratch, ir_value, count),
        .replacements = arena_array(&ctx->scratch, struct replacement, count),
    };

    for (ir_value value = func->leaf_end; value < count; value++) {
        const struct ir_inst *inst = ir_inst(func, value);
        const struct ir_args args = ir_args(func, value);

        for (uint32_t i = 0; i < args.count; i++) {
            const ir_block_id user =
                inst->op == IR_PHI ? ir_block(func, inst->block)->preds.items[i] : inst->block;

            duplicator.leaves_block[args.items[i]] |= ir_inst(func, args.items[i])->block != user;
        }
    }
    return duplicator;
}

void opt_start_duplicate(struct duplicator *duplicator, ir_block_id from, ir_block_id skipped)
{
    struct ir_func *draft = duplicator->draft;

    duplicator->first = duplicator->current = ir_add_block(draft);

    struct ir_block *source = ir_block(draft, from), *block = ir_block(draft, skipped);
    const uint32_t at = ir_pred_index(draft, skipped, from), last = --block->preds.count;

    block->preds.items[at] = block->preds.items[last];
    for (const ir_value *phi = block->insts.items; ir_inst(draft, *phi)->op == IR_PHI; phi++) {
        ir_value *args = ir_args(draft, *phi).items;

        args[at] = args[last];
        ir_inst(draft, *phi)->pooled.count = last;
    }
    source->succs[source->succs[0] != skipped] = duplicator->current;
    vector_push(draft->arena, &ir_block(draft, duplicator->current)->preds, from);
}

ir_value opt_value_in_duplicate(const struct duplicator *duplicator, ir_value value)
{
    const struct replacement replacement = duplicator->replacements[value];

    return replacement.duplicate == duplicator->first ? replacement.value : value;
}

struct ir_inst opt_variable_access(enum ir_op op, uint8_t type, ir_block_id block)
{
    struct ir_inst inst = {
        .op = (uint8_t)op, .type = op == IR_LOAD ? type : IR_VOID, .block = block};

    inst.imm.access = (struct ir_access){.space = IR_SPACE_PRIVATE, .element = type, .count = 1};
    return inst;
}

static void store(struct duplicator *duplicator, ir_block_id block, ir_value value, ir_value stored)
{
    const ir_value args[] = {duplicator->variables[value], stored};

    ir_append(duplicator->draft,
              opt_variable_access(IR_STORE, ir_inst(duplicator->func, value)->type, block), args,
              COUNT_OF(args));
}

void opt_define_in_duplicate(struct duplicator *duplicator, ir_value value, ir_value replacement)
{
    duplicator->replacements[value] = (struct replacement){duplicator->first, replacement};
    if (!duplicator->leaves_block[value])
        return;
    if (duplicator->variables[value] == IR_NONE) {
        struct ir_inst slot = {.op = IR_SLOT, .type = IR_I32};

        slot.imm.ref.index = ir_add_slot(duplicator->draft, sizeof(uint64_t), sizeof(uint64_t));
        duplicator->variables[value] = ir_add_inst(duplicator->draft, slot, NULL, 0);
    }
    store(duplicator, duplicator->current, value, replacement);
}

void opt_copy_line(struct ir_func *draft, ir_value value, ir_value copy, uint32_t flags)
{
    if (value >= draft->lines.count || draft->lines.items[value] == 0)
        return;
    while (draft->lines.count <= copy)
        vector_push(draft->arena, &draft->lines, 0);
    draft->lines.items[copy] = draft->lines.items[value] | flags;
}

void opt_copy_to_duplicate(struct duplicator *duplicator, ir_value value)
{
    struct ir_func *draft = duplicator->draft;
    const struct ir_args args = ir_args(duplicator->func, value);
    struct ir_inst inst = *ir_inst(duplicator->func, value);

    inst.block = duplicator->current;

    const ir_value copy = ir_append(draft, inst, NULL, args.count);

    for (uint32_t i = 0; i < args.count; i++)
        ir_args(draft, copy).items[i] = opt_value_in_duplicate(duplicator, args.items[i]);
    opt_copy_line(draft, value, copy, 0);
    opt_define_in_duplicate(duplicator, value, copy);
}

void opt_note_in_duplicate(struct duplicator *duplicator, ir_value value)
{
    const struct ir_func *func = duplicator->func;
    struct ir_func *draft = duplicator->draft;

    if (!func->notes)
        return;
    const ir_note_vector *old = &func->notes->assignments;

    for (uint32_t i = ir_first_assignment(func, value);
         i < old->count && old->items[i].before == value && !draft->notes->has_overflowed; i++) {
        struct ir_note note = old->items[i];

        note.block = duplicator->current;
        note.before = draft->insts.count;
        if (note.kind == IR_NOTE_VALUE)
            note.value = opt_value_in_duplicate(duplicator, note.value);
        vector_push(draft->arena, &draft->notes->assignments, note);
        draft->notes->has_overflowed =
            draft->notes->assignments.count / MAX_NOTE_GROWTH > old->count;
    }
}

void opt_displace_in_duplicate(const struct duplicator *duplicator, ir_value value)
{
    const ir_value copy = opt_value_in_duplicate(duplicator, value);
    const index_vector *lines = &duplicator->draft->lines;

    if (copy < lines->count && lines->items[copy] != 0)
        lines->items[copy] |= IR_DISPLACED;
}

/* Outside its block, a value that has gained a second definition may be the wrong one of them. */
static void forget_duplicated_values(const struct duplicator *duplicator)
{
    const ir_note_vector *assignments = &duplicator->draft->notes->assignments;

    for (uint32_t i = 0; i < assignments->count; i++) {
        struct ir_note *note = &assignments->items[i];

        if (note->kind == IR_NOTE_VALUE && note->value < duplicator->func->insts.count &&
            duplicator->replacements[note->value].duplicate != IR_ENTRY_BLOCK &&
            ir_inst(duplicator->func, note->value)->block != note->block)
            note->kind = IR_NOTE_UNKNOWN;
    }
}

/* Moves the phi's operands to the end of the pool, where they can grow. */
static void add_operand(struct ir_func *draft, ir_value phi, ir_value operand)
{
    struct ir_inst *inst = ir_inst(draft, phi);
    const uint32_t first = inst->pooled.first;

    vector_reserve(draft->arena, &draft->pool, (size_t)draft->pool.count + inst->pooled.count + 1);
    inst->pooled.first = draft->pool.count;
    for (uint32_t i = 0; i < inst->pooled.count; i++)
        draft->pool.items[draft->pool.count++] = draft->pool.items[first + i];
    draft->pool.items[draft->pool.count++] = operand;
    inst->pooled.count++;
}

void opt_add_duplicate_edge(struct duplicator *duplicator, ir_block_id skipped, ir_block_id target)
{
    const struct ir_func *func = duplicator->func;
    const uint32_t at = ir_pred_index(func, target, skipped);

    for (ir_value phi = ir_block(func, target)->insts.items[0]; ir_inst(func, phi)->op == IR_PHI;
         phi++)
        add_operand(duplicator->draft, phi,
                    opt_value_in_duplicate(duplicator, ir_args(func, phi).items[at]));
    ir_add_edge(duplicator->draft, duplicator->current, target);
}

/* Returns what stands for the value in that block: itself, or a load that is added to `loads`. */
static ir_value fetch(struct duplicator *duplicator, index_vector *loads, ir_block_id block,
                      ir_value value)
{
    if (value >= duplicator->func->insts.count || duplicator->variables[value] == IR_NONE ||
        ir_inst(duplicator->func, value)->block == block)
        return value;

    struct ir_inst load =
        opt_variable_access(IR_LOAD, ir_inst(duplicator->func, value)->type, block);

    load.args[0] = duplicator->variables[value];
    value = ir_add_inst(duplicator->draft, load, NULL, 0);
    vector_push(duplicator->draft->arena, &loads[block], value);
    return value;
}

static void fetch_operands(struct duplicator *duplicator, index_vector *loads, ir_block_id id)
{
    struct ir_func *draft = duplicator->draft;
    const struct ir_block *block = ir_block(draft, id);

    for (uint32_t i = 0; i < block->insts.count; i++) {
        const ir_value user = block->insts.items[i];
        const bool is_phi = ir_inst(draft, user)->op == IR_PHI;

        for (uint32_t a = 0; a < ir_args(draft, user).count; a++) {
            const ir_value operand = fetch(duplicator, loads, is_phi ? block->preds.items[a] : id,
                                           ir_args(draft, user).items[a]);

            ir_args(draft, user).items[a] = operand;
        }
    }
}

/* Loads come first in a block and stores last, so that a duplicate defines its values all at once.
 */
static void place_accesses(struct duplicator *duplicator, ir_block_id id, index_vector loads)
{
    struct ir_func *draft = duplicator->draft;
    index_vector *insts = &ir_block(draft, id)->insts;
    const uint32_t phi_count = ir_phi_count(draft, id), count = insts->count;

    if (id < duplicator->func->blocks.count) {
        const ir_value terminator = vector_pop(insts);

        for (uint32_t i = 0; i + 1 < count; i++) {
            if (duplicator->variables[insts->items[i]] != IR_NONE)
                store(duplicator, id, insts->items[i], insts->items[i]);
        }
        vector_push(draft->arena, insts, terminator);
    }
    if (loads.count == 0)
        return;
    vector_reserve(draft->arena, insts, (size_t)insts->count + loads.count);

    ir_value *rest = insts->items + phi_count;

    memmove(rest + loads.count, rest, (insts->count - phi_count) * sizeof *rest);
    memcpy(rest, loads.items, loads.count * sizeof *rest);
    insts->count += loads.count;
}

void opt_finish_duplication(struct duplicator *duplicator)
{
    struct context *ctx = duplicator->ctx;
    struct ir_func *draft = duplicator->draft;
    index_vector *loads = arena_array(&ctx->scratch, index_vector, draft->blocks.count);
    const bool has_variables = draft->slots.count > duplicator->func->slots.count;

    for (ir_block_id id = 0; has_variables && id < draft->blocks.count; id++)
        fetch_operands(duplicator, loads, id);
    for (ir_block_id id = 0; has_variables && id < draft->blocks.count; id++)
        place_accesses(duplicator, id, loads[id]);
    if (draft->notes)
        forget_duplicated_values(duplicator);
    struct ir_func *original = has_variables ? ir_clone(&ctx->scratch, duplicator->func) : NULL;

    ir_tidy_into(ctx, duplicator->func, draft, NULL);
    if (has_variables && !opt_promote_scalars(ctx, duplicator->func))
        ir_tidy_into(ctx, duplicator->func, original, NULL);
}
