/* Gives values that never move a home for their whole range: uniform values in registers, spilled
 * values in scratch. One linear scan in layout order serves both, taking the lowest free dwords. */
#include "regalloc/internal.h"

enum { WORD_BITS = 64 };

struct tenant {
    mir_value value; /* 0 for an input, which is in place from the start */
    uint32_t first_dword, dword_count, alignment_dwords;
    struct mir_range range;
};

struct estate {
    struct arena *arena;
    VECTOR(struct tenant) tenants;
    VECTOR(uint64_t) taken; /* a bit per dword */
    uint32_t first_open_word;
    uint32_t dword_count;
};

static void mark(struct estate *estate, const struct tenant *tenant, bool is_taken)
{
    const uint32_t end = tenant->first_dword + tenant->dword_count;

    while (estate->taken.count <= end / WORD_BITS)
        vector_push(estate->arena, &estate->taken, 0);
    for (uint32_t dword = tenant->first_dword; dword < end;) {
        const uint32_t count = min_u32(end - dword, WORD_BITS - dword % WORD_BITS);
        const uint64_t bits = low_mask(count) << dword % WORD_BITS;
        uint64_t *word = &estate->taken.items[dword / WORD_BITS];

        *word = is_taken ? *word | bits : *word & ~bits;
        dword += count;
    }
    if (is_taken)
        estate->dword_count = max_u32(estate->dword_count, end);
    else
        estate->first_open_word = min_u32(estate->first_open_word, tenant->first_dword / WORD_BITS);
}

static uint64_t taken_word(const struct estate *estate, uint32_t index)
{
    return index < estate->taken.count ? estate->taken.items[index] : 0;
}

static bool is_free(const struct estate *estate, uint32_t first, uint32_t count)
{
    for (uint32_t dword = first; dword < first + count;) {
        const uint32_t step = min_u32(first + count - dword, WORD_BITS - dword % WORD_BITS);

        if (taken_word(estate, dword / WORD_BITS) & low_mask(step) << dword % WORD_BITS)
            return false;
        dword += step;
    }
    return true;
}

static uint32_t lowest_fit(struct estate *estate, const struct tenant *tenant)
{
    while (taken_word(estate, estate->first_open_word) == UINT64_MAX)
        estate->first_open_word++;
    uint32_t dword = estate->first_open_word * WORD_BITS +
                     lowest_bit(~taken_word(estate, estate->first_open_word));

    dword = align_u32(dword, tenant->alignment_dwords);
    while (!is_free(estate, dword, tenant->dword_count))
        dword += tenant->alignment_dwords;
    return dword;
}

