#include "opt/memory/bytes.h"

static uint32_t bytes_of(const struct ir_builder *builder, ir_value value)
{
    return ir_type_bytes(ir_type_of(builder->func, value));
}

ir_value opt_as_integer(struct ir_builder *builder, ir_value value)
{
    return ir_convert(builder, IR_BITCAST, ir_integer_type(bytes_of(builder, value)), value);
}

ir_value opt_take_bytes(struct ir_builder *builder, enum ir_type type, ir_value whole,
                        uint32_t first_byte)
{
    const uint32_t size = ir_type_bytes(type);

    if (size == bytes_of(builder, whole))
        return ir_convert(builder, IR_BITCAST, type, whole);
    if (bytes_of(builder, whole) == 8 && first_byte % 4 + size <= 4) {
        whole = ir_unary(builder, first_byte < 4 ? IR_LOW : IR_HIGH, whole);
        first_byte %= 4;
    }
    whole = ir_binary_const(builder, IR_LSHR, opt_as_integer(builder, whole), 8 * first_byte);
    return ir_convert(builder, IR_BITCAST, type,
                      ir_convert(builder, IR_TRUNC, ir_integer_type(size), whole));
}

static ir_value shift_together(struct ir_builder *builder, enum ir_type type, const ir_value *parts,
                               uint32_t count)
{
    ir_value whole = ir_resize(builder, type, opt_as_integer(builder, parts[0]), false);

    for (uint32_t i = 1, byte = bytes_of(builder, parts[0]); i < count; i++) {
        const ir_value part = ir_resize(builder, type, opt_as_integer(builder, parts[i]), false);

        whole = ir_binary(builder, IR_OR, whole, ir_binary_const(builder, IR_SHL, part, 8 * byte));
        byte += bytes_of(builder, parts[i]);
    }
    return whole;
}

ir_value opt_join_bytes(struct ir_builder *builder, enum ir_type type, const ir_value *parts,
                        uint32_t count)
{
    uint32_t low_count = 0, low_bytes = 0;

    if (count == 1)
        return ir_convert(builder, IR_BITCAST, type, parts[0]);
    while (low_count < count && low_bytes < 4)
        low_bytes += bytes_of(builder, parts[low_count++]);
    if (low_count == count || low_bytes != 4)
        return ir_convert(
            builder, IR_BITCAST, type,
            shift_together(builder, ir_integer_type(ir_type_bytes(type)), parts, count));

    const ir_value low = shift_together(builder, IR_I32, parts, low_count);
    const ir_value high = shift_together(builder, IR_I32, parts + low_count, count - low_count);

    return ir_emit(builder,
                   (struct ir_inst){.op = IR_PACK, .type = (uint8_t)type, .args = {low, high}});
}

void opt_repack(struct ir_builder *builder, const ir_value *from, enum ir_type type, ir_value *to,
                uint32_t to_count)
{
    const uint32_t from_size = bytes_of(builder, from[0]), size = ir_type_bytes(type);

    for (uint32_t i = 0; i < to_count; i++) {
        const ir_value *first = from + i * size / from_size;

        to[i] = size > from_size ? opt_join_bytes(builder, type, first, size / from_size)
                                 : opt_take_bytes(builder, type, *first, i * size % from_size);
    }
}

ir_value opt_advance(struct ir_builder *builder, ir_value address, uint64_t bytes)
{
    if (ir_is_address_step(ir_inst(builder->func, address)->op))
        return ir_binary_const(builder, IR_ADVANCE, address, bytes);

    const bool is_narrow = ir_type_of(builder->func, address) == IR_I32;

    return ir_binary_const(builder, is_narrow ? IR_ADD : IR_OFFSET, address, bytes);
}
