#include "ir/debug/reaching.h"

#include "ir/analysis/loops.h"

enum { MAX_VARIABLE_BYTES = 2048, BASE_WORK = 1 << 21, WORK_PER_INSTRUCTION = 256 };

struct finder {
    struct arena *arena;
    const struct ir_func *func;
    struct ir_reaching *reaching;
    uint32_t *exits; /* like `entries` */
    bool *changes;   /* likewise, for a loop's header: the loop assigns to the cell */
    int64_t work_left;
};

static void list_variables(struct finder *finder, const struct ir_source *source)
{
    struct ir_reaching *reaching = finder->reaching;
    const ir_note_vector *assignments = &finder->func->notes->assignments;
    struct id_map known = {0};

    for (uint32_t i = 0; i < assignments->count; i++) {
        const struct ir_note *note = &assignments->items[i];
        const uint64_t key = (uint64_t)note->variable << 32 | note->inlined_at;
        uint32_t owner = id_map_get(&known, key);

        if (owner == IR_NO_INDEX) {
            const uint32_t size =
                ir_source_type_bytes(source, ir_entry(source, note->variable)->type);

            if (size > 0 && size <= MAX_VARIABLE_BYTES) {
                owner = reaching->variables.count;
                id_map_set(finder->arena, &known, key, owner);
                vector_push(finder->arena, &reaching->variables,
                            (struct ir_followed){note->variable, note->inlined_at, size,
                                                 1U << lowest_bit(size | IR_NOTE_BYTES), 0});
            }
        }
        if (owner != IR_NO_INDEX) {
            uint32_t *cell_bytes = &reaching->variables.items[owner].cell_bytes;

            *cell_bytes = 1U << lowest_bit(*cell_bytes | note->offset_bytes | note->size_bytes);
        }
        vector_push(finder->arena, &reaching->owners, owner);
        vector_push(finder->arena, &reaching->assignments, *note);
    }
}

struct ir_cells ir_assigned_cells(const struct ir_reaching *reaching, uint32_t assignment)
{
    if (reaching->owners.items[assignment] == IR_NO_INDEX)
        return (struct ir_cells){0};
    const struct ir_note *note = &reaching->assignments.items[assignment];
    const struct ir_followed *owner =
        &reaching->variables.items[reaching->owners.items[assignment]];
    const uint32_t first = min_u32(note->offset_bytes, owner->size_bytes),
                   end = first + min_u32(note->size_bytes, owner->size_bytes - first);

    return (struct ir_cells){owner->first_cell + first / owner->cell_bytes,
                             owner->first_cell + end / owner->cell_bytes};
}

/* Returns false if the tables would be too large. */
static bool number_cells(struct finder *finder)
{
    struct ir_reaching *reaching = finder->reaching;

    for (uint32_t i = 0; i < reaching->variables.count && finder->work_left > 0; i++) {
        struct ir_followed *variable = &reaching->variables.items[i];
        const uint32_t count = variable->size_bytes / variable->cell_bytes;

        variable->first_cell = reaching->cell_count;
        reaching->cell_count += count;
        finder->work_left -= (int64_t)count * finder->func->blocks.count;
    }
    for (uint32_t i = 0; i < reaching->assignments.count; i++) {
        const struct ir_cells cells = ir_assigned_cells(reaching, i);

        finder->work_left -= cells.end - cells.first;
    }
    return finder->work_left > 0 && reaching->cell_count > 0;
}

static void find_lasting(const struct finder *finder, const struct ir_loop_info *loops)
{
    struct ir_reaching *reaching = finder->reaching;
    bool *is_assigned = arena_array(finder->arena, bool, reaching->cell_count);

    reaching->lasting = arena_array(finder->arena, uint32_t, reaching->cell_count);
    for (uint32_t i = 0; i < reaching->assignments.count; i++) {
        const struct ir_cells cells = ir_assigned_cells(reaching, i);
        const bool is_repeated = loops[reaching->assignments.items[i].block].loop != IR_NO_INDEX;

        for (uint32_t cell = cells.first; cell < cells.end; cell++) {
            reaching->lasting[cell] = is_assigned[cell] || is_repeated ? 0 : i + 1;
            is_assigned[cell] = true;
        }
    }
}

static void find_changes(struct finder *finder, const struct ir_loop_info *loops)
{
    const struct ir_reaching *reaching = finder->reaching;

    for (uint32_t i = 0; i < reaching->assignments.count; i++) {
        const struct ir_cells cells = ir_assigned_cells(reaching, i);

        for (uint32_t cell = cells.first; cell < cells.end; cell++) {
            for (ir_block_id loop = loops[reaching->assignments.items[i].block].loop;
                 loop != IR_NO_INDEX && !finder->changes[loop * reaching->cell_count + cell];
                 loop = loops[loop].outer_loop)
                finder->changes[loop * reaching->cell_count + cell] = true;
        }
    }
}

static const struct ir_note *at_exit(const struct finder *finder, ir_block_id id, uint32_t cell)
{
    const uint32_t content = finder->exits[id * finder->reaching->cell_count + cell];

    return content ? &finder->reaching->assignments.items[content - 1] : NULL;
}

static bool covers_the_same(const struct ir_note *a, const struct ir_note *b)
{
    return a && b && a->offset_bytes == b->offset_bytes && a->size_bytes == b->size_bytes;
}

