#include "tests/emit_gen/allocated.h"

#define KERNEL(body)                                                                             \
    "kernel @k(%a0: local) simd=16 {\nb0:\n%id = workitem i32 local_id 0\n%odd = ult bool %id, " \
    "7\n" body "}\n"
#define STORE(value) "store i32 local volatile %a0, " value "\n"

/* Each kept block with its successors, as "0>1,2 1>2 2". */
static const char *graph_of(struct context *ctx, const struct mir_func *func)
{
    struct text text = text_new(&ctx->module);

    for (ir_block_id id = 0; id < func->block_count; id++) {
        const struct mir_block *block = &func->blocks[id];

        if (block->is_removed)
            continue;
        text_format(&text, "%s%u", id ? " " : "", id);
        for (uint32_t i = 0; i < block->succ_count; i++)
            text_format(&text, "%c%u", i ? ',' : '>', block->targets[i]);
    }
    return text_string(&text);
}

/* Returns how many blocks went. */
static uint32_t coalesce(struct gen_unit *unit)
{
    const struct mir_func *func = kernel_of(unit);
    uint32_t count = 0;

    gen_coalesce_empty_blocks(unit->ctx, &unit->mir);
    for (ir_block_id id = 0; id < func->block_count; id++)
        count += func->blocks[id].is_removed;
    return count;
}

static struct mir_inst *terminator_of(const struct mir_func *func, ir_block_id id)
{
    return mir_inst(func, vector_last(&func->blocks[id].insts));
}

static ir_block_id first_empty_block(const struct mir_func *func)
{
    ir_block_id id = 1;

    while (func->blocks[id].insts.count > 1 || terminator_of(func, id)->op != MIR_JUMP)
        id++;
    return id;
}

static const char triangle[] = KERNEL("br %odd, b1, b2\nb1:\n" STORE("%id") "jump b2\nb2:\nret\n");

DEVICE_TEST(split_edge_goes_and_its_branch_is_forwarded, "tgllp")
{
    struct gen_unit *unit = allocated_unit(ctx, triangle);
    const struct mir_func *func = kernel_of(unit);
    const ir_block_id empty = first_empty_block(func);

    assert_int_equal(coalesce(unit), 1);
    assert_true(func->blocks[empty].is_removed);
    assert_int_equal(func->blocks[0].targets[1], func->block_count - 1);
    assert_int_equal(count_in_code(unit, "goto"), 1);
    assert_int_equal(count_in_code(unit, "join"), 1);
}

DEVICE_TEST(edge_with_a_phi_copy_stays, "tgllp")
{
    struct gen_unit *unit = allocated_unit(
        ctx, KERNEL("br %odd, b1, b2\nb1:\n%x = load i32 local volatile %a0\njump b2\n"
                    "b2:\n%p = phi i32 b0 5, b1 %x\n" STORE("%p") "ret\n"));

    assert_int_equal(coalesce(unit), 0);
}

DEVICE_TEST(copies_of_undefined_values_and_to_the_same_register_do_not_count, "tgllp")
{
    struct gen_unit *unit = allocated_unit(
        ctx, KERNEL("%y = load i32 local volatile %a0\nbr %odd, b1, b2\n"
                    "b1:\n%x = load i32 local volatile %a0\n%z = add i32 %x, %y\njump b2\n"
                    "b2:\n%p = phi i32 b0 undef, b1 %x\n%q = phi i32 b0 %y, b1 %z\n" STORE("%p")
                        STORE("%q") "ret\n"));

    assert_int_equal(count_in_mir(unit, "phi"), 2);
    assert_int_equal(coalesce(unit), 1);
}

DEVICE_TEST(block_with_a_placed_constant_stays, "tgllp")
{
    struct gen_unit *unit = allocated_unit(
        ctx,
        KERNEL(
            "%f = load f32 local volatile %a0\nbr %odd, b1, b2\n"
            "b1:\n%g = load f32 local volatile %a0\n%h = fma f32 %g, %f, 0x40490fdb:f32\n"
            "store f32 local volatile %a0, %h\n%c = flt bool %g, %f\nbr %c, b1, b2\nb2:\nret\n"));
    const struct mir_func *func = kernel_of(unit);
    const struct mir_block *entering = &func->blocks[func->blocks[0].succs[0]];

    assert_int_equal(entering->insts.count, 2);
    assert_true(coalesce(unit) > 0);
    assert_false(entering->is_removed);
}

DEVICE_TEST(block_with_a_spill_stays, "tgllp")
{
    struct gen_unit *unit = allocated_unit(ctx, triangle);
    struct mir_func *func = kernel_of(unit);
    index_vector *insts = &func->blocks[first_empty_block(func)].insts;
    const mir_inst_id jump = vector_pop(insts);
    const struct mir_operand spilled = {.kind = MIR_VALUE, .value = 1, .flags = MIR_IN_MEMORY};
    const mir_inst_id spill = mir_add_move(func, spilled, mir_value_operand(1));

    vector_push(func->arena, insts, spill);
    vector_push(func->arena, insts, jump);
    assert_int_equal(coalesce(unit), 0);
}

