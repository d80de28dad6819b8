/* The simulator's interface: runs one dispatch of Intel GPU machine code on memory that the caller
 * provides, and reports what the code did wrong and what it cost.
 *
 * A simulator keeps decoded kernels between dispatches and notices when their bytes change. One
 * thread uses it at a time. Zero is the default for every option and dispatch field. */
#ifndef SIM_SIM_H
#define SIM_SIM_H

#include <stdbool.h>
#include <stdint.h>

struct sim;
struct sim_platform;

enum { SIM_LINE_BYTES = 64 };

/* One allocation of GPU memory and where the host keeps it. The host's copy of any that messages
 * reach must consist of whole, aligned lines. */
struct sim_allocation {
    uint64_t address;
    uint64_t size;
    uint8_t *host;
};

/* What a kernel did wrong. The strings last until the callback returns. */
struct sim_report {
    const char *kernel;
    const char *rule; /* a hardware rule's id, or a word such as "bounds" or "unwritten" */
    const char *message;
    const char *disassembly;
    uint32_t offset; /* bytes from the dispatch's entry point */
    uint32_t group[3];
    uint32_t thread;  /* within the group */
    const char *text; /* all of the above as lines for a person, ending with a newline */
};

struct sim_host {
    void *user;
    /* Finds the allocation that holds a 48-bit address. The answer must hold until the dispatch
     * ends. Other threads than the caller's may ask, one at a time. */
    bool (*find_allocation)(void *user, uint64_t address, struct sim_allocation *found);
    /* Called once per dispatch for each instruction and rule. */
    void (*report)(void *user, const struct sim_report *report);
};

/* How far approximate math instructions are from the correctly rounded result. */
enum sim_math_error {
    SIM_MATH_EXACT,
    SIM_MATH_HIGH,   /* the worst documented error, away from zero */
    SIM_MATH_LOW,    /* the same, towards zero */
    SIM_MATH_RANDOM, /* either, chosen by the seed and the operand */
};

struct sim_options {
    /* Leaves out the scoreboard, unwritten-register and rule checks. Bad accesses, deadlocks, the
     * budget and unknown instructions are still reported. */
    bool unchecked;
    bool strict;                 /* also applies the rules that IGC's own code breaks */
    bool run_skipped_blocks;     /* enters them with no lanes, on devices with fused EUs */
    bool has_caches;             /* otherwise every thread sees every write at once */
    bool estimate_cycles;        /* fills in the estimates of sim_counts, on one core */
    uint64_t seed;               /* 0 runs threads in order; other values interleave them */
    uint64_t instruction_budget; /* per thread; 0 means SIM_DEFAULT_BUDGET */
    enum sim_math_error math_error;
    uint32_t cores;     /* of the host; 0 means all that the process may use */
    bool no_fast_paths; /* for testing them against the general executor */
};

enum { SIM_DEFAULT_BUDGET = 200000000, SIM_MAX_INLINE_BYTES = 64 };

/* The fields of a surface state, or of STATE_BASE_ADDRESS, that decide what L1 keeps. */
struct sim_cache_state {
    uint8_t mocs;       /* the index of the memory object control state */
    uint8_t l1_control; /* from Xe-HPG on */
};

/* A walker command with its interface descriptor and state. Addresses are GPU addresses. */
struct sim_dispatch {
    const char *kernel; /* for reports; may be NULL */
    uint64_t entry;     /* instruction base + kernel start pointer */
    uint64_t instruction_base;
    uint32_t simd;
    bool has_width_of_one; /* says its binary: all the lanes of a thread serve one work-item */
    uint32_t grf_count;    /* 0 means 128 */
    uint32_t group_start[3];
    uint32_t group_end[3]; /* one past the last: the group counts when the start is 0 */
    uint32_t threads_per_group;
    uint32_t right_mask; /* lanes of each group's last thread; bits above the width are ignored */
    uint32_t slm_bytes;
    uint32_t barrier_count;
    bool keep_denormals; /* the descriptor's denormal mode: cr0's initial value */

