/* Packs the bits of a scalar or vector into words, and back. LLVM defines bit casts so, and the
 * memory of integers of odd widths. */
#include "frontend_spirv/body/function.h"

enum { WORD_BITS = 32, MAX_COMPONENT_WORDS = SPIRV_MAX_INTEGER_BITS / WORD_BITS };

static uint32_t component_bits(const struct spirv_type *type)
{
    return type->kind == TYPE_POINTER ? 8 * (uint32_t)type->size_bytes : type->bits;
}

uint32_t spirv_packed_bits(const struct spirv_type *type)
{
    return component_bits(type) * type->count;
}

static struct spirv_int as_integer(struct ir_builder *builder, const struct spirv_type *type,
                                   const ir_value *scalars, uint32_t index)
{
    if (type->scalar == IR_BOOL)
        return spirv_int_of_bool(builder, 1, scalars[index]);
    if (ir_type_is_float(type->scalar))
        return spirv_int_of(builder, spirv_to_bits(builder, scalars[index]));
    if (type->kind == TYPE_POINTER)
        return spirv_int_of(builder, spirv_to_memory(builder, type, *scalars));
    return spirv_int_at(type, scalars, index);
}

static ir_value word_of(struct ir_builder *builder, struct spirv_int a, uint32_t index)
{
    if (a.bits <= WORD_BITS)
        return spirv_int_word(builder, a);
    return ir_unary(builder, index % 2 ? IR_HIGH : IR_LOW, index < 2 ? a.low : a.high);
}

static void deposit(struct ir_builder *builder, ir_value *words, uint32_t first_bit, uint32_t bits,
                    ir_value field)
{
    const uint32_t shift = first_bit % WORD_BITS;

    words += first_bit / WORD_BITS;
    words[0] = ir_binary(builder, IR_OR, words[0], ir_binary_const(builder, IR_SHL, field, shift));
    if (shift + bits > WORD_BITS)
        words[1] = ir_binary_const(builder, IR_LSHR, field, WORD_BITS - shift);
}

ir_value *spirv_pack_words(struct ir_builder *builder, const struct spirv_type *type,
                           const ir_value *scalars)
{
    const uint32_t bits = component_bits(type);
    const uint32_t count = divide_rounding_up(spirv_packed_bits(type), WORD_BITS);
    ir_value *words = arena_raw_array(&builder->ctx->scratch, ir_value, count);

    for (uint32_t i = 0; i < count; i++)
        words[i] = spirv_i32(builder, 0);
    for (uint32_t i = 0; i < type->count; i++) {
        const struct spirv_int component = as_integer(builder, type, scalars, i);

        for (uint32_t done = 0; done < bits; done += WORD_BITS)
            deposit(builder, words, i * bits + done, min_u32(WORD_BITS, bits - done),
                    word_of(builder, component, done / WORD_BITS));
    }
    return words;
}

static ir_value extract(struct ir_builder *builder, const ir_value *words, uint32_t first_bit,
                        uint32_t bits)
{
    const uint32_t shift = first_bit % WORD_BITS;

    words += first_bit / WORD_BITS;
    ir_value field = ir_binary_const(builder, IR_LSHR, words[0], shift);

    if (shift + bits > WORD_BITS)
        field = ir_binary(builder, IR_OR, field,
                          ir_binary_const(builder, IR_SHL, words[1], WORD_BITS - shift));
    return ir_binary_const(builder, IR_AND, field, low_mask(bits));
}

static struct spirv_int join(struct ir_builder *builder, const ir_value *words, uint32_t bits)
{
    struct spirv_int a = {.bits = bits};

    a.low = bits > WORD_BITS ? ir_binary(builder, IR_PACK, words[0], words[1])
                             : ir_resize(builder, spirv_container(bits), words[0], false);
    if (bits > 64)
        a.high = ir_binary(builder, IR_PACK, words[2], words[3]);
    return a;
}

void spirv_unpack_words(struct ir_builder *builder, const ir_value *words,
                        const struct spirv_type *type, ir_value *scalars)
{
    const uint32_t bits = component_bits(type);

    for (uint32_t i = 0; i < type->count; i++) {
        ir_value own[MAX_COMPONENT_WORDS];

        for (uint32_t k = 0, done = 0; k < MAX_COMPONENT_WORDS; k++, done += WORD_BITS)
            own[k] = done < bits
                         ? extract(builder, words, i * bits + done, min_u32(WORD_BITS, bits - done))
                         : spirv_i32(builder, 0);
        spirv_int_put(scalars, i, join(builder, own, bits));
        if (ir_type_is_float(type->scalar))
            scalars[i] = ir_convert(builder, IR_BITCAST, type->scalar, scalars[i]);
        else if (type->scalar == IR_BOOL || type->kind == TYPE_POINTER)
            scalars[i] = spirv_from_memory(builder, type->element, scalars[i]);
    }
}
