/* Finds the loads, and the stores, of a block that can become one access. Loads move up to the
 * first of them and stores down to the last, so a group closes at whatever may touch its bytes. */
#include "ir/unit.h"
#include "opt/memory/memory.h"

enum { MAX_OPEN_GROUPS = 16, MAX_MEMBERS = 32, MAX_DISTANCE = 256 };

struct range {
    int64_t start, end;
};

struct group {
    ir_value members[MAX_MEMBERS];
    uint32_t count;
    struct range written; /* through the same base, by stores that may end up after its first */
};

struct merger {
    struct memory_plan *plan;
    struct group groups[MAX_OPEN_GROUPS];
    uint32_t group_count;
};

static struct range range_of(const struct memory_plan *plan, ir_value value)
{
    const int64_t start = plan->places[value].offset;

    return (struct range){start, start + ir_access_bytes(ir_inst(plan->func, value)->imm.access)};
}

static void make_run(struct memory_plan *plan, const ir_value *members, uint32_t count, int64_t end)
{
    const struct ir_inst *first = ir_inst(plan->func, members[0]);
    struct run *run = arena_new(&plan->ctx->scratch, struct run);

    run->anchor = members[0];
    run->offset = plan->places[members[0]].offset;
    run->access = first->imm.access;
    run->access.count = (uint8_t)((end - run->offset) / ir_type_bytes(run->access.element));
    for (uint32_t i = 0; i < count; i++) {
        run->anchor = first->op == IR_LOAD ? min_u32(run->anchor, members[i])
                                           : max_u32(run->anchor, members[i]);
        plan->steps[members[i]].run = run;
    }
    plan->merged_count += count - 1;
}

static uint32_t widest_run(const struct memory_plan *plan, struct ir_access first)
{
    if (first.alignment_log2 >= 2)
        return MAX_RUN_BYTES;
    return ir_may_be_unaligned(plan->ctx->target->family, first) ? 4 : 1U << first.alignment_log2;
}

/* Returns how many of the sorted members it has dealt with. */
static uint32_t take_run(struct memory_plan *plan, const ir_value *members, uint32_t count)
{
    const struct ir_inst *first = ir_inst(plan->func, members[0]);
    const uint32_t size = ir_type_bytes(first->imm.access.element);
    const uint32_t widest = widest_run(plan, first->imm.access);
    struct range covered = range_of(plan, members[0]);
    uint32_t taken = 1, best = 1;
    int64_t best_end = covered.end;

    for (; taken < count && widest > size; taken++) {
        const struct range next = range_of(plan, members[taken]);

        if (next.start > covered.end || next.end - covered.start > widest ||
            (next.start - covered.start) % size != 0 ||
            ir_type_bytes(ir_inst(plan->func, members[taken])->imm.access.element) != size)
            break;
        covered.end = next.end > covered.end ? next.end : covered.end;
        const int64_t length = covered.end - covered.start;

        if (length == 2 || (length % 4 == 0 && length <= widest)) {
            best = taken + 1;
            best_end = covered.end;
        }
    }
    if (best > 1)
        make_run(plan, members, best, best_end);
    return best;
}

static void close_group(struct merger *merger, uint32_t index)
{
    struct group *group = &merger->groups[index];
    const struct place *places = merger->plan->places;
    ir_value *members = group->members;

    for (uint32_t i = 1; i < group->count; i++) {
        for (uint32_t j = i; j > 0 && places[members[j]].offset < places[members[j - 1]].offset;
             j--) {
            const ir_value lower = members[j];

            members[j] = members[j - 1];
            members[j - 1] = lower;
        }
    }
    for (uint32_t done = 0; done + 1 < group->count;)
        done += take_run(merger->plan, members + done, group->count - done);
    if (index != --merger->group_count)
        *group = merger->groups[merger->group_count];
}

static bool are_distinct_buffers(const struct ir_func *func, struct ir_access a, struct ir_access b)
{
    return a.space == IR_SPACE_SURFACE && b.space == IR_SPACE_SURFACE && a.surface != b.surface &&
           (func->kernel->args[a.surface].is_restrict || func->kernel->args[b.surface].is_restrict);
}

static bool has_same_base(const struct memory_plan *plan, ir_value a, ir_value b)
{
    return plan->places[a].base == plan->places[b].base &&
           opt_share_space(ir_inst(plan->func, a)->imm.access, ir_inst(plan->func, b)->imm.access);
}

