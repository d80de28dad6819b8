/* Machine instructions on physical registers, in one form for every family. They are already
 * split to legal sizes and have legal regions. gen_encode() makes bytes of them. */
#ifndef EMIT_GEN_GEN_H
#define EMIT_GEN_GEN_H

#include "base/bits.h"
#include "base/context.h"
#include "target/instructions.h"
#include "target/matrices.h"
#include "target/target.h"

enum gen_file {
    GEN_FILE_NULL,
    GEN_FILE_GRF,
    GEN_FILE_IMMEDIATE,
    GEN_FILE_INDIRECT,      /* r[a0.0 + byte] */
    GEN_FILE_LANE_INDIRECT, /* lane n reads r[a0.n + byte]; src0 only */
    GEN_FILE_ADDRESS,
    GEN_FILE_ACCUMULATOR, /* acc1 starts one GRF's size in */
    GEN_FILE_FLAG,        /* f1.0 is byte 4 */
    GEN_FILE_CHANNEL_ENABLE,
    GEN_FILE_MESSAGE,
    GEN_FILE_STATE,
    GEN_FILE_CONTROL,
    GEN_FILE_NOTIFICATION,
    GEN_FILE_IP,
    GEN_FILE_TIMESTAMP,
};

/* Without has_group_predicates the sized forms all mean the whole instruction's lanes (R21). */
enum gen_predicate {
    GEN_NO_PREDICATE,
    GEN_PER_LANE,
    GEN_ANY8 = 8,
    GEN_ALL8,
    GEN_ANY16,
    GEN_ALL16,
    GEN_ANY32,
    GEN_ALL32,
};

enum gen_sync { GEN_SYNC_NOP, GEN_SYNC_ALL_READS = 2, GEN_SYNC_ALL_WRITES, GEN_SYNC_BARRIER = 14 };

enum gen_shared_function {
    GEN_SFID_SAMPLER = 2,
    GEN_SFID_GATEWAY,
    GEN_SFID_SPAWNER = 7,
    GEN_SFID_CONSTANT = 9,
    GEN_SFID_DC0,
    GEN_SFID_DC1 = 12,
    GEN_SFID_TGM,
    GEN_SFID_SLM,
    GEN_SFID_UGM,
};

/* What replaces a 32-bit immediate (ADDRESS: a 64-bit one), which holds the addend. The values
 * are the zebin's. */
enum gen_relocation_kind {
    GEN_NO_RELOCATION,
    GEN_RELOCATE_ADDRESS,
    GEN_RELOCATE_LOW,
    GEN_RELOCATE_HIGH,
};

enum gen_pipe {
    GEN_PIPE_NONE,
    GEN_PIPE_INT,
    GEN_PIPE_FLOAT,
    GEN_PIPE_LONG,
    GEN_PIPE_MATH,
    GEN_PIPE_ALL,
    GEN_PIPE_IMPLIED
};

enum gen_token_use { GEN_NO_TOKEN, GEN_TOKEN_SET, GEN_TOKEN_WAIT_SOURCE, GEN_TOKEN_WAIT_RESULT };

struct gen_operand {
    uint8_t file;      /* enum gen_file */
    uint8_t type;      /* enum gen_type */
    uint8_t modifiers; /* GEN_ABSOLUTE, GEN_NEGATE */
    /* Elements between lanes. Without a width, a legal region for it is worked out. */
    uint8_t stride;
    union {
        struct {
            int16_t byte;              /* from the start of the file */
            uint8_t width, row_stride; /* if width is not 0: <row_stride;width,stride> */
        };
        uint32_t immediate;
    };
};

struct gen_scoreboard {
    uint8_t pipe; /* enum gen_pipe */
    uint8_t distance;
    uint8_t token_use; /* enum gen_token_use */
    uint8_t token;
};

/* Descriptors come from emit_gen/isa/message.h. */
struct gen_send {
    uint32_t descriptor;
    uint32_t extended; /* without the shared function, EOT or src1's length */
    uint8_t src1_grfs;
    bool extended_in_a0; /* a0.2:ud holds a surface's offset instead */
    bool ends_thread;
    bool understates_result : 1; /* a 2D load of 32 registers says 31 */
    bool is_serialised : 1;      /* fused EUs send it one after the other */
};

/* goto: JIP and UIP; one whose UIP lies before it becomes goto.b. join, jmpi and call: JIP.
 * call and calla keep the return address in 8 bytes at dst, for ret's src0; calla jumps to the
 * address in src0, and may destroy it. No wait is pending across any of the three. JMPI_BY and
 * CALL_BY have their distance in src0. */
struct gen_branch {
    uint32_t jip, uip;
};

