/* The IR's types and operations. IR_OPS is the only list of the operations, and its order means
 * nothing, but that NOP is 0.
 *
 * X(NAME, text, class, properties, immediate, cost, result type, operand types...)
 *
 * The columns name members of the enumerations below, without their prefixes. The cost is roughly
 * in machine instructions. Nothing traps. What SPIR-V leaves undefined gives some value. */
#ifndef IR_OPS_H
#define IR_OPS_H

#include <stdbool.h>
#include <stdint.h>

enum ir_type { IR_VOID, IR_BOOL, IR_I8, IR_I16, IR_I32, IR_I64, IR_F16, IR_F32, IR_F64, IR_TUPLE };

/* Where the table does not name one type. */
enum ir_type_rule {
    IR_RULE_INT = IR_TUPLE + 1,
    IR_RULE_BITS, /* an integer or bool */
    IR_RULE_FLOAT,
    IR_RULE_WIDE,    /* i64 or f64 */
    IR_RULE_SCALAR,  /* any but void and tuple */
    IR_RULE_SAME,    /* the result's type */
    IR_RULE_FIRST,   /* the first operand's type */
    IR_RULE_SPECIAL, /* depends on the immediate */
    IR_RULE_LIST,    /* any number of operands, in the function's pool */
};

/* Operations of one class share their folding rules and their part of instruction selection. */
enum ir_op_class {
    IR_CLASS_OTHER,
    IR_CLASS_LEAF,
    IR_CLASS_ARITHMETIC,
    IR_CLASS_DIVISION,
    IR_CLASS_LOGIC,
    IR_CLASS_SHIFT,
    IR_CLASS_BIT_SCAN,
    IR_CLASS_COMPOUND, /* stays whole where ir/unit.h says that the device has it */
    IR_CLASS_CARRY,
    IR_CLASS_HALVES,
    IR_CLASS_ADDRESS,
    IR_CLASS_POINTER,
    IR_CLASS_FLOAT,
    IR_CLASS_SIGN,
    IR_CLASS_ROUNDING,
    IR_CLASS_NATIVE, /* the hardware's approximate instructions, on f32; never folded */
    IR_CLASS_COMPARISON,
    IR_CLASS_FLOAT_COMPARISON,
    IR_CLASS_CAST,
    IR_CLASS_FLOAT_CONVERSION,
    IR_CLASS_ACCESS, /* the first operand is an address that imm.access describes */
    IR_CLASS_SYNC,
    IR_CLASS_SUB_GROUP,
    IR_CLASS_IMAGE,
    IR_CLASS_BLOCK_2D,
    IR_CLASS_CALL,
    IR_CLASS_TERMINATOR,
};

enum ir_op_property {
    IR_PURE = 1 << 0,       /* depends on its operands alone: may be merged, moved or dropped */
    IR_LEAF = 1 << 1,       /* interned per function and in no block, so it dominates all */
    IR_COMMUTES = 1 << 2,   /* in its first two operands */
    IR_READS = 1 << 3,      /* memory */
    IR_EFFECT = 1 << 4,     /* must stay even when unused */
    IR_CONVERGENT = 1 << 5, /* depends on which lanes are active */
    IR_TERMINATOR = 1 << 6,
    IR_VARIES = 1 << 7,   /* the result differs between lanes, whatever the operands */
    IR_SIGNED = 1 << 8,   /* takes its integer operands as signed */
    IR_LOWERED = 1 << 9,  /* never reaches the back end */
    IR_ONLY_32 = 1 << 10, /* reaches the back end only on i32 or f32 */
};

/* What an instruction's immediate holds, for the printer and the parser. */
enum ir_immediate_kind {
    IR_IMM_NONE,        /* or a leaf's or callee's reference, which is spelled as an operand */
    IR_IMM_QUERY,       /* imm.bits: enum ir_query */
    IR_IMM_INDEX,       /* imm.bits */
    IR_IMM_SHIFT,       /* imm.bits */
    IR_IMM_WORDS,       /* imm.bits: how many 32-bit words the results take */
    IR_IMM_SPACE,       /* imm.bits: enum ir_space */
    IR_IMM_IMAGE_QUERY, /* imm.bits: enum ir_image_query */
    IR_IMM_TABLE,       /* imm.bits */
    IR_IMM_ACCESS,      /* this and the rest: the member of that name */
    IR_IMM_ATOMIC,      /* imm.access */
    IR_IMM_DOT,
    IR_IMM_DPAS,
    IR_IMM_REGION,
    IR_IMM_WINDOW,
    IR_IMM_SPLICE,
    IR_IMM_COPY,
    IR_IMM_SYNC,
    IR_IMM_POOL,
    IR_IMM_REDUCTION,
    IR_IMM_BLOCK_2D,
    IR_IMM_IMAGE,
};

