/* The rules between neighbouring instructions, and on a kernel as a whole. */
#include "sim/check/program_graph.h"

/* Returns the nearest earlier instruction that is no sync, or null. */
static const struct sim_inst *previous_working(const struct sim_program *program, uint32_t index)
{
    while (index > 0 && program->steps[index - 1].inst.opcode == SIM_OP_SYNC)
        index--;
    return index > 0 ? &program->steps[index - 1].inst : NULL;
}

static bool is_barrier(const struct sim_step *step)
{
    return step->message.known && step->message.kind == SIM_MSG_BARRIER;
}

static void check_barrier(const struct sim_program *program, uint32_t index)
{
    const struct sim_subject s = sim_step_subject(program, index);
    const struct sim_inst *before = previous_working(program, index);

    sim_forbid(&s, program->kernel->barrier_count == 0 && !program->kernel->holds_functions, "M7",
               "the kernel does not declare its barrier");
    sim_forbid(&s,
               s.family == SIM_GEN9 &&
                   !(before && before->dst.file == SIM_FILE_NOTIFY && before->thread_switch),
               "W22", "n0 must be cleared right before a barrier message");
}

/* Only a flag that a masked instruction has just computed is known to differ between lanes. */
static bool is_divergent_branch(const struct sim_program *program, uint32_t index)
{
    const struct sim_step *branch = &program->steps[index];
    const enum sim_opcode opcode = branch->inst.opcode;

    if ((opcode != SIM_OP_GOTO && opcode != SIM_OP_IF && opcode != SIM_OP_WHILE &&
         opcode != SIM_OP_BREAK) ||
        branch->inst.predicate != SIM_PRED_LANE)
        return false;
    for (const struct sim_step *step = branch; step > program->steps && !step->is_label;) {
        step--;
        if (sim_opcode_format(step->inst.opcode) == SIM_FORMAT_BRANCH)
            break;
        if (step->arf_writes & branch->arf_reads)
            return !step->inst.no_mask && !(sim_is_scalar(&step->inst, &step->inst.src[0]) &&
                                            sim_is_scalar(&step->inst, &step->inst.src[1]));
    }
    return false;
}

static void check_operand_cache(const struct sim_program *program, uint32_t index)
{
    const struct sim_subject s = sim_step_subject(program, index);
    const struct sim_inst *inst = s.inst;
    const bool loads_some_lanes = sim_is_send(inst) && inst->predicate != SIM_PRED_NONE &&
                                  inst->dst.file == SIM_FILE_GRF && !inst->no_mask;

    if (s.family == SIM_GEN12LP && (loads_some_lanes || is_divergent_branch(program, index))) {
        const struct sim_inst *before = previous_working(program, index);

        sim_forbid(&s, !before || !sim_flushes_cache(before), "W7",
                   "the operand cache must be flushed first");
    }
    if (index > 0 && sim_has_indirect_source(&program->steps[index - 1].inst))
        sim_forbid(&s, !sim_drains_pipes(&s), "W7",
                   "the instruction after an indirect read needs @1 in every pipe");
}

static bool is_multiply_low(const struct sim_inst *inst)
{
    return inst->opcode == SIM_OP_MUL || inst->opcode == SIM_OP_MAC;
}

static bool has_contiguous_src1(const struct sim_inst *inst)
{
    return !sim_is_scalar(inst, &inst->src[1]) &&
           sim_byte_stride(inst, &inst->src[1]) == sim_type_bytes(inst->src[1].type);
}

static bool has_src1_like_destination(const struct sim_inst *inst, uint32_t lane_bytes)
{
    const struct sim_operand *src = &inst->src[1], *dst = &inst->dst;
    const uint32_t step_bytes = dst->hstride * sim_type_bytes(dst->type);

    return !sim_is_scalar(inst, src) && sim_byte_stride(inst, src) == step_bytes &&
           step_bytes % lane_bytes == 0 && src->offset_bytes == dst->offset_bytes;
}

