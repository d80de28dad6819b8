/* Shared by the parts of the DWARF writer. All of it lives in ctx->scratch. */
#ifndef EMIT_GEN_DEBUG_WRITER_H
#define EMIT_GEN_DEBUG_WRITER_H

#include "emit_gen/debug/description.h"
#include "emit_gen/debug/dwarf.h"
#include "emit_gen/debug/expressions.h"

enum { DWARF_VERSION = 4, ADDRESS_BYTES = 8, OFFSET_BYTES = 4 };
enum { TAG_UNIT = 0x11, TAG_INLINED_FUNCTION = 0x1d };
enum { ADDRESS_CLASS_LOCAL = 1 };

enum dwarf_attribute {
    AT_LOCATION = 0x02,
    AT_NAME = 0x03,
    AT_BYTE_SIZE = 0x0b,
    AT_BIT_SIZE = 0x0d,
    AT_STMT_LIST = 0x10,
    AT_LOW_PC = 0x11,
    AT_HIGH_PC = 0x12,
    AT_LANGUAGE = 0x13,
    AT_CONST_VALUE = 0x1c,
    AT_PRODUCER = 0x25,
    AT_ABSTRACT_ORIGIN = 0x31,
    AT_ADDRESS_CLASS = 0x33,
    AT_ARTIFICIAL = 0x34,
    AT_COUNT = 0x37,
    AT_DATA_MEMBER_LOCATION = 0x38,
    AT_DECL_FILE = 0x3a,
    AT_DECL_LINE = 0x3b,
    AT_DECLARATION = 0x3c,
    AT_ENCODING = 0x3e,
    AT_EXTERNAL = 0x3f,
    AT_FRAME_BASE = 0x40,
    AT_TYPE = 0x49,
    AT_RANGES = 0x55,
    AT_CALL_FILE = 0x58,
    AT_CALL_LINE = 0x59,
    AT_DATA_BIT_OFFSET = 0x6b,
    AT_LINKAGE_NAME = 0x6e,
    AT_GNU_VECTOR = 0x2107,
    AT_INTEL_SIMD_WIDTH = 0x2400,
};

enum dwarf_form {
    FORM_ADDR = 0x01,
    FORM_DATA2 = 0x05,
    FORM_DATA4 = 0x06,
    FORM_SDATA = 0x0d,
    FORM_STRP = 0x0e,
    FORM_UDATA = 0x0f,
    FORM_REF_ADDR = 0x10,
    FORM_SEC_OFFSET = 0x17,
    FORM_EXPRLOC = 0x18,
    FORM_FLAG_PRESENT = 0x19,
};

enum dwarf_section { ABBREV, INFO, LINE, STR, LOC, RANGES, FRAME, SECTION_COUNT };

struct dwarf_writer {
    struct arena *arena;
    const struct zebin_module *module;
    const struct ir_source *source; /* may be null */
    uint32_t first_symbol;
    struct text sections[SECTION_COUNT];
    VECTOR(Elf64_Rela) relocations[SECTION_COUNT];

    index_vector abbreviations; /* where each starts, after its code */
    struct id_map strings;      /* offsets, by the address of the text */
    uint32_t *entry_offsets;    /* per entry of the source */
    index_vector references;    /* places in INFO that still hold an entry's index */
    struct id_map slm_entries;  /* of variables outside functions, by their globals */

    /* Of the entry in hand. */
    uint32_t code_offset;
    struct text abbreviation;

    /* Of the unit in hand. */
    const struct dwarf_code *code; /* null for that of the declarations */
    uint32_t *step_offsets;
    struct id_map file_numbers;
    VECTOR(const char *) files;
    int64_t variables_left;
};

/* ---- dwarf.c ---- */

/* Returns what dwarf_end_length() takes. */
uint32_t dwarf_begin_length(struct text *out);
void dwarf_end_length(struct text *out, uint32_t start);
void dwarf_put_address(struct dwarf_writer *dwarf, enum dwarf_section section, uint32_t symbol,
                       uint32_t offset);

/* Attributes go between these two. */
void dwarf_begin_entry(struct dwarf_writer *dwarf, uint32_t tag, bool has_children);
void dwarf_end_entry(struct dwarf_writer *dwarf);
void dwarf_end_children(struct dwarf_writer *dwarf);
/* An expression's value is its length, and its bytes must follow. An address is in the unit's code,
 * and a reference is to an entry of the source. */
void dwarf_attribute(struct dwarf_writer *dwarf, enum dwarf_attribute attribute,
                     enum dwarf_form form, uint64_t value);
/* These three leave out what is null or 0. */
void dwarf_optional(struct dwarf_writer *dwarf, enum dwarf_attribute attribute,
                    enum dwarf_form form, uint64_t value);
void dwarf_string(struct dwarf_writer *dwarf, enum dwarf_attribute attribute, const char *text);
void dwarf_position(struct dwarf_writer *dwarf, enum dwarf_attribute file_attribute,
                    const char *file, uint32_t line);

/* ---- declarations.c, scopes.c ---- */

/* Begins the entry of a declaration, and gives it all that does not depend on the code. */
void dwarf_begin_declaration(struct dwarf_writer *dwarf, const struct ir_entry *entry,
                             bool has_children);
/* The children of their units. */
void dwarf_put_declarations(struct dwarf_writer *dwarf);
void dwarf_put_functions(struct dwarf_writer *dwarf);

/* ---- line_table.c, frames.c ---- */

uint32_t dwarf_file_number(struct dwarf_writer *dwarf, const char *name);
void dwarf_put_line_table(struct dwarf_writer *dwarf);
void dwarf_put_frames(struct dwarf_writer *dwarf);

#endif
