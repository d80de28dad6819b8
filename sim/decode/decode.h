/* Machine instructions of every family, decoded into one form. */
#ifndef SIM_DECODE_H
#define SIM_DECODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/bits.h"
#include "sim/decode/opcodes.h"
#include "sim/decode/types.h"
#include "sim/platform.h"

enum sim_file {
    SIM_FILE_NULL,
    SIM_FILE_GRF,
    SIM_FILE_IMM,
    SIM_FILE_ADDRESS, /* a0 */
    SIM_FILE_ACC,     /* acc0 and up; `reg` is the encoded number, so mme0 is 2 or 8 */
    SIM_FILE_FLAG,
    SIM_FILE_CE,
    SIM_FILE_MSG,
    SIM_FILE_SP,
    SIM_FILE_SR,
    SIM_FILE_CR,
    SIM_FILE_NOTIFY,
    SIM_FILE_IP,
    SIM_FILE_TDR,
    SIM_FILE_TM,
    SIM_FILE_FC,
    SIM_FILE_DBG,
    SIM_FILE_SCALAR, /* s0, from Xe3 on */
};

enum sim_condition {
    SIM_COND_NONE,
    SIM_COND_EQ,
    SIM_COND_NE,
    SIM_COND_GT,
    SIM_COND_GE,
    SIM_COND_LT,
    SIM_COND_LE,
    SIM_COND_OVERFLOW = 8,
    SIM_COND_UNORDERED,
    SIM_COND_EARLY_OUT, /* of math.invm and math.rsqtm */
};

enum sim_predicate {
    SIM_PRED_NONE,
    SIM_PRED_LANE, /* each lane has its own flag bit */
    SIM_PRED_ANY,  /* over aligned groups of `predicate_group` bits */
    SIM_PRED_ALL,
    SIM_PRED_ANYV, /* the lane's bit in either flag register */
    SIM_PRED_ALLV,
};

/* The values of these three are the hardware's. */
enum sim_math {
    SIM_MATH_INV = 1,
    SIM_MATH_LOG,
    SIM_MATH_EXP,
    SIM_MATH_SQRT,
    SIM_MATH_RSQRT,
    SIM_MATH_SIN,
    SIM_MATH_COS,
    SIM_MATH_FDIV = 9,
    SIM_MATH_POW,
    SIM_MATH_IDIV, /* quotient and remainder */
    SIM_MATH_IQUOT,
    SIM_MATH_IREM,
    SIM_MATH_INVM,
    SIM_MATH_RSQTM,
};

enum sim_sync {
    SIM_SYNC_NOP,
    SIM_SYNC_ALLRD = 2,
    SIM_SYNC_ALLWR,
    SIM_SYNC_FLUSH = 12,
    SIM_SYNC_FENCE,
    SIM_SYNC_BAR,
    SIM_SYNC_HOST,
};

enum sim_sfid {
    SIM_SFID_NULL,
    SIM_SFID_UGML,
    SIM_SFID_SAMPLER,
    SIM_SFID_GATEWAY,
    SIM_SFID_DC2,
    SIM_SFID_RENDER,
    SIM_SFID_URB,
    SIM_SFID_SPAWNER,
    SIM_SFID_VME,
    SIM_SFID_DCRO,
    SIM_SFID_DC0,
    SIM_SFID_PIXEL,
    SIM_SFID_DC1,
    SIM_SFID_TGM,
    SIM_SFID_SLM,
    SIM_SFID_UGM,
};

enum sim_pipe {
    SIM_PIPE_INT, /* also the only in-order pipe of Gen12LP */
    SIM_PIPE_FLOAT,
    SIM_PIPE_LONG,
    SIM_PIPE_MATH,
    SIM_PIPE_SCALAR,
    SIM_PIPE_COUNT,
    SIM_PIPE_UNORDERED = SIM_PIPE_COUNT, /* finishes at any time, under a token */
    SIM_PIPE_NONE,                       /* sync and nop; everything before Xe */
    SIM_PIPE_ALL,                        /* in a wait: A@n */
};

enum { SIM_COMPACT_BYTES = 8, SIM_FULL_BYTES = 16 };
enum { SIM_NO_TOKEN = 0xFF, SIM_NO_MME = 8 };

/* Lane i of a source is element (i / width) * vstride + (i % width) * hstride. Every operand has a
 * full region: a destination, and a source of a three-source instruction, get the equivalent. */
struct sim_operand {
    uint64_t imm; /* the type's bits, zero-extended */
    enum sim_file file;
    enum sim_type type;
    uint16_t reg;
    uint8_t offset_bytes; /* within the register */
    uint8_t vstride, width, hstride;
    bool negate, absolute;
    /* The GRF byte address is a0.(address_subreg) + address_offset. With `per_row` (VxH), row i
     * takes its own address from a0.(address_subreg + i), and vstride is 0. */
    bool indirect, per_row;
    uint8_t address_subreg; /* in words */
    int16_t address_offset;
    uint8_t mme; /* madm, invm, rsqtm: the extended accumulator 0..7, or SIM_NO_MME */
};

/* The software scoreboard's annotation, with its meaning for this instruction resolved. */
struct sim_swsb {
    uint32_t wait_src;                     /* mask of tokens; includes those of sync.allrd */
    uint32_t wait_dst;                     /* mask of tokens; includes those of sync.allwr */
    uint32_t annotated_src, annotated_dst; /* the same without those of a sync's operand */
    enum sim_pipe pipe;                    /* of the distance */
    uint8_t distance;                      /* 0 for none */
    bool pipe_inferred;                    /* written as a bare @n */
    uint8_t set_token;                     /* or SIM_NO_TOKEN */
};

