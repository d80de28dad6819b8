"""The five required passes, by what their results compute."""

from typing import Any

import numpy as np
import pyopencl as cl
from support import (FUNCTION_POINTERS, GROUP, SIZE, USES_SPVGEN, build, build_error, check,
                     check_items, expect, has_global_variables, item_kernel, kernel, launch,
                     neighbour, queue, require, test)

SYNC = "barrier(CLK_LOCAL_MEM_FENCE);"
# OpenCL C allows local variables only in kernels, so the shared helper is a kernel too.
ROTATE = f"""
kernel void rotate_group(global int *data) {{
    local int ring[{GROUP}];
    int l = get_local_id(0);
    ring[l] = data[get_global_id(0)]; {SYNC}
    data[get_global_id(0)] = ring[(l + 1) % {GROUP}]; {SYNC}
}}"""


def slm_bytes(program: Any, name: str = "TEST") -> int:
    return int(kernel(program, name).get_work_group_info(
        cl.kernel_work_group_info.LOCAL_MEM_SIZE, queue().device))


def kernel_names(program: Any) -> list[str]:
    return sorted(program.get_info(cl.program_info.KERNEL_NAMES).split(";"))


@test
def kernels_share_a_local_variable_at_different_offsets() -> None:
    program = build(
        item_kernel("out[i] = x; rotate_group(out); r = out[i];", ROTATE)
        + item_kernel(f"""local long own[{GROUP}];
            own[l] = x * 3; {SYNC}
            out[i] = x; rotate_group(out);
            r = out[i] + own[(l + 2) % {GROUP}];""", name="second"))
    check_items(program, lambda i, x: neighbour(i))
    check_items(program, lambda i, x: neighbour(i) + 3 * neighbour(i, 2), name="second")
    if USES_SPVGEN:
        expect([slm_bytes(program), slm_bytes(program, "second")], [160, 480], "slm")


@test
def called_kernel_still_runs_by_itself() -> None:
    program = build(item_kernel("r = x * 5 + l;", name="inner")
                    + item_kernel("if (x & 1) { inner(out, in); r = out[i] + 1; }"))
    check_items(program, lambda i, x: x * 5 + i % GROUP + 1 if x & 1 else 0)
    check_items(program, lambda i, x: x * 5 + i % GROUP, name="inner")


@test
def static_slm_with_local_arguments() -> None:
    program = build(item_kernel(f"""local char bytes[{GROUP} + 3];
        bytes[l] = x & 63; shorts[l] = x; wide[l] = (long16)(x * 7); {SYNC}
        r = bytes[(l + 1) % {GROUP}] + shorts[(l + 2) % {GROUP}] + wide[(l + 3) % {GROUP}].sd;
        r += {int(USES_SPVGEN)} * ((size_t)wide % sizeof(long16)); // IGC misaligns it""",
                                parameters=", local short *shorts, local long16 *wide"))
    check_items(program, lambda i, x: (neighbour(i) & 63) + neighbour(i, 2) + 7 * neighbour(i, 3),
                cl.LocalMemory(2 * GROUP + 2), cl.LocalMemory(128 * GROUP))


@test
def local_variable_at_offset_zero_is_not_null() -> None:
    check("__attribute__((noinline)) int peek(local int *p) { return p ? *p : -7; }",
          f"local int first; if (l == 0) first = 42; {SYNC} r = peek(x & 1 ? &first : 0);",
          lambda i, x: 42 if x & 1 else -7)


@test
def local_pointers_survive_memory() -> None:
    check("", f"""local int a[{GROUP}], b[{GROUP}]; local int *local table[{GROUP}];
        a[l] = x; b[l] = -x; table[l] = x & 1 ? a + l : b + l; {SYNC}
        r = *table[(l + 1) % {GROUP}];""",
          lambda i, x: neighbour(i) if neighbour(i) & 1 else -neighbour(i))


@test
def written_only_local_variable_takes_no_space() -> None:
    require(USES_SPVGEN)
    program = build(item_kernel("local int unread[500]; unread[l] = x; r = x + 1;"))
    check_items(program, lambda i, x: x + 1)
    expect(slm_bytes(program), 0, "slm")


