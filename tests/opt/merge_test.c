/* Which accesses the memory pass relates, joins and removes. */
#include "tests/support/passes.h"

static const char *optimise(void **state, const char *body)
{
    struct text input = text_new(&((struct context *)*state)->module);

    text_format(
        &input,
        "function @f(%%p: i64, %%x: i32, %%y: i32) i32 i32 address_taken {\n%s; ret %%a, %%b }",
        body);
    return run_passes(state, "simplify memory", text_string(&input));
}

static uint32_t count_left(void **state, const char *body, const char *what)
{
    return count_matches(optimise(state, body), what);
}

static void grouping_of_an_address_does_not_matter(void **state)
{
    assert_int_equal(
        count_left(state,
                   "%u = shl i32 %x, 4; %v = shl i32 %y, 2; %first = add i32 %u, %v\n"
                   "%w = shl i32 %x, 2; %next = add i32 %y, 1; %i = add i32 %w, %next\n"
                   "%second = shl i32 %i, 2\n"
                   "%a = load i32 local %first; %b = load i32 local %second",
                   "load"),
        1);
}

#define WIDENED(flags)                                                                       \
    "%next = add i32 " flags " %x, 1; %i = add i32 nsw %x, %y; %j = add i32 nsw %next, %y\n" \
    "%wide_i = sext i64 %i; %wide_j = sext i64 %j\n"                                         \
    "%u = shl i64 %wide_i, 2; %v = shl i64 %wide_j, 2\n"                                     \
    "%q = offset i64 %p, %u; %r = offset i64 %p, %v\n"                                       \
    "%a = load i32 global %q; %b = load i32 global %r"

static void wide_addresses_are_neighbours_only_if_no_index_wraps(void **state)
{
    assert_int_equal(count_left(state, WIDENED("nsw"), "load"), 1);
    assert_int_equal(count_left(state, WIDENED("nuw"), "load"), 2);
    assert_int_equal(count_left(state, WIDENED(""), "load"), 2);
}

#define INDICES(first, extension, step)                                                         \
    first "; %j = add i32 " step "; %u = " extension " i64 %i; %v = " extension " i64 %j\n"     \
          "%q = offset i64 %p, %u; %r = offset i64 %p, %v; %a = load i32 global %q; %b = load " \
          "i32 global %r"

static void bits_of_an_index_may_show_that_it_does_not_wrap(void **state)
{
    assert_int_equal(count_left(state, INDICES("%i = shl i32 %x, 3", "zext", "%i, 4"), "load"), 1);
    assert_int_equal(
        count_left(state, INDICES("%k = shl i32 %x, 3; %i = add i32 %k, 64", "zext", "%k, 68"),
                   "load"),
        1);
    assert_int_equal(count_left(state, INDICES("%i = shl i32 %x, 2", "zext", "%i, 4"), "load"), 2);
    assert_int_equal(
        count_left(state, INDICES("%i = lshr i32 %x, 1", "sext", "nsw %i, 0xfffffffc"), "load"), 1);
    assert_int_equal(count_left(state, INDICES("%i = lshr i32 %x, 1", "sext", "%i, 4"), "load"), 2);
}

#define APART(flags, bytes)                                                  \
    "%q = offset i64 %p, " bytes ":i64; %a = load i32 global " flags " %p\n" \
    "%b = load i32 global " flags " %q"

static void a_load_spans_a_gap_of_one_dword_at_most(void **state)
{
    assert_int_equal(count_left(state, APART("", "8"), "count=3"), 1);
    assert_int_equal(count_left(state, APART("", "12"), "load"), 2);
    assert_int_equal(count_left(state, APART("volatile", "8"), "load"), 2);
}

static void a_store_spans_no_gap(void **state)
{
    assert_int_equal(count_left(state,
                                "%q = offset i64 %p, 8:i64; store i32 global %p, %x\n"
                                "store i32 global %q, %x; %a = add i32 %x, 1; %b = add i32 %y, 1",
                                "store"),
                     2);
}

