/* Machine IR: SSA whose instructions are machine operations or short macros of them, at a SIMD
 * width that is still open.
 *
 * A lane follows the logical graph, the blocks' own edges. The thread follows the physical one:
 * every block in layout order, and each loop again from its latch. Values in a lane zone are only
 * written under the lane mask, so they are live on the logical graph. Uniform values ignore the
 * mask, so they are live on the physical one.
 *
 * There are no flag values. An instruction that needs a predicate carries its own comparisons, and
 * lowering shares a flag between neighbours that ask the same question. */
#ifndef IR_MIR_H
#define IR_MIR_H

#include "ir/analysis/shape.h"
#include "target/instructions.h"
#include "target/messages.h"

typedef uint32_t mir_value; /* 0 is none */
typedef uint32_t mir_inst_id;

enum { DWORD_BYTES = 4 };

/* A value's lane layout, and with it the part of the register file that holds it. A slot of a lane
 * zone has an element for every lane. Each lane owns the same bytes of it whatever the value, so
 * the two arms of a divergent branch may share slots. */
enum mir_zone {
    MIR_ZONE_LANE,   /* 4 bytes a lane; narrower types take the low ones */
    MIR_ZONE_WIDE,   /* 8 bytes a lane */
    MIR_ZONE_NARROW, /* 2 bytes a lane */
    MIR_ZONE_UNIFORM,
    MIR_ZONE_SPILLED, /* uniform, and in scratch: only copies and phis can name it */
};
enum { MIR_LANE_ZONES = MIR_ZONE_UNIFORM, MIR_ZONES = MIR_ZONE_SPILLED + 1 };

/* A register class. The size and alignment count slots in a lane zone, and bytes otherwise. A lane
 * value of several slots is a run, and each slot of it a part. */
struct mir_class {
    uint8_t zone; /* enum mir_zone */
    uint8_t alignment;
    uint16_t size;
    uint32_t lane_bytes; /* of a uniform block: more bytes for each lane */
};
enum { MIR_MAX_RUN = 64, MIR_MAX_SLOTS = 256 /* of a zone */ };

/* Arguments and results travel in the lane zone's first slots; further ones go through memory. */
enum { MIR_CALL_SLOTS = 10 };
enum { MIR_RETURN_BYTES = 8 };

struct mir_value_info {
    struct mir_class class;
    uint32_t home; /* a byte of its zone if it is uniform, else a dword of the spill area */
};

enum mir_operand_kind {
    MIR_UNDEFINED,
    MIR_VALUE,
    MIR_IMMEDIATE,
    MIR_TIMES_WIDTH, /* an immediate, to be multiplied by the SIMD width */
    MIR_FIXED,       /* `value` is an enum mir_fixed */
};

/* Registers outside the allocator's care. */
enum mir_fixed {
    MIR_FIXED_R0,
    MIR_FIXED_LANE_OFFSETS, /* each lane's address of its first scratch dword */
    MIR_FIXED_FRAME,        /* the private address of a stack call's frame */
    MIR_FIXED_LOCAL_ID,     /* three of them */
    MIR_FIXED_ARGUMENT = MIR_FIXED_LOCAL_ID + 3, /* and up: the payload's arguments */
};

enum mir_operand_flag {
    MIR_PACKED = 1 << 0,      /* an array in uniform or fixed registers, with an element per lane */
    MIR_LAST_USE = 1 << 1,    /* of a lane value; on a definition, it has no use at all */
    MIR_IN_MEMORY = 1 << 2,   /* at the value's home in the spill area, not in `slot` */
    MIR_PAIRED = 1 << 3,      /* packed, with each lane's element 8 bytes from the next */
    MIR_ACCUMULATOR = 7 << 4, /* if not 0, 1 + the accumulator that stands in for `slot` */
};

