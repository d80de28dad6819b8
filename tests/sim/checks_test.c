/* Each dynamic check fires on a wrong program, and stays quiet on its corrected twin. */
#include <string.h>

#include "tests/sim/expect.h"

#define SET_R4 "mov (8) r4.0<1>:d 1:w\n"
#define COPY_R4(waits) "mov (8) r5.0<1>:d r4.0<8;8,1>:d " waits "\n"
#define FILLER "mov (8) r6.0<1>:d 0:w\n"
#define THREE_FILLERS FILLER FILLER FILLER
#define LOW_LANES "cmp (8) (lt)f0.0 null<1>:d r2.0<8;8,1>:d 2:w\n"
#define A64_ADDRESSES "mov (8) r4.0<2>:d r3.0<8;8,1>:d\n mov (8) r4.1<2>:d 2:w\n"
#define A64_LOAD "send.dc1 (8) r10 r4 null 0x0 0x041401FF\n"
#define SPILL_R10(row) "(W) send.dc0 (8) null r0 r10 0x40 0x020F000" #row "\n"
#define FILL_R10(row) "(W) send.dc0 (8) r10 r0 null 0x0 0x021C000" #row "\n"

static void expect_wait(const char *wrong, const char *right, const char *rule)
{
    struct rig rig = {.writes_own_waits = true};

    expect_rule(&rig, wrong, rule);
    expect_clean(&rig, right);
}

TEST(a_report_names_kernel_offset_rule_and_instruction)
{
    struct rig rig = {.writes_own_waits = true};

    expect_rule(&rig, SET_R4 COPY_R4("") END, "S5");
    assert_non_null(strstr(rig.first_report, "kernel example, offset 16,"));
    assert_non_null(strstr(rig.first_report, "r4 is read with no wait for its writer at offset 0"));
    assert_non_null(strstr(rig.first_report, "r5.0<1>:d"));
}

TEST(a_distance_must_reach_the_producer)
{
    expect_wait(SET_R4 FILLER COPY_R4("{@3}") END, SET_R4 FILLER COPY_R4("{@2}") END, "S5");
}

TEST(a_producer_ages_out_of_its_pipe)
{
    expect_wait(SET_R4 THREE_FILLERS THREE_FILLERS THREE_FILLERS COPY_R4("") END,
                SET_R4 THREE_FILLERS THREE_FILLERS THREE_FILLERS FILLER COPY_R4("") END, "S5");
}

TEST(a_result_needs_its_token)
{
    expect_wait(START LOAD_R10 "mov (8) r5.0<1>:d r10.0<8;8,1>:d {$0.src}\n" END,
                START LOAD_R10 "mov (8) r5.0<1>:d r10.0<8;8,1>:d {$0.dst}\n" END, "S6");
}

TEST(a_payload_is_busy_until_its_token_is_awaited)
{
    expect_wait(START LOAD_R10 "mov (8) r3.0<1>:d 0:w\n" END,
                START LOAD_R10 "mov (8) r3.0<1>:d 0:w {$0.src}\n" END, "S6");
}

TEST(an_indirect_source_needs_a_wait_too)
{
#define INDIRECT(waits) \
    "(W) mov (1) a0.0<1>:uw 128:uw\n" SET_R4 "mov (8) r5.0<1>:d r[a0.0]<8;8,1>:d " waits "\n" END
    expect_wait(INDIRECT(""), INDIRECT("{@1}"), "S5");
}

TEST(only_strict_rules_keep_producers_pending_across_a_jump)
{
    static const char program[] =
        "(W) mov (8) r4.0<1>:d 1:w\n goto (8) L1 L1\n nop\n L1:\n join (8) L2\n L2:\n" COPY_R4("")
            END;
    struct rig lenient = {.writes_own_waits = true};
    struct rig strict = {.writes_own_waits = true, .options.strict = true};

    expect_clean(&lenient, program);
    expect_rule(&strict, program, "S5");
}

TEST(unwritten_data_must_not_reach_memory)
{
    struct rig rig = {0};

    expect_rule(&rig, START "add (8) r10.0<1>:d r2.0<8;8,1>:d r50.0<8;8,1>:d\n" STORE_R10 END,
                "unwritten");
    expect_rule(&rig, START "mov (8) r10.0<2>:w 1:w\n" STORE_R10 END, "unwritten");
    expect_clean(
        &rig, START
        "mov (8) r10.0<2>:w 1:w\n and (8) r10.0<1>:d r10.0<8;8,1>:d 0xFFFF:uw\n" STORE_R10 END);
}

