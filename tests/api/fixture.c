#include "tests/api/fixture.h"

#include <stdio.h>

enum { MAX_MODULES = 8, MAX_MODULE_BYTES = 128 * 1024, PATH_BYTES = 4096 };

const spvgen_module *test_module(const char *name)
{
    static spvgen_module modules[MAX_MODULES];
    static char contents[MAX_MODULES][MAX_MODULE_BYTES];
    const char *build = getenv("SPVGEN_BUILD");
    char path[PATH_BYTES];
    size_t i = 0;

    for (; modules[i].name; i++) {
        if (strcmp(modules[i].name, name) == 0)
            return &modules[i];
    }
    assert_true(i + 1 < MAX_MODULES);
    snprintf(path, sizeof path, "%s/tests/modules/%s.spv", build ? build : "build", name);
    FILE *file = fopen(path, "rb");
    if (!file)
        fail_msg("%s is missing: run make test-modules", path);
    modules[i] = (spvgen_module){contents[i], fread(contents[i], 1, MAX_MODULE_BYTES, file), name};
    assert_true(feof(file));
    fclose(file);
    return &modules[i];
}

spvgen_request request_for(const char *name)
{
    spvgen_request request = SPVGEN_REQUEST_INIT;

    request.modules = test_module(name);
    request.module_count = 1;
    request.device = "tgllp";
    return request;
}

spvgen_result *expect_compiled(const spvgen_request *request)
{
    spvgen_result *result;

    if (spvgen_compile(request, &result) != SPVGEN_OK)
        fail_msg("%s", spvgen_result_log(result));
    return result;
}

void expect_refused(const spvgen_request *request, spvgen_status status, const char *words)
{
    const spvgen_diagnostic *last = NULL;
    spvgen_result *result;
    size_t size_bytes;

    assert_string_equal(spvgen_status_name(spvgen_compile(request, &result)),
                        spvgen_status_name(status));
    assert_null(spvgen_result_binary(result, &size_bytes));
    assert_int_equal(size_bytes, 0);
    assert_null(spvgen_result_kernel(result, 0));
    for (size_t i = 0; spvgen_result_diagnostic(result, i); i++)
        last = spvgen_result_diagnostic(result, i);
    if (!last || last->severity != SPVGEN_ERROR || !strstr(last->message, words))
        fail_msg("no error says '%s' in: %s", words, spvgen_result_log(result));
    spvgen_result_free(result);
}

bool have_same_binary(const spvgen_result *a, const spvgen_result *b)
{
    size_t a_bytes, b_bytes;
    const void *first = spvgen_result_binary(a, &a_bytes);
    const void *second = spvgen_result_binary(b, &b_bytes);

    return first && second && a_bytes == b_bytes && memcmp(first, second, a_bytes) == 0;
}

const spvgen_kernel *kernel_named(const spvgen_result *result, const char *name)
{
    const spvgen_kernel *kernel;

    for (size_t i = 0; (kernel = spvgen_result_kernel(result, i)); i++) {
        if (strcmp(kernel->name, name) == 0)
            return kernel;
    }
    fail_msg("no kernel is called %s", name);
    return NULL;
}
