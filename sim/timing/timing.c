/* Estimates cycles from the latencies and issue costs that IGC's scheduler assumes.
 *
 * Each thread is timed alone, stalling where its waits or the hardware's interlocks say. One EU
 * overlaps as many threads as it can hold, unless one of its units is busy for longer than that. */
#include "sim/execute/execute.h"

enum {
    DISTANCE_WINDOW = 8,
    GEN9_ALU_LATENCY = 14,
    GEN9_MATH_LATENCY = 22,
    GEN9_LONG_MATH_LATENCY = 30,
    GEN9_BRANCH_LATENCY = 14,
    ALU_LATENCY = 10,
    ACC_SAVING = 4,
    ARF_LATENCY = 16,
    MATH_LATENCY = 17,
    MATH_ISSUE = 4,
    BRANCH_LATENCY = 23,
    SOURCE_RELEASE = 8,
};

struct message_latencies {
    uint16_t global, slm, wide_slm, global_fence, slm_fence, barrier, sampler, other;
};

static const struct message_latencies gen9_latencies = {400, 400, 400, 400, 400, 200, 300, 50};
static const struct message_latencies hdc_latencies = {146, 28, 28, 146, 23, 30, 214, 50};
static const struct message_latencies lsc_latencies = {45, 28, 45, 35, 23, 30, 214, 50};

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static bool is_arithmetic(enum sim_opcode opcode)
{
    return opcode != SIM_OP_MOV && opcode != SIM_OP_SEL && opcode != SIM_OP_CSEL &&
           sim_opcode_format(opcode) != SIM_FORMAT_LOGIC;
}

static void price_gen9(struct op *op, uint32_t passes)
{
    const struct sim_inst *inst = &op->inst;
    const bool is_long = inst->function == SIM_MATH_FDIV || inst->function == SIM_MATH_POW;
    uint32_t issue = 2 * (inst->dst.type == SIM_HF ? divide_rounding_up(passes, 2) : passes);

    op->timing.latency_cycles = GEN9_ALU_LATENCY;
    switch (inst->opcode) {
    case SIM_OP_MATH:
        issue = passes * MATH_ISSUE * (is_long ? 2 : 1);
        op->timing.latency_cycles = is_long ? GEN9_LONG_MATH_LATENCY : GEN9_MATH_LATENCY;
        break;
    case SIM_OP_MAC:
    case SIM_OP_MACH:
    case SIM_OP_BFE:
    case SIM_OP_BFI1:
    case SIM_OP_BFI2:
    case SIM_OP_BFREV:
    case SIM_OP_CBIT:
    case SIM_OP_FBH:
    case SIM_OP_FBL: issue *= 2; break;
    default: break;
    }
    op->timing.issue_cycles = (uint16_t)issue;
}

static void price_xe(struct op *op, uint32_t passes, uint32_t native_lanes)
{
    const struct sim_inst *inst = &op->inst;
    uint32_t issue = passes;
    uint32_t latency = ALU_LATENCY;

    if (inst->opcode == SIM_OP_MATH) {
        issue = MATH_ISSUE * passes;
        latency = MATH_LATENCY + MATH_ISSUE * (passes - 1);
    } else if (inst->condition || inst->dst.file == SIM_FILE_FLAG ||
               inst->dst.file == SIM_FILE_ADDRESS) {
        latency = inst->opcode == SIM_OP_SEL || inst->opcode == SIM_OP_CSEL ? latency : ARF_LATENCY;
    } else if (is_arithmetic(inst->opcode)) {
        latency += passes - 1 - (inst->dst.file == SIM_FILE_ACC ? ACC_SAVING : 0);
    }
    if (inst->src[0].per_row)
        issue = inst->exec_size;
    else if (inst->opcode != SIM_OP_MATH && inst->dst.type == SIM_HF)
        issue = divide_rounding_up(passes, 2);
    else if (inst->opcode != SIM_OP_MATH && sim_type_bytes(inst->dst.type) == 8)
        issue = divide_rounding_up(2U * inst->exec_size, native_lanes);
    op->timing.issue_cycles = (uint16_t)issue;
    op->timing.latency_cycles = (uint16_t)latency;
}

static uint32_t interlock_of(const struct sim_operand *operand)
{
    switch (operand->file) {
    case SIM_FILE_FLAG: return 1U << (INTERLOCK_FLAG + operand->reg % 4);
    case SIM_FILE_ACC: return 1U << (INTERLOCK_ACC + operand->reg % 8);
    case SIM_FILE_ADDRESS: return 1U << INTERLOCK_ADDRESS;
    default: return 0;
    }
}

