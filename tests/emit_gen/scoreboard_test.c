/* Waits must be enough on every path, by the simulator's checker, and no more than is needed. */
#include "emit_gen/isa/operands.h"
#include "tests/emit_gen/harness.h"

enum { PROGRAM_COUNT = 150, FIRST_GRF = 8, MAX_DEPTH = 3 };

static struct gen_operand grf(const struct gen_code *code, enum gen_type type, uint32_t number)
{
    return gen_grf(type, number * code->family->grf_bytes, 1);
}

static struct gen_inst *emit_add(struct gen_code *code, enum gen_type type, uint32_t result,
                                 uint32_t source)
{
    return gen_emit2(code, GEN_ADD, code->family->min_simd, grf(code, type, result),
                     grf(code, type, source), grf(code, type, source));
}

static struct gen_inst *emit_access(struct gen_code *code, enum gen_access access,
                                    enum gen_space space, uint32_t data, uint32_t address)
{
    const struct gen_message message = {.access = access,
                                        .space = space,
                                        .lanes = (uint8_t)code->family->min_simd,
                                        .element_bytes = 4,
                                        .components = 1};

    return gen_emit_message(code, &message, data, address, data);
}

struct generator {
    struct gen_code code;
    uint32_t grf_count; /* few make many dependencies; many keep the tokens busy */
};

static uint32_t random_grf(const struct generator *generator)
{
    return FIRST_GRF + random_below(generator->grf_count);
}

static struct gen_inst *emit_random_inst(struct generator *generator)
{
    struct gen_code *code = &generator->code;
    const uint32_t a = random_grf(generator), b = random_grf(generator);
    const uint32_t lanes = code->family->min_simd;
    struct gen_inst *inst;

    switch (random_below(12)) {
    case 0:
    case 1:
    case 2:
        return emit_access(code, ONE_OF(GEN_LOAD, GEN_LOAD, GEN_STORE),
                           ONE_OF(GEN_SPACE_TABLE, GEN_SPACE_SLM), a, a == b ? b + 1 : b);
    case 3:
        inst = gen_emit1(code, GEN_MATH, lanes, grf(code, GEN_F, a), grf(code, GEN_F, b));
        inst->function = GEN_MATH_INV;
        return inst;
    case 4:
        inst = emit_add(code, ONE_OF(GEN_D, GEN_F), a, b);
        inst->condition = GEN_GT;
        inst->flag = (uint8_t)ONE_OF(0, 2);
        return inst;
    case 5: return emit_add(code, code->family->has_fp64 ? GEN_DF : GEN_W, a & ~1U, b & ~1U);
    case 6:
        return gen_emit1(code, GEN_MOV, lanes, grf(code, ONE_OF(GEN_F, GEN_D), a),
                         grf(code, ONE_OF(GEN_F, GEN_D), b));
    case 7: return emit_add(code, code->family->has_int64 ? GEN_Q : GEN_UD, a & ~1U, b & ~1U);
    default: return emit_add(code, ONE_OF(GEN_D, GEN_F), a, b);
    }
}

static void emit_private_load(struct generator *generator)
{
    const uint32_t address = random_grf(generator);

    if (generator->code.family->messages == MESSAGES_LSC)
        gen_emit_scratch_setup(&generator->code, FIRST_GRF - 1);
    emit_access(&generator->code, GEN_LOAD, GEN_SPACE_SCRATCH, address + 1, address);
}

