/* What selection folds, and what the schedulers and the choice of width make of it. The random
 * programs show that the results are right; these show that the code is good. */
#include "tests/emit_gen/allocated.h"

#define KERNEL(body)                                                                             \
    "kernel @k(%a0: local) {\nb0:\n%id = workitem i32 local_id 0\n%x = load i32 local volatile " \
    "%id\n"                                                                                      \
    "%f = bitcast f32 %x\n" body "}\n"
#define RESULT(type) "store " type " local %id, %r\nret\n"

static void expect_once(struct context *ctx, const char *text, const char *wanted,
                        const char *unwanted)
{
    const struct gen_unit *unit = selected_unit(ctx, text);

    assert_int_equal(count_in_mir(unit, wanted), 1);
    assert_int_equal(count_in_mir(unit, unwanted), 0);
}

DEVICE_TEST(sources_take_signs_bytes_and_words, "tgllp")
{
    expect_once(ctx,
                KERNEL("%a = fabs f32 %f\n%n = fneg f32 %a\n%r = fmul f32 %n, %f\n" RESULT("f32")),
                "-abs ", "xor");
    expect_once(
        ctx,
        KERNEL("%s = lshr i32 %x, 16\n%b = and i32 %s, 255\n%r = xor i32 %b, %x\n" RESULT("i32")),
        "+2:ub", "shr");
    expect_once(ctx, KERNEL("%s = ashr i32 %x, 16\n%r = xor i32 %x, %s\n" RESULT("i32")), "+2:w",
                "asr");
}

DEVICE_TEST(product_with_a_word_joins_its_sum, "tgllp")
{
    expect_once(ctx, KERNEL("%p = mul i32 %x, 1000\n%r = add i32 %p, %a0\n" RESULT("i32")), "mad",
                "mul");
    expect_once(ctx, KERNEL("%p = mul i32 %x, 100000\n%r = add i32 %p, %a0\n" RESULT("i32")),
                "multiply", "mad");
}

DEVICE_TEST(clamp_to_one_saturates_but_not_in_the_order_that_keeps_a_nan_as_one, "tgllp")
{
    expect_once(ctx,
                KERNEL("%m = fmul f32 %f, %f\n%a = fmax f32 %m, 0:f32\n%r = fmin f32 %a, "
                       "0x3f800000:f32\n" RESULT("f32")),
                "mul sat", "sel");
    expect_once(ctx,
                KERNEL("%a = fmin f32 %f, 0x3f800000:f32\n%r = fmax f32 %a, 0:f32\n" RESULT("f32")),
                "sel lt", " sat");
}

DEVICE_TEST(conditions_become_one_chain_of_comparisons, "tgllp")
{
    expect_once(ctx,
                KERNEL("%a = slt bool %x, 9\n%b = ult bool %id, %x\n%c = and bool %a, %b\n%r = "
                       "select i32 %c, %x, %a0\n" RESULT("i32")),
                " and cmp", "= cmp");
}

DEVICE_TEST(a_choice_of_a_sum_is_a_predicated_sum, "tgllp")
{
    expect_once(ctx,
                KERNEL("%y = load i32 local volatile %x\n%c = slt bool %x, 9\n%s = add i32 %x, 1\n"
                       "%r = select i32 %c, %s, %y\n" RESULT("i32")),
                "add tied", "= sel");
}

DEVICE_TEST(an_index_is_computed_where_its_address_reads_it, "bmg")
{
    expect_once(ctx,
                "kernel @k(%a0: global) {\nb0:\n%id = workitem i32 local_id 0\n"
                "%x = load i32 local volatile %id\n%i = add i32 %x, %id\n"
                "%b = sscale i64 shift=2 %i\n%p = advance i64 %a0, %b\n"
                "store i32 global %p, %x\nret\n}\n",
                ":q = shl", ":d = mov");
}

/* Folding removes such a constant, unless it has reached its depth. */
DEVICE_TEST(bfn_takes_true_from_a_register_as_it_has_no_signed_immediate, "dg2")
{
    expect_once(ctx,
                KERNEL("%a = slt bool %x, 9\n%b = ult bool %id, %x\n%c = and bool %a, %b\n%d = xor "
                       "bool %c, 1:bool\n%r = zext i32 %d\n" RESULT("i32")),
                "bfn", ":w");
}

