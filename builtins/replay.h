/* Turns the translated routines into IR. */
#ifndef BUILTINS_REPLAY_H
#define BUILTINS_REPLAY_H

#include "ir/build/builder.h"
#include "routine_ids.h"

/* Stays in the builder's block: a routine that branches is called, for the inliner to copy. */
ir_value builtin_apply(struct ir_builder *builder, enum routine_id id, const ir_value *args);

/* Copies even a routine that branches, and ends in the block where its paths meet. */
ir_value builtin_splice(struct ir_builder *builder, enum routine_id id, const ir_value *args);

/* Imports the routine, flagged keep, if splicing it would call it. */
void builtin_keep(struct context *ctx, struct ir_module *module, enum routine_id id);

/* The f32 or the f64 version of a routine. */
#define ROUTINE_FOR(type, name) ((type) == IR_F64 ? ROUTINE_f64_##name : ROUTINE_f32_##name)

#endif