/* Returns the tenants' indices in order of the start, or the end, of their ranges. */
static uint32_t *sort_tenants(const struct estate *estate, bool by_end)
{
    enum { DIGIT_BITS = 6, DIGITS = 1 << DIGIT_BITS };
    const uint32_t count = estate->tenants.count;
    uint32_t *keys = arena_raw_array(estate->arena, uint32_t, count);
    uint32_t *order = arena_raw_array(estate->arena, uint32_t, count);
    uint32_t *sorted = arena_raw_array(estate->arena, uint32_t, count);
    uint64_t key_bits = 0;

    for (uint32_t i = 0; i < count; i++) {
        const struct mir_range range = estate->tenants.items[i].range;

        keys[i] = by_end ? range.last : range.first;
        key_bits |= keys[i];
        order[i] = i;
    }
    for (uint32_t shift = 0; key_bits >> shift; shift += DIGIT_BITS) {
        uint32_t starts[DIGITS + 1] = {0}, *const unsorted = order;

        for (uint32_t i = 0; i < count; i++)
            starts[(keys[i] >> shift) % DIGITS + 1]++;
        for (uint32_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (uint32_t i = 0; i < count; i++)
            sorted[starts[(keys[unsorted[i]] >> shift) % DIGITS]++] = unsorted[i];
        order = sorted;
        sorted = unsorted;
    }
    return order;
}

static void settle(struct estate *estate, struct mir_func *func, uint32_t home_per_dword)
{
    struct tenant *tenants = estate->tenants.items;
    const uint32_t *arrivals = sort_tenants(estate, false), *departure = sort_tenants(estate, true);

    for (uint32_t i = 0; i < estate->tenants.count; i++) {
        struct tenant *tenant = &tenants[arrivals[i]];

        while (tenants[*departure].range.last < tenant->range.first)
            mark(estate, &tenants[*departure++], false);
        if (tenant->value) {
            tenant->first_dword = lowest_fit(estate, tenant);
            func->values.items[tenant->value].home = tenant->first_dword * home_per_dword;
        }
        mark(estate, tenant, true);
    }
}

static void add_value(struct estate *estate, const struct mir_func *func, mir_value value,
                      uint32_t size_bytes, uint32_t alignment)
{
    vector_push(estate->arena, &estate->tenants,
                (struct tenant){value, 0, size_bytes / DWORD_BYTES, alignment / DWORD_BYTES,
                                func->ranges[value]});
}

/* Inputs of under a dword share one, so they are merged into tenants of a dword each. */
static void add_inputs(struct estate *estate, const struct mir_unit *unit, uint32_t function_end)
{
    uint32_t dword_count = 0;

    for (uint32_t fixed = 0; fixed < unit->fixed_count; fixed++)
        dword_count = max_u32(dword_count, divide_rounding_up(unit->inputs[fixed].byte +
                                                                  unit->inputs[fixed].size_bytes,
                                                              DWORD_BYTES));
    uint32_t *last_uses = arena_array(estate->arena, uint32_t, dword_count);
    for (uint32_t fixed = 0; fixed < unit->fixed_count; fixed++) {
        const struct mir_input input = unit->inputs[fixed];
        const uint32_t last =
            input.is_pinned ? function_end : min_u32(fixed_last_use(unit, fixed), function_end);

        for (uint32_t byte = input.byte; byte < input.byte + input.size_bytes;
             byte = (byte | (DWORD_BYTES - 1)) + 1)
            last_uses[byte / DWORD_BYTES] = max_u32(last_uses[byte / DWORD_BYTES], last);
    }
    for (uint32_t first = 0, end = 0; first < dword_count; first = end) {
        while (end < dword_count && last_uses[end] == last_uses[first])
            end++;
        if (last_uses[first])
            vector_push(estate->arena, &estate->tenants,
                        (struct tenant){0, first, end - first, 1, {0, last_uses[first]}});
    }
    estate->dword_count = dword_count;
}

uint32_t place_uniform_values(struct context *ctx, const struct mir_unit *unit,
                              struct mir_func *func, uint32_t width)
{
    const struct arena_mark arena_mark = arena_save(&ctx->scratch);
    const uint32_t function_end = func->blocks[func->block_count - 1].last_position + 1;
    struct estate estate = {.arena = &ctx->scratch};
    index_vector followers = {0};

    if (mir_is_kernel(unit, func))
        add_inputs(&estate, unit, function_end);
    else
        vector_push(estate.arena, &estate.tenants,
                    (struct tenant){0, 0, MIR_RETURN_BYTES / DWORD_BYTES, 1, {0, function_end}});
    for (mir_value value = 1; value < func->values.count; value++) {
        const struct mir_value_info *info = &func->values.items[value];

        if (info->zone != MIR_ZONE_UNIFORM || !func->ranges[value].last)
            continue;
        if (func->home_leaders[value])
            vector_push(estate.arena, &followers, value);
        else
            add_value(&estate, func, value, mir_uniform_bytes(info, width), info->alignment);
    }
    settle(&estate, func, DWORD_BYTES);
    for (uint32_t i = 0; i < followers.count; i++)
        func->values.items[followers.items[i]].home =
            func->values.items[func->home_leaders[followers.items[i]]].home;
    arena_restore(&ctx->scratch, arena_mark);
    return estate.dword_count * DWORD_BYTES;
}

uint32_t place_spilled_values(struct context *ctx, struct mir_func *func, const bool *is_spilled)
{
    struct estate estate = {.arena = &ctx->scratch};
    bool *has_home = arena_array(estate.arena, bool, func->values.count);

    for (mir_value value = 1; value < func->values.count; value++) {
        const mir_value leader = func->home_leaders[value] ? func->home_leaders[value] : value;
        const uint32_t size_bytes = mir_zone_lane_bytes(mir_zone_of(func, value));

        if (is_spilled[value] && !has_home[leader]) {
            has_home[leader] = true;
            add_value(&estate, func, leader, size_bytes, size_bytes);
        }
    }
    settle(&estate, func, 1);
    for (mir_value value = 1; value < func->values.count; value++) {
        if (is_spilled[value] && func->home_leaders[value])
            func->values.items[value].home = func->values.items[func->home_leaders[value]].home;
    }
    return estate.dword_count;
}
