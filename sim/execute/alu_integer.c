/* ALU instructions with integer sources. Results are exact until they meet the destination. */
#include "sim/execute/alu.h"

static wide_int value_of(uint64_t bits, enum sim_type type)
{
    const uint32_t unused = 64 - sim_type_bytes(type) * 8;

    if (sim_type_is_signed(type))
        return (int64_t)(bits << unused) >> unused;
    return bits << unused >> unused;
}

static void read_source(const struct alu *alu, uint32_t index, wide_int *values)
{
    const struct sim_operand *operand = &alu->inst->src[index];
    const bool is_logic = sim_opcode_format(alu->inst->opcode) == SIM_FORMAT_LOGIC;

    for_each_bit (lane, alu->lanes)
        values[lane] = value_of(alu->sources[index][lane], alu->types[index]);
    if (!operand->absolute && !operand->negate)
        return;
    for_each_bit (lane, alu->lanes) {
        if (operand->absolute && values[lane] < 0)
            values[lane] = -values[lane];
        if (operand->negate)
            values[lane] = is_logic ? ~values[lane] : -values[lane];
        /* The hardware negates within the source's width, so the least dword stays as it is. */
        if (alu->types[index] == SIM_D && operand->negate)
            values[lane] = value_of((uint64_t)values[lane], SIM_D);
    }
}

uint64_t sim_saturate_integer(wide_int value, enum sim_type type)
{
    const wide_int highest = sim_highest_integer(type);
    const wide_int lowest = sim_type_is_signed(type) ? -highest - 1 : 0;

    return (uint64_t)(value < lowest ? lowest : value > highest ? highest : value);
}

static bool compare(enum sim_condition condition, wide_int a, wide_int b)
{
    return sim_compare_floats(condition, (a > b) - (a < b), 0);
}

uint32_t sim_boolean_function(uint32_t table, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t result = 0;

    for_each_bit (row, table)
        result |= (row & 1 ? a : ~a) & (row & 2 ? b : ~b) & (row & 4 ? c : ~c);
    return result;
}

static uint32_t reverse_bits(uint32_t value)
{
    uint32_t reversed = 0;

    for_each_bit (bit, value)
        reversed |= 1U << (31 - bit);
    return reversed;
}

static uint32_t leading_zeros(uint32_t value)
{
    return value ? 31 - highest_bit(value) : 32;
}

static uint32_t first_high_bit(wide_int value)
{
    const uint32_t bits = (uint32_t)(value < 0 ? ~value : value);

    return bits ? leading_zeros(bits) : UINT32_MAX;
}

static uint64_t rotate_left(uint64_t value, uint32_t count, uint32_t bits)
{
    count %= bits;
    return count ? (value << count | value >> (bits - count)) & low_mask(bits) : value;
}

static wide_int extract_field(uint32_t width, uint32_t offset, wide_int value, bool is_signed)
{
    if (!width)
        return 0;
    const uint64_t field = (uint64_t)(value >> offset) & low_mask(width);

    return is_signed ? sign_extend(field, width) : (int64_t)field;
}

static wide_int dot_product(const struct alu *alu, uint32_t lane)
{
    const enum sim_type left = sim_type_is_signed(alu->types[1]) ? SIM_B : SIM_UB;
    const enum sim_type right = sim_type_is_signed(alu->types[2]) ? SIM_B : SIM_UB;
    wide_int sum = 0;

    for (uint32_t shift = 0; shift < 32; shift += 8)
        sum += value_of(alu->sources[1][lane] >> shift, left) *
               value_of(alu->sources[2][lane] >> shift, right);
    return sum;
}

static wide_int divide(struct alu *alu, uint32_t lane, wide_int a, wide_int b)
{
    const wide_int extreme = sim_quotient_by_zero(alu->types[0], a < 0);
    const wide_int remainder = b ? (int64_t)a % (int64_t)b : extreme;

    alu->acc_results[lane] = (uint64_t)remainder;
    if (alu->inst->function == SIM_MATH_IREM)
        return remainder;
    return b ? (int64_t)a / (int64_t)b : extreme;
}

