/* Brings operations on odd widths to their containers. */
#include "frontend_spirv/integers/integers.h"

static uint32_t container_bits(uint32_t bits)
{
    return spirv_is_odd_width(bits) ? max_u32(32, next_power_of_two(bits)) : bits;
}

static struct spirv_int with_low(struct spirv_int a, ir_value low)
{
    a.low = low;
    return a;
}

/* Takes a container, and clears its bits from `bits` on. */
static struct spirv_int wrap(struct ir_builder *builder, uint32_t bits, struct spirv_int a)
{
    if (bits != a.bits && bits > 64)
        a.high = ir_binary_const(builder, IR_AND, a.high, low_mask(bits - 64));
    else if (bits != a.bits)
        a.low = ir_binary_const(builder, IR_AND, a.low, low_mask(bits));
    a.bits = bits;
    return a;
}

/* Returns its container. */
static struct spirv_int extend(struct ir_builder *builder, struct spirv_int a, bool is_signed)
{
    const uint32_t spare = container_bits(a.bits) - a.bits;
    ir_value *top = a.bits > 64 ? &a.high : &a.low;

    if (is_signed && spare != 0)
        *top =
            ir_binary_const(builder, IR_ASHR, ir_binary_const(builder, IR_SHL, *top, spare), spare);
    a.bits += spare;
    return a;
}

struct spirv_int spirv_int_of(const struct ir_builder *builder, ir_value value)
{
    return (struct spirv_int){value, IR_NONE, ir_type_bits(ir_type_of(builder->func, value))};
}

struct spirv_int spirv_int_of_bool(struct ir_builder *builder, uint32_t bits, ir_value condition)
{
    const ir_value low = ir_convert(builder, IR_ZEXT, spirv_container(bits), condition);

    return (struct spirv_int){low, bits > 64 ? ir_const(builder, IR_I64, 0) : IR_NONE, bits};
}

static struct spirv_int constant(struct ir_builder *builder, uint32_t bits, uint64_t low,
                                 uint64_t high)
{
    struct spirv_int a = {.bits = bits};

    a.low = ir_const(builder, spirv_container(bits), low & low_mask(min_u32(bits, 64)));
    if (bits > 64)
        a.high = ir_const(builder, IR_I64, high & low_mask(bits - 64));
    return a;
}

struct spirv_int spirv_int_const(struct ir_builder *builder, uint32_t bits, int64_t value)
{
    return constant(builder, bits, (uint64_t)value, value < 0 ? UINT64_MAX : 0);
}

struct spirv_int spirv_int_ones(struct ir_builder *builder, uint32_t bits, uint32_t count)
{
    return constant(builder, bits, low_mask(min_u32(count, 64)),
                    count > 64 ? low_mask(count - 64) : 0);
}

struct spirv_int spirv_int_resize(struct ir_builder *builder, uint32_t bits, struct spirv_int a,
                                  bool is_signed)
{
    if (bits == a.bits)
        return a;
    a = extend(builder, a, is_signed && bits > a.bits);
    a.low = ir_resize(builder, spirv_container(bits), a.low,
                      is_signed && container_bits(bits) > a.bits);
    if (bits <= 64)
        a.high = IR_NONE;
    else if (a.bits <= 64)
        a.high =
            is_signed ? ir_binary_const(builder, IR_ASHR, a.low, 63) : ir_const(builder, IR_I64, 0);
    a.bits = container_bits(bits);
    return wrap(builder, bits, a);
}

struct spirv_int spirv_int_saturate(struct ir_builder *builder, uint32_t bits, struct spirv_int a,
                                    bool is_signed, bool is_to_signed)
{
    const uint32_t magnitude_bits = a.bits - is_signed, kept_bits = bits - is_to_signed;

    if (is_signed && !is_to_signed)
        a = spirv_int_binary_const(builder, IR_SMAX, a, 0);
    if (kept_bits < magnitude_bits) {
        const struct spirv_int greatest = spirv_int_ones(builder, a.bits, kept_bits);

        if (is_signed && is_to_signed)
            a = spirv_int_binary(builder, IR_SMAX, a, spirv_int_unary(builder, IR_NOT, greatest));
        a = spirv_int_binary(builder, is_signed ? IR_SMIN : IR_UMIN, a, greatest);
    }
    return spirv_int_resize(builder, bits, a, is_signed);
}

