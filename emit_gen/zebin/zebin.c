/* Puts a compiled module into the sections, symbols and notes that the driver looks for. */
#include "emit_gen/zebin/zebin.h"

#include "emit_gen/debug/dwarf.h"
#include "emit_gen/isa/operands.h"
#include "emit_gen/zebin/ze_info.h"

#define SECTION_SPIRV 0xff000009
#define SECTION_ZE_INFO 0xff000011
#define SECTION_MISCELLANEOUS 0xff000014

enum { MACHINE_INTEL_GRAPHICS = 205, ABI_VERSION = 1 };
enum note_type { NOTE_PRODUCT = 1, NOTE_CORE = 2, NOTE_IP_VERSION = 6, NOTE_DETECTION = 7 };

/* Below 9, a driver distrusts indirect_stateless_count in a saved binary. */
enum { INDIRECT_ACCESS_DETECTION_VERSION = 10 };

struct layout {
    struct elf_writer elf;
    const struct zebin_module *module;
    uint32_t first_kernel_section, function_section, data_sections[ZEBIN_DATA_COUNT];
    uint32_t *function_offsets;
    VECTOR(struct dwarf_code) described; /* the code that has lines */
    uint32_t first_symbol;               /* of the module's own */
};

static uint32_t add_text(struct layout *layout, const char *name, const void *bytes,
                         uint32_t size_bytes)
{
    return elf_add_section(&layout->elf, ".text.", name,
                           (Elf64_Shdr){.sh_type = SHT_PROGBITS,
                                        .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                        .sh_size = size_bytes},
                           bytes);
}

static void describe_code(struct layout *layout, struct dwarf_code code)
{
    if (code.binary->line_starts.count > 0)
        vector_push(&layout->elf.ctx->scratch, &layout->described, code);
}

static void add_kernels(struct layout *layout)
{
    layout->first_kernel_section = layout->elf.sections.count;
    for (uint32_t i = 0; i < layout->module->kernels.count; i++) {
        const struct zebin_kernel *kernel = &layout->module->kernels.items[i];
        const uint32_t section =
            add_text(layout, kernel->name, kernel->binary.bytes, kernel->binary.size_bytes);
        const uint32_t symbol =
            elf_add_symbol(&layout->elf, kernel->name,
                           (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
                                       .st_shndx = (uint16_t)section,
                                       .st_size = kernel->binary.size_bytes});

        describe_code(layout, (struct dwarf_code){kernel->name, &kernel->binary, symbol, 0});
    }
}

static void add_functions(struct layout *layout)
{
    static const char zeros[ZEBIN_TRAP_BYTES], compact_illegal[GEN_INST_BYTES / 2] = {[3] = 0x20};
    struct arena *scratch = &layout->elf.ctx->scratch;
    struct text text = text_new(scratch);

    layout->function_offsets = arena_array(scratch, uint32_t, layout->module->functions.count + 1);
    for (uint32_t i = 0; i < layout->module->functions.count; i++) {
        const struct gen_binary *binary = &layout->module->functions.items[i].binary;

        if (text.length % GEN_INST_BYTES != 0)
            text_append(&text, compact_illegal, sizeof compact_illegal);
        text_append(&text, zeros, -text.length % ZEBIN_TRAP_BYTES);
        layout->function_offsets[i] = text.length + ZEBIN_TRAP_BYTES;
        if (binary->size_bytes == 0)
            continue;
        text_append(&text, zeros, ZEBIN_TRAP_BYTES);
        text_append(&text, binary->bytes, binary->size_bytes);
    }
    if (text.length == 0)
        return;
    layout->function_section = add_text(layout, ZEBIN_FUNCTION_HOLDER, text.bytes, text.length);
    const uint32_t symbol =
        elf_add_symbol(&layout->elf, "",
                       (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION),
                                   .st_shndx = (uint16_t)layout->function_section});

    for (uint32_t i = 0; i < layout->module->functions.count; i++) {
        const struct zebin_function *function = &layout->module->functions.items[i];

        describe_code(layout, (struct dwarf_code){function->name, &function->binary, symbol,
                                                  layout->function_offsets[i]});
    }
}

