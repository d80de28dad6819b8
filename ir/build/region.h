/* The table of a REGION, in IR and in MIR. A result's element is made of one or more cells of the
 * same size. The table has an entry for each cell of each lane, two to a 32-bit operand. */
#ifndef IR_BUILD_REGION_H
#define IR_BUILD_REGION_H

#include "ir/build/builder.h"

enum {
    IR_LANE_BYTES = 4, /* of a source, whatever its type: a narrower one has the first */
    IR_ROW_BYTES = IR_MAX_SIMD_WIDTH * IR_LANE_BYTES,
    IR_MOST_REGION_SOURCES = 8,
    IR_MOST_WINDOW_LANES = 16, /* wider rows may lie in two banks */
    IR_ANY_CELL = UINT16_MAX,  /* any other entry is source * IR_ROW_BYTES + a byte of it */
};

static inline uint32_t ir_region_entry(uint32_t pair, uint32_t index)
{
    return pair >> index % 2 * 16 & UINT16_MAX;
}

/* For the verifiers. The operands are the sources and the table. */
bool ir_region_has_shape(uint32_t element_bytes, uint32_t cell_bytes, uint32_t source_count,
                         uint32_t operand_count);
bool ir_region_names_cells(uint32_t pair, uint32_t cell_bytes, uint32_t source_count);

/* Where a cell comes from. Anything will do if the value is IR_NONE. */
struct ir_cell {
    ir_value value;
    uint8_t byte; /* lane * IR_LANE_BYTES + a byte of that lane's element */
};

/* Takes the cells lane by lane, from any number of sources, and may change them. */
ir_value ir_region(struct ir_builder *builder, enum ir_type type, uint32_t lanes,
                   uint32_t cell_bytes, struct ir_cell *cells);

/* A PICK may read on past its array, since that harms nothing. */
static inline uint32_t ir_last_window_index(enum ir_op op, struct ir_window window,
                                            uint32_t row_count)
{
    return (row_count * window.lanes - (op == IR_PLACE ? window.count : 1U)) * IR_LANE_BYTES;
}

/* If this returns IR_NONE, the region must be the next instruction. */
ir_value ir_fold_region(struct ir_builder *builder, struct ir_inst inst, const ir_value *args,
                        uint32_t arg_count);
/* A window's index is often a few steps from one lane of a row. Taken on the whole row, those steps
 * also serve the indices that come from its other lanes. Returns the index to use. */
ir_value ir_compute_index_by_row(struct ir_builder *builder, ir_value index);
/* For a window at a constant index. */
ir_value ir_fold_picked_window(struct ir_builder *builder, struct ir_inst pick,
                               const ir_value *args, uint32_t arg_count);
/* For a part of any PLACE. Returns IR_NONE unless that has such a window. */
ir_value ir_fold_placed_window(struct ir_builder *builder, const struct ir_inst *extract);

#endif
