/* What the rest of the reader calls for ESIMD code (docs/esimd.md). */
#ifndef FRONTEND_SPIRV_ESIMD_H
#define FRONTEND_SPIRV_ESIMD_H

#include "frontend_spirv/body/function.h"

/* ---- thread.c ---- */

static inline bool esimd_is_function(const struct spirv_symbol *function)
{
    return function->module->ids[function->id].decorations & DECORATED_ESIMD;
}

/* Returns false unless the mode is one that only ESIMD kernels have. */
bool esimd_read_mode(const struct spirv_symbol *function, struct spirv_inst mode,
                     struct ir_kernel *kernel);
/* Each follows spirv_begin_function, and sets reader->esimd if the code is ESIMD. */
void esimd_begin_kernel(struct spirv_reader *reader, const struct spirv_symbol *wrapper,
                        const struct spirv_symbol *body, struct ir_kernel *kernel);
void esimd_begin_function(struct spirv_reader *reader, const struct spirv_symbol *function);
/* Answers a built-in variable for the thread, as an i64. */
ir_value esimd_query(struct esimd *esimd, uint32_t query, ir_value dimension, const char *name);

/* ---- calls.c ---- */

/* How many rows a call passes for a value of the type, or 0 if it goes as in ordinary code. */
uint32_t esimd_passed_rows(uint32_t lanes, const struct spirv_type *type);
const ir_value *esimd_pass(struct esimd *esimd, uint32_t id);
/* Makes the rows the instruction's result. */
void esimd_receive(struct esimd *esimd, const struct spirv_type *type, const ir_value *rows);
/* Returns IR_NONE for an ordinary function. */
ir_value esimd_take_address(struct spirv_reader *reader, struct spirv_symbol *function);
/* `results` starts as all IR_NONE. */
void esimd_call_through(struct esimd *esimd, struct spirv_inst inst, ir_value token,
                        const ir_value *args, ir_value *results);

/* ---- globals.c ---- */

/* How many addresses of the thread's own program-scope variables a call passes on. */
uint32_t esimd_global_count(const struct spirv_program *program,
                            struct spirv_environment environment);
/* At the start of an ESIMD kernel. */
void esimd_make_globals(struct esimd *esimd);
void esimd_receive_globals(struct esimd *esimd, uint32_t first_parameter);
void esimd_pass_globals(const struct esimd *esimd, index_vector *args);
/* Returns IR_NONE unless the variable has the class Private. */
ir_value esimd_global_address(struct spirv_reader *reader, const struct spirv_symbol *symbol);

/* ---- invoke.c ---- */

/* Before any code is read, sets each symbol's `is_invoke_simd` and `invoked_widths`. Returns
 * whether the program has invoke_simd. */
bool esimd_find_invocations(struct spirv_program *program);
/* The sub-group size that its uses of invoke_simd call for, or 0 if it has none. */
uint32_t esimd_invoked_width(const struct spirv_symbol *function);
void esimd_invoke(struct spirv_reader *reader, struct spirv_inst inst);

/* ---- instructions.c, once.c, phis.c, rows.c ---- */

/* Stands in for spirv_dispatch. */
void esimd_read(struct esimd *esimd, struct spirv_inst inst);
ir_value esimd_is_first_lane(const struct esimd *esimd);
void esimd_fill_phis(struct esimd *esimd);
/* The value as the ordinary handlers take it: with a scalar for each element. */
struct spirv_value esimd_spell_out(struct esimd *esimd, struct spirv_value value);

#endif
