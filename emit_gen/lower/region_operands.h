#ifndef EMIT_GEN_REGION_OPERANDS_H
#define EMIT_GEN_REGION_OPERANDS_H

#include "emit_gen/lower/lowering.h"

/* For the REGION in hand, whose lanes read that line. Returns false if it needs its move. */
bool fold_region_into_users(const struct lowering *lowering, const struct mir_inst *inst,
                            struct gen_operand line);

#endif
