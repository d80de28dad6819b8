/* What the zebin writer and the payload's layout promise, as the simulator's loader reads it. */
#include "sim/zebin/lines.h"
#include "tests/emit_gen/harness.h"

static void add_argument(struct context *ctx, struct zebin_kernel *kernel,
                         struct zebin_argument argument)
{
    argument.index = kernel->arguments.count;
    vector_push(&ctx->module, &kernel->arguments, argument);
}

static struct zebin_kernel empty_kernel(struct context *ctx, const char *name)
{
    struct gen_code code = gen_code_new(ctx, 16);

    gen_emit_thread_end(&code, 0);
    return (struct zebin_kernel){.name = name,
                                 .binary = gen_assemble(&code, NULL),
                                 .simd_width = code.simd_width,
                                 .grf_count = code.grf_count};
}

static struct sim_zebin write_and_load(struct context *ctx, struct zebin_module *module,
                                       struct zebin_kernel kernel)
{
    struct sim_zebin zebin;

    vector_push(&ctx->module, &module->kernels, kernel);
    const struct text file = zebin_write(ctx, module);

    assert_null(sim_zebin_load((const uint8_t *)file.bytes, file.length, &zebin));
    return zebin;
}

FAMILY_TEST(a_kernel_states_its_device_and_memory)
{
    struct zebin_module module = {0};
    struct zebin_kernel kernel = empty_kernel(ctx, "scale");

    kernel.slm_bytes = 96;
    kernel.spill_bytes = 640;
    struct sim_zebin zebin = write_and_load(ctx, &module, kernel);
    const struct sim_node *environment = sim_node_child(zebin.kernels[0].info, "execution_env");

    assert_string_equal(zebin.platform->name, ctx->target->name);
    assert_int_equal(zebin.kernels[0].code_bytes, kernel.binary.size_bytes);
    assert_memory_equal(zebin.kernels[0].code, kernel.binary.bytes, kernel.binary.size_bytes);
    assert_int_equal(sim_node_number(environment, "slm_size", 0), 96);
    assert_int_equal(sim_node_number(environment, "spill_size", 0), 640);
    sim_zebin_free(&zebin);
}

FAMILY_TEST(relocations_patch_the_immediate)
{
    static const uint8_t table[16] = {0};
    struct zebin_module module = {.data[ZEBIN_CONSTANTS] = {table, sizeof table, 8, {0}}};
    struct zebin_kernel kernel = empty_kernel(ctx, "look_up");
    struct gen_code code = gen_code_new(ctx, 16);
    uint32_t words[4];

    struct gen_inst *move =
        gen_emit1(&code, GEN_MOV, 1, gen_scalar(GEN_UD, 640), gen_immediate(GEN_UD, 4));

    move->no_mask = true;
    move->relocation = GEN_RELOCATE_LOW;
    kernel.binary = gen_assemble(&code, NULL);
    vector_push(&ctx->module, &module.symbols,
                (struct zebin_symbol){.name = "table",
                                      .kind = ZEBIN_SYMBOL_DATA,
                                      .home = ZEBIN_CONSTANTS,
                                      .offset = 8,
                                      .size_bytes = 8});
    struct sim_zebin zebin = write_and_load(ctx, &module, kernel);
    const struct sim_symbol *symbol = &zebin.symbols[zebin.relocations[0].symbol];

    assert_string_equal(symbol->name, "table");
    assert_string_equal(zebin.sections[symbol->section].name, ".data.const");
    memcpy(words, zebin.kernels[0].code, sizeof words);
    sim_relocate(&zebin.relocations[0], 0x500001000 + symbol->offset, (uint8_t *)words);
    assert_int_equal(words[3], 0x100c);
    sim_zebin_free(&zebin);
}

DEVICE_TEST(names_stay_text, "tgllp")
{
    static const char *const names[] = {"no", "12", "a: b #c", "it's", "größe", "[x]"};

    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        struct zebin_module module = {0};
        struct sim_zebin zebin = write_and_load(ctx, &module, empty_kernel(ctx, names[i]));

        assert_string_equal(zebin.kernels[0].name, names[i]);
        sim_zebin_free(&zebin);
    }
}

static void write_name_with_line_break(struct context *ctx, void *data)
{
    write_and_load(ctx, data, empty_kernel(ctx, "a\nb"));
}

DEVICE_TEST(a_name_that_the_driver_cannot_read_is_refused, "tgllp")
{
    struct zebin_module module = {0};

    assert_int_equal(context_try(ctx, write_name_with_line_break, &module), FAILURE_UNSUPPORTED);
}

