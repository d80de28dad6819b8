/* Runs rows of the pass table on IR text. A test's state is a struct context. */
#ifndef TESTS_SUPPORT_PASSES_H
#define TESTS_SUPPORT_PASSES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
/* The compiler has a function of this name. */
#undef fail

#include "ir/unit.h"

int open_context(void **state);
int close_context(void **state);
#define PASS_TEST(name) cmocka_unit_test_setup_teardown(name, open_context, close_context)

static inline struct options *options_of(void **state)
{
    return &((struct context *)*state)->options;
}

/* `passes` are names, separated by spaces; "simplify" only folds. Passes on a unit take the first
 * kernel, or without one the external functions, and the result is then that unit's functions. */
const char *run_passes(void **state, const char *passes, const char *input);

/* Both sides are parsed and printed again, so the names of values and blocks do not matter.
 * Variables are not compared. */
void expect_passes(void **state, const char *passes, const char *input, const char *expected);
void expect_unchanged(void **state, const char *passes, const char *input);
void expect_refusal(void **state, const char *passes, const char *input, enum failure failure,
                    const char *words);

uint32_t count_matches(const char *text, const char *part);
uint64_t statistic(void **state, const char *name);

#endif
