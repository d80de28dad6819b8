/* Lowers a region or a permutation to moves, a register of the result at a time.
 *
 *     v3#2:ud = region v1#0:ud, v2#7:ud, ...   =>   mov (8) r11.0<2>:ud r9.0<1;1,0>:ud
 *                                                   mov (8) r11.1<2>:ud r16.0<1;1,0>:ud
 */
#include "emit_gen/isa/pieces.h"
#include "emit_gen/lower/region_operands.h"
#include "ir/build/region.h"

#define ANY_BYTE UINT32_MAX

/* Where in the register file each cell of a result comes from. */
struct plan {
    uint32_t bytes[IR_ROW_BYTES];
    enum gen_type type;
    uint32_t per_lane; /* the cells that fill a dword, or 1 if each lane's is extended to one */
};

static struct cells cells_from_lane(const struct lowering *lowering, const struct plan *plan,
                                    uint32_t lane)
{
    struct cells cells = {plan->bytes + (size_t)lane * plan->per_lane,
                          lowering->family->min_simd * plan->per_lane, 0, plan->type,
                          plan->per_lane == 1 ? GEN_UD : plan->type};

    for (uint32_t i = 0; i < cells.count; i++)
        cells.wanted |= (uint64_t)(cells.bytes[i] != ANY_BYTE) << i;
    return cells;
}

/* Those that do not hold their value already. */
static uint64_t open_cells(const struct cells *cells, uint32_t to_byte)
{
    uint64_t open = cells->wanted;

    for (uint32_t i = 0; i < cells->count; i++)
        open &= ~((uint64_t)(cells->bytes[i] == to_byte + i * gen_type_bytes(cells->to_type)) << i);
    return open;
}

/* Whether the piece's region, with twice the lanes, serves the next register in the same way. */
static bool spans_register(const struct cells *cells, struct piece piece)
{
    return cells->to_type == GEN_UD && piece.stride * piece.count == cells->count &&
           piece.source.width == 1 &&
           piece.source.row_stride * gen_type_bytes(cells->type) == piece.stride * DWORD_BYTES &&
           (uint32_t)piece.source.byte % (cells->count * DWORD_BYTES) < piece.stride * DWORD_BYTES;
}

/* Fills one register, whatever the lane mask; or two, if each byte of the second is a register on.
 */
static void assemble(const struct lowering *lowering, const struct cells *cells, uint32_t to_byte,
                     uint32_t grf_count)
{
    for (uint64_t open = open_cells(cells, to_byte); open;) {
        const struct piece piece = find_piece(lowering->family, cells, open);
        const struct gen_operand to = gen_grf(
            cells->to_type, to_byte + piece.first * gen_type_bytes(cells->to_type), piece.stride);
        const uint32_t at_once = spans_register(cells, piece) ? grf_count : 1;

        for (uint32_t grf = 0; grf < grf_count; grf += at_once) {
            const uint32_t shift_bytes = grf * lowering->family->grf_bytes;

            gen_emit1(lowering->code, GEN_MOV, piece.count * at_once, shifted(to, shift_bytes),
                      shifted(piece.source, shift_bytes))
                ->no_mask = true;
        }
        open &= ~cells_of_piece(piece);
    }
}

static bool repeats_a_register_on(const struct lowering *lowering, const struct cells *cells)
{
    for (uint32_t i = 0; i < cells->count; i++) {
        const uint32_t byte = cells->bytes[i];

        if (cells->bytes[cells->count + i] !=
            (byte == ANY_BYTE ? byte : byte + lowering->family->grf_bytes))
            return false;
    }
    return true;
}

/* A fused EU may run any block with no lanes. */
static bool lanes_wait_in_slot(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct ir_block_shape *block = &lowering->func->shape->blocks[lowering->block];

    return inst->flags & MIR_STAGED && (block->is_divergent || lowering->family->has_fused_eus);
}

/* Only whole groups of lanes can be masked, so smaller pieces meet in one or two spare registers
 * first, unless no other lanes have anything in the slot. */
static void move_cells(const struct lowering *lowering, const struct mir_inst *inst,
                       const struct plan *plan, uint32_t spare_byte, uint32_t spare_grfs)
{
    const struct spread dst = locate_dword(lowering, *mir_operands(lowering->func, inst), 0);
    const uint32_t width = lowering->layout->width, grf_lanes = lowering->family->min_simd;

    for (uint32_t first = 0, grf_count; first < width; first += grf_count * grf_lanes) {
        const struct gen_operand to = at_lane(lowering, dst, first);
        const struct cells cells = cells_from_lane(lowering, plan, first);
        const uint64_t open = open_cells(&cells, (uint32_t)to.byte);

        grf_count = 1;
        if (!open)
            continue;
        struct piece piece = find_piece(lowering->family, &cells, open);

        if (plan->per_lane > 1 || piece.count < grf_lanes) {
            if (width > grf_lanes && first % (2 * grf_lanes) == 0 &&
                repeats_a_register_on(lowering, &cells))
                grf_count = lanes_wait_in_slot(lowering, inst) ? spare_grfs : 2;
            if (!lanes_wait_in_slot(lowering, inst)) {
                assemble(lowering, &cells, (uint32_t)to.byte, grf_count);
                continue;
            }
            piece.source = gen_grf(GEN_UD, spare_byte, 1);
            assemble(lowering, &cells, spare_byte, grf_count);
        }
        gen_emit1(lowering->code, GEN_MOV, grf_count * grf_lanes, to, piece.source)
            ->channel_offset = (uint8_t)first;
    }
}

