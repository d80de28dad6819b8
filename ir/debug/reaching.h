/* Finds which assignment holds for each byte of each variable, at the start of each block of a tidy
 * function. Where paths disagree, the variable is a phi that joins their values, or else unknown.
 */
#ifndef IR_DEBUG_REACHING_H
#define IR_DEBUG_REACHING_H

#include "ir/debug/notes.h"

/* One copy of a variable. It is cut into equal *cells*, so that each assignment covers whole ones.
 */
struct ir_followed {
    uint32_t variable, inlined_at;
    uint32_t size_bytes, cell_bytes;
    uint32_t first_cell;
};

/* The content of a cell is 1 + an index into `assignments`, or 0 if it is unknown. */
struct ir_reaching {
    VECTOR(struct ir_followed) variables;
    ir_note_vector assignments; /* the function's, then those of phis */
    index_vector owners;        /* per assignment: among the variables, or IR_NO_INDEX */
    uint32_t cell_count;
    uint32_t *entries; /* per block, its cells */
    /* Per cell: its only assignment, if that runs just once. It holds wherever the cell is set. */
    uint32_t *lasting;
};

struct ir_cells {
    uint32_t first, end;
};

/* It follows no variable if that would be too much work. */
struct ir_reaching *ir_find_reaching(struct arena *arena, const struct ir_source *source,
                                     const struct ir_func *func);
struct ir_cells ir_assigned_cells(const struct ir_reaching *reaching, uint32_t assignment);

#endif
