/* Puts a row together from constants, scalars and parts of other rows. What crosses lanes takes the
 * same regions and broadcasts as in inline assembly. */
#include "frontend_spirv/assembly/assembly.h"
#include "frontend_spirv/esimd/thread.h"

static struct assembler assembler_of(const struct esimd *esimd)
{
    return (struct assembler){
        .reader = esimd->reader, .builder = esimd->builder, .lanes = esimd->lanes};
}

static ir_value from_bits(struct ir_builder *builder, ir_value bits, enum ir_type type)
{
    if (type == IR_BOOL && spirv_ir_type(builder, bits) != IR_BOOL)
        return ir_binary_const(builder, IR_NE, bits, 0);
    return ir_convert(builder, IR_BITCAST, type, bits);
}

/* Returns IR_NONE unless the numbers in those lanes, two or more, rise or fall evenly. */
static ir_value as_progression(struct esimd *esimd, const uint64_t *numbers, uint32_t lanes,
                               enum ir_type type)
{
    struct ir_builder *builder = esimd->builder;
    const uint32_t first = lowest_bit(lanes), second = lowest_bit(lanes & (lanes - 1));
    const uint64_t step =
        (uint64_t)((int64_t)(numbers[second] - numbers[first]) / (second - first));
    const uint64_t start = numbers[first] - first * step;
    uint64_t all_bits = 0;

    for (; lanes; lanes &= lanes - 1) {
        if ((start + lowest_bit(lanes) * step - numbers[lowest_bit(lanes)]) &
            low_mask(ir_type_bits(type)))
            return IR_NONE;
        all_bits |= numbers[lowest_bit(lanes)];
    }
    const ir_value lane =
        ir_resize(builder, all_bits > UINT32_MAX ? IR_I64 : IR_I32, esimd_lane(esimd), false);
    const ir_value sum =
        ir_binary_const(builder, IR_ADD, ir_binary_const(builder, IR_MUL, lane, step), start);

    return ir_resize(builder, type, sum, false);
}

static ir_value from_table(struct esimd *esimd, const uint64_t *numbers, enum ir_type type)
{
    struct ir_builder *builder = esimd->builder;
    const uint32_t size_bytes = ir_type_bytes(type);
    uint8_t *bytes = arena_raw_array(&builder->ctx->module, uint8_t, esimd->lanes * size_bytes);
    const struct ir_global table = {.space = IR_SPACE_CONSTANT,
                                    .size_bytes = esimd->lanes * size_bytes,
                                    .alignment = size_bytes,
                                    .initialiser = bytes};
    const ir_global_id id = spirv_add_global(esimd->reader->module->program, table, NULL);
    const struct spirv_place place = {ir_leaf(builder, IR_GLOBAL, IR_I64, id, 0), IR_SPACE_CONSTANT,
                                      size_bytes, 0, 0};
    ir_value row;

    for (uint32_t i = 0; i < table.size_bytes; i++)
        bytes[i] = (uint8_t)(numbers[i / size_bytes] >> i % size_bytes * 8);
    spirv_load_components(builder, spirv_place_at(builder, place, esimd_lane(esimd), size_bytes),
                          type, 1, &row);
    return row;
}

static ir_value constant_row(struct esimd *esimd, const struct esimd_source *sources,
                             uint32_t lanes, enum ir_type type)
{
    struct assembler assembler = assembler_of(esimd);
    const ir_value first = sources[lowest_bit(lanes)].value;
    uint64_t numbers[ESIMD_MOST_LANES] = {0};
    uint32_t unlike_first = 0;

    for (uint32_t rest = lanes; rest; rest &= rest - 1) {
        const uint32_t lane = lowest_bit(rest);

        numbers[lane] = ir_inst(esimd->builder->func, sources[lane].value)->imm.bits;
        unlike_first |= (uint32_t)(sources[lane].value != first) << lane;
    }
    if (!unlike_first)
        return first;
    if (type == IR_BOOL)
        return visa_in_lanes(&assembler,
                             numbers[lowest_bit(lanes)] ? lanes & ~unlike_first : unlike_first);
    const enum ir_type bits = ir_integer_type(ir_type_bytes(type));
    const ir_value row = as_progression(esimd, numbers, lanes, bits);

    return from_bits(esimd->builder, row ? row : from_table(esimd, numbers, bits), type);
}

