/* Gives operands their registers, and splits arithmetic into instructions of legal size. */
#include "emit_gen/lower/lowering.h"

enum { MAX_OPERAND_GRFS = 2, DIVIDE_LANES = 8 };

static uint32_t fixed_byte(const struct lowering *lowering, uint32_t fixed)
{
    if (fixed == MIR_FIXED_LANE_OFFSETS)
        return lowering->layout->lane_offsets_byte;
    return fixed == MIR_FIXED_FRAME ? lowering->layout->frame_byte
                                    : lowering->unit->mir.inputs[fixed].byte;
}

static uint32_t home_byte(const struct lowering *lowering, mir_value value)
{
    const struct mir_func *func = lowering->func;
    const struct mir_layout *layout = lowering->layout;
    const uint32_t home = func->values.items[value].home;
    const uint32_t first_sheltered = func->uniform_bytes - func->sheltered_bytes;

    if (home < first_sheltered)
        return func->uniform_base_byte + home;
    return layout->grf_count * lowering->family->grf_bytes - layout->shelter_bytes + home -
           first_sheltered;
}

static struct spread in_slot(const struct lowering *lowering, const struct mir_operand *operand,
                             enum mir_zone zone)
{
    const struct mir_zone_layout *slots = &lowering->layout->zones[zone];
    const uint32_t lane_bytes = mir_zone_lane_bytes(zone);
    const uint32_t slot_bytes = lowering->layout->bank_lanes * lane_bytes;
    const uint32_t gap_bytes =
        slots->seam && operand->slot >= slots->seam ? lowering->family->grf_bytes : 0;

    return (struct spread){
        gen_grf(operand->type,
                slots->first_byte + operand->slot * slot_bytes + gap_bytes + operand->offset_bytes,
                operand->flags & MIR_PACKED ? 1 : lane_bytes >> (operand->type & 3)),
        slots->slot_count * slot_bytes};
}

static struct spread in_accumulator(const struct lowering *lowering, uint32_t number)
{
    return (struct spread){
        gen_register(GEN_FILE_ACCUMULATOR, GEN_F, number * lowering->family->grf_bytes, 1),
        lowering->layout->bank_lanes * DWORD_BYTES};
}

static struct spread in_array(const struct lowering *lowering, const struct mir_operand *operand,
                              uint32_t byte)
{
    const uint32_t stride = operand->flags & MIR_PAIRED ? 2 : 1,
                   lane_bytes = stride * gen_type_bytes(operand->type);

    return (struct spread){
        gen_grf(operand->type, byte + operand->part * lane_bytes * lowering->layout->width, stride),
        lowering->layout->bank_lanes * lane_bytes};
}

struct spread locate(const struct lowering *lowering, const struct mir_operand *operand)
{
    struct spread spread;

    if (operand->kind == MIR_IMMEDIATE)
        return broadcast(gen_immediate(operand->type, operand->value));
    if (operand->kind == MIR_TIMES_WIDTH)
        return broadcast(gen_immediate(operand->type, operand->value * lowering->layout->width +
                                                          operand->offset_bytes));
    if (operand->flags & MIR_ACCUMULATOR) {
        spread = in_accumulator(lowering, mir_accumulator_of(operand));
    } else if (mir_is_lane_value(lowering->func, operand)) {
        spread = in_slot(lowering, operand, mir_zone_of(lowering->func, operand->value));
    } else {
        const uint32_t byte = operand->offset_bytes + (operand->kind == MIR_FIXED
                                                           ? fixed_byte(lowering, operand->value)
                                                           : home_byte(lowering, operand->value));

        spread = operand->flags & MIR_PACKED ? in_array(lowering, operand, byte)
                                             : broadcast(gen_scalar(operand->type, byte));
    }
    if (operand->one_lane) {
        spread = broadcast(
            at_lane(lowering, spread, (operand->one_lane - 1U) % lowering->layout->width));
        spread.first.stride = 0;
    }
    spread.first.modifiers = operand->modifiers;
    return spread;
}

struct spread locate_dword(const struct lowering *lowering, struct mir_operand operand,
                           uint32_t index)
{
    operand.type = GEN_UD;
    operand.offset_bytes += index * DWORD_BYTES;
    return locate(lowering, &operand);
}

