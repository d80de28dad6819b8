/* Saves, merges and compares states of the scoreboard. Merging keeps the worse case of each. */
#include "emit_gen/hazards/pending.h"

void pending_clear(struct pending *pending)
{
    for (uint32_t pipe = GEN_PIPE_NONE; pipe < PIPE_COUNT; pipe++)
        pending->pipes[pipe].depth = pending->pipes[pipe].next = 0;
    pending->busy_tokens = 0;
}

static void record(struct arrival_pool *pool, struct arrival **list, enum gen_pipe pipe,
                   uint32_t age_or_token, const struct pending_inst *inst)
{
    struct arrival *arrival = pool->spare;

    if (arrival)
        pool->spare = arrival->next;
    else
        arrival = arena_raw_array(pool->arena, struct arrival, 1);
    *arrival = (struct arrival){*list, pipe, age_or_token, *inst};
    *list = arrival;
}

void pending_record(struct pending *pending, struct arrival_pool *pool, struct arrival **list)
{
    for (enum gen_pipe pipe = GEN_PIPE_INT; pipe <= GEN_PIPE_MATH; pipe++) {
        for (uint32_t age = pending->pipes[pipe].depth; age > 0; age--)
            record(pool, list, pipe, age, window_slot(&pending->pipes[pipe], age));
    }
    for (uint32_t tokens = pending->busy_tokens; tokens != 0; tokens &= tokens - 1)
        record(pool, list, GEN_PIPE_NONE, lowest_bit(tokens), &pending->tokens[lowest_bit(tokens)]);
}

static void merge_inst(struct pending_inst *into, const struct pending_inst *inst)
{
    units_add(&into->footprint.reads, &inst->footprint.reads);
    units_add(&into->footprint.writes, &inst->footprint.writes);
    into->footprint.read_digest |= inst->footprint.read_digest;
    into->footprint.write_digest |= inst->footprint.write_digest;
    into->channels |= inst->channels;
    into->awaited &= inst->awaited;
    into->sources_awaited &= inst->sources_awaited;
}

void pending_merge(struct pending *pending, const struct arrival *list)
{
    for (; list; list = list->next) {
        const uint32_t index = list->age_or_token;
        struct pipe_window *window = &pending->pipes[list->pipe];

        if (list->pipe != GEN_PIPE_NONE) {
            while (window->depth < index)
                *window_slot(window, ++window->depth) = (struct pending_inst){0};
            merge_inst(window_slot(window, index), &list->inst);
        } else if (pending->busy_tokens >> index & 1) {
            merge_inst(&pending->tokens[index], &list->inst);
        } else {
            pending->tokens[index] = list->inst;
            pending->busy_tokens |= 1U << index;
        }
    }
}

void pending_release(struct arrival_pool *pool, struct arrival **list)
{
    while (*list) {
        struct arrival *arrival = *list;

        *list = arrival->next;
        arrival->next = pool->spare;
        pool->spare = arrival;
    }
}

/* A masked producer did nothing if its waiter had no lanes, unless a branch came between them, and
 * then the state before the wait arrives along that branch. */
void pending_change_mask(struct pending *pending)
{
    for (uint32_t pipe = GEN_PIPE_INT; pipe < PIPE_COUNT; pipe++) {
        for (uint32_t age = pending->pipes[pipe].depth; age > 0; age--)
            window_slot(&pending->pipes[pipe], age)->awaited = 0;
    }
    for (uint32_t tokens = pending->busy_tokens; tokens != 0; tokens &= tokens - 1) {
        struct pending_inst *owner = &pending->tokens[lowest_bit(tokens)];

        if (owner->channels == NO_MASK_CHANNELS)
            owner->awaited = owner->sources_awaited = 0;
    }
}

/* An instruction is allowed for if one as young or younger was assumed to touch the same. */
static bool window_exceeds(struct pipe_window *window, struct pipe_window *assumed)
{
    struct footprint allowed = {0};

    for (uint32_t age = 1; age <= window->depth; age++) {
        const struct footprint *footprint = &window_slot(window, age)->footprint;

        if (age <= assumed->depth) {
            units_add(&allowed.reads, &window_slot(assumed, age)->footprint.reads);
            units_add(&allowed.writes, &window_slot(assumed, age)->footprint.writes);
        }
        if (!units_within(&footprint->reads, &allowed.reads) ||
            !units_within(&footprint->writes, &allowed.writes))
            return true;
    }
    return false;
}

struct excess pending_excess(struct pending *pending, struct pending *assumed)
{
    static const struct pending_inst idle = {0};
    struct excess excess = {0};

    for (uint32_t pipe = GEN_PIPE_INT; pipe < PIPE_COUNT; pipe++)
        excess.has_pipes |= window_exceeds(&pending->pipes[pipe], &assumed->pipes[pipe]);
    for (uint32_t tokens = pending->busy_tokens; tokens != 0; tokens &= tokens - 1) {
        const uint32_t token = lowest_bit(tokens);
        const struct pending_inst *owner = &pending->tokens[token];
        const struct pending_inst *allowed =
            assumed->busy_tokens >> token & 1 ? &assumed->tokens[token] : &idle;
        const bool has_more_lanes = (owner->channels & ~allowed->channels) != 0;
        const bool writes_more = has_more_lanes || (allowed->awaited & ~owner->awaited);
        const bool reads_more =
            has_more_lanes || (allowed->sources_awaited & ~owner->sources_awaited);

        if (!units_within(&owner->footprint.writes,
                          writes_more ? &idle.footprint.writes : &allowed->footprint.writes))
            excess.results |= 1U << token;
        else if (!units_within(&owner->footprint.reads,
                               reads_more ? &idle.footprint.reads : &allowed->footprint.reads))
            excess.sources |= 1U << token;
    }
    return excess;
}
