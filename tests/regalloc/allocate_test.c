/* Allocates random functions in a shrunken register file, and shows that the checker can fail. */
#include "regalloc/internal.h"
#include "tests/emit_gen/allocated.h"

enum { VARIABLES = 24, FUNCTIONS = 12, REGIONS = 10, MAX_DEPTH = 3, SMALL_FILE_GRFS = 24 };

/* Keeps a set of variables in SSA by hand: `names` has the value that each one holds. */
struct writer {
    struct text text;
    uint32_t next_name, block, next_block;
    uint32_t names[VARIABLES];
};

static uint32_t any_name(const struct writer *writer)
{
    return writer->names[random_below(VARIABLES)];
}

static void write_statement(struct writer *writer)
{
    const uint32_t a = any_name(writer), b = any_name(writer), c = any_name(writer);
    const uint32_t kind = random_below(5), name = writer->next_name;
    const uint32_t first = random_below(VARIABLES - 2);

    if (kind == 0) {
        text_format(&writer->text, "store i32 local count=3 %%v%u, %%v%u, %%v%u, %%v%u\n", a, b, c,
                    b);
    } else if (kind == 1) {
        text_format(&writer->text, "%%t%u = load i32 local count=3 volatile %%v%u\n", name, a);
        for (uint32_t i = 0; i < 3; i++) {
            text_format(&writer->text, "%%v%u = extract i32 index=%u %%t%u\n", name + i, i, name);
            writer->names[first + i] = writer->next_name++;
        }
    } else if (kind == 2) { /* a rotation, which makes cycles of copies in loops */
        const uint32_t held = writer->names[first];

        writer->names[first] = writer->names[first + 2];
        writer->names[first + 2] = held;
    } else {
        text_format(&writer->text, "%%v%u = %s i32 %%v%u, %%v%u\n", name, kind == 3 ? "mul" : "add",
                    a, b);
        writer->names[first] = writer->next_name++;
    }
}

static void start_block(struct writer *writer, uint32_t block)
{
    text_format(&writer->text, "b%u:\n", block);
    writer->block = block;
}

static void write_branch(struct writer *writer, uint32_t taken, uint32_t other)
{
    text_format(&writer->text, "%%c%u = ult bool %%v%u, 9\nbr %%c%u, b%u, b%u\n", writer->block,
                any_name(writer), writer->block, taken, other);
}

static void write_region(struct writer *writer, uint32_t depth);

// NOLINTNEXTLINE(misc-no-recursion)
static void write_if(struct writer *writer, uint32_t depth)
{
    const struct writer before = *writer;
    const uint32_t body = writer->next_block++, after = writer->next_block++;

    write_branch(writer, body, after);
    start_block(writer, body);
    write_region(writer, depth + 1);
    const uint32_t last = writer->block;
    text_format(&writer->text, "jump b%u\n", after);
    start_block(writer, after);
    for (uint32_t i = 0; i < VARIABLES; i++) {
        if (writer->names[i] == before.names[i])
            continue;
        text_format(&writer->text, "%%v%u = phi i32 b%u %%v%u, b%u %%v%u\n", writer->next_name,
                    before.block, before.names[i], last, writer->names[i]);
        writer->names[i] = writer->next_name++;
    }
}

/* The body is written first, as the header's phis name its results. */
// NOLINTNEXTLINE(misc-no-recursion)
static void write_loop(struct writer *writer, uint32_t depth)
{
    struct writer before = *writer;
    const uint32_t header = writer->next_block++, after = writer->next_block++;

    writer->text = text_new(before.text.arena);
    writer->block = header;
    for (uint32_t i = 0; i < VARIABLES; i++)
        writer->names[i] = writer->next_name++;
    write_region(writer, depth + 1);
    write_branch(writer, header, after);
    text_format(&before.text, "jump b%u\nb%u:\n", header, header);
    for (uint32_t i = 0; i < VARIABLES; i++)
        text_format(&before.text, "%%v%u = phi i32 b%u %%v%u, b%u %%v%u\n", before.next_name + i,
                    before.block, before.names[i], writer->block, writer->names[i]);
    text_put(&before.text, text_string(&writer->text));
    writer->text = before.text;
    start_block(writer, after);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void write_region(struct writer *writer, uint32_t depth)
{
    for (uint32_t count = depth ? 2 + random_below(4) : REGIONS; count > 0; count--) {
        const uint32_t kind = depth < MAX_DEPTH ? random_below(6) : 0;

        if (kind == 4)
            write_if(writer, depth);
        else if (kind == 5)
            write_loop(writer, depth);
        else
            write_statement(writer);
    }
}

static const char *random_kernel(struct context *ctx)
{
    struct writer writer = {
        .text = text_new(&ctx->module), .next_name = VARIABLES, .next_block = 1};

    text_put(&writer.text, "kernel @k(%a0: local) {\nb0:\n");
    for (uint32_t i = 0; i < VARIABLES; i++) {
        text_format(&writer.text, "%%v%u = load i32 local %s %u\n", i, i % 4 ? "volatile" : "",
                    4 * i);
        writer.names[i] = i;
    }
    write_region(&writer, 0);
    for (uint32_t i = 0; i < VARIABLES; i++)
        text_format(&writer.text, "store i32 local volatile %%a0, %%v%u\n", writer.names[i]);
    text_put(&writer.text, "ret\n}\n");
    return text_string(&writer.text);
}

FAMILY_TEST(random_functions_pass_the_checker_with_and_without_spills)
{
    uint32_t spilled_count = 0;

    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        ctx->options.register_limit = i % 2 ? SMALL_FILE_GRFS : 0;
        ctx->options.simd_width = ONE_OF(ctx->target->family->min_simd, 16, 32);
        spilled_count += kernel_of(allocated_unit(ctx, random_kernel(ctx)))->spill_count > 0;
    }
    assert_in_range(spilled_count, FUNCTIONS / 3, FUNCTIONS - 1);
}

