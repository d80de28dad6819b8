/* Describes a unit's code, around its lowering. Only with options.debug_lines. */
#ifndef EMIT_GEN_DEBUG_DESCRIBE_H
#define EMIT_GEN_DEBUG_DESCRIBE_H

#include "emit_gen/debug/description.h"
#include "emit_gen/unit.h"
#include "ir/debug/reaching.h"

/* A function's notes once it is selected: an assignment's value is MIR's, and a home's is a private
 * address. */
struct gen_notes {
    struct ir_reaching *reaching;
    ir_note_vector homes;
};

/* Where an instruction of MIR stands in the source. */
struct debug_origin {
    ir_value value; /* the assignments before this hold, unless it is IR_NONE */
    uint32_t scope;
};

struct describer {
    struct context *ctx;
    const struct gen_unit *unit;
    const struct ir_func *source;
    struct mir_func *func;
    const struct gen_notes *notes;
    struct debug_function *function;
    struct id_map scopes;         /* by debug_key() */
    struct debug_origin *origins; /* per instruction */
};

/* ---- steps.c ---- */

/* Before a section is lowered: the kernel's, or else that of external function `index`. Turns the
 * lines of its MIR into steps. */
void debug_describe_section(struct gen_unit *unit, uint32_t index, struct gen_code *code);
/* After it is. */
void debug_split_steps(struct gen_code *code);
/* What the line of a MIR instruction stands for until then. */
struct ir_source_line debug_source_line(const struct gen_unit *unit, const struct ir_func *source,
                                        uint32_t line);

/* The step of what a block has before its first instruction. */
static inline uint32_t debug_join_step(const struct mir_func *func, const struct mir_block *block)
{
    return mir_inst(func, block->insts.items[mir_first_lowered(block)])->line - 2;
}

/* ---- locations.c ---- */

void debug_locate_variables(const struct describer *describer);

#endif
