/* Before 23.35 a driver names a cached binary after its source, options and GPU alone, and has
 * chosen the folder before it loads the compiler. Nothing in the interface reaches either, so it
 * would answer each compiler with the other's code. Here its import of fopen is bound to a function
 * that adds our revision to the names of those files. No other library's calls change. */
#define _GNU_SOURCE
#include "adapter/adapter.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef FILE *opener(const char *path, const char *mode);

struct library {
    uintptr_t address; /* any within it */
    uintptr_t base;
    const Elf64_Dyn *dynamic;
    uintptr_t read_only_start, read_only_end; /* what the loader protected after relocating it */
};

static FILE *open_own_file(const char *path, const char *mode)
{
    char own[PATH_MAX];

    if (fnmatch("*.cl_cache", path, 0) != 0 && fnmatch("*.l0_*cache", path, 0) != 0)
        return fopen(path, mode);
    if (snprintf(own, sizeof own, "%s.%s", path, environment()->revision) < (int)sizeof own)
        return fopen(own, mode);
    errno = ENAMETOOLONG;
    return NULL;
}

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

static void rebind(const struct library *library, uintptr_t slot)
{
    const bool is_protected = slot >= library->read_only_start && slot < library->read_only_end;

    if (is_protected && mprotect(pointer(page_of(slot)), 1, PROT_READ | PROT_WRITE) != 0) {
        fputs("spvgen: cannot keep the driver's cache apart from IGC's: set cl_cache_dir=/dev/null "
              "l0_cache_dir=/dev/null\n",
              stderr);
        return;
    }
    *(opener **)pointer(slot) = open_own_file;
    if (is_protected)
        mprotect(pointer(page_of(slot)), 1, PROT_READ);
}

static void rebind_in_table(const struct library *library, Elf64_Sxword table_tag,
                            Elf64_Sxword size_tag)
{
    const Elf64_Rela *table = pointer(dynamic_entry(library, table_tag));
    const Elf64_Sym *symbols = pointer(dynamic_entry(library, DT_SYMTAB));
    const char *names = pointer(dynamic_entry(library, DT_STRTAB));
    const size_t count = dynamic_entry(library, size_tag) / sizeof *table;

    for (size_t i = 0; i < count; i++) {
        const uint32_t type = ELF64_R_TYPE(table[i].r_info);

        if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
            strcmp(names + symbols[ELF64_R_SYM(table[i].r_info)].st_name, "fopen") == 0)
            rebind(library, library->base + table[i].r_offset);
    }
}

void separate_cache_files(const void *driver_address)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct library driver = {.address = (uintptr_t)driver_address};

    dl_iterate_phdr(match_library, &driver);
    if (driver.dynamic == NULL)
        return;
    pthread_mutex_lock(&lock);
    rebind_in_table(&driver, DT_JMPREL, DT_PLTRELSZ);
    rebind_in_table(&driver, DT_RELA, DT_RELASZ);
    pthread_mutex_unlock(&lock);
}
