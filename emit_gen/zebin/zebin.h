/* A compiled module, and the writer of its zebin: the ELF file that Intel's drivers load.
 * Everything here must outlive the kernels' arena. */
#ifndef EMIT_GEN_ZEBIN_H
#define EMIT_GEN_ZEBIN_H

#include "emit_gen/isa/gen.h"

/* Name, arg_type, and the size of an implicit one. Sizes and ids are three dwords. */
#define ZEBIN_ARGUMENT_KINDS(X)                       \
    X(VALUE, "arg_byvalue", 0)                        \
    X(GLOBAL_POINTER, "arg_bypointer", 8)             \
    X(CONSTANT_POINTER, "arg_bypointer", 8)           \
    X(LOCAL_POINTER, "arg_bypointer", 4)              \
    X(IMAGE, "arg_bypointer", 0)                      \
    X(SAMPLER, "arg_bypointer", 0)                    \
    /* Facts about explicit argument `index`. */      \
    X(BUFFER_OFFSET, "buffer_offset", 4)              \
    X(IMAGE_WIDTH, "image_width", 4)                  \
    X(IMAGE_HEIGHT, "image_height", 4)                \
    X(IMAGE_DEPTH, "image_depth", 4)                  \
    X(IMAGE_ARRAY_SIZE, "image_array_size", 4)        \
    X(IMAGE_DATA_TYPE, "image_channel_data_type", 4)  \
    X(IMAGE_ORDER, "image_channel_order", 4)          \
    X(IMAGE_LEVELS, "image_num_mip_levels", 4)        \
    X(IMAGE_SAMPLES, "image_num_samples", 4)          \
    X(SAMPLER_ADDRESSING, "sampler_address", 4)       \
    X(SAMPLER_NORMALISED, "sampler_normalized", 4)    \
    X(SAMPLER_SNAP, "sampler_snap_wa", 4)             \
    /* Facts about the launch. */                     \
    X(GLOBAL_OFFSET, "global_id_offset", 12)          \
    X(GLOBAL_SIZE, "global_size", 12)                 \
    X(LOCAL_SIZE, "local_size", 12)                   \
    X(ENQUEUED_LOCAL_SIZE, "enqueued_local_size", 12) \
    X(GROUP_COUNT, "group_count", 12)                 \
    X(WORK_DIMENSIONS, "work_dimensions", 4)          \
    X(PRIVATE_BASE, "private_base_stateless", 8)      \
    X(PRINTF_BUFFER, "printf_buffer", 8)              \
    X(SYNC_BUFFER, "sync_buffer", 8)                  \
    X(ASSERT_BUFFER, "assert_buffer", 8)

enum zebin_argument_kind {
#define X(name, ...) ZEBIN_##name,
    ZEBIN_ARGUMENT_KINDS(X)
#undef X
};

#define X(...) +1
enum { ZEBIN_ARGUMENT_KIND_COUNT = 0 ZEBIN_ARGUMENT_KINDS(X) };
#undef X

enum zebin_image_type {
    ZEBIN_IMAGE_1D,
    ZEBIN_IMAGE_1D_ARRAY,
    ZEBIN_IMAGE_BUFFER,
    ZEBIN_IMAGE_2D,
    ZEBIN_IMAGE_2D_ARRAY,
    ZEBIN_IMAGE_2D_DEPTH,
    ZEBIN_IMAGE_2D_ARRAY_DEPTH,
    ZEBIN_IMAGE_3D,
    ZEBIN_IMAGE_2D_MSAA,
    ZEBIN_IMAGE_2D_ARRAY_MSAA,
    ZEBIN_IMAGE_2D_MSAA_DEPTH,
    ZEBIN_IMAGE_2D_ARRAY_MSAA_DEPTH,
    ZEBIN_IMAGE_2D_MEDIA_BLOCK,
};

enum zebin_access { ZEBIN_READ_WRITE, ZEBIN_READ_ONLY, ZEBIN_WRITE_ONLY };

/* Every explicit argument has one, used or not. A local pointer arrives as a 32-bit offset that
 * does not count slm_bytes. */
struct zebin_argument {
    enum zebin_argument_kind kind;
    uint32_t index;      /* among the explicit arguments */
    uint32_t size_bytes; /* of a value; gen_lay_out_payload() sets the others' */
    uint32_t alignment;  /* of a value, or of what a local pointer points at */
    enum zebin_access access;
    enum zebin_image_type image_type;
    /* A buffer, image or sampler with a binding table entry or sampler index `slot`. A buffer's
     * address arrives as well; its surface starts ZEBIN_BUFFER_OFFSET bytes before that. */
    bool is_stateful;
    bool is_bindless; /* an image whose state's offset arrives in the payload */
    bool is_unused;   /* goes last, and may not arrive */
    bool is_withheld; /* from the driver, which leaves its place zero */
    uint32_t slot;
    uint32_t offset; /* in the cross-thread data; gen_lay_out_payload() sets it */
};

