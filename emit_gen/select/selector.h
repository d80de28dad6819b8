/* Shared by the parts of instruction selection.
 *
 * Selection walks a function backwards. A user asks for its operands, and may look through the
 * instructions that made them; an instruction is only emitted if someone has asked for its value.
 *
 * Every value of up to 32 bits takes a dword, and the bits above a narrow one mean nothing. A bool
 * is 0 or -1. */
#ifndef EMIT_GEN_SELECTOR_H
#define EMIT_GEN_SELECTOR_H

#include "emit_gen/unit.h"

enum { MAX_POOLED_CONSTANTS = 48, MAX_TESTED_OPERANDS = 5 };

/* Private addresses are small, so a step back from a variable could reach 0, which is null. The tag
 * keeps them far from it, and drops out when an address is multiplied by the width. */
enum { ADDRESS_TAG = 1 << 29 };

/* A uniform load's share of a block read. All zero if it is on its own. */
struct block_part {
    ir_value first_load;
    uint8_t first_dword, dword_count;
};

enum { MOST_JOINT_REDUCTIONS = 8 };

/* Reductions that are all done where one of them, the anchor, stands. */
struct joint_reduction {
    ir_value members[MOST_JOINT_REDUCTIONS], anchor;
    uint32_t count;
    mir_value results;                       /* a dword for each */
    mir_value copies[MOST_JOINT_REDUCTIONS]; /* as `lane_copy` below */
    bool has_all_lanes;
};

struct reducer {
    uint8_t opcode, condition, type;
    uint32_t identity;
};

struct selected_value {
    mir_value own;       /* what its instruction must define; 0 while nobody has asked */
    mir_value raw;       /* a load's registers, if they are not `own`; a bfloat16 as packed words */
    mir_value lane_copy; /* of a uniform value, for lanes that leave its loop at different times */
    uint32_t use_count;
    uint32_t first_result; /* of a tuple: 1 + an index into `results` */
    struct block_part block;
    bool is_emitted;
    struct joint_reduction *joint;
};

/* Constants that instructions need in registers, waiting for their place. */
struct constant_pool {
    struct pooled_constant {
        uint64_t bits;
        mir_value value;
    } items[MAX_POOLED_CONSTANTS];
    uint32_t count;
};

struct selector {
    struct context *ctx;
    const struct target_family *family;
    struct gen_unit *unit;
    const struct ir_func *source;
    const struct ir_shape *shape;
    struct mir_func *func;

    struct selected_value *values;
    index_vector results;     /* the mir_value of each component of a tuple, or 0 */
    uint32_t *slot_addresses; /* for a stack call, from its frame */
    bool has_frame;

    ir_block_id block;
    ir_value previous; /* the instruction before the one in hand */
    uint32_t line;
    index_vector output;        /* of the block, backwards but for the instruction in hand */
    uint32_t instruction_start; /* where that one starts in it */
    mir_value first_lane;       /* of those that run the block, if someone has asked for it */
    struct lane_pattern *last_pattern;
    struct constant_pool block_constants, loop_constants;
    struct constant_pool **entering_constants; /* per block: those of the loop that it enters */
    struct payload_plan *payloads;             /* null without 2D blocks */
};

/* Comparisons that leave a flag. */
struct predicate {
    struct mir_test tests[MIR_MAX_TESTS];
    struct mir_operand operands[2 * MIR_MAX_TESTS];
    uint32_t count;
    bool is_inverted;
};

/* What a source may be besides a plain dword or word. */
enum fold {
    FOLD_ZERO_EXTENSION = 1 << 0,
    FOLD_SIGN_EXTENSION = 1 << 1,
    FOLD_BYTES = 1 << 2,   /* only src0 can be one (R6) */
    FOLD_ALIGNED = 1 << 3, /* each lane's element must start its dword (R10, R12) */
    FOLD_NEGATION = 1 << 4,
    FOLD_COMPLEMENT = 1 << 5,
    FOLD_HALVES = 1 << 6, /* of 64-bit values, which splits the instruction */
    FOLD_EXTENSIONS = FOLD_ZERO_EXTENSION | FOLD_SIGN_EXTENSION,
};

static inline const struct ir_inst *inst_of(const struct selector *selector, ir_value value)
{
    return ir_inst(selector->source, value);
}

