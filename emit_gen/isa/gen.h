/* Machine instructions on physical registers, in one form for every family. They are already
 * split to legal sizes and have legal regions. gen_encode() makes bytes of them. */
#ifndef EMIT_GEN_GEN_H
#define EMIT_GEN_GEN_H

#include "base/bits.h"
#include "base/context.h"
#include "target/target.h"

enum gen_class {
    GEN_CLASS_PSEUDO,
    GEN_CLASS_ALU,
    GEN_CLASS_SEND,
    GEN_CLASS_BRANCH,
    GEN_CLASS_WAIT
};

/* Name, mnemonic, class, sources, opcode on Gen9 and from Xe on (0: none). */
#define GEN_OPCODES(X)                       \
    X(LABEL, "label", PSEUDO, 0, 0, 0)       \
    X(NOP, "nop", WAIT, 0, 0x7e, 0x60)       \
    X(SYNC, "sync", WAIT, 1, 0, 0x01)        \
    X(WAIT, "wait", WAIT, 1, 0x30, 0)        \
    X(MOV, "mov", ALU, 1, 0x01, 0x61)        \
    X(NOT, "not", ALU, 1, 0x04, 0x64)        \
    X(BFREV, "bfrev", ALU, 1, 0x17, 0x77)    \
    X(FRC, "frc", ALU, 1, 0x43, 0x43)        \
    X(RNDU, "rndu", ALU, 1, 0x44, 0x44)      \
    X(RNDD, "rndd", ALU, 1, 0x45, 0x45)      \
    X(RNDE, "rnde", ALU, 1, 0x46, 0x46)      \
    X(RNDZ, "rndz", ALU, 1, 0x47, 0x47)      \
    X(LZD, "lzd", ALU, 1, 0x4a, 0x4a)        \
    X(FBH, "fbh", ALU, 1, 0x4b, 0x4b)        \
    X(FBL, "fbl", ALU, 1, 0x4c, 0x4c)        \
    X(CBIT, "cbit", ALU, 1, 0x4d, 0x4d)      \
    X(SEL, "sel", ALU, 2, 0x02, 0x62)        \
    X(AND, "and", ALU, 2, 0x05, 0x65)        \
    X(OR, "or", ALU, 2, 0x06, 0x66)          \
    X(XOR, "xor", ALU, 2, 0x07, 0x67)        \
    X(SHR, "shr", ALU, 2, 0x08, 0x68)        \
    X(SHL, "shl", ALU, 2, 0x09, 0x69)        \
    X(ASR, "asr", ALU, 2, 0x0c, 0x6c)        \
    X(ROR, "ror", ALU, 2, 0, 0x6e)           \
    X(ROL, "rol", ALU, 2, 0, 0x6f)           \
    X(CMP, "cmp", ALU, 2, 0x10, 0x70)        \
    X(BFI1, "bfi1", ALU, 2, 0x19, 0x79)      \
    X(ADD, "add", ALU, 2, 0x40, 0x40)        \
    X(MUL, "mul", ALU, 2, 0x41, 0x41)        \
    X(AVG, "avg", ALU, 2, 0x42, 0x42)        \
    X(MAC, "mac", ALU, 2, 0x48, 0x48)        \
    X(MACH, "mach", ALU, 2, 0x49, 0x49)      \
    X(MACL, "macl", ALU, 2, 0, 0x53)         \
    X(ADDC, "addc", ALU, 2, 0x4e, 0x4e)      \
    X(SUBB, "subb", ALU, 2, 0x4f, 0x4f)      \
    X(MATH, "math", ALU, 2, 0x38, 0x38)      \
    X(MAD, "mad", ALU, 3, 0x5b, 0x5b)        \
    X(CSEL, "csel", ALU, 3, 0x12, 0x72)      \
    X(BFE, "bfe", ALU, 3, 0x18, 0x78)        \
    X(BFI2, "bfi2", ALU, 3, 0x1a, 0x7a)      \
    X(ADD3, "add3", ALU, 3, 0, 0x52)         \
    X(BFN, "bfn", ALU, 3, 0, 0x6b)           \
    X(DP4A, "dp4a", ALU, 3, 0, 0x58)         \
    X(SEND, "send", SEND, 2, 0x33, 0x31)     \
    X(GOTO, "goto", BRANCH, 0, 0x2e, 0x2e)   \
    X(JOIN, "join", BRANCH, 0, 0x2f, 0x2f)   \
    X(JMPI, "jmpi", BRANCH, 0, 0x20, 0x20)   \
    X(JMPI_BY, "jmpi", BRANCH, 1, 0x20, 0)   \
    X(CALL, "call", BRANCH, 0, 0x2c, 0x2c)   \
    X(CALL_BY, "call", BRANCH, 1, 0, 0x2c)   \
    X(CALLA, "calla", BRANCH, 1, 0x2b, 0x2b) \
    X(RET, "ret", BRANCH, 1, 0x2d, 0x2d)

