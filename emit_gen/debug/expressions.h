/* DWARF expressions, with the two operations and the register numbers that Intel's gdb adds. */
#ifndef EMIT_GEN_DEBUG_EXPRESSIONS_H
#define EMIT_GEN_DEBUG_EXPRESSIONS_H

#include "emit_gen/debug/contents.h"
#include "ir/debug/notes.h"

enum dwarf_operation {
    OP_ADDR = 0x03,
    OP_CONSTU = 0x10,
    OP_DUP = 0x12,
    OP_SWAP = 0x16,
    OP_AND = 0x1a,
    OP_MUL = 0x1e,
    OP_NEG = 0x1f,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHR = 0x25,
    OP_LIT0 = 0x30,
    OP_BREG0 = 0x70,
    OP_FBREG = 0x91,
    OP_PIECE = 0x93,
    OP_DEREF_SIZE = 0x94,
    OP_STACK_VALUE = 0x9f,
    OP_INTEL_PUSH_SIMD_LANE = 0xed,
    OP_INTEL_REGVAL_BITS = 0xfe, /* takes a register's number and a bit in it; a size follows */
};

enum dwarf_register { REGISTER_IP = 0, REGISTER_SCRATCH_BASE = 6, REGISTER_FIRST_GRF = 16 };

void dwarf_put(struct text *out, uint64_t value, size_t size_bytes);
/* Signed LEB128, which serves as unsigned for a number that is not negative. */
void dwarf_put_number(struct text *out, int64_t number);
void dwarf_put_operation(struct text *out, uint32_t operation, int64_t operand);

/* Each of these leaves one number on the stack. */
void dwarf_read_register(struct text *out, uint32_t byte, uint32_t size_bytes);
/* What the assignment gives, from byte `skipped` on. The place is that of its value. */
void dwarf_read_assigned(struct text *out, const struct gen_unit *unit, const struct mir_func *func,
                         const struct ir_note *note, struct debug_place place, uint32_t skipped);
/* The lane's address of the function's private address 0. */
void dwarf_find_frame(struct text *out, const struct gen_unit *unit, const struct mir_func *func);

/* The pieces of memory that so many bytes from a private address take, from the frame base. */
void dwarf_put_private_pieces(struct text *out, uint32_t width, uint32_t address,
                              uint32_t size_bytes);

#endif
