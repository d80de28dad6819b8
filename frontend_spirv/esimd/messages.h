/* What the handlers of instructions and intrinsics share, beyond the state in thread.h. */
#ifndef FRONTEND_SPIRV_ESIMD_MESSAGES_H
#define FRONTEND_SPIRV_ESIMD_MESSAGES_H

#include "frontend_spirv/esimd/thread.h"

/* The arguments that all of the load/store cache's start with. */
enum {
    LSC_MASK,
    LSC_OPERATION,
    LSC_L1,
    LSC_L3,
    LSC_SCALE,
    LSC_OFFSET,
    LSC_SIZE,
    LSC_COUNT,
    LSC_ORDER,
    LSC_CHANNELS,
    LSC_ADDRESSES,
    LSC_FURTHER
};

/* The details of dpas. Two threads share the operand A of a split one. */
enum { ESIMD_SUMS = 1, ESIMD_SPLIT = 2 };

/* ---- memory.c ---- */

/* One row of the addresses. */
struct esimd_row_access {
    struct spirv_place place;
    ir_value is_on;
};

struct esimd_row_access esimd_access_row(struct esimd *esimd, const struct esimd_places *places,
                                         uint32_t first);
/* What lanes that are masked off get. Programs store those too, so it is never an unwritten
 * register. */
ir_value esimd_skipped_row(struct esimd *esimd, const struct esimd_places *places,
                           struct esimd_vector old, uint32_t first);
/* Between an element in memory and in a register, which may be a wider integer. */
ir_value esimd_resize(struct ir_builder *builder, enum ir_type type, ir_value value);
/* Neither does anything if the condition is always true. The rows become those of the way that was
 * taken. */
ir_block_id esimd_begin_if(struct ir_builder *builder, ir_value condition);
void esimd_end_if_with(struct ir_builder *builder, ir_block_id join, ir_value *rows,
                       const ir_value *skipped, uint32_t count);

/* ---- messages.c, synchronisation.c ---- */

/* Refuses the call unless that argument names local memory. */
void esimd_check_surface(const struct esimd_call *call, uint32_t index);
/* Takes the indices of two arguments. */
struct esimd_places esimd_read_places(const struct esimd_call *call, uint32_t mask,
                                      uint32_t addresses, uint32_t element_bytes);
struct esimd_places esimd_read_lsc_places(const struct esimd_call *call);
esimd_handler esimd_call_named_barrier, esimd_call_named_arrival, esimd_call_wait;

/* ---- globals.c ---- */

/* Returns false unless the pointer is a variable that is kept in rows. A load has no value. */
bool esimd_access_global(struct esimd *esimd, struct spirv_inst inst, uint32_t pointer_id,
                         uint32_t value_id);
esimd_handler esimd_call_vector_access;

/* ---- casts.c, images.c, once.c ---- */

/* Returns false to leave it to the ordinary handler. */
bool esimd_read_bitcast(struct esimd *esimd, struct spirv_inst inst);
/* An OpConvertPtrToU of an image. */
void esimd_read_surface_index(struct esimd *esimd, struct spirv_inst inst);
esimd_handler esimd_call_media_block;
void esimd_read_atomic(struct esimd *esimd, struct spirv_inst inst);
void esimd_read_printf(struct esimd *esimd, struct spirv_inst inst);

/* ---- simt.c ---- */

/* Lists those of its module, if the symbol is the intrinsic that only they call. */
void esimd_find_simt_functions(struct spirv_symbol *symbol);
/* Returns false unless the callee is one. */
bool esimd_call_simt_function(struct esimd *esimd, struct spirv_inst inst,
                              const struct spirv_symbol *callee);
esimd_handler esimd_call_lane_id;

#endif
