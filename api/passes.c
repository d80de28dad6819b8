/* The order of the passes: the only list of them. pipeline.c runs, times, dumps and verifies by it.
 */
#include "api/passes.h"

#include "emit_gen/mir_passes.h"
#include "opt/module/call_graph.h"
#include "opt/passes.h"
#include "regalloc/regalloc.h"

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

/* The table names facts without their prefix. */
enum {
#define X(name, meaning) name = FACT_##name,
    PASS_FACTS(X)
#undef X
};

/* Inlining and promotion are required because only a kernel can use its image arguments. */
/* clang-format off */
static const struct pass passes[] = {
    {"read",         STAGE_READ,     PASS_REQUIRED,  .on_module = NULL,
        .leaves = DERIVED_QUERIES | VARIABLE_ROOTS | WHOLE_INT64},
    {"linkage",      STAGE_MODULE,   PASS_REQUIRED,  .on_module = opt_internalise_linkage,
        .leaves = LINKAGE},
    {"purge",        STAGE_MODULE,   PASS_REQUIRED,  .on_module = opt_purge_functions,
        .needs = LINKAGE, .leaves = PURGED},
    {"inline",       STAGE_FUNCTION, PASS_REQUIRED,  .on_function = opt_inline_calls,
        .needs = LINKAGE, .leaves = INLINED, .ends = PURGED | PROMOTED},
    {"promote",      STAGE_FUNCTION, PASS_REQUIRED,  .on_function = opt_promote_variables,
        .needs = INLINED | VARIABLE_ROOTS, .leaves = PROMOTED},
    {"thread",       STAGE_FUNCTION, PASS_OPTIMISES, .on_function = opt_thread_jumps,
        .needs = PROMOTED},
    {"unroll",       STAGE_FUNCTION, PASS_OPTIMISES, .on_function = opt_unroll_loops,
        .needs = PROMOTED | VARIABLE_ROOTS, .ends = PROMOTED},
    {"promote",      STAGE_FUNCTION, PASS_REQUIRED,  .on_function = opt_promote_variables,
        .needs = INLINED | VARIABLE_ROOTS, .leaves = PROMOTED},
    {"arrays",       STAGE_FUNCTION, PASS_OPTIMISES, .on_function = opt_promote_arrays,
        .needs = PROMOTED | VARIABLE_ROOTS},
    {"indirect",     STAGE_FUNCTION, PASS_OPTIMISES, .on_function = opt_resolve_indirect_calls,
        .needs = PROMOTED},
    {"flatten",      STAGE_FUNCTION, PASS_OPTIMISES, .on_function = opt_flatten_branches,
        .needs = PROMOTED},
    {"routines",     STAGE_MODULE,   PASS_REQUIRED,  .on_module = opt_import_emulation_routines,
        .leaves = ROUTINES},
    {"purge",        STAGE_MODULE,   PASS_REQUIRED,  .on_module = opt_purge_functions,
        .needs = LINKAGE, .leaves = PURGED},
    {"workitem",     STAGE_MODULE,   0,              .on_module = opt_merge_queries,
        .needs = INLINED | PURGED | DERIVED_QUERIES},

    {"untile",       STAGE_UNIT,     PASS_REQUIRED,  .on_unit = opt_untile_local_ids,
        .needs = DERIVED_QUERIES, .leaves = LINEAR_IDS, .ends = LEGAL_ARITHMETIC},
    {"copies",       STAGE_UNIT,     PASS_REQUIRED,  .on_function = opt_expand_copies,
        .leaves = NO_COPIES, .ends = LEGAL_ACCESSES | NO_GENERIC},
    {"matrices",     STAGE_UNIT,     PASS_REQUIRED,  .on_unit = opt_check_matrices},
    {"windows",      STAGE_UNIT,     PASS_REQUIRED,  .on_function = opt_expand_windows},
    {"index",        STAGE_UNIT,     PASS_OPTIMISES, .on_unit = opt_index_arrays,
        .needs = PROMOTED | VARIABLE_ROOTS},
    {"blocks",       STAGE_UNIT,     PASS_REQUIRED,  .on_unit = opt_expand_blocks,
        .leaves = LEGAL_BLOCKS, .ends = LEGAL_ACCESSES | NO_GENERIC},
    {"generic",      STAGE_UNIT,     PASS_REQUIRED,  .on_unit = opt_resolve_generic_pointers,
        .needs = NO_COPIES | LEGAL_BLOCKS | VARIABLE_ROOTS, .leaves = NO_GENERIC},
    {"slm",          STAGE_UNIT,     PASS_REQUIRED,  .on_unit = opt_lay_out_slm,
        .needs = NO_GENERIC | VARIABLE_ROOTS, .leaves = SLM_LAYOUT},
    {"atomics",      STAGE_UNIT,     PASS_REQUIRED,  .on_unit = opt_expand_atomics,
        .needs = NO_GENERIC | SLM_LAYOUT, .leaves = LEGAL_ATOMICS,
        .ends = LEGAL_ARITHMETIC | LEGAL_ACCESSES},
    {"images",       STAGE_UNIT,     PASS_REQUIRED,  .on_unit = opt_resolve_images,
        .needs = NO_GENERIC | INLINED | WHOLE_INT64, .ends = LEGAL_ARITHMETIC},
    {"heap",         STAGE_UNIT,     PASS_REQUIRED,  .on_unit = opt_part_heap_from_data,
        .needs = NO_GENERIC | VARIABLE_ROOTS},
    {"rotate",       STAGE_UNIT,     PASS_OPTIMISES, .on_function = opt_rotate_loops,
        .needs = WHOLE_INT64, .leaves = ROTATED},
    {"addressing",   STAGE_UNIT,     PASS_OPTIMISES, .on_function = opt_choose_addressing,
        .needs = LEGAL_ATOMICS | LINEAR_IDS | VARIABLE_ROOTS,
        .ends = DERIVED_QUERIES | VARIABLE_ROOTS},
    {"queries",      STAGE_UNIT,     PASS_REQUIRED,  .on_function = opt_expand_queries,
        .needs = LINEAR_IDS, .leaves = PAYLOAD_QUERIES,
        .ends = DERIVED_QUERIES | VARIABLE_ROOTS | LEGAL_ARITHMETIC},
    {"overlap",      STAGE_UNIT,     PASS_OPTIMISES, .on_function = opt_unroll_partly,
        .needs = ROTATED | WHOLE_INT64},
    {"pipeline",     STAGE_UNIT,     PASS_OPTIMISES, .on_function = opt_pipeline_loads,
        .needs = ROTATED | NO_GENERIC},
    {"memory",       STAGE_UNIT,     PASS_OPTIMISES, .on_function = opt_optimise_memory,
        .needs = NO_GENERIC | PAYLOAD_QUERIES | WHOLE_INT64, .ends = VARIABLE_ROOTS},
    {"induction",    STAGE_UNIT,     PASS_OPTIMISES, .on_function = opt_reduce_strength,
        .needs = WHOLE_INT64},
    {"arithmetic",   STAGE_UNIT,     PASS_REQUIRED,  .on_unit = expand_arithmetic,
        .needs = ROUTINES | WHOLE_INT64, .leaves = LEGAL_ARITHMETIC},
    {"legalise",     STAGE_UNIT,     PASS_REQUIRED,  .on_function = opt_legalise_accesses,
        .needs = NO_GENERIC | WHOLE_INT64, .leaves = LEGAL_ACCESSES},
    {"int64",        STAGE_UNIT,     PASS_REQUIRED,  .on_function = opt_expand_int64,
        .needs = LEGAL_ARITHMETIC | LEGAL_ACCESSES | LEGAL_ATOMICS | PAYLOAD_QUERIES,
        .leaves = SPLIT_INT64, .ends = WHOLE_INT64 | VARIABLE_ROOTS},
    {"flow",         STAGE_UNIT,     PASS_REQUIRED, .on_unit = shape_unit,
        .needs = SPLIT_INT64 | PROMOTED, .leaves = MACHINE_READY},
    {"motion",       STAGE_UNIT,     PASS_OPTIMISES, .on_function = opt_move_code,
        .needs = MACHINE_READY, .leaves = MACHINE_READY, .ends = UNIFORMITY},
    {"carry",        STAGE_UNIT,     PASS_OPTIMISES, .on_function = opt_carry_updates,
        .needs = MACHINE_READY, .leaves = MACHINE_READY, .ends = UNIFORMITY},

    {"uniformity",   STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_analyse_uniformity,
        .needs = MACHINE_READY, .leaves = UNIFORMITY},
    {"bind",         STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_bind,
        .needs = MACHINE_READY, .leaves = BOUND},
    {"select",       STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_select,
        .needs = UNIFORMITY | BOUND, .leaves = MIR_SSA},
    {"interface",    STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_settle_interface,
        .needs = MIR_SSA | BOUND, .leaves = INTERFACE, .ends = BOUND},
    {"coalesce",     STAGE_BACKEND,  PASS_OPTIMISES, .on_mir = regalloc_coalesce,
        .needs = MIR_SSA, .ends = WIDTH},
    {"pack",         STAGE_BACKEND,  PASS_OPTIMISES, .on_backend = backend_pack_words,
        .needs = MIR_SSA | INTERFACE, .ends = WIDTH},
    {"broadcasts",   STAGE_BACKEND,  PASS_OPTIMISES, .on_backend = backend_fold_broadcasts,
        .needs = MIR_SSA, .ends = WIDTH},
    {"width",        STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_choose_width,
        .needs = MIR_SSA | INTERFACE, .leaves = WIDTH},
    {"schedule",     STAGE_BACKEND,  PASS_OPTIMISES, .on_mir = gen_schedule,
        .needs = MIR_SSA | WIDTH, .ends = ASSIGNED},
    {"assign",       STAGE_BACKEND,  PASS_REQUIRED,  .on_mir = regalloc_assign,
        .needs = MIR_SSA | WIDTH, .leaves = ASSIGNED},
    {"leave-ssa",    STAGE_BACKEND,  PASS_REQUIRED,  .on_mir = regalloc_leave_ssa,
        .needs = ASSIGNED, .leaves = MIR_COPIES, .ends = MIR_SSA},
    {"staging",      STAGE_BACKEND,  PASS_REQUIRED,  .on_mir = gen_stage_results,
        .needs = MIR_COPIES, .leaves = STAGED},
    {"edge-copies",  STAGE_BACKEND,  PASS_OPTIMISES, .on_mir = gen_predicate_edge_copies,
        .needs = MIR_COPIES},
    {"empty-blocks", STAGE_BACKEND,  0,              .on_mir = gen_coalesce_empty_blocks,
        .needs = MIR_COPIES},
    {"accumulators", STAGE_BACKEND,  PASS_OPTIMISES, .on_mir = gen_use_accumulators,
        .needs = MIR_COPIES},
    {"lower",        STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_lower,
        .needs = ASSIGNED | STAGED, .leaves = INSTRUCTIONS, .ends = MIR_COPIES},
    {"balance",      STAGE_BACKEND,  PASS_OPTIMISES, .on_backend = backend_balance_pipes,
        .needs = INSTRUCTIONS, .ends = ERRATA | WAITS},
    {"workarounds",  STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_apply_workarounds,
        .needs = INSTRUCTIONS, .leaves = ERRATA, .ends = WAITS},
    {"scoreboard",   STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_set_scoreboard,
        .needs = INSTRUCTIONS, .leaves = WAITS},
    {"encode",       STAGE_BACKEND,  PASS_REQUIRED,  .on_backend = backend_encode,
        .needs = ERRATA | WAITS},
};
/* clang-format on */
_Static_assert(COUNT_OF(passes) <= MAX_PASSES, "a pass_set has a bit for each");

