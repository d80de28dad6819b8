/* What each device can do. Passes ask for a feature here, never for a generation. */
#ifndef TARGET_TARGET_H
#define TARGET_TARGET_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_GRF_COUNT = 256, MAX_GRF_BYTES = 64, MAX_GRF_MODES = 7 };

/* Bit layouts of instructions. Only the encoder and the listing look at this. */
enum target_encoding {
    ENCODING_GEN9,
    ENCODING_GEN11,
    ENCODING_XE_LP,
    ENCODING_XE_HPG,
    ENCODING_XE_HPC,
    ENCODING_XE2,
};

enum target_messages { MESSAGES_HDC, MESSAGES_LSC };

/* How two dwords are multiplied (R15). */
enum target_multiply {
    MULTIPLY_DIRECT,      /* mul gives the low half; mul and mach with AccWrEn the high half */
    MULTIPLY_ACCUMULATOR, /* likewise for one lane; more take the low half from the accumulator */
    MULTIPLY_MACH,        /* mul and mach: the high half with AccWrEn, the low half without */
    MULTIPLY_MACH_MACL,   /* mul, then mach for the high half or macl for the low one */
};

/* Which waits the compiler has to write, and how they combine (S1, S8). */
enum target_scoreboard {
    SCOREBOARD_HARDWARE,
    SCOREBOARD_ONE_PIPE,
    SCOREBOARD_THREE_PIPES,
    SCOREBOARD_FOUR_PIPES, /* math is in order too */
};

/* How loads and stores use L1 and L3, numbered as in descriptors and in the driver's options. */
enum target_caching {
    CACHING_DEFAULT, /* as the driver set up the surface */
    CACHING_L3_ONLY = 2,
    CACHING_BOTH = 4,
    CACHING_WRITE_BACK = 7, /* stores stay in L1 until a fence evicts them */
};

enum target_atomic {
    ATOMIC_INTEGER, /* exchange and all arithmetic */
    ATOMIC_COMPARE_EXCHANGE,
    ATOMIC_FLOAT_ADD,
    ATOMIC_FLOAT_MIN_MAX,
    ATOMIC_KINDS,
};

/* The sizes that one message takes: 2, 4 and 8 bytes, as a set of bits. */
struct target_atomic_sizes {
    uint8_t global, local;
};

/* Named after their rules in docs/hardware-rules.md. */
enum target_workaround {
    WA_A64_SHARED_HIGH_BITS = 1 << 0,       /* W1 */
    WA_GUARD_NOMASK_SENDS = 1 << 1,         /* W2 */
    WA_FENCE_WRITES_AT_END = 1 << 2,        /* W3 */
    WA_CLEAR_ACCUMULATOR_AT_END = 1 << 3,   /* W4 */
    WA_DRAIN_AT_END = 1 << 4,               /* W5 */
    WA_NOP_AFTER_END = 1 << 5,              /* W6 */
    WA_FLUSH_OPERAND_CACHE = 1 << 6,        /* W7 */
    WA_SERIALISE_INDIRECT = 1 << 7,         /* W7 */
    WA_TILE_FENCE_AT_END = 1 << 8,          /* W8 */
    WA_FLUSH_LARGE_GRF_AT_END = 1 << 9,     /* W10 */
    WA_NARROW_SCRATCH = 1 << 10,            /* W11 */
    WA_SEND_WRITES_ALL_LANES = 1 << 11,     /* W12 */
    WA_DISTRUST_SOURCE_WAITS = 1 << 12,     /* W13 */
    WA_SEPARATE_MULTIPLIES = 1 << 13,       /* W14 */
    WA_READ_FLAGS_AT_END = 1 << 14,         /* W21 */
    WA_RESET_NOTIFICATION = 1 << 15,        /* W22 */
    WA_DRAIN_BEFORE_SLM_FENCE = 1 << 16,    /* M8 */
    WA_DRAIN_FLOAT_FOR_ADDRESS = 1 << 17,   /* S10 */
    WA_MASKED_WAITS_MAY_DROP = 1 << 18,     /* S14 */
    WA_BYTE_WRITES_WORD = 1 << 19,          /* S15 */
    WA_SWITCH_AFTER_CALL = 1 << 20,         /* W24 */
    WA_RELATIVE_CALLS = 1 << 21,            /* W25 */
    WA_FLUSH_BETWEEN_FLOAT_PATHS = 1 << 22, /* W26 */
    WA_GUARD_SYNCHRONISATION = 1 << 23,     /* W2 */
    WA_NAME_CACHE_POLICY = 1 << 24,         /* W8 */
    WA_FENCE_NEEDS_FLUSH = 1 << 25,         /* W9 */
    WA_FENCE_SLM_AT_END = 1 << 26,          /* W3, W27 */
    WA_START_WITH_ALL_LANES = 1 << 27,      /* P5, where the kernel loads no payload */
    WA_STALE_MATRIX_FACTOR = 1 << 28,       /* W29 to W31 */
    WA_HOLD_SENDS_FROM_R2 = 1 << 29,        /* W32 */
};