DEVICE_TEST(neighbours_share_a_flag, "tgllp")
{
    ctx->options.simd_width = 16;
    struct gen_unit *unit =
        allocated_unit(ctx, KERNEL("%c = slt bool %x, 9\n%a = select i32 %c, %x, %a0\n%b = select "
                                   "i32 %c, %id, %x\n%r = xor i32 %a, %b\n" RESULT("i32")));

    assert_int_equal(count_in_code(unit, "sel "), 2);
    assert_int_equal(count_in_code(unit, "cmp "), 1);
}

#define UNIFORM_LOADS(between)                                                                \
    KERNEL("%a = load i32 local 16\n" between "%b = load i32 local 20\n%s = xor i32 %a, %x\n" \
           "%r = xor i32 %s, %b\n" RESULT("i32"))

DEVICE_TEST(uniform_loads_join_unless_a_store_is_between, "bmg")
{
    assert_int_equal(count_in_mir(selected_unit(ctx, UNIFORM_LOADS("")), "load slm"), 2);
    assert_int_equal(
        count_in_mir(selected_unit(ctx, UNIFORM_LOADS("store i32 local %id, %x\n")), "load slm"),
        3);
}

DEVICE_TEST(uniform_load_is_guarded_where_a_fused_thread_may_have_no_lanes, "tgllp")
{
    assert_int_equal(count_in_code(allocated_unit(ctx, UNIFORM_LOADS("")), "any"), 0);
    assert_int_equal(
        count_in_code(
            allocated_unit(ctx,
                           UNIFORM_LOADS("%c = slt bool %x, 9\nbr %c, b1, b2\nb2:\nret\nb1:\n")),
            "any"),
        1);
}

/* Loads all of the values, and then sums them. */
static const char *sum_of_loads(struct context *ctx, uint32_t count, const char *flags,
                                const char *attributes)
{
    struct text text = text_new(&ctx->module);

    text_format(&text, "kernel @k(%%a0: local) %s {\nb0:\n%%id = workitem i32 local_id 0\n",
                attributes);
    for (uint32_t i = 0; i < count; i++)
        text_format(&text, "%%p%u = add i32 %%id, %u\n%%v%u = load i32 local %s %%p%u\n", i,
                    64 * i + 64, i, flags, i);
    text_format(&text, "%%t0 = xor i32 %%v%u, 1\n", count - 1);
    for (uint32_t i = 1; i < count; i++)
        text_format(&text, "%%t%u = xor i32 %%t%u, %%v%u\n", i, i - 1, count - 1 - i);
    text_format(&text, "store i32 local %%id, %%t%u\nret\n}\n", count - 1);
    return text_string(&text);
}

static uint32_t width_for(struct context *ctx, uint32_t count, const char *flags,
                          const char *attributes)
{
    return selected_unit(ctx, sum_of_loads(ctx, count, flags, attributes))->mir.layout.width;
}

DEVICE_TEST(width_is_the_widest_that_fits, "tgllp")
{
    assert_int_equal(width_for(ctx, 10, "volatile", ""), 32);
    assert_int_equal(width_for(ctx, 40, "volatile", ""), 16);
    assert_int_equal(width_for(ctx, 80, "volatile", ""), 8);
}

DEVICE_TEST(loads_that_may_wait_do_not_narrow_a_kernel, "tgllp")
{
    assert_int_equal(width_for(ctx, 80, "", ""), 16);
}

DEVICE_TEST(required_sizes_bound_the_width, "tgllp")
{
    assert_int_equal(width_for(ctx, 80, "volatile", "simd=32"), 32);
    assert_int_equal(width_for(ctx, 80, "volatile", "group_x=1024 group_y=1 group_z=1"), 16);
    assert_int_equal(width_for(ctx, 10, "volatile", "group_x=8 group_y=1 group_z=1"), 8);
    assert_int_equal(width_for(ctx, 10, "volatile", "group_x=64 group_y=1 group_z=1 slm=16384"),
                     16);
    assert_int_equal(width_for(ctx, 56, "volatile", "group_x=64 group_y=1 group_z=1"), 16);
    assert_int_equal(width_for(ctx, 56, "volatile", "group_x=64 group_y=1 group_z=1 slm=16384"), 8);
}