static void add_data(struct layout *layout)
{
    static const char suffixes[ZEBIN_DATA_COUNT][13] = {"global", "const", "const.string"};

    for (uint32_t i = 0; i < ZEBIN_DATA_COUNT; i++) {
        const struct zebin_data_section *data = &layout->module->data[i];
        const Elf64_Shdr header = {.sh_type = SHT_PROGBITS,
                                   .sh_flags = SHF_ALLOC | (i == ZEBIN_GLOBALS ? SHF_WRITE : 0),
                                   .sh_size = data->size_bytes,
                                   .sh_addralign = data->alignment};

        if (data->size_bytes != 0)
            layout->data_sections[i] =
                elf_add_section(&layout->elf, ".data.", suffixes[i], header, data->bytes);
    }
}

const char *zebin_link_name(struct context *ctx, const struct zebin_module *module,
                            const char *name, bool is_linked)
{
    if (!is_linked)
        return name;
    struct text full = text_new(&ctx->scratch);

    text_put(&full, name);
    text_put(&full, module->link_suffix);
    return text_string(&full);
}

static Elf64_Sym describe_function(const struct layout *layout, uint32_t index, bool has_size)
{
    const uint32_t before_bytes = ZEBIN_TRAP_BYTES - layout->module->pointer_tag,
                   code_bytes = layout->module->functions.items[index].binary.size_bytes;

    return (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                       .st_shndx = (uint16_t)layout->function_section,
                       .st_value = layout->function_offsets[index] - before_bytes,
                       .st_size = has_size && code_bytes ? before_bytes + code_bytes : 0};
}

/* The host asks for pointers by these. They are empty, so that the driver finds a relocation's
 * function under the other name. */
static void add_plain_names(struct layout *layout)
{
    for (uint32_t i = 0; i < layout->module->functions.count; i++) {
        const struct zebin_function *function = &layout->module->functions.items[i];

        if (function->is_linked)
            elf_add_symbol(&layout->elf, function->name, describe_function(layout, i, false));
    }
}

/* All are global: Debian 12's driver resolves no others. */
static void add_symbols(struct layout *layout)
{
    layout->first_symbol = layout->elf.symbols.count;
    for (uint32_t i = 0; i < layout->module->symbols.count; i++) {
        const struct zebin_symbol *symbol = &layout->module->symbols.items[i];
        Elf64_Sym entry = {.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)};

        if (symbol->kind == ZEBIN_SYMBOL_DATA)
            entry = (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                                .st_shndx = (uint16_t)layout->data_sections[symbol->home],
                                .st_value = symbol->offset,
                                .st_size = symbol->size_bytes};
        else if (symbol->kind == ZEBIN_SYMBOL_FUNCTION)
            entry = describe_function(layout, symbol->home, true);
        elf_add_symbol(
            &layout->elf,
            zebin_link_name(layout->elf.ctx, layout->module, symbol->name, symbol->is_linked),
            entry);
    }
    add_plain_names(layout);
}

typedef VECTOR(Elf64_Rela) relocation_table;

static void convert_relocations(struct layout *layout, relocation_table *table,
                                const struct gen_relocation *relocations, uint32_t count,
                                uint32_t base)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct gen_relocation *relocation = &relocations[i];

        ensure(layout->elf.ctx, relocation->symbol < layout->module->symbols.count);
        vector_push(
            &layout->elf.ctx->scratch, table,
            (Elf64_Rela){base + relocation->offset,
                         ELF64_R_INFO(layout->first_symbol + relocation->symbol, relocation->kind),
                         relocation->addend});
    }
}

/* oneDNN moves only relocations without addends along with the code that it patches. */
static void relocate_section(struct layout *layout, uint32_t section,
                             const struct gen_relocation *relocations, uint32_t count,
                             bool is_patched)
{
    relocation_table table = {0};

    convert_relocations(layout, &table, relocations, count, 0);
    if (is_patched)
        elf_add_plain_relocations(&layout->elf, section, table.items, table.count);
    else
        elf_add_relocations(&layout->elf, section, table.items, table.count);
}

