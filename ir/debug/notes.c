/* Makes notes, and keeps them true when the values that they name disappear. */
#include "ir/debug/notes.h"

enum { MAX_STEPS = 8 };

struct ir_notes *ir_notes_of(struct ir_func *func)
{
    if (!func->notes)
        func->notes = arena_new(func->arena, struct ir_notes);
    return func->notes;
}

static ir_note_vector copy_of(struct arena *arena, ir_note_vector notes)
{
    notes.capacity = notes.count;
    notes.items =
        notes.count ? arena_copy(arena, notes.items, notes.count * sizeof *notes.items) : NULL;
    return notes;
}

struct ir_notes *ir_clone_notes(struct arena *arena, const struct ir_func *func)
{
    struct ir_notes *notes = arena_new(arena, struct ir_notes);

    *notes = (struct ir_notes){
        .assignments = copy_of(arena, func->notes->assignments),
        .homes = copy_of(arena, func->notes->homes),
        .origins = arena_raw_array(arena, ir_block_id, func->insts.count),
        .fates = arena_raw_array(arena, struct ir_block_fate, func->blocks.count),
        .value_count = func->insts.count,
        .block_count = func->blocks.count,
    };
    for (ir_value value = 0; value < func->insts.count; value++)
        notes->origins[value] = ir_inst(func, value)->block;
    for (ir_block_id id = 0; id < func->blocks.count; id++)
        notes->fates[id] = (struct ir_block_fate){.host = id};
    return notes;
}

