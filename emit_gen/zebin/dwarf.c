/* Each kernel or function is a compilation unit of its own, with one subprogram and one sequence
 * of lines. */
#include "emit_gen/zebin/dwarf.h"

enum { VERSION = 4, ADDRESS_BYTES = 8, LANGUAGE_OPENCL = 0x15 };
enum tag { TAG_UNIT = 0x11, TAG_SUBPROGRAM = 0x2e };
enum attribute { NAME = 3, LINES = 0x10, LOW_PC, HIGH_PC, LANGUAGE, PRODUCER = 0x25 };
enum form { ADDRESS = 1, DATA2 = 5, DATA4, STRING = 8, SECTION_OFFSET = 0x17 };
enum abbreviation { END_OF_CHILDREN, UNIT, SUBPROGRAM };

enum line_opcode { EXTENDED, ADD_ROW, ADVANCE_ADDRESS, ADVANCE_LINE, SET_FILE, FIRST_SPECIAL = 13 };
enum extended_opcode { END_SEQUENCE = 1, SET_ADDRESS };

/* clang-format off */
static const uint8_t abbreviations[] = {
    UNIT, TAG_UNIT, true,
    PRODUCER, STRING, LANGUAGE, DATA2, NAME, STRING, LINES, SECTION_OFFSET,
    LOW_PC, ADDRESS, HIGH_PC, DATA4, 0, 0,
    SUBPROGRAM, TAG_SUBPROGRAM, false,
    NAME, STRING, LOW_PC, ADDRESS, HIGH_PC, DATA4, 0, 0,
    0};

static const uint8_t line_parameters[] = {
    1, 1, true,                         /* bytes per step, operations per instruction, is_stmt */
    0, 1, FIRST_SPECIAL,                /* of special opcodes, which are not used */
    0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, /* the operands of each standard one */
    0};                                 /* no directories */
/* clang-format on */

struct code_range {
    uint32_t symbol, offset, size_bytes;
};

static void put(struct text *out, uint64_t value, size_t size_bytes)
{
    text_append(out, &value, size_bytes);
}

static void put_string(struct text *out, const char *string)
{
    text_append(out, string, strlen(string) + 1);
}

/* Signed LEB128, which serves as unsigned for a number that is not negative. */
static void put_step(struct text *out, enum line_opcode opcode, int64_t amount)
{
    put(out, opcode, 1);
    for (; amount < -64 || amount >= 64; amount >>= 7)
        put(out, (uint64_t)amount | 0x80, 1);
    put(out, (uint64_t)amount & 0x7f, 1);
}

static void put_extended(struct text *out, enum extended_opcode opcode, uint32_t operand_bytes)
{
    put_step(out, EXTENDED, 1 + operand_bytes);
    put(out, opcode, 1);
}

static void put_address(struct dwarf_section *section, struct code_range range)
{
    vector_push(section->bytes.arena, &section->relocations,
                (Elf64_Rela){section->bytes.length,
                             ELF64_R_INFO(range.symbol, GEN_RELOCATE_ADDRESS), range.offset});
    put(&section->bytes, 0, ADDRESS_BYTES);
}

/* Returns what end_length() takes. */
static uint32_t begin_length(struct text *out)
{
    put(out, 0, sizeof(uint32_t));
    return out->length;
}

static void end_length(struct text *out, uint32_t start)
{
    const uint32_t length = out->length - start;

    memcpy(out->bytes + start - sizeof length, &length, sizeof length);
}

/* An empty name would end the table of files. */
static const char *file_name(const struct gen_line_start *start)
{
    return start->source.file && *start->source.file ? start->source.file : "?";
}

/* Returns the file number of each row. A name may be listed again if it has not been seen lately,
 * which keeps this linear. */
