"""Atomics and generic pointers."""

import functools
import operator
from typing import Any

import numpy as np
from support import (GROUP, INPUTS, SIZE, USES_SPVGEN, Array, build, check, expect, has_extension,
                     is_64_bit, launch, neighbour, require, test, translate)

CALLED = "__attribute__((noinline))"
PRAGMAS = "".join(f"#pragma OPENCL EXTENSION cl_khr_int64_{level}_atomics : enable\n"
                  for level in ("base", "extended"))
OPERATIONS: dict[str, Any] = {"add": operator.add, "sub": operator.sub, "min": min, "max": max,
                              "and": operator.and_, "or": operator.or_, "xor": operator.xor}


def check_updates(kind: str, space: str, values: Array, names: list[str]) -> None:
    """Every other work-item applies each operation to a cell of its own kind."""
    count = len(names)
    updates = "".join(
        f"atomic_fetch_{name}_explicit((volatile {space} atomic_{kind} *)cells + {n}, in[l], "
        f"memory_order_{'acq_rel' if n % 2 else 'relaxed'}, "
        f"memory_scope_{'device' if space == 'global' else 'work_group'});"
        for n, name in enumerate(names))
    source = f"""{PRAGMAS} kernel void TEST(global {kind} *out, global {kind} *in) {{
        int l = get_local_id(0);
        {f"local {kind} cells[{count}]" if space == "local" else f"global {kind} *cells = out"};
        if (l < {count}) cells[l] = in[0];
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (l & 1) {{ {updates} }}
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (l < {count}) out[l] = cells[l]; }}"""
    out = np.zeros(count, values.dtype)
    program = build(translate(source) if values.dtype.kind == "f" else source)
    launch(program, SIZE, SIZE, out, values)
    with np.errstate(over="ignore"):
        expect(out, [functools.reduce(OPERATIONS[name], values[1::2], values[0]) for name in names],
               f"{space} {kind}")


@test
def integer_atomics() -> None:
    values = np.array(INPUTS) - 500 | 0x40
    for space in ("global", "local"):
        check_updates("int", space, values.astype(np.int32), list(OPERATIONS))
        check_updates("uint", space, values.astype(np.uint32), ["min", "max"])


@test
def wide_atomics() -> None:
    require(is_64_bit())
    values = (np.array(INPUTS) - 500) * 0x1_9000_0001 | 0x40
    for space in ("global", "local"):
        check_updates("long", space, values, list(OPERATIONS))
        check_updates("ulong", space, values.astype(np.uint64), ["min", "max"])


@test
def float_atomics() -> None:
    require(USES_SPVGEN or has_extension("cl_ext_float_atomics"))
    for space in ("global", "local"):
        check_updates("float", space, np.array(INPUTS, np.float32) / 4 - 99, ["add", "min", "max"])


@test
def double_atomics() -> None:
    require(is_64_bit())
    require(USES_SPVGEN)
    for space in ("global", "local"):
        check_updates("double", space, np.array(INPUTS) * 2.0**30 - 99, ["add", "min", "max"])


@test
def atomics_return_each_old_value_once() -> None:
    counters, out = np.zeros(3, np.int32), np.zeros((3, SIZE), np.int32)
    launch(build(f"""kernel void TEST(global int *out, global atomic_int *counters) {{
        int i = get_global_id(0), seen = atomic_load(counters + 2);
        out[i] = atomic_fetch_add(counters, 1);
        out[{SIZE} + i] = atomic_exchange(counters + 1, i + 1);
        while (!atomic_compare_exchange_weak(counters + 2, &seen, seen + 1)) {{}}
        out[2 * {SIZE} + i] = seen; }}"""), SIZE, GROUP, out, counters)
    expect(np.sort(out[[0, 2]]), np.arange(SIZE))
    expect(np.sort(np.append(out[1], counters[1])), np.arange(SIZE + 1), "exchanged")


@test
def counters_serve_only_the_live_lanes() -> None:
    counters, out = np.zeros(2, np.int32), np.full(SIZE, -1, np.int32)
    launch(build("""kernel void TEST(global int *out, global int *counters) {
        int i = get_global_id(0);
        if (i % 3 == 1) out[i] = atomic_add(counters, 5);
        for (int n = 0; n < i % 4; n++) atomic_inc(counters + 1); }"""), SIZE, GROUP, out, counters)
    expect(np.sort(out[1::3]), np.arange(len(out[1::3])) * 5)
    expect(counters, [len(out[1::3]) * 5, sum(i % 4 for i in range(SIZE))], "counters")


