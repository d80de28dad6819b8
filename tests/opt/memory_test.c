/* Generic pointers, addressing, and the passes on loads and stores. */
#include "tests/support/passes.h"

/* %p0 to %p3 are adjacent words of local memory, and %q is unrelated to them. */
static const char *optimise(void **state, const char *body)
{
    struct text input = text_new(&((struct context *)*state)->module);

    text_format(
        &input,
        "function @f(%%p0: i32, %%q: i32, %%c: bool) i32 i32 address_taken {\n"
        "entry: %%p1 = offset i32 %%p0, 4; %%p2 = offset i32 %%p0, 8; %%p3 = offset i32 %%p0, 12\n"
        "%s; ret %%a, %%b }",
        body);
    return run_passes(state, "memory", text_string(&input));
}

static uint32_t loads_left(void **state, const char *between, const char *second)
{
    struct text body = text_new(&((struct context *)*state)->module);

    text_format(&body, "%%a = load i32 local %%p0; %s; %%b = load i32 local %s", between, second);
    return count_matches(optimise(state, text_string(&body)), "load");
}

static void adjacent_loads_merge_unless_a_write_may_come_between(void **state)
{
    assert_int_equal(loads_left(state, "", "%p1"), 1);
    assert_int_equal(loads_left(state, "store i32 local %p3, 0", "%p1"), 1);
    assert_int_equal(loads_left(state, "store i32 global 64:i64, 0", "%p1"), 1);
    assert_int_equal(loads_left(state, "", "%p3"), 2);
    assert_int_equal(loads_left(state, "", "volatile %p1"), 2);
    assert_int_equal(loads_left(state, "store i32 local %q, 0", "%p1"), 2);
    assert_int_equal(loads_left(state, "store i8 local %p1, 0:i8", "%p1"), 2);
    assert_int_equal(loads_left(state, "barrier work_group memories=1", "%p1"), 2);
}

static void load_is_reused_across_blocks_that_do_not_write(void **state)
{
    assert_int_equal(loads_left(state, "br %c, arm, on\narm: jump on\non:", "%p0"), 1);
    assert_int_equal(
        loads_left(state, "br %c, arm, on\narm: store i32 local %q, 0; jump on\non:", "%p0"), 2);
    assert_int_equal(
        count_matches(optimise(state, "%a = load i32 local %p0; jump loop\n"
                                      "loop: %b = load i32 local %p0; store i32 local %q, 0\n"
                                      "br %c, loop, on\non:"),
                      "load"),
        2);
}

static void store_feeds_a_later_load(void **state)
{
    assert_int_equal(
        count_matches(
            optimise(state, "store i32 local %p1, 5; %a = load i32 local %p1; %b = add i32 %a, 1"),
            "ret 5, 6"),
        1);
}

static void adjacent_stores_merge_unless_a_read_may_come_between(void **state)
{
    const char *merged = optimise(state, "%a = load i32 local %q; store i32 local %p1, 2\n"
                                         "%b = load i32 local %p3; store i32 local %p0, 1");
    const char *apart = optimise(state, "%a = load i32 local %p3; store i32 local %p1, 2\n"
                                        "%b = load i32 local %q; store i32 local %p0, 1");

    assert_int_equal(count_matches(merged, "store"), 1);
    assert_int_equal(count_matches(merged, ", 1, 2\n"), 1);
    assert_int_equal(count_matches(apart, "store"), 2);
}

static void merged_load_does_not_rise_above_a_store_that_sinks(void **state)
{
    assert_int_equal(
        count_matches(optimise(state, "store i16 local count=2 %p1, 7:i16, 6:i16\n"
                                      "%a = load i32 local %p0\n"
                                      "store i32 local %p2, 8; %b = load i32 local %p1"),
                      "load"),
        2);
}

static void load_is_not_reused_in_a_loop_whose_inner_loop_writes(void **state)
{
    assert_int_equal(
        count_matches(optimise(state, "%a = load i32 local %p0; jump outer\n"
                                      "outer: %b = load i32 local %p0; jump inner\n"
                                      "inner: store i32 local %q, %b; br %c, inner, latch\n"
                                      "latch: %more = ult bool %b, 9; br %more, outer, on\non:"),
                      "load"),
        2);
}

