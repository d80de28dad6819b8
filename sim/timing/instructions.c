/* What an instruction costs: how long it holds its pipe, and when its result is ready. */
#include "sim/timing/estimator.h"

enum {
    GEN9_ALU_LATENCY = 14,
    GEN9_MATH_LATENCY = 22,
    GEN9_LONG_MATH_LATENCY = 30,
    ALU_LATENCY = 10,
    ARF_LATENCY = 16,
    MATH_LATENCY = 17,
    MATH_ISSUE = 4,
    DIVISION_ISSUE = 26,
    DIVISION_LATENCY = 28,
};

static bool is_arithmetic(enum sim_opcode opcode)
{
    return opcode != SIM_OP_MOV && opcode != SIM_OP_SEL && opcode != SIM_OP_CSEL &&
           sim_opcode_format(opcode) != SIM_FORMAT_LOGIC;
}

static bool is_packed_word(const struct sim_operand *operand, uint32_t lanes)
{
    const uint32_t last = lanes - 1;

    if (sim_type_bytes(operand->type) > 2)
        return false;
    return operand->file == SIM_FILE_IMM || operand->file == SIM_FILE_NULL ||
           sim_lane_offset(operand, last) - operand->offset_bytes <= 2 * last;
}

/* An ALU takes a register's worth of lanes at a time. That is twice as many only if every operand
 * has words side by side. */
static uint32_t alu_passes(const struct sim_platform *platform, const struct sim_inst *inst)
{
    bool is_packed = is_packed_word(&inst->dst, inst->exec_size);
    bool is_wide = sim_type_bytes(inst->dst.type) == 8;

    for (uint32_t i = 0; i < inst->src_count; i++) {
        is_packed &= is_packed_word(&inst->src[i], inst->exec_size);
        is_wide |= inst->src[i].type == SIM_DF;
    }
    return divide_rounding_up(inst->exec_size * (is_wide     ? 8U
                                                 : is_packed ? 2U
                                                             : 4U),
                              platform->grf_bytes);
}

/* Xe-LPG's doubles run here too. */
static void price_math(const struct sim_platform *platform, struct op *op)
{
    const enum sim_math function = op->inst.opcode == SIM_OP_MATH ? op->inst.function : 0;
    const uint32_t passes = divide_rounding_up(op->inst.exec_size, platform->native_lanes);
    const bool is_long = function == SIM_MATH_FDIV || function == SIM_MATH_POW;
    uint32_t issue = is_long ? 2 * MATH_ISSUE : MATH_ISSUE;
    uint32_t latency = MATH_LATENCY + issue * (passes - 1);

    if (function == SIM_MATH_IDIV || function == SIM_MATH_IQUOT || function == SIM_MATH_IREM) {
        issue = DIVISION_ISSUE;
        latency = DIVISION_LATENCY + issue * (passes - 1);
    } else if (!sim_is_xe(platform->family)) {
        latency = is_long ? GEN9_LONG_MATH_LATENCY : GEN9_MATH_LATENCY;
    }
    op->timing.unit = SIM_PIPE_MATH;
    op->timing.issue_cycles = (uint16_t)(issue * passes);
    op->timing.latency_cycles = (uint16_t)latency;
}

static bool is_half_rate_on_gen9(const struct sim_inst *inst)
{
    switch (inst->opcode) {
    case SIM_OP_MAC:
    case SIM_OP_MACH:
    case SIM_OP_BFE:
    case SIM_OP_BFI1:
    case SIM_OP_BFI2:
    case SIM_OP_BFREV:
    case SIM_OP_CBIT:
    case SIM_OP_FBH:
    case SIM_OP_FBL: return true;
    default: return inst->dst.type == SIM_DF;
    }
}

static void price_gen9_alu(struct op *op, uint32_t passes)
{
    op->timing.unit = SIM_PIPE_INT;
    op->timing.issue_cycles = (uint16_t)(passes * (is_half_rate_on_gen9(&op->inst) ? 4 : 2));
    op->timing.latency_cycles = GEN9_ALU_LATENCY;
}

static void price_xe_alu(struct op *op, uint32_t passes)
{
    const struct sim_inst *inst = &op->inst;
    const bool selects = inst->opcode == SIM_OP_SEL || inst->opcode == SIM_OP_CSEL;
    uint32_t latency = ALU_LATENCY;

    if (inst->condition || inst->dst.file == SIM_FILE_FLAG || inst->dst.file == SIM_FILE_ADDRESS)
        latency = selects ? latency : ARF_LATENCY;
    else if (is_arithmetic(inst->opcode))
        latency += passes - 1 - (inst->dst.file == SIM_FILE_ACC ? ACC_SAVING : 0);
    op->timing.unit = (uint8_t)inst->pipe;
    op->timing.issue_cycles = (uint16_t)(inst->src[0].per_row ? inst->exec_size : passes);
    op->timing.latency_cycles = (uint16_t)latency;
}

/* The systolic array takes a row at a time. */
static void price_dpas(const struct figures *figures, struct op *op)
{
    const uint32_t rows = op->inst.repeat_count;
    const uint32_t growth = (uint32_t)figures->long_dpas_latency - figures->dpas_latency;

    op->timing.unit = UNIT_SYSTOLIC;
    op->timing.issue_cycles = (uint16_t)(rows * figures->dpas_row_cycles);
    op->timing.latency_cycles = (uint16_t)(figures->dpas_latency + growth * (rows - 1) / 7);
}

static void price_arithmetic(const struct sim_platform *platform, struct op *op)
{
    if (op->inst.opcode == SIM_OP_MATH || op->inst.pipe == SIM_PIPE_UNORDERED)
        price_math(platform, op);
    else if (!sim_is_xe(platform->family))
        price_gen9_alu(op, alu_passes(platform, &op->inst));
    else
        price_xe_alu(op, alu_passes(platform, &op->inst));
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
    const bool is_interlocked = !sim_is_xe(platform->family);
    const bool has_token = swsb->set_token != SIM_NO_TOKEN;
    struct op_timing *timing = &op->timing;

    *timing = (struct op_timing){.issue_cycles = 1, .latency_cycles = 1, .unit = NO_UNIT};
    find_interlocks(op);
    if (swsb->distance)
        timing->awaited_pipes = (uint8_t)((swsb->pipe == SIM_PIPE_ALL ? ~0U : 1U << swsb->pipe) &
                                          low_mask(SIM_PIPE_COUNT));
    timing->awaits_more =
        is_interlocked || timing->awaited || swsb->wait_src || swsb->wait_dst || has_token;
    timing->holds_more = is_interlocked || timing->held || op->writes_acc || has_token;
    if (format == SIM_FORMAT_ALU || format == SIM_FORMAT_LOGIC)
        price_arithmetic(platform, op);
    else if (format == SIM_FORMAT_MATRIX)
        price_dpas(sim_figures(platform), op);
    sim_find_register_reads(platform, op);
}
