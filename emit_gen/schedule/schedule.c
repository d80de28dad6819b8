/* Reorders each block to hide latency, without ever needing more registers than there are.
 *
 * This is list scheduling by critical path, with one restraint. The instructions not yet placed
 * always form a valid schedule in their old order, whose demand is known at each point. One may
 * jump the queue only if the points that it passes have room for what it makes live. So the
 * scheduler never has to back out, and a block that is full already is left much as it was.
 *
 *     v2 = mul v1, v1                           v4 = send load slm result reads v0
 *     v3 = mul v2, v2                      =>   v2 = mul v1, v1
 *     v4 = send load slm result reads v0        v3 = mul v2, v2
 *     v5 = add v3, v4                           v5 = add v3, v4
 */
#include "emit_gen/schedule/schedule.h"

#include "emit_gen/schedule/dependences.h"
#include "emit_gen/schedule/room.h"
#include "ir/machine/live_sets.h"

/* How far ahead it looks, and among matrices how far for messages and the scalars that they need.
 */
enum { WINDOW = 96, MATRIX_WINDOW = 240 };
enum { CHAIN_PATIENCE = 8 /* cycles */ };
#define NO_CHOICE UINT32_MAX

struct value_uses {
    uint32_t remaining; /* in the run */
    bool dies;
};

struct scheduler {
    struct context *ctx;
    const struct mir_unit *unit;
    struct mir_func *func;
    struct amounts room, live;
    struct dependence_graph graph;
    struct value_uses *uses; /* per value */

    const mir_inst_id *run;
    uint32_t count;
    struct amounts *demand; /* per node */
    uint32_t *start_cycles; /* per node: when its operands are there */
    uint64_t *ready;        /* a bit per node: it is not placed, and waits for no other */
    uint32_t frontier;      /* the first node not placed, which is always ready */
    uint32_t horizon;       /* the first beyond the window */
    uint32_t now;
};

static void add_size(const struct scheduler *scheduler, struct amounts *amounts, mir_value value)
{
    const struct mir_class class = mir_class_of(scheduler->func, value);

    if (class.zone < MIR_ZONE_UNIFORM)
        amounts->of[class.zone] += class.size;
    else if (class.zone == MIR_ZONE_UNIFORM)
        amounts->of[class.zone] +=
            (int32_t)(mir_uniform_bytes(class, scheduler->unit->layout.width) / DWORD_BYTES);
}

/* Follows `live` through an operand in the old order, and `peak`, the most that the instruction
 * needs. Uniform values count from the old order's own need, whatever that is. */
static inline void follow(struct scheduler *scheduler, const struct mir_operand *operand,
                          bool is_def, bool renames, struct amounts *peak)
{
    const struct mir_class class = mir_class_of(scheduler->func, operand->value);
    const bool is_last = operand->flags & MIR_LAST_USE;

    if (class.zone >= MIR_ZONE_UNIFORM)
        return;
    scheduler->live.of[class.zone] += (is_def - is_last) * class.size;
    peak->of[class.zone] += (is_def - (renames & is_last)) * class.size;
}

static void follow_pinned(struct scheduler *scheduler, const struct mir_inst *inst)
{
    const struct mir_operand *operands = mir_operands(scheduler->func, inst);
    struct amounts unused = {0};

    for (uint32_t k = 0; k < (inst->op == MIR_PHI ? 1 : inst->operand_count); k++) {
        if (operands[k].kind == MIR_VALUE)
            follow(scheduler, &operands[k], k < inst->def_count, false, &unused);
    }
}

static void survey_node(struct scheduler *scheduler, uint32_t node, uint32_t position)
{
    const struct mir_func *func = scheduler->func;
    const struct mir_inst *inst = mir_inst(func, scheduler->run[node]);
    const struct mir_operand *operand = mir_operands(func, inst);
    const struct mir_operand *defs_end = operand + inst->def_count,
                             *end = operand + inst->operand_count;
    const bool renames = inst->op == MIR_COLLECT || inst->op == MIR_SPLIT || inst->flags & MIR_TIED;
    struct amounts *peak = &scheduler->demand[node];

    *peak = scheduler->live;
    for (; operand < defs_end; operand++) {
        if (operand->kind == MIR_VALUE)
            follow(scheduler, operand, true, renames, peak);
    }
    for (; operand < end; operand++) {
        if (operand->kind != MIR_VALUE)
            continue;
        struct value_uses *uses = &scheduler->uses[operand->value];
        const bool is_last = mir_is_lane_value(func, operand)
                                 ? operand->flags & MIR_LAST_USE
                                 : func->ranges[operand->value].last <= position + 1;

        follow(scheduler, operand, false, renames, peak);
        uses->dies = ((uses->remaining++ > 0) & uses->dies) | is_last;
    }
}

