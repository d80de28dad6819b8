"""Deep calls, private memory that does not fit in scratch, and what an overflow does."""

import ctypes
import os
import tempfile
from typing import Any

import numpy as np
import pyopencl as cl
from support import (FUNCTION_POINTERS, GROUP, INPUTS, SIZE, USES_SPVGEN, build, check, check_items,
                     expect, item_kernel, launch, queue, require, sub_group_sizes, test, wrapped)

DOWN = "uint down(uint v, uint depth) { return depth ? down(v * 3 + 1, depth - 1) * 5 ^ v : v; }"


def down(v: int, depth: int) -> int:
    chain = [v]
    for _ in range(depth):
        chain.append((chain[-1] * 3 + 1) % 2**32)
    result = chain.pop()
    for v in reversed(chain):
        result = (result * 5 ^ v) % 2**32
    return result


def sparse_array(length: int) -> str:
    """Sets `r` to 3 * x + i through both ends of an array."""
    return (f"volatile uint cells[{length}]; cells[x] = x + i; cells[{length - 1} - x] = x * 2;"
            f"r = cells[x] + cells[{length - 1} - x];")


@test
def recursion_as_deep_as_igc_allows() -> None:
    """IGC has 128 KiB for these frames: of 192 bytes, or 384 with 64-byte registers."""
    require(USES_SPVGEN)
    source = """uint walk(uint depth, global const uint *children) {
            uint hash = 1;
            for (uint i = 0; i < min(depth, *children); i++)
                hash = hash * 3 + (walk(depth - 1, children) ^ depth);
            return hash; }
        kernel void TEST(global uint *data, global const uint *children) {
            data[get_global_id(0)] = walk(data[get_global_id(0)], children); }"""
    depths, hashes = [700 if 8 in sub_group_sizes() else 560, 341, 3, 0], [1]
    for depth in range(1, max(depths) + 1):
        hashes.append(3 + (hashes[-1] ^ depth))
    data = np.array(depths, np.uint32)
    launch(build(source), 4, 4, data, np.ones(1, np.uint32))
    expect(data, [hashes[depth] for depth in depths])


@test
def arrays_leave_the_stack_its_room() -> None:
    for length in 3800, 9000:
        check(DOWN, sparse_array(length) + "r = down(r, x % 200);",
              lambda i, x: down(3 * x + i, x % 200))


@test
def array_and_spills_that_fit_only_apart() -> None:
    count = 384
    start = "".join(f"uint u{n} = x + {n};" for n in range(count))
    step = "".join(f"u{n} = u{n} * u{n} + n;" for n in range(count))
    fold = "".join(f"r = r * 3u + u{n};" for n in range(count))

    def model(i: int, x: int) -> int:
        r = 3 * x + i
        for n in range(count):
            r = r * 3 + ((x + n)**4 + 1 if x & 2 else 0)
        return r

    check("__attribute__((intel_reqd_sub_group_size(32)))",
          sparse_array(2002) + f"{start} for (int n = 0; n < (x & 2); n++) {{ {step} }}"
          f"if (x & 2) {{ {fold} }} else for (int n = 0; n < {count}; n++) r *= 3u;", model)


@test
def array_larger_than_any_scratch() -> None:
    width = min(sub_group_sizes())
    check(f"__attribute__((intel_reqd_sub_group_size({width})))",
          sparse_array(70_000 if width == 8 else 7_000) + """
          volatile uchar *bytes = (volatile uchar *)cells;
          bytes[4 * x + 3] = 1; r += cells[x] >> 24;""", lambda i, x: 3 * x + i + 1)


@test
def function_pointer_to_a_large_frame() -> None:
    require(USES_SPVGEN)  # IGC's frames overflow
    check(FUNCTION_POINTERS + f"""
        int large(int x, int i, volatile uint *above) {{
            int r; {sparse_array(4000)} return r + above[x]; }}
        int small(int x, int i, volatile uint *above) {{ return above[4999 - x]; }}""",
          sparse_array(5000) + "r += (x & 1 ? large : small)(x, i, cells);",
          lambda i, x: 3 * x + i + (4 * x + 2 * i if x & 1 else 2 * x))


def run_printing(before: str, body: str) -> tuple[Any, str]:
    require(USES_SPVGEN)
    return launch_printing(build(item_kernel(body, before)))