static const uint32_t *put_files(struct text *out, const struct gen_binary *binary)
{
    enum { RECENT_FILES = 64 };
    uint32_t *numbers = arena_raw_array(out->arena, uint32_t, binary->line_starts.count);
    const char *recent[RECENT_FILES];
    uint32_t count = 0;

    for (uint32_t row = 0; row < binary->line_starts.count; row++) {
        const char *name = file_name(&binary->line_starts.items[row]);
        const uint32_t oldest = count - min_u32(count, RECENT_FILES);
        uint32_t number = count;

        while (number > oldest && strcmp(recent[(number - 1) % RECENT_FILES], name) != 0)
            number--;
        if (number == oldest) {
            recent[count++ % RECENT_FILES] = name;
            number = count;
            put_string(out, name);
            put(out, 0, 3); /* no directory, time or size */
        }
        numbers[row] = number;
    }
    put(out, 0, 1);
    return numbers;
}

static void put_lines(struct dwarf_section *section, const struct gen_binary *binary,
                      struct code_range range)
{
    struct text *out = &section->bytes;
    const uint32_t unit = begin_length(out);
    uint32_t offset = 0, line = 1, file = 1;

    put(out, VERSION, sizeof(uint16_t));
    const uint32_t header = begin_length(out);

    text_append(out, line_parameters, sizeof line_parameters);
    const uint32_t *files = put_files(out, binary);

    end_length(out, header);
    put_extended(out, SET_ADDRESS, ADDRESS_BYTES);
    put_address(section, range);
    for (uint32_t row = 0; row < binary->line_starts.count; row++) {
        const struct gen_line_start *start = &binary->line_starts.items[row];

        if (files[row] != file)
            put_step(out, SET_FILE, files[row]);
        put_step(out, ADVANCE_ADDRESS, start->offset - offset);
        put_step(out, ADVANCE_LINE, (int64_t)start->source.line - line);
        put(out, ADD_ROW, 1);
        offset = start->offset;
        line = start->source.line;
        file = files[row];
    }
    put_step(out, ADVANCE_ADDRESS, range.size_bytes - offset);
    put_extended(out, END_SEQUENCE, 0);
    end_length(out, unit);
}

static void put_range(struct dwarf_section *section, struct code_range range)
{
    put_address(section, range);
    put(&section->bytes, range.size_bytes, sizeof(uint32_t));
}

struct dwarf_writer dwarf_start(struct context *ctx)
{
    return (struct dwarf_writer){.info.bytes = text_new(&ctx->scratch),
                                 .lines.bytes = text_new(&ctx->scratch)};
}

void dwarf_add_code(struct dwarf_writer *dwarf, const char *name, const struct gen_binary *binary,
                    uint32_t symbol, uint32_t offset)
{
    const struct code_range range = {symbol, offset, binary->size_bytes};
    struct text *out = &dwarf->info.bytes;

    if (binary->line_starts.count == 0)
        return;
    const uint32_t unit = begin_length(out);

    put(out, VERSION, sizeof(uint16_t));
    put(out, 0, sizeof(uint32_t)); /* all units share their abbreviations */
    put(out, ADDRESS_BYTES, 1);
    put(out, UNIT, 1);
    put_string(out, "spvgen");
    put(out, LANGUAGE_OPENCL, sizeof(uint16_t));
    put_string(out, file_name(&binary->line_starts.items[0]));
    put(out, dwarf->lines.bytes.length, sizeof(uint32_t));
    put_range(&dwarf->info, range);
    put(out, SUBPROGRAM, 1);
    put_string(out, name);
    put_range(&dwarf->info, range);
    put(out, END_OF_CHILDREN, 1);
    end_length(out, unit);
    put_lines(&dwarf->lines, binary, range);
}

static uint32_t add_section(struct elf_writer *elf, const char *name, const void *bytes,
                            size_t size_bytes)
{
    return elf_add_section(elf, ".debug_", name,
                           (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_size = size_bytes}, bytes);
}

static void add_relocated(struct elf_writer *elf, const char *name,
                          const struct dwarf_section *section)
{
    elf_add_relocations(elf, add_section(elf, name, section->bytes.bytes, section->bytes.length),
                        section->relocations.items, section->relocations.count);
}

void dwarf_finish(const struct dwarf_writer *dwarf, struct elf_writer *elf)
{
    if (dwarf->info.bytes.length == 0)
        return;
    add_section(elf, "abbrev", abbreviations, sizeof abbreviations);
    add_relocated(elf, "info", &dwarf->info);
    add_relocated(elf, "line", &dwarf->lines);
}
