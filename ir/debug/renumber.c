/* Carries notes through tidying. An assignment stays where it was in its block, whatever becomes of
 * the instructions around it. One that has moved past an assignment is marked as displaced. */
#include "ir/debug/notes.h"

/* So that a function's notes cost no more than a multiple of its code. */
enum { BASE_NOTES = 1 << 12, NOTES_PER_INSTRUCTION = 64 };

struct renumberer {
    struct ir_func *func;
    const struct ir_func *draft;
    const struct ir_renumbering *renumbering;
    /* The draft's assignments, as a list for each block that remains. Each link is 1 + an index. */
    uint32_t *firsts, *nexts;
    uint64_t limit; /* for each kind of note */
};

static struct ir_block_fate fate_of(const struct ir_notes *notes, ir_block_id id)
{
    return id < notes->block_count ? notes->fates[id] : (struct ir_block_fate){.host = id};
}

/* A block's code moves only to an earlier block, or to a new one. */
static void settle_fates(const struct ir_notes *notes)
{
    for (ir_block_id id = 0; id < notes->block_count; id++) {
        struct ir_block_fate *fate = &notes->fates[id];

        fate->is_speculated |= fate_of(notes, fate->host).is_speculated;
        fate->host = fate_of(notes, fate->host).host;
    }
}

static void list_by_block(struct arena *scratch, struct renumberer *renumberer)
{
    const struct ir_notes *notes = renumberer->draft->notes;
    const bool are_too_many = notes->has_overflowed || notes->assignments.count > renumberer->limit;
    const uint32_t count = are_too_many ? 0 : notes->assignments.count;
    uint32_t *keys = arena_raw_array(scratch, uint32_t, count);

    for (uint32_t i = 0; i < count; i++)
        keys[i] = notes->assignments.items[i].before;
    const uint32_t *order = ir_sort_by_key(scratch, keys, count);

    renumberer->firsts = arena_array(scratch, uint32_t, renumberer->draft->blocks.count);
    renumberer->nexts = arena_raw_array(scratch, uint32_t, count);
    for (uint32_t i = count; i-- > 0;) {
        const ir_block_id host = fate_of(notes, notes->assignments.items[order[i]].block).host;

        renumberer->nexts[order[i]] = renumberer->firsts[host];
        renumberer->firsts[host] = order[i] + 1;
    }
}

static void keep_assignment(const struct renumberer *renumberer, struct ir_note note,
                            ir_block_id id, ir_value before)
{
    const struct ir_renumbering *renumbering = renumberer->renumbering;

    if (fate_of(renumberer->draft->notes, note.block).is_speculated)
        note.kind = IR_NOTE_UNKNOWN;
    ir_salvage(renumberer->draft, renumbering->forward, renumbering->numbers, &note);
    note.block = id;
    note.before = before;
    vector_push(renumberer->func->arena, &renumberer->func->notes->assignments, note);
}

static bool has_left_its_block(const struct ir_notes *notes, ir_value value, ir_block_id id)
{
    if (value >= notes->value_count)
        return false;
    const struct ir_block_fate fate = notes->fates[notes->origins[value]];

    return fate.host != id || fate.is_speculated;
}

static void renumber_block(const struct renumberer *renumberer, ir_block_id id)
{
    const struct ir_func *draft = renumberer->draft, *func = renumberer->func;
    const ir_block_id old_id = renumberer->renumbering->blocks[id];
    const index_vector *insts = &ir_block(draft, old_id)->insts;
    const struct ir_note *assignments = draft->notes->assignments.items;
    ir_value next = ir_block(func, id)->insts.items[0], passed = 0;
    uint32_t link = renumberer->firsts[old_id];

    for (uint32_t i = 0; i < insts->count; i++) {
        const ir_value value = insts->items[i], number = renumberer->renumbering->numbers[value];
        const bool has_line = value < draft->lines.count && draft->lines.items[value] != 0 &&
                              ir_inst(draft, value)->op != IR_PHI;
        const bool has_left = has_left_its_block(draft->notes, value, old_id);
        const ir_value reached = i + 1 == insts->count   ? UINT32_MAX
                                 : has_line && !has_left ? value + 1
                                                         : 0;

        for (; link && assignments[link - 1].before < reached; link = renumberer->nexts[link - 1]) {
            keep_assignment(renumberer, assignments[link - 1], id, next);
            passed = assignments[link - 1].before;
        }
        if (number != IR_NONE && has_line && (has_left || value < passed))
            func->lines.items[number] |= IR_DISPLACED;
        next += number != IR_NONE;
    }
}

void ir_renumber_notes(struct arena *scratch, struct ir_func *func, const struct ir_func *draft,
                       const struct ir_renumbering *renumbering)
{
    struct renumberer renumberer = {.func = func,
                                    .draft = draft,
                                    .renumbering = renumbering,
                                    .limit = BASE_NOTES +
                                             (uint64_t)NOTES_PER_INSTRUCTION * func->insts.count};
    struct ir_notes *notes = ir_notes_of(func);

    notes->assignments.count = notes->homes.count = 0;
    settle_fates(draft->notes);
    list_by_block(scratch, &renumberer);
    for (ir_block_id id = 0; id < func->blocks.count; id++)
        renumber_block(&renumberer, id);
    for (uint32_t i = 0; i < min_u64(draft->notes->homes.count, renumberer.limit); i++) {
        const struct ir_note home = draft->notes->homes.items[i];

        ir_note_home(func, home, renumbering->numbers[home.value]);
    }
}
