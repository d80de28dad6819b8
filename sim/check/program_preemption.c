/* P7: what a kernel leaves to the system routine, unless it forbids preemption in mid-thread. */
#include <string.h>

#include "sim/check/program_graph.h"

/* How many of the first registers the routine needs. 0 where no driver loads one. */
static uint32_t reserved_grfs(enum sim_family family)
{
    return family == SIM_XE2 ? 1 : family == SIM_XE_HPG || family == SIM_XE_HPC ? 0 : 2;
}

static bool is_preemptible(const struct sim_zebin_kernel *kernel)
{
    const char *flag = sim_node_text(sim_node_child(kernel->info, "execution_env"),
                                     "disable_mid_thread_preemption");

    return kernel->info && !kernel->holds_functions && strcmp(flag, "true") != 0;
}

static bool touches(const struct sim_step *step, enum sim_slot slot, uint32_t grf_count)
{
    return step->footprints[slot].count != 0 && step->footprints[slot].first < grf_count;
}

static bool copies_r0(const struct sim_program *program, const struct sim_step *step)
{
    const struct sim_inst *inst = &step->inst;

    return inst->opcode == SIM_OP_MOV && touches(step, SIM_SRC0, 1) &&
           !sim_is_scalar(inst, &inst->src[0]) &&
           inst->exec_size * sim_type_bytes(inst->src[0].type) ==
               program->rules.platform->grf_bytes;
}

/* The start of a thread loads the payload, which may go to r1, and copies r0. */
static uint32_t find_body(const struct sim_program *program)
{
    for (uint32_t i = 0; i < program->count; i++) {
        const struct sim_step *step = &program->steps[i];

        if (step->error || sim_opcode_format(step->inst.opcode) == SIM_FORMAT_BRANCH)
            break;
        if (copies_r0(program, step) && step->address >= program->kernel->second_entry)
            return i + 1;
    }
    return 0;
}

static bool lacks_header(enum sim_family family, const struct sim_inst *inst)
{
    enum { HEADER_BIT = 1 << 19, LD = 0x07, RESINFO = 0x0A, LD_LZ = 0x1A };
    const uint32_t type = inst->send.desc >> 12 & 31;
    const bool samples = type != LD && type != RESINFO && type != LD_LZ;

    return sim_is_send(inst) && inst->send.sfid == SIM_SFID_SAMPLER && !inst->send.desc_in_a0 &&
           !(inst->send.desc & HEADER_BIT) &&
           (family == SIM_GEN9 || (family >= SIM_XE2 && samples));
}

static void check_step(const struct sim_program *program, uint32_t index, uint32_t reserved)
{
    const struct sim_step *step = &program->steps[index];
    const struct sim_subject s = sim_step_subject(program, index);
    const struct sim_inst *inst = s.inst;
    const bool has_effect = inst->dst.file != SIM_FILE_NULL || inst->condition != SIM_COND_NONE;
    /* IGC's ESIMD kernels take the group id from r0 itself. */
    const bool may_read = program->kernel->simd_width == 1 && !program->rules.strict;

    if (sim_flushes_cache(inst))
        return;
    sim_forbid(&s, touches(step, SIM_DST, reserved), "P7",
               "a preemptible kernel writes a register of the system routine's");
    for (enum sim_slot slot = SIM_SRC0; slot < SIM_DST; slot++) {
        if (sim_is_send(inst))
            sim_forbid(&s, touches(step, slot, reserved), "P7",
                       "a preemptible kernel sends a register of the system routine's");
        else
            sim_forbid(&s, has_effect && !may_read && touches(step, slot, 1), "P7",
                       "a preemptible kernel reads r0 instead of a copy made at its start");
    }
    sim_forbid(&s, lacks_header(s.family, inst), "P7",
               "a preemptible kernel's sampler message needs a header");
}

void sim_check_preemption(const struct sim_program *program)
{
    const uint32_t reserved = reserved_grfs(program->rules.platform->family);

    /* oneDNN's kernels use r0 freely. */
    if (reserved == 0 || !is_preemptible(program->kernel) ||
        (program->rules.platform->family >= SIM_XE2 && !program->rules.strict))
        return;
    for (uint32_t i = find_body(program); i < program->count; i++) {
        if (!program->steps[i].error)
            check_step(program, i, reserved);
    }
}