/* Marks the blocks that read the value, apart from its own. A phi reads in the predecessor. */
static void find_readers(const struct mir_func *func, mir_value value, bool *reads)
{
    for (const struct mir_block *block = func->blocks; block < func->blocks + func->block_count;
         block++) {
        for (uint32_t i = 0; i < block->insts.count; i++) {
            const struct mir_inst *inst = mir_inst(func, block->insts.items[i]);
            const struct mir_operand *operands = mir_operands(func, inst);

            for (uint32_t k = inst->def_count; k < inst->operand_count; k++) {
                if (operands[k].kind == MIR_VALUE && operands[k].value == value)
                    reads[inst->op == MIR_PHI ? block->preds.items[k - 1] : block - func->blocks] =
                        true;
            }
        }
    }
    reads[func->reaches[value].def_block] = false;
}

static void spread_to_definition(const struct mir_func *func, mir_value value, bool *is_live)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (ir_block_id id = func->block_count; id-- > 0;) {
            for (uint32_t i = 0; i < func->blocks[id].succ_count; i++) {
                if (!is_live[id] && is_live[func->blocks[id].succs[i]] &&
                    id != func->reaches[value].def_block)
                    is_live[id] = has_changed = true;
            }
        }
    }
}

/* Adds its size to `slots` for each block that it enters. */
static void check_sets(struct context *ctx, const struct mir_func *func,
                       struct mir_set *const *loop_reads, mir_value value, uint32_t *slots)
{
    bool *reads = arena_array(&ctx->module, bool, func->block_count);

    find_readers(func, value, reads);
    bool *is_live = arena_copy(&ctx->module, reads, func->block_count);

    spread_to_definition(func, value, is_live);
    for (ir_block_id id = 0; id < func->block_count; id++) {
        const struct mir_block *block = &func->blocks[id];
        const bool is_read_in_loop =
            ir_is_loop_header(func->shape, id) && is_live[id] &&
            memchr(reads + id, true, func->shape->blocks[id].latch + 1 - id);

        assert_int_equal(mir_set_has(func, block->live_in, value), is_live[id]);
        assert_int_equal(mir_set_has(func, block->live_out, value),
                         block->succ_count && (is_live[block->succs[0]] ||
                                               is_live[block->succs[block->succ_count - 1]]));
        assert_int_equal(mir_set_has(func, loop_reads[id], value), is_read_in_loop);
        slots[id] += is_live[id] * mir_class_of(func, value).size;
    }
}

DEVICE_TEST(shared_live_sets_agree_with_a_fixed_point, "tgllp")
{
    for (uint32_t i = 0; i < FUNCTIONS / 2; i++) {
        struct gen_unit *unit = selected_unit(ctx, random_kernel(ctx));
        const struct mir_func *func = kernel_of(unit);
        uint32_t *slots = arena_array(&ctx->module, uint32_t, func->block_count);

        regalloc_analyse(ctx, &unit->mir);
        struct mir_set *const *loop_reads = find_loop_reads(ctx, func, NULL);

        for (mir_value value = 1; value < func->values.count; value++) {
            if (mir_zone_of(func, value) == MIR_ZONE_LANE)
                check_sets(ctx, func, loop_reads, value, slots);
        }
        for (ir_block_id id = 0; id < func->block_count; id++)
            assert_int_equal(mir_set_slots(func->blocks[id].live_in, MIR_ZONE_LANE), slots[id]);
    }
}

DEVICE_TEST(value_made_of_inputs_is_repeated_rather_than_spilled, "tgllp")
{
    struct text text = text_new(&ctx->module);

    text_put(&text, "kernel @k(%a0: local) {\nb0:\n%id = workitem i32 local_id 0\n");
    for (uint32_t i = 0; i < VARIABLES; i++)
        text_format(&text, "%%v%u = xor i32 %%id, %u\nstore i32 local volatile %%id, %%v%u\n", i,
                    i + 1, i);
    for (uint32_t i = 0; i < VARIABLES; i++)
        text_format(&text, "store i32 local volatile %%id, %%v%u\n", i);
    text_put(&text, "ret\n}\n");
    ctx->options.register_limit = SMALL_FILE_GRFS;
    const struct gen_unit *unit = allocated_unit(ctx, text_string(&text));

    assert_int_equal(kernel_of(unit)->spill_count, 0);
    assert_true(count_in_mir(unit, "xor") > VARIABLES);
}

