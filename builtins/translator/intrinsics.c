/* The functions of subset.h that are single IR operations. */
#include "builtins/translator/translator.h"

/* The first row that has the name and the first operand's type applies. */
static const struct intrinsic {
    const char *name;
    uint32_t arg_count;
    enum ir_op op;
    enum scalar_type operand, result;
} intrinsics[] = {
#define ON_FLOATS(name, count, op)      \
    {name, count, op, FLOAT, FLOAT},    \
    {                                   \
        name, count, op, DOUBLE, DOUBLE \
    }
    ON_FLOATS("fma", 3, IR_FMA),
    ON_FLOATS("fabs", 1, IR_FABS),
    ON_FLOATS("fmin", 2, IR_FMIN),
    ON_FLOATS("fmax", 2, IR_FMAX),
    ON_FLOATS("floor", 1, IR_FLOOR),
    ON_FLOATS("ceil", 1, IR_CEIL),
    ON_FLOATS("trunc", 1, IR_FTRUNC),
    ON_FLOATS("rint", 1, IR_RINT),
    ON_FLOATS("sqrt", 1, IR_FSQRT),
    {"min", 2, IR_SMIN, INT32, INT32},
    {"min", 2, IR_UMIN, UINT32, UINT32},
    {"max", 2, IR_SMAX, INT32, INT32},
    {"max", 2, IR_UMAX, UINT32, UINT32},
    {"bits_of", 1, IR_BITCAST, FLOAT, UINT32},
    {"bits_of", 1, IR_BITCAST, DOUBLE, UINT64},
    {"as_float", 1, IR_BITCAST, UINT32, FLOAT},
    {"as_double", 1, IR_BITCAST, UINT64, DOUBLE},
    {"to_int32", 1, IR_FTOS, FLOAT, INT32},
    {"to_int32", 1, IR_FTOS, DOUBLE, INT32},
    {"to_uint32", 1, IR_FTOU, FLOAT, UINT32},
    {"to_uint32", 1, IR_FTOU, DOUBLE, UINT32},
    {"high_word", 1, IR_HIGH, UINT64, UINT32},
    {"join_words", 2, IR_PACK, UINT32, UINT64},
    {"join_words", 2, IR_PACK, INT32, UINT64},
    {"clz", 1, IR_CLZ, UINT32, INT32},
    {"mul_high", 2, IR_UMUL_HIGH, UINT32, UINT32},
    {"hardware_rcp", 1, IR_NATIVE_RCP, FLOAT, FLOAT},
    {"hardware_sqrt", 1, IR_NATIVE_SQRT, FLOAT, FLOAT},
    {"hardware_sin", 1, IR_NATIVE_SIN, FLOAT, FLOAT},
    {"hardware_cos", 1, IR_NATIVE_COS, FLOAT, FLOAT},
    {"hardware_rsqrt", 1, IR_NATIVE_RSQRT, FLOAT, FLOAT},
    {"hardware_exp2", 1, IR_NATIVE_EXP2, FLOAT, FLOAT},
    {"hardware_log2", 1, IR_NATIVE_LOG2, FLOAT, FLOAT},
};

static struct scalar apply(struct translator *t, const struct intrinsic *intrinsic,
                           struct scalar *args)
{
    bool is_constant = true;

    for (uint32_t i = 0; i < intrinsic->arg_count; i++) {
        args[i] = convert(t, args[i], intrinsic->operand);
        is_constant &= args[i].node == 0;
    }
    if (is_constant && intrinsic->op == IR_BITCAST)
        return constant(intrinsic->result, args[0].bits);
    if (is_constant && intrinsic->op == IR_HIGH)
        return constant(UINT32, args[0].bits >> 32);
    if (is_constant && intrinsic->op == IR_PACK)
        return constant(UINT64, args[0].bits << 32 | args[1].bits);
    if (intrinsic->op == IR_PACK)
        return add_node(t, IR_PACK, UINT64, (struct scalar[]){args[1], args[0]}, 2, 0);
    return add_node(t, intrinsic->op, intrinsic->result, args, intrinsic->arg_count, 0);
}

bool apply_intrinsic(struct translator *t, const char *name, struct scalar *args, uint32_t count,
                     struct scalar *result)
{
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++) {
        const struct intrinsic *intrinsic = &intrinsics[i];

        if (strcmp(name, intrinsic->name) == 0 && count == intrinsic->arg_count &&
            args[0].type == intrinsic->operand) {
            *result = apply(t, intrinsic, args);
            return true;
        }
    }
    return false;
}
