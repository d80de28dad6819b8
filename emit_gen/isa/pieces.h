/* Covers a register with as few moves as the hardware's regions allow. */
#ifndef EMIT_GEN_PIECES_H
#define EMIT_GEN_PIECES_H

#include "emit_gen/isa/gen.h"

/* What a register is to hold, in cells of one size. */
struct cells {
    const uint32_t *bytes;       /* of the register file, for each cell */
    uint32_t count;              /* they fill the register */
    uint64_t wanted;             /* the others may get anything */
    enum gen_type type, to_type; /* of a cell as it is read, and as it is written */
};

/* Cells, evenly apart, that one move can serve. */
struct piece {
    uint32_t first, stride, count;
    struct gen_operand source;
};

/* Returns one that serves the first of the open cells, and as many others as it can. It gives no
 * wanted cell a wrong value. */
struct piece find_piece(const struct target_family *family, const struct cells *cells,
                        uint64_t open);
uint64_t cells_of_piece(struct piece piece);

#endif