/* Cycles, as IGC's scheduler assumes them and the simulator charges them. `global` is a hit in L3,
 * which is what the first load of a line costs. */
struct target_latencies {
    uint16_t alu, flag, math, branch;
    uint16_t global, slm, sampler, barrier;
};

struct target_grf_mode {
    uint16_t grf_count;
    uint8_t threads_per_eu, token_count;
};

/* Bits of sr0.0 or msg0.0. Scaled and summed, they number the device's threads as the driver does.
 */
struct target_id_field {
    uint8_t first_bit, bit_count, scale;
    bool is_in_msg0;
};
enum { THREAD_ID_FIELDS = 3 };

/* The bits of sr0.0 that say which parts of the device hold the thread; 0 if they are not known. */
struct target_part_masks {
    uint32_t slice, dual_subslice, subslice;
};

/* M7. */
struct target_barrier {
    uint32_t id_mask;     /* the header takes these bits of r0.2; if none, the thread counts */
    uint32_t flags;       /* what it has beside the thread counts */
    bool is_notification; /* the thread waits on n0, for want of sync.bar */
    bool is_named;        /* sync.bar says which barrier */
};

/* What the system routine needs of a thread that it may stop (P7). */
struct target_preemption {
    uint32_t grf_count;               /* the first registers; 0 if threads are never stopped */
    bool sample_header, fetch_header; /* these messages to the sampler need one */
};

struct target_family {
    const char *name;
    const char *iga_platform; /* for iga64 -p= */
    uint32_t core_number;     /* the driver's GFXCORE_FAMILY */
    enum target_encoding encoding;
    enum target_messages messages;
    enum target_multiply multiply;
    enum target_scoreboard scoreboard;

    uint32_t grf_bytes;
    uint32_t grf_count;                              /* the default */
    struct target_grf_mode grf_modes[MAX_GRF_MODES]; /* ascending; unused ones are zero */
    uint32_t min_simd, max_simd;                     /* the least is the native width */
    uint32_t bank_grfs;                              /* neighbours in one of the two banks */
    uint32_t bundle_count;      /* in each bank; 0 if conflicts are not avoided */
    uint32_t accumulator_count; /* of a register's size, that floats may use (R26) */
    uint32_t flag_count;        /* of 32 bits each */

    bool has_int64; /* never multiply, but for MULTIPLY_DIRECT */
    bool has_fp64;
    bool has_unordered_fp64; /* doubles run slowly, in a pipe with tokens */
    bool has_integer_divide;
    bool prefers_macros; /* invm, rsqtm and madm, where they beat the library's doubles */
    bool has_rotate, has_dp4a, has_add3, has_bfn;
    bool has_bfloat;      /* `mov` rounds to it */
    bool has_bfloat_mode; /* cr0 says whether denormal bfloat16 and TF32 values are kept (P6) */
    bool has_dpas;        /* and with fused EUs dpasw */
    bool has_tf32;        /* as dpas's sources, and `mov` rounds to it */
    bool has_short_accumulators;    /* dpas adds to and gives half or bfloat16 too */
    bool has_ternary_immediates;    /* R12 */
    bool has_align16_ternaries;     /* R12: no strided halves or scalar doubles in them */
    bool has_acc_write_control;     /* AccWrEn */
    bool has_free_accumulators;     /* an instruction may name several, with modifiers (R26) */
    bool has_group_predicates;      /* any8h and the like (R21) */
    bool has_free_float_regions;    /* R10 does not apply to halves and floats */
    bool has_free_wide_regions;     /* nor does it, or R27, to 64 bits */
    bool has_plain_wide_regions;    /* R27: 64 bits are never indirect, and their rows are whole */
    bool lacks_mixed_floats;        /* R13: not even a `mov` makes packed halves of floats */
    bool lacks_half_src2_immediate; /* R12 */
    bool has_fused_eus;
    bool has_images;
    bool has_image_handles;   /* a message takes a state's whole offset from a0.2 */
    bool has_message_offsets; /* M4 */
    bool has_2d_blocks;
    bool has_wide_transforms; /* of 2D blocks of more than 16 columns */
    bool has_typed_reads;     /* of every format that can be written (M11) */
    bool has_data_l1;
    bool has_typed_data_in_l3;  /* which a fence of images has to flush */
    bool has_slm_blocks;        /* before LSC: reads of local memory that start on 16 bytes */
    bool has_slm_fence;         /* without one, local memory serves all messages in order */
    bool has_tile_fences;       /* it is one tile, and a fence of wider scope would flush L3 */
    bool goto_jumps_on_false;   /* C3 */
    bool loads_own_payload;     /* P3 */
    bool has_optional_id_rows;  /* every driver that knows it can leave out y and z */
    bool has_assert_buffer;     /* every driver that knows it takes that argument */
    bool has_32_bit_driver;     /* which gives kernels offsets into a heap of 4 GiB for addresses */
    bool has_data_outside_heap; /* it also has SVM, where it then puts a zebin's variables */
    bool has_large_buffers;     /* its driver allows over 4 GiB unasked */
    bool prefers_bindless;      /* images, where the driver asks */

