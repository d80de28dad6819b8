/* What the simulator knows about each GPU family. It is kept apart from the compiler's own device
 * table, so that a mistake in one shows up against the other. */
#ifndef SIM_PLATFORM_H
#define SIM_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>

/* In order of age, so that `family >= SIM_XE_HPG` reads "from Xe-HPG on". */
enum sim_family {
    SIM_GEN9,
    SIM_GEN11,
    SIM_GEN12LP,
    SIM_XE_HPG, /* and Xe-LPG */
    SIM_XE_HPC,
    SIM_XE2,
    SIM_XE3,
};

enum {
    SIM_MAX_GRF_BYTES = 64,
    SIM_NORMAL_GRFS = 128,
    SIM_MAX_GRFS = 256,
    SIM_MAX_LANES = 32,
    SIM_MAX_TOKENS = 32,
};

struct sim_platform {
    const char *name;     /* as ocloc spells it */
    const char *iga_name; /* for iga64 -p= */
    enum sim_family family;
    uint32_t product;    /* PRODUCT_FAMILY in Intel's headers and in zebin notes */
    uint32_t ip_version; /* architecture << 22 | release << 14, without the revision */
    uint32_t grf_bytes;
    uint32_t max_grfs;
    uint32_t native_lanes;
    uint32_t flag_count; /* 32-bit flag registers */
    uint32_t slm_bytes;
    bool has_int64;
    bool has_fp64;
    bool fp64_is_unordered;      /* runs in the math unit and takes a token */
    bool sends_spoil_idle_lanes; /* W12 */
    bool has_fused_eus;
    bool lacks_dpas; /* and bfloat16, although its family has them */
    bool is_atom;    /* Gen9 with fewer threads, and R27 */
};

/* From Gen12LP on: the scoreboard is in software, and instructions are laid out anew. */
static inline bool sim_is_xe(enum sim_family family)
{
    return family >= SIM_GEN12LP;
}

/* Each returns null for a device that is not known. */
const struct sim_platform *sim_platform_by_name(const char *name);
const struct sim_platform *sim_platform_by_product(uint32_t product);
/* Only for a core whose products all follow the same rules. */
const struct sim_platform *sim_platform_by_core(uint32_t core);
const struct sim_platform *sim_platform_by_ip_version(uint32_t ip_version);

uint32_t sim_token_count(const struct sim_platform *platform, uint32_t grf_count);
uint32_t sim_threads_per_eu(const struct sim_platform *platform, uint32_t grf_count);

#endif