const struct pass *pass_at(uint32_t row)
{
    return row < COUNT_OF(passes) ? &passes[row] : NULL;
}

static const char *meaning_of(uint32_t facts)
{
    static const char *const meanings[] = {
#define X(name, meaning) meaning,
        PASS_FACTS(X)
#undef X
    };

    return meanings[lowest_bit(facts)];
}

struct order_fault pass_check_order(const struct pass *table, uint32_t count)
{
    uint32_t usual = 0;   /* what holds if every pass runs */
    uint32_t certain = 0; /* whichever are disabled */

    for (const struct pass *pass = table; pass < table + count; pass++) {
        const bool is_required = pass->flags & PASS_REQUIRED;
        const uint32_t missing = pass->needs & ~(is_required ? certain : usual);

        if (missing)
            return (struct order_fault){pass->name, meaning_of(missing)};
        usual = (usual & ~pass->ends) | pass->leaves;
        certain = (certain & ~pass->ends) | (is_required ? pass->leaves : 0);
    }
    return (struct order_fault){0};
}

void pass_verify_table(struct context *ctx)
{
    const struct order_fault fault = pass_check_order(passes, COUNT_OF(passes));

    if (fault.pass)
        fail(ctx, FAILURE_INTERNAL, "pass %s is out of order: it needs that %s", fault.pass,
             fault.need);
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

void pass_run_on_module(struct context *ctx, const struct pass *pass, struct ir_module *module)
{
    if (pass->on_module) {
        pass->on_module(ctx, module);
        return;
    }
    const index_vector order =
        opt_order_calls(&ctx->kernel, module->funcs.items, module->funcs.count, NULL).positions;

    for (uint32_t i = 0; i < order.count; i++) {
        struct ir_func *func = module->funcs.items[order.items[i]];

        if (!(func->flags & IR_FUNC_DECLARATION))
            pass->on_function(ctx, module, func);
    }
}