TEST(only_live_lanes_need_to_be_written)
{
    struct rig rig = {0};

    expect_rule(&rig, START LOW_LANES "(f0.0) mov (8) r10.0<1>:d 1:w\n" STORE_R10 END, "unwritten");
    expect_clean(&rig, START LOW_LANES "(f0.0) mov (8) r10.0<1>:d 1:w\n (f0.0) " STORE_R10 END);
}

TEST(a_branch_must_not_depend_on_unwritten_data)
{
    struct rig rig = {0};

    expect_rule(&rig,
                "cmp (8) (lt)f0.0 null<1>:d r50.0<8;8,1>:d 2:w\n (f0.0) goto (8) L1 L1\n L1:\n "
                "join (8) L2\n L2:\n" END,
                "unwritten");
    expect_clean(&rig, "cmp (8) (eq)f0.0 null<1>:d r50.0<8;8,1>:d r50.0<8;8,1>:d\n (f0.0) goto (8) "
                       "L1 L1\n L1:\n join (8) L2\n L2:\n" END);
}

TEST(a_spill_keeps_track_of_what_was_written)
{
    struct rig rig = {.dispatch.scratch_bytes = 1024};

    expect_clean(&rig, START SPILL_R10(1) FILL_R10(1) END);
    expect_rule(&rig, START SPILL_R10(1) FILL_R10(1) STORE_R10 END, "unwritten");
    expect_rule(&rig, START "mov (8) r10.0<1>:d 1:w\n" SPILL_R10(1) FILL_R10(2) STORE_R10 END,
                "unwritten");
    expect_clean(&rig, START "mov (8) r10.0<1>:d 1:w\n" SPILL_R10(1) FILL_R10(1) STORE_R10 END);
}

TEST(accesses_stay_inside_their_memory)
{
    struct rig rig = {.dispatch = {.scratch_bytes = 64, .slm_bytes = 28}};

    expect_rule(&rig, START "add (8) r3.0<1>:d r3.0<8;8,1>:d 996:w\n" LOAD_R10 END, "bounds");
    expect_rule(&rig, START "add (8) r3.0<1>:d r3.0<8;8,1>:d 996:w\n" A64_ADDRESSES A64_LOAD END,
                "bounds");
    expect_clean(&rig, START
                 "add (8) r3.0<1>:d r3.0<8;8,1>:d 992:w\n" LOAD_R10 A64_ADDRESSES A64_LOAD END);
    expect_rule(&rig, START "send.dc1 (8) r10 r3 null 0x0 0x02106EFE\n" END, "bounds");
    expect_rule(&rig, START FILL_R10(2) END, "bounds");
    expect_rule(&rig, START, "bounds");
}

TEST(an_address_does_not_wrap_around_into_scratch)
{
    struct rig rig = {.device = "dg2", .options.unchecked = true, .dispatch.scratch_bytes = 64};

    expect_rule(&rig,
                "(W) mov (8) r4.0<1>:d -1:w\n (W) mov (1) r4.0<1>:d -4:w\n"
                "(W) send.ugm (1) r10 r4 null:0 0x0 0x44100580\n"
                "(W) send.gtwy (1) null r127 null:0 0x0 0x02000010 {EOT}\n",
                "bounds");
}

TEST(an_offset_does_not_rescue_a_negative_address)
{
#define LOAD_SLM_8_PAST(address)                         \
    "(W) mov (1) r4.0<1>:d " #address ":w\n"             \
    "(W) send.slm (1) r10 r4 null:0 0x8000 0x02108500\n" \
    "(W) mov (16) r127.0<1>:ud r0.0<1;1,0>:ud\n"         \
    "(W) send.gtwy (1) null r127 null:0 0x0 0x02000010 {EOT}\n"
    struct rig rig = {.device = "bmg", .dispatch = {.simd = 16, .slm_bytes = 64}};

    expect_clean(&rig, LOAD_SLM_8_PAST(4));
    expect_rule(&rig, LOAD_SLM_8_PAST(-4), "M4");
}

TEST(a_load_on_xe_lpg_spoils_the_other_lanes)
{
    const char *program = "(W) mov (8) r4.0<1>:d 0:w\n (W) mov (8) r10.0<1>:d 0:w\n"
                          "(W) mov (1) f0.0<1>:uw 0x0F:uw\n"
                          "(f0.0) send.slm (8) r10 r4 null:0 0x0 0x02100500 {A@1,$0}\n"
                          "(W) sync.nop null {$0.dst}\n"
                          "send.slm (8) null r4 r10:1 0x0 0x02000504 {$1}\n"
                          "(W) mov (8) r127.0<1>:ud r0.0<1;1,0>:ud {$1.src}\n"
                          "(W) send.gtwy (1) null r127 null:0 0x0 0x02000010 {EOT,A@1}\n";
    struct rig rig = {.device = "mtl",
                      .writes_own_waits = true,
                      .options.strict = true,
                      .dispatch.slm_bytes = 64};

    expect_rule(&rig, program, "unwritten");
    rig.device = "dg2";
    expect_clean(&rig, program);
    rig.device = "mtl";
    rig.options.unchecked = true;
    expect_clean(&rig, program);
}

