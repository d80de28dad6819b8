/* Which words are packed, and how registers are spent. The kernels of
 * tests/device/kernels/arithmetic/words_tests.py and the random ones show that the results are
 * right. */
#include "tests/emit_gen/allocated.h"

#define START(attributes)                                              \
    "kernel @k(%a0: local, %a1: value size=4) " attributes " {\nb0:\n" \
    "%id = workitem i32 local_id 0\n"

#define LOOP(attributes, type, step, after)                                     \
    START(attributes)                                                           \
    "%x = load " type " local volatile %id\njump b1\n"                          \
    "b1:\n%i = phi i32 b0 0, b1 %j\n%v = phi " type " b0 %x, b1 %r\n" step "\n" \
    "%j = add i32 %i, 1\n%more = slt bool %j, %a1\nbr %more, b1, b2\nb2:\n" after "\nret\n}\n"

#define HALF_LOOP(attributes) \
    LOOP(attributes, "f16", "%r = fma f16 %v, %v, %x", "store f16 local %id, %r")

static uint32_t packed_slots(const struct gen_unit *unit)
{
    return kernel_of(unit)->demand[MIR_ZONE_NARROW];
}

DEVICE_TEST(loop_of_halves_is_packed_with_a_copy_at_each_end, "dg2")
{
    struct gen_unit *unit = allocated_unit(ctx, HALF_LOOP(""));

    assert_int_equal(packed_slots(unit), 2);
    assert_int_equal(count_in_mir(unit, ":uw = mov") + count_in_mir(unit, ":ud = mov n"), 2);
    assert_int_equal(count_in_code(unit, "<2>:hf"), 0);
}

DEVICE_TEST(each_arm_that_stores_a_packed_value_has_its_own_copy, "dg2")
{
    const struct gen_unit *unit = allocated_unit(
        ctx, LOOP("", "f16", "%r = fma f16 %v, %v, %x",
                  "%c = slt bool %id, 9\nbr %c, b3, b4\nb3:\nstore f16 local %id, %r\njump b5\n"
                  "b4:\nstore f16 local volatile %id, %r\njump b5\nb5:"));

    assert_int_equal(count_in_mir(unit, ":ud = mov n"), 2);
}

DEVICE_TEST(one_operation_is_not_worth_its_copies, "dg2")
{
    assert_null(selected_unit(ctx,
                              START("") "%x = load f16 local volatile %id\n"
                                        "%r = fadd f16 %x, %x\nstore f16 local %id, %r\nret\n}")
                    ->unpacked_funcs);
}

DEVICE_TEST(half_a_register_is_no_slot_for_arithmetic, "bmg")
{
    assert_int_equal(packed_slots(selected_unit(ctx, HALF_LOOP("simd=16"))), 0);
    assert_int_equal(packed_slots(selected_unit(ctx, HALF_LOOP("simd=32"))), 2);
}

#define TRUNCATED_SUM(after) \
    LOOP("", "i16",          \
         "%w = zext i32 %v\n%s = xor i32 %w, %a1\n%t = add i32 %s, %i\n%r = trunc i16 %t", after)

DEVICE_TEST(dwords_become_words_unless_their_high_half_is_read, "tgllp")
{
    const struct gen_unit *unit = selected_unit(ctx, TRUNCATED_SUM("store i16 local %id, %r"));

    assert_int_equal(count_in_mir(unit, ":w = xor"), 1);
    unit = selected_unit(ctx, TRUNCATED_SUM("store i32 local %id, %t"));
    assert_int_equal(count_in_mir(unit, ":d = xor"), 1);
}

/* So many dwords are live throughout a loop that reads all of them or none. */
static const char *crowded_loop(struct context *ctx, uint32_t count, bool are_read,
                                const char *type)
{
    struct text text = text_new(&ctx->module);

    text_put(&text, START(""));
    text_format(&text, "%%x = load %s local volatile %%id\n", type);
    for (uint32_t i = 0; i < count; i++)
        text_format(&text, "%%v%u = load i32 local volatile %%id\n", i);
    text_format(&text, "jump b1\nb1:\n%%i = phi i32 b0 0, b1 %%j\n%%s0 = phi %s b0 %%x, b1 %%s99\n",
                type);
    for (uint32_t i = 0; i < 99; i++)
        text_format(&text, "%%s%u = fmul %s %%s%u, %%x\n", i + 1, type, i);
    for (uint32_t i = 0; are_read && i < count; i++)
        text_format(&text, "store i32 local volatile %%id, %%v%u\n", i);
    text_put(&text, "%j = add i32 %i, 1\n%more = slt bool %j, %a1\nbr %more, b1, b2\nb2:\n");
    for (uint32_t i = 0; i < count; i++)
        text_format(&text, "store i32 local volatile %%id, %%v%u\n", i);
    text_format(&text, "store %s local %%id, %%s99\nret\n}\n", type);
    return text_string(&text);
}

DEVICE_TEST(spills_around_a_loop_are_worth_twice_the_width_but_not_inside_it, "tgllp")
{
    const struct mir_layout around =
        allocated_unit(ctx, crowded_loop(ctx, 60, false, "f32"))->mir.layout;
    const struct mir_layout inside =
        allocated_unit(ctx, crowded_loop(ctx, 60, true, "f32"))->mir.layout;

    assert_true(around.width == 16 && around.spills);
    assert_true(inside.width == 8 && !inside.spills);
}

