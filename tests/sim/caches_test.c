/* Caches keep what they may, until a fence says otherwise. Groups run in order, each on the next of
 * three subslices, so group 3 finds what group 0 left in L1. */
#include <stdio.h>
#include <string.h>

#include "tests/sim/expect.h"

/* Pieces of SIMD8 programs for dg2 and SIMD16 ones for bmg. All lanes use the dword that r3 names,
 * and each group leaves r10 in dword RESULTS + its number. */
enum { RESULTS = 128, PROGRAM_BYTES = 4096 };

#define LOAD(policy) "send.ugm (8) r10 r3 null:0 0x0 0x621" policy "0500\n"
#define STORE(policy) "send.ugm (8) null r3 r11:1 0x0 0x620" policy "0504\n"
#define INCREMENT "send.ugm (8) r10 r3 null:0 0x0 0x62100508\n"
#define FENCE(bits) "(W) send.ugm (1) r12 r0 null:0 0x0 0x0210" bits "1F\n"
#define BY_STATE "0"
#define UNCACHED "4"
#define CACHED "8"
#define READ_ONCE "E"
#define WRITE_BACK "E"
#define GROUP_EVICT FENCE("10")
#define GROUP_INVALIDATE FENCE("20")
#define TILE_NONE FENCE("04")
#define TILE_EVICT FENCE("14")
#define TILE_INVALIDATE FENCE("24")
#define TILE_DISCARD FENCE("34")
#define TILE_CLEAN FENCE("44")
#define WRITTEN 7

/* Returns what the last step leaves in r10. Stores write WRITTEN over a 0. */
static uint32_t run_steps(struct rig *rig, const char *const *steps, uint32_t count)
{
    char program[PROGRAM_BYTES] = "mov (8) r3.0<1>:d 0:w\n mov (8) r10.0<1>:d 0:w\n"
                                  "mov (8) r11.0<1>:d 7:w\n";
    size_t used = strlen(program);

    for (uint32_t i = 0; i < count; i++)
        used += (size_t)snprintf(program + used, sizeof program - used,
                                 "(W) cmp (1) (ne)f0.0 null<1>:d r0.1<0;1,0>:d %u:w\n"
                                 "(W&f0.0) jmpi PAST%u\n%sPAST%u:\n",
                                 i, i, steps[i], i);
    snprintf(program + used, sizeof program - used,
             "shl (8) r3.0<1>:d r0.1<0;1,0>:d 2:w\n add (8) r3.0<1>:d r3.0<1;1,0>:d %u:w\n"
             "send.ugm (8) null r3 r10:1 0x0 0x62000504\n"
             "(W) mov (8) r127.0<1>:ud r0.0<1;1,0>:ud\n"
             "(W) send.gtwy (1) null r127 null:0 0x0 0x02000010 {EOT}\n",
             RESULTS * 4);
    rig->options.has_caches = rig->options.unchecked = true;
    rig->options.instruction_budget = 100000;
    rig->dispatch.right_mask = 1;
    rig->dispatch.group_end[0] = count;
    expect_clean(rig, program);
    return rig->data[RESULTS + count - 1];
}

#define expect_seen(name, expected, ...)                                     \
    do {                                                                     \
        struct rig rig = {.device = name};                                   \
        const char *const steps[] = {__VA_ARGS__};                           \
        assert_int_equal(run_steps(&rig, steps, COUNT_OF(steps)), expected); \
    } while (0)

TEST(a_store_needs_a_fence_beyond_the_subslice)
{
    expect_seen("dg2", 0, STORE(UNCACHED), LOAD(UNCACHED));
    expect_seen("dg2", 0, STORE(BY_STATE) GROUP_EVICT, LOAD(UNCACHED));
    expect_seen("dg2", WRITTEN, STORE(BY_STATE) TILE_NONE, LOAD(UNCACHED));
}

TEST(a_dirty_line_needs_a_fence_that_writes_back)
{
    expect_seen("dg2", 0, STORE(WRITE_BACK) TILE_NONE, LOAD(UNCACHED));
    expect_seen("dg2", 0, STORE(WRITE_BACK) TILE_INVALIDATE, LOAD(UNCACHED));
    expect_seen("dg2", WRITTEN, STORE(WRITE_BACK) TILE_EVICT, LOAD(UNCACHED));
    expect_seen("dg2", WRITTEN, STORE(WRITE_BACK) TILE_CLEAN, LOAD(UNCACHED));
    expect_seen("dg2", 0, STORE(WRITE_BACK) TILE_DISCARD LOAD(CACHED));
}

TEST(a_subslice_sees_its_own_writes)
{
    expect_seen("dg2", WRITTEN, STORE(WRITE_BACK) TILE_INVALIDATE LOAD(UNCACHED));
    expect_seen("dg2", WRITTEN, LOAD(CACHED) STORE(UNCACHED) LOAD(CACHED));
    expect_seen("dg2", WRITTEN + 1, LOAD(CACHED) STORE(WRITE_BACK) INCREMENT LOAD(CACHED));
}

#define PUBLISH STORE(UNCACHED) TILE_NONE

TEST(a_line_stays_stale_until_it_is_invalidated)
{
    expect_seen("dg2", 0, LOAD(BY_STATE), PUBLISH, "", LOAD(BY_STATE));
    expect_seen("dg2", 0, LOAD(CACHED), PUBLISH, "", TILE_CLEAN LOAD(CACHED));
    expect_seen("dg2", WRITTEN, LOAD(CACHED), PUBLISH, "", TILE_INVALIDATE LOAD(CACHED));
    expect_seen("dg2", WRITTEN, LOAD(CACHED), PUBLISH, "", LOAD(UNCACHED));
    expect_seen("dg2", WRITTEN, LOAD(READ_ONCE), PUBLISH, "", LOAD(CACHED));
}