static bool says_the_same(const struct ir_note *a, const struct ir_note *b)
{
    return covers_the_same(a, b) && a->kind == b->kind && a->value == b->value &&
           a->byte == b->byte && a->addend == b->addend && a->is_sign == b->is_sign;
}

/* Whether the assignment gives the bytes of that value, from `byte` on. */
static bool is_operand(const struct ir_func *func, const struct ir_note *note, ir_value value,
                       uint32_t byte)
{
    const struct ir_inst *inst = ir_inst(func, value);

    if (note->kind == IR_NOTE_CONSTANT)
        return inst->op == IR_CONST &&
               (inst->imm.bits >> 8 * byte & low_mask(8 * note->size_bytes)) == note->value;
    return note->kind == IR_NOTE_VALUE && note->value == value && note->byte == byte &&
           note->addend == 0 && !note->is_sign;
}

static bool joins(struct finder *finder, ir_value phi, uint32_t cell, const struct ir_note *model)
{
    const struct ir_func *func = finder->func;
    const index_vector *preds = &ir_block(func, ir_inst(func, phi)->block)->preds;

    for (uint32_t i = 0; i < preds->count; i++) {
        const struct ir_note *note = at_exit(finder, preds->items[i], cell);

        finder->work_left--;
        if (!covers_the_same(note, model) ||
            !is_operand(func, note, ir_args(func, phi).items[i], model->byte))
            return false;
    }
    return true;
}

static uint32_t find_phi(struct finder *finder, ir_block_id id, uint32_t cell)
{
    struct ir_reaching *reaching = finder->reaching;
    const struct ir_block *block = ir_block(finder->func, id);
    const struct ir_note *last = at_exit(finder, vector_last(&block->preds), cell);

    if (!last)
        return 0;
    struct ir_note note = *last;
    const uint32_t owner = reaching->owners.items[last - reaching->assignments.items];

    for (note.value = block->insts.items[0];
         ir_inst(finder->func, note.value)->op == IR_PHI && finder->work_left > 0; note.value++) {
        if (!joins(finder, note.value, cell, &note))
            continue;
        note.kind = IR_NOTE_VALUE;
        vector_push(finder->arena, &reaching->assignments, note);
        vector_push(finder->arena, &reaching->owners, owner);
        return reaching->assignments.count;
    }
    return 0;
}

static uint32_t merge(struct finder *finder, ir_block_id id, uint32_t cell)
{
    const index_vector *preds = &ir_block(finder->func, id)->preds;
    const uint32_t count = finder->reaching->cell_count;
    ir_block_id first = IR_NO_INDEX;

    if (finder->changes[id * count + cell])
        return find_phi(finder, id, cell);
    for (uint32_t i = 0; i < preds->count; i++) {
        if (preds->items[i] >= id)
            continue;
        if (first == IR_NO_INDEX)
            first = preds->items[i];
        else if (!says_the_same(at_exit(finder, first, cell),
                                at_exit(finder, preds->items[i], cell)))
            return find_phi(finder, id, cell);
    }
    return first == IR_NO_INDEX ? 0 : finder->exits[first * count + cell];
}

static void sweep(struct finder *finder)
{
    const ir_note_vector *own = &finder->func->notes->assignments;
    const uint32_t count = finder->reaching->cell_count;

    for (ir_block_id id = 0, at = 0; id < finder->func->blocks.count; id++) {
        uint32_t *entry = finder->reaching->entries + id * count,
                 *exit = finder->exits + id * count;

        for (uint32_t cell = 0; cell < count; cell++)
            entry[cell] = merge(finder, id, cell);
        memcpy(exit, entry, count * sizeof *exit);
        for (; at < own->count && own->items[at].block == id; at++) {
            const struct ir_cells cells = ir_assigned_cells(finder->reaching, at);

            for (uint32_t cell = cells.first; cell < cells.end; cell++)
                exit[cell] = own->items[at].kind == IR_NOTE_UNKNOWN ? 0 : at + 1;
        }
    }
}

/* The first sweep knows nothing of back edges, so what it finds is true, and the second may rely on
 * it. */
struct ir_reaching *ir_find_reaching(struct arena *arena, const struct ir_source *source,
                                     const struct ir_func *func)
{
    struct ir_reaching *reaching = arena_new(arena, struct ir_reaching);
    struct finder finder = {
        .arena = arena,
        .func = func,
        .reaching = reaching,
        .work_left = (int64_t)min_u64(
            BASE_WORK + (uint64_t)WORK_PER_INSTRUCTION * func->insts.count, INT32_MAX),
    };

    list_variables(&finder, source);
    if (!number_cells(&finder))
        return arena_new(arena, struct ir_reaching);
    const size_t size = (size_t)reaching->cell_count * func->blocks.count;

    reaching->entries = arena_raw_array(arena, uint32_t, size);
    finder.exits = arena_array(arena, uint32_t, size);
    finder.changes = arena_array(arena, bool, size);
    const struct ir_loop_info *loops = ir_find_loops(arena, func);

    find_lasting(&finder, loops);
    find_changes(&finder, loops);
    for (uint32_t round = 0; round <= (func->loop_count > 0); round++)
        sweep(&finder);
    return reaching;
}