def launch_printing(program: Any, *more: Any) -> tuple[Any, str]:
    out = np.full(SIZE, -1, np.int32)
    with tempfile.TemporaryFile("w+") as file:
        saved = os.dup(1)
        os.dup2(file.fileno(), 1)
        try:
            launch(program, SIZE, GROUP, out, np.array(INPUTS, np.int32), *more)
            ctypes.CDLL(None).fflush(None)
        finally:
            os.dup2(saved, 1)
        file.seek(0)
        return out, file.read()


def check_stopped(out: Any, printed: str, words: str, stopped: Any, results: list[int]) -> None:
    """Work-items of the first group may stop, and the others must not notice."""
    assert printed.count(words) == 1, printed
    expect(out[stopped], -1, "a stopped result")
    expect(np.where((out == -1) & (np.arange(SIZE) < GROUP), wrapped(results), out),
           wrapped(results))


@test
def overflow_stops_and_reports() -> None:
    out, printed = run_printing(DOWN, "r = x & 1 || i == 5 ? down(x, i == 5 ? ~0u : 9) : 7;")
    check_stopped(out, printed, "stack overflow", 5, [down(x, 9) if x & 1 else 7 for x in INPUTS])


@test
def overflow_of_variables_stops_and_reports() -> None:
    out, printed = run_printing(
        """int sum(int n) {
            volatile int a[300]; a[n % 300] = n; return n ? sum(n - 1) + a[n % 300] : 0; }""",
        "r = sum(i == 33 ? 100 : x % 4);")
    check_stopped(out, printed, "stack overflow", 33, [sum(range(x % 4 + 1)) for x in INPUTS])


@test
def overflow_leaves_no_thread_at_a_barrier() -> None:
    for failing_round in range(4):
        out, printed = run_printing(
            DOWN + """int turn(local int *ring, int x, uint depth) {
                ring[get_local_id(0)] = x; barrier(CLK_LOCAL_MEM_FENCE);
                return down(ring[get_local_id(0)], depth); }""",
            f"""local int ring[{GROUP}]; r = x;
            for (int n = 0; n < 4; n++)
                r = turn(ring, r, i == 5 && n == {failing_round} ? ~0u : 0);""")
        check_stopped(out, printed, "stack overflow", slice(GROUP) if failing_round < 3 else 5,
                      INPUTS)


@test
def overflow_in_a_function_pointer_with_barriers() -> None:
    out, printed = run_printing(
        FUNCTION_POINTERS + DOWN + """
        int wait(int x, uint depth) {
            x = down(x, depth); barrier(CLK_LOCAL_MEM_FENCE); return x; }""",
        """volatile ulong address = (ulong)wait;
        for (int n = 0; n < 3; n++)
            r += ((int (*)(int, uint))address)(x, i == 5 && n ? ~0u : 0);""")
    check_stopped(out, printed, "stack overflow", slice(GROUP), [3 * x for x in INPUTS])


@test
def null_function_pointer_stops_and_reports() -> None:
    out, printed = run_printing(
        FUNCTION_POINTERS + "int twice(int x) { return 2 * x; }",
        "volatile ulong address = i == 5 ? 0 : (ulong)twice; r = ((int (*)(int))address)(x);")
    check_stopped(out, printed, "function pointer is invalid", 5, [2 * x for x in INPUTS])


@test
def local_memory_may_be_full_at_an_overflow() -> None:
    """The first dword is the one that a barrier borrows."""
    require(USES_SPVGEN)
    count = queue().device.local_mem_size // 4
    body = f"""ring[l] = ring[{count - 1} - l] = x;
        for (int n = 0; n < 2; n++) {{
            r += down(x, i == 5 && n ? depth : 0);
            barrier(CLK_LOCAL_MEM_FENCE);
            r += ring[0] + ring[{count - 1}]; }}"""
    results = [2 * x + 4 * INPUTS[i - i % GROUP] for i, x in enumerate(INPUTS)]
    for variable, parameter, more in ((f"local int ring[{count}];", "", []),
                                      ("", ", local int *ring", [cl.LocalMemory(4 * count)])):
        program = build(item_kernel(variable + body, DOWN, ", uint depth" + parameter))
        check_items(program, lambda i, x: results[i], np.uint32(0), *more)
        out, printed = launch_printing(program, np.uint32(2**32 - 1), *more)
        check_stopped(out, printed, "stack overflow", slice(GROUP), results)
