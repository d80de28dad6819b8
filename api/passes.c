/* The order of the passes: the only list of them. pipeline.c runs, times, dumps and verifies by it.
 */
#include "api/passes.h"

#include "opt/module/call_graph.h"
#include "opt/passes.h"

/* Expansion calls helpers, which join the unit and are expanded in their turn. */
static void expand_function(struct context *ctx, struct ir_module *module, struct ir_func *func)
{
    opt_expand_integers(ctx, module, func);
    opt_expand_floats(ctx, module, func);
}

static void expand_arithmetic(struct context *ctx, struct ir_unit *unit)
{
    opt_regather_unit(ctx, unit, expand_function);
}

/* Folding may have removed the last call of a function. */
static void shape_unit(struct context *ctx, struct ir_unit *unit)
{
    opt_regather_unit(ctx, unit, opt_shape_flow);
}

/* clang-format off */
static const struct pass passes[] = {
    {"read",         STAGE_READ,     PASS_REQUIRED,  .on_module = NULL},
    {"linkage",      STAGE_MODULE,   PASS_REQUIRED,  .on_module = opt_internalise_linkage},
    {"purge",        STAGE_MODULE,   PASS_REQUIRED,  .on_module = opt_purge_functions},
    {"inline",       STAGE_FUNCTION, PASS_REQUIRED,  .on_function = opt_inline_calls}, /* images need it */
    {"promote",      STAGE_FUNCTION, PASS_REQUIRED,  .on_function = opt_promote_variables}, /* likewise */
    {"thread",       STAGE_FUNCTION, PASS_OPTIMISES, .on_function = opt_thread_jumps},
    {"unroll",       STAGE_FUNCTION, PASS_OPTIMISES, .on_function = opt_unroll_loops},
    {"promote",      STAGE_FUNCTION, PASS_REQUIRED,  .on_function = opt_promote_variables},
    {"arrays",       STAGE_FUNCTION, PASS_OPTIMISES, .on_function = opt_promote_arrays},
    {"indirect",     STAGE_FUNCTION, PASS_OPTIMISES, .on_function = opt_resolve_indirect_calls},
    {"flatten",      STAGE_FUNCTION, PASS_OPTIMISES, .on_function = opt_flatten_branches},
    {"routines",     STAGE_MODULE,   PASS_REQUIRED,  .on_module = opt_import_emulation_routines},
    {"purge",        STAGE_MODULE,   PASS_REQUIRED,  .on_module = opt_purge_functions},
    {"workitem",     STAGE_MODULE,   0,              .on_module = opt_merge_queries},

    {"untile",       STAGE_UNIT,     PASS_REQUIRED,  .on_unit = opt_untile_local_ids},
    {"copies",       STAGE_UNIT,     PASS_REQUIRED,  .on_function = opt_expand_copies},
    {"generic",      STAGE_UNIT,     PASS_REQUIRED,  .on_unit = opt_resolve_generic_pointers},
    {"slm",          STAGE_UNIT,     PASS_REQUIRED,  .on_unit = opt_lay_out_slm},
    {"atomics",      STAGE_UNIT,     PASS_REQUIRED,  .on_unit = opt_expand_atomics},
    {"addressing",   STAGE_UNIT,     PASS_OPTIMISES, .on_function = opt_choose_addressing},
    {"queries",      STAGE_UNIT,     PASS_REQUIRED,  .on_function = opt_expand_queries},
    {"rotate",       STAGE_UNIT,     PASS_OPTIMISES, .on_function = opt_rotate_loops},
    {"overlap",      STAGE_UNIT,     PASS_OPTIMISES, .on_function = opt_unroll_partly},
    {"memory",       STAGE_UNIT,     PASS_OPTIMISES, .on_function = opt_optimise_memory},
    {"induction",    STAGE_UNIT,     PASS_OPTIMISES, .on_function = opt_reduce_strength},
    {"arithmetic",   STAGE_UNIT,     PASS_REQUIRED,  .on_unit = expand_arithmetic},
    {"legalise",     STAGE_UNIT,     PASS_REQUIRED,  .on_function = opt_legalise_accesses},
    {"int64",        STAGE_UNIT,     PASS_REQUIRED,  .on_function = opt_expand_int64},
    {"flow",         STAGE_UNIT,     PASS_REQUIRED | PASS_LEAVES_READY, .on_unit = shape_unit},
    {"motion",       STAGE_UNIT,     PASS_OPTIMISES | PASS_LEAVES_READY, .on_function = opt_move_code},

    {"uniformity",   STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_analyse_uniformity},
    {"select",       STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_select},
    {"width",        STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_choose_width},
    {"schedule",     STAGE_BACKEND,  PASS_OPTIMISES, .on_backend = backend_schedule},
    {"assign",       STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_assign},
    {"leave-ssa",    STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_leave_ssa},
    {"staging",      STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_stage_results},
    {"edge-copies",  STAGE_BACKEND,  PASS_OPTIMISES, .on_backend = backend_predicate_edge_copies},
    {"empty-blocks", STAGE_BACKEND,  0,              .on_backend = backend_coalesce_empty_blocks},
    {"lower",        STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_lower},
    {"balance",      STAGE_BACKEND,  PASS_OPTIMISES, .on_backend = backend_balance_pipes},
    {"workarounds",  STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_apply_workarounds},
    {"scoreboard",   STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_set_scoreboard},
    {"encode",       STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_encode},
};
/* clang-format on */
_Static_assert(COUNT_OF(passes) <= MAX_PASSES, "a pass_set has a bit for each");

const struct pass *pass_at(uint32_t row)
{
    return row < COUNT_OF(passes) ? &passes[row] : NULL;
}

static uint32_t first_row_like(uint32_t row)
{
    uint32_t first = 0;

    while (strcmp(passes[first].name, passes[row].name) != 0)
        first++;
    return first;
}

uint32_t pass_name_index(uint32_t row)
{
    uint32_t index = 0;

    for (uint32_t earlier = first_row_like(row); earlier-- > 0;)
        index += first_row_like(earlier) == earlier;
    return index;
}

static const struct pass *find_by_name_index(uint32_t index)
{
    for (uint32_t row = 0; row < COUNT_OF(passes); row++) {
        if (first_row_like(row) == row && index-- == 0)
            return &passes[row];
    }
    return NULL;
}

const char *pipeline_pass_name(uint32_t index)
{
    const struct pass *pass = find_by_name_index(index);

    return pass ? pass->name : NULL;
}

bool pipeline_pass_is_required(uint32_t index)
{
    const struct pass *pass = find_by_name_index(index);

    return pass && (pass->flags & PASS_REQUIRED);
}
