/* Source lines as DWARF 4, for debuggers and profilers. */
#ifndef EMIT_GEN_DWARF_H
#define EMIT_GEN_DWARF_H

#include "emit_gen/isa/gen.h"
#include "emit_gen/zebin/elf_writer.h"

struct dwarf_section {
    struct text bytes;
    VECTOR(Elf64_Rela) relocations;
};

/* Lives in ctx->scratch. */
struct dwarf_writer {
    struct dwarf_section info, lines;
};

struct dwarf_writer dwarf_start(struct context *ctx);

/* Describes code that lies `offset` bytes after an ELF symbol, unless it has no lines. */
void dwarf_add_code(struct dwarf_writer *dwarf, const char *name, const struct gen_binary *binary,
                    uint32_t symbol, uint32_t offset);

void dwarf_finish(const struct dwarf_writer *dwarf, struct elf_writer *elf);

#endif
