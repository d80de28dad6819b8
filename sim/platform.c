/* The simulator's table of devices. */
#include "sim/platform.h"

#include <stddef.h>
#include <string.h>

#include "base/bits.h"

enum { REVISION_BITS = 14, KIB = 1024 };

#define IP(architecture, release) ((architecture) << 22 | (release) << REVISION_BITS)
#define NARROW .grf_bytes = 32, .native_lanes = 8, .flag_count = 2, .slm_bytes = 64 * KIB
#define WIDE                                                                                       \
    .grf_bytes = 64, .native_lanes = 16, .flag_count = 4, .slm_bytes = 128 * KIB, .max_grfs = 256, \
    .has_int64 = true, .has_fp64 = true
#define GEN9                                                                         \
    NARROW, .iga_name = "9", .family = SIM_GEN9, .max_grfs = 128, .has_int64 = true, \
            .has_fp64 = true
#define GEN11 NARROW, .iga_name = "11", .family = SIM_GEN11, .max_grfs = 128
#define GEN12LP \
    NARROW, .iga_name = "12p1", .family = SIM_GEN12LP, .max_grfs = 128, .has_fused_eus = true
#define XE_HPG \
    NARROW, .iga_name = "12p71", .family = SIM_XE_HPG, .max_grfs = 256, .has_fused_eus = true
#define XE_LPG XE_HPG, .has_fp64 = true, .fp64_is_unordered = true, .sends_spoil_idle_lanes = true
#define XE2 WIDE, .iga_name = "2", .family = SIM_XE2

static const struct sim_platform platforms[] = {
    {.name = "skl", .product = 18, .ip_version = IP(9, 0), GEN9},
    {.name = "kbl", .product = 19, .ip_version = IP(9, 1), GEN9},
    {.name = "cfl", .product = 20, .ip_version = IP(9, 2), GEN9},
    {.name = "bxt", .product = 22, .ip_version = IP(9, 3), GEN9, .is_atom = true},
    {.name = "glk", .product = 23, .ip_version = IP(9, 4), GEN9, .is_atom = true},
    {.name = "icllp", .product = 26, .ip_version = IP(11, 0), GEN11},
    {.name = "lkf", .product = 27, .ip_version = IP(11, 1), GEN11},
    {.name = "ehl", .product = 28, .ip_version = IP(11, 2), GEN11},
    {.name = "tgllp", .product = 29, .ip_version = IP(12, 0), GEN12LP},
    {.name = "rkl", .product = 30, .ip_version = IP(12, 1), GEN12LP},
    {.name = "adl-s", .product = 31, .ip_version = IP(12, 2), GEN12LP},
    {.name = "adl-p", .product = 32, .ip_version = IP(12, 3), GEN12LP},
    {.name = "adl-n", .product = 33, .ip_version = IP(12, 4), GEN12LP},
    {.name = "dg1", .product = 1210, .ip_version = IP(12, 10), GEN12LP},
    {.name = "dg2", .product = 1270, .ip_version = IP(12, 55), XE_HPG},
    {.name = "dg2-g11", .product = 1270, .ip_version = IP(12, 56), XE_HPG},
    {.name = "dg2-g12", .product = 1270, .ip_version = IP(12, 57), XE_HPG},
    {.name = "mtl", .product = 1272, .ip_version = IP(12, 70), XE_LPG, .lacks_dpas = true},
    {.name = "mtl-h", .product = 1272, .ip_version = IP(12, 71), XE_LPG, .lacks_dpas = true},
    {.name = "arl", .product = 1273, .ip_version = IP(12, 74), XE_LPG},
    {.name = "pvc",
     .product = 1271,
     .ip_version = IP(12, 60),
     WIDE,
     .iga_name = "12p72",
     .family = SIM_XE_HPC},
    {.name = "bmg", .product = 1274, .ip_version = IP(20, 1), XE2},
    {.name = "bmg-g31", .product = 1274, .ip_version = IP(20, 2), XE2},
    {.name = "lnl", .product = 1275, .ip_version = IP(20, 4), XE2},
    {.name = "ptl",
     .product = 1300,
     .ip_version = IP(30, 0),
     WIDE,
     .iga_name = "3",
     .family = SIM_XE3},
    {.name = "ptl-u",
     .product = 1300,
     .ip_version = IP(30, 1),
     WIDE,
     .iga_name = "3",
     .family = SIM_XE3},
};

const struct sim_platform *sim_platform_by_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(platforms); i++) {
        if (strcmp(platforms[i].name, name) == 0)
            return &platforms[i];
    }
    return NULL;
}

const struct sim_platform *sim_platform_by_product(uint32_t product)
{
    for (size_t i = 0; i < COUNT_OF(platforms); i++) {
        if (platforms[i].product == product)
            return &platforms[i];
    }
    return NULL;
}

const struct sim_platform *sim_platform_by_core(uint32_t core)
{
    enum { CORE_XE2 = 0xc09, CORE_XE3 = 0x1e00 };

    if (core == CORE_XE2)
        return sim_platform_by_name("bmg");
    return core == CORE_XE3 ? sim_platform_by_name("ptl") : NULL;
}

const struct sim_platform *sim_platform_by_ip_version(uint32_t ip_version)
{
    for (size_t i = 0; i < COUNT_OF(platforms); i++) {
        if (platforms[i].ip_version >> REVISION_BITS == ip_version >> REVISION_BITS)
            return &platforms[i];
    }
    return NULL;
}

uint32_t sim_token_count(const struct sim_platform *platform, uint32_t grf_count)
{
    if (!sim_is_xe(platform->family))
        return 0;
    if (platform->family == SIM_XE3 ||
        (platform->family >= SIM_XE_HPC && grf_count > SIM_NORMAL_GRFS))
        return SIM_MAX_TOKENS;
    return SIM_MAX_TOKENS / 2;
}

uint32_t sim_threads_per_eu(const struct sim_platform *platform, uint32_t grf_count)
{
    enum { ATOM_THREADS = 6, GEN_THREADS = 7, XE3_MOST_THREADS = 10, GRFS_PER_EU = 1024 };

    if (platform->family < SIM_XE_HPG)
        return platform->is_atom ? ATOM_THREADS : GEN_THREADS;
    if (platform->family == SIM_XE3)
        return min_u32(XE3_MOST_THREADS, GRFS_PER_EU / max_u32(grf_count, 1));
    return grf_count > SIM_NORMAL_GRFS ? GRFS_PER_EU / SIM_MAX_GRFS : GRFS_PER_EU / SIM_NORMAL_GRFS;
}
