/* Keeps short-lived floats in the accumulators. Their results are ready sooner, and reading one
 * takes no port of a register bank. A value keeps its slot, so this never changes the allocation.
 *
 *     v3#2:f = mul v1#0:f, v2#1:f                  v3#2 acc 0:f = mul v1#0:f, v2#1:f
 *     v4#3:f = mad v1#0:f, v2#1:f, v3#2!:f    =>   v4#3:f = mad v1#0:f, v3#2! acc 0:f, v2#1:f
 *
 * Values are placed in the order in which they die, which fits the most of them. R26 has the rules.
 */
#include "emit_gen/mir_passes.h"
#include "target/target.h"

enum { MOST_PLACES = 4, MAX_LIFE = 12, NOT_FOUND = INT32_MAX };

/* Integer products and carries use the accumulator from another pipe, which has to drain (S9). */
enum { DRAIN_INSTS = 4 };

struct sweep {
    const struct target_family *family;
    struct mir_func *func;
    const struct mir_block *block;
    uint32_t place_count, place_size; /* a place is the accumulators that one value fills */
    uint32_t free_from[MOST_PLACES];  /* the first instruction of the block that may write each */
    uint32_t first_position;          /* of the block; they count from 1 through the function */
    uint32_t *defined_at;             /* per value: the position, if plain arithmetic defines it */
    uint32_t placed_count;
};

static struct mir_inst *inst_at(const struct sweep *sweep, uint32_t index)
{
    return mir_inst(sweep->func, sweep->block->insts.items[index]);
}

static bool leaves_accumulators_alone(const struct mir_inst *inst)
{
    return inst->op == MIR_ALU || inst->op == MIR_SEND || inst->op == MIR_MOVE ||
           inst->op == MIR_COLLECT || inst->op == MIR_SPLIT || inst->op == MIR_PACK;
}

static bool is_whole_value(const struct mir_func *func, const struct mir_operand *operand)
{
    return operand->kind == MIR_VALUE && mir_zone_of(func, operand->value) == MIR_ZONE_LANE &&
           !mir_is_run(func, operand) && !operand->one_lane;
}

/* Arithmetic on floats alone that writes every lane, and that lowering only cuts into banks. A
 * choice by a predicate is left for `balance` to move. */
static bool is_plain_float(const struct mir_func *func, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(func, inst);

    if (inst->op != MIR_ALU || operands->type != GEN_F || inst->flags & MIR_TIED ||
        inst->test_count != 0 || inst->function != 0 || !is_whole_value(func, operands))
        return false;
    for (uint32_t i = 1; i < inst->operand_count; i++) {
        if (operands[i].type != GEN_F || operands[i].flags & MIR_PAIRED ||
            (operands[i].kind == MIR_VALUE &&
             mir_zone_of(func, operands[i].value) == MIR_ZONE_WIDE))
            return false;
    }
    switch (inst->opcode) {
    case GEN_SEL: return true;
    case GEN_ADD:
    case GEN_MUL:
    case GEN_MAD:
    case GEN_RNDD:
    case GEN_RNDE:
    case GEN_RNDU:
    case GEN_RNDZ: return !inst->condition;
    default: return false;
    }
}

static bool names(const struct mir_operand *operand, mir_value value)
{
    return operand->kind == MIR_VALUE && operand->value == value;
}

/* The last source cannot be an accumulator everywhere, but it commutes with the one before. */
static uint32_t position_for(const struct sweep *sweep, const struct mir_inst *inst, uint32_t at)
{
    const struct mir_operand *operands = mir_operands(sweep->func, inst);
    const bool is_second_of_two = at == 2 && inst->opcode != GEN_MAD;

    if (at == 3 || (is_second_of_two && inst->opcode == GEN_MUL))
        return operands[at - 1].flags & MIR_ACCUMULATOR ? NOT_FOUND : at - 1;
    if (is_second_of_two && !sweep->family->has_free_accumulators)
        return inst->opcode == GEN_ADD ? 1 : NOT_FOUND;
    return at;
}

static bool can_read(const struct sweep *sweep, uint32_t index, uint32_t at)
{
    const struct mir_inst *inst = inst_at(sweep, index);
    const struct mir_operand *operands = mir_operands(sweep->func, inst);

    if (inst->op != MIR_ALU || operands->kind != MIR_VALUE ||
        sweep->defined_at[operands->value] != sweep->first_position + index ||
        operands[at].one_lane || position_for(sweep, inst, at) == NOT_FOUND)
        return false;
    return sweep->family->has_free_accumulators || inst->opcode != GEN_MAD ||
           !operands[at].modifiers;
}

