/* An instruction takes a cycle longer if two of its sources are in one bundle of the register file,
 * or three in one bank. Values that have no better wish avoid that. */
#include "regalloc/slots.h"

static uint32_t bundle_at(const struct target_family *family, uint32_t byte)
{
    return (byte >> lowest_bit((uint64_t)family->grf_bytes * family->bank_grfs)) &
           (2 * family->bundle_count - 1);
}

static uint32_t source_count(const struct mir_inst *inst)
{
    return inst->op == MIR_ALU && !(inst->flags & MIR_TIED)
               ? inst->operand_count - 1 - 2U * inst->test_count
               : 0;
}

void note_rivals(struct allocator *allocator, const struct mir_inst *inst)
{
    const struct mir_operand *sources = mir_operands(allocator->func, inst) + 1;
    const uint32_t count = source_count(inst);
    uint32_t lane_count = 0;

    for (uint32_t k = 0; k < count; k++)
        lane_count += mir_is_lane_value(allocator->func, &sources[k]);
    if (lane_count == TERNARY_SOURCES)
        allocator->has_triples[mir_zone_of(allocator->func, sources->value)] = true;
    for (uint32_t k = 0; lane_count > 1 && k < count; k++) {
        if (sources[k].kind == MIR_VALUE)
            allocator->values[sources[k].value].rivals[count == TERNARY_SOURCES] =
                inst->first_operand + 1;
    }
}

static uint32_t spare_slots(const struct mir_func *func, const struct mir_layout *layout,
                            enum mir_zone zone)
{
    const uint32_t count = layout->zones[zone].usable_count;

    return count - min_u32(count, max_u32(func->demand[zone], func->least_slots[zone]));
}

/* The wide zone has just what it needs, which leaves no choice. It gets half of the spare rows. */
static void enlarge_wide_zone(const struct mir_func *func, struct mir_layout *layout)
{
    enum { MOST_SLOTS = 8, SLOT_ROWS = 2 };
    struct mir_zone_layout *zones = layout->zones;
    const uint32_t count =
        min_u32(spare_slots(func, layout, MIR_ZONE_LANE) / 2 / SLOT_ROWS, MOST_SLOTS);
    const uint32_t rows = count * SLOT_ROWS;

    zones[MIR_ZONE_WIDE].slot_count += count;
    zones[MIR_ZONE_WIDE].usable_count += count;
    zones[MIR_ZONE_NARROW].first_byte += rows * layout->width * DWORD_BYTES;
    zones[MIR_ZONE_LANE].first_byte += rows * layout->width * DWORD_BYTES;
    zones[MIR_ZONE_LANE].slot_count -= rows;
    zones[MIR_ZONE_LANE].usable_count -= rows;
}

/* Subroutines have their slots already, and keep below the seam. */
static uint32_t slots_of_subroutines(const struct mir_unit *unit, enum mir_zone zone)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i + 1 < unit->func_count; i++)
        count = max_u32(count, unit->funcs[i].slots_used[zone]);
    return count;
}

/* Slots of several registers would all start in one bank. A spare one pays for a gap among them.
 * Stack calls, matrices and spliced code count on the layout as it is. */
void place_seams(const struct allocator *allocator, struct mir_layout *layout)
{
    const struct target_family *family = allocator->ctx->target->family;
    const struct mir_unit *unit = allocator->unit;
    const struct mir_func *func = allocator->func;

    if (family->bank_grfs != 1 || !mir_is_kernel(unit, func) || unit->uses_stack ||
        func->keeps_runs || func->has_splices)
        return;
    if (allocator->has_triples[MIR_ZONE_WIDE])
        enlarge_wide_zone(func, layout);
    for (enum mir_zone id = MIR_ZONE_LANE; id <= MIR_ZONE_WIDE; id++) {
        struct mir_zone_layout *zone = &layout->zones[id];
        const uint32_t seam = max_u32(zone->usable_count / 2, slots_of_subroutines(unit, id));

        if (allocator->has_triples[id] && spare_slots(func, layout, id) > 0 &&
            seam + 1 < zone->usable_count &&
            layout->bank_lanes * mir_zone_lane_bytes(id) > family->grf_bytes) {
            zone->usable_count--;
            zone->seam = seam;
        }
    }
}

static void find_zone_banks(struct allocator *allocator, enum mir_zone id)
{
    const struct target_family *family = allocator->ctx->target->family;
    const struct mir_layout *layout = &allocator->unit->layout;
    const uint32_t seam = allocator->zones[id].seam;
    struct banks *banks = &allocator->banks[id];

    for (uint32_t slot = 0; slot < BANK_PERIOD; slot++) {
        const uint32_t byte =
            layout->zones[id].first_byte + slot * layout->bank_lanes * mir_zone_lane_bytes(id);
        const uint32_t bundle =
            bundle_at(family, byte + (seam && slot >= seam ? family->grf_bytes : 0));

        banks->bundle_of[slot] = (uint8_t)bundle;
        banks->bundles[bundle] |= UINT64_C(1) << slot;
        banks->banks[bundle % 2] |= UINT64_C(1) << slot;
    }
}

