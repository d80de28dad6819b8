/* Finds the loads, and the stores, of a block that can become one access. Loads move up to the
 * first of them and stores down to the last, so a group closes at whatever may touch its bytes.
 *
 * A joint access touches only the bytes of its members, with one exception: a load may span a short
 * gap between two members. That cannot fault, as each of its bytes shares a page with one of the
 * two, and nothing uses them, so it does not matter who writes them meanwhile. */
#include "opt/memory/bytes.h"
#include "opt/memory/memory.h"

enum { MAX_OPEN_GROUPS = 16, MAX_MEMBERS = 32, MAX_DISTANCE = 256, MAX_GAP_BYTES = 4 };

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

static void make_run(struct memory_plan *plan, const ir_value *members, uint32_t count, int64_t end,
                     uint8_t alignment_log2)
{
    const struct ir_inst *first = ir_inst(plan->func, members[0]);
    struct run *run = arena_new(&plan->ctx->scratch, struct run);

    run->anchor = members[0];
    run->offset = plan->places[members[0]].offset;
    run->access = first->imm.access;
    run->access.alignment_log2 = alignment_log2;
    if (run->access.element != IR_F32)
        run->access.element = end - run->offset == 2 ? IR_I16 : IR_I32;
    run->access.count = (uint8_t)((end - run->offset) / ir_type_bytes(run->access.element));
    for (uint32_t i = 0; i < count; i++) {
        run->anchor = first->op == IR_LOAD ? min_u32(run->anchor, members[i])
                                           : max_u32(run->anchor, members[i]);
        plan->steps[members[i]].run = run;
    }
    plan->merged_count += count - 1;
}

/* Of an offset from the group's base, going by the member that is best aligned. */
static uint8_t alignment_at(const struct memory_plan *plan, ir_value best, int64_t offset)
{
    return opt_alignment_after(opt_alignment_of(plan, best),
                               (uint64_t)(offset - plan->places[best].offset));
}

static bool may_extend(const struct memory_plan *plan, struct range covered, ir_value member)
{
    const struct ir_inst *inst = ir_inst(plan->func, member);
    const int64_t start = plan->places[member].offset;
    const uint32_t size = min_u32(ir_type_bytes(inst->imm.access.element), 4);
    const uint32_t most_gap_bytes = inst->op == IR_LOAD ? MAX_GAP_BYTES : 0;

    return start - covered.end <= most_gap_bytes && (start - covered.start) % size == 0;
}

/* Returns how many of the sorted members it has dealt with. A message takes several dwords only if
 * they are aligned, so a run that is not stops short of one that is. */
static uint32_t take_run(struct memory_plan *plan, const ir_value *members, uint32_t count,
                         ir_value best_aligned)
{
    struct range covered = opt_range_of(plan, members[0]);
    const uint8_t alignment_log2 = alignment_at(plan, best_aligned, covered.start);
    const uint32_t widest = alignment_log2 >= 2 ? MAX_RUN_BYTES : 4;
    uint32_t best = 1;
    int64_t best_end = covered.end;

    for (uint32_t taken = 1; taken < count && may_extend(plan, covered, members[taken]); taken++) {
        const struct range next = opt_range_of(plan, members[taken]);

        covered.end = next.end > covered.end ? next.end : covered.end;
        const int64_t length = covered.end - covered.start;

        if (length > widest ||
            (alignment_log2 < 2 && alignment_at(plan, best_aligned, next.start) >= 2))
            break;
        if (length == 2 || length % 4 == 0) {
            best = taken + 1;
            best_end = covered.end;
        }
    }
    if (best > 1)
        make_run(plan, members, best, best_end, alignment_log2);
    return best;
}

static void close_group(struct merger *merger, uint32_t index)
{
    struct group *group = &merger->groups[index];
    const struct place *places = merger->plan->places;
    ir_value *members = group->members, best_aligned = members[0];

    for (uint32_t i = 1; i < group->count; i++) {
        if (opt_alignment_of(merger->plan, members[i]) >
            opt_alignment_of(merger->plan, best_aligned))
            best_aligned = members[i];
        for (uint32_t j = i; j > 0 && places[members[j]].offset < places[members[j - 1]].offset;
             j--) {
            const ir_value lower = members[j];

            members[j] = members[j - 1];
            members[j - 1] = lower;
        }
    }
    for (uint32_t done = 0; done + 1 < group->count;)
        done += take_run(merger->plan, members + done, group->count - done, best_aligned);
    if (index != --merger->group_count)
        *group = merger->groups[merger->group_count];
}

static void widen(struct range *range, struct range more)
{
    range->start = more.start < range->start ? more.start : range->start;
    range->end = more.end > range->end ? more.end : range->end;
}

static bool is_mergeable(const struct memory_plan *plan, ir_value value)
{
    const struct ir_inst *inst = ir_inst(plan->func, value);

    return opt_is_plain_access(inst) && inst->imm.access.space != IR_SPACE_PRIVATE &&
           opt_has_range(plan, value);
}

static bool overlaps_member(const struct memory_plan *plan, const struct group *group,
                            struct range range)
{
    for (uint32_t i = 0; opt_ranges_overlap(group->written, range) && i < group->count; i++) {
        if (opt_ranges_overlap(opt_range_of(plan, group->members[i]), range))
            return true;
    }
    return false;
}

/* Whether the store can take the place of a member that writes the same bytes. Nothing has read
 * them, or the group would have closed. */
static bool overwrite_member(struct memory_plan *plan, struct group *group, ir_value store)
{
    const struct range range = opt_range_of(plan, store);

    for (uint32_t i = 0; i < group->count; i++) {
        const struct range old = opt_range_of(plan, group->members[i]);

        if (old.start != range.start || old.end != range.end)
            continue;
        plan->steps[group->members[i]].is_overwritten = true;
        plan->overwritten_count++;
        memmove(group->members + i, group->members + i + 1, (--group->count - i) * sizeof store);
        return true;
    }
    return false;
}

static bool must_close(struct memory_plan *plan, struct group *group, ir_value value)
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
    if (!opt_have_same_base(plan, first, value))
        return (member->op == IR_STORE || inst->op == IR_STORE) &&
               !opt_are_in_distinct_buffers(plan->func, member->imm.access, inst->imm.access);

    const struct range range = opt_range_of(plan, value);

    if (member->op == IR_STORE && inst->op == IR_STORE && overwrite_member(plan, group, value))
        return group->count == 0;
    if (member->op == IR_STORE ? overlaps_member(plan, group, range)
                               : inst->op == IR_LOAD && opt_ranges_overlap(group->written, range))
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
            opt_have_same_base(merger->plan, first, load))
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
            member->imm.access.caching == inst->imm.access.caching &&
            opt_have_same_base(plan, group->members[0], value)) {
            group->members[group->count++] = value;
            return;
        }
    }
    if (merger->group_count == MAX_OPEN_GROUPS)
        close_group(merger, 0);

    const struct range written =
        inst->op == IR_STORE ? opt_range_of(plan, value) : sinking_past(merger, value);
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
