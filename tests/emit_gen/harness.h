/* What the tests of machine code share: devices, seeded choices and Intel's assembler. */
#ifndef TESTS_EMIT_GEN_HARNESS_H
#define TESTS_EMIT_GEN_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "emit_gen/isa/message.h"
#include "emit_gen/lower/sequences.h"

/* After ours, since it defines a macro named `fail`. */
#include <cmocka.h>

typedef void device_test(struct context *ctx);

/* These fail the test if the compiler gives up. */
void on_device(const char *name, device_test *test);
void on_every_family(device_test *test);

/* Defines a cmocka test whose body runs once for each family, with `ctx`. */
#define FAMILY_TEST(name)                              \
    static void name##_on_device(struct context *ctx); \
    static void name(void **state)                     \
    {                                                  \
        (void)state;                                   \
        on_every_family(name##_on_device);             \
    }                                                  \
    static void name##_on_device(struct context *ctx)

#define DEVICE_TEST(name, device)                      \
    static void name##_on_device(struct context *ctx); \
    static void name(void **state)                     \
    {                                                  \
        (void)state;                                   \
        on_device(device, name##_on_device);           \
    }                                                  \
    static void name##_on_device(struct context *ctx)

/* The sequence restarts with each device. */
uint32_t random_below(uint32_t limit);
uint32_t random_bits(void);

#define ONE_OF(...) \
    ((const uint32_t[]){__VA_ARGS__})[random_below(COUNT_OF(((const uint32_t[]){__VA_ARGS__})))]

/* These put the input in a file, and return what the command or iga64 prints for it. */
struct text run_on_file(struct context *ctx, const char *program, const void *input,
                        size_t size_bytes);
struct text run_iga(struct context *ctx, const char *options, const void *input, size_t size_bytes);

/* Ignores labels, comments, blank lines and the amount of space between words. */
void expect_same_assembly(struct context *ctx, const char *actual, const char *expected);

/* Adds workarounds and waits, then encodes. */
struct gen_binary gen_assemble(struct gen_code *code, struct text *listing);

/* Assembles the code as that kernel, and fails if the simulator's checker finds a breach of a rule
 * whose id starts with one of the letters. */
void expect_rules_kept(struct gen_code *code, struct zebin_kernel kernel, const char *letters);

#endif