DEVICE_TEST(line_marker_counts_only_without_optimisation, "tgllp")
{
    for (uint32_t keeps_lines = 0; keeps_lines < 2; keeps_lines++) {
        struct gen_unit *unit = allocated_unit(ctx, triangle);
        struct mir_func *func = kernel_of(unit);

        func->keeps_lines = keeps_lines;
        terminator_of(func, first_empty_block(func))->line = 7;
        assert_int_equal(coalesce(unit), !keeps_lines);
    }
}

DEVICE_TEST(line_passes_to_the_next_instruction_that_has_none, "tgllp")
{
    for (uint32_t own_line = 0; own_line < 2; own_line++) {
        struct gen_unit *unit = allocated_unit(ctx, triangle);
        const struct mir_func *func = kernel_of(unit);
        const ir_block_id empty = first_empty_block(func);
        struct mir_inst *next = mir_inst(func, func->blocks[empty + 1].insts.items[0]);

        terminator_of(func, empty)->line = 7;
        next->line = own_line;
        coalesce(unit);
        assert_int_equal(next->line, own_line ? own_line : 7);
    }
}

DEVICE_TEST(empty_entry_block_stays, "tgllp")
{
    struct gen_unit *unit = allocated_unit(
        ctx,
        "kernel @k(%a0: local) {\nb0:\njump b1\n"
        "b1:\n%x = load i32 local volatile %a0\n%c = eq bool %x, 0\nbr %c, b1, b2\nb2:\nret\n}\n");

    assert_int_equal(kernel_of(unit)->blocks[0].insts.count, 1);
    coalesce(unit);
    assert_string_equal(graph_of(ctx, kernel_of(unit)), "0>1 1>1,3 3");
    assert_int_equal(count_in_code(unit, "goto"), 1);
}

DEVICE_TEST(back_edge_block_of_a_continue_stays, "tgllp")
{
    struct gen_unit *unit = allocated_unit(
        ctx,
        KERNEL("jump b1\nb1:\n%x = load i32 local volatile %a0\n%c = eq bool %x, 0\nbr %c, b1, b2\n"
               "b2:\n" STORE("%x") "%d = eq bool %x, 1\nbr %d, b1, b3\nb3:\nret\n"));
    const struct mir_func *func = kernel_of(unit);
    const struct mir_block *latch = &func->blocks[func->shape->blocks[1].latch];

    assert_int_equal(latch->insts.count, 1);
    assert_int_equal(coalesce(unit), 2);
    assert_false(latch->is_removed);
    assert_int_equal(count_in_code(unit, "goto.b"), 1);
}

DEVICE_TEST(back_edge_block_reached_from_an_inner_loop_stays, "tgllp")
{
    struct gen_unit *unit = allocated_unit(
        ctx,
        KERNEL("jump b1\nb1:\n%x = load i32 local volatile %a0\n%c = eq bool %x, 0\nbr %c, b3, b2\n"
               "b2:\n%y = load i32 local volatile %a0\n%d = eq bool %y, 1\nbr %d, b2, "
               "b1\nb3:\nret\n"));
    const struct mir_func *func = kernel_of(unit);
    const struct mir_block *latch = &func->blocks[func->shape->blocks[1].latch];

    assert_int_equal(latch->insts.count, 1);
    assert_int_equal(latch->preds.count, 1);
    assert_int_equal(coalesce(unit), 2);
    assert_false(latch->is_removed);
}

/* The middle end gives every loop an exit, so the test takes this one's away again. */
DEVICE_TEST(one_block_of_an_empty_cycle_stays, "tgllp")
{
    struct gen_unit *unit =
        allocated_unit(ctx, KERNEL("jump b1\nb1:\nbr %odd, b1, b2\nb2:\nret\n"));
    const struct mir_func *func = kernel_of(unit);
    struct mir_block *header = &func->blocks[1];

    header->succ_count = 1;
    header->insts.items[0] = vector_last(&func->blocks[2].insts);
    header->insts.count = 1;
    assert_int_equal(coalesce(unit), 1);
    assert_string_equal(graph_of(ctx, func), "0>2 2>2 3");
}

DEVICE_TEST(jump_is_emitted_where_the_next_block_is_not_the_target, "tgllp")
{
    struct gen_unit *unit =
        allocated_unit(ctx, KERNEL("br %odd, b1, b2\nb1:\n" STORE("%id") "jump b3\nb2:\n" STORE(
                                "1") "jump b3\nb3:\nret\n"));

    assert_int_equal(coalesce(unit), 0);
    assert_int_equal(count_in_code(unit, "goto"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(split_edge_goes_and_its_branch_is_forwarded),
        cmocka_unit_test(edge_with_a_phi_copy_stays),
        cmocka_unit_test(copies_of_undefined_values_and_to_the_same_register_do_not_count),
        cmocka_unit_test(block_with_a_placed_constant_stays),
        cmocka_unit_test(block_with_a_spill_stays),
        cmocka_unit_test(line_marker_counts_only_without_optimisation),
        cmocka_unit_test(line_passes_to_the_next_instruction_that_has_none),
        cmocka_unit_test(empty_entry_block_stays),
        cmocka_unit_test(back_edge_block_of_a_continue_stays),
        cmocka_unit_test(back_edge_block_reached_from_an_inner_loop_stays),
        cmocka_unit_test(one_block_of_an_empty_cycle_stays),
        cmocka_unit_test(jump_is_emitted_where_the_next_block_is_not_the_target),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