enum { GEN_NO_MME = 8 };

/* The bytes of the register file that an indirect operand may touch; with a size of 0, all. */
struct gen_reach {
    uint32_t byte, size_bytes;
};

struct gen_inst {
    uint8_t opcode; /* enum gen_opcode */
    uint8_t exec_size;
    uint8_t channel_offset;
    uint8_t predicate;  /* enum gen_predicate */
    uint8_t condition;  /* enum gen_condition */
    uint8_t flag;       /* for both, in 16-bit halves: 0 is f0.0, 1 is f0.1, 2 is f1.0 */
    uint8_t function;   /* enum gen_math, gen_sync or gen_shared_function, or bfn's truth table */
    uint8_t relocation; /* enum gen_relocation_kind */
    bool no_mask, invert_predicate, saturate;
    bool write_accumulator : 1, switches_thread : 1, keeps_full_size : 1;
    bool is_atomic : 1;               /* a dpas that the next one follows at once */
    bool starts_pair : 1;             /* it shares a cache line with the next */
    bool drains : 1;                  /* it waits for all that is pending */
    struct gen_scoreboard scoreboard; /* gen_set_scoreboard() fills it in */
    struct gen_operand dst, src[3];   /* a 64-bit immediate has its high half in src[1] */
    union {
        struct gen_send send;
        struct gen_branch branch;
        struct gen_reach reach;
        struct gen_product product; /* src1 is B and src2 is A; sums of type UW are in A's format */
        struct {
            uint32_t label;
            bool is_entry; /* reached from outside; aligned to 64 bytes */
        };
        uint8_t mmes[4]; /* of a macro: the special accumulators of dst and each source */
        uint32_t symbol; /* of the relocation: an index into the module's symbols */
    };
    uint32_t line; /* see struct gen_code */
};

_Static_assert(sizeof(struct gen_inst) == 64, "an instruction fills one cache line");

struct gen_line {
    const char *file;
    uint32_t line;     /* 0: none */
    bool is_displaced; /* the code has moved away from the rest of that line's */
};

/* One text section: a kernel with its subroutines, or a function. It lives in ctx->kernel. */
struct gen_code {
    struct context *ctx;
    const struct target_family *family;
    VECTOR(struct gen_inst) insts;
    uint32_t label_count;
    uint32_t section_index;         /* keeps the labels of a module's listings apart */
    uint32_t simd_width, grf_count; /* set both before emitting a sequence */
    uint32_t branch_width;          /* the lanes that the thread starts with, which may be more */
    uint32_t start_count; /* the instructions of gen_emit_thread_start(), as first emitted */
    bool has_matrices;
    bool is_preemptible; /* in mid-thread (P7) */
    /* An instruction's line is 0 or 1 + an index into this; gen_emit() gives it current_line. */
    VECTOR(struct gen_line) lines;
    uint32_t current_line;
    struct debug_code *debug; /* with options.debug_lines: see debug/description.h */
};

struct gen_relocation {
    uint32_t offset; /* of the bytes to patch */
    uint32_t symbol;
    enum gen_relocation_kind kind;
    int64_t addend;
};

struct gen_line_start {
    uint32_t offset;
    uint32_t step; /* the instruction's `line` */
    struct gen_line source;
};

/* Lives in ctx->module. */
struct gen_binary {
    const uint8_t *bytes;
    uint32_t size_bytes;
    uint32_t inst_count, compacted_count;
    uint32_t second_entry_offset; /* of the last label that is an entry, or 0 */
    bool is_preemptible;
    VECTOR(struct gen_relocation) relocations;
    VECTOR(struct gen_line_start) line_starts; /* with options.debug_lines */
    const struct debug_code *debug;            /* likewise */
};

/* If the newest instruction loads a constant dword beside one that was just loaded, one move of 64
 * bits does both. */
void gen_pair_constant(struct gen_code *code);

/* The last passes, in this order. Each may use ctx->scratch. */
void gen_merge_scalars(struct gen_code *code);
void gen_balance_pipes(struct gen_code *code);
void gen_apply_workarounds(struct gen_code *code);
void gen_set_scoreboard(struct gen_code *code);
void gen_make_calls_relative(struct gen_code *code);
/* Also appends text that iga64 assembles to `listing`, unless that is null. */
struct gen_binary gen_encode(struct gen_code *code, struct text *listing);

/* Prints the code at any stage, for dumps. */
void gen_print(const struct gen_code *code, struct text *out);

/* Stride 0 gives every lane the same element; as a destination it counts as 1. */
static inline struct gen_operand gen_register(enum gen_file file, enum gen_type type, uint32_t byte,
                                              uint32_t stride)
{
    return (struct gen_operand){.file = (uint8_t)file,
                                .type = (uint8_t)type,
                                .stride = (uint8_t)stride,
                                .byte = (int16_t)byte};
}