TEST(addresses_are_aligned)
{
    struct rig rig = {0};

    expect_rule(&rig, START "add (8) r3.0<1>:d r3.0<8;8,1>:d 2:w\n" LOAD_R10 END, "M3");
}

TEST(a_gather_shares_its_upper_address_bits)
{
    struct rig rig = {0};

    expect_rule(&rig, START A64_ADDRESSES "mov (1) r4.3<1>:d 3:w\n" A64_LOAD END, "W1");
}

TEST(a_jump_must_not_pass_parked_lanes)
{
    struct rig rig = {0};

    expect_rule(&rig,
                START LOW_LANES "(f0.0) goto (8) L1 L1\n goto (8) L2 L2\n nop\n L1:\n join (8) "
                                "L2\n L2:\n join (8) L3\n L3:\n" END,
                "C1");
    expect_rule(&rig, START LOW_LANES "(f0.0) goto (8) L1 L1\n" END "L1:\n join (8) L2\n L2:\n" END,
                "C7");
}

TEST(every_thread_must_reach_the_barrier)
{
    struct rig rig = {.dispatch = {.threads_per_group = 2, .barrier_count = 1, .right_mask = 0x3}};

    expect_rule(&rig,
                START LOW_LANES
                "(f0.0) goto (8) L1 L1\n (W) mov (1) r4.0<1>:d 0:w\n L1:\n join (8) L2\n L2:\n"
                "cmp (8) (eq)f0.1 null<1>:d sr0.2<0;1,0>:d 3:w\n (f0.1) goto (8) L3 L3\n" BARRIER
                "L3:\n join (8) L4\n L4:\n" END,
                "deadlock");
    expect_clean(&rig, BARRIER END);
    rig.dispatch.barrier_count = 0;
    expect_rule(&rig, BARRIER END, "M7");
}

/* The description is the numbers of consumers and producers, the role, and the id. */
#define NAMED(description, id)                                    \
    "(W) mov (1) r20.2<1>:ud " description ":ud\n"                \
    "(W) send.gtwy (1) null r20 null:0 0x0 0x02000004 {I@1,$3}\n" \
    "(W) sync.bar " id " {$3.src}\n"                              \
    "(W) mov (16) r127.0<1>:ud r0.0<1;1,0>:ud\n"                  \
    "(W) send.gtwy (1) null r127 null:0 0x0 0x02000010 {EOT,I@1,$4}\n"

TEST(named_barriers_take_the_threads_that_they_name)
{
    struct rig rig = {.device = "pvc", .dispatch = {.threads_per_group = 2, .barrier_count = 2}};

    expect_clean(&rig, NAMED("0x02020001", "0x1"));
    expect_rule(&rig, NAMED("0x03030001", "0x1"), "deadlock");
    expect_rule(&rig, NAMED("0x02018001", "0x1"), "deadlock");
    expect_rule(&rig, NAMED("0x01014001", "0x1"), "M7");
    expect_rule(&rig, NAMED("0x02020002", "0x2"), "M7");
}

#define SKIPPING(guard)                                                                        \
    START "(W) mov (1) f0.0<1>:ud 0:w\n (W) mov (1) f1.0<1>:ud 0:w\n (~f0.0) goto (8) L1 L1\n" \
          "(W) and (8) r20.0<1>:ud r0.2<0;1,0>:ud 0x7F000000:ud\n" guard                       \
          " send.gtwy (1) null r20 null 0x0 0x02000004 {@1,$0}\n (W) sync.bar null\n"          \
          "L1:\n join (8) L2\n L2:\n" END

TEST(a_fused_thread_must_not_signal_a_barrier_that_it_skips)
{
    struct rig rig = {.options.run_skipped_blocks = true, .dispatch.barrier_count = 1};

    expect_rule(&rig, SKIPPING("(W)"), "W2");
    expect_clean(&rig, SKIPPING("(W&f1.0.any8h)"));
}