@test
def all_of_slm_is_usable() -> None:
    count = queue().device.local_mem_size // 4
    check("", f"""local int all[{count}];
        all[{count} - 1 - l] = x; all[l] = 1; {SYNC}
        r = all[{count} - 1 - (l + 1) % {GROUP}] + all[l];""", lambda i, x: neighbour(i) + 1)


@test
def too_much_slm_is_refused() -> None:
    require(USES_SPVGEN)
    log = build_error(lambda: build(item_kernel(
        f"local int all[1 << 20]; all[x] = x; {SYNC} r = all[l];")))
    assert "local" in log or "SLM" in log, log


@test
def dead_call_cycle_is_purged() -> None:
    require(USES_SPVGEN)
    check("""int never_defined(int); int pong(int);
        int ping(int n) { return n ? pong(n - 1) : never_defined(n); }
        int pong(int n) { return ping(n) + 1; }""", "r = x ^ 9;", lambda i, x: x ^ 9)


@test
def helpers_do_not_become_kernels() -> None:
    program = build(item_kernel("r = used(x);", "int used(int x) { return x + 2; }\n"
                                "int unused(int x) { return x; }", name="only"))
    assert kernel_names(program) == ["only"], kernel_names(program)
    check_items(program, lambda i, x: x + 2, name="only")


@test
def function_reached_only_through_a_table() -> None:
    require(has_global_variables())
    require(USES_SPVGEN)
    check(FUNCTION_POINTERS + """
        static int twice(int x) { return 2 * x; }
        static int square(int x) { return x * x; }
        static int negate(int x) { return -x; }
        typedef int (*operation)(int);
        global operation table[] = {twice, square, negate};""",
          "r = table[x % 3](x);", lambda i, x: [2 * x, x * x, -x][x % 3])


@test
def continue_leaves_an_empty_back_edge() -> None:
    check("", """int n = 0;
        while (n++ < x % 23) {
            if ((x >> n % 5) & 1) continue;
            if (n == 17) break;
            if (n % 3 == 0) continue;
            r += n;
        }""", lambda i, x: sum(n for n in range(1, x % 23 + 1) if not x >> n % 5 & 1 and n % 3
                               and (n < 17 or x >> 2 & 1)))


@test
def chains_of_empty_blocks() -> None:
    check("", """if (x & 1) goto a; if (x & 2) goto b; r = 5; goto d;
        a: goto b; b: goto c; c: if (x & 4) {} else {} r = 9; d:;""",
          lambda i, x: 9 if x & 3 else 5)


@test
def repeated_queries_in_branches_and_helpers() -> None:
    check("__attribute__((noinline)) int id(void) { return get_local_id(0) + get_group_id(0); }",
          """if (x & 1) r = get_local_id(0) + get_num_groups(0);
          else for (int n = 0; n < x % 4; n++) r += get_local_id(0) + id();""",
          lambda i, x: i % GROUP + 3 if x & 1 else x % 4 * (2 * (i % GROUP) + i // GROUP))


@test
def queries_with_a_varying_or_absent_dimension() -> None:
    require(USES_SPVGEN)
    check("", """r = get_global_size(x % 5) * 1000 + get_local_id(x % 5) + get_local_size(7) * 100
                   + get_global_id(3);""",
          lambda i, x: 100 + (SIZE * 1000 + i % GROUP if x % 5 == 0 else 1000))


@test
def unoptimised_build() -> None:
    program = build("""int twice(int x) { return x + x; }
        kernel void TEST(global int *data) {
            local int unread[4];
            unread[0] = 1;
            for (int n = 0; n < 3; n++) {
                if (get_local_id(0) & 1) continue;
                data[get_global_id(0)] += twice(get_local_id(0));
            } }""", "-cl-opt-disable")
    data = np.ones(SIZE, np.int32)
    launch(program, SIZE, GROUP, data)
    expect(data, [1 if i & 1 else 1 + 6 * (i % GROUP) for i in range(SIZE)])
