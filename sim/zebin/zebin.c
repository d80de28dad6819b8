/* The zebin loader. Every offset, size and index in the file is checked before it is used. */
#include "sim/zebin/zebin.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

static const char out_of_memory[] = "out of memory";
static const char functions_name[] = "Intel_Symbol_Table_Void_Program";

struct loader {
    const uint8_t *bytes;
    size_t size;
    Elf64_Ehdr header;
    struct sim_zebin *zebin;
};

static bool lies_within(uint64_t offset, uint64_t size, uint64_t limit)
{
    return offset <= limit && size <= limit - offset;
}

static Elf64_Shdr section_header(const struct loader *loader, uint32_t index)
{
    Elf64_Shdr header;

    memcpy(&header, loader->bytes + loader->header.e_shoff + index * sizeof header, sizeof header);
    return header;
}

static const char *string_at(const struct sim_zebin *zebin, uint32_t table, uint64_t offset)
{
    if (table >= zebin->section_count)
        return NULL;

    const struct sim_section *strings = &zebin->sections[table];

    if (!strings->bytes || offset >= strings->size || strings->bytes[strings->size - 1] != '\0')
        return NULL;
    return (const char *)strings->bytes + offset;
}

static const char *read_header(struct loader *loader)
{
    const Elf64_Ehdr *header = &loader->header;

    if (loader->size < sizeof *header || memcmp(loader->bytes, ELFMAG, SELFMAG) != 0)
        return "not a zebin: there is no ELF header";
    memcpy(&loader->header, loader->bytes, sizeof *header);
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_INTELGT)
        return "not a zebin: the ELF file is not for a 64-bit Intel GPU";
    if (header->e_shentsize != sizeof(Elf64_Shdr) ||
        !lies_within(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), loader->size))
        return "the section table lies outside the file";
    return NULL;
}

static const char *read_sections(struct loader *loader)
{
    struct sim_zebin *zebin = loader->zebin;

    zebin->sections = calloc(loader->header.e_shnum + 1U, sizeof *zebin->sections);
    if (!zebin->sections)
        return out_of_memory;
    zebin->section_count = loader->header.e_shnum;
    for (uint32_t i = 0; i < zebin->section_count; i++) {
        const Elf64_Shdr header = section_header(loader, i);

        zebin->sections[i].size = header.sh_size;
        if (header.sh_type == SHT_NOBITS)
            continue;
        if (!lies_within(header.sh_offset, header.sh_size, loader->size))
            return "a section lies outside the file";
        zebin->sections[i].bytes = loader->bytes + header.sh_offset;
    }
    for (uint32_t i = 0; i < zebin->section_count; i++) {
        zebin->sections[i].name =
            string_at(zebin, loader->header.e_shstrndx, section_header(loader, i).sh_name);
        if (!zebin->sections[i].name)
            return "a section has no name";
    }
    return NULL;
}

/* Returns 0 if there is none with contents. The search starts after section `previous`. */
static uint32_t find_section(const struct sim_zebin *zebin, const char *prefix, const char *rest,
                             uint32_t previous)
{
    const size_t length = strlen(prefix);

    for (uint32_t step = 1; step <= zebin->section_count; step++) {
        const uint32_t i = (previous + step) % zebin->section_count;
        const struct sim_section *section = &zebin->sections[i];

        if (section->bytes && strncmp(section->name, prefix, length) == 0 &&
            strcmp(section->name + length, rest) == 0)
            return i;
    }
    return 0;
}