@test
def atomic_flags_stores_and_fences() -> None:
    check("", """local atomic_flag flag; local atomic_int winners; local atomic_float level;
        if (l == 0) {
            atomic_flag_clear(&flag); atomic_init(&winners, 0); atomic_store(&level, 2.5f); }
        work_group_barrier(CLK_LOCAL_MEM_FENCE);
        if (!atomic_flag_test_and_set(&flag)) atomic_fetch_add(&winners, 10);
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
        work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
        r = atomic_load(&winners) + 2 * atomic_load(&level);""", lambda i, x: 15)


def through_any_space(before: str, body: str, model: Any) -> None:
    """`p` points at the value x in private, local or global memory, by lane."""
    check(before, f"""local int shared[{GROUP}]; int own = x; shared[l] = x; out[i] = x;
        int *p = x % 3 == 0 ? (int *)&own : x % 3 == 1 ? (int *)shared + l : (int *)out + i;
        {body}""", model)


@test
def generic_loads_and_stores() -> None:
    through_any_space("", "*p += 5; ((char *)p)[2] = 1; r = own + 2 * shared[l] + 4 * out[i];",
                      lambda i, x: 7 * x + (0x10005 << x % 3))


@test
def generic_pointers_in_calls_and_memory() -> None:
    require(is_64_bit())
    through_any_space(f"{CALLED} int *pick(int **table, int n) {{ return table[n]; }}",
                      "int *table[2] = {p, 0}, *q = pick(table, x >> 3 & 1); r = q ? *q : -1;",
                      lambda i, x: -1 if x & 8 else x)


@test
def generic_pointers_cast_back() -> None:
    through_any_space("", """r = (to_private(p) == &own) | (to_local(p) == shared + l) << 1
        | (to_global(p) == out + i) << 2 | !to_local(p) << 3;
        if (x % 3 == 1) r += *(local int *)p << 4;""",
                      lambda i, x: [9, 2 + (x << 4), 12][x % 3])


@test
def generic_atomics() -> None:
    through_any_space("", "if (x % 3) r = atomic_fetch_add((atomic_int *)p, 2); r += *p;",
                      lambda i, x: 2 * x + 2 if x % 3 else x)


@test
def generic_pointers_step_below_their_object_and_back() -> None:
    require(USES_SPVGEN)  # with IGC, a private variable may lie at address 0
    check(f"{CALLED} int at(int *p, int n) {{ return p[n]; }}",
          f"""local int shared[{GROUP}]; int own = x; shared[l] = x; out[i] = x;
          for (int n = 0; n < 100; n++) {{
              int *a = (int *)&own - n, *b = (int *)shared + l - n, *c = (int *)out + i - n;
              r += at(x % 3 == 0 ? a : x % 3 == 1 ? b : c, n);
          }}
          for (int *p = &own, n = 0; n < 100 + x % 2; n++, p--)
              r += at(x & 4 ? p : (int *)out + i - n, n);""", lambda i, x: (200 + x % 2) * x)


@test
def null_stays_null_across_spaces() -> None:
    require(is_64_bit())
    require(USES_SPVGEN)  # with IGC, a private variable may lie at address 0
    check(f"{CALLED} int is_null(int *p) {{ return p == 0; }}",
          """local int shared; int own;
          local int *a = x & 1 ? &shared : 0; private int *b = x & 2 ? &own : 0;
          r = is_null(a) + 2 * is_null(b);""", lambda i, x: ~x & 3)


@test
def built_ins_write_through_generic_pointers() -> None:
    through_any_space("", "r = frexp(x + 1.0f, p) * 0; r += *p + vload2(0, (short *)p).x;",
                      lambda i, x: 2 * (x + 1).bit_length())


@test
def local_structure_has_no_initial_value() -> None:
    check("typedef struct { int a; struct { short b; long c; } inner; } nested;",
          "local nested one; if (l == 3) one.inner.c = x; barrier(CLK_LOCAL_MEM_FENCE);"
          "r = one.inner.c;", lambda i, x: INPUTS[i - i % GROUP + 3])


@test
def packed_structures_are_copied() -> None:
    check("typedef struct __attribute__((packed)) { char a; int b; long c; short d; } packed;",
          f"""local packed all[{GROUP}]; packed own = {{1, x, (long)x << 30, -x}};
          all[l] = own; barrier(CLK_LOCAL_MEM_FENCE); own = all[(l + 1) % {GROUP}];
          r = own.a + own.b * 3 + (own.c >> 30) + own.d;""", lambda i, x: 1 + 3 * neighbour(i))
