/* The families: devices that take the same machine code. docs/hardware-rules.md has the sources. */
#ifndef TARGET_FAMILIES_H
#define TARGET_FAMILIES_H

#include "target/target.h"

enum { KIB = 1024 };

/* Only messages with 64-bit addresses have 64-bit atomics on global memory. */
#define GEN9_ATOMICS                                    \
    .atomics = {[ATOMIC_INTEGER] = {4 | 8, 4},          \
                [ATOMIC_COMPARE_EXCHANGE] = {4 | 8, 4}, \
                [ATOMIC_FLOAT_MIN_MAX] = {4, 4}}

#define XE_LP_ATOMICS                                           \
    .atomics = {[ATOMIC_INTEGER] = {2 | 4 | 8, 2 | 4},          \
                [ATOMIC_COMPARE_EXCHANGE] = {2 | 4 | 8, 2 | 4}, \
                [ATOMIC_FLOAT_MIN_MAX] = {4, 4}}

#define XE_HPG_ATOMICS                                          \
    .atomics = {[ATOMIC_INTEGER] = {2 | 4 | 8, 2 | 4},          \
                [ATOMIC_COMPARE_EXCHANGE] = {2 | 4 | 8, 2 | 4}, \
                [ATOMIC_FLOAT_ADD] = {4, 0},                    \
                [ATOMIC_FLOAT_MIN_MAX] = {2 | 4, 2 | 4}}

#define WIDE_ATOMICS                                                \
    .atomics = {[ATOMIC_INTEGER] = {2 | 4 | 8, 2 | 4},              \
                [ATOMIC_COMPARE_EXCHANGE] = {2 | 4 | 8, 2 | 4 | 8}, \
                [ATOMIC_FLOAT_ADD] = {4 | 8, 0},                    \
                [ATOMIC_FLOAT_MIN_MAX] = {2 | 4, 2 | 4}}

#define XE_OPERATIONS                                                                 \
    .has_data_l1 = true, .has_slm_fence = true, .has_rotate = true, .has_dp4a = true, \
    .has_ternary_immediates = true

#define LSC_FAMILY                                                                          \
    XE_OPERATIONS, .has_add3 = true, .has_bfn = true, .messages = MESSAGES_LSC,             \
                   .least_block_bytes = 4, .most_block_bytes = 256, .max_simd = 32,         \
                   .accumulator_count = 4, .has_free_accumulators = true, .grf_count = 128, \
                   .loads_own_payload = true, .scratch_bytes = 256 * KIB,                   \
                   .latency = {.alu = 11,                                                   \
                               .flag = 16,                                                  \
                               .math = 21,                                                  \
                               .branch = 23,                                                \
                               .global = 200,                                               \
                               .slm = 28,                                                   \
                               .sampler = 214,                                              \
                               .barrier = 30}

#define XE_HPG_FAMILY                                                                             \
    LSC_FAMILY, .iga_platform = "12p71", .core_number = 0xc07, .encoding = ENCODING_XE_HPG,       \
                .multiply = MULTIPLY_MACH, .scoreboard = SCOREBOARD_THREE_PIPES, .grf_bytes = 32, \
                .grf_modes = {{128, 8, 16}, {256, 4, 16}}, .min_simd = 8, .bank_grfs = 2,         \
                .bundle_count = 16, .flag_count = 2, .has_acc_write_control = true,               \
                .has_group_predicates = true, .has_fused_eus = true, .has_images = true,          \
                .has_typed_reads = true, .has_tile_fences = true, XE_HPG_ATOMICS,                 \
                .inline_data_bytes = 32, .slm_bytes = 64 * KIB,                                   \
                .thread_id = {{0, 3, 1, false}, {4, 2, 8, false}, {7, 7, 32, false}},             \
                .part_masks = {0x3800, 0x600, 0x100}, .subslice_eus = 16,                         \
                .max_group_threads = 128, .loads_payload_by_hdc = true, .has_image_handles = true

