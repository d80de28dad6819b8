/* Finds loads whose bytes a dominating load or store has at hand. Each kind of memory has a version
 * that every write changes. Accesses match by place, if the writes between their versions are few
 * and known to go elsewhere. */
#include "ir/analysis/dominators.h"
#include "ir/analysis/loops.h"
#include "ir/id_map.h"
#include "opt/memory/memory.h"

enum { MAX_WRITES_PASSED = 32 };

/* Each is the last instruction that wrote, or a number past them all where paths meet. */
struct versions {
    uint32_t of[MEMORY_KINDS];
};

struct finder {
    struct memory_plan *plan;
    ir_dominators dominators;
    struct id_map latest; /* by a hash, so matches are checked */
    uint32_t *version_at; /* per access: the one that it finds */
};

static struct versions enter_block(const struct ir_func *func, const struct versions *leaving,
                                   ir_block_id id, uint32_t changed)
{
    const index_vector *preds = &ir_block(func, id)->preds;
    struct versions versions = {0};
    bool is_first = true;

    for (uint32_t i = 0; i < preds->count; i++) {
        if (preds->items[i] >= id)
            continue;
        for (uint32_t kind = 0; kind < MEMORY_KINDS && !is_first; kind++)
            changed |= (uint32_t)(versions.of[kind] != leaving[preds->items[i]].of[kind]) << kind;
        versions = leaving[preds->items[i]];
        is_first = false;
    }
    for (; changed != 0; changed &= changed - 1)
        versions.of[lowest_bit(changed)] = func->insts.count + id;
    return versions;
}

static bool writes_elsewhere(const struct memory_plan *plan, uint32_t version, ir_value load)
{
    const struct ir_func *func = plan->func;

    if (version == 0 || version >= func->insts.count ||
        !opt_is_plain_access(ir_inst(func, version)))
        return false;
    if (!opt_have_same_base(plan, version, load))
        return opt_are_in_distinct_buffers(func, ir_inst(func, version)->imm.access,
                                           ir_inst(func, load)->imm.access);
    return opt_has_range(plan, version) && opt_has_range(plan, load) &&
           !opt_ranges_overlap(opt_range_of(plan, version), opt_range_of(plan, load));
}

static bool is_unchanged_since(const struct finder *finder, ir_value earlier, ir_value load)
{
    const bool is_store = ir_inst(finder->plan->func, earlier)->op == IR_STORE;
    const uint32_t wanted = is_store ? earlier : finder->version_at[earlier];
    uint32_t version = finder->version_at[load];

    for (uint32_t passed = 0; version != wanted; passed++) {
        if (passed == MAX_WRITES_PASSED || !writes_elsewhere(finder->plan, version, load))
            return false;
        version = finder->version_at[version];
    }
    return true;
}

static bool provides(const struct finder *finder, ir_value earlier, ir_value load)
{
    const struct memory_plan *plan = finder->plan;
    const struct ir_inst *a = ir_inst(plan->func, earlier), *b = ir_inst(plan->func, load);

    return opt_have_same_base(plan, earlier, load) &&
           plan->places[earlier].offset == plan->places[load].offset &&
           a->imm.access.count >= b->imm.access.count &&
           ir_type_bytes(a->imm.access.element) == ir_type_bytes(b->imm.access.element) &&
           ir_dominates(&finder->dominators, a->block, b->block) &&
           (b->flags & IR_INVARIANT || is_unchanged_since(finder, earlier, load));
}

static uint64_t key_of(const struct memory_plan *plan, ir_value value)
{
    const struct ir_access access = ir_inst(plan->func, value)->imm.access;
    const struct place place = plan->places[value];
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t where =
        (uint64_t)place.base << 32 | (uint32_t)access.surface << 8 | access.space;

    return (where * odd + (uint64_t)place.offset) * odd;
}

static void visit_access(struct finder *finder, ir_value value, uint32_t version)
{
    struct memory_plan *plan = finder->plan;
    const bool is_load = ir_inst(plan->func, value)->op == IR_LOAD;
    const uint64_t key = key_of(plan, value);
    const ir_value earlier = is_load ? id_map_get(&finder->latest, key) : IR_NO_INDEX;

    finder->version_at[value] = version;
    if (earlier != IR_NO_INDEX && provides(finder, earlier, value)) {
        plan->steps[value].source = earlier;
        plan->reused_count++;
    } else {
        id_map_set(&plan->ctx->scratch, &finder->latest, key, value);
    }
}

void opt_plan_reuse(struct memory_plan *plan)
{
    struct arena *arena = &plan->ctx->scratch;
    const struct ir_func *func = plan->func;
    const uint8_t *loop_writes =
        opt_find_loop_writes(arena, plan->module, func, ir_find_loops(arena, func));
    struct versions *versions = arena_raw_array(arena, struct versions, func->blocks.count);
    struct finder finder = {.plan = plan,
                            .dominators = ir_find_dominators(arena, func),
                            .version_at = arena_raw_array(arena, uint32_t, func->insts.count)};

    for (ir_block_id id = 0; id < func->blocks.count; id++) {
        versions[id] = enter_block(func, versions, id, loop_writes[id]);
        for (ir_value value = ir_block(func, id)->insts.items[0]; value < ir_terminator(func, id);
             value++) {
            const struct ir_inst *inst = ir_inst(func, value);

            if (ir_op_has(inst->op, IR_PURE))
                continue;
            if (opt_is_plain_access(inst))
                visit_access(&finder, value,
                             versions[id].of[opt_memory_kind(inst->imm.access.space)]);
            for (uint32_t changed = opt_memories_changed(plan->module, inst); changed;
                 changed &= changed - 1)
                versions[id].of[lowest_bit(changed)] = value;
        }
    }
}
