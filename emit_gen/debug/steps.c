/* Numbers the steps of a section, and finds the line and the scope of each. */
#include "emit_gen/debug/describe.h"

enum { ROOT = 0, MAX_DEPTH = 2 * IR_MAX_NESTING };

static uint32_t add_scope(struct describer *describer, uint64_t key, uint32_t parent)
{
    struct debug_function *function = describer->function;
    const struct debug_scope scope = {.entry = (uint32_t)(key >> 32),
                                      .inlined_at = (uint32_t)key,
                                      .parent = parent,
                                      .next_sibling = function->scopes.items[parent].first_child,
                                      .depth = function->scopes.items[parent].depth + 1};
    const uint32_t index = scope.depth <= MAX_DEPTH ? function->scopes.count : parent;

    if (index != parent) {
        function->scopes.items[parent].first_child = index;
        vector_push(&describer->ctx->module, &function->scopes, scope);
    }
    id_map_set(&describer->ctx->scratch, &describer->scopes, key, index);
    return index;
}

/* A block that declares nothing is left out. */
static uint32_t find_scope(struct describer *describer, struct ir_source_line line)
{
    const struct ir_module *module = describer->unit->ir->module;
    uint64_t path[MAX_DEPTH];
    uint32_t length = 0, scope = ROOT;

    while (module->source && length < MAX_DEPTH) {
        const struct ir_entry *entry = ir_entry(module->source, line.scope);
        const uint64_t key = debug_key(line.scope, line.inlined_at);

        if (id_map_get(&describer->scopes, key) != IR_NO_INDEX) {
            scope = id_map_get(&describer->scopes, key);
            break;
        }
        if (entry->tag != IR_TAG_BLOCK && line.inlined_at == 0) {
            if (entry->tag == IR_TAG_FUNCTION && describer->function->scopes.items->entry == 0) {
                describer->function->scopes.items->entry = line.scope;
                id_map_set(&describer->ctx->scratch, &describer->scopes, key, ROOT);
            }
            break;
        }
        if (entry->tag == IR_TAG_FUNCTION || (entry->tag == IR_TAG_BLOCK && entry->first_child))
            path[length++] = key;
        if (entry->tag == IR_TAG_BLOCK)
            line.scope = entry->parent;
        else
            line = module->lines.items[line.inlined_at];
    }
    while (length > 0)
        scope = add_scope(describer, path[--length], scope);
    return scope;
}

static void extend_scopes(const struct describer *describer, uint32_t index,
                          struct debug_steps steps)
{
    for (; index != ROOT; index = describer->function->scopes.items[index].parent) {
        struct debug_scope *scope = &describer->function->scopes.items[index];

        if (scope->ranges.count > 0 && vector_last(&scope->ranges).end == steps.first)
            vector_last(&scope->ranges).end = steps.end;
        else
            vector_push(&describer->ctx->module, &scope->ranges, steps);
    }
}

struct ir_source_line debug_source_line(const struct gen_unit *unit, const struct ir_func *source,
                                        uint32_t line)
{
    return unit->ir->module->lines.items[source->lines.items[line] & ~IR_DISPLACED];
}

struct position {
    struct gen_line shown;
    struct debug_origin origin;
};

static struct position position_of(struct describer *describer, ir_block_id id, ir_value value)
{
    const struct ir_func *source = describer->source;
    const struct ir_source_line line = debug_source_line(describer->unit, source, value);
    const bool is_displaced =
        source->lines.items[value] & IR_DISPLACED || ir_inst(source, value)->block != id;

    return (struct position){{line.file, line.line, is_displaced},
                             {is_displaced ? IR_NONE : value, find_scope(describer, line)}};
}

/* That of its first line. If it has none, an edge's copies belong to their branch. What precedes a
 * function's first line is its prologue, which stores the parameters. */
static struct position start_of(struct describer *describer, ir_block_id id,
                                const struct position *ends)
{
    const struct mir_func *func = describer->func;
    const struct mir_block *block = &func->blocks[id];

    if (id == IR_ENTRY_BLOCK)
        return (struct position){0};
    struct position position = ends[func->shape->blocks[id].dominator];

    for (uint32_t i = mir_first_lowered(block); i < block->insts.count; i++) {
        if (mir_inst(func, block->insts.items[i])->line != 0)
            return position_of(describer, id, mir_inst(func, block->insts.items[i])->line);
    }
    position.origin.value = IR_NONE;
    position.shown.is_displaced = true;
    if (block->preds.count > 1)
        position.shown.line = 0;
    return position;
}

/* Returns the first of two. */
static uint32_t add_steps(const struct describer *describer, struct gen_code *code,
                          struct position position)
{
    const uint32_t first = code->lines.count + 1;

