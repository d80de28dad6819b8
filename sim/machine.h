/* The simulator's state, shared by the files that execute instructions. */
#ifndef SIM_MACHINE_H
#define SIM_MACHINE_H

#include <stddef.h>

#include "base/bits.h"
#include "sim/decode/message.h"
#include "sim/execute/vector/plan.h"
#include "sim/sim.h"
#include "sim/timing/state.h"

/* Runs the statement once for each set bit, lowest first. */
#define for_each_bit(bit, mask)                                                                  \
    for (uint32_t bit##_left = (mask), bit = 0; bit##_left && (bit = lowest_bit(bit##_left), 1); \
         bit##_left &= bit##_left - 1)

/* All of a thread's registers are one array of bytes. These are the places of its files. */
enum {
    AT_ACC = SIM_MAX_GRFS * SIM_MAX_GRF_BYTES,
    ACC_BYTES = 16 * SIM_MAX_GRF_BYTES,
    AT_FLAG = AT_ACC + ACC_BYTES,
    AT_ADDRESS = AT_FLAG + 32,
    AT_SCALAR = AT_ADDRESS + 64,
    AT_GATHERED = AT_SCALAR + 64,                 /* a copy of a payload whose registers s0 lists */
    AT_CR = AT_GATHERED + 15 * SIM_MAX_GRF_BYTES, /* from here on, registers start out defined */
    AT_SR = AT_CR + 32,
    AT_CE = AT_SR + 32,
    AT_IP = AT_CE + 32,
    AT_TM = AT_IP + 32,
    AT_NOTIFY = AT_TM + 32,
    AT_MSG = AT_NOTIFY + 32,
    AT_NULL = AT_MSG + 32,
    REGISTER_BYTES = AT_NULL + 128, /* leaves room to read 32 dwords from anywhere */
};

enum { ADDRESS_WORDS = 32, REGISTER_BLOCK_BYTES = 512 };

enum {
    CR_ROUNDING_SHIFT = 4,
    CR_ROUNDING = 3 << CR_ROUNDING_SHIFT,
    CR_KEEP_DF_DENORMALS = 1 << 6,
    CR_KEEP_F_DENORMALS = 1 << 7,
    CR_KEEP_HF_DENORMALS = 1 << 10,
    CR_ROUND_TO_INTEGER = 1 << 12,
};

#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

enum shape {
    SHAPE_NULL,
    SHAPE_IMMEDIATE,
    SHAPE_LINEAR, /* lane i is at base + i * stride; a scalar has stride 0 */
    SHAPE_ROWS,
    SHAPE_INDIRECT,
};

/* Where an operand's lanes are in the register array. */
struct place {
    enum shape shape;
    uint16_t base;
    uint16_t span; /* bytes from base to the end of the last element */
    uint8_t stride;
    uint8_t bytes;
};

/* The GRFs that an instruction touches. The sets have a bit for each register number modulo 64. */
struct access {
    uint64_t read_set, write_set;
    struct sim_footprint slots[SIM_DST + 1];
};

struct thread;
struct op;
struct proof;
struct pending;
struct prepared_send;

/* `lanes` are those that the mask and predicate enable, with the instruction's first as bit 0. */
typedef void op_handler(struct thread *thread, const struct op *op, uint32_t lanes);

enum { MAX_REPORTED_RULES = 4 };

/* An instruction made ready to run. There is one for each address, for the simulator's life. */
struct op {
    uint64_t epoch; /* the last dispatch that compared `bits` with memory */
    op_handler *run;
    struct op *next;
    uint32_t all_lanes;
    uint32_t forced_lanes;   /* all ones with NoMask */
    uint32_t inverted_lanes; /* all its lanes if the predicate is inverted */
    uint16_t flag_at;
    uint8_t first_lane;
    uint8_t src_count; /* includes the accumulator where it is read implicitly, as source 2 */
    bool is_gated;     /* its predicate disables lanes, which that of `sel` does not */
    bool is_checked;
    bool has_dynamic_access; /* indirect operands, or message lengths in a0 */
    bool names_state;        /* reads a register that is computed on demand */
    bool writes_acc;         /* implicitly, at `acc` */
    struct place places[SIM_DST + 1], acc;
    op_handler *run_unchecked; /* what `run` goes on to, if it only follows unwritten bits */
    struct vector_plan plan;
    struct op_timing timing;
    struct sim_inst inst;
    struct op *jip, *uip;
    struct prepared_send *prepared_send; /* once it has been a send */
    const struct proof *last_proof;      /* of a stretch that starts here, in this dispatch */
    struct access access;
    struct sim_message message; /* if the descriptors are immediate */

    uint64_t written_blocks; /* of the register array */
    uint64_t address;
    struct op *same_bucket;
    uint8_t bits[16];
    uint32_t grf_count, simd; /* of the dispatch that it was prepared for */
    bool is_decoded;
    const char *reported[MAX_REPORTED_RULES];
};

enum { PIPE_WINDOW = 32 };

/* The last instructions that an in-order pipe took, indexed by their number modulo the window. */
struct pipe_state {
    uint32_t issued;
    uint32_t finished; /* how many are known to be done */
    const struct op *ops[PIPE_WINDOW];
    const struct access *accesses[PIPE_WINDOW];
};

/* dpas is out of order with the rest, but in order with its like. So it has a queue after the
 * pipes', and its token is in no mask: a wait for that looks through the queue. */
enum { DPAS_QUEUE = SIM_PIPE_COUNT, QUEUE_COUNT };

struct scoreboard {
    struct pipe_state pipes[QUEUE_COUNT];
    uint32_t dpas_reading;     /* how many of the queue's newest may still read their sources */
    uint32_t reading, writing; /* masks of tokens */
    const struct op *token_ops[SIM_MAX_TOKENS];
    uint64_t token_times[SIM_MAX_TOKENS]; /* in instructions executed */
    uint32_t token_lanes[SIM_MAX_TOKENS];
    const struct access *token_accesses[SIM_MAX_TOKENS];
    /* Room for accesses that depend on a0. */
    struct access dynamic_tokens[SIM_MAX_TOKENS], dynamic_pipes[SIM_PIPE_COUNT][PIPE_WINDOW];
};

/* Where a thread is among the stretches of code whose waits are proved (proofs.c). */
struct proof_cursor {
    const struct pending *pending; /* null while only the thread's scoreboard has that state */
    uint32_t proved_left;          /* instructions that need no check */
    bool has_jumped;               /* in a way that drains the pipes */
    /* While a stretch is checked step by step. */
    struct op *first;
    uint32_t length, masked_tokens, unmasked_tokens;
    uint64_t watched_set; /* the registers that its indirect rows had to keep clear of */
    bool is_provable;
};

enum { MAX_NAMED_BARRIERS = 32 };

/* Who has arrived in this round, and the numbers that they gave. */
struct named_barrier {
    uint32_t producers, consumers;
    uint32_t wanted;
};

struct group {
    uint32_t id[3];
    uint32_t subslice;
    uint32_t unfinished; /* threads; 0 means that this slot is free */
    uint32_t started;
    uint32_t arrived; /* at the barrier */
    uint64_t barriers_passed;
    struct named_barrier named_barriers[MAX_NAMED_BARRIERS];
    uint64_t arrival_time, release_time;
    uint8_t *slm;
    uint8_t *slm_unwritten; /* null until the group stores such a bit there */
};

enum thread_state {
    THREAD_FREE,
    THREAD_RUNNING,
    THREAD_WAITING, /* at a barrier */
    THREAD_PAIRING, /* at a dpasw, for its fused partner */
    THREAD_FAULTED,
};

/* Lanes that wait for execution to reach an address. */
struct parked {
    uint64_t address;
    uint32_t lanes;
};

struct thread {
    struct sim *sim;
    struct group *group;
    struct op *op, *next;
    enum thread_state state;
    uint32_t index; /* within the group */
    uint32_t slot;  /* the hardware thread */
    uint32_t active;
    uint32_t call_mask; /* lanes that have not yet returned from the current function */
    uint32_t parked_count;
    struct parked parked[SIM_MAX_LANES];
    uint64_t executed;
    uint64_t epoch; /* of the dispatch that last started a thread here */
    struct proof_cursor cursor;
    uint64_t barriers_signalled, barriers_awaited;
    uint32_t named_signals; /* a bit for each that it has not waited for since */
    uint32_t named_wait;    /* the bit of the one that it is waiting at, or 0 */

    /* `scratch_written` has a set bit for each bit that holds a defined value. */
    uint8_t *scratch, *scratch_written;
    uint32_t scratch_capacity, scratch_used;

    /* Integer accumulators have 64 bits a lane; these are the upper halves. */
    bool has_acc_high;
    uint32_t acc_high[ACC_BYTES / 4 + 2 * SIM_MAX_LANES];
    long double extended[SIM_NO_MME][SIM_MAX_LANES]; /* mme0 to mme7 */

    _Alignas(64) uint8_t registers[REGISTER_BYTES];
    _Alignas(64) uint8_t unwritten[REGISTER_BYTES]; /* a set bit for each undefined bit */
    struct timeline timeline;
    struct scoreboard scoreboard;
};

/* Undefined bits of registers that were saved on a stack in global memory. */
struct saved_line;
struct saved_shadow {
    struct saved_line *lines;
    uint32_t capacity, count;
    uint64_t start, end; /* of the addresses that the lines lie between */
};

enum { CACHED_ALLOCATIONS = 16, MAX_RESIDENT_GROUPS = 3, MAX_GROUP_THREADS = 128 };
enum { MAX_THREADS = MAX_RESIDENT_GROUPS * MAX_GROUP_THREADS };

/* All that one of the host's cores needs to run groups. None of it is shared with another core: the
 * little that they share is in `struct team` (cores.c). */
struct sim {
    const struct sim_platform *platform;
    struct sim_host host;
    struct sim_options options;
    sim_watcher *watcher;
    uint64_t random_state;

    uint64_t epoch;
    struct op **buckets;
    uint32_t bucket_count, op_count;

    struct sim_dispatch dispatch;
    struct sim_counts counts;
    uint32_t grf_limit;            /* in bytes */
    uint32_t second_scratch_bytes; /* per thread, of the surface after the first */
    uint64_t written_blocks;       /* by the instructions that the dispatch has reached */
    bool stopped;
    struct sim_allocation allocations[CACHED_ALLOCATIONS];
    uint32_t last_allocation, next_allocation;
    struct saved_shadow saved;
    struct proofs *proofs;
    struct caches *caches; /* null without `has_caches` */
    struct team *team;
    struct draft *draft; /* takes the caches' place while groups run out of order */
    uint32_t cores_used;
    struct estimator *estimator; /* null without `estimate_cycles` */

    struct group groups[MAX_RESIDENT_GROUPS];
    struct thread *threads[MAX_THREADS];
};

/* Reports the thread's current instruction, once per dispatch and rule. */
__attribute__((format(printf, 3, 4))) void sim_report(struct thread *thread, const char *rule,
                                                      const char *format, ...);
/* The same, and ends the dispatch. */
__attribute__((format(printf, 3, 4))) void sim_fault(struct thread *thread, const char *rule,
                                                     const char *format, ...);
/* Ends a dispatch for a reason that no instruction is to blame for. */
void sim_refuse(struct sim *sim, const char *message);

/* Whether handlers that need the host's vector unit may run. */
bool sim_has_fast_paths(const struct sim *sim);

static inline uint32_t load_u32(const uint8_t *bytes)
{
    uint32_t value;

    __builtin_memcpy(&value, bytes, sizeof value);
    return value;
}

static inline void store_u32(uint8_t *bytes, uint32_t value)
{
    __builtin_memcpy(bytes, &value, sizeof value);
}

/* Takes 1, 2, 4 or 8 bytes. */
static inline uint64_t load_element(const uint8_t *bytes, uint32_t size)
{
    uint64_t wide;
    uint16_t word;

    switch (size) {
    case 1: return *bytes;
    case 2: __builtin_memcpy(&word, bytes, sizeof word); return word;
    case 4: return load_u32(bytes);
    default: __builtin_memcpy(&wide, bytes, sizeof wide); return wide;
    }
}

static inline void store_element(uint8_t *bytes, uint32_t size, uint64_t value)
{
    const uint16_t word = (uint16_t)value;

    switch (size) {
    case 1: *bytes = (uint8_t)value; break;
    case 2: __builtin_memcpy(bytes, &word, sizeof word); break;
    case 4: store_u32(bytes, (uint32_t)value); break;
    default: __builtin_memcpy(bytes, &value, sizeof value); break;
    }
}

static inline uint32_t bit_field(uint32_t value, uint32_t high, uint32_t low)
{
    return value >> low & (uint32_t)low_mask(high - low + 1);
}

/* SplitMix64's output function. */
static inline uint64_t mix_bits(uint64_t value)
{
    value = (value ^ value >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    value = (value ^ value >> 27) * UINT64_C(0x94D049BB133111EB);
    return value ^ value >> 31;
}

#endif