struct mir_operand {
    uint32_t value; /* or the immediate's bits */
    uint8_t kind;   /* enum mir_operand_kind */
    uint8_t type;   /* the machine's, as are the modifiers */
    uint8_t modifiers;
    uint8_t flags;         /* enum mir_operand_flag bits */
    uint32_t offset_bytes; /* into the value, or into each lane's element */
    uint8_t part;          /* of a run, or the row of a packed array; the whole has 0 */
    uint8_t one_lane;      /* if not 0, all lanes read the element of lane one_lane - 1 */
    uint16_t slot;         /* of that part, once assigned */
};

enum mir_op_property {
    MIR_TYPED = 1 << 0,    /* its operands' types matter */
    MIR_MACHINE = 1 << 1,  /* it has an `opcode` */
    MIR_TESTS = 1 << 2,    /* it may have tests */
    MIR_PINNED = 1 << 3,   /* it stays where it is, and nothing crosses it */
    MIR_TRANSFER = 1 << 4, /* its values travel in the lane zone's first slots */
    MIR_TERMINATOR = 1 << 5,
    MIR_INSERTED = 1 << 6, /* by the allocator, and outside SSA */
};
enum { MIR_MANY = UINT8_MAX };

/* Which lane each lane reads, at each SIMD width: the entries for width w start at w - 8. */
enum { MIR_LEAST_WIDTH = 8, MIR_PATTERN_LANES = 8 + 16 + 32, MIR_FROM_SECOND = 0x80 };
enum { MIR_PATTERN_DWORDS = MIR_PATTERN_LANES / DWORD_BYTES };
struct mir_pattern {
    uint8_t sources[MIR_PATTERN_LANES]; /* a lane, with MIR_FROM_SECOND if of the second value */
};

/* X(NAME, text, least and most definitions, least and most uses apart from tests, properties, and
 * what `function` and `detail` are called). */
