"""What a launch passes to a kernel: ranges, offsets, buffers, values; and printf."""

import ctypes
import itertools
import os
import tempfile

import numpy as np
import pyopencl as cl
from support import (INPUTS, SIZE, USES_SPVGEN, buffer, build, check, check_items, expect,
                     is_64_bit, item_kernel, kernel, launch, queue, require, test)

QUERIES = ["global_id", "local_id", "group_id", "global_size", "local_size", "enqueued_local_size",
           "num_groups", "global_offset"]
RECORD_QUERIES = f"""kernel void TEST(global int *out) {{
    out += get_global_linear_id() * {3 * len(QUERIES) + 2};
    {"".join(f"*out++ = get_{query}({axis});" for axis in range(3) for query in QUERIES)}
    *out++ = get_local_linear_id(); *out = get_work_dim(); }}"""


def check_range(size: tuple[int, ...], group: tuple[int, ...], offset: tuple[int, ...]) -> None:
    padding = 3 - len(size)
    axes = list(zip(size + (1,) * padding, group + (1,) * padding, offset + (0,) * padding))
    expected = []
    for ids in itertools.product(*(range(axis[0]) for axis in reversed(axes))):
        row, linear, stride = [], 0, 1
        for n, (total, width, start) in zip(reversed(ids), axes):
            actual = min(width, total - n // width * width)
            row += [n + start, n % width, n // width, total, actual, width, -(-total // width),
                    start]
            linear, stride = linear + n % width * stride, stride * actual
        expected.append(row + [linear, len(size)])
    out = np.zeros(np.shape(expected), np.int32)
    launch(build(RECORD_QUERIES), size, group, out, offset=offset)
    expect(out, expected, f"queries of {size}")


@test
def ranges_with_offsets() -> None:
    check_range((64,), (32,), (1000,))
    check_range((16, 8), (8, 4), (3, 70000))
    check_range((6, 6, 6), (3, 3, 3), (1, 2, 3))
    check_range((4, 8, 8), (2, 4, 8), (0, 0, 0))


@test
def non_uniform_groups() -> None:
    check_range((70,), (32,), (0,))
    check_range((7, 5, 3), (4, 2, 2), (9, 0, 4))


@test
def largest_group_meets_at_a_barrier() -> None:
    program = build("""kernel void TEST(global int *out, local int *ring) {
        ring[get_local_id(0)] = get_local_id(0); barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = ring[get_local_size(0) - 1 - get_local_id(0)]; }""")
    size = kernel(program).get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE,
                                               queue().device)
    assert size == queue().device.max_work_group_size, size
    out = np.zeros(size, np.int32)
    launch(program, size, size, out, cl.LocalMemory(4 * size))
    expect(out, np.arange(size)[::-1])


@test
def global_ids_above_32_bits_of_bytes() -> None:
    require(is_64_bit())
    out = np.zeros(8, np.uint64)
    launch(build("kernel void TEST(global ulong *out) {"
                 "out[get_global_id(0) - get_global_offset(0)] = get_global_id(0) * 16; }"),
           8, 8, out, offset=(0x7000_0000,))
    expect(out, (np.arange(8) + 0x7000_0000) * 16)


@test
def sub_buffers() -> None:
    whole = buffer(np.arange(1024, dtype=np.int32))
    check_items(build(item_kernel("r = part[x % 100];", parameters=", global int *part")),
                lambda i, x: 256 + x % 100, whole.get_sub_region(1024, 400))


@test
def pointers_into_shared_memory() -> None:
    require(is_64_bit())
    shared = cl.csvm_empty(queue().context, 2000, np.int32)
    cl.enqueue_copy(queue(), cl.SVM(shared), np.arange(2000, dtype=np.int32))
    program = build(item_kernel("r = part[x];", parameters=", global int *part"))
    check_items(program, lambda i, x: 3 + x, cl.SVM(shared[3:]))


@test
def negative_index_from_an_inner_pointer() -> None:
    check("", f"global const int *end = in + {SIZE}; r = end[-1 - x % {SIZE}];",
          lambda i, x: INPUTS[-1 - x % SIZE])


@test
def null_and_unused_arguments() -> None:
    program = build(item_kernel("r = absent ? *absent : last;",
                                parameters=", global int *absent, float unused, local int *spare, "
                                           "global int *idle, short last"))
    check_items(program, lambda i, x: -9, None, np.float32(1), cl.LocalMemory(4),
                np.zeros(1, np.int32), np.int16(-9))


@test
def large_value_indexed_by_lane() -> None:
    program = build(item_kernel("r = tag + table.items[x % 300];",
                                "typedef struct { int items[300]; } big;", ", char tag, big table"))
    check_items(program, lambda i, x: x % 300 * 2 - 1, np.int8(-1),
                (np.arange(300, dtype=np.int32) * 2).tobytes())


