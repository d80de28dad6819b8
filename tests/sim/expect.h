/* What the simulator's tests assert. */
#ifndef TESTS_SIM_EXPECT_H
#define TESTS_SIM_EXPECT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/sim/rig.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void expect_clean(struct rig *rig, const char *assembly)
{
    rig_run(rig, assembly);
    assert_string_equal(rig->first_report, "");
}

static inline void expect_rule(struct rig *rig, const char *assembly, const char *rule)
{
    assert_false(rig_run(rig, assembly));
    assert_string_equal(rig->first_rule, rule);
}

/* The first dwords of `data`. */
#define expect_data(rig, ...)                                        \
    do {                                                             \
        const int64_t expected[] = {__VA_ARGS__};                    \
        for (size_t i = 0; i < COUNT_OF(expected); i++)              \
            assert_int_equal((rig)->data[i], (uint32_t)expected[i]); \
    } while (0)

/* Gen12LP code that leaves these dwords in r10, with and without the fast paths. */
#define expect_r10(body, ...)                                         \
    for (int is_general = 0; is_general < 2; is_general++) {          \
        struct rig lanes_rig = {.options.no_fast_paths = is_general}; \
        expect_clean(&lanes_rig, START body STORE_R10 END);           \
        expect_data(&lanes_rig, __VA_ARGS__);                         \
    }

#endif
