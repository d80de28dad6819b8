/* Measures how many SIMD16 instructions the simulator runs in a second of CPU time. */
#include <stdio.h>
#include <time.h>

#include "tests/sim/rig.h"

/* A loop of 16 instructions, two of them messages: address arithmetic, a load, float arithmetic, a
 * selection, a store and a branch. */
static const char program[] = START "(W) add (8) r4.0<1>:d r2.0<8;8,1>:d 8:w\n"
                                    "(W) mov (8) r3.0<1>:d r4.0<8;8,1>:d\n"
                                    "mov (16) r4.0<1>:d 0:w\n mov (16) r12.0<1>:f 1.0:f\n"
                                    "L1:\n add (16) r6.0<1>:d r2.0<8;8,1>:d r4.0<8;8,1>:d\n"
                                    "and (16) r6.0<1>:d r6.0<8;8,1>:d 255:w\n"
                                    "shl (16) r8.0<1>:d r6.0<8;8,1>:d 2:w\n"
                                    "send.dc1 (16) r10 r8 null 0x0 0x04205E00\n"
                                    "mov (16) r14.0<1>:f r6.0<8;8,1>:d\n"
                                    "mul (16) r16.0<1>:f r14.0<8;8,1>:f 0.001:f\n"
                                    "mad (16) r12.0<1>:f r14.0<8;1>:f r12.0<8;1>:f r16.0<1>:f\n"
                                    "mad (16) r18.0<1>:f r12.0<8;1>:f r10.0<8;1>:f r16.0<1>:f\n"
                                    "add (16) r18.0<1>:f r18.0<8;8,1>:f -r14.0<8;8,1>:f\n"
                                    "cmp (16) (gt)f1.0 null<1>:f r18.0<8;8,1>:f 20.0:f\n"
                                    "(f1.0) sel (16) r20.0<1>:f r18.0<8;8,1>:f r14.0<8;8,1>:f\n"
                                    "mul (16) r22.0<1>:d r6.0<8;8,1>:d 3:w\n"
                                    "send.dc1 (16) null r8 r20 0x80 0x04025E00\n"
                                    "add (16) r4.0<1>:d r4.0<8;8,1>:d 1:w\n"
                                    "cmp (16) (lt)f0.0 null<1>:d r4.0<8;8,1>:d 100:w\n"
                                    "(f0.0) while (16) L1\n" END;

static bool measure(const char *name, struct sim_options options)
{
    static struct rig rig;

    rig = (struct rig){.options = options,
                       .dispatch = {.simd = 16, .threads_per_group = 8, .group_end = {1000}}};
    rig_assemble(&rig, program);
    struct sim *sim = rig_simulator(&rig);
    const clock_t start = clock();
    const bool is_clean = rig_dispatch(&rig, sim);
    const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;

    sim_destroy(sim);
    printf("%-34s %6.1f million instructions a second\n%s", name,
           (double)rig.counts.instructions / seconds / 1e6, rig.first_report);
    return is_clean;
}

int main(void)
{
    const bool is_clean =
        measure("checks off", (struct sim_options){.unchecked = true}) &&
        measure("checks on", (struct sim_options){0}) &&
        measure("checks on, with caches", (struct sim_options){.has_caches = true}) &&
        measure("checks on, with cycle estimates", (struct sim_options){.estimate_cycles = true});

    return is_clean ? 0 : 1;
}