/* A run that is only put together or taken apart counts as its parts. Among matrices, where runs
 * have lives of their own, it counts like any value. */
static void count_values(const struct scheduler *scheduler, const struct mir_inst *inst,
                         struct amounts *made, struct amounts *ended)
{
    const struct mir_operand *operands = mir_operands(scheduler->func, inst);
    const bool counts_runs = scheduler->func->has_matrices;

    for (uint32_t k = inst->op == MIR_COLLECT && !counts_runs; k < inst->operand_count; k++) {
        /* The staging registers beside a message's result are free again at once. */
        if (operands[k].kind != MIR_VALUE ||
            (inst->op == MIR_SEND && k == 1 && k < inst->def_count))
            continue;
        const struct value_uses *uses = &scheduler->uses[operands[k].value];

        if (k < inst->def_count)
            add_size(scheduler, made, operands[k].value);
        else if (uses->dies && uses->remaining == 1 &&
                 (counts_runs || !mir_is_run(scheduler->func, &operands[k])))
            add_size(scheduler, ended, operands[k].value);
    }
}

/* A store's copy of a scalar can be made at any time. Long before the store it would only fill a
 * stall, and stand in the way of other payloads. */
static bool is_too_early(const struct scheduler *scheduler, uint32_t node)
{
    enum { NEAR = 8 };
    const struct mir_func *func = scheduler->func;
    const struct mir_inst *inst = mir_inst(func, scheduler->run[node]);
    const uint32_t edge = scheduler->graph.nodes[node].first_dependent;

    if (node <= scheduler->frontier + NEAR || inst->op != MIR_ALU || inst->opcode != GEN_MOV ||
        !edge || mir_is_lane_value(func, &mir_operands(func, inst)[1]))
        return false;
    uint32_t user = scheduler->graph.edges.items[edge].node;

    while (user + 1 < scheduler->count && mir_inst(func, scheduler->run[user])->op == MIR_COLLECT)
        user++;
    return mir_inst(func, scheduler->run[user])->flags & MIR_ORDERED;
}

/* Returns whether the node may come next, and if so charges the points that it passes. A payload
 * goes only where its message can follow, so it answers for both. */
static bool make_room(struct scheduler *scheduler, uint32_t node)
{
    struct amounts made = {0}, ended = {0};
    const struct mir_inst *inst;

    for (uint32_t last = node;; last++) {
        inst = mir_inst(scheduler->func, scheduler->run[last]);
        count_values(scheduler, inst, &made, &ended);
        if (inst->op != MIR_COLLECT || last + 1 == scheduler->count)
            break;
    }
    struct amounts *const first = &scheduler->demand[scheduler->frontier];
    struct amounts *const end = &scheduler->demand[node];
    struct amounts growth;
    bool is_neutral = true;

    for (uint32_t zone = 0; zone < ZONES; zone++) {
        const int32_t room = scheduler->room.of[zone];

        growth.of[zone] = made.of[zone] - ended.of[zone];
        is_neutral &= growth.of[zone] == 0;
        if (made.of[zone] == 0)
            continue;
        if (inst->flags & MIR_EARLY_DEFS &&
            (inst->op != MIR_DPAS || growth.of[zone] > 0 || !(inst->flags & MIR_TIED)) &&
            first->of[zone] + made.of[zone] > room)
            return false;
        for (const struct amounts *point = first; growth.of[zone] > 0 && point < end; point++) {
            if (point->of[zone] + growth.of[zone] > room)
                return false;
        }
    }
    for (struct amounts *point = first; !is_neutral && point < end; point++) {
        for (uint32_t zone = 0; zone < ZONES; zone++)
            point->of[zone] += growth.of[zone];
    }
    return true;
}

static bool is_ready(const struct scheduler *scheduler, uint32_t node)
{
    return scheduler->ready[node / 64] >> node % 64 & 1;
}

static void set_ready(struct scheduler *scheduler, uint32_t node, bool is_set)
{
    scheduler->ready[node / 64] |= (uint64_t)is_set << node % 64;
}