/* clang-format off */
#define MIR_OPS(X) \
    X(PHI, "phi", 1, 1, 2, MIR_MANY, MIR_PINNED, "", "") \
    /* Defines the parameters. */ \
    X(ENTRY, "entry", 1, MIR_CALL_SLOTS, 0, 0, MIR_PINNED | MIR_TRANSFER, "", "") \
    /* Between slots, memory and uniform registers, a part at a time. */ \
    X(MOVE, "move", 1, 1, 1, 1, MIR_INSERTED, "", "") \
    X(SWAP, "swap", 0, 0, 2, 2, MIR_INSERTED, "", "") \
    /* Defines a uniform value as one that is spilled, or the reverse. */ \
    X(COPY, "copy", 1, 1, 1, 1, 0, "", "") \
    /* A run from its parts, and the parts of a run. Parts may be undefined. */ \
    X(COLLECT, "collect", 1, 1, 2, MIR_MAX_RUN, 0, "", "") \
    X(SPLIT, "split", 2, MIR_MAX_RUN, 1, 1, 0, "", "") \
    /* One instruction, predicated if it has tests. Its text is the opcode's. The function of a \
     * `mad` is an enum gen_rounding. */ \
    X(ALU, "alu", 1, 1, 1, 4, MIR_TYPED | MIR_MACHINE | MIR_TESTS, "function", "") \
    /* Of two dwords. */ \
    X(MULTIPLY, "multiply", 1, 1, 2, 2, MIR_TYPED, "high", "") \
    /* Low, high = low a, low b, high halves; with addc or subb. */ \
    X(CARRY, "carry", 2, 2, 3, 3, MIR_TYPED | MIR_MACHINE, "", "") \
    /* A quotient of doubles, or with one use a root. It clobbers a block of MIR_REFINE_GRFS. */ \
    X(REFINE, "refine", 2, 2, 1, 2, MIR_TYPED, "", "") \
    /* 8 bytes from two dwords. */ \
    X(PACK, "pack", 1, 1, 2, 2, MIR_TYPED, "", "") \
    /* A packed array with a row for each use, or for each two. */ \
    X(CONCATENATE, "concatenate", 1, 1, 1, MIR_MAX_RUN, MIR_TYPED, "", "") \
    /* A uniform block of these dwords, of which any may be undefined. */ \
    X(RECORD, "record", 1, 1, 1, MIR_MAX_RUN, 0, "", "") \
    X(SYMBOL, "symbol", 1, 1, 0, 0, 0, "", "index") \
    /* Packed words that count the lanes. */ \
    X(IOTA, "iota", 1, 1, 0, 0, MIR_TYPED, "", "") \
    X(BALLOT, "ballot", 1, 1, 0, 0, MIR_TYPED | MIR_TESTS, "", "") \
    /* A value, then one lane for all, or each lane's own offset in bytes. It may also define \
     * registers to join two banks in. If it wraps, the lane is taken modulo the width. */ \
    X(SHUFFLE, "shuffle", 1, 2, 2, 2, MIR_TYPED, "wraps", "") \
    /* A value and two rows to work in, from two values and the bytes of a struct mir_pattern. */ \
    X(PERMUTE, "permute", 2, 2, 2 + MIR_PATTERN_DWORDS, 2 + MIR_PATTERN_DWORDS, MIR_TYPED, "", "") \
    /* A part of a run. The uniform operand is its index times 4 times the width. With a count it \
     * is the index of a struct ir_window, and so it is if each lane has its own. */ \
    X(PICK, "pick", 1, 1, 2, 2, MIR_TYPED, "count", "") \
    /* The run that it is tied to, with that part replaced by the last use, or that added. */ \
    X(PLACE, "place", 1, 1, 3, 3, MIR_TYPED, "count", "adds") \
    X(REDUCE, "reduce", 2, 2, 2, 2, MIR_TYPED | MIR_MACHINE, "scan", "cluster") \
    /* A dword for each part of a run, and working registers. With no identity, all lanes live. */ \
    X(REDUCE_ROWS, "reduce_rows", 2, 2, 1, 2, MIR_TYPED | MIR_MACHINE, "", "rows") \
    /* Sums from the addend, unless that is 0, then A and B. Each is the rows from its part on. \
     * Being tied, it updates an addend that dies, and needs no copy of one that does not. */ \
    X(DPAS, "dpas", 1, 1, 2, 3, MIR_TYPED, "", "") \
    /* Sources, then the table of ir/build/region.h. It may be tied to the first. */ \
    X(REGION, "region", 1, 1, 2, MIR_MANY, MIR_TYPED, "cell", "sources") \
    /* `detail` is its place among the unit's messages. */ \
    X(SEND, "send", 0, 2, 1, 4, 0, "", "") \
    X(FENCE, "fence", 0, 0, 0, 0, 0, "effect", "memories") \
    X(BARRIER, "barrier", 0, 0, 0, 0, 0, "part", "") \
    X(NAMED_BARRIER, "nbarrier", 0, 0, 1, 1, MIR_TYPED, "part", "") \
    X(CLOCK, "clock", 1, 1, 0, 0, MIR_PINNED, "", "") \
    X(STATE, "state", 1, 1, 0, 0, MIR_PINNED, "", "") \
    /* Stops the thread unless its uniform dword is 0. */ \
    X(CHECK_STACK, "check_stack", 0, 0, 1, 1, MIR_TYPED | MIR_PINNED, "", "") \
    /* The callee is MIR_INDIRECT if the last use is its address. */ \
    X(CALL, "call", 0, MIR_CALL_SLOTS, 0, MIR_CALL_SLOTS + 1, MIR_PINNED | MIR_TRANSFER, "", "callee") \
    /* See ir/splice.h. */ \
    X(SPLICE, "splice", 0, MIR_MANY, 0, MIR_MANY, MIR_PINNED, "", "") \
    X(JUMP, "jump", 0, 0, 0, 0, MIR_PINNED | MIR_TERMINATOR, "", "") \
    /* To successor 0 where its tests hold. */ \
    X(BRANCH, "branch", 0, 0, 0, 0, MIR_PINNED | MIR_TERMINATOR | MIR_TESTS, "", "") \
    X(RETURN, "return", 0, 0, 0, MIR_CALL_SLOTS, MIR_PINNED | MIR_TERMINATOR | MIR_TRANSFER, "", "")
/* clang-format on */