/* clang-format off */
#define IR_OPS(X) \
    X(NOP, "nop", OTHER, 0, NONE, 1, VOID) \
    X(CONST, "const", LEAF, PURE | LEAF, NONE, 1, SCALAR) /* imm.bits, zero-extended */ \
    X(UNDEF, "undef", LEAF, PURE | LEAF, NONE, 1, SCALAR) \
    /* imm.ref; in a kernel, bytes of kernel->args[index]. */ \
    X(PARAM, "param", LEAF, PURE | LEAF, NONE, 1, SCALAR) \
    /* The private address of func->slots[imm.ref.index]. */ \
    X(SLOT, "slot", LEAF, PURE | LEAF, NONE, 1, I32) \
    /* The address of module->globals[imm.ref.index]. */ \
    X(GLOBAL, "global", LEAF, PURE | LEAF, NONE, 1, INT) \
    /* The address of module->funcs[imm.ref.index]. */ \
    X(FUNCTION, "function", LEAF, PURE | LEAF, NONE, 1, I64) \
    X(WORKITEM, "workitem", OTHER, PURE, QUERY, 0, SPECIAL, SPECIAL) /* dimension, or none */ \
    /* One operand per predecessor, in their order. */ \
    X(PHI, "phi", OTHER, 0, NONE, 0, SCALAR, LIST) \
    /* A component; stands in the tuple's block. */ \
    X(EXTRACT, "extract", OTHER, PURE, INDEX, 0, SCALAR, TUPLE) \
    /* Condition, if true, if false. */ \
    X(SELECT, "select", OTHER, PURE, NONE, 1, SCALAR, BOOL, SAME, SAME) \
    \
    X(ADD, "add", ARITHMETIC, PURE | COMMUTES, NONE, 1, INT, SAME, SAME) \
    X(SUB, "sub", ARITHMETIC, PURE, NONE, 1, INT, SAME, SAME) \
    X(MUL, "mul", ARITHMETIC, PURE | COMMUTES, NONE, 1, INT, SAME, SAME) \
    X(SMUL_HIGH, "smul_high", ARITHMETIC, PURE | COMMUTES | SIGNED | ONLY_32, NONE, 1, INT, SAME, SAME) \
    X(UMUL_HIGH, "umul_high", ARITHMETIC, PURE | COMMUTES | ONLY_32, NONE, 1, INT, SAME, SAME) \
    X(SMIN, "smin", ARITHMETIC, PURE | COMMUTES | SIGNED, NONE, 1, INT, SAME, SAME) \
    X(SMAX, "smax", ARITHMETIC, PURE | COMMUTES | SIGNED, NONE, 1, INT, SAME, SAME) \
    X(UMIN, "umin", ARITHMETIC, PURE | COMMUTES, NONE, 1, INT, SAME, SAME) \
    X(UMAX, "umax", ARITHMETIC, PURE | COMMUTES, NONE, 1, INT, SAME, SAME) \
    X(ABS, "abs", ARITHMETIC, PURE | SIGNED, NONE, 1, INT, SAME) \
    X(SDIV, "sdiv", DIVISION, PURE | SIGNED | ONLY_32, NONE, 16, INT, SAME, SAME) \
    X(UDIV, "udiv", DIVISION, PURE | ONLY_32, NONE, 16, INT, SAME, SAME) \
    /* Has the dividend's sign. */ \
    X(SREM, "srem", DIVISION, PURE | SIGNED | ONLY_32, NONE, 16, INT, SAME, SAME) \
    X(UREM, "urem", DIVISION, PURE | ONLY_32, NONE, 16, INT, SAME, SAME) \
    X(AND, "and", LOGIC, PURE | COMMUTES, NONE, 1, BITS, SAME, SAME) \
    X(OR, "or", LOGIC, PURE | COMMUTES, NONE, 1, BITS, SAME, SAME) \
    X(XOR, "xor", LOGIC, PURE | COMMUTES, NONE, 1, BITS, SAME, SAME) \
    X(NOT, "not", LOGIC, PURE, NONE, 1, BITS, SAME) \
    /* Counts are taken modulo 64 for i64 and modulo 32 otherwise; ROTL's modulo the width. */ \
    X(SHL, "shl", SHIFT, PURE, NONE, 1, INT, SAME, I32) \
    X(LSHR, "lshr", SHIFT, PURE, NONE, 1, INT, SAME, I32) \
    X(ASHR, "ashr", SHIFT, PURE | SIGNED, NONE, 1, INT, SAME, I32) \
    X(ROTL, "rotl", SHIFT, PURE | ONLY_32, NONE, 1, INT, SAME, I32) \
    X(CLZ, "clz", BIT_SCAN, PURE | ONLY_32, NONE, 1, INT, SAME) /* the width for 0, as for CTZ */ \
    X(CTZ, "ctz", BIT_SCAN, PURE | ONLY_32, NONE, 1, INT, SAME) \
    X(POPCOUNT, "popcount", BIT_SCAN, PURE | ONLY_32, NONE, 1, INT, SAME) \
    X(BIT_REVERSE, "bit_reverse", BIT_SCAN, PURE | ONLY_32, NONE, 1, INT, SAME) \
    \
    X(SADD_SAT, "sadd_sat", COMPOUND, PURE | COMMUTES | SIGNED, NONE, 1, INT, SAME, SAME) \
    X(UADD_SAT, "uadd_sat", COMPOUND, PURE | COMMUTES, NONE, 1, INT, SAME, SAME) \
    /* (a + b + 1) >> 1, without overflow. */ \
    X(SAVERAGE, "saverage", COMPOUND, PURE | COMMUTES | SIGNED, NONE, 1, INT, SAME, SAME) \
    X(UAVERAGE, "uaverage", COMPOUND, PURE | COMMUTES, NONE, 1, INT, SAME, SAME) \
    /* Base, what to insert (SET_FIELD only), offset, count. Both are modulo the width. */ \
    X(SFIELD, "sfield", COMPOUND, PURE | SIGNED, NONE, 1, INT, SAME, I32, I32) \
    X(UFIELD, "ufield", COMPOUND, PURE, NONE, 1, INT, SAME, I32, I32) \
    X(SET_FIELD, "set_field", COMPOUND, PURE, NONE, 2, INT, SAME, SAME, I32, I32) \
    /* In each position, bit a + 2b + 4c of the table. */ \
    X(BITWISE, "bitwise", COMPOUND, PURE, TABLE, 1, INT, SAME, SAME, SAME) \
    /* The products of a's and b's four bytes, plus c. */ \
    X(DOT4, "dot4", COMPOUND, PURE, DOT, 1, I32, I32, I32, I32) \
    /* These round to nearest even, and a NaN stays one. A device may flush a denormal TF32. */ \
    X(TO_BFLOAT, "to_bfloat", COMPOUND, PURE, NONE, 1, I16, F32) \
    X(TO_TF32, "to_tf32", COMPOUND, PURE, NONE, 1, F32, F32) \
    \
    /* 64-bit arithmetic in halves: (low a, low b, high a, high b) gives the high half. */ \
    X(ADD_HIGH, "add_high", CARRY, PURE, NONE, 1, I32, I32, I32, I32, I32) \
    X(SUB_HIGH, "sub_high", CARRY, PURE, NONE, 1, I32, I32, I32, I32, I32) \
    X(PACK, "pack", HALVES, PURE, NONE, 0, WIDE, I32, I32) /* low, high */ \
    X(LOW, "low", HALVES, PURE, NONE, 0, I32, WIDE) \
    X(HIGH, "high", HALVES, PURE, NONE, 0, I32, WIDE) \
    /* Address arithmetic that stays whole, for devices that have i64. */ \
    X(ADVANCE, "advance", ADDRESS, PURE, NONE, 1, I64, I64, I64) /* a + b */ \
    X(RETREAT, "retreat", ADDRESS, PURE, NONE, 1, I64, I64, I64) /* a - b */ \
    /* Extended, then shifted left. */ \
    X(SSCALE, "sscale", ADDRESS, PURE | SIGNED, SHIFT, 1, I64, I32) \
    /* Likewise for an unsigned i32 or an i64. */ \
    X(USCALE, "uscale", ADDRESS, PURE, SHIFT, 1, I64, INT) \
    /* An ADD whose first is the pointer. */ \
    X(OFFSET, "offset", POINTER, PURE | LOWERED, NONE, 1, INT, SAME, SAME) \
    /* Null stays null. IS_SPACE tells whether a generic pointer points there. */ \
    X(TO_GENERIC, "to_generic", POINTER, PURE | LOWERED, SPACE, 1, I64, SPECIAL) \
    X(FROM_GENERIC, "from_generic", POINTER, PURE | LOWERED, SPACE, 1, SPECIAL, I64) \
    X(IS_SPACE, "is_space", POINTER, PURE | LOWERED, SPACE, 1, BOOL, I64) \
    \
    /* Floats round to nearest even. To subtract, negate. FDIV and FSQRT keep to OpenCL's limits, \
     * or with IR_EXACT are correctly rounded. */ \
    X(FADD, "fadd", FLOAT, PURE | COMMUTES, NONE, 1, FLOAT, SAME, SAME) \
    X(FMUL, "fmul", FLOAT, PURE | COMMUTES, NONE, 1, FLOAT, SAME, SAME) \
    /* A * b + c, rounded once. */ \
    X(FMA, "fma", FLOAT, PURE | COMMUTES, NONE, 1, FLOAT, SAME, SAME, SAME) \
    /* The same on f32 or f64, rounded as the enum math_rounding in imm.bits says; never folded. */ \
    X(FMA_DIRECTED, "fma_directed", OTHER, PURE, INDEX, 3, FLOAT, SAME, SAME, SAME) \
    X(FDIV, "fdiv", FLOAT, PURE | LOWERED, NONE, 4, FLOAT, SAME, SAME) \
    X(FSQRT, "fsqrt", FLOAT, PURE | LOWERED, NONE, 4, FLOAT, SAME) \
    /* The same where the device prefers_macros, which have no form for a single lane. */ \
    X(MACRO_DIVIDE, "macro_divide", OTHER, PURE | VARIES, NONE, 20, F64, F64, F64) \
    X(MACRO_SQRT, "macro_sqrt", OTHER, PURE | VARIES, NONE, 20, F64, F64) \
    /* A NaN loses against a number. */ \
    X(FMIN, "fmin", FLOAT, PURE | COMMUTES, NONE, 1, FLOAT, SAME, SAME) \
    X(FMAX, "fmax", FLOAT, PURE | COMMUTES, NONE, 1, FLOAT, SAME, SAME) \
    X(FNEG, "fneg", SIGN, PURE, NONE, 0, FLOAT, SAME) \
    X(FABS, "fabs", SIGN, PURE, NONE, 0, FLOAT, SAME) \
    X(FLOOR, "floor", ROUNDING, PURE | ONLY_32, NONE, 1, FLOAT, SAME) \
    X(CEIL, "ceil", ROUNDING, PURE | ONLY_32, NONE, 1, FLOAT, SAME) \
    X(FTRUNC, "ftrunc", ROUNDING, PURE | ONLY_32, NONE, 1, FLOAT, SAME) \
    X(RINT, "rint", ROUNDING, PURE | ONLY_32, NONE, 1, FLOAT, SAME) \
    X(NATIVE_RCP, "native_rcp", NATIVE, PURE, NONE, 3, FLOAT, SAME) \
    X(NATIVE_SQRT, "native_sqrt", NATIVE, PURE, NONE, 3, FLOAT, SAME) \
    X(NATIVE_RSQRT, "native_rsqrt", NATIVE, PURE, NONE, 3, FLOAT, SAME) \
    X(NATIVE_EXP2, "native_exp2", NATIVE, PURE, NONE, 3, FLOAT, SAME) \
    X(NATIVE_LOG2, "native_log2", NATIVE, PURE, NONE, 3, FLOAT, SAME) \
    X(NATIVE_SIN, "native_sin", NATIVE, PURE, NONE, 3, FLOAT, SAME) \
    X(NATIVE_COS, "native_cos", NATIVE, PURE, NONE, 3, FLOAT, SAME) \
    \
    /* For the other comparisons, swap the operands or add a NOT. Only FNE is true for a NaN. */ \
    X(EQ, "eq", COMPARISON, PURE | COMMUTES, NONE, 1, BOOL, BITS, FIRST) \
    X(NE, "ne", COMPARISON, PURE | COMMUTES, NONE, 1, BOOL, BITS, FIRST) \
    X(SLT, "slt", COMPARISON, PURE | SIGNED, NONE, 1, BOOL, BITS, FIRST) \
    X(SLE, "sle", COMPARISON, PURE | SIGNED, NONE, 1, BOOL, BITS, FIRST) \
    X(ULT, "ult", COMPARISON, PURE, NONE, 1, BOOL, BITS, FIRST) \
    X(ULE, "ule", COMPARISON, PURE, NONE, 1, BOOL, BITS, FIRST) \
    X(FEQ, "feq", FLOAT_COMPARISON, PURE | COMMUTES, NONE, 1, BOOL, FLOAT, FIRST) \
    X(FNE, "fne", FLOAT_COMPARISON, PURE | COMMUTES, NONE, 1, BOOL, FLOAT, FIRST) \
    X(FLT, "flt", FLOAT_COMPARISON, PURE, NONE, 1, BOOL, FLOAT, FIRST) \
    X(FLE, "fle", FLOAT_COMPARISON, PURE, NONE, 1, BOOL, FLOAT, FIRST) \
    \
    X(ZEXT, "zext", CAST, PURE, NONE, 0, INT, BITS) \
    X(SEXT, "sext", CAST, PURE | SIGNED, NONE, 0, INT, BITS) \
    X(TRUNC, "trunc", CAST, PURE, NONE, 0, BITS, INT) \
    X(BITCAST, "bitcast", CAST, PURE, NONE, 0, SCALAR, SCALAR) \
    X(FCONVERT, "fconvert", FLOAT_CONVERSION, PURE, NONE, 1, FLOAT, FLOAT) \
    X(STOF, "stof", FLOAT_CONVERSION, PURE | SIGNED, NONE, 1, FLOAT, INT) \
    X(UTOF, "utof", FLOAT_CONVERSION, PURE, NONE, 1, FLOAT, INT) \
    /* Those three as FMA_DIRECTED rounds, only between types that the device converts. */ \
    X(FCONVERT_DIRECTED, "fconvert_directed", FLOAT_CONVERSION, PURE, INDEX, 3, FLOAT, FLOAT) \
    X(STOF_DIRECTED, "stof_directed", FLOAT_CONVERSION, PURE | SIGNED, INDEX, 3, FLOAT, INT) \
    X(UTOF_DIRECTED, "utof_directed", FLOAT_CONVERSION, PURE, INDEX, 3, FLOAT, INT) \
    /* These truncate. To i32 they saturate, and NaN gives 0. */ \
    X(FTOS, "ftos", FLOAT_CONVERSION, PURE, NONE, 1, INT, FLOAT) \
    X(FTOU, "ftou", FLOAT_CONVERSION, PURE, NONE, 1, INT, FLOAT) \
    \
    /* Address; a tuple if access.count > 1. */ \
    X(LOAD, "load", ACCESS, READS, ACCESS, 1, SPECIAL, SPECIAL) \
    X(STORE, "store", ACCESS, EFFECT, ACCESS, 1, VOID, LIST) /* address, components */ \
    /* A sub-group's blocks: component i of lane n is element n + i * width from the address, which \
     * is the same in all lanes. Those that are off take part too. */ \
    X(BLOCK_LOAD, "block_load", ACCESS, READS | CONVERGENT | VARIES, ACCESS, 1, SPECIAL, SPECIAL) \
    X(BLOCK_STORE, "block_store", ACCESS, EFFECT | CONVERGENT, ACCESS, 1, VOID, LIST) \
    /* The halves of a uniform global address. Hints that the sub-group will read access.count bytes \
     * for each lane from there, up to IR_MOST_PREFETCHED_BYTES. */ \
    X(BLOCK_PREFETCH, "block_prefetch", OTHER, EFFECT | CONVERGENT, ACCESS, 1, VOID, I32, I32) \
    /* Hints that each lane will load so from global memory: a byte, a word, or 1 to 4 or 8 dwords. */ \
    X(PREFETCH, "prefetch", ACCESS, EFFECT, ACCESS, 1, VOID, SPECIAL) \
    /* A sub-group's blocks of a matrix: see ir/block_2d.h. */ \
    X(LOAD_2D, "load_2d", BLOCK_2D, READS | CONVERGENT | VARIES, BLOCK_2D, 1, TUPLE, LIST) \
    X(STORE_2D, "store_2d", BLOCK_2D, EFFECT | CONVERGENT, BLOCK_2D, 1, VOID, LIST) \
    X(PREFETCH_2D, "prefetch_2d", BLOCK_2D, EFFECT | CONVERGENT, BLOCK_2D, 1, VOID, LIST) \
    /* Address, value, comparand; gives the old value. */ \
    X(ATOMIC, "atomic", ACCESS, READS | EFFECT | VARIES, ATOMIC, 1, SCALAR, SPECIAL, SAME, SPECIAL) \
    /* To, from, bytes. */ \
    X(COPY_MEMORY, "copy_memory", OTHER, READS | EFFECT | LOWERED, COPY, 1, VOID, SPECIAL, SPECIAL, I32) \
    X(FENCE, "fence", SYNC, EFFECT, SYNC, 1, VOID) \
    /* Of the work-group, after its fence. */ \
    X(BARRIER, "barrier", SYNC, EFFECT | CONVERGENT, SYNC, 1, VOID) \
    /* One part, with no fence. A signal takes the dword of its message, and a wait the id. */ \
    X(NAMED_BARRIER, "named_barrier", OTHER, EFFECT | CONVERGENT, SYNC, 1, VOID, I32) \
    /* The thread's time stamp. */ \
    X(CLOCK, "clock", OTHER, EFFECT, NONE, 1, I64) \
    /* The first dword of its state register, which says where on the device it runs. */ \
    X(STATE, "state", OTHER, EFFECT, NONE, 1, I32) \
    /* Takes a BALLOT. Unless that is 0, the thread stops as when its stack overflows. */ \
    X(CHECK_STACK, "check_stack", OTHER, EFFECT | CONVERGENT, NONE, 4, VOID, I32) \
    /* The address of the built-ins' shared pool. */ \
    X(SLM_POOL, "slm_pool", OTHER, PURE | LOWERED, POOL, 1, I32) \
    \
    /* Over the active lanes, on types of at most 32 bits other than bool. */ \
    /* The mask of the lanes where it holds. */ \
    X(BALLOT, "ballot", SUB_GROUP, CONVERGENT, NONE, 1, I32, BOOL) \
    /* Value, lane modulo the width. */ \
    X(SHUFFLE, "shuffle", SUB_GROUP, CONVERGENT, NONE, 1, SCALAR, SAME, I32) \
    X(REDUCE, "reduce", SUB_GROUP, CONVERGENT, REDUCTION, 1, SCALAR, SAME) /* i32 or a float */ \
    /* Sources, then the constants of a table that tells each lane which bytes of which lanes to \
     * take: see ir/build/region.h. The sources and the result have 8 to 32 bits. */ \
    X(REGION, "region", OTHER, CONVERGENT | VARIES, REGION, 1, SCALAR, LIST) \
    /* An index that is the same in all active lanes, then 2 to 32 elements of at most 32 bits. Gives \
     * that element, or any of them for an index that is out of bounds. But see ir_window. */ \
    X(PICK, "pick", OTHER, CONVERGENT | VARIES, WINDOW, 3, SCALAR, LIST) \
    /* Likewise, with a new value after the elements. Gives them all, that one being replaced. */ \
    X(PLACE, "place", OTHER, CONVERGENT | VARIES, WINDOW, 3, TUPLE, LIST) \
    /* The code around it is written for a sub-group size of imm.bits. */ \
    X(NEED_WIDTH, "need_width", OTHER, EFFECT, INDEX, 0, VOID) \
    /* Only in a kernel, and for all its lanes: see ir/splice.h. Component n is the row of dwords \
     * that is left from register n on. */ \
    X(SPLICE, "splice", OTHER, READS | EFFECT | CONVERGENT | VARIES, SPLICE, 250, TUPLE, LIST) \
    /* C + A * B, from the components of C, A and B. Each matrix lies as a block store would lay \
     * its components out. It needs the whole sub-group, at the width of ir_dpas_width(). */ \
    X(DPAS, "dpas", OTHER, CONVERGENT | VARIES, DPAS, 1, TUPLE, LIST) \
    \
    /* Operands: image, sampler (SAMPLE only), one i32 or f32 coordinate per dimension and the \
     * layer, four components (WRITE only), then what image.detail names. Reads give four i32 or \
     * f32. An image or sampler is an i64 that starts as a kernel's PARAM, a HANDLE, or for a \
     * sampler a CONST of IR_SAMPLER bits. In a unit it is such a leaf, or a handle's i32. */ \
    X(IMAGE_READ, "image_read", IMAGE, READS | VARIES, IMAGE, 1, SPECIAL, LIST) \
    X(IMAGE_SAMPLE, "image_sample", IMAGE, READS | VARIES, IMAGE, 1, SPECIAL, LIST) \
    X(IMAGE_WRITE, "image_write", IMAGE, EFFECT, IMAGE, 1, VOID, LIST) \
    X(IMAGE_QUERY, "image_query", IMAGE, PURE, IMAGE_QUERY, 1, I32, I64) \
    /* The same where the image may be a handle, whose description lies in memory. */ \
    X(IMAGE_DESCRIBE, "image_describe", IMAGE, READS | VARIES, IMAGE_QUERY, 1, I32, INT) \
    /* The bindless image or sampler whose state is at that offset (ir/images.h). */ \
    X(HANDLE, "handle", OTHER, PURE | LOWERED, NONE, 0, I64, I32) \
    \
    /* A call gives void, its one result, or a tuple of several. imm.ref.index is the callee. */ \
    X(CALL, "call", CALL, READS | EFFECT | VARIES, NONE, 20, SPECIAL, LIST) \
    /* Address, arguments. Its EXTRACTs count in 32-bit words, a 64-bit result taking two. */ \
    X(CALL_INDIRECT, "call_indirect", CALL, READS | EFFECT | VARIES, WORDS, 20, SPECIAL, LIST) \
    \
    /* Targets are the block's successors. */ \
    X(JUMP, "jump", TERMINATOR, EFFECT | TERMINATOR, NONE, 0, VOID) \
    /* To successor 0 if true; the two differ. */ \
    X(BRANCH, "br", TERMINATOR, EFFECT | TERMINATOR, NONE, 1, VOID, BOOL) \
    X(RETURN, "ret", TERMINATOR, EFFECT | TERMINATOR, NONE, 1, VOID, LIST) \
    X(UNREACHABLE, "unreachable", TERMINATOR, EFFECT | LOWERED | TERMINATOR, NONE, 1, VOID)