/* The two are neighbours in the integer pipe. */
static void check_src1_reuse(const struct sim_subject *s, const struct sim_inst *first)
{
    const struct sim_inst *second = s->inst;
    const bool alike = (is_multiply_low(first) && is_multiply_low(second)) ||
                       (sim_is_multiply_high(first) && sim_is_multiply_high(second));
    const bool high_after_other =
        sim_is_multiply_high(second) && !is_multiply_low(first) && !sim_is_multiply_high(first);

    if (first->src[1].file != SIM_FILE_GRF || second->src[1].file != SIM_FILE_GRF ||
        first->src[1].reg != second->src[1].reg || !(alike || high_after_other))
        return;

    const uint32_t lane_bytes = sim_execution_bytes(second);
    const bool turns_contiguous =
        has_contiguous_src1(second) && !(alike && has_contiguous_src1(first));
    const bool turns_like_destination = second->dst.file == SIM_FILE_GRF &&
                                        has_src1_like_destination(second, lane_bytes) &&
                                        !(alike && has_src1_like_destination(first, lane_bytes));

    sim_forbid(s, turns_contiguous || turns_like_destination, "W14",
               "the multiplier would reuse the previous src1");
}

static bool takes_side_path(const struct sim_inst *inst)
{
    const bool is_plain = !inst->saturate && !inst->src[0].negate && !inst->src[0].absolute &&
                          !inst->src[1].negate && !inst->src[1].absolute;

    if (inst->src[0].type == SIM_DF)
        return inst->dst.type == SIM_F;
    return (inst->opcode == SIM_OP_MOV || inst->opcode == SIM_OP_SEL) && is_plain &&
           inst->src[0].type == SIM_HF && inst->dst.type == SIM_HF;
}

/* The two are neighbours among the instructions with a float result. */
static void check_float_reuse(const struct sim_subject *s, const struct sim_inst *first)
{
    const struct sim_inst *second = s->inst;
    bool shares_source = false;

    for (uint32_t i = 0; i < min_u32(first->src_count, second->src_count); i++) {
        const struct sim_operand *a = &first->src[i], *b = &second->src[i];

        shares_source |= a->file == SIM_FILE_GRF && b->file == SIM_FILE_GRF && a->reg == b->reg &&
                         a->offset_bytes == b->offset_bytes && a->type == b->type &&
                         a->negate == b->negate && a->absolute == b->absolute &&
                         sim_byte_stride(first, a) == sim_byte_stride(second, b);
    }
    sim_forbid(s, shares_source && takes_side_path(first) != takes_side_path(second), "W26",
               "the float pipe would reuse a source that it read for its other path");
}

static void check_call(const struct sim_program *program, uint32_t index)
{
    const struct sim_subject s = sim_step_subject(program, index);
    const bool follows_call = index > 0 && sim_is_call(&program->steps[index - 1].inst);
    const bool starts_callee =
        program->steps[index].is_function && (index > 0 || program->kernel->holds_functions);

    sim_forbid(&s,
               s.family == SIM_GEN9 && (follows_call || starts_callee) && !s.inst->thread_switch,
               "W24", "the instruction after a call, and a function's first, needs Switch");
    sim_forbid(&s,
               sim_is_call(s.inst) && s.inst->src_count &&
                   s.family <= (s.inst->opcode == SIM_OP_CALLA ? SIM_GEN12LP : SIM_GEN11),
               "W25", "this call takes no register on this device");
    sim_forbid(&s,
               s.inst->opcode == SIM_OP_CALLA && s.inst->src_count &&
                   s.inst->src[0].file == SIM_FILE_GRF && s.inst->src[0].offset_bytes != 0 &&
                   (s.family == SIM_XE_HPC || sim_is_dg2(s.platform)),
               "W28", "the target of calla must start a register");
}

static void check_neighbours(const struct sim_program *program, uint32_t index)
{
    const struct sim_subject s = sim_step_subject(program, index);
    const struct sim_inst *before = &program->steps[index - 1].inst;

    if (s.family == SIM_GEN9) {
        const bool is_slow = before->opcode == SIM_OP_MATH && (before->function == SIM_MATH_FDIV ||
                                                               before->function == SIM_MATH_POW);

        sim_forbid(&s,
                   is_slow && sim_is_alu(s.inst) && s.inst->opcode != SIM_OP_MATH &&
                       program->steps[index].footprints[SIM_DST].count > 1,
                   "W23", "a two-register result right after fdiv or pow needs a nop");
    } else if (sim_is_xe(s.family) && sim_names_control_register(before)) {
        sim_forbid(&s, !sim_drains_pipes(&s), "S11",
                   "the instruction after an access to a control register needs @1 in every pipe");
    }
}

