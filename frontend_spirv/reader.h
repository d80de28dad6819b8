/* Reads, checks and links SPIR-V modules into one IR module. */
#ifndef FRONTEND_SPIRV_READER_H
#define FRONTEND_SPIRV_READER_H

#include "ir/maths.h"

struct spirv_input {
    const void *bytes; /* any alignment, either byte order */
    size_t size_bytes;
    const char *name; /* for messages; may be null */
};

enum spirv_device_part { SPIRV_SLICE, SPIRV_DUAL_SUBSLICE, SPIRV_SUBSLICE, SPIRV_PART_COUNT };

/* All that the reader knows of the device: the size of a cooperative matrix depends on it. */
struct spirv_device {
    const char *name;
    uint32_t dpas_lanes; /* 0 if it has no dpas */
    bool has_2d_blocks;
    uint32_t grf_bytes; /* inline assembly counts its rows in them */
    bool has_doubles;
    bool has_32_bit_addresses;
    uint32_t part_masks[SPIRV_PART_COUNT]; /* of the state register; 0 if not known */
};

/* Returns, in the module arena, the kernels of all inputs and whatever they reach; in a library
 * build also the exports. Nothing else is read, so nothing else can cause an error. With
 * `keep_going`, a kernel that cannot be read is left out and listed in `refusals`.
 * Uses the kernel and scratch arenas, which the caller may reset afterwards. */
struct ir_module *spirv_read(struct context *ctx, struct ir_maths maths, struct spirv_device device,
                             const struct spirv_input *inputs, uint32_t input_count);

struct spirv_spec_constant {
    uint32_t id;
    uint32_t size_bytes;
};

/* Returns, in the module arena, each SpecId of the inputs once, in increasing order. It does not
 * judge the rest of a module. */
const struct spirv_spec_constant *spirv_list_spec_constants(struct context *ctx,
                                                            const struct spirv_input *inputs,
                                                            uint32_t input_count, uint32_t *count);

enum spirv_support {
    SPIRV_SUPPORTED,
    SPIRV_HINT,   /* accepted; what it declares may be dropped */
    SPIRV_REFUSED /* may be declared, but a use is an error */
};

struct spirv_feature {
    char name[52];
    uint16_t capability; /* 0 for an extension */
    uint8_t support;     /* an enum spirv_support */
};

/* The tables that the reader consults. Each returns null for an index past the last. */
const struct spirv_feature *spirv_capability(uint32_t index);
const struct spirv_feature *spirv_extension(uint32_t index);

#endif
