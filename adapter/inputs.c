/* Unpacks what the driver sends. To link, it wraps modules and their constants in an ELF file. A
 * library made with -create-library is that same file, so containers may hold containers.
 * Constants belong to the code that follows them, and to no other. */
#define _GNU_SOURCE
#include "adapter/adapter.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define OBJECTS_TO_LINK 0xff02U
#define SECTION_BITCODE 0xff000003U /* how the driver labels our libraries */
#define SECTION_SPIRV 0xff000009U
#define SECTION_CONSTANT_IDS 0xff00000bU
#define SECTION_CONSTANT_VALUES 0xff00000cU

#define DAMAGED "the container of modules to link is damaged"
#define OUT_OF_MEMORY "out of memory"

enum { MAX_NESTING = 16, MAX_MODULES = 1 << 16, MAX_CONSTANTS = 1 << 20 };

/* Doubles an array whose count is a power of two. */
static void *make_room(void *array, size_t count, size_t element_bytes)
{
    return (count & (count - 1)) != 0 ? array : realloc(array, (count * 2 + 1) * element_bytes);
}

static const char *add_module(struct inputs *inputs, struct bytes code)
{
    const size_t count = inputs->module_count;
    spvgen_module *modules = make_room(inputs->modules, count, sizeof *modules);

    if (modules == NULL)
        return OUT_OF_MEMORY;
    inputs->modules = modules;
    size_t *counts = make_room(inputs->module_constant_counts, count, sizeof *counts);

    if (counts == NULL)
        return OUT_OF_MEMORY;
    inputs->module_constant_counts = counts;
    modules[count] = (spvgen_module){code.data, code.size, NULL};
    counts[count] = 0;
    inputs->module_count++;
    return NULL;
}

/* Gives them to the last module. */
static const char *add_constants(struct inputs *inputs, struct packed_constants packed)
{
    const size_t count = packed.ids.size / sizeof(uint32_t);

    if (packed.values.size / sizeof(uint64_t) != count)
        return "the specialization constants' ids and values differ in number";
    if (count > MAX_CONSTANTS - inputs->constant_count)
        return "too many specialization constants are set";
    for (size_t i = 0; i < count; i++) {
        spvgen_constant *all = make_room(inputs->constants, inputs->constant_count, sizeof *all);

        if (all == NULL)
            return OUT_OF_MEMORY;
        inputs->constants = all;
        spvgen_constant *added = &all[inputs->constant_count++];

        memcpy(&added->id, packed.ids.data + i * sizeof added->id, sizeof added->id);
        memcpy(&added->bits, packed.values.data + i * sizeof added->bits, sizeof added->bits);
    }
    inputs->module_constant_counts[inputs->module_count - 1] += count;
    return NULL;
}

bool slice(struct bytes whole, uint64_t offset, uint64_t size, struct bytes *part)
{
    if (offset > whole.size || size > whole.size - offset)
        return false;
    *part = (struct bytes){whole.data + offset, size};
    return true;
}

bool contains(struct bytes bytes, const char *text)
{
    return bytes.size > 0 && memmem(bytes.data, bytes.size, text, strlen(text)) != NULL;
}

/* A module or a container, with the constants that were set for it. */
struct piece {
    struct bytes code;
    struct packed_constants constants;
};

/* A container that is being read. */
struct container {
    struct piece whole;
    struct bytes headers; /* of the sections that are left */
};

bool is_container(struct bytes code)
{
    return code.size >= SELFMAG && memcmp(code.data, ELFMAG, SELFMAG) == 0;
}

static bool open_container(struct piece piece, struct container *container)
{
    const struct bytes file = piece.code;
    Elf64_Ehdr header;

    if (file.size < sizeof header)
        return false;
    memcpy(&header, file.data, sizeof header);
    *container = (struct container){.whole = piece};
    return header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_shentsize == sizeof(Elf64_Shdr) &&
           slice(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), &container->headers);
}