TEST(a_fence_of_group_scope_flushes_only_from_xe2_on)
{
    expect_seen("dg2", 0, LOAD(CACHED), PUBLISH, "", GROUP_INVALIDATE LOAD(CACHED));
    expect_seen("bmg", WRITTEN, LOAD(CACHED), PUBLISH, "", GROUP_INVALIDATE LOAD(CACHED));
}

TEST(stateless_messages_follow_the_base_address_state)
{
    static const char *const steps[] = {
        "mov (8) r4.0<2>:d 0:w\n mov (8) r4.1<2>:d 2:w\n"
        "send.ugm (8) null r4 r11:1 0x0 0x04000584\n" TILE_INVALIDATE,
        LOAD(UNCACHED)};
    struct rig bypassing = {.device = "dg2"};
    struct rig writing_back = {.device = "dg2", .dispatch.stateless_cache.l1_control = 2};

    assert_int_equal(run_steps(&bypassing, steps, 2), WRITTEN);
    assert_int_equal(run_steps(&writing_back, steps, 2), 0);
    assert_int_equal(writing_back.data[0], WRITTEN); /* by the end of the dispatch */
}

TEST(polling_sees_a_store_in_the_end_but_not_its_neighbours)
{
#define AT_NEXT_LINE "mov (8) r3.0<1>:d 64:w\n"
#define POLL                                                                      \
    "AGAIN:\n" LOAD(CACHED) "(W) cmp (1) (eq)f0.0 null<1>:d r10.0<0;1,0>:d 0:w\n" \
                            "(W&f0.0) jmpi AGAIN\n"
    expect_seen("dg2", WRITTEN, STORE(WRITE_BACK), POLL);
    expect_seen("dg2", 0, STORE(WRITE_BACK) AT_NEXT_LINE STORE(WRITE_BACK),
                POLL AT_NEXT_LINE LOAD(UNCACHED));
}

/* Gen12LP, on a row of four pixels. */
static struct rig image_rig(uint32_t format)
{
    const uint32_t two_dimensions = 1U << 29, own_channels = 04567U << 16;

    return (struct rig){
        .options = {.has_caches = true, .unchecked = true},
        .image = {[0] = two_dimensions | format << 18, [2] = 3, [3] = 63, [7] = own_channels}};
}

#define AT_ORIGIN START "mov (8) r4.0<1>:d 0:w\n mov (8) r5.0<1>:d 0:w\n mov (8) r6.0<1>:d 7:w\n"
#define TYPED_WRITE "send.dc1 (8) null r4 r6 0x40 0x04035E01\n"
#define TYPED_READ "send.dc1 (8) r10 r4 null 0x0 0x04115E01\n"
#define FETCH "send.smpl (8) r10 r4 null 0x0 0x0443A001\n"
#define HDC_FENCE "(W) send.dc0 (8) r20 r0 null 0x0 0x0219E100\n"
#define FLUSH_SAMPLER "(W) send.smpl (8) r20 r0 null 0x0 0x021FF000\n"
#define KEEP_R10 "add (8) r3.0<1>:d r3.0<8;8,1>:d 512:w\n" STORE_R10 END

TEST(the_sampler_sees_a_write_after_a_fence_and_a_flush)
{
    enum { R32_UINT = 0xD7 };
    static const char *const programs[] = {
        AT_ORIGIN FETCH TYPED_WRITE HDC_FENCE FETCH KEEP_R10,
        AT_ORIGIN FETCH TYPED_WRITE FLUSH_SAMPLER FETCH KEEP_R10,
        AT_ORIGIN FETCH TYPED_WRITE HDC_FENCE FLUSH_SAMPLER FETCH KEEP_R10};

    for (uint32_t i = 0; i < COUNT_OF(programs); i++) {
        struct rig rig = image_rig(R32_UINT);

        expect_clean(&rig, programs[i]);
        assert_int_equal(rig.data[RESULTS], i == 2 ? WRITTEN : 0);
    }
}

TEST(typed_messages_lack_some_formats)
{
    enum { BGRA8_UNORM = 0xC0, RGBA8_UNORM = 0xC7, RGBA8_SRGB };
    struct rig rgba = image_rig(RGBA8_UNORM), bgra = image_rig(BGRA8_UNORM);
    struct rig srgb = image_rig(RGBA8_SRGB);

    expect_clean(&rgba, AT_ORIGIN TYPED_READ END);
    expect_clean(&bgra, AT_ORIGIN TYPED_WRITE FETCH END);
    expect_rule(&bgra, AT_ORIGIN TYPED_READ END, "format");
    expect_rule(&srgb, AT_ORIGIN TYPED_WRITE END, "format");
    rgba.device = "skl";
    expect_rule(&rgba,
                "mov (8) r4.0<1>:d 0:w\n send (8) r10 r4 0xC 0x02115E01\n"
                "(W) send (8) null r127 0x27 0x02000010 {EOT}\n",
                "format");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_store_needs_a_fence_beyond_the_subslice),
        cmocka_unit_test(a_dirty_line_needs_a_fence_that_writes_back),
        cmocka_unit_test(a_subslice_sees_its_own_writes),
        cmocka_unit_test(a_line_stays_stale_until_it_is_invalidated),
        cmocka_unit_test(a_fence_of_group_scope_flushes_only_from_xe2_on),
        cmocka_unit_test(stateless_messages_follow_the_base_address_state),
        cmocka_unit_test(polling_sees_a_store_in_the_end_but_not_its_neighbours),
        cmocka_unit_test(the_sampler_sees_a_write_after_a_fence_and_a_flush),
        cmocka_unit_test(typed_messages_lack_some_formats),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