@test
def large_private_array() -> None:
    check("", "int a[1000]; for (int n = i % 8; n < 1000; n += 8) a[n] = n + i;"
          "r = a[x / 8 * 8 + i % 8];", lambda i, x: x // 8 * 8 + i % 8 + i)


@test
def private_array_beyond_the_scratch_of_later_devices() -> None:
    check("", "int a[10000]; for (int n = i % 8; n < 10000; n += 504) a[n] = n + i;"
          "r = a[x % 19 * 504 + i % 8];", lambda i, x: x % 19 * 504 + i % 8 + i)


@test
def buffer_over_4_gib() -> None:
    require(is_64_bit())
    allow_unrestricted_size = 1 << 23
    huge = cl.Buffer(queue().context, allow_unrestricted_size, 5 << 30)
    options = "-cl-intel-greater-than-4GB-buffer-required"
    more = ", global int *huge, long far"
    program = build(item_kernel("huge[i] = 1; huge[far + i] = x;", "", more)
                    + item_kernel("r = huge[far + i] + huge[i];", "", more, "read_back"), options)
    check_items(program, lambda i, x: 0, huge, np.int64(1 << 30))
    check_items(program, lambda i, x: x + 1, huge, np.int64(1 << 30), name="read_back")


@test
def drivers_own_kernels_copy_and_fill() -> None:
    source, target = buffer(np.arange(500, dtype=np.int32)), buffer(np.zeros(500, np.int32))
    cl.enqueue_fill_buffer(queue(), target, np.int32(-4), 0, 2000)
    cl.enqueue_copy(queue(), target, source, byte_count=1204, src_offset=12, dst_offset=20)
    out = np.zeros(500, np.int32)
    cl.enqueue_copy(queue(), out, target)
    expect(out, [-4] * 5 + list(range(3, 304)) + [-4] * 194)


@test
def queues_wait_for_each_other_and_are_timed() -> None:
    program = build("kernel void TEST(global int *p, int n) { *p = *p * 10 + n; }")
    timed = cl.CommandQueue(queue().context, None, cl.command_queue_properties.PROFILING_ENABLE)
    gate = cl.UserEvent(queue().context)
    data, entry, events = buffer(np.zeros(1, np.int32)), kernel(program), [gate]
    entry.set_arg(0, data)
    for n, target in enumerate([queue(), timed, queue(), timed], 1):
        entry.set_arg(1, np.int32(n))
        events.append(cl.enqueue_nd_range_kernel(target, entry, (1,), None, wait_for=events[-1:]))
        target.flush()
    gate.set_status(cl.command_execution_status.COMPLETE)
    out = np.zeros(1, np.int32)
    cl.enqueue_copy(queue(), out, data, wait_for=events[-1:])
    expect(out, 1234)
    assert events[-1].profile.end > events[-1].profile.start


def printed(body: str, before: str = "") -> list[str]:
    """Runs four work-items."""
    program = build(item_kernel(body, before))
    with tempfile.TemporaryFile("w+") as file:
        saved = os.dup(1)
        os.dup2(file.fileno(), 1)
        try:
            launch(program, 4, 4, np.zeros(4, np.int32), np.arange(4, dtype=np.int32))
            ctypes.CDLL(None).fflush(None)
        finally:
            os.dup2(saved, 1)
        file.seek(0)
        return sorted(file.read().splitlines())


@test
def printf_scalars_under_divergence() -> None:
    lines = printed(r"""if (x & 1) printf("%d %5.2f %s %lx %c %hhd %hu%%\n", -x, x * 1.5f, "odd",
                                          0x123456789aL + x, 'a' + x, (char)-x, (ushort)-x);
                        else if (x) printf("plain\n");""")
    assert lines == ["-1  1.50 odd 123456789b b -1 65535%", "-3  4.50 odd 123456789d d -3 65533%",
                     "plain"], lines


@test
def printf_vectors() -> None:
    lines = printed(r"""if (x == 2) printf("%v4hld|%.1v2hlf|%v2ld|%v4hhu|%v2hd\n",
        (int4)(1, x, 3, 4), (float2)(x, 0.5f), (long2)(x, 1L << 40), (uchar4)(x, 200, 3, 4),
        (short2)(-x, 7));""")
    assert lines == ["1,2,3,4|2.0,0.5|2,1099511627776|2,200,3,4|-2,7"], lines


@test
def printf_in_a_called_function() -> None:
    lines = printed("for (int n = 0; n < x; n++) show(n);", r"""__attribute__((noinline))
        void show(int n) { printf("%d:%d\n", (int)get_global_id(0), n); }""")
    assert lines == ["1:0", "2:0", "2:1", "3:0", "3:1", "3:2"], lines


@test
def printf_of_a_chosen_string() -> None:
    require(USES_SPVGEN)
    lines = printed(r"""printf("%d %s\n", x, x & 1 ? "yes" : "no!");""")
    assert lines == ["0 no!", "1 yes", "2 no!", "3 yes"], lines