/* Adds the next section to `piece`. Returns false if the container is damaged. */
static bool read_section(struct container *container, struct piece *piece)
{
    Elf64_Shdr header;
    struct bytes contents;

    memcpy(&header, container->headers.data, sizeof header);
    container->headers.data += sizeof header;
    container->headers.size -= sizeof header;
    if (!slice(container->whole.code, header.sh_offset, header.sh_size, &contents))
        return false;
    if (header.sh_type == SECTION_CONSTANT_IDS)
        piece->constants.ids = contents;
    if (header.sh_type == SECTION_CONSTANT_VALUES)
        piece->constants.values = contents;
    if (header.sh_type == SECTION_SPIRV || header.sh_type == SECTION_BITCODE)
        piece->code = contents;
    return true;
}

/* A module also takes the constants of the containers around it. */
static const char *add_piece(struct inputs *inputs, struct piece piece,
                             const struct container *around, size_t depth)
{
    const char *error = add_module(inputs, piece.code);

    for (size_t i = 0; i < depth && error == NULL; i++)
        error = add_constants(inputs, around[i].whole.constants);
    return error != NULL ? error : add_constants(inputs, piece.constants);
}

const char *inputs_add(struct inputs *inputs, struct bytes code, struct packed_constants constants)
{
    struct container open[MAX_NESTING];
    struct piece piece = {code, constants};
    size_t depth = 0;

    if (!is_container(code))
        return add_piece(inputs, piece, NULL, 0);
    /* Sections may overlap, so a small file could otherwise stand for a vast number of them. */
    for (size_t steps = 0; steps < MAX_MODULES; steps++) {
        const char *error = NULL;

        if (is_container(piece.code) && depth == MAX_NESTING)
            break;
        if (is_container(piece.code))
            error = open_container(piece, &open[depth++]) ? NULL : DAMAGED;
        else if (piece.code.data != NULL)
            error = add_piece(inputs, piece, open, depth);
        if (piece.code.data != NULL)
            piece = (struct piece){0};
        while (error == NULL && depth > 0 && open[depth - 1].headers.size == 0)
            depth--;
        if (error != NULL || depth == 0)
            return error;
        if (!read_section(&open[depth - 1], &piece))
            return DAMAGED;
    }
    return "too many modules to link, or libraries nested too deeply";
}

static bool append_header(struct cif_object *file, uint32_t type, size_t size, uint64_t *offset)
{
    const Elf64_Shdr header = {.sh_type = type, .sh_offset = *offset, .sh_size = size};

    *offset += size;
    return buffer_append(file, &header, sizeof header);
}

bool inputs_pack(const struct inputs *inputs, struct cif_object *file)
{
    const size_t section_count = 1 + 3 * inputs->module_count;
    const Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = OBJECTS_TO_LINK,
        .e_shoff = sizeof header,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (uint16_t)section_count,
    };
    const spvgen_constant *constants = inputs->constants;
    uint64_t offset = sizeof header + section_count * sizeof(Elf64_Shdr);
    bool fits = section_count < SHN_LORESERVE && buffer_append(file, &header, sizeof header) &&
                append_header(file, SHT_NULL, 0, &offset);

    for (size_t i = 0; fits && i < inputs->module_count; i++) {
        const size_t count = inputs->module_constant_counts[i];

        fits = append_header(file, SECTION_CONSTANT_IDS, count * sizeof(uint32_t), &offset) &&
               append_header(file, SECTION_CONSTANT_VALUES, count * sizeof(uint64_t), &offset) &&
               append_header(file, SECTION_SPIRV, inputs->modules[i].size_bytes, &offset);
    }
    for (size_t i = 0, first = 0; fits && i < inputs->module_count; i++) {
        const size_t end = first + inputs->module_constant_counts[i];

        for (size_t k = first; k < end; k++)
            fits &= buffer_append(file, &constants[k].id, sizeof(uint32_t));
        for (size_t k = first; k < end; k++)
            fits &= buffer_append(file, &constants[k].bits, sizeof(uint64_t));
        fits &= buffer_append(file, inputs->modules[i].bytes, inputs->modules[i].size_bytes);
        first = end;
    }
    return fits;
}

void inputs_free(struct inputs *inputs)
{
    free(inputs->modules);
    free(inputs->module_constant_counts);
    free(inputs->constants);
}
