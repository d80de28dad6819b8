/* The functions of a unit, with their blocks, inlined calls and variables. Addresses in lists count
 * from the start of the unit, and need no relocations. */
#include "emit_gen/debug/writer.h"

/* Many copies of a scope with many variables would grow with the square of the input. */
enum { BASE_VARIABLES = 1 << 14, VARIABLES_PER_STEP = 16 };

/* Returns false for steps that became no code. */
static bool put_range(struct dwarf_writer *dwarf, enum dwarf_section section,
                      struct debug_steps steps)
{
    const uint32_t first = dwarf->step_offsets[steps.first], end = dwarf->step_offsets[steps.end];

    if (first == end)
        return false;
    dwarf_put(&dwarf->sections[section], first, ADDRESS_BYTES);
    dwarf_put(&dwarf->sections[section], end, ADDRESS_BYTES);
    return true;
}

/* Returns whether the list that started there has any entry. */
static bool end_list(struct dwarf_writer *dwarf, enum dwarf_section section, uint32_t start)
{
    if (dwarf->sections[section].length == start)
        return false;
    for (uint32_t i = 0; i < 2; i++)
        dwarf_put(&dwarf->sections[section], 0, ADDRESS_BYTES);
    return true;
}

static void put_location(struct dwarf_writer *dwarf, enum dwarf_attribute attribute,
                         const struct debug_location *location)
{
    struct text *out = &dwarf->sections[location->is_fixed ? INFO : LOC];
    const uint32_t start = out->length;

    for (uint32_t i = 0; i < location->spans.count; i++) {
        const struct debug_span *span = &location->spans.items[i];

        if (location->is_fixed)
            dwarf_attribute(dwarf, attribute, FORM_EXPRLOC, span->size_bytes);
        else if (span->size_bytes <= UINT16_MAX && put_range(dwarf, LOC, span->steps))
            dwarf_put(out, span->size_bytes, sizeof(uint16_t));
        else
            continue;
        text_append(out, span->bytes, span->size_bytes);
    }
    if (!location->is_fixed && end_list(dwarf, LOC, start))
        dwarf_attribute(dwarf, attribute, FORM_SEC_OFFSET, start);
}

static bool has_variables(const struct dwarf_writer *dwarf, const struct debug_scope *scope)
{
    return scope->entry != 0 && dwarf->arena->ctx->options.debug_variables &&
           ir_entry(dwarf->source, scope->entry)->first_child != 0;
}

static bool has_children(const struct dwarf_writer *dwarf, const struct debug_scope *scope)
{
    return scope->first_child != 0 || has_variables(dwarf, scope);
}

/* One with no location is what a debugger calls optimised out. */
static void put_variables(struct dwarf_writer *dwarf, const struct debug_function *function,
                          const struct debug_scope *scope)
{
    if (!has_variables(dwarf, scope))
        return;
    for (uint32_t index = ir_entry(dwarf->source, scope->entry)->first_child;
         index != 0 && dwarf->variables_left-- > 0;
         index = ir_entry(dwarf->source, index)->next_sibling) {
        const uint32_t location =
            id_map_get(&function->variables, debug_key(index, scope->inlined_at));
        const struct ir_entry *entry = ir_entry(dwarf->source, index);

        dwarf_begin_declaration(dwarf, entry, false);
        if (location != IR_NO_INDEX && !(entry->flags & IR_ENTRY_STATIC))
            put_location(dwarf, AT_LOCATION, &function->locations.items[location]);
        dwarf_end_entry(dwarf);
    }
}

/* Returns false, having written nothing, for a scope with no code. */
static bool put_scope(struct dwarf_writer *dwarf, const struct debug_scope *scope)
{
    const bool is_call = ir_entry(dwarf->source, scope->entry)->tag == IR_TAG_FUNCTION;
    const struct ir_source_line *call = &dwarf->module->ir->lines.items[scope->inlined_at];
    const uint32_t start = dwarf->sections[RANGES].length;

    for (uint32_t i = 0; i < scope->ranges.count; i++)
        put_range(dwarf, RANGES, scope->ranges.items[i]);
    if (!end_list(dwarf, RANGES, start))
        return false;
    dwarf_begin_entry(dwarf, is_call ? TAG_INLINED_FUNCTION : IR_TAG_BLOCK,
                      has_children(dwarf, scope));
    dwarf_attribute(dwarf, AT_RANGES, FORM_SEC_OFFSET, start);
    if (is_call) {
        dwarf_attribute(dwarf, AT_ABSTRACT_ORIGIN, FORM_REF_ADDR, scope->entry);
        dwarf_position(dwarf, AT_CALL_FILE, call->file, call->line);
    }
    dwarf_end_entry(dwarf);
    return true;
}

static void put_inner_scopes(struct dwarf_writer *dwarf, const struct debug_function *function)
{
    const struct debug_scope *scopes = function->scopes.items;

    for (uint32_t index = scopes->first_child, parent = 0; index != 0 || parent != 0;) {
        if (index == 0) {
            dwarf_end_children(dwarf);
            index = scopes[parent].next_sibling;
            parent = scopes[parent].parent;
        } else if (put_scope(dwarf, &scopes[index]) && has_children(dwarf, &scopes[index])) {
            put_variables(dwarf, function, &scopes[index]);
            parent = index;
            index = scopes[index].first_child;
        } else {
            index = scopes[index].next_sibling;
        }
    }
}

static void put_outer_slm_variables(struct dwarf_writer *dwarf, const struct debug_code *debug)
{
    for (uint32_t i = 0; i < debug->slm_globals.count; i++) {
        const uint32_t index = id_map_get(&dwarf->slm_entries, debug->slm_globals.items[i]);

        if (index == IR_NO_INDEX)
            continue;
        dwarf_begin_declaration(dwarf, ir_entry(dwarf->source, index), false);
        dwarf_end_entry(dwarf);
    }
}

void dwarf_put_functions(struct dwarf_writer *dwarf)
{
    const struct debug_code *debug = dwarf->code->binary->debug;

    dwarf->variables_left = BASE_VARIABLES + (int64_t)VARIABLES_PER_STEP * debug->step_count;
    put_outer_slm_variables(dwarf, debug);
    for (uint32_t i = 0; i < debug->functions.count; i++) {
        const struct debug_function *function = &debug->functions.items[i];
        const uint32_t first = dwarf->step_offsets[function->steps.first];

        dwarf_begin_entry(dwarf, IR_TAG_FUNCTION, has_children(dwarf, function->scopes.items));
        if (function->scopes.items->entry != 0)
            dwarf_attribute(dwarf, AT_ABSTRACT_ORIGIN, FORM_REF_ADDR,
                            function->scopes.items->entry);
        else
            dwarf_string(dwarf, AT_NAME, i == 0 ? dwarf->code->name : function->name);
        dwarf_attribute(dwarf, AT_LOW_PC, FORM_ADDR, first);
        dwarf_attribute(dwarf, AT_HIGH_PC, FORM_DATA4,
                        dwarf->step_offsets[function->steps.end] - first);
        dwarf_attribute(dwarf, AT_INTEL_SIMD_WIDTH, FORM_DATA2, debug->simd_width);
        put_location(dwarf, AT_FRAME_BASE, &function->frame_base);
        dwarf_end_entry(dwarf);
        put_variables(dwarf, function, function->scopes.items);
        put_inner_scopes(dwarf, function);
        if (has_children(dwarf, function->scopes.items))
            dwarf_end_children(dwarf);
    }
    dwarf_end_children(dwarf);
}
