/* Shared by the parts of lowering, which turns allocated MIR into machine instructions. */
#ifndef EMIT_GEN_LOWERING_H
#define EMIT_GEN_LOWERING_H

#include "base/heap.h"
#include "emit_gen/unit.h"

enum { MAX_FLAGS = 8 };

/* An operand for all lanes. Padded to two words, it stays in the host's registers. */
struct spread {
    _Alignas(8) struct gen_operand first; /* as lane 0 sees it */
    uint32_t bank_bytes;                  /* from each bank to the next */
};

enum flag_content { FLAG_NOTHING, FLAG_LANE_TESTS, FLAG_SCALAR_TESTS, FLAG_LIVE_LANES };

struct flag_state {
    enum flag_content content;
    const struct mir_test *tests;
    const struct mir_operand *operands;
    uint32_t test_count;
    uint32_t last_use;
    struct mir_test own_test; /* of a comparison that wrote a mask, too */
};

/* What a 2D block's payload has been given in a block. */
struct known_coordinate {
    mir_value payload;
    ir_block_id block;
    struct mir_operand source;
    int32_t addend;
};
enum { KNOWN_PAYLOADS = 16 };

/* What a0.0 was last given: base_byte + index * step_bytes. */
struct known_address {
    struct mir_operand index;
    uint32_t step_bytes, base_byte;
    ir_block_id block;
    uint32_t code_end; /* how much code there was when that last held */
};

struct lowering {
    struct context *ctx;
    const struct target_family *family;
    const struct gen_unit *unit;
    const struct mir_layout *layout;
    const struct mir_func *func;
    struct gen_code *code;
    uint32_t first_block_label;    /* each block has two: before and after its join */
    bool *has_join, *is_jumped_to; /* per block */
    key_heap joins_ahead;          /* their blocks, complemented to put the nearest first */
    uint32_t *gotos_before;        /* per block: the earlier branches that cannot be a jmpi */

    ir_block_id block;
    uint32_t index; /* of the instruction in hand, in its block */
    struct known_coordinate coordinates[KNOWN_PAYLOADS][2];
    struct known_address address;
    struct flag_state flags[MAX_FLAGS]; /* by 16-bit half */
    uint32_t flag_clock;
    bool has_scratch_surface; /* in a0.2 */
    uint32_t rounded_end;     /* how much code there was when cr0's rounding was last put back */
    enum gen_rounding last_rounding; /* what it was before that */
    uint32_t stop_label;             /* where stopped lanes leave the function; 0 until some may */
};

static inline struct mir_operand part_of(struct mir_operand run, uint32_t part)
{
    run.part = (uint8_t)part;
    run.slot = (uint16_t)(run.slot + part);
    return run;
}

/* What stack calls share, in bytes from layout->frame_byte. */
enum call_state {
    STATE_FRAME = 0, /* of variables, as a private address */
    STATE_FRAME_LIMIT = 4,
    STATE_SPILL_FRAME = 8, /* as an offset in scratch */
    STATE_SPILL_LIMIT = 12,
    STATE_BORROWED_DWORD = 16, /* of SLM, during a barrier */
    STATE_STOP_REASON = 20,    /* a word: enum gen_stop */
};

static inline struct gen_operand call_state(const struct lowering *lowering, enum gen_type type,
                                            enum call_state part)
{
    return gen_scalar(type, lowering->layout->frame_byte + part);
}

static inline struct gen_operand negated(struct gen_operand operand)
{
    operand.modifiers = GEN_NEGATE;
    return operand;
}

static inline void only_if(struct gen_inst *inst, uint32_t flag)
{
    inst->predicate = GEN_PER_LANE;
    inst->flag = (uint8_t)flag;
}

static inline uint32_t grf_of(const struct lowering *lowering, uint32_t byte)
{
    return byte >> lowest_bit(lowering->family->grf_bytes);
}

static inline struct gen_operand temp_register(const struct lowering *lowering, enum gen_type type,
                                               uint32_t index)
{
    return gen_scalar(type, lowering->layout->temp_byte + index * gen_type_bytes(type));
}

static inline struct gen_operand shifted(struct gen_operand operand, uint32_t bytes)
{
    operand.byte = (int16_t)(operand.byte + (int32_t)bytes);
    return operand;
}

static inline struct spread broadcast(struct gen_operand operand)
{
    return (struct spread){operand, 0};
}

/* Consecutive elements, one for each lane. */
static inline struct spread row(const struct lowering *lowering, enum gen_type type, uint32_t byte)
{
    return (struct spread){gen_grf(type, byte, 1),
                           lowering->layout->bank_lanes * gen_type_bytes(type)};
}

