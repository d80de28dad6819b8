/* The source's types, namespaces, functions and program-scope variables. */
#include "emit_gen/debug/writer.h"

/* IGC's local addresses have it too. */
enum { SLM_TAG = 0x10000000 };

static void put_member_place(struct dwarf_writer *dwarf, const struct ir_entry *member)
{
    const uint64_t type_bits = 8 * (uint64_t)ir_source_type_bytes(dwarf->source, member->type);

    if (member->size_bits != 0 && (member->size_bits < type_bits || member->number % 8 != 0)) {
        dwarf_attribute(dwarf, AT_BIT_SIZE, FORM_UDATA, member->size_bits);
        dwarf_attribute(dwarf, AT_DATA_BIT_OFFSET, FORM_UDATA, member->number);
    } else {
        dwarf_attribute(dwarf, AT_DATA_MEMBER_LOCATION, FORM_UDATA, member->number / 8);
    }
}

static bool is_in_slm(const struct dwarf_writer *dwarf, const struct ir_entry *entry)
{
    return entry->flags & IR_ENTRY_STATIC && entry->number != 0 &&
           dwarf->module->ir->globals.items[entry->number - 1].space == IR_SPACE_LOCAL;
}

static void put_static_address(struct dwarf_writer *dwarf, const struct ir_entry *entry)
{
    const ir_global_id global = (ir_global_id)entry->number - 1;
    const bool is_local = is_in_slm(dwarf, entry);
    const uint32_t place = is_local ? id_map_get(&dwarf->code->binary->debug->slm_offsets, global)
                                    : dwarf->module->global_symbols[global];

    if (place == IR_NO_INDEX ||
        (!is_local && dwarf->module->symbols.items[place].kind != ZEBIN_SYMBOL_DATA))
        return;
    dwarf_optional(dwarf, AT_ADDRESS_CLASS, FORM_UDATA, is_local ? ADDRESS_CLASS_LOCAL : 0);
    dwarf_attribute(dwarf, AT_LOCATION, FORM_EXPRLOC, 1 + ADDRESS_BYTES);
    dwarf_put(&dwarf->sections[INFO], OP_ADDR, 1);
    if (is_local)
        dwarf_put(&dwarf->sections[INFO], SLM_TAG | place, ADDRESS_BYTES);
    else
        dwarf_put_address(dwarf, INFO, dwarf->first_symbol + place, 0);
}

static void put_details(struct dwarf_writer *dwarf, const struct ir_entry *entry)
{
    switch (entry->tag) {
    case IR_TAG_MEMBER:
    case IR_TAG_INHERITANCE: put_member_place(dwarf, entry); break;
    case IR_TAG_ENUMERATOR:
        dwarf_attribute(dwarf, AT_CONST_VALUE, FORM_SDATA, entry->number);
        break;
    case IR_TAG_DIMENSION: dwarf_optional(dwarf, AT_COUNT, FORM_UDATA, entry->number); break;
    case IR_TAG_ARRAY:
        if (entry->flags & IR_ENTRY_VECTOR)
            dwarf_optional(dwarf, AT_BYTE_SIZE, FORM_UDATA,
                           ir_source_type_bytes(dwarf->source,
                                                (uint32_t)(entry - dwarf->source->entries.items)));
        break;
    case IR_TAG_VARIABLE:
        if (entry->flags & IR_ENTRY_STATIC && entry->number != 0)
            put_static_address(dwarf, entry);
        break;
    case IR_TAG_BASE_TYPE:
        dwarf_attribute(dwarf, AT_ENCODING, FORM_UDATA, entry->number); /* fall through */
    default: dwarf_optional(dwarf, AT_BYTE_SIZE, FORM_UDATA, (entry->size_bits + 7) / 8);
    }
}

void dwarf_begin_declaration(struct dwarf_writer *dwarf, const struct ir_entry *entry,
                             bool has_children)
{
    dwarf_begin_entry(dwarf, entry->tag, has_children);
    dwarf_string(dwarf, AT_NAME, entry->name);
    if (entry->tag == IR_TAG_FUNCTION || entry->tag == IR_TAG_VARIABLE)
        dwarf_string(dwarf, AT_LINKAGE_NAME, entry->link_name);
    dwarf_position(dwarf, AT_DECL_FILE, entry->file, entry->line);
    dwarf_optional(dwarf, AT_TYPE, FORM_REF_ADDR, entry->type);
    dwarf_optional(dwarf, AT_GNU_VECTOR, FORM_FLAG_PRESENT, entry->flags & IR_ENTRY_VECTOR);
    dwarf_optional(dwarf, AT_DECLARATION, FORM_FLAG_PRESENT, entry->flags & IR_ENTRY_INCOMPLETE);
    dwarf_optional(dwarf, AT_ARTIFICIAL, FORM_FLAG_PRESENT, entry->flags & IR_ENTRY_ARTIFICIAL);
    dwarf_optional(dwarf, AT_EXTERNAL, FORM_FLAG_PRESENT, entry->flags & IR_ENTRY_EXTERNAL);
    if (entry->flags & IR_ENTRY_POINTS_TO_LOCAL)
        dwarf_attribute(dwarf, AT_ADDRESS_CLASS, FORM_UDATA, ADDRESS_CLASS_LOCAL);
    put_details(dwarf, entry);
}

/* A function's variables go with its code, and those in local memory with each kernel's. */
void dwarf_put_declarations(struct dwarf_writer *dwarf)
{
    const struct ir_source *source = dwarf->source;
    uint32_t parent = 0;

    dwarf->entry_offsets = arena_array(dwarf->arena, uint32_t, source->entries.count);
    for (uint32_t index = ir_entry(source, 0)->first_child; index != 0 || parent != 0;) {
        const struct ir_entry *entry = ir_entry(source, index ? index : parent);
        const bool has_children = entry->first_child != 0 && entry->tag != IR_TAG_FUNCTION;

        if (index == 0) {
            dwarf_end_children(dwarf);
        } else if (is_in_slm(dwarf, entry)) {
            id_map_set(dwarf->arena, &dwarf->slm_entries, entry->number - 1, index);
        } else {
            dwarf->entry_offsets[index] = dwarf->sections[INFO].length;
            dwarf_begin_declaration(dwarf, entry, has_children);
            dwarf_end_entry(dwarf);
        }
        parent = index != 0 && has_children ? index : entry->parent;
        index = index != 0 && has_children ? entry->first_child : entry->next_sibling;
    }
    dwarf_end_children(dwarf);
}
