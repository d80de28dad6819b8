/* Runs the line programs of .debug_line until a row covers the address. Any bytes are safe. */
#include "sim/zebin/lines.h"

#include <string.h>

#include "base/bits.h"

enum opcode { EXTENDED, COPY, ADVANCE_PC, ADVANCE_LINE, SET_FILE, CONST_ADD_PC = 8, FIXED_PC };
enum extended_opcode { END_SEQUENCE = 1, SET_ADDRESS };

/* Past its end, it reads zeros. */
struct cursor {
    const uint8_t *at, *end;
};

struct row {
    uint64_t offset, file, line;
    uint32_t section;
};

struct table {
    const struct sim_zebin *zebin;
    uint32_t own_section;
    struct cursor program, operand_counts, files;
    uint64_t step_bytes, line_base, line_range, first_special;
    struct row row;
};

static struct cursor take(struct cursor *from, uint64_t size)
{
    const uint8_t *start = from->at;

    from->at = size < (uint64_t)(from->end - start) ? start + size : from->end;
    return (struct cursor){start, from->at};
}

static uint64_t read_fixed(struct cursor *from, uint32_t size)
{
    const struct cursor bytes = take(from, size);
    uint64_t value = 0;

    memcpy(&value, bytes.at, (size_t)(bytes.end - bytes.at));
    return value;
}

static uint64_t read_leb128(struct cursor *from, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    uint32_t shift = 0;

    for (; byte & 0x80 && shift < 64; shift += 7) {
        byte = read_fixed(from, 1);
        value |= (byte & 0x7f) << shift;
    }
    return is_signed ? (uint64_t)sign_extend(value, min_u32(shift, 64)) : value;
}

/* Returns null for an empty string, which ends a list. */
static const char *read_string(struct cursor *from)
{
    const uint8_t *start = from->at, *nul = memchr(start, 0, (size_t)(from->end - start));

    from->at = nul ? nul + 1 : from->end;
    return nul && nul != start ? (const char *)start : NULL;
}

static bool read_header(struct table *table)
{
    const uint64_t version = read_fixed(&table->program, 2);
    struct cursor header = take(&table->program, read_fixed(&table->program, 4));

    table->step_bytes = read_fixed(&header, 1);
    take(&header, version == 4 ? 2 : 1);
    table->line_base = (uint64_t)sign_extend(read_fixed(&header, 1), 8);
    table->line_range = read_fixed(&header, 1);
    table->first_special = read_fixed(&header, 1);
    table->operand_counts = take(&header, table->first_special - 1);
    while (read_string(&header))
        continue; /* directories */
    table->files = header;
    return version >= 2 && version <= 4 && table->line_range != 0;
}

static const char *file_name(struct cursor files, uint64_t number)
{
    const char *name = read_string(&files);

    for (; name && number > 1; number--) {
        for (uint32_t field = 0; field < 3; field++)
            read_leb128(&files, false);
        name = read_string(&files);
    }
    return name;
}

static void set_address(struct table *table, struct cursor operand)
{
    const struct sim_zebin *zebin = table->zebin;
    const uint64_t place = (uint64_t)(operand.at - zebin->sections[table->own_section].bytes);

    for (uint32_t i = 0; i < zebin->relocation_count; i++) {
        const struct sim_relocation *relocation = &zebin->relocations[i];
        const struct sim_symbol *symbol = &zebin->symbols[relocation->symbol];

        if (relocation->section == table->own_section && relocation->offset == place) {
            table->row.section = symbol->section;
            table->row.offset = symbol->offset + (uint64_t)relocation->addend;
        }
    }
}

enum effect { NO_ROW, NEW_ROW, LAST_ROW };

static enum effect execute(struct table *table)
{
    struct cursor *program = &table->program, counts = table->operand_counts, operands;
    const uint64_t opcode = read_fixed(program, 1);
    struct row *row = &table->row;

    if (opcode >= table->first_special) {
        row->offset += (opcode - table->first_special) / table->line_range * table->step_bytes;
        row->line += table->line_base + (opcode - table->first_special) % table->line_range;
        return NEW_ROW;
    }
    switch (opcode) {
    case EXTENDED:
        operands = take(program, read_leb128(program, false));
        switch (read_fixed(&operands, 1)) {
        case END_SEQUENCE: return LAST_ROW;
        case SET_ADDRESS: set_address(table, operands); break;
        default: break;
        }
        break;
    case COPY: return NEW_ROW;
    case ADVANCE_PC: row->offset += read_leb128(program, false) * table->step_bytes; break;
    case ADVANCE_LINE: row->line += read_leb128(program, true); break;
    case SET_FILE: row->file = read_leb128(program, false); break;
    case CONST_ADD_PC:
        row->offset += (UINT8_MAX - table->first_special) / table->line_range * table->step_bytes;
        break;
    case FIXED_PC: row->offset += read_fixed(program, 2); break;
    default:
        take(&counts, opcode - 1);
        for (uint64_t count = read_fixed(&counts, 1); count > 0; count--)
            read_leb128(program, false);
    }
    return NO_ROW;
}

static struct sim_source_line search(struct table *table, uint32_t section, uint64_t offset)
{
    const struct row start = {.file = 1, .line = 1};
    struct row previous = table->row = start;

    while (table->program.at < table->program.end) {
        const enum effect effect = execute(table);

        if (effect == NO_ROW)
            continue;
        if (previous.section == section && previous.offset <= offset && offset < table->row.offset)
            return (struct sim_source_line){file_name(table->files, previous.file),
                                            (uint32_t)previous.line};
        if (effect == LAST_ROW)
            table->row = start;
        previous = table->row;
    }
    return (struct sim_source_line){0};
}

struct sim_source_line sim_find_line(const struct sim_zebin *zebin, uint32_t section,
                                     uint64_t offset)
{
    struct sim_source_line found = {0};

    for (uint32_t i = 0; i < zebin->section_count; i++) {
        const struct sim_section *lines = &zebin->sections[i];

        if (!lines->bytes || strcmp(lines->name, ".debug_line") != 0)
            continue;
        for (struct cursor rest = {lines->bytes, lines->bytes + lines->size};
             rest.at < rest.end && !found.file;) {
            struct table table = {
                .zebin = zebin, .own_section = i, .program = take(&rest, read_fixed(&rest, 4))};

            if (read_header(&table))
                found = search(&table, section, offset);
        }
    }
    return found;
}
