/* Compiles that share a process with other work: on threads, small stacks and odd float modes. */
#define _POSIX_C_SOURCE 200809L
#include <fenv.h>
#include <pthread.h>

#include "tests/api/fixture.h"

/* Sanitizers keep their own state on the stack, and enlarge every frame. */
#ifdef SANITIZED
enum { STACK_BYTES = 4 << 20 };
#else
enum { STACK_BYTES = 128 << 10 };
#endif

struct job {
    spvgen_request request;
    spvgen_result *result;
    pthread_t thread;
};

static void *compile(void *argument)
{
    struct job *job = argument;

    spvgen_compile(&job->request, &job->result);
    return NULL;
}

static void concurrent_compiles_on_small_stacks_give_the_same_bytes(void **state)
{
    static const char *const options[] = {
        "",
        "-cl-opt-disable -g",
        "-spvgen-verify -spvgen-registers=48",
        "-spvgen-function-control=stack-call",
    };
    struct job jobs[2 * COUNT_OF(options)];
    pthread_attr_t attributes;

    (void)state;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, STACK_BYTES), 0);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        jobs[i] = (struct job){.request = request_for(i % 2 ? "crowded" : "varied")};
        jobs[i].request.options = options[i / 2];
        jobs[i].request.wanted = SPVGEN_WANT_ASSEMBLY;
    }
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        assert_int_equal(pthread_create(&jobs[i].thread, &attributes, compile, &jobs[i]), 0);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        spvgen_result *alone = expect_compiled(&jobs[i].request);

        assert_int_equal(pthread_join(jobs[i].thread, NULL), 0);
        assert_true(have_same_binary(jobs[i].result, alone));
        spvgen_result_free(alone);
        spvgen_result_free(jobs[i].result);
    }
    pthread_attr_destroy(&attributes);
}

static void expect_same_insight(const spvgen_result *a, const spvgen_result *b)
{
    assert_string_equal(spvgen_result_assembly(a), spvgen_result_assembly(b));
    assert_string_equal(spvgen_result_log(a), spvgen_result_log(b));
    for (size_t i = 0; spvgen_result_kernel(a, i) || spvgen_result_kernel(b, i); i++)
        assert_string_equal(spvgen_result_kernel(a, i)->name, spvgen_result_kernel(b, i)->name);
}

static void kernels_compiled_on_threads_give_the_same_bytes(void **state)
{
    static const char *const options[] = {"", "-g -spvgen-registers=40 -spvgen-simd=16",
                                          "-spvgen-function-control=stack-call"};
    static const uint32_t thread_counts[] = {2, 3, 1000};
    spvgen_request request = request_for("varied");

    (void)state;
    request.wanted = SPVGEN_WANT_ASSEMBLY | SPVGEN_WANT_STATISTICS;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        request.options = options[i];
        request.thread_count = 1;
        spvgen_result *alone = expect_compiled(&request);

        for (size_t j = 0; j < COUNT_OF(thread_counts); j++) {
            request.thread_count = thread_counts[j];
            spvgen_result *shared = expect_compiled(&request);
            assert_true(have_same_binary(shared, alone));
            expect_same_insight(shared, alone);
            spvgen_result_free(shared);
        }
        spvgen_result_free(alone);
    }
}

static void callers_rounding_mode_changes_nothing(void **state)
{
    const spvgen_request request = request_for("varied");
    spvgen_result *nearest = expect_compiled(&request);

    (void)state;
    assert_int_equal(fesetround(FE_UPWARD), 0);
    spvgen_result *upward = expect_compiled(&request);
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    assert_true(have_same_binary(nearest, upward));
    spvgen_result_free(nearest);
    spvgen_result_free(upward);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(concurrent_compiles_on_small_stacks_give_the_same_bytes),
        cmocka_unit_test(kernels_compiled_on_threads_give_the_same_bytes),
        cmocka_unit_test(callers_rounding_mode_changes_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
