/* Lays out the units. The first has all that the source declares outside functions, and the others
 * refer to it: one for each kernel and each external function. */
#include "emit_gen/debug/writer.h"

enum { LANGUAGE_OPENCL = 0x15, LANGUAGE_CXX_14 = 0x21 };
/* An abbreviation is known only once its entry is written, so all their codes have one size. */
enum { FIRST_CODE = 128, CODE_BYTES = 2 };

uint32_t dwarf_begin_length(struct text *out)
{
    dwarf_put(out, 0, OFFSET_BYTES);
    return out->length;
}

void dwarf_end_length(struct text *out, uint32_t start)
{
    const uint32_t length = out->length - start;

    memcpy(out->bytes + start - sizeof length, &length, sizeof length);
}

void dwarf_put_address(struct dwarf_writer *dwarf, enum dwarf_section section, uint32_t symbol,
                       uint32_t offset)
{
    vector_push(dwarf->arena, &dwarf->relocations[section],
                (Elf64_Rela){dwarf->sections[section].length,
                             ELF64_R_INFO(symbol, GEN_RELOCATE_ADDRESS), offset});
    dwarf_put(&dwarf->sections[section], 0, ADDRESS_BYTES);
}

void dwarf_begin_entry(struct dwarf_writer *dwarf, uint32_t tag, bool has_children)
{
    dwarf->code_offset = dwarf->sections[INFO].length;
    dwarf_put(&dwarf->sections[INFO], 0, CODE_BYTES);
    dwarf->abbreviation.length = 0;
    dwarf_put_number(&dwarf->abbreviation, tag);
    dwarf_put(&dwarf->abbreviation, has_children, 1);
}

static uint32_t find_abbreviation(struct dwarf_writer *dwarf)
{
    const struct text *wanted = &dwarf->abbreviation;
    struct text *all = &dwarf->sections[ABBREV];

    for (uint32_t i = 0; i < dwarf->abbreviations.count; i++) {
        const uint32_t start = dwarf->abbreviations.items[i];

        if (wanted->length <= all->length - start &&
            memcmp(all->bytes + start, wanted->bytes, wanted->length) == 0)
            return FIRST_CODE + i;
    }
    dwarf_put_number(all, FIRST_CODE + dwarf->abbreviations.count);
    vector_push(dwarf->arena, &dwarf->abbreviations, all->length);
    text_append(all, wanted->bytes, wanted->length);
    return FIRST_CODE + dwarf->abbreviations.count - 1;
}

void dwarf_end_entry(struct dwarf_writer *dwarf)
{
    dwarf_put(&dwarf->abbreviation, 0, 2);
    const uint32_t code = find_abbreviation(dwarf);
    const uint8_t bytes[CODE_BYTES] = {(uint8_t)(code | 0x80), (uint8_t)(code >> 7)};

    memcpy(dwarf->sections[INFO].bytes + dwarf->code_offset, bytes, sizeof bytes);
}

void dwarf_end_children(struct dwarf_writer *dwarf)
{
    dwarf_put(&dwarf->sections[INFO], 0, 1);
}

void dwarf_attribute(struct dwarf_writer *dwarf, enum dwarf_attribute attribute,
                     enum dwarf_form form, uint64_t value)
{
    struct text *out = &dwarf->sections[INFO];

    dwarf_put_number(&dwarf->abbreviation, attribute);
    dwarf_put_number(&dwarf->abbreviation, form);
    if (form == FORM_REF_ADDR)
        vector_push(dwarf->arena, &dwarf->references, out->length);
    switch (form) {
    case FORM_FLAG_PRESENT: break;
    case FORM_ADDR:
        dwarf_put_address(dwarf, INFO, dwarf->code->symbol, dwarf->code->offset + (uint32_t)value);
        break;
    case FORM_SDATA: dwarf_put_number(out, (int64_t)value); break;
    case FORM_UDATA:
    case FORM_EXPRLOC: dwarf_put_number(out, (int64_t)(value & INT64_MAX)); break;
    default: dwarf_put(out, value, form == FORM_DATA2 ? 2 : OFFSET_BYTES);
    }
}

void dwarf_optional(struct dwarf_writer *dwarf, enum dwarf_attribute attribute,
                    enum dwarf_form form, uint64_t value)
{
    if (value != 0)
        dwarf_attribute(dwarf, attribute, form, value);
}

void dwarf_string(struct dwarf_writer *dwarf, enum dwarf_attribute attribute, const char *text)
{
    if (!text)
        return;
    if (id_map_get(&dwarf->strings, (uintptr_t)text) == IR_NO_INDEX) {
        id_map_set(dwarf->arena, &dwarf->strings, (uintptr_t)text, dwarf->sections[STR].length);
        text_append(&dwarf->sections[STR], text, strlen(text) + 1);
    }
    dwarf_attribute(dwarf, attribute, FORM_STRP, id_map_get(&dwarf->strings, (uintptr_t)text));
}

/* Each attribute for a line follows that for its file. */
void dwarf_position(struct dwarf_writer *dwarf, enum dwarf_attribute file_attribute,
                    const char *file, uint32_t line)
{
    if (!file || line == 0)
        return;
    dwarf_attribute(dwarf, file_attribute, FORM_UDATA, dwarf_file_number(dwarf, file));
    dwarf_attribute(dwarf, file_attribute + 1, FORM_UDATA, line);
}

