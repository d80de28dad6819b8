/* Runs assembly text on the simulator, with iga64 as the assembler. */
#ifndef TESTS_SIM_RIG_H
#define TESTS_SIM_RIG_H

#include <stddef.h>

#include "base/bits.h"
#include "sim/sim.h"

/* Binding table index 0 is `data` as a buffer, which is also at DATA_ADDRESS. Index 1 is `image`,
 * on the same bytes. A second copy of `data` is at FAR_ADDRESS. `large`, if there is one, takes
 * the place of `data` in all of these. */
#define DATA_ADDRESS UINT64_C(0x200000000)
#define FAR_ADDRESS UINT64_C(0x300000000)
enum { DATA_DWORDS = 256, LANES = 8 };

/* Pieces of Gen12LP programs. START sets r2 to the lane numbers and r3 to four times those. */
#define START                                                \
    "(W) or (1) cr0.0<1>:ud cr0.0<0;1,0>:ud 0x4C0:uw {@1}\n" \
    "(W) mov (8) r1.0<1>:uw 0x76543210:uv {@1}\n"            \
    "(W) mov (8) r2.0<1>:d r1.0<8;8,1>:uw {@1}\n"            \
    "(W) shl (8) r3.0<1>:d r2.0<8;8,1>:d 2:w {@1}\n"         \
    "(W) sync.nop null {@1}\n"
#define STORE_R10 "send.dc1 (8) null r3 r10 0x40 0x02026E00 {@1,$14}\n"
#define LOAD_R10 "send.dc1 (8) r10 r3 null 0x0 0x02106E00 {@1,$0}\n"
#define BARRIER                                                 \
    "(W) and (8) r20.0<1>:ud r0.2<0;1,0>:ud 0x7F000000:ud\n"    \
    "(W) send.gtwy (1) null r20 null 0x0 0x02000004 {@1,$13}\n" \
    "(W) sync.bar null {$13.src}\n"
#define END                                     \
    "(W) mov (8) r127.0<1>:ud r0.0<8;8,1>:ud\n" \
    "(W) send.ts (1) null r127 null 0x0 0x02000010 {EOT,@1}\n"

struct rig {
    const char *device; /* tgllp if null */
    struct sim_options options;
    struct sim_dispatch dispatch; /* one group of one SIMD8 thread unless set */
    bool writes_own_waits;        /* otherwise iga64 replaces the annotations with its own */
    _Alignas(SIM_LINE_BYTES) uint32_t data[DATA_DWORDS];
    uint32_t *large;
    uint32_t large_bytes;           /* up to 2 MiB */
    uint32_t image[16], sampler[4]; /* their states */

    struct sim_counts counts;
    char first_rule[16];
    char first_report[1024];
    uint8_t code[8192];
    size_t code_bytes;
};

/* Exits if iga64 is missing or refuses the text. */
void rig_assemble(struct rig *rig, const char *assembly);
struct sim *rig_simulator(struct rig *rig);
/* Returns whether nothing was reported. */
bool rig_dispatch(struct rig *rig, struct sim *sim);
/* All three steps. */
bool rig_run(struct rig *rig, const char *assembly);

#endif
