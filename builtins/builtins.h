/* The maths library, conversions, and what stands in for operations that a device lacks.
 *
 * The builtin_emit_ functions add instructions to the builder's current block and stay in it.
 * A routine that branches becomes a call to a function that is added to module->funcs, with
 * IR_FUNC_BUILTIN and IR_FUNC_NO_MEMORY, and with IR_FUNC_ALWAYS_INLINE unless it is large or rare.
 */
#ifndef BUILTINS_BUILTINS_H
#define BUILTINS_BUILTINS_H

#include "ir/maths.h"

const char *builtin_math_signature(enum math_function function);

/* `type` is f16, f32 or f64. DIVIDE and SQRT honour options.correctly_rounded_divide_sqrt. */
ir_value builtin_emit_math(struct ir_builder *builder, enum math_function function,
                           enum ir_type type, const ir_value *args, enum math_precision precision);

/* Of one to four components. distance is the length of the differences. */
ir_value builtin_emit_length(struct ir_builder *builder, const ir_value *components, uint32_t count,
                             enum math_precision precision);
void builtin_emit_normalize(struct ir_builder *builder, const ir_value *components, uint32_t count,
                            enum math_precision precision, ir_value *results);

/* Any conversion with a float on either side. */
ir_value builtin_emit_conversion(struct ir_builder *builder, ir_value value, struct conversion how);

static inline struct ir_maths builtin_maths(void)
{
    return (struct ir_maths){builtin_math_signature, builtin_emit_math, builtin_emit_length,
                             builtin_emit_normalize, builtin_emit_conversion};
}

/* Whether the device lacks an instruction: a division, square root, rounding or conversion that
 * ir/unit.h rules out, or any arithmetic on f64 where there is none. */
bool builtin_must_expand(const struct context *ctx, const struct ir_func *func, ir_value value);

/* Imports, flagged keep, the large routine that its expansion will call, if there is one. */
void builtin_prepare_expansion(struct context *ctx, struct ir_module *module,
                               const struct ir_func *func, ir_value value);

/* Emits what replaces such an instruction. `inst.type` and `from`, its first operand's type, are
 * the original ones. Its operands are the builder's values: without fp64 they, and the result, are
 * i64 in place of f64. The result needs only 64-bit integer expansion, as do the functions that it
 * calls. May leave the builder in a new block, which carries on the old one. */
ir_value builtin_expand(struct ir_builder *builder, struct ir_inst inst, enum ir_type from);

/* Returns a module that shares all with this one, but for what is imported from now on. */
struct ir_module *builtin_fork_module(struct context *ctx, const struct ir_module *module);

#endif
