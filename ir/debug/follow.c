/* Carries lines and notes through a rewrite. An inlined body gets lines of its own, which lead to
 * the call. */
#include "ir/build/builder.h"
#include "ir/debug/notes.h"

/* Unrolling may copy a loop that has many notes and few instructions. */
enum { BASE_COPIES = 1 << 12, COPIES_PER_NOTE = 4, COPIES_PER_INSTRUCTION = 16 };

static uint32_t add_line(const struct ir_follower *follower, struct ir_source_line line)
{
    struct ir_module *module = follower->builder->module;

    module->source->copy_budget--;
    vector_push(&follower->builder->ctx->module, &module->lines, line);
    return module->lines.count - 1;
}

/* Returns whether the inlined body is described. If not, all of it counts as the call. */
static bool open_site(struct ir_follower *follower)
{
    const struct ir_module *module = follower->builder->module;
    const struct ir_notes *notes = follower->old->notes;

    if (!follower->site && module->source->copy_budget > 0) {
        follower->site =
            add_line(follower, module->lines.items[follower->call_line & ~IR_DISPLACED]);
        module->source->copy_budget -= notes ? notes->assignments.count + notes->homes.count : 0;
    }
    return follower->site != 0;
}

/* What a line of the callee becomes. Line 0 becomes the call. */
static uint32_t inlined_line(struct ir_follower *follower, uint32_t line)
{
    const struct ir_module *module = follower->builder->module;
    uint32_t chain[IR_MAX_NESTING + 1], length = 0;

    for (; line != 0 && id_map_get(&follower->lines, line) == IR_NO_INDEX;
         line = module->lines.items[line].inlined_at)
        chain[length++] = line;
    uint32_t outer = line != 0 ? id_map_get(&follower->lines, line) : follower->site;

    while (length > 0) {
        struct ir_source_line copy = module->lines.items[chain[--length]];

        copy.inlined_at = outer;
        copy.depth = module->lines.items[outer].depth + 1;
        if (copy.depth <= IR_MAX_NESTING)
            outer = add_line(follower, copy);
        id_map_set(&follower->builder->ctx->scratch, &follower->lines, chain[length], outer);
    }
    return outer;
}

static struct ir_note with_site(struct ir_follower *follower, struct ir_note note)
{
    if (follower->is_inlining)
        note.inlined_at = inlined_line(follower, note.inlined_at);
    return note;
}

void ir_follow_homes(struct ir_follower *follower)
{
    const ir_note_vector *homes = &follower->old->notes->homes;

    if (follower->is_inlining && !open_site(follower))
        return;
    for (uint32_t i = 0; i < homes->count; i++)
        ir_note_home(follower->builder->func, with_site(follower, homes->items[i]),
                     follower->map[homes->items[i].value]);
}

/* The copy of an unrolled loop's value may be another iteration's, and then it does not dominate.
 */
static void map_value(const struct ir_follower *follower, struct ir_note *note)
{
    const struct ir_builder *builder = follower->builder;
    const ir_value copy = follower->map[note->value];

    if (note->value >= note->before || copy == IR_NONE || !ir_is_available(builder, copy) ||
        ir_type_bits(ir_type_of(builder->func, copy)) !=
            ir_type_bits(ir_type_of(follower->old, note->value)))
        note->kind = IR_NOTE_UNKNOWN;
    note->value = copy;
}

static void copy_assignments(struct ir_follower *follower, ir_value value)
{
    struct ir_builder *builder = follower->builder;
    struct ir_notes *notes = ir_notes_of(builder->func);
    const ir_note_vector *old = &follower->old->notes->assignments;
    const uint64_t limit = BASE_COPIES + (uint64_t)COPIES_PER_NOTE * old->count +
                           (uint64_t)COPIES_PER_INSTRUCTION * builder->func->insts.count;

    for (uint32_t i = ir_first_assignment(follower->old, value);
         i < old->count && old->items[i].before == value && !notes->has_overflowed; i++) {
        struct ir_note note = with_site(follower, old->items[i]);

        if (note.kind == IR_NOTE_VALUE)
            map_value(follower, &note);
        note.block = builder->block;
        note.before = builder->func->insts.count;
        vector_push(builder->func->arena, &notes->assignments, note);
        notes->has_overflowed = ++follower->copied_count > limit;
    }
}

void ir_follow(struct ir_follower *follower, ir_value value)
{
    const struct ir_func *old = follower->old;
    const uint32_t line = old->lines.items[value];
    const bool needs_site = follower->is_inlining && follower->builder->module->source;

    if (value < old->leaf_end || (line == 0 && !old->notes) || (needs_site && !open_site(follower)))
        return;
    if (old->notes)
        copy_assignments(follower, value);
    if (line != 0 && needs_site)
        follower->builder->line = inlined_line(follower, line & ~IR_DISPLACED) |
                                  ((line | follower->call_line) & IR_DISPLACED);
    else if (line != 0)
        follower->builder->line = line;
    else if (follower->builder->line != 0)
        follower->builder->line |= IR_DISPLACED; /* it borrows the line of whatever came last */
}