/* Adds the upper word's partial product to what `mul` left in the accumulator (R15). */
static wide_int finish_multiply(struct alu *alu, uint32_t lane, wide_int a, wide_int b,
                                wide_int acc)
{
    const struct thread *thread = alu->thread;
    const uint32_t dword = (uint32_t)(alu->offsets[SIM_SRC2][lane] - AT_ACC) / 4 % SIM_MAX_LANES;
    const uint64_t partial = thread->has_acc_high
                                 ? (uint64_t)thread->acc_high[dword] << 32 | (uint32_t)acc
                                 : (uint64_t)acc;
    const uint64_t product = partial + ((uint64_t)a * (uint64_t)(b >> 16) << 16);
    const bool is_low = sim_gives_low_product(thread->sim->platform, alu->inst);

    alu->acc_results[lane] = product;
    return value_of(is_low ? product : product >> 32, alu->types[SIM_DST]);
}

/* The product of two 64-bit values may wrap. */
static wide_int multiply(wide_int a, wide_int b)
{
    wide_int product;

    (void)__builtin_mul_overflow(a, b, &product);
    return product;
}

static wide_int choose(struct alu *alu, uint32_t lane, bool is_first, wide_int a, wide_int b)
{
    alu->first_chosen = (alu->first_chosen & ~(1U << lane)) | (uint32_t)is_first << lane;
    return is_first ? a : b;
}

#define EACH_LANE(expression)       \
    for_each_bit (lane, alu->lanes) \
        out[lane] = (expression);   \
    return true

/* Shifts and rotations, and the operations on bit fields. */
static bool operate_on_bits(struct alu *alu, const wide_int *a, const wide_int *b,
                            const wide_int *c, wide_int *out)
{
    const uint32_t source_bits = sim_type_bytes(alu->types[0]) * 8;
    const uint32_t shift_bits =
        max_u32(max_u32(source_bits, sim_type_bytes(alu->types[SIM_DST]) * 8), 32);
    const uint32_t counts = shift_bits - 1;
    const wide_int unsigned_part = low_mask(max_u32(source_bits, 32));
    const uint64_t *raw = alu->sources[0];

    switch (alu->inst->opcode) {
    case SIM_OP_SHL: EACH_LANE(multiply(a[lane], UINT64_C(1) << (b[lane] & counts)));
    case SIM_OP_SHR: EACH_LANE((uint64_t)(a[lane] & unsigned_part) >> (b[lane] & counts));
    case SIM_OP_ASR: EACH_LANE(a[lane] >> (b[lane] & counts));
    case SIM_OP_ROL: EACH_LANE(rotate_left(raw[lane], (uint32_t)b[lane], source_bits));
    case SIM_OP_ROR: EACH_LANE(rotate_left(raw[lane], -(uint32_t)b[lane], source_bits));
    case SIM_OP_BFREV: EACH_LANE(reverse_bits((uint32_t)a[lane]));
    case SIM_OP_BFE:
        EACH_LANE(
            extract_field(a[lane] & 31, b[lane] & 31, c[lane], sim_type_is_signed(alu->types[2])));
    case SIM_OP_BFI1: EACH_LANE((uint32_t)(low_mask(a[lane] & 31) << (b[lane] & 31)));
    case SIM_OP_BFI2:
        EACH_LANE(((uint64_t)b[lane] << lowest_bit((uint32_t)a[lane] | 1U << 31) & a[lane]) |
                  (c[lane] & ~a[lane]));
    case SIM_OP_LZD: EACH_LANE(leading_zeros((uint32_t)a[lane]));
    case SIM_OP_FBH: EACH_LANE(first_high_bit(a[lane]));
    case SIM_OP_FBL: EACH_LANE((uint32_t)a[lane] ? lowest_bit((uint32_t)a[lane]) : UINT32_MAX);
    case SIM_OP_CBIT: EACH_LANE(count_bits(raw[lane]));
    default: return false;
    }
}

