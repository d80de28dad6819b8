/* Lowers what reaches registers through an address: shuffles by computed lanes, and the elements of
 * private arrays.
 *
 *     v3#20 = pick v1#4, u2     =>     add (1) a0.0:uw r2.0:uw 0x1e0:uw
 *                                      mov (16) r47:ud r[a0.0]:ud
 */
#include "emit_gen/isa/operands.h"
#include "emit_gen/lower/lowering.h"

enum { ADDRESS_LANES = 16, OFFSET_LIMIT = 512 /* R20 */ };

static void set_address(const struct lowering *lowering, struct gen_operand offset, uint32_t byte)
{
    scalar2(lowering, GEN_ADD, gen_register(GEN_FILE_ADDRESS, GEN_UW, 0, 1), offset,
            gen_immediate(GEN_UW, byte));
}

/* Spares the last instruction any wait for other registers than these. */
static void limit_reach(const struct lowering *lowering, struct gen_operand first, uint32_t count)
{
    const uint32_t size = gen_type_bytes(first.type);

    vector_last(&lowering->code->insts).reach =
        (struct gen_reach){(uint32_t)first.byte, (count - 1) * first.stride * size + size};
}

/* The lane that all read, and the bytes from each lane to the next. */
struct indexing {
    struct mir_operand index;
    uint32_t step_bytes;
    bool wraps; /* at the SIMD width */
};

static bool still_holds(const struct lowering *lowering, struct indexing wanted)
{
    enum { MOST_SCANNED = 32 };
    const struct known_address *known = &lowering->address;
    const uint32_t end = lowering->code->insts.count;

    if (known->block != lowering->block || known->step_bytes != wanted.step_bytes ||
        known->index.kind != wanted.index.kind || known->index.value != wanted.index.value ||
        known->index.offset_bytes != wanted.index.offset_bytes ||
        end - known->code_end > MOST_SCANNED)
        return false;
    for (uint32_t i = known->code_end; i < end; i++) {
        const struct gen_inst *inst = &lowering->code->insts.items[i];

        if (gen_facts(inst)->class != GEN_CLASS_ALU || inst->dst.file == GEN_FILE_ADDRESS)
            return false;
    }
    return true;
}

/* Returns the indexed element, of which `first` is that for index 0. Neighbouring registers under
 * one index, such as a vector's components, share an address. */
static struct gen_operand indexed(struct lowering *lowering, struct indexing indexing,
                                  struct gen_operand first)
{
    struct known_address *known = &lowering->address;
    const uint32_t byte = (uint32_t)first.byte, grf_bytes = lowering->family->grf_bytes;

    /* An offset must not carry from the byte in a register into its number. */
    if (!still_holds(lowering, indexing) || byte < known->base_byte ||
        byte - known->base_byte >= OFFSET_LIMIT ||
        (byte - known->base_byte) % grf_bytes + known->base_byte % indexing.step_bytes >=
            indexing.step_bytes) {
        const struct gen_operand offset = temp_register(lowering, GEN_UW, 0);
        struct gen_operand index = locate(lowering, &indexing.index).first;

        index.type = GEN_UW;
        if (indexing.wraps) {
            scalar2(lowering, GEN_AND, offset, index,
                    gen_immediate(GEN_UW, lowering->layout->width - 1));
            index = offset;
        }
        scalar2(lowering, GEN_SHL, offset, index,
                gen_immediate(GEN_UW, lowest_bit(indexing.step_bytes)));
        set_address(lowering, offset, byte);
        *known =
            (struct known_address){indexing.index, indexing.step_bytes, byte, lowering->block, 0};
    }
    known->code_end = lowering->code->insts.count;
    return gen_register(GEN_FILE_INDIRECT, first.type, byte - known->base_byte, first.stride);
}

/* R20: lanes that are off need addresses too. */
static void gather_lanes(struct lowering *lowering, struct spread dst, struct gen_operand source,
                         uint32_t count, struct spread offsets)
{
    const uint32_t lanes = min_u32(lowering->layout->width, ADDRESS_LANES);
    const struct gen_operand addresses = gen_register(GEN_FILE_ADDRESS, GEN_UW, 0, 1);
    const struct gen_operand base = gen_immediate(GEN_UW, (uint32_t)source.byte);

    for (uint32_t lane = 0; lane < lowering->layout->width; lane += lanes) {
        gen_emit1(lowering->code, GEN_MOV, lanes, addresses, base)->no_mask = true;
        gen_emit2(lowering->code, GEN_ADD, lanes, addresses, at_lane(lowering, offsets, lane), base)
            ->channel_offset = (uint8_t)lane;
        gen_emit1(lowering->code, GEN_MOV, lanes, at_lane(lowering, dst, lane),
                  gen_register(GEN_FILE_LANE_INDIRECT, source.type, 0, 0))
            ->channel_offset = (uint8_t)lane;
        limit_reach(lowering, source, count);
    }
    lowering->has_scratch_surface = false;
}