/* W29, W30: looks back through the block, as far as the dpas before this one's dummy. */
static void check_stale_factor(const struct sim_program *program, uint32_t index)
{
    const struct sim_subject s = sim_step_subject(program, index);
    const struct sim_step *dpas = &program->steps[index];
    const bool has_dummy = index > 0 && sim_is_dummy_dpas(&dpas[-1].inst, s.inst);
    bool is_computed = false;

    for (const struct sim_step *step = dpas - has_dummy;
         step > program->steps && !step->is_label;) {
        const struct sim_inst *inst = &(--step)->inst;

        if (sim_is_dpas(inst))
            return;
        if (sim_opcode_format(inst->opcode) == SIM_FORMAT_BRANCH)
            break;
        is_computed |=
            sim_is_alu(inst) &&
            sim_overlap(&step->footprints[SIM_DST], &dpas->footprints[SIM_SRC1]) != SIM_NO_OVERLAP;
        if (!is_computed && sim_is_send(inst) && inst->predicate &&
            step->footprints[SIM_DST].count) {
            sim_forbid(&s, true, "W30", "after a predicated load, no ALU instruction writes src1");
            return;
        }
    }
    sim_forbid(&s, is_computed && !has_dummy && s.inst->repeat_count == 8, "W29",
               "the block's first dpas has a computed src1, and no dummy before it");
}

static void check_dpas_sequence(const struct sim_program *program, uint32_t index)
{
    const struct sim_subject s = sim_step_subject(program, index);

    if (s.inst->atomic)
        sim_check_dpas_chain(&s,
                             index + 1 < program->count ? &program->steps[index + 1].inst : NULL);
    if (s.rules->strict && sim_is_dg2(s.platform) && !sim_may_be_dummy_dpas(s.inst))
        check_stale_factor(program, index);
}

static void check_ends(const struct sim_program *program)
{
    enum { ENTRY_ALIGNMENT = 64 };
    const struct sim_subject first = sim_step_subject(program, 0);
    const struct sim_platform *platform = first.platform;
    uint32_t end = program->count;

    /* oneDNN's is not, but has nops before it. */
    sim_forbid(&first,
               program->rules.strict && program->kernel->second_entry % ENTRY_ALIGNMENT != 0, "P4",
               "the second entry is not 64-byte aligned");
    sim_forbid(&first,
               (first.family == SIM_XE_HPG || first.family == SIM_XE_HPC) && !first.inst->no_mask,
               "P5", "the first instruction must be NoMask");
    sim_forbid(&first,
               first.family == SIM_GEN12LP && program->rules.strict && !first.inst->no_mask &&
                   first.inst->exec_size < program->rules.simd_width,
               "P5", "the first instruction must be NoMask, or span the kernel's width");
    while (end > 1 && program->steps[end - 1].error)
        end--;

    const struct sim_subject last = sim_step_subject(program, end - 1);

    sim_forbid(&last,
               last.inst->send.end_of_thread && (last.family == SIM_GEN12LP ||
                                                 last.family == SIM_XE_HPC || sim_is_dg2(platform)),
               "W6", "a valid instruction must follow the end of the thread");
}

void sim_check_sequences(const struct sim_program *program)
{
    const struct sim_platform *platform = program->rules.platform;
    const struct sim_inst *last_integer = NULL, *last_float = NULL;

    for (uint32_t i = 0; i < program->count; i++) {
        const struct sim_step *step = &program->steps[i];
        const struct sim_subject s = sim_step_subject(program, i);

        if (step->error)
            continue;
        if (i > 0)
            check_neighbours(program, i);
        check_call(program, i);
        if (sim_is_dpas(&step->inst))
            check_dpas_sequence(program, i);
        if (is_barrier(step))
            check_barrier(program, i);
        if (platform->family == SIM_GEN12LP || sim_is_dg2(platform))
            check_operand_cache(program, i);
        if (platform->family >= SIM_XE2 && step->inst.pipe == SIM_PIPE_INT) {
            if (last_integer)
                check_src1_reuse(&s, last_integer);
            last_integer = &step->inst;
        }
        if (platform->family == SIM_XE_HPC && sim_is_alu(&step->inst) &&
            sim_type_is_float(step->inst.dst.type)) {
            if (last_float)
                check_float_reuse(&s, last_float);
            last_float = &step->inst;
        }
    }
    if (program->count && !program->steps[0].error && !program->kernel->holds_functions)
        check_ends(program);
}