/* Whether all that name the value after its definition can read an accumulator. */
static bool can_all_read(const struct sweep *sweep, mir_value value, uint32_t first, uint32_t last)
{
    for (uint32_t index = first; index <= last; index++) {
        const struct mir_inst *inst = inst_at(sweep, index);
        const struct mir_operand *operands = mir_operands(sweep->func, inst);
        bool is_named = false;

        for (uint32_t at = 0; at < inst->operand_count; at++) {
            if (!names(&operands[at], value))
                continue;
            if (is_named || at < inst->def_count || !can_read(sweep, index, at))
                return false;
            is_named = true;
        }
    }
    return true;
}

static void redirect(const struct sweep *sweep, struct mir_inst *inst, mir_value value,
                     uint32_t number)
{
    struct mir_operand *operands = mir_operands(sweep->func, inst);

    for (uint32_t at = 0; at < inst->operand_count; at++) {
        if (!names(&operands[at], value))
            continue;
        const uint32_t position = position_for(sweep, inst, at);
        struct mir_operand operand = operands[at];

        mir_set_accumulator(&operand, number);
        operands[at] = operands[position];
        operands[position] = operand;
        return;
    }
}

static void place_value(struct sweep *sweep, mir_value value, uint32_t last)
{
    const uint32_t definition = sweep->defined_at[value] - sweep->first_position;
    uint32_t best = NOT_FOUND;

    if (definition >= last || last - definition > MAX_LIFE)
        return;
    for (uint32_t i = 0; i < sweep->place_count; i++) {
        if (sweep->free_from[i] <= definition &&
            (best == NOT_FOUND || sweep->free_from[i] > sweep->free_from[best]))
            best = i;
    }
    if (best == NOT_FOUND || !can_all_read(sweep, value, definition + 1, last))
        return;
    for (uint32_t index = definition; index <= last; index++)
        redirect(sweep, inst_at(sweep, index), value, best * sweep->place_size);
    sweep->free_from[best] = last;
    sweep->placed_count++;
}

static void free_all_from(struct sweep *sweep, uint32_t index)
{
    for (uint32_t i = 0; i < MOST_PLACES; i++)
        sweep->free_from[i] = max_u32(sweep->free_from[i], index);
}

static void sweep_block(struct sweep *sweep)
{
    memset(sweep->free_from, 0, sizeof sweep->free_from);
    for (uint32_t index = sweep->block->phi_count; index < sweep->block->insts.count; index++) {
        const struct mir_inst *inst = inst_at(sweep, index);
        const struct mir_operand *operands = mir_operands(sweep->func, inst);
        mir_value dying[3];
        uint32_t dying_count = 0;

        if (!leaves_accumulators_alone(inst))
            free_all_from(
                sweep,
                index + (inst->op == MIR_MULTIPLY || inst->op == MIR_CARRY ? DRAIN_INSTS : 1));
        if (!is_plain_float(sweep->func, inst))
            continue;
        sweep->defined_at[operands->value] = sweep->first_position + index;
        for (uint32_t at = min_u32(inst->operand_count, 1 + COUNT_OF(dying)); at-- > 1;) {
            if (operands[at].flags & MIR_LAST_USE)
                dying[dying_count++] = operands[at].value;
        }
        for (uint32_t i = 0; i < dying_count; i++)
            place_value(sweep, dying[i], index);
    }
}

void gen_use_accumulators(struct context *ctx, struct mir_unit *unit)
{
    const struct target_family *family = ctx->target->family;
    struct sweep sweep = {.family = family, .place_size = unit->layout.width / family->min_simd};

    sweep.place_count = min_u32(family->accumulator_count / max_u32(sweep.place_size, 1),
                                family->has_free_accumulators ? MOST_PLACES : 1);
    for (uint32_t i = 0; sweep.place_count > 0 && i < unit->func_count; i++) {
        sweep.func = &unit->funcs[i];
        sweep.first_position = 1;
        sweep.defined_at = arena_array(&ctx->scratch, uint32_t, sweep.func->values.count);
        for (ir_block_id id = 0; id < sweep.func->block_count; id++) {
            sweep.block = &sweep.func->blocks[id];
            sweep_block(&sweep);
            sweep.first_position += sweep.block->insts.count;
        }
    }
    count_statistic(ctx, "values in accumulators", sweep.placed_count);
}