    for (uint32_t i = 0; i < 2; i++)
        vector_push(&describer->ctx->kernel, &code->lines, position.shown);
    extend_scopes(describer, position.origin.scope, (struct debug_steps){first, first + 2});
    return first;
}

/* A block's join has steps of its own, which are no place for a breakpoint: the lanes have yet to
 * meet. An instruction with no line goes on with the one before it. */
static void number_block(struct describer *describer, ir_block_id id, struct gen_code *code,
                         struct position *ends)
{
    const struct mir_block *block = &describer->func->blocks[id];
    struct position position = start_of(describer, id, ends), join = position;

    join.shown.is_displaced = id != IR_ENTRY_BLOCK;
    add_steps(describer, code, join);
    for (uint32_t i = mir_first_lowered(block); i < block->insts.count; i++) {
        struct mir_inst *inst = mir_inst(describer->func, block->insts.items[i]);

        if (inst->line != 0)
            position = position_of(describer, id, inst->line);
        describer->origins[block->insts.items[i]] = position.origin;
        inst->line = add_steps(describer, code, position);
    }
    ends[id] = position;
}

/* What comes before the first line belongs to the declaration. */
static void name_prologue(const struct describer *describer, struct gen_code *code)
{
    const uint32_t declaration = describer->function->scopes.items->entry;
    const struct ir_entry *entry =
        declaration ? ir_entry(describer->unit->ir->module->source, declaration) : NULL;

    for (uint32_t i = describer->function->steps.first - 1;
         entry && i < code->lines.count && code->lines.items[i].line == 0; i++)
        code->lines.items[i] = (struct gen_line){entry->file, entry->line, false};
}

static void describe_function(struct gen_unit *unit, uint32_t index, struct gen_code *code)
{
    struct context *ctx = unit->ctx;
    const struct arena_mark mark = arena_save(&ctx->scratch);
    struct mir_func *func = &unit->mir.funcs[index];
    struct debug_function function = {.name = func->name, .steps.first = code->lines.count + 1};
    struct describer describer = {
        .ctx = ctx,
        .unit = unit,
        .source = unit->ir->funcs[index],
        .func = func,
        .notes = &unit->notes[index],
        .function = &function,
        .origins = arena_array(&ctx->scratch, struct debug_origin, func->insts.count)};
    struct position *ends = arena_array(&ctx->scratch, struct position, func->block_count);

    unit->first_steps[index] = function.steps.first;
    vector_push(&ctx->module, &function.scopes, (struct debug_scope){0});
    add_steps(&describer, code, (struct position){0});
    for (ir_block_id id = 0; id < func->block_count; id++)
        number_block(&describer, id, code, ends);
    function.steps.end = code->lines.count + 1;
    name_prologue(&describer, code);
    if (!unit->mir.uses_stack && !mir_is_kernel(&unit->mir, func))
        function.return_byte = mir_return_byte(func);
    if (describer.notes->reaching)
        debug_locate_variables(&describer);
    vector_push(&ctx->module, &code->debug->functions, function);
    arena_restore(&ctx->scratch, mark);
}

void debug_describe_section(struct gen_unit *unit, uint32_t index, struct gen_code *code)
{
    struct context *ctx = unit->ctx;
    const struct ir_kernel *kernel = unit->ir->kernel;
    struct debug_code *debug = code->debug = arena_new(&ctx->module, struct debug_code);

    if (!unit->first_steps)
        unit->first_steps = arena_array(&ctx->kernel, uint32_t, unit->mir.func_count);
    describe_function(unit, kernel ? unit->mir.func_count - 1 : index, code);
    for (uint32_t i = 0; kernel && i + 1 < unit->mir.func_count; i++)
        describe_function(unit, i, code);
    for (uint32_t i = 0; kernel && i < kernel->slm_variables.count; i++) {
        const struct ir_slm_variable *variable = &kernel->slm_variables.items[i];

        id_map_set(&ctx->module, &debug->slm_offsets, variable->global, variable->offset_bytes);
        vector_push(&ctx->module, &debug->slm_globals, variable->global);
    }
    debug->step_count = code->lines.count + 1;
    debug->simd_width = code->simd_width;
    debug->grf_count = code->grf_count;
}

/* A label counts as an instruction, since other lanes may arrive there. */
void debug_split_steps(struct gen_code *code)
{
    for (uint32_t i = 0, step = 0; i < code->insts.count; i++) {
        struct gen_inst *inst = &code->insts.items[i];

        if (inst->line == step)
            inst->line++;
        else
            step = inst->line;
    }
}