static void emit_piece(const struct lowering *lowering, const struct gen_inst *model,
                       const struct spread *operands, uint32_t count, uint32_t first,
                       uint32_t lanes)
{
    struct gen_inst *inst = gen_emit(lowering->code, model->opcode, lanes);
    const uint32_t line = inst->line;

    *inst = *model;
    inst->exec_size = (uint8_t)lanes;
    inst->channel_offset = (uint8_t)first;
    inst->line = line;
    inst->dst = at_lane(lowering, operands[0], first);
    for (uint32_t i = 1; i < count; i++)
        inst->src[i - 1] = at_lane(lowering, operands[i], first);
}

void emit_across(const struct lowering *lowering, const struct gen_inst *model,
                 const struct spread *operands, uint32_t count)
{
    uint32_t lanes = model->exec_size ? model->exec_size : lowering->layout->bank_lanes;

    for (uint32_t i = 0; i < count; i++) {
        const uint32_t lane_bytes =
            max_u32(operands[i].first.stride, 1) * gen_type_bytes(operands[i].first.type);

        if (lanes * lane_bytes > MAX_OPERAND_GRFS * lowering->family->grf_bytes)
            lanes /= 2;
    }
    for (uint32_t first = 0; first < lowering->layout->width; first += lanes)
        emit_piece(lowering, model, operands, count, first, lanes);
}

void copy_lanes(const struct lowering *lowering, struct spread to, struct spread from)
{
    const struct spread operands[] = {to, from};

    emit_across(lowering, &(struct gen_inst){.opcode = GEN_MOV}, operands, COUNT_OF(operands));
}

void copy_scalar(const struct lowering *lowering, struct gen_operand to, struct gen_operand from)
{
    const uint32_t count = divide_rounding_up(gen_type_bytes(from.type), DWORD_BYTES);

    from.type = (uint8_t)(GEN_UB + lowest_bit(gen_type_bytes(from.type) / count));
    from.stride = count > 1;
    from.modifiers = 0;
    gen_emit1(lowering->code, GEN_MOV, count, gen_grf(GEN_UD, (uint32_t)to.byte, count > 1), from)
        ->no_mask = true;
}

void emit_scalar(const struct lowering *lowering, const struct gen_inst *model,
                 const struct spread *operands, uint32_t count)
{
    emit_piece(lowering, model, operands, count, 0, 1);
    struct gen_inst *inst = &vector_last(&lowering->code->insts);

    inst->no_mask = true;
    /* R5, R13: even one lane's destination has the stride of a wider source. */
    if (gen_type_bytes(inst->src[0].type) > gen_type_bytes(inst->dst.type))
        inst->dst.stride =
            (uint8_t)(gen_type_bytes(inst->src[0].type) / gen_type_bytes(inst->dst.type));
}

static void emit_for(const struct lowering *lowering, const struct gen_inst *model,
                     const struct spread *operands, uint32_t count)
{
    if (model->opcode == GEN_MAD && operands->first.type == GEN_HF && operands->first.stride == 2 &&
        lowering->family->has_align16_ternaries) {
        emit_spaced_half_mad(lowering, model, operands);
        return;
    }
    if (operands[0].bank_bytes != 0) {
        emit_across(lowering, model, operands, count);
        return;
    }
    emit_scalar(lowering, model, operands, count);
    if (operands[1].first.file == GEN_FILE_IMMEDIATE && !lowering->func->keeps_lines)
        gen_pair_constant(lowering->code);
}

/* P6. Each access to cr0 stalls the thread, so neighbours that round alike share a pair. */
static void emit_directed(struct lowering *lowering, struct gen_inst model,
                          const struct spread *operands, uint32_t count)
{
    enum { ROUNDING_SHIFT = 4 };
    const struct gen_operand cr0 = gen_register(GEN_FILE_CONTROL, GEN_UD, 0, 0);
    const enum gen_rounding rounding = model.function;
    const uint32_t bits = (uint32_t)rounding << ROUNDING_SHIFT;

    if (lowering->rounded_end == lowering->code->insts.count && lowering->last_rounding == rounding)
        lowering->code->insts.count--;
    else
        scalar2(lowering, GEN_OR, cr0, cr0, gen_immediate(GEN_UW, bits));
    model.function = 0;
    emit_for(lowering, &model, operands, count);
    scalar2(lowering, GEN_AND, cr0, cr0, gen_immediate(GEN_UD, ~bits));
    lowering->rounded_end = lowering->code->insts.count;
    lowering->last_rounding = rounding;
}

