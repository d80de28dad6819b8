#define _GNU_SOURCE
#include "adapter/front_end/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* An entry of the global offset table. */
struct slot {
    uintptr_t address, page, page_bytes;
    bool is_read_only;
};

static void *pointer(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static uintptr_t dynamic_value(const struct link_map *library, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = library->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    }
    return 0;
}

/* glibc relocates these entries, and other loaders do not. */
static const void *dynamic_table(const struct link_map *library, Elf64_Sxword tag)
{
    uintptr_t value = dynamic_value(library, tag);

    return pointer(value < library->l_addr ? library->l_addr + value : value);
}

static uintptr_t find_slot(const struct link_map *library, const char *name)
{
    const Elf64_Rela *calls = dynamic_table(library, DT_JMPREL);
    const Elf64_Sym *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    const struct {
        const Elf64_Rela *entries;
        size_t size_bytes;
    } tables[] = {{calls, dynamic_value(library, DT_PLTRELSZ)},
                  {dynamic_table(library, DT_RELA), dynamic_value(library, DT_RELASZ)}};

    for (size_t table = 0; table < sizeof tables / sizeof *tables; table++) {
        for (size_t i = 0; i < tables[table].size_bytes / sizeof(Elf64_Rela); i++) {
            const Elf64_Rela *entry = &tables[table].entries[i];
            uint64_t type = ELF64_R_TYPE(entry->r_info);

            if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
                strcmp(names + symbols[ELF64_R_SYM(entry->r_info)].st_name, name) == 0)
                return library->l_addr + entry->r_offset;
        }
    }
    return 0;
}

/* The loader protects the whole pages of a library's relocated data. */
static int find_protection(struct dl_phdr_info *library, size_t size, void *data)
{
    struct slot *slot = data;

    (void)size;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &library->dlpi_phdr[i];
        uintptr_t start = library->dlpi_addr + segment->p_vaddr;

        slot->is_read_only |= segment->p_type == PT_GNU_RELRO && slot->address >= start &&
                              slot->page + slot->page_bytes <= start + segment->p_memsz;
    }
    return slot->is_read_only;
}

bool redirect_import(void *library, const char *name, void (*replacement)(void))
{
    struct link_map *map;
    struct slot slot = {.page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE)};

    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0 || (slot.address = find_slot(map, name)) == 0)
        return false;
    slot.page = slot.address - slot.address % slot.page_bytes;
    dl_iterate_phdr(find_protection, &slot);
    if (slot.is_read_only &&
        mprotect(pointer(slot.page), slot.page_bytes, PROT_READ | PROT_WRITE) != 0)
        return false;
    *(void (*_Atomic *)(void))pointer(slot.address) = replacement;
    if (slot.is_read_only)
        mprotect(pointer(slot.page), slot.page_bytes, PROT_READ);
    return true;
}