static inline struct mir_operand typed(struct mir_operand operand, enum gen_type type)
{
    operand.type = (uint8_t)type;
    return operand;
}

static inline struct mir_operand immediate(enum gen_type type, uint32_t bits)
{
    return (struct mir_operand){.kind = MIR_IMMEDIATE, .type = (uint8_t)type, .value = bits};
}

/* factor * width + addend. */
static inline struct mir_operand times_width(enum gen_type type, uint32_t factor, uint32_t addend)
{
    return (struct mir_operand){
        .kind = MIR_TIMES_WIDTH, .type = (uint8_t)type, .value = factor, .offset_bytes = addend};
}

static inline struct mir_operand fixed_register(enum gen_type type, uint32_t fixed,
                                                uint32_t offset_bytes)
{
    return (struct mir_operand){
        .kind = MIR_FIXED, .type = (uint8_t)type, .value = fixed, .offset_bytes = offset_bytes};
}

static inline bool is_immediate(struct mir_operand operand)
{
    return operand.kind == MIR_IMMEDIATE || operand.kind == MIR_TIMES_WIDTH;
}

static inline bool is_constant(const struct selector *selector, ir_value value, uint64_t bits)
{
    return inst_of(selector, value)->op == IR_CONST && inst_of(selector, value)->imm.bits == bits;
}

static inline bool varies(const struct selector *selector, struct mir_operand operand)
{
    return operand.flags & MIR_PACKED || mir_is_lane_value(selector->func, &operand);
}

/* emit.c: new values and instructions. */

struct mir_operand new_value(struct selector *selector, enum gen_type type, bool is_varying);
/* Registers for a message or a macro, starting on a GRF. */
struct mir_operand new_block(struct selector *selector, uint32_t size_bytes, uint32_t lane_bytes);
/* Slots that start on a GRF, as a payload must. */
struct mir_operand new_run(struct selector *selector, enum mir_zone zone, uint32_t part_count);
/* Returns a payload of the lane values: a run, or the only one itself. */
struct mir_operand emit_collect(struct selector *selector, const struct mir_operand *parts,
                                uint32_t count);
/* Parts that nobody wants may be undefined. */
void emit_split(struct selector *selector, const struct mir_operand *parts, uint32_t count,
                struct mir_operand run);
/* One of `type` that varies as `like` does. */
struct mir_operand new_temporary(struct selector *selector, enum gen_type type,
                                 struct mir_operand like);
/* These return the instruction, good until the next one is added. */
struct mir_inst *emit(struct selector *selector, struct mir_inst inst,
                      const struct mir_operand *operands, uint32_t count);
struct mir_inst *emit_tested(struct selector *selector, struct mir_inst inst,
                             const struct mir_operand *operands, uint32_t count,
                             const struct predicate *predicate);
struct mir_inst *emit_unary(struct selector *selector, enum gen_opcode opcode,
                            struct mir_operand dst, struct mir_operand a);
/* Swaps the sources of an operation that commutes, or loads a constant, to make them legal. */
struct mir_inst *emit_binary(struct selector *selector, enum gen_opcode opcode,
                             struct mir_operand dst, struct mir_operand a, struct mir_operand b);
struct mir_inst *emit_ternary(struct selector *selector, enum gen_opcode opcode,
                              struct mir_operand dst, struct mir_operand a, struct mir_operand b,
                              struct mir_operand c);
void emit_pack(struct selector *selector, struct mir_operand dst, struct mir_operand low,
               struct mir_operand high);

/* operands.c: asking for values. */

bool is_uniform_here(const struct selector *selector, ir_value value);
/* Skips the instructions that leave the low bits as they are. */
ir_value same_bits(const struct selector *selector, ir_value value);
/* The value's own register, as a destination or as a source. */
struct mir_operand own(struct selector *selector, ir_value value);
/* Component `index` of a tuple, or the value itself if it is none, as a lane value. Of kind
 * MIR_UNDEFINED if nobody has asked for it. */