TEST(an_endless_loop_runs_out_of_budget)
{
    struct rig rig = {.options.instruction_budget = 1000};

    expect_rule(&rig, "L1:\n nop\n while (8) L1\n" END, "budget");
    assert_int_equal(rig.counts.instructions, 1000);
}

TEST(what_is_not_known_is_an_error_even_unchecked)
{
    struct rig rig = {.options.unchecked = true};

    expect_rule(&rig, "illegal\n" END, "unknown");
    expect_rule(&rig, START "send.urb (8) null r2 null 0x0 0x02000000\n" END, "unknown");
}

TEST(rules_of_single_instructions_apply_in_every_dispatch)
{
    struct rig rig = {0};
    struct sim *sim = rig_simulator(&rig);

    rig_assemble(&rig, START "mul (8) r10.0<1>:d r2.0<8;8,1>:d r3.0<8;8,1>:d\n" END);
    for (int i = 0; i < 2; i++) {
        assert_false(rig_dispatch(&rig, sim));
        assert_string_equal(rig.first_rule, "R14");
    }
    sim_destroy(sim);
}

TEST(only_strict_rules_make_other_lanes_wait_for_a_token)
{
    static const char program[] = START LOW_LANES "(f0.0) if (8) L1 L2\n" LOAD_R10
                                                  "else (8) L2 L2\n L1:\n mov (8) r10.0<1>:d 0:w\n"
                                                  "L2:\n endif (8) L3\n L3:\n" END;
    struct rig lenient = {.writes_own_waits = true};
    struct rig strict = {.writes_own_waits = true, .options.strict = true};

    expect_clean(&lenient, program);
    expect_rule(&strict, program, "S6");
}

TEST(only_strict_rules_object_to_unwritten_vector_padding)
{
    static const char program[] = START "mov (2) r10.0<1>:d 1:w\n mov (1) r10.2<1>:d 1:w\n"
                                        "send.dc1 (4) null r3 r10 0x40 0x02026E00\n" END;
    struct rig lenient = {0};
    struct rig strict = {.options.strict = true};

    expect_clean(&lenient, program);
    expect_rule(&strict, program, "unwritten");
}

TEST(unwritten_registers_must_not_steer_anything)
{
    static const char *const programs[] = {
        "send.dc1 (8) r10 r50 null 0x0 0x02106EFE\n" END,
        START "(f1.0) " LOAD_R10 END,
        START "send.dc1 (8) r10 r3 null 0x0 a0.0\n" END,
        "mov (8) r5.0<1>:d r[a0.0]<8;8,1>:d\n" END,
        "ret (8) r50.0\n" END,
    };

    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        struct rig rig = {0};

        expect_rule(&rig, programs[i], "unwritten");
    }
}

TEST(a_block_load_may_pass_the_end_of_a_buffer_if_the_excess_is_unused)
{
#define LOAD_BLOCK_AT(offset) \
    "(W) mov (8) r4.0<1>:d " #offset ":w\n (W) send.dc0 (8) r10 r4 null 0x0 0x02184200\n"
    struct rig rig = {0};

    expect_clean(&rig, START LOAD_BLOCK_AT(1020) END);
    expect_rule(&rig, START LOAD_BLOCK_AT(1020) STORE_R10 END, "unwritten");
    expect_rule(&rig, START LOAD_BLOCK_AT(1024) END, "bounds");
}

TEST(an_indirect_operand_stays_inside_the_registers)
{
#define READ_BYTE(at) \
    "(W) mov (1) a0.0<1>:uw " #at ":uw\n (W) mov (1) r5.0<1>:d r[a0.0]<0;1,0>:d\n" END
    struct rig rig = {0};

    expect_clean(&rig, READ_BYTE(4092));
    expect_rule(&rig, READ_BYTE(4096), "R20");
    expect_rule(&rig, READ_BYTE(2), "R20");
}

TEST(a_message_stays_inside_the_registers)
{
    struct rig rig = {0};

    expect_rule(&rig,
                START "(W) mov (1) a0.0<1>:ud 0x02406000:ud\n"
                      "send.dc1 (8) r126 r3 null 0x0 a0.0\n" END,
                "R4");
}

TEST(jmpi_must_not_pass_parked_lanes)
{
    struct rig rig = {0};

    expect_rule(
        &rig, START LOW_LANES "(f0.0) goto (8) L1 L1\n (W) jmpi L2\n L1:\n join (8) L2\n L2:\n" END,
        "C5");
}

