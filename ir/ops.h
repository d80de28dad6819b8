/* The IR's operations: the only list of them.
 *
 * X(NAME, text, operand count or POOLED, properties). Operands have the result's type unless the
 * comment says otherwise. Nothing traps. What SPIR-V leaves undefined gives some value, but
 * folding takes a divisor not to be zero. */
#ifndef IR_OPS_H
#define IR_OPS_H

enum ir_op_property {
    IR_PURE = 1 << 0,       /* depends on its operands alone: may be merged, moved or dropped */
    IR_LEAF = 1 << 1,       /* interned per function and in no block, so it dominates all */
    IR_COMMUTES = 1 << 2,   /* in its first two operands */
    IR_READS = 1 << 3,      /* memory */
    IR_EFFECT = 1 << 4,     /* must stay even when unused */
    IR_CONVERGENT = 1 << 5, /* depends on which lanes are active */
    IR_TERMINATOR = 1 << 6,
};

enum { IR_POOLED = 0xff };

/* clang-format off */
#define IR_OPS(X) \
    X(NOP, "nop", 0, 0) \
    X(CONST, "const", 0, IR_PURE | IR_LEAF) /* imm.bits, zero-extended */ \
    X(UNDEF, "undef", 0, IR_PURE | IR_LEAF) \
    X(PARAM, "param", 0, IR_PURE | IR_LEAF) /* imm.ref; in a kernel, bytes of kernel->args[index] */ \
    X(SLOT, "slot", 0, IR_PURE | IR_LEAF) /* i32 private address of func->slots[imm.ref.index] */ \
    X(GLOBAL, "global", 0, IR_PURE | IR_LEAF) /* address of module->globals[imm.ref.index] */ \
    X(FUNCTION, "function", 0, IR_PURE | IR_LEAF) /* i64 address of funcs[imm.ref.index] */ \
    X(WORKITEM, "workitem", 1, IR_PURE) /* imm.bits: enum ir_query; i32 dimension or none */ \
    X(PHI, "phi", IR_POOLED, 0) /* one operand per predecessor, in their order */ \
    X(EXTRACT, "extract", 1, IR_PURE) /* component imm.bits of a tuple; in the tuple's block */ \
    X(SELECT, "select", 3, IR_PURE) /* bool, if true, if false */ \
    /* Integers. AND, OR, XOR and NOT take bool too. */ \
    X(ADD, "add", 2, IR_PURE | IR_COMMUTES) \
    X(SUB, "sub", 2, IR_PURE) \
    X(MUL, "mul", 2, IR_PURE | IR_COMMUTES) \
    X(SMUL_HIGH, "smul_high", 2, IR_PURE | IR_COMMUTES) \
    X(UMUL_HIGH, "umul_high", 2, IR_PURE | IR_COMMUTES) \
    X(SDIV, "sdiv", 2, IR_PURE) \
    X(UDIV, "udiv", 2, IR_PURE) \
    X(SREM, "srem", 2, IR_PURE) /* has the dividend's sign */ \
    X(UREM, "urem", 2, IR_PURE) \
    X(SMIN, "smin", 2, IR_PURE | IR_COMMUTES) \
    X(SMAX, "smax", 2, IR_PURE | IR_COMMUTES) \
    X(UMIN, "umin", 2, IR_PURE | IR_COMMUTES) \
    X(UMAX, "umax", 2, IR_PURE | IR_COMMUTES) \
    X(ABS, "abs", 1, IR_PURE) \
    X(AND, "and", 2, IR_PURE | IR_COMMUTES) \
    X(OR, "or", 2, IR_PURE | IR_COMMUTES) \
    X(XOR, "xor", 2, IR_PURE | IR_COMMUTES) \
    X(NOT, "not", 1, IR_PURE) \
    /* Counts are i32, taken modulo 64 for i64 and modulo 32 otherwise; ROTL's modulo the width. */ \
    X(SHL, "shl", 2, IR_PURE) \
    X(LSHR, "lshr", 2, IR_PURE) \
    X(ASHR, "ashr", 2, IR_PURE) \
    X(ROTL, "rotl", 2, IR_PURE) \
    X(CLZ, "clz", 1, IR_PURE) /* the width for 0, as for CTZ */ \
    X(CTZ, "ctz", 1, IR_PURE) \
    X(POPCOUNT, "popcount", 1, IR_PURE) \
    X(BIT_REVERSE, "bit_reverse", 1, IR_PURE) \
    X(OFFSET, "offset", 2, IR_PURE) /* pointer + bytes: an ADD that says which is the pointer */ \
    /* i32 halves of 64-bit arithmetic: (low a, low b, high a, high b) gives the high half. */ \
    X(ADD_HIGH, "add_high", 4, IR_PURE) \
    X(SUB_HIGH, "sub_high", 4, IR_PURE) \
    X(PACK, "pack", 2, IR_PURE) /* i64 or f64 from i32 low and high */ \
    X(LOW, "low", 1, IR_PURE) /* i32 half of an i64 or f64 */ \
    X(HIGH, "high", 1, IR_PURE) \
    /* i64 address arithmetic that stays whole, for devices that have it. */ \
    X(ADVANCE, "advance", 2, IR_PURE) /* a + b */ \
    X(RETREAT, "retreat", 2, IR_PURE) /* a - b */ \
    X(SSCALE, "sscale", 1, IR_PURE) /* an i32, extended by its sign, shifted left by imm.bits */ \
    X(USCALE, "uscale", 1, IR_PURE) /* likewise for an unsigned i32 or an i64 */ \
    /* Floats: round to nearest even. */ \
    X(FADD, "fadd", 2, IR_PURE | IR_COMMUTES) /* there is no subtraction: negate */ \
    X(FMUL, "fmul", 2, IR_PURE | IR_COMMUTES) \
    X(FMA, "fma", 3, IR_PURE | IR_COMMUTES) /* a * b + c, rounded once */ \
    X(FDIV, "fdiv", 2, IR_PURE) /* to OpenCL's limits, or with IR_EXACT correctly rounded */ \
    X(FSQRT, "fsqrt", 1, IR_PURE) /* likewise */ \
    X(FMIN, "fmin", 2, IR_PURE | IR_COMMUTES) /* a NaN loses against a number */ \
    X(FMAX, "fmax", 2, IR_PURE | IR_COMMUTES) \
    X(FNEG, "fneg", 1, IR_PURE) \
    X(FABS, "fabs", 1, IR_PURE) \
    X(FLOOR, "floor", 1, IR_PURE) \
    X(CEIL, "ceil", 1, IR_PURE) \
    X(FTRUNC, "ftrunc", 1, IR_PURE) \
    X(RINT, "rint", 1, IR_PURE) \
    /* The hardware's approximate instructions, on f32. Never folded. */ \
    X(NATIVE_RCP, "native_rcp", 1, IR_PURE) \
    X(NATIVE_SQRT, "native_sqrt", 1, IR_PURE) \
    X(NATIVE_RSQRT, "native_rsqrt", 1, IR_PURE) \
    X(NATIVE_EXP2, "native_exp2", 1, IR_PURE) \
    X(NATIVE_LOG2, "native_log2", 1, IR_PURE) \
    X(NATIVE_SIN, "native_sin", 1, IR_PURE) \
    X(NATIVE_COS, "native_cos", 1, IR_PURE) \
    /* Comparisons give bool. Swap the operands or add a NOT for the others. */ \
    X(EQ, "eq", 2, IR_PURE | IR_COMMUTES) \
    X(NE, "ne", 2, IR_PURE | IR_COMMUTES) \
    X(SLT, "slt", 2, IR_PURE) \
    X(SLE, "sle", 2, IR_PURE) \
    X(ULT, "ult", 2, IR_PURE) \
    X(ULE, "ule", 2, IR_PURE) \
    X(FEQ, "feq", 2, IR_PURE | IR_COMMUTES) /* as in C: only FNE is true for a NaN */ \
    X(FNE, "fne", 2, IR_PURE | IR_COMMUTES) \
    X(FLT, "flt", 2, IR_PURE) \
    X(FLE, "fle", 2, IR_PURE) \
    /* Conversions. ZEXT and SEXT take bool too. */ \
    X(ZEXT, "zext", 1, IR_PURE) \
    X(SEXT, "sext", 1, IR_PURE) \
    X(TRUNC, "trunc", 1, IR_PURE) \
    X(BITCAST, "bitcast", 1, IR_PURE) \
    X(FCONVERT, "fconvert", 1, IR_PURE) \
    X(STOF, "stof", 1, IR_PURE) \
    X(UTOF, "utof", 1, IR_PURE) \
    X(FTOS, "ftos", 1, IR_PURE) /* truncates; to i32 it saturates and NaN gives 0 */ \
    X(FTOU, "ftou", 1, IR_PURE) \
    /* imm.bits: the named enum ir_space. Null stays null. */ \
    X(TO_GENERIC, "to_generic", 1, IR_PURE) \
    X(FROM_GENERIC, "from_generic", 1, IR_PURE) \
    X(IS_SPACE, "is_space", 1, IR_PURE) /* bool: whether a generic pointer points there */ \
    /* Memory, described by imm.access. */ \
    X(LOAD, "load", 1, IR_READS) /* address; gives a tuple if access.count > 1 */ \
    X(STORE, "store", IR_POOLED, IR_EFFECT) /* address, components */ \
    X(ATOMIC, "atomic", 3, IR_READS | IR_EFFECT) /* address, value, comparand; gives the old value */ \
    X(COPY_MEMORY, "copy_memory", 3, IR_READS | IR_EFFECT) /* to, from, i32 bytes; imm.copy */ \
    X(FENCE, "fence", 0, IR_EFFECT) /* imm.sync */ \
    X(BARRIER, "barrier", 0, IR_EFFECT | IR_CONVERGENT) /* of the work-group, after imm.sync's fence */ \
    X(SLM_POOL, "slm_pool", 0, IR_PURE) /* i32 address of the built-ins' shared pool; imm.pool */ \
    /* Sub-groups, over the active lanes, on types of at most 32 bits other than bool. A SHUFFLE \
     * takes i64 too, so that a pointer keeps its root. */ \
    X(BALLOT, "ballot", 1, IR_CONVERGENT) /* i32 mask of the lanes where a bool holds */ \
    X(SHUFFLE, "shuffle", 2, IR_CONVERGENT) /* value, i32 lane modulo the width */ \
    X(REDUCE, "reduce", 1, IR_CONVERGENT) /* imm.reduction; i32 or f32 */ \
    /* Images, described by imm.image. Operands: image, sampler (SAMPLE only), one i32 or f32 \
     * coordinate per dimension and the layer, then four components (WRITE only). Reads give a \
     * tuple of four i32 or f32. An image or sampler is an i64: a kernel's PARAM, or for a sampler \
     * a CONST of IR_SAMPLER bits. Functions that take one must be inlined. */ \
    X(IMAGE_READ, "image_read", IR_POOLED, IR_READS) \
    X(IMAGE_SAMPLE, "image_sample", IR_POOLED, IR_READS) \
    X(IMAGE_WRITE, "image_write", IR_POOLED, IR_EFFECT) \
    X(IMAGE_QUERY, "image_query", 1, IR_PURE) /* i32; imm.bits: enum ir_image_query */ \
    /* A call gives void, its one result, or a tuple of several. */ \
    X(CALL, "call", IR_POOLED, IR_READS | IR_EFFECT) /* arguments; imm.ref.index: the function */ \
    X(CALL_INDIRECT, "call_indirect", IR_POOLED, IR_READS | IR_EFFECT) /* address, arguments; \
        imm.bits: how many 32-bit words the results take, a 64-bit one taking two; its EXTRACTs \
        count in those words */ \
    /* Targets are the block's successors. */ \
    X(JUMP, "jump", 0, IR_TERMINATOR | IR_EFFECT) \
    X(BRANCH, "br", 1, IR_TERMINATOR | IR_EFFECT) /* to successor 0 if true; the two differ */ \
    X(RETURN, "ret", IR_POOLED, IR_TERMINATOR | IR_EFFECT) \
    X(UNREACHABLE, "unreachable", 0, IR_TERMINATOR | IR_EFFECT)
/* clang-format on */

enum ir_op {
#define X(name, text, operands, properties) IR_##name,
    IR_OPS(X)
#undef X
        IR_OP_COUNT
};

#endif
