/* What a result says about a compile. */
#include "tests/api/fixture.h"

static void kernel_facts_match_the_source(void **state)
{
    const spvgen_request request = request_for("varied");
    spvgen_result *result = expect_compiled(&request);
    const spvgen_kernel *sum = kernel_named(result, "sum"), *scale = kernel_named(result, "scale");

    (void)state;
    assert_int_equal(sum->slm_bytes, 64 * sizeof(int32_t));
    assert_int_equal(sum->slm_variable_count, 1);
    assert_string_equal(sum->slm_variables[0]->name, "sum.partial");
    assert_int_equal(sum->slm_variables[0]->size_bytes, sum->slm_bytes);
    assert_int_equal(sum->argument_count, 3);
    assert_int_equal(sum->arguments[2]->kind, SPVGEN_ARGUMENT_LOCAL);

    assert_int_equal(scale->arguments[0]->kind, SPVGEN_ARGUMENT_GLOBAL);
    assert_int_equal(scale->arguments[1]->kind, SPVGEN_ARGUMENT_VALUE);
    assert_int_equal(scale->arguments[1]->size_bytes, sizeof(float));
    assert_int_equal(scale->slm_bytes + scale->spill_bytes + scale->private_bytes, 0);
    assert_int_equal(scale->registers_available, 128);
    assert_in_range(scale->registers_used, 1, scale->registers_available);
    assert_in_range(scale->code_bytes, 8 * scale->instruction_count, 16 * scale->instruction_count);
    spvgen_result_free(result);
}

static void forced_width_is_used(void **state)
{
    static const char *const options[] = {"-spvgen-simd=8", "-spvgen-simd 16", "-spvgen-simd=32"};
    spvgen_request request = request_for("varied");

    (void)state;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        request.options = options[i];
        spvgen_result *result = expect_compiled(&request);
        assert_int_equal(kernel_named(result, "blur")->simd_width, 8U << i);
        spvgen_result_free(result);
    }
}

static void spilling_kernel_gets_a_warning_and_shows_its_pressure(void **state)
{
    spvgen_request request = request_for("crowded");
    uint32_t peak = 0;

    (void)state;
    request.wanted = SPVGEN_WANT_PRESSURE;
    spvgen_result *result = expect_compiled(&request);
    const spvgen_kernel *kernel = kernel_named(result, "crowded");
    const spvgen_diagnostic *warning = spvgen_result_diagnostic(result, 0);
    assert_true(kernel->spill_bytes > 0);
    assert_non_null(warning);
    assert_int_equal(warning->severity, SPVGEN_WARNING);
    assert_string_equal(warning->kernel, "crowded");
    assert_non_null(strstr(spvgen_result_log(result), "spill"));
    for (size_t i = 0; i < kernel->pressure_count; i++)
        peak = kernel->pressure[i] > peak ? kernel->pressure[i] : peak;
    assert_true(peak > kernel->registers_available);
    spvgen_result_free(result);

    request.options = "-w";
    result = expect_compiled(&request);
    assert_string_equal(spvgen_result_log(result), "");
    spvgen_result_free(result);
}

static uint64_t tick(void *user)
{
    return ++*(uint64_t *)user;
}

static void insight_leaves_the_binary_alone(void **state)
{
    spvgen_request request = request_for("varied");
    spvgen_result *plain = expect_compiled(&request);
    uint64_t now = 0;

    (void)state;
    request.wanted = SPVGEN_WANT_ASSEMBLY | SPVGEN_WANT_STATISTICS | SPVGEN_WANT_PRESSURE;
    request.options = "-spvgen-verify";
    request.dump_after = "all";
    request.read_clock = tick;
    request.user = &now;
    spvgen_result *watched = expect_compiled(&request);
    assert_true(have_same_binary(plain, watched));

    assert_string_equal(spvgen_result_assembly(plain), "");
    assert_null(spvgen_result_dump(plain, 0));
    assert_null(spvgen_result_pass_time(plain, 0));
    assert_null(spvgen_result_statistic(plain, 0));
    assert_non_null(strstr(spvgen_result_assembly(watched), "send"));
    assert_non_null(spvgen_result_dump(watched, 0));
    assert_true(spvgen_result_pass_time(watched, 0)->nanoseconds > 0);
    assert_non_null(spvgen_result_statistic(watched, 0));
    spvgen_result_free(plain);
    spvgen_result_free(watched);
}

static void result_outlives_an_unaligned_module(void **state)
{
    spvgen_request request = request_for("varied");
    spvgen_result *plain = expect_compiled(&request);
    spvgen_module moved = *request.modules;
    char *copy = malloc(moved.size_bytes + 1);

    (void)state;
    moved.bytes = memcpy(copy + 1, moved.bytes, moved.size_bytes);
    request.modules = &moved;
    spvgen_result *result = expect_compiled(&request);
    memset(copy, 0, moved.size_bytes + 1);
    free(copy);
    assert_string_equal(kernel_named(result, "sum")->slm_variables[0]->name, "sum.partial");
    assert_true(have_same_binary(plain, result));
    spvgen_result_free(plain);
    spvgen_result_free(result);
}

static void error_has_the_word_offset(void **state)
{
    enum { HEADER_WORDS = 5, UNKNOWN_OPCODE = 0xfff0 };
    spvgen_request request = request_for("constants");
    spvgen_module damaged = *request.modules;
    uint32_t *words = malloc(damaged.size_bytes);
    spvgen_result *result;

    (void)state;
    damaged.bytes = memcpy(words, damaged.bytes, damaged.size_bytes);
    words[HEADER_WORDS] |= UNKNOWN_OPCODE;
    request.modules = &damaged;
    assert_in_range(spvgen_compile(&request, &result), SPVGEN_INVALID_INPUT, SPVGEN_UNSUPPORTED);
    assert_int_equal(spvgen_result_diagnostic(result, 0)->word_offset, HEADER_WORDS);
    assert_non_null(strstr(spvgen_result_log(result), "constants: error: "));
    assert_non_null(strstr(spvgen_result_log(result), "(word 5)"));
    spvgen_result_free(result);
    free(words);
}

static void null_result_is_an_empty_one(void **state)
{
    (void)state;
    assert_null(spvgen_result_binary(NULL, NULL));
    assert_null(spvgen_result_kernel(NULL, 0));
    assert_null(spvgen_result_diagnostic(NULL, 0));
    assert_string_equal(spvgen_result_assembly(NULL), "");
    assert_string_equal(spvgen_result_log(NULL), "error: out of memory\n");
    spvgen_result_free(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernel_facts_match_the_source),
        cmocka_unit_test(forced_width_is_used),
        cmocka_unit_test(spilling_kernel_gets_a_warning_and_shows_its_pressure),
        cmocka_unit_test(insight_leaves_the_binary_alone),
        cmocka_unit_test(result_outlives_an_unaligned_module),
        cmocka_unit_test(error_has_the_word_offset),
        cmocka_unit_test(null_result_is_an_empty_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