void find_banks(struct allocator *allocator)
{
    if (!allocator->ctx->target->family->bundle_count)
        return;
    find_zone_banks(allocator, MIR_ZONE_LANE);
    if (allocator->zones[MIR_ZONE_WIDE].slot_count > 1)
        find_zone_banks(allocator, MIR_ZONE_WIDE);
}

/* A rival that is not there yet counts where it is wanted. The second of three takes the other bank
 * already, since the last may have no choice. */
static uint64_t conflicts_among(const struct allocator *allocator, mir_value value, uint32_t count)
{
    const struct mir_func *func = allocator->func;
    const enum mir_zone zone = mir_zone_of(func, value);
    const struct banks *banks = &allocator->banks[zone];
    const uint32_t first_source = allocator->values[value].rivals[count == TERNARY_SOURCES];
    uint64_t in_bundles = 0, in_bank = UINT64_MAX;
    uint32_t lane_count = 0;

    for (uint32_t k = 0; k < count; k++) {
        const struct mir_operand *source = &func->operands.items[first_source + k];

        if (source->kind != MIR_VALUE || mir_zone_of(func, source->value) != zone)
            continue;
        const struct value_state *rival = &allocator->values[source->value];
        const uint32_t slot = rival->is_defined ? rival->place.slot : rival->hint;

        lane_count++;
        if (slot == MIR_NO_SLOT || source->value == value)
            continue;
        const uint32_t bundle = banks->bundle_of[(slot + source->part) % BANK_PERIOD];

        in_bundles |= banks->bundles[bundle];
        in_bank &= banks->banks[bundle % 2];
    }
    /* Without a seam, all slots may start in one bank. */
    return in_bundles | (lane_count == TERNARY_SOURCES && in_bank != UINT64_MAX ? in_bank : 0);
}

uint64_t conflicting_slots(const struct allocator *allocator, mir_value value)
{
    const uint32_t *rivals = allocator->values[value].rivals;

    return (rivals[0] ? conflicts_among(allocator, value, 2) : 0) |
           (rivals[1] ? conflicts_among(allocator, value, TERNARY_SOURCES) : 0);
}

/* IGC keeps B out of the bundles of A and of the sums, and A out of the sums' bank. Matrices come
 * in multiples of four bundles, so each role has its own remainder, which costs a few slots between
 * them. The narrow zone is placed to suit A. */
uint64_t conflicting_starts(const struct allocator *allocator, mir_value run)
{
    enum { PERIOD = 4, LEAST_SPARE_SLOTS = 12 };
    const struct banks *banks = &allocator->banks[MIR_ZONE_LANE];
    const uint32_t bundle_count = 2 * allocator->ctx->target->family->bundle_count;
    uint64_t starts = 0;

    if (mir_zone_of(allocator->func, run) != MIR_ZONE_LANE ||
        allocator->func->demand[MIR_ZONE_LANE] + LEAST_SPARE_SLOTS >
            allocator->zones[MIR_ZONE_LANE].slot_count)
        return 0;
    for (uint32_t bundle = (banks->bundle_of[0] + allocator->values[run].role) % PERIOD;
         bundle < bundle_count; bundle += PERIOD)
        starts |= banks->bundles[bundle];
    return ~starts;
}

static uint32_t bundle_of_run(const struct allocator *allocator, const struct mir_operand *run)
{
    const struct mir_layout *layout = &allocator->unit->layout;
    const enum mir_zone zone = mir_zone_of(allocator->func, run->value);

    return bundle_at(allocator->ctx->target->family,
                     layout->zones[zone].first_byte +
                         run->slot * layout->bank_lanes * mir_zone_lane_bytes(zone));
}

static bool matrices_conflict(const struct allocator *allocator, const struct mir_inst *inst)
{
    const struct mir_operand *b = mir_operands(allocator->func, inst) + inst->operand_count - 1;
    const struct mir_operand *a = b - 1, *sums = b - 2;

    if (!mir_is_run(allocator->func, a) || !mir_is_run(allocator->func, b) ||
        !mir_is_run(allocator->func, sums))
        return false;
    const uint32_t of_a = bundle_of_run(allocator, a), of_b = bundle_of_run(allocator, b);
    const uint32_t of_sums = bundle_of_run(allocator, sums);

    return of_a == of_b ||
           (inst->operand_count > TERNARY_SOURCES && (of_sums == of_b || of_sums % 2 == of_a % 2));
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

        for (uint32_t k = 0; k < source_count(inst); k++) {
            if (sources[k].kind != MIR_VALUE ||
                mir_zone_of(func, sources[k].value) != MIR_ZONE_LANE ||
                (k > 0 && sources[k].value == sources[0].value) ||
                (k > 1 && sources[k].value == sources[1].value))
                continue;
            const uint32_t bundle =
                allocator->banks[MIR_ZONE_LANE].bundle_of[sources[k].slot % BANK_PERIOD];

            shares_bundle |= bundles >> bundle & 1;
            bundles |= 1U << bundle;
            in_bank[bundle % 2]++;
        }
        count += shares_bundle || max_u32(in_bank[0], in_bank[1]) == TERNARY_SOURCES;
        count += inst->op == MIR_DPAS && matrices_conflict(allocator, inst);
    }
    return count;
}
