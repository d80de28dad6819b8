/* Lowers the operations that cross lanes, now that the width is known. */
#include "emit_gen/lower/lowering.h"

enum { VECTOR_IMMEDIATE_LANES = 8, ADDRESS_LANES = 16 };

void count_lanes(const struct lowering *lowering, uint32_t byte, uint32_t lane_count)
{
    const struct gen_operand first = gen_grf(GEN_UW, byte, 1);

    gen_emit1(lowering->code, GEN_MOV, VECTOR_IMMEDIATE_LANES, first,
              gen_immediate(GEN_UV, 0x76543210))
        ->no_mask = true;
    for (uint32_t done = VECTOR_IMMEDIATE_LANES; done < lane_count; done *= 2)
        gen_emit2(lowering->code, GEN_ADD, done, shifted(first, done * (uint32_t)sizeof(uint16_t)),
                  first, gen_immediate(GEN_UW, done))
            ->no_mask = true;
}

void lower_ballot(struct lowering *lowering, const struct mir_inst *inst)
{
    const uint32_t flag = take_flag(lowering, false);

    clear_flag(lowering, flag, false);
    run_tests(lowering, inst, flag, false);
    scalar1(lowering, GEN_MOV, locate(lowering, mir_operands(lowering->func, inst)).first,
            gen_flag(lowering->layout->width > ADDRESS_LANES ? GEN_UD : GEN_UW, flag));
}

static void deliver_scalar(const struct lowering *lowering, struct spread dst,
                           struct gen_operand source)
{
    source.stride = 0;
    if (dst.bank_bytes == 0)
        scalar1(lowering, GEN_MOV, dst.first, source);
    else
        copy_lanes(lowering, dst, broadcast(source));
}

/* R20: lanes that are off need addresses too. */
static void gather_lanes(const struct lowering *lowering, struct spread dst,
                         struct gen_operand source, struct spread offsets)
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
    }
}

void lower_shuffle(struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const struct spread dst = locate(lowering, operands);
    struct spread source = locate(lowering, &operands[inst->def_count]);
    struct mir_operand offset = operands[inst->def_count + 1];

    if (offset.kind == MIR_IMMEDIATE) {
        deliver_scalar(
            lowering, dst,
            at_lane(lowering, source, offset.value / DWORD_BYTES % lowering->layout->width));
        return;
    }
    if (lowering->layout->width > lowering->layout->bank_lanes) {
        const struct spread joined =
            row(lowering, GEN_UD, (uint32_t)locate(lowering, &operands[1]).first.byte);

        copy_lanes(lowering, joined, source);
        source = joined;
    }
    offset.type = GEN_UW;
    const struct spread offsets = locate(lowering, &offset);
    if (offsets.bank_bytes != 0) {
        gather_lanes(lowering, dst, source.first, offsets);
        lowering->has_scratch_surface = false;
        return;
    }
    scalar2(lowering, GEN_ADD, gen_register(GEN_FILE_ADDRESS, GEN_UW, 0, 1), offsets.first,
            gen_immediate(GEN_UW, (uint32_t)source.first.byte));
    scalar1(lowering, GEN_MOV, temp_register(lowering, GEN_UD, 0),
            gen_register(GEN_FILE_INDIRECT, source.first.type, 0, 0));
    deliver_scalar(lowering, dst, temp_register(lowering, GEN_UD, 0));
}

/* These two work on all of `count` dwords, a register at a time so that any offset is legal. */
static void copy_dwords(const struct lowering *lowering, uint32_t to_byte, struct gen_operand from,
                        uint32_t count)
{
    const uint32_t lanes = min_u32(count, lowering->family->min_simd);

    for (uint32_t done = 0; done < count; done += lanes) {
        const uint32_t bytes = done * DWORD_BYTES;

        gen_emit1(lowering->code, GEN_MOV, lanes, gen_grf(GEN_UD, to_byte + bytes, 1),
                  from.file == GEN_FILE_GRF ? shifted(from, bytes) : from)
            ->no_mask = true;
    }
}

static void combine_dwords(const struct lowering *lowering, const struct mir_inst *inst,
                           uint32_t byte, uint32_t other_byte, uint32_t count)
{
    const enum gen_type type = mir_operands(lowering->func, inst)->type;
    const uint32_t lanes = min_u32(count, lowering->family->min_simd);

    for (uint32_t done = 0; done < count; done += lanes) {
        const struct gen_operand total = gen_grf(type, byte + done * DWORD_BYTES, 1);
        struct gen_operand other = gen_grf(type, other_byte + done * DWORD_BYTES, 1);

        if (type == GEN_F && lanes > 1 && !lowering->family->has_free_float_regions &&
            other_byte % lowering->family->grf_bytes != 0) { /* R10 */
            copy_dwords(lowering, lowering->layout->temp_byte,
                        gen_grf(GEN_UD, (uint32_t)other.byte, 1), lanes);
            other.byte = (int16_t)lowering->layout->temp_byte;
        }
        if (inst->opcode == GEN_MUL && type != GEN_F) {
            multiply_piece(lowering,
                           &(struct gen_inst){.exec_size = (uint8_t)lanes,
                                              .no_mask = true,
                                              .dst = total,
                                              .src = {total, other}},
                           false);
        } else {
            struct gen_inst *step =
                gen_emit2(lowering->code, inst->opcode, lanes, total, total, other);

            step->no_mask = true;
            step->condition = inst->condition;
        }
    }
}