/* A message checks bounds before it adds its offset, so it may add one only to a valid address. */
static void only_an_access_that_has_run_vouches_for_its_address(void **state)
{
    const char *skipped = optimise(state, "br %c, arm, on\narm: store i32 local %p0, 1; jump on\n"
                                          "on: %a = load i32 local %p2; %b = add i32 %a, 1");
    const char *run = optimise(state, "store i32 local %p0, 1; br %c, arm, on\narm: jump on\n"
                                      "on: %a = load i32 local %p2; %b = add i32 %a, 1");

    assert_int_equal(count_matches(skipped, "nuw"), 0);
    assert_int_equal(count_matches(run, "nuw"), 1);
}

#define COPY(qualifier)                                                      \
    "kernel @k(%in: global align=4 " qualifier ", %out: global align=4) {\n" \
    "%v = load i32 global %in; store i32 global %out, %v; ret }"

static void only_restrict_makes_a_load_invariant_beside_a_store(void **state)
{
    assert_int_equal(count_matches(run_passes(state, "addressing memory", COPY("")), "invariant"),
                     0);
    assert_int_equal(
        count_matches(run_passes(state, "addressing memory", COPY("restrict")), "invariant"), 1);
}

#define INDEXED(extension)                                                      \
    "kernel @k(%p: global align=4, %i: value) { %wide = " extension " i64 %i\n" \
    "%bytes = shl i64 %wide, 2; %q = offset i64 %p, %bytes; store i32 global %q, 1; ret }"

static void buffer_offset_is_added_where_an_index_may_be_negative(void **state)
{
    expect_passes(state, "addressing", INDEXED("zext"),
                  "kernel @k(%p: global align=4, %i: value) {\n"
                  "%q = shl i32 %i, 2; store i32 surface %q, 1; ret }");
    expect_passes(
        state, "addressing", INDEXED("sext"),
        "kernel @k(%p: global align=4, %i: value) { %start = workitem i32 buffer_offset 0\n"
        "%bytes = shl i32 %i, 2; %q = add i32 %start, %bytes; store i32 surface %q, 1; ret }");
}

static void large_buffers_and_mixed_pointers_keep_full_addresses(void **state)
{
    expect_unchanged(state, "addressing",
                     "kernel @k(%a: global, %b: global, %x: value) { %c = eq bool %x, 0\n"
                     "%p = select i64 %c, %a, %b; store i32 global %p, 1; ret }");
    options_of(state)->buffers_over_4gib = true;
    expect_unchanged(state, "addressing", INDEXED("zext"));
}

#define EITHER(second)                                                      \
    "variable @v local\n"                                                   \
    "kernel @k(%g: global, %l: local, %x: value) {\n"                       \
    "entry: %a = to_generic i64 local @v; %b = to_generic i64 " second "\n" \
    "       %c = eq bool %x, 0; br %c, arm, on\n"                           \
    "arm: jump on\n"                                                        \
    "on: %p = phi i64 entry %a, arm %b; store i32 generic %p, 1; ret }"

static void generic_access_branches_only_among_possible_spaces(void **state)
{
    const char *one = run_passes(state, "generic", EITHER("local %l"));
    const char *two = run_passes(state, "generic", EITHER("global %g"));

    assert_int_equal(count_matches(one, "store"), 1);
    assert_int_equal(count_matches(one, "store i32 local"), 1);
    assert_int_equal(count_matches(two, "store"), 2);
    assert_int_equal(count_matches(two, "store i32 global"), 1);
}

static void accesses_are_cut_by_their_alignment(void **state)
{
    ((struct context *)*state)->target = target_find("dg2");
    expect_passes(
        state, "legalise",
        "kernel @k(%p: global, %s: value) { store i32 private align_log2=1 %s, 0x11223344\n"
        "store i8 global count=3 %p, 1:i8, 2:i8, 3:i8; ret }",
        "kernel @k(%p: global, %s: value) { store i16 private %s, 0x3344:i16\n"
        "%t = add i32 %s, 2; store i16 private %t, 0x1122:i16\n"
        "store i16 global align_log2=0 %p, 0x201:i16\n"
        "%q = offset i64 %p, 2:i64; store i8 global %q, 3:i8; ret }");
}

