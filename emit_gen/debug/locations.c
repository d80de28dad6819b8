/* Finds where each variable is at each step.
 *
 * What a variable holds is a matter of the instruction's place in the IR, wherever the scheduler
 * has put it. Whether that value is still, or already, in a register is a matter of the code. So a
 * variable is shown as it is at the step's line, or not at all. */
#include "emit_gen/debug/describe.h"
#include "emit_gen/debug/expressions.h"

enum { BASE_WORK = 1 << 22, WORK_PER_INSTRUCTION = 2048 };
/* Interleaved memory takes a piece for each dword, so only the start of a huge array is described.
 */
enum { LEAST_HOME_BYTES = 256, FUNCTION_HOME_BYTES = 1 << 16 };

enum knowledge { KNOWS_NOTHING, KNOWS_LASTING, KNOWS_ALL };

struct cell {
    uint32_t assignment; /* as in struct ir_reaching */
    uint32_t shown;      /* the one that its location was last made from, or 0 */
    struct debug_place place;
};

struct locator {
    const struct describer *describer;
    const struct ir_reaching *reaching;
    struct debug_contents *contents;
    struct cell *cells;
    uint32_t applied;         /* the first of the function's assignments that `cells` lacks */
    index_vector overwritten; /* what the block's have replaced, to go back by */
    /* The variables of each scope. Each link is 1 + an index. */
    uint32_t *firsts, *nexts;
    struct text expression;
    int64_t work_left;
};

static struct debug_location *add_location(const struct describer *describer, uint32_t variable,
                                           uint32_t inlined_at)
{
    struct debug_function *function = describer->function;

    id_map_set(&describer->ctx->module, &function->variables, debug_key(variable, inlined_at),
               function->locations.count);
    vector_push(&describer->ctx->module, &function->locations, (struct debug_location){0});
    return &vector_last(&function->locations);
}

/* From this step on, the location is the expression. An empty one means none. */
static void change_location(const struct describer *describer, struct debug_location *location,
                            uint32_t step, const struct text *expression)
{
    const uint32_t end = describer->function->steps.end;
    struct debug_span *last = location->spans.count ? &vector_last(&location->spans) : NULL;

    if (last && last->steps.end == end) {
        if (last->size_bytes == expression->length &&
            memcmp(last->bytes, expression->bytes, last->size_bytes) == 0)
            return;
        last->steps.end = step;
    }
    if (expression->length == 0)
        return;
    const struct debug_span span = {
        {step, end},
        arena_copy(&describer->ctx->module, expression->bytes, expression->length),
        expression->length};

    vector_push(&describer->ctx->module, &location->spans, span);
}

static void put_gap(struct text *out, uint32_t size_bytes)
{
    if (size_bytes > 0)
        dwarf_put_operation(out, OP_PIECE, size_bytes);
}

static void build_expression(struct locator *locator, const struct ir_followed *variable)
{
    const struct cell *cells = locator->cells + variable->first_cell;
    const uint32_t count = variable->size_bytes / variable->cell_bytes;
    struct text *out = &locator->expression;
    uint32_t done_bytes = 0;

    out->length = 0;
    for (uint32_t i = 0, end; i < count; i = end) {
        for (end = i + 1; end < count && cells[end].shown == cells[i].shown;)
            end++;
        if (cells[i].shown == 0)
            continue;
        const struct ir_note *note = &locator->reaching->assignments.items[cells[i].shown - 1];
        const uint32_t first_byte = i * variable->cell_bytes;

        put_gap(out, first_byte - done_bytes);
        dwarf_read_assigned(out, locator->describer->unit, locator->describer->func, note,
                            cells[i].place, first_byte - note->offset_bytes);
        dwarf_put(out, OP_STACK_VALUE, 1);
        done_bytes = end * variable->cell_bytes;
        if (end - i < count)
            dwarf_put_operation(out, OP_PIECE, done_bytes - first_byte);
    }
    if (done_bytes > 0)
        put_gap(out, variable->size_bytes - done_bytes);
    locator->work_left -= 8 * (int64_t)out->length;
}

