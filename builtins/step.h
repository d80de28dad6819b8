/* The form of the generated tables: a routine is a list of steps to replay through the builder. */
#ifndef BUILTINS_STEP_H
#define BUILTINS_STEP_H

#include "ir/ir.h"

/* A step is an IR operation on the results of earlier steps, or one of these. IR_CONST keeps its
 * bits in its operands, lowest first, and IR_PARAM its index. The last step is IR_RETURN. */
enum step_op {
    STEP_CALL = IR_OP_COUNT, /* three arguments, then the routine */
    STEP_IF,                 /* condition */
    STEP_ELSE,
    STEP_END_IF,
    STEP_MERGE, /* after END_IF: the value from each arm */
    STEP_LOOP,
    STEP_CARRY, /* after LOOP: the value on entry, and from a later step that of the next iteration
                 */
    STEP_WHILE, /* condition */
    STEP_END_LOOP,
};
_Static_assert(STEP_END_LOOP <= UINT8_MAX, "a byte holds a step's operation");

enum { STEP_ARGS = 4, MAX_ROUTINE_PARAMS = 3, MAX_ROUTINE_STEPS = 1024, MAX_NESTING = 4 };

struct step {
    uint8_t op;               /* enum ir_op or enum step_op */
    uint8_t type;             /* enum ir_type */
    uint16_t args[STEP_ARGS]; /* steps, counted from 1; 0 is none */
};

struct routine {
    char name[28];
    uint32_t first_step; /* its parameters come first */
    uint16_t step_count;
    uint8_t param_count;
    bool is_shared; /* always a function */
    bool branches;  /* itself, or in a routine that is copied into it */
};

#endif