TEST(a_barrier_is_named_signalled_and_awaited_in_turn)
{
#define SIGNAL(id)                                        \
    "(W) and (8) r20.0<1>:ud r0.2<0;1,0>:ud " #id ":ud\n" \
    "(W) send.gtwy (1) null r20 null 0x0 0x02000004\n"
    struct rig rig = {.dispatch = {.threads_per_group = 2, .barrier_count = 1}};

    expect_rule(&rig, SIGNAL(0) "(W) sync.bar null\n" END, "M7");
    expect_rule(&rig, SIGNAL(0x7F000000) SIGNAL(0x7F000000) END, "M7");
    expect_rule(&rig, "(W) sync.bar null\n" END, "deadlock");
}

TEST(the_last_message_must_end_the_thread)
{
    struct rig rig = {.options.unchecked = true};

    expect_rule(&rig, "(W) send.ts (1) null r0 null 0x0 0x02000010\n" END, "unknown");
}

TEST(a_spill_names_the_scratch_surface)
{
    struct rig rig = {.device = "dg2", .dispatch = {.scratch_bytes = 1024, .scratch_surface = 64}};

    expect_rule(
        &rig,
        "(W) mov (8) r4.0<1>:d 0:w\n (W) send.dc0 (8) r10 r4 null:0 0x0 0x021C0000\n illegal\n",
        "M9");
}

TEST(an_impossible_dispatch_is_refused)
{
    static const struct sim_dispatch dispatches[] = {
        {.simd = 24},
        {.threads_per_group = 129},
        {.grf_count = 256},
        {.slm_bytes = 1 << 20},
        {.inline_bytes = 96},
        {.generated_ids = 1},
        {.cross_thread_bytes = 32},
    };
    struct rig rig = {0};
    struct sim *sim = rig_simulator(&rig);

    rig_assemble(&rig, END);
    assert_true(rig_dispatch(&rig, sim));
    for (size_t i = 0; i < COUNT_OF(dispatches); i++) {
        rig.dispatch = dispatches[i];
        assert_false(rig_dispatch(&rig, sim));
    }
    sim_destroy(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_report_names_kernel_offset_rule_and_instruction),
        cmocka_unit_test(a_distance_must_reach_the_producer),
        cmocka_unit_test(a_producer_ages_out_of_its_pipe),
        cmocka_unit_test(a_result_needs_its_token),
        cmocka_unit_test(a_payload_is_busy_until_its_token_is_awaited),
        cmocka_unit_test(an_indirect_source_needs_a_wait_too),
        cmocka_unit_test(only_strict_rules_keep_producers_pending_across_a_jump),
        cmocka_unit_test(unwritten_data_must_not_reach_memory),
        cmocka_unit_test(only_live_lanes_need_to_be_written),
        cmocka_unit_test(a_branch_must_not_depend_on_unwritten_data),
        cmocka_unit_test(a_spill_keeps_track_of_what_was_written),
        cmocka_unit_test(accesses_stay_inside_their_memory),
        cmocka_unit_test(an_address_does_not_wrap_around_into_scratch),
        cmocka_unit_test(an_offset_does_not_rescue_a_negative_address),
        cmocka_unit_test(a_load_on_xe_lpg_spoils_the_other_lanes),
        cmocka_unit_test(addresses_are_aligned),
        cmocka_unit_test(a_gather_shares_its_upper_address_bits),
        cmocka_unit_test(a_jump_must_not_pass_parked_lanes),
        cmocka_unit_test(every_thread_must_reach_the_barrier),
        cmocka_unit_test(named_barriers_take_the_threads_that_they_name),
        cmocka_unit_test(a_fused_thread_must_not_signal_a_barrier_that_it_skips),
        cmocka_unit_test(an_endless_loop_runs_out_of_budget),
        cmocka_unit_test(what_is_not_known_is_an_error_even_unchecked),
        cmocka_unit_test(rules_of_single_instructions_apply_in_every_dispatch),
        cmocka_unit_test(only_strict_rules_make_other_lanes_wait_for_a_token),
        cmocka_unit_test(only_strict_rules_object_to_unwritten_vector_padding),
        cmocka_unit_test(unwritten_registers_must_not_steer_anything),
        cmocka_unit_test(a_block_load_may_pass_the_end_of_a_buffer_if_the_excess_is_unused),
        cmocka_unit_test(an_indirect_operand_stays_inside_the_registers),
        cmocka_unit_test(a_message_stays_inside_the_registers),
        cmocka_unit_test(jmpi_must_not_pass_parked_lanes),
        cmocka_unit_test(a_barrier_is_named_signalled_and_awaited_in_turn),
        cmocka_unit_test(the_last_message_must_end_the_thread),
        cmocka_unit_test(a_spill_names_the_scratch_surface),
        cmocka_unit_test(an_impossible_dispatch_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
