/* What cannot be seen through spvgen.h without using gigabytes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "api/result.h"

/* After ours, since it defines a macro named `fail`. */
#include <cmocka.h>

#define LARGE_BYTES ((size_t)3 << 30)

static void *allocate_little(void *user, size_t size_bytes)
{
    (void)user;
    return size_bytes < LARGE_BYTES ? malloc(size_bytes) : NULL;
}

static void release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

static void take_much(struct context *ctx, void *data)
{
    (void)data;
    arena_allocate(&ctx->module, LARGE_BYTES);
}

static void expect_message(size_t limit_bytes, const char *message)
{
    spvgen_result *result = result_new(&(spvgen_request){
        .allocate = allocate_little, .release = release, .memory_limit_bytes = limit_bytes});

    assert_int_equal(context_try(&result->ctx, take_much, NULL), FAILURE_MEMORY);
    assert_string_equal(result->ctx.message, message);
    spvgen_result_free(result);
}

static void memory_is_limited_unless_the_caller_says_otherwise(void **state)
{
    (void)state;
    expect_message(0, "the memory limit of 2147483648 bytes was reached");
    expect_message(SIZE_MAX, "out of memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_is_limited_unless_the_caller_says_otherwise),
    };

    return cmocka_run_group_tests_name("result", tests, NULL, NULL);
}