enum mir_op {
#define X(name, ...) MIR_##name,
    MIR_OPS(X)
#undef X
};

enum { MIR_REFINE_GRFS = 9 };

#define X(...) +1
enum { MIR_OP_COUNT = 0 MIR_OPS(X) };
#undef X

struct mir_op_info {
    char name[12], function_name[9], detail_name[9];
    uint8_t least_defs, most_defs, least_uses, most_uses;
    uint8_t properties; /* enum mir_op_property bits */
};

extern const struct mir_op_info mir_op_infos[MIR_OP_COUNT];

static inline bool mir_op_has(enum mir_op op, enum mir_op_property properties)
{
    return (mir_op_infos[op].properties & properties) != 0;
}

#define MIR_INDIRECT UINT32_MAX

enum mir_inst_flag {
    MIR_EARLY_DEFS = 1 << 0, /* its definitions are written before all its uses are read */
    MIR_SATURATE = 1 << 1,
    MIR_INVERTED = 1 << 2, /* the predicate is the opposite of what the tests give */
    MIR_READS_MEMORY = 1 << 3,
    MIR_ORDERED = 1 << 4, /* writes memory or synchronises: nothing with memory may cross it */
    MIR_STAGED = 1 << 5,  /* its result must not arrive straight in its slots */
    MIR_TIED = 1 << 6,    /* its first definition starts as its first use, in the same slots */
    /* A loop's uniform phi that nothing reads after the loop, or a copy to one. */
    MIR_ENDS_WITH_LOOP = 1 << 7,
    MIR_REMATERIALISABLE = 1 << 8, /* it may run again in place of a fill */
};

/* A comparison of two operands, combined with the outcome of those before it. */
struct mir_test {
    uint8_t opcode, condition;
    bool is_alternative; /* or, rather than and */
};
enum { MIR_MAX_TESTS = 4 };

/* Its operands are the definitions, then the uses, which end with two for each test. */
struct mir_inst {
    uint8_t op;                          /* enum mir_op */
    uint8_t opcode, condition, function; /* the machine's */
    uint16_t flags;                      /* enum mir_inst_flag bits */
    uint8_t def_count, test_count;
    struct mir_test tests[MIR_MAX_TESTS];
    uint32_t first_operand, operand_count;
    uint32_t detail;
    uint32_t line;
};

enum { MIR_NO_SLOT = UINT16_MAX };

/* Where a lane value is. With no slot and no copy in memory, it is rematerialised. */
struct mir_place {
    uint16_t slot;
    uint16_t in_memory; /* 0 or 1; with no padding, lists compare as bytes */
};

struct mir_placement {
    mir_value value;
    struct mir_place place;
};

/* In the order of the values. Those without a slot need not be listed, which bounds its length. */
struct mir_places {
    uint32_t count;
    struct mir_placement items[];
};

struct mir_block {
    index_vector insts; /* phis first, a terminator last */
    uint32_t phi_count;
    uint32_t first_crossing; /* 0: none */
    index_vector preds;
    ir_block_id succs[2];
    uint8_t succ_count;
    ir_block_id targets[2]; /* of its branch: the successors, or past removed ones */
    bool is_uniform_branch;
    bool is_predicated; /* it holds only copies, which the branch before it makes in its stead */
    bool is_removed;    /* it has nothing to do, and branches go past it */

    struct mir_set *live_in, *live_out;  /* lane values, apart from phis and their operands */
    uint32_t demand[MIR_LANE_ZONES];     /* the most slots at once; a header's covers its loop */
    uint32_t idle_slots[MIR_LANE_ZONES]; /* of a header's, those that cost nothing to give up */
    uint32_t first_position, last_position;
    const struct mir_places *entry; /* of live_in */
    const struct mir_places *exit;  /* of live_out, if the only successor has other ways in */
};

/* The positions, in layout order, over which the thread must keep a value. */
struct mir_range {
    uint32_t first, last;
};

