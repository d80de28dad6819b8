/* The ELF files in which Intel's runtime packs a module with its options, or a source with its
 * headers. */
#ifndef CLI_OPENCL_ELF_H
#define CLI_OPENCL_ELF_H

#include <stdint.h>

#include "cli/support/buffer.h"

#define ET_OPENCL_SOURCE 0xff01
#define ET_OPENCL_OBJECTS 0xff02
#define SHT_OPENCL_SOURCE 0xff000000
#define SHT_OPENCL_HEADER 0xff000001
#define SHT_OPENCL_OPTIONS 0xff000006
#define SHT_OPENCL_SPIRV 0xff000009

struct elf_part {
    uint32_t type;
    const char *name;
    const void *bytes;
    size_t size_bytes;
};

struct buffer pack_opencl_elf(uint16_t type, const struct elf_part *parts, size_t count);

#endif
