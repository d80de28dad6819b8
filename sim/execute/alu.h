/* One ALU instruction in the general executor, with each operand spread into lanes. */
#ifndef SIM_ALU_H
#define SIM_ALU_H

#include "sim/execute/execute.h"
#include "sim/execute/rounding.h"

/* Wide enough for every integer operand and result, so that saturation sees the exact value. */
__extension__ typedef __int128 wide_int;

struct alu {
    struct thread *thread;
    const struct op *op;
    const struct sim_inst *inst;
    uint32_t lanes;
    uint32_t cr0;
    enum sim_type types[SIM_DST + 1]; /* of one element: never a packed vector type */
    uint16_t offsets[SIM_DST + 1][SIM_MAX_LANES];
    uint64_t sources[3][SIM_MAX_LANES]; /* zero-extended, before modifiers */
    uint32_t first_chosen;              /* lanes in which sel or csel takes source 0 */

    uint64_t results[SIM_MAX_LANES];
    uint64_t acc_results[SIM_MAX_LANES]; /* with all the bits that an integer accumulator keeps */
    uint32_t conditions;
};

/* Each fills in the results of the enabled lanes, or returns false for what it does not know. */
bool sim_compute_integer(struct alu *alu);
bool sim_compute_float(struct alu *alu);
bool sim_convert_storage(struct alu *alu);
bool sim_compute_math(struct alu *alu, uint32_t lane, enum sim_type type, uint64_t *bits);

uint64_t sim_immediate_lane(const struct sim_inst *inst, const struct sim_operand *operand,
                            uint32_t lane);
/* The source with its modifiers applied, and a denormal flushed if cr0 says so. */
double sim_float_source(const struct alu *alu, uint32_t index, uint32_t lane);
/* Rounds an exact result, and flushes it if cr0 says so. */
uint64_t sim_float_result(const struct alu *alu, double value, enum sim_type type);
uint64_t sim_saturate_float(uint64_t bits, enum sim_type type);
uint64_t sim_saturate_integer(wide_int value, enum sim_type type);
bool sim_compare_floats(enum sim_condition condition, double a, double b);
uint32_t sim_boolean_function(uint32_t table, uint32_t a, uint32_t b, uint32_t c);

/* Marks the result bits that depend on unwritten ones. Runs before the results are stored. */
void sim_propagate_unwritten(const struct alu *alu);

static inline enum rounding sim_rounding(const struct alu *alu)
{
    return (enum rounding)((alu->cr0 & CR_ROUNDING) >> CR_ROUNDING_SHIFT);
}

static inline uint64_t sim_highest_integer(enum sim_type type)
{
    return low_mask(sim_type_bytes(type) * 8 - sim_type_is_signed(type));
}

/* Division by zero gives the extreme of the dividend's sign. */
static inline int64_t sim_quotient_by_zero(enum sim_type type, bool is_negative)
{
    return !sim_type_is_signed(type) ? (int64_t)UINT32_MAX : is_negative ? INT32_MIN : INT32_MAX;
}

/* Of `mach` and `macl`. */
static inline bool sim_gives_low_product(const struct sim_platform *platform,
                                         const struct sim_inst *inst)
{
    const bool has_low_form = platform->family >= SIM_GEN11 && platform->family <= SIM_XE_HPG;

    return inst->opcode == SIM_OP_MACL || (has_low_form && !inst->acc_write);
}

static inline bool sim_sets_flag(const struct sim_inst *inst)
{
    return inst->condition != SIM_COND_NONE && inst->opcode != SIM_OP_SEL &&
           inst->opcode != SIM_OP_CSEL;
}

#endif
