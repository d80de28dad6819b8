/* Allocates random MIR with every register class, tied operands and more uniform values than fit.
 * The checker proves each result. */
#include "ir/machine/text.h"
#include "tests/emit_gen/allocated.h"

enum { FUNCTIONS = 24, REGIONS = 14, MAX_DEPTH = 3, UNIFORMS = 40, SMALL_FILE_GRFS = 48 };

/* The class of each variable. Those of one slot come first, one for each zone. */
static const struct variable {
    char zone;
    uint32_t size, alignment;
} variables[] = {
    {'v', 1, 1}, {'w', 1, 1}, {'n', 1, 1}, {'v', 1, 1}, {'v', 1, 1}, {'v', 1, 1}, {'w', 1, 1},
    {'n', 1, 1}, {'v', 2, 1}, {'v', 2, 1}, {'v', 3, 1}, {'v', 4, 2}, {'v', 4, 2}, {'v', 4, 4},
    {'v', 8, 2}, {'w', 2, 1}, {'w', 2, 1}, {'n', 2, 2}, {'n', 4, 2},
};
enum { VARIABLES = COUNT_OF(variables) };

/* Keeps the variables in SSA by hand: `names` has the value that each one holds. */
struct writer {
    struct text text;
    uint32_t next_name, block;
    uint32_t names[VARIABLES];
};

static void put_value(struct text *text, const char *before, uint32_t variable, uint32_t name)
{
    text_format(text, "%s%c%u(size=%u align=%u)", before, variables[variable].zone, name,
                variables[variable].size, variables[variable].alignment);
}

static void put_variable(struct writer *writer, const char *before, uint32_t variable)
{
    put_value(&writer->text, before, variable, writer->names[variable]);
}

static void put_source(struct writer *writer, const char *before)
{
    const uint32_t variable = random_below(VARIABLES + 3);

    if (variable >= VARIABLES) {
        text_format(&writer->text, "%su%u", before, random_below(UNIFORMS));
        return;
    }
    put_variable(writer, before, variable);
    text_format(&writer->text, "[%u]", random_below(variables[variable].size));
}

static uint32_t any_of_class(char zone, uint32_t size, uint32_t alignment)
{
    for (;;) {
        const uint32_t i = random_below(VARIABLES);

        if (variables[i].zone == zone && variables[i].size == size &&
            variables[i].alignment == alignment)
            return i;
    }
}

static void write_split(struct writer *writer, uint32_t run)
{
    for (uint32_t i = 0; i < variables[run].size; i++) {
        const uint32_t part = any_of_class(variables[run].zone, 1, 1);

        writer->names[part] = writer->next_name++;
        put_variable(writer, i ? ", " : "", part);
    }
    put_variable(writer, " = split ", run);
}

static void write_definition(struct writer *writer, uint32_t variable)
{
    const struct variable class = variables[variable];
    const uint32_t kind = random_below(3), name = writer->next_name++;

    put_value(&writer->text, "", variable, name);
    if (kind == 0) {
        put_variable(writer, " = mad tied ", any_of_class(class.zone, class.size, class.alignment));
        put_source(writer, ", ");
        put_source(writer, ", ");
    } else if (kind == 1 && class.size > 1) {
        for (uint32_t i = 0; i < class.size; i++)
            put_variable(writer, i ? ", " : " = collect ", any_of_class(class.zone, 1, 1));
    } else {
        put_source(writer, class.size > 1 ? " = add early " : " = add ");
        put_source(writer, ", ");
    }
    writer->names[variable] = name;
}

static void write_statement(struct writer *writer)
{
    const uint32_t kind = random_below(6), variable = random_below(VARIABLES);
    const struct variable class = variables[variable];

    if (kind == 0) { /* an exchange, which makes cycles of copies in loops */
        const uint32_t other = any_of_class(class.zone, class.size, class.alignment);
        const uint32_t held = writer->names[other];

        writer->names[other] = writer->names[variable];
        writer->names[variable] = held;
    } else if (kind == 1 && class.size > 1) {
        write_split(writer, variable);
    } else {
        write_definition(writer, variable);
    }
    text_put(&writer->text, "\n");
}

static void write_phi(struct text *text, uint32_t variable, const uint32_t names[3])
{
    put_value(text, "", variable, names[0]);
    put_value(text, " = phi ", variable, names[1]);
    put_value(text, ", ", variable, names[2]);
    text_put(text, "\n");
}

static void write_region(struct writer *writer, uint32_t depth);

