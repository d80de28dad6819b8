/* A SPIR-V module as a list of instructions, with each id's definition, for the mutator to edit.
 * It does not know operand kinds: a word that equals a defined id is taken to be one. */
#ifndef FUZZ_MODULE_EDITOR_H
#define FUZZ_MODULE_EDITOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EDITOR_WORDS = 1 << 16, EDITOR_IDS = 1 << 14, HEADER_WORDS = 5, BOUND_WORD = 3 };

struct edited_inst {
    uint32_t offset, word_count, opcode;
    uint32_t type, result;  /* ids, or 0 */
    uint32_t first_operand; /* the word after those */
    uint32_t function;      /* 1 + the index of its OpFunction, or 0 */
    uint32_t block;         /* its label, or 0 */
};

struct editor {
    uint32_t words[EDITOR_WORDS];
    uint32_t word_count, word_limit;
    struct edited_inst insts[EDITOR_WORDS];
    uint32_t inst_count;
    uint32_t definitions[EDITOR_IDS]; /* 1 + an index into `insts`, or 0 */
};

/* Lists the instructions up to the first damaged one. Returns false if there are none. */
bool editor_index(struct editor *editor);
/* Returns null for an id that nothing defines. */
const struct edited_inst *editor_definition(const struct editor *editor, uint32_t id);
/* Replaces words with others, if there is room, and indexes the module again. */
void editor_splice(struct editor *editor, uint32_t offset, uint32_t removed_count,
                   const uint32_t *words, uint32_t word_count);

#endif