static bool operate(struct alu *alu, const wide_int *a, const wide_int *b, const wide_int *c,
                    wide_int *out)
{
    const struct sim_inst *inst = alu->inst;
    const enum sim_condition condition = inst->condition;

    switch (inst->opcode) {
    case SIM_OP_MOV:
    case SIM_OP_SMOV:
    case SIM_OP_MOVI: EACH_LANE(a[lane]);
    case SIM_OP_SEL:
        EACH_LANE(
            choose(alu, lane,
                   condition ? compare(condition, a[lane], b[lane]) : alu->first_chosen >> lane & 1,
                   a[lane], b[lane]));
    case SIM_OP_CSEL:
        EACH_LANE(choose(alu, lane, compare(condition, c[lane], 0), a[lane], b[lane]));
    case SIM_OP_CMP:
    case SIM_OP_CMPN: EACH_LANE(compare(condition, a[lane], b[lane]) ? -1 : 0);
    case SIM_OP_NOT: EACH_LANE(~a[lane]);
    case SIM_OP_AND: EACH_LANE(a[lane] & b[lane]);
    case SIM_OP_OR: EACH_LANE(a[lane] | b[lane]);
    case SIM_OP_XOR: EACH_LANE(a[lane] ^ b[lane]);
    case SIM_OP_BFN:
        EACH_LANE(sim_boolean_function(inst->function, (uint32_t)a[lane], (uint32_t)b[lane],
                                       (uint32_t)c[lane]));
    case SIM_OP_ADD: EACH_LANE(a[lane] + b[lane]);
    case SIM_OP_ADD3: EACH_LANE(a[lane] + b[lane] + c[lane]);
    case SIM_OP_ADDC: EACH_LANE((wide_int)(uint32_t)a[lane] + (uint32_t)b[lane]);
    case SIM_OP_SUBB: EACH_LANE((wide_int)(uint32_t)a[lane] - (uint32_t)b[lane]);
    case SIM_OP_AVG: EACH_LANE((a[lane] + b[lane] + 1) >> 1);
    case SIM_OP_MUL: EACH_LANE(multiply(a[lane], b[lane]));
    case SIM_OP_MAC: EACH_LANE(multiply(a[lane], b[lane]) + c[lane]);
    case SIM_OP_MAD: EACH_LANE(a[lane] + multiply(b[lane], c[lane]));
    case SIM_OP_DP4A: EACH_LANE(a[lane] + dot_product(alu, lane));
    case SIM_OP_MACH:
    case SIM_OP_MACL: EACH_LANE(finish_multiply(alu, lane, a[lane], b[lane], c[lane]));
    case SIM_OP_MATH:
        if (inst->function < SIM_MATH_IDIV || inst->function > SIM_MATH_IREM)
            return false;
        EACH_LANE(divide(alu, lane, a[lane], b[lane]));
    default: return operate_on_bits(alu, a, b, c, out);
    }
}

static void deliver_float(struct alu *alu, uint32_t lane, wide_int value)
{
    const enum sim_type type = alu->types[SIM_DST];
    uint64_t bits = sim_round_integer(value < 0, (uint64_t)(value < 0 ? -value : value), type,
                                      sim_rounding(alu));

    if (alu->inst->saturate)
        bits = sim_saturate_float(bits, type);
    alu->results[lane] = alu->acc_results[lane] = bits;
    if (alu->inst->condition &&
        sim_compare_floats(alu->inst->condition, sim_float_value(bits, type), 0))
        alu->conditions |= 1U << lane;
}

/* Conditions look at the value as the destination holds it. */
static void deliver(struct alu *alu, const wide_int *values)
{
    const struct sim_inst *inst = alu->inst;
    const enum sim_type type = alu->types[SIM_DST];
    const bool is_compare = inst->opcode == SIM_OP_CMP || inst->opcode == SIM_OP_CMPN;
    const bool has_carry = sim_has_carry(inst);
    const bool has_own_acc = sim_is_multiply_high(inst) || inst->opcode == SIM_OP_MATH;

    for_each_bit (lane, alu->lanes) {
        const wide_int value = values[lane];

        if (sim_type_is_float(type) && !is_compare) {
            deliver_float(alu, lane, value);
            continue;
        }
        alu->results[lane] = inst->saturate ? sim_saturate_integer(value, type) : (uint64_t)value;
        if (!has_own_acc)
            alu->acc_results[lane] = has_carry ? value >> 32 != 0 : alu->results[lane];
        if (!inst->condition)
            continue;
        const wide_int held = value_of(alu->results[lane], type);
        const bool holds = is_compare ? value != 0
                           : inst->condition == SIM_COND_OVERFLOW
                               ? value != held
                               : compare(inst->condition, held, 0);

        alu->conditions |= (uint32_t)holds << lane;
    }
}

bool sim_compute_integer(struct alu *alu)
{
    wide_int sources[3][SIM_MAX_LANES];
    wide_int values[SIM_MAX_LANES];

    for (uint32_t i = 0; i < alu->op->src_count; i++) {
        if (sim_type_is_float(alu->types[i]) && alu->op->places[i].shape != SHAPE_NULL)
            return false;
        read_source(alu, i, sources[i]);
    }
    if (!operate(alu, sources[0], sources[1], sources[2], values))
        return false;
    deliver(alu, values);
    return true;
}