/* For clGetKernelArgInfo. */
struct zebin_argument_info {
    const char *name;
    const char *address_qualifier; /* "__global" */
    const char *access_qualifier;  /* "__read_only" or "NONE" */
    const char *type_name;         /* "int*" */
    const char *type_qualifiers;   /* "const restrict" or "NONE" */
    uint32_t size_bytes;
};

/* In the order of SPIR-V's sampler addressing modes. */
enum zebin_addressing {
    ZEBIN_ADDRESS_NONE,
    ZEBIN_CLAMP_EDGE,
    ZEBIN_CLAMP_BORDER,
    ZEBIN_REPEAT,
    ZEBIN_MIRROR
};

struct zebin_inline_sampler {
    uint32_t slot;
    enum zebin_addressing addressing;
    bool is_linear, is_normalised;
};

struct zebin_kernel {
    const char *name;
    struct gen_binary binary;
    uint32_t simd_width, grf_count;
    VECTOR(struct zebin_argument) arguments;
    VECTOR(struct zebin_argument_info) argument_infos; /* none, or one per explicit argument */
    VECTOR(struct zebin_inline_sampler) inline_samplers;
    uint32_t local_id_dimensions; /* 0 to 3: x, then y, then z */

    uint32_t slm_bytes;
    /* Per thread. Scratch holds the spills, then private memory; the rest of the private memory,
     * and any stack, is at ZEBIN_PRIVATE_BASE. */
    uint32_t spill_bytes, scratch_private_bytes, global_private_bytes;
    bool has_dpas, has_divergent_dpas;
    bool has_barrier, has_stack_calls, has_global_atomics, has_sample;
    uint8_t named_barrier_count;
    bool is_esimd;    /* the driver sees a width of 1, and the ids are three words in one row */
    bool has_splices; /* oneDNN will patch its code */
    bool has_stateless_writes;
    bool reads_image_handles;
    bool has_indirect_access; /* through pointers that are not its arguments */

    /* Zero or null where the kernel does not say. */
    uint32_t required_group_size[3], group_size_hint[3], required_sub_group_size;
    bool needs_linear_order; /* of work-items in threads, which sub-groups reveal */
    const char *vector_type_hint;
};

/* A function with the stack-call ABI that lies outside any kernel. */
struct zebin_function {
    const char *name;
    struct gen_binary binary;
    uint32_t simd_width, grf_count;
    bool has_barrier;
    bool is_linked; /* as its symbol is */
};

/* Illegal instructions before each function, which starts on a multiple of as many bytes. Its
 * symbol points into them, at the module's pointer_tag. So a caller can tell the function's
 * convention from a pointer, and one from another compiler faults. */
enum { ZEBIN_TRAP_BYTES = 64 };

enum zebin_data { ZEBIN_GLOBALS, ZEBIN_CONSTANTS, ZEBIN_STRINGS /* printf's */, ZEBIN_DATA_COUNT };

struct zebin_data_section {
    const uint8_t *bytes;
    uint32_t size_bytes, alignment;
    VECTOR(struct gen_relocation) relocations;
};

enum zebin_symbol_kind { ZEBIN_SYMBOL_UNDEFINED, ZEBIN_SYMBOL_DATA, ZEBIN_SYMBOL_FUNCTION };

struct zebin_symbol {
    const char *name; /* unique in the module */
    enum zebin_symbol_kind kind;
    uint32_t home;               /* enum zebin_data, or an index into the functions */
    uint32_t offset, size_bytes; /* of data */
    const char *host_name;       /* by which the host may look a variable up, or null */
    bool is_linked; /* a function that is imported or exported: its name gets link_suffix */
};

struct zebin_module {
    VECTOR(struct zebin_kernel) kernels;
    VECTOR(struct zebin_function) functions;
    VECTOR(struct zebin_symbol) symbols;
    struct zebin_data_section data[ZEBIN_DATA_COUNT];
    const char *link_suffix; /* names the calling convention, so that no other links */
    uint32_t pointer_tag;
    const void *spirv; /* may be null, as may the options */
    uint32_t spirv_bytes;
    const char *build_options;
    const struct ir_module *ir;     /* for its debug information; may be null */
    const uint32_t *global_symbols; /* per global of that: an index into `symbols` */
};

/* In ctx->scratch. */
const char *zebin_link_name(struct context *ctx, const struct zebin_module *module,
                            const char *name, bool is_linked);

/* Returns the file for ctx->target, in ctx->module. */
struct text zebin_write(struct context *ctx, const struct zebin_module *module);

#endif