uint32_t ir_first_assignment(const struct ir_func *func, ir_value value)
{
    uint32_t low = 0, high = func->notes->assignments.count;

    while (low < high) {
        const uint32_t middle = (low + high) / 2;

        if (func->notes->assignments.items[middle].before < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void ir_note_value(struct ir_func *func, struct ir_note note, ir_value value)
{
    const uint32_t size_bytes = ir_type_bytes(ir_type_of(func, value));
    struct ir_notes *notes = ir_notes_of(func);

    note.kind = IR_NOTE_VALUE;
    note.value = value;
    note.addend = 0;
    note.size_bytes = min_u32(size_bytes, IR_NOTE_BYTES);
    for (note.byte = 0; note.byte < size_bytes; note.byte += IR_NOTE_BYTES) {
        vector_push(func->arena, &notes->assignments, note);
        note.offset_bytes += IR_NOTE_BYTES;
    }
}

void ir_note_home(struct ir_func *func, struct ir_note home, ir_value address)
{
    for (uint32_t steps = 0; steps < MAX_STEPS; steps++) {
        const struct ir_inst *inst = ir_inst(func, address);

        if (inst->op == IR_SLOT || inst->op == IR_PARAM) {
            struct ir_notes *notes = ir_notes_of(func);

            home.value = address;
            vector_push(func->arena, &notes->homes, home);
            return;
        }
        if (inst->op == IR_OFFSET && ir_is_const(func, inst->args[1]))
            home.addend += (uint32_t)ir_inst(func, inst->args[1])->imm.bits;
        else if (inst->op != IR_TO_GENERIC && inst->op != IR_FROM_GENERIC && inst->op != IR_ZEXT)
            return;
        address = inst->args[0];
    }
}

void ir_note_moved_block(struct ir_func *draft, ir_block_id id, struct ir_block_fate fate)
{
    if (draft->notes)
        draft->notes->fates[id] = fate;
}

static void become_constant(struct ir_note *note, uint64_t bits)
{
    const uint32_t sum = (uint32_t)(bits >> 8 * note->byte) + note->addend;

    note->kind = IR_NOTE_CONSTANT;
    note->value = (note->is_sign ? -(sum >> 31) : sum) & (uint32_t)low_mask(8 * note->size_bytes);
    note->byte = note->addend = 0;
    note->is_sign = false;
}

static bool become_sign(struct ir_note *note)
{
    if (note->addend != 0 || note->size_bytes != IR_NOTE_BYTES)
        return false;
    note->is_sign = true;
    note->byte = 0;
    return true;
}

/* Restates the note in terms of one of the instruction's operands, if that is simple. */
static bool look_through(const struct ir_func *func, const struct ir_inst *inst,
                         struct ir_note *note)
{
    if (ir_op_infos[inst->op].arg_count == IR_POOLED)
        return false;
    const enum ir_type from = ir_type_of(func, inst->args[0]);
    const struct ir_inst *second = ir_inst(func, inst->args[1]);

    note->value = inst->args[0];
    switch (inst->op) {
    case IR_LOW:
    case IR_TRUNC:
    case IR_BITCAST: return true;
    case IR_HIGH: note->byte += IR_NOTE_BYTES; return true;
    case IR_PACK:
        note->value = inst->args[note->byte / IR_NOTE_BYTES];
        note->byte %= IR_NOTE_BYTES;
        return true;
    case IR_ZEXT:
    case IR_SEXT:
        if (note->byte < ir_type_bytes(from))
            return true;
        if (inst->op == IR_SEXT)
            return from == IR_I32 && become_sign(note);
        become_constant(note, 0);
        return true;
    case IR_ASHR:
        return inst->type == IR_I32 && second->op == IR_CONST && second->imm.bits == 31 &&
               become_sign(note);
    case IR_ADD:
        note->addend += (uint32_t)second->imm.bits;
        return note->byte == 0 && second->op == IR_CONST;
    default: return false;
    }
}

void ir_salvage(const struct ir_func *func, const ir_value *forward, const uint32_t *numbers,
                struct ir_note *note)
{
    for (uint32_t steps = 0; steps < MAX_STEPS && note->kind == IR_NOTE_VALUE; steps++) {
        while (forward && forward[note->value] != IR_NONE)
            note->value = forward[note->value];
        const struct ir_inst *inst = ir_inst(func, note->value);

        if (inst->type == IR_BOOL || note->byte + note->size_bytes > ir_type_bytes(inst->type) ||
            inst->op == IR_UNDEF)
            break;
        if (inst->op == IR_CONST) {
            become_constant(note, inst->imm.bits);
        } else if (numbers[note->value] != 0) {
            note->value = numbers[note->value];
            return;
        } else if (inst->op == IR_PARAM && func->kernel) {
            note->kind = IR_NOTE_ARGUMENT;
            note->value = inst->imm.ref.index;
            note->byte += inst->imm.ref.offset_bytes;
        } else if (!look_through(func, inst, note)) {
            break;
        }
    }
    if (note->kind == IR_NOTE_VALUE)
        note->kind = IR_NOTE_UNKNOWN;
}

struct ir_slot_homes *ir_find_homes(struct arena *arena, const struct ir_func *func)
{
    if (!func->notes)
        return NULL;
    struct ir_slot_homes *slots = arena_array(arena, struct ir_slot_homes, func->slots.count);

    for (uint32_t i = 0; i < func->notes->homes.count; i++) {
        const struct ir_note *home = &func->notes->homes.items[i];
        const struct ir_inst *address = ir_inst(func, home->value);
        struct ir_slot_homes *homes =
            address->op == IR_SLOT ? &slots[address->imm.ref.index] : NULL;

        if (homes && homes->count < IR_HOMES_PER_SLOT)
            homes->items[homes->count++] = home;
    }
    return slots;
}

/* Narrows a home to so many bytes of its slot. Returns whether it has them all. If not, it is left
 * whole, or with no bytes if it has none of them. */
static bool narrow(struct ir_note *home, uint32_t offset_bytes, uint32_t size_bytes)
{
    const uint64_t end = (uint64_t)home->addend + home->size_bytes;

    if (offset_bytes >= end || offset_bytes + size_bytes <= home->addend)
        home->size_bytes = 0;
    if (offset_bytes < home->addend || offset_bytes + size_bytes > end)
        return false;
    home->offset_bytes += offset_bytes - home->addend;
    home->size_bytes = size_bytes;
    home->addend = 0;
    return true;
}

void ir_note_store(struct ir_func *draft, const struct ir_slot_homes *homes, uint32_t offset_bytes,
                   ir_value value, ir_block_id block, ir_value before)
{
    for (uint32_t i = 0; i < homes->count; i++) {
        struct ir_note note = *homes->items[i];

        note.block = block;
        note.before = before;
        if (narrow(&note, offset_bytes, ir_type_bytes(ir_type_of(draft, value))))
            ir_note_value(draft, note, value);
        else if (note.size_bytes > 0)
            vector_push(draft->arena, &draft->notes->assignments, note);
    }
}

void ir_note_split(struct ir_func *draft, const struct ir_slot_homes *homes, uint32_t offset_bytes,
                   uint32_t size_bytes, ir_value slot)
{
    for (uint32_t i = 0; i < homes->count; i++) {
        struct ir_note home = *homes->items[i];

        if (narrow(&home, offset_bytes, size_bytes))
            ir_note_home(draft, home, slot);
    }
}
