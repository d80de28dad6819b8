/* A unit's files, and one sequence of lines for its code. */
#include "emit_gen/debug/writer.h"

enum line_opcode {
    EXTENDED,
    ADD_ROW,
    ADVANCE_ADDRESS,
    ADVANCE_LINE,
    SET_FILE,
    NEGATE_STATEMENT = 6,
    FIRST_SPECIAL = 13
};
enum extended_opcode { END_SEQUENCE = 1, SET_ADDRESS };

/* clang-format off */
static const uint8_t parameters[] = {
    1, 1, true,                         /* bytes per step, operations per instruction, is_stmt */
    0, 1, FIRST_SPECIAL,                /* of special opcodes, which are not used */
    0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, /* the operands of each standard one */
    0};                                 /* no directories */
/* clang-format on */

uint32_t dwarf_file_number(struct dwarf_writer *dwarf, const char *name)
{
    if (id_map_get(&dwarf->file_numbers, (uintptr_t)name) == IR_NO_INDEX) {
        /* An empty name would end the table. */
        vector_push(dwarf->arena, &dwarf->files, name && *name ? name : "?");
        id_map_set(dwarf->arena, &dwarf->file_numbers, (uintptr_t)name, dwarf->files.count);
    }
    return id_map_get(&dwarf->file_numbers, (uintptr_t)name);
}

static void put_extended(struct text *out, enum extended_opcode opcode, uint32_t operand_bytes)
{
    dwarf_put_operation(out, EXTENDED, 1 + operand_bytes);
    dwarf_put(out, opcode, 1);
}

/* A displaced instruction is no place for a breakpoint. */
static struct text encode_rows(struct dwarf_writer *dwarf, const struct gen_binary *binary)
{
    struct text out = text_new(dwarf->arena);
    struct gen_line_start last = {.source.line = 1};
    uint32_t last_file = 0;

    for (uint32_t i = 0; i < binary->line_starts.count; i++) {
        const struct gen_line_start row = binary->line_starts.items[i];
        const uint32_t file =
            row.source.line ? dwarf_file_number(dwarf, row.source.file) : last_file;

        if (file == 0 || (file == last_file && row.source.line == last.source.line &&
                          row.source.is_displaced == last.source.is_displaced))
            continue;
        if (file != last_file)
            dwarf_put_operation(&out, SET_FILE, file);
        if (row.source.is_displaced != last.source.is_displaced)
            dwarf_put(&out, NEGATE_STATEMENT, 1);
        dwarf_put_operation(&out, ADVANCE_ADDRESS, row.offset - last.offset);
        dwarf_put_operation(&out, ADVANCE_LINE, (int64_t)row.source.line - last.source.line);
        dwarf_put(&out, ADD_ROW, 1);
        last = row;
        last_file = file;
    }
    dwarf_put_operation(&out, ADVANCE_ADDRESS, binary->size_bytes - last.offset);
    put_extended(&out, END_SEQUENCE, 0);
    return out;
}

void dwarf_put_line_table(struct dwarf_writer *dwarf)
{
    const struct dwarf_code *code = dwarf->code;
    const struct text rows = code ? encode_rows(dwarf, code->binary) : (struct text){0};
    struct text *out = &dwarf->sections[LINE];
    const uint32_t start = dwarf_begin_length(out);

    dwarf_put(out, DWARF_VERSION, sizeof(uint16_t));
    const uint32_t header = dwarf_begin_length(out);

    text_append(out, parameters, sizeof parameters);
    for (uint32_t i = 0; i < dwarf->files.count; i++) {
        text_put(out, dwarf->files.items[i]);
        dwarf_put(out, 0, 4); /* its end, then no directory, time or size */
    }
    dwarf_put(out, 0, 1);
    dwarf_end_length(out, header);
    if (code) {
        put_extended(out, SET_ADDRESS, ADDRESS_BYTES);
        dwarf_put_address(dwarf, LINE, code->symbol, code->offset);
        text_append(out, rows.bytes, rows.length);
    }
    dwarf_end_length(out, start);
}