/* What is known of a value's life whatever the order within blocks. */
struct mir_reach {
    ir_block_id def_block;
    uint32_t kept_until; /* the end of a loop that reads it in each round, or 0 */
    uint32_t rank;       /* from 1, among the lane values that outlive their blocks; else 0 */
};

/* A lane value that a block defines for others, or reads from another. */
struct mir_crossing {
    mir_value value;
    uint32_t next; /* of the same block; 0 ends the list */
};

struct mir_func {
    const char *name;
    struct arena *arena;
    VECTOR(struct mir_inst) insts;
    VECTOR(struct mir_operand) operands;
    VECTOR(struct mir_value_info) values;
    struct mir_block *blocks;
    uint32_t block_count;
    const struct ir_shape *shape;
    bool keeps_lines;     /* it is not optimised, so a line is reason enough for a block */
    index_vector callees; /* in the unit; may repeat */

    mir_value *home_leaders;   /* per value: a loop's phi whose home it shares, or 0 */
    mir_inst_id *definitions;  /* per value */
    struct mir_reach *reaches; /* per value */
    VECTOR(struct mir_crossing) crossings;
    mir_value *ranked_values;               /* per rank */
    struct mir_range *ranges;               /* per value */
    uint32_t *fixed_last_use;               /* per enum mir_fixed, as a position; 0: none */
    uint32_t demand[MIR_LANE_ZONES];        /* callees' slots included */
    uint32_t least_slots[MIR_LANE_ZONES];   /* that one instruction needs */
    uint8_t run_alignments[MIR_LANE_ZONES]; /* all that its runs have, as bits */
    bool keeps_runs; /* whole and in place, for its matrices or indexed arrays */
    bool has_matrices;
    bool has_splices;
    bool has_regions;    /* or permutations */
    bool has_broadcasts; /* shuffles from a constant lane */
    bool rests_payloads; /* a uniform payload's register is not given out again at once */
    bool has_runs, spills_uniforms, rematerialises;
    index_vector
        pressure; /* with options.want_pressure: regalloc_trace_pressure before assignment */
    uint32_t slots_used[MIR_LANE_ZONES];       /* from 0: what a call to it clobbers */
    uint32_t uniform_base_byte, uniform_bytes; /* a subroutine's include those of its callees */
    uint32_t sheltered_bytes;                  /* the last of those: what lives across a splice */
    uint32_t return_home;                      /* of its return address, in the uniform area */
    uint32_t spilled_bytes, spilled_home;      /* of MIR_ZONE_SPILLED, in the spill area */

    /* Private addresses; for a stack call they count from its frame. */
    uint32_t private_end, spill_base, spill_dwords, frame_bytes;
    uint32_t spill_count, fill_count;
};

struct mir_zone_layout {
    uint32_t first_byte, slot_count;
    uint32_t
        usable_count; /* fewer only under options.register_limit, or to leave room for a seam */
    /* If not 0, the slots from this one on lie a register further up, and start in the other bank.
     */
    uint32_t seam;
};

/* Whether that many slots are no neighbours in the register file. */
static inline bool mir_spans_seam(uint32_t seam, uint32_t first_slot, uint32_t count)
{
    return first_slot < seam && seam < first_slot + count;
}

/* A register that the thread receives. */
struct mir_input {
    uint32_t byte, size_bytes;
    bool is_pinned; /* kept to the end, used or not */
};

/* The register file, from r0: the payload and uniform values, the fixed registers, the zones.
 * Where one instruction cannot cover all lanes of a slot, each zone is kept as two banks of half
 * the lanes, so that neighbouring slots still make a message's payload. */
struct mir_layout {
    uint32_t width, bank_lanes, grf_count;
    bool spills; /* the zones are smaller than the demand */
    struct mir_zone_layout zones[MIR_LANE_ZONES];
    uint32_t temp_byte;          /* one GRF that any macro may clobber */
    uint32_t lane_offsets_byte;  /* 0 without scratch */
    uint32_t spill_address_byte; /* 0 if nothing can spill; like the next, a dword per lane */
    uint32_t spill_data_byte;
    uint32_t r0_copy_byte;            /* 0 unless the thread is to be preemptible (P7) */
    uint32_t frame_byte, return_byte; /* of stack calls */
    /* With splices the file ends in a shelter: the kernel's sheltered homes, then room to park the
     * end of the payload. */
    uint32_t shelter_bytes, parked_byte, parked_bytes;
};