static bool converts_packed_halves(const struct spread *operands)
{
    const struct gen_operand to = operands[0].first, from = operands[1].first;

    return (to.type == GEN_HF && to.stride == 1 && from.type == GEN_F) ||
           (from.type == GEN_HF && from.stride == 1 && to.type == GEN_F);
}

/* One lane of the slot that is being written could be gone before all lanes have read it (R19). */
static struct spread locate_source(const struct lowering *lowering, const struct mir_operand *dst,
                                   const struct mir_operand *source, uint32_t index)
{
    const struct mir_func *func = lowering->func;
    struct spread spread = locate(lowering, source);

    if (source->one_lane && mir_is_lane_value(func, dst) && source->slot == dst->slot &&
        mir_zone_of(func, source->value) == mir_zone_of(func, dst->value)) {
        const struct gen_operand copy = temp_register(lowering, GEN_DF, index - 1);

        copy_scalar(lowering, copy, spread.first);
        spread.first.byte = copy.byte;
    }
    return spread;
}

void lower_alu(struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const uint32_t tied_count = inst->flags & MIR_TIED ? 1 : 0;
    const uint32_t count = inst->operand_count - 2U * inst->test_count - tied_count;
    struct gen_inst model = {.opcode = inst->opcode,
                             .condition = inst->condition,
                             .function = inst->function,
                             .saturate = inst->flags & MIR_SATURATE};
    struct spread located[4] = {locate(lowering, operands)};
    const bool is_scalar = located[0].bank_bytes == 0;

    for (uint32_t i = 1; i < count; i++)
        located[i] = locate_source(lowering, operands, &operands[tied_count + i], i);
    if (inst->test_count) {
        model.flag = (uint8_t)flag_for_tests(lowering, inst, is_scalar);
        model.predicate = GEN_PER_LANE;
        model.invert_predicate = inst->flags & MIR_INVERTED;
    } else if (inst->opcode == GEN_CMP) {
        model.flag = (uint8_t)flag_for_comparison(lowering, inst, is_scalar);
    }
    if (inst->opcode == GEN_MATH && inst->function >= GEN_MATH_QUOTIENT)
        model.exec_size = DIVIDE_LANES;
    if (operands->type == GEN_BF || converts_packed_halves(located)) /* R24, R13 */
        model.exec_size = (uint8_t)lowering->family->min_simd;
    if ((inst->opcode == GEN_MAD || inst->opcode == GEN_MOV) && inst->function != GEN_TO_EVEN)
        emit_directed(lowering, model, located, count);
    else
        emit_for(lowering, &model, located, count);
}

/* R14, R27: whether `mul` takes two dwords, for the low half of their product. */
static bool multiplies_directly(const struct target_family *family, uint32_t lanes)
{
    return family->multiply == MULTIPLY_DIRECT ||
           (family->multiply == MULTIPLY_ACCUMULATOR && lanes == 1);
}

static struct gen_inst *emit_like(const struct lowering *lowering, const struct gen_inst *model,
                                  enum gen_opcode opcode)
{
    struct gen_inst *inst = gen_emit2(lowering->code, opcode, model->exec_size, model->dst,
                                      model->src[0], model->src[1]);

    inst->channel_offset = model->channel_offset;
    inst->no_mask = model->no_mask;
    return inst;
}

/* R15. */
void multiply_piece(const struct lowering *lowering, const struct gen_inst *model, bool wants_high)
{
    const struct target_family *family = lowering->family;
    const struct gen_operand accumulator = gen_accumulator(model->dst.type);
    struct gen_operand low_word = model->src[1];

    if (!wants_high && multiplies_directly(family, model->exec_size)) {
        emit_like(lowering, model, GEN_MUL);
        return;
    }
    low_word.type = GEN_UW;
    if (low_word.file == GEN_FILE_IMMEDIATE)
        low_word.immediate &= UINT16_MAX;
    else
        low_word.stride *= 2;
    gen_emit2(lowering->code, GEN_MUL, model->exec_size, accumulator, model->src[0], low_word)
        ->no_mask = true;
    struct gen_inst *inst =
        emit_like(lowering, model,
                  family->multiply == MULTIPLY_MACH_MACL && !wants_high ? GEN_MACL : GEN_MACH);

    inst->write_accumulator = wants_high && family->has_acc_write_control;
    if (!wants_high && family->multiply == MULTIPLY_ACCUMULATOR) {
        inst->dst = gen_null(model->dst.type);
        inst->write_accumulator = true;
        inst = emit_like(lowering, model, GEN_MOV);
        inst->src[0] = accumulator;
        inst->src[1] = (struct gen_operand){0};
    }
}

