#define _GNU_SOURCE
#include "adapter/imports.h"

#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct library {
    uintptr_t address; /* any within it */
    uintptr_t base;
    const Elf64_Dyn *dynamic;
    uintptr_t read_only_start, read_only_end; /* what the loader protected after relocating it */
};

static void *pointer(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static uintptr_t page_of(uintptr_t address)
{
    return address - address % (uintptr_t)getpagesize();
}

static int match_library(struct dl_phdr_info *info, size_t size, void *wanted)
{
    struct library *result = wanted;
    struct library library = {.address = result->address, .base = info->dlpi_addr};
    bool is_match = false;

    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        const uintptr_t start = library.base + segment->p_vaddr;

        is_match |= segment->p_type == PT_LOAD && library.address - start < segment->p_memsz;
        if (segment->p_type == PT_DYNAMIC)
            library.dynamic = pointer(start);
        if (segment->p_type == PT_GNU_RELRO) {
            library.read_only_start = page_of(start);
            library.read_only_end = page_of(start + segment->p_memsz);
        }
    }
    if (is_match)
        *result = library;
    return is_match;
}

/* The loader has made the addresses among these absolute. */
static uintptr_t dynamic_entry(const struct library *library, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = library->dynamic;

    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static bool rebind(const struct library *library, uintptr_t slot, void (*replacement)(void))
{
    const bool is_protected = slot >= library->read_only_start && slot < library->read_only_end;

    if (is_protected && mprotect(pointer(page_of(slot)), 1, PROT_READ | PROT_WRITE) != 0)
        return false;
    *(void (*_Atomic *)(void))pointer(slot) = replacement;
    if (is_protected)
        mprotect(pointer(page_of(slot)), 1, PROT_READ);
    return true;
}

static bool rebind_in_table(const struct library *library, Elf64_Sxword table_tag,
                            Elf64_Sxword size_tag, const char *name, void (*replacement)(void))
{
    const Elf64_Rela *table = pointer(dynamic_entry(library, table_tag));
    const Elf64_Sym *symbols = pointer(dynamic_entry(library, DT_SYMTAB));
    const char *names = pointer(dynamic_entry(library, DT_STRTAB));
    const size_t count = dynamic_entry(library, size_tag) / sizeof *table;

    for (size_t i = 0; i < count; i++) {
        const uint32_t type = ELF64_R_TYPE(table[i].r_info);

        if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
            strcmp(names + symbols[ELF64_R_SYM(table[i].r_info)].st_name, name) == 0 &&
            !rebind(library, library->base + table[i].r_offset, replacement))
            return false;
    }
    return true;
}

bool redirect_import(const void *library_address, const char *name, void (*replacement)(void))
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct library library = {.address = (uintptr_t)library_address};

    dl_iterate_phdr(match_library, &library);
    if (library.dynamic == NULL)
        return true;
    pthread_mutex_lock(&lock);
    const bool is_done = rebind_in_table(&library, DT_JMPREL, DT_PLTRELSZ, name, replacement) &&
                         rebind_in_table(&library, DT_RELA, DT_RELASZ, name, replacement);

    pthread_mutex_unlock(&lock);
    return is_done;
}
