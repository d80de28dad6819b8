/* Conflicts among the registers that an instruction reads. Each costs its pipe a cycle. */
#include "sim/timing/estimator.h"

/* Gen9 has four banks, and reads its second and third sources together. */
static uint32_t gen9_conflicts(const uint16_t *grfs)
{
    enum { BANK_BITS = 0x41 };

    return grfs[1] != NO_GRF && grfs[2] != NO_GRF && !((grfs[1] ^ grfs[2]) & BANK_BITS) &&
           grfs[1] != grfs[2] && grfs[0] != grfs[1] && grfs[0] != grfs[2];
}

/* In one cycle a bank gives two registers, if they are in different bundles. */
static uint32_t xe_conflicts(const struct figures *figures, const uint16_t *grfs)
{
    uint32_t bundles[2] = {0}, reads[2] = {0}, conflicts = 0;

    for (uint32_t i = 0; i < SOURCE_SLOTS; i++) {
        if (grfs[i] == NO_GRF || (i > 0 && grfs[i] == grfs[0]) || (i > 1 && grfs[i] == grfs[1]))
            continue;
        const uint32_t row = grfs[i] / figures->bank_grfs;
        const uint32_t bank = row % 2, bundle = row / 2 % figures->bundles;

        conflicts += bundles[bank] >> bundle & 1;
        bundles[bank] |= 1U << bundle;
        reads[bank]++;
    }
    return conflicts ? conflicts : reads[0] == SOURCE_SLOTS || reads[1] == SOURCE_SLOTS;
}

/* The second slot keeps both registers of a float source. */
static bool keeps_pair(const struct op *op, uint32_t slot)
{
    const enum sim_type type = op->inst.src[slot].type;

    return slot == SIM_SRC1 && (type == SIM_F || type == SIM_DF);
}

/* An instruction on two registers runs as two halves, which read one register of each source. */
static uint32_t count_conflicts(const struct sim_platform *platform, const struct op *op,
                                uint32_t kept_slots)
{
    uint16_t halves[2][SOURCE_SLOTS];

    for (uint32_t slot = 0; slot < SOURCE_SLOTS; slot++) {
        const uint16_t first = op->timing.reads.first[slot];
        const bool is_kept = kept_slots >> slot & 1;
        const bool reads_second = first != NO_GRF && op->access.slots[slot].count > 1 &&
                                  !(is_kept && keeps_pair(op, slot));

        halves[0][slot] = is_kept ? NO_GRF : first;
        halves[1][slot] = reads_second ? (uint16_t)(first + 1) : NO_GRF;
    }
    if (!sim_is_xe(platform->family))
        return gen9_conflicts(halves[0]) + gen9_conflicts(halves[1]);
    return xe_conflicts(sim_figures(platform), halves[0]) +
           xe_conflicts(sim_figures(platform), halves[1]);
}

void sim_find_register_reads(const struct sim_platform *platform, struct op *op)
{
    struct register_reads *reads = &op->timing.reads;
    const bool is_ordinary = op->timing.unit < SIM_PIPE_COUNT && op->timing.unit != SIM_PIPE_MATH;

    for (uint32_t slot = 0; slot < SOURCE_SLOTS; slot++) {
        const struct sim_footprint *source = &op->access.slots[slot];
        const bool is_read = is_ordinary && slot < op->inst.src_count && source->count &&
                             op->inst.src[slot].file == SIM_FILE_GRF;

        reads->first[slot] = is_read ? source->first : NO_GRF;
        reads->kept[slot] = reads->first[slot];
        if (is_read && !keeps_pair(op, slot))
            reads->kept[slot] = (uint16_t)(source->first + source->count - 1);
    }
    for (uint32_t kept = 0; kept < COUNT_OF(reads->conflicts); kept++)
        reads->conflicts[kept] =
            (uint8_t)count_conflicts(platform, op, sim_is_xe(platform->family) ? kept : 0);
}

uint32_t sim_read_registers(struct timeline *line, const struct op *op)
{
    const struct register_reads *reads = &op->timing.reads;
    const struct sim_footprint *written = &op->access.slots[SIM_DST];
    uint32_t kept_slots = 0;

    for (uint32_t slot = 0; slot < SOURCE_SLOTS; slot++) {
        const uint16_t kept =
            reads->kept[slot] == NO_GRF ? line->kept_grfs[slot] : reads->kept[slot];

        kept_slots |= (uint32_t)(line->kept_grfs[slot] == reads->first[slot]) << slot;
        line->kept_grfs[slot] = (uint32_t)(kept - written->first) < written->count ? NO_GRF : kept;
    }
    return reads->conflicts[kept_slots];
}