ir_value spirv_int_word(struct ir_builder *builder, struct spirv_int a)
{
    return ir_resize(builder, IR_I32, a.low, false);
}

static bool reads_sign(enum ir_op op)
{
    switch (op) {
    case IR_ABS:
    case IR_ASHR:
    case IR_SDIV:
    case IR_SLE:
    case IR_SLT:
    case IR_SMAX:
    case IR_SMIN:
    case IR_SMUL_HIGH:
    case IR_SREM: return true;
    default: return false;
    }
}

struct spirv_int spirv_int_unary(struct ir_builder *builder, enum ir_op op, struct spirv_int a)
{
    if (!spirv_int_is_odd(a))
        return with_low(a, ir_unary(builder, op, a.low));
    if (a.bits == 128)
        return spirv_int128_unary(builder, op, a);
    struct spirv_int result = spirv_int_unary(builder, op, extend(builder, a, reads_sign(op)));
    const uint32_t spare = result.bits - a.bits;

    if (op == IR_CLZ)
        result = spirv_int_binary_const(builder, IR_SUB, result, spare);
    else if (op == IR_CTZ)
        result = spirv_int_binary_const(builder, IR_UMIN, result, a.bits);
    else if (op == IR_BIT_REVERSE)
        result = spirv_int_binary_const(builder, IR_LSHR, result, spare);
    return wrap(builder, a.bits, result);
}

struct spirv_int spirv_int_binary(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                                  struct spirv_int b)
{
    const uint32_t bits = a.bits;

    if (!spirv_int_is_odd(a))
        return with_low(a, ir_binary(builder, op, a.low, b.low));
    if (bits == 128)
        return spirv_int128_binary(builder, op, a, b);
    a = extend(builder, a, reads_sign(op));
    b = extend(builder, b, reads_sign(op));
    /* This brings the high half of the product to the high container. */
    if (op == IR_UMUL_HIGH || op == IR_SMUL_HIGH)
        a = spirv_int_binary_const(builder, IR_SHL, a, a.bits - bits);
    return wrap(builder, bits, spirv_int_binary(builder, op, a, b));
}

struct spirv_int spirv_int_shift(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                                 ir_value count)
{
    if (!spirv_int_is_odd(a))
        return with_low(a, ir_binary(builder, op, a.low, count));
    if (a.bits == 128)
        return spirv_int128_shift(builder, op, a, count);
    return wrap(builder, a.bits,
                spirv_int_shift(builder, op, extend(builder, a, reads_sign(op)), count));
}

struct spirv_int spirv_int_binary_const(struct ir_builder *builder, enum ir_op op,
                                        struct spirv_int a, int64_t b)
{
    if (op == IR_SHL || op == IR_LSHR || op == IR_ASHR)
        return spirv_int_shift(builder, op, a, ir_const(builder, IR_I32, (uint64_t)b));
    return spirv_int_binary(builder, op, a, spirv_int_const(builder, a.bits, b));
}

ir_value spirv_int_compare(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                           struct spirv_int b)
{
    if (spirv_int_is_odd(a)) {
        a = extend(builder, a, reads_sign(op));
        b = extend(builder, b, reads_sign(op));
    }
    return a.bits > 64 ? spirv_int128_compare(builder, op, a, b)
                       : ir_binary(builder, op, a.low, b.low);
}

ir_value spirv_int_compare_const(struct ir_builder *builder, enum ir_op op, struct spirv_int a,
                                 int64_t b)
{
    return spirv_int_compare(builder, op, a, spirv_int_const(builder, a.bits, b));
}

struct spirv_int spirv_int_select(struct ir_builder *builder, ir_value condition,
                                  struct spirv_int a, struct spirv_int b)
{
    a.low = ir_ternary(builder, IR_SELECT, condition, a.low, b.low);
    if (a.bits > 64)
        a.high = ir_ternary(builder, IR_SELECT, condition, a.high, b.high);
    return a;
}

struct spirv_int spirv_int_negate(struct ir_builder *builder, struct spirv_int a)
{
    return spirv_int_binary(builder, IR_SUB, spirv_int_const(builder, a.bits, 0), a);
}

struct spirv_int spirv_int_merge(struct ir_builder *builder, struct spirv_int mask,
                                 struct spirv_int if_set, struct spirv_int if_clear)
{
    const struct spirv_int differences = spirv_int_binary(builder, IR_XOR, if_set, if_clear);