static const char *read_device(struct loader *loader)
{
    enum { NOTE_PRODUCT = 1, NOTE_CORE = 2, NOTE_IP_VERSION = 6 };
    struct sim_zebin *zebin = loader->zebin;
    const uint32_t index = find_section(zebin, ".note.intelgt.compat", "", 0);
    const struct sim_section *notes = &zebin->sections[index];
    Elf64_Nhdr note;

    for (uint64_t at = 0; index && lies_within(at, sizeof note, notes->size);) {
        uint32_t value = 0;

        memcpy(&note, notes->bytes + at, sizeof note);
        at += sizeof note + align_u64(note.n_namesz, 4);
        if (note.n_descsz == sizeof value && lies_within(at, sizeof value, notes->size))
            memcpy(&value, notes->bytes + at, sizeof value);
        at += align_u64(note.n_descsz, 4);
        if (note.n_type == NOTE_IP_VERSION && sim_platform_by_ip_version(value))
            zebin->platform = sim_platform_by_ip_version(value);
        else if (note.n_type == NOTE_PRODUCT && !zebin->platform)
            zebin->platform = sim_platform_by_product(value);
        else if (note.n_type == NOTE_CORE && !zebin->platform)
            zebin->platform = sim_platform_by_core(value);
    }
    return zebin->platform ? NULL : "no note names a device that is known";
}

static const char *read_symbols(struct loader *loader)
{
    struct sim_zebin *zebin = loader->zebin;
    const uint32_t index = find_section(zebin, ".symtab", "", 0);
    const uint32_t count = index ? (uint32_t)(zebin->sections[index].size / sizeof(Elf64_Sym)) : 0;
    const uint32_t linked = index ? section_header(loader, index).sh_link : 0;

    zebin->symbols = calloc(count + 1ULL, sizeof *zebin->symbols);
    if (!zebin->symbols)
        return out_of_memory;
    for (; zebin->symbol_count < count; zebin->symbol_count++) {
        Elf64_Sym symbol;

        memcpy(&symbol, zebin->sections[index].bytes + zebin->symbol_count * sizeof symbol,
               sizeof symbol);

        const char *name =
            string_at(zebin, linked ? linked : loader->header.e_shstrndx, symbol.st_name);

        if (!name || symbol.st_shndx >= zebin->section_count)
            return "a symbol has no name or no section";
        zebin->symbols[zebin->symbol_count] =
            (struct sim_symbol){name, symbol.st_shndx, symbol.st_value, symbol.st_size,
                                ELF64_ST_TYPE(symbol.st_info) == STT_FUNC};
    }
    return NULL;
}

static size_t relocation_bytes(const Elf64_Shdr *header)
{
    if (header->sh_type == SHT_REL)
        return sizeof(Elf64_Rel);
    return header->sh_type == SHT_RELA ? sizeof(Elf64_Rela) : 0;
}

