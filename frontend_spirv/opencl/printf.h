/* What the parts of printf share. The kernel appends records to the driver's buffer and the host
 * formats them. A record is the host's address of a format, then a tag and the bytes of each value.
 */
#ifndef FRONTEND_SPIRV_PRINTF_H
#define FRONTEND_SPIRV_PRINTF_H

#include "frontend_spirv/body/function.h"

enum { PRINTF_WORD_BYTES = 4, PRINTF_BUFFER_BYTES = 4 << 20 };

#define PRINTF_LETTERS "diouxXaAeEfFgGscp" /* that end a conversion */

/* The vector tags of integers and of floats are each in order of width. */
enum printf_tag {
    TAG_INT = 3,
    TAG_FLOAT,
    TAG_STRING,
    TAG_LONG,
    TAG_POINTER,
    TAG_DOUBLE,
    TAG_BYTE_VECTOR,
    TAG_FLOAT_VECTOR = TAG_BYTE_VECTOR + 4,
    TAG_DOUBLE_VECTOR,
};

/* A string that the host cannot read, so that the kernel sends it character by character. */
struct printf_string {
    uint32_t position; /* in the words, between two records */
    struct spirv_place place;
    uint32_t width, precision;
    bool is_left_aligned;
};

/* What one call prints. */
struct printf_output {
    index_vector words; /* i32 values, which make whole records */
    VECTOR(struct printf_string) strings;
};

struct printf_buffer {
    struct spirv_place start;
    ir_value cursor_word; /* the index of the one that says where the next record goes */
    ir_value size_bytes;
};

/* ---- printf.c ---- */

struct printf_buffer spirv_printf_buffer(struct ir_builder *builder);
/* Returns whether there was room. */
ir_value spirv_print(struct spirv_reader *reader, struct printf_buffer buffer, const char *format,
                     const struct spirv_value *args, uint32_t arg_count);

/* ---- printf_records.c ---- */

/* Appends all of the output or none, and returns whether there was room. */
ir_value spirv_append_output(struct spirv_reader *reader, struct printf_buffer buffer,
                             const struct printf_output *output);

/* ---- printf_strings.c ---- */

/* What a variable starts with, from an offset to the next 0. Null if it is no array of bytes. */
const char *spirv_initial_text(const struct spirv_symbol *variable, uint64_t offset);
/* Likewise for the variable that a pointer is known to point into. */
const char *spirv_known_text(struct spirv_reader *reader, ir_value pointer, bool must_be_constant);
/* The address under which the host knows a copy of the text. */
ir_value spirv_host_text(struct spirv_reader *reader, const char *text);
/* Finds at run time the host's copy of a string in a program-scope variable, or gives 0. */
ir_value spirv_find_host_text(struct spirv_reader *reader, ir_value pointer);

enum printf_trait { HAS_PERCENT = 1, HAS_BACKSLASH = 2, HAS_STRING_CONVERSION = 4 };
/* Finds at run time what a format has, as enum printf_trait bits. */
ir_value spirv_scan_format(struct ir_builder *builder, struct spirv_place format);

#endif