/* Combines `count` dwords, `stride` apart, with as many others, or with one if `other` is scalar.
 */
static void combine_strided(const struct lowering *lowering, const struct mir_inst *inst,
                            struct gen_operand total, struct gen_operand other, uint32_t count)
{
    const uint32_t lanes = min_u32(count, 2 * lowering->family->min_simd / total.stride);

    for (uint32_t done = 0; done < count; done += lanes) {
        const uint32_t bytes = done * total.stride * DWORD_BYTES;
        struct gen_inst *step =
            gen_emit2(lowering->code, inst->opcode, lanes, shifted(total, bytes),
                      shifted(total, bytes), shifted(other, bytes));

        step->no_mask = true;
        step->condition = inst->condition;
    }
}

/* In each block of 2, 4, ... lanes, the upper half takes in the last of the lower (Sklansky, 1960).
 */
static void scan_in_place(const struct lowering *lowering, const struct mir_inst *inst,
                          uint32_t byte, uint32_t span)
{
    const enum gen_type type = mir_operands(lowering->func, inst)->type;
    const uint32_t width = lowering->layout->width;

    for (uint32_t half = 1; half < span; half *= 2) {
        const uint32_t upper_byte = byte + half * DWORD_BYTES, block = 2 * half;

        for (uint32_t lane = 0; half <= 2 && lane < half; lane++)
            combine_strided(lowering, inst, gen_grf(type, upper_byte + lane * DWORD_BYTES, block),
                            gen_grf(type, upper_byte - DWORD_BYTES, block), width / block);
        for (uint32_t at = 0; half > 2 && at < width * DWORD_BYTES; at += block * DWORD_BYTES)
            combine_strided(lowering, inst, gen_grf(type, upper_byte + at, 1),
                            gen_scalar(type, upper_byte + at - DWORD_BYTES), half);
    }
}

/* The last lane of each `span` ends with their values combined. `byte` follows a row of identities,
 * and a spare row follows it. */
static void scan(const struct lowering *lowering, const struct mir_inst *inst, uint32_t byte,
                 uint32_t span)
{
    const uint32_t width = lowering->layout->width, spare_byte = byte + width * DWORD_BYTES;

    /* Neither a multiplication (R15) nor the float pipe (R10) takes such regions. */
    if (mir_operands(lowering->func, inst)->type == GEN_F ? lowering->family->has_free_float_regions
                                                          : inst->opcode != GEN_MUL) {
        scan_in_place(lowering, inst, byte, span);
        return;
    }
    for (uint32_t step = 1; step < span; step *= 2) {
        copy_dwords(lowering, spare_byte, gen_grf(GEN_UD, byte - step * DWORD_BYTES, 1), width);
        combine_dwords(lowering, inst, byte, spare_byte, width);
    }
}

static void deliver_scan(const struct lowering *lowering, const struct mir_inst *inst,
                         uint32_t byte, uint32_t cluster)
{
    const struct spread dst = locate_dword(lowering, *mir_operands(lowering->func, inst), 0);
    const uint32_t lanes = lowering->family->min_simd;

    for (uint32_t lane = 0; lane < lowering->layout->width; lane += lanes) {
        struct gen_operand source =
            gen_grf(GEN_UD, byte + DWORD_BYTES * (lane - (inst->function == IR_SCAN_EXCLUSIVE)), 1);

        if (inst->function == IR_SCAN_REDUCE && cluster > 1) {
            source = gen_scalar(GEN_UD, byte + DWORD_BYTES * (lane | (cluster - 1)));
            source = cluster < lanes ? gen_region(source, cluster, cluster, 0) : source;
        }
        gen_emit1(lowering->code, GEN_MOV, lanes, at_lane(lowering, dst, lane), source)
            ->channel_offset = (uint8_t)lane;
    }
}

void lower_reduce(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const uint32_t width = lowering->layout->width;
    const bool is_total = inst->function == IR_SCAN_REDUCE && inst->detail == 0;
    const uint32_t start = (uint32_t)locate(lowering, &operands[1]).first.byte;
    const uint32_t byte = is_total ? start : start + width * DWORD_BYTES;

    copy_dwords(lowering, start, locate(lowering, &operands[3]).first,
                is_total ? width : 2 * width);
    copy_lanes(lowering, row(lowering, GEN_UD, byte), locate(lowering, &operands[2]));
    if (is_total) {
        for (uint32_t half = width / 2; half > 0; half /= 2)
            combine_dwords(lowering, inst, byte, byte + half * DWORD_BYTES, half);
        deliver_scalar(lowering, locate_dword(lowering, operands[0], 0), gen_scalar(GEN_UD, byte));
    } else {
        const uint32_t span = inst->detail ? min_u32(inst->detail, width) : width;

        scan(lowering, inst, byte, span);
        deliver_scan(lowering, inst, byte, span);
    }
}