DEVICE_TEST(sources_of_a_mad_avoid_sharing_a_bank, "dg2")
{
    struct text text = text_new(&ctx->module);

    text_put(&text, "kernel @k(%a0: local) simd=16 {\nb0:\n%id = workitem i32 local_id 0\n");
    for (uint32_t i = 0; i < 5; i++) /* taken in turn, the even ones would share a bank */
        text_format(&text,
                    "%%i%u = xor i32 %%id, %u\n"
                    "%%f%u = bitcast f32 %%i%u\n",
                    i, i + 1, i, i);
    text_put(
        &text,
        "%r = fma f32 %f0, %f2, %f4\nstore f32 local %i1, %r\nstore f32 local %i3, %r\nret\n}\n");
    const struct mir_func *func = kernel_of(allocated_unit(ctx, text_string(&text)));
    const struct mir_inst *mad = func->insts.items;

    while (mad->opcode != GEN_MAD)
        mad++;
    const struct mir_operand *operands = mir_operands(func, mad);
    assert_in_range(operands[1].slot % 2 + operands[2].slot % 2 + operands[3].slot % 2, 1, 2);
}

static void check(struct context *ctx, void *unit)
{
    regalloc_check(ctx, unit);
}

static bool passes(struct gen_unit *unit)
{
    return context_try(unit->ctx, check, &unit->mir) == FAILURE_NONE;
}

DEVICE_TEST(checker_refuses_every_use_moved_to_another_slot, "tgllp")
{
    struct gen_unit *unit = allocated_unit(ctx, random_kernel(ctx));
    const struct mir_func *func = kernel_of(unit);
    uint32_t tried_count = 0;

    for (mir_inst_id id = 0; id < func->insts.count; id++) {
        const struct mir_inst *inst = mir_inst(func, id);
        struct mir_operand *use = mir_operands(func, inst) + inst->def_count;

        if (inst->op != MIR_MULTIPLY || !mir_is_lane_value(func, use))
            continue;
        use->slot += (uint16_t)unit->mir.layout.zones[MIR_ZONE_LANE].slot_count;
        assert_false(passes(unit));
        use->slot -= (uint16_t)unit->mir.layout.zones[MIR_ZONE_LANE].slot_count;
        use->slot ^= 1;
        assert_false(passes(unit));
        use->slot ^= 1;
        tried_count++;
    }
    assert_true(tried_count > 0 && passes(unit));
}

DEVICE_TEST(checker_refuses_lost_spills_and_fills, "tgllp")
{
    ctx->options.register_limit = SMALL_FILE_GRFS;
    for (uint32_t side = 0; side < 2; side++) {
        struct gen_unit *unit = allocated_unit(ctx, random_kernel(ctx));
        const struct mir_func *func = kernel_of(unit);

        for (mir_inst_id id = 0; id < func->insts.count; id++) {
            struct mir_operand *operands = mir_operands(func, mir_inst(func, id));

            if (mir_inst(func, id)->op == MIR_MOVE && operands[side].flags & MIR_IN_MEMORY)
                operands[0] = operands[1];
        }
        assert_false(passes(unit));
    }
}

/* The arms share no lane, but the thread runs both. */
DEVICE_TEST(checker_refuses_uniform_values_of_two_arms_in_one_home, "tgllp")
{
    struct gen_unit *unit = allocated_unit(
        ctx, "kernel @k(%a0: local) {\nb0:\n%id = workitem i32 local_id 0\n%x = xor i32 %a0, 3\n"
             "%y = xor i32 %a0, 5\n%c = ult bool %id, 7\nbr %c, b1, b2\n"
             "b1:\n%p = xor i32 %x, 9\n%q = add i32 %p, %x\nstore i32 local %id, %q\njump b3\n"
             "b2:\n%r = xor i32 %y, 9\n%s = add i32 %r, %y\nstore i32 local %id, %s\njump "
             "b3\nb3:\nret\n}\n");
    const struct mir_func *func = kernel_of(unit);
    const struct mir_inst *first_arm = mir_inst(func, func->blocks[1].insts.items[0]);
    const struct mir_inst *second_arm = mir_inst(func, func->blocks[2].insts.items[0]);
    struct mir_value_info *values = func->values.items;

    values[mir_operands(func, first_arm)[0].value].home =
        values[mir_operands(func, second_arm)[1].value].home;
    assert_false(passes(unit));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_functions_pass_the_checker_with_and_without_spills),
        cmocka_unit_test(shared_live_sets_agree_with_a_fixed_point),
        cmocka_unit_test(value_made_of_inputs_is_repeated_rather_than_spilled),
        cmocka_unit_test(sources_of_a_mad_avoid_sharing_a_bank),
        cmocka_unit_test(checker_refuses_every_use_moved_to_another_slot),
        cmocka_unit_test(checker_refuses_lost_spills_and_fills),
        cmocka_unit_test(checker_refuses_uniform_values_of_two_arms_in_one_home),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
