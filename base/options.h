/* What the caller asked for, after parsing. All zeros is the default compile. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum function_control { CALLS_DEFAULT, CALLS_INLINE, CALLS_SUBROUTINE, CALLS_STACK };

enum grf_mode { GRF_DEFAULT, GRF_REGULAR, GRF_LARGE, GRF_AUTOMATIC };

enum assert_route { ASSERTS_DEFAULT, ASSERTS_TO_BUFFER, ASSERTS_TO_PRINTF };

struct kernel_grf_mode {
    const char *name_part; /* applies to each kernel whose name contains it; the last match wins */
    enum grf_mode mode;
};

struct spec_constant {
    uint32_t id;
    uint64_t bits;
};

struct options {
    uint32_t simd_width;     /* 0: the compiler chooses */
    uint32_t register_limit; /* 0: all of them. Fewer force spills, for tests */
    uint32_t stack_bytes;    /* per work-item, for recursion and indirect calls; 0: the default */
    enum function_control function_control;
    enum grf_mode grf_mode;
    enum assert_route assert_route;
    uint8_t load_caching, store_caching; /* enum target_caching; 0: the device's usual one */

    bool no_optimise;
    bool verify; /* run the IR verifier after each pass, and the allocation checker */
    bool want_assembly;
    bool want_pressure;   /* fill in spvgen_kernel.pressure */
    bool debug_lines;     /* with their scopes */
    bool debug_variables; /* implies the lines */
    bool keep_going;      /* leave out a kernel that cannot be compiled */
    bool embed_module;    /* store the SPIR-V in the binary, so that a runtime can rebuild it */
    bool no_imports;      /* nothing will link the binary */
    bool no_sync_buffer;  /* the driver knows none in a zebin */
    bool library;
    bool keep_stack_call_linkage;
    bool export_globals; /* the host looks program-scope variables up by name */
    bool kernel_arg_info;

    bool has_64_bit_driver; /* even for a device whose driver usually has 32 */
    bool buffers_over_4gib;
    bool needs_buffer_offsets; /* no pointer argument is taken to be aligned */
    bool bindless;
    bool disable_eu_fusion;
    bool avoid_integer_divider; /* the driver asks this for early steppings */
    bool uniform_work_groups;

    bool mad_enable;
    bool no_esimd_contraction;
    bool no_signed_zeros;
    bool finite_math;
    bool unsafe_math;
    bool relaxed_math;
    bool flush_denormals;
    bool correctly_rounded_divide_sqrt;

    const char *recorded_options; /* for the binary's .misc.buildOptions; null: none */

    /* Kernels that override grf_mode. */
    const struct kernel_grf_mode *kernel_grf_modes;
    uint32_t kernel_grf_mode_count;

    const struct spec_constant *spec_constants;
    uint32_t spec_constant_count;
    /* Module i has those from starts[i] up to starts[i + 1]. Null: each module has them all. */
    const uint32_t *spec_constant_starts;
};

#endif