struct mir_operand asked_result(struct selector *selector, ir_value value, uint32_t index);
/* Makes a tuple count as asked for. */
void reserve_results(struct selector *selector, ir_value tuple);
/* Up to the last that someone has asked for. */
uint32_t asked_result_count(struct selector *selector, ir_value value);
/* The value's bits in a whole register or an immediate, with no modifier. */
struct mir_operand use(struct selector *selector, ir_value value);
/* In a slot of its own zone, as messages and calls need. */
struct mir_operand use_lanes(struct selector *selector, ir_value value);
/* The low (0) or high (1) dword of a 64-bit value. */
struct mir_operand use_half(struct selector *selector, ir_value value, uint32_t index);
struct mir_operand in_lanes(struct selector *selector, struct mir_operand operand);

/* constants.c */

struct mir_operand use_constant(struct selector *selector, const struct ir_inst *inst);
struct mir_operand in_register(struct selector *selector, struct mir_operand operand);
void flush_constants(struct selector *selector, struct constant_pool *pool);

/* folds.c */

/* `folds` are enum fold bits. Bits above a narrow type mean nothing. */
struct mir_operand use_integer(struct selector *selector, ir_value value, uint32_t folds);
/* With the exact value that it has as a signed or unsigned number. */
struct mir_operand use_extended(struct selector *selector, ir_value value, bool is_signed,
                                uint32_t folds);
struct mir_operand use_float(struct selector *selector, ir_value value);
/* Whether `user` can do the work of `value` itself, without anything being done twice or for more
 * lanes. */
bool can_absorb(const struct selector *selector, ir_value user, ir_value value, enum ir_op op);

/* The operations. */

/* Whether an i32 is known to be less than the limit, as an unsigned number. */
bool is_below(const struct selector *selector, ir_value value, uint32_t limit);
struct mir_operand negated(struct selector *selector, struct mir_operand operand);
void select_integer(struct selector *selector, ir_value value);
void emit_multiply(struct selector *selector, struct mir_operand dst, struct mir_operand a,
                   struct mir_operand b, bool wants_high);
/* The operands are those of MIR_CARRY, with the high halves combined already. */
void emit_carry(struct selector *selector, bool is_sum, const struct mir_operand operands[5]);
/* dst = addend + a * b, where b is a word. */
void emit_multiply_add(struct selector *selector, struct mir_operand dst, struct mir_operand addend,
                       struct mir_operand a, struct mir_operand b);
void select_compound(struct selector *selector, ir_value value);
/* A DOT4, with `addend` in place of its own. */
void emit_dot_product(struct selector *selector, const struct ir_inst *inst, ir_value addend,
                      struct mir_operand dst);
/* Returns false, having done nothing, unless bfn saves an instruction. */
bool select_logic_tree(struct selector *selector, ir_value value, struct mir_operand dst);
void select_high_half(struct selector *selector, ir_value value, struct mir_operand dst);
void select_address_step(struct selector *selector, ir_value value, struct mir_operand dst);
/* The enum gen_rounding of a directed operation; that to even for any other conversion. */
uint8_t rounding_of(const struct ir_inst *inst);
void select_float(struct selector *selector, ir_value value);
void select_conversion(struct selector *selector, ir_value value);
/* TO_BFLOAT or TO_TF32. */
void select_short_float(struct selector *selector, ir_value value);
/* Returns false, having done nothing, unless the OR joins two new bfloat16 values in a dword. */
bool select_bfloat_pair(struct selector *selector, ir_value value);

struct predicate select_predicate(struct selector *selector, ir_value condition);
void select_comparison(struct selector *selector, ir_value value);
void select_choice(struct selector *selector, ir_value value);

/* Returns false for a query that needs an instruction. */
bool find_query_register(struct selector *selector, ir_value value, struct mir_operand *operand);
/* Packed words that count the lanes. */
struct mir_operand lane_numbers(struct selector *selector);
void select_thread_register(struct selector *selector, ir_value value, enum mir_op op);
void select_query(struct selector *selector, ir_value value);
void select_leaf(struct selector *selector, ir_value value);

/* uniform_loads.c */

/* Call before selecting the block. */
void find_block_loads(struct selector *selector, const index_vector *insts);
/* Where component `index` of a uniform load arrives. */
struct mir_operand uniform_load_result(struct selector *selector, ir_value load, uint32_t index);
struct mir_operand uniform_address(struct selector *selector, struct gen_message *message,
                                   ir_value address);
void select_uniform_load(struct selector *selector, ir_value value);

/* memory.c */