static void llvms_spellings_of_an_index_are_sums(void **state)
{
    assert_int_equal(count_left(state,
                                "%high = shl i64 %p, 32; %more = add i64 %high, 0x100000000:i64\n"
                                "%i = ashr i64 %high, 30; %j = ashr i64 %more, 30; %u = trunc i32 "
                                "%i; %v = trunc i32 %j\n"
                                "%a = load i32 local %u; %b = load i32 local %v",
                                "count=2"),
                     1);
    assert_int_equal(
        count_left(state,
                   "%u = shl i32 %x, 3; %v = shl i32 %y, 6; %w = or i32 %u, 4; %i = or i32 %u, %v\n"
                   "%j = or i32 %v, %w; %a = load i32 local %i; %b = load i32 local %j",
                   "count=2"),
        1);
}

static void fields_of_several_sizes_join_where_arithmetic_shows_alignment(void **state)
{
    expect_passes(
        state, "memory",
        "kernel @k(%x: value) { %p = shl i32 %x, 3; %q = add i32 %p, 2; %r = add i32 %p, 3\n"
        "%s = add i32 %p, 4; store i8 local %r, 4:i8; store i16 local %p, 0x201:i16\n"
        "store i32 local align_log2=0 %s, 5; store i8 local %q, 3:i8; ret }",
        "kernel @k(%x: value) { %p = shl i32 %x, 3\n"
        "store i32 local count=2 align_log2=3 %p, 0x04030201, 5; ret }");
}

#define STORED(between) \
    "%next = add i32 %x, 4; %inside = add i32 %x, 2; store i32 local %x, 7\n" between

static void store_feeds_a_load_past_stores_that_go_elsewhere(void **state)
{
#define THEN_LOAD(between) STORED(between "; %a = load i32 local %x; %b = add i32 %a, 1")
    assert_int_equal(count_left(state, THEN_LOAD("store i32 local %next, 0"), "ret 7, 8"), 1);
    assert_int_equal(count_left(state, THEN_LOAD("store i8 local %inside, 0:i8"), "load"), 1);
    assert_int_equal(count_left(state, THEN_LOAD("store i32 local %y, 0"), "load"), 1);
}

static void store_goes_if_another_comes_before_any_read(void **state)
{
#define THEN_STORE(between) STORED(between "; store i32 local %x, 9; %b = add i32 %a, 1")
    assert_int_equal(count_left(state, THEN_STORE("%a = load i32 local %next"), "store"), 1);
    assert_int_equal(count_left(state, THEN_STORE("%a = load i32 local %next"), ", 9\n"), 1);
    assert_int_equal(count_left(state, THEN_STORE("%a = load i32 local %inside"), "store"), 2);
    assert_int_equal(count_left(state, THEN_STORE("%a = load i32 local %y"), "store"), 2);
    assert_int_equal(count_left(state,
                                THEN_STORE("%a = add i32 %x, %y; barrier work_group memories=1"),
                                "store"),
                     2);
}

static void unrolled_indices_share_the_scale_of_their_group(void **state)
{
#define SCALES(step)                                                                            \
    "%i = shl i32 %x, 4; %j = add i32 %i, " step "; %u = lshr i32 %i, 6; %v = lshr i32 %j, 6\n" \
    "%a = load i32 local %u; %b = load i32 local %v"
    assert_int_equal(count_left(state, SCALES("15"), "load"), 1);
    assert_int_equal(count_left(state, SCALES("16"), "load"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(grouping_of_an_address_does_not_matter),
        PASS_TEST(wide_addresses_are_neighbours_only_if_no_index_wraps),
        PASS_TEST(bits_of_an_index_may_show_that_it_does_not_wrap),
        PASS_TEST(a_load_spans_a_gap_of_one_dword_at_most),
        PASS_TEST(a_store_spans_no_gap),
        PASS_TEST(llvms_spellings_of_an_index_are_sums),
        PASS_TEST(fields_of_several_sizes_join_where_arithmetic_shows_alignment),
        PASS_TEST(store_feeds_a_load_past_stores_that_go_elsewhere),
        PASS_TEST(store_goes_if_another_comes_before_any_read),
        PASS_TEST(unrolled_indices_share_the_scale_of_their_group),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