static size_t patched_bytes(enum sim_relocation_type type)
{
    return type == SIM_RELOCATE_64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

static const char *add_relocation(struct sim_zebin *zebin, uint32_t section,
                                  const Elf64_Rela *entry)
{
    const uint32_t type = (uint32_t)ELF64_R_TYPE(entry->r_info);

    if (type < SIM_RELOCATE_64 || type > SIM_RELOCATE_PAYLOAD)
        return "a relocation has an unknown type";
    if (section >= zebin->section_count || ELF64_R_SYM(entry->r_info) >= zebin->symbol_count ||
        !lies_within(entry->r_offset, patched_bytes(type), zebin->sections[section].size))
        return "a relocation lies outside its section or has no symbol";
    zebin->relocations[zebin->relocation_count++] = (struct sim_relocation){
        type, section, (uint32_t)ELF64_R_SYM(entry->r_info), entry->r_offset, entry->r_addend};
    return NULL;
}

static const char *read_relocations(struct loader *loader)
{
    struct sim_zebin *zebin = loader->zebin;
    const size_t capacity = loader->size / sizeof(Elf64_Rel);
    const char *error = NULL;

    zebin->relocations = calloc(capacity, sizeof *zebin->relocations);
    if (!zebin->relocations)
        return out_of_memory;
    for (uint32_t i = 0; i < zebin->section_count; i++) {
        const Elf64_Shdr header = section_header(loader, i);
        const size_t size = relocation_bytes(&header);

        for (uint64_t at = 0; size && !error && at + size <= header.sh_size; at += size) {
            Elf64_Rela entry = {0};

            if (zebin->relocation_count == capacity)
                return "relocation sections overlap";
            memcpy(&entry, zebin->sections[i].bytes + at, size);
            error = add_relocation(zebin, header.sh_info, &entry);
        }
    }
    return error;
}

static const char *read_kernel(struct sim_zebin *zebin, const struct sim_node *info,
                               struct sim_zebin_kernel *kernel)
{
    const struct sim_node *environment = sim_node_child(info, "execution_env");

    kernel->info = info;
    kernel->name = sim_node_text(info, "name");
    kernel->holds_functions = strcmp(kernel->name, functions_name) == 0;
    kernel->section = find_section(zebin, ".text.", kernel->name,
                                   kernel == zebin->kernels ? 0 : kernel[-1].section);
    if (!kernel->section && kernel->holds_functions)
        kernel->section = find_section(zebin, ".text", "", 0);
    if (!kernel->section || zebin->sections[kernel->section].size > INT32_MAX)
        return "a kernel in .ze_info has no code section";
    kernel->code = zebin->sections[kernel->section].bytes;
    kernel->code_bytes = (uint32_t)zebin->sections[kernel->section].size;
    kernel->simd_width = sim_node_number(environment, "simd_size", 0);
    kernel->grf_count = sim_node_number(environment, "grf_count", SIM_NORMAL_GRFS);
    kernel->barrier_count = sim_node_number(environment, "barrier_count", 0);
    kernel->second_entry = sim_node_number(environment, "offset_to_skip_per_thread_data_load", 0);
    if (!is_power_of_two(kernel->simd_width) || kernel->simd_width > SIM_MAX_LANES)
        return "a kernel's simd_size is missing or invalid";
    return kernel->grf_count <= zebin->platform->max_grfs
               ? NULL
               : "a kernel's grf_count is above the device's";
}

static const char *read_kernels(struct loader *loader)
{
    struct sim_zebin *zebin = loader->zebin;
    const uint32_t index = find_section(zebin, ".ze_info", "", 0);

    if (!index)
        return "there is no .ze_info section";

    const struct sim_section *text = &zebin->sections[index];
    const char *error = sim_zeinfo_parse((const char *)text->bytes, text->size, &zebin->info);
    const struct sim_node *first = error ? NULL : sim_node_items(zebin->info.root, "kernels");
    size_t count = 0;

    for (const struct sim_node *node = first; node; node = node->next)
        count++;
    zebin->kernels = calloc(count + 1, sizeof *zebin->kernels);
    if (!zebin->kernels)
        return out_of_memory;
    for (const struct sim_node *node = first; node && !error; node = node->next)
        error = read_kernel(zebin, node, &zebin->kernels[zebin->kernel_count++]);
    return error;
}

const char *sim_zebin_load(const uint8_t *bytes, size_t size, struct sim_zebin *zebin)
{
    static const char *(*const steps[])(struct loader *) = {
        read_header, read_sections, read_device, read_symbols, read_relocations, read_kernels};
    struct loader loader = {.bytes = bytes, .size = size, .zebin = zebin};
    const char *error = NULL;

    *zebin = (struct sim_zebin){0};
    for (size_t i = 0; i < COUNT_OF(steps) && !error; i++)
        error = steps[i](&loader);
    return error;
}

void sim_zebin_free(struct sim_zebin *zebin)
{
    sim_zeinfo_free(&zebin->info);
    free(zebin->kernels);
    free(zebin->relocations);
    free(zebin->symbols);
    free(zebin->sections);
}

void sim_relocate(const struct sim_relocation *relocation, uint64_t address, uint8_t *section)
{
    const uint64_t whole = address + (uint64_t)relocation->addend;
    const uint64_t value = relocation->type == SIM_RELOCATE_HIGH ? whole >> 32 : whole;

    memcpy(section + relocation->offset, &value, patched_bytes(relocation->type));
}
