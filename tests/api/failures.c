/* Fails each allocation in turn and cancels at each check. Every time, the status must be clean,
 * all memory must come back, and the next compile must work. */
#include <stdatomic.h>

#include "tests/api/fixture.h"

enum { NEVER = -1, POISON = 0xa5 };

struct host {
    long failing_allocation, cancelling_poll;
    atomic_long allocation_count, poll_count, live_count;
};

/* Fresh memory is not zero, so that code which counts on that gives other bytes. */
static void *allocate(void *user, size_t size_bytes)
{
    struct host *host = user;

    if (host->allocation_count++ == host->failing_allocation)
        return NULL;
    host->live_count++;
    return memset(malloc(size_bytes), POISON, size_bytes);
}

static void release(void *user, void *memory)
{
    ((struct host *)user)->live_count--;
    free(memory);
}

static bool is_cancelled(void *user)
{
    struct host *host = user;

    return host->poll_count++ == host->cancelling_poll;
}

static spvgen_request hosted(spvgen_request request, struct host *host)
{
    request.user = host;
    request.allocate = allocate;
    request.release = release;
    request.is_cancelled = is_cancelled;
    return request;
}

/* Returns whether the compile succeeded. */
static bool attempt(const spvgen_request *plain, struct host *host, spvgen_status failure,
                    const spvgen_result *reference)
{
    const spvgen_request request = hosted(*plain, host);
    spvgen_result *result;
    const spvgen_status status = spvgen_compile(&request, &result);

    if (status == SPVGEN_OK) {
        assert_true(have_same_binary(result, reference));
    } else {
        assert_string_equal(spvgen_status_name(status), spvgen_status_name(failure));
        assert_null(spvgen_result_binary(result, NULL));
        assert_non_null(strstr(spvgen_result_log(result), "error: "));
    }
    spvgen_result_free(result);
    assert_int_equal(host->live_count, 0);
    return status == SPVGEN_OK;
}

static void fail_each_allocation(const spvgen_request *request)
{
    spvgen_result *reference = expect_compiled(request);
    long index = 0;

    for (;; index++) {
        struct host host = {.failing_allocation = index, .cancelling_poll = NEVER};
        const bool is_compiled = attempt(request, &host, SPVGEN_OUT_OF_MEMORY, reference);

        if (host.allocation_count <= index) {
            assert_true(is_compiled);
            break;
        }
        /* A kernel that fails on another thread is tried again. */
        assert_true(!is_compiled || request->thread_count > 1);
    }
    assert_true(index > 2);
    spvgen_result_free(reference);
}

static void cancel_at_each_check(const spvgen_request *request)
{
    spvgen_result *reference = expect_compiled(request);
    long index = 0;

    for (;; index++) {
        struct host host = {.failing_allocation = NEVER, .cancelling_poll = index};
        const bool is_compiled = attempt(request, &host, SPVGEN_CANCELLED, reference);

        assert_int_equal(is_compiled, host.poll_count <= index);
        if (is_compiled)
            break;
    }
    assert_true(index > 10);
    spvgen_result_free(reference);
}

static void any_allocation_may_fail(void **state)
{
    static const char *const modules[] = {"varied", "crowded"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        spvgen_request request = request_for(modules[i]);

        fail_each_allocation(&request);
        request.thread_count = 3;
        fail_each_allocation(&request);
        request.thread_count = 1;
        request.options = "-spvgen-keep-going -spvgen-verify -g";
        request.wanted = SPVGEN_WANT_ASSEMBLY | SPVGEN_WANT_STATISTICS | SPVGEN_WANT_PRESSURE;
        request.dump_after = "all";
        fail_each_allocation(&request);
    }
}