static void add_relocations(struct layout *layout)
{
    const struct zebin_module *module = layout->module;
    relocation_table functions = {0};

    for (uint32_t i = 0; i < module->kernels.count; i++) {
        const struct gen_binary *binary = &module->kernels.items[i].binary;

        relocate_section(layout, layout->first_kernel_section + i, binary->relocations.items,
                         binary->relocations.count, module->kernels.items[i].has_splices);
    }
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const struct gen_binary *binary = &module->functions.items[i].binary;

        convert_relocations(layout, &functions, binary->relocations.items,
                            binary->relocations.count, layout->function_offsets[i]);
    }
    elf_add_relocations(&layout->elf, layout->function_section, functions.items, functions.count);
    for (uint32_t i = 0; i < ZEBIN_DATA_COUNT; i++)
        relocate_section(layout, layout->data_sections[i], module->data[i].relocations.items,
                         module->data[i].relocations.count, false);
}

static void append_note(struct text *notes, enum note_type type, uint32_t value)
{
    static const char owner[] = "IntelGT";
    const Elf64_Nhdr header = {sizeof owner, sizeof value, type};

    text_append(notes, &header, sizeof header);
    text_append(notes, owner, sizeof owner);
    text_append(notes, &value, sizeof value);
}

static void add_plain(struct layout *layout, const char *name, uint32_t type, const void *bytes,
                      size_t size_bytes)
{
    elf_add_section(&layout->elf, name, "", (Elf64_Shdr){.sh_type = type, .sh_size = size_bytes},
                    bytes);
}

static void add_descriptions(struct layout *layout)
{
    struct context *ctx = layout->elf.ctx;
    const struct zebin_module *module = layout->module;
    struct text info = text_new(&ctx->scratch);

    if (module->spirv)
        add_plain(layout, ".spv", SECTION_SPIRV, module->spirv, module->spirv_bytes);
    if (module->build_options && *module->build_options)
        add_plain(layout, ".misc.buildOptions", SECTION_MISCELLANEOUS, module->build_options,
                  strlen(module->build_options));
    ze_info_write(ctx, module, &info);
    add_plain(layout, ".ze_info", SECTION_ZE_INFO, info.bytes, info.length);
}

/* The driver checks each note that is there. The core alone covers several products, a product all
 * its steppings, and an IP version only itself. There is no note of the format's version: on Xe3,
 * one below 1.61 makes the driver rebuild or refuse the file. */
static void add_notes(struct layout *layout)
{
    const struct target *target = layout->elf.ctx->target;
    struct text notes = text_new(&layout->elf.ctx->scratch);

    if (target->product_number == SEVERAL_PRODUCTS)
        append_note(&notes, NOTE_IP_VERSION, target->ip_version);
    else if (!target->family->fills_core)
        append_note(&notes, NOTE_PRODUCT, target->product_number);
    append_note(&notes, NOTE_CORE, target->family->core_number);
    append_note(&notes, NOTE_DETECTION, INDIRECT_ACCESS_DETECTION_VERSION);
    add_plain(layout, ".note.intelgt.compat", SHT_NOTE, notes.bytes, notes.length);
}

struct text zebin_write(struct context *ctx, const struct zebin_module *module)
{
    struct layout layout = {.elf = elf_start(ctx), .module = module};

    add_kernels(&layout);
    add_functions(&layout);
    add_data(&layout);
    add_symbols(&layout);
    add_relocations(&layout);
    add_descriptions(&layout);
    add_notes(&layout);
    if (layout.described.count > 0)
        dwarf_write(&layout.elf, module, layout.first_symbol, layout.described.items,
                    layout.described.count);
    return elf_finish(&layout.elf, MACHINE_INTEL_GRAPHICS, ABI_VERSION);
}