/* Returns whether that has changed. */
static bool locate_cell(const struct locator *locator, uint32_t index, enum knowledge knowledge)
{
    struct cell *cell = &locator->cells[index];
    const struct cell before = *cell;
    const uint32_t assignment = knowledge == KNOWS_ALL       ? cell->assignment
                                : knowledge == KNOWS_LASTING ? locator->reaching->lasting[index]
                                                             : 0;
    const struct ir_note *note = assignment != 0
                                     ? &locator->reaching->assignments.items[assignment - 1]
                                     : &(struct ir_note){0};

    cell->place = note->kind == IR_NOTE_VALUE ? debug_find_value(locator->contents, note->value,
                                                                 note->byte, note->size_bytes)
                  : note->kind == IR_NOTE_ARGUMENT
                      ? debug_find_argument(locator->contents, note->value, note->byte)
                      : (struct debug_place){0};
    cell->shown =
        note->kind == IR_NOTE_CONSTANT || cell->place.storage != DEBUG_NOWHERE ? assignment : 0;
    return cell->shown != before.shown ||
           memcmp(&cell->place, &before.place, sizeof before.place) != 0;
}

/* What is out of scope keeps its location, since no debugger asks for it. */
static void locate_visible(struct locator *locator, uint32_t scope, uint32_t step,
                           enum knowledge knowledge)
{
    const struct debug_function *function = locator->describer->function;

    for (;; scope = function->scopes.items[scope].parent) {
        for (uint32_t link = locator->firsts[scope]; link != 0; link = locator->nexts[link - 1]) {
            const struct ir_followed *variable = &locator->reaching->variables.items[link - 1];
            const uint32_t count = variable->size_bytes / variable->cell_bytes;
            bool has_changed = false;

            for (uint32_t i = 0; i < count; i++)
                has_changed |= locate_cell(locator, variable->first_cell + i, knowledge);
            locator->work_left -= count;
            if (!has_changed)
                continue;
            build_expression(locator, variable);
            change_location(locator->describer, &function->locations.items[link - 1], step,
                            &locator->expression);
        }
        if (scope == 0)
            return;
    }
}

/* Brings the cells to where they are before an instruction of the block. */
static void seek(struct locator *locator, ir_value value)
{
    const uint32_t target = ir_first_assignment(locator->describer->source, value + 1);

    for (; locator->applied < target; locator->applied++) {
        const struct ir_cells cells = ir_assigned_cells(locator->reaching, locator->applied);

        for (uint32_t cell = cells.first; cell < cells.end; cell++) {
            vector_push(&locator->describer->ctx->scratch, &locator->overwritten,
                        locator->cells[cell].assignment);
            locator->cells[cell].assignment = locator->applied + 1;
        }
        locator->work_left -= 1 + cells.end - cells.first;
    }
    while (locator->applied > target) {
        const struct ir_cells cells = ir_assigned_cells(locator->reaching, --locator->applied);

        for (uint32_t cell = cells.end; cell-- > cells.first;)
            locator->cells[cell].assignment = vector_pop(&locator->overwritten);
    }
}

/* A caller is seen to be at its call all the while that the callee runs. */
static void locate_at_inst(struct locator *locator, const struct mir_inst *inst,
                           struct debug_origin origin)
{
    const enum knowledge knowledge = origin.value != IR_NONE ? KNOWS_ALL : KNOWS_LASTING;
    const bool is_call = inst->op == MIR_CALL;
    const bool lasts =
        is_call ? !locator->describer->unit->mir.uses_stack : !mir_op_has(inst->op, MIR_TERMINATOR);

    if (origin.value != IR_NONE)
        seek(locator, origin.value);
    if (!is_call)
        locate_visible(locator, origin.scope, inst->line, knowledge);
    debug_begin_inst(locator->contents, inst);
    locate_visible(locator, origin.scope, inst->line + !is_call, lasts ? knowledge : KNOWS_NOTHING);
}

/* Returns false, with every location ended, once the work runs out. */
static bool locate_in_block(struct locator *locator, ir_block_id id)
{
    const struct describer *describer = locator->describer;
    const struct mir_block *block = &describer->func->blocks[id];
    const uint32_t count = locator->reaching->cell_count;

    for (uint32_t cell = 0; cell < count; cell++)
        locator->cells[cell].assignment = locator->reaching->entries[id * count + cell];
    locator->applied =
        ir_first_assignment(describer->source, ir_block(describer->source, id)->insts.items[0]);
    locator->overwritten.count = 0;
    debug_enter_block(locator->contents, id);
    locate_visible(locator, describer->origins[block->insts.items[mir_first_lowered(block)]].scope,
                   debug_join_step(describer->func, block), KNOWS_LASTING);
    for (uint32_t i = 0; i < block->insts.count; i++) {
        const struct mir_inst *inst = mir_inst(describer->func, block->insts.items[i]);

        if (i < mir_first_lowered(block)) {
            debug_begin_inst(locator->contents, inst);
        } else if (locator->work_left > 0) {
            locate_at_inst(locator, inst, describer->origins[block->insts.items[i]]);
        } else {
            for (uint32_t k = 0; k < describer->function->locations.count; k++)
                change_location(describer, &describer->function->locations.items[k], inst->line,
                                &(struct text){0});
            return false;
        }
        debug_end_inst(locator->contents, inst);
    }
    debug_leave_block(locator->contents);
    return true;
}