/* Linking, stack calls and other families allocate in places of their own. */
static void any_step_of_other_builds_may_fail(void **state)
{
    static const char *const builds[][2] = {
        {"skl", "-cl-opt-disable -spvgen-embed-module"},
        {"dg2", "-spvgen-function-control=subroutine -cl-kernel-arg-info"},
        {"bmg", "-spvgen-function-control=stack-call -library-compilation"},
    };
    const spvgen_module modules[] = {*test_module("caller"), *test_module("callee"),
                                     *test_module("constants")};
    spvgen_request request = request_for("caller");

    (void)state;
    request.modules = modules;
    request.module_count = COUNT_OF(modules);
    request.constants = &(spvgen_constant){7, 1};
    request.constant_count = 1;
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        request.device = builds[i][0];
        request.options = builds[i][1];
        fail_each_allocation(&request);
        cancel_at_each_check(&request);
    }
    request = request_for("refused");
    request.options = "-spvgen-keep-going";
    fail_each_allocation(&request);
}

typedef spvgen_status entry(const spvgen_request *request, spvgen_result **result);

static spvgen_status make_key(const spvgen_request *request, spvgen_result **result)
{
    *result = NULL;
    return spvgen_cache_key(request, &(spvgen_key){0});
}

static void fail_each_allocation_of(entry *call, spvgen_request plain, spvgen_status in_the_end)
{
    for (long index = 0;; index++) {
        struct host host = {.failing_allocation = index, .cancelling_poll = NEVER};
        const spvgen_request request = hosted(plain, &host);
        spvgen_result *result;
        const spvgen_status status = call(&request, &result);

        spvgen_result_free(result);
        assert_int_equal(host.live_count, 0);
        if (host.allocation_count <= index) {
            assert_int_equal(status, in_the_end);
            assert_true(index > 1);
            return;
        }
        assert_int_equal(status, SPVGEN_OUT_OF_MEMORY);
    }
}

static void any_allocation_of_a_query_or_a_refusal_may_fail(void **state)
{
    spvgen_request request = request_for("constants");

    (void)state;
    request.options = "-g";
    fail_each_allocation_of(spvgen_query_constants, request, SPVGEN_OK);
    fail_each_allocation_of(make_key, request, SPVGEN_OK);
    spvgen_request unresolved = request_for("caller");

    unresolved.options = "-spvgen-no-imports";
    fail_each_allocation_of(spvgen_compile, unresolved, SPVGEN_INVALID_INPUT);
    request.device = "tglpp";
    fail_each_allocation_of(spvgen_compile, request, SPVGEN_UNKNOWN_DEVICE);
}

static void any_check_may_cancel(void **state)
{
    spvgen_request request = request_for("varied");

    (void)state;
    request.options = "-spvgen-keep-going";
    cancel_at_each_check(&request);
    request.thread_count = 3;
    cancel_at_each_check(&request);
}

static void memory_limit_is_kept(void **state)
{
    enum { STEP_BYTES = 64 * 1024 };
    spvgen_request request = request_for("crowded");
    spvgen_result *reference = expect_compiled(&request);
    const size_t peak_bytes = spvgen_result_peak_memory_bytes(reference);

    (void)state;
    for (size_t limit_bytes = 1; limit_bytes < peak_bytes; limit_bytes += STEP_BYTES) {
        struct host host = {.failing_allocation = NEVER, .cancelling_poll = NEVER};

        request.memory_limit_bytes = limit_bytes;
        assert_false(attempt(&request, &host, SPVGEN_OUT_OF_MEMORY, reference));
    }
    request.memory_limit_bytes = peak_bytes;
    spvgen_result_free(expect_compiled(&request));
    spvgen_result_free(reference);
}

static void allocator_needs_both_halves(void **state)
{
    spvgen_request request = request_for("constants");

    (void)state;
    request.allocate = allocate;
    expect_refused(&request, SPVGEN_BAD_REQUEST, "both allocate and release");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(any_step_of_other_builds_may_fail),
        cmocka_unit_test(any_allocation_of_a_query_or_a_refusal_may_fail),
        cmocka_unit_test(any_check_may_cancel),
        cmocka_unit_test(memory_limit_is_kept),
        cmocka_unit_test(allocator_needs_both_halves),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
