/* The modules of tests/modules/, and requests for them. */
#ifndef TESTS_API_FIXTURE_H
#define TESTS_API_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "spvgen.h"

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The module stays loaded until the program ends. */
const spvgen_module *test_module(const char *name);
spvgen_request request_for(const char *name);

spvgen_result *expect_compiled(const spvgen_request *request);
/* Also checks that there is no binary, and that the last diagnostic is an error with `words`. */
void expect_refused(const spvgen_request *request, spvgen_status status, const char *words);

bool have_same_binary(const spvgen_result *a, const spvgen_result *b);
const spvgen_kernel *kernel_named(const spvgen_result *result, const char *name);

#endif
