#include "cli/opencl_elf.h"

#include <elf.h>
#include <string.h>

struct buffer pack_opencl_elf(uint16_t type, const struct elf_part *parts, size_t count)
{
    static const char table_name[] = ".shstrtab";
    const Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = type,
        .e_version = EV_CURRENT,
        .e_shoff = sizeof header,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (uint16_t)(count + 2),
        .e_shstrndx = (uint16_t)(count + 1),
    };
    Elf64_Shdr section = {0};
    struct buffer elf = {0}, names = {0};

    buffer_append(&elf, &header, sizeof header);
    buffer_append(&elf, &section, sizeof section);
    buffer_append(&names, "", 1);
    section.sh_offset = sizeof header + header.e_shnum * sizeof section;
    for (size_t i = 0; i <= count; i++) {
        const char *name = i < count ? parts[i].name : table_name;

        section.sh_name = (uint32_t)names.length;
        buffer_append(&names, name, strlen(name) + 1);
        section.sh_type = i < count ? parts[i].type : SHT_STRTAB;
        section.sh_offset += section.sh_size;
        section.sh_size = i < count ? parts[i].size_bytes : names.length;
        buffer_append(&elf, &section, sizeof section);
    }
    for (size_t i = 0; i < count; i++)
        buffer_append(&elf, parts[i].bytes, parts[i].size_bytes);
    buffer_append(&elf, names.bytes, names.length);
    buffer_free(&names);
    return elf;
}