static void find_interlocks(struct op *op)
{
    const struct sim_inst *inst = &op->inst;
    const uint32_t flag = 1U << (INTERLOCK_FLAG + inst->flag / 2 % 4);
    const bool selects = inst->opcode == SIM_OP_SEL || inst->opcode == SIM_OP_CSEL;
    uint32_t awaited = inst->predicate ? flag : 0;

    if (op->has_dynamic_access || inst->send.ex_desc_in_a0)
        awaited |= 1U << INTERLOCK_ADDRESS;
    for (uint32_t i = 0; i < op->src_count; i++)
        awaited |= interlock_of(&inst->src[i]);
    op->timing.awaited = (uint16_t)awaited;
    op->timing.held =
        (uint16_t)(interlock_of(&inst->dst) | (inst->condition && !selects ? flag : 0));
}

void sim_price_op(const struct sim_platform *platform, struct op *op)
{
    const struct sim_inst *inst = &op->inst;
    const struct sim_swsb *swsb = &inst->swsb;
    const enum sim_format format = sim_opcode_format(inst->opcode);
    const uint32_t passes = divide_rounding_up(inst->exec_size, platform->native_lanes);
    const bool is_gen9 = platform->family == SIM_GEN9;
    const bool is_math = inst->opcode == SIM_OP_MATH || inst->pipe == SIM_PIPE_UNORDERED;
    const bool has_token = swsb->set_token != SIM_NO_TOKEN;
    struct op_timing *timing = &op->timing;

    *timing = (struct op_timing){.issue_cycles = 1, .latency_cycles = 1, .unit = NO_UNIT};
    find_interlocks(op);
    if (swsb->distance)
        timing->awaited_pipes = (uint8_t)((swsb->pipe == SIM_PIPE_ALL ? ~0U : 1U << swsb->pipe) &
                                          low_mask(SIM_PIPE_COUNT));
    timing->awaits_more =
        is_gen9 || timing->awaited || swsb->wait_src || swsb->wait_dst || has_token;
    timing->holds_more = is_gen9 || timing->held || op->writes_acc || has_token;
    if (format != SIM_FORMAT_ALU && format != SIM_FORMAT_LOGIC)
        return;
    if (is_gen9)
        price_gen9(op, passes);
    else
        price_xe(op, passes, platform->native_lanes);
    timing->unit = (uint8_t)(is_math ? SIM_PIPE_MATH : is_gen9 ? SIM_PIPE_INT : inst->pipe);
    /* Gen9 has two ALUs, each as slow as its issue cost says. */
    timing->unit_cycles = is_gen9 && !is_math ? timing->issue_cycles / 2 : timing->issue_cycles;
}

static uint64_t grfs_ready(const struct timeline *line, const struct access *access)
{
    uint64_t time = 0;

    for (uint32_t slot = 0; slot <= SIM_DST; slot++) {
        const struct sim_footprint *footprint = &access->slots[slot];

        for (uint32_t i = 0; i < footprint->count; i++)
            time = later(time, line->grf_ready[(footprint->first + i) % SIM_MAX_GRFS]);
    }
    return time;
}

static void hold_grfs(struct timeline *line, const struct sim_footprint *footprint, uint64_t time)
{
    for (uint32_t i = 0; i < footprint->count; i++)
        line->grf_ready[(footprint->first + i) % SIM_MAX_GRFS] = time;
}

static uint64_t other_waits_end(const struct thread *thread, const struct op *op, uint64_t time)
{
    const struct timeline *line = &thread->timeline;
    const struct sim_swsb *swsb = &op->inst.swsb;

    for_each_bit (interlock, op->timing.awaited)
        time = later(time, line->interlock_ready[interlock]);
    if (thread->sim->platform->family == SIM_GEN9)
        return later(time, grfs_ready(line, &op->access));
    for_each_bit (token, swsb->wait_src)
        time = later(time, line->token_read[token]);
    for_each_bit (token, swsb->wait_dst)
        time = later(time, line->token_done[token]);
    return swsb->set_token == SIM_NO_TOKEN ? time : later(time, line->token_done[swsb->set_token]);
}

static void hold_results(struct thread *thread, const struct op *op, uint64_t done)
{
    struct timeline *line = &thread->timeline;
    const uint32_t token = op->inst.swsb.set_token;

    for_each_bit (interlock, op->timing.held)
        line->interlock_ready[interlock] = done;
    if (op->writes_acc)
        line->interlock_ready[INTERLOCK_ACC] = done - ACC_SAVING;
    if (op->inst.pipe >= SIM_PIPE_COUNT && token != SIM_NO_TOKEN) {
        line->token_read[token] = line->now + op->timing.issue_cycles;
        line->token_done[token] = done;
    }
    if (thread->sim->platform->family == SIM_GEN9)
        hold_grfs(line, &op->access.slots[SIM_DST], done);
}

