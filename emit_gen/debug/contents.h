/* Follows which value each register and each place in the spill area holds, through a function that
 * is ready to be lowered. A value is found there until it is overwritten, live or not. */
#ifndef EMIT_GEN_DEBUG_CONTENTS_H
#define EMIT_GEN_DEBUG_CONTENTS_H

#include "emit_gen/unit.h"

enum debug_storage { DEBUG_NOWHERE, DEBUG_REGISTERS, DEBUG_SPILLS };

/* Lane n's element is at byte + n * lane_bytes, plus gap_bytes if it is in the second bank. */
struct debug_place {
    uint32_t byte;
    uint16_t gap_bytes;
    uint8_t lane_bytes;
    uint8_t storage; /* enum debug_storage */
};

struct debug_contents;

/* In ctx->scratch. Returns null if it would take more than `work_left`, from which it is taken. */
struct debug_contents *debug_begin_contents(const struct gen_unit *unit,
                                            const struct mir_func *func,
                                            const struct ir_func *source, int64_t *work_left);
/* Takes the blocks in their order. */
void debug_enter_block(struct debug_contents *contents, ir_block_id id);
void debug_leave_block(struct debug_contents *contents);
/* What an instruction overwrites is lost once it has begun, and its results exist once it ends. */
void debug_begin_inst(struct debug_contents *contents, const struct mir_inst *inst);
void debug_end_inst(struct debug_contents *contents, const struct mir_inst *inst);

/* For the lanes that are running. The bytes lie in one dword. */
struct debug_place debug_find_value(const struct debug_contents *contents, mir_value value,
                                    uint32_t byte, uint32_t size_bytes);
struct debug_place debug_find_argument(const struct debug_contents *contents, uint32_t index,
                                       uint32_t byte);

#endif
