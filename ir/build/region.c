/* Builds REGIONs. */
#include "ir/build/region.h"

struct layout {
    struct ir_cell *cells;
    uint32_t count, per_lane, cell_bytes;
};

bool ir_region_has_shape(uint32_t element_bytes, uint32_t cell_bytes, uint32_t source_count,
                         uint32_t operand_count)
{
    return is_power_of_two(cell_bytes) && cell_bytes <= element_bytes &&
           element_bytes <= IR_LANE_BYTES && source_count >= 1 &&
           source_count <= IR_MOST_REGION_SOURCES && source_count < operand_count &&
           2 * (operand_count - source_count) <= IR_MAX_SIMD_WIDTH * element_bytes / cell_bytes;
}

bool ir_region_names_cells(uint32_t pair, uint32_t cell_bytes, uint32_t source_count)
{
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t entry = ir_region_entry(pair, i);

        if (entry != IR_ANY_CELL && (entry / IR_ROW_BYTES >= source_count || entry % cell_bytes))
            return false;
    }
    return true;
}

static uint8_t own_byte(struct layout layout, uint32_t index)
{
    return (uint8_t)(index / layout.per_lane * IR_LANE_BYTES +
                     index % layout.per_lane * layout.cell_bytes);
}

static bool is_in_place(struct layout layout, uint32_t index, ir_value value)
{
    return layout.cells[index].value == value &&
           layout.cells[index].byte == own_byte(layout, index);
}

/* Returns the value that has more than half of the cells in place already, if there is one. */
static ir_value find_base(struct layout layout, bool *has_all)
{
    ir_value leader = IR_NONE;
    uint32_t lead = 0, wanted = 0, kept = 0;

    for (uint32_t i = 0; i < layout.count; i++) {
        const ir_value value = layout.cells[i].value;

        if (!value || !is_in_place(layout, i, value))
            continue;
        leader = lead == 0 ? value : leader;
        lead = value == leader ? lead + 1 : lead - 1;
    }
    for (uint32_t i = 0; i < layout.count; i++) {
        wanted += layout.cells[i].value != IR_NONE;
        kept += leader && is_in_place(layout, i, leader);
    }
    *has_all = kept == wanted;
    return 2 * kept > wanted ? leader : IR_NONE;
}

/* Serves the cells of as many sources as one instruction takes. They then name its result. */
static ir_value emit_region(struct ir_builder *builder, enum ir_type type, struct layout layout,
                            ir_value base)
{
    ir_value args[IR_MOST_REGION_SOURCES + IR_ROW_BYTES / 2] = {base};
    uint16_t entries[IR_ROW_BYTES];
    const uint32_t first_moved = base != IR_NONE;
    uint32_t count = first_moved;

    for (uint32_t i = 0; i < layout.count; i++) {
        const struct ir_cell cell = layout.cells[i];
        uint32_t source = is_in_place(layout, i, base) ? 0 : first_moved;

        while (source < count && args[source] != cell.value)
            source++;
        entries[i] = IR_ANY_CELL;
        if (!cell.value || source == IR_MOST_REGION_SOURCES)
            continue;
        args[source] = cell.value;
        count = max_u32(count, source + 1);
        entries[i] = (uint16_t)(source * IR_ROW_BYTES + cell.byte);
    }
    struct ir_inst inst = {.op = IR_REGION, .type = (uint8_t)type};

    inst.imm.region = (struct ir_region){(uint8_t)count, (uint8_t)layout.cell_bytes, base != 0};
    for (uint32_t i = 0; i < layout.count; i += 2)
        args[count++] = ir_const(builder, IR_I32, entries[i] | (uint32_t)entries[i + 1] << 16);
    const ir_value result = ir_emit_pooled(builder, inst, args, count);

    for (uint32_t i = 0; i < layout.count; i++) {
        if (entries[i] != IR_ANY_CELL)
            layout.cells[i] = (struct ir_cell){result, own_byte(layout, i)};
    }
    return result;
}

ir_value ir_region(struct ir_builder *builder, enum ir_type type, uint32_t lanes,
                   uint32_t cell_bytes, struct ir_cell *cells)
{
    const uint32_t per_lane = ir_type_bytes(type) / cell_bytes;
    const struct layout layout = {cells, lanes * per_lane, per_lane, cell_bytes};
    ir_value result = IR_NONE;

    for (;;) {
        bool has_all;

        for (uint32_t i = 0; i < layout.count; i++) {
            if (ir_inst(builder->func, cells[i].value)->op == IR_UNDEF)
                cells[i].value = IR_NONE;
        }
        const ir_value base = find_base(layout, &has_all);

        if (has_all && !base)
            return ir_undef(builder, type);
        if (has_all && ir_type_bits(ir_type_of(builder->func, base)) == ir_type_bits(type))
            return ir_convert(builder, IR_BITCAST, type, base);
        result = emit_region(builder, type, layout, result ? result : base);
    }
}