#define XE_HPG_WORKAROUNDS                                                           \
    (WA_GUARD_NOMASK_SENDS | WA_FLUSH_LARGE_GRF_AT_END | WA_DRAIN_BEFORE_SLM_FENCE | \
     WA_DRAIN_FLOAT_FOR_ADDRESS | WA_MASKED_WAITS_MAY_DROP | WA_NARROW_SCRATCH)

#define WIDE_FAMILY                                                                        \
    LSC_FAMILY, .multiply = MULTIPLY_MACH_MACL, .scoreboard = SCOREBOARD_FOUR_PIPES,       \
                .grf_bytes = 64, .min_simd = 16, .bank_grfs = 1, .flag_count = 4,          \
                .has_int64 = true, .has_fp64 = true, WIDE_ATOMICS, .slm_bytes = 128 * KIB, \
                .subslice_eus = 8, .max_group_threads = 64, .has_large_buffers = true,     \
                .end_sets_token = true, .has_bfloat = true, .has_2d_blocks = true

#define WIDE_MATRICES .has_dpas = true, .has_tf32 = true, .has_short_accumulators = true

#define XE2_FAMILY                                                                                \
    WIDE_FAMILY, WIDE_MATRICES,                                                                   \
        .encoding = ENCODING_XE2, .bundle_count = 8, .has_images = true, .has_typed_reads = true, \
        .has_message_offsets = true, .prefers_bindless = true, .has_optional_id_rows = true,      \
        .has_assert_buffer = true, .inline_data_bytes = 32, .has_lsc_images = true,               \
        .fills_core = true, .has_wide_transforms = true, .has_bfloat_mode = true,                 \
        .has_image_handles = true, .barrier = {.flags = 0x100, .is_named = true}

/* What Gen11 keeps of Gen9. */
#define INTERLOCKED_FAMILY                                                                     \
    GEN9_ATOMICS, .messages = MESSAGES_HDC, .least_block_bytes = 16, .most_block_bytes = 128,  \
                  .scoreboard = SCOREBOARD_HARDWARE, .grf_bytes = 32, .grf_count = 128,        \
                  .min_simd = 8, .max_simd = 32, .flag_count = 2, .has_integer_divide = true,  \
                  .has_acc_write_control = true, .has_group_predicates = true,                 \
                  .has_free_float_regions = true, .has_images = true,                          \
                  .has_typed_data_in_l3 = true, .prefers_rows = true, .ends_at_spawner = true, \
                  .calls_by_jump = true, .slm_bytes = 64 * KIB, .scratch_bytes = 2048 * KIB,   \
                  .latency = {.alu = 14,                                                       \
                              .flag = 14,                                                      \
                              .math = 22,                                                      \
                              .branch = 14,                                                    \
                              .global = 400,                                                   \
                              .slm = 400,                                                      \
                              .sampler = 300,                                                  \
                              .barrier = 200}

#define GEN9_FAMILY                                                                          \
    INTERLOCKED_FAMILY,                                                                      \
        .iga_platform = "9", .core_number = 12, .encoding = ENCODING_GEN9, .has_fp64 = true, \
        .has_align16_ternaries = true, .prefers_macros = true, .goto_jumps_on_false = true,  \
        .thread_id_mask = 0x1ff,                                                             \
        .preemption = {.grf_count = 2, .sample_header = true, .fetch_header = true},         \
        .barrier = {.id_mask = 0x8f000000, .is_notification = true},                         \
        .workarounds = WA_READ_FLAGS_AT_END | WA_RESET_NOTIFICATION | WA_SWITCH_AFTER_CALL | \
                       WA_RELATIVE_CALLS

static const struct target_family gen9 = {
    GEN9_FAMILY,
    .name = "Gen9",
    .multiply = MULTIPLY_DIRECT,
    .has_int64 = true,
    .has_free_wide_regions = true,
    .grf_modes = {{128, 7, 0}},
    .subslice_eus = 8,
    .max_group_threads = 56,
};

/* Under R27 its 64-bit integers gain nothing over pairs of dwords, which IGC uses too. */
static const struct target_family gen9_atom = {
    GEN9_FAMILY,
    .name = "Gen9LP",
    .multiply = MULTIPLY_ACCUMULATOR,
    .has_plain_wide_regions = true,
    .has_32_bit_driver = true,
    .has_data_outside_heap = true,
    .grf_modes = {{128, 6, 0}},
    .subslice_eus = 6,
    .max_group_threads = 36,
};

