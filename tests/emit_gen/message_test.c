/* Every message that a device offers must mean the same to the simulator's decoder, and the fixed
 * sequences must keep the hardware's rules. */
#include "sim/decode/message.h"
#include "tests/emit_gen/harness.h"

enum { MESSAGE_COUNT = 3000, SURFACE = 7 };

static struct gen_message random_message(const struct target_family *family)
{
    struct gen_message message = {
        .access = ONE_OF(GEN_LOAD, GEN_STORE, GEN_ATOMIC),
        .space = ONE_OF(GEN_SPACE_A64, GEN_SPACE_TABLE, GEN_SPACE_SLM),
        .atomic = random_below(GEN_ATOMIC_FMAX + 1),
        .lanes = (uint8_t)ONE_OF(1, family->min_simd, 2 * family->min_simd),
        .element_bytes = (uint8_t)ONE_OF(1, 2, 4, 4, 8),
        .components = 1,
        .surface = SURFACE,
        .wants_result = random_below(2),
        .is_uncached = random_below(4) == 0,
        .offset = (int32_t)ONE_OF(4, 2044, 2048, 400000, (uint32_t)-2048)};

    if (message.access != GEN_ATOMIC && message.element_bytes >= 4)
        message.components = (uint8_t)(1 + random_below(4));
    if (message.access != GEN_ATOMIC && message.element_bytes == 4 && random_below(3) == 0) {
        message.is_block = true;
        message.components = (uint8_t)gen_block_dwords(family, &message, 1 + random_below(80));
    }
    if (!gen_message_takes_offset(family, &message, message.offset))
        message.offset = 0;
    return message;
}

static struct sim_message decode(struct context *ctx, const struct gen_message *message)
{
    const struct sim_platform *platform = sim_platform_by_name(ctx->target->name);
    const struct gen_message_layout layout = gen_lay_out_message(ctx->target->family, message);
    struct gen_code code = gen_code_new(ctx, 16);
    struct sim_message decoded;
    struct sim_inst inst;

    gen_emit_message(&code, message, 10, 30, 50);
    const struct gen_binary binary = gen_encode(&code, NULL);

    assert_null(sim_decode(platform, binary.bytes, binary.size_bytes, &inst));
    const char *problem =
        sim_decode_message(platform, &inst, inst.send.desc, inst.send.ex_desc, &decoded);

    if (problem)
        fail_msg("%s: %#x: %s", ctx->target->name, inst.send.desc, problem);
    assert_int_equal(decoded.has_header + decoded.address_grfs + decoded.data_grfs,
                     layout.src0_grfs + layout.src1_grfs);
    return decoded;
}

FAMILY_TEST(memory_messages_say_what_was_asked)
{
    static const enum sim_message_kind kinds[] = {SIM_MSG_LOAD, SIM_MSG_STORE, SIM_MSG_ATOMIC};
    static const enum sim_address_space spaces[] = {[GEN_SPACE_A64] = SIM_SPACE_FLAT,
                                                    [GEN_SPACE_TABLE] = SIM_SPACE_BINDING_TABLE,
                                                    [GEN_SPACE_SLM] = SIM_SPACE_SLM};
    static const enum sim_atomic atomics[] = {
        SIM_ATOMIC_INC,  SIM_ATOMIC_DEC,  SIM_ATOMIC_STORE, SIM_ATOMIC_ADD,
        SIM_ATOMIC_SUB,  SIM_ATOMIC_SMIN, SIM_ATOMIC_SMAX,  SIM_ATOMIC_UMIN,
        SIM_ATOMIC_UMAX, SIM_ATOMIC_CAS,  SIM_ATOMIC_AND,   SIM_ATOMIC_OR,
        SIM_ATOMIC_XOR,  SIM_ATOMIC_FADD, SIM_ATOMIC_FMIN,  SIM_ATOMIC_FMAX};
    const struct target_family *family = ctx->target->family;

    for (uint32_t i = 0; i < MESSAGE_COUNT; i++) {
        const struct gen_message message = random_message(family);

        if (message.is_block ? message.components == 0
                             : message.lanes > gen_message_max_lanes(family, &message))
            continue;
        const struct gen_message_layout layout = gen_lay_out_message(family, &message);
        const struct sim_message decoded = decode(ctx, &message);

        assert_int_equal(decoded.kind, kinds[message.access]);
        assert_int_equal(decoded.space, spaces[message.space]);
        assert_int_equal(decoded.offset, message.offset);
        assert_int_equal(decoded.memory_bytes * decoded.components,
                         message.element_bytes * message.components);
        assert_int_equal(decoded.layout != SIM_LAYOUT_SCATTERED, message.is_block);
        if (message.space == GEN_SPACE_TABLE)
            assert_int_equal(decoded.surface, SURFACE);
        if (message.access == GEN_ATOMIC)
            assert_int_equal(decoded.atomic, atomics[message.atomic]);
        if (layout.result_grfs != 0)
            assert_int_equal(decoded.result_grfs, layout.result_grfs);
        if (message.is_block)
            assert_true(decoded.alignment_bytes <=
                        (family->messages == MESSAGES_HDC &&
                                 (message.access == GEN_STORE ||
                                  (message.is_block && message.space == GEN_SPACE_SLM))
                             ? 16U
                             : 4U));
        else
            assert_int_equal(decoded.component_grfs, layout.row_grfs);
    }
}

static void emit_every_sequence(struct gen_code *code)
{
    for (uint32_t memories = 1; memories < 2 * GEN_MEMORY_IMAGE; memories++) {
        for (uint32_t effects = 0; effects < 2 * GEN_FENCE_ACQUIRES; effects++)
            gen_emit_fence(code, memories, effects, 20);
    }
    gen_emit_barrier_signal(code, 20);
    gen_emit_barrier_wait(code);
}

FAMILY_TEST(sequences_keep_the_rules_in_every_register_mode)
{
    const struct target_family *family = ctx->target->family;

    for (uint32_t i = 0; i < 4 * MAX_GRF_MODES && family->grf_modes[i / 4].grf_count != 0; i++) {
        struct gen_code code = gen_code_new(ctx, ONE_OF(family->min_simd, 16, 32));
        struct zebin_kernel kernel = {.local_id_dimensions = i % 4, .has_barrier = true};

        code.grf_count = family->grf_modes[i / 4].grf_count;
        for (uint32_t index = 0, count = random_below(30); index < count; index++)
            vector_push(&ctx->module, &kernel.arguments,
                        (struct zebin_argument){.kind = ZEBIN_GLOBAL_POINTER, .index = index});
        const struct gen_payload payload = gen_lay_out_payload(ctx, &kernel, code.simd_width);

        gen_emit_thread_start(&code, &payload, i % 2 ? GEN_CR0_DENORMALS : 0);
        emit_every_sequence(&code);
        gen_emit_thread_end(&code, GEN_MEMORY_GLOBAL | GEN_MEMORY_SLM);
        expect_rules_kept(&code, kernel, "RSMCPW");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_messages_say_what_was_asked),
        cmocka_unit_test(sequences_keep_the_rules_in_every_register_mode),
    };

    return cmocka_run_group_tests_name("message", tests, NULL, NULL);
}