static inline struct gen_operand gen_grf(enum gen_type type, uint32_t byte, uint32_t stride)
{
    return gen_register(GEN_FILE_GRF, type, byte, stride);
}

static inline struct gen_operand gen_scalar(enum gen_type type, uint32_t byte)
{
    return gen_grf(type, byte, 0);
}

static inline struct gen_operand gen_null(enum gen_type type)
{
    return gen_register(GEN_FILE_NULL, type, 0, 1);
}

static inline struct gen_operand gen_accumulator(enum gen_type type)
{
    return gen_register(GEN_FILE_ACCUMULATOR, type, 0, 1);
}

/* The flag counts 16-bit halves, as in struct gen_inst. */
static inline struct gen_operand gen_flag(enum gen_type type, uint32_t flag)
{
    return gen_register(GEN_FILE_FLAG, type, 2 * flag, 0);
}

/* A 16-bit type takes the low half of the bits. There are no byte immediates. */
static inline struct gen_operand gen_immediate(enum gen_type type, uint32_t bits)
{
    return (struct gen_operand){
        .file = GEN_FILE_IMMEDIATE, .type = (uint8_t)type, .immediate = bits};
}

static inline struct gen_operand gen_region(struct gen_operand operand, uint32_t row_stride,
                                            uint32_t width, uint32_t stride)
{
    operand.row_stride = (uint8_t)row_stride;
    operand.width = (uint8_t)width;
    operand.stride = (uint8_t)stride;
    return operand;
}

static inline struct gen_operand gen_negate(struct gen_operand operand)
{
    operand.modifiers ^= GEN_NEGATE;
    return operand;
}

static inline struct gen_code gen_code_new(struct context *ctx, uint32_t simd_width)
{
    const struct target_family *family = ctx->target->family;

    return (struct gen_code){.ctx = ctx,
                             .family = family,
                             .simd_width = simd_width,
                             .branch_width = simd_width,
                             .grf_count = family->grf_count};
}

/* The gen_emit functions return the new instruction, for setting more fields. The pointer is
 * good until the next one is added. */
static inline struct gen_inst *gen_emit(struct gen_code *code, enum gen_opcode opcode,
                                        uint32_t exec_size)
{
    vector_push(&code->ctx->kernel, &code->insts,
                (struct gen_inst){.opcode = (uint8_t)opcode,
                                  .exec_size = (uint8_t)exec_size,
                                  .line = code->current_line});
    return &vector_last(&code->insts);
}

static inline struct gen_inst *gen_emit1(struct gen_code *code, enum gen_opcode opcode,
                                         uint32_t exec_size, struct gen_operand dst,
                                         struct gen_operand src0)
{
    struct gen_inst *inst = gen_emit(code, opcode, exec_size);

    inst->dst = dst;
    inst->src[0] = src0;
    return inst;
}

static inline struct gen_inst *gen_emit2(struct gen_code *code, enum gen_opcode opcode,
                                         uint32_t exec_size, struct gen_operand dst,
                                         struct gen_operand src0, struct gen_operand src1)
{
    struct gen_inst *inst = gen_emit1(code, opcode, exec_size, dst, src0);

    inst->src[1] = src1;
    return inst;
}

/* mad computes src0 + src1 * src2. */
static inline struct gen_inst *gen_emit3(struct gen_code *code, enum gen_opcode opcode,
                                         uint32_t exec_size, struct gen_operand dst,
                                         struct gen_operand src0, struct gen_operand src1,
                                         struct gen_operand src2)
{
    struct gen_inst *inst = gen_emit2(code, opcode, exec_size, dst, src0, src1);

    inst->src[2] = src2;
    return inst;
}

static inline uint32_t gen_new_label(struct gen_code *code)
{
    return code->label_count++;
}

static inline struct gen_inst *gen_emit_label(struct gen_code *code, uint32_t label)
{
    struct gen_inst *inst = gen_emit(code, GEN_LABEL, 1);

    inst->label = label;
    return inst;
}

/* Only goto has a UIP. */
static inline struct gen_inst *gen_emit_branch(struct gen_code *code, enum gen_opcode opcode,
                                               uint32_t jip, uint32_t uip)
{
    const bool is_scalar = opcode == GEN_JMPI || opcode == GEN_JMPI_BY;
    struct gen_inst *inst = gen_emit(code, opcode, is_scalar ? 1 : code->branch_width);

    inst->no_mask = is_scalar;
    inst->branch = (struct gen_branch){jip, uip};
    return inst;
}

#endif