static bool is_in_sight(const struct scheduler *scheduler, uint32_t node)
{
    if (node >= scheduler->horizon || node < scheduler->frontier + WINDOW)
        return node < scheduler->horizon;
    const struct mir_inst *inst = mir_inst(scheduler->func, scheduler->run[node]);

    return inst->op == MIR_SEND ||
           (inst->def_count &&
            mir_is_uniform_value(scheduler->func, mir_operands(scheduler->func, inst)));
}

/* Lists each ready node that is better than all older ones: it can start sooner, or else is more
 * critical. So the frontier comes first and the best last. Returns how many there are. */
static uint32_t list_contenders(const struct scheduler *scheduler, uint32_t *contenders)
{
    uint64_t best_rank = UINT64_MAX;
    uint32_t count = 0;

    for (uint32_t word = scheduler->frontier / 64; word * 64 < scheduler->horizon; word++) {
        for (uint64_t bits = scheduler->ready[word]; bits != 0; bits &= bits - 1) {
            const uint32_t node = word * 64 + lowest_bit(bits);
            const uint64_t start = max_u32(scheduler->start_cycles[node], scheduler->now);
            const uint64_t rank = start << 32 | ~scheduler->graph.nodes[node].height;

            if (rank < best_rank && is_in_sight(scheduler, node)) {
                best_rank = rank;
                contenders[count++] = node;
            }
        }
    }
    return count;
}

/* Returns a dpas that can join the chain of the last one, or NO_CHOICE. One with the same B is
 * best, since the array keeps that; then the oldest. */
static uint32_t continue_chain(struct scheduler *scheduler, uint32_t last)
{
    const struct mir_func *func = scheduler->func;
    const struct mir_inst *previous = mir_inst(func, scheduler->run[last]);
    const struct mir_operand b = mir_operands(func, previous)[previous->operand_count - 1];
    uint32_t best = NO_CHOICE;

    for (uint32_t node = scheduler->frontier; node < scheduler->horizon; node++) {
        const struct mir_inst *inst = mir_inst(func, scheduler->run[node]);

        if (!is_ready(scheduler, node) || inst->op != MIR_DPAS ||
            scheduler->start_cycles[node] > scheduler->now + CHAIN_PATIENCE)
            continue;
        const struct mir_operand *own_b = &mir_operands(func, inst)[inst->operand_count - 1];

        if (own_b->value == b.value && own_b->part == b.part) {
            best = node;
            break;
        }
        best = min_u32(best, node);
    }
    return best != NO_CHOICE && (best == scheduler->frontier || make_room(scheduler, best))
               ? best
               : NO_CHOICE;
}

static uint32_t choose_freely(struct scheduler *scheduler)
{
    uint32_t contenders[MATRIX_WINDOW];

    for (uint32_t i = list_contenders(scheduler, contenders); i-- > 1;) {
        if (!is_too_early(scheduler, contenders[i]) && make_room(scheduler, contenders[i]))
            return contenders[i];
    }
    return scheduler->frontier;
}

/* What is bound to the last node has had room made for it. */
static uint32_t choose(struct scheduler *scheduler, uint32_t last)
{
    if (last + 1 < scheduler->horizon && scheduler->graph.nodes[last + 1].follows_at_once &&
        is_ready(scheduler, last + 1))
        return last + 1;
    const uint32_t link = scheduler->func->has_matrices && last < scheduler->count &&
                                  mir_inst(scheduler->func, scheduler->run[last])->op == MIR_DPAS
                              ? continue_chain(scheduler, last)
                              : NO_CHOICE;

    return link != NO_CHOICE ? link : choose_freely(scheduler);
}

static void place(struct scheduler *scheduler, uint32_t node)
{
    struct dependence_graph *graph = &scheduler->graph;
    const struct mir_inst *inst = mir_inst(scheduler->func, scheduler->run[node]);
    const struct mir_operand *operands = mir_operands(scheduler->func, inst);
    const uint32_t start = max_u32(scheduler->now, scheduler->start_cycles[node]);

    scheduler->now = start + graph->nodes[node].issue_cycles;
    scheduler->ready[node / 64] &= ~(UINT64_C(1) << node % 64);
    for (uint32_t k = inst->def_count; k < inst->operand_count; k++) {
        if (operands[k].kind == MIR_VALUE)
            scheduler->uses[operands[k].value].remaining--;
    }
    for (uint32_t edge = graph->nodes[node].first_dependent; edge;
         edge = graph->edges.items[edge].next) {
        const uint32_t dependent = graph->edges.items[edge].node;
        const uint32_t result_cycle =
            graph->edges.items[edge].awaits_result * (start + graph->nodes[node].latency_cycles);

        scheduler->start_cycles[dependent] =
            max_u32(scheduler->start_cycles[dependent], result_cycle);
        set_ready(scheduler, dependent, --graph->nodes[dependent].waiting_count == 0);
    }
}

