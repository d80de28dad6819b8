/* Turns the caller's bytes into aligned words in our byte order, or says what they are instead. */
#include "frontend_spirv/module/module.h"

enum { WORD_BYTES = 4, NEWEST_MINOR_VERSION = 6, SNIFFED_BYTES = 256 };

static bool starts_with(const struct spirv_input *input, const char *prefix)
{
    return input->size_bytes >= strlen(prefix) && memcmp(input->bytes, prefix, strlen(prefix)) == 0;
}

static bool is_text(const struct spirv_input *input)
{
    const uint8_t *bytes = input->bytes;

    for (size_t i = 0; i < input->size_bytes && i < SNIFFED_BYTES; i++) {
        if (bytes[i] < '\t' || (bytes[i] > '\r' && bytes[i] < ' '))
            return false;
    }
    return true;
}

static const char *describe_foreign_input(const struct spirv_input *input)
{
    if (input->size_bytes == 0)
        return "the input is empty, not a SPIR-V module";
    if (starts_with(input, "BC\xc0\xde") || starts_with(input, "\xde\xc0\x17\x0b"))
        return "the input is LLVM bitcode, not SPIR-V; llvm-spirv translates it";
    if (starts_with(input, "\177ELF"))
        return "the input is an ELF file, such as a zebin that is already compiled, not SPIR-V";
    if (starts_with(input, "!<arch>\n"))
        return "the input is an archive, such as a fat binary, not SPIR-V";
    if (starts_with(input, "; SPIR-V"))
        return "the input is SPIR-V assembly, not a binary module; spirv-as assembles it";
    if (starts_with(input, "; ModuleID"))
        return "the input is LLVM IR text, not SPIR-V; llvm-as and llvm-spirv translate it";
    if (is_text(input))
        return "the input is text, not a SPIR-V binary module";
    return "the input is not SPIR-V: it does not start with the magic number";
}

static const uint32_t *native_words(struct spirv_module *module, const struct spirv_input *input,
                                    bool is_swapped)
{
    if (!is_swapped && (uintptr_t)input->bytes % WORD_BYTES == 0)
        return input->bytes;
    uint32_t *words = arena_copy(module->arena, input->bytes, input->size_bytes);

    for (size_t i = 0; is_swapped && i < input->size_bytes / WORD_BYTES; i++)
        words[i] = __builtin_bswap32(words[i]);
    return words;
}

static bool is_padding(uint32_t word)
{
    for (; word != 0; word >>= 8) {
        const uint8_t byte = (uint8_t)word;

        if (byte != 0 && byte != '\n' && byte != '\r')
            return false;
    }
    return true;
}

bool spirv_ends_at(const struct spirv_module *module, uint32_t offset)
{
    while (offset < module->word_count && is_padding(module->words[offset]))
        offset++;
    return offset == module->word_count;
}

/* Padding need not fill its last word. */
static bool ends_in_part_of_a_word(const struct spirv_input *input)
{
    const size_t left_over = input->size_bytes % WORD_BYTES;
    uint32_t word = 0;

    memcpy(&word, (const uint8_t *)input->bytes + input->size_bytes - left_over, left_over);
    return !is_padding(word);
}

void spirv_read_header(struct spirv_module *module, const struct spirv_input *input)
{
    uint32_t magic = 0;

    module->ctx->where.word_offset = 0;
    if (input->size_bytes >= sizeof magic)
        memcpy(&magic, input->bytes, sizeof magic);
    if (magic != SpvMagicNumber && __builtin_bswap32(magic) != SpvMagicNumber)
        spirv_invalid(module, "%s", describe_foreign_input(input));
    if (input->size_bytes > SPIRV_MAX_MODULE_BYTES)
        spirv_over_limit(module, "the module is larger than the limit of %u MiB",
                         SPIRV_MAX_MODULE_BYTES >> 20);
    if (input->size_bytes < SPIRV_HEADER_WORDS * WORD_BYTES)
        spirv_invalid(module, "the module is truncated within its header");
    if (ends_in_part_of_a_word(input))
        spirv_invalid(module, "the module is truncated: %zu bytes are not a whole number of words",
                      input->size_bytes);

    module->words = native_words(module, input, magic != SpvMagicNumber);
    module->word_count = (uint32_t)(input->size_bytes / WORD_BYTES);
    const uint32_t major = module->words[1] >> 16;
    const uint32_t minor = module->words[1] >> 8 & 0xff;

    if (major != 1 || minor > NEWEST_MINOR_VERSION)
        spirv_unsupported(module, "SPIR-V version %u.%u is not supported; 1.0 to 1.%u are", major,
                          minor, NEWEST_MINOR_VERSION);
    if (module->words[3] > SPIRV_MAX_ID_BOUND)
        spirv_over_limit(module, "the id bound %u is above the limit of %u", module->words[3],
                         SPIRV_MAX_ID_BOUND);
    module->id_bound = module->words[3];
    module->ids = arena_array(module->arena, struct spirv_id, module->id_bound);
}