DEVICE_TEST(automatic_register_file_grows_before_spills, "dg2")
{
    assert_int_equal(
        selected_unit(ctx, sum_of_loads(ctx, 160, "volatile", ""))->mir.layout.grf_count, 128);
    ctx->options.grf_mode = GRF_AUTOMATIC;
    assert_int_equal(
        selected_unit(ctx, sum_of_loads(ctx, 80, "volatile", ""))->mir.layout.grf_count, 128);
    assert_int_equal(
        selected_unit(ctx, sum_of_loads(ctx, 160, "volatile", ""))->mir.layout.grf_count, 256);
}

static uint32_t position_of_last_load(const struct mir_func *func)
{
    const index_vector *insts = &func->blocks[0].insts;
    uint32_t position = insts->count - 1;

    while (!(mir_inst(func, insts->items[position])->flags & MIR_READS_MEMORY))
        position--;
    return position;
}

#define LATE_LOAD(between)                                                              \
    KERNEL("%a = fmul f32 %f, %f\n%b = fmul f32 %a, %a\n%c = fmul f32 %b, %b\n" between \
           "%y = load f32 local %id\n%r = fadd f32 %c, %y\n" RESULT("f32"))

DEVICE_TEST(load_moves_up_but_not_past_a_store, "tgllp")
{
    struct gen_unit *unit = selected_unit(ctx, LATE_LOAD(""));
    uint32_t before = position_of_last_load(kernel_of(unit));

    gen_schedule(ctx, &unit->mir);
    assert_int_equal(position_of_last_load(kernel_of(unit)), before - 3);

    unit = selected_unit(ctx, LATE_LOAD("store f32 local %x, %c\n"));
    before = position_of_last_load(kernel_of(unit));
    gen_schedule(ctx, &unit->mir);
    assert_int_equal(position_of_last_load(kernel_of(unit)), before);
}

DEVICE_TEST(copy_on_an_edge_is_predicated_and_its_block_goes, "tgllp")
{
    struct gen_unit *unit = allocated_unit(
        ctx,
        KERNEL("%c = slt bool %x, 9\nbr %c, b1, b2\nb1:\n%y = load i32 local volatile %x\njump b2\n"
               "b2:\n%r = phi i32 b0 5, b1 %y\n" RESULT("i32")));

    gen_predicate_edge_copies(ctx, &unit->mir);
    gen_coalesce_empty_blocks(ctx, &unit->mir);
    assert_int_equal(count_in_mir(unit, "predicated"), 1);
    assert_int_equal(count_in_mir(unit, "removed"), 1);
    assert_int_equal(count_in_code(unit, "goto"), 1);
}

DEVICE_TEST(uniform_local_memory_is_read_in_blocks_that_start_on_16_bytes, "tgllp")
{
#define ROW(alignment)                                                  \
    KERNEL("%t = load i32 local count=4 align_log2=" alignment " %a0\n" \
           "%e = extract i32 index=3 %t\n%r = xor i32 %e, %x\n" RESULT("i32"))
    assert_int_equal(count_in_mir(selected_unit(ctx, ROW("4")), " block"), 1);
    assert_int_equal(count_in_mir(selected_unit(ctx, ROW("3")), " block"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uniform_local_memory_is_read_in_blocks_that_start_on_16_bytes),
        cmocka_unit_test(a_choice_of_a_sum_is_a_predicated_sum),
        cmocka_unit_test(an_index_is_computed_where_its_address_reads_it),
        cmocka_unit_test(sources_take_signs_bytes_and_words),
        cmocka_unit_test(product_with_a_word_joins_its_sum),
        cmocka_unit_test(clamp_to_one_saturates_but_not_in_the_order_that_keeps_a_nan_as_one),
        cmocka_unit_test(conditions_become_one_chain_of_comparisons),
        cmocka_unit_test(bfn_takes_true_from_a_register_as_it_has_no_signed_immediate),
        cmocka_unit_test(neighbours_share_a_flag),
        cmocka_unit_test(uniform_loads_join_unless_a_store_is_between),
        cmocka_unit_test(uniform_load_is_guarded_where_a_fused_thread_may_have_no_lanes),
        cmocka_unit_test(width_is_the_widest_that_fits),
        cmocka_unit_test(loads_that_may_wait_do_not_narrow_a_kernel),
        cmocka_unit_test(required_sizes_bound_the_width),
        cmocka_unit_test(automatic_register_file_grows_before_spills),
        cmocka_unit_test(load_moves_up_but_not_past_a_store),
        cmocka_unit_test(copy_on_an_edge_is_predicated_and_its_block_goes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