static void locate_values(const struct describer *describer)
{
    struct arena *arena = &describer->ctx->scratch;
    const struct ir_source *source = describer->unit->ir->module->source;
    const struct ir_reaching *reaching = describer->notes->reaching;
    struct locator locator = {
        .describer = describer,
        .reaching = reaching,
        .cells = arena_array(arena, struct cell, reaching->cell_count),
        .firsts = arena_array(arena, uint32_t, describer->function->scopes.count),
        .nexts = arena_array(arena, uint32_t, reaching->variables.count),
        .expression = text_new(arena),
        .work_left = BASE_WORK + (int64_t)WORK_PER_INSTRUCTION * describer->func->insts.count,
    };

    for (uint32_t i = 0; i < reaching->variables.count; i++) {
        const struct ir_followed *variable = &reaching->variables.items[i];
        const uint32_t scope =
            id_map_get(&describer->scopes, debug_key(ir_entry(source, variable->variable)->parent,
                                                     variable->inlined_at));

        add_location(describer, variable->variable, variable->inlined_at);
        if (scope != IR_NO_INDEX) {
            locator.nexts[i] = locator.firsts[scope];
            locator.firsts[scope] = i + 1;
        }
    }
    locator.contents = debug_begin_contents(describer->unit, describer->func, describer->source,
                                            &locator.work_left);
    for (ir_block_id id = 0;
         locator.contents && id < describer->func->block_count && locate_in_block(&locator, id);)
        id++;
}

/* It is not set up in the prologue, and a stack call moves it on for its callee. */
static void locate_frame(const struct describer *describer)
{
    const struct mir_func *func = describer->func;
    const struct mir_unit *unit = &describer->unit->mir;
    struct debug_location *base = &describer->function->frame_base;
    struct text expression = text_new(&describer->ctx->scratch);

    dwarf_find_frame(&expression, describer->unit, func);
    change_location(describer, base, describer->function->steps.first + 2, &expression);
    for (ir_block_id id = 0;
         unit->uses_stack && !mir_is_kernel(unit, func) && id < func->block_count; id++) {
        for (uint32_t i = 0; i < func->blocks[id].insts.count; i++) {
            const struct mir_inst *inst = mir_inst(func, func->blocks[id].insts.items[i]);

            if (inst->op != MIR_CALL)
                continue;
            change_location(describer, base, inst->line + 1, &(struct text){0});
            change_location(describer, base, inst->line + 2, &expression);
        }
    }
}

static void locate_homes(const struct describer *describer)
{
    const struct ir_source *source = describer->unit->ir->module->source;
    struct text expression = text_new(&describer->ctx->scratch);
    uint32_t bytes_left = FUNCTION_HOME_BYTES;

    for (uint32_t i = 0; i < describer->notes->homes.count; i++) {
        const struct ir_note *home = &describer->notes->homes.items[i];
        const uint32_t size = ir_source_type_bytes(source, ir_entry(source, home->variable)->type);
        const uint32_t first = min_u32(home->offset_bytes, size),
                       count = min_u32(min_u32(home->size_bytes, size - first),
                                       max_u32(bytes_left, LEAST_HOME_BYTES));
        struct debug_location *location = add_location(describer, home->variable, home->inlined_at);

        bytes_left -= min_u32(bytes_left, count);
        expression.length = 0;
        put_gap(&expression, first);
        dwarf_put_private_pieces(&expression, describer->unit->mir.layout.width, home->value,
                                 count);
        put_gap(&expression, size - first - count);
        change_location(describer, location, describer->function->steps.first, &expression);
        location->is_fixed = true;
    }
    locate_frame(describer);
}

void debug_locate_variables(const struct describer *describer)
{
    if (describer->notes->reaching->variables.count > 0)
        locate_values(describer);
    if (describer->notes->homes.count > 0)
        locate_homes(describer);
}
