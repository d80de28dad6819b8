#define _POSIX_C_SOURCE 200809L
#include "tests/emit_gen/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/check/program.h"

static uint64_t random_state;

static void call_test(struct context *ctx, void *test)
{
    (**(device_test **)test)(ctx);
}

void on_device(const char *name, device_test *test)
{
    struct context ctx;

    random_state = 0;
    context_init(&ctx, target_find(name));
    if (context_try(&ctx, call_test, &test) != FAILURE_NONE)
        fail_msg("%s: %s", name, ctx.message);
    context_release(&ctx);
}

void on_every_family(device_test *test)
{
    for (uint32_t i = 0; i < target_count(); i++) {
        uint32_t first = 0;

        while (strcmp(target_at(first)->family->name, target_at(i)->family->name) != 0)
            first++;
        if (first == i)
            on_device(target_at(i)->name, test);
    }
}

uint32_t random_bits(void)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(random_state >> 32);
}

uint32_t random_below(uint32_t limit)
{
    return (uint32_t)((uint64_t)random_bits() * limit >> 32);
}

struct text run_on_file(struct context *ctx, const char *program, const void *input,
                        size_t size_bytes)
{
    char path[] = "/tmp/spvgen-test-XXXXXX", block[4096];
    struct text command = text_new(&ctx->module), output = text_new(&ctx->module);
    const int file = mkstemp(path);

    assert_true(file >= 0);
    assert_int_equal(write(file, input, size_bytes), size_bytes);
    close(file);
    text_format(&command, "%s %s", program, path);
    FILE *pipe = popen(command.bytes, "r");

    assert_non_null(pipe);
    for (size_t length; (length = fread(block, 1, sizeof block, pipe)) > 0;)
        text_append(&output, block, length);
    const int status = pclose(pipe);

    unlink(path);
    if (status != 0)
        fail_msg("%s failed", command.bytes);
    return output;
}

struct text run_iga(struct context *ctx, const char *options, const void *input, size_t size_bytes)
{
    struct text program = text_new(&ctx->module);

    text_format(&program, "\"$SPVGEN_CACHE/intel-current/bin/iga64\" -Wnone -p=%s %s",
                ctx->target->family->iga_platform, options);
    return run_on_file(ctx, program.bytes, input, size_bytes);
}

/* Returns the next line that has any words, with single spaces between them. */
static const char *next_line(struct context *ctx, const char **text)
{
    struct text line = text_new(&ctx->scratch);

    while (**text != '\0' && (**text != '\n' || line.length == 0)) {
        const size_t length = strcspn(*text, " \n");

        if (strncmp(*text, "//", 2) == 0 || (length != 0 && (*text)[length - 1] == ':')) {
            *text += strcspn(*text, "\n");
        } else if (length == 0) {
            ++*text;
        } else {
            text_put(&line, line.length ? " " : "");
            text_append(&line, *text, length);
            *text += length;
        }
    }
    return text_string(&line);
}

void expect_same_assembly(struct context *ctx, const char *actual, const char *expected)
{
    uint32_t difference_count = 0;

    while (*actual != '\0' || *expected != '\0') {
        const char *got = next_line(ctx, &actual), *wanted = next_line(ctx, &expected);

        if (strcmp(got, wanted) != 0 && difference_count++ < 12)
            print_error("     got: %s\nexpected: %s\n", got, wanted);
    }
    if (difference_count != 0)
        fail_msg("%s: %u lines differ", ctx->target->name, difference_count);
}

struct findings {
    const struct sim_platform *platform;
    const char *letters;
    uint32_t count;
};

static void report(void *user, const char *rule, uint32_t address, const struct sim_inst *inst,
                   const char *text)
{
    struct findings *findings = user;
    char disassembly[SIM_TEXT_BYTES] = "";

    if (!strchr(findings->letters, rule[0]) || findings->count++ >= 8)
        return;
    if (inst)
        sim_disassemble(findings->platform, inst, address, disassembly);
    print_error("%s at %u: %s\n    %s\n", rule, address, text, disassembly);
}

struct gen_binary gen_assemble(struct gen_code *code, struct text *listing)
{
    gen_apply_workarounds(code);
    gen_set_scoreboard(code);
    return gen_encode(code, listing);
}

void expect_rules_kept(struct gen_code *code, struct zebin_kernel kernel, const char *letters)
{
    struct context *ctx = code->ctx;
    struct text listing = text_new(&ctx->module);
    struct zebin_module module = {0};
    struct sim_zebin zebin;

    kernel.name = "test";
    kernel.simd_width = code->simd_width;
    kernel.grf_count = code->grf_count;
    kernel.binary = gen_assemble(code, &listing);
    vector_push(&ctx->module, &module.kernels, kernel);
    const struct text file = zebin_write(ctx, &module);

    assert_null(sim_zebin_load((const uint8_t *)file.bytes, file.length, &zebin));
    struct findings findings = {zebin.platform, letters, 0};

    assert_true(
        sim_check_kernel(&zebin, &zebin.kernels[0],
                         (struct sim_rules){.strict = true, .report = report, .user = &findings}));
    sim_zebin_free(&zebin);
    if (findings.count != 0) {
        (void)fputs(listing.bytes, stderr);
        fail_msg("%s: %u breaches", ctx->target->name, findings.count);
    }
}