/* Whether W12 may apply, which is only known once the results have their slots. */
bool may_stage_results(const struct selector *selector);
struct gen_message describe_access(struct selector *selector, const struct ir_inst *inst);
/* Moves a constant from the address into the message, where that has room for one. */
ir_value take_offset(const struct selector *selector, struct gen_message *message,
                     ir_value address);
struct mir_operand lane_address(struct selector *selector, struct mir_message *selected,
                                ir_value address);

/* Of enum mir_inst_flag. */
uint32_t load_flags(const struct ir_inst *inst);
void select_memory(struct selector *selector, ir_value value);
void select_synchronisation(struct selector *selector, ir_value value);
void select_named_barrier(struct selector *selector, ir_value value);
/* Takes the operands in the order of struct mir_message, without the staging registers,
 * with a lane value for each row, which `message` counts. Results may be undefined. `flags` are
 * enum mir_inst_flag bits. */
void emit_message(struct selector *selector, struct mir_message message,
                  const struct mir_operand *operands, uint32_t count, uint32_t flags);

/* private.c */

/* Only the slots that are used take room. Returns the address after them. */
uint32_t place_slots(struct selector *selector, uint32_t address);
struct mir_operand private_address(struct selector *selector, const struct gen_message *message,
                                   ir_value address);
/* A dword at a fixed private address, to or from a lane value. */
void emit_private_access(struct selector *selector, enum gen_access access, uint32_t address,
                         struct mir_operand data);

void select_atomic(struct selector *selector, ir_value value);
void select_image(struct selector *selector, ir_value value);

/* rows.c, blocks.c, blocks_2d.c */

struct packed_rows {
    enum mir_zone zone; /* MIR_ZONE_UNIFORM if no lane zone will do */
    enum gen_type type;
    uint32_t count;
    bool is_paired;
};

struct packed_rows packed_rows(const struct selector *selector, enum ir_type element,
                               uint32_t count, bool is_paired);
struct mir_operand new_row_array(struct selector *selector, struct packed_rows rows);
/* Emits the message, and hands its rows to the load's users. */
void load_rows(struct selector *selector, ir_value load, struct packed_rows rows,
               struct mir_message selected, const struct mir_operand *addresses, uint32_t flags);
struct mir_operand use_rows(struct selector *selector, struct packed_rows rows,
                            const ir_value *components);
void select_block_prefetch(struct selector *selector, ir_value value);
void select_block_access(struct selector *selector, ir_value value);
/* Call before selecting the function. */
void plan_payloads(struct selector *selector);
/* Those of the loop that the block enters. */
void build_loop_payloads(struct selector *selector);
void select_2d_block(struct selector *selector, ir_value value);
void select_dpas(struct selector *selector, ir_value value);

/* sub_group.c */

struct mir_operand live_lanes(struct selector *selector);
void select_sub_group(struct selector *selector, ir_value value);

/* shuffles.c */

/* As a uniform dword. */
struct mir_operand from_first_lane(struct selector *selector, struct mir_operand dword);
struct mir_operand from_lane(struct selector *selector, struct mir_operand dword, uint32_t lane);
/* At the start of a block that has asked for it. */
void find_first_lane(struct selector *selector);
void select_shuffle(struct selector *selector, ir_value value);
/* Returns false, having done nothing, unless the SELECT joins two shuffles by a known pattern. */
bool select_joined_shuffles(struct selector *selector, ir_value value);
/* Likewise unless the PACK joins one lane's halves of a double. */
bool select_double_broadcast(struct selector *selector, ir_value value);

/* arrays.c, regions.c, splices.c */

void select_array_access(struct selector *selector, ir_value value);
void select_region(struct selector *selector, ir_value value);
void select_splice(struct selector *selector, ir_value value);

/* joint_reductions.c */

/* Call before selecting the function. */
void find_joint_reductions(struct selector *selector);
struct mir_operand joint_result(struct selector *selector, ir_value value);
void select_joint_reduction(struct selector *selector, ir_value value, struct reducer reducer);

/* calls.c */

void select_entry(struct selector *selector);
void select_call(struct selector *selector, ir_value value);
void select_stack_check(struct selector *selector, ir_value value);
void select_return(struct selector *selector, ir_value value);

/* notes.c */

void select_notes(struct selector *selector, struct gen_notes *notes);

#endif
