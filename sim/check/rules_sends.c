/* The rules on one send and its message. */
#include "sim/check/rules_common.h"

enum { LSC_SCOPE_LOCAL = 1, LSC_FLUSH_EVICT = 1, LSC_FLUSH_DISCARD = 3, LSC_WRITE_BACK = 7 };

struct lengths {
    uint32_t dst, src0, src1;
};

static bool runs_overlap(const struct sim_operand *a, uint32_t a_grfs, const struct sim_operand *b,
                         uint32_t b_grfs)
{
    return a->file == SIM_FILE_GRF && b->file == SIM_FILE_GRF && a_grfs && b_grfs &&
           a->reg < b->reg + b_grfs && b->reg < a->reg + a_grfs;
}

static void check_overlap(const struct sim_subject *s, struct lengths grfs)
{
    const struct sim_inst *inst = s->inst;
    const bool result_overlaps = runs_overlap(&inst->dst, grfs.dst, &inst->src[0], grfs.src0) ||
                                 runs_overlap(&inst->dst, grfs.dst, &inst->src[1], grfs.src1);
    const bool never = s->rules->strict || s->family == SIM_GEN11 ||
                       s->platform->fp64_is_unordered || s->family == SIM_XE_HPC;

    sim_forbid(s,
               (s->rules->strict || s->family == SIM_GEN9) &&
                   runs_overlap(&inst->src[0], grfs.src0, &inst->src[1], grfs.src1),
               "M2", "the two payloads overlap");
    sim_forbid(s,
               result_overlaps && (never || (s->family == SIM_GEN9 &&
                                             inst->dst.reg + grfs.dst == s->platform->max_grfs)),
               "M2", "the result overlaps a payload");
}

static void check_lengths(const struct sim_subject *s, const struct sim_message *message,
                          struct lengths grfs)
{
    const struct sim_inst *inst = s->inst;
    const uint32_t addressing = (uint32_t)message->has_header + message->address_grfs;
    const bool is_gathered = inst->src[0].file == SIM_FILE_SCALAR;
    const bool result_is_optional =
        message->kind == SIM_MSG_ATOMIC || (message->kind == SIM_MSG_LOAD && message->is_lsc);

    sim_forbid(s,
               grfs.src0 + grfs.src1 != addressing + message->data_grfs ||
                   (message->is_lsc && !is_gathered && grfs.src1 != message->data_grfs),
               "M1", "the payload length is not what the message implies");
    sim_forbid(s, grfs.dst != message->result_grfs && !(result_is_optional && grfs.dst == 0), "M1",
               "the result length is not what the message implies");
    sim_forbid(s, grfs.src1 != 0 && inst->src[1].file != SIM_FILE_GRF, "M1",
               "src1 has a length but is no register");
    sim_forbid(s,
               message->layout == SIM_LAYOUT_SCATTERED && message->lanes &&
                   inst->exec_size > message->lanes,
               "M1", "the send has more lanes than its message");
}

static void check_lsc(const struct sim_subject *s, const struct sim_message *message)
{
    const bool is_transposed = message->layout == SIM_LAYOUT_BLOCK;
    const bool is_scratch = message->space == SIM_SPACE_SURFACE_STATE;

    sim_forbid(s,
               is_transposed && (s->inst->exec_size != 1 || message->memory_bytes < 4 ||
                                 message->kind == SIM_MSG_ATOMIC),
               "M3", "a transposed message loads or stores d32 or d64 with one lane");
    sim_forbid(s, s->inst->exec_size > 2 * s->platform->native_lanes, "M3",
               "the message is more than twice the native width");
    sim_forbid(s,
               !is_transposed && (message->register_bytes < 4 ||
                                  (message->components > 1 &&
                                   (message->memory_bytes < 4 || message->kind == SIM_MSG_ATOMIC))),
               "M3",
               "bytes and words travel one to a dword, and neither they nor atomics form vectors");
    sim_forbid(s, message->address_bytes == 8 && message->space != SIM_SPACE_FLAT, "M3",
               "only flat global addresses have 64 bits");
    sim_forbid(s, message->offset % 4 != 0, "M4", "the immediate offset is not a multiple of 4");
    sim_forbid(s,
               sim_is_dg2(s->platform) && is_scratch &&
                   (message->memory_bytes == 8 || (!is_transposed && message->components == 8)),
               "W11", "the scratch surface takes neither d64 nor d32x8");
    sim_forbid(s,
               s->rules->strict && !sim_is_dg2(s->platform) && s->family != SIM_XE3 &&
                   message->kind == SIM_MSG_STORE && !is_scratch &&
                   message->cache_policy == LSC_WRITE_BACK << (s->family >= SIM_XE2),
               "M10", "the store stays in L1, which this device's releases do not evict");
}

static void check_block_2d(const struct sim_subject *s, const struct sim_message *message)
{
    const bool is_transposed = message->block_2d.is_transposed;
    const bool is_transformed = message->block_2d.is_transformed;

    sim_forbid(s, message->kind == SIM_MSG_STORE && (is_transposed || is_transformed), "M13",
               "a 2D block store neither transposes nor transforms");
    sim_forbid(s, is_transposed && message->memory_bytes < 4, "M13",
               "only 2D blocks of d32 and d64 are transposed");
    sim_forbid(s, is_transformed && message->memory_bytes >= 4, "M13",
               "only 2D blocks of d8 and d16 are transformed");
    sim_forbid(s, message->block_2d.x * message->memory_bytes % 4 != 0, "M14",
               "the immediate column is not a multiple of 4 bytes");
}

