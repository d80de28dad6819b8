/* Each family is priced as one of its devices: skl, icllp, tgllp, dg2, pvc and bmg. */
#include "sim/timing/figures.h"

#define GEN9_FIGURES                                                                    \
    .latency = {.branch = 14,                                                           \
                .l1 = 400,                                                              \
                .typed_l1 = 400,                                                        \
                .l3 = 400,                                                              \
                .sampler = 300,                                                         \
                .slm = 400,                                                             \
                .wide_slm = 400,                                                        \
                .global_fence = 400,                                                    \
                .slm_fence = 400,                                                       \
                .barrier = 200,                                                         \
                .other = 50},                                                           \
    .port_bytes_per_cycle = 64, .slm_bytes_per_cycle = 64, .slm_kib = 64, .l1_kib = 64, \
    .code_kib = 48
#define XE_LATENCIES \
    .branch = 23, .sampler = 214, .slm = 28, .slm_fence = 23, .barrier = 30, .other = 50
#define LSC_FIGURES                                                \
    .latency = {XE_LATENCIES, .l1 = 45,       .typed_l1 = 75,      \
                .l3 = 200,    .wide_slm = 45, .global_fence = 35}, \
    .port_bytes_per_cycle = 512, .slm_bytes_per_cycle = 128, .slm_kib = 128, .slm_is_in_l1 = true
#define XE2_FIGURES                                                                               \
    LSC_FIGURES, .l1_kib = 256, .l3_kib = 18 << 10, .code_kib = 96, .bank_grfs = 1, .bundles = 8, \
                 .dpas_latency = 22, .long_dpas_latency = 33, .dpas_row_cycles = 2

static const struct figures families[] = {
    [SIM_GEN9] = {GEN9_FIGURES, .l3_kib = 768},
    [SIM_GEN11] = {GEN9_FIGURES, .l3_kib = 3072},
    [SIM_GEN12LP] = {.latency = {XE_LATENCIES, .l1 = 146, .typed_l1 = 146, .l3 = 146,
                                 .wide_slm = 28, .global_fence = 146},
                     .port_bytes_per_cycle = 128,
                     .slm_bytes_per_cycle = 128,
                     .slm_kib = 128,
                     .l1_kib = 64,
                     .l3_kib = 3840,
                     .code_kib = 48,
                     .bank_grfs = 1,
                     .bundles = 8},
    [SIM_XE_HPG] = {LSC_FIGURES, .l1_kib = 192, .l3_kib = 16 << 10, .code_kib = 96, .bank_grfs = 2,
                    .bundles = 16, .dpas_latency = 21, .long_dpas_latency = 32,
                    .dpas_row_cycles = 2},
    [SIM_XE_HPC] = {LSC_FIGURES, .l1_kib = 512, .l3_kib = 204 << 10, .code_kib = 80, .bank_grfs = 1,
                    .bundles = 16, .dpas_latency = 22, .long_dpas_latency = 29,
                    .dpas_row_cycles = 1},
    [SIM_XE2] = {XE2_FIGURES},
    [SIM_XE3] = {XE2_FIGURES},
};

const struct figures *sim_figures(const struct sim_platform *platform)
{
    return &families[platform->family];
}