static inline struct gen_operand at_lane(const struct lowering *lowering, struct spread spread,
                                         uint32_t lane)
{
    const uint32_t bank_lanes = lowering->layout->bank_lanes;

    if (spread.bank_bytes == 0)
        return spread.first;
    return shifted(spread.first, (lane >= bank_lanes ? spread.bank_bytes : 0) +
                                     (lane & (bank_lanes - 1)) * spread.first.stride *
                                         gen_type_bytes(spread.first.type));
}

static inline struct gen_inst *scalar1(const struct lowering *lowering, enum gen_opcode opcode,
                                       struct gen_operand dst, struct gen_operand a)
{
    struct gen_inst *inst = gen_emit1(lowering->code, opcode, 1, dst, a);

    inst->no_mask = true;
    return inst;
}

static inline struct gen_inst *scalar2(const struct lowering *lowering, enum gen_opcode opcode,
                                       struct gen_operand dst, struct gen_operand a,
                                       struct gen_operand b)
{
    struct gen_inst *inst = scalar1(lowering, opcode, dst, a);

    inst->src[1] = b;
    return inst;
}

/* alu.c */

struct spread locate(const struct lowering *lowering, const struct mir_operand *operand);
/* Dword `index` of an operand, whatever its type. */
struct spread locate_dword(const struct lowering *lowering, struct mir_operand operand,
                           uint32_t index);
/* Emits `model` for all lanes, in as few pieces as may be; its exec_size, unless 0, limits them.
 * The operands are the destination, then the sources. */
void emit_across(const struct lowering *lowering, const struct gen_inst *model,
                 const struct spread *operands, uint32_t count);
void emit_scalar(const struct lowering *lowering, const struct gen_inst *model,
                 const struct spread *operands, uint32_t count);
/* Moves the bits, into one dword or two. */
void copy_scalar(const struct lowering *lowering, struct gen_operand to, struct gen_operand from);
void copy_lanes(const struct lowering *lowering, struct spread to, struct spread from);
/* One piece of a multiplication of dwords: at most the native width, into the start of a GRF. */
void multiply_piece(const struct lowering *lowering, const struct gen_inst *model, bool wants_high);
void lower_alu(struct lowering *lowering, const struct mir_inst *inst);
void lower_multiply(const struct lowering *lowering, const struct mir_inst *inst);
void lower_carry(const struct lowering *lowering, const struct mir_inst *inst);
void lower_pack(const struct lowering *lowering, const struct mir_inst *inst);
void lower_concatenate(const struct lowering *lowering, const struct mir_inst *inst);
void lower_state(const struct lowering *lowering, const struct mir_inst *inst);
void lower_clock(const struct lowering *lowering, const struct mir_inst *inst);
void lower_symbol(const struct lowering *lowering, const struct mir_inst *inst);

/* align16.c */

void emit_spaced_half_mad(const struct lowering *lowering, const struct gen_inst *model,
                          const struct spread *operands);

/* doubles.c */

void lower_refinement(struct lowering *lowering, const struct mir_inst *inst);

/* flags.c: each returns a flag, in 16-bit halves. */

void forget_flags(struct lowering *lowering);
/* With `is_whole`, of 32 bits at any width. */
uint32_t take_flag(struct lowering *lowering, bool is_whole);
void clear_flag(const struct lowering *lowering, uint32_t flag, bool is_whole);
void run_tests(const struct lowering *lowering, const struct mir_inst *inst, uint32_t flag,
               bool is_scalar);
uint32_t flag_for_tests(struct lowering *lowering, const struct mir_inst *inst, bool is_scalar);
/* For a CMP that writes a mask. */
uint32_t flag_for_comparison(struct lowering *lowering, const struct mir_inst *inst,
                             bool is_scalar);
uint32_t compare_scalars(struct lowering *lowering, enum gen_condition condition,
                         struct gen_operand a, struct gen_operand b);
uint32_t compare_lanes(struct lowering *lowering, enum gen_condition condition, struct spread a,
                       struct gen_operand b);
/* Sets the bits of the live lanes among `count` from `first`. */
void mark_live_lanes(const struct lowering *lowering, uint32_t flag, uint32_t first,
                     uint32_t count);

/* A predicate for NoMask messages, where the thread may come with no lanes (W2). */
struct guard {
    uint8_t predicate, flag;
};
struct guard find_guard(struct lowering *lowering);

static inline void apply_guard(struct gen_inst *send, struct guard guard)
{
    send->no_mask = true;
    send->predicate = guard.predicate;
    send->flag = guard.flag;
}

/* send.c */

void prepare_scratch(struct lowering *lowering);
void lower_synchronisation(struct lowering *lowering, const struct mir_inst *inst);
/* Returns a scalar with the dword of the first live lane among `count` from `first`, which lie
 * evenly from `values`, and leaves the rest of the whole flag clear. */