static void check_fence(const struct sim_subject *s, const struct sim_message *message)
{
    sim_forbid(s, !s->inst->no_mask && (s->rules->strict || s->inst->send.sfid != SIM_SFID_SAMPLER),
               "M5", "a fence must be NoMask");
    if (!message->is_lsc)
        return;
    sim_forbid(s,
               sim_is_dg2(s->platform) && s->inst->send.sfid == SIM_SFID_UGM &&
                   message->fence.scope > LSC_SCOPE_LOCAL && message->fence.flush == 0,
               "W9", "a fence beyond local scope needs a flush type");
    sim_forbid(s, s->family == SIM_XE2 && message->fence.flush == LSC_FLUSH_DISCARD, "W18",
               "a fence must not discard");
    sim_forbid(
        s,
        s->platform->family != SIM_XE_HPC && s->inst->send.sfid == SIM_SFID_TGM &&
            (message->fence.flush != LSC_FLUSH_EVICT || message->fence.scope <= LSC_SCOPE_LOCAL),
        "M12", "a fence of images must evict, beyond local scope");
}

static void check_end_of_thread(const struct sim_subject *s, const struct sim_message *message)
{
    enum { LOWEST_PAYLOAD = 112 };
    const struct sim_inst *inst = s->inst;

    sim_forbid(s, message->kind != SIM_MSG_END_OF_THREAD, "M6",
               "only the end-of-thread message may end a thread");
    sim_forbid(s, inst->predicate != SIM_PRED_NONE || !inst->no_mask, "M6",
               "end of thread must be NoMask and unpredicated");
    sim_forbid(s, s->family < SIM_XE3 && inst->src[0].reg < LOWEST_PAYLOAD, "M6",
               "the end-of-thread payload lies below r112");
    sim_forbid(s,
               (s->family == SIM_GEN12LP || sim_is_dg2(s->platform)) &&
                   (s->rules->strict ? !sim_drains_pipes(s) : inst->swsb.distance == 0),
               "W5", "end of thread needs @1 in every pipe");
}

void sim_check_message(const struct sim_rules *rules, const struct sim_inst *inst, uint32_t address,
                       uint32_t desc, uint32_t ex_desc)
{
    const struct sim_subject s = sim_subject(rules, inst, address);
    const struct lengths grfs = {desc >> 20 & 0x1F, desc >> 25 & 0xF,
                                 inst->send.src1_grfs_in_a0 ? ex_desc >> 6 & 0x1F
                                                            : inst->send.src1_grfs};
    struct sim_message message;
    const char *error = sim_decode_message(rules->platform, inst, desc, ex_desc, &message);

    sim_forbid(&s, error != NULL, "M1", error);
    if (error)
        return;
    check_lengths(&s, &message, grfs);
    check_overlap(&s, grfs);
    if (message.layout == SIM_LAYOUT_BLOCK_2D)
        check_block_2d(&s, &message);
    else if (message.is_lsc && message.kind <= SIM_MSG_ATOMIC &&
             message.layout != SIM_LAYOUT_MEDIA_BLOCK)
        check_lsc(&s, &message);
    sim_forbid(&s,
               s.family <= SIM_GEN12LP && message.kind == SIM_MSG_LOAD &&
                   message.layout == SIM_LAYOUT_TYPED,
               "M11", "typed reads lack some formats, so images are read through the sampler");
    if (message.kind == SIM_MSG_FENCE)
        check_fence(&s, &message);
    if (message.kind == SIM_MSG_BARRIER)
        sim_forbid(&s, !inst->no_mask, "M7", "a barrier message must be NoMask");
    if (inst->send.end_of_thread)
        check_end_of_thread(&s, &message);
}

void sim_check_send(const struct sim_subject *s)
{
    enum { BAD_EX_DESC_NIBBLE = 0xB };
    const struct sim_inst *inst = s->inst;
    const struct sim_send *send = &inst->send;

    sim_forbid(s,
               (inst->src[0].file != SIM_FILE_GRF && inst->src[0].file != SIM_FILE_SCALAR) ||
                   inst->src[1].file > SIM_FILE_GRF || inst->dst.file > SIM_FILE_GRF,
               "M1", "the operands of a send are general registers");
    sim_forbid(s,
               s->family == SIM_XE2 && !send->ex_desc_in_a0 &&
                   (send->ex_desc >> 12 & 0xF) == BAD_EX_DESC_NIBBLE,
               "W18", "bits 15:12 of the extended descriptor must not be 0xB");
    sim_forbid(s,
               s->family == SIM_GEN11 && inst->src[0].file == SIM_FILE_GRF &&
                   inst->src[0].reg == 2 && !inst->no_preempt,
               "W32", "a message from r2 needs NoPreempt");
    /* An extended descriptor in a0 that only names a surface has no bearing on the rules. */
    if (!send->desc_in_a0 && !send->src1_grfs_in_a0)
        sim_check_message(s->rules, inst, s->address, send->desc, send->ex_desc);
}