/* What a MIR_SEND does. It defines the result, then any staging registers, and uses the addresses,
 * the data, a bindless surface's offset, then any sampler's pointer. Each is one value: with a part
 * for each row, or in a uniform message an aligned block. A row of an image has two addresses. A 2D
 * block has its payload, and then each coordinate that it first writes there: that is no new value,
 * since no message counts on what another has written. */
struct mir_message {
    struct gen_message message; /* lowering sets the lanes */
    uint8_t address_count, data_count, result_count;
    bool is_uniform;
    bool scales_with_width; /* a sub-group's block; it has the native width's components */
    bool sets_coordinate[2];
    bool has_scattered_high_bits; /* W1 applies */
};

enum mir_stage {
    MIR_SELECTED,
    MIR_LAID_OUT,  /* it has a width */
    MIR_ASSIGNED,  /* operands have slots, and blocks say where their live values are */
    MIR_SEQUENCED, /* copies stand in for phis, and for the differences between those places */
};

struct mir_unit {
    enum mir_stage stage;
    VECTOR(struct mir_message) messages;
    struct mir_func *funcs; /* callees first */
    uint32_t func_count;
    bool has_kernel;        /* the last function */
    bool uses_stack;        /* every call follows the stack-call ABI */
    bool shares_abi;        /* with code compiled apart, so the register file has a fixed layout */
    bool is_surveyed;       /* for spilling: blocks have their idle_slots */
    uint32_t private_bytes; /* per lane, of the kernel and its subroutines; 0: none */
    uint32_t fixed_count;
    struct mir_input *inputs; /* per enum mir_fixed; the size is 0 for what does not arrive */
    struct mir_layout layout;
};

static inline struct mir_inst *mir_inst(const struct mir_func *func, mir_inst_id id)
{
    return &func->insts.items[id];
}

static inline struct mir_operand *mir_operands(const struct mir_func *func,
                                               const struct mir_inst *inst)
{
    return func->operands.items + inst->first_operand;
}

/* Whether its runs are worth keeping whole from one such instruction to the next. */
static inline bool mir_keeps_runs(const struct mir_inst *inst)
{
    return inst->op == MIR_DPAS || inst->op == MIR_PICK || inst->op == MIR_PLACE;
}

/* A MIR_DPAS keeps it in `detail`. */
static inline struct gen_product mir_product(const struct mir_inst *inst)
{
    struct gen_product product;

    memcpy(&product, &inst->detail, sizeof product);
    return product;
}

static inline void mir_set_product(struct mir_inst *inst, struct gen_product product)
{
    _Static_assert(sizeof product == sizeof inst->detail, "it fills the field");
    memcpy(&inst->detail, &product, sizeof product);
}

static inline struct mir_class mir_class_of(const struct mir_func *func, mir_value value)
{
    return func->values.items[value].class;
}

static inline enum mir_zone mir_zone_of(const struct mir_func *func, mir_value value)
{
    return (enum mir_zone)func->values.items[value].class.zone;
}

static inline bool mir_is_lane_value(const struct mir_func *func, const struct mir_operand *operand)
{
    return operand->kind == MIR_VALUE && mir_zone_of(func, operand->value) < MIR_ZONE_UNIFORM;
}

static inline uint32_t mir_accumulator_of(const struct mir_operand *operand)
{
    return (operand->flags >> lowest_bit(MIR_ACCUMULATOR)) - 1U;
}

static inline void mir_set_accumulator(struct mir_operand *operand, uint32_t number)
{
    operand->flags &= (uint8_t)~MIR_ACCUMULATOR;
    operand->flags |= (uint8_t)((number + 1) << lowest_bit(MIR_ACCUMULATOR));
}

