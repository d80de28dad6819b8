/* The general executor of ALU instructions: gathers the lanes of any region, and stores results. */
#include "sim/execute/alu.h"
#include "sim/memory/draft.h"

enum { NIBBLE_BITS = 4, VECTOR_BYTES = 16 };

static enum sim_type element_type(enum sim_type type)
{
    return type == SIM_UV ? SIM_UW : type == SIM_V ? SIM_W : type == SIM_VF ? SIM_F : type;
}

/* A sign, three bits of exponent with a bias of 3, and four of fraction. */
static uint32_t expand_packed_float(uint32_t byte)
{
    const uint32_t sign = byte >> 7 << 31;

    return byte & 0x7F ? sign | (((byte & 0x7F) << 19) + ((127U - 3) << 23)) : sign;
}

/* A vector immediate fills 16 bytes, and a lane takes the element that lies where its result does.
 * IGC relies on that when it interleaves zeros for a dword destination. */
uint64_t sim_immediate_lane(const struct sim_inst *inst, const struct sim_operand *operand,
                            uint32_t lane)
{
    const uint32_t at = lane * inst->dst.hstride * sim_type_bytes(inst->dst.type) % VECTOR_BYTES;
    const uint64_t nibble = operand->imm >> at / 2 * NIBBLE_BITS & 0xF;

    switch (operand->type) {
    case SIM_UV: return nibble;
    case SIM_V: return (uint16_t)sign_extend(nibble, NIBBLE_BITS);
    case SIM_VF: return expand_packed_float((uint8_t)(operand->imm >> at / 4 * 8));
    default: return operand->imm;
    }
}

static bool locate_indirect(struct alu *alu, const struct sim_operand *operand, uint16_t *offsets)
{
    struct thread *thread = alu->thread;
    const struct sim *sim = thread->sim;
    const uint32_t bytes = sim_type_bytes(operand->type);
    const bool reads_disabled_lanes =
        operand->per_row && alu->lanes && sim->platform->family != SIM_GEN9; /* R20 */

    for_each_bit (lane, reads_disabled_lanes ? alu->op->all_lanes : alu->lanes) {
        const uint32_t row = operand->per_row ? lane / operand->width : 0;
        const uint32_t at = AT_ADDRESS + (operand->address_subreg + row) % ADDRESS_WORDS * 2;
        const uint32_t address =
            (uint16_t)((int32_t)load_element(thread->registers + at, 2) + operand->address_offset) +
            sim_lane_offset(operand, lane) - operand->offset_bytes;
        const bool is_inside = address + bytes <= sim->grf_limit;

        offsets[lane] = (uint16_t)address;
        if (!(alu->lanes >> lane & 1)) {
            if (!is_inside && sim->options.strict)
                sim_report(thread, "R20", "disabled lane %u addresses byte %u of the registers",
                           lane, address);
        } else if (!sim->options.unchecked && load_element(thread->unwritten + at, 2)) {
            sim_fault(thread, "unwritten",
                      "lane %u takes its register address from an unwritten register", lane);
        } else if (!is_inside || address % bytes) {
            sim_fault(thread, "R20", "lane %u addresses byte %u of the registers", lane, address);
        }
    }
    return !sim->stopped;
}

static bool locate(struct alu *alu, enum sim_slot slot)
{
    const struct place *place = &alu->op->places[slot];
    const struct sim_operand *operand = slot == SIM_DST ? &alu->inst->dst : &alu->inst->src[slot];
    uint16_t *offsets = alu->offsets[slot];

    alu->types[slot] = element_type(operand->type);
    if (place->shape == SHAPE_INDIRECT)
        return locate_indirect(alu, operand, offsets);
    if (place->shape == SHAPE_ROWS) {
        for_each_bit (lane, alu->lanes)
            offsets[lane] =
                (uint16_t)(place->base + sim_lane_offset(operand, lane) - operand->offset_bytes);
    } else {
        for (uint32_t lane = 0; lane < SIM_MAX_LANES; lane++)
            offsets[lane] = (uint16_t)(place->base + lane * place->stride);
    }
    return true;
}