/* Returns whether the lanes read neighbouring cells, which one operand of any instruction can name.
 * Narrow registers would have to be split evenly, so there it lies in one. */
static bool is_packed_line(const struct lowering *lowering, const struct plan *plan)
{
    const uint32_t width = lowering->layout->width, grf_bytes = lowering->family->grf_bytes;
    const uint32_t first = *plan->bytes, size = gen_type_bytes(plan->type);
    uint32_t last = first;

    if (plan->per_lane > 1 || first == ANY_BYTE || width > lowering->layout->bank_lanes)
        return false;
    for (uint32_t lane = 0; lane < width; lane++) {
        if (plan->bytes[lane] != ANY_BYTE && plan->bytes[lane] != first + lane * size)
            return false;
        last = plan->bytes[lane] != ANY_BYTE ? plan->bytes[lane] : last;
    }
    return grf_of(lowering, first + (width - 1) * size) == grf_of(lowering, last) &&
           grf_of(lowering, last) <= grf_of(lowering, first) + (grf_bytes == MAX_GRF_BYTES);
}

void lower_region(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const struct mir_operand *table = operands + 1 + inst->detail;
    const uint32_t listed = gen_type_bytes(operands->type) / inst->function;
    const uint32_t count =
        min_u32(2 * (inst->operand_count - 1 - inst->detail), lowering->layout->width * listed);
    struct plan plan = {.type = GEN_UB + lowest_bit(inst->function),
                        .per_lane = listed == 1 ? 1 : DWORD_BYTES / inst->function};
    struct spread sources[IR_MOST_REGION_SOURCES];

    for (uint32_t i = 0; i < inst->detail; i++)
        sources[i] = locate(lowering, &operands[1 + i]);
    memset(plan.bytes, UINT8_MAX, sizeof plan.bytes);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t entry = ir_region_entry(table[i / 2].value, i), byte = entry % IR_ROW_BYTES;

        if (entry != IR_ANY_CELL)
            plan.bytes[i / listed * plan.per_lane + i % listed] =
                (uint32_t)at_lane(lowering, sources[entry / IR_ROW_BYTES], byte / IR_LANE_BYTES)
                    .byte +
                byte % IR_LANE_BYTES;
    }
    if (inst->flags & MIR_TIED || !is_packed_line(lowering, &plan) ||
        !fold_region_into_users(lowering, inst, gen_grf(plan.type, *plan.bytes, 1)))
        move_cells(lowering, inst, &plan, lowering->layout->temp_byte, 1);
}

/* Whether the lanes read on from within one value into another, or into the same again, and not in
 * halves of a register. */
static bool is_uneven_window(const struct lowering *lowering, const uint8_t *sources)
{
    const uint32_t width = lowering->layout->width, start = sources[0] % width;

    for (uint32_t lane = 0; lane < width; lane++) {
        const uint32_t value = sources[start + lane < width ? 0 : width - 1] & MIR_FROM_SECOND;

        if (sources[lane] != (value | (start + lane) % width))
            return false;
    }
    return start % (lowering->family->min_simd / 2U) != 0;
}

/* Lays both values end to end, and reads from the middle. */
static void slide_window(const struct lowering *lowering, const struct mir_operand *operands,
                         const struct spread values[2], const uint8_t *sources)
{
    const uint32_t width = lowering->layout->width, lanes = lowering->family->min_simd;
    const uint32_t byte = (uint32_t)locate(lowering, &operands[1]).first.byte;

    copy_lanes(lowering, row(lowering, GEN_UD, byte), values[sources[0] >= MIR_FROM_SECOND]);
    copy_lanes(lowering, row(lowering, GEN_UD, byte + width * DWORD_BYTES),
               values[sources[width - 1] >= MIR_FROM_SECOND]);
    for (uint32_t lane = 0; lane < width; lane += lanes)
        gen_emit1(lowering->code, GEN_MOV, lanes,
                  at_lane(lowering, locate(lowering, operands), lane),
                  gen_grf(GEN_UD, byte + (sources[0] % width + lane) * DWORD_BYTES, 1))
            ->channel_offset = (uint8_t)lane;
}

void lower_permute(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const struct spread values[] = {locate(lowering, &operands[2]), locate(lowering, &operands[3])};
    const uint32_t width = lowering->layout->width;
    struct mir_pattern pattern;
    const uint8_t *sources = pattern.sources + width - MIR_LEAST_WIDTH;
    struct plan plan = {.type = operands[2].type, .per_lane = 1};

    for (uint32_t i = 0; i < MIR_PATTERN_DWORDS; i++)
        memcpy(&pattern.sources[(size_t)i * DWORD_BYTES], &operands[4 + i].value, DWORD_BYTES);
    if (is_uneven_window(lowering, sources)) {
        slide_window(lowering, operands, values, sources);
        return;
    }
    for (uint32_t lane = 0; lane < width; lane++)
        plan.bytes[lane] = (uint32_t)at_lane(lowering, values[sources[lane] >= MIR_FROM_SECOND],
                                             sources[lane] % width)
                               .byte;
    move_cells(lowering, inst, &plan, (uint32_t)locate(lowering, &operands[1]).first.byte, 2);
}
