"""What the specifications leave open, and programs count on because IGC does it."""

import numpy as np
import pyopencl as cl
from groups.groups_tests import PRAGMAS, check_collectives, folds
from support import (USES_SPVGEN, build, expect, has_extension, launch, queue, require,
                     sub_group_sizes, test, translate, uses_debian_driver)

BLOCK_FORMS = [("uint", "", np.uint32), ("ushort", "_us", np.uint16), ("uchar", "_uc", np.uint8),
               ("ulong", "_ul", np.uint64)]


@test
def blocks_start_at_the_pointer_of_the_first_lane() -> None:
    widths = [w for w in sub_group_sizes() if w < 32 or USES_SPVGEN]  # IGC refuses some SIMD32
    for width, (kind, suffix, dtype) in [(w, BLOCK_FORMS[0]) for w in widths] + [
            (16, form) for form in BLOCK_FORMS[1:]]:
        data = np.arange(8 * width).astype(dtype)
        out = np.zeros_like(data)
        launch(build(f"""__attribute__((intel_reqd_sub_group_size({width})))
            kernel void TEST(global {kind} *out, global {kind} *in, int rounds) {{
                int start = get_sub_group_id() * 4 * {width} + get_sub_group_local_id();
                global {kind} *from = in + start, *to = out + start;
                for (int n = 0; n < rounds; n++, from += 2 * {width}, to += 2 * {width}) {{
                    {kind}2 v = intel_sub_group_block_read{suffix}2(from);
                    intel_sub_group_block_write{suffix}2(to, v.yx); }} }}"""),
               2 * width, 2 * width, out, data, np.int32(2))
        expect(out, data.reshape(4, 2, width)[:, ::-1].ravel(), f"{kind} width {width}")


@test
def lanes_may_offer_blocks_in_different_buffers() -> None:
    first, second = np.arange(32, dtype=np.uint32), np.zeros(32, np.uint32)
    out = np.zeros(16, np.uint32)
    launch(build("""__attribute__((intel_reqd_sub_group_size(16)))
        kernel void TEST(global uint *out, global uint *first, global uint *second) {
            int s = get_sub_group_local_id();
            out[s] = intel_sub_group_block_read(s & 1 ? second : first + 4); }"""),
           16, 16, out, first, second)
    expect(out, first[4:20])


@test
def image_blocks_start_at_the_coordinates_of_the_first_lane() -> None:
    require(queue().device.image_support)
    texels, out = np.arange(160, dtype=np.uint32).reshape(4, 40), np.zeros(16, np.uint32)
    image = cl.Image(queue().context, cl.mem_flags.COPY_HOST_PTR,
                     cl.ImageFormat(cl.channel_order.R, cl.channel_type.UNSIGNED_INT32), (40, 4),
                     hostbuf=texels)
    launch(build("""__attribute__((intel_reqd_sub_group_size(16)))
        kernel void TEST(global uint *out, image2d_t from) {
            int s = get_sub_group_local_id();
            out[s] = intel_sub_group_block_read(from, (int2)(8 + 4 * s, 1 + s % 2)); }"""),
           16, 16, out, image)
    expect(out, texels[1, 2:18])


@test
def a_broadcast_takes_the_id_of_the_first_lane() -> None:
    require(USES_SPVGEN or not uses_debian_driver())  # whose IGC takes each lane's own
    for width in sub_group_sizes():
        check_collectives("int", width, {
            "sub_group_broadcast(x, s ^ 3)": lambda s, v: v[3],
            "intel_sub_group_broadcast((short)x, s ^ 5)": lambda s, v: v[5],
            "sub_group_non_uniform_broadcast(x, s ^ 3)": lambda s, v: v[s ^ 3],
        })


@test
def shuffles_from_beyond_the_ends() -> None:
    for kind, width in [("int", w) for w in sub_group_sizes()] + [("long", 16), ("float", 16)]:
        check_collectives(kind, width, {
            "sub_group_shuffle_up(x, 3)": lambda s, v: ([0] * 3 + v)[s],
            "sub_group_shuffle_down(x, 3)": lambda s, v: (v + [0] * 3)[s + 3],
            "sub_group_shuffle_down(x, s)": lambda s, v: (v + [0] * len(v))[2 * s],
        }, group=32)
    check_collectives("int", 16, {
        "intel_sub_group_shuffle_down(x, -x, 32)": lambda s, v: v[s],
        "intel_sub_group_shuffle_up(x, -x, 16)": lambda s, v: v[s],
    }, group=32)


@test
def ballots_span_the_width_in_a_partly_filled_sub_group() -> None:
    bits = "(uint4)(0x40204040u + (x > 99), 0, 0, 0)"
    for width in sub_group_sizes():
        seen = 0x40204040 & (1 << width) - 1
        check_collectives("int", width, {
            f"sub_group_ballot_find_msb({bits})": lambda s, v: seen.bit_length() - 1,
            f"sub_group_ballot_bit_count({bits})": lambda s, v: seen.bit_count(),
            f"sub_group_ballot_find_lsb({bits})": lambda s, v: 6,
            "sub_group_ballot_find_lsb((uint4)(x > 99))": lambda s, v: 32,
            "sub_group_ballot_find_msb((uint4)(x > 99))": lambda s, v: width - 33,
            "get_sub_group_ge_mask().x & 0xff": lambda s, v: -(1 << s) & 0xFF,
            "get_sub_group_gt_mask().x & 0xff": lambda s, v: -(2 << s) & 0xFF,
        }, group=36)