struct sim_send {
    enum sim_sfid sfid;
    uint32_t desc;    /* 0 if it is in a0.0 */
    uint32_t ex_desc; /* the instruction's own bits; Xe2 may have some beside a0's */
    bool desc_in_a0, ex_desc_in_a0;
    uint8_t ex_desc_subreg; /* in dwords */
    bool ex_bso;            /* a0 holds only a surface offset, and the instruction src1_grfs */
    bool src1_grfs_in_a0;   /* bits 10:6 of the extended descriptor give the length instead */
    uint8_t dst_grfs, src0_grfs, src1_grfs; /* the first two are 0 with desc_in_a0 */
    bool end_of_thread;
};

struct sim_inst {
    enum sim_opcode opcode;
    enum sim_pipe pipe;
    uint8_t size_bytes; /* 8 or 16 */
    uint8_t exec_size;
    uint8_t first_lane; /* the channel offset */
    uint8_t src_count;
    uint8_t function; /* enum sim_math, enum sim_sync, or the truth table of bfn */
    bool no_mask, saturate, acc_write, atomic, thread_switch, no_preempt, breakpoint;
    bool align16; /* Gen9; regions are given in their Align1 form */
    enum sim_predicate predicate;
    bool predicate_inverted;
    uint8_t predicate_group;
    uint8_t flag; /* in 16-bit halves: f1.0 is 2 */
    enum sim_condition condition;
    struct sim_operand dst, src[3];
    struct sim_swsb swsb;
    /* Bytes from this instruction's own address on every family; for calla, `jip` is the address.
     * A branch to a register has it in src[0], with src_count 1. */
    int32_t jip, uip;
    bool has_uip, branch_control;
    struct sim_send send;
    uint8_t systolic_depth, repeat_count; /* of dpas */
};

/* Decodes the instruction at `code`, of which `size` bytes may be read. Returns null, or why the
 * bytes are no instruction. */
const char *sim_decode(const struct sim_platform *platform, const uint8_t *code, size_t size,
                       struct sim_inst *inst);

enum { SIM_TEXT_BYTES = 224 };

/* Writes one line in iga64's syntax, with branch targets as labels L<address>. */
void sim_disassemble(const struct sim_platform *platform, const struct sim_inst *inst,
                     uint32_t address, char text[SIM_TEXT_BYTES]);

void sim_set_send_lengths(struct sim_send *send);

static inline bool sim_is_dpas(const struct sim_inst *inst)
{
    return inst->opcode == SIM_OP_DPAS || inst->opcode == SIM_OP_DPASW;
}

static inline bool sim_is_call(const struct sim_inst *inst)
{
    return inst->opcode == SIM_OP_CALL || inst->opcode == SIM_OP_CALLA;
}

static inline bool sim_is_multiply_high(const struct sim_inst *inst)
{
    return inst->opcode == SIM_OP_MACH || inst->opcode == SIM_OP_MACL;
}

/* It leaves a carry or a borrow in the accumulator. */
static inline bool sim_has_carry(const struct sim_inst *inst)
{
    return inst->opcode == SIM_OP_ADDC || inst->opcode == SIM_OP_SUBB;
}

static inline bool sim_has_storage_type(const struct sim_inst *inst)
{
    return sim_type_is_storage(inst->dst.type) || sim_type_is_storage(inst->src[0].type) ||
           sim_type_is_storage(inst->src[1].type) || sim_type_is_storage(inst->src[2].type);
}

/* Bytes from the start of register `reg` to the lane's element, for a direct operand. */
static inline uint32_t sim_lane_offset(const struct sim_operand *operand, uint32_t lane)
{
    const uint32_t element =
        lane / operand->width * operand->vstride + lane % operand->width * operand->hstride;

    return operand->offset_bytes + element * sim_type_bytes(operand->type);
}

/* Up to four registers, byte by byte, or the longer run of whole registers of a send or dpas. */
struct sim_footprint {
    uint16_t first, count;
    uint64_t bytes[4]; /* see sim_footprint_bytes */
};

enum sim_slot { SIM_SRC0, SIM_SRC1, SIM_SRC2, SIM_DST };

/* The registers that a direct GRF or accumulator operand touches with all lanes on; `count` is 0
 * for any other operand. */
struct sim_footprint sim_footprint(const struct sim_platform *platform, const struct sim_inst *inst,
                                   enum sim_slot slot);

/* A bit for each byte touched in register `first + index`. */
static inline uint64_t sim_footprint_bytes(const struct sim_footprint *footprint, uint32_t index)
{
    return footprint->bytes[index < 4 ? index : 3];
}

enum { SIM_NO_OVERLAP = -1 };

/* Returns a register in which they share a byte. */
static inline int32_t sim_overlap(const struct sim_footprint *a, const struct sim_footprint *b)
{
    const uint32_t end = min_u32((uint32_t)a->first + a->count, (uint32_t)b->first + b->count);

    for (uint32_t grf = max_u32(a->first, b->first); grf < end; grf++) {
        if (sim_footprint_bytes(a, grf - a->first) & sim_footprint_bytes(b, grf - b->first))
            return (int32_t)grf;
    }
    return SIM_NO_OVERLAP;
}

#endif