void sim_time_op(struct thread *thread, const struct op *op)
{
    struct timeline *line = &thread->timeline;
    const struct op_timing *timing = &op->timing;
    uint64_t start = line->now;

    for_each_bit (pipe, timing->awaited_pipes)
        start = later(
            start,
            line->done[pipe][(line->issued[pipe] - op->inst.swsb.distance) % DISTANCE_WINDOW]);
    if (timing->awaits_more)
        start = other_waits_end(thread, op, start);
    if (timing->unit != NO_UNIT) {
        start = later(start, line->pipe_free[timing->unit]);
        line->pipe_free[timing->unit] = start + timing->issue_cycles;
        thread->sim->unit_cycles[timing->unit] += timing->unit_cycles;
    }
    const uint64_t done = start + timing->latency_cycles;

    line->now = start + 1;
    if (op->inst.pipe < SIM_PIPE_COUNT) {
        uint64_t *window = line->done[op->inst.pipe];
        const uint32_t number = line->issued[op->inst.pipe]++;

        window[number % DISTANCE_WINDOW] = later(done, window[(number - 1) % DISTANCE_WINDOW]);
    }
    if (timing->holds_more)
        hold_results(thread, op, done);
}

static uint32_t message_latency(const struct sim_platform *platform,
                                const struct sim_message *message)
{
    const struct message_latencies *table = platform->family == SIM_GEN9 ? &gen9_latencies
                                            : message->is_lsc            ? &lsc_latencies
                                                                         : &hdc_latencies;

    switch (message->kind) {
    case SIM_MSG_FENCE:
        return message->fence.covers_global ? table->global_fence : table->slm_fence;
    case SIM_MSG_BARRIER: return table->barrier;
    case SIM_MSG_SAMPLER: return table->sampler;
    case SIM_MSG_END_OF_THREAD: return table->other;
    default: break;
    }
    if (message->space != SIM_SPACE_SLM)
        return table->global;
    return message->lanes > 16 ? table->wide_slm : table->slm;
}

/* The message port moves one register a cycle, in either direction. */
void sim_time_message(struct thread *thread, const struct sim_inst *inst,
                      const struct sim_message *message)
{
    struct sim *sim = thread->sim;
    struct timeline *line = &thread->timeline;
    const struct access *access = &thread->op->access;
    const uint32_t payload_grfs = (uint32_t)inst->send.src0_grfs + inst->send.src1_grfs;
    const uint32_t moved_grfs = payload_grfs + inst->send.dst_grfs;
    const uint64_t start = later(line->now, line->port_free);
    const uint64_t done = start + message_latency(sim->platform, message);

    line->port_free = start + moved_grfs;
    sim->unit_cycles[UNIT_SEND] += moved_grfs;
    if (message->kind == SIM_MSG_BARRIER)
        thread->group->arrival_time = later(thread->group->arrival_time, done);
    if (sim->platform->family == SIM_GEN9) {
        hold_grfs(line, &access->slots[SIM_DST], done);
    } else if (inst->swsb.set_token != SIM_NO_TOKEN) {
        line->token_read[inst->swsb.set_token] = start + SOURCE_RELEASE + payload_grfs;
        line->token_done[inst->swsb.set_token] = done;
    }
}

void sim_time_jump(struct thread *thread)
{
    const bool is_gen9 = thread->sim->platform->family == SIM_GEN9;

    thread->timeline.now += is_gen9 ? GEN9_BRANCH_LATENCY : BRANCH_LATENCY;
}

/* How many threads an EU holds, given registers and the subslice's shared local memory. */
static double occupancy(const struct sim *sim)
{
    const struct sim_dispatch *dispatch = &sim->dispatch;
    const double by_registers = sim_threads_per_eu(sim->platform, dispatch->grf_count);

    if (!dispatch->slm_bytes)
        return by_registers;
    const uint32_t groups = sim->platform->slm_bytes / dispatch->slm_bytes;
    const double by_slm =
        (double)(groups * dispatch->threads_per_group) / dispatch->eus_per_subslice;

    return by_slm < by_registers ? by_slm : by_registers;
}

uint64_t sim_estimate_cycles(const struct sim *sim)
{
    /* An EU issues one instruction a cycle. */
    uint64_t cycles =
        later((uint64_t)((double)sim->thread_cycles / occupancy(sim)), sim->counts.instructions);

    for (uint32_t unit = 0; unit < UNIT_COUNT; unit++)
        cycles = later(cycles, sim->unit_cycles[unit]);
    return cycles;
}
