/* Seeded graphs with many empty blocks, and with uniform and divergent branches mixed, must keep
 * the control-flow rules. Whole programs seldom have the shapes that break them. */
#include "tests/emit_gen/allocated.h"

enum { GRAPHS = 300, MOST_BLOCKS = 9 };

static void put_work(struct text *text, uint32_t block)
{
    switch (random_below(4)) {
    case 0: text_put(text, "store i32 local volatile %out, %id\n"); break;
    case 1: /* gives the edges copies */
        text_format(text,
                    "%%x%u = load i32 private %%x; %%y%u = load i32 private %%y\n"
                    "store i32 private %%x, %%y%u; store i32 private %%y, %%x%u\n",
                    block, block, block, block);
        break;
    default: break;
    }
}

/* Every block can reach the next, and so the end. */
static const char *random_kernel(struct context *ctx)
{
    const uint32_t count = 2 + random_below(MOST_BLOCKS - 1);
    struct text text = text_new(&ctx->module);

    text_put(&text, "kernel @k(%out: local, %n: value) simd=16 {\n%x = slot; %y = slot\n"
                    "entry: %id = workitem i32 local_id 0; %other = workitem i32 local_id 1\n"
                    "store i32 private %x, %id; store i32 private %y, %other; jump b0\n");
    for (uint32_t block = 0; block < count; block++) {
        const uint32_t target = random_below(count + 1);

        text_format(&text, "b%u:\n", block);
        put_work(&text, block);
        if (target == block + 1)
            text_format(&text, "jump b%u\n", target);
        else
            text_format(&text, "%%c%u = ult bool %s, %u; br %%c%u, b%u, b%u\n", block,
                        random_below(3) ? "%n" : "%id", block + 2, block, target, block + 1);
    }
    text_format(&text, "b%u: %%r = load i32 private %%x; store i32 local %%out, %%r; ret\n}\n",
                count);
    return text_string(&text);
}

FAMILY_TEST(random_graphs_keep_the_rules)
{
    for (uint32_t i = 0; i < GRAPHS; i++) {
        struct gen_unit *unit = allocated_unit(ctx, random_kernel(ctx));

        gen_predicate_edge_copies(ctx, &unit->mir);
        gen_coalesce_empty_blocks(ctx, &unit->mir);
        struct gen_code code = lowered_code(unit);

        expect_rules_kept(&code, unit->kernel, "C");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_graphs_keep_the_rules)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