/* clang-format on */

enum ir_op {
#define X(name, ...) IR_##name,
    IR_OPS(X)
#undef X
        IR_OP_COUNT
};
_Static_assert(IR_NOP == 0 && IR_OP_COUNT <= UINT8_MAX, "a byte holds one, and zero is none");

enum { IR_INLINE_ARGS = 4, IR_POOLED = 0xff };
enum { IR_BFLOAT_DROPPED_BITS = 16, IR_TF32_DROPPED_BITS = 13 }; /* of a float */
enum { IR_MOST_PREFETCHED_BYTES = 8 };

struct ir_op_info {
    char name[20];
    uint16_t properties; /* enum ir_op_property bits */
    uint8_t arg_count;   /* or IR_POOLED */
    uint8_t op_class;    /* enum ir_op_class */
    uint8_t immediate;   /* enum ir_immediate_kind */
    uint8_t cost;
    uint8_t result;                   /* enum ir_type or enum ir_type_rule */
    uint8_t args[IR_INLINE_ARGS + 1]; /* likewise, and then IR_VOID */
};
_Static_assert(sizeof(struct ir_op_info) == 32, "a shift finds a row");

extern const struct ir_op_info ir_op_infos[IR_OP_COUNT];

static inline bool ir_op_has(enum ir_op op, enum ir_op_property properties)
{
    return (ir_op_infos[op].properties & properties) != 0;
}

static inline enum ir_op_class ir_op_class(enum ir_op op)
{
    return (enum ir_op_class)ir_op_infos[op].op_class;
}

static inline bool ir_op_is(enum ir_op op, enum ir_op_class op_class)
{
    return ir_op_class(op) == op_class;
}

static inline bool ir_is_comparison(enum ir_op op)
{
    return ir_op_is(op, IR_CLASS_COMPARISON) || ir_op_is(op, IR_CLASS_FLOAT_COMPARISON);
}

/* What C's operators on integers do, with minima, maxima and their like. */
static inline bool ir_is_integer_arithmetic(enum ir_op op)
{
    return ir_op_is(op, IR_CLASS_ARITHMETIC) || ir_op_is(op, IR_CLASS_DIVISION) ||
           ir_op_is(op, IR_CLASS_LOGIC) || ir_op_is(op, IR_CLASS_SHIFT);
}

static inline bool ir_is_address_step(enum ir_op op)
{
    return ir_op_is(op, IR_CLASS_ADDRESS);
}

#endif
