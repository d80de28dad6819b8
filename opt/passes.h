/* The middle end. api/passes.c has the order, and docs/passes.md describes each pass.
 *
 * Every pass takes and leaves tidy functions (ir/build/tidy.h), and may use ctx->scratch freely.
 * One that edits a copy may leave the folding to the next rewrite, and int64 is the last of those.
 * One that needs folded code starts with opt_simplify, which costs nothing if it already is. */
#ifndef OPT_PASSES_H
#define OPT_PASSES_H

#include "ir/build/rewrite.h"
#include "ir/unit.h"

/* On the module. */
void opt_internalise_linkage(struct context *ctx, struct ir_module *module);
void opt_purge_functions(struct context *ctx, struct ir_module *module);
void opt_import_emulation_routines(struct context *ctx, struct ir_module *module);
void opt_merge_queries(struct context *ctx, struct ir_module *module);

/* On each function of the module, callees first. */
void opt_inline_calls(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_promote_variables(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_thread_jumps(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_unroll_loops(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_promote_arrays(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_index_arrays(struct context *ctx, struct ir_unit *unit);
void opt_resolve_indirect_calls(struct context *ctx, struct ir_module *module,
                                struct ir_func *func);
void opt_flatten_branches(struct context *ctx, struct ir_module *module, struct ir_func *func);

/* On a unit. */
void opt_untile_local_ids(struct context *ctx, struct ir_unit *unit);
void opt_check_matrices(struct context *ctx, struct ir_unit *unit);
void opt_expand_blocks(struct context *ctx, struct ir_unit *unit);
void opt_resolve_generic_pointers(struct context *ctx, struct ir_unit *unit);
void opt_resolve_images(struct context *ctx, struct ir_unit *unit);
void opt_lay_out_slm(struct context *ctx, struct ir_unit *unit);
void opt_expand_atomics(struct context *ctx, struct ir_unit *unit);
void opt_part_heap_from_data(struct context *ctx, struct ir_unit *unit);

/* On each function of a unit. */
void opt_expand_copies(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_expand_windows(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_expand_queries(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_choose_addressing(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_optimise_memory(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_rotate_loops(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_unroll_partly(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_pipeline_loads(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_reduce_strength(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_expand_integers(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_expand_floats(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_legalise_accesses(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_expand_int64(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_shape_flow(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_carry_updates(struct context *ctx, struct ir_module *module, struct ir_func *func);
void opt_move_code(struct context *ctx, struct ir_module *module, struct ir_func *func);

/* Turns short copies of private memory into loads and stores, which promotion understands. */
void opt_expand_private_copies(struct context *ctx, struct ir_module *module, struct ir_func *func);
/* Promotes the variables that need no splitting. Returns false if some must stay, as that
 * would be too much work. */
bool opt_promote_scalars(struct context *ctx, struct ir_func *func);
/* Lowerings that an earlier rewrite can do too, so that their own passes find nothing to do.
 * The first four are rules (ir/build/rewrite.h); the others replace ir_load and ir_store. */
ir_value opt_lower_early(struct ir_rewrite *rewrite, struct ir_inst *inst);
ir_value opt_lower_private_copy(struct ir_rewrite *rewrite, struct ir_inst *inst);
ir_value opt_lower_query(struct ir_rewrite *rewrite, struct ir_inst *inst);
ir_value opt_lower_integer(struct ir_rewrite *rewrite, struct ir_inst *inst);
void opt_load_legally(struct ir_builder *builder, struct ir_access access, uint16_t flags,
                      ir_value address, ir_value *components);
void opt_store_legally(struct ir_builder *builder, struct ir_access access, uint16_t flags,
                       ir_value address, const ir_value *components);

/* For opt_expand_integers, on IR_CLASS_COMPOUND. */
bool opt_must_expand_compound(const struct context *ctx, const struct ir_func *func,
                              const struct ir_inst *inst);
ir_value opt_expand_compound(struct ir_builder *builder, const struct ir_inst *inst);

/* Folds until nothing more comes of it, within reason. */
void opt_simplify(struct context *ctx, struct ir_module *module, struct ir_func *func);

/* Whether a function belongs to the module's external unit (ir/unit.h). */
static inline bool opt_is_external(const struct context *ctx, const struct ir_func *func)
{
    if (func->kernel || (func->flags & IR_FUNC_DECLARATION))
        return false;
    return (func->flags & IR_FUNC_ADDRESS_TAKEN) ||
           (ctx->options.library && (func->flags & IR_FUNC_EXPORTED));
}

static inline bool opt_may_optimise(const struct context *ctx, const struct ir_func *func)
{
    return !ctx->options.no_optimise && !(func->flags & IR_FUNC_NO_OPTIMISE);
}

#endif