DEVICE_TEST(packing_is_undone_where_the_kernel_narrows_anyway, "tgllp")
{
    const struct gen_unit *unit = allocated_unit(ctx, crowded_loop(ctx, 80, true, "f16"));

    assert_non_null(unit->unpacked_funcs);
    assert_int_equal(unit->mir.layout.width, 8);
    assert_int_equal(packed_slots(unit), 0);
}

DEVICE_TEST(integer_becomes_a_half_in_one_step, "dg2")
{
    const struct gen_unit *unit = selected_unit(
        ctx, START("") "%x = load i8 local volatile %id\n%w = zext i32 %x\n%f = utof f32 %w\n"
                       "%r = fconvert f16 %f\nstore f16 local %id, %r\nret\n}");

    assert_int_equal(count_in_mir(unit, ":hf = mov"), 1);
    assert_int_equal(count_in_mir(unit, ":f") + count_in_mir(unit, ":d = mov"), 0);
}

DEVICE_TEST(uniform_half_is_read_from_the_top_of_its_dword, "dg2")
{
    const struct gen_unit *unit = selected_unit(
        ctx, START("") "%s = lshr i32 %a1, 16\n%w = trunc i16 %s\n%h = bitcast f16 %w\n"
                       "%r = fconvert f32 %h\nstore f32 local %id, %r\nret\n}");

    assert_int_equal(count_in_mir(unit, "+2:hf"), 1);
    assert_int_equal(count_in_mir(unit, "shr"), 0);
}

/* Either sum saves no more than the copy of the factor costs. */
DEVICE_TEST(webs_share_the_cost_of_a_copy, "dg2")
{
    const struct gen_unit *unit = selected_unit(
        ctx,
        START("") "jump b1\nb1:\n%i = phi i32 b0 0, b1 %j\n%a = phi f16 b0 0:f16, b1 %d\n"
                  "%b = phi f16 b0 0:f16, b1 %f\n%x = load f16 local volatile %id\n"
                  "%c = fadd f16 %a, %x\n%d = fmul f16 %c, %x\n"
                  "%e = fmax f16 %b, %x\n%f = fadd f16 %e, %x\n"
                  "%j = add i32 %i, 1\n%more = slt bool %j, %a1\nbr %more, b1, b2\nb2:\n"
                  "store f16 local volatile %id, %d\nstore f16 local volatile %id, %f\nret\n}");

    assert_int_equal(packed_slots(unit), 3);
}

DEVICE_TEST(brief_scalars_do_not_share_a_register, "dg2")
{
    const struct mir_func *func = kernel_of(selected_unit(
        ctx, START("") "%a = xor i32 %a1, 1\n%b = shl i32 %a1, 2\n%c = sub i32 %a, %b\n"
                       "%r = lshr i32 %id, %c\nstore i32 local %id, %r\nret\n}"));
    uint64_t registers = 0;

    for (mir_value value = 1; value < func->values.count; value++) {
        if (mir_zone_of(func, value) == MIR_ZONE_UNIFORM)
            registers |= UINT64_C(1) << func->values.items[value].home / 32;
    }
    assert_int_equal(__builtin_popcountll(registers), 3);
}

/* Each load has an address to compute, and a user that frees its slot. */
DEVICE_TEST(addresses_leave_room_for_loads_to_overlap, "tgllp")
{
    enum { COUNT = 60 };
    struct text text = text_new(&ctx->module);
    uint32_t in_flight = 0, alone = 0;

    text_put(&text, START("simd=32") "%s0 = xor i32 %id, 1\n");
    for (uint32_t i = 0; i < COUNT; i++)
        text_format(&text,
                    "%%p%u = add i32 %%id, %u\n%%v%u = load i32 local %%p%u\n"
                    "%%s%u = xor i32 %%s%u, %%v%u\n",
                    i, 256 * i + 256, i, i, i + 1, i, i);
    text_format(&text, "store i32 local %%id, %%s%u\nret\n}", COUNT);
    struct gen_unit *unit = selected_unit(ctx, text_string(&text));
    const struct mir_func *func = kernel_of(unit);

    gen_schedule(ctx, &unit->mir);
    for (uint32_t i = 0; i < func->blocks->insts.count; i++) {
        const struct mir_inst *inst = mir_inst(func, func->blocks->insts.items[i]);

        in_flight += (inst->flags & MIR_READS_MEMORY) != 0;
        if (inst->op == MIR_ALU && inst->opcode == GEN_XOR && in_flight > 0)
            alone += --in_flight == 0;
    }
    assert_in_range(alone, 1, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loop_of_halves_is_packed_with_a_copy_at_each_end),
        cmocka_unit_test(each_arm_that_stores_a_packed_value_has_its_own_copy),
        cmocka_unit_test(one_operation_is_not_worth_its_copies),
        cmocka_unit_test(half_a_register_is_no_slot_for_arithmetic),
        cmocka_unit_test(dwords_become_words_unless_their_high_half_is_read),
        cmocka_unit_test(spills_around_a_loop_are_worth_twice_the_width_but_not_inside_it),
        cmocka_unit_test(packing_is_undone_where_the_kernel_narrows_anyway),
        cmocka_unit_test(uniform_half_is_read_from_the_top_of_its_dword),
        cmocka_unit_test(webs_share_the_cost_of_a_copy),
        cmocka_unit_test(integer_becomes_a_half_in_one_step),
        cmocka_unit_test(brief_scalars_do_not_share_a_register),
        cmocka_unit_test(addresses_leave_room_for_loads_to_overlap),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
