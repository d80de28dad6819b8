/* Gives each goto and join its JIP (C1): the nearest later join where lanes may be waiting, to
 * which the thread skips when no lane is left. */
#include "emit_gen/isa/operands.h"
#include "emit_gen/lower/lowering.h"

/* What is known of a label. Positions are indices of instructions. */
struct landing {
    uint32_t position;
    uint32_t loop_end;    /* the last goto that comes back to it, or 0 */
    uint32_t parked_from; /* lanes may be waiting there from this position on */
};

struct linker {
    struct arena *arena;
    struct gen_inst *insts;
    index_vector flow; /* the positions of labels and branches */
    uint32_t first_label;
    struct landing *landings;
};

static struct landing *landing_of(const struct linker *linker, uint32_t label)
{
    return &linker->landings[label - linker->first_label];
}

static void find_flow(struct linker *linker, uint32_t first, uint32_t end)
{
    for (uint32_t at = first; at < end; at++) {
        const struct gen_inst *inst = &linker->insts[at];

        if (inst->opcode != GEN_LABEL && gen_facts(inst)->class != GEN_CLASS_BRANCH)
            continue;
        vector_push(linker->arena, &linker->flow, at);
        if (inst->opcode == GEN_LABEL)
            *landing_of(linker, inst->label) = (struct landing){at + 1, 0, UINT32_MAX};
        else if ((inst->opcode == GEN_GOTO || inst->opcode == GEN_JMPI) &&
                 landing_of(linker, inst->branch.uip)->position)
            landing_of(linker, inst->branch.uip)->loop_end = at;
    }
}

/* The labels of removed loop headers may lie between a backward goto and its join. */
static const struct gen_inst *next_join(const struct gen_inst *inst)
{
    while (inst->opcode != GEN_JOIN)
        inst++;
    return inst;
}

/* Lanes that leave a loop wait through all of its later rounds. */
static void find_parking(const struct linker *linker)
{
    VECTOR(const struct landing *) loops = {0};

    for (uint32_t step = 0; step < linker->flow.count; step++) {
        const uint32_t at = linker->flow.items[step];
        const struct gen_inst *inst = &linker->insts[at];

        while (loops.count > 0 && vector_last(&loops)->loop_end < at)
            loops.count--;
        if (inst->opcode == GEN_LABEL && landing_of(linker, inst->label)->loop_end)
            vector_push(linker->arena, &loops, landing_of(linker, inst->label));
        if (inst->opcode != GEN_GOTO)
            continue;
        struct landing *target = landing_of(linker, inst->branch.uip);
        uint32_t from = at;

        if (target->position <= at)
            target = landing_of(linker, next_join(inst)[-1].label);
        for (uint32_t i = loops.count; i-- > 0 && loops.items[i]->loop_end < target->position;)
            from = loops.items[i]->position;
        target->parked_from = min_u32(target->parked_from, from);
    }
}

void link_joins(const struct lowering *lowering, uint32_t first, uint32_t first_label)
{
    struct gen_code *code = lowering->code;
    struct arena *arena = &lowering->ctx->scratch;
    struct linker linker = {
        .arena = arena,
        .insts = code->insts.items,
        .first_label = first_label,
        .landings = arena_array(arena, struct landing, code->label_count - first_label)};
    index_vector ahead = {0}; /* the labels of later joins, the nearest last */

    find_flow(&linker, first, code->insts.count);
    find_parking(&linker);
    while (linker.flow.count > 0) {
        const uint32_t at = vector_pop(&linker.flow);
        struct gen_inst *inst = &linker.insts[at];

        if (inst->opcode != GEN_GOTO && inst->opcode != GEN_JOIN)
            continue;
        while (ahead.count > 0 && landing_of(&linker, vector_last(&ahead))->parked_from > at)
            ahead.count--;
        if (ahead.count > 0)
            inst->branch.jip = vector_last(&ahead);
        if (inst->opcode == GEN_JOIN)
            vector_push(arena, &ahead, inst[-1].label);
    }
}