/* Some node is left. */
static void move_window(struct scheduler *scheduler)
{
    uint32_t word = scheduler->frontier / 64;

    while (scheduler->ready[word] == 0)
        word++;
    scheduler->frontier = word * 64 + lowest_bit(scheduler->ready[word]);
    scheduler->horizon =
        min_u32(scheduler->count,
                scheduler->frontier + (scheduler->func->has_matrices ? MATRIX_WINDOW : WINDOW));
}

static void schedule_run(struct scheduler *scheduler, mir_inst_id *output, uint32_t first_position)
{
    gen_find_dependences(scheduler->ctx, scheduler->unit, scheduler->func, scheduler->run,
                         scheduler->count, &scheduler->graph);
    for (uint32_t node = 0; node < scheduler->count; node++) {
        survey_node(scheduler, node, first_position + 2 * node);
        scheduler->start_cycles[node] = 0;
        set_ready(scheduler, node, scheduler->graph.nodes[node].waiting_count == 0);
    }
    scheduler->frontier = scheduler->now = 0;
    for (uint32_t placed = 0, node = scheduler->count; placed < scheduler->count; placed++) {
        move_window(scheduler);
        node = choose(scheduler, node);
        output[placed] = scheduler->run[node];
        place(scheduler, node);
    }
}

/* In a unit that spills, a loop can have the slots of values that only pass through it. */
static void discount_idle_slots(struct scheduler *scheduler, const struct mir_block *block)
{
    const struct mir_func *func = scheduler->func;
    const ir_block_id loop = func->shape->blocks[block - func->blocks].loop;

    for (uint32_t zone = 0; loop != IR_NO_INDEX && zone < MIR_LANE_ZONES; zone++) {
        if (func->demand[zone] > scheduler->unit->layout.zones[zone].usable_count)
            scheduler->live.of[zone] -= (int32_t)func->blocks[loop].idle_slots[zone];
    }
}

/* `old` is a copy of its list. */
static void schedule_block(struct scheduler *scheduler, struct mir_block *block,
                           const mir_inst_id *old)
{
    struct mir_func *func = scheduler->func;

    scheduler->live = (struct amounts){0};
    for (enum mir_zone zone = 0; zone < MIR_ZONE_UNIFORM; zone++)
        scheduler->live.of[zone] = (int32_t)mir_set_slots(block->live_in, zone);
    discount_idle_slots(scheduler, block);
    for (uint32_t first = 0, end = 0; end < block->insts.count; end++) {
        if (!mir_op_has(mir_inst(func, old[end])->op, MIR_PINNED))
            continue;
        scheduler->run = old + first;
        scheduler->count = end - first;
        if (scheduler->count > 0)
            schedule_run(scheduler, block->insts.items + first, block->first_position + 2 * first);
        follow_pinned(scheduler, mir_inst(func, old[end]));
        first = end + 1;
    }
}

void gen_schedule_function(struct context *ctx, const struct mir_unit *unit, struct mir_func *func,
                           const mir_inst_id *old)
{
    struct arena *scratch = &ctx->scratch;
    struct scheduler scheduler = {
        .ctx = ctx, .unit = unit, .func = func, .room = gen_share_room(ctx, unit, func)};
    scheduler.graph = gen_start_dependences(ctx, func);
    const uint32_t longest = scheduler.graph.longest_run;
    scheduler.uses = arena_array(scratch, struct value_uses, func->values.count);
    scheduler.start_cycles = arena_raw_array(scratch, uint32_t, longest);
    scheduler.ready = arena_array(scratch, uint64_t, longest / 64 + 1);
    scheduler.demand = arena_raw_array(scratch, struct amounts, longest);
    for (struct mir_block *block = func->blocks; block < func->blocks + func->block_count;
         block++) {
        if (block->insts.count > block->phi_count + 2)
            schedule_block(&scheduler, block, old);
        old += block->insts.count;
    }
}