static void emit_random_sequence(struct generator *generator)
{
    struct gen_code *code = &generator->code;
    const uint32_t temp = random_grf(generator);
    const struct gen_operand a0 = gen_register(GEN_FILE_ADDRESS, GEN_UW, 0, 1);

    switch (random_below(5)) {
    case 0: gen_emit_fence(code, 1 + random_below(3), 0, temp); break;
    case 1:
    case 2: emit_private_load(generator); break;
    case 3:
        gen_emit1(code, GEN_MOV, 1, a0, grf(code, GEN_UW, temp))->no_mask = true;
        gen_emit1(code, GEN_MOV, 1, grf(code, GEN_UD, random_grf(generator)),
                  gen_register(GEN_FILE_INDIRECT, GEN_UD, 0, 0))
            ->no_mask = true;
        break;
    default:
        gen_emit2(code, GEN_ADDC, code->family->min_simd, grf(code, GEN_UD, temp),
                  grf(code, GEN_UD, random_grf(generator)), gen_immediate(GEN_UD, 1))
            ->write_accumulator = code->family->has_acc_write_control;
        gen_emit1(code, GEN_MOV, code->family->min_simd, grf(code, GEN_UD, random_grf(generator)),
                  gen_accumulator(GEN_UD));
    }
}

static void emit_join(struct gen_code *code, uint32_t label, uint32_t next_join)
{
    gen_emit_label(code, label);
    gen_emit_branch(code, GEN_JOIN, next_join, 0);
}

static void emit_block(struct generator *generator, uint32_t depth, uint32_t next_join);

static void emit_random_flow(struct generator *generator, uint32_t depth, uint32_t next_join)
{
    struct gen_code *code = &generator->code;
    const uint32_t middle = gen_new_label(code), end = gen_new_label(code);

    switch (random_below(code->family->has_fused_eus ? 2 : 4)) {
    case 0:
        gen_emit_branch(code, GEN_GOTO, middle, middle)->predicate = GEN_PER_LANE;
        emit_block(generator, depth, middle);
        gen_emit_branch(code, GEN_GOTO, middle, end);
        emit_join(code, middle, end);
        emit_block(generator, depth, end);
        emit_join(code, end, next_join);
        break;
    case 1:
        gen_emit_label(code, middle);
        emit_block(generator, depth, end);
        if (random_below(2))
            gen_emit_branch(code, GEN_GOTO, end, end)->predicate = GEN_PER_LANE;
        emit_block(generator, depth, end);
        gen_emit_branch(code, GEN_GOTO, end, middle)->predicate = GEN_PER_LANE;
        emit_join(code, end, next_join);
        break;
    case 2:
        gen_emit_branch(code, GEN_JMPI, middle, 0)->predicate = GEN_PER_LANE;
        emit_block(generator, depth, next_join);
        gen_emit_branch(code, GEN_JMPI, end, 0);
        gen_emit_label(code, middle);
        emit_block(generator, depth, next_join);
        gen_emit_label(code, end);
        break;
    default:
        gen_emit_label(code, middle);
        emit_block(generator, depth, next_join);
        gen_emit_branch(code, GEN_JMPI, middle, 0)->predicate = GEN_PER_LANE;
    }
}

static void emit_block(struct generator *generator, uint32_t depth, uint32_t next_join)
{
    for (uint32_t count = random_below(12); count > 0; count--) {
        if (depth < MAX_DEPTH && random_below(7) == 0) {
            emit_random_flow(generator, depth + 1, next_join);
        } else if (random_below(12) == 0) {
            emit_random_sequence(generator);
        } else {
            struct gen_inst *inst = emit_random_inst(generator);

            inst->no_mask = random_below(4) == 0;
            inst->predicate = random_below(6) == 0;
            inst->channel_offset = (uint8_t)(random_below(4) ? 0 : inst->exec_size);
        }
    }
}

FAMILY_TEST(random_programs_wait_on_every_path)
{
    for (uint32_t i = 0; i < PROGRAM_COUNT; i++) {
        struct generator generator = {gen_code_new(ctx, 2 * ctx->target->family->min_simd),
                                      ONE_OF(4, 12, 100)};
        struct zebin_kernel kernel = {.local_id_dimensions = random_below(4), .spill_bytes = 256};
        const struct gen_payload payload =
            gen_lay_out_payload(ctx, &kernel, generator.code.simd_width);
        const uint32_t end = gen_new_label(&generator.code), last = gen_new_label(&generator.code);

        gen_emit_thread_start(&generator.code, &payload, GEN_CR0_DENORMALS);
        emit_block(&generator, 0, end);
        emit_block(&generator, 0, end);
        emit_join(&generator.code, end, last);
        gen_emit_label(&generator.code, last);
        gen_emit_thread_end(&generator.code, GEN_MEMORY_GLOBAL | GEN_MEMORY_SLM);
        expect_rules_kept(&generator.code, kernel, "S");
    }
}