static void unaligned_bytes_merge(void **state)
{
    ((struct context *)*state)->target = target_find("dg2");
    expect_passes(state, "memory legalise",
                  "kernel @k(%p: global) { %q = offset i64 %p, 1:i64\n"
                  "store i8 global %p, 1:i8; store i8 global %q, 2:i8; ret }",
                  "kernel @k(%p: global) { store i16 global align_log2=0 %p, 0x201:i16; ret }");
}

static void vector_that_is_loaded_twice_keeps_each_part_with_its_load(void **state)
{
    expect_unchanged(
        state, "simplify",
        "function @f(%p: i64, %c: bool) i32 {\n"
        "entry: %v = load i32 constant count=2 invariant %p; %x = extract i32 %v; br %c, yes, no\n"
        "yes: %w = load i32 constant count=2 invariant %p; %y = extract i32 index=1 %w; ret %y\n"
        "no: ret %x }");
}

static void copied_bytes_stay_one_word(void **state)
{
    expect_passes(state, "legalise",
                  "kernel @k(%p: global) { %v = load i8 global count=4 align_log2=2 %p\n"
                  "%a = extract i8 %v; %b = extract i8 index=1 %v; %c = extract i8 index=2 %v\n"
                  "%d = extract i8 index=3 %v\n"
                  "store i8 local count=4 align_log2=2 0, %a, %b, %c, %d; ret }",
                  "kernel @k(%p: global) { %v = load i32 global %p; store i32 local 0, %v; ret }");
}

#define BLOCK_COPY(size)                                   \
    "kernel @k(%to: global, %from: global, %n: value) {\n" \
    "copy_memory global global to_align_log2=2 from_align_log2=3 %to, %from, " size "; ret }"

static void copies_use_the_widest_accesses_that_fit(void **state)
{
    const char *row = run_passes(state, "copies", BLOCK_COPY("19"));
    const char *loop = run_passes(state, "copies", BLOCK_COPY("4096"));

    assert_int_equal(count_matches(row, "store i32 global count=4"), 1);
    assert_int_equal(count_matches(row, "store i16"), 1);
    assert_int_equal(count_matches(row, "store i8"), 1);
    assert_int_equal(count_matches(loop, "store"), 1);
    assert_int_equal(count_matches(loop, ", 256\n"), 1);
    assert_int_equal(count_matches(run_passes(state, "copies", BLOCK_COPY("%n")), "store i8"), 1);
}

#define FLOAT_SUM(space) \
    "kernel @k(%p: " space ") { %old = atomic f32 " space " fadd %p, 0x3f800000:f32; ret }"

static void only_missing_atomics_become_loops(void **state)
{
    assert_int_equal(
        count_matches(run_passes(state, "atomics", FLOAT_SUM("global")), "compare_exchange"), 1);
    ((struct context *)*state)->target = target_find("dg2");
    expect_unchanged(state, "atomics", FLOAT_SUM("global"));
    assert_int_equal(
        count_matches(run_passes(state, "atomics", FLOAT_SUM("local")), "compare_exchange"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(adjacent_loads_merge_unless_a_write_may_come_between),
        PASS_TEST(load_is_reused_across_blocks_that_do_not_write),
        PASS_TEST(store_feeds_a_later_load),
        PASS_TEST(adjacent_stores_merge_unless_a_read_may_come_between),
        PASS_TEST(merged_load_does_not_rise_above_a_store_that_sinks),
        PASS_TEST(load_is_not_reused_in_a_loop_whose_inner_loop_writes),
        PASS_TEST(only_an_access_that_has_run_vouches_for_its_address),
        PASS_TEST(only_restrict_makes_a_load_invariant_beside_a_store),
        PASS_TEST(buffer_offset_is_added_where_an_index_may_be_negative),
        PASS_TEST(large_buffers_and_mixed_pointers_keep_full_addresses),
        PASS_TEST(generic_access_branches_only_among_possible_spaces),
        PASS_TEST(accesses_are_cut_by_their_alignment),
        PASS_TEST(unaligned_bytes_merge),
        PASS_TEST(vector_that_is_loaded_twice_keeps_each_part_with_its_load),
        PASS_TEST(copied_bytes_stay_one_word),
        PASS_TEST(copies_use_the_widest_accesses_that_fit),
        PASS_TEST(only_missing_atomics_become_loops),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