#define GEN11_FAMILY                                                                           \
    INTERLOCKED_FAMILY,                                                                        \
        .name = "Gen11", .has_slm_blocks = true, .iga_platform = "11", .core_number = 15,      \
        .encoding = ENCODING_GEN11, .multiply = MULTIPLY_MACH, .grf_modes = {{128, 7, 0}},     \
        .has_rotate = true, .has_ternary_immediates = true, .lacks_half_src2_immediate = true, \
        .lacks_mixed_floats = true, .has_data_l1 = true, .has_slm_fence = true,                \
        .preemption = {.grf_count = 2},                                                        \
        .barrier = {.id_mask = 0x7f000000, .is_notification = true}, .thread_id_mask = 0x3ff,  \
        .part_masks = {0x7000, 0xe00, 0x100}, .subslice_eus = 8, .max_group_threads = 56,      \
        .workarounds = WA_FENCE_WRITES_AT_END | WA_RELATIVE_CALLS | WA_HOLD_SENDS_FROM_R2

static const struct target_family gen11 = {GEN11_FAMILY};
static const struct target_family gen11_atom = {GEN11_FAMILY, .has_32_bit_driver = true};

#define XE_LP_FAMILY                                                                               \
    XE_OPERATIONS, XE_LP_ATOMICS,                                                                  \
        .name = "Gen12LP", .preemption = {.grf_count = 2}, .bank_grfs = 1, .bundle_count = 8,      \
        .iga_platform = "12p1", .core_number = 18, .encoding = ENCODING_XE_LP,                     \
        .messages = MESSAGES_HDC, .least_block_bytes = 16, .most_block_bytes = 128,                \
        .multiply = MULTIPLY_MACH, .scoreboard = SCOREBOARD_ONE_PIPE, .grf_bytes = 32,             \
        .grf_count = 128, .grf_modes = {{128, 7, 16}}, .min_simd = 8, .max_simd = 32,              \
        .flag_count = 2, .has_acc_write_control = true, .has_group_predicates = true,              \
        .has_free_float_regions = true, .has_fused_eus = true, .has_images = true,                 \
        .slm_bytes = 64 * KIB, .scratch_bytes = 2048 * KIB, .subslice_eus = 16,                    \
        .max_group_threads = 64, .prefers_rows = true, .ends_at_spawner = true,                    \
        .accumulator_count = 2, .has_slm_blocks = true, .barrier = {.id_mask = 0x7f000000},        \
        .thread_id_mask = 0x3ff, .part_masks = {0x7000, 0xe00, 0x100},                             \
        .workarounds = WA_A64_SHARED_HIGH_BITS | WA_GUARD_NOMASK_SENDS | WA_FENCE_WRITES_AT_END |  \
                       WA_CLEAR_ACCUMULATOR_AT_END | WA_DRAIN_AT_END | WA_NOP_AFTER_END |          \
                       WA_FLUSH_OPERAND_CACHE | WA_SERIALISE_INDIRECT | WA_MASKED_WAITS_MAY_DROP | \
                       WA_RELATIVE_CALLS | WA_GUARD_SYNCHRONISATION | WA_FENCE_SLM_AT_END |        \
                       WA_START_WITH_ALL_LANES,                                                    \
        .latency = {.alu = 11,                                                                     \
                    .flag = 16,                                                                    \
                    .math = 21,                                                                    \
                    .branch = 23,                                                                  \
                    .global = 146,                                                                 \
                    .slm = 28,                                                                     \
                    .sampler = 214,                                                                \
                    .barrier = 30}

static const struct target_family xe_lp = {XE_LP_FAMILY, .has_integer_divide = true};

/* Intel's driver and ocloc have IGC avoid Rocket Lake's divider. */
static const struct target_family xe_lp_without_divide = {XE_LP_FAMILY};