@test
def extremes_of_nans() -> None:
    kinds = [("half", np.float16), ("float", np.float32)]
    for kind, dtype in kinds + [("double", np.float64)] * has_extension("cl_khr_fp64"):
        data = np.full(36, np.nan, dtype)
        data[18] = 5
        out = np.zeros((3, 36), dtype)
        launch(build(f"""{PRAGMAS} __attribute__((intel_reqd_sub_group_size(16)))
            kernel void TEST(global {kind} *out, global {kind} *in) {{
                int i = get_global_id(0);
                out[i] = sub_group_reduce_min(in[i]);
                out[36 + i] = sub_group_scan_inclusive_min(in[i]);
                out[72 + i] = -sub_group_scan_exclusive_max(-in[i]); }}"""), 36, 36, out, data)
        expect(np.nan_to_num(out, nan=-1, posinf=9), [[-1] * 16 + [5] * 16 + [9] * 4,
                                                      [9] * 18 + [5] * 14 + [9] * 4,
                                                      [9] * 19 + [5] * 13 + [9] * 4], kind)


@test
def a_pair_of_ids_names_a_work_item_of_the_first_plane() -> None:
    out = np.zeros(60, np.int32)
    launch(build("""kernel void TEST(global int *out) {
        int n = get_local_linear_id(); out[n] = work_group_broadcast(n, 2, 1); }"""),
           (3, 4, 5), (3, 4, 5), out)
    expect(out, 5)


@test
def a_copy_with_no_stride_is_dense() -> None:
    data, out = np.arange(50, dtype=np.int32), np.zeros(50, np.int32)
    launch(build("""kernel void TEST(global int *out, global const int *in, int stride) {
        local int tile[50];
        event_t done = async_work_group_strided_copy(tile, in, 50, stride, 0);
        wait_group_events(1, &done);
        done = async_work_group_strided_copy(out, tile, 50, stride, 0);
        wait_group_events(1, &done); }"""), 20, 20, out, data, np.int32(0))
    expect(out, data)


@test
def a_cluster_size_may_come_through_a_parameter() -> None:
    out = np.zeros(32, np.int32)
    launch(build("""int sum(int x, uint size) { return sub_group_clustered_reduce_add(x, size); }
        kernel void TEST(global int *out) { out[get_global_id(0)] = sum(get_global_id(0), 4); }"""),
           32, 32, out)
    expect(out, [4 * (i & ~3) + 6 for i in range(32)])


@test
def intel_functions_of_narrow_integers() -> None:
    for kind in ("char", "uchar", "short", "ushort"):
        vector = f"({kind}3)(1, x, 2), 5).y" if USES_SPVGEN else "x, 5)"  # IGC lacks vectors
        check_collectives(kind, 16, folds("intel_sub_group", kind) | {
            "intel_sub_group_broadcast(x, 3)": lambda s, v: v[3],
            f"intel_sub_group_broadcast({vector}": lambda s, v: v[5],
            "intel_sub_group_shuffle(x, s ^ 1)": lambda s, v: v[s ^ 1],
        })


@test
def the_intel_ballot_and_block_prefetch() -> None:
    require(USES_SPVGEN or not uses_debian_driver())
    out = np.zeros(32, np.uint32)
    launch(build(translate("""uint intel_sub_group_ballot(bool);
        __attribute__((overloadable)) void intel_sub_group_block_prefetch_ui2(const global uint *);
        __attribute__((intel_reqd_sub_group_size(16))) kernel void TEST(global uint *out) {
            intel_sub_group_block_prefetch_ui2(out);
            out[get_global_id(0)] = intel_sub_group_ballot(get_global_id(0) & 1); }""")),
           32, 32, out)
    expect(out, 0xAAAA)


@test
def rotations() -> None:
    require(USES_SPVGEN)  # no driver lists the extension
    out = np.zeros((32, 4), np.int32)
    launch(build(translate("""#define OVERLOADED __attribute__((overloadable, convergent))
        OVERLOADED int sub_group_rotate(int, int);
        OVERLOADED int sub_group_clustered_rotate(int, int, uint);
        __attribute__((intel_reqd_sub_group_size(16))) kernel void TEST(global int4 *out) {
            int i = get_global_id(0);
            out[i] = (int4)(sub_group_rotate(i, 19), sub_group_rotate(i, -i),
                            sub_group_clustered_rotate(i, 7, 4),
                            sub_group_clustered_rotate(i, 3, 32)); }""")), 32, 32, out)
    expect(out, [[i & 16 | (i + 3) % 16, i & 16, i & ~3 | (i + 7) % 4, i & 16 | (i + 3) % 16]
                 for i in range(32)])


@test
def a_division_by_zero_spoils_no_other_value() -> None:
    for kind, dtype in [("uchar", np.uint8), ("ushort", np.uint16), ("short", np.int16)]:
        dividends = np.arange(40, 104, dtype=dtype)
        divisors = np.tile(np.array([0, 7, 0, 3], dtype), 16)
        out = np.zeros((3, 64), dtype)
        launch(build(f"""typedef {kind}4 T;
            kernel void TEST(global T *out, global T *a, global T *b) {{
            int i = get_global_id(0);
            out[i] = a[i] / b[i];
            out[16 + i] = a[i] % b[i];
            uint4 small = convert_uint4(a[i]) & 127;
            out[32 + i] = convert_{kind}4(small / convert_uint4(b[i])); }}"""),
               16, 16, out, dividends, divisors)
        quotients, remainders = np.divmod(dividends[1::2], divisors[1::2])
        expect(out[:, 1::2], [quotients, remainders, quotients], kind)


@test
def the_lanes_of_a_plane_are_in_linear_order() -> None:
    out = np.zeros(256, np.int32)
    launch(build("""kernel void TEST(global int *out) {
        out[get_local_id(1) * 16 + get_local_id(0)] = get_sub_group_local_id(); }"""),
           (16, 16), (16, 16), out)
    expect(out, np.arange(256) % (out.max() + 1))
