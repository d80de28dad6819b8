/* Estimates what a unit would spill, without assigning it. A loop is entered with what it does not
 * read out of the way, so only the rest of its demand costs anything in each round. */
#include "regalloc/internal.h"

/* Whether it is likely to be computed again in place of a fill. */
static bool needs_no_lane_value(const struct mir_func *func, mir_value value)
{
    const struct mir_inst *inst = mir_inst(func, func->definitions[value]);

    for (uint32_t k = 1; inst->op == MIR_ALU && k < inst->operand_count; k++) {
        if (mir_is_lane_value(func, &mir_operands(func, inst)[k]))
            return false;
    }
    return inst->op == MIR_ALU && inst->test_count == 0;
}

static void survey_loops(struct context *ctx, struct mir_func *func)
{
    struct mir_set *const *reads = find_loop_reads(ctx, func, needs_no_lane_value);

    for (ir_block_id id = 0; id < func->block_count; id++) {
        struct mir_block *header = &func->blocks[id];

        for (enum mir_zone zone = 0; ir_is_loop_header(func->shape, id) && zone < MIR_ZONE_UNIFORM;
             zone++)
            header->idle_slots[zone] =
                mir_set_slots(header->live_in, zone) - mir_set_slots(reads[id], zone);
    }
}

enum regalloc_fit regalloc_survey_crowding(struct context *ctx, struct mir_unit *unit)
{
    for (uint32_t i = 0; i < unit->func_count; i++) {
        const struct arena_mark mark = arena_save(&ctx->scratch);

        survey_loops(ctx, &unit->funcs[i]);
        arena_restore(&ctx->scratch, mark);
    }
    unit->is_surveyed = true;
    if (unit->layout.zones[MIR_ZONE_NARROW].slot_count == 0)
        return REGALLOC_SPILLS;
    return regalloc_lay_out(ctx, unit, unit->layout.width, unit->layout.grf_count);
}

static uint32_t excess(const uint32_t *demand, const uint32_t *idle, const uint32_t *slots)
{
    uint32_t count = 0;

    for (uint32_t zone = 0; zone < MIR_LANE_ZONES; zone++)
        count += demand[zone] - min_u32(demand[zone], idle[zone] + slots[zone]);
    return count;
}

uint64_t regalloc_estimate_spills(const struct mir_unit *unit, const uint32_t slots[MIR_LANE_ZONES])
{
    static const uint32_t none[MIR_LANE_ZONES];
    uint64_t count = 0;

    for (const struct mir_func *func = unit->funcs; func < unit->funcs + unit->func_count; func++) {
        count += excess(func->demand, none, slots);
        for (ir_block_id id = 0; id < func->block_count; id++) {
            const struct mir_block *block = &func->blocks[id];

            if (ir_is_loop_header(func->shape, id))
                count += (uint64_t)func->shape->blocks[id].frequency *
                         excess(block->demand, block->idle_slots, slots);
        }
    }
    return count;
}