static const struct target_family xe_hpg = {
    XE_HPG_FAMILY,
    .name = "Xe-HPG",
    .has_bfloat = true,
    .has_dpas = true,
    .store_caching = CACHING_WRITE_BACK,
    .workarounds = XE_HPG_WORKAROUNDS | WA_DRAIN_AT_END | WA_NOP_AFTER_END | WA_SERIALISE_INDIRECT |
                   WA_NAME_CACHE_POLICY | WA_FENCE_NEEDS_FLUSH | WA_TILE_FENCE_AT_END |
                   WA_STALE_MATRIX_FACTOR,
};

#define XE_LPG_FAMILY                                                                              \
    XE_HPG_FAMILY,                                                                                 \
        .name = "Xe-LPG", .has_assert_buffer = true, .has_fp64 = true, .has_unordered_fp64 = true, \
        .store_caching = CACHING_L3_ONLY,                                                          \
        .workarounds = XE_HPG_WORKAROUNDS | WA_SEND_WRITES_ALL_LANES | WA_FENCE_SLM_AT_END

static const struct target_family xe_lpg = {XE_LPG_FAMILY};
static const struct target_family xe_lpg_with_dpas = {XE_LPG_FAMILY, .has_bfloat = true,
                                                      .has_dpas = true};

#define XE_HPC_FAMILY                                                                            \
    WIDE_FAMILY,                                                                                 \
        .name = "Xe-HPC", .names_every_pipe = true, .barrier = {.is_named = true},               \
        .store_caching = CACHING_L3_ONLY, .bundle_count = 16,                                    \
        .thread_id = {{0, 3, 1, false}, {4, 2, 8, false}, {8, 7, 32, false}},                    \
        .part_masks = {0x7000, 0xe00, 0xe00}, .iga_platform = "12p72", .core_number = 0xc08,     \
        .encoding = ENCODING_XE_HPC, .grf_modes = {{128, 8, 16}, {256, 4, 32}},                  \
        .workarounds = WA_NOP_AFTER_END | WA_DISTRUST_SOURCE_WAITS | WA_DRAIN_BEFORE_SLM_FENCE | \
                       WA_DRAIN_FLOAT_FOR_ADDRESS | WA_MASKED_WAITS_MAY_DROP |                   \
                       WA_BYTE_WRITES_WORD | WA_FLUSH_BETWEEN_FLOAT_PATHS | WA_FENCE_SLM_AT_END

static const struct target_family xe_hpc = {XE_HPC_FAMILY, WIDE_MATRICES};
static const struct target_family xe_hpc_without_dpas = {XE_HPC_FAMILY};

static const struct target_family xe2 = {
    XE2_FAMILY,
    .name = "Xe2",
    .preemption = {.grf_count = 1, .sample_header = true},
    .store_caching = CACHING_L3_ONLY,
    .thread_id = {{0, 3, 1, false}, {4, 3, 8, false}, {0, 8, 64, true}},
    .part_masks = {0xf800, 0x300, 0x300},
    .iga_platform = "2",
    .core_number = 0xc09,
    .grf_modes = {{128, 8, 16}, {256, 4, 32}},
    .workarounds = WA_SEPARATE_MULTIPLIES | WA_BYTE_WRITES_WORD | WA_FENCE_SLM_AT_END,
};

static const struct target_family xe3 = {
    XE2_FAMILY,
    .name = "Xe3",
    .preemption = {.grf_count = 2, .sample_header = true},
    .store_caching = CACHING_WRITE_BACK,
    .thread_id = {{0, 4, 1, false}, {4, 3, 10, false}, {0, 8, 80, true}},
    .part_masks = {0x3c000, 0xf00, 0xf00},
    .iga_platform = "3",
    .core_number = 0x1e00,
    .grf_modes = {{32, 10, 32},
                  {64, 10, 32},
                  {96, 10, 32},
                  {128, 8, 32},
                  {160, 6, 32},
                  {192, 5, 32},
                  {256, 4, 32}},
    .workarounds = WA_SEPARATE_MULTIPLIES | WA_BYTE_WRITES_WORD | WA_FENCE_SLM_AT_END,
};

#endif
