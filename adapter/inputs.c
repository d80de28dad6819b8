/* Unpacks what the driver sends. To link, it wraps modules and their constants in an ELF file. A
 * library made with -create-library is that same file, so containers may hold containers. */
#include "adapter/adapter.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define SECTION_BITCODE 0xff000003U /* how the driver labels our libraries */
#define SECTION_SPIRV 0xff000009U
#define SECTION_CONSTANT_IDS 0xff00000bU
#define SECTION_CONSTANT_VALUES 0xff00000cU

#define DAMAGED "the container of modules to link is damaged"
#define OUT_OF_MEMORY "out of memory"

enum { MAX_NESTING = 16, MAX_MODULES = 1 << 16 };

/* Doubles an array whose count is a power of two. */
static void *make_room(void *array, size_t count, size_t element_bytes)
{
    return (count & (count - 1)) != 0 ? array : realloc(array, (count * 2 + 1) * element_bytes);
}

static const char *add_module(struct inputs *inputs, struct bytes code)
{
    spvgen_module *modules = make_room(inputs->modules, inputs->module_count, sizeof *modules);

    if (modules == NULL)
        return OUT_OF_MEMORY;
    inputs->modules = modules;
    modules[inputs->module_count++] = (spvgen_module){code.data, code.size, NULL};
    return NULL;
}

static const char *add_constant(struct inputs *inputs, spvgen_constant constant)
{
    for (size_t i = 0; i < inputs->constant_count; i++) {
        if (inputs->constants[i].id != constant.id)
            continue;
        if (inputs->constants[i].bits == constant.bits)
            return NULL;
        return "linked programs give different values to one specialization constant id, which is "
               "not supported";
    }
    spvgen_constant *constants =
        make_room(inputs->constants, inputs->constant_count, sizeof *constants);

    if (constants == NULL)
        return OUT_OF_MEMORY;
    inputs->constants = constants;
    constants[inputs->constant_count++] = constant;
    return NULL;
}

const char *inputs_add_constants(struct inputs *inputs, struct bytes ids, struct bytes values)
{
    size_t count = ids.size / sizeof(uint32_t);
    const char *error = NULL;

    if (values.size / sizeof(uint64_t) != count)
        return "the specialization constants' ids and values differ in number";
    for (size_t i = 0; i < count && error == NULL; i++) {
        spvgen_constant constant;

        memcpy(&constant.id, ids.data + i * sizeof constant.id, sizeof constant.id);
        memcpy(&constant.bits, values.data + i * sizeof constant.bits, sizeof constant.bits);
        error = add_constant(inputs, constant);
    }
    return error;
}

static bool slice(struct bytes whole, uint64_t offset, uint64_t size, struct bytes *part)
{
    if (offset > whole.size || size > whole.size - offset)
        return false;
    *part = (struct bytes){whole.data + offset, size};
    return true;
}

/* A container that is being read. */
struct container {
    struct bytes file;
    struct bytes headers; /* of the sections that are left */
    struct bytes constant_ids;
};

static bool is_container(struct bytes code)
{
    return code.size >= SELFMAG && memcmp(code.data, ELFMAG, SELFMAG) == 0;
}

static bool open_container(struct bytes file, struct container *container)
{
    Elf64_Ehdr header;

    if (file.size < sizeof header)
        return false;
    memcpy(&header, file.data, sizeof header);
    *container = (struct container){.file = file};
    return header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_shentsize == sizeof(Elf64_Shdr) &&
           slice(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), &container->headers);
}

/* Sets `code` if the next section holds some. */
static const char *read_section(struct inputs *inputs, struct container *container,
                                struct bytes *code)
{
    Elf64_Shdr header;
    struct bytes contents;

    memcpy(&header, container->headers.data, sizeof header);
    container->headers.data += sizeof header;
    container->headers.size -= sizeof header;
    if (!slice(container->file, header.sh_offset, header.sh_size, &contents))
        return DAMAGED;
    if (header.sh_type == SECTION_CONSTANT_VALUES)
        return inputs_add_constants(inputs, container->constant_ids, contents);
    if (header.sh_type == SECTION_CONSTANT_IDS)
        container->constant_ids = contents;
    if (header.sh_type == SECTION_SPIRV || header.sh_type == SECTION_BITCODE)
        *code = contents;
    return NULL;
}

const char *inputs_add_code(struct inputs *inputs, struct bytes code)
{
    struct container open[MAX_NESTING];
    size_t depth = 0;
    const char *error = NULL;

    if (!is_container(code))
        return add_module(inputs, code);
    /* Sections may overlap, so a small file could otherwise stand for a vast number of them. */
    for (size_t steps = 0; error == NULL; steps++) {
        if (steps == MAX_MODULES || (is_container(code) && depth == MAX_NESTING))
            return "too many modules to link, or libraries nested too deeply";
        if (is_container(code))
            error = open_container(code, &open[depth++]) ? NULL : DAMAGED;
        else if (code.data != NULL)
            error = add_module(inputs, code);
        while (error == NULL && depth > 0 && open[depth - 1].headers.size == 0)
            depth--;
        if (depth == 0)
            break;
        code = (struct bytes){0};
        if (error == NULL)
            error = read_section(inputs, &open[depth - 1], &code);
    }
    return error;
}

void inputs_free(struct inputs *inputs)
{
    free(inputs->modules);
    free(inputs->constants);
}
