/* Measures how many SIMD16 instructions the simulator runs in a second: of CPU time on one core,
 * and of real time on all. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <time.h>

#include "tests/sim/rig.h"

/* A loop of 16 instructions, two of them messages: address arithmetic, a load, float arithmetic, a
 * selection, a store and a branch. Each group has 1 KiB of the buffer. */
static const char program[] = START "(W) add (8) r4.0<1>:d r2.0<8;8,1>:d 8:w\n"
                                    "(W) mov (8) r3.0<1>:d r4.0<8;8,1>:d\n"
                                    "(W) shl (1) r24.0<1>:d r0.1<0;1,0>:d 8:w\n"
                                    "mov (16) r4.0<1>:d 0:w\n mov (16) r12.0<1>:f 1.0:f\n"
                                    "L1:\n add (16) r6.0<1>:d r2.0<8;8,1>:d r4.0<8;8,1>:d\n"
                                    "or (16) r6.0<1>:d r6.0<8;8,1>:d r24.0<0;1,0>:d\n"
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

enum { GROUPS = 1000, ROUNDS = 3 };

static double seconds_on(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Returns the best of a few rounds, in millions, or 0 after a report. */
static double measure(struct rig *rig, uint32_t cores, clockid_t clock, uint32_t *cores_used)
{
    double best = 0;

    rig->options.cores = cores;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        struct sim *sim = rig_simulator(rig);
        const double start = seconds_on(clock);
        const bool is_clean = rig_dispatch(rig, sim);
        const double speed = (double)rig->counts.instructions / (seconds_on(clock) - start) / 1e6;

        *cores_used = sim_cores_used(sim);
        sim_destroy(sim);
        if (!is_clean)
            return 0;
        best = speed > best ? speed : best;
    }
    return best;
}

int main(void)
{
    static const struct {
        const char *name;
        struct sim_options options;
    } modes[] = {
        {"checks off", {.unchecked = true}},
        {"checks on", {0}},
        {"checks on, with caches", {.has_caches = true}},
        {"checks on, with cycle estimates", {.estimate_cycles = true}},
    };
    static _Alignas(SIM_LINE_BYTES) uint32_t buffer[GROUPS * DATA_DWORDS];
    static struct rig rig = {
        .dispatch = {.simd = 16, .threads_per_group = 8, .group_end = {GROUPS}},
        .large = buffer,
        .large_bytes = sizeof buffer,
    };

    rig_assemble(&rig, program);
    printf("%-32s %12s %12s %12s %6s\n", "million instructions a second", "one core", "all cores",
           "all cores", "cores");
    printf("%-32s %12s %12s %12s\n", "", "CPU time", "CPU time", "real time");
    for (size_t i = 0; i < COUNT_OF(modes) && !rig.first_report[0]; i++) {
        uint32_t cores;

        rig.options = modes[i].options;
        const double alone = measure(&rig, 1, CLOCK_PROCESS_CPUTIME_ID, &cores);
        const double each = measure(&rig, 0, CLOCK_PROCESS_CPUTIME_ID, &cores);
        const double together = measure(&rig, 0, CLOCK_MONOTONIC, &cores);

        printf("%-32s %12.1f %12.1f %12.1f %6u\n", modes[i].name, alone, each, together, cores);
    }
    fputs(rig.first_report, stderr);
    return rig.first_report[0] ? 1 : 0;
}