static void gather(struct alu *alu, uint32_t index)
{
    const struct place *place = &alu->op->places[index];
    const uint8_t *registers = alu->thread->registers;
    const uint64_t mask = low_mask(place->bytes * 8U);

    if (place->shape == SHAPE_IMMEDIATE) {
        for_each_bit (lane, alu->lanes)
            alu->sources[index][lane] = sim_immediate_lane(alu->inst, &alu->inst->src[index], lane);
        return;
    }
    for_each_bit (lane, alu->lanes)
        alu->sources[index][lane] = load_element(registers + alu->offsets[index][lane], 8) & mask;
}

static void update_state_registers(struct thread *thread, const struct op *op)
{
    const uint64_t time = thread->sim->counts.instructions + thread->executed;

    for (uint32_t i = 0; thread->sim->draft && i < op->src_count; i++)
        thread->sim->draft->is_void |= op->inst.src[i].file == SIM_FILE_TM;
    store_u32(thread->registers + AT_CE, thread->active >> op->inst.first_lane);
    store_u32(thread->registers + AT_IP,
              (uint32_t)(op->address - thread->sim->dispatch.instruction_base));
    store_element(thread->registers + AT_TM, 8, time);
}

static void store_acc(const struct alu *alu, const struct place *acc)
{
    struct thread *thread = alu->thread;

    for_each_bit (lane, alu->lanes) {
        const uint32_t at = acc->base + lane * acc->stride;
        const uint32_t dword = (at - AT_ACC) / 4;

        store_element(thread->registers + at, acc->bytes, alu->acc_results[lane]);
        thread->acc_high[dword] = (uint32_t)(alu->acc_results[lane] >> 32);
    }
    if (acc->base < AT_ACC + thread->sim->platform->grf_bytes)
        thread->has_acc_high = acc->bytes == 4;
}

static void store_results(const struct alu *alu)
{
    const struct op *op = alu->op;
    const struct place *dst = &op->places[SIM_DST];
    uint8_t *registers = alu->thread->registers;

    if (op->writes_acc)
        store_acc(alu, &op->acc);
    if (op->inst.dst.file == SIM_FILE_ACC && !op->writes_acc) {
        store_acc(alu, dst);
    } else if (dst->shape != SHAPE_NULL) {
        for_each_bit (lane, alu->lanes)
            store_element(registers + alu->offsets[SIM_DST][lane], dst->bytes, alu->results[lane]);
    }
    if (sim_sets_flag(&op->inst))
        sim_write_flag(registers, op, alu->lanes, alu->conditions);
    /* The remainder of a full division goes in the register after the quotient. */
    if (op->inst.opcode == SIM_OP_MATH && op->inst.function == SIM_MATH_IDIV) {
        const uint32_t distance = align_u32(dst->span, alu->thread->sim->platform->grf_bytes);

        for_each_bit (lane, alu->lanes) {
            const uint32_t at = alu->offsets[SIM_DST][lane] + distance;

            store_u32(registers + at, (uint32_t)alu->acc_results[lane]);
            store_u32(alu->thread->unwritten + at,
                      load_u32(alu->thread->unwritten + at - distance));
        }
    }
}

void sim_run_alu(struct thread *thread, const struct op *op, uint32_t lanes)
{
    const struct sim_inst *inst = &op->inst;
    struct alu alu; /* large, and filled in for the enabled lanes only */

    alu.thread = thread;
    alu.op = op;
    alu.inst = inst;
    alu.lanes = lanes;
    alu.cr0 = load_u32(thread->registers + AT_CR);
    alu.conditions = 0;
    alu.first_chosen = inst->opcode != SIM_OP_SEL ? 0
                       : inst->predicate          ? sim_predicate(thread, op)
                                                  : op->all_lanes;
    if (op->names_state)
        update_state_registers(thread, op);
    for (uint32_t i = 0; i < op->src_count; i++) {
        if (!locate(&alu, i))
            return;
        gather(&alu, i);
    }
    if (!locate(&alu, SIM_DST))
        return;
    if (!(sim_type_is_float(alu.types[0]) ? sim_compute_float(&alu) : sim_compute_integer(&alu))) {
        sim_fault(thread, "unknown", "this operation is not simulated for these types");
        return;
    }
    if (!thread->sim->options.unchecked)
        sim_propagate_unwritten(&alu);
    store_results(&alu);
}