static inline bool mir_is_uniform_value(const struct mir_func *func,
                                        const struct mir_operand *operand)
{
    return operand->kind == MIR_VALUE && mir_zone_of(func, operand->value) >= MIR_ZONE_UNIFORM;
}

static inline uint32_t mir_return_byte(const struct mir_func *func)
{
    return func->uniform_base_byte + func->return_home;
}

static inline bool mir_is_kernel(const struct mir_unit *unit, const struct mir_func *func)
{
    return unit->has_kernel && func == &unit->funcs[unit->func_count - 1];
}

/* The first of its instructions that become code in the block itself. */
static inline uint32_t mir_first_lowered(const struct mir_block *block)
{
    return block->is_predicated ? block->insts.count - 1 : block->phi_count;
}

static inline uint32_t mir_zone_lane_bytes(enum mir_zone zone)
{
    return zone == MIR_ZONE_LANE ? DWORD_BYTES : zone == MIR_ZONE_WIDE ? 2 * DWORD_BYTES : 2;
}

/* What one slot takes of each lane's scratch. */
static inline uint32_t mir_spill_dwords(enum mir_zone zone)
{
    return zone == MIR_ZONE_WIDE ? 2 : 1;
}

/* For each lane, of so many slots in each lane zone. */
static inline uint32_t mir_lane_bytes(const uint32_t slots[MIR_LANE_ZONES])
{
    uint32_t bytes = 0;

    for (enum mir_zone zone = 0; zone < MIR_ZONE_UNIFORM; zone++)
        bytes += slots[zone] * mir_zone_lane_bytes(zone);
    return bytes;
}

static inline uint32_t mir_uniform_bytes(struct mir_class class, uint32_t width)
{
    return align_u32(class.size + class.lane_bytes * width, class.alignment);
}

static inline bool mir_is_run(const struct mir_func *func, const struct mir_operand *operand)
{
    return mir_is_lane_value(func, operand) && mir_class_of(func, operand->value).size > 1;
}

/* A part of a lane value whose first is in `slot`, or with MIR_NO_SLOT in memory. */
static inline struct mir_operand mir_placed(mir_value value, uint32_t part, uint32_t slot)
{
    return (struct mir_operand){.kind = MIR_VALUE,
                                .value = value,
                                .flags = slot == MIR_NO_SLOT ? MIR_IN_MEMORY : 0,
                                .part = (uint8_t)part,
                                .slot = (uint16_t)(slot == MIR_NO_SLOT ? slot : slot + part)};
}

/* Each lane's element `index` of a run or a packed array. */
static inline struct mir_operand mir_component(struct mir_operand whole, uint32_t index)
{
    const bool is_paired = whole.flags & MIR_PAIRED;

    whole.part = (uint8_t)(index >> is_paired);
    whole.offset_bytes = is_paired ? index % 2 * DWORD_BYTES : 0;
    return whole;
}

static inline struct mir_operand mir_value_operand(mir_value value)
{
    return (struct mir_operand){.kind = MIR_VALUE, .value = value};
}

void mir_set_class(struct mir_func *func, mir_value value, struct mir_class class);
mir_value mir_add_value(struct mir_func *func, struct mir_class class);
/* Returns an instruction that is in no block yet. The operands must not be the function's own. */
mir_inst_id mir_add_inst(struct mir_func *func, struct mir_inst inst,
                         const struct mir_operand *operands, uint32_t operand_count);
mir_inst_id mir_add_move(struct mir_func *func, struct mir_operand to, struct mir_operand from);
/* Copies an instruction with one definition, into a slot. */
mir_inst_id mir_add_clone(struct mir_func *func, mir_inst_id original, uint32_t slot);
/* Of a unit that is not analysed yet. The copies share only what no pass changes. */
struct mir_func *mir_copy_functions(const struct mir_unit *unit);
/* Returns a function of empty blocks with the same edges, for the IR's analyses of flow. */
struct ir_func *mir_graph_of(struct arena *arena, const struct mir_func *func);
uint32_t mir_pred_index(const struct mir_block *block, ir_block_id pred);

#endif