    return spirv_int_binary(builder, IR_XOR, if_clear,
                            spirv_int_binary(builder, IR_AND, differences, mask));
}

struct spirv_int spirv_int_funnel(struct ir_builder *builder, enum ir_op op, struct spirv_int high,
                                  struct spirv_int low, struct spirv_int count)
{
    const uint32_t bits = high.bits;
    const bool is_left = op == IR_SHL;

    if (!spirv_int_is_odd(high) && high.low == low.low) {
        count = is_left ? count : spirv_int_negate(builder, count);
        return with_low(high,
                        ir_binary(builder, IR_ROTL, high.low, spirv_int_word(builder, count)));
    }
    const ir_value distance = spirv_int_word(
        builder, is_power_of_two(bits) ? spirv_int_binary_const(builder, IR_AND, count, bits - 1)
                                       : spirv_int_binary_const(builder, IR_UREM, count, bits));
    const ir_value rest = ir_binary(builder, IR_SUB, ir_const(builder, IR_I32, bits - 1), distance);
    const enum ir_op opposite = is_left ? IR_LSHR : IR_SHL;
    const struct spirv_int kept = spirv_int_shift(builder, op, is_left ? high : low, distance);
    /* In two steps, since no one shift may be by the whole width. */
    const struct spirv_int entering =
        spirv_int_binary_const(builder, opposite, is_left ? low : high, 1);

    return spirv_int_binary(builder, IR_OR, kept,
                            spirv_int_shift(builder, opposite, entering, rest));
}

static struct spirv_int odd_field(struct ir_builder *builder, enum ir_op op, struct spirv_int base,
                                  struct spirv_int inserted, ir_value offset, ir_value count)
{
    const ir_value unused = ir_binary(builder, IR_SUB, ir_const(builder, IR_I32, base.bits), count);

    if (op != IR_SET_FIELD) {
        base = spirv_int_shift(builder, IR_SHL, spirv_int_shift(builder, IR_LSHR, base, offset),
                               unused);
        return spirv_int_shift(builder, op == IR_SFIELD ? IR_ASHR : IR_LSHR, base, unused);
    }

    const struct spirv_int ones =
        spirv_int_shift(builder, IR_LSHR, spirv_int_const(builder, base.bits, -1), unused);
    const struct spirv_int field = spirv_int_shift(builder, IR_SHL, ones, offset);

    return spirv_int_merge(builder, field, spirv_int_shift(builder, IR_SHL, inserted, offset),
                           base);
}

struct spirv_int spirv_int_field(struct ir_builder *builder, enum ir_op op, struct spirv_int base,
                                 struct spirv_int inserted, ir_value offset, ir_value count)
{
    const bool inserts = op == IR_SET_FIELD;

    if (spirv_int_is_odd(base)) {
        const ir_value is_empty = ir_binary_const(builder, IR_EQ, count, 0);
        const struct spirv_int part = odd_field(builder, op, base, inserted, offset, count);

        return spirv_int_select(builder, is_empty,
                                inserts ? base : spirv_int_const(builder, base.bits, 0), part);
    }

    const ir_value is_whole = ir_binary_const(builder, IR_EQ, count, base.bits);
    const ir_value part =
        inserts ? ir_emit(builder,
                          (struct ir_inst){.op = IR_SET_FIELD,
                                           .type = (uint8_t)ir_type_of(builder->func, base.low),
                                           .args = {base.low, inserted.low, offset, count}})
                : ir_ternary(builder, op, base.low, offset, count);

    return spirv_int_select(builder, is_whole, inserts ? inserted : base, with_low(base, part));
}

struct spirv_int spirv_int_bitwise(struct ir_builder *builder, uint8_t table, struct spirv_int a,
                                   struct spirv_int b, struct spirv_int c)
{
    struct ir_inst inst = {.op = IR_BITWISE,
                           .type = (uint8_t)ir_type_of(builder->func, a.low),
                           .args = {a.low, b.low, c.low},
                           .imm.bits = table};

    a.low = ir_emit(builder, inst);
    if (a.high != IR_NONE) {
        memcpy(inst.args, (const ir_value[]){a.high, b.high, c.high}, 3 * sizeof *inst.args);
        a.high = ir_emit(builder, inst);
    }
    /* The table may have set the bits above the width. */
    return spirv_int_is_odd(a) ? spirv_int_binary_const(builder, IR_AND, a, -1) : a;
}
