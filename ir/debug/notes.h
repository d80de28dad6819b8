/* Notes say what the source's variables hold. They stand beside a function's instructions and keep
 * nothing alive, so no pass decides otherwise because of them.
 *
 * An *assignment* says that from one point on, some bytes of a variable equal a value. A *home*
 * says that a variable is in memory, until promotion turns its stores into assignments. Rewriting
 * and tidying carry both along. A pass that moves or copies whole blocks must say so. */
#ifndef IR_DEBUG_NOTES_H
#define IR_DEBUG_NOTES_H

#include "ir/debug/source.h"
#include "ir/id_map.h"

/* In func->lines: the instruction has left its place among the assignments, so they say nothing
 * about the variables at its line. */
#define IR_DISPLACED (UINT32_C(1) << 31)

enum ir_note_kind {
    IR_NOTE_UNKNOWN,
    IR_NOTE_VALUE,
    IR_NOTE_CONSTANT, /* `value` is the bits */
    IR_NOTE_ARGUMENT, /* `value` is the index of a kernel's argument */
};

enum { IR_NOTE_BYTES = 4 }; /* the most that a known assignment covers */

struct ir_note {
    uint32_t variable;   /* its entry */
    uint32_t inlined_at; /* which copy of it, as in struct ir_source_line */
    uint32_t offset_bytes, size_bytes;
    ir_block_id block;
    ir_value before; /* it precedes the block's instructions from this number on */
    /* The bytes are those of `value` from `byte` on, plus `addend`. A home has an address there. */
    uint32_t value, byte, addend;
    uint8_t kind;  /* enum ir_note_kind */
    bool is_sign;  /* they are copies of that sum's top bit instead */
    bool is_plain; /* a home: no image, sampler or private address can be in it */
};

typedef VECTOR(struct ir_note) ir_note_vector;

/* Where a draft now has the code of one of its first blocks. */
struct ir_block_fate {
    ir_block_id host;
    bool is_speculated; /* lanes that would not have come to the block run it too */
};

struct ir_notes {
    ir_note_vector assignments; /* in a tidy function, in the order in which they take effect */
    ir_note_vector homes;
    bool has_overflowed; /* some assignments are missing, so all must go */

    /* Of a clone, as it started. */
    ir_block_id *origins; /* per value */
    struct ir_block_fate *fates;
    uint32_t value_count, block_count;
};

/* ---- notes.c ---- */

struct ir_notes *ir_notes_of(struct ir_func *func);
struct ir_notes *ir_clone_notes(struct arena *arena, const struct ir_func *func);
/* In a tidy function, the index of the first assignment that does not precede an earlier value. */
uint32_t ir_first_assignment(const struct ir_func *func, ir_value value);

/* Assigns all bytes of a value, from note.offset_bytes on. */
void ir_note_value(struct ir_func *func, struct ir_note note, ir_value value);
/* Drops the home unless its address is a constant distance from a slot or a parameter. */
void ir_note_home(struct ir_func *func, struct ir_note home, ir_value address);
void ir_note_moved_block(struct ir_func *draft, ir_block_id id, struct ir_block_fate fate);

/* Restates an assignment in terms of what survives. `numbers` gives each value its new name, or 0.
 * `forward` is null, or as for ir_tidy_into(). */
void ir_salvage(const struct ir_func *func, const ir_value *forward, const uint32_t *numbers,
                struct ir_note *note);

/* Inlined copies of a function may share a slot. Only so many of their variables are followed. */
enum { IR_HOMES_PER_SLOT = 4 };
struct ir_slot_homes {
    const struct ir_note *items[IR_HOMES_PER_SLOT];
    uint32_t count;
};

/* Per slot. Returns null if the function has no notes. */
struct ir_slot_homes *ir_find_homes(struct arena *arena, const struct ir_func *func);
/* A store of `value`, so far into the slot, is about to vanish from before that instruction. */
void ir_note_store(struct ir_func *draft, const struct ir_slot_homes *homes, uint32_t offset_bytes,
                   ir_value value, ir_block_id block, ir_value before);
/* Those bytes of the slot move to a slot of their own. */
void ir_note_split(struct ir_func *draft, const struct ir_slot_homes *homes, uint32_t offset_bytes,
                   uint32_t size_bytes, ir_value slot);

/* ---- follow.c ---- */

struct ir_builder;

/* Gives the lines and notes of a function to its copy, as a rewrite makes that. */
struct ir_follower {
    struct ir_builder *builder;
    const struct ir_func *old;
    const ir_value *map;
    uint32_t copied_count;
    bool is_inlining;
    uint32_t call_line;  /* of the call that is being inlined */
    uint32_t site;       /* a copy of that, which tells this inlined body from others; or 0 */
    struct id_map lines; /* the callee's, to the ones that know of the call */
};

/* Once the leaves are mapped. */
void ir_follow_homes(struct ir_follower *follower);
/* Before an instruction is copied. */
void ir_follow(struct ir_follower *follower, ir_value value);

/* ---- renumber.c ---- */

struct ir_renumbering {
    const ir_block_id *blocks; /* per block: its id in the draft */
    const ir_value *forward;
    const uint32_t *numbers; /* per value of the draft: its new one, or 0 */
};

/* The last step of tidying. */
void ir_renumber_notes(struct arena *scratch, struct ir_func *func, const struct ir_func *draft,
                       const struct ir_renumbering *renumbering);

#endif
