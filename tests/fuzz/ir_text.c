/* Parses IR text. What parses must print as text that parses too. */
#include "ir/text/text.h"
#include "target/target.h"
#include "tests/fuzz/fuzz.h"

struct trip {
    const char *text;
    size_t length;
};

static void parse_and_print(struct context *ctx, void *data)
{
    struct trip *trip = data;
    struct text printed = text_new(&ctx->module);

    ir_print_module(&printed, ir_parse(ctx, trip->text, trip->length));
    *trip = (struct trip){text_string(&printed), printed.length};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct trip trip = {(const char *)data, size};
    struct context ctx;

    context_init(&ctx, target_find("tgllp"));
    ctx.memory_limit_bytes = 256 << 20;
    const enum failure failure = context_try(&ctx, parse_and_print, &trip);
    const char *printed = trip.text;

    if (failure == FAILURE_INTERNAL)
        FINDING("%s", ctx.message);
    if (failure == FAILURE_NONE) {
        const enum failure again = context_try(&ctx, parse_and_print, &trip);

        if (again != FAILURE_NONE && again != FAILURE_MEMORY)
            FINDING("printed text does not parse: %s\n%s", ctx.message, printed);
    }
    context_release(&ctx);
    return 0;
}
