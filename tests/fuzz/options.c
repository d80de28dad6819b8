/* Parses build options. */
#include "api/build_options.h"
#include "target/target.h"
#include "tests/fuzz/fuzz.h"

struct input {
    const uint8_t *data;
    size_t size;
};

static void parse(struct context *ctx, void *data)
{
    const struct input *input = data;
    struct build_options parsed = {0};

    parse_build_options(ctx, arena_string(&ctx->module, (const char *)input->data, input->size),
                        &parsed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct context ctx;

    context_init(&ctx, target_find("tgllp"));
    if (context_try(&ctx, parse, &(struct input){data, size}) == FAILURE_INTERNAL)
        FINDING("%s", ctx.message);
    context_release(&ctx);
    return 0;
}