FAMILY_TEST(arguments_are_aligned_and_apart)
{
    for (uint32_t round = 0; round < 200; round++) {
        struct zebin_kernel kernel = {.local_id_dimensions = random_below(4)};
        bool is_taken[MAX_GRF_COUNT * MAX_GRF_BYTES] = {0};

        for (uint32_t count = random_below(12); count > 0; count--) {
            const uint32_t alignment = 1U << random_below(6);

            add_argument(ctx, &kernel,
                         (struct zebin_argument){.kind = ZEBIN_VALUE,
                                                 .alignment = alignment,
                                                 .size_bytes = alignment * ONE_OF(1, 1, 3),
                                                 .is_unused = random_below(4) == 0});
        }
        const struct gen_payload payload = gen_lay_out_payload(ctx, &kernel, 32);

        for (uint32_t i = 0; i < kernel.arguments.count; i++) {
            const struct zebin_argument *argument = &kernel.arguments.items[i];
            const uint32_t first = gen_argument_byte(&payload, argument);

            assert_int_equal(first % argument->alignment, 0);
            assert_true(argument->is_unused ||
                        first + argument->size_bytes <=
                            payload.grf_count * ctx->target->family->grf_bytes);
            for (uint32_t byte = first; byte < first + argument->size_bytes; byte++) {
                assert_false(is_taken[byte]);
                is_taken[byte] = true;
            }
        }
    }
}

static const struct gen_line source_lines[] = {
    {"a.cl", 7, false}, {"b.h", 70000, false}, {"a.cl", 3, false}};

/* A join is never compacted, so each line has 160 bytes. */
static struct zebin_kernel kernel_with_lines(struct context *ctx, const char *name)
{
    struct zebin_kernel kernel = empty_kernel(ctx, name);
    struct gen_code code = gen_code_new(ctx, 16);
    const uint32_t end = gen_new_label(&code);

    ctx->options.debug_lines = true;
    for (uint32_t i = 0; i < COUNT_OF(source_lines); i++) {
        vector_push(&ctx->kernel, &code.lines, source_lines[i]);
        code.current_line = code.lines.count;
        for (uint32_t count = 0; count < 10; count++)
            gen_emit_branch(&code, GEN_JOIN, end, 0);
    }
    gen_emit_label(&code, end);
    kernel.binary = gen_encode(&code, NULL);
    return kernel;
}

DEVICE_TEST(the_simulator_finds_source_lines, "tgllp")
{
    struct zebin_module module = {0};

    vector_push(&ctx->module, &module.kernels, empty_kernel(ctx, "plain"));
    vector_push(&ctx->module, &module.kernels, kernel_with_lines(ctx, "first"));
    struct sim_zebin zebin = write_and_load(ctx, &module, kernel_with_lines(ctx, "second"));

    for (uint32_t offset = 0; offset < 480; offset += 16) {
        const struct sim_source_line found =
            sim_find_line(&zebin, zebin.kernels[2].section, offset);

        assert_string_equal(found.file, source_lines[offset / 160].file);
        assert_int_equal(found.line, source_lines[offset / 160].line);
    }
    assert_null(sim_find_line(&zebin, zebin.kernels[2].section, 480).file);
    assert_null(sim_find_line(&zebin, zebin.kernels[0].section, 0).file);
    sim_zebin_free(&zebin);
}

DEVICE_TEST(binutils_read_the_line_table, "tgllp")
{
    struct zebin_module module = {0};

    vector_push(&ctx->module, &module.kernels, kernel_with_lines(ctx, "scale"));
    const struct text file = zebin_write(ctx, &module);

    expect_same_assembly(
        ctx,
        run_on_file(ctx, "sh -c 'readelf -wL $0 2>/dev/null | grep -E \"^(a.cl|b.h) \"'",
                    file.bytes, file.length)
            .bytes,
        "a.cl 7 0 x\n b.h 70000 0xa0 x\n a.cl 3 0x140 x\n a.cl - 0x1e0\n");
    assert_non_null(strstr(
        run_on_file(ctx, "readelf 2>/dev/null -wi", file.bytes, file.length).bytes, ": a.cl\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_states_its_device_and_memory),
        cmocka_unit_test(relocations_patch_the_immediate),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(a_name_that_the_driver_cannot_read_is_refused),
        cmocka_unit_test(the_simulator_finds_source_lines),
        cmocka_unit_test(binutils_read_the_line_table),
        cmocka_unit_test(arguments_are_aligned_and_apart),
    };

    return cmocka_run_group_tests_name("zebin", tests, NULL, NULL);
}
