/* Writes DWARF 4, in the form that Intel's gdb reads (docs/debugging.md). */
#ifndef EMIT_GEN_DEBUG_DWARF_H
#define EMIT_GEN_DEBUG_DWARF_H

#include "emit_gen/zebin/elf_writer.h"
#include "emit_gen/zebin/zebin.h"

/* Code that lies `offset` bytes after an ELF symbol. */
struct dwarf_code {
    const char *name;
    const struct gen_binary *binary;
    uint32_t symbol, offset;
};

/* Adds the sections, unless no code has lines. The module's own symbols start at `first_symbol`. */
void dwarf_write(struct elf_writer *elf, const struct zebin_module *module, uint32_t first_symbol,
                 const struct dwarf_code *codes, uint32_t code_count);

#endif