static bool overlaps(struct range a, struct range b)
{
    return a.start < b.end && b.start < a.end;
}

static void widen(struct range *range, struct range more)
{
    range->start = more.start < range->start ? more.start : range->start;
    range->end = more.end > range->end ? more.end : range->end;
}

/* Offsets near the ends of their range could wrap round onto each other. */
static bool is_mergeable(const struct memory_plan *plan, ir_value value)
{
    const struct ir_inst *inst = ir_inst(plan->func, value);

    return opt_is_plain_access(inst) && inst->imm.access.space != IR_SPACE_PRIVATE &&
           plan->places[value].offset < INT32_MAX / 2 && plan->places[value].offset > INT32_MIN / 2;
}

static bool must_close(const struct memory_plan *plan, struct group *group, ir_value value)
{
    const ir_value first = group->members[0];
    const struct ir_inst *member = ir_inst(plan->func, first), *inst = ir_inst(plan->func, value);
    const enum memory_kind kind = opt_memory_kind(member->imm.access.space);

    if (value - first > MAX_DISTANCE || group->count == MAX_MEMBERS)
        return true;
    if ((member->flags | inst->flags) & IR_INVARIANT)
        return false;
    if (!is_mergeable(plan, value))
        return (opt_memories_changed(plan->module, inst) >> kind & 1) ||
               (member->op == IR_STORE && ir_op_has(inst->op, IR_READS) &&
                !(inst->op == IR_LOAD && opt_memory_kind(inst->imm.access.space) != kind));
    if (opt_memory_kind(inst->imm.access.space) != kind)
        return false;
    if (!has_same_base(plan, first, value))
        return (member->op == IR_STORE || inst->op == IR_STORE) &&
               !are_distinct_buffers(plan->func, member->imm.access, inst->imm.access);

    const struct range range = range_of(plan, value);

    if ((member->op == IR_STORE || inst->op == IR_LOAD) && overlaps(group->written, range))
        return true;
    if (inst->op == IR_STORE)
        widen(&group->written, range);
    return false;
}

/* Earlier stores that are still in a group may yet move down past the load. */
static struct range sinking_past(const struct merger *merger, ir_value load)
{
    struct range range = {INT64_MAX, INT64_MIN};

    for (uint32_t i = 0; i < merger->group_count; i++) {
        const ir_value first = merger->groups[i].members[0];

        if (ir_inst(merger->plan->func, first)->op == IR_STORE &&
            has_same_base(merger->plan, first, load))
            widen(&range, merger->groups[i].written);
    }
    return range;
}

static void join_group(struct merger *merger, ir_value value)
{
    const struct memory_plan *plan = merger->plan;
    const struct ir_inst *inst = ir_inst(plan->func, value);

    for (uint32_t i = 0; i < merger->group_count; i++) {
        struct group *group = &merger->groups[i];
        const struct ir_inst *member = ir_inst(plan->func, group->members[0]);

        if (member->op == inst->op && member->flags == inst->flags &&
            has_same_base(plan, group->members[0], value)) {
            group->members[group->count++] = value;
            return;
        }
    }
    if (merger->group_count == MAX_OPEN_GROUPS)
        close_group(merger, 0);

    const struct range written =
        inst->op == IR_STORE ? range_of(plan, value) : sinking_past(merger, value);
    struct group *group = &merger->groups[merger->group_count++];

    group->members[0] = value;
    group->count = 1;
    group->written = written;
}

void opt_plan_merges(struct memory_plan *plan)
{
    struct merger *merger = arena_raw_array(&plan->ctx->scratch, struct merger, 1);

    merger->plan = plan;
    merger->group_count = 0;
    for (ir_value value = plan->func->leaf_end; value < plan->func->insts.count; value++) {
        const enum ir_op op = ir_inst(plan->func, value)->op;

        if (!ir_op_has(op, IR_READS | IR_EFFECT) || plan->steps[value].source != IR_NONE)
            continue;
        for (uint32_t i = merger->group_count; i-- > 0;) {
            if (ir_op_has(op, IR_TERMINATOR) || must_close(plan, &merger->groups[i], value))
                close_group(merger, i);
        }
        if (is_mergeable(plan, value))
            join_group(merger, value);
    }
}
