/* Lowers OpSwitch to a binary search over ranges of cases. Each target is entered through one
 * landing block, because its phis have one operand for the whole switch. */
#include <stdlib.h>

#include "frontend_spirv/body/function.h"

enum { SELECTOR = 1, DEFAULT_LABEL = 2, FIRST_CASE = 3, MAX_RANGES_IN_A_CHAIN = 4 };

struct range {
    uint64_t first, last;
    ir_block_id landing;
};

struct search {
    struct ir_builder *builder;
    ir_value selector;
    ir_block_id otherwise;
};

static int compare_ranges(const void *left, const void *right)
{
    const struct range *a = left, *b = right;

    return (a->first > b->first) - (a->first < b->first);
}

static ir_value is_within(const struct search *search, struct range range)
{
    struct ir_builder *builder = search->builder;

    if (range.first == range.last)
        return ir_binary_const(builder, IR_EQ, search->selector, range.first);
    return ir_binary_const(builder, IR_ULE,
                           ir_binary_const(builder, IR_SUB, search->selector, range.first),
                           range.last - range.first);
}

/* Recurses to the logarithm of the count. */
static void emit_search(const struct search *search, const struct range *ranges, uint32_t count)
{
    struct ir_builder *builder = search->builder;

    if (count > MAX_RANGES_IN_A_CHAIN) {
        const uint32_t half = count / 2;
        const ir_block_id low = ir_add_block(builder->func), high = ir_add_block(builder->func);

        ir_branch(builder, ir_binary_const(builder, IR_ULT, search->selector, ranges[half].first),
                  low, high);
        ir_enter_block(builder, low);
        emit_search(search, ranges, half);
        ir_enter_block(builder, high);
        emit_search(search, ranges + half, count - half);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        const ir_block_id next = ir_add_block(builder->func);

        ir_branch(builder, is_within(search, ranges[i]), ranges[i].landing, next);
        ir_enter_block(builder, next);
    }
    ir_jump(builder, search->otherwise);
}

/* Sorts the cases, joins neighbours with the same target and drops those that go to the default. */
static uint32_t join_ranges(const struct spirv_module *module, struct range *ranges, uint32_t count,
                            ir_block_id otherwise)
{
    uint32_t kept = 0;

    qsort(ranges, count, sizeof *ranges, compare_ranges);
    for (uint32_t i = 0; i < count; i++) {
        const struct range range = ranges[i];

        if (i + 1 < count && ranges[i + 1].first == range.first)
            spirv_invalid(module, "the case %llu is listed twice", (unsigned long long)range.first);
        if (kept > 0 && ranges[kept - 1].last + 1 == range.first &&
            ranges[kept - 1].landing == range.landing)
            ranges[kept - 1].last = range.first;
        else if (range.landing != otherwise)
            ranges[kept++] = range;
    }
    return kept;
}

static ir_block_id landing_of(const struct spirv_reader *reader, uint32_t label)
{
    return reader->cfg.blocks.items[spirv_block_of(&reader->cfg, reader->module, label)].stamp;
}

/* The search compares 64 bits. Cases of a wider selector are numbered from 1, and it looks for the
 * number of the one that matches. */
static ir_value number_wide_cases(struct ir_builder *builder, struct spirv_inst inst,
                                  struct spirv_int selector, struct range *ranges, uint32_t count)
{
    const uint32_t literal_words = divide_rounding_up(selector.bits, 32);
    ir_value number = spirv_i32(builder, 0);

    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *words = inst.words + FIRST_CASE + i * (literal_words + 1);
        const uint64_t high = (uint64_t)words[3] << 32 | words[2];
        struct spirv_int literal = {.bits = selector.bits};

        literal.low = ir_const(builder, IR_I64, ranges[i].first);
        literal.high = ir_const(builder, IR_I64, high & low_mask(selector.bits - 64));
        const ir_value matches = spirv_int_compare(builder, IR_EQ, selector, literal);

        number = spirv_select(builder, matches, spirv_i32(builder, i + 1), number);
        ranges[i].first = ranges[i].last = i + 1;
    }
    return number;
}

void spirv_read_switch(struct spirv_reader *reader, struct spirv_inst inst)
{
    const struct spirv_value selector = spirv_operand(reader, inst.words[SELECTOR]);
    const uint32_t case_words = spirv_case_words(reader->module, inst);
    const uint32_t count = (inst.word_count - FIRST_CASE) / case_words;
    struct spirv_block *blocks = reader->cfg.blocks.items;
    const struct spirv_block *block = &blocks[reader->block];
    const uint32_t *successors = reader->cfg.successors.items + block->first_successor;
    struct range *ranges = arena_raw_array(&reader->ctx->scratch, struct range, count);

    /* Translators switch on booleans too. */
    if (selector.type->kind != TYPE_INT && selector.type->kind != TYPE_ODD_INT &&
        selector.type->kind != TYPE_BOOL)
        spirv_invalid(reader->module, "the selector is not an integer");
    if (case_words != 1 + divide_rounding_up(selector.type->bits, 32))
        spirv_invalid(reader->module, "the cases do not have the selector's width");
    for (uint32_t i = 0; i < block->successor_count; i++)
        blocks[successors[i]].stamp = ir_add_block(reader->func);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *words = inst.words + FIRST_CASE + i * case_words;
        const uint64_t value =
            ((uint64_t)words[1] << 32 | words[0]) & low_mask(min_u32(selector.type->bits, 64));

        ranges[i] = (struct range){value, value, landing_of(reader, words[case_words - 1])};
    }
    const enum ir_type type = selector.type->kind == TYPE_BOOL ? IR_I32 : selector.type->scalar;
    const ir_value key =
        selector.type->bits > 64
            ? number_wide_cases(&reader->builder, inst,
                                spirv_int_at(selector.type, selector.scalars, 0), ranges, count)
            : ir_convert(&reader->builder, IR_ZEXT, type, *selector.scalars);
    const struct search search = {&reader->builder, key,
                                  landing_of(reader, inst.words[DEFAULT_LABEL])};

    emit_search(&search, ranges, join_ranges(reader->module, ranges, count, search.otherwise));
    for (uint32_t i = 0; i < block->successor_count; i++) {
        ir_enter_block(&reader->builder, blocks[successors[i]].stamp);
        spirv_jump(reader, successors[i]);
    }
}