void lower_multiply(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const struct spread dst = locate(lowering, &operands[0]), a = locate(lowering, &operands[1]),
                        b = locate(lowering, &operands[2]);
    struct gen_inst model = {
        .exec_size = 1, .no_mask = true, .dst = dst.first, .src = {a.first, b.first}};

    if (dst.bank_bytes == 0) {
        const bool is_in_place = (uint32_t)dst.first.byte % lowering->family->grf_bytes == 0 ||
                                 (multiplies_directly(lowering->family, 1) && !inst->function);

        model.dst = is_in_place ? dst.first : temp_register(lowering, dst.first.type, 0);
        multiply_piece(lowering, &model, inst->function);
        if (!is_in_place)
            scalar1(lowering, GEN_MOV, dst.first, model.dst);
        return;
    }
    model = (struct gen_inst){.exec_size = (uint8_t)lowering->family->min_simd};
    for (uint32_t lane = 0; lane < lowering->layout->width; lane += model.exec_size) {
        model.channel_offset = (uint8_t)lane;
        model.dst = at_lane(lowering, dst, lane);
        model.src[0] = at_lane(lowering, a, lane);
        model.src[1] = at_lane(lowering, b, lane);
        multiply_piece(lowering, &model, inst->function);
    }
}

/* R16. */
void lower_carry(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);
    const struct gen_operand carry = gen_accumulator(GEN_UD);
    const struct spread low[] = {locate(lowering, &operands[0]), locate(lowering, &operands[2]),
                                 locate(lowering, &operands[3])};
    const struct spread high[] = {locate(lowering, &operands[1]),
                                  broadcast(inst->opcode == GEN_ADDC ? carry : gen_negate(carry)),
                                  locate(lowering, &operands[4])};
    const struct gen_inst first = {.opcode = inst->opcode,
                                   .write_accumulator = lowering->family->has_acc_write_control};
    const uint32_t lanes = lowering->family->min_simd;

    for (uint32_t lane = 0; lane < lowering->layout->width; lane += lanes) {
        emit_piece(lowering, &first, low, COUNT_OF(low), lane, lanes);
        emit_piece(lowering, &(struct gen_inst){.opcode = GEN_ADD}, high, COUNT_OF(high), lane,
                   lanes);
    }
}

void lower_pack(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);

    for (uint32_t half = 0; half < 2; half++) {
        const struct spread move[] = {locate_dword(lowering, operands[0], half),
                                      locate(lowering, &operands[1 + half])};

        emit_for(lowering, &(struct gen_inst){.opcode = GEN_MOV}, move, COUNT_OF(move));
    }
}

void lower_concatenate(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);

    for (uint32_t i = 0; i + 1 < inst->operand_count; i++) {
        const struct mir_operand element = mir_component(*operands, i);

        copy_lanes(lowering, locate(lowering, &element), locate(lowering, &operands[1 + i]));
    }
}

/* One instruction reads both halves, so no carry comes between them. */
void lower_clock(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct spread time = locate(lowering, mir_operands(lowering->func, inst));

    gen_emit1(lowering->code, GEN_MOV, 2, gen_grf(GEN_UD, (uint32_t)time.first.byte, 1),
              gen_register(GEN_FILE_TIMESTAMP, GEN_UD, 0, 1))
        ->no_mask = true;
}

void lower_state(const struct lowering *lowering, const struct mir_inst *inst)
{
    scalar1(lowering, GEN_MOV, locate_dword(lowering, *mir_operands(lowering->func, inst), 0).first,
            gen_register(GEN_FILE_STATE, GEN_UD, 0, 0));
}

void lower_symbol(const struct lowering *lowering, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(lowering->func, inst);

    for (uint32_t half = 0; half < 2; half++) {
        struct gen_inst *move =
            scalar1(lowering, GEN_MOV, locate_dword(lowering, operands[0], half).first,
                    gen_immediate(GEN_UD, 0));

        move->relocation = half ? GEN_RELOCATE_HIGH : GEN_RELOCATE_LOW;
        move->symbol = inst->detail;
    }
}
