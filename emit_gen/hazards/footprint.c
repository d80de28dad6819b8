/* Finds the registers that an instruction touches, named or implied. */
#include "emit_gen/hazards/footprint.h"

/* Appends the GRFs that hold so many bytes from the operand on. */
static void add_bytes(const struct gen_code *code, uint16_t *list, uint32_t *count,
                      struct gen_operand operand, uint32_t size_bytes)
{
    const uint32_t byte = (uint32_t)operand.byte, shift = gen_grf_shift(code->family);
    const uint32_t end = min_u32(((byte + size_bytes - 1) >> shift) + 1, code->grf_count);

    if (operand.file != GEN_FILE_GRF || size_bytes == 0)
        return;
    for (uint32_t grf = byte >> shift; grf < end; grf++)
        list[(*count)++] = (uint16_t)(UNIT_FIRST_GRF + grf);
}

static void add_read(const struct gen_code *code, struct footprint *footprint,
                     struct gen_operand operand, uint32_t size_bytes)
{
    add_bytes(code, footprint->reads, &footprint->read_count, operand, size_bytes);
    memset(footprint->reads + footprint->read_count, NO_UNIT, READ_BATCH * sizeof(uint16_t));
}

static void add_write(const struct gen_code *code, struct footprint *footprint,
                      struct gen_operand operand, uint32_t size_bytes)
{
    add_bytes(code, footprint->writes, &footprint->write_count, operand, size_bytes);
    footprint->writes[footprint->write_count] = NO_UNIT;
}

/* For an operand that is not a plain GRF. */
static void add_special(const struct gen_code *code, const struct gen_inst *inst,
                        const struct gen_operand *operand, struct footprint *footprint,
                        bool is_read)
{
    uint32_t *specials = is_read ? &footprint->special_reads : &footprint->special_writes;

    switch (operand->file) {
    case GEN_FILE_NULL:
    case GEN_FILE_NOTIFICATION: break;
    case GEN_FILE_INDIRECT:
    case GEN_FILE_LANE_INDIRECT:
        (is_read ? add_read : add_write)(code, footprint, gen_scalar(GEN_UD, inst->reach.byte),
                                         inst->reach.size_bytes
                                             ? inst->reach.size_bytes
                                             : code->grf_count * code->family->grf_bytes);
        footprint->special_reads |= 1U << UNIT_ADDRESS;
        footprint->reads_indirect |= is_read;
        break;
    case GEN_FILE_ADDRESS: *specials |= 1U << UNIT_ADDRESS; break;
    case GEN_FILE_ACCUMULATOR: *specials |= 1U << UNIT_ACCUMULATOR; break;
    case GEN_FILE_FLAG: *specials |= 1U << (UNIT_FIRST_FLAG + operand->byte / 4); break;
    default: footprint->names_control = true;
    }
}

static void add_implied(const struct gen_inst *inst, struct footprint *footprint)
{
    const uint32_t flag = 1U << (UNIT_FIRST_FLAG + inst->flag / 2);
    const bool is_high = inst->opcode == GEN_MACH || inst->opcode == GEN_MACL;

    if (inst->predicate)
        footprint->special_reads |= flag;
    if (inst->condition && inst->opcode != GEN_SEL && inst->opcode != GEN_CSEL)
        footprint->special_writes |= flag;
    if (is_high || inst->opcode == GEN_MAC)
        footprint->special_reads |= 1U << UNIT_ACCUMULATOR;
    if (is_high || inst->write_accumulator || inst->opcode == GEN_ADDC || inst->opcode == GEN_SUBB)
        footprint->special_writes |= 1U << UNIT_ACCUMULATOR;
}

static void put_span(uint16_t *pair, struct gen_span span)
{
    pair[0] = (uint16_t)(UNIT_FIRST_GRF + span.first_grf);
    pair[1] = (uint16_t)(UNIT_FIRST_GRF + span.last_grf);
}

static void add_operands(const struct gen_code *code, const struct gen_inst *inst,
                         struct footprint *footprint)
{
    const uint32_t count = gen_source_count(inst);

    if (inst->dst.file == GEN_FILE_GRF)
        put_span(footprint->writes, gen_destination_span(code->family, inst));
    else
        add_special(code, inst, &inst->dst, footprint, false);
    footprint->read_count = READ_BATCH;
    for (size_t i = 0; i < count; i++) {
        if (inst->src[i].file == GEN_FILE_GRF)
            put_span(footprint->reads + 2 * i, gen_source_span(code->family, inst, (uint32_t)i));
        else if (inst->src[i].file != GEN_FILE_IMMEDIATE)
            add_special(code, inst, &inst->src[i], footprint, true);
    }
}

static void add_payloads(const struct gen_code *code, const struct gen_inst *send,
                         struct footprint *footprint)
{
    const uint32_t grf_bytes = code->family->grf_bytes;

    add_write(code, footprint, send->dst, gen_result_grfs(send) * grf_bytes);
    add_read(code, footprint, send->src[0], gen_src0_grfs(send) * grf_bytes);
    add_read(code, footprint, send->src[1], send->send.src1_grfs * grf_bytes);
    if (send->send.extended_in_a0)
        footprint->special_reads |= 1U << UNIT_ADDRESS;
}

static void add_matrices(const struct gen_code *code, const struct gen_inst *inst,
                         struct footprint *footprint)
{
    const uint32_t sum_count = inst->product.rows * inst->exec_size;
    const uint32_t b_grfs = code->family->workarounds & WA_STALE_MATRIX_FACTOR
                                ? GEN_SYSTOLIC_DEPTH /* W31 */
                                : gen_product_b_grfs(inst->product);

    add_write(code, footprint, inst->dst, sum_count * gen_type_bytes(inst->dst.type));
    add_read(code, footprint, inst->src[0], sum_count * gen_type_bytes(inst->src[0].type));
    add_read(code, footprint, inst->src[1], b_grfs * code->family->grf_bytes);
    add_read(code, footprint, inst->src[2], gen_product_a_bytes(inst->product));
}

void gen_find_footprint(const struct gen_code *code, const struct gen_inst *inst,
                        struct footprint *footprint)
{
    const enum gen_class class = gen_facts(inst)->class;

    memset(footprint, 0, offsetof(struct footprint, writes[WRITE_BATCH]));
    memset(footprint->reads, NO_UNIT, READ_BATCH * sizeof *footprint->reads);
    if (class == GEN_CLASS_ALU) {
        add_operands(code, inst, footprint);
    } else if (inst->opcode == GEN_SEND) {
        add_payloads(code, inst, footprint);
    } else if (class == GEN_CLASS_BRANCH) {
        add_write(code, footprint, inst->dst, 1);
        add_read(code, footprint, inst->src[0], 1);
    } else if (class == GEN_CLASS_MATRIX) {
        add_matrices(code, inst, footprint);
    } else if (inst->src[0].file == GEN_FILE_FLAG) {
        add_special(code, inst, inst->src, footprint, true);
    }
    /* With one pipe the hardware interlocks them all. */
    if (code->family->scoreboard == SCOREBOARD_ONE_PIPE)
        footprint->special_reads = footprint->special_writes = 0;
    else
        add_implied(inst, footprint);
}
