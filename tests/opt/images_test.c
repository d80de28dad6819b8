#include "target/target.h"
#include "tests/support/passes.h"

static void use_device(void **state, const char *name)
{
    ((struct context *)*state)->target = target_find(name);
}

static void plain_arguments_and_constants_stay(void **state)
{
    expect_unchanged(state, "images",
                     "kernel @k(%i: image, %p: global) {\n"
                     "%t = image_sample tuple d1 coordinates=1 integers %i, 2:i64, 0:i32\n"
                     "%x = extract i32 %t; store i32 global %p, %x; ret }");
}

static void only_the_selected_arguments_are_candidates(void **state)
{
    const char *result = run_passes(
        state, "images",
        "kernel @k(%a: image, %b: image, %c: image, %p: global, %n: value) {\n"
        "store i64 global %p, %c; %first = eq bool %n, 0; %i = select i64 %first, %a, %b\n"
        "%w = image_query i32 width %i; store i32 global %p, %w; ret }");

    assert_int_equal(count_matches(result, "image_query"), 2);
    assert_int_equal(count_matches(result, "width %a2"), 0);
}

static void a_loaded_sampler_may_be_any_that_is_declared_or_passed_on(void **state)
{
    const char *result =
        run_passes(state, "images",
                   "samplers bits=6\n"
                   "kernel @k(%i: image, %stored: sampler, %unused: sampler, %p: global) {\n"
                   "store i64 global %p, %stored; %s = load i64 global volatile %p\n"
                   "%t = image_sample tuple d1 coordinates=1 integers %i, %s, 0:i32\n"
                   "%x = extract i32 %t; store i32 global %p, %x; ret }");

    assert_int_equal(count_matches(result, "image_sample"), 3);
}

static uint32_t shuffles_for(void **state, const char *offset)
{
    struct text input = text_new(&((struct context *)*state)->module);

    use_device(state, "dg2");
    text_format(&input,
                "kernel @k(%%n: value, %%p: global) { %%id = workitem i32 local_id 0\n"
                "%%i = handle i64 %s; %%after = add i32 %s, 128; %%s = handle i64 %%after\n"
                "%%t = image_sample tuple d1 coordinates=1 integers %%i, %%s, 0:i32\n"
                "%%x = extract i32 %%t; store i32 global %%p, %%x; ret }",
                offset, offset);
    return count_matches(run_passes(state, "images", text_string(&input)), "shuffle");
}

static void only_handles_that_vary_take_turns_and_their_samplers_follow(void **state)
{
    assert_int_equal(shuffles_for(state, "%n"), 0);
    assert_int_equal(shuffles_for(state, "%id"), 1);
}

static void functions_need_no_inlining_where_all_images_are_handles(void **state)
{
    const char *result = run_passes(
        state, "linkage inline",
        "function @f(%h: i32) i32 never_inline {\n"
        "%i = handle i64 %h; %w = image_describe i32 width %i; ret %w }\n"
        "kernel @k(%h: value, %p: global) { %w = call i32 @f, %h; store i32 global %p, %w; ret }");

    assert_int_equal(count_matches(result, "call i32 @f"), 1);
}

static void an_argument_cannot_go_to_unknown_code(void **state)
{
    expect_refusal(state, "images",
                   "function @f(%i: i64) declaration\n"
                   "kernel @k(%i: image) { call @f, %i; ret }",
                   FAILURE_UNSUPPORTED, "cannot pass on or choose among");
}

static void an_argument_that_the_callee_ignores_goes_nowhere(void **state)
{
    const char *result = run_passes(state, "images",
                                    "function @g() declaration\n"
                                    "function @f(%i: i64) never_inline { call @g; ret }\n"
                                    "kernel @k(%i: image) { call @f, %i; ret }");

    assert_int_equal(count_matches(result, "call @f"), 1);
}

static void an_image_from_nowhere_is_refused(void **state)
{
    expect_refusal(state, "images",
                   "kernel @k(%p: global) { %i = load i64 global %p\n"
                   "%w = image_query i32 width %i; store i32 global %p, %w; ret }",
                   FAILURE_UNSUPPORTED, "neither one of the kernel's arguments");
}

static void combinations_are_limited(void **state)
{
    enum { IMAGES = 128, WRITES = 129 };
    struct text input = text_new(&((struct context *)*state)->module);

    text_put(&input, "kernel @k(%p: global");
    for (uint32_t i = 0; i < IMAGES; i++)
        text_format(&input, ", %%i%u: image", i);
    text_put(&input, ") {\n");
    for (uint32_t i = 0; i < IMAGES; i++)
        text_format(&input, "store i64 global volatile %%p, %%i%u\n", i);
    text_put(&input, "%any = load i64 global volatile %p\n");
    for (uint32_t i = 0; i < WRITES; i++)
        text_format(&input,
                    "image_write d1 coordinates=1 integers %%any, %u:i32, 0:i32, 0:i32, "
                    "0:i32, 0:i32\n",
                    i);
    text_put(&input, "ret }");
    expect_refusal(state, "images", text_string(&input), FAILURE_LIMIT, "16384 combinations");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(plain_arguments_and_constants_stay),
        PASS_TEST(only_the_selected_arguments_are_candidates),
        PASS_TEST(a_loaded_sampler_may_be_any_that_is_declared_or_passed_on),
        PASS_TEST(only_handles_that_vary_take_turns_and_their_samplers_follow),
        PASS_TEST(functions_need_no_inlining_where_all_images_are_handles),
        PASS_TEST(an_argument_cannot_go_to_unknown_code),
        PASS_TEST(an_argument_that_the_callee_ignores_goes_nowhere),
        PASS_TEST(an_image_from_nowhere_is_refused),
        PASS_TEST(combinations_are_limited),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