    bool fills_core;           /* all devices with its core_number take its code */
    bool prefers_rows;         /* its compaction tables know packed operands as rows of eight */
    bool names_every_pipe;     /* S4 */
    bool end_sets_token;       /* as any other send does */
    bool ends_at_spawner;      /* instead of the gateway */
    bool calls_by_jump;        /* W25: not even `call` takes a register */
    bool loads_payload_by_hdc; /* though it has LSC */
    bool has_lsc_images;       /* typed messages go through LSC too */
    struct target_barrier barrier;
    struct target_preemption preemption;
    uint32_t thread_id_mask; /* for the id that comes with the scratch base in r0; 0 if none does */

    uint32_t least_block_bytes, most_block_bytes; /* of one message */
    uint32_t inline_data_bytes;                   /* P4 */
    uint32_t slm_bytes;                           /* per work-group */
    uint32_t scratch_bytes;                       /* per thread */
    uint32_t subslice_eus;                        /* that share one SLM */
    uint32_t max_group_threads;                   /* with the default register count */
    uint32_t workarounds;                         /* enum target_workaround */
    enum target_caching store_caching; /* its driver's, unless an option says otherwise */
    struct target_atomic_sizes atomics[ATOMIC_KINDS];
    struct target_latencies latency;
    struct target_id_field thread_id[THREAD_ID_FIELDS]; /* only where scratch is small */
    struct target_part_masks part_masks;
};

enum { SEVERAL_PRODUCTS = 0, MAX_ACCUMULATORS = 4 };

struct target {
    const char *name;
    const char *aliases;     /* separated by spaces */
    const char *product;     /* for people */
    uint32_t ip_version;     /* architecture << 22 | release << 14 | revision */
    uint32_t product_number; /* the driver's PRODUCT_FAMILY, or SEVERAL_PRODUCTS */
    const char *pci_ids;     /* four hexadecimal digits each, separated by spaces */
    const struct target_family *family;

    /* How ocloc speaks of it. Lists are separated by spaces. */
    const char *product_name;    /* in the names of output files */
    const char *groups;          /* the families and releases that it belongs to */
    const char *early_steppings; /* NAME=REVISION */
    bool has_generic_name;       /* product_name stands for all variants, in a fat binary too */
};

struct target_refusal {
    const char *names;
    uint32_t ip_version;
    const char *reason;
};

/* Of so many lanes, those whose dwords one operand can span: two registers'. */
static inline uint32_t target_bank_lanes(const struct target_family *family, uint32_t width)
{
    return width < 2 * family->min_simd ? width : 2 * family->min_simd;
}

static inline bool target_needs(const struct target *target, enum target_workaround workaround)
{
    return (target->family->workarounds & (uint32_t)workaround) != 0;
}

static inline bool target_has_float_pipe(const struct target_family *family)
{
    return family->scoreboard >= SCOREBOARD_THREE_PIPES;
}

/* What becomes of an ordinary store to global memory, given the driver's option or 0. */
static inline enum target_caching target_store_caching(const struct target *target, uint8_t option)
{
    return option ? (enum target_caching)option : target->family->store_caching;
}

static inline bool target_has_atomic(const struct target_family *family, enum target_atomic kind,
                                     bool is_local, uint32_t size_bytes)
{
    return ((is_local ? family->atomics[kind].local : family->atomics[kind].global) & size_bytes) !=
           0;
}

/* Returns the smallest mode with at least that many registers, or null. */
const struct target_grf_mode *target_grf_mode(const struct target *target, uint32_t grf_count);

uint32_t target_count(void);
const struct target *target_at(uint32_t index);
/* Null past the last. */
const struct target_refusal *target_refusal_at(uint32_t index);

/* These return null for an unknown device. A name is one of ocloc's ("tgllp", "acm-g10"), an IP
 * version ("12.0.0", or as one number) or a PCI id ("0x9a49"). */
const struct target *target_find(const char *name);
const struct target *target_find_ip_version(uint32_t ip_version);
const struct target *target_find_pci_id(uint32_t pci_id);

/* Steppings share a row. This also gives the IP version of the one that the name means. */
const struct target *target_find_stepping(const char *name, uint32_t *ip_version);

/* Why a device that Intel's tools know has no row; null for any other name. */
const char *target_find_refusal(const char *name);

/* Fills in the devices whose names are most like `name`, best first, and returns how many. */
uint32_t target_suggest(const char *name, const struct target **nearest, uint32_t capacity);

#endif
