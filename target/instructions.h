/* The machine's operations, types and conditions, which MIR and machine instructions share. */
#ifndef TARGET_INSTRUCTIONS_H
#define TARGET_INSTRUCTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum gen_class {
    GEN_CLASS_PSEUDO,
    GEN_CLASS_ALU,
    GEN_CLASS_MATRIX,
    GEN_CLASS_SEND,
    GEN_CLASS_BRANCH,
    GEN_CLASS_WAIT
};

/* Name, mnemonic, class, sources, opcode before Xe and from Xe on (0: none). */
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
    X(ROR, "ror", ALU, 2, 0x0e, 0x6e)        \
    X(ROL, "rol", ALU, 2, 0x0f, 0x6f)        \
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
    X(MADM, "madm", ALU, 3, 0x5d, 0)         \
    X(CSEL, "csel", ALU, 3, 0x12, 0x72)      \
    X(BFE, "bfe", ALU, 3, 0x18, 0x78)        \
    X(BFI2, "bfi2", ALU, 3, 0x1a, 0x7a)      \
    X(ADD3, "add3", ALU, 3, 0, 0x52)         \
    X(BFN, "bfn", ALU, 3, 0, 0x6b)           \
    X(DP4A, "dp4a", ALU, 3, 0, 0x58)         \
    X(DPAS, "dpas", MATRIX, 3, 0, 0x59)      \
    X(DPASW, "dpasw", MATRIX, 3, 0, 0x5a)    \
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
    GEN_BF = 13, /* bfloat16 and TF32: only as the result of a `mov` */
    GEN_TF,
    GEN_UV = 17,
    GEN_V = 21,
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
    GEN_MATH_INVM,
    GEN_MATH_RSQRTM,
};

/* As cr0 numbers them. */
enum gen_rounding { GEN_TO_EVEN, GEN_UP, GEN_DOWN, GEN_TO_ZERO };

static inline uint32_t gen_type_bytes(enum gen_type type)
{
    return 1U << (type & 3);
}

static inline bool gen_type_is_float(enum gen_type type)
{
    return (type & 8) != 0;
}

#endif