/* A step that became no code starts where the next one does. */
static uint32_t *find_step_offsets(struct arena *arena, const struct gen_binary *binary)
{
    uint32_t *offsets = arena_raw_array(arena, uint32_t, binary->debug->step_count + 1);
    uint32_t step = 0;

    for (uint32_t i = 0; i < binary->line_starts.count; i++) {
        while (step <= binary->line_starts.items[i].step)
            offsets[step++] = binary->line_starts.items[i].offset;
    }
    while (step <= binary->debug->step_count)
        offsets[step++] = binary->size_bytes;
    return offsets;
}

/* Returns null if it has no line. */
static const char *first_file(const struct gen_binary *binary)
{
    for (uint32_t i = 0; i < binary->line_starts.count; i++) {
        if (binary->line_starts.items[i].source.line != 0)
            return binary->line_starts.items[i].source.file;
    }
    return NULL;
}

static void put_unit(struct dwarf_writer *dwarf, const struct dwarf_code *code, const char *name)
{
    struct text *out = &dwarf->sections[INFO];
    const uint32_t start = dwarf_begin_length(out);
    const struct debug_code *debug = code ? code->binary->debug : NULL;

    dwarf->code = code;
    dwarf->file_numbers = (struct id_map){0};
    dwarf->files.count = 0;
    dwarf_put(out, DWARF_VERSION, sizeof(uint16_t));
    dwarf_put(out, 0, OFFSET_BYTES); /* all units share their abbreviations */
    dwarf_put(out, ADDRESS_BYTES, 1);
    dwarf_begin_entry(dwarf, TAG_UNIT, !code || debug);
    dwarf_string(dwarf, AT_PRODUCER, "spvgen");
    dwarf_attribute(dwarf, AT_LANGUAGE, FORM_DATA2,
                    dwarf->source && dwarf->source->is_cxx ? LANGUAGE_CXX_14 : LANGUAGE_OPENCL);
    dwarf_string(dwarf, AT_NAME, name);
    dwarf_attribute(dwarf, AT_STMT_LIST, FORM_SEC_OFFSET, dwarf->sections[LINE].length);
    if (code) {
        dwarf_attribute(dwarf, AT_LOW_PC, FORM_ADDR, 0);
        dwarf_attribute(dwarf, AT_HIGH_PC, FORM_DATA4, code->binary->size_bytes);
        dwarf_optional(dwarf, AT_INTEL_SIMD_WIDTH, FORM_DATA2, debug ? debug->simd_width : 0);
    }
    dwarf_end_entry(dwarf);
    if (debug) {
        dwarf->step_offsets = find_step_offsets(dwarf->arena, code->binary);
        dwarf_put_functions(dwarf);
        dwarf_put_frames(dwarf);
    } else if (!code) {
        dwarf_put_declarations(dwarf);
    }
    dwarf_end_length(out, start);
    dwarf_put_line_table(dwarf);
}

static void add_sections(struct dwarf_writer *dwarf, struct elf_writer *elf)
{
    static const char names[SECTION_COUNT][7] = {"abbrev", "info",   "line", "str",
                                                 "loc",    "ranges", "frame"};

    for (uint32_t i = 0; i < dwarf->references.count; i++) {
        char *reference = dwarf->sections[INFO].bytes + dwarf->references.items[i];
        uint32_t entry;

        memcpy(&entry, reference, sizeof entry);
        memcpy(reference, &dwarf->entry_offsets[entry], OFFSET_BYTES);
    }
    dwarf_put(&dwarf->sections[ABBREV], 0, 1);
    for (uint32_t i = 0; i < SECTION_COUNT; i++) {
        const struct text *section = &dwarf->sections[i];
        const Elf64_Shdr header = {.sh_type = SHT_PROGBITS, .sh_size = section->length};

        if (section->length > 0)
            elf_add_relocations(elf,
                                elf_add_section(elf, ".debug_", names[i], header, section->bytes),
                                dwarf->relocations[i].items, dwarf->relocations[i].count);
    }
}

void dwarf_write(struct elf_writer *elf, const struct zebin_module *module, uint32_t first_symbol,
                 const struct dwarf_code *codes, uint32_t code_count)
{
    struct arena *arena = &elf->ctx->scratch;
    struct dwarf_writer dwarf = {.arena = arena,
                                 .module = module,
                                 .source = module->ir ? module->ir->source : NULL,
                                 .first_symbol = first_symbol,
                                 .abbreviation = text_new(arena)};

    for (uint32_t i = 0; i < SECTION_COUNT; i++)
        dwarf.sections[i] = text_new(arena);
    for (uint32_t i = 0; i < code_count; i++) {
        const char *name = first_file(codes[i].binary);

        if (name && dwarf.source && !dwarf.entry_offsets)
            put_unit(&dwarf, NULL, name);
        if (name)
            put_unit(&dwarf, &codes[i], name);
    }
    if (dwarf.sections[INFO].length > 0)
        add_sections(&dwarf, elf);
}