struct gen_operand read_first_lane(struct lowering *lowering, struct gen_operand values,
                                   uint32_t flag, uint32_t first, uint32_t count);
void lower_send(struct lowering *lowering, const struct mir_inst *inst);

/* blocks_2d.c */

void lower_record(struct lowering *lowering, const struct mir_inst *inst);
/* Readies the payload of the instruction in hand, and returns its message with the offsets that
 * remain. */
struct gen_message address_2d_block(struct lowering *lowering, struct gen_message message);

/* moves.c */

/* Moves a dword for each lane to or from a private address, which in a stack call counts from the
 * frame. With `guard`, for all lanes, live or not. */
void transfer_private(struct lowering *lowering, enum gen_access access, uint32_t address,
                      struct spread data, const struct guard *guard);
void lower_move(struct lowering *lowering, const struct mir_inst *inst);
void lower_swap(const struct lowering *lowering, const struct mir_inst *inst);

/* sub_group.c */

void count_lanes(const struct lowering *lowering, uint32_t byte, uint32_t lane_count);
void lower_ballot(struct lowering *lowering, const struct mir_inst *inst);
void lower_reduce(const struct lowering *lowering, const struct mir_inst *inst);

/* indirect.c */

void lower_shuffle(struct lowering *lowering, const struct mir_inst *inst);
void lower_array_access(struct lowering *lowering, const struct mir_inst *inst);

/* matrices.c */

void lower_reduce_rows(const struct lowering *lowering, const struct mir_inst *inst);
void lower_dpas(const struct lowering *lowering, const struct mir_inst *inst);

/* flow.c */

void begin_flow(struct lowering *lowering);
void begin_block(struct lowering *lowering);
/* Before which of the block's instructions its branch's comparisons should run, if any. */
uint32_t find_test_index(const struct lowering *lowering);
void run_branch_tests(struct lowering *lowering);
void lower_terminator(struct lowering *lowering, const struct mir_inst *inst);
/* The lanes whose bit equals `when`, or with NO_FLAG all, go to the label. After a backward one the
 * caller must emit a join. */
enum { NO_FLAG = MAX_FLAGS };
void emit_goto(struct lowering *lowering, uint32_t label, bool is_backward, uint32_t flag,
               bool when);
void emit_join(const struct lowering *lowering, uint32_t label);
/* Sets the JIPs of the function whose code starts at instruction `first`. */
void link_joins(const struct lowering *lowering, uint32_t first, uint32_t first_label);

/* preemption.c */

/* For a whole kernel, once it is lowered. */
void allow_preemption(const struct gen_unit *unit, struct gen_code *code);

/* calls.c */

void lower_prologue(struct lowering *lowering);
void lower_call(struct lowering *lowering, const struct mir_inst *inst);
void lower_return(struct lowering *lowering);

/* regions.c, splices.c */

void lower_region(const struct lowering *lowering, const struct mir_inst *inst);
void lower_permute(const struct lowering *lowering, const struct mir_inst *inst);
void lower_splice(struct lowering *lowering, const struct mir_inst *inst);

/* private.c */

static inline bool has_private_memory(const struct gen_unit *unit)
{
    return unit->kernel.spill_bytes || unit->kernel.scratch_private_bytes ||
           unit->has_global_variables;
}

void set_lane_offsets(const struct lowering *lowering);
/* Adds an unsigned dword to the two at `address`. */
void advance_address(struct lowering *lowering, struct gen_operand address,
                     struct gen_operand offset);
/* Moves the address of the driver's buffer, in the payload, on to the thread's part of it. */
void find_private_slice(struct lowering *lowering);
/* Puts each lane's global address in the two rows from spill_address_byte. Returns a flag with the
 * lanes whose upper half is not the slice's. Addresses of 32 bits take one row, and have no flag.
 */
uint32_t widen_private_offsets(struct lowering *lowering, struct spread offsets);

/* stops.c: for units that check their stack, but for lower_barrier(). */

void start_running(struct lowering *lowering);
/* Records the reason if the scalars compare so, and the guard sees a lane. */
void stop_if(struct lowering *lowering, enum gen_condition condition, struct gen_operand a,
             struct gen_operand b, enum gen_stop reason, struct guard guard);
uint32_t flag_if_stopped(struct lowering *lowering);
void leave_if_stopped(struct lowering *lowering);
void lower_stack_check(struct lowering *lowering, const struct mir_inst *inst);
void lower_barrier(struct lowering *lowering, const struct mir_inst *inst);
/* Before a function's epilogue. In a kernel, finish_running() follows. */
void gather_stopped_lanes(struct lowering *lowering);
void finish_running(struct lowering *lowering);

#endif