enum gen_opcode {
#define X(name, ...) GEN_##name,
    GEN_OPCODES(X)
#undef X
        GEN_OPCODE_COUNT
};

/* The low two bits are log2 of the size. UV and V are immediates of eight 4-bit integers. */
enum gen_type {
    GEN_UB,
    GEN_UW,
    GEN_UD,
    GEN_UQ,
    GEN_B,
    GEN_W,
    GEN_D,
    GEN_Q,
    GEN_HF = 9,
    GEN_F,
    GEN_DF,
    GEN_UV = 17,
    GEN_V = 21,
};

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

enum { GEN_ABSOLUTE = 1, GEN_NEGATE = 2 /* bitwise NOT on logic operations */ };

enum gen_condition {
    GEN_NO_CONDITION,
    GEN_EQ,
    GEN_NE,
    GEN_GT,
    GEN_GE,
    GEN_LT,
    GEN_LE,
    GEN_OVERFLOW = 8,
    GEN_UNORDERED,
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

enum gen_math {
    GEN_MATH_INV = 1,
    GEN_MATH_LOG,
    GEN_MATH_EXP,
    GEN_MATH_SQRT,
    GEN_MATH_RSQRT,
    GEN_MATH_SIN,
    GEN_MATH_COS,
    GEN_MATH_FDIV = 9,
    GEN_MATH_POW,
    GEN_MATH_QUOTIENT = 12,
    GEN_MATH_REMAINDER,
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
};

/* goto: JIP and UIP; one whose UIP lies before it becomes goto.b. join, jmpi and call: JIP.
 * call and calla keep the return address in 8 bytes at dst, for ret's src0; calla jumps to the
 * address in src0, and may destroy it. No wait is pending across any of the three. JMPI_BY and
 * CALL_BY have their distance in src0. */
struct gen_branch {
    uint32_t jip, uip;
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
    struct gen_scoreboard scoreboard; /* gen_set_scoreboard() fills it in */
    struct gen_operand dst, src[3];   /* a 64-bit immediate has its high half in src[1] */
    union {
        struct gen_send send;
        struct gen_branch branch;
        struct {
            uint32_t label;
            bool is_entry; /* reached from outside; aligned to 64 bytes */
        };
        uint32_t symbol; /* of the relocation: an index into the module's symbols */
    };
    uint32_t line; /* see struct gen_code */
};

_Static_assert(sizeof(struct gen_inst) == 64, "an instruction fills one cache line");

struct gen_line {
    const char *file;
    uint32_t line;
};

/* One text section: a kernel with its subroutines, or a function. It lives in ctx->kernel. */
struct gen_code {
    struct context *ctx;
    const struct target_family *family;
    VECTOR(struct gen_inst) insts;
    uint32_t label_count;
    uint32_t section_index;         /* keeps the labels of a module's listings apart */
    uint32_t simd_width, grf_count; /* set both before emitting a sequence */
    /* An instruction's line is 0 or 1 + an index into this; gen_emit() gives it current_line. */
    VECTOR(struct gen_line) lines;
    uint32_t current_line;
};

struct gen_relocation {
    uint32_t offset; /* of the bytes to patch */
    uint32_t symbol;
    enum gen_relocation_kind kind;
    int64_t addend;
};

struct gen_line_start {
    uint32_t offset;
    struct gen_line source;
};

/* Lives in ctx->module. */
struct gen_binary {
    const uint8_t *bytes;
    uint32_t size_bytes;
    uint32_t inst_count, compacted_count;
    uint32_t second_entry_offset; /* of the last label that is an entry, or 0 */
    VECTOR(struct gen_relocation) relocations;
    VECTOR(struct gen_line_start) line_starts; /* with options.debug_lines */
};

/* The last passes, in this order. Each may use ctx->scratch. */
void gen_balance_pipes(struct gen_code *code);
void gen_apply_workarounds(struct gen_code *code);
void gen_set_scoreboard(struct gen_code *code);
void gen_make_calls_relative(struct gen_code *code);
/* Also appends text that iga64 assembles to `listing`, unless that is null. */
struct gen_binary gen_encode(struct gen_code *code, struct text *listing);

/* Prints the code at any stage, for dumps. */
void gen_print(const struct gen_code *code, struct text *out);

static inline uint32_t gen_type_bytes(enum gen_type type)
{
    return 1U << (type & 3);
}

static inline bool gen_type_is_float(enum gen_type type)
{
    return (type & 8) != 0;
}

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

    return (struct gen_code){
        .ctx = ctx, .family = family, .simd_width = simd_width, .grf_count = family->grf_count};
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
    struct gen_inst *inst = gen_emit(code, opcode, is_scalar ? 1 : code->simd_width);

    inst->no_mask = is_scalar;
    inst->branch = (struct gen_branch){jip, uip};
    return inst;
}

#endif