/* A value as the integers of at most 32 bits that cells refer to. */
struct words {
    ir_value whole, low, high;
};

static struct words split(struct ir_builder *builder, ir_value value)
{
    const enum ir_type type = spirv_ir_type(builder, value);
    const ir_value bits = type == IR_BOOL ? ir_convert(builder, IR_ZEXT, IR_I8, value)
                                          : spirv_to_bits(builder, value);

    if (ir_type_bytes(type) <= ESIMD_DWORD_BYTES)
        return (struct words){value, bits, IR_NONE};
    const ir_value low = ir_unary(builder, IR_LOW, bits);

    return (struct words){value, low, ir_unary(builder, IR_HIGH, bits)};
}

ir_value esimd_join(struct esimd *esimd, const struct esimd_source *sources, uint32_t per_lane,
                    enum ir_type type)
{
    struct assembler assembler = assembler_of(esimd);
    struct visa_cell cells[ESIMD_MOST_LANES][sizeof(uint64_t)] = {0};
    struct visa_elements elements = {.size_bytes = ir_type_bytes(type)};
    const uint32_t part_bytes = elements.size_bytes / per_lane;
    struct words words = {0};

    for (uint32_t at = 0; at < esimd->lanes * per_lane; at++) {
        const struct esimd_source source = sources[at];

        if (!source.value)
            continue;
        const uint32_t item_bytes = ir_type_bytes(spirv_ir_type(esimd->builder, source.value));

        if (words.whole != source.value)
            words = split(esimd->builder, source.value);
        elements.of[at / per_lane] = cells[at / per_lane];
        for (uint32_t i = 0; i < part_bytes; i++) {
            const uint32_t byte = (source.byte + i) % item_bytes;

            cells[at / per_lane][at % per_lane * part_bytes + i] = (struct visa_cell){
                byte < ESIMD_DWORD_BYTES ? words.low : words.high,
                (uint8_t)(source.is_row ? (source.byte + i) / item_bytes : VISA_ANY_LANE),
                (uint8_t)(byte % ESIMD_DWORD_BYTES)};
        }
    }
    return from_bits(esimd->builder, visa_read(&assembler, &elements), type);
}

static ir_value variable_row(struct esimd *esimd, const struct esimd_source *sources,
                             uint32_t lanes, enum ir_type type)
{
    struct ir_builder *builder = esimd->builder;
    const struct esimd_source first = sources[lowest_bit(lanes)];
    const uint32_t size_bytes = ir_type_bytes(type);
    bool is_in_place = ir_type_bytes(spirv_ir_type(builder, first.value)) == size_bytes;
    bool is_broadcast = is_in_place && first.is_row;

    for (uint32_t rest = lanes; rest; rest &= rest - 1) {
        const struct esimd_source source = sources[lowest_bit(rest)];

        is_in_place &= source.value == first.value &&
                       (!source.is_row || source.byte == lowest_bit(rest) * size_bytes);
        is_broadcast &= source.value == first.value && source.byte == first.byte;
    }
    if (is_in_place)
        return from_bits(builder, first.value, type);
    if (!is_broadcast)
        return esimd_join(esimd, sources, 1, type);
    const ir_value lane = spirv_i32(builder, first.byte / size_bytes);

    return from_bits(builder, spirv_shuffle(builder, first.value, lane), type);
}

ir_value esimd_gather(struct esimd *esimd, const struct esimd_source *sources, enum ir_type type)
{
    struct esimd_source mixed[ESIMD_MOST_LANES];
    uint32_t constants = 0, variables = 0;

    spirv_charge(esimd->reader->module, 1);
    for (uint32_t lane = 0; lane < esimd->lanes; lane++) {
        if (!sources[lane].value)
            continue;
        if (!sources[lane].is_row && ir_is_const(esimd->builder->func, sources[lane].value))
            constants |= 1U << lane;
        else
            variables |= 1U << lane;
    }
    const ir_value known =
        constants ? constant_row(esimd, sources, constants, type) : ir_undef(esimd->builder, type);

    if (!variables)
        return known;
    for (uint32_t lane = 0; lane < esimd->lanes; lane++) {
        const struct esimd_source own = {known, true, (uint8_t)(lane * ir_type_bytes(type))};

        mixed[lane] = constants >> lane & 1 ? own : sources[lane];
    }
    return variable_row(esimd, mixed, constants | variables, type);
}
