/* What the builder and its folding rules share.
 *
 * A rule returns an equivalent value, or IR_NONE to have `inst` emitted, perhaps edited. It must
 * leave the code no costlier, and may only use operations that are as legal as the one it replaces,
 * because it also runs on machine-ready code. Constants stand second in commutative operations. */
#ifndef IR_FOLD_H
#define IR_FOLD_H

#include "ir/analysis/dominators.h"
#include "ir/build/builder.h"
#include "ir/id_map.h"

struct ir_numbered {
    uint32_t hash;
    ir_value value;
};

struct ir_value_facts {
    uint64_t possible_bits; /* those that may be set */
    ir_value first_user;    /* of the numbered instructions whose newest operand it is */
    uint32_t decided_in; /* of a bool: twice a block in which it is known, plus its value; or 0 */
};

struct ir_numbering {
    VECTOR(struct ir_value_facts) facts; /* per value */
    struct ir_numbered *table;           /* the numbered values that are no first user */
    uint32_t table_mask, table_count;
    struct id_map regions; /* by a hash of their operands */
    ir_dominators dominators;
    uint32_t fold_depth;
    bool is_reducible;
    bool has_byte_products; /* until then, no sum is searched for a DOT4 */
};

/* For operands that are all constant. Returns false if the result is not for the host to say. */
bool ir_evaluate(const struct ir_inst *inst, enum ir_type operand_type, const uint64_t *operands,
                 bool flushes_denormals, uint64_t *result);
bool ir_evaluate_float(const struct ir_inst *inst, enum ir_type operand_type,
                       const uint64_t *operands, bool flushes_denormals, uint64_t *result);
uint64_t ir_convert_float_bits(enum ir_type to, enum ir_type from, uint64_t bits);

/* Notes the outcome of the branch, if any, whose edge is the only way into the current block. */
void ir_assume_edge(struct ir_builder *builder);
/* Returns a constant if a dominating branch has decided the condition, and otherwise the same. */
ir_value ir_decide(struct ir_builder *builder, ir_value condition);

/* Of a pure instruction on integers. */
uint64_t ir_find_possible_bits(const struct ir_builder *builder, const struct ir_inst *inst);
/* Whether an integer is known to be the extension of one of a narrower type. */
bool ir_fits(const struct ir_builder *builder, ir_value value, enum ir_type type, bool is_signed);
/* The kernel's required work-group size in a query's dimension, or 0. */
uint32_t ir_required_size(const struct ir_builder *builder, const struct ir_inst *query);

ir_value ir_fold(struct ir_builder *builder, struct ir_inst *inst);
ir_value ir_fold_arithmetic(struct ir_builder *builder, struct ir_inst *inst);
void ir_note_product(struct ir_builder *builder, const struct ir_inst *inst);
ir_value ir_fold_dot_product(struct ir_builder *builder, const struct ir_inst *sum);
ir_value ir_fold_bits(struct ir_builder *builder, struct ir_inst *inst);
ir_value ir_fold_comparison(struct ir_builder *builder, struct ir_inst *inst);
ir_value ir_fold_range_test(struct ir_builder *builder, const struct ir_inst *inst);
ir_value ir_fold_select(struct ir_builder *builder, struct ir_inst *inst);
ir_value ir_fold_conversion(struct ir_builder *builder, struct ir_inst *inst);
ir_value ir_fold_float(struct ir_builder *builder, struct ir_inst *inst);
void ir_fold_access(struct ir_builder *builder, struct ir_inst *inst, ir_value *address);

/* A copy, which stays valid while the function grows. */
static inline struct ir_inst ir_def(const struct ir_builder *builder, ir_value value)
{
    return *ir_inst(builder->func, value);
}

static inline bool ir_match_const(const struct ir_builder *builder, ir_value value, uint64_t *bits)
{
    const struct ir_inst *inst = ir_inst(builder->func, value);

    *bits = inst->imm.bits;
    return inst->op == IR_CONST;
}

static inline bool ir_equals_const(const struct ir_builder *builder, ir_value value, uint64_t bits)
{
    const struct ir_inst *inst = ir_inst(builder->func, value);

    return inst->op == IR_CONST && inst->imm.bits == bits;
}

/* Whether `inst` is `op` with a constant second operand. */
static inline bool ir_match_with_const(const struct ir_builder *builder, const struct ir_inst *inst,
                                       enum ir_op op, uint64_t *bits)
{
    return inst->op == op && ir_match_const(builder, inst->args[1], bits);
}

static inline struct ir_value_facts *ir_facts(const struct ir_builder *builder, ir_value value)
{
    return &builder->numbering->facts.items[value];
}

static inline uint64_t ir_possible_bits(const struct ir_builder *builder, ir_value value)
{
    return ir_facts(builder, value)->possible_bits;
}

static inline uint64_t ir_type_mask(enum ir_type type)
{
    static const uint64_t masks[IR_TUPLE + 1] = {
        [IR_BOOL] = 1,         [IR_I8] = UINT8_MAX,   [IR_I16] = UINT16_MAX, [IR_I32] = UINT32_MAX,
        [IR_I64] = UINT64_MAX, [IR_F16] = UINT16_MAX, [IR_F32] = UINT32_MAX, [IR_F64] = UINT64_MAX,
    };

    return masks[type];
}

static inline uint64_t ir_sign_bit(enum ir_type type)
{
    return ir_type_mask(type) ^ ir_type_mask(type) >> 1;
}

static inline bool ir_is_never_negative(const struct ir_builder *builder, ir_value value)
{
    return !(ir_possible_bits(builder, value) & ir_sign_bit(ir_type_of(builder->func, value)));
}

static inline uint32_t ir_shift_count(enum ir_type type, uint64_t count)
{
    return (uint32_t)count & (type == IR_I64 ? 63 : 31);
}

/* Whether the answer may pass 2^32, though the driver's numbers that make it cannot. */
static inline bool ir_query_is_wide(uint64_t query)
{
    return query == IR_QUERY_GLOBAL_ID || query == IR_QUERY_GLOBAL_SIZE ||
           query == IR_QUERY_GLOBAL_LINEAR_ID;
}

/* Returns what the address adds a constant to, or the address itself with an offset of 0. */
static inline ir_value ir_offset_base(const struct ir_func *func, ir_value address,
                                      uint64_t *offset)
{
    const struct ir_inst *inst = ir_inst(func, address);
    const bool has_offset = inst->op == IR_OFFSET && ir_is_const(func, inst->args[1]);

    *offset = has_offset ? ir_inst(func, inst->args[1])->imm.bits : 0;
    return has_offset ? inst->args[0] : address;
}

#endif
