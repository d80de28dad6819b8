/* 64-bit integer operations on pairs of 32-bit values. */
#ifndef OPT_INT64_H
#define OPT_INT64_H

#include "ir/build/builder.h"

struct pair {
    ir_value low, high;
};

static inline struct pair pair_of(struct ir_builder *builder, ir_value value)
{
    const ir_value low = ir_unary(builder, IR_LOW, value);

    return (struct pair){low, ir_unary(builder, IR_HIGH, value)};
}

/* For an instruction of type i64 that computes something. Fails on one that it does not know. */
struct pair pair_compute(struct ir_builder *builder, const struct ir_inst *inst);
ir_value pair_compare(struct ir_builder *builder, enum ir_op op, struct pair a, struct pair b);

#endif
