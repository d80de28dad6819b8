/* A three-source instruction takes a cycle longer if two of its sources are in one bundle of the
 * register file, or all three in one bank. Values that have no better wish avoid that. */
#include "regalloc/slots.h"

void find_banks(struct allocator *allocator)
{
    const struct target_family *family = allocator->ctx->target->family;
    const struct mir_layout *layout = &allocator->unit->layout;
    struct banks *banks = &allocator->banks;

    for (uint32_t slot = 0; family->bundle_count && slot < BANK_PERIOD; slot++) {
        const uint32_t byte =
            layout->zones[MIR_ZONE_LANE].first_byte + slot * layout->bank_lanes * DWORD_BYTES;
        const uint32_t bundle =
            (byte >> lowest_bit((uint64_t)family->grf_bytes * family->bank_grfs)) &
            (2 * family->bundle_count - 1);

        banks->bundle_of[slot] = (uint8_t)bundle;
        banks->bundles[bundle] |= UINT64_C(1) << slot;
        banks->banks[bundle % 2] |= UINT64_C(1) << slot;
    }
}

uint64_t conflicting_slots(const struct allocator *allocator, mir_value value)
{
    const struct mir_func *func = allocator->func;
    const struct banks *banks = &allocator->banks;
    const uint32_t first_source = allocator->values[value].ternary_use;
    uint64_t in_bundles = 0, in_bank = UINT64_MAX;
    uint32_t rival_count = 0;

    for (uint32_t k = 0; first_source && k < TERNARY_SOURCES; k++) {
        const struct mir_operand *source = &func->operands.items[first_source + k];

        if (source->kind != MIR_VALUE || mir_zone_of(func, source->value) != MIR_ZONE_LANE)
            continue;
        const struct value_state *rival = &allocator->values[source->value];
        if (!rival->is_defined || rival->place.slot == MIR_NO_SLOT)
            continue;
        const uint32_t bundle = banks->bundle_of[(rival->place.slot + source->part) % BANK_PERIOD];

        in_bundles |= banks->bundles[bundle];
        in_bank &= banks->banks[bundle % 2];
        rival_count++;
    }
    /* Where a slot covers both banks, every slot starts in the same one. */
    return in_bundles | (rival_count == 2 && in_bank != UINT64_MAX ? in_bank : 0);
}

uint32_t count_bank_conflicts(const struct allocator *allocator)
{
    const struct mir_func *func = allocator->func;
    uint32_t count = 0;

    for (mir_inst_id id = 0; id < func->insts.count; id++) {
        const struct mir_inst *inst = mir_inst(func, id);
        const struct mir_operand *sources = mir_operands(func, inst) + 1;
        uint32_t bundles = 0, in_bank[2] = {0};
        bool shares_bundle = false;

        for (uint32_t k = 0; is_ternary(inst) && k < TERNARY_SOURCES; k++) {
            if (sources[k].kind != MIR_VALUE ||
                mir_zone_of(func, sources[k].value) != MIR_ZONE_LANE ||
                (k > 0 && sources[k].value == sources[0].value) ||
                (k > 1 && sources[k].value == sources[1].value))
                continue;
            const uint32_t bundle = allocator->banks.bundle_of[sources[k].slot % BANK_PERIOD];

            shares_bundle |= bundles >> bundle & 1;
            bundles |= 1U << bundle;
            in_bank[bundle % 2]++;
        }
        count += shares_bundle || max_u32(in_bank[0], in_bank[1]) == TERNARY_SOURCES;
    }
    return count;
}
