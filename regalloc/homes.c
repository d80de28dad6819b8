/* Gives values that never move a home for their whole range: uniform values in registers, spilled
 * values in scratch. One linear scan in layout order serves both, taking the lowest free dwords. */
#include "regalloc/internal.h"

enum { WORD_BITS = 64, REST_POSITIONS = 32, BRIEF_POSITIONS = 64 };

struct interval {
    mir_value value;      /* 0 for an input, which is in place from the start */
    uint32_t first_dword; /* until it is placed, the lowest that it may have */
    uint32_t dword_count, alignment_dwords;
    struct mir_range range;
};

struct area {
    struct arena *arena;
    VECTOR(struct interval) intervals;
    VECTOR(uint64_t) taken; /* a bit per dword */
    uint32_t first_open_word;
    uint32_t lowest_dword; /* that a value may have */
    uint32_t dword_count;
    uint32_t spread_dwords; /* of a register, if brief scalars have their own; else 0 */
};

static void mark(struct area *area, const struct interval *interval, bool is_taken)
{
    const uint32_t end = interval->first_dword + interval->dword_count;

    while (area->taken.count <= end / WORD_BITS)
        vector_push(area->arena, &area->taken, 0);
    for (uint32_t dword = interval->first_dword; dword < end;) {
        const uint32_t count = min_u32(end - dword, WORD_BITS - dword % WORD_BITS);
        const uint64_t bits = low_mask(count) << dword % WORD_BITS;
        uint64_t *word = &area->taken.items[dword / WORD_BITS];

        *word = is_taken ? *word | bits : *word & ~bits;
        dword += count;
    }
    if (is_taken)
        area->dword_count = max_u32(area->dword_count, end);
    else
        area->first_open_word = min_u32(area->first_open_word, interval->first_dword / WORD_BITS);
}

static uint64_t taken_word(const struct area *area, uint32_t index)
{
    return index < area->taken.count ? area->taken.items[index] : 0;
}

static bool is_free(const struct area *area, uint32_t first, uint32_t count)
{
    for (uint32_t dword = first; dword < first + count;) {
        const uint32_t step = min_u32(first + count - dword, WORD_BITS - dword % WORD_BITS);

        if (taken_word(area, dword / WORD_BITS) & low_mask(step) << dword % WORD_BITS)
            return false;
        dword += step;
    }
    return true;
}

/* The aligned dwords of a word at which the interval's first two would be free. */
static uint64_t likely_starts(const struct area *area, const struct interval *interval,
                              uint32_t index)
{
    /* An alignment is at most 128 bytes. */
    static const uint64_t aligned[] = {UINT64_MAX,         0x5555555555555555, 0x1111111111111111,
                                       0x0101010101010101, 0x0001000100010001, 0x0000000100000001};
    uint64_t taken = taken_word(area, index);

    if (interval->dword_count > 1)
        taken |= taken >> 1;
    return ~taken & aligned[lowest_bit(interval->alignment_dwords)];
}

static uint32_t lowest_fit(struct area *area, const struct interval *interval)
{
    while (taken_word(area, area->first_open_word) == UINT64_MAX)
        area->first_open_word++;
    const uint32_t lowest = max_u32(area->first_open_word * WORD_BITS, interval->first_dword);
    uint64_t allowed = ~low_mask(lowest % WORD_BITS);

    for (uint32_t index = lowest / WORD_BITS;; index++, allowed = UINT64_MAX) {
        for (uint64_t starts = likely_starts(area, interval, index) & allowed; starts;
             starts &= starts - 1) {
            const uint32_t dword = index * WORD_BITS + lowest_bit(starts);

            if (interval->dword_count == 1 || is_free(area, dword, interval->dword_count))
                return dword;
        }
    }
}

