/* Lowers ballots, reductions and scans, now that the width is known. */
#include "emit_gen/lower/lowering.h"

enum { VECTOR_IMMEDIATE_LANES = 8, HALF_FLAG_LANES = 16 };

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
            gen_flag(lowering->layout->width > HALF_FLAG_LANES ? GEN_UD : GEN_UW, flag));
}

static enum gen_type element_type(const struct lowering *lowering, const struct mir_inst *inst)
{
    return mir_operands(lowering->func, inst)->type;
}

/* R10, R27. */
static bool keeps_to_lanes(const struct lowering *lowering, enum gen_type type)
{
    return type == GEN_DF ? !lowering->family->has_free_wide_regions
                          : gen_type_is_float(type) && !lowering->family->has_free_float_regions;
}

/* These three ignore the lane mask. An instruction takes two registers where they start evenly. */
static uint32_t piece_bytes(const struct lowering *lowering, uint32_t size_bytes, uint32_t starts)
{
    const uint32_t grf_bytes = lowering->family->grf_bytes;

    return min_u32(size_bytes, starts % grf_bytes == 0 ? 2 * grf_bytes : grf_bytes);
}

static void fill(const struct lowering *lowering, uint32_t byte, struct gen_operand scalar,
                 uint32_t size_bytes)
{
    const uint32_t piece = piece_bytes(lowering, size_bytes, byte);

    for (uint32_t done = 0; done < size_bytes; done += piece)
        gen_emit1(lowering->code, GEN_MOV, piece / gen_type_bytes(scalar.type),
                  gen_grf(scalar.type, byte + done, 1), scalar)
            ->no_mask = true;
}

static void copy_bytes(const struct lowering *lowering, uint32_t to_byte, uint32_t from_byte,
                       uint32_t size_bytes)
{
    const uint32_t piece = piece_bytes(lowering, size_bytes, to_byte | from_byte);

    for (uint32_t done = 0; done < size_bytes; done += piece)
        gen_emit1(lowering->code, GEN_MOV, piece / DWORD_BYTES, gen_grf(GEN_UD, to_byte + done, 1),
                  gen_grf(GEN_UD, from_byte + done, 1))
            ->no_mask = true;
}

static void combine(const struct lowering *lowering, const struct mir_inst *inst, uint32_t byte,
                    uint32_t other_byte, uint32_t size_bytes)
{
    const enum gen_type type = element_type(lowering, inst);
    const bool multiplies_dwords = inst->opcode == GEN_MUL && !gen_type_is_float(type);
    const uint32_t piece = piece_bytes(lowering, size_bytes, byte | other_byte | multiplies_dwords);
    const uint32_t lanes = piece / gen_type_bytes(type);

    if (keeps_to_lanes(lowering, type) && lanes > 1 &&
        other_byte % lowering->family->grf_bytes != 0) { /* R10; it is less than a register */
        copy_bytes(lowering, lowering->layout->temp_byte, other_byte, size_bytes);
        other_byte = lowering->layout->temp_byte;
    }
    for (uint32_t done = 0; done < size_bytes; done += piece) {
        const struct gen_operand total = gen_grf(type, byte + done, 1);
        const struct gen_operand other = gen_grf(type, other_byte + done, 1);

        if (multiplies_dwords) {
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
    const enum gen_type type = element_type(lowering, inst);
    const uint32_t row_bytes = lowering->layout->width * gen_type_bytes(type);

    /* Neither a multiplication (R15) nor the float pipe (R10) takes such regions. */
    if (type == GEN_F ? lowering->family->has_free_float_regions
                      : type != GEN_DF && inst->opcode != GEN_MUL) {
        scan_in_place(lowering, inst, byte, span);
        return;
    }
    for (uint32_t step = 1; step < span; step *= 2) {
        copy_bytes(lowering, byte + row_bytes, byte - step * gen_type_bytes(type), row_bytes);
        combine(lowering, inst, byte, byte + row_bytes, row_bytes);
    }
}

/* R10: doubles change lanes only as dwords. They have no clusters. */
static void deliver_doubles(const struct lowering *lowering, const struct mir_inst *inst,
                            uint32_t byte)
{
    const uint32_t size = gen_type_bytes(GEN_DF), row_bytes = lowering->layout->width * size;

    if (inst->function == IR_SCAN_EXCLUSIVE) {
        copy_bytes(lowering, byte + row_bytes, byte - size, row_bytes);
        byte += row_bytes;
    }
    copy_lanes(lowering, locate(lowering, mir_operands(lowering->func, inst)),
               row(lowering, GEN_DF, byte));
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

static void combine_scalars(const struct lowering *lowering, const struct mir_inst *inst,
                            struct gen_operand dst, uint32_t byte, uint32_t other_byte)
{
    scalar2(lowering, inst->opcode, dst, gen_scalar(dst.type, byte),
            gen_scalar(dst.type, other_byte))
        ->condition = inst->condition;
}

static void find_total(const struct lowering *lowering, const struct mir_inst *inst, uint32_t byte)
{
    const struct gen_operand dst = locate(lowering, mir_operands(lowering->func, inst)).first;
    const uint32_t size = gen_type_bytes(dst.type), temp_byte = lowering->layout->temp_byte;
    const bool is_float = gen_type_is_float(dst.type);

    for (uint32_t half = lowering->layout->width / 2; half > 2; half /= 2)
        combine(lowering, inst, byte, byte + half * size, half * size);
    if (keeps_to_lanes(lowering, dst.type)) {
        /* Scalars need no copy first (R10), and in two registers neither waits for the other. */
        combine_scalars(lowering, inst, gen_scalar(dst.type, temp_byte), byte + size,
                        byte + 3 * size);
        combine_scalars(lowering, inst, gen_scalar(dst.type, byte), byte, byte + 2 * size);
        combine_scalars(lowering, inst, dst, byte, temp_byte);
        return;
    }
    combine(lowering, inst, byte, byte + 2 * size, 2 * size);
    if (is_float || inst->opcode != GEN_MUL) {
        combine_scalars(lowering, inst, dst, byte, byte + size);
    } else { /* R15: a product starts a register. */
        combine(lowering, inst, byte, byte + size, size);
        scalar1(lowering, GEN_MOV, dst, gen_scalar(dst.type, byte));
    }
}

void lower_reduce(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const uint32_t width = lowering->layout->width;
    const uint32_t row_bytes = width * gen_type_bytes(operands->type);
    const bool is_total = inst->function == IR_SCAN_REDUCE && inst->detail == 0;
    const uint32_t start = (uint32_t)locate(lowering, &operands[1]).first.byte;
    const uint32_t byte = is_total ? start : start + row_bytes;
    const uint32_t span = inst->detail ? min_u32(inst->detail, width) : width;

    fill(lowering, start, locate(lowering, &operands[3]).first, byte + row_bytes - start);
    copy_lanes(lowering, row(lowering, operands[2].type, byte), locate(lowering, &operands[2]));
    if (is_total) {
        find_total(lowering, inst, byte);
        return;
    }
    scan(lowering, inst, byte, span);
    if (operands->type == GEN_DF)
        deliver_doubles(lowering, inst, byte);
    else
        deliver_scan(lowering, inst, byte, span);
}
