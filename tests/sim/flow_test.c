/* Branches, calls, barriers and the order of threads. */
#include <string.h>

#include "tests/sim/expect.h"

#define LOW_LANES "mov (8) r10.0<1>:d 0:w\n cmp (8) (lt)f0.0 null<1>:d r2.0<8;8,1>:d 2:w\n"
#define ADD(n) "add (8) r10.0<1>:d r10.0<8;8,1>:d " #n ":w\n"
#define BELOW_LANE "cmp (8) (lt)f0.0 null<1>:d r10.0<8;8,1>:d r2.0<8;8,1>:d\n"

TEST(goto_parks_lanes_until_their_join)
{
    expect_r10(LOW_LANES "(f0.0) goto (8) L1 L1\n" ADD(
                   1) "goto (8) L1 L2\n"
                      "L1:\n join (8) L2\n" ADD(20) "L2:\n join (8) L3\n L3:\n" ADD(300),
               320, 320, 301, 301);
}

TEST(if_and_else_divide_the_lanes)
{
    expect_r10(LOW_LANES
               "(f0.0) if (8) L1 L2\n" ADD(1) "else (8) L2 L2\n"
                                              "L1:\n" ADD(20) "L2:\n endif (8) L3\n L3:\n",
               1, 1, 20, 20);
}

TEST(lanes_leave_loops_at_different_times)
{
    expect_r10(LOW_LANES "L1:\n" ADD(2) BELOW_LANE
               "(f0.0) goto.b (8) L2 L1\n L2:\n join (8) L3\n L3:\n",
               2, 2, 2, 4, 4, 6, 6, 8);
    expect_r10(LOW_LANES "L1:\n" BELOW_LANE
                         "(~f0.0) break (8) L2 L2\n" ADD(2) "L2:\n while (8) L1\n",
               0, 2, 2, 4, 4, 6, 6, 8);
}

TEST(a_call_returns_when_its_last_lane_does)
{
    struct rig rig = {0};

    expect_clean(&rig, START LOW_LANES "cmp (8) (ne)f0.1 null<1>:d r2.0<8;8,1>:d 3:w\n"
                                       "(f0.1) call (8) r8.0 L5\n" ADD(300) STORE_R10 END
                 "L5:\n" ADD(1) "(f0.0) ret (8) r8.0\n" ADD(20) "ret (8) r8.0\n");
    expect_data(&rig, 301, 301, 321, 300, 321);
}

TEST(the_last_thread_has_only_the_right_mask)
{
    struct rig rig = {.dispatch.right_mask = 0x7};

    expect_clean(&rig, START "mov (8) r10.0<1>:d 5:w\n" STORE_R10 END);
    expect_data(&rig, 5, 5, 5, 0);
}

TEST(skipped_blocks_can_run_with_no_lanes)
{
    static const char program[] =
        START "mov (8) r10.0<1>:d 0:w\n goto (8) L1 L1\n"
              "(W) mov (1) r10.1<1>:d 7:w\n" ADD(1) "L1:\n join (8) L2\n L2:\n" STORE_R10 END;
    struct rig plain = {0};
    struct rig fused = {.options.run_skipped_blocks = true};

    expect_clean(&plain, program);
    expect_data(&plain, 0, 0);
    expect_clean(&fused, program);
    expect_data(&fused, 0, 7);
}

TEST(a_loop_can_take_one_more_turn_with_no_lanes)
{
    struct rig fused = {.options.run_skipped_blocks = true};

    expect_clean(&fused, START LOW_LANES
                 "L1:\n (W) add (1) r10.0<1>:d r10.0<0;1,0>:d 1:w\n"
                 "cmp (8) (lt)f0.0 null<1>:d r10.0<0;1,0>:d 3:w\n"
                 "(f0.0) goto.b (8) L2 L1\n L2:\n join (8) L3\n L3:\n" STORE_R10 END);
    expect_data(&fused, 4);
}

/* Each thread takes a ticket from dword 0, and writes its hardware thread there in the list. */
#define TAKE_TICKET                                                                       \
    "(W) mov (8) r4.0<1>:d 0:w\n"                                                         \
    "(W) send.dc1 (1) r5 r4 null 0x0 0x0210B500\n"                                        \
    "(W) shl (1) r6.0<1>:d r5.0<0;1,0>:d 2:w\n (W) add (1) r6.0<1>:d r6.0<0;1,0>:d 4:w\n" \
    "(W) and (1) r7.0<1>:d r0.5<0;1,0>:d 0x3FF:w\n"                                       \
    "(W) send.dc1 (1) null r6 r7 0x40 0x02026E00\n"

TEST(no_thread_passes_a_barrier_before_all_arrive)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        struct rig rig = {.options.seed = seed,
                          .dispatch = {.threads_per_group = 3, .barrier_count = 1}};

        expect_clean(&rig, START TAKE_TICKET BARRIER TAKE_TICKET END);
        assert_int_equal(rig.data[0], 6);
        assert_int_equal(1 << rig.data[1] | 1 << rig.data[2] | 1 << rig.data[3], 0x7);
    }
}

TEST(the_seed_decides_the_interleaving)
{
    static const uint64_t seeds[] = {1, 1, 2};
    static struct rig rigs[COUNT_OF(seeds)];

    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        rigs[i] = (struct rig){.options.seed = seeds[i],
                               .dispatch = {.threads_per_group = 8, .group_end = {2}}};
        expect_clean(&rigs[i], START TAKE_TICKET END);
    }
    assert_memory_equal(rigs[0].data, rigs[1].data, sizeof rigs[0].data);
    assert_memory_not_equal(rigs[0].data, rigs[2].data, sizeof rigs[0].data);
}

TEST(changed_code_is_decoded_again)
{
    struct rig rig = {0};
    struct sim *sim = rig_simulator(&rig);

    rig_assemble(&rig, START "mov (8) r10.0<1>:d 1:w\n" STORE_R10 END);
    assert_true(rig_dispatch(&rig, sim));
    rig_assemble(&rig, START "mov (8) r10.0<1>:d 2:w\n" STORE_R10 END);
    assert_true(rig_dispatch(&rig, sim));
    expect_data(&rig, 2);
    sim_destroy(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(goto_parks_lanes_until_their_join),
        cmocka_unit_test(if_and_else_divide_the_lanes),
        cmocka_unit_test(lanes_leave_loops_at_different_times),
        cmocka_unit_test(a_call_returns_when_its_last_lane_does),
        cmocka_unit_test(the_last_thread_has_only_the_right_mask),
        cmocka_unit_test(skipped_blocks_can_run_with_no_lanes),
        cmocka_unit_test(a_loop_can_take_one_more_turn_with_no_lanes),
        cmocka_unit_test(no_thread_passes_a_barrier_before_all_arrive),
        cmocka_unit_test(the_seed_decides_the_interleaving),
        cmocka_unit_test(changed_code_is_decoded_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