/* Returns the intervals' indices in order of the start, or the end, of their ranges. */
static uint32_t *sort_intervals(const struct area *area, bool by_end)
{
    enum { DIGIT_BITS = 6, DIGITS = 1 << DIGIT_BITS };
    const uint32_t count = area->intervals.count;
    uint32_t *keys = arena_raw_array(area->arena, uint32_t, count);
    uint32_t *order = arena_raw_array(area->arena, uint32_t, count);
    uint32_t *sorted = arena_raw_array(area->arena, uint32_t, count);
    uint64_t key_bits = 0;

    for (uint32_t i = 0; i < count; i++) {
        const struct mir_range range = area->intervals.items[i].range;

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

static void scan(struct area *area, struct mir_func *func, uint32_t home_per_dword)
{
    struct interval *intervals = area->intervals.items;
    const uint32_t *starts = sort_intervals(area, false), *ended = sort_intervals(area, true);

    for (uint32_t i = 0; i < area->intervals.count; i++) {
        struct interval *interval = &intervals[starts[i]];

        while (intervals[*ended].range.last < interval->range.first)
            mark(area, &intervals[*ended++], false);
        if (interval->value) {
            interval->first_dword = lowest_fit(area, interval);
            func->values.items[interval->value].home = interval->first_dword * home_per_dword;
        }
        mark(area, interval, true);
    }
}

static void add_value(struct area *area, const struct mir_func *func, mir_value value,
                      uint32_t size_bytes, uint32_t alignment)
{
    vector_push(area->arena, &area->intervals,
                (struct interval){value, area->lowest_dword, size_bytes / DWORD_BYTES,
                                  alignment / DWORD_BYTES, func->ranges[value]});
}

static uint32_t end_of(const struct mir_func *func)
{
    return func->blocks[func->block_count - 1].last_position + 1;
}

/* Inputs of under a dword share one, so they are merged into intervals of a dword each. */
static void add_inputs(struct area *area, const struct mir_unit *unit, uint32_t function_end)
{
    uint32_t dword_count = 0;

    for (uint32_t fixed = 0; fixed < unit->fixed_count; fixed++)
        dword_count = max_u32(dword_count, divide_rounding_up(unit->inputs[fixed].byte +
                                                                  unit->inputs[fixed].size_bytes,
                                                              DWORD_BYTES));
    uint32_t *last_uses = arena_array(area->arena, uint32_t, dword_count);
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
            vector_push(area->arena, &area->intervals,
                        (struct interval){0, first, end - first, 1, {0, last_uses[first]}});
    }
    area->dword_count = dword_count;
}

/* Returns, for each position, how many calls start before it; in a kernel that has splices, how
 * many of those. */
static uint32_t *count_calls(struct arena *arena, const struct mir_func *func,
                             uint32_t function_end)
{
    uint32_t *calls_before = arena_array(arena, uint32_t, function_end + 1);

    for (const struct mir_block *block = func->blocks; block < func->blocks + func->block_count;
         block++) {
        for (uint32_t i = 0; i < block->insts.count; i++)
            calls_before[block->first_position + 2 * i + 1] =
                mir_inst(func, block->insts.items[i])->op ==
                (func->has_splices ? MIR_SPLICE : MIR_CALL);
    }
    for (uint32_t position = 1; position <= function_end; position++)
        calls_before[position] += calls_before[position - 1];
    return calls_before;
}

static bool is_brief_scalar(struct mir_class class, struct mir_range range)
{
    return class.alignment <= 4 * DWORD_BYTES && class.size <= 2 * DWORD_BYTES &&
           class.lane_bytes == 0 && range.last - range.first < BRIEF_POSITIONS;
}

static void append_area(struct area *area, struct area *more, struct mir_func *func)
{
    const uint32_t start = align_u32(area->dword_count, area->spread_dwords);

    scan(more, func, DWORD_BYTES);
    for (uint32_t i = 0; i < more->intervals.count; i++)
        func->values.items[more->intervals.items[i].value].home += start * DWORD_BYTES;
    area->dword_count = start + more->dword_count;
}

/* Those that live across a call go above the first `callee_bytes`. Returns the bytes taken. */
static uint32_t place_zone(struct area *area, struct mir_func *func, enum mir_zone zone,
                           uint32_t width, uint32_t callee_bytes)
{
    const uint32_t *calls_before =
        callee_bytes ? count_calls(area->arena, func, end_of(func)) : NULL;
    index_vector followers = {0};
    struct area brief = {.arena = area->arena};

    for (mir_value value = 1; value < func->values.count; value++) {
        const struct mir_class class = mir_class_of(func, value);
        const struct mir_range range = func->ranges[value];

        if (class.zone != zone || !range.last)
            continue;
        if (func->home_leaders[value]) {
            vector_push(area->arena, &followers, value);
            continue;
        }
        if (area->spread_dwords && is_brief_scalar(class, range)) {
            brief.lowest_dword = brief.intervals.count % SPREAD_GRFS * area->spread_dwords;
            add_value(&brief, func, value, mir_uniform_bytes(class, width), class.alignment);
            continue;
        }
        add_value(area, func, value, mir_uniform_bytes(class, width), class.alignment);
        if (func->rests_payloads && zone == MIR_ZONE_UNIFORM && class.size == class.alignment &&
            class.size > 4 * DWORD_BYTES)
            vector_last(&area->intervals).range.last =
                min_u32(range.last + REST_POSITIONS, end_of(func));
        if (calls_before && calls_before[range.first] != calls_before[range.last])
            vector_last(&area->intervals).first_dword =
                max_u32(callee_bytes / DWORD_BYTES, area->lowest_dword);
    }
    scan(area, func, DWORD_BYTES);
    if (brief.intervals.count > 0)
        append_area(area, &brief, func);
    for (uint32_t i = 0; i < followers.count; i++)
        func->values.items[followers.items[i]].home =
            func->values.items[func->home_leaders[followers.items[i]]].home;
    return area->dword_count * DWORD_BYTES;
}

static void reserve(struct area *area, const struct mir_func *func, uint32_t byte,
                    uint32_t size_bytes)
{
    vector_push(
        area->arena, &area->intervals,
        (struct interval){0, byte / DWORD_BYTES, size_bytes / DWORD_BYTES, 1, {0, end_of(func)}});
}

/* What lives across a splice is placed beyond any register file, then moved down to follow the
 * rest. That keeps clear of the scalars which splices take, so that copying one overwrites no
 * other. */
static void place_around_splices(struct area *area, struct mir_func *func, uint32_t width,
                                 uint32_t grf_bytes)
{
    enum { BEYOND = MAX_GRF_COUNT * MAX_GRF_BYTES };

    area->lowest_dword = find_splice_extent(func, width).scalars_end_byte / DWORD_BYTES;
    uint32_t open_bytes = max_u32(area->dword_count, area->lowest_dword) * DWORD_BYTES;
    const uint32_t end = place_zone(area, func, MIR_ZONE_UNIFORM, width, BEYOND);

    for (const struct interval *at = area->intervals.items;
         at < area->intervals.items + area->intervals.count; at++) {
        if (at->first_dword < BEYOND / DWORD_BYTES)
            open_bytes = max_u32(open_bytes, (at->first_dword + at->dword_count) * DWORD_BYTES);
    }
    open_bytes = align_u32(open_bytes, grf_bytes);
    for (mir_value value = 1; value < func->values.count; value++) {
        struct mir_value_info *info = &func->values.items[value];

        if (info->class.zone == MIR_ZONE_UNIFORM && func->ranges[value].last &&
            info->home >= BEYOND)
            info->home += open_bytes - BEYOND;
    }
    func->sheltered_bytes = align_u32(end - min_u32(end, BEYOND), grf_bytes);
    func->uniform_bytes = open_bytes + func->sheltered_bytes;
}

void place_uniform_values(struct context *ctx, const struct mir_unit *unit, struct mir_func *func,
                          uint32_t width, uint32_t callee_bytes, bool spreads)
{
    const struct arena_mark arena_mark = arena_save(&ctx->scratch);
    struct area area = {.arena = &ctx->scratch}, spilled = area;

    area.spread_dwords = spreads ? ctx->target->family->grf_bytes / DWORD_BYTES : 0;
    func->return_home = callee_bytes;
    if (mir_is_kernel(unit, func)) {
        add_inputs(&area, unit, end_of(func));
        area.lowest_dword = preemption_bytes(ctx, unit) / DWORD_BYTES;
        area.dword_count = max_u32(area.dword_count, area.lowest_dword);
    } else {
        reserve(&area, func, func->return_home, MIR_RETURN_BYTES);
    }
    if (func->has_splices)
        place_around_splices(&area, func, width, ctx->target->family->grf_bytes);
    else
        func->uniform_bytes =
            align_u32(place_zone(&area, func, MIR_ZONE_UNIFORM, width, callee_bytes),
                      ctx->target->family->grf_bytes);
    if (func->spills_uniforms) {
        reserve(&spilled, func, 0, PARKING_BYTES);
        func->spilled_bytes = place_zone(&spilled, func, MIR_ZONE_SPILLED, width, 0);
    }
    arena_restore(&ctx->scratch, arena_mark);
}

uint32_t place_spilled_values(struct context *ctx, struct mir_func *func, const bool *is_spilled)
{
    struct area area = {.arena = &ctx->scratch};
    bool *has_home = arena_array(area.arena, bool, func->values.count);

    for (mir_value value = 1; value < func->values.count; value++) {
        const mir_value leader = func->home_leaders[value] ? func->home_leaders[value] : value;
        const struct mir_class class = mir_class_of(func, value);
        const uint32_t part_bytes = mir_spill_dwords(class.zone) * DWORD_BYTES;

        if (is_spilled[value] && !has_home[leader]) {
            has_home[leader] = true;
            add_value(&area, func, leader, class.size * part_bytes, part_bytes);
        }
    }
    scan(&area, func, 1);
    for (mir_value value = 1; value < func->values.count; value++) {
        if (is_spilled[value] && func->home_leaders[value])
            func->values.items[value].home = func->values.items[func->home_leaders[value]].home;
    }
    return area.dword_count;
}