static void deliver_scalar(const struct lowering *lowering, struct spread dst,
                           struct gen_operand source)
{
    source.stride = 0;
    if (dst.bank_bytes == 0)
        copy_scalar(lowering, dst.first, source);
    else
        copy_lanes(lowering, dst, broadcast(source));
}

void lower_shuffle(struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const struct spread dst = locate(lowering, operands);
    struct spread source = locate(lowering, &operands[inst->def_count]);
    struct mir_operand lane = operands[inst->def_count + 1];

    if (lane.kind == MIR_IMMEDIATE) {
        deliver_scalar(lowering, dst,
                       at_lane(lowering, source, lane.value % lowering->layout->width));
        return;
    }
    if (lowering->layout->width > lowering->layout->bank_lanes) {
        const struct spread joined =
            row(lowering, operands->type, (uint32_t)locate(lowering, &operands[1]).first.byte);

        copy_lanes(lowering, joined, source);
        source = joined;
    }
    if (mir_is_lane_value(lowering->func, &lane)) {
        lane.type = GEN_UW;
        gather_lanes(lowering, dst, source.first, lowering->layout->width, locate(lowering, &lane));
        return;
    }
    const struct indexing indexing = {lane, source.first.stride * gen_type_bytes(source.first.type),
                                      inst->function};

    deliver_scalar(lowering, dst, indexed(lowering, indexing, source.first));
    limit_reach(lowering, source.first, lowering->layout->width);
}

static uint32_t element_count(const struct lowering *lowering, const struct mir_inst *inst)
{
    return lowering->layout->bank_lanes *
           mir_class_of(lowering->func, mir_operands(lowering->func, inst)[1].value).size;
}

/* A register's worth at a time, since each may lie across two. All lanes are on or all are off. */
static void move_window(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const bool is_store = inst->op == MIR_PLACE;
    const struct gen_operand array = locate(lowering, &operands[1]).first;
    const struct gen_operand offset = locate(lowering, &operands[2]).first;
    const struct spread value = locate(lowering, &operands[is_store ? 3 : 0]);
    const uint32_t grf_lanes = lowering->family->min_simd;

    for (uint32_t lane = 0, count; lane < inst->function; lane += count) {
        const uint32_t addressed = lane % grf_lanes ? lane : 0;
        const struct gen_operand to =
            gen_register(GEN_FILE_INDIRECT, GEN_UD, (lane - addressed) * DWORD_BYTES, 1);
        /* An explicit region keeps the move off the float pipe (R10). */
        const struct gen_operand from = gen_region(to, 1, 1, 0);
        const struct gen_operand other = at_lane(lowering, value, lane);

        count = min_u32(1U << highest_bit(inst->function - lane), grf_lanes);
        if (lane == addressed)
            set_address(lowering, offset, (uint32_t)array.byte + addressed * DWORD_BYTES);
        if (!is_store)
            gen_emit1(lowering->code, GEN_MOV, count, other, from);
        else if (inst->detail)
            gen_emit2(lowering->code, GEN_ADD, count, to, from, other);
        else
            gen_emit1(lowering->code, GEN_MOV, count, to, gen_region(other, other.stride, 1, 0));
        limit_reach(lowering, array,
                    element_count(lowering, inst) + (is_store ? 0 : lane + count - 1));
    }
}

static void move_row(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const bool is_store = inst->op == MIR_PLACE;
    const struct spread array = locate(lowering, &operands[1]);
    const struct spread value = locate(lowering, &operands[is_store ? 3 : 0]);
    const struct gen_operand element = gen_register(GEN_FILE_INDIRECT, GEN_UD, 0, 1);
    const uint32_t lanes = lowering->layout->bank_lanes;
    struct gen_operand offset = locate(lowering, &operands[2]).first;

    offset.type = GEN_UW;
    if (lanes < lowering->layout->width) {
        scalar2(lowering, GEN_SHR, temp_register(lowering, GEN_UW, 0), offset,
                gen_immediate(GEN_UW, 1));
        offset = temp_register(lowering, GEN_UW, 0);
    }
    for (uint32_t lane = 0; lane < lowering->layout->width; lane += lanes) {
        const struct gen_operand other = at_lane(lowering, value, lane);

        set_address(lowering, offset, (uint32_t)at_lane(lowering, array, lane).byte);
        gen_emit1(lowering->code, GEN_MOV, lanes, is_store ? element : other,
                  is_store ? other : element)
            ->channel_offset = (uint8_t)lane;
        limit_reach(lowering, at_lane(lowering, array, lane), element_count(lowering, inst));
    }
}

void lower_array_access(struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);

    if (inst->function) {
        move_window(lowering, inst);
    } else if (mir_is_lane_value(lowering->func, &operands[2])) {
        gather_lanes(lowering, locate(lowering, operands), locate(lowering, &operands[1]).first,
                     element_count(lowering, inst), locate(lowering, &operands[2]));
    } else {
        move_row(lowering, inst);
    }
}