/* One pair of braces for each instruction but the first `skipped`. */
static void expect_waits(struct gen_code *code, uint32_t skipped, const char *expected)
{
    struct text listing = text_new(&code->ctx->module), waits = text_new(&code->ctx->module);

    gen_set_scoreboard(code);
    gen_print(code, &listing);
    for (const char *line = listing.bytes; *line != '\0'; line = strchr(line, '\n') + 1) {
        const char *brace = line + strcspn(line, "{\n");

        if (skipped > 0)
            skipped--;
        else if (*brace == '{')
            text_append(&waits, brace, strcspn(brace, "\n"));
        else if (brace[-1] != ':')
            text_put(&waits, "{}");
    }
    assert_string_equal(waits.bytes, expected);
}

DEVICE_TEST(distances_reach_back_to_the_producer, "tgllp")
{
    struct gen_code code = gen_code_new(ctx, 8);

    emit_add(&code, GEN_D, 10, 1);
    emit_add(&code, GEN_D, 11, 1);
    emit_add(&code, GEN_F, 12, 1);
    emit_add(&code, GEN_D, 13, 10);
    emit_add(&code, GEN_D, 14, 10);
    emit_add(&code, GEN_D, 1, 2);
    expect_waits(&code, 1, "{}{}{@3}{}{}");
}

DEVICE_TEST(each_pipe_counts_for_itself, "dg2")
{
    struct gen_code code = gen_code_new(ctx, 8);

    emit_add(&code, GEN_F, 10, 1);
    emit_add(&code, GEN_D, 11, 1);
    emit_add(&code, GEN_D, 12, 1);
    emit_add(&code, GEN_D, 13, 10);
    emit_add(&code, GEN_F, 1, 2);
    expect_waits(&code, 1, "{}{}{F@1}{I@2}");
}

DEVICE_TEST(loads_overlap_until_their_results_are_used, "bmg")
{
    struct gen_code code = gen_code_new(ctx, 16);

    emit_add(&code, GEN_D, 1, 2);
    emit_access(&code, GEN_LOAD, GEN_SPACE_TABLE, 10, 1);
    emit_access(&code, GEN_LOAD, GEN_SPACE_TABLE, 11, 1);
    emit_add(&code, GEN_D, 12, 10);
    emit_add(&code, GEN_D, 1, 2);
    emit_add(&code, GEN_D, 13, 11);
    expect_waits(&code, 1, "{I@1,$0}{$1}{$0.dst}{$1.src}{$1.dst}");
}

DEVICE_TEST(a_load_stays_in_flight_through_a_loop, "bmg")
{
    struct gen_code code = gen_code_new(ctx, 16);
    const uint32_t head = gen_new_label(&code);

    emit_access(&code, GEN_LOAD, GEN_SPACE_TABLE, 10, 1);
    gen_emit_label(&code, head);
    emit_add(&code, GEN_F, 11, 11);
    gen_emit_branch(&code, GEN_JMPI, head, 0)->predicate = GEN_PER_LANE;
    emit_add(&code, GEN_D, 12, 10);
    expect_waits(&code, 1, "{F@1}{}{$0.dst}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_reach_back_to_the_producer),
        cmocka_unit_test(each_pipe_counts_for_itself),
        cmocka_unit_test(loads_overlap_until_their_results_are_used),
        cmocka_unit_test(a_load_stays_in_flight_through_a_loop),
        cmocka_unit_test(random_programs_wait_on_every_path),
    };

    return cmocka_run_group_tests_name("scoreboard", tests, NULL, NULL);
}
