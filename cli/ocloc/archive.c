#include "cli/ocloc/archive.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "cli/opencl_elf.h"

#define MAGIC "!<arch>\n"
#define PADDING_PREFIX "pad_"
enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    HEADER_BYTES = 60,
    SIZE_OFFSET = 48,
    SIZE_DIGITS = 10,
    ALIGNMENT = 8,
};

struct member {
    char name[MEMBER_NAME_BYTES];
    const char *bytes;
    size_t size_bytes;
};

/* Reads the member at `*offset` and steps past it. Returns false, without moving, if there is none.
 */
static bool next_member(const char *bytes, size_t size_bytes, size_t *offset, struct member *member)
{
    if (*offset > size_bytes || size_bytes - *offset < HEADER_BYTES)
        return false;
    const char *header = bytes + *offset, *digits = header + SIZE_OFFSET;
    const char *name_end = memchr(header, '/', MEMBER_NAME_BYTES);

    *member = (struct member){.bytes = header + HEADER_BYTES};
    for (size_t i = 0; i < SIZE_DIGITS && isdigit((unsigned char)digits[i]); i++)
        member->size_bytes = 10 * member->size_bytes + (size_t)(digits[i] - '0');
    if (!name_end || member->size_bytes > size_bytes - *offset - HEADER_BYTES)
        return false;
    memcpy(member->name, header, (size_t)(name_end - header));
    *offset += HEADER_BYTES + member->size_bytes + member->size_bytes % 2;
    return true;
}

static void put_member(struct buffer *archive, const char *name, const void *bytes,
                       size_t size_bytes)
{
    buffer_format(archive, "%s/%*s%-12d%-6d%-6d%-8d%-10zu`\n", name,
                  (int)(MEMBER_NAME_BYTES - 1 - strlen(name)), "", 0, 0, 0, 644, size_bytes);
    buffer_append(archive, bytes, size_bytes);
    buffer_append(archive, "", size_bytes % 2);
}

static unsigned count_padding(const struct buffer *archive)
{
    size_t offset = MAGIC_BYTES;
    struct member member;
    unsigned count = 0;

    while (next_member(archive->bytes, archive->length, &offset, &member))
        count += starts_with(member.name, PADDING_PREFIX);
    return count;
}

void archive_add(struct buffer *archive, const char *name, const void *bytes, size_t size_bytes)
{
    if (archive->length == 0)
        buffer_put(archive, MAGIC);
    if ((archive->length + HEADER_BYTES) % ALIGNMENT != 0) {
        char padding_name[MEMBER_NAME_BYTES];

        snprintf(padding_name, sizeof padding_name, PADDING_PREFIX "%u", count_padding(archive));
        put_member(archive, padding_name, "        ",
                   ALIGNMENT - (archive->length + 2 * HEADER_BYTES) % ALIGNMENT);
    }
    put_member(archive, name, bytes, size_bytes);
}

void archive_add_module(struct buffer *archive, const spvgen_module *module, const char *options)
{
    const struct elf_part parts[] = {
        {SHT_OPENCL_SPIRV, "SPIRV Object", module->bytes, module->size_bytes},
        {SHT_OPENCL_OPTIONS, "BuildOptions", options, strlen(options)},
    };
    struct buffer elf = pack_opencl_elf(ET_OPENCL_OBJECTS, parts, COUNT_OF(parts));

    archive_add(archive, "generic_ir", elf.bytes, elf.length);
    buffer_free(&elf);
}

bool archive_add_all(struct buffer *archive, const char *bytes, size_t size_bytes)
{
    size_t offset = MAGIC_BYTES;
    struct member member;

    if (size_bytes < MAGIC_BYTES || memcmp(bytes, MAGIC, MAGIC_BYTES) != 0)
        return false;
    while (next_member(bytes, size_bytes, &offset, &member)) {
        if (!starts_with(member.name, PADDING_PREFIX))
            archive_add(archive, member.name, member.bytes, member.size_bytes);
    }
    return offset >= size_bytes;
}