/* Writes the next block and those in it apart, as what precedes them names their results. */
// NOLINTNEXTLINE(misc-no-recursion)
static const char *body_of(struct writer *writer, uint32_t depth)
{
    const struct text before = writer->text;

    writer->text = text_new(before.arena);
    writer->block++;
    write_region(writer, depth + 1);
    const char *body = text_string(&writer->text);

    writer->text = before;
    return body;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void write_if(struct writer *writer, uint32_t depth)
{
    put_source(writer, "branch if cmp lt ");
    const struct writer before = *writer;
    const char *body = body_of(writer, depth);
    const uint32_t first = before.block + 1, other = writer->block + 1, after = other + 1;

    text_format(&writer->text, ", 9 to b%u, b%u\nb%u:\n%sjump to b%u\nb%u:\njump to b%u\nb%u:\n",
                first, other, first, body, after, other, after, after);
    writer->block = after;
    for (uint32_t i = 0; i < VARIABLES; i++) {
        if (writer->names[i] == before.names[i])
            continue;
        write_phi(&writer->text, i,
                  (uint32_t[]){writer->next_name, writer->names[i], before.names[i]});
        writer->names[i] = writer->next_name++;
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static void write_loop(struct writer *writer, uint32_t depth)
{
    const struct writer before = *writer;

    for (uint32_t i = 0; i < VARIABLES; i++)
        writer->names[i] = writer->next_name++;
    const char *body = body_of(writer, depth);
    const uint32_t header = before.block + 1, latch = writer->block + 1, after = latch + 1;

    text_format(&writer->text, "jump to b%u\nb%u: divergent_exit\n", header, header);
    for (uint32_t i = 0; i < VARIABLES; i++)
        write_phi(&writer->text, i,
                  (uint32_t[]){before.next_name + i, before.names[i], writer->names[i]});
    text_put(&writer->text, body);
    put_source(writer, "branch if cmp lt ");
    text_format(&writer->text, ", 9 to b%u, b%u\nb%u:\njump to b%u\nb%u:\n", latch, after, latch,
                header, after);
    writer->block = after;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void write_region(struct writer *writer, uint32_t depth)
{
    for (uint32_t count = depth ? 2 + random_below(5) : REGIONS; count > 0; count--) {
        const uint32_t kind = depth < MAX_DEPTH ? random_below(7) : 0;

        if (kind == 5)
            write_if(writer, depth);
        else if (kind == 6)
            write_loop(writer, depth);
        else
            write_statement(writer);
    }
}

static struct mir_unit *random_unit(struct context *ctx)
{
    struct writer writer = {.text = text_new(&ctx->module)};

    text_put(&writer.text, "mir selected kernel\ninput r0 size=32 pinned\nfunction 0 {\nb0:\n");
    for (uint32_t i = 0; i < UNIFORMS; i++)
        text_format(&writer.text, "u%u = send load slm uniform result ordered %u\n", i, 4 * i);
    for (uint32_t i = 0; i < VARIABLES; i++) {
        writer.names[i] = writer.next_name++;
        put_variable(&writer, "", i);
        text_put(&writer.text, " = mov early r0\n");
    }
    write_region(&writer, 0);
    for (uint32_t i = 0; i < VARIABLES; i++)
        put_variable(&writer, "\nsend store slm data ordered v0, ", i);
    for (uint32_t i = 0; i < UNIFORMS; i++)
        text_format(&writer.text, "\nsend store slm uniform data ordered 0, u%u", i);
    text_put(&writer.text, "\nreturn\n}\n");
    return mir_parse(ctx, text_string(&writer.text), writer.text.length);
}

FAMILY_TEST(random_functions_of_every_class_pass_the_checker)
{
    const struct target_family *family = ctx->target->family;
    uint32_t spilled_count = 0, spilled_uniform_count = 0;

    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        struct mir_unit *unit = random_unit(ctx);
        const uint32_t width = ONE_OF(family->min_simd, 16);

        ctx->options.register_limit = i % 2 ? SMALL_FILE_GRFS * 32 / family->grf_bytes : 0;
        regalloc_analyse(ctx, unit);
        assert_int_not_equal(
            regalloc_make_room(ctx, unit, regalloc_lay_out(ctx, unit, width, family->grf_count)),
            REGALLOC_CROWDED);
        if (i % 4 < 2)
            gen_schedule(ctx, unit);
        regalloc_assign(ctx, unit);
        regalloc_leave_ssa(ctx, unit);
        gen_predicate_edge_copies(ctx, unit);
        gen_coalesce_empty_blocks(ctx, unit);
        regalloc_check(ctx, unit);
        assert_null(mir_verify(ctx, unit));
        spilled_count += unit->funcs->spill_count > 0;
        spilled_uniform_count += unit->funcs->spilled_bytes > 0;
    }
    assert_in_range(spilled_count, FUNCTIONS / 2, FUNCTIONS - 1);
    assert_in_range(spilled_uniform_count, FUNCTIONS / 2, FUNCTIONS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_functions_of_every_class_pass_the_checker)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
