/* Loops nested far deeper than there are registers, each with a counter. */
#include "tests/emit_gen/allocated.h"

/* Header i is b(i), and its latch b(2 * depth + 1 - i). */
static const char *nest(struct context *ctx, uint32_t depth)
{
    struct text text = text_new(&ctx->module);

    text_put(&text, "kernel @k(%a0: local) {\nb0:\n%x = load i32 local volatile %a0\njump b1\n");
    for (uint32_t i = 1; i <= depth; i++)
        text_format(&text, "b%u:\n%%i%u = phi i32 b%u %%x, b%u %%n%u\njump b%u\n", i, i, i - 1,
                    2 * depth + 1 - i, i, i + 1);
    for (uint32_t i = depth, block = depth + 1; i > 0; i--, block++)
        text_format(&text,
                    "b%u:\n%%n%u = add i32 %%i%u, 1\nstore i32 local volatile %%a0, %%n%u\n"
                    "%%c%u = ult bool %%n%u, %%x\nbr %%c%u, b%u, b%u\n",
                    block, i, i, i, i, i, i, i, block + 1);
    text_format(&text, "b%u:\nret\n}\n", 2 * depth + 1);
    return text_string(&text);
}

DEVICE_TEST(search_for_the_outermost_loop_agrees_with_a_walk, "tgllp")
{
    const struct mir_func *func = kernel_of(selected_unit(ctx, nest(ctx, 40)));
    const struct ir_block_shape *shapes = func->shape->blocks;

    for (ir_block_id block = 0; block < func->block_count; block++) {
        for (ir_block_id other = 0; other < func->block_count; other++) {
            ir_block_id outermost = IR_NO_INDEX;

            for (ir_block_id loop = shapes[block].loop;
                 loop != IR_NO_INDEX && (other < loop || other > shapes[loop].latch);
                 loop = shapes[loop].outer_loop)
                outermost = loop;
            assert_int_equal(ir_outermost_loop_without(func->shape, block, other), outermost);
        }
    }
}

/* Each is stored once on the way in, and fetched once on the way out. */
DEVICE_TEST(counters_wait_in_memory_and_are_not_listed_there, "tgllp")
{
    enum { DEPTH = 400 };
    const struct gen_unit *unit = allocated_unit(ctx, nest(ctx, DEPTH));
    const struct mir_func *func = kernel_of(unit);
    const uint32_t slot_count = unit->mir.layout.zones[MIR_ZONE_LANE].usable_count;

    assert_in_range(func->spill_count, DEPTH - slot_count, DEPTH);
    assert_in_range(func->fill_count, DEPTH - slot_count, DEPTH);
    for (ir_block_id id = 0; id < func->block_count; id++)
        assert_true(func->blocks[id].entry->count <= slot_count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(search_for_the_outermost_loop_agrees_with_a_walk),
        cmocka_unit_test(counters_wait_in_memory_and_are_not_listed_there),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