    /* Cross-thread data, then one block per thread. Before Xe-HPG both go into registers, which
     * needs the sizes. Later families get payload - general_base in r0.0 and load it themselves. */
    uint64_t payload;
    uint32_t cross_thread_bytes;
    uint32_t per_thread_bytes;

    /* From Xe-HPG on. */
    uint32_t inline_bytes; /* 0 if the walker does not emit inline data */
    uint8_t inline_data[SIM_MAX_INLINE_BYTES];
    uint32_t generated_ids; /* a bit for each of x, y, z whose local ids the hardware makes */
    uint32_t local_size[3];
    uint32_t walk_order; /* the walker's field: 0 is x fastest, then y, then z */

    uint64_t general_base;
    uint64_t surface_base;
    uint64_t dynamic_base;
    uint64_t bindless_surface_base;
    uint64_t bindless_sampler_base;
    uint64_t binding_table; /* its entries are offsets from surface_base */
    uint64_t sampler_table;
    struct sim_cache_state stateless_cache;

    /* The simulator keeps scratch contents itself, so no address is needed. From Xe-HPG on, r0.5
     * names the surface state at surface_base + scratch_surface. */
    uint32_t scratch_bytes; /* per thread */
    uint32_t scratch_surface;
    /* A 32-bit driver keeps all memory within 4 GiB of general_base, and scratch at this offset. */
    bool has_general_heap;
    uint32_t scratch_offset;

    /* The device's size, for thread ids (sr0) and occupancy. 0 means 1 subslice, of 8 EUs. */
    uint32_t subslices;
    uint32_t eus_per_subslice;
};

/* Sums over all threads. Bytes count live lanes only. */
struct sim_counts {
    uint64_t threads;
    uint64_t instructions;
    uint64_t messages;
    uint64_t bytes_read; /* global memory and images */
    uint64_t bytes_written;
    uint64_t slm_bytes;
    uint64_t scratch_bytes_read; /* fills, and private memory that lives in scratch */
    uint64_t scratch_bytes_written;
    uint64_t reports;

    /* The rest are estimates, and need `estimate_cycles`. */
    uint64_t cycles; /* of one EU of a full device that runs every thread: the greatest bound */
    uint64_t latency_bound, pipe_bound, port_bound, memory_bound;
    uint64_t elapsed_cycles;                           /* of the launch, alone on the device */
    uint64_t l1_hits, l3_hits, l3_misses, code_misses; /* in lines */
    uint64_t bank_conflicts;                           /* among registers */
};

/* A thread that is about to run an instruction. The pointers last until the watcher returns. */
struct sim_stop {
    const char *kernel;
    uint64_t ip;     /* the instruction's distance from the instruction base, as calls record it */
    uint32_t offset; /* its distance from the dispatch's entry point */
    uint32_t group[3], thread;
    uint32_t simd, active_lanes;
    uint32_t grf_bytes, grf_count, scratch_bytes, slm_bytes;
    const uint8_t *registers, *scratch, *slm;
};

typedef void sim_watcher(const struct sim_stop *stop);

/* Returns NULL when memory runs out. */
struct sim *sim_create(const struct sim_platform *platform, const struct sim_host *host,
                       const struct sim_options *options);
void sim_destroy(struct sim *sim);

/* Shows each thread to the watcher before each instruction, with all writes in memory. Groups then
 * run on the caller's thread alone. NULL ends that. */
void sim_watch(struct sim *sim, sim_watcher *watcher);

/* Runs every group and adds to the counts. Returns false if anything was reported. After a fault
 * that execution cannot continue from, the remaining threads are abandoned. */
bool sim_run(struct sim *sim, const struct sim_dispatch *dispatch, struct sim_counts *counts);
/* How many of the host's cores shared the last dispatch. */
uint32_t sim_cores_used(const struct sim *sim);

#endif
